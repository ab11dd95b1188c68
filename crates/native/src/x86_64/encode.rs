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

use super::encoding::{OpcodeEncoding, OperandFields, Width};
use super::forms::Form;
use super::inst::Inst;
use super::instance::FormInstance;
use super::operand::{Base, Mem, RegMem, Size};
use crate::buffer::Buffer;
use crate::code::{CodeRelocation, CodeSymbol};
use crate::reg::Reg;
use limpide_ir::x86::{OpcodeMap, OpcodePrefix, Scheme};
use object::elf;

pub(super) const REX: u8 = 0x40;
pub(super) const REX_W: u8 = 0x48;
/// The fourth bits of the register, of the index, and of the base or r/m register.
pub(super) const REX_R: u8 = 0x44;
const REX_X: u8 = 0x42;
pub(super) const REX_B: u8 = 0x41;

const LOCK: u8 = 0xf0;
const FS_SEGMENT: u8 = 0x64;
pub(super) const OPERAND_SIZE_16: u8 = 0x66;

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
pub(super) struct ByteWriter<'a> {
    room: &'a mut [u8; ROOM],
    start: usize,
    length: usize,
}

/// What the legacy prefixes, VEX and EVEX all hold, each in its own way.
#[derive(Clone, Copy)]
pub(super) struct PrefixFields {
    pub prefix: OpcodePrefix,
    pub map: OpcodeMap,
    /// The REX prefix, or zero if none is needed.
    pub rex: u8,
}

impl<'a> ByteWriter<'a> {
    #[inline(always)]
    pub fn at_end(buffer: &'a mut Buffer) -> Self {
        let start = buffer.body.len();
        buffer.body.extend_from_slice(&[0; ROOM]);
        let room = buffer.body.last_chunk_mut();
        ByteWriter {
            room: room.expect("the room was just made"),
            start,
            length: 0,
        }
    }

    /// The length to which the code must be cut back.
    #[inline]
    pub fn end(self) -> usize {
        self.start + self.length
    }

    #[inline]
    pub fn byte(&mut self, byte: u8) {
        self.room[self.length] = byte;
        self.length += 1;
    }

    /// Takes no branch, which a processor would often mispredict.
    #[inline]
    fn byte_unless_zero(&mut self, byte: u8) {
        self.room[self.length] = byte;
        self.length += usize::from(byte != 0);
    }

    /// Writing all eight bytes and keeping some is quicker than a copy of unknown length.
    #[inline]
    pub fn number(&mut self, value: i64, bytes: u8) {
        self.room[self.length..self.length + 8].copy_from_slice(&value.to_le_bytes());
        self.length += usize::from(bytes);
    }

    #[inline]
    pub fn segment(&mut self, rm: RegMem) {
        if is_in_thread_block(rm) {
            self.byte(FS_SEGMENT);
        }
    }

    #[inline(always)]
    pub fn legacy_prefixes(&mut self, fields: PrefixFields) {
        match fields.prefix {
            OpcodePrefix::None => {}
            OpcodePrefix::X66 => self.byte(0x66),
            OpcodePrefix::XF3 => self.byte(0xf3),
            OpcodePrefix::XF2 => self.byte(0xf2),
        }
        if fields.rex != 0 {
            self.byte(fields.rex);
        }
        if fields.map != OpcodeMap::Primary {
            self.byte(0x0f);
            match fields.map {
                OpcodeMap::X0F38 => self.byte(0x38),
                OpcodeMap::X0F3A => self.byte(0x3a),
                OpcodeMap::Primary | OpcodeMap::X0F => {}
            }
        }
    }

    /// VEX holds the bits R, X and B and the extra register inverted. Its short form lacks X, B, W and the map.
    pub fn vex_prefix(&mut self, fields: PrefixFields, extra: u8, length: u8) {
        let inverted_rxb = !fields.rex << 5;
        let w = (fields.rex >> 3 & 1) << 7;
        let ending = (!extra & 15) << 3 | length << 2 | fields.prefix as u8;
        if fields.map == OpcodeMap::X0F && matches!(fields.rex, 0 | REX_R) {
            self.byte(0xc5);
            self.byte(inverted_rxb & 0x80 | ending);
        } else {
            self.byte(0xc4);
            self.byte(inverted_rxb | fields.map as u8);
            self.byte(w | ending);
        }
    }

    /// Writes the ModRM byte and what it calls for. `reg` is the number in its middle field.
    #[inline(always)]
    fn modrm(&mut self, reg: u8, rm: RegMem) {
        match rm {
            RegMem::Reg(rm) => self.register_modrm(reg, rm.number()),
            RegMem::Mem(mem) => self.memory(reg, mem, 1),
        }
    }

