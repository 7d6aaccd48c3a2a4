//! Built-ins that go through every case of a size. A loop takes them one at a time.

use super::{Builtin, Call, Few, Inline, builtin, fail, input};
use crate::ir::Word;
use crate::machine::Result;
use crate::theory::enumerate;
use crate::theory::sample::{LARGEST_PARTITION, Sampler};
use crate::world::World;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Enumerator {
    Lists,
    Partitions,
    Subsets,
    Permutations,
    Trees,
    Graphs,
    Combinations,
    Multisets,
    Cartesian,
    Strings,
}

impl Enumerator {
    /// Which argument has the items that the cases are made of, if one does.
    pub fn items_argument(self) -> Option<usize> {
        match self {
            Self::Partitions | Self::Trees | Self::Graphs => None,
            Self::Subsets | Self::Permutations | Self::Combinations | Self::Cartesian => Some(0),
            Self::Lists | Self::Multisets | Self::Strings => Some(1),
        }
    }
}

pub const ROWS: &[Builtin] = &[
    builtin(
        "lists(n: int, xs: [T]) -> [[T]]",
        "Every list of `n` items of `xs`, with repeats.",
        "sorted(lists(2, 0..2))",
        "[[0, 0], [0, 1], [1, 0], [1, 1]]",
    )
    .is(Inline::Enumerator(Enumerator::Lists)),
    builtin(
        "partitions(n: int) -> [[int]]",
        "Every way to write `n` as a sum, with the parts descending.",
        "sorted(partitions(3))",
        "[[1, 1, 1], [2, 1], [3]]",
    )
    .is(Inline::Enumerator(Enumerator::Partitions)),
    builtin(
        "subsets(xs: [T]) -> [[T]]",
        "Every choice of items, in their order; the empty one too.",
        "sorted(subsets([1, 2]))",
        "[[], [1], [1, 2], [2]]",
    )
    .is(Inline::Enumerator(Enumerator::Subsets)),
    builtin(
        "permutations(xs: [T]) -> [[T]]",
        "Every order of the items; equal items count as different.",
        "len(permutations(0..4))",
        "24",
    )
    .is(Inline::Enumerator(Enumerator::Permutations)),
    builtin(
        "combinations(xs: [T], k: int) -> [[T]]",
        "Every choice of `k` items, in their order.",
        "combinations(0..3, 2)",
        "[[0, 1], [0, 2], [1, 2]]",
    )
    .is(Inline::Enumerator(Enumerator::Combinations)),
    builtin(
        "multisets(n: int, xs: [T]) -> [[T]]",
        "Every list of `n` items that are in the order of `xs`, with repeats.",
        "multisets(2, 1..=2)",
        "[[1, 1], [1, 2], [2, 2]]",
    )
    .is(Inline::Enumerator(Enumerator::Multisets)),
    builtin(
        "cartesian(xss: [[T]]) -> [[T]]",
        "Every way to take one item from each list.",
        "cartesian([0..2, [5]])",
        "[[0, 5], [1, 5]]",
    )
    .is(Inline::Enumerator(Enumerator::Cartesian)),
    builtin(
        "strings(n: int, alphabet: str) -> [str]",
        "Every string of `n` characters of the alphabet.",
        "join(strings(2, \"ab\"), \" \")",
        "aa ab ba bb",
    )
    .is(Inline::Enumerator(Enumerator::Strings)),
    builtin("trees(n: int) -> [[(int, int)]]", "The edges of every labelled tree on `0..n`.", "len(trees(4))", "16")
        .is(Inline::Enumerator(Enumerator::Trees)),
    builtin(
        "graphs(n: int) -> [[(int, int)]]",
        "The edges of every labelled simple graph on `0..n`.",
        "len(graphs(3))",
        "8",
    )
    .is(Inline::Enumerator(Enumerator::Graphs)),
];

fn enumerator(row: usize) -> Enumerator {
    let Some(Inline::Enumerator(enumerator)) = super::row(row).inline else {
        unreachable!("only enumerators have cursors")
    };
    enumerator
}

