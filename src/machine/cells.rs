//! How the results of each fold are kept in the cells of a table.

use crate::ir::{Fold, Word};
use crate::store::{Cell, SOLVED};

/// In place of a Grundy value: the player to move wins the whole game at once.
pub const WON: Word = -1;
/// In place of a Grundy value from a body that keeps its set in a word: that was too small.
pub const MASK_IS_FULL: Word = -3;
/// Set in the cell of every Grundy value, so that one test tells it from the marks.
pub const GRUNDY_BIT: u64 = 0x8000;

/// The result does not fit in the cell, and is in the table's `large` cells.
pub const LARGE: u64 = 2;
/// A result is kept there xored with this. Neither a large Grundy value nor one of the least scores then looks like
/// a mark.
pub const LARGE_MASK: Word = -1;
pub const WON_CELL: u64 = 3;

/// How the results of a fold are kept in cells. Native code decodes them the same way.
pub trait Stored: Cell {
    fn decode(raw: u64) -> Word;
    fn encode(result: Word) -> u64;
}

/// Grundy values.
impl Stored for u16 {
    #[inline]
    fn decode(raw: u64) -> Word {
        (raw ^ GRUNDY_BIT) as Word
    }

    #[inline]
    fn encode(result: Word) -> u64 {
        match result {
            0..0x8000 => result as u64 | GRUNDY_BIT,
            WON => WON_CELL,
            _ => LARGE,
        }
    }
}

/// Outcomes.
impl Stored for u8 {
    #[inline]
    fn decode(raw: u64) -> Word {
        (raw - SOLVED) as Word
    }

    #[inline]
    fn encode(result: Word) -> u64 {
        result as u64 + SOLVED
    }
}

/// Scores, and the results of `memo fn`s.
impl Stored for u64 {
    #[inline]
    fn decode(raw: u64) -> Word {
        raw as Word ^ Word::MIN
    }

    #[inline]
    fn encode(result: Word) -> u64 {
        let raw = (result ^ Word::MIN) as u64;
        if raw >= SOLVED { raw } else { LARGE }
    }
}

/// Evaluates an expression with `$cell` standing for the type in which a fold keeps its results.
macro_rules! with_cell {
    ($fold:expr, $cell:ident => $expression:expr) => {
        match $fold {
            $crate::ir::Fold::Grundy => {
                type $cell = u16;
                $expression
            }
            $crate::ir::Fold::Outcome | $crate::ir::Fold::Misere => {
                type $cell = u8;
                $expression
            }
            $crate::ir::Fold::Score | $crate::ir::Fold::Memo => {
                type $cell = u64;
                $expression
            }
        }
    };
}
pub(crate) use with_cell;

pub fn cell_bytes(fold: Fold) -> usize {
    with_cell!(fold, C => size_of::<C>())
}
