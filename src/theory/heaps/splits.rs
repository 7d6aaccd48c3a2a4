//! The mex over the ways to break a heap in two.
//!
//! Three means are combined. *Marking* visits splits one at a time and ticks off their values. *Searching* looks for
//! one value that is still missing, many splits to an instruction, and ends at the first hit. A [`SparseSpace`], where
//! one exists, spares the long search that would find nothing. Each successful search is followed by marking of twice
//! its cost, so on no input does the whole cost much more than marking everything.

use std::ops::BitXor;

use super::VALUE_LIMIT;
use super::sparse::{Rare, SparseSpace};
use super::vector::with_vectors;

/// The Grundy values of the heaps `0..len()`, arranged for [`Splits::mex`].
#[derive(Default)]
pub struct Splits {
    values: Vec<u16>,
    /// The bitwise or of the values.
    bits: u16,
    /// The values as bytes, and those in reverse, for as long as they all fit.
    narrow: Vec<u8>,
    narrow_reversed: Reversed<u8>,
    /// The values in reverse, from then on.
    wide_reversed: Reversed<u16>,
    sparse: Option<SparseSpace>,
    /// The length at which the sparse space is next chosen.
    next_choice: usize,
    marks: Marks,
    /// The splits of the current heap that are not yet marked, each with its smaller part first.
    unmarked: Vec<Run>,
    work: u64,
}

/// The options `value[a] ^ value[total - a]` for `a` in `first..=last`. There are none if `first > last`.
#[derive(Clone, Copy, Debug)]
pub struct Run {
    pub total: usize,
    pub first: usize,
    pub last: usize,
}

/// A run with no more splits than this is marked outright.
const SHORT_RUN: usize = 64;
/// The splits that are read before any of them is marked. A processor may hold a load back until it knows where the
/// stores before it go, and the place of a mark depends on a load.
const AT_ONCE: usize = 8;
/// The splits that a search compares between two branches.
const BLOCK: usize = 128;
/// The splits that a search compares in about the time that it takes to mark one.
const SEARCH_SPEED: usize = 32;
/// The cost of starting and ending a search, in marks.
const SEARCH_OVERHEAD: usize = 32;
/// Below this many heaps, a sparse space does not repay the choosing.
const FIRST_CHOICE: usize = 1024;

impl Splits {
    /// An empty table. It allocates nothing.
    pub fn new() -> Splits {
        Splits::default()
    }

    /// The number of heaps whose values are known.
    pub fn len(&self) -> usize {
        self.values.len()
    }

    /// Appends the value of the next heap, which must be below 32,768.
    pub fn push(&mut self, value: u16) {
        debug_assert!(usize::from(value) < VALUE_LIMIT);
        if self.is_narrow() && value > 255 {
            (self.narrow, self.narrow_reversed) = Default::default();
            self.values.iter().for_each(|&value| self.wide_reversed.push(value));
        }
        self.bits |= value;
        if self.is_narrow() {
            self.narrow.push(value as u8);
            self.narrow_reversed.push(value as u8);
        } else {
            self.wide_reversed.push(value);
        }
        match (&mut self.sparse, u32::try_from(self.values.len())) {
            (Some(sparse), Ok(heap)) => sparse.push(heap, value),
            _ => self.sparse = None,
        }
        self.values.push(value);
    }

    /// The least value, at most 32,768, that is in none of the runs and for which `is_option` is false.
    /// Both parts of every split must be below `len()`.
    pub fn mex(&mut self, is_option: impl Fn(u16) -> bool, runs: &[Run]) -> u32 {
        self.marks.clear(self.bound());
        self.fold(runs);
        if !self.unmarked.is_empty() {
            self.mark_rare_splits();
            self.mark_ahead(self.bound());
        }
        let mut candidate = 0;
        loop {
            candidate = self.marks.next_missing(candidate);
            if candidate == VALUE_LIMIT || !(is_option(candidate as u16) || self.search(candidate as u16)) {
                self.work += candidate as u64;
                return candidate as u32;
            }
            candidate += 1;
        }
    }

    pub(super) fn values(&self) -> &[u16] {
        &self.values
    }

    /// The effort so far, in units of one marked split. It does not depend on the processor.
    pub(super) fn work(&self) -> u64 {
        self.work
    }

    fn is_narrow(&self) -> bool {
        self.bits <= 255
    }

    /// A power of two above the value of every heap, and so of every split.
    fn bound(&self) -> usize {
        (usize::from(self.bits) + 1).next_power_of_two()
    }

