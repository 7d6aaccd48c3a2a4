//! Lazy enumeration of all the lists, choices, partitions, permutations, trees and graphs of a size.
//!
//! Each case comes exactly once, as indices. An enumerator holds memory in proportion to one case. For most of them the
//! first case is already of full size, so the caller must have room for it.

#[cfg(test)]
mod tests;

use std::iter;

/// Turns a case into the next, and gives `None` at the last.
type Advance = Box<dyn FnMut(&mut Vec<usize>) -> Option<()>>;

/// The cases of one enumeration, each of which takes the place of the one before.
pub struct Cases {
    case: Vec<usize>,
    /// Whether `case` is yet to be given.
    is_fresh: bool,
    /// There is none after the last case.
    advance: Option<Advance>,
}

impl Cases {
    const NONE: Cases = Cases { case: Vec::new(), is_fresh: false, advance: None };

    pub fn next_case(&mut self) -> Option<&[usize]> {
        if !std::mem::take(&mut self.is_fresh) && self.advance.as_mut()?(&mut self.case).is_none() {
            self.advance = None;
            return None;
        }
        Some(&self.case)
    }

    /// What `build` makes of each case. It adds to an empty list.
    fn map(mut self, build: impl Fn(&[usize], &mut Vec<usize>) + 'static) -> Cases {
        let advance = move |case: &mut Vec<usize>| {
            case.clear();
            self.next_case().map(|source| build(source, case))
        };
        Cases { advance: Some(Box::new(advance)), ..Cases::NONE }
    }
}

/// The lists of a length with items in `0..choices`, in lexicographic order.
pub fn lists(length: usize, choices: usize) -> Cases {
    // Without choices one place is enough to leave no case, however long the lists would be.
    cartesian(vec![choices; if choices == 0 { length.min(1) } else { length }])
}

/// The lists in which each item is below the count for its place, in lexicographic order.
pub fn cartesian(counts: Vec<usize>) -> Cases {
    if counts.contains(&0) {
        return Cases::NONE;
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
        return Cases::NONE;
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
    let Some(spare) = count.checked_sub(size) else { return Cases::NONE };
    multisets(size, spare + 1).map(|gaps, items| items.extend(gaps.iter().zip(0..).map(|(gap, place)| gap + place)))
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
        0 => Cases::NONE,
        1 => Cases { is_fresh: true, ..Cases::NONE },
        _ => lists(n - 2, n).map(tree_from_pruefer_code),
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
    subsets(pairs).map(move |indices, ends| {
        ends.extend(indices.iter().flat_map(|&index| edge(index)));
        sort_edges(ends);
    })
}

/// The cases from `first` on.
fn cases(first: Vec<usize>, advance: impl Fn(&mut Vec<usize>) -> Option<()> + 'static) -> Cases {
    Cases { case: first, is_fresh: true, advance: Some(Box::new(advance)) }
}

/// Joins each vertex of the code to the least leaf that is left, and gives `ends` the edges as [`trees`] does.
pub(super) fn tree_from_pruefer_code(code: &[usize], ends: &mut Vec<usize>) {
    let n = code.len() + 2;
    let children = &mut smallvec::SmallVec::<[isize; 16]>::from_elem(0, n)[..];
    code.iter().for_each(|&parent| children[parent] += 1);
    ends.resize(2 * (n - 1), 0);
    let mut scanned = 0;
    let mut uncovered = None;
    for (place, edge) in ends.as_chunks_mut().0.iter_mut().enumerate() {
        let parent = code.get(place).map_or(n - 1, |&parent| parent);
        let leaf = uncovered.unwrap_or_else(|| {
            scanned += children[scanned..].iter().take_while(|&&count| count != 0).count() + 1;
            scanned - 1
        });
        *edge = [leaf.min(parent), leaf.max(parent)];
        children[parent] -= 1;
        uncovered = (children[parent] == 0 && parent < scanned).then_some(parent);
    }
    sort_edges(ends);
}

fn sort_edges(ends: &mut [usize]) {
    // One comparison of wide numbers takes no branch, where one of pairs takes two.
    ends.as_chunks_mut().0.sort_unstable_by_key(|&[u, v]| (u as u128) << 64 | v as u128);
}
