//! Arithmetic operators. [`crate::fold`] defines what each computes.

use serde::{Deserialize, Serialize};

/// Both operands and the result have one scalar type. Integers wrap, and shift counts are taken modulo the width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    SDiv,
    UDiv,
    SRem,
    URem,
    And,
    Or,
    Xor,
    Shl,
    UShr,
    SShr,
    RotateLeft,
    RotateRight,
    /// The upper half of the double-width product.
    SMulHigh,
    UMulHigh,
    FAdd,
    FSub,
    FMul,
    FDiv,
}

impl BinaryOp {
    #[rustfmt::skip]
    pub const ALL: [BinaryOp; 21] = {
        use BinaryOp::*;
        [
            Add, Sub, Mul, SDiv, UDiv, SRem, URem, And, Or, Xor, Shl, UShr, SShr, RotateLeft, RotateRight, SMulHigh,
            UMulHigh, FAdd, FSub, FMul, FDiv,
        ]
    };

    pub fn is_commutative(self) -> bool {
        use BinaryOp::*;
        matches!(
            self,
            Add | Mul | And | Or | Xor | SMulHigh | UMulHigh | FAdd | FMul
        )
    }

    pub fn is_float(self) -> bool {
        use BinaryOp::*;
        matches!(self, FAdd | FSub | FMul | FDiv)
    }

    /// Integer division is undefined by zero, and of the least value by -1. It may be removed, but may not be
    /// moved to where it did not run before.
    pub fn is_division(self) -> bool {
        use BinaryOp::*;
        matches!(self, SDiv | UDiv | SRem | URem)
    }
}

/// The operand and the result have one scalar type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum UnaryOp {
    Neg,
    Not,
    /// Of zero, this and `TrailingZeros` give an unspecified value.
    LeadingZeros,
    TrailingZeros,
    CountOnes,
    ByteSwap,
    FNeg,
    FAbs,
    FSqrt,
}

impl UnaryOp {
    pub const ALL: [UnaryOp; 9] = {
        use UnaryOp::*;
        [
            Neg,
            Not,
            LeadingZeros,
            TrailingZeros,
            CountOnes,
            ByteSwap,
            FNeg,
            FAbs,
            FSqrt,
        ]
    };

    pub fn is_float(self) -> bool {
        matches!(self, UnaryOp::FNeg | UnaryOp::FAbs | UnaryOp::FSqrt)
    }
}

/// A change from one scalar type to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Conversion {
    /// Extends the low `from` bits (`I8`, `I16` or `I32`) of an integer operand of either width.
    SignExtend,
    ZeroExtend,
    /// `I64` to `I32`.
    Truncate,
    SignedToFloat,
    UnsignedToFloat,
    /// Rounds towards zero. A value out of range gives an unspecified result, and raises the invalid exception.
    FloatToSigned,
    FloatToUnsigned,
    FloatToFloat,
    /// The same bits, between an integer and a float of one size.
    Bitcast,
    /// The number that an address is. From now on, a number may be turned into an address in its object.
    AddressToInteger,
    /// An address in whichever exposed object lies there.
    IntegerToAddress,
}

impl Conversion {
    pub const ALL: [Conversion; 11] = {
        use Conversion::*;
        [
            SignExtend,
            ZeroExtend,
            Truncate,
            SignedToFloat,
            UnsignedToFloat,
            FloatToSigned,
            FloatToUnsigned,
            FloatToFloat,
            Bitcast,
            AddressToInteger,
            IntegerToAddress,
        ]
    };

    /// Whether it changes only which objects the value may reach. To a back end, that is a copy.
    #[inline]
    pub fn changes_provenance(self) -> bool {
        matches!(
            self,
            Conversion::AddressToInteger | Conversion::IntegerToAddress
        )
    }
}

/// A comparison. If an operand is a NaN, only `FNe` and `FUnordered` hold, and the four plain float orderings raise
/// the invalid exception.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Cond {
    Eq,
    Ne,
    SLt,
    SLe,
    SGt,
    SGe,
    ULt,
    ULe,
    UGt,
    UGe,
    FEq,
    FNe,
    FLt,
    FLe,
    FGt,
    FGe,
    FUnordered,
    /// The same orderings, but quiet about a NaN, as `isless` is.
    FQuietLt,
    FQuietLe,
    FQuietGt,
    FQuietGe,
}

impl Cond {
    pub const ALL: [Cond; 21] = {
        use Cond::*;
        [
            Eq, Ne, SLt, SLe, SGt, SGe, ULt, ULe, UGt, UGe, FEq, FNe, FLt, FLe, FGt, FGe,
            FUnordered, FQuietLt, FQuietLe, FQuietGt, FQuietGe,
        ]
    };

    pub fn is_float(self) -> bool {
        use Cond::*;
        !matches!(
            self,
            Eq | Ne | SLt | SLe | SGt | SGe | ULt | ULe | UGt | UGe
        )
    }

    /// Whether a NaN makes it raise the invalid exception.
    #[inline]
    pub fn signals(self) -> bool {
        matches!(self, Cond::FLt | Cond::FLe | Cond::FGt | Cond::FGe)
    }

    /// The condition with the same answer that is quiet about a NaN.
    pub fn quiet(self) -> Cond {
        use Cond::*;
        match self {
            FLt => FQuietLt,
            FLe => FQuietLe,
            FGt => FQuietGt,
            FGe => FQuietGe,
            _ => self,
        }
    }

    /// The plain ordering for a quiet one, and any other condition as it is.
    #[inline]
    pub fn plain(self) -> Cond {
        use Cond::*;
        match self {
            FQuietLt => FLt,
            FQuietLe => FLe,
            FQuietGt => FGt,
            FQuietGe => FGe,
            _ => self,
        }
    }

    /// The condition that gives the same answer with its operands exchanged.
    pub fn swapped(self) -> Cond {
        use Cond::*;
        match self {
            Eq | Ne | FEq | FNe | FUnordered => self,
            SLt => SGt,
            SLe => SGe,
            SGt => SLt,
            SGe => SLe,
            ULt => UGt,
            ULe => UGe,
            UGt => ULt,
            UGe => ULe,
            FLt => FGt,
            FLe => FGe,
            FGt => FLt,
            FGe => FLe,
            FQuietLt => FQuietGt,
            FQuietLe => FQuietGe,
            FQuietGt => FQuietLt,
            FQuietGe => FQuietLe,
        }
    }

    /// The same ordering without a sign. Of two values that were extended with zeros, it gives the same answer.
    #[inline]
    pub fn unsigned(self) -> Cond {
        use Cond::*;
        match self {
            SLt => ULt,
            SLe => ULe,
            SGt => UGt,
            SGe => UGe,
            _ => self,
        }
    }

    /// The condition that gives the opposite answer. Because of NaN, the float orderings have none.
    pub fn negated(self) -> Option<Cond> {
        use Cond::*;
        Some(match self {
            Eq => Ne,
            Ne => Eq,
            SLt => SGe,
            SLe => SGt,
            SGt => SLe,
            SGe => SLt,
            ULt => UGe,
            ULe => UGt,
            UGt => ULe,
            UGe => ULt,
            FEq => FNe,
            FNe => FEq,
            FLt | FLe | FGt | FGe | FUnordered | FQuietLt | FQuietLe | FQuietGt | FQuietGe => {
                return None;
            }
        })
    }
}
