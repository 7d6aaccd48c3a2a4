//! Saves the copy of a list with one item replaced, where that is only read and then becomes a key.
//!
//! After `let next = replace(board, r, row)`, `next[y]` is `row` if `y == r`, and else `board[y]`. So the rules can look
//! at the new board without its being built. The `replace` moves to where the key is made, and `splicing` takes it from
//! there. The registers that would have owned the copy own the new item. The original must stay as it is meanwhile.

use hashbrown::HashMap;

use super::emitter::Emitter;
use super::{are_all_uses, rewrite_body, uses_within};
use crate::ir::{self, Edit, Function, Op, Operand, Operation, Register, RoutineCall, Type};

/// Returns whether anything has changed.
pub fn overlay_items(function: &mut Function) -> bool {
    rewrite_body(function, |function, totals, body| {
        let mut sources = HashMap::new();
        ir::walk(body, &mut |op| {
            if let Op::Copy(result, source) | Op::Compute { result, operation: Operation::Index, left: source, .. } =
                *op
                && totals[0][result.index()] == 1
            {
                sources.insert(result, source);
            }
        });
        Finder { totals, sources }.visit(function, body);
    })
}

struct Finder<'a> {
    /// The writes and the reads of each register.
    totals: &'a [Vec<u32>; 2],
    /// For a register that is written once, what it is a copy of.
    sources: HashMap<Register, Operand>,
}

/// A list that is not built.
struct Overlay {
    call: RoutineCall,
    /// The registers that stand for it.
    names: Vec<Register>,
    /// The index as it was written, if that keeps its value; and copies of the index and of the item that do.
    written: Option<Operand>,
    index: Operand,
    item: Register,
}

