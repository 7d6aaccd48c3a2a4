//! Entries, as the REPL and `eval` take them: one may redefine what an earlier one defined, and one that fails changes
//! nothing.
//!
//! An entry that leaves the meaning of every earlier definition alone is added to the running program, which keeps
//! what it has solved. Any other entry gets a runtime of its own from `rebuild`, and the old one is dropped only when
//! the entry has succeeded.

use std::sync::Arc;

use hashbrown::HashSet;

use super::own::{Defined, binding};
use super::variables::{Given, bind};
use super::{Action, Engine, Errors, MAIN, Names, Own};
use crate::builtins::{self, CONSTANTS};
use crate::check::tree::VariableId;
use crate::check::{Scope, Used, names_in};
use crate::diagnostic::{Diagnostic, SourceId, Span};
use crate::ir::{Type, Word};
use crate::limits::Stopped;
use crate::load::{File, Origin};
use crate::runtime::Readiness;
use crate::syntax::ast::{DefinitionKind, Item, Statement, StatementKind};

/// What is needed to undo an entry. It holds a reference to each list, so that a change to one makes a copy.
struct Checkpoint {
    names: Names,
    vars: Vec<(VariableId, Vec<Word>)>,
    /// The `var`s of a loaded file that have not been used yet.
    unused: Vec<VariableId>,
    last_result: Option<(Type, Vec<Word>)>,
}

impl Engine {
    /// Loads and runs one entry. After an error, the definitions, the `var`s and `_` are as they were before it.
    pub fn enter(&mut self, file: File) -> Result<(), Errors> {
        self.undoable(|engine| engine.enter_for_good(file))
    }

    /// The same for a caller that stops at the first error. It is spared the copies that undoing takes.
    pub fn enter_for_good(&mut self, file: File) -> Result<(), Errors> {
        self.guarded(|engine| {
            engine.start()?;
            let (items, source) = (engine.parse(&file).map_err(|error| vec![error])?, engine.sources.last());
            let givens = engine.earlier_values(&items, source)?;
            engine.define(&items, &file.origin, givens, None, |engine, actions| {
                engine.refuse_circular_lets(&items)?;
                actions.into_iter().try_for_each(|action| engine.run(action)).map_err(|error| vec![error])
            })?;
            engine.forget_earlier_values(&items, source);
            Ok(())
        })
    }

