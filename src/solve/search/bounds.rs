//! The transposition table: bounds on the values of keys, in memory that does not grow past a share of the limit.
//!
//! Keys are kept whole, so a bound never goes to another position. A key has a few slots that it may take. Where all
//! are in use, it replaces the entry that took the least work.

use crate::ir::Word;
use crate::limits::{Charge, Stop};
use crate::store::{Slots, hash_words, zeroed};

/// Stored bounds are smaller than this in magnitude.
pub const LARGEST: Word = (1 << 23) - 1;
/// In place of a bound that is not known. The gains of a line of play cannot bring it near a real one.
pub const UNBOUNDED: Word = 1 << 48;
/// The number of a move that stands for none, and for all later ones.
pub const NO_MOVE: usize = (1 << 10) - 1;

const WAYS: usize = 8;
const FIRST_SLOTS: usize = 256;
/// A table doubles while that leaves it within one part in this many of the memory that no other table has.
const SHARE: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Entry {
    pub low: Word,
    pub high: Word,
    /// The number of the move that last gave a cut-off.
    pub best: usize,
    /// The number of binary digits in the count of positions that the entry took, which is at least 1.
    pub work: u32,
}

impl Entry {
    pub const UNKNOWN: Entry = Entry { low: -UNBOUNDED, high: UNBOUNDED, best: NO_MOVE, work: 0 };

    /// The bound that tells whether the value is at least `goal`, if either does.
    #[inline]
    pub fn settling(self, goal: Word) -> Option<Word> {
        if self.low >= goal { Some(self.low) } else { (self.high < goal).then_some(self.high) }
    }

    #[inline]
    fn packed(self) -> Word {
        let field = |bound: Word| bound.clamp(-LARGEST, LARGEST) & 0xff_ffff;
        field(self.low) << 40 | field(self.high) << 16 | (self.best as Word) << 6 | Word::from(self.work)
    }

    #[inline]
    fn unpacked(word: Word) -> Entry {
        let (low, high) = (word >> 40, word << 24 >> 40);
        Entry {
            low: if low == -LARGEST { -UNBOUNDED } else { low },
            high: if high == LARGEST { UNBOUNDED } else { high },
            best: (word >> 6) as usize & NO_MOVE,
            work: (word & 63) as u32,
        }
    }
}

/// What a search has found out about a key.
#[derive(Clone, Copy)]
pub struct Finding {
    pub low: Word,
    pub high: Word,
    pub best: usize,
    pub positions: u64,
}

/// For keys of one length.
#[derive(Default)]
pub struct Bounds {
    /// For each slot its packed entry, or zero, and then its key.
    pub slots: Slots,
    /// The insertions that are left before it tries to grow.
    room: usize,
    charge: Option<Charge>,
}

impl Bounds {
    #[inline(always)]
    pub fn get(&self, key: &[Word]) -> Entry {
        Entry::unpacked(self.packed(key))
    }

    /// One word comes back in a register.
    #[inline(never)]
    fn packed(&self, key: &[Word]) -> Word {
        let place = (self.slots.count > 0).then(|| self.find(key).ok()).flatten();
        place.map_or(Entry::UNKNOWN.packed(), |place| self.slots.words[place])
    }

    /// Adds to what is known of a key. A finding that is a real bound must be below [`LARGEST`] in magnitude.
    #[inline]
    pub fn narrow(&mut self, key: &[Word], found: Finding, most_slots: usize, stop: &Stop) {
        if self.room == 0 {
            self.grow(key.len(), most_slots, stop);
        }
        let (place, old) = match self.find(key) {
            Ok(place) => (place, Entry::unpacked(self.slots.words[place])),
            Err(place) => {
                self.room -= 1;
                self.slots.words[place + 1..][..key.len()].iter_mut().zip(key).for_each(|(to, word)| *to = *word);
                (place, Entry::UNKNOWN)
            }
        };
        self.slots.words[place] = Entry {
            low: old.low.max(found.low),
            high: old.high.min(found.high),
            best: if found.best < NO_MOVE { found.best } else { old.best },
            work: old.work.max(found.positions.max(1).ilog2().min(62) + 1),
        }
        .packed();
    }

