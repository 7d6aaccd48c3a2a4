//! Positions that a program holds as values. They are interned, so equal positions are equal words.

mod sums;

use std::sync::Arc;

use hashbrown::HashTable;

pub use self::sums::{Term, Terms};
use super::keys::{hash_words, mix};
use crate::ir::{Derived, Features, Game, GameId, Type, Word};
use crate::limits::{Stop, Stopped};
use crate::theory::partisan::Value;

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
    pub fixed: smallvec::SmallVec<[Word; 2]>,
}

/// A way of playing that changes the rules of the whole game, and so goes outermost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Compound {
    Anti,
    Every,
    Misere,
}

impl Compound {
    pub const ALL: [Compound; 3] = [Compound::Anti, Compound::Every, Compound::Misere];

    pub fn name(self) -> &'static str {
        ["anti", "every", "misere"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PositionView<'a> {
    /// The words are the keys of the parameters that are not fixed.
    Single(InstanceId, &'a [Word]),
    /// Any number of single positions but one; see [`Positions::terms`].
    Sum,
    /// The words are positions.
    Compound(Compound, &'a [Word]),
    Victory,
}

/// What a position of a [`Derived`] game is made from.
#[derive(Clone, Copy)]
pub enum Derivation {
    Value(Value),
    Negative(Position),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Head {
    Single(InstanceId),
    /// The three forms of a sum: its parts, one part and its count, and two sums.
    Parts,
    Copies,
    Halves,
    Compound(Compound),
    Victory,
}

/// It fills half a cache line, and holds the words of most positions itself.
#[repr(align(32))]
struct Entry {
    head: Head,
    features: Features,
    /// One more than the Grundy value, if that has been noted and is small.
    grundy: u16,
    length: u32,
    /// The words if there are no more than these; otherwise the first is where they start in [`Positions::words`].
    inline: [Word; 2],
}

impl Entry {
    #[inline]
    fn words<'a>(&'a self, shared: &'a [Word]) -> &'a [Word] {
        let length = self.length as usize;
        self.inline.get(..length).unwrap_or_else(|| &shared[self.inline[0] as usize..][..length])
    }
}

pub struct Positions {
    entries: Vec<Entry>,
    words: Vec<Word>,
    /// Open addressing over (number, hash), where number 0 is an empty slot. A search then misses the cache only
    /// once before it reaches the entry.
    index: Vec<(u32, u32)>,
    instances: Vec<Instance>,
    /// Each with its hash, so that the index can grow without a look at the instances.
    instance_index: HashTable<(InstanceId, u32)>,
    stop: Stop,
}

impl Positions {
    pub fn new(stop: Stop) -> Positions {
        let entry = |head, features| Entry { head, features, grundy: 0, length: 0, inline: [0; 2] };
        Positions {
            entries: vec![entry(Head::Parts, Features::NONE), entry(Head::Victory, Features::WIN)],
            words: Vec::new(),
            index: vec![(0, 0); 64],
            instances: Vec::new(),
            instance_index: HashTable::new(),
            stop,
        }
    }

    #[inline]
    pub fn view(&self, position: Position) -> PositionView<'_> {
        let (head, words) = self.contents(position);
        match head {
            Head::Single(instance) => PositionView::Single(instance, words),
            Head::Parts | Head::Copies | Head::Halves => PositionView::Sum,
            Head::Compound(compound) => PositionView::Compound(compound, words),
            Head::Victory => PositionView::Victory,
        }
    }

    #[inline]
    fn contents(&self, position: Position) -> (Head, &[Word]) {
        let entry = &self.entries[position.0 as usize];
        (entry.head, entry.words(&self.words))
    }

    pub fn is_single(&self, position: Position) -> bool {
        matches!(self.view(position), PositionView::Single(..))
    }

    #[inline]
    pub fn derivation(&self, position: Position) -> Option<Derivation> {
        let PositionView::Single(instance, &[argument]) = self.view(position) else { return None };
        Some(match self.instance(instance).game.derived? {
            Derived::Value => Derivation::Value(Value(argument as u32)),
            Derived::Negative => Derivation::Negative(Position(argument)),
        })
    }

    /// The `v` of `position(v)`.
    pub fn as_value(&self, position: Position) -> Option<Value> {
        if let Derivation::Value(value) = self.derivation(position)? { Some(value) } else { None }
    }

    /// The `p` of `-p`.
    pub fn as_negative(&self, position: Position) -> Option<Position> {
        if let Derivation::Negative(original) = self.derivation(position)? { Some(original) } else { None }
    }

    /// Which of `misere`, `every` and `anti` a position is, if any.
    pub fn compound_of(&self, position: Position) -> Option<Compound> {
        if let PositionView::Compound(compound, _) = self.view(position) { Some(compound) } else { None }
    }

    /// The positions that a compound lists. Any other lists none.
    pub fn listed(&self, position: Position) -> Vec<Position> {
        match self.view(position) {
            PositionView::Compound(_, parts) => parts.iter().map(|&part| Position(part)).collect(),
            _ => Vec::new(),
        }
    }

    fn features_of(&self, parts: &[Word], own: Features) -> Features {
        parts.iter().fold(own, |all, &part| all | self.features(Position(part)))
    }

    #[inline]
    pub fn features(&self, position: Position) -> Features {
        self.entries[position.0 as usize].features
    }

    /// The Grundy value that has been noted for a position, which saves a look in its table.
    #[inline]
    pub fn noted_grundy(&self, position: Position) -> Option<Word> {
        self.entries[position.0 as usize].grundy.checked_sub(1).map(Word::from)
    }

    #[inline]
    pub fn note_grundy(&mut self, position: Position, value: Word) {
        self.entries[position.0 as usize].grundy = u16::try_from(value.wrapping_add(1)).unwrap_or(0);
    }

    #[inline]
    pub fn instance(&self, id: InstanceId) -> &Instance {
        &self.instances[id.0 as usize]
    }

    pub fn instance_of(&mut self, game_id: GameId, game: &Arc<Game>, fixed: &[Word]) -> InstanceId {
        let (hash, spread) = (mix(hash_words(fixed), game_id.0 as Word) as u32, |hash: u32| mix(0, hash.into()));
        let same = |&(id, its_hash): &(InstanceId, u32)| {
            let instance = &self.instances[id.0 as usize];
            its_hash == hash && instance.game_id == game_id && instance.fixed.iter().eq(fixed)
        };
        if let Some(&(id, _)) = self.instance_index.find(spread(hash), same) {
            return id;
        }
        let id = InstanceId(self.instances.len() as u32);
        self.instances.push(Instance { game_id, game: game.clone(), fixed: fixed.into() });
        self.instance_index.insert_unique(spread(hash), (id, hash), |&(_, hash)| spread(hash));
        id
    }

    /// An instance that [`Positions::instance_of`] never gives.
    pub fn unlisted_instance(&mut self, game_id: GameId, game: &Arc<Game>) -> InstanceId {
        let fixed = smallvec::smallvec![0; game.fixed_shapes.len()];
        self.instances.push(Instance { game_id, game: game.clone(), fixed });
        InstanceId(self.instances.len() as u32 - 1)
    }

    /// The fixed keys of such an instance, which must have no positions.
    pub fn fixed_mut(&mut self, id: InstanceId) -> &mut [Word] {
        &mut self.instances[id.0 as usize].fixed
    }

    pub fn instance_count(&self) -> usize {
        self.instances.len()
    }

    pub fn count(&self) -> usize {
        self.entries.len()
    }

    /// The keys of all the parameters of a single position, in their order.
    pub fn arguments(&self, instance: InstanceId, key: &[Word]) -> Vec<Word> {
        let instance = self.instance(instance);
        let (mut fixed, mut key) = (instance.fixed.iter(), key.iter());
        instance.game.fixed_words().filter_map(|is| if is { fixed.next() } else { key.next() }).copied().collect()
    }

    pub(super) fn single(&mut self, id: InstanceId, key: &[Word], features: Features) -> Result<Position, Stopped> {
        // The common lengths get code without loops.
        match *key {
            [a] => self.intern(Head::Single(id), &[a], features),
            [a, b] => self.intern(Head::Single(id), &[a, b], features),
            _ => self.intern(Head::Single(id), key, features),
        }
    }

    pub fn compound(&mut self, compound: Compound, parts: &[Word]) -> Result<Position, Stopped> {
        let own = if compound == Compound::Misere { Features::NONE } else { Features::SUMS };
        self.intern(Head::Compound(compound), parts, self.features_of(parts, own))
    }

    #[inline]
    pub fn hash_of(instance: InstanceId, key: &[Word]) -> u32 {
        mix(hash_words(key), Word::from(instance.0)) as u32
    }

    /// Brings the slots and the entries for these hashes into the cache, each in a tight loop.
    pub fn warm(&self, hashes: &mut [u32]) {
        hashes.iter_mut().for_each(|hash| *hash = self.index[*hash as usize & (self.index.len() - 1)].0);
        std::hint::black_box(hashes.iter().fold(0, |all, &number| all | self.entries[number as usize].length));
    }

    #[inline(always)]
    fn intern(&mut self, head: Head, words: &[Word], features: Features) -> Result<Position, Stopped> {
        let hash =
            Self::hash_of(if let Head::Single(instance) = head { instance } else { InstanceId(u32::MAX) }, words);
        if 2 * self.entries.len() > self.index.len() {
            self.grow_index()?;
        }
        let mut slot = hash as usize & (self.index.len() - 1);
        while let (index @ 1.., its_hash) = self.index[slot] {
            let is_same = |entry: &Entry| entry.head == head && entry.words(&self.words).iter().eq(words);
            if its_hash == hash && is_same(&self.entries[index as usize]) {
                return Ok(Position(Word::from(index)));
            }
            slot = (slot + 1) & (self.index.len() - 1);
        }
        let (Ok(index), Ok(length)) = (u32::try_from(self.entries.len()), u32::try_from(words.len())) else {
            return Err(Stopped::Memory);
        };
        let mut inline = [self.words.len() as Word, 0];
        match inline.get_mut(..words.len()) {
            Some(room) => room.copy_from_slice(words),
            None => self.words.extend_from_slice(words),
        }
        self.entries.push(Entry { head, features, grundy: 0, length, inline });
        self.index[slot] = (index, hash);
        Ok(Position(Word::from(index)))
    }

    #[cold]
    fn grow_index(&mut self) -> Result<(), Stopped> {
        self.stop.reserve::<(u32, u32)>(2 * self.index.len())?;
        let mut index = super::zeroed::<(u32, u32)>(2 * self.index.len());
        for &(number, hash) in self.index.iter().filter(|(number, _)| *number != 0) {
            self.stop.check()?;
            let mut slot = hash as usize & (index.len() - 1);
            while index[slot].0 != 0 {
                slot = (slot + 1) & (index.len() - 1);
            }
            index[slot] = (number, hash);
        }
        self.index = index;
        Ok(())
    }
}

impl super::Store {
    /// The position of an instance with this key, which has no side in it.
    #[inline]
    pub fn position(&mut self, instance: InstanceId, key: &[Word]) -> Result<Position, Stopped> {
        let game = &self.positions.instance(instance).game;
        let features =
            if game.opaque { game.features | self.features_of_arguments(instance, key) } else { game.features };
        self.positions.single(instance, key, features)
    }

    #[inline(never)]
    fn features_of_arguments(&self, instance: InstanceId, key: &[Word]) -> Features {
        let leaves =
            self.positions.instance(instance).game.parameters.iter().flat_map(|parameter| parameter.ty.leaves());
        let holders =
            leaves.zip(self.positions.arguments(instance, key)).filter(|(ty, _)| ty.holds(&|ty| *ty == Type::Position));
        holders.fold(Features::NONE, |all, (ty, word)| all | self.held_features(ty, &self.key_words(ty, word)))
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
