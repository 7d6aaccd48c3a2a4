//! Translates operations on lists and top-level variables.
//!
//! Any call may move the array of objects, and a change to a list may move its words, so those addresses are loaded
//! anew each time. The exception is a list that the function never changes: it gets a [`View`] where it is defined.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder, MemFlagsData, Value};
use cranelift_frontend::{FunctionBuilder, Variable};
use hashbrown::{HashMap, HashSet};

use super::quick::Quick;
use super::translate::Translator;
use super::{callbacks, quick};
use crate::ir::{self, Edit, Function, Op, Operand, Primitive, Register, Routine, RoutineCall, ShapeId, Word};
use crate::machine::abi;
use crate::machine::abi::object::{self, LENGTH, REFERENCES};
use crate::store::Lists;

/// The address and the number of the words of a list.
#[derive(Clone, Copy)]
pub struct View([Variable; 2]);

/// A view for each register that is read as a list, gets one list only, and is not changed through.
pub fn views(builder: &mut FunctionBuilder, function: &Function) -> HashMap<Register, View> {
    let (mut definitions, mut read) = (vec![0; function.registers as usize], Vec::new());
    function.parameters.iter().for_each(|parameter| definitions[parameter.index()] += 1);
    ir::walk(&function.body, &mut |op| {
        let changed = match op {
            Op::Release(_) | Op::Copy(_, Operand::Constant(0)) => return,
            Op::Unique(list) => Some(*list),
            Op::Length { list, .. } | Op::Load { list, .. } => {
                read.extend(list.register());
                None
            }
            _ => op.changed_list().and_then(Operand::register),
        };
        changed.into_iter().for_each(|list| definitions[list.index()] += 2);
        op.results().iter().for_each(|result| definitions[result.index()] += 1);
    });
    read.sort_unstable_by_key(|list| list.0);
    read.dedup();
    let steady = read.into_iter().filter(|list| definitions[list.index()] == 1);
    steady.map(|list| (list, View([(); 2].map(|()| builder.declare_var(I64))))).collect()
}

/// The registers that are likely to hold lists of lists. Code that relies on that tests it first.
pub fn nested(function: &Function, lists: &Lists) -> HashSet<Register> {
    let mut nested = HashSet::new();
    ir::walk(&function.body, &mut |op| {
        let is_nested = match op {
            Op::NewList { shape, .. } => lists.new_extra(*shape) == object::NESTED,
            Op::Routine(call) => call.gives_list && lists.new_extra(call.shapes[0]) == object::NESTED,
            Op::Copy(_, Operand::Register(source)) => nested.contains(source),
            _ => false,
        };
        nested.extend(op.results().iter().filter(|_| is_nested));
    });
    nested
}

impl Translator<'_, '_> {
    /// Reads the view of a register that has just been given a list, if it has one.
    pub fn open_view(&mut self, register: Register, definition: Option<&Op>) {
        let Some(&View(variables)) = self.views.get(&register) else { return };
        let (base, fields) = if let Some(&Op::LoadFixed(_, index)) = definition
            && let Some(fields) = abi::table::fixed_view(index)
        {
            (self.context, fields)
        } else {
            let list = self.get(register.into());
            (self.object(list), [object::WORDS, LENGTH])
        };
        for (variable, field) in variables.into_iter().zip(fields) {
            let word = self.load(base, field);
            self.builder.def_var(variable, word);
        }
    }

    /// The address of the words of a list, or their number. A list that is a constant never changes.
    fn field(&mut self, list: Operand, field: abi::Size) -> Value {
        match (list, list.register().and_then(|list| self.views.get(&list))) {
            (_, Some(View(variables))) => self.builder.use_var(variables[usize::from(field == LENGTH)]),
            (Operand::Constant(list), _) => {
                let object = self.machine.store.lists.object(list);
                self.constant(if field == LENGTH { object.length } else { object.address } as Word)
            }
            _ => {
                let list = self.get(list);
                let object = self.object(list);
                self.load(object, field)
            }
        }
    }

