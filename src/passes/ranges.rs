//! Removes the checks that the ranges of the operands make needless.

mod loops;

use super::intervals::{Interval, result_of};
use super::{Goal, Known, read_counts, write_counts};
use crate::ir::{For, Function, Op, Operand, Operation, Register, Word};
use crate::strategy::Thresholds;

/// A longer list is not read for the range of its items, which may be asked for many times.
const LONGEST_READ: usize = 1 << 17;

pub fn remove_checks(known: &dyn Known, function: &mut Function, goal: Goal, thresholds: &Thresholds) {
    let reads = read_counts(function);
    let (counts, mut body) = (write_counts(function), std::mem::take(&mut function.body));
    let (ranges, origins) = (vec![Interval::ANY; counts.len()], vec![None; counts.len()]);
    Analysis { known, function, counts, reads, ranges, origins, undo: Vec::new(), set: Vec::new(), goal, thresholds }
        .visit(&mut body);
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
    reads: Vec<u32>,
    ranges: Vec<Interval>,
    origins: Vec<Option<Origin>>,
    /// The ranges to restore when the present branch ends.
    undo: Vec<(Register, Interval)>,
    /// The variables that are sure to have been set in the present round of the innermost loop.
    set: Vec<Register>,
    goal: Goal,
    thresholds: &'a Thresholds,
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
        let (outer, set) = (self.undo.len(), self.set.len());
        analyse(self);
        self.set.truncate(set);
        self.undo
            .split_off(outer)
            .into_iter()
            .rev()
            .for_each(|(register, range)| self.ranges[register.index()] = range);
    }

    fn visit(&mut self, ops: &mut Vec<Op>) {
        for mut op in std::mem::take(ops) {
            match &mut op {
                Op::Copy(result, source) => {
                    self.set.extend((self.counts[result.index()] == 2).then_some(*result));
                    self.define(*result, self.range(*source), None);
                }
                Op::Loop(body) => self.each_round(body),
                Op::Length { result, list, .. } => self.define(*result, Interval::LENGTH, Some(Origin::Length(*list))),
                Op::Load { result, list: Operand::Constant(list), .. } => self.define(*result, self.items(*list), None),
                Op::Compute { result, operation, left, right, check } => {
                    let (range, is_safe) = self.compute(operation, *left, *right);
                    self.define(*result, range, Some(Origin::Computed(*operation, *left, *right)));
                    check.take_if(|_| is_safe);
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
        self.each_round(&mut each.body);
    }

    fn each_round(&mut self, body: &mut Vec<Op>) {
        let outer = std::mem::take(&mut self.set);
        self.branch(|it| it.visit(body));
        self.set = outer;
    }
}
