//! Marks the Grundy values of a whole loop of moves at once.
//!
//! In a dense table the options of such a loop lie at equal distances, so its ends are checked once and the cells
//! between are scanned. Splits of one heap in two are left to the take-and-break kernel.

use std::ops::Range;

use smallvec::SmallVec;

use super::curves::Walker;
use super::encoding::nim_sum;
use super::lanes::{Offsets, scan_lanes, scan_wide, small_splits};
use super::mex::MexSets;
use super::tracks::Track;
use super::{Method, TableId};
use crate::ir::{Fold, Run, Word};
use crate::runtime::{Result, Runtime};
use crate::store::Cells;

/// Shorter runs of splits are not worth the kernel's bookkeeping.
const LEAST_DEFERRED: Word = 200;
/// Shorter columns are not worth a copy of the table.
const LEAST_TRANSPOSED: Word = 100;
/// The most moves that are scanned between two looks at the stop flag.
pub(super) const STRETCH: Word = 1 << 22;

/// Marks the values that a curve leads to.
struct Marker;

impl Walker for Marker {
    type Cell = u16;

    fn scan(&mut self, mex: &mut MexSets, row: &[u16], base: Word, offsets: &Offsets, rounds: Range<usize>) -> usize {
        let (marks, stamp) = mex.marks();
        offsets.scan(rounds, row, base, marks, stamp)
    }

    fn take(&mut self, runtime: &mut Runtime, value: Word) -> bool {
        runtime.mark_option(value);
        false
    }
}

impl Runtime {
    pub fn mark_run(&mut self, own: TableId, run: &Run, words: &[Word]) -> Result<()> {
        let (mut moves, mut words) = (0..words[0], &words[1..]);
        self.note(Method::Runs);
        if let Some(curve) = &run.curve {
            let table = self.resolve(Some(own), &run.parts[0].target, Fold::Grundy, &mut words);
            return self.walk_curve(table, (run, curve), moves.end as usize, words, &mut Marker);
        }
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

    pub(super) fn mark_one(&mut self, tracks: &[Track], index: Word) -> Result<()> {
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
}
