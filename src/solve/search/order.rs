//! The order in which moves are tried, learnt from the cut-offs so far: the history and countermove heuristics.
//!
//! A move is known by its name, which comes from where it is written and from the loops around it. The order changes
//! slowly, since a player who keeps to the same moves comes back to the same positions, which are then in the table.

use crate::ir::Word;
use crate::store::mix;

const WEIGHTS: usize = 1 << 15;
/// How far a cut-off of one position moves the weights. A larger one counts by the square of its logarithm.
const RATE: f32 = 1e-4;

/// What came before a position on its line of play.
#[derive(Clone, Copy, Default)]
pub struct Context {
    /// Whether the opponent of the player at the root is to move.
    is_second: bool,
    /// The names of the last two moves, the latest first.
    earlier: [u32; 2],
}

impl Context {
    pub fn after(self, name: u32, again: bool) -> Context {
        Context { is_second: self.is_second == again, earlier: [name, self.earlier[0]] }
    }

    /// The weights of a move: by itself, as a reply to the last move, and as a sequel to the one before.
    #[inline]
    fn weights(self, name: u32) -> [usize; 3] {
        let own = u64::from(name) << 1 | u64::from(self.is_second);
        let place = |kind: u64, other: u32| mix(own << 2 | kind, Word::from(other) << 35) as usize % WEIGHTS;
        [place(0, 0), place(1, self.earlier[0]), place(2, self.earlier[1])]
    }
}

/// For each hash of a move in some context, how well it has done, from -1 to 1.
pub struct Order(Vec<f32>);

impl Default for Order {
    fn default() -> Order {
        Order(vec![0.0; WEIGHTS])
    }
}

impl Order {
    /// Moves with more merit are tried first.
    #[inline]
    pub fn merit(&self, context: Context, name: u32) -> f32 {
        let [alone, reply, sequel] = context.weights(name).map(|place| self.0[place]);
        alone + (reply + sequel) / 2.0
    }

    /// Learns from a cut-off that took this many positions, and from the moves that failed before it.
    #[inline]
    pub fn learn(&mut self, context: Context, name: u32, failed: impl Iterator<Item = u32>, positions: u64) {
        let rate = RATE * (positions.max(1).ilog2() + 1).pow(2) as f32;
        let mut pull = |name, goal: f32, rate: f32| {
            context.weights(name).into_iter().for_each(|place| self.0[place] += (goal - self.0[place]) * rate);
        };
        pull(name, 1.0, rate);
        failed.for_each(|name| pull(name, -1.0, 2.0 * rate));
    }
}
