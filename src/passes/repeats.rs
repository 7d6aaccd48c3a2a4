//! Skips a round of a loop over the places of a list if its item equals the one before, and its moves are then the same.
//!
//! Where `xs[i] == xs[i - 1]`, `remove(xs, i)` is the list that it was in the round before, and `replace(xs, i, x)` has the
//! same items in another order, as does a copy after `copy[i] = x`. So a round repeats the last if it uses `i` in those ways
//! only, sorts what has been reordered before anything else reads it, and leaves nothing behind for later rounds. It would
//! fail or leave the loop only if the last had. A fold gains nothing from a move that it has had, so this is for folds alone.

use hashbrown::{HashMap, HashSet};

use super::emitter::Emitter;
use super::{are_all_uses, has_moves, rewrite_body, uses_within};
use crate::ir::{self, Edit, For, Function, Op, Operand, Operation, Register, RoutineCall, Type};

/// Returns whether anything has changed.
pub fn skip_repeats(function: &mut Function) -> bool {
    rewrite_body(function, |function, totals, body| visit(function, totals, body))
}

fn visit(function: &mut Function, totals: &[Vec<u32>; 2], ops: &mut [Op]) {
    for op in ops {
        let conditions = match op {
            Op::For(each) if has_moves(&each.body) => Rounds::compare(function, totals, each),
            _ => None,
        };
        op.bodies_mut().for_each(|body| visit(function, totals, body));
        if let (Op::For(each), Some(conditions)) = (op, conditions) {
            conditions.guard(function, each);
        }
    }
}

/// When a round repeats the last: each of these lists has equal items at the two places, which are below these bounds.
#[derive(Default)]
struct Conditions {
    lists: Vec<Operand>,
    bounds: Vec<Operand>,
}

impl Conditions {
    fn guard(mut self, function: &mut Function, each: &mut For) {
        let (is_new, place) = (function.register(), each.variable);
        let mut out = Emitter { function, ops: vec![Op::Copy(is_new, 1.into())] };
        for &list in &self.lists {
            let result = out.function.register();
            out.ops.push(Op::Length { result, list, width: 1 });
            self.bounds.push(result.into());
        }
        let first = out.compute(Operation::Max, each.start, 0);
        let is_later = out.compute(Operation::Less, first, place);
        let condition = self.bounds.iter().fold(is_later, |all, &bound| {
            let is_below = out.compute(Operation::Less, place, bound);
            out.compute(Operation::And, all, is_below)
        });
        let then = out.nested(|out| {
            let before = out.compute(Operation::Subtract, place, 1);
            let any_differs = self.lists.iter().fold(0.into(), |any, &list| {
                let [item, last] = [place.into(), before].map(|offset| {
                    let result = out.function.register();
                    out.ops.push(Op::Load { result, list, offset });
                    result
                });
                let differs = out.compute(Operation::NotEqual, item, last);
                out.compute(Operation::Or, any, differs)
            });
            out.ops.push(Op::Copy(is_new, any_differs));
        });
        let round = Op::If { condition: is_new.into(), then: std::mem::take(&mut each.body), otherwise: Vec::new() };
        each.body = [out.ops, vec![Op::If { condition, then, otherwise: Vec::new() }, round]].concat();
    }
}

/// How the registers in one round compare with those in the round before. Any that is not named here is the same.
struct Rounds<'a> {
    function: &'a Function,
    totals: &'a [Vec<u32>; 2],
    /// For each register that the loop sets, its one definition, if it has one; and those whose lists it changes in place.
    definitions: HashMap<Register, Option<&'a Op>>,
    changed: HashSet<Register>,
    places: HashSet<Register>,
    reordered: HashSet<Register>,
    conditions: Conditions,
    has_edit: bool,
}

