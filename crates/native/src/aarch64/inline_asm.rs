//! The AArch64 side of inline assembly: its constraint letters, and how operands are spelled in a template.

use super::assembler::{Assembler, Item};
use super::forms::Form;
use super::immediate;
use super::inst::{Inst, Mem};
use super::print::register;
use super::regs::{ALLOCATABLE, CALLER_SAVED, FP, IP0, IP1, LR, SP, ZR, v, x};
use crate::asm::{self, Dialect, Letter, Trivial};
use crate::code::Symbol;
use crate::machine::AsmOp;
use crate::reg::{Reg, RegClass, RegSet};
use crate::syntax::SymbolName;
use limpide_ir::{Asm, AsmOperand, AsmPlace, Operand, Type};

pub static DIALECT: Dialect = Dialect {
    register: register_named,
    letter,
    usable: ALLOCATABLE.without(RegSet::of(&[FP])),
    caller_saved: CALLER_SAVED,
    stack_pointer: SP,
    is_harmless: |name| name == "cc",
    is_addressable: |_, _| false,
};

fn register_named(name: &str) -> Option<Reg> {
    let number = || name.get(1..)?.parse::<u8>().ok();
    match name {
        "sp" | "wsp" => Some(SP),
        "fp" => Some(FP),
        "lr" => Some(LR),
        "ip0" => Some(IP0),
        "ip1" => Some(IP1),
        _ if name.starts_with(['x', 'w', 'r']) => number().filter(|&number| number < 31).map(x),
        _ if name.starts_with(['v', 'q', 'd', 's', 'h', 'b']) => {
            number().filter(|&number| number < 32).map(v)
        }
        _ => None,
    }
}

fn letter(letter: u8) -> Option<Letter> {
    Some(match letter {
        b'r' => Letter::Registers(RegSet::of_class(RegClass::Int)),
        b'w' => Letter::Registers(RegSet::of_class(RegClass::Float)),
        b'x' => Letter::Registers(RegSet(0xffff << 32)),
        b'y' => Letter::Registers(RegSet(0xff << 32)),
        b'I' => Letter::NumberSuchThat(|value| immediate::arithmetic(value as u64).is_some()),
        b'J' => Letter::NumberSuchThat(|value| {
            immediate::arithmetic(value.wrapping_neg() as u64).is_some()
        }),
        b'K' => {
            Letter::NumberSuchThat(|value| immediate::logical(value as u64, Type::I32).is_some())
        }
        b'L' => {
            Letter::NumberSuchThat(|value| immediate::logical(value as u64, Type::I64).is_some())
        }
        b'M' => Letter::NumberSuchThat(|value| is_one_move(value, Type::I32)),
        b'N' => Letter::NumberSuchThat(|value| is_one_move(value, Type::I64)),
        b'S' => Letter::Symbol,
        b'U' => Letter::Prefix(2),
        b'D' => Letter::Prefix(1),
        b'Z' => Letter::Number(0..=0),
        _ => return None,
    })
}

fn is_one_move(value: i64, ty: Type) -> bool {
    let is_one_part = |bits: u64| (0..4).any(|part| bits & !(0xffff << (16 * part)) == 0);
    is_one_part(ty.unsigned(value))
        || is_one_part(ty.unsigned(!value))
        || immediate::logical(value as u64, ty).is_some()
}

/// Where an operand has ended up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AsmValue {
    Reg(Reg),
    MemoryAt(Reg),
    /// The operand's own input.
    Constant,
}

