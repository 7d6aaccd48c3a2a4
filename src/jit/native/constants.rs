//! Makes each constant of an optimised function again in every block that uses it.
//!
//! Cranelift means to do so, but misses those that two branches share, and the addresses of stack slots. Such a value then
//! takes a register for a whole loop, and is spilled round every call, where one instruction would make it anew.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::{Function, Opcode, Value};
use hashbrown::HashMap;

pub fn rematerialise(function: &mut Function) {
    let (mut cursor, mut copies, mut arguments) = (FuncCursor::new(function), HashMap::new(), Vec::<Value>::new());
    while cursor.next_block().is_some() {
        copies.clear();
        while let Some(user) = cursor.next_inst() {
            arguments.extend(cursor.func.dfg.inst_values(user));
            for argument in &mut arguments {
                let dfg = &cursor.func.dfg;
                let is_constant = |&maker: &_| matches!(dfg.insts[maker].opcode(), Opcode::Iconst | Opcode::StackAddr);
                let Some(maker) = dfg.value_def(*argument).inst().filter(is_constant) else { continue };
                *argument = *copies.entry(maker).or_insert_with(|| {
                    let copy = cursor.func.dfg.clone_inst(maker);
                    cursor.insert_inst(copy);
                    cursor.func.dfg.first_result(copy)
                });
            }
            cursor.func.dfg.overwrite_inst_values(user, arguments.drain(..));
            if cursor.func.dfg.insts[user].opcode().is_call() {
                copies.clear();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use cranelift_codegen::ir::InstBuilder;
    use cranelift_codegen::ir::types::I64;

    use super::*;

    #[test]
    fn a_block_gets_one_copy_of_a_constant_from_another() {
        let mut function = Function::new();
        let [entry, other] = [(); 2].map(|()| function.dfg.make_block());
        let mut cursor = FuncCursor::new(&mut function);
        cursor.insert_block(entry);
        let seven = cursor.ins().iconst(I64, 7);
        let double = cursor.ins().iadd(seven, seven);
        cursor.ins().jump(other, &[]);
        cursor.insert_block(other);
        let last = cursor.ins().return_(&[seven, double, seven]);
        rematerialise(&mut function);

        let &[first, second, third] = function.dfg.inst_args(last) else { panic!("{function}") };
        let [original, copy] = [seven, first].map(|value| function.dfg.value_def(value).unwrap_inst());
        assert_eq!((second, third, function.layout.inst_block(copy)), (double, first, Some(other)));
        assert_eq!(function.dfg.insts[copy], function.dfg.insts[original]);
    }
}
