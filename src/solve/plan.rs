//! The one place where a method is chosen.
//!
//! Each row of [`rows`] says which question a method answers, and what it needs. [`choose`] takes the first row whose
//! needs are among the known [`Facts`] and whose shortcut is on.
//!
//! For instance, the outcome of `heap(5) + heap(8)` starts as impartial, a sum, and presumed to end, so it gets the xor
//! of Grundy values. If that meets a cycle, `ENDS` is withdrawn and the same question gets Smith's values.

use crate::ir::{Features, Fold, Game, Heap};
use crate::machine::Machine;
use crate::store::{Position, PositionView};
use crate::strategy::{Method, Strategy};

bitflags::bitflags! {
    /// What is known of a game or a position.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Facts: u32 {
        /// Both players have the same moves, in strict turns, and there are no declared draws and no points.
        const IMPARTIAL = 1;
        /// It has neither `win` nor `victory`.
        const LAST_MOVE_WINS = 1 << 1;
        /// It has no `again`. A sum can be without points and yet have that, once its parts with points have closed.
        const STRICT_TURNS = 1 << 27;
        /// It has sides, it is or may come to a sum, and it has nothing that a sum refuses.
        const PARTISAN_SUMS = 1 << 2;
        /// No cycle has been met. That is no proof, so a method that needs this must visit every position, and fail
        /// with `Cause::Loopy` if it meets one.
        const ENDS = 1 << 3;
        /// It is one position of one game, and so has a key in a table.
        const SINGLE = 1 << 4;
        /// It is a sum, or its game moves to sums of its own positions.
        const SPLITS = 1 << 5;
        /// No sum can be reached from it.
        const NEVER_SPLITS = 1 << 6;
        /// All of its parts are built-in Nim heaps.
        const NIM = 1 << 7;
        /// Its key is one `int`.
        const ONE_HEAP = 1 << 8;
        /// Its body does little work for any key and asks no question, so it can be run on keys that play may not reach.
        const BOUNDED_BODY = 1 << 9;
        /// The keys that have been met fill a fair part of a box, or else they do not.
        const DENSE_KEYS = 1 << 10;
        const SPARSE_KEYS = 1 << 11;
        /// The Grundy values found so far are small.
        const SMALL_VALUES = 1 << 12;
        /// The program itself asks, and not a body or a method that is having its turn.
        const OUTERMOST = 1 << 20;
        /// Its body has a `solve_as`.
        const STATES_STAND_INS = 1 << 21;
        /// Some parameters are passed on unchanged by every move.
        const FIXED_PARAMETERS = 1 << 13;
        /// No other table is selected by those.
        const UNSHARED_PARAMETERS = 1 << 19;
        /// Its keys are a set and a running total of its items, in layers without tags.
        const RUNNING_TOTAL = 1 << 16;
        /// Its table is hashed, and too large for the cache.
        const LARGE_HASH_TABLE = 1 << 22;
        /// Its table is to look options up in batches, or has code that does.
        const BATCHES = 1 << 23;
        /// Each of its moves passes some words of the key on, and does not otherwise depend on them.
        const CARRIED_WORDS = 1 << 17;
        /// A descent has turned from a line of its table, whose other keys wait to go the same way.
        const WAITING_LINES = 1 << 18;
        /// The summary of its moves has loops of them that lead along a line of its own table.
        const LINES = 1 << 14;
        /// It is `position(v)` for a value that always ends.
        const GIVEN_VALUE = 1 << 25;
        /// The question is who wins, and not by how much or how soon.
        const OUTCOME = 1 << 15;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Question {
    /// Who wins a position in normal play, or under one of the compounds.
    Outcome,
    Misere,
    /// The genus, or only the misère nim value, of an impartial position.
    Genus,
    Anti,
    Every,
    Score,
    /// The Grundy value of a single position, where the caller need not learn whether it ends.
    Nimber,
    /// The outcome or the score of one key, where the keys that it reaches are not wanted.
    Key,
    /// How alpha-beta gets the moves of a position, and what it does to learn their order.
    SearchedMoves,
    SearchOrder,
    /// What goes in a cell of a table.
    Cell(Fold),
    /// How the options of a key are looked up in its own table.
    Options(Fold),
    /// How a long loop of moves is folded.
    Loop(Fold),
    /// How a run of splits of one heap is scanned, and a run along a column.
    SplitRun,
    ColumnRun,
    /// What is done when a key of a table of outcomes is found to be lost.
    LostKey,
    /// How to go on with a descent that has used up its stack.
    Descent,
    /// How a line that crosses the rows of a table is filled.
    Line,
    /// How the positions of a game with cycles are listed.
    Cycles,
    /// How a function or a body is prepared, and the body of a table that has had much work.
    Code,
    HotCode,
    /// Which table answers a question of the program's, when many in a row have been about new instances.
    Instance,
    /// How numbers are factored.
    Factors,
}

macro_rules! rows {
    ($($question:pat => { $($method:ident $(if $($need:ident)&+)?,)* })*) => {
        /// The methods for a question, the best first, each with the facts that it needs.
        #[inline]
        fn rows(question: Question) -> &'static [(Method, Facts)] {
            match question {
                $($question => const { &[$((Method::$method, Facts::empty()$($(.union(Facts::$need))+)?),)*] },)*
                Question::Loop(Fold::Memo) | Question::Options(_) => &[],
            }
        }
    };
}

