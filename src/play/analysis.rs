//! Why a position is won or lost: the value of each part, the rule that combines them, and some of the best moves.
//!
//! The outcome is always that of the ordinary query. Where values decide, a move is judged by the one part that it
//! changes, so the work is in proportion to the parts and their moves.

use super::best::{Totals, keeps_score, outcome_after};
use super::line::suspense;
use super::menu::{Group, Menu, PartMove, PartMoves};
use crate::data::{Outcome, Side};
use crate::ir::{Features, Word};
use crate::machine::{End, Machine, Result};
use crate::solve::compound::misere;
use crate::solve::graph::{pruned, smith};
use crate::solve::moves::{Detail, Move};
use crate::solve::plan::{self, Facts, Question};
use crate::solve::query;
use crate::store::{Compound, Position};
use crate::strategy::Method;
use crate::theory::loopy::Smith;
use crate::theory::partisan::Value;

/// The positions that may go into a value that the outcome did not need.
const EXTRA_POSITIONS: u64 = 200_000;
/// The most moves of one Nim heap, or of `every`, that are tried one by one.
const MOST_TRIED: u128 = 2_000;

pub struct Analysis {
    pub outcome: Outcome,
    pub score: Option<Word>,
    pub method: Method,
    pub parts: Vec<Position>,
    pub reason: Reason,
    pub is_over: bool,
    /// The ending that it has reached, if it is not over for lack of moves.
    pub ending: Option<End>,
    /// Moves that keep the outcome or the score.
    pub best: Vec<PartMove>,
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
    /// A sum with points: the score of each part if it were played alone, which does not decide, and the points of
    /// the parts that close on this turn.
    Scores(Vec<Word>, Option<Word>),
    Quotient(Box<misere::Account>),
    /// The parts have no values that decide.
    Search,
}

/// Analyses a position, and finds up to `most` of its best moves.
pub fn analyse(machine: &mut Machine, position: Position, side: Side, detail: Detail, most: usize) -> Result<Analysis> {
    let (outcome, method) = query::answer(machine, position, side)?;
    let score = query::is_scored(machine, position).then(|| query::points(machine, position, side)).transpose()?;
    let menu = Menu::new(machine, position, side, detail)?;
    let (reason, parts, ending) = (reason(machine, &menu, side, method)?, menu.parts.clone(), menu.ending);
    let is_over = menu.groups.is_empty();
    let mut analysis =
        Analysis { outcome, score, method, parts, reason, is_over, ending, best: Vec::new(), is_complete: true };
    if menu.compound == Some(Compound::Every) {
        analysis.find_best_of_every(machine, &menu, side, most)?;
    } else {
        analysis.find_best_by_parts(machine, &menu, side, most)?;
    }
    analysis.is_complete &= is_over || analysis.best.len() <= most;
    analysis.best.truncate(most);
    Ok(analysis)
}

fn reason(machine: &mut Machine, menu: &Menu, side: Side, method: Method) -> Result<Reason> {
    let Menu { position, compound, parts, .. } = menu;
    let features = machine.store.positions.features(*position);
    let smith = |it: &mut Machine| {
        let values = parts.iter().map(|&part| smith::generalized(it, part)).collect::<Result<Vec<_>>>()?;
        let plain = values.iter().map(|value| match value {
            Some(Smith::Finite { value, rank: 0 }) if method != Method::Smith => Some(*value as Word),
            _ => None,
        });
        Ok(plain.collect::<Option<_>>().map_or(Reason::Smith(values), Reason::Xor))
    };
    let canonical = |it: &mut Machine| {
        let values = parts.iter().map(|&part| query::value(it, part)).collect::<Result<_>>()?;
        Ok(Reason::Values(values, query::value(it, *position)?))
    };
    Ok(match method {
        Method::MisereNim | Method::Jia => {
            Reason::Jia(parts.iter().map(|&part| query::grundy(machine, part)).collect::<Result<_>>()?)
        }
        Method::Suspense => {
            Reason::Suspense(parts.iter().map(|&part| suspense(machine, part, Side::Left)).collect::<Result<_>>()?)
        }
        Method::Quotient | Method::MisereSearch | Method::Period if *compound == Some(Compound::Misere) => {
            let sum = misere::inside(machine, *position);
            let facts = Facts::of_position(machine, sum) - Facts::SINGLE;
            let account = |it: &mut Machine| misere::account(it, sum, parts);
            let account = match method {
                Method::Quotient => account(machine)?,
                _ if !plan::chooses(Method::Quotient, Question::Misere, facts | Facts::ENDS, &machine.strategy) => None,
                _ => machine.attempt(EXTRA_POSITIONS, account)?.flatten(),
            };
            account.map_or(Reason::Search, |account| Reason::Quotient(Box::new(account)))
        }
        _ if compound.is_some() || *position == Position::VICTORY => Reason::Search,
        _ if features.has(Features::SCORE) && parts.len() > 1 => {
            let alone = |it: &mut Machine| parts.iter().map(|&part| query::points(it, part, side)).collect();
            let closing = menu.closed.ending.filter(|_| !menu.groups.is_empty()).map(|end| end.points);
            machine.attempt(EXTRA_POSITIONS, alone)?.map_or(Reason::Search, |scores| Reason::Scores(scores, closing))
        }
        Method::Xor | Method::Smith | Method::Nim | Method::Grundy | Method::Pruned => smith(machine)?,
        _ if features.is_impartial() => machine.attempt(EXTRA_POSITIONS, smith)?.unwrap_or(Reason::Search),
        _ if features.barred_from_sums().is_none() => {
            machine.attempt(EXTRA_POSITIONS, canonical)?.unwrap_or(Reason::Search)
        }
        _ => Reason::Search,
    })
}

