//! Reads a position back from the text that `store/export.rs` prints for it.
//!
//! That text is not a program: its values are in their own notation, its games may be ones that an entry cannot name,
//! and it may be nested more deeply. Each argument is read by the type of its parameter, and nothing is evaluated.

use hashbrown::HashSet;

use super::Builder;
use crate::builtins;
use crate::check::tree::DefinitionId;
use crate::check::{Dependency, ScopeId, Signature, Symbol};
use crate::data::{Outcome, Side};
use crate::diagnostic::Diagnostic;
use crate::draw::{printable, shortened};
use crate::ir::{Derived, GameId, Type, Word};
use crate::limits::Stopped;
use crate::machine::{Cause, Fault, Result};
use crate::platform::stack;
use crate::solve::compound;
use crate::solve::moves::{negatives, sums};
use crate::store::{Compound, MOST_PRINTED_DEPTH, Position};
use crate::syntax::ast::DefinitionKind;
use crate::syntax::escape;

/// What the name before a bracket stands for.
#[derive(Clone, Copy)]
pub enum Head {
    Game(GameId),
    Compound(Compound),
}

impl Builder<'_> {
    pub(super) fn position(&mut self, text: &str) -> Result<Position> {
        let mut reader = Reader { builder: self, rest: text, depth: 0 };
        let read = reader.sum().and_then(|sum| reader.end().map(|()| sum));
        read.map_err(|fault| {
            let Cause::Error = fault.cause() else { return fault };
            let mut error = fault.into_diagnostic();
            error.message = format!("cannot take `{}` as a position: {}", brief(text), error.message);
            error.into()
        })
    }

    fn head(&mut self, name: &str) -> Result<Head> {
        if let Some(&head) = self.heads.get(name) {
            return Ok(head);
        }
        let head = self.find_head(name)?;
        self.heads.insert(name.into(), head);
        Ok(head)
    }

    /// Files may give one name to different games, whose positions then print alike. A name is taken to mean one of
    /// them only if no code can make a position of another.
    fn find_head(&self, name: &str) -> Result<Head, Diagnostic> {
        let checker = self.checker;
        let scopes = checker.definitions.iter().map(|it| it.scope).chain(checker.variables.iter().map(|it| it.scope));
        let scopes: HashSet<ScopeId> = scopes.collect();
        let is_used = |used: Dependency| {
            scopes.iter().flat_map(|&scope| checker.users(scope, &used)).any(|user| Dependency::Symbol(user) != used)
        };
        let visible = checker.find_call(ScopeId::MAIN, name).ok().flatten();
        let defined = scopes.iter().filter_map(|&scope| checker.scope(scope).calls.get(name).copied());
        let games = defined.filter(|id| checker.definitions[id.0].kind == DefinitionKind::Game);
        let game = |id: DefinitionId| {
            let game = self.lowered.game(id)?;
            let can_occur = match self.machine.program.games[game.0].derived {
                None => Some(id) == visible || is_used(Dependency::Symbol(Symbol::Definition(id))),
                // Any code can make a position of a value, without naming that game.
                Some(Derived::Value) => visible.is_none_or(|other| takes_a_values_text(&checker.definitions[other.0])),
                // It prints as a sign.
                Some(Derived::Negative) => return None,
            };
            Some((Head::Game(game), can_occur))
        };
        let mut heads: Vec<(Head, bool)> = games.filter_map(game).collect();
        if let Some(compound) = Compound::ALL.into_iter().find(|compound| compound.name() == name) {
            let is_called = builtins::named(name).any(|row| is_used(Dependency::Builtin(builtins::row(row).name())));
            heads.push((Head::Compound(compound), visible.is_none() || is_called));
        }
        if heads.iter().any(|&(_, can_occur)| can_occur) {
            heads.retain(|&(_, can_occur)| can_occur);
        }
        match heads[..] {
            [(head, _)] => Ok(head),
            [] => Err(Diagnostic::new(format!("there is no game `{}`", brief(name))).help("define or import it first")),
            _ => Err(Diagnostic::new(format!("more than one game in use is called `{name}`"))
                .help("rename one of them, or keep the position in a `let` of the session")),
        }
    }
}

