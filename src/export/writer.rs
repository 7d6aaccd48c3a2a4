//! The state of writing one body: its lines, its variables, and the order in which its operands are evaluated.
//!
//! Writing an expression may first add statements, such as the loops of a comprehension.

use std::collections::BTreeSet;

use hashbrown::{HashMap, HashSet};

use super::code::{Expr, Form, is_heavy, listed};
use super::effects::Effects;
use super::loops::Sink;
use super::names::Names;
use super::program::Program;
use super::runtime::Helpers;
use crate::builtins::Inline;
use crate::check::Inference;
use crate::check::tree::{Body, Call, DefinitionId, Kind, LocalId, Node, VariableId};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::Type;

/// What all the bodies of a file share.
pub struct Unit<'a> {
    pub program: &'a Program<'a>,
    /// Those that the last pass over the program has found to be needed.
    pub helpers: &'a Helpers,
    pub needed: BTreeSet<&'static str>,
    /// The members of the `struct`.
    pub names: Names<'a>,
    pub members: HashMap<Member, String>,
    /// The members that have been named, in order, whether or not they have been written.
    pub found: Vec<Member>,
    /// The calls that take stack, from caller to callee.
    pub calls: Vec<(usize, usize)>,
    /// The first thing that cannot be exported.
    pub refusal: Option<Diagnostic>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Member {
    Definition(DefinitionId),
    Variable(VariableId),
}

pub struct Writer<'u, 'a> {
    pub unit: &'u mut Unit<'a>,
    pub program: &'a Program<'a>,
    pub body: &'a Body,
    pub types: &'a Inference,
    pub definition: Option<DefinitionId>,
    pub names: Names<'a>,
    pub lines: Vec<String>,
    pub locals: Vec<Option<String>>,
    /// The names of the parameters, which `locals` may have replaced with shared copies.
    pub parameters: Vec<String>,
    /// The locals that some written code reads.
    read: HashSet<LocalId>,
    /// The locals that are known to be shared copies.
    pub shared: HashSet<LocalId>,
    pub sinks: Vec<Sink>,
    pub tail_calls: Vec<&'a Call>,
    /// The name of a game's `Turn`.
    pub turn: String,
}

impl Unit<'_> {
    pub fn member(&mut self, member: Member) -> String {
        let name = match member {
            Member::Definition(id) => &self.program.signature(id).name,
            Member::Variable(id) => &self.program.checker.variables[id.0].name,
        };
        let name = self.members.entry(member).or_insert_with(|| {
            self.found.push(member);
            self.names.take(name)
        });
        name.clone()
    }

    pub fn refuse(&mut self, span: Span, what: &str, why: &str) {
        self.refusal.get_or_insert_with(|| Diagnostic::new(format!("{what} cannot be exported: {why}")).at(span));
    }

    pub fn spell(&mut self, ty: &Type, span: Span) -> String {
        let name = match ty {
            Type::Unit => return "void".into(),
            Type::Int | Type::Unknown(_) => return "ll".into(),
            Type::Bool => return "bool".into(),
            Type::List(item) => return format!("vector<{}>", self.spell(item, span)),
            Type::Map(key, value) => {
                self.need_order(key);
                return format!("map<{}, {}>", self.spell(key, span), self.spell(value, span));
            }
            Type::Tuple(fields) => {
                let fields: Vec<String> = fields.iter().map(|field| self.spell(field, span)).collect();
                return format!("{}<{}>", if fields.len() == 2 { "pair" } else { "tuple" }, listed(&fields));
            }
            Type::Value => {
                self.refuse(span, "a `value`", "the C++ answers who wins, and has no arithmetic of values");
                return String::new();
            }
            Type::Str => "Str",
            Type::Position => "Position",
            Type::Outcome => "Outcome",
            Type::Side => "Side",
        };
        self.needed.insert(name);
        name.into()
    }

    /// Makes `<` work on a type.
    pub fn need_order(&mut self, ty: &Type) {
        self.needed.extend(ty.holds(&|ty| *ty == Type::Position).then_some("position_order"));
    }

    /// Makes a type printable.
    pub fn need_text(&mut self, ty: &Type) {
        let (helper, inner) = match ty {
            Type::List(item) => ("show_list", vec![&**item]),
            Type::Map(key, value) => ("show_map", vec![&**key, value]),
            Type::Tuple(fields) => ("show_tuple", fields.iter().collect()),
            Type::Bool => ("show_bool", Vec::new()),
            Type::Str => ("show_str", Vec::new()),
            Type::Position => ("show_position", Vec::new()),
            Type::Outcome => ("show_outcome", Vec::new()),
            Type::Side => ("show_side", Vec::new()),
            _ => ("show_int", Vec::new()),
        };
        self.needed.insert(helper);
        inner.into_iter().for_each(|ty| self.need_text(ty));
    }
}