    /// The place of a key's entry, or else of the slot that it would take.
    #[inline(always)]
    fn find(&self, key: &[Word]) -> Result<usize, usize> {
        // The common lengths get code without loops.
        match *key {
            [a] => self.probe(&[a]),
            [a, b] => self.probe(&[a, b]),
            _ => self.probe(key),
        }
    }

    #[inline(always)]
    fn probe(&self, key: &[Word]) -> Result<usize, usize> {
        let (first, mut least) = (hash_words(key) as usize, (Word::MAX, 0));
        for way in 0..WAYS {
            let place = (first.wrapping_add(way) & (self.slots.count - 1)) * (key.len() + 1);
            let slot = &self.slots.words[place..][..=key.len()];
            if slot[0] == 0 {
                return Err(place);
            } else if slot[1..].iter().zip(key).all(|(a, b)| a == b) {
                return Ok(place);
            }
            least = least.min((slot[0] & 63, place));
        }
        Err(least.1)
    }

    #[cold]
    fn grow(&mut self, width: usize, most_slots: usize, stop: &Stop) {
        let slots = (2 * self.slots.count).max(FIRST_SLOTS).min(most_slots);
        let (words, bytes) = (slots.saturating_mul(width + 1), |words: usize| words.saturating_mul(size_of::<Word>()));
        let fits = bytes(words) <= (stop.allowance() + bytes(self.slots.words.len())) / SHARE;
        if self.slots.count > 0 && (slots == self.slots.count || !fits || stop.reserve::<[Word; 2]>(words).is_err()) {
            self.room = usize::MAX;
            return;
        }
        let old = std::mem::replace(&mut self.slots.words, zeroed(words));
        (self.room, self.slots.count, self.charge) = (((slots - self.slots.count) * 5).div_ceil(8), slots, None);
        for slot in old.chunks_exact(width + 1).filter(|slot| slot[0] != 0) {
            let (Ok(place) | Err(place)) = self.find(&slot[1..]);
            self.slots.words[place..][..=width].copy_from_slice(slot);
        }
        self.charge = Some(stop.charge(bytes(words)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at_least(low: Word, positions: u64) -> Finding {
        Finding { low, high: UNBOUNDED, best: NO_MOVE, positions }
    }

    #[test]
    fn bounds_narrow_and_keep_their_move() {
        let (mut bounds, stop) = (Bounds::default(), Stop::default());
        bounds.narrow(&[0, -1], Finding { best: 7, ..at_least(1 - LARGEST, 5) }, usize::MAX, &stop);
        assert_eq!(bounds.get(&[0, -1]), Entry { low: 1 - LARGEST, high: UNBOUNDED, best: 7, work: 3 });
        bounds.narrow(&[0, -1], Finding { high: -2, best: 5000, ..at_least(-UNBOUNDED, 1) }, usize::MAX, &stop);
        assert_eq!(bounds.get(&[0, -1]), Entry { low: 1 - LARGEST, high: -2, best: 7, work: 3 });
        assert_eq!(bounds.get(&[0, 0]), Entry::UNKNOWN);
    }

    #[test]
    fn a_full_table_keeps_what_took_most_work() {
        let (mut bounds, stop) = (Bounds::default(), Stop::default());
        stop.set_memory_limit(1 << 18);
        for key in 0..100_000 {
            bounds.narrow(&[key], at_least(key, if key % 1000 == 0 { 500 } else { 1 }), usize::MAX, &stop);
        }
        assert_eq!(size_of_val(&bounds.slots.words[..]), 1 << 16);
        assert!((0..100_000).all(|key| [key, -UNBOUNDED].contains(&bounds.get(&[key]).low)));
        assert!((0..100_000).step_by(1000).all(|key| bounds.get(&[key]).low == key));
    }
}
