//! Marks the Grundy values of a whole loop of moves at once.
//!
//! In a dense table the options of such a loop lie at equal distances, so its ends are checked once and the cells
//! between are scanned. Splits of one heap in two are left to the take-and-break kernel.

use smallvec::SmallVec;

use super::mex::{Deferred, SMALL_VALUES};
use super::{GRUNDY_BIT, Key, Method, TableId, WON};
use crate::ir::{Fold, Run, Word};
use crate::runtime::{Result, Runtime};
use crate::theory::heaps::{self, Splits};

/// Shorter runs of splits are not worth the kernel's bookkeeping.
const LEAST_DEFERRED: Word = 200;
/// The kernel leaves out this many of the smallest heaps, which are often special.
const SPECIAL_HEAPS: Word = 4;
/// The most moves that are scanned between two looks at the stop flag.
const STRETCH: Word = 1 << 22;

/// The Grundy values of consecutive heaps from `base` on, in the kernel's own form.
pub(super) struct SplitCache {
    base: Word,
    splits: Splits,
}

/// One part of the moves of a run.
struct Track<'a> {
    table: TableId,
    first: &'a [Word],
    steps: &'a [Word],
}

impl Track<'_> {
    fn key(&self, index: Word) -> Key {
        self.first.iter().zip(self.steps).map(|(first, step)| first.wrapping_add(step.wrapping_mul(index))).collect()
    }
}

impl Runtime {
    pub fn run(&mut self, own: TableId, run: &Run, words: &[Word]) -> Result<()> {
        let (mut moves, mut words) = (0..words[0], &words[1..]);
        let mut tracks = SmallVec::<[Track; 2]>::new();
        for (call, steps) in run.parts.iter().zip(&run.steps) {
            let table = self.resolve(Some(own), &call.target, Fold::Grundy, &mut words);
            let (first, rest) = words.split_at(steps.len());
            tracks.push(Track { table, first, steps });
            words = rest;
        }
        self.note(Method::Runs);
        if let [a, b] = tracks.as_slice()
            && a.table == b.table
            && moves.end > 1
        {
            if a.table == own && moves.end >= LEAST_DEFERRED && self.defer_splits(&tracks, moves.end)? {
                return Ok(());
            }
            // The second half of the moves repeats the first with the parts exchanged.
            if a.steps.iter().zip(b.steps).all(|(a, b)| *a == -b) && *a.key(moves.end - 1) == *b.first {
                moves.end -= moves.end / 2;
            }
        }
        while !moves.is_empty() {
            let end = moves.end.min(moves.start + STRETCH);
            match self.scan(&tracks, moves.start, end - 1) {
                Some(reached) if reached == end => {
                    moves.start = end;
                    self.stop.check()?;
                }
                Some(reached) => {
                    self.mark_one(&tracks, reached)?;
                    moves.start = reached + 1;
                }
                // An end lies outside the box, or there is no box. Solving the ends may mend that.
                None => {
                    self.stop.check()?;
                    let few = if tracks.iter().all(|track| self.table(track.table).cells.is_dense()) { 1 } else { 64 };
                    for index in moves.by_ref().take(few) {
                        self.mark_one(&tracks, index)?;
                    }
                    moves.next_back().map_or(Ok(()), |index| self.mark_one(&tracks, index))?;
                }
            }
        }
        Ok(())
    }

    fn mark_one(&mut self, tracks: &[Track], index: Word) -> Result<()> {
        let mut total = 0;
        for track in tracks {
            let value = self.lookup(track.table, &track.key(index))?;
            total = if total < 0 || value < 0 { WON } else { total ^ value };
        }
        self.solver.mex.mark(total);
        Ok(())
    }

    /// Marks the moves from `first` to `last` until one is not plainly solved, and returns the index after the last
    /// that it marked. `None` means that the cells are not all in boxes.
    #[inline]
    fn scan(&mut self, tracks: &[Track], first: Word, last: Word) -> Option<Word> {
        let mut lanes = SmallVec::<[Lane; 2]>::new();
        for track in tracks {
            let cells = &self.solver.tables[track.table].cells;
            let (layout, mut index, mut stride) = (&cells.layout, 0usize, 0usize);
            for (axis, (&start, &step)) in track.first.iter().zip(track.steps).enumerate() {
                let (origin, extent) = (*layout.origin.get(axis)?, layout.extent[axis]);
                let along = |index: Word| start.wrapping_add(step.wrapping_mul(index)).wrapping_sub(origin) as u64;
                if along(first) >= extent || along(last) >= extent {
                    return None;
                }
                index = index * extent as usize + along(first) as usize;
                stride = stride.wrapping_mul(extent as usize).wrapping_add(step as usize);
            }
            lanes.push(Lane { cells: cells.dense(), index, stride });
        }
        let ((marks, stamp), count) = (self.solver.mex.marks(), (last - first + 1) as usize);
        let marked = match *lanes {
            [a] => scan_lanes([a], count, marks, stamp),
            [a, b] => scan_lanes([a, b], count, marks, stamp),
            [a, b, c] => scan_lanes([a, b, c], count, marks, stamp),
            _ => return None,
        };
        Some(first + marked as Word)
    }

