//! Lists every key in the boxes that a retrograde analysis is filling, in place of following its moves.
//!
//! The node of a key is then its place in its box, which native code works out inline, and memory is read in order.
//! That is several times quicker for each node, so it pays even if the moves would have reached only a part of them.

use super::retrograde::{Exploration, Numbering};
use super::{Key, Method, TableId};
use crate::data::Outcome;
use crate::ir::{Fold, Word};
use crate::runtime::{Entry, Finish, Mode, NativeEntry, Result, Runtime, Unit};
use crate::store::{Layout, MOST_AXES};
use crate::theory::loopy::AGAIN;

/// The most cells that are listed for each node that the moves have reached.
const SPARSEST: u64 = 16;
/// The edges that wait before they are added to the graph.
const BUFFERED: usize = 4096;

/// Where code for [`Mode::Edges`] finds things among its result words.
pub mod edge_words {
    use super::MOST_AXES;

    /// The address for the next edge, and the one at which there is no more room.
    pub const NEXT: usize = 0;
    pub const END: usize = 1;
    /// Within a box: its first node, and the origin and the extent of its first axis.
    pub const FIRST: usize = 0;
    pub const ORIGIN: usize = 1;
    pub const EXTENT: usize = ORIGIN + MOST_AXES;

    /// The start of the box of the table behind a link, or with no link of the body's own table.
    pub fn box_of(link: Option<usize>) -> usize {
        2 + link.map_or(0, |link| link + 1) * (EXTENT + MOST_AXES)
    }

    pub fn count(links: usize) -> usize {
        box_of(Some(links))
    }
}

/// Keys that have consecutive nodes.
#[derive(Clone, Copy, Default)]
pub(super) struct NodeBox {
    pub layout: Layout,
    pub first: u32,
}

impl NodeBox {
    #[inline]
    pub fn node(&self, key: &[Word]) -> Option<u32> {
        self.layout.index(key).map(|index| self.first + index as u32)
    }
}

impl Runtime {
    /// The least boxes round a search that is still spreading, if it has filled a fair part of them.
    pub(super) fn boxes_being_filled(&self, search: &Exploration) -> Result<Option<Vec<(TableId, Layout)>>> {
        let is_guessable = |Numbering { table, met, .. }: &Numbering| {
            let table = self.table(*table);
            table.plain_lister.is_some() && met.is_dense() && met.axes() > 0 && table.cells.count() < met.count()
        };
        if 8 * search.waiting() < search.nodes as usize || !search.numbering.iter().all(is_guessable) {
            return Ok(None);
        }
        // Finding the least boxes reads the tables, so it waits until their own boxes leave some hope.
        let most = (SPARSEST * u64::from(search.nodes)).min(u64::from(AGAIN / 2));
        if search.numbering.iter().map(|it| it.met.layout.cell_count(it.met.axes()) >> it.met.axes()).sum::<u64>()
            > most
        {
            return Ok(None);
        }
        let mut boxes = Vec::new();
        for Numbering { table, met, .. } in &search.numbering {
            boxes.push((*table, met.bounds::<u32>(&[], &self.stop)?));
        }
        let cells = self.cells_in(&boxes);
        Ok((cells <= most && self.stop.reserve::<[u64; 16]>(cells as usize).is_ok()).then_some(boxes))
    }

    fn cells_in(&self, boxes: &[(TableId, Layout)]) -> u64 {
        boxes.iter().map(|(table, layout)| layout.cell_count(self.table(*table).cells.axes())).sum()
    }

