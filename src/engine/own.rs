//! The imports, definitions, `let`s and `var`s that make up the main scope, kept as they were written.

use std::sync::Arc;

use hashbrown::HashSet;

use super::Engine;
use super::loading::unbind;
use crate::check::names_in;
use crate::diagnostic::{Diagnostic, Span};
use crate::load::Origin;
use crate::syntax::ast::{Definition, Item, Pattern, Statement, StatementKind};

#[derive(Clone)]
pub struct Own {
    /// The identity of the file or the entry that it is from.
    pub from: Option<Origin>,
    pub part: Part,
}

#[derive(Clone)]
pub enum Part {
    Import(Origin),
    Definition(Definition),
    /// A `let` or a `var`. Its pattern has `_` in place of each name that has been bound again since.
    Binding(Statement),
}

/// The names that some items define. Calls and variables have separate names.
#[derive(Default)]
pub(super) struct Defined {
    pub calls: HashSet<String>,
    pub variables: HashSet<String>,
}

impl Own {
    pub(super) fn import(origin: &Origin) -> Own {
        Own { from: None, part: Part::Import(origin.clone()) }
    }

    /// Those of a file's items that last.
    pub(super) fn all(items: &[Item], origin: &Origin) -> Result<Vec<Arc<Own>>, Diagnostic> {
        let (from, mut all) = (origin.identity(), Vec::new());
        for item in items {
            let part = match item {
                Item::Import(import) => Part::Import(origin.imported(import)?),
                Item::Definition(definition) => Part::Definition(definition.clone()),
                Item::Statement(statement) if binding(item).is_some() => Part::Binding(statement.clone()),
                Item::Statement(_) => continue,
            };
            all.push(Arc::new(Own { from: Some(from.clone()), part }));
        }
        Ok(all)
    }

    /// Where its text is. An import has none, since its path may have to be spelt anew.
    pub fn span(&self) -> Option<Span> {
        match &self.part {
            Part::Import(_) => None,
            Part::Definition(definition) => Some(definition.span),
            Part::Binding(statement) => Some(statement.span),
        }
    }

    /// The variables that it still binds.
    pub fn variables(&self) -> Vec<&str> {
        let Part::Binding(Statement { kind: StatementKind::Let { pattern, .. }, .. }) = &self.part else {
            return Vec::new();
        };
        names_in(pattern).into_iter().map(|(name, _)| name).collect()
    }
}

impl Engine {
    /// The whole text of the user's own or an imported definition, given the place of its name.
    pub fn definition_span(&self, name: Span) -> Option<Span> {
        let own =
            self.names.own.iter().filter_map(|own| if let Part::Definition(it) = &own.part { Some(it) } else { None });
        let items = self.names.parsed.values().flat_map(|parsed| &parsed.1);
        let imported = items.filter_map(|item| if let Item::Definition(it) = item { Some(it) } else { None });
        own.chain(imported).find(|definition| definition.name.span == name).map(|definition| definition.span)
    }
}

impl Defined {
    pub fn by(items: &[Item]) -> Defined {
        let mut defined = Defined::default();
        for item in items {
            if let Item::Definition(definition) = item {
                defined.calls.insert(definition.name.text.clone());
            }
            let bound = binding(item).into_iter().flat_map(|(_, pattern, _)| names_in(pattern));
            defined.variables.extend(bound.map(|(name, _)| name.to_string()));
        }
        defined
    }

    /// Takes out of `own` all that these names replace.
    pub fn remove_from(&self, own: &mut Vec<Arc<Own>>) {
        if self.calls.is_empty() && self.variables.is_empty() {
            return;
        }
        own.retain_mut(|own| {
            if let Part::Definition(definition) = &own.part {
                return !self.calls.contains(&definition.name.text);
            }
            let bound = own.variables();
            let replaced: Vec<&String> = bound.iter().filter_map(|&name| self.variables.get(name)).collect();
            if replaced.is_empty() || replaced.len() == bound.len() {
                return replaced.is_empty();
            }
            if let Part::Binding(Statement { kind: StatementKind::Let { pattern, .. }, .. }) =
                &mut Arc::make_mut(own).part
            {
                replaced.iter().for_each(|name| unbind(pattern, name));
            }
            true
        });
    }
}

/// Of a `let` or a `var`: whether it is a `var`, its pattern, and the place of its value.
pub(super) fn binding(item: &Item) -> Option<(bool, &Pattern, Span)> {
    match item {
        Item::Statement(Statement { kind: StatementKind::Let { is_var, pattern, value, .. }, .. }) => {
            Some((*is_var, pattern, value.span))
        }
        _ => None,
    }
}