    /// Makes the imports, definitions, `let`s and `var`s of these files the user's own, in place of all that came from
    /// them before, or of everything if `replaces_all`. Nothing is run. Imported files that have changed are read again.
    pub fn adopt(&mut self, origins: &[Origin], replaces_all: bool) -> Result<(), Errors> {
        self.undoable(|engine| {
            let files: Vec<File> = origins.iter().map(Origin::read).collect::<Result<_, _>>().map_err(|it| vec![it])?;
            let (before, mut kept) = (engine.names.parsed.len(), engine.names.own.clone());
            engine.names.parsed.retain(|origin, parsed| origin.read().is_ok_and(|file| file.text == parsed.0));
            let identities: Vec<_> = origins.iter().map(|origin| Some(origin.identity())).collect();
            kept.retain(|own| !replaces_all && !identities.contains(&own.from));
            let only_adds = before == engine.names.parsed.len() && kept.len() == engine.names.own.len();
            let mut lasting = Vec::new();
            for file in &files {
                let mut items = engine.parse(file).map_err(|error| vec![error])?;
                items.retain(|item| !matches!(item, Item::Statement(_)) || binding(item).is_some());
                lasting.push((items, &file.origin));
            }
            match lasting.as_slice() {
                [] if only_adds => Ok(()),
                [(items, origin)] if only_adds => engine.define(items, origin, Vec::new(), None, |_, _| Ok(())),
                _ => {
                    for (items, origin) in &lasting {
                        Defined::by(items).remove_from(&mut kept);
                        kept.extend(Own::all(items, origin).map_err(|error| vec![error])?);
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
            let (items, source) = (engine.parse(&file).map_err(|error| vec![error])?, engine.sources.last());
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
            actions.into_iter().filter(|_| is_run).try_for_each(|it| engine.run(it)).map_err(|error| vec![error])?;
            engine.forget_earlier_values(&[], source);
            Ok((engine.variable(id).ty.clone(), engine.words_of(id).unwrap_or_default().to_vec()))
        })
    }

    /// Makes the engine fit for more work after a limit or Ctrl-C. After the memory limit, all that was solved is
    /// dropped, and no position from before is valid.
    pub fn recover(&mut self) {
        let stop = self.runtime.stop.clone();
        if std::mem::take(&mut self.needs_rebuild) {
            let timeout = self.settings.timeout.take();
            self.guarded(|engine| {
                // The variables are copied while the old runtime still fills the memory.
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

    /// Does `work` within the limits, and undoes it if it fails.
    fn undoable<T>(&mut self, work: impl FnOnce(&mut Engine) -> Result<T, Errors>) -> Result<T, Errors> {
        let result = self.guarded(|engine| {
            engine.start()?;
            let (checkpoint, runtime) = (engine.checkpoint(), std::ptr::from_ref(&*engine.runtime));
            let result = work(engine);
            if std::ptr::eq(runtime, &*engine.runtime) {
                engine.finish(checkpoint, result.is_ok());
            }
            result
        });
        // A limit that is reached just as the work ends must not stop the next entry.
        let is_late = self.runtime.stack_floor == 0
            && matches!(self.runtime.stop.check(), Err(Stopped::Timeout | Stopped::Memory));
        if result.is_err() || is_late {
            self.recover();
        }
        result
    }

    /// Loads the built-in heaps, unless that has been done.
    pub fn start(&mut self) -> Result<(), Errors> {
        if self.names.checker.scopes.is_empty() {
            self.add_to_main(&[], &Origin::Text(String::new()))?;
        }
        Ok(())
    }

    fn checkpoint(&mut self) -> Checkpoint {
        let ids = self.names.checker.scopes[MAIN.0].variables.values().filter(|&&id| self.variable(id).is_var);
        let unused = ids.clone().copied().filter(|&id| self.words_of(id).is_none()).collect();
        let vars: Vec<_> = ids.filter_map(|&id| Some((id, self.words_of(id)?.to_vec()))).collect();
        let last_result = self.runtime.last_result.clone();
        let typed = vars.iter().map(|(id, words)| (&self.names.checker.variables[id.0].ty, words));
        for (ty, words) in typed.chain(last_result.iter().map(|(ty, words)| (ty, words))) {
            self.runtime.store.lists.retain_words(&ty.kinds(), words);
        }
        Checkpoint { names: self.names.clone(), vars, unused, last_result }
    }

    fn finish(&mut self, mut before: Checkpoint, has_succeeded: bool) {
        if has_succeeded {
            for (id, words) in &before.vars {
                self.runtime.store.lists.release_words(&self.names.checker.variables[id.0].ty.kinds(), words);
            }
        } else {
            before.vars.iter().for_each(|(id, words)| self.assign(*id, words));
            for global in before.unused.iter().map(|id| self.names.checker.variables[id.0].global) {
                // Code that was compiled in the meantime takes it for evaluated.
                let readiness =
                    std::mem::replace(&mut self.runtime.globals.readiness[global.0], Readiness::Unevaluated);
                self.needs_rebuild |= readiness == Readiness::Ready;
            }
            std::mem::swap(&mut self.runtime.last_result, &mut before.last_result);
            // The program keeps what it has gained, so the checker's numbering must stay. Only the names go.
            let Names { checker, files, parsed, own, .. } = &mut self.names;
            before.names.checker.scopes.resize_with(checker.scopes.len(), Scope::default);
            std::mem::swap(&mut checker.scopes, &mut before.names.checker.scopes);
            (*files, *parsed, *own) = (before.names.files, before.names.parsed, before.names.own);
        }
        if let Some((ty, words)) = before.last_result {
            self.runtime.store.lists.release_words(&ty.kinds(), &words);
        }
        // Whichever of the two scopes has been given up may have had variables that the other lacks.
        for (name, &id) in before.names.checker.scopes[MAIN.0].variables.iter() {
            if self.names.checker.scopes[MAIN.0].variables.get(name) != Some(&id) {
                self.discard(id);
            }
        }
    }

    /// Puts `items` in the main scope in place of what they redefine, and hands their statements to `run`. They join
    /// the user's own definitions, or else those in `instead`.
    fn define(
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
            let id = self.open(&origin.imported(import).map_err(|error| vec![error])?, Some(import.target.span))?;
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

    /// `_`, and the old value of each variable that its own new `var` statement may use.
    fn earlier_values(&mut self, items: &[Item], source: SourceId) -> Result<Vec<Given>, Errors> {
        let mut givens = Vec::new();
        for (_, pattern, value) in items.iter().filter_map(binding).filter(|(is_var, ..)| *is_var) {
            for (name, _) in names_in(pattern) {
                let found = self.names.checker.find_variable(MAIN, name).ok().flatten();
                if let Some(id) = found.filter(|_| words(self.sources.text(value)).any(|word| word == name)) {
                    self.run(Action::Evaluate(self.variable(id).global)).map_err(|error| vec![error])?;
                    givens.extend(self.given(id, Some(source)));
                }
            }
        }
        let text = &self.sources.get(source).text;
        if let Some((ty, words)) = self.runtime.last_result.clone().filter(|_| words(text).any(|word| word == "_")) {
            // The theory that applies to a game is read off its text, so no game may reach a position through `_`.
            let is_var = ty.holds(&|ty| *ty == Type::Position);
            let span = Span { source, start: 0, end: text.trim_end().len() as u32 };
            givens.push(Given { name: "_".into(), ty, is_var, span, words, only_for: Some(source) });
        }
        Ok(givens)
    }

    fn give(&mut self, givens: &[Given]) -> Result<(), Errors> {
        for (id, given) in self.declare(givens)?.into_iter().zip(givens) {
            self.runtime.store.lists.retain_words(&given.ty.kinds(), &given.words);
            self.assign(id, &given.words);
        }
        Ok(())
    }

    /// Frees the earlier values, but for those that a `let` may need to be evaluated again.
    fn forget_earlier_values(&mut self, items: &[Item], source: SourceId) {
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

    fn lets_among(&self, items: &[Item]) -> impl Iterator<Item = VariableId> {
        let patterns = items.iter().filter_map(binding).filter(|(is_var, ..)| !is_var);
        let scope = &self.names.checker.scopes[MAIN.0];
        patterns.flat_map(|(_, pattern, _)| names_in(pattern)).map(|(name, _)| scope.variables[name])
    }

    fn refuse_circular_lets(&self, items: &[Item]) -> Result<(), Errors> {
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
}

/// Every word of a text that could be a name, in strings too.
fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| character.is_whitespace() || (character.is_ascii_punctuation() && character != '_'))
}

/// The limit is on resident memory, and glibc keeps freed pages unless it is asked for them.
fn give_memory_back() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[allow(unsafe_code)]
    // SAFETY: `malloc_trim` takes no pointer, is thread-safe, and touches only memory that is already free.
    unsafe {
        libc::malloc_trim(0);
    }
}
