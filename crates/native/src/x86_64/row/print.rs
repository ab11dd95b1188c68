//! Prints a row's instruction in AT&T syntax, which has Intel's operands backwards.
//!
//! ```text
//!     vcmpps $1, {sae}, %zmm2, %zmm1, %k1{%k2}
//!     vpaddd 4(%rax){1to16}, %zmm1, %zmm0{%k1}{z}
//! ```

use super::RowInst;
use crate::reg::Reg;
use crate::x86_64::operand::{RegMem, Size};
use crate::x86_64::print::{Printed, memory_with_index, register, vector_register};
use limpide_ir::VectorWidth;
use limpide_ir::x86::{
    Embedded, InMemory, Masking, OperandClass, OperandField, OperandForm, RowFlags, Scheme,
};
use std::fmt::{Formatter, Result};

impl RowInst {
    pub(in crate::x86_64) fn print(self, out: &mut Formatter, context: &Printed) -> Result {
        let scheme = self.scheme(context.features);
        let inst = self.shortened(scheme);
        let instruction = inst.instruction;
        if scheme == Scheme::Vex && instruction.row().has(RowFlags::MARKED_VEX) {
            out.write_str("{vex} ")?;
        }
        out.write_str(&instruction.opcode.mnemonic(scheme))?;
        out.write_str(inst.size_suffix(scheme))?;
        let operands = inst.operand_texts(scheme, context);
        for (index, operand) in operands.iter().rev().enumerate() {
            out.write_str(if index == 0 { " " } else { ", " })?;
            out.write_str(operand)?;
        }
        Ok(())
    }

    /// Gives the width where memory hides it and the destination does not show it.
    fn size_suffix(&self, scheme: Scheme) -> &'static str {
        let instruction = self.instruction;
        let is_hidden = instruction.row().has(RowFlags::XYZ)
            && scheme != Scheme::Legacy
            && matches!(self.rm, RegMem::Mem(_))
            && instruction.embedded != Embedded::Broadcast;
        let gives_mask = is_hidden && instruction.row().operands()[0].class == OperandClass::Mask;
        match instruction.width {
            VectorWidth::V128 if is_hidden => "x",
            VectorWidth::V256 if is_hidden => "y",
            VectorWidth::V512 if gives_mask => "z",
            _ => "",
        }
    }

    /// In Intel's order.
    fn operand_texts(&self, scheme: Scheme, context: &Printed) -> Vec<String> {
        let instruction = self.instruction;
        let row = instruction.row();
        let mut texts = Vec::new();
        for &form in row.operands() {
            match form.field {
                OperandField::Fixed(_) => {}
                OperandField::Extra if scheme == Scheme::Legacy => {}
                _ => texts.push(self.operand_text(form, context)),
            }
        }
        if instruction.masking != Masking::None {
            texts[0] += &format!("{{{}}}", register(self.mask, Size::S64));
        }
        if instruction.masking == Masking::Zero {
            texts[0] += "{z}";
        }
        if let Some(word) = instruction.embedded.word() {
            let suffix = if word == "sae" { "" } else { "-sae" };
            let last = row.operands()[texts.len() - 1];
            let place = texts.len() - usize::from(last.class == OperandClass::General);
            texts.insert(place, format!("{{{word}{suffix}}}"));
        }
        for immediate in &instruction.immediates[..row.immediates.into()] {
            texts.push(format!("${immediate}"));
        }
        texts
    }

    fn operand_text(&self, form: OperandForm, context: &Printed) -> String {
        let instruction = self.instruction;
        let mem = match self.get(form.field) {
            RegMem::Reg(reg) => return self.register_text(form, reg),
            RegMem::Mem(mem) => mem,
        };
        let index = |reg| match form.memory {
            InMemory::Scattered => self.register_text(form, reg),
            _ => register(reg, Size::S64).to_string(),
        };
        let address = memory_with_index(mem, context.module, context.function, index);
        if instruction.embedded != Embedded::Broadcast {
            return address.to_string();
        }
        let copies = form.bytes(instruction.width) / instruction.row().broadcast_bytes();
        format!("{address}{{1to{copies}}}")
    }

    fn register_text(&self, form: OperandForm, reg: Reg) -> String {
        let bytes = form.bytes(self.instruction.width);
        if form.class == OperandClass::Vector {
            return vector_register(reg, VectorWidth::holding(bytes)).to_string();
        }
        let is_narrow = self.instruction.row().has(RowFlags::NARROW);
        let size = match bytes {
            1 if is_narrow => Size::S8,
            2 if is_narrow => Size::S16,
            8 => Size::S64,
            _ => Size::S32,
        };
        register(reg, size).to_string()
    }
}
