//! Remembers the number that a loop or a call in a body gives, where that depends on the fixed parameters and on at most
//! one small number.
//!
//! `sum(1 << u for u in adj[v])` is the same in every position of one graph. It is still worked out where it is written, so
//! it fails only if it would have, but then its result is kept for `v`, with the instance. Each such place has two small
//! lists for that, which are the one exception to the rule that a constant list never changes. So this is the last pass.

use std::ops::Range;

use super::emitter::Emitter;
use super::{read_counts, uses_within, write_counts};
use crate::flow::propagate;
use crate::ir::{self, Function, Op, Operand, Operation, Primitive, Register, Routine, Word};

/// The inputs from 0 up that are remembered. One list has the instance for each, and another the result.
const INPUTS: Word = 128;
/// The most operations that may set a loop up, and that may follow it to release its lists or to find that it had no round.
const LONGEST_PRELUDE: usize = 16;
const LONGEST_SEQUEL: usize = 4;

/// `new_list` gives a lasting list of so many zeros. Returns whether anything has changed.
pub fn hoist(body: &mut Function, new_list: &mut dyn FnMut(usize) -> Option<Word>) -> bool {
    let (writes, reads, before) = (write_counts(body), read_counts(body), body.registers);
    let mut is_owner = vec![false; writes.len()];
    body.owners.iter().for_each(|owner| is_owner[owner.index()] = true);
    let (is_fixed, is_number) = (fixed_registers(body, &writes), number_registers(body, &is_owner));
    let mut ops = std::mem::take(&mut body.body);
    Hoister { writes, reads, is_owner, is_fixed, is_number, new_list }.visit(body, &mut ops);
    body.body = ops;
    body.registers > before
}

/// Those that hold the same in every run for one instance.
fn fixed_registers(body: &Function, writes: &[u32]) -> Vec<bool> {
    let mut is_fixed = vec![false; writes.len()];
    ir::walk(&body.body, &mut |op| {
        if let Op::LoadFixed(..) | Op::Copy(..) | Op::Compute { .. } | Op::Length { .. } | Op::Load { .. } = op {
            let mut holds = writes[op.results()[0].index()] == 1;
            op.operands(&mut |operand| holds &= operand.register().is_none_or(|it| is_fixed[it.index()]));
            is_fixed[op.results()[0].index()] = holds;
        }
    });
    is_fixed
}

/// Those that are seen to hold no handle of a list that may be freed, and then be used again for another.
fn number_registers(body: &Function, is_owner: &[bool]) -> Vec<bool> {
    let (mut is_number, mut copies) = (vec![false; is_owner.len()], Vec::new());
    let mut mark = |register: Register| is_number[register.index()] = !is_owner[register.index()];
    body.parameters.iter().copied().for_each(&mut mark);
    ir::walk(&body.body, &mut |op| match *op {
        Op::Compute { result, left, right, .. } => {
            [result.into(), left, right].into_iter().filter_map(Operand::register).for_each(&mut mark);
        }
        Op::Length { .. } | Op::For(_) | Op::Call { .. } | Op::Routine(_) => {
            op.results().iter().copied().for_each(&mut mark)
        }
        Op::Copy(to, Operand::Register(from)) => {
            copies.extend([(to.index(), from.index()), (from.index(), to.index())])
        }
        _ => {}
    });
    // An owner may be given a character, which passes for a number, and then any other string.
    copies.retain(|&(_, to)| !is_owner[to]);
    propagate(&mut is_number, &copies, |target, source| *source && !std::mem::replace(target, true));
    is_number
}

struct Hoister<'a> {
    writes: Vec<u32>,
    reads: Vec<u32>,
    is_owner: Vec<bool>,
    is_fixed: Vec<bool>,
    is_number: Vec<bool>,
    new_list: &'a mut dyn FnMut(usize) -> Option<Word>,
}

fn takes_long(op: &Op) -> bool {
    match op {
        Op::Routine(call) => matches!(call.routine, Routine::Builtin(_) | Routine::Primitive(Primitive::Contains)),
        _ => matches!(op, Op::For(_) | Op::Loop(_) | Op::Call { .. }),
    }
}

