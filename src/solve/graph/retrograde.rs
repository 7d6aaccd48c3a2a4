//! Outcomes of a game with cycles: lists the unsolved keys that a key reaches, as a graph in compact arrays, and solves
//! that backwards from its ends. Keys are numbered in cells of their own, and never become positions.

mod boxes;
mod exploration;
mod products;

use self::exploration::{Exploration, Numbering, OfPosition};
use crate::ir::Word;
use crate::machine::{Machine, NodeBox, Result, Stored, TableId};
use crate::platform::memory;
use crate::store::SOLVED;
use crate::strategy::Method;
use crate::theory::loopy;

/// Marks a table that has had a retrograde analysis.
#[derive(Default)]
struct Analysed;

/// How the outcomes in a table have been found.
pub fn method(machine: &Machine, table: TableId) -> Method {
    let table = &machine.tables[table];
    if table.caches.find::<Analysed>().is_some() { Method::Retrograde } else { table.plan.method }
}

/// Solves a key of a table of outcomes, and all that it reaches.
pub fn solve(machine: &mut Machine, table: TableId, key: &[Word], of_position: OfPosition) -> Result<Word> {
    machine.note(Method::Retrograde);
    let mut exploration = Exploration::new(machine.tables[table].fold, of_position);
    let (mut root, mut size) = (exploration.node(machine, table, key)?, machine.strategy.thresholds.least_boxed);
    while exploration.waiting() > 0 {
        machine.isolated(|machine| exploration.explore(machine, size))?;
        size = size.saturating_mul(2);
        for array in [&mut exploration.graph.starts, &mut exploration.graph.edges] {
            array.reserve(memory::room_with_own_pages::<u32>(array.len()) - array.len());
        }
        if products::solve(machine, &exploration)? {
            return Ok(machine.tables[table].result(key).expect("the boxes hold every key that was met"));
        } else if let Some(boxes) = boxes::being_filled(machine, &exploration)? {
            // The boxes are a guess. If they fail, or lead far outside themselves, only what is reached will do.
            size = u32::MAX;
            if let Some(whole) = boxes::explore(machine, &exploration, &boxes)? {
                exploration = whole;
                root = exploration.node(machine, table, key)?;
            }
        }
    }
    let (graph, numbering) = exploration.finish();
    // A large graph would leave its memory with the allocator, in pieces that are of little use.
    let is_large = graph.edges.len() >= 1 << 20;
    is_large.then(memory::give_back);
    let outcomes = loopy::outcomes(graph, &machine.stop)?;
    is_large.then(memory::give_back);
    let cell = |node: usize| u8::encode(outcomes[node] as Word);
    for Numbering { table, boxed, met } in numbering {
        let table = &mut machine.tables[table];
        table.caches.get::<Analysed>();
        table.cells.absorb::<u32, u8>(&met, &machine.stop, |raw| cell((raw - SOLVED) as usize))?;
        if let Some(NodeBox { layout, first }) = boxed {
            table.cells.set_box::<u8>(&layout, &machine.stop, |index| cell(first as usize + index))?;
        }
    }
    Ok(outcomes[root as usize] as Word)
}
