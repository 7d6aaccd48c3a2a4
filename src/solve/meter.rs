//! Counts the positions that are worked on: for the progress line, and to keep an attempt within its allowance.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::runtime::{Fault, Result, Runtime};

/// Positions are counted in batches, so that the common path is one subtraction.
const BATCH: u64 = 1024;

/// The number of positions that have been worked on, for another thread to read.
#[derive(Clone, Debug, Default)]
pub struct Progress(Arc<AtomicU64>);

impl Progress {
    pub fn positions(&self) -> u64 {
        self.0.load(Relaxed)
    }
}

#[derive(Default)]
pub(super) struct Meter {
    /// The positions that are left in this batch, and after it if an attempt is under way.
    batch: u64,
    fuel: Option<u64>,
    progress: Progress,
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

    /// Roughly how many positions have been worked on, and the number of tables.
    pub fn work_done(&self) -> (u64, usize) {
        (self.solver.meter.progress.positions(), self.solver.tables.all.len())
    }

    pub fn report_progress_to(&mut self, progress: Progress) {
        self.solver.meter.progress = progress;
    }

    pub fn progress(&self) -> Progress {
        self.solver.meter.progress.clone()
    }
}
