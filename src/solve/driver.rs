//! Keeps the solver's recursion within the stack, and deals with cycles and errors.
//!
//! Bodies recurse natively. Past a budget of stack they fail with [`Fault::Deep`]: the frames unwind and leave their
//! keys on the path, with the cells still open. The driver then runs those keys again, deepest first, and their
//! finished options are hits. That is safe because bodies are pure, and it leaves memory as the only limit on depth.

use super::encoding::with_cell;
use super::sweep::{Backoff, SAMPLE};
use super::{Key, TableId};
use crate::diagnostic::Diagnostic;
use crate::ir::{Fold, Word};
use crate::limits::stack_pointer;
use crate::runtime::{Fault, Result, Runtime};
use crate::store::OPEN;

/// A body that does little work is cheap to run again, so its recursion is kept short enough to stay in the cache.
/// Any other gets the full budget once it has used up the first.
const FIRST_STACK_BUDGET: usize = 24 << 10;
const STACK_BUDGET: usize = 4 << 20;
const SET_BUDGET: usize = 256;

/// Keys in a stack, whatever their tables.
#[derive(Default)]
struct Keys {
    /// Each table with the length of its keys, and how many of them follow each other.
    runs: Vec<(TableId, u32, usize)>,
    words: Vec<Word>,
    count: usize,
}

impl Keys {
    #[inline]
    fn push(&mut self, table: TableId, key: &[Word]) {
        match self.runs.last_mut() {
            Some((last, _, count)) if *last == table => *count += 1,
            _ => self.runs.push((table, key.len() as u32, 1)),
        }
        self.words.extend(key.iter().copied());
        self.count += 1;
    }

    #[inline]
    fn pop(&mut self, key: &mut Key) -> Option<TableId> {
        let (table, width, count) = self.runs.last_mut()?;
        let table = *table;
        key.clear();
        key.extend(self.words.drain(self.words.len() - *width as usize..));
        (*count, self.count) = (*count - 1, self.count - 1);
        if *count == 0 {
            self.runs.pop();
        }
        Some(table)
    }

    /// Takes off all but `kept` keys, a run at a time: its table, the length and number of its keys, and their words.
    fn drain_to(&mut self, kept: usize, mut visit: impl FnMut(TableId, usize, usize, &[Word])) {
        while self.count > kept
            && let Some((table, width, count)) = self.runs.pop()
        {
            let taken = count.min(self.count - kept);
            let start = self.words.len() - taken * width as usize;
            visit(table, width as usize, taken, &self.words[start..]);
            self.words.truncate(start);
            self.count -= taken;
            self.runs.extend((taken < count).then_some((table, width, count - taken)));
        }
    }

    /// The key that is this far below the top.
    fn below_top(&self, mut depth: usize) -> Option<(TableId, &[Word])> {
        let mut end = self.words.len();
        for &(table, width, count) in self.runs.iter().rev() {
            let width = width as usize;
            if depth < count {
                return Some((table, &self.words[end - (depth + 1) * width..][..width]));
            }
            (depth, end) = (depth - count, end - count * width);
        }
        None
    }

    /// From the top of the stack down.
    fn iter(&self) -> impl Iterator<Item = (TableId, &[Word])> {
        let entries =
            self.runs.iter().rev().flat_map(|&(table, width, count)| std::iter::repeat_n((table, width), count));
        entries.scan(self.words.len(), |end, (table, width)| {
            *end -= width as usize;
            Some((table, &self.words[*end..][..width as usize]))
        })
    }
}

#[derive(Default)]
pub(super) struct Path {
    /// The address below which the recursion unwinds; zero while no driver would catch that.
    pub floor: usize,
    pub most_sets: usize,
    /// The keys of the frames that have just unwound, the deepest at the bottom.
    unwound: Keys,
    /// Open keys that wait to be run again, the deepest on top.
    pending: Keys,
    /// The open key that was last met again.
    repeated: Option<(TableId, Key)>,
}

impl Path {
    #[inline]
    pub fn is_driven(&self) -> bool {
        self.floor != 0
    }

    /// Notes a frame that a fault passes through.
    #[inline(never)]
    pub fn unwind(&mut self, table: TableId, key: &[Word], fault: Fault) -> Fault {
        self.unwound.push(table, key);
        fault
    }

    /// Moves the unwound keys to the pending ones.
    fn suspend(&mut self) {
        let mut key = Key::new();
        while let Some(table) = self.unwound.pop(&mut key) {
            self.pending.push(table, &key);
        }
    }
}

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

    pub(super) fn needs_itself(&self, table: TableId, key: &[Word]) -> Fault {
        let error = Diagnostic::new(format!("the query about `{}` needs its own answer", self.describe(table, key)));
        let help = "a body may ask about other positions only if those do not lead back to it";
        error.at(self.store.positions.instance(self.table(table).instance).game.span).help(help).into()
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

    fn report_path(&self, fault: Fault, length: usize) -> Fault {
        let Some((table, key)) = self.solver.path.pending.iter().next().filter(|_| length > 0) else { return fault };
        let fault = fault.noting(|| format!("while solving {}", self.describe(table, key)));
        if length > 1 { fault.noting(|| format!("reached by {}", self.describe_path(length))) } else { fault }
    }

    fn report_cycle(&self, table: TableId, key: &[Word], through_query: bool, length: usize) -> Fault {
        let start = self.solver.path.pending.iter().take(length).position(|entry| entry == (table, key));
        let fold = self.table(table).fold;
        let Some(start) = start.filter(|_| !through_query || fold == Fold::Memo) else {
            return self.report_path(self.needs_itself(table, key), length);
        };
        let (name, span) =
            (self.describe(table, key), self.store.positions.instance(self.table(table).instance).game.span);
        let cycle = format!("the cycle: {} -> {name}", self.describe_path(start + 1));
        let error = match fold {
            Fold::Memo => return Diagnostic::new(format!("`{name}` needs its own answer")).at(span).note(cycle).into(),
            Fold::Score => {
                cycle_error(&name, "score").help("make every line of play end, for instance by counting turns")
            }
            _ => cycle_error(&name, "Grundy value").help("`outcome` handles cycles, in sums too"),
        };
        let fault = Fault::Loopy(error.at(span).note(cycle));
        if length > start + 1 { fault.noting(|| format!("reached by {}", self.describe_path(length))) } else { fault }
    }

    /// The last `length` keys of the path, with the middle of a long one left out.
    fn describe_path(&self, length: usize) -> String {
        abridged_line(length, |index| {
            self.solver.path.pending.below_top(length - 1 - index).map(|(table, key)| self.describe(table, key))
        })
    }

    pub(super) fn describe(&self, table: TableId, key: &[Word]) -> String {
        let instance = self.table(table).instance;
        let by_side = self.store.positions.instance(instance).game.by_side;
        self.store.brief_key(instance, &key[usize::from(by_side)..])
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

/// A line of play of `length` positions, with the middle of a long one left out.
pub(super) fn abridged_line(length: usize, text_at: impl Fn(usize) -> Option<String>) -> String {
    let shown = (0..length.min(4)).chain(length.saturating_sub(4).max(4)..length);
    let mut texts: Vec<String> = shown.filter_map(text_at).collect();
    if length > texts.len() {
        texts.insert(4, format!("({} more)", length - texts.len()));
    }
    texts.join(" -> ")
}

pub(super) fn cycle_error(position: &str, wanted: &str) -> Diagnostic {
    Diagnostic::new(format!("play can return to `{position}`, so there is no {wanted}"))
}
