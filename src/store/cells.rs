//! The cells of one memo table: an array over a box of keys, or a hash table with the keys inline.
//!
//! A table starts dense and grows its box on a miss outside it. When the box would be mostly empty it turns into a
//! hash table, and it turns back once its keys fill their box. An unseen cell is zero, so fresh pages need no filling.

use bytemuck::Pod;

use super::keys::hash_words;
use super::layout::{Layout, MOST_AXES};
use crate::ir::Word;
use crate::limits::{Stop, Stopped};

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
}

impl Cells {
    pub fn new(axes: usize, cell_bytes: usize) -> Cells {
        let slots = if axes > MOST_AXES { 4 } else { 0 };
        let storage = vec![0; if axes == 0 { 1 } else { slots * (axes + 1) }];
        let mut cells = Cells { layout: Layout::default(), storage, slots, axes, cell_bytes, count: 0, epoch: 0 };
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

    /// The same without the padding at their end.
    fn boxed<C: Cell>(&self) -> &[C] {
        &self.dense()[..self.layout.cell_count(self.axes) as usize]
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

    /// Whether a box is worth its memory. Pages that are never touched cost nothing, so up to a point a box may be
    /// far emptier than a hash table.
    fn affords(&self, layout: &Layout, trust: u64, stop: &Stop) -> bool {
        let (cells, count) = (layout.cell_count(self.axes), self.count as u64 + 1);
        let (bytes, allowance) = (cells.saturating_mul(self.cell_bytes as u64), trust * count);
        let roomy = || bytes < 4 << 20 || (bytes <= 8 << 30 && bytes <= stop.room() as u64 / 4);
        bytes <= 512 || cells <= 8 * count * trust.min(2) || (bytes <= 256 * allowance && roomy())
    }

    #[cold]
    fn make_room<C: Cell>(&mut self, key: &[Word], stop: &Stop) -> Result<(), Stopped> {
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
                if self.affords(&layout, 2 * trust, stop)
                    && stop.reserve::<C>(layout.cell_count(self.axes) as usize).is_ok()
                {
                    return self.make_dense::<C>(layout, stop);
                }
            }
        } else if self.axes <= MOST_AXES {
            let layout = self.bounds::<C>(key, stop)?;
            // It is trusted less than a table that is dense already, so that it does not turn back at once.
            if self.affords(&layout, 1, stop) {
                return self.make_dense::<C>(layout, stop);
            }
        }
        self.make_hashed::<C>(stop)
    }

    /// The least box round the keys in the table and `key`, unless that is empty.
    pub fn bounds<C: Cell>(&self, key: &[Word], stop: &Stop) -> Result<Layout, Stopped> {
        let mut ranges: Vec<(Word, Word)> = key.iter().map(|&word| (word, word)).collect();
        ranges.resize(self.axes, (Word::MAX, Word::MIN));
        let mut include = |key: &[Word]| {
            ranges.iter_mut().zip(key).for_each(|(range, &word)| *range = (range.0.min(word), range.1.max(word)));
        };
        if self.is_dense() && self.axes > 0 {
            let (row, mut key) = (self.layout.extent[self.axes - 1].max(1) as usize, vec![0; self.axes]);
            let is_seen = |cell: &C| (*cell).into() != UNSEEN;
            for (start, cells) in (0..).step_by(row).zip(self.boxed::<C>().chunks(row)).filter(|(_, it)| !is_blank(it))
            {
                stop.check()?;
                for place in [cells.iter().position(is_seen), cells.iter().rposition(is_seen)].into_iter().flatten() {
                    self.layout.key(start + place as u64, &mut key);
                    include(&key);
                }
            }
        } else {
            self.for_each::<C>(stop, |key, _| {
                include(key);
                Ok(())
            })?;
        }
        let mut layout = Layout::default();
        for (axis, (low, high)) in ranges.into_iter().enumerate() {
            (layout.origin[axis], layout.extent[axis]) = (low, high.abs_diff(low).saturating_add(1));
        }
        Ok(layout)
    }

    /// Makes the table dense over a box that holds `low`, `high` and what it has, if memory allows.
    pub fn cover<C: Cell>(&mut self, low: &[Word], high: &[Word], stop: &Stop) -> Result<bool, Stopped> {
        if self.axes > MOST_AXES {
            return Ok(false);
        }
        if self.is_dense() && self.layout.index(low).is_some() && self.layout.index(high).is_some() {
            return Ok(true);
        }
        let present = if self.is_dense() { self.layout } else { self.bounds::<C>(low, stop)? };
        let layout = present.stretched(low, 0, 0).stretched(high, 0, 0);
        let fits = layout.cell_count(self.axes) <= (stop.room().min(1 << 36) / 2 / self.cell_bytes) as u64;
        if fits {
            self.make_dense::<C>(layout, stop)?;
        }
        Ok(fits)
    }

