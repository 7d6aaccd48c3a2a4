//! Best moves, optimal lines of play, and how long they last.

use hashbrown::HashSet;

use super::options::Options;
use super::{Choice, Detail};
use crate::data::{Outcome, Side};
use crate::diagnostic::Diagnostic;
use crate::ir::{Features, Word};
use crate::runtime::{Fault, Result, Runtime};
use crate::store::{Compound, Position, PositionView};

/// How much of a game that splits is searched for the quickest win, before any win will do.
const HURRY_FUEL: u64 = 20_000;

impl Runtime {
    /// The moves that keep the outcome, or in a scored game the score.
    pub fn best(&mut self, position: Position, side: Side, detail: Detail) -> Result<Vec<Choice>> {
        let is_scored = self.is_scored(position);
        let target = if is_scored { self.score_of(position, side)? } else { self.outcome(position, side)? as Word };
        if !is_scored && target == Outcome::Lose as Word {
            return Ok(self.options(position, side, detail)?.moves);
        }
        let mut best = Vec::new();
        for choice in self.candidates(position, side, detail)? {
            let result = if is_scored {
                self.score_after(position, side, &choice)?
            } else {
                self.outcome_after(side, &choice)? as Word
            };
            if result == target {
                best.push(choice);
            }
        }
        Ok(best)
    }

    /// The outcome for `mover` of making this move in a game without a score.
    pub fn outcome_after(&mut self, mover: Side, choice: &Choice) -> Result<Outcome> {
        Ok(choice.for_mover(self.outcome(choice.position, choice.next(mover))?))
    }

    /// The score that `mover` makes sure of by this move from `position`.
    pub fn score_after(&mut self, position: Position, mover: Side, choice: &Choice) -> Result<Word> {
        let rest = self.score_of(choice.position, choice.next(mover))?;
        Self::after_gain(self.points_for(position, choice.gain)?, choice.again, rest)
    }

    /// The moves of a position that is not lost, less some that cannot be best. Where Grundy values decide, only the
    /// moves that nearly cancel the xor are built, so a sum may be long and its Nim heaps huge.
    fn candidates(&mut self, position: Position, side: Side, detail: Detail) -> Result<Vec<Choice>> {
        let (sum, misere) = self.unwrap_misere(position);
        let features = self.store.positions.features(sum);
        let parts = self.store.positions.parts(sum);
        let all_nim = parts.iter().all(|&part| self.nim_heap(part).is_some());
        let is_plain = features.is_impartial() && !features.has(Features::WIN) && self.wrapper(sum).is_none();
        let is_loopy = parts.iter().any(|part| self.solver.known.generalized.contains_key(part));
        if !all_nim && (misere || !is_plain || is_loopy || parts.len() == 1) {
            return Ok(self.options(position, side, detail)?.moves);
        }
        let total = self.grundy_or_won(sum)?;
        let options = self.sum_options(sum, detail, |it, part| {
            let wanted = it.grundy_or_won(part)? ^ total;
            if let Some(size) = it.nim_heap(part) {
                return it.nim_options(part, [wanted & !1, wanted | 1].into_iter().filter(|&left| left < size));
            }
            let mut moves = Vec::new();
            for choice in it.options(part, side, detail)?.moves {
                if it.grundy_or_won(choice.position)? == wanted {
                    moves.push(choice);
                }
            }
            Ok(Options { ending: None, moves })
        })?;
        self.rewrap(options.moves, misere)
    }

    fn unwrap_misere(&self, position: Position) -> (Position, bool) {
        match self.store.positions.view(position) {
            PositionView::Compound(Compound::Misere, inner) => (Position(inner[0]), true),
            _ => (position, false),
        }
    }

    fn rewrap(&mut self, mut moves: Vec<Choice>, misere: bool) -> Result<Vec<Choice>> {
        for choice in moves.iter_mut().filter(|_| misere) {
            choice.position = self.store.positions.compound(Compound::Misere, &[choice.position.0])?;
        }
        Ok(moves)
    }

    /// The moves from a built-in Nim heap to these sizes.
    fn nim_options(&mut self, heap: Position, sizes: impl Iterator<Item = Word>) -> Result<Options> {
        let mut options = Options::default();
        if let PositionView::Single(instance, _) = self.store.positions.view(heap) {
            for size in sizes {
                options.moves.push(Choice {
                    position: self.store.position(instance, &[size])?,
                    gain: 0,
                    again: false,
                    label: None,
                });
            }
        }
        Ok(options)
    }

