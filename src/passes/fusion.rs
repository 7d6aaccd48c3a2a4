//! Where a list of numbers, or of tuples of them, is built only for a loop of moves to go through, makes each move as its
//! item comes. The list is then never built, and the loops that would have built it may become runs.

use hashbrown::{HashMap, HashSet};

use super::{has_moves, read_counts};
use crate::ir::{self, For, Function, Op, Operand, Operation, Program, Register, Word};

/// Returns whether anything has changed.
pub fn fuse_lists(program: &Program, function: &mut Function) -> bool {
    let (reads, mut body) = (read_counts(function), std::mem::take(&mut function.body));
    let mut releases = vec![0; reads.len()];
    function.owners.iter().for_each(|owner| releases[owner.index()] += 1);
    ir::walk(&body, &mut |op| {
        if let Op::Release(owner) = op {
            releases[owner.index()] += 1;
        }
    });
    let uses: Vec<u32> = reads.iter().zip(releases).map(|(reads, releases)| reads - releases).collect();
    let has_changed = visit(program, &uses, &mut body);
    function.body = body;
    has_changed
}

fn visit(program: &Program, uses: &[u32], ops: &mut Vec<Op>) -> bool {
    let mut has_changed = false;
    ops.iter_mut().flat_map(Op::bodies_mut).for_each(|body| has_changed |= visit(program, uses, body));
    for index in (0..ops.len()).rev() {
        has_changed |= index < ops.len() && fuse(program, uses, ops, index).is_some();
    }
    has_changed
}

fn registers(ops: &[Op]) -> [HashSet<Register>; 2] {
    let (mut read, mut written) = (HashSet::new(), HashSet::new());
    ir::walk(ops, &mut |op| {
        op.operands(&mut |operand| read.extend(operand.register()));
        written.extend(op.results());
    });
    [read, written]
}

/// Fuses the list that the operation at `start` begins.
fn fuse(program: &Program, uses: &[u32], ops: &mut Vec<Op>, start: usize) -> Option<()> {
    let Op::NewList { result: first, shape, ref words } = ops[start] else { return None };
    (words.is_empty() && program.shapes[shape.0 as usize].flat && uses[first.index()] > 1).then_some(())?;
    let is_push = |op: &Op| matches!(op, Op::Push { list, .. } if *list == first.into());
    let producer = (start..ops.len()).find(|&index| ir::any(&ops[index..=index], &is_push))?;
    // The list may be handed from one owner to the next before it is read.
    let (mut list, mut expected) = (first, 1);
    let between = ops[producer + 1..].iter().take_while(|op| matches!(op, Op::Copy(..) | Op::Release(_))).count();
    let between = producer + 1..producer + 1 + between;
    for op in &ops[between.clone()] {
        if let &Op::Copy(next, source) = op
            && source == list.into()
        {
            (uses[list.index()] == expected + 1).then_some(())?;
            (list, expected) = (next, 0);
        }
    }
    let [Op::Length { result: count, list: measured, .. }, Op::For(each), ..] = &ops[between.end..] else {
        return None;
    };
    let is_whole = each.start == 0.into() && each.end == (*count).into() && !each.inclusive && uses[count.index()] == 1;
    (is_whole && *measured == list.into() && has_moves(&each.body)).then_some(())?;

    (!is_push(&ops[producer])).then_some(())?;
    let mut item = Vec::new();
    ir::walk(&ops[producer..=producer], &mut |op| match op {
        Op::Push { words, .. } if is_push(op) => item.clone_from(words),
        _ => {}
    });
    let (consumer, loads) = with_item(each, list, &item)?;
    let ([read, written], [its_read, its_written]) = (registers(&ops[producer..=producer]), registers(&each.body));
    let [read_between, written_between] = registers(&ops[between.clone()]);
    let is_apart = written.is_disjoint(&its_read)
        && read.is_disjoint(&its_written)
        && read_between.is_disjoint(&its_written)
        && written_between.iter().all(|it| *it == list || !(its_read.contains(it) || its_written.contains(it)))
        && !ir::can_leave(&ops[producer..=producer]);
    (is_apart && uses[list.index()] == expected + 1 + loads).then_some(())?;

    let (end, mut consumer) = (between.end, Some(consumer));
    ops.drain(end..end + 2);
    ir::walk_mut(&mut ops[producer..=producer], &mut |op| {
        for body in op.bodies_mut() {
            if let Some(place) = body.iter().position(is_push) {
                body.splice(place..=place, consumer.take().unwrap_or_default());
            }
        }
    });
    ops[start] = Op::Copy(first, 0.into());
    Some(())
}

/// The body of a loop over a list with these words in place of its item, and the number of words that it loaded.
/// `None` if it uses its index for anything else, or can leave the loop.
fn with_item(each: &For, list: Register, item: &[Operand]) -> Option<(Vec<Op>, u32)> {
    // For the index and each offset: the multiple of the index, and what is added.
    let mut offsets: HashMap<Register, (Word, Word)> = HashMap::from([(each.variable, (1, 0))]);
    let (mut body, mut loads) = (Vec::new(), 0);
    for op in &each.body {
        let offset_of = |operand: &Operand| offsets.get(&operand.register()?).copied();
        match op {
            Op::Copy(result, source) if let Some(offset) = offset_of(source) => drop(offsets.insert(*result, offset)),
            &Op::Compute { result, operation, ref left, right: Operand::Constant(number), check: None }
                if let Some((factor, added)) = offset_of(left) =>
            {
                let offset = match operation {
                    Operation::Add => (factor, added.checked_add(number)?),
                    Operation::Multiply => (factor.checked_mul(number)?, added.checked_mul(number)?),
                    _ => return None,
                };
                offsets.insert(result, offset);
            }
            Op::Load { result, list: source, offset } if *source == list.into() => {
                let (_, field) = offset_of(offset).filter(|(factor, _)| *factor == item.len() as Word)?;
                body.push(Op::Copy(*result, *item.get(ir::to_size(field))?));
                loads += 1;
            }
            _ => body.push(op.clone()),
        }
    }
    let uses_index = registers(&body)[0].iter().any(|register| offsets.contains_key(register));
    (!uses_index && !ir::can_leave(&body)).then_some((body, loads))
}
