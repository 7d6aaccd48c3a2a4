//! The flag that every long loop polls, and the question that every large allocation asks first.

use std::sync::Arc;
use std::sync::atomic::{AtomicU8, AtomicUsize, Ordering::Relaxed};

use crate::platform::{memory, watchdog};

/// Why a computation was cut short. It fills a word, so that a `Result<Word, Stopped>` is returned in two registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u64)]
pub enum Stopped {
    Interrupted = 1,
    Timeout,
    Memory,
    /// Another thread that shares the work has made this one's needless. The user never sees it.
    Superseded,
}

/// A shared handle through which Ctrl-C, the clock and the memory watch end a computation.
/// The default one has no memory limit.
#[derive(Clone, Debug, Default)]
pub struct Stop(Arc<State>);

#[derive(Debug, Default)]
struct State {
    flag: AtomicU8,
    /// In bytes; 0 is no limit.
    memory_limit: AtomicUsize,
    /// The bytes of all [`Charge`]s.
    charged: AtomicUsize,
}

/// The bytes that a store holds.
pub struct Charge {
    stop: Stop,
    bytes: usize,
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.stop.0.charged.fetch_sub(self.bytes, Relaxed);
    }
}

/// Smaller allocations are left to the memory watch, since asking costs a system call.
const WORTH_ASKING: usize = 4 << 20;

impl Stop {
    /// Fails once the flag is raised. It costs one load.
    #[inline]
    pub fn check(&self) -> Result<(), Stopped> {
        watchdog::poll();
        match self.0.flag.load(Relaxed) {
            0 => Ok(()),
            1 => Err(Stopped::Interrupted),
            2 => Err(Stopped::Timeout),
            3 => Err(Stopped::Memory),
            _ => Err(Stopped::Superseded),
        }
    }

    /// Asks whether `count` more items of type `T` fit within the memory limit.
    #[inline]
    pub fn reserve<T>(&self, count: usize) -> Result<(), Stopped> {
        let bytes = count.saturating_mul(size_of::<T>());
        if bytes < WORTH_ASKING || bytes <= self.room() { Ok(()) } else { Err(Stopped::Memory) }
    }

    /// The bytes that are left under the memory limit.
    pub fn room(&self) -> usize {
        match self.0.memory_limit.load(Relaxed) {
            0 => memory::MOST,
            limit => limit.saturating_sub(memory::in_use(limit)),
        }
    }

    /// The memory limit, less the bytes that are charged. Unlike [`Stop::room`] it is the same in every run of a
    /// program, whatever else the process holds, so it may decide how data is laid out.
    pub fn allowance(&self) -> usize {
        self.memory_limit().saturating_sub(self.0.charged.load(Relaxed))
    }

    /// Takes `bytes` off the allowance for as long as the result lives.
    pub fn charge(&self, bytes: usize) -> Charge {
        self.0.charged.fetch_add(bytes, Relaxed);
        Charge { stop: self.clone(), bytes }
    }

    /// Raises the flag. The first reason stays.
    pub fn raise(&self, reason: Stopped) {
        let _ = self.0.flag.compare_exchange(0, reason as u8, Relaxed, Relaxed);
    }

    /// Lowers the flag if it was raised for this reason.
    pub fn withdraw(&self, reason: Stopped) {
        let _ = self.0.flag.compare_exchange(reason as u8, 0, Relaxed, Relaxed);
    }

    pub fn clear(&self) {
        self.0.flag.store(0, Relaxed);
    }

    /// In bytes.
    pub fn memory_limit(&self) -> usize {
        match self.0.memory_limit.load(Relaxed) {
            0 => memory::MOST,
            limit => limit,
        }
    }

    pub fn set_memory_limit(&self, bytes: usize) {
        self.0.memory_limit.store(bytes, Relaxed);
    }

    /// The address of the flag's byte, which native code polls. It is valid while any handle lives.
    pub fn flag_address(&self) -> usize {
        self.0.flag.as_ptr() as usize
    }
}
