//! Names the moves of a body, so that a search can tell the same move when it meets it in another position.
//!
//! A name is a hash of where the move is written and of the items of the loops around it, such as a row and a column.
//! What those loops read from lists and compare before the move is part of it too, such as the piece that it would take.
//! It travels in the upper bits of the side to move, and bears on nothing but the order of a search.

use super::emitter::Emitter;
use crate::ir::{Function, FunctionId, Op, Operand, Operation, Part, Primitive, Program, Routine, Word};

const MULTIPLIER: Word = 0x5851_f42d_4c95_7f2d;

/// `body` is a fresh copy of `id`. If its key is all numbers, a move in a `while` is named by the bits that it changes.
pub fn name_moves(program: &Program, id: FunctionId, body: &mut Function) {
    let has_plain_key = program.games.iter().any(|game| game.body == id && game.has_plain_key());
    let mut ops = std::mem::take(&mut body.body);
    Namer { body, has_plain_key, moves: 0, read: Vec::new(), compared: Vec::new() }.visit(&mut ops, false, false);
    body.body = ops;
}

struct Namer<'a> {
    body: &'a mut Function,
    has_plain_key: bool,
    moves: Word,
    /// On the way to the present place, within loops: the words and lengths that have been read, and those compared.
    read: Vec<Operand>,
    compared: Vec<Operand>,
}

impl Namer<'_> {
    fn visit(&mut self, ops: &mut Vec<Op>, in_loop: bool, in_while: bool) {
        let outer = (self.read.len(), self.compared.len());
        for mut op in std::mem::take(ops) {
            let in_while = in_while || matches!(op, Op::Loop(_));
            let in_loop = in_loop || in_while || matches!(op, Op::For(_));
            op.bodies_mut().for_each(|body| self.visit(body, in_loop, in_while));
            if in_loop {
                self.note(&op);
            }
            if let Op::Move(option) = &mut op {
                self.moves += 1;
                let mut changed: Vec<Operand> = Vec::new();
                if let ([Part::Call(call)], true) = (&option.parts[..], in_while && self.has_plain_key) {
                    changed.extend(self.body.parameters.iter().map(|&it| Operand::from(it)).chain(call.key.clone()));
                }
                let mut out = Emitter { function: self.body, ops: Vec::new() };
                let changed = changed.into_iter().reduce(|all, word| out.compute(Operation::Xor, all, word));
                let name = option.loop_items.iter().chain(&self.compared).copied().chain(changed).fold(
                    self.moves.into(),
                    |name, word| {
                        let spread = out.compute(Operation::Multiply, name, MULTIPLIER);
                        out.compute(Operation::Add, spread, word)
                    },
                );
                let doubled = out.compute(Operation::Add, name, name);
                option.next = out.compute(Operation::Or, doubled, option.next);
                ops.extend(out.ops);
            }
            ops.push(op);
        }
        self.read.truncate(outer.0);
        self.compared.truncate(outer.1);
    }

    fn note(&mut self, op: &Op) {
        let compares = match op {
            Op::Load { result, .. } | Op::Length { result, .. } => return self.read.push((*result).into()),
            Op::Compute { operation, .. } => {
                matches!(operation, Operation::Equal | Operation::NotEqual | Operation::Less | Operation::LessOrEqual)
            }
            Op::Routine(call) => matches!(call.routine, Routine::Primitive(Primitive::Character)),
            _ => false,
        };
        if compares {
            op.operands(&mut |word| self.compared.extend(self.read.contains(word).then_some(*word)));
        }
    }
}
