//! The types of variables and of memory accesses.

use serde::{Deserialize, Serialize};

/// Integers have no sign: operations have. A pointer is an integer of the target's width.
///
/// `I8` and `I16` describe memory and the source of an extension, and no variable has them, because no target
/// computes at those widths. Of two integer types, the wider compares greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Type {
    I8,
    I16,
    I32,
    I64,
    F32,
    F64,
    /// A binary128 float. It has no arithmetic, which front ends call a library for, and travels as a `V128` does.
    F128,
    /// A vector of this many bits. Each vector operation names its own lanes.
    V128,
    V256,
    V512,
}

impl Type {
    pub const ALL: [Type; 10] = {
        use Type::*;
        [I8, I16, I32, I64, F32, F64, F128, V128, V256, V512]
    };
    /// Those that have constants, and can be the lanes of a vector.
    pub const SCALARS: [Type; 6] = {
        use Type::*;
        [I8, I16, I32, I64, F32, F64]
    };

    /// The integer type of exactly `bytes` bytes.
    pub fn int_of_size(bytes: u64) -> Option<Type> {
        match bytes {
            1 => Some(Type::I8),
            2 => Some(Type::I16),
            4 => Some(Type::I32),
            8 => Some(Type::I64),
            _ => None,
        }
    }

    #[inline]
    pub fn bytes(self) -> u32 {
        match self {
            Type::I8 => 1,
            Type::I16 => 2,
            Type::I32 | Type::F32 => 4,
            Type::I64 | Type::F64 => 8,
            Type::F128 | Type::V128 => 16,
            Type::V256 => 32,
            Type::V512 => 64,
        }
    }

    #[inline]
    pub fn bits(self) -> u32 {
        self.bytes() * 8
    }

    #[inline]
    pub fn is_int(self) -> bool {
        matches!(self, Type::I8 | Type::I16 | Type::I32 | Type::I64)
    }

    /// Whether it is a float that has arithmetic.
    #[inline]
    pub fn is_float(self) -> bool {
        matches!(self, Type::F32 | Type::F64)
    }

    /// Whether it is one of [`Type::SCALARS`].
    #[inline]
    pub fn is_scalar(self) -> bool {
        self.is_int() || self.is_float()
    }

    #[inline]
    pub fn is_vector(self) -> bool {
        matches!(self, Type::V128 | Type::V256 | Type::V512)
    }

    /// The integer type with the size of this scalar.
    #[inline]
    pub fn as_int(self) -> Type {
        Type::int_of_size(self.bytes().into()).expect("the type is a scalar")
    }

    /// The narrowest variable type that holds a value of this type.
    #[inline]
    pub fn widened(self) -> Type {
        match self {
            Type::I8 | Type::I16 => Type::I32,
            _ => self,
        }
    }

    /// The low bits of `value` that fit this integer type, read as signed. Constants are kept in this form.
    #[inline]
    pub fn signed(self, value: i64) -> i64 {
        let unused = 64 - self.bits();
        value << unused >> unused
    }

    /// The low bits of `value` that fit this integer type, read as unsigned.
    #[inline]
    pub fn unsigned(self, value: i64) -> u64 {
        let unused = 64 - self.bits();
        (value as u64) << unused >> unused
    }

    pub fn name(self) -> &'static str {
        match self {
            Type::I8 => "i8",
            Type::I16 => "i16",
            Type::I32 => "i32",
            Type::I64 => "i64",
            Type::F32 => "f32",
            Type::F64 => "f64",
            Type::F128 => "f128",
            Type::V128 => "v128",
            Type::V256 => "v256",
            Type::V512 => "v512",
        }
    }
}
