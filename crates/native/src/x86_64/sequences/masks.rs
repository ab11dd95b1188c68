//! The instructions on mask registers, each of which comes in four sizes.

use limpide_ir::x86::Opcode::{self, *};

/// One operation at 8, 16, 32 and 64 bits.
#[derive(Clone, Copy)]
pub struct MaskOpcodes([Opcode; 4]);

impl MaskOpcodes {
    pub const LOAD: Self = Self([Kmovb, Kmovw, Kmovd, Kmovq]);
    pub const STORE: Self = Self([KmovbStore, KmovwStore, KmovdStore, KmovqStore]);
    pub const FROM_INT: Self = Self([KmovbFromInt, KmovwFromInt, KmovdFromInt, KmovqFromInt]);
    pub const TO_INT: Self = Self([KmovbToInt, KmovwToInt, KmovdToInt, KmovqToInt]);
    pub const NOT: Self = Self([Knotb, Knotw, Knotd, Knotq]);
    pub const AND: Self = Self([Kandb, Kandw, Kandd, Kandq]);
    pub const AND_NOT: Self = Self([Kandnb, Kandnw, Kandnd, Kandnq]);
    pub const OR: Self = Self([Korb, Korw, Kord, Korq]);
    pub const XOR: Self = Self([Kxorb, Kxorw, Kxord, Kxorq]);
    pub const SHIFT_LEFT: Self = Self([Kshiftlb, Kshiftlw, Kshiftld, Kshiftlq]);
    pub const SHIFT_RIGHT: Self = Self([Kshiftrb, Kshiftrw, Kshiftrd, Kshiftrq]);
    pub const TEST_OR: Self = Self([Kortestb, Kortestw, Kortestd, Kortestq]);
    pub const TEST_AND: Self = Self([Ktestb, Ktestw, Ktestd, Ktestq]);

    /// The one for just 8, 16, 32 or 64 bits.
    pub fn exactly(self, bits: u32) -> Opcode {
        self.0[(bits / 8).ilog2() as usize]
    }

    /// One that covers this many bits. It has at least 16, since only that size needs no further feature.
    pub fn covering(self, bits: u32) -> Opcode {
        self.exactly(bits.max(16).next_power_of_two())
    }
}
