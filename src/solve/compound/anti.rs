//! `anti`: a sum that the player to move has won once every listed part has the Grundy value 0.

use crate::data::{Outcome, Side};
use crate::ir::{Ending, Word};
use crate::machine::{End, Machine, Result};
use crate::solve::moves::{self, Detail, Move, Moves};
use crate::solve::table;
use crate::store::{Compound, Position};
use crate::theory::misere::wins_nim;

/// The Grundy values by which it is defined. Its parts must end.
pub fn values(machine: &mut Machine, position: Position) -> Result<Vec<Word>> {
    let parts = machine.store.positions.listed(position);
    let values = machine.isolated(|machine| parts.into_iter().map(|part| table::grundy(machine, part)).collect());
    let help = "for true misère play, which allows cycles, ask about `misere` of the sum";
    match values {
        Err(fault) if fault.is_loopy() => {
            Err(fault.into_error().map(|it| it.note("`anti` is defined by the Grundy values of its parts").help(help)))
        }
        values => values,
    }
}

pub fn ending(machine: &mut Machine, position: Position) -> Result<Option<End>> {
    let is_over = values(machine, position)?.iter().all(|&value| value == 0);
    Ok(is_over.then_some(End { ending: Ending::Win, points: 0, span: None }))
}

pub fn moves(machine: &mut Machine, position: Position, detail: Detail) -> Result<Moves> {
    if let ending @ Some(_) = ending(machine, position)? {
        return Ok(Moves { ending, list: Vec::new() });
    }
    let parts = machine.store.positions.listed(position);
    let (mut words, mut list): (Vec<Word>, _) = (parts.iter().map(|part| part.0).collect(), Vec::new());
    for (index, &part) in parts.iter().enumerate() {
        for option in moves::moves(machine, part, Side::Left, detail)?.list {
            machine.stop.check()?;
            words[index] = option.position.0;
            list.push(Move { position: machine.store.positions.compound(Compound::Anti, &words)?, ..option });
        }
        words[index] = part.0;
    }
    Ok(Moves { ending: None, list })
}

/// The Sprague-Grundy-Jia theorem (Jia Zhihao, 2009): the values decide as the heaps of misère Nim do.
pub fn by_jia(machine: &mut Machine, position: Position) -> Result<Outcome> {
    let values = values(machine, position)?;
    let xor = values.iter().fold(0, |xor, value| xor ^ value);
    Ok(Outcome::win_if(wins_nim(xor, values.iter().any(|&value| value > 1))))
}
