//! Runs of moves to `n + f(k)`, such as taking a square or an item of a list. The offsets, and what a guard compares,
//! are the same for every position, so they are worked out once.

use std::ops::Range;

use super::lanes::Offsets;
use super::mex::MexSets;
use super::{Key, TableId};
use crate::ir::{Curve, Run, Word};
use crate::runtime::{Result, Runtime};
use crate::store::Cell;

/// The curves are kept for this many rounds, and worked out afresh for later ones.
const MOST_KEPT: usize = 1 << 20;
/// A curve within this bound cannot make a guard's sum wrap round in some rounds and not in others.
const TAME: u64 = 1 << 61;

/// By the address of the run, which lives as long as the runtime.
pub(super) type Curves = hashbrown::HashMap<usize, Tabulated>;

/// The first rounds of one run.
#[derive(Default)]
pub(super) struct Tabulated {
    offsets: Offsets,
    gaps: Vec<Word>,
    /// For how many rounds the gaps have not risen.
    falling: usize,
}

impl Tabulated {
    /// The first rounds within `rounds` that a guard lets through one after another.
    fn stretch(&self, rounds: Range<usize>, base: Word, breaks: bool) -> Range<usize> {
        let (gaps, holds) = (&self.gaps[rounds.clone()], |gap: &Word| base.wrapping_add(*gap) >= 0);
        if rounds.end <= self.falling {
            return rounds.start..rounds.start + gaps.partition_point(holds);
        }
        let skipped = if breaks { 0 } else { gaps.iter().take_while(|gap| !holds(gap)).count() };
        rounds.start + skipped..rounds.start + skipped + gaps[skipped..].iter().take_while(|gap| holds(gap)).count()
    }
}

/// What a fold does with the moves of a curve.
pub(super) trait Walker {
    type Cell: Cell;

    /// Takes the moves to `row[base + offset]` in these rounds until one needs a closer look, and returns how many.
    fn scan(
        &mut self,
        mex: &mut MexSets,
        row: &[Self::Cell],
        base: Word,
        offsets: &Offsets,
        rounds: Range<usize>,
    ) -> usize;

    /// Takes a move with this result for the next player, and returns whether the rest can be skipped.
    fn take(&mut self, runtime: &mut Runtime, result: Word) -> bool;
}

impl Runtime {
    /// `words` are the first key, and then the base of the guard if there is one.
    pub(super) fn walk_curve<W: Walker>(
        &mut self,
        table: TableId,
        (run, curve): (&Run, &Curve),
        count: usize,
        words: &[Word],
        walker: &mut W,
    ) -> Result<()> {
        let (key, guard) = (&words[..run.steps[0].len()], run.guard.as_ref().zip(words.last()));
        let (address, kept, last) = (std::ptr::from_ref(run).addr(), count.min(MOST_KEPT), key.len() - 1);
        self.tabulate(address, run, curve, kept);
        // The rounds up to `passed` are known to pass the guard.
        let (mut round, mut passed) = (0, if guard.is_some() { 0 } else { count });
        while round < count {
            self.stop.check()?;
            let tabulated = &self.solver.curves[&address];
            if let Some((guard, &base)) = guard.filter(|_| round == passed) {
                let (stretch, looked) = if round < kept {
                    (tabulated.stretch(round..kept, base, guard.breaks), kept)
                } else {
                    (round..round + usize::from(base.wrapping_add(self.curve_at(&guard.curve, round)) >= 0), round + 1)
                };
                if stretch.is_empty() {
                    (round, passed) = if guard.breaks { (count, count) } else { (looked, looked) };
                    continue;
                }
                (round, passed) = (stretch.start, stretch.end);
            }
            if let Some((row, origin)) = self.solver.tables[table].cells.row(&key[..last]).filter(|_| round < kept) {
                let base = key[last].wrapping_sub(origin);
                round += walker.scan(&mut self.solver.mex, row, base, &tabulated.offsets, round..passed.min(kept));
            }
            if round < passed {
                let (mut key, offset) = (Key::from_slice(key), tabulated.offsets.words().get(round).copied());
                key[last] = key[last].wrapping_add(offset.unwrap_or_else(|| self.curve_at(curve, round)));
                let result = self.lookup(table, &key)?;
                round = if walker.take(self, result) { count } else { round + 1 };
            }
        }
        Ok(())
    }

    fn curve_at(&self, curve: &Curve, round: usize) -> Word {
        curve.at(round as Word, |list| self.store.lists.words(list))
    }

    #[inline]
    fn tabulate(&mut self, address: usize, run: &Run, curve: &Curve, rounds: usize) {
        let (it, words_of) = (self.solver.curves.entry(address).or_default(), |list| self.store.lists.words(list));
        for round in it.offsets.words().len()..rounds {
            it.offsets.push(curve.at(round as Word, words_of));
            if let Some(gap) = run.guard.as_ref().map(|guard| guard.curve.at(round as Word, words_of)) {
                let falls = gap.unsigned_abs() <= TAME && it.gaps.last().is_none_or(|&last| gap <= last);
                it.falling += usize::from(it.falling == round && falls);
                it.gaps.push(gap);
            }
        }
    }
}
