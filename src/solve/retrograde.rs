//! Outcomes of a game with cycles: lists the unsolved positions that a key reaches, as a graph in compact arrays,
//! and solves that backwards from its ends.

use std::collections::VecDeque;
use std::ops::Range;

use super::step::Destination;
use super::{Key, Method, Stored, TableId};
use crate::data::Outcome;
use crate::ir::{Fold, Word};
use crate::limits::Stopped;
use crate::runtime::{Fault, Result, Runtime};
use crate::store::{Cells, Layout, SOLVED, UNSEEN};
use crate::theory::loopy::{self, AGAIN, Graph};

/// The first three nodes stand for every position that is known to be lost, drawn or won.
const SETTLED: [Outcome; 3] = [Outcome::Lose, Outcome::Draw, Outcome::Win];

/// About this many moves are listed before their nodes are looked up.
const BATCH: usize = 256;
/// The number of nodes at which the boxes are first looked at, and the most cells for each node that are seeded.
const FIRST_LOOK: u32 = 10_000;
const SPARSEST: u64 = 16;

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
    /// Nodes that are waiting too, but need no queue.
    seeds: VecDeque<Seeds>,
}

/// The keys of a box that have been given nodes in their order.
struct Seeds {
    numbering: usize,
    layout: Layout,
    /// The key to look at next.
    key: Key,
    nodes: Range<u32>,
}

impl Exploration {
    /// Puts the key of the next node to be listed in `key`, and returns the index of its numbering.
    #[inline]
    fn next(&mut self, key: &mut Key) -> Option<usize> {
        let node = self.graph.ends.len() as u32;
        let Some(seeds) = self.seeds.front_mut().filter(|seeds| seeds.nodes.contains(&node)) else {
            let index = self.queue.pop_front()? as usize;
            key.resize(self.numbering[index].1.axes(), 0);
            key.iter_mut().for_each(|word| *word = self.queue.pop_front().unwrap_or(0));
            return Some(index);
        };
        let (index, nodes) = (seeds.numbering, &self.numbering[seeds.numbering].1);
        if key.len() != seeds.key.len() {
            key.resize(seeds.key.len(), 0);
        }
        with_width!(&mut seeds.key[..], cursor => {
            while nodes.get::<u32>(cursor) != u64::from(node) + SOLVED {
                seeds.layout.advance(cursor);
            }
            // Word by word, since a wider load of one that has just been stored would stall.
            key.iter_mut().zip(&*cursor).for_each(|(to, from)| *to = *std::hint::black_box(from));
            seeds.layout.advance(cursor);
        });
        if node + 1 == seeds.nodes.end {
            self.seeds.pop_front();
        }
        Some(index)
    }

    fn waiting(&self) -> usize {
        self.nodes as usize - self.graph.ends.len()
    }
}

