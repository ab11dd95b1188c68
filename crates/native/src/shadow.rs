//! What the address sanitizer's check of an access comes down to, on any processor.
//!
//! A byte of the shadow describes a granule of eight bytes. It is nearly always zero, so only that is tested in line.
//! The *slow path*, at the end of the function, looks closer and calls the report:
//!
//! ```text
//!         k = shadow[address >> 3]              slow:   if (address & 7) < k goto back
//!         if k != 0 goto slow                           report(address, size)
//! back:   the access
//! ```
//!
//! The report never returns, so the allocator need not know of the call.

use crate::code::{CodeSymbol, Runtime};
use limpide_ir::{AccessCheck, AccessKind, GRANULE};

/// One test of the shadow. Offsets count from the start of the access.
#[derive(Clone, Copy)]
pub struct Probe {
    /// The byte that is asked about.
    pub offset: i32,
    /// The access takes its granule to the end, so any shadow but zero is a fault.
    pub needs_whole_granule: bool,
    /// The address to report, whose shadow tells the library what kind of fault it is.
    pub reported_offset: i32,
}

/// The usable bytes of a granule are its first ones, so its last byte speaks for an aligned access. Any other is tested
/// at both ends: a short one cannot span a red zone.
pub fn probes(check: AccessCheck) -> impl Iterator<Item = Probe> {
    let last = check.size as i32 - 1;
    let at = |offset, reported_offset| Probe {
        offset,
        needs_whole_granule: false,
        reported_offset,
    };
    let probes = if check.is_aligned && check.size == GRANULE {
        let whole = Probe {
            needs_whole_granule: true,
            ..at(0, 0)
        };
        [Some(whole), None]
    } else if (check.is_aligned && check.size < GRANULE) || check.size == 1 {
        [Some(at(last, 0)), None]
    } else {
        [Some(at(0, 0)), Some(at(last, last))]
    };
    probes.into_iter().flatten()
}

/// It takes an address and a size.
pub fn report_function(check: AccessCheck) -> CodeSymbol {
    CodeSymbol::Runtime(match check.kind {
        AccessKind::Read => Runtime::ReportRead,
        AccessKind::Write => Runtime::ReportWrite,
    })
}
