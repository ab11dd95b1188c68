//! The x86-64 instructions that the compiler uses. Each variant allows just the operands that the processor does.

use super::operand::{Callee, Cc, Mem, RegImm, RegMem, RegMemImm, Size};
use super::sse::SseOp;
use crate::code::{Label, Unwind};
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
    /// `dst = op(src)`, or `dst = dst * src`.
    Binary { op: BinaryOp, size: Size, dst: Reg, src: RegMem },
    /// `dst = op(src, other)`. Needs the BMI1 and BMI2 features.
    Bmi { op: BmiOp, size: Size, dst: Reg, src: RegMem, other: Reg },
    /// `dst = src * factor`
    MulImm { size: Size, dst: Reg, src: RegMem, factor: i32 },
    /// Multiplies `rax` into `rdx:rax`, or divides that pair into a quotient in `rax` and a remainder in `rdx`.
    Wide { op: WideOp, size: Size, src: RegMem },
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

    /// Any row of the SSE table. `imm` matters only where the row takes one.
    Sse { op: SseOp, dst: Reg, src: RegMem, imm: u8 },
    SseStore { op: SseOp, dst: Mem, src: Reg },
    /// Copies `upper` to the upper half of the AVX register `whole`.
    JoinHalves { whole: Reg, upper: Reg },
    /// Copies the upper half of the AVX register `whole` to `upper`.
    SplitHalves { whole: Reg, upper: Reg },
    X87Mem { op: X87MemOp, mem: Mem },

    /// The address of this thread's copy of a global. `GeneralDynamic` is a call, and `dst` must then be `rax`.
    ThreadAddress { model: TlsModel, dst: Reg, global: GlobalId },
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
const _: () = assert!(size_of::<Inst>() <= 32);

/// In the order of their encoding. `Cmp` writes only the flags.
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
    Not = 2,
    Neg = 3,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ShiftOp {
    Rol = 0,
    Ror = 1,
    Shl = 4,
    Shr = 5,
    Sar = 7,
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

/// Only `Imul` reads its destination. `Tzcnt` runs as `bsf` on processors without it; `Lzcnt` and `Popcnt` need
/// processor features.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Imul,
    Bsr,
    Tzcnt,
    Lzcnt,
    Popcnt,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum WideOp {
    Mul = 4,
    Imul = 5,
    Div = 6,
    Idiv = 7,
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
}

/// Declares an enum together with the text and the encoding of each member.
macro_rules! opcode_table {
    ($(#[$doc:meta])* $table:ident: $encoding:ty { $($name:ident $text:literal $code:expr,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $table {
            $($name,)*
        }

        impl $table {
            #[cfg(test)]
            pub const ALL: &[$table] = &[$($table::$name,)*];

            pub fn text(self) -> &'static str {
                [$($text,)*][self as usize]
            }

            #[inline]
            pub fn encoding(self) -> $encoding {
                const ENCODINGS: &[$encoding] = &[$($code,)*];
                ENCODINGS[self as usize]
            }
        }
    };
}
pub(super) use opcode_table;

opcode_table! {
    /// The instructions without explicit operands. The x87 ones compute `st(1) op st(0)` and pop.
    PlainOp: &'static [u8] {
        Ret "ret" &[0xc3],
        Leave "leave" &[0xc9],
        Nop "nop" &[0x90],
        Trap "ud2" &[0x0f, 0x0b],
        Mfence "mfence" &[0x0f, 0xae, 0xf0],
        RepMovsb "rep movsb" &[0xf3, 0xa4],
        RepStosb "rep stosb" &[0xf3, 0xaa],
        ZeroUpper "vzeroupper" &[0xc5, 0xf8, 0x77],
        Fadd "faddp" &[0xde, 0xc1],
        Fmul "fmulp" &[0xde, 0xc9],
        // AT&T syntax has the names of the plain and the reversed forms exchanged.
        Fsub "fsubrp" &[0xde, 0xe9],
        Fdiv "fdivrp" &[0xde, 0xf9],
        Fldz "fldz" &[0xd9, 0xee],
        Fchs "fchs" &[0xd9, 0xe0],
        Fabs "fabs" &[0xd9, 0xe1],
        Fsqrt "fsqrt" &[0xd9, 0xfa],
        Fucomip "fucomip %st(1), %st" &[0xdf, 0xe9],
        Fcomip "fcomip %st(1), %st" &[0xdf, 0xf1],
        Fpop "fstp %st(0)" &[0xdd, 0xd8],
    }
}

opcode_table! {
    /// The x87 instructions with a memory operand, as an opcode and its extension. Stores pop.
    X87MemOp: (u8, u8) {
        LoadF32 "flds" (0xd9, 0),
        LoadF64 "fldl" (0xdd, 0),
        LoadF80 "fldt" (0xdb, 5),
        LoadI64 "fildll" (0xdf, 5),
        StoreF32 "fstps" (0xd9, 3),
        StoreF64 "fstpl" (0xdd, 3),
        StoreF80 "fstpt" (0xdb, 7),
        StoreI64 "fistpll" (0xdf, 7),
        LoadControl "fldcw" (0xd9, 5),
        StoreControl "fnstcw" (0xd9, 7),
    }
}

opcode_table! {
    /// The three-operand bit instructions, as the opcode and the two bits that stand for a prefix. The shifts leave the
    /// flags alone; `AndNot` is `src & !other`, and `KeepLow` clears the bits from number `other` up.
    BmiOp: (u8, u8) {
        Shl "shlx" (0xf7, 1),
        Sar "sarx" (0xf7, 2),
        Shr "shrx" (0xf7, 3),
        AndNot "andn" (0xf2, 0),
        KeepLow "bzhi" (0xf5, 0),
    }
}
