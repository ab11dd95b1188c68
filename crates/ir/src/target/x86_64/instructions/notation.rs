//! Reads the rows of the table, while limpide itself is compiled.
//!
//! **Features** are given for the legacy, the VEX and the EVEX form, with `-` for a form that does not exist. `+` joins
//! two features, and `/` parts those of VEX at 128 bits from those at 256. EVEX below 512 bits also needs `avx512vl`.
//!
//! **Operands** are written much as in the opcode map of Intel's manual: a letter for the place, and then a size.
//!
//! | | `reg` | `vvvv` | r/m | r/m, a register only |
//! |---|---|---|---|---|
//! | Vector | `V` | `H` | `W` | `U` |
//! | General | `G` | `B` | `E` | `R` |
//! | Mask | `K` | `J` | `Q` | `N` |
//!
//! `M` is memory, `X` is memory with a vector of indices, and `L` is a vector that a last byte names. The size is a number
//! of bits, or `x` for the instruction's width, or a fraction such as `x/2`. A final `b` allows a broadcast. A register
//! that the instruction implies goes by its name, and `ib` is an immediate byte.
//!
//! The first operand is written if it has a letter, and the others are read, unless they start with `<` (read), `>`
//! (written) or `+` (both).
//!
//! **Other words:**
//!
//! | Word | Says |
//! |---|---|
//! | `66` `f2` `f3`, `0f` `0f38` `0f3a`, `58` | The prefix, the opcode map and the opcode |
//! | `/0` to `/7` | ModRM holds this digit in place of a register |
//! | `=c1` | ModRM is this byte |
//! | `vex:4a` | The VEX form has this opcode, in the map `0f3a` |
//! | `evex:32` | The mnemonic of the EVEX form ends so |
//! | `from256` `from512` | The narrowest width |
//! | `commutes` and so on | One of the [`RowFlags`] |

use super::row::{
    FeaturePair, FixedRegister, FormFeatures, InMemory, ModRm, OpcodeMap, OpcodePrefix, OpcodeRow,
    OperandAccess, OperandClass, OperandField, OperandForm, OperandSize, RowFlags, ShortText,
};
use crate::{Features, Target, VectorWidth};

/// Declares `Opcode`, with a member for each row.
macro_rules! opcodes {
    ($($features:literal $(, $shared:literal)? { $($name:ident = $operands:literal, $words:literal;)* })*) => {
        /// A row of the table.
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        pub enum Opcode {
            $($($name,)*)*
        }

        impl Opcode {
            pub const ALL: &[Opcode] = &[$($(Opcode::$name,)*)*];

            #[inline]
            pub fn row(self) -> &'static super::OpcodeRow {
                &ROWS[self as usize]
            }
        }

        /// A constant for each group keeps any one evaluation short.
        static ROWS: [super::OpcodeRow; Opcode::ALL.len()] = super::notation::concatenated(&[$(&const {
            let group = super::OpcodeRow::of_group($features, concat!($($shared)?));
            [$(group.with(stringify!($name), $operands, $words),)*]
        },)*]);
    };
}
pub(super) use opcodes;

pub(super) const fn concatenated<const N: usize>(groups: &[&[OpcodeRow]]) -> [OpcodeRow; N] {
    let mut rows = [groups[0][0]; N];
    let mut free: &mut [OpcodeRow] = &mut rows;
    let mut index = 0;
    while index < groups.len() {
        let (places, rest) = free.split_at_mut(groups[index].len());
        places.copy_from_slice(groups[index]);
        free = rest;
        index += 1;
    }
    rows
}

/// Takes the text up to the next separator, or all of it.
pub const fn take_word<'a>(text: &mut &'a [u8], separator: u8) -> &'a [u8] {
    let mut length = 0;
    while length < text.len() && text[length] != separator {
        length += 1;
    }
    let (word, rest) = text.split_at(length);
    *text = match rest {
        [_separator, after @ ..] => after,
        [] => rest,
    };
    word
}

pub const fn hex_byte(word: &[u8]) -> u8 {
    number(word, 16) as u8
}

