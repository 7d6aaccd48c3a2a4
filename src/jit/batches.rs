//! Translates the moves of a Grundy body into a batch of keys, which `solve/table/batches.rs` looks up together.
//!
//! The batch is in the body's frame. It is looked up when it is full, and before the mex is taken.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{InstBuilder, StackSlot, StackSlotData, StackSlotKind};
use cranelift_frontend::Variable;

use super::callbacks;
use super::translate::Translator;
use crate::ir::{self, Call, Function, Move, Op, Part, Target, Word};
use crate::strategy::Method;

/// The most words in a batch.
const WORDS: usize = 64;

#[derive(Clone, Copy)]
pub struct Batch {
    slot: StackSlot,
    /// The words that it holds.
    length: Variable,
    /// The set of the Grundy values so far.
    mask: Variable,
}

/// The parts of a move, if all are in the body's own table and fit in a batch.
pub fn parts_of(option: &Move) -> Option<Vec<&Call>> {
    let own =
        |part| if let &Part::Call(ref call @ Call { target: Target::Own, .. }) = part { Some(call) } else { None };
    option.parts.iter().map(own).collect::<Option<Vec<_>>>().filter(|parts| (1..=WORDS).contains(&words_of(parts)))
}

fn words_of(parts: &[&Call]) -> usize {
    parts.iter().map(|call| call.key.len() + 1).sum()
}

/// Whether some moves of a body can wait in a batch. None may be to `victory`, which would end the body before the batch
/// had shown its errors and its cycles.
pub fn can_batch(function: &Function) -> bool {
    let has_move = |test: &dyn Fn(&Move) -> bool| ir::any(&function.body, &|op| matches!(op, Op::Move(it) if test(it)));
    has_move(&|option| parts_of(option).is_some())
        && !has_move(&|option| option.parts.iter().any(|part| matches!(part, Part::Position(_) | Part::List(_))))
}

impl Translator<'_, '_> {
    /// An empty batch, if the code is for a table that wants one.
    pub fn open_batch(&mut self, mask: Variable) -> Option<Batch> {
        (self.machine.tables[self.instance?].wants_batches && can_batch(self.function)).then_some(())?;
        self.machine.note(Method::Batches);
        // One more word takes the result of the look-up.
        let data = StackSlotData::new(StackSlotKind::ExplicitSlot, 8 * (WORDS as u32 + 1), 3);
        let (length, zero) = (self.builder.declare_var(I64), self.constant(0));
        self.builder.def_var(length, zero);
        Some(Batch { slot: self.builder.create_sized_stack_slot(data), length, mask })
    }

    pub fn add_to_batch(&mut self, batch: Batch, parts: &[&Call]) {
        let (length, added) = (self.builder.use_var(batch.length), words_of(parts));
        let is_full = self.builder.ins().icmp_imm_s(IntCC::UnsignedGreaterThan, length, (WORDS - added) as Word);
        self.rarely(is_full, |it| it.look_up_batch(batch));
        let (start, length) = (self.builder.ins().stack_addr(I64, batch.slot, 0), self.builder.use_var(batch.length));
        let (end, mut words) = (self.word_after(start, length), Vec::new());
        for (index, call) in parts.iter().enumerate() {
            words.extend(self.key(call));
            words.push(self.constant((index + 1 == parts.len()).into()));
        }
        words.into_iter().enumerate().for_each(|(index, word)| self.store(word, end, 8 * index));
        let length = self.builder.ins().iadd_imm_s(length, added as Word);
        self.builder.def_var(batch.length, length);
    }

    /// Adds the values of its moves to the set, and empties it.
    pub fn look_up_batch(&mut self, batch: Batch) {
        let (start, length) = (self.builder.ins().stack_addr(I64, batch.slot, 0), self.builder.use_var(batch.length));
        let callee = match self.function.parameters.len() {
            1 => callbacks::values_of_batch::<1> as *const (),
            2 => callbacks::values_of_batch::<2> as *const (),
            _ => callbacks::values_of_batch::<0> as *const (),
        };
        let zero = self.constant(0);
        let status = self.call_about(callee, self.own_table(), zero, start, length, 1);
        self.leave_if(status, self.leave, |_| vec![status.into()]);
        let end = self.word_after(start, length);
        let (values, old) = (self.load(end, 0), self.builder.use_var(batch.mask));
        let new = self.builder.ins().bor(old, values);
        self.builder.def_var(batch.mask, new);
        self.builder.def_var(batch.length, zero);
    }
}
