//! Looks up the options of a position together, in a hash table of Grundy values that is too large for the cache.
//!
//! A mex needs every option, so all their cells can be fetched at once, where one look-up after another would wait for
//! memory each time. The options are solved in the same order as ever.

use super::lookup_in;
use crate::ir::Word;
use crate::machine::{Machine, Result, Stored, TableId};
use crate::solve::fold::nim_sum;
use crate::store::SOLVED;

/// The set of the values of some moves, in which the top bit stands for all from 63 on, and for a win at once.
///
/// Each part of a move is its key and then a word that tells whether it is the last. `WIDTH` is the length of a key, or
/// zero for any length.
#[inline(always)]
pub fn values_of_batch<const WIDTH: usize>(machine: &mut Machine, table: TableId, batch: &[Word]) -> Result<Word> {
    let cells = &machine.tables[table].cells;
    let width = if WIDTH > 0 { WIDTH } else { cells.axes() };
    batch.chunks_exact(width + 1).for_each(|part| cells.prefetch(&part[..width]));
    let (mut values, mut total, mut cells) = (0, 0, cells);
    for part in batch.chunks_exact(width + 1) {
        let value = match cells.get::<u16>(&part[..width]) {
            raw @ SOLVED.. => u16::decode(raw),
            _ => {
                let value = solved::<WIDTH>(machine, table, &part[..width])?;
                cells = &machine.tables[table].cells;
                value
            }
        };
        total = nim_sum(total, value);
        if part[width] != 0 {
            values |= 1 << (std::mem::take(&mut total) as u64).min(63);
        }
    }
    Ok(values)
}

#[inline(never)]
fn solved<const WIDTH: usize>(machine: &mut Machine, table: TableId, key: &[Word]) -> Result<Word> {
    lookup_in::<u16, WIDTH>(machine, table, key)
}
