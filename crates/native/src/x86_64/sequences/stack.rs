//! Variadic arguments, `alloca` and the stack protector.

use super::{Emit, store};
use crate::convention::ArgAssigner;
use crate::reg::{Reg, RegClass};
use crate::settings::MAX_PROBED_BYTES;
use crate::x86_64::guard::{self, USUAL_OFFSET};
use crate::x86_64::inst::{AluOp, Inst};
use crate::x86_64::operand::{Base, Cc, Mem, Size};
use crate::x86_64::regs::{R11, RSP, SYSTEM_V};
use limpide_ir::{Settings, Type};

const FLOATS_START: i32 = 48;
const FLOATS_END: i32 = 176;
/// The members of a `va_list`, by the names that the System V ABI gives them.
const GP_OFFSET: i32 = 0;
const FP_OFFSET: i32 = 4;
const OVERFLOW_ARG_AREA: i32 = 8;
const REG_SAVE_AREA: i32 = 16;
/// Where the C library keeps the thread's canary.
const CANARY: Mem = Mem::new(Base::Thread, USUAL_OFFSET);

/// The room in which a variadic function keeps its argument registers, aligned to 16.
pub fn register_save_bytes(settings: &Settings) -> u64 {
    match settings.general_registers_only {
        true => FLOATS_START as u64,
        false => FLOATS_END as u64,
    }
}

/// Stores the argument registers that the `named` parameters left over.
pub fn save_argument_registers(out: &mut impl Emit, area: Mem, named: &ArgAssigner) {
    let [ints, floats] = SYSTEM_V.arguments;
    let [named_ints, named_floats] = named.used.map(usize::from);
    for (index, &reg) in (0..).zip(ints).skip(named_ints) {
        out.emit(store(Type::I64, area.plus(8 * index), reg));
    }
    for (index, &reg) in (0..).zip(floats).skip(named_floats) {
        out.emit(store(Type::V128, area.plus(FLOATS_START + 16 * index), reg));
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
    out.emit_store(Size::S32, list.plus(GP_OFFSET), ints * 8);
    out.emit_store(Size::S32, list.plus(FP_OFFSET), FLOATS_START + floats * 16);
    let address = out.temp(RegClass::Int);
    let first_unnamed = stack_arguments.plus(named.stack_bytes as i32);
    out.emit_lea(Size::S64, address, first_unnamed);
    out.emit_store(Size::S64, list.plus(OVERFLOW_ARG_AREA), address);
    out.emit_lea(Size::S64, address, area);
    out.emit_store(Size::S64, list.plus(REG_SAVE_AREA), address);
}

/// The lowest `outgoing` bytes of the stack, a multiple of 16, stay free for the arguments of
/// calls.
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
    out.emit_lea(Size::S64, dst, Mem::at(RSP, outgoing));
    out.alu(AluOp::Sub, Size::S64, dst, size);
    out.alu(
        AluOp::And,
        Size::S64,
        dst,
        (align.max(16) as i32).wrapping_neg(),
    );
    out.emit_lea(Size::S64, RSP, Mem::at(dst, -outgoing));
}

/// The value passes through `r11`, which cannot be spilled, and does not stay there.
pub fn set_canary(out: &mut impl Emit, place: Mem) {
    load_guard(out);
    out.emit(store(Type::I64, place, R11));
    out.emit(Inst::Zero { dst: R11 });
}

/// Leaves the flags at "not equal" if the canary was overwritten, and zero in `r11` if it was not.
pub fn check_canary(out: &mut impl Emit, place: Mem) {
    load_guard(out);
    out.alu(AluOp::Sub, Size::S64, R11, place);
}

fn load_guard(out: &mut impl Emit) {
    if guard::is_usual(out.settings()) {
        out.mov(Size::S64, R11, CANARY);
    } else {
        out.emit(Inst::LoadGuard);
    }
}
