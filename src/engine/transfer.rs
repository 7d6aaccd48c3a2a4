//! Copies a value from one machine to another that has the same shapes.
//!
//! A position goes by its game and its arguments, so that it follows the rules of the machine that it arrives in.
//! What is shared stays shared, so a copy is no larger than the original.

use hashbrown::{HashMap, HashSet};

use crate::diagnostic::Diagnostic;
use crate::ir::{GameId, Kind, Type, Word};
use crate::limits::Stopped;
use crate::machine::{Machine, Result};
use crate::platform::stack;
use crate::solve::compound;
use crate::solve::moves::sums;
use crate::store::{InstanceId, Position, PositionView};
use crate::theory::partisan::Value;

pub struct Transfer<'a> {
    from: &'a mut Machine,
    to: &'a mut Machine,
    /// What each game has become, unless it is gone.
    games: &'a HashMap<GameId, GameId>,
    copied: HashMap<(Kind, Word), Word>,
    /// The games of the positions that have been copied, as they are called on arrival.
    pub met: HashSet<GameId>,
}

impl<'a> Transfer<'a> {
    pub fn new(from: &'a mut Machine, to: &'a mut Machine, games: &'a HashMap<GameId, GameId>) -> Self {
        Transfer { from, to, games, copied: HashMap::new(), met: HashSet::new() }
    }

    /// Copies items whose words have these kinds. The copy holds a reference to each of its lists.
    pub fn words(&mut self, kinds: &[Kind], words: &[Word]) -> Result<Vec<Word>> {
        self.to.stop.reserve::<Word>(words.len())?;
        let mut copy = Vec::with_capacity(words.len());
        for (&word, &kind) in words.iter().zip(kinds.iter().cycle()) {
            self.to.stop.check()?;
            copy.push(self.word(kind, word)?);
        }
        Ok(copy)
    }

    fn word(&mut self, kind: Kind, word: Word) -> Result<Word> {
        if kind == Kind::Number {
            return Ok(word);
        }
        if let Some(&copy) = self.copied.get(&(kind, word)) {
            self.to.store.lists.retain_words(&[kind], &[copy]);
            return Ok(copy);
        }
        let copy = match kind {
            Kind::Value => {
                let (from, to) = (&mut self.from.store.values, &mut self.to.store.values);
                // A value may be nested as deeply as the program that made it could recurse.
                Word::from(
                    stack::for_program(self.from.stop.memory_limit(), |_| to.parse(&from.print(Value(word as u32))?))?
                        .0,
                )
            }
            // Positions can be nested in each other's arguments without limit.
            Kind::Position => stack::deeper(|| self.position(Position(word))).ok_or(Stopped::Memory)??.0,
            Kind::Counted | Kind::Number => self.list(word)?,
        };
        self.copied.insert((kind, word), copy);
        Ok(copy)
    }

    fn list(&mut self, list: Word) -> Result<Word> {
        let lists = &self.from.store.lists;
        let (id, shape) = (lists.shape_id(list), lists.shape(list).clone());
        let words = lists.words(list).to_vec();
        let words = self.words(&shape.kinds, &words)?;
        let lists = &mut self.to.store.lists;
        if shape.key_width == 0 {
            return Ok(lists.adopt_vec(id, words)?);
        }
        let map = lists.empty(id)?;
        for (key, value) in words.chunks_exact(shape.kinds.len()).map(|entry| entry.split_at(shape.key_width)) {
            let offset = lists.enter(map, key)?;
            lists.words_mut(map)[offset..][..value.len()].copy_from_slice(value);
            lists.release_words(&shape.kinds, key);
        }
        Ok(map)
    }

    fn position(&mut self, position: Position) -> Result<Position> {
        match self.from.store.positions.view(position) {
            PositionView::Victory => Ok(position),
            PositionView::Single(instance, key) => {
                let arguments = self.from.store.positions.arguments(instance, key);
                self.single(instance, arguments)
            }
            PositionView::Sum => {
                let mut parts = Vec::new();
                for (part, count) in self.from.store.positions.terms(position) {
                    let part = Position(self.word(Kind::Position, part.0)?);
                    parts.push(sums::copies(self.to, count, part)?.0);
                }
                sums::sum(self.to, &parts)
            }
            PositionView::Compound(kind, parts) => {
                let parts = parts.to_vec();
                let parts = self.words(&[Kind::Position], &parts)?;
                compound::build(self.to, kind, &parts)
            }
        }
    }

    fn single(&mut self, instance: InstanceId, arguments: Vec<Word>) -> Result<Position> {
        let instance = self.from.store.positions.instance(instance);
        let old = instance.game.clone();
        let Some(&id) = self.games.get(&instance.game_id) else {
            return Err(Diagnostic::new(format!("there would be no game `{}`", old.name)).into());
        };
        let new = self.to.program.games[id.0].clone();
        if !old.parameters.iter().map(|it| &it.ty).eq(new.parameters.iter().map(|it| &it.ty)) {
            return Err(Diagnostic::new(format!("`{}` would have other parameters", old.name)).into());
        }
        self.met.insert(id);
        let (mut fixed, mut key) = (Vec::new(), Vec::new());
        let leaves = old.parameters.iter().flat_map(|parameter| parameter.ty.leaves());
        for ((ty, argument), is_fixed) in leaves.zip(arguments).zip(new.fixed_words()) {
            if is_fixed { &mut fixed } else { &mut key }.push(self.argument(ty, argument)?);
        }
        let instance = self.to.store.positions.instance_of(id, &new, &fixed);
        Ok(self.to.store.position(instance, &key)?)
    }

    /// In a position, a list is given by its key.
    fn argument(&mut self, ty: &Type, argument: Word) -> Result<Word> {
        if !ty.is_counted() {
            return self.word(ty.kinds()[0], argument);
        }
        let list = self.from.store.lists.of_key(argument, self.from.program.shape_of(ty))?;
        // The copy is not released, since the lists inside it may be handed out again.
        let copy = self.list(list);
        self.from.store.lists.release(list);
        Ok(self.to.store.lists.key_of(copy?)?)
    }
}
