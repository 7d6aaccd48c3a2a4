//! Parses, checks and lowers a file after the files that it imports.

use std::sync::Arc;

use super::{Action, Engine, Errors, MAIN, Own};
use crate::builtins::PRELUDE;
use crate::check::{ScopeId, names_in};
use crate::diagnostic::{Diagnostic, Span};
use crate::load::{File, Origin};
use crate::syntax::ast::{self, Item, PatternKind, StatementKind};
use crate::syntax::parse;

/// Imports may be nested this deep.
const MOST_IMPORT_DEPTH: usize = 200;

impl Engine {
    /// Adds a file to the main scope and returns its statements, without running any. Each of `changes` is
    /// `name=EXPR`, and replaces a top-level `let`.
    pub fn load(&mut self, file: File, changes: &[String]) -> Result<Vec<Action>, Errors> {
        self.guarded(|engine| {
            let mut items = engine.parse(&file)?;
            changes.iter().try_for_each(|change| engine.replace_let(&mut items, change))?;
            engine.load_items(&items, &file.origin)
        })
    }

    pub fn parse(&mut self, file: &File) -> Result<Vec<Item>, Errors> {
        let source = self.sources.add(file.origin.name(), file.text.as_str());
        let (file, errors) = self.guarded(|_| parse(source, &file.text));
        if errors.is_empty() { Ok(file.items) } else { Err(errors) }
    }

    /// Adds parsed items to the main scope. After an error nothing has been added.
    pub fn load_items(&mut self, items: &[Item], origin: &Origin) -> Result<Vec<Action>, Errors> {
        let own = Own::all(items, origin)?;
        let actions = self.add_to_main(items, origin)?;
        self.names.own.extend(own);
        Ok(actions)
    }

    /// The same, for items that are not to be counted among the user's own.
    pub(super) fn add_to_main(&mut self, items: &[Item], origin: &Origin) -> Result<Vec<Action>, Errors> {
        self.transaction(|engine| engine.add(MAIN, items, origin, &mut vec![origin.identity()]))
    }

    /// Brings a file's definitions and `let`s into the main scope.
    pub fn import(&mut self, origin: &Origin) -> Result<(), Errors> {
        let scope = self.open(origin, None)?;
        self.names.checker.import(MAIN, scope);
        self.names.own.push(Arc::new(Own::import(origin)));
        Ok(())
    }

    /// Loads a file as an import would, but makes none of its names visible.
    pub(super) fn open(&mut self, origin: &Origin, asked_at: Option<Span>) -> Result<ScopeId, Errors> {
        self.transaction(|engine| engine.scope_of(origin, asked_at, &mut Vec::new()))
    }

    fn transaction<T>(&mut self, work: impl FnOnce(&mut Engine) -> Result<T, Errors>) -> Result<T, Errors> {
        self.guarded(|engine| {
            engine.load_prelude()?;
            let before = (engine.names.clone(), engine.machine.program.clone());
            let result = work(engine);
            if result.is_err() {
                (engine.names, engine.machine.program) = before;
            }
            engine.attempt(|machine| machine.install())?;
            result
        })
    }

    fn load_prelude(&mut self) -> Result<(), Errors> {
        if self.names.checker.scopes.is_empty() {
            let file = File { origin: Origin::Text("built-in heaps".into()), text: PRELUDE.into() };
            let (prelude, _main) =
                (self.names.checker.add_scope("the built-ins"), self.names.checker.add_scope("this file"));
            let items = self.parse(&file)?;
            self.add(prelude, &items, &file.origin, &mut Vec::new())?;
        }
        Ok(())
    }

    /// `chain` holds the files whose imports have led here.
    fn add(
        &mut self,
        scope: ScopeId,
        items: &[Item],
        origin: &Origin,
        chain: &mut Vec<Origin>,
    ) -> Result<Vec<Action>, Errors> {
        for import in items.iter().filter_map(|item| if let Item::Import(import) = item { Some(import) } else { None })
        {
            let imported = self.scope_of(&origin.imported(import)?, Some(import.target.span), chain)?;
            self.names.checker.import(scope, imported);
        }
        let checked = self.names.checker.add(scope, items, &self.sources)?;
        Ok(self.names.lowered.add(Arc::make_mut(&mut self.machine.program), &self.names.checker, &checked))
    }

