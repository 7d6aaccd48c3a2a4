//! Writes calls of the program's own games and functions.

use super::code::{Expr, Form, is_heavy};
use super::effects::{Effects, State};
use super::writer::{Member, Writer};
use crate::check::tree::{Call, DefinitionId, Kind, Node};
use crate::ir::Type;
use crate::lower;
use crate::syntax::ast::DefinitionKind;

/// Where a tail call goes.
pub const RESTART: &str = "again";

impl Writer<'_, '_> {
    /// The object that holds the positions of a game.
    pub fn game(&mut self, id: DefinitionId) -> String {
        self.built_in_heap(id).map_or_else(|| self.unit.member(Member::Definition(id)), |name| format!("{name}_heaps"))
    }

    fn built_in_heap(&mut self, id: DefinitionId) -> Option<&'static str> {
        let signature = self.is_built_in(id).then(|| self.program.signature(id))?;
        let name = super::builtins::translation(&signature.name)?.ok()?;
        self.unit.needed.insert(name);
        Some(name)
    }

    pub fn is_tail_call(&self, call: &Call) -> bool {
        self.tail_calls.iter().any(|tail| std::ptr::eq(*tail, call))
    }

    pub fn call(&mut self, call: &Call, node: &Node) -> Expr {
        if self.is_tail_call(call) {
            self.restart(call);
            return self.absent(node);
        }
        let signature = self.program.signature(call.callee);
        let name = self
            .built_in_heap(call.callee)
            .map_or_else(|| self.unit.member(Member::Definition(call.callee)), String::from);
        if signature.kind == DefinitionKind::Function {
            self.unit.calls.extend(self.definition.map(|own| (own.0, call.callee.0)));
        }
        let (mut arguments, mut write_backs) = (Vec::new(), Vec::new());
        // What the call changes, through its `var` parameters or by name.
        let mut changes = Effects::default();
        changes.writes = self.effects([node]).writes.into_iter().filter(|it| *it != State::Streams).collect();
        for (index, (argument, parameter)) in call.arguments.iter().zip(&signature.parameters).enumerate() {
            let (own, later) = (self.effects([argument]), self.effects(&call.arguments[index + 1..]));
            if parameter.is_var {
                // An item of a `vector<bool>` has no address.
                let is_bit = parameter.ty == Type::Bool
                    && matches!(&argument.kind, Kind::Index { container, .. } if matches!(self.ty(container), Type::List(_)));
                let place = self.place(argument, if is_bit { &changes } else { &later }, false);
                write_backs.extend(is_bit.then_some((index, place.clone())));
                arguments.push(place);
            } else {
                // A place is found only after all the arguments, and a large one is passed by reference.
                let is_early = own.conflicts(&later)
                    || (signature.can_change_variables()
                        && own.conflicts(&changes)
                        && (is_heavy(&parameter.ty) || !own.writes.is_empty()));
                let value = self.named(argument, &parameter.name);
                arguments.push(if is_early { self.saved(argument, value, &parameter.name) } else { value });
            }
        }
        self.evaluate_dependent_lets(call);
        for (index, place) in &write_backs {
            arguments[*index] = self.declare(&signature.parameters[*index].name, "bool", place, false);
        }
        let mut result = Expr::call(&name, &arguments);
        if !write_backs.is_empty() && signature.result == Type::Unit {
            self.line(format!("{result};"));
            result = result.with(Form::Absent);
        } else if !write_backs.is_empty() {
            result = self.saved(node, result, "result");
        }
        write_backs.into_iter().for_each(|(index, place)| self.line(format!("{place} = {};", arguments[index])));
        result
    }

    /// A `let` that depends on a variable must not first be evaluated while a callee is changing that.
    fn evaluate_dependent_lets(&mut self, call: &Call) {
        for (argument, parameter) in call.arguments.iter().zip(&self.program.signature(call.callee).parameters) {
            let (Kind::Variable(variable), true) = (&argument.root().kind, parameter.is_var) else { continue };
            for global in self.program.checker.lets_depending_on(call.callee, *variable) {
                let value = self.variable(self.program.globals[global.0].variables[0]);
                self.line(format!("static_cast<void>(Solution::{value});"));
            }
        }
    }

    fn restart(&mut self, call: &Call) {
        let changed: Vec<usize> = (0..call.arguments.len()).filter(|&at| !lower::passes_on(call, at)).collect();
        let (lines, ()) = self.aside(|it| {
            let mut values = Vec::new();
            for &at in &changed {
                let (argument, name) = (&call.arguments[at], format!("next_{}", it.body.locals[at].name));
                let value = it.named(argument, &name);
                let is_last = changed.last() == Some(&at) && !is_heavy(&it.ty(argument));
                values.push(if is_last { value } else { it.saved(argument, value, &name) });
            }
            // The last value may still read the parameters, so it goes first.
            for (&at, value) in changed.iter().zip(values).rev() {
                let parameter = it.parameters[at].clone();
                let is_heavy = is_heavy(&it.ty(&call.arguments[at]));
                it.line(if is_heavy {
                    format!("{parameter} = move({value});")
                } else {
                    format!("{parameter} = {value};")
                });
            }
            it.line(format!("goto {RESTART};"));
        });
        self.lines.extend(lines);
    }
}
