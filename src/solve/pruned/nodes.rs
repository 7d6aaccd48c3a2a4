//! What the pruned search keeps of each position: its options, their order, and the values that it cannot have.

use smallvec::SmallVec;

use super::LARGEST_VALUE;
use crate::data::Side;
use crate::diagnostic::Diagnostic;
use crate::ir::{Fold, Word};
use crate::limits::Stopped;
use crate::runtime::{Entry, Finish, Mode, Result, Runtime, Unit};
use crate::store::Position;

/// What is known of a single position.
#[derive(Clone, Copy, Default)]
pub(super) struct Node {
    /// Bit `k` is set if the value is not `k`.
    pub excluded: u32,
    /// One more than its number of moves, once that has been counted. It stands for the work that it will take.
    pub size: u32,
    /// Its range in [`Search::options`]; the end is zero until they have been listed.
    pub start: u32,
    pub end: u32,
    /// Whether those options are in the order in which to try them.
    pub is_ranked: bool,
}

#[derive(Default)]
pub(super) struct Search {
    /// By the number of the position.
    pub nodes: Vec<Node>,
    /// For each option its number of parts, and then those parts: once they are ranked, the largest first.
    pub options: Vec<u32>,
    pub depth: usize,
    /// From this size on, a position is worth a look at the options of its options.
    pub large: u32,
}

impl Search {
    pub fn node(&mut self, part: Position) -> &mut Node {
        if self.nodes.len() <= part.0 as usize {
            self.nodes.resize(part.0 as usize + 1024, Node::default());
        }
        &mut self.nodes[part.0 as usize]
    }

    pub fn rules_out(&mut self, part: Position, value: Word) -> bool {
        value < LARGEST_VALUE && self.node(part).excluded >> value & 1 == 1
    }

    /// Where each of a node's options starts.
    pub fn offsets(&self, node: Node) -> SmallVec<[usize; 64]> {
        let within = |offset: usize| Some(offset).filter(|&offset| offset < node.end as usize);
        std::iter::successors(within(node.start as usize), |&at| within(at + 1 + self.options[at] as usize)).collect()
    }

    /// The parts of the option that starts at this offset.
    pub fn parts(&self, offset: usize) -> impl ExactSizeIterator<Item = Position> {
        self.options[offset + 1..][..self.options[offset] as usize].iter().map(|&part| Position(part.into()))
    }
}

impl Runtime {
    /// Lists the options of a position, unless its value is at hand.
    pub(super) fn open_node(&mut self, search: &mut Search, part: Position) -> Result<()> {
        let (table, key) = self.key_of(part, Fold::Grundy, Side::Left).expect("the parts of a sum are single");
        if self.table(table).is_settled_by_rule() || self.nim_heap(part).is_some() || self.peek(table, &key).is_some() {
            self.grundy_or_won(part)?;
            return self
                .store
                .positions
                .noted_grundy(part)
                .map(drop)
                .ok_or_else(|| Diagnostic::new("the value is too large").into());
        }
        let start = search.options.len() as u32;
        for mut option in self.option_parts(part, Side::Left)?.1 {
            let first = search.options.len();
            search.options.push(0);
            option.sort_unstable();
            // Two copies of a game add up to zero.
            let odd = option.chunk_by(|a, b| a == b).filter(|copies| copies.len() % 2 == 1);
            search.options.extend(odd.map(|copies| copies[0] as u32));
            search.options[first] = (search.options.len() - first - 1) as u32;
        }
        let end = u32::try_from(search.options.len()).map_err(|_| Stopped::Memory)?;
        let node = search.node(part);
        (node.start, node.end) = (start, end);
        Ok(())
    }

    /// Drops repeated options, and puts first the one whose largest part is smallest.
    pub(super) fn rank_options(&mut self, search: &mut Search, part: Position) -> Result<()> {
        let (node, mut options) = (*search.node(part), Vec::<SmallVec<[(u32, u32); 3]>>::new());
        // Reading all the nodes first lets their cache misses overlap.
        let words = search.options[node.start as usize..node.end as usize].iter();
        std::hint::black_box(words.filter_map(|&it| search.nodes.get(it as usize)).fold(0, |all, it| all | it.size));
        for offset in search.offsets(node) {
            let mut parts: SmallVec<[(u32, u32); 3]> = search.parts(offset).map(|inner| (0, inner.0 as u32)).collect();
            for (size, inner) in &mut parts {
                *size = self.size_of(search, Position(Word::from(*inner)))?;
            }
            parts.sort_unstable_by(|a, b| b.cmp(a));
            options.push(parts);
        }
        options.sort_unstable();
        options.dedup();
        let words =
            options.iter().flat_map(|parts| [parts.len() as u32].into_iter().chain(parts.iter().map(|it| it.1)));
        let length = search.options[node.start as usize..].iter_mut().zip(words).map(|(to, word)| *to = word).count();
        *search.node(part) = Node { end: node.start + length as u32, is_ranked: true, ..*search.node(part) };
        Ok(())
    }

    /// Counts moves with a copy of the body that does not work out where they lead.
    pub(super) fn size_of(&mut self, search: &mut Search, part: Position) -> Result<u32> {
        if search.node(part).size == 0 {
            let (table, key) = self.key_of(part, Fold::Grundy, Side::Left).expect("the parts of a sum are single");
            let (game, mut results) = (self.store.positions.instance(self.table(table).instance).game_id, [0; 2]);
            self.link(table)?;
            let address = self.table_address(table);
            let is_counted = self.nim_heap(part).is_none() && !self.table(table).is_settled_by_rule();
            let moves = match self.code(Unit::Body(game, Mode::Count))?.entry {
                Entry::Native(entry) if is_counted => match entry.call(self, address, &key, &mut results)? {
                    Finish::Done => results[0],
                    Finish::Ended => 0,
                },
                _ => 0,
            };
            search.node(part).size = u32::try_from(moves + 1).unwrap_or(u32::MAX);
        }
        Ok(search.node(part).size)
    }
}
