//! The moves that keep the outcome, or in a scored game the score.

use hashbrown::HashMap;

use super::heap::HeapMoves;
use crate::data::{Outcome, Side};
use crate::ir::{Fold, Word};
use crate::machine::{Machine, Result};
use crate::solve::compound::{self, misere};
use crate::solve::graph::{pruned, smith, whole};
use crate::solve::moves::{self, Detail, Move, Moves, sums};
use crate::solve::plan::{self, Facts, Question};
use crate::solve::table::nim_heap;
use crate::solve::{fold, query};
use crate::store::{Position, PositionView};
use crate::strategy::Method;
use crate::theory::misere::wins_nim;

/// In misère play, the most best moves that are given for a heap whose moves are too many to list.
const MOST_OF_HUGE_HEAP: usize = 100;

/// The first `most` of the best moves. In a lost position all moves are.
pub fn best(machine: &mut Machine, position: Position, side: Side, detail: Detail, most: usize) -> Result<Vec<Move>> {
    let is_scored = query::is_scored(machine, position);
    let target = if is_scored {
        query::points(machine, position, side)?
    } else {
        query::outcome(machine, position, side)? as Word
    };
    if let Some(best) = with_huge_heaps(machine, position, detail, most)? {
        return Ok(best);
    } else if !is_scored && target == Outcome::Lose as Word {
        return first_moves(machine, position, side, detail, most);
    }
    match by_grundy_values(machine, position, detail, most) {
        // A part has a value, but one of its options has none.
        Ok(None) => {}
        Err(fault) if fault.is_loopy() => {}
        Ok(Some(best)) => return Ok(best),
        Err(fault) => return Err(fault),
    }
    let mut best = Vec::new();
    for option in compound::moves(machine, position, side, detail)?.list {
        let is_best = if is_scored {
            keeps_score(machine, position, side, &option, target)?
        } else {
            outcome_after(machine, side, &option)? as Word == target
        };
        best.extend(is_best.then_some(option));
        if best.len() == most {
            break;
        }
    }
    Ok(best)
}

/// The outcome for `mover` of making this move in a game without a score.
pub fn outcome_after(machine: &mut Machine, mover: Side, option: &Move) -> Result<Outcome> {
    Ok(option.for_mover(query::outcome(machine, option.position, option.next(mover))?))
}

/// The score that `mover` makes sure of by this move from `position`.
pub fn score_after(machine: &mut Machine, position: Position, mover: Side, option: &Move) -> Result<Word> {
    let rest = query::points(machine, option.position, option.next(mover))?;
    fold::after_gain(whole::points_for(machine, position, option.gain)?, option.again, rest)
}

/// Whether a move keeps the score of `position`. No move betters that, so a bound on what follows is enough.
pub fn keeps_score(machine: &mut Machine, position: Position, mover: Side, option: &Move, score: Word) -> Result<bool> {
    let gain = whole::points_for(machine, position, option.gain)?;
    let Some(needed) = (if option.again { score.checked_sub(gain) } else { gain.checked_sub(score) }) else {
        return Ok(false);
    };
    let window = if option.again { needed.saturating_sub(1)..=needed } else { needed..=needed.saturating_add(1) };
    Ok(query::points_within(machine, option.position, option.next(mover), window)? == needed)
}

/// Of the Grundy values of some parts: their xor, and how many exceed 1.
#[derive(Clone, Copy, Default)]
pub struct Totals {
    pub xor: Word,
    large: i128,
}

impl Totals {
    /// With copies of a part added, or taken away if their number is negative.
    pub fn with(self, value: Word, copies: Word) -> Totals {
        Totals {
            xor: self.xor ^ (value * (copies & 1)),
            large: self.large + i128::from(value > 1) * i128::from(copies),
        }
    }

    /// Whether the player to move loses, in normal play or by the rule of misère Nim.
    pub fn is_lost(self, misere: bool) -> bool {
        if misere { !wins_nim(self.xor, self.large > 0) } else { self.xor == 0 }
    }
}

