//! Builds a fresh machine from the current definitions, so that nothing that was solved or compiled survives.
//!
//! Every `var` keeps its value, and so does every `let` that depends on nothing that has changed. A definition is
//! known by the place of its text, so one has changed exactly when its place is new.

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use super::own::Part;
use super::transfer::Transfer;
use super::variables::Given;
use super::{Action, Engine, Errors, MAIN, Own};
use crate::check::tree::{DefinitionId, VariableId};
use crate::check::{Checker, ScopeId, Used};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::GameId;
use crate::load::Origin;
use crate::machine::{Fault, Result};
use crate::syntax::ast::{DefinitionKind, Item};
use crate::world::Silent;

type Games = HashMap<GameId, GameId>;

impl Engine {
    /// An engine with `kept` and then `items` in its main scope, and the statements among `items`. This engine stays
    /// as it is. It must be guarded.
    pub(super) fn rebuilt(
        &mut self,
        kept: Vec<Arc<Own>>,
        mut givens: Vec<Given>,
        items: &[Item],
        origin: &Origin,
    ) -> Result<(Engine, Vec<Action>), Errors> {
        let mut fresh = self.sibling();
        fresh.machine.stack_floor = self.machine.stack_floor;
        fresh.machine.budget.progress = self.machine.budget.progress.clone();
        Arc::make_mut(&mut fresh.machine.program).shapes.clone_from(&self.machine.program.shapes);
        fresh.names.parsed = self.names.parsed.clone();
        let (imports, mut all) = self.sort_out(&kept, &mut givens);
        let old_statements = all.iter().filter(|item| matches!(item, Item::Statement(_))).count();
        all.extend_from_slice(items);

        fresh.sources = std::mem::take(&mut self.sources);
        let mut load = || -> Result<_, Errors> {
            imports.iter().try_for_each(|import| fresh.import(import))?;
            Ok((fresh.declare(&givens)?, fresh.add_to_main(&all, origin)?))
        };
        let loaded = load();
        self.sources = std::mem::take(&mut fresh.sources);
        let (ids, mut actions) = loaded?;
        fresh.names.own = kept;
        fresh.names.own.extend(Own::all(items, origin)?);
        let carried = self.carry_to(&mut fresh, &givens, &ids);
        self.attempt(|_| carried)?;
        Ok((fresh, actions.split_off(old_statements)))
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
        std::mem::swap(&mut self.names, &mut other.names);
    }

    /// The imports and the items to load again. A `var` that has a value no longer needs its statement.
    fn sort_out(&self, kept: &[Arc<Own>], givens: &mut Vec<Given>) -> (Vec<Origin>, Vec<Item>) {
        let (scope, mut imports, mut items) = (&self.names.checker.scopes[MAIN.0], Vec::new(), Vec::new());
        let mut sources = HashSet::new();
        for own in kept {
            match &own.part {
                Part::Import(origin) if imports.contains(origin) => {}
                Part::Import(origin) => imports.push(origin.clone()),
                Part::Definition(definition) => items.push(Item::Definition(definition.clone())),
                Part::Binding(statement) => {
                    let (before, source) = (givens.len(), statement.span.source);
                    let ids = own.variables().into_iter().filter_map(|name| scope.variables.get(name).copied());
                    let is_its_var =
                        |&id: &VariableId| self.variable(id).is_var && self.variable(id).span.source == source;
                    givens.extend(ids.filter(is_its_var).filter_map(|id| self.given(id, None)));
                    if givens.len() == before {
                        items.push(Item::Statement(statement.clone()));
                        let earlier = scope.earlier.get(&source).filter(|_| sources.insert(source));
                        givens.extend(earlier.into_iter().flatten().filter_map(|&id| self.given(id, Some(source))));
                    }
                }
            }
        }
        (imports, items)
    }

    fn carry_to(&mut self, fresh: &mut Engine, givens: &[Given], ids: &[VariableId]) -> Result<()> {
        let (mut changed, visible) = (self.changes(fresh), self.games_in(fresh, true));
        let changed_games: HashSet<GameId> = dependents(&fresh.names.checker, changed.clone())
            .into_iter()
            .filter_map(|used| if let Used::Definition(id) = used { fresh.names.lowered.game(id) } else { None })
            .collect();
        for (given, &id) in givens.iter().zip(ids) {
            let mut transfer = Transfer::new(&mut self.machine, &mut fresh.machine, &visible);
            let (words, met) = (transfer.words(&given.ty.kinds(), &given.words), transfer.met);
            fresh.assign(id, &words.map_err(|fault| self.cannot_carry(given, fault))?);
            changed.extend((!met.is_disjoint(&changed_games)).then_some(Used::Variable(id)));
        }
        let last_result = self.world.borrow().last_result.clone();
        if let Some((ty, words)) = last_result {
            let words = Transfer::new(&mut self.machine, &mut fresh.machine, &visible).words(&ty.kinds(), &words);
            fresh.world.borrow_mut().last_result = if_possible(words)?.map(|words| (ty, words));
        }
        self.carry_lets(fresh, &dependents(&fresh.names.checker, changed))
    }

