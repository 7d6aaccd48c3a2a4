//! Equality and hashing of lists, and the single word that stands for a list in a key.
//!
//! A list of no more than a few hundred numbers is packed. So is a short list of lists, once each of those has been given
//! a small number. Anything else is interned: its key is the handle of one equal list that is kept for good. Equal
//! lists always have equal keys.

mod packing;

use std::borrow::Cow;
use std::hash::BuildHasher;

use hashbrown::{HashMap, HashTable};
use smallvec::SmallVec;

use self::packing::{LONGEST, Packer, is_packed};
use super::lists::{IMMORTAL, Lists, Object};
use crate::ir::{Kind, ShapeId, Word};
use crate::limits::Stopped;

/// The most words of a list of lists that is packed.
const LONGEST_NESTED: usize = 64;
#[cfg(feature = "jit")]
const FEW_ROWS: usize = 16;
const RECENT_MEMBERS: usize = 1 << 12;

#[derive(Default)]
pub struct Keys {
    /// Whether lists are packed. It must not change once there are keys.
    pub packs: bool,
    pub has_packed: bool,
    packer: Packer,
    /// The lists that are items of packed ones, by their numbers, and the number for each shape and key.
    members: Vec<Word>,
    numbers: HashMap<(ShapeId, Word), u32>,
    /// For each handle up to that of the last member, one more than its number if it is a member, and otherwise zero.
    /// Most rows of a new board are members, since they come from the key of the one before.
    numbers_of_members: Vec<u32>,
    /// By a hash of its words, a member of numbers that was lately asked for, and its number. This saves packing a new row.
    recent_members: Vec<(u32, u32)>,
    /// The objects that serve as keys, with their hashes.
    interned: HashTable<(u32, u32)>,
}

/// Native code hashes keys in the same way.
pub const HASH_SEED: u64 = 0x243f_6a88_85a3_08d3;
pub const HASH_FACTOR: u64 = 0x9e37_79b9_7f4a_7c15;

/// One step of a multiplicative hash, folded so that both the high and the low bits depend on all of the input.
#[inline]
pub fn mix(hash: u64, word: Word) -> u64 {
    let product = u128::from(hash ^ word as u64) * u128::from(HASH_FACTOR);
    product as u64 ^ (product >> 64) as u64
}

#[inline]
pub fn hash_words(words: &[Word]) -> u64 {
    words.iter().fold(HASH_SEED, |hash, &word| mix(hash, word))
}

/// Where a short list of numbers would be among the recent members.
#[inline(always)]
fn recent_place(object: &Object) -> Option<usize> {
    if object.extra != 0 || object.length > LONGEST_NESTED {
        return None;
    }
    // A product for each word would take twice as long. Rows that collide are still found, by their keys.
    let folded = object.words().iter().fold(HASH_SEED, |all, &word| all.rotate_left(7) ^ word as u64);
    Some(mix(folded, 0) as usize % RECENT_MEMBERS)
}

impl Keys {
    #[inline]
    fn unpack(&self, key: Word, kinds: &[Kind], words: &mut [Word]) {
        self.packer.unpack(key, words);
        let counted = words.iter_mut().zip(kinds.iter().cycle()).filter(|(_, kind)| **kind == Kind::Counted);
        counted.for_each(|(word, _)| *word = self.members[*word as usize]);
    }
}

impl Lists {
    /// What [`Lists::key_of`] gives, more quickly for a list of lists.
    #[cfg(feature = "jit")]
    #[inline(always)]
    pub fn key_of_nested(&mut self, list: Word) -> Result<Word, Stopped> {
        let object = &self.objects[list as usize];
        match object.key {
            0 if object.extra == Object::NESTED && object.length <= FEW_ROWS && self.keys.has_packed => {
                self.key_of_rows(list)
            }
            0 => self.find_key(list),
            key => Ok(key),
        }
    }

    /// The key of a list. It takes constant time for a list that has not changed since it was last asked for.
    #[inline(always)]
    pub fn key_of(&mut self, list: Word) -> Result<Word, Stopped> {
        let (object, keys) = (&mut self.objects[list as usize], &mut self.keys);
        if object.key == 0 && object.extra == 0 && object.length <= LONGEST && keys.has_packed {
            object.key = keys.packer.key(object.words(), &self.stop)?;
        }
        if object.key == 0 { self.find_key(list) } else { Ok(object.key) }
    }

