//! Translates the solving of an unseen key in a box, so that one body calls the next without the solver between them.
//!
//! This is `solve_open` in `solve/table.rs`, and leaves to that whatever is not its commonest case.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, InstBuilder, MemFlagsData, Value};

use super::callbacks;
use super::translate::Translator;
use crate::ir::{Fold, Word};
use crate::machine::{GRUNDY_BIT, abi, cell_bytes, with_cell};
use crate::store::{OPEN, SOLVED};

impl Translator<'_, '_> {
    /// Goes to `done` with the result for a key whose cell, at this place, is unseen; or to `other` with nothing changed.
    pub fn descend(
        &mut self,
        table: Value,
        key: &[Value],
        [index, address]: [Value; 2],
        fold: Fold,
        [done, other]: [Block; 2],
    ) {
        let ([asks, plain, unusual], flags) = (self.blocks(), MemFlagsData::trusted());
        let least = self.load(table, abi::table::LEAST_FOR_THEOREM);
        let (first, theorem) = (key.first().copied().unwrap_or(least), self.load(table, abi::table::THEOREM));
        let is_below = self.builder.ins().icmp(IntCC::SignedLessThan, first, least);
        self.builder.ins().brif(is_below, plain, &[], asks, &[]);
        self.builder.switch_to_block(asks);
        self.builder.ins().brif(theorem, other, &[], plain, &[]);

        self.builder.switch_to_block(plain);
        let code = self.load(table, abi::table::CODE);
        let batch = self.load(self.machine_address, abi::machine::BATCH);
        let floor = self.load(self.machine_address, abi::machine::PATH_FLOOR);
        let until_hot = self.builder.ins().uload32(flags, table, abi::table::UNTIL_HOT as i32);
        let (until_hot, pointer) =
            (self.builder.ins().iadd_imm_s(until_hot, -1), self.builder.ins().get_stack_pointer(I64));
        // The stack must be above the floor, and none of the others may be zero. A floor of zero means that nothing would
        // catch a descent. All are far below 2^63, so one sign tells.
        let (room, wait) =
            (self.builder.ins().isub(pointer, floor), self.builder.ins().band_imm_s(until_hot, 0xffff_ffff));
        let signs = [code, batch, wait, floor].into_iter().fold(room, |signs, word| {
            let less = self.builder.ins().iadd_imm_s(word, -1);
            self.builder.ins().bor(signs, less)
        });
        let is_other = self.builder.ins().icmp_imm_s(IntCC::SignedLessThan, signs, 0);
        self.divert(is_other, other);

        let (open, count) = (self.constant(OPEN as Word), self.load(table, abi::table::COUNT));
        let (batch, count) = (self.builder.ins().iadd_imm_s(batch, -1), self.builder.ins().iadd_imm_s(count, 1));
        self.write_cell(open, address, fold);
        self.store(count, table, abi::table::COUNT);
        self.store(batch, self.machine_address, abi::machine::BATCH);
        self.builder.ins().istore32(flags, until_hot, table, abi::table::UNTIL_HOT as i32);
        let epoch = self.builder.ins().uload32(flags, table, abi::table::EPOCH as i32);
        // What is needed after the call waits beside the key, which leaves the registers that survive it to the loop.
        let (words, after_key) = (self.lay_out(key, 3), 8 * key.len() as i32);
        self.builder.ins().stack_store(I64, epoch, self.scratch, after_key + 8);
        self.builder.ins().stack_store(I64, index, self.scratch, after_key + 16);
        let room = self.builder.ins().stack_addr(I64, self.scratch, after_key);
        let status = self.call(self.code_signature, code, &[self.machine_address, table, words, room]);
        let [result, epoch, index] =
            [0, 8, 16].map(|offset| self.builder.ins().stack_load(I64, I64, self.scratch, after_key + offset));

        self.divert(status, unusual);
        let present = self.builder.ins().uload32(flags, table, abi::table::EPOCH as i32);
        let has_moved = self.builder.ins().icmp(IntCC::NotEqual, present, epoch);
        self.divert(has_moved, unusual);
        if matches!(fold, Fold::Outcome | Fold::Misere) {
            let on_lost = self.load(table, abi::table::ON_LOST);
            self.divert(on_lost, unusual);
        }
        let (solved, cells) = (self.encode(fold, result, unusual), self.load(table, abi::table::CELLS));
        let address = self.address_among(cells, index, fold);
        self.write_cell(solved, address, fold);
        self.builder.ins().jump(done, &[result.into()]);

        self.builder.switch_to_block(unusual);
        let mut inputs: Vec<Value> =
            (0..key.len()).map(|axis| self.builder.ins().stack_load(I64, I64, self.scratch, 8 * axis as i32)).collect();
        inputs.extend([self.builder.ins().uextend(I64, status), result]);
        let callee = with_cell!(fold, C => callbacks::finish_descent::<C> as *const ());
        let result = self.callback(callee, Some(table), &(), &inputs, 1)[0];
        self.builder.ins().jump(done, &[result.into()]);
    }

    pub fn write_cell(&mut self, raw: Value, address: Value, fold: Fold) {
        match cell_bytes(fold) {
            1 => self.builder.ins().istore8(MemFlagsData::trusted(), raw, address, 0),
            2 => self.builder.ins().istore16(MemFlagsData::trusted(), raw, address, 0),
            _ => self.builder.ins().store(MemFlagsData::trusted(), raw, address, 0),
        };
    }

    /// The cell for a result, as `Stored::encode` gives it. Goes to `other` if that would be a mark.
    pub fn encode(&mut self, fold: Fold, result: Value, other: Block) -> Value {
        let (raw, is_mark) = match fold {
            Fold::Outcome | Fold::Misere => return self.builder.ins().iadd_imm_s(result, SOLVED as Word),
            Fold::Grundy => (
                self.builder.ins().bor_imm_s(result, GRUNDY_BIT as Word),
                self.builder.ins().icmp_imm_s(IntCC::UnsignedGreaterThanOrEqual, result, GRUNDY_BIT as Word),
            ),
            Fold::Score | Fold::Memo => {
                let raw = self.builder.ins().bxor_imm_s(result, Word::MIN);
                (raw, self.builder.ins().icmp_imm_s(IntCC::UnsignedLessThan, raw, SOLVED as Word))
            }
        };
        self.divert(is_mark, other);
        raw
    }
}
