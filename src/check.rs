//! Resolves names, infers types and checks purity. The result is a typed tree with clauses turned into loops.
//!
//! Each file, or entry in the REPL, is checked as a whole and added to what the checker already knows, so
//! definitions may come in any order and a type may be decided by a later use.

mod calls;
mod cases;
mod effects;
mod experiments;
mod expressions;
mod hints;
mod inference;
mod items;
mod moves;
mod operators;
mod patterns;
mod places;
mod scope;
mod statements;
pub mod tree;
mod words;

use std::sync::Arc;

pub use effects::Used;
use hashbrown::HashMap;
pub use inference::Inference;
pub use patterns::names_in;
pub use scope::{Scope, ScopeId};
use tree::{Body, DefinitionId, Kind, Local, LocalId, Node, VariableId};

use crate::diagnostic::{Diagnostic, Sources, Span};
use crate::ir::{GlobalId, Type};
use crate::syntax::ast::{self, DefinitionKind};

type Result<T> = std::result::Result<T, Diagnostic>;

/// At most this many independent mistakes are reported together.
const MOST_ERRORS: usize = 10;

/// All that has been checked so far.
#[derive(Clone, Default)]
pub struct Checker {
    pub scopes: Vec<Scope>,
    pub definitions: Vec<Arc<Signature>>,
    pub variables: Vec<Arc<Variable>>,
    globals: Vec<Arc<effects::Effects>>,
}

#[derive(Clone)]
pub struct Signature {
    pub name: String,
    pub kind: DefinitionKind,
    pub parameters: Vec<Parameter>,
    pub result: Type,
    pub span: Span,
    pub scope: ScopeId,
    effects: effects::Effects,
}

#[derive(Clone, PartialEq)]
pub struct Parameter {
    pub name: String,
    pub ty: Type,
    pub is_var: bool,
}

/// A name that a top-level `let` or `var` binds.
#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub ty: Type,
    pub is_var: bool,
    pub global: GlobalId,
    pub span: Span,
    pub scope: ScopeId,
}

/// What one file has added. Its types may hold unknowns, which `types` resolves.
pub struct Checked {
    pub definitions: Vec<(DefinitionId, Body)>,
    /// Each gives the values of its variables, as a tuple.
    pub globals: Vec<(Vec<VariableId>, Body)>,
    pub statements: Vec<Statement>,
    pub types: Inference,
}

pub enum Statement {
    Evaluate(GlobalId),
    Run { body: Body, has_check: bool },
}

impl Signature {
    /// Whether a call can change a variable of its caller.
    pub fn can_change_variables(&self) -> bool {
        self.effects.change.is_some() || self.parameters.iter().any(|parameter| parameter.is_var)
    }
}

impl std::fmt::Display for Signature {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let parameters = crate::data::separated(&self.parameters, |parameter, f| {
            write!(f, "{}{}: {}", if parameter.is_var { "var " } else { "" }, parameter.name, parameter.ty)
        });
        let keyword = ["game", "fn", "memo fn"][self.kind as usize];
        write!(f, "{keyword} {}({parameters})", self.name)?;
        if self.kind == DefinitionKind::Game || matches!(self.result, Type::Unit | Type::Unknown(_)) {
            Ok(())
        } else {
            write!(f, " -> {}", self.result)
        }
    }
}

/// A definition or a top-level `let` of this file, which is checked when its type is first needed.
enum Task<'a> {
    Definition(DefinitionId, &'a ast::Definition),
    Global(Vec<VariableId>, &'a ast::Statement),
}

/// The state of checking one file.
struct Unit<'a> {
    checker: &'a mut Checker,
    sources: &'a Sources,
    scope: ScopeId,
    types: Inference,
    waiting: HashMap<effects::Owner, Task<'a>>,
    bodies: HashMap<effects::Owner, Body>,
    context: Context,
    uses: effects::Uses,
    errors: Vec<Diagnostic>,
}

/// The state of checking one body.
#[derive(Default)]
struct Context {
    owner: effects::Owner,
    locals: Vec<Local>,
    visible: HashMap<String, Vec<LocalId>>,
    /// The locals in scope, in the order of their declarations.
    declared: Vec<LocalId>,
    /// Counts the uses of locals, to find the last one of each.
    clock: u32,
    /// The number of loops round this place.
    loops: usize,
    /// The number of comprehensions, labels and experiments round this place, none of which a jump may leave, and the
    /// same for the innermost loop with a block.
    confinements: usize,
    loop_confinements: usize,
    /// Inside a label, the first local that belongs to it.
    label_locals: Option<usize>,
    /// The number of `check`s in an outermost statement.
    checks: usize,
    /// Those of `declared` that a `for` binds.
    loop_variables: Vec<LocalId>,
}

