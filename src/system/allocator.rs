//! The program's allocator: the system's, behind a cache of small blocks for each thread.
//!
//! Every pass makes and drops the same few tables for each function, so the block that it asks for was most often
//! just freed. Handing that block straight back is what justifies `unsafe` here: `docs/performance.md` has the
//! measurement. A request that the system refuses ends the program, so null is never returned.

use super::memory::out_of_memory;
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr::{self, null_mut};

/// The size and the alignment of the smallest block, which has room for a link.
const SMALLEST: usize = 16;
const CLASSES: usize = 10;
const LARGEST: usize = SMALLEST << (CLASSES - 1);
/// The most bytes that one thread keeps from the system.
const CAPACITY: usize = 1 << 20;

/// Small requests are rounded up to a power of two, so that the blocks of one class can stand in for each other.
#[derive(Clone, Copy, PartialEq, Eq)]
struct SizeClass(usize);

impl SizeClass {
    #[inline]
    fn of(size: usize, align: usize) -> Option<SizeClass> {
        if size > LARGEST || align > SMALLEST {
            return None;
        }
        let rounded = size.max(SMALLEST).next_power_of_two();
        Some(SizeClass((rounded / SMALLEST).ilog2() as usize))
    }

    /// How the system knows every block of this class.
    #[inline]
    fn layout(self) -> Layout {
        Layout::from_size_align(SMALLEST << self.0, SMALLEST).expect("a class is a valid layout")
    }
}

/// A list of free blocks for each class. A block's first word links it to the next.
struct FreeLists {
    heads: [Cell<*mut u8>; CLASSES],
    bytes: Cell<usize>,
}

thread_local! {
    static FREE_LISTS: FreeLists = const {
        FreeLists {
            heads: [const { Cell::new(null_mut()) }; CLASSES],
            bytes: Cell::new(0),
        }
    };
}

impl FreeLists {
    #[inline]
    fn take(&self, class: SizeClass) -> Option<*mut u8> {
        let block = self.heads[class.0].get();
        if block.is_null() {
            return None;
        }
        // SAFETY: the list owns the block, and `keep` wrote its link.
        let next = unsafe { block.cast::<*mut u8>().read() };
        self.heads[class.0].set(next);
        self.bytes.set(self.bytes.get() - class.layout().size());
        Some(block)
    }

    /// Tells whether there was room for the block.
    ///
    /// # Safety
    /// The system gave `block` with the layout of `class`, and nothing uses it any longer.
    #[inline]
    unsafe fn keep(&self, block: *mut u8, class: SizeClass) -> bool {
        let bytes = self.bytes.get() + class.layout().size();
        if bytes > CAPACITY {
            return false;
        }
        let next = self.heads[class.0].replace(block);
        // SAFETY: every class is large and aligned enough for a pointer.
        unsafe { block.cast::<*mut u8>().write(next) };
        self.bytes.set(bytes);
        true
    }
}

impl Drop for FreeLists {
    fn drop(&mut self) {
        for class in (0..CLASSES).map(SizeClass) {
            while let Some(block) = self.take(class) {
                // SAFETY: `keep` accepts only the system's blocks of this layout.
                unsafe { System.dealloc(block, class.layout()) };
            }
        }
    }
}

pub struct Allocator;

// SAFETY: every block comes from `System`: a small one with the layout of its class, and any other with the caller's.
// A caller frees or resizes a block with the layout that it asked for, which names the same class again. A free block
// is in one thread's list at most. No method unwinds. While a thread ends its lists are gone, and `System` serves it.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let Some(class) = SizeClass::of(layout.size(), layout.align()) else {
            return granted(unsafe { System.alloc(layout) });
        };
        match FREE_LISTS.try_with(|lists| lists.take(class)) {
            Ok(Some(block)) => block,
            _ => granted(unsafe { System.alloc(class.layout()) }),
        }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        let Some(class) = SizeClass::of(layout.size(), layout.align()) else {
            return unsafe { System.dealloc(block, layout) };
        };
        let is_kept = FREE_LISTS.try_with(|lists| unsafe { lists.keep(block, class) });
        if is_kept != Ok(true) {
            unsafe { System.dealloc(block, class.layout()) };
        }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        if SizeClass::of(layout.size(), layout.align()).is_none() {
            // The system need not write to fresh pages.
            return granted(unsafe { System.alloc_zeroed(layout) });
        }
        let block = unsafe { self.alloc(layout) };
        unsafe { block.write_bytes(0, layout.size()) };
        block
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        let old_class = SizeClass::of(layout.size(), layout.align());
        let new_class = SizeClass::of(size, layout.align());
        match (old_class, new_class) {
            (None, None) => granted(unsafe { System.realloc(block, layout, size) }),
            _ if old_class == new_class => block,
            // The caller promises that the new size makes a valid layout.
            _ => unsafe {
                let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
                ptr::copy_nonoverlapping(block, moved, layout.size().min(size));
                self.dealloc(block, layout);
                moved
            },
        }
    }
}

#[inline]
fn granted(block: *mut u8) -> *mut u8 {
    if block.is_null() {
        out_of_memory();
    }
    block
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Across every pair of classes, and the bounds between them.
    #[test]
    fn resizing_keeps_contents_and_alignment() {
        let sizes = [1, 16, 17, 100, 128, LARGEST, LARGEST + 1, 3 * LARGEST];
        for align in [1, 16, 64] {
            for old_size in sizes {
                for new_size in sizes {
                    resize(Layout::from_size_align(old_size, align).unwrap(), new_size);
                }
            }
        }
    }

    fn resize(layout: Layout, size: usize) {
        // SAFETY: each block is used within its size, and freed once with its own layout.
        unsafe {
            let block = Allocator.alloc_zeroed(layout);
            let bytes = std::slice::from_raw_parts_mut(block, layout.size());
            assert!(bytes.iter().all(|&byte| byte == 0));
            bytes.fill(7);
            let block = Allocator.realloc(block, layout, size);
            assert!(block.addr().is_multiple_of(layout.align()));
            let kept = std::slice::from_raw_parts(block, layout.size().min(size));
            assert!(kept.iter().all(|&byte| byte == 7));
            block.write_bytes(9, size);
            let layout = Layout::from_size_align(size, layout.align()).unwrap();
            Allocator.dealloc(block, layout);
        }
    }

    #[test]
    fn a_thread_keeps_no_more_than_its_capacity() {
        let layout = Layout::from_size_align(LARGEST, 8).unwrap();
        // SAFETY: the layout is not empty, and each block is freed once.
        unsafe {
            let count = 2 * CAPACITY / LARGEST;
            let blocks: Vec<_> = (0..count).map(|_| Allocator.alloc(layout)).collect();
            for block in blocks {
                Allocator.dealloc(block, layout);
            }
        }
        assert_eq!(FREE_LISTS.with(|lists| lists.bytes.get()), CAPACITY);
    }
}
