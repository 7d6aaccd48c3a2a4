//! Turns a sequence of numbers into one word, and back.
//!
//! The items get as many bits each as the largest of them needs, so a key says how it is packed, and stays the same
//! when larger items come later. If they fit in the word, the key takes no memory. If not, the packed words are
//! interned, and the key says where they are.

mod splicing;

use std::hash::BuildHasher;

use foldhash::fast::FixedState;

use super::hash_words;
use crate::ir::Word;
use crate::limits::{Stop, Stopped};
use crate::store::zeroed;

/// The most numbers that are packed.
pub const LONGEST: usize = 256;
/// The lowest bits of a key: 1 if the items are in it, and otherwise 10 for an interned record.
const INLINE: Word = 1;
const RECORD: Word = 2;
/// An inline key is, from the lowest bit: a 1, the coding in two bits, the width less one in four, the items, and a 1.
const HEADER_BITS: u32 = 7;
const INLINE_BITS: usize = 56;
const WIDEST_INLINE: u32 = 16;
/// Numbers below this need no code.
const SMALL: Word = 32;
const NO_CODE: u16 = 1 << 15;

#[derive(Clone, Copy, PartialEq)]
enum Coding {
    Plain,
    /// 0, -1, 1, -2 and so on count up from 0.
    Zigzag,
    /// Bytes, such as the characters of a string, count up from 0 in the order in which they were first met.
    Alphabet,
}

pub struct Packer {
    codes: [u16; 256],
    alphabet: Vec<u8>,
    /// The coding and the width of the last inline key.
    likely: (Coding, u32),
    /// Each record is a header, as in an inline key but with the count for the items, and then the packed words.
    records: Vec<Word>,
    /// One more than the start of each record, and its hash, by linear probing. A look-up then misses the cache once,
    /// where one in a table with separate control bytes misses it twice.
    index: Vec<(u32, u32)>,
    /// The records that can be added before the index grows.
    room: usize,
    /// The record that is being made.
    scratch: Box<[Word]>,
}

impl Default for Packer {
    fn default() -> Packer {
        Packer {
            codes: [NO_CODE; 256],
            alphabet: Vec::new(),
            likely: (Coding::Plain, 1),
            records: Vec::new(),
            index: Vec::new(),
            room: 0,
            scratch: Box::new([0; LONGEST + 1]),
        }
    }
}

pub fn is_packed(key: Word) -> bool {
    key & (INLINE | RECORD) != 0
}

#[inline(always)]
fn width_of(all: u64) -> u32 {
    64 - (all | 1).leading_zeros()
}

#[inline(always)]
fn zigzag(word: Word) -> u64 {
    (word << 1 ^ word >> 63) as u64
}

#[inline(always)]
fn inline_key(packed: u64, coding: Coding, width: u32) -> Word {
    (packed as Word) << HEADER_BITS | Word::from(width - 1) << 3 | (coding as Word) << 1 | INLINE
}

/// Packs as many items as fit into each word, the first lowest, and gives the number of words.
#[inline(always)]
fn pack<T: Copy>(items: &[T], width: u32, packed: &mut [Word], code: impl Fn(T) -> u64) -> usize {
    let word = |chunk: &[T]| chunk.iter().rev().fold(0u64, |word, &item| word.wrapping_shl(width) | code(item));
    if items.len() * width as usize <= 64 {
        packed[0] = word(items) as Word;
        return usize::from(!items.is_empty());
    }
    let chunks = items.chunks((64 / width) as usize).zip(packed);
    chunks.map(|(chunk, packed)| *packed = word(chunk) as Word).count()
}

impl Coding {
    /// The coding of some items, given the union of their bits.
    #[inline(always)]
    fn of(all: Word, may_be_text: bool) -> Coding {
        match all {
            ..0 => Coding::Zigzag,
            SMALL..256 if may_be_text => Coding::Alphabet,
            _ => Coding::Plain,
        }
    }
}

