//! How an instruction sees its operands.
//!
//! One [`Arrangement`] decides for all of them. In `umull v0.8h, v1.8b, v2.8b` it is `8b`, and the result is
//! [`OperandView::Long`]. With `16b` the same row is `umull2`, which multiplies the upper halves.

use crate::Type;
use std::fmt;

/// How much of a register is divided into lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// The lower eight bytes.
    Half,
    Whole,
    /// The lowest lane alone.
    Scalar,
}

/// The size and the number of the lanes, as in `4s`. Floats are arranged as the integers of their size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arrangement {
    pub extent: Extent,
    /// A lane has two to this power bytes.
    pub size: u8,
}

impl Arrangement {
    /// For the instructions that have none.
    pub const NONE: Arrangement = Arrangement {
        extent: Extent::Scalar,
        size: 3,
    };

    pub fn new(extent: Extent, lane: Type) -> Arrangement {
        let size = lane.bytes().ilog2() as u8;
        Arrangement { extent, size }
    }

    pub fn whole(lane: Type) -> Arrangement {
        Arrangement::new(Extent::Whole, lane)
    }

    pub fn half(lane: Type) -> Arrangement {
        Arrangement::new(Extent::Half, lane)
    }

    /// The arrangements have the numbers from 0 to 11.
    pub(super) fn numbered(number: u16) -> Arrangement {
        let extent = [Extent::Half, Extent::Whole, Extent::Scalar][usize::from(number / 4)];
        let size = (number % 4) as u8;
        Arrangement { extent, size }
    }

    pub(super) fn number(self) -> u16 {
        4 * self.extent as u16 + u16::from(self.size)
    }

    pub fn all() -> impl Iterator<Item = Arrangement> {
        (0..12).map(Arrangement::numbered)
    }

    /// The integer type of a lane.
    pub fn lane(self) -> Type {
        [Type::I8, Type::I16, Type::I32, Type::I64][usize::from(self.size)]
    }

    /// The same extent, with lanes half as wide.
    pub fn narrower(self) -> Arrangement {
        Arrangement {
            size: self.size - 1,
            ..self
        }
    }

    pub fn with_extent(self, extent: Extent) -> Arrangement {
        Arrangement { extent, ..self }
    }

    pub fn lane_bits(self) -> u32 {
        8 << self.size
    }

    pub fn bytes(self) -> u8 {
        match self.extent {
            Extent::Half => 8,
            Extent::Whole => 16,
            Extent::Scalar => 1 << self.size,
        }
    }

    pub fn letter(self) -> char {
        ['b', 'h', 's', 'd', 'q'][usize::from(self.size)]
    }
}

impl fmt::Display for Arrangement {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if self.extent != Extent::Scalar {
            write!(out, "{}", self.bytes() >> self.size)?;
        }
        write!(out, "{}", self.letter())
    }
}

/// The examples are for the arrangement `4h`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperandView {
    /// `v0.4h`
    Same,
    /// `v0.4s`: a whole vector, or a scalar, with lanes twice as wide.
    Long,
    /// `v0.2s`: half as many lanes, twice as wide.
    Paired,
    /// `v0.8b`
    Bytes,
    /// `v0.2h`
    Two,
    /// `h0`
    Lane,
    /// `s0`
    LongLane,
    /// `q0`
    Quad,
    /// `v0.h[3]`, which the number picks.
    Element,
    /// `v0.4b[3]`
    ElementOfBytes,
    /// `{v0.4h, v1.4h}`: this many consecutive registers.
    List(u8),
    /// `{v0.16b, v1.16b}`
    Table(u8),
    /// `w0` or `x0`, by the size of a lane.
    General,
    /// `w0`
    Word,
    /// `x0`
    DoubleWord,
    /// `[x0]`
    Address,
}

impl OperandView {
    pub fn register_count(self) -> u8 {
        match self {
            OperandView::List(count) | OperandView::Table(count) => count,
            _ => 1,
        }
    }

    /// In the IR, all that lies in a vector register is a `V128`, of which an instruction may ignore a part.
    pub fn ty(self, arrangement: Arrangement) -> Type {
        match self {
            OperandView::General => arrangement.lane(),
            OperandView::Word => Type::I32,
            OperandView::DoubleWord | OperandView::Address => Type::I64,
            _ => Type::V128,
        }
    }

    /// How a vector register is divided. Of one that holds an element, that element.
    pub fn applied_to(self, arrangement: Arrangement) -> Arrangement {
        use {Extent::*, OperandView::*};
        let Arrangement { extent, size } = arrangement;
        let arranged = |extent, size| Arrangement { extent, size };
        match self {
            Same | List(_) => arrangement,
            Long if extent == Scalar => arranged(Scalar, size + 1),
            Long => arranged(Whole, size + 1),
            Paired => arranged(extent, size + 1),
            Bytes => arranged(extent, 0),
            Two if size == 2 => arranged(Half, size),
            Two => arranged(Whole, size),
            Lane | Element | ElementOfBytes => arranged(Scalar, size),
            LongLane => arranged(Scalar, size + 1),
            Quad => arranged(Scalar, 4),
            Table(_) => arranged(Whole, 0),
            General | Word | DoubleWord | Address => unreachable!("{self:?} is no vector"),
        }
    }
}

