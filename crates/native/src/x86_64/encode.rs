//! The machine code of each x86-64 instruction.

use super::assembler::{Assembler, LabelUse};
use super::inst::{AtomicOp, BinaryOp, Inst, TlsModel};
use super::operand::{Base, Callee, Mem, RegImm, RegMem, RegMemImm, Size};
use super::regs::{RAX, RCX};
use super::sse::{self, SseOp};
use crate::code::{Runtime, Symbol};
use crate::reg::Reg;
use limpide_ir::GlobalId;
use object::elf;

const REX: u8 = 0x40;
const REX_W: u8 = 0x48;
const REX_R: u8 = 0x44;
const REX_X: u8 = 0x42;
const REX_B: u8 = 0x41;

/// All of an instruction but its operands.
#[derive(Clone, Copy)]
struct Opcode {
    /// Above `0xff` for those that start with `0f`.
    code: u16,
    /// The operand size or a part of the opcode; 0 for none.
    prefix: u8,
    rex: u8,
    /// How many bytes of immediate follow. An address relative to `rip` must allow for them.
    immediate: u8,
    /// For the `0f 38` opcodes that take a VEX prefix: its bits for the extra register and the implied prefix.
    vex: Option<u8>,
}

impl Opcode {
    #[inline]
    const fn plain(code: u16) -> Opcode {
        Opcode {
            code,
            prefix: 0,
            rex: 0,
            immediate: 0,
            vex: None,
        }
    }

    /// The byte form of an operation is always the opcode just before that of the others.
    #[inline]
    fn sized(code: u16, size: Size) -> Opcode {
        Opcode {
            code: code - u16::from(size == Size::S8),
            prefix: if size == Size::S16 { 0x66 } else { 0 },
            rex: if size == Size::S64 { REX_W } else { 0 },
            immediate: 0,
            vex: None,
        }
    }

    /// Without a REX prefix, the byte registers 4 to 7 would be `ah` to `bh`.
    #[inline]
    fn naming(mut self, size: Size, operand: RegMem) -> Opcode {
        if size == Size::S8 && matches!(operand, RegMem::Reg(reg) if reg.number() >= 4) {
            self.rex |= REX;
        }
        self
    }
}

#[inline]
fn immediate_bytes(size: Size) -> u8 {
    size.bytes().min(4) as u8
}

#[inline]
fn rex_for(reg: u8, bit: u8) -> u8 {
    if reg >= 8 { bit } else { 0 }
}