rows! {
    Question::Outcome => {
        Nim if NIM & SINGLE,
        Values if GIVEN_VALUE,
        Xor if IMPARTIAL & SPLITS & ENDS,
        Smith if IMPARTIAL & SPLITS,
        Parts if PARTISAN_SUMS & ENDS & OUTERMOST,
        Cutoff if SINGLE,
        Values if LAST_MOVE_WINS & STRICT_TURNS & ENDS,
        Whole,
    }
    Question::Misere => {
        MisereNim if NIM,
        Cutoff if SINGLE & NEVER_SPLITS,
        Quotient if IMPARTIAL & LAST_MOVE_WINS & ENDS,
        MisereSearch if IMPARTIAL & LAST_MOVE_WINS & ENDS,
        Whole,
    }
    Question::Genus => {
        MisereNim if NIM,
        Quotient,
        Genus,
    }
    Question::Anti => {
        Jia,
        Whole,
    }
    // With sides a part can come back to life, and the theorem does not hold.
    Question::Every => {
        Suspense if IMPARTIAL & ENDS,
        Whole,
    }
    Question::Score => {
        Minimax if SINGLE,
        Trees if SPLITS & LAST_MOVE_WINS,
        Whole,
    }
    // Keys that fill a box, as heap sizes do, mean that nearly all positions are needed anyway.
    Question::Nimber => {
        Pruned if IMPARTIAL & LAST_MOVE_WINS & SPARSE_KEYS & SMALL_VALUES & SPLITS,
        Grundy,
    }
    Question::Key => {
        AlphaBeta if NEVER_SPLITS & SPARSE_KEYS,
    }
    Question::SearchedMoves => {
        Deferred,
    }
    Question::SearchOrder => {
        Playouts if OUTCOME,
    }
    Question::Cell(Fold::Grundy) => {
        Nim if NIM,
        StandIn if STATES_STAND_INS,
        Rule if IMPARTIAL & ONE_HEAP,
        Grundy,
    }
    Question::Cell(Fold::Outcome) => {
        Nim if NIM,
        Xor if IMPARTIAL & SPLITS,
        StandIn if STATES_STAND_INS,
        Rule if IMPARTIAL & ONE_HEAP,
        Cutoff,
    }
    Question::Cell(Fold::Misere) => {
        MisereNim if NIM,
        StandIn if STATES_STAND_INS,
        Rule if IMPARTIAL & ONE_HEAP,
        Cutoff,
    }
    Question::Cell(Fold::Score) => {
        Nim if NIM,
        StandIn if STATES_STAND_INS,
        Minimax,
    }
    Question::Cell(Fold::Memo) => {
        Memo,
    }
    // An outcome needs only the options up to the first win, and a large game with scores goes to alpha-beta.
    Question::Options(Fold::Grundy) => {
        Batches if LARGE_HASH_TABLE,
    }
    Question::Loop(Fold::Grundy) => {
        Scan,
    }
    Question::Loop(Fold::Outcome) => {
        Scan,
    }
    Question::Loop(Fold::Misere) => {
        Scan,
    }
    Question::Loop(Fold::Score) => {
        Scan,
    }
    Question::SplitRun => {
        Splits if ONE_HEAP,
    }
    Question::ColumnRun => {
        Columns if DENSE_KEYS,
    }
    Question::LostKey => {
        Forward if LINES & DENSE_KEYS,
    }
    Question::Descent => {
        Fill if BOUNDED_BODY,
    }
    Question::Line => {
        Strips if WAITING_LINES,
    }
    Question::Cycles => {
        Product if BOUNDED_BODY & CARRIED_WORDS,
        Boxes if BOUNDED_BODY & DENSE_KEYS,
        Retrograde,
    }
    Question::Code => {
        Rewrites,
    }
    Question::HotCode => {
        Specialised if FIXED_PARAMETERS,
        Specialised if RUNNING_TOTAL,
        Specialised if BATCHES,
    }
    Question::Instance => {
        Sweep if FIXED_PARAMETERS & UNSHARED_PARAMETERS,
    }
    Question::Factors => {
        Sieve,
    }
}

