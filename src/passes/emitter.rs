//! Writes new operations for a pass.

use crate::ir::{Function, Op, Operand, Operation};

/// Operations that are being written for a function.
pub struct Emitter<'a> {
    pub function: &'a mut Function,
    pub ops: Vec<Op>,
}

impl Emitter<'_> {
    /// Adds an operation that cannot fail, or that may wrap round, and gives its result.
    pub fn compute(&mut self, operation: Operation, left: impl Into<Operand>, right: impl Into<Operand>) -> Operand {
        let result = self.function.register();
        self.ops.push(Op::unchecked(result, operation, left, right));
        result.into()
    }

    pub fn clamp(&mut self, word: Operand, low: impl Into<Operand>, high: impl Into<Operand>) -> Operand {
        let raised = self.compute(Operation::Max, word, low);
        self.compute(Operation::Min, raised, high)
    }

    /// The operations that `emit` adds, which are taken out again.
    pub fn nested(&mut self, emit: impl FnOnce(&mut Self)) -> Vec<Op> {
        let start = self.ops.len();
        emit(self);
        self.ops.split_off(start)
    }
}