impl Assembler<'_> {
    // Inlined so that a caller which names the instruction keeps only that arm.
    #[inline]
    pub(super) fn encode(&mut self, inst: Inst) {
        match inst {
            Inst::Mov { size, dst, src } => self.with_reg(0x8b, size, dst, src),
            Inst::MovImm { dst, value } => self.move_immediate(dst, value),
            Inst::Zero { dst } => self.with_reg(0x33, Size::S32, dst, dst.into()),
            Inst::Store {
                size,
                dst,
                src: RegImm::Reg(src),
            } => self.with_reg(0x89, size, src, dst.into()),
            Inst::Store {
                size,
                dst,
                src: RegImm::Imm(imm),
            } => self.with_immediate(0xc7, 0, size, dst.into(), imm),
            Inst::Lea { size, dst, src } => self.with_reg(0x8d, size, dst, src.into()),
            Inst::Alu { op, size, dst, src } => match src {
                RegMemImm::Reg(src) => self.with_reg(op as u16 * 8 + 3, size, dst, src.into()),
                RegMemImm::Mem(src) => self.with_reg(op as u16 * 8 + 3, size, dst, src.into()),
                RegMemImm::Imm(imm) => {
                    self.with_short_immediate(0x81, op as u8, size, dst.into(), imm)
                }
            },
            Inst::AluMem { op, size, dst, src } => match src {
                RegImm::Reg(src) => self.with_reg(op as u16 * 8 + 1, size, src, dst.into()),
                RegImm::Imm(imm) => {
                    self.with_short_immediate(0x81, op as u8, size, dst.into(), imm)
                }
            },
            Inst::Test {
                size,
                left,
                right: RegImm::Reg(right),
            } => self.with_reg(0x85, size, right, left),
            Inst::Test {
                size,
                left,
                right: RegImm::Imm(imm),
            } => self.with_immediate(0xf7, 0, size, left, imm),
            Inst::Jump(target) => self.branch(None, target),
            Inst::Branch { cc, target } => self.branch(Some(cc), target),
            _ => self.encode_uncommon(inst),
        }
    }

    fn encode_uncommon(&mut self, inst: Inst) {
        match inst {
            Inst::Extend {
                signed: false,
                from: Size::S32,
                dst,
                src,
                ..
            } => self.with_reg(0x8b, Size::S32, dst, src),
            Inst::Extend {
                signed,
                from,
                to,
                dst,
                src,
            } => {
                let code = if from == Size::S32 {
                    0x63
                } else {
                    0x0fb6 + u16::from(signed) * 8 + from as u16
                };
                self.modrm(Opcode::sized(code, to).naming(from, src), dst.number(), src);
            }
            Inst::Unary { op, size, dst } => self.extended(0xf7, op as u8, size, dst),
            Inst::Shift {
                op,
                size,
                dst,
                count,
            } => match count {
                RegImm::Reg(count) => {
                    debug_assert_eq!(count, RCX);
                    self.extended(0xd3, op as u8, size, dst);
                }
                RegImm::Imm(1) => self.extended(0xd1, op as u8, size, dst),
                RegImm::Imm(count) => self.with_byte(
                    Opcode::sized(0xc1, size).naming(size, dst),
                    op as u8,
                    dst,
                    count as u8,
                ),
            },
            Inst::Binary { op, size, dst, src } => {
                if matches!(op, BinaryOp::Tzcnt | BinaryOp::Lzcnt | BinaryOp::Popcnt) {
                    self.byte(0xf3);
                }
                let code = match op {
                    BinaryOp::Imul => 0x0faf,
                    BinaryOp::Tzcnt => 0x0fbc,
                    BinaryOp::Bsr | BinaryOp::Lzcnt => 0x0fbd,
                    BinaryOp::Popcnt => 0x0fb8,
                };
                self.with_reg(code, size, dst, src);
            }
            Inst::Bmi {
                op,
                size,
                dst,
                src,
                other,
            } => {
                let (code, prefix) = op.encoding();
                let vex =
                    Some(u8::from(size == Size::S64) << 7 | (!other.number() & 15) << 3 | prefix);
                self.modrm(
                    Opcode {
                        vex,
                        ..Opcode::plain(code.into())
                    },
                    dst.number(),
                    src,
                );
            }
            Inst::MulImm {
                size,
                dst,
                src,
                factor,
            } => self.with_short_immediate(0x69, dst.number(), size, src, factor),
            Inst::Wide { op, size, src } => self.extended(0xf7, op as u8, size, src),
            Inst::SignFill { size } => self.start(Opcode::sized(0x99, size), 0),
            Inst::Cmov { cc, size, dst, src } => self.with_reg(0x0f40 | cc as u16, size, dst, src),
            Inst::Set { cc, dst } => self.modrm(
                Opcode::plain(0x0f90 | cc as u16).naming(Size::S8, dst.into()),
                0,
                dst.into(),
            ),
            Inst::ByteSwap { size, dst } => self.in_opcode(Opcode::sized(0x0fc8, size), dst),
            Inst::BitTest { size, word, bit } => match bit {
                RegImm::Reg(bit) => self.with_reg(0x0fa3, size, bit, word.into()),
                RegImm::Imm(bit) => {
                    self.with_byte(Opcode::sized(0x0fba, size), 4, word.into(), bit as u8)
                }
            },
            Inst::Atomic {
                op: AtomicOp::Exchange,
                size,
                mem,
                reg,
            } => self.with_reg(0x87, size, reg, mem.into()),
            Inst::Atomic { op, size, mem, reg } => {
                self.byte(0xf0);
                self.with_reg(
                    if op == AtomicOp::ExchangeAdd {
                        0x0fc1
                    } else {
                        0x0fb1
                    },
                    size,
                    reg,
                    mem.into(),
                );
            }
            Inst::Prefetch { locality, mem } => {
                self.modrm(Opcode::plain(0x0f18), (4 - locality.min(3)) % 4, mem.into())
            }
            Inst::Push {
                src: RegMemImm::Reg(src),
            } => self.in_opcode(Opcode::plain(0x50), src),
            Inst::Push {
                src: RegMemImm::Mem(src),
            } => self.modrm(Opcode::plain(0xff), 6, src.into()),
            Inst::Push {
                src: RegMemImm::Imm(imm),
            } => {
                let is_short = i8::try_from(imm).is_ok();
                self.byte(if is_short { 0x6a } else { 0x68 });
                self.immediate(imm, if is_short { 1 } else { 4 });
            }
            Inst::Pop { dst } => self.in_opcode(Opcode::plain(0x58), dst),
            Inst::Plain(op) => self.buffer.body.extend_from_slice(op.encoding()),
            Inst::Sse {
                op,
                dst,
                src: RegMem::Reg(src),
                imm,
            } if op.encoding().has(sse::DST_IN_RM) => {
                self.sse(op, src.number(), dst.into(), imm);
            }
            Inst::Sse { op, dst, imm, .. } if op.encoding().has(sse::NO_SRC) => {
                self.sse(op, op.encoding().extension(), dst.into(), imm);
            }
            Inst::Sse { op, dst, src, imm } => self.sse(op, dst.number(), src, imm),
            Inst::SseStore { op, dst, src } => self.sse(op, src.number(), dst.into(), 0),
            Inst::JoinHalves { whole, upper } => {
                self.move_upper_half(0x18, whole, whole.number(), upper)
            }
            Inst::SplitHalves { whole, upper } => self.move_upper_half(0x19, whole, 0, upper),
            Inst::X87Mem { op, mem } => self.modrm(
                Opcode::plain(op.encoding().0.into()),
                op.encoding().1,
                mem.into(),
            ),
            Inst::ThreadAddress { model, dst, global } => self.thread_address(model, dst, global),
            Inst::Call(Callee::Direct(symbol)) => {
                self.reaching(&[0xe8], elf::R_X86_64_PLT32, symbol)
            }
            Inst::Call(Callee::Indirect(target)) => self.modrm(Opcode::plain(0xff), 2, target),
            Inst::JumpTo(Callee::Direct(symbol)) => {
                self.reaching(&[0xe9], elf::R_X86_64_PLT32, symbol)
            }
            Inst::JumpTo(Callee::Indirect(target)) => self.modrm(Opcode::plain(0xff), 4, target),
            Inst::Align { log2, max_skip } => self.align(log2, max_skip),
            _ => unreachable!("{inst:?} is encoded elsewhere"),
        }
    }

    fn move_immediate(&mut self, dst: Reg, value: i64) {
        if let Ok(value) = u32::try_from(value) {
            self.in_opcode(Opcode::plain(0xb8), dst);
            self.word(value as i32);
        } else if let Ok(value) = i32::try_from(value) {
            self.with_immediate(0xc7, 0, Size::S64, dst.into(), value);
        } else {
            self.in_opcode(Opcode::sized(0xb8, Size::S64), dst);
            self.buffer.body.extend_from_slice(&value.to_le_bytes());
        }
    }

    fn sse(&mut self, op: SseOp, reg: u8, rm: RegMem, imm: u8) {
        let row = op.encoding();
        let rex = if row.has(sse::WIDE) { REX_W } else { 0 };
        let opcode = Opcode {
            code: 0x0f00 | u16::from(row.opcode),
            prefix: row.prefix,
            rex,
            immediate: 0,
            vex: None,
        };
        if row.has(sse::IMM) {
            self.with_byte(opcode, reg, rm, imm)
        } else {
            self.modrm(opcode, reg, rm)
        }
    }

    /// A 256-bit instruction of the `66 0f 3a` group. `extra` is the register that its VEX prefix names.
    fn move_upper_half(&mut self, code: u8, whole: Reg, extra: u8, upper: Reg) {
        let (reg, rm) = (whole.number(), upper.number());
        let rex = rex_for(reg, REX_R) | rex_for(rm, REX_B);
        let operands = 0xc0 | (reg & 7) << 3 | rm & 7;
        self.buffer.body.extend_from_slice(&[
            0xc4,
            !rex << 5 | 3,
            (!extra & 15) << 3 | 5,
            code,
            operands,
            1,
        ]);
    }

    /// The linker recognizes these exact bytes, and may replace them by those of a cheaper model.
    fn thread_address(&mut self, model: TlsModel, dst: Reg, global: GlobalId) {
        let symbol = Symbol::Global(global);
        if model == TlsModel::GeneralDynamic {
            debug_assert_eq!(dst, RAX);
            self.reaching(&[0x66, 0x48, 0x8d, 0x3d], elf::R_X86_64_TLSGD, symbol);
            return self.reaching(
                &[0x66, 0x66, 0x48, 0xe8],
                elf::R_X86_64_PLT32,
                Symbol::Runtime(Runtime::ThreadAddress),
            );
        }
        self.with_reg(0x8b, Size::S64, dst, Mem::new(Base::Thread, 0).into());
        let reg = dst.number();
        if model == TlsModel::InitialExec {
            let add = [REX_W | rex_for(reg, REX_R), 0x03, (reg & 7) << 3 | 5];
            self.reaching(&add, elf::R_X86_64_GOTTPOFF, symbol);
        } else {
            self.buffer.body.extend_from_slice(&[
                REX_W | rex_for(reg, REX_B),
                0x81,
                0xc0 | reg & 7,
            ]);
            self.buffer.relocate(elf::R_X86_64_TPOFF32, symbol, 0);
            self.word(0);
        }
    }

    /// An instruction that ends in the distance to a symbol.
    #[inline]
    pub(super) fn reaching(&mut self, start: &[u8], kind: u32, symbol: Symbol) {
        self.buffer.body.extend_from_slice(start);
        self.buffer.relocate(kind, symbol, -4);
        self.word(0);
    }

    #[inline]
    fn with_reg(&mut self, code: u16, size: Size, reg: Reg, rm: RegMem) {
        self.modrm(
            Opcode::sized(code, size)
                .naming(size, reg.into())
                .naming(size, rm),
            reg.number(),
            rm,
        );
    }

    /// An instruction whose register field holds more of its opcode.
    fn extended(&mut self, code: u16, extension: u8, size: Size, rm: RegMem) {
        self.modrm(Opcode::sized(code, size).naming(size, rm), extension, rm);
    }

    fn with_immediate(&mut self, code: u16, reg: u8, size: Size, rm: RegMem, imm: i32) {
        let immediate = immediate_bytes(size);
        self.modrm(
            Opcode {
                immediate,
                ..Opcode::sized(code, size).naming(size, rm)
            },
            reg,
            rm,
        );
        self.immediate(imm, immediate);
    }

    /// For the operations that have a form with a sign-extended byte, two opcodes further on.
    fn with_short_immediate(&mut self, code: u16, reg: u8, size: Size, rm: RegMem, imm: i32) {
        let imm = if size == Size::S16 {
            (imm as i16).into()
        } else {
            imm
        };
        if size != Size::S8 && i8::try_from(imm).is_ok() {
            self.with_byte(Opcode::sized(code + 2, size), reg, rm, imm as u8);
        } else {
            self.with_immediate(code, reg, size, rm, imm);
        }
    }

    #[inline]
    fn with_byte(&mut self, opcode: Opcode, reg: u8, rm: RegMem, imm: u8) {
        self.modrm(
            Opcode {
                immediate: 1,
                ..opcode
            },
            reg,
            rm,
        );
        self.byte(imm);
    }

    /// An instruction whose register is added to its opcode.
    #[inline]
    fn in_opcode(&mut self, opcode: Opcode, reg: Reg) {
        self.start(
            Opcode {
                code: opcode.code | u16::from(reg.number() & 7),
                ..opcode
            },
            rex_for(reg.number(), REX_B),
        );
    }

    #[inline]
    fn modrm(&mut self, opcode: Opcode, reg: u8, rm: RegMem) {
        match rm {
            RegMem::Reg(rm) => {
                self.start(opcode, rex_for(reg, REX_R) | rex_for(rm.number(), REX_B));
                self.byte(0xc0 | (reg & 7) << 3 | rm.number() & 7);
            }
            RegMem::Mem(mem) => self.memory(opcode, reg, mem),
        }
    }

    fn memory(&mut self, opcode: Opcode, reg: u8, mem: Mem) {
        const HAS_SIB: u8 = 4;
        const NO_INDEX: u8 = 4;
        const NO_BASE: u8 = 5;
        let index = mem.index.map_or(NO_INDEX, Reg::number);
        let rex = rex_for(reg, REX_R) | rex_for(index, REX_X);
        let (reg, scaled_index) = (
            (reg & 7) << 3,
            (mem.scale.trailing_zeros() as u8) << 6 | (index & 7) << 3,
        );
        match mem.base {
            Base::Reg(base) => {
                self.start(opcode, rex | rex_for(base.number(), REX_B));
                let base = base.number() & 7;
                let (mode, length) = match mem.disp {
                    0 if base != NO_BASE => (0x00, 0),
                    -128..128 => (0x40, 1),
                    _ => (0x80, 4),
                };
                if mem.index.is_some() || base == HAS_SIB {
                    self.buffer
                        .body
                        .extend_from_slice(&[mode | reg | HAS_SIB, scaled_index | base]);
                } else {
                    self.byte(mode | reg | base);
                }
                self.immediate(mem.disp, length);
            }
            Base::None | Base::Thread => {
                if mem.base == Base::Thread {
                    self.byte(0x64);
                }
                self.start(opcode, rex);
                self.buffer
                    .body
                    .extend_from_slice(&[reg | HAS_SIB, scaled_index | NO_BASE]);
                self.word(mem.disp);
            }
            Base::Global(_) | Base::Got(_) | Base::Label(_) => {
                debug_assert_eq!(mem.index, None);
                self.start(opcode, rex);
                self.byte(reg | NO_BASE);
                self.relative_to_rip(opcode, mem);
            }
            Base::Slot(_) => unreachable!("slots are given places before encoding"),
        }
    }

    fn relative_to_rip(&mut self, opcode: Opcode, mem: Mem) {
        let addend = i64::from(mem.disp) - 4 - i64::from(opcode.immediate);
        match mem.base {
            Base::Global(global) => {
                self.buffer
                    .relocate(elf::R_X86_64_PC32, Symbol::Global(global), addend)
            }
            Base::Got(global) => {
                // The linker may turn a plain load of the address into `lea`.
                let is_load = opcode.code == 0x8b && opcode.rex == REX_W;
                let kind = if is_load {
                    elf::R_X86_64_REX_GOTPCRELX
                } else {
                    elf::R_X86_64_GOTPCREL
                };
                self.buffer.relocate(kind, Symbol::Global(global), addend);
            }
            Base::Label(label) => self.label_uses.push(LabelUse {
                offset: self.buffer.offset(),
                label,
                addend: addend as i32,
            }),
            _ => unreachable!("{mem:?} is not relative to rip"),
        }
        self.word(0);
    }

    #[inline]
    fn start(&mut self, opcode: Opcode, rex: u8) {
        if let Some(vex) = opcode.vex {
            return self.buffer.body.extend_from_slice(&[
                0xc4,
                !rex << 5 | 2,
                vex,
                opcode.code as u8,
            ]);
        }
        if opcode.prefix != 0 {
            self.byte(opcode.prefix);
        }
        if opcode.rex | rex != 0 {
            self.byte(opcode.rex | rex);
        }
        if opcode.code > 0xff {
            self.byte(0x0f);
        }
        self.byte(opcode.code as u8);
    }

    #[inline]
    fn byte(&mut self, byte: u8) {
        self.buffer.body.push(byte);
    }

    #[inline]
    fn word(&mut self, word: i32) {
        self.buffer.body.extend_from_slice(&word.to_le_bytes());
    }

    /// Writing four bytes and taking some back is quicker than a copy of unknown length.
    #[inline]
    fn immediate(&mut self, value: i32, bytes: u8) {
        let end = self.buffer.body.len() + usize::from(bytes);
        self.word(value);
        self.buffer.body.truncate(end);
    }
}
