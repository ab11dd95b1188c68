//! The checkers, one file for each kind of fault. The walk calls them at the operations that they care about.

mod bounds;
mod clobbered;
mod dangling;
mod declared;
mod format;
mod heap;
mod null;
mod recursion;
mod report;
mod strings;
mod truncation;
mod uninitialized;

pub use recursion::Recursion;
pub use report::FaultLog;
