//! The edges of a graph, reversed by a counting sort.

use std::borrow::Cow;

use super::{AGAIN, POLL, edge_range};
use crate::limits::{Stop, Stopped};

/// For each node, the sources of the edges that enter it, each with its edge's bit [`AGAIN`].
pub struct Predecessors {
    pub starts: Vec<u32>,
    pub sources: Vec<u32>,
}

impl Predecessors {
    /// Owned edges are freed as they are read. Where edges join nodes with nearby numbers, the pages of the reversed
    /// array are first touched at the same pace, so the two are never both in memory in full.
    pub fn new(nodes: usize, starts: &[u32], mut edges: Cow<[u32]>, stop: &Stop) -> Result<Predecessors, Stopped> {
        stop.reserve::<u32>(nodes + edges.len())?;
        // Each item first marks the end of its node's sources, and falls to their start as they are filled in.
        let mut cursors = vec![0u32; nodes + 1];
        for chunk in edges.chunks(POLL) {
            stop.check()?;
            chunk.iter().for_each(|edge| cursors[(edge & !AGAIN) as usize] += 1);
        }
        let mut total = 0;
        for cursor in &mut cursors {
            total += *cursor;
            *cursor = total;
        }

        let mut sources = vec![0u32; total as usize];
        let worth_freeing = (edges.len() / 8).max(1 << 18);
        for first in (0..nodes).step_by(POLL).rev() {
            let remaining: &[u32] = &edges;
            for node in (first..nodes.min(first + POLL)).rev() {
                stop.check()?;
                for edge in &remaining[edge_range(starts, node)] {
                    let cursor = &mut cursors[(edge & !AGAIN) as usize];
                    *cursor -= 1;
                    sources[*cursor as usize] = node as u32 | edge & AGAIN;
                }
            }
            if let Cow::Owned(edges) = &mut edges
                && edges.len() - starts[first] as usize >= worth_freeing
            {
                edges.truncate(starts[first] as usize);
                edges.shrink_to_fit();
            }
        }
        Ok(Predecessors { starts: cursors, sources })
    }

    #[inline]
    pub fn of(&self, node: usize) -> &[u32] {
        &self.sources[edge_range(&self.starts, node)]
    }
}
