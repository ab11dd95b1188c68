//! The reasons to leave a loop alone that need no analysis, which are most.

use super::Refusal;
use limpide_ir::{Block, Effects, Function, Inst, Test};

const MAX_INSTRUCTIONS: usize = 160;

pub const UNCOUNTED: Refusal = "the number of iterations is not known when it starts";
pub const HAS_VECTORS: Refusal = "it uses vectors already";

pub fn check(func: &Function, blocks: &[Block]) -> Result<(), Refusal> {
    let &[block] = blocks else {
        return Err("it has branches inside, or several exits");
    };
    for (count, id) in func.insts(block).enumerate() {
        if count > MAX_INSTRUCTIONS {
            return Err("its body is too large");
        }
        check_instruction(func, &func[id])?;
    }
    Ok(())
}

fn check_instruction(func: &Function, inst: &Inst) -> Result<(), Refusal> {
    match inst {
        Inst::Call(_) => return Err("it calls a function"),
        Inst::Load { access, .. } | Inst::Store { access, .. } => {
            if access.volatile {
                return Err("it has a volatile access");
            }
            if !access.ty.is_scalar() {
                return Err(HAS_VECTORS);
            }
        }
        Inst::Compare { test, .. } => check_comparison(test)?,
        Inst::Select(select) => check_comparison(&select.test)?,
        Inst::Binary { op, .. } if op.is_division() => return Err("it divides integers"),
        Inst::CopyMemory { .. } | Inst::FillMemory { .. } => {
            return Err("it copies or fills whole objects");
        }
        Inst::Intrinsic(_) | Inst::Asm(_) => return Err("it has a builtin or assembly"),
        Inst::Jump(_) | Inst::Switch(_) | Inst::IndirectJump(_) => return Err(UNCOUNTED),
        _ => {}
    }
    if inst
        .effects(func.settings.float)
        .contains(Effects::MUST_RAISE)
    {
        return Err("the program watches its floating-point exceptions");
    }
    Ok(())
}

fn check_comparison(test: &Test) -> Result<(), Refusal> {
    let is_quiet = test.cond.plain() != test.cond;
    if is_quiet {
        return Err("it compares floats quietly, and vectors would raise an exception for a NaN");
    }
    Ok(())
}
