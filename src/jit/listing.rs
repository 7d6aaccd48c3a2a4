//! Translates the moves of a body that is run to list them, or to write them as the edges of a graph.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Block, InstBuilder, MemFlagsData};

use super::callbacks;
use super::translate::Translator;
use crate::ir::{Call, Move, Op, Part, Target, Word};
use crate::machine::abi::machine::{END_OF_EDGES, NEXT_EDGE, NODE_BOXES};
use crate::machine::abi::node_box;
use crate::machine::{Mode, Unit, abi};
use crate::solve::moves::listing;
use crate::store::MOST_AXES;
use crate::theory::loopy::AGAIN;

impl Translator<'_, '_> {
    pub fn list_move(&mut self, op: &Op, option: &Move) {
        match (&option.parts[..], &option.label, self.unit) {
            (.., Unit::Body(_, Mode::Seek)) => {
                let words = self.operands(op);
                self.callback(callbacks::seek_move as *const (), self.own_table(), option, &words, 0);
            }
            ([Part::Call(call @ Call { target: Target::Own | Target::Linked(_), .. })], None, Unit::Body(_, mode)) => {
                if mode == Mode::Edges && (1..=MOST_AXES).contains(&call.key.len()) {
                    self.fast_or_slow(|it, miss| it.write_edge(call, option.again, miss), |it| it.list_any(op, option));
                } else {
                    self.list_key(op, option, call);
                }
            }
            _ => self.list_any(op, option),
        }
    }

    fn write_edge(&mut self, call: &Call, again: bool, miss: Block) {
        let start = node_box::SIZE * if let Target::Linked(link) = call.target { link + 1 } else { 0 };
        let [boxes, next, end] =
            [NODE_BOXES, NEXT_EDGE, END_OF_EDGES].map(|field| self.load(self.machine_address, field));
        let key = self.key(call);
        let index = self.index_in_box(&key, boxes, [start + node_box::ORIGINS, start + node_box::EXTENTS], miss);
        let first = self.builder.ins().uload32(MemFlagsData::trusted(), boxes, (start + node_box::FIRST) as i32);
        let is_full = self.builder.ins().icmp(IntCC::Equal, next, end);
        self.divert(is_full, miss);
        let node = self.builder.ins().iadd(first, index);
        let edge = self.builder.ins().iadd_imm_s(node, if again { Word::from(AGAIN) } else { 0 });
        self.builder.ins().istore32(MemFlagsData::trusted(), edge, next, 0);
        let next = self.builder.ins().iadd_imm_s(next, 4);
        self.store(next, self.machine_address, NEXT_EDGE);
    }

    /// An unlabelled move to one key, in a table that the body is linked to.
    fn list_key(&mut self, op: &Op, option: &Move, call: &Call) {
        let (width @ ..=listing::LONGEST_QUICK_KEY, Some(table)) = (call.key.len(), self.linked_table(&call.target))
        else {
            return self.list_any(op, option);
        };
        let fast = |it: &mut Self, full| {
            let id = it.builder.ins().uload32(MemFlagsData::trusted(), table, abi::table::ID as i32);
            let move_at = it.builder.ins().bor_imm_s(id, listing::describe_move(option, width as u8));
            let [a, b, c] = [0, 1, 2].map(|axis| it.get(call.key.get(axis).copied().unwrap_or(0.into())));
            let arguments = [it.machine_address, move_at, it.get(option.next), a, b, c, it.get(option.gain)];
            let callee = it.constant((listing::add_key as *const ()).expose_provenance() as Word);
            let is_listed = it.call(it.listing_signature, callee, &arguments);
            let is_full = it.is(is_listed, 0);
            it.divert(is_full, full);
        };
        self.fast_or_slow(fast, |it| it.list_any(op, option));
    }

    fn list_any(&mut self, op: &Op, option: &Move) {
        let (mut words, zero) = (self.operands(op), self.constant(0));
        words.push(option.label.as_ref().map_or(zero, |(ops, owner)| {
            self.ops(ops);
            let label = self.get((*owner).into());
            self.set(*owner, zero);
            label
        }));
        self.callback(callbacks::list_move as *const (), self.own_table(), option, &words, 0);
    }
}
