//! The top-level names of each file. A file's own names shadow imported ones, and those shadow the built-ins.

use std::sync::Arc;

use hashbrown::HashMap;

use super::tree::{DefinitionId, VariableId};
use super::{Checker, Result, Signature, Variable};
use crate::diagnostic::{Diagnostic, SourceId, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ScopeId(pub usize);

impl ScopeId {
    /// The file that defines the built-in heaps, which every other file sees.
    pub const PRELUDE: ScopeId = ScopeId(0);
}

#[derive(Clone, Default)]
pub struct Scope {
    /// What an `import` of this file is written as.
    pub name: String,
    /// The names are shared between copies, since the REPL keeps one for each entry.
    pub calls: Arc<HashMap<String, DefinitionId>>,
    pub variables: Arc<HashMap<String, VariableId>>,
    pub imports: Vec<ScopeId>,
    /// For an entry in the REPL, what `_` was when it was typed, and the variables that its `var`s replace.
    pub earlier: HashMap<SourceId, Vec<VariableId>>,
}

impl Checker {
    pub fn add_scope(&mut self, name: &str) -> ScopeId {
        self.scopes.push(Scope { name: name.into(), ..Scope::default() });
        ScopeId(self.scopes.len() - 1)
    }

    pub fn import(&mut self, scope: ScopeId, imported: ScopeId) {
        if !self.scopes[scope.0].imports.contains(&imported) {
            self.scopes[scope.0].imports.push(imported);
        }
    }

    pub(super) fn declare_definition(&mut self, signature: Signature) -> Result<DefinitionId> {
        let id = DefinitionId(self.definitions.len());
        let first =
            *Arc::make_mut(&mut self.scopes[signature.scope.0].calls).entry(signature.name.clone()).or_insert(id);
        if first != id {
            return Err(defined_twice(&signature.name, signature.span, self.definitions[first.0].span));
        }
        self.definitions.push(Arc::new(signature));
        Ok(id)
    }

    pub(super) fn declare_variable(&mut self, variable: Variable) -> Result<VariableId> {
        let id = VariableId(self.variables.len());
        let first =
            *Arc::make_mut(&mut self.scopes[variable.scope.0].variables).entry(variable.name.clone()).or_insert(id);
        if let Some(first) = self.variables.get(first.0) {
            let error = defined_twice(&variable.name, variable.span, first.span);
            let help = format!("to change it, declare it with `var` and assign: `{} = ...`", variable.name);
            return Err(if first.global == variable.global { error } else { error.help(help) });
        }
        self.variables.push(Arc::new(variable));
        Ok(id)
    }

    /// The game or function that a call of `name` means in a file.
    pub fn find_call(&self, scope: ScopeId, name: &str) -> Result<Option<DefinitionId>> {
        let found = self.find(scope, name, |scope, _| scope.calls.get(name).copied())?;
        Ok(found.or_else(|| self.scopes[ScopeId::PRELUDE.0].calls.get(name).copied()))
    }

    /// An import brings `let`s, but no `var`s.
    pub fn find_variable(&self, scope: ScopeId, name: &str) -> Result<Option<VariableId>> {
        self.find(scope, name, |scope, is_own| {
            scope.variables.get(name).copied().filter(|id| is_own || !self.variables[id.0].is_var)
        })
    }

    fn find<T>(&self, scope: ScopeId, name: &str, get: impl Fn(&Scope, bool) -> Option<T>) -> Result<Option<T>> {
        let scope = &self.scopes[scope.0];
        if let Some(own) = get(scope, true) {
            return Ok(Some(own));
        }
        let mut found =
            scope.imports.iter().filter_map(|id| Some((&self.scopes[id.0].name, get(&self.scopes[id.0], false)?)));
        match (found.next(), found.next()) {
            (Some((first, _)), Some((second, _))) => {
                let error = Diagnostic::new(format!("`{name}` is ambiguous: both {first} and {second} define it"));
                Err(error.help("import only one of them, or wrap the one that you want in a file of your own"))
            }
            (first, _) => Ok(first.map(|(_, item)| item)),
        }
    }

    /// A file and those that it imports.
    pub fn visible(&self, scope: ScopeId) -> impl Iterator<Item = &Scope> {
        let own = &self.scopes[scope.0];
        std::iter::once(own).chain(own.imports.iter().map(|id| &self.scopes[id.0]))
    }
}

fn defined_twice(name: &str, second: Span, first: Span) -> Diagnostic {
    Diagnostic::new(format!("`{name}` is defined twice")).label(second, "again here").label(first, "first here")
}
