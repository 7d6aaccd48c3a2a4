//! Results that follow from a theorem, without running the body: Nim, and take-and-break games.
//!
//! Where the rules of a game on one heap are, from some size on, those of an octal or subtraction game, the small
//! heaps are solved as usual and the rest come from [`Sequence`], which proves a period if it can.

use super::{Method, TableId, WON};
use crate::data::{Outcome, Side};
use crate::diagnostic::{Diagnostic, ErrorKind};
use crate::ir::{Fold, Heap, Word};
use crate::passes::{self, HeapRules, Split, Verdict};
use crate::runtime::{Fault, Result, Runtime};
use crate::store::{Position, PositionView};
use crate::theory::heaps::{Break, HeapError, Rule, Sequence, octal_digits};

/// Smaller heaps are not worth an analysis of the rules.
const LEAST_HEAP: Word = 256;
/// The reference evaluator tabulates plainly up to here.
const LEAST_HEAP_WHEN_PLAIN: Word = 50_000;
/// Rules with an exception beyond this heap count as irregular.
const LATEST_EXCEPTION: Word = 1 << 24;
/// How far `guess` looks for a proof, in heaps and in splits.
const PROOF_BUDGET: (usize, u64) = (1 << 17, 400_000_000);

pub(super) enum HeapState {
    Unexamined,
    Irregular,
    /// The rules hold past this heap, but none so large has been asked about.
    Regular(Word, Box<HeapRules>),
    /// The sequence starts at this heap.
    Tabulating(Word, Box<Sequence>),
}

impl HeapState {
    pub fn tabulated(&self) -> usize {
        if let HeapState::Tabulating(_, sequence) = self { sequence.tabulated().len() } else { 0 }
    }
}

impl Runtime {
    #[inline(never)]
    pub(super) fn shortcut(&mut self, id: TableId, key: &[Word]) -> Result<Option<Word>> {
        let (instance, fold) = (self.table(id).instance, self.table(id).fold);
        let game = &self.store.positions.instance(instance).game;
        let (heap, breaks, is_impartial) = (game.heap, game.breaks, game.features.is_impartial() && !game.opaque);
        let least = if self.solver.plain && heap.is_none() { LEAST_HEAP_WHEN_PLAIN } else { LEAST_HEAP };
        match fold {
            _ if heap == Some(Heap::Nim) => {
                self.note(if fold == Fold::Misere { Method::MisereNim } else { Method::Nim });
                Ok(Some(match fold {
                    Fold::Grundy => key[0],
                    Fold::Outcome => Outcome::win_if(key[0] != 0) as Word,
                    Fold::Misere => Outcome::win_if(key[0] != 1) as Word,
                    Fold::Score | Fold::Memo => 0,
                }))
            }
            Fold::Grundy if matches!(key, [size] if *size >= least) => self.value_by_rule(id, key[0]),
            Fold::Outcome if breaks && is_impartial => {
                let position = self.position_at(id, key)?;
                Ok(Some(self.outcome_of_sum(position, Side::Left)?.0 as Word))
            }
            Fold::Outcome if is_impartial && matches!(key, [size] if *size >= least) => {
                let values = self.table_of(instance, Fold::Grundy);
                let value = self.value_by_rule(values, key[0])?;
                self.solver.tables[id].has_shortcut = !matches!(self.table(values).heaps, HeapState::Irregular);
                Ok(value.map(|value| Outcome::win_if(value != 0) as Word))
            }
            _ => {
                self.solver.tables[id].has_shortcut =
                    matches!(fold, Fold::Grundy | Fold::Outcome) && is_impartial && key.len() == 1;
                Ok(None)
            }
        }
    }

