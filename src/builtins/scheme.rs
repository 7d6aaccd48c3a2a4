//! Reads the signature of a built-in or an operator, such as `get(m: [K: V], key: K, default: V) -> V`.
//!
//! A capital letter is any type; `O` is one with a total order, and `C` one that `<` accepts. A `?` after the last
//! name makes that parameter optional, and `...` takes any arguments.

use crate::ir::Type;

pub struct Scheme {
    pub text: &'static str,
    /// The type parameters are the unknowns numbered from zero.
    pub parameters: Vec<Type>,
    pub result: Type,
    pub type_parameters: usize,
    /// The type parameter that must have an order, and whether a partial one will do.
    pub ordered: Option<(usize, bool)>,
}

struct Reader {
    rest: &'static str,
    letters: Vec<&'static str>,
}

impl Scheme {
    pub fn parse(text: &'static str) -> Scheme {
        let mut reader = Reader { rest: text, letters: Vec::new() };
        reader.word();
        reader.eat("(");
        reader.eat("...");
        let mut parameters = Vec::new();
        while !reader.eat(")") {
            // An operator's signature has neither a name nor names for its parameters.
            if !text.starts_with('(') {
                reader.word();
                reader.eat("?");
                reader.eat(":");
            }
            parameters.push(reader.ty());
            reader.eat(",");
        }
        let result = if reader.eat("->") { reader.ty() } else { Type::Unit };
        let ordered = reader
            .letters
            .iter()
            .position(|letter| matches!(*letter, "O" | "C"))
            .map(|index| (index, reader.letters[index] == "C"));
        Scheme { text, parameters, result, type_parameters: reader.letters.len(), ordered }
    }

    pub fn takes(&self, arguments: usize) -> bool {
        self.text.contains("...")
            || arguments == self.parameters.len()
            || (self.text.contains('?') && arguments + 1 == self.parameters.len())
    }
}

impl Reader {
    fn eat(&mut self, token: &str) -> bool {
        self.rest.trim_start().strip_prefix(token).inspect(|rest| self.rest = rest).is_some()
    }

    fn word(&mut self) -> &'static str {
        let text = self.rest.trim_start();
        let word;
        (word, self.rest) =
            text.split_at(text.find(|it: char| !it.is_alphanumeric() && it != '_').unwrap_or(text.len()));
        word
    }

    fn ty(&mut self) -> Type {
        if self.eat("[") {
            let item = self.ty();
            let ty = if self.eat(":") { Type::Map(item.into(), self.ty().into()) } else { Type::list(item) };
            self.eat("]");
            return ty;
        }
        if self.eat("(") {
            let mut fields = vec![self.ty()];
            while self.eat(",") {
                fields.push(self.ty());
            }
            self.eat(")");
            return Type::Tuple(fields.into());
        }
        let word = self.word();
        Type::NAMED.into_iter().find(|(name, _)| *name == word).map(|(_, ty)| ty).unwrap_or_else(|| {
            assert!(word.len() == 1, "a signature has an unknown type before `{}`", self.rest);
            self.letters.extend((!self.letters.contains(&word)).then_some(word));
            Type::Unknown(self.letters.iter().take_while(|letter| **letter != word).count() as u32)
        })
    }
}
