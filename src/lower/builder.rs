//! The state of lowering one body, and the rules for who owns a reference.
//!
//! An expression gives a [`Value`] that is either owned or borrowed. Whoever uses an owned value releases it or gives
//! it away. Owners are zero while they hold nothing, so leaving early needs no record of where the body was.

use std::collections::BTreeSet;
use std::sync::Arc;

use hashbrown::HashSet;

use super::Context;
use super::tail_calls::TailCalls;
use super::values::{Ownership, Value};
use crate::builtins::Reduction;
use crate::check::tree::{Body, DefinitionId, Kind as NodeKind, Node};
use crate::diagnostic::Span;
use crate::ir::{
    Function, Game, GameId, Label, Link, Op, Operand, Operation, Primitive, Register, Routine, RoutineCall, ShapeId,
    Type,
};
use crate::syntax::ast::DefinitionKind;

/// A jump that leaves more owners behind has them released where it lands, so that the code stays linear in size.
const MOST_RELEASES: usize = 16;

/// Where `break`, `continue` or `return` goes, and the first register that was made after that place.
#[derive(Clone, Copy)]
pub struct Jump {
    pub label: Label,
    pub first_inner: u32,
    pub is_used: bool,
}

/// Where `break` and `continue` go.
#[derive(Clone, Copy)]
pub struct LoopJumps {
    pub after: Jump,
    pub next: Jump,
}

/// What takes the items of a comprehension.
#[derive(Clone)]
pub enum Sink {
    /// A list or a map that is being built.
    Container(Value, Span),
    /// A list of the keys of positions of one game, each after the side to move if the game is keyed by that.
    Keys { list: Operand, side: Option<Operand> },
    /// `so_far` is the result; `seen` says whether there has been an item; `done` ends the loop early.
    Reduction { reduction: Reduction, so_far: Value, seen: Register, done: Option<Jump>, span: Span },
}

pub struct Builder<'a, 'c> {
    pub context: &'a mut Context<'c>,
    pub body: &'a Body,
    pub definition: Option<DefinitionId>,
    /// The game or `memo fn` whose body this is, and the links that it has been found to need.
    pub game: Option<Arc<Game>>,
    pub links: Vec<Link>,
    pub function: Function,
    pub ops: Vec<Op>,
    pub locals: Vec<Option<Value>>,
    /// For each parameter of a game that is in the key, its words as they are there.
    pub keys: Vec<Option<Vec<Operand>>>,
    pub mover: Operand,
    /// The owners that may hold a reference here. Registers are numbered in the order in which they are made, so those
    /// of an inner scope come last.
    live: BTreeSet<u32>,
    /// The targets at which every inner owner is released.
    releasing_labels: HashSet<Label>,
    /// For each loop, the targets of `break` and `continue`.
    pub loops: Vec<LoopJumps>,
    /// The words of the items of the `for` loops around this place, but for lists.
    pub loop_items: Vec<Operand>,
    pub exit: Jump,
    pub sinks: Vec<Sink>,
    /// The first pass over a body with a late ending looks only for endings.
    pub skips_moves: bool,
    /// Whether this is the body that looks only for a `solve_as`.
    pub seeks_stand_in: bool,
    /// How many copies of this place unrolling has made.
    pub copies: usize,
    pub tail_calls: Option<TailCalls>,
}

impl<'a, 'c> Builder<'a, 'c> {
    pub fn new(context: &'a mut Context<'c>, body: &'a Body, definition: Option<DefinitionId>) -> Self {
        let game = definition.and_then(|id| context.lowered.game(id)).map(|id| context.program.games[id.0].clone());
        let mut function = Function { span: body.span, ..Function::default() };
        let exit = Jump { label: function.label(), first_inner: 0, is_used: false };
        Builder {
            context,
            body,
            definition,
            game,
            links: Vec::new(),
            function,
            ops: Vec::new(),
            locals: vec![None; body.locals.len()],
            keys: Vec::new(),
            mover: Operand::Constant(0),
            live: BTreeSet::new(),
            releasing_labels: HashSet::new(),
            loops: Vec::new(),
            loop_items: Vec::new(),
            exit,
            sinks: Vec::new(),
            skips_moves: false,
            seeks_stand_in: false,
            copies: 1,
            tail_calls: None,
        }
    }

    /// A top-level statement or initializer.
    pub fn plain(mut self, result: &Type) -> Function {
        self.function.results = self.registers(result.width());
        self.finish(|it| it.statement(&it.body.root))
    }

