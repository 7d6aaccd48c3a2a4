//! Ways to go through operations: their operands, their results and what is nested in them.

use super::{Call, Op, Operand, Part, Register, Target};
use crate::diagnostic::Span;

/// Generates the two forms of a walk over operands, one that reads and one that changes them.
macro_rules! operand_walks {
    ($call:ident, $op:ident, $($mutable:tt)?) => {
        impl Call {
            /// Visits the fixed keys, if the target has any, and then the key.
            pub fn $call(&$($mutable)? self, visit: &mut impl FnMut(&$($mutable)? Operand)) {
                if let Target::Game(_, fixed) = &$($mutable)? self.target {
                    for operand in fixed {
                        visit(operand);
                    }
                }
                for operand in &$($mutable)? self.key {
                    visit(operand);
                }
            }
        }

        impl Op {
            /// Visits what this operation reads, in the order in which the runtime expects the words.
            /// Nested operations are left out, and so are the registers of `Release` and `Unique`.
            pub fn $op(&$($mutable)? self, visit: &mut impl FnMut(&$($mutable)? Operand)) {
                match self {
                    Op::Copy(_, one) | Op::Retain(one) | Op::StoreGlobal(_, one) | Op::End(_, one, _) => visit(one),
                    Op::If { condition: one, .. } | Op::Length { list: one, .. } => visit(one),
                    Op::Compute { left, right, .. }
                    | Op::Load { list: left, offset: right, .. }
                    | Op::Truncate { list: left, words: right } => [left, right].into_iter().for_each(visit),
                    Op::For(each) => {
                        visit(&$($mutable)? each.start);
                        visit(&$($mutable)? each.end);
                    }
                    Op::Store { list, offset, word } => [list, offset, word].into_iter().for_each(visit),
                    Op::NewList { words, .. } | Op::Call { arguments: words, .. } => words.into_iter().for_each(visit),
                    Op::Push { list, words } => std::iter::once(list).chain(words).for_each(visit),
                    Op::Routine(call) => (&$($mutable)? call.arguments).into_iter().for_each(visit),
                    Op::Query(query) => query.call.$call(visit),
                    Op::Move(option) => {
                        visit(&$($mutable)? option.next);
                        visit(&$($mutable)? option.gain);
                        for part in &$($mutable)? option.parts {
                            match part {
                                Part::Call(call) | Part::Keys(call) => call.$call(visit),
                                Part::Position(one) | Part::List(one) => visit(one),
                            }
                        }
                    }
                    Op::Run(run) => {
                        visit(&$($mutable)? run.count);
                        for call in &$($mutable)? run.parts {
                            call.$call(visit);
                        }
                        if let Some(guard) = &$($mutable)? run.guard {
                            visit(&$($mutable)? guard.base);
                        }
                        if let Some(gain) = &$($mutable)? run.gain {
                            visit(&$($mutable)? gain.first);
                            if let Some(items) = &$($mutable)? gain.items {
                                visit(&$($mutable)? items.first);
                                (&$($mutable)? items.from).into_iter().for_each(visit);
                            }
                        }
                    }
                    Op::Block(..) | Op::Exit(_) | Op::Loop(_) | Op::Release(_) | Op::Unique(_) => {}
                    Op::Require(..) | Op::LoadGlobal(..) | Op::LoadFixed(..) | Op::LoadInstance(_) => {}
                }
            }
        }
    };
}

operand_walks!(operands, operands,);
operand_walks!(operands_mut, operands_mut, mut);

impl Op {
    /// The registers that this operation itself writes.
    pub fn results(&self) -> &[Register] {
        match self {
            Op::Copy(result, _) | Op::Release(result) | Op::Unique(result) => std::slice::from_ref(result),
            Op::LoadGlobal(result, _) | Op::LoadFixed(result, _) | Op::LoadInstance(result) => {
                std::slice::from_ref(result)
            }
            Op::Compute { result, .. } | Op::NewList { result, .. } => std::slice::from_ref(result),
            Op::Length { result, .. } | Op::Load { result, .. } => std::slice::from_ref(result),
            Op::For(each) => std::slice::from_ref(&each.variable),
            Op::Query(query) => std::slice::from_ref(&query.result),
            Op::Call { results, .. } => results,
            Op::Routine(call) => &call.results,
            _ => &[],
        }
    }

