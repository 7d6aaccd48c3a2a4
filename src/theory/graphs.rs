//! Maximum matchings and shortest paths, on which the theory of games played on graphs rests.
//!
//! A graph is a list of each vertex's neighbours, all in range. Loops and repeated edges are allowed.

mod matching;
#[cfg(test)]
mod tests;

use matching::Forest;

use crate::limits::{Stop, Stopped};

/// Each vertex's mate in a maximum matching of an undirected graph.
pub fn matching(adjacency: &[Vec<u32>], stop: &Stop) -> Result<Vec<Option<u32>>, Stopped> {
    Ok(Forest::grow(adjacency, stop)?.into_mates())
}

/// The vertices that every maximum matching of an undirected graph covers, ascending. By the Gallai-Edmonds theorem,
/// these are the ones that no alternating path of even length reaches from an unmatched vertex.
pub fn essential(adjacency: &[Vec<u32>], stop: &Stop) -> Result<Vec<u32>, Stopped> {
    let forest = Forest::grow(adjacency, stop)?;
    Ok((0..adjacency.len() as u32).filter(|&vertex| !forest.is_even(vertex)).collect())
}

/// The fewest arcs from `start` to each vertex of a directed graph, or -1 where there is no path.
pub fn distances(adjacency: &[Vec<u32>], start: usize) -> Vec<i64> {
    let mut distances = vec![-1; adjacency.len()];
    distances[start] = 0;
    let mut queue = std::collections::VecDeque::from([start]);
    while let Some(vertex) = queue.pop_front() {
        for &next in &adjacency[vertex] {
            if distances[next as usize] < 0 {
                distances[next as usize] = distances[vertex] + 1;
                queue.push_back(next as usize);
            }
        }
    }
    distances
}