    /// The initializer of a preset variable. It fails, since the variable has a value only where one has been put.
    pub fn preset(mut self, ty: &Type) -> Function {
        self.function.results = self.registers(ty.width());
        self.finish(|it| it.refuse_if(1.into(), "this value is no longer at hand", "declare it anew", it.body.span))
    }

    /// The function that draws the positions of a game.
    pub fn drawing(mut self, game: GameId, drawing: &Node) -> Function {
        let game = self.context.program.games[game.0].clone();
        self.function.results = self.registers(1);
        self.finish(|it| {
            for (index, parameter) in game.parameters.iter().enumerate() {
                let registers = it.registers(parameter.ty.width());
                it.function.parameters.extend(&registers);
                let keys: Vec<Operand> = registers.into_iter().map(Operand::from).collect();
                it.locals[index] =
                    Some(Value { ownership: Ownership::Stable, ..it.of_key(&keys, &parameter.ty, drawing.span) });
            }
            it.return_value(Some(drawing));
        })
    }

    /// See [`Game::stand_in`]. It adds to the links of the game's own body.
    pub fn stand_in_body(mut self) -> Function {
        let game = self.game.clone().expect("only a game has a `solve_as`");
        (self.links, self.skips_moves, self.seeks_stand_in) = (game.links.clone(), true, true);
        self.finish(|it| it.tabled_body(&game))
    }

    /// A statement of this body as a function of some of its locals, which returns so many words.
    pub fn closure(mut self, locals: &[Node], root: &Node, results: usize) -> Function {
        self.function.results = self.registers(results);
        for local in locals {
            let NodeKind::Local(id) = local.kind else { unreachable!("a parameter is a local") };
            let value = self.fresh(&self.ty(local), Ownership::Stable);
            self.function.parameters.extend(value.words.iter().map(|word| register(*word)));
            self.locals[id.0] = Some(value);
        }
        self.exit.first_inner = self.function.registers;
        self.finish(|it| it.statement(root))
    }

    pub fn definition(mut self) -> Function {
        let id = self.definition.expect("a definition is lowered with its number");
        let signature = self.context.checker.definitions[id.0].clone();
        if let Some(game) = self.game.clone() {
            self.function.results = self.registers(usize::from(signature.kind == DefinitionKind::Memo));
            return self.finish(|it| it.tabled_body(&game));
        }
        self.function.name = signature.name.clone();
        self.function.results = self.registers(signature.result.width());
        let mut handed_back = Vec::new();
        for (index, parameter) in signature.parameters.iter().enumerate() {
            let value = self.fresh(&parameter.ty, if parameter.is_var { Ownership::Owned } else { Ownership::Stable });
            self.function.parameters.extend(value.words.iter().map(|word| register(*word)));
            if parameter.is_var {
                handed_back.extend(value.words.iter().map(|word| register(*word)));
            }
            self.locals[index] = Some(value);
        }
        // A `var` parameter outlives every `return`, and is then handed back.
        self.exit.first_inner = self.function.registers;
        let mut function = self.finish(|it| it.function_body(id));
        for parameter in handed_back {
            let result = function.register();
            function.body.extend([Op::Copy(result, parameter.into()), Op::Copy(parameter, 0.into())]);
            function.results.push(result);
        }
        function
    }

    fn finish(mut self, lower: impl FnOnce(&mut Self)) -> Function {
        let mut body = self.nested(lower);
        if matches!(body.last(), Some(Op::Exit(_))) {
            body.pop();
        }
        let label = self.exit.label;
        let is_used =
            self.exit.is_used && crate::ir::any(&body, &|op| matches!(op, Op::Exit(target) if *target == label));
        self.land(Jump { is_used, ..self.exit }, body);
        if let Some(id) = self.definition.and_then(|id| self.context.lowered.game(id)) {
            Arc::make_mut(&mut self.context.program.games[id.0]).links = self.links;
        }
        Function { body: self.ops, ..self.function }
    }

    pub fn ty(&self, node: &Node) -> Type {
        self.context.types.resolve(&node.ty)
    }

    pub fn emit(&mut self, op: Op) {
        self.ops.push(op);
    }

    /// The operations that `lower` emits.
    pub fn nested(&mut self, lower: impl FnOnce(&mut Self)) -> Vec<Op> {
        let outer = std::mem::take(&mut self.ops);
        lower(self);
        std::mem::replace(&mut self.ops, outer)
    }

    pub fn when(&mut self, condition: Operand, then: impl FnOnce(&mut Self)) {
        self.branch(condition, then, |_| {});
    }

