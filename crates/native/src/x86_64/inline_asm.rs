//! The x86-64 side of inline assembly: its constraint letters, and how operands are spelled in a template.

use super::assembler::Assembler;
use super::inst::{Inst, PlainOp};
use super::operand::{Mem, Size};
use super::print::{REGISTER_NAMES, memory, register, suffix};
use super::regs::*;
use super::sequences::{is_addressed_directly, store};
use crate::asm::{self, Dialect, Letter, Trivial};
use crate::code::{Label, Symbol};
use crate::reg::{Reg, RegSet};
use crate::syntax::{SymbolName, WriteText};
use limpide_ir::{Asm, AsmOperand, AsmPlace, Operand};

const GENERAL: RegSet = RegSet(0xffff);
const HIGH_BYTES: [&str; 4] = ["ah", "ch", "dh", "bh"];
/// The registers that GCC also knows by a bare number.
const NUMBERED: [Reg; 8] = [RAX, RDX, RCX, RBX, RSI, RDI, RBP, RSP];

pub static DIALECT: Dialect = Dialect {
    register: register_named,
    letter,
    usable: GENERAL.union(XMM_REGS).without(RegSet::of(&[RSP, RBP])),
    caller_saved: CALLER_SAVED,
    stack_pointer: RSP,
    is_harmless: |name| {
        let name = name.trim_start_matches('%');
        matches!(name, "cc" | "flags" | "fpsr" | "dirflag" | "st")
            || name.starts_with("st(")
            || name.starts_with("mm")
    },
    is_addressable: |module, address| match address {
        Operand::Global(global, _) => is_addressed_directly(module, global),
        _ => address
            .as_int()
            .is_some_and(|number| i32::try_from(number).is_ok()),
    },
};

fn register_named(name: &str) -> Option<Reg> {
    let name = name.trim_start_matches('%');
    if let Some(number) = name.strip_prefix("xmm").or(name.strip_prefix("ymm")) {
        return number.parse().ok().filter(|&number| number < 16).map(xmm);
    }
    if let Ok(number) = name.parse::<usize>() {
        return NUMBERED.get(number).copied();
    }
    let mut tables = REGISTER_NAMES
        .iter()
        .map(|names| &names[..])
        .chain([&HIGH_BYTES[..]]);
    tables
        .find_map(|names| names.iter().position(|&known| known == name))
        .map(|number| Reg::int(number as u8))
}

fn letter(letter: u8) -> Option<Letter> {
    let only = |regs: &[Reg]| Letter::Registers(RegSet::of(regs));
    Some(match letter {
        b'r' | b'q' | b'l' => Letter::Registers(GENERAL),
        b'R' => Letter::Registers(RegSet(0xff)),
        b'x' | b'v' => Letter::Registers(XMM_REGS),
        b'Q' => only(&[RAX, RBX, RCX, RDX]),
        b'A' => only(&[RAX, RDX]),
        b'a' => only(&[RAX]),
        b'b' => only(&[RBX]),
        b'c' => only(&[RCX]),
        b'd' => only(&[RDX]),
        b'S' => only(&[RSI]),
        b'D' => only(&[RDI]),
        b'I' => Letter::Number(0..=31),
        b'J' => Letter::Number(0..=63),
        b'K' => Letter::Number(-128..=127),
        b'M' => Letter::Number(0..=3),
        b'N' => Letter::Number(0..=255),
        b'O' => Letter::Number(0..=127),
        b'e' => Letter::NumberOrSymbol(i32::MIN.into()..=i32::MAX.into()),
        b'L' => Letter::NumberSuchThat(|mask| matches!(mask, 0xff | 0xffff | 0xffff_ffff)),
        b'B' | b'T' | b'W' | b'Y' => Letter::Prefix(1),
        b'Z' => Letter::NumberOrSymbol(0..=u32::MAX.into()),
        _ => return None,
    })
}

/// Where an operand has ended up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AsmValue {
    Reg(Reg),
    Mem(Mem),
    /// The operand's own input.
    Constant,
}

