//! The AT&T syntax of each x86-64 instruction. Virtual registers and slots print too, for views.

use super::inst::{AtomicOp, BmiOp, Inst, TlsModel};
use super::operand::{Base, Callee, Mem, RegMem, RegMemImm, Size};
use super::sse::{self, SseOp};
use crate::code::Symbol;
use crate::reg::{Reg, RegClass};
use crate::syntax::{LabelName, SymbolName};
use limpide_ir::{GlobalId, Module};
use std::fmt::{Display, Formatter, Result, from_fn};

/// By [`Size`], then by number.
#[rustfmt::skip]
pub(super) const REGISTER_NAMES: [[&str; 16]; 4] = [
    ["al", "cl", "dl", "bl", "spl", "bpl", "sil", "dil", "r8b", "r9b", "r10b", "r11b", "r12b", "r13b", "r14b", "r15b"],
    ["ax", "cx", "dx", "bx", "sp", "bp", "si", "di", "r8w", "r9w", "r10w", "r11w", "r12w", "r13w", "r14w", "r15w"],
    ["eax", "ecx", "edx", "ebx", "esp", "ebp", "esi", "edi", "r8d", "r9d", "r10d", "r11d", "r12d", "r13d", "r14d", "r15d"],
    ["rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15"],
];

/// A register as an operand of this size, which only matters to a physical integer register.
pub fn register(reg: Reg, size: Size) -> impl Display {
    from_fn(move |out| match reg {
        _ if reg.is_virtual() => write!(out, "%{reg:?}"),
        _ if reg.class() == RegClass::Float => write!(out, "%xmm{}", reg.number()),
        _ => write!(
            out,
            "%{}",
            REGISTER_NAMES[size as usize][usize::from(reg.number())]
        ),
    })
}

pub(super) fn suffix(size: Size) -> char {
    ['b', 'w', 'l', 'q'][size as usize]
}

pub(super) fn memory(mem: Mem, module: &Module, function: GlobalId) -> impl Display {
    from_fn(move |out| {
        let Mem {
            base,
            index,
            scale,
            disp,
        } = mem;
        match base {
            Base::Global(global) => {
                return write!(
                    out,
                    "{}(%rip)",
                    SymbolName(module, Symbol::Global(global), disp.into())
                );
            }
            Base::Got(global) => {
                return write!(out, "{}@GOTPCREL(%rip)", SymbolName::of(module, global));
            }
            Base::Label(label) if disp == 0 => {
                return write!(out, "{}(%rip)", LabelName(function, label));
            }
            Base::Label(label) => {
                return write!(out, "{}{disp:+}(%rip)", LabelName(function, label));
            }
            Base::Reg(_) if disp == 0 => {}
            Base::Reg(_) | Base::None => write!(out, "{disp}")?,
            Base::Slot(slot) => write!(out, "slot{slot}{disp:+}")?,
            Base::Thread => write!(out, "%fs:{disp}")?,
        }
        let wide = |reg| register(reg, Size::S64);
        match (base, index) {
            (Base::Reg(base), None) => write!(out, "({})", wide(base)),
            (Base::Reg(base), Some(index)) => {
                write!(out, "({},{},{scale})", wide(base), wide(index))
            }
            (_, Some(index)) => write!(out, "(,{},{scale})", wide(index)),
            (_, None) => Ok(()),
        }
    })
}

/// An instruction of a function, which may take several lines. It is neither indented nor ended.
pub struct Printed<'a> {
    pub inst: Inst,
    pub module: &'a Module,
    pub function: GlobalId,
}

