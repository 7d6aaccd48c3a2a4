//! Wraps a body in a loop over a line of keys, which writes each result straight into its cell.
//!
//! The arguments are the first key, the step to the next, and the number of keys. The result is how many were filled.
//! The loop stops before a key that is outside the table's box, or whose result does not fit in a cell. Where all the
//! moves lead into that box, it also stops before a key that has an unsolved option or an error. It then calls nothing, so
//! the box is read once and stays in registers.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, InstBuilder, Value};

use super::translate::Translator;
use crate::ir::{self, Call, Fold, Function, Op, Operand, Operation, Part, Register, Target};
use crate::machine::{Unit, abi, status};

#[derive(Clone, Copy)]
pub struct FillLoop {
    /// Takes the result for the present key.
    pub solved: Block,
    /// Leaves that key to the solver.
    pub stopped: Block,
    /// The place and the cell of the key before.
    previous: [Value; 2],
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
        self.own_box = calls_nothing.then(|| self.read_box(self.context, key.len()));
        let leading = function.body.iter().take_while(|op| matches!(op, Op::LoadFixed(..))).count();
        let (loads, body) = function.body.split_at(leading);
        self.ops(loads);
        let [head, solved, stopped] = self.blocks();
        self.builder.set_cold_block(stopped);
        let (done, result) = (self.builder.append_block_param(head, I64), self.builder.append_block_param(solved, I64));
        let previous = [(); 2].map(|()| self.builder.append_block_param(head, I64));
        let (zero, nowhere) = (self.constant(0), self.constant(-1));
        self.builder.ins().jump(head, &[zero.into(), nowhere.into(), zero.into()]);

        self.builder.switch_to_block(head);
        let count = self.load(arguments, 16 * key.len());
        let is_done = self.builder.ins().icmp(IntCC::Equal, done, count);
        self.divert(is_done, stopped);
        self.fill = Some(FillLoop { solved, stopped, previous });
        self.whole_body(body);

        self.builder.switch_to_block(solved);
        let raw = self.encode(fold, result, stopped);
        let words: Vec<Value> = key.iter().map(|&word| self.get(word.into())).collect();
        let (index, cells) = self.cell_index(self.context, &words, stopped);
        let address = self.address_among(cells, index, fold);
        self.write_cell(raw, address, fold);
        for (axis, &register) in key.iter().enumerate() {
            let (word, step) = (self.get(register.into()), self.load(arguments, 8 * (key.len() + axis)));
            let next = self.builder.ins().iadd(word, step);
            self.set(register, next);
        }
        let more = self.builder.ins().iadd_imm_s(done, 1);
        self.builder.ins().jump(head, &[more.into(), index.into(), raw.into()]);

        self.builder.switch_to_block(stopped);
        let before = self.load(self.context, abi::table::COUNT);
        let after = self.builder.ins().iadd(before, done);
        self.store(after, self.context, abi::table::COUNT);
        self.store(done, self.results, 0);
        self.leave_with(status::DONE);
    }

    /// The cell of a call in a fill that calls nothing, if its key is next to the body's own. That may well be the cell that
    /// has just been written, and the next key would then wait for it to come back from memory.
    pub fn neighbouring_cell(&mut self, call: &Call, fold: Fold, miss: Block) -> Option<Value> {
        let (fill, key) = (self.own_box.as_ref().and(self.fill)?, &self.function.parameters);
        let is_near = |(&word, &own): (&Operand, &Register)| {
            word == own.into()
                || ir::any(&self.function.body, &|op| {
                    matches!(*op, Op::Compute { result, operation: Operation::Add | Operation::Subtract, left, right: Operand::Constant(1), .. }
                        if word == result.into() && left == own.into())
                })
        };
        call.key.iter().zip(key).all(is_near).then_some(())?;
        let ([other, done], [place, last], words) = (self.blocks(), fill.previous, self.key(call));
        let (raw, (index, cells)) =
            (self.builder.append_block_param(done, I64), self.cell_index(self.context, &words, miss));
        let is_last = self.builder.ins().icmp(IntCC::Equal, index, place);
        self.builder.ins().brif(is_last, done, &[last.into()], other, &[]);
        self.builder.switch_to_block(other);
        let address = self.address_among(cells, index, fold);
        let read = self.read_cell(address, fold);
        self.builder.ins().jump(done, &[read.into()]);
        self.builder.switch_to_block(done);
        Some(raw)
    }
}
