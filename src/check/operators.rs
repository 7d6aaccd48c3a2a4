//! The types of operators, indexing and iteration. Each has a list of meanings, as a built-in may.

use std::sync::LazyLock;

use super::inference::Use;
use super::tree::{Kind, Node};
use super::{Result, Unit};
use crate::builtins::Scheme;
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{Operation, Type};
use crate::syntax::ast::{self, Comparison, Operator, Prefix};

type Meanings = LazyLock<Vec<Scheme>>;

macro_rules! meanings {
    ($($name:ident = [$($scheme:literal),* $(,)?];)*) => {
        $(static $name: Meanings = LazyLock::new(|| vec![$(Scheme::parse($scheme)),*]);)*
    };
}

meanings! {
    ARITHMETIC = ["(int, int) -> int"];
    ADD = [
        "(int, int) -> int", "(position, position) -> position", "([T], [T]) -> [T]", "(str, str) -> str",
        "(value, value) -> value", "(value, int) -> value", "(int, value) -> value",
    ];
    SUBTRACT = ["(int, int) -> int", "(value, value) -> value", "(value, int) -> value", "(int, value) -> value"];
    NEGATE = ["(int) -> int", "(value) -> value"];
    EQUAL = ["(T, T) -> bool", "(value, int) -> bool", "(int, value) -> bool"];
    LESS = ["(C, C) -> bool", "(value, int) -> bool", "(int, value) -> bool"];
    IN = ["(T, [T]) -> bool", "(K, [K: V]) -> bool", "(str, str) -> bool"];
    INDEX = ["([T], int) -> T", "([K: V], K) -> V", "(str, int) -> str"];
    SLICE = ["([T]) -> [T]", "(str) -> str"];
    ITEMS = ["([T]) -> T", "([K: V]) -> (K, V)", "(str) -> str"];
}

