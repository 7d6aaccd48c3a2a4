//! Lets an entry replace what an earlier one defined.
//!
//! An entry that leaves the meaning of every earlier definition alone is added to the running program, which keeps
//! what it has solved. Any other entry gets a machine of its own from `rebuild`, and the old one is dropped only when
//! the entry has succeeded.

use std::sync::Arc;

use hashbrown::HashSet;

use super::own::Defined;
use super::variables::Given;
use super::{Action, Engine, Errors, MAIN, Own};
use crate::builtins::{self, CONSTANTS};
use crate::check::Used;
use crate::check::tree::VariableId;
use crate::limits::give_memory_back;
use crate::load::Origin;
use crate::syntax::ast::{DefinitionKind, Item};

impl Engine {
    /// Puts `items` in the main scope in place of what they redefine, and hands their statements to `run`. They join
    /// the user's own definitions, or else those in `instead`.
    pub(super) fn define(
        &mut self,
        items: &[Item],
        origin: &Origin,
        givens: Vec<Given>,
        instead: Option<Vec<Arc<Own>>>,
        run: impl FnOnce(&mut Engine, Vec<Action>) -> Result<(), Errors>,
    ) -> Result<(), Errors> {
        let defined = Defined::by(items);
        defined.remove_from(&mut self.names.own);
        if instead.is_none() && !self.disturbs(items, origin, &defined)? {
            let scope = &mut self.names.checker.scopes[MAIN.0];
            defined.calls.iter().for_each(|name| _ = Arc::make_mut(&mut scope.calls).remove(name));
            defined.variables.iter().for_each(|name| _ = Arc::make_mut(&mut scope.variables).remove(name));
            self.give(&givens)?;
            let actions = self.load_items(items, origin)?;
            return run(self, actions);
        }
        let kept = instead.unwrap_or_else(|| self.names.own.clone());
        let (mut other, actions) = self.rebuilt(kept, givens, items, origin)?;
        self.exchange(&mut other);
        let result = run(self, actions);
        if result.is_err() {
            self.exchange(&mut other);
        }
        drop(other);
        give_memory_back();
        result
    }

    /// Whether `items` could change the meaning of an earlier definition, or of a position that is held somewhere.
    fn disturbs(&mut self, items: &[Item], origin: &Origin, defined: &Defined) -> Result<bool, Errors> {
        let (mut calls, mut variables) = (defined.calls.clone(), defined.variables.clone());
        for item in items {
            let Item::Import(import) = item else { continue };
            let id = self.open(&origin.imported(import)?, Some(import.target.span))?;
            let (main, imported) = (&self.names.checker.scopes[MAIN.0], &self.names.checker.scopes[id.0]);
            if !main.imports.contains(&id) {
                calls.extend(imported.calls.keys().filter(|&name| !main.calls.contains_key(name)).cloned());
                variables.extend(imported.variables.keys().filter(|&name| !main.variables.contains_key(name)).cloned());
            }
        }
        let (checker, mut hidden, mut built_in) = (&self.names.checker, HashSet::new(), HashSet::new());
        for name in &calls {
            match checker.find_call(MAIN, name).ok().flatten() {
                Some(id) if checker.definitions[id.0].kind != DefinitionKind::Function => return Ok(true),
                Some(id) => drop(hidden.insert(Used::Definition(id))),
                None => built_in.extend(builtins::named(name).next().map(|_| name.as_str())),
            }
        }
        for name in &variables {
            hidden.extend(checker.find_variable(MAIN, name).ok().flatten().map(Used::Variable));
            built_in.extend(CONSTANTS.iter().map(|constant| constant.name).filter(|constant| constant == name));
        }
        let scope = &checker.scopes[MAIN.0];
        let is_settled = |id: VariableId| self.variable(id).is_var && self.words_of(id).is_some();
        let mut users = (scope.calls.values().map(|&id| Used::Definition(id)))
            .chain(scope.variables.values().filter(|&&id| !is_settled(id)).map(|&id| Used::Variable(id)))
            .filter(|user| !hidden.contains(user));
        let mut texts = self.names.own.iter().filter_map(|own| own.span()).map(|span| self.sources.text(span));
        Ok((!hidden.is_empty() && users.any(|user| checker.uses(user).iter().any(|used| hidden.contains(used))))
            || (!built_in.is_empty() && texts.any(|text| words(text).any(|word| built_in.contains(word)))))
    }
}

/// Every word of a text that could be a name, in strings too.
pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| character.is_whitespace() || (character.is_ascii_punctuation() && character != '_'))
}
