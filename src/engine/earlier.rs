//! The values from before an entry that it may use: `_`, and a `var` in its own new `var` statement.

use super::own::binding;
use super::redefinition::words;
use super::variables::Given;
use super::{Action, Engine, Errors, MAIN};
use crate::check::tree::VariableId;
use crate::check::{Used, names_in};
use crate::diagnostic::{Diagnostic, SourceId, Span};
use crate::ir::Type;
use crate::syntax::ast::Item;

impl Engine {
    /// `_`, and the old value of each variable that its own new `var` statement may use.
    pub(super) fn earlier_values(&mut self, items: &[Item], source: SourceId) -> Result<Vec<Given>, Errors> {
        let mut givens = Vec::new();
        for (_, pattern, value) in items.iter().filter_map(binding).filter(|(is_var, ..)| *is_var) {
            for (name, _) in names_in(pattern) {
                let found = self.names.checker.find_variable(MAIN, name).ok().flatten();
                if let Some(id) = found.filter(|_| words(self.sources.text(value)).any(|word| word == name)) {
                    self.run(Action::Evaluate(self.variable(id).global))?;
                    givens.extend(self.given(id, Some(source)));
                }
            }
        }
        let text = &self.sources.get(source).text;
        if let Some((ty, words)) =
            self.world.borrow().last_result.clone().filter(|_| words(text).any(|word| word == "_"))
        {
            // The theory that applies to a game is read off its text, so no game may reach a position through `_`.
            let is_var = ty.holds(&|ty| *ty == Type::Position);
            let span = Span { source, start: 0, end: text.trim_end().len() as u32 };
            givens.push(Given { name: "_".into(), ty, is_var, span, words, only_for: Some(source) });
        }
        Ok(givens)
    }

    pub(super) fn give(&mut self, givens: &[Given]) -> Result<(), Errors> {
        for (id, given) in self.declare(givens)?.into_iter().zip(givens) {
            self.machine.store.lists.retain_words(&given.ty.kinds(), &given.words);
            self.assign(id, &given.words);
        }
        Ok(())
    }

    /// Frees the earlier values, but for those that a `let` may need to be evaluated again.
    pub(super) fn forget_earlier_values(&mut self, items: &[Item], source: SourceId) {
        let Some(ids) = self.names.checker.scopes[MAIN.0].earlier.remove(&source) else { return };
        let lets: Vec<VariableId> = self.lets_among(items).collect();
        for id in ids {
            if lets.iter().any(|&user| self.names.checker.uses(Used::Variable(user)).contains(&Used::Variable(id))) {
                self.names.checker.scopes[MAIN.0].earlier.entry(source).or_default().push(id);
            } else {
                self.discard(id);
            }
        }
    }

    pub(super) fn refuse_circular_lets(&self, items: &[Item]) -> Result<(), Errors> {
        let uses_itself = |&id: &VariableId| self.names.checker.uses(Used::Variable(id)).contains(&Used::Variable(id));
        let Some(variable) = self.lets_among(items).find(uses_itself).map(|id| self.variable(id)) else {
            return Ok(());
        };
        let name = &variable.name;
        let error = Diagnostic::new(format!("`let {name}` uses `{name}` itself")).at(variable.span);
        Err(vec![
            error
                .note("a new `let` replaces the old one everywhere, its own value included")
                .help(format!("for a value that changes, use `var`: `var {name} = ...` may use the old `{name}`")),
        ])
    }

    fn lets_among(&self, items: &[Item]) -> impl Iterator<Item = VariableId> {
        let patterns = items.iter().filter_map(binding).filter(|(is_var, ..)| !is_var);
        let scope = &self.names.checker.scopes[MAIN.0];
        patterns.flat_map(|(_, pattern, _)| names_in(pattern)).map(|(name, _)| scope.variables[name])
    }
}
