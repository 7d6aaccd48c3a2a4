//! Checks patterns, and declares the names that they bind.

use super::inference::Opening;
use super::tree::{Kind, Node, Pattern};
use super::{FileChecker, Result, Symbol};
use crate::diagnostic::{Diagnostic, Span};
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

    /// The pattern that takes a tuple, a list or a string apart. `each` gives that of a part.
    fn open<T>(
        &mut self,
        whole: &Type,
        written: &[T],
        is_list: bool,
        span: Span,
        mut each: impl FnMut(&mut Self, &T, &Type) -> Result<Pattern>,
    ) -> Result<Pattern> {
        let types: Vec<Type> = written.iter().map(|_| self.types.fresh()).collect();
        let may_wait = is_list || self.parameters.is_in_use();
        self.types.open(Opening { whole: whole.clone(), parts: types.clone(), is_list, span }, may_wait)?;
        let parts = written.iter().zip(&types).map(|(part, ty)| each(self, part, ty)).collect::<Result<_>>()?;
        Ok(if let Type::Tuple(_) = self.types.head(whole) {
            Pattern::Tuple(parts)
        } else {
            Pattern::Items(parts, span)
        })
    }

    /// A plain assignment. If that takes a list apart, a `let` does so first.
    pub(super) fn assignment(&mut self, target: &ast::Expr, value: &ast::Expr, span: Span) -> Result<Node> {
        let (target, value) = (self.places(target)?, self.value(value)?);
        let assign = |target: Node, value: Node| {
            Node::statement(Kind::Assign { target: target.into(), operator: None, value: value.into() }, span)
        };
        let may_be_list = self.parameters.is_in_use() && matches!(self.types.head(&value.ty), Type::Unknown(_));
        let is_tuple = matches!(target.kind, Kind::Tuple { .. });
        if !is_tuple || (!may_be_list && self.types.unify(&value.ty, &target.ty)) {
            let value = self.expect(value, &target.ty)?;
            return Ok(assign(target, value));
        }
        let mut pairs = Vec::new();
        let pattern = self.open_for(&target, &value.ty, value.span, &mut pairs)?;
        let (places, items) = pairs.into_iter().unzip();
        let opening = Node::statement(Kind::Let { pattern, value: value.into() }, span);
        Ok(Node::block(vec![opening, assign(Node::tuple(places, span), Node::tuple(items, span))], span))
    }

    /// The pattern with the shape of a tuple of places. It adds each place to `pairs`, with the local that is for it.
    fn open_for(&mut self, target: &Node, ty: &Type, value: Span, pairs: &mut Vec<(Node, Node)>) -> Result<Pattern> {
        if let Kind::Tuple { fields } = &target.kind {
            let is_list = self.sources.text(target.span).starts_with('[');
            return self
                .open(ty, fields, is_list, target.span, |this, field, ty| this.open_for(field, ty, value, pairs));
        }
        let local = self.hidden_local("item", ty.clone(), false, target.span);
        let item = self.use_local(local, value);
        pairs.push((target.clone(), self.expect(item, &target.ty)?));
        Ok(Pattern::Local(local))
    }

    fn bind(&mut self, pattern: &ast::Pattern, ty: &Type, is_var: bool) -> Result<Pattern> {
        match &pattern.kind {
            ast::PatternKind::Ignore => Ok(Pattern::Ignore),
            ast::PatternKind::Name(name) => {
                Ok(Pattern::Local(self.declare_local(name, ty.clone(), is_var, pattern.span)))
            }
            ast::PatternKind::Tuple(parts) | ast::PatternKind::List(parts) => {
                let is_list = matches!(pattern.kind, ast::PatternKind::List(_));
                self.open(ty, parts, is_list, pattern.span, |this, part, ty| this.bind(part, ty, is_var))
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
                let signature = self.signature_for_use(id);
                self.check_count(&signature, fields.len(), pattern.span)?;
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
