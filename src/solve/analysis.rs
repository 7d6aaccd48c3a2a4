//! Why a position is won or lost: the value of each part, the rule that combines them, and some of the best moves.
//!
//! The outcome is always that of the ordinary query. Where values decide, a move is judged by the one part that it
//! changes, so the work is in proportion to the parts and their moves.

use super::heaps::HeapState;
use super::menu::{Group, Menu, Move, Moves};
use super::{Choice, Method};
use crate::data::{Outcome, Side};
use crate::ir::{Features, Fold, Word};
use crate::runtime::{End, Result, Runtime};
use crate::store::{Compound, Position};
use crate::theory::loopy::Smith;
use crate::theory::partisan::Value;

/// The positions that may go into a value that the outcome did not need.
const EXTRA_FUEL: u64 = 200_000;
/// The most moves of one Nim heap, or of `every`, that are tried one by one.
const MOST_TRIED: u128 = 2_000;
/// A heap that breaks has about as many moves as counters, so those of a larger one are not listed.
const LARGEST_LISTED: Word = 1_000_000;

pub struct Analysis {
    pub outcome: Outcome,
    pub score: Option<Word>,
    pub method: Method,
    pub parts: Vec<Position>,
    pub reason: Reason,
    /// Whether the game is over, and by which ending if not for lack of moves.
    pub end: Option<Option<End>>,
    /// Moves that keep the outcome or the score.
    pub best: Vec<Move>,
    /// Whether there are no others.
    pub is_complete: bool,
}

/// What each part is worth, under the rule that decides the position.
pub enum Reason {
    Xor(Vec<Word>),
    /// The rule of `anti`, which is also that of misère Nim.
    Jia(Vec<Word>),
    /// `None` stands for a part in which the mover wins at once.
    Smith(Vec<Option<Smith>>),
    /// The parts' values, and their sum.
    Values(Vec<Value>, Value),
    Suspense(Vec<Word>),
    /// The parts have no values that decide.
    Search,
}

/// Of Grundy values: their xor, and how many exceed 1.
#[derive(Clone, Copy, Default)]
struct Totals(Word, usize);

impl Runtime {
    /// Analyses a position, and finds up to `most` of its best moves.
    pub fn analyse(&mut self, position: Position, side: Side, most: usize) -> Result<Analysis> {
        let (outcome, mut method) = self.outcome_and_method(position, side)?;
        let score = self.is_scored(position).then(|| self.score_of(position, side)).transpose()?;
        let parts = self.visible_parts(position);
        if !parts.is_empty() && parts.iter().all(|&part| self.nim_heap(part).is_some()) {
            match self.wrapper(position) {
                None if parts.len() == 1 => method = Method::Nim,
                Some(Compound::Misere) => method = Method::MisereNim,
                _ => {}
            }
        }
        let reason = self.reason(position, &parts, method)?;
        let mut is_listed = true;
        let menu = self.menu_of(position, side, |it, part| {
            let is_wanted = !it.is_vast(part);
            is_listed &= is_wanted;
            Ok(is_wanted)
        })?;
        let end = (menu.groups.is_empty() && (is_listed || menu.ending.is_some())).then_some(menu.ending);
        let mut analysis = Analysis { outcome, score, method, parts, reason, end, best: Vec::new(), is_complete: true };
        if self.wrapper(position) == Some(Compound::Every) {
            self.best_of_every(&mut analysis, &menu, side, most)?;
        } else {
            self.best_by_parts(&mut analysis, &menu, side, most)?;
        }
        analysis.is_complete &= end.is_some() || (is_listed && analysis.best.len() <= most);
        analysis.best.truncate(most);
        Ok(analysis)
    }

    fn reason(&mut self, position: Position, parts: &[Position], method: Method) -> Result<Reason> {
        let features = self.store.positions.features(position);
        let grundy = |it: &mut Runtime| parts.iter().map(|&part| it.grundy(part)).collect::<Result<Vec<_>>>();
        let smith = |it: &mut Runtime| {
            let values = parts.iter().map(|&part| it.generalized(part)).collect::<Result<Vec<_>>>()?;
            let plain = values.iter().map(|value| match value {
                Some(Smith::Finite { value, rank: 0 }) => Some(*value as Word),
                _ => None,
            });
            let plain = plain.collect::<Option<Vec<_>>>().filter(|_| method != Method::Smith);
            Ok(plain.map_or(Reason::Smith(values), Reason::Xor))
        };
        let canonical = |it: &mut Runtime| {
            let values = parts.iter().map(|&part| it.value(part)).collect::<Result<_>>()?;
            Ok(Reason::Values(values, it.value(position)?))
        };
        Ok(match method {
            Method::MisereNim if parts.iter().all(|&part| self.nim_heap(part).is_some()) => Reason::Jia(grundy(self)?),
            Method::Jia => Reason::Jia(grundy(self)?),
            Method::Suspense => {
                let lengths = parts.iter().map(|&part| self.suspense(part, Side::Left));
                Reason::Suspense(lengths.collect::<Result<_>>()?)
            }
            _ if self.wrapper(position).is_some() || position == Position::VICTORY => Reason::Search,
            Method::Xor | Method::Smith | Method::Nim => smith(self)?,
            Method::Values => canonical(self)?,
            _ if features.is_impartial() => self.attempt(EXTRA_FUEL, smith)?.unwrap_or(Reason::Search),
            _ if features.barred_from_sums().is_none() => {
                self.attempt(EXTRA_FUEL, canonical)?.unwrap_or(Reason::Search)
            }
            _ => Reason::Search,
        })
    }