    #[inline]
    pub fn register_modrm(&mut self, reg: u8, rm: u8) {
        self.byte(REGISTER | (reg & 7) << 3 | rm & 7);
    }

    /// A displacement of one byte counts in multiples of `unit`.
    #[inline(always)]
    pub fn memory(&mut self, reg: u8, mem: Mem, unit: i32) {
        let reg_field = (reg & 7) << 3;
        let sib = |base: u8| {
            let index = mem.index.map_or(NO_INDEX, Reg::number) & 7;
            (mem.scale.trailing_zeros() as u8) << 6 | index << 3 | base
        };
        match mem.base {
            Base::Reg(base) => {
                let base = base.number() & 7;
                let is_whole = mem.disp % unit == 0;
                let (mode, displacement, bytes) = match mem.disp / unit {
                    0 if is_whole && base != NO_BASE => (NO_DISPLACEMENT, 0, 0),
                    units @ -128..128 if is_whole => (DISPLACEMENT_8, units, 1),
                    _ => (DISPLACEMENT_32, mem.disp, 4),
                };
                if mem.index.is_some() || base == HAS_SIB {
                    self.byte(mode | reg_field | HAS_SIB);
                    self.byte(sib(base));
                } else {
                    self.byte(mode | reg_field | base);
                }
                self.number(displacement.into(), bytes);
            }
            Base::None | Base::Thread => {
                self.byte(reg_field | HAS_SIB);
                self.byte(sib(NO_BASE));
                self.number(mem.disp.into(), 4);
            }
            Base::Absolute(_) => {
                self.byte(reg_field | HAS_SIB);
                self.byte(sib(NO_BASE));
                self.number(0, 4);
            }
            Base::Global(_) | Base::Got(_) | Base::Label(_) => {
                debug_assert_eq!(mem.index, None);
                self.byte(reg_field | RIP);
                self.number(0, 4);
            }
            Base::Slot(_) => unreachable!("slots are given places before encoding"),
        }
    }
}

/// Inlined, so that the operands stay in registers, and a row that is known folds away.
#[inline(always)]
pub fn encode(buffer: &mut Buffer, instance: FormInstance) {
    let encoding = &instance.row.encoding;
    let sized = encoding.sized(instance.size);
    let FormInstance { reg, rm, .. } = instance;
    let mut opcode = sized.opcode + instance.cc as u8;
    let mut rex = sized.rex | rex_of_rm(rm);
    if let OperandFields::RegInOpcode = encoding.fields {
        opcode += reg.number() & 7;
        rex |= fourth_bit(reg, REX_B);
    } else {
        rex |= fourth_bit(reg, REX_R);
    }
    if !sized.is_bare || is_in_thread_block(rm) {
        write_prefixes(buffer, instance, rex);
        rex = 0;
    }

    let mut out = ByteWriter::at_end(buffer);
    out.byte_unless_zero(rex);
    out.byte(opcode);
    match encoding.fields {
        OperandFields::ModRm { digit } => out.modrm(reg.number() | digit, rm),
        OperandFields::FixedModRm(byte) => out.byte(byte),
        OperandFields::None | OperandFields::RegInOpcode => {}
    }
    out.number(instance.immediate, sized.immediate_bytes);
    let end = out.end();
    buffer.body.truncate(end);

    if let Some(mem) = with_symbol(rm) {
        // The linker may turn a plain load of an address into `lea`.
        let got_kind = if instance.size == Size::S64 && is_plain_load(encoding) {
            elf::R_X86_64_REX_GOTPCRELX
        } else {
            elf::R_X86_64_GOTPCREL
        };
        relocate_displacement(buffer, mem, sized.immediate_bytes, got_kind);
    }
}

/// Writes an instruction that has a row, and is no branch to a label.
///
/// The kinds that make up most of all code get an encoder each, in which the questions about the row are already
/// answered: the compiler makes one copy of [`encode_made`] for each closure.
#[inline(always)]
pub fn encode_inst(buffer: &mut Buffer, inst: Inst) {
    use Inst::*;
    match inst {
        Mov { size, dst, src } => encode_made(buffer, move || Mov { size, dst, src }),
        MovImm { dst, value } => encode_made(buffer, move || MovImm { dst, value }),
        Zero { dst } => encode_made(buffer, move || Zero { dst }),
        Store { size, dst, src } => encode_made(buffer, move || Store { size, dst, src }),
        Lea { size, dst, src } => encode_made(buffer, move || Lea { size, dst, src }),
        Alu { op, size, dst, src } => encode_made(buffer, move || Alu { op, size, dst, src }),
        Test { size, left, right } => encode_made(buffer, move || Test { size, left, right }),
        Push { src } => encode_made(buffer, move || Push { src }),
        Call(callee) => encode_made(buffer, move || Call(callee)),
        _ => encode_made(buffer, move || inst),
    }
}

