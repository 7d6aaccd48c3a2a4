//! Folds a whole loop of moves at once.
//!
//! `passes` turns such a loop into a *run*. For instance, `move g(a - k, b - k) for k in 1..=m` is `m` moves whose key
//! starts at `(a - 1, b - 1)` and changes by `(-1, -1)`. In a dense table those cells lie at equal distances, so the two
//! ends are checked once and the cells between are read in a tight loop. A cell that is not solved gets the usual
//! look-up, so a scan gives the same result as the loop on any table.

mod forward;
mod grundy;
mod kernels;
mod lines;
mod lookahead;
mod offsets;
mod outcomes;
mod progression;
mod scores;
mod splits;
mod state;
mod windows;

pub use grundy::mark_run;
pub use outcomes::{NO_MOVE, best_of_run};
pub use scores::best_score;

use crate::ir::Word;

/// The most moves that are scanned between two looks at the stop flag.
const STRETCH: Word = 1 << 22;