/// The winning moves, where Grundy values decide. Only those are built, so a sum may be long and its Nim heaps huge.
fn by_grundy_values(
    machine: &mut Machine,
    position: Position,
    detail: Detail,
    most: usize,
) -> Result<Option<Vec<Move>>> {
    let sum = misere::inside(machine, position);
    let (is_misere, facts) = (sum != position, Facts::of_position(machine, sum));
    let facts = facts | Facts::ENDS.when(!smith::is_loopy(machine, sum));
    let method = plan::choose(if is_misere { Question::Misere } else { Question::Outcome }, facts, &machine.strategy);
    if !matches!(method, Some(Method::Nim | Method::MisereNim | Method::Xor)) || !facts.contains(Facts::LAST_MOVE_WINS)
    {
        return Ok(None);
    }
    let mut totals = Totals::default();
    for (part, copies) in machine.store.positions.terms(sum) {
        totals = totals.with(machine.isolated(|it| pruned::nimber(it, part))?, copies);
    }
    let of_part = |machine: &mut Machine, part: Position| {
        let others = totals.with(pruned::nimber(machine, part)?, -1);
        let wins = |value: &Word| others.with(*value, 1).is_lost(is_misere);
        if let Some(size) = nim_heap(machine, part) {
            return nim_moves(
                machine,
                part,
                [others.xor & !1, others.xor | 1].into_iter().filter(|it| *it < size && wins(it)),
            );
        }
        let mut list = Vec::new();
        for option in moves::moves(machine, part, Side::Left, detail)?.list {
            if list.len() < most && wins(&pruned::nimber(machine, option.position)?) {
                list.push(option);
            }
        }
        Ok(Moves { ending: None, list })
    };
    let mut best = machine.isolated(|machine| moves::of_sum(machine, sum, detail, most, of_part))?.list;
    if is_misere {
        misere::reverse_aims(machine, &mut best)?;
    }
    Ok(Some(best))
}

/// The best moves of a misère sum, if it has a heap whose moves are too many to list.
fn with_huge_heaps(
    machine: &mut Machine,
    position: Position,
    detail: Detail,
    most: usize,
) -> Result<Option<Vec<Move>>> {
    let (sum, mut huge) = (misere::inside(machine, position), HashMap::new());
    if sum == position {
        return Ok(None);
    }
    for (part, _) in machine.store.positions.terms(sum) {
        huge.extend(HeapMoves::of(machine, position, part)?.map(|heap| (part, heap)));
    }
    if huge.is_empty() {
        return Ok(None);
    }
    let is_lost = query::outcome(machine, position, Side::Left)? == Outcome::Lose;
    let of_part = |machine: &mut Machine, part: Position| {
        let is_best = |machine: &mut Machine, option: &Move| {
            let after = sums::replaced(machine, sum, part, option.position)?;
            Ok(is_lost || query::outcome_under(machine, Fold::Misere, after, Side::Left)? == Outcome::Lose)
        };
        if let Some(heap) = huge.get(&part) {
            return Ok(Moves { ending: None, list: heap.first_that(machine, most.min(MOST_OF_HUGE_HEAP), is_best)? });
        }
        let mut list = Vec::new();
        for option in moves::moves(machine, part, Side::Left, detail)?.list {
            list.extend(is_best(machine, &option)?.then_some(option));
        }
        Ok(Moves { ending: None, list })
    };
    let mut best = moves::of_sum(machine, sum, detail, most, of_part)?.list;
    misere::reverse_aims(machine, &mut best)?;
    Ok(Some(best))
}

/// The first `most` moves. Those of a sum are found without listing the others.
fn first_moves(
    machine: &mut Machine,
    position: Position,
    side: Side,
    detail: Detail,
    most: usize,
) -> Result<Vec<Move>> {
    let sum = misere::inside(machine, position);
    let positions = &machine.store.positions;
    // An ending in any part would leave the whole without moves.
    let may_end = !Facts::of_position(machine, sum).contains(Facts::LAST_MOVE_WINS)
        || positions.features(sum).solitary().is_some();
    if most == usize::MAX || may_end || positions.compound_of(sum).is_some() {
        return Ok(compound::moves(machine, position, side, detail)?.list.into_iter().take(most).collect());
    }
    let of_part = |machine: &mut Machine, part: Position| match nim_heap(machine, part) {
        Some(size) => nim_moves(machine, part, (0..size).take(most)),
        None => moves::moves(machine, part, side, detail),
    };
    let mut first = moves::of_sum(machine, sum, detail, most, of_part)?.list;
    if sum != position {
        misere::reverse_aims(machine, &mut first)?;
    }
    Ok(first)
}

/// The moves from a built-in Nim heap to these sizes.
pub fn nim_moves(machine: &mut Machine, heap: Position, sizes: impl Iterator<Item = Word>) -> Result<Moves> {
    let PositionView::Single(instance, _) = machine.store.positions.view(heap) else { return Ok(Moves::default()) };
    let list = sizes.map(|size| Ok(Move::to(machine.store.position(instance, &[size])?))).collect::<Result<_>>()?;
    Ok(Moves { ending: None, list })
}
