//! Saves a slice that is made only to be compared with constants, as in `s[i..i + 2] == "++"` or `s[..2] in ["xo", "ox"]`.
//!
//! The words are compared where the slice would have been made, so its list may change afterwards, and its bounds are
//! checked there as before.

use hashbrown::HashMap;

use super::emitter::Emitter;
use super::{Known, uses_but_releases};
use crate::ir::{self, Edit, Function, Op, Operand, Operation, Primitive, Register, Routine, RoutineCall, Type, Word};

/// The most words, in all the constants of one comparison.
const MOST_WORDS: usize = 16;

/// Returns whether anything has changed.
pub fn match_slices(known: &dyn Known, function: &mut Function) -> bool {
    let (uses, mut slices, mut tests) = (uses_but_releases(function), Vec::new(), HashMap::new());
    ir::walk(&function.body, &mut |op| match op {
        Op::Routine(call) if call.edit == Some(Edit::Slice) => slices.push(call.results[0]),
        Op::Routine(call) => tests.extend(test_of(known, call).filter(|(slice, _)| uses[slice.index()] == [1, 1])),
        _ => {}
    });
    tests.retain(|slice, _| slices.contains(slice));
    if tests.is_empty() {
        return false;
    }
    let tests: HashMap<_, _> = tests.into_iter().map(|(slice, all)| (slice, (all, function.register()))).collect();
    let mut body = std::mem::take(&mut function.body);
    visit(function, &tests, &mut body);
    function.owners.retain(|owner| !tests.contains_key(owner));
    function.body = body;
    true
}

/// The register that a call compares, and the words of each constant that it is compared with.
fn test_of<'a>(known: &'a dyn Known, call: &RoutineCall) -> Option<(Register, Vec<&'a [Word]>)> {
    use Operand::{Constant, Register};
    let Routine::Primitive(primitive) = call.routine else { return None };
    let (slice, constants) = match (primitive, &call.arguments[..], &call.argument_types[..]) {
        (Primitive::Equal, &[Register(slice), Constant(list)] | &[Constant(list), Register(slice)], _) => {
            (slice, vec![list])
        }
        (Primitive::Contains, &[Register(slice), Constant(lists)], [item, Type::List(_)]) if item.is_counted() => {
            (slice, Some(known.words(lists)).filter(|lists| lists.len() <= MOST_WORDS)?.to_vec())
        }
        _ => return None,
    };
    let is_flat = call.argument_types[0].is_flat();
    let constants: Vec<_> = constants.into_iter().map(|list| known.words(list)).collect();
    (is_flat && constants.iter().map(|words| words.len()).sum::<usize>() <= MOST_WORDS).then_some((slice, constants))
}

/// `tests` has for each slice its constants, and a register for whether it is one of them.
fn visit(function: &mut Function, tests: &HashMap<Register, (Vec<&[Word]>, Register)>, ops: &mut Vec<Op>) {
    let mut out = Emitter { function, ops: Vec::new() };
    for mut op in std::mem::take(ops) {
        op.bodies_mut().for_each(|body| visit(out.function, tests, body));
        match op {
            Op::Release(owner) if tests.contains_key(&owner) => {}
            Op::Routine(call) if let Some((constants, found)) = call.results.first().and_then(|it| tests.get(it)) => {
                compare(&mut out, &call, constants, *found);
            }
            Op::Routine(call)
                if let Some((_, found)) = call.arguments.iter().find_map(|it| tests.get(&it.register()?)) =>
            {
                out.ops.push(Op::Copy(call.results[0], (*found).into()));
            }
            _ => out.ops.push(op),
        }
    }
    *ops = out.ops;
}

fn compare(out: &mut Emitter, slice: &RoutineCall, constants: &[&[Word]], found: Register) {
    let (&[list, first, last], length) = (&slice.arguments[..], out.function.register()) else {
        unreachable!("a slice has two bounds")
    };
    let width = slice.argument_types[0].item().width();
    out.ops.push(Op::Length { result: length, list, width });
    out.check_slice(slice, length.into());
    let (start, items) =
        (out.compute(Operation::Multiply, first, width as Word), out.compute(Operation::Subtract, last, first));
    out.ops.push(Op::Copy(found, 0.into()));
    for words in constants {
        let condition = out.compute(Operation::Equal, items, (words.len() / width) as Word);
        // The processor could not foresee a branch for each word.
        let then = out.nested(|out| {
            let differences = (0..).zip(*words).fold(0.into(), |all, (place, &word): (Word, _)| {
                let (result, offset) = (out.function.register(), out.compute(Operation::Add, start, place));
                out.ops.push(Op::Load { result, list, offset });
                let difference = out.compute(Operation::Xor, result, word);
                out.compute(Operation::Or, all, difference)
            });
            let is_same = out.compute(Operation::Equal, differences, 0);
            out.ops.push(Op::unchecked(found, Operation::Or, found, is_same));
        });
        out.ops.push(Op::If { condition, then, otherwise: Vec::new() });
    }
}
