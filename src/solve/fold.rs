//! What endings and moves are worth in each kind of table. Native code must agree with this.
//!
//! | Fold | With no move | A move is worth | Moves combine by | The rest is skipped after |
//! |---|---|---|---|---|
//! | Grundy value | 0 | the xor of its parts | the mex | a move to `victory` |
//! | Outcome | a loss | the opposite of the next player's outcome | the best | a win |
//! | Misère outcome | a win | the same | the best | a win |
//! | Score | 0 | its gain, less the next player's score | the best | |

use crate::data::Outcome;
use crate::diagnostic::Diagnostic;
use crate::ir::{Ending, Fold, Operation, Word};
use crate::machine::{End, Fault, MexSets, Result, WON};

/// In place of an option's Grundy value: the move wins the whole game.
pub const VICTORY: Word = -2;

/// What a body has folded so far, apart from its set of Grundy values.
#[derive(Clone, Copy, Default)]
pub struct Folded(Option<Word>);

impl Folded {
    /// Adds what a move is worth, and returns whether the rest of the body can be skipped.
    #[inline]
    pub fn add(&mut self, fold: Fold, worth: Word, mex: &mut MexSets) -> bool {
        if fold == Fold::Grundy {
            mex.mark(worth);
            self.0 = (worth == VICTORY).then_some(WON);
            return worth == VICTORY;
        }
        self.0 = self.0.max(Some(worth));
        fold != Fold::Score && worth == Outcome::Win as Word
    }

    /// The result of a body that has run to its end or been cut off. The mex is left to the caller.
    pub fn result(self, fold: Fold) -> Word {
        self.0.unwrap_or(if fold == Fold::Misere { Outcome::Win as Word } else { 0 })
    }
}

/// The outcome of a position without moves.
pub fn stalemate(fold: Fold) -> Outcome {
    Outcome::win_if(fold == Fold::Misere)
}

/// The Grundy value of a sum of two games, which is [`WON`] if either is.
#[inline]
pub fn nim_sum(a: Word, b: Word) -> Word {
    if a < 0 || b < 0 { WON } else { a ^ b }
}

/// The mover's score after a move, given that of the player who is then to move.
pub fn after_gain(gain: Word, again: bool, rest: Word) -> Result<Word> {
    let operation = if again { Operation::Add } else { Operation::Subtract };
    operation.apply(gain, rest).ok_or_else(|| operation.error(gain, rest).into())
}

pub fn of_ending(fold: Fold, end: End) -> Result<Word> {
    match (fold, end.ending) {
        (Fold::Grundy, Ending::Lose) => Ok(0),
        (Fold::Grundy, Ending::Win) => Ok(WON),
        (Fold::Grundy, _) => Err(in_the_way(end, "Grundy value", "ask for its `outcome`")),
        (Fold::Score, Ending::Lose | Ending::Score) => Ok(end.points),
        (Fold::Score, _) => Err(in_the_way(end, "score", SCORE_HELP)),
        _ => Ok(outcome_of(end, fold == Fold::Misere) as Word),
    }
}

pub const SCORE_HELP: &str = "end a scored game with `score`, or drop the points and ask for `outcome`";

/// The outcome for the player to move.
pub fn outcome_of(end: End, misere: bool) -> Outcome {
    let outcome = match end.ending {
        Ending::Win => Outcome::Win,
        Ending::Draw => Outcome::Draw,
        Ending::Lose | Ending::Beaten => Outcome::Lose,
        Ending::Score => outcome_of_score(end.points),
    };
    if misere { outcome.reversed() } else { outcome }
}

pub fn outcome_of_score(score: Word) -> Outcome {
    Outcome::from_word(score.signum() + 1)
}

/// The error for an ending that leaves a game without what is `wanted`.
#[cold]
pub fn in_the_way(end: End, wanted: &str, help: &str) -> Fault {
    let what = match end.ending {
        Ending::Draw => "a draw",
        Ending::Score => "a score",
        _ => "an outright win",
    };
    let error = Diagnostic::new(format!("the game can end in {what}, so it has no {wanted}")).help(help);
    end.span.into_iter().fold(error, |error, span| error.label(span, "this ending is in the way")).into()
}
