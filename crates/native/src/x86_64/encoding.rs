//! The encoding of a row of the instruction table, as data that is read from the notation of Intel's manual while
//! limpide itself is compiled.
//!
//! ```text
//!     prefixes | REX | map | opcode | ModRM | SIB | displacement | immediate
//!     VEX ───────────────┘
//! ```
//!
//! | Word | Says |
//! |---|---|
//! | `66` `f2` `f3`, before the opcode | The prefix that is part of the opcode |
//! | `0f` `0f38` `0f3a`, before the opcode | The opcode map |
//! | `lock` | That prefix |
//! | `vex128` | A VEX prefix holds the prefix, the map, REX's bits and one more register |
//! | `w` | The bit W is set |
//! | `size` | The operands' size sets W, or adds the prefix `66`; for bytes, the opcode is the one before |
//! | `rm8` | The r/m operand is a byte, whatever the size |
//! | `/r` | The ModRM byte holds a register and an r/m operand, which is a register or memory |
//! | `/0` to `/7` | It holds this digit in place of the register |
//! | `=c1` | It is this byte |
//! | `+r` `+cc` | The register, or the condition, is added to the opcode |
//! | `ib` `id` `io` | An immediate of one, four or eight bytes follows |
//! | `iz` | One of the operands' size follows, but of four bytes at most |

use super::encode::REX_W;
use super::operand::Size;
use limpide_ir::x86::notation::{hex_byte, take_word};
use limpide_ir::x86::{OpcodeMap, OpcodePrefix, Scheme};

#[derive(Clone, Copy)]
pub struct OpcodeEncoding {
    pub scheme: Scheme,
    pub is_locked: bool,
    pub prefix: OpcodePrefix,
    pub map: OpcodeMap,
    pub opcode: u8,
    pub width: Width,
    pub has_byte_rm: bool,
    pub fields: OperandFields,
    immediate: ImmediateField,
    /// What the above come to, by the [`Size`] of the operands.
    by_size: [SizedEncoding; 4],
}

/// The part of an encoding that depends on the size of the operands.
#[derive(Clone, Copy)]
#[repr(align(4))]
pub struct SizedEncoding {
    pub opcode: u8,
    /// The REX prefix for the bit W, or zero.
    pub rex: u8,
    pub immediate_bytes: u8,
    /// Nothing but REX comes before the opcode, and no operand is a byte.
    pub is_bare: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Width {
    Default,
    /// W is set.
    Wide,
    /// That of the operands.
    BySize,
}

/// Where the register and memory operands go.
#[derive(Clone, Copy)]
pub enum OperandFields {
    None,
    /// The register's field holds the register, or else this digit.
    ModRm {
        digit: u8,
    },
    FixedModRm(u8),
    RegInOpcode,
}

#[derive(Clone, Copy)]
enum ImmediateField {
    Bytes(u8),
    BySize,
}

impl OpcodeEncoding {
    pub const fn parse(notation: &str) -> OpcodeEncoding {
        let mut encoding = OpcodeEncoding {
            scheme: Scheme::Legacy,
            is_locked: false,
            prefix: OpcodePrefix::None,
            map: OpcodeMap::Primary,
            opcode: 0,
            width: Width::Default,
            has_byte_rm: false,
            fields: OperandFields::None,
            immediate: ImmediateField::Bytes(0),
            by_size: [SizedEncoding {
                opcode: 0,
                rex: 0,
                immediate_bytes: 0,
                is_bare: false,
            }; 4],
        };
        let mut rest = notation.as_bytes();
        while !rest.is_empty() {
            encoding.read_word(take_word(&mut rest, b' '));
        }
        encoding.by_size = [
            encoding.work_out(Size::S8),
            encoding.work_out(Size::S16),
            encoding.work_out(Size::S32),
            encoding.work_out(Size::S64),
        ];
        encoding
    }

    #[inline]
    pub fn sized(&self, size: Size) -> &SizedEncoding {
        &self.by_size[size as usize]
    }

    const fn work_out(&self, size: Size) -> SizedEncoding {
        let mut sized = SizedEncoding {
            opcode: self.opcode,
            rex: 0,
            immediate_bytes: match (self.immediate, size) {
                (ImmediateField::Bytes(bytes), _) => bytes,
                (ImmediateField::BySize, Size::S8) => 1,
                (ImmediateField::BySize, Size::S16) => 2,
                (ImmediateField::BySize, Size::S32 | Size::S64) => 4,
            },
            is_bare: matches!(self.scheme, Scheme::Legacy)
                && matches!(self.prefix, OpcodePrefix::None)
                && matches!(self.map, OpcodeMap::Primary)
                && !self.is_locked
                && !self.has_byte_rm,
        };
        match (self.width, size) {
            (Width::Wide, _) | (Width::BySize, Size::S64) => sized.rex = REX_W,
            (Width::BySize, Size::S8) => {
                sized.opcode -= 1;
                sized.is_bare = false;
            }
            (Width::BySize, Size::S16) => sized.is_bare = false,
            (Width::BySize, Size::S32) | (Width::Default, _) => {}
        }
        sized
    }

    const fn read_word(&mut self, word: &[u8]) {
        match word {
            b"lock" => self.is_locked = true,
            b"vex128" => self.scheme = Scheme::Vex,
            b"0f" => self.map = OpcodeMap::X0F,
            b"0f38" => self.map = OpcodeMap::X0F38,
            b"0f3a" => self.map = OpcodeMap::X0F3A,
            b"w" => self.width = Width::Wide,
            b"size" => self.width = Width::BySize,
            b"rm8" => self.has_byte_rm = true,
            // An instruction without a condition has the one numbered zero.
            b"+cc" => {}
            b"+r" => self.fields = OperandFields::RegInOpcode,
            b"/r" => self.fields = OperandFields::ModRm { digit: 0 },
            &[b'/', digit @ b'0'..=b'7'] => {
                self.fields = OperandFields::ModRm {
                    digit: digit - b'0',
                }
            }
            [b'=', byte @ ..] => self.fields = OperandFields::FixedModRm(hex_byte(byte)),
            b"ib" => self.immediate = ImmediateField::Bytes(1),
            b"id" => self.immediate = ImmediateField::Bytes(4),
            b"io" => self.immediate = ImmediateField::Bytes(8),
            b"iz" => self.immediate = ImmediateField::BySize,
            byte => {
                self.prefix = OpcodePrefix::of_byte(self.opcode);
                self.opcode = hex_byte(byte);
            }
        }
    }
}
