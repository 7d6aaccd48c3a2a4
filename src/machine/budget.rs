//! Counts work, for the progress line and to bound the work that the solver chooses to do.
//!
//! There are two units. *Positions* are counted by the solvers. *Steps* are the rounds of loops and the calls of both
//! back ends, so that one position whose body runs for ever cannot hold up an attempt. Neither depends on the clock.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::{Cause, Fault, Machine, Result, Signal};
use crate::limits::Stopped;

/// Positions are counted in batches, so that the common path is one subtraction.
const BATCH: u64 = 1024;
/// A call counts for more than a round, since its frame takes memory too.
pub const STEPS_FOR_CALL: i64 = 16;
/// An attempt has smaller batches, and gives up if one of them takes more steps than this.
const ATTEMPT_BATCH: u64 = 64;
const STEPS_FOR_BATCH: i64 = 1 << 23;
/// In all it has the steps of one batch, and these for each position that it is allowed.
const STEPS_FOR_POSITION: i64 = 1 << 14;

/// How far the work has come, for another thread to read: the positions, and the first moves of a search.
#[derive(Clone, Debug, Default)]
pub struct Progress(Arc<AtomicU64>, Arc<AtomicU64>);

impl Progress {
    pub fn positions(&self) -> u64 {
        self.0.load(Relaxed)
    }

    /// How many of the first moves the search in hand has settled, and how many there are.
    pub fn first_moves(&self) -> Option<(u64, u64)> {
        Some(self.1.load(Relaxed)).filter(|&both| both != 0).map(|both| (both >> 32, both & u64::from(u32::MAX)))
    }

    pub fn set_first_moves(&self, settled: usize, count: usize) {
        self.1.store((settled as u64) << 32 | count as u64, Relaxed);
    }
}

pub struct Budget {
    /// The steps that are left for this batch. Native code counts them down too.
    pub(super) steps: i64,
    /// The positions that are left in this batch, and after it if there is a limit.
    pub(super) batch: u64,
    allowance: Option<u64>,
    /// The positions of all batches so far.
    granted: u64,
    /// The steps that an attempt has left for its later batches.
    spare_steps: Option<i64>,
    /// The moves that scans have gone through without taking a step for each. It wraps round.
    pub scanned: u64,
    pub progress: Progress,
}

impl Default for Budget {
    fn default() -> Budget {
        Budget {
            steps: i64::MAX,
            batch: 0,
            allowance: None,
            granted: 0,
            spare_steps: None,
            scanned: 0,
            progress: Progress::default(),
        }
    }
}

impl Budget {
    /// The positions that this machine has worked on.
    pub fn positions(&self) -> u64 {
        self.granted - self.batch
    }

    /// Counts a position, unless that needs a new batch.
    #[inline(always)]
    pub fn take_position(&mut self) -> bool {
        self.batch.checked_sub(1).map(|left| self.batch = left).is_some()
    }

    /// Whether the work in hand is limited to some number of positions.
    pub fn is_limited(&self) -> bool {
        self.allowance.is_some()
    }

    /// Whether the work in hand may be needless to the program.
    #[inline]
    pub fn is_speculating(&self) -> bool {
        self.spare_steps.is_some()
    }

    /// Takes steps off the budget, and leaves it to later work to find that there are none left.
    pub fn charge(&mut self, steps: i64) {
        self.steps -= steps;
    }

    #[inline]
    pub fn count_scanned(&mut self, moves: i64) {
        self.scanned = self.scanned.wrapping_add(moves as u64);
    }

    /// All the steps that the attempt in hand has left.
    fn steps_left(&self) -> Option<i64> {
        self.spare_steps.map(|spare| spare + self.steps)
    }

    fn give_steps(&mut self, steps: Option<i64>) {
        self.steps = steps.map_or(i64::MAX, |steps| steps.min(STEPS_FOR_BATCH));
        self.spare_steps = steps.map(|steps| steps - self.steps);
    }

    /// Sets the allowance, and returns what was left of the last. The rest of the batch was counted in advance.
    fn allow(&mut self, allowance: Option<u64>) -> Option<u64> {
        let unused = std::mem::take(&mut self.batch);
        self.progress.0.fetch_sub(unused, Relaxed);
        self.granted -= unused;
        std::mem::replace(&mut self.allowance, allowance).map(|left| left + unused)
    }
}

