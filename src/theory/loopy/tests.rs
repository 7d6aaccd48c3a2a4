//! Every answer is compared with value iteration, which knows no theory. Sums are played out on product graphs.

use fastrand::Rng;

use super::*;
use crate::limits::{Stop, Stopped};

fn graph_of(options: &[Vec<u32>]) -> Graph {
    let mut graph = Graph { starts: vec![0], edges: Vec::new(), ends: vec![None; options.len()] };
    for edges in options {
        graph.edges.extend(edges);
        graph.starts.push(graph.edges.len() as u32);
    }
    graph
}

/// Most edges lead downwards, since a graph with many cycles has hardly any finite values.
fn random_options(rng: &mut Rng, nodes: u32) -> Vec<Vec<u32>> {
    let (degree, loopiness) = (rng.u32(1..7), rng.u32(1..8));
    let mut options = |node| {
        (0..rng.u32(0..=degree))
            .filter_map(|_| if rng.u32(0..loopiness) == 0 { rng.choice(0..nodes) } else { rng.choice(0..node) })
            .collect()
    };
    (0..nodes).map(&mut options).collect()
}

/// Step `k` decides the nodes at which a player can force a win within `k` moves.
fn iterate(graph: &Graph) -> Vec<(Outcome, u32)> {
    let edges = |node| &graph.edges[edge_range(&graph.starts, node)];
    let ending = |node: usize| graph.ends[node].unwrap_or(Outcome::Lose);
    let mut results: Vec<_> = (0..graph.ends.len())
        .map(|node| (if edges(node).is_empty() { ending(node) } else { Outcome::Draw }, 0))
        .collect();
    for step in 1.. {
        let before = results.clone();
        for (node, result) in results.iter_mut().enumerate().filter(|(_, result)| result.0 == Outcome::Draw) {
            let after = edges(node).iter().map(|edge| {
                let outcome = before[(edge & !AGAIN) as usize].0;
                if edge & AGAIN == 0 { outcome.reversed() } else { outcome }
            });
            if let Some(best @ (Outcome::Win | Outcome::Lose)) = after.max() {
                *result = (best, step);
            }
        }
        if results == before {
            break;
        }
    }
    results
}

#[test]
fn outcomes_and_remoteness_agree_with_value_iteration() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..3000 {
        let nodes = rng.u32(0..30);
        let mut graph = graph_of(&random_options(&mut rng, nodes));
        let again_in = rng.u32(1..10);
        graph.edges.iter_mut().filter(|_| rng.u32(0..again_in) == 1).for_each(|edge| *edge |= AGAIN);
        for node in (0..nodes as usize).filter(|&node| edge_range(&graph.starts, node).is_empty()) {
            graph.ends[node] = [None, Some(Outcome::Lose), Some(Outcome::Draw), Some(Outcome::Win)][rng.usize(0..4)];
        }
        let expected = iterate(&graph);
        assert_eq!(remoteness(&graph, &Stop::default()).unwrap(), expected, "{graph:?}");
        let expected: Vec<_> = expected.iter().map(|result| result.0).collect();
        assert_eq!(outcomes(graph, &Stop::default()).unwrap(), expected);
    }
}

/// Taking one or two tokens loses at the multiples of 3. The graph is large enough to be freed in pieces.
#[test]
fn a_long_chain_is_solved() {
    let options: Vec<_> = (0..400_000u32).map(|heap| (heap.saturating_sub(2)..heap).collect()).collect();
    let expected: Vec<_> = (0..options.len()).map(|heap| Outcome::win_if(heap % 3 != 0)).collect();
    assert!(outcomes(graph_of(&options), &Stop::default()).unwrap() == expected);
}

