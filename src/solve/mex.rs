//! The sets of option values from which Grundy values are taken, one for each body that is running.
//!
//! A set is an array of bytes in which a member holds the set's current stamp, so it is rarely cleared.

use crate::ir::Word;

/// Values below this are marked in the array. They are also those that fit in a cell.
pub const SMALL_VALUES: usize = 0x8000;
/// Sets lie a little more than their size apart, so that their first bytes do not share a set of the cache.
const SPACING: usize = SMALL_VALUES + 192;
const SETS_PER_BLOCK: usize = 64;

/// Splits of one heap in two that are left for the end, as heap sizes: `a` and `total - a` for `a` in `first..=last`.
#[derive(Clone, Copy)]
pub struct Deferred {
    pub total: Word,
    pub first: Word,
    pub last: Word,
}

#[derive(Default)]
pub struct MexSets {
    blocks: Vec<Box<[u8]>>,
    stamps: Vec<u8>,
    pub depth: usize,
    /// What does not go in the arrays, each with the depth of its set.
    large: Vec<(usize, Word)>,
    deferred: Vec<(usize, Deferred)>,
}

impl MexSets {
    /// Starts an empty set.
    #[inline]
    pub fn open(&mut self) {
        if self.depth == self.stamps.len() {
            self.blocks.push(vec![0; SPACING * SETS_PER_BLOCK].into_boxed_slice());
            self.stamps.resize(self.depth + SETS_PER_BLOCK, 0);
        }
        self.depth += 1;
        if self.stamps[self.depth - 1] == u8::MAX {
            self.stamps[self.depth - 1] = 0;
            self.marks().0.fill(0);
        }
        self.stamps[self.depth - 1] += 1;
    }

    /// The array and the stamp of the innermost set.
    #[inline]
    pub fn marks(&mut self) -> (&mut [u8; SMALL_VALUES], u8) {
        let level = self.depth - 1;
        let marks = self.blocks[level / SETS_PER_BLOCK][level % SETS_PER_BLOCK * SPACING..].first_chunk_mut();
        (marks.expect("a block holds whole sets"), self.stamps[level])
    }

    /// Adds a value. A negative one stands for a move that is left out.
    #[inline]
    pub fn mark(&mut self, value: Word) {
        let (marks, stamp) = self.marks();
        if let Some(mark) = marks.get_mut(value as usize) {
            *mark = stamp;
        } else if value > 0 {
            self.large.push((self.depth, value));
        }
    }

    pub fn defer(&mut self, splits: Deferred) {
        self.deferred.push((self.depth, splits));
    }

    /// The splits that the innermost set has left for the end.
    #[inline]
    pub fn deferred(&self) -> impl Iterator<Item = Deferred> {
        self.deferred.iter().rev().take_while(|(depth, _)| *depth == self.depth).map(|(_, splits)| *splits)
    }

    /// The least value that is not marked in the innermost set.
    #[inline]
    pub fn least_missing(&mut self) -> Word {
        let (marks, stamp) = self.marks();
        for (index, eight) in marks.as_chunks::<8>().0.iter().enumerate() {
            let unmarked = u64::from_le_bytes(*eight) ^ u64::from_le_bytes([stamp; 8]);
            if unmarked != 0 {
                return (8 * index) as Word + Word::from(unmarked.trailing_zeros() / 8);
            }
        }
        self.least_missing_large()
    }

    #[cold]
    pub fn least_missing_large(&self) -> Word {
        let own = self.large.iter().rev().take_while(|(depth, _)| *depth == self.depth);
        let above: Vec<Word> = own.map(|(_, value)| value - SMALL_VALUES as Word).collect();
        SMALL_VALUES as Word + crate::theory::numbers::mex(&above)
    }

    #[inline]
    pub fn close(&mut self) {
        while self.large.pop_if(|(depth, _)| *depth == self.depth).is_some() {}
        while self.deferred.pop_if(|(depth, _)| *depth == self.depth).is_some() {}
        self.depth -= 1;
    }
}
