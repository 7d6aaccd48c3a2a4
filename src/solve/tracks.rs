//! The way that one part of a run takes through the cells of a table.

use super::lanes::Lane;
use super::{Key, Stored, Table, TableId};
use crate::ir::Word;
use crate::limits::Stop;
use crate::store::Layout;

/// One part of the moves of a run.
pub(super) struct Track<'a> {
    pub table: TableId,
    pub first: &'a [Word],
    pub steps: &'a [Word],
}

impl Track<'_> {
    pub(super) fn word(&self, axis: usize, index: Word) -> Word {
        self.first[axis].wrapping_add(self.steps[axis].wrapping_mul(index))
    }

    /// Its way through cells whose axes come in this order, if moves `first` to `last` are in their box.
    #[inline(always)]
    pub(super) fn lane<'c, C>(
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

    pub(super) fn key(&self, index: Word) -> Key {
        (0..self.steps.len()).map(|axis| self.word(axis, index)).collect()
    }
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
    pub(super) fn transpose(&mut self, stop: &Stop) {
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
    pub(super) fn lane(&self, track: &Track, first: Word, last: Word) -> Option<Lane<'_>> {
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
