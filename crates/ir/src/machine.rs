//! Machine operations: single instructions of one processor, which have no meaning in the IR itself.
//!
//! ```text
//!     t3 = builtin x86.pshufd.v256.27(t2)
//!                  │   │           └ an immediate
//!                  │   └ a row of the table, and a variant of it
//!                  └ whose table
//! ```
//!
//! The target's table gives an operation's types, effects and features. That is all that a pass needs to number, hoist
//! or delete it. Only the target's back end knows what it computes, so it is never folded or interpreted.

use crate::{Effects, Features, FloatMode, Target, Type};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct MachineOp {
    pub target: Target,
    pub row: u16,
    /// Which of the row's forms it is, such as a width, in the target's own numbering.
    pub variant: u16,
    /// Those that the operation does not take are zero.
    pub immediates: [u8; 2],
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MachineSignature {
    pub args: SmallVec<[Type; 6]>,
    pub result: Option<Type>,
    /// How many it takes.
    pub immediates: usize,
}

/// What a target says of its machine operations. The methods of [`MachineOp`] explain the fields.
pub(crate) struct MachineTable {
    /// The first word of their names in text.
    pub prefix: &'static str,
    pub named: fn(&str) -> Option<MachineOp>,
    /// The inverse of `named`.
    pub write_name: fn(MachineOp, &mut fmt::Formatter) -> fmt::Result,
    pub signature: fn(MachineOp) -> MachineSignature,
    pub has_valid_immediates: fn(MachineOp) -> bool,
    pub effects: fn(MachineOp, FloatMode) -> Effects,
    pub missing_feature: fn(MachineOp, Features) -> Option<&'static str>,
}

impl MachineOp {
    fn table(self) -> &'static MachineTable {
        let table = self.target.description().machine_operations;
        table.expect("a machine operation comes from its target's table")
    }

    /// The operation with this name, which has neither prefix nor immediates. The immediates are left zero.
    pub fn named(target: Target, name: &str) -> Option<MachineOp> {
        (target.description().machine_operations?.named)(name)
    }

    /// Reads what [`fmt::Display`] writes.
    pub(crate) fn parse(text: &str) -> Option<MachineOp> {
        let (prefix, mut name) = text.split_once('.')?;
        let target = Target::ALL.into_iter().find(|target| {
            let table = target.description().machine_operations;
            table.is_some_and(|table| table.prefix == prefix)
        })?;
        let mut immediates = Vec::new();
        while let Some((before, last)) = name.rsplit_once('.')
            && let Ok(immediate) = last.parse::<u8>()
        {
            immediates.push(immediate);
            name = before;
        }
        immediates.reverse();

        let mut op = MachineOp::named(target, name)?;
        if immediates.len() != op.signature().immediates {
            return None;
        }
        op.immediates[..immediates.len()].copy_from_slice(&immediates);
        Some(op)
    }

    pub fn signature(self) -> MachineSignature {
        (self.table().signature)(self)
    }

    /// Whether the instruction can take these immediates.
    pub fn is_valid(self) -> bool {
        (self.table().has_valid_immediates)(self)
    }

    /// One that reads or writes memory may do so anywhere.
    pub fn effects(self, mode: FloatMode) -> Effects {
        (self.table().effects)(self, mode)
    }

    /// The name of a feature that the instruction needs, and that is not among these.
    pub fn missing_feature(self, features: Features) -> Option<&'static str> {
        (self.table().missing_feature)(self, features)
    }

    /// Checks that a function with these features can have the operation. The error is a message for the user.
    pub fn require(self, target: Target, features: Features) -> Result<(), String> {
        if target != self.target {
            return Err(format!(
                "`{self}` is an instruction of {}, not of {}",
                self.target.triple(),
                target.triple()
            ));
        }
        match self.missing_feature(features) {
            Some(feature) => Err(format!("`{self}` needs the processor feature '{feature}'")),
            None => Ok(()),
        }
    }
}

impl fmt::Display for MachineOp {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let table = self.table();
        write!(out, "{}.", table.prefix)?;
        (table.write_name)(*self, out)?;
        for immediate in &self.immediates[..self.signature().immediates] {
            write!(out, ".{immediate}")?;
        }
        Ok(())
    }
}
