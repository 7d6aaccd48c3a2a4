//! What `--stats` reports: the tables, the methods that were used, and the time spent compiling.

use std::time::Duration;

use super::Method;
use crate::ir::Fold;
use crate::runtime::Runtime;

#[derive(Clone, Debug, Default)]
pub struct Stats {
    /// The keys in all tables, and the positions that searches have settled.
    pub positions: u64,
    pub tables: Vec<TableStats>,
    pub methods: Vec<Method>,
    pub compiled: usize,
    pub compile_time: Duration,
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

#[derive(Default)]
pub(super) struct Record {
    /// A bit for each of `methods`.
    noted: u32,
    methods: Vec<Method>,
    compiled: usize,
    compile_time: Duration,
}

impl Runtime {
    #[inline]
    pub(super) fn note(&mut self, method: Method) -> Method {
        let record = &mut self.solver.record;
        if record.noted >> method as u32 & 1 == 0 {
            record.noted |= 1 << method as u32;
            record.methods.push(method);
        }
        method
    }

    pub fn note_compilation(&mut self, time: Duration) {
        self.solver.record.compiled += 1;
        self.solver.record.compile_time += time;
    }

    pub fn stats(&self) -> Stats {
        let (known, record) = (&self.solver.known, &self.solver.record);
        let searched = known.outcomes.len() + known.remoteness.len() + known.suspense.len() + known.scores.len();
        let mut stats = Stats {
            positions: (searched + known.values.len() + known.generalized.len() + known.forms.settled()) as u64,
            methods: record.methods.clone(),
            compiled: record.compiled,
            compile_time: record.compile_time,
            tables: Vec::new(),
        };
        for table in self.solver.tables.all.iter().filter(|table| table.cells.count() > 0) {
            let game = &self.store.positions.instance(table.instance).game.name;
            let (holds, method) = match table.fold {
                Fold::Grundy => ("Grundy values", Some(Method::Grundy)),
                Fold::Outcome => ("outcomes", table.native.map(|_| Method::Cutoff)),
                Fold::Misere => ("misère outcomes", Some(Method::Cutoff)),
                Fold::Score => ("scores", Some(Method::Minimax)),
                Fold::Memo => ("results", None),
            };
            stats.methods.extend(method);
            let layout = if table.cells.is_dense() { "dense" } else { "hashed" };
            let same = |row: &TableStats| (&row.game, row.holds, row.layout) == (game, holds, layout);
            let index = stats.tables.iter().position(same).unwrap_or_else(|| {
                stats.tables.push(TableStats { game: game.clone(), holds, layout, tables: 0, keys: 0, bytes: 0 });
                stats.tables.len() - 1
            });
            let (row, keys) = (&mut stats.tables[index], table.cells.count().max(table.heaps.tabulated()));
            (row.tables, row.keys, row.bytes) = (row.tables + 1, row.keys + keys, row.bytes + table.cells.bytes());
            stats.positions += keys as u64;
        }
        stats.methods.sort();
        stats.methods.dedup();
        stats
    }
}
