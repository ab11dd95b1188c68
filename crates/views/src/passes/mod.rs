//! The optimizer at work, as its observer sees it.

mod dead_phis;
mod diff;
mod history;
mod ledger;
mod remarks;
mod ssa;

pub use history::{Change, History};
pub use remarks::Remarks;
pub use ssa::SsaWatcher;
