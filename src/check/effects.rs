//! Purity: what each definition does besides computing, directly or through what it uses.

use std::rc::Rc;

use hashbrown::{HashMap, HashSet};

use super::tree::{DefinitionId, VariableId};
use super::{Checker, Dependency, FileChecker, ScopeId, Symbol};
use crate::diagnostic::{Diagnostic, Span};
use crate::flow::propagate;
use crate::ir::GlobalId;
use crate::syntax::ast::DefinitionKind;

/// What a piece of code belongs to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Owner {
    #[default]
    Statement,
    Definition(DefinitionId),
    Global(GlobalId),
}

/// A place in the text, and what happens there.
type Cause = Option<(Span, Rc<str>)>;

#[derive(Clone, Default)]
pub struct Effects {
    /// Uses a top-level `var`.
    pub var: Cause,
    /// Changes a top-level `var`.
    pub change: Cause,
    /// Input, output or `random`. That of a `let` stays its own, since it is evaluated only once.
    pub outside: Cause,
    /// Is, or uses, a `let` that depends on a `var`.
    let_with_var: Cause,
    /// What it uses directly.
    uses: Vec<Symbol>,
}

/// What the code of one file was seen to do.
#[derive(Default)]
pub struct Uses {
    pub names: Vec<(Owner, Symbol, Span)>,
    /// The built-ins and constants that are named.
    pub built_in: Vec<(Owner, Dependency)>,
    pub outside: Vec<(Owner, &'static str, Span)>,
    /// The places where top-level variables are changed.
    pub changes: Vec<(Owner, Span)>,
    /// Top-level variables that are passed to `var` parameters.
    pub passed_as_var: Vec<(DefinitionId, VariableId, Span)>,
}

impl Checker {
    /// Whether the statement that binds a variable gives the same value whenever it is run.
    pub fn is_repeatable(&self, id: VariableId) -> bool {
        let effects = &self.globals[self.variables[id.0].global.0];
        effects.var.is_none() && effects.outside.is_none()
    }

    /// What a definition, or the statement that binds a variable, names in its own text.
    pub fn uses(&self, user: Symbol) -> &[Symbol] {
        &self.described(user).2.uses
    }

    /// The `_` that the statement of a variable uses.
    pub fn last_result_in(&self, id: VariableId) -> Option<VariableId> {
        self.uses(Symbol::Variable(id)).iter().find_map(|used| match *used {
            Symbol::Variable(used) if self.variables[used.0].name == "_" => Some(used),
            _ => None,
        })
    }

    /// The `var`s that code which names these symbols can reach. A variable with a value runs no code.
    pub fn reachable_vars(&self, mut waiting: Vec<Symbol>, has_value: impl Fn(VariableId) -> bool) -> Vec<VariableId> {
        let (mut seen, mut found) = (HashSet::new(), Vec::new());
        while let Some(symbol) = waiting.pop() {
            if !seen.insert(symbol) {
                continue;
            }
            if let Symbol::Variable(id) = symbol {
                found.extend(self.variables[id.0].is_var.then_some(id));
                if has_value(id) {
                    continue;
                }
            }
            let effects = self.described(symbol).2;
            if effects.var.is_some() {
                waiting.extend_from_slice(&effects.uses);
            }
        }
        found
    }

    /// Whether reading a variable can change a `var`, as it can if that is when a `let` is evaluated.
    pub fn read_can_change_variables(&self, id: VariableId) -> bool {
        !self.variables[id.0].is_var && self.described(Symbol::Variable(id)).2.change.is_some()
    }

    /// The `let`s that a call may evaluate and that depend on `variable`. They must not find it taken out for the call.
    pub fn lets_depending_on(&self, callee: DefinitionId, variable: VariableId) -> Vec<GlobalId> {
        let depends = |used: &Symbol| self.stateful_uses(*used, true).contains(&Symbol::Variable(variable));
        let lets = self.stateful_uses(Symbol::Definition(callee), false).into_iter().filter_map(|used| match used {
            Symbol::Variable(id) if depends(&used) => Some(self.variables[id.0].global),
            _ => None,
        });
        lets.collect()
    }

