//! Gives an innermost loop a quicker form.
//!
//! A parameter can be any `int`, so ranges alone prove little. The loop is therefore compiled twice: one test before
//! it finds that its inputs are of ordinary size, and picks the copy whose arithmetic cannot overflow.

use super::{Analysis, Origin};
use crate::ir::{self, For, Op, Operand, Operation, Register, Word};
use crate::passes::counters::ENDLESS;
use crate::passes::intervals::{Interval, result_of};
use crate::passes::{Goal, has_moves, runs};

/// The product of two numbers of ordinary size, and a few sums of those, fit in a word.
const ORDINARY: Word = 1 << 30;
/// A larger loop spends too little of its time on checks to be worth two copies.
const LARGEST_DOUBLED: usize = 400;

impl Analysis<'_> {
    /// The operations that replace a loop: itself, a run of moves, or a choice between it and a faster copy.
    pub(super) fn specialise(&mut self, each: &For) -> Vec<Op> {
        let general = Op::For(Box::new(each.clone()));
        if ir::any(&each.body, &|op| matches!(op, Op::For(_) | Op::Loop(_) | Op::Run(_)))
            || ir::size(&each.body) > LARGEST_DOUBLED
        {
            return vec![general];
        }
        let mut inputs: Vec<(Register, Word)> = inputs(each).into_iter().map(|input| (input, ORDINARY)).collect();
        if matches!(self.goal, Goal::Grundy | Goal::Outcomes | Goal::Scores) && has_moves(&each.body) {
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
            let (known, total) = (it.known, it.running_total(&fast));
            let context = runs::Context { known, goal: it.goal, counts: &it.counts, ranges: &it.ranges, total };
            run = runs::convert(it.function, &fast, last.is_some(), context, it.thresholds);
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

    /// A variable that is set before a loop, changed once in each round before any move, and read nowhere else; and the
    /// register from which it is changed.
    fn running_total(&self, each: &For) -> Option<[Register; 2]> {
        let is_plain = |op: &&Op| match op {
            Op::If { then, otherwise, .. } => matches!((&then[..], &otherwise[..]), ([Op::Exit(_)], [])),
            _ => matches!(op, Op::Copy(..) | Op::Compute { .. } | Op::Load { .. }),
        };
        each.body.iter().take_while(is_plain).find_map(|op| {
            let &Op::Copy(total, Operand::Register(next)) = op else { return None };
            let mut reads = 0;
            ir::walk(&each.body, &mut |op| op.operands(&mut |operand| reads += u32::from(*operand == total.into())));
            (self.goal == Goal::Scores && self.set.contains(&total) && self.reads[total.index()] == reads)
                .then_some([total, next])
        })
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
        if let Op::Compute { operation, left, right, .. } = *op
            && matches!(operation, Operation::Less | Operation::LessOrEqual | Operation::Min | Operation::Max)
        {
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
