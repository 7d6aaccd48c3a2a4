//! Ends the listing of a position at the first option that is known to have the value that the pruned search asks about.
//!
//! Most of its questions are answered by such an option. The other options are then never worked out, and none becomes a
//! position. For that the search's values are kept by the hashes of their keys too, in a table that stays in the cache.

use hashbrown::HashTable;

use crate::ir::{Move, Word};
use crate::machine::{Destination, Machine, Mode, Result, Signal, TableId};
use crate::solve::moves::listing;
use crate::store::{InstanceId, Position, PositionView, Positions};
use crate::strategy::{Method, Shortcut};

/// The values that the search knows. They are all below 32. Of positions with one hash, it keeps the first.
#[derive(Default)]
struct Settled(HashTable<Noted>);

struct Noted {
    hash: u32,
    position: u32,
    value: u32,
}

#[inline(always)]
fn hash_of(machine: &Machine, instance: InstanceId, key: &[Word]) -> u32 {
    // The common lengths get code without loops.
    let hash = match *key {
        [a] => Positions::hash_of(instance, &[a]),
        [a, b] => Positions::hash_of(instance, &[a, b]),
        _ => Positions::hash_of(instance, key),
    };
    hash & machine.strategy.thresholds.noted_hash_bits
}

/// The table reads both ends of a hash.
fn widened(hash: u32) -> u64 {
    u64::from(hash) * 0x1_0000_0001
}

pub fn note(machine: &mut Machine, position: u32, value: u32) {
    if let PositionView::Single(instance, key) = machine.store.positions.view(Position(position.into())) {
        let (hash, Settled(all)) = (hash_of(machine, instance, key), machine.caches.get());
        all.entry(widened(hash), |it| it.hash == hash, |it| widened(it.hash)).or_insert(Noted {
            hash,
            position,
            value,
        });
    }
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
    let destination = machine.listing.moves.last().expect("the move has been listed").destination;
    // Most values have been seen already, so the keys need not be compared for them.
    let is_new = |value: u32| machine.listing.seen_values >> value & 1 == 0;
    if value_of(machine, destination, |_, _, _| true).is_some_and(is_new)
        && let Some(value) = sure_value_of(machine, destination)
    {
        machine.listing.seen_values |= 1 << value;
        if machine.listing.sought_values >> value & 1 == 1 {
            return Err(Signal::Found.into());
        }
    }
    Ok(())
}

#[inline(never)]
fn sure_value_of(machine: &Machine, destination: Destination) -> Option<u32> {
    value_of(machine, destination, |position, instance, key| {
        matches!(machine.store.positions.view(position), PositionView::Single(its, words)
            if its == instance && words.iter().eq(key))
    })
}

/// The value of a destination, if one has been noted for each of its parts. `is_same` tells whether a position with the
/// hash of a part is that part.
#[inline(always)]
fn value_of(
    machine: &Machine,
    destination: Destination,
    is_same: impl Fn(Position, InstanceId, &[Word]) -> bool,
) -> Option<u32> {
    let Settled(all) = machine.caches.find()?;
    let value_at = |instance, key: &[Word]| {
        let hash = hash_of(machine, instance, key);
        let noted = all.find(widened(hash), |it| it.hash == hash)?;
        is_same(Position(noted.position.into()), instance, key).then_some(noted.value)
    };
    let (table, mut words, mut total) = match destination {
        Destination::Key(table, start, length) | Destination::Keys(table, start, length) => {
            (table, &machine.listing.words[start..][..length as usize], 0)
        }
        Destination::Position(sum) => return value_of_sum(&machine.store.positions, sum, &value_at),
    };
    let (instance, width) = (machine.tables[table].instance, machine.tables[table].cells.axes());
    // One key may have no words, where a list of keys has some in each.
    if width == 0 && matches!(destination, Destination::Key(..)) {
        return None;
    }
    while let Some((key, rest)) = words.split_at_checked(width.max(1)) {
        (total, words) = (total ^ value_at(instance, &key[machine.side_words(table)..])?, rest);
    }
    Some(total)
}

#[inline(never)]
fn value_of_sum(
    positions: &Positions,
    sum: Position,
    value_at: &dyn Fn(InstanceId, &[Word]) -> Option<u32>,
) -> Option<u32> {
    positions.terms(sum).into_iter().try_fold(0, |total, (part, copies)| {
        let PositionView::Single(instance, key) = positions.view(part) else { return None };
        let value = value_at(instance, key)?;
        Some(if copies % 2 == 1 { total ^ value } else { total })
    })
}
