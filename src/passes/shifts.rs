//! Finds the moves whose keys are the body's own plus constants. In a box their cells are a fixed distance from its own.

use super::write_counts;
use crate::ir::{self, Call, Function, Op, Operand, Operation, Part, Register, Target, Word};

/// What a call of the body's own table adds to each word of the key, if that is the same in every run.
pub fn shift_of(body: &Function, call: &Call) -> Option<Vec<Word>> {
    let writes = write_counts(body);
    let added = |(&word, &own): (&Operand, &Register)| {
        let (mut added, word) = (None, word.register()?);
        (writes[own.index()] == 1 && writes[word.index()] == 1).then_some(())?;
        ir::walk(&body.body, &mut |op| match *op {
            Op::Compute { result, operation, left, right, .. } if result == word => {
                added = match (operation, left, right) {
                    (Operation::Add, from, Operand::Constant(more))
                    | (Operation::Add, Operand::Constant(more), from) => (from == own.into()).then_some(more),
                    (Operation::Subtract, from, Operand::Constant(less)) if from == own.into() => less.checked_neg(),
                    _ => None,
                }
            }
            _ => {}
        });
        if word == own { Some(0) } else { added }
    };
    (call.target == Target::Own).then_some(())?;
    call.key.iter().zip(&body.parameters).map(added).collect()
}

/// The different shifts of a body's moves.
pub fn shifts(body: &Function) -> Vec<Vec<Word>> {
    let mut all = Vec::new();
    ir::walk(&body.body, &mut |op| {
        let Op::Move(option) = op else { return };
        let calls = option.parts.iter().filter_map(|part| if let Part::Call(call) = part { Some(call) } else { None });
        all.extend(calls.filter_map(|call| shift_of(body, call)));
    });
    all.sort_unstable();
    all.dedup();
    all
}