/// The method for a question. `None` means that the work goes on as it was written.
#[inline]
pub fn choose(question: Question, facts: Facts, strategy: &Strategy) -> Option<Method> {
    let is_on = |method: Method| method.shortcut().is_none_or(|shortcut| strategy.allows(shortcut));
    rows(question).iter().find(|(method, needs)| facts.contains(*needs) && is_on(*method)).map(|row| row.0)
}

/// Whether the plan chooses this method.
#[inline]
pub fn chooses(method: Method, question: Question, facts: Facts, strategy: &Strategy) -> bool {
    choose(question, facts, strategy) == Some(method)
}

impl Facts {
    pub fn when(self, holds: bool) -> Facts {
        if holds { self } else { Facts::empty() }
    }

    /// What holds of every position of a game. One that moves to its own arguments may have any feature.
    pub fn of_game(game: &Game) -> Facts {
        let features = if game.opaque { Facts::empty() } else { Facts::of_features(game.features) };
        features | Facts::of_rules(game)
    }

    /// What holds of a position, as far as its rules say. For a compound, that is what holds of all that it lists.
    pub fn of_position(machine: &Machine, position: Position) -> Facts {
        let positions = &machine.store.positions;
        let is_nim = |part| match positions.view(part) {
            PositionView::Single(instance, _) => positions.instance(instance).game.heap == Some(Heap::Nim),
            _ => false,
        };
        let is_given = positions.as_value(position).is_some_and(|value| machine.store.values.is_short(value));
        Facts::of_features(positions.features(position))
            | Facts::GIVEN_VALUE.when(is_given)
            | match positions.view(position) {
                PositionView::Single(instance, _) => Facts::of_rules(&positions.instance(instance).game),
                PositionView::Sum => {
                    Facts::SPLITS | Facts::NIM.when(positions.terms(position).iter().all(|term| is_nim(term.0)))
                }
                PositionView::Compound(..) | PositionView::Victory => Facts::empty(),
            }
    }

    fn of_features(features: Features) -> Facts {
        Facts::IMPARTIAL.when(features.is_impartial())
            | Facts::LAST_MOVE_WINS.when(!features.has(Features::WIN))
            | Facts::STRICT_TURNS.when(!features.has(Features::AGAIN))
            | Facts::PARTISAN_SUMS.when(features == Features::SIDES | Features::SUMS)
            | Facts::NEVER_SPLITS.when(!features.has(Features::SUMS))
    }

    fn of_rules(game: &Game) -> Facts {
        Facts::SINGLE
            | Facts::SPLITS.when(game.breaks)
            | Facts::STATES_STAND_INS.when(game.stand_in.is_some())
            | Facts::FIXED_PARAMETERS.when(game.has_fixed())
            | Facts::UNSHARED_PARAMETERS.when(game.links.iter().all(|link| link.fixed.is_empty()))
            | Facts::NIM.when(game.heap == Some(Heap::Nim))
            | Facts::ONE_HEAP.when(game.key_width == 1 && !game.by_side && game.has_plain_key())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_question_about_a_position_has_a_method_without_shortcuts() {
        let cells = [Fold::Grundy, Fold::Outcome, Fold::Misere, Fold::Score, Fold::Memo].map(Question::Cell);
        let others = [Question::Outcome, Question::Misere, Question::Anti, Question::Every, Question::Score];
        for question in cells.into_iter().chain(others).chain([Question::Genus, Question::Nimber, Question::Cycles]) {
            for facts in [Facts::empty(), Facts::all()] {
                let method = choose(question, facts, &Strategy::plain());
                assert_eq!(method.map(Method::shortcut), Some(None), "{question:?}");
            }
        }
    }

    #[test]
    fn a_cycle_changes_the_method() {
        let (sum, usual) = (Facts::SPLITS | Facts::LAST_MOVE_WINS | Facts::STRICT_TURNS, Strategy::default());
        let methods = [Facts::IMPARTIAL | Facts::ENDS, Facts::IMPARTIAL, Facts::ENDS, Facts::empty()]
            .map(|facts| choose(Question::Outcome, sum | facts, &usual));
        assert_eq!(methods, [Method::Xor, Method::Smith, Method::Values, Method::Whole].map(Some));
    }
}
