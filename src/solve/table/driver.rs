//! Keeps the solver's recursion within the stack, and deals with the faults that leave it.
//!
//! Bodies recurse natively. Past a budget of stack they fail with [`Signal::Deep`]: the frames unwind and leave their
//! keys on the path, with the cells still open. The driver then runs those keys again, deepest first, and their
//! finished options are hits. That is safe because bodies are pure, and it leaves memory as the only limit on depth.
//!
//! For instance, with room for three frames, `g(9)` of a game that takes one counter goes down through `g(8)` and `g(7)`
//! and fails at `g(6)`. The path is then 9, 8, 7, 6. The driver runs `g(6)`, which fails at `g(3)`, and that at `g(0)`.
//! From there each key on the path finds its option solved.

use super::reports::{needs_itself, report_cycle, report_path};
use crate::ir::Word;
use crate::machine::{Cause, Descent, Fault, Key, Keys, Machine, Mode, Result, Signal, TableId, with_cell};
use crate::platform::stack;

/// The sets of Grundy values that one descent may have open.
const SET_BUDGET: usize = 256;
/// The stack for look-ups that must stay shallow.
const SHALLOW: usize = 32 << 10;

/// Solves a key whose cell is open.
type Resume = fn(&mut Machine, TableId, &[Word]) -> Result<Word>;

/// Solves the key of a query by `first`, and all that it needs.
#[inline(always)]
pub fn drive(machine: &mut Machine, first: impl FnOnce(&mut Machine) -> Result<Word>, resume: Resume) -> Result<Word> {
    let (outer, base) = ((machine.path.floor, machine.path.most_sets), machine.path.pending.count);
    set_budgets(machine, machine.strategy.thresholds.stack_budgets[0]);
    let result = machine.holding_tables(|it| first(it).or_else(|fault| recover(it, fault, base, resume)));
    (machine.path.floor, machine.path.most_sets) = outer;
    result
}

#[cold]
#[inline(never)]
fn recover(machine: &mut Machine, fault: Fault, base: usize, resume: Resume) -> Result<Word> {
    let (mut result, mut key) = (Err(fault), Key::new());
    loop {
        let before = machine.path.pending.count;
        machine.path.suspend();
        let on_cycle = match result {
            Ok(result) if before == base => return Ok(result),
            Ok(_) => None,
            Err(fault) if fault.is(Signal::Deep) => {
                go_deeper(machine, base).map_err(|fault| abandon(machine, fault, base))?;
                None
            }
            Err(fault)
                if matches!(fault.cause(), Cause::Signal(Signal::Cycle { .. }))
                    && method_for_cycle(machine).is_some() =>
            {
                method_for_cycle(machine)
            }
            Err(fault) => return Err(abandon(machine, fault, base)),
        };
        let table = machine.path.pending.pop(&mut key).expect("a frame that fails leaves its key on the path");
        result = match on_cycle {
            Some(solve) => solve(machine, table, &key).map_err(|fault| machine.path.unwind(table, &key, fault)),
            None => resume(machine, table, &key),
        };
    }
}

/// How to solve the deepest key, if the cycle that was just met runs through tables in which it has a meaning.
fn method_for_cycle(machine: &Machine) -> Option<Resume> {
    let (repeated, deepest) = (machine.path.repeated.as_ref()?.0, machine.path.pending.iter().next()?.0);
    machine.tables[repeated].plan.on_cycle.and(machine.tables[deepest].plan.on_cycle)
}

#[cold]
pub fn meet_open(machine: &mut Machine, table: TableId, key: &[Word]) -> Fault {
    if !machine.path.is_driven() {
        return needs_itself(machine, table, key);
    }
    machine.path.repeated = Some((table, key.into()));
    Signal::Cycle { through_query: false }.into()
}

/// Clears the open cells of a query that has failed, and tells the user where it was.
fn abandon(machine: &mut Machine, fault: Fault, base: usize) -> Fault {
    let length = machine.path.pending.count - base;
    let fault = match (fault.cause(), machine.path.repeated.take()) {
        (Cause::Signal(Signal::Cycle { through_query }), Some((table, key))) => {
            report_cycle(machine, table, &key, through_query, length)
        }
        _ => report_path(machine, fault, length),
    };
    machine.path.pending.drain_to(base, |table, width, count, words| {
        let table = &mut machine.tables[table];
        with_cell!(table.fold, C => match width {
            1 => words.iter().for_each(|&word| table.cells.reset::<C>(&[word])),
            _ => (0..count).for_each(|index| table.cells.reset::<C>(&words[index * width..][..width])),
        });
    });
    if base == 0 {
        machine.path.pending = Keys::default();
    }
    fault
}

/// Deals with a descent that has used up its stack: sets the next budget, and tries to meet it from below.
fn go_deeper(machine: &mut Machine, base: usize) -> Result<()> {
    let (pending, thresholds) = (&machine.path.pending, machine.strategy.thresholds);
    let (depth, Some((table, _))) = (pending.count - base, pending.iter().next()) else { return Ok(()) };
    let last = pending.iter().take(depth.min(thresholds.descent_sample)).take_while(|(other, _)| *other == table);
    let keys: Vec<Key> = last.map(|(_, key)| key.into()).collect();
    let is_bounded = machine.body(table, Mode::Fold(machine.tables[table].fold))?.is_bounded();
    let is_met = match machine.tables[table].plan.on_descent {
        Some(meet) if keys.len() == thresholds.descent_sample => meet(machine, &Descent { table, keys, depth })?,
        _ => false,
    };
    // After one fill the next descent is likely to end in another, and need only show its direction.
    set_budgets(machine, thresholds.stack_budgets[usize::from(!is_bounded)] / if is_met { 4 } else { 1 });
    Ok(())
}

#[inline]
fn set_budgets(machine: &mut Machine, stack: usize) {
    // Half of what is left is kept for the calls that the deepest body makes.
    let pointer = stack::pointer();
    machine.path.floor = pointer - stack.min(pointer.saturating_sub(machine.stack_floor) / 2);
    machine.path.most_sets = machine.mex.depth() + SET_BUDGET;
}

/// Runs look-ups that must stay shallow, and says whether they did. It belongs inside [`Machine::isolated`].
pub fn undriven(machine: &mut Machine, work: impl FnOnce(&mut Machine) -> Result<()>) -> Result<bool> {
    let (base, most_sets) = (machine.path.pending.count, machine.path.most_sets);
    set_budgets(machine, SHALLOW);
    let result = work(machine);
    machine.path.most_sets = most_sets;
    machine.path.suspend();
    match result.map_err(|fault| abandon(machine, fault, base)) {
        Err(fault) if fault.is(Signal::Deep) => Ok(false),
        result => result.map(|()| true),
    }
}
