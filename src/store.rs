//! Where values live while a program runs: lists and maps, positions, and the cells of memo tables.
//!
//! Everything is reached by index, so a stale word is a wrong index and never a wild pointer. Indices never decide
//! an order or a printed text.

mod cells;
mod export;
mod keys;
mod layout;
mod lists;
mod maps;
mod order;
mod positions;
mod slots;

pub use cells::{Cell, Cells, Layers, LeastKeys, MOST_BUCKETED_AXES, OPEN, SOLVED, UNSEEN};
pub use export::MOST_DEPTH as MOST_PRINTED_DEPTH;
#[cfg(feature = "jit")]
pub use keys::{HASH_FACTOR, HASH_SEED};
pub use keys::{hash_words, mix};
pub use layout::{Layout, MOST_AXES};
#[cfg(feature = "jit")]
pub use lists::RowEdits;
pub use lists::{Lists, Object, SHORT};
pub use positions::{Compound, Derivation, InstanceId, Position, PositionView, Positions, Term, Terms};
pub use slots::Slots;

use crate::limits::Stop;
use crate::platform::memory;
use crate::theory::partisan::Values;

/// Zeros for a table that is about to be written all over, as one is that takes in the keys of another.
pub fn zeroed<T: Clone + Default>(length: usize) -> Vec<T> {
    let mut items = vec![T::default(); memory::room_for_huge_pages::<T>(length)];
    items.truncate(length);
    memory::huge_pages(&mut items);
    memory::populate(&mut items);
    items
}

pub struct Store {
    pub lists: Lists,
    pub positions: Positions,
    pub values: Values,
    stop: Stop,
}

impl Store {
    pub fn new(stop: &Stop) -> Store {
        Store {
            lists: Lists::new(stop.clone()),
            positions: Positions::new(stop.clone()),
            values: Values::new(stop.clone()),
            stop: stop.clone(),
        }
    }
}
