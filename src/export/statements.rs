//! Writes blocks, bindings, and the moves and endings of games.

use super::code::{self, Expr, Form, is_heavy, listed};
use super::effects::Effects;
use super::writer::{Member, Writer, braced};
use crate::builtins::Inline;
use crate::check::tree::{Kind, LocalId, Move, Node, Pattern};
use crate::diagnostic::Span;
use crate::ir::{Ending, Type};
use crate::syntax::ast::Operator;

impl Writer<'_, '_> {
    /// Runs a node for its effects. `rest` is what follows it in its block.
    pub fn statement(&mut self, node: &Node, rest: &[Node]) {
        match &node.kind {
            Kind::Drop(_) => {}
            Kind::Block { statements } => {
                (1..).zip(statements).for_each(|(next, statement)| self.statement(statement, &statements[next..]))
            }
            Kind::If { branches, otherwise } => {
                self.conditional(branches, otherwise.as_deref(), |it, branch| it.statement(branch, &[]));
            }
            Kind::Let { pattern, value } => self.binding(pattern, value, rest),
            Kind::Assign { target, operator: None, value } => self.assign(target, value),
            Kind::Assign { target, operator: Some(operator), value } => self.update(target, *operator, value),
            Kind::Push { list, item } => self.push(list, item),
            Kind::For { pattern, source, body } => self.sharing(body, |it| it.for_loop(pattern, source, body)),
            Kind::While { condition, body } => self.sharing(node, |it| it.while_loop(condition, body)),
            Kind::Yield { item } => self.yield_item(item),
            Kind::Break => self.line("break;".into()),
            Kind::Continue => self.line("continue;".into()),
            Kind::Return { value: Some(value) } => self.return_value(value),
            Kind::Return { value: None } => self.line("return;".into()),
            Kind::Move(written) => self.make_move(written),
            Kind::End { ending, points, side } => self.end(*ending, points.as_deref(), side.as_deref()),
            Kind::Check { condition, .. } => {
                let fails = self.expr(condition).negated();
                let stop = self.helper("stop", &[Expr::primary("\"a check has failed\""), code::integer(1)]);
                self.line(format!("if ({fails}) {stop};"));
            }
            Kind::Experiment { .. } | Kind::Unresolved => {
                self.unit.refuse(node.span, "an experiment", "only `sprague` draws, guesses and explains; use `print`")
            }
            _ => {
                let value = self.expr(node);
                self.discard(value, &self.ty(node));
            }
        }
    }

    fn discard(&mut self, value: Expr, ty: &Type) {
        match ty {
            _ if value.form == Form::Absent => {}
            Type::Unit => self.line(format!("{value};")),
            _ => self.line(format!("static_cast<void>({value});")),
        }
    }

