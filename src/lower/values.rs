//! What an expression is lowered to: its words, and who owns the references among them.

use crate::ir::{Kind, Operand, Type};

/// How the references in a value are held, from the safest to the least safe.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ownership {
    /// Something else keeps them alive for as long as the value can be named.
    Stable,
    /// They belong to a `let`, and last to the end of the statement.
    Borrowed,
    /// They belong to a `var`, and last until something is assigned.
    Volatile,
    /// Each is in an owner of its own.
    Owned,
}

#[derive(Clone, Debug)]
pub struct Value {
    pub words: Vec<Operand>,
    pub ty: Type,
    pub ownership: Ownership,
}

impl Value {
    pub fn plain(word: impl Into<Operand>, ty: Type) -> Value {
        Value { words: vec![word.into()], ty, ownership: Ownership::Stable }
    }

    pub fn unit() -> Value {
        Value { words: Vec::new(), ty: Type::Unit, ownership: Ownership::Stable }
    }

    /// The same words, for as long as this value lasts.
    pub fn borrowed(&self) -> Value {
        Value {
            ownership: if self.ownership == Ownership::Owned { Ownership::Borrowed } else { self.ownership },
            ..self.clone()
        }
    }

    /// The words that are counted references.
    pub fn counted(&self) -> Vec<Operand> {
        self.ty
            .kinds()
            .into_iter()
            .zip(&self.words)
            .filter(|(kind, _)| *kind == Kind::Counted)
            .map(|(_, word)| *word)
            .collect()
    }

    /// The fields of a tuple, each held as the whole was.
    pub fn fields(self) -> Vec<Value> {
        let (Type::Tuple(types), mut words) = (&self.ty, self.words.iter().copied()) else { return vec![self] };
        types
            .iter()
            .map(|ty| Value {
                words: words.by_ref().take(ty.width()).collect(),
                ty: ty.clone(),
                ownership: self.ownership,
            })
            .collect()
    }
}
