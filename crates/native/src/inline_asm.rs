//! Writes an `asm` statement once its operands have their places, on any processor.
//!
//! An `asm goto` with outputs must store them on each of its ways out, so each of its labels is reached through a stub:
//!
//! ```text
//!             <the template, which may jump to stub>
//!             store the outputs
//!             jump done
//!     stub:   store the outputs
//!             jump label
//!     done:
//! ```

use crate::asm::{self, Braces, Trivial};
use crate::buffer::Buffer;
use crate::code::Label;
use crate::reg::Reg;
use crate::relax::Alignment;
use limpide_ir::{Asm, AsmOperand, AsmPlace, Type};

/// What a processor's assembler does for [`write_statement`].
pub trait AsmWriter {
    /// Where an operand has ended up.
    type Location: Copy;

    /// What braces mean in a template.
    fn braces(&self) -> Braces;

    fn register_of(location: Self::Location) -> Option<Reg>;

    /// How a template shows the operand under a modifier, if that applies to it.
    fn spell(
        &self,
        operand: &AsmOperand,
        location: Self::Location,
        modifier: Option<u8>,
    ) -> Option<String>;

    /// The lines that set `reg` to whether the flags meet the condition.
    fn condition_text(reg: Reg, condition: &str) -> String;

    fn buffer(&mut self) -> &mut Buffer;
    fn write_text(&mut self, text: Vec<u8>);
    fn write_nop(&mut self);
    fn write_alignment(&mut self, alignment: Alignment);
    fn write_label(&mut self, label: Label);
    fn write_jump(&mut self, target: Label);
    fn write_store(&mut self, ty: Type, reg: Reg, slot: Self::Location);
}

/// `locations` are those of the operands, and then the slot of each that is stored. `labels` are those of `asm goto`.
/// An error is the message for the user.
pub fn write_statement<W: AsmWriter>(
    out: &mut W,
    asm: &Asm,
    locations: &[W::Location],
    labels: &[Label],
) -> Result<(), String> {
    let done = out.buffer().new_label();
    if asm::stores_outputs(asm) {
        let stubs: Vec<Label> = labels.iter().map(|_| out.buffer().new_label()).collect();
        write_template(out, asm, locations, &stubs, done)?;
        complete_outputs(out, asm, locations)?;
        out.write_jump(done);
        for (&stub, &label) in stubs.iter().zip(labels) {
            out.write_label(stub);
            complete_outputs(out, asm, locations)?;
            out.write_jump(label);
        }
    } else {
        write_template(out, asm, locations, labels, done)?;
        complete_outputs(out, asm, locations)?;
    }
    // The label also keeps a peephole from pairing accesses on the two sides of a barrier.
    out.write_label(done);
    Ok(())
}

/// `unique` belongs to this copy of the statement alone, and gives `%=` its number.
fn write_template<W: AsmWriter>(
    out: &mut W,
    asm: &Asm,
    locations: &[W::Location],
    labels: &[Label],
    unique: Label,
) -> Result<(), String> {
    if let Some(statements) = asm::trivial(&asm.template) {
        for statement in statements {
            match statement {
                Trivial::Nop => out.write_nop(),
                Trivial::Align { log2 } => out.write_alignment(Alignment {
                    log2,
                    max_skip: u8::MAX,
                }),
            }
        }
        return Ok(());
    }
    let function = out.buffer().function();
    let spell =
        |index: usize, modifier| out.spell(&asm.operands[index], locations[index], modifier);
    let text = asm::expand(asm, out.braces(), function, labels, unique, spell)?;
    let syntax = out.buffer().settings.asm_syntax;
    out.write_text(crate::syntax::embedded(text, syntax));
    Ok(())
}

/// Reads the conditions among the outputs from the flags, and stores the outputs of `asm goto`.
fn complete_outputs<W: AsmWriter>(
    out: &mut W,
    asm: &Asm,
    locations: &[W::Location],
) -> Result<(), String> {
    let mut slots = locations[asm.operands.len()..].iter();
    for (operand, &location) in asm.operands.iter().zip(locations) {
        let Some(reg) = W::register_of(location) else {
            continue;
        };
        if let Some((_, condition)) = operand.constraint.split_once("@cc") {
            let is_word = condition.bytes().all(|byte| byte.is_ascii_lowercase());
            if !out.buffer().is_text || !is_word {
                return Err(format!(
                    "the asm statement does not set the condition `{condition}`"
                ));
            }
            out.write_text(W::condition_text(reg, condition).into());
        }
        if let AsmPlace::Stored { .. } = operand.place {
            let slot = *slots.next().expect("each stored output has a slot");
            out.write_store(asm::stored_type(operand, reg)?, reg, slot);
        }
    }
    Ok(())
}
