//! The moves of any position, as positions. This is what the rules mean; every theorem must agree with it.

use super::{Key, State};
use crate::data::{Outcome, Side};
use crate::ir::{Ending, Features, Fold, Word};
use crate::runtime::{End, Fault, Result, Runtime};
use crate::store::{Compound, Position, PositionView};

/// How much of a list of moves is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// Any order will do, and of equal parts of a sum one is enough.
    Search,
    /// Every move, in the order that the user sees.
    Ordered,
    Labelled,
}

#[derive(Clone, Debug)]
pub struct Choice {
    pub position: Position,
    pub gain: Word,
    pub again: bool,
    /// What the rules call the move, if they do and labels were asked for.
    pub label: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub ending: Option<End>,
    pub moves: Vec<Choice>,
}

impl Choice {
    /// The side to move after `mover` has made this move.
    pub fn next(&self, mover: Side) -> Side {
        if self.again { mover } else { mover.other() }
    }

    /// The outcome for the player who makes this move, given that for the player who is then to move.
    pub fn for_mover(&self, outcome: Outcome) -> Outcome {
        if self.again { outcome } else { outcome.reversed() }
    }
}

impl Runtime {
    pub(super) fn state(&self, position: Position, side: Side) -> State {
        (position, if self.store.positions.features(position).has(Features::SIDES) { side } else { Side::Left })
    }

    pub fn options(&mut self, position: Position, side: Side, detail: Detail) -> Result<Options> {
        match self.store.positions.view(position) {
            PositionView::Victory => Ok(Options::default()),
            PositionView::Single(..) => self.single_options(position, side, detail),
            PositionView::Compound(Compound::Sum, _) => {
                self.sum_options(position, detail, |it, part| it.single_options(part, side, detail))
            }
            PositionView::Compound(Compound::Misere, inner) => {
                let mut options = self.options(Position(inner[0]), side, detail)?;
                for choice in &mut options.moves {
                    choice.position = self.store.positions.compound(Compound::Misere, &[choice.position.0])?;
                }
                Ok(options)
            }
            PositionView::Compound(Compound::Anti, _) => self.anti_options(position, detail),
            PositionView::Compound(Compound::Every, _) => self.every_options(position, side, detail),
        }
    }

    /// The outcome for the player to move at a position whose options have no moves.
    pub fn final_outcome(&self, position: Position, options: &Options) -> Outcome {
        let misere = self.wrapper(position) == Some(Compound::Misere);
        options.ending.map_or(Outcome::win_if(misere), |end| end.outcome(misere))
    }

    fn single_options(&mut self, position: Position, side: Side, detail: Detail) -> Result<Options> {
        let Some((table, key)) = self.key_of(position, Fold::Outcome, side) else { return Ok(Options::default()) };
        if let Some(size) = self.nim_heap(position) {
            self.stop.reserve::<(Choice, Choice)>(size as usize)?;
            self.count_positions(size as usize / 16)?;
        }
        self.list(table, &key, detail == Detail::Labelled, |it, ending, first| {
            let mut moves = Vec::with_capacity(it.solver.listing.moves.len() - first);
            it.warm_positions(first);
            for index in first..it.solver.listing.moves.len() {
                let listed = it.solver.listing.moves[index];
                it.stop.check()?;
                let position = it.position_of(listed.destination)?;
                let label = (listed.label != 0).then(|| it.store.lists.text(listed.label));
                moves.push(Choice { position, gain: listed.gain, again: listed.again, label });
            }
            Ok(Options { ending, moves })
        })
    }

    /// The ending of a single position, or else the parts of each of its options.
    pub(super) fn option_parts(&mut self, position: Position, side: Side) -> Result<(Option<End>, Vec<Key>)> {
        let Some((table, key)) = self.key_of(position, Fold::Outcome, side) else { return Ok((None, Vec::new())) };
        self.list(table, &key, false, |it, ending, first| {
            it.warm_positions(first);
            let mut options = Vec::with_capacity(it.solver.listing.moves.len() - first);
            for index in first..it.solver.listing.moves.len() {
                it.stop.check()?;
                options.push(it.parts_of(it.solver.listing.moves[index].destination)?);
            }
            Ok((ending, options))
        })
    }

