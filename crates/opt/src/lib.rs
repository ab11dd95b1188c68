//! SSA construction and the optimization passes.
//!
//! [`PASSES`] names every pass, [`Level`] lists those that each optimization level runs, and [`optimize`] runs a list
//! over a module. A pass is a function of the code and a [`Context`], and tells whether it changed anything.

mod clean_cfg;
mod context;
mod dce;
pub mod edit;
mod inline;
mod manager;
mod observer;
mod pass;
mod pipeline;
mod prune;
mod queries;
mod ssa;
mod textbook;
mod vectorize;

pub use context::Context;
pub use manager::{Failure, Options, Report, Run, optimize};
pub use observer::{Notes, Observer, SsaStep};
pub use pass::{Form, Pass, Work};
pub use pipeline::{Level, PASSES, UnknownPass, parse_passes};
