//! The solvers. The user never picks one: each query takes a theorem where it is sound, and searches otherwise.
//!
//! There are two tiers. Grundy values, outcomes, scores and `memo fn`s are folded straight from a body into a table,
//! without building positions (`visit`, `driver`, `step`, `runs`, `heaps`, `retrograde`). Everything else works on
//! interned positions and their lists of options (`options`, `search`, and the theories built on those).

mod analysis;
mod boxes;
mod compounds;
mod curves;
mod cutoff_runs;
mod driver;
mod encoding;
mod endings;
mod heaps;
mod lanes;
mod lines;
mod listing;
mod loopy_sums;
mod menu;
mod meter;
mod method;
mod mex;
mod misere;
mod options;
mod path;
mod pruned;
mod queries;
mod reports;
mod retrograde;
mod runs;
mod search;
mod splits;
mod stats;
mod step;
mod sweep;
mod tables;
mod tracks;
mod values;
mod visit;

pub use analysis::{Analysis, Reason};
pub use boxes::edge_words;
pub use cutoff_runs::NO_MOVE;
pub use encoding::{GRUNDY_BIT, Stored, WON, cell_bytes};
use hashbrown::{HashMap, HashSet};
pub use menu::{Menu, Move, Moves};
pub use meter::Progress;
pub use method::Method;
pub use mex::SMALL_VALUES;
pub use options::{Choice, Detail};
pub use stats::Stats;
pub use step::{Accumulator, VICTORY};
pub use tables::{Table, TableId};

use crate::data::{Outcome, Side};
use crate::ir::Word;
use crate::store::Position;
use crate::theory::loopy::Smith;
use crate::theory::partisan::Value;

/// A position with the side to move. The side is always Left where the position has no sides.
type State = (Position, Side);

/// A key, which is rarely more than a few words.
type Key = smallvec::SmallVec<[Word; 6]>;

#[derive(Default)]
pub struct Solver {
    tables: tables::Tables,
    path: path::Path,
    mex: mex::MexSets,
    curves: curves::Curves,
    listing: listing::Listing,
    known: Known,
    meter: meter::Meter,
    record: stats::Record,
    /// Whether to keep to plain tabulation wherever that can give the answer, as a reference for the shortcuts.
    pub plain: bool,
}

/// What the searches over positions have found.
#[derive(Default)]
struct Known {
    outcomes: HashMap<State, Outcome>,
    remoteness: HashMap<State, (Outcome, u32)>,
    suspense: HashMap<State, (Outcome, u32)>,
    scores: HashMap<State, Word>,
    values: HashMap<Position, Value>,
    /// Generalized Grundy values; `None` where the mover wins at once.
    generalized: HashMap<Position, Option<Smith>>,
    ranks_used: u32,
    /// Positions from which a cycle can be reached, so that a method for short games is not tried again.
    loopy: HashSet<Position>,
    forms: misere::Forms,
}
