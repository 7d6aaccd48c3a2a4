//! Lists the moves of a game's first few positions in the evaluator.
//!
//! Often only the root is listed, or a few keys to measure a line, and compiling the body would take longer than that.
//! Each game has some steps for this. A listing that outruns them, or fails, is made again in the usual way.

use hashbrown::HashMap;

use crate::ir::{GameId, Word};
use crate::machine::{End, Machine, Mode, Result, TableId, Unit};

/// The steps that each game has left.
#[derive(Default)]
struct Steps(HashMap<GameId, i64>);

/// Gives what [`Machine::run_body`] would, or else leaves the listing as it was.
#[inline]
pub fn evaluate(machine: &mut Machine, table: TableId, key: &[Word], mode: Mode) -> Result<Option<Result<Word, End>>> {
    let game = machine.tables[table].game;
    if mode != (Mode::List { labels: false }) || machine.is_prepared(Unit::Body(game, mode)) {
        return Ok(None);
    }
    let all = machine.strategy.thresholds.evaluated_listing_steps;
    let mut steps = *machine.caches.get::<Steps>().0.get(&game).unwrap_or(&all);
    if steps <= 0 {
        return Ok(None);
    }
    // A body that asks a question may have any amount of work behind it.
    let (body, mark) = (machine.body(table, Mode::FirstListing)?, machine.listing.mark());
    if body.may_ask() {
        return Ok(None);
    }
    let finish = machine.attempt_within(1, &mut steps, |it| it.run_body(&body, key))?;
    machine.caches.get::<Steps>().0.insert(game, steps);
    if finish.is_none() {
        machine.listing.return_to(mark);
    }
    Ok(finish)
}
