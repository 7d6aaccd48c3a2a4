//! Looks a key up in a table, and on a miss runs the body and stores what it folds.
//!
//! This is the path that every position takes once, so it is compiled apart for each type of cell and for the
//! common lengths of key. A cell of a table of Grundy values is filled only for a game that is known to end.

#[cfg(feature = "jit")]
mod batches;
mod driver;
mod reports;

#[cfg(feature = "jit")]
pub use batches::values_of_batch;
pub use driver::undriven;
pub use reports::{abridged_line, needs_itself};

use super::fold::{self, nim_sum};
use super::plan::{self, Facts, Question};
use crate::data::{Outcome, Side};
use crate::ir::{Fold, Heap, Word};
use crate::machine::{
    End, LARGE, MASK_IS_FULL, Machine, Mode, Result, Signal, Stored, TableId, WON, status, with_cell,
};
use crate::platform::stack;
use crate::store::{OPEN, Position, PositionView, SOLVED, UNSEEN};
use crate::strategy::{Method, Shortcut};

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
    let its = &mut machine.tables[table];
    let place = its.cells.place::<C>(key, &machine.stop)?;
    match its.cells.read::<C>(place) {
        UNSEEN => its.cells.write::<C>(place, OPEN),
        OPEN => return Err(driver::meet_open(machine, table, key)),
        raw => return Ok(its.decode::<C>(key, raw)),
    }
    if machine.path.is_driven() {
        solve_open::<C>(machine, table, key, place)
    } else {
        start::<C, WIDTH>(machine, table, key, place)
    }
}

/// Solves the first key of a query.
#[inline(never)]
fn start<C: Stored, const WIDTH: usize>(
    machine: &mut Machine,
    table: TableId,
    key: &[Word],
    place: usize,
) -> Result<Word> {
    let key = if WIDTH > 0 { &key[..WIDTH] } else { key };
    driver::drive(
        machine,
        #[inline(always)]
        |it| solve_open::<C>(it, table, key, place),
        resume,
    )
}

/// Solves a key whose cell has just been opened. This is [`visit`], with its commonest case written out: compiled code,
/// and nothing else to be done first or afterwards.
#[inline(always)]
fn solve_open<C: Stored>(machine: &mut Machine, table: TableId, key: &[Word], place: usize) -> Result<Word> {
    let its = &mut machine.tables[table];
    let entry = match its.plain_entry(key) {
        Some(entry) if stack::pointer() >= machine.path.floor && machine.budget.take_position() => entry,
        _ => return descend::<C>(machine, table, key, place),
    };
    its.until_hot = its.until_hot.wrapping_sub(1);
    let epoch = its.cells.epoch;
    let (status, result) = machine.run_plainly(entry, key);
    let (its, raw) = (&mut machine.tables[table], C::encode(result));
    if status == status::DONE
        && raw >= SOLVED
        && its.cells.epoch == epoch
        && (size_of::<C>() > 1 || its.plan.on_lost.is_none())
    {
        its.cells.write::<C>(place, raw);
        return Ok(result);
    }
    finish_plain_run::<C>(machine, table, key, Some((place, epoch)), (status, result))
}

#[inline(never)]
fn descend<C: Stored>(machine: &mut Machine, table: TableId, key: &[Word], place: usize) -> Result<Word> {
    if stack::pointer() < machine.path.floor {
        Err(machine.path.unwind(table, key, Signal::Deep.into()))
    } else {
        visit::<C>(machine, table, key, place)
    }
}

/// Deals with what the compiled body of an open key has returned.
#[inline(never)]
pub fn finish_plain_run<C: Stored>(
    machine: &mut Machine,
    table: TableId,
    key: &[Word],
    cell: Option<(usize, u32)>,
    (status, result): (u32, Word),
) -> Result<Word> {
    let result = machine.finish_of(status, result).and_then(|finish| conclude(machine, table, key, finish));
    close::<C>(machine, table, key, cell, result)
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
    let result = solve(machine, table, key);
    close::<C>(machine, table, key, Some((place, epoch)), result)
}

/// Stores the result for an open key, given the place that its cell had in some epoch, if that is known.
#[inline(always)]
fn close<C: Stored>(
    machine: &mut Machine,
    table: TableId,
    key: &[Word],
    cell: Option<(usize, u32)>,
    result: Result<Word>,
) -> Result<Word> {
    let result = result.map_err(|fault| machine.path.unwind(table, key, fault))?;
    let (cells, raw) = (&mut machine.tables[table].cells, C::encode(result));
    if let Some((place, epoch)) = cell
        && cells.epoch == epoch
        && raw != LARGE
    {
        cells.write::<C>(place, raw);
    } else if let Err(fault) = machine.set_result(table, key, result) {
        return Err(machine.path.unwind(table, key, fault));
    }
    if size_of::<C>() == 1
        && let Some(on_lost) = machine.tables[table].plan.on_lost
        && result == Outcome::Lose as Word
    {
        on_lost(machine, table, key).map_err(|fault| machine.path.unwind(table, key, fault))?;
    }
    Ok(result)
}