    fn value_by_rule(&mut self, id: TableId, heap: Word) -> Result<Option<Word>> {
        self.examine(id, heap)?;
        let table = &mut self.solver.tables[id];
        let (base, sequence) = match &mut table.heaps {
            HeapState::Tabulating(base, sequence) if heap >= *base => (*base, sequence),
            state => {
                table.has_shortcut &= !matches!(state, HeapState::Irregular);
                return Ok(None);
            }
        };
        match sequence.value(heap.abs_diff(base)) {
            Ok(value) => {
                let method = if sequence.period().is_some() { Method::Period } else { Method::Rule };
                self.note(method);
                Ok(Some(Word::from(value)))
            }
            Err(HeapError::Stopped(reason)) => Err(reason.into()),
            Err(HeapError::TooLarge) => {
                table.heaps = HeapState::Irregular;
                Ok(None)
            }
            Err(HeapError::NoPeriod { searched }) => {
                let (name, reached) = (self.describe(id, &[heap]), base + searched as Word);
                let message = format!("`{name}` is too large to tabulate, and no period is known up to heap {reached}");
                let help = "the game may be one of the unsolved ones; smaller heaps can still be asked for";
                Err(Diagnostic::new(message).with_kind(ErrorKind::Limit).help(help).into())
            }
        }
    }

    /// Takes the analysis of a table as far as a question about `heap` calls for.
    fn examine(&mut self, id: TableId, heap: Word) -> Result<()> {
        if let HeapState::Unexamined = self.table(id).heaps {
            self.solver.tables[id].heaps = match self.heap_rules(id)?.map(|rules| (first_regular(&rules), rules)) {
                Some((first @ ..=LATEST_EXCEPTION, rules)) => HeapState::Regular(first, Box::new(rules)),
                _ => HeapState::Irregular,
            };
        }
        let (first, rules) = match &self.table(id).heaps {
            HeapState::Regular(first, rules) if heap > *first => (*first, rules.clone()),
            _ => return Ok(()),
        };
        // The first heaps are solved from the body, which must not come back here.
        let waiting = std::mem::replace(&mut self.solver.tables[id].heaps, HeapState::Irregular);
        let started = self.attempt(2 * first as u64 + 10_000, |it| it.start_sequence(id, *rules));
        let table = &mut self.solver.tables[id];
        table.has_shortcut = true;
        match started {
            Ok(state) => table.heaps = state.flatten().unwrap_or(HeapState::Irregular),
            Err(fault) => {
                table.heaps = waiting;
                return Err(fault);
            }
        }
        Ok(())
    }

    fn heap_rules(&mut self, id: TableId) -> Result<Option<HeapRules>> {
        self.link(id)?;
        let game = self.store.positions.instance(self.table(id).instance).game.clone();
        let fixed = self.table(id).fixed.clone();
        match game.heap {
            Some(Heap::Subtraction) => {
                return Ok(Some(HeapRules {
                    takes: self.store.lists.words(fixed[0]).to_vec(),
                    ..HeapRules::default()
                }));
            }
            Some(Heap::Octal) => {
                return Ok(octal_digits(&self.store.lists.text(fixed[0])).ok().map(|it| octal_rules(&it)));
            }
            Some(Heap::Nim) | None => {}
        }
        loop {
            let body = passes::optimise(self, game.body, passes::Goal::Grundy);
            match passes::heap_rules(self, &body, &fixed) {
                Verdict::Regular(rules) => return Ok(Some(rules)),
                Verdict::Needs(global) => self.require(global)?,
                Verdict::Irregular => return Ok(None),
            }
        }
    }

