//! Ties the stages together: loads files with their imports, and runs statements within the limits.

mod backend;
mod binding;
mod entries;
mod loading;
mod rebuild;
mod sharing;
mod transfer;
mod undo;
mod variables;

use std::cell::RefCell;
use std::io::Read;
use std::rc::Rc;
use std::time::Duration;

#[cfg(all(feature = "playground", target_family = "wasm"))]
pub use self::loading::FileSystem;
use crate::diagnostic::{Diagnostic, Sources};
use crate::front::Environment;
use crate::input::Input;
use crate::limits::{Stop, Stopped, Watch};
pub use crate::lower::Action;
use crate::lower::Lowered;
use crate::machine::{Cause, Fault, Machine};
use crate::platform::{memory, stack};
use crate::solve::query::plan_table;
use crate::strategy::Strategy;
use crate::world::{self, Host, World};

/// Independent mistakes, in the order of the text. There is at least one.
pub type Errors = Vec<Diagnostic>;

#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// Whether to use only the reference evaluator.
    pub no_jit: bool,
    pub strategy: Strategy,
    pub seed: u64,
    /// For each call of [`Engine::guarded`].
    pub timeout: Option<Duration>,
    /// In bytes, for the whole process. `None` is half of what is available.
    pub max_memory: Option<usize>,
    /// The most threads that solve. `None` is one for each core.
    pub threads: Option<usize>,
}

impl Settings {
    /// In bytes.
    pub fn memory_limit(&self) -> usize {
        self.max_memory.unwrap_or_else(memory::default_limit).clamp(1, memory::MOST)
    }

    /// An empty machine, and the world that its programs see.
    fn start(
        &self,
        stop: &Stop,
        host: Box<dyn Host>,
        input: Box<dyn Read + Send>,
    ) -> (Box<Machine>, Rc<world::Shared>) {
        let world = Rc::new(RefCell::new(World::new(host, Input::new(input, stop.clone()), self.seed)));
        (Machine::new(stop, self.strategy, backend::choose(self.no_jit), plan_table, world.clone()), world)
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
    pub machine: Box<Machine>,
    pub world: Rc<world::Shared>,
    pub sources: Sources,
    /// What has been defined, and where that is in the program, which only grows.
    environment: Environment,
    lowered: Lowered,
    /// Whether the machine must be replaced before the next entry, as after the memory limit.
    needs_rebuild: bool,
}

impl Engine {
    pub fn new(settings: Settings, stop: &Stop, host: Box<dyn Host>, input: Box<dyn Read + Send>) -> Engine {
        let (machine, world) = settings.start(stop, host, input);
        Engine {
            settings,
            machine,
            world,
            sources: Sources::default(),
            environment: Environment::default(),
            lowered: Lowered::default(),
            needs_rebuild: false,
        }
    }

    pub fn environment(&self) -> &Environment {
        &self.environment
    }

    /// Runs `work` with room to parse and check, while the limits are watched. All loading and running happens inside this.
    pub fn guarded<T>(&mut self, work: impl FnOnce(&mut Engine) -> T) -> T {
        if self.machine.stack_floor != 0 {
            return work(self);
        }
        let memory = self.memory_limit();
        self.machine.stop.set_memory_limit(memory);
        let _watch = Watch::start(&self.machine.stop, self.settings.timeout);
        stack::for_call(memory, |floor| self.above(floor, work))
    }

    /// Runs `work` with this as the lowest address of the stack that a program's calls may reach.
    fn above<T>(&mut self, floor: usize, work: impl FnOnce(&mut Engine) -> T) -> T {
        let outer = std::mem::replace(&mut self.machine.stack_floor, floor);
        let result = work(self);
        self.machine.stack_floor = outer;
        result
    }

    fn memory_limit(&self) -> usize {
        self.settings.memory_limit()
    }

    /// Runs one top-level statement.
    pub fn run(&mut self, action: Action) -> Result<(), Diagnostic> {
        let (settings, world) = (self.settings.clone(), self.world.clone());
        self.attempt(|machine| match action {
            Action::Evaluate(global) => machine.require(global),
            Action::Run { function, span, .. } => {
                sharing::run(machine, &world, function, &settings).map_err(|fault| fault.in_statement(span))
            }
        })
    }

    /// Runs any work on the machine, on a program's stack, and words its failure for the user.
    pub fn attempt<T>(&mut self, work: impl FnOnce(&mut Machine) -> Result<T, Fault>) -> Result<T, Diagnostic> {
        let result = self.guarded(|engine| {
            stack::for_program(engine.memory_limit(), |floor| engine.above(floor, |engine| work(&mut engine.machine)))
        });
        self.world.borrow_mut().collections.clear();
        self.needs_rebuild |= result.as_ref().is_err_and(|fault| fault.cause() == Cause::Stopped(Stopped::Memory));
        result.map_err(|fault| self.diagnose(fault))
    }

    fn diagnose(&self, fault: Fault) -> Diagnostic {
        let Cause::Stopped(reason) = fault.cause() else { return fault.into_diagnostic() };
        let advice = if fault.may_be_endless() {
            "if the positions above keep growing, the game may have no end; otherwise "
        } else {
            ""
        };
        self.settings.name_limit(reason, fault.into_diagnostic(), &format!("{advice}try a smaller case, or "))
    }
}