/// Whether all that an operation does shows in its registers and its lists.
fn is_contained(op: &Op) -> bool {
    match op {
        Op::Routine(call) => !call.has_effect && !matches!(call.routine, Routine::Experiment(_)),
        _ => !matches!(op, Op::Move(_) | Op::Run(_) | Op::End(..) | Op::Query(_) | Op::StoreGlobal(..)),
    }
}

impl Hoister<'_> {
    fn visit(&mut self, body: &mut Function, ops: &mut Vec<Op>) {
        let (mut index, mut earliest) = (0, 0);
        while index < ops.len() {
            let Some((range, input, result, lists)) = self.stretch_round(ops, earliest, index) else {
                ops[index].bodies_mut().for_each(|inner| self.visit(body, inner));
                index += 1;
                continue;
            };
            let mut out = Emitter { function: body, ops: Vec::new() };
            remember(&mut out, ops.drain(range.clone()).collect(), input, result, lists.map(Operand::from));
            (index, earliest) = (range.start + out.ops.len(), range.start + out.ops.len());
            ops.splice(range.start..range.start, out.ops);
        }
    }

    /// The shortest stretch round the operation at `index` that is worth remembering, its input, its result and its lists.
    fn stretch_round(
        &mut self,
        ops: &[Op],
        earliest: usize,
        index: usize,
    ) -> Option<(Range<usize>, Operand, Register, [Word; 2])> {
        ir::any(&ops[index..=index], &takes_long).then_some(())?;
        let is_closed = |place: &usize| {
            let one = &ops[*place..=*place];
            !ir::any(one, &|op| !is_contained(op)) && !ir::can_leave(one)
        };
        let starts = (earliest..=index).rev().take(LONGEST_PRELUDE).take_while(is_closed);
        let lasts = (index..ops.len()).take(1 + LONGEST_SEQUEL).take_while(is_closed).count();
        let mut ranges = starts.flat_map(|start| (index..index + lasts).map(move |last| start..last + 1));
        let (range, (input, result)) = ranges.find_map(|range| Some((range.clone(), self.ends_of(&ops[range])?)))?;
        Some((range, input, result, [(self.new_list)(INPUTS as usize)?, (self.new_list)(INPUTS as usize)?]))
    }

    /// The one number that the operations read, or zero, and the one that they leave.
    fn ends_of(&self, ops: &[Op]) -> Option<(Operand, Register)> {
        let (mut inputs, mut results) = (Vec::new(), Vec::new());
        // The registers of earlier rewrites are in no stretch.
        for (register, [writes, reads]) in uses_within(ops) {
            let implied = u32::from(*self.is_owner.get(register)?);
            match writes {
                0 if self.is_fixed[register] => {}
                0 => inputs.push(register),
                _ if writes + implied < self.writes[register] => return None,
                _ if reads + implied < self.reads[register] => results.push(register),
                _ => {}
            }
        }
        let (&[result], [] | [_]) = (&results[..], &inputs[..]) else { return None };
        let named = |register: usize| Register(register as u32);
        let input = inputs.first().map_or(0.into(), |&input| named(input).into());
        inputs.iter().chain([&result]).all(|&register| self.is_number[register]).then_some((input, named(result)))
    }
}

fn remember(out: &mut Emitter, mut ops: Vec<Op>, input: Operand, result: Register, [instances, results]: [Operand; 2]) {
    let (done, [instance, held]) = (out.function.label(), [(); 2].map(|()| out.function.register()));
    let excess = out.compute(Operation::And, input, -INPUTS);
    let if_small = |otherwise| Op::If { condition: excess, then: Vec::new(), otherwise };
    let recall = out.nested(|out| {
        out.ops.extend([Op::LoadInstance(instance), Op::Load { result: held, list: instances, offset: input }]);
        let condition = out.compute(Operation::Equal, held, instance);
        let then = vec![Op::Load { result, list: results, offset: input }, Op::Exit(done)];
        out.ops.push(Op::If { condition, then, otherwise: Vec::new() });
    });
    ops.insert(0, if_small(recall));
    ops.push(if_small(vec![
        Op::LoadInstance(instance),
        Op::Store { list: instances, offset: input, word: instance.into() },
        Op::Store { list: results, offset: input, word: result.into() },
    ]));
    out.ops.push(Op::Block(done, ops));
}
