//! Equality and hashing of lists, and the single word that stands for a list in a key.
//!
//! A short list of small numbers is packed into its key, so that it takes no memory. Any other list is interned: its
//! key is the handle of one equal list that is kept for good. Equal lists always have equal keys.

use super::lists::{IMMORTAL, Lists};
use crate::ir::{Kind, ShapeId, Word};
use crate::limits::Stopped;

/// A packed key is, from the lowest bit: a 1, the width of an item less one in four bits, the items, and a 1.
const HEADER_BITS: u32 = 5;
const PAYLOAD_BITS: usize = 57;

/// One step of a multiplicative hash, folded so that both the high and the low bits depend on all of the input.
#[inline]
pub fn mix(hash: u64, word: Word) -> u64 {
    let product = u128::from(hash ^ word as u64) * 0x9e37_79b9_7f4a_7c15;
    product as u64 ^ (product >> 64) as u64
}

#[inline]
pub fn hash_words(words: &[Word]) -> u64 {
    words.iter().fold(0x243f_6a88_85a3_08d3, |hash, &word| mix(hash, word))
}

#[inline]
fn pack(words: &[Word]) -> Option<Word> {
    if words.len() > PAYLOAD_BITS {
        return None;
    }
    let width = 64 - words.iter().fold(1, |all, word| all | word).leading_zeros();
    if width > 16 || words.len() * width as usize > PAYLOAD_BITS {
        return None;
    }
    let payload = words.iter().fold(1, |payload, word| payload << width | word);
    Some(payload << HEADER_BITS | Word::from(width - 1) << 1 | 1)
}

/// The words in a packed key.
pub(super) fn unpack(key: Word) -> impl ExactSizeIterator<Item = Word> {
    let (width, payload) = ((key >> 1 & 15) as u32 + 1, key >> HEADER_BITS);
    (0..payload.ilog2() / width).rev().map(move |index| payload >> (index * width) & ((1 << width) - 1))
}

/// The handle in a key, unless the key is packed.
pub(super) fn interned(key: Word) -> Option<Word> {
    (key & 1 == 0).then_some(key >> 1)
}

impl Lists {
    /// The key of a list. It takes constant time for a list that has not changed since it was last asked for.
    #[inline]
    pub fn key_of(&mut self, list: Word) -> Result<Word, Stopped> {
        let mut key = self.objects[list as usize].key;
        if key == 0 {
            let shape = self.shape(list);
            key = match (shape.flat && shape.key_width == 0).then(|| pack(self.words(list))).flatten() {
                Some(packed) => packed,
                None => self.intern(list)? << 1,
            };
            self.objects[list as usize].key = key;
        }
        Ok(key)
    }

    fn intern(&mut self, list: Word) -> Result<Word, Stopped> {
        let hash = self.hash(list) as u32;
        let spread = |hash: u32| mix(0, Word::from(hash));
        let same = |&(other, its_hash): &(u32, u32)| {
            let other = Word::from(other);
            its_hash == hash && self.shape_id(other) == self.shape_id(list) && self.equal(other, list)
        };
        if let Some(&(found, _)) = self.interned.find(spread(hash), same) {
            return Ok(Word::from(found));
        }
        // The list's own buffer may be far larger than it needs, and is better left to be used again.
        let kept = self.copy(list)?;
        self.shrink(kept);
        let object = &mut self.objects[kept as usize];
        (object.references, object.key) = (IMMORTAL, kept << 1);
        self.interned.insert_unique(spread(hash), (kept as u32, hash), |&(_, hash)| spread(hash));
        Ok(kept)
    }

    /// A reference to the list that has this key.
    pub fn of_key(&mut self, key: Word, shape: ShapeId) -> Result<Word, Stopped> {
        if let Some(list) = interned(key) {
            self.retain(list);
            return Ok(list);
        }
        let (list, words) = (self.empty(shape)?, unpack(key));
        self.grow(list, words.len())?.iter_mut().zip(words).for_each(|(slot, word)| *slot = word);
        self.objects[list as usize].key = key;
        Ok(list)
    }

    /// Whether two lists, strings or maps of one type are equal.
    pub fn equal(&self, a: Word, b: Word) -> bool {
        let (a_key, b_key) = (self.objects[a as usize].key, self.objects[b as usize].key);
        if a == b || (a_key != 0 && b_key != 0) {
            return a == b || a_key == b_key;
        }
        let shape = self.shape(a);
        if self.words(a).len() != self.words(b).len() {
            false
        } else if shape.key_width > 0 {
            let (key_width, kinds) = (shape.key_width, &shape.kinds[shape.key_width..]);
            self.items(a).all(|entry| {
                let found = self.find(b, &entry[..key_width]);
                found.is_some_and(|offset| self.equal_words(kinds, &entry[key_width..], &self.words(b)[offset..]))
            })
        } else if shape.flat {
            self.words(a) == self.words(b)
        } else {
            self.items(a).zip(self.items(b)).all(|(a, b)| self.equal_words(&shape.kinds, a, b))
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
            hash_words(self.words(list))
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