/// What an instruction does with its first operand. It only reads the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FirstOperand {
    Read,
    Written,
    Updated,
}

/// What follows the registers in assembly text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LastOperand {
    Nothing,
    Number,
    LaneBits,
    Literal(&'static str),
}

#[derive(Debug, PartialEq, Eq)]
pub struct OperandList {
    pub first: FirstOperand,
    /// Of the register fields `d`, `n`, `m` and `a`.
    pub views: &'static [OperandView],
    pub last: LastOperand,
}

macro_rules! operand_lists {
    ($($name:ident = $first:ident [$($view:expr),*] $last:expr;)*) => {$(
        pub(super) const $name: OperandList = {
            #[allow(unused_imports)]
            use {LastOperand::*, OperandView::*};
            OperandList { first: FirstOperand::$first, views: &[$($view),*], last: $last }
        };
    )*};
}

operand_lists! {
    UNARY = Written [Same, Same] Nothing;
    UPDATE = Updated [Same, Same] Nothing;
    BINARY = Written [Same, Same, Same] Nothing;
    ACCUMULATE = Updated [Same, Same, Same] Nothing;
    TERNARY = Written [Same, Same, Same, Same] Nothing;
    BINARY_WITH_NUMBER = Written [Same, Same, Same] Number;
    WITH_ZERO = Written [Same, Same] Literal("#0");
    WITH_FLOAT_ZERO = Written [Same, Same] Literal("#0.0");
    SHIFT = Written [Same, Same] Number;
    SHIFT_INTO = Updated [Same, Same] Number;

    LONG_UNARY = Written [Long, Same] Nothing;
    LONG_SHIFT = Written [Long, Same] Number;
    LONG_WHOLE_SHIFT = Written [Long, Same] LaneBits;
    LONG = Written [Long, Same, Same] Nothing;
    LONG_ACCUMULATE = Updated [Long, Same, Same] Nothing;
    WIDE = Written [Long, Long, Same] Nothing;
    NARROW_UNARY = Written [Same, Long] Nothing;
    NARROW_SHIFT = Written [Same, Long] Number;
    NARROW = Written [Same, Long, Long] Nothing;

    PAIRS = Written [Paired, Same] Nothing;
    PAIRS_ACCUMULATE = Updated [Paired, Same] Nothing;
    TWO_LANES = Written [Lane, Two] Nothing;
    ACROSS = Written [Lane, Same] Nothing;
    LONG_ACROSS = Written [LongLane, Same] Nothing;
    DOT = Updated [Same, Bytes, Bytes] Nothing;

    BY_ELEMENT = Written [Same, Same, Element] Nothing;
    ACCUMULATE_BY_ELEMENT = Updated [Same, Same, Element] Nothing;
    LONG_BY_ELEMENT = Written [Long, Same, Element] Nothing;
    LONG_ACCUMULATE_BY_ELEMENT = Updated [Long, Same, Element] Nothing;
    DOT_BY_ELEMENT = Updated [Same, Bytes, ElementOfBytes] Nothing;

    TURNED_90 = Written [Same, Same, Same] Literal("#90");
    TURNED_270 = Written [Same, Same, Same] Literal("#270");
    ACCUMULATE_TURNED_0 = Updated [Same, Same, Same] Literal("#0");
    ACCUMULATE_TURNED_90 = Updated [Same, Same, Same] Literal("#90");
    ACCUMULATE_TURNED_180 = Updated [Same, Same, Same] Literal("#180");
    ACCUMULATE_TURNED_270 = Updated [Same, Same, Same] Literal("#270");

    LOOK_UP_1 = Written [Same, Table(1), Same] Nothing;
    LOOK_UP_2 = Written [Same, Table(2), Same] Nothing;
    LOOK_UP_3 = Written [Same, Table(3), Same] Nothing;
    LOOK_UP_4 = Written [Same, Table(4), Same] Nothing;
    LOOK_UP_INTO_1 = Updated [Same, Table(1), Same] Nothing;
    LOOK_UP_INTO_2 = Updated [Same, Table(2), Same] Nothing;
    LOOK_UP_INTO_3 = Updated [Same, Table(3), Same] Nothing;
    LOOK_UP_INTO_4 = Updated [Same, Table(4), Same] Nothing;
    LOAD_1 = Written [List(1), Address] Nothing;
    LOAD_2 = Written [List(2), Address] Nothing;
    LOAD_3 = Written [List(3), Address] Nothing;
    LOAD_4 = Written [List(4), Address] Nothing;
    STORE_2 = Read [List(2), Address] Nothing;
    STORE_3 = Read [List(3), Address] Nothing;
    STORE_4 = Read [List(4), Address] Nothing;

    HASH = Updated [Quad, Quad, Same] Nothing;
    HASH_WITH_LANE = Updated [Quad, Lane, Same] Nothing;
    GENERAL_UNARY = Written [General, General] Nothing;
    CHECKSUM = Written [Word, Word, Word] Nothing;
    LONG_CHECKSUM = Written [Word, Word, DoubleWord] Nothing;
    TO_WORD = Written [Word, Lane] Nothing;
    ONLY_NUMBER = Read [] Number;
}