impl<'u, 'a> Writer<'u, 'a> {
    pub fn new(unit: &'u mut Unit<'a>, body: &'a Body, types: &'a Inference, definition: Option<DefinitionId>) -> Self {
        let mut writer = Writer {
            program: unit.program,
            names: Names::new(unit.helpers),
            unit,
            body,
            types,
            definition,
            lines: Vec::new(),
            locals: vec![None; body.locals.len()],
            parameters: Vec::new(),
            read: HashSet::new(),
            shared: HashSet::new(),
            sinks: Vec::new(),
            tail_calls: Vec::new(),
            turn: String::new(),
        };
        writer.survey(&body.root);
        writer
    }

    /// Finds the locals that are read, and keeps them from hiding the members that the body names.
    fn survey(&mut self, node: &Node) {
        let mut parts = node.children();
        let mut members = Vec::new();
        match &node.kind {
            Kind::Local(id) => drop(self.read.insert(*id)),
            Kind::Variable(id) => members.push(Member::Variable(*id)),
            Kind::Call(call) => members.push(Member::Definition(call.callee)),
            Kind::Let { pattern, .. } | Kind::For { pattern, .. } => super::statements::games_in(pattern, &mut members),
            Kind::Builtin { .. } if matches!(self.inline(node), Some((Inline::StandIn, _))) => parts.clear(),
            Kind::Check { .. } => parts.truncate(1),
            Kind::Move(written) if !self.unit.helpers.has("move_labels") => {
                parts.truncate(1 + usize::from(written.gain.is_some()))
            }
            Kind::Assign { target, .. } => {
                parts.remove(0);
                self.survey_target(target);
            }
            _ => {}
        }
        for member in members {
            if !matches!(member, Member::Definition(id) if self.is_built_in(id)) {
                self.names.keep(&self.unit.member(member));
            }
        }
        parts.into_iter().for_each(|part| self.survey(part));
    }

    fn survey_target(&mut self, target: &Node) {
        match &target.kind {
            Kind::Local(_) => {}
            Kind::Tuple { .. } | Kind::Field { .. } => target.children().iter().for_each(|it| self.survey_target(it)),
            _ => self.survey(target),
        }
    }

    pub fn is_built_in(&self, id: DefinitionId) -> bool {
        self.program.signature(id).scope == crate::check::ScopeId::PRELUDE
    }

    pub fn is_read(&self, id: LocalId) -> bool {
        self.read.contains(&id)
    }

    pub fn ty(&self, node: &Node) -> Type {
        self.types.resolve(&node.ty)
    }

    pub fn spell(&mut self, node: &Node) -> String {
        self.unit.spell(&self.ty(node), node.span)
    }

