//! The C front end.

pub mod tree;
pub mod types;

pub mod preprocess;
pub mod token;
