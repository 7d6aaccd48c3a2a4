//! Optimal lines of play, and how long they last.

use hashbrown::HashSet;

use super::best::{best, outcome_after};
use crate::data::{Outcome, Side};
use crate::diagnostic::Diagnostic;
use crate::ir::{Features, Word};
use crate::machine::{Machine, Result};
use crate::solve::compound::{self, misere};
use crate::solve::graph::{lengths, smith, whole};
use crate::solve::moves::{Detail, Move};
use crate::solve::query;
use crate::solve::table::nim_heap;
use crate::store::Position;

/// How many positions of a game that splits are searched for the quickest win, before any win will do.
const HURRY_POSITIONS: u64 = 20_000;

/// An optimal move, or `None` at the end of the game. Outside sums the winner hurries and the loser delays, as they
/// do anywhere if `exact`; otherwise the winner only makes progress.
pub fn choose(
    machine: &mut Machine,
    position: Position,
    side: Side,
    exact: bool,
    detail: Detail,
) -> Result<Option<Move>> {
    let outcome = query::outcome(machine, position, side)?;
    if query::is_scored(machine, position) || outcome == Outcome::Draw {
        return Ok(best(machine, position, side, detail, 1)?.pop());
    }
    let inner = misere::inside(machine, position);
    let is_single = machine.store.positions.is_single(inner) && nim_heap(machine, inner).is_none();
    let never_splits = !machine.store.positions.features(inner).has(Features::SUMS);
    let remoteness = |it: &mut Machine| query::remoteness_within(it, position, side, 0..=Word::MAX);
    let length = if exact || whole::is_settled(machine, position, side) || (is_single && never_splits) {
        Some(remoteness(machine)?)
    } else if is_single {
        machine.attempt(HURRY_POSITIONS, remoteness)?
    } else {
        None
    };
    if let Some(length) = length {
        for option in compound::moves(machine, position, side, detail)?.list {
            // No winning move is quicker than the best, and no losing one slower.
            let window = if outcome == Outcome::Win { length - 1..=length } else { length - 2..=length - 1 };
            if (outcome == Outcome::Lose || outcome_after(machine, side, &option)? == outcome)
                && query::remoteness_within(machine, option.position, option.next(side), window)? == length - 1
            {
                return Ok(Some(option));
            }
        }
        return Ok(None);
    }
    let most = if outcome == Outcome::Win && smith::is_loopy(machine, position) { usize::MAX } else { 1 };
    let best = best(machine, position, side, detail, most)?;
    Ok(best.into_iter().min_by_key(|option| smith::total_rank(machine, option.position)))
}

/// An optimal play that ends, from `start` on.
pub fn line(machine: &mut Machine, start: Position, starter: Side) -> Result<Vec<Position>> {
    if !query::is_scored(machine, start) {
        refuse_draw(machine, start, starter, "line that ends")?;
    }
    let mut exact = false;
    let (mut line, mut side, mut seen) = (vec![start], starter, HashSet::new());
    while let Some(&position) = line.last() {
        machine.stop.check()?;
        // Progress is certain in all but some sums with cycles. There, a search of the whole sum decides.
        if !seen.insert(whole::state(machine, position, side)) && !exact {
            (exact, line, side) = (true, vec![start], starter);
            continue;
        }
        let Some(option) = choose(machine, position, side, exact, Detail::Ordered)? else { break };
        side = option.next(side);
        line.push(option.position);
    }
    Ok(line)
}

pub fn remoteness(machine: &mut Machine, position: Position, side: Side) -> Result<Word> {
    refuse_score(machine, position, "remoteness")?;
    refuse_draw(machine, position, side, "remoteness")?;
    query::remoteness_within(machine, position, side, 0..=Word::MAX)
}

pub fn suspense(machine: &mut Machine, position: Position, side: Side) -> Result<Word> {
    refuse_score(machine, position, "suspense")?;
    let length = lengths::suspense(machine, compound::moves, position, side)?.1;
    refuse_draw(machine, position, side, "suspense")?;
    Ok(length.into())
}

fn refuse_draw(machine: &mut Machine, position: Position, side: Side, wanted: &str) -> Result<()> {
    if query::outcome(machine, position, side)? != Outcome::Draw {
        return Ok(());
    }
    let name = machine.store.brief_position(position);
    let error = Diagnostic::new(format!("`{name}` is a draw, so it has no {wanted}"));
    Err(error.note("nobody wins, so nobody hurries or delays").help("`best` gives the moves that keep the draw").into())
}

fn refuse_score(machine: &Machine, position: Position, wanted: &str) -> Result<()> {
    if !query::is_scored(machine, position) {
        return Ok(());
    }
    let name = machine.store.brief_position(position);
    let error = Diagnostic::new(format!("`{name}` is played for points, so it has no {wanted}"));
    Err(error.help("`line` gives an optimal play; its length less one is the number of moves").into())
}
