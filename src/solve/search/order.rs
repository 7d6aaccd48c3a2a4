//! The order in which moves are tried, learnt from the cut-offs so far: the history and countermove heuristics.
//!
//! A move is known by its name; see `passes/names.rs`. The order changes slowly, since a player who keeps to the same
//! moves comes back to the same positions, which are then in the table. That matters less where nobody draws: one test
//! then settles a position.

use hashbrown::HashMap;

use crate::store::mix;

const WEIGHTS: usize = 1 << 15;
/// How far a cut-off of one position moves the weights. A larger one counts by the square of its logarithm, up to a limit
/// that keeps the weights from overshooting.
pub const RATE: f32 = 1e-4;
pub const RATE_WITHOUT_DRAWS: f32 = 1e-3;
const LARGEST_STEP: f32 = 0.4;
/// The merit of a move that has won all of its random games, and the draws that each is taken to start with.
const FOR_PLAYOUTS: f32 = 4.0;
const FIRST_DRAWS: f32 = 20.0;

/// What came before a position on its line of play.
#[derive(Clone, Copy, Default)]
pub struct Context {
    /// Whether the opponent of the player at the root is to move.
    is_second: bool,
    /// Hashes of the last move as one to reply to and as one to follow up, and of the one before as the latter.
    earlier: [u32; 3],
}

impl Context {
    #[inline]
    pub fn after(self, name: u32, again: bool) -> Context {
        let hash = mix(1, name.into());
        Context { is_second: self.is_second == again, earlier: [hash as u32, (hash >> 32) as u32, self.earlier[1]] }
    }

    /// The weights of a move: by itself, as a reply to the last move, and as a sequel to the one before.
    #[inline]
    fn weights(self, name: u32) -> [usize; 3] {
        let own = name ^ if self.is_second { 0x5555 } else { 0 };
        [
            own as usize % WEIGHTS,
            (own ^ !self.earlier[0]) as usize % WEIGHTS,
            (own ^ self.earlier[2] ^ 1) as usize % WEIGHTS,
        ]
    }
}

pub struct Order {
    /// For each hash of a move in some context, how well it has done, from -1 to 1.
    weights: Box<[f32; WEIGHTS]>,
    /// For each hash of a move by itself, its merit from random games; and the total and the number of their results.
    priors: Box<[f32; WEIGHTS]>,
    tallies: HashMap<usize, [f32; 2]>,
}

impl Default for Order {
    fn default() -> Order {
        Order { weights: bytemuck::zeroed_box(), priors: bytemuck::zeroed_box(), tallies: HashMap::new() }
    }
}

impl Order {
    /// Moves with more merit are tried first.
    #[inline]
    pub fn merit(&self, context: Context, name: u32) -> f32 {
        let [alone, reply, sequel] = context.weights(name);
        self.priors[alone] + self.weights[alone] + (self.weights[reply] + self.weights[sequel]) / 2.0
    }

    /// Learns from a cut-off that took this many positions, and from the moves that failed before it.
    #[inline]
    pub fn learn(&mut self, context: Context, name: u32, failed: impl Iterator<Item = u32>, positions: u64, rate: f32) {
        let rate = (rate * (positions.max(1).ilog2() + 1).pow(2) as f32).min(LARGEST_STEP);
        let mut pull = |name, goal: f32, rate: f32| {
            for place in context.weights(name) {
                self.weights[place] += (goal - self.weights[place]) * rate;
            }
        };
        pull(name, 1.0, rate);
        failed.for_each(|name| pull(name, -1.0, 2.0 * rate));
    }

    /// Notes how a random game went for the player who made this move: -1, 0 or 1.
    pub fn tally(&mut self, context: Context, name: u32, result: f32) {
        let [total, games] = self.tallies.entry(context.weights(name)[0]).or_default();
        (*total, *games) = (*total + result, *games + 1.0);
    }

    /// Makes the random games so far count.
    pub fn adopt_tallies(&mut self) {
        for (&place, [total, games]) in &self.tallies {
            self.priors[place] = FOR_PLAYOUTS * total / (games + FIRST_DRAWS);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn huge_cut_offs_keep_merits_in_range() {
        let (mut order, context) = (Order::default(), Context::default().after(5, false));
        for _ in 0..100 {
            order.learn(context, 1, [2].into_iter(), u64::MAX, RATE_WITHOUT_DRAWS);
        }
        assert!((1.9..=2.0).contains(&order.merit(context, 1)));
        assert!((-2.0..-1.9).contains(&order.merit(context, 2)));
    }
}
