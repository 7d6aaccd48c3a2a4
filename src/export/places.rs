//! Writes changes to variables, in the order in which the language evaluates their parts.

use super::code::{Expr, Form, is_heavy, listed};
use super::effects::{Effects, state};
use super::writer::Writer;
use crate::builtins::Inline;
use crate::check::tree::{Kind, Node};
use crate::ir::Type;
use crate::syntax::ast::Operator;

impl Writer<'_, '_> {
    /// A place that stays the same while `later` runs, and may be written twice. If it `creates`, it may be a new key.
    pub fn place(&mut self, node: &Node, later: &Effects, creates: bool) -> Expr {
        match &node.kind {
            Kind::Field { tuple, index } => self.place(tuple, later, false).field(*index, self.field_count(tuple)),
            Kind::Index { container, subscript } => {
                let own = self.effects([&**subscript]);
                let mut after = own.clone();
                after.add(later);
                let (list, mut index) = (self.place(container, &after, false), self.named(subscript, "index"));
                if !own.writes.is_empty()
                    || own.conflicts(later)
                    || subscript.holds(&|it| matches!(it.kind, Kind::Call(_)))
                {
                    index = self.saved(subscript, index, "index");
                }
                if creates && let Type::Map(..) = self.ty(container) {
                    return Expr::primary(format!("{list}[{index}]"));
                }
                self.element(container, list, subscript, index)
            }
            _ => self.expr(node),
        }
    }

    /// A place, and an operand that is evaluated after its subscripts and before it is found.
    fn place_and_operand(&mut self, target: &Node, operand: &Node) -> (Expr, Expr) {
        let effects = self.effects([operand]);
        let (place, value) = (self.place(target, &effects, false), self.expr(operand));
        let is_early = effects.conflicts(&self.effects([target.root()]));
        (place, if is_early { self.saved(operand, value, "") } else { value })
    }

    pub fn push(&mut self, list: &Node, item: &Node) {
        let (list, item) = self.place_and_operand(list, item);
        self.line(format!("{};", list.method("push_back", &[item])));
    }

    pub fn update(&mut self, target: &Node, operator: Operator, operand: &Node) {
        let (place, value) = self.place_and_operand(target, operand);
        let line = match (operator, self.ty(target)) {
            (Operator::Add, Type::List(_)) => format!("{};", self.helper("append", &[place, value])),
            (Operator::Add, Type::Int | Type::Str) => format!("{place} += {value};"),
            (Operator::Subtract, Type::Int) => format!("{place} -= {value};"),
            (Operator::Multiply, Type::Int) => format!("{place} *= {value};"),
            (Operator::BitAnd, _) => format!("{place} &= {value};"),
            (Operator::BitOr, _) => format!("{place} |= {value};"),
            (Operator::BitXor, _) => format!("{place} ^= {value};"),
            _ => format!("{place} = {};", self.binary(operator, [target, operand], place.clone(), value)),
        };
        self.line(line);
    }

    pub fn assign(&mut self, target: &Node, source: &Node) {
        if is_heavy(&self.ty(target)) && self.assign_in_place(target, source) {
            return;
        }
        if let Kind::Tuple { fields } = &target.kind {
            let (value, roots) = (self.expr(source), fields.iter().map(state).collect::<Option<Vec<_>>>());
            let is_plain =
                matches!(source.kind, Kind::Tuple { .. }) && fields.iter().all(|it| matches!(it.kind, Kind::Local(_)));
            if is_plain && roots.is_some_and(|roots| (1..roots.len()).all(|at| !roots[..at].contains(&roots[at]))) {
                let places = self.operands(fields);
                return self.line(format!("tie({}) = {value};", listed(&places)));
            }
            let value = self.saved(source, value, "fields");
            return self.store(target, value);
        }
        let (own, place) = (self.effects([source]), self.effects([target]));
        let is_local = matches!(target.kind, Kind::Local(_)) && !own.writes.iter().any(|it| Some(*it) == state(target));
        let value = self.expr(source);
        // A plain subscript with an effect goes in a variable, which would come before the value.
        let value = if !is_local && own.conflicts(&place) { self.saved(source, value, "") } else { value };
        self.store(target, value);
    }

    /// The places of a tuple are assigned from left to right.
    fn store(&mut self, target: &Node, value: Expr) {
        if let Kind::Tuple { fields } = &target.kind {
            return (0..).zip(fields).for_each(|(at, field)| self.store(field, value.clone().field(at, fields.len())));
        }
        let place = self.place(target, &Effects::default(), true);
        let is_spare = value.form == Form::Fresh && is_heavy(&self.ty(target));
        self.line(if is_spare { format!("{place} = move({value});") } else { format!("{place} = {value};") });
    }

    /// `xs = xs + a + b` and `m = remove(m, k)` copy nothing, here as in the language.
    fn assign_in_place(&mut self, target: &Node, source: &Node) -> bool {
        let (mut first, mut others) = (source, Vec::new());
        let removal = self.inline(source).filter(|(inline, _)| *inline == Inline::RemoveKey);
        if let Some((_, [map, key])) = removal {
            (first, others) = (map, vec![key]);
        }
        while let (None, Kind::Binary { operator: Operator::Add, left, right }) = (removal, &first.kind) {
            first = left;
            others.insert(0, right);
        }
        let Some(variable) = state(target).filter(|_| state(first) == state(target) && !others.is_empty()) else {
            return false;
        };
        let later_reads = self.effects(others[1..].iter().copied()).reads;
        let effects = self.effects(others.iter().copied());
        if self.effects([target]).conflicts(&effects) || later_reads.contains(&variable) {
            return false;
        }
        // Nothing may be added before an operand that leaves by a jump.
        if others.len() > 1 && others.iter().any(|it| it.holds(&|node| matches!(node.kind, Kind::Block { .. }))) {
            return false;
        }
        for other in others {
            if removal.is_some() {
                let (map, key) = self.place_and_operand(target, other);
                self.line(format!("{};", map.method("erase", &[key])));
            } else {
                self.update(target, Operator::Add, other);
            }
        }
        true
    }
}
