//! The table of x86-64 instructions: one row for each form, which both the encoder and the printer read. Vector
//! instructions have a table of their own: see [`super::row`].
//!
//! ```text
//!     AddImm8 = "size 83 /0 ib", "add<s> <i>, <m>";        addq $8, %rsp  is  48 83 c4 08
//! ```
//!
//! A row gives an [encoding](super::encoding) and the AT&T syntax, which shows:
//!
//! | Part | Shows | Part | Shows |
//! |---|---|---|---|
//! | `<r>` | the register operand | `<i>` | the immediate |
//! | `<m>` | the r/m operand | `<s>` | the suffix for the operands' size |
//! | `<v>` | the extra register | `<c>` | the condition |
//! | `<t>` | the target of a jump or a call | | |
//!
//! An operand has the instruction's size, unless a second letter gives another: `<mb>`, `<mw>` and `<ml>` have 8, 16 and
//! 32 bits.

use super::encoding::OpcodeEncoding;

pub struct FormRow {
    pub encoding: OpcodeEncoding,
    pub syntax: &'static str,
}

/// Declares an enum with a member for each row. Finding a member's row is one indexing.
macro_rules! forms {
    ($(#[$doc:meta])* enum $table:ident; $($name:ident = $encoding:literal, $syntax:literal;)*) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $table {
            $($name,)*
        }

        impl $table {
            #[cfg(test)]
            #[allow(dead_code, reason = "the tests reach `Form` through instructions")]
            pub const ALL: &[$table] = &[$($table::$name,)*];

            #[inline]
            pub fn row(self) -> &'static FormRow {
                const ROWS: &[FormRow] = &[
                    $(FormRow { encoding: OpcodeEncoding::parse($encoding), syntax: $syntax },)*
                ];
                &ROWS[self as usize]
            }
        }
    };
}

