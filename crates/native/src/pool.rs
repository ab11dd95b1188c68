//! The read-only data that a function's code names by labels: its constants and its jump tables.
//!
//! They travel with the code until [`crate::object`] gives them sections of their own.

use crate::code::Label;
use crate::syntax::{LabelName, WriteText};
use limpide_ir::GlobalId;

/// A power of two of bytes, up to 64, which are aligned to their length.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PoolConstant {
    padded: [u8; 64],
    length: u8,
}

impl PoolConstant {
    pub fn new(bytes: &[u8]) -> PoolConstant {
        let mut padded = [0; 64];
        padded[..bytes.len()].copy_from_slice(bytes);
        PoolConstant {
            padded,
            length: bytes.len() as u8,
        }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.padded[..self.length.into()]
    }
}

/// The 32-bit distances from the table's start to each target, so that the loader has nothing to fill in.
#[derive(Clone, Debug)]
pub struct JumpTable {
    pub label: Label,
    pub targets: Vec<TableTarget>,
}

#[derive(Clone, Copy, Debug)]
pub struct TableTarget {
    pub label: Label,
    /// In the function's body, once that is finished.
    pub offset: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Pool {
    pub constants: Vec<(Label, PoolConstant)>,
    pub tables: Vec<JumpTable>,
}

impl Pool {
    /// The labels and their data, for a view of one function.
    pub fn text(&self, function: GlobalId) -> Vec<u8> {
        let mut text = Vec::new();
        for (label, constant) in &self.constants {
            text.line(format_args!("{}:", LabelName(function, *label)));
            text.byte_directives(constant.bytes());
        }
        for table in &self.tables {
            let start = LabelName(function, table.label);
            text.line(format_args!("{start}:"));
            for target in &table.targets {
                let target = LabelName(function, target.label);
                text.line(format_args!("\t.long {target}-{start}"));
            }
        }
        text
    }
}
