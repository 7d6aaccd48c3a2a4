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
mod moves;
mod operators;
mod patterns;
mod places;
mod scope;
mod statements;
pub mod tree;
mod words;

use std::sync::Arc;

use hashbrown::HashMap;

pub use effects::Used;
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

impl<'a> Unit<'a> {
    fn fail<T: Default>(&mut self, error: Diagnostic) -> T {
        self.errors.push(error);
        T::default()
    }

    /// Gives the names of an item their place in the scope, and their types as far as they are written.
    fn declare(&mut self, item: &'a ast::Item) -> Result<effects::Owner> {
        let (owner, task) = match item {
            ast::Item::Definition(definition) => {
                let id = self.declare_definition(definition)?;
                (effects::Owner::Definition(id), Task::Definition(id, definition))
            }
            ast::Item::Statement(
                statement @ ast::Statement { kind: ast::StatementKind::Let { is_var, pattern, .. }, .. },
            ) => {
                let global = GlobalId(self.checker.globals.len());
                self.checker.globals.push(Arc::default());
                let mut variables = Vec::new();
                for (name, span) in names_in(pattern) {
                    let (name, ty) = (name.to_string(), self.types.fresh());
                    let variable = Variable { name, ty, is_var: *is_var, global, span, scope: self.scope };
                    variables.push(self.checker.declare_variable(variable)?);
                }
                (effects::Owner::Global(global), Task::Global(variables, statement))
            }
            _ => return Ok(effects::Owner::Statement),
        };
        self.waiting.insert(owner, task);
        Ok(owner)
    }

    fn declare_definition(&mut self, definition: &ast::Definition) -> Result<DefinitionId> {
        let mut parameters: Vec<Parameter> = Vec::new();
        for ast::Parameter { name, is_var, annotation } in &definition.parameters {
            if *is_var && definition.kind != DefinitionKind::Function {
                let error = Diagnostic::new("only a plain `fn` can take a `var` parameter").at(name.span);
                return Err(error.help("copy it inside the body: `var copy = ...`"));
            }
            if parameters.len() == inference::MOST_FIELDS {
                return Err(Diagnostic::new(format!("more than {} parameters", parameters.len()))
                    .at(name.span)
                    .help("pass a list"));
            }
            if name.text != "_" && parameters.iter().any(|other| other.name == name.text) {
                return Err(Diagnostic::new(format!("two parameters are named `{}`", name.text)).at(name.span));
            }
            let ty = annotation.as_ref().map_or(Ok(Type::Int), written_type)?;
            self.types.require_value(&ty, name.span);
            parameters.push(Parameter { name: name.text.clone(), ty, is_var: *is_var });
        }
        let result = match (&definition.result, definition.kind) {
            (Some(_), DefinitionKind::Game) => {
                return Err(Diagnostic::new("a game has no result type")
                    .at(definition.name.span)
                    .help("its calls give a `position`"));
            }
            (None, DefinitionKind::Game) => Type::Position,
            (Some(written), _) => written_type(written)?,
            (None, _) => self.types.fresh(),
        };
        let (name, span, kind) = (definition.name.text.clone(), definition.name.span, definition.kind);
        self.checker.declare_definition(Signature {
            name,
            kind,
            parameters,
            result,
            span,
            scope: self.scope,
            effects: Default::default(),
        })
    }

    fn check_items(&mut self, items: &[ast::Item], owners: &[effects::Owner]) -> Vec<Statement> {
        let mut statements = Vec::new();
        for (item, &owner) in items.iter().zip(owners) {
            self.check_now(owner);
            match (item, owner) {
                _ if self.errors.len() >= MOST_ERRORS => break,
                (_, effects::Owner::Global(global)) => statements.push(Statement::Evaluate(global)),
                (ast::Item::Statement(statement), _) => {
                    let checked = self.check_body(owner, statement.span, |unit| unit.outermost_statement(statement));
                    statements.extend(checked.map(|(body, has_check)| Statement::Run { body, has_check }));
                }
                _ => {}
            }
        }
        statements
    }

