//! Searches that follow the moves of positions. Each presents a game to `theory`, and keeps what that finds.

pub mod lengths;
pub mod pruned;
pub mod retrograde;
pub mod sides;
pub mod smith;
pub mod values;
pub mod whole;

use super::moves;
use super::table::abridged_line;
use crate::data::Side;
use crate::machine::{End, Fault, Machine, Result, Trace};
use crate::store::Position;
use crate::theory::game_graph::{self, Recurrence, Unsolved};

/// What a cycle leaves a position without, and what to ask for instead.
pub type Wanted = (&'static str, &'static str);

/// Solves a recurrence over positions. A cycle fails with `Cause::Loopy`.
pub fn solve<R>(rule: &mut R, root: R::Node, position: fn(R::Node) -> Position, wanted: Wanted) -> Result<R::Answer>
where
    R: Recurrence<Error = Fault> + AsRef<Machine>,
{
    game_graph::solve(rule, root).map_err(|unsolved| {
        let text = |node: R::Node| rule.as_ref().store.brief_position(position(node));
        let line = |nodes: &[R::Node]| abridged_line(nodes.len(), |index| Some(text(nodes[index])));
        match unsolved {
            Unsolved::Cycle(cycle) => Fault::cycle(text(cycle[0]), wanted.0, |error| {
                error.note(format!("the cycle: {}", line(&cycle))).help(wanted.1)
            }),
            Unsolved::Failed(fault, path) if fault.is_loopy() || path.len() == 1 => fault,
            Unsolved::Failed(fault, path) => fault
                .traced_first(|| Trace::Solving(text(path[path.len() - 1])))
                .traced(|| Trace::ReachedBy(line(&path), path.len())),
        }
    })
}

/// Adds the parts of each option of a single position to `parts`, and their number to `sizes`. Gives its ending.
pub fn list_parts(
    machine: &mut Machine,
    position: Position,
    side: Side,
    keeps_counts: bool,
    sizes: &mut Vec<usize>,
    parts: &mut Vec<Position>,
) -> Result<Option<End>> {
    let before = parts.len();
    let ending = machine.isolated(|machine| {
        moves::for_each_option(machine, position, side, keeps_counts, |option| {
            sizes.push(option.len());
            parts.extend_from_slice(option);
        })
    })?;
    machine.count_positions((parts.len() - before) / 8)?;
    Ok(ending)
}
