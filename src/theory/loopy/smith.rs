//! Generalized Grundy values, from C. A. B. Smith, *Graphs and composite games* (1966), with the counter function of
//! Fraenkel and Yesha, *The generalized Sprague-Grundy function and its invariance under certain mappings* (1986).
//!
//! The values 0, 1, 2, ... are given out in rounds. In the round for `v`, a node is *covered* once it has an option of
//! value `v`. A candidate gets the value `v` if it is not covered, and each of its options either has a smaller value
//! or is covered, so that a move to it can be reversed. The candidates that end the round covered go on to the next,
//! and the others are infinite. A round costs only as much as the edges that leave its candidates.

use std::borrow::Cow;

use super::predecessors::Predecessors;
use super::{Graph, edge_range};
use crate::data::Outcome;
use crate::limits::{Stop, Stopped};

/// The generalized Grundy value of a node.
#[derive(Clone, Debug, PartialEq)]
pub enum Smith {
    /// The node plays like a nim heap of size `value`.
    ///
    /// `rank` is 0 for a known node and positive for any other. Every option of smaller value has a smaller rank. Every
    /// other option is a known node, or has an option of this value and smaller rank. So a winner who always moves to
    /// a zero sum of least total rank finishes the game.
    Finite { value: u64, rank: u32 },
    /// The node plays like no nim heap. These are the finite values of its options, sorted and distinct.
    Infinite(Vec<u64>),
}

/// The value of every node of a graph that has no [`AGAIN`](super::AGAIN) edges and no given ends.
/// `known` lists nodes without edges that stand for a nim heap, each with its size.
pub fn smith(graph: &Graph, known: &[(u32, u64)], stop: &Stop) -> Result<Vec<Smith>, Stopped> {
    let labels = Rounds::new(graph, known, stop)?.run(known, stop)?;
    stop.reserve::<Smith>(labels.len())?;
    let mut values = Vec::with_capacity(labels.len());
    let mut finite = Vec::new();
    for (node, label) in labels.iter().enumerate() {
        stop.check()?;
        values.push(if let Some(Label { value, rank }) = *label {
            Smith::Finite { value, rank }
        } else {
            let options = &graph.edges[edge_range(&graph.starts, node)];
            finite.clear();
            finite.extend(options.iter().filter_map(|&option| Some(labels[option as usize]?.value)));
            finite.sort_unstable();
            finite.dedup();
            Smith::Infinite(finite.clone())
        });
    }
    Ok(values)
}

/// The outcome of a sum for the player to move. With one infinite part, the only way to win is to move in it to the
/// nim-sum of the others. With two, neither player can force an end.
pub fn sum_outcome<'a>(parts: impl IntoIterator<Item = &'a Smith>) -> Outcome {
    let (mut nim_sum, mut infinite) = (0, None);
    for part in parts {
        match part {
            Smith::Finite { value, .. } => nim_sum ^= value,
            Smith::Infinite(_) if infinite.is_some() => return Outcome::Draw,
            Smith::Infinite(options) => infinite = Some(options),
        }
    }
    match infinite {
        None => Outcome::win_if(nim_sum != 0),
        Some(options) if options.contains(&nim_sum) => Outcome::Win,
        Some(_) => Outcome::Draw,
    }
}

#[derive(Clone, Copy)]
struct Label {
    value: u64,
    rank: u32,
}

#[derive(Clone, Copy, Default)]
struct Node {
    /// Whether it is unlabelled, and has options of all the values before this round's.
    is_candidate: bool,
    /// One more than the last value with which it was covered.
    covered: u32,
    /// Its edges to nodes without a label.
    unlabelled: u32,
    /// Those of them that were there at the start of the round, and lead to a node that is not yet covered.
    uncovered: u32,
    /// How many of its predecessors may still be candidates. They come first in its list.
    watchers: u32,
}

struct Rounds {
    predecessors: Predecessors,
    nodes: Vec<Node>,
    labels: Vec<Option<Label>>,
    /// The nodes that have earned this round's value, in the order of their ranks.
    earned: Vec<u32>,
}

