//! Smith's generalized Grundy values of impartial games with cycles. Each part's graph is solved on its own.

use hashbrown::{HashMap, HashSet};

use super::pruned;
use crate::data::{Outcome, Side};
use crate::ir::{Ending, Fold, Word};
use crate::machine::{Fault, Machine, Result, Trace, WON};
use crate::solve::moves::{self, Detail};
use crate::solve::table;
use crate::store::Position;
use crate::theory::game_graph::{GameGraph, explore};
use crate::theory::loopy::{self, Graph, Smith};

/// A generalized Grundy value, or `None` where the player to move wins at once.
pub type Generalized = Option<Smith>;

#[derive(Default)]
struct Known {
    values: HashMap<Position, Generalized>,
    ranks_used: u32,
    /// Other parts from which a cycle can be reached, so that the mex is not tried on them again.
    loopy: HashSet<Position>,
}

/// Whether a part of a position is in the graph of a game with cycles.
pub fn is_loopy(machine: &Machine, position: Position) -> bool {
    machine.caches.find::<Known>().is_some_and(|known| {
        let terms = machine.store.positions.terms(position);
        terms.iter().any(|(part, _)| known.values.contains_key(part) || known.loopy.contains(part))
    })
}

pub fn generalized(machine: &mut Machine, part: Position) -> Result<Generalized> {
    if !machine.caches.get::<Known>().values.contains_key(&part) {
        match machine.isolated(|it| pruned::nimber(it, part)) {
            Ok(value) => return Ok(finite(value)),
            Err(fault) if fault.is_loopy() => machine.isolated(|it| generalize(it, part))?,
            Err(fault) => return Err(fault),
        }
    }
    Ok(machine.caches.get::<Known>().values[&part].clone())
}

/// A measure that the winner of a loopy sum can lower with every move, and so finish.
pub fn total_rank(machine: &Machine, position: Position) -> u128 {
    let Some(known) = machine.caches.find::<Known>() else { return 0 };
    let rank = |&(part, copies): &(Position, Word)| match known.values.get(&part) {
        Some(Some(Smith::Finite { rank, .. })) => u128::from(*rank) * copies as u128,
        _ => 0,
    };
    machine.store.positions.terms(position).iter().map(rank).sum()
}

/// Gives a value to every position that `root` reaches. A sum of loopy parts that it moves to is one node.
fn generalize(machine: &mut Machine, root: Position) -> Result<()> {
    let mut game = Unsettled { machine, nodes: Vec::new() };
    let (graph, positions) = explore(&mut game, root)?;
    let nodes = game.nodes;
    let heaps = (0..).zip(&nodes).filter_map(|(number, node)| match node {
        Node::Finite(value) => Some((number, *value)),
        _ => None,
    });
    let values = loopy::smith(&without_outright_wins(graph, &nodes), &heaps.collect::<Vec<_>>(), &machine.stop)?;
    machine.record.positions += nodes.len() as u64;
    let known = machine.caches.get::<Known>();
    // Ranks only ever rise, so that they stay a counter for the positions that earlier graphs have settled.
    let earlier = known.ranks_used;
    for ((position, node), mut value) in positions.into_iter().zip(nodes).zip(values) {
        if let Smith::Finite { rank, .. } = &mut value {
            *rank = rank.saturating_add(earlier);
            known.ranks_used = known.ranks_used.max(*rank);
        }
        if position == root || matches!(node, Node::Opened { .. }) {
            known.values.insert(position, (!node.wins_at_once()).then_some(value));
        }
    }
    Ok(())
}

#[derive(Clone, Copy)]
enum Node {
    /// What was known of it before.
    Finite(u64),
    Won,
    Opened {
        wins_at_once: bool,
    },
}

impl Node {
    fn wins_at_once(self) -> bool {
        matches!(self, Node::Won | Node::Opened { wins_at_once: true })
    }
}

/// The game of the positions that have no finite value yet.
struct Unsettled<'a> {
    machine: &'a mut Machine,
    nodes: Vec<Node>,
}

impl GameGraph for Unsettled<'_> {
    type Node = Position;
    type Error = Fault;

    fn options(&mut self, position: Position, options: &mut Vec<(Position, bool)>) -> Result<Option<Outcome>> {
        let node = self.open(position, options);
        let exploring = || Trace::Exploring(self.machine.store.brief_position(position));
        self.nodes.push(node.map_err(|fault| fault.traced_first(exploring))?);
        Ok(None)
    }
}

impl Unsettled<'_> {
    fn open(&mut self, position: Position, options: &mut Vec<(Position, bool)>) -> Result<Node> {
        match self.settled(position)? {
            Some(WON) => return Ok(Node::Won),
            Some(value) => return Ok(Node::Finite(value as u64)),
            None => {}
        }
        let moves = moves::moves(self.machine, position, Side::Left, Detail::Search)?;
        let wins_at_once = moves.ending.is_some_and(|end| end.ending == Ending::Win)
            || moves.list.iter().any(|option| option.position == Position::VICTORY);
        if !wins_at_once {
            options.extend(moves.list.iter().map(|option| (option.position, false)));
        }
        Ok(Node::Opened { wins_at_once })
    }

    /// What is known of a position without opening it: a finite value, or [`WON`].
    fn settled(&mut self, position: Position) -> Result<Option<Word>> {
        let machine = &mut *self.machine;
        match machine.caches.get::<Known>().values.get(&position) {
            Some(Some(Smith::Finite { value, .. })) => return Ok(Some(*value as Word)),
            Some(Some(Smith::Infinite(_))) => return Ok(None),
            Some(None) => return Ok(Some(WON)),
            None => {}
        }
        if let Some((table, key)) = machine.key_of(position, Fold::Grundy, Side::Left) {
            return Ok(table::nim_heap(machine, position).or_else(|| machine.tables[table].result(&key)));
        }
        if is_loopy(machine, position) {
            return Ok(None);
        }
        for (part, _) in machine.store.positions.terms(position) {
            match table::grundy(machine, part) {
                Ok(WON) => return Ok(Some(WON)),
                Ok(_) => {}
                Err(fault) if fault.is_loopy() => {
                    machine.caches.get::<Known>().loopy.insert(part);
                    return Ok(None);
                }
                Err(fault) => return Err(fault),
            }
        }
        table::grundy(machine, position).map(Some)
    }
}

fn finite(value: Word) -> Generalized {
    (value != WON).then_some(Smith::Finite { value: value as u64, rank: 0 })
}

/// A move that lets the opponent win at once is no better than having no move, so it is left out.
fn without_outright_wins(graph: Graph, nodes: &[Node]) -> Graph {
    let (mut starts, mut edges) = (vec![0], Vec::with_capacity(graph.edges.len()));
    for bounds in graph.starts.windows(2) {
        let own = graph.edges[bounds[0] as usize..bounds[1] as usize].iter();
        edges.extend(own.filter(|&&node| !nodes[node as usize].wins_at_once()));
        starts.push(edges.len() as u32);
    }
    Graph { starts, edges, ends: graph.ends }
}
