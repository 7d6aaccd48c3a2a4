//! Pieces of C++: expressions that know where they need parentheses, and literals.

use std::fmt::{self, Display, Write};

use crate::ir::{Type, Word};

#[derive(Clone)]
pub struct Expr {
    pub text: String,
    pub level: Level,
    pub form: Form,
}

/// How tightly an expression holds together, from the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Primary,
    Prefix,
    Product,
    Sum,
    Not,
    /// Shifts and bit operations. C++ compilers ask for parentheses wherever these meet another operator.
    Bits,
    Comparison,
    And,
    Or,
    Choice,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// It has the C++ type of its node.
    Usual,
    /// An `int` that is made of literals, and so has 32 bits in C++.
    Narrow,
    /// It has another type: a `char32_t` or a literal for a string, a `Range` or `Cases` for a list.
    Special,
    /// A variable that has just been made for it, and that nothing else uses.
    Fresh,
    /// Control has left before it, or it is a statement.
    Absent,
}

impl Expr {
    pub fn new(text: impl Into<String>, level: Level) -> Expr {
        Expr { text: text.into(), level, form: Form::Usual }
    }

    pub fn primary(text: impl Into<String>) -> Expr {
        Expr::new(text, Level::Primary)
    }

    pub fn call(function: &str, arguments: &[Expr]) -> Expr {
        Expr::primary(format!("{function}({})", listed(arguments)))
    }

    pub fn with(self, form: Form) -> Expr {
        Expr { form, ..self }
    }

    /// The text, in parentheses if it is looser than `level`.
    pub fn within(&self, level: Level) -> String {
        if self.level > level { format!("({self})") } else { self.text.clone() }
    }

    /// The same with all 64 bits, for a place where C++ goes by the type.
    pub fn widened(self) -> Expr {
        match self.form {
            Form::Narrow if self.text.parse::<Word>().is_ok() => Expr::new(format!("{self}LL"), self.level),
            Form::Narrow => Expr::call("ll", &[self]),
            _ => self,
        }
    }

    pub fn method(&self, name: &str, arguments: &[Expr]) -> Expr {
        Expr::call(&format!("{}.{name}", self.within(Level::Primary)), arguments)
    }

    /// A field of a tuple that has `count`.
    pub fn field(self, index: usize, count: usize) -> Expr {
        match count {
            2 => Expr::primary(format!("{}.{}", self.within(Level::Primary), ["first", "second"][index])),
            _ => Expr::call(&format!("get<{index}>"), &[self]),
        }
    }

    pub fn negated(self) -> Expr {
        match self.level {
            Level::Not => Expr::primary(&self.text[1..]),
            _ => Expr::new(format!("!{}", self.within(Level::Primary)), Level::Not),
        }
    }

    /// An operator that groups from the left.
    pub fn infix(&self, operator: &str, right: &Expr, level: Level) -> Expr {
        let (left_level, right_level) = match level {
            Level::Sum => (Level::Sum, Level::Product),
            Level::Product => (Level::Product, Level::Prefix),
            Level::Bits => (Level::Prefix, Level::Prefix),
            Level::Comparison => (Level::Sum, Level::Sum),
            _ => (Level::Comparison, Level::Comparison),
        };
        let is_chain = self.level == level && level >= Level::And;
        let left = self.within(if is_chain { level } else { left_level });
        Expr::new(format!("{left} {operator} {}", right.within(right_level)), level)
    }
}

impl Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

pub fn listed(items: &[impl Display]) -> String {
    crate::data::separated(items, Display::fmt).to_string()
}

/// Whether a value owns memory, and so is costly to copy.
pub fn is_heavy(ty: &Type) -> bool {
    ty.holds(&Type::is_counted)
}

pub fn integer(number: Word) -> Expr {
    let level = if number < 0 { Level::Prefix } else { Level::Primary };
    match number {
        Word::MIN => Expr::new(format!("{}LL - 1", -Word::MAX), Level::Sum),
        _ if number.unsigned_abs() < 1 << 31 => Expr::new(number.to_string(), level).with(Form::Narrow),
        _ => Expr::new(format!("{number}LL"), level),
    }
}

/// A literal of 32-bit characters, as a `Str`.
pub fn string(text: &str) -> Expr {
    Expr::primary(format!("U{}s", quoted(text, '"')))
}

pub fn character(text: &str) -> Expr {
    Expr::primary(format!("U{}", quoted(text, '\''))).with(Form::Special)
}

/// A plain literal, if that can hold the text.
pub fn ascii(text: &str) -> Option<Expr> {
    (text.is_ascii() && !text.contains('\0')).then(|| Expr::primary(quoted(text, '"')).with(Form::Special))
}

/// A plain literal of the bytes of a text.
pub fn utf8(text: &str) -> String {
    quoted(&text.bytes().map(char::from).collect::<String>(), '"')
}

/// It is all ASCII, and has no trigraph.
fn quoted(text: &str, quote: char) -> String {
    let mut literal = String::from(quote);
    for character in text.chars() {
        let is_special = character == quote || character == '\\' || (character == '?' && literal.ends_with('?'));
        match character {
            _ if is_special => write!(literal, "\\{character}"),
            '\n' => literal.write_str("\\n"),
            '\t' => literal.write_str("\\t"),
            ' '..='~' => literal.write_char(character),
            ..='\u{ff}' => write!(literal, "\\{:03o}", character as u32),
            ..='\u{ffff}' => write!(literal, "\\u{:04x}", character as u32),
            _ => write!(literal, "\\U{:08x}", character as u32),
        }
        .expect("a string accepts any text");
    }
    literal + &quote.to_string()
}
