//! Lowers `random`. Only indices are drawn, so neither a range nor the cases of an enumerator are ever built.

use super::builder::Builder;
use super::sequences::Indexed;
use super::values::{Ownership, Value};
use crate::builtins::{Enumerator, Inline};
use crate::check::tree::{Kind, Node};
use crate::diagnostic::Span;
use crate::ir::{Op, Primitive, Routine, Type};

impl Builder<'_, '_> {
    /// `row` is that of `random`.
    pub fn pick(&mut self, row: usize, items: &Node, ty: &Type, span: Span) -> Value {
        let result = self.fresh(ty, Ownership::Owned);
        self.scoped(|it| {
            let item = match (&items.kind, it.context.inline(items)) {
                (_, Some((Inline::Enumerator(Enumerator::Cartesian), [lists]))) => {
                    it.pick_from_each(row, lists, ty, span)
                }
                (Kind::Builtin { overload, .. }, Some((Inline::Enumerator(enumerator), arguments))) => {
                    it.pick_case(it.context.types.row(*overload), enumerator, arguments, ty, span)
                }
                _ => {
                    let items = it.indexed(items);
                    it.pick_item(row, &items, span)
                }
            };
            it.move_into(&result.words, item);
        });
        result
    }

    fn pick_item(&mut self, row: usize, items: &Indexed, span: Span) -> Value {
        let index = self.routine(Routine::Builtin(row), vec![Value::plain(items.count, Type::Int)], &Type::Int, span);
        self.item_at(items, index.words[0], span)
    }

    fn pick_from_each(&mut self, row: usize, lists: &Node, ty: &Type, span: Span) -> Value {
        let case = self.new_list(ty, Vec::new());
        if let Kind::List { items: lists } = &lists.kind {
            for list in lists {
                let item = self.pick(row, list, &ty.item(), span);
                self.append(&case, item);
            }
        } else {
            self.for_each(lists, None, &mut |it, list| {
                let items = it.indexed_list(list);
                let item = it.pick_item(row, &items, span);
                it.append(&case, item);
            });
        }
        case
    }

    /// `row` is that of the enumerator.
    fn pick_case(&mut self, row: usize, enumerator: Enumerator, arguments: &[Node], ty: &Type, span: Span) -> Value {
        let (mut items, mut numbers) = (None, Vec::new());
        for (index, argument) in arguments.iter().enumerate() {
            let number = if enumerator.items_argument() != Some(index) {
                self.word(argument)
            } else if *ty == Type::Str {
                // A string is made of code points, and not of strings of one character.
                let alphabet = Value { ty: Type::list(Type::Int), ..self.kept(argument) };
                items.insert(self.indexed_list(alphabet)).count
            } else {
                items.insert(self.indexed(argument)).count
            };
            numbers.push(Value::plain(number, Type::Int));
        }
        let Some(items) = items else { return self.primitive(Primitive::RandomCase(row), numbers, ty, span) };
        let indices = self.primitive(Primitive::RandomCase(row), numbers, &Type::list(Type::Int), span);
        let (indices, case) = (self.indexed_list(indices), self.new_list(ty, Vec::new()));
        self.count(0.into(), indices.count, false, |it, place| {
            let index = it.item_at(&indices, place, span);
            let item = it.item_at(&items, index.words[0], span);
            it.append(&case, item);
        });
        case
    }

    /// Adds an item to a list that is being built.
    pub fn append(&mut self, list: &Value, item: Value) {
        self.emit(Op::Push { list: list.words[0], words: item.words.clone() });
        self.give(item);
    }
}
