//! Has Cranelift turn a function into code for this processor.

mod constants;

use cranelift_codegen::ir::types;
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Module, default_libcall_names};

/// This processor twice: with Cranelift's optimiser, and without it for code that has been through that.
pub struct Target {
    optimising: OwnedTargetIsa,
    plain: OwnedTargetIsa,
}

/// Unmaps the machine code when the machine drops it.
pub struct Mapping(Option<JITModule>);

impl Drop for Mapping {
    #[allow(unsafe_code)]
    fn drop(&mut self) {
        if let Some(module) = self.0.take() {
            // SAFETY: the machine keeps all of its code until it is dropped itself, when none of that can be running.
            unsafe { module.free_memory() };
        }
    }
}

impl Target {
    /// `None` where Cranelift has no back end for this processor.
    pub fn new() -> Option<Target> {
        let isa = |level| {
            let mut flags = settings::builder();
            let chosen = [
                ("opt_level", level),
                ("enable_verifier", if cfg!(debug_assertions) { "true" } else { "false" }),
                ("enable_probestack", "true"),
                ("probestack_strategy", "inline"),
                ("is_pic", "false"),
                ("use_colocated_libcalls", "false"),
                ("unwind_info", "false"),
            ];
            chosen.into_iter().try_for_each(|(name, value)| flags.set(name, value)).ok()?;
            let isa = cranelift_native::builder().ok()?.finish(settings::Flags::new(flags)).ok()?;
            (isa.pointer_type() == types::I64).then_some(isa)
        };
        Some(Target { optimising: isa("speed")?, plain: isa("none")? })
    }

    /// The address of the code for what `translate` builds, and what keeps it there. `None` if the code cannot be made
    /// or mapped, as where the system forbids executable memory.
    pub fn compile(
        &self,
        translate: impl FnOnce(FunctionBuilder) -> FunctionBuilder,
    ) -> Option<(*const u8, Mapping)> {
        let mut mapping = Mapping(None);
        let module = mapping.0.insert(JITModule::new(JITBuilder::with_isa(self.plain.clone(), default_libcall_names())));
        let (mut context, mut builder_context) = (module.make_context(), FunctionBuilderContext::new());
        translate(FunctionBuilder::new(&mut context.func, &mut builder_context)).finalize(module.target_config());
        let id = module.declare_anonymous_function(&context.func.signature).ok()?;
        let optimised = context.optimize(&*self.optimising, &mut Default::default());
        debug_assert!(optimised.is_ok(), "{optimised:?}");
        optimised.ok()?;
        constants::rematerialise(&mut context.func);
        let defined = module.define_function(id, &mut context);
        debug_assert!(defined.is_ok(), "{defined:?}");
        defined.ok()?;
        module.finalize_definitions().ok()?;
        Some((module.get_finalized_function(id), mapping))
    }
}
