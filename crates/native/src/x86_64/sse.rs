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
    SseRow {
        prefix,
        opcode,
        flags,
    }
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
        Ucomiss "ucomiss" row(0x00, 0x2e, COMPARE),
        Ucomisd "ucomisd" row(0x66, 0x2e, COMPARE),
        Comiss "comiss" row(0x00, 0x2f, COMPARE),
        Comisd "comisd" row(0x66, 0x2f, COMPARE),
        Cmpss "cmpss" row(0xf3, 0xc2, UPDATE | IMM),
        Cmpsd "cmpsd" row(0xf2, 0xc2, UPDATE | IMM),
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
        // Packed floats. A memory operand of a packed instruction must be aligned.
        Addps "addps" row(0x00, 0x58, UPDATE),
        Addpd "addpd" row(0x66, 0x58, UPDATE),
        Subps "subps" row(0x00, 0x5c, UPDATE),
        Subpd "subpd" row(0x66, 0x5c, UPDATE),
        Mulps "mulps" row(0x00, 0x59, UPDATE),
        Mulpd "mulpd" row(0x66, 0x59, UPDATE),
        Divps "divps" row(0x00, 0x5e, UPDATE),
        Divpd "divpd" row(0x66, 0x5e, UPDATE),
        Minps "minps" row(0x00, 0x5d, UPDATE),
        Minpd "minpd" row(0x66, 0x5d, UPDATE),
        Maxps "maxps" row(0x00, 0x5f, UPDATE),
        Maxpd "maxpd" row(0x66, 0x5f, UPDATE),
        Sqrtps "sqrtps" row(0x00, 0x51, DEFINE),
        Sqrtpd "sqrtpd" row(0x66, 0x51, DEFINE),
        Cmpps "cmpps" row(0x00, 0xc2, UPDATE | IMM),
        Cmppd "cmppd" row(0x66, 0xc2, UPDATE | IMM),
        Cvtps2pd "cvtps2pd" row(0x00, 0x5a, DEFINE),
        Cvtpd2ps "cvtpd2ps" row(0x66, 0x5a, DEFINE),
        Cvtdq2ps "cvtdq2ps" row(0x00, 0x5b, DEFINE),
        Cvtps2dq "cvtps2dq" row(0x66, 0x5b, DEFINE),
        Cvttps2dq "cvttps2dq" row(0xf3, 0x5b, DEFINE),
        Cvtdq2pd "cvtdq2pd" row(0xf3, 0xe6, DEFINE),
        Cvtpd2dq "cvtpd2dq" row(0xf2, 0xe6, DEFINE),
        Cvttpd2dq "cvttpd2dq" row(0x66, 0xe6, DEFINE),
        // Packed integers.
        Paddb "paddb" row(0x66, 0xfc, UPDATE),
        Paddw "paddw" row(0x66, 0xfd, UPDATE),
        Paddd "paddd" row(0x66, 0xfe, UPDATE),
        Paddq "paddq" row(0x66, 0xd4, UPDATE),
        Psubb "psubb" row(0x66, 0xf8, UPDATE),
        Psubw "psubw" row(0x66, 0xf9, UPDATE),
        Psubd "psubd" row(0x66, 0xfa, UPDATE),
        Psubq "psubq" row(0x66, 0xfb, UPDATE),
        Paddsb "paddsb" row(0x66, 0xec, UPDATE),
        Paddsw "paddsw" row(0x66, 0xed, UPDATE),
        Psubsb "psubsb" row(0x66, 0xe8, UPDATE),
        Psubsw "psubsw" row(0x66, 0xe9, UPDATE),
        Paddusb "paddusb" row(0x66, 0xdc, UPDATE),
        Paddusw "paddusw" row(0x66, 0xdd, UPDATE),
        Psubusb "psubusb" row(0x66, 0xd8, UPDATE),
        Psubusw "psubusw" row(0x66, 0xd9, UPDATE),
        Pmullw "pmullw" row(0x66, 0xd5, UPDATE),
        Pmulhw "pmulhw" row(0x66, 0xe5, UPDATE),
        Pmulhuw "pmulhuw" row(0x66, 0xe4, UPDATE),
        Pmuludq "pmuludq" row(0x66, 0xf4, UPDATE),
        Pmaddwd "pmaddwd" row(0x66, 0xf5, UPDATE),
        Psadbw "psadbw" row(0x66, 0xf6, UPDATE),
        Pavgb "pavgb" row(0x66, 0xe0, UPDATE),
        Pavgw "pavgw" row(0x66, 0xe3, UPDATE),
        Pminsw "pminsw" row(0x66, 0xea, UPDATE),
        Pmaxsw "pmaxsw" row(0x66, 0xee, UPDATE),
        Pminub "pminub" row(0x66, 0xda, UPDATE),
        Pmaxub "pmaxub" row(0x66, 0xde, UPDATE),
        Pand "pand" row(0x66, 0xdb, UPDATE),
        Pandn "pandn" row(0x66, 0xdf, UPDATE),
        Por "por" row(0x66, 0xeb, UPDATE),
        Pxor "pxor" row(0x66, 0xef, UPDATE),
        Pcmpeqb "pcmpeqb" row(0x66, 0x74, UPDATE),
        Pcmpeqw "pcmpeqw" row(0x66, 0x75, UPDATE),
        Pcmpeqd "pcmpeqd" row(0x66, 0x76, UPDATE),
        Pcmpgtb "pcmpgtb" row(0x66, 0x64, UPDATE),
        Pcmpgtw "pcmpgtw" row(0x66, 0x65, UPDATE),
        Pcmpgtd "pcmpgtd" row(0x66, 0x66, UPDATE),
        Packsswb "packsswb" row(0x66, 0x63, UPDATE),
        Packssdw "packssdw" row(0x66, 0x6b, UPDATE),
        Packuswb "packuswb" row(0x66, 0x67, UPDATE),
        Psllw "psllw" row(0x66, 0xf1, UPDATE),
        Pslld "pslld" row(0x66, 0xf2, UPDATE),
        Psllq "psllq" row(0x66, 0xf3, UPDATE),
        Psrlw "psrlw" row(0x66, 0xd1, UPDATE),
        Psrld "psrld" row(0x66, 0xd2, UPDATE),
        Psrlq "psrlq" row(0x66, 0xd3, UPDATE),
        Psraw "psraw" row(0x66, 0xe1, UPDATE),
        Psrad "psrad" row(0x66, 0xe2, UPDATE),
        PsllwImm "psllw" row(0x66, 0x71, shift(6)),
        PslldImm "pslld" row(0x66, 0x72, shift(6)),
        PsllqImm "psllq" row(0x66, 0x73, shift(6)),
        PsrlwImm "psrlw" row(0x66, 0x71, shift(2)),
        PsrldImm "psrld" row(0x66, 0x72, shift(2)),
        PsrlqImm "psrlq" row(0x66, 0x73, shift(2)),
        PsrawImm "psraw" row(0x66, 0x71, shift(4)),
        PsradImm "psrad" row(0x66, 0x72, shift(4)),
        PslldqImm "pslldq" row(0x66, 0x73, shift(7)),
        PsrldqImm "psrldq" row(0x66, 0x73, shift(3)),
        // Moving lanes.
        Punpcklbw "punpcklbw" row(0x66, 0x60, UPDATE),
        Punpcklwd "punpcklwd" row(0x66, 0x61, UPDATE),
        Punpckldq "punpckldq" row(0x66, 0x62, UPDATE),
        Punpcklqdq "punpcklqdq" row(0x66, 0x6c, UPDATE),
        Punpckhbw "punpckhbw" row(0x66, 0x68, UPDATE),
        Punpckhwd "punpckhwd" row(0x66, 0x69, UPDATE),
        Punpckhdq "punpckhdq" row(0x66, 0x6a, UPDATE),
        Punpckhqdq "punpckhqdq" row(0x66, 0x6d, UPDATE),
        Pshufd "pshufd" row(0x66, 0x70, IMM),
        Pshuflw "pshuflw" row(0xf2, 0x70, IMM),
        Pshufhw "pshufhw" row(0xf3, 0x70, IMM),
        Shufps "shufps" row(0x00, 0xc6, UPDATE | IMM),
        MovssMerge "movss" row(0xf3, 0x10, UPDATE | REG_ONLY),
        Pinsrw "pinsrw" row(0x66, 0xc4, UPDATE | INT_SRC | IMM | REG_ONLY),
        Pextrw "pextrw" row(0x66, 0xc5, INT_DST | IMM | REG_ONLY),
        Pmovmskb "pmovmskb" row(0x66, 0xd7, INT_DST | REG_ONLY),
        Movmskps "movmskps" row(0x00, 0x50, INT_DST | REG_ONLY),
        Movmskpd "movmskpd" row(0x66, 0x50, INT_DST | REG_ONLY),
    }
}
