//! Built-ins on graphs, which are lists of each vertex's neighbours.

use super::{Builtin, Call, builtin};
use crate::diagnostic::Diagnostic;
use crate::ir::Word;
use crate::limits::Stopped;
use crate::machine::{Fault, Result};
use crate::platform::memory;
use crate::theory::graphs;

const FEW_VERTICES: usize = 32;

pub const ROWS: &[Builtin] = &[
    builtin(
        "adjacency(n: int, edges: [(int, int)]) -> [[int]]",
        "The neighbours of each vertex in `0..n` of an undirected graph, in the order of the edges. An edge may also be a list of two.",
        "adjacency(3, [(0, 1), (1, 2)])",
        "[[1], [0, 2], [1]]",
    )
    .runs(|call| neighbours(call, true)),
    builtin(
        "successors(n: int, arcs: [(int, int)]) -> [[int]]",
        "The same for a directed graph.",
        "successors(3, [(0, 1), (1, 2)])",
        "[[1], [2], []]",
    )
    .runs(|call| neighbours(call, false)),
    builtin(
        "distances(adj: [[int]], v: int) -> [int]",
        "The number of edges from `v` to each vertex; -1 where there is no path.",
        "distances([[1], [0], []], 0)",
        "[0, 1, -1]",
    )
    .runs(distances),
    builtin(
        "components(adj: [[int]]) -> [[int]]",
        "The vertices of each connected component of an undirected graph, ascending, in the order of their least ones.",
        "components(adjacency(4, [(3, 0), (1, 3)]))",
        "[[0, 1, 3], [2]]",
    )
    .runs(|call| undirected(call).and_then(|graph| lists_of_vertices(call, graphs::components(&graph)))),
    builtin(
        "children(adj: [[int]], root: int) -> [[int]]",
        "Each vertex's children in the tree with this root; none for a vertex outside it. A cycle is an error.",
        "children(adjacency(3, [(0, 1), (1, 2)]), 1)",
        "[[], [0, 2], []]",
    )
    .runs(children),
    builtin(
        "matching(adj: [[int]]) -> [int]",
        "Each vertex's mate in a maximum matching, or -1. The graph may have odd cycles.",
        "matching([[1], [0], []])",
        "[1, 0, -1]",
    )
    .runs(matching),
    builtin(
        "essential(adj: [[int]]) -> [int]",
        "The vertices that every maximum matching covers, ascending.",
        "essential(adjacency(3, [(0, 1), (1, 2)]))",
        "[1]",
    )
    .runs(essential),
];

#[inline(always)]
fn vertex(word: Word, count: usize) -> Result<u32> {
    u32::try_from(word).ok().filter(|&vertex| (vertex as usize) < count).ok_or_else(|| no_vertex(word, count))
}

#[cold]
fn no_vertex(word: Word, count: usize) -> Fault {
    let error = Diagnostic::new(format!("the vertex {word} is outside 0..{count}"));
    let help = "vertices count from 0: subtract 1 from each, or make room with `n + 1`";
    (if word == count as Word { error.help(help) } else { error }).into()
}

fn zeros(count: usize) -> Vec<u32> {
    let mut zeros = vec![0; memory::room_with_own_pages::<u32>(count)];
    zeros.truncate(count);
    memory::huge_pages(&mut zeros);
    zeros
}

