//! Looks a key up in a table, and on a miss runs the body and stores what it folds.
//!
//! This is the path that every position takes once, so it is compiled apart for each type of cell and for the
//! common lengths of key. A cell of a table of Grundy values is filled only for a game that is known to end.

mod driver;
mod reports;

pub use driver::undriven;
pub use reports::{abridged_line, needs_itself};

use super::fold::{self, nim_sum};
use crate::data::Side;
use crate::ir::{Fold, Heap, Word};
use crate::machine::{LARGE, Machine, Mode, Result, Signal, Stored, TableId, WON, with_cell};
use crate::platform::stack;
use crate::store::{OPEN, Position, PositionView, UNSEEN};
use crate::strategy::Shortcut;

/// The result for a key: a Grundy value or [`WON`], an outcome, a score, or what a `memo fn` gives.
pub fn lookup(machine: &mut Machine, table: TableId, key: &[Word]) -> Result<Word> {
    with_cell!(machine.tables[table].fold, C => match key.len() {
        1 => lookup_in::<C, 1>(machine, table, key),
        2 => lookup_in::<C, 2>(machine, table, key),
        3 => lookup_in::<C, 3>(machine, table, key),
        _ => lookup_in::<C, 0>(machine, table, key),
    })
}

/// `WIDTH` is the length of the key, or zero for any length.
#[inline(always)]
pub fn lookup_in<C: Stored, const WIDTH: usize>(machine: &mut Machine, table: TableId, key: &[Word]) -> Result<Word> {
    let key = if WIDTH > 0 { &key[..WIDTH] } else { key };
    let cells = &mut machine.tables[table].cells;
    let place = cells.place::<C>(key, &machine.stop)?;
    match cells.read::<C>(place) {
        UNSEEN => {
            cells.write::<C>(place, OPEN);
            if !machine.path.is_driven() {
                driver::drive(machine, table, key, resume)
            } else if stack::pointer() < machine.path.floor {
                Err(machine.path.unwind(table, key, Signal::Deep.into()))
            } else {
                visit::<C>(machine, table, key, place)
            }
        }
        OPEN => Err(driver::meet_open(machine, table, key)),
        raw => Ok(machine.tables[table].decode::<C>(key, raw)),
    }
}

/// Runs the body of a key that was opened before, unless something else has solved it since.
fn resume(machine: &mut Machine, table: TableId, key: &[Word]) -> Result<Word> {
    with_cell!(machine.tables[table].fold, C => {
        let cells = &mut machine.tables[table].cells;
        let place = cells.place::<C>(key, &machine.stop)?;
        if cells.read::<C>(place) == OPEN { visit::<C>(machine, table, key, place) } else { lookup(machine, table, key) }
    })
}

/// Solves a key whose cell is open. On failure the cell stays open, and the key joins the unwound path.
#[inline(always)]
fn visit<C: Stored>(machine: &mut Machine, table: TableId, key: &[Word], place: usize) -> Result<Word> {
    let epoch = machine.tables[table].cells.epoch;
    let result = match solve(machine, table, key) {
        Ok(result) => result,
        Err(fault) => return Err(machine.path.unwind(table, key, fault)),
    };
    let (cells, raw) = (&mut machine.tables[table].cells, C::encode(result));
    if cells.epoch == epoch && raw != LARGE {
        cells.write::<C>(place, raw);
    } else if let Err(fault) = machine.set_result(table, key, result) {
        return Err(machine.path.unwind(table, key, fault));
    }
    Ok(result)
}

#[inline(always)]
fn solve(machine: &mut Machine, table: TableId, key: &[Word]) -> Result<Word> {
    machine.count_position()?;
    if let Some(result) = by_theorem(machine, table, key)? {
        return Ok(result);
    }
    fold_body(machine, table, key)
}

/// The result for a key, if the table's plan has a theorem that gives it.
#[inline(always)]
pub fn by_theorem(machine: &mut Machine, table: TableId, key: &[Word]) -> Result<Option<Word>> {
    machine.tables[table].plan.theorem.map_or(Ok(None), |theorem| theorem(machine, table, key))
}

/// Runs the body on a key, and leaves its cell alone.
#[inline(always)]
pub fn fold_body(machine: &mut Machine, table: TableId, key: &[Word]) -> Result<Word> {
    match machine.fold_natively(table, key) {
        Some(finish) => finish?.or_else(|end| fold::of_ending(machine.tables[table].fold, end)),
        None => fold_in_general(machine, table, key),
    }
}

/// Runs a body that is evaluated, or not yet compiled, or that needs a set for its mex.
#[inline(never)]
fn fold_in_general(machine: &mut Machine, table: TableId, key: &[Word]) -> Result<Word> {
    let fold = machine.tables[table].fold;
    let body = machine.body(table, Mode::Fold(fold))?;
    machine.note(machine.tables[table].plan.method);
    if !body.needs_set() {
        return machine.run_body(&body, key)?.or_else(|end| fold::of_ending(fold, end));
    }
    if machine.mex.depth() >= machine.path.most_sets {
        return Err(Signal::Deep.into());
    }
    machine.mex.open();
    let result = machine.run_body(&body, key).and_then(|finish| {
        let given = match finish {
            Ok(folded) => (folded == WON).then_some(WON),
            Err(end) => Some(fold::of_ending(fold, end)?),
        };
        Ok(match machine.tables[table].plan.on_finish {
            Some(finish) => finish(machine, table, key, given),
            None => given.unwrap_or_else(|| machine.mex.least_missing()),
        })
    });
    machine.mex.close();
    result
}

/// The size of a built-in Nim heap, if its theory may be used.
pub fn nim_heap(machine: &Machine, position: Position) -> Option<Word> {
    let PositionView::Single(instance, &[size]) = machine.store.positions.view(position) else { return None };
    let is_nim = machine.store.positions.instance(instance).game.heap == Some(Heap::Nim);
    (is_nim && machine.strategy.allows(Shortcut::Nim)).then_some(size)
}

/// The Grundy value of an impartial position, or [`WON`]. Every position is visited, so a cycle fails as loopy.
pub fn grundy(machine: &mut Machine, position: Position) -> Result<Word> {
    xor_of_parts(machine, position, |machine, part, table, key| {
        lookup(machine, table, key).inspect(|&value| machine.store.positions.note_grundy(part, value))
    })
}

/// The same, given a way to find the value of a part that is not at hand.
#[inline]
pub fn xor_of_parts(
    machine: &mut Machine,
    position: Position,
    mut of_part: impl FnMut(&mut Machine, Position, TableId, &[Word]) -> Result<Word>,
) -> Result<Word> {
    let mut total = 0;
    for (part, copies) in machine.store.positions.terms(position) {
        let value = match machine.store.positions.noted_grundy(part).or_else(|| nim_heap(machine, part)) {
            Some(value) => value,
            None => match machine.key_of(part, Fold::Grundy, Side::Left) {
                Some((table, key)) => of_part(machine, part, table, &key)?,
                None => WON,
            },
        };
        total = nim_sum(total, if value == WON || copies % 2 == 1 { value } else { 0 });
    }
    Ok(total)
}
