//! Hints to the processor and the kernel. None of them changes what a program computes.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::ops::Range;

#[cfg(target_os = "linux")]
const PAGE: usize = 4096;
pub const HUGE_PAGE: usize = 2 << 20;
/// A page is fetched when an array has come this near to it.
const ADVANCE_BYTES: usize = HUGE_PAGE / 2;
/// For a smaller array, a page in advance would be a notable waste.
const PAGES_BEFORE_ADVANCE: usize = 2;

/// Starts to load the cache line of an item. An index past the end does no harm.
#[inline(always)]
pub fn prefetch<T>(items: &[T], index: usize) {
    let address = items.as_ptr().wrapping_add(index);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE, and a prefetch cannot fault.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(address.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: a prefetch cannot fault, and changes no memory, register or flag.
    unsafe {
        std::arch::asm!(
            "prfm pldl1keep, [{address}]",
            address = in(reg) address,
            options(nostack, readonly, preserves_flags),
        );
    }
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    let _ = address;
}

/// Has another thread fetch the pages that an array will need next, given how many items it has
/// just gained. A fresh huge page can take milliseconds, for which all workers would else wait.
pub fn prepare_growth<T>(items: &Vec<T>, gained: usize) {
    let address = |index: usize| items.as_ptr().addr() + index * size_of::<T>();
    let horizon = |len: usize| {
        let end_of_page = (address(len) + ADVANCE_BYTES).next_multiple_of(HUGE_PAGE);
        end_of_page.min(address(items.capacity()) / HUGE_PAGE * HUGE_PAGE)
    };
    let pages = horizon(items.len() - gained)..horizon(items.len());
    let is_large = size_of_val(&items[..]) >= PAGES_BEFORE_ADVANCE * HUGE_PAGE;
    if is_large && !pages.is_empty() && rayon::current_num_threads() > 1 {
        rayon::spawn(move || populate(pages));
    }
}

pub fn populate(addresses: Range<usize>) {
    #[cfg(target_os = "linux")]
    // SAFETY: the advice changes no contents and no permissions, so it does no harm even if the
    // array has moved in the meantime.
    unsafe {
        let head = addresses.start % PAGE;
        let start = std::ptr::without_provenance_mut(addresses.start - head);
        libc::madvise(start, head + addresses.len(), libc::MADV_POPULATE_WRITE)
    };
    #[cfg(not(target_os = "linux"))]
    let _ = addresses;
}

/// Hands back the whole huge pages among bytes that will not be read again.
pub fn discard(bytes: &mut [u8]) {
    #[cfg(target_os = "linux")]
    // SAFETY: the length is a whole number of pages of any size up to a huge one, and a start
    // that is not aligned is refused. So only bytes that are ours to write can become zero.
    unsafe {
        let length = bytes.len() / HUGE_PAGE * HUGE_PAGE;
        libc::madvise(bytes.as_mut_ptr().cast(), length, libc::MADV_DONTNEED)
    };
    #[cfg(not(target_os = "linux"))]
    let _ = bytes;
}

/// The system's allocator, with huge pages for large blocks. Those are probed at random, where
/// small pages would cost a TLB miss for each probe.
pub struct HugePages;

#[inline]
pub fn advised(block: *mut u8, size: usize) -> *mut u8 {
    #[cfg(target_os = "linux")]
    if size >= HUGE_PAGE && !block.is_null() {
        // Advice for only a part of a mapping would split it, and `realloc` would have to copy.
        let head = block.addr() % PAGE;
        // SAFETY: the advice changes no contents and no permissions, wherever it points.
        unsafe {
            libc::madvise(
                block.wrapping_sub(head).cast(),
                head + size,
                libc::MADV_HUGEPAGE,
            )
        };
    }
    #[cfg(not(target_os = "linux"))]
    let _ = size;
    block
}

// SAFETY: every call goes on to `System` unchanged.
unsafe impl GlobalAlloc for HugePages {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are the ones that `System` needs.
        advised(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as for `alloc`.
        advised(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as for `alloc`.
        advised(unsafe { System.realloc(block, layout, size) }, size)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as for `alloc`.
        unsafe { System.dealloc(block, layout) }
    }
}
