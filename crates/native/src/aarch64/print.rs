//! Instructions in the GNU assembler's syntax, under the names that people usually write.

use super::immediate;
use super::inst::{
    AluOp, AluOperand, Base, Cc, Condition, Extend, Inst, Mem, MemOp, MoveOp, Offset, Shift,
};
use super::regs::{SP, ZR};
use crate::code::CodeSymbol;
use crate::reg::Reg;
use crate::syntax::{LabelName, SymbolName};
use limpide_ir::arm::Arrangement;
use limpide_ir::{GlobalId, Module, Type};
use std::fmt::{self, Debug, Display, Formatter};

pub struct Printed<'a> {
    pub inst: Inst,
    pub module: &'a Module,
    pub function: GlobalId,
}

/// The letter for a float register or a lane of this size.
fn size_letter(ty: Type) -> char {
    ['b', 'h', 's', 'd', 'q'][ty.bytes().ilog2() as usize]
}

/// A register, as it is named for a value of this type where register 31 is zero.
pub fn register(reg: Reg, ty: Type) -> String {
    match ty {
        _ if reg.is_virtual() => format!("{reg:?}"),
        Type::I64 if reg == ZR => "xzr".into(),
        Type::I64 => format!("x{}", reg.number()),
        _ if reg == ZR => "wzr".into(),
        _ if ty.is_int() => format!("w{}", reg.number()),
        _ => format!("{}{}", size_letter(ty), reg.number()),
    }
}

pub fn register_or_stack(reg: Reg, ty: Type) -> String {
    if reg == SP {
        "sp".into()
    } else {
        register(reg, ty)
    }
}

/// Operators and conditions are named after their mnemonics.
fn mnemonic(name: impl Debug) -> String {
    format!("{name:?}").to_lowercase()
}

fn access_suffix(ty: Type) -> &'static str {
    match ty {
        Type::I8 => "b",
        Type::I16 => "h",
        _ => "",
    }
}

fn extension(Extend { from, signed }: Extend) -> String {
    format!(
        "{}xt{}",
        if signed { 's' } else { 'u' },
        ['b', 'h', 'w', 'x'][from.bytes().ilog2() as usize]
    )
}

impl Display for Printed<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let name = |label| LabelName(self.function, label);
        match self.inst {
            Inst::Alu {
                op,
                ty,
                dst,
                left,
                right,
            } => alu(out, op, ty, dst, left, right),
            Inst::MoveWide {
                op,
                ty,
                dst,
                value,
                shift,
            } => move_wide(out, op, &register(dst, ty), value, shift),
            Inst::BitField {
                signed,
                ty,
                dst,
                src,
                from,
                to,
                width,
            } => {
                let dst = register(dst, ty);
                let word = register(src, Type::I32);
                let src = register(src, ty);
                let sign = if signed { 's' } else { 'u' };
                let reaches_top = u32::from(from + to + width) == ty.bits();
                if reaches_top && to == 0 {
                    let shift = if signed { "asr" } else { "lsr" };
                    write!(out, "{shift} {dst}, {src}, #{from}")
                } else if reaches_top && !signed {
                    write!(out, "lsl {dst}, {src}, #{to}")
                } else if to > 0 {
                    write!(out, "{sign}bfiz {dst}, {src}, #{to}, #{width}")
                } else if signed
                    && from == 0
                    && width % 8 == 0
                    && let Some(from) = Type::int_of_size((width / 8).into())
                {
                    write!(out, "{} {dst}, {word}", extension(Extend { from, signed }))
                } else {
                    write!(out, "{sign}bfx {dst}, {src}, #{from}, #{width}")
                }
            }
            Inst::Form {
                form,
                ty,
                regs,
                number,
            } => out.write_str(&fill(form.row().syntax, ty, &regs, number)),
            Inst::Simd(simd) => write!(out, "{simd}"),
            Inst::VectorNumber { dst, number } => number.write(out, &vector_register(dst)),
            Inst::Memory {
                op, ty, reg, mem, ..
            } => self.access(out, op, ty, reg, mem),
            Inst::Pair { op, ty, regs, mem } => {
                let [first, second] = regs.map(|reg| register(reg, ty));
                let verb = if op == MemOp::Store { "stp" } else { "ldp" };
                write!(out, "{verb} {first}, {second}, {}", self.memory(mem, ty))
            }
            Inst::Linked {
                link,
                dst,
                src,
                symbol,
                addend,
            } => {
                let symbol = SymbolName(self.module, symbol, addend.into()).to_string();
                let text = fill(link.row().syntax, Type::I64, &[dst, src], 0);
                out.write_str(&text.replace('@', &symbol))
            }
            // Only views show these two: the assembler expands them.
            Inst::Literal { ty, dst, label } => {
                write!(out, "ldr {}, {}", register(dst, ty), name(label))
            }
            Inst::Adr { dst, label } => {
                write!(out, "adr {}, {}", register(dst, Type::I64), name(label))
            }
            Inst::Branch { condition, target } => {
                write!(out, "{} {}", branch(condition), name(target))
            }
            Inst::Jump(target) => write!(out, "b {}", name(target)),
        }
    }
}

