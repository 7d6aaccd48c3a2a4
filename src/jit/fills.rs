//! Wraps a body in a loop over a line of keys, which writes each result straight into its cell.
//!
//! The arguments are the first key, the step to the next, and those of `machine/fills.rs`. The result is how many keys
//! were filled. The loop stops before a key whose result does not fit in a cell. Where all the moves lead into the table's
//! box, it also stops before a key that has an unsolved option or an error. It then calls nothing, so the box cannot
//! change, and the cell of a move that adds constants to the key is found by one addition.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, InstBuilder, Value};

use super::translate::Translator;
use crate::ir::{self, Call, Fold, Function, Op, Operand, Part, Target};
use crate::machine::{Unit, abi, status};
use crate::passes;

#[derive(Clone, Copy)]
pub struct FillLoop {
    /// Takes the result for the present key.
    pub solved: Block,
    /// Leaves that key to the solver.
    pub stopped: Block,
    arguments: Value,
    /// The address of the present key's cell while the box is unchanged, and the cell of the key before.
    address: Value,
    previous: Value,
}

fn needs_no_calls(fold: Fold, body: &[Op]) -> bool {
    let is_own = |part: &Part| matches!(part, Part::Call(Call { target: Target::Own, .. }));
    !ir::any(body, &|op| match op {
        Op::Move(option) => !option.parts.iter().all(is_own) || (option.parts.len() != 1 && fold != Fold::Grundy),
        _ => matches!(op, Op::Run(_) | Op::Query(_) | Op::Call { .. } | Op::Routine(_) | Op::Require(..)),
    })
}

impl Translator<'_, '_> {
    /// Emits the loop round the body, which goes to one of the blocks of the [`FillLoop`].
    pub fn fill_loop(&mut self, fold: Fold, function: &Function, arguments: Value) {
        let may_be_dense = matches!(self.unit, Unit::Body(game, _) if self.has_dense_keys(game));
        let (key, calls_nothing) = (&function.parameters, needs_no_calls(fold, &function.body) && may_be_dense);
        self.shifts = passes::shifts(function);
        self.own_box = calls_nothing.then(|| self.read_box(self.context, key.len()));
        let leading = function.body.iter().take_while(|op| matches!(op, Op::LoadFixed(..))).count();
        let (loads, body) = function.body.split_at(leading);
        self.ops(loads);
        let [head, solved, stopped] = self.blocks();
        self.builder.set_cold_block(stopped);
        let (done, result) = (self.builder.append_block_param(head, I64), self.builder.append_block_param(solved, I64));
        let [address, previous] = [(); 2].map(|()| self.builder.append_block_param(head, I64));
        let argument = |it: &mut Self, place| it.load(arguments, 8 * (2 * key.len() + place));
        let [start, before] = [abi::fill::START, abi::fill::PREVIOUS].map(|place| argument(self, place));
        let (zero, cells) = (self.constant(0), self.load(self.context, abi::table::CELLS));
        let first = self.builder.ins().iadd(cells, start);
        self.builder.ins().jump(head, &[zero.into(), first.into(), before.into()]);

        self.builder.switch_to_block(head);
        let count = argument(self, abi::fill::COUNT);
        let is_done = self.builder.ins().icmp(IntCC::Equal, done, count);
        self.divert(is_done, stopped);
        self.fill = Some(FillLoop { solved, stopped, arguments, address, previous });
        self.whole_body(body);

        self.builder.switch_to_block(solved);
        let raw = self.encode(fold, result, stopped);
        let cell = if calls_nothing {
            address
        } else {
            let words: Vec<Value> = key.iter().map(|&word| self.get(word.into())).collect();
            let (index, cells) = self.cell_index(self.context, &words, stopped);
            self.address_among(cells, index, fold)
        };
        self.write_cell(raw, cell, fold);
        for (axis, &register) in key.iter().enumerate() {
            let (word, step) = (self.get(register.into()), self.load(arguments, 8 * (key.len() + axis)));
            let next = self.builder.ins().iadd(word, step);
            self.set(register, next);
        }
        let (more, stride) = (self.builder.ins().iadd_imm_s(done, 1), argument(self, abi::fill::STRIDE));
        let next = self.builder.ins().iadd(address, stride);
        self.builder.ins().jump(head, &[more.into(), next.into(), raw.into()]);

        self.builder.switch_to_block(stopped);
        let before = self.load(self.context, abi::table::COUNT);
        let after = self.builder.ins().iadd(before, done);
        self.store(after, self.context, abi::table::COUNT);
        self.store(done, self.results, 0);
        self.leave_with(status::DONE);
    }

    /// Whether an operand of a fill is too small for its sum with another such to overflow.
    pub fn is_small(&self, operand: Operand) -> bool {
        self.fill.is_some()
            && match operand {
                Operand::Constant(word) => word.unsigned_abs() <= abi::fill::LARGEST_WORD,
                Operand::Register(register) => {
                    self.function.parameters.contains(&register)
                        && !ir::any(&self.function.body, &|op| op.results().contains(&register))
                }
            }
    }

    /// The cell of a call in a fill that calls nothing, if it adds constants to the key. The cell that has just been written
    /// in a row is not read back, since each key would then wait for memory.
    pub fn shifted_cell(&mut self, call: &Call, fold: Fold) -> Option<Value> {
        let (fill, shift) = (self.own_box.as_ref().and(self.fill)?, passes::shift_of(self.function, call)?);
        let number = self.shifts.iter().position(|other| *other == shift)?;
        let place = 8 * (2 * shift.len() + abi::fill::SHIFTS + 2 * number);
        let distance = self.load(fill.arguments, place);
        let (address, raw) = (self.builder.ins().iadd(fill.address, distance), self.builder.declare_var(I64));
        let read = |it: &mut Self| {
            let cell = it.read_cell(address, fold);
            it.builder.def_var(raw, cell);
        };
        if abi::fill::nearest_in_row(&self.shifts) == Some(number) {
            self.builder.def_var(raw, fill.previous);
            self.rarely(distance, read);
        } else {
            read(self);
        }
        let (raw, mask) = (self.builder.use_var(raw), self.load(fill.arguments, place + 8));
        Some(self.builder.ins().band(raw, mask))
    }
}