    /// Writes a block up to the statement that gives its value, if control reaches one.
    pub fn all_but_value<'n>(&mut self, statements: &'n [Node]) -> Option<&'n Node> {
        let last = statements.last().filter(|last| self.ty(last) != Type::Unit);
        for index in 0..statements.len() - usize::from(last.is_some()) {
            self.statement(&statements[index], &statements[index + 1..]);
        }
        last
    }

    pub fn return_value(&mut self, value: &Node) {
        let is_long = |node: &Node| match &node.kind {
            Kind::Block { statements } => statements.len() > 1,
            Kind::Call(call) => self.is_tail_call(call),
            _ => matches!(node.kind, Kind::Comprehension { .. } | Kind::Return { .. }),
        };
        match &value.kind {
            _ if self.ty(value) == Type::Unit => {
                self.statement(value, &[]);
                // A branch of a function with a value has this type if it ends in a jump.
                let is_void = self.definition.is_some_and(|id| self.program.signature(id).result == Type::Unit);
                self.lines.extend(is_void.then(|| "return;".into()));
            }
            Kind::Block { statements } => {
                self.all_but_value(statements).into_iter().for_each(|it| self.return_value(it))
            }
            Kind::If { branches, otherwise } if branches.len() > 2 || value.holds(&is_long) => {
                self.conditional(branches, otherwise.as_deref(), Self::return_value);
            }
            _ => {
                let value = self.expr(value);
                self.lines.extend((value.form != Form::Absent).then(|| format!("return {value};")));
            }
        }
    }

    fn binding(&mut self, pattern: &Pattern, value: &Node, rest: &[Node]) {
        let later =
            if is_heavy(&self.ty(value)) { self.effects([value].into_iter().chain(rest)) } else { Effects::default() };
        self.bind_node(pattern, value, &later);
    }

    fn bind_node(&mut self, pattern: &Pattern, value: &Node, later: &Effects) {
        match (pattern, &value.kind) {
            (Pattern::Tuple(parts) | Pattern::Items(parts, _), Kind::Tuple { fields }) => {
                parts.iter().zip(fields).for_each(|(part, field)| self.bind_node(part, field, later))
            }
            _ => {
                let own =
                    if let Pattern::Local(id) = pattern { Some(*id).filter(|id| self.is_read(*id)) } else { None };
                let written = self.named(value, own.map_or("", |id| &self.body.locals[id.0].name));
                match own {
                    Some(id) if written.form == Form::Fresh => self.locals[id.0] = Some(written.text),
                    _ => self.bind(pattern, written, &self.ty(value), self.can_borrow(value, later), value.span),
                }
            }
        }
    }

    /// Gives a local its name.
    pub fn introduce(&mut self, id: LocalId) -> String {
        let name = self.names.take(&self.body.locals[id.0].name);
        self.locals[id.0] = Some(name.clone());
        name
    }

    /// The start of a declaration that binds a pattern, and the parts that are left to bind, under their new names.
    pub fn declarator<'p>(
        &mut self,
        pattern: &'p Pattern,
        ty: &Type,
        can_borrow: bool,
        span: Span,
    ) -> (String, Vec<(&'p Pattern, Expr, Type)>) {
        let (mut left, mut is_read, mut has_var) = (Vec::new(), false, false);
        let mut name = |it: &mut Self, part: &'p Pattern, ty: &Type| match part {
            Pattern::Local(id) => {
                (is_read, has_var) = (is_read || it.is_read(*id), has_var || it.body.locals[id.0].is_var);
                it.introduce(*id)
            }
            Pattern::Ignore => it.names.take("ignored"),
            _ => {
                let name = it.names.take("fields");
                is_read = true;
                left.push((part, Expr::primary(&name), ty.clone()));
                name
            }
        };
        let (spelt, names) = match (pattern, ty) {
            (Pattern::Tuple(parts) | Pattern::Items(parts, _), Type::Tuple(fields)) => {
                let names: Vec<String> =
                    parts.iter().zip(fields.iter()).map(|(part, ty)| name(self, part, ty)).collect();
                ("auto".into(), format!("[{}]", listed(&names)))
            }
            _ => (self.unit.spell(ty, span), name(self, pattern, ty)),
        };
        let spelt = if can_borrow && !has_var && is_heavy(ty) { format!("const {spelt}&") } else { spelt };
        (format!("{}{spelt} {names}", if is_read { "" } else { "[[maybe_unused]] " }), left)
    }

    pub fn bind(&mut self, pattern: &Pattern, value: Expr, ty: &Type, can_borrow: bool, span: Span) {
        if let Pattern::Ignore = pattern {
            return self.discard(value, ty);
        }
        let (declarator, left) = self.declarator(pattern, ty, can_borrow, span);
        // A list that is written out need not repeat its type.
        let items = declarator.rsplit_once(' ').and_then(|(spelt, _)| value.text.strip_prefix(spelt));
        let items =
            items.filter(|items| items.starts_with('{') && items.ends_with('}') && value.level == code::Level::Primary);
        self.line(format!("{declarator} = {};", items.unwrap_or(&value.text)));
        left.into_iter().for_each(|(part, value, ty)| self.open(part, value, &ty, span));
    }

    /// Binds the parts of a value that has a name, and does not change.
    pub fn open(&mut self, pattern: &Pattern, value: Expr, ty: &Type, span: Span) {
        match (pattern, ty) {
            (Pattern::Items(parts, _), Type::List(_) | Type::Str) => {
                let test = self.helper("expect_length", &[value.clone(), code::integer(parts.len() as i64)]);
                self.line(format!("{test};"));
                for (index, part) in parts.iter().enumerate().filter(|(_, part)| !matches!(part, Pattern::Ignore)) {
                    let item = self.item(ty, Expr::primary(format!("{value}[{index}]")));
                    self.bind(part, item, &ty.item(), *ty != Type::Str, span);
                }
            }
            (Pattern::Position(id, parts, _), _) => {
                let arguments = Expr::primary(self.game(*id)).method("arguments", &[value]);
                let name = self.names.take("arguments");
                self.line(format!("[[maybe_unused]] auto {name} = {arguments};"));
                for (index, (part, parameter)) in parts.iter().zip(&self.program.signature(*id).parameters).enumerate()
                {
                    if !matches!(part, Pattern::Ignore) {
                        let spelt = self.unit.spell(&parameter.ty, span);
                        let field = format!("get<{index}>({name})");
                        let field = if is_heavy(&parameter.ty) {
                            format!("static_cast<const {spelt}&>({field})")
                        } else {
                            field
                        };
                        self.bind(part, Expr::primary(field), &parameter.ty, true, span);
                    }
                }
            }
            _ => self.bind(pattern, value, ty, true, span),
        }
    }

    /// A sum that is written out is told to the turn as its parts, so that it need not be built.
    fn make_move(&mut self, written: &Move) {
        let mut terms = Vec::new();
        self.terms(&written.position, &mut terms);
        let list = match self.inline(&written.position) {
            Some((Inline::SumOfPositions, [list])) => Some(list),
            _ => None,
        };
        self.unit.needed.extend((terms.len() > 1 || list.is_some()).then_some("move_to_sum"));
        let nodes: Vec<_> = list.map_or(terms, |list| vec![list]).into_iter().chain(&written.gain).collect();
        let mut arguments = self.operands(nodes);
        let gain = written.gain.as_ref().and_then(|_| arguments.pop());
        if arguments.len() > 1 {
            arguments = vec![Expr::primary(format!("{{{}}}", listed(&arguments)))];
        }
        arguments.extend(gain.or(written.again.then(|| code::integer(0))));
        arguments.extend(written.again.then(|| Expr::primary("true")));
        let turn = self.turn.clone();
        if written.label.is_some() && self.unit.helpers.has("move_labels") {
            let (lines, ()) = self.scope(|it| {
                for (field, node) in [("label", &written.label), ("shown", &written.shown)] {
                    let value = node.as_ref().map(|node| it.expr(node));
                    it.lines.extend(value.map(|value| format!("{turn}.{field} = {value};")));
                }
            });
            self.lines.extend(braced(&format!("if ({turn}.detail >= Labelled)"), lines));
        }
        self.line(format!("if ({turn}.move({})) return;", listed(&arguments)));
    }

    fn terms<'n>(&self, position: &'n Node, terms: &mut Vec<&'n Node>) {
        match &position.kind {
            Kind::Binary { operator: Operator::Add, left, right } => {
                self.terms(left, terms);
                self.terms(right, terms);
            }
            _ => terms.push(position),
        }
    }

    fn end(&mut self, ending: Ending, points: Option<&Node>, side: Option<&Node>) {
        let (turn, values) = (self.turn.clone(), self.operands(points.into_iter().chain(side)));
        let is_mover = |side: &Expr| format!("{turn}.is_for({side})");
        let arguments = match (ending, values.as_slice()) {
            (Ending::Score, [points, side]) => {
                format!("Ending::Score, ({} ? 1 : -1) * {}", is_mover(side), points.within(code::Level::Prefix))
            }
            (Ending::Score, [points]) => format!("Ending::Score, {points}"),
            (_, [side]) => format!("{} ? Ending::Win : Ending::Beaten", is_mover(side)),
            _ => format!("Ending::{ending:?}"),
        };
        self.line(format!("return {turn}.end({arguments});"));
    }
}

/// Adds the games that a pattern names.
pub fn games_in(pattern: &Pattern, games: &mut Vec<Member>) {
    if let Pattern::Position(id, ..) = pattern {
        games.push(Member::Definition(*id));
    }
    if let Pattern::Tuple(parts) | Pattern::Items(parts, _) | Pattern::Position(_, parts, _) = pattern {
        parts.iter().for_each(|part| games_in(part, games));
    }
}
