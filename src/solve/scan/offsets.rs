//! Runs of moves to `n + f(k)`, such as taking a square or an item of a list. The offsets, and what a guard compares,
//! are the same for every position, so they are worked out once.

use std::ops::Range;

use super::kernels::Offsets;
use super::lookahead::{Lookahead, Row};
use crate::ir::{Formula, Run, Word};
use crate::machine::{Key, Machine, MexSets, Result, TableId};
use crate::solve::table::lookup;
use crate::store::Cell;
use crate::strategy::{Method, Shortcut};

/// The formulas are kept for this many rounds, and worked out afresh for later ones.
const MOST_KEPT: usize = 1 << 20;
/// A formula within this bound cannot make a guard's sum wrap round in some rounds and not in others.
const MODERATE: u64 = 1 << 61;

/// By the address of the run, which lives as long as the machine.
#[derive(Default)]
struct Formulas(hashbrown::HashMap<usize, Tabulated>);

/// The first rounds of one run.
#[derive(Default)]
pub struct Tabulated {
    pub offsets: Offsets,
    pub lookahead: Lookahead,
    gaps: Vec<Word>,
    /// For how many rounds the gaps have not risen.
    falling: usize,
}

impl Tabulated {
    #[inline(never)]
    fn extend<'a>(
        &mut self,
        run: &Run,
        formula: &Formula,
        rounds: usize,
        words_of: impl Fn(Word) -> &'a [Word] + Copy,
    ) {
        for round in self.offsets.words().len()..rounds {
            self.offsets.push(formula.at(round as Word, words_of));
            if let Some(gap) = run.guard.as_ref().map(|guard| guard.formula.at(round as Word, words_of)) {
                let falls = gap.unsigned_abs() <= MODERATE && self.gaps.last().is_none_or(|&last| gap <= last);
                self.falling += usize::from(self.falling == round && falls);
                self.gaps.push(gap);
            }
        }
    }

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

/// What a fold does with the moves of a formula.
pub trait Walker {
    type Cell: Cell;

    /// Takes the moves of these rounds until one needs a closer look, and returns how many.
    fn scan(&mut self, mex: &mut MexSets, row: Row<Self::Cell>, offsets: &mut Tabulated, rounds: Range<usize>)
    -> usize;

    /// Takes a move with this result for the next player, and returns whether the rest can be skipped.
    fn take(&mut self, machine: &mut Machine, result: Word) -> bool;
}

/// `words` are the first key, and then the base of the guard if there is one.
pub fn walk_offsets<W: Walker>(
    machine: &mut Machine,
    table: TableId,
    (run, formula): (&Run, &Formula),
    count: usize,
    words: &[Word],
    walker: &mut W,
) -> Result<()> {
    let (key, guard) = (&words[..run.steps[0].len()], run.guard.as_ref().zip(words.last()));
    let (address, kept, last) = (std::ptr::from_ref(run).addr(), count.min(MOST_KEPT), key.len() - 1);
    // The rounds up to `passed` are known to pass the guard.
    let (mut round, mut passed) = (0, if guard.is_some() { 0 } else { count });
    while round < count {
        machine.spend(1)?;
        let words_of = |list| machine.store.lists.words(list);
        let tabulated = machine.caches.get::<Formulas>().0.entry(address).or_default();
        if tabulated.offsets.words().len() < kept {
            tabulated.extend(run, formula, kept, words_of);
        }
        if let (Some((guard, &base)), true) = (guard, round == passed) {
            let (stretch, looked) = if round < kept {
                (tabulated.stretch(round..kept, base, guard.breaks), kept)
            } else {
                (
                    round..round + usize::from(base.wrapping_add(guard.formula.at(round as Word, words_of)) >= 0),
                    round + 1,
                )
            };
            if stretch.is_empty() {
                (round, passed) = if guard.breaks { (count, count) } else { (looked, looked) };
                continue;
            }
            (round, passed) = (stretch.start, stretch.end);
        }
        if round < kept
            && let Some((cells, origin)) = machine.tables[table].cells.row(&key[..last])
        {
            let era = (table, machine.tables[table].cells.epoch);
            let looks_ahead = machine.strategy.allows(Shortcut::Lookahead);
            let least_shared = if looks_ahead { machine.strategy.thresholds.least_lookahead } else { usize::MAX };
            let row = Row { cells, base: key[last].wrapping_sub(origin), era, least_shared };
            round += walker.scan(&mut machine.mex, row, tabulated, round..passed.min(kept));
            if tabulated.lookahead.has_run {
                machine.record.methods.insert(Method::Lookahead);
            }
        }
        if round < passed {
            let (mut key, offset) = (Key::from_slice(key), tabulated.offsets.words().get(round).copied());
            key[last] = key[last].wrapping_add(offset.unwrap_or_else(|| formula.at(round as Word, words_of)));
            let result = lookup(machine, table, &key)?;
            round = if walker.take(machine, result) { count } else { round + 1 };
        }
    }
    Ok(())
}