    /// The scope of an imported file, which is loaded the first time that it is asked for.
    fn scope_of(
        &mut self,
        origin: &Origin,
        asked_at: Option<Span>,
        chain: &mut Vec<Origin>,
    ) -> Result<ScopeId, Errors> {
        let (identity, placed) =
            (origin.identity(), |error: Diagnostic| vec![asked_at.into_iter().fold(error, Diagnostic::at)]);
        if let Some(&scope) = self.names.files.get(&identity) {
            return Ok(scope);
        } else if chain.contains(&identity) {
            let error = Diagnostic::new(format!("`{}` imports itself, directly or through other files", origin.name()));
            return Err(placed(error.help("move what the files share into one that imports neither")));
        } else if chain.len() > MOST_IMPORT_DEPTH {
            return Err(placed(Diagnostic::new(format!("imports are nested over {MOST_IMPORT_DEPTH} deep"))));
        }
        if !self.names.parsed.contains_key(origin) {
            let file = origin.read().map_err(placed)?;
            let items = self.parse(&file)?;
            self.names.parsed.insert(origin.clone(), Arc::new((file.text, items)));
        }
        let parsed = self.names.parsed[origin].clone();
        let scope = self.names.checker.add_scope(&origin.import_text());
        chain.push(identity.clone());
        self.add(scope, &parsed.1, origin, chain)?;
        chain.pop();
        self.names.files.insert(identity, scope);
        Ok(scope)
    }

    /// Carries out one `--set name=EXPR`.
    fn replace_let(&mut self, items: &mut Vec<Item>, change: &str) -> Result<(), Errors> {
        let malformed = || {
            Diagnostic::new(format!("`--set {change}` is not of the form `name=EXPR`"))
                .help("for example: `--set limit=100`")
        };
        let name = change.split_once('=').ok_or_else(malformed)?.0.trim();
        let parsed = <[Item; 1]>::try_from(self.parse(&File::from_text("--set", &format!("let {change}"))?)?)
            .map_err(|_| malformed())?;
        let [Item::Statement(mut replacement)] = parsed else { return Err(malformed().into()) };
        let binds = |item: &Item| {
            let_pattern(item).is_some_and(|pattern| names_in(pattern).iter().any(|(bound, _)| *bound == name))
        };
        let Some(index) = items.iter().position(binds) else {
            let known = items.iter().filter_map(let_pattern).flat_map(names_in).map(|(name, _)| name);
            return Err(Diagnostic::new(format!("`--set`: the file has no top-level `let {name}`"))
                .suggest(name, known)
                .into());
        };
        let Item::Statement(ast::Statement { kind: StatementKind::Let { pattern, annotation, .. }, .. }) =
            &mut items[index]
        else {
            return Err(malformed().into());
        };
        if let (PatternKind::Name(_), StatementKind::Let { annotation: kept, .. }) =
            (&pattern.kind, &mut replacement.kind)
        {
            *kept = annotation.take();
            items[index] = Item::Statement(replacement);
        } else {
            unbind(pattern, name);
            items.insert(index + 1, Item::Statement(replacement));
        }
        Ok(())
    }
}

fn let_pattern(item: &Item) -> Option<&ast::Pattern> {
    match item {
        Item::Statement(ast::Statement { kind: StatementKind::Let { is_var: false, pattern, .. }, .. }) => {
            Some(pattern)
        }
        _ => None,
    }
}

/// Puts `_` in place of a name in a pattern.
pub(super) fn unbind(pattern: &mut ast::Pattern, name: &str) {
    match &mut pattern.kind {
        PatternKind::Name(bound) if bound == name => pattern.kind = PatternKind::Ignore,
        PatternKind::Tuple(fields) | PatternKind::Position(_, fields) => {
            fields.iter_mut().for_each(|field| unbind(field, name))
        }
        PatternKind::Name(_) | PatternKind::Ignore => {}
    }
}