    /// What `start` uses, directly or through those functions, and perhaps variables, that depend on a `var`.
    fn stateful_uses(&self, start: Symbol, through_variables: bool) -> Vec<Symbol> {
        let (mut waiting, mut seen, mut found) = (vec![start], HashSet::new(), Vec::new());
        while let Some(user) = waiting.pop() {
            let effects = self.described(user).2;
            if effects.var.is_some() && (through_variables || matches!(user, Symbol::Definition(_))) {
                let first = found.len();
                found.extend(effects.uses.iter().filter(|&&used| seen.insert(used)));
                waiting.extend_from_slice(&found[first..]);
            }
        }
        found
    }

    fn described(&self, used: Symbol) -> (ScopeId, &str, &Effects) {
        match used {
            Symbol::Definition(id) => {
                let signature = &self.definitions[id.0];
                (signature.scope, &signature.name, &signature.effects)
            }
            Symbol::Variable(id) => {
                let variable = &self.variables[id.0];
                (variable.scope, &variable.name, &self.globals[variable.global.0])
            }
        }
    }
}

impl FileChecker<'_> {
    pub(super) fn check_effects(&mut self, first_definition: usize, first_variable: usize) {
        self.spread_effects(first_variable);
        self.record_users(first_variable);
        let signatures = (first_definition..self.checker.definitions.len()).map(|id| &self.checker.definitions[id]);
        for signature in signatures.filter(|signature| signature.kind != DefinitionKind::Function) {
            let cause = signature.effects.var.as_ref().or(signature.effects.outside.as_ref());
            let Some((span, what)) = cause else { continue };
            let kind = if signature.kind == DefinitionKind::Game { "game" } else { "`memo fn`" };
            let error = Diagnostic::new(format!("the {kind} `{}` must be pure, but it {what}", signature.name))
                .label(*span, "here")
                .label(signature.span, "its results are remembered, and its body may run any number of times");
            self.errors.push(error.help("pass what it needs as a parameter, or keep that in a top-level `let`"));
        }
        for &(_, used, span) in &self.uses.names {
            let (scope, name, effects) = self.checker.described(used);
            if let Some((cause, what)) = &effects.let_with_var
                && scope != self.scope
            {
                let error =
                    Diagnostic::new(format!("`{name}` cannot be imported: it {what}")).at(span).label(*cause, "here");
                self.errors.push(error.note("an import runs no statements, so the `var` would not have its value"));
            }
        }
        let mut seen = HashSet::new();
        for &(callee, variable, span) in &self.uses.passed_as_var {
            if seen.insert((callee, variable))
                && self.checker.stateful_uses(Symbol::Definition(callee), false).contains(&Symbol::Variable(variable))
            {
                let (callee, variable) =
                    (&self.checker.definitions[callee.0].name, &self.checker.variables[variable.0].name);
                let error = Diagnostic::new(format!(
                    "`{variable}` is passed as `var` to `{callee}`, which also uses it by name"
                ));
                self.errors.push(error.at(span).help("use it in only one of the two ways"));
            }
        }
    }

    /// Notes in the scope what each of this file's definitions and variables names.
    fn record_users(&mut self, first_variable: usize) {
        let mut variables = HashMap::<GlobalId, Vec<Symbol>>::new();
        for id in first_variable..self.checker.variables.len() {
            variables.entry(self.checker.variables[id].global).or_default().push(Symbol::Variable(VariableId(id)));
        }
        let named = self.uses.names.iter().map(|&(owner, symbol, _)| (owner, Dependency::Symbol(symbol)));
        for (owner, dependency) in named.chain(self.uses.built_in.iter().copied()).collect::<HashSet<_>>() {
            let users = match owner {
                Owner::Statement => Vec::new(),
                Owner::Definition(id) => vec![Symbol::Definition(id)],
                Owner::Global(id) => variables.get(&id).cloned().unwrap_or_default(),
            };
            users.into_iter().for_each(|user| self.checker.add_user(self.scope, dependency, user));
        }
    }

