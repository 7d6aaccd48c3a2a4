//! The large stack that programs run on.

use super::memory::address_space;

/// The part of a stack that is kept for the runtime's own frames, and for compiling, when a program's calls end.
const STACK_MARGIN: usize = 16 << 20;
const LEAST_STACK: usize = 64 << 20;
/// Under a tight `ulimit -v`. With less, the checker would at once ask for a stack of its own.
const LEAST_RATIONED_STACK: usize = 24 << 20;
const MOST_STACK: usize = if usize::BITS > 32 { 2 << 30 } else { 256 << 20 };

/// Runs `work` on a stack in proportion to the memory limit. Its pages count as memory once they are touched, and
/// are given back afterwards. `work` gets the lowest address that a program's own calls may reach.
pub fn on_large_stack<T>(memory: usize, work: impl FnOnce(usize) -> T) -> T {
    let cap = address_space().map_or(usize::MAX, |cap| cap as usize);
    let least = (cap / 4).clamp(LEAST_RATIONED_STACK, LEAST_STACK);
    let size = (memory / 2).min(cap / 8).clamp(least, MOST_STACK);
    let margin = STACK_MARGIN.min(size / 4);
    if address_space().is_some() {
        // stacker panics if there is no room. A refusal from the allocator is reported as a limit.
        drop(std::hint::black_box(Vec::<u8>::with_capacity(size + (1 << 20))));
    }
    stacker::grow(size, || work(stack_pointer() - stacker::remaining_stack().unwrap_or(size) + margin))
}

/// An address in the caller's frame.
#[inline(always)]
pub fn stack_pointer() -> usize {
    let marker = 0u8;
    std::ptr::from_ref(&marker).addr()
}
