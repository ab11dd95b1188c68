//! Inline assembly. Front ends keep constraints as text; only the back end knows what the letters mean.

use crate::{Operand, Type, Var};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Asm {
    /// In GNU syntax, with `%[name]` already replaced by operand numbers. In basic asm `%` has been doubled.
    pub template: Box<[u8]>,
    /// Outputs first, numbered as in the template.
    pub operands: Vec<AsmOperand>,
    /// Register names, `cc` and `memory`.
    pub clobbers: Vec<Box<str>>,
    /// Kept even if no result is used, and never moved.
    pub volatile: bool,
    /// How many labels an `asm goto` has; the template numbers them after the operands.
    pub label_count: u32,
    /// For `asm goto`, an `I32`: 0 if the code ran to its end, or one more than the index of the label it jumped
    /// to. A switch on it follows, so the statement itself needs no edges.
    pub exit: Option<Var>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AsmOperand {
    /// As written, such as `+r`, `=&a`, `0` or `i`. A register variable's is `{name}` after any modifier.
    pub constraint: Box<str>,
    /// The operand's own type, which picks the register's name. It may be `I8` or `I16`; such an output has
    /// unspecified upper bits.
    pub ty: Type,
    pub place: AsmPlace,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AsmPlace {
    Input(Operand),
    Output(Var),
    InOut(Operand, Var),
    /// The operand is the memory at this address. The constraint tells whether it is written.
    Memory(Operand),
}

impl Asm {
    /// Whether the statement may read or write memory.
    pub fn touches_memory(&self) -> bool {
        self.clobbers.iter().any(|clobber| &**clobber == "memory")
            || self.operands.iter().any(|operand| matches!(operand.place, AsmPlace::Memory(_)))
    }
}
