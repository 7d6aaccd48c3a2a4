//! Grundy values, outcomes and scores of any position, each by the method that the plan chooses.

mod tables;

use std::ops::RangeInclusive;

pub use tables::plan_table;

use super::compound::{self, anti, every, misere, points, sum};
use super::graph::{self, lengths, pruned, sides, smith, whole};
use super::moves::{self, Detail, stand_ins};
use super::plan::{self, Facts, Question};
use super::search::{self, windows};
use super::{fold, heaps, table};
use crate::data::{Outcome, Side};
use crate::diagnostic::Diagnostic;
use crate::ir::{Features, Fold, Word};
use crate::machine::{Key, Machine, Result, TableId, WON};
use crate::store::{Compound, Position, PositionView};
use crate::strategy::Method;
use crate::theory::partisan::Value;

/// An outcome, and the method that gave it.
pub type Answer = (Outcome, Method);

/// The side that starts, which only a game without sides may leave out.
pub fn starter(machine: &Machine, position: Position, side: Option<Side>, query: &str) -> Result<Side> {
    if side.is_none() && machine.store.positions.features(position).has(Features::SIDES) {
        let name = machine.store.brief_position(position);
        let error = Diagnostic::new(format!("`{name}` has sides, so the answer depends on who starts"));
        return Err(error.help(format!("name the side that starts, as in `{query}(p, left)`")).into());
    }
    Ok(side.unwrap_or(Side::Left))
}

pub fn is_scored(machine: &Machine, position: Position) -> bool {
    machine.store.positions.features(position).has(Features::SCORE)
}

pub fn outcome(machine: &mut Machine, position: Position, side: Side) -> Result<Outcome> {
    Ok(answer(machine, position, side)?.0)
}

pub fn answer(machine: &mut Machine, position: Position, side: Side) -> Result<Answer> {
    if let Some(original) = machine.store.positions.as_negative(position) {
        return answer(machine, original, side.other());
    }
    if sides::has_two_sided_part(machine, position) {
        return Ok((sides::outcome(machine, position, side)?, machine.note(Method::Values)));
    }
    if is_scored(machine, position) {
        let (score, method) = points_and_method(machine, position, side, -1..=1)?;
        return Ok((fold::outcome_of_score(score), method));
    }
    let (question, subject) = match machine.store.positions.view(position) {
        PositionView::Victory => return Ok((Outcome::Lose, machine.note(Method::Cutoff))),
        PositionView::Single(..) | PositionView::Sum => (Question::Outcome, position),
        PositionView::Compound(Compound::Misere, inner) => (Question::Misere, Position(inner[0])),
        PositionView::Compound(Compound::Anti, _) => (Question::Anti, position),
        PositionView::Compound(Compound::Every, _) => (Question::Every, position),
    };
    let facts = Facts::of_position(machine, subject) | Facts::OUTERMOST.when(search::is_free(machine));
    let is_unbroken = question == Question::Misere && heaps::never_breaks(machine, subject)?;
    decide(machine, question, [position, subject], side, facts | Facts::NEVER_SPLITS.when(is_unbroken))
}

/// The outcome in normal or in misère play.
pub fn outcome_under(machine: &mut Machine, fold: Fold, position: Position, side: Side) -> Result<Outcome> {
    let whole = if fold == Fold::Misere { misere::of(machine, position)? } else { position };
    outcome(machine, whole, side)
}

