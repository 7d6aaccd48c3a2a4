//! The way that one part of a run takes through the cells of a table.

use super::kernels::Stride;
use crate::ir::Word;
use crate::machine::{Key, Machine, Result, TableId};
use crate::solve::fold::nim_sum;
use crate::solve::table::lookup;
use crate::store::{Cells, Layout};

/// The keys of one part of the moves of a run.
pub struct Progression<'a> {
    pub table: TableId,
    pub first: &'a [Word],
    pub steps: &'a [Word],
}

/// The step between the cells of a line, and the index that place 0 would have.
pub type LineName = (usize, usize);

/// Where the cells of a run lie on a row, a column or a diagonal of a dense table. The places of a line count up with
/// the indices of its cells, from the edge of the box.
#[derive(Clone, Copy)]
pub struct Line {
    pub name: LineName,
    /// The lowest place of the run, and whether that is its first move.
    pub first: usize,
    pub rises: bool,
}

impl Line {
    #[inline(always)]
    pub fn index(&self, place: usize) -> usize {
        self.name.1.wrapping_add(place.wrapping_mul(self.name.0))
    }

    /// Which of the `count` moves of the run goes to a place.
    pub fn round(&self, place: usize, count: Word) -> Word {
        let further = (place - self.first) as Word;
        if self.rises { further } else { count - 1 - further }
    }
}

impl Progression<'_> {
    /// The line of `count` moves, if they are two or more, go to different cells, and stay in the box.
    #[inline(always)]
    pub fn line(&self, cells: &Cells, count: Word) -> Option<Line> {
        // Keys of two words get code without loops.
        match (self.first, self.steps) {
            (first @ [_, _], steps @ [_, _]) => Progression { first, steps, ..*self }.any_line(cells, count),
            _ => self.any_line(cells, count),
        }
    }

    #[inline(always)]
    fn any_line(&self, cells: &Cells, count: Word) -> Option<Line> {
        let pivot = self.steps.iter().position(|&step| step != 0).filter(|_| count > 1)?;
        let stride = self.stride::<u8>(&[], &cells.layout, 0..self.steps.len(), 0, count - 1)?;
        let (rises, pace) = (self.steps[pivot] > 0, self.steps[pivot].unsigned_abs() as usize);
        let (step, lowest) = if rises { (stride.step, 0) } else { (stride.step.wrapping_neg(), count - 1) };
        let along = self.word(pivot, lowest).wrapping_sub(cells.layout.origin[pivot]) as usize;
        let first = if pace == 1 { along } else { along / pace };
        let index = stride.index.wrapping_add(stride.step.wrapping_mul(lowest as usize));
        Some(Line { name: (step, index.wrapping_sub(first.wrapping_mul(step))), first, rises })
    }

    pub fn word(&self, axis: usize, index: Word) -> Word {
        self.first[axis].wrapping_add(self.steps[axis].wrapping_mul(index))
    }

    /// Its way through cells whose axes come in this order, if moves `first` to `last` are in their box.
    #[inline(always)]
    pub fn stride<'c, C>(
        &self,
        cells: &'c [C],
        layout: &Layout,
        axes: impl Iterator<Item = usize>,
        first: Word,
        last: Word,
    ) -> Option<Stride<'c, C>> {
        let (mut index, mut step) = (0usize, 0usize);
        for axis in axes {
            let (origin, extent) = (*layout.origin.get(axis)?, layout.extent[axis]);
            let along = |index: Word| self.word(axis, index).wrapping_sub(origin) as u64;
            if along(first) >= extent || along(last) >= extent {
                return None;
            }
            index = index * extent as usize + along(first) as usize;
            step = step.wrapping_mul(extent as usize).wrapping_add(self.steps[axis] as usize);
        }
        Some(Stride { cells, index, step })
    }

    pub fn key(&self, index: Word) -> Key {
        (0..self.steps.len()).map(|axis| self.word(axis, index)).collect()
    }
}

/// Marks the value of one move of a run.
pub fn mark_one(machine: &mut Machine, parts: &[Progression], index: Word) -> Result<()> {
    let mut total = 0;
    for part in parts {
        let value = lookup(machine, part.table, &part.key(index))?;
        total = nim_sum(total, value);
    }
    machine.mex.mark(total);
    Ok(())
}
