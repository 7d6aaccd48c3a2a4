//! Writes new operations for a pass.

use crate::ir::{Function, Op, Operand, Operation, Primitive, Routine, RoutineCall, Type};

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

    /// `then` if the condition is 1, and `otherwise` if it is 0, with no branch for the processor to foresee.
    pub fn choose(&mut self, condition: Operand, then: Operand, otherwise: Operand) -> Operand {
        let change = self.compute(Operation::Xor, otherwise, then);
        let change = self.compute(Operation::Multiply, change, condition);
        self.compute(Operation::Xor, otherwise, change)
    }

    /// Runs `refusal` if any of the words is less than the one before.
    pub fn unless_ascending<const COUNT: usize>(&mut self, words: [Operand; COUNT], refusal: Op) {
        let condition = words.windows(2).fold(0.into(), |any, pair| {
            let falls = self.compute(Operation::Less, pair[1], pair[0]);
            self.compute(Operation::Or, any, falls)
        });
        self.ops.push(Op::If { condition, then: vec![refusal], otherwise: Vec::new() });
    }

    /// Fails as the call that makes a slice would, in a list of this length.
    pub fn check_slice(&mut self, slice: &RoutineCall, length: Operand) {
        let (first, last) = (slice.arguments[1], slice.arguments[2]);
        let refusal = RoutineCall {
            routine: Routine::Primitive(Primitive::RefuseSlice),
            arguments: vec![first, last, length],
            argument_types: vec![Type::Int; 3],
            results: Vec::new(),
            gives_list: false,
            edit: None,
            ..slice.clone()
        };
        self.unless_ascending([0.into(), first, last, length], Op::Routine(Box::new(refusal)));
    }

    /// The operations that `emit` adds, which are taken out again.
    pub fn nested(&mut self, emit: impl FnOnce(&mut Self)) -> Vec<Op> {
        let start = self.ops.len();
        emit(self);
        self.ops.split_off(start)
    }
}
