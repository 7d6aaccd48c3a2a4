//! Moves by their labels.

use crate::data::{Data, Side};
use crate::diagnostic::Diagnostic;
use crate::draw::shortened;
use crate::ir::Type;
use crate::machine::{Machine, Result};
use crate::solve::compound;
use crate::solve::moves::{self, Detail, Move};
use crate::store::{Position, PositionView};

/// An error lists no more labels than this, each in no more columns than that.
const MOST_LISTED: usize = 10;
const LONGEST_LISTED: usize = 60;

/// The label of a move, which is the text of its position if the rules give it none.
pub fn label(machine: &Machine, option: Move) -> Result<String> {
    option.label.map_or_else(|| Ok(machine.store.export(&Type::Position, &[option.position.0])?.to_string()), Ok)
}

/// The position after the first move with a label.
pub fn after(machine: &mut Machine, position: Position, side: Side, wanted: &str) -> Result<Position> {
    let options = if machine.store.positions.view(position) == PositionView::Sum {
        // The copies of a part may be very many, and have the same moves.
        moves::of_sum(machine, position, Detail::Distinct, usize::MAX, |it, part| {
            moves::moves(it, part, side, Detail::Shown)
        })?
    } else {
        compound::moves(machine, position, side, Detail::Shown)?
    };
    let quoted = |label: &str| shortened(&Data::Str(label.into()).quoted().to_string(), LONGEST_LISTED);
    let (count, mut others) = (options.list.len(), Vec::new());
    for option in options.list {
        let (position, label) = (option.position, label(machine, option)?);
        if label == wanted {
            return Ok(position);
        }
        others.extend((others.len() < MOST_LISTED).then(|| quoted(&label)));
    }
    others.extend((count > MOST_LISTED).then(|| format!("and {} more", count - MOST_LISTED)));
    let name = machine.store.brief_position(position);
    let note = if count == 0 { "it has no moves".into() } else { format!("its labels are {}", others.join(", ")) };
    Err(Diagnostic::new(format!("`{name}` has no move with the label {}", quoted(wanted))).note(note).into())
}