/// Whether the arguments of a call can print as one value does.
fn takes_a_values_text(signature: &Signature) -> bool {
    matches!(&signature.parameters[..], [only] if matches!(only.ty, Type::Int | Type::Value))
}

struct Reader<'a, 'b> {
    builder: &'a mut Builder<'b>,
    rest: &'a str,
    depth: usize,
}

impl<'a> Reader<'a, '_> {
    fn sum(&mut self) -> Result<Position> {
        if self.depth == MOST_PRINTED_DEPTH {
            return Err(Diagnostic::new(format!("it is nested over {MOST_PRINTED_DEPTH} deep")).into());
        }
        self.depth += 1;
        let mut parts = Vec::new();
        while parts.is_empty() || self.take("+") {
            parts.push(stack::deeper(|| self.term()).ok_or(Stopped::Memory)??.0);
        }
        self.depth -= 1;
        if let [part] = parts[..] { Ok(Position(part)) } else { sums::sum(self.builder.machine, &parts) }
    }

    fn term(&mut self) -> Result<Position> {
        self.builder.machine.stop.check()?;
        if !self.rest.trim_start().starts_with(|first: char| first.is_ascii_digit()) {
            return self.part();
        }
        let count = self.parsed("a number", |word| word.parse().ok())?;
        self.expect("*")?;
        let part = self.part()?;
        sums::copies(self.builder.machine, count, part)
    }

    fn part(&mut self) -> Result<Position> {
        let (is_negative, position) = (self.take("-"), self.named()?);
        if is_negative { negatives::negative(self.builder.machine, position) } else { Ok(position) }
    }

    fn named(&mut self) -> Result<Position> {
        let name = self.parsed("a position", |word| Some(word).filter(|word| !word.is_empty()))?;
        if !self.take("(") {
            return match name {
                "nothing" => Ok(Position::NOTHING),
                "victory" => Ok(Position::VICTORY),
                _ => Err(self.expected("`(`")),
            };
        }
        let position = match self.builder.head(name)? {
            Head::Game(id) => self.single(id)?,
            Head::Compound(kind) => {
                let parts = match kind {
                    Compound::Misere => vec![self.sum()?.0],
                    Compound::Anti | Compound::Every => self.items(&Type::list(Type::Position))?,
                };
                compound::build(self.builder.machine, kind, &parts)?
            }
        };
        self.expect(")").map(|()| position)
    }

    fn single(&mut self, id: GameId) -> Result<Position> {
        let game = self.builder.machine.program.games[id.0].clone();
        let types = || game.parameters.iter().map(|parameter| &parameter.ty);
        let mut words = Vec::new();
        self.fields(types(), &mut words)?;
        let (store, mut fixed, mut key) = (&mut self.builder.machine.store, Vec::new(), Vec::new());
        for ((ty, word), is_fixed) in types().flat_map(Type::leaves).zip(words).zip(game.fixed_words()) {
            // A list is not released, since the lists inside it may be handed out again.
            let word = if ty.is_counted() { store.lists.key_of(word)? } else { word };
            if is_fixed { &mut fixed } else { &mut key }.push(word);
        }
        let instance = store.positions.instance_of(id, &game, &fixed);
        Ok(store.position(instance, &key)?)
    }

    fn fields<'t>(&mut self, types: impl Iterator<Item = &'t Type>, words: &mut Vec<Word>) -> Result<()> {
        types.enumerate().try_for_each(|(index, ty)| {
            if index > 0 {
                self.expect(",")?;
            }
            stack::deeper(|| self.argument(ty, words)).ok_or(Stopped::Memory)?
        })
    }

    fn argument(&mut self, ty: &Type, words: &mut Vec<Word>) -> Result<()> {
        self.builder.machine.stop.check()?;
        let word = match ty {
            Type::Int | Type::Unknown(_) => self.parsed("an `int`", |word| word.parse().ok())?,
            Type::Bool => self.one_of("a `bool`", &[false, true])?,
            Type::Outcome => self.one_of("an `outcome`", &[Outcome::Lose, Outcome::Draw, Outcome::Win])?,
            Type::Side => self.one_of("a `side`", &[Side::Left, Side::Right])?,
            Type::Str => self.string()?,
            Type::Value => self.value()?,
            Type::Position => self.sum()?.0,
            Type::List(_) | Type::Map(..) => self.items(ty).and_then(|items| self.builder.container(ty, items))?,
            Type::Tuple(fields) => {
                self.expect("(")?;
                self.fields(fields.iter(), words)?;
                return self.expect(")");
            }
            Type::Unit => return Ok(()),
        };
        words.push(word);
        Ok(())
    }

    /// The words of a list or a map.
    fn items(&mut self, ty: &Type) -> Result<Vec<Word>> {
        let mut words = Vec::new();
        self.expect("[")?;
        let is_empty = if let Type::Map(..) = ty { self.take(":") } else { self.rest.trim_start().starts_with(']') };
        while !is_empty && (words.is_empty() || self.take(",")) {
            if let Type::Map(key, value) = ty {
                self.argument(key, &mut words)?;
                self.expect(":")?;
                self.argument(value, &mut words)?;
            } else {
                self.argument(&ty.item(), &mut words)?;
            }
        }
        self.expect("]").map(|()| words)
    }

    fn string(&mut self) -> Result<Word> {
        self.expect("\"")?;
        let mut text = String::new();
        loop {
            let next = match self.rest.chars().next() {
                Some('"') => break,
                Some('\\') => escape(self.rest),
                plain => plain.map(|character| (character, character.len_utf8())),
            };
            let (character, length) = next.ok_or_else(|| self.expected("the rest of a string"))?;
            text.push(character);
            self.rest = &self.rest[length..];
        }
        self.expect("\"")?;
        Ok(self.builder.machine.store.lists.string(&text)?)
    }

    /// A value runs up to the first separator that is outside its own brackets.
    fn value(&mut self) -> Result<Word> {
        let mut depth = 0_usize;
        let end = self.rest.find(|character| {
            match character {
                ')' | ']' | '}' | ',' | ':' if depth == 0 => return true,
                '(' | '[' | '{' => depth += 1,
                ')' | ']' | '}' => depth -= 1,
                _ => {}
            }
            false
        });
        let (text, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        self.rest = rest;
        self.builder.value(text.trim())
    }

    /// The index of the choice that prints as the next word.
    fn one_of(&mut self, wanted: &str, choices: &[impl ToString]) -> Result<Word> {
        self.parsed(wanted, |word| choices.iter().zip(0..).find(|(it, _)| it.to_string() == word).map(|(_, at)| at))
    }

    /// Takes the next name or number.
    fn parsed<T>(&mut self, wanted: &str, parse: impl FnOnce(&'a str) -> Option<T>) -> Result<T> {
        let text = self.rest.trim_start();
        let ends = |character: char| character.is_whitespace() || "()[],:+*\"".contains(character);
        let (word, rest) = text.split_at(text.find(ends).unwrap_or(text.len()));
        let parsed = parse(word).ok_or_else(|| self.expected(wanted))?;
        self.rest = rest;
        Ok(parsed)
    }

    fn take(&mut self, sign: &str) -> bool {
        self.rest.trim_start().strip_prefix(sign).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, sign: &str) -> Result<()> {
        if self.take(sign) { Ok(()) } else { Err(self.expected(&format!("`{sign}`"))) }
    }

    fn end(&self) -> Result<()> {
        if self.rest.trim().is_empty() { Ok(()) } else { Err(self.expected("the end")) }
    }

    fn expected(&self, wanted: &str) -> Fault {
        let place = match self.rest.trim() {
            "" => "the end".into(),
            rest => format!("`{}`", brief(rest)),
        };
        let help = "a position is taken as it prints, and its game must still have the same parameters";
        Diagnostic::new(format!("expected {wanted} at {place}")).help(help).into()
    }
}

fn brief(text: &str) -> String {
    shortened(&printable(text), 60)
}
