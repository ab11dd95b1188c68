//! The SSE instructions, one row each. A row tells the encoder, the printer and the allocator all they need.

use super::inst::opcode_table;

/// The instruction is `prefix 0f opcode /r`. Unless a flag says otherwise, it writes a vector register from a vector
/// register or memory.
#[derive(Clone, Copy)]
pub struct SseRow {
    /// 0 for none.
    pub prefix: u8,
    pub opcode: u8,
    flags: u16,
}

const DEFINE: u16 = 0;
/// The destination is read too.
pub const UPDATE: u16 = 1 << 0;
/// The destination is only read, and the flags are written.
pub const COMPARE: u16 = 1 << 1;
pub const INT_DST: u16 = 1 << 2;
pub const INT_SRC: u16 = 1 << 3;
/// The integer operand has 64 bits.
pub const WIDE: u16 = 1 << 4;
pub const IMM: u16 = 1 << 5;
/// The destination is the operand that may be memory, so the row can store; the source is always a register.
pub const DST_IN_RM: u16 = 1 << 6;
/// The source cannot be memory.
pub const REG_ONLY: u16 = 1 << 7;
/// A shift of the destination by the immediate; the source is ignored.
pub const NO_SRC: u16 = 1 << 8;
const EXTENSION_SHIFT: u16 = 12;

const fn shift(extension: u16) -> u16 {
    UPDATE | IMM | NO_SRC | REG_ONLY | extension << EXTENSION_SHIFT
}

const fn row(prefix: u8, opcode: u8, flags: u16) -> SseRow {
    SseRow { prefix, opcode, flags }
}

impl SseRow {
    /// Whether the row has any of these flags.
    #[inline]
    pub fn has(self, flags: u16) -> bool {
        self.flags & flags != 0
    }

    /// What stands in the place of the source of a `NO_SRC` row.
    pub fn extension(self) -> u8 {
        (self.flags >> EXTENSION_SHIFT) as u8
    }
}

opcode_table! {
    SseOp: SseRow {
        // Moves. Between registers use `Movaps`, since `Movss` and `Movsd` would merge.
        Movss "movss" row(0xf3, 0x10, DEFINE),
        MovssStore "movss" row(0xf3, 0x11, DST_IN_RM),
        Movsd "movsd" row(0xf2, 0x10, DEFINE),
        MovsdStore "movsd" row(0xf2, 0x11, DST_IN_RM),
        Movups "movups" row(0x00, 0x10, DEFINE),
        MovupsStore "movups" row(0x00, 0x11, DST_IN_RM),
        Movaps "movaps" row(0x00, 0x28, DEFINE),
        MovapsStore "movaps" row(0x00, 0x29, DST_IN_RM),
        MovdFromInt "movd" row(0x66, 0x6e, INT_SRC),
        MovqFromInt "movq" row(0x66, 0x6e, INT_SRC | WIDE),
        MovdToInt "movd" row(0x66, 0x7e, INT_DST | DST_IN_RM),
        MovqToInt "movq" row(0x66, 0x7e, INT_DST | DST_IN_RM | WIDE),
        // Arithmetic.
        Addss "addss" row(0xf3, 0x58, UPDATE),
        Addsd "addsd" row(0xf2, 0x58, UPDATE),
        Subss "subss" row(0xf3, 0x5c, UPDATE),
        Subsd "subsd" row(0xf2, 0x5c, UPDATE),
        Mulss "mulss" row(0xf3, 0x59, UPDATE),
        Mulsd "mulsd" row(0xf2, 0x59, UPDATE),
        Divss "divss" row(0xf3, 0x5e, UPDATE),
        Divsd "divsd" row(0xf2, 0x5e, UPDATE),
        Minss "minss" row(0xf3, 0x5d, UPDATE),
        Minsd "minsd" row(0xf2, 0x5d, UPDATE),
        Maxss "maxss" row(0xf3, 0x5f, UPDATE),
        Maxsd "maxsd" row(0xf2, 0x5f, UPDATE),
        Sqrtss "sqrtss" row(0xf3, 0x51, DEFINE),
        Sqrtsd "sqrtsd" row(0xf2, 0x51, DEFINE),
        Andps "andps" row(0x00, 0x54, UPDATE),
        Andnps "andnps" row(0x00, 0x55, UPDATE),
        Orps "orps" row(0x00, 0x56, UPDATE),
        Xorps "xorps" row(0x00, 0x57, UPDATE),
        Cmpss "cmpss" row(0xf3, 0xc2, UPDATE | IMM),
        Cmpsd "cmpsd" row(0xf2, 0xc2, UPDATE | IMM),
        Ucomiss "ucomiss" row(0x00, 0x2e, COMPARE),
        Ucomisd "ucomisd" row(0x66, 0x2e, COMPARE),
        // Conversions. Those to a scalar float keep the other lanes, which only costs a dependence.
        Cvtss2sd "cvtss2sd" row(0xf3, 0x5a, DEFINE),
        Cvtsd2ss "cvtsd2ss" row(0xf2, 0x5a, DEFINE),
        Cvtsi2ssl "cvtsi2ssl" row(0xf3, 0x2a, INT_SRC),
        Cvtsi2ssq "cvtsi2ssq" row(0xf3, 0x2a, INT_SRC | WIDE),
        Cvttss2sil "cvttss2sil" row(0xf3, 0x2c, INT_DST),
        Cvttss2siq "cvttss2siq" row(0xf3, 0x2c, INT_DST | WIDE),
        Cvtsi2sdl "cvtsi2sdl" row(0xf2, 0x2a, INT_SRC),
        Cvtsi2sdq "cvtsi2sdq" row(0xf2, 0x2a, INT_SRC | WIDE),
        Cvttsd2sil "cvttsd2sil" row(0xf2, 0x2c, INT_DST),
        Cvttsd2siq "cvttsd2siq" row(0xf2, 0x2c, INT_DST | WIDE),
        // Packed integers.
        Pxor "pxor" row(0x66, 0xef, UPDATE),
        Pcmpeqd "pcmpeqd" row(0x66, 0x76, UPDATE),
        Punpcklqdq "punpcklqdq" row(0x66, 0x6c, UPDATE),
        Pshufd "pshufd" row(0x66, 0x70, IMM),
        Pmovmskb "pmovmskb" row(0x66, 0xd7, INT_DST | REG_ONLY),
        PsrlqImm "psrlq" row(0x66, 0x73, shift(2)),
        PsllqImm "psllq" row(0x66, 0x73, shift(6)),
    }
}
