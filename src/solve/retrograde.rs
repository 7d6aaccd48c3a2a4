//! Outcomes of a game with cycles: lists the unsolved positions that a key reaches, as a graph in compact arrays,
//! and solves that backwards from its ends.

use std::collections::VecDeque;

use super::step::Destination;
use super::{Key, Method, Stored, TableId};
use crate::data::Outcome;
use crate::ir::{Fold, Word};
use crate::limits::Stopped;
use crate::runtime::{Fault, Result, Runtime};
use crate::store::{Cells, SOLVED, UNSEEN};
use crate::theory::loopy::{self, AGAIN, Graph};

/// The first three nodes stand for every position that is known to be lost, drawn or won.
const SETTLED: [Outcome; 3] = [Outcome::Lose, Outcome::Draw, Outcome::Win];

/// About this many moves are listed before their nodes are looked up.
const BATCH: usize = 256;

/// Evaluates an expression in a copy for each common length of key, so that its loops unroll.
macro_rules! with_width {
    ($words:expr, $key:ident => $expression:expr) => {
        match $words {
            $key @ [_] => $expression,
            $key @ [_, _] => $expression,
            $key @ [_, _, _] => $expression,
            $key => $expression,
        }
    };
}

struct Exploration {
    fold: Fold,
    graph: Graph,
    nodes: u32,
    /// For each table that has been met, the node of each key.
    numbering: Vec<(TableId, Cells)>,
    indices: hashbrown::HashMap<TableId, usize>,
    /// The nodes whose moves are still to be listed: the index of the table, and then the key.
    queue: VecDeque<Word>,
}

impl Runtime {
    /// Solves a key of a table of outcomes, and all that it reaches.
    pub(super) fn retrograde(&mut self, table: TableId, key: &[Word]) -> Result<Word> {
        self.note(Method::Retrograde);
        let mut exploration = Exploration {
            fold: self.table(table).fold,
            graph: Graph { starts: vec![0; SETTLED.len() + 1], edges: Vec::new(), ends: SETTLED.map(Some).to_vec() },
            nodes: SETTLED.len() as u32,
            numbering: Vec::new(),
            indices: hashbrown::HashMap::new(),
            queue: VecDeque::new(),
        };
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
        let (moves, words) = (self.solver.listing.moves.len(), self.solver.listing.words.len());
        let mut result = Ok(());
        while result.is_ok() && !exploration.queue.is_empty() {
            result = self.list_batch(exploration, moves).and_then(|()| self.number_batch(exploration, moves));
            self.solver.listing.moves.truncate(moves);
            self.solver.listing.words.truncate(words);
        }
        let mut queue = std::mem::take(&mut exploration.queue).into_iter();
        let Some((table, nodes)) = queue.next().map(|index| &exploration.numbering[index as usize]) else {
            return result;
        };
        let key: Key = queue.take(nodes.axes()).collect();
        result.map_err(|fault| match fault {
            Fault::Stopped(..) => fault.noting(|| format!("while exploring as far as {}", self.describe(*table, &key))),
            _ => fault,
        })
    }

    /// Lists the moves of the next nodes in the queue, from index `first` of the listing on.
    fn list_batch(&mut self, exploration: &mut Exploration, first: usize) -> Result<()> {
        let mut key = Key::new();
        while self.solver.listing.moves.len() < first + BATCH
            && let Some(index) = exploration.queue.pop_front()
        {
            let (table, ref nodes) = exploration.numbering[index as usize];
            key.resize(nodes.axes(), 0);
            key.iter_mut().for_each(|word| *word = exploration.queue.pop_front().unwrap_or(0));
            let known = if self.table(table).has_shortcut { self.shortcut(table, &key)? } else { None };
            let before = self.solver.listing.moves.len();
            let end = match known {
                Some(outcome) => Some(Outcome::from_word(outcome)),
                None => match self.append_moves(table, &key, false)? {
                    Some(end) => Some(end.outcome(exploration.fold == Fold::Misere)),
                    None => (self.solver.listing.moves.len() == before).then(|| self.table(table).stalemate()),
                },
            };
            let edges = exploration.graph.edges.len() + self.solver.listing.moves.len() - first;
            exploration.graph.ends.push(end);
            exploration.graph.starts.push(u32::try_from(edges).map_err(|_| Stopped::Memory)?);
        }
        Ok(())
    }

    /// Turns the listed moves into edges.
    fn number_batch(&mut self, exploration: &mut Exploration, first: usize) -> Result<()> {
        // Reading all the cells first lets their cache misses overlap.
        let (listing, mut touched) = (&self.solver.listing, 0);
        for listed in &listing.moves[first..] {
            if let Destination::Key(table, start, width) = listed.destination
                && let Some((_, nodes)) = exploration.numbering.get(self.table(table).numbering)
                && nodes.axes() == width as usize
            {
                touched |= with_width!(&listing.words[start..][..width as usize], key => nodes.get::<u32>(key));
            }
        }
        std::hint::black_box(touched);
        for index in first..self.solver.listing.moves.len() {
            let listed = &self.solver.listing.moves[index];
            let (again, next) = (listed.again, listed.next);
            let node = match listed.destination {
                Destination::Key(table, start, width) => {
                    let index = self.numbering_of(exploration, table);
                    with_width!(&self.solver.listing.words[start..][..width as usize], key => self.node_of(exploration, index, key))?
                }
                destination => {
                    let position = self.position_of(destination)?;
                    match self.key_of(position, exploration.fold, next) {
                        Some((table, key)) => self.node(exploration, table, &key)?,
                        None => self.outcome_under(exploration.fold, position, next)? as u32,
                    }
                }
            };
            exploration.graph.edges.push(if again { node | AGAIN } else { node });
        }
        Ok(())
    }

    /// The index of a table's numbering. The table remembers it, but an exploration inside this one may change that.
    #[inline(always)]
    fn numbering_of(&mut self, exploration: &mut Exploration, id: TableId) -> usize {
        let table = &mut self.solver.tables[id];
        if exploration.numbering.get(table.numbering).is_none_or(|(other, _)| *other != id) {
            table.numbering = *exploration.indices.entry(id).or_insert_with(|| {
                exploration.numbering.push((id, Cells::new(table.cells.axes(), 4)));
                exploration.numbering.len() - 1
            });
        }
        table.numbering
    }

    #[inline(never)]
    fn node(&mut self, exploration: &mut Exploration, table: TableId, key: &[Word]) -> Result<u32> {
        let index = self.numbering_of(exploration, table);
        self.node_of(exploration, index, key)
    }

    /// The node of a key, which joins the queue if it is new and unsolved.
    #[inline(always)]
    fn node_of(&self, exploration: &mut Exploration, index: usize, key: &[Word]) -> Result<u32> {
        let (table, ref mut nodes) = exploration.numbering[index];
        let place = nodes.place::<u32>(key, &self.stop)?;
        let raw = nodes.read::<u32>(place);
        if raw != UNSEEN {
            return Ok((raw - SOLVED) as u32);
        }
        let node = match self.table(table).cells.get::<u8>(key) {
            raw @ SOLVED.. => u8::decode(raw) as u32,
            _ if exploration.nodes == AGAIN - 1 => return Err(Stopped::Memory.into()),
            _ => {
                exploration.queue.push_back(index as Word);
                key.iter().for_each(|&word| exploration.queue.push_back(word));
                exploration.nodes += 1;
                exploration.nodes - 1
            }
        };
        nodes.write::<u32>(place, u64::from(node) + SOLVED);
        Ok(node)
    }
}