impl Assembler<'_> {
    /// Writes a statement whose inputs are in place. An error is the message for the user.
    pub fn asm(&mut self, asm: &Asm, op: &AsmOp<AsmValue>) -> Result<(), String> {
        let done = self.buffer.new_label();
        let stubs: Option<Vec<_>> = asm::stores_outputs(asm)
            .then(|| op.labels.iter().map(|_| self.buffer.new_label()).collect());
        match asm::trivial(&asm.template) {
            Some(statements) => statements
                .into_iter()
                .for_each(|statement| match statement {
                    Trivial::Nop => self.emit(Inst::plain(Form::Nop, &[])),
                    Trivial::Align { log2 } => self.push(Item::Align { log2 }),
                }),
            None => {
                let spell = |index: usize, modifier| {
                    self.spell(&asm.operands[index], op.values[index].0, modifier)
                };
                let text = asm::expand(
                    asm,
                    false,
                    self.buffer.function(),
                    stubs.as_deref().unwrap_or(&op.labels),
                    done,
                    spell,
                )?;
                self.push(Item::Text(text));
            }
        }
        self.complete_outputs(asm, op)?;
        if let Some(stubs) = stubs {
            self.emit(Inst::Jump(done));
            for (stub, &label) in stubs.into_iter().zip(&op.labels) {
                self.push(Item::Label(stub));
                self.complete_outputs(asm, op)?;
                self.emit(Inst::Jump(label));
            }
        }
        // The label also keeps accesses on the two sides of a barrier from being paired.
        self.push(Item::Label(done));
        Ok(())
    }

    /// Reads the conditions among the outputs from the flags, and stores those of `asm goto`.
    fn complete_outputs(&mut self, asm: &Asm, op: &AsmOp<AsmValue>) -> Result<(), String> {
        let mut slots = op.values[asm.operands.len()..].iter();
        for (operand, (value, _)) in asm.operands.iter().zip(&op.values) {
            if let (Some((_, condition)), &AsmValue::Reg(reg)) =
                (operand.constraint.split_once("@cc"), value)
            {
                if !self.buffer.is_text || !condition.bytes().all(|byte| byte.is_ascii_lowercase())
                {
                    return Err(format!(
                        "the asm statement does not set the condition `{condition}`"
                    ));
                }
                self.push(Item::Text(
                    format!("\tcset {}, {condition}\n", register(reg, Type::I32)).into(),
                ));
            }
            if let (AsmPlace::Stored { .. }, &AsmValue::Reg(reg)) = (operand.place, value)
                && let Some(&(AsmValue::MemoryAt(slot), _)) = slots.next()
            {
                self.emit(Inst::store(
                    asm::stored_type(operand, reg)?,
                    reg,
                    Mem::at(slot, 0),
                ));
            }
        }
        Ok(())
    }

    fn spell(&self, operand: &AsmOperand, value: AsmValue, modifier: Option<u8>) -> Option<String> {
        Some(match (value, operand.place, modifier) {
            (AsmValue::Reg(reg), _, _) if reg.class() == RegClass::Float => {
                let letter = modifier.map_or(Some(b'v'), |letter| {
                    b"bhsdq".contains(&letter).then_some(letter)
                })?;
                format!("{}{}", char::from(letter), reg.number())
            }
            (AsmValue::Reg(reg), _, None | Some(b'x')) => register(reg, Type::I64),
            (AsmValue::Reg(reg), _, Some(b'w')) => register(reg, Type::I32),
            (AsmValue::Reg(reg), _, Some(b'a'))
            | (AsmValue::MemoryAt(reg), _, None | Some(b'a')) => {
                format!("[{}]", register(reg, Type::I64))
            }
            (AsmValue::Constant, AsmPlace::Input(Operand::Int(number)), _) => match modifier {
                Some(b'w') if number == 0 => register(ZR, Type::I32),
                Some(b'x') if number == 0 => register(ZR, Type::I64),
                None | Some(b'w' | b'x' | b'c') => number.to_string(),
                Some(b'n') => number.wrapping_neg().to_string(),
                _ => return None,
            },
            (
                AsmValue::Constant,
                AsmPlace::Input(Operand::Global(global, offset)),
                None | Some(b'c'),
            ) => SymbolName(self.module, Symbol::Global(global), offset.into()).to_string(),
            _ => return None,
        })
    }
}