    /// Checks a definition or a top-level `let` of this file, unless that has been begun.
    fn check_now(&mut self, owner: effects::Owner) {
        let checked = stacker::maybe_grow(16 << 20, 64 << 20, || match self.waiting.remove(&owner)? {
            Task::Definition(id, definition) => {
                self.check_body(owner, definition.name.span, |unit| unit.definition(id, definition))
            }
            Task::Global(variables, statement) => {
                self.check_body(owner, statement.span, |unit| unit.global(&variables, statement))
            }
        });
        self.bodies.extend(checked.map(|(body, _)| (owner, body)));
    }

    fn check_body(
        &mut self,
        owner: effects::Owner,
        span: Span,
        check: impl FnOnce(&mut Self) -> Result<Node>,
    ) -> Option<(Body, bool)> {
        let outer = std::mem::replace(&mut self.context, Context { owner, ..Context::default() });
        let first_pending = self.types.pending_count();
        let root = check(self).and_then(|root| self.types.settle_from(first_pending).map(|()| root));
        let context = std::mem::replace(&mut self.context, outer);
        let body = |root| Some((Body { root, locals: context.locals, span }, context.checks > 0));
        root.map_or_else(|error| self.fail(error), body)
    }

    /// The parameters are the first locals of the body.
    fn definition(&mut self, id: DefinitionId, definition: &ast::Definition) -> Result<Node> {
        let signature = self.checker.definitions[id.0].clone();
        for (parameter, written) in signature.parameters.iter().zip(&definition.parameters) {
            let local = self.declare_local(&parameter.name, parameter.ty.clone(), parameter.is_var, written.name.span);
            self.context.locals[local.0].is_untyped_parameter = written.annotation.is_none();
        }
        let body = self
            .block(&definition.body, definition.kind != DefinitionKind::Game)
            .map_err(|error| self.blame_parameter(error))?;
        if definition.kind == DefinitionKind::Memo {
            self.types.require_value(&signature.result, signature.span);
        }
        if definition.kind == DefinitionKind::Game || self.types.head(&signature.result) == Type::Unit {
            return Ok(body);
        }
        if !self.types.unify(&body.ty, &signature.result) {
            let (name, result) = (&signature.name, self.types.show(&signature.result));
            return Err(match (self.types.head(&body.ty), definition.body.statements.last()) {
                (Type::Unit, _) | (_, None) => {
                    Diagnostic::new(format!("`{name}` can reach its end without giving its `{result}`"))
                        .at(signature.span)
                        .help("end it with an expression or a `return`; an `if` needs an `else` to give a value")
                }
                (_, Some(last)) => self
                    .types
                    .mismatch(&signature.result, &body.ty, last.span)
                    .note(format!("`{name}` gives `{result}`")),
            });
        }
        Ok(Node::new(Kind::Return, vec![body], Type::Unit, definition.span))
    }

    fn global(&mut self, variables: &[VariableId], statement: &ast::Statement) -> Result<Node> {
        let binding = self.statement(statement, false)?;
        let mut values = Vec::new();
        for (local, variable) in self.context.declared.clone().into_iter().zip(variables) {
            let (value, variable) = (self.use_local(local, statement.span), self.checker.variables[variable.0].clone());
            if !self.types.unify(&value.ty, &variable.ty) {
                return Err(self
                    .types
                    .mismatch(&variable.ty, &value.ty, variable.span)
                    .note("its own definition uses it that way"));
            }
            values.push(value);
        }
        let ty = Type::Tuple(values.iter().map(|value| value.ty.clone()).collect());
        let result = Node::new(
            Kind::Return,
            vec![Node::new(Kind::Tuple, values, ty, statement.span)],
            Type::Unit,
            statement.span,
        );
        Ok(Node::new(Kind::Block, vec![binding, result], Type::Unit, statement.span))
    }

    fn finish(&mut self, first_definition: usize, first_variable: usize) -> Result<()> {
        self.types.finish()?;
        for signature in &mut self.checker.definitions[first_definition..] {
            let result = self.types.resolve_within_limits(&signature.result, signature.span)?;
            Arc::make_mut(signature).result = result;
        }
        for variable in &mut self.checker.variables[first_variable..] {
            let ty = self.types.resolve_within_limits(&variable.ty, variable.span)?;
            Arc::make_mut(variable).ty = ty;
        }
        self.check_effects(first_definition, first_variable);
        Ok(())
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
        Node::leaf(Kind::Local(id), self.context.locals[id.0].ty.clone(), span)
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
