//! Writes literals, operators, indexing and conditionals.

use super::code::{self, Expr, Form, Level, listed};
use super::effects::Effects;
use super::writer::{Member, Writer, braced, indented};
use crate::check::tree::{Branch, Kind, Node, VariableId};
use crate::ir::{Type, Word};
use crate::lower;
use crate::store::Position;
use crate::syntax::ast::{Operator, Prefix};

impl Writer<'_, '_> {
    pub fn expr(&mut self, node: &Node) -> Expr {
        self.named(node, "")
    }

    /// If the value needs a variable, that is called `name`, unless this is empty.
    pub fn named(&mut self, node: &Node, name: &str) -> Expr {
        let (ty, spelt) = (self.ty(node), self.spell(node));
        match &node.kind {
            Kind::Word(word) | Kind::FromEnd(word) => self.word(*word, &ty),
            Kind::Str(text) => code::string(text),
            Kind::Local(id) => Expr::primary(self.locals[id.0].clone().expect("a local is bound before it is used")),
            Kind::Variable(id) => self.variable(*id),
            Kind::Mover => Expr::primary(format!("{}.mover", self.turn)),
            Kind::Format { pieces } => {
                let pieces = self.printed(pieces);
                self.helper("to_str", &pieces)
            }
            Kind::Tuple { fields } => {
                let fields: Vec<Expr> = self.operands(fields).into_iter().map(Expr::widened).collect();
                Expr::call(if fields.len() == 2 { "pair" } else { "tuple" }, &fields)
            }
            Kind::List { items } => Expr::primary(format!("{spelt}{{{}}}", listed(&self.operands(items)))),
            Kind::Repeat { item, count } => {
                let (item, count) = self.pair(item, count);
                self.helper("repeated", &[item.widened(), count])
            }
            Kind::Map { entries } if entries.is_empty() => Expr::primary(format!("{spelt}{{}}")),
            Kind::Map { .. } | Kind::Comprehension { .. } => self.collect(node, name),
            Kind::Range { .. } => self.stored(node),
            Kind::Unary { prefix, operand } => self.unary(*prefix, operand),
            Kind::Binary { operator, left, right } => {
                let (a, b) = self.pair(left, right);
                self.binary(*operator, [left, right], a, b)
            }
            Kind::And { left, right } | Kind::Or { left, right } => {
                let left = self.expr(left);
                self.short_circuit(left, matches!(node.kind, Kind::And { .. }), |it| it.expr(right))
            }
            Kind::Compare { first, rest } => self.comparisons(first, rest),
            Kind::Call(call) => self.call(call, node),
            Kind::Builtin { .. } => self.builtin(node, name),
            Kind::Index { container, subscript } => {
                let item = self.index(container, subscript);
                self.item(&self.ty(container), item)
            }
            Kind::Slice { container, start, end, inclusive } => {
                self.slice(container, start, end.as_deref(), *inclusive)
            }
            Kind::Field { tuple, index } => self.expr(tuple).field(*index, self.field_count(tuple)),
            Kind::Pop { list } => {
                let list = self.place(list, &Effects::default(), false);
                self.helper("pop", &[list])
            }
            Kind::If { branches, otherwise: Some(otherwise) } if ty != Type::Unit => {
                self.choice(branches, otherwise, &spelt, name)
            }
            Kind::Block { statements } if ty != Type::Unit => match self.all_but_value(statements) {
                Some(last) => self.named(last, name),
                None => self.absent(node),
            },
            _ => {
                self.statement(node, &[]);
                self.absent(node)
            }
        }
    }

    /// What stands for a value that is never reached.
    pub fn absent(&mut self, node: &Node) -> Expr {
        Expr::primary(format!("{}()", self.spell(node))).with(Form::Absent)
    }

    pub fn field_count(&self, tuple: &Node) -> usize {
        if let Type::Tuple(fields) = self.ty(tuple) { fields.len() } else { 0 }
    }

    fn word(&mut self, word: Word, ty: &Type) -> Expr {
        match ty {
            Type::Bool => Expr::primary((word != 0).to_string()),
            Type::Outcome => Expr::primary(format!("Outcome::{:?}", crate::data::Outcome::from_word(word))),
            Type::Side => Expr::primary(format!("Side::{:?}", crate::data::Side::from_word(word))),
            Type::Position => self.helper(if word == Position::VICTORY.0 { "victory" } else { "nothing" }, &[]),
            _ => code::integer(word),
        }
    }

    /// Only a constant can be had without a call, since the others are evaluated on first use.
    pub fn variable(&mut self, id: VariableId) -> Expr {
        let name = self.unit.member(Member::Variable(id));
        if self.program.global(id).constant.is_some() { Expr::primary(name) } else { Expr::call(&name, &[]) }
    }

