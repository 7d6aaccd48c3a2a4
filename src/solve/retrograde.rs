//! Outcomes of a game with cycles: lists the unsolved positions that a key reaches, as a graph in compact arrays,
//! and solves that backwards from its ends.

use std::collections::VecDeque;

use super::boxes::NodeBox;
use super::listing::Destination;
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
/// The number of nodes at which the search is first asked whether it is filling boxes.
const FIRST_LOOK: u32 = 10_000;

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

pub(super) struct Exploration {
    pub fold: Fold,
    pub graph: Graph,
    pub nodes: u32,
    pub numbering: Vec<Numbering>,
    indices: hashbrown::HashMap<TableId, usize>,
    /// The nodes whose moves are still to be listed: the index of the numbering, and then the key.
    queue: VecDeque<Word>,
}

/// The nodes of the keys of one table.
pub(super) struct Numbering {
    pub table: TableId,
    pub boxed: Option<NodeBox>,
    /// The node of each key that has been met outside the box.
    pub met: Cells,
}

impl Exploration {
    pub fn new(fold: Fold) -> Exploration {
        Exploration {
            fold,
            graph: Graph { starts: vec![0; SETTLED.len() + 1], edges: Vec::new(), ends: SETTLED.map(Some).to_vec() },
            nodes: SETTLED.len() as u32,
            numbering: Vec::new(),
            indices: hashbrown::HashMap::new(),
            queue: VecDeque::new(),
        }
    }

    /// Puts the key of the next node in the queue in `key`, and returns its table.
    #[inline]
    fn next(&mut self, key: &mut Key) -> Option<TableId> {
        let numbering = &self.numbering[self.queue.pop_front()? as usize];
        key.resize(numbering.met.axes(), 0);
        key.iter_mut().for_each(|word| *word = self.queue.pop_front().unwrap_or(0));
        Some(numbering.table)
    }

    pub fn box_of(&self, table: TableId) -> Option<NodeBox> {
        self.numbering[*self.indices.get(&table)?].boxed
    }

    pub fn waiting(&self) -> usize {
        self.nodes as usize - self.graph.ends.len()
    }

    /// Completes the next node. Its last `pending` edges are still to be added to the graph.
    #[inline]
    pub fn close_node(&mut self, end: Option<Outcome>, pending: usize) -> Result<()> {
        self.graph.ends.push(end);
        self.graph.starts.push(u32::try_from(self.graph.edges.len() + pending).map_err(|_| Stopped::Memory)?);
        Ok(())
    }
}

impl Runtime {
    /// Solves a key of a table of outcomes, and all that it reaches.
    pub(super) fn retrograde(&mut self, table: TableId, key: &[Word]) -> Result<Word> {
        self.note(Method::Retrograde);
        let mut exploration = Exploration::new(self.table(table).fold);
        let (mut root, mut size) = (self.node(&mut exploration, table, key)?, FIRST_LOOK);
        while exploration.waiting() > 0 {
            self.isolated(|it| it.explore(&mut exploration, size))?;
            size = size.saturating_mul(2);
            if let Some(boxes) = self.boxes_being_filled(&exploration)? {
                // The boxes are a guess. If they fail, or lead far outside themselves, only what is reached will do.
                size = u32::MAX;
                if let Some(whole) = self.explore_boxes(exploration.fold, &boxes)? {
                    exploration = whole;
                    root = self.node(&mut exploration, table, key)?;
                }
            }
        }
        let Exploration { graph, numbering, .. } = exploration;
        let outcomes = loopy::outcomes(graph, &self.stop)?;
        let cell = |node: usize| u8::encode(outcomes[node] as Word);
        for Numbering { table, boxed, met } in numbering {
            let table = &mut self.solver.tables[table];
            table.is_loopy = true;
            table.cells.absorb::<u32, u8>(&met, &self.stop, |raw| cell((raw - SOLVED) as usize))?;
            if let Some(NodeBox { layout, first }) = boxed {
                table.cells.set_box::<u8>(&layout, &self.stop, |index| cell(first as usize + index))?;
            }
        }
        Ok(outcomes[root as usize] as Word)
    }

    /// Lists nodes until none is waiting, or there are `most` of them.
    pub(super) fn explore(&mut self, exploration: &mut Exploration, most: u32) -> Result<()> {
        let mark = self.solver.listing.mark();
        let (mut result, mut key) = (Ok(()), Key::new());
        while result.is_ok() && exploration.waiting() > 0 && exploration.nodes < most {
            result = self.list_batch(exploration, mark.moves).and_then(|()| self.number_batch(exploration, mark.moves));
            self.solver.listing.return_to(mark);
        }
        result.map_err(|fault| match exploration.next(&mut key).filter(|_| matches!(fault, Fault::Stopped(..))) {
            Some(table) => fault.noting(|| format!("while exploring as far as {}", self.describe(table, &key))),
            None => fault,
        })
    }

    /// Lists the moves of the next nodes in the queue, from index `first` of the listing on.
    fn list_batch(&mut self, exploration: &mut Exploration, first: usize) -> Result<()> {
        let mut key = Key::new();
        while self.solver.listing.moves.len() < first + BATCH
            && let Some(table) = exploration.next(&mut key)
        {
            let known = if self.table(table).has_shortcut { self.shortcut(table, &key)? } else { None };
            let before = self.solver.listing.moves.len();
            let end = match known {
                Some(outcome) => Some(Outcome::from_word(outcome)),
                None => match self.append_moves(table, &key, false)? {
                    Some(end) => Some(end.outcome(exploration.fold == Fold::Misere)),
                    None => (self.solver.listing.moves.len() == before).then(|| self.table(table).stalemate()),
                },
            };
            exploration.close_node(end, self.solver.listing.moves.len() - first)?;
        }
        Ok(())
    }

    /// Turns the listed moves into edges.
    pub(super) fn number_batch(&mut self, exploration: &mut Exploration, first: usize) -> Result<()> {
        // Reading all the cells first lets their cache misses overlap.
        let (listing, mut touched) = (&self.solver.listing, 0);
        for listed in &listing.moves[first..] {
            if let Destination::Key(table, start, width) = listed.destination
                && let Some(Numbering { met, .. }) = exploration.numbering.get(self.table(table).numbering)
                && met.axes() == width as usize
            {
                touched |= with_width!(&listing.words[start..][..width as usize], key => met.get::<u32>(key));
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
    pub(super) fn numbering_of(&mut self, exploration: &mut Exploration, id: TableId) -> usize {
        let table = &mut self.solver.tables[id];
        if exploration.numbering.get(table.numbering).is_none_or(|numbering| numbering.table != id) {
            table.numbering = *exploration.indices.entry(id).or_insert_with(|| {
                exploration.numbering.push(Numbering {
                    table: id,
                    boxed: None,
                    met: Cells::new(table.cells.axes(), 4),
                });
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
        let Numbering { boxed, met, .. } = &exploration.numbering[index];
        if let Some(node) = boxed.as_ref().and_then(|boxed| boxed.node(key)) {
            return Ok(node);
        }
        match met.get::<u32>(key) {
            UNSEEN => self.add_node(exploration, index, key),
            raw => Ok((raw - SOLVED) as u32),
        }
    }

    #[inline(never)]
    fn add_node(&self, exploration: &mut Exploration, index: usize, key: &[Word]) -> Result<u32> {
        let Numbering { table, ref mut met, .. } = exploration.numbering[index];
        let place = met.place::<u32>(key, &self.stop)?;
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
        met.write::<u32>(place, u64::from(node) + SOLVED);
        Ok(node)
    }
}
