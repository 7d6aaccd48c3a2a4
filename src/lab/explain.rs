//! `explain`.

use crate::data::Side;
use crate::runtime::{Event, Result, Runtime};
use crate::store::Position;

pub fn explain(runtime: &mut Runtime, position: Position, side: Option<Side>) -> Result<Event> {
    let side = runtime.starter(position, side, || "explain p, left".into())?;
    let (outcome, method) = runtime.outcome_and_method(position, side)?;
    Ok(Event::Report(format!("{outcome}: {}\n", method.description()), outcome.to_string().into()))
}
