//! Hints to the processor and the kernel. None of them changes what a program computes.

#![allow(unsafe_code)]

/// Starts to load the cache line of `item`.
#[inline]
pub fn prefetch<T>(item: &T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE, and a prefetch cannot fault.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(item).cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = item;
}

/// Zeros for a table that is probed at random, where small pages would cost a TLB miss a probe.
pub fn zeroed_table(len: usize) -> Vec<u64> {
    let mut table = Vec::with_capacity(len);
    #[cfg(target_os = "linux")]
    {
        const HUGE_PAGE: usize = 2 << 20;
        let start = (table.as_ptr() as usize).next_multiple_of(HUGE_PAGE);
        let end = table.as_ptr() as usize + len * size_of::<u64>();
        if start + HUGE_PAGE <= end {
            // SAFETY: the range lies inside the allocation, and the advice keeps its contents.
            unsafe { libc::madvise(start as *mut libc::c_void, end - start, libc::MADV_HUGEPAGE) };
        }
    }
    table.resize(len, 0);
    table
}
