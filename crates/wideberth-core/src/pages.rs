//! Hints to the memory system about large arrays. This is the crate's only `unsafe`.
//!
//! With small pages, faulting a fresh costmap in takes as long as computing it, and each row
//! that a search touches needs its own entry in the address cache.
#![allow(unsafe_code)]

/// A vector of zeros, whose memory the system hands over only as it is touched.
pub(crate) fn zeroed<T: Clone + Default>(length: usize) -> Vec<T> {
    // glibc serves less than 32 MiB from its heap, where it zeroes small pages before the hint.
    // The part that is cut off is never touched.
    let is_large = length * size_of::<T>() >= 4 << 20;
    let mut cells =
        vec![T::default(); length.max(if is_large { (33 << 20) / size_of::<T>() } else { 0 })];
    cells.truncate(length);
    prefer_huge_pages(&mut cells);
    cells
}

#[cfg(target_os = "linux")]
fn prefer_huge_pages<T>(cells: &mut [T]) {
    const HUGE_PAGE: usize = 2 << 20;
    let start = cells.as_mut_ptr().cast::<u8>();
    let bytes = size_of_val(cells);
    let skipped = start.addr().next_multiple_of(HUGE_PAGE) - start.addr();
    let whole_pages = bytes.saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
    if whole_pages > 0 {
        // SAFETY: the range lies inside `cells`, which is borrowed exclusively. MADV_HUGEPAGE
        // changes neither its contents nor its protection, and if it fails nothing changes.
        unsafe {
            libc::madvise(start.wrapping_add(skipped).cast(), whole_pages, libc::MADV_HUGEPAGE)
        };
    }
}

#[cfg(not(target_os = "linux"))]
fn prefer_huge_pages<T>(_: &mut [T]) {}
