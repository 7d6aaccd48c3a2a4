//! Entries, as the REPL and `eval` take them: one may redefine what an earlier one defined, and one that fails changes
//! nothing.

use std::sync::Arc;

use super::own::{Defined, binding};
use super::variables::bind;
use super::{Engine, Errors, MAIN, Own};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{Type, Word};
use crate::load::{File, Origin};
use crate::syntax::ast::{Item, Statement, StatementKind};

impl Engine {
    /// Loads and runs one entry. After an error, the definitions, the `var`s and `_` are as they were before it.
    pub fn enter(&mut self, file: File) -> Result<(), Errors> {
        self.undoable(|engine| engine.enter_for_good(file))
    }

    /// The same for a caller that stops at the first error. It is spared the copies that undoing takes.
    pub fn enter_for_good(&mut self, file: File) -> Result<(), Errors> {
        self.guarded(|engine| {
            engine.start()?;
            let (items, source) = (engine.parse(&file)?, engine.sources.last());
            let givens = engine.earlier_values(&items, source)?;
            engine.define(&items, &file.origin, givens, None, |engine, actions| {
                engine.refuse_circular_lets(&items)?;
                actions.into_iter().try_for_each(|action| engine.run(action)).map_err(Vec::from)
            })?;
            engine.forget_earlier_values(&items, source);
            Ok(())
        })
    }

    /// Makes the imports, definitions, `let`s and `var`s of these files the user's own, in place of all that came from
    /// them before, or of everything if `replaces_all`. Nothing is run. Imported files that have changed are read again.
    pub fn adopt(&mut self, origins: &[Origin], replaces_all: bool) -> Result<(), Errors> {
        self.undoable(|engine| {
            let files: Vec<File> = origins.iter().map(Origin::read).collect::<Result<_, _>>()?;
            let (before, mut kept) = (engine.names.parsed.len(), engine.names.own.clone());
            engine.names.parsed.retain(|origin, parsed| origin.read().is_ok_and(|file| file.text == parsed.0));
            let identities: Vec<_> = origins.iter().map(|origin| Some(origin.identity())).collect();
            kept.retain(|own| !replaces_all && !identities.contains(&own.from));
            let only_adds = before == engine.names.parsed.len() && kept.len() == engine.names.own.len();
            let mut lasting = Vec::new();
            for file in &files {
                let mut items = engine.parse(file)?;
                items.retain(|item| !matches!(item, Item::Statement(_)) || binding(item).is_some());
                lasting.push((items, &file.origin));
            }
            match lasting.as_slice() {
                [] if only_adds => Ok(()),
                [(items, origin)] if only_adds => engine.define(items, origin, Vec::new(), None, |_, _| Ok(())),
                _ => {
                    for (items, origin) in &lasting {
                        Defined::by(items).remove_from(&mut kept);
                        kept.extend(Own::all(items, origin)?);
                    }
                    engine.define(&[], &Origin::Text(String::new()), Vec::new(), Some(kept), |_, _| Ok(()))
                }
            }
        })
    }

    /// The type of an expression, and its words if it `is_run`. They last until the next entry.
    pub fn inspect(&mut self, file: File, is_run: bool) -> Result<(Type, Vec<Word>), Errors> {
        const NAME: &str = "the expression";
        self.undoable(|engine| {
            let (items, source) = (engine.parse(&file)?, engine.sources.last());
            let value = match <[Item; 1]>::try_from(items) {
                Ok([Item::Statement(Statement { kind: StatementKind::Expr(value), clauses, .. })])
                    if clauses.is_empty() =>
                {
                    value
                }
                _ => {
                    let all = Span { source, start: 0, end: file.text.trim_end().len() as u32 };
                    return Err(vec![Diagnostic::new("expected one expression").at(all)]);
                }
            };
            let givens = engine.earlier_values(&[], source)?;
            engine.give(&givens)?;
            let actions = engine.add_to_main(&[bind(NAME.into(), false, None, value)], &file.origin)?;
            let id = Arc::make_mut(&mut engine.names.checker.scopes[MAIN.0].variables)
                .remove(NAME)
                .expect("it has just been declared");
            actions.into_iter().filter(|_| is_run).try_for_each(|it| engine.run(it))?;
            engine.forget_earlier_values(&[], source);
            Ok((engine.variable(id).ty.clone(), engine.words_of(id).unwrap_or_default().to_vec()))
        })
    }

    /// Loads the built-in heaps, unless that has been done.
    pub fn start(&mut self) -> Result<(), Errors> {
        if self.names.checker.scopes.is_empty() {
            self.add_to_main(&[], &Origin::Text(String::new()))?;
        }
        Ok(())
    }
}
