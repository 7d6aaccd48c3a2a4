//! Lowers changes to variables. Each list on the way to a place is made unique, so nothing is copied unless it is shared.

use super::builder::{Builder, register};
use super::values::{Ownership, Value};
use crate::builtins::Inline;
use crate::check::tree::{Kind, Node};
use crate::diagnostic::Span;
use crate::ir::{self, Op, Operand, Operation, Primitive, Register, Slot, Type, Word};
use crate::syntax::ast::Operator;

/// A place whose subscripts have been evaluated, outermost container first.
pub struct Place<'n> {
    node: &'n Node,
    subscripts: Vec<Value>,
}

/// Where the words of a place are.
pub enum Location {
    Registers(Vec<Operand>),
    Slots(usize),
    Cells { list: Operand, offset: Operand },
}

impl Builder<'_, '_> {
    /// Evaluates the subscripts of a place, so that they stay as they are while `later` run.
    pub fn place<'n>(&mut self, node: &'n Node) -> Place<'n> {
        let Some(base) = node.container() else { return Place { node, subscripts: Vec::new() } };
        let mut subscripts = self.place(base).subscripts;
        if let Kind::Index { subscript, .. } = &node.kind {
            subscripts.push(self.snapshot(subscript));
        }
        Place { node, subscripts }
    }

    pub fn leave(&mut self, place: Place) {
        place.subscripts.into_iter().for_each(|subscript| self.release(subscript));
    }

    /// Finds a place. If it is the value for a missing key, `creates` says whether to add the key.
    pub fn locate(&mut self, place: &Place, creates: bool) -> Location {
        self.locate_node(place.node, &place.subscripts, creates)
    }

    fn locate_node(&mut self, node: &Node, subscripts: &[Value], creates: bool) -> Location {
        match (&node.kind, subscripts.split_last()) {
            (Kind::Local(id), _) => {
                Location::Registers(self.locals[id.0].as_ref().map_or_else(Vec::new, |it| it.words.clone()))
            }
            (Kind::Variable(id), _) => {
                self.emit(Op::Require(self.context.checker.variables[id.0].global, node.span));
                Location::Slots(self.context.lowered.slots[id.0])
            }
            (Kind::Field { tuple, index }, _) => {
                let Type::Tuple(fields) = self.ty(tuple) else { unreachable!("only tuples have fields") };
                let skipped: usize = fields[..*index].iter().map(Type::width).sum();
                match self.locate_node(tuple, subscripts, false) {
                    Location::Registers(words) => Location::Registers(words[skipped..].to_vec()),
                    Location::Slots(first) => Location::Slots(first + skipped),
                    Location::Cells { list, offset } => {
                        Location::Cells { list, offset: self.compute(Operation::Add, offset, (skipped as Word).into()) }
                    }
                }
            }
            (Kind::Index { container, subscript: written }, Some((subscript, outer))) => {
                let (ty, container) = (self.ty(container), self.locate_node(container, outer, false));
                let list = self.unique(&container);
                let offset = match ty {
                    Type::Map(..) if creates => self.enter(&Value::plain(list, ty), subscript.borrowed(), node.span),
                    _ => self.offset_of(list, &ty, written, subscript.borrowed(), node.span),
                };
                Location::Cells { list, offset }
            }
            _ => unreachable!("the checker admits only variables, items and fields as places"),
        }
    }

    /// The offset of the value for a key in a unique map, which gets the key if it lacks it.
    pub fn enter(&mut self, map: &Value, key: Value, span: Span) -> Operand {
        self.primitive(Primitive::MapEnter, vec![map.borrowed(), key], &Type::Int, span).words[0]
    }

    fn read(&mut self, location: &Location, index: usize) -> Register {
        let result = self.function.register();
        let op = match *location {
            Location::Registers(ref words) => Op::Copy(result, words[index]),
            Location::Slots(first) => Op::LoadGlobal(result, Slot(first + index)),
            Location::Cells { list, offset } => {
                Op::Load { result, list, offset: self.compute(Operation::Add, offset, (index as Word).into()) }
            }
        };
        self.emit(op);
        result
    }

    fn write(&mut self, location: &Location, index: usize, word: Operand) {
        let op = match *location {
            Location::Registers(ref words) => Op::Copy(register(words[index]), word),
            Location::Slots(first) => Op::StoreGlobal(Slot(first + index), word),
            Location::Cells { list, offset } => {
                Op::Store { list, offset: self.compute(Operation::Add, offset, (index as Word).into()), word }
            }
        };
        self.emit(op);
    }

    /// Makes the list in a place unique, and gives it.
    fn unique(&mut self, location: &Location) -> Operand {
        if let Location::Registers(words) = location {
            self.emit(Op::Unique(register(words[0])));
            return words[0];
        }
        let list = self.read(location, 0);
        self.emit(Op::Unique(list));
        self.write(location, 0, list.into());
        list.into()
    }

    /// Takes the value out of a place, leaving its references zero. No register owns the words.
    pub fn take(&mut self, location: &Location, ty: &Type) -> Vec<Operand> {
        let take = |(index, kind)| {
            let word = self.read(location, index);
            if kind == ir::Kind::Counted {
                self.write(location, index, 0.into());
            }
            word.into()
        };
        ty.kinds().into_iter().enumerate().map(take).collect()
    }

    /// Replaces the value in a place.
    pub fn put(&mut self, location: &Location, value: Value) {
        let value = self.own(value);
        for (index, (kind, &word)) in value.ty.kinds().into_iter().zip(&value.words).enumerate() {
            if kind == ir::Kind::Counted {
                let old = self.read(location, index);
                self.emit(Op::Release(old));
            }
            self.write(location, index, word);
        }
        self.give(value);
    }

    pub fn assign(&mut self, target: &Node, operator: Option<Operator>, source: &Node, span: Span) {
        let ty = self.ty(target);
        if operator.is_none() && ty.is_counted() && self.update_in_place(target, source, span) {
            return;
        }
        match operator {
            Some(Operator::Add) if ty.is_counted() => {
                let (list, value) = self.open(target, source);
                self.primitive(Primitive::Extend, vec![Value::plain(list, ty), value], &Type::Unit, span);
            }
            Some(operator) => {
                let (place, value) = (self.place(target), self.value(source));
                let location = self.locate(&place, false);
                let old = Value::plain(self.read(&location, 0), ty);
                let new = self.binary(operator, old, value, span);
                self.put(&location, new);
                self.leave(place);
            }
            None => {
                let value = self.value(source);
                let value = self.own(value);
                self.assign_to(target, value);
            }
        }
    }

    /// Lowers `xs = xs + a + b` and `m = remove(m, k)` without a copy, if the assignment is one of those.
    fn update_in_place(&mut self, target: &Node, source: &Node, span: Span) -> bool {
        let (mut first, mut others) = (source, Vec::new());
        let mut primitive = Primitive::Extend;
        if let Some((Inline::RemoveKey, [map, key])) = self.context.inline(source) {
            (first, primitive) = (map, Primitive::MapDelete);
            others.push(key);
        } else {
            while let Kind::Binary { operator: Operator::Add, left, right } = &first.kind {
                first = left;
                others.push(right);
            }
        }
        // Only code that names a local can change it.
        let can_reach = |other: &Node| {
            matches!(target.kind, Kind::Variable(_)) || other.holds(&|node| is_same_variable(target, node))
        };
        if !is_same_variable(target, first) || others.iter().any(|other| can_reach(other) && self.can_change(other)) {
            return false;
        }
        let values: Vec<Value> = others.iter().rev().map(|other| self.snapshot(other)).collect();
        for value in values {
            let location = self.locate_node(target, &[], false);
            let list = Value::plain(self.unique(&location), self.ty(target));
            self.primitive(primitive, vec![list, value], &Type::Unit, span);
        }
        true
    }

    /// The value of a node, safe from any assignment.
    pub fn snapshot(&mut self, node: &Node) -> Value {
        let value = self.value(node);
        if value.ownership == Ownership::Volatile { self.own(value) } else { value }
    }

    /// As in Python, the value is evaluated first, and the places of a tuple are then assigned from left to right.
    fn assign_to(&mut self, target: &Node, value: Value) {
        if let Kind::Tuple { fields } = &target.kind {
            return fields.iter().zip(value.fields()).for_each(|(field, value)| self.assign_to(field, value));
        }
        let place = self.place(target);
        let location = self.locate(&place, true);
        self.put(&location, value);
        self.leave(place);
    }

    /// The list in a place, made unique once `argument` has been evaluated, and that value.
    fn open(&mut self, target: &Node, argument: &Node) -> (Operand, Value) {
        let (place, value) = (self.place(target), self.snapshot(argument));
        let location = self.locate(&place, false);
        self.leave(place);
        (self.unique(&location), value)
    }

    pub fn push(&mut self, target: &Node, item: &Node) {
        let (list, item) = self.open(target, item);
        self.emit(Op::Push { list, words: item.words.clone() });
        self.give(item);
    }

    pub fn pop(&mut self, list: &Node, ty: &Type, span: Span) -> Value {
        let place = self.place(list);
        let location = self.locate(&place, false);
        self.leave(place);
        let list = self.unique(&location);
        let length = self.length(list, &Type::list(ty.clone()));
        let is_empty = self.not(length);
        self.refuse_if(is_empty, "`pop` of an empty list", "test `len(xs) > 0` first", span);
        let last = self.compute(Operation::Subtract, length, 1.into());
        let offset = self.compute(Operation::Multiply, last, (ty.width() as Word).into());
        let item = self.load(list, offset, ty, Ownership::Owned);
        self.emit(Op::Truncate { list, words: offset });
        item
    }
}

fn is_same_variable(a: &Node, b: &Node) -> bool {
    match (&a.kind, &b.kind) {
        (Kind::Local(a), Kind::Local(b)) => a == b,
        (Kind::Variable(a), Kind::Variable(b)) => a == b,
        _ => false,
    }
}