impl Printed<'_> {
    fn operand(&self, operand: impl Into<RegMemImm>, size: Size) -> impl Display {
        let operand = operand.into();
        from_fn(move |out| match operand {
            RegMemImm::Reg(reg) => register(reg, size).fmt(out),
            RegMemImm::Mem(mem) => memory(mem, self.module, self.function).fmt(out),
            RegMemImm::Imm(imm) if size == Size::S8 => write!(out, "${}", imm as i8),
            RegMemImm::Imm(imm) if size == Size::S16 => write!(out, "${}", imm as i16),
            RegMemImm::Imm(imm) => write!(out, "${imm}"),
        })
    }

    fn unary(
        &self,
        out: &mut Formatter,
        name: &str,
        size: Size,
        operand: impl Into<RegMemImm>,
    ) -> Result {
        write!(
            out,
            "{name}{} {}",
            suffix(size),
            self.operand(operand, size)
        )
    }

    fn binary(
        &self,
        out: &mut Formatter,
        name: &str,
        size: Size,
        src: impl Into<RegMemImm>,
        dst: impl Into<RegMemImm>,
    ) -> Result {
        write!(
            out,
            "{name}{} {}, {}",
            suffix(size),
            self.operand(src, size),
            self.operand(dst, size)
        )
    }

    fn sse(&self, out: &mut Formatter, op: SseOp, dst: RegMem, src: RegMem, imm: u8) -> Result {
        let row = op.encoding();
        let size = if row.has(sse::WIDE) {
            Size::S64
        } else {
            Size::S32
        };
        write!(out, "{} ", op.text())?;
        if row.has(sse::IMM) {
            write!(out, "${imm}, ")?;
        }
        if !row.has(sse::NO_SRC) {
            write!(out, "{}, ", self.operand(src, size))?;
        }
        self.operand(dst, size).fmt(out)
    }

    fn transfer(&self, out: &mut Formatter, name: &str, callee: Callee) -> Result {
        match callee {
            Callee::Direct(symbol) => {
                let is_near =
                    matches!(symbol, Symbol::Global(global) if self.module.is_near(global));
                write!(
                    out,
                    "{name} {}{}",
                    SymbolName(self.module, symbol, 0),
                    if is_near { "" } else { "@PLT" }
                )
            }
            Callee::Indirect(target) => write!(out, "{name} *{}", self.operand(target, Size::S64)),
        }
    }

    fn thread_address(
        &self,
        out: &mut Formatter,
        model: TlsModel,
        dst: Reg,
        global: GlobalId,
    ) -> Result {
        let (name, dst) = (
            SymbolName::of(self.module, global),
            register(dst, Size::S64),
        );
        match model {
            TlsModel::LocalExec => write!(out, "movq %fs:0, {dst}\n\taddq ${name}@tpoff, {dst}"),
            TlsModel::InitialExec => write!(
                out,
                "movq %fs:0, {dst}\n\taddq {name}@gottpoff(%rip), {dst}"
            ),
            TlsModel::GeneralDynamic => {
                write!(
                    out,
                    "data16 leaq {name}@tlsgd(%rip), %rdi\n\t.value 0x6666\n\trex64 call __tls_get_addr@PLT"
                )
            }
        }
    }
}

