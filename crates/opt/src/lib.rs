//! SSA construction and the optimization passes.
//!
//! A pass is a function that takes the code and a [`Context`], and tells whether it changed
//! anything. Start with `pipeline.rs`, which lists the passes that each level runs, and why in that
//! order. [`optimize`] runs such a list over a module. `dce.rs` is a short pass to read first.

mod call_graph;
mod carry_loads;
mod clean_cfg;
mod context;
mod contract;
mod dce;
mod dead_stores;
mod debug;
mod drop_checks;
mod drop_nops;
mod duplicate;
mod edit;
mod erase;
mod extremes;
mod flatten_phis;
mod float_pairs;
mod folding;
mod if_convert;
mod increments;
mod infer;
mod inline;
mod intrinsics;
mod layout;
mod loops;
mod manager;
mod many_results;
mod members;
mod merge_bytes;
mod merge_tails;
mod merge_tests;
mod obligations;
mod observer;
mod parameters;
mod pass;
mod pass_list;
mod pipeline;
mod profile;
mod prune;
mod queries;
mod read_only;
mod reassociate;
mod rewrite;
mod sanitize;
mod sccp;
mod scopes;
mod simplify;
mod sink;
mod slp;
mod specialize;
mod split_slots;
mod ssa;
mod switch_tables;
mod table;
mod tail_calls;
mod tail_recursion;
mod textbook;
mod thread;
mod vectorize;
mod vectors;

pub use context::Context;
pub use erase::erase_provenance;
pub use limpide_ir::Level;
pub use manager::{
    OptimizerOptions, OptimizerRun, PassFailure, Report, VariableNames, optimize, run_listed,
};
pub use many_results::return_through_memory;
pub use observer::{Notes, Observer, SsaStep};
pub use pass::{Form, Pass, Work};
pub use pass_list::{UnknownPass, parse_passes};
pub use pipeline::passes_of;
pub use sanitize::is_wanted as checks_addresses;
pub use ssa::enter_ssa;
pub use table::PASSES;
pub use vectors::legalize::legalize_vectors;
