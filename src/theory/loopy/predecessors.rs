//! The edges of a graph, reversed by a radix sort in two passes.

use std::borrow::Cow;

use super::{AGAIN, POLL, edge_range};
use crate::limits::{Stop, Stopped};
use crate::platform::memory;

const MOST_GROUP_BITS: u32 = 12;

/// For each node, the sources of the edges that enter it, each with its edge's bit [`AGAIN`].
pub struct Predecessors {
    pub starts: Vec<u32>,
    pub sources: Vec<u32>,
}

impl Predecessors {
    /// The edges are first dealt into groups of consecutive targets, with the rest of the target above the bits of the
    /// source. Owned edges are freed as they are read, and the groups' pages are first touched at the same pace, so the two
    /// are never both in memory in full. Each group is then sorted within the cache.
    pub fn new(nodes: usize, starts: &[u32], mut edges: Cow<[u32]>, stop: &Stop) -> Result<Predecessors, Stopped> {
        stop.reserve::<u32>(2 * nodes + edges.len())?;
        let source_bits = nodes.next_power_of_two().ilog2();
        let group_bits = (AGAIN.ilog2() - source_bits).min(MOST_GROUP_BITS);
        let (group_of, rest) = (|edge: u32| ((edge & !AGAIN) >> group_bits) as usize, (1 << group_bits) - 1);
        let mut groups = vec![0u32; (nodes >> group_bits) + 2];
        count_to_ends(&mut groups, &edges, group_of, 0, stop)?;

        let mut sources = vec![0u32; memory::room_with_own_pages::<u32>(edges.len())];
        sources.truncate(edges.len());
        let worth_freeing = (edges.len() / 16).max(1 << 16);
        for first in (0..nodes).step_by(POLL).rev() {
            let remaining: &[u32] = &edges;
            for node in (first..nodes.min(first + POLL)).rev() {
                stop.check()?;
                for &edge in &remaining[edge_range(starts, node)] {
                    let cursor = &mut groups[group_of(edge)];
                    *cursor -= 1;
                    sources[*cursor as usize] = node as u32 | (edge & rest) << source_bits | edge & AGAIN;
                }
            }
            if let Cow::Owned(edges) = &mut edges
                && edges.len() - starts[first] as usize >= worth_freeing
            {
                edges.truncate(starts[first] as usize);
                edges.shrink_to_fit();
            }
        }
        drop(edges);

        let (mut cursors, mut dealt) = (vec![0u32; nodes + 1], Vec::new());
        let target_of = |entry: u32| (entry >> source_bits & rest) as usize;
        for (group, cursors) in cursors.chunks_mut(1 << group_bits).enumerate() {
            sources[edge_range(&groups, group)].clone_into(&mut dealt);
            count_to_ends(cursors, &dealt, target_of, groups[group], stop)?;
            for chunk in dealt.chunks(POLL).rev() {
                stop.check()?;
                for &entry in chunk.iter().rev() {
                    let cursor = &mut cursors[target_of(entry)];
                    *cursor -= 1;
                    sources[*cursor as usize] = entry & !(rest << source_bits);
                }
            }
        }
        Ok(Predecessors { starts: cursors, sources })
    }

    #[inline]
    pub fn of(&self, node: usize) -> &[u32] {
        &self.sources[edge_range(&self.starts, node)]
    }
}

/// Makes each cursor, from zero, the end of its items if they are laid out in order from `first`. It then falls to their
/// start as they are put in place.
fn count_to_ends(
    cursors: &mut [u32],
    items: &[u32],
    cursor_of: impl Fn(u32) -> usize,
    first: u32,
    stop: &Stop,
) -> Result<(), Stopped> {
    for chunk in items.chunks(POLL) {
        stop.check()?;
        chunk.iter().for_each(|&item| cursors[cursor_of(item)] += 1);
    }
    cursors.iter_mut().fold(first, |before, cursor| {
        *cursor += before;
        *cursor
    });
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edges_are_reversed_whatever_the_number_of_groups() {
        let mut random = fastrand::Rng::with_seed(1);
        for nodes in [0, 1, 2, 4_095, 4_096, 4_097, 8_192, 600_000] {
            let (mut starts, mut edges, mut expected) = (vec![0], Vec::new(), vec![Vec::new(); nodes]);
            for source in 0..nodes as u32 {
                for _ in 0..random.usize(..3) {
                    let (target, again) = (random.usize(..nodes), AGAIN * random.u32(..2));
                    edges.push(target as u32 | again);
                    expected[target].push(source | again);
                }
                starts.push(edges.len() as u32);
            }
            let reversed = Predecessors::new(nodes, &starts, Cow::Owned(edges), &Stop::default()).unwrap();
            assert!((0..nodes).all(|node| reversed.of(node) == expected[node]), "{nodes}");
        }
    }
}
