//! How much memory the process may use, and how much it does.

use std::sync::LazyLock;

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

/// The memory that counts against the limit. Where addresses are rationed, those that are merely reserved count too,
/// and so does the room that a growing array needs while it moves.
pub fn memory_in_use(limit: usize) -> usize {
    static ADDRESS_SPACE: LazyLock<Option<u64>> = LazyLock::new(address_space);
    let Some(usage) = memory_stats::memory_stats() else { return 0 };
    let Some(cap) = *ADDRESS_SPACE else { return usage.physical_mem };
    let left = (cap as usize).saturating_sub(usage.virtual_mem).saturating_sub(usage.physical_mem);
    usage.physical_mem.max(limit.saturating_sub(left))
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

/// The limit is on resident memory, and glibc keeps freed pages unless it is asked for them.
pub fn give_memory_back() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[allow(unsafe_code)]
    // SAFETY: `malloc_trim` takes no pointer, is thread-safe, and touches only memory that is already free.
    unsafe {
        libc::malloc_trim(0);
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
pub(super) fn address_space() -> Option<u64> {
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
pub(super) fn address_space() -> Option<u64> {
    None
}
