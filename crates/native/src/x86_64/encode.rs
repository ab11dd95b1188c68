//! Writes the machine code of an instruction, by the encoding in its row of the table.
//!
//! ```text
//!     movq 8(%r12,%rcx,4), %rax       49      8b       44           8c            08
//!                                     REX.WB  opcode   ModRM        SIB           displacement
//!                                                      01 000 100   10 001 100
//!                                                      mod reg r/m  scale index base
//! ```
//!
//! A register's field has three bits. Its fourth bit goes in the REX or VEX prefix.

use super::encoding::{
    ImmediateField, OpcodeEncoding, OpcodeMap, OpcodePrefix, OperandFields, Scheme, Width,
};
use super::forms::Form;
use super::instance::FormInstance;
use super::operand::{Base, Mem, RegMem, Size};
use crate::buffer::Buffer;
use crate::code::{CodeRelocation, CodeSymbol};
use crate::reg::Reg;
use object::elf;

const REX: u8 = 0x40;
const REX_W: u8 = 0x48;
/// The fourth bits of the register, of the index, and of the base or r/m register.
const REX_R: u8 = 0x44;
const REX_X: u8 = 0x42;
const REX_B: u8 = 0x41;

const LOCK: u8 = 0xf0;
const FS_SEGMENT: u8 = 0x64;
const OPERAND_SIZE_16: u8 = 0x66;

/// The values of ModRM's field `mod`.
const NO_DISPLACEMENT: u8 = 0x00;
const DISPLACEMENT_8: u8 = 0x40;
const DISPLACEMENT_32: u8 = 0x80;
const REGISTER: u8 = 0xc0;
/// The number of `rsp` stands for a SIB byte as r/m, and for none as an index.
const HAS_SIB: u8 = 4;
const NO_INDEX: u8 = 4;
/// Without a displacement, that of `rbp` stands for `rip` as r/m, and for none as a base.
const RIP: u8 = 5;
const NO_BASE: u8 = 5;

/// More than the longest instruction, and the eight bytes that [`ByteWriter::number`] writes.
pub const ROOM: usize = 32;

/// Room at the end of the code for one instruction. Making it once is quicker than growing the code byte by byte.
struct ByteWriter<'a> {
    room: &'a mut [u8; ROOM],
    length: usize,
}

impl ByteWriter<'_> {
    #[inline]
    fn byte(&mut self, byte: u8) {
        self.room[self.length] = byte;
        self.length += 1;
    }

    /// Writing all eight bytes and keeping some is quicker than a copy of unknown length.
    #[inline]
    fn number(&mut self, value: i64, bytes: u8) {
        self.room[self.length..self.length + 8].copy_from_slice(&value.to_le_bytes());
        self.length += usize::from(bytes);
    }
}

#[inline]
pub fn encode(buffer: &mut Buffer, instance: &FormInstance) {
    let encoding = &instance.row.encoding;
    let immediate_bytes = match encoding.immediate {
        ImmediateField::Bytes(bytes) => bytes,
        ImmediateField::BySize => instance.size.bytes().min(4) as u8,
    };
    let start = buffer.body.len();
    buffer.body.extend_from_slice(&[0; ROOM]);
    let mut out = ByteWriter {
        room: buffer
            .body
            .last_chunk_mut()
            .expect("the room was just made"),
        length: 0,
    };
    prefixes(&mut out, instance);
    out.byte(opcode(instance));
    match encoding.fields {
        OperandFields::RegAndRm => modrm(&mut out, instance.reg.number() & 7, instance.rm),
        OperandFields::DigitAndRm(digit) => modrm(&mut out, digit, instance.rm),
        OperandFields::FixedModRm(byte) => out.byte(byte),
        OperandFields::None | OperandFields::RegInOpcode => {}
    }
    out.number(instance.immediate, immediate_bytes);
    let end = start + out.length;
    buffer.body.truncate(end);

    if let RegMem::Mem(mem) = instance.rm
        && let Base::Global(_) | Base::Got(_) | Base::Label(_) = mem.base
    {
        relocate_displacement(buffer, instance, mem, immediate_bytes);
    }
}

