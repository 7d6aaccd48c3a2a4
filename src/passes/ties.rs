//! Solves a loop of moves for its variable, where one equation lets only one round through.
//!
//! `for b in 0..n if a + b == n` becomes that round alone, so that the loop over `a` is innermost and may become a run.

use hashbrown::HashMap;

use super::{has_moves, write_counts};
use crate::ir::{For, Function, Op, Operand, Operation, Register, Word};

/// Returns whether anything has changed.
pub fn solve_ties(function: &mut Function) -> bool {
    let (counts, mut body, before) = (write_counts(function), std::mem::take(&mut function.body), function.registers);
    visit(function, &counts, &mut body);
    function.body = body;
    function.registers > before
}

fn visit(function: &mut Function, counts: &[u32], ops: &mut Vec<Op>) {
    for mut op in std::mem::take(ops) {
        op.bodies_mut().for_each(|body| visit(function, counts, body));
        match &op {
            Op::For(each) if let Some(round) = only_round(function, counts, each) => ops.extend(round),
            _ => ops.push(op),
        }
    }
}

fn only_round(function: &mut Function, counts: &[u32], each: &For) -> Option<Vec<Op>> {
    let (Op::If { condition, then, otherwise }, head) = each.body.split_last()? else { return None };
    (otherwise.is_empty() && has_moves(then)).then_some(())?;
    // For each value in the head of the loop, what it is in round 0 and its change for each round.
    let mut values: HashMap<Register, (Operand, Word)> = HashMap::from([(each.variable, (0.into(), 1))]);
    let (mut ops, mut registers, mut solution) = (Vec::new(), function.registers.., None);
    let mut compute = |operation, left: Operand, right: Operand| {
        let result = Register(registers.next().expect("a range without an end goes on"));
        ops.push(Op::unchecked(result, operation, left, right));
        Operand::from(result)
    };
    for op in head {
        let get = |operand: Operand| match operand.register() {
            Some(register) => {
                values.get(&register).copied().or((counts.get(register.index()) == Some(&1)).then_some((operand, 0)))
            }
            None => Some((operand, 0)),
        };
        let result = *op.results().first().filter(|result| counts.get(result.index()) == Some(&1))?;
        let value = match *op {
            Op::Copy(_, source) => get(source)?,
            Op::Compute { operation, left, right, .. } if solution.is_none() => {
                let ((a, a_slope), (b, b_slope)) = (get(left)?, get(right)?);
                match (operation, a_slope.checked_sub(b_slope)?) {
                    (Operation::Add | Operation::Subtract, _) => {
                        (compute(operation, a, b), operation.apply(a_slope, b_slope)?)
                    }
                    (Operation::Multiply, 0) if a_slope == 0 => (compute(operation, a, b), 0),
                    (Operation::Equal, slope @ (1 | -1)) if *condition == result.into() => {
                        let (more, less) = if slope == 1 { (b, a) } else { (a, b) };
                        solution = Some(compute(Operation::Subtract, more, less));
                        continue;
                    }
                    _ => return None,
                }
            }
            _ => return None,
        };
        values.insert(result, value);
    }
    // The round is then run as it was written, so a solution that has wrapped round does no harm.
    let round = solution?;
    let has_started = compute(Operation::LessOrEqual, each.start, round);
    let goes_on = compute(if each.inclusive { Operation::LessOrEqual } else { Operation::Less }, round, each.end);
    let when = |condition, then| Op::If { condition, then, otherwise: Vec::new() };
    let body = [&[Op::Copy(each.variable, round)], &each.body[..]].concat();
    ops.push(when(has_started, vec![when(goes_on, body)]));
    function.registers = registers.start;
    Some(ops)
}