impl Machine {
    #[inline]
    pub fn count_position(&mut self) -> Result<()> {
        if self.budget.batch == 0 {
            self.next_batch()?;
        }
        self.budget.batch -= 1;
        Ok(())
    }

    /// Charges work that is as costly as this many positions.
    #[inline]
    pub fn count_positions(&mut self, count: usize) -> Result<()> {
        let mut left = count as u64;
        while left > self.budget.batch {
            left -= std::mem::take(&mut self.budget.batch);
            self.next_batch()?;
        }
        self.budget.batch -= left;
        Ok(())
    }

    #[cold]
    fn next_batch(&mut self) -> Result<()> {
        self.stop.check()?;
        let budget = &mut self.budget;
        let size = if budget.is_speculating() { ATTEMPT_BATCH } else { BATCH };
        budget.give_steps(budget.steps_left());
        budget.batch = budget.allowance.map_or(size, |left| left.min(size));
        budget.allowance = budget.allowance.map(|left| left - budget.batch);
        budget.granted += budget.batch;
        budget.progress.0.fetch_add(budget.batch, Relaxed);
        if budget.batch == 0 { Err(Signal::OutOfPositions.into()) } else { Ok(()) }
    }

    /// Charges the rounds of a loop, and looks at the stop flag.
    #[inline]
    pub fn spend(&mut self, steps: i64) -> Result<()> {
        self.stop.check()?;
        self.budget.steps -= steps;
        if self.budget.steps < 0 { Err(Signal::GivenUp.into()) } else { Ok(()) }
    }

    /// Runs work that the program needs, for at most `positions` positions. `None` means that those were too few.
    pub fn take_turn<T>(&mut self, positions: u64, work: impl FnOnce(&mut Machine) -> Result<T>) -> Result<Option<T>> {
        let outer = self.budget.allow(None);
        let granted = outer.map_or(positions, |outer| outer.min(positions));
        self.budget.allow(Some(granted));
        let result = self.isolated(work);
        let used = granted - self.budget.allow(None).unwrap_or(0);
        self.budget.allow(outer.map(|outer| outer - used));
        match result {
            Err(fault) if fault.is(Signal::OutOfPositions) && granted == positions => Ok(None),
            result => result.map(Some),
        }
    }

    /// The same for work that the program may not need. Its loops are bounded too, and it has no effects. It gives
    /// `None` in place of an error, which is not the user's, and in place of a request for too much memory.
    pub fn attempt<T>(&mut self, positions: u64, work: impl FnOnce(&mut Machine) -> Result<T>) -> Result<Option<T>> {
        let mut steps = STEPS_FOR_BATCH + STEPS_FOR_POSITION * positions.min(1 << 40) as i64;
        self.attempt_within(positions, &mut steps, work)
    }

    /// An attempt with a number of steps of its own, from which those that it uses are taken.
    pub fn attempt_within<T>(
        &mut self,
        positions: u64,
        steps: &mut i64,
        work: impl FnOnce(&mut Machine) -> Result<T>,
    ) -> Result<Option<T>> {
        let outer = self.budget.steps_left();
        let granted = outer.map_or(*steps, |outer| outer.min(*steps));
        self.budget.give_steps(Some(granted));
        let result = self.take_turn(positions, work);
        let used = granted - self.budget.steps_left().unwrap_or(0);
        self.budget.give_steps(outer.map(|outer| outer - used));
        *steps -= used;
        match result.as_ref().map_err(Fault::cause) {
            Err(Cause::Error | Cause::Loopy | Cause::Signal(Signal::GivenUp)) => Ok(None),
            Err(Cause::Stopped(Stopped::Memory)) if self.stop.check().is_ok() => Ok(None),
            _ => result,
        }
    }

    /// Runs work that may have effects: no driver unwinds it, and no turn ends in the middle of it.
    pub(super) fn uninterrupted<T>(&mut self, work: impl FnOnce(&mut Machine) -> T) -> T {
        if self.budget.is_speculating() {
            return self.isolated(work);
        }
        let outer = self.budget.allow(None);
        let result = self.isolated(work);
        self.budget.allow(outer);
        result
    }
}
