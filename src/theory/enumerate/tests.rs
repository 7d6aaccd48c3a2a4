//! Each enumerator gives distinct valid cases, as many as the counting formula says.

use std::collections::HashSet;

use super::*;

impl IntoIterator for Cases {
    type Item = Vec<usize>;
    type IntoIter = Box<dyn Iterator<Item = Vec<usize>>>;

    fn into_iter(mut self) -> Self::IntoIter {
        Box::new(iter::from_fn(move || self.next_case().map(<[usize]>::to_vec)))
    }
}

#[track_caller]
fn check(cases: Cases, count: usize, is_valid: impl Fn(&[usize]) -> bool) {
    let cases: Vec<_> = cases.into_iter().collect();
    assert_eq!([cases.len(), cases.iter().collect::<HashSet<_>>().len()], [count; 2]);
    assert_eq!(cases.iter().find(|case| !is_valid(case)), None);
}

fn is_graph(n: usize, ends: &[usize]) -> bool {
    ends.chunks(2).all(|edge| edge[0] < edge[1] && edge[1] < n) && ends.chunks(2).is_sorted_by(|a, b| a < b)
}

#[test]
fn lists_subsets_and_permutations_are_complete() {
    for n in 0..7 {
        for choices in 0..4usize {
            check(lists(n, choices), choices.pow(n as u32), |list| {
                list.len() == n && list.iter().all(|&i| i < choices)
            });
            assert!(lists(n, choices).into_iter().is_sorted());
        }
        check(subsets(n), 1 << n, |set| set.is_sorted_by(|a, b| a < b) && set.iter().all(|&i| i < n));
        check(permutations(n), (1..=n).product(), |order| order.len() == n && (0..n).all(|i| order.contains(&i)));
    }
}

#[test]
fn partitions_are_complete() {
    // OEIS A000041.
    for (n, count) in [1, 1, 2, 3, 5, 7, 11, 15, 22, 30, 42, 56, 77].into_iter().enumerate() {
        check(partitions(n), count, |parts| {
            parts.iter().sum::<usize>() == n && parts.is_sorted_by(|a, b| a >= b) && !parts.contains(&0)
        });
    }
}

#[test]
fn trees_and_graphs_are_complete() {
    // Cayley's formula.
    for (n, count) in [0, 1, 1, 3, 16, 125, 1296, 16807].into_iter().enumerate() {
        check(trees(n), count, |ends| {
            let mut reached = 1;
            for edge in ends.chunks(2).cycle().take(n * n).map(|edge| 1 << edge[0] | 1 << edge[1]) {
                reached |= if reached & edge == 0 { 0 } else { edge };
            }
            is_graph(n, ends) && ends.len() == 2 * (n - 1) && reached == (1 << n) - 1
        });
    }
    for (n, pairs) in [0, 0, 1, 3, 6, 10].into_iter().enumerate() {
        check(graphs(n), 1 << pairs, |ends| is_graph(n, ends));
    }
}

#[test]
fn huge_enumerations_start_at_once() {
    assert_eq!(subsets(usize::MAX).into_iter().nth(5), Some(vec![0, 2]));
    assert_eq!(graphs(usize::MAX).into_iter().nth(4), Some(vec![1, 2]));
    assert_eq!(partitions(usize::MAX).into_iter().nth(1), Some(vec![usize::MAX - 1, 1]));
    assert_eq!(lists(usize::MAX, 0).next_case(), None);
}