    /// One move of a lost sum, found without listing the others.
    fn any_move(&mut self, position: Position, side: Side, detail: Detail) -> Result<Option<Choice>> {
        let ((sum, misere), mut wanted) = (self.unwrap_misere(position), 1);
        if self.wrapper(sum).is_some()
            || self.store.positions.features(sum).has(Features::WIN)
            || self.store.positions.features(sum).solitary().is_some()
        {
            return Ok(self.options(position, side, detail)?.moves.into_iter().next());
        }
        let options = self.sum_options(sum, detail, |it, part| {
            let mut options = match it.nim_heap(part) {
                _ if wanted == 0 => Options::default(),
                Some(size) => it.nim_options(part, 0..size.min(1))?,
                None => it.options(part, side, detail)?,
            };
            options.moves.truncate(wanted);
            wanted -= options.moves.len();
            Ok(options)
        })?;
        Ok(self.rewrap(options.moves, misere)?.pop())
    }

    /// An optimal move, or `None` at the end of the game. Outside sums the winner hurries and the loser delays, as
    /// they do anywhere if `exact`; otherwise the winner only makes progress.
    pub fn choose(&mut self, position: Position, side: Side, exact: bool, detail: Detail) -> Result<Option<Choice>> {
        let outcome = self.outcome(position, side)?;
        if self.is_scored(position) || outcome == Outcome::Draw {
            return Ok(self.best(position, side, detail)?.into_iter().next());
        }
        let inner = self.unwrap_misere(position).0;
        let is_single =
            matches!(self.store.positions.view(inner), PositionView::Single(..)) && self.nim_heap(inner).is_none();
        let searched = self.solver.known.outcomes.contains_key(&self.state(position, side));
        let length = if exact || searched || (is_single && !self.store.positions.features(inner).has(Features::SUMS)) {
            Some(self.remoteness_by_search(position, side)?.1)
        } else if is_single {
            self.attempt(HURRY_FUEL, |it| it.remoteness_by_search(position, side))?.map(|(_, length)| length)
        } else {
            None
        };
        if let Some(length) = length {
            for choice in self.options(position, side, detail)?.moves {
                let (after, left) = self.remoteness_by_search(choice.position, choice.next(side))?;
                if choice.for_mover(after) == outcome && left + 1 == length {
                    return Ok(Some(choice));
                }
            }
            return Ok(None);
        }
        if outcome == Outcome::Lose {
            return self.any_move(position, side, detail);
        }
        Ok(self.best(position, side, detail)?.into_iter().min_by_key(|choice| self.total_rank(choice.position)))
    }

    /// An optimal play that ends, from `start` on.
    pub fn line(&mut self, start: Position, starter: Side) -> Result<Vec<Position>> {
        if !self.is_scored(start) {
            self.refuse_draw(start, starter, "line that ends")?;
        }
        let mut exact = false;
        let (mut line, mut side, mut seen) = (vec![start], starter, HashSet::new());
        while let Some(&position) = line.last() {
            self.stop.check()?;
            // Progress is certain in all but sums whose loopy parts split. There, a search of the whole sum decides.
            if !seen.insert(self.state(position, side)) && !exact {
                (exact, line, side) = (true, vec![start], starter);
                continue;
            }
            let Some(choice) = self.choose(position, side, exact, Detail::Ordered)? else { break };
            side = choice.next(side);
            line.push(choice.position);
        }
        Ok(line)
    }

    pub fn remoteness(&mut self, position: Position, side: Side) -> Result<Word> {
        self.refuse_score(position, "remoteness")?;
        self.refuse_draw(position, side, "remoteness")?;
        Ok(Word::from(self.remoteness_by_search(position, side)?.1))
    }

    pub fn suspense(&mut self, position: Position, side: Side) -> Result<Word> {
        self.refuse_score(position, "suspense")?;
        let length = self.suspense_by_search(position, side)?.1;
        self.refuse_draw(position, side, "suspense")?;
        Ok(Word::from(length))
    }

    fn refuse_draw(&mut self, position: Position, side: Side, wanted: &str) -> Result<()> {
        if self.outcome(position, side)? != Outcome::Draw {
            return Ok(());
        }
        let error =
            Diagnostic::new(format!("`{}` is a draw, so it has no {wanted}", self.store.brief_position(position)));
        Err(error
            .note("nobody wins, so nobody hurries or delays")
            .help("`best` gives the moves that keep the draw")
            .into())
    }

    fn refuse_score(&self, position: Position, wanted: &str) -> Result<()> {
        if !self.is_scored(position) {
            return Ok(());
        }
        let error = Diagnostic::new(format!(
            "`{}` is played for points, so it has no {wanted}",
            self.store.brief_position(position)
        ));
        Err(Fault::from(error.help("`line` gives an optimal play; its length less one is the number of moves")))
    }
}