    /// Whether a part is a heap whose value comes from a table of its rules, and whose moves are too many to list.
    fn is_vast(&mut self, part: Position) -> bool {
        self.store.positions.features(part).has(Features::SUMS)
            && self.store.positions.features(part).is_impartial()
            && self.key_of(part, Fold::Grundy, Side::Left).is_some_and(|(table, key)| {
                matches!(self.table(table).heaps, HeapState::Tabulating(..)) && key[0] > LARGEST_LISTED
            })
    }

    /// Collects one move more than `most`, if there are so many.
    fn best_by_parts(&mut self, analysis: &mut Analysis, menu: &Menu, side: Side, most: usize) -> Result<()> {
        let is_lost = analysis.score.is_none() && analysis.outcome == Outcome::Lose;
        let totals = match &analysis.reason {
            Reason::Xor(values) | Reason::Jia(values) => values.iter().fold(Totals::default(), |it, &v| it.with(v)),
            Reason::Smith(values) => values.iter().fold(Totals::default(), |totals, value| match value {
                Some(Smith::Finite { value, .. }) => totals.with(*value as Word),
                _ => totals,
            }),
            _ => Totals::default(),
        };
        let is_decided = matches!(analysis.reason, Reason::Xor(_) | Reason::Jia(_));
        for group in &menu.groups {
            let numbers: Vec<u128> = match group.moves {
                Moves::Nim(size) if !is_lost && (is_decided || group.count() > MOST_TRIED) => {
                    analysis.is_complete &= is_decided;
                    promising(size, size ^ totals.0)
                }
                Moves::Nim(_) if is_lost => (0..group.count().min(most as u128 + 1)).collect(),
                _ => (0..group.count()).collect(),
            };
            for number in numbers {
                self.stop.check()?;
                let choice = self.move_in_part(menu, group, number)?;
                if is_lost || self.is_best(analysis, totals, (menu, group), side, &choice)? {
                    analysis.best.push(self.whole_move(menu, group, choice)?);
                }
                if analysis.best.len() > most {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    /// Whether a move of one part keeps the outcome, or the score, of a position that is not lost.
    fn is_best(
        &mut self,
        analysis: &Analysis,
        totals: Totals,
        (menu, group): (&Menu, &Group),
        side: Side,
        choice: &Choice,
    ) -> Result<bool> {
        let is_alone = menu.parts.len() == 1 && self.wrapper(menu.position).is_none();
        match &analysis.reason {
            Reason::Xor(values) if !is_alone => {
                Ok(self.grundy_or_won(choice.position)? == totals.0 ^ values[group.index])
            }
            Reason::Jia(values) => {
                let Totals(xor, large) = totals.without(values[group.index]).with(self.grundy(choice.position)?);
                Ok((xor != 0) != (large > 0))
            }
            Reason::Values(values, total) if !is_alone => {
                let (option, store) = (self.value(choice.position)?, &mut self.store.values);
                let opposite = store.negate(values[group.index])?;
                let change = store.add(option, opposite)?;
                let after = store.add(*total, change)?;
                let (smaller, larger) = if side == Side::Left { (Value::ZERO, after) } else { (after, Value::ZERO) };
                Ok(store.less_or_equal(smaller, larger)?)
            }
            _ => {
                let whole = self.whole_move(menu, group, choice.clone())?.choice;
                match analysis.score {
                    Some(score) => Ok(self.score_after(menu.position, side, &whole)? == score),
                    None => Ok(self.outcome_after(side, &whole)? == analysis.outcome),
                }
            }
        }
    }

    fn best_of_every(&mut self, analysis: &mut Analysis, menu: &Menu, side: Side, most: usize) -> Result<()> {
        let count = self.count_moves(menu);
        if let (Reason::Suspense(lengths), true) = (&analysis.reason, count > MOST_TRIED) {
            // Each part has an option whose suspense is one less, and then so is the longest.
            let mut picks = Vec::new();
            for group in &menu.groups {
                for number in 0..group.count() {
                    let choice = self.move_in_part(menu, group, number)?;
                    if self.suspense(choice.position, side)? + 1 == lengths[group.index] {
                        picks.push(choice);
                        break;
                    }
                }
            }
            (analysis.best, analysis.is_complete) = (vec![self.move_in_every_part(menu, picks)?], false);
            return Ok(());
        }
        for number in 0..count {
            let candidate = self.numbered_move(menu, number)?;
            if self.outcome_after(side, &candidate.choice)? == analysis.outcome {
                analysis.best.push(candidate);
            }
            if analysis.best.len() > most {
                break;
            }
        }
        Ok(())
    }
}

impl Totals {
    fn with(self, value: Word) -> Totals {
        Totals(self.0 ^ value, self.1 + usize::from(value > 1))
    }

    fn without(self, value: Word) -> Totals {
        Totals(self.0 ^ value, self.1 - usize::from(value > 1))
    }
}

/// The numbers of the moves of a Nim heap that leave about the `wanted` size, or next to nothing, or take one.
fn promising(size: Word, wanted: Word) -> Vec<u128> {
    let sizes = [wanted, wanted ^ 1, 1, 0, size - 1].into_iter().filter(|left| (0..size).contains(left));
    let mut numbers: Vec<u128> = sizes.map(|left| (size - 1 - left) as u128).collect();
    numbers.sort_unstable();
    numbers.dedup();
    numbers
}