/// A loop makes its vertex its own neighbour once.
fn neighbours(call: &mut Call, both_ways: bool) -> Result<Word> {
    let count = call.count::<[Word; 16]>(0, "the number of vertices")?;
    if count <= FEW_VERTICES {
        return small_graph(call, count, both_ways);
    }
    let (edges, [outer, inner], lists) = (call.arguments[1], call.site.shapes, &mut call.machine.store.lists);
    u32::try_from(lists.words(edges).len()).map_err(|_| Stopped::Memory)?;
    // A counting sort. Each item first marks the start of its vertex's neighbours, and rises to their end.
    let ends = &mut zeros(count)[..];
    for &[from, to] in lists.words(edges).as_chunks().0 {
        let (from, to) = (vertex(from, count)?, vertex(to, count)?);
        ends[from as usize] += 1;
        if both_ways {
            ends[to as usize] += u32::from(from != to);
        }
    }
    let total = ends.iter_mut().fold(0, |start, degree| start + std::mem::replace(degree, start));
    let targets = &mut zeros(total as usize)[..];
    for &[from, to] in lists.words(edges).as_chunks().0 {
        let mut add = |from: Word, to: Word| {
            targets[ends[from as usize] as usize] = to as u32;
            ends[from as usize] += 1;
        };
        add(from, to);
        if both_ways && from != to {
            add(to, from);
        }
    }
    if call.site.is_last_use_of(1) {
        lists.discard(edges);
    }
    // The vertices without neighbours share one list.
    lists.reserve(ends.windows(2).filter(|pair| pair[0] < pair[1]).count())?;
    let (graph, none, mut start) = (lists.with_room(outer, count)?, lists.empty(inner)?, 0);
    for &end in &*ends {
        let neighbours = &targets[std::mem::replace(&mut start, end as usize)..end as usize];
        let row = if neighbours.is_empty() {
            lists.retain(none);
            none
        } else {
            lists.empty(inner)?
        };
        lists.grow(graph, 1)?[0] = row;
        lists.grow(row, neighbours.len())?.iter_mut().zip(neighbours).for_each(|(word, &to)| *word = to.into());
    }
    lists.release(none);
    Ok(graph)
}

/// The same, an edge at a time. With so few rows, it costs less to let them grow than to sort the edges.
fn small_graph(call: &mut Call, count: usize, both_ways: bool) -> Result<Word> {
    let (edges, [outer, inner], lists) = (call.arguments[1], call.site.shapes, &mut call.machine.store.lists);
    lists.words(edges).iter().try_for_each(|&word| vertex(word, count).map(drop))?;
    let rows = &mut [0; FEW_VERTICES][..count];
    for row in &mut *rows {
        *row = lists.empty(inner)?;
    }
    for edge in 0..lists.words(edges).len() / 2 {
        let [from, to] = lists.words(edges).as_chunks().0[edge];
        lists.push(rows[from as usize], &[to])?;
        if both_ways && from != to {
            lists.push(rows[to as usize], &[from])?;
        }
    }
    Ok(lists.adopt(outer, rows)?)
}

fn graph(call: &Call) -> Result<Vec<Vec<u32>>> {
    let rows = call.words(0);
    rows.iter()
        .map(|&row| call.machine.store.lists.words(row).iter().map(|&word| vertex(word, rows.len())).collect())
        .collect()
}

fn undirected(call: &Call) -> Result<Vec<Vec<u32>>> {
    let graph = graph(call)?;
    let mut sources = vec![Vec::new(); graph.len()];
    (0u32..).zip(&graph).for_each(|(from, row)| row.iter().for_each(|&to| sources[to as usize].push(from)));
    for (from, row) in graph.iter().enumerate() {
        if let Some(to) = row.iter().find(|to| sources[from].binary_search(to).is_err()) {
            let error =
                Diagnostic::new(format!("the graph is directed: {from} lists {to}, but {to} does not list {from}"));
            return Err(error.help("build it with `adjacency(n, edges)`").into());
        }
    }
    Ok(graph)
}

fn distances(call: &mut Call) -> Result<Word> {
    let graph = graph(call)?;
    call.list(graphs::distances(&graph, vertex(call.arguments[1], graph.len())? as usize))
}

fn lists_of_vertices(call: &mut Call, lists: Vec<Vec<u32>>) -> Result<Word> {
    call.list_of_lists(lists.into_iter().map(|list| list.into_iter().map(Word::from)))
}

fn children(call: &mut Call) -> Result<Word> {
    let graph = graph(call)?;
    let root = vertex(call.arguments[1], graph.len())?;
    let children = graphs::children(&graph, root).map_err(|vertex| {
        Diagnostic::new(format!("the graph is not a tree: there are two ways from {root} to {vertex}"))
    })?;
    lists_of_vertices(call, children)
}

fn matching(call: &mut Call) -> Result<Word> {
    let mates = graphs::matching(&undirected(call)?, &call.machine.stop)?;
    call.list(mates.into_iter().map(|mate| mate.map_or(-1, Word::from)).collect())
}

fn essential(call: &mut Call) -> Result<Word> {
    let vertices = graphs::essential(&undirected(call)?, &call.machine.stop)?;
    call.list(vertices.into_iter().map(Word::from).collect())
}
