//! Translates operations on lists and top-level variables. Addresses are loaded anew each time, since any call may
//! move the arrays behind them.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, Value};

use super::translate::Translator;
use crate::ir::{Op, Word};
use crate::machine::abi;
use crate::machine::abi::object::{self, LENGTH, REFERENCES};

impl Translator<'_, '_> {
    pub fn storage_op(&mut self, op: &Op) {
        let words = self.operands(op);
        let result = match *op {
            Op::Length { width, .. } => {
                let object = self.object(words[0]);
                let length = self.load(object, LENGTH);
                self.builder.ins().udiv_imm_s(length, width as Word)
            }
            Op::Load { .. } => {
                let object = self.object(words[0]);
                let address = self.word_address(object, words[1]);
                self.load(address, 0)
            }
            Op::Store { .. } => {
                let object = self.object(words[0]);
                let address = self.word_address(object, words[1]);
                return self.store(words[2], address, 0);
            }
            Op::Push { .. } => return self.push(op, &words),
            Op::Truncate { .. } => {
                let object = self.object(words[0]);
                return self.store(words[1], object, LENGTH);
            }
            Op::Retain(_) => {
                self.count(words[0], 1);
                return;
            }
            Op::Release(register) => {
                let list = self.get(register.into());
                let left = self.count(list, -1);
                let is_last = self.is(left, 0);
                self.rarely(is_last, |it| drop(it.perform(op, &[list], 0)));
                self.constant(0)
            }
            Op::Unique(register) => {
                let list = self.get(register.into());
                let (object, zero) = (self.object(list), self.constant(0));
                let references = self.load(object, REFERENCES);
                let is_shared = self.builder.ins().icmp_imm_s(IntCC::NotEqual, references, 1);
                self.rarely(is_shared, |it| {
                    let copy = it.perform(op, &[list], 1)[0];
                    it.set(register, copy);
                });
                let list = self.get(register.into());
                let object = self.object(list);
                return self.store(zero, object, object::KEY);
            }
            Op::Require(global, _) => {
                let flags = self.load(self.machine_address, abi::machine::READINESS);
                let is_waiting = self.builder.ins().uload8(I64, MemFlagsData::trusted(), flags, global.0 as i32);
                return self.rarely(is_waiting, |it| it.perform_whole(op));
            }
            Op::LoadGlobal(_, slot) => {
                let slots = self.load(self.machine_address, abi::machine::SLOTS);
                self.load(slots, 8 * slot.0)
            }
            Op::StoreGlobal(slot, _) => {
                let slots = self.load(self.machine_address, abi::machine::SLOTS);
                return self.store(words[0], slots, 8 * slot.0);
            }
            Op::LoadFixed(_, index) => {
                let fixed = self.load(self.context, abi::table::FIXED);
                self.load(fixed, 8 * index)
            }
            _ => unreachable!("{op:?} is not about storage"),
        };
        self.set(op.results()[0], result);
    }

    fn object(&mut self, list: Value) -> Value {
        let objects = self.load(self.machine_address, abi::machine::OBJECTS);
        let offset = self.builder.ins().imul_imm_s(list, object::SIZE as Word);
        self.builder.ins().iadd(objects, offset)
    }

    fn word_address(&mut self, object: Value, offset: Value) -> Value {
        let (words, bytes) = (self.load(object, object::WORDS), self.builder.ins().ishl_imm_s(offset, 3));
        self.builder.ins().iadd(words, bytes)
    }

    /// Changes the count of references, and gives the new one.
    fn count(&mut self, list: Value, change: Word) -> Value {
        let object = self.object(list);
        let old = self.load(object, REFERENCES);
        let new = self.builder.ins().iadd_imm_s(old, change);
        self.store(new, object, REFERENCES);
        new
    }

    fn push(&mut self, op: &Op, words: &[Value]) {
        let ([full, done], object) = (self.blocks(), self.object(words[0]));
        let (length, capacity) = (self.load(object, LENGTH), self.load(object, object::CAPACITY));
        let longer = self.builder.ins().iadd_imm_s(length, words.len() as Word - 1);
        let is_full = self.builder.ins().icmp(IntCC::UnsignedGreaterThan, longer, capacity);
        self.divert(is_full, full);
        let address = self.word_address(object, length);
        words[1..].iter().enumerate().for_each(|(index, &word)| self.store(word, address, 8 * index));
        self.store(longer, object, LENGTH);
        self.builder.ins().jump(done, &[]);
        self.coldly(full, |it| {
            it.perform(op, words, 0);
            it.builder.ins().jump(done, &[]);
        });
        self.builder.switch_to_block(done);
    }
}