    pub fn branch(&mut self, condition: Operand, then: impl FnOnce(&mut Self), otherwise: impl FnOnce(&mut Self)) {
        let (then, otherwise) = (self.nested(then), self.nested(otherwise));
        self.emit(Op::If { condition, then, otherwise });
    }

    pub fn registers(&mut self, count: usize) -> Vec<Register> {
        (0..count).map(|_| self.function.register()).collect()
    }

    pub fn copy(&mut self, word: Operand) -> Register {
        let result = self.function.register();
        self.emit(Op::Copy(result, word));
        result
    }

    /// An operation that is checked if it can fail.
    pub fn checked(&mut self, operation: Operation, left: Operand, right: Operand, span: Span) -> Operand {
        let (result, check) = (self.function.register(), operation.can_fail().then_some(span));
        self.emit(Op::Compute { result, operation, left, right, check });
        result.into()
    }

    /// An operation that is known not to fail.
    pub fn compute(&mut self, operation: Operation, left: Operand, right: Operand) -> Operand {
        match (operation, right) {
            (Operation::Add, Operand::Constant(0)) | (Operation::Multiply, Operand::Constant(1)) => left,
            _ => {
                let result = self.function.register();
                self.emit(Op::unchecked(result, operation, left, right));
                result.into()
            }
        }
    }

    pub fn not(&mut self, truth: Operand) -> Operand {
        self.compute(Operation::Equal, truth, 0.into())
    }

    /// New registers for a value. If it is owned, the counted ones are owners.
    pub fn fresh(&mut self, ty: &Type, ownership: Ownership) -> Value {
        let value = Value {
            words: self.registers(ty.width()).into_iter().map(Operand::from).collect(),
            ty: ty.clone(),
            ownership,
        };
        let counted = value.counted();
        if counted.is_empty() {
            return Value { ownership: Ownership::Stable, ..value };
        }
        if ownership == Ownership::Owned {
            for owner in counted.into_iter().map(register) {
                self.function.owners.push(owner);
                self.live.insert(owner.0);
            }
        }
        value
    }

    pub fn own(&mut self, value: Value) -> Value {
        if value.ownership == Ownership::Owned || value.counted().is_empty() {
            return value;
        }
        let owned = self.fresh(&value.ty, Ownership::Owned);
        self.move_into(&owned.words, value);
        owned
    }

    /// Puts a value in registers whose owners hold nothing.
    pub fn move_into(&mut self, targets: &[Operand], value: Value) {
        targets.iter().zip(&value.words).for_each(|(target, word)| self.emit(Op::Copy(register(*target), *word)));
        self.give(value);
    }

    /// Accounts for the references in a value having been stored somewhere that keeps them.
    pub fn give(&mut self, value: Value) {
        for word in value.counted() {
            if value.ownership == Ownership::Owned {
                self.live.remove(&register(word).0);
                self.emit(Op::Copy(register(word), 0.into()));
            } else {
                self.emit(Op::Retain(word));
            }
        }
    }

    /// Ends the use of a value.
    pub fn release(&mut self, value: Value) {
        if value.ownership != Ownership::Owned {
            return;
        }
        for word in value.counted() {
            self.live.remove(&register(word).0);
            self.emit(Op::Release(register(word)));
        }
    }

    /// Releases the owners from register `first` on, on a path that leaves all of them behind.
    fn release_since(&mut self, first: u32) {
        self.ops.extend(self.live.range(first..).map(|&owner| Op::Release(Register(owner))));
    }

    /// Runs `lower`, and then releases what it has left.
    pub fn scoped(&mut self, lower: impl FnOnce(&mut Self)) {
        let outer = self.function.registers;
        lower(self);
        if !matches!(self.ops.last(), Some(Op::Exit(_) | Op::End(..))) {
            self.release_since(outer);
        }
        self.live.split_off(&outer);
    }

    pub fn jump_target(&mut self) -> Jump {
        Jump { label: self.function.label(), first_inner: self.function.registers, is_used: false }
    }

    pub fn jump(&mut self, target: Jump) {
        if self.live.range(target.first_inner..).nth(MOST_RELEASES).is_some() {
            self.releasing_labels.insert(target.label);
        } else {
            self.release_since(target.first_inner);
        }
        self.emit(Op::Exit(target.label));
    }

    /// Emits `body` so that a jump to `target` continues after it.
    pub fn land(&mut self, target: Jump, body: Vec<Op>) {
        if target.is_used {
            self.emit(Op::Block(target.label, body))
        } else {
            self.ops.extend(body)
        }
        if self.releasing_labels.contains(&target.label) {
            let inner = self.function.owners.iter().rev().take_while(|owner| owner.0 >= target.first_inner);
            self.ops.extend(inner.map(|&owner| Op::Release(owner)));
        }
    }