    /// Sets a cell for each key of `other`.
    pub fn absorb<From: Cell, C: Cell>(
        &mut self,
        other: &Cells,
        stop: &Stop,
        convert: impl Fn(u64) -> u64,
    ) -> Result<(), Stopped> {
        if other.is_dense() && other.count > self.count && self.axes > 0 {
            self.spread_over::<C>(&other.layout, stop)?;
        }
        if other.is_dense()
            && self.is_dense()
            && self.axes > 0
            && (self.layout.origin, self.layout.extent) == (other.layout.origin, other.layout.extent)
        {
            let cells = bytemuck::cast_slice_mut::<_, C>(&mut self.storage).iter_mut().zip(other.dense::<From>());
            for (cell, &from) in cells.filter(|(_, from)| (**from).into() != UNSEEN) {
                self.count += usize::from((*cell).into() == UNSEEN);
                *cell = C::narrow(convert(from.into()));
            }
            return Ok(());
        }
        other.for_each::<From>(stop, |key, raw| self.set::<C>(key, convert(raw), stop))
    }

    /// Sets the cell of every key in a box of at least one axis, given its index there.
    pub fn set_box<C: Cell>(&mut self, keys: &Layout, stop: &Stop, raw: impl Fn(usize) -> u64) -> Result<(), Stopped> {
        let (row, mut key) = (keys.extent[self.axes - 1] as usize, vec![0; self.axes]);
        let is_inside = self.spread_over::<C>(keys, stop)?;
        for start in (0..keys.cell_count(self.axes) as usize).step_by(row) {
            stop.check()?;
            keys.key(start as u64, &mut key);
            if let Some(place) = self.layout.index(&key).filter(|_| is_inside) {
                for (cell, index) in
                    bytemuck::cast_slice_mut::<_, C>(&mut self.storage)[place..][..row].iter_mut().zip(start..)
                {
                    self.count += usize::from((*cell).into() == UNSEEN);
                    *cell = C::narrow(raw(index));
                }
            } else {
                for index in start..start + row {
                    self.set::<C>(&key, raw(index), stop)?;
                    keys.advance(&mut key);
                }
            }
        }
        Ok(())
    }

    /// Makes the table dense over a box that holds `keys`, unless what it has would make that much larger.
    fn spread_over<C: Cell>(&mut self, keys: &Layout, stop: &Stop) -> Result<bool, Stopped> {
        let (mut low, mut high) = (vec![0; self.axes], vec![0; self.axes]);
        keys.key(0, &mut low);
        keys.key(keys.cell_count(self.axes) - 1, &mut high);
        let present = if self.is_dense() { self.layout } else { self.bounds::<C>(&low, stop)? };
        let layout = present.stretched(&low, 0, 0).stretched(&high, 0, 0);
        let is_worth_it = layout.cell_count(self.axes) / 4 <= keys.cell_count(self.axes);
        if is_worth_it {
            self.make_dense::<C>(layout, stop)?;
        }
        Ok(is_worth_it)
    }

    fn make_dense<C: Cell>(&mut self, layout: Layout, stop: &Stop) -> Result<(), Stopped> {
        let words = (layout.cell_count(self.axes) as usize * self.cell_bytes).div_ceil(8);
        stop.reserve::<u64>(words)?;
        let mut storage = vec![0u64; words];
        let cells: &mut [C] = bytemuck::cast_slice_mut(&mut storage);
        if self.is_dense() {
            self.drain_into(&layout, cells);
        } else {
            self.for_each::<C>(stop, |key, raw| {
                cells[layout.index(key).ok_or(Stopped::Memory)?] = C::narrow(raw);
                Ok(())
            })?;
        }
        self.replace(layout, storage, 0);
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
        let slots = (2 * self.count + 4).next_power_of_two().max(2 * self.slots);
        stop.reserve::<u64>(slots * (self.axes + 1))?;
        let mut hashed = Cells { storage: vec![0; slots * (self.axes + 1)], slots, ..Cells::new(self.axes, 8) };
        self.for_each::<C>(stop, |key, raw| {
            hashed.occupy(hashed.probe(key), key, raw);
            Ok(())
        })?;
        self.replace(Layout::default(), hashed.storage, slots);
        Ok(())
    }

    fn replace(&mut self, layout: Layout, storage: Vec<u64>, slots: usize) {
        (self.layout, self.storage, self.slots) = (layout, storage, slots);
        self.layout.address = self.storage.as_mut_ptr().expose_provenance();
        self.epoch = self.epoch.wrapping_add(1);
    }

    /// Visits each key that is not unseen, with its cell.
    pub fn for_each<C: Cell>(
        &self,
        stop: &Stop,
        mut visit: impl FnMut(&[Word], u64) -> Result<(), Stopped>,
    ) -> Result<(), Stopped> {
        if !self.is_dense() {
            for slot in self.storage.chunks_exact(self.axes + 1) {
                if !matches!(slot[self.axes], UNSEEN | VACATED) {
                    stop.check()?;
                    visit(bytemuck::cast_slice(&slot[..self.axes]), slot[self.axes])?;
                }
            }
            return Ok(());
        }
        let mut key = vec![0; self.axes];
        let row = self.axes.checked_sub(1).map_or(1, |last| self.layout.extent[last].max(1) as usize);
        for (number, cells) in self.boxed::<C>().chunks(row).enumerate() {
            if is_blank(cells) {
                continue;
            }
            self.layout.key((number * row) as u64, &mut key);
            for &cell in cells {
                if cell.into() != UNSEEN {
                    stop.check()?;
                    visit(&key, cell.into())?;
                }
                if let Some(last) = key.last_mut() {
                    *last = last.wrapping_add(1);
                }
            }
        }
        Ok(())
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
}
