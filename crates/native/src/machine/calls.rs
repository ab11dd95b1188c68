//! The parts of calls and returns that only depend on a [`Convention`]. Values reach their fixed registers by copies,
//! which bias the colouring.

use super::{Builder, Constant, Operation};
use crate::convention::{ArgPlace, Convention};
use crate::reg::{Reg, RegSet};
use crate::settings::allows_tail_calls;
use limpide_ir::{Arg, Call, CallFlags, Inst, InstId, Operand, PassMode, Type};

impl<T: Operation> Builder<'_, T> {
    /// A register that holds the operand, and must not be changed.
    #[inline]
    pub fn operand(&mut self, operand: Operand, ty: Type) -> Reg {
        match operand {
            Operand::Var(var) => self.var(var),
            _ => self.constant(Constant::Operand(operand), ty),
        }
    }

    /// Copies an operand to a register that may then be changed.
    #[inline]
    pub fn put(&mut self, dst: Reg, operand: Operand, ty: Type) {
        match operand {
            Operand::Var(var) => {
                let src = self.var(var);
                self.copy(dst, src);
            }
            _ => self.copy_constant(dst, Constant::Operand(operand), ty),
        }
    }

    /// Sets the registers among the arguments of a call, and tells which they are.
    pub fn give_arguments(&mut self, convention: &'static Convention, args: &[Arg]) -> RegSet {
        let mut registers = RegSet::EMPTY;
        // Constants come last, so that their registers stay free for as long as possible.
        for is_variable in [true, false] {
            let mut assigner = convention.assigner();
            for arg in args {
                if let ArgPlace::Reg(reg) = assigner.assign(arg.ty, arg.pass)
                    && arg.value.as_var().is_some() == is_variable
                {
                    self.put(reg, arg.value, arg.ty);
                    registers.insert(reg);
                }
            }
        }
        registers
    }

    pub fn result_registers(&self, convention: &'static Convention, call: &Call) -> RegSet {
        let mut registers = RegSet::EMPTY;
        for (_, reg) in convention.results_of(self.func, call) {
            registers.insert(reg);
        }
        registers
    }

    /// Copies the results of the call that was just made.
    pub fn take_results(&mut self, convention: &'static Convention, call: &Call) {
        for (var, reg) in convention.results_of(self.func, call) {
            if let Some(dst) = self.wanted(var) {
                self.copy(dst, reg);
            }
        }
    }

    /// Sets the registers of the function's own results, and tells which they are.
    pub fn give_results(&mut self, convention: &'static Convention, values: &[Operand]) -> RegSet {
        let (mut results, mut next) = (RegSet::EMPTY, convention.result_assigner());
        for (&value, &ty) in values.iter().zip(&self.func.results) {
            let reg = next(ty);
            self.put(reg, value, ty);
            results.insert(reg);
        }
        results
    }

    /// Whether an instruction is a call that can take the place of the return after it.
    pub fn may_jump_instead(&self, convention: &'static Convention, id: InstId) -> bool {
        let func = self.func;
        let Inst::Call(call) = &func[id] else {
            return false;
        };
        let Some(Inst::Return(values)) = func.next(id).map(|next| &func[next]) else {
            return false;
        };
        let mut passes = func
            .params
            .iter()
            .map(|param| param.pass)
            .chain(call.args.iter().map(|arg| arg.pass));
        call.flags.contains(CallFlags::TAIL)
            && call.exception.is_none()
            && allows_tail_calls(&func.settings)
            && values.len() <= call.results.len()
            && values
                .iter()
                .zip(&call.results)
                .all(|(&value, &result)| value == result.into())
            && convention.assign_all(&call.args).stack_bytes == 0
            && passes.all(|pass| matches!(pass, PassMode::Scalar | PassMode::ByValue { .. }))
    }
}
