//! The x86-64 side of inline assembly: its constraint letters, and how operands are spelled in a template.

use super::assembler::Assembler;
use super::inst::{Inst, PlainOp};
use super::operand::{Mem, Size};
use super::print::{memory, register, suffix, vector_register};
use super::regs::*;
use super::sequences::{is_addressed_directly, store};
use crate::asm::{AsmDialect, Braces, Letter};
use crate::buffer::Buffer;
use crate::code::{CodeSymbol, Label};
use crate::inline_asm::{AsmWriter, write_statement};
use crate::reg::{Reg, RegClass, RegSet};
use crate::relax::Alignment;
use crate::syntax::SymbolName;
use limpide_ir::{Asm, AsmOperand, AsmPlace, AsmSyntax, Operand, Type, VectorWidth};

const GENERAL: RegSet = RegSet(0xffff);
const HIGH_BYTES: [&str; 4] = ["ah", "ch", "dh", "bh"];

pub static DIALECT: AsmDialect = AsmDialect {
    letter,
    usable: GENERAL.union(XMM_REGS).without(RegSet::of(&[RSP, RBP])),
    on_request: |features| match features.has_avx512() {
        true => MASK_REGS.union(EVEX_REGS),
        false => RegSet::EMPTY,
    },
    by_name_only: RegSet::of(&[RSP, RBP]),
    masks: MASK_REGS,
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

fn letter(letter: u8) -> Option<Letter> {
    let only = |regs: &[Reg]| Letter::Registers(RegSet::of(regs));
    Some(match letter {
        b'r' | b'q' | b'l' => Letter::Registers(GENERAL),
        b'U' => Letter::Registers(GENERAL.intersection(CALLER_SAVED)),
        b'R' => Letter::Registers(RegSet(0xff)),
        b'x' => Letter::Registers(XMM_REGS),
        b'v' => Letter::Registers(XMM_REGS.union(EVEX_REGS)),
        b'k' => Letter::Registers(MASK_REGS),
        b'Y' => Letter::FirstOfTwo(|second| match second {
            b'k' => Some(WRITE_MASKS),
            b'z' => Some(RegSet::of(&[xmm(0)])),
            b'v' => Some(XMM_REGS),
            _ => None,
        }),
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
        b'B' | b'T' | b'W' => Letter::FirstOfTwo(|_| None),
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
        write_statement(self, asm, values, labels)
    }

    fn spell_memory(&self, mem: Mem) -> String {
        memory(mem, self.module, self.buffer.function()).to_string()
    }

    fn spell_register(&self, reg: Reg, ty: Type, modifier: Option<u8>) -> Option<String> {
        let whole = register(reg, Size::S64).to_string();
        Some(match modifier {
            Some(b'x' | b't' | b'g') if reg.class() != RegClass::Float => return None,
            None if let Some(width) = ty.vector_width() => vector_register(reg, width).to_string(),
            None | Some(b'P') => register(reg, Size::of(ty)).to_string(),
            Some(b'h') => format!("%{}", HIGH_BYTES.get(reg.index())?),
            Some(b'a' | b'E') => self.spell_memory(Mem::at(reg, 0)),
            Some(b'd')
                if reg.class() == RegClass::Float && self.buffer.settings.features.has_avx() =>
            {
                format!("{whole}, {whole}")
            }
            Some(b'd') => register(reg, Size::of(ty)).to_string(),
            Some(b'A') => format!("*{whole}"),
            Some(b'V') => whole.replace('%', ""),
            Some(b't') => vector_register(reg, VectorWidth::V256).to_string(),
            Some(b'g') => vector_register(reg, VectorWidth::V512).to_string(),
            Some(letter) => register(reg, size_named(letter)?).to_string(),
        })
    }

    fn spell_memory_operand(&self, mem: Mem, modifier: Option<u8>) -> Option<String> {
        let plain = self.spell_memory(mem);
        Some(match modifier {
            None | Some(b'h' | b't' | b'g' | b'd') => plain,
            Some(b'P' | b'p') => plain.replace("(%rip)", ""),
            Some(b'H') => self.spell_memory(mem.plus(8)),
            Some(b'A') => format!("*{plain}"),
            Some(letter) if size_named(letter).is_some() => plain,
            Some(_) => return None,
        })
    }

    fn spell_constant(&self, place: AsmPlace, modifier: Option<u8>) -> Option<String> {
        let plain = match place {
            AsmPlace::Input(Operand::Int(number)) => number.to_string(),
            AsmPlace::Input(Operand::Global(global, offset)) => {
                SymbolName(self.module, CodeSymbol::Global(global), offset.into()).to_string()
            }
            _ => String::new(),
        };
        let number = plain.parse::<i64>().ok();
        Some(match modifier {
            None => format!("${plain}"),
            Some(b'a' | b'E') if number.is_none() => format!("{plain}(%rip)"),
            Some(b'c' | b'P' | b'p' | b'a' | b'E') => plain,
            Some(b'n') => number?.wrapping_neg().to_string(),
            Some(letter) if size_named(letter).is_some() => format!("${plain}"),
            Some(_) => return None,
        })
    }
}

/// The suffix of an instruction that a modifier stands for, whatever its operand is.
fn fixed_suffix(modifier: u8) -> Option<char> {
    match modifier {
        b'B' | b'W' | b'L' | b'S' | b'T' => Some(char::from(modifier).to_ascii_lowercase()),
        b'Q' => Some('l'),
        _ => None,
    }
}

/// The size that a modifier gives to a register.
fn size_named(modifier: u8) -> Option<Size> {
    match modifier {
        b'b' => Some(Size::S8),
        b'w' => Some(Size::S16),
        b'k' => Some(Size::S32),
        b'q' | b'x' => Some(Size::S64),
        _ => None,
    }
}

impl AsmWriter for Assembler<'_> {
    type Location = AsmValue;

    fn braces(&self) -> Braces {
        match self.buffer.settings.asm_syntax {
            AsmSyntax::Standard => Braces::ChooseSyntax(0),
            AsmSyntax::Intel => Braces::ChooseSyntax(1),
        }
    }

    fn register_of(value: AsmValue) -> Option<Reg> {
        match value {
            AsmValue::Reg(reg) => Some(reg),
            AsmValue::Mem(_) | AsmValue::Constant => None,
        }
    }

    fn spell(&self, operand: &AsmOperand, value: AsmValue, modifier: Option<u8>) -> Option<String> {
        let text = match value {
            _ if modifier == Some(b'z') => operand
                .ty
                .is_int()
                .then(|| suffix(Size::of(operand.ty)).into()),
            _ if let Some(letter) = modifier.and_then(fixed_suffix) => Some(letter.into()),
            AsmValue::Reg(reg) => self.spell_register(reg, operand.ty, modifier),
            AsmValue::Mem(mem) => self.spell_memory_operand(mem, modifier),
            AsmValue::Constant => self.spell_constant(operand.place, modifier),
        }?;
        Some(match self.buffer.settings.asm_syntax {
            AsmSyntax::Standard => text,
            AsmSyntax::Intel => super::intel::asm_operand(&text, operand.ty, modifier),
        })
    }

    fn condition_text(reg: Reg, condition: &str) -> String {
        let byte = register(reg, Size::S8);
        let word = register(reg, Size::S32);
        format!("\tset{condition} {byte}\n\tmovzbl {byte}, {word}\n")
    }

    fn buffer(&mut self) -> &mut Buffer {
        self.buffer
    }

    fn write_text(&mut self, text: Vec<u8>) {
        self.buffer.body.extend(text);
    }

    fn write_nop(&mut self) {
        self.emit(Inst::Plain(PlainOp::Nop));
    }

    fn write_alignment(&mut self, Alignment { log2, max_skip }: Alignment) {
        self.emit(Inst::Align { log2, max_skip });
    }

    fn write_label(&mut self, label: Label) {
        self.emit(Inst::Label(label));
    }

    fn write_jump(&mut self, target: Label) {
        self.emit(Inst::Jump(target));
    }

    fn write_store(&mut self, ty: Type, reg: Reg, slot: AsmValue) {
        let AsmValue::Mem(slot) = slot else {
            unreachable!("a slot is in memory")
        };
        self.emit(store(ty, slot, reg));
    }
}
