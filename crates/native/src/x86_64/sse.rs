//! The SSE rows of the [table of instructions](super::forms), with flags that tell the allocator what each does.
//!
//! Unless a flag says otherwise, an instruction writes a vector register from a vector register or memory.

use super::encoding::OpcodeEncoding;
use super::forms::{FormRow, forms};

/// The destination is read too.
pub const UPDATE: u16 = 1 << 0;
/// The destination is only read, and the flags are written.
pub const COMPARE: u16 = 1 << 1;
pub const INT_DST: u16 = 1 << 2;
pub const INT_SRC: u16 = 1 << 3;
/// The integer operand has 64 bits.
pub const WIDE: u16 = 1 << 4;
/// The destination is the r/m operand, so the row can store; the source is always a register.
pub const DST_IN_RM: u16 = 1 << 5;
/// The source cannot be memory.
pub const REG_ONLY: u16 = 1 << 6;
/// A shift of the destination by the immediate; the source is ignored.
pub const NO_SRC: u16 = 1 << 7;

impl FormRow {
    /// Whether the row has any of these flags.
    #[inline]
    pub fn has(&self, flags: u16) -> bool {
        self.flags & flags != 0
    }
}

forms! {
    enum SseOp;

    // Moves. Between registers use `Movaps`, since `Movss` and `Movsd` would merge.
    Movss = "f3 0f 10 /r", "movss <m>, <r>";
    MovssStore = "f3 0f 11 /r", "movss <r>, <m>", DST_IN_RM;
    Movsd = "f2 0f 10 /r", "movsd <m>, <r>";
    MovsdStore = "f2 0f 11 /r", "movsd <r>, <m>", DST_IN_RM;
    Movups = "0f 10 /r", "movups <m>, <r>";
    MovupsStore = "0f 11 /r", "movups <r>, <m>", DST_IN_RM;
    Movaps = "0f 28 /r", "movaps <m>, <r>";
    MovdFromInt = "66 0f 6e /r", "movd <m>, <r>", INT_SRC;
    MovqFromInt = "w 66 0f 6e /r", "movq <m>, <r>", INT_SRC | WIDE;
    MovdToInt = "66 0f 7e /r", "movd <r>, <m>", INT_DST | DST_IN_RM;
    MovqToInt = "w 66 0f 7e /r", "movq <r>, <m>", INT_DST | DST_IN_RM | WIDE;

    // Arithmetic.
    Addss = "f3 0f 58 /r", "addss <m>, <r>", UPDATE;
    Addsd = "f2 0f 58 /r", "addsd <m>, <r>", UPDATE;
    Subss = "f3 0f 5c /r", "subss <m>, <r>", UPDATE;
    Subsd = "f2 0f 5c /r", "subsd <m>, <r>", UPDATE;
    Mulss = "f3 0f 59 /r", "mulss <m>, <r>", UPDATE;
    Mulsd = "f2 0f 59 /r", "mulsd <m>, <r>", UPDATE;
    Divss = "f3 0f 5e /r", "divss <m>, <r>", UPDATE;
    Divsd = "f2 0f 5e /r", "divsd <m>, <r>", UPDATE;
    Minss = "f3 0f 5d /r", "minss <m>, <r>", UPDATE;
    Minsd = "f2 0f 5d /r", "minsd <m>, <r>", UPDATE;
    Maxss = "f3 0f 5f /r", "maxss <m>, <r>", UPDATE;
    Maxsd = "f2 0f 5f /r", "maxsd <m>, <r>", UPDATE;
    Sqrtss = "f3 0f 51 /r", "sqrtss <m>, <r>";
    Sqrtsd = "f2 0f 51 /r", "sqrtsd <m>, <r>";
    Andps = "0f 54 /r", "andps <m>, <r>", UPDATE;
    Andnps = "0f 55 /r", "andnps <m>, <r>", UPDATE;
    Orps = "0f 56 /r", "orps <m>, <r>", UPDATE;
    Xorps = "0f 57 /r", "xorps <m>, <r>", UPDATE;
    Ucomiss = "0f 2e /r", "ucomiss <m>, <r>", COMPARE;
    Ucomisd = "66 0f 2e /r", "ucomisd <m>, <r>", COMPARE;
    Comiss = "0f 2f /r", "comiss <m>, <r>", COMPARE;
    Comisd = "66 0f 2f /r", "comisd <m>, <r>", COMPARE;
    Cmpss = "f3 0f c2 /r ib", "cmpss <i>, <m>, <r>", UPDATE;
    Cmpsd = "f2 0f c2 /r ib", "cmpsd <i>, <m>, <r>", UPDATE;

    // Conversions. Those to a scalar float keep the other lanes, which only costs a dependence.
    Cvtss2sd = "f3 0f 5a /r", "cvtss2sd <m>, <r>";
    Cvtsd2ss = "f2 0f 5a /r", "cvtsd2ss <m>, <r>";
    Cvtsi2ssl = "f3 0f 2a /r", "cvtsi2ssl <m>, <r>", INT_SRC;
    Cvtsi2ssq = "w f3 0f 2a /r", "cvtsi2ssq <m>, <r>", INT_SRC | WIDE;
    Cvttss2sil = "f3 0f 2c /r", "cvttss2sil <m>, <r>", INT_DST;
    Cvttss2siq = "w f3 0f 2c /r", "cvttss2siq <m>, <r>", INT_DST | WIDE;
    Cvtsi2sdl = "f2 0f 2a /r", "cvtsi2sdl <m>, <r>", INT_SRC;
    Cvtsi2sdq = "w f2 0f 2a /r", "cvtsi2sdq <m>, <r>", INT_SRC | WIDE;
    Cvttsd2sil = "f2 0f 2c /r", "cvttsd2sil <m>, <r>", INT_DST;
    Cvttsd2siq = "w f2 0f 2c /r", "cvttsd2siq <m>, <r>", INT_DST | WIDE;

    // Packed floats. A memory operand of a packed instruction must be aligned.
    Addps = "0f 58 /r", "addps <m>, <r>", UPDATE;
    Addpd = "66 0f 58 /r", "addpd <m>, <r>", UPDATE;
    Subps = "0f 5c /r", "subps <m>, <r>", UPDATE;
    Subpd = "66 0f 5c /r", "subpd <m>, <r>", UPDATE;
    Mulps = "0f 59 /r", "mulps <m>, <r>", UPDATE;
    Mulpd = "66 0f 59 /r", "mulpd <m>, <r>", UPDATE;
    Divps = "0f 5e /r", "divps <m>, <r>", UPDATE;
    Divpd = "66 0f 5e /r", "divpd <m>, <r>", UPDATE;
    Minps = "0f 5d /r", "minps <m>, <r>", UPDATE;
    Minpd = "66 0f 5d /r", "minpd <m>, <r>", UPDATE;
    Maxps = "0f 5f /r", "maxps <m>, <r>", UPDATE;
    Maxpd = "66 0f 5f /r", "maxpd <m>, <r>", UPDATE;
    Sqrtps = "0f 51 /r", "sqrtps <m>, <r>";
    Sqrtpd = "66 0f 51 /r", "sqrtpd <m>, <r>";
    Cmpps = "0f c2 /r ib", "cmpps <i>, <m>, <r>", UPDATE;
    Cmppd = "66 0f c2 /r ib", "cmppd <i>, <m>, <r>", UPDATE;
    Cvtps2pd = "0f 5a /r", "cvtps2pd <m>, <r>";
    Cvtpd2ps = "66 0f 5a /r", "cvtpd2ps <m>, <r>";
    Cvtdq2ps = "0f 5b /r", "cvtdq2ps <m>, <r>";
    Cvtps2dq = "66 0f 5b /r", "cvtps2dq <m>, <r>";
    Cvttps2dq = "f3 0f 5b /r", "cvttps2dq <m>, <r>";
    Cvtdq2pd = "f3 0f e6 /r", "cvtdq2pd <m>, <r>";
    Cvtpd2dq = "f2 0f e6 /r", "cvtpd2dq <m>, <r>";
    Cvttpd2dq = "66 0f e6 /r", "cvttpd2dq <m>, <r>";

    // Packed integers.
    Paddb = "66 0f fc /r", "paddb <m>, <r>", UPDATE;
    Paddw = "66 0f fd /r", "paddw <m>, <r>", UPDATE;
    Paddd = "66 0f fe /r", "paddd <m>, <r>", UPDATE;
    Paddq = "66 0f d4 /r", "paddq <m>, <r>", UPDATE;
    Psubb = "66 0f f8 /r", "psubb <m>, <r>", UPDATE;
    Psubw = "66 0f f9 /r", "psubw <m>, <r>", UPDATE;
    Psubd = "66 0f fa /r", "psubd <m>, <r>", UPDATE;
    Psubq = "66 0f fb /r", "psubq <m>, <r>", UPDATE;
    Paddsb = "66 0f ec /r", "paddsb <m>, <r>", UPDATE;
    Paddsw = "66 0f ed /r", "paddsw <m>, <r>", UPDATE;
    Psubsb = "66 0f e8 /r", "psubsb <m>, <r>", UPDATE;
    Psubsw = "66 0f e9 /r", "psubsw <m>, <r>", UPDATE;
    Paddusb = "66 0f dc /r", "paddusb <m>, <r>", UPDATE;
    Paddusw = "66 0f dd /r", "paddusw <m>, <r>", UPDATE;
    Psubusb = "66 0f d8 /r", "psubusb <m>, <r>", UPDATE;
    Psubusw = "66 0f d9 /r", "psubusw <m>, <r>", UPDATE;
    Pmullw = "66 0f d5 /r", "pmullw <m>, <r>", UPDATE;
    Pmulhw = "66 0f e5 /r", "pmulhw <m>, <r>", UPDATE;
    Pmulhuw = "66 0f e4 /r", "pmulhuw <m>, <r>", UPDATE;
    Pmuludq = "66 0f f4 /r", "pmuludq <m>, <r>", UPDATE;
    Pmaddwd = "66 0f f5 /r", "pmaddwd <m>, <r>", UPDATE;
    Psadbw = "66 0f f6 /r", "psadbw <m>, <r>", UPDATE;
    Pavgb = "66 0f e0 /r", "pavgb <m>, <r>", UPDATE;
    Pavgw = "66 0f e3 /r", "pavgw <m>, <r>", UPDATE;
    Pminsw = "66 0f ea /r", "pminsw <m>, <r>", UPDATE;
    Pmaxsw = "66 0f ee /r", "pmaxsw <m>, <r>", UPDATE;
    Pminub = "66 0f da /r", "pminub <m>, <r>", UPDATE;
    Pmaxub = "66 0f de /r", "pmaxub <m>, <r>", UPDATE;
    Pand = "66 0f db /r", "pand <m>, <r>", UPDATE;
    Pandn = "66 0f df /r", "pandn <m>, <r>", UPDATE;
    Por = "66 0f eb /r", "por <m>, <r>", UPDATE;
    Pxor = "66 0f ef /r", "pxor <m>, <r>", UPDATE;
    Pcmpeqb = "66 0f 74 /r", "pcmpeqb <m>, <r>", UPDATE;
    Pcmpeqw = "66 0f 75 /r", "pcmpeqw <m>, <r>", UPDATE;
    Pcmpeqd = "66 0f 76 /r", "pcmpeqd <m>, <r>", UPDATE;
    Pcmpgtb = "66 0f 64 /r", "pcmpgtb <m>, <r>", UPDATE;
    Pcmpgtw = "66 0f 65 /r", "pcmpgtw <m>, <r>", UPDATE;
    Pcmpgtd = "66 0f 66 /r", "pcmpgtd <m>, <r>", UPDATE;
    Packsswb = "66 0f 63 /r", "packsswb <m>, <r>", UPDATE;
    Packssdw = "66 0f 6b /r", "packssdw <m>, <r>", UPDATE;
    Packuswb = "66 0f 67 /r", "packuswb <m>, <r>", UPDATE;
    Psllw = "66 0f f1 /r", "psllw <m>, <r>", UPDATE;
    Pslld = "66 0f f2 /r", "pslld <m>, <r>", UPDATE;
    Psllq = "66 0f f3 /r", "psllq <m>, <r>", UPDATE;
    Psrlw = "66 0f d1 /r", "psrlw <m>, <r>", UPDATE;
    Psrld = "66 0f d2 /r", "psrld <m>, <r>", UPDATE;
    Psrlq = "66 0f d3 /r", "psrlq <m>, <r>", UPDATE;
    Psraw = "66 0f e1 /r", "psraw <m>, <r>", UPDATE;
    Psrad = "66 0f e2 /r", "psrad <m>, <r>", UPDATE;
    PsllwImm = "66 0f 71 /6 ib", "psllw <i>, <m>", UPDATE | NO_SRC | REG_ONLY;
    PslldImm = "66 0f 72 /6 ib", "pslld <i>, <m>", UPDATE | NO_SRC | REG_ONLY;
    PsllqImm = "66 0f 73 /6 ib", "psllq <i>, <m>", UPDATE | NO_SRC | REG_ONLY;
    PsrlwImm = "66 0f 71 /2 ib", "psrlw <i>, <m>", UPDATE | NO_SRC | REG_ONLY;
    PsrldImm = "66 0f 72 /2 ib", "psrld <i>, <m>", UPDATE | NO_SRC | REG_ONLY;
    PsrlqImm = "66 0f 73 /2 ib", "psrlq <i>, <m>", UPDATE | NO_SRC | REG_ONLY;
    PsrawImm = "66 0f 71 /4 ib", "psraw <i>, <m>", UPDATE | NO_SRC | REG_ONLY;
    PsradImm = "66 0f 72 /4 ib", "psrad <i>, <m>", UPDATE | NO_SRC | REG_ONLY;
    PslldqImm = "66 0f 73 /7 ib", "pslldq <i>, <m>", UPDATE | NO_SRC | REG_ONLY;
    PsrldqImm = "66 0f 73 /3 ib", "psrldq <i>, <m>", UPDATE | NO_SRC | REG_ONLY;

    // Moving lanes.
    Punpcklbw = "66 0f 60 /r", "punpcklbw <m>, <r>", UPDATE;
    Punpcklwd = "66 0f 61 /r", "punpcklwd <m>, <r>", UPDATE;
    Punpckldq = "66 0f 62 /r", "punpckldq <m>, <r>", UPDATE;
    Punpcklqdq = "66 0f 6c /r", "punpcklqdq <m>, <r>", UPDATE;
    Punpckhbw = "66 0f 68 /r", "punpckhbw <m>, <r>", UPDATE;
    Punpckhwd = "66 0f 69 /r", "punpckhwd <m>, <r>", UPDATE;
    Punpckhdq = "66 0f 6a /r", "punpckhdq <m>, <r>", UPDATE;
    Punpckhqdq = "66 0f 6d /r", "punpckhqdq <m>, <r>", UPDATE;
    Pshufd = "66 0f 70 /r ib", "pshufd <i>, <m>, <r>";
    Pshuflw = "f2 0f 70 /r ib", "pshuflw <i>, <m>, <r>";
    Pshufhw = "f3 0f 70 /r ib", "pshufhw <i>, <m>, <r>";
    Shufps = "0f c6 /r ib", "shufps <i>, <m>, <r>", UPDATE;
    MovssMerge = "f3 0f 10 /r", "movss <m>, <r>", UPDATE | REG_ONLY;
    Pinsrw = "66 0f c4 /r ib", "pinsrw <i>, <m>, <r>", UPDATE | INT_SRC | REG_ONLY;
    Pextrw = "66 0f c5 /r ib", "pextrw <i>, <m>, <r>", INT_DST | REG_ONLY;
    Pmovmskb = "66 0f d7 /r", "pmovmskb <m>, <r>", INT_DST | REG_ONLY;
    Movmskps = "0f 50 /r", "movmskps <m>, <r>", INT_DST | REG_ONLY;
    Movmskpd = "66 0f 50 /r", "movmskpd <m>, <r>", INT_DST | REG_ONLY;
}
