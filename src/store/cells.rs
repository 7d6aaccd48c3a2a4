//! The cells of one memo table: an array over a box of keys, layers of an array, or a hash table with the keys inline.
//!
//! An unseen cell is zero, so fresh pages need no filling.

mod buckets;
mod bulk;
mod covers;
mod growth;
mod layering;
mod layers;
#[cfg(test)]
mod tests;
mod totals;

use bytemuck::Pod;

use self::buckets::Buckets;
pub use self::buckets::MOST_BUCKETED_AXES;
pub use self::layers::Layers;
use super::keys::{HASH_SEED, mix};
use super::layout::{Layout, MOST_AXES};
use crate::ir::Word;
use crate::limits::{Charge, Stop, Stopped};
use crate::platform::memory;

pub const UNSEEN: u64 = 0;
/// The key is on the path that is being solved.
pub const OPEN: u64 = 1;
/// A cell of a hash table whose key is unseen again. It keeps the chain of probes whole.
const VACATED: u64 = 7;
/// Cells from here up hold results; those below are marks.
pub const SOLVED: u64 = 8;

/// The integer type in which a dense table keeps its cells.
pub trait Cell: Pod + Into<u64> {
    fn narrow(raw: u64) -> Self;
}

macro_rules! cells {
    ($($integer:ty),*) => {$(
        impl Cell for $integer {
            #[inline]
            fn narrow(raw: u64) -> Self {
                raw as Self
            }
        }
    )*};
}

cells!(u8, u16, u32, u64);

/// The fewest keys for which each of the optional layouts is tried.
#[derive(Clone, Copy)]
pub struct LeastKeys {
    pub layered: usize,
    pub totalled: usize,
    pub bucketed: usize,
}

#[repr(C)]
pub struct Cells {
    pub layout: Layout,
    /// The dense cells, or for each slot of the hash table its key and then a word of cells.
    storage: Vec<u64>,
    /// The number of slots, a power of two; zero unless the table is hashed.
    pub(crate) slots: usize,
    /// The slots that have a key.
    occupied: usize,
    pub(crate) buckets: Buckets,
    pub(crate) layers: Option<Box<Layers>>,
    least: LeastKeys,
    /// Whether it has had each of those layouts, though it may have outgrown them.
    pub has_had_layers: bool,
    pub has_had_totals: bool,
    pub has_had_buckets: bool,
    axes: usize,
    cell_bytes: usize,
    /// The number of keys that have been given a place.
    pub(crate) count: usize,
    /// Changes whenever the cells move, so that a place can be kept across a call.
    pub epoch: u32,
    /// The bytes of `storage`, once it has grown.
    charge: Option<Charge>,
}

impl Cells {
    pub fn new(axes: usize, cell_bytes: usize) -> Cells {
        let slots = if axes > MOST_AXES { 4 } else { 0 };
        let storage = vec![0; if axes == 0 { 1 } else { slots * (axes + 1) }];
        let mut cells = Cells {
            layout: Layout::default(),
            storage,
            slots,
            layers: None,
            occupied: 0,
            buckets: Buckets::default(),
            least: LeastKeys { layered: usize::MAX, totalled: usize::MAX, bucketed: usize::MAX },
            has_had_layers: false,
            has_had_totals: false,
            has_had_buckets: false,
            axes,
            cell_bytes,
            count: 0,
            epoch: 0,
            charge: None,
        };
        cells.layout.address = cells.storage.as_mut_ptr().expose_provenance();
        cells
    }

    pub fn with_layouts_from(self, least: LeastKeys) -> Cells {
        Cells { least, ..self }
    }

    /// Makes every cell unseen. A small table keeps its layout, since the next instance is likely to need the same.
    pub fn clear(&mut self) {
        if self.is_layered() || self.bytes() > (64 * self.count).clamp(2048, 1 << 20) {
            *self = Cells { epoch: self.epoch, ..Cells::new(self.axes, self.cell_bytes).with_layouts_from(self.least) };
        }
        self.storage.fill(0);
        (self.count, self.occupied, self.epoch) = (0, 0, self.epoch.wrapping_add(1));
    }