impl Assembler<'_> {
    /// Writes a statement whose inputs are in place. `values` are its operands, and then the slot of each that is
    /// stored. An error is the message for the user.
    pub fn asm(&mut self, asm: &Asm, values: &[AsmValue], labels: &[Label]) -> Result<(), String> {
        let done = self.new_label();
        let stubs: Option<Vec<_>> =
            asm::stores_outputs(asm).then(|| labels.iter().map(|_| self.new_label()).collect());
        match asm::trivial(&asm.template) {
            Some(statements) => statements
                .into_iter()
                .for_each(|statement| match statement {
                    Trivial::Nop => self.emit(Inst::Plain(PlainOp::Nop)),
                    Trivial::Align { log2 } => self.emit(Inst::Align {
                        log2,
                        max_skip: u8::MAX,
                    }),
                }),
            None => {
                let spell = |index: usize, modifier| {
                    self.spell(&asm.operands[index], values[index], modifier)
                };
                let text = asm::expand(
                    asm,
                    true,
                    self.buffer.function(),
                    stubs.as_deref().unwrap_or(labels),
                    done,
                    spell,
                )?;
                self.buffer.body.extend(text);
            }
        }
        self.complete_outputs(asm, values)?;
        let Some(stubs) = stubs else { return Ok(()) };
        self.emit(Inst::Jump(done));
        for (stub, &label) in stubs.into_iter().zip(labels) {
            self.emit(Inst::Label(stub));
            self.complete_outputs(asm, values)?;
            self.emit(Inst::Jump(label));
        }
        self.emit(Inst::Label(done));
        Ok(())
    }

    /// Reads the conditions among the outputs from the flags, and stores those of `asm goto`.
    fn complete_outputs(&mut self, asm: &Asm, values: &[AsmValue]) -> Result<(), String> {
        let mut slots = values[asm.operands.len()..].iter();
        for (operand, value) in asm.operands.iter().zip(values) {
            if let (Some((_, condition)), &AsmValue::Reg(reg)) =
                (operand.constraint.split_once("@cc"), value)
            {
                if !self.buffer.is_text || !condition.bytes().all(|byte| byte.is_ascii_lowercase())
                {
                    return Err(format!(
                        "the asm statement does not set the condition `{condition}`"
                    ));
                }
                let (byte, word) = (register(reg, Size::S8), register(reg, Size::S32));
                self.buffer.body.line(format_args!(
                    "\tset{condition} {byte}\n\tmovzbl {byte}, {word}"
                ));
            }
            if let (AsmPlace::Stored { .. }, &AsmValue::Reg(reg)) = (operand.place, value)
                && let Some(&AsmValue::Mem(slot)) = slots.next()
            {
                self.emit(store(asm::stored_type(operand, reg)?, slot, reg));
            }
        }
        Ok(())
    }

    fn spell(&self, operand: &AsmOperand, value: AsmValue, modifier: Option<u8>) -> Option<String> {
        let size = match modifier {
            None => Some(Size::of(operand.ty)),
            Some(b'b') => Some(Size::S8),
            Some(b'w') => Some(Size::S16),
            Some(b'k') => Some(Size::S32),
            Some(b'q' | b'x') => Some(Size::S64),
            Some(b'z') => {
                return operand
                    .ty
                    .is_int()
                    .then(|| suffix(Size::of(operand.ty)).into());
            }
            Some(_) => None,
        };
        let memory = |mem| memory(mem, self.module, self.buffer.function()).to_string();
        let constant = match operand.place {
            AsmPlace::Input(Operand::Int(number)) => number.to_string(),
            AsmPlace::Input(Operand::Global(global, offset)) => {
                SymbolName(self.module, Symbol::Global(global), offset.into()).to_string()
            }
            _ => String::new(),
        };
        Some(match (value, size, modifier.unwrap_or(0)) {
            (AsmValue::Reg(reg), _, b'x' | b't') if !XMM_REGS.contains(reg) => return None,
            (AsmValue::Reg(reg), Some(size), _) => register(reg, size).to_string(),
            (AsmValue::Reg(reg), _, b'h') => format!("%{}", HIGH_BYTES.get(reg.index())?),
            (AsmValue::Reg(reg), _, b'a') => memory(Mem::at(reg, 0)),
            (AsmValue::Reg(reg), _, b'A') => format!("*{}", register(reg, Size::S64)),
            (AsmValue::Reg(reg), _, b'V') => register(reg, Size::S64).to_string().replace('%', ""),
            (AsmValue::Reg(reg), _, b't') => {
                register(reg, Size::S64).to_string().replace("xmm", "ymm")
            }
            (AsmValue::Reg(reg), _, b'P') => register(reg, Size::of(operand.ty)).to_string(),
            (AsmValue::Mem(mem), _, b'P' | b'p') => memory(mem).replace("(%rip)", ""),
            (AsmValue::Mem(mem), Some(_), _) | (AsmValue::Mem(mem), _, b'h') => memory(mem),
            (AsmValue::Mem(mem), _, b'H') => memory(mem.plus(8)),
            (AsmValue::Mem(mem), _, b'A') => format!("*{}", memory(mem)),
            (AsmValue::Constant, Some(_), _) => format!("${constant}"),
            (AsmValue::Constant, _, b'a') if constant.parse::<i64>().is_err() => {
                format!("{constant}(%rip)")
            }
            (AsmValue::Constant, _, b'c' | b'P' | b'p' | b'a') => constant,
            (AsmValue::Constant, _, b'n') => {
                constant.parse::<i64>().ok()?.wrapping_neg().to_string()
            }
            _ => return None,
        })
    }
}
