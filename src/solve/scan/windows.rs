//! Keeps the Grundy values that a run has seen along each row, column or diagonal of a table.
//!
//! The next position on that line has nearly the same run. So only the cells at its ends are added or taken away, and
//! the set goes into the mex as bits. Where runs jump about, so that this costs more than scans would, it is given up.

use std::ops::Range;

use super::lines::Lines;
use super::progression::Progression;
use crate::ir::Word;
use crate::machine::{GRUNDY_BIT, Machine, Result, TableId, WON_CELL};
use crate::solve::table::lookup;
use crate::store::{OPEN, UNSEEN};
use crate::strategy::Method;

/// In cells that a scan would read: what a look at a window costs, and moving its end by one.
const COST_OF_LOOK: i64 = 8;
const COST_OF_MOVE: i64 = 3;
/// The windows may take this many times the bytes of their table, or this many in all.
const MOST_SHARE: usize = 4;
const LEAST_BYTES: usize = 8 << 20;

#[derive(Default)]
struct Windows {
    lines: Lines<Window>,
    bytes: usize,
    /// The work that has been saved.
    credit: i64,
    is_given_up: bool,
}

/// The values at some consecutive places of a line.
#[derive(Default)]
struct Window {
    places: Range<usize>,
    bits: Vec<u64>,
    /// How many of the places have each value. That is needed only once the window has had to shrink.
    counts: Option<Vec<u32>>,
}

impl Window {
    fn bytes(&self) -> usize {
        size_of::<Window>() + 8 * self.bits.len() + self.counts.as_ref().map_or(0, |counts| 4 * counts.len())
    }

    /// Whether the cell could be added. A move to a position that wins at once is left out.
    #[inline]
    fn add(&mut self, raw: u16) -> bool {
        let Some(value) = u64::from(raw).checked_sub(GRUNDY_BIT).map(|value| value as usize) else {
            return u64::from(raw) == WON_CELL;
        };
        if self.bits.len() <= value / 64 {
            self.bits.resize(value / 64 + 1, 0);
            self.counts.iter_mut().for_each(|counts| counts.resize(64 * (value / 64 + 1), 0));
        }
        self.bits[value / 64] |= 1 << (value % 64);
        self.counts.iter_mut().for_each(|counts| counts[value] += 1);
        true
    }

    fn remove(&mut self, raw: u16) {
        if let (Some(value), Some(counts)) = (u64::from(raw).checked_sub(GRUNDY_BIT), &mut self.counts) {
            counts[value as usize] -= 1;
            self.bits[value as usize / 64] &= !(u64::from(counts[value as usize] == 0) << (value % 64));
        }
    }

    /// The commonest slide, by one more place at the end, if that needs no more memory.
    #[inline(always)]
    fn lengthen(&mut self, to: &Range<usize>, cell: impl Fn(usize) -> u16) -> bool {
        if (self.places.start, self.places.end + 1) != (to.start, to.end) || self.counts.is_some() {
            return false;
        }
        let value = usize::from(cell(self.places.end)).wrapping_sub(GRUNDY_BIT as usize);
        let Some(bits) = self.bits.get_mut(value / 64) else { return false };
        (*bits, self.places.end) = (*bits | 1 << (value % 64), to.end);
        true
    }

    /// Moves the window to these places, or as far as a cell that it cannot take, whose place it then gives.
    #[inline(never)]
    fn slide(&mut self, to: Range<usize>, cell: impl Fn(usize) -> u16, moves: &mut usize) -> Result<(), usize> {
        let kept = self.places.start.max(to.start)..self.places.end.min(to.end);
        if self.places.is_empty() {
            self.places = to.start..to.start;
        } else if kept != self.places {
            if self.counts.is_none() || 2 * kept.len() < self.places.len() {
                *self = Window { places: to.start..to.start, bits: Vec::new(), counts: Some(Vec::new()) };
            } else {
                *moves += self.places.len() - kept.len();
                (self.places.start..kept.start).chain(kept.end..self.places.end).for_each(|it| self.remove(cell(it)));
                self.places = kept;
            }
        }
        while self.places.end < to.end {
            self.add(cell(self.places.end)).then_some(()).ok_or(self.places.end)?;
            (self.places.end, *moves) = (self.places.end + 1, *moves + 1);
        }
        while self.places.start > to.start {
            self.add(cell(self.places.start - 1)).then_some(()).ok_or(self.places.start - 1)?;
            (self.places.start, *moves) = (self.places.start - 1, *moves + 1);
        }
        Ok(())
    }
}

/// Whether windows have been tried on a table, and found not to pay.
pub fn is_given_up(machine: &Machine, table: TableId) -> bool {
    machine.tables[table].caches.find::<Windows>().is_some_and(|windows| windows.is_given_up)
}

/// Marks the values of a run of moves to one part, and gives whether it could.
pub fn mark_by_window(machine: &mut Machine, part: &Progression, count: Word) -> Result<bool> {
    loop {
        let table = &mut machine.tables[part.table];
        let (windows, cells) = (table.caches.get::<Windows>(), table.cells.dense::<u16>());
        let Some(line) = part.line(&table.cells, count).filter(|_| !windows.is_given_up) else { return Ok(false) };
        if windows.lines.renew(table.cells.epoch) {
            windows.bytes = 0;
        }
        let (window, cell) = (windows.lines.get(line.name), |place| cells[line.index(place)]);
        let places = line.first..line.first + count as usize;
        if window.lengthen(&places, cell) {
            windows.credit += count - window.bits.len() as i64 / 2 - COST_OF_LOOK - COST_OF_MOVE;
            machine.mex.mark_bits(&window.bits);
            machine.note(Method::Windows);
            return Ok(true);
        }
        let (before, mut moves) = (if window.places.is_empty() { 0 } else { window.bytes() }, 0);
        let slid = window.slide(places, cell, &mut moves);
        windows.bytes = (windows.bytes + window.bytes()).saturating_sub(before);
        windows.credit -= COST_OF_LOOK + COST_OF_MOVE * moves as i64;
        if slid.is_ok() {
            windows.credit += count - window.bits.len() as i64 / 2;
            machine.mex.mark_bits(&window.bits);
        }
        let is_stuck = slid.is_err_and(|place| !matches!(cell(place).into(), UNSEEN | OPEN));
        let most_debt = 16 * COST_OF_MOVE * (table.cells.count() as i64 + 1024);
        if is_stuck || windows.credit < -most_debt || windows.bytes > LEAST_BYTES.max(MOST_SHARE * table.cells.bytes())
        {
            *windows = Windows { is_given_up: true, ..Windows::default() };
            return Ok(slid.is_ok());
        }
        let Err(place) = slid else {
            machine.note(Method::Windows);
            return Ok(true);
        };
        lookup(machine, part.table, &part.key(line.round(place, count)))?;
    }
}
