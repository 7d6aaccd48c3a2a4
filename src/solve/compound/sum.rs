//! Who wins a sum, from what its parts are worth.

use crate::data::{Outcome, Side};
use crate::machine::{Machine, Result};
use crate::solve::graph::{pruned, smith, values};
use crate::store::Position;
use crate::theory::loopy::sum_outcome;

/// The Sprague-Grundy theorem. A part in which the mover wins at once counts as a value that is not zero.
pub fn by_xor(machine: &mut Machine, sum: Position) -> Result<Outcome> {
    Ok(Outcome::win_if(pruned::nimber(machine, sum)? != 0))
}

/// Smith's extension of it to parts with cycles.
pub fn by_smith(machine: &mut Machine, sum: Position) -> Result<Outcome> {
    let mut values = Vec::new();
    for (part, copies) in machine.store.positions.terms(sum) {
        // Finite values cancel in pairs, and any two infinite ones make a draw.
        let copies = if copies == 1 { 1 } else { 2 + copies as usize % 2 };
        values.extend(std::iter::repeat_n(smith::generalized(machine, part)?, copies));
    }
    Ok(if values.contains(&None) { Outcome::Win } else { sum_outcome(values.iter().flatten()) })
}

/// The canonical forms of the parts, and one comparison.
pub fn by_values(machine: &mut Machine, sum: Position, side: Side) -> Result<Outcome> {
    let terms = values::of_terms(machine, sum)?;
    values::charged(machine, |values| values.wins_sum(&terms, side)).map(Outcome::win_if)
}
