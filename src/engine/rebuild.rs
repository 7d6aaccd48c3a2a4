//! Builds a fresh machine for a restart, so that nothing that was solved or compiled survives.
//!
//! Every `var` keeps its value, and so does every `let` that depends on nothing that has changed.

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use super::transfer::Transfer;
use super::{Action, Engine};
use crate::check::tree::VariableId;
use crate::check::{Symbol, Variable};
use crate::diagnostic::Diagnostic;
use crate::front::{Changes, Module, PresetValue};
use crate::ir::{GameId, Word};
use crate::machine::{Cause, Fault, Result};
use crate::world::Silent;

impl Engine {
    /// An engine that has a module and the values of this one, and the module's statements. This engine stays as it
    /// is. It must be guarded.
    pub(super) fn rebuilt(&mut self, module: &Module) -> Result<(Engine, Vec<Action>), Diagnostic> {
        let mut fresh = self.sibling();
        fresh.machine.stack_floor = self.machine.stack_floor;
        fresh.machine.budget.progress = self.machine.budget.progress.clone();
        Arc::make_mut(&mut fresh.machine.program).shapes.clone_from(&self.machine.program.shapes);
        let actions = fresh.install(module)?;
        let carried = self.carry_to(&mut fresh, module);
        self.attempt(|_| carried)?;
        Ok((fresh, actions))
    }

    /// An empty engine with the same limits, and neither input nor output.
    pub fn sibling(&self) -> Engine {
        Engine::new(self.settings.clone(), &self.machine.stop, Box::new(Silent), Box::new(std::io::empty()))
    }

    /// Changes places with `other`, but keeps the texts, the host, the input and the random stream.
    pub(super) fn exchange(&mut self, other: &mut Engine) {
        std::mem::swap(&mut self.world, &mut other.world);
        let (mut ours, mut theirs) = (self.world.borrow_mut(), other.world.borrow_mut());
        std::mem::swap(&mut ours.host, &mut theirs.host);
        std::mem::swap(&mut ours.input, &mut theirs.input);
        std::mem::swap(&mut ours.random, &mut theirs.random);
        ours.confirmed = theirs.confirmed;
        std::mem::swap(&mut self.machine, &mut other.machine);
        std::mem::swap(&mut self.environment, &mut other.environment);
        std::mem::swap(&mut self.lowered, &mut other.lowered);
    }

    fn carry_to(&mut self, fresh: &mut Engine, module: &Module) -> Result<()> {
        let before = self.environment.clone();
        let changes = Changes::between(&before, &module.environment);
        let changed_games: HashSet<GameId> = (changes.affected(&[]).into_iter())
            .filter_map(|symbol| if let Symbol::Definition(id) = symbol { fresh.lowered.game(id) } else { None })
            .collect();
        // A variable that holds a position of a game with new rules has changed with it.
        let (games, mut changed_variables) = (self.games_in(fresh, &changes, true), Vec::new());
        for &(id, value) in &module.presets {
            let (ty, words) = self.value(value).expect("the earlier values have been evaluated");
            let mut transfer = Transfer::new(&mut self.machine, &mut fresh.machine, &games);
            let (copy, met) = (transfer.words(&ty.kinds(), &words), transfer.met);
            let copy = copy.map_err(|fault| self.cannot_carry(fresh.variable(id), &words, fault))?;
            fresh.assign(id, &copy);
            if !met.is_disjoint(&changed_games) {
                changed_variables.push(Symbol::Variable(id));
            }
        }
        if let Some((ty, words)) = self.value(PresetValue::LastResult) {
            let words = Transfer::new(&mut self.machine, &mut fresh.machine, &games).words(&ty.kinds(), &words);
            fresh.world.borrow_mut().last_result = if_possible(words)?.map(|words| (ty, words));
        }
        self.carry_lets(fresh, &changes, &changes.affected(&changed_variables))
    }

    fn carry_lets(&mut self, fresh: &mut Engine, changes: &Changes, stale: &HashSet<Symbol>) -> Result<()> {
        let (games, variables) = (self.games_in(fresh, changes, false), fresh.environment.checker().variables.clone());
        let unset = (0..variables.len()).map(VariableId).filter(|&id| fresh.words_of(id).is_none());
        // The variables of one statement are evaluated together or not at all.
        for ids in unset.collect::<Vec<_>>().chunk_by(|a, b| variables[a.0].global == variables[b.0].global) {
            let mut values = Vec::new();
            for &id in ids.iter().filter(|&&id| !stale.contains(&Symbol::Variable(id))) {
                let earlier = changes.earlier_variable(id).and_then(|was| self.value(PresetValue::Variable(was)));
                let Some((ty, words)) = earlier else { break };
                let mut transfer = Transfer::new(&mut self.machine, &mut fresh.machine, &games);
                values.extend(if_possible(transfer.words(&ty.kinds(), &words))?);
            }
            if values.len() == ids.len() {
                ids.iter().zip(values).for_each(|(&id, words)| fresh.assign(id, &words));
            }
        }
        Ok(())
    }

    /// What each game of this engine is in `fresh`; see [`Changes::games`].
    fn games_in(&self, fresh: &Engine, changes: &Changes, follows_names: bool) -> HashMap<GameId, GameId> {
        let pairs = changes.games(follows_names).into_iter();
        pairs.filter_map(|(old, new)| self.lowered.game(old).zip(fresh.lowered.game(new))).collect()
    }

    fn cannot_carry(&self, variable: &Variable, words: &[Word], fault: Fault) -> Fault {
        let Cause::Error = fault.cause() else { return fault };
        let (name, value) = (&variable.name, self.machine.store.brief(&variable.ty, words));
        let error =
            Diagnostic::new(format!("`{name}` cannot keep its value `{value}`: {}", fault.into_diagnostic().message));
        let help = match variable.only_for {
            Some(_) => "first replace the `let` or `var` that was made from it".into(),
            None => format!("first give it another value, or declare it anew: `var {name} = ...`"),
        };
        error.at(variable.span).help(help).into()
    }
}

/// A value that cannot be copied is no error, but reaching a limit is.
fn if_possible<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(fault) if fault.cause() == Cause::Error => Ok(None),
        result => result.map(Some),
    }
}
