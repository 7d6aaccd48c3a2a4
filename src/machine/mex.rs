//! The sets of option values from which Grundy values are taken, one for each body that is running.
//!
//! A set is an array of bytes in which a member holds the set's current stamp, so it is rarely cleared.

use crate::ir::{Word, to_size};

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
    depth: usize,
    /// Those of the set that was opened last, for native code to read as it starts.
    pub(super) marks_address: usize,
    pub(super) stamp: u8,
    /// For each set, its values beyond the array.
    large: Vec<LargeValues>,
    /// For each set, more of its values within the array, as bits.
    bits: Vec<Vec<u64>>,
    /// Each with the depth of its set.
    deferred: Vec<(usize, Deferred)>,
}

#[derive(Default)]
struct LargeValues {
    /// A bit for each value from [`SMALL_VALUES`] up, as far as is needed.
    bits: Vec<u64>,
    /// Those that are too far apart for that.
    huge: Vec<Word>,
}

/// One set, opened for marking.
pub struct Set<'a> {
    marks: &'a mut [u8; SMALL_VALUES],
    stamp: u8,
    large: &'a mut LargeValues,
}

impl Set<'_> {
    /// Adds a value. A negative one stands for a move that is left out.
    #[inline(always)]
    pub fn mark(&mut self, value: Word) {
        let above = to_size(value).wrapping_sub(SMALL_VALUES);
        if let Some(mark) = self.marks.get_mut(to_size(value)) {
            *mark = self.stamp;
        } else if let Some(bits) = self.large.bits.get_mut(above / 64) {
            *bits |= 1 << (above % 64);
        } else if value > 0 {
            self.large.add_beyond(above);
        }
    }
}

impl LargeValues {
    #[inline(never)]
    fn add_beyond(&mut self, above: usize) {
        if above / 64 > 2 * self.bits.len() + 1024 {
            return self.huge.push(above as Word);
        }
        self.bits.resize(above / 64 + 64, 0);
        self.bits[above / 64] |= 1 << (above % 64);
    }
}

impl MexSets {
    /// Starts an empty set.
    #[inline(always)]
    pub fn open(&mut self) {
        if self.depth == self.stamps.len() {
            self.add_block();
        }
        self.depth += 1;
        if self.stamps[self.depth - 1] == u8::MAX {
            self.stamps[self.depth - 1] = 0;
            self.marks().0.fill(0);
        }
        self.stamps[self.depth - 1] += 1;
        let (marks, stamp) = self.marks();
        (self.marks_address, self.stamp) = (marks.as_mut_ptr().expose_provenance(), stamp);
    }

    #[cold]
    fn add_block(&mut self) {
        self.blocks.push(vec![0; SPACING * SETS_PER_BLOCK].into_boxed_slice());
        self.stamps.resize(self.depth + SETS_PER_BLOCK, 0);
        self.large.resize_with(self.depth + SETS_PER_BLOCK, LargeValues::default);
        self.bits.resize_with(self.depth + SETS_PER_BLOCK, Vec::new);
    }

    /// The number of sets that are open.
    #[inline]
    pub fn depth(&self) -> usize {
        self.depth
    }

    #[inline(always)]
    pub fn innermost(&mut self) -> Set<'_> {
        let level = self.depth - 1;
        let marks = self.blocks[level / SETS_PER_BLOCK][level % SETS_PER_BLOCK * SPACING..].first_chunk_mut();
        Set {
            marks: marks.expect("a block holds whole sets"),
            stamp: self.stamps[level],
            large: &mut self.large[level],
        }
    }

    /// The array and the stamp of the innermost set.
    #[inline]
    pub fn marks(&mut self) -> (&mut [u8; SMALL_VALUES], u8) {
        let set = self.innermost();
        (set.marks, set.stamp)
    }

    #[inline]
    pub fn mark(&mut self, value: Word) {
        self.innermost().mark(value);
    }

    /// Adds the values whose bits are set, which are all below [`SMALL_VALUES`].
    #[inline(always)]
    pub fn mark_bits(&mut self, values: &[u64]) {
        let bits = &mut self.bits[self.depth - 1];
        bits.iter_mut().zip(values).for_each(|(bits, values)| *bits |= values);
        if bits.len() < values.len() {
            bits.extend(values[bits.len()..].iter().copied());
        }
    }

    /// Marks those values in the array too.
    #[inline]
    pub fn spread_bits(&mut self) {
        for value in 0..64 * self.bits[self.depth - 1].len() {
            if self.bits[self.depth - 1][value / 64] >> (value % 64) & 1 == 1 {
                self.mark(value as Word);
            }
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
    #[inline(always)]
    pub fn least_missing(&mut self) -> Word {
        let (level, stamp) = (self.depth - 1, self.stamps[self.depth - 1]);
        let marks = &self.blocks[level / SETS_PER_BLOCK][level % SETS_PER_BLOCK * SPACING..][..SMALL_VALUES];
        for (index, &bits) in self.bits[level].iter().enumerate() {
            let mut missing = !bits;
            while missing != 0 {
                let value = 64 * index + missing.trailing_zeros() as usize;
                if marks[value] != stamp {
                    return value as Word;
                }
                missing &= missing - 1;
            }
        }
        for (index, eight) in marks.as_chunks::<8>().0.iter().enumerate().skip(8 * self.bits[level].len()) {
            let unmarked = u64::from_le_bytes(*eight) ^ u64::from_le_bytes([stamp; 8]);
            if unmarked != 0 {
                return (8 * index) as Word + Word::from(unmarked.trailing_zeros() / 8);
            }
        }
        self.least_missing_large()
    }

    #[cold]
    pub fn least_missing_large(&mut self) -> Word {
        let LargeValues { bits, huge } = &mut self.large[self.depth - 1];
        bits.resize(bits.len() + huge.len() / 64 + 1, 0);
        for &above in huge.iter() {
            bits.get_mut(above as usize / 64).into_iter().for_each(|bits| *bits |= 1 << (above % 64));
        }
        let full = bits.iter().take_while(|&&bits| bits == u64::MAX).count();
        (SMALL_VALUES + 64 * full) as Word + Word::from(bits[full].trailing_ones())
    }

    #[inline(always)]
    pub fn close(&mut self) {
        let large = &mut self.large[self.depth - 1];
        large.bits.clear();
        large.huge.clear();
        self.bits[self.depth - 1].clear();
        while self.deferred.pop_if(|(depth, _)| *depth == self.depth).is_some() {}
        self.depth -= 1;
    }
}
