//! Formulas as trees, and their evaluation.
//!
//! Wherever the evaluator gives a value, the language gives the same one. It gives none where the language reports
//! an error, and in a few more places, such as the `gcd` of negative numbers, on which no formula should rely.

use std::ops::{Add, Div, Mul, Not, Rem, Sub};
use std::rc::Rc;

use super::Kind;
use crate::theory::numbers::nim_mul;

/// The values of one or two variables.
pub(super) type Point = [i64; 2];

/// Gives the value of each variable, if it has one.
pub(super) trait Variables {
    fn get(&self, axis: usize) -> Option<i64>;
}

impl<const N: usize> Variables for [i64; N] {
    fn get(&self, axis: usize) -> Option<i64> {
        Some(self[axis])
    }
}

impl<F: Fn(usize) -> Option<i64>> Variables for F {
    fn get(&self, axis: usize) -> Option<i64> {
        self(axis)
    }
}

/// A shared tree. Conditions evaluate to 0 or 1, and outcomes to 0, 1 or 2.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Expr(Rc<Node>);

#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) enum Node {
    Constant(Kind, i64),
    Variable(usize),
    Unary(Unary, Expr),
    Binary(Binary, Expr, Expr),
    If(Expr, Expr, Expr),
    /// Membership of an ascending list.
    In(Expr, Vec<i64>),
    /// How many items of an ascending list are at most the subject.
    Reached(Expr, Vec<i64>),
    Table(Kind, Vec<i64>, Expr),
    /// The formula's own value at other arguments.
    Call(Vec<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Unary {
    Not,
    Negate,
    Square,
    Abs,
    Isqrt,
    Popcount,
    TrailingZeros,
    BitLength,
    PrimeFactors,
    DistinctPrimeFactors,
    Divisors,
    OutcomeNumber,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    BitAnd,
    BitOr,
    Xor,
    ShiftLeft,
    ShiftRight,
    Min,
    Max,
    Gcd,
    NimMultiply,
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
    And,
    Or,
}

/// Calls nested deeper than this count as endless.
const DEEPEST_CALL: usize = 200;

/// Trial division is too slow for larger numbers.
const LARGEST_FACTORED: i64 = 1 << 24;

impl Expr {
    pub fn node(&self) -> &Node {
        &self.0
    }

    /// The value of a formula that does not call itself.
    pub fn at(&self, point: Point) -> Option<i64> {
        self.evaluate(self, &point, &|_| None, 0)
    }

    /// The value of a formula in any number of variables. It may call itself if there are at most two.
    pub fn of(&self, variables: &impl Variables) -> Option<i64> {
        self.evaluate(self, variables, &|_| None, DEEPEST_CALL)
    }

    /// The value of a formula. A call takes its value from `known` where that has one.
    pub fn at_given(&self, point: Point, known: &impl Fn(Point) -> Option<i64>) -> Option<i64> {
        self.evaluate(self, &point, known, DEEPEST_CALL)
    }

    fn evaluate(
        &self,
        body: &Expr,
        point: &impl Variables,
        known: &impl Fn(Point) -> Option<i64>,
        depth: usize,
    ) -> Option<i64> {
        let value = |part: &Expr| part.evaluate(body, point, known, depth);
        match self.node() {
            Node::Constant(_, constant) => Some(*constant),
            Node::Variable(axis) => point.get(*axis),
            Node::Unary(operator, operand) => operator.evaluate(value(operand)?),
            Node::Binary(operator, left, right) => match (operator, value(left)?) {
                (Binary::And, 0) => Some(0),
                (Binary::Or, 1) => Some(1),
                (_, left) => operator.evaluate(left, value(right)?),
            },
            Node::If(test, yes, no) => value(if value(test)? != 0 { yes } else { no }),
            Node::In(subject, items) => Some(items.binary_search(&value(subject)?).is_ok().into()),
            Node::Reached(subject, items) => {
                let subject = value(subject)?;
                Some(items.partition_point(|&item| item <= subject) as i64)
            }
            Node::Table(_, items, index) => items.get(usize::try_from(value(index)?).ok()?).copied(),
            Node::Call(arguments) => {
                let mut target = [0; 2];
                for (coordinate, argument) in target.iter_mut().zip(arguments) {
                    *coordinate = value(argument)?;
                }
                known(target).or_else(|| body.evaluate(body, &target, known, depth.checked_sub(1)?))
            }
        }
    }

    /// The measure of simplicity. A product of two variables counts for more, since it overflows early.
    pub fn size(&self) -> usize {
        match self.node() {
            Node::Constant(_, value) => 1 + usize::from(value.unsigned_abs() > 4),
            Node::Variable(_) => 1,
            Node::Unary(operator, operand) => 1 + usize::from(operator.is_slow()) + operand.size(),
            Node::Binary(operator, left, right) => {
                let varying = left.as_constant().is_none() && right.as_constant().is_none();
                1 + usize::from(*operator == Binary::Multiply && varying) + left.size() + right.size()
            }
            Node::If(test, yes, no) => 1 + test.size() + yes.size() + no.size(),
            Node::In(part, items) | Node::Reached(part, items) | Node::Table(_, items, part) => {
                1 + items.len() + part.size()
            }
            Node::Call(arguments) => 1 + arguments.iter().map(Expr::size).sum::<usize>(),
        }
    }

    pub fn as_constant(&self) -> Option<i64> {
        if let Node::Constant(_, value) = self.node() { Some(*value) } else { None }
    }

    /// Rebuilds the tree from the leaves up, passing each new node through `change`.
    pub fn rewrite(&self, change: &impl Fn(Expr) -> Expr) -> Expr {
        let new = |part: &Expr| part.rewrite(change);
        change(match self.node() {
            Node::Constant(..) | Node::Variable(_) => self.clone(),
            Node::Unary(Unary::Not, operand) => !new(operand),
            Node::Unary(operator, operand) => new(operand).apply(*operator),
            Node::Binary(operator, left, right) => new(left).with(*operator, new(right)),
            Node::If(test, yes, no) => Node::If(new(test), new(yes), new(no)).into(),
            Node::In(subject, items) => Node::In(new(subject), items.clone()).into(),
            Node::Reached(subject, items) => Node::Reached(new(subject), items.clone()).into(),
            Node::Table(kind, items, index) => Expr::table(*kind, items.clone(), new(index)),
            Node::Call(arguments) => Node::Call(arguments.iter().map(new).collect()).into(),
        })
    }

    /// Visits this node and all those inside it.
    pub fn walk(&self, visit: &mut impl FnMut(&Node)) {
        visit(self.node());
        match self.node() {
            Node::Constant(..) | Node::Variable(_) => {}
            Node::Unary(_, part) | Node::In(part, _) | Node::Reached(part, _) | Node::Table(_, _, part) => {
                part.walk(visit)
            }
            Node::Binary(_, left, right) => [left, right].into_iter().for_each(|part| part.walk(visit)),
            Node::If(test, yes, no) => [test, yes, no].into_iter().for_each(|part| part.walk(visit)),
            Node::Call(arguments) => arguments.iter().for_each(|part| part.walk(visit)),
        }
    }

    /// The variable at each place that names one, from left to right.
    pub fn variables(&self) -> Vec<usize> {
        let mut axes = Vec::new();
        self.walk(&mut |node| axes.extend(if let Node::Variable(axis) = node { Some(*axis) } else { None }));
        axes
    }

    pub fn is_comparison(&self) -> bool {
        matches!(self.node(), Node::Binary(operator, ..) if operator.is_comparison())
    }

    pub fn is_recursive(&self) -> bool {
        let mut has_call = false;
        self.walk(&mut |node| has_call |= matches!(node, Node::Call(_)));
        has_call
    }

    pub fn map_variables(&self, change: &impl Fn(usize) -> Expr) -> Expr {
        self.rewrite(&|part| if let Node::Variable(axis) = part.node() { change(*axis) } else { part })
    }

    pub fn map_calls(&self, change: &impl Fn(Expr) -> Expr) -> Expr {
        self.rewrite(&|part| if matches!(part.node(), Node::Call(_)) { change(part) } else { part })
    }

    pub fn constant(kind: Kind, value: i64) -> Expr {
        Node::Constant(kind, value).into()
    }

    pub fn variable(axis: usize) -> Expr {
        Node::Variable(axis).into()
    }

    pub fn table(kind: Kind, items: Vec<i64>, index: Expr) -> Expr {
        Node::Table(kind, items, index).into()
    }

    /// An `if`, or the `and` or `or` that says the same.
    pub fn choose(test: Expr, yes: Expr, no: Expr) -> Expr {
        match (yes.node(), no.node()) {
            _ if yes == no => yes,
            (Node::Constant(Kind::Bool, 1), Node::Constant(..)) => test,
            (Node::Constant(Kind::Bool, _), Node::Constant(..)) => !test,
            (Node::Constant(Kind::Bool, 1), _) => test.with(Binary::Or, no),
            (Node::Constant(Kind::Bool, _), _) => (!test).with(Binary::And, no),
            (_, Node::Constant(Kind::Bool, 1)) => (!test).with(Binary::Or, yes),
            (_, Node::Constant(Kind::Bool, _)) => test.with(Binary::And, yes),
            _ => Node::If(test, yes, no).into(),
        }
    }

    /// The condition that this is one of the items, which ascend.
    pub fn among(self, items: Vec<i64>) -> Expr {
        if let [only] = items[..] { self.with(Binary::Equal, only) } else { Node::In(self, items).into() }
    }

    pub fn apply(self, operator: Unary) -> Expr {
        Node::Unary(operator, self).into()
    }

    pub fn with(self, operator: Binary, right: impl Into<Expr>) -> Expr {
        Node::Binary(operator, self, right.into()).into()
    }

    /// Adds a multiple of a term, written as a person would.
    pub fn plus_multiple(self, factor: i64, term: Expr) -> Expr {
        match factor.checked_neg() {
            Some(opposite) if opposite > 0 => self - term * opposite,
            _ => self + term * factor,
        }
    }
}

impl Unary {
    /// Whether the function grows so slowly that any table shows only a few of its values.
    pub fn is_slow(self) -> bool {
        !matches!(self, Unary::Not | Unary::Negate | Unary::Square | Unary::Abs | Unary::OutcomeNumber)
    }

    #[inline]
    pub fn evaluate(self, x: i64) -> Option<i64> {
        match self {
            Unary::Not => Some((x == 0).into()),
            Unary::Negate => x.checked_neg(),
            Unary::Square => x.checked_mul(x),
            Unary::Abs => x.checked_abs(),
            Unary::Isqrt => x.checked_isqrt(),
            Unary::Popcount => (x >= 0).then(|| x.count_ones().into()),
            Unary::TrailingZeros => Some(x.trailing_zeros().into()),
            Unary::BitLength => (x >= 0).then(|| (64 - x.leading_zeros()).into()),
            Unary::PrimeFactors => fold_exponents(x, 0, |total, exponent| total + exponent),
            Unary::DistinctPrimeFactors => fold_exponents(x, 0, |total, _| total + 1),
            Unary::Divisors => fold_exponents(x, 1, |total, exponent| total * (exponent + 1)),
            Unary::OutcomeNumber => Some(x),
        }
    }
}

impl Binary {
    pub fn is_comparison(self) -> bool {
        use Binary::*;
        matches!(self, Equal | NotEqual | Less | AtMost | Greater | AtLeast)
    }

    #[inline]
    pub fn evaluate(self, x: i64, y: i64) -> Option<i64> {
        let shift = || u32::try_from(y).ok().filter(|&count| count < 64);
        match self {
            Binary::Add => x.checked_add(y),
            Binary::Subtract => x.checked_sub(y),
            Binary::Multiply => x.checked_mul(y),
            Binary::Divide => x.checked_div(y).map(|quotient| quotient - i64::from(x % y != 0 && (x ^ y) < 0)),
            Binary::Remainder => x.checked_rem(y).map(|rest| if rest != 0 && (x ^ y) < 0 { rest + y } else { rest }),
            Binary::BitAnd | Binary::And => Some(x & y),
            Binary::BitOr | Binary::Or => Some(x | y),
            Binary::Xor => Some(x ^ y),
            Binary::ShiftLeft => Some(x << shift()?),
            Binary::ShiftRight => Some(x >> shift()?),
            Binary::Min => Some(x.min(y)),
            Binary::Max => Some(x.max(y)),
            Binary::Gcd => (x >= 0 && y >= 0).then(|| gcd(x, y)),
            Binary::NimMultiply => Some(nim_mul(u16::try_from(x).ok()?.into(), u16::try_from(y).ok()?.into()) as i64),
            Binary::Equal => Some((x == y).into()),
            Binary::NotEqual => Some((x != y).into()),
            Binary::Less => Some((x < y).into()),
            Binary::AtMost => Some((x <= y).into()),
            Binary::Greater => Some((x > y).into()),
            Binary::AtLeast => Some((x >= y).into()),
        }
    }
}

/// Euclid's algorithm, for numbers that are not negative.
pub(super) fn gcd<T: Copy + Default + PartialEq + Rem<Output = T>>(mut x: T, mut y: T) -> T {
    while y != T::default() {
        (x, y) = (y, x % y);
    }
    x
}

/// Folds the exponents of a number's prime factorisation.
fn fold_exponents(number: i64, start: i64, fold: impl Fn(i64, i64) -> i64) -> Option<i64> {
    let mut rest = (1..=LARGEST_FACTORED).contains(&number).then_some(number as u32)?;
    let (mut total, mut divisor) = (start, 2);
    while divisor * divisor <= rest {
        let mut exponent = 0;
        while rest.is_multiple_of(divisor) {
            rest /= divisor;
            exponent += 1;
        }
        if exponent > 0 {
            total = fold(total, exponent);
        }
        divisor += 1 + divisor % 2;
    }
    Some(if rest > 1 { fold(total, 1) } else { total })
}

impl From<Node> for Expr {
    fn from(node: Node) -> Expr {
        Expr(Rc::new(node))
    }
}

impl From<i64> for Expr {
    fn from(value: i64) -> Expr {
        Expr::constant(Kind::Int, value)
    }
}

// The operators leave out what changes nothing, so that the families can build their general forms.

impl<T: Into<Expr>> Add<T> for Expr {
    type Output = Expr;

    fn add(self, right: T) -> Expr {
        let right = right.into();
        match (self.as_constant(), right.as_constant(), self.node()) {
            (Some(0), ..) => right,
            (_, Some(0), _) => self,
            (_, Some(value), _) if value < 0 && value != i64::MIN => self.with(Binary::Subtract, value.abs()),
            (.., Node::Unary(Unary::Negate, operand)) => right.with(Binary::Subtract, operand.clone()),
            _ => self.with(Binary::Add, right),
        }
    }
}

impl<T: Into<Expr>> Sub<T> for Expr {
    type Output = Expr;

    fn sub(self, right: T) -> Expr {
        let right = right.into();
        match right.as_constant().and_then(i64::checked_neg) {
            Some(opposite) => self.add(opposite),
            None if self.as_constant() == Some(0) => right.apply(Unary::Negate),
            None => self.with(Binary::Subtract, right),
        }
    }
}

impl<T: Into<Expr>> Mul<T> for Expr {
    type Output = Expr;

    fn mul(self, right: T) -> Expr {
        let right = right.into();
        match (self.as_constant(), right.as_constant()) {
            (Some(0), _) | (_, Some(1)) => self,
            (Some(1), _) | (_, Some(0)) => right,
            (None, Some(_)) => right.with(Binary::Multiply, self),
            _ => self.with(Binary::Multiply, right),
        }
    }
}

impl<T: Into<Expr>> Div<T> for Expr {
    type Output = Expr;

    fn div(self, right: T) -> Expr {
        let right = right.into();
        if right.as_constant() == Some(1) { self } else { self.with(Binary::Divide, right) }
    }
}

impl<T: Into<Expr>> Rem<T> for Expr {
    type Output = Expr;

    fn rem(self, right: T) -> Expr {
        let right = right.into();
        if right.as_constant() == Some(1) { 0.into() } else { self.with(Binary::Remainder, right) }
    }
}

impl Not for Expr {
    type Output = Expr;

    fn not(self) -> Expr {
        match self.node() {
            Node::Constant(kind, value) => Expr::constant(*kind, (*value == 0).into()),
            Node::Unary(Unary::Not, operand) => operand.clone(),
            Node::Binary(operator, left, right) => {
                let (left, right) = (left.clone(), right.clone());
                match operator {
                    Binary::Equal => left.with(Binary::NotEqual, right),
                    Binary::NotEqual => left.with(Binary::Equal, right),
                    Binary::Less => left.with(Binary::AtLeast, right),
                    Binary::AtLeast => left.with(Binary::Less, right),
                    Binary::Greater => left.with(Binary::AtMost, right),
                    Binary::AtMost => left.with(Binary::Greater, right),
                    Binary::And => (!left).with(Binary::Or, !right),
                    Binary::Or => (!left).with(Binary::And, !right),
                    _ => self.apply(Unary::Not),
                }
            }
            _ => self.apply(Unary::Not),
        }
    }
}
