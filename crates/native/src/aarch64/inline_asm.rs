//! The AArch64 side of inline assembly: its constraint letters, and how operands are spelled in a template.

use super::assembler::{Assembler, CodeItem};
use super::forms::Form;
use super::immediate;
use super::inst::{Inst, Mem};
use super::print::register;
use super::regs::{ALLOCATABLE, CALLER_SAVED, FP, IP0, IP1, LOWER_VECTORS, LR, SP, ZR};
use crate::asm::{AsmDialect, Braces, Letter};
use crate::buffer::Buffer;
use crate::code::{CodeSymbol, Label};
use crate::inline_asm::{AsmWriter, write_statement};
use crate::machine::AsmOp;
use crate::reg::{Reg, RegClass, RegSet};
use crate::relax::Alignment;
use crate::syntax::SymbolName;
use limpide_ir::{Asm, AsmOperand, AsmPlace, Operand, Type};

pub static DIALECT: AsmDialect = AsmDialect {
    letter,
    usable: ALLOCATABLE.without(RegSet::of(&[FP])),
    on_request: |_| RegSet::EMPTY,
    by_name_only: RegSet::of(&[IP0, IP1, FP, LR, SP]),
    masks: RegSet::EMPTY,
    caller_saved: CALLER_SAVED,
    stack_pointer: SP,
    is_harmless: |name| name == "cc",
    is_addressable: |_, _| false,
};

fn letter(letter: u8) -> Option<Letter> {
    Some(match letter {
        b'r' => Letter::Registers(RegSet::of_class(RegClass::Int)),
        b'w' => Letter::Registers(RegSet::of_class(RegClass::Float)),
        b'x' => Letter::Registers(LOWER_VECTORS),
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
        // The stack pointer, which only a register variable is ever in.
        b'k' => Letter::Registers(RegSet::EMPTY),
        b'Q' => Letter::Memory,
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
        let values: Vec<AsmValue> = op.values.iter().map(|&(value, _)| value).collect();
        write_statement(self, asm, &values, &op.labels)
    }

    fn spell_constant(&self, place: AsmPlace, modifier: Option<u8>) -> Option<String> {
        let AsmPlace::Input(constant) = place else {
            return None;
        };
        Some(match (constant, modifier) {
            (Operand::Int(0), Some(b'w')) => register(ZR, Type::I32),
            (Operand::Int(0), Some(b'x')) => register(ZR, Type::I64),
            (Operand::Int(number), None | Some(b'w' | b'x' | b'c')) => number.to_string(),
            (Operand::Int(number), Some(b'n')) => number.wrapping_neg().to_string(),
            (Operand::Global(global, offset), None | Some(b'c' | b'a' | b'A' | b'x' | b'w')) => {
                SymbolName(self.module, CodeSymbol::Global(global), offset.into()).to_string()
            }
            _ => return None,
        })
    }
}

fn spell_register(reg: Reg, modifier: Option<u8>) -> Option<String> {
    Some(match (reg.class(), modifier) {
        (_, None | Some(b'x')) if reg == SP => "sp".into(),
        (_, Some(b'w')) if reg == SP => "wsp".into(),
        (_, Some(b'a')) if reg == SP => "[sp]".into(),
        (RegClass::Float, None) => format!("v{}", reg.number()),
        (RegClass::Float, Some(letter @ (b'b' | b'h' | b's' | b'd' | b'q'))) => {
            format!("{}{}", char::from(letter), reg.number())
        }
        (RegClass::Int, None | Some(b'x')) => register(reg, Type::I64),
        (RegClass::Int, Some(b'w')) => register(reg, Type::I32),
        (RegClass::Int, Some(b'a')) => format!("[{}]", register(reg, Type::I64)),
        _ => return None,
    })
}

impl AsmWriter for Assembler<'_> {
    type Location = AsmValue;

    fn braces(&self) -> Braces {
        Braces::Literal
    }

    fn register_of(value: AsmValue) -> Option<Reg> {
        match value {
            AsmValue::Reg(reg) => Some(reg),
            AsmValue::MemoryAt(_) | AsmValue::Constant => None,
        }
    }

    fn spell(&self, operand: &AsmOperand, value: AsmValue, modifier: Option<u8>) -> Option<String> {
        match (value, modifier) {
            (AsmValue::Reg(reg), _) => spell_register(reg, modifier),
            (AsmValue::MemoryAt(reg), None | Some(b'a')) => spell_register(reg, Some(b'a')),
            (AsmValue::MemoryAt(_), Some(_)) => None,
            (AsmValue::Constant, _) => self.spell_constant(operand.place, modifier),
        }
    }

    fn condition_text(reg: Reg, condition: &str) -> String {
        format!("\tcset {}, {condition}\n", register(reg, Type::I32))
    }

    fn buffer(&mut self) -> &mut Buffer {
        self.buffer
    }

    fn write_text(&mut self, text: Vec<u8>) {
        self.push(CodeItem::Text(text));
    }

    fn write_nop(&mut self) {
        self.emit(Inst::plain(Form::Nop, &[]));
    }

    fn write_alignment(&mut self, Alignment { log2, max_skip }: Alignment) {
        self.push(CodeItem::Align { log2, max_skip });
    }

    fn write_label(&mut self, label: Label) {
        self.push(CodeItem::Label(label));
    }

    fn write_jump(&mut self, target: Label) {
        self.emit(Inst::Jump(target));
    }

    fn write_store(&mut self, ty: Type, reg: Reg, slot: AsmValue) {
        let AsmValue::MemoryAt(slot) = slot else {
            unreachable!("a slot is in memory")
        };
        self.emit(Inst::store(ty, reg, Mem::at(slot, 0)));
    }
}
