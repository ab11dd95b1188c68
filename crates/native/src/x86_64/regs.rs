//! The x86-64 registers and calling conventions.

use crate::convention::Convention;
use crate::reg::{Reg, RegSet};
use limpide_ir::{Abi, Function, Type};

pub const RAX: Reg = Reg::int(0);
pub const RCX: Reg = Reg::int(1);
pub const RDX: Reg = Reg::int(2);
pub const RBX: Reg = Reg::int(3);
pub const RSP: Reg = Reg::int(4);
pub const RBP: Reg = Reg::int(5);
pub const RSI: Reg = Reg::int(6);
pub const RDI: Reg = Reg::int(7);
pub const R8: Reg = Reg::int(8);
pub const R9: Reg = Reg::int(9);
pub const R10: Reg = Reg::int(10);
pub const R11: Reg = Reg::int(11);
pub const R12: Reg = Reg::int(12);
pub const R13: Reg = Reg::int(13);
pub const R14: Reg = Reg::int(14);
pub const R15: Reg = Reg::int(15);

pub const fn xmm(number: u8) -> Reg {
    Reg::float(number)
}

/// One of `k0` to `k7`.
pub const fn mask(number: u8) -> Reg {
    Reg::int(16 + number)
}

#[inline]
pub fn is_mask(reg: Reg) -> bool {
    !reg.is_virtual() && MASK_REGS.contains(reg)
}

pub const MASK_REGS: RegSet = RegSet(0xff << 16);
/// Where an instruction names its write mask, `k0` means that it has none.
pub const WRITE_MASKS: RegSet = MASK_REGS.without(RegSet::of(&[mask(0)]));
/// `xmm16` to `xmm31`, which only an EVEX prefix can name.
pub const EVEX_REGS: RegSet = RegSet(0xffff << 48);
/// The sixteen that exist without AVX-512.
pub const XMM_REGS: RegSet = RegSet(0xffff << 32);
pub const CALLEE_SAVED: RegSet = RegSet::of(&[RBX, RBP, R12, R13, R14, R15]);
pub const CALLER_SAVED: RegSet =
    RegSet::of(&[RAX, RCX, RDX, RSI, RDI, R8, R9, R10, R11]).union(XMM_REGS);

pub static SYSTEM_V: Convention = Convention {
    arguments: [
        &[RDI, RSI, RDX, RCX, R8, R9],
        &[
            xmm(0),
            xmm(1),
            xmm(2),
            xmm(3),
            xmm(4),
            xmm(5),
            xmm(6),
            xmm(7),
        ],
    ],
    results: [&[RAX, RDX], &[xmm(0), xmm(1)]],
    result_pointer: None,
    static_link: R10,
    exception: R10,
    caller_saved: CALLER_SAVED,
    is_positional: false,
    shadow_bytes: 0,
};

/// What Microsoft's convention preserves and System V's does not: `rsi`, `rdi`, and `xmm6` to `xmm15`.
///
/// The register allocators know only System V's, which is safe for a caller. The frame of a callee saves these too.
const MICROSOFT_SAVED: RegSet = RegSet::of(&[RSI, RDI]).union(RegSet(0xffc0 << 32));

pub static MICROSOFT: Convention = Convention {
    arguments: [&[RCX, RDX, R8, R9], &[xmm(0), xmm(1), xmm(2), xmm(3)]],
    caller_saved: CALLER_SAVED.without(MICROSOFT_SAVED),
    is_positional: true,
    shadow_bytes: 32,
    ..SYSTEM_V
};

#[inline]
pub fn convention(abi: Abi) -> &'static Convention {
    match abi {
        Abi::Standard => &SYSTEM_V,
        Abi::Microsoft => &MICROSOFT,
    }
}

/// How much of a preserved register is saved.
pub fn saved_type(reg: Reg) -> Type {
    if XMM_REGS.contains(reg) {
        Type::V128
    } else {
        Type::I64
    }
}

/// The registers that a function must give back as it found them, if it changes them.
pub fn preserved(func: &Function) -> RegSet {
    let settings = &func.settings;
    if settings.is_naked {
        return RegSet::EMPTY;
    }
    let mut preserved = CALLEE_SAVED;
    if func.abi == Abi::Microsoft {
        preserved = preserved.union(MICROSOFT_SAVED);
    }
    if settings.saves_all_registers {
        preserved = preserved.union(SYSTEM_V.free_on_return(func));
    }
    if settings.general_registers_only {
        preserved = preserved.without(XMM_REGS);
    }
    preserved.without(crate::settings::fixed_registers(settings))
}
