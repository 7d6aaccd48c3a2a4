//! Lowers iteration. Ranges, enumerators and generators that are consumed directly become loops, and are never built.

use super::builder::{Builder, Hold, Jump, Value, register};
use super::places::Location;
use crate::builtins::{Adapter, Inline, Reduction};
use crate::check::tree::{DefinitionId, Kind, Node};
use crate::diagnostic::Span;
use crate::ir::{For, Op, Operand, Operation, Primitive, Register, Type, Word};
use crate::syntax::ast::Comparison;

/// A loop over a list of a few written items is unrolled, while that makes no more than these copies and nodes.
const MOST_COPIES: usize = 16;
const MOST_UNROLLED_NODES: usize = 600;

/// What takes the items of a comprehension.
#[derive(Clone)]
pub enum Sink {
    /// A list or a map that is being built.
    Container(Value, Span),
    /// A list of the keys of positions of one game, each after the side to move if the game is keyed by that.
    Keys { list: Operand, game: DefinitionId, side: Option<Operand> },
    /// `so_far` is the result; `seen` says whether there has been an item; `done` ends the loop early.
    Reduction { reduction: Reduction, so_far: Value, seen: Register, done: Option<Jump>, span: Span },
}

/// Items that can be reached by their index.
pub struct Indexed {
    pub count: Operand,
    /// The item at index `i` is `first + i * step`, or the list's item at that index.
    first: Operand,
    step: Operand,
    list: Option<Value>,
}

type Each<'f, 'a, 'c> = &'f mut dyn FnMut(&mut Builder<'a, 'c>, Value);

impl<'a, 'c> Builder<'a, 'c> {
    /// Runs `each` on the items of `source`, which stay alive throughout. `body` is the user's code, if any runs.
    pub fn for_each(&mut self, source: &Node, body: Option<&Node>, each: Each<'_, 'a, 'c>) {
        self.scoped(|it| match (&source.kind, it.context.inline(source), source.operands.as_slice()) {
            (Kind::Range { inclusive }, _, [start, end]) => {
                let (start, end) = (it.word(start), it.word(end));
                it.count(start, end, *inclusive, |it, number| each(it, Value::plain(number, Type::Int)));
            }
            (Kind::List, _, items) if body.is_some_and(|body| it.can_unroll(items.len(), body)) => {
                let items: Vec<Value> = items.iter().map(|item| it.kept(item)).collect();
                it.copies *= items.len();
                items.iter().for_each(|item| each(it, item.clone()));
                it.copies /= items.len();
            }
            (_, Some(Inline::Adapter(Adapter::Enumerate)), [inner])
                if matches!(it.context.inline(inner), Some(Inline::Enumerator(_))) =>
            {
                let counter = it.copy(0.into());
                it.for_each(inner, None, &mut |it, item| {
                    let index = it.copy(counter.into());
                    it.emit(Op::Compute {
                        result: counter,
                        operation: Operation::Add,
                        left: index.into(),
                        right: 1.into(),
                        check: None,
                    });
                    let pair = it.tuple(vec![Value::plain(index, Type::Int), item]);
                    each(it, pair);
                });
            }
            (_, Some(Inline::Adapter(adapter @ (Adapter::Enumerate | Adapter::Zip))), inner) => {
                let lists: Vec<Indexed> = inner.iter().map(|list| it.indexed(list)).collect();
                let count =
                    lists[1..].iter().fold(lists[0].count, |count, list| it.compute(Operation::Min, count, list.count));
                it.count(0.into(), count, false, |it, index| {
                    let number = (adapter == Adapter::Enumerate).then(|| Value::plain(index, Type::Int));
                    let fields = number
                        .into_iter()
                        .chain(lists.iter().map(|list| it.item_at(list, index, source.span)))
                        .collect();
                    let tuple = it.tuple(fields);
                    each(it, tuple);
                });
            }
            (Kind::Builtin(choice), Some(Inline::Enumerator(_)), _) => {
                it.for_each_case(it.context.types.choice(*choice), source, each)
            }
            _ => {
                let items = it.indexed(source);
                it.count(0.into(), items.count, false, |it, index| {
                    let item = it.item_at(&items, index, source.span);
                    each(it, item);
                });
            }
        });
    }

    fn can_unroll(&self, items: usize, body: &Node) -> bool {
        let mut nodes = 0;
        if (1..=MOST_COPIES / self.copies).contains(&items) {
            body.walk(&mut |_| nodes += 1);
        }
        (1..=MOST_UNROLLED_NODES).contains(&(nodes * items * self.copies))
    }