#[test]
fn the_empty_graph_has_no_values_and_a_raised_flag_stops_the_others() {
    let stop = Stop::default();
    assert_eq!(outcomes(Graph::default(), &stop), Ok(vec![]));
    assert_eq!(smith(&Graph::default(), &[], &stop), Ok(vec![]));
    assert_eq!(sum_outcome([]), Outcome::Lose);
    stop.raise(Stopped::Timeout);
    assert_eq!(outcomes(graph_of(&[vec![0]]), &stop), Err(Stopped::Timeout));
    assert_eq!(smith(&graph_of(&[vec![0]]), &[], &stop), Err(Stopped::Timeout));
}

/// A random game's values, and its options with each known node written out as a nim heap.
fn random_game(rng: &mut Rng, nodes: u32) -> (Vec<Smith>, Vec<Vec<u32>>) {
    const HEAPS: u32 = 5;
    let mut options = random_options(rng, nodes);
    let known = (0..nodes).filter(|&node| options[node as usize].is_empty());
    let known: Vec<_> =
        known.filter_map(|node| rng.u32(0..=2 * HEAPS).checked_sub(HEAPS).map(|size| (node, size.into()))).collect();
    let values = smith(&graph_of(&options), &known, &Stop::default()).unwrap();
    for &(node, size) in &known {
        assert_eq!(values[node as usize], Smith::Finite { value: size, rank: 0 });
        options[node as usize] = (nodes..nodes + size as u32).collect();
    }
    options.extend((0..HEAPS).map(|size| (nodes..nodes + size).collect()));
    (values, options)
}

#[test]
fn sums_agree_with_value_iteration_on_the_product() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..600 {
        let ((left_values, left), (right_values, right)) = (random_game(&mut rng, 10), random_game(&mut rng, 8));
        let pair = |a: usize, b: usize| (a * right.len() + b) as u32;
        let mut product = Vec::new();
        for (a, left_options) in left.iter().enumerate() {
            for (b, right_options) in right.iter().enumerate() {
                let in_left = left_options.iter().map(|&a| pair(a as usize, b));
                product.push(in_left.chain(right_options.iter().map(|&b| pair(a, b as usize))).collect());
            }
        }
        let expected = iterate(&graph_of(&product));
        for (a, left_value) in left_values.iter().enumerate() {
            for (b, right_value) in right_values.iter().enumerate() {
                assert_eq!(sum_outcome([left_value, right_value]), expected[pair(a, b) as usize].0);
            }
        }
    }
}

#[test]
fn ranks_are_a_counter_function() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..2000 {
        let (values, options) = random_game(&mut rng, 25);
        let finite = |node: &u32| match values[*node as usize] {
            Smith::Finite { value, rank } => Some((value, rank)),
            Smith::Infinite(_) => None,
        };
        for (node, smith) in
            values.iter().enumerate().filter(|(_, smith)| !matches!(smith, Smith::Finite { rank: 0, .. }))
        {
            let mut option_values: Vec<_> = options[node].iter().filter_map(finite).map(|option| option.0).collect();
            option_values.sort_unstable();
            option_values.dedup();
            let &Smith::Finite { value, rank } = smith else {
                assert_eq!(*smith, Smith::Infinite(option_values));
                continue;
            };
            assert_eq!((0..).find(|value| !option_values.contains(value)), Some(value));
            for option in &options[node] {
                match finite(option) {
                    Some((_, 0)) => {}
                    Some((smaller, its_rank)) if smaller < value => assert!(its_rank < rank),
                    _ => {
                        let mut replies = options[*option as usize].iter().filter_map(finite);
                        assert!(replies.any(|reply| reply.0 == value && reply.1 < rank));
                    }
                }
            }
        }
    }
}

#[test]
fn a_huge_nim_heap_costs_no_rounds() {
    let huge = 10u64.pow(18);
    let values = smith(&graph_of(&[vec![], vec![0], vec![0, 2]]), &[(0, huge)], &Stop::default()).unwrap();
    assert_eq!(values[1..], [Smith::Finite { value: 0, rank: 1 }, Smith::Infinite(vec![huge])]);
}
