//! Turns checked trees into the IR: tuples become registers, ranges and generators become loops, and every count of
//! references is spelt out.

mod builder;
mod calls;
mod comparisons;
mod expressions;
mod features;
mod games;
mod guess;
mod moves;
mod places;
mod random;
mod sequences;
mod sinks;
mod statements;
mod tail_calls;
mod values;

use std::sync::Arc;

use builder::Builder;
pub use expressions::operation;
pub use moves::ends_after_move;
pub use tail_calls::{passes_on, tail_calls};

use crate::check::tree::{Body, DefinitionId, Node};
use crate::check::{self, Checked, Checker, Inference, ScopeId, Statement};
use crate::diagnostic::Span;
use crate::ir::{Features, Function, FunctionId, GameId, Global, GlobalId, Program, Shape, ShapeId, SlotUse, Type};
use crate::syntax::ast::DefinitionKind;

/// Where the checker's definitions and variables are in the program.
#[derive(Default)]
pub struct Lowered {
    definitions: Vec<Placement>,
    /// The first slot of each variable.
    pub slots: Vec<usize>,
    /// For each top-level `let`, the features of the positions that it may hold.
    held: Vec<Features>,
}

#[derive(Clone, Copy)]
struct Placement {
    function: FunctionId,
    game: Option<GameId>,
    facts: features::Facts,
}

/// A top-level statement, ready to run.
#[derive(Clone, Copy, Debug)]
pub enum Action {
    Evaluate(GlobalId),
    Run { function: FunctionId, has_check: bool, span: Span },
}

/// What the lowering of one file reads and adds to.
struct Context<'a> {
    program: &'a mut Program,
    lowered: &'a mut Lowered,
    checker: &'a Checker,
    types: &'a Inference,
}

impl Lowered {
    pub fn game(&self, id: DefinitionId) -> Option<GameId> {
        self.definitions[id.0].game
    }

    pub fn function(&self, id: DefinitionId) -> FunctionId {
        self.definitions[id.0].function
    }

    /// Adds a checked file to the program, and returns its statements.
    pub fn add(&mut self, program: &mut Program, checker: &Checker, checked: &Checked) -> Vec<Action> {
        let mut context = Context { program, lowered: self, checker, types: &checked.types };
        context.declare(checked);
        games::analyse(&mut context, checked);
        for (id, body) in &checked.definitions {
            let function = Builder::new(&mut context, body, Some(*id)).definition();
            context.program.functions[context.lowered.function(*id).0] = Arc::new(function);
            if let (Some(drawing), Some(game)) = (&body.drawing, context.lowered.game(*id)) {
                let function = Builder::new(&mut context, body, None).drawing(game, drawing);
                let function = context.add_function(function);
                Arc::make_mut(&mut context.program.games[game.0]).drawing = Some(function);
            }
            if let Some(game) = context.lowered.game(*id).filter(|_| context.has_stand_in(&body.root)) {
                let function = Builder::new(&mut context, body, Some(*id)).stand_in_body();
                let function = context.add_function(function);
                Arc::make_mut(&mut context.program.games[game.0]).stand_in = Some(function);
            }
        }
        let first_global = context.program.globals.len() - checked.globals.len();
        for (index, checked) in checked.globals.iter().enumerate() {
            let global = context.program.globals[first_global + index].clone();
            let initializer = match &checked.initializer {
                Some(body) => Builder::new(&mut context, body, None).plain(&global.ty),
                None => {
                    let span = checker.variables[checked.variables[0].0].span;
                    let body = Body { root: Node::block(Vec::new(), span), drawing: None, locals: Vec::new(), span };
                    Builder::new(&mut context, &body, None).preset(&global.ty)
                }
            };
            context.program.functions[global.initializer.0] = Arc::new(initializer);
        }
        checked.statements.iter().map(|statement| context.action(statement)).collect()
    }
}

impl Context<'_> {
    fn declare(&mut self, checked: &Checked) {
        let mut games = self.program.games.len()..;
        for (id, _) in &checked.definitions {
            let has_table = self.checker.definitions[id.0].kind != DefinitionKind::Function;
            let (function, game) =
                (self.add_function(Function::default()), has_table.then(|| games.next()).flatten().map(GameId));
            self.lowered.definitions.push(Placement { function, game, facts: features::Facts::default() });
        }
        for check::Global { variables, initializer } in &checked.globals {
            let (id, first_slot) = (GlobalId(self.program.globals.len()), self.program.slots.len());
            let variables: Vec<_> =
                variables.iter().map(|variable| self.checker.variables[variable.0].clone()).collect();
            for variable in &variables {
                self.declare_shapes(&variable.ty);
                self.lowered.slots.push(self.program.slots.len());
                self.program.slots.extend(std::iter::repeat_n(SlotUse::Variable(id), variable.ty.width()));
            }
            let global = Global {
                name: variables.iter().map(|variable| variable.name.as_str()).collect::<Vec<_>>().join(", "),
                // Like that of a `var`, the value of a preset cannot be had by running its initializer.
                is_var: initializer.is_none() || variables.iter().any(|variable| variable.is_var),
                initializer: self.add_function(Function::default()),
                first_slot,
                ty: Type::Tuple(variables.iter().map(|variable| variable.ty.clone()).collect()),
            };
            self.program.globals.push(Arc::new(global));
        }
    }

    fn action(&mut self, statement: &Statement) -> Action {
        let (body, has_check): (&Body, _) = match statement {
            Statement::Evaluate(global) => return Action::Evaluate(*global),
            Statement::Run { body, has_check } => (body, *has_check),
        };
        let function = Builder::new(self, body, None).plain(&Type::Unit);
        Action::Run { function: self.add_function(function), has_check, span: body.span }
    }

    fn add_function(&mut self, function: Function) -> FunctionId {
        self.program.functions.push(Arc::new(function));
        FunctionId(self.program.functions.len() - 1)
    }

    /// The shape of a list, string or map type.
    fn shape(&mut self, container: &Type) -> ShapeId {
        let shape = Shape::of(container);
        let index = self.program.shapes.iter().position(|known| *known == shape).unwrap_or_else(|| {
            self.program.shapes.push(shape);
            self.program.shapes.len() - 1
        });
        ShapeId(index as u32)
    }

    /// Declares the shape of every container in a type whose values the runtime may have to build by itself.
    fn declare_shapes(&mut self, ty: &Type) {
        for leaf in ty.leaves().into_iter().filter(|leaf| matches!(leaf, Type::List(_) | Type::Map(..))) {
            self.shape(leaf);
            self.declare_shapes(&leaf.item());
        }
    }

    fn is_builtin(&self, id: DefinitionId) -> bool {
        self.checker.definitions[id.0].scope == ScopeId::PRELUDE
    }
}
