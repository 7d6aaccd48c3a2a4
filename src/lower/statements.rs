//! Lowers blocks, bindings and loops.

use super::builder::{Builder, Hold, Jump, LoopJumps, Value};
use crate::check::tree::{Kind, Node, Pattern};
use crate::ir::{Op, Primitive, Routine, Step, Type};

impl Builder<'_, '_> {
    /// Runs a node for its effects.
    pub fn statement(&mut self, node: &Node) {
        let operands = node.operands.as_slice();
        match &node.kind {
            Kind::Move { .. } | Kind::If | Kind::For(_) if self.skips_moves && self.only_moves(node) => {}
            Kind::If | Kind::Block => self.control(node, None),
            Kind::Let(pattern) => {
                let value = self.value(&operands[0]);
                self.bind(pattern, value);
            }
            Kind::Drop(id) => self.locals[id.0].take().into_iter().for_each(|value| self.release(value)),
            Kind::Assign(operator) => self.assign(&operands[0], *operator, &operands[1], node.span),
            Kind::Push => self.push(&operands[0], &operands[1]),
            Kind::For(pattern) => self.breakable(|it| {
                it.for_each(&operands[0], Some(&operands[1]), &mut |it, item| {
                    it.iteration(|it| {
                        it.bind(pattern, item);
                        it.statement(&operands[1]);
                    });
                });
            }),
            Kind::While => self.breakable(|it| {
                let body = it.nested(|it| {
                    let condition = it.word(&operands[0]);
                    it.branch(condition, |_| {}, |it| it.leave_loop(|jumps| &mut jumps.after));
                    it.iteration(|it| it.statement(&operands[1]));
                });
                it.emit(Op::Loop(body));
            }),
            Kind::Break => self.leave_loop(|jumps| &mut jumps.after),
            Kind::Continue => self.leave_loop(|jumps| &mut jumps.next),
            Kind::Return => self.give_back(operands.first()),
            Kind::Yield => self.yield_to(self.sinks.last().cloned().expect("a comprehension has a sink"), &operands[0]),
            Kind::Move { gains, again } => self.make_move(node, *gains, *again),
            Kind::End(ending) => self.end(*ending, node),
            Kind::Check(names) => self.check(&operands[0], names, &operands[1..]),
            Kind::Experiment(Step::Show) if self.ty(&operands[0]) == Type::Unit => self.statement(&operands[0]),
            Kind::Experiment(step) => {
                let arguments = self.values(operands);
                self.routine(Routine::Experiment(step.clone()), arguments, &Type::Unit, node.span);
            }
            _ => {
                let value = self.value(node);
                self.release(value);
            }
        }
    }

    /// Whether a statement does nothing that the search for an ending could depend on.
    fn only_moves(&self, node: &Node) -> bool {
        !self.can_change(node)
            && !node.holds(&|node| matches!(node.kind, Kind::End(_) | Kind::Break | Kind::Continue | Kind::Yield))
    }

    /// An `if` or a block. Its value goes in `result`, if that is given.
    pub fn control(&mut self, node: &Node, result: Option<&Value>) {
        match (&node.kind, node.operands.as_slice()) {
            (Kind::If, [condition, then]) => self.guard(condition, &mut |it| it.scoped(|it| it.statement(then))),
            (Kind::If, [condition, then, otherwise]) => {
                let condition = self.word(condition);
                self.branch(condition, |it| it.control(then, result), |it| it.control(otherwise, result));
            }
            // A long chain stays flat, so that its length is not depth.
            (Kind::If, operands) => {
                let done = Jump { is_used: true, ..self.jump_target() };
                let body = self.nested(|it| {
                    for pair in operands.chunks(2) {
                        let [condition, then] = pair else { return it.control(&pair[0], result) };
                        let condition = it.word(condition);
                        it.when(condition, |it| {
                            it.control(then, result);
                            it.emit(Op::Exit(done.label));
                        });
                    }
                });
                self.land(done, body);
            }
            (_, statements) => self.scoped(|it| {
                let last = statements.last().filter(|last| result.is_some() && it.ty(last) != Type::Unit);
                statements[..statements.len() - usize::from(last.is_some())]
                    .iter()
                    .for_each(|statement| it.statement(statement));
                if let (Some(last), Some(result)) = (last, result) {
                    let value = it.value(last);
                    it.move_into(&result.words, value);
                }
            }),
        }
    }

    pub fn bind(&mut self, pattern: &Pattern, value: Value) {
        match pattern {
            Pattern::Ignore => self.release(value),
            Pattern::Local(id) if self.body.locals[id.0].is_var => {
                let variable = self.fresh(&value.ty, Hold::Owned);
                self.move_into(&variable.words, value);
                self.locals[id.0] = Some(variable);
            }
            Pattern::Local(id) => {
                self.locals[id.0] = Some(if value.hold == Hold::Stable { value } else { self.own(value) })
            }
            Pattern::Tuple(fields) => {
                fields.iter().zip(value.fields()).for_each(|(field, value)| self.bind(field, value))
            }
            Pattern::Position(id, fields, span) => {
                let (game_id, game) = self.game_of(*id);
                let width = game.parameters.iter().map(|parameter| parameter.ty.width()).sum();
                let keys = self.primitive(
                    Primitive::Open(game_id),
                    vec![value],
                    &Type::Tuple(vec![Type::Int; width].into()),
                    *span,
                );
                let mut keys = keys.words.into_iter();
                for (field, parameter) in fields.iter().zip(&game.parameters) {
                    let words: Vec<_> = keys.by_ref().take(parameter.ty.width()).collect();
                    if !matches!(field, Pattern::Ignore) {
                        let value = self.of_key(&words, &parameter.ty, *span);
                        self.bind(field, value);
                    }
                }
            }
        }
    }

    fn breakable(&mut self, lower: impl FnOnce(&mut Self)) {
        let after = self.jump_target();
        self.loops.push(LoopJumps { after, next: after });
        let body = self.nested(lower);
        let after = self.loops.pop().map_or(after, |jumps| jumps.after);
        self.land(after, body);
    }

    /// One pass through the body of the innermost loop.
    fn iteration(&mut self, lower: impl FnOnce(&mut Self)) {
        let (next, innermost) = (self.jump_target(), self.loops.len() - 1);
        self.loops[innermost].next = next;
        let body = self.nested(|it| it.scoped(lower));
        self.land(self.loops[innermost].next, body);
    }

    fn leave_loop(&mut self, which: fn(&mut LoopJumps) -> &mut Jump) {
        let jump = which(self.loops.last_mut().expect("the checker allows a jump only inside a loop"));
        jump.is_used = true;
        let jump = *jump;
        self.jump(jump);
    }

    fn give_back(&mut self, value: Option<&Node>) {
        let mut value = value.map_or_else(Value::unit, |node| self.value(node));
        // A cell holds one word, so a `memo fn` keeps a tuple in a list of one item.
        if self.game.is_some() && value.words.len() > 1 {
            value = self.new_list(&Type::list(value.ty.clone()), vec![value]);
        }
        let results: Vec<_> = self.function.results.iter().map(|&result| result.into()).collect();
        self.move_into(&results, value);
        self.exit.is_used = true;
        self.jump(self.exit);
    }
}
