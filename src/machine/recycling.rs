//! Drops the tables of instances that seem to be finished with, and uses their memory for new ones.
//!
//! A table only saves work, so dropping one is safe whenever no solver holds its number, which is while no body runs.
//! A sweep over many graphs or rule sets then needs a few tables at a time. An instance that is asked about again
//! after its table was dropped keeps the next one, so nothing is solved more than twice unless memory is short.

use super::caches::Caches;
use super::{Machine, Table, TableId};
use crate::ir::Fold;
use crate::strategy::{Method, Shortcut};

/// A larger table stays until memory is short.
const LARGEST_DROPPED: usize = 1 << 20;

#[derive(Default)]
pub(super) struct Recycling {
    /// The tables that have been made since the last were dropped.
    pub recent: Vec<TableId>,
    /// For each game and fold, tables that belong to no instance.
    free: Vec<[Vec<TableId>; Fold::COUNT]>,
    /// The number of bodies that are running.
    pub bodies: usize,
    /// The tables' allowance when they were last dropped for lack of memory.
    pressed_at: Option<usize>,
}

impl Recycling {
    pub fn free(&mut self, game: usize, fold: Fold) -> &mut Vec<TableId> {
        if self.free.len() <= game {
            self.free.resize_with(game + 1, Default::default);
        }
        &mut self.free[game][fold as usize]
    }
}

impl Machine {
    /// Counts as a running body, so that no table is dropped meanwhile.
    #[inline(always)]
    pub fn holding_tables<T>(&mut self, work: impl FnOnce(&mut Machine) -> T) -> T {
        self.recycling.bodies += 1;
        let result = work(self);
        self.recycling.bodies -= 1;
        result
    }

    #[inline]
    pub(super) fn has_running_bodies(&self) -> bool {
        self.recycling.bodies > 0
    }

    /// Makes a table forget all that it has of its instance.
    pub(super) fn empty_table(&mut self, id: TableId) {
        self.unlink(id);
        let table = &mut self.tables[id];
        self.record.positions += table.cells.count() as u64;
        table.cells.clear();
        (table.large, table.caches) = (None, Caches::default());
    }

    /// Called before a program names a position of a game with fixed parameters.
    #[inline]
    pub fn recycle_tables(&mut self) {
        let Recycling { recent, bodies, .. } = &self.recycling;
        if *bodies == 0 && !recent.is_empty() && self.strategy.allows(Shortcut::Recycling) {
            let allowance = self.stop.allowance();
            let most = self.recycling.pressed_at.map_or(self.stop.memory_limit() / 4 * 3, |before| before / 4 * 3);
            if allowance < most || recent.len() >= self.strategy.thresholds.most_recent_tables {
                self.drop_tables(allowance < most);
            }
        }
    }

    #[inline(never)]
    fn drop_tables(&mut self, is_pressed: bool) {
        let mut dropped = std::mem::take(&mut self.recycling.recent);
        if is_pressed {
            // The newest may well be the one that is about to be asked.
            let newest = dropped.last().map(|&id| self.tables[id].instance);
            let has_fixed = |table: &&Table| self.game_of(table.id).has_fixed();
            let all = self.tables.iter().filter(has_fixed).filter(|table| Some(table.instance) != newest);
            dropped = all.filter(|table| self.tables.is_in_use(table)).map(|table| table.id).collect();
        } else {
            dropped.retain(|&id| self.tables[id].cells.bytes() <= LARGEST_DROPPED);
        }
        for &id in &dropped {
            self.empty_table(id);
            for user in std::mem::take(&mut self.tables[id].users) {
                self.unlink(user);
            }
            self.tables.forget(id);
            self.recycling.free(self.tables[id].game.0, self.tables[id].fold).push(id);
            self.record.methods.insert(Method::Recycling);
        }
        dropped.clear();
        self.recycling.recent = dropped;
        if is_pressed {
            self.recycling.pressed_at = Some(self.stop.allowance());
        }
    }
}
