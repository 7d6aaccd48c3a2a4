//! Declares the definitions and `let`s of a file, and checks each when its type is first needed.

use std::sync::Arc;

use super::tree::{Body, DefinitionId, Kind, Node, VariableId};
use super::{
    Context, MOST_ERRORS, Parameter, Result, Signature, Statement, Task, Unit, Variable, effects, inference, names_in,
    written_type,
};
use crate::diagnostic::{Diagnostic, ErrorKind, Span};
use crate::ir::{GlobalId, Type};
use crate::platform::stack;
use crate::syntax::ast::{self, DefinitionKind};

impl<'a> Unit<'a> {
    /// Gives the names of an item their place in the scope, and their types as far as they are written.
    pub(super) fn declare(&mut self, item: &'a ast::Item) -> Result<effects::Owner> {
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

    pub(super) fn check_items(&mut self, items: &[ast::Item], owners: &[effects::Owner]) -> Vec<Statement> {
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
    pub(super) fn check_now(&mut self, owner: effects::Owner) {
        let checked = match self.waiting.remove(&owner) {
            None => return,
            Some(Task::Definition(id, definition)) => {
                self.check_body(owner, definition.name.span, |unit| unit.definition(id, definition))
            }
            Some(Task::Global(variables, statement)) => {
                self.check_body(owner, statement.span, |unit| unit.global(&variables, statement))
            }
        };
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
        // A body is checked in the middle of the first one that needs its type, so these calls nest without bound.
        let root = stack::deeper_in_source(|| check(self)).unwrap_or_else(|| {
            let error = Diagnostic::new("the chain of definitions that need each other's types is too deep");
            Err(error.with_kind(ErrorKind::Limit).at(span).help("put each definition before its uses"))
        });
        let root = root.and_then(|root| self.types.settle_from(first_pending).map(|()| root));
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
        Ok(Node::statement(Kind::Return { value: Some(body.into()) }, definition.span))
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
        let value = Some(Node::tuple(values, statement.span).into());
        Ok(Node::block(vec![binding, Node::statement(Kind::Return { value }, statement.span)], statement.span))
    }

    pub(super) fn finish(&mut self, first_definition: usize, first_variable: usize) -> Result<()> {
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
}
