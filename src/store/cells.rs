//! The cells of one memo table: an array over a box of keys, or a hash table with the keys inline.
//!
//! An unseen cell is zero, so fresh pages need no filling.

mod bulk;
mod growth;

use bytemuck::Pod;

use super::keys::hash_words;
use super::layout::{Layout, MOST_AXES};
use crate::ir::Word;
use crate::limits::{Charge, Stop, Stopped};

pub const UNSEEN: u64 = 0;
/// The key is on the path that is being solved.
pub const OPEN: u64 = 1;
/// A slot of a hash table whose key is unseen again. It keeps the chain of probes whole.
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

#[repr(C)]
pub struct Cells {
    pub layout: Layout,
    /// The dense cells, or for each slot of the hash table its key and then its cell.
    storage: Vec<u64>,
    /// The number of slots, a power of two; zero while the table is dense.
    slots: usize,
    axes: usize,
    cell_bytes: usize,
    /// The number of keys that have been given a place.
    count: usize,
    /// Changes whenever the cells move, so that a place can be kept across a call.
    pub epoch: u32,
    /// The bytes of `storage`, once it has grown.
    charge: Option<Charge>,
}

impl Cells {
    pub fn new(axes: usize, cell_bytes: usize) -> Cells {
        let slots = if axes > MOST_AXES { 4 } else { 0 };
        let storage = vec![0; if axes == 0 { 1 } else { slots * (axes + 1) }];
        let mut cells =
            Cells { layout: Layout::default(), storage, slots, axes, cell_bytes, count: 0, epoch: 0, charge: None };
        cells.layout.address = cells.storage.as_mut_ptr().expose_provenance();
        cells
    }

    pub fn axes(&self) -> usize {
        self.axes
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn bytes(&self) -> usize {
        self.storage.len() * 8
    }

    #[inline]
    pub fn is_dense(&self) -> bool {
        self.slots == 0
    }

    /// The cells of a dense table.
    #[inline]
    pub fn dense<C: Cell>(&self) -> &[C] {
        bytemuck::cast_slice(&self.storage)
    }

    #[inline(always)]
    pub fn get<C: Cell>(&self, key: &[Word]) -> u64 {
        if self.is_dense() {
            self.layout.index(key).map_or(UNSEEN, |index| self.dense::<C>()[index].into())
        } else {
            self.read::<C>(self.probe(key))
        }
    }

    #[inline]
    pub fn read<C: Cell>(&self, place: usize) -> u64 {
        if self.is_dense() {
            return self.dense::<C>()[place].into();
        }
        match self.storage[place] {
            VACATED => UNSEEN,
            raw => raw,
        }
    }

    #[inline]
    pub fn write<C: Cell>(&mut self, place: usize, raw: u64) {
        if self.is_dense() {
            bytemuck::cast_slice_mut(&mut self.storage)[place] = C::narrow(raw);
        } else {
            self.storage[place] = if raw == UNSEEN { VACATED } else { raw };
        }
    }

    /// The dense cells whose keys begin with all but one word, and the last word of the first of them.
    #[inline]
    pub fn row<C: Cell>(&self, prefix: &[Word]) -> Option<(&[C], Word)> {
        let (origin, extent) = (*self.layout.origin.get(prefix.len())?, self.layout.extent[prefix.len()] as usize);
        Some((self.dense().get(self.layout.index(prefix)? * extent..)?.get(..extent)?, origin))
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

    pub fn set<C: Cell>(&mut self, key: &[Word], raw: u64, stop: &Stop) -> Result<(), Stopped> {
        let place = self.place::<C>(key, stop)?;
        self.write::<C>(place, raw);
        Ok(())
    }

    /// Makes an open cell unseen again. It needs no memory, so it cannot fail.
    #[inline(always)]
    pub fn reset<C: Cell>(&mut self, key: &[Word]) {
        let place = if self.is_dense() { self.layout.index(key) } else { Some(self.probe(key)) };
        if let Some(place) = place.filter(|&place| self.read::<C>(place) == OPEN) {
            self.write::<C>(place, UNSEEN);
            self.count -= usize::from(self.is_dense());
        }
    }

    /// The place of the cell for `key`, made if need be. It holds until [`Cells::epoch`] changes.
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
        if self.is_dense() {
            let index = self.layout.index(key)?;
            self.count += usize::from(self.dense::<C>()[index].into() == UNSEEN);
            return Some(index);
        }
        let place = self.probe(key);
        if self.storage[place] == UNSEEN {
            if 8 * self.count >= 5 * self.slots {
                return None;
            }
            self.count += 1;
            self.occupy(place, key, VACATED);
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

    /// The place of the cell of the slot that has `key`, or of the empty one where it belongs.
    #[inline(always)]
    fn probe(&self, key: &[Word]) -> usize {
        let mut slot = hash_words(key) as usize;
        loop {
            slot &= self.slots - 1;
            let words = &self.storage[slot * (key.len() + 1)..][..=key.len()];
            if words[key.len()] == UNSEEN || key.iter().zip(words).all(|(&a, &b)| a as u64 == b) {
                return slot * (key.len() + 1) + key.len();
            }
            slot += 1;
        }
    }

    #[inline]
    fn occupy(&mut self, place: usize, key: &[Word], raw: u64) {
        self.storage[place - key.len()..place].iter_mut().zip(key).for_each(|(to, &word)| *to = word as u64);
        self.storage[place] = raw;
    }
}

/// The loop has no early exit, which lets the compiler turn it into vector instructions.
fn is_blank<C: Cell>(cells: &[C]) -> bool {
    bytemuck::cast_slice::<C, u8>(cells).iter().fold(0, |all, byte| all | byte) == 0
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;

    #[test]
    fn a_table_agrees_with_a_map_through_every_change_of_layout() {
        let (stop, mut random) = (Stop::default(), fastrand::Rng::with_seed(1));
        let mut layouts = [0, 0];
        for round in 0..200 {
            let (axes, spread) = (round % 8, [3, 40, 3000, Word::MAX][round / 8 % 4]);
            let centre = [0, -7, Word::MAX, Word::MIN, 1 << 40][round % 5];
            let (mut cells, mut expected) = (Cells::new(axes, 2), HashMap::new());
            for _ in 0..1500 {
                let key: Vec<Word> = (0..axes).map(|_| centre.saturating_add(random.i64(-spread..=spread))).collect();
                assert_eq!(cells.get::<u16>(&key), expected.get(&key).copied().unwrap_or(UNSEEN));
                let raw = if random.u8(..8) == 0 { UNSEEN } else { random.u64(SOLVED..60_000) };
                cells.set::<u16>(&key, raw, &stop).unwrap();
                expected.insert(key, raw);
            }
            assert!(expected.iter().all(|(key, raw)| cells.get::<u16>(key) == *raw));
            layouts[usize::from(cells.is_dense())] += 1;
        }
        assert!(layouts.iter().all(|&count| count > 20), "{layouts:?}");
    }

    #[test]
    fn tables_share_the_allowance_and_give_it_back() {
        let stop = Stop::default();
        stop.set_memory_limit(1 << 20);
        let covered = || {
            let mut cells = Cells::new(1, 1);
            cells.cover::<u8>(&[0], &[400_000], &stop).unwrap().then_some(cells)
        };
        // The process holds far more than this limit, which makes no difference.
        let first = covered().unwrap();
        assert!(covered().is_none());
        drop(first);
        assert!(covered().is_some());
    }
}
