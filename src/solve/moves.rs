//! The moves of single positions and of sums, as positions. This is what the rules mean; every theorem must agree.

pub mod closed;
mod first_listings;
pub mod listing;
pub mod negatives;
pub mod stand_ins;
pub mod sums;

use self::closed::Closed;
use super::{fold, table};
use crate::data::{Outcome, Side};
use crate::ir::{Ending, Features, Fold, Word};
use crate::machine::{Destination, End, Machine, Result};
use crate::store::{Compound, Position, PositionView};

/// How much of a list of moves is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// Any order will do, and of equal parts of a sum one is enough.
    Search,
    /// In the order that the user sees, but of equal parts of a sum one is enough.
    Distinct,
    /// Every move, in the order that the user sees.
    Ordered,
    Labelled,
    /// With labels, and each move going to the position that it is `showing`.
    Shown,
}

#[derive(Clone, Debug)]
pub struct Move {
    pub position: Position,
    pub gain: Word,
    pub again: bool,
    /// What the rules call the move, if they do and labels were asked for.
    pub label: Option<String>,
}

/// The moves of a position, or the ending that leaves it without any.
#[derive(Clone, Debug, Default)]
pub struct Moves {
    pub ending: Option<End>,
    pub list: Vec<Move>,
}

/// A way to list moves: [`moves`], or one that knows compounds too.
pub type Rules = fn(&mut Machine, Position, Side, Detail) -> Result<Moves>;

impl Move {
    /// A move without points, an extra turn or a label.
    pub fn to(position: Position) -> Move {
        Move { position, gain: 0, again: false, label: None }
    }

    /// The side to move after `mover` has made this move.
    pub fn next(&self, mover: Side) -> Side {
        if self.again { mover } else { mover.other() }
    }

    /// The outcome for the player who makes this move, given that for the player who is then to move.
    pub fn for_mover(&self, outcome: Outcome) -> Outcome {
        if self.again { outcome } else { outcome.reversed() }
    }
}

impl Moves {
    /// The outcome for the player to move at `position`, which has these moves, if there are none.
    pub fn final_outcome(&self, machine: &Machine, position: Position) -> Option<Outcome> {
        let misere = machine.store.positions.compound_of(position) == Some(Compound::Misere);
        self.list.is_empty().then(|| self.ending.map_or(Outcome::win_if(misere), |end| fold::outcome_of(end, misere)))
    }
}

/// The moves of a position that is no compound.
pub fn moves(machine: &mut Machine, position: Position, side: Side, detail: Detail) -> Result<Moves> {
    match machine.store.positions.view(position) {
        PositionView::Sum => {
            of_sum(machine, position, detail, usize::MAX, |it, part| of_single(it, part, side, detail))
        }
        _ => of_single(machine, position, side, detail),
    }
}

fn of_single(machine: &mut Machine, position: Position, side: Side, detail: Detail) -> Result<Moves> {
    if let Some(original) = machine.store.positions.as_negative(position) {
        return negatives::moves(machine, original, side, detail);
    }
    let Some((table, key)) = machine.key_of(position, Fold::Outcome, side) else { return Ok(Moves::default()) };
    if let Some(size) = table::nim_heap(machine, position) {
        let size = usize::try_from(size).unwrap_or(usize::MAX);
        machine.stop.reserve::<(Move, Move)>(size)?;
        machine.count_positions(size / 16)?;
    }
    listing::list(machine, table, &key, matches!(detail, Detail::Labelled | Detail::Shown), |machine, ending, first| {
        let mut list = Vec::with_capacity(machine.listing.moves.len() - first);
        listing::warm_positions(machine, first);
        for index in first..machine.listing.moves.len() {
            let listed = machine.listing.moves[index];
            machine.stop.check()?;
            let (label, shown) = listing::label_of(machine, listed.label)?;
            let shown = shown.filter(|_| detail == Detail::Shown);
            let position = shown.map_or_else(|| listing::position_of(machine, listed.destination), Ok)?;
            list.push(Move { position, gain: listed.gain, again: listed.again, label });
        }
        Ok(Moves { ending, list })
    })
}

/// Visits the parts of each option of a single position, or their stand-ins, without building their sums. Gives its
/// ending, if any. With `keeps_counts`, very many copies of a part are visited as their sum.
pub fn for_each_option(
    machine: &mut Machine,
    position: Position,
    side: Side,
    keeps_counts: bool,
    visit: impl FnMut(&[Position]),
) -> Result<Option<End>> {
    let Some((table, key)) = machine.key_of(position, Fold::Outcome, side) else { return Ok(None) };
    listing::list(machine, table, &key, false, |machine, ending, first| {
        for_each_listed(machine, first, keeps_counts, visit).map(|()| ending)
    })
}

/// The same for the moves in the listing from `first` on.
pub fn for_each_listed(
    machine: &mut Machine,
    first: usize,
    keeps_counts: bool,
    mut visit: impl FnMut(&[Position]),
) -> Result<()> {
    listing::warm_positions(machine, first);
    let mut parts = Vec::new();
    for index in first..machine.listing.moves.len() {
        machine.stop.check()?;
        parts.clear();
        match machine.listing.moves[index].destination {
            Destination::Position(sum) if keeps_counts && machine.store.positions.has_many_copies(sum) => {
                parts.extend(machine.store.positions.multiples(sum)?);
            }
            destination => listing::for_each_part(machine, destination, |part| parts.push(part))?,
        }
        for part in &mut parts {
            *part = stand_ins::of_part(machine, *part)?;
        }
        visit(&parts);
    }
    Ok(())
}

/// The first `most` moves of a sum, given the moves that are wanted of each part.
pub fn of_sum(
    machine: &mut Machine,
    sum: Position,
    detail: Detail,
    most: usize,
    mut of_part: impl FnMut(&mut Machine, Position) -> Result<Moves>,
) -> Result<Moves> {
    let is_search = detail == Detail::Search;
    let terms = if is_search { machine.store.positions.terms(sum) } else { machine.store.ordered_terms(sum) };
    let (mut list, mut closed) = (Vec::new(), Closed::default());
    for (part, copies) in terms {
        let (own, first) = (of_part(machine, part)?, list.len());
        if own.ending.is_some_and(|end| !matches!(end.ending, Ending::Lose | Ending::Score)) {
            return Ok(own);
        }
        closed.add(part, copies, own.ending)?;
        for option in own.list.into_iter().take(most - first) {
            machine.stop.check()?;
            list.push(Move { position: sums::replaced(machine, sum, part, option.position)?, ..option });
        }
        let is_once = is_search || detail == Detail::Distinct;
        let (count, copies) = (list.len() - first, if is_once { 1 } else { copies.try_into().unwrap_or(usize::MAX) });
        let end = first.saturating_add(count.saturating_mul(copies)).min(most);
        machine.stop.reserve::<Move>(end - first)?;
        (first + count..end).for_each(|index| list.push(list[index - count].clone()));
        if end == most && !machine.store.positions.features(sum).has(Features::SCORE) {
            break;
        }
    }
    list.iter_mut().try_for_each(|option| closed.settle(machine, option))?;
    Ok(Moves { ending: closed.ending.filter(|_| list.is_empty()), list })
}
