//! What one move contributes to the body that lists it. This is the definition: the evaluator passes every move
//! through here, and native code does so whenever its inline path does not apply.

use super::encoding::nim_sum;
use super::{Key, TableId, WON};
use crate::data::{Outcome, Side};
use crate::ir::{Fold, Move, Operation, Part, Word};
use crate::runtime::{Frame, Mode, Result, Runtime};
use crate::store::Position;

/// In place of an option's Grundy value: the move wins the whole game.
pub const VICTORY: Word = -2;

/// What a body has folded so far, apart from its set of Grundy values.
#[derive(Clone, Copy, Default)]
pub struct Accumulator(Option<Word>);

impl Runtime {
    /// Folds or lists one move, given the words of its operands. Returns whether the rest of the body can be skipped.
    pub fn step(&mut self, frame: Frame, option: &Move, words: &[Word], so_far: &mut Accumulator) -> Result<bool> {
        let Mode::Fold(fold) = frame.mode else { return self.list_move(frame.table, option, words, 0).map(|()| false) };
        let result = self.option_result(frame.table, option, words)?;
        if fold == Fold::Grundy {
            self.solver.mex.mark(result);
            so_far.0 = (result == VICTORY).then_some(WON);
            return Ok(result == VICTORY);
        }
        so_far.0 = so_far.0.max(Some(result));
        Ok(fold != Fold::Score && result == Outcome::Win as Word)
    }

    /// The result of a body that has run to its end or been cut off. The mex is left to the caller.
    pub fn folded(&self, table: TableId, so_far: Accumulator) -> Word {
        so_far.0.unwrap_or(match self.table(table).fold {
            Fold::Outcome | Fold::Misere => self.table(table).stalemate() as Word,
            _ => 0,
        })
    }

    pub fn mark_option(&mut self, value: Word) {
        self.solver.mex.mark(value);
    }

    /// The Grundy value of an option, which may be [`WON`] or [`VICTORY`], or the mover's outcome or score after it.
    pub fn option_result(&mut self, own: TableId, option: &Move, words: &[Word]) -> Result<Word> {
        let (fold, next, gain, mut words) = (self.table(own).fold, Side::from_word(words[0]), words[1], &words[2..]);
        let result = match option.parts.as_slice() {
            _ if fold == Fold::Grundy => return self.option_value(own, option, words),
            [Part::Call(call)] => {
                let table = self.resolve(Some(own), &call.target, fold, &mut words);
                self.lookup(table, words)?
            }
            _ => {
                let position = self.destination(own, option, words)?;
                match fold {
                    Fold::Score => self.score_of(position, next).map_err(|fault| fault.at(option.span))?,
                    _ if position == Position::VICTORY => return Ok(Outcome::win_if(fold == Fold::Outcome) as Word),
                    _ => self.outcome_under(fold, position, next)? as Word,
                }
            }
        };
        match fold {
            Fold::Score => Self::after_gain(gain, option.again, result).map_err(|fault| fault.at(option.span)),
            _ if option.again => Ok(result),
            _ => Ok(Outcome::from_word(result).reversed() as Word),
        }
    }

    pub(super) fn after_gain(gain: Word, again: bool, rest: Word) -> Result<Word> {
        let operation = if again { Operation::Add } else { Operation::Subtract };
        operation.apply(gain, rest).ok_or_else(|| operation.error(gain, rest).into())
    }

    fn option_value(&mut self, own: TableId, option: &Move, words: &[Word]) -> Result<Word> {
        let mut total = 0;
        let positions = self.for_each_key(own, option, words, |it, table, key| {
            it.lookup(table, key).map(|value| total = nim_sum(total, value))
        })?;
        if positions.is_empty() {
            return Ok(total);
        }
        let is_sum = option.parts.len() > 1 || positions.len() > 1;
        self.admit(&positions, is_sum).map_err(|fault| fault.at(option.span))?;
        if positions.contains(&Position::VICTORY.0) {
            return Ok(VICTORY);
        }
        positions.iter().try_fold(total, |total, &position| Ok(nim_sum(total, self.grundy_or_won(Position(position))?)))
    }

    /// Visits the parts of a move that are given as keys, and returns the others.
    #[inline]
    fn for_each_key(
        &mut self,
        own: TableId,
        option: &Move,
        mut words: &[Word],
        mut visit: impl FnMut(&mut Runtime, TableId, &[Word]) -> Result<()>,
    ) -> Result<Key> {
        let (mut positions, fold) = (Key::new(), self.table(own).fold);
        for part in &option.parts {
            match part {
                Part::Call(call) => {
                    let table = self.resolve(Some(own), &call.target, fold, &mut words);
                    visit(self, table, take(&mut words, call.key.len()))?;
                }
                Part::Keys(call) => {
                    let table = self.resolve(Some(own), &call.target, fold, &mut words);
                    let keys =
                        smallvec::SmallVec::<[Word; 16]>::from_slice(self.store.lists.words(take(&mut words, 1)[0]));
                    keys.chunks(self.table(table).cells.axes()).try_for_each(|key| visit(self, table, key))?;
                }
                Part::List(_) => positions.extend_from_slice(self.store.lists.words(take(&mut words, 1)[0])),
                Part::Position(_) => positions.push(take(&mut words, 1)[0]),
            }
        }
        Ok(positions)
    }

    /// The position that a move leads to.
    pub(super) fn destination(&mut self, own: TableId, option: &Move, words: &[Word]) -> Result<Position> {
        let mut named = Key::new();
        let mut positions = self
            .for_each_key(own, option, words, |it, table, key| it.position_at(table, key).map(|it| named.push(it.0)))?;
        positions.append(&mut named);
        self.admit(&positions, false).and_then(|()| self.sum(&positions)).map_err(|fault| fault.at(option.span))
    }
}

fn take<'a>(words: &mut &'a [Word], count: usize) -> &'a [Word] {
    let (first, rest) = words.split_at(count);
    *words = rest;
    first
}
