//! Removes the checks that the ranges of the operands make needless.
//!
//! A parameter can be any `int`, so ranges alone prove little. An innermost loop is therefore compiled twice: one
//! test before it finds that its inputs are of ordinary size, and picks the copy whose arithmetic cannot overflow.

use super::counters::ENDLESS;
use super::intervals::{Interval, result_of};
use super::{Goal, Known, has_moves, runs, write_counts};
use crate::ir::{self, For, Function, Op, Operand, Operation, Register, Word};

/// The product of two numbers of ordinary size, and a few sums of those, fit in a word.
const ORDINARY: Word = 1 << 30;
/// A larger loop spends too little of its time on checks to be worth two copies.
const LARGEST_DOUBLED: usize = 400;
/// A longer list is not read for the range of its items, which may be asked for many times.
const LONGEST_READ: usize = 1 << 17;

pub fn remove_checks(known: &dyn Known, function: &mut Function, goal: Goal) {
    let (counts, mut body) = (write_counts(function), std::mem::take(&mut function.body));
    let (ranges, origins) = (vec![Interval::ANY; counts.len()], vec![None; counts.len()]);
    Analysis { known, function, counts, ranges, origins, undo: Vec::new(), goal }.visit(&mut body);
    function.body = body;
}

/// Where a register that is written once got its value.
#[derive(Clone, Copy)]
enum Origin {
    Computed(Operation, Operand, Operand),
    Length(Operand),
    /// The variable of a loop that stays below this bound.
    Below(Operand),
}

struct Analysis<'a> {
    known: &'a dyn Known,
    function: &'a mut Function,
    counts: Vec<u32>,
    ranges: Vec<Interval>,
    origins: Vec<Option<Origin>>,
    /// The ranges to restore when the present branch ends.
    undo: Vec<(Register, Interval)>,
    goal: Goal,
}