forms! {
    /// The forms among which [`super::instance`] chooses by an instruction's operands.
    enum Form;

    MovFromRm = "size 8b /r", "mov<s> <m>, <r>";
    MovToRm = "size 89 /r", "mov<s> <r>, <m>";
    MovImm = "size c7 /0 iz", "mov<s> <i>, <m>";
    MovImm32 = "b8 +r id", "movl <i>, <r>";
    MovImm64 = "w b8 +r io", "movabsq <i>, <r>";
    MovzByte = "size rm8 0f b6 /r", "movzb<s> <mb>, <r>";
    MovzWord = "size 0f b7 /r", "movzw<s> <mw>, <r>";
    MovsByte = "size rm8 0f be /r", "movsb<s> <mb>, <r>";
    MovsWord = "size 0f bf /r", "movsw<s> <mw>, <r>";
    MovsLong = "size 63 /r", "movsl<s> <ml>, <r>";
    Lea = "size 8d /r", "lea<s> <m>, <r>";
    Cmov = "size 0f 40 +cc /r", "cmov<c> <m>, <r>";
    Set = "rm8 0f 90 +cc /0", "set<c> <mb>";
    PushReg = "50 +r", "pushq <r>";
    PushRm = "ff /6", "pushq <m>";
    PushImm = "68 id", "pushq <i>";
    PushImm8 = "6a ib", "pushq <i>";
    Pop = "58 +r", "popq <r>";

    AddFromRm = "size 03 /r", "add<s> <m>, <r>";
    AddToRm = "size 01 /r", "add<s> <r>, <m>";
    AddImm = "size 81 /0 iz", "add<s> <i>, <m>";
    AddImm8 = "size 83 /0 ib", "add<s> <i>, <m>";
    OrFromRm = "size 0b /r", "or<s> <m>, <r>";
    OrToRm = "size 09 /r", "or<s> <r>, <m>";
    OrImm = "size 81 /1 iz", "or<s> <i>, <m>";
    OrImm8 = "size 83 /1 ib", "or<s> <i>, <m>";
    AdcFromRm = "size 13 /r", "adc<s> <m>, <r>";
    AdcToRm = "size 11 /r", "adc<s> <r>, <m>";
    AdcImm = "size 81 /2 iz", "adc<s> <i>, <m>";
    AdcImm8 = "size 83 /2 ib", "adc<s> <i>, <m>";
    SbbFromRm = "size 1b /r", "sbb<s> <m>, <r>";
    SbbToRm = "size 19 /r", "sbb<s> <r>, <m>";
    SbbImm = "size 81 /3 iz", "sbb<s> <i>, <m>";
    SbbImm8 = "size 83 /3 ib", "sbb<s> <i>, <m>";
    AndFromRm = "size 23 /r", "and<s> <m>, <r>";
    AndToRm = "size 21 /r", "and<s> <r>, <m>";
    AndImm = "size 81 /4 iz", "and<s> <i>, <m>";
    AndImm8 = "size 83 /4 ib", "and<s> <i>, <m>";
    SubFromRm = "size 2b /r", "sub<s> <m>, <r>";
    SubToRm = "size 29 /r", "sub<s> <r>, <m>";
    SubImm = "size 81 /5 iz", "sub<s> <i>, <m>";
    SubImm8 = "size 83 /5 ib", "sub<s> <i>, <m>";
    XorFromRm = "size 33 /r", "xor<s> <m>, <r>";
    XorToRm = "size 31 /r", "xor<s> <r>, <m>";
    XorImm = "size 81 /6 iz", "xor<s> <i>, <m>";
    XorImm8 = "size 83 /6 ib", "xor<s> <i>, <m>";
    CmpFromRm = "size 3b /r", "cmp<s> <m>, <r>";
    CmpToRm = "size 39 /r", "cmp<s> <r>, <m>";
    CmpImm = "size 81 /7 iz", "cmp<s> <i>, <m>";
    CmpImm8 = "size 83 /7 ib", "cmp<s> <i>, <m>";
    Test = "size 85 /r", "test<s> <r>, <m>";
    TestImm = "size f7 /0 iz", "test<s> <i>, <m>";
    Not = "size f7 /2", "not<s> <m>";
    Neg = "size f7 /3", "neg<s> <m>";

    Imul = "size 0f af /r", "imul<s> <m>, <r>";
    ImulImm = "size 69 /r iz", "imul<s> <i>, <m>, <r>";
    ImulImm8 = "size 6b /r ib", "imul<s> <i>, <m>, <r>";
    MulWide = "size f7 /4", "mul<s> <m>";
    ImulWide = "size f7 /5", "imul<s> <m>";
    Mulx = "vex128 size f2 0f38 f6 /r", "mulx<s> <m>, <v>, <r>";
    Div = "size f7 /6", "div<s> <m>";
    Idiv = "size f7 /7", "idiv<s> <m>";
    Cbtw = "66 98", "cbtw";
    Cwtd = "66 99", "cwtd";
    Cltd = "99", "cltd";
    Cqto = "w 99", "cqto";

    RolOnce = "size d1 /0", "rol<s> $1, <m>";
    RolImm = "size c1 /0 ib", "rol<s> <i>, <m>";
    RolCl = "size d3 /0", "rol<s> <vb>, <m>";
    RorOnce = "size d1 /1", "ror<s> $1, <m>";
    RorImm = "size c1 /1 ib", "ror<s> <i>, <m>";
    RorCl = "size d3 /1", "ror<s> <vb>, <m>";
    ShlOnce = "size d1 /4", "shl<s> $1, <m>";
    ShlImm = "size c1 /4 ib", "shl<s> <i>, <m>";
    ShlCl = "size d3 /4", "shl<s> <vb>, <m>";
    ShrOnce = "size d1 /5", "shr<s> $1, <m>";
    ShrImm = "size c1 /5 ib", "shr<s> <i>, <m>";
    ShrCl = "size d3 /5", "shr<s> <vb>, <m>";
    SarOnce = "size d1 /7", "sar<s> $1, <m>";
    SarImm = "size c1 /7 ib", "sar<s> <i>, <m>";
    SarCl = "size d3 /7", "sar<s> <vb>, <m>";
    ShldImm = "size 0f a4 /r ib", "shld<s> <i>, <r>, <m>";
    ShldCl = "size 0f a5 /r", "shld<s> <vb>, <r>, <m>";
    ShrdImm = "size 0f ac /r ib", "shrd<s> <i>, <r>, <m>";
    ShrdCl = "size 0f ad /r", "shrd<s> <vb>, <r>, <m>";
    Bsr = "size 0f bd /r", "bsr<s> <m>, <r>";
    RepBsr = "size f3 0f bd /r", "rep bsr<s> <m>, <r>";
    Tzcnt = "size f3 0f bc /r", "tzcnt<s> <m>, <r>";
    Lzcnt = "size f3 0f bd /r", "lzcnt<s> <m>, <r>";
    Popcnt = "size f3 0f b8 /r", "popcnt<s> <m>, <r>";
    Bswap = "size 0f c8 +r", "bswap<s> <r>";
    Bt = "size 0f a3 /r", "bt<s> <r>, <m>";
    BtImm = "size 0f ba /4 ib", "bt<s> <i>, <m>";

    Xchg = "size 87 /r", "xchg<s> <r>, <m>";
    Xadd = "lock size 0f c1 /r", "lock xadd<s> <r>, <m>";
    Cmpxchg = "lock size 0f b1 /r", "lock cmpxchg<s> <r>, <m>";
    PrefetchNta = "0f 18 /0", "prefetchnta <m>";
    PrefetchT0 = "0f 18 /1", "prefetcht0 <m>";
    PrefetchT1 = "0f 18 /2", "prefetcht1 <m>";
    PrefetchT2 = "0f 18 /3", "prefetcht2 <m>";

    // The immediate of a direct jump or call is the distance from its end to the target.
    Call = "e8 id", "call <t>";
    CallRm = "ff /2", "call *<m>";
    Jmp = "e9 id", "jmp <t>";
    JmpShort = "eb ib", "jmp <t>";
    JmpRm = "ff /4", "jmp *<m>";
    Jcc = "0f 80 +cc id", "j<c> <t>";
    JccShort = "70 +cc ib", "j<c> <t>";
}

