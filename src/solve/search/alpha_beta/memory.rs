//! What alpha-beta keeps between queries: its tables of bounds, and what it has learnt of the order and the cost of moves.

use super::Aim;
use crate::ir::Word;
use crate::machine::{Machine, TableId};
use crate::passes;
use crate::solve::search::MOST_DEPTH;
use crate::solve::search::bounds::{Bounds, Entry, Finding};
use crate::solve::search::order::Order;

pub struct Memory {
    /// Two for each table of results: one for its own aim, and one for haste. Each has the table's serial number,
    /// since that may be used again for another instance.
    bounds: Vec<(u64, Bounds)>,
    /// For each game, whether its surveys can defer moves: the one that goes on at `victory`, and the one that ends there.
    defers: Vec<[Option<bool>; 2]>,
    pub(super) order: Order,
    /// One for each depth.
    pub(super) levels: Vec<Level>,
    /// By what share the fewest replies to a move have lately been below the most. It is about the share of the work
    /// that counting them saves: none where every move leaves as many, as when marks are put on a board.
    pub(super) contrast: f32,
    /// How often replies have been counted by listing them.
    pub(super) counts: u64,
}

/// What has lately been usual at one depth.
#[derive(Clone, Copy)]
pub struct Level {
    /// The positions that the test of a move takes.
    pub work: f32,
    /// The moves of a position that are tried, less those that are listed in vain.
    pub balance: f32,
}

impl Level {
    #[inline]
    pub fn note_work(&mut self, positions: u64) {
        self.work += (positions as i64 as f32 - self.work) / 32.0;
    }

    #[inline]
    pub fn note_moves(&mut self, tried: usize, listed: usize) {
        self.balance += ((2 * tried as i32 - listed as i32) as f32 - self.balance) / 256.0;
    }
}

impl Default for Memory {
    fn default() -> Memory {
        let levels = vec![Level { work: f32::from(u8::MAX), balance: 0.0 }; MOST_DEPTH + 1];
        Memory { bounds: Vec::new(), defers: Vec::new(), order: Order::default(), levels, contrast: 1.0, counts: 0 }
    }
}

#[inline]
fn place_of(table: TableId, aim: Aim) -> usize {
    2 * table.0 as usize + usize::from(aim == Aim::Haste)
}

impl Memory {
    /// Where none can be, one survey serves for all positions, and is compiled once.
    #[inline]
    pub(super) fn can_defer(&mut self, machine: &Machine, table: TableId, ends_at_victory: bool) -> bool {
        let game = machine.tables[table].game;
        if self.defers.len() <= game.0 {
            self.defers.resize(game.0 + 1, [None; 2]);
        }
        let known = &mut self.defers[game.0][usize::from(ends_at_victory)];
        *known.get_or_insert_with(|| passes::defers_moves(&machine.program, game, ends_at_victory))
    }

    pub(super) fn note_contrast(&mut self, contrast: f32) {
        self.contrast += (contrast - self.contrast) / 64.0;
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, table: TableId, aim: Aim, key: &[Word]) {
        if let Some((_, bounds)) = self.bounds.get(place_of(table, aim)) {
            bounds.slots.prefetch(key);
        }
    }

    /// Lends a table's slots to the listing while `list` runs, so that those of its moves load while the rules go on.
    #[inline(always)]
    pub(super) fn prefetching<T>(
        &mut self,
        machine: &mut Machine,
        (table, aim): (TableId, Aim),
        list: impl FnOnce(&mut Machine) -> T,
    ) -> T {
        let mut exchange = |machine: &mut Machine| {
            if let Some((_, bounds)) = self.bounds.get_mut(place_of(table, aim)) {
                std::mem::swap(&mut bounds.slots, &mut machine.listing.prefetched);
            }
        };
        exchange(machine);
        let result = list(machine);
        exchange(machine);
        result
    }

    #[inline(always)]
    pub(super) fn entry(&self, machine: &Machine, table: TableId, aim: Aim, key: &[Word]) -> Entry {
        let entry = match self.bounds.get(place_of(table, aim)) {
            Some((serial, bounds)) if *serial == machine.tables[table].serial => bounds.get(key),
            _ => Entry::UNKNOWN,
        };
        Entry { low: entry.low.max(-aim.largest()), high: entry.high.min(aim.largest()), ..entry }
    }

    #[inline]
    pub(super) fn store(&mut self, machine: &Machine, table: TableId, aim: Aim, key: &[Word], found: Finding) {
        let (place, serial) = (place_of(table, aim), machine.tables[table].serial);
        if self.bounds.len() <= place {
            self.bounds.resize_with(place + 1, Default::default);
        }
        if self.bounds[place].0 != serial {
            self.bounds[place] = (serial, Bounds::default());
        }
        self.bounds[place].1.narrow(key, found, machine.strategy.thresholds.most_bounds, &machine.stop);
    }
}