    /// The arguments of a helper that prints them.
    pub fn printed(&mut self, nodes: &[Node]) -> Vec<Expr> {
        let nodes: Vec<_> = nodes.iter().map(|node| (node, "")).collect();
        self.operands_by(&nodes, &Effects::default(), |it, node, name| {
            let literal = if let Kind::Str(text) = &node.kind { code::ascii(text) } else { None };
            literal.unwrap_or_else(|| {
                it.unit.need_text(&it.ty(node));
                it.named(node, name)
            })
        })
    }

    fn unary(&mut self, prefix: Prefix, operand: &Node) -> Expr {
        let value = self.expr(operand);
        if prefix != Prefix::Not && self.ty(operand) != Type::Int {
            self.unit.refuse(operand.span, "this operation", "the C++ has it only for `int`s");
        }
        match prefix {
            Prefix::Not => value.negated(),
            Prefix::Negate if self.program.constant(operand) == Some(Word::MIN) => self.helper("overflow", &[]),
            Prefix::Negate => Expr::new(format!("-{}", value.widened().within(Level::Primary)), Level::Prefix),
            Prefix::Complement => Expr::new(format!("~{}", value.widened().within(Level::Primary)), Level::Prefix),
        }
    }

    pub fn binary(&mut self, operator: Operator, nodes: [&Node; 2], a: Expr, b: Expr) -> Expr {
        match (operator, nodes.map(|node| self.ty(node))) {
            (_, [Type::Int, Type::Int]) => {}
            (Operator::Multiply, [Type::Int, _]) => return self.binary(operator, [nodes[1], nodes[0]], b, a),
            (Operator::Multiply, [Type::Position, _]) => return self.helper("copies_of", &[a, b]),
            (Operator::Multiply, _) => return self.helper("times", &[a, b]),
            (Operator::Add, [Type::List(_), _]) => return self.helper("concat", &[a, b]),
            (Operator::Add, [ty, _]) => {
                self.unit.needed.extend((ty == Type::Position).then_some("add_positions"));
                return a.infix("+", &b, Level::Sum);
            }
            _ => self.unit.refuse(nodes[0].span.to(nodes[1].span), "this operation", "the C++ has it only for `int`s"),
        }
        let right = self.program.constant(nodes[1]);
        let (symbol, level) = match operator {
            Operator::Add => ("+", Level::Sum),
            Operator::Subtract => ("-", Level::Sum),
            Operator::Multiply => ("*", Level::Product),
            Operator::BitAnd => ("&", Level::Bits),
            Operator::BitOr => ("|", Level::Bits),
            Operator::BitXor => ("^", Level::Bits),
            Operator::ShiftRight if right.is_some_and(|count| (0..64).contains(&count)) => {
                return a.widened().infix(">>", &b, Level::Bits);
            }
            Operator::ShiftRight => return self.helper("shifted_right", &[a, b]),
            Operator::ShiftLeft => return self.helper("shifted_left", &[a, b]),
            Operator::Divide => return self.helper("floor_div", &[a, b]),
            Operator::Remainder => return self.helper("floor_mod", &[a, b]),
            Operator::Power => return self.helper("power", &[a, b]),
        };
        let constants = right.and_then(|right| Some((self.program.constant(nodes[0])?, right)));
        if constants.is_some_and(|(left, right)| lower::operation(operator).apply(left, right).is_none()) {
            return self.helper("overflow", &[]);
        }
        (if b.form == Form::Narrow { a.widened() } else { a }).infix(symbol, &b, level)
    }

    /// `left and right` or `left or right`. Any statements that the right side needs run only if it is reached.
    pub fn short_circuit(&mut self, left: Expr, is_and: bool, right: impl FnOnce(&mut Self) -> Expr) -> Expr {
        let name = self.names.take("holds");
        let (mut lines, right) = self.scope(right);
        if lines.is_empty() {
            self.names.free(&name);
            return if is_and { left.infix("&&", &right, Level::And) } else { left.infix("||", &right, Level::Or) };
        }
        lines.extend((right.form != Form::Absent).then(|| format!("{name} = {right};")));
        self.line(format!("bool {name} = {left};"));
        self.lines.extend(braced(&format!("if ({}{name})", if is_and { "" } else { "!" }), lines));
        Expr::primary(name).with(Form::Fresh)
    }

    /// An element as C++ has it: a `char32_t` of a string, and perhaps a proxy for a `bool`.
    pub fn index(&mut self, container: &Node, subscript: &Node) -> Expr {
        // A variable is read after its subscript.
        let (list, index) = if matches!(container.kind, Kind::Local(_) | Kind::Variable(_)) {
            let (index, list) = self.pair(subscript, container);
            (list, index)
        } else {
            let mut both = self.operands_by(&[(container, ""), (subscript, "")], &Effects::default(), |it, node, _| {
                if std::ptr::eq(node, container) { it.indexable(node) } else { it.expr(node) }
            });
            (both.remove(0), both.remove(0))
        };
        self.element(container, list, subscript, index)
    }

