//! Writes the machine code of a row's legacy, VEX or EVEX form.
//!
//! EVEX is the byte `62` and three more. It holds the fields in capitals inverted, as VEX does.
//!
//! ```text
//!     R X B R' 0 m m m        fourth bits of reg, index and base; fifth bit of reg; the opcode map
//!     w V V V V 1 p p         W; the extra register; the prefix
//!     z l l b V' a a a        zeroing; the width; broadcast or rounding; fifth bit of the extra register; the mask
//! ```
//!
//! It also scales a displacement of one byte by the size of the access, so `128(%rax)` of a 64-byte vector is a `2`.

use super::RowInst;
use crate::buffer::Buffer;
use crate::reg::Reg;
use crate::x86_64::encode::{
    ByteWriter, OPERAND_SIZE_16, PrefixFields, REX, REX_B, REX_R, REX_W, relocate_displacement,
    rex_of_memory, with_symbol,
};
use crate::x86_64::operand::RegMem;
use limpide_ir::x86::{
    Embedded, InMemory, Masking, ModRm, Opcode, OpcodeMap, OperandClass, OperandField, RowFlags,
    Scheme,
};
use limpide_ir::{Features, VectorWidth};
use object::elf;

/// The numbers of the registers in an instruction's fields, in up to five bits. A field that the row lacks is zero.
#[derive(Clone, Copy, Default)]
struct FieldNumbers {
    reg: u8,
    /// Zero for memory.
    rm: u8,
    extra: u8,
    /// That of a gather's or a scatter's indices.
    index: u8,
    /// A register that is named as a byte, and would be `ah` to `bh` without a REX prefix.
    has_new_byte_register: bool,
}

impl RowInst {
    #[inline]
    pub(in crate::x86_64) fn encode(self, buffer: &mut Buffer, features: Features) {
        let scheme = self.scheme(features);
        let inst = self.shortened(scheme).as_store_if_shorter(scheme);
        let row = inst.instruction.row();
        let numbers = inst.numbers(scheme);
        let mut out = ByteWriter::at_end(buffer);
        out.segment(inst.rm);
        let opcode = inst.write_prefixes(&mut out, scheme, numbers);
        out.byte(opcode);
        match (row.modrm, inst.rm) {
            (ModRm::None, _) => {}
            (ModRm::Fixed(byte), _) => out.byte(byte),
            (_, RegMem::Reg(_)) => out.register_modrm(numbers.reg, numbers.rm),
            (_, RegMem::Mem(mem)) => out.memory(numbers.reg, mem, inst.displacement_unit(scheme)),
        }
        let mut immediate_bytes = row.immediates;
        if row.vex_opcode.is_some() && scheme == Scheme::Vex {
            out.byte(inst.mask.number() << 4);
            immediate_bytes = 1;
        }
        out.number(
            u16::from_le_bytes(inst.instruction.immediates).into(),
            row.immediates,
        );
        let end = out.end();
        buffer.body.truncate(end);
        if let Some(mem) = with_symbol(inst.rm) {
            relocate_displacement(buffer, mem, immediate_bytes, elf::R_X86_64_GOTPCREL);
        }
    }

    /// A move between registers can be written as a store, which puts its source where the short VEX prefix has a
    /// fourth bit. Assemblers do so by themselves.
    #[inline]
    fn as_store_if_shorter(mut self, scheme: Scheme) -> RowInst {
        use Opcode::*;
        let RegMem::Reg(src) = self.rm else {
            return self;
        };
        if scheme != Scheme::Vex || src.number() < 8 || self.reg.number() >= 8 {
            return self;
        }
        self.instruction.opcode = match self.instruction.opcode {
            Movaps => MovapsStore,
            Movapd => MovapdStore,
            Movdqa => MovdqaStore,
            Movups => MovupsStore,
            Movupd => MovupdStore,
            Movdqu => MovdquStore,
            Movq => MovqStore,
            MovssMerge => MovssMergeStore,
            MovsdMerge => MovsdMergeStore,
            _ => return self,
        };
        self.extra = self.extra.or(Some(self.reg));
        self.rm = self.reg.into();
        self.reg = src;
        self
    }

