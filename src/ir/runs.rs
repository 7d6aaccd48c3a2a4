//! A whole loop of moves as one operation. Only `passes` makes these.

use super::{Call, Operand, Operation, Word};
use crate::diagnostic::Span;

/// `count` moves, each to the sum of `parts`, whose keys change by `steps` from one move to the next.
///
/// It stands for a loop of a body that is run for Grundy values, scores or outcomes. For outcomes it has one part, and its
/// moves are those of the loop in the same order, so a search stops where it would have.
#[derive(Clone, Debug)]
pub struct Run {
    pub count: Operand,
    pub most_rounds: u64,
    pub parts: Vec<Call>,
    pub steps: Vec<Vec<Word>>,
    /// In place of steps, what is added to the last key word of the one part.
    pub formula: Option<Formula>,
    /// Only a run with a formula has one.
    pub guard: Option<Guard>,
    /// A run for scores has one, and one part, and at least one move.
    pub gain: Option<Gain>,
}

/// `first + slope * round`, and perhaps a term from a list. It is below 2^61 in size.
#[derive(Clone, Debug)]
pub struct Gain {
    pub first: Operand,
    pub slope: Word,
    pub items: Option<Items>,
    pub span: Span,
}

/// `sign` times the word at offset `first + step * round` of a list that never changes. With `from`, the sum of the
/// words from that offset up to this one stands in its place, which is negative if this one is lower.
#[derive(Clone, Copy, Debug)]
pub struct Items {
    pub list: Word,
    pub sign: Word,
    pub first: Operand,
    pub step: Word,
    pub from: Option<Operand>,
}

/// Leaves out the rounds in which `base + formula` is negative.
#[derive(Clone, Debug)]
pub struct Guard {
    pub base: Operand,
    pub formula: Formula,
    /// Whether the first such round ends the run.
    pub breaks: bool,
}

/// A function of the round alone, in postfix order.
#[derive(Clone, Debug)]
pub struct Formula(pub Vec<Term>);

#[derive(Clone, Copy, Debug)]
pub enum Term {
    /// Its value in the first round, and its change for each.
    Linear(Word, Word),
    Apply(Operation),
    /// The word at an offset in this list, which never changes.
    Item(Word),
}

impl Formula {
    pub fn linear(first: Word, slope: Word) -> Formula {
        Formula(vec![Term::Linear(first, slope)])
    }

    pub fn apply(self, operation: Operation, right: Formula) -> Formula {
        Formula([self.0, right.0, vec![Term::Apply(operation)]].concat())
    }

    /// It never fails, since a formula is also worked out for rounds that a guard leaves out.
    pub fn at<'a>(&self, round: Word, words_of: impl Fn(Word) -> &'a [Word]) -> Word {
        let mut stack = smallvec::SmallVec::<[Word; 8]>::new();
        for term in &self.0 {
            let word = match *term {
                Term::Linear(first, slope) => Some(first.wrapping_add(slope.wrapping_mul(round))),
                Term::Apply(operation) => {
                    stack.pop().zip(stack.pop()).map(|(right, left)| operation.apply_unchecked(left, right))
                }
                Term::Item(list) => stack.pop().and_then(|offset| words_of(list).get(super::to_size(offset)).copied()),
            };
            stack.push(word.unwrap_or(0));
        }
        stack[0]
    }
}