/// Runs the method for `whole`, and chooses again if that meets a cycle. Under `misere` the subject is what is inside.
fn decide(
    machine: &mut Machine,
    question: Question,
    [whole, subject]: [Position; 2],
    side: Side,
    mut facts: Facts,
) -> Result<Answer> {
    // A search of the whole position is made only where play may not end, and then settles all that follows.
    facts |= Facts::ENDS.when(!smith::is_loopy(machine, subject) && !whole::is_settled(machine, whole, side));
    loop {
        let method = plan::choose(question, facts, &machine.strategy).unwrap_or(Method::Whole);
        let fold = if question == Question::Misere { Fold::Misere } else { Fold::Outcome };
        let outcome = match method {
            // A table's own driver deals with its cycles, and the driver of a body that asks must see them.
            Method::Cutoff | Method::Nim => return by_table(machine, subject, fold, side),
            Method::Parts => {
                let otherwise =
                    |it: &mut Machine| decide(it, question, [whole, subject], side, facts - Facts::OUTERMOST);
                match search::sums::outcome(machine, subject, side, otherwise) {
                    Ok((outcome, method)) => return Ok((outcome, machine.note(method))),
                    Err(fault) => Err(fault),
                }
            }
            Method::Quotient => match machine.isolated(|machine| misere::by_quotient(machine, subject)) {
                Ok((outcome, method)) => return Ok((outcome, machine.note(method))),
                Err(fault) => Err(fault),
            },
            Method::Whole => whole::outcome(machine, compound::moves, whole, side),
            _ => machine.isolated(|machine| match method {
                Method::Xor => sum::by_xor(machine, subject),
                Method::Smith => sum::by_smith(machine, subject),
                Method::Values => sum::by_values(machine, subject, side),
                Method::MisereNim => Ok(misere::of_nim(machine, subject)),
                Method::MisereSearch => misere::by_forms(machine, subject),
                Method::Jia => anti::by_jia(machine, subject),
                Method::Suspense => every::by_suspense(machine, subject),
                other => unreachable!("{other:?} gives no outcome"),
            }),
        };
        match outcome {
            Err(fault) if fault.is_loopy() && facts.contains(Facts::ENDS) => facts.remove(Facts::ENDS),
            outcome => {
                let is_one_value = method == Method::Xor && machine.store.positions.is_single(subject);
                let method = if is_one_value { method_of_value(machine, subject) } else { method };
                return Ok((outcome?, machine.note(method)));
            }
        }
    }
}

fn by_table(machine: &mut Machine, position: Position, fold: Fold, side: Side) -> Result<Answer> {
    let (table, key) = solved_key(machine, position, fold, side)?.expect("a single position has a key");
    let outcome = Outcome::from_word(windows::result(machine, table, &key)?);
    let method = heaps::method(machine, table, &key).unwrap_or_else(|| method_of_table(machine, table));
    Ok((outcome, machine.note(method)))
}

/// The table and the key of a single position, or of its stand-in.
fn solved_key(machine: &mut Machine, position: Position, fold: Fold, side: Side) -> Result<Option<(TableId, Key)>> {
    let Some((table, key)) = machine.key_of(position, fold, side) else { return Ok(None) };
    Ok(stand_ins::of_key(machine, table, &key)?.or(Some((table, key))))
}

fn method_of_table(machine: &Machine, table: TableId) -> Method {
    if windows::is_searched(machine, table) { Method::AlphaBeta } else { graph::retrograde::method(machine, table) }
}

/// The method that has given a single position its Grundy value.
pub fn method_of_value(machine: &mut Machine, position: Position) -> Method {
    match machine.key_of(position, Fold::Grundy, Side::Left) {
        Some((table, key))
            if machine.tables[table].result(&key).is_some()
                || machine.store.positions.noted_grundy(position).is_some()
                || table::nim_heap(machine, position).is_some() =>
        {
            heaps::method(machine, table, &key).unwrap_or(Method::Grundy)
        }
        _ => Method::Pruned,
    }
}

