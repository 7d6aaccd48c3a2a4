//! Type inference by unification. A use that could mean several things waits until its types single one out; if
//! nothing ever does, the first meaning is taken, which is the one on `int`s or on lists.

use std::sync::Arc;

use super::tree::OverloadId;
use super::{Result, hints};
use crate::builtins::Scheme;
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::Type;

/// The most fields in a tuple, and parameters in a definition.
pub const MOST_FIELDS: usize = 256;
/// The most parts that one type may be made of. Tuples of tuples could otherwise double with every line.
const MOST_PARTS: usize = 1024;
/// With more uses waiting than this, each default no longer sends inference round all the others again.
const MOST_REVISITED: usize = 300;

#[derive(Default)]
pub struct Inference {
    bindings: Vec<Option<Type>>,
    /// The unknowns that were bound, in order, so that a trial can be undone.
    trail: Vec<u32>,
    pending: Vec<Pending>,
    rows: Vec<usize>,
    values: Vec<(Type, Span)>,
    /// Types that must have an order; with the flag, a lone `value` will do.
    ordered: Vec<(Type, bool, Span, String)>,
    /// Containers whose items are assigned to.
    changed: Vec<(Type, Span)>,
    /// The types of operands beside a quotient that looks like a fraction, each with the error if it is `value`.
    fractions: Vec<(Type, Diagnostic)>,
}

/// An operator or a built-in, applied.
pub struct Use {
    /// How a message names it.
    pub name: String,
    /// The meanings, each with its row in the table of built-ins.
    pub schemes: Vec<(usize, &'static Scheme)>,
    pub arguments: Vec<(Type, Span)>,
    pub span: Span,
}

enum Pending {
    Overload(Box<Use>, Type, OverloadId),
    Field { tuple: Type, index: usize, result: Type, span: Span },
}

impl Inference {
    pub fn fresh(&mut self) -> Type {
        self.bindings.push(None);
        Type::Unknown(self.bindings.len() as u32 - 1)
    }

    /// The type with its outermost unknown replaced, if that is decided.
    pub fn head<'a>(&'a self, mut ty: &'a Type) -> Type {
        while let Type::Unknown(index) = ty
            && let Some(bound) = &self.bindings[*index as usize]
        {
            ty = bound;
        }
        ty.clone()
    }

    /// The final type: what is still unknown is `int`.
    pub fn resolve(&self, ty: &Type) -> Type {
        self.substitute(ty, &mut { usize::MAX }, &|_| Type::Int)
    }

    pub(super) fn resolve_within_limits(&self, ty: &Type, span: Span) -> Result<Type> {
        let mut budget = MOST_PARTS;
        let resolved = self.substitute(ty, &mut budget, &|_| Type::Int);
        if budget == 0 {
            return Err(Diagnostic::new(format!("this type has over {MOST_PARTS} parts"))
                .at(span)
                .help("use a list in place of nested tuples"));
        }
        Ok(resolved)
    }

    pub(super) fn show(&self, ty: &Type) -> Type {
        self.substitute(ty, &mut 60, &Type::Unknown)
    }

    fn substitute(&self, ty: &Type, budget: &mut usize, unknown: &dyn Fn(u32) -> Type) -> Type {
        *budget = budget.saturating_sub(1);
        match self.head(ty) {
            _ if *budget == 0 => unknown(0),
            Type::Unknown(index) => unknown(index),
            other => map_parts(&other, &mut |part| self.substitute(part, budget, unknown)),
        }
    }

    /// The row of the table that a use of a built-in means.
    pub fn row(&self, id: OverloadId) -> usize {
        self.rows[id.0]
    }

    /// Makes two types equal, or changes nothing and returns false.
    pub(super) fn unify(&mut self, a: &Type, b: &Type) -> bool {
        let mark = self.trail.len();
        let unified = self.unify_within(a, b, &mut (8 * MOST_PARTS));
        if !unified {
            self.undo(mark);
        }
        unified
    }

