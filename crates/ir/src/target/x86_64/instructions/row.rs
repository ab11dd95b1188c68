//! What a row of the table says. It holds no pointer, so the table needs no work when limpide starts.

pub use super::table::Opcode;
use crate::VectorWidth;
use std::fmt;

#[derive(Clone, Copy)]
pub struct OpcodeRow {
    /// That of its [`Opcode`]: the mnemonic, and then perhaps more words that tell rows apart.
    pub(super) name: ShortText<20>,
    /// What EVEX adds to the mnemonic.
    pub(super) evex_suffix: ShortText<4>,
    pub(super) operands: [OperandForm; 5],
    pub(super) operand_count: u8,
    /// How many bytes of immediates follow the operands.
    pub immediates: u8,
    pub prefix: OpcodePrefix,
    pub map: OpcodeMap,
    pub opcode: u8,
    /// The opcode of the VEX form, in the map `0f3a`, if that is another.
    pub vex_opcode: Option<u8>,
    pub modrm: ModRm,
    pub flags: RowFlags,
    pub narrowest: VectorWidth,
    pub(super) forms: FormFeatures,
}

bitflags::bitflags! {
    /// Each is set by its name in lower case.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct RowFlags: u32 {
        /// The bit W is set in the legacy form, in the VEX form and in the EVEX form.
        const W = Self::LEGACY_W.bits() | Self::VW.bits();
        /// W is set in the VEX and the EVEX form.
        const VW = Self::VEX_W.bits() | Self::EW.bits();
        /// W is set in the EVEX form, where it tells elements of 64 bits from those of 32.
        const EW = 1;
        const VEX_W = 1 << 1;
        const LEGACY_W = 1 << 2;
        /// VEX's bit L is set, though there is no vector whose length it could give.
        const L1 = 1 << 3;
        /// The elements are bytes.
        const I8 = 1 << 4;
        /// The elements have 16 bits.
        const I16 = 1 << 5;
        /// The two sources that come last may be exchanged.
        const COMMUTES = 1 << 6;
        /// It sets the processor's flags.
        const FLAGS = 1 << 7;
        /// Its EVEX form takes no mask.
        const UNMASKED = 1 << 8;
        /// The mask chooses between the sources, so the destination's old value plays no part.
        const BLENDS = 1 << 9;
        /// The first source only gives the lanes above the first.
        const MERGES = 1 << 10;
        /// Memory must be aligned in every form. Without this or the next, only the legacy form's 16 bytes must.
        const ALIGNED = 1 << 11;
        const UNALIGNED = 1 << 12;
        /// It goes through memory element by element.
        const BY_ELEMENT = 1 << 13;
        /// It may raise a floating-point exception.
        const RAISES = 1 << 14;
        /// Its result may depend on the direction of rounding.
        const ROUNDS = 1 << 15;
        /// It raises, unless its EVEX form says to suppress all exceptions.
        const SAE = 1 << 16 | Self::RAISES.bits();
        /// It raises and rounds, unless its EVEX form has an embedded direction of rounding.
        const ER = 1 << 17 | Self::RAISES.bits() | Self::ROUNDS.bits();
        /// Each run counts, but it touches no memory.
        const VOLATILE = 1 << 18;
        /// It may do anything, so no access to memory passes it.
        const SYSTEM = 1 << 19;
        /// It changes the first sixteen vector registers.
        const CLEARS_VECTORS = 1 << 20;
        /// It is one of three rows of a fused multiply-add, in the order 132, 213, 231.
        const FUSED = 1 << 21;
        /// It is a `vpermi2` row, or the `vpermt2` row after that.
        const TWO_TABLES = 1 << 22;
        /// The immediate is a comparison, of which the legacy form knows only the first eight.
        const PREDICATE = 1 << 23;
        /// A general register is named at the operand's size, and not at 32 bits. For 16, that takes the prefix `66`.
        const NARROW = 1 << 24;
        /// In text, `x`, `y` or `z` after the mnemonic gives the size of memory where no register does.
        const XYZ = 1 << 25;
        /// In text, the mnemonic lacks the name's last letter, which is a size.
        const BARE = 1 << 26;
        /// In text, the VEX form is marked, since an assembler would choose the older EVEX form.
        const MARKED_VEX = 1 << 27;
        /// Some operand's size depends on the width. No word sets this.
        const SCALABLE = 1 << 28;
    }
}

/// The prefix that is part of an opcode, numbered as VEX does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OpcodePrefix {
    None = 0,
    X66 = 1,
    XF3 = 2,
    XF2 = 3,
}

/// Numbered as VEX does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OpcodeMap {
    Primary = 0,
    X0F = 1,
    X0F38 = 2,
    X0F3A = 3,
}

