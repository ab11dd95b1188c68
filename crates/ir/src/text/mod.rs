//! The text form of the IR, which reads like a textbook's three-address code and loses only source positions.

mod lex;
mod naming;
mod parse;
mod print;
mod print_module;
mod print_records;
mod spelling;
#[cfg(test)]
mod tests;

pub use naming::{VarNames, pin_names, pin_versions};
pub use parse::{TacOptions, parse, parse_again, parse_into};
pub use print::Printer;
pub use print_module::{print_function, print_global, print_module, print_module_with};
pub use spelling::{Spelled, quoted};
