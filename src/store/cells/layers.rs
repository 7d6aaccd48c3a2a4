//! A layout for keys in which one word nearly settles the others, as a set of numbers settles their gcd.
//!
//! That word is an index into an array, so options that are close in it share the cache, as they do in a dense table.
//! The other words are a short tag beside the cell. Keys with the same index go in further layers of the array.
//! Where the other words are a running total, the layers need no tags; see `totals.rs`.

use super::totals::Totals;
use super::{Cell, OPEN, UNSEEN};
use crate::ir::Word;
use crate::store::layout::{Layout, MOST_AXES};

const MOST_LAYERS: usize = 8;

pub struct Layers {
    /// The axis that gives the index, and its extent.
    pub axis: usize,
    pub extent: usize,
    /// The box of the keys. Native code reads it, and the next three fields. Without tags their address is zero.
    pub(crate) keys: Layout,
    /// What a step along each axis adds to the index of a key, and to its tag.
    pub(crate) index_steps: [u64; MOST_AXES],
    pub(crate) tag_steps: [u64; MOST_AXES],
    pub(crate) tags_address: usize,
    /// For each cell, one more than the index of its key's other words in their box; zero if it has no key.
    tags: Vec<u16>,
    pub totals: Option<Totals>,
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
        let (mut keys, mut index_steps, mut tag_steps, mut step) = (keys, [0; MOST_AXES], [0; MOST_AXES], 1);
        for other in (0..axes).rev().filter(|&other| other != axis) {
            (tag_steps[other], step) = (step, step * keys.extent[other]);
        }
        (keys.origin[axis], keys.extent[axis], index_steps[axis]) = (origin, end.abs_diff(origin), 1);
        let extent = keys.extent[axis].try_into().ok()?;
        Some(Layers { axis, extent, keys, index_steps, tag_steps, tags_address: 0, tags: Vec::new(), totals: None })
    }

    /// The number of cells in all the layers.
    pub fn len(&self) -> usize {
        self.totals.as_ref().map_or(self.tags.len(), |totals| totals.count() * self.extent)
    }

    /// What a cell takes beside its result.
    pub fn tag_bytes(&self) -> usize {
        if self.totals.is_some() { 0 } else { size_of::<u16>() }
    }

    /// Adds a layer with a place for a key that has none, unless there are too many.
    pub fn add_layer(&mut self, key: &[Word]) -> bool {
        match (self.index_and_tag(key), &mut self.totals) {
            (Some((index, tag)), Some(totals)) => totals.add_layer(index, tag),
            (Some(_), None) if self.tags.len() < MOST_LAYERS * self.extent => {
                self.tags.reserve_exact(self.extent);
                self.tags.resize(self.len() + self.extent, 0);
                self.tags_address = self.tags.as_mut_ptr().expose_provenance();
                true
            }
            _ => false,
        }
    }

    /// For layers with tags.
    #[inline(always)]
    pub fn is_free(&self, place: usize) -> bool {
        self.tags[place] == 0
    }

    /// `None` outside the box.
    #[inline(always)]
    pub fn index_and_tag(&self, key: &[Word]) -> Option<(usize, u16)> {
        let (mut index, mut tag) = (0, 1);
        for (axis, word) in key.iter().enumerate().take(MOST_AXES) {
            let along = word.wrapping_sub(self.keys.origin[axis]) as u64;
            if along >= self.keys.extent[axis] {
                return None;
            }
            (index, tag) = (index + along * self.index_steps[axis], tag + along * self.tag_steps[axis]);
        }
        Some((index as usize, tag as u16))
    }

    /// The place of a key, or else the free one where it belongs, and its tag. `Err` says whether a new layer would
    /// have such a place.
    #[inline(always)]
    pub fn find(&self, key: &[Word]) -> Result<(usize, u16), bool> {
        let (mut place, tag) = self.index_and_tag(key).ok_or(false)?;
        if let Some(totals) = &self.totals {
            return Ok((totals.layer(place, tag).ok_or(true)? * self.extent + place, tag));
        }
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
        // The free cell is unseen, and reading it would only wait for memory.
        (cells[free], cells[place]) = (cells[place], C::narrow(UNSEEN));
        place
    }

    /// The key at a place that is not free.
    pub fn key(&self, place: usize, key: &mut [Word]) {
        let mut others = self.keys;
        others.extent[self.axis] = 1;
        let (layer, index) = (place / self.extent, place % self.extent);
        let tag = self.totals.as_ref().map_or_else(|| self.tags[place], |totals| totals.tag(layer, index));
        others.key(u64::from(tag - 1), key);
        key[self.axis] += index as Word;
    }
}
