//! Top-level variables and literals. A `let` is evaluated when it is first needed.

use super::{Machine, Result, Signal};
use crate::diagnostic::Diagnostic;
use crate::ir::{GlobalId, Op, Program, Slot, SlotUse, Word};
use crate::passes::Known;

/// The state of a top-level `let` or `var`.
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Readiness {
    Ready = 0,
    Unevaluated,
    Evaluating,
}

#[derive(Default)]
pub struct Globals {
    /// Where `slots` and `readiness` are, for native code.
    pub(super) slots_address: usize,
    pub(super) readiness_address: usize,
    pub slots: Vec<Word>,
    pub readiness: Vec<Readiness>,
}

impl Machine {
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
        // Work that the program may not need must leave no trace, and an effect cannot be undone or repeated.
        let is_observable = |op: &Op| self.program.is_observable(op);
        if self.budget.is_speculating() && self.program.reaches([global.initializer], is_observable) {
            return Err(Signal::GivenUp.into());
        }
        self.globals.readiness[id.0] = Readiness::Evaluating;
        let mut words = vec![0; global.ty.width()];
        let result = self.uninterrupted(|it| it.call(global.initializer, &[], &mut words));
        self.globals.readiness[id.0] = if result.is_ok() { Readiness::Ready } else { Readiness::Unevaluated };
        if result.is_ok() {
            self.globals.slots[global.first_slot..][..words.len()].copy_from_slice(&words);
        }
        result
    }
}

impl Known for Machine {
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
