//! The operands of x86-64 instructions.

use crate::code::{CodeSymbol, Label};
use crate::reg::Reg;
use limpide_ir::{Cond, GlobalId, Type};

/// The width of an integer operation, in bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Size {
    S8,
    S16,
    S32,
    S64,
}

impl Size {
    /// The width of a scalar type.
    #[inline]
    pub fn of(ty: Type) -> Size {
        match ty {
            Type::I8 => Size::S8,
            Type::I16 => Size::S16,
            Type::I32 | Type::F32 => Size::S32,
            Type::I64 | Type::F64 | Type::F128 | Type::V128 | Type::V256 | Type::V512 => Size::S64,
        }
    }

    #[inline]
    pub fn bytes(self) -> u32 {
        match self {
            Size::S8 => 1,
            Size::S16 => 2,
            Size::S32 => 4,
            Size::S64 => 8,
        }
    }
}

/// What an address starts from. The three that are relative to `rip` take no index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Base {
    None,
    Reg(Reg),
    /// A numbered part of the frame. It must be replaced by a register and an offset before it is emitted.
    Slot(u32),
    /// A global that is addressed directly (see `sequences::is_addressed_directly`), relative to `rip`.
    Global(GlobalId),
    /// A global whose address is a 32-bit number.
    Absolute(GlobalId),
    /// The global offset table's entry for a global, relative to `rip`. The displacement must be 0.
    Got(GlobalId),
    /// A constant or a jump table in the function's pool (never a place in its code), relative to `rip`.
    Label(Label),
    /// The thread's control block: `%fs:disp`.
    Thread,
}

/// The memory at `base + index * scale + disp`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Mem {
    pub base: Base,
    /// Never `rsp`.
    pub index: Option<Reg>,
    /// 1, 2, 4 or 8.
    pub scale: u8,
    pub disp: i32,
}

impl Mem {
    #[inline]
    pub const fn new(base: Base, disp: i32) -> Mem {
        Mem {
            base,
            index: None,
            scale: 1,
            disp,
        }
    }

    #[inline]
    pub const fn at(base: Reg, disp: i32) -> Mem {
        Mem::new(Base::Reg(base), disp)
    }

    #[inline]
    pub const fn indexed(self, index: Reg, scale: u8) -> Mem {
        Mem {
            index: Some(index),
            scale,
            ..self
        }
    }

    /// The memory `bytes` further on. The caller knows that the displacement fits.
    #[inline]
    pub const fn plus(self, bytes: i32) -> Mem {
        Mem {
            disp: self.disp.wrapping_add(bytes),
            ..self
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RegMem {
    Reg(Reg),
    Mem(Mem),
}

/// Immediates are sign-extended to the operation's width, or cut down to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RegImm {
    Reg(Reg),
    Imm(i32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RegMemImm {
    Reg(Reg),
    Mem(Mem),
    Imm(i32),
}

macro_rules! conversions {
    ($($from:ty => $to:ident::$variant:ident),*) => {$(
        impl From<$from> for $to {
            #[inline]
            fn from(value: $from) -> $to {
                $to::$variant(value)
            }
        }
    )*};
}

conversions!(Reg => RegMem::Reg, Mem => RegMem::Mem, Reg => RegImm::Reg, i32 => RegImm::Imm);
conversions!(Reg => RegMemImm::Reg, Mem => RegMemImm::Mem, i32 => RegMemImm::Imm);

impl From<RegMem> for RegMemImm {
    #[inline]
    fn from(value: RegMem) -> RegMemImm {
        match value {
            RegMem::Reg(reg) => reg.into(),
            RegMem::Mem(mem) => mem.into(),
        }
    }
}

impl From<RegImm> for RegMemImm {
    #[inline]
    fn from(value: RegImm) -> RegMemImm {
        match value {
            RegImm::Reg(reg) => reg.into(),
            RegImm::Imm(imm) => imm.into(),
        }
    }
}

/// Where a call, or a jump out of the function or through a pointer, goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Callee {
    /// Near or not: the linker adds a stub where one is needed.
    Direct(CodeSymbol),
    Indirect(RegMem),
}

/// A condition on the flags, in the order of its encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cc {
    O,
    No,
    B,
    Ae,
    E,
    Ne,
    Be,
    A,
    S,
    Ns,
    P,
    Np,
    L,
    Ge,
    Le,
    G,
}

impl Cc {
    pub const ALL: [Cc; 16] = {
        use Cc::*;
        [O, No, B, Ae, E, Ne, Be, A, S, Ns, P, Np, L, Ge, Le, G]
    };

    #[inline]
    pub fn negated(self) -> Cc {
        // Opposite conditions differ in the lowest bit of their encoding.
        Cc::ALL[self as usize ^ 1]
    }

    /// What holds after comparing `left` with `right`. Of the float conditions only `FGt`, `FGe` and `FUnordered`
    /// are exact: swap `FLt` and `FLe` first, and test parity too for `FEq` and `FNe`.
    #[inline]
    pub fn of(cond: Cond) -> Cc {
        match cond {
            Cond::Eq | Cond::FEq => Cc::E,
            Cond::Ne | Cond::FNe => Cc::Ne,
            Cond::SLt => Cc::L,
            Cond::SLe => Cc::Le,
            Cond::SGt => Cc::G,
            Cond::SGe => Cc::Ge,
            Cond::ULt | Cond::FLt | Cond::FQuietLt => Cc::B,
            Cond::ULe | Cond::FLe | Cond::FQuietLe => Cc::Be,
            Cond::UGt | Cond::FGt | Cond::FQuietGt => Cc::A,
            Cond::UGe | Cond::FGe | Cond::FQuietGe => Cc::Ae,
            Cond::FUnordered => Cc::P,
        }
    }

    pub fn name(self) -> &'static str {
        limpide_ir::x86::CONDITIONS[self as usize]
    }
}
