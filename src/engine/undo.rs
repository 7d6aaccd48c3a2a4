//! Puts the engine back as it was before an entry that has failed.

use super::{Engine, Errors};
use crate::check::tree::VariableId;
use crate::check::{ScopeId, Symbol};
use crate::front::{Environment, Module, PresetValue, Request};
use crate::ir::{Type, Word};
use crate::limits::{Stopped, give_memory_back};
use crate::machine::Readiness;

/// What is needed to undo an entry. It holds a reference to each list, so that a change to one makes a copy.
pub(super) struct Checkpoint {
    environment: Environment,
    /// The `var`s that the entry can reach. Those of a loaded file have no words until they are used.
    vars: Vec<(VariableId, Option<Vec<Word>>)>,
    last_result: Option<(Type, Vec<Word>)>,
}

impl Checkpoint {
    /// The state before a module is installed, and perhaps run.
    pub fn new(engine: &mut Engine, module: &Module, is_run: bool) -> Checkpoint {
        let copied = module.presets.iter().filter_map(|(_, value)| match *value {
            PresetValue::Variable(id) if engine.words_of(id).is_none() => Some(Symbol::Variable(id)),
            _ => None,
        });
        let (mut checker, mut used) = (engine.environment.checker(), copied.collect::<Vec<_>>());
        let known = checker.variables.len();
        // The statements of a restart run in another machine.
        if is_run && !module.is_restart {
            checker = module.environment.checker();
            used.extend(module.files.last().into_iter().flat_map(|main| &main.run_uses));
        }
        let reached = checker.reachable_vars(used, |id| id.0 < known && engine.words_of(id).is_some());
        let own = reached.into_iter().filter(|&id| id.0 < known && engine.variable(id).scope == ScopeId::MAIN);
        let vars = own.map(|id| (id, engine.words_of(id).map(<[Word]>::to_vec))).collect();
        let last_result = engine.world.borrow().last_result.clone();
        let checkpoint = Checkpoint { environment: engine.environment.clone(), vars, last_result };
        checkpoint.values().for_each(|(ty, words)| engine.machine.store.lists.retain_words(&ty.kinds(), words));
        checkpoint
    }

    fn values(&self) -> impl Iterator<Item = (&Type, &Vec<Word>)> {
        let variables = &self.environment.checker().variables;
        let vars = self.vars.iter().filter_map(|(id, words)| Some((&variables[id.0].ty, words.as_ref()?)));
        vars.chain(self.last_result.iter().map(|(ty, words)| (ty, words)))
    }

    /// Ends an entry that has succeeded.
    pub fn release(self, engine: &mut Engine) {
        self.values().for_each(|(ty, words)| engine.machine.store.lists.release_words(&ty.kinds(), words));
    }

    /// Ends an entry that has failed.
    pub fn restore(self, engine: &mut Engine) {
        for (id, words) in self.vars {
            if let Some(words) = words {
                engine.assign(id, &words);
            } else if engine.words_of(id).is_some() {
                let global = engine.variable(id).global;
                engine.machine.globals.readiness[global.0] = Readiness::Unevaluated;
                // Code that was compiled in the meantime takes it for evaluated.
                engine.needs_rebuild = true;
            }
        }
        if let Some((ty, words)) = std::mem::replace(&mut engine.world.borrow_mut().last_result, self.last_result) {
            engine.machine.store.lists.release_words(&ty.kinds(), &words);
        }
        let added = self.environment.checker().variables.len()..engine.environment.checker().variables.len();
        for id in added.map(VariableId) {
            if engine.variable(id).scope == ScopeId::MAIN {
                engine.discard(id);
            }
        }
        engine.environment.revert_to(self.environment);
    }
}

impl Engine {
    /// Does `work` within the limits, and leaves the engine fit for more.
    pub(super) fn recovering<T>(&mut self, work: impl FnOnce(&mut Engine) -> Result<T, Errors>) -> Result<T, Errors> {
        let result = self.guarded(work);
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
                if let Ok(module) = engine.analyse(Request::Restart)
                    && let Ok((mut fresh, _)) = engine.rebuilt(&module)
                {
                    engine.exchange(&mut fresh);
                }
                give_memory_back();
                stop.set_memory_limit(engine.memory_limit());
            });
            self.settings.timeout = timeout;
        }
        stop.clear();
    }
}
