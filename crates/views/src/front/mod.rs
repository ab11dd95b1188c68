//! The front ends: tokens, trees, scopes, and activation records as the source describes them.

pub mod c;
mod c_tree;
pub mod mini;
mod record;
mod scopes;
mod tokens;

pub(crate) use record::Record;
pub use record::Records;
pub use tokens::Tokens;
