//! The checked program by definition and by top-level variable, with the facts about each that the others need.

use hashbrown::HashMap;

use super::code::is_heavy;
use super::effects::Effects;
use crate::check::tree::{Body, DefinitionId, Kind, LocalId, Node, Pattern, VariableId};
use crate::check::{Checker, Inference, Signature};
use crate::front::Module;
use crate::ir::{self, GlobalId, Type, Word};
use crate::lower::{self, Lowered};
use crate::syntax::ast::{DefinitionKind, Prefix};

pub struct Program<'a> {
    pub checker: &'a Checker,
    pub definitions: HashMap<DefinitionId, Definition<'a>>,
    pub globals: Vec<Global<'a>>,
}

pub struct Definition<'a> {
    pub body: &'a Body,
    pub types: &'a Inference,
    pub game: Option<&'a ir::Game>,
    pub effects: Effects,
    /// For each parameter, whether it is, or is passed on as, a part of a key that is stored once for all its uses.
    pub shares: Vec<bool>,
}

/// The variables of one top-level `let` or `var`.
pub struct Global<'a> {
    pub variables: &'a [VariableId],
    pub body: &'a Body,
    pub types: &'a Inference,
    pub effects: Effects,
    /// The first value of a lone `int`, if that is known.
    pub constant: Option<Word>,
}

impl<'a> Program<'a> {
    pub fn new(module: &'a Module, lowered: &Lowered, code: &'a ir::Program) -> Program<'a> {
        let checker = module.environment.checker();
        let mut program = Program { checker, definitions: HashMap::new(), globals: Vec::new() };
        for file in &module.files {
            let types = &*file.types;
            for (id, body) in &file.definitions {
                let (game, shares) =
                    (lowered.game(*id).map(|game| &*code.games[game.0]), program.shared_keys(*id, body));
                program.definitions.insert(*id, Definition { body, types, game, effects: Effects::default(), shares });
            }
            for global in &file.globals {
                let (variables, body) =
                    (&global.variables, global.initializer.as_ref().expect("a file has no presets"));
                let value = lone_value(body).filter(|value| types.resolve(&value.ty) == Type::Int);
                let constant = value.and_then(|value| program.constant(value));
                program.globals.push(Global { variables, body, types, effects: Effects::default(), constant });
            }
        }
        let mut ids: Vec<DefinitionId> = program.definitions.keys().copied().collect();
        // A sweep in each direction settles a chain of calls, whichever way it was written.
        ids.sort_by_key(|id| id.0);
        while program.spread_facts(&ids) {
            ids.reverse();
        }
        program
    }

    pub fn signature(&self, id: DefinitionId) -> &'a Signature {
        &self.checker.definitions[id.0]
    }

    pub fn global_of(&self, id: VariableId) -> GlobalId {
        self.checker.variables[id.0].global
    }

    pub fn global(&self, id: VariableId) -> &Global<'a> {
        &self.globals[self.global_of(id).0]
    }

    /// The value of an `int` that a C++ compiler could work out.
    pub fn constant(&self, node: &Node) -> Option<Word> {
        match &node.kind {
            Kind::Word(word) => Some(*word),
            Kind::Variable(id) if !self.checker.variables[id.0].is_var => {
                self.globals.get(self.global_of(*id).0)?.constant
            }
            Kind::Unary { prefix: Prefix::Negate, operand } => self.constant(operand)?.checked_neg(),
            Kind::Unary { prefix: Prefix::Complement, operand } => Some(!self.constant(operand)?),
            Kind::Binary { operator, left, right } => {
                let right = self.constant(right)?;
                lower::operation(*operator).apply(self.constant(left)?, right)
            }
            _ => None,
        }
    }

    /// The arguments, in the calls inside a node, that end up in shared keys.
    pub fn shared_arguments<'n>(&self, node: &'n Node) -> Vec<&'n Node> {
        let mut found = Vec::new();
        node.walk(&mut |node| {
            if let Kind::Call(call) = &node.kind {
                let arguments = call.arguments.iter().zip(&self.definitions[&call.callee].shares);
                found.extend(arguments.filter(|(_, shares)| **shares).map(|(argument, _)| argument));
            }
        });
        found
    }

    /// A large argument is shared, unless it is the state of the game: one that all of its own calls change.
    fn shared_keys(&self, id: DefinitionId, body: &Body) -> Vec<bool> {
        let (signature, mut own_calls) = (self.signature(id), Vec::new());
        body.root.walk(&mut |node| match &node.kind {
            Kind::Call(call) if call.callee == id => own_calls.push(call),
            _ => {}
        });
        let is_kept = |at| own_calls.is_empty() || own_calls.iter().any(|call| lower::passes_on(call, at));
        let has_keys = signature.kind != DefinitionKind::Function;
        signature.parameters.iter().zip(0..).map(|(it, at)| has_keys && is_heavy(&it.ty) && is_kept(at)).collect()
    }

    /// One sweep, in which each body learns from what it uses. The result is whether any has.
    fn spread_facts(&mut self, ids: &[DefinitionId]) -> bool {
        let mut has_changed = false;
        for id in ids {
            let Definition { body, types, .. } = self.definitions[id];
            let (effects, shared) =
                (Effects::of(self, types, [&body.root]).outside(), self.shared_arguments(&body.root));
            let is_function = self.signature(*id).kind == DefinitionKind::Function;
            let definition = self.definitions.get_mut(id).expect("the ids are the keys");
            has_changed |= definition.effects.add(&effects);
            for argument in shared.into_iter().filter(|_| is_function) {
                if let Kind::Local(LocalId(at)) = argument.kind
                    && let Some(shares) = definition.shares.get_mut(at)
                {
                    has_changed |= !std::mem::replace(shares, true);
                }
            }
        }
        for index in 0..self.globals.len() {
            let Global { body, types, .. } = self.globals[index];
            let effects = Effects::of(self, types, [&body.root]).outside();
            has_changed |= self.globals[index].effects.add(&effects);
        }
        has_changed
    }
}

/// The expression of a top-level `let` or `var` that has a name and no pattern.
pub fn lone_value(initializer: &Body) -> Option<&Node> {
    match &initializer.root.children().first()?.kind {
        Kind::Let { pattern: Pattern::Local(_), value } => Some(value),
        _ => None,
    }
}
