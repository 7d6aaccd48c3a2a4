//! Hands a run that splits one heap in two to the take-and-break kernel.

use smallvec::SmallVec;

use super::mex::{Deferred, SMALL_VALUES};
use super::tracks::Track;
use super::{GRUNDY_BIT, Method, TableId};
use crate::ir::Word;
use crate::runtime::{Result, Runtime};
use crate::theory::heaps::{self, Splits};

/// The kernel leaves out this many of the smallest heaps, which are often special.
const SPECIAL_HEAPS: Word = 4;

/// The Grundy values of consecutive heaps from `base` on, in the kernel's own form.
pub(super) struct SplitCache {
    base: Word,
    splits: Splits,
}

impl Runtime {
    /// Leaves a run of splits for [`Runtime::take_mex`], if the kernel has, or can be given, all the heaps in it.
    pub(super) fn defer_splits(&mut self, tracks: &[Track], count: Word) -> Result<bool> {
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
