//! The platform of a process, on Linux, macOS or Windows.

pub mod files;
pub mod memory;
pub mod stack;
pub mod threads;
pub mod watchdog;

/// The time.
pub mod clock {
    pub use std::time::Instant;

    /// Whether [`Instant::now`] advances.
    pub fn is_running() -> bool {
        true
    }
}