    pub fn element(&mut self, container: &Node, list: Expr, subscript: &Node, index: Expr) -> Expr {
        match (&subscript.kind, self.ty(container)) {
            (&Kind::FromEnd(back), Type::List(_) | Type::Str) => {
                self.helper("from_end", &[list, code::integer(back.saturating_neg())])
            }
            _ => list.method("at", &[index]),
        }
    }

    /// An element with the type of an item of its container.
    pub fn item(&mut self, container: &Type, element: Expr) -> Expr {
        match container {
            Type::Str => self.helper("Str", &[code::integer(1), element]),
            Type::List(item) if **item == Type::Bool => Expr::call("bool", &[element]),
            _ => element,
        }
    }

    fn slice(&mut self, container: &Node, start: &Node, end: Option<&Node>, inclusive: bool) -> Expr {
        let bounds: Vec<&Node> = [start].into_iter().chain(end).collect();
        let mut arguments = if bounds.iter().any(|bound| matches!(bound.kind, Kind::FromEnd(_))) {
            let (list, later) = (self.expr(container), self.effects(bounds.iter().copied()));
            [vec![self.held(container, list, &later)], self.operands(bounds.iter().copied())].concat()
        } else {
            self.operands([container, start].into_iter().chain(end))
        };
        for (place, bound) in (1..).zip(bounds) {
            if let Kind::FromEnd(back) = bound.kind {
                arguments[place] =
                    self.helper("len", &arguments[..1]).infix("-", &code::integer(back.saturating_neg()), Level::Sum);
            }
        }
        if inclusive && let [_, _, end] = arguments.as_mut_slice() {
            *end = end.clone().widened().infix("+", &code::integer(1), Level::Sum);
        }
        self.helper("sliced", &arguments)
    }

    /// An `if` with a value: `?:` where that needs no statements.
    fn choice(&mut self, branches: &[Branch], otherwise: &Node, ty: &str, name: &str) -> Expr {
        let (name, mut values) = (self.names.take(name), Vec::new());
        let (lines, conditions) = self.aside(|it| {
            it.conditional(branches, Some(otherwise), |it, branch| {
                let value = it.expr(branch);
                let is_plain = it.lines.is_empty();
                it.lines.extend((value.form != Form::Absent).then(|| format!("{name} = {value};")));
                values.push(is_plain.then_some(value));
            })
        });
        let (Some(conditions), Some(mut values)) = (conditions, values.into_iter().collect::<Option<Vec<_>>>()) else {
            self.line(format!("{ty} {name}{{}};"));
            self.lines.extend(lines);
            return Expr::primary(name).with(Form::Fresh);
        };
        self.names.free(&name);
        let form = if values.iter().all(|value| value.form == Form::Narrow) { Form::Narrow } else { Form::Usual };
        let last = values.pop().expect("there is an `else`");
        let tests = conditions
            .iter()
            .zip(values)
            .map(|(test, value)| format!("{} ? {} : ", test.within(Level::Or), value.within(Level::Or)));
        Expr::new(tests.collect::<String>() + &last.text, Level::Choice).with(form)
    }

    /// A chain of `if`s, whose branches `write` fills. The result is its conditions, if they need no statements.
    pub fn conditional(
        &mut self,
        branches: &[Branch],
        otherwise: Option<&Node>,
        mut write: impl FnMut(&mut Self, &Node),
    ) -> Option<Vec<Expr>> {
        let mut parts = Vec::new();
        for Branch { condition, then } in branches {
            let (before, condition) = self.aside(|it| it.expr(condition));
            parts.push((before, condition, self.scope(|it| write(it, then)).0));
        }
        let conditions =
            parts.iter().map(|(before, condition, _)| before.is_empty().then(|| condition.clone())).collect();
        // What follows a branch, and whether that is just another `if` with braces.
        let mut rest = otherwise.map(|otherwise| (self.scope(|it| write(it, otherwise)).0, false));
        let is_lone = branches.len() == 1 && otherwise.is_none();
        for (mut lines, condition, then) in parts.into_iter().rev() {
            let (head, is_bare) = (format!("if ({condition})"), lines.is_empty());
            if is_lone {
                lines.extend(braced(&head, then));
            } else {
                lines.extend([format!("{head} {{")].into_iter().chain(indented(then)));
                match rest {
                    Some((mut next, true)) => {
                        next[0].insert_str(0, "} else ");
                        lines.extend(next);
                    }
                    Some((last, false)) => lines.extend(braced("} else", last)),
                    None => lines.push("}".into()),
                }
            }
            rest = Some((lines, is_bare));
        }
        self.lines.extend(rest.into_iter().flat_map(|(lines, _)| lines));
        conditions
    }
}
