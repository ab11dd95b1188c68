//! The instructions of Advanced SIMD, and the others that only an intrinsic asks for: one row each.
//!
//! ```text
//! Sqadd = 0x0e20_0c00, Size, BINARY, "bhsD", "bhsd";
//! ```
//!
//! | Column | Says |
//! |---|---|
//! | Name | Its first word is the mnemonic. The IR writes `MulElement` as `mul_element` |
//! | Bits | With every field zero. After `or`, those of the scalar form, if the floating-point unit has that |
//! | [`Fields`] | Where the lane's size and the number go |
//! | [`OperandList`] | How the operands are seen |
//! | Vectors | The sizes of their lanes. A capital is for vectors of sixteen bytes only |
//! | Scalars | Their sizes |

use super::operands::*;
use super::{A64Row, Fields};

macro_rules! instructions {
    ($($feature:literal { $(
        $name:ident = $bits:literal $(or $scalar_bits:literal)?, $fields:expr, $operands:ident, $vectors:literal, $scalars:literal;
    )* })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum A64Opcode { $($($name,)*)* }

        impl A64Opcode {
            pub const ALL: &[A64Opcode] = &[$($(A64Opcode::$name,)*)*];
        }

        pub(super) static ROWS: &[A64Row] = {
            use Fields::*;
            &[$($(A64Row {
                name: stringify!($name),
                bits: $bits,
                own_scalar_bits: 0 $(| $scalar_bits)?,
                fields: $fields,
                operands: &$operands,
                vectors: $vectors,
                scalars: $scalars,
                feature: $feature,
            },)*)*]
        };
    };
}

