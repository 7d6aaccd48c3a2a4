//! Lowers calls of functions and built-ins.

use super::builder::{Builder, register};
use super::values::{Ownership, Value};
use crate::builtins::{self, Inline, Question, Reduction};
use crate::check::tree::{Call, Kind, Node};
use crate::data::Outcome;
use crate::diagnostic::Span;
use crate::ir::{Features, Fold, Op, Operand, Operation, Query, Routine, Type, Word};
use crate::syntax::ast::DefinitionKind;

impl Builder<'_, '_> {
    pub fn call(&mut self, call: &Call) -> Value {
        let signature = self.context.checker.definitions[call.callee.0].clone();
        match signature.kind {
            DefinitionKind::Game => self.position(call),
            // The table keeps its results for good.
            DefinitionKind::Memo => match self.query(Fold::Memo, call, None) {
                word if signature.result.width() == 1 => Value::plain(word, signature.result.clone()),
                boxed => self.load(boxed, 0.into(), &signature.result, Ownership::Stable),
            },
            DefinitionKind::Function => {
                self.tail_call(call, &signature.result).unwrap_or_else(|| self.call_function(call))
            }
        }
    }

    fn call_function(&mut self, &Call { callee: id, ref arguments, span }: &Call) -> Value {
        let signature = self.context.checker.definitions[id.0].clone();
        let (mut values, mut places) = (Vec::new(), Vec::new());
        for (index, (argument, parameter)) in arguments.iter().zip(&signature.parameters).enumerate() {
            if parameter.is_var {
                places.push((index, self.place(argument)));
                values.push(Value::unit());
            } else {
                let value = self.value(argument);
                let is_exposed = value.ownership == Ownership::Volatile && signature.can_change_variables();
                values.push(if is_exposed { self.own(value) } else { self.protect(value, &arguments[index + 1..]) });
            }
        }
        for (index, _) in &places {
            if let Kind::Variable(variable) = arguments[*index].root().kind {
                let lets = self.context.checker.lets_depending_on(id, variable);
                self.ops.extend(lets.into_iter().map(|global| Op::Require(global, span)));
            }
        }
        // Every place is found before any value is taken out, so that a bad index loses nothing.
        let locations: Vec<_> = places.iter().map(|(_, place)| self.locate(place, false)).collect();
        let mut words: Vec<Vec<Operand>> = values.iter().map(|value| value.words.clone()).collect();
        for ((index, _), location) in places.iter().zip(&locations) {
            words[*index] = self.take(location, &signature.parameters[*index].ty);
        }
        let result = self.fresh(&signature.result, Ownership::Owned);
        let returned: Vec<Value> =
            places.iter().map(|(index, _)| self.fresh(&signature.parameters[*index].ty, Ownership::Owned)).collect();
        let results = std::iter::once(&result)
            .chain(&returned)
            .flat_map(|value| &value.words)
            .map(|word| register(*word))
            .collect();
        self.emit(Op::Call { function: self.context.lowered.function(id), arguments: words.concat(), results, span });
        locations.iter().zip(returned).for_each(|(location, value)| self.put(location, value));
        places.into_iter().for_each(|(_, place)| self.leave(place));
        values.into_iter().for_each(|value| self.release(value));
        result
    }

    /// Looks up a call of a game or a `memo fn` without building anything.
    fn query(&mut self, fold: Fold, written: &Call, side: Option<&Node>) -> Operand {
        let has_fixed = self.game_of(written.callee).1.has_fixed();
        let lends = has_fixed && self.game.is_none() && !side.is_some_and(|side| self.can_change(side));
        let mut lent = Vec::new();
        let mut call = self.table_call(written, Some(fold), lends.then_some(&mut lent));
        let side = side.map_or(0.into(), |side| self.word(side));
        if self.game_of(written.callee).1.by_side {
            call.key.insert(0, side);
        }
        let result = self.function.register();
        self.emit(Op::Query(Box::new(Query { result, fold, call, lends, span: written.span })));
        lent.into_iter().for_each(|value| self.release(value));
        result.into()
    }

