//! The compiling back ends, for functions and for the bodies of games. One translation builds Cranelift's IR. Then
//! `native` makes that into code for the processor, or `wasm` into WebAssembly where the engine is that itself.
//!
//! Only what is hot is inline: arithmetic, reading and growing lists, and a move whose result is already in a dense
//! table. Everything else calls back into the machine. No trap or panic crosses generated code: a failure leaves its
//! cause in the machine and returns a status.

mod arithmetic;
mod batches;
mod callbacks;
mod calls;
mod copies;
mod descents;
mod fills;
mod listing;
mod lists;
mod loops;
mod moves;
mod quick;
mod rows;
mod tables;
mod totals;
mod translate;

cfg_select! {
    target_family = "wasm" => {
        mod wasm;
        use wasm::Target;
    }
    _ => {
        mod native;
        use native::Target;
    }
}

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use hashbrown::HashMap;

use crate::ir::{self, Fold, Function, FunctionId, Op};
use crate::machine::{Code, Entry, Machine, Mode, NativeEntry, Unit, abi};
use crate::passes;

/// Compiles for one machine, whose addresses it writes into the code.
pub struct Compiler {
    target: Target,
    /// Where each function's code is. Until that is compiled, it is a callback that asks the machine.
    entries: RefCell<HashMap<FunctionId, Box<Cell<usize>>>>,
}

impl Compiler {
    /// `None` where no code can be made.
    pub fn new() -> Option<Compiler> {
        Some(Compiler { target: Target::new()?, entries: RefCell::default() })
    }

    /// `None` if the code cannot be made. The machine must keep the code.
    pub fn compile(&self, machine: &mut Machine, unit: Unit, function: Arc<Function>) -> Option<Code> {
        let instance = if let Unit::Instance(table) = unit { Some(table) } else { None };
        let (unit, fills) = match machine.as_body(unit) {
            Unit::Body(game, Mode::Fill(fold)) => (Unit::Body(game, Mode::Fold(fold)), true),
            unit => (unit, false),
        };
        let is_grundy = matches!(unit, Unit::Body(_, Mode::Fold(Fold::Grundy)));
        // Most Grundy values are small, so a body keeps its set in a register until that has once been too little.
        let takes_mex = matches!(unit, Unit::Body(game, _) if is_grundy && !machine.uses_sets(game))
            && !ir::any(&function.body, &|op| matches!(op, Op::Run(_)));
        if fills && (is_grundy != takes_mex || !function.owners.is_empty()) {
            return None;
        }
        let (address, owner) = (self.target).compile(|builder| {
            translate::translate(builder, self, machine, (unit, instance), &function, takes_mex, fills)
        })?;

        let (width, shifts) = (function.parameters.len(), if fills { passes::shifts(&function) } else { Vec::new() });
        let arguments = if fills { 2 * width + abi::fill::SHIFTS + 2 * shifts.len() } else { width };
        let results = if let Unit::Function(_) = unit { function.results.len() } else { 1 };
        #[allow(unsafe_code)]
        // SAFETY: the code was just generated with this signature and these counts, for this machine, which keeps
        // its owner with the entry.
        let entry = unsafe { NativeEntry::new(address, arguments, results) };
        if let Unit::Function(id) = unit {
            // Native callers now reach it directly.
            self.entries.borrow_mut().entry(id).or_default().set(entry.address());
        }
        let (needs_set, is_bounded) = (is_grundy && !takes_mex, passes::is_bounded(&function));
        Some(Code {
            may_ask: passes::may_ask(&function),
            can_batch: takes_mex && batches::can_batch(&function),
            function,
            entry: Entry::Native(entry),
            needs_set,
            is_bounded,
            shifts,
            _owner: Some(Box::new(owner)),
        })
    }

    /// The address of the word that holds the address of a function's code.
    fn entry_cell(&self, function: FunctionId) -> usize {
        let lazy = || Box::new(Cell::new(callbacks::call_function::<false> as *const () as usize));
        self.entries.borrow_mut().entry(function).or_insert_with(lazy).as_ptr().expose_provenance()
    }
}
