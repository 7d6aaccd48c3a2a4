//! Writes a formula in the language, with the parentheses that its precedence needs and a few more for the reader.

use super::Kind;
use super::expression::{Binary, Expr, Node, Unary};

/// How tightly a form binds, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    If,
    Or,
    And,
    Not,
    Comparison,
    /// The bitwise operators and shifts. Few readers know their order, so they never mix without parentheses.
    Bits,
    Sum,
    Product,
    Negation,
    Power,
    Atom,
}

/// Words that may name a variable, but start a statement when they come first in a block.
const STATEMENT_WORDS: [&str; 9] = ["left", "right", "score", "winner", "check", "table", "plot", "guess", "explain"];

/// An expression on its own.
pub(super) fn text(expr: &Expr, names: &[String]) -> String {
    body_of("guessed", expr, names)
}

/// An expression that may call the function whose body it is.
pub(super) fn body_of(function: &str, expr: &Expr, names: &[String]) -> String {
    Printer { function, names }.form(expr).1
}

struct Printer<'a> {
    function: &'a str,
    names: &'a [String],
}

impl Printer<'_> {
    fn form(&self, expr: &Expr) -> (Level, String) {
        match expr.node() {
            Node::Constant(kind, value) => {
                (if *value < 0 { Level::Negation } else { Level::Atom }, literal(*kind, *value))
            }
            Node::Variable(axis) => (Level::Atom, self.names[*axis].clone()),
            Node::Unary(operator, operand) => self.unary(*operator, operand),
            Node::Binary(operator, left, right) => self.binary(*operator, left, right),
            Node::If(test, yes, no) => {
                let otherwise = if matches!(no.node(), Node::If(..)) { self.form(no).1 } else { self.block(no) };
                (Level::If, format!("if {} {} else {otherwise}", self.operand(test, Level::Or), self.block(yes)))
            }
            Node::In(subject, items) => self.membership(subject, "in", items),
            Node::Reached(subject, items) => {
                let mut item = String::from("t");
                while self.names.contains(&item) {
                    item.push('t');
                }
                let subject = self.operand(subject, Level::Bits);
                (Level::Atom, format!("count({subject} >= {item} for {item} in {})", list(Kind::Int, items)))
            }
            Node::Table(kind, items, index) => (Level::Atom, format!("{}[{}]", list(*kind, items), self.form(index).1)),
            Node::Call(arguments) => {
                let arguments: Vec<String> = arguments.iter().map(|argument| self.form(argument).1).collect();
                (Level::Atom, format!("{}({})", self.function, arguments.join(", ")))
            }
        }
    }

    fn unary(&self, operator: Unary, operand: &Expr) -> (Level, String) {
        let call = |opening: &str| {
            let closing = ")".repeat(opening.matches('(').count());
            (Level::Atom, format!("{opening}{}{closing}", self.form(operand).1))
        };
        match operator {
            Unary::Not => match operand.node() {
                Node::In(subject, items) => self.membership(subject, "not in", items),
                _ => (Level::Not, format!("not {}", self.operand(operand, Level::Atom))),
            },
            Unary::Negate => (Level::Negation, format!("-{}", self.operand(operand, Level::Atom))),
            Unary::Square => (Level::Power, format!("{} ** 2", self.operand(operand, Level::Atom))),
            Unary::Abs => call("abs("),
            Unary::Isqrt => call("isqrt("),
            Unary::Popcount => call("popcount("),
            Unary::TrailingZeros => call("trailing_zeros("),
            Unary::BitLength => call("bit_length("),
            Unary::PrimeFactors => call("len(factors("),
            Unary::DistinctPrimeFactors => call("len(unique(factors("),
            Unary::Divisors => call("len(divisors("),
            Unary::OutcomeNumber => call("index([lose, draw, win], "),
        }
    }

    fn binary(&self, operator: Binary, left: &Expr, right: &Expr) -> (Level, String) {
        let call = |name: &str| (Level::Atom, format!("{name}({}, {})", self.form(left).1, self.form(right).1));
        let infix = |symbol: &str, level, for_left, for_right| {
            (level, format!("{} {symbol} {}", self.operand(left, for_left), self.operand(right, for_right)))
        };
        let comparison = |symbol| infix(symbol, Level::Comparison, Level::Bits, Level::Bits);
        let bits = |symbol| {
            let chained = matches!(left.node(), Node::Binary(inner, ..) if *inner == operator);
            infix(symbol, Level::Bits, if chained { Level::Bits } else { Level::Negation }, Level::Negation)
        };
        match operator {
            Binary::Add => infix("+", Level::Sum, Level::Sum, Level::Product),
            Binary::Subtract => infix("-", Level::Sum, Level::Sum, Level::Product),
            Binary::Multiply => infix("*", Level::Product, Level::Product, Level::Negation),
            Binary::Divide => infix("/", Level::Product, Level::Product, Level::Negation),
            Binary::Remainder => infix("%", Level::Product, Level::Product, Level::Negation),
            Binary::BitAnd => match right.as_constant() {
                Some(mask @ 256..) => (Level::Bits, format!("{} & {mask:#x}", self.operand(left, Level::Negation))),
                _ => bits("&"),
            },
            Binary::BitOr => bits("|"),
            Binary::Xor => bits("^"),
            Binary::ShiftLeft => bits("<<"),
            Binary::ShiftRight => bits(">>"),
            Binary::Min => call("min"),
            Binary::Max => call("max"),
            Binary::Gcd => call("gcd"),
            Binary::NimMultiply => call("nim_mul"),
            Binary::Equal => comparison("=="),
            Binary::NotEqual => comparison("!="),
            Binary::Less => comparison("<"),
            Binary::AtMost => comparison("<="),
            Binary::Greater => comparison(">"),
            Binary::AtLeast => comparison(">="),
            Binary::And => infix("and", Level::And, Level::And, Level::And),
            Binary::Or => infix("or", Level::Or, Level::Or, Level::Or),
        }
    }

    fn membership(&self, subject: &Expr, words: &str, items: &[i64]) -> (Level, String) {
        (Level::Comparison, format!("{} {words} {}", self.operand(subject, Level::Bits), list(Kind::Int, items)))
    }

    fn operand(&self, expr: &Expr, least: Level) -> String {
        let (level, text) = self.form(expr);
        if level < least { format!("({text})") } else { text }
    }

    fn block(&self, expr: &Expr) -> String {
        format!("{{ {} }}", as_statement(&self.form(expr).1))
    }
}

/// An expression as the last statement of a block.
pub(super) fn as_statement(text: &str) -> String {
    let word = text.split([' ', '[']).next().unwrap_or_default();
    if STATEMENT_WORDS.contains(&word) { format!("({text})") } else { text.into() }
}

/// A value as it is typed.
pub(super) fn literal(kind: Kind, value: i64) -> String {
    match (kind, value) {
        // The least integer has no literal, since its opposite overflows.
        (Kind::Int, i64::MIN) => format!("({} - 1)", i64::MIN + 1),
        (Kind::Int, _) => value.to_string(),
        (Kind::Bool, _) => (value != 0).to_string(),
        (Kind::Outcome, 0) => "lose".into(),
        (Kind::Outcome, 1) => "draw".into(),
        (Kind::Outcome, _) => "win".into(),
    }
}

fn list(kind: Kind, items: &[i64]) -> String {
    format!("[{}]", items.iter().map(|&item| literal(kind, item)).collect::<Vec<_>>().join(", "))
}