impl Packer {
    /// The key of no more than [`LONGEST`] numbers. Equal sequences get equal keys, and others get different ones.
    ///
    /// Most sequences are packed as the last one was, so that is tried first, in one pass.
    #[inline(always)]
    pub fn key(&mut self, items: &[Word], stop: &Stop) -> Result<Word, Stopped> {
        let (coding, width) = self.likely;
        if items.len() * width as usize <= INLINE_BITS && coding != Coding::Zigzag {
            let (mut packed, mut all, mut codes) = (1u64, 0, 0);
            if coding == Coding::Plain {
                items.iter().rev().for_each(|&item| (packed, all) = (packed << width | item as u64, all | item));
                codes = all as u64;
            } else {
                for &item in items.iter().rev() {
                    let code = u64::from(self.codes[item as u8 as usize]);
                    (packed, all, codes) = (packed << width | code, all | item, codes | code);
                }
            }
            if width_of(codes) == width && Coding::of(all, true) == coding {
                return Ok(inline_key(packed, coding, width));
            }
        }
        self.key_in_general(items, true, stop)
    }

    /// The same for items that are no text, and are mostly the small numbers of lists.
    pub fn key_of_naturals(&mut self, items: &[Word], stop: &Stop) -> Result<Word, Stopped> {
        self.key_in_general(items, false, stop)
    }

    /// What that gives for a few such numbers, given the union of their bits.
    #[cfg(feature = "jit")]
    #[inline(always)]
    pub fn key_of_numbers(&mut self, items: &[u32], all: u32, stop: &Stop) -> Result<Word, Stopped> {
        let width = width_of(all.into());
        if items.len() * width as usize <= INLINE_BITS && width < WIDEST_INLINE {
            let packed = items.iter().rev().fold(1, |packed, &item| packed << width | u64::from(item));
            return Ok(inline_key(packed, Coding::Plain, width));
        }
        let words = pack(items, width, &mut self.scratch[1..], u64::from);
        self.intern(items.len(), (Coding::Plain, width), words, stop)
    }

    #[inline(never)]
    fn key_in_general(&mut self, items: &[Word], may_be_text: bool, stop: &Stop) -> Result<Word, Stopped> {
        let (all, packed) = (items.iter().fold(0, |all, item| all | item), &mut self.scratch[1..]);
        let coding = Coding::of(all, may_be_text);
        let (width, words) = match coding {
            Coding::Plain => (width_of(all as u64), pack(items, width_of(all as u64), packed, |item| item as u64)),
            Coding::Zigzag => {
                let width = width_of(items.iter().fold(0, |all, &item| all | zigzag(item)));
                (width, pack(items, width, packed, zigzag))
            }
            Coding::Alphabet => {
                let union = |codes: &[u16; 256]| items.iter().fold(0, |all, &item| all | codes[item as u8 as usize]);
                let mut codes = union(&self.codes);
                if codes >= NO_CODE {
                    self.extend_alphabet(items);
                    codes = union(&self.codes);
                }
                let width = width_of(codes.into());
                (width, pack(items, width, &mut self.scratch[1..], |item| self.codes[item as u8 as usize].into()))
            }
        };
        let bits = items.len() * width as usize;
        if bits <= INLINE_BITS && width < WIDEST_INLINE {
            self.likely = if items.len() > 1 && may_be_text { (coding, width) } else { self.likely };
            return Ok(inline_key(self.scratch[1] as u64 | 1 << bits, coding, width));
        }
        self.intern(items.len(), (coding, width), words, stop)
    }

    #[cold]
    fn extend_alphabet(&mut self, items: &[Word]) {
        for &item in items {
            if self.codes[item as usize] == NO_CODE {
                self.codes[item as usize] = self.alphabet.len() as u16;
                self.alphabet.push(item as u8);
            }
        }
    }

    /// The key for `count` items that have been packed into so many words of the scratch space.
    #[inline(never)]
    fn intern(
        &mut self,
        count: usize,
        (coding, width): (Coding, u32),
        words: usize,
        stop: &Stop,
    ) -> Result<Word, Stopped> {
        self.scratch[0] = (count as Word) << 10 | Word::from(width) << 2 | coding as Word;
        if self.room == 0 {
            self.grow_index(stop)?;
        }
        let (record, records, last) = (&self.scratch[..=words], &mut self.records, self.index.len() - 1);
        // A long record is hashed several words at a time.
        let hash = if words < 4 { hash_words(record) } else { FixedState::default().hash_one(record) } as u32;
        let mut slot = hash as usize & last;
        while let (after @ 1.., its_hash) = self.index[slot] {
            // The header gives the length, so a record that starts with the same words is the same.
            let differences = || record.iter().zip(&records[after as usize - 1..]).fold(0, |all, (a, b)| all | a ^ b);
            if its_hash == hash && differences() == 0 {
                return Ok(Word::from(after - 1) << 2 | RECORD);
            }
            slot = (slot + 1) & last;
        }
        let after = u32::try_from(records.len() + 1).map_err(|_| Stopped::Memory)?;
        records.extend_from_slice(record);
        (self.index[slot], self.room) = ((after, hash), self.room - 1);
        Ok(Word::from(after - 1) << 2 | RECORD)
    }