    fn unify_within(&mut self, a: &Type, b: &Type, budget: &mut usize) -> bool {
        *budget = budget.saturating_sub(1);
        match (self.head(a), self.head(b)) {
            _ if *budget == 0 => false,
            (Type::Unknown(a), Type::Unknown(b)) => {
                // Binding the younger to the older keeps the chains short.
                if a != b {
                    self.bind(a.max(b), Type::Unknown(a.min(b)));
                }
                true
            }
            (Type::Unknown(index), other) | (other, Type::Unknown(index)) => {
                let fits = !self.occurs(index, &other, budget);
                if fits {
                    self.bind(index, other);
                }
                fits
            }
            (Type::List(a), Type::List(b)) => self.unify_within(&a, &b, budget),
            (Type::Map(a, x), Type::Map(b, y)) => {
                self.unify_within(&a, &b, budget) && self.unify_within(&x, &y, budget)
            }
            (Type::Tuple(a), Type::Tuple(b)) => {
                a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| self.unify_within(a, b, budget))
            }
            (a, b) => a == b,
        }
    }

    fn occurs(&self, index: u32, ty: &Type, budget: &mut usize) -> bool {
        *budget = budget.saturating_sub(1);
        match self.head(ty) {
            _ if *budget == 0 => true,
            Type::Unknown(other) => other == index,
            Type::List(item) => self.occurs(index, &item, budget),
            Type::Map(key, value) => self.occurs(index, &key, budget) || self.occurs(index, &value, budget),
            Type::Tuple(fields) => fields.iter().any(|field| self.occurs(index, field, budget)),
            _ => false,
        }
    }

    fn bind(&mut self, index: u32, ty: Type) {
        self.bindings[index as usize] = Some(ty);
        self.trail.push(index);
    }

    fn undo(&mut self, mark: usize) {
        self.trail.drain(mark..).for_each(|index| self.bindings[index as usize] = None);
    }

    pub(super) fn mismatch(&self, expected: &Type, found: &Type, span: Span) -> Diagnostic {
        let (expected, found) = (self.show(expected), self.show(found));
        if found == Type::Unit {
            return no_value(span);
        }
        if let Type::Unknown(_) = expected
            && found.holds(&|ty| *ty == expected)
        {
            let error = Diagnostic::new("this would have to hold a value of its own type").at(span);
            return error.help("a list has a fixed depth; keep a tree as a list of each vertex's children");
        }
        let error = Diagnostic::new(format!("expected `{expected}`, found `{found}`"))
            .label(span, format!("this is `{found}`"));
        hints::for_mismatch(error, &expected, &found)
    }

    /// Refuses, now or in the end, what gives no value and what has too large a type.
    pub(super) fn require_value(&mut self, ty: &Type, span: Span) {
        if matches!(ty, Type::Unit | Type::Unknown(_) | Type::Tuple(_) | Type::List(_) | Type::Map(..)) {
            self.values.push((ty.clone(), span));
        }
    }

    pub(super) fn refuse_if_value(&mut self, ty: &Type, error: Diagnostic) {
        self.fractions.push((ty.clone(), error));
    }

    pub(super) fn refuse_if_string(&mut self, changed: &Type, span: Span) {
        self.changed.push((changed.clone(), span));
    }

    /// The type of a use, and the name under which its meaning will be known.
    pub(super) fn choose(&mut self, usage: Use) -> Result<(Type, OverloadId)> {
        let (result, id) = (self.fresh(), OverloadId(self.rows.len()));
        self.rows.push(0);
        self.add(Pending::Overload(Box::new(usage), result.clone(), id))?;
        Ok((self.head(&result), id))
    }

    pub(super) fn field(&mut self, tuple: &Type, index: usize, span: Span) -> Result<Type> {
        let result = self.fresh();
        self.add(Pending::Field { tuple: tuple.clone(), index, result: result.clone(), span })?;
        Ok(self.head(&result))
    }

    fn add(&mut self, pending: Pending) -> Result<()> {
        if !self.try_to_settle(&pending, false)? {
            self.pending.push(pending);
        }
        Ok(())
    }

    pub(super) fn pending_count(&self) -> usize {
        self.pending.len()
    }

    /// Settles what can be settled of the waiting uses from `first` on.
    pub(super) fn settle_from(&mut self, first: usize) -> Result<()> {
        let mut waiting = self.pending.split_off(first.min(self.pending.len()));
        loop {
            let before = waiting.len();
            // What is learnt may flow either way, so each round goes there and back.
            for _ in 0..2 {
                for pending in std::mem::take(&mut waiting) {
                    if !self.try_to_settle(&pending, false)? {
                        waiting.push(pending);
                    }
                }
                waiting.reverse();
            }
            if waiting.len() == before {
                self.pending.append(&mut waiting);
                return Ok(());
            }
        }
    }

    /// Decides everything that is still open, and makes the checks that needed the final types.
    pub(super) fn finish(&mut self) -> Result<()> {
        self.settle_from(0)?;
        while !self.pending.is_empty() {
            let count = self.pending.len().saturating_sub(MOST_REVISITED).max(1);
            // A field cannot be guessed, so it waits for the defaults of the other uses.
            let first = self
                .pending
                .iter()
                .position(|it| matches!(it, Pending::Overload(..)))
                .filter(|_| count == 1)
                .unwrap_or(0);
            for pending in self.pending.drain(first..first + count).collect::<Vec<_>>() {
                self.try_to_settle(&pending, true)?;
            }
            self.settle_from(0)?;
        }
        for (ty, span) in &self.values {
            if self.resolve_within_limits(ty, *span)?.holds(&|ty| *ty == Type::Unit) {
                return Err(no_value(*span));
            }
        }
        if let Some((_, span)) = self.changed.iter().find(|(ty, _)| self.head(ty) == Type::Str) {
            return Err(Diagnostic::new("a string's characters cannot be assigned to")
                .at(*span)
                .help("write `s = replace(s, i, c)`"));
        }
        for (ty, partly, span, name) in &self.ordered {
            let ty = self.resolve(ty);
            let error = || Diagnostic::new(format!("{name} cannot put `{ty}` in order")).at(*span);
            if ty.holds(&|ty| *ty == Type::Value) && !(*partly && ty == Type::Value) {
                return Err(error()
                    .note("values are only partly ordered")
                    .help("compare them two at a time, with `<=`"));
            } else if ty.holds(&|ty| matches!(ty, Type::Map(..))) {
                return Err(error().note("maps have `==`, but no order"));
            }
        }
        let fraction = self.fractions.iter().find(|(ty, _)| self.head(ty) == Type::Value);
        fraction.map_or(Ok(()), |(_, error)| Err(error.clone()))
    }

    /// Whether the use is now settled. With `force` it always is.
    fn try_to_settle(&mut self, pending: &Pending, force: bool) -> Result<bool> {
        let (usage, result, id) = match pending {
            Pending::Overload(usage, result, id) => (usage, result, id),
            Pending::Field { tuple, index, result, span } => {
                return self.try_field(tuple, *index, result, *span, force);
            }
        };
        let fitting: Vec<_> = usage
            .schemes
            .iter()
            .filter(|(_, scheme)| self.trial(|it| it.apply(scheme, usage, Some(result)).is_ok()))
            .collect();
        match fitting.as_slice() {
            [] => Err(self.no_meaning(usage, result)),
            [(row, scheme), others @ ..] if others.is_empty() || force => {
                let parameters = self.apply(scheme, usage, Some(result)).unwrap_or_default();
                self.ordered.extend(
                    scheme
                        .ordered
                        .map(|(index, partly)| (parameters[index].clone(), partly, usage.span, usage.name.clone())),
                );
                self.rows[id.0] = *row;
                Ok(true)
            }
            [(_, first), ..] => {
                let is_known = !first.result.holds(&|ty| matches!(ty, Type::Unknown(_)));
                if is_known && fitting.iter().all(|(_, other)| other.result == first.result) {
                    self.unify(result, &first.result);
                }
                Ok(false)
            }
        }
    }

    fn try_field(&mut self, tuple: &Type, index: usize, result: &Type, span: Span, force: bool) -> Result<bool> {
        match self.head(tuple) {
            Type::Unknown(_) if !force => Ok(false),
            Type::Unknown(_) => Err(Diagnostic::new("nothing says what type of tuple this is")
                .at(span)
                .help("give its variable a type")),
            Type::Tuple(fields) if index < fields.len() => match self.unify(result, &fields[index]) {
                true => Ok(true),
                false => Err(self.mismatch(result, &fields[index], span)),
            },
            other => {
                let error = Diagnostic::new(format!("`{}` has no field `.{index}`", self.show(&other))).at(span);
                Err(if let Type::List(_) = other {
                    error.help(format!("index a list with brackets: `[{index}]`"))
                } else {
                    error
                })
            }
        }
    }

    fn trial<T>(&mut self, attempt: impl FnOnce(&mut Self) -> T) -> T {
        let (mark, unknowns) = (self.trail.len(), self.bindings.len());
        let result = attempt(self);
        self.undo(mark);
        self.bindings.truncate(unknowns);
        result
    }

    /// Unifies a use with a scheme, and gives the scheme's type parameters, or the type that did not fit and where.
    fn apply(
        &mut self,
        scheme: &Scheme,
        usage: &Use,
        result: Option<&Type>,
    ) -> std::result::Result<Vec<Type>, (Type, usize)> {
        let parameters: Vec<Type> = (0..scheme.type_parameters).map(|_| self.fresh()).collect();
        let given =
            usage.arguments.iter().map(|(ty, _)| ty).zip(&scheme.parameters).chain(result.zip(Some(&scheme.result)));
        for (index, (actual, formal)) in given.enumerate() {
            let formal = instantiate(formal, &parameters);
            if !self.unify(actual, &formal) {
                return Err((self.show(&formal), index));
            }
        }
        Ok(parameters)
    }

    fn no_meaning(&mut self, usage: &Use, result: &Type) -> Diagnostic {
        if let Some((_, span)) = usage.arguments.iter().find(|(ty, _)| self.head(ty) == Type::Unit) {
            return no_value(*span);
        }
        let found: Vec<Type> = usage.arguments.iter().map(|(ty, _)| self.show(ty)).collect();
        let mut error =
            if usage.schemes.iter().any(|(_, scheme)| self.trial(|it| it.apply(scheme, usage, None).is_ok())) {
                Diagnostic::new(format!("{} does not give the `{}` that is needed here", usage.name, self.show(result)))
                    .at(usage.span)
            } else {
                let listed = found.iter().map(|ty| format!("`{ty}`")).collect::<Vec<_>>().join(" and ");
                let error = Diagnostic::new(format!("{} cannot be used on {listed}", usage.name));
                usage
                    .arguments
                    .iter()
                    .zip(&found)
                    .fold(error, |error, ((_, span), ty)| error.label(*span, format!("`{ty}`")))
            };
        let forms: Vec<&str> =
            usage.schemes.iter().map(|(_, scheme)| scheme.text).filter(|text| !text.starts_with('(')).collect();
        if !forms.is_empty() {
            error = error.note(format!("it takes: {}", forms.join("; ")));
        }
        hints::for_operands(error, &usage.name, &found)
    }
}

fn no_value(span: Span) -> Diagnostic {
    Diagnostic::new("this gives no value")
        .at(span)
        .help("an `if` needs an `else` to give one, and a `fn` must end with an expression")
}

fn instantiate(ty: &Type, parameters: &[Type]) -> Type {
    match ty {
        Type::Unknown(index) => parameters[*index as usize].clone(),
        _ => map_parts(ty, &mut |part| instantiate(part, parameters)),
    }
}

fn map_parts(ty: &Type, change: &mut dyn FnMut(&Type) -> Type) -> Type {
    match ty {
        Type::List(item) => Type::list(change(item)),
        Type::Map(key, value) => Type::Map(Arc::new(change(key)), Arc::new(change(value))),
        Type::Tuple(fields) => Type::Tuple(fields.iter().map(change).collect()),
        other => other.clone(),
    }
}
