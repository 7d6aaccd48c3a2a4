//! Gives a table a box that a caller is about to fill, so that it need not grow there step by step.

use super::{Cell, Cells};
use crate::ir::Word;
use crate::limits::{Stop, Stopped};
use crate::store::layout::{Layout, MOST_AXES};

/// In bytes.
const LARGEST_COVER: u64 = 32 << 30;

impl Cells {
    /// Makes the table dense over a box that holds `low`, `high` and what it has, if memory allows.
    pub fn cover<C: Cell>(&mut self, low: &[Word], high: &[Word], stop: &Stop) -> Result<bool, Stopped> {
        if self.axes > MOST_AXES {
            return Ok(false);
        }
        if self.is_dense() && self.layout.index(low).is_some() && self.layout.index(high).is_some() {
            return Ok(true);
        }
        let layout = self.box_with::<C>(low, high, stop)?;
        let most_cells = LARGEST_COVER.min(stop.allowance() as u64 / 2) / self.cell_bytes as u64;
        let fits = layout.cell_count(self.axes) <= most_cells && self.has_room_for(&layout, stop);
        if fits {
            self.make_dense::<C>(layout, stop)?;
        }
        Ok(fits)
    }

    /// The same, unless the box would be many times larger than the keys that the table has and this many more.
    pub fn cover_unless_sparse<C: Cell>(
        &mut self,
        low: &[Word],
        high: &[Word],
        keys: u64,
        stop: &Stop,
    ) -> Result<bool, Stopped> {
        if self.axes > MOST_AXES {
            return Ok(false);
        }
        let cells = self.box_with::<C>(low, high, stop)?.cell_count(self.axes);
        Ok(cells / 8 <= keys.saturating_add(self.count as u64) && self.cover::<C>(low, high, stop)?)
    }

    /// Makes the table dense over a box that holds `keys`, unless what it has would make that much larger.
    pub fn spread_over<C: Cell>(&mut self, keys: &Layout, stop: &Stop) -> Result<bool, Stopped> {
        let (mut low, mut high) = (vec![0; self.axes], vec![0; self.axes]);
        keys.key(0, &mut low);
        keys.key(keys.cell_count(self.axes) - 1, &mut high);
        let layout = self.box_with::<C>(&low, &high, stop)?;
        let is_worth_it = layout.cell_count(self.axes) / 4 <= keys.cell_count(self.axes);
        if is_worth_it {
            self.make_dense::<C>(layout, stop)?;
        }
        Ok(is_worth_it)
    }

    /// A box that holds what the table has, and two more keys.
    fn box_with<C: Cell>(&self, low: &[Word], high: &[Word], stop: &Stop) -> Result<Layout, Stopped> {
        let present = if self.is_dense() { self.layout } else { self.bounds::<C>(low, stop)? };
        Ok(present.stretched(low, 0, 0).stretched(high, 0, 0))
    }
}
