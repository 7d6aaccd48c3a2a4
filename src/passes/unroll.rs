//! Writes out a short loop of moves inside another loop, such as one over how many to take at each place. The outer
//! loop is then innermost, and may become runs.

use hashbrown::HashMap;

use super::{has_moves, write_counts};
use crate::ir::{self, For, Function, Op, Operand, Register, Word};

const MOST_ROUNDS: Word = 8;
const MOST_OPERATIONS: usize = 300;

/// Returns whether anything has changed.
pub fn unroll_inner_loops(function: &mut Function) -> bool {
    let (counts, mut body, before) = (write_counts(function), std::mem::take(&mut function.body), function.registers);
    ir::walk_mut(&mut body, &mut |op| {
        if let Op::For(outer) = op
            && rounds_of(outer).is_none()
        {
            unroll(function, &counts, &mut outer.body);
        }
    });
    function.body = body;
    function.registers > before
}

/// The values of the variable, if they are few and known.
fn rounds_of(each: &For) -> Option<std::ops::Range<Word>> {
    let (Operand::Constant(start), Operand::Constant(end)) = (each.start, each.end) else { return None };
    let end = end.checked_add(each.inclusive.into())?;
    (end.checked_sub(start)? <= MOST_ROUNDS).then_some(start..end)
}

fn unroll(function: &mut Function, counts: &[u32], ops: &mut Vec<Op>) {
    for mut op in std::mem::take(ops) {
        if let Op::For(each) = &op
            && let Some(rounds) = rounds_of(each)
            && has_moves(&each.body)
            && ir::size(&each.body) * rounds.clone().count() <= MOST_OPERATIONS
            && !ir::any(&each.body, &|op| matches!(op, Op::For(_) | Op::Loop(_)))
        {
            for round in rounds {
                let mut copy = [&[Op::Copy(each.variable, round.into())], &each.body[..]].concat();
                rename(function, counts, &mut copy);
                ops.append(&mut copy);
            }
        } else {
            op.bodies_mut().for_each(|body| unroll(function, counts, body));
            ops.push(op);
        }
    }
}

/// Gives a copy its own registers in place of those that were written once, so that each still is. Those
/// that `counts` lacks come from an earlier copy.
fn rename(function: &mut Function, counts: &[u32], ops: &mut [Op]) {
    let mut names: HashMap<Register, Register> = HashMap::new();
    ir::walk_mut(ops, &mut |op| {
        op.operands_mut(&mut |operand| {
            *operand = operand.register().and_then(|old| names.get(&old)).map_or(*operand, |&new| new.into());
        });
        for result in
            op.results_mut().iter_mut().filter(|result| counts.get(result.index()).is_none_or(|&count| count == 1))
        {
            *result = *names.entry(*result).insert(function.register()).get();
        }
    });
}
