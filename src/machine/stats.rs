//! What `--stats` reports: the tables, the methods that have run, and the time spent compiling.

use std::time::Duration;

use super::Machine;
use crate::ir::Fold;
use crate::strategy::{Method, Methods};

#[derive(Clone, Debug, Default)]
pub struct Record {
    pub methods: Methods,
    /// The positions that have been solved outside the cells of tables.
    pub positions: u64,
    pub compiled: usize,
    pub compile_time: Duration,
}

#[derive(Clone, Debug)]
pub struct Stats {
    /// Its positions include the keys of all tables.
    pub record: Record,
    pub tables: Vec<TableStats>,
}

/// The tables of one game that have the same fold and layout, taken together.
#[derive(Clone, Debug)]
pub struct TableStats {
    pub game: String,
    pub holds: &'static str,
    pub layout: &'static str,
    pub tables: usize,
    pub keys: usize,
    pub bytes: usize,
}

impl Machine {
    /// Records that a method has run.
    #[inline]
    pub fn note(&mut self, method: Method) -> Method {
        self.record.methods.insert(method);
        method
    }

    pub fn stats(&self) -> Stats {
        let mut stats = Stats { record: self.record.clone(), tables: Vec::new() };
        if self.store.lists.keys.has_packed {
            stats.record.methods.insert(Method::Packing);
        }
        for table in self.tables.iter().filter(|table| table.cells.count() > 0) {
            let game = &self.game_of(table.id).name;
            let holds = match table.fold {
                Fold::Grundy => "Grundy values",
                Fold::Outcome => "outcomes",
                Fold::Misere => "misère outcomes",
                Fold::Score => "scores",
                Fold::Memo => "results",
            };
            let layout = match (table.cells.is_dense(), table.cells.is_layered()) {
                (true, _) => "dense",
                (_, true) => "layered",
                _ => "hashed",
            };
            if table.cells.has_had_layers {
                stats.record.methods.insert(Method::Layers);
            }
            if table.cells.has_had_totals {
                stats.record.methods.insert(Method::Totals);
            }
            if table.cells.has_had_buckets {
                stats.record.methods.insert(Method::Buckets);
            }
            let same = |row: &TableStats| (&row.game, row.holds, row.layout) == (game, holds, layout);
            let index = stats.tables.iter().position(same).unwrap_or_else(|| {
                stats.tables.push(TableStats { game: game.clone(), holds, layout, tables: 0, keys: 0, bytes: 0 });
                stats.tables.len() - 1
            });
            let (row, keys) = (&mut stats.tables[index], table.cells.count());
            (row.tables, row.keys, row.bytes) = (row.tables + 1, row.keys + keys, row.bytes + table.cells.bytes());
            stats.record.positions += keys as u64;
        }
        stats
    }
}