/// Writes an instruction that is not in the table, and that ends in the distance to a symbol.
pub fn encode_reaching(buffer: &mut Buffer, start: &[u8], kind: u32, symbol: CodeSymbol) {
    buffer.body.extend_from_slice(start);
    buffer.relocate(kind, symbol, -4);
    buffer.body.extend_from_slice(&[0; 4]);
}

/// Whether the operands have this size, and the row says so in its encoding.
#[inline]
fn encodes_size(instance: &FormInstance, size: Size) -> bool {
    instance.row.encoding.width == Width::BySize && instance.size == size
}

#[inline]
fn opcode(instance: &FormInstance) -> u8 {
    let encoding = &instance.row.encoding;
    let mut opcode = encoding.opcode;
    if encodes_size(instance, Size::S8) {
        opcode -= 1;
    }
    if encoding.adds_condition {
        opcode += instance.cc as u8;
    }
    if let OperandFields::RegInOpcode = encoding.fields {
        opcode += instance.reg.number() & 7;
    }
    opcode
}

/// Writes all that comes before the opcode.
#[inline]
fn prefixes(out: &mut ByteWriter, instance: &FormInstance) {
    let encoding = &instance.row.encoding;
    if encoding.is_locked {
        out.byte(LOCK);
    }
    if matches!(instance.rm, RegMem::Mem(mem) if mem.base == Base::Thread) {
        out.byte(FS_SEGMENT);
    }
    let rex = rex(instance);
    if encoding.scheme != Scheme::Legacy {
        return vex_prefix(out, encoding, rex, instance.extra);
    }
    if encodes_size(instance, Size::S16) {
        out.byte(OPERAND_SIZE_16);
    }
    match encoding.prefix {
        OpcodePrefix::None => {}
        OpcodePrefix::X66 => out.byte(0x66),
        OpcodePrefix::XF3 => out.byte(0xf3),
        OpcodePrefix::XF2 => out.byte(0xf2),
    }
    if rex != 0 {
        out.byte(rex);
    }
    if encoding.map != OpcodeMap::Primary {
        out.byte(0x0f);
        match encoding.map {
            OpcodeMap::X0F38 => out.byte(0x38),
            OpcodeMap::X0F3A => out.byte(0x3a),
            OpcodeMap::Primary | OpcodeMap::X0F => {}
        }
    }
}

/// The REX prefix, or zero if none is needed.
#[inline]
fn rex(instance: &FormInstance) -> u8 {
    let encoding = &instance.row.encoding;
    let fourth_bit = |reg: Reg, bit: u8| if reg.number() >= 8 { bit } else { 0 };
    let mut rex = match encoding.fields {
        OperandFields::RegInOpcode => fourth_bit(instance.reg, REX_B),
        _ => fourth_bit(instance.reg, REX_R),
    };
    if encoding.width == Width::Wide || encodes_size(instance, Size::S64) {
        rex |= REX_W;
    }
    // Without a REX prefix, the byte registers 4 to 7 would be `ah` to `bh`.
    let has_bytes = encodes_size(instance, Size::S8);
    if has_bytes && instance.reg.number() >= 4 {
        rex |= REX;
    }
    match instance.rm {
        RegMem::Reg(reg) => {
            rex |= fourth_bit(reg, REX_B);
            if (has_bytes || encoding.has_byte_rm) && reg.number() >= 4 {
                rex |= REX;
            }
        }
        RegMem::Mem(mem) => {
            if let Base::Reg(base) = mem.base {
                rex |= fourth_bit(base, REX_B);
            }
            if let Some(index) = mem.index {
                rex |= fourth_bit(index, REX_X);
            }
        }
    }
    rex
}