impl Analysis<'_> {
    fn range(&self, operand: Operand) -> Interval {
        match operand {
            Operand::Constant(word) => Interval::new(word, word),
            Operand::Register(register) => self.ranges[register.index()],
        }
    }

    fn steady(&self, operand: Operand) -> Option<Register> {
        if let Operand::Register(register) = operand {
            Some(register).filter(|it| self.counts[it.index()] == 1)
        } else {
            None
        }
    }

    fn origin(&self, operand: Operand) -> Option<Origin> {
        self.origins[self.steady(operand)?.index()]
    }

    fn define(&mut self, register: Register, range: Interval, origin: Option<Origin>) {
        if self.counts[register.index()] == 1 {
            (self.ranges[register.index()], self.origins[register.index()]) = (range, origin);
        }
    }

    /// Narrows a range for the rest of the present branch.
    fn narrow(&mut self, register: Register, range: Interval) {
        self.undo.push((register, self.ranges[register.index()]));
        self.ranges[register.index()] = self.ranges[register.index()].meet(range);
    }

    fn learn(&mut self, operand: Operand, range: Interval) {
        self.steady(operand).into_iter().for_each(|register| self.narrow(register, range));
    }

    fn assume(&mut self, condition: Operand, truth: bool) {
        let Some(Origin::Computed(operation, a, b)) = self.origin(condition) else { return };
        let (smaller, larger, gap) = match (operation, truth) {
            (Operation::Equal, _) if b == Operand::Constant(0) && self.range(a).is_within(Interval::new(0, 1)) => {
                return self.assume(a, !truth);
            }
            (Operation::Less | Operation::LessOrEqual, true) => (a, b, operation == Operation::Less),
            (Operation::Less | Operation::LessOrEqual, false) => (b, a, operation == Operation::LessOrEqual),
            _ => return,
        };
        // A register that is written again may have been compared with another value than it has now.
        let range = |operand| {
            if matches!(operand, Operand::Constant(_)) || self.steady(operand).is_some() {
                self.range(operand)
            } else {
                Interval::ANY
            }
        };
        let (low, high) = (range(smaller).low + i128::from(gap), range(larger).high - i128::from(gap));
        self.learn(smaller, Interval { high, ..Interval::ANY });
        self.learn(larger, Interval { low, ..Interval::ANY });
    }

    /// Runs `analyse`, and then forgets what it narrowed.
    fn branch(&mut self, analyse: impl FnOnce(&mut Self)) {
        let outer = self.undo.len();
        analyse(self);
        self.undo
            .split_off(outer)
            .into_iter()
            .rev()
            .for_each(|(register, range)| self.ranges[register.index()] = range);
    }

    fn visit(&mut self, ops: &mut Vec<Op>) {
        for mut op in std::mem::take(ops) {
            match &mut op {
                Op::Copy(result, source) => self.define(*result, self.range(*source), None),
                Op::Length { result, list, .. } => self.define(*result, Interval::LENGTH, Some(Origin::Length(*list))),
                Op::Load { result, list: Operand::Constant(list), .. } => self.define(*result, self.items(*list), None),
                Op::Compute { result, operation, left, right, check } => {
                    let (range, is_safe) = self.compute(operation, *left, *right);
                    self.define(*result, range, Some(Origin::Computed(*operation, *left, *right)));
                    *check = check.filter(|_| !is_safe);
                }
                Op::If { condition, then, otherwise } => {
                    for (body, truth) in [(&mut *then, true), (&mut *otherwise, false)] {
                        self.branch(|it| {
                            it.assume(*condition, truth);
                            it.visit(body);
                        });
                    }
                    for (body, truth) in [(then, true), (otherwise, false)] {
                        if matches!(body.last(), Some(Op::Exit(_) | Op::End(..))) {
                            self.assume(*condition, !truth);
                        }
                    }
                }
                Op::For(each) => {
                    self.for_loop(each);
                    ops.append(&mut self.specialise(each));
                    continue;
                }
                _ => op.bodies_mut().for_each(|body| self.branch(|it| it.visit(body))),
            }
            ops.push(op);
        }
    }

    /// The range of the words of a list that is a constant.
    fn items(&self, list: Word) -> Interval {
        let words = Some(self.known.words(list)).filter(|words| words.len() <= LONGEST_READ).unwrap_or_default();
        words.iter().min().zip(words.iter().max()).map_or(Interval::ANY, |(&low, &high)| Interval::new(low, high))
    }

    /// The range of a result, and whether the operation cannot fail. Past it, it has not.
    fn compute(&mut self, operation: &mut Operation, left: Operand, right: Operand) -> (Interval, bool) {
        let (a, b) = (self.range(left), self.range(right));
        let (range, mut is_safe) = result_of(*operation, a, b);
        match operation {
            Operation::Divide if a.low >= 0 && b.low > 0 => *operation = Operation::DivideNatural,
            Operation::Remainder if a.low >= 0 && b.low > 0 => *operation = Operation::RemainderNatural,
            Operation::Isqrt | Operation::BitLength => self.learn(left, Interval { low: 0, ..Interval::ANY }),
            Operation::ShiftLeft | Operation::ShiftRight | Operation::Bit => self.learn(right, Interval::new(0, 63)),
            Operation::Index => {
                is_safe |= a.low >= 0
                    && matches!(self.origin(left), Some(Origin::Below(bound)) if self.is_same_length(bound, right));
                self.learn(left, range);
            }
            _ => {}
        }
        (range, is_safe)
    }

    /// A list in a register that is written once is borrowed or constant, so its length stays as it is.
    fn is_same_length(&self, a: Operand, b: Operand) -> bool {
        matches!((self.origin(a), self.origin(b)), (Some(Origin::Length(a)), Some(Origin::Length(b))) if a == b && self.steady(a).is_some())
    }

    fn for_loop(&mut self, each: &mut For) {
        let (start, end) = (self.range(each.start), self.range(each.end));
        let last = (end.high - i128::from(!each.inclusive)).max(start.low);
        each.most_rounds = u64::try_from(last - start.low + 1).ok();
        self.define(
            each.variable,
            Interval::new(start.low, last),
            (!each.inclusive).then_some(Origin::Below(each.end)),
        );
        self.branch(|it| it.visit(&mut each.body));
    }

    /// A round in which the test at the head of a loop is sure to leave it, if no earlier round has.
    fn round_that_leaves(&mut self, each: &For) -> Option<Word> {
        let (head, rest) = head_of(each);
        let (Some(Op::If { condition, then, .. }), Operand::Constant(0)) = (rest.first(), each.start) else {
            return None;
        };
        let [Op::Exit(_)] = then[..] else { return None };
        (8..=36).step_by(4).map(|bits| 1 << bits).find(|&round: &Word| {
            let mut leaves = false;
            self.branch(|it| {
                it.define(each.variable, Interval::new(round, round), None);
                it.visit(&mut head.to_vec());
                leaves = it.truth(*condition) == Some(true);
            });
            leaves
        })
    }

    /// The value of a comparison, if the ranges settle it.
    fn truth(&self, condition: Operand) -> Option<bool> {
        let Origin::Computed(operation, left, right) = self.origin(condition)? else { return None };
        let (a, b, gap) = (self.range(left), self.range(right), i128::from(operation == Operation::Less));
        match operation {
            Operation::Equal if right == Operand::Constant(0) => self.truth(left).map(|truth| !truth),
            Operation::Less | Operation::LessOrEqual if a.high + gap <= b.low => Some(true),
            Operation::Less | Operation::LessOrEqual if a.low + gap > b.high => Some(false),
            _ => None,
        }
    }

    /// The operations that replace a loop: itself, a run of moves, or a choice between it and a faster copy.
    fn specialise(&mut self, each: &For) -> Vec<Op> {
        let general = Op::For(Box::new(each.clone()));
        if ir::any(&each.body, &|op| matches!(op, Op::For(_) | Op::Loop(_) | Op::Run(_)))
            || ir::size(&each.body) > LARGEST_DOUBLED
        {
            return vec![general];
        }
        let mut inputs: Vec<(Register, Word)> = inputs(each).into_iter().map(|input| (input, ORDINARY)).collect();
        if matches!(self.goal, Goal::Grundy | Goal::Outcomes) && has_moves(&each.body) {
            inputs.extend(compared(each).into_iter().map(|input| (input, runs::LARGEST_COMPARED)));
        }
        inputs.sort_by_key(|&(input, bound)| (input.0, bound));
        inputs.dedup_by_key(|(input, _)| *input);
        inputs.retain(|&(input, bound)| !self.ranges[input.index()].is_within(Interval::new(-bound, bound)));
        let (mut fast, mut run) = (each.clone(), None);
        self.branch(|it| {
            inputs.iter().for_each(|&(input, bound)| it.narrow(input, Interval::new(-bound, bound)));
            // A bound such as `isqrt(n)` is smaller still, once `n` is ordinary.
            for &(input, _) in &inputs {
                if let Some(Origin::Computed(operation, a, b)) = it.origin(input.into())
                    && [a, b].iter().all(|&operand| operand.register().is_none() || it.steady(operand).is_some())
                {
                    it.narrow(input, result_of(operation, it.range(a), it.range(b)).0);
                }
            }
            let last = if each.end == ENDLESS { it.round_that_leaves(each) } else { None };
            if let Some(last) = last {
                (fast.end, fast.inclusive) = (last.into(), true);
            }
            it.for_loop(&mut fast);
            run = runs::convert(it.function, &fast, last.is_some(), it.goal, &it.counts, &it.ranges);
        });
        // What was found out under the test does not hold for registers that are read after the loop.
        self.for_loop(&mut each.clone());
        if run.is_none() && (inputs.is_empty() || count_checks(&fast.body) == count_checks(&each.body)) {
            return vec![general];
        }
        let (mut ops, mut condition) = (Vec::new(), Operand::Constant(1));
        for (input, bound) in inputs {
            let (is_ordinary, all) = (self.function.register(), self.function.register());
            ops.push(Op::unchecked(is_ordinary, Operation::Within, input, bound));
            ops.push(Op::unchecked(all, Operation::And, condition, is_ordinary));
            condition = all.into();
        }
        let then = run.unwrap_or_else(|| vec![Op::For(Box::new(fast))]);
        if ops.is_empty() {
            return then;
        }
        ops.push(Op::If { condition, then, otherwise: vec![general] });
        ops
    }
}