impl Checker {
    /// Checks `items` as more of the file `scope`, whose imports are already in it. After an error the checker is
    /// no longer of use.
    pub fn add(
        &mut self,
        scope: ScopeId,
        items: &[ast::Item],
        sources: &Sources,
    ) -> std::result::Result<Checked, Vec<Diagnostic>> {
        let (first_definition, first_variable, first_global) =
            (self.definitions.len(), self.variables.len(), self.globals.len());
        let mut unit = Unit {
            checker: self,
            sources,
            scope,
            types: Inference::default(),
            waiting: HashMap::new(),
            bodies: HashMap::new(),
            context: Context::default(),
            uses: effects::Uses::default(),
            errors: Vec::new(),
        };
        let owners: Vec<_> =
            items.iter().map(|item| unit.declare(item).unwrap_or_else(|error| unit.fail(error))).collect();
        let statements = if unit.errors.is_empty() { unit.check_items(items, &owners) } else { Vec::new() };
        if unit.errors.is_empty() {
            unit.finish(first_definition, first_variable).unwrap_or_else(|error| unit.fail(error));
        }
        if !unit.errors.is_empty() {
            unit.errors.sort_by_key(|error| error.labels.first().map(|(span, _)| (span.source, span.start)));
            unit.errors.truncate(MOST_ERRORS);
            return Err(unit.errors);
        }
        let (mut bodies, types) = (std::mem::take(&mut unit.bodies), std::mem::take(&mut unit.types));
        drop(unit);
        let mut body = |owner| bodies.remove(&owner).expect("every item has been checked");
        let definitions = (first_definition..self.definitions.len()).map(DefinitionId);
        let definitions = definitions.map(|id| (id, body(effects::Owner::Definition(id)))).collect();
        let mut globals: Vec<_> = (first_global..self.globals.len())
            .map(|id| (Vec::new(), body(effects::Owner::Global(GlobalId(id)))))
            .collect();
        for (id, variable) in self.variables.iter().enumerate().skip(first_variable) {
            globals[variable.global.0 - first_global].0.push(VariableId(id));
        }
        Ok(Checked { definitions, globals, statements, types })
    }
}

impl Unit<'_> {
    fn fail<T: Default>(&mut self, error: Diagnostic) -> T {
        self.errors.push(error);
        T::default()
    }

    fn declare_local(&mut self, name: &str, ty: Type, is_var: bool, span: Span) -> LocalId {
        let (context, name) = (&mut self.context, name.to_string());
        let id = LocalId(context.locals.len());
        context.visible.entry(name.clone()).or_default().push(id);
        context.locals.push(Local { name, ty, is_var, span, last_use: context.clock, is_untyped_parameter: false });
        context.declared.push(id);
        id
    }

    fn use_local(&mut self, id: LocalId, span: Span) -> Node {
        self.context.clock += 1;
        self.context.locals[id.0].last_use = self.context.clock;
        Node::new(Kind::Local(id), self.context.locals[id.0].ty.clone(), span)
    }

    /// Runs `check`, and then takes the locals that it declared out of scope.
    fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let (outer, result) = (self.context.declared.len(), check(self));
        for id in self.context.declared.split_off(outer) {
            self.context.visible.get_mut(&self.context.locals[id.0].name).and_then(Vec::pop);
        }
        result
    }
}

fn written_type(written: &ast::TypeName) -> Result<Type> {
    Ok(match written {
        ast::TypeName::Named(name) => match Type::NAMED.into_iter().find(|(known, _)| *known == name.text) {
            Some((_, ty)) => ty,
            None => return Err(hints::unknown_type(name)),
        },
        ast::TypeName::List(item) => Type::list(written_type(item)?),
        ast::TypeName::Map(key, value) => Type::Map(written_type(key)?.into(), written_type(value)?.into()),
        ast::TypeName::Tuple(fields) => Type::Tuple(fields.iter().map(written_type).collect::<Result<_>>()?),
    })
}
