//! Lowers comparisons, conditions and `check`s.

use super::builder::{Builder, Value};
use crate::check::tree::{Kind, Node};
use crate::diagnostic::Span;
use crate::ir::{Op, Operand, Operation, Primitive, Routine, Step, Type, Word};
use crate::syntax::ast::Comparison;

/// `x in [a, b, c]` compares with up to this many items without building the list.
const MOST_INLINE_ITEMS: usize = 8;

impl Builder<'_, '_> {
    /// Runs `then` if a condition holds. A conjunction becomes nested tests, from which range analysis can learn.
    pub fn guard(&mut self, condition: &Node, then: &mut dyn FnMut(&mut Self)) {
        match (&condition.kind, condition.operands.as_slice()) {
            (Kind::And, [first, second]) => self.guard(first, &mut |it| it.guard(second, then)),
            (Kind::Compare(comparisons), operands)
                if operands.len() > 2 && operands.iter().all(|it| self.ty(it) == Type::Int) =>
            {
                let first = self.value(&operands[0]);
                self.guard_chain(first, comparisons, &operands[1..], then);
            }
            _ => {
                let truth = self.word(condition);
                self.when(truth, then);
            }
        }
    }

    fn guard_chain(&mut self, left: Value, comparisons: &[Comparison], rest: &[Node], then: &mut dyn FnMut(&mut Self)) {
        let Some((comparison, later)) = comparisons.split_first() else { return then(self) };
        let left = self.steady(left, &rest[..1]);
        let right = self.value(&rest[0]);
        let truth = self.compare(*comparison, left, right.lent(), rest[0].span);
        self.when(truth, |it| it.guard_chain(right.lent(), later, &rest[1..], then));
        self.release(right);
    }

    pub fn chain(&mut self, comparisons: &[Comparison], operands: &[Node]) -> Operand {
        let span = operands[0].span.to(operands[1].span);
        match comparisons {
            [comparison @ (Comparison::In | Comparison::NotIn)] if self.is_written_out(&operands[1]) => {
                let found = self.is_among(&operands[0], &operands[1]);
                if *comparison == Comparison::In { found } else { self.not(found) }
            }
            [comparison]
                if operands.iter().all(|operand| self.is_character(operand))
                    && !matches!(comparison, Comparison::In | Comparison::NotIn) =>
            {
                let (left, right) = (self.character(&operands[0]), self.character(&operands[1]));
                self.compare(*comparison, left, right, span)
            }
            [comparison] => {
                let [left, right] = self.pair(operands);
                self.compare(*comparison, left, right, span)
            }
            _ => {
                let (result, first) = (self.copy(0.into()), self.value(&operands[0]));
                self.guard_chain(first, comparisons, &operands[1..], &mut |it| it.emit(Op::Copy(result, 1.into())));
                result.into()
            }
        }
    }

    /// Whether a list is a range, or a few items of one word, so that it need not be built to be searched.
    fn is_written_out(&self, list: &Node) -> bool {
        let is_word = || self.ty(list).item().width() == 1 && !self.ty(list).item().is_counted();
        self.is_progression(list)
            || (matches!(list.kind, Kind::List) && list.operands.len() <= MOST_INLINE_ITEMS && is_word())
    }

    fn is_among(&mut self, item: &Node, list: &Node) -> Operand {
        let item = self.word(item);
        if let Kind::Builtin(_) = list.kind {
            return self.is_in_progression(item, list);
        }
        let words: Vec<Operand> = list.operands.iter().map(|operand| self.word(operand)).collect();
        if let Kind::Range { inclusive } = list.kind {
            let from = self.compute(Operation::LessOrEqual, words[0], item);
            let to = self.compute(if inclusive { Operation::LessOrEqual } else { Operation::Less }, item, words[1]);
            return self.compute(Operation::And, from, to);
        }
        words.into_iter().fold(0.into(), |found, word| {
            let equal = self.compute(Operation::Equal, item, word);
            self.compute(Operation::Or, found, equal)
        })
    }

    fn is_character(&self, node: &Node) -> bool {
        match &node.kind {
            Kind::Str(text) => text.chars().count() == 1,
            Kind::Index => self.ty(&node.operands[0]) == Type::Str,
            _ => false,
        }
    }

    /// The code point of a string that is known to be one character.
    fn character(&mut self, node: &Node) -> Value {
        match &node.kind {
            Kind::Str(text) => Value::plain(text.chars().next().map_or(0, |it| it as Word), Type::Int),
            _ => self.index(node, &Type::Int),
        }
    }

