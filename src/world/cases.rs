//! A statement's side of sharing its cases between threads.

use super::World;
use crate::data::Data;
use crate::machine::{Machine, Result};

pub trait Cases {
    /// Whether the next case is this thread's to run.
    fn claim(&mut self, machine: &mut Machine) -> bool;

    /// Waits for all the cases after the last, and puts everybody's rows in order.
    fn gather(&mut self, machine: &Machine, rows: &mut Vec<Vec<Data>>) -> Result<()>;

    /// After the statement: the case from which it must be run again, since another thread has failed there.
    fn earlier_failure(&mut self, machine: &Machine) -> Option<u64>;
}

impl World {
    pub fn claim_case(&mut self, machine: &mut Machine) -> bool {
        self.cases.as_mut().is_none_or(|cases| cases.claim(machine))
    }

    pub fn gather_cases(&mut self, machine: &Machine) -> Result<()> {
        let mut no_rows = Vec::new();
        let rows = self.collections.last_mut().map_or(&mut no_rows, |collection| &mut collection.rows.rows);
        self.cases.as_mut().map_or(Ok(()), |cases| cases.gather(machine, rows))
    }
}
