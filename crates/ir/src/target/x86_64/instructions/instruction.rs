//! An instruction without its operands, and the encodings that it can have.

use super::row::{
    FeaturePair, InMemory, Opcode, OpcodeRow, OperandAccess, OperandClass, OperandField,
    OperandForm, OperandSize, RowFlags,
};
use crate::target::x86_64::{FEATURES, bit};
use crate::{Features, Type, VectorWidth};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Instruction {
    pub opcode: Opcode,
    /// That of its widest vector. It is the narrowest for a row whose operands have fixed sizes.
    pub width: VectorWidth,
    pub masking: Masking,
    pub embedded: Embedded,
    /// Only the first lane of the result is wanted, so a row that [merges](RowFlags::MERGES) needs no first source.
    pub ignores_upper_lanes: bool,
    pub immediates: [u8; 2],
}

/// What becomes of the lanes whose bit in a mask register is clear.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Masking {
    None,
    /// They stay as they were. In a destination that is a mask they are cleared.
    Merge,
    Zero,
}

/// What EVEX's bit `b` asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Embedded {
    None,
    /// One element of memory is repeated in every lane.
    Broadcast,
    /// All exceptions are suppressed. So they are with the four directions of rounding.
    Sae,
    Nearest,
    Down,
    Up,
    ToZero,
}

/// How the bits before the opcode are packed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scheme {
    Legacy,
    Vex,
    Evex,
}

impl Masking {
    pub const ALL: [Masking; 3] = [Masking::None, Masking::Merge, Masking::Zero];
}

impl Embedded {
    pub const ALL: [Embedded; 7] = {
        use Embedded::*;
        [None, Broadcast, Sae, Nearest, Down, Up, ToZero]
    };

    /// The number of the direction of rounding, if this is one.
    pub fn direction(self) -> Option<u8> {
        match self {
            Embedded::None | Embedded::Broadcast | Embedded::Sae => None,
            Embedded::Nearest => Some(0),
            Embedded::Down => Some(1),
            Embedded::Up => Some(2),
            Embedded::ToZero => Some(3),
        }
    }

    pub fn suppresses_exceptions(self) -> bool {
        !matches!(self, Embedded::None | Embedded::Broadcast)
    }

    /// Its word in the IR, which assemblers know too.
    pub fn word(self) -> Option<&'static str> {
        match self.direction() {
            Some(direction) => Some(["rn", "rd", "ru", "rz"][usize::from(direction)]),
            None => (self == Embedded::Sae).then_some("sae"),
        }
    }
}

impl Opcode {
    #[inline]
    pub const fn at(self, width: VectorWidth) -> Instruction {
        Instruction {
            opcode: self,
            width,
            masking: Masking::None,
            embedded: Embedded::None,
            ignores_upper_lanes: false,
            immediates: [0; 2],
        }
    }
}

impl From<Opcode> for Instruction {
    #[inline]
    fn from(opcode: Opcode) -> Instruction {
        opcode.at(opcode.row().narrowest)
    }
}

