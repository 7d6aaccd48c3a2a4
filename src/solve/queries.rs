//! Grundy values, outcomes and scores of any position. This is where a method is chosen.

use super::encoding::nim_sum;
use super::{Detail, Method, WON};
use crate::data::{Outcome, Side};
use crate::diagnostic::Diagnostic;
use crate::ir::{Features, Fold, Word};
use crate::runtime::{Fault, Result, Runtime};
use crate::store::{Compound, Position, PositionView};
use crate::theory::partisan::Value;

impl Runtime {
    /// The side that starts, which only a game without sides may leave out.
    pub fn starter(&self, position: Position, side: Option<Side>, query: impl FnOnce() -> String) -> Result<Side> {
        if side.is_none() && self.store.positions.features(position).has(Features::SIDES) {
            let error =
                format!("`{}` has sides, so the answer depends on who starts", self.store.brief_position(position));
            return Err(Diagnostic::new(error).help(format!("name the side that starts, as in `{}`", query())).into());
        }
        Ok(side.unwrap_or(Side::Left))
    }

    pub(super) fn refuse_wrapper(&self, position: Position, wanted: &str) -> Result<()> {
        let Some(wrapper) = self.wrapper(position) else { return Ok(()) };
        let error = Diagnostic::new(format!("`{}` has no {wanted}", self.store.brief_position(position)));
        let why = format!(
            "`{}` changes the rules of the whole game, and a {wanted} describes a part of a sum",
            wrapper.name()
        );
        Err(error.note(why).help("ask for its `outcome`, or for `best`").into())
    }

    pub fn grundy(&mut self, position: Position) -> Result<Word> {
        self.refuse_wrapper(position, "Grundy value")?;
        let features = self.store.positions.features(position);
        let refusal = |it: &Runtime, position: Position, why: &str, help: &str| {
            Diagnostic::new(format!("`{}` has no Grundy value: {why}", it.store.brief_position(position))).help(help)
        };
        let obstacles = [
            (Features::SCORE, "its game has `score` or `gain`", "ask for its `score` or its `outcome`"),
            (Features::WINNER, "its game has `winner`", "ask for its `outcome`, with the side that starts"),
            (Features::AGAIN, "its game has `again`", "ask for its `outcome`"),
            (Features::SIDES, "its game has sides", "ask for its `value`, or its `outcome` with the side that starts"),
        ];
        if let Some((_, why, help)) = obstacles.into_iter().find(|(feature, ..)| features.has(*feature)) {
            return Err(refusal(self, position, why, help).into());
        }
        let mut total = 0;
        for part in self.store.positions.parts(position) {
            match self.grundy_or_won(part)? {
                WON if part == Position::VICTORY => {
                    return Err(refusal(self, part, "the game is over", "ask for its `outcome`").into());
                }
                WON => {
                    let ending = self.options(part, Side::Left, Detail::Search)?.ending;
                    let why = if ending.is_some() { "it reaches `win`" } else { "it has a move to `victory`" };
                    let help = "the player to move wins whatever else is in play; `outcome` and `wins` say so";
                    let (error, span) = (refusal(self, part, why, help), ending.and_then(|end| end.span));
                    return Err(span
                        .into_iter()
                        .fold(error, |error, span| error.label(span, "this ending is in the way"))
                        .into());
                }
                value => total ^= value,
            }
        }
        Ok(total)
    }

    /// The Grundy value of an impartial position, or [`WON`].
    pub(super) fn grundy_or_won(&mut self, position: Position) -> Result<Word> {
        if let Some(value) = self.store.positions.noted_grundy(position).or_else(|| self.nim_heap(position)) {
            return Ok(value);
        }
        if let Some((table, key)) = self.key_of(position, Fold::Grundy, Side::Left) {
            return self.lookup(table, &key).inspect(|&value| self.store.positions.note_grundy(position, value));
        }
        let mut total = if position == Position::VICTORY { WON } else { 0 };
        for part in self.listed(position) {
            let value = self.grundy_or_won(part)?;
            total = nim_sum(total, value);
        }
        Ok(total)
    }

    pub fn outcome(&mut self, position: Position, side: Side) -> Result<Outcome> {
        Ok(self.outcome_and_method(position, side)?.0)
    }

    pub fn outcome_and_method(&mut self, position: Position, side: Side) -> Result<(Outcome, Method)> {
        if self.is_scored(position) {
            return Ok((Outcome::from_word(self.score_of(position, side)?.signum() + 1), Method::Minimax));
        }
        match self.store.positions.view(position) {
            PositionView::Victory => Ok((Outcome::Lose, Method::Cutoff)),
            PositionView::Single(..) => self.outcome_by_table(position, Fold::Outcome, side),
            PositionView::Compound(Compound::Sum, _) => self.outcome_of_sum(position, side),
            PositionView::Compound(Compound::Misere, inner) => self.outcome_of_misere(Position(inner[0]), side),
            PositionView::Compound(Compound::Anti, _) => self.outcome_of_anti(position),
            PositionView::Compound(Compound::Every, _) => self.outcome_of_every(position, side),
        }
    }