pub fn grundy(machine: &mut Machine, position: Position) -> Result<Word> {
    if machine.store.positions.compound_of(position) == Some(Compound::Misere) {
        return misere::nim_value(machine, misere::inside(machine, position));
    }
    compound::refuse(machine, position, "Grundy value")?;
    let features = machine.store.positions.features(position);
    let refusal = |machine: &Machine, position: Position, why: &str, help: &str| {
        Diagnostic::new(format!("`{}` has no Grundy value: {why}", machine.store.brief_position(position))).help(help)
    };
    let obstacles = [
        (Features::SCORE, "its game has `score` or `gain`", "ask for its `score` or its `outcome`"),
        (Features::WINNER, "its game has `winner`", "ask for its `outcome`, with the side that starts"),
        (Features::AGAIN, "its game has `again`", "ask for its `outcome`"),
        (Features::SIDES, "its game has sides", "ask for its `value`, or its `outcome` with the side that starts"),
    ];
    if let Some((_, why, help)) = obstacles.into_iter().find(|(feature, ..)| features.has(*feature)) {
        return Err(refusal(machine, position, why, help).into());
    } else if position == Position::VICTORY {
        return Err(refusal(machine, position, "the game is over", "ask for its `outcome`").into());
    }
    for (part, _) in machine.store.positions.terms(position) {
        if features.has(Features::WIN) && pruned::nimber(machine, part)? == WON {
            let ending = moves::moves(machine, part, Side::Left, Detail::Search)?.ending;
            let why = if ending.is_some() { "it reaches `win`" } else { "it has a move to `victory`" };
            let help = "the player to move wins whatever else is in play; `outcome` and `wins` say so";
            let (error, span) = (refusal(machine, part, why, help), ending.and_then(|end| end.span));
            return Err(span
                .into_iter()
                .fold(error, |error, span| error.label(span, "this ending is in the way"))
                .into());
        }
    }
    pruned::nimber(machine, position)
}

/// The canonical form. A cycle fails as loopy.
pub fn value(machine: &mut Machine, position: Position) -> Result<Value> {
    compound::refuse(machine, position, "value")?;
    graph::values::value(machine, position)
}

pub fn score(machine: &mut Machine, position: Position, side: Side) -> Result<Word> {
    if machine.store.positions.compound_of(position) == Some(Compound::Misere) {
        let error = Diagnostic::new(format!("`{}` has no score", machine.store.brief_position(position)));
        let help = "ask for its `outcome`, or negate the points in the rules";
        return Err(error.note("`misere` reverses only who wins").help(help).into());
    }
    points(machine, position, side)
}

/// The mover's lead; under `misere`, where fewer points win, the opponent's.
pub fn points(machine: &mut Machine, position: Position, side: Side) -> Result<Word> {
    points_within(machine, position, side, windows::WHOLE)
}

/// The same, or the end of the window that is nearest to it, which may take far less work.
pub fn points_within(
    machine: &mut Machine,
    position: Position,
    side: Side,
    window: RangeInclusive<Word>,
) -> Result<Word> {
    Ok(points_and_method(machine, position, side, window)?.0)
}

fn points_and_method(
    machine: &mut Machine,
    position: Position,
    side: Side,
    window: RangeInclusive<Word>,
) -> Result<(Word, Method)> {
    if let Some(original) = machine.store.positions.as_negative(position) {
        return points_and_method(machine, original, side.other(), window);
    }
    // The tables have no scores of misère play, but the trees of a sum serve for both.
    let inner = misere::inside(machine, position);
    let subject = if machine.store.positions.view(inner) == PositionView::Sum { inner } else { position };
    let method = plan::choose(Question::Score, Facts::of_position(machine, subject), &machine.strategy);
    let (score, method) = match (method, solved_key(machine, position, Fold::Score, side)?) {
        (Some(Method::Minimax), Some((table, key))) => {
            return Ok((windows::within(machine, table, &key, window)?, method_of_table(machine, table)));
        }
        (Some(Method::Trees), _) if let Some(score) = points::by_trees(machine, inner, side, inner != position)? => {
            (score, Method::Trees)
        }
        _ => (whole::score(machine, compound::moves, position, side)?, Method::Whole),
    };
    Ok((score.clamp(*window.start(), *window.end()), machine.note(method)))
}

/// The number of moves that are left when the winner hurries and the loser delays, or the end of the window that is
/// nearest to it. The position must be no draw.
pub fn remoteness_within(
    machine: &mut Machine,
    position: Position,
    side: Side,
    window: RangeInclusive<Word>,
) -> Result<Word> {
    let exact = |it: &mut Machine| Ok(Word::from(lengths::remoteness(it, compound::moves, position, side)?.1));
    let inner = misere::inside(machine, position);
    match solved_key(machine, inner, if inner == position { Fold::Outcome } else { Fold::Misere }, side)? {
        Some((table, key)) if windows::may_search(machine, table) => {
            let outcome = outcome(machine, position, side)?;
            windows::length(machine, (table, &key), outcome, window, exact)
        }
        _ => Ok(exact(machine)?.clamp(*window.start(), *window.end())),
    }
}
