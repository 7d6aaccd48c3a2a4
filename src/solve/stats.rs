//! Counts the solver's work: for `--stats`, for the progress line, and to keep an attempt within its allowance.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use crate::ir::Fold;
use crate::runtime::{Fault, Result, Runtime};

/// Positions are counted in batches, so that the common path is one subtraction.
const BATCH: u64 = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Method {
    Grundy,
    Xor,
    Cutoff,
    Minimax,
    Sweep,
    Runs,
    Splits,
    Rule,
    Period,
    Pruned,
    Retrograde,
    Smith,
    Values,
    Nim,
    MisereNim,
    MisereSearch,
    Jia,
    Suspense,
    Whole,
}

impl Method {
    pub fn description(self) -> &'static str {
        match self {
            Method::Grundy => "Grundy values, by the mex of the options",
            Method::Xor => "the Sprague-Grundy theorem: xor of the parts' Grundy values",
            Method::Cutoff => "memoized search that stops at the first winning move",
            Method::Minimax => "memoized minimax over scores",
            Method::Sweep => "bottom-up fill",
            Method::Runs => "loops of moves scanned as runs of cells",
            Method::Splits => "take-and-break kernel, with the sparse-space method where it pays",
            Method::Rule => "rules recognised as a take-and-break game",
            Method::Period => "period proved by the Guy-Smith theorem",
            Method::Pruned => "pruned search for Grundy values (Lemoine and Viennot)",
            Method::Retrograde => "retrograde analysis",
            Method::Smith => "Smith's generalized Grundy values",
            Method::Values => "canonical forms: the sum of the parts' values",
            Method::Nim => "Bouton's rule for Nim",
            Method::MisereNim => "Bouton's rule for misère Nim",
            Method::MisereSearch => "misère search over sorted, reduced parts",
            Method::Jia => "the Sprague-Grundy-Jia theorem",
            Method::Suspense => "suspense numbers (Every-SG)",
            Method::Whole => "search of the whole position",
        }
    }
}

/// The number of positions that have been worked on, for another thread to read.
#[derive(Clone, Debug, Default)]
pub struct Progress(Arc<AtomicU64>);

impl Progress {
    pub fn positions(&self) -> u64 {
        self.0.load(Relaxed)
    }
}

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
pub(super) struct Meter {
    /// The positions that are left in this batch, and after it if an attempt is under way.
    batch: u64,
    fuel: Option<u64>,
    progress: Progress,
    methods: Vec<Method>,
    noted: u32,
    compiled: usize,
    compile_time: Duration,
}

impl Meter {
    /// Hands back the rest of the batch, which was counted in advance.
    fn end_batch(&mut self, fuel: Option<u64>) {
        self.progress.0.fetch_sub(std::mem::take(&mut self.batch), Relaxed);
        self.fuel = fuel;
    }
}

impl Runtime {
    pub(super) fn is_attempting(&self) -> bool {
        self.solver.meter.fuel.is_some()
    }

    #[inline]
    pub(super) fn count_position(&mut self) -> Result<()> {
        if self.solver.meter.batch == 0 {
            self.next_batch()?;
        }
        self.solver.meter.batch -= 1;
        Ok(())
    }

    #[cold]
    fn next_batch(&mut self) -> Result<()> {
        self.stop.check()?;
        let meter = &mut self.solver.meter;
        meter.batch = meter.fuel.map_or(BATCH, |fuel| fuel.min(BATCH));
        meter.fuel = meter.fuel.map(|fuel| fuel - meter.batch);
        meter.progress.0.fetch_add(meter.batch, Relaxed);
        if meter.batch == 0 { Err(Fault::OutOfFuel) } else { Ok(()) }
    }

    /// Charges work that is as costly as this many positions.
    pub(super) fn count_positions(&mut self, count: usize) -> Result<()> {
        let mut left = count as u64;
        while left > self.solver.meter.batch {
            left -= std::mem::take(&mut self.solver.meter.batch);
            self.next_batch()?;
        }
        self.solver.meter.batch -= left;
        Ok(())
    }

    /// Runs `work` for at most `positions` positions. `None` means that those were too few.
    pub(super) fn with_fuel<T>(
        &mut self,
        positions: u64,
        work: impl FnOnce(&mut Runtime) -> Result<T>,
    ) -> Result<Option<T>> {
        let meter = &mut self.solver.meter;
        let outer = meter.fuel.map(|fuel| fuel + meter.batch);
        let granted = outer.map_or(positions, |outer| outer.min(positions));
        meter.end_batch(Some(granted));
        let result = self.isolated(work);
        let meter = &mut self.solver.meter;
        let used = granted - meter.fuel.unwrap_or(0) - meter.batch;
        meter.end_batch(outer.map(|outer| outer - used));
        match result {
            Err(Fault::OutOfFuel) if granted == positions => Ok(None),
            result => result.map(Some),
        }
    }

    /// The same for work that the user did not ask for, so that its errors are not the user's either.
    pub(super) fn attempt<T>(
        &mut self,
        positions: u64,
        work: impl FnOnce(&mut Runtime) -> Result<T>,
    ) -> Result<Option<T>> {
        match self.with_fuel(positions, work) {
            Err(Fault::Error(_) | Fault::Loopy(_)) => Ok(None),
            result => result,
        }
    }

    /// Runs work that must not be cut short by an attempt that happens to be under way.
    pub fn without_fuel<T>(&mut self, work: impl FnOnce(&mut Runtime) -> T) -> T {
        let outer = self.solver.meter.fuel.map(|fuel| fuel + self.solver.meter.batch);
        self.solver.meter.end_batch(None);
        let result = work(self);
        self.solver.meter.end_batch(outer);
        result
    }

    #[inline]
    pub(super) fn note(&mut self, method: Method) -> Method {
        let meter = &mut self.solver.meter;
        if meter.noted >> method as u32 & 1 == 0 {
            meter.noted |= 1 << method as u32;
            meter.methods.push(method);
        }
        method
    }

    /// Roughly how many positions have been worked on, and the number of tables.
    pub fn work_done(&self) -> (u64, usize) {
        (self.solver.meter.progress.positions(), self.solver.tables.all.len())
    }

    pub fn note_compilation(&mut self, time: Duration) {
        self.solver.meter.compiled += 1;
        self.solver.meter.compile_time += time;
    }

    pub fn report_progress_to(&mut self, progress: Progress) {
        self.solver.meter.progress = progress;
    }

    pub fn progress(&self) -> Progress {
        self.solver.meter.progress.clone()
    }

    pub fn stats(&self) -> Stats {
        let (known, meter) = (&self.solver.known, &self.solver.meter);
        let searched = known.outcomes.len() + known.remoteness.len() + known.suspense.len() + known.scores.len();
        let mut stats = Stats {
            positions: (searched + known.values.len() + known.generalized.len() + known.forms.settled()) as u64,
            methods: meter.methods.clone(),
            compiled: meter.compiled,
            compile_time: meter.compile_time,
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
