//! Saves the copy of a list that has a few items assigned, and is then only read and made a key.
//!
//! In `var next = xs; next[i] -= 1; next[j] += 1; move g(next)`, `next` stays a second reference to the list in `xs`, which
//! therefore cannot change. Each assignment becomes a *patch*: an offset and a word, in two registers. Reads look at the
//! patches first, and the key is that of the original with the patches put in. Where the packing does not allow that, the
//! copy is made after all.

use super::emitter::Emitter;
use super::{are_all_uses, count_reads, rewrite_body, uses_within};
use crate::ir::{self, Function, Op, Operand, Operation, Primitive, Register, Routine, RoutineCall, Type};

const MOST_PATCHES: usize = 4;

/// The offset is negative until the assignment has run.
#[derive(Clone, Copy)]
struct Patch {
    offset: Register,
    word: Register,
}

/// Returns whether anything has changed.
pub fn patch_copies(function: &mut Function) -> bool {
    rewrite_body(function, visit)
}

fn visit(function: &mut Function, totals: &[Vec<u32>; 2], ops: &mut Vec<Op>) {
    ops.iter_mut().flat_map(Op::bodies_mut).for_each(|body| visit(function, totals, body));
    for start in (0..ops.len()).rev() {
        if let [Op::Copy(copy, source), Op::Retain(shared), ref rest @ ..] = ops[start..]
            && source == shared
            && function.owners.contains(&copy)
            && is_patched(copy, rest)
            && are_all_uses(function, totals, copy, uses_within(&ops[start..])[&copy.index()])
        {
            let (mut rest, mut patches) = (ops.split_off(start + 2), Vec::new());
            rewrite(function, copy, &mut patches, &mut rest);
            let unset = |patch: &Patch| [Op::Copy(patch.offset, (-1).into()), Op::Copy(patch.word, 0.into())];
            ops.extend(patches.iter().flat_map(unset).chain(rest));
        }
    }
}

fn is_key_of(call: &RoutineCall, list: Register) -> bool {
    call.is_key_of() && call.arguments[0] == list.into()
}

/// Whether a list of numbers gets a few assignments and becomes a key, and is otherwise only read. In a loop, all that
/// may happen is that it is measured or released, so what comes later in the text also runs later.
fn is_patched(copy: Register, ops: &[Op]) -> bool {
    let (mut stores, mut keys, mut is_misused) = (0, 0, false);
    let names = |op: &Op| {
        let mut does = op.results().contains(&copy);
        count_reads(op, &mut |register| does |= register == copy.index());
        does && !matches!(op, Op::Release(_) | Op::Length { .. })
    };
    ir::walk(ops, &mut |op| match op {
        Op::For(_) | Op::Loop(_) => is_misused |= ir::any(std::slice::from_ref(op), &names),
        Op::Store { list, word, .. } if *list == copy.into() && *word != copy.into() => stores += 1,
        Op::Routine(call) if is_key_of(call, copy) && call.argument_types[0].is_flat() => keys += 1,
        Op::Load { result, .. } if *result != copy => {}
        Op::Unique(_) => {}
        _ => is_misused |= names(op),
    });
    !is_misused && keys > 0 && (1..=MOST_PATCHES).contains(&stores)
}

fn rewrite(function: &mut Function, copy: Register, patches: &mut Vec<Patch>, ops: &mut Vec<Op>) {
    let mut out = Emitter { function, ops: Vec::new() };
    for mut op in std::mem::take(ops) {
        op.bodies_mut().for_each(|body| rewrite(out.function, copy, patches, body));
        match op {
            Op::Unique(list) if list == copy => {}
            Op::Store { list, offset, word } if list == copy.into() => {
                let patch = Patch { offset: out.function.register(), word: out.function.register() };
                out.ops.extend([Op::Copy(patch.offset, offset), Op::Copy(patch.word, word)]);
                patches.push(patch);
            }
            Op::Load { result, list, offset } if list == copy.into() => {
                let old = out.function.register();
                out.ops.push(Op::Load { result: old, list, offset });
                let word = patches.iter().fold(old.into(), |old, patch| {
                    let is_patched = out.compute(Operation::Equal, offset, patch.offset);
                    out.choose(is_patched, patch.word.into(), old)
                });
                out.ops.push(Op::Copy(result, word));
            }
            Op::Routine(key_of) if is_key_of(&key_of, copy) => patched_key(&mut out, *key_of, patches),
            _ => out.ops.push(op),
        }
    }
    *ops = out.ops;
}

fn patched_key(out: &mut Emitter, key_of: RoutineCall, patches: &[Patch]) {
    let (original, result, [key, built]) =
        (key_of.arguments[0], key_of.results[0], [(); 2].map(|()| out.function.register()));
    let mut arguments = vec![original];
    arguments.extend(patches.iter().flat_map(|patch| [patch.offset, patch.word].map(Operand::from)));
    let (routine, argument_types) = (Routine::Primitive(Primitive::PatchedKey), vec![Type::Int; arguments.len()]);
    let call = RoutineCall { routine, arguments, argument_types, results: vec![key], ..key_of.clone() };
    out.ops.push(Op::Routine(Box::new(call)));
    out.function.owners.push(built);
    let otherwise = out.nested(|out| {
        out.ops.extend([Op::Copy(built, original), Op::Retain(original), Op::Unique(built)]);
        for &Patch { offset, word } in patches {
            let condition = out.compute(Operation::Less, -1, offset);
            let store = Op::Store { list: built.into(), offset: offset.into(), word: word.into() };
            out.ops.push(Op::If { condition, then: vec![store], otherwise: Vec::new() });
        }
        let call = RoutineCall { arguments: vec![built.into()], results: vec![key], ..key_of };
        out.ops.extend([Op::Routine(Box::new(call)), Op::Release(built)]);
    });
    out.ops.extend([Op::If { condition: key.into(), then: Vec::new(), otherwise }, Op::Copy(result, key.into())]);
}