    pub fn is_scored(&self, position: Position) -> bool {
        self.store.positions.features(position).has(Features::SCORE)
    }

    /// The outcome in normal or in misère play.
    pub(super) fn outcome_under(&mut self, fold: Fold, position: Position, side: Side) -> Result<Outcome> {
        if fold == Fold::Misere { Ok(self.outcome_of_misere(position, side)?.0) } else { self.outcome(position, side) }
    }

    fn outcome_by_table(&mut self, position: Position, fold: Fold, side: Side) -> Result<(Outcome, Method)> {
        let (table, key) = self.key_of(position, fold, side).expect("a single position has a key");
        let outcome = Outcome::from_word(self.lookup(table, &key)?);
        let game = &self.store.positions.instance(self.table(table).instance).game;
        let by_values = fold == Fold::Outcome && (game.breaks || game.heap.is_some()) && game.features.is_impartial();
        let method = if by_values { Method::Grundy } else { Method::Cutoff };
        Ok((outcome, if self.table(table).is_loopy { Method::Retrograde } else { method }))
    }

    pub(super) fn outcome_of_sum(&mut self, sum: Position, side: Side) -> Result<(Outcome, Method)> {
        let features = self.store.positions.features(sum);
        if !features.has(Features::SIDES) {
            return self.outcome_of_impartial(sum);
        }
        let by_values = |it: &mut Runtime| {
            let value = it.value(sum)?;
            let (smaller, larger) = if side == Side::Left { (value, Value::ZERO) } else { (Value::ZERO, value) };
            Ok((Outcome::win_if(!it.store.values.less_or_equal(smaller, larger)?), Method::Values))
        };
        self.theorem_or_search(sum, side, !features.has(Features::WIN), by_values)
    }

    fn outcome_of_misere(&mut self, inner: Position, side: Side) -> Result<(Outcome, Method)> {
        let features = self.store.positions.features(inner);
        if !features.has(Features::SUMS) && matches!(self.store.positions.view(inner), PositionView::Single(..)) {
            return self.outcome_by_table(inner, Fold::Misere, side);
        }
        let position = self.store.positions.compound(Compound::Misere, &[inner.0])?;
        let is_plain = features.is_impartial() && !features.has(Features::WIN);
        self.theorem_or_search(position, side, is_plain, |it| it.misere_by_forms(inner))
    }

    /// The Sprague-Grundy-Jia theorem (Jia Zhihao, 2009): the mover wins if and only if the xor is nonzero exactly
    /// when some part's value exceeds 1.
    fn outcome_of_anti(&mut self, position: Position) -> Result<(Outcome, Method)> {
        let values = self.anti_values(position)?;
        let xor = values.iter().fold(0, |xor, value| xor ^ value);
        Ok((Outcome::win_if((xor != 0) == values.iter().any(|&value| value > 1)), self.note(Method::Jia)))
    }

    /// The part that lasts longest decides, so each part's winner drags it out (Smith's suspense numbers). With
    /// sides a part can come back to life, and the theorem does not hold.
    fn outcome_of_every(&mut self, position: Position, side: Side) -> Result<(Outcome, Method)> {
        let is_impartial = self.store.positions.features(position).is_impartial();
        self.theorem_or_search(position, side, is_impartial, |it| {
            let mut longest = 0;
            for part in it.listed(position) {
                longest = longest.max(it.suspense_by_search(part, side)?.1);
            }
            Ok((Outcome::win_if(longest % 2 == 1), it.note(Method::Suspense)))
        })
    }

    /// Uses a theorem about games that end if it `applies`, and searches if it does not or a cycle turns up.
    fn theorem_or_search(
        &mut self,
        position: Position,
        side: Side,
        applies: bool,
        theorem: impl FnOnce(&mut Runtime) -> Result<(Outcome, Method)>,
    ) -> Result<(Outcome, Method)> {
        if applies && !self.solver.known.outcomes.contains_key(&self.state(position, side)) {
            match self.isolated(theorem) {
                Err(Fault::Loopy(_)) => {}
                result => return result,
            }
        }
        self.outcome_by_search(position, side)
    }

    pub fn score(&mut self, position: Position, side: Side) -> Result<Word> {
        if self.wrapper(position) == Some(Compound::Misere) {
            let error = Diagnostic::new(format!("`{}` has no score", self.store.brief_position(position)));
            return Err(error
                .note("`misere` reverses only who wins")
                .help("ask for its `outcome`, or negate the points in the rules")
                .into());
        }
        self.score_of(position, side)
    }

    pub(super) fn score_of(&mut self, position: Position, side: Side) -> Result<Word> {
        match self.key_of(position, Fold::Score, side) {
            Some((table, key)) => self.lookup(table, &key),
            None => self.score_by_search(position, side),
        }
    }
}
