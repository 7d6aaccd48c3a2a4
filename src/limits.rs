//! Limits on time, memory and depth.
//!
//! One flag ends every kind of loop. A watching thread raises it when the clock or the process's resident memory
//! passes its limit, so that pages count when they are touched, whoever asked for them.

mod memory;
mod stack;
mod stop;
mod watch;

pub use memory::{default_memory, give_memory_back, memory_in_use, parallelism, spare_address_space};
pub use stack::{on_large_stack, stack_pointer};
pub use stop::{Stop, Stopped};
pub use watch::{Watch, spawn_helper};
