//! Translates the look-up of a key in layers without tags, for the code of one table; see `store/cells/totals.rs`.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, InstBuilder, MemFlagsData, Value};

use super::translate::Translator;
use crate::ir::Word;
use crate::machine::abi;

impl Translator<'_, '_> {
    /// The place of a key as `Layers::find` gives it, if the table has such layers now. Goes to `miss` if the key has none,
    /// or if the layers are no longer the same, since their addresses are constants here.
    pub fn index_by_totals(&mut self, key: &[Value], miss: Block) -> Option<Value> {
        let cells = &self.machine.tables[self.instance?].cells;
        let (layers, epoch) = (cells.totalled()?, cells.epoch);
        let totals = layers.totals.as_ref()?;
        let (keys, set_axis, extent, steps) = (layers.keys, layers.axis, layers.extent, layers.tag_steps);
        let (low_bits, numbers) = (totals.low_bits, totals.layers.as_ptr().expose_provenance());
        let weights = totals.weights.each_ref().map(|weights| weights.as_ptr().expose_provenance());

        let flags = MemFlagsData::trusted();
        let present = self.builder.ins().uload32(flags, self.context, abi::table::EPOCH as i32);
        let has_changed = self.builder.ins().icmp_imm_s(IntCC::NotEqual, present, Word::from(epoch));
        self.divert(has_changed, miss);
        let (mut set, mut rest) = (self.constant(0), self.constant(1));
        for (axis, &word) in key.iter().enumerate() {
            let along = self.builder.ins().iadd_imm_s(word, keys.origin[axis].wrapping_neg());
            let is_outside =
                self.builder.ins().icmp_imm_s(IntCC::UnsignedGreaterThanOrEqual, along, keys.extent[axis] as Word);
            self.divert(is_outside, miss);
            let share = self.builder.ins().imul_imm_s(along, steps[axis] as Word);
            (set, rest) = (if axis == set_axis { along } else { set }, self.builder.ins().iadd(rest, share));
        }
        let low = self.builder.ins().band_imm_s(set, (1 << low_bits) - 1);
        let high = self.builder.ins().ushr_imm_s(set, Word::from(low_bits));
        for (bits, weights) in [low, high].into_iter().zip(weights) {
            let offset = self.builder.ins().ishl_imm_s(bits, 1);
            let address = self.builder.ins().iadd_imm_s(offset, weights as Word);
            let weight = self.builder.ins().uload16(I64, flags, address, 0);
            rest = self.builder.ins().isub(rest, weight);
        }
        let rest = self.builder.ins().band_imm_s(rest, Word::from(u16::MAX));
        let address = self.builder.ins().iadd_imm_s(rest, numbers as Word);
        let after = self.builder.ins().uload8(I64, flags, address, 0);
        let has_none = self.is(after, 0);
        self.divert(has_none, miss);
        let end = self.builder.ins().imul_imm_s(after, extent as Word);
        let from_end = self.builder.ins().iadd_imm_s(set, -(extent as Word));
        Some(self.builder.ins().iadd(end, from_end))
    }
}