    /// The moves of a sum, given the moves that are wanted of each part.
    pub(super) fn sum_options(
        &mut self,
        sum: Position,
        detail: Detail,
        mut of_part: impl FnMut(&mut Runtime, Position) -> Result<Options>,
    ) -> Result<Options> {
        let parts =
            if detail == Detail::Search { self.store.positions.parts(sum) } else { self.store.ordered_parts(sum) };
        let (mut words, mut moves): (Vec<Word>, _) = (parts.iter().map(|part| part.0).collect(), Vec::new());
        for (index, &part) in parts.iter().enumerate() {
            if detail == Detail::Search && index > 0 && parts[index - 1] == part {
                continue;
            }
            let options = of_part(self, part)?;
            if options.ending.is_some_and(|end| end.ending != Ending::Lose) {
                return Ok(options);
            }
            for choice in options.moves {
                self.stop.check()?;
                words[index] = choice.position.0;
                moves.push(Choice { position: self.sum(&words)?, ..choice });
            }
            words[index] = part.0;
        }
        Ok(Options { ending: None, moves })
    }

    /// The Grundy values by which `anti` is defined.
    pub(super) fn anti_values(&mut self, position: Position) -> Result<Vec<Word>> {
        let values = self.isolated(|it| it.listed(position).into_iter().map(|part| it.grundy(part)).collect());
        let help = "for true misère play, which allows cycles, ask about `misere` of the sum";
        match values {
            Err(Fault::Loopy(error)) => {
                Err(error.note("`anti` is defined by the Grundy values of its parts").help(help).into())
            }
            values => values,
        }
    }

    /// The player to move has won `anti` once every part has the value 0.
    pub(super) fn anti_ending(&mut self, position: Position) -> Result<Option<End>> {
        let is_over = self.anti_values(position)?.iter().all(|&value| value == 0);
        Ok(is_over.then_some(End { ending: Ending::Win, points: 0, span: None }))
    }

    fn anti_options(&mut self, position: Position, detail: Detail) -> Result<Options> {
        let parts = self.listed(position);
        if let ending @ Some(_) = self.anti_ending(position)? {
            return Ok(Options { ending, moves: Vec::new() });
        }
        let (mut words, mut moves): (Vec<Word>, _) = (parts.iter().map(|part| part.0).collect(), Vec::new());
        for (index, &part) in parts.iter().enumerate() {
            for choice in self.options(part, Side::Left, detail)?.moves {
                self.stop.check()?;
                words[index] = choice.position.0;
                moves.push(Choice { position: self.store.positions.compound(Compound::Anti, &words)?, ..choice });
            }
            words[index] = part.0;
        }
        Ok(Options { ending: None, moves })
    }

    fn every_options(&mut self, position: Position, side: Side, detail: Detail) -> Result<Options> {
        let parts = self.listed(position);
        let lists =
            parts.iter().map(|&part| Ok(self.options(part, side, detail)?.moves)).collect::<Result<Vec<_>>>()?;
        if lists.iter().all(Vec::is_empty) {
            return Ok(Options::default());
        }
        let count = lists.iter().fold(1usize, |count, moves| count.saturating_mul(moves.len().max(1)));
        self.stop.reserve::<(Choice, Choice)>(count)?;
        let mut moves = Vec::with_capacity(count);
        for mut number in 0..count {
            self.stop.check()?;
            let mut picks: Vec<Option<&Choice>> = Vec::with_capacity(lists.len());
            for list in lists.iter().rev() {
                picks.push(list.get(number % list.len().max(1)));
                number /= list.len().max(1);
            }
            picks.reverse();
            let words: Vec<Word> =
                picks.iter().zip(&parts).map(|(pick, part)| pick.map_or(part.0, |it| it.position.0)).collect();
            let labels: Option<Vec<&str>> = picks.iter().flatten().map(|pick| pick.label.as_deref()).collect();
            let position = self.store.positions.compound(Compound::Every, &words)?;
            moves.push(Choice { position, gain: 0, again: false, label: labels.map(|labels| labels.join(", ")) });
        }
        Ok(Options { ending: None, moves })
    }
}