/// VEX holds the bits R, X and B and the extra register inverted. Its short form lacks X, B, W and the map.
fn vex_prefix(out: &mut ByteWriter, encoding: &OpcodeEncoding, rex: u8, extra: Reg) {
    let inverted_rxb = !rex << 5;
    let w = (rex >> 3 & 1) << 7;
    let is_256 = u8::from(encoding.scheme == Scheme::Vex256);
    let ending = (!extra.number() & 15) << 3 | is_256 << 2 | encoding.prefix as u8;
    if encoding.map == OpcodeMap::X0F && matches!(rex, 0 | REX_R) {
        out.byte(0xc5);
        out.byte(inverted_rxb & 0x80 | ending);
    } else {
        out.byte(0xc4);
        out.byte(inverted_rxb | encoding.map as u8);
        out.byte(w | ending);
    }
}

/// Writes the ModRM byte and what it calls for. `reg` is the three bits of its middle field.
#[inline]
fn modrm(out: &mut ByteWriter, reg: u8, rm: RegMem) {
    match rm {
        RegMem::Reg(rm) => out.byte(REGISTER | reg << 3 | rm.number() & 7),
        RegMem::Mem(mem) => memory(out, reg << 3, mem),
    }
}

#[inline]
fn memory(out: &mut ByteWriter, reg_field: u8, mem: Mem) {
    let sib = |base: u8| {
        let index = mem.index.map_or(NO_INDEX, Reg::number) & 7;
        (mem.scale.trailing_zeros() as u8) << 6 | index << 3 | base
    };
    match mem.base {
        Base::Reg(base) => {
            let base = base.number() & 7;
            let (mode, displacement_bytes) = match mem.disp {
                0 if base != NO_BASE => (NO_DISPLACEMENT, 0),
                -128..128 => (DISPLACEMENT_8, 1),
                _ => (DISPLACEMENT_32, 4),
            };
            if mem.index.is_some() || base == HAS_SIB {
                out.byte(mode | reg_field | HAS_SIB);
                out.byte(sib(base));
            } else {
                out.byte(mode | reg_field | base);
            }
            out.number(mem.disp.into(), displacement_bytes);
        }
        Base::None | Base::Thread => {
            out.byte(reg_field | HAS_SIB);
            out.byte(sib(NO_BASE));
            out.number(mem.disp.into(), 4);
        }
        Base::Global(_) | Base::Got(_) | Base::Label(_) => {
            debug_assert_eq!(mem.index, None);
            out.byte(reg_field | RIP);
            out.number(0, 4);
        }
        Base::Slot(_) => unreachable!("slots are given places before encoding"),
    }
}

/// Has the linker fill in the displacement of the instruction just written. It counts from the instruction's end.
fn relocate_displacement(
    buffer: &mut Buffer,
    instance: &FormInstance,
    mem: Mem,
    immediate_bytes: u8,
) {
    let is_address_load = instance.size == Size::S64 && is_plain_load(&instance.row.encoding);
    let (kind, symbol) = match mem.base {
        Base::Global(global) => (elf::R_X86_64_PC32, CodeSymbol::Global(global)),
        Base::Label(label) => (elf::R_X86_64_PC32, buffer.pool_symbol(label)),
        // The linker may turn this load into `lea`.
        Base::Got(global) if is_address_load => {
            (elf::R_X86_64_REX_GOTPCRELX, CodeSymbol::Global(global))
        }
        Base::Got(global) => (elf::R_X86_64_GOTPCREL, CodeSymbol::Global(global)),
        _ => unreachable!("{mem:?} is not relative to rip"),
    };
    let distance_to_end = 4 + u32::from(immediate_bytes);
    buffer.relocations.push(CodeRelocation {
        offset: buffer.offset() - distance_to_end,
        kind,
        symbol,
        addend: i64::from(mem.disp) - i64::from(distance_to_end),
    });
}

fn is_plain_load(encoding: &OpcodeEncoding) -> bool {
    encoding.map == OpcodeMap::Primary && encoding.opcode == Form::MovFromRm.row().encoding.opcode
}