    /// A value that lasts to the end of the present scope, whatever happens to the variables that it came from.
    fn kept(&mut self, node: &Node) -> Value {
        Value { hold: Hold::Stable, ..self.held(node) }
    }

    fn count(&mut self, start: Operand, end: Operand, inclusive: bool, lower: impl FnOnce(&mut Self, Operand)) {
        let variable = self.function.register();
        let body = self.nested(|it| it.scoped(|it| lower(it, variable.into())));
        self.emit(Op::For(Box::new(For { variable, start, end, inclusive, most_rounds: None, body })));
    }

    /// What the result holds on to is released with the present scope.
    pub fn indexed(&mut self, source: &Node) -> Indexed {
        let span = source.span;
        match (&source.kind, self.context.inline(source), source.operands.as_slice()) {
            (Kind::Range { inclusive }, _, [start, end]) => {
                let (first, end) = (self.word(start), self.word(end));
                let top = self.compute(Operation::Max, first, end);
                let below = self.checked(Operation::Subtract, top, first, span);
                let last = if *inclusive { self.compute(Operation::LessOrEqual, first, end) } else { 0.into() };
                Indexed { count: self.checked(Operation::Add, below, last, span), first, step: 1.into(), list: None }
            }
            (_, Some(Inline::Adapter(Adapter::Reversed)), [inner]) => {
                let items = self.indexed(inner);
                let last = self.compute(Operation::Subtract, items.count, 1.into());
                Indexed {
                    first: self.index_at(&items, last),
                    step: self.compute(Operation::Subtract, 0.into(), items.step),
                    ..items
                }
            }
            (_, Some(Inline::Adapter(Adapter::Step)), [inner, stride]) => {
                let (items, stride) = (self.indexed(inner), self.word(stride));
                let is_backward = self.compute(Operation::LessOrEqual, stride, 0.into());
                self.refuse_if(
                    is_backward,
                    "the step must be positive",
                    "to count down, write `step(reversed(a..b), k)`",
                    span,
                );
                let last = self.compute(Operation::Subtract, items.count, 1.into());
                let strides = self.checked(Operation::Divide, last, stride, span);
                Indexed {
                    count: self.compute(Operation::Add, strides, 1.into()),
                    step: self.compute(Operation::Multiply, stride, items.step),
                    ..items
                }
            }
            _ => {
                let mut list = self.kept(source);
                if let Type::Map(..) = list.ty {
                    let ty = Type::list(list.ty.item());
                    list = Value { hold: Hold::Stable, ..self.primitive(Primitive::MapEntries, vec![list], &ty, span) };
                }
                Indexed {
                    count: self.length(list.words[0], &list.ty),
                    first: 0.into(),
                    step: 1.into(),
                    list: Some(list),
                }
            }
        }
    }

    /// Whether a node is a range, perhaps reversed or stepped.
    pub fn is_progression(&self, node: &Node) -> bool {
        match self.context.inline(node) {
            Some(Inline::Adapter(Adapter::Reversed | Adapter::Step)) => self.is_progression(&node.operands[0]),
            _ => matches!(node.kind, Kind::Range { .. }),
        }
    }

    /// Whether a number is an item of a progression.
    pub fn is_in_progression(&mut self, number: Operand, progression: &Node) -> Operand {
        let (items, found) = (self.indexed(progression), self.copy(0.into()));
        let last = self.compute(Operation::Subtract, items.count, 1.into());
        let last = self.index_at(&items, last);
        let [low, high] = [Operation::Min, Operation::Max].map(|end| self.compute(end, items.first, last));
        let tests = [(Operand::from(1), items.count), (low, number), (number, high)];
        let is_inside = tests.into_iter().fold(1.into(), |all, (less, more)| {
            let holds = self.compute(Operation::LessOrEqual, less, more);
            self.compute(Operation::And, all, holds)
        });
        self.when(is_inside, |it| {
            // The step of a single item may have wrapped round to zero, but then the distance is zero too.
            let (distance, is_still) = (it.compute(Operation::Subtract, number, low), it.not(items.step));
            let step = it.compute(Operation::Or, items.step, is_still);
            let rest = it.checked(Operation::Remainder, distance, step, progression.span);
            let divides = it.not(rest);
            it.emit(Op::Copy(found, divides));
        });
        found.into()
    }