impl<'a> Rounds<'a> {
    fn compare(function: &'a Function, totals: &'a [Vec<u32>; 2], each: &'a For) -> Option<Conditions> {
        let mut rounds = Rounds {
            function,
            totals,
            definitions: HashMap::from([(each.variable, None)]),
            changed: HashSet::new(),
            places: HashSet::from([each.variable]),
            reordered: HashSet::new(),
            conditions: Conditions::default(),
            has_edit: false,
        };
        let is_edit =
            |op: &Op| matches!(op, Op::Routine(call) if edits_one_item(call)) || matches!(op, Op::Store { .. });
        (ir::any(&each.body, &is_edit) && rounds.keeps_no_state(each, None)).then_some(())?;
        rounds.define(&each.body);
        // An inner loop may read a list before the place where it is found to be reordered.
        loop {
            let known = rounds.reordered.len();
            rounds.follow(&each.body)?;
            if rounds.reordered.len() == known {
                return rounds.has_edit.then_some(rounds.conditions);
            }
        }
    }

    /// Whether all that a loop sets or changes is its own, but for one list.
    fn keeps_no_state(&self, each: &For, except: Option<Operand>) -> bool {
        let uses = uses_within(&each.body);
        let is_local = |register: Register| are_all_uses(self.function, self.totals, register, uses[&register.index()]);
        !ir::any(&each.body, &|op| {
            let changed = op.changed_list().filter(|&list| Some(list) != except);
            !op.results().iter().all(|&it| is_local(it))
                || changed.is_some_and(|list| !list.register().is_some_and(is_local))
                || matches!(op, Op::StoreGlobal(..))
                || matches!(op, Op::Routine(call) if call.has_effect)
        })
    }

    fn define(&mut self, ops: &'a [Op]) {
        for op in ops {
            let is_upkeep = matches!(*op, Op::Release(_) | Op::Unique(_))
                || matches!(*op, Op::Copy(owner, Operand::Constant(0)) if self.function.owners.contains(&owner));
            for &result in op.results().iter().filter(|_| !is_upkeep) {
                self.definitions.entry(result).and_modify(|it| *it = None).or_insert(Some(op));
            }
            self.changed.extend(op.changed_list().and_then(Operand::register));
            op.bodies().for_each(|body| self.define(body));
        }
    }

