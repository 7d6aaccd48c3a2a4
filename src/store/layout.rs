//! The geometry of a dense table: a box of keys, and the index of each.

use crate::ir::Word;

/// Keys of more words than this are always hashed.
pub const MOST_AXES: usize = 6;

/// The box of a dense table, which native code reads. The last axis varies fastest. A hashed table has an empty box.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Layout {
    pub address: usize,
    pub origin: [Word; MOST_AXES],
    pub extent: [u64; MOST_AXES],
}

impl Layout {
    #[inline(always)]
    pub fn index(&self, key: &[Word]) -> Option<usize> {
        let mut index = 0;
        for ((word, origin), extent) in key.iter().zip(&self.origin).zip(&self.extent) {
            let along = word.wrapping_sub(*origin) as u64;
            if along >= *extent {
                return None;
            }
            index = index * extent + along;
        }
        Some(index as usize)
    }

    /// How many keys of a line are in the box, from one that is.
    pub fn keys_along(&self, key: &[Word], step: &[Word]) -> Word {
        let steps = |axis: usize| {
            let along = key[axis].wrapping_sub(self.origin[axis]) as u64;
            (if step[axis] > 0 { self.extent[axis] - 1 - along } else { along }).checked_div(step[axis].unsigned_abs())
        };
        (0..key.len()).filter_map(steps).min().map_or(1, |steps| steps as Word + 1)
    }

    /// The difference between the indices of two keys in the box that are this step apart.
    pub fn distance(&self, step: &[Word]) -> Word {
        let axes = step.iter().zip(&self.extent);
        axes.fold(0, |cells: Word, (&step, &extent)| cells.wrapping_mul(extent as Word).wrapping_add(step))
    }

    pub fn cell_count(&self, axes: usize) -> u64 {
        self.extent[..axes].iter().fold(1, |count: u64, &extent| count.saturating_mul(extent))
    }

    /// The key of the cell at `index`.
    pub fn key(&self, mut index: u64, key: &mut [Word]) {
        for (axis, word) in key.iter_mut().enumerate().rev() {
            *word = self.origin[axis].wrapping_add((index % self.extent[axis]) as Word);
            index /= self.extent[axis];
        }
    }

    /// Changes a key in the box to that of the next cell.
    #[inline]
    pub fn advance(&self, key: &mut [Word]) {
        for (axis, word) in key.iter_mut().enumerate().rev() {
            *word = word.wrapping_add(1);
            if (word.wrapping_sub(self.origin[axis]) as u64) < self.extent[axis] {
                return;
            }
            *word = self.origin[axis];
        }
    }

    /// A box that holds this one and `key`, stretched `percent` of its extent further the way that it had to grow.
    pub(super) fn stretched(mut self, key: &[Word], percent_down: i128, percent_up: i128) -> Layout {
        for (axis, &word) in key.iter().enumerate() {
            let (word, extent) = (i128::from(word), i128::from(self.extent[axis]));
            let mut low = if extent == 0 { word } else { i128::from(self.origin[axis]) };
            let mut high = low + extent.max(1) - 1;
            if word < low {
                // Few games go more than a step below zero, so a box stops there until it is made to pass.
                let floor = if word >= 0 { -(extent / 32).min(4) } else { i128::from(Word::MIN) };
                let reach = extent * percent_down / 100;
                low = word.min(low - if word >= 0 { reach } else { reach.min(-2 * word) }).max(floor);
            } else if word > high {
                // An odd extent keeps the cells of a column from crowding into a few sets of the cache.
                let grown = (word - low + 1).max(extent + extent * percent_up / 100);
                high = (low + if grown > 16 { grown | 1 } else { grown } - 1).min(i128::from(Word::MAX));
            }
            self.origin[axis] = low as Word;
            self.extent[axis] = u64::try_from(high - low + 1).unwrap_or(u64::MAX);
        }
        self
    }
}