impl Rounds {
    fn new(graph: &Graph, known: &[(u32, u64)], stop: &Stop) -> Result<Rounds, Stopped> {
        let count = graph.ends.len();
        let predecessors = Predecessors::new(count, &graph.starts, Cow::Borrowed(&graph.edges), stop)?;
        stop.reserve::<(Node, Option<Label>, [u32; 2])>(count)?;
        let mut nodes: Vec<_> = (0..count)
            .map(|node| Node {
                is_candidate: true,
                unlabelled: edge_range(&graph.starts, node).len() as u32,
                watchers: predecessors.of(node).len() as u32,
                ..Node::default()
            })
            .collect();
        // A nim heap is never an obstacle: it is smaller than the round's value, or has it, or has an option with it.
        let mut labels = vec![None; count];
        for &(node, value) in known {
            let node = node as usize;
            if labels[node].replace(Label { value, rank: 0 }).is_none() {
                nodes[node].is_candidate = false;
                predecessors.of(node).iter().for_each(|&source| nodes[source as usize].unlabelled -= 1);
            }
        }
        Ok(Rounds { predecessors, nodes, labels, earned: Vec::new() })
    }

    fn run(mut self, known: &[(u32, u64)], stop: &Stop) -> Result<Vec<Option<Label>>, Stopped> {
        let mut known = known.to_vec();
        known.sort_unstable_by_key(|&(_, value)| value);
        let mut known = known.into_iter().peekable();
        let mut candidates: Vec<u32> = (0..self.nodes.len() as u32).collect();
        candidates.retain(|&node| self.nodes[node as usize].is_candidate);
        let (mut value, mut rank) = (0, 0);
        while !candidates.is_empty() {
            stop.check()?;
            self.earned.clear();
            for &candidate in &candidates {
                let node = &mut self.nodes[candidate as usize];
                node.uncovered = node.unlabelled;
                if node.uncovered == 0 {
                    self.earned.push(candidate);
                }
            }
            while let Some((heap, _)) = known.next_if(|&(_, size)| size == u64::from(value)) {
                for edge in edge_range(&self.predecessors.starts, heap as usize) {
                    self.cover(self.predecessors.sources[edge] as usize, value);
                }
            }
            // Once the nim heaps have had their turn, a node that has earned the value cannot become covered:
            // its unlabelled options are all covered, so none of them gets this value.
            let mut next = 0;
            while let Some(&node) = self.earned.get(next) {
                stop.check()?;
                next += 1;
                if self.nodes[node as usize].covered <= value {
                    rank += 1;
                    self.label(node as usize, value, rank);
                }
            }
            candidates.retain(|&candidate| {
                let node = &mut self.nodes[candidate as usize];
                node.is_candidate = node.covered > value;
                node.is_candidate
            });
            value += 1;
        }
        Ok(self.labels)
    }

    fn label(&mut self, node: usize, value: u32, rank: u32) {
        self.labels[node] = Some(Label { value: value.into(), rank });
        for edge in edge_range(&self.predecessors.starts, node) {
            let source = self.predecessors.sources[edge] as usize;
            self.nodes[source].unlabelled -= 1;
            self.cover(source, value);
        }
    }

    /// Records that `node` has an option of this round's value, and tells the candidates that can move to it.
    fn cover(&mut self, node: usize, value: u32) {
        if self.nodes[node].covered > value {
            return;
        }
        self.nodes[node].covered = value + 1;
        // A node with a smaller value was never counted as uncovered.
        if self.labels[node].is_some() {
            return;
        }
        let sources = &mut self.predecessors.sources[edge_range(&self.predecessors.starts, node)];
        let mut watchers = 0;
        for index in 0..self.nodes[node].watchers as usize {
            let source = &mut self.nodes[sources[index] as usize];
            if source.is_candidate {
                source.uncovered -= 1;
                if source.uncovered == 0 {
                    self.earned.push(sources[index]);
                }
                sources.swap(watchers, index);
                watchers += 1;
            }
        }
        self.nodes[node].watchers = watchers as u32;
    }
}
