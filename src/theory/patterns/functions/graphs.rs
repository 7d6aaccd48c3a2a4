//! Functions of undirected graphs and of rooted trees. Each takes time that is about linear, but for the matchings.

use super::{Datum, Function, function};
use crate::limits::Stop;
use crate::theory::graphs::{components, distances, essential, matching};
use crate::theory::numbers::mex;

/// An edge list with larger numbers than this is not taken for a graph.
const MOST_VERTICES: i64 = 1 << 12;

pub static EDGES: Function =
    function("edge_count", "len($0)", |it| Some(Datum::Number(it[0].items().len() as i64 / 2)));
pub static VERTICES: Function = function("vertices", "max([0] + [max(@u, @v) for (@u, @v) in $0]) + 1", |it| {
    it[0].items().iter().copied().fold(0, i64::max).checked_add(1).map(Datum::Number)
});
pub static FROM_ZERO: Function = function("renumbered", "[(@u - 1, @v - 1) for (@u, @v) in $0]", |it| {
    it[0].items().iter().map(|end| end.checked_sub(1)).collect()
});
pub static FIRST_ENDS: Function =
    function("firsts", "[@u for (@u, _) in $0]", |it| Some(it[0].items().iter().copied().step_by(2).collect()));
pub static SECOND_ENDS: Function = function("seconds", "[@v for (_, @v) in $0]", |it| {
    Some(it[0].items().iter().copied().skip(1).step_by(2).collect())
});
pub static ADJACENCY: Function =
    function("adj", "adjacency($0, $1)", |it| Some(Datum::Graph(adjacency(it[0].number(), it[1].items())?.into())));

pub static DEGREES: Function = function("degrees", "[len(@near) for @near in $0]", |it| {
    Some(it[0].graph().iter().map(|neighbours| neighbours.len() as i64).collect())
});
pub static COMPONENT_SIZES: Function = function("component_sizes", "[len(@part) for @part in components($0)]", |it| {
    Some(components(it[0].graph()).iter().map(|part| part.len() as i64).collect())
});
pub static UNMATCHED: Function = function("unmatched", "count(@mate < 0 for @mate in matching($0))", |it| {
    let mates = matching(it[0].graph(), &Stop::default()).ok()?;
    Some(Datum::Number(mates.iter().filter(|mate| mate.is_none()).count() as i64))
});
pub static ESSENTIAL: Function = function("covered", "essential($0)", |it| {
    Some(essential(it[0].graph(), &Stop::default()).ok()?.into_iter().map(i64::from).collect())
});
pub static DISTANCES: Function =
    function("distance", "distances($0, $1)", |it| Some(distances(it[0].graph(), vertex(it)?).into_iter().collect()));
pub static REACHED: Function = function("reached", "count(@d >= 0 for @d in distances($0, $1))", |it| {
    Some(Datum::Number(distances(it[0].graph(), vertex(it)?).iter().filter(|&&distance| distance >= 0).count() as i64))
});

/// A value for each vertex of a rooted tree, from those of its children.
macro_rules! upward {
    ($name:literal, $rule:literal, $evaluate:expr) => {
        Function {
            name: $name,
            text: concat!("guessed_", $name, "($0, $1)"),
            helper: concat!(
                "fn guessed_",
                $name,
                "(adj: [[int]], root) -> [int] {\n",
                "  let below = children(adj, root)\n",
                "  var found = [0; len(adj)]\n",
                "  for (_, v) in reversed(sorted(zip(distances(adj, root), 0..len(adj)))) {\n",
                "    found[v] = ",
                $rule,
                "\n",
                "  }\n",
                "  found\n",
                "}"
            ),
            evaluate: |it| upward(it[0].graph(), vertex(it)?, $evaluate),
        }
    };
}

pub static UPWARD: [Function; 5] = [
    upward!("sizes", "1 + sum(found[w] for w in below[v])", |below| 1 + below.iter().sum::<i64>()),
    upward!("heights", "max([0] + [found[w] + 1 for w in below[v]])", |below| below
        .iter()
        .fold(0, |all, x| all.max(x + 1))),
    upward!("leaves", "max(1, sum(found[w] for w in below[v]))", |below| below.iter().sum::<i64>().max(1)),
    upward!("nim_sums", "xor(found[w] + 1 for w in below[v])", |below| below.iter().fold(0, |all, x| all ^ (x + 1))),
    upward!("mexes", "mex([found[w] for w in below[v]])", mex),
];

/// The second operand, if it is a vertex of the first.
fn vertex(operands: &[&Datum]) -> Option<usize> {
    usize::try_from(operands[1].number()).ok().filter(|&vertex| vertex < operands[0].graph().len())
}

pub fn adjacency(vertices: i64, ends: &[i64]) -> Option<Vec<Vec<u32>>> {
    if !(0..=MOST_VERTICES).contains(&vertices) || ends.iter().any(|end| !(0..vertices).contains(end)) {
        return None;
    }
    let mut neighbours = vec![Vec::new(); vertices as usize];
    for edge in ends.chunks(2) {
        neighbours[edge[0] as usize].push(edge[1] as u32);
        neighbours[edge[1] as usize].push(edge[0] as u32);
    }
    Some(neighbours)
}

fn upward(tree: &[Vec<u32>], root: usize, rule: fn(&[i64]) -> i64) -> Option<Datum> {
    let depths = distances(tree, root);
    if depths.contains(&-1) || tree.iter().map(Vec::len).sum::<usize>() + 2 != 2 * tree.len() {
        return None;
    }
    let (mut order, mut found): (Vec<usize>, _) = ((0..tree.len()).collect(), vec![0; tree.len()]);
    order.sort_unstable_by_key(|&vertex| -depths[vertex]);
    let mut below = Vec::new();
    for vertex in order {
        let children = tree[vertex].iter().map(|&next| next as usize).filter(|&next| depths[next] > depths[vertex]);
        below.clear();
        below.extend(children.map(|child| found[child]));
        found[vertex] = rule(&below);
    }
    Some(found.into_iter().collect())
}