    pub fn storage_op(&mut self, op: &Op) {
        // A list with a view is not read, since Cranelift would keep the load of its handle.
        let words = if matches!(op, Op::Length { .. } | Op::Load { .. }) { Vec::new() } else { self.operands(op) };
        let result = match *op {
            Op::NewList { result, shape, .. } => return self.new_list(op, result, shape, &words),
            Op::Length { list, width, .. } => {
                let length = self.length(list);
                self.builder.ins().udiv_imm_s(length, width as Word)
            }
            Op::Load { list, result, offset } => {
                self.items.insert(result);
                let offset = self.get(offset);
                let address = self.word_address(list, offset);
                self.load(address, 0)
            }
            Op::Store { list, .. } => {
                let address = self.word_address(list, words[1]);
                return self.store(words[2], address, 0);
            }
            Op::Push { .. } => return self.push(op, &words),
            Op::Truncate { .. } => {
                let object = self.object(words[0]);
                return self.store(words[1], object, LENGTH);
            }
            Op::Retain(_) => {
                let object = self.object(words[0]);
                self.count(object, 1);
                return;
            }
            Op::Release(register) => {
                let list = self.get(register.into());
                self.release(op, list, self.nested.contains(&register));
                self.constant(0)
            }
            Op::Unique(register) => return self.make_unique(register),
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
            Op::LoadInstance(_) => self.load(self.context, abi::table::SERIAL),
            _ => unreachable!("{op:?} is not about storage"),
        };
        self.set(op.results()[0], result);
    }

    /// A call of Rust code. What a body does for each character or each move has a short way.
    pub fn routine(&mut self, op: &Op, call: &RoutineCall) {
        let words = self.operands(op);
        let in_general = |it: &mut Self| {
            let is_pure_builtin = matches!(call.routine, Routine::Builtin(_)) && !call.has_effect;
            let callee = if is_pure_builtin { callbacks::pure_builtin } else { callbacks::routine };
            let outputs = it.callback(callee as *const (), None, call, &words, call.results.len());
            call.results.iter().zip(outputs).for_each(|(&result, word)| it.set(result, word));
        };
        let quickly = |it: &mut Self| {
            let test = quick::for_test(call);
            let Some(callee) = test.or_else(|| quick::for_routine(call)) else { return in_general(it) };
            let fast = |it: &mut Self, other| {
                let result = it.quick_call(callee, &words, call.is_last_use_of(0), other);
                let result = it.builder.ins().iadd_imm_s(result, test.map_or(0, |_| -quick::BIAS));
                it.set(call.results[0], result);
            };
            it.fast_or_slow(fast, in_general);
        };
        match call.routine {
            Routine::Primitive(Primitive::Character) => {
                let fast = |it: &mut Self, other| {
                    let order = IntCC::UnsignedGreaterThanOrEqual;
                    let is_other = it.builder.ins().icmp_imm_s(order, words[0], Lists::CHARACTERS);
                    it.divert(is_other, other);
                    let string = it.builder.ins().iadd_imm_s(words[0], 1);
                    it.set(call.results[0], string);
                };
                self.fast_or_slow(fast, in_general);
            }
            // A list that has no owner here, such as the mark of a player, mostly has its key already.
            Routine::Primitive(Primitive::KeyOf) if !self.is_owner(call.arguments[0]) => {
                let fast = |it: &mut Self, other| {
                    let object = it.object(words[0]);
                    let key = it.load(object, object::KEY);
                    let is_unknown = it.is(key, 0);
                    it.divert(is_unknown, other);
                    it.set(call.results[0], key);
                };
                self.fast_or_slow(fast, quickly);
            }
            Routine::Primitive(Primitive::KeyOfPieces { sorts, replaces }) => {
                let callee = if sorts { callbacks::key_of_pieces::<true> } else { callbacks::key_of_pieces::<false> };
                let spliced = |it: &mut Self| {
                    let key = it.callback(callee as *const (), None, call, &words, 1)[0];
                    it.set(call.results[0], key);
                };
                let (true, &[list, _, _, _, index, _, item, ..]) = (replaces, &words[..]) else { return spliced(self) };
                let fast = |it: &mut Self, other| {
                    let key = it.quick_call(quick::REPLACED_KEY, &[list, index, item], false, other);
                    it.set(call.results[0], key);
                };
                self.fast_or_slow(fast, spliced);
            }
            Routine::Primitive(Primitive::PatchedKey) => {
                let key = self.callback(callbacks::patched_key as *const (), None, &(), &words, 1)[0];
                self.set(call.results[0], key);
            }
            Routine::Primitive(Primitive::OfKey) => {
                let fast = |it: &mut Self, other| {
                    let shape = it.constant(call.shapes[0].0.into());
                    let list = it.quick_call(quick::OF_KEY, &[words[0], shape], false, other);
                    it.set(call.results[0], list);
                };
                self.fast_or_slow(fast, in_general);
            }
            // Two handles of those that are made in advance differ exactly if their strings do.
            Routine::Primitive(Primitive::Equal) => {
                let [a, b] = [0, 1].map(|index| self.builder.ins().iadd_imm_s(words[index], -1));
                let either = self.builder.ins().bor(a, b);
                let are_characters = self.builder.ins().icmp_imm_s(IntCC::UnsignedLessThan, either, Lists::CHARACTERS);
                let [quick, slow, done] = self.blocks();
                self.builder.ins().brif(are_characters, quick, &[], slow, &[]);
                self.builder.switch_to_block(quick);
                let equal = self.truth(IntCC::Equal, a, b);
                self.set(call.results[0], equal);
                self.builder.ins().jump(done, &[]);
                self.builder.switch_to_block(slow);
                quickly(self);
                self.continue_in(done);
            }
            // A list that is not used again is changed in place.
            _ if call.edit == Some(Edit::Replace)
                && words.len() == 3
                && !call.is_last_use_of(0)
                && quick::for_routine(call).is_some() =>
            {
                let fast = |it: &mut Self, other| {
                    let copy = it.replace_in_copy(call, &words, other);
                    it.set(call.results[0], copy);
                };
                self.unless_noted(call, &words, |it| it.fast_or_slow(fast, quickly));
            }
            _ => self.unless_noted(call, &words, quickly),
        }
    }