    pub fn results_mut(&mut self) -> &mut [Register] {
        match self {
            Op::Copy(result, _) | Op::Release(result) | Op::Unique(result) => std::slice::from_mut(result),
            Op::LoadGlobal(result, _) | Op::LoadFixed(result, _) | Op::LoadInstance(result) => {
                std::slice::from_mut(result)
            }
            Op::Compute { result, .. } | Op::NewList { result, .. } => std::slice::from_mut(result),
            Op::Length { result, .. } | Op::Load { result, .. } => std::slice::from_mut(result),
            Op::For(each) => std::slice::from_mut(&mut each.variable),
            Op::Query(query) => std::slice::from_mut(&mut query.result),
            Op::Call { results, .. } => results,
            Op::Routine(call) => &mut call.results,
            _ => &mut [],
        }
    }

    /// The list that it changes in place.
    pub fn changed_list(&self) -> Option<Operand> {
        match self {
            Op::Store { list, .. } | Op::Push { list, .. } | Op::Truncate { list, .. } => Some(*list),
            Op::Routine(call) if call.changes_argument() => Some(call.arguments[0]),
            _ => None,
        }
    }

    /// The place that an operation of a `fn` blames if it fails.
    pub fn span_mut(&mut self) -> Option<&mut Span> {
        match self {
            Op::Compute { check, .. } => check.as_mut(),
            Op::Require(_, span) | Op::Call { span, .. } => Some(span),
            Op::Routine(call) => Some(&mut call.span),
            Op::Query(query) => Some(&mut query.span),
            _ => None,
        }
    }

    /// The sequences of operations directly inside this one.
    pub fn bodies(&self) -> impl Iterator<Item = &Vec<Op>> {
        let bodies = match self {
            Op::If { then, otherwise, .. } => [Some(then), Some(otherwise)],
            Op::Block(_, body) | Op::Loop(body) => [Some(body), None],
            Op::For(each) => [Some(&each.body), None],
            Op::Move(option) => [option.label.as_ref().map(|(body, _)| body), None],
            _ => [None, None],
        };
        bodies.into_iter().flatten()
    }

    pub fn bodies_mut(&mut self) -> impl Iterator<Item = &mut Vec<Op>> {
        let bodies = match self {
            Op::If { then, otherwise, .. } => [Some(then), Some(otherwise)],
            Op::Block(_, body) | Op::Loop(body) => [Some(body), None],
            Op::For(each) => [Some(&mut each.body), None],
            Op::Move(option) => [option.label.as_mut().map(|(body, _)| body), None],
            _ => [None, None],
        };
        bodies.into_iter().flatten()
    }
}

/// Visits every operation, outer ones first.
pub fn walk<'a>(ops: &'a [Op], visit: &mut impl FnMut(&'a Op)) {
    for op in ops {
        visit(op);
        op.bodies().for_each(|body| walk(body, visit));
    }
}

pub fn walk_mut(ops: &mut [Op], visit: &mut impl FnMut(&mut Op)) {
    for op in ops {
        visit(op);
        op.bodies_mut().for_each(|body| walk_mut(body, visit));
    }
}

/// Keeps the operations, however deep, that pass the test, which may change them.
pub fn retain(ops: &mut Vec<Op>, keeps: &mut impl FnMut(&mut Op) -> bool) {
    ops.retain_mut(|op| {
        op.bodies_mut().for_each(|body| retain(body, keeps));
        keeps(op)
    });
}

/// Whether any operation, however deep, passes the test.
pub fn any(ops: &[Op], test: &impl Fn(&Op) -> bool) -> bool {
    ops.iter().any(|op| test(op) || op.bodies().any(|body| any(body, test)))
}

/// Whether control can leave these operations other than at their end.
pub fn can_leave(ops: &[Op]) -> bool {
    let is_inner = |label| any(ops, &|op| matches!(op, Op::Block(own, _) if *own == label));
    any(ops, &|op| matches!(op, Op::End(..)) || matches!(op, Op::Exit(label) if !is_inner(*label)))
}

/// The number of operations and operands, as a measure of the cost of compiling.
pub fn size(ops: &[Op]) -> usize {
    let mut size = 0;
    walk(ops, &mut |op| {
        size += 1;
        op.operands(&mut |_| size += 1);
    });
    size
}
