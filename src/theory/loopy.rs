//! Games in which a position can recur, given as an explicit graph. Play that never ends is a draw.
//!
//! [`outcomes`] and [`remoteness`] solve one game by retrograde analysis. [`smith`] finds the generalized Grundy values
//! by which [`sum_outcome`] solves a sum. Nothing here recurses, so a graph may be of any depth.

mod predecessors;
mod product;
mod retrograde;
mod smith;
#[cfg(test)]
mod tests;

pub use product::{Family, Product};
pub use retrograde::{outcomes, remoteness};
pub use smith::{Smith, smith, sum_outcome};

use crate::data::Outcome;
use crate::limits::Stopped;

/// The bit of an edge that says that the same player moves again.
pub const AGAIN: u32 = 1 << 31;

/// Positions and moves, in compact arrays. Edges may repeat, and may lead back to their own node.
#[derive(Clone, Debug, Default)]
pub struct Graph {
    /// The edges of node `i` are `edges[starts[i]..starts[i + 1]]`.
    pub starts: Vec<u32>,
    /// Each is a target node, perhaps with the bit [`AGAIN`].
    pub edges: Vec<u32>,
    /// For each node, the outcome for its mover if that is given; it then has no edges.
    /// Any other node without edges is lost.
    pub ends: Vec<Option<Outcome>>,
}

impl Graph {
    /// Completes the next node. Its last `pending` edges are still to be added.
    #[inline]
    pub fn close_node(&mut self, end: Option<Outcome>, pending: usize) -> Result<(), Stopped> {
        let edges = self.edges.len() + pending;
        if edges >= AGAIN as usize {
            return Err(Stopped::Memory);
        }
        self.ends.push(end);
        self.starts.push(edges as u32);
        Ok(())
    }
}

/// The edges that leave a node, as indices.
#[inline]
fn edge_range(starts: &[u32], node: usize) -> std::ops::Range<usize> {
    starts[node] as usize..starts[node + 1] as usize
}

/// The steps of a loop between two looks at the stop flag.
const POLL: usize = 1 << 14;
