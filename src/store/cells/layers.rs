//! A layout for keys in which one word nearly settles the others, as a set of items settles their sum.
//!
//! That word is an index into an array, so options that are close in it share the cache, as they do in a dense table.
//! The other words are a short tag beside the cell. Keys with the same index go in further layers of the array.

use super::{Cell, OPEN, UNSEEN};
use crate::ir::Word;
use crate::store::layout::Layout;

pub const MOST_LAYERS: usize = 8;

pub struct Layers {
    /// The axis that gives the index, its first word and its extent.
    axis: usize,
    origin: Word,
    pub extent: usize,
    /// The box of the keys, but that it has one word along that axis.
    others: Layout,
    /// For each cell, one more than the index of its key in that box; zero if it has no key.
    pub tags: Vec<u16>,
}

impl Layers {
    /// No layers yet, for the keys in a box and somewhat beyond, if all its axes but one are short.
    pub fn over(mut keys: Layout, axes: usize) -> Option<Layers> {
        let axis = (0..axes).max_by_key(|&axis| keys.extent[axis]).filter(|_| axes > 1)?;
        let (first, span) = (keys.origin[axis], std::mem::replace(&mut keys.extent[axis], 1));
        // A set of bits reaches from 0 to a power of two.
        let end = first.checked_add_unsigned(span)?;
        let (origin, end) = if (0..=end / 2).contains(&first) {
            (0, Word::try_from((end as u64).checked_next_power_of_two()?).ok()?)
        } else {
            (first.checked_sub_unsigned(span / 2)?, end.checked_add_unsigned(span / 2)?)
        };
        keys.origin[axis] = 0;
        // The short axes get room to double, so that the layers are seldom made anew, and more if the tags allow.
        let widened = |mut layout: Layout| {
            for other in (0..axes).filter(|&other| other != axis) {
                let margin = layout.extent[other].div_ceil(2);
                layout.origin[other] = layout.origin[other].checked_sub_unsigned(margin)?;
                layout.extent[other] = layout.extent[other].checked_add(margin)?.checked_add(margin)?;
            }
            (layout.cell_count(axes) < u16::MAX.into()).then_some(layout)
        };
        let keys = std::iter::successors(widened(keys), |&layout| widened(layout)).take(4).last()?;
        Some(Layers { axis, origin, extent: end.abs_diff(origin).try_into().ok()?, others: keys, tags: Vec::new() })
    }

    /// The place of a key, or else the free one where it belongs, and its tag. `Err` says whether a new layer would
    /// have such a place.
    #[inline(always)]
    pub fn find(&self, key: &[Word]) -> Result<(usize, u16), bool> {
        let mut tag = 0;
        for (axis, ((word, origin), extent)) in key.iter().zip(&self.others.origin).zip(&self.others.extent).enumerate()
        {
            let along = if axis == self.axis { 0 } else { word.wrapping_sub(*origin) as u64 };
            if along >= *extent {
                return Err(false);
            }
            tag = tag * extent + along;
        }
        let (index, tag) = (key[self.axis].wrapping_sub(self.origin) as u64, tag as u16 + 1);
        if index >= self.extent as u64 {
            return Err(false);
        }
        let mut place = index as usize;
        while ![0, tag].contains(self.tags.get(place).ok_or(true)?) {
            place += self.extent;
        }
        Ok((place, tag))
    }

    /// Gives a new key the free place that [`Layers::find`] has named. Recent keys are the likeliest to be asked for, so it
    /// changes places with the first layer's, unless that is open: the place of an open key is held.
    #[inline]
    pub fn occupy<C: Cell>(&mut self, free: usize, tag: u16, cells: &mut [C]) -> usize {
        let mut first = free;
        while first >= self.extent {
            first -= self.extent;
        }
        let place = if cells[first].into() == OPEN { free } else { first };
        (self.tags[free], self.tags[place]) = (self.tags[place], tag);
        cells.swap(free, place);
        place
    }

    /// Visits each key whose cell is not unseen.
    pub fn for_each<E>(
        &self,
        key: &mut [Word],
        cell: impl Fn(usize) -> u64,
        mut visit: impl FnMut(&[Word], u64) -> Result<(), E>,
    ) -> Result<(), E> {
        for (place, &tag) in self.tags.iter().enumerate().filter(|&(place, &tag)| tag != 0 && cell(place) != UNSEEN) {
            self.others.key(u64::from(tag - 1), key);
            key[self.axis] = self.origin + (place % self.extent) as Word;
            visit(key, cell(place))?;
        }
        Ok(())
    }
}