const fn number(word: &[u8], radix: u32) -> u16 {
    if let Ok(digits) = str::from_utf8(word)
        && let Ok(number) = u16::from_str_radix(digits, radix)
    {
        return number;
    }
    panic!("a row has a word that the notation lacks")
}

impl OpcodePrefix {
    /// A byte is taken for the opcode, until a later one shows that it was this prefix. Zero stands for no byte.
    pub const fn of_byte(byte: u8) -> OpcodePrefix {
        match byte {
            0 => OpcodePrefix::None,
            0x66 => OpcodePrefix::X66,
            0xf3 => OpcodePrefix::XF3,
            0xf2 => OpcodePrefix::XF2,
            _ => panic!("a row has two opcodes"),
        }
    }
}

impl OpcodeRow {
    /// What the rows of a group have in common.
    pub(super) const fn of_group(features: &str, words: &str) -> OpcodeRow {
        let mut row = OpcodeRow {
            name: ShortText::new(b""),
            evex_suffix: ShortText::new(b""),
            operands: [fixed(FixedRegister::Carry, OperandAccess::Read, 4); 5],
            operand_count: 0,
            immediates: 0,
            prefix: OpcodePrefix::None,
            map: OpcodeMap::Primary,
            opcode: 0,
            vex_opcode: None,
            modrm: ModRm::None,
            flags: RowFlags::empty(),
            narrowest: VectorWidth::V128,
            forms: form_features(features.as_bytes()),
        };
        row.read_words(words);
        row
    }

    pub(super) const fn with(mut self, name: &str, operands: &str, words: &str) -> OpcodeRow {
        self.name = ShortText::new(name.as_bytes());
        let mut rest = operands.as_bytes();
        while !rest.is_empty() {
            self.read_operand(take_word(&mut rest, b' '));
        }
        self.read_words(words);
        self
    }

    const fn read_operand(&mut self, word: &[u8]) {
        let operand = match word {
            b"ib" => {
                self.immediates += 1;
                return;
            }
            [b'<', rest @ ..] => operand(rest, OperandAccess::Read),
            [b'>', rest @ ..] => operand(rest, OperandAccess::Write),
            [b'+', rest @ ..] => operand(rest, OperandAccess::Update),
            [b'A'..=b'Z', ..] if self.operand_count == 0 => operand(word, OperandAccess::Write),
            _ => operand(word, OperandAccess::Read),
        };
        if let OperandField::Rm = operand.field {
            self.modrm = ModRm::RegAndRm;
        }
        if !matches!(operand.size, OperandSize::Bytes(_)) {
            self.flags = self.flags.union(RowFlags::SCALABLE);
        }
        self.operands[self.operand_count as usize] = operand;
        self.operand_count += 1;
    }

    const fn read_words(&mut self, words: &str) {
        let mut rest = words.as_bytes();
        while !rest.is_empty() {
            match take_word(&mut rest, b' ') {
                // After a map, it is an opcode.
                b"0f" if matches!(self.map, OpcodeMap::Primary) => self.map = OpcodeMap::X0F,
                b"0f38" => self.map = OpcodeMap::X0F38,
                b"0f3a" => self.map = OpcodeMap::X0F3A,
                byte @ [b'0'..=b'9' | b'a'..=b'f', b'0'..=b'9' | b'a'..=b'f'] => {
                    self.prefix = OpcodePrefix::of_byte(self.opcode);
                    self.opcode = hex_byte(byte);
                }
                &[b'/', digit @ b'0'..=b'7'] => self.modrm = ModRm::DigitAndRm(digit - b'0'),
                [b'=', byte @ ..] => self.modrm = ModRm::Fixed(hex_byte(byte)),
                [b'v', b'e', b'x', b':', byte @ ..] => self.vex_opcode = Some(hex_byte(byte)),
                [b'e', b'v', b'e', b'x', b':', end @ ..] => self.evex_suffix = ShortText::new(end),
                b"from256" => self.narrowest = VectorWidth::V256,
                b"from512" => self.narrowest = VectorWidth::V512,
                word => self.flags = self.flags.union(flag(word)),
            }
        }
    }
}

