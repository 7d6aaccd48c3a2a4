//! Saves the lists that are edited only to become keys.
//!
//! Slices, `+`, `remove`, `insert` and `replace` all give *pieces* of other lists and single items, end to end. So in
//! `move g(s[..i] + s[i + 2..])` each edit only checks its bounds, and one call makes the key from the pieces; see
//! `store/keys/packing/splicing.rs`. The lists that they are cut from must stay as they are meanwhile.

use hashbrown::HashMap;

use super::emitter::Emitter;
use super::uses_but_releases;
use crate::ir::{self, Edit, Function, Op, Operand, Operation, Primitive, Register, Routine, RoutineCall, Type, Word};
use crate::store::Lists;

const MOST_PIECES: usize = 12;

/// `count` words of a list from `first` on. In the list zero it is the word `first` itself, once or not at all.
#[derive(Clone, Copy)]
struct Piece {
    list: Operand,
    first: Operand,
    count: Operand,
}

/// Returns whether anything has changed.
pub fn splice_keys(function: &mut Function) -> bool {
    let uses = uses_but_releases(function);
    let (mut body, mut gone) = (std::mem::take(&mut function.body), Vec::new());
    visit(function, &uses, &mut body, &mut gone);
    ir::retain(&mut body, &mut |op| !matches!(op, Op::Release(owner) if gone.contains(owner)));
    function.owners.retain(|owner| !gone.contains(owner));
    function.body = body;
    !gone.is_empty()
}

fn visit(function: &mut Function, uses: &[[u32; 2]], ops: &mut Vec<Op>, gone: &mut Vec<Register>) {
    for mut op in std::mem::take(ops) {
        op.bodies_mut().for_each(|body| visit(function, uses, body, gone));
        if let Op::Routine(call) = &op
            && call.is_key_of()
            && let Some((start, spliced, edited)) = splice(function, uses, ops, call)
        {
            ops.splice(start.., spliced);
            gone.extend(edited);
        } else {
            ops.push(op);
        }
    }
}

/// What takes the place of the operations from some index on and of the call that follows them, and the lists that are
/// then no longer made.
fn splice(
    function: &mut Function,
    uses: &[[u32; 2]],
    ops: &[Op],
    key_of: &RoutineCall,
) -> Option<(usize, Vec<Op>, Vec<Register>)> {
    let ty = &key_of.argument_types[0];
    let (item, is_text, is_flat) = (ty.item(), *ty == Type::Str, ty.is_flat());
    (is_flat || item.is_counted()).then_some(())?;

    // Going back from the call, over the edits and what cannot change a list.
    let is_single = |register: Register| uses.get(register.index()) == Some(&[1, 1]);
    let whole = key_of.arguments[0].register().filter(|&it| is_single(it))?;
    let (mut wanted, mut edited, mut start, mut sorts, mut shapes) = (vec![whole], Vec::new(), ops.len(), false, None);
    for (index, op) in ops.iter().enumerate().rev().take(16 * MOST_PIECES) {
        let result = op.results().first().copied().filter(|it| wanted.contains(it) && !matches!(op, Op::Release(_)));
        let sources = match (op, result) {
            (Op::NewList { .. }, Some(result)) if is_flat && result != whole => &[][..],
            (Op::Routine(call), Some(result)) if let Some(edit) = call.edit => match edit {
                Edit::Sort if result != whole || !(is_text || item == Type::Int) => break,
                Edit::Join => &call.arguments[..],
                _ => &call.arguments[..1],
            },
            _ if leaves_lists_alone(op, function, uses) => continue,
            _ => break,
        };
        if let Op::Routine(call) = op {
            (sorts, shapes) = (sorts || call.edit == Some(Edit::Sort), Some(call.shapes));
        }
        edited.extend(result);
        wanted.extend(sources.iter().filter_map(|source| source.register()).filter(|&it| is_single(it)));
        start = index;
    }
    // A list that is only sorted is better sorted in place.
    (edited.len() > usize::from(sorts)).then_some(())?;

    let codes = characters(ops, uses);
    let out = Emitter { function, ops: Vec::new() };
    let mut cutter = Cutter { out, width: item.width(), is_text, codes, pieces: HashMap::new(), cut_lists: Vec::new() };
    let mut releases = Vec::new();
    for op in &ops[start..] {
        match (op, op.results().first().filter(|result| edited.contains(result))) {
            (Op::Release(_), _) => releases.push(op.clone()),
            (_, Some(&result)) => {
                let pieces = cutter.cut(op).filter(|pieces| pieces.len() <= MOST_PIECES)?;
                cutter.pieces.insert(result, pieces);
            }
            _ => cutter.out.ops.push(op.clone()),
        }
    }
    // The key that is cut is that of a list which has been cut, if there is one.
    let pieces = &cutter.pieces[&whole];
    let lists = pieces.iter().rev().filter(|piece| piece.list != 0.into());
    let original = lists.max_by_key(|piece| (cutter.cut_lists.contains(&piece.list), piece.list.register().is_some()));
    let count = pieces.iter().fold(0.into(), |sum, piece| cutter.out.compute(Operation::Add, sum, piece.count));
    let mut arguments = vec![original.map_or(0.into(), |piece| piece.list), count];
    arguments.extend(pieces.iter().flat_map(|piece| [piece.list, piece.first, piece.count]));
    let is_replace = matches!(&ops[start], Op::Routine(call) if call.edit == Some(Edit::Replace)) && edited.len() == 1;
    let replaces = is_replace
        && matches!(pieces[..], [_, Piece { list: Operand::Constant(0), count: Operand::Constant(1), .. }, _]);
    let (routine, argument_types) =
        (Routine::Primitive(Primitive::KeyOfPieces { sorts, replaces }), vec![Type::Int; arguments.len()]);
    let call = RoutineCall { routine, arguments, argument_types, shapes: shapes?, ..key_of.clone() };
    cutter.out.ops.push(Op::Routine(Box::new(call)));
    cutter.out.ops.append(&mut releases);
    Some((start, cutter.out.ops, edited))
}