    /// Marks the short runs, and leaves the splits of the others in `unmarked`, once each.
    fn fold(&mut self, runs: &[Run]) {
        self.unmarked.clear();
        for &Run { total, first, last } in runs.iter().filter(|run| run.first <= run.last) {
            // The smaller part rises to the middle and falls again, so the sizes that it takes form one range.
            let run = Run { total, first: first.min(total - last), last: last.min(total - first).min(total / 2) };
            if run.len() <= SHORT_RUN {
                self.marks.mark_run(&self.values, run);
                self.work += run.len() as u64;
            } else {
                self.unmarked.push(run);
            }
        }
        if self.unmarked.len() > 1 {
            self.unmarked.sort_unstable_by_key(|run| (run.total, run.first));
            self.unmarked.dedup_by(|next, run| {
                let joins = next.total == run.total && next.first <= run.last + 1;
                if joins {
                    run.last = run.last.max(next.last);
                }
                joins
            });
        }
    }

    /// Marks every split that has a rare part, if there is a sparse space.
    fn mark_rare_splits(&mut self) {
        let heaps = self.len();
        if heaps >= self.next_choice.max(FIRST_CHOICE).max(self.bound()) {
            let is_odd = |run: &Run| (heaps ^ run.total) % 2 == 1;
            let odd_take = Some(is_odd(&self.unmarked[0]));
            let odd_take = odd_take.filter(|&odd| self.unmarked.iter().all(|run| is_odd(run) == odd));
            self.sparse = SparseSpace::choose(&self.values, self.bound(), odd_take);
            self.next_choice = heaps + heaps / 2;
        }
        let Some(sparse) = &self.sparse else { return };
        for &Run { total, first, last } in &self.unmarked {
            for rare in [sparse.rare_between(first, last), sparse.rare_between(total - last, total - first)] {
                let values = self.values.as_slice();
                let value = |rare: &Rare| rare.value ^ values[total - rare.heap as usize];
                let (batches, rest) = rare.as_chunks::<AT_ONCE>();
                self.marks.mark(batches.iter().map(|batch| batch.each_ref().map(value)), rest.iter().map(value));
                self.work += rare.len() as u64;
            }
        }
    }

    /// Marks about `count` more splits, shared among the runs.
    fn mark_ahead(&mut self, count: usize) {
        let share = count.div_ceil(self.unmarked.len());
        self.unmarked.retain_mut(|run| {
            let front = Run { last: run.last.min(run.first + share - 1), ..*run };
            self.marks.mark_run(&self.values, front);
            self.work += front.len() as u64;
            run.first = front.last + 1;
            run.first <= run.last
        });
    }

    /// Whether an unmarked split has this value.
    fn search(&mut self, value: u16) -> bool {
        if self.unmarked.is_empty() || usize::from(value) >= self.bound() {
            return false;
        }
        let runs = self.unmarked.iter();
        let runs =
            runs.filter(|run| !self.sparse.as_ref().is_some_and(|space| space.needs_rare_part(run.total, value)));
        let (found, compared) = if self.is_narrow() {
            search_runs(&self.narrow, self.narrow_reversed.as_slice(), runs, value as u8)
        } else {
            search_runs(&self.values, self.wide_reversed.as_slice(), runs, value)
        };
        let cost = SEARCH_OVERHEAD + compared / SEARCH_SPEED;
        self.work += cost as u64;
        if found {
            self.mark_ahead(2 * cost);
        }
        found
    }
}

impl Run {
    fn len(self) -> usize {
        self.last + 1 - self.first
    }
}

/// Whether some split has the value `wanted`, and about how many were compared.
/// The runs take turns, since a value that one of them lacks may come early in another.
fn search_runs<'a, T: Copy + Eq + BitXor<Output = T>>(
    values: &[T],
    reversed: &[T],
    runs: impl Iterator<Item = &'a Run> + Clone,
    wanted: T,
) -> (bool, usize) {
    with_vectors(
        #[inline(always)]
        || {
            let (mut skipped, mut turn, mut compared) = (0, 8 * BLOCK, 0);
            loop {
                let compared_before = compared;
                for run in runs.clone().filter(|run| run.len() > skipped) {
                    let (first, count) = (run.first + skipped, turn.min(run.len() - skipped));
                    let larger = &reversed[values.len() - 1 - (run.total - first)..][..count];
                    match find_block(&values[first..][..count], larger, wanted) {
                        Some(block) => return (true, compared + block * BLOCK),
                        None => compared += count,
                    }
                }
                if compared == compared_before {
                    return (false, compared);
                }
                skipped += turn;
                turn *= 2;
            }
        },
    )
}

