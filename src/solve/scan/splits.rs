//! Runs that split a position in two. Those with small values have vector instructions, and long ones of one heap go to
//! the take-and-break kernel.

use super::kernels::small_splits;
use super::progression::{Progression, mark_one};
use super::state::{SplitCache, State};
use crate::ir::{Fold, Run, Word, to_size};
use crate::machine::{Deferred, GRUNDY_BIT, Machine, Result, TableId};
use crate::strategy::{Method, Shortcut};
use crate::theory::heaps::Splits;

/// The kernel leaves out this many of the smallest heaps, which are often special.
const SPECIAL_HEAPS: Word = 4;

/// Marks a run whose two parts go opposite ways along rows, or along columns that have a transposed copy, if all of its
/// values are solved and small.
#[inline(always)]
pub fn mark_small_splits(machine: &mut Machine, own: TableId, run: &Run, count: Word, words: &[Word]) -> Option<()> {
    let ([a, b], [steps, others]) = (&run.parts[..], &run.steps[..]) else { return None };
    (a.game == b.game && a.target == b.target && words.len() == 2 * steps.len()).then_some(())?;
    let table = machine.resolve(Some(own), &a.target, Fold::Grundy, &mut &*words);
    let is_deferred =
        table == own && count >= machine.strategy.thresholds.least_splits && machine.strategy.allows(Shortcut::Splits);
    let (table, count) = (&machine.tables[table], to_size(count));
    // A body's first runs take the general way, which gives its table a state.
    let state = table.caches.find::<State>();
    state.map_or(table.id != own, |state| !state.has_large_values).then_some(())?;
    let in_row = |key: &[Word]| {
        let (last, prefix) = key.split_last()?;
        let (row, origin) = table.cells.row::<u16>(prefix)?;
        Some((row, to_size(last.wrapping_sub(origin))))
    };
    let (step, one, other) = match (&steps[..], &others[..], words) {
        ([_], ..) if is_deferred => return None,
        (&[step, 0], &[back, 0], &[w, x, y, z]) if step == -back => {
            (step, state?.column(&table.cells, [w, x])?, state?.column(&table.cells, [y, z])?)
        }
        (&[0, step], &[0, back], &[w, x, y, z]) if step == -back => (step, in_row(&[w, x])?, in_row(&[y, z])?),
        (&[ref rest @ .., step], &[ref other_rest @ .., back], _)
            if step == -back && rest.iter().chain(other_rest).all(|&step| step == 0) =>
        {
            (step, in_row(&words[..steps.len()])?, in_row(&words[steps.len()..])?)
        }
        _ => return None,
    };
    let ((rising, low), (falling, high)) = match step {
        1 => (one, other),
        -1 => (other, one),
        _ => return None,
    };
    let (rising, falling) = (rising.get(low..)?.get(..count)?, falling.get(..=high)?);
    let falling = &falling[falling.len().checked_sub(count)?..];
    // Over the same cells, the second half of the moves repeats the first with the parts exchanged.
    let repeated = if std::ptr::eq(rising, falling) { count / 2 } else { 0 };
    let bits = small_splits(&rising[..count - repeated], &falling[repeated..])?;
    machine.mex.mark_bits(&[bits.into()]);
    Some(())
}

/// Leaves a run of splits for the end of the body, if the kernel has, or can be given, all the heaps in it.
pub fn defer_splits(machine: &mut Machine, parts: &[Progression], count: Word) -> Result<bool> {
    let (rising, falling) = match (parts[0].steps, parts[1].steps) {
        ([1], [-1]) => (parts[0].first[0], parts[1].first[0]),
        ([-1], [1]) => (parts[1].first[0], parts[0].first[0]),
        _ => return Ok(false),
    };
    let (id, Some(total)) = (parts[0].table, rising.checked_add(falling)) else { return Ok(false) };
    let least = rising.min(falling - (count - 1));
    let fresh = || Box::new(SplitCache { base: least.saturating_add(SPECIAL_HEAPS), splits: Splits::new() });
    let base = machine.tables[id].caches.get::<State>().splits.get_or_insert_with(fresh).base;
    if base.abs_diff(least) > 4 * SPECIAL_HEAPS as u64 {
        return Ok(false);
    }
    // The moves with a part below the base are marked one by one, which also solves the largest heaps.
    let moves = (base - rising).max(0)..count.min(falling - base + 1);
    if moves.is_empty() {
        return Ok(false);
    }
    (0..moves.start).chain(moves.end..count).try_for_each(|index| mark_one(machine, parts, index))?;
    let (first, last) = (rising + moves.start, rising + moves.end - 1);
    let table = &mut machine.tables[id];
    let Some(cache) = &mut table.caches.get::<State>().splits else { return Ok(false) };
    while base + (cache.splits.len() as Word) <= last.max(total - first) {
        match table.cells.get::<u16>(&[base + cache.splits.len() as Word]) {
            raw @ GRUNDY_BIT.. => cache.splits.push((raw ^ GRUNDY_BIT) as u16),
            _ => return Ok(false),
        }
    }
    machine.mex.defer(Deferred { total: total - 2 * base, first: first - base, last: last - base });
    machine.note(Method::Splits);
    Ok(true)
}
