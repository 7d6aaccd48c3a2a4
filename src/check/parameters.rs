//! The types of parameters that have none written: `int`, unless their uses in the body say otherwise.
//!
//! A file is first checked with all of them as `int`s. Only if that fails is it checked again with unknowns in their
//! place. At the end of a body, each that can still be an `int` becomes one; what the body leaves open about the
//! others, such as whether `len(s)` is of a list or a string, the calls decide. If a body then has a mistake that is
//! better told in terms of `int`s, a third check takes those parameters as `int`s again.

use hashbrown::HashSet;

use super::effects::Owner;
use super::inference::Conflict;
use super::tree::{DefinitionId, LocalId};
use super::{FileChecker, Parameter, Result, Signature};
use crate::diagnostic::Span;
use crate::ir::Type;
use crate::syntax::ast::{self, Item};

/// Each costs a trial of its whole body. Further ones are left to the calls.
const MOST_TRIED: usize = 16;

/// Which parameters have their types inferred. Each is known by the place of its name.
#[derive(Default)]
pub(super) struct Inferred {
    places: HashSet<Span>,
    /// Those that should be `int`s after all.
    withdrawn: Vec<Span>,
    attempts: usize,
    /// The types of those whose bodies are being checked, the outermost first.
    open: Vec<Type>,
    /// The types that finished bodies have left to the calls.
    left_open: Vec<Type>,
}

impl Inferred {
    /// Prepares for another check after one that has failed, unless that would find the same.
    pub fn revise(&mut self, items: &[Item]) -> bool {
        self.attempts += 1;
        match self.attempts {
            1 => {
                let written = items.iter().filter_map(|item| match item {
                    Item::Definition(definition) => Some(&definition.parameters),
                    _ => None,
                });
                self.places.extend(written.flatten().filter(|it| it.annotation.is_none()).map(|it| it.name.span));
                !self.places.is_empty()
            }
            2 => self.withdrawn.iter().filter(|place| self.places.remove(*place)).count() > 0,
            _ => false,
        }
    }

    /// Whether any type is inferred, so that the types in a body may be decided late.
    pub fn is_in_use(&self) -> bool {
        !self.places.is_empty()
    }
}

impl FileChecker<'_> {
    pub(super) fn unwritten_type(&mut self, parameter: &ast::Parameter) -> Type {
        if self.parameters.places.contains(&parameter.name.span) { self.types.fresh() } else { Type::Int }
    }

    /// Declares a parameter in its body.
    pub(super) fn declare_parameter(&mut self, parameter: &Parameter, place: Span) {
        let local = self.declare_local(&parameter.name, parameter.ty.clone(), parameter.is_var, place);
        if self.parameters.places.contains(&place) {
            self.body.inferred.push(local);
            self.parameters.open.push(parameter.ty.clone());
        }
        self.body.locals[local.0].is_untyped_parameter = parameter.is_untyped;
    }

    /// The signature of a definition, once its body has said what it can about the types of its parameters.
    pub(super) fn signature_for_use(&mut self, id: DefinitionId) -> std::rc::Rc<Signature> {
        let signature = self.checker.definitions[id.0].clone();
        if signature.parameters.iter().any(|parameter| matches!(parameter.ty, Type::Unknown(_))) {
            self.check_now(Owner::Definition(id));
        }
        signature
    }

    /// The note that shows a signature, with its types as far as they are known.
    pub(super) fn signature_note(&self, signature: &Signature) -> String {
        let mut shown = signature.clone();
        for Parameter { ty, .. } in &mut shown.parameters {
            *ty = if self.parameters.left_open.contains(ty) { self.types.show(ty) } else { self.types.resolve(ty) };
        }
        format!("it is `{shown}`")
    }

    /// Ends a body. If it `is_sound`, the parameters that can be `int`s become them.
    pub(super) fn close_parameters(&mut self, is_sound: bool) -> Result<()> {
        let open = &mut self.parameters.open;
        let mut own = open.split_off(open.len() - self.body.inferred.len());
        let is_unknown = |ty: &Type| matches!(self.types.head(ty), Type::Unknown(_));
        own.retain(is_unknown);
        if !is_sound || own.is_empty() {
            self.parameters.left_open.append(&mut own);
            return Ok(());
        }
        // One that is passed on to a body which is not finished, or which has ruled out `int`, is not for this one to decide.
        self.parameters.left_open.retain(is_unknown);
        let others = self.parameters.open.iter().chain(&self.parameters.left_open);
        let others: HashSet<Type> = others.map(|ty| self.types.head(ty)).collect();
        own.retain(|ty| !others.contains(&self.types.head(ty)));
        let first = self.body.first_pending;
        if !self.types.make_ints(&own, first) {
            own.chunks(1).take(MOST_TRIED).for_each(|only| _ = self.types.make_ints(only, first));
            self.parameters.left_open.append(&mut own);
        }
        self.types.settle_from(first)
    }

    /// Ends the file. If it has errors, no other type has got its default.
    pub(super) fn default_parameters(&mut self) {
        self.parameters.left_open.drain(..).for_each(|ty| _ = self.types.unify(&ty, &Type::Int));
    }

    /// Notes the parameters that should be `int`s if a conflict of types is to be told well.
    pub(super) fn withdraw_parameters(&mut self, conflict: &Conflict) {
        for LocalId(index) in self.body.inferred.iter().copied().take(MOST_TRIED) {
            let local = &self.body.locals[index];
            let is_open = matches!(self.types.head(&local.ty), Type::Unknown(_));
            if conflict.wanted_ints.iter().any(|span| self.sources.text(*span) == local.name)
                || (conflict.is_vague
                    && is_open
                    && self.types.could_be_ints(std::slice::from_ref(&local.ty), self.body.first_pending))
            {
                self.parameters.withdrawn.push(local.span);
            }
        }
    }
}
