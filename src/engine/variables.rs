//! Reads and writes top-level variables from outside the program, and declares ones whose values are already known.

use std::sync::Arc;

use super::{Engine, Errors, MAIN};
use crate::check::Variable;
use crate::check::tree::VariableId;
use crate::diagnostic::{SourceId, Span};
use crate::ir::{Type, Word};
use crate::load::Origin;
use crate::machine::Readiness;
use crate::syntax::ast::{Expr, ExprKind, Item, Name, Pattern, PatternKind, Statement, StatementKind, TypeName};

/// A variable that gets its value from the engine, and not from a statement.
#[derive(Clone)]
pub(super) struct Given {
    pub name: String,
    pub ty: Type,
    pub is_var: bool,
    pub span: Span,
    /// Borrowed from another variable, or from the last result.
    pub words: Vec<Word>,
    /// The one entry that sees it, if it is not for all.
    pub only_for: Option<SourceId>,
}

impl Engine {
    pub fn variable(&self, id: VariableId) -> &Variable {
        &self.names.checker.variables[id.0]
    }

    /// The words of a variable, if it has been evaluated.
    pub fn words_of(&self, id: VariableId) -> Option<&[Word]> {
        let (variable, globals) = (self.variable(id), &self.machine.globals);
        let is_ready = globals.readiness[variable.global.0] == Readiness::Ready;
        is_ready.then(|| &globals.slots[self.names.lowered.slots[id.0]..][..variable.ty.width()])
    }

    /// Puts words in a variable, which takes over their references and gives up those that it had.
    pub(super) fn assign(&mut self, id: VariableId, words: &[Word]) {
        let (global, kinds) = (self.variable(id).global, self.variable(id).ty.kinds());
        let slots = &mut self.machine.globals.slots[self.names.lowered.slots[id.0]..][..words.len()];
        self.machine.store.lists.release_words(&kinds, slots);
        slots.copy_from_slice(words);
        self.machine.globals.readiness[global.0] = Readiness::Ready;
    }

    /// Frees the value of a variable that nothing can name any more.
    pub(super) fn discard(&mut self, id: VariableId) {
        if let Some(words) = self.words_of(id) {
            self.assign(id, &vec![0; words.len()]);
        }
    }

    /// A variable as it is now, if it has been evaluated.
    pub(super) fn given(&self, id: VariableId, only_for: Option<SourceId>) -> Option<Given> {
        let Variable { name, ty, is_var, span, .. } = self.variable(id).clone();
        Some(Given { name, ty, is_var, span, words: self.words_of(id)?.to_vec(), only_for })
    }

    /// Declares variables in the main scope. The caller must assign to each before anything runs.
    pub(super) fn declare(&mut self, givens: &[Given]) -> Result<Vec<VariableId>, Errors> {
        if givens.is_empty() {
            return Ok(Vec::new());
        }
        // No name that a user can type has a space in it.
        let key = |index: usize| format!("given {index}");
        let items: Vec<Item> = givens.iter().enumerate().map(|(index, given)| declaration(key(index), given)).collect();
        self.add_to_main(&items, &Origin::Text(String::new()))?;
        let (checker, mut ids) = (&mut self.names.checker, Vec::new());
        for (index, given) in givens.iter().enumerate() {
            let scope = &mut checker.scopes[MAIN.0];
            let id = Arc::make_mut(&mut scope.variables).remove(&key(index)).expect("it has just been declared");
            Arc::make_mut(&mut checker.variables[id.0]).name.clone_from(&given.name);
            match given.only_for {
                Some(source) => scope.earlier.entry(source).or_default().push(id),
                None => drop(Arc::make_mut(&mut scope.variables).insert(given.name.clone(), id)),
            }
            ids.push(id);
        }
        Ok(ids)
    }
}

/// `let name: T = [][0]`, which has any type and is never evaluated.
fn declaration(name: String, given: &Given) -> Item {
    let expr = |kind| Expr { kind, span: given.span };
    let value = expr(ExprKind::Index(expr(ExprKind::List(Vec::new())).into(), expr(ExprKind::Int(0)).into()));
    bind(name, given.is_var, Some(written(&given.ty, given.span)), value)
}

/// The statement that binds one name to a value.
pub(super) fn bind(name: String, is_var: bool, annotation: Option<TypeName>, value: Expr) -> Item {
    let span = value.span;
    let pattern = Pattern { kind: PatternKind::Name(name), span };
    let kind = StatementKind::Let { is_var, pattern, annotation, value };
    Item::Statement(Statement { kind, clauses: Vec::new(), span })
}

fn written(ty: &Type, span: Span) -> TypeName {
    match ty {
        Type::List(item) => TypeName::List(written(item, span).into()),
        Type::Map(key, value) => TypeName::Map(written(key, span).into(), written(value, span).into()),
        Type::Tuple(fields) => TypeName::Tuple(fields.iter().map(|field| written(field, span)).collect()),
        named => TypeName::Named(Name { text: named.to_string(), span }),
    }
}
