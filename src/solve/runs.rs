//! Marks the Grundy values of a whole loop of moves at once.
//!
//! In a dense table the options of such a loop lie at equal distances, so its ends are checked once and the cells
//! between are scanned. Splits of one heap in two are left to the take-and-break kernel.

use smallvec::SmallVec;

use super::mex::{Deferred, SMALL_VALUES};
use super::tables::WON_CELL;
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
    fn word(&self, axis: usize, index: Word) -> Word {
        self.first[axis].wrapping_add(self.steps[axis].wrapping_mul(index))
    }

    fn key(&self, index: Word) -> Key {
        (0..self.steps.len()).map(|axis| self.word(axis, index)).collect()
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
            if a.table == own
                && a.steps.len() == 1
                && moves.end >= LEAST_DEFERRED
                && self.defer_splits(&tracks, moves.end)?
            {
                return Ok(());
            }
            // The second half of the moves repeats the first with the parts exchanged.
            let mirrors = |axis: usize| a.steps[axis] == -b.steps[axis] && a.word(axis, moves.end - 1) == b.first[axis];
            if (0..a.steps.len()).all(mirrors) {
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
        let lane = |track: &Track| {
            let cells = &self.solver.tables[track.table].cells;
            let (layout, mut index, mut stride) = (&cells.layout, 0usize, 0usize);
            for (axis, &step) in track.steps.iter().enumerate() {
                let (origin, extent) = (*layout.origin.get(axis)?, layout.extent[axis]);
                let along = |index: Word| track.word(axis, index).wrapping_sub(origin) as u64;
                if along(first) >= extent || along(last) >= extent {
                    return None;
                }
                index = index * extent as usize + along(first) as usize;
                stride = stride.wrapping_mul(extent as usize).wrapping_add(step as usize);
            }
            Some(Lane { cells: cells.dense(), index, stride })
        };
        let ((marks, stamp), count) = (self.solver.mex.marks(), (last - first + 1) as usize);
        let marked = match tracks {
            [a] => scan_lanes([lane(a)?], count, marks, stamp),
            [a, b] => scan_lanes([lane(a)?, lane(b)?], count, marks, stamp),
            [a, b, c] => scan_lanes([lane(a)?, lane(b)?, lane(c)?], count, marks, stamp),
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

impl Lane<'_> {
    fn holds(&self, count: usize) -> bool {
        let last =
            (self.stride as isize).checked_mul(count as isize - 1).and_then(|span| self.index.checked_add_signed(span));
        self.index < self.cells.len() && last.is_some_and(|last| last < self.cells.len())
    }
}

/// Marks up to `count` moves, of which there is at least one, and returns how many.
#[inline(never)]
#[allow(unsafe_code)]
fn scan_lanes<const PARTS: usize>(
    mut lanes: [Lane; PARTS],
    count: usize,
    marks: &mut [u8; SMALL_VALUES],
    stamp: u8,
) -> usize {
    const AT_ONCE: usize = 4;
    assert!(lanes.iter().all(|lane| lane.holds(count)));
    // The cells of the move that is `ahead` of where the lanes are.
    let cells = |lanes: &[Lane; PARTS], ahead: usize| {
        // SAFETY: only moves below `count` are read, and their cells lie between those of the first and the last,
        // which the assertion has checked. A check of each would take a third of the time of this loop.
        lanes.map(|lane| unsafe { *lane.cells.get_unchecked(lane.index.wrapping_add(lane.stride.wrapping_mul(ahead))) })
    };
    let advance = |lanes: &mut [Lane; PARTS], moves: usize| {
        lanes.iter_mut().for_each(|lane| lane.index = lane.index.wrapping_add(lane.stride.wrapping_mul(moves)));
    };
    let are_solved = |cells: &[u16]| u64::from(cells.iter().fold(u16::MAX, |all, cell| all & cell)) >= GRUNDY_BIT;
    let mut mark =
        |cells: [u16; PARTS]| marks[usize::from(cells.iter().fold(0, |all, cell| all ^ cell)) % SMALL_VALUES] = stamp;
    let mut left = count;
    while left > 0 {
        while left >= AT_ONCE {
            let batch: [_; AT_ONCE] = std::array::from_fn(|ahead| cells(&lanes, ahead));
            if !are_solved(batch.as_flattened()) {
                break;
            }
            batch.into_iter().for_each(&mut mark);
            advance(&mut lanes, AT_ONCE);
            left -= AT_ONCE;
        }
        if left > 0 {
            match cells(&lanes, 0) {
                one if are_solved(&one) => mark(one),
                one if one.contains(&(WON_CELL as u16)) => {}
                _ => break,
            }
            advance(&mut lanes, 1);
            left -= 1;
        }
    }
    count - left
}
