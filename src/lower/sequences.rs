//! Lowers iteration. Ranges, enumerators and generators that are consumed directly become loops, and are never built.

use super::builder::{Builder, Jump};
use super::values::{Ownership, Value};
use crate::builtins::{Adapter, Inline};
use crate::check::tree::{Kind, Node};
use crate::diagnostic::Span;
use crate::ir::{For, Op, Operand, Operation, Primitive, Type, Word};

/// A loop over a list of a few written items is unrolled, while that makes no more than these copies and nodes.
const MOST_COPIES: usize = 16;
const MOST_UNROLLED_NODES: usize = 600;

/// Items that can be reached by their index.
pub struct Indexed {
    pub count: Operand,
    /// The item at index `i` is `first + i * step`, or the list's item at that index.
    pub first: Operand,
    step: Operand,
    list: Option<Value>,
}

type Each<'f, 'a, 'c> = &'f mut dyn FnMut(&mut Builder<'a, 'c>, Value);

impl<'a, 'c> Builder<'a, 'c> {
    /// Runs `each` on the items of `source`, which stay alive throughout. `body` is the user's code, if any runs.
    pub fn for_each(&mut self, source: &Node, body: Option<&Node>, each: Each<'_, 'a, 'c>) {
        self.scoped(|it| match (&source.kind, it.context.inline(source)) {
            (Kind::Range { start, end, inclusive }, _) => {
                let (start, end) = (it.word(start), it.word(end));
                it.count(start, end, *inclusive, |it, number| each(it, Value::plain(number, Type::Int)));
            }
            (Kind::List { items }, _) if body.is_some_and(|body| it.can_unroll(items.len(), body)) => {
                let items: Vec<Value> = items.iter().map(|item| it.kept(item)).collect();
                it.copies *= items.len();
                items.iter().for_each(|item| each(it, item.clone()));
                it.copies /= items.len();
            }
            (_, Some((Inline::Adapter(Adapter::Enumerate), [inner])))
                if matches!(it.context.inline(inner), Some((Inline::Enumerator(_), _))) =>
            {
                let counter = it.copy(0.into());
                it.for_each(inner, None, &mut |it, item| {
                    let index = it.copy(counter.into());
                    it.emit(Op::unchecked(counter, Operation::Add, index, 1));
                    let pair = it.tuple(vec![Value::plain(index, Type::Int), item]);
                    each(it, pair);
                });
            }
            (_, Some((Inline::Adapter(adapter @ (Adapter::Enumerate | Adapter::Zip)), inner))) => {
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
            (Kind::Builtin { overload, arguments }, Some((Inline::Enumerator(_), _))) => {
                it.for_each_case(it.context.types.row(*overload), arguments, source, each)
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
    pub fn kept(&mut self, node: &Node) -> Value {
        Value { ownership: Ownership::Stable, ..self.snapshot(node) }
    }

    pub fn count(&mut self, start: Operand, end: Operand, inclusive: bool, lower: impl FnOnce(&mut Self, Operand)) {
        let variable = self.function.register();
        let body = self.nested(|it| it.scoped(|it| lower(it, variable.into())));
        self.emit(Op::For(Box::new(For { variable, start, end, inclusive, most_rounds: None, body })));
    }

    /// What the result holds on to is released with the present scope.
    pub fn indexed(&mut self, source: &Node) -> Indexed {
        let span = source.span;
        match (&source.kind, self.context.inline(source)) {
            (Kind::Range { start, end, inclusive }, _) => {
                let (first, end) = (self.word(start), self.word(end));
                let top = self.compute(Operation::Max, first, end);
                let below = self.checked(Operation::Subtract, top, first, span);
                let last = if *inclusive { self.compute(Operation::LessOrEqual, first, end) } else { 0.into() };
                Indexed { count: self.checked(Operation::Add, below, last, span), first, step: 1.into(), list: None }
            }
            (_, Some((Inline::Adapter(Adapter::Reversed), [inner]))) => {
                let items = self.indexed(inner);
                let last = self.compute(Operation::Subtract, items.count, 1.into());
                Indexed {
                    first: self.index_at(&items, last),
                    step: self.compute(Operation::Subtract, 0.into(), items.step),
                    ..items
                }
            }
            (_, Some((Inline::Adapter(Adapter::Step), [inner, stride]))) => {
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
                    list = Value {
                        ownership: Ownership::Stable,
                        ..self.primitive(Primitive::MapEntries, vec![list], &ty, span)
                    };
                }
                self.indexed_list(list)
            }
        }
    }

    /// The list or string must last for as long as the result is used.
    pub fn indexed_list(&mut self, list: Value) -> Indexed {
        Indexed { count: self.length(list.words[0], &list.ty), first: 0.into(), step: 1.into(), list: Some(list) }
    }

    /// Whether a node is a range, perhaps reversed or stepped.
    pub fn is_progression(&self, node: &Node) -> bool {
        match self.context.inline(node) {
            Some((Inline::Adapter(Adapter::Reversed | Adapter::Step), [inner, ..])) => self.is_progression(inner),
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
        let item = self.load(list.words[0], offset, &ty, Ownership::Stable);
        if list.ty == Type::Str {
            Value { ownership: Ownership::Stable, ..self.primitive(Primitive::Character, vec![item], &Type::Str, span) }
        } else {
            item
        }
    }

    fn for_each_case(&mut self, row: usize, arguments: &[Node], source: &Node, each: Each<'_, 'a, 'c>) {
        let (arguments, case_type) = (self.values(arguments), self.ty(source).item());
        let cursor = self.primitive(Primitive::Enumerate(row), arguments, &case_type, source.span);
        let done = Jump { is_used: true, ..self.jump_target() };
        let body = self.nested(|it| {
            it.scoped(|it| {
                let case = it.primitive(Primitive::NextCase(row), vec![cursor.borrowed()], &case_type, source.span);
                it.branch(case.words[0], |_| {}, |it| it.jump(done));
                each(it, Value { ownership: Ownership::Stable, ..case });
            });
        });
        self.land(done, vec![Op::Loop(body)]);
    }
}
