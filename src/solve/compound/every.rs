//! `every`: a move is made in each listed part that still has one.

use crate::data::{Outcome, Side};
use crate::ir::Word;
use crate::machine::{Machine, Result};
use crate::solve::graph::lengths;
use crate::solve::moves::{self, Detail, Move, Moves};
use crate::store::{Compound, Position};

pub fn moves(machine: &mut Machine, position: Position, side: Side, detail: Detail) -> Result<Moves> {
    let parts = machine.store.positions.listed(position);
    let lists = parts.iter().map(|&part| Ok(moves::moves(machine, part, side, detail)?.list));
    let lists = lists.collect::<Result<Vec<_>>>()?;
    if lists.iter().all(Vec::is_empty) {
        return Ok(Moves::default());
    }
    let count = lists.iter().fold(1usize, |count, list| count.saturating_mul(list.len().max(1)));
    machine.stop.reserve::<(Move, Move)>(count)?;
    let mut list = Vec::with_capacity(count);
    for mut number in 0..count {
        machine.stop.check()?;
        let mut picks: Vec<Option<&Move>> = Vec::with_capacity(lists.len());
        for own in lists.iter().rev() {
            picks.push(own.get(number % own.len().max(1)));
            number /= own.len().max(1);
        }
        picks.reverse();
        list.push(together(machine, &parts, &picks)?);
    }
    Ok(Moves { ending: None, list })
}

/// The move that is made of one move in each part that has any.
pub fn together(machine: &mut Machine, parts: &[Position], picks: &[Option<&Move>]) -> Result<Move> {
    let words: Vec<Word> =
        picks.iter().zip(parts).map(|(pick, part)| pick.map_or(part.0, |it| it.position.0)).collect();
    let labels: Option<Vec<&str>> = picks.iter().flatten().map(|pick| pick.label.as_deref()).collect();
    let position = machine.store.positions.compound(Compound::Every, &words)?;
    Ok(Move { label: labels.map(|labels| labels.join(", ")), ..Move::to(position) })
}

/// The part that lasts longest decides, so each part's winner drags it out (Smith's suspense numbers).
pub fn by_suspense(machine: &mut Machine, position: Position) -> Result<Outcome> {
    let mut longest = 0;
    for part in machine.store.positions.listed(position) {
        longest = longest.max(lengths::suspense(machine, moves::moves, part, Side::Left)?.1);
    }
    Ok(Outcome::win_if(longest % 2 == 1))
}
