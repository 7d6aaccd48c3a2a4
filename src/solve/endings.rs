//! What an ending is worth in each fold.

use super::{TableId, WON};
use crate::data::Outcome;
use crate::diagnostic::Diagnostic;
use crate::ir::{Ending, Fold, Word};
use crate::runtime::{End, Fault, Result, Runtime};

impl Runtime {
    pub(super) fn fold_ending(&mut self, id: TableId) -> Result<Word> {
        let end = self.ending.take().expect("code that has ended leaves its ending");
        match (self.table(id).fold, end.ending) {
            (Fold::Grundy | Fold::Score, Ending::Lose) => Ok(0),
            (Fold::Grundy, Ending::Win) => Ok(WON),
            (Fold::Grundy, _) => Err(end.in_the_way("Grundy value", "ask for its `outcome`")),
            (Fold::Score, _) => end.score(),
            (fold, _) => Ok(end.outcome(fold == Fold::Misere) as Word),
        }
    }
}

impl End {
    /// The outcome for the player to move.
    pub(super) fn outcome(self, misere: bool) -> Outcome {
        let outcome = match self.ending {
            Ending::Win => Outcome::Win,
            Ending::Draw => Outcome::Draw,
            Ending::Lose | Ending::Beaten => Outcome::Lose,
            Ending::Score => Outcome::from_word(self.points.signum() + 1),
        };
        if misere { outcome.reversed() } else { outcome }
    }

    pub(super) fn score(self) -> Result<Word> {
        match self.ending {
            Ending::Lose | Ending::Score => Ok(self.points),
            _ => {
                Err(self
                    .in_the_way("score", "end a scored game with `score`, or drop the points and ask for `outcome`"))
            }
        }
    }

    #[cold]
    pub(super) fn in_the_way(self, wanted: &str, help: &str) -> Fault {
        let what = match self.ending {
            Ending::Draw => "a draw",
            Ending::Score => "a score",
            _ => "an outright win",
        };
        let error = Diagnostic::new(format!("the game can end in {what}, so it has no {wanted}")).help(help);
        self.span.into_iter().fold(error, |error, span| error.label(span, "this ending is in the way")).into()
    }
}