    fn start_sequence(&mut self, id: TableId, mut rules: HeapRules) -> Result<Option<HeapState>> {
        let end = first_regular(&rules);
        for &heap in &rules.leftovers {
            if self.lookup(id, &[heap])? != 0 {
                return Ok(None);
            }
        }
        // A heap that wins at once spoils every split that leaves it, just as if it were too small to be left.
        for split in &mut rules.splits {
            while split.least < end && self.lookup(id, &[split.least])? == WON {
                split.least += 1;
            }
        }
        let reach = rules.takes.iter().copied().max().unwrap_or(1);
        let base = rules.splits.iter().map(|split| split.least).fold(end - reach, Word::min);
        let mut values_of = |heaps: &mut dyn Iterator<Item = Word>| -> Result<Option<Vec<u16>>> {
            heaps
                .map(|heap| Ok(i16::try_from(self.lookup(id, &[heap])?).ok().and_then(|it| it.try_into().ok())))
                .collect()
        };
        let (initial, constants) = (values_of(&mut (base..end))?, values_of(&mut rules.constants.iter().copied())?);
        let shifted = |split: &Split| {
            let take = usize::try_from(split.take + base).ok().filter(|_| split.take + split.least >= 1)?;
            Some(Break { take, least: (split.least - base) as usize, unequal: split.unequal })
        };
        let (Some(initial), Some(mut constants), Some(breaks)) =
            (initial, constants, rules.splits.iter().map(shifted).collect())
        else {
            return Ok(None);
        };
        constants.extend(rules.can_vanish.then_some(0));
        let rule = Rule { takes: rules.takes.iter().map(|&take| take as usize).collect(), breaks, constants };
        Ok(Some(HeapState::Tabulating(base, Box::new(Sequence::new(rule, &initial, self.stop.clone())))))
    }

    /// If `positions` are heaps of one game, one for each of `sizes`, and its rules prove a period: the Grundy values
    /// from the least of those sizes to the end of the first period, and the number of them before that period.
    pub fn proved_period(&mut self, positions: &[Position], sizes: &[Word]) -> Result<Option<(Vec<Word>, usize)>> {
        let Some(PositionView::Single(instance, _)) = positions.first().map(|&it| self.store.positions.view(it)) else {
            return Ok(None);
        };
        let is_heap =
            |(&position, &size)| self.store.positions.view(position) == PositionView::Single(instance, &[size]);
        let game = &self.store.positions.instance(instance).game;
        if !game.features.is_impartial() || game.by_side || !positions.iter().zip(sizes).all(is_heap) {
            return Ok(None);
        }
        let id = self.table_of(instance, Fold::Grundy);
        self.examine(id, PROOF_BUDGET.0 as Word)?;
        let HeapState::Tabulating(base, sequence) = &mut self.solver.tables[id].heaps else { return Ok(None) };
        let period = match sequence.search(PROOF_BUDGET.0, PROOF_BUDGET.1) {
            Ok(Some(period)) => period,
            Err(HeapError::Stopped(reason)) => return Err(Fault::from(reason)),
            Ok(None) | Err(_) => return Ok(None),
        };
        let first = sizes.iter().copied().min().unwrap_or(0);
        let start = first.max(*base + period.preperiod as Word);
        let (Some(end), true) = (start.checked_add(period.period as Word), start.abs_diff(first) < 1 << 24) else {
            return Ok(None);
        };
        let values =
            self.attempt(1 << 25, |it| (first..end).map(|heap| it.lookup(id, &[heap])).collect::<Result<Vec<_>>>())?;
        self.note(Method::Period);
        Ok(values.map(|values| (values, (start - first) as usize)))
    }
}

/// A heap from which the rules hold, and past all the heaps that they name.
fn first_regular(rules: &HeapRules) -> Word {
    let splits =
        rules.splits.iter().map(|split| split.take.saturating_abs().saturating_add(split.least.saturating_abs()));
    let named = rules
        .takes
        .iter()
        .chain(&rules.constants)
        .chain(&rules.leftovers)
        .map(|heap| heap.saturating_abs())
        .chain(splits)
        .max();
    rules.from.saturating_add(named.unwrap_or(0)).saturating_add(16)
}

/// The binary digits of an octal one allow a move that leaves no heap, one heap and two heaps.
fn octal_rules(digits: &[u8]) -> HeapRules {
    let with = |bit: u8| (0..).zip(digits).filter(move |(_, digit)| *digit & bit != 0).map(|(take, _)| take);
    HeapRules {
        takes: with(2).collect(),
        splits: with(4).map(|take| Split { take, least: 1, unequal: false }).collect(),
        from: digits.len() as Word,
        ..HeapRules::default()
    }
}
