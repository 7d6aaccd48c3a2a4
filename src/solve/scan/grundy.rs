//! Marks the Grundy values of a whole loop of moves at once.
//!
//! In a dense table the options of such a loop lie at equal distances, so its ends are checked once and the cells
//! between are scanned. Splits of one heap in two are left to the take-and-break kernel.

use std::ops::Range;

use smallvec::SmallVec;

use super::kernels::{scan_strides, scan_wide};
use super::lookahead::Row;
use super::offsets::{Tabulated, Walker, walk_offsets};
use super::progression::{Progression, mark_one};
use super::splits::{defer_splits, mark_small_splits};
use super::state::{self, State};
use super::{STRETCH, windows};
use crate::ir::{Fold, Run, Word, to_size};
use crate::machine::{Machine, MexSets, Result, TableId};
use crate::solve::plan::{self, Facts, Question};
use crate::store::Cells;
use crate::strategy::{Method, Shortcut};

/// Marks the values that a formula leads to.
struct Marker;

impl Walker for Marker {
    type Cell = u16;

    fn scan(&mut self, mex: &mut MexSets, row: Row<u16>, offsets: &mut Tabulated, rounds: Range<usize>) -> usize {
        offsets.lookahead.mark(mex, row, &offsets.offsets, rounds)
    }

    fn take(&mut self, machine: &mut Machine, value: Word) -> bool {
        machine.mex.mark(value);
        false
    }
}

#[inline]
pub fn mark_run(machine: &mut Machine, own: TableId, run: &Run, words: &[Word]) -> Result<()> {
    let (moves, mut words) = (0..words[0], &words[1..]);
    machine.note(Method::Scan);
    if let Some(formula) = &run.formula {
        let table = machine.resolve(Some(own), &run.parts[0].target, Fold::Grundy, &mut words);
        return walk_offsets(machine, table, (run, formula), to_size(moves.end), words, &mut Marker);
    }
    if let ([call], [steps]) = (&run.parts[..], &run.steps[..])
        && moves.end >= machine.strategy.thresholds.least_window
        && machine.strategy.allows(Shortcut::Windows)
    {
        let mut first = words;
        let table = machine.resolve(Some(own), &call.target, Fold::Grundy, &mut first);
        if windows::mark_by_window(machine, &Progression { table, first, steps }, moves.end)? {
            return Ok(());
        }
    }
    machine.budget.count_scanned(moves.end);
    if mark_small_splits(machine, own, run, moves.end, words).is_some() {
        return Ok(());
    }
    mark_by_strides(machine, own, run, moves, words)
}

#[inline(never)]
fn mark_by_strides(
    machine: &mut Machine,
    own: TableId,
    run: &Run,
    mut moves: Range<Word>,
    mut words: &[Word],
) -> Result<()> {
    machine.tables[own].plan.on_finish = Some(state::finish);
    let (least_column, least_splits) =
        (machine.strategy.thresholds.least_column, machine.strategy.thresholds.least_splits);
    let mut parts = SmallVec::<[Progression; 2]>::new();
    for (call, steps) in run.parts.iter().zip(&run.steps) {
        let table = machine.resolve(Some(own), &call.target, Fold::Grundy, &mut words);
        let (first, rest) = words.split_at(steps.len());
        let has_window = || {
            run.parts.len() == 1 && machine.strategy.allows(Shortcut::Windows) && !windows::is_given_up(machine, table)
        };
        if table == own && matches!(steps[..], [1 | -1, 0]) && moves.end >= least_column && !has_window() {
            state::transpose(machine, table);
        }
        parts.push(Progression { table, first, steps });
        words = rest;
    }
    if let [a, b] = parts.as_slice()
        && a.table == b.table
        && moves.end > 1
    {
        if a.table == own
            && moves.end >= least_splits
            && plan::chooses(
                Method::Splits,
                Question::SplitRun,
                Facts::ONE_HEAP.when(a.steps.len() == 1),
                &machine.strategy,
            )
            && defer_splits(machine, &parts, moves.end)?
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
        match scan(machine, &parts, moves.start, end - 1) {
            Some(reached) if reached == end => {
                moves.start = end;
                machine.stop.check()?;
            }
            Some(reached) => {
                mark_one(machine, &parts, reached)?;
                moves.start = scan_large(machine, &parts, reached + 1, end - 1)?;
            }
            // An end lies outside the box, or there is no box. Solving the ends may mend that.
            None => {
                machine.stop.check()?;
                let few = if parts.iter().all(|part| machine.tables[part.table].cells.is_dense()) { 1 } else { 64 };
                for index in moves.by_ref().take(few) {
                    mark_one(machine, &parts, index)?;
                }
                moves.next_back().map_or(Ok(()), |index| mark_one(machine, &parts, index))?;
            }
        }
    }
    Ok(())
}

/// Marks the moves from `first` to `last` until one is not plainly solved, and returns the index after the last
/// that it marked. `None` means that the cells are not all in boxes.
#[inline]
fn scan(machine: &mut Machine, parts: &[Progression], first: Word, last: Word) -> Option<Word> {
    let state = machine.tables[parts.first()?.table].caches.find::<State>();
    let stride = |part: &Progression| {
        let state = if part.table == parts[0].table { state } else { None };
        state::stride(&machine.tables[part.table], state, part, first, last)
    };
    let ((marks, stamp), count) = (machine.mex.marks(), (last - first + 1) as usize);
    let marked = match parts {
        [a] => scan_strides([stride(a)?], count, marks, stamp),
        [a, b] => scan_strides([stride(a)?, stride(b)?], count, marks, stamp),
        [a, b, c] => scan_strides([stride(a)?, stride(b)?, stride(c)?], count, marks, stamp),
        _ => return None,
    };
    Some(first + marked as Word)
}

/// Scans on through values that do not fit in a cell, if the tables have any, and returns where it stopped.
#[inline]
fn scan_large(machine: &mut Machine, parts: &[Progression], first: Word, last: Word) -> Result<Word> {
    if last - first < 16 || parts.iter().all(|part| machine.tables[part.table].large.is_none()) {
        return Ok(first);
    }
    for part in parts {
        let large = machine.tables[part.table].large.get_or_insert_with(|| Box::new(Cells::new(part.steps.len(), 8)));
        large.cover::<u64>(&part.key(first), &part.key(last), &machine.stop)?;
    }
    let strides = |part: &Progression| {
        let (table, axes) = (&machine.tables[part.table], 0..part.steps.len());
        let large = table.large.as_ref()?;
        Some((
            part.stride(table.cells.dense(), &table.cells.layout, axes.clone(), first, last)?,
            part.stride(large.dense(), &large.layout, axes, first, last)?,
        ))
    };
    let (count, mex) = ((last - first + 1) as usize, &mut machine.mex);
    let marked = match parts {
        [a] => strides(a).map(|a| scan_wide([a], count, mex)),
        [a, b] => strides(a).zip(strides(b)).map(|(a, b)| scan_wide([a, b], count, mex)),
        _ => None,
    };
    Ok(first + marked.unwrap_or(0) as Word)
}
