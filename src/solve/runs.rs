//! Marks the Grundy values of a whole loop of moves at once.
//!
//! In a dense table the options of such a loop lie at equal distances, so its ends are checked once and the cells
//! between are scanned. Splits of one heap in two are left to the take-and-break kernel.

use smallvec::SmallVec;

use super::encoding::nim_sum;
use super::lanes::{Lane, scan_lanes, scan_wide, small_splits};
use super::mex::{Deferred, SMALL_VALUES};
use super::{GRUNDY_BIT, Key, Method, Stored, Table, TableId};
use crate::ir::{Fold, Run, Word};
use crate::limits::Stop;
use crate::runtime::{Result, Runtime};
use crate::store::{Cells, Layout};
use crate::theory::heaps::{self, Splits};

/// Shorter runs of splits are not worth the kernel's bookkeeping.
const LEAST_DEFERRED: Word = 200;
/// Shorter columns are not worth a copy of the table.
const LEAST_TRANSPOSED: Word = 100;
/// The kernel leaves out this many of the smallest heaps, which are often special.
const SPECIAL_HEAPS: Word = 4;
/// The most moves that are scanned between two looks at the stop flag.
const STRETCH: Word = 1 << 22;

/// The Grundy values of consecutive heaps from `base` on, in the kernel's own form.
pub(super) struct SplitCache {
    base: Word,
    splits: Splits,
}

/// A copy of a table on two axes with the axes exchanged, so that a column too lies in consecutive cells. A cell that
/// it lacks only costs a look at the table.
pub(super) struct Columns {
    /// That of the cells that it was made from.
    epoch: u32,
    cells: Vec<u16>,
}

impl Table {
    /// Brings [`Table::columns`] up to date with the table's box, if that is small enough to copy.
    fn transpose(&mut self, stop: &Stop) {
        let [rows, width] = [0, 1].map(|axis| self.cells.layout.extent[axis] as usize);
        if self.columns.as_ref().is_some_and(|columns| columns.epoch == self.cells.epoch) {
            return;
        }
        self.columns = None;
        if rows * width <= 16 * self.cells.count() && width > 0 && stop.reserve::<[u16; 4]>(rows * width).is_ok() {
            let mut cells = vec![0; rows * width];
            for (row, old) in self.cells.dense::<u16>()[..rows * width].chunks(width).enumerate() {
                old.iter()
                    .enumerate()
                    .filter(|(_, cell)| **cell != 0)
                    .for_each(|(column, &cell)| cells[column * rows + row] = cell);
            }
            self.columns = Some(Box::new(Columns { epoch: self.cells.epoch, cells }));
        }
    }