    pub fn index_at(&mut self, items: &Indexed, index: Operand) -> Operand {
        let along = self.compute(Operation::Multiply, index, items.step);
        self.compute(Operation::Add, along, items.first)
    }

    /// The item lasts to the end of the present scope.
    pub fn item_at(&mut self, items: &Indexed, index: Operand, span: Span) -> Value {
        let index = self.index_at(items, index);
        let Some(list) = &items.list else { return Value::plain(index, Type::Int) };
        let ty = if list.ty == Type::Str { Type::Int } else { list.ty.item() };
        let offset = self.compute(Operation::Multiply, index, (ty.width() as Word).into());
        let item = self.load(list.words[0], offset, &ty, Hold::Stable);
        if list.ty == Type::Str {
            Value { hold: Hold::Stable, ..self.primitive(Primitive::Character, vec![item], &Type::Str, span) }
        } else {
            item
        }
    }

    fn for_each_case(&mut self, row: usize, source: &Node, each: Each<'_, 'a, 'c>) {
        let (arguments, case_type) = (self.values(&source.operands), self.ty(source).item());
        let cursor = self.primitive(Primitive::Enumerate(row), arguments, &case_type, source.span);
        let done = Jump { is_used: true, ..self.jump_target() };
        let body = self.nested(|it| {
            it.scoped(|it| {
                let case = it.primitive(Primitive::NextCase(row), vec![cursor.lent()], &case_type, source.span);
                it.branch(case.words[0], |_| {}, |it| it.jump(done));
                each(it, Value { hold: Hold::Stable, ..case });
            });
        });
        self.land(done, vec![Op::Loop(body)]);
    }

    /// Builds the list that a range, an adapter or an enumerator stands for.
    pub fn materialise(&mut self, node: &Node) -> Value {
        let ty = self.ty(node);
        if let Kind::Range { .. } = node.kind {
            let items = self.indexed(node);
            let arguments = [items.first, items.count].map(|word| Value::plain(word, Type::Int));
            return self.primitive(Primitive::Progression, arguments.into(), &ty, node.span);
        }
        let list = self.new_list(&ty, Vec::new());
        self.pour(node, Sink::Container(list.lent(), node.span));
        list
    }

    /// Sends the items of a node to a sink.
    pub fn pour(&mut self, source: &Node, sink: Sink) {
        if let Kind::Gather { .. } = source.kind {
            self.sinks.push(sink);
            self.statement(&source.operands[0]);
            self.sinks.pop();
        } else {
            self.for_each(source, None, &mut |it, item| it.accept(&sink, item));
        }
    }

    pub fn yield_to(&mut self, sink: Sink, item: &Node) {
        self.scoped(|it| {
            if let Sink::Keys { list, game, side } = sink {
                let words = side.into_iter().chain(it.table_call(game, item, None).key).collect();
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
            Sink::Container(list, _) => {
                self.emit(Op::Push { list: list.words[0], words: item.words.clone() });
                return self.give(item);
            }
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
                    let truth = it.compare(comparison, item.lent(), so_far.lent(), span);
                    it.emit(Op::Copy(is_better, truth));
                });
                self.when(is_better.into(), |it| it.put(&Location::Registers(so_far.words.clone()), item.lent()));
                self.emit(Op::Copy(seen, 1.into()));
                self.release(item);
            }
        }
    }

    /// `sum`, `min` and their kin over one list, or `min` and `max` of two arguments.
    pub fn reduce(&mut self, reduction: Reduction, node: &Node) -> Value {
        let (so_far, seen, span) = (self.fresh(&self.ty(node), Hold::Owned), self.copy(0.into()), node.span);
        let start = match reduction {
            Reduction::All => 1,
            Reduction::Min if so_far.ty == Type::Int => Word::MAX,
            Reduction::Max if so_far.ty == Type::Int => Word::MIN,
            _ => 0,
        };
        so_far.words.iter().for_each(|word| self.emit(Op::Copy(register(*word), start.into())));
        // A list in brackets is evaluated in full, since its items may have effects.
        let stops_early = matches!(reduction, Reduction::Any | Reduction::All)
            && !matches!(node.operands[0].kind, Kind::Gather { lazy: false });
        let done = Jump { is_used: stops_early, ..self.jump_target() };
        let sink = Sink::Reduction { reduction, so_far: so_far.lent(), seen, done: stops_early.then_some(done), span };
        let body = self.nested(|it| match node.operands.as_slice() {
            [source] => it.pour(source, sink),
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