impl Instruction {
    #[inline]
    pub fn row(self) -> &'static OpcodeRow {
        self.opcode.row()
    }

    #[inline]
    pub fn imm(mut self, immediate: u8) -> Instruction {
        self.immediates[0] = immediate;
        self
    }

    pub fn masked(self, masking: Masking) -> Instruction {
        Instruction { masking, ..self }
    }

    pub fn broadcast(mut self) -> Instruction {
        self.embedded = Embedded::Broadcast;
        self
    }

    #[inline]
    pub fn ignoring_upper_lanes(mut self) -> Instruction {
        self.ignores_upper_lanes = self.row().has(RowFlags::MERGES);
        self
    }

    /// Whether the row has this width and these decorations, on some processor.
    pub fn exists(self) -> bool {
        let row = self.row();
        let has_width = if row.has(RowFlags::SCALABLE) {
            self.width >= row.narrowest
        } else {
            self.width == VectorWidth::V128
        };
        has_width && self.has_masking() && self.has_embedded() && self.forms().next().is_some()
    }

    fn has_masking(self) -> bool {
        let row = self.row();
        let is_evex_gather_or_scatter = row.is_scattered() && row.forms.evex.is_some();
        match self.masking {
            Masking::None => !is_evex_gather_or_scatter,
            _ if row.has(RowFlags::UNMASKED) => false,
            Masking::Merge => true,
            Masking::Zero => {
                let first = row.operands[0];
                first.class == OperandClass::Vector && !row.is_scattered()
            }
        }
    }

    fn has_embedded(self) -> bool {
        let row = self.row();
        // A direction of rounding takes the place of the width.
        let implies_width = self.width == VectorWidth::V512 || !row.has(RowFlags::SCALABLE);
        match self.embedded {
            Embedded::None => true,
            Embedded::Broadcast => {
                let rm = row.operand_in(OperandField::Rm);
                rm.is_some_and(|rm| rm.memory == InMemory::MaybeBroadcast)
            }
            Embedded::Sae => implies_width && row.has(RowFlags::SAE),
            _ => implies_width && row.has(RowFlags::ER),
        }
    }

    /// The features that one form needs, if it can express the instruction.
    #[inline]
    fn needs(self, scheme: Scheme) -> Option<u128> {
        let row = self.row();
        let is_plain = self.masking == Masking::None && self.embedded == Embedded::None;
        let has_late_predicate = row.has(RowFlags::PREDICATE) && self.immediates[0] >= 8;
        let listed = match (scheme, self.width) {
            (Scheme::Evex, _) => return Some(row.forms.evex?.bits() | self.implied_by_evex()),
            _ if !is_plain => None,
            (Scheme::Legacy, VectorWidth::V128) if !has_late_predicate => row.forms.legacy,
            (Scheme::Vex, VectorWidth::V128) => row.forms.vex128,
            (Scheme::Vex, VectorWidth::V256) => row.forms.vex256,
            (Scheme::Legacy | Scheme::Vex, _) => None,
        };
        listed.map(FeaturePair::bits)
    }

    fn implied_by_evex(self) -> u128 {
        let row = self.row();
        let mut bits = 0;
        if row.has(RowFlags::SCALABLE) && self.width != VectorWidth::V512 {
            bits |= const { bit("avx512vl") };
        }
        // Only with that feature can a mask register be given more than sixteen bits.
        let uses_mask =
            self.masking != Masking::None || row.operands[0].class == OperandClass::Mask;
        if uses_mask && self.lanes() > 16 {
            bits |= const { bit("avx512bw") };
        }
        bits
    }

    /// The features of each form that can express the instruction, the oldest first.
    fn forms(self) -> impl Iterator<Item = u128> {
        let schemes = [Scheme::Legacy, Scheme::Vex, Scheme::Evex];
        schemes.into_iter().filter_map(move |it| self.needs(it))
    }

    #[inline]
    pub fn has_form(self, scheme: Scheme, features: Features) -> bool {
        self.needs(scheme)
            .is_some_and(|bits| features.has_all(bits))
    }

    /// Whether its vectors may be in the registers from 16 up.
    pub fn has_evex(self, features: Features) -> bool {
        self.has_form(Scheme::Evex, features)
    }

    pub fn is_available(self, features: Features) -> bool {
        self.forms().any(|bits| features.has_all(bits)) && self.exists()
    }

    /// If no form is available, a feature that the oldest lacks.
    pub(super) fn missing_feature(self, features: Features) -> Option<&'static str> {
        if self.forms().any(|bits| features.has_all(bits)) {
            return None;
        }
        let needed = self.forms().next().expect("the instruction exists");
        let mut names = FEATURES.iter().map(|feature| feature.name);
        names.find(|name| needed & bit(name) != 0 && !features.has_all(bit(name)))
    }

    /// The form to use, unless the operands call for EVEX. VEX comes first, since mixing it with legacy instructions
    /// is slow, and EVEX last, since it is the longest.
    #[inline]
    pub fn scheme(self, features: Features) -> Scheme {
        if self.has_form(Scheme::Vex, features) {
            Scheme::Vex
        } else if self.has_form(Scheme::Legacy, features) {
            Scheme::Legacy
        } else {
            debug_assert!(self.has_evex(features), "{self:?} needs more features");
            Scheme::Evex
        }
    }

    /// At most how many bits of a mask count.
    pub fn lanes(self) -> u32 {
        let row = self.row();
        if !row.has(RowFlags::SCALABLE) {
            return 1;
        }
        // Only bytes and words make more than sixteen lanes. Where a row has them, its first vector does.
        let has_small_elements = row.flags.intersects(RowFlags::I8 | RowFlags::I16);
        if !has_small_elements {
            return (self.width.bytes() / row.element_bytes()) as u32;
        }
        let mut operands = row.operands().iter();
        let vector = operands.find(|operand| operand.class == OperandClass::Vector);
        let vector = vector.expect("elements are those of a vector");
        (vector.bytes(self.width) / row.element_bytes()) as u32
    }

    /// How many bits count in an operand that is a mask.
    pub fn mask_bits(self, operand: OperandForm) -> u32 {
        match operand.size {
            OperandSize::Bytes(bytes) => 8 * u32::from(bytes),
            OperandSize::Fraction(_) | OperandSize::Duplicated => self.lanes(),
        }
    }

    /// Whether the r/m operand must be aligned to its size, if it is memory.
    pub fn needs_alignment(self, features: Features) -> bool {
        let row = self.row();
        let rm = row.operand_in(OperandField::Rm);
        let has_sixteen_bytes = rm.is_some_and(|rm| rm.bytes(self.width) == 16);
        let is_legacy = self.scheme(features) == Scheme::Legacy;
        row.has(RowFlags::ALIGNED)
            || (is_legacy && has_sixteen_bytes && !row.has(RowFlags::UNALIGNED))
    }

    /// Whether the r/m operand is a source that may as well be memory as a register.
    pub fn can_read_memory(self, features: Features) -> bool {
        let row = self.row();
        let rm = row.operand_in(OperandField::Rm);
        rm.is_some_and(|rm| rm.is_flexible() && !rm.is_written())
            && !self.embedded.suppresses_exceptions()
            && (!row.shifts_by_immediate() || self.has_evex(features))
    }

    /// The type of a variable that holds a register operand.
    pub fn type_of(self, operand: OperandForm) -> Type {
        let bytes = operand.bytes(self.width);
        match operand.class {
            OperandClass::Vector => VectorWidth::holding(bytes).ty(),
            OperandClass::General => integer_holding(8 * bytes as u32),
            OperandClass::Mask => integer_holding(self.mask_bits(operand)),
        }
    }

    /// The type of the mask that decorates the instruction.
    pub fn mask_type(self) -> Type {
        integer_holding(self.lanes())
    }

    /// Whether a destination register shows its old value in masked lanes, though the row does not read it.
    #[inline]
    pub fn keeps_old_lanes(self) -> bool {
        let row = self.row();
        let first = row.operands[0];
        self.masking == Masking::Merge
            && first.class == OperandClass::Vector
            && first.access == OperandAccess::Write
            && !row.has(RowFlags::BLENDS)
    }
}

fn integer_holding(bits: u32) -> Type {
    if bits > 32 { Type::I64 } else { Type::I32 }
}