forms! {
    /// The instructions without explicit operands. The x87 ones compute `st(1) op st(0)` and pop.
    enum PlainOp;

    Ret = "c3", "ret";
    Leave = "c9", "leave";
    Nop = "90", "nop";
    Trap = "0f 0b", "ud2";
    Mfence = "0f ae =f0", "mfence";
    Endbr64 = "f3 0f 1e =fa", "endbr64";
    RepMovsb = "f3 a4", "rep movsb";
    RepStosb = "f3 aa", "rep stosb";
    Fadd = "de =c1", "faddp";
    Fmul = "de =c9", "fmulp";
    // AT&T syntax has the names of the plain and the reversed forms exchanged.
    Fsub = "de =e9", "fsubrp";
    Fdiv = "de =f9", "fdivrp";
    Fldz = "d9 =ee", "fldz";
    Fchs = "d9 =e0", "fchs";
    Fabs = "d9 =e1", "fabs";
    Fsqrt = "d9 =fa", "fsqrt";
    Fucomip = "df =e9", "fucomip %st(1), %st";
    Fcomip = "df =f1", "fcomip %st(1), %st";
    Fpop = "dd =d8", "fstp %st(0)";
}

forms! {
    /// The x87 instructions with a memory operand. Stores pop.
    enum X87MemOp;

    LoadF32 = "d9 /0", "flds <m>";
    LoadF64 = "dd /0", "fldl <m>";
    LoadF80 = "db /5", "fldt <m>";
    LoadI64 = "df /5", "fildll <m>";
    StoreF32 = "d9 /3", "fstps <m>";
    StoreF64 = "dd /3", "fstpl <m>";
    StoreF80 = "db /7", "fstpt <m>";
    StoreI64 = "df /7", "fistpll <m>";
    LoadControl = "d9 /5", "fldcw <m>";
    StoreControl = "d9 /7", "fnstcw <m>";
}

forms! {
    /// The three-operand bit instructions. The shifts leave the flags alone; `AndNot` is `src & !other`, and `KeepLow`
    /// clears the bits from number `other` up.
    enum BmiOp;

    Shl = "vex128 size 66 0f38 f7 /r", "shlx<s> <v>, <m>, <r>";
    Sar = "vex128 size f3 0f38 f7 /r", "sarx<s> <v>, <m>, <r>";
    Shr = "vex128 size f2 0f38 f7 /r", "shrx<s> <v>, <m>, <r>";
    AndNot = "vex128 size 0f38 f2 /r", "andn<s> <m>, <v>, <r>";
    KeepLow = "vex128 size 0f38 f5 /r", "bzhi<s> <v>, <m>, <r>";
}
