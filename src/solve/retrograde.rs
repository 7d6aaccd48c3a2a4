//! Outcomes of a game with cycles: lists the unsolved positions that a key reaches, as a graph in compact arrays,
//! and solves that backwards from its ends.

use std::collections::VecDeque;

use super::step::Destination;
use super::{Key, Method, Stored, TableId};
use crate::data::Outcome;
use crate::ir::{Fold, Word};
use crate::limits::Stopped;
use crate::runtime::{Result, Runtime};
use crate::store::{Cells, SOLVED, UNSEEN};
use crate::theory::loopy::{self, AGAIN, Graph};

/// The first three nodes stand for every position that is known to be lost, drawn or won.
const SETTLED: [Outcome; 3] = [Outcome::Lose, Outcome::Draw, Outcome::Win];

#[derive(Default)]
struct Exploration {
    graph: Graph,
    nodes: u32,
    /// For each table that has been met, the node of each key.
    numbering: Vec<(TableId, Cells)>,
    indices: hashbrown::HashMap<TableId, usize>,
    last: usize,
    /// The nodes whose moves are still to be listed: the index of the table, and then the key.
    queue: VecDeque<Word>,
}

impl Runtime {
    /// Solves a key of a table of outcomes, and all that it reaches.
    pub(super) fn retrograde(&mut self, table: TableId, key: &[Word]) -> Result<Word> {
        self.note(Method::Retrograde);
        let mut exploration = Exploration { nodes: SETTLED.len() as u32, ..Exploration::default() };
        (exploration.graph.starts, exploration.graph.ends) = (vec![0; SETTLED.len() + 1], SETTLED.map(Some).to_vec());
        let root = self.node(&mut exploration, table, key)?;
        self.isolated(|it| it.explore(&mut exploration))?;
        let Exploration { graph, numbering, .. } = exploration;
        let outcomes = loopy::outcomes(graph, &self.stop)?;
        for (id, nodes) in numbering {
            let table = &mut self.solver.tables[id];
            table.is_loopy = true;
            table
                .cells
                .absorb::<u32, u8>(&nodes, &self.stop, |raw| u8::encode(outcomes[(raw - SOLVED) as usize] as Word))?;
        }
        Ok(outcomes[root as usize] as Word)
    }

    fn explore(&mut self, exploration: &mut Exploration) -> Result<()> {
        let mut key = Key::new();
        while let Some(index) = exploration.queue.pop_front() {
            let (table, ref nodes) = exploration.numbering[index as usize];
            key.clear();
            (0..nodes.axes()).for_each(|_| key.extend(exploration.queue.pop_front()));
            let (fold, stalemate) = (self.table(table).fold, self.table(table).stalemate());
            let known = if self.table(table).has_shortcut { self.shortcut(table, &key)? } else { None };
            if let Some(outcome) = known {
                exploration.graph.ends.push(Some(Outcome::from_word(outcome)));
                exploration.graph.starts.push(exploration.graph.edges.len() as u32);
                continue;
            }
            let end = self.list(table, &key, false, |it, ending, first| {
                let moves = first..it.solver.listing.moves.len();
                for index in moves.clone() {
                    let listed = it.solver.listing.moves[index];
                    let node = match listed.destination {
                        Destination::Key(table, start, width) => {
                            it.node(exploration, table, &it.solver.listing.words[start..][..width as usize])?
                        }
                        Destination::Position(position) => match it.key_of(position, fold, listed.next) {
                            Some((table, key)) => it.node(exploration, table, &key)?,
                            None => it.outcome_under(fold, position, listed.next)? as u32,
                        },
                    };
                    exploration.graph.edges.push(if listed.again { node | AGAIN } else { node });
                }
                Ok(ending.map(|end| end.outcome(fold == Fold::Misere)).or(moves.is_empty().then_some(stalemate)))
            })?;
            let graph = &mut exploration.graph;
            graph.ends.push(end);
            graph.starts.push(u32::try_from(graph.edges.len()).map_err(|_| Stopped::Memory)?);
        }
        exploration.queue = VecDeque::new();
        Ok(())
    }

    /// The node of a key, which joins the queue if it is new and unsolved.
    #[inline]
    fn node(&self, exploration: &mut Exploration, table: TableId, key: &[Word]) -> Result<u32> {
        match key.len() {
            1 => self.node_of(exploration, table, &key[..1]),
            2 => self.node_of(exploration, table, &key[..2]),
            3 => self.node_of(exploration, table, &key[..3]),
            _ => self.node_of(exploration, table, key),
        }
    }

    #[inline(always)]
    fn node_of(&self, exploration: &mut Exploration, table: TableId, key: &[Word]) -> Result<u32> {
        if exploration.numbering.get(exploration.last).is_none_or(|(last, _)| *last != table) {
            exploration.last = *exploration.indices.entry(table).or_insert_with(|| {
                exploration.numbering.push((table, Cells::new(key.len(), 4)));
                exploration.numbering.len() - 1
            });
        }
        let nodes = &mut exploration.numbering[exploration.last].1;
        let place = nodes.place::<u32>(key, &self.stop)?;
        let raw = nodes.read::<u32>(place);
        if raw != UNSEEN {
            return Ok((raw - SOLVED) as u32);
        }
        let node = match self.table(table).cells.get::<u8>(key) {
            raw @ SOLVED.. => u8::decode(raw) as u32,
            _ if exploration.nodes == AGAIN - 1 => return Err(Stopped::Memory.into()),
            _ => {
                exploration.queue.push_back(exploration.last as Word);
                key.iter().for_each(|&word| exploration.queue.push_back(word));
                exploration.nodes += 1;
                exploration.nodes - 1
            }
        };
        nodes.write::<u32>(place, u64::from(node) + SOLVED);
        Ok(node)
    }
}