instructions! {
    "" {
        And = 0x0e20_1c00, Plain, BINARY, "b", "";
        Bic = 0x0e60_1c00, Plain, BINARY, "b", "";
        Orr = 0x0ea0_1c00, Plain, BINARY, "b", "";
        Orn = 0x0ee0_1c00, Plain, BINARY, "b", "";
        Eor = 0x2e20_1c00, Plain, BINARY, "b", "";
        Bsl = 0x2e60_1c00, Plain, ACCUMULATE, "b", "";
        Bit = 0x2ea0_1c00, Plain, ACCUMULATE, "b", "";
        Bif = 0x2ee0_1c00, Plain, ACCUMULATE, "b", "";
        Mvn = 0x2e20_5800, Plain, UNARY, "b", "";
        Rbit = 0x2e60_5800, Plain, UNARY, "b", "";
        Cnt = 0x0e20_5800, Plain, UNARY, "b", "";
        Cls = 0x0e20_4800, Size, UNARY, "bhs", "";
        Clz = 0x2e20_4800, Size, UNARY, "bhs", "";

        Abs = 0x0e20_b800, Size, UNARY, "bhsD", "d";
        Neg = 0x2e20_b800, Size, UNARY, "bhsD", "d";
        Sqabs = 0x0e20_7800, Size, UNARY, "bhsD", "bhsd";
        Sqneg = 0x2e20_7800, Size, UNARY, "bhsD", "bhsd";
        Suqadd = 0x0e20_3800, Size, UPDATE, "bhsD", "bhsd";
        Usqadd = 0x2e20_3800, Size, UPDATE, "bhsD", "bhsd";
        Urecpe = 0x0ea1_c800, Plain, UNARY, "s", "";
        Ursqrte = 0x2ea1_c800, Plain, UNARY, "s", "";
        Add = 0x0e20_8400, Size, BINARY, "bhsD", "d";
        Sub = 0x2e20_8400, Size, BINARY, "bhsD", "d";
        Sqadd = 0x0e20_0c00, Size, BINARY, "bhsD", "bhsd";
        Uqadd = 0x2e20_0c00, Size, BINARY, "bhsD", "bhsd";
        Sqsub = 0x0e20_2c00, Size, BINARY, "bhsD", "bhsd";
        Uqsub = 0x2e20_2c00, Size, BINARY, "bhsD", "bhsd";
        Shadd = 0x0e20_0400, Size, BINARY, "bhs", "";
        Uhadd = 0x2e20_0400, Size, BINARY, "bhs", "";
        Srhadd = 0x0e20_1400, Size, BINARY, "bhs", "";
        Urhadd = 0x2e20_1400, Size, BINARY, "bhs", "";
        Shsub = 0x0e20_2400, Size, BINARY, "bhs", "";
        Uhsub = 0x2e20_2400, Size, BINARY, "bhs", "";
        Smax = 0x0e20_6400, Size, BINARY, "bhs", "";
        Umax = 0x2e20_6400, Size, BINARY, "bhs", "";
        Smin = 0x0e20_6c00, Size, BINARY, "bhs", "";
        Umin = 0x2e20_6c00, Size, BINARY, "bhs", "";
        Sabd = 0x0e20_7400, Size, BINARY, "bhs", "";
        Uabd = 0x2e20_7400, Size, BINARY, "bhs", "";
        Saba = 0x0e20_7c00, Size, ACCUMULATE, "bhs", "";
        Uaba = 0x2e20_7c00, Size, ACCUMULATE, "bhs", "";
        Mul = 0x0e20_9c00, Size, BINARY, "bhs", "";
        Pmul = 0x2e20_9c00, Size, BINARY, "b", "";
        Mla = 0x0e20_9400, Size, ACCUMULATE, "bhs", "";
        Mls = 0x2e20_9400, Size, ACCUMULATE, "bhs", "";
        Sqdmulh = 0x0e20_b400, Size, BINARY, "hs", "hs";
        Sqrdmulh = 0x2e20_b400, Size, BINARY, "hs", "hs";

        Cmeq = 0x2e20_8c00, Size, BINARY, "bhsD", "d";
        Cmgt = 0x0e20_3400, Size, BINARY, "bhsD", "d";
        Cmge = 0x0e20_3c00, Size, BINARY, "bhsD", "d";
        Cmhi = 0x2e20_3400, Size, BINARY, "bhsD", "d";
        Cmhs = 0x2e20_3c00, Size, BINARY, "bhsD", "d";
        Cmtst = 0x0e20_8c00, Size, BINARY, "bhsD", "d";
        CmeqZero = 0x0e20_9800, Size, WITH_ZERO, "bhsD", "d";
        CmgtZero = 0x0e20_8800, Size, WITH_ZERO, "bhsD", "d";
        CmgeZero = 0x2e20_8800, Size, WITH_ZERO, "bhsD", "d";
        CmltZero = 0x0e20_a800, Size, WITH_ZERO, "bhsD", "d";
        CmleZero = 0x2e20_9800, Size, WITH_ZERO, "bhsD", "d";

        // These read one signed byte of each lane as its count, and shift right if that is negative.
        Sshl = 0x0e20_4400, Size, BINARY, "bhsD", "d";
        Ushl = 0x2e20_4400, Size, BINARY, "bhsD", "d";
        Srshl = 0x0e20_5400, Size, BINARY, "bhsD", "d";
        Urshl = 0x2e20_5400, Size, BINARY, "bhsD", "d";
        Sqshl = 0x0e20_4c00, Size, BINARY, "bhsD", "bhsd";
        Uqshl = 0x2e20_4c00, Size, BINARY, "bhsD", "bhsd";
        Sqrshl = 0x0e20_5c00, Size, BINARY, "bhsD", "bhsd";
        Uqrshl = 0x2e20_5c00, Size, BINARY, "bhsD", "bhsd";

        Shl = 0x0f00_5400, Left, SHIFT, "bhsD", "d";
        Sli = 0x2f00_5400, Left, SHIFT_INTO, "bhsD", "d";
        SqshlNumber = 0x0f00_7400, Left, SHIFT, "bhsD", "bhsd";
        UqshlNumber = 0x2f00_7400, Left, SHIFT, "bhsD", "bhsd";
        Sqshlu = 0x2f00_6400, Left, SHIFT, "bhsD", "bhsd";
        Sshr = 0x0f00_0400, Right, SHIFT, "bhsD", "d";
        Ushr = 0x2f00_0400, Right, SHIFT, "bhsD", "d";
        Srshr = 0x0f00_2400, Right, SHIFT, "bhsD", "d";
        Urshr = 0x2f00_2400, Right, SHIFT, "bhsD", "d";
        Ssra = 0x0f00_1400, Right, SHIFT_INTO, "bhsD", "d";
        Usra = 0x2f00_1400, Right, SHIFT_INTO, "bhsD", "d";
        Srsra = 0x0f00_3400, Right, SHIFT_INTO, "bhsD", "d";
        Ursra = 0x2f00_3400, Right, SHIFT_INTO, "bhsD", "d";
        Sri = 0x2f00_4400, Right, SHIFT_INTO, "bhsD", "d";

        Sxtl = 0x0f00_a400, Left, LONG_UNARY, "bhs", "";
        Uxtl = 0x2f00_a400, Left, LONG_UNARY, "bhs", "";
        Sshll = 0x0f00_a400, Left, LONG_SHIFT, "bhs", "";
        Ushll = 0x2f00_a400, Left, LONG_SHIFT, "bhs", "";
        Shll = 0x2e21_3800, Size, LONG_WHOLE_SHIFT, "bhs", "";
        Saddl = 0x0e20_0000, Size, LONG, "bhs", "";
        Uaddl = 0x2e20_0000, Size, LONG, "bhs", "";
        Ssubl = 0x0e20_2000, Size, LONG, "bhs", "";
        Usubl = 0x2e20_2000, Size, LONG, "bhs", "";
        Saddw = 0x0e20_1000, Size, WIDE, "bhs", "";
        Uaddw = 0x2e20_1000, Size, WIDE, "bhs", "";
        Ssubw = 0x0e20_3000, Size, WIDE, "bhs", "";
        Usubw = 0x2e20_3000, Size, WIDE, "bhs", "";
        Sabdl = 0x0e20_7000, Size, LONG, "bhs", "";
        Uabdl = 0x2e20_7000, Size, LONG, "bhs", "";
        Sabal = 0x0e20_5000, Size, LONG_ACCUMULATE, "bhs", "";
        Uabal = 0x2e20_5000, Size, LONG_ACCUMULATE, "bhs", "";
        Smull = 0x0e20_c000, Size, LONG, "bhs", "";
        Umull = 0x2e20_c000, Size, LONG, "bhs", "";
        Pmull = 0x0e20_e000, Size, LONG, "b", "";
        Smlal = 0x0e20_8000, Size, LONG_ACCUMULATE, "bhs", "";
        Umlal = 0x2e20_8000, Size, LONG_ACCUMULATE, "bhs", "";
        Smlsl = 0x0e20_a000, Size, LONG_ACCUMULATE, "bhs", "";
        Umlsl = 0x2e20_a000, Size, LONG_ACCUMULATE, "bhs", "";
        Sqdmull = 0x0e20_d000, Size, LONG, "hs", "hs";
        Sqdmlal = 0x0e20_9000, Size, LONG_ACCUMULATE, "hs", "hs";
        Sqdmlsl = 0x0e20_b000, Size, LONG_ACCUMULATE, "hs", "hs";

        Xtn = 0x0e21_2800, Size, NARROW_UNARY, "bhs", "";
        Sqxtn = 0x0e21_4800, Size, NARROW_UNARY, "bhs", "bhs";
        Uqxtn = 0x2e21_4800, Size, NARROW_UNARY, "bhs", "bhs";
        Sqxtun = 0x2e21_2800, Size, NARROW_UNARY, "bhs", "bhs";
        Addhn = 0x0e20_4000, Size, NARROW, "bhs", "";
        Raddhn = 0x2e20_4000, Size, NARROW, "bhs", "";
        Subhn = 0x0e20_6000, Size, NARROW, "bhs", "";
        Rsubhn = 0x2e20_6000, Size, NARROW, "bhs", "";
        Shrn = 0x0f00_8400, Right, NARROW_SHIFT, "bhs", "";
        Rshrn = 0x0f00_8c00, Right, NARROW_SHIFT, "bhs", "";
        Sqshrn = 0x0f00_9400, Right, NARROW_SHIFT, "bhs", "bhs";
        Uqshrn = 0x2f00_9400, Right, NARROW_SHIFT, "bhs", "bhs";
        Sqrshrn = 0x0f00_9c00, Right, NARROW_SHIFT, "bhs", "bhs";
        Uqrshrn = 0x2f00_9c00, Right, NARROW_SHIFT, "bhs", "bhs";
        Sqshrun = 0x2f00_8400, Right, NARROW_SHIFT, "bhs", "bhs";
        Sqrshrun = 0x2f00_8c00, Right, NARROW_SHIFT, "bhs", "bhs";

        Addp = 0x0e20_bc00, Size, BINARY, "bhsD", "";
        Smaxp = 0x0e20_a400, Size, BINARY, "bhs", "";
        Umaxp = 0x2e20_a400, Size, BINARY, "bhs", "";
        Sminp = 0x0e20_ac00, Size, BINARY, "bhs", "";
        Uminp = 0x2e20_ac00, Size, BINARY, "bhs", "";
        Saddlp = 0x0e20_2800, Size, PAIRS, "bhs", "";
        Uaddlp = 0x2e20_2800, Size, PAIRS, "bhs", "";
        Sadalp = 0x0e20_6800, Size, PAIRS_ACCUMULATE, "bhs", "";
        Uadalp = 0x2e20_6800, Size, PAIRS_ACCUMULATE, "bhs", "";
        AddpTwo = 0x5e31_b800, Size, TWO_LANES, "", "d";
        Addv = 0x0e31_b800, Size, ACROSS, "bhS", "";
        Smaxv = 0x0e30_a800, Size, ACROSS, "bhS", "";
        Umaxv = 0x2e30_a800, Size, ACROSS, "bhS", "";
        Sminv = 0x0e31_a800, Size, ACROSS, "bhS", "";
        Uminv = 0x2e31_a800, Size, ACROSS, "bhS", "";
        Saddlv = 0x0e30_3800, Size, LONG_ACROSS, "bhS", "";
        Uaddlv = 0x2e30_3800, Size, LONG_ACROSS, "bhS", "";

        MulElement = 0x0f00_8000, Element, BY_ELEMENT, "hs", "";
        MlaElement = 0x2f00_0000, Element, ACCUMULATE_BY_ELEMENT, "hs", "";
        MlsElement = 0x2f00_4000, Element, ACCUMULATE_BY_ELEMENT, "hs", "";
        SqdmulhElement = 0x0f00_c000, Element, BY_ELEMENT, "hs", "hs";
        SqrdmulhElement = 0x0f00_d000, Element, BY_ELEMENT, "hs", "hs";
        SmullElement = 0x0f00_a000, Element, LONG_BY_ELEMENT, "hs", "";
        UmullElement = 0x2f00_a000, Element, LONG_BY_ELEMENT, "hs", "";
        SmlalElement = 0x0f00_2000, Element, LONG_ACCUMULATE_BY_ELEMENT, "hs", "";
        UmlalElement = 0x2f00_2000, Element, LONG_ACCUMULATE_BY_ELEMENT, "hs", "";
        SmlslElement = 0x0f00_6000, Element, LONG_ACCUMULATE_BY_ELEMENT, "hs", "";
        UmlslElement = 0x2f00_6000, Element, LONG_ACCUMULATE_BY_ELEMENT, "hs", "";
        SqdmullElement = 0x0f00_b000, Element, LONG_BY_ELEMENT, "hs", "hs";
        SqdmlalElement = 0x0f00_3000, Element, LONG_ACCUMULATE_BY_ELEMENT, "hs", "hs";
        SqdmlslElement = 0x0f00_7000, Element, LONG_ACCUMULATE_BY_ELEMENT, "hs", "hs";
        FmulElement = 0x0f00_9000, Element, BY_ELEMENT, "sD", "sd";
        FmulxElement = 0x2f00_9000, Element, BY_ELEMENT, "sD", "sd";
        FmlaElement = 0x0f00_1000, Element, ACCUMULATE_BY_ELEMENT, "sD", "sd";
        FmlsElement = 0x0f00_5000, Element, ACCUMULATE_BY_ELEMENT, "sD", "sd";

        Fabs = 0x0ea0_f800 or 0x1e20_c000, Float, UNARY, "sD", "sd";
        Fneg = 0x2ea0_f800 or 0x1e21_4000, Float, UNARY, "sD", "sd";
        Fsqrt = 0x2ea1_f800 or 0x1e21_c000, Float, UNARY, "sD", "sd";
        Fadd = 0x0e20_d400 or 0x1e20_2800, Float, BINARY, "sD", "sd";
        Fsub = 0x0ea0_d400 or 0x1e20_3800, Float, BINARY, "sD", "sd";
        Fmul = 0x2e20_dc00 or 0x1e20_0800, Float, BINARY, "sD", "sd";
        Fdiv = 0x2e20_fc00 or 0x1e20_1800, Float, BINARY, "sD", "sd";
        Fmax = 0x0e20_f400 or 0x1e20_4800, Float, BINARY, "sD", "sd";
        Fmin = 0x0ea0_f400 or 0x1e20_5800, Float, BINARY, "sD", "sd";
        Fmaxnm = 0x0e20_c400 or 0x1e20_6800, Float, BINARY, "sD", "sd";
        Fminnm = 0x0ea0_c400 or 0x1e20_7800, Float, BINARY, "sD", "sd";
        Fmla = 0x0e20_cc00, Float, ACCUMULATE, "sD", "";
        Fmls = 0x0ea0_cc00, Float, ACCUMULATE, "sD", "";
        Fmulx = 0x0e20_dc00, Float, BINARY, "sD", "sd";
        Fabd = 0x2ea0_d400, Float, BINARY, "sD", "sd";
        Frecpe = 0x0ea1_d800, Float, UNARY, "sD", "sd";
        Frsqrte = 0x2ea1_d800, Float, UNARY, "sD", "sd";
        Frecpx = 0x0ea1_f800, Float, UNARY, "", "sd";
        Frecps = 0x0e20_fc00, Float, BINARY, "sD", "sd";
        Frsqrts = 0x0ea0_fc00, Float, BINARY, "sD", "sd";

        Fcmeq = 0x0e20_e400, Float, BINARY, "sD", "sd";
        Fcmge = 0x2e20_e400, Float, BINARY, "sD", "sd";
        Fcmgt = 0x2ea0_e400, Float, BINARY, "sD", "sd";
        Facge = 0x2e20_ec00, Float, BINARY, "sD", "sd";
        Facgt = 0x2ea0_ec00, Float, BINARY, "sD", "sd";
        FcmeqZero = 0x0ea0_d800, Float, WITH_FLOAT_ZERO, "sD", "sd";
        FcmgtZero = 0x0ea0_c800, Float, WITH_FLOAT_ZERO, "sD", "sd";
        FcmgeZero = 0x2ea0_c800, Float, WITH_FLOAT_ZERO, "sD", "sd";
        FcmltZero = 0x0ea0_e800, Float, WITH_FLOAT_ZERO, "sD", "sd";
        FcmleZero = 0x2ea0_d800, Float, WITH_FLOAT_ZERO, "sD", "sd";

        Faddp = 0x2e20_d400, Float, BINARY, "sD", "";
        Fmaxp = 0x2e20_f400, Float, BINARY, "sD", "";
        Fminp = 0x2ea0_f400, Float, BINARY, "sD", "";
        Fmaxnmp = 0x2e20_c400, Float, BINARY, "sD", "";
        Fminnmp = 0x2ea0_c400, Float, BINARY, "sD", "";
        FaddpTwo = 0x7e30_d800, Float, TWO_LANES, "", "sd";
        FmaxpTwo = 0x7e30_f800, Float, TWO_LANES, "", "sd";
        FminpTwo = 0x7eb0_f800, Float, TWO_LANES, "", "sd";
        FmaxnmpTwo = 0x7e30_c800, Float, TWO_LANES, "", "sd";
        FminnmpTwo = 0x7eb0_c800, Float, TWO_LANES, "", "sd";
        Fmaxv = 0x2e30_f800, Float, ACROSS, "S", "";
        Fminv = 0x2eb0_f800, Float, ACROSS, "S", "";
        Fmaxnmv = 0x2e30_c800, Float, ACROSS, "S", "";
        Fminnmv = 0x2eb0_c800, Float, ACROSS, "S", "";

        Frintn = 0x0e21_8800 or 0x1e24_4000, Float, UNARY, "sD", "sd";
        Frintp = 0x0ea1_8800 or 0x1e24_c000, Float, UNARY, "sD", "sd";
        Frintm = 0x0e21_9800 or 0x1e25_4000, Float, UNARY, "sD", "sd";
        Frintz = 0x0ea1_9800 or 0x1e25_c000, Float, UNARY, "sD", "sd";
        Frinta = 0x2e21_8800 or 0x1e26_4000, Float, UNARY, "sD", "sd";
        Frintx = 0x2e21_9800 or 0x1e27_4000, Float, UNARY, "sD", "sd";
        Frinti = 0x2ea1_9800 or 0x1e27_c000, Float, UNARY, "sD", "sd";
        Fcvtns = 0x0e21_a800, Float, UNARY, "sD", "sd";
        Fcvtnu = 0x2e21_a800, Float, UNARY, "sD", "sd";
        Fcvtps = 0x0ea1_a800, Float, UNARY, "sD", "sd";
        Fcvtpu = 0x2ea1_a800, Float, UNARY, "sD", "sd";
        Fcvtms = 0x0e21_b800, Float, UNARY, "sD", "sd";
        Fcvtmu = 0x2e21_b800, Float, UNARY, "sD", "sd";
        Fcvtzs = 0x0ea1_b800, Float, UNARY, "sD", "sd";
        Fcvtzu = 0x2ea1_b800, Float, UNARY, "sD", "sd";
        Fcvtas = 0x0e21_c800, Float, UNARY, "sD", "sd";
        Fcvtau = 0x2e21_c800, Float, UNARY, "sD", "sd";
        Scvtf = 0x0e21_d800, Float, UNARY, "sD", "sd";
        Ucvtf = 0x2e21_d800, Float, UNARY, "sD", "sd";
        FcvtzsFixed = 0x0f00_fc00, Right, SHIFT, "sD", "sd";
        FcvtzuFixed = 0x2f00_fc00, Right, SHIFT, "sD", "sd";
        ScvtfFixed = 0x0f00_e400, Right, SHIFT, "sD", "sd";
        UcvtfFixed = 0x2f00_e400, Right, SHIFT, "sD", "sd";
        Fcvtl = 0x0e61_7800, Plain, LONG_UNARY, "s", "";
        Fcvtn = 0x0e61_6800, Plain, NARROW_UNARY, "s", "";
        Fcvtxn = 0x2e61_6800, Plain, NARROW_UNARY, "s", "s";
        FcvtlHalf = 0x0e21_7800, Plain, LONG_UNARY, "h", "";
        FcvtnHalf = 0x0e21_6800, Plain, NARROW_UNARY, "h", "";

        Rev16 = 0x0e20_1800, Size, UNARY, "b", "";
        Rev32 = 0x2e20_0800, Size, UNARY, "bh", "";
        Rev64 = 0x0e20_0800, Size, UNARY, "bhs", "";
        Uzp1 = 0x0e00_1800, Size, BINARY, "bhsD", "";
        Uzp2 = 0x0e00_5800, Size, BINARY, "bhsD", "";
        Trn1 = 0x0e00_2800, Size, BINARY, "bhsD", "";
        Trn2 = 0x0e00_6800, Size, BINARY, "bhsD", "";
        Zip1 = 0x0e00_3800, Size, BINARY, "bhsD", "";
        Zip2 = 0x0e00_7800, Size, BINARY, "bhsD", "";
        Ext = 0x2e00_0000, Position, BINARY_WITH_NUMBER, "b", "";
        Tbl = 0x0e00_0000, Plain, LOOK_UP_1, "b", "";
        TblTwo = 0x0e00_2000, Plain, LOOK_UP_2, "b", "";
        TblThree = 0x0e00_4000, Plain, LOOK_UP_3, "b", "";
        TblFour = 0x0e00_6000, Plain, LOOK_UP_4, "b", "";
        Tbx = 0x0e00_1000, Plain, LOOK_UP_INTO_1, "b", "";
        TbxTwo = 0x0e00_3000, Plain, LOOK_UP_INTO_2, "b", "";
        TbxThree = 0x0e00_5000, Plain, LOOK_UP_INTO_3, "b", "";
        TbxFour = 0x0e00_7000, Plain, LOOK_UP_INTO_4, "b", "";

        Ld1r = 0x0d40_c000, Structure, LOAD_1, "bhsD", "";
        Ld2 = 0x0c40_8000, Structure, LOAD_2, "bhsD", "";
        Ld3 = 0x0c40_4000, Structure, LOAD_3, "bhsD", "";
        Ld4 = 0x0c40_0000, Structure, LOAD_4, "bhsD", "";
        St2 = 0x0c00_8000, Structure, STORE_2, "bhsD", "";
        St3 = 0x0c00_4000, Structure, STORE_3, "bhsD", "";
        St4 = 0x0c00_0000, Structure, STORE_4, "bhsD", "";

        RbitGeneral = 0x5ac0_0000, General, GENERAL_UNARY, "", "sd";
        Rev16General = 0x5ac0_0400, General, GENERAL_UNARY, "", "sd";
        ClzGeneral = 0x5ac0_1000, General, GENERAL_UNARY, "", "sd";
        ClsGeneral = 0x5ac0_1400, General, GENERAL_UNARY, "", "sd";
        Hint = 0xd503_201f, Number { at: 5, limit: 6 }, ONLY_NUMBER, "", "";
        Dsb = 0xd503_309f, Number { at: 8, limit: 16 }, ONLY_NUMBER, "", "";
        Dmb = 0xd503_30bf, Number { at: 8, limit: 16 }, ONLY_NUMBER, "", "";
        Isb = 0xd503_30df, Number { at: 8, limit: 16 }, ONLY_NUMBER, "", "";
    }
    "crc" {
        Crc32b = 0x1ac0_4000, Plain, CHECKSUM, "", "";
        Crc32h = 0x1ac0_4400, Plain, CHECKSUM, "", "";
        Crc32w = 0x1ac0_4800, Plain, CHECKSUM, "", "";
        Crc32x = 0x9ac0_4c00, Plain, LONG_CHECKSUM, "", "";
        Crc32cb = 0x1ac0_5000, Plain, CHECKSUM, "", "";
        Crc32ch = 0x1ac0_5400, Plain, CHECKSUM, "", "";
        Crc32cw = 0x1ac0_5800, Plain, CHECKSUM, "", "";
        Crc32cx = 0x9ac0_5c00, Plain, LONG_CHECKSUM, "", "";
    }
    "arm-aes" {
        Aese = 0x4e28_4800, Plain, UPDATE, "B", "";
        Aesd = 0x4e28_5800, Plain, UPDATE, "B", "";
        Aesmc = 0x4e28_6800, Plain, UNARY, "B", "";
        Aesimc = 0x4e28_7800, Plain, UNARY, "B", "";
        PmullDouble = 0x0e20_e000, Size, LONG, "d", "";
    }
    "sha2" {
        Sha1c = 0x5e00_0000, Plain, HASH_WITH_LANE, "S", "";
        Sha1p = 0x5e00_1000, Plain, HASH_WITH_LANE, "S", "";
        Sha1m = 0x5e00_2000, Plain, HASH_WITH_LANE, "S", "";
        Sha1h = 0x5e28_0800, Plain, UNARY, "", "s";
        Sha1su0 = 0x5e00_3000, Plain, ACCUMULATE, "S", "";
        Sha1su1 = 0x5e28_1800, Plain, UPDATE, "S", "";
        Sha256h = 0x5e00_4000, Plain, HASH, "S", "";
        Sha256h2 = 0x5e00_5000, Plain, HASH, "S", "";
        Sha256su0 = 0x5e28_2800, Plain, UPDATE, "S", "";
        Sha256su1 = 0x5e00_6000, Plain, ACCUMULATE, "S", "";
    }
    "sha3" {
        Sha512h = 0xce60_8000, Plain, HASH, "D", "";
        Sha512h2 = 0xce60_8400, Plain, HASH, "D", "";
        Sha512su0 = 0xcec0_8000, Plain, UPDATE, "D", "";
        Sha512su1 = 0xce60_8800, Plain, ACCUMULATE, "D", "";
        Eor3 = 0xce00_0000, Plain, TERNARY, "B", "";
        Bcax = 0xce20_0000, Plain, TERNARY, "B", "";
        Rax1 = 0xce60_8c00, Plain, BINARY, "D", "";
        Xar = 0xce80_0000, Number { at: 10, limit: 64 }, BINARY_WITH_NUMBER, "D", "";
    }
    "sm4" {
        Sm3ss1 = 0xce40_0000, Plain, TERNARY, "S", "";
        Sm3tt1a = 0xce40_8000, Number { at: 12, limit: 4 }, ACCUMULATE_BY_ELEMENT, "S", "";
        Sm3tt1b = 0xce40_8400, Number { at: 12, limit: 4 }, ACCUMULATE_BY_ELEMENT, "S", "";
        Sm3tt2a = 0xce40_8800, Number { at: 12, limit: 4 }, ACCUMULATE_BY_ELEMENT, "S", "";
        Sm3tt2b = 0xce40_8c00, Number { at: 12, limit: 4 }, ACCUMULATE_BY_ELEMENT, "S", "";
        Sm3partw1 = 0xce60_c000, Plain, ACCUMULATE, "S", "";
        Sm3partw2 = 0xce60_c400, Plain, ACCUMULATE, "S", "";
        Sm4e = 0xcec0_8400, Plain, UPDATE, "S", "";
        Sm4ekey = 0xce60_c800, Plain, BINARY, "S", "";
    }
    "rdma" {
        Sqrdmlah = 0x2e00_8400, Size, ACCUMULATE, "hs", "hs";
        Sqrdmlsh = 0x2e00_8c00, Size, ACCUMULATE, "hs", "hs";
        SqrdmlahElement = 0x2f00_d000, Element, ACCUMULATE_BY_ELEMENT, "hs", "hs";
        SqrdmlshElement = 0x2f00_f000, Element, ACCUMULATE_BY_ELEMENT, "hs", "hs";
    }
    "dotprod" {
        Sdot = 0x0e00_9400, Size, DOT, "s", "";
        Udot = 0x2e00_9400, Size, DOT, "s", "";
        SdotElement = 0x0f00_e000, Element, DOT_BY_ELEMENT, "s", "";
        UdotElement = 0x2f00_e000, Element, DOT_BY_ELEMENT, "s", "";
    }
    "i8mm" {
        Usdot = 0x0e00_9c00, Size, DOT, "s", "";
        UsdotElement = 0x0f00_f000, Element, DOT_BY_ELEMENT, "s", "";
        Smmla = 0x4e80_a400, Plain, DOT, "S", "";
        Ummla = 0x6e80_a400, Plain, DOT, "S", "";
        Usmmla = 0x4e80_ac00, Plain, DOT, "S", "";
    }
    "fcma" {
        Fcmla = 0x2e00_c400, Size, ACCUMULATE_TURNED_0, "sD", "";
        FcmlaRot90 = 0x2e00_cc00, Size, ACCUMULATE_TURNED_90, "sD", "";
        FcmlaRot180 = 0x2e00_d400, Size, ACCUMULATE_TURNED_180, "sD", "";
        FcmlaRot270 = 0x2e00_dc00, Size, ACCUMULATE_TURNED_270, "sD", "";
        FcaddRot90 = 0x2e00_e400, Size, TURNED_90, "sD", "";
        FcaddRot270 = 0x2e00_f400, Size, TURNED_270, "sD", "";
    }
    "jscvt" {
        Fjcvtzs = 0x1e7e_0000, Plain, TO_WORD, "", "";
    }
    "frintts" {
        Frint32z = 0x0e21_e800 or 0x1e28_4000, Float, UNARY, "sD", "sd";
        Frint32x = 0x2e21_e800 or 0x1e28_c000, Float, UNARY, "sD", "sd";
        Frint64z = 0x0e21_f800 or 0x1e29_4000, Float, UNARY, "sD", "sd";
        Frint64x = 0x2e21_f800 or 0x1e29_c000, Float, UNARY, "sD", "sd";
    }
}
