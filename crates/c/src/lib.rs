//! The C front end.

pub mod preprocess;
pub mod token;