    #[inline(never)]
    fn find_key(&mut self, list: Word) -> Result<Word, Stopped> {
        let length = self.words(list).len();
        let shape = self.shape(list);
        let key =
            if !self.keys.packs || shape.key_width > 0 || length > if shape.flat { LONGEST } else { LONGEST_NESTED } {
                Lists::key_of_handle(self.intern(list)?)
            } else {
                let (is_flat, width) = (shape.flat, shape.kinds.len());
                let mut numbers = SmallVec::<[Word; LONGEST_NESTED]>::from_slice(self.words(list));
                for field in 0..width {
                    if self.shape(list).kinds[field] == Kind::Counted {
                        for word in numbers.iter_mut().skip(field).step_by(width) {
                            *word = self.number_of(*word)?.into();
                        }
                    }
                }
                self.keys.has_packed = true;
                match is_flat {
                    true => self.keys.packer.key(&numbers, &self.stop)?,
                    false => self.keys.packer.key_of_naturals(&numbers, &self.stop)?,
                }
            };
        self.objects[list as usize].key = key;
        Ok(key)
    }

    /// What [`Lists::find_key`] gives for a few lists, if each is a member or equals a recent one.
    #[cfg(feature = "jit")]
    #[inline(always)]
    fn key_of_rows(&mut self, list: Word) -> Result<Word, Stopped> {
        let (mut numbers, mut all, rows) = ([0; FEW_ROWS], 0, self.words(list));
        let numbers = &mut numbers[..rows.len()];
        for (number, &row) in numbers.iter_mut().zip(rows) {
            let Some(known) = self.known_number(row) else { return self.find_key(list) };
            (*number, all) = (known, all | known);
        }
        let key = self.keys.packer.key_of_numbers(numbers, all, &self.stop)?;
        self.objects[list as usize].key = key;
        Ok(key)
    }

    #[inline(always)]
    fn known_number(&self, list: Word) -> Option<u32> {
        if let Some(&after @ 1..) = self.keys.numbers_of_members.get(list as usize) {
            return Some(after - 1);
        }
        self.recent_number(list)
    }

    #[inline(never)]
    fn recent_number(&self, list: Word) -> Option<u32> {
        let object = &self.objects[list as usize];
        let (member, number) = *self.keys.recent_members.get(recent_place(object)?)?;
        let other = &self.objects[member as usize];
        if member == 0 || other.shape != object.shape || other.length != object.length {
            return None;
        }
        (other.words().iter().zip(object.words()).fold(0, |all, (a, b)| all | a ^ b) == 0).then_some(number)
    }

    /// The member that is equal to a list of numbers, if there is one.
    #[cfg(feature = "jit")]
    pub(super) fn equal_member(&mut self, list: Word) -> Option<Word> {
        let number = self.known_number(list).or_else(|| {
            // A long list would be interned for its key, and stay.
            let key = (self.words(list).len() <= LONGEST_NESTED).then(|| self.key_of(list).ok())??;
            self.keys.numbers.get(&(self.shape_id(list), key)).copied()
        })?;
        Some(self.keys.members[number as usize])
    }

    /// The number of a list that is an item of another.
    fn number_of(&mut self, list: Word) -> Result<u32, Stopped> {
        if let Some(number) = self.known_number(list) {
            return Ok(number);
        }
        let name = (self.shape_id(list), self.key_of(list)?);
        let number = match self.keys.numbers.get(&name) {
            Some(&number) => number,
            None => self.add_member(list, name)?,
        };
        if let Some(place) = recent_place(&self.objects[list as usize]) {
            self.keys.recent_members.resize(RECENT_MEMBERS, (0, 0));
            self.keys.recent_members[place] = (self.keys.members[number as usize] as u32, number);
        }
        Ok(number)
    }

    #[cold]
    fn add_member(&mut self, list: Word, name: (ShapeId, Word)) -> Result<u32, Stopped> {
        let member = if is_packed(name.1) { self.keep(list)? } else { name.1 >> 2 };
        self.objects[member as usize].key = name.1;
        let (keys, place) = (&mut self.keys, member as usize);
        keys.members.push(member);
        keys.numbers_of_members.resize(keys.numbers_of_members.len().max(place + 1), 0);
        keys.numbers_of_members[place] = keys.members.len() as u32;
        Ok(*keys.numbers.entry(name).or_insert(keys.members.len() as u32 - 1))
    }

    fn intern(&mut self, list: Word) -> Result<Word, Stopped> {
        let hash = self.hash(list) as u32;
        let spread = |hash: u32| mix(0, Word::from(hash));
        let same = |&(other, its_hash): &(u32, u32)| {
            let other = Word::from(other);
            its_hash == hash && self.shape_id(other) == self.shape_id(list) && self.equal(other, list)
        };
        if let Some(&(found, _)) = self.keys.interned.find(spread(hash), same) {
            return Ok(Word::from(found));
        }
        let kept = self.keep(list)?;
        self.objects[kept as usize].key = Lists::key_of_handle(kept);
        self.keys.interned.insert_unique(spread(hash), (kept as u32, hash), |&(_, hash)| spread(hash));
        Ok(kept)
    }

