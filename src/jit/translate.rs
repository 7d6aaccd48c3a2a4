//! Translates a function's frame and its branches.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{
    AbiParam, Block, BlockArg, InstBuilder, MemFlagsData, SigRef, Signature, StackSlot, StackSlotData, StackSlotKind,
    Type, Value,
};
use cranelift_frontend::{FunctionBuilder, Variable};
use hashbrown::{HashMap, HashSet};

use super::batches::Batch;
use super::fills::FillLoop;
use super::lists::{self, View};
use super::moves::Folding;
use super::tables::BoxValues;
use super::{Compiler, callbacks};
use crate::ir::{self, Function, Label, Op, Operand, Register, Word};
use crate::machine::{Machine, Mode, TableId, Unit, abi, status};

/// The type of a `usize` in a signature. Within a function, addresses and sizes are words like all else.
const SIZE: Type = if usize::BITS == 64 { I64 } else { I32 };

/// Where a word or a `usize` is, from the start of what holds it.
pub trait Field: Copy {
    const TYPE: Type;

    fn offset(self) -> i32;
}

impl Field for usize {
    const TYPE: Type = I64;

    fn offset(self) -> i32 {
        self as i32
    }
}

impl Field for abi::Size {
    const TYPE: Type = SIZE;

    fn offset(self) -> i32 {
        self.0 as i32
    }
}

pub fn load<F: Field>(builder: &mut FunctionBuilder, address: Value, field: F) -> Value {
    match F::TYPE {
        I64 => builder.ins().load(I64, MemFlagsData::trusted(), address, field.offset()),
        _ => builder.ins().uload32(MemFlagsData::trusted(), address, field.offset()),
    }
}

/// Where a register lives. Owners are kept in memory, so that one call can release them all on any way out.
#[derive(Clone, Copy)]
enum Home {
    Variable(Variable),
    Owner(i32),
}

pub struct Translator<'a, 'b> {
    pub builder: FunctionBuilder<'b>,
    pub machine: &'a mut Machine,
    pub unit: Unit,
    /// The only table that the body is for.
    pub instance: Option<TableId>,
    pub folding: Folding,
    pub batch: Option<Batch>,
    /// Whether no move can have been made before this place.
    pub is_before_moves: bool,
    pub fill: Option<FillLoop>,
    /// The box of the body's own table, in a fill that calls nothing and so cannot change it.
    pub own_box: Option<BoxValues>,
    /// In a fill, what the moves add to the key that add constants.
    pub shifts: Vec<Vec<Word>>,
    /// The code's own parameters: the machine, the table or the function's number, and where the results go.
    pub machine_address: Value,
    pub context: Value,
    pub results: Value,
    /// Takes a status, releases the owners and returns.
    pub leave: Block,
    pub compiler: &'a Compiler,
    pub function: &'a Function,
    homes: Vec<Home>,
    /// The registers that have held the length of a list.
    pub lengths: HashSet<Register>,
    /// Those that have held an item of a list, and those that are likely to hold a list of lists.
    pub items: HashSet<Register>,
    pub nested: HashSet<Register>,
    pub views: HashMap<Register, View>,
    owners: StackSlot,
    /// Holds the words of one call at a time.
    pub scratch: StackSlot,
    labels: HashMap<Label, Block>,
    pub stopped: Block,
    /// Takes the address of an arithmetic operation that fails, and its two words. It is made for the first that may.
    miscomputed: Option<Block>,
    /// Within such loops, the rounds that are left until then.
    pub rounds: Option<Variable>,
    /// The product of the rounds of the loops around this place that do neither, since they are short.
    pub unwatched: u64,
    pub callback_signature: SigRef,
    pub quick_signature: SigRef,
    pub listing_signature: SigRef,
    pub code_signature: SigRef,
}