    /// Doubles the index, which is then filled to three quarters.
    #[cold]
    fn grow_index(&mut self, stop: &Stop) -> Result<(), Stopped> {
        let slots = (2 * self.index.len()).max(64);
        stop.reserve::<(u32, u32)>(slots)?;
        let old = std::mem::replace(&mut self.index, zeroed(slots));
        self.room = (slots - old.len()) / 4 * 3;
        for entry in old.into_iter().filter(|entry| entry.0 != 0) {
            let mut slot = entry.1 as usize & (slots - 1);
            while self.index[slot].0 != 0 {
                slot = (slot + 1) & (slots - 1);
            }
            self.index[slot] = entry;
        }
        Ok(())
    }

    /// The coding and the width of the items in a packed key.
    #[inline(always)]
    fn format(&self, key: Word) -> (Coding, u32) {
        let (coding, width) = if key & INLINE == 0 {
            let header = self.records[(key >> 2) as usize];
            (header & 3, header >> 2 & 255)
        } else {
            (key >> 1 & 3, (key >> 3 & 15) + 1)
        };
        let coding = match coding {
            1 => Coding::Zigzag,
            2 => Coding::Alphabet,
            _ => Coding::Plain,
        };
        (coding, width as u32)
    }

    /// The number of items in a packed key.
    #[inline]
    pub fn count(&self, key: Word) -> usize {
        if key & INLINE == 0 {
            return (self.records[(key >> 2) as usize] >> 10) as usize;
        }
        ((key as u64 >> HEADER_BITS).ilog2() / self.format(key).1) as usize
    }

    /// Writes the items of a packed key into room for exactly that many.
    #[inline]
    pub fn unpack(&self, key: Word, items: &mut [Word]) {
        match self.format(key).0 {
            Coding::Alphabet => self.unpack_with(key, items, |code| self.alphabet[code as usize].into()),
            Coding::Zigzag => self.unpack_with(key, items, |code| (code >> 1) as Word ^ -(code as Word & 1)),
            Coding::Plain => self.unpack_with(key, items, |code| code as Word),
        }
    }

    /// The same, given what each code stands for.
    #[inline(always)]
    pub fn unpack_with(&self, key: Word, items: &mut [Word], decode: impl Fn(u64) -> Word) {
        let unpack = |items: &mut [Word], mut word: u64, width: u32| {
            for item in items {
                (*item, word) = (decode(word & u64::MAX >> (64 - width)), word.wrapping_shr(width));
            }
        };
        let (_, width) = self.format(key);
        if key & INLINE != 0 {
            return unpack(items, key as u64 >> HEADER_BITS, width);
        }
        let record = &self.records[(key >> 2) as usize..];
        items
            .chunks_mut((64 / width) as usize)
            .zip(&record[1..])
            .for_each(|(chunk, &word)| unpack(chunk, word as u64, width));
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;

    #[test]
    fn keys_are_distinct_and_lasting_and_give_their_items_back() {
        let (mut packer, stop, mut random) = (Packer::default(), Stop::default(), fastrand::Rng::with_seed(1));
        let (mut sequences, mut inline) = (HashMap::new(), 0);
        let mut key_of = |items: &[Word]| {
            let key = packer.key(items, &stop).unwrap();
            let mut back = vec![0; packer.count(key)];
            packer.unpack(key, &mut back);
            assert_eq!((&back[..], is_packed(key)), (items, true));
            key
        };
        for round in 0..20_000 {
            let letters = 97..=98 + round / 200;
            let range = [0..=1, 0..=40, -2..=2, letters, 0..=70_000, Word::MIN..=Word::MAX][round as usize % 6].clone();
            let length = random.usize(..=[3, 30, 60, LONGEST][round as usize / 6 % 4]);
            let items: Vec<Word> = (0..length).map(|_| random.i64(range.clone())).collect();
            let key = key_of(&items);
            inline += key & INLINE;
            assert_eq!(*sequences.entry(key).or_insert(items.clone()), items);
        }
        assert!(sequences.iter().all(|(key, items)| key_of(items) == *key));
        assert!((4_000..16_000).contains(&inline), "{inline}");
    }
}
