//! The instructions whose operands are just registers and perhaps one number: one row each, which both the encoder
//! and the printer read.
//!
//! In a row's syntax, `<Vn>` shows register field `n` (or `d`, `m`, `a`) in view `V`:
//!
//! | View | Shows | View | Shows |
//! |---|---|---|---|
//! | `R` | `w` or `x`, by the type | `V` | a vector with lanes of the type |
//! | `W` `X` `S` `D` `Q` | that name | `E` | the lane that the number picks |
//! | `F` | `b`, `h`, `s` or `d`, by the type | `Z` | the second lane that it picks |
//! | | | `L` | its lanes, of which `<l>` then picks one |
//!
//! The number is shown by `<i>`, as a condition by `<c>`, as the opposite one by `<k>`, and as a float by `<f>`.
//! `<b>` is the suffix of a narrow access.

use crate::machine::OperandRole;

/// How a row's type and number go into its bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FormShape {
    /// Takes no type.
    Fixed,
    /// `I32` or `I64`, in bit 31.
    Int,
    /// The same, and again in bit 22.
    IntTwice,
    /// Four or eight bytes, in bit 22.
    Float,
    /// The number is that of a lane.
    Element,
    /// The same, for a lane that an integer register receives.
    ElementOut,
    /// The lower four bits of the number pick the lane that is written, and the upper four the one that is read.
    TwoElements,
    /// The number is that of a lane that is loaded or stored.
    ElementInMemory,
    /// The size of an access, in bits 30 and 31.
    Access,
}

pub struct FormRow {
    pub bits: u32,
    pub shape: FormShape,
    /// The bit at which the number goes, unless the shape says.
    pub number_at: u32,
    pub syntax: &'static str,
}

