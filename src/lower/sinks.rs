//! Lowers what takes the items of a comprehension: a list or a map that is being built, or a reduction such as `sum`.

use super::builder::{Builder, Jump, Sink, register};
use super::places::Location;
use super::values::{Ownership, Value};
use crate::builtins::Reduction;
use crate::check::tree::{Kind, Node};
use crate::diagnostic::Span;
use crate::ir::{Op, Operation, Primitive, Type, Word};
use crate::syntax::ast::Comparison;

impl Builder<'_, '_> {
    /// Builds the list that a range, a comprehension, an adapter or an enumerator stands for.
    pub fn materialise(&mut self, node: &Node) -> Value {
        let ty = self.ty(node);
        if let Kind::Range { .. } = node.kind {
            let items = self.indexed(node);
            let arguments = [items.first, items.count].map(|word| Value::plain(word, Type::Int));
            return self.primitive(Primitive::Progression, arguments.into(), &ty, node.span);
        }
        let list = self.new_list(&ty, Vec::new());
        self.send_items(node, Sink::Container(list.borrowed(), node.span));
        list
    }

    /// Sends the items of a node to a sink.
    pub fn send_items(&mut self, source: &Node, sink: Sink) {
        if let Kind::Comprehension { loops, .. } = &source.kind {
            self.sinks.push(sink);
            self.statement(loops);
            self.sinks.pop();
        } else {
            self.for_each(source, None, &mut |it, item| it.accept(&sink, item));
        }
    }

    pub fn yield_to(&mut self, sink: Sink, item: &Node) {
        self.scoped(|it| {
            if let (&Sink::Keys { list, side }, Kind::Call(call)) = (&sink, &item.kind) {
                let words = side.into_iter().chain(it.table_call(call, None, None).key).collect();
                return it.emit(Op::Push { list, words });
            }
            let item = it.value(item);
            it.accept(&sink, item);
        });
    }

    fn accept(&mut self, sink: &Sink, item: Value) {
        let (reduction, so_far, seen, done, span) = match sink {
            Sink::Container(map @ Value { ty: Type::Map(..), .. }, span) => {
                let Ok([key, value]) = <[Value; 2]>::try_from(item.fields()) else {
                    unreachable!("an entry is a pair")
                };
                let offset = self.enter(map, key, *span);
                return self.put(&Location::Cells { list: map.words[0], offset }, value);
            }
            Sink::Keys { .. } => unreachable!("keys are taken from the call itself"),
            Sink::Container(list, _) => return self.append(list, item),
            Sink::Reduction { reduction, so_far, seen, done, span } => (*reduction, so_far, *seen, *done, *span),
        };
        let (result, word) = (register(so_far.words[0]), item.words[0]);
        let mut fold =
            |operation, check| self.emit(Op::Compute { result, operation, left: result.into(), right: word, check });
        match reduction {
            Reduction::Sum => fold(Operation::Add, Some(span)),
            Reduction::Count => fold(Operation::Add, None),
            Reduction::Xor => fold(Operation::Xor, None),
            Reduction::Any | Reduction::All => {
                fold(if reduction == Reduction::Any { Operation::Or } else { Operation::And }, None);
                let is_decided = if reduction == Reduction::Any { word } else { self.not(word) };
                done.into_iter().for_each(|done| self.when(is_decided, |it| it.jump(done)));
            }
            Reduction::Min | Reduction::Max if item.ty == Type::Int => {
                fold(if reduction == Reduction::Min { Operation::Min } else { Operation::Max }, None);
                self.emit(Op::Copy(seen, 1.into()));
            }
            Reduction::Min | Reduction::Max => {
                let (comparison, is_better) = (
                    if reduction == Reduction::Min { Comparison::Less } else { Comparison::Greater },
                    self.copy(1.into()),
                );
                self.when(seen.into(), |it| {
                    let truth = it.compare(comparison, item.borrowed(), so_far.borrowed(), span);
                    it.emit(Op::Copy(is_better, truth));
                });
                self.when(is_better.into(), |it| it.put(&Location::Registers(so_far.words.clone()), item.borrowed()));
                self.emit(Op::Copy(seen, 1.into()));
                self.release(item);
            }
        }
    }

    /// `sum`, `min` and their kin over one list, or `min` and `max` of two arguments.
    pub fn reduce(&mut self, reduction: Reduction, arguments: &[Node], ty: &Type, span: Span) -> Value {
        let (so_far, seen) = (self.fresh(ty, Ownership::Owned), self.copy(0.into()));
        let start = match reduction {
            Reduction::All => 1,
            Reduction::Min if so_far.ty == Type::Int => Word::MAX,
            Reduction::Max if so_far.ty == Type::Int => Word::MIN,
            _ => 0,
        };
        so_far.words.iter().for_each(|word| self.emit(Op::Copy(register(*word), start.into())));
        // A list in brackets is evaluated in full, since its items may have effects.
        let stops_early = matches!(reduction, Reduction::Any | Reduction::All)
            && !matches!(arguments, [Node { kind: Kind::Comprehension { is_lazy: false, .. }, .. }]);
        let done = Jump { is_used: stops_early, ..self.jump_target() };
        let sink =
            Sink::Reduction { reduction, so_far: so_far.borrowed(), seen, done: stops_early.then_some(done), span };
        let body = self.nested(|it| match arguments {
            [source] => it.send_items(source, sink),
            items => items.iter().for_each(|item| it.yield_to(sink.clone(), item)),
        });
        self.land(done, body);
        if let Reduction::Min | Reduction::Max = reduction {
            let (is_empty, message) = (
                self.not(seen.into()),
                if reduction == Reduction::Min { "`min` of no items" } else { "`max` of no items" },
            );
            self.refuse_if(is_empty, message, "add a default to the list, as in `max([0] + xs)`", span);
        }
        so_far
    }
}
