//! Keeps the solver's recursion within the stack, and deals with the faults that leave it.
//!
//! Bodies recurse natively. Past a budget of stack they fail with [`Fault::Deep`]: the frames unwind and leave their
//! keys on the path, with the cells still open. The driver then runs those keys again, deepest first, and their
//! finished options are hits. That is safe because bodies are pure, and it leaves memory as the only limit on depth.

use super::encoding::with_cell;
use super::path::Keys;
use super::sweep::{Backoff, SAMPLE};
use super::{Key, TableId};
use crate::ir::{Fold, Word};
use crate::limits::stack_pointer;
use crate::runtime::{Fault, Result, Runtime};
use crate::store::OPEN;

/// A body that does little work is cheap to run again, so its recursion is kept short enough to stay in the cache.
/// Any other gets the full budget once it has used up the first.
const FIRST_STACK_BUDGET: usize = 24 << 10;
const STACK_BUDGET: usize = 4 << 20;
const SET_BUDGET: usize = 256;

impl Runtime {
    /// Runs `work` so that the solvers it starts have drivers of their own, and never unwind it.
    pub fn isolated<T>(&mut self, work: impl FnOnce(&mut Runtime) -> T) -> T {
        let floor = std::mem::take(&mut self.solver.path.floor);
        let result = work(self);
        self.solver.path.floor = floor;
        result
    }

    /// Solves a key whose cell has just been opened, and all that it needs.
    #[inline(never)]
    pub(super) fn drive(&mut self, table: TableId, key: &[Word]) -> Result<Word> {
        let path = &self.solver.path;
        let (outer, base) = ((path.floor, path.most_sets), path.pending.count);
        self.set_budgets(FIRST_STACK_BUDGET);
        let result = self.resume(table, key).or_else(|fault| self.recover(fault, base));
        (self.solver.path.floor, self.solver.path.most_sets) = outer;
        result
    }

    /// Runs the body of a key that was opened before, unless a retrograde analysis has solved it since.
    fn resume(&mut self, table: TableId, key: &[Word]) -> Result<Word> {
        with_cell!(self.table(table).fold, C => {
            let cells = &mut self.solver.tables[table].cells;
            let place = cells.place::<C>(key, &self.stop)?;
            if cells.read::<C>(place) == OPEN { self.visit::<C>(table, key, place) } else { self.lookup(table, key) }
        })
    }

    #[cold]
    fn recover(&mut self, fault: Fault, base: usize) -> Result<Word> {
        let (mut result, mut key, mut backoff) = (Err(fault), Key::new(), Backoff::default());
        loop {
            let before = self.solver.path.pending.count;
            self.solver.path.suspend();
            result = match result {
                Ok(result) if before == base => return Ok(result),
                Ok(_) => self.resume_deepest(&mut key, Self::resume),
                Err(Fault::Deep) => {
                    self.go_deeper(base, &mut backoff).and_then(|()| self.resume_deepest(&mut key, Self::resume))
                }
                Err(Fault::Cycle { .. }) if self.cycle_is_a_draw_to_be() => {
                    self.resume_deepest(&mut key, |it, table, key| {
                        it.retrograde(table, key).map_err(|fault| it.solver.path.unwind(table, key, fault))
                    })
                }
                Err(fault) => return Err(self.abandon(fault, base)),
            };
        }
    }

    fn resume_deepest(
        &mut self,
        key: &mut Key,
        solve: impl FnOnce(&mut Runtime, TableId, &[Word]) -> Result<Word>,
    ) -> Result<Word> {
        let table = self.solver.path.pending.pop(key).expect("a frame that fails leaves its key on the path");
        solve(self, table, key)
    }

    /// Whether the cycle that was just met runs through outcomes, which have a meaning there.
    fn cycle_is_a_draw_to_be(&self) -> bool {
        let holds_outcomes = |table| matches!(self.table(table).fold, Fold::Outcome | Fold::Misere);
        let path = &self.solver.path;
        path.repeated.as_ref().is_some_and(|(table, _)| holds_outcomes(*table))
            && path.pending.iter().next().is_some_and(|(table, _)| holds_outcomes(table))
    }

    #[cold]
    pub(super) fn meet_open(&mut self, table: TableId, key: &[Word]) -> Result<Word> {
        if !self.solver.path.is_driven() {
            return Err(self.needs_itself(table, key));
        }
        self.solver.path.repeated = Some((table, key.into()));
        Err(Fault::Cycle { through_query: false })
    }

    /// Clears the open cells of a query that has failed, and tells the user where it was.
    fn abandon(&mut self, fault: Fault, base: usize) -> Fault {
        let length = self.solver.path.pending.count - base;
        let fault = match (fault, self.solver.path.repeated.take()) {
            (Fault::Cycle { through_query }, Some((table, key))) => {
                self.report_cycle(table, &key, through_query, length)
            }
            (fault, _) => self.report_path(fault, length),
        };
        let tables = &mut self.solver.tables;
        self.solver.path.pending.drain_to(base, |table, width, count, words| {
            let table = &mut tables[table];
            with_cell!(table.fold, C => match width {
                1 => words.iter().for_each(|&word| table.cells.reset::<C>(&[word])),
                _ => (0..count).for_each(|index| table.cells.reset::<C>(&words[index * width..][..width])),
            });
        });
        if base == 0 {
            self.solver.path.pending = Keys::default();
        }
        fault
    }

    /// Deals with a descent that has used up its stack: tries to meet it from below, and sets the next budget.
    fn go_deeper(&mut self, base: usize, backoff: &mut Backoff) -> Result<()> {
        let pending = &self.solver.path.pending;
        let (depth, Some((table, _))) = (pending.count - base, pending.iter().next()) else { return Ok(()) };
        let keys: Vec<Key> = pending
            .iter()
            .take(depth.min(SAMPLE))
            .take_while(|(other, _)| *other == table)
            .map(|(_, key)| key.into())
            .collect();
        let is_bounded = self.table(table).native.is_some() && self.code_for(table)?.bounded;
        self.set_budgets(if is_bounded { FIRST_STACK_BUDGET } else { STACK_BUDGET });
        if is_bounded && keys.len() == SAMPLE { self.sweep(table, &keys, depth, backoff) } else { Ok(()) }
    }

    #[inline]
    fn set_budgets(&mut self, stack: usize) {
        self.solver.path.floor = stack_pointer().saturating_sub(stack);
        self.solver.path.most_sets = self.solver.mex.depth + SET_BUDGET;
    }

    /// Runs lookups that must stay shallow, and says whether they did. It belongs inside [`Runtime::isolated`].
    pub(super) fn undriven(&mut self, work: impl FnOnce(&mut Runtime) -> Result<()>) -> Result<bool> {
        let (base, most_sets) = (self.solver.path.pending.count, self.solver.path.most_sets);
        self.set_budgets(FIRST_STACK_BUDGET);
        let result = work(self);
        self.solver.path.most_sets = most_sets;
        self.solver.path.suspend();
        match result.map_err(|fault| self.abandon(fault, base)) {
            Err(Fault::Deep) => Ok(false),
            result => result.map(|()| true),
        }
    }
}