pub fn translate<'b>(
    mut builder: FunctionBuilder<'b>,
    compiler: &Compiler,
    machine: &mut Machine,
    (unit, instance): (Unit, Option<TableId>),
    function: &Function,
    takes_mex: bool,
    fills: bool,
) -> FunctionBuilder<'b> {
    let convention = builder.func.signature.call_conv;
    let signature = |parameters: &[Type], result| Signature {
        params: parameters.iter().copied().map(AbiParam::new).collect(),
        returns: vec![AbiParam::new(result)],
        call_conv: convention,
    };
    builder.func.signature = signature(&[SIZE; 4], I32);
    let [entry, leave, stopped] = [(); 3].map(|()| builder.create_block());
    builder.append_block_params_for_function_params(entry);
    builder.append_block_param(leave, I32);
    builder.switch_to_block(entry);
    let [machine_address, context, arguments, results] = [0, 1, 2, 3].map(|index| {
        let parameter = builder.block_params(entry)[index];
        if SIZE == I64 { parameter } else { builder.ins().uextend(I64, parameter) }
    });
    let mut homes: Vec<Home> = (0..function.registers).map(|_| Home::Variable(builder.declare_var(I64))).collect();
    (0..).step_by(8).zip(&function.owners).for_each(|(offset, owner)| homes[owner.index()] = Home::Owner(offset));
    let [owners, scratch] = [function.owners.len(), 0].map(|words| {
        builder.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, 8 * words as u32, 3))
    });
    let [code_signature, callback_signature, quick_signature, listing_signature] = [
        builder.func.signature.clone(),
        signature(&[SIZE, I64, SIZE, SIZE, SIZE, SIZE], I32),
        signature(&[SIZE, I64, I64, I64, I64], I64),
        signature(&[SIZE, I64, I64, I64, I64, I64, I64], I64),
    ]
    .map(|signature| builder.import_signature(signature));
    let folding = Folding::new(&mut builder, unit, machine_address, takes_mex);
    let (labels, views) = (HashMap::new(), lists::views(&mut builder, function));
    let nested = lists::nested(function, &machine.store.lists);
    let mut it = Translator {
        builder,
        machine,
        unit,
        instance,
        folding,
        batch: None,
        is_before_moves: true,
        fill: None,
        own_box: None,
        shifts: Vec::new(),
        machine_address,
        context,
        results,
        leave,
        compiler,
        function,
        homes,
        lengths: HashSet::new(),
        items: HashSet::new(),
        nested,
        views,
        owners,
        scratch,
        labels,
        stopped,
        miscomputed: None,
        rounds: None,
        unwatched: 1,
        callback_signature,
        quick_signature,
        listing_signature,
        code_signature,
    };
    it.prologue(arguments);
    match unit {
        Unit::Body(_, Mode::Fold(fold)) if fills => it.fill_loop(fold, function, arguments),
        _ => it.whole_body(&function.body),
    }
    it.epilogue();
    it.builder.seal_all_blocks();
    it.builder
}

impl Translator<'_, '_> {
    fn prologue(&mut self, arguments: Value) {
        let zero = self.constant(0);
        self.function.owners.iter().for_each(|&owner| self.set(owner, zero));
        for (index, &parameter) in self.function.parameters.iter().enumerate() {
            let word = self.load(arguments, 8 * index);
            self.set(parameter, word);
            self.open_view(parameter, None);
        }
        if ir::any(&self.function.body, &|op| {
            matches!(op, Op::Call { .. } | Op::Routine(_) | Op::Query(_) | Op::Require(..))
        }) {
            let (pointer, floor) =
                (self.builder.ins().get_stack_pointer(I64), self.load(self.machine_address, abi::machine::STACK_FLOOR));
            let is_deep = self.builder.ins().icmp(IntCC::UnsignedLessThan, pointer, floor);
            self.divert(is_deep, self.stopped);
            self.spend_fixed(abi::STEPS_FOR_CALL);
        }
    }

    /// Emits operations that, if they run to their end, have released the owners and leave the results.
    pub fn whole_body(&mut self, ops: &[Op]) {
        self.start_folding();
        self.ops(ops);
        let mut words: Vec<Value> = self.folded().into_iter().collect();
        words.extend(self.function.results.iter().map(|&result| self.get(result.into())));
        if self.fill.is_some() {
            return self.settle(words[0]);
        }
        words.iter().enumerate().for_each(|(index, &word)| self.store(word, self.results, 8 * index));
        let done = self.builder.ins().iconst(I32, i64::from(status::DONE));
        self.builder.ins().return_(&[done]);
    }

    fn epilogue(&mut self) {
        self.builder.set_cold_block(self.stopped);
        self.builder.switch_to_block(self.stopped);
        self.callback(callbacks::limits as *const (), None, self.function, &[], 0);
        self.leave_with(status::FAILED);

        if let Some(block) = self.miscomputed {
            self.builder.switch_to_block(block);
            let &[subject, a, b] = self.builder.block_params(block) else { unreachable!("it was given three") };
            let (words, inputs) = (self.lay_out(&[a, b], 1), self.constant(2));
            self.call_about(callbacks::perform as *const (), None, subject, words, inputs, 1);
            self.leave_with(status::FAILED);
        }

        self.builder.switch_to_block(self.leave);
        if !self.function.owners.is_empty() {
            let owners = self.builder.ins().stack_addr(I64, self.owners, 0);
            self.call_with_words(callbacks::release_all as *const (), None, 0, owners, self.function.owners.len(), 0);
        }
        let status = self.builder.block_params(self.leave)[0];
        if !self.function.inlined.is_empty() {
            let has_failed = self.builder.ins().icmp_imm_s(IntCC::Equal, status, i64::from(status::FAILED));
            self.rarely(has_failed, |it| {
                let (subject, no_words) = (std::ptr::from_ref(it.function).expose_provenance(), it.lay_out(&[], 0));
                it.call_with_words(callbacks::note_inlined as *const (), None, subject, no_words, 0, 0);
            });
        }
        self.builder.ins().return_(&[status]);
    }