    pub fn axes(&self) -> usize {
        self.axes
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn bytes(&self) -> usize {
        self.storage.len() * 8 + self.layers.as_ref().map_or(0, |layers| layers.len() * layers.tag_bytes())
    }

    #[inline]
    pub fn is_dense(&self) -> bool {
        self.slots == 0 && !self.is_layered()
    }

    #[inline]
    pub fn is_hashed(&self) -> bool {
        self.slots > 0
    }

    #[inline]
    pub fn is_layered(&self) -> bool {
        self.layers.is_some()
    }

    /// The layers, if they have no tags. They stay as they are, but for new ones, until the epoch changes.
    #[inline]
    pub fn totalled(&self) -> Option<&Layers> {
        self.layers.as_deref().filter(|layers| layers.totals.is_some())
    }

    /// The cells of a dense table.
    #[inline]
    pub fn dense<C: Cell>(&self) -> &[C] {
        bytemuck::cast_slice(&self.storage)
    }

    #[inline(always)]
    pub fn get<C: Cell>(&self, key: &[Word]) -> u64 {
        self.known_place::<C>(key).map_or(UNSEEN, |place| self.read::<C>(place))
    }

    /// The place of the cell for a key, or of an unseen one, or none.
    #[inline(always)]
    fn known_place<C: Cell>(&self, key: &[Word]) -> Option<usize> {
        match &self.layers {
            _ if self.slots > 0 => Some(self.place_in::<C>(self.probe(key), key)),
            Some(layers) => layers.find(key).ok().map(|(place, _)| place),
            None => self.layout.index(key),
        }
    }

    #[inline(always)]
    pub fn read<C: Cell>(&self, place: usize) -> u64 {
        match self.dense::<C>()[place].into() {
            VACATED if self.slots > 0 => UNSEEN,
            raw => raw,
        }
    }

    #[inline(always)]
    pub fn write<C: Cell>(&mut self, place: usize, raw: u64) {
        let raw = if raw == UNSEEN && self.slots > 0 { VACATED } else { raw };
        bytemuck::cast_slice_mut(&mut self.storage)[place] = C::narrow(raw);
    }

    /// The dense cells whose keys begin with all but one word, and the last word of the first of them.
    #[inline]
    pub fn row<C: Cell>(&self, prefix: &[Word]) -> Option<(&[C], Word)> {
        let (origin, extent) = (*self.layout.origin.get(prefix.len())?, self.layout.extent[prefix.len()] as usize);
        Some((self.dense().get(self.layout.index(prefix)? * extent..)?.get(..extent)?, origin))
    }

    /// Gives memory to the cells from one key to another in its row, which are about to be filled.
    pub fn populate<C: Cell>(&mut self, one: &[Word], other: &[Word]) {
        if let (Some(one), Some(other)) = (self.layout.index(one), self.layout.index(other)) {
            memory::populate(&mut bytemuck::cast_slice_mut::<_, C>(&mut self.storage)[one.min(other)..=one.max(other)]);
        }
    }

    /// The same for all the cells.
    pub fn populate_box(&mut self) {
        memory::populate(&mut self.storage);
    }

    /// Gives the page of a cell that is about to be filled its memory. Reading it first would cost two page faults.
    pub fn touch<C: Cell>(&mut self, key: &[Word]) {
        if let Some(index) = self.layout.index(key) {
            self.storage[index * size_of::<C>() / 8] |= std::hint::black_box(0);
            std::hint::black_box(&mut self.storage);
        }
    }

    /// Sets a cell that is taken to be unseen, if it is in the box. Not reading it first saves a page fault.
    #[inline(always)]
    pub fn set_fresh<C: Cell>(&mut self, key: &[Word], raw: u64) -> bool {
        let Some(index) = self.layout.index(key) else { return false };
        bytemuck::cast_slice_mut(&mut self.storage)[index] = C::narrow(raw);
        self.count += 1;
        true
    }

    /// Sets those of `count` dense cells, at equal distances, that are unseen.
    pub fn set_unseen(&mut self, mut index: usize, step: usize, count: usize, raw: u8) {
        let (cells, mut set) = (bytemuck::cast_slice_mut::<_, u8>(&mut self.storage), 0);
        for _ in 0..count {
            let is_unseen = u64::from(cells[index]) == UNSEEN;
            cells[index] |= raw * u8::from(is_unseen);
            (index, set) = (index.wrapping_add(step), set + usize::from(is_unseen));
        }
        self.count += set;
    }

    pub fn set<C: Cell>(&mut self, key: &[Word], raw: u64, stop: &Stop) -> Result<(), Stopped> {
        let place = self.place::<C>(key, stop)?;
        self.write::<C>(place, raw);
        Ok(())
    }

    /// Makes an open cell unseen again. It needs no memory, so it cannot fail.
    #[inline(always)]
    pub fn reset<C: Cell>(&mut self, key: &[Word]) {
        if let Some(place) = self.known_place::<C>(key).filter(|&place| self.read::<C>(place) == OPEN) {
            self.write::<C>(place, UNSEEN);
            self.count -= usize::from(self.is_dense() || self.totalled().is_some());
        }
    }

    /// The place of the cell for `key`, made if need be. It holds until [`Cells::epoch`] changes, if the
    /// cell is open or no other place is made.
    #[inline(always)]
    pub fn place<C: Cell>(&mut self, key: &[Word], stop: &Stop) -> Result<usize, Stopped> {
        match self.find_place::<C>(key) {
            Some(place) => Ok(place),
            None => self.make_place::<C>(key, stop),
        }
    }

    /// The same, unless the table must grow first.
    #[inline(always)]
    fn find_place<C: Cell>(&mut self, key: &[Word]) -> Option<usize> {
        if self.slots == 0 {
            let index = match &mut self.layers {
                None => self.layout.index(key)?,
                Some(layers) if layers.totals.is_some() => layers.find(key).ok()?.0,
                Some(layers) => {
                    let (place, tag) = layers.find(key).ok()?;
                    if layers.is_free(place) {
                        self.count += 1;
                        return Some(layers.occupy::<C>(place, tag, bytemuck::cast_slice_mut(&mut self.storage)));
                    }
                    return Some(place);
                }
            };
            self.count += usize::from(self.dense::<C>()[index].into() == UNSEEN);
            return Some(index);
        }
        let word = self.probe(key);
        if self.storage[word] == UNSEEN {
            if 8 * self.occupied >= 5 * self.slots {
                return None;
            }
            self.occupied += 1;
            let held = self.storage[word - key.len()..word].iter_mut();
            held.zip(self.buckets.shared(key)).for_each(|(to, word)| *to = word as u64);
        }
        let place = self.place_in::<C>(word, key);
        let cell = &mut bytemuck::cast_slice_mut::<_, C>(&mut self.storage)[place];
        if (*cell).into() == UNSEEN {
            (*cell, self.count) = (C::narrow(VACATED), self.count + 1);
        }
        Some(place)
    }

    #[cold]
    #[inline(never)]
    fn make_place<C: Cell>(&mut self, key: &[Word], stop: &Stop) -> Result<usize, Stopped> {
        loop {
            self.make_room::<C>(key, stop)?;
            if let Some(place) = self.find_place::<C>(key) {
                return Ok(place);
            }
        }
    }

    /// Starts to load the first slot that a key may have, if the table is hashed.
    #[cfg(feature = "jit")]
    #[inline(always)]
    pub fn prefetch(&self, key: &[Word]) {
        let slot = self.hash(key) & self.slots.saturating_sub(1);
        self.storage.get(slot * (key.len() + 1)).into_iter().for_each(crate::platform::cache::prefetch);
    }

    /// Its low bits are the first slot that a key may have.
    #[inline(always)]
    fn hash(&self, key: &[Word]) -> usize {
        self.buckets.shared(key).fold(HASH_SEED, mix) as usize
    }

    /// Where the word of cells is in the slot that has `key`, or in the empty one where it belongs.
    #[inline(always)]
    fn probe(&self, key: &[Word]) -> usize {
        let mut slot = self.hash(key);
        loop {
            slot &= self.slots - 1;
            let words = &self.storage[slot * (key.len() + 1)..][..=key.len()];
            if words[key.len()] == UNSEEN || self.buckets.shared(key).zip(words).all(|(a, &b)| a as u64 == b) {
                return slot * (key.len() + 1) + key.len();
            }
            slot += 1;
        }
    }

    #[inline(always)]
    fn place_in<C: Cell>(&self, word: usize, key: &[Word]) -> usize {
        word * (size_of::<u64>() / size_of::<C>()) + self.buckets.index(key)
    }
}

/// The loop has no early exit, which lets the compiler turn it into vector instructions.
fn is_blank<C: Cell>(cells: &[C]) -> bool {
    bytemuck::cast_slice::<C, u8>(cells).iter().fold(0, |all, byte| all | byte) == 0
}