    #[inline]
    fn numbers(&self, scheme: Scheme) -> FieldNumbers {
        let row = self.instruction.row();
        let mut numbers = FieldNumbers::default();
        for form in row.operands() {
            let number = |reg: Reg| match form.class {
                OperandClass::Mask => reg.number() & 7,
                OperandClass::General | OperandClass::Vector => reg.number(),
            };
            match (form.field, self.rm) {
                (OperandField::Reg, _) => numbers.reg = number(self.reg),
                (OperandField::Rm, RegMem::Reg(reg)) => {
                    numbers.rm = number(reg);
                    numbers.has_new_byte_register = row.has(RowFlags::NARROW)
                        && form.bytes(self.instruction.width) == 1
                        && numbers.rm >= 4;
                }
                (OperandField::Rm, RegMem::Mem(mem)) if form.memory == InMemory::Scattered => {
                    numbers.index = number(mem.index.expect("a gather or a scatter has indices"));
                }
                (OperandField::Extra, _) if scheme == Scheme::Legacy => {
                    assert_eq!(self.extra, None, "a legacy form has two operands");
                }
                (OperandField::Extra, _) => numbers.extra = number(self.extra_or_stand_in()),
                _ => {}
            }
        }
        if let ModRm::DigitAndRm(digit) = row.modrm {
            numbers.reg = digit;
        }
        numbers
    }

    /// Gives the opcode that must follow.
    #[inline]
    fn write_prefixes(&self, out: &mut ByteWriter, scheme: Scheme, numbers: FieldNumbers) -> u8 {
        let row = self.instruction.row();
        let w_flag = match scheme {
            Scheme::Legacy => RowFlags::LEGACY_W,
            Scheme::Vex => RowFlags::VEX_W,
            Scheme::Evex => RowFlags::EW,
        };
        let bit_if = |is_set: bool, bit: u8| if is_set { bit } else { 0 };
        let mut fields = PrefixFields {
            prefix: row.prefix,
            map: row.map,
            rex: bit_if(row.has(w_flag), REX_W)
                | bit_if(numbers.reg & 8 != 0, REX_R)
                | bit_if(numbers.rm & 8 != 0, REX_B)
                | bit_if(numbers.has_new_byte_register, REX),
        };
        if let RegMem::Mem(mem) = self.rm {
            fields.rex |= rex_of_memory(mem);
        }
        match scheme {
            Scheme::Legacy => {
                if row.has(RowFlags::NARROW) && self.rm_bytes() == 2 {
                    out.byte(OPERAND_SIZE_16);
                }
                out.legacy_prefixes(fields);
            }
            Scheme::Vex => {
                let is_long = self.instruction.width == VectorWidth::V256 || row.has(RowFlags::L1);
                let length = u8::from(is_long);
                if let Some(opcode) = row.vex_opcode {
                    fields.map = OpcodeMap::X0F3A;
                    out.vex_prefix(fields, numbers.extra, length);
                    return opcode;
                }
                out.vex_prefix(fields, numbers.extra, length);
            }
            Scheme::Evex => self.write_evex_prefix(out, fields, numbers),
        }
        row.opcode
    }

    fn write_evex_prefix(&self, out: &mut ByteWriter, fields: PrefixFields, numbers: FieldNumbers) {
        let instruction = self.instruction;
        let fifth_bit = |number: u8| number >> 4 & 1;
        // X is free for the fifth bit of an r/m register, and V' for that of a vector of indices.
        let rxb = fields.rex & 7 | fifth_bit(numbers.rm) << 1;
        let high_extra = fifth_bit(numbers.extra | numbers.index);
        let w = fields.rex >> 3 & 1;
        let length = match instruction.embedded {
            Embedded::None | Embedded::Broadcast => instruction.width as u8,
            embedded => embedded.direction().unwrap_or(0),
        };
        assert!(
            matches!(self.rm, RegMem::Reg(_)) || !instruction.embedded.suppresses_exceptions(),
            "with memory, the bit for rounding asks for a broadcast"
        );
        let zeroes = u8::from(instruction.masking == Masking::Zero);
        let is_embedded = u8::from(instruction.embedded != Embedded::None);
        let mask = match instruction.masking {
            Masking::None => 0,
            Masking::Merge | Masking::Zero => self.mask.number() & 7,
        };
        out.byte(0x62);
        out.byte(!(rxb << 1 | fifth_bit(numbers.reg)) << 4 | fields.map as u8);
        out.byte(w << 7 | (!numbers.extra & 15) << 3 | 1 << 2 | fields.prefix as u8);
        out.byte(zeroes << 7 | length << 5 | is_embedded << 4 | (high_extra ^ 1) << 3 | mask);
    }

    fn rm_bytes(&self) -> usize {
        let rm = self.instruction.row().operand_in(OperandField::Rm);
        rm.map_or(0, |rm| rm.bytes(self.instruction.width))
    }

    /// What a displacement of one byte counts in.
    #[inline]
    fn displacement_unit(&self, scheme: Scheme) -> i32 {
        let row = self.instruction.row();
        let bytes = if scheme != Scheme::Evex {
            1
        } else if self.instruction.embedded == Embedded::Broadcast {
            row.broadcast_bytes()
        } else if row.has(RowFlags::BY_ELEMENT) {
            row.element_bytes()
        } else {
            self.rm_bytes()
        };
        bytes as i32
    }
}
