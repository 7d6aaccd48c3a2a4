//! Limits on time, memory and depth.
//!
//! One flag ends every kind of loop. A watching thread raises it when the clock or the process's resident memory
//! passes its limit, so that pages count when they are touched, whoever asked for them.

mod stop;

use std::sync::LazyLock;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

pub use stop::{Stop, Stopped};

/// How often the watch looks. A program can touch only some megabytes in this time.
const WATCH_INTERVAL: Duration = Duration::from_millis(4);

/// The part of a stack that is kept for the runtime's own frames, and for compiling, when a program's calls end.
const STACK_MARGIN: usize = 16 << 20;
const LEAST_STACK: usize = 64 << 20;
/// Under a tight `ulimit -v`. With less, the checker would at once ask for a stack of its own.
const LEAST_RATIONED_STACK: usize = 24 << 20;
const MOST_STACK: usize = if usize::BITS > 32 { 2 << 30 } else { 256 << 20 };

/// The memory that each of several engines should have to itself.
const MEMORY_FOR_ENGINE: usize = 256 << 20;

/// Half of the memory that the machine, the container and the process's own limits leave.
pub fn default_memory() -> usize {
    static HALF: LazyLock<usize> = LazyLock::new(|| {
        let mut system = sysinfo::System::new();
        system.refresh_memory();
        let machine = Some(system.available_memory()).filter(|&bytes| bytes > 0).unwrap_or(8 << 30);
        let container = system.cgroup_limits().map(|limits| limits.total_memory);
        let least = [container, group_limit(), address_space()].into_iter().flatten().fold(machine, u64::min);
        usize::try_from(least / 2).unwrap_or(usize::MAX / 2)
    });
    *HALF
}

/// How many engines may work at once within `memory`. Where addresses are rationed, there is room for one stack.
pub fn parallelism(memory: usize) -> usize {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    if address_space().is_some() { 1 } else { cores.min(memory / MEMORY_FOR_ENGINE).max(1) }
}

/// Keeps threads from using up a rationed address space. glibc would reserve 64 MB for each that allocates.
/// This is for a process to call before it starts any thread.
pub fn spare_address_space() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    if address_space().is_some() {
        // SAFETY: `mallopt` takes two integers, and sets a parameter of the allocator under the allocator's own lock.
        #[allow(unsafe_code)]
        unsafe {
            libc::mallopt(libc::M_ARENA_MAX, 1)
        };
    }
}

/// The least limit on the control group of this process and those above it, which need not be the container's root.
fn group_limit() -> Option<u64> {
    let groups = std::fs::read_to_string("/proc/self/cgroup").ok()?;
    let limits = groups.lines().filter_map(|line| {
        let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
        let (root, file) = match controllers {
            "" => ("/sys/fs/cgroup", "memory.max"),
            "memory" => ("/sys/fs/cgroup/memory", "memory.limit_in_bytes"),
            _ => return None,
        };
        let read = |group: &std::path::Path| std::fs::read_to_string(format!("{root}{}/{file}", group.display())).ok();
        std::path::Path::new(group).ancestors().filter_map(|group| read(group)?.trim().parse().ok()).min()
    });
    limits.min()
}

/// The limit that `ulimit -v` or `ulimit -d` sets.
#[cfg(unix)]
fn address_space() -> Option<u64> {
    let soft = |resource: rlimit::Resource| resource.get_soft().ok().filter(|&bytes| bytes != rlimit::INFINITY);
    [
        rlimit::Resource::DATA,
        #[cfg(not(target_os = "openbsd"))]
        rlimit::Resource::AS,
    ]
    .into_iter()
    .filter_map(soft)
    .min()
}

#[cfg(not(unix))]
fn address_space() -> Option<u64> {
    None
}

/// The memory that counts against the limit. Where addresses are rationed, those that are merely reserved count too,
/// and so does the room that a growing array needs while it moves.
pub fn memory_in_use(limit: usize) -> usize {
    static ADDRESS_SPACE: LazyLock<Option<u64>> = LazyLock::new(address_space);
    let Some(usage) = memory_stats::memory_stats() else { return 0 };
    let Some(cap) = *ADDRESS_SPACE else { return usage.physical_mem };
    let left = (cap as usize).saturating_sub(usage.virtual_mem).saturating_sub(usage.physical_mem);
    usage.physical_mem.max(limit.saturating_sub(left))
}

/// Raises `stop` when a limit is passed, until it is dropped.
pub struct Watch {
    alive: Option<mpsc::Sender<()>>,
    thread: Option<JoinHandle<()>>,
}

/// Waits for the thread, so that it cannot raise the flag on a later computation.
impl Drop for Watch {
    fn drop(&mut self) {
        self.alive = None;
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

impl Watch {
    pub fn start(stop: &Stop, deadline: Option<Instant>) -> Watch {
        let (alive, dropped) = mpsc::channel();
        let stop = stop.clone();
        let watch = move || {
            while dropped.recv_timeout(WATCH_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                    stop.raise(Stopped::Timeout);
                } else if stop.room() == 0 {
                    stop.raise(Stopped::Memory);
                }
            }
        };
        Watch { alive: Some(alive), thread: spawn_helper("limits", watch) }
    }
}

/// Starts a thread that takes little of the address space, unless the system refuses.
pub fn spawn_helper(name: &str, work: impl FnOnce() + Send + 'static) -> Option<JoinHandle<()>> {
    std::thread::Builder::new().name(name.into()).stack_size(256 << 10).spawn(work).ok()
}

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