    /// Whether running a node can change a variable.
    pub fn can_change(&self, node: &Node) -> bool {
        node.holds(&|node| match &node.kind {
            NodeKind::Assign { .. } | NodeKind::Push { .. } | NodeKind::Pop { .. } => true,
            NodeKind::Call(call) => self.context.checker.definitions[call.callee.0].can_change_variables(),
            NodeKind::Variable(id) => self.context.checker.read_can_change_variables(*id),
            _ => false,
        })
    }

    /// Makes a value safe to keep while `later` run.
    pub fn protect<'n>(&mut self, value: Value, later: impl IntoIterator<Item = &'n Node>) -> Value {
        if value.ownership == Ownership::Volatile
            && !value.counted().is_empty()
            && later.into_iter().any(|node| self.can_change(node))
        {
            self.own(value)
        } else {
            value
        }
    }

    /// The values of nodes, from left to right.
    pub fn values<'n>(&mut self, nodes: impl IntoIterator<Item = &'n Node>) -> Vec<Value> {
        let nodes: Vec<&Node> = nodes.into_iter().collect();
        let (mut values, mut last_change) = (Vec::with_capacity(nodes.len()), None);
        for (index, node) in nodes.iter().enumerate() {
            let value = self.value(node);
            let find_change = || (index + 1..nodes.len()).rfind(|&later| self.can_change(nodes[later]));
            let is_exposed =
                value.ownership == Ownership::Volatile && *last_change.get_or_insert_with(find_change) > Some(index);
            values.push(if is_exposed { self.own(value) } else { value });
        }
        values
    }

    /// Calls Rust code, which borrows the arguments; they are released afterwards.
    pub fn routine(&mut self, routine: Routine, arguments: Vec<Value>, result: &Type, span: Span) -> Value {
        let mut shapes = [ShapeId::NUMBERS; 2];
        if result.is_counted() {
            shapes[0] = self.context.shape(result);
            shapes[1] = if result.item().is_counted() { self.context.shape(&result.item()) } else { ShapeId::NUMBERS };
        } else if let (Routine::Primitive(Primitive::Order), Some(first)) = (&routine, arguments.first()) {
            shapes[0] = self.context.shape(&Type::list(first.ty.clone()));
        }
        let value = self.fresh(result, Ownership::Owned);
        let has_effect = match &routine {
            Routine::Builtin(row) => crate::builtins::row(*row).effect.is_some(),
            Routine::Experiment(step) => !matches!(step, crate::ir::Step::Refute(..)),
            Routine::Primitive(primitive) => matches!(primitive, Primitive::RandomCase(_)),
        };
        self.emit(Op::Routine(Box::new(RoutineCall {
            has_effect,
            last_uses: 0,
            edit: arguments.first().and_then(|first| crate::builtins::edit_of(&routine, &first.ty)),
            gives_list: result.is_counted(),
            routine,
            arguments: arguments.iter().flat_map(|argument| argument.words.iter().copied()).collect(),
            results: value.words.iter().map(|word| register(*word)).collect(),
            argument_types: arguments.iter().map(|argument| argument.ty.clone()).collect(),
            shapes,
            span,
        })));
        arguments.into_iter().for_each(|argument| self.release(argument));
        value
    }

    pub fn primitive(&mut self, primitive: Primitive, arguments: Vec<Value>, result: &Type, span: Span) -> Value {
        self.routine(Routine::Primitive(primitive), arguments, result, span)
    }

    /// Fails with a message if `condition` holds.
    pub fn refuse_if(&mut self, condition: Operand, message: &'static str, help: &'static str, span: Span) {
        self.refuse_numbers_if(condition, Primitive::Refuse(message, help), &[], span);
    }

    /// The same for a refusal whose message shows numbers.
    pub fn refuse_numbers_if(&mut self, condition: Operand, refusal: Primitive, numbers: &[Operand], span: Span) {
        let numbers = numbers.iter().map(|&number| Value::plain(number, Type::Int)).collect();
        self.when(condition, |it| drop(it.primitive(refusal, numbers, &Type::Unit, span)));
    }
}

/// The register that an owner, a variable or a result is known to be.
pub fn register(word: Operand) -> Register {
    match word {
        Operand::Register(register) => register,
        Operand::Constant(_) => unreachable!("what is written to is given registers when it is declared"),
    }
}
