//! The clock that the host has given. Without one, time stands still.

use std::cell::Cell;
use std::time::Duration;

thread_local! {
    static CLOCK: Cell<Option<fn() -> Duration>> = const { Cell::new(None) };
}

/// Gives the interpreter a clock, which WebAssembly lacks and [`Options::timeout`](crate::Options::timeout) needs.
///
/// `now` returns the time since any fixed moment, as `performance.now()` does in JavaScript.
pub fn set_clock(now: fn() -> Duration) {
    CLOCK.set(Some(now));
}

pub fn is_running() -> bool {
    CLOCK.get().is_some()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Instant(Duration);

impl Instant {
    pub fn now() -> Instant {
        Instant(CLOCK.get().map_or(Duration::ZERO, |now| now()))
    }

    pub fn elapsed(&self) -> Duration {
        Instant::now().0.saturating_sub(self.0)
    }

    pub fn checked_add(&self, time: Duration) -> Option<Instant> {
        self.0.checked_add(time).map(Instant)
    }
}
