//! What native code calls. This is the only place where its raw pointers become slices.
//!
//! The references among the parameters are sound because generated code passes on the machine that it was given,
//! and the addresses of operations in the function that its [`crate::machine::Code`] keeps alive.
#![allow(unsafe_code)]

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::diagnostic::Diagnostic;
use crate::ir::{Function, FunctionId, Move, Op, Query, RoutineCall, Run, Word};
use crate::machine::{End, Fault, Machine, Result, Stored, TableId, status};
use crate::solve::graph::pruned;
use crate::solve::moves::listing;
use crate::solve::{scan, step, table as tables};
use crate::{builtins, eval};

/// Stands for "no table" in code that is not a body.
pub const NO_TABLE: u64 = u64::MAX;

/// Turns a result, or a panic, into a status.
#[inline(always)]
fn guard(machine: &mut Machine, work: impl FnOnce(&mut Machine) -> Result<()>) -> u32 {
    match catch_unwind(AssertUnwindSafe(|| work(machine))) {
        Ok(Ok(())) => return status::DONE,
        Ok(Err(fault)) => machine.fault = Some(fault),
        Err(_) => machine.fault = Some(Diagnostic::new("internal error: the machine panicked").into()),
    }
    status::FAILED
}

/// Declares callbacks that get `inputs` words and, directly after them, room for `outputs` more.
macro_rules! callbacks {
    ($($(#[$doc:meta])* fn $name:ident $([$($generics:tt)*])? ($machine:ident, $table:ident, $subject:tt: $ty:ty, $inputs:ident, $outputs:ident) $body:block)*) => {$(
        $(#[$doc])*
        pub unsafe extern "C" fn $name $(<$($generics)*>)? (
            machine: &mut Machine, table: u64, $subject: $ty, words: *mut Word, inputs: usize, outputs: usize,
        ) -> u32 {
            // SAFETY: `words` is a slot in the caller's frame, of at least this size, that nothing else uses meanwhile.
            let ($inputs, $outputs) = unsafe { (std::slice::from_raw_parts(words, inputs), std::slice::from_raw_parts_mut(words.add(inputs), outputs)) };
            let $table = (table != NO_TABLE).then_some(TableId(table as u32));
            guard(machine, #[inline(always)] |$machine| $body)
        }
    )*};
}

/// Only bodies have moves, and they always pass their table.
#[inline(always)]
fn own(table: Option<TableId>) -> TableId {
    table.unwrap_or(TableId(0))
}

callbacks! {
    fn lookup[C: Stored, const WIDTH: usize](machine, table, _: usize, key, results) {
        tables::lookup_in::<C, WIDTH>(machine, own(table), key).map(|result| results[0] = result)
    }

    fn values_of_batch[const WIDTH: usize](machine, table, _: usize, batch, results) {
        tables::values_of_batch::<WIDTH>(machine, own(table), batch).map(|values| results[0] = values)
    }

    /// The inputs are a key, and the status and the word that its body has just returned.
    fn finish_descent[C: Stored](machine, table, _: usize, words, results) {
        let (key, returned) = words.split_at(words.len() - 2);
        tables::finish_plain_run::<C>(machine, own(table), key, None, (returned[0] as u32, returned[1]))
            .map(|result| results[0] = result)
    }

    fn query[C: Stored, const WIDTH: usize](machine, table, query: &Query, key, results) {
        step::ask_table(machine, own(table), query, key, tables::lookup_in::<C, WIDTH>).map(|result| results[0] = result)
    }

    fn worth(machine, table, option: &Move, words, results) {
        step::worth(machine, own(table), option, words).map(|result| results[0] = result)
    }

    /// The last input is the label.
    fn list_move(machine, table, option: &Move, words, _results) {
        listing::add_move(machine, own(table), option, &words[..words.len() - 1], words[words.len() - 1])
    }

    fn seek_move(machine, table, option: &Move, words, _results) {
        pruned::seek_move(machine, own(table), option, words)
    }

    fn mark_run(machine, table, run: &Run, words, _results) {
        scan::mark_run(machine, own(table), run, words)
    }

    fn best_of_run(machine, table, run: &Run, words, results) {
        results[0] = match &run.gain {
            Some(gain) => scan::best_score(machine, own(table), run, gain, words)?,
            None => scan::best_of_run(machine, own(table), run, words)?,
        };
        Ok(())
    }

    fn mark(machine, _table, _: usize, words, _results) {
        machine.mex.mark(words[0]);
        Ok(())
    }

    fn routine(machine, _table, call: &RoutineCall, words, results) {
        builtins::run(machine, call, words, results)
    }

    fn pure_builtin(machine, _table, call: &RoutineCall, words, results) {
        builtins::run_pure(machine, call, words, results)
    }

    fn key_of_pieces[const SORTS: bool](machine, _table, call: &RoutineCall, words, results) {
        builtins::key_of_pieces::<SORTS>(machine, call, words).map(|key| results[0] = key)
    }

    fn patched_key(machine, _table, _: usize, words, results) {
        results[0] = machine.store.lists.patched_key(words[0], words[1..].as_chunks().0).unwrap_or(0);
        Ok(())
    }

    fn unique(machine, _table, _: usize, words, results) {
        results[0] = machine.store.lists.unique(words[0])?;
        Ok(())
    }

    fn limits(machine, _table, function: &Function, _words, _results) {
        machine.spend(0).map_err(|fault| fault.at(function.span))?;
        Err(Fault::stack_overflow(function.span))
    }

    fn poll(machine, _table, function: &Function, _words, _results) {
        machine.stop.check().map_err(|reason| Fault::from(reason).at(function.span))
    }

    fn note_caller(machine, _table, call: &Op, _words, _results) {
        if let Op::Call { function, span, .. } = call {
            let callee = &machine.program.functions[function.0];
            machine.fault = machine.fault.take().map(|fault| fault.called_from(*span, callee));
        }
        Ok(())
    }

    fn note_inlined(machine, _table, function: &Function, _words, _results) {
        machine.fault = machine.fault.take().map(|fault| fault.leaving(function, &machine.program));
        Ok(())
    }

    fn release_all(machine, _table, _: usize, owners, _results) {
        owners.iter().for_each(|&owner| machine.store.lists.release(owner));
        Ok(())
    }

    /// The slow path of an operation.
    fn perform(machine, table, op: &Op, words, results) {
        let lists = &mut machine.store.lists;
        match op {
            Op::Compute { operation, check, .. } => {
                let error = || check.iter().fold(operation.error(words[0], words[1]), |error, span| error.at(*span));
                results[0] = operation.apply(words[0], words[1]).ok_or_else(error)?;
            }
            Op::NewList { shape, .. } => results[0] = lists.adopt(*shape, words)?,
            Op::Push { .. } => lists.push(words[0], &words[1..])?,
            Op::Release(_) => lists.free(words[0]),
            Op::Require(global, span) => machine.require(*global).map_err(|fault| fault.at(*span))?,
            Op::Query(query) => results[0] = step::ask(machine, table, query, words)?,
            Op::End(ending, _, span) => machine.ending = Some(End { ending: *ending, points: words[0], span: Some(*span) }),
            _ => unreachable!("{op:?} is always inline"),
        }
        Ok(())
    }
}

/// Has the signature of compiled code, and stands in for a function that is not compiled, or for which the stack
/// has no room.
pub unsafe extern "C" fn call_function<const ON_HEAP: bool>(
    machine: &mut Machine,
    id: usize,
    arguments: *const Word,
    results: *mut Word,
) -> u32 {
    let function = &machine.program.functions[id];
    // SAFETY: the caller has laid out that function's arguments, and room for its results apart from them.
    let (arguments, results) = unsafe {
        (
            std::slice::from_raw_parts(arguments, function.parameters.len()),
            std::slice::from_raw_parts_mut(results, function.results.len()),
        )
    };
    let call = if ON_HEAP { eval::call_on_heap } else { Machine::call };
    guard(machine, |machine| call(machine, FunctionId(id), arguments, results))
}