const fn flag(word: &[u8]) -> RowFlags {
    let flags = <RowFlags as bitflags::Flags>::FLAGS;
    let mut index = 0;
    while !flags[index].name().as_bytes().eq_ignore_ascii_case(word) {
        index += 1;
        assert!(index < flags.len(), "a row has an unknown flag");
    }
    *flags[index].value()
}

const fn operand(word: &[u8], access: OperandAccess) -> OperandForm {
    use {FixedRegister::*, InMemory::*, OperandClass::*, OperandField::*};
    let (letter, size) = match word {
        b"eax" => return fixed(FixedRegister::General(0), access, 4),
        b"ecx" => return fixed(FixedRegister::General(1), access, 4),
        b"edx" => return fixed(FixedRegister::General(2), access, 4),
        b"ebx" => return fixed(FixedRegister::General(3), access, 4),
        b"rax" => return fixed(FixedRegister::General(0), access, 8),
        b"rdi" => return fixed(FixedRegister::General(7), access, 8),
        b"edx:eax" => return fixed(Pair, access, 8),
        b"xmm0" => return fixed(Xmm0, access, 16),
        b"cf" => return fixed(Carry, access, 4),
        [letter, size @ .., b'b'] | [letter, size @ ..] => (*letter, size),
        [] => panic!("a row has two spaces together"),
    };
    OperandForm {
        class: match letter {
            b'V' | b'H' | b'W' | b'U' | b'L' | b'X' => Vector,
            b'G' | b'B' | b'E' | b'R' | b'M' => OperandClass::General,
            b'K' | b'J' | b'Q' | b'N' => Mask,
            _ => panic!("an operand has an unknown letter"),
        },
        field: match letter {
            b'V' | b'G' | b'K' => Reg,
            b'H' | b'B' | b'J' => Extra,
            b'L' => Fourth,
            _ => Rm,
        },
        access,
        memory: match word {
            [b'W', .., b'b'] => MaybeBroadcast,
            [b'W' | b'E' | b'Q', ..] => Maybe,
            [b'M', ..] => Always,
            [b'X', ..] => Scattered,
            _ => Never,
        },
        size: match size {
            b"x" => OperandSize::Fraction(1),
            b"x/dup" => OperandSize::Duplicated,
            &[b'x', b'/', divisor] => OperandSize::Fraction(divisor - b'0'),
            bits => OperandSize::Bytes((number(bits, 10) / 8) as u8),
        },
    }
}

const fn fixed(register: FixedRegister, access: OperandAccess, bytes: u8) -> OperandForm {
    OperandForm {
        class: match register {
            FixedRegister::Xmm0 => OperandClass::Vector,
            _ => OperandClass::General,
        },
        field: OperandField::Fixed(register),
        access,
        memory: InMemory::Never,
        size: OperandSize::Bytes(bytes),
    }
}

const fn form_features(mut text: &[u8]) -> FormFeatures {
    let legacy = feature_pair(take_word(&mut text, b' '));
    let mut vex = take_word(&mut text, b' ');
    let vex128 = feature_pair(take_word(&mut vex, b'/'));
    FormFeatures {
        legacy,
        vex128,
        vex256: if vex.is_empty() {
            vex128
        } else {
            feature_pair(vex)
        },
        evex: feature_pair(text),
    }
}

const fn feature_pair(mut text: &[u8]) -> Option<FeaturePair> {
    if let b"-" = text {
        return None;
    }
    let first = take_word(&mut text, b'+');
    Some(FeaturePair([
        feature_position(first),
        feature_position(text),
    ]))
}

const fn feature_position(name: &[u8]) -> Option<u8> {
    match (name, str::from_utf8(name)) {
        // Every processor has SSE2, so no set lists it.
        (b"" | b"sse2", _) => None,
        (_, Ok(name)) => Some(Features::bit(Target::X86_64, name).trailing_zeros() as u8),
        (_, Err(_)) => panic!("the table is in ASCII"),
    }
}