    /// Gives the result, or goes to `declined`.
    pub fn quick_call(&mut self, callee: Quick, words: &[Value], is_last_use: bool, declined: Block) -> Value {
        let mut arguments = [callee as usize as Word, 0, 0, 0, is_last_use.into()].map(|word| self.constant(word));
        let callee = std::mem::replace(&mut arguments[0], self.machine_address);
        arguments[1..=words.len()].copy_from_slice(words);
        let result = self.call(self.quick_signature, callee, &arguments);
        let is_declined = self.is(result, 0);
        self.divert(is_declined, declined);
        result
    }

    pub fn object(&mut self, list: Value) -> Value {
        let objects = self.load(self.machine_address, abi::machine::OBJECTS);
        self.object_among(objects, list)
    }

    pub fn object_among(&mut self, objects: Value, list: Value) -> Value {
        let offset = self.builder.ins().imul_imm_s(list, object::SIZE as Word);
        self.builder.ins().iadd(objects, offset)
    }

    /// The number of the words of a list.
    pub fn length(&mut self, list: Operand) -> Value {
        self.field(list, LENGTH)
    }

    pub fn word_address(&mut self, list: Operand, offset: Value) -> Value {
        let start = self.field(list, object::WORDS);
        self.word_after(start, offset)
    }

    /// The address that is so many words after another.
    pub fn word_after(&mut self, start: Value, words: Value) -> Value {
        let bytes = self.builder.ins().ishl_imm_s(words, 3);
        self.builder.ins().iadd(start, bytes)
    }

    /// Changes the count of references, and gives the new one.
    pub fn count(&mut self, object: Value, change: Word) -> Value {
        let old = self.load(object, REFERENCES);
        let new = self.builder.ins().iadd_imm_s(old, change);
        self.store(new, object, REFERENCES);
        new
    }

