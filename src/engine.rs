//! Ties the stages together: loads files with their imports, and runs statements within the limits.

mod backend;
mod earlier;
mod entries;
mod loading;
mod own;
mod rebuild;
mod redefinition;
mod sharing;
mod transfer;
mod undo;
mod variables;

use std::io::Read;
use std::sync::Arc;
use std::time::Duration;

pub use own::{Own, Part};

use crate::check::{Checker, ScopeId};
use crate::diagnostic::{Diagnostic, Sources};
use crate::input::Input;
use crate::limits::{Stop, Stopped, Watch};
use crate::load::Origin;
pub use crate::lower::Action;
use crate::lower::Lowered;
use crate::platform::{memory, stack};
use crate::runtime::{Fault, Host, Runtime};
use crate::syntax::ast::Item;

/// Independent mistakes, in the order of the text. There is at least one.
pub type Errors = Vec<Diagnostic>;

#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// Whether to use only the reference evaluator.
    pub no_jit: bool,
    pub seed: u64,
    /// For each call of [`Engine::guarded`].
    pub timeout: Option<Duration>,
    /// In bytes, for the whole process. `None` is half of what is available.
    pub max_memory: Option<usize>,
}

impl Settings {
    /// In bytes.
    pub fn memory_limit(&self) -> usize {
        self.max_memory.unwrap_or_else(memory::default_limit).clamp(1, memory::MOST)
    }

    /// The error for a stop that no running program has reported.
    pub fn stopped(&self, reason: Stopped) -> Diagnostic {
        self.name_limit(reason, Fault::from(reason).into_diagnostic(), "")
    }

    /// Makes the error for a stop say which limit was reached and, after `advice`, how to raise it.
    fn name_limit(&self, reason: Stopped, mut error: Diagnostic, advice: &str) -> Diagnostic {
        let (limit, flag) = match (reason, self.timeout) {
            (Stopped::Timeout, Some(timeout)) => (format!("time limit of {} s", timeout.as_secs_f64()), "--timeout"),
            (Stopped::Memory, _) => (format!("memory limit of {} MB", self.memory_limit() >> 20), "--max-memory"),
            _ => return error,
        };
        error.message = format!("the {limit} was reached");
        error.help(format!("{advice}raise the limit with `{flag}`"))
    }
}

pub struct Engine {
    pub settings: Settings,
    pub runtime: Box<Runtime>,
    pub sources: Sources,
    pub names: Names,
    /// Whether the runtime must be replaced before the next entry, as after the memory limit.
    needs_rebuild: bool,
}

/// What the files loaded so far have defined. A copy can be put back to undo a load; the program itself only grows.
#[derive(Clone, Default)]
pub struct Names {
    pub checker: Checker,
    pub lowered: Lowered,
    /// The files that have been imported, by their identity.
    files: hashbrown::HashMap<Origin, ScopeId>,
    /// Their texts and trees, so that a rebuild does not depend on what is on the disk by then.
    parsed: hashbrown::HashMap<Origin, Arc<(String, Vec<Item>)>>,
    /// What the main scope is made of, from the oldest on.
    pub own: Vec<Arc<Own>>,
}

/// The file that is being run, or the REPL's own definitions.
pub const MAIN: ScopeId = ScopeId(1);

impl Engine {
    pub fn new(settings: Settings, stop: &Stop, host: Box<dyn Host>, input: Box<dyn Read + Send>) -> Engine {
        let input = Input::new(input, stop.clone());
        let mut runtime = Box::new(Runtime::new(stop, host, input, backend::choose(settings.no_jit)));
        runtime.random = fastrand::Rng::with_seed(settings.seed);
        runtime.solver.plain = settings.no_jit;
        Engine { settings, runtime, sources: Sources::default(), names: Names::default(), needs_rebuild: false }
    }

    /// Runs `work` with room to parse and check, while the limits are watched. All loading and running happens inside this.
    pub fn guarded<T>(&mut self, work: impl FnOnce(&mut Engine) -> T) -> T {
        if self.runtime.stack_floor != 0 {
            return work(self);
        }
        let memory = self.memory_limit();
        self.runtime.stop.set_memory_limit(memory);
        let _watch = Watch::start(&self.runtime.stop, self.settings.timeout);
        stack::for_call(memory, |floor| self.above(floor, work))
    }

    /// Runs `work` with this as the lowest address of the stack that a program's calls may reach.
    fn above<T>(&mut self, floor: usize, work: impl FnOnce(&mut Engine) -> T) -> T {
        let outer = std::mem::replace(&mut self.runtime.stack_floor, floor);
        let result = work(self);
        self.runtime.stack_floor = outer;
        result
    }

    fn memory_limit(&self) -> usize {
        self.settings.memory_limit()
    }

    /// Runs one top-level statement.
    pub fn run(&mut self, action: Action) -> Result<(), Diagnostic> {
        let (no_jit, memory) = (self.settings.no_jit, self.memory_limit());
        self.attempt(|runtime| match action {
            Action::Evaluate(global) => runtime.require(global),
            Action::Run { function, span, .. } => {
                sharing::run(runtime, function, no_jit, memory).map_err(|fault| fault.in_statement(span))
            }
        })
    }

    /// Runs any work on the runtime, on a program's stack, and words its failure for the user.
    pub fn attempt<T>(&mut self, work: impl FnOnce(&mut Runtime) -> Result<T, Fault>) -> Result<T, Diagnostic> {
        let result = self.guarded(|engine| {
            stack::for_program(engine.memory_limit(), |floor| engine.above(floor, |engine| work(&mut engine.runtime)))
        });
        self.runtime.collections.clear();
        self.needs_rebuild |= matches!(result, Err(Fault::Stopped(Stopped::Memory, _)));
        result.map_err(|fault| self.diagnose(fault))
    }

    fn diagnose(&self, fault: Fault) -> Diagnostic {
        let Fault::Stopped(reason, error) = fault else { return fault.into_diagnostic() };
        let is_solving = error.notes.iter().any(|note| note.starts_with("while"));
        let advice =
            if is_solving { "if the positions above keep growing, the game may have no end; otherwise " } else { "" };
        self.settings.name_limit(reason, error, &format!("{advice}try a smaller case, or "))
    }
}
