//! What a program can affect, and be affected by: its host, its input, its random stream and the rows that it collects.
//!
//! Only statements and built-ins with effects reach it. A game's body, and so the solver, never does.

mod cases;
mod host;
mod random;

use std::cell::RefCell;

pub use cases::Cases;
pub use host::{Event, Host, Silent};
pub use random::Random;

use crate::draw::Rows;
use crate::input::Input;
use crate::ir::{Type, Word};
use crate::store::{Lists, Position};

/// A query may evaluate a `let` that reads input, so no borrow of the world may last across one.
pub type Shared = RefCell<World>;

pub struct World {
    pub host: Box<dyn Host>,
    pub input: Input,
    pub random: Random,
    pub collections: Vec<Collection>,
    /// Decides which cases of the running statement to run.
    pub cases: Option<Box<dyn Cases>>,
    /// The number of `check`s that have held.
    pub confirmed: usize,
    /// The last result that was shown. It holds a reference to each of its lists.
    pub last_result: Option<(Type, Vec<Word>)>,
}

/// The cases that a `table`, `plot` or `guess` has gone through so far.
pub struct Collection {
    pub rows: Rows,
    pub subjects: Vec<Position>,
}

impl World {
    pub fn new(host: Box<dyn Host>, input: Input, seed: u64) -> World {
        let random = Random::new(seed);
        World { host, input, random, collections: Vec::new(), cases: None, confirmed: 0, last_result: None }
    }

    /// Keeps borrowed words as the last result.
    pub fn remember(&mut self, lists: &mut Lists, ty: &Type, words: &[Word]) {
        lists.retain_words(&ty.kinds(), words);
        if let Some((ty, words)) = self.last_result.replace((ty.clone(), words.to_vec())) {
            lists.release_words(&ty.kinds(), &words);
        }
    }
}
