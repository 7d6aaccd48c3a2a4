//! Lowers a plain function that returns its own call as a loop, so that it needs no stack.

use hashbrown::HashSet;

use super::builder::{Builder, Jump};
use super::places::Location;
use super::values::{Ownership, Value};
use crate::check::Signature;
use crate::check::tree::{Call, DefinitionId, Kind, LocalId, Node};
use crate::ir::{Op, Type};

/// The loop that a body has become.
pub struct TailCalls {
    calls: HashSet<*const Call>,
    /// The parameters that some call changes, each with its index and the owners of its present value.
    changing: Vec<(usize, Value)>,
    next_round: Jump,
}

impl Builder<'_, '_> {
    pub fn function_body(&mut self, id: DefinitionId) {
        let (root, signature) = (&self.body.root, self.context.checker.definitions[id.0].clone());
        let calls = tail_calls(root, id, &signature);
        if calls.is_empty() {
            return self.statement(root);
        }
        self.scoped(|it| {
            let mut changing = Vec::new();
            for index in (0..signature.parameters.len()).filter(|&at| !calls.iter().all(|call| passes_on(call, at))) {
                let first = it.locals[index].take().expect("a parameter is bound");
                let owners = it.fresh(&first.ty, Ownership::Owned);
                it.move_into(&owners.words, first);
                changing.push((index, owners));
            }
            let next_round = Jump { is_used: true, ..it.jump_target() };
            let round = it.nested(|it| {
                it.scoped(|it| {
                    // Numbers are copied, so that within a round each has a register that is set only once.
                    for (index, owners) in &changing {
                        it.locals[*index] = Some(Value { ownership: Ownership::Stable, ..it.read_var(owners.clone()) });
                    }
                    let calls = calls.into_iter().map(std::ptr::from_ref).collect();
                    it.tail_calls = Some(TailCalls { calls, changing, next_round });
                    it.statement(root);
                    it.exit.is_used = true;
                    it.jump(it.exit);
                })
            });
            let round = it.nested(|it| it.land(next_round, round));
            it.emit(Op::Loop(round));
        });
    }

    /// Starts the next round, if this is a tail call. The value that it then gives is never reached.
    pub fn tail_call(&mut self, call: &Call, result: &Type) -> Option<Value> {
        let tail = self.tail_calls.as_ref().filter(|tail| tail.calls.contains(&std::ptr::from_ref(call)))?;
        let (changing, next_round) = (tail.changing.clone(), tail.next_round);
        let mut arguments = Vec::new();
        for (index, _) in &changing {
            let argument = self.value(&call.arguments[*index]);
            arguments.push(self.own(argument));
        }
        for ((_, owners), argument) in changing.into_iter().zip(arguments) {
            self.put(&Location::Registers(owners.words), argument);
        }
        self.jump(next_round);
        Some(Value { words: vec![0.into(); result.width()], ty: result.clone(), ownership: Ownership::Stable })
    }
}

/// The calls of a plain function by itself that can start its body again.
pub fn tail_calls<'n>(root: &'n Node, id: DefinitionId, signature: &Signature) -> Vec<&'n Call> {
    let mut calls = Vec::new();
    root.walk(&mut |node| {
        if let Kind::Return { value: Some(value) } = &node.kind {
            last_calls(value, &mut calls);
        }
    });
    if signature.result == Type::Unit {
        last_calls(root, &mut calls);
    }
    // A `var` parameter is handed back to where it came from, so it must stay the same variable.
    let keeps_vars = |call: &Call| (0..).zip(&signature.parameters).all(|(at, it)| !it.is_var || passes_on(call, at));
    calls.retain(|call| call.callee == id && keeps_vars(call));
    calls
}

/// Whether a call of a definition by itself leaves a parameter as it is.
pub fn passes_on(call: &Call, parameter: usize) -> bool {
    matches!(call.arguments[parameter].kind, Kind::Local(LocalId(local)) if local == parameter)
}

/// Collects the calls after which nothing is left to do in a node.
fn last_calls<'n>(node: &'n Node, calls: &mut Vec<&'n Call>) {
    match &node.kind {
        Kind::Call(call) => calls.push(call),
        Kind::And { right, .. } | Kind::Or { right, .. } => last_calls(right, calls),
        Kind::Block { statements } => statements.last().into_iter().for_each(|last| last_calls(last, calls)),
        Kind::If { branches, otherwise } => {
            branches.iter().map(|branch| &branch.then).chain(otherwise.as_deref()).for_each(|it| last_calls(it, calls))
        }
        _ => {}
    }
}
