//! What an instruction reads: a variable or a constant.

use crate::{GlobalId, Slot, Type, Var};
use serde::{Deserialize, Serialize};

/// Any operand of the right type may stand in any position; back ends move it to a register if they must.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Operand {
    Var(Var),
    /// Sign-extended from the width at which it is used (see [`Type::signed`]), so equal values compare equal.
    Int(i64),
    /// The bits of a float.
    F32(u32),
    F64(u64),
    /// The address of a global, plus a byte offset.
    Global(GlobalId, i32),
    /// The address of a stack slot, plus a byte offset.
    Slot(Slot, i32),
    /// The value of something never assigned, of any type. Each use may read any bits.
    Undefined,
}

impl Operand {
    /// The integer constant `value` at the width of `ty`.
    #[inline]
    pub fn int(ty: Type, value: i64) -> Operand {
        Operand::Int(ty.signed(value))
    }

    /// The constant of a scalar type that has these bits.
    pub fn from_bits(ty: Type, bits: u64) -> Operand {
        match ty {
            Type::F32 => Operand::F32(bits as u32),
            Type::F64 => Operand::F64(bits),
            _ => Operand::int(ty, bits as i64),
        }
    }

    /// The bits of a number, with an integer sign-extended.
    #[inline]
    pub fn bits(self) -> Option<u64> {
        match self {
            Operand::Int(value) => Some(value as u64),
            Operand::F32(bits) => Some(bits.into()),
            Operand::F64(bits) => Some(bits),
            _ => None,
        }
    }

    #[inline]
    pub fn as_var(self) -> Option<Var> {
        if let Operand::Var(var) = self {
            Some(var)
        } else {
            None
        }
    }

    #[inline]
    pub fn as_int(self) -> Option<i64> {
        if let Operand::Int(value) = self {
            Some(value)
        } else {
            None
        }
    }

    /// The address `bytes` further on, if this is a global's or a slot's and the offset fits.
    pub fn displaced(self, bytes: i64) -> Option<Operand> {
        let moved = |offset: i32| i32::try_from(bytes.checked_add(offset.into())?).ok();
        match self {
            Operand::Global(global, offset) => Some(Operand::Global(global, moved(offset)?)),
            Operand::Slot(slot, offset) => Some(Operand::Slot(slot, moved(offset)?)),
            _ => None,
        }
    }
}

impl From<Var> for Operand {
    #[inline]
    fn from(var: Var) -> Operand {
        Operand::Var(var)
    }
}
