//! Translates calls of other code and of the machine, whose words pass through a slot in the frame.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, SigRef, Value};

use super::callbacks;
use super::translate::Translator;
use crate::ir::{FunctionId, Op, Register, Word};
use crate::machine::{abi, status};
use crate::platform::stack;

impl Translator<'_, '_> {
    pub fn call_function(&mut self, op: &Op, function: FunctionId, results: &[Register]) {
        let arguments = self.operands(op);
        let (words, code, id) =
            (self.lay_out(&arguments, results.len()), self.code_of(function), self.constant(function.0 as Word));
        let room = self.builder.ins().stack_addr(I64, self.scratch, 8 * arguments.len() as i32);
        let status = self.call(self.code_signature, code, &[self.machine_address, id, words, room]);
        let no_words = self.lay_out(&[], 0);
        self.rarely(status, |it| {
            let subject = std::ptr::from_ref(op).expose_provenance();
            it.call_with_words(callbacks::note_caller as *const (), None, subject, no_words, 0, 0);
            it.leave_with(status::FAILED);
            it.start_unreachable();
        });
        let outputs = self.outputs(arguments.len(), results.len());
        results.iter().zip(outputs).for_each(|(&result, word)| self.set(result, word));
    }

    /// The address to call for a function. Near the end of a small stack, the calls go on with frames on the heap.
    fn code_of(&mut self, function: FunctionId) -> Value {
        let cell = self.constant(self.compiler.entry_cell(function) as Word);
        let code = self.load(cell, abi::Size(0));
        let Some(reserve) = stack::RESERVE else { return code };
        let floor = self.load(self.machine_address, abi::machine::STACK_FLOOR);
        let least = self.builder.ins().iadd_imm_s(floor, reserve as Word);
        let pointer = self.builder.ins().get_stack_pointer(I64);
        let is_deep = self.builder.ins().icmp(IntCC::UnsignedLessThan, pointer, least);
        let on_heap = self.constant((callbacks::call_function::<true> as *const ()).expose_provenance() as Word);
        self.builder.ins().select(is_deep, on_heap, code)
    }

    /// Calls the code at an address, with each word as narrow as its signature has it, and gives the result.
    pub fn call(&mut self, signature: SigRef, callee: Value, words: &[Value]) -> Value {
        let narrowed = |(index, &word): (usize, &Value)| match self.builder.func.dfg.signatures[signature].params[index]
            .value_type
        {
            I64 => word,
            narrow => self.builder.ins().ireduce(narrow, word),
        };
        let arguments: Vec<Value> = words.iter().enumerate().map(narrowed).collect();
        let call = self.builder.ins().call_indirect(signature, callee, &arguments);
        self.builder.inst_results(call)[0]
    }

    /// Has the machine carry out an operation on these words.
    pub fn perform(&mut self, op: &Op, inputs: &[Value], outputs: usize) -> Vec<Value> {
        let table = self.own_table().filter(|_| matches!(op, Op::Query(_)));
        self.callback(callbacks::perform as *const (), table, op, inputs, outputs)
    }

    pub fn perform_whole(&mut self, op: &Op) {
        let inputs = self.operands(op);
        let outputs = self.perform(op, &inputs, op.results().len());
        op.results().iter().zip(outputs).for_each(|(&result, word)| self.set(result, word));
    }

    /// Calls one of the `callbacks`, leaves if it fails, and gives its outputs.
    pub fn callback<T>(
        &mut self,
        callee: *const (),
        table: Option<Value>,
        subject: &T,
        inputs: &[Value],
        outputs: usize,
    ) -> Vec<Value> {
        let words = self.lay_out(inputs, outputs);
        let status = self.call_with_words(
            callee,
            table,
            std::ptr::from_ref(subject).expose_provenance(),
            words,
            inputs.len(),
            outputs,
        );
        self.collect(status, inputs.len(), outputs)
    }

    pub fn call_with_words(
        &mut self,
        callee: *const (),
        table: Option<Value>,
        subject: usize,
        words: Value,
        inputs: usize,
        outputs: usize,
    ) -> Value {
        let [subject, inputs] = [subject, inputs].map(|word| self.constant(word as Word));
        self.call_about(callee, table, subject, words, inputs, outputs)
    }

    /// The same where the subject and the number of inputs are not known until the code runs.
    pub fn call_about(
        &mut self,
        callee: *const (),
        table: Option<Value>,
        subject: Value,
        words: Value,
        inputs: Value,
        outputs: usize,
    ) -> Value {
        let table = match table {
            Some(address) => self.builder.ins().uload32(MemFlagsData::trusted(), address, abi::table::ID as i32),
            None => self.constant(callbacks::NO_TABLE as Word),
        };
        let [callee, outputs] = [callee.expose_provenance(), outputs].map(|word| self.constant(word as Word));
        self.call(self.callback_signature, callee, &[self.machine_address, table, subject, words, inputs, outputs])
    }

    /// Puts the inputs of a call in the scratch slot, with room after them, and gives its address.
    pub fn lay_out(&mut self, inputs: &[Value], outputs: usize) -> Value {
        let size = &mut self.builder.func.sized_stack_slots[self.scratch].size;
        *size = (*size).max(8 * (inputs.len() + outputs).max(1) as u32);
        for (offset, &word) in (0..).step_by(8).zip(inputs) {
            self.builder.ins().stack_store(I64, word, self.scratch, offset);
        }
        self.builder.ins().stack_addr(I64, self.scratch, 0)
    }

    fn collect(&mut self, status: Value, inputs: usize, outputs: usize) -> Vec<Value> {
        self.leave_if(status, self.leave, |_| vec![status.into()]);
        self.outputs(inputs, outputs)
    }

    fn outputs(&mut self, inputs: usize, outputs: usize) -> Vec<Value> {
        (inputs..inputs + outputs)
            .map(|index| self.builder.ins().stack_load(I64, I64, self.scratch, 8 * index as i32))
            .collect()
    }
}
