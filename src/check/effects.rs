//! Purity: what each definition does besides computing, directly or through what it uses.

use std::sync::Arc;

use hashbrown::HashSet;

use super::Unit;
use super::tree::{DefinitionId, VariableId};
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
type Cause = Option<(Span, Arc<str>)>;

#[derive(Clone, Default)]
pub struct Effects {
    /// Uses a top-level `var`.
    pub var: Cause,
    /// Input, output or `random`. That of a `let` stays its own, since it is evaluated only once.
    pub outside: Cause,
    /// Is, or uses, a `let` that depends on a `var`.
    unsteady_let: Cause,
    /// What it uses directly.
    uses: Vec<Used>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Used {
    Definition(DefinitionId),
    Variable(VariableId),
}

/// What the code of one file was seen to do.
#[derive(Default)]
pub struct Uses {
    pub names: Vec<(Owner, Used, Span)>,
    pub outside: Vec<(Owner, &'static str, Span)>,
    /// Top-level variables that are passed to `var` parameters.
    pub lent: Vec<(DefinitionId, VariableId, Span)>,
}

impl super::Checker {
    /// Whether the statement that binds a variable gives the same value whenever it is run.
    pub fn is_repeatable(&self, id: VariableId) -> bool {
        let effects = &self.globals[self.variables[id.0].global.0];
        effects.var.is_none() && effects.outside.is_none()
    }

    /// What a definition, or the statement that binds a variable, names in its own text.
    pub fn uses(&self, user: Used) -> &[Used] {
        match user {
            Used::Definition(id) => &self.definitions[id.0].effects.uses,
            Used::Variable(id) => &self.globals[self.variables[id.0].global.0].uses,
        }
    }
}

impl Unit<'_> {
    pub(super) fn check_effects(&mut self, first_definition: usize) {
        self.spread_effects();
        for signature in &self.checker.definitions[first_definition..] {
            let cause = signature.effects.var.as_ref().or(signature.effects.outside.as_ref());
            let Some((span, what)) = cause.filter(|_| signature.kind != DefinitionKind::Function) else { continue };
            let kind = if signature.kind == DefinitionKind::Game { "game" } else { "`memo fn`" };
            let error = Diagnostic::new(format!("the {kind} `{}` must be pure, but it {what}", signature.name))
                .label(*span, "here")
                .label(signature.span, "its results are remembered, and its body may run any number of times");
            self.errors.push(error.help("pass what it needs as a parameter, or keep that in a top-level `let`"));
        }
        for &(_, used, span) in &self.uses.names {
            let (scope, name, effects) = self.described(used);
            if let Some((cause, what)) = effects.unsteady_let.as_ref().filter(|_| scope != self.scope) {
                let error =
                    Diagnostic::new(format!("`{name}` cannot be imported: it {what}")).at(span).label(*cause, "here");
                self.errors.push(error.note("an import runs no statements, so the `var` would not have its value"));
            }
        }
        let mut seen = HashSet::new();
        for &(callee, variable, span) in &self.uses.lent {
            if seen.insert((callee, variable)) && self.reaches(Used::Definition(callee), Used::Variable(variable)) {
                let (callee, variable) =
                    (&self.checker.definitions[callee.0].name, &self.checker.variables[variable.0].name);
                let error = Diagnostic::new(format!(
                    "`{variable}` is passed as `var` to `{callee}`, which also uses it by name"
                ));
                self.errors.push(error.at(span).help("use it in only one of the two ways"));
            }
        }
    }

    fn described(&self, used: Used) -> (super::ScopeId, &str, &Effects) {
        match used {
            Used::Definition(id) => {
                let signature = &self.checker.definitions[id.0];
                (signature.scope, &signature.name, &signature.effects)
            }
            Used::Variable(id) => {
                let variable = &self.checker.variables[id.0];
                (variable.scope, &variable.name, &self.checker.globals[variable.global.0])
            }
        }
    }

    fn reaches(&self, start: Used, goal: Used) -> bool {
        let (mut waiting, mut seen) = (vec![start], HashSet::new());
        while let Some(used) = waiting.pop() {
            if used == goal {
                return true;
            }
            if matches!(used, Used::Definition(_)) {
                waiting.extend(self.described(used).2.uses.iter().filter(|&&next| seen.insert(next)));
            }
        }
        false
    }

    /// Works out the effects of this file's definitions and `let`s. In the graph, definitions come before `let`s.
    fn spread_effects(&mut self) {
        let checker = &mut *self.checker;
        let first_global = checker.definitions.len();
        let node = |owner| match owner {
            Owner::Statement => None,
            Owner::Definition(id) => Some(id.0),
            Owner::Global(id) => Some(first_global + id.0),
        };
        let definitions = checker.definitions.iter().map(|signature| signature.effects.clone());
        let mut effects: Vec<Effects> =
            definitions.chain(checker.globals.iter().map(|it| Effects::clone(it))).collect();
        let (mut calls, mut reads) = (Vec::new(), Vec::new());
        for (user, used, span) in
            self.uses.names.iter().filter_map(|&(owner, used, span)| Some((node(owner)?, used, span)))
        {
            effects[user].uses.push(used);
            match used {
                Used::Definition(id) => calls.push((id.0, user)),
                Used::Variable(id) if checker.variables[id.0].is_var => {
                    let what = || format!("depends on the top-level `var` `{}`", checker.variables[id.0].name).into();
                    effects[user].var.get_or_insert_with(|| (span, what()));
                }
                Used::Variable(id) => reads.push((first_global + checker.variables[id.0].global.0, user)),
            }
        }
        for (user, what, span) in
            self.uses.outside.iter().filter_map(|&(owner, what, span)| Some((node(owner)?, what, span)))
        {
            effects[user].outside.get_or_insert_with(|| (span, what.into()));
        }
        let all = [calls.as_slice(), &reads].concat();
        spread(&mut effects, &calls, |it| &mut it.outside);
        spread(&mut effects, &all, |it| &mut it.var);
        for variable in checker.variables.iter().filter(|variable| !variable.is_var) {
            let global = &mut effects[first_global + variable.global.0];
            global.unsteady_let = global.var.clone();
        }
        spread(&mut effects, &all, |it| &mut it.unsteady_let);
        checker.globals = effects.split_off(first_global).into_iter().map(Arc::new).collect();
        for (signature, effects) in checker.definitions.iter_mut().zip(effects) {
            if signature.scope == self.scope {
                Arc::make_mut(signature).effects = effects;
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