/// A cursor: the items that the cases are made of, with the enumerator attached.
pub fn start(call: &mut Call, row: usize) -> Result<Word> {
    let enumerator = enumerator(row);
    let source = enumerator.items_argument().map_or(0, |index| call.arguments[index]);
    let length = |list| call.machine.store.lists.items(list).len();
    let cases = match enumerator {
        Enumerator::Lists | Enumerator::Strings => enumerate::lists(size(call, enumerator)?, length(source)),
        Enumerator::Multisets => enumerate::multisets(size(call, enumerator)?, length(source)),
        Enumerator::Combinations => enumerate::combinations(length(source), size(call, enumerator)?),
        Enumerator::Cartesian => enumerate::cartesian(call.words(0).iter().map(|&list| length(list)).collect()),
        Enumerator::Subsets => enumerate::subsets(length(source)),
        Enumerator::Permutations => enumerate::permutations(length(source)),
        Enumerator::Partitions => enumerate::partitions(size(call, enumerator)?),
        Enumerator::Trees => enumerate::trees(size(call, enumerator)?),
        Enumerator::Graphs => enumerate::graphs(size(call, enumerator)?),
    };
    Ok(call.lists().cursor(source, cases)?)
}

/// The argument that is a number, if there is memory for the first case.
fn size(call: &Call, enumerator: Enumerator) -> Result<usize> {
    match enumerator {
        Enumerator::Partitions => call.count::<()>(0, "the number"),
        Enumerator::Trees => call.count::<[Word; 6]>(0, "the number of vertices"),
        Enumerator::Graphs => call.count::<()>(0, "the number of vertices"),
        Enumerator::Combinations => call.count::<()>(1, "the number of items"),
        _ => call.count::<[Word; 3]>(0, "the length"),
    }
}

/// The next case, or zero after the last.
pub fn next(call: &mut Call, row: usize) -> Result<Word> {
    let cursor = call.arguments[0];
    let Some(indices) = call.lists().advance(cursor) else { return Ok(0) };
    let mut words = indices.iter().map(|&index| index as Word).collect::<Few>();
    let (lists, enumerator) = (&call.machine.store.lists, enumerator(row));
    if enumerator.items_argument().is_some() {
        for (place, index) in std::mem::take(&mut words).into_iter().enumerate() {
            let list = if enumerator == Enumerator::Cartesian { call.words(0)[place] } else { cursor };
            let width = lists.shape(list).kinds.len();
            lists.words(list)[index as usize * width..][..width].iter().for_each(|&word| words.push(word));
        }
    }
    call.short_list(words)
}

/// A case at random. Where it is made of items, their number stands for them among the arguments, and their indices do
/// in the result.
pub fn random(call: &mut Call, world: &mut World, row: usize) -> Result<Word> {
    let enumerator = enumerator(row);
    let items = enumerator.items_argument().map_or(0, |index| call.arguments[index]);
    let size = match enumerator {
        Enumerator::Subsets | Enumerator::Permutations => items,
        _ => size(call, enumerator)? as Word,
    };
    let mut sampler = Sampler { below: &mut |count| input::below(world, count), stop: &call.machine.stop };
    let case = match enumerator {
        Enumerator::Lists | Enumerator::Strings if items > 0 || size == 0 => sampler.list(size, items)?,
        Enumerator::Multisets if items.checked_add(size).is_none() => {
            return fail("overflow: the length and the number of items together do not fit in an `int`".into());
        }
        Enumerator::Multisets if items > 0 || size == 0 => sampler.multiset(size, items)?,
        Enumerator::Combinations if size <= items => sampler.combination(items, size)?,
        Enumerator::Subsets => sampler.subset(items)?,
        Enumerator::Permutations => sampler.permutation(items)?,
        Enumerator::Partitions if size <= LARGEST_PARTITION => sampler.partition(size as usize),
        Enumerator::Partitions => {
            return fail(format!("`random` draws partitions of at most {LARGEST_PARTITION}, not of {size}"));
        }
        Enumerator::Trees if size > 0 => sampler.tree(size)?,
        Enumerator::Graphs => sampler.graph(size)?,
        _ => return fail(input::NO_ITEMS.into()),
    };
    call.list(case)
}
