//! Turns a `while` loop of moves that steps counters into a counted loop, which the later passes understand.
//!
//! A counter is a variable that is set before the loop, has a constant added once in each round, and is read nowhere
//! else. It becomes a function of the round. The loop keeps its test and its checks, and gets no end of its own.

use super::{has_moves, read_counts, write_counts};
use crate::ir::{self, For, Function, Op, Operand, Operation, Register, Word};

/// The end of a loop that is left only by its own tests.
pub const ENDLESS: Operand = Operand::Constant(Word::MAX);

/// Returns whether anything has changed.
pub fn count_loops(function: &mut Function) -> bool {
    let (writes, reads) = (write_counts(function), read_counts(function));
    let mut body = std::mem::take(&mut function.body);
    let mut counter = Counter { function, writes, reads, has_changed: false };
    counter.visit(&mut body);
    let has_changed = counter.has_changed;
    function.body = body;
    has_changed
}

struct Counter<'a> {
    function: &'a mut Function,
    writes: Vec<u32>,
    reads: Vec<u32>,
    has_changed: bool,
}

/// The operation at `index` of a loop's body gives `variable` its next value, which is in `next`.
struct Stepping {
    index: usize,
    variable: Register,
    next: Register,
    step: Word,
}

impl Counter<'_> {
    fn visit(&mut self, ops: &mut [Op]) {
        for index in 0..ops.len() {
            let (before, [op, ..]) = ops.split_at_mut(index) else { continue };
            if let Op::Block(_, inner) = op
                && let [Op::Loop(body)] = inner.as_mut_slice()
                && has_moves(body)
                && let Some(counted) = self.convert(before, body)
            {
                (inner[0], self.has_changed) = (Op::For(Box::new(counted)), true);
            }
            op.bodies_mut().for_each(|body| self.visit(body));
        }
    }

    fn convert(&mut self, before: &[Op], body: &mut Vec<Op>) -> Option<For> {
        let steppings = (0..body.len()).filter_map(|index| self.stepping(before, body, index));
        let steppings = Some(steppings.collect::<Vec<_>>()).filter(|all| !all.is_empty())?;
        let (round, mut head) = (self.function.register(), Vec::new());
        for &Stepping { index, variable, next, step } in steppings.iter().rev() {
            let [change, present] = [(); 2].map(|()| self.function.register());
            head.push(Op::unchecked(change, Operation::Multiply, round, step));
            head.push(Op::unchecked(present, Operation::Add, variable, change));
            body.remove(index);
            let (early, late) = body.split_at_mut(index);
            replace(early, variable, present);
            replace(late, variable, next);
        }
        // `while` leaves where its test fails, and the later passes know the form of `break if`.
        for op in std::mem::take(body) {
            match op {
                Op::If { condition, then, otherwise } if then.is_empty() && matches!(otherwise[..], [Op::Exit(_)]) => {
                    let fails = self.function.register();
                    head.push(Op::unchecked(fails, Operation::Equal, condition, 0));
                    head.push(Op::If { condition: fails.into(), then: otherwise, otherwise: then });
                }
                op => head.push(op),
            }
        }
        Some(For { variable: round, start: 0.into(), end: ENDLESS, inclusive: false, most_rounds: None, body: head })
    }

    fn stepping(&self, before: &[Op], body: &[Op], index: usize) -> Option<Stepping> {
        let Op::Copy(variable, Operand::Register(next)) = body[index] else { return None };
        let source = |register: Register| {
            let is_steady = self.writes.get(register.index()) == Some(&1);
            body[..index].iter().rfind(|op| is_steady && op.results() == [register])
        };
        let is_present = |register: Register| {
            register == variable || matches!(source(register), Some(Op::Copy(_, from)) if *from == variable.into())
        };
        let Op::Compute { operation, left, right, .. } = *source(next)? else { return None };
        let step = match (operation, left, right) {
            (Operation::Add, Operand::Register(old), Operand::Constant(step))
            | (Operation::Add, Operand::Constant(step), Operand::Register(old))
                if is_present(old) =>
            {
                step
            }
            (Operation::Subtract, Operand::Register(old), Operand::Constant(step)) if is_present(old) => {
                step.checked_neg()?
            }
            _ => return None,
        };
        let is_set = before.iter().any(|op| matches!(op, Op::Copy(result, _) if *result == variable));
        let mut reads = 0;
        ir::walk(body, &mut |op| op.operands(&mut |operand| reads += u32::from(*operand == variable.into())));
        let is_private = self.writes[variable.index()] == 2 && self.reads[variable.index()] == reads;
        (is_set && is_private).then_some(Stepping { index, variable, next, step })
    }
}

fn replace(ops: &mut [Op], old: Register, new: Register) {
    ir::walk_mut(ops, &mut |op| {
        op.operands_mut(&mut |operand| {
            if *operand == old.into() {
                *operand = new.into();
            }
        })
    });
}