/// The first block in which two cells at the same place have the nim-sum `wanted`.
#[inline(always)]
fn find_block<T: Copy + Eq + BitXor<Output = T>>(smaller: &[T], larger: &[T], wanted: T) -> Option<usize> {
    let (smaller_blocks, smaller_rest) = smaller.as_chunks::<BLOCK>();
    let (larger_blocks, larger_rest) = larger.as_chunks::<BLOCK>();
    for (block, (smaller, larger)) in smaller_blocks.iter().zip(larger_blocks).enumerate() {
        if has_sum(smaller, larger, wanted) {
            return Some(block);
        }
    }
    // A last block that overlaps the one before it is quicker than a loop over the odd cells.
    let found = match (smaller.last_chunk::<BLOCK>(), larger.last_chunk::<BLOCK>()) {
        (Some(smaller), Some(larger)) => !smaller_rest.is_empty() && has_sum(smaller, larger, wanted),
        _ => has_sum(smaller_rest, larger_rest, wanted),
    };
    found.then_some(smaller_blocks.len())
}

/// The loop has no early exit, which lets the compiler turn it into vector instructions.
#[inline(always)]
fn has_sum<T: Copy + Eq + BitXor<Output = T>>(smaller: &[T], larger: &[T], wanted: T) -> bool {
    let mut found = false;
    for (&a, &b) in smaller.iter().zip(larger) {
        found |= a ^ b == wanted;
    }
    found
}

/// A set of values that is emptied by changing the stamp which stands for membership.
#[derive(Default)]
struct Marks {
    stamps: Vec<u8>,
    stamp: u8,
}

impl Marks {
    /// Empties the set, and makes room for the values below `bound`.
    fn clear(&mut self, bound: usize) {
        if self.stamp == u8::MAX || self.stamps.len() < bound {
            self.stamps.clear();
            self.stamps.resize(bound, 0);
            self.stamp = 0;
        }
        self.stamp += 1;
    }

    #[inline(always)]
    fn mark(&mut self, batches: impl Iterator<Item = [u16; AT_ONCE]>, rest: impl Iterator<Item = u16>) {
        // The length is a power of two above every value, so the mask changes none, and saves a check of each.
        let Some(last) = self.stamps.len().checked_sub(1) else { return };
        let (stamps, stamp) = (&mut self.stamps[..=last], self.stamp);
        let mut mark = |value: u16| stamps[usize::from(value) & last] = stamp;
        for batch in batches {
            batch.into_iter().for_each(&mut mark);
        }
        rest.for_each(mark);
    }

    #[inline]
    fn mark_run(&mut self, values: &[u16], Run { total, first, last }: Run) {
        let (smaller, smaller_rest) = values[first..last + 1].as_chunks::<AT_ONCE>();
        let (larger_rest, larger) = values[total - last..total - first + 1].as_rchunks::<AT_ONCE>();
        let sums = |(a, b): (&[u16; AT_ONCE], &[u16; AT_ONCE])| std::array::from_fn(|at| a[at] ^ b[AT_ONCE - 1 - at]);
        let rest = smaller_rest.iter().zip(larger_rest.iter().rev()).map(|(a, b)| a ^ b);
        self.mark(smaller.iter().zip(larger.iter().rev()).map(sums), rest);
    }

    /// The least value from `value` on that is not in the set.
    #[inline]
    fn next_missing(&self, mut value: usize) -> usize {
        // A caller with many options of its own steps through missing values, which this branch makes predictable.
        if self.stamps.get(value) != Some(&self.stamp) {
            return value;
        }
        while let Some(word) = self.stamps.get(value..).and_then(<[u8]>::first_chunk::<8>) {
            let differences = u64::from_le_bytes(*word) ^ u64::from_le_bytes([self.stamp; 8]);
            if differences != 0 {
                return value + differences.trailing_zeros() as usize / 8;
            }
            value += 8;
        }
        while self.stamps.get(value) == Some(&self.stamp) {
            value += 1;
        }
        value
    }
}

/// A list that grows at the front, so that a search reads both parts of its splits in rising order of address.
#[derive(Default)]
struct Reversed<T> {
    cells: Vec<T>,
    start: usize,
}

impl<T: Copy + Default> Reversed<T> {
    #[inline]
    fn push(&mut self, cell: T) {
        if self.start == 0 {
            self.start = self.cells.len().max(64);
            let mut cells = vec![T::default(); self.start + self.cells.len()];
            cells[self.start..].copy_from_slice(&self.cells);
            self.cells = cells;
        }
        self.start -= 1;
        self.cells[self.start] = cell;
    }

    fn as_slice(&self) -> &[T] {
        &self.cells[self.start..]
    }
}
