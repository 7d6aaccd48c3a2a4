//! Folds constants, follows copies, and drops what is never used.

use super::{Known, count_reads, read_counts, write_counts};
use crate::ir::{Function, Op, Operand, Operation, SlotUse, Word, to_size};

pub fn simplify(known: &dyn Known, function: &mut Function) {
    let (counts, mut body) = (write_counts(function), std::mem::take(&mut function.body));
    let mut simplifier = Simplifier { known, aliases: vec![None; counts.len()], counts };
    simplifier.visit(&mut body);
    function.body = body;
}

struct Simplifier<'a> {
    known: &'a dyn Known,
    counts: Vec<u32>,
    /// What a register that is written once is a copy of.
    aliases: Vec<Option<Operand>>,
}

impl Simplifier<'_> {
    fn visit(&mut self, ops: &mut Vec<Op>) {
        for mut op in std::mem::take(ops) {
            op.operands_mut(&mut |operand| {
                if let Operand::Register(register) = operand {
                    *operand = self.aliases[register.index()].unwrap_or(*operand);
                }
            });
            if let Some(value) = self.fold(&op) {
                op = Op::Copy(op.results()[0], value);
            }
            match op {
                Op::Require(global, _) if self.known.is_ready(global) => continue,
                Op::If { condition: Operand::Constant(truth), then, otherwise } => {
                    let mut taken = if truth != 0 { then } else { otherwise };
                    self.visit(&mut taken);
                    ops.append(&mut taken);
                    continue;
                }
                Op::Copy(result, source) if self.counts[result.index()] == 1 && self.is_steady(source) => {
                    self.aliases[result.index()] = Some(source)
                }
                _ => op.bodies_mut().for_each(|body| self.visit(body)),
            }
            ops.push(op);
        }
    }

    fn is_steady(&self, operand: Operand) -> bool {
        !matches!(operand, Operand::Register(register) if self.counts[register.index()] != 1)
    }

    /// What an operation gives, if that is a constant or one of its operands. A list that is a constant is a
    /// literal or belongs to a `let`, so it never changes.
    fn fold(&self, op: &Op) -> Option<Operand> {
        use Operand::Constant;
        let program = self.known.program();
        match *op {
            Op::Compute { operation, left: Constant(left), right: Constant(right), .. } => {
                operation.apply(left, right).map(Constant)
            }
            Op::Compute {
                operation: Operation::Add | Operation::Subtract | Operation::Xor | Operation::Or,
                left,
                right: Constant(0),
                ..
            }
            | Op::Compute {
                operation: Operation::Add | Operation::Xor | Operation::Or,
                left: Constant(0),
                right: left,
                ..
            }
            | Op::Compute { operation: Operation::Multiply, left, right: Constant(1), .. } => Some(left),
            Op::Length { list: Constant(list), width, .. } => {
                Some(Constant((self.known.words(list).len() / width) as Word))
            }
            Op::Load { list: Constant(list), offset: Constant(offset), .. } => {
                self.known.words(list).get(to_size(offset)).copied().map(Constant)
            }
            Op::LoadGlobal(_, slot) => match program.slots[slot.0] {
                SlotUse::Variable(id) if program.globals[id.0].is_var || !self.known.is_ready(id) => None,
                _ => Some(Constant(self.known.slot(slot))),
            },
            _ => None,
        }
    }
}

/// Drops operations that cannot fail and whose results nothing reads. `is_harmless` names more that cannot fail.
pub fn remove_unused(function: &mut Function, is_harmless: &dyn Fn(&Op) -> bool) {
    let mut reads = read_counts(function);
    sweep(&mut function.body, &mut reads, is_harmless);
}

/// Goes backwards, so that dropping an operation can free those that fed it.
fn sweep(ops: &mut Vec<Op>, reads: &mut [u32], is_harmless: &dyn Fn(&Op) -> bool) {
    ops.reverse();
    ops.retain_mut(|op| {
        op.bodies_mut().for_each(|body| sweep(body, reads, is_harmless));
        let is_quiet = match op {
            Op::Compute { check, .. } => check.is_none(),
            Op::If { then, otherwise, .. } => then.is_empty() && otherwise.is_empty(),
            _ => matches!(
                op,
                Op::Copy(..) | Op::Length { .. } | Op::Load { .. } | Op::LoadGlobal(..) | Op::LoadFixed(..)
            ),
        };
        let is_unused = (is_quiet || is_harmless(op)) && op.results().iter().all(|result| reads[result.index()] == 0);
        if is_unused {
            count_reads(op, &mut |register| reads[register] -= 1);
        }
        !is_unused
    });
    ops.reverse();
}