    fn definition(&self, operand: Operand) -> Option<&'a Op> {
        *self.definitions.get(&operand.register()?)?
    }

    fn is_changed(&self, list: Operand) -> bool {
        list.register().is_some_and(|it| self.changed.contains(&it))
    }

    fn is_outer(&self, operand: Operand) -> bool {
        operand.register().is_none_or(|it| !self.definitions.contains_key(&it))
    }

    fn is_place(&self, operand: Operand) -> bool {
        operand.register().is_some_and(|it| self.places.contains(&it))
    }

    fn is_reordered(&self, operand: Operand) -> bool {
        operand.register().is_some_and(|it| self.reordered.contains(&it))
    }

    fn is_same(&self, operand: Operand) -> bool {
        !self.is_place(operand) && !self.is_reordered(operand)
    }

    fn reads_the_same(&self, op: &Op) -> bool {
        let mut does = true;
        op.operands(&mut |&operand| does &= self.is_same(operand));
        does
    }

    /// `None` if the two rounds may differ in any other way.
    fn follow(&mut self, ops: &'a [Op]) -> Option<()> {
        for op in ops {
            match *op {
                Op::For(ref each) if let Some(made) = self.comprehension(each) => {
                    self.reordered.insert(made);
                    continue;
                }
                _ if self.reads_the_same(op) => {}
                Op::Retain(list) | Op::Length { list, .. } if self.is_reordered(list) => {}
                Op::Copy(result, source) if self.is_reordered(source) => _ = self.reordered.insert(result),
                Op::Copy(result, _) if self.definition(result.into()).is_some() => _ = self.places.insert(result),
                Op::Compute { result, operation: Operation::Index, left, right, .. } if self.is_place(left) => {
                    match self.definition(right) {
                        Some(&Op::Length { list, width: 1, .. }) => self.require_equal_items(list)?,
                        _ => self.is_outer(right).then(|| add(&mut self.conditions.bounds, right))?,
                    }
                    self.definition(result.into())?;
                    self.places.insert(result);
                }
                Op::Load { list, offset, .. } if self.is_place(offset) => self.require_equal_items(list)?,
                Op::Store { list, offset, word } if self.is_place(offset) && self.is_same(word) => {
                    self.require_equal_items(list)?;
                    self.has_edit = true;
                }
                Op::Routine(ref call) => self.follow_edit(call)?,
                _ => return None,
            }
            op.bodies().try_for_each(|body| self.follow(body))?;
        }
        Some(())
    }

    fn follow_edit(&mut self, call: &RoutineCall) -> Option<()> {
        let (edit, arguments) = (call.edit?, &call.arguments[..]);
        if edits_one_item(call) && self.is_place(arguments[1]) && arguments[2..].iter().all(|&it| self.is_same(it)) {
            self.require_equal_items(arguments[0])?;
            self.has_edit = true;
        } else if !matches!((edit, arguments), (Edit::Sort, [_]) | (Edit::Join, _)) {
            return None;
        }
        self.reordered.extend(matches!(edit, Edit::Replace | Edit::Join).then_some(call.results[0]));
        Some(())
    }

    /// The list must be there before the round starts. Or it is such a list less one item, and so starts as that does. Or it
    /// is a copy of one; if that is changed it counts as reordered, and so can be changed at the round's place only.
    fn require_equal_items(&mut self, list: Operand) -> Option<()> {
        if self.is_outer(list) {
            add(&mut self.conditions.lists, list);
            return Some(());
        }
        match self.definition(list)? {
            &Op::Copy(copy, original) if self.is_outer(original) => {
                self.reordered.extend(self.changed.contains(&copy).then_some(copy));
                self.require_equal_items(original)
            }
            Op::Routine(call) if call.edit == Some(Edit::Remove) && edits_one_item(call) && !self.is_changed(list) => {
                call.arguments.iter().all(|&it| self.is_outer(it)).then_some(())?;
                add(&mut self.conditions.bounds, call.arguments[1]);
                self.require_equal_items(call.arguments[0])
            }
            _ => None,
        }
    }

    /// The list that a loop adds to, if it does nothing else, and treats each item of a reordered list by itself.
    fn comprehension(&self, each: &For) -> Option<Register> {
        let Op::Length { list: source, width: 1, .. } = *self.definition(each.end)? else { return None };
        let is_steady = self.definition(source).is_some() && !self.is_changed(source);
        (self.is_reordered(source) && is_steady && each.start == 0.into() && !each.inclusive).then_some(())?;
        let mut made = None;
        ir::walk(&each.body, &mut |op| made = made.or(op.changed_list()));
        matches!(self.definition(made?)?, Op::NewList { .. }).then_some(())?;
        let is_plain =
            |&operand: &Operand| self.is_same(operand) && Some(operand) != made && operand != each.variable.into();
        let is_other = |op: &Op| match op {
            Op::Load { list, offset, .. } if (*list, *offset) == (source, each.variable.into()) => false,
            Op::Push { list, words } => Some(*list) != made || !words.iter().all(is_plain),
            Op::Copy(..) | Op::Compute { .. } | Op::If { .. } => {
                let mut is_other = false;
                op.operands(&mut |operand| is_other |= !is_plain(operand));
                is_other
            }
            _ => true,
        };
        (!ir::any(&each.body, &is_other) && self.keeps_no_state(each, made)).then_some(made?.register()?)
    }
}

fn add(all: &mut Vec<Operand>, operand: Operand) {
    if !all.contains(&operand) {
        all.push(operand);
    }
}

/// Whether it removes or replaces an item of one word.
fn edits_one_item(call: &RoutineCall) -> bool {
    matches!(call.edit, Some(Edit::Remove | Edit::Replace))
        && (call.argument_types[0] == Type::Str
            || matches!(&call.argument_types[0], Type::List(item) if item.width() == 1))
}
