//! Checks against a search over all sets of vertices.

use super::*;
use crate::theory::enumerate;

fn undirected(count: usize, edges: impl IntoIterator<Item = (usize, usize)>) -> Vec<Vec<u32>> {
    let mut adjacency = vec![Vec::new(); count];
    for (u, v) in edges {
        adjacency[u].push(v as u32);
        adjacency[v].push(u as u32);
    }
    adjacency
}

/// The number of edges in a matching, which must be one.
fn size(adjacency: &[Vec<u32>], mates: &[Option<u32>]) -> usize {
    for (vertex, &mate) in (0..).zip(mates) {
        let is_edge = |mate| mate != vertex && adjacency[vertex as usize].contains(&mate);
        assert!(mate.is_none_or(|mate| is_edge(mate) && mates[mate as usize] == Some(vertex)), "{adjacency:?}");
    }
    mates.iter().flatten().count() / 2
}

/// The greedy start leaves the blossoms little to do in a small graph, so this also begins from a poor matching.
fn check(adjacency: &[Vec<u32>], start: Vec<Option<u32>>) {
    let mut largest = vec![0; 1 << adjacency.len()];
    for set in 1..largest.len() {
        let rest = set & (set - 1);
        let mates = adjacency[set.trailing_zeros() as usize].iter().filter(|&mate| rest >> mate & 1 == 1);
        largest[set] = mates.map(|mate| 1 + largest[rest ^ 1 << mate]).fold(largest[rest], usize::max);
    }
    let (all, stop) = (largest.len() - 1, Stop::default());
    let vertices = 0..adjacency.len() as u32;
    let needed: Vec<u32> = vertices.clone().filter(|vertex| largest[all ^ 1 << vertex] < largest[all]).collect();
    assert_eq!(size(adjacency, &matching(adjacency, &stop).unwrap()), largest[all], "{adjacency:?}");
    assert_eq!(essential(adjacency, &stop).unwrap(), needed, "{adjacency:?}");
    let forest = Forest::grow_from(adjacency, start, &stop).unwrap();
    assert!(vertices.filter(|&vertex| !forest.is_even(vertex)).eq(needed), "{adjacency:?}");
    assert_eq!(size(adjacency, &forest.into_mates()), largest[all], "{adjacency:?}");
}

#[test]
fn every_graph_up_to_six_vertices_agrees_with_the_search() {
    for count in 0..=6 {
        for ends in enumerate::graphs(count) {
            check(&undirected(count, ends.chunks(2).map(|edge| (edge[0], edge[1]))), vec![None; count]);
        }
    }
}

#[test]
fn random_graphs_with_loops_and_repeats_agree_with_the_search() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..4000 {
        let count = random.usize(7..14);
        let edges: Vec<_> =
            (0..random.usize(count..3 * count)).map(|_| (random.usize(..count), random.usize(..count))).collect();
        let mut start = vec![None; count];
        for &(u, v) in edges.iter().rev() {
            if u != v && start[u].is_none() && start[v].is_none() {
                (start[u], start[v]) = (Some(v as u32), Some(u as u32));
            }
        }
        check(&undirected(count, edges), start);
    }
}

#[test]
fn long_paths_cycles_and_stars_need_no_stack() {
    let (count, stop) = (200_001, Stop::default());
    let path = undirected(count, (1..count).map(|v| (v - 1, v)));
    let cycle = undirected(count, (0..count).map(|v| (v, (v + 1) % count)));
    let star = undirected(count, (1..count).map(|v| (0, v)));
    assert!(essential(&path, &stop).unwrap().into_iter().eq((1..count as u32).step_by(2)));
    assert_eq!(size(&cycle, &matching(&cycle, &stop).unwrap()), count / 2);
    assert_eq!([essential(&cycle, &stop), essential(&star, &stop)], [Ok(vec![]), Ok(vec![0])]);
    stop.raise(Stopped::Interrupted);
    assert_eq!(matching(&path, &stop), Err(Stopped::Interrupted));
}

#[test]
fn distances_follow_the_arcs() {
    let adjacency = [vec![1], vec![1, 2, 3, 2], vec![3], vec![4], vec![1]];
    assert_eq!(distances(&adjacency, 1), [-1, 0, 1, 1, 2]);
}