    /// The cells of a track from move `first` on, if those up to move `last` are in the box.
    #[inline(always)]
    fn lane(&self, track: &Track, first: Word, last: Word) -> Option<Lane<'_>> {
        match (track.steps, &self.columns) {
            ([_, 0], Some(columns)) if columns.epoch == self.cells.epoch => {
                track.lane(&columns.cells, &self.cells.layout, [1, 0].into_iter(), first, last)
            }
            _ => track.lane(self.cells.dense(), &self.cells.layout, 0..track.steps.len(), first, last),
        }
    }

    /// Takes note of a new Grundy value for the sake of later runs.
    #[inline]
    pub(super) fn note_value(&mut self, key: &[Word], result: Word) {
        self.is_narrow &= result < 32;
        let (layout, epoch) = (&self.cells.layout, self.cells.epoch);
        if let Some(columns) = self.columns.as_mut().filter(|it| it.epoch == epoch && layout.index(key).is_some()) {
            let [row, column] = [0, 1].map(|axis| key[axis].wrapping_sub(layout.origin[axis]) as usize);
            columns.cells[column * layout.extent[0] as usize + row] = u16::encode(result) as u16;
        }
    }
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

    /// Its way through cells whose axes come in this order, if moves `first` to `last` are in their box.
    #[inline(always)]
    fn lane<'c, C>(
        &self,
        cells: &'c [C],
        layout: &Layout,
        axes: impl Iterator<Item = usize>,
        first: Word,
        last: Word,
    ) -> Option<Lane<'c, C>> {
        let (mut index, mut stride) = (0usize, 0usize);
        for axis in axes {
            let (origin, extent) = (*layout.origin.get(axis)?, layout.extent[axis]);
            let along = |index: Word| self.word(axis, index).wrapping_sub(origin) as u64;
            if along(first) >= extent || along(last) >= extent {
                return None;
            }
            index = index * extent as usize + along(first) as usize;
            stride = stride.wrapping_mul(extent as usize).wrapping_add(self.steps[axis] as usize);
        }
        Some(Lane { cells, index, stride })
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
            if table == own && matches!(steps[..], [1 | -1, 0]) && moves.end >= LEAST_TRANSPOSED {
                self.solver.tables[table].transpose(&self.stop);
            }
            tracks.push(Track { table, first, steps });
            words = rest;
        }
        self.note(Method::Runs);
        if !run.curve.is_empty() {
            return self.run_curve(tracks[0].table, tracks[0].first, &run.curve, moves.end as usize);
        }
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
                    moves.start = self.scan_large(&tracks, reached + 1, end - 1)?;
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
            total = nim_sum(total, value);
        }
        self.solver.mex.mark(total);
        Ok(())
    }

    /// Marks the moves from `first` to `last` until one is not plainly solved, and returns the index after the last
    /// that it marked. `None` means that the cells are not all in boxes.
    #[inline]
    fn scan(&mut self, tracks: &[Track], first: Word, last: Word) -> Option<Word> {
        let lane = |track: &Track| self.solver.tables[track.table].lane(track, first, last);
        let ((marks, stamp), count) = (self.solver.mex.marks(), (last - first + 1) as usize);
        let marked = match tracks {
            [a] => scan_lanes([lane(a)?], count, marks, stamp),
            [a, b] => {
                let (lanes, is_narrow) = ([lane(a)?, lane(b)?], self.solver.tables[a.table].is_narrow);
                match is_narrow.then(|| small_splits(lanes[0], lanes[1], count)).flatten() {
                    Some(mut bits) => {
                        while bits != 0 {
                            marks[bits.trailing_zeros() as usize] = stamp;
                            bits &= bits - 1;
                        }
                        count
                    }
                    None => scan_lanes(lanes, count, marks, stamp),
                }
            }
            [a, b, c] => scan_lanes([lane(a)?, lane(b)?, lane(c)?], count, marks, stamp),
            _ => return None,
        };
        Some(first + marked as Word)
    }

    /// Scans on through values that do not fit in a cell, if the tables have any, and returns where it stopped.
    #[inline]
    fn scan_large(&mut self, tracks: &[Track], first: Word, last: Word) -> Result<Word> {
        if last - first < 16 || tracks.iter().all(|track| self.table(track.table).large.is_none()) {
            return Ok(first);
        }
        for track in tracks {
            let large =
                self.solver.tables[track.table].large.get_or_insert_with(|| Box::new(Cells::new(track.steps.len(), 8)));
            large.cover::<u64>(&track.key(first), &track.key(last), &self.stop)?;
        }
        let lanes = |track: &Track| {
            let (table, axes) = (&self.solver.tables[track.table], 0..track.steps.len());
            let large = table.large.as_ref()?;
            Some((
                track.lane(table.cells.dense(), &table.cells.layout, axes.clone(), first, last)?,
                track.lane(large.dense(), &large.layout, axes, first, last)?,
            ))
        };
        let (count, mex) = ((last - first + 1) as usize, &mut self.solver.mex);
        let marked = match tracks {
            [a] => lanes(a).map(|a| scan_wide([a], count, mex)),
            [a, b] => lanes(a).zip(lanes(b)).map(|(a, b)| scan_wide([a, b], count, mex)),
            _ => None,
        };
        Ok(first + marked.unwrap_or(0) as Word)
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
