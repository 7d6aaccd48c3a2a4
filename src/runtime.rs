//! The state of a running program, shared by both back ends, the solvers and the built-ins.
//!
//! The runtime knows a back end only as a function that prepares [`Code`]. The solvers are methods of [`Runtime`]
//! too, in `solve`, since a game's body and the solver that runs it call each other.

mod cases;
mod code;
mod fault;
mod host;

use std::rc::Rc;
use std::sync::Arc;

pub use cases::Cases;
pub use code::{Code, End, Entry, Finish, Frame, Mode, NativeEntry, Prepare, Unit, status};
pub use fault::{Fault, Result};
pub use host::{Event, Host, Silent};

use crate::diagnostic::{Diagnostic, Span};
use crate::draw::Rows;
use crate::input::Input;
use crate::ir::{FunctionId, GlobalId, Program, Slot, SlotUse, Type, Word};
use crate::limits::{Stop, stack_pointer};
use crate::passes::Known;
use crate::solve::Solver;
use crate::store::{Position, Store};

/// The state of a top-level `let` or `var`.
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Readiness {
    Ready = 0,
    Unevaluated,
    Evaluating,
}

/// The storage for top-level variables and literals.
#[derive(Default)]
pub struct Globals {
    /// Where `slots` and `readiness` are, for native code.
    pub slots_address: usize,
    pub readiness_address: usize,
    pub slots: Vec<Word>,
    pub readiness: Vec<Readiness>,
}

/// The cases that a `table`, `plot` or `guess` has gone through so far.
pub struct Collection {
    pub rows: Rows,
    pub subjects: Vec<Position>,
}

pub struct Runtime {
    pub program: Arc<Program>,
    pub store: Store,
    pub globals: Globals,
    pub solver: Solver,
    pub stop: Stop,
    /// The lowest address of the stack that a program's calls may reach.
    pub stack_floor: usize,
    /// Why native code has just failed, and the ending that it has just reached.
    pub fault: Option<Fault>,
    pub ending: Option<End>,
    pub host: Box<dyn Host>,
    pub input: Input,
    pub random: fastrand::Rng,
    pub collections: Vec<Collection>,
    /// Decides which cases of the running statement to run.
    pub cases: Option<Box<dyn Cases>>,
    /// The number of `check`s that have held.
    pub confirmed: usize,
    /// The last result that was shown. It holds a reference to each of its lists.
    pub last_result: Option<(Type, Vec<Word>)>,
    prepare: Prepare,
    code: hashbrown::HashMap<Unit, Rc<Code>>,
}

impl Runtime {
    pub fn new(stop: &Stop, host: Box<dyn Host>, input: Input, prepare: Prepare) -> Runtime {
        Runtime {
            program: Arc::default(),
            store: Store::new(stop),
            globals: Globals::default(),
            solver: Solver::default(),
            stop: stop.clone(),
            stack_floor: 0,
            fault: None,
            ending: None,
            host,
            input,
            random: fastrand::Rng::with_seed(0),
            collections: Vec::new(),
            cases: None,
            confirmed: 0,
            last_result: None,
            prepare,
            code: hashbrown::HashMap::new(),
        }
    }

    /// Makes room for what `program` has gained since it was last installed.
    pub fn install(&mut self) -> Result<()> {
        self.store.lists.learn(&self.program.shapes);
        let globals = &mut self.globals;
        globals.readiness.resize(self.program.globals.len(), Readiness::Unevaluated);
        globals.readiness_address = globals.readiness.as_mut_ptr().expose_provenance();
        for slot in &self.program.slots[globals.slots.len()..] {
            globals.slots.push(match slot {
                SlotUse::Variable(_) => 0,
                SlotUse::Literal(literal) => self.store.lists.literal(literal)?,
            });
            globals.slots_address = globals.slots.as_mut_ptr().expose_provenance();
        }
        Ok(())
    }

    /// The code for a unit, prepared on first use.
    pub fn code(&mut self, unit: Unit) -> Result<Rc<Code>> {
        if let Some(code) = self.code.get(&unit) {
            return Ok(code.clone());
        }
        let code = Rc::new(self.prepare.clone()(self, unit)?);
        // Preparing may evaluate a `let`, and so get here first; that code may be running.
        Ok(self.code.entry(unit).or_insert(code).clone())
    }

    pub fn call(&mut self, function: FunctionId, arguments: &[Word], results: &mut [Word]) -> Result<()> {
        let code = self.code(Unit::Function(function))?;
        match code.entry {
            Entry::Native(entry) => entry.call(self, function.0, arguments, results).map(drop),
            Entry::Evaluated(evaluate) => evaluate(self, &code.function, None, arguments, results).map(drop),
        }
    }

    /// Evaluates a top-level `let` or `var`, unless that has been done.
    pub fn require(&mut self, id: GlobalId) -> Result<()> {
        let global = match self.globals.readiness[id.0] {
            Readiness::Ready => return Ok(()),
            Readiness::Unevaluated => self.program.globals[id.0].clone(),
            Readiness::Evaluating => {
                let name = &self.program.globals[id.0].name;
                return Err(Diagnostic::new(format!("`{name}` is needed to work out its own value")).into());
            }
        };
        self.globals.readiness[id.0] = Readiness::Evaluating;
        let mut words = vec![0; global.ty.width()];
        // An initializer may read input, so no solver may unwind it and run it again.
        let result = self.without_fuel(|runtime| runtime.isolated(|it| it.call(global.initializer, &[], &mut words)));
        self.globals.readiness[id.0] = if result.is_ok() { Readiness::Ready } else { Readiness::Unevaluated };
        if result.is_ok() {
            self.globals.slots[global.first_slot..][..words.len()].copy_from_slice(&words);
        }
        result
    }

    /// Keeps borrowed words as the last result.
    pub fn remember(&mut self, ty: &Type, words: &[Word]) {
        self.store.lists.retain_words(&ty.kinds(), words);
        if let Some((ty, words)) = self.last_result.replace((ty.clone(), words.to_vec())) {
            self.store.lists.release_words(&ty.kinds(), &words);
        }
    }

    /// What every function checks on entry.
    #[inline]
    pub fn check_limits(&self, span: Span) -> Result<()> {
        self.stop.check()?;
        if stack_pointer() < self.stack_floor { Err(Fault::stack_overflow(span)) } else { Ok(()) }
    }
}

impl Known for Runtime {
    fn program(&self) -> &Program {
        &self.program
    }

    fn is_ready(&self, global: GlobalId) -> bool {
        self.globals.readiness[global.0] == Readiness::Ready
    }

    fn slot(&self, slot: Slot) -> Word {
        self.globals.slots[slot.0]
    }

    fn words(&self, list: Word) -> &[Word] {
        self.store.lists.words(list)
    }
}
