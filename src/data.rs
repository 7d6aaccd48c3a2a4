//! Values as they leave a program: self-contained trees that print as they are typed.

mod json;

use std::fmt::{self, Display, Write};

pub(crate) use json::JsonShape;

/// A value of any of the language's types.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Data {
    /// An `int`.
    Int(i64),
    /// A `bool`.
    Bool(bool),
    /// A `str`.
    Str(String),
    /// A list.
    List(Vec<Data>),
    /// A map, in key order.
    Map(Vec<(Data, Data)>),
    /// A tuple.
    Tuple(Vec<Data>),
    /// A `position`, as it prints: `heap(3) + heap(4)`.
    Position(String),
    /// A `value`, as it prints: `{2|-1}`.
    Value(String),
    /// An `outcome`.
    Outcome(Outcome),
    /// A `side`.
    Side(Side),
}

/// The result of a game for the player to move, from worst to best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Outcome {
    /// The opponent can force a win.
    Lose,
    /// Neither player can force a win.
    Draw,
    /// The player to move can force a win.
    Win,
}

/// One of the two players of a game with sides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Side {
    /// The player whom positive values favour.
    Left,
    /// The player whom negative values favour.
    Right,
}

impl Outcome {
    /// The same result as the opponent sees it.
    pub(crate) fn reversed(self) -> Outcome {
        match self {
            Outcome::Lose => Outcome::Win,
            Outcome::Draw => Outcome::Draw,
            Outcome::Win => Outcome::Lose,
        }
    }

    pub(crate) fn win_if(wins: bool) -> Outcome {
        if wins { Outcome::Win } else { Outcome::Lose }
    }

    pub(crate) fn from_word(word: i64) -> Outcome {
        [Outcome::Lose, Outcome::Draw, Outcome::Win][word as usize]
    }
}

impl Side {
    pub(crate) fn other(self) -> Side {
        if self == Side::Left { Side::Right } else { Side::Left }
    }

    pub(crate) fn from_word(word: i64) -> Side {
        if word == 0 { Side::Left } else { Side::Right }
    }
}

impl Data {
    /// The text with a string in quotes, as it appears inside a list.
    pub(crate) fn quoted(&self) -> impl Display {
        fmt::from_fn(move |f| match self {
            Data::Str(text) => write_quoted(f, text),
            other => other.fmt(f),
        })
    }
}

/// Prints as the language does: a string on its own is bare.
impl Display for Data {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Data::Int(number) => write!(f, "{number}"),
            Data::Bool(truth) => write!(f, "{truth}"),
            Data::Str(text) | Data::Position(text) | Data::Value(text) => f.write_str(text),
            Data::List(items) => write!(f, "[{}]", separated(items, |item, f| item.quoted().fmt(f))),
            Data::Tuple(items) => write!(f, "({})", separated(items, |item, f| item.quoted().fmt(f))),
            Data::Map(entries) if entries.is_empty() => f.write_str("[:]"),
            Data::Map(entries) => {
                write!(f, "[{}]", separated(entries, |(k, v), f| write!(f, "{}: {}", k.quoted(), v.quoted())))
            }
            Data::Outcome(outcome) => outcome.fmt(f),
            Data::Side(side) => side.fmt(f),
        }
    }
}

impl Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["lose", "draw", "win"][*self as usize])
    }
}

impl Display for Side {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["left", "right"][*self as usize])
    }
}

/// The items with `, ` between them.
pub(crate) fn separated<T>(items: &[T], write: impl Fn(&T, &mut fmt::Formatter<'_>) -> fmt::Result) -> impl Display {
    fmt::from_fn(move |f| {
        items.iter().enumerate().try_for_each(|(index, item)| {
            f.write_str(if index == 0 { "" } else { ", " })?;
            write(item, f)
        })
    })
}

fn write_quoted(f: &mut fmt::Formatter<'_>, text: &str) -> fmt::Result {
    f.write_char('"')?;
    for character in text.chars() {
        match character {
            '"' => f.write_str("\\\"")?,
            '\\' => f.write_str("\\\\")?,
            '\n' => f.write_str("\\n")?,
            '\r' => f.write_str("\\r")?,
            '\t' => f.write_str("\\t")?,
            control if control.is_control() => write!(f, "\\u{{{:x}}}", control as u32)?,
            plain => f.write_char(plain)?,
        }
    }
    f.write_char('"')
}
