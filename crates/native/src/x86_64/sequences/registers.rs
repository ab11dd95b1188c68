//! Clearing and filling vector registers, and moving masks. None of this changes the flags.

use super::MaskOpcodes;
use crate::reg::Reg;
use crate::x86_64::inst::Inst;
use crate::x86_64::regs::EVEX_REGS;
use crate::x86_64::row::RowInst;
use limpide_ir::x86::{Instruction, Opcode};
use limpide_ir::{Arg, Features, Function, Type, VectorWidth};

fn needs_evex(reg: Reg) -> bool {
    !reg.is_virtual() && EVEX_REGS.contains(reg)
}

/// Clears the whole of a vector register. Processors know that this does not depend on what it held.
pub fn zero_vector(reg: Reg, features: Features) -> Inst {
    let instruction = match needs_evex(reg) {
        false => Opcode::Xorps.into(),
        true if features.has_avx512_lengths() => Opcode::Pxor.into(),
        true => Opcode::Pxor.at(VectorWidth::V512),
    };
    Inst::Row(RowInst::two(instruction, reg, reg))
}

/// Fills a physical register with ones, if an instruction can do that without memory.
pub fn ones_in_vector(reg: Reg, width: VectorWidth, features: Features) -> Option<Inst> {
    let by_comparison = Opcode::Pcmpeqd.at(width);
    let by_logic = Opcode::Vpternlogd.at(width).imm(u8::MAX);
    if by_comparison.is_available(features) && !needs_evex(reg) {
        return Some(Inst::Row(RowInst::two(by_comparison, reg, reg)));
    }
    let inst = || Inst::Row(RowInst::new(by_logic, &[reg.into(); 3]));
    by_logic.is_available(features).then(inst)
}

/// SSE instructions are slow while the upper halves of the first sixteen registers are in use. So code that has used
/// them does this before it lets other code run.
pub fn zero_upper_halves() -> Inst {
    Inst::Row(RowInst::new(Opcode::Vzeroupper, &[]))
}

/// Whether a value in a register uses its upper half.
#[inline]
pub fn is_wide(ty: Type) -> bool {
    matches!(ty, Type::V256 | Type::V512)
}

/// Whether a call needs the upper halves to be left as they are.
pub fn passes_wide_values(args: &[Arg]) -> bool {
    args.iter().any(|arg| is_wide(arg.ty))
}

/// The same for the function's own return.
pub fn returns_wide_values(func: &Function) -> bool {
    func.results.iter().copied().any(is_wide)
}

/// The move of as much of an integer as a mask register has room for.
pub fn mask_move(opcodes: MaskOpcodes, ty: Type, features: Features) -> Instruction {
    let bits = if features.has_long_masks() {
        ty.bits()
    } else {
        16
    };
    opcodes.covering(bits).into()
}