#[inline(never)]
fn encode_made(buffer: &mut Buffer, make: impl FnOnce() -> Inst) {
    encode(buffer, FormInstance::of(make()));
}

/// Writes an instruction that is not in the table, and that ends in the distance to a symbol.
pub fn encode_reaching(buffer: &mut Buffer, start: &[u8], kind: u32, symbol: CodeSymbol) {
    buffer.body.extend_from_slice(start);
    buffer.relocate(kind, symbol, -4);
    buffer.body.extend_from_slice(&[0; 4]);
}

/// Writes all that comes before the opcode. `rex` has the bits of the size and of the registers.
#[inline(never)]
fn write_prefixes(buffer: &mut Buffer, instance: FormInstance, mut rex: u8) {
    let encoding = &instance.row.encoding;
    let has_size = |size| encoding.width == Width::BySize && instance.size == size;
    // Without a REX prefix, the byte registers 4 to 7 would be `ah` to `bh`.
    let has_byte_rm = has_size(Size::S8) || encoding.has_byte_rm;
    if has_size(Size::S8) && instance.reg.number() >= 4
        || has_byte_rm && matches!(instance.rm, RegMem::Reg(reg) if reg.number() >= 4)
    {
        rex |= REX;
    }
    let fields = PrefixFields {
        prefix: encoding.prefix,
        map: encoding.map,
        rex,
    };

    let mut out = ByteWriter::at_end(buffer);
    if encoding.is_locked {
        out.byte(LOCK);
    }
    out.segment(instance.rm);
    if encoding.scheme == Scheme::Vex {
        out.vex_prefix(fields, instance.extra.number(), 0);
    } else {
        if has_size(Size::S16) {
            out.byte(OPERAND_SIZE_16);
        }
        out.legacy_prefixes(fields);
    }
    let end = out.end();
    buffer.body.truncate(end);
}

#[inline]
fn is_in_thread_block(rm: RegMem) -> bool {
    matches!(
        rm,
        RegMem::Mem(Mem {
            base: Base::Thread,
            ..
        })
    )
}

#[inline(always)]
fn rex_of_rm(rm: RegMem) -> u8 {
    match rm {
        RegMem::Reg(reg) => fourth_bit(reg, REX_B),
        RegMem::Mem(mem) => rex_of_memory(mem),
    }
}

#[inline]
pub(super) fn rex_of_memory(mem: Mem) -> u8 {
    let of_index = mem.index.map_or(0, |index| fourth_bit(index, REX_X));
    match mem.base {
        Base::Reg(base) => of_index | fourth_bit(base, REX_B),
        _ => of_index,
    }
}

/// Gives `bit` if the register's number has its fourth bit set.
#[inline]
fn fourth_bit(reg: Reg, bit: u8) -> u8 {
    if reg.number() & 8 != 0 { bit } else { 0 }
}

#[inline]
pub(super) fn with_symbol(rm: RegMem) -> Option<Mem> {
    let RegMem::Mem(mem) = rm else {
        return None;
    };
    let has_symbol = matches!(
        mem.base,
        Base::Global(_) | Base::Absolute(_) | Base::Got(_) | Base::Label(_)
    );
    has_symbol.then_some(mem)
}

/// Has the linker fill in the displacement of the instruction just written. One from `rip` counts from the
/// instruction's end.
/// `got_kind` is the relocation for an entry of the global offset table.
#[inline(never)]
pub(super) fn relocate_displacement(
    buffer: &mut Buffer,
    mem: Mem,
    immediate_bytes: u8,
    got_kind: u32,
) {
    let (kind, symbol) = match mem.base {
        Base::Global(global) => (elf::R_X86_64_PC32, CodeSymbol::Global(global)),
        Base::Label(label) => (elf::R_X86_64_PC32, buffer.pool_symbol(label)),
        Base::Got(global) => (got_kind, CodeSymbol::Global(global)),
        Base::Absolute(global) => (elf::R_X86_64_32S, CodeSymbol::Global(global)),
        _ => unreachable!("{mem:?} names no symbol"),
    };
    let distance_to_end = 4 + u32::from(immediate_bytes);
    let origin = match mem.base {
        Base::Absolute(_) => 0,
        _ => distance_to_end,
    };
    buffer.relocations.push(CodeRelocation {
        offset: buffer.offset() - distance_to_end,
        kind,
        symbol,
        addend: i64::from(mem.disp) - i64::from(origin),
    });
}

fn is_plain_load(encoding: &OpcodeEncoding) -> bool {
    encoding.map == OpcodeMap::Primary && encoding.opcode == Form::MovFromRm.row().encoding.opcode
}