    /// An equal list that is never freed. The buffer of a short one may be far larger than it needs, and is better left
    /// to be used again.
    fn keep(&mut self, mut list: Word) -> Result<Word, Stopped> {
        if let Some(character) = Lists::premade(self.shape_id(list), self.words(list)) {
            return Ok(character);
        } else if self.words(list).len() <= Lists::KEPT {
            list = self.copy(list)?;
            self.shrink(list);
        }
        self.objects[list as usize].references = IMMORTAL;
        Ok(list)
    }

    /// A word that leads back to a list as its key does, for as long as the list lasts. It is no key unless the list is interned.
    pub fn key_of_handle(list: Word) -> Word {
        list << 2
    }

    /// A reference to the list that has this key.
    #[inline]
    pub fn of_key(&mut self, key: Word, shape: ShapeId) -> Result<Word, Stopped> {
        if !is_packed(key) {
            self.retain(key >> 2);
            return Ok(key >> 2);
        }
        let (count, is_nested) = (self.keys.packer.count(key), self.new_extra(shape) == Object::NESTED);
        if count == 1 && shape == ShapeId::NUMBERS {
            let mut word = [0];
            self.keys.packer.unpack(key, &mut word);
            if let Some(character) = Lists::premade(shape, &word) {
                return Ok(character);
            }
        }
        let list = self.empty(shape)?;
        self.grow(list, count)?;
        // Members are never freed, so the references to them need not be counted.
        let (object, keys) = (&mut self.objects[list as usize], &self.keys);
        if is_nested {
            keys.packer.unpack_with(key, object.words_mut(), |number| keys.members[number as usize]);
        } else {
            let kinds = if object.extra == 0 { &[] } else { &self.shapes[shape.0 as usize].kinds[..] };
            keys.unpack(key, kinds, object.words_mut());
        }
        object.key = key;
        Ok(list)
    }

    /// The words of the list that has this key, whose items have these kinds; or else the handle of that list.
    pub(super) fn words_of_key(&self, key: Word, kinds: &[Kind]) -> Result<Cow<'_, [Word]>, Word> {
        if !is_packed(key) {
            return Err(key >> 2);
        }
        let mut words = vec![0; self.keys.packer.count(key)];
        self.keys.unpack(key, kinds, &mut words);
        Ok(Cow::Owned(words))
    }

    /// Whether two lists, strings or maps of one type are equal.
    pub fn equal(&self, a: Word, b: Word) -> bool {
        let (a_key, b_key) = (self.objects[a as usize].key, self.objects[b as usize].key);
        if a == b || (a_key != 0 && b_key != 0 && self.shape_id(a) == self.shape_id(b)) {
            return a == b || a_key == b_key;
        }
        let shape = self.shape(a);
        if self.words(a).len() != self.words(b).len() {
            false
        } else if self.words(a) == self.words(b) {
            true
        } else if shape.key_width > 0 {
            let (key_width, kinds) = (shape.key_width, &shape.kinds[shape.key_width..]);
            self.items(a).all(|entry| {
                let found = self.find(b, &entry[..key_width]);
                found.is_some_and(|offset| self.equal_words(kinds, &entry[key_width..], &self.words(b)[offset..]))
            })
        } else {
            !shape.flat && self.items(a).zip(self.items(b)).all(|(a, b)| self.equal_words(&shape.kinds, a, b))
        }
    }

    /// Compares as many words as there are kinds.
    #[inline]
    pub fn equal_words(&self, kinds: &[Kind], a: &[Word], b: &[Word]) -> bool {
        let pairs = kinds.iter().zip(a.iter().zip(b));
        pairs.into_iter().all(|(kind, (&a, &b))| a == b || (*kind == Kind::Counted && self.equal(a, b)))
    }

    fn hash(&self, list: Word) -> u64 {
        let shape = self.shape(list);
        let hashes = || self.items(list).map(|item| self.hash_item(&shape.kinds, item));
        if shape.key_width > 0 {
            hashes().fold(0, u64::wrapping_add)
        } else if shape.flat {
            foldhash::fast::FixedState::default().hash_one(self.words(list))
        } else {
            hashes().fold(1, |hash, item| mix(hash, item as Word))
        }
    }

    /// Hashes as many words as there are kinds.
    #[inline]
    pub fn hash_item(&self, kinds: &[Kind], words: &[Word]) -> u64 {
        kinds.iter().zip(words).fold(hash_words(&[]), |hash, (kind, &word)| {
            mix(hash, if *kind == Kind::Counted { self.hash(word) as Word } else { word })
        })
    }
}
