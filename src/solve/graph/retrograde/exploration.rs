//! Follows the moves from some keys, and gives each key that is met a node.

use std::collections::VecDeque;

use crate::data::{Outcome, Side};
use crate::ir::{Fold, Word};
use crate::limits::Stopped;
use crate::machine::{Destination, Fault, Key, Machine, Mode, NodeBox, Result, Stored, TableId, Trace};
use crate::solve::moves::listing;
use crate::solve::{fold, table};
use crate::store::{Cells, Position, SOLVED, UNSEEN};
use crate::theory::loopy::{AGAIN, Graph};

/// The first three nodes stand for every position that is known to be lost, drawn or won.
const SETTLED: [Outcome; 3] = [Outcome::Lose, Outcome::Draw, Outcome::Win];
/// About this many moves are listed before their nodes are looked up.
const BATCH: usize = 256;
/// Among no more tables than this, one is found by going through them.
const FEW_TABLES: usize = 4;

/// Gives the outcome of a position that has no key, such as a sum.
pub type OfPosition = fn(&mut Machine, Fold, Position, Side) -> Result<Outcome>;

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

pub struct Exploration {
    pub fold: Fold,
    pub graph: Graph,
    pub nodes: u32,
    pub numbering: Vec<Numbering>,
    indices: hashbrown::HashMap<TableId, usize>,
    /// The nodes whose moves are still to be listed: their keys, and for each stretch of them the index of its numbering and
    /// its length.
    queue: VecDeque<Word>,
    stretches: VecDeque<(u32, u32)>,
    pub of_position: OfPosition,
}

/// The nodes of the keys of one table.
pub struct Numbering {
    pub table: TableId,
    pub boxed: Option<NodeBox>,
    /// The node of each key that has been met outside the box.
    pub met: Cells,
}

impl Exploration {
    pub fn new(fold: Fold, of_position: OfPosition) -> Exploration {
        Exploration {
            fold,
            graph: Graph { starts: vec![0; SETTLED.len() + 1], edges: Vec::new(), ends: SETTLED.map(Some).to_vec() },
            nodes: SETTLED.len() as u32,
            numbering: Vec::new(),
            indices: hashbrown::HashMap::new(),
            queue: VecDeque::new(),
            stretches: VecDeque::new(),
            of_position,
        }
    }

    /// Frees all but what the analysis and its results need.
    pub fn finish(self) -> (Graph, Vec<Numbering>) {
        (self.graph, self.numbering)
    }

    pub fn waiting(&self) -> usize {
        self.nodes as usize - self.graph.ends.len()
    }

    /// Whether it seems to be far from its end.
    pub fn is_spreading(&self) -> bool {
        8 * self.waiting() >= self.nodes as usize
    }

    /// Lists nodes until none is waiting, or there are `most` of them.
    pub fn explore(&mut self, machine: &mut Machine, most: u32) -> Result<()> {
        let (mark, mut result, mut key) = (machine.listing.mark(), Ok(()), Key::new());
        while result.is_ok() && self.waiting() > 0 && self.nodes < most {
            result = self.list_batch(machine, mark.moves, most).and_then(|()| self.number_batch(machine, mark.moves));
            machine.listing.return_to(mark);
        }
        if result.as_ref().is_err_and(Fault::is_stopped)
            && let Some(table) = self.next(&mut key)
        {
            return result.map_err(|fault| fault.traced(|| Trace::Exploring(machine.describe(table, &key))));
        }
        result
    }

    /// Puts the key of the next node in the queue in `key`, and returns its table.
    #[inline]
    fn next(&mut self, key: &mut Key) -> Option<TableId> {
        let (index, length) = self.stretches.front_mut()?;
        let numbering = &self.numbering[*index as usize];
        *length -= 1;
        if *length == 0 {
            self.stretches.pop_front();
        }
        key.resize(numbering.met.axes(), 0);
        key.iter_mut().for_each(|word| *word = self.queue.pop_front().unwrap_or(0));
        Some(numbering.table)
    }