impl Unit<'_> {
    fn apply(&mut self, name: &str, meanings: &'static Meanings, operands: &[Node], span: Span) -> Result<Type> {
        let arguments = operands.iter().map(|operand| (operand.ty.clone(), operand.span)).collect();
        Ok(self
            .types
            .choose(Use { name: name.into(), schemes: meanings.iter().enumerate().collect(), arguments, span })?
            .0)
    }

    fn are_ints(&self, operands: &[Node]) -> bool {
        operands.iter().all(|operand| self.types.head(&operand.ty) == Type::Int)
    }

    pub(super) fn unary(&mut self, prefix: Prefix, operand: &ast::Expr, span: Span) -> Result<Node> {
        let operands = vec![match prefix {
            Prefix::Not => self.typed(operand, &Type::Bool)?,
            Prefix::Complement => self.typed(operand, &Type::Int)?,
            Prefix::Negate => self.value(operand)?,
        }];
        let ty = if prefix == Prefix::Negate {
            self.apply("`-`", &NEGATE, &operands, span)?
        } else {
            operands[0].ty.clone()
        };
        Ok(Node::new(Kind::Unary(prefix), operands, ty, span))
    }

    pub(super) fn binary(&mut self, operator: Operator, operands: &[Node], span: Span) -> Result<Type> {
        if self.are_ints(operands) {
            return Ok(Type::Int);
        }
        self.refuse_fractions(operands);
        let name = ["`+`", "`-`", "`*`", "`/`", "`%`", "`**`", "`|`", "`^`", "`&`", "`<<`", "`>>`"][operator as usize];
        let meanings = match operator {
            Operator::Add => &ADD,
            Operator::Subtract => &SUBTRACT,
            _ => &ARITHMETIC,
        };
        self.apply(name, meanings, operands, span)
    }

    pub(super) fn comparison(
        &mut self,
        first: &ast::Expr,
        rest: &[(Comparison, ast::Expr)],
        span: Span,
    ) -> Result<Node> {
        let mut operands = vec![self.value(first)?];
        for (comparison, operand) in rest {
            operands.push(self.value(operand)?);
            let pair = &operands[operands.len() - 2..];
            let meanings = match comparison {
                Comparison::In | Comparison::NotIn => &IN,
                _ if self.are_ints(pair) => continue,
                Comparison::Equal | Comparison::NotEqual => &EQUAL,
                _ => &LESS,
            };
            self.refuse_fractions(pair);
            let name = ["`==`", "`!=`", "`<`", "`<=`", "`>`", "`>=`", "`in`", "`not in`"][*comparison as usize];
            self.apply(name, meanings, pair, pair[0].span.to(pair[1].span))?;
        }
        Ok(Node::new(
            Kind::Compare(rest.iter().map(|(comparison, _)| *comparison).collect()),
            operands,
            Type::Bool,
            span,
        ))
    }

    /// Beside a `value`, `3/4` was surely meant as a fraction, and would silently be 0.
    fn refuse_fractions(&mut self, pair: &[Node]) {
        for (operand, other) in [(&pair[0], &pair[1]), (&pair[1], &pair[0])] {
            if let Some(quotient) = inexact_quotient(operand, 8) {
                let [whole, a, b] =
                    [quotient, &quotient.operands[0], &quotient.operands[1]].map(|it| self.sources.text(it.span));
                let fraction = match quotient.operands[1].kind {
                    Kind::Word(_) => format!("value(\"{a}/{b}\")"),
                    _ => format!("value(f\"{a}/{{{b}}}\")"),
                };
                let error =
                    Diagnostic::new(format!("`{whole}` divides `int`s and rounds down, so it is not a fraction"));
                self.types.refuse_if_value(&other.ty, error.at(quotient.span).help(format!("write `{fraction}`")));
            }
        }
    }

    pub(super) fn index(&mut self, base: &ast::Expr, index: &ast::Expr, span: Span) -> Result<Node> {
        let operands = vec![self.value(base)?, self.value(index)?];
        let container = self.types.head(&operands[0].ty);
        if let (Type::List(_) | Type::Str, Kind::Word(negative @ ..0)) = (&container, &operands[1].kind) {
            return Err(Operation::Index.error(*negative, 0).at(index.span));
        }
        let ty = match container {
            Type::List(item) if self.are_ints(&operands[1..]) => self.types.head(&item),
            _ => self.apply("indexing", &INDEX, &operands, span)?,
        };
        Ok(Node::new(Kind::Index, operands, ty, span))
    }

    pub(super) fn slice(
        &mut self,
        base: &ast::Expr,
        start: Option<&ast::Expr>,
        end: Option<&ast::Expr>,
        inclusive: bool,
        span: Span,
    ) -> Result<Node> {
        let mut operands = vec![self.value(base)?];
        let ty = self.apply("slicing", &SLICE, &operands, span)?;
        operands
            .push(start.map_or(Ok(Node::leaf(Kind::Word(0), Type::Int, span)), |start| self.typed(start, &Type::Int))?);
        operands.extend(end.map(|end| self.typed(end, &Type::Int)).transpose()?);
        Ok(Node::new(Kind::Slice { inclusive }, operands, ty, span))
    }

    /// The type that a `for` over `source` binds.
    pub(super) fn item_of(&mut self, source: &Node) -> Result<Type> {
        match self.types.head(&source.ty) {
            Type::List(item) => Ok(self.types.head(&item)),
            _ => self.apply("`for`", &ITEMS, std::slice::from_ref(source), source.span),
        }
    }
}

/// A literal over another that leaves a remainder, or an odd one over a power, within `depth` levels of sums
/// and signs.
fn inexact_quotient(node: &Node, depth: usize) -> Option<&Node> {
    match (&node.kind, node.operands.as_slice()) {
        (Kind::Binary(Operator::Divide), [Node { kind: Kind::Word(a), .. }, divisor]) => match divisor.kind {
            Kind::Word(b) => a.checked_rem(b).is_some_and(|rest| rest != 0).then_some(node),
            Kind::Binary(Operator::Power | Operator::ShiftLeft) => (a % 2 != 0).then_some(node),
            _ => None,
        },
        (Kind::Binary(Operator::Add | Operator::Subtract) | Kind::Unary(Prefix::Negate), operands) if depth > 0 => {
            operands.iter().find_map(|operand| inexact_quotient(operand, depth - 1))
        }
        _ => None,
    }
}
