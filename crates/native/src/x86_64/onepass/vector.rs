//! Vector operations, whose sequences need more registers than are kept aside: no vector register
//! survives one.

use super::Translator;
use super::values::OperandValue;
use crate::reg::{Reg, RegClass, RegSet};
use crate::x86_64::inst::Inst as X86;
use crate::x86_64::operand::Mem;
use crate::x86_64::regs::XMM_REGS;
use crate::x86_64::sequences::{self, Emit};

use limpide_ir::{Operand, Settings, Target, VectorOp, VectorWidth};
use smallvec::SmallVec;

/// Lends a sequence all the vector registers that its arguments are not in.
struct VectorEmitter<'t, 'a, 'out> {
    translator: &'t mut Translator<'a, 'out>,
    free: RegSet,
}

impl Translator<'_, '_> {
    pub(super) fn vector(
        &mut self,
        op: VectorOp,
        width: VectorWidth,
        args: &[Operand],
    ) -> Result<Reg, String> {
        op.require(width, Target::X86_64, self.settings().features)?;
        let count = sequences::constant_count(op, args);
        let args = match count {
            Some(_) => &args[..args.len() - 1],
            None => args,
        };
        let values: SmallVec<[OperandValue; 3]> = args.iter().map(|&arg| self.value(arg)).collect();
        let mut emitter = VectorEmitter {
            translator: self,
            free: XMM_REGS,
        };
        for value in &values {
            if let OperandValue::Reg(reg) = *value {
                emitter.free.remove(reg);
            }
        }
        let mut regs = SmallVec::<[Reg; 3]>::new();
        for (index, &value) in values.iter().enumerate() {
            let ty = op.arg_type(width, index);
            let reg = match value {
                OperandValue::Reg(reg) => reg,
                _ => emitter.temp(RegClass::of(ty)),
            };
            regs.push(emitter.translator.in_reg(ty, value, reg));
        }
        Ok(sequences::vector(&mut emitter, op, &regs, count))
    }
}

impl Emit for VectorEmitter<'_, '_, '_> {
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
