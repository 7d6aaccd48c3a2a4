//! Chooses the layout of a table that has run out of room, and moves its cells there.
//!
//! A dense table grows its box on a miss outside it. When the box would be mostly empty it turns into layers or a
//! hash table, and it turns back once its keys fill their box. The choice depends on the keys, the memory limit and the bytes of the
//! other tables, so it is the same in every run. The process's memory only rules out a box that would end the run.

use super::buckets::Buckets;
use super::{Cell, Cells, UNSEEN, is_blank};
use crate::ir::Word;
use crate::limits::{Stop, Stopped};
use crate::store::layout::{Layout, MOST_AXES};
use crate::store::{hash_words, zeroed};

/// In bytes, a box that may be mostly empty.
const LARGEST_SPARSE_BOX: u64 = 8 << 30;
/// A box whose keys touch no more bytes than this may be as empty as it likes.
const SMALL_BOX: usize = 64 << 20;
const PAGE: usize = 4096;

impl Cells {
    #[cold]
    pub(super) fn make_room<C: Cell>(&mut self, key: &[Word], stop: &Stop) -> Result<(), Stopped> {
        if self.is_dense() {
            let usual = if self.axes <= 2 { 100 } else { 50 };
            // Rows that grow towards zero are given their whole length early: until their new pages are touched
            // that costs nothing, while each later move would have to read them all.
            let last = self.axes - 1;
            let lengthens =
                last > 0 && key[last] < self.layout.origin[last] && self.layout.index(&key[..last]).is_some();
            for (down, up, trust) in
                [(3100, usual, if lengthens { 8 } else { 1 }), (700, usual, 1), (usual, usual, 1), (25, 25, 1)]
            {
                let layout = self.layout.stretched(key, down, up);
                if self.affords(&layout, 2 * trust, stop) && self.has_room_for(&layout, stop) {
                    if !self.fills_its_pages::<C>(&layout, 2, stop)? {
                        break;
                    }
                    return self.make_dense::<C>(layout, stop);
                }
            }
        } else if self.layers.as_ref().is_some_and(|layers| layers.find(key) == Err(true))
            && self.add_layer(key, 2 * self.bytes_if_hashed(), stop)
        {
            return Ok(());
        }
        if self.axes <= MOST_AXES && (!self.is_dense() || self.count >= self.least.layered) && !self.is_scattered(key) {
            let layout = self.bounds::<C>(key, stop)?;
            // It is trusted less than a table that is dense already, so that it does not turn back at once.
            if !self.is_dense()
                && self.affords(&layout, 1, stop)
                && self.has_room_for(&layout, stop)
                && self.fills_its_pages::<C>(&layout, 1, stop)?
            {
                return self.make_dense::<C>(layout, stop);
            } else if self.count >= self.least.layered && self.make_layered::<C>(layout, key, stop)? {
                return Ok(());
            }
        }
        self.make_hashed::<C>(stop)
    }

    /// Whether a box is worth its memory. Pages that are never touched cost nothing, so up to a point a box may be
    /// far emptier than a hash table.
    fn affords(&self, layout: &Layout, trust: u64, stop: &Stop) -> bool {
        let (cells, count) = (layout.cell_count(self.axes), self.count as u64 + 1);
        let bytes = cells.saturating_mul(self.cell_bytes as u64);
        let is_modest = bytes < 4 << 20 || bytes <= LARGEST_SPARSE_BOX.min(stop.allowance() as u64 / 4);
        bytes <= 512 || cells <= 8 * count * trust.min(2) || (bytes <= 256 * trust * count && is_modest)
    }

    /// Whether the pages that the keys would touch in a large and mostly empty box take less than a hash table.
    fn fills_its_pages<C: Cell>(&self, layout: &Layout, trust: usize, stop: &Stop) -> Result<bool, Stopped> {
        let bytes = layout.cell_count(self.axes) as usize * self.cell_bytes;
        let most = trust.saturating_mul(self.bytes_if_hashed()).max(SMALL_BOX);
        if bytes <= most {
            return Ok(true);
        }
        let mut touched = vec![false; bytes.div_ceil(PAGE)];
        self.for_each::<C>(stop, |key, _| {
            layout.index(key).into_iter().for_each(|index| touched[index * self.cell_bytes / PAGE] = true);
        })?;
        Ok(PAGE * touched.iter().filter(|&&is_touched| is_touched).count() <= most)
    }

    /// With the usual share of empty slots.
    pub(super) fn bytes_if_hashed(&self) -> usize {
        (self.count + 1).saturating_mul(20 * (self.axes + 1))
    }

    pub(super) fn has_room_for(&self, layout: &Layout, stop: &Stop) -> bool {
        self.words_for(layout).is_some_and(|words| stop.reserve::<u64>(words).is_ok())
    }