/// The arithmetic that each round of a loop starts with, and the rest.
fn head_of(each: &For) -> (&[Op], &[Op]) {
    each.body.split_at(each.body.iter().take_while(|op| matches!(op, Op::Copy(..) | Op::Compute { .. })).count())
}

fn count_checks(ops: &[Op]) -> usize {
    let mut count = 0;
    ir::walk(ops, &mut |op| count += usize::from(matches!(op, Op::Compute { check: Some(_), .. })));
    count
}

/// The registers from outside a loop that its bounds, its sums and products, and the test of a `while` depend on.
/// Masks and the like are left out, since they are often of any size.
fn inputs(each: &For) -> Vec<Register> {
    let mut ops = Vec::new();
    ir::walk(&each.body, &mut |op| ops.push(op));
    let mut wanted = vec![each.start, each.end];
    if let (ENDLESS, Some(Op::If { condition, .. })) = (each.end, head_of(each).1.first()) {
        wanted.push(*condition);
    }
    for op in ops.iter().rev() {
        let is_arithmetic = |operation| {
            matches!(operation, Operation::Add | Operation::Subtract | Operation::Multiply | Operation::Abs)
        };
        let feeds = op.results().first().is_some_and(|result| wanted.contains(&(*result).into()));
        match op {
            Op::Compute { operation, check: Some(_), .. } if is_arithmetic(*operation) => {
                op.operands(&mut |it| wanted.push(*it))
            }
            Op::Compute {
                operation: Operation::And | Operation::Or | Operation::Xor | Operation::Remainder, ..
            } => {}
            Op::Compute { .. } | Op::Copy(..) if feeds => op.operands(&mut |it| wanted.push(*it)),
            _ => {}
        }
    }
    from_outside(each, wanted)
}

/// The registers from outside a loop that it compares, as a guard on its moves may.
fn compared(each: &For) -> Vec<Register> {
    let mut operands = Vec::new();
    ir::walk(&each.body, &mut |op| {
        if let Op::Compute { operation: Operation::Less | Operation::LessOrEqual, left, right, .. } = *op {
            operands.extend([left, right]);
        }
    });
    from_outside(each, operands)
}

fn from_outside(each: &For, operands: Vec<Operand>) -> Vec<Register> {
    let is_inner =
        |register: &Register| *register == each.variable || ir::any(&each.body, &|op| op.results().contains(register));
    operands.into_iter().filter_map(Operand::register).filter(|it| !is_inner(it)).collect()
}