impl Display for Printed<'_> {
    fn fmt(&self, out: &mut Formatter) -> Result {
        let label = |label| LabelName(self.function, label);
        match self.inst {
            Inst::Mov { size, dst, src } => self.binary(out, "mov", size, src, dst),
            Inst::MovImm { dst, value } => match (u32::try_from(value), i32::try_from(value)) {
                (Ok(_), _) => write!(out, "movl ${value}, {}", register(dst, Size::S32)),
                (_, Ok(value)) => self.binary(out, "mov", Size::S64, value, dst),
                _ => write!(out, "movabsq ${value}, {}", register(dst, Size::S64)),
            },
            Inst::Zero { dst } => self.binary(out, "xor", Size::S32, dst, dst),
            Inst::Store { size, dst, src } => self.binary(out, "mov", size, src, dst),
            Inst::Extend {
                signed: false,
                from: Size::S32,
                dst,
                src,
                ..
            } => self.binary(out, "mov", Size::S32, src, dst),
            Inst::Extend {
                signed,
                from,
                to,
                dst,
                src,
            } => {
                let name = if signed { "movs" } else { "movz" };
                write!(
                    out,
                    "{name}{}{} {}, {}",
                    suffix(from),
                    suffix(to),
                    self.operand(src, from),
                    register(dst, to)
                )
            }
            Inst::Lea { size, dst, src } => self.binary(out, "lea", size, src, dst),
            Inst::Alu { op, size, dst, src } => {
                self.binary(out, ALU_NAMES[op as usize], size, src, dst)
            }
            Inst::AluMem { op, size, dst, src } => {
                self.binary(out, ALU_NAMES[op as usize], size, src, dst)
            }
            Inst::Test { size, left, right } => self.binary(out, "test", size, right, left),
            Inst::Unary { op, size, dst } => {
                self.unary(out, ["not", "neg"][op as usize - 2], size, dst)
            }
            Inst::Shift {
                op,
                size,
                dst,
                count,
            } => {
                let name = ["rol", "ror", "rcl", "rcr", "shl", "shr", "sal", "sar"][op as usize];
                write!(
                    out,
                    "{name}{} {}, {}",
                    suffix(size),
                    self.operand(count, Size::S8),
                    self.operand(dst, size)
                )
            }
            Inst::Binary { op, size, dst, src } => self.binary(
                out,
                ["imul", "bsr", "tzcnt", "lzcnt", "popcnt"][op as usize],
                size,
                src,
                dst,
            ),
            Inst::Bmi {
                op,
                size,
                dst,
                src,
                other,
            } => {
                let (src, other) = (
                    self.operand(src, size),
                    self.operand(RegMem::Reg(other), size),
                );
                let (first, second) = if op == BmiOp::AndNot {
                    (src, other)
                } else {
                    (other, src)
                };
                write!(
                    out,
                    "{}{} {first}, {second}, {}",
                    op.text(),
                    suffix(size),
                    register(dst, size)
                )
            }
            Inst::MulImm {
                size,
                dst,
                src,
                factor,
            } => {
                write!(
                    out,
                    "imul{} ${factor}, {}, {}",
                    suffix(size),
                    self.operand(src, size),
                    register(dst, size)
                )
            }
            Inst::Wide { op, size, src } => self.unary(
                out,
                ["mul", "imul", "div", "idiv"][op as usize - 4],
                size,
                src,
            ),
            Inst::SignFill { size } => {
                out.write_str(["cbtw", "cwtd", "cltd", "cqto"][size as usize])
            }
            Inst::Cmov { cc, size, dst, src } => {
                write!(
                    out,
                    "cmov{} {}, {}",
                    cc.name(),
                    self.operand(src, size),
                    register(dst, size)
                )
            }
            Inst::Set { cc, dst } => write!(out, "set{} {}", cc.name(), register(dst, Size::S8)),
            Inst::ByteSwap { size, dst } => self.unary(out, "bswap", size, dst),
            Inst::BitTest { size, word, bit } => self.binary(out, "bt", size, bit, word),
            Inst::Atomic { op, size, mem, reg } => {
                let name = match op {
                    AtomicOp::Exchange => "xchg",
                    AtomicOp::ExchangeAdd => "lock xadd",
                    AtomicOp::CompareExchange => "lock cmpxchg",
                };
                self.binary(out, name, size, reg, mem)
            }
            Inst::Prefetch { locality, mem } => {
                let hint = ["nta", "t2", "t1", "t0"][usize::from(locality.min(3))];
                write!(out, "prefetch{hint} {}", self.operand(mem, Size::S64))
            }
            Inst::Push { src } => self.unary(out, "push", Size::S64, src),
            Inst::Pop { dst } => self.unary(out, "pop", Size::S64, dst),
            Inst::Plain(op) => out.write_str(op.text()),
            Inst::Sse { op, dst, src, imm } => self.sse(out, op, dst.into(), src, imm),
            Inst::SseStore { op, dst, src } => self.sse(out, op, dst.into(), src.into(), 0),
            Inst::JoinHalves { whole, upper } => {
                write!(
                    out,
                    "vinsertf128 $1, %xmm{}, %ymm{1}, %ymm{1}",
                    upper.number(),
                    whole.number()
                )
            }
            Inst::SplitHalves { whole, upper } => {
                write!(
                    out,
                    "vextractf128 $1, %ymm{}, %xmm{}",
                    whole.number(),
                    upper.number()
                )
            }
            Inst::X87Mem { op, mem } => {
                write!(out, "{} {}", op.text(), self.operand(mem, Size::S64))
            }
            Inst::ThreadAddress { model, dst, global } => {
                self.thread_address(out, model, dst, global)
            }
            Inst::Call(callee) => self.transfer(out, "call", callee),
            Inst::JumpTo(callee) => self.transfer(out, "jmp", callee),
            Inst::Jump(target) => write!(out, "jmp {}", label(target)),
            Inst::Branch { cc, target } => write!(out, "j{} {}", cc.name(), label(target)),
            Inst::Label(place) => write!(out, "{}:", label(place)),
            Inst::GlobalLabel(global) => write!(out, "{}:", SymbolName::of(self.module, global)),
            Inst::Align { log2, max_skip } => write!(out, ".p2align {log2},,{max_skip}"),
            Inst::Unwind(_) | Inst::Position(_) => Ok(()),
        }
    }
}

const ALU_NAMES: [&str; 8] = ["add", "or", "adc", "sbb", "and", "sub", "xor", "cmp"];