    /// Lists the moves of the next nodes in the queue, from index `first` of the listing on.
    fn list_batch(&mut self, machine: &mut Machine, first: usize, most: u32) -> Result<()> {
        let mut key = Key::new();
        while machine.listing.moves.len() < first + BATCH.min(most as usize)
            && let Some(table) = self.next(&mut key)
        {
            let before = machine.listing.moves.len();
            let end = match table::by_theorem(machine, table, &key)? {
                Some(outcome) => Some(Outcome::from_word(outcome)),
                None => match listing::append(machine, table, &key, Mode::List { labels: false })? {
                    Some(end) => Some(fold::outcome_of(end, self.fold == Fold::Misere)),
                    None => (machine.listing.moves.len() == before).then(|| fold::stalemate(self.fold)),
                },
            };
            self.graph.close_node(end, machine.listing.moves.len() - first)?;
        }
        Ok(())
    }

    /// Turns the listed moves into edges.
    pub fn number_batch(&mut self, machine: &mut Machine, first: usize) -> Result<()> {
        // Reading all the cells first lets their cache misses overlap.
        let mut touched = 0;
        for listed in &machine.listing.moves[first..] {
            if let Destination::Key(table, start, width) = listed.destination
                && let Some(index) = self.index_of(table)
            {
                let (met, words) = (&self.numbering[index].met, &machine.listing.words[start..][..width as usize]);
                touched |= with_width!(words, key => met.get::<u32>(key));
            }
        }
        std::hint::black_box(touched);
        for index in first..machine.listing.moves.len() {
            let listed = machine.listing.moves[index];
            let node = match listed.destination {
                Destination::Key(table, start, width) => {
                    let (index, words) =
                        (self.enter(machine, table), &machine.listing.words[start..][..width as usize]);
                    with_width!(words, key => self.node_of(machine, index, key))?
                }
                destination => {
                    let position = listing::position_of(machine, destination)?;
                    match machine.key_of(position, self.fold, listed.next) {
                        Some((table, key)) => self.node(machine, table, &key)?,
                        None => (self.of_position)(machine, self.fold, position, listed.next)? as u32,
                    }
                }
            };
            self.graph.edges.push(if listed.again { node | AGAIN } else { node });
        }
        Ok(())
    }

    #[inline(always)]
    pub fn index_of(&self, table: TableId) -> Option<usize> {
        if self.numbering.len() <= FEW_TABLES {
            self.numbering.iter().position(|numbering| numbering.table == table)
        } else {
            self.indices.get(&table).copied()
        }
    }

    /// The index of a table's numbering, which is started if need be.
    #[inline(always)]
    pub fn enter(&mut self, machine: &Machine, table: TableId) -> usize {
        self.index_of(table).unwrap_or_else(|| {
            self.indices.insert(table, self.numbering.len());
            self.numbering.push(Numbering {
                table,
                boxed: None,
                met: Cells::new(machine.tables[table].cells.axes(), 4),
            });
            self.numbering.len() - 1
        })
    }

    /// The node of a key, which joins the queue if it is new and unsolved.
    #[inline(never)]
    pub fn node(&mut self, machine: &Machine, table: TableId, key: &[Word]) -> Result<u32> {
        let index = self.enter(machine, table);
        self.node_of(machine, index, key)
    }

    #[inline(always)]
    fn node_of(&mut self, machine: &Machine, index: usize, key: &[Word]) -> Result<u32> {
        let Numbering { boxed, met, .. } = &self.numbering[index];
        if let Some(node) = boxed.as_ref().and_then(|boxed| boxed.node(key)) {
            return Ok(node);
        }
        match met.get::<u32>(key) {
            UNSEEN => self.add_node(machine, index, key),
            raw => Ok((raw - SOLVED) as u32),
        }
    }

    #[inline(never)]
    fn add_node(&mut self, machine: &Machine, index: usize, key: &[Word]) -> Result<u32> {
        let Numbering { table, ref mut met, .. } = self.numbering[index];
        let place = met.place::<u32>(key, &machine.stop)?;
        let node = match machine.tables[table].cells.get::<u8>(key) {
            raw @ SOLVED.. => u8::decode(raw) as u32,
            _ if self.nodes == AGAIN - 1 => return Err(Stopped::Memory.into()),
            _ => {
                match self.stretches.back_mut() {
                    Some((last, length)) if *last == index as u32 => *length += 1,
                    _ => self.stretches.push_back((index as u32, 1)),
                }
                key.iter().for_each(|&word| self.queue.push_back(word));
                self.nodes += 1;
                self.nodes - 1
            }
        };
        met.write::<u32>(place, u64::from(node) + SOLVED);
        Ok(node)
    }
}
