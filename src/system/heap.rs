//! Moving the heap onto huge pages.
//!
//! The first touch of each page is a trip through the kernel, and a small unit makes hundreds of them. One huge page
//! serves instead of 512. Asking for those is what justifies `unsafe` here: `docs/performance.md` has the measurement.

/// Linux gives huge pages only to an aligned range that asks for them. Where it has none, nothing changes.
#[cfg(target_env = "gnu")]
pub fn prefer_huge_pages() {
    use std::hint::black_box;

    const HUGE_PAGE: usize = 2 << 20;
    /// How much the heap grows at a time. Only the pages that are touched cost anything.
    const STEP: usize = 64 << 20;
    /// More than is left of the heap when the program starts.
    const PROBE: usize = 256 << 10;

    if super::memory::limit().is_some() {
        return;
    }
    // SAFETY: `mallopt` and this advice change where memory comes from, and not what it holds. The two blocks are
    // never read, written or freed, and no other thread runs yet.
    unsafe {
        libc::mallopt(libc::M_TOP_PAD, STEP as i32);
        libc::mallopt(libc::M_MMAP_THRESHOLD, STEP as i32 / 2);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 4 * STEP as i32);
        let free_start = libc::malloc(PROBE).wrapping_byte_add(PROBE);
        let gap = free_start.align_offset(HUGE_PAGE);
        let aligned = free_start.wrapping_byte_add(gap);
        libc::madvise(aligned, STEP - HUGE_PAGE, libc::MADV_HUGEPAGE);
        // With the gap taken, the next block lies in the first huge page.
        black_box(libc::malloc(gap));
    }
}

/// Other C libraries have no such settings.
#[cfg(not(target_env = "gnu"))]
pub fn prefer_huge_pages() {}