    fn new_list(&mut self, op: &Op, result: Register, shape: ShapeId, words: &[Value]) {
        let fast = |it: &mut Self, other| {
            let length = it.constant(words.len() as Word);
            let [list, object, address] = it.allocate(length, other);
            words.iter().enumerate().for_each(|(index, &word)| it.store(word, address, 8 * index));
            for (field, word) in [(object::SHAPE, shape.0), (object::EXTRA, it.machine.store.lists.new_extra(shape))] {
                let word = it.builder.ins().iconst(I32, i64::from(word));
                it.store(word, object, field);
            }
            it.set(result, list);
        };
        self.fast_or_slow(fast, |it| it.perform_whole(op));
    }

    fn make_unique(&mut self, register: Register) {
        let ([shared, nested, done], list) = (self.blocks(), self.get(register.into()));
        let (object, zero) = (self.object(list), self.constant(0));
        let references = self.load(object, REFERENCES);
        let is_shared = self.builder.ins().icmp_imm_s(IntCC::NotEqual, references, 1);
        self.divert(is_shared, shared);
        self.store(zero, object, object::KEY);
        self.builder.ins().jump(done, &[]);
        let copy = |it: &mut Self, is_nested, other| {
            let [copy, _] = it.copy_list(object, is_nested, other);
            it.count(object, -1);
            it.set(register, copy);
        };
        self.coldly(shared, |it| {
            copy(it, false, nested);
            it.builder.ins().jump(done, &[]);
            it.builder.switch_to_block(nested);
            it.fast_or_slow(
                |it, other| copy(it, true, other),
                |it| {
                    let copy = it.callback(callbacks::unique as *const (), None, &(), &[list], 1)[0];
                    it.set(register, copy);
                },
            );
            it.builder.ins().jump(done, &[]);
        });
        self.builder.switch_to_block(done);
    }

    /// Gives up a reference. A short list of numbers goes back among the free ones here, as in `Lists::free`, and so
    /// does a short list of lists where one is expected.
    fn release(&mut self, op: &Op, list: Value, is_nested: bool) {
        let ([done], object) = (self.blocks(), self.object(list));
        let left = self.count(object, -1);
        self.divert(left, done);
        let fast = |it: &mut Self, other| {
            let extra = it.builder.ins().uload32(MemFlagsData::trusted(), object, object::EXTRA as i32);
            let is_other =
                it.builder.ins().icmp_imm_s(IntCC::NotEqual, extra, if is_nested { object::NESTED.into() } else { 0 });
            it.divert(is_other, other);
            let capacity = it.load(object, object::CAPACITY);
            let is_long = it.builder.ins().icmp_imm_s(IntCC::UnsignedGreaterThan, capacity, Lists::KEPT as Word);
            it.divert(is_long, other);
            if is_nested {
                it.for_each_word(object, |it, _, item| it.release(op, item, false));
            }
            let next = it.load(it.machine_address, abi::machine::FIRST_FREE);
            it.store(next, object, object::KEY);
            it.store(list, it.machine_address, abi::machine::FIRST_FREE);
        };
        self.fast_or_slow(fast, |it| drop(it.perform(op, &[list], 0)));
        self.continue_in(done);
    }

    fn push(&mut self, op: &Op, words: &[Value]) {
        let fast = |it: &mut Self, full| {
            let object = it.object(words[0]);
            let (length, capacity) = (it.load(object, LENGTH), it.load(object, object::CAPACITY));
            let longer = it.builder.ins().iadd_imm_s(length, words.len() as Word - 1);
            let is_full = it.builder.ins().icmp(IntCC::UnsignedGreaterThan, longer, capacity);
            it.divert(is_full, full);
            let (start, bytes) = (it.load(object, object::WORDS), it.builder.ins().ishl_imm_s(length, 3));
            let address = it.builder.ins().iadd(start, bytes);
            words[1..].iter().enumerate().for_each(|(index, &word)| it.store(word, address, 8 * index));
            it.store(longer, object, LENGTH);
        };
        self.fast_or_slow(fast, |it| drop(it.perform(op, words, 0)));
    }
}
