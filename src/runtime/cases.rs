//! The runtime's side of sharing a statement's cases between threads.

use super::{Result, Runtime};
use crate::data::Data;

pub trait Cases {
    /// Whether the next case is this thread's to run.
    fn claim(&mut self, runtime: &Runtime) -> bool;

    /// Waits for all the cases after the last, and puts everybody's rows in order.
    fn gather(&mut self, runtime: &Runtime, rows: &mut Vec<Vec<Data>>) -> Result<()>;

    /// After the statement: the case from which it must be run again, since another thread has failed there.
    fn earlier_failure(&mut self, runtime: &Runtime) -> Option<u64>;
}

impl Runtime {
    pub fn claim_case(&mut self) -> bool {
        self.with_cases(|cases, runtime| cases.claim(runtime)).unwrap_or(true)
    }

    pub fn gather_cases(&mut self) -> Result<()> {
        let mut collection = self.collections.pop();
        let mut no_rows = Vec::new();
        let rows = collection.as_mut().map_or(&mut no_rows, |collection| &mut collection.rows.rows);
        let gathered = self.with_cases(|cases, runtime| cases.gather(runtime, rows));
        self.collections.extend(collection);
        gathered.unwrap_or(Ok(()))
    }

    fn with_cases<T>(&mut self, work: impl FnOnce(&mut dyn Cases, &Runtime) -> T) -> Option<T> {
        let mut cases = self.cases.take()?;
        let result = work(&mut *cases, self);
        self.cases = Some(cases);
        Some(result)
    }
}