impl Runtime {
    /// Solves a key of a table of outcomes, and all that it reaches.
    pub(super) fn retrograde(&mut self, table: TableId, key: &[Word]) -> Result<Word> {
        self.note(Method::Retrograde);
        let start = |it: &mut Runtime| -> Result<(Exploration, u32)> {
            let mut exploration = Exploration {
                fold: it.table(table).fold,
                graph: Graph {
                    starts: vec![0; SETTLED.len() + 1],
                    edges: Vec::new(),
                    ends: SETTLED.map(Some).to_vec(),
                },
                nodes: SETTLED.len() as u32,
                numbering: Vec::new(),
                indices: hashbrown::HashMap::new(),
                queue: VecDeque::new(),
                seeds: VecDeque::new(),
            };
            let root = it.node(&mut exploration, table, key)?;
            Ok((exploration, root))
        };
        let (mut exploration, root) = start(self)?;
        let mut size = FIRST_LOOK;
        while exploration.waiting() > 0 {
            self.isolated(|it| it.explore(&mut exploration, size))?;
            size = size.saturating_mul(2);
            // The seeds are a guess. If they fail, or lead far outside their boxes, only what is reached will do.
            if self.seed(&mut exploration)?
                && self
                    .attempt(2 * u64::from(exploration.nodes), |it| it.explore(&mut exploration, u32::MAX))?
                    .is_none()
            {
                (exploration, size) = (start(self)?.0, u32::MAX);
            }
        }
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

    /// Where a search that is still spreading has filled a fair part of its boxes, gives nodes to the rest of them
    /// in order. Listing those reads memory in order too, which is several times quicker than following the moves.
    fn seed(&mut self, exploration: &mut Exploration) -> Result<bool> {
        let is_guessable = |(id, nodes): &(TableId, Cells)| {
            self.table(*id).plain_lister.is_some()
                && nodes.is_dense()
                && nodes.axes() > 0
                && self.table(*id).cells.count() < nodes.count()
        };
        if 8 * exploration.waiting() < exploration.nodes as usize || !exploration.numbering.iter().all(is_guessable) {
            return Ok(false);
        }
        // Finding the least boxes reads the tables, so it waits until their own boxes leave some hope.
        let room: u64 =
            exploration.numbering.iter().map(|(_, nodes)| nodes.layout.cell_count(nodes.axes()) >> nodes.axes()).sum();
        if room > SPARSEST * u64::from(exploration.nodes) {
            return Ok(false);
        }
        let boxes = exploration
            .numbering
            .iter()
            .map(|(_, nodes)| nodes.bounds::<u32>(&[], &self.stop))
            .collect::<Result<Vec<_>, _>>()?;
        let cells: u64 =
            boxes.iter().zip(&exploration.numbering).map(|(layout, (_, nodes))| layout.cell_count(nodes.axes())).sum();
        if cells > (SPARSEST * u64::from(exploration.nodes)).min(u64::from(AGAIN / 2))
            || self.stop.reserve::<[u64; 16]>(cells as usize).is_err()
        {
            return Ok(false);
        }
        for (numbering, layout) in boxes.into_iter().enumerate() {
            let (nodes, first) = (&mut exploration.numbering[numbering].1, exploration.nodes);
            let (mut key, mut all) =
                (Key::from_elem(0, nodes.axes()), Cells::over::<u32>(layout, nodes.axes(), &self.stop)?);
            layout.key(0, &mut key);
            with_width!(&mut key[..], key => for _ in 0..layout.cell_count(key.len()) {
                self.stop.check()?;
                let known = nodes.get::<u32>(key);
                all.set_fresh::<u32>(key, if known == UNSEEN { u64::from(exploration.nodes) + SOLVED } else { known });
                exploration.nodes += u32::from(known == UNSEEN);
                layout.advance(key);
            });
            *nodes = all;
            exploration.seeds.extend((first < exploration.nodes).then_some(Seeds {
                numbering,
                layout,
                key,
                nodes: first..exploration.nodes,
            }));
        }
        self.note(Method::Sweep);
        Ok(true)
    }

    /// Lists nodes until none is waiting, or there are `most` of them.
    fn explore(&mut self, exploration: &mut Exploration, most: u32) -> Result<()> {
        let (moves, words) = (self.solver.listing.moves.len(), self.solver.listing.words.len());
        let (mut result, mut key) = (Ok(()), Key::new());
        while result.is_ok() && exploration.waiting() > 0 && exploration.nodes < most {
            result = self.list_batch(exploration, moves).and_then(|()| self.number_batch(exploration, moves));
            self.solver.listing.moves.truncate(moves);
            self.solver.listing.words.truncate(words);
        }
        result.map_err(|fault| match exploration.next(&mut key).filter(|_| matches!(fault, Fault::Stopped(..))) {
            Some(index) => fault.noting(|| {
                format!("while exploring as far as {}", self.describe(exploration.numbering[index].0, &key))
            }),
            None => fault,
        })
    }

    /// Lists the moves of the next nodes in the queue, from index `first` of the listing on.
    fn list_batch(&mut self, exploration: &mut Exploration, first: usize) -> Result<()> {
        let mut key = Key::new();
        while self.solver.listing.moves.len() < first + BATCH
            && let Some(index) = exploration.next(&mut key)
        {
            let table = exploration.numbering[index].0;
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
        for listed in listing.moves[first..].iter().take_while(|_| exploration.seeds.is_empty()) {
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
        match exploration.numbering[index].1.get::<u32>(key) {
            UNSEEN => self.add_node(exploration, index, key),
            raw => Ok((raw - SOLVED) as u32),
        }
    }

    #[inline(never)]
    fn add_node(&self, exploration: &mut Exploration, index: usize, key: &[Word]) -> Result<u32> {
        let (table, ref mut nodes) = exploration.numbering[index];
        let place = nodes.place::<u32>(key, &self.stop)?;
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