#[inline(always)]
fn solve(machine: &mut Machine, table: TableId, key: &[Word]) -> Result<Word> {
    machine.count_position()?;
    let until_hot = &mut machine.tables[table].until_hot;
    *until_hot = until_hot.wrapping_sub(1);
    if *until_hot == 0 {
        machine.tables[table].ask_theorem_again();
        consider_specialising(machine, table)?;
    }
    if let Some(result) = by_theorem(machine, table, key)? {
        return Ok(result);
    }
    fold_body(machine, table, key)
}

/// The number of instances that have been given code of their own.
#[derive(Default)]
struct Specialised(u64);

/// Compiling takes as long as solving a great many keys, so after the first few instances it waits for that many.
#[cold]
fn consider_specialising(machine: &mut Machine, table: TableId) -> Result<()> {
    const AT_ONCE: u64 = 4;
    const POSITIONS_FOR_EACH: u64 = 1 << 20;
    machine.tables[table].until_hot = machine.strategy.thresholds.least_specialised;
    machine.tables[table].wants_batches = wants_batches(machine, table)?;
    let its = &machine.tables[table];
    let facts = Facts::of_game(machine.game_of(table))
        | Facts::RUNNING_TOTAL.when(its.cells.totalled().is_some())
        | Facts::BATCHES.when(its.wants_batches || its.has_batches());
    let is_planned = |method, question| plan::chooses(method, question, facts, &machine.strategy);
    if its.is_specialised()
        || !is_planned(Method::Specialised, Question::HotCode)
        || !is_planned(Method::Rewrites, Question::Code)
    {
        return Ok(());
    }
    let (allowed, Specialised(count)) =
        (AT_ONCE + machine.budget.positions() / POSITIONS_FOR_EACH, machine.caches.get());
    if *count >= allowed {
        return Ok(());
    }
    *count += 1;
    machine.note(Method::Specialised);
    machine.specialise(table)
}

fn wants_batches(machine: &mut Machine, table: TableId) -> Result<bool> {
    let (its, strategy) = (&machine.tables[table], &machine.strategy);
    let (fold, is_large) = (its.fold, its.cells.is_hashed() && its.cells.bytes() >= strategy.thresholds.least_batched);
    Ok(plan::chooses(Method::Batches, Question::Options(fold), Facts::LARGE_HASH_TABLE.when(is_large), strategy)
        && machine.body(table, Mode::Fold(fold))?.can_batch())
}

/// The result for a key, if the table's plan has a theorem that gives it.
#[inline(always)]
pub fn by_theorem(machine: &mut Machine, table: TableId, key: &[Word]) -> Result<Option<Word>> {
    machine.tables[table].plan.theorem_for(key).map_or(Ok(None), |theorem| theorem(machine, table, key))
}

/// Runs the body on a key, and leaves its cell alone.
#[inline(always)]
pub fn fold_body(machine: &mut Machine, table: TableId, key: &[Word]) -> Result<Word> {
    let fold = machine.tables[table].fold;
    match machine.fold_natively(table, key) {
        Some(Ok(Ok(result))) if result != MASK_IS_FULL || fold != Fold::Grundy => Ok(result),
        Some(finish) => conclude(machine, table, key, finish?),
        None if machine.folds_into_set(table) => fold_with_set(machine, table, key, |it| it.fold_into_set(table, key)),
        None => fold_in_general(machine, table, key),
    }
}

/// The result of a body that has no set.
#[inline(never)]
fn conclude(machine: &mut Machine, table: TableId, key: &[Word], finish: Result<Word, End>) -> Result<Word> {
    match (finish, machine.tables[table].fold) {
        (Ok(MASK_IS_FULL), Fold::Grundy) => {
            machine.use_sets(table);
            fold_in_general(machine, table, key)
        }
        (finish, fold) => finish.or_else(|end| fold::of_ending(fold, end)),
    }
}

/// Runs a body that is evaluated, or not yet compiled.
#[inline(never)]
fn fold_in_general(machine: &mut Machine, table: TableId, key: &[Word]) -> Result<Word> {
    let body = machine.body(table, Mode::Fold(machine.tables[table].fold))?;
    machine.note(machine.tables[table].plan.method);
    if body.needs_set() {
        return fold_with_set(machine, table, key, |it| it.run_body(&body, key));
    }
    let finish = machine.run_body(&body, key)?;
    conclude(machine, table, key, finish)
}

#[inline(never)]
fn fold_with_set(
    machine: &mut Machine,
    table: TableId,
    key: &[Word],
    run: impl FnOnce(&mut Machine) -> Result<Result<Word, End>>,
) -> Result<Word> {
    if machine.mex.depth() >= machine.path.most_sets {
        return Err(Signal::Deep.into());
    }
    machine.mex.open();
    let result = run(machine).and_then(|finish| {
        let given = match finish {
            Ok(folded) => (folded == WON).then_some(WON),
            Err(end) => Some(fold::of_ending(Fold::Grundy, end)?),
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
