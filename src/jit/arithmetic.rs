//! Translates [`Operation`]s. The processor's own traps are never reached: each case is tested for first, and the
//! machine is then asked to word the error.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F64, I64};
use cranelift_codegen::ir::{InstBuilder, InstructionData, Opcode, Value};

use super::translate::Translator;
use crate::ir::{Op, Operand, Operation, Word};

impl Translator<'_, '_> {
    pub fn compute(&mut self, op: &Op) -> Value {
        let &Op::Compute { operation, left, right, check, .. } = op else {
            unreachable!("only arithmetic is passed here")
        };
        let (a, b) = (self.get(left), self.get(right));
        if operation == Operation::Power {
            return self.perform(op, &[a, b], 1)[0];
        }
        let is_sum = matches!(operation, Operation::Add | Operation::Subtract);
        if check.is_some() && !(is_sum && self.is_small(left) && self.is_small(right)) {
            let (result, fails) = self.test(operation, a, b, right);
            self.fail_at(fails, op, [a, b]);
            if let Some(result) = result {
                return result;
            }
        }
        self.unchecked(operation, a, b, right)
    }

    /// Whether the operation fails, and its result if that falls out of the test.
    fn test(&mut self, operation: Operation, a: Value, b: Value, right: Operand) -> (Option<Value>, Value) {
        let ins = self.builder.ins();
        // A comparison is quicker than a look at the processor's flag.
        match (operation, right) {
            (Operation::Add, Operand::Constant(added @ 0..)) => {
                return (None, ins.icmp_imm_s(IntCC::SignedGreaterThan, a, Word::MAX - added));
            }
            (Operation::Subtract, Operand::Constant(taken @ 0..)) => {
                return (None, ins.icmp_imm_s(IntCC::SignedLessThan, a, Word::MIN + taken));
            }
            _ => {}
        }
        let (result, fails) = match operation {
            Operation::Add => ins.sadd_overflow(a, b),
            Operation::Subtract => ins.ssub_overflow(a, b),
            Operation::Multiply => ins.smul_overflow(a, b),
            Operation::Index => (a, ins.icmp(IntCC::UnsignedGreaterThanOrEqual, a, b)),
            Operation::ShiftLeft | Operation::ShiftRight | Operation::Bit => {
                return (None, ins.icmp_imm_s(IntCC::UnsignedGreaterThan, b, 63));
            }
            Operation::Abs => return (None, ins.icmp_imm_s(IntCC::Equal, a, Word::MIN)),
            Operation::BitLength | Operation::Isqrt => return (None, ins.icmp_imm_s(IntCC::SignedLessThan, a, 0)),
            Operation::Divide => {
                let by_zero = ins.icmp_imm_s(IntCC::Equal, b, 0);
                let (is_least, by_minus_one) = (self.is(a, Word::MIN), self.is(b, -1));
                let overflows = self.builder.ins().band(is_least, by_minus_one);
                return (None, self.builder.ins().bor(by_zero, overflows));
            }
            _ => return (None, ins.icmp_imm_s(IntCC::Equal, b, 0)),
        };
        (Some(result), fails)
    }

    pub fn is(&mut self, word: Value, constant: Word) -> Value {
        self.builder.ins().icmp_imm_s(IntCC::Equal, word, constant)
    }

    pub fn truth(&mut self, order: IntCC, a: Value, b: Value) -> Value {
        let flag = self.builder.ins().icmp(order, a, b);
        self.builder.ins().uextend(I64, flag)
    }

    /// The comparison that a word is the truth of, if it has just come from one.
    fn flag_of(&self, word: Value) -> Option<Value> {
        let graph = &self.builder.func.dfg;
        let source = |value| graph.value_def(value).inst().map(|it| graph.insts[it]);
        let InstructionData::Unary { opcode: Opcode::Uextend, arg } = source(word)? else { return None };
        (source(arg)?.opcode() == Opcode::Icmp).then_some(arg)
    }

    /// The condition and the other word, if `change` is `old ^ other` where that holds and else zero.
    fn choice_in(&self, change: Value, old: Value) -> Option<[Value; 2]> {
        let graph = &self.builder.func.dfg;
        let source = |value| graph.value_def(value).inst().map(|it| graph.insts[it]);
        let InstructionData::Ternary { opcode: Opcode::Select, args: [flag, then, otherwise] } = source(change)? else {
            return None;
        };
        let InstructionData::Binary { opcode: Opcode::Bxor, args: [first, other] } = source(then)? else { return None };
        let is_zero =
            matches!(source(otherwise)?, InstructionData::UnaryImm { opcode: Opcode::Iconst, imm } if imm.bits() == 0);
        (first == old && is_zero).then_some([flag, other])
    }

