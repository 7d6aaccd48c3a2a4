//! What code reads and changes. C++ evaluates operands in any order, so those that conflict go in variables first.

use std::collections::BTreeSet;

use super::program::Program;
use crate::builtins;
use crate::check::Inference;
use crate::check::tree::{Kind, Node};
use crate::syntax::ast::DefinitionKind;

/// Something that can change.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum State {
    Local(usize),
    Variable(usize),
    /// The input and the output.
    Streams,
}

#[derive(Clone, Default)]
pub struct Effects {
    pub reads: BTreeSet<State>,
    pub writes: BTreeSet<State>,
    /// Whether control may leave in the middle.
    jumps: bool,
}

impl Effects {
    pub fn of<'n>(program: &Program, types: &Inference, nodes: impl IntoIterator<Item = &'n Node>) -> Effects {
        let mut effects = Effects::default();
        for node in nodes {
            node.walk(&mut |node| effects.note(program, types, node));
        }
        effects
    }

    /// Adds what a node does by itself.
    fn note(&mut self, program: &Program, types: &Inference, node: &Node) {
        match &node.kind {
            Kind::Local(_) => self.reads.extend(state(node)),
            Kind::Variable(id) => {
                self.reads.extend(state(node));
                // The first use evaluates it.
                self.add(&program.global(*id).effects);
            }
            Kind::Assign { target: place, .. } | Kind::Push { list: place, .. } | Kind::Pop { list: place } => {
                self.write(place)
            }
            Kind::Call(call) if program.signature(call.callee).kind != DefinitionKind::Game => {
                self.add(&program.definitions[&call.callee].effects);
                let arguments = call.arguments.iter().zip(&program.signature(call.callee).parameters);
                arguments.filter(|(_, parameter)| parameter.is_var).for_each(|(place, _)| self.write(place));
            }
            Kind::Builtin { overload, .. } => {
                self.writes.extend(builtins::row(types.row(*overload)).effect.map(|_| State::Streams))
            }
            Kind::Return { .. } | Kind::Break | Kind::Continue | Kind::Move(_) | Kind::End { .. } => self.jumps = true,
            _ => {}
        }
    }

    fn write(&mut self, place: &Node) {
        match &place.kind {
            Kind::Tuple { fields } => fields.iter().for_each(|field| self.write(field)),
            _ => self.writes.extend(state(place.root())),
        }
    }

    /// Whether that has added to what is read or written.
    pub fn add(&mut self, other: &Effects) -> bool {
        let before = self.reads.len() + self.writes.len();
        self.reads.extend(&other.reads);
        self.writes.extend(&other.writes);
        self.jumps |= other.jumps;
        self.reads.len() + self.writes.len() > before
    }

    /// Those of a body that its caller can notice.
    pub fn outside(mut self) -> Effects {
        for states in [&mut self.reads, &mut self.writes] {
            states.retain(|state| !matches!(state, State::Local(_)));
        }
        Effects { jumps: false, ..self }
    }

    /// Whether it matters that this comes before `later`.
    pub fn conflicts(&self, later: &Effects) -> bool {
        self.is_disturbed_by(later)
            || !self.writes.is_disjoint(&later.reads)
            || !self.writes.is_disjoint(&later.writes)
            || (later.jumps && !self.writes.is_empty())
    }

    pub fn is_disturbed_by(&self, later: &Effects) -> bool {
        !self.reads.is_disjoint(&later.writes)
    }
}

pub fn state(node: &Node) -> Option<State> {
    match node.kind {
        Kind::Local(id) => Some(State::Local(id.0)),
        Kind::Variable(id) => Some(State::Variable(id.0)),
        _ => None,
    }
}
