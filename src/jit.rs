//! The native back end: Cranelift code for functions and for the bodies of games.
//!
//! Only what is hot is inline: arithmetic, reading and growing lists, and a move whose result is already in a dense
//! table. Everything else calls back into the machine. No trap or panic crosses generated code: a failure leaves its
//! cause in the machine and returns a status.

mod arithmetic;
mod callbacks;
mod calls;
mod fills;
mod listing;
mod lists;
mod moves;
mod quick;
mod tables;
mod translate;

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use cranelift_codegen::ir::{AbiParam, types};
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Module, default_libcall_names};
use hashbrown::HashMap;

use crate::ir::{self, Fold, Function, FunctionId, Op};
use crate::machine::{Code, Entry, Machine, Mode, NativeEntry, Unit};
use crate::passes;

/// Compiles for one machine, whose addresses it writes into the code.
pub struct Compiler {
    isa: OwnedTargetIsa,
    /// Where each function's code is. Until that is compiled, it is a callback that asks the machine.
    entries: RefCell<HashMap<FunctionId, Box<Cell<usize>>>>,
}

/// Unmaps the machine code when the machine drops it.
struct Mapping(Option<JITModule>);

impl Drop for Mapping {
    #[allow(unsafe_code)]
    fn drop(&mut self) {
        if let Some(module) = self.0.take() {
            // SAFETY: the machine keeps all of its code until it is dropped itself, when none of that can be running.
            unsafe { module.free_memory() };
        }
    }
}

impl Compiler {
    /// `None` where Cranelift has no back end for this processor.
    pub fn new() -> Option<Compiler> {
        let mut flags = settings::builder();
        let verifies = if cfg!(debug_assertions) { "true" } else { "false" };
        let chosen = [
            ("opt_level", "speed"),
            ("enable_verifier", verifies),
            ("enable_probestack", "true"),
            ("probestack_strategy", "inline"),
        ];
        for (name, value) in chosen.into_iter().chain([
            ("is_pic", "false"),
            ("use_colocated_libcalls", "false"),
            ("unwind_info", "false"),
        ]) {
            flags.set(name, value).ok()?;
        }
        let isa = cranelift_native::builder().ok()?.finish(settings::Flags::new(flags)).ok()?;
        (isa.pointer_type() == types::I64).then(|| Compiler { isa, entries: RefCell::default() })
    }

    /// `None` if the code cannot be made or mapped, as where the system forbids executable memory. The machine must
    /// keep the code.
    pub fn compile(&self, machine: &mut Machine, unit: Unit, function: Arc<Function>) -> Option<Code> {
        let (unit, fills) = match unit {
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
        let mut mapping = Mapping(None);
        let module = mapping.0.insert(JITModule::new(JITBuilder::with_isa(self.isa.clone(), default_libcall_names())));
        let mut context = module.make_context();
        context.func.signature.params = vec![AbiParam::new(types::I64); 4];
        context.func.signature.returns = vec![AbiParam::new(types::I32)];
        let id = module.declare_anonymous_function(&context.func.signature).ok()?;

        let mut builder_context = FunctionBuilderContext::new();
        let builder = FunctionBuilder::new(&mut context.func, &mut builder_context);
        translate::translate(builder, self, machine, unit, &function, takes_mex, fills)
            .finalize(module.target_config());
        let defined = module.define_function(id, &mut context);
        debug_assert!(defined.is_ok(), "{defined:?}");
        defined.ok()?;
        module.finalize_definitions().ok()?;

        let arguments = if fills { 2 * function.parameters.len() + 1 } else { function.parameters.len() };
        let results = if let Unit::Function(_) = unit { function.results.len() } else { 1 };
        #[allow(unsafe_code)]
        // SAFETY: the code was just generated with this signature and these counts, for this machine, which keeps
        // the mapping with the entry.
        let entry = unsafe { NativeEntry::new(module.get_finalized_function(id), arguments, results) };
        if let Unit::Function(id) = unit {
            // Native callers now reach it directly.
            self.entries.borrow_mut().entry(id).or_default().set(entry.address());
        }
        let (needs_set, is_bounded) = (is_grundy && !takes_mex, passes::is_bounded(&function));
        Some(Code { function, entry: Entry::Native(entry), needs_set, is_bounded, _owner: Some(Box::new(mapping)) })
    }

    /// The address of the word that holds the address of a function's code.
    fn entry_cell(&self, function: FunctionId) -> usize {
        let lazy = || Box::new(Cell::new(callbacks::call_function as *const () as usize));
        self.entries.borrow_mut().entry(function).or_insert_with(lazy).as_ptr().expose_provenance()
    }
}
