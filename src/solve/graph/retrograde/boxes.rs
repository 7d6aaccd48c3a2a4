//! Lists every key in the boxes that a retrograde analysis is filling, in place of following its moves.
//!
//! The node of a key is then its place in its box, which native code works out inline, and memory is read in order.
//! That is several times quicker for each node, so it pays even if the moves would have reached only a part of them.

use super::exploration::{Exploration, Numbering};
use crate::data::Outcome;
use crate::ir::Fold;
use crate::machine::{EdgeBuffer, Key, Machine, Mode, NodeBox, Result, TableId};
use crate::platform::memory;
use crate::solve::plan::{self, Facts, Question};
use crate::solve::{fold, table};
use crate::store::Layout;
use crate::strategy::Method;
use crate::theory::loopy::AGAIN;

/// The most cells that are listed for each node that the moves have reached.
const SPARSEST: u64 = 16;

/// The least boxes round a search that is still spreading, if the plan wants them listed.
pub fn being_filled(machine: &mut Machine, search: &Exploration) -> Result<Option<Vec<(TableId, Layout)>>> {
    // Finding the least boxes reads the tables, so it waits until their own boxes leave some hope.
    let most = (SPARSEST * u64::from(search.nodes)).min(u64::from(AGAIN / 2));
    let shrunk = search.numbering.iter().map(|it| it.met.layout.cell_count(it.met.axes()) >> it.met.axes());
    let is_hopeful = search.is_spreading() && shrunk.sum::<u64>() <= most;
    let mut facts = Facts::BOUNDED_BODY | Facts::DENSE_KEYS.when(is_hopeful);
    for Numbering { table, met, .. } in &search.numbering {
        if !met.is_dense() || met.axes() == 0 || machine.tables[*table].cells.count() >= 2 * met.count() {
            facts.remove(Facts::DENSE_KEYS);
        } else if !machine.body(*table, Mode::List { labels: false })?.is_bounded() {
            facts.remove(Facts::BOUNDED_BODY);
        }
    }
    if !plan::chooses(Method::Boxes, Question::Cycles, facts, &machine.strategy) {
        return Ok(None);
    }
    let least = |it: &Numbering| Ok((it.table, it.met.bounds::<u32>(&[], &machine.stop)?));
    let boxes = search.numbering.iter().map(least).collect::<Result<Vec<_>>>()?;
    let cells: u64 = boxes.iter().map(|(table, layout)| cell_count(machine, *table, layout)).sum();
    Ok((cells <= most && machine.stop.reserve::<[u64; 16]>(cells as usize).is_ok()).then_some(boxes))
}

fn cell_count(machine: &Machine, table: TableId, layout: &Layout) -> u64 {
    layout.cell_count(machine.tables[table].cells.axes())
}

/// An exploration, in place of a search, of the boxes and all that they lead to, unless a body fails or they lead to too much.
pub fn explore(
    machine: &mut Machine,
    search: &Exploration,
    boxes: &[(TableId, Layout)],
) -> Result<Option<Exploration>> {
    let mut whole = Exploration::new(search.fold, search.of_position);
    for &(table, layout) in boxes {
        let index = whole.enter(machine, table);
        whole.numbering[index].boxed = Some(NodeBox { layout, first: whole.nodes });
        whole.nodes += cell_count(machine, table, &layout) as u32;
    }
    whole.graph.starts.reserve(memory::room_with_own_pages::<u32>(whole.nodes as usize));
    whole.graph.ends.reserve(whole.nodes as usize);
    // Room that is never used costs nothing, while an array that is outgrown may keep its memory.
    let edges = (search.graph.edges.len() / search.graph.ends.len() + 2).saturating_mul(whole.nodes as usize);
    if machine.stop.reserve::<[u32; 2]>(edges).is_ok() {
        whole.graph.edges.reserve(memory::room_with_own_pages::<u32>(edges));
    }
    let mark = machine.listing.mark();
    let listed = machine.attempt(2 * u64::from(whole.nodes), |machine| {
        boxes.iter().try_for_each(|(table, layout)| list_box(machine, &mut whole, *table, layout))?;
        whole.explore(machine, u32::MAX)?;
        Ok(machine.note(Method::Boxes))
    });
    machine.listing.return_to(mark);
    Ok(listed?.map(|_| whole))
}

fn list_box(machine: &mut Machine, whole: &mut Exploration, table: TableId, layout: &Layout) -> Result<()> {
    // The table will get all of these keys, and a look for each is quicker if it has their cells already.
    machine.tables[table].cells.spread_over::<u8>(layout, &machine.stop)?;
    let (body, mark) = (machine.body(table, Mode::Edges)?, machine.listing.mark());
    // A table without a box has an empty one here.
    let box_of = |table| whole.index_of(table).and_then(|index| whole.numbering[index].boxed).unwrap_or_default();
    let boxes: Vec<NodeBox> = [table].iter().chain(&machine.tables[table].links).copied().map(box_of).collect();
    let mut key = Key::from_elem(0, machine.tables[table].cells.axes());
    let (key, mut left) = (&mut key[..], cell_count(machine, table, layout));
    layout.key(0, key);
    while left > 0 {
        // A theorem may start an analysis of its own, which would use the buffer too, so it comes between batches.
        let mut by_theorem = table::by_theorem(machine, table, key)?;
        machine.listing.edges.open(&boxes);
        let mut buffered = 0;
        // A move that is not written as an edge goes to the listing, and its edge must follow its node's others.
        while left > 0 && buffered < EdgeBuffer::CAPACITY / 2 && machine.listing.moves.len() == mark.moves {
            machine.count_position()?;
            let end = match by_theorem.take().or_else(|| machine.tables[table].result(key)) {
                Some(known) => Some(Outcome::from_word(known)),
                None => {
                    machine.run_body(&body, key)?.err().map(|end| fold::outcome_of(end, whole.fold == Fold::Misere))
                }
            };
            let before = std::mem::replace(&mut buffered, machine.listing.edges.written().len());
            let pending = buffered + machine.listing.moves.len() - mark.moves;
            whole
                .graph
                .close_node(end.or_else(|| (pending == before).then(|| fold::stalemate(whole.fold))), pending)?;
            layout.advance(key);
            left -= 1;
            if machine.tables[table].plan.theorem.is_some() {
                break;
            }
        }
        whole.graph.edges.extend_from_slice(machine.listing.edges.written());
        whole.number_batch(machine, mark.moves)?;
        machine.listing.return_to(mark);
    }
    Ok(())
}