macro_rules! forms {
    ($($name:ident = $bits:literal, $shape:ident $(@ $at:literal)?, $syntax:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Form { $($name),* }

        #[cfg(test)]
        pub const ALL: &[Form] = &[$(Form::$name),*];

        static ROWS: &[FormRow] = &[$(FormRow { bits: $bits, shape: FormShape::$shape, number_at: 0 $(| $at)?, syntax: $syntax }),*];
    };
}

forms! {
    RevWord = 0x5ac0_0800, Fixed, "rev <Wd>, <Wn>";
    Rev = 0xdac0_0c00, Fixed, "rev <Xd>, <Xn>";
    Udiv = 0x1ac0_0800, Int, "udiv <Rd>, <Rn>, <Rm>";
    Sdiv = 0x1ac0_0c00, Int, "sdiv <Rd>, <Rn>, <Rm>";
    Lsl = 0x1ac0_2000, Int, "lsl <Rd>, <Rn>, <Rm>";
    Lsr = 0x1ac0_2400, Int, "lsr <Rd>, <Rn>, <Rm>";
    Asr = 0x1ac0_2800, Int, "asr <Rd>, <Rn>, <Rm>";
    Ror = 0x1ac0_2c00, Int, "ror <Rd>, <Rn>, <Rm>";
    Extr = 0x1380_0000, IntTwice @ 10, "extr <Rd>, <Rn>, <Rm>, <i>";
    Mul = 0x1b00_7c00, Int, "mul <Rd>, <Rn>, <Rm>";
    Madd = 0x1b00_0000, Int, "madd <Rd>, <Rn>, <Rm>, <Ra>";
    Msub = 0x1b00_8000, Int, "msub <Rd>, <Rn>, <Rm>, <Ra>";
    Smull = 0x9b20_7c00, Fixed, "smull <Xd>, <Wn>, <Wm>";
    Umull = 0x9ba0_7c00, Fixed, "umull <Xd>, <Wn>, <Wm>";
    Smaddl = 0x9b20_0000, Fixed, "smaddl <Xd>, <Wn>, <Wm>, <Xa>";
    Umaddl = 0x9ba0_0000, Fixed, "umaddl <Xd>, <Wn>, <Wm>, <Xa>";
    Smsubl = 0x9b20_8000, Fixed, "smsubl <Xd>, <Wn>, <Wm>, <Xa>";
    Umsubl = 0x9ba0_8000, Fixed, "umsubl <Xd>, <Wn>, <Wm>, <Xa>";
    Smulh = 0x9b40_7c00, Fixed, "smulh <Xd>, <Xn>, <Xm>";
    Umulh = 0x9bc0_7c00, Fixed, "umulh <Xd>, <Xn>, <Xm>";
    Csel = 0x1a80_0000, Int @ 12, "csel <Rd>, <Rn>, <Rm>, <c>";
    Csinc = 0x1a80_0400, Int @ 12, "csinc <Rd>, <Rn>, <Rm>, <c>";
    Csinv = 0x5a80_0000, Int @ 12, "csinv <Rd>, <Rn>, <Rm>, <c>";
    Csneg = 0x5a80_0400, Int @ 12, "csneg <Rd>, <Rn>, <Rm>, <c>";
    Cset = 0x1a9f_07e0, Int @ 12, "cset <Rd>, <k>";
    ThreadPointer = 0xd53b_d040, Fixed, "mrs <Xd>, tpidr_el0";
    MrsSpEl0 = 0xd538_4100, Fixed, "mrs <Xd>, sp_el0";
    MrsTpidrroEl0 = 0xd53b_d060, Fixed, "mrs <Xd>, tpidrro_el0";
    MrsTpidrEl1 = 0xd538_d080, Fixed, "mrs <Xd>, tpidr_el1";
    MrsTpidrEl2 = 0xd53c_d040, Fixed, "mrs <Xd>, tpidr_el2";
    MrsTpidrEl3 = 0xd53e_d040, Fixed, "mrs <Xd>, tpidr_el3";

    Fmov = 0x1e20_4000, Float, "fmov <Fd>, <Fn>";
    FmovNumber = 0x1e20_1000, Float @ 13, "fmov <Fd>, <f>";
    FmovToFloat = 0x1e27_0000, IntTwice, "fmov <Fd>, <Rn>";
    FmovToInt = 0x1e26_0000, IntTwice, "fmov <Rd>, <Fn>";
    Fabs = 0x1e20_c000, Float, "fabs <Fd>, <Fn>";
    Fneg = 0x1e21_4000, Float, "fneg <Fd>, <Fn>";
    Fsqrt = 0x1e21_c000, Float, "fsqrt <Fd>, <Fn>";
    Fmul = 0x1e20_0800, Float, "fmul <Fd>, <Fn>, <Fm>";
    Fdiv = 0x1e20_1800, Float, "fdiv <Fd>, <Fn>, <Fm>";
    Fadd = 0x1e20_2800, Float, "fadd <Fd>, <Fn>, <Fm>";
    Fsub = 0x1e20_3800, Float, "fsub <Fd>, <Fn>, <Fm>";
    Fmadd = 0x1f00_0000, Float, "fmadd <Fd>, <Fn>, <Fm>, <Fa>";
    Fmsub = 0x1f00_8000, Float, "fmsub <Fd>, <Fn>, <Fm>, <Fa>";
    Fnmadd = 0x1f20_0000, Float, "fnmadd <Fd>, <Fn>, <Fm>, <Fa>";
    Fnmsub = 0x1f20_8000, Float, "fnmsub <Fd>, <Fn>, <Fm>, <Fa>";
    Fcmp = 0x1e20_2000, Float, "fcmp <Fn>, <Fm>";
    FcmpZero = 0x1e20_2008, Float, "fcmp <Fn>, #0.0";
    Fcmpe = 0x1e20_2010, Float, "fcmpe <Fn>, <Fm>";
    FcmpeZero = 0x1e20_2018, Float, "fcmpe <Fn>, #0.0";
    Fcsel = 0x1e20_0c00, Float @ 12, "fcsel <Fd>, <Fn>, <Fm>, <c>";
    FcvtToDouble = 0x1e22_c000, Fixed, "fcvt <Dd>, <Sn>";
    FcvtToSingle = 0x1e62_4000, Fixed, "fcvt <Sd>, <Dn>";
    ScvtfSingle = 0x1e22_0000, Int, "scvtf <Sd>, <Rn>";
    ScvtfDouble = 0x1e62_0000, Int, "scvtf <Dd>, <Rn>";
    UcvtfSingle = 0x1e23_0000, Int, "ucvtf <Sd>, <Rn>";
    UcvtfDouble = 0x1e63_0000, Int, "ucvtf <Dd>, <Rn>";
    FcvtzsSingle = 0x1e38_0000, Int, "fcvtzs <Rd>, <Sn>";
    FcvtzsDouble = 0x1e78_0000, Int, "fcvtzs <Rd>, <Dn>";
    FcvtzuSingle = 0x1e39_0000, Int, "fcvtzu <Rd>, <Sn>";
    FcvtzuDouble = 0x1e79_0000, Int, "fcvtzu <Rd>, <Dn>";

    // The moves of lanes. All other vector instructions are machine operations of the IR.
    VDupInt = 0x4e00_0c00, Element, "dup <Vd>, <Rn>";
    VDupLane = 0x4e00_0400, Element, "dup <Vd>, <En>";
    VLaneToFloat = 0x5e00_0400, Element, "mov <Fd>, <En>";
    VLaneToInt = 0x0e00_3c00, ElementOut, "umov <Rd>, <En>";
    VInsInt = 0x4e00_1c00, Element, "mov <Ed>, <Rn>";
    VInsLane = 0x6e00_0400, TwoElements, "mov <Ed>, <Zn>";

    // Nothing may be moved past these, so `is_pure` lists them.
    VLoadLane = 0x0d40_0000, ElementInMemory, "ld1 {<Ld>}[<l>], [<Xn>]";
    VStoreLane = 0x0d00_0000, ElementInMemory, "st1 {<Ld>}[<l>], [<Xn>]";
    Ldar = 0x08df_fc00, Access, "ldar<b> <Rd>, [<Xn>]";
    Stlr = 0x089f_fc00, Access, "stlr<b> <Rd>, [<Xn>]";
    Ldxr = 0x085f_7c00, Access, "ldxr<b> <Rd>, [<Xn>]";
    Ldaxr = 0x085f_fc00, Access, "ldaxr<b> <Rd>, [<Xn>]";
    Stxr = 0x0800_7c00, Access, "stxr<b> <Wm>, <Rd>, [<Xn>]";
    Stlxr = 0x0800_fc00, Access, "stlxr<b> <Wm>, <Rd>, [<Xn>]";
    Prfm = 0xf980_0000, Fixed, "prfm <i>, [<Xn>]";
    Dmb = 0xd503_3bbf, Fixed, "dmb ish";
    DmbLoads = 0xd503_39bf, Fixed, "dmb ishld";
    Nop = 0xd503_201f, Fixed, "nop";
    BtiCall = 0xd503_245f, Fixed, "bti c";
    BtiJump = 0xd503_249f, Fixed, "bti j";
    Paciasp = 0xd503_233f, Fixed, "paciasp";
    Autiasp = 0xd503_23bf, Fixed, "autiasp";
    Pacibsp = 0xd503_237f, Fixed, "pacibsp";
    Autibsp = 0xd503_23ff, Fixed, "autibsp";
    Xpaclri = 0xd503_20ff, Fixed, "xpaclri";
    Brk = 0xd420_7d00, Fixed, "brk #1000";
    Br = 0xd61f_0000, Fixed, "br <Xn>";
    Blr = 0xd63f_0000, Fixed, "blr <Xn>";
    Ret = 0xd65f_03c0, Fixed, "ret";
}

impl Form {
    #[inline]
    pub fn row(self) -> &'static FormRow {
        &ROWS[self as usize]
    }

    /// Whether it only computes registers and flags.
    pub fn is_pure(self) -> bool {
        use Form::*;
        let touches_memory = matches!(
            self,
            VLoadLane
                | VStoreLane
                | Ldar
                | Stlr
                | Ldxr
                | Ldaxr
                | Stxr
                | Stlxr
                | Prfm
                | Dmb
                | DmbLoads
        );
        let marks_its_place = matches!(self, Nop | BtiCall | BtiJump);
        let changes_link_register = matches!(self, Paciasp | Autiasp | Pacibsp | Autibsp | Xpaclri);
        let transfers_control = matches!(self, Brk | Br | Blr | Ret);
        !(touches_memory || marks_its_place || changes_link_register || transfers_control)
    }

    /// What it does with the register in field `d`.
    #[inline]
    pub fn first_role(self) -> OperandRole {
        use Form::*;
        match self {
            VInsInt | VInsLane | VLoadLane => OperandRole::Update,
            VStoreLane | Stlr | Stxr | Stlxr => OperandRole::Use,
            _ => OperandRole::Def,
        }
    }
}