    /// Works out the effects of this file's definitions and `let`s. The graph has only those and what they name, so an
    /// entry in the REPL costs no more for all that came before it.
    fn spread_effects(&mut self, first_variable: usize) {
        let checker = &mut *self.checker;
        let owner_of = |used| match used {
            Symbol::Definition(id) => Owner::Definition(id),
            Symbol::Variable(id) => Owner::Global(checker.variables[id.0].global),
        };
        let named = self.uses.names.iter().flat_map(|&(owner, used, _)| [owner, owner_of(used)]);
        let (mut nodes, mut effects) = (HashMap::new(), Vec::new());
        let changing = self.uses.changes.iter().map(|&(owner, _)| owner);
        for owner in named.chain(changing).chain(self.uses.outside.iter().map(|&(owner, ..)| owner)) {
            nodes.entry(owner).or_insert_with(|| {
                let known = match owner {
                    Owner::Statement => &Effects::default(),
                    Owner::Definition(id) => &checker.definitions[id.0].effects,
                    Owner::Global(id) => &checker.globals[id.0],
                };
                effects.push(known.clone());
                effects.len() - 1
            });
        }
        let (mut calls, mut reads) = (Vec::new(), Vec::new());
        for &(owner, used, span) in &self.uses.names {
            let (user, source) = (nodes[&owner], nodes[&owner_of(used)]);
            effects[user].uses.push(used);
            match used {
                Symbol::Definition(_) => calls.push((source, user)),
                Symbol::Variable(id) if checker.variables[id.0].is_var => {
                    let what = || format!("depends on the top-level `var` `{}`", checker.variables[id.0].name).into();
                    effects[user].var.get_or_insert_with(|| (span, what()));
                }
                Symbol::Variable(_) => reads.push((source, user)),
            }
        }
        for &(owner, what, span) in &self.uses.outside {
            effects[nodes[&owner]].outside.get_or_insert_with(|| (span, what.into()));
        }
        for &(owner, span) in &self.uses.changes {
            effects[nodes[&owner]].change.get_or_insert_with(|| (span, "changes a top-level `var`".into()));
        }
        let all = [calls.as_slice(), &reads].concat();
        spread(&mut effects, &calls, |it| &mut it.outside);
        spread(&mut effects, &all, |it| &mut it.var);
        spread(&mut effects, &all, |it| &mut it.change);
        let lets = (first_variable..checker.variables.len())
            .map(|id| &checker.variables[id])
            .filter(|variable| !variable.is_var);
        for &node in lets.filter_map(|variable| nodes.get(&Owner::Global(variable.global))) {
            effects[node].let_with_var = effects[node].var.clone();
        }
        spread(&mut effects, &all, |it| &mut it.let_with_var);
        for (owner, node) in nodes {
            let effects = std::mem::take(&mut effects[node]);
            match owner {
                Owner::Statement => {}
                Owner::Definition(id) => Rc::make_mut(&mut checker.definitions[id.0]).effects = effects,
                Owner::Global(id) => checker.globals[id.0] = effects,
            }
        }
    }
}

fn spread(effects: &mut [Effects], edges: &[(usize, usize)], cause: fn(&mut Effects) -> &mut Cause) {
    let mut causes: Vec<Cause> = effects.iter_mut().map(|it| cause(it).take()).collect();
    propagate(&mut causes, edges, |target, source| {
        let is_new = target.is_none() && source.is_some();
        if is_new {
            target.clone_from(source);
        }
        is_new
    });
    effects.iter_mut().zip(causes).for_each(|(it, found)| *cause(it) = found);
}
