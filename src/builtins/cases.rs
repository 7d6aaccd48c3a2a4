//! Built-ins that go through every case of a size. A loop takes them one at a time.

use super::{Builtin, Call, Inline, builtin};
use crate::ir::Word;
use crate::machine::Result;
use crate::theory::enumerate;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Enumerator {
    Lists,
    Partitions,
    Subsets,
    Permutations,
    Trees,
    Graphs,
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
    let (last, enumerator) = (call.arguments.len() - 1, enumerator(row));
    let items = || call.machine.store.lists.items(call.arguments[last]).len();
    let (cases, has_items) = match enumerator {
        Enumerator::Lists => (enumerate::lists(call.count::<[Word; 3]>(0, "the length")?, items()), true),
        Enumerator::Subsets => (enumerate::subsets(items()), true),
        Enumerator::Permutations => (enumerate::permutations(items()), true),
        Enumerator::Partitions => (enumerate::partitions(call.count::<()>(0, "the number")?), false),
        Enumerator::Trees => (enumerate::trees(call.count::<[Word; 6]>(0, "the number of vertices")?), false),
        Enumerator::Graphs => (enumerate::graphs(call.count::<()>(0, "the number of vertices")?), false),
    };
    let source = if has_items { call.arguments[last] } else { 0 };
    Ok(call.lists().cursor(source, cases)?)
}

/// The next case, or zero after the last.
pub fn next(call: &mut Call, row: usize) -> Result<Word> {
    let cursor = call.arguments[0];
    let Some(indices) = call.lists().advance(cursor) else { return Ok(0) };
    let (width, items) = (call.machine.store.lists.shape(cursor).kinds.len(), call.words(0));
    call.list(match enumerator(row) {
        Enumerator::Partitions | Enumerator::Trees | Enumerator::Graphs => {
            indices.into_iter().map(|number| number as Word).collect()
        }
        _ => indices.into_iter().flat_map(|index| &items[index * width..][..width]).copied().collect(),
    })
}
