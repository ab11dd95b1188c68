//! Vector operations, whose sequences need more registers than are kept aside: no vector register survives one.

use super::Translator;
use super::values::Value;
use crate::reg::{Reg, RegClass, RegSet};
use crate::x86_64::inst::Inst as X86;
use crate::x86_64::operand::Mem;
use crate::x86_64::regs::XMM_REGS;
use crate::x86_64::sequences::{self, Emit};
use limpide_ir::Settings;
use limpide_ir::{Operand, Target, VectorOp};
use smallvec::SmallVec;

struct Lender<'t, 'a, 'out> {
    translator: &'t mut Translator<'a, 'out>,
    free: RegSet,
}

impl Translator<'_, '_> {
    pub(super) fn vector(&mut self, op: VectorOp, args: &[Operand]) -> Result<Reg, String> {
        op.require(Target::X86_64)?;
        let count = sequences::constant_count(op, args);
        let args = &args[..args.len() - usize::from(count.is_some())];
        let values: SmallVec<[Value; 3]> = args.iter().map(|&arg| self.value(arg)).collect();
        let mut lender = Lender {
            translator: self,
            free: XMM_REGS,
        };
        for value in &values {
            if let Value::Reg(reg) = *value {
                lender.free.remove(reg);
            }
        }
        let in_register = |(index, &value): (usize, &Value)| {
            let ty = op.arg_type(index);
            let scratch = if let Value::Reg(reg) = value {
                reg
            } else {
                lender.temp(RegClass::of(ty))
            };
            lender.translator.in_reg(ty, value, scratch)
        };
        let regs: SmallVec<[Reg; 3]> = values.iter().enumerate().map(in_register).collect();
        Ok(sequences::vector(&mut lender, op, &regs, count))
    }
}

impl Emit for Lender<'_, '_, '_> {
    fn emit(&mut self, inst: X86) {
        self.translator.emit(inst);
    }

    fn temp(&mut self, class: RegClass) -> Reg {
        if class == RegClass::Int {
            return self.translator.temp(class);
        }
        let reg = self
            .free
            .first()
            .expect("no sequence needs all the vector registers");
        self.free.remove(reg);
        reg
    }

    fn constant(&mut self, bytes: &[u8]) -> Mem {
        self.translator.constant(bytes)
    }

    fn settings(&self) -> &Settings {
        self.translator.settings()
    }

    fn scratch(&mut self) -> Mem {
        self.translator.scratch()
    }
}