    /// Answers a question from a table, if the position is named outright and the table alone can tell.
    fn ask(&mut self, question: Question, position: &Node, side: Option<&Node>) -> Option<Operand> {
        let position = self.context.game_call(position)?;
        let game = self.game_of(position.callee).1;
        let has = |features| game.features.has(features);
        if game.opaque || game.derived.is_some() || (has(Features::SIDES) && side.is_none()) {
            return None;
        }
        let outcome = match question {
            Question::Other => return None,
            Question::Grundy if has(Features::SIDES | Features::SCORE | Features::AGAIN) => return None,
            Question::Grundy => return Some(self.query(Fold::Grundy, position, side)),
            Question::Score => return Some(self.query(Fold::Score, position, side)),
            // A search finds the sign of a score sooner than the score.
            _ if has(Features::SCORE) && !game.has_plain_key() => return None,
            _ if has(Features::SCORE) => {
                let score = self.query(Fold::Score, position, side);
                let (not_lost, won) = (
                    self.compute(Operation::LessOrEqual, 0.into(), score),
                    self.compute(Operation::Less, 0.into(), score),
                );
                self.compute(Operation::Add, not_lost, won)
            }
            Question::Outcome | Question::Wins => self.query(Fold::Outcome, position, side),
        };
        Some(if question == Question::Wins {
            self.compute(Operation::Equal, outcome, (Outcome::Win as Word).into())
        } else {
            outcome
        })
    }

    pub fn builtin(&mut self, row: usize, arguments: &[Node], node: &Node) -> Value {
        let (ty, span) = (self.ty(node), node.span);
        let word = match (builtins::row(row).inline, arguments) {
            (Some(Inline::Operation(operation)), [left, others @ ..]) => {
                let (left, right) = (self.word(left), others.first().map_or(0.into(), |right| self.word(right)));
                Some(self.checked(operation, left, right, span))
            }
            (Some(Inline::Same), [argument]) => Some(self.word(argument)),
            (Some(Inline::Opposite), [side]) => {
                let side = self.word(side);
                Some(self.compute(Operation::Xor, side, 1.into()))
            }
            (Some(Inline::Length), [container]) => Some(self.count_items(container)),
            (Some(Inline::Reduce(reduction)), [left, right]) if ty == Type::Int => {
                let operation = if reduction == Reduction::Min { Operation::Min } else { Operation::Max };
                let (left, right) = (self.word(left), self.word(right));
                Some(self.compute(operation, left, right))
            }
            (Some(Inline::Reduce(_)), _) if ty == Type::Value => return self.best_value(row, arguments, span),
            (Some(Inline::Reduce(reduction)), _) => return self.reduce(reduction, arguments, &ty, span),
            (Some(Inline::Adapter(_) | Inline::Enumerator(_)), _) => return self.materialise(node),
            (Some(Inline::StandIn), [position]) => return self.stand_in(position, node),
            (Some(Inline::Pick), [items]) => return self.pick(row, items, &ty, span),
            (Some(Inline::Query(question)), [position, others @ ..]) => self.ask(question, position, others.first()),
            _ => None,
        };
        word.map(|word| Value::plain(word, ty.clone())).unwrap_or_else(|| {
            let arguments = self.values(arguments);
            self.routine(Routine::Builtin(row), arguments, &ty, span)
        })
    }

    /// `min` or `max` of values. It needs all of them at once, since two may be incomparable where a third beats both.
    fn best_value(&mut self, row: usize, arguments: &[Node], span: Span) -> Value {
        /// The checker has split several arguments into pairs, which have the place of the whole call.
        fn unpaired(node: &Node, span: Span) -> Vec<&Node> {
            match &node.kind {
                Kind::Builtin { arguments, .. } if node.span == span => {
                    arguments.iter().flat_map(|argument| unpaired(argument, span)).collect()
                }
                _ => vec![node],
            }
        }
        let list = if let [list] = arguments {
            self.value(list)
        } else {
            let items = arguments.iter().flat_map(|argument| unpaired(argument, span));
            let items = items.map(|item| self.snapshot(item)).collect();
            self.new_list(&Type::list(Type::Value), items)
        };
        let of_list = builtins::named(builtins::row(row).name()).find(|&row| builtins::scheme(row).takes(1));
        self.routine(Routine::Builtin(of_list.expect("it takes a list too")), vec![list], &Type::Value, span)
    }

    fn count_items(&mut self, container: &Node) -> Operand {
        let mut count = Operand::Constant(0);
        self.scoped(|it| match (&container.kind, it.context.inline(container)) {
            (Kind::Range { .. }, _) | (_, Some((Inline::Adapter(_), _))) => count = it.indexed(container).count,
            (_, Some((Inline::Enumerator(_), _))) => {
                let result = it.copy(0.into());
                let add = Op::unchecked(result, Operation::Add, result, 1);
                it.for_each(container, None, &mut |it, _| it.emit(add.clone()));
                count = result.into();
            }
            _ => {
                let value = it.value(container);
                count = it.length(value.words[0], &value.ty);
            }
        });
        count
    }
}
