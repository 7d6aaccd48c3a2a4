//! Holds one computation to its limits.

use std::time::Duration;

use super::stop::{Stop, Stopped};
use crate::platform::clock::Instant;
use crate::platform::stack;
use crate::platform::watchdog::Duty;

/// Raises the flag when a limit is passed, until it is dropped.
pub struct Watch(Duty);

impl Watch {
    /// The time counts from now. Without a limit on it, the clock is never read.
    pub fn start(stop: &Stop, timeout: Option<Duration>) -> Watch {
        let (stop, deadline) = (stop.clone(), timeout.and_then(|timeout| Instant::now().checked_add(timeout)));
        Watch(Duty::start(move |earlier_rounds| {
            if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                stop.raise(Stopped::Timeout);
            } else if earlier_rounds > 0 && stop.room() == 0 {
                // The first round may come at once, before an entry that frees memory has had time to.
                stop.raise(Stopped::Memory);
            }
        }))
    }
}

/// Only a long computation can have touched much of its stack, whose pages would count against the next one.
impl Drop for Watch {
    fn drop(&mut self) {
        if self.0.has_lasted() {
            stack::release();
        }
    }
}