/// What follows the opcode.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ModRm {
    None,
    RegAndRm,
    DigitAndRm(u8),
    Fixed(u8),
}

/// What a row allows as one of its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OperandForm {
    pub class: OperandClass,
    pub field: OperandField,
    pub access: OperandAccess,
    pub memory: InMemory,
    pub(super) size: OperandSize,
}

/// The kind of register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperandClass {
    General,
    Vector,
    Mask,
}

/// Where an instruction names an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperandField {
    Reg,
    Rm,
    /// VEX's field `vvvv`. The legacy form has none: its destination is also its first source.
    Extra,
    /// The top half of a last byte. The legacy form has `xmm0` instead.
    Fourth,
    /// Nowhere.
    Fixed(FixedRegister),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FixedRegister {
    /// By its number.
    General(u8),
    Xmm0,
    /// The halves of a number, in `edx` and `eax`.
    Pair,
    /// The carry flag, which stands for the lowest bit of a number.
    Carry,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperandAccess {
    Read,
    Write,
    Update,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InMemory {
    Never,
    Maybe,
    /// Perhaps, and EVEX can repeat one element of memory in every lane.
    MaybeBroadcast,
    Always,
    /// Always, with a vector of indices (VSIB). The operand's class and size are those of that vector.
    Scattered,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum OperandSize {
    Bytes(u8),
    /// The width, divided by this.
    Fraction(u8),
    /// That of `movddup`: the width, but only half of the narrowest.
    Duplicated,
}

/// The features that each form of a row needs, if the row has that form.
#[derive(Clone, Copy)]
pub(super) struct FormFeatures {
    pub legacy: Option<FeaturePair>,
    pub vex128: Option<FeaturePair>,
    pub vex256: Option<FeaturePair>,
    pub evex: Option<FeaturePair>,
}

/// At most two features, by their positions in a set.
#[derive(Clone, Copy)]
pub(super) struct FeaturePair(pub [Option<u8>; 2]);

impl FeaturePair {
    #[inline]
    pub fn bits(self) -> u128 {
        let bit = |position: Option<u8>| position.map_or(0, |position| 1 << position);
        bit(self.0[0]) | bit(self.0[1])
    }
}

/// Text that is padded with zeros.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct ShortText<const N: usize>(pub [u8; N]);

impl<const N: usize> ShortText<N> {
    pub const fn new(text: &[u8]) -> Self {
        let mut bytes = [0; N];
        bytes.split_at_mut(text.len()).0.copy_from_slice(text);
        ShortText(bytes)
    }

    pub fn as_str(&self) -> &str {
        let text = str::from_utf8(&self.0).expect("the table is in ASCII");
        text.trim_end_matches('\0')
    }
}

impl OperandForm {
    /// Its size in memory at this width. A vector register that holds it has at least 16 bytes.
    #[inline]
    pub fn bytes(self, width: VectorWidth) -> usize {
        match self.size {
            OperandSize::Bytes(bytes) => bytes.into(),
            OperandSize::Fraction(divisor) => width.bytes() / usize::from(divisor),
            OperandSize::Duplicated if width == VectorWidth::V128 => 8,
            OperandSize::Duplicated => width.bytes(),
        }
    }

    #[inline]
    pub fn is_read(self) -> bool {
        self.access != OperandAccess::Write
    }

    #[inline]
    pub fn is_written(self) -> bool {
        self.access != OperandAccess::Read
    }

    /// Whether it may be either a register or memory.
    #[inline]
    pub fn is_flexible(self) -> bool {
        matches!(self.memory, InMemory::Maybe | InMemory::MaybeBroadcast)
    }

    #[inline]
    pub fn is_always_memory(self) -> bool {
        matches!(self.memory, InMemory::Always | InMemory::Scattered)
    }
}

impl OpcodeRow {
    /// In Intel's order for the VEX form: the destination comes first.
    #[inline]
    pub fn operands(&self) -> &[OperandForm] {
        &self.operands[..self.operand_count.into()]
    }

    #[inline]
    pub fn operand_in(&self, field: OperandField) -> Option<OperandForm> {
        let mut operands = self.operands().iter().copied();
        operands.find(|operand| operand.field == field)
    }

    /// The first operand that is written.
    #[inline]
    pub fn destination(&self) -> Option<OperandForm> {
        let mut operands = self.operands().iter().copied();
        operands.find(|operand| operand.is_written())
    }

    /// Whether the row has all of these flags.
    #[inline]
    pub fn has(&self, flags: RowFlags) -> bool {
        self.flags.contains(flags)
    }

    /// Whether it is a gather or a scatter.
    pub fn is_scattered(&self) -> bool {
        let rm = self.operand_in(OperandField::Rm);
        rm.is_some_and(|rm| rm.memory == InMemory::Scattered)
    }

    /// Whether it is a shift of a vector by an immediate. Only its EVEX form can read memory.
    #[inline]
    pub fn shifts_by_immediate(&self) -> bool {
        let first = self.operands[0];
        first.field == OperandField::Extra && first.class == OperandClass::Vector
    }

    /// The size of what a broadcast repeats. Elements that are not bytes or words are told apart by W.
    pub fn broadcast_bytes(&self) -> usize {
        if self.has(RowFlags::EW) { 8 } else { 4 }
    }

    pub fn element_bytes(&self) -> usize {
        if self.has(RowFlags::I8) {
            1
        } else if self.has(RowFlags::I16) {
            2
        } else {
            self.broadcast_bytes()
        }
    }
}

impl Opcode {
    /// The row whose name in the IR is `name`, such as `psllw_imm`. The mnemonics of VEX and EVEX will do as well.
    pub fn named(name: &str) -> Option<Opcode> {
        let find = |name: &str| {
            let wanted = capitalized(name)?;
            let mut all = Opcode::ALL.iter().copied();
            all.find(|opcode| opcode.row().name == wanted)
        };
        if let Some(opcode) = find(name).or_else(|| find(name.strip_prefix('v')?)) {
            return Some(opcode);
        }
        let (mnemonic, rest) = name.split_at(name.find('_').unwrap_or(name.len()));
        Opcode::ALL.iter().copied().find(|opcode| {
            let is_renamed = !opcode.row().evex_suffix.as_str().is_empty();
            is_renamed
                && opcode.mnemonic(super::Scheme::Evex) == mnemonic
                && opcode.to_string()[opcode.stem().len()..] == *rest
        })
    }

    /// The first word of the name.
    fn stem(self) -> &'static str {
        let name = self.row().name.as_str();
        let second_word = name[1..].find(|letter: char| letter.is_ascii_uppercase());
        &name[..second_word.map_or(name.len(), |at| at + 1)]
    }

    /// What an assembler calls one of the row's forms.
    pub fn mnemonic(self, scheme: super::Scheme) -> String {
        let row = self.row();
        let mut mnemonic = self.stem().to_ascii_lowercase();
        if row.has(RowFlags::BARE) {
            mnemonic.pop();
        }
        let is_vector = |operand: &OperandForm| operand.class == OperandClass::Vector;
        let takes_v = row.forms.legacy.is_some() || row.operands().iter().any(is_vector);
        if scheme != super::Scheme::Legacy && takes_v && !mnemonic.starts_with('v') {
            mnemonic.insert(0, 'v');
        }
        let suffix = row.evex_suffix.as_str();
        if scheme == super::Scheme::Evex && !suffix.is_empty() {
            // As `vinserti128` becomes `vinserti32x4`.
            mnemonic.truncate(mnemonic.trim_end_matches("128").len());
            mnemonic.push_str(suffix);
        }
        mnemonic
    }

    /// The three rows of the fused multiply-add that this is one of: 132, 213 and 231.
    pub fn fused_orders(self) -> Option<[Opcode; 3]> {
        let row = self.row();
        if !row.has(RowFlags::FUSED) {
            return None;
        }
        // Their opcodes start with the digits 9, a and b.
        let first = self as usize - usize::from((row.opcode >> 4) - 9);
        Some([first, first + 1, first + 2].map(|index| Opcode::ALL[index]))
    }

    /// `vpermt2` for `vpermi2`, and the reverse. They differ in the order of their first two operands.
    pub fn other_two_table_form(self) -> Option<Opcode> {
        let row = self.row();
        if !row.has(RowFlags::TWO_TABLES) {
            return None;
        }
        let overwrites_table = row.opcode & 8 != 0;
        let index = self as usize;
        Some(
            Opcode::ALL[if overwrites_table {
                index - 1
            } else {
                index + 1
            }],
        )
    }
}

/// `PsllwImm` for `psllw_imm`.
fn capitalized(name: &str) -> Option<ShortText<20>> {
    let mut text = [0; 20];
    let mut places = text.iter_mut();
    for word in name.split('_') {
        let (first, rest) = word.as_bytes().split_first()?;
        if !first.is_ascii_lowercase() || rest.iter().any(u8::is_ascii_uppercase) {
            return None;
        }
        *places.next()? = first.to_ascii_uppercase();
        for &letter in rest {
            *places.next()? = letter;
        }
    }
    Some(ShortText(text))
}

/// The name in the IR.
impl fmt::Display for Opcode {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for (index, letter) in self.row().name.as_str().char_indices() {
            if index > 0 && letter.is_ascii_uppercase() {
                out.write_str("_")?;
            }
            write!(out, "{}", letter.to_ascii_lowercase())?;
        }
        Ok(())
    }
}

impl fmt::Debug for Opcode {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.row().name.as_str())
    }
}
