//! Positions that a program holds as values. They are interned, so equal positions are equal words.

use std::sync::Arc;

use hashbrown::HashTable;

use super::keys::{hash_words, mix};
use crate::ir::{Features, Game, GameId, Type, Word};
use crate::limits::{Stop, Stopped};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Position(pub Word);

impl Position {
    /// The sum of no parts.
    pub const NOTHING: Position = Position(0);
    /// Where a move that wins on the spot leads. It swallows whatever is added to it.
    pub const VICTORY: Position = Position(1);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct InstanceId(pub u32);

/// A game together with the keys of its fixed parameters.
pub struct Instance {
    pub game_id: GameId,
    pub game: Arc<Game>,
    pub fixed: Box<[Word]>,
}

/// A way of playing several positions together, or one under the opposite aim.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Compound {
    Sum,
    Anti,
    Every,
    Misere,
}

impl Compound {
    pub fn name(self) -> &'static str {
        ["sum", "anti", "every", "misere"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PositionView<'a> {
    /// The words are the keys of the parameters that are not fixed.
    Single(InstanceId, &'a [Word]),
    /// The words are positions. Those of a sum are single ones, in the order of their words.
    Compound(Compound, &'a [Word]),
    Victory,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Head {
    Single(InstanceId),
    Compound(Compound),
    Victory,
}

struct Entry {
    head: Head,
    features: Features,
    length: u32,
    start: usize,
}

pub struct Positions {
    entries: Vec<Entry>,
    words: Vec<Word>,
    index: HashTable<(u32, u32)>,
    instances: Vec<Instance>,
    instance_index: HashTable<InstanceId>,
    stop: Stop,
}

impl Positions {
    pub fn new(stop: Stop) -> Positions {
        let entry = |head, features| Entry { head, features, length: 0, start: 0 };
        Positions {
            entries: vec![entry(Head::Compound(Compound::Sum), Features::NONE), entry(Head::Victory, Features::WIN)],
            words: Vec::new(),
            index: HashTable::new(),
            instances: Vec::new(),
            instance_index: HashTable::new(),
            stop,
        }
    }

    #[inline]
    pub fn view(&self, position: Position) -> PositionView<'_> {
        let entry = &self.entries[position.0 as usize];
        let words = &self.words[entry.start..][..entry.length as usize];
        match entry.head {
            Head::Single(instance) => PositionView::Single(instance, words),
            Head::Compound(compound) => PositionView::Compound(compound, words),
            Head::Victory => PositionView::Victory,
        }
    }

    #[inline]
    pub fn features(&self, position: Position) -> Features {
        self.entries[position.0 as usize].features
    }

    /// The parts of a sum, in no meaningful order; any other position is its own only part.
    pub fn parts(&self, position: Position) -> Vec<Position> {
        match self.view(position) {
            PositionView::Compound(Compound::Sum, parts) => parts.iter().map(|&part| Position(part)).collect(),
            _ => vec![position],
        }
    }

    #[inline]
    pub fn instance(&self, id: InstanceId) -> &Instance {
        &self.instances[id.0 as usize]
    }

    pub fn instance_of(&mut self, game_id: GameId, game: &Arc<Game>, fixed: &[Word]) -> InstanceId {
        let hash = |game: GameId, fixed: &[Word]| mix(hash_words(fixed), game.0 as Word);
        let instances = &mut self.instances;
        let same = |id: &InstanceId| {
            let instance = &instances[id.0 as usize];
            instance.game_id == game_id && instance.fixed.iter().eq(fixed)
        };
        if let Some(&id) = self.instance_index.find(hash(game_id, fixed), same) {
            return id;
        }
        let id = InstanceId(instances.len() as u32);
        instances.push(Instance { game_id, game: game.clone(), fixed: fixed.into() });
        let rehash = |id: &InstanceId| hash(instances[id.0 as usize].game_id, &instances[id.0 as usize].fixed);
        self.instance_index.insert_unique(hash(game_id, fixed), id, rehash);
        id
    }

    /// The keys of all the parameters of a single position, in their order.
    pub fn arguments(&self, instance: InstanceId, key: &[Word]) -> Vec<Word> {
        let instance = self.instance(instance);
        let (mut fixed, mut key) = (instance.fixed.iter(), key.iter());
        instance.game.fixed_words().filter_map(|is| if is { fixed.next() } else { key.next() }).copied().collect()
    }

    pub(super) fn single(&mut self, id: InstanceId, key: &[Word], features: Features) -> Result<Position, Stopped> {
        self.intern(Head::Single(id), key, features)
    }

    /// The sum of single positions, which the caller has found fit to be parts.
    pub fn sum(&mut self, parts: &mut [Word]) -> Result<Position, Stopped> {
        match parts {
            [] => Ok(Position::NOTHING),
            [only] => Ok(Position(*only)),
            _ => {
                parts.sort_unstable();
                self.compound(Compound::Sum, parts)
            }
        }
    }

    pub fn compound(&mut self, compound: Compound, parts: &[Word]) -> Result<Position, Stopped> {
        let own = if compound == Compound::Misere { Features::NONE } else { Features::SUMS };
        let features = parts.iter().fold(own, |all, &part| all | self.features(Position(part)));
        self.intern(Head::Compound(compound), parts, features)
    }

    fn intern(&mut self, head: Head, words: &[Word], features: Features) -> Result<Position, Stopped> {
        let seed = if let Head::Single(instance) = head { Word::from(instance.0) } else { -1 };
        let hash = mix(hash_words(words), seed) as u32;
        let spread = |hash: u32| mix(0, Word::from(hash));
        let same = |&(index, its_hash): &(u32, u32)| {
            its_hash == hash && {
                let entry = &self.entries[index as usize];
                entry.head == head && self.words[entry.start..][..entry.length as usize].iter().eq(words)
            }
        };
        if let Some(&(index, _)) = self.index.find(spread(hash), same) {
            return Ok(Position(Word::from(index)));
        }
        let (Ok(index), Ok(length)) = (u32::try_from(self.entries.len()), u32::try_from(words.len())) else {
            return Err(Stopped::Memory);
        };
        if self.index.len() == self.index.capacity() {
            self.stop.reserve::<(u32, u32)>(3 * self.index.len())?;
        }
        self.entries.push(Entry { head, features, length, start: self.words.len() });
        self.words.extend_from_slice(words);
        self.index.insert_unique(spread(hash), (index, hash), |&(_, hash)| spread(hash));
        Ok(Position(Word::from(index)))
    }
}

impl super::Store {
    /// The position of an instance with this key, which has no side in it.
    pub fn position(&mut self, instance: InstanceId, key: &[Word]) -> Result<Position, Stopped> {
        let game = &self.positions.instance(instance).game;
        let mut features = game.features;
        if game.opaque {
            let leaves = game.parameters.iter().flat_map(|parameter| parameter.ty.leaves());
            for (ty, word) in leaves.zip(self.positions.arguments(instance, key)) {
                if ty.holds(&|ty| *ty == Type::Position) {
                    features = features | self.held_features(ty, &self.key_words(ty, word));
                }
            }
        }
        self.positions.single(instance, key, features)
    }

    /// The features of all the positions in a position, a list or a map, given by its words.
    fn held_features(&self, ty: &Type, words: &[Word]) -> Features {
        let item = ty.item();
        let leaves = item.leaves();
        words.iter().zip(leaves.iter().cycle()).fold(Features::NONE, |all, (&word, leaf)| match leaf {
            Type::Position => all | self.positions.features(Position(word)),
            Type::List(_) | Type::Map(..) => all | self.held_features(leaf, self.lists.words(word)),
            _ => all,
        })
    }
}
