//! Recognises a loop of moves whose keys change by a constant from one round to the next, however it is spelt.
//!
//! Such a loop becomes [`Op::Run`]s. Each value in it is followed as its value in the first round and its change
//! for each round, or as a fixed base plus a function of the round alone; a comparison of two such values then cuts the range of rounds, or takes one round out of it.

use hashbrown::HashMap;

use super::intervals::Interval;
use crate::ir::{Call, For, Function, Label, Move, Op, Operand, Operation, Part, Register, Run, Target, Term, Word};

/// Shorter loops are quicker inline.
const LEAST_ROUNDS: u64 = 25;
/// With slopes and compared values below these, nothing that is computed here can overflow.
const LARGEST_SLOPE: Word = 1 << 20;
const LARGEST_COMPARED: Word = 1 << 61;
const LONGEST_CURVE: usize = 32;
const MOST_HOLES: usize = 2;

/// A value of `first + slope * round`.
#[derive(Clone, Copy)]
struct Linear {
    first: Operand,
    slope: Word,
}

#[derive(Clone, Copy)]
enum Form {
    Linear(Linear),
    /// A base plus the curve with this number.
    Curved(Operand, usize),
    /// Whether the value is at least zero.
    AtLeastZero(Linear),
    /// Whether the value is zero, or with the flag whether it is not.
    Zero(Linear, bool),
}

/// The rounds `from..to`.
#[derive(Clone, Copy)]
struct Rounds {
    from: Operand,
    to: Operand,
}

struct Converter<'a> {
    function: &'a mut Function,
    counts: &'a [u32],
    ranges: &'a [Interval],
    forms: HashMap<Register, Form>,
    curves: Vec<Vec<Term>>,
    ops: Vec<Op>,
    /// The label that `continue` leaves.
    next_round: Option<Label>,
    /// The number of tests round the operations in hand.
    depth: usize,
    holes: usize,
    runs: usize,
}

/// The operations that stand for a loop whose checks have been removed, if it is made only of such moves.
pub fn convert(function: &mut Function, each: &For, counts: &[u32], ranges: &[Interval]) -> Option<Vec<Op>> {
    let is_short = each.most_rounds.is_some_and(|rounds| rounds < LEAST_ROUNDS);
    if is_short || each.most_rounds.is_none_or(|rounds| rounds > 1 << 40) {
        return None;
    }
    let mut it = Converter {
        function,
        counts,
        ranges,
        forms: HashMap::new(),
        curves: Vec::new(),
        ops: Vec::new(),
        next_round: None,
        depth: 0,
        holes: 0,
        runs: 0,
    };
    it.forms.insert(each.variable, Form::Linear(Linear { first: each.start, slope: 1 }));
    let span = it.compute(Operation::Subtract, each.end, each.start);
    let count = it.compute(Operation::Add, span, Word::from(each.inclusive).into());
    let body = match each.body.as_slice() {
        [Op::Block(label, body)] => {
            it.next_round = Some(*label);
            body
        }
        _ => &each.body,
    };
    let any_rounds = it.compute(Operation::Less, 0.into(), count);
    it.when(any_rounds, |it| it.body(body, Rounds { from: 0.into(), to: count }))?;
    (it.runs > 0).then_some(it.ops)
}

