//! Inline assembly, as far as it is alike on every target: choosing a place for each operand, and
//! reading templates.

mod constraints;
mod plan;
mod prepare;
mod template;

pub use constraints::{AsmDialect, Letter};
pub use plan::{AsmPlan, Placement, plan};
pub use prepare::prepare;
pub use template::{Braces, Trivial, expand, trivial};

use crate::machine::other_class;
use crate::reg::{Reg, RegClass};
use limpide_ir::{Asm, AsmOperand, AsmPlace, Type};

/// Whether code must follow the statement on each of its ways out, so that it cannot jump straight
/// to its labels.
pub fn stores_outputs(asm: &Asm) -> bool {
    asm.operands
        .iter()
        .any(|operand| matches!(operand.place, AsmPlace::Stored { .. }))
}

/// As which type an output is stored from its register, which may be of the other class.
pub fn stored_type(operand: &AsmOperand, reg: Reg) -> Result<Type, String> {
    match operand.ty {
        ty if RegClass::of(ty) == reg.class() => Ok(ty),
        Type::I8 | Type::I16 => {
            Err("an output of `asm goto` in a vector register must have at least 32 bits".into())
        }
        ty => Ok(other_class(ty)),
    }
}