fn move_wide(out: &mut Formatter, op: MoveOp, dst: &str, value: u16, shift: u8) -> fmt::Result {
    // Of `mov` with sixteen ones, the assembler might make another instruction.
    let is_plain = shift == 0 && value != u16::MAX;
    match op {
        MoveOp::Movz if is_plain => write!(out, "mov {dst}, #{value}"),
        MoveOp::Movn if is_plain => write!(out, "mov {dst}, #{}", !i32::from(value)),
        _ if shift == 0 => write!(out, "{} {dst}, #{value}", mnemonic(op)),
        _ => write!(out, "{} {dst}, #{value}, lsl #{shift}", mnemonic(op)),
    }
}

impl Printed<'_> {
    fn access(&self, out: &mut Formatter, op: MemOp, ty: Type, reg: Reg, mem: Mem) -> fmt::Result {
        let verb = if op == MemOp::Store { "st" } else { "ld" };
        let mode = match mem.offset {
            Offset::Imm(bytes) if !immediate::is_scaled_offset(bytes, ty) => "ur",
            _ => "r",
        };
        let (sign, held) = match op {
            MemOp::Store | MemOp::Load => ("", ty),
            MemOp::LoadSigned(to) if ty == Type::I32 => ("sw", to),
            MemOp::LoadSigned(to) => ("s", to),
        };
        let suffix = access_suffix(ty);
        let reg = register(reg, held);
        write!(
            out,
            "{verb}{mode}{sign}{suffix} {reg}, {}",
            self.memory(mem, ty)
        )
    }

    fn memory(&self, mem: Mem, ty: Type) -> String {
        let base = match mem.base {
            Base::Reg(base) => register_or_stack(base, Type::I64),
            Base::Slot(slot) => format!("slot{}", slot.raw()),
        };
        match mem.offset {
            Offset::Imm(0) => format!("[{base}]"),
            Offset::Imm(bytes) => format!("[{base}, #{bytes}]"),
            Offset::Before(bytes) => format!("[{base}, #{bytes}]!"),
            Offset::After(bytes) => format!("[{base}], #{bytes}"),
            Offset::Low(global, bytes) => {
                format!(
                    "[{base}, :lo12:{}]",
                    SymbolName(self.module, CodeSymbol::Global(global), bytes.into())
                )
            }
            Offset::Index {
                reg,
                extend,
                scaled,
            } => {
                let index = register(reg, extend.from);
                let count = ty.bytes().ilog2();
                match (extend == Extend::NONE, scaled) {
                    (true, false) => format!("[{base}, {index}]"),
                    (true, true) => format!("[{base}, {index}, lsl #{count}]"),
                    (false, false) => format!("[{base}, {index}, {}]", extension(extend)),
                    (false, true) => format!("[{base}, {index}, {} #{count}]", extension(extend)),
                }
            }
        }
    }
}