    /// The storage that a box needs, unless there are not that many addresses.
    fn words_for(&self, layout: &Layout) -> Option<usize> {
        Some(usize::try_from(layout.cell_count(self.axes)).ok()?.checked_mul(self.cell_bytes)?.div_ceil(8))
    }

    pub(super) fn make_dense<C: Cell>(&mut self, layout: Layout, stop: &Stop) -> Result<(), Stopped> {
        let words = self.words_for(&layout).ok_or(Stopped::Memory)?;
        stop.reserve::<u64>(words)?;
        let mut storage = vec![0u64; words];
        let cells: &mut [C] = bytemuck::cast_slice_mut(&mut storage);
        if self.is_dense() {
            self.drain_into(&layout, cells);
        } else {
            self.for_each::<C>(stop, |key, raw| {
                cells[layout.index(key).expect("the box holds every key")] = C::narrow(raw);
            })?;
        }
        self.replace(layout, storage, 0, stop);
        Ok(())
    }

    /// Moves the dense cells to a box that holds theirs. The old array shrinks as it is read, so that the two are
    /// never whole at once; and empty stretches are skipped, so that their new pages stay untouched.
    fn drain_into<C: Cell>(&mut self, layout: &Layout, cells: &mut [C]) {
        const STRETCH: usize = 256;
        let (row, mut key) = (self.layout.extent[self.axes - 1] as usize, vec![0; self.axes]);
        let mut end = self.layout.cell_count(self.axes) as usize;
        while end > 0 {
            let start = (end - 1 - (end - 1) % row).max(end.saturating_sub(STRETCH << 12));
            self.layout.key(start as u64, &mut key);
            let to = &mut cells[layout.index(&key).expect("the new box holds the old one")..][..end - start];
            for (to, from) in to.chunks_mut(STRETCH).zip(self.dense::<C>()[start..end].chunks(STRETCH)) {
                if !is_blank(from) {
                    to.copy_from_slice(from);
                }
            }
            end = start;
            let words = (end * self.cell_bytes).div_ceil(8);
            if self.storage.len() - words > 1 << 21 {
                self.storage.truncate(words);
                self.storage.shrink_to_fit();
            }
        }
    }

    fn make_hashed<C: Cell>(&mut self, stop: &Stop) -> Result<(), Stopped> {
        let (buckets, expected) = self.choose_buckets::<C>(stop)?;
        let mut slots = (2 * expected + 4).next_power_of_two().max(2 * self.slots);
        if self.slots > 0 && buckets == self.buckets {
            return self.move_slots(slots, stop);
        }
        loop {
            stop.reserve::<u64>(slots.saturating_mul(self.axes + 1))?;
            let storage = zeroed(slots * (self.axes + 1));
            let mut new = Cells { storage, slots, buckets, ..Cells::new(self.axes, self.cell_bytes) };
            let set = |key: &[Word], raw| new.find_place::<C>(key).map(|place| new.write::<C>(place, raw)).is_some();
            if self.all::<C>(stop, set)? {
                (self.occupied, self.buckets) = (new.occupied, buckets);
                self.has_had_buckets |= buckets != Buckets::default();
                self.replace(Layout::default(), new.storage, slots, stop);
                return Ok(());
            }
            // The sample has promised too much.
            slots *= 2;
        }
    }

    /// Moves the slots of a hash table, each with all its cells, to a larger one.
    fn move_slots(&mut self, slots: usize, stop: &Stop) -> Result<(), Stopped> {
        let width = self.axes + 1;
        stop.reserve::<u64>(slots.saturating_mul(width))?;
        let mut storage = zeroed::<u64>(slots * width);
        for old in self.slots_in_use() {
            stop.check()?;
            let mut slot = hash_words(bytemuck::cast_slice(&old[..self.axes])) as usize & (slots - 1);
            while storage[slot * width + self.axes] != UNSEEN {
                slot = (slot + 1) & (slots - 1);
            }
            storage[slot * width..][..width].iter_mut().zip(old).for_each(|(to, word)| *to = *word);
        }
        self.replace(Layout::default(), storage, slots, stop);
        Ok(())
    }

    /// Whether a few slots of a hash table show that no box and no layers could be worth their memory.
    fn is_scattered(&self, key: &[Word]) -> bool {
        let widest = 1024 * (self.count as u64 + 1);
        let is_far = |slot: &[u64]| {
            let mut pairs = self.buckets.shared(key).zip(slot);
            pairs.any(|(word, &other)| word.abs_diff(other as Word) > widest)
        };
        self.slots > 0 && self.slots_in_use().take(64).any(is_far)
    }

    pub(super) fn replace(&mut self, layout: Layout, storage: Vec<u64>, slots: usize, stop: &Stop) {
        (self.layout, self.storage, self.slots, self.layers) = (layout, storage, slots, None);
        self.layout.address = self.storage.as_mut_ptr().expose_provenance();
        self.charge = Some(stop.charge(self.bytes()));
        self.epoch = self.epoch.wrapping_add(1);
    }
}
