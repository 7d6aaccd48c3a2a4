//! Puts the engine back as it was before an entry that has failed.

use super::{Engine, Errors, MAIN, Names};
use crate::check::Scope;
use crate::check::tree::VariableId;
use crate::ir::{Type, Word};
use crate::limits::{Stopped, give_memory_back};
use crate::load::Origin;
use crate::machine::Readiness;

/// What is needed to undo an entry. It holds a reference to each list, so that a change to one makes a copy.
struct Checkpoint {
    names: Names,
    vars: Vec<(VariableId, Vec<Word>)>,
    /// The `var`s of a loaded file that have not been used yet.
    unused: Vec<VariableId>,
    last_result: Option<(Type, Vec<Word>)>,
}

impl Engine {
    /// Does `work` within the limits, and undoes it if it fails.
    pub(super) fn undoable<T>(&mut self, work: impl FnOnce(&mut Engine) -> Result<T, Errors>) -> Result<T, Errors> {
        let result = self.guarded(|engine| {
            engine.start()?;
            let (checkpoint, machine) = (engine.checkpoint(), std::ptr::from_ref(&*engine.machine));
            let result = work(engine);
            if std::ptr::eq(machine, &*engine.machine) {
                engine.finish(checkpoint, result.is_ok());
            }
            result
        });
        // A limit that is reached just as the work ends must not stop the next entry.
        let is_late = self.machine.stack_floor == 0
            && matches!(self.machine.stop.check(), Err(Stopped::Timeout | Stopped::Memory));
        if result.is_err() || is_late {
            self.recover();
        }
        result
    }

    /// Makes the engine fit for more work after a limit or Ctrl-C. After the memory limit, all that was solved is
    /// dropped, and no position from before is valid.
    pub fn recover(&mut self) {
        let stop = self.machine.stop.clone();
        if std::mem::take(&mut self.needs_rebuild) {
            let timeout = self.settings.timeout.take();
            self.guarded(|engine| {
                // The variables are copied while the old machine still fills the memory.
                stop.set_memory_limit(0);
                stop.clear();
                let nowhere = Origin::Text(String::new());
                if let Ok((mut fresh, _)) = engine.rebuilt(engine.names.own.clone(), Vec::new(), &[], &nowhere) {
                    engine.exchange(&mut fresh);
                }
                give_memory_back();
                stop.set_memory_limit(engine.memory_limit());
            });
            self.settings.timeout = timeout;
        }
        stop.clear();
    }

    fn checkpoint(&mut self) -> Checkpoint {
        let ids = self.names.checker.scopes[MAIN.0].variables.values().filter(|&&id| self.variable(id).is_var);
        let unused = ids.clone().copied().filter(|&id| self.words_of(id).is_none()).collect();
        let vars: Vec<_> = ids.filter_map(|&id| Some((id, self.words_of(id)?.to_vec()))).collect();
        let last_result = self.world.borrow().last_result.clone();
        let typed = vars.iter().map(|(id, words)| (&self.names.checker.variables[id.0].ty, words));
        for (ty, words) in typed.chain(last_result.iter().map(|(ty, words)| (ty, words))) {
            self.machine.store.lists.retain_words(&ty.kinds(), words);
        }
        Checkpoint { names: self.names.clone(), vars, unused, last_result }
    }

    fn finish(&mut self, mut before: Checkpoint, has_succeeded: bool) {
        if has_succeeded {
            for (id, words) in &before.vars {
                self.machine.store.lists.release_words(&self.names.checker.variables[id.0].ty.kinds(), words);
            }
        } else {
            before.vars.iter().for_each(|(id, words)| self.assign(*id, words));
            for global in before.unused.iter().map(|id| self.names.checker.variables[id.0].global) {
                // Code that was compiled in the meantime takes it for evaluated.
                let readiness =
                    std::mem::replace(&mut self.machine.globals.readiness[global.0], Readiness::Unevaluated);
                self.needs_rebuild |= readiness == Readiness::Ready;
            }
            std::mem::swap(&mut self.world.borrow_mut().last_result, &mut before.last_result);
            // The program keeps what it has gained, so the checker's numbering must stay. Only the names go.
            let Names { checker, files, parsed, own, .. } = &mut self.names;
            before.names.checker.scopes.resize_with(checker.scopes.len(), Scope::default);
            std::mem::swap(&mut checker.scopes, &mut before.names.checker.scopes);
            (*files, *parsed, *own) = (before.names.files, before.names.parsed, before.names.own);
        }
        if let Some((ty, words)) = before.last_result {
            self.machine.store.lists.release_words(&ty.kinds(), &words);
        }
        // Whichever of the two scopes has been given up may have had variables that the other lacks.
        for (name, &id) in before.names.checker.scopes[MAIN.0].variables.iter() {
            if self.names.checker.scopes[MAIN.0].variables.get(name) != Some(&id) {
                self.discard(id);
            }
        }
    }
}
