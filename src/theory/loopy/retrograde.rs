//! Retrograde analysis: outcomes spread backwards from the endings, in time linear in the size of the graph.
//!
//! A node is won as soon as one move is known to win, and lost once every move is known to lose. From any other node
//! each player can avoid defeat for ever, so it is drawn.

use std::borrow::Cow;
use std::hint::black_box;

use super::predecessors::Predecessors;
use super::{AGAIN, Graph};
use crate::data::Outcome;
use crate::limits::{Stop, Stopped};

/// The outcome of every node for its mover.
pub fn outcomes(graph: Graph, stop: &Stop) -> Result<Vec<Outcome>, Stopped> {
    let Graph { starts, edges, ends } = graph;
    let predecessors = Predecessors::new(ends.len(), &starts, Cow::Owned(edges), stop)?;
    let decided = spread(&predecessors, starts, &ends, stop, |_, _| {})?;
    drop(predecessors);
    let mut outcomes = vec![Outcome::Draw; ends.len()];
    decided.iter().for_each(|decision| outcomes[decision.node()] = decision.outcome());
    Ok(outcomes)
}

/// The outcome of every node, with the number of moves left when the winner hurries and the loser delays.
/// That number is 0 at an ending, and means nothing for a draw.
///
/// Nodes are decided in order of remoteness. So the move that decides a node is its quickest win or its slowest loss,
/// whoever moves next.
pub fn remoteness(graph: &Graph, stop: &Stop) -> Result<Vec<(Outcome, u32)>, Stopped> {
    let nodes = graph.ends.len();
    let predecessors = Predecessors::new(nodes, &graph.starts, Cow::Borrowed(&graph.edges), stop)?;
    stop.reserve::<(Outcome, u32, u32)>(nodes)?;
    let mut results = vec![(Outcome::Draw, 0); nodes];
    let decided = spread(&predecessors, graph.starts.clone(), &graph.ends, stop, |node, option| {
        results[node].1 = results[option].1 + 1;
    })?;
    decided.iter().for_each(|decision| results[decision.node()].0 = decision.outcome());
    Ok(results)
}

/// A node, with the bit [`WON`] unless it is lost.
#[derive(Clone, Copy)]
struct Decision(u32);

const WON: u32 = AGAIN;
/// The decisions whose predecessors are fetched together.
const BATCH: usize = 128;
const MOST_SORTED: usize = 1 << 20;

impl Decision {
    fn node(self) -> usize {
        (self.0 & !WON) as usize
    }

    fn outcome(self) -> Outcome {
        Outcome::win_if(self.0 & WON != 0)
    }
}

/// The nodes that are not drawn, breadth first. `decided_by` hears of each that has moves, and of the option that
/// settled it.
fn spread(
    predecessors: &Predecessors,
    starts: Vec<u32>,
    ends: &[Option<Outcome>],
    stop: &Stop,
    mut decided_by: impl FnMut(usize, usize),
) -> Result<Vec<Decision>, Stopped> {
    stop.reserve::<Decision>(ends.len())?;
    let mut queue = Vec::with_capacity(ends.len());
    // For each node, the moves that are not yet known to lose, or 0 once it is decided.
    let mut hopes = starts;
    for (node, end) in ends.iter().enumerate() {
        hopes[node] = hopes[node + 1] - hopes[node];
        match end {
            Some(Outcome::Win) => queue.push(Decision(node as u32 | WON)),
            Some(Outcome::Lose) | None if hopes[node] == 0 => queue.push(Decision(node as u32)),
            _ => {}
        }
    }
    let mut batch = Vec::with_capacity(BATCH);
    let (mut next, mut sorted) = (0, 0);
    while next < queue.len() {
        stop.check()?;
        // All that wait here have one remoteness, so they may be put in the order that reads memory in order.
        if next == sorted {
            sorted = queue.len();
            for stretch in queue[next..].chunks_mut(MOST_SORTED) {
                stop.check()?;
                stretch.sort_unstable_by_key(|decision| decision.0);
            }
        }
        // The time goes in cache misses. Short loops without hard branches let the processor overlap those of a batch.
        batch.clear();
        batch.extend(queue[next..sorted].iter().take(BATCH).map(|&option| (option, predecessors.of(option.node()))));
        next += batch.len();
        // These reads serve only to bring the counters into the cache.
        let outermost = batch.iter().filter_map(|(_, edges)| edges.first().zip(edges.last()));
        black_box(
            outermost
                .fold(0, |sum, (first, last)| sum ^ hopes[(first & !AGAIN) as usize] ^ hopes[(last & !AGAIN) as usize]),
        );
        for &(option, edges) in &batch {
            for &edge in edges {
                let node = edge & !AGAIN;
                // A move wins if it hands over a lost node, or keeps a won one.
                let wins = (edge & AGAIN != 0) == (option.0 & WON != 0);
                let before = hopes[node as usize];
                let after = if wins { 0 } else { before.saturating_sub(1) };
                hopes[node as usize] = after;
                if (before != 0) & (after == 0) {
                    queue.push(Decision(if wins { node | WON } else { node }));
                    decided_by(node as usize, option.node());
                }
            }
        }
    }
    Ok(queue)
}
