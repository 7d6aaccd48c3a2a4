//! How much memory the process may use, and how much it does.

use std::sync::LazyLock;

use sysinfo::{MemoryRefreshKind, ProcessRefreshKind, ProcessesToUpdate, System};

/// The highest limit that has a meaning.
pub const MOST: usize = isize::MAX as usize;
/// What a machine that does not tell is taken to have.
const ASSUMED: u64 = 8 << 30;
/// In bytes: the shortest array that is sure to cover a huge page.
const LEAST_IN_HUGE_PAGES: usize = 4 << 20;

/// Half of the memory that the machine, the container and the process's own limits leave.
pub fn default_limit() -> usize {
    static HALF: LazyLock<usize> = LazyLock::new(|| {
        let available = available().unwrap_or(ASSUMED);
        usize::try_from(available).unwrap_or(usize::MAX).min(address_space().unwrap_or(usize::MAX)) / 2
    });
    *HALF
}

/// The memory that counts against the limit: the pages that the process has touched. Where addresses are rationed,
/// those that are merely reserved count too, and so does the room that a growing array needs while it moves.
pub fn in_use(limit: usize) -> usize {
    let Some(usage) = memory_stats::memory_stats() else { return 0 };
    let Some(cap) = address_space() else { return usage.physical_mem };
    let left = cap.saturating_sub(usage.virtual_mem).saturating_sub(usage.physical_mem);
    usage.physical_mem.max(limit.saturating_sub(left))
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

/// Gives memory to the pages of items that are all about to be written. Left to themselves they would take a page fault
/// each, or two if they are read first.
pub fn populate<T>(items: &mut [T]) {
    if size_of_val(items) >= 16 << 10 {
        advise(items, Advice::Populate);
    }
}

/// The room to ask for, if an array of this length is to have [`huge_pages`]. That advice would outlast a block of the
/// heap, and make later ones take more memory than they touch.
pub fn room_for_huge_pages<T>(length: usize) -> usize {
    if length >= LEAST_IN_HUGE_PAGES / size_of::<T>() { room_with_own_pages::<T>(length) } else { length }
}

/// For untouched items that will all be written, and then read in any order. In huge pages, a read seldom has to wait for
/// its address to be translated.
pub fn huge_pages<T>(items: &mut [T]) {
    if size_of_val(items) >= LEAST_IN_HUGE_PAGES {
        advise(items, Advice::HugePages);
    }
}

enum Advice {
    Populate,
    HugePages,
}

#[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
fn advise<T>(items: &mut [T], advice: Advice) {
    #[cfg(target_os = "linux")]
    {
        let (start, margin) = (items.as_mut_ptr().cast::<u8>(), items.as_ptr().addr() % 4096);
        let advice = match advice {
            Advice::Populate => libc::MADV_POPULATE_WRITE,
            Advice::HugePages => libc::MADV_HUGEPAGE,
        };
        // SAFETY: Neither advice changes any contents, and the range lies within pages that hold the items. A system that
        // lacks it, or has larger pages, refuses it, which does no harm.
        #[allow(unsafe_code)]
        unsafe {
            libc::madvise(start.wrapping_sub(margin).cast(), size_of_val(items) + margin, advice)
        };
    }
}

/// The room to ask for, so that a large array of this length gets pages of its own. Those cost nothing until they are
/// touched, and go back to the system as the array shrinks. Smaller blocks than 32 MB may come from glibc's heap, where
/// neither is so.
pub fn room_with_own_pages<T>(length: usize) -> usize {
    let is_worth_it = cfg!(all(target_os = "linux", target_env = "gnu")) && length >= (256 << 10) / size_of::<T>();
    if is_worth_it && address_space().is_none() { length.max((32 << 20) / size_of::<T>()) } else { length }
}

/// Makes freed memory count no more. glibc keeps its pages unless it is asked for them.
pub fn give_back() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[allow(unsafe_code)]
    // SAFETY: `malloc_trim` takes no pointer, is thread-safe, and touches only memory that is already free.
    unsafe {
        libc::malloc_trim(0);
    }
}

/// The limit that `ulimit -v` or `ulimit -d` had set when it was first asked for.
pub(super) fn address_space() -> Option<usize> {
    #[cfg(unix)]
    static CAP: LazyLock<Option<usize>> = LazyLock::new(|| {
        let resources = [
            rlimit::Resource::DATA,
            #[cfg(not(target_os = "openbsd"))]
            rlimit::Resource::AS,
        ];
        let caps = resources.into_iter().filter_map(|resource| resource.get_soft().ok());
        caps.filter(|&bytes| bytes != rlimit::INFINITY).min()?.try_into().ok()
    });
    cfg_select! {
        unix => *CAP,
        _ => None,
    }
}

/// The memory that the machine has free and the container allows.
fn available() -> Option<u64> {
    let mut system = System::new().ok()?;
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    let machine = Some(system.available_memory()).filter(|&bytes| bytes > 0);
    machine.into_iter().chain(group_limit(&mut system)).min()
}

/// The least limit on the control group of this process and those above it, which need not be the container's root.
fn group_limit(system: &mut System) -> Option<u64> {
    // Other systems have no such groups, and list every process to find one.
    if !cfg!(target_os = "linux") {
        return None;
    }
    let own = sysinfo::get_current_pid().ok()?;
    let nothing = ProcessRefreshKind::nothing().without_tasks();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[own]), false, nothing);
    let limits = system.process(own)?.cgroup_limits().or_else(|| system.cgroup_limits());
    limits.map(|limits| limits.total_memory)
}
