//! Threads beside the caller's.

pub use std::thread::sleep;

use super::memory::address_space;

/// The memory that each of several engines should have to itself.
const MEMORY_FOR_ENGINE: usize = 256 << 20;
const HELPER_STACK: usize = 256 << 10;

/// How many engines may work at once within `memory`: at most `wanted`, or else one for each core. Where addresses
/// are rationed, there is room for one stack.
pub fn parallelism(memory: usize, wanted: Option<usize>) -> usize {
    let cores = wanted.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
    if address_space().is_some() { 1 } else { cores.min(memory / MEMORY_FOR_ENGINE).max(1) }
}

/// Starts a thread that takes little of the address space. Nothing waits for its end.
pub fn spawn_helper(name: &str, work: impl FnOnce() + Send + 'static) -> std::io::Result<()> {
    std::thread::Builder::new().name(name.into()).stack_size(HELPER_STACK).spawn(work).map(drop)
}
