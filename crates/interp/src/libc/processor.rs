//! What libgcc says of the processor. The interpreter has no features, so a program takes its portable paths.

use super::FunctionTable;

pub(super) const FUNCTIONS: FunctionTable = &[("__cpu_indicator_init", |_, _| Ok(0))];

pub(super) const VARIABLES: [&str; 2] = ["__cpu_model", "__cpu_features2"];
pub(super) const NO_FEATURES: [u8; 16] = [0; 16];