    pub fn ops(&mut self, ops: &[Op]) {
        for op in ops {
            self.op(op);
            self.lengths.extend(if let Op::Length { result, .. } = op { Some(*result) } else { None });
            if !matches!(op, Op::Release(_) | Op::Copy(_, Operand::Constant(0))) {
                op.results().iter().for_each(|&result| self.open_view(result, Some(op)));
            }
        }
    }

    fn op(&mut self, op: &Op) {
        match op {
            Op::Copy(result, source) => {
                let word = self.get(*source);
                self.set(*result, word);
            }
            Op::Compute { result, .. } => {
                let word = self.compute(op);
                self.set(*result, word);
            }
            Op::If { condition, then, otherwise } => {
                let ([yes, no, done], condition) = (self.blocks(), self.get(*condition));
                self.builder.ins().brif(condition, yes, &[], no, &[]);
                for (block, body) in [(yes, then), (no, otherwise)] {
                    self.builder.switch_to_block(block);
                    self.ops(body);
                    self.builder.ins().jump(done, &[]);
                }
                self.builder.switch_to_block(done);
            }
            Op::Block(label, body) => {
                let [after] = self.blocks();
                self.labels.insert(*label, after);
                self.ops(body);
                self.continue_in(after);
            }
            Op::Exit(label) => self.go(self.labels[label]),
            Op::Loop(body) => self.endless_loop(body),
            Op::For(each) => self.counted_loop(each),
            Op::Call { function, results, .. } => self.call_function(op, *function, results),
            Op::Routine(call) => self.routine(op, call),
            Op::Query(query) => self.query(op, query),
            Op::Move(option) => self.make_move(op, option),
            Op::Run(run) => self.make_run(op, run),
            Op::End(ending, points, _) => self.end(op, *ending, *points),
            _ => self.storage_op(op),
        }
    }

    pub fn blocks<const COUNT: usize>(&mut self) -> [Block; COUNT] {
        [(); COUNT].map(|()| self.builder.create_block())
    }

    pub fn continue_in(&mut self, block: Block) {
        self.builder.ins().jump(block, &[]);
        self.builder.switch_to_block(block);
    }

    pub fn go(&mut self, block: Block) {
        self.builder.ins().jump(block, &[]);
        self.start_unreachable();
    }

    pub fn start_unreachable(&mut self) {
        let [nowhere] = self.blocks();
        self.builder.switch_to_block(nowhere);
    }

    pub fn leave_with(&mut self, status: u32) {
        let status = self.builder.ins().iconst(I32, i64::from(status));
        self.builder.ins().jump(self.leave, &[status.into()]);
    }

    /// Goes to `block` if the condition holds, and carries on otherwise.
    pub fn divert(&mut self, condition: Value, block: Block) {
        let [next] = self.blocks();
        self.builder.ins().brif(condition, block, &[], next, &[]);
        self.builder.switch_to_block(next);
    }

    /// Runs `emit` out of line if the condition holds.
    pub fn rarely(&mut self, condition: Value, emit: impl FnOnce(&mut Self)) {
        let [rare, next] = self.blocks();
        self.builder.ins().brif(condition, rare, &[], next, &[]);
        self.coldly(rare, |it| {
            emit(it);
            it.builder.ins().jump(next, &[]);
        });
        self.builder.switch_to_block(next);
    }

    /// Emits `fast`, which may go to the block that it is given, and there, out of line, `slow`.
    pub fn fast_or_slow(&mut self, fast: impl FnOnce(&mut Self, Block), slow: impl FnOnce(&mut Self)) {
        let [miss, done] = self.blocks();
        fast(self, miss);
        self.builder.ins().jump(done, &[]);
        self.coldly(miss, |it| {
            slow(it);
            it.builder.ins().jump(done, &[]);
        });
        self.builder.switch_to_block(done);
    }

