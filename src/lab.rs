//! The statements for experiments, as a program reaches their steps: `check`, `table`, `plot`, `guess`, `explain`.

pub mod explain;
mod guess;

use crate::data::Side;
use crate::diagnostic::{Diagnostic, ErrorKind, Span};
use crate::draw::{Plot, Rows};
use crate::ir::{Step, Type, Word};
use crate::runtime::{Collection, Event, Result, Runtime};
use crate::store::Position;
use crate::theory::partisan::Value;

pub fn perform(runtime: &mut Runtime, step: &Step, types: &[Type], words: &[Word]) -> Result<()> {
    let file = |runtime: &Runtime| {
        (types.last() == Some(&Type::Str)).then(|| runtime.store.lists.text(words[words.len() - 1]))
    };
    if let Step::Confirm | Step::Table | Step::Plot = step {
        runtime.gather_cases()?;
    }
    let event = match step {
        Step::Show => {
            runtime.remember(&types[0], words);
            Event::Result(runtime.store.export(&types[0], words)?, (&types[0]).into())
        }
        Step::Refute(names, sides) => return Err(refutation(runtime, names, sides, types, words).into()),
        Step::Table => Event::Table(finish(runtime).rows),
        Step::Plot => Event::Plot(Box::new(Plot::new(&finish(runtime).rows).map_err(Diagnostic::new)?), file(runtime)),
        Step::Thermograph => Event::Plot(Box::new(thermograph(runtime, Value(words[0] as u32))?), file(runtime)),
        Step::Guess(view) => {
            let collection = finish(runtime);
            guess::guess(runtime, &collection, *view)?
        }
        Step::Explain => explain::explain(runtime, Position(words[0]), words.get(1).copied().map(Side::from_word))?,
        Step::Claim | Step::Confirm | Step::Begin(..) | Step::Row | Step::Subject => {
            return collect(runtime, step, types, words);
        }
    };
    Ok(runtime.host.show(event)?)
}

fn collect(runtime: &mut Runtime, step: &Step, types: &[Type], words: &[Word]) -> Result<()> {
    match (step, runtime.collections.last_mut()) {
        (Step::Begin(variables, expressions), _) => {
            let rows = Rows { variables: variables.clone(), expressions: expressions.clone(), ..Rows::default() };
            runtime.collections.push(Collection { rows, subjects: Vec::new() });
        }
        (Step::Row, Some(collection)) => {
            if collection.rows.shapes.is_empty() {
                collection.rows.shapes = types.iter().map(Into::into).collect();
            }
            collection.rows.rows.push(runtime.store.export_all(types, words)?);
        }
        (Step::Subject, Some(collection)) => collection.subjects.push(Position(words[0])),
        (Step::Confirm, _) => runtime.confirmed += 1,
        _ => {}
    }
    Ok(())
}

fn finish(runtime: &mut Runtime) -> Collection {
    runtime.collections.pop().expect("a collection is begun before it is finished")
}

fn refutation(runtime: &Runtime, names: &[String], sides: &[Span], types: &[Type], mut words: &[Word]) -> Diagnostic {
    let mut texts = types.iter().map(|ty| {
        let text = runtime.store.brief(ty, words);
        words = &words[ty.width()..];
        text
    });
    let case: Vec<String> = names.iter().zip(&mut texts).map(|(name, text)| format!("{name} = {text}")).collect();
    let message = if case.is_empty() { "check failed".into() } else { format!("check failed for {}", case.join(", ")) };
    let error = Diagnostic::new(message).with_kind(ErrorKind::CheckFailed);
    sides.iter().zip(texts).fold(error, |error, (span, text)| error.label(*span, format!("this is {text}")))
}

fn thermograph(runtime: &mut Runtime, value: Value) -> Result<Plot> {
    let values = &mut runtime.store.values;
    let (walls, mean, temperature) = (values.thermograph(value)?, values.mean(value)?, values.temperature(value)?);
    Ok(Plot::thermograph(
        &values.print(value)?,
        &values.print(mean)?,
        &values.print(temperature)?,
        &walls.left,
        &walls.right,
    ))
}