    pub fn effects<'n>(&self, nodes: impl IntoIterator<Item = &'n Node>) -> Effects {
        Effects::of(self.program, self.types, nodes)
    }

    pub fn helper(&mut self, name: &'static str, arguments: &[Expr]) -> Expr {
        self.unit.needed.insert(name);
        Expr::call(name, arguments)
    }

    pub fn line(&mut self, line: String) {
        self.lines.push(line);
    }

    /// The lines that `write` adds, in a scope of their own.
    pub fn scope<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> (Vec<String>, T) {
        let mark = self.names.mark();
        let result = self.aside(write);
        self.names.free_since(mark);
        result
    }

    /// The lines that `write` adds. The names in them stay taken.
    pub fn aside<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> (Vec<String>, T) {
        let outer = std::mem::take(&mut self.lines);
        let result = write(self);
        (std::mem::replace(&mut self.lines, outer), result)
    }

    /// Declares a variable, or a reference that cannot be changed.
    pub fn declare(&mut self, wanted: &str, ty: &str, value: &Expr, is_reference: bool) -> Expr {
        let (name, ty) = (self.names.take(wanted), if value.form == Form::Special { "auto" } else { ty });
        self.line(if is_reference {
            format!("const {ty}& {name} = {value};")
        } else {
            format!("{ty} {name} = {value};")
        });
        Expr::primary(name).with(if value.form == Form::Special { Form::Special } else { Form::Usual })
    }

    /// Puts the value of a node in a variable, unless it has one to itself.
    pub fn saved(&mut self, node: &Node, value: Expr, wanted: &str) -> Expr {
        if matches!(value.form, Form::Fresh | Form::Absent) {
            return value;
        }
        let ty = self.spell(node);
        self.declare(wanted, &ty, &value, false)
    }

    /// The operands of one operation, which may then be evaluated in any order, or after `later`. Each comes with a
    /// name for its variable, should it need one.
    pub fn operands_by(
        &mut self,
        nodes: &[(&Node, &str)],
        later: &Effects,
        mut write: impl FnMut(&mut Self, &Node, &str) -> Expr,
    ) -> Vec<Expr> {
        let (mut later, mut is_early) = (later.clone(), vec![false; nodes.len()]);
        for (index, (node, _)) in nodes.iter().enumerate().rev() {
            let effects = self.effects([*node]);
            is_early[index] = effects.conflicts(&later);
            later.add(&effects);
        }
        let operand = |(&(node, name), is_early)| {
            let value = write(self, node, name);
            if is_early { self.saved(node, value, name) } else { value }
        };
        nodes.iter().zip(is_early).map(operand).collect()
    }

    pub fn operands<'n>(&mut self, nodes: impl IntoIterator<Item = &'n Node>) -> Vec<Expr> {
        let nodes: Vec<_> = nodes.into_iter().map(|node| (node, "")).collect();
        self.operands_by(&nodes, &Effects::default(), Self::named)
    }

    pub fn pair(&mut self, left: &Node, right: &Node) -> (Expr, Expr) {
        let mut operands = self.operands([left, right]);
        (operands.remove(0), operands.remove(0))
    }

    /// Whether a reference to the value of a node stays right while `later` runs.
    pub fn can_borrow(&self, node: &Node, later: &Effects) -> bool {
        match &node.kind {
            Kind::Local(_) | Kind::Variable(_) => {
                super::effects::state(node).is_some_and(|state| !later.writes.contains(&state))
            }
            Kind::Index { container, .. } if self.ty(container) == Type::Str => false,
            Kind::Index { container, .. } | Kind::Field { tuple: container, .. } => self.can_borrow(container, later),
            Kind::Call(call) => self.program.signature(call.callee).kind == crate::syntax::ast::DefinitionKind::Memo,
            _ => false,
        }
    }

    /// A name for the value of a node, which may be used many times and until `later` has run.
    pub fn held(&mut self, node: &Node, value: Expr, later: &Effects) -> Expr {
        let can_borrow = self.can_borrow(node, later) && value.form != Form::Special;
        match node.kind {
            Kind::Word(_) | Kind::Str(_) => value,
            Kind::Local(_) if can_borrow => value,
            _ if can_borrow && is_heavy(&self.ty(node)) => {
                let ty = self.spell(node);
                self.declare("items", &ty, &value, true)
            }
            _ => self.saved(node, value, ""),
        }
    }
}

/// `head { body }`, on one line if the body is one short statement of a condition.
pub fn braced(head: &str, body: Vec<String>) -> Vec<String> {
    match body.as_slice() {
        [only] if head.starts_with("if ") && !only.starts_with("if ") && head.len() + only.len() < 100 => {
            vec![format!("{head} {only}")]
        }
        _ => [format!("{head} {{")].into_iter().chain(indented(body)).chain(["}".into()]).collect(),
    }
}

pub fn indented(lines: Vec<String>) -> impl Iterator<Item = String> {
    lines.into_iter().map(|line| if line.is_empty() { line } else { format!("  {line}") })
}
