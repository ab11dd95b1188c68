//! Variadic arguments, `alloca` and the stack protector.

use super::{Emit, store};
use crate::convention::ArgAssigner;
use crate::reg::{Reg, RegClass};
use crate::settings::MAX_PROBED_BYTES;
use crate::x86_64::inst::{AluOp, Inst};
use crate::x86_64::operand::{Base, Cc, Mem, Size};
use crate::x86_64::regs::{R11, RSP, SYSTEM_V};
use limpide_ir::Type;

/// The room in which a variadic function keeps its argument registers, aligned to 16.
pub const REGISTER_SAVE_BYTES: u32 = 176;
const FLOATS_START: i32 = 48;
const CANARY: Mem = Mem::new(Base::Thread, 40);

/// Stores the argument registers that the `named` parameters left over.
pub fn save_argument_registers(out: &mut impl Emit, area: Mem, named: &ArgAssigner) {
    for (class, ty, start) in [
        (RegClass::Int, Type::I64, 0),
        (RegClass::Float, Type::V128, FLOATS_START),
    ] {
        for (index, &reg) in SYSTEM_V.arguments[class as usize]
            .iter()
            .enumerate()
            .skip(named.used[class as usize].into())
        {
            out.emit(store(
                ty,
                area.plus(start + index as i32 * ty.bytes() as i32),
                reg,
            ));
        }
    }
}

/// `stack_arguments` is where the first argument on the stack lies, named or not.
pub fn va_start(
    out: &mut impl Emit,
    list: Mem,
    area: Mem,
    stack_arguments: Mem,
    named: &ArgAssigner,
) {
    let [ints, floats] = named.used.map(i32::from);
    out.emit(Inst::Store {
        size: Size::S32,
        dst: list,
        src: (ints * 8).into(),
    });
    out.emit(Inst::Store {
        size: Size::S32,
        dst: list.plus(4),
        src: (FLOATS_START + floats * 16).into(),
    });
    let address = out.temp(RegClass::Int);
    for (offset, src) in [
        (8, stack_arguments.plus(named.stack_bytes as i32)),
        (16, area),
    ] {
        out.emit(Inst::Lea {
            size: Size::S64,
            dst: address,
            src,
        });
        out.emit(store(Type::I64, list.plus(offset), address));
    }
}

/// The lowest `outgoing` bytes of the stack, a multiple of 16, stay free for the arguments of calls.
pub fn alloca(out: &mut impl Emit, dst: Reg, mut size: Reg, align: u32, outgoing: i32) {
    if out.settings().protections.probe_stack {
        let bounded = out.temp(RegClass::Int);
        out.emit(Inst::MovImm {
            dst: bounded,
            value: MAX_PROBED_BYTES,
        });
        out.alu(AluOp::Cmp, Size::S64, size, bounded);
        out.emit(Inst::Cmov {
            cc: Cc::B,
            size: Size::S64,
            dst: bounded,
            src: size.into(),
        });
        size = bounded;
    }
    out.emit(Inst::Lea {
        size: Size::S64,
        dst,
        src: Mem::at(RSP, outgoing),
    });
    out.alu(AluOp::Sub, Size::S64, dst, size);
    out.alu(
        AluOp::And,
        Size::S64,
        dst,
        (align.max(16) as i32).wrapping_neg(),
    );
    out.emit(Inst::Lea {
        size: Size::S64,
        dst: RSP,
        src: Mem::at(dst, -outgoing),
    });
}

/// The value passes through `r11`, which cannot be spilled, and does not stay there.
pub fn set_canary(out: &mut impl Emit, place: Mem) {
    out.mov(Size::S64, R11, CANARY);
    out.emit(store(Type::I64, place, R11));
    out.emit(Inst::Zero { dst: R11 });
}

/// Leaves the flags at "not equal" if the canary was overwritten, and zero in `r11` if it was not.
pub fn check_canary(out: &mut impl Emit, place: Mem) {
    out.mov(Size::S64, R11, place);
    out.alu(AluOp::Sub, Size::S64, R11, CANARY);
}
