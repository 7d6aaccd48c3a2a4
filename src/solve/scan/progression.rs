//! The way that one part of a run takes through the cells of a table.

use super::kernels::Stride;
use crate::ir::Word;
use crate::machine::{Key, Machine, Result, TableId};
use crate::solve::fold::nim_sum;
use crate::solve::table::lookup;
use crate::store::Layout;

/// The keys of one part of the moves of a run.
pub struct Progression<'a> {
    pub table: TableId,
    pub first: &'a [Word],
    pub steps: &'a [Word],
}

impl Progression<'_> {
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
