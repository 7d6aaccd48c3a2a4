//! All that a pure body needs: the program, the store, the top-level variables, the code, the tables and the limits.
//!
//! The machine holds state and runs code, and solves nothing. What lies above it is known here only by three handles:
//! the back end that prepares code, the plan that says how a table is filled, and the effects of a program.

#[cfg(feature = "jit")]
pub mod abi;
mod bodies;
mod budget;
mod caches;
mod cells;
mod code;
mod fault;
mod fills;
mod globals;
mod listing;
mod mex;
mod native;
mod path;
mod recycling;
mod stats;
mod sweeps;
mod tables;

use std::rc::Rc;
use std::sync::Arc;

pub use budget::Progress;
pub(crate) use cells::with_cell;
pub use cells::{GRUNDY_BIT, LARGE, LARGE_MASK, MASK_IS_FULL, Stored, WON, WON_CELL, cell_bytes};
pub use code::{Code, End, Entry, Finish, Frame, Mode, Prepare, Unit};
pub use fault::{Cause, Fault, Result, Signal, Trace};
pub use globals::Readiness;
pub use listing::{Destination, EdgeBuffer, ListedMove, NodeBox};
pub use mex::{Deferred, MexSets, SMALL_VALUES};
pub use native::{NativeEntry, status};
pub use path::Keys;
pub use stats::Stats;
pub use tables::{Descent, Key, Planner, Table, TableId, TablePlan};

use crate::diagnostic::Span;
use crate::ir::{FunctionId, Program, RoutineCall, Word};
use crate::limits::Stop;
use crate::platform::stack;
use crate::store::Store;
use crate::strategy::{Shortcut, Strategy};

/// Carries out the calls that reach outside the program. No body of a game makes one.
pub trait Effects {
    /// Returns the first word of the result.
    fn perform(&self, machine: &mut Machine, call: &RoutineCall, arguments: &[Word]) -> Result<Word>;
}

pub struct Machine {
    pub program: Arc<Program>,
    pub store: Store,
    pub globals: globals::Globals,
    pub tables: tables::Tables,
    /// What the bodies that are running have gathered, and the keys that wait for them.
    pub mex: MexSets,
    pub listing: listing::Listing,
    pub path: path::Path,
    /// What the searches over positions have found.
    pub caches: caches::Caches,
    pub budget: budget::Budget,
    pub record: stats::Record,
    pub strategy: Strategy,
    pub stop: Stop,
    /// The lowest address of the stack that a program's calls may reach.
    pub stack_floor: usize,
    /// Why native code has just failed, and the ending that it has just reached.
    pub fault: Option<Fault>,
    pub ending: Option<End>,
    recycling: recycling::Recycling,
    /// For each game.
    sweeps: Vec<sweeps::Sweep>,
    code: code::Prepared,
    prepare: Prepare,
    planner: Planner,
    effects: Rc<dyn Effects>,
}

impl Machine {
    pub fn new(
        stop: &Stop,
        strategy: Strategy,
        prepare: Prepare,
        planner: Planner,
        effects: Rc<dyn Effects>,
    ) -> Box<Machine> {
        let mut store = Store::new(stop);
        store.lists.keys.packs = strategy.allows(Shortcut::Packing);
        Box::new(Machine {
            program: Arc::default(),
            store,
            globals: Default::default(),
            tables: Default::default(),
            mex: Default::default(),
            listing: Default::default(),
            path: Default::default(),
            caches: Default::default(),
            budget: Default::default(),
            record: Default::default(),
            strategy,
            stop: stop.clone(),
            stack_floor: 0,
            fault: None,
            ending: None,
            recycling: Default::default(),
            sweeps: Vec::new(),
            code: Default::default(),
            prepare,
            planner,
            effects,
        })
    }

    pub fn call(&mut self, function: FunctionId, arguments: &[Word], results: &mut [Word]) -> Result<()> {
        let code = self.code(Unit::Function(function))?;
        match code.entry {
            Entry::Native(entry) => entry.call(self, function.0, arguments, results).map(drop),
            Entry::Evaluated(evaluate) => evaluate(self, &code.function, None, arguments, results).map(drop),
        }
    }

    /// Makes a call that has an effect.
    pub fn perform(&mut self, call: &RoutineCall, arguments: &[Word]) -> Result<Word> {
        self.effects.clone().perform(self, call, arguments)
    }

    /// What every function checks on entry.
    #[inline]
    pub fn check_limits(&mut self, span: Span) -> Result<()> {
        self.spend(budget::STEPS_FOR_CALL)?;
        if stack::pointer() < self.stack_floor { Err(Fault::stack_overflow(span)) } else { Ok(()) }
    }

    /// Runs `work` so that the solvers it starts have drivers of their own, and never unwind it.
    pub fn isolated<T>(&mut self, work: impl FnOnce(&mut Machine) -> T) -> T {
        let floor = std::mem::take(&mut self.path.floor);
        let result = work(self);
        self.path.floor = floor;
        result
    }
}
