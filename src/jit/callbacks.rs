//! What native code calls. This is the only place where its raw pointers become slices.
//!
//! The references among the parameters are sound because generated code passes on the runtime that it was given,
//! and the addresses of operations in the function that its [`crate::runtime::Code`] keeps alive.
#![allow(unsafe_code)]

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::builtins;
use crate::diagnostic::Diagnostic;
use crate::ir::{Function, FunctionId, Move, Op, Query, RoutineCall, Run, ShapeId, Word};
use crate::runtime::{End, Fault, Result, Runtime, status};
use crate::solve::{Stored, TableId};

/// Stands for "no table" in code that is not a body.
pub const NO_TABLE: u64 = u64::MAX;

/// Turns a result, or a panic, into a status.
#[inline(always)]
fn guard(runtime: &mut Runtime, work: impl FnOnce(&mut Runtime) -> Result<()>) -> u32 {
    match catch_unwind(AssertUnwindSafe(|| work(runtime))) {
        Ok(Ok(())) => return status::DONE,
        Ok(Err(fault)) => runtime.fault = Some(fault),
        Err(_) => runtime.fault = Some(Diagnostic::new("internal error: the runtime panicked").into()),
    }
    status::FAILED
}

/// Declares callbacks that get `inputs` words and, directly after them, room for `outputs` more.
macro_rules! callbacks {
    ($($(#[$doc:meta])* fn $name:ident $([$($generics:tt)*])? ($runtime:ident, $table:ident, $subject:tt: $ty:ty, $inputs:ident, $outputs:ident) $body:block)*) => {$(
        $(#[$doc])*
        pub unsafe extern "C" fn $name $(<$($generics)*>)? (
            runtime: &mut Runtime, table: u64, $subject: $ty, words: *mut Word, inputs: usize, outputs: usize,
        ) -> u32 {
            // SAFETY: `words` is a slot in the caller's frame, of at least this size, that nothing else uses meanwhile.
            let ($inputs, $outputs) = unsafe { (std::slice::from_raw_parts(words, inputs), std::slice::from_raw_parts_mut(words.add(inputs), outputs)) };
            let $table = (table != NO_TABLE).then_some(TableId(table as u32));
            guard(runtime, #[inline(always)] |$runtime| $body)
        }
    )*};
}

/// Only bodies have moves, and they always pass their table.
#[inline(always)]
fn own(table: Option<TableId>) -> TableId {
    table.unwrap_or(TableId(0))
}

callbacks! {
    fn lookup[C: Stored, const WIDTH: usize](runtime, table, _: usize, key, results) {
        runtime.lookup_in::<C, WIDTH>(own(table), key).map(|result| results[0] = result)
    }

    fn query(runtime, table, query: &Query, key, results) {
        runtime.query_in(own(table), query, key).map(|result| results[0] = result)
    }

    fn option_result(runtime, table, option: &Move, words, results) {
        runtime.option_result(own(table), option, words).map(|result| results[0] = result)
    }

    /// The last input is the label.
    fn list_move(runtime, table, option: &Move, words, _results) {
        runtime.list_move(own(table), option, &words[..words.len() - 1], words[words.len() - 1])
    }

    fn list_key[const WIDTH: usize](runtime, table, option: &Move, words, _results) {
        runtime.list_key::<WIDTH>(own(table), option.again, words);
        Ok(())
    }

    fn mark_run(runtime, table, run: &Run, words, _results) {
        runtime.mark_run(own(table), run, words)
    }

    fn best_of_run(runtime, table, run: &Run, words, results) {
        runtime.best_of_run(own(table), run, words).map(|best| results[0] = best)
    }

    fn mark(runtime, _table, _: usize, words, _results) {
        runtime.mark_option(words[0]);
        Ok(())
    }

    fn routine(runtime, _table, call: &RoutineCall, words, results) {
        builtins::run(runtime, call, words, results)
    }

    fn key_of(runtime, _table, _: usize, words, results) {
        results[0] = runtime.store.lists.key_of(words[0])?;
        Ok(())
    }

    fn empty_list(runtime, _table, shape: &ShapeId, _words, results) {
        results[0] = runtime.store.lists.empty(*shape)?;
        Ok(())
    }

    fn limits(runtime, _table, function: &Function, _words, _results) {
        let reason = runtime.stop.check().err();
        Err(reason.map_or_else(|| Fault::stack_overflow(function.span), |it| Fault::from(it).at(function.span)))
    }

    fn release_all(runtime, _table, _: usize, owners, _results) {
        owners.iter().for_each(|&owner| runtime.store.lists.release(owner));
        Ok(())
    }

    /// The slow path of an operation.
    fn perform(runtime, table, op: &Op, words, results) {
        let lists = &mut runtime.store.lists;
        match op {
            Op::Compute { operation, check, .. } => {
                let error = || check.iter().fold(operation.error(words[0], words[1]), |error, span| error.at(*span));
                results[0] = operation.apply(words[0], words[1]).ok_or_else(error)?;
            }
            Op::NewList { shape, .. } => results[0] = lists.adopt(*shape, words)?,
            Op::Push { .. } => lists.push(words[0], &words[1..])?,
            Op::Release(_) => lists.free(words[0]),
            Op::Unique(_) => results[0] = lists.unique(words[0])?,
            Op::Require(global, span) => runtime.require(*global).map_err(|fault| fault.at(*span))?,
            Op::Query(query) => results[0] = runtime.query(table, query, words)?,
            Op::End(ending, _, span) => runtime.ending = Some(End { ending: *ending, points: words[0], span: Some(*span) }),
            _ => unreachable!("{op:?} is always inline"),
        }
        Ok(())
    }
}

/// Has the signature of compiled code, and stands in for a function that is not compiled.
pub unsafe extern "C" fn call_function(
    runtime: &mut Runtime,
    id: usize,
    arguments: *const Word,
    results: *mut Word,
) -> u32 {
    let function = &runtime.program.functions[id];
    // SAFETY: the caller has laid out that function's arguments, and room for its results apart from them.
    let (arguments, results) = unsafe {
        (
            std::slice::from_raw_parts(arguments, function.parameters.len()),
            std::slice::from_raw_parts_mut(results, function.results.len()),
        )
    };
    guard(runtime, |runtime| runtime.call(FunctionId(id), arguments, results))
}