    /// Compares two values, and releases them.
    pub fn compare(&mut self, comparison: Comparison, left: Value, right: Value, span: Span) -> Operand {
        let truth = match comparison {
            Comparison::In | Comparison::NotIn => {
                self.primitive(Primitive::Contains, vec![left, right], &Type::Bool, span).words[0]
            }
            _ if left.ty != right.ty => {
                let (left, right) = (self.as_game_value(left, span), self.as_game_value(right, span));
                return self.compare(comparison, left, right, span);
            }
            Comparison::Greater => self.less(Operation::Less, right, left, span),
            Comparison::GreaterOrEqual => self.less(Operation::LessOrEqual, right, left, span),
            Comparison::Less => self.less(Operation::Less, left, right, span),
            Comparison::LessOrEqual => self.less(Operation::LessOrEqual, left, right, span),
            Comparison::NotEqual if left.words.len() == 1 && !left.ty.is_counted() => {
                return self.compute(Operation::NotEqual, left.words[0], right.words[0]);
            }
            Comparison::Equal | Comparison::NotEqual => self.equal(left, right, span),
        };
        if matches!(comparison, Comparison::NotEqual | Comparison::NotIn) { self.not(truth) } else { truth }
    }

    fn equal(&mut self, left: Value, right: Value, span: Span) -> Operand {
        let mut all = None;
        for (ty, (&a, &b)) in left.ty.leaves().into_iter().zip(left.words.iter().zip(&right.words)) {
            let equal = match ty.is_counted() {
                true => {
                    self.primitive(
                        Primitive::Equal,
                        [a, b].map(|it| Value::plain(it, ty.clone())).into(),
                        &Type::Bool,
                        span,
                    )
                    .words[0]
                }
                false => self.compute(Operation::Equal, a, b),
            };
            all = Some(all.map_or(equal, |all| self.compute(Operation::And, all, equal)));
        }
        self.release(left);
        self.release(right);
        all.unwrap_or(1.into())
    }

    fn less(&mut self, operation: Operation, left: Value, right: Value, span: Span) -> Operand {
        let (a, b) = (left.words[0], right.words[0]);
        match left.ty {
            Type::Int | Type::Bool | Type::Outcome | Type::Side => self.compute(operation, a, b),
            Type::Value => {
                let at_most = self.primitive(Primitive::ValueAtMost, vec![left, right], &Type::Bool, span).words[0];
                let differ =
                    if operation == Operation::Less { self.compute(Operation::NotEqual, a, b) } else { 1.into() };
                self.compute(Operation::And, at_most, differ)
            }
            _ => {
                let order = self.primitive(Primitive::Order, vec![left, right], &Type::Int, span).words[0];
                self.compute(operation, order, 0.into())
            }
        }
    }

    /// Fails unless `condition` holds, showing the variables and, for a comparison, the sides that are not literals.
    pub fn check(&mut self, condition: &Node, names: &[String], variables: &[Node]) {
        let is_lazy = |(comparison, right): (&Comparison, &Node)| {
            matches!(comparison, Comparison::In | Comparison::NotIn) && self.is_progression(right)
        };
        match (&condition.kind, condition.operands.as_slice()) {
            (Kind::And, parts) => parts.iter().for_each(|part| self.check(part, names, variables)),
            (Kind::Compare(comparisons), sides) if !comparisons.iter().zip(&sides[1..]).any(is_lazy) => {
                self.scoped(|it| {
                    let mut left = it.held(&sides[0]).lent();
                    for (comparison, pair) in comparisons.iter().zip(sides.windows(2)) {
                        let right = it.held(&pair[1]).lent();
                        let truth = it.compare(*comparison, left.clone(), right.clone(), condition.span);
                        it.refute_unless(
                            truth,
                            &[(&pair[0], left), (&pair[1], right.clone())],
                            names,
                            variables,
                            condition.span,
                        );
                        left = right;
                    }
                })
            }
            _ => {
                let truth = self.word(condition);
                self.refute_unless(truth, &[], names, variables, condition.span);
            }
        }
    }

    fn refute_unless(
        &mut self,
        truth: Operand,
        sides: &[(&Node, Value)],
        names: &[String],
        variables: &[Node],
        span: Span,
    ) {
        let failed = self.not(truth);
        self.when(failed, |it| {
            let (mut shown, mut spans) = (it.values(variables), Vec::new());
            for (side, value) in sides.iter().filter(|(side, _)| !matches!(side.kind, Kind::Word(_) | Kind::Str(_))) {
                spans.push(side.span);
                shown.push(value.clone());
            }
            it.routine(Routine::Experiment(Step::Refute(names.to_vec(), spans)), shown, &Type::Unit, span);
        });
    }
}