impl Analysis {
    /// Collects one move more than `most`, if there are so many.
    fn find_best_by_parts(&mut self, machine: &mut Machine, menu: &Menu, side: Side, most: usize) -> Result<()> {
        let is_lost = self.score.is_none() && self.outcome == Outcome::Lose;
        let totals = match &self.reason {
            Reason::Xor(values) | Reason::Jia(values) => values.iter().fold(Totals::default(), |it, &v| it.with(v, 1)),
            Reason::Smith(values) => values.iter().fold(Totals::default(), |totals, value| match value {
                Some(Smith::Finite { value, .. }) => totals.with(*value as Word, 1),
                _ => totals,
            }),
            _ => Totals::default(),
        };
        let is_decided = matches!(self.reason, Reason::Xor(_) | Reason::Jia(_));
        for group in &menu.groups {
            let numbers: Vec<u128> = match group.moves {
                PartMoves::Heap(ref heap) => {
                    self.is_complete = false;
                    heap.one_of_each_value()
                }
                PartMoves::Nim(size) if !is_lost && (is_decided || group.count() > MOST_TRIED) => {
                    self.is_complete &= is_decided;
                    promising(size, size ^ totals.xor)
                }
                PartMoves::Nim(_) if is_lost => (0..group.count().min(most as u128 + 1)).collect(),
                _ => (0..group.count()).collect(),
            };
            for number in numbers {
                machine.stop.check()?;
                let own = menu.in_part(machine, group, number)?;
                if is_lost || self.is_best(machine, totals, (menu, group), side, &own)? {
                    self.best.push(menu.in_whole(machine, group, own)?);
                }
                if self.best.len() > most {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    /// Whether a move of one part keeps the outcome, or the score, of a position that is not lost.
    fn is_best(
        &self,
        machine: &mut Machine,
        totals: Totals,
        (menu, group): (&Menu, &Group),
        side: Side,
        own: &Move,
    ) -> Result<bool> {
        let is_alone = menu.parts.len() == 1 && menu.compound.is_none();
        match &self.reason {
            Reason::Xor(values) | Reason::Jia(values) if !is_alone => match pruned::nimber(machine, own.position) {
                Ok(value) => {
                    let is_misere = matches!(self.reason, Reason::Jia(_));
                    return Ok(totals.with(values[group.index], -1).with(value, 1).is_lost(is_misere));
                }
                Err(fault) if fault.is_loopy() => {}
                Err(fault) => return Err(fault),
            },
            Reason::Values(values, total) if !is_alone => {
                let (option, store) = (query::value(machine, own.position)?, &mut machine.store.values);
                let opposite = store.negate(values[group.index])?;
                let change = store.add(option, opposite)?;
                let after = store.add(*total, change)?;
                let (smaller, larger) = if side == Side::Left { (Value::ZERO, after) } else { (after, Value::ZERO) };
                return Ok(store.less_or_equal(smaller, larger)?);
            }
            _ => {}
        }
        let whole = menu.in_whole(machine, group, own.clone())?.whole;
        match self.score {
            Some(score) => keeps_score(machine, menu.position, side, &whole, score),
            None => Ok(outcome_after(machine, side, &whole)? == self.outcome),
        }
    }

    fn find_best_of_every(&mut self, machine: &mut Machine, menu: &Menu, side: Side, most: usize) -> Result<()> {
        if let (Reason::Suspense(lengths), true) = (&self.reason, menu.count() > MOST_TRIED) {
            // Each part has an option whose suspense is one less, and then so is the longest.
            let mut picks = Vec::new();
            for group in &menu.groups {
                for number in 0..group.count() {
                    let own = menu.in_part(machine, group, number)?;
                    if suspense(machine, own.position, side)? + 1 == lengths[group.index] {
                        picks.push(own);
                        break;
                    }
                }
            }
            (self.best, self.is_complete) = (vec![menu.in_every_part(machine, &picks)?], false);
            return Ok(());
        }
        for number in 0..menu.count() {
            let candidate = menu.numbered(machine, number)?;
            if outcome_after(machine, side, &candidate.whole)? == self.outcome {
                self.best.push(candidate);
            }
            if self.best.len() > most {
                break;
            }
        }
        Ok(())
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
