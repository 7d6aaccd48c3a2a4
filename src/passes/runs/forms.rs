//! How each value in a loop depends on the round.

use super::Converter;
use crate::ir::{Formula, Items, Operand, Operation, Term, Word};
use crate::passes::intervals::Interval;

/// With slopes and compared values below these, nothing that is computed here can overflow.
const LARGEST_SLOPE: Word = 1 << 20;
pub const LARGEST_COMPARED: Word = 1 << 61;
const LONGEST_FORMULA: usize = 32;

/// A value of `first + slope * round`.
#[derive(Clone, Copy, PartialEq)]
pub struct Linear {
    pub first: Operand,
    pub slope: Word,
}

#[derive(Clone)]
pub enum Form {
    Linear(Linear),
    /// A base plus a formula.
    Nonlinear(Operand, Formula),
    /// Whether the value is at least zero.
    AtLeastZero(Linear),
    FormulaAtLeastZero(Operand, Formula),
    /// Whether the value is zero, or with the flag whether it is not.
    Zero(Linear, bool),
    /// In a loop for scores: a linear value plus a term from a list, and the running total as a round starts.
    Items(Linear, Items),
    Total,
    Unknown,
}

impl Converter<'_> {
    /// Whatever the loop does not write is the same in every round. What it does write is in `forms`.
    pub(super) fn form(&self, operand: Operand) -> Form {
        let known = operand.register().and_then(|it| self.forms.get(&it).cloned());
        known.unwrap_or(Form::Linear(Linear { first: operand, slope: 0 }))
    }

    pub(super) fn linear(&self, operand: Operand) -> Option<Linear> {
        if let Form::Linear(linear) = self.form(operand) { Some(linear) } else { None }
    }

    /// A number as a base and a formula.
    pub(super) fn nonlinear(&self, operand: Operand) -> Option<(Operand, Formula)> {
        match self.form(operand) {
            Form::Linear(Linear { first: Operand::Constant(first), slope }) => {
                Some((0.into(), Formula::linear(first, slope)))
            }
            Form::Linear(Linear { first, slope }) => Some((first, Formula::linear(0, slope))),
            Form::Nonlinear(base, formula) => Some((base, formula)),
            _ => None,
        }
    }

    /// The form of a result that is linear, or a truth value.
    pub(super) fn combine(&mut self, operation: Operation, left: Operand, right: Operand) -> Option<Form> {
        let is_test =
            |form: &Form| !matches!(form, Form::Linear(_) | Form::Nonlinear(..) | Form::Items(..) | Form::Total);
        match operation {
            Operation::Equal if right == Operand::Constant(0) && is_test(&self.form(left)) => {
                return Some(self.negate(self.form(left)));
            }
            Operation::Less | Operation::LessOrEqual if self.linear(left).and(self.linear(right)).is_none() => {
                return self.compare_formulas(operation, left, right);
            }
            _ => {}
        }
        let (a, b) = (self.linear(left)?, self.linear(right)?);
        let slope = match (operation, a.first, b.first) {
            // A division that was proved safe under a guard is not safe outside it.
            (
                Operation::Divide | Operation::Remainder | Operation::DivideNatural | Operation::RemainderNatural,
                _,
                divisor,
            ) if !matches!(divisor, Operand::Constant(1..)) => return None,
            _ if a.slope == 0 && b.slope == 0 => 0,
            (Operation::Add, ..) => a.slope + b.slope,
            (Operation::Subtract, ..) => a.slope - b.slope,
            (Operation::Multiply, _, Operand::Constant(factor)) if b.slope == 0 => a.slope.checked_mul(factor)?,
            (Operation::Multiply, Operand::Constant(factor), _) if a.slope == 0 => b.slope.checked_mul(factor)?,
            (Operation::Less | Operation::LessOrEqual | Operation::Equal | Operation::NotEqual, ..) => {
                return self.compare(operation, left, right);
            }
            _ => return None,
        };
        (slope.checked_abs()? <= LARGEST_SLOPE)
            .then(|| Form::Linear(Linear { first: self.compute(operation, a.first, b.first), slope }))
    }

    /// The form of a result that is not linear. Only a sum or a difference may involve more than the round.
    pub(super) fn combine_formulas(&mut self, operation: Operation, left: Operand, right: Operand) -> Option<Form> {
        let ((a, left), (b, right)) = (self.nonlinear(left)?, self.nonlinear(right)?);
        let base = match (operation, a, b) {
            (_, Operand::Constant(0), Operand::Constant(0)) => a,
            (Operation::Add | Operation::Subtract, ..) => self.compute(operation, a, b),
            _ => return None,
        };
        short(base, left.apply(operation, right))
    }

    /// The form of a word of a list that never changes.
    pub(super) fn item(&self, list: Word, offset: Operand) -> Option<Form> {
        let (base, mut formula) = self.nonlinear(offset).filter(|(base, _)| *base == Operand::Constant(0))?;
        formula.0.push(Term::Item(list));
        short(base, formula)
    }

    /// For the lesser or the greater of two values that change at different rates, whether that is the left one.
    pub(super) fn takes_left(&mut self, operation: Operation, left: Operand, right: Operand) -> Option<Form> {
        match operation {
            _ if self.linear(left)?.slope == self.linear(right)?.slope => None,
            Operation::Min => self.compare(Operation::LessOrEqual, left, right),
            Operation::Max => self.compare(Operation::LessOrEqual, right, left),
            _ => None,
        }
    }

    fn compare(&mut self, operation: Operation, left: Operand, right: Operand) -> Option<Form> {
        let (a, b) = (self.linear(self.moderate(left)?)?, self.linear(self.moderate(right)?)?);
        let gap = Linear { first: self.gap(operation, a.first, b.first), slope: b.slope - a.slope };
        Some(match operation {
            _ if gap.slope == 0 => Form::Linear(Linear { first: self.compute(operation, a.first, b.first), slope: 0 }),
            Operation::Equal | Operation::NotEqual => Form::Zero(gap, operation == Operation::NotEqual),
            _ => Form::AtLeastZero(gap),
        })
    }

    fn compare_formulas(&mut self, operation: Operation, left: Operand, right: Operand) -> Option<Form> {
        let ((a, left), (b, right)) = (self.nonlinear(self.moderate(left)?)?, self.nonlinear(self.moderate(right)?)?);
        Some(Form::FormulaAtLeastZero(self.gap(operation, a, b), right.apply(Operation::Subtract, left)))
    }

    /// What is at least zero if `a` is below `b`, or at most `b`.
    fn gap(&mut self, operation: Operation, a: Operand, b: Operand) -> Operand {
        let difference = self.compute(Operation::Subtract, b, a);
        self.compute(Operation::Subtract, difference, Word::from(operation == Operation::Less).into())
    }

    fn moderate(&self, operand: Operand) -> Option<Operand> {
        let range = match operand {
            Operand::Constant(word) => Interval::new(word, word),
            Operand::Register(register) => self.ranges[register.index()],
        };
        range.is_within(Interval::new(-LARGEST_COMPARED, LARGEST_COMPARED)).then_some(operand)
    }

    pub(super) fn negate(&mut self, form: Form) -> Form {
        match form {
            Form::Linear(truth) => {
                Form::Linear(Linear { first: self.compute(Operation::Equal, truth.first, 0.into()), ..truth })
            }
            Form::AtLeastZero(gap) => Form::AtLeastZero(Linear {
                first: self.compute(Operation::Subtract, (-1).into(), gap.first),
                slope: -gap.slope,
            }),
            Form::FormulaAtLeastZero(base, formula) => Form::FormulaAtLeastZero(
                self.compute(Operation::Subtract, (-1).into(), base),
                Formula::linear(0, 0).apply(Operation::Subtract, formula),
            ),
            Form::Zero(gap, is_negated) => Form::Zero(gap, !is_negated),
            // No other test of a formula is converted, whichever way it goes.
            Form::Nonlinear(..) | Form::Unknown => form,
            Form::Items(..) | Form::Total => Form::Unknown,
        }
    }
}

fn short(base: Operand, formula: Formula) -> Option<Form> {
    (formula.0.len() <= LONGEST_FORMULA).then_some(Form::Nonlinear(base, formula))
}