    /// Leaves a run of splits for [`Runtime::take_mex`], if the kernel has, or can be given, all the heaps in it.
    fn defer_splits(&mut self, tracks: &[Track], count: Word) -> Result<bool> {
        let (rising, falling) = match (tracks[0].steps, tracks[1].steps) {
            ([1], [-1]) => (tracks[0].first[0], tracks[1].first[0]),
            ([-1], [1]) => (tracks[1].first[0], tracks[0].first[0]),
            _ => return Ok(false),
        };
        let (id, Some(total)) = (tracks[0].table, rising.checked_add(falling)) else { return Ok(false) };
        let least = rising.min(falling - (count - 1));
        let fresh = || Box::new(SplitCache { base: least.saturating_add(SPECIAL_HEAPS), splits: Splits::new() });
        let base = self.solver.tables[id].splits.get_or_insert_with(fresh).base;
        if base.abs_diff(least) > 4 * SPECIAL_HEAPS as u64 {
            return Ok(false);
        }
        // The moves with a part below the base are marked one by one, which also solves the largest heaps.
        let moves = (base - rising).max(0)..count.min(falling - base + 1);
        (0..moves.start).chain(moves.end..count).try_for_each(|index| self.mark_one(tracks, index))?;
        let (first, last) = (rising + moves.start, rising + moves.end - 1);
        let table = &mut *self.solver.tables.all[id.0 as usize];
        let Some(cache) = &mut table.splits else { return Ok(false) };
        while base + (cache.splits.len() as Word) <= last.max(total - first) {
            match table.cells.get::<u16>(&[base + cache.splits.len() as Word]) {
                raw @ GRUNDY_BIT.. => cache.splits.push((raw ^ GRUNDY_BIT) as u16),
                _ => return Ok(false),
            }
        }
        self.solver.mex.defer(Deferred { total: total - 2 * base, first: first - base, last: last - base });
        self.note(Method::Splits);
        Ok(true)
    }

    /// The mex of all that the innermost body has marked or deferred.
    #[inline]
    pub(super) fn take_mex(&mut self, id: TableId) -> Word {
        let mex = &mut self.solver.mex;
        let Some(cache) = self.solver.tables[id].splits.as_mut().filter(|_| mex.deferred().next().is_some()) else {
            return mex.least_missing();
        };
        let run =
            |it: Deferred| heaps::Run { total: it.total as usize, first: it.first as usize, last: it.last as usize };
        let runs: SmallVec<[heaps::Run; 4]> = mex.deferred().map(run).collect();
        let (marks, stamp) = mex.marks();
        match cache.splits.mex(|value| marks.get(usize::from(value)) == Some(&stamp), &runs) as usize {
            SMALL_VALUES => mex.least_missing_large(),
            value => value as Word,
        }
    }
}

/// The cells that one part passes through.
#[derive(Clone, Copy)]
struct Lane<'a> {
    cells: &'a [u16],
    index: usize,
    stride: usize,
}

/// Returns the number of moves marked.
#[inline(never)]
fn scan_lanes<const PARTS: usize>(
    mut lanes: [Lane; PARTS],
    count: usize,
    marks: &mut [u8; SMALL_VALUES],
    stamp: u8,
) -> usize {
    for marked in 0..count {
        let (mut solved, mut value) = (u16::MAX, 0);
        for lane in &mut lanes {
            let cell = lane.cells[lane.index];
            (solved, value, lane.index) = (solved & cell, value ^ cell, lane.index.wrapping_add(lane.stride));
        }
        if u64::from(solved) < GRUNDY_BIT {
            return marked;
        }
        marks[usize::from(value) % SMALL_VALUES] = stamp;
    }
    count
}
