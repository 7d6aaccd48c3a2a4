//! Ends the listing of a position at the first option that is known to have the value that the pruned search asks about.
//!
//! Most of its questions are answered by such an option. The other options are then never worked out, and none becomes a
//! position. For that the search's values are kept by their keys too, in tables that are small beside the positions.

use crate::data::Side;
use crate::ir::{Fold, Move, Word};
use crate::machine::{Destination, Machine, Mode, Result, Signal, TableId};
use crate::solve::moves::listing;
use crate::store::{Cells, Position, SOLVED};
use crate::strategy::{Method, Shortcut};

/// The values that the search knows of a table's keys. They are all below 32.
#[derive(Default)]
struct Settled(Option<Cells>);

pub fn note(machine: &mut Machine, position: Position, value: u32) -> Result<()> {
    let Some((table, key)) = machine.key_of(position, Fold::Grundy, Side::Left) else { return Ok(()) };
    let cells = machine.tables[table].caches.get::<Settled>().0.get_or_insert_with(|| Cells::new(key.len(), 1));
    Ok(cells.set::<u8>(&key, SOLVED + u64::from(value), &machine.stop)?)
}

/// Lists the moves of a key, unless one is known to have a value in the set `sought`. It then gives the set of the
/// values that it has seen so far.
pub fn list_unless_found(machine: &mut Machine, table: TableId, key: &[Word], sought: u32) -> Result<Option<u32>> {
    let sought = if machine.strategy.allows(Shortcut::Seeking) { sought } else { 0 };
    (machine.listing.sought_values, machine.listing.seen_values) = (sought, 0);
    match listing::append(machine, table, key, Mode::Seek) {
        Err(fault) if fault.is(Signal::Found) => {
            machine.note(Method::Seeking);
            Ok(Some(machine.listing.seen_values))
        }
        ending => ending.map(|_| None),
    }
}

/// What such a body does for a move. No search starts inside another, so the sets are still its own.
#[inline(always)]
pub fn seek_move(machine: &mut Machine, own: TableId, option: &Move, words: &[Word]) -> Result<()> {
    listing::add_move(machine, own, option, words, 0)?;
    let last = machine.listing.moves.last().expect("the move has been listed");
    let value = value_of(machine, last.destination);
    machine.listing.seen_values |= value.map_or(0, |value| 1 << value);
    if machine.listing.seen_values & machine.listing.sought_values == 0 { Ok(()) } else { Err(Signal::Found.into()) }
}

#[inline(always)]
fn value_of(machine: &mut Machine, destination: Destination) -> Option<u64> {
    match destination {
        Destination::Key(table, start, length) => {
            value_at(cells_of(machine, table)?, &machine.listing.words[start..][..length as usize])
        }
        Destination::Keys(table, start, length) => {
            let (cells, mut total) = (cells_of(machine, table)?, 0);
            let mut words = &machine.listing.words[start..][..length as usize];
            while let Some((key, rest)) = words.split_at_checked(cells.axes().max(1)) {
                (total, words) = (total ^ value_at(cells, key)?, rest);
            }
            Some(total)
        }
        Destination::Position(sum) => value_of_sum(machine, sum),
    }
}

#[inline(never)]
fn value_of_sum(machine: &mut Machine, sum: Position) -> Option<u64> {
    machine.store.positions.terms(sum).into_iter().try_fold(0, |total, (part, copies)| {
        let (table, key) = machine.key_of(part, Fold::Grundy, Side::Left)?;
        let value = value_at(cells_of(machine, table)?, &key)?;
        Some(if copies % 2 == 1 { total ^ value } else { total })
    })
}

#[inline(always)]
fn cells_of(machine: &Machine, table: TableId) -> Option<&Cells> {
    machine.tables[table].caches.find::<Settled>()?.0.as_ref()
}

#[inline(always)]
fn value_at(cells: &Cells, key: &[Word]) -> Option<u64> {
    // The common lengths get code without loops.
    let raw = match *key {
        [a] => cells.get::<u8>(&[a]),
        [a, b] => cells.get::<u8>(&[a, b]),
        _ => cells.get::<u8>(key),
    };
    raw.checked_sub(SOLVED)
}
