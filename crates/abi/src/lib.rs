//! Type sizes and calling conventions of each target.

mod model;

pub use model::{DataModel, FloatFormat, VaList, VaListMember};
