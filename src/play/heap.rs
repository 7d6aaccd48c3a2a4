//! The moves of a heap that has too many to list. Its rules are those of a take-and-break game, so each move follows
//! from its number: first those that leave at most one heap, and then the splits of each rule by their smaller part.

use crate::ir::Word;
use crate::machine::{Machine, Result};
use crate::passes::{HeapRules, Split};
use crate::solve::heaps;
use crate::solve::moves::{Move, sums};
use crate::store::{InstanceId, Position, PositionView};

/// The moves of a heap up to this size are listed by its body, with their labels.
const LARGEST_LISTED: Word = 1_000_000;

pub struct HeapMoves {
    instance: InstanceId,
    /// The heap that each of the first moves leaves, if any.
    singles: Vec<Option<Word>>,
    splits: Vec<Splits>,
    /// The values of the heaps repeat before this one, or else it is beyond the heap.
    horizon: Word,
}

/// The moves to `least + k` and `total - least - k`, for `k` below `count`.
struct Splits {
    total: Word,
    least: Word,
    count: Word,
}

impl HeapMoves {
    pub fn of(machine: &mut Machine, part: Position) -> Option<HeapMoves> {
        let PositionView::Single(instance, &[size @ (LARGEST_LISTED..)]) = machine.store.positions.view(part) else {
            return None;
        };
        // With leftovers, the rules give the value of each move but not all of its parts.
        let is_exact = |rules: &HeapRules| !rules.splits.is_empty() && rules.leftovers.is_empty();
        let (rules, horizon) = heaps::rules_of(machine, part).filter(|(rules, _)| is_exact(rules))?;
        let heaps = rules.takes.iter().map(|take| size - take).chain(rules.constants);
        let splits = rules.splits.iter().map(|&Split { take, least, unequal }| {
            let total = size.checked_sub(take)?;
            Some(Splits { total, least, count: (total - Word::from(unequal)) / 2 - least + 1 })
        });
        let singles = heaps.map(Some).chain(rules.can_vanish.then_some(None)).collect();
        Some(HeapMoves { instance, singles, splits: splits.collect::<Option<_>>()?, horizon })
    }

    pub fn count(&self) -> u128 {
        self.singles.len() as u128 + self.splits.iter().map(|splits| splits.count as u128).sum::<u128>()
    }

    /// Each rule of splits, with the number of its first move.
    fn numbered_splits(&self) -> impl Iterator<Item = (u128, &Splits)> {
        self.splits.iter().scan(self.singles.len() as u128, |next, splits| {
            Some((std::mem::replace(next, *next + splits.count as u128), splits))
        })
    }

    /// The move with this number. There must be one.
    pub fn numbered(&self, machine: &mut Machine, number: u128) -> Result<Move> {
        let heaps = match self.numbered_splits().take_while(|(first, _)| *first <= number).last() {
            Some((first, splits)) => {
                let smaller = splits.least + (number - first) as Word;
                vec![smaller, splits.total - smaller]
            }
            None => self.singles[number as usize].into_iter().collect(),
        };
        let parts = heaps.into_iter().map(|heap| Ok(machine.store.position(self.instance, &[heap])?.0));
        let parts = parts.collect::<Result<Vec<_>>>()?;
        Ok(Move::to(sums::sum(machine, &parts)?))
    }

    /// The numbers of some moves among which is every Grundy value that a move has.
    pub fn one_of_each_value(&self) -> Vec<u128> {
        let first_splits = self.numbered_splits().flat_map(|(first, splits)| {
            first..first + splits.count.min(self.horizon.saturating_sub(splits.least).max(1)) as u128
        });
        (0..self.singles.len() as u128).chain(first_splits).collect()
    }

    /// The numbers of some moves among which are all that leave no split, or a heap of one of these sizes.
    pub fn that_may_leave(&self, sizes: &[Word]) -> Vec<u128> {
        let splits = self.numbered_splits().flat_map(|(first, splits)| {
            let rounds =
                sizes.iter().map(|&size| size.min(splits.total.saturating_sub(size)).saturating_sub(splits.least));
            rounds.filter(|round| (0..splits.count).contains(round)).map(move |round| first + round as u128)
        });
        (0..self.singles.len() as u128).chain(splits).collect()
    }
}