    fn carry_lets(&mut self, fresh: &mut Engine, stale: &HashSet<Used>) -> Result<()> {
        let (old, games) = (places(&self.names.checker), self.games_in(fresh, false));
        let variables = fresh.names.checker.variables.clone();
        let ids: Vec<VariableId> = (0..variables.len()).map(VariableId).collect();
        // The variables of one statement are evaluated together or not at all.
        for ids in ids.chunk_by(|a, b| variables[a.0].global == variables[b.0].global) {
            let mut values = Vec::new();
            for &id in ids.iter().filter(|&&id| fresh.words_of(id).is_none()).collect::<Vec<_>>() {
                let Some(&Used::Variable(was)) = old.get(&variables[id.0].span) else { break };
                let is_current = |it: &Given| it.ty == variables[id.0].ty && !stale.contains(&Used::Variable(id));
                let Some(given) = self.given(was, None).filter(is_current) else { break };
                let mut transfer = Transfer::new(&mut self.machine, &mut fresh.machine, &games);
                values.extend(if_possible(transfer.words(&given.ty.kinds(), &given.words))?);
            }
            if values.len() == ids.len() {
                ids.iter().zip(values).for_each(|(&id, words)| fresh.assign(id, &words));
            }
        }
        Ok(())
    }

    /// What is new in `fresh`, and what used something that is gone from it.
    fn changes(&self, fresh: &Engine) -> Vec<Used> {
        let (before, after) = (&self.names.checker, &fresh.names.checker);
        let (old, new) = (places(before), places(after));
        let is_gone = |used: &Used| place(before, *used).is_some_and(|span| !new.contains_key(&span));
        let is_changed = |span: &Span| old.get(span).is_none_or(|&was| sources_of(before, was).iter().any(is_gone));
        new.iter().filter(|(span, _)| is_changed(span)).map(|(_, &used)| used).collect()
    }

    /// The game of the same name and file for each game. `as_visible` lets the main scope's names take precedence.
    fn games_in(&self, fresh: &Engine, as_visible: bool) -> Games {
        let (before, after) = (&self.names.checker, &fresh.names.checker);
        let files = self.names.files.iter().filter_map(|(file, &old)| Some((old, *fresh.names.files.get(file)?)));
        let mut games = Games::new();
        let scopes: HashMap<_, _> = files.chain([(ScopeId::PRELUDE, ScopeId::PRELUDE), (MAIN, MAIN)]).collect();
        for (index, signature) in before.definitions.iter().enumerate() {
            let (id, name) = (DefinitionId(index), &signature.name);
            let visible = |checker: &Checker| checker.find_call(MAIN, name).ok().flatten();
            let same = scopes.get(&signature.scope).and_then(|scope| after.scopes[scope.0].calls.get(name).copied());
            let is_game = |id: &DefinitionId| after.definitions[id.0].kind == DefinitionKind::Game;
            let shadowing = visible(after).filter(|_| as_visible && visible(before) == Some(id));
            let new = shadowing.filter(is_game).or(same.filter(is_game)).and_then(|id| fresh.names.lowered.game(id));
            games.extend(self.names.lowered.game(id).zip(new));
        }
        games
    }

    fn cannot_carry(&self, given: &Given, fault: Fault) -> Fault {
        let Fault::Error(cause) = fault else { return fault };
        let (name, value) = (&given.name, self.machine.store.brief(&given.ty, &given.words));
        let error =
            Diagnostic::new(format!("`{name}` cannot keep its value `{value}`: {}", cause.into_diagnostic().message));
        let help = match given.only_for {
            Some(_) => "first replace the `let` or `var` that was made from it".into(),
            None => format!("first give it another value, or declare it anew: `var {name} = ...`"),
        };
        error.at(given.span).help(help).into()
    }
}

/// A value that cannot be copied is no error, but reaching a limit is.
fn if_possible<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(Fault::Error(_)) => Ok(None),
        result => result.map(Some),
    }
}

fn everything(checker: &Checker) -> impl Iterator<Item = Used> {
    let definitions = (0..checker.definitions.len()).map(|id| Used::Definition(DefinitionId(id)));
    definitions.chain((0..checker.variables.len()).map(|id| Used::Variable(VariableId(id))))
}

/// The built-in heaps have no place, since they never change.
fn place(checker: &Checker, used: Used) -> Option<Span> {
    match used {
        Used::Definition(id) => {
            Some(&checker.definitions[id.0]).filter(|it| it.scope != ScopeId::PRELUDE).map(|it| it.span)
        }
        Used::Variable(id) => Some(checker.variables[id.0].span),
    }
}

/// Where a variable and a given copy of it share a place, this has the variable.
fn places(checker: &Checker) -> HashMap<Span, Used> {
    let mut places = HashMap::new();
    for (span, used) in everything(checker).filter_map(|used| Some((place(checker, used)?, used))) {
        places.entry(span).or_insert(used);
    }
    places
}

/// What something depends on directly. A `var` keeps its value, whatever its statement used.
fn sources_of(checker: &Checker, user: Used) -> &[Used] {
    if matches!(user, Used::Variable(id) if checker.variables[id.0].is_var) { &[] } else { checker.uses(user) }
}

/// `changed`, and all that depends on it.
fn dependents(checker: &Checker, mut changed: Vec<Used>) -> HashSet<Used> {
    let mut users: HashMap<Used, Vec<Used>> = HashMap::new();
    for user in everything(checker) {
        sources_of(checker, user).iter().for_each(|&used| users.entry(used).or_default().push(user));
    }
    let mut found = HashSet::new();
    while let Some(used) = changed.pop() {
        found.insert(used);
        changed.extend(users.remove(&used).into_iter().flatten());
    }
    found
}
