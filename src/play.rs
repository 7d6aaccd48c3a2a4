//! What a player asks: the moves as a menu, the best ones, a whole line of play, and why. These are clients of `solve`.

mod analysis;
mod best;
mod heap;
mod line;
mod menu;

pub use analysis::{Analysis, Reason, analyse};
pub use best::{best, score_after};
pub use line::{choose, line, remoteness, suspense};
pub use menu::{Menu, PartMove, PartMoves, locate};
