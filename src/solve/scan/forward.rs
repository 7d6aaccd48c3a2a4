//! Marks forwards from lost positions: every key in the box with a move to a lost one is won, and its body is never run.
//!
//! Lost positions are few where the loops of moves are long, so this is far less work than a scan from each key. It
//! needs only that each move in the summary is a move. Keys that it misses are solved as usual.

use std::ops::Range;

use crate::data::Outcome;
use crate::ir::Word;
use crate::machine::{Machine, Result, Stored, TableId};
use crate::passes::{self, Family, ROUND};
use crate::solve::plan::{self, Facts, Question};
use crate::store::{Cells, Layout};
use crate::strategy::Method;

/// A box with more cells than this for each key is not marked, since its pages may never be needed.
const SPARSEST: u64 = 32;
/// With no more than this, the marks are about to reach nearly all of its pages.
const FULL_BOX: u64 = 4;
const SMALL_BOX: u64 = 1 << 20;

#[derive(Default)]
struct Forward {
    /// The scans that have been made before the rules are examined.
    scans: u32,
    families: Vec<Family>,
    /// The lost keys, end to end, and how many of their words have been marked from in the box of this epoch.
    lost: Vec<Word>,
    marked: usize,
    layout: Layout,
    epoch: u32,
}

/// Counts a scan of a table of outcomes, and starts to mark forwards once there have been enough.
#[inline]
pub fn count_scan(machine: &mut Machine, table: TableId) -> Result<()> {
    let scans = &mut machine.tables[table].caches.get::<Forward>().scans;
    *scans = scans.saturating_add(1);
    if *scans == machine.strategy.thresholds.scans_before_marking { start(machine, table) } else { Ok(()) }
}

#[cold]
fn start(machine: &mut Machine, id: TableId) -> Result<()> {
    let families = passes::summarise(machine, machine.game_of(id).body, &machine.tables[id].fixed);
    let (table, mut lost) = (&mut machine.tables[id], Vec::new());
    let facts = Facts::LINES.when(!families.is_empty()) | Facts::DENSE_KEYS.when(table.cells.is_dense());
    if !plan::chooses(Method::Forward, Question::LostKey, facts, &machine.strategy) {
        return Ok(());
    }
    table.cells.for_each::<u8>(&machine.stop, |key, raw| {
        lost.extend_from_slice(if raw == u8::encode(Outcome::Lose as Word) { key } else { &[] });
    })?;
    let forward = table.caches.get::<Forward>();
    (forward.families, forward.lost) = (families, lost);
    table.plan.on_lost = Some(mark_from);
    Ok(())
}

fn mark_from(machine: &mut Machine, id: TableId, key: &[Word]) -> Result<()> {
    let table = &mut machine.tables[id];
    let (forward, cells) = (table.caches.get::<Forward>(), &mut table.cells);
    if !cells.is_dense() {
        (forward.lost, table.plan.on_lost) = (Vec::new(), None);
        return Ok(());
    }
    forward.lost.extend_from_slice(key);
    if cells.layout.cell_count(key.len()) <= SMALL_BOX.max(SPARSEST * cells.count() as u64) {
        // The marks in an earlier box have moved with its cells.
        let (old, new) = (forward.layout, cells.layout);
        let has_grown = |axis: usize| (old.origin[axis], old.extent[axis]) != (new.origin[axis], new.extent[axis]);
        if forward.epoch != cells.epoch && new.cell_count(key.len()) <= FULL_BOX * cells.count() as u64 {
            cells.populate_box();
        }
        for family in &forward.families {
            let reaches_further = forward.epoch != cells.epoch
                && (0..key.len()).any(|axis| has_grown(axis) && (family.offset[axis], family.step[axis]) != (0, 0));
            let first = if reaches_further { 0 } else { forward.marked };
            for (start, lost) in (first..).step_by(key.len()).zip(forward.lost[first..].chunks(key.len())) {
                machine.stop.check()?;
                mark_line(cells, family, lost, (start < forward.marked).then_some(&old));
            }
        }
        (forward.marked, forward.layout, forward.epoch) = (forward.lost.len(), cells.layout, cells.epoch);
        machine.note(Method::Forward);
    }
    Ok(())
}

/// Marks the keys `lost - offset - t * step` that have the move with that `t`, but for those in the box that is `done`.
fn mark_line(cells: &mut Cells, family: &Family, lost: &[Word], done: Option<&Layout>) {
    let (Layout { origin, extent, .. }, moves) = (cells.layout, rounds_with_move(family, lost));
    let all = rounds_within(&cells.layout, family, lost, moves.clone());
    let skipped = done.map(|done| rounds_within(done, family, lost, moves)).filter(|rounds| !rounds.is_empty());
    let skipped = skipped.unwrap_or(all.end..all.end);
    for rounds in [all.start..skipped.start.min(all.end), skipped.end.max(all.start)..all.end] {
        if rounds.is_empty() {
            continue;
        }
        let (mut index, mut step) = (0, 0usize);
        for axis in 0..lost.len() {
            let along = first_word(family, lost, axis)
                - rounds.start * i128::from(family.step[axis])
                - i128::from(origin[axis]);
            index = index * extent[axis] as usize + along as usize;
            step = step.wrapping_mul(extent[axis] as usize).wrapping_sub(family.step[axis] as usize);
        }
        cells.set_unseen(index, step, (rounds.end - rounds.start) as usize, u8::encode(Outcome::Win as Word) as u8);
    }
}

/// A word of such a key for `t = 0`.
#[inline(always)]
fn first_word(family: &Family, lost: &[Word], axis: usize) -> i128 {
    i128::from(lost[axis]) - i128::from(family.offset[axis])
}

/// The `t` for which such a key has the move.
fn rounds_with_move(family: &Family, lost: &[Word]) -> Range<i128> {
    family.domain.iter().fold(Word::MIN.into()..i128::from(Word::MAX) + 1, |rounds, function| {
        let terms = || function.coefficients.iter().map(|&it| i128::from(it)).zip(0..lost.len());
        let value = terms().map(|(coefficient, axis)| coefficient * first_word(family, lost, axis)).sum::<i128>();
        let slope = terms().map(|(coefficient, axis)| coefficient * i128::from(family.step[axis])).sum::<i128>();
        at_least_zero(rounds, value + i128::from(function.constant), i128::from(function.coefficients[ROUND]) - slope)
    })
}

/// Those of them for which it is in a box.
fn rounds_within(layout: &Layout, family: &Family, lost: &[Word], rounds: Range<i128>) -> Range<i128> {
    family.step.iter().enumerate().fold(rounds, |rounds, (axis, &step)| {
        let along = first_word(family, lost, axis) - i128::from(layout.origin[axis]);
        let rounds = at_least_zero(rounds, along, (-step).into());
        at_least_zero(rounds, i128::from(layout.extent[axis]) - 1 - along, step.into())
    })
}

/// Those for which `value + slope * t` is not negative.
#[inline(always)]
fn at_least_zero(Range { start, end }: Range<i128>, value: i128, slope: i128) -> Range<i128> {
    match slope {
        0 => start..if value < 0 { start } else { end },
        // The common slopes need no division, which is slow for numbers of this size.
        1 => start.max(-value)..end,
        -1 => start..end.min(value + 1),
        2.. => start.max(-value.div_euclid(slope))..end,
        _ => start..end.min(value.div_euclid(-slope) + 1),
    }
}