impl Finder<'_> {
    fn visit(&self, function: &mut Function, ops: &mut Vec<Op>) {
        ops.iter_mut().flat_map(Op::bodies_mut).for_each(|body| self.visit(function, body));
        for start in (0..ops.len()).rev() {
            if let Op::Routine(call) = &ops[start]
                && let Some(names) = self.names_of(function, call, &ops[start..])
            {
                let (call, mut rest) = (RoutineCall::clone(call), ops.split_off(start + 1));
                let mut out = Emitter { function, ops: Vec::new() };
                let overlay = self.start(&mut out, call, names);
                ops.splice(start.., out.ops);
                self.rewrite(function, &overlay, &mut rest);
                ops.append(&mut rest);
            }
        }
    }

    /// An operand, and then each that the one before is a copy of.
    fn copied(&self, operand: Operand) -> impl Iterator<Item = Operand> {
        std::iter::successors(Some(operand), |it| self.sources.get(&it.register()?).copied())
    }

    /// The first holder of an operand's word, among those that keep it.
    fn source_of(&self, operand: Operand) -> Option<Operand> {
        let keeps = |it: &Operand| it.register().is_none_or(|it| self.totals[0].get(it.index()) == Some(&1));
        self.copied(operand).take_while(keeps).last()
    }

    /// The registers that hold the result of a call, the first of these operations, if it need not be built.
    fn names_of(&self, function: &Function, call: &RoutineCall, ops: &[Op]) -> Option<Vec<Register>> {
        let is_of_words = matches!(call.argument_types.first()?, Type::List(item) if item.width() == 1);
        (call.edit == Some(Edit::Replace) && is_of_words).then_some(())?;
        let original = self.copied(call.arguments[0]).last()?.register().filter(|it| function.owners.contains(it))?;
        let (mut names, mut counts) = (vec![call.results[0]], [0; 2]);
        ir::walk(ops, &mut |op| match *op {
            Op::Copy(name, Operand::Register(source)) if names.contains(&source) => names.push(name),
            _ => {}
        });
        let is_name = |operand: &Operand| operand.register().is_some_and(|it| names.contains(&it));
        let is_misused = |op: &Op| match op {
            Op::Copy(name, source) if names.contains(name) => !is_name(source) && *source != 0.into(),
            Op::Release(_) => false,
            Op::Length { result, .. } | Op::Load { result, .. } => names.contains(result),
            Op::Routine(call) if call.is_key_of() => false,
            _ => op.results().iter().any(|it| names.contains(it)) || reads(op, &is_name),
        };
        let last = ops.iter().rposition(|op| ir::any(std::slice::from_ref(op), &|op| reads(op, &is_name)))?;
        ir::walk(ops, &mut |op| match op {
            Op::Load { list, .. } => counts[0] += u32::from(is_name(list)),
            Op::Routine(call) => counts[1] += u32::from(call.is_key_of() && is_name(&call.arguments[0])),
            _ => {}
        });
        // What is loaded may be in use for as long as the copy would have been owned.
        let is_released = |op: &Op| matches!(op, Op::Release(owner) if names.contains(owner));
        let owned = &ops[..ops.iter().rposition(is_released)?];
        let end = owned.iter().rposition(|op| !matches!(op, Op::Release(_)))?.max(last);
        let uses = uses_within(ops);
        let is_local = |name: &Register| are_all_uses(function, self.totals, *name, uses[&name.index()]);
        let is_steady = !ir::any(&ops[..=end], &|op| op.results().contains(&original));
        (counts[0] > 0 && counts[1] > 0 && is_steady && names.iter().all(is_local) && !ir::any(&ops[1..], &is_misused))
            .then_some(names)
    }

    /// Emits what takes the place of the call.
    fn start(&self, out: &mut Emitter, call: RoutineCall, names: Vec<Register>) -> Overlay {
        let (&[list, index, new], owner) = (&call.arguments[..], call.results[0]) else {
            unreachable!("an item of one word is replaced")
        };
        let [length, checked, item] = [(); 3].map(|()| out.function.register());
        let check = Some(call.span);
        out.ops.extend([
            Op::Length { result: length, list, width: 1 },
            Op::Compute { result: checked, operation: Operation::Index, left: index, right: length.into(), check },
            Op::Copy(item, new),
        ]);
        if call.argument_types[0].item().is_counted() {
            out.ops.extend([Op::Copy(owner, new), Op::Retain(new)]);
        }
        Overlay { call, names, written: self.source_of(index), index: checked.into(), item }
    }

    fn rewrite(&self, function: &mut Function, overlay: &Overlay, ops: &mut Vec<Op>) {
        let Overlay { ref call, ref names, written, index, item } = *overlay;
        let (original, is_name) =
            (call.arguments[0], |it: Operand| it.register().is_some_and(|it| names.contains(&it)));
        let mut out = Emitter { function, ops: Vec::new() };
        for mut op in std::mem::take(ops) {
            op.bodies_mut().for_each(|body| self.rewrite(out.function, overlay, body));
            match op {
                Op::Length { result, list, width } if is_name(list) => {
                    out.ops.push(Op::Length { result, list: original, width });
                }
                Op::Load { result, list, offset }
                    if is_name(list) && written.is_some() && self.source_of(offset) == written =>
                {
                    out.ops.push(Op::Copy(result, item.into()));
                }
                Op::Load { result, list, offset } if is_name(list) => {
                    let old = out.function.register();
                    out.ops.push(Op::Load { result: old, list: original, offset });
                    let is_new = out.compute(Operation::Equal, offset, index);
                    let word = out.choose(is_new, item.into(), old.into());
                    out.ops.push(Op::Copy(result, word));
                }
                Op::Routine(mut key_of) if key_of.is_key_of() && is_name(key_of.arguments[0]) => {
                    let copy = out.function.register();
                    out.function.owners.push(copy);
                    let (arguments, results) = (vec![original, index, item.into()], vec![copy]);
                    key_of.arguments[0] = copy.into();
                    let replace = RoutineCall { arguments, results, ..call.clone() };
                    out.ops.extend([Op::Routine(Box::new(replace)), Op::Routine(key_of), Op::Release(copy)]);
                }
                _ => out.ops.push(op),
            }
        }
        *ops = out.ops;
    }
}

fn reads(op: &Op, test: &impl Fn(&Operand) -> bool) -> bool {
    let mut does = false;
    op.operands(&mut |operand| does |= test(operand));
    does
}
