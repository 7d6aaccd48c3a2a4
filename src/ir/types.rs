//! The language's types, and how their values are laid out in words.

use std::fmt::{self, Display};
use std::sync::Arc;

use crate::data::separated;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// What a statement gives: no words.
    Unit,
    Int,
    Bool,
    Str,
    Position,
    Value,
    Outcome,
    Side,
    List(Arc<Type>),
    Map(Arc<Type>, Arc<Type>),
    Tuple(Arc<[Type]>),
    /// A type that inference has yet to decide. None is left in a checked program.
    Unknown(u32),
}

/// What a word is, as far as comparing, hashing and freeing it go.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Number,
    Position,
    Value,
    /// The handle of a list, a string or a map.
    Counted,
}

/// The layout of one item of a list, or one entry of a map.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    pub kinds: Vec<Kind>,
    /// How many of the words are the key; zero in a list.
    pub key_width: usize,
    /// Whether no word is counted.
    pub flat: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ShapeId(pub u32);

impl ShapeId {
    /// Lists of single numbers, and strings, which hold a code point in each word.
    pub const NUMBERS: ShapeId = ShapeId(0);
}

impl Shape {
    pub fn new(kinds: Vec<Kind>, key_width: usize) -> Shape {
        Shape { flat: !kinds.contains(&Kind::Counted), kinds, key_width }
    }

    /// The shape of the values of a list, string or map type.
    pub fn of(container: &Type) -> Shape {
        let key_width = if let Type::Map(key, _) = container { key.width() } else { 0 };
        Shape::new(if *container == Type::Str { vec![Kind::Number] } else { container.item().kinds() }, key_width)
    }
}

impl Type {
    pub fn list(item: Type) -> Type {
        Type::List(Arc::new(item))
    }

    /// The types that have a name, other than by brackets.
    pub const NAMED: [(&str, Type); 7] = [
        ("int", Type::Int),
        ("bool", Type::Bool),
        ("str", Type::Str),
        ("position", Type::Position),
        ("value", Type::Value),
        ("outcome", Type::Outcome),
        ("side", Type::Side),
    ];

    /// What a `for` loop over this type binds.
    pub fn item(&self) -> Type {
        match self {
            Type::List(item) => Type::clone(item),
            Type::Map(key, value) => Type::Tuple([Type::clone(key), Type::clone(value)].into()),
            other => other.clone(),
        }
    }

    pub fn is_counted(&self) -> bool {
        matches!(self, Type::Str | Type::List(_) | Type::Map(..))
    }

    /// Whether it is a string, or a list whose items have words and none of them counted.
    pub fn is_flat(&self) -> bool {
        *self == Type::Str || matches!(self, Type::List(item) if item.width() > 0 && !item.holds(&Type::is_counted))
    }

    /// The number of words in a value.
    pub fn width(&self) -> usize {
        match self {
            Type::Unit => 0,
            Type::Tuple(fields) => fields.iter().map(Type::width).sum(),
            _ => 1,
        }
    }

    /// The type of each word.
    pub fn leaves(&self) -> Vec<&Type> {
        match self {
            Type::Unit => Vec::new(),
            Type::Tuple(fields) => fields.iter().flat_map(Type::leaves).collect(),
            leaf => vec![leaf],
        }
    }

    pub fn kinds(&self) -> Vec<Kind> {
        let kind = |leaf: &Type| match leaf {
            Type::Position => Kind::Position,
            Type::Value => Kind::Value,
            _ if leaf.is_counted() => Kind::Counted,
            _ => Kind::Number,
        };
        self.leaves().into_iter().map(kind).collect()
    }

    /// Whether this type, or one inside it, passes the test.
    pub fn holds(&self, test: &impl Fn(&Type) -> bool) -> bool {
        test(self)
            || match self {
                Type::List(item) => item.holds(test),
                Type::Map(key, value) => key.holds(test) || value.holds(test),
                Type::Tuple(fields) => fields.iter().any(|field| field.holds(test)),
                _ => false,
            }
    }
}

impl Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Type::Unit => f.write_str("()"),
            Type::List(item) => write!(f, "[{item}]"),
            Type::Map(key, value) => write!(f, "[{key}: {value}]"),
            Type::Tuple(fields) => write!(f, "({})", separated(fields, Display::fmt)),
            named => f.write_str(Type::NAMED.iter().find(|(_, ty)| ty == named).map_or("_", |(name, _)| name)),
        }
    }
}
