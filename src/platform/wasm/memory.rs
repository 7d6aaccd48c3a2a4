//! The memory of the module, as the bytes that are allocated. Its size would not do, since that never shrinks.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// An array of this size can still double within 32-bit addresses. A refusal from the allocator would be a trap.
pub const MOST: usize = 1 << 30;

static ALLOCATED: AtomicUsize = AtomicUsize::new(0);

pub fn default_limit() -> usize {
    MOST
}

pub fn in_use(_limit: usize) -> usize {
    ALLOCATED.load(Relaxed)
}

/// Memory stops counting as soon as it is freed.
pub fn give_back() {}

#[expect(clippy::extra_unused_type_parameters, reason = "it has the signature of the native one")]
pub fn room_with_own_pages<T>(length: usize) -> usize {
    length
}

/// The pages of a module have their memory from the start.
pub fn populate<T>(_items: &mut [T]) {}

/// They have one size.
pub fn huge_pages<T>(_items: &mut [T]) {}

pub use room_with_own_pages as room_for_huge_pages;

/// The usual allocator, with a count.
struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: Each method hands its arguments, and with them its caller's promises, to the system's allocator, and
// returns that allocator's block unchanged. None unwinds.
#[allow(unsafe_code)]
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: As above.
        counted(unsafe { System.alloc(layout) }, 0, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: As above.
        counted(unsafe { System.alloc_zeroed(layout) }, 0, layout.size())
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: As above.
        counted(unsafe { System.realloc(block, layout, size) }, layout.size(), size)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        ALLOCATED.fetch_sub(layout.size(), Relaxed);
        // SAFETY: As above.
        unsafe { System.dealloc(block, layout) }
    }
}

fn counted(block: *mut u8, old_size: usize, size: usize) -> *mut u8 {
    if !block.is_null() {
        ALLOCATED.fetch_add(size.wrapping_sub(old_size), Relaxed);
    }
    block
}
