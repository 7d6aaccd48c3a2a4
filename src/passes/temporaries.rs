//! Saves the lists that a body builds only to use them once.

use super::{Goal, write_counts};
use crate::ir::{Call, Function, Op, Operand, Part, Register};

pub fn save_temporaries(function: &mut Function, goal: Goal) {
    let writes = write_counts(function);
    visit(&mut function.body, &writes, goal);
}

fn visit(ops: &mut Vec<Op>, writes: &[u32], goal: Goal) {
    ops.iter_mut().flat_map(Op::bodies_mut).for_each(|body| visit(body, writes, goal));
    mark_last_uses(ops);
    let mut index = 0;
    while goal == Goal::Grundy && index < ops.len() {
        index -= name_keys(ops, index, writes).unwrap_or(0);
        index += 1;
    }
}

/// A call whose argument is released straight after it may build its result in that list, or free it early.
pub fn mark_last_uses(ops: &mut [Op]) {
    let mut released: Vec<Register> = Vec::new();
    for op in ops.iter_mut().rev() {
        match op {
            Op::Release(register) => released.push(*register),
            Op::Routine(call) => {
                let is_released = |word: &Operand| word.register().is_some_and(|it| released.contains(&it));
                call.last_uses =
                    call.arguments.iter().take(8).rev().fold(0, |bits, it| bits << 1 | u8::from(is_released(it)));
                released.clear();
            }
            _ => released.clear(),
        }
    }
}

/// A move to `sum(g(x) for ...)` whose loops have been written out names its parts, as if they were joined with `+`.
/// Gives the number of operations before the move that have gone.
fn name_keys(ops: &mut Vec<Op>, index: usize, writes: &[u32]) -> Option<usize> {
    let Op::Move(option) = &ops[index] else { return None };
    let (place, call) = option.parts.iter().enumerate().find_map(|(place, part)| match part {
        Part::Keys(call) => Some((place, call.clone())),
        _ => None,
    })?;
    let list = call.key[0];
    let start =
        ops[..index].iter().rposition(|op| matches!(op, Op::NewList { result, .. } if list == (*result).into()))?;
    let is_steady = |operand: &Operand| operand.register().is_none_or(|it| writes[it.index()] == 1);
    let is_push = |op: &Op| matches!(op, Op::Push { list: it, .. } if *it == list);
    let mut parts = Vec::new();
    for op in &ops[start..index] {
        match op {
            Op::Push { words, .. } if is_push(op) => {
                words.iter().all(is_steady).then_some(())?;
                parts.push(Part::Call(Call { key: words.clone(), ..call.clone() }));
            }
            _ if op.bodies().any(|body| crate::ir::any(body, &is_push)) => return None,
            _ => {}
        }
    }
    // One part alone would be read as a move to a single position, and not to a sum.
    (parts.len() > 1).then_some(())?;
    let gone = parts.len() + 1;
    if let Op::Move(option) = &mut ops[index] {
        option.parts.splice(place..=place, parts);
    }
    let releases = ops[index + 1..].iter().take_while(|op| matches!(op, Op::Release(_)));
    if let Some(later) = releases.map(|op| op.results()[0].into()).position(|owner| list == owner) {
        ops.remove(index + 1 + later);
    }
    let is_new = |op: &Op| matches!(op, Op::NewList { result, .. } if list == (*result).into());
    let kept: Vec<Op> = ops.drain(start..index).filter(|op| !is_push(op) && !is_new(op)).collect();
    ops.splice(start..start, kept);
    Some(gone)
}
