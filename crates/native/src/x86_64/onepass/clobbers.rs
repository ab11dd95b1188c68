//! The registers that the translation of each instruction changes, besides the scratch registers.

use super::arithmetic::is_plain;
use super::vector::RECIPE_REGISTERS;
use crate::asm;
use crate::convention::Conventions;
use crate::onepass::TargetClobbers;
use crate::options::NativeOptions;
use crate::reg::RegSet;
use crate::x86_64::inline_asm::DIALECT;
use crate::x86_64::inst::ShiftOp;
use crate::x86_64::regs::{CALLER_SAVED, RCX, RDX, convention};
use crate::x86_64::sequences::{self, MAX_INLINE_BYTES};
use limpide_ir::{Conversion, Inst, Intrinsic, Module, Operand, Settings, UnaryOp};

pub struct Clobbers<'a> {
    pub module: &'a Module,
    pub options: &'a NativeOptions,
    pub settings: &'a Settings,
    pub reserved: RegSet,
}

impl TargetClobbers for Clobbers<'_> {
    const CONVENTIONS: Conventions = convention;

    #[inline]
    fn clobbered_by(&self, inst: &Inst) -> RegSet {
        const ONLY_RCX: RegSet = RegSet::of(&[RCX]);
        const RCX_AND_RDX: RegSet = RegSet::of(&[RCX, RDX]);
        match *inst {
            Inst::Binary { op, .. } if is_plain(op) || op.is_float() => RegSet::EMPTY,
            // Division, and the upper half of a product.
            Inst::Binary { op, .. } if ShiftOp::of(op).is_none() => RegSet::of(&[RDX]),
            // A shift, whose count is in `cl` unless it is a constant.
            Inst::Binary {
                right: Operand::Int(_),
                ..
            } => RegSet::EMPTY,
            Inst::Binary { .. } => ONLY_RCX,
            Inst::Call(_) => CALLER_SAVED,
            Inst::CopyMemory { size, .. } | Inst::FillMemory { size, .. }
                if size > MAX_INLINE_BYTES =>
            {
                CALLER_SAVED
            }
            // These need a third scratch register.
            Inst::Unary {
                op: UnaryOp::CountOnes,
                ..
            }
            | Inst::Convert {
                op: Conversion::UnsignedToFloat | Conversion::FloatToUnsigned,
                ..
            }
            | Inst::CopyMemory {
                to: Operand::Var(_) | Operand::Global(..) | Operand::Int(_) | Operand::Undefined,
                ..
            }
            | Inst::Switch(_) => ONLY_RCX,
            Inst::Intrinsic(ref call) => match (call.op, &call.args[..]) {
                (Intrinsic::ThreadLocal, &[Operand::Global(global, _)])
                    if sequences::tls_model(self.module, self.options, global).is_call() =>
                {
                    CALLER_SAVED
                }
                (
                    Intrinsic::Vector(..) | Intrinsic::VectorMemory(..) | Intrinsic::MultiplyAdd(_),
                    _,
                ) => RECIPE_REGISTERS,
                (Intrinsic::Machine(op), _) => super::machine::clobbered_by_operation(op),
                _ => RCX_AND_RDX,
            },
            // A faulty statement is reported when it is translated.
            Inst::Asm(ref asm) => {
                match asm::plan(asm, self.module, self.settings, &DIALECT, self.reserved) {
                    Ok(plan) if !plan.touched.is_empty() => plan.touched.union(CALLER_SAVED),
                    _ => RegSet::EMPTY,
                }
            }
            _ => RegSet::EMPTY,
        }
    }
}