    fn unchecked(&mut self, operation: Operation, a: Value, b: Value, right: Operand) -> Value {
        let shift = if let Operand::Constant(divisor @ 1..) = right {
            (divisor.count_ones() == 1).then(|| divisor.ilog2())
        } else {
            None
        };
        if operation == Operation::Multiply
            && let Some(flag) = self.flag_of(b)
        {
            let zero = self.constant(0);
            return self.builder.ins().select(flag, a, zero);
        }
        if operation == Operation::Xor
            && let Some([flag, other]) = self.choice_in(b, a)
        {
            return self.builder.ins().select(flag, other, a);
        }
        let ins = self.builder.ins();
        match (operation, shift) {
            (Operation::Add, _) => ins.iadd(a, b),
            (Operation::Subtract, _) => ins.isub(a, b),
            (Operation::Multiply, _) => ins.imul(a, b),
            (Operation::Divide | Operation::DivideNatural, Some(shift)) => ins.sshr_imm_s(a, Word::from(shift)),
            (Operation::Remainder | Operation::RemainderNatural, Some(shift)) => ins.band_imm_s(a, (1 << shift) - 1),
            (Operation::DivideNatural, _) => ins.udiv(a, b),
            (Operation::RemainderNatural, _) => ins.urem(a, b),
            (Operation::Divide | Operation::Remainder, _) => {
                self.floored(operation, a, b, matches!(right, Operand::Constant(1..)))
            }
            (Operation::And, _) => ins.band(a, b),
            (Operation::Or, _) => ins.bor(a, b),
            (Operation::Xor, _) => ins.bxor(a, b),
            (Operation::ShiftLeft, _) => ins.ishl(a, b),
            (Operation::ShiftRight, _) => ins.sshr(a, b),
            (Operation::Min, _) => ins.smin(a, b),
            (Operation::Max, _) => ins.smax(a, b),
            (Operation::Equal, _) => self.truth(IntCC::Equal, a, b),
            (Operation::NotEqual, _) => self.truth(IntCC::NotEqual, a, b),
            (Operation::Less, _) => self.truth(IntCC::SignedLessThan, a, b),
            (Operation::LessOrEqual, _) => self.truth(IntCC::SignedLessThanOrEqual, a, b),
            (Operation::Abs, _) => ins.iabs(a),
            (Operation::Popcount, _) => ins.popcnt(a),
            (Operation::TrailingZeros, _) => ins.ctz(a),
            (Operation::BitLength, _) => {
                let (zeros, bits) = (ins.clz(a), self.constant(64));
                self.builder.ins().isub(bits, zeros)
            }
            (Operation::Isqrt, _) => self.isqrt(a),
            (Operation::Bit, _) => {
                let shifted = ins.ushr(a, b);
                self.builder.ins().band_imm_s(shifted, 1)
            }
            (Operation::Index | Operation::Power, _) => a,
            (Operation::Within, _) => {
                let (shifted, width) = (ins.iadd(a, b), self.builder.ins().iadd(b, b));
                self.truth(IntCC::UnsignedLessThanOrEqual, shifted, width)
            }
        }
    }

    /// The processor rounds towards zero, so a remainder whose sign is not the divisor's is corrected.
    fn floored(&mut self, operation: Operation, a: Value, b: Value, is_positive: bool) -> Value {
        let (zero, divides) = (self.constant(0), operation == Operation::Divide);
        let quotient = divides.then(|| self.builder.ins().sdiv(a, b));
        let rest = match quotient.map(|quotient| self.builder.ins().imul(quotient, b)) {
            Some(product) => self.builder.ins().isub(a, product),
            None => self.builder.ins().srem(a, b),
        };
        let mut signs = rest;
        if !is_positive {
            let (is_exact, differing) = (self.is(rest, 0), self.builder.ins().bxor(rest, b));
            signs = self.builder.ins().select(is_exact, zero, differing);
        }
        let minus_one_if_wrong = self.builder.ins().sshr_imm_s(signs, 63);
        let correction = if divides { minus_one_if_wrong } else { self.builder.ins().band(minus_one_if_wrong, b) };
        self.builder.ins().iadd(quotient.unwrap_or(rest), correction)
    }

    /// The root of the nearest double is off by at most one.
    fn isqrt(&mut self, a: Value) -> Value {
        let real = self.builder.ins().fcvt_from_sint(F64, a);
        let real_root = self.builder.ins().sqrt(real);
        let estimate = self.builder.ins().fcvt_to_sint_sat(I64, real_root);
        let square = self.builder.ins().imul(estimate, estimate);
        let is_high = self.truth(IntCC::UnsignedGreaterThan, square, a);
        let root = self.builder.ins().isub(estimate, is_high);
        let next = self.builder.ins().iadd_imm_s(root, 1);
        let next_square = self.builder.ins().imul(next, next);
        let is_low = self.truth(IntCC::UnsignedLessThanOrEqual, next_square, a);
        self.builder.ins().iadd(root, is_low)
    }
}