impl Converter<'_> {
    fn compute(&mut self, operation: Operation, left: Operand, right: Operand) -> Operand {
        match (operation, left, right) {
            (_, Operand::Constant(left), Operand::Constant(right)) => operation.apply_unchecked(left, right).into(),
            (Operation::Add | Operation::Subtract, _, Operand::Constant(0))
            | (Operation::Multiply | Operation::Divide, _, Operand::Constant(1)) => left,
            _ => {
                let result = self.function.register();
                self.ops.push(Op::Compute { result, operation, left, right, check: None });
                result.into()
            }
        }
    }

    fn when(&mut self, condition: Operand, convert: impl FnOnce(&mut Self) -> Option<()>) -> Option<()> {
        let outer = std::mem::take(&mut self.ops);
        convert(self)?;
        let then = std::mem::replace(&mut self.ops, outer);
        self.ops.push(Op::If { condition, then, otherwise: Vec::new() });
        Some(())
    }

    /// Whatever the loop does not write is the same in every round. What it does write is in `forms`.
    fn form(&self, operand: Operand) -> Form {
        operand
            .register()
            .and_then(|it| self.forms.get(&it).copied())
            .unwrap_or(Form::Linear(Linear { first: operand, slope: 0 }))
    }

    fn linear(&self, operand: Operand) -> Option<Linear> {
        if let Form::Linear(linear) = self.form(operand) { Some(linear) } else { None }
    }

    fn body(&mut self, ops: &[Op], rounds: Rounds) -> Option<()> {
        for (index, op) in ops.iter().enumerate() {
            let form = match op {
                Op::Copy(_, source) => self.form(*source),
                Op::Compute { operation, left, right, check: None, .. } => {
                    self.combine(*operation, *left, *right).or_else(|| self.bend(*operation, *left, *right))?
                }
                Op::Move(option) => {
                    self.run(option, rounds)?;
                    continue;
                }
                Op::If { condition, then, otherwise } => {
                    if let ([Op::Exit(label)], [], 0) = (then.as_slice(), otherwise.as_slice(), self.depth) {
                        // A `break` before any move, whose test stays true once it is, skips the same as a `continue`.
                        let stays_true = matches!(self.form(*condition), Form::AtLeastZero(gap) if gap.slope > 0);
                        let skips = Some(*label) == self.next_round || (stays_true && self.runs == 0);
                        return skips.then(|| self.guarded(self.form(*condition), false, &ops[index + 1..], rounds))?;
                    }
                    self.depth += 1;
                    self.guarded(self.form(*condition), true, then, rounds)?;
                    self.guarded(self.form(*condition), false, otherwise, rounds)?;
                    self.depth -= 1;
                    continue;
                }
                _ => return None,
            };
            let result = op.results()[0];
            self.counts.get(result.index()).filter(|&&count| count == 1)?;
            self.forms.insert(result, form);
        }
        Some(())
    }

    fn combine(&mut self, operation: Operation, left: Operand, right: Operand) -> Option<Form> {
        if let (Operation::Equal, Operand::Constant(0), form @ (Form::AtLeastZero(_) | Form::Zero(..))) =
            (operation, right, self.form(left))
        {
            return Some(self.negate(form));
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
                return self.comparison(operation, left, right);
            }
            _ => return None,
        };
        (slope.checked_abs()? <= LARGEST_SLOPE)
            .then(|| Form::Linear(Linear { first: self.compute(operation, a.first, b.first), slope }))
    }

    /// The terms of a value that depends on nothing but the round.
    fn terms(&self, operand: Operand) -> Option<Vec<Term>> {
        match self.form(operand) {
            Form::Linear(Linear { first: Operand::Constant(first), slope }) => Some(vec![Term::Linear(first, slope)]),
            Form::Curved(Operand::Constant(0), curve) => Some(self.curves[curve].clone()),
            _ => None,
        }
    }

    /// The form of a result that is not linear.
    fn bend(&mut self, operation: Operation, left: Operand, right: Operand) -> Option<Form> {
        let applied = |left: Vec<Term>, right: Vec<Term>| [left, right, vec![Term::Apply(operation)]].concat();
        let (base, terms) = match (operation, self.form(left), self.terms(left), self.terms(right)) {
            (_, _, Some(left), Some(right)) => (0.into(), applied(left, right)),
            (Operation::Add | Operation::Subtract, Form::Linear(Linear { first, slope }), _, Some(right)) => {
                (first, applied(vec![Term::Linear(0, slope)], right))
            }
            (Operation::Add | Operation::Subtract, Form::Curved(base, curve), _, Some(right)) => {
                (base, applied(self.curves[curve].clone(), right))
            }
            (Operation::Add, _, Some(_), None) => return self.bend(operation, right, left),
            _ => return None,
        };
        self.curves.push(Some(terms).filter(|terms| terms.len() <= LONGEST_CURVE)?);
        Some(Form::Curved(base, self.curves.len() - 1))
    }

    fn comparison(&mut self, operation: Operation, left: Operand, right: Operand) -> Option<Form> {
        let is_moderate = |operand| match operand {
            Operand::Constant(word) => word.unsigned_abs() <= LARGEST_COMPARED as u64,
            Operand::Register(register) => {
                self.ranges[register.index()].is_within(Interval::new(-LARGEST_COMPARED, LARGEST_COMPARED))
            }
        };
        let (a, b) =
            (self.linear(left).filter(|_| is_moderate(left))?, self.linear(right).filter(|_| is_moderate(right))?);
        let difference = self.compute(Operation::Subtract, b.first, a.first);
        let first = self.compute(Operation::Subtract, difference, Word::from(operation == Operation::Less).into());
        let gap = Linear { first, slope: b.slope - a.slope };
        Some(match operation {
            _ if gap.slope == 0 => Form::Linear(Linear { first: self.compute(operation, a.first, b.first), slope: 0 }),
            Operation::Equal | Operation::NotEqual => Form::Zero(gap, operation == Operation::NotEqual),
            _ => Form::AtLeastZero(gap),
        })
    }

    fn negate(&mut self, form: Form) -> Form {
        match form {
            Form::Linear(truth) => {
                Form::Linear(Linear { first: self.compute(Operation::Equal, truth.first, 0.into()), ..truth })
            }
            Form::AtLeastZero(gap) => Form::AtLeastZero(Linear {
                first: self.compute(Operation::Subtract, (-1).into(), gap.first),
                slope: -gap.slope,
            }),
            Form::Zero(gap, is_negated) => Form::Zero(gap, !is_negated),
            // No test of a curve is converted, whichever way it goes.
            Form::Curved(..) => form,
        }
    }

    /// Converts `ops` for the rounds in which the condition has this truth.
    fn guarded(&mut self, condition: Form, truth: bool, ops: &[Op], rounds: Rounds) -> Option<()> {
        if ops.is_empty() {
            return Some(());
        }
        let condition = if truth { condition } else { self.negate(condition) };
        let pieces = match condition {
            Form::Linear(Linear { first, slope: 0 }) => return self.when(first, |it| it.body(ops, rounds)),
            Form::Linear(_) | Form::Curved(..) => return None,
            Form::AtLeastZero(gap) => vec![self.cut(rounds, gap, 0)],
            Form::Zero(gap, is_negated) => {
                let opposite =
                    Linear { first: self.compute(Operation::Subtract, 0.into(), gap.first), slope: -gap.slope };
                self.holes += usize::from(is_negated);
                match is_negated {
                    true => vec![self.cut(rounds, gap, 1), self.cut(rounds, opposite, 1)],
                    false => vec![Some(self.cut(rounds, gap, 0)).map(|half| self.cut(half, opposite, 0))?],
                }
            }
        };
        (self.holes <= MOST_HOLES).then(|| pieces.into_iter().try_for_each(|piece| self.body(ops, piece)))?
    }

    /// The rounds in which `gap` is at least `least`.
    fn cut(&mut self, rounds: Rounds, gap: Linear, least: Word) -> Rounds {
        let spare = self.compute(Operation::Subtract, gap.first, least.into());
        let quotient = self.compute(Operation::Divide, spare, gap.slope.abs().into());
        if gap.slope > 0 {
            let from = self.compute(Operation::Subtract, 0.into(), quotient);
            Rounds { from: self.compute(Operation::Max, rounds.from, from), ..rounds }
        } else {
            let to = self.compute(Operation::Add, quotient, 1.into());
            Rounds { to: self.compute(Operation::Min, rounds.to, to), ..rounds }
        }
    }

    fn run(&mut self, option: &Move, rounds: Rounds) -> Option<()> {
        let (mut parts, mut steps, mut curve) = (Vec::new(), Vec::new(), Vec::new());
        for part in &option.parts {
            let Part::Call(call @ Call { target: Target::Own | Target::Linked(_), .. }) = part else { return None };
            let mut key: Vec<Option<Linear>> = call.key.iter().map(|word| self.linear(*word)).collect();
            if let Some(Form::Curved(first, number)) = call.key.last().map(|word| self.form(*word))
                && (option.parts.len(), rounds.from) == (1, Operand::Constant(0))
                && key.iter().flatten().all(|word| word.slope == 0)
            {
                (key[call.key.len() - 1], curve) = (Some(Linear { first, slope: 0 }), self.curves[number].clone());
            }
            let key: Vec<Linear> = key.into_iter().collect::<Option<_>>()?;
            steps.push(key.iter().map(|word| word.slope).collect());
            let at_first_round = |word: &Linear| {
                let change = if word.slope == 0 {
                    0.into()
                } else {
                    self.compute(Operation::Multiply, rounds.from, word.slope.into())
                };
                self.compute(Operation::Add, word.first, change)
            };
            parts.push(Call { key: key.iter().map(at_first_round).collect(), ..call.clone() });
        }
        let to = self.compute(Operation::Max, rounds.to, rounds.from);
        let count = self.compute(Operation::Subtract, to, rounds.from);
        self.ops.push(Op::Run(Box::new(Run { count, parts, steps, curve })));
        self.runs += 1;
        (1..=3).contains(&option.parts.len()).then_some(())
    }
}
