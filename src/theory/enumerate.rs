//! Lazy enumeration of all the lists, choices, partitions, permutations, trees and graphs of a size.
//!
//! Each case comes exactly once, as indices. An enumerator holds memory in proportion to one case. For most of them the
//! first case is already of full size, so the caller must have room for it.

#[cfg(test)]
mod tests;

use std::iter;

/// The cases of one enumeration.
pub type Cases = Box<dyn Iterator<Item = Vec<usize>>>;

/// The lists of a length with items in `0..choices`, in lexicographic order.
pub fn lists(length: usize, choices: usize) -> Cases {
    // Without choices one place is enough to leave no case, however long the lists would be.
    cartesian(vec![choices; if choices == 0 { length.min(1) } else { length }])
}

/// The lists in which each item is below the count for its place, in lexicographic order.
pub fn cartesian(counts: Vec<usize>) -> Cases {
    if counts.contains(&0) {
        return Box::new(iter::empty());
    }
    cases(vec![0; counts.len()], move |list| {
        let place = list.iter().zip(&counts).rposition(|(&item, &count)| item + 1 < count)?;
        list[place] += 1;
        list[place + 1..].fill(0);
        Some(())
    })
}

/// Those of [`lists`] whose items never fall.
pub fn multisets(length: usize, choices: usize) -> Cases {
    if length > 0 && choices == 0 {
        return Box::new(iter::empty());
    }
    cases(vec![0; length], move |list| {
        let place = list.iter().rposition(|&item| item + 1 < choices)?;
        let item = list[place] + 1;
        list[place..].fill(item);
        Some(())
    })
}

/// The subsets of `0..count` with `size` items, each ascending, in lexicographic order.
pub fn combinations(count: usize, size: usize) -> Cases {
    let Some(spare) = count.checked_sub(size) else { return Box::new(iter::empty()) };
    Box::new(multisets(size, spare + 1).map(|gaps| gaps.into_iter().zip(0..).map(|(gap, place)| gap + place).collect()))
}

/// The ways to write `n` as a sum of positive parts, each with its parts descending.
pub fn partitions(n: usize) -> Cases {
    cases(if n == 0 { Vec::new() } else { vec![n] }, |parts| {
        let place = parts.iter().rposition(|&part| part > 1)?;
        let largest = parts[place] - 1;
        let total: usize = parts.drain(place..).sum();
        parts.extend(iter::repeat_n(largest, total / largest));
        parts.extend(Some(total % largest).filter(|&rest| rest > 0));
        Some(())
    })
}

/// The subsets of `0..count`, each ascending, in the order of their bit masks.
pub fn subsets(count: usize) -> Cases {
    cases(Vec::new(), move |subset| {
        let absent = subset.iter().enumerate().take_while(|&(place, &item)| place == item).count();
        (absent < count).then(|| drop(subset.splice(..absent, [absent])))
    })
}

/// The orders of `0..count`, in lexicographic order.
pub fn permutations(count: usize) -> Cases {
    cases((0..count).collect(), |order| {
        let pivot = order.windows(2).rposition(|pair| pair[0] < pair[1])?;
        let successor = order.iter().rposition(|&item| item > order[pivot])?;
        order.swap(pivot, successor);
        order[pivot + 1..].reverse();
        Some(())
    })
}

/// The labelled trees on `0..n`, each as its edges `u0, v0, u1, v1, ...` with `u < v`, in ascending order.
pub fn trees(n: usize) -> Cases {
    match n {
        0 => Box::new(iter::empty()),
        1 => Box::new(iter::once(Vec::new())),
        _ => Box::new(lists(n - 2, n).map(|code| tree_from_pruefer_code(&code))),
    }
}

/// The labelled simple graphs on `0..n`, each as its edges `u0, v0, u1, v1, ...` with `u < v`, in ascending order.
pub fn graphs(n: usize) -> Cases {
    let pairs = n.saturating_mul(n.saturating_sub(1)) / 2;
    // The edge from `u` to a larger `v` has the index `v * (v - 1) / 2 + u`.
    let edge = |index: usize| {
        let v = (8 * index + 1).isqrt().div_ceil(2);
        [index - v * (v - 1) / 2, v]
    };
    Box::new(subsets(pairs).map(move |indices| flatten(indices.into_iter().map(edge).collect())))
}

/// The cases from `first` on. `advance` turns a case into the next, and gives `None` at the last.
fn cases(first: Vec<usize>, advance: impl Fn(&mut Vec<usize>) -> Option<()> + 'static) -> Cases {
    Box::new(iter::successors(Some(first), move |case| {
        let mut next = case.clone();
        advance(&mut next).map(|()| next)
    }))
}

/// Joins each vertex of the code to the least leaf that is left, in linear time.
pub(super) fn tree_from_pruefer_code(code: &[usize]) -> Vec<usize> {
    let n = code.len() + 2;
    let children = &mut smallvec::SmallVec::<[isize; 16]>::from_elem(0, n)[..];
    code.iter().for_each(|&parent| children[parent] += 1);
    let mut edges = Vec::with_capacity(n - 1);
    let mut scanned = 0;
    let mut uncovered = None;
    for &parent in code.iter().chain([&(n - 1)]) {
        let leaf = uncovered.unwrap_or_else(|| {
            scanned += children[scanned..].iter().take_while(|&&count| count != 0).count() + 1;
            scanned - 1
        });
        edges.push([leaf.min(parent), leaf.max(parent)]);
        children[parent] -= 1;
        uncovered = (children[parent] == 0 && parent < scanned).then_some(parent);
    }
    flatten(edges)
}

fn flatten(mut edges: Vec<[usize; 2]>) -> Vec<usize> {
    edges.sort_unstable();
    edges.into_flattened()
}
