//! Inline assembly. Front ends keep constraints as text; only the back end knows what the letters mean.

use crate::{Block, Operand, Type, Var};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Asm {
    /// In GNU syntax, with `%[name]` already replaced by operand numbers. In basic asm `%` has been doubled.
    pub template: Box<[u8]>,
    /// Outputs first, numbered as in the template.
    pub operands: Vec<AsmOperand>,
    /// Register names, `cc` and `memory`.
    pub clobbers: Vec<Box<str>>,
    /// Kept even if no result is used, and never moved.
    pub volatile: bool,
    /// With these it is an `asm goto`: a terminator, which has no results and is not empty.
    pub exits: Option<AsmExits>,
}

/// Where an `asm goto` may go on. No label leads straight to `next`, so the block has several successors, and no pass
/// puts code for one of its edges before the statement.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct AsmExits {
    /// If the code runs to its end.
    pub next: Block,
    /// The template numbers them after the operands.
    pub labels: Vec<Block>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct AsmOperand {
    /// As written, such as `+r`, `=&a`, `0` or `i`. A register variable's is `{name}` after any modifier.
    pub constraint: Box<str>,
    /// The operand's own type, which picks the register's name. It may be `I8` or `I16`; such an output has
    /// unspecified upper bits.
    pub ty: Type,
    pub place: AsmPlace,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum AsmPlace {
    Input(Operand),
    Output(Var),
    InOut(Operand, Var),
    /// The operand is the memory at this address. The constraint tells whether it is written.
    Memory(Operand),
    /// An output of `asm goto`, with the value that it starts as if it is an input too. Whichever way the code leaves,
    /// the register is stored `to` a slot.
    Stored {
        input: Option<Operand>,
        to: Operand,
    },
}

impl AsmPlace {
    /// The value or the address that goes in.
    pub fn input(self) -> Option<Operand> {
        match self {
            AsmPlace::Input(value) | AsmPlace::InOut(value, _) | AsmPlace::Memory(value) => {
                Some(value)
            }
            AsmPlace::Stored { input, .. } => input,
            AsmPlace::Output(_) => None,
        }
    }
}

impl Asm {
    /// Whether the statement may read or write memory.
    pub fn touches_memory(&self) -> bool {
        self.clobbers.iter().any(|clobber| &**clobber == "memory")
            || self.operands.iter().any(|operand| {
                matches!(operand.place, AsmPlace::Memory(_) | AsmPlace::Stored { .. })
            })
    }

    pub fn labels(&self) -> &[Block] {
        self.exits.as_ref().map_or(&[], |exits| &exits.labels)
    }
}
