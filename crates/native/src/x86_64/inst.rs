//! The x86-64 instructions that the compiler uses. Each variant allows just the operands that the processor does.

pub use super::forms::{BmiOp, PlainOp, X87MemOp};

use super::far::FarField;
use super::operand::{Callee, Cc, Mem, RegImm, RegMem, RegMemImm, Size};
use super::row::RowInst;
use crate::code::{CodeSymbol, Label, Unwind};
use crate::reg::Reg;
use limpide_ir::{self as ir, GlobalId};
use limpide_source::Loc;

#[rustfmt::skip]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Inst {
    /// A copy or a load. Like every 32-bit operation, one of that size clears the upper half.
    Mov { size: Size, dst: Reg, src: RegMem },
    /// Any 64-bit value, in its shortest encoding. Leaves the flags alone.
    MovImm { dst: Reg, value: i64 },
    /// `movabs` of what the linker fills in.
    MovSymbol { dst: Reg, symbol: CodeSymbol, field: FarField },
    /// `xor dst, dst`, which changes the flags.
    Zero { dst: Reg },
    Store { size: Size, dst: Mem, src: RegImm },
    /// `movzx` or `movsx`. `to` is `S32` or `S64`, and wider than `from`.
    Extend { signed: bool, from: Size, to: Size, dst: Reg, src: RegMem },
    Lea { size: Size, dst: Reg, src: Mem },
    /// `dst = dst op src`
    Alu { op: AluOp, size: Size, dst: Reg, src: RegMemImm },
    AluMem { op: AluOp, size: Size, dst: Mem, src: RegImm },
    Test { size: Size, left: RegMem, right: RegImm },
    Unary { op: UnaryOp, size: Size, dst: RegMem },
    /// A count in a register must be in `rcx`.
    Shift { op: ShiftOp, size: Size, dst: RegMem, count: RegImm },
    /// Shifts `dst`, and fills it with the bits that leave `fill`. A count in a register must be in `rcx`.
    DoubleShift { op: DoubleShiftOp, size: Size, dst: Reg, fill: Reg, count: RegImm },
    /// `dst = op(src)`, or `dst = dst * src`.
    Binary { op: BinaryOp, size: Size, dst: Reg, src: RegMem },
    /// `dst = op(src, other)`. Needs the BMI1 and BMI2 features.
    Bmi { op: BmiOp, size: Size, dst: Reg, src: RegMem, other: Reg },
    /// `dst = src * factor`
    MulImm { size: Size, dst: Reg, src: RegMem, factor: i32 },
    /// Multiplies `rax` into `rdx:rax`, or divides that pair into a quotient in `rax` and a remainder in `rdx`.
    Wide { op: WideOp, size: Size, src: RegMem },
    /// `high:low = rdx * src`, unsigned. Leaves the flags alone, and needs the BMI2 feature.
    Mulx { size: Size, high: Reg, low: Reg, src: RegMem },
    /// Fills `rdx` with the sign of `rax`.
    SignFill { size: Size },
    Cmov { cc: Cc, size: Size, dst: Reg, src: RegMem },
    /// Writes the low byte only.
    Set { cc: Cc, dst: Reg },
    ByteSwap { size: Size, dst: Reg },
    /// Copies a bit of `word` to the carry flag.
    BitTest { size: Size, word: Reg, bit: RegImm },
    /// `reg` is exchanged with memory; `CompareExchange` only reads it, and compares with and loads `rax`.
    Atomic { op: AtomicOp, size: Size, mem: Mem, reg: Reg },
    Prefetch { locality: u8, mem: Mem },
    Push { src: RegMemImm },
    Pop { dst: Reg },
    Plain(PlainOp),

    /// A row of the table of vector and system instructions.
    Row(RowInst),
    X87Mem { op: X87MemOp, mem: Mem },

    /// The address of this thread's copy of a global. If that is a call, `dst` must be `rax`.
    ThreadAddress { model: TlsModel, dst: Reg, global: GlobalId },
    /// Loads the value of the canary into `r11`, from where the settings say.
    LoadGuard,
    Call(Callee),
    /// A tail call, or a jump through a pointer.
    JumpTo(Callee),
    Jump(Label),
    Branch { cc: Cc, target: Label },

    // These produce no instruction.
    Label(Label),
    /// Places a label whose address is a global.
    GlobalLabel(GlobalId),
    /// Pads to a multiple of `1 << log2`, unless that takes more than `max_skip` bytes.
    Align { log2: u8, max_skip: u8 },
    Unwind(Unwind),
    /// Dropped unless source positions were asked for.
    Position(Loc),
}

// The optimizing path keeps every instruction of a function, so growing one should be a decision.
const _: () = assert!(size_of::<Inst>() <= 40);

/// `Cmp` writes only the flags.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AluOp {
    Add,
    Or,
    Adc,
    Sbb,
    And,
    Sub,
    Xor,
    Cmp,
}

impl AluOp {
    #[inline]
    pub fn of(op: ir::BinaryOp) -> Option<AluOp> {
        Some(match op {
            ir::BinaryOp::Add => AluOp::Add,
            ir::BinaryOp::Sub => AluOp::Sub,
            ir::BinaryOp::And => AluOp::And,
            ir::BinaryOp::Or => AluOp::Or,
            ir::BinaryOp::Xor => AluOp::Xor,
            _ => return None,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    Not,
    Neg,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ShiftOp {
    Rol,
    Ror,
    Shl,
    Shr,
    Sar,
}

impl ShiftOp {
    #[inline]
    pub fn of(op: ir::BinaryOp) -> Option<ShiftOp> {
        Some(match op {
            ir::BinaryOp::Shl => ShiftOp::Shl,
            ir::BinaryOp::UShr => ShiftOp::Shr,
            ir::BinaryOp::SShr => ShiftOp::Sar,
            ir::BinaryOp::RotateLeft => ShiftOp::Rol,
            ir::BinaryOp::RotateRight => ShiftOp::Ror,
            _ => return None,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DoubleShiftOp {
    Left,
    Right,
}

/// Only `Imul` reads its destination. `Tzcnt` runs as `bsf` on processors without it; `Lzcnt` and `Popcnt` need
/// processor features.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Imul,
    Bsr,
    /// `Lzcnt` on the processors that have it, and `Bsr` on the others.
    RepBsr,
    Tzcnt,
    Lzcnt,
    Popcnt,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum WideOp {
    Mul,
    Imul,
    Div,
    Idiv,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AtomicOp {
    Exchange,
    ExchangeAdd,
    CompareExchange,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TlsModel {
    LocalExec,
    InitialExec,
    GeneralDynamic,
    /// Like the one before, in the dialect `gnu2`.
    Descriptor,
}

impl TlsModel {
    pub fn is_call(self) -> bool {
        matches!(self, TlsModel::GeneralDynamic | TlsModel::Descriptor)
    }
}
