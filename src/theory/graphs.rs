//! Maximum matchings, shortest paths and components, on which the theory of games played on graphs rests.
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

/// The vertices of each connected component of an undirected graph, ascending, in the order of their least vertices.
pub fn components(adjacency: &[Vec<u32>]) -> Vec<Vec<u32>> {
    let mut sets = petgraph::unionfind::UnionFind::<u32>::new(adjacency.len());
    (0..).zip(adjacency).for_each(|(from, row)| row.iter().for_each(|&to| _ = sets.union(from, to)));
    let (mut numbers, mut components) = (vec![None; adjacency.len()], Vec::<Vec<u32>>::new());
    for (vertex, set) in (0..).zip(sets.into_labeling()) {
        let number = *numbers[set as usize].get_or_insert(components.len());
        components.resize_with(components.len().max(number + 1), Vec::new);
        components[number].push(vertex);
    }
    components
}

/// Each vertex's children in the tree with this root, whose edges may be listed both ways or only downwards. The error
/// is a vertex that is reached in two ways.
pub fn children(adjacency: &[Vec<u32>], root: u32) -> Result<Vec<Vec<u32>>, u32> {
    let (mut children, mut is_reached) = (vec![Vec::new(); adjacency.len()], vec![false; adjacency.len()]);
    is_reached[root as usize] = true;
    let mut waiting = vec![(root, None)];
    while let Some((vertex, mut parent)) = waiting.pop() {
        for &next in &adjacency[vertex as usize] {
            if parent.take_if(|parent| *parent == next).is_some() {
                continue;
            } else if std::mem::replace(&mut is_reached[next as usize], true) {
                return Err(next);
            }
            children[vertex as usize].push(next);
            waiting.push((next, Some(vertex)));
        }
    }
    Ok(children)
}
