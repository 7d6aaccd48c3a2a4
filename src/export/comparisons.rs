//! Writes comparisons and `in`.

use super::code::{self, Expr, Form, Level};
use super::effects::Effects;
use super::writer::Writer;
use crate::check::tree::{Kind, Node};
use crate::ir::Type;
use crate::syntax::ast::{Comparison, Operator};

impl Writer<'_, '_> {
    pub fn comparisons(&mut self, first: &Node, rest: &[(Comparison, Node)]) -> Expr {
        if let [(comparison, second)] = rest
            && !is_search(*comparison)
            && self.is_character(first)
            && self.is_character(second)
        {
            let both =
                self.operands_by(&[(first, ""), (second, "")], &Effects::default(), |it, node, _| match &node.kind {
                    Kind::Str(text) => code::character(text),
                    Kind::Index { container, subscript } => it.index(container, subscript).with(Form::Special),
                    _ => unreachable!("nothing else is known to be one character"),
                });
            return self.compare(*comparison, [first, second], &both[0], &both[1]);
        }
        let left = self.operands_by(&[(first, "")], &self.effects([&rest[0].1]), Self::named).remove(0);
        self.chain(first, left, rest)
    }

    fn chain(&mut self, first: &Node, left: Expr, rest: &[(Comparison, Node)]) -> Expr {
        let ((comparison, second), later) = rest.split_first().expect("a chain has a comparison");
        if later.is_empty() {
            let right = if is_search(*comparison) { self.indexable(second) } else { self.expr(second) };
            return self.compare(*comparison, [first, second], &left, &right);
        }
        let (right, after) = (self.expr(second), self.effects(later.iter().map(|(_, node)| node)));
        let is_repeatable = self.is_cheap(second) && !self.effects([second]).conflicts(&after);
        let right = if is_repeatable { right } else { self.held(second, right, &after) };
        let test = self.compare(*comparison, [first, second], &left, &right);
        self.short_circuit(test, true, |it| it.chain(second, right, later))
    }

    fn is_character(&self, node: &Node) -> bool {
        match &node.kind {
            Kind::Str(text) => text.chars().count() == 1,
            Kind::Index { container, .. } => self.ty(container) == Type::Str,
            _ => false,
        }
    }

    fn compare(&mut self, comparison: Comparison, nodes: [&Node; 2], left: &Expr, right: &Expr) -> Expr {
        let (symbol, function) = match comparison {
            Comparison::In => return self.search(nodes[1], right, left),
            Comparison::NotIn => return self.search(nodes[1], right, left).negated(),
            Comparison::Equal => ("==", "equal_to"),
            Comparison::NotEqual => ("!=", "not_equal_to"),
            Comparison::Less => ("<", "less"),
            Comparison::LessOrEqual => ("<=", "less_equal"),
            Comparison::Greater => (">", "greater"),
            Comparison::GreaterOrEqual => (">=", "greater_equal"),
        };
        let (ty, is_ordered) = (self.ty(nodes[0]), !matches!(symbol, "==" | "!="));
        if is_ordered {
            self.unit.need_order(&ty);
        }
        // A compiler warns of an operator whose result it can foresee, but not of a function.
        let is_foreseen = left.text == right.text
            || (is_ordered && ty == Type::Bool)
            || self.is_foreseen(nodes[0], nodes[1])
            || self.is_foreseen(nodes[1], nodes[0]);
        if is_foreseen {
            return Expr::call(&format!("std::{function}<>()"), &[left.clone(), right.clone()]);
        }
        left.infix(symbol, right, Level::Comparison)
    }

    /// Whether a node is compared with a constant that it plainly cannot be, or with the end of its plain range.
    fn is_foreseen(&self, node: &Node, other: &Node) -> bool {
        let Some(constant) = self.program.constant(other).filter(|_| self.ty(other) == Type::Int) else { return false };
        match &node.kind {
            Kind::Binary { operator, left, right } => {
                [left, right].into_iter().filter_map(|it| self.program.constant(it)).any(|mask| match operator {
                    Operator::BitAnd => mask & constant != constant,
                    Operator::BitOr => mask | constant != constant,
                    _ => false,
                })
            }
            Kind::Builtin { arguments, .. } => arguments.iter().any(|it| self.ty(it) == Type::Bool),
            _ => false,
        }
    }

    fn search(&mut self, container: &Node, whole: &Expr, wanted: &Expr) -> Expr {
        let both = [whole.clone(), wanted.clone()];
        match self.ty(container) {
            _ if whole.form == Form::Special => self.helper("in_range_of", &both),
            Type::Str => self.helper("has_part", &both),
            Type::Map(..) => whole.method("count", &both[1..]).infix(">", &code::integer(0), Level::Comparison),
            _ => self.helper("contains", &both),
        }
    }
}

fn is_search(comparison: Comparison) -> bool {
    matches!(comparison, Comparison::In | Comparison::NotIn)
}