    /// The same where `slow` would call the solver, which a fill may leave to the solver altogether.
    pub fn inline_or_solved(&mut self, fast: impl FnOnce(&mut Self, Block), slow: impl FnOnce(&mut Self)) {
        match self.instead_of_calls() {
            Some(stopped) => fast(self, stopped),
            None => self.fast_or_slow(fast, slow),
        }
    }

    /// Goes on unless the condition holds, in which case `report` makes a call that fails.
    pub fn fail_if(&mut self, condition: Value, report: impl FnOnce(&mut Self)) {
        if let Some(stopped) = self.instead_of_calls() {
            return self.divert(condition, stopped);
        }
        let [failed, next] = self.blocks();
        self.builder.ins().brif(condition, failed, &[], next, &[]);
        self.coldly(failed, |it| {
            report(it);
            it.leave_with(status::FAILED);
        });
        self.builder.switch_to_block(next);
    }

    /// The same for arithmetic. Most checks are of that, so they share one call, which saves much of the time to compile.
    pub fn fail_at(&mut self, condition: Value, op: &Op, [a, b]: [Value; 2]) {
        if let Some(stopped) = self.instead_of_calls() {
            return self.divert(condition, stopped);
        }
        let failed = *self.miscomputed.get_or_insert_with(|| {
            let block = self.builder.create_block();
            (0..3).for_each(|_| _ = self.builder.append_block_param(block, I64));
            self.builder.set_cold_block(block);
            block
        });
        let subject = std::ptr::from_ref(op).expose_provenance() as Word;
        self.leave_if(condition, failed, |it| vec![it.constant(subject).into(), a.into(), b.into()]);
    }

    /// Goes to `block` if the condition holds, which it seldom does. The arguments are made and moved out of line.
    pub fn leave_if(&mut self, condition: Value, block: Block, arguments: impl FnOnce(&mut Self) -> Vec<BlockArg>) {
        let [rare, next] = self.blocks();
        self.builder.ins().brif(condition, rare, &[], next, &[]);
        self.coldly(rare, |it| {
            let arguments = arguments(it);
            it.builder.ins().jump(block, &arguments);
        });
        self.builder.switch_to_block(next);
    }

    pub fn instead_of_calls(&self) -> Option<Block> {
        self.own_box.as_ref().and(self.fill).map(|fill| fill.stopped)
    }

    /// Fills a block, and marks it and all the blocks that `emit` adds as seldom run.
    pub fn coldly(&mut self, block: Block, emit: impl FnOnce(&mut Self)) {
        let first = self.builder.func.dfg.num_blocks();
        self.builder.set_cold_block(block);
        self.builder.switch_to_block(block);
        emit(self);
        (first..self.builder.func.dfg.num_blocks())
            .for_each(|index| self.builder.set_cold_block(Block::from_u32(index as u32)));
    }

    pub fn constant(&mut self, word: Word) -> Value {
        self.builder.ins().iconst(I64, word)
    }

    pub fn is_owner(&self, operand: Operand) -> bool {
        operand.register().is_some_and(|register| matches!(self.homes[register.index()], Home::Owner(_)))
    }

    pub fn get(&mut self, operand: Operand) -> Value {
        match operand {
            Operand::Constant(word) => self.constant(word),
            Operand::Register(register) => match self.homes[register.index()] {
                Home::Variable(variable) => self.builder.use_var(variable),
                Home::Owner(offset) => self.builder.ins().stack_load(I64, I64, self.owners, offset),
            },
        }
    }

    pub fn set(&mut self, register: Register, word: Value) {
        match self.homes[register.index()] {
            Home::Variable(variable) => self.builder.def_var(variable, word),
            Home::Owner(offset) => {
                self.builder.ins().stack_store(I64, word, self.owners, offset);
            }
        }
    }

    pub fn operands(&mut self, op: &Op) -> Vec<Value> {
        let mut words = Vec::new();
        op.operands(&mut |operand| words.push(self.get(*operand)));
        words
    }

    pub fn load(&mut self, address: Value, field: impl Field) -> Value {
        load(&mut self.builder, address, field)
    }

    pub fn store<F: Field>(&mut self, word: Value, address: Value, field: F) {
        match F::TYPE {
            I64 => self.builder.ins().store(MemFlagsData::trusted(), word, address, field.offset()),
            _ => self.builder.ins().istore32(MemFlagsData::trusted(), word, address, field.offset()),
        };
    }

    /// The address of the running body's table.
    pub fn own_table(&self) -> Option<Value> {
        matches!(self.unit, Unit::Body(..)).then_some(self.context)
    }
}
