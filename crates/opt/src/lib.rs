//! SSA construction and the optimization passes.