fn alu(
    out: &mut Formatter,
    op: AluOp,
    ty: Type,
    dst: Reg,
    left: Reg,
    right: AluOperand,
) -> fmt::Result {
    let is_shifted = matches!(right, AluOperand::Shifted(..));
    let is_bare = matches!(
        right,
        AluOperand::Shifted(_, Shift::Lsl, 0) | AluOperand::Imm(_)
    );
    let target = if is_shifted {
        register(dst, ty)
    } else {
        register_or_stack(dst, ty)
    };
    let first = if is_shifted || op.is_logical() {
        register(left, ty)
    } else {
        register_or_stack(left, ty)
    };
    let second = match right {
        AluOperand::Imm(mask) if op.is_logical() => format!("#{mask:#x}"),
        AluOperand::Imm(value) => format!("#{value}"),
        AluOperand::Shifted(reg, ..) if is_bare => register(reg, ty),
        AluOperand::Shifted(reg, shift, count) => {
            format!("{}, {} #{count}", register(reg, ty), mnemonic(shift))
        }
        AluOperand::Extended(reg, extend, 0) => {
            format!("{}, {}", register(reg, extend.from), extension(extend))
        }
        AluOperand::Extended(reg, extend, count) => {
            format!(
                "{}, {} #{count}",
                register(reg, extend.from),
                extension(extend)
            )
        }
    };
    match op {
        AluOp::Subs if dst == ZR => write!(out, "cmp {first}, {second}"),
        AluOp::Adds if dst == ZR => write!(out, "cmn {first}, {second}"),
        AluOp::Ands if dst == ZR => write!(out, "tst {first}, {second}"),
        AluOp::Sub if left == ZR && is_shifted => write!(out, "neg {target}, {second}"),
        AluOp::Orn if left == ZR => write!(out, "mvn {target}, {second}"),
        AluOp::Orr if left == ZR && is_shifted && is_bare => write!(out, "mov {target}, {second}"),
        AluOp::Add if right == AluOperand::Imm(0) && (dst == SP || left == SP) => {
            write!(out, "mov {target}, {first}")
        }
        _ => write!(out, "{} {target}, {first}, {second}", mnemonic(op)),
    }
}

pub fn branch(condition: Condition) -> String {
    let answer = |is_zero| if is_zero { "z" } else { "nz" };
    match condition {
        Condition::Flags(cc) => format!("b.{}", mnemonic(cc)),
        Condition::Zero { ty, reg, is_zero } => {
            format!("cb{} {},", answer(is_zero), register(reg, ty))
        }
        Condition::Bit { reg, bit, is_zero } => {
            format!(
                "tb{} {}, #{bit},",
                answer(is_zero),
                register(reg, if bit < 32 { Type::I32 } else { Type::I64 })
            )
        }
    }
}

/// Fills in the syntax of a row of [`super::forms`].
fn fill(syntax: &str, ty: Type, regs: &[Option<Reg>], number: u8) -> String {
    let mut text = String::new();
    let mut rest = syntax;
    while let Some((before, after)) = rest.split_once('<') {
        let (part, after_part) = after.split_once('>').expect("a part is closed");
        text += before;
        text += &spell_part(part, ty, regs, number);
        rest = after_part;
    }
    text + rest
}

fn spell_part(part: &str, ty: Type, regs: &[Option<Reg>], number: u8) -> String {
    match *part.as_bytes() {
        [b'i'] => format!("#{number}"),
        [b'l'] => number.to_string(),
        [b'f'] => format!("#{:?}", immediate::float_value(number)),
        [b'c'] => mnemonic(Cc::ALL[usize::from(number)]),
        [b'k'] => mnemonic(Cc::ALL[usize::from(number)].negated()),
        [b'b'] => access_suffix(ty).to_owned(),
        [view, field] => {
            let index = "dnma"
                .find(char::from(field))
                .expect("a field has one of four names");
            let reg = regs[index].expect("the instruction has each register that its row shows");
            viewed(view, reg, ty, number)
        }
        _ => unreachable!("there is no part {part}"),
    }
}

/// A vector register, before the dot.
pub fn vector_register(reg: Reg) -> String {
    if reg.is_virtual() {
        format!("v{}", reg.index() - Reg::PHYSICAL)
    } else {
        format!("v{}", reg.number())
    }
}

fn viewed(view: u8, reg: Reg, ty: Type, number: u8) -> String {
    let letter = size_letter(ty);
    match view {
        b'R' => register(reg, ty),
        b'W' => register(reg, Type::I32),
        b'X' => register(reg, Type::I64),
        b'S' => register(reg, Type::F32),
        b'D' => register(reg, Type::F64),
        b'Q' => register(reg, Type::V128),
        b'F' if reg.is_virtual() => register(reg, ty),
        b'F' => format!("{letter}{}", reg.number()),
        b'V' => format!("{}.{}", vector_register(reg), Arrangement::whole(ty)),
        b'L' => format!("{}.{letter}", vector_register(reg)),
        b'E' => format!("{}.{letter}[{}]", vector_register(reg), number % 16),
        b'Z' => format!("{}.{letter}[{}]", vector_register(reg), number / 16),
        _ => unreachable!("there is no view {}", char::from(view)),
    }
}
