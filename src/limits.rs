//! Limits on time and memory.
//!
//! One flag ends every kind of loop. The platform's watchdog raises it when the clock or the memory in use passes its
//! limit, so that memory counts whoever has asked for it.

mod stop;
mod watch;

pub use stop::{Charge, Stop, Stopped};
pub use watch::Watch;

pub use crate::platform::memory::give_back as give_memory_back;