    /// The graph of the boxes and of all that they lead to, unless a body fails or they lead to too much.
    pub(super) fn explore_boxes(&mut self, fold: Fold, boxes: &[(TableId, Layout)]) -> Result<Option<Exploration>> {
        let mut whole = Exploration::new(fold);
        for &(table, layout) in boxes {
            let index = self.numbering_of(&mut whole, table);
            whole.numbering[index].boxed = Some(NodeBox { layout, first: whole.nodes });
            whole.nodes += self.cells_in(&[(table, layout)]) as u32;
        }
        whole.graph.starts.reserve(whole.nodes as usize);
        whole.graph.ends.reserve(whole.nodes as usize);
        let mark = self.solver.listing.mark();
        let listed = self.attempt(2 * u64::from(whole.nodes), |it| {
            boxes.iter().try_for_each(|(table, layout)| it.list_box(&mut whole, *table, layout))?;
            it.note(Method::Sweep);
            it.explore(&mut whole, u32::MAX)
        });
        self.solver.listing.return_to(mark);
        Ok(listed?.map(|()| whole))
    }

    fn list_box(&mut self, whole: &mut Exploration, table: TableId, layout: &Layout) -> Result<()> {
        let (entry, mut results) = (self.edge_lister(table)?, self.boxes_for(whole, table));
        let mark = self.solver.listing.mark();
        let (address, mut key) = (self.table_address(table), Key::from_elem(0, self.table(table).cells.axes()));
        let (key, mut buffer) = (&mut key[..], vec![0u32; BUFFERED]);
        layout.key(0, key);
        let mut left = layout.cell_count(key.len());
        while left > 0 {
            let start = buffer.as_mut_ptr().expose_provenance() as Word;
            (results[edge_words::NEXT], results[edge_words::END]) = (start, start + 4 * BUFFERED as Word);
            let mut buffered = 0;
            // A move that is not written inline goes to the listing, and its edge must follow its node's others.
            while left > 0 && buffered < BUFFERED / 2 && self.solver.listing.moves.len() == mark.moves {
                self.count_position()?;
                let mut end = self.known_outcome(table, key)?;
                if end.is_none() && entry.call(self, address, key, &mut results)? == Finish::Ended {
                    end = self.ending.take().map(|end| end.outcome(whole.fold == Fold::Misere));
                }
                let before = std::mem::replace(&mut buffered, (results[edge_words::NEXT] - start) as usize / 4);
                let pending = buffered + self.solver.listing.moves.len() - mark.moves;
                whole
                    .close_node(end.or_else(|| (pending == before).then(|| self.table(table).stalemate())), pending)?;
                layout.advance(key);
                left -= 1;
            }
            whole.graph.edges.extend_from_slice(&buffer[..buffered]);
            self.number_batch(whole, mark.moves)?;
            self.solver.listing.return_to(mark);
        }
        Ok(())
    }

    #[inline(always)]
    fn known_outcome(&mut self, table: TableId, key: &[Word]) -> Result<Option<Outcome>> {
        let known = match self.peek(table, key) {
            None if self.table(table).has_shortcut => self.shortcut(table, key)?,
            known => known,
        };
        Ok(known.map(Outcome::from_word))
    }

    /// Code that only lists will do, since it leaves all of its moves to the listing.
    fn edge_lister(&mut self, table: TableId) -> Result<NativeEntry> {
        let game = self.store.positions.instance(self.table(table).instance).game_id;
        Ok(match self.code(Unit::Body(game, Mode::Edges))?.entry {
            Entry::Native(entry) => entry,
            Entry::Evaluated(_) => self.table(table).plain_lister.expect("only tables with a lister are given boxes"),
        })
    }

    /// The result words for a table's body. A table without a box has an empty one there.
    fn boxes_for(&self, whole: &Exploration, own: TableId) -> Vec<Word> {
        let links = &self.table(own).links;
        let mut words = vec![0; edge_words::count(links.len())];
        let linked = links.iter().enumerate().map(|(link, &table)| (Some(link), table));
        for (link, table) in linked.chain([(None, own)]) {
            let NodeBox { layout, first } = whole.box_of(table).unwrap_or_default();
            let words = &mut words[edge_words::box_of(link)..];
            words[edge_words::FIRST] = first.into();
            words[edge_words::ORIGIN..][..MOST_AXES].copy_from_slice(&layout.origin);
            words[edge_words::EXTENT..][..MOST_AXES].copy_from_slice(bytemuck::cast_slice(&layout.extent));
        }
        words
    }
}