/// Whether an operation changes no list, and no register that had a value. A release does, but it can wait.
fn leaves_lists_alone(op: &Op, function: &Function, uses: &[[u32; 2]]) -> bool {
    let is_new =
        |result: &Register| uses.get(result.index()).is_none_or(|it| it[0] == 1) && !function.owners.contains(result);
    match op {
        Op::Release(_) | Op::Require(..) => true,
        Op::Copy(..) | Op::Compute { .. } | Op::Length { .. } | Op::Load { .. } | Op::LoadGlobal(..) => {
            op.results().iter().all(is_new)
        }
        Op::Routine(call) => {
            matches!(call.routine, Routine::Primitive(Primitive::Character)) && call.results.iter().all(is_new)
        }
        _ => false,
    }
}

/// The code in each register that holds one character.
fn characters(ops: &[Op], uses: &[[u32; 2]]) -> HashMap<Register, Operand> {
    let is_steady = |register: Register| uses.get(register.index()).is_some_and(|it| it[0] == 1);
    let code = |op: &Op| match op {
        Op::Routine(call) if matches!(call.routine, Routine::Primitive(Primitive::Character)) => {
            let holds = is_steady(call.results[0]) && call.arguments[0].register().is_none_or(is_steady);
            holds.then_some((call.results[0], call.arguments[0]))
        }
        _ => None,
    };
    ops.iter().rev().take(16 * MOST_PIECES).filter_map(code).collect()
}

/// Writes the checks and the arithmetic of edits.
struct Cutter<'a> {
    out: Emitter<'a>,
    /// The words of an item.
    width: usize,
    is_text: bool,
    codes: HashMap<Register, Operand>,
    pieces: HashMap<Register, Vec<Piece>>,
    cut_lists: Vec<Operand>,
}

fn single(word: Operand) -> Piece {
    Piece { list: 0.into(), first: word, count: 1.into() }
}

impl Cutter<'_> {
    /// The pieces of the result of an edit.
    fn cut(&mut self, op: &Op) -> Option<Vec<Piece>> {
        let call = match op {
            Op::NewList { words, .. } => return Some(words.iter().copied().map(single).collect()),
            Op::Routine(call) => call,
            _ => return None,
        };
        let (edit, arguments) = (call.edit?, &call.arguments[..]);
        if let Edit::Join | Edit::Sort = edit {
            return Some(arguments.iter().flat_map(|&list| self.pieces_of(list)).collect());
        }
        self.cut_lists.push(arguments[0]);
        let (pieces, width) = (self.pieces_of(arguments[0]), self.width as Word);
        let words = pieces.iter().fold(0.into(), |sum, piece| self.out.compute(Operation::Add, sum, piece.count));
        let (length, first) = (self.out.compute(Operation::DivideNatural, words, width), arguments[1]);
        let start = self.out.compute(Operation::Multiply, first, width);
        if edit == Edit::Slice {
            self.out.check_slice(call, length);
            let end = self.out.compute(Operation::Multiply, arguments[2], width);
            return Some(self.between(&pieces, Some(start), Some(end)));
        }
        let (result, check) = (self.out.function.register(), Some(call.span));
        let index = Op::Compute { result, operation: Operation::Index, left: first, right: length, check };
        let end = if edit == Edit::Insert {
            self.out.unless_ascending([0.into(), first, length], index);
            start
        } else {
            self.out.ops.push(index);
            self.out.compute(Operation::Add, start, width)
        };
        let added = match &arguments[2..] {
            &[text] if self.is_text => self.pieces_of(text),
            words => words.iter().copied().map(single).collect(),
        };
        Some([self.between(&pieces, None, Some(start)), added, self.between(&pieces, Some(end), None)].concat())
    }

    fn pieces_of(&mut self, list: Operand) -> Vec<Piece> {
        match list {
            Operand::Register(register) if let Some(pieces) = self.pieces.get(&register) => pieces.clone(),
            Operand::Register(register) if let Some(&code) = self.codes.get(&register) => vec![single(code)],
            Operand::Constant(string @ 1..=Lists::CHARACTERS) => vec![single((string - 1).into())],
            _ => {
                let result = self.out.function.register();
                self.out.ops.push(Op::Length { result, list, width: 1 });
                vec![Piece { list, first: 0.into(), count: result.into() }]
            }
        }
    }

    /// What there is of each piece between two offsets in the whole, which lie within that.
    fn between(&mut self, pieces: &[Piece], start: Option<Operand>, end: Option<Operand>) -> Vec<Piece> {
        let mut before = Operand::Constant(0);
        let cut = |&Piece { list, first, count }: &Piece| {
            let mut within = |offset| {
                let along = self.out.compute(Operation::Subtract, offset, before);
                if pieces.len() == 1 { along } else { self.out.clamp(along, 0, count) }
            };
            let (low, high) = (start.map_or(0.into(), &mut within), end.map_or(count, &mut within));
            before = self.out.compute(Operation::Add, before, count);
            let first = if list == 0.into() { first } else { self.out.compute(Operation::Add, first, low) };
            Piece { list, first, count: self.out.compute(Operation::Subtract, high, low) }
        };
        pieces.iter().map(cut).collect()
    }
}
