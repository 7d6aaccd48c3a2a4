//! Checks patterns, and declares the names that they bind.

use super::tree::Pattern;
use super::{FileChecker, Result, Symbol, calls};
use crate::diagnostic::Diagnostic;
use crate::ir::Type;
use crate::syntax::ast;

impl FileChecker<'_> {
    pub(super) fn pattern(&mut self, pattern: &ast::Pattern, ty: &Type, is_var: bool) -> Result<Pattern> {
        let names = pattern.names();
        let mut seen = hashbrown::HashSet::new();
        if let Some((name, span)) = names.into_iter().find(|(name, _)| !seen.insert(*name)) {
            return Err(Diagnostic::new(format!("`{name}` is bound twice in this pattern")).at(span));
        }
        self.bind(pattern, ty, is_var)
    }

    fn bind(&mut self, pattern: &ast::Pattern, ty: &Type, is_var: bool) -> Result<Pattern> {
        match &pattern.kind {
            ast::PatternKind::Ignore => Ok(Pattern::Ignore),
            ast::PatternKind::Name(name) => {
                Ok(Pattern::Local(self.declare_local(name, ty.clone(), is_var, pattern.span)))
            }
            ast::PatternKind::Tuple(fields) => {
                let types: Vec<Type> = fields.iter().map(|_| self.types.fresh()).collect();
                if !self.types.unify(ty, &Type::Tuple(types.clone().into())) {
                    let message = format!(
                        "this pattern is a tuple of {}, but the value is `{}`",
                        fields.len(),
                        self.types.show(ty)
                    );
                    return Err(Diagnostic::new(message).at(pattern.span));
                }
                Ok(Pattern::Tuple(
                    fields.iter().zip(&types).map(|(field, ty)| self.bind(field, ty, is_var)).collect::<Result<_>>()?,
                ))
            }
            ast::PatternKind::Position(name, fields) => {
                let Some(id) = self.game_named(name)? else {
                    for field in fields {
                        let ty = self.unresolved(field.span).ty;
                        self.bind(field, &ty, is_var)?;
                    }
                    return Ok(Pattern::Ignore);
                };
                self.uses.names.push((self.body.owner, Symbol::Definition(id), name.span));
                let signature = self.checker.definitions[id.0].clone();
                calls::check_count(&signature, fields.len(), pattern.span)?;
                if !self.types.unify(ty, &Type::Position) {
                    let message = format!("this pattern opens a position, but the value is `{}`", self.types.show(ty));
                    return Err(Diagnostic::new(message).at(pattern.span));
                }
                let fields = fields
                    .iter()
                    .zip(&signature.parameters)
                    .map(|(field, parameter)| self.bind(field, &parameter.ty, is_var));
                Ok(Pattern::Position(id, fields.collect::<Result<_>>()?, pattern.span))
            }
        }
    }
}
