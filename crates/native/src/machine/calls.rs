//! The parts of calls, parameters and returns that only depend on the calling convention.
//!
//! Values reach their fixed registers by copies, which the allocator takes as hints:
//!
//! ```text
//! r = call f(a, 1)      →      x0 = a;  x1 = 1;  call f;  r = x0
//! ```

use super::frame::ARGUMENTS;
use super::patterns::{CallPatterns, Selecting};
use super::{Constant, MachineBuilder, Operation};
use crate::convention::{ArgAssigner, ArgPlace};
use crate::reg::RegSet;
use limpide_ir::{Abi, Arg, Call, CallFlags, Inst, InstId, Operand, PassMode};

/// Gives each parameter that the function reads its value.
pub fn receive_parameters<'a>(selector: &mut (impl CallPatterns + Selecting<'a>)) {
    let func = selector.builder().func;
    let convention = selector.builder().convention;
    for (param, place) in convention.parameters(func) {
        let build = selector.builder();
        let Some(dst) = build.wanted(param.var) else {
            continue;
        };
        match (place, param.pass) {
            (ArgPlace::Reg(reg), _) => build.copy(dst, reg),
            (ArgPlace::Stack(offset), PassMode::ByValue { .. }) => {
                let address = Operand::Slot(ARGUMENTS, offset as i32);
                build.define_constant(dst, Constant::Operand(address));
            }
            // An argument that is read again later could have been overwritten before the canary is checked.
            (ArgPlace::Stack(offset), _) if build.needs.canary.is_some() => {
                selector.load_parameter(dst, func.type_of(param.var), offset);
            }
            (ArgPlace::Stack(offset), _) => build.define_constant(dst, Constant::Argument(offset)),
            (ArgPlace::Absent, _) => selector.make_absent_parameter(dst),
        }
    }
}

impl<T: Operation> MachineBuilder<'_, T> {
    /// The registers and the stack that the named parameters take up. Variadic arguments come after them.
    pub fn named_parameters(&self) -> ArgAssigner {
        let mut assigner = self.convention.assigner();
        for param in &self.func.params {
            assigner.assign(self.func.type_of(param.var), param.pass);
        }
        if self.func.settings.general_registers_only {
            assigner.exhaust_float_registers();
        }
        assigner
    }

    /// The registers that may hold something when a variadic function is entered.
    pub fn variadic_parameter_registers(&self) -> RegSet {
        let mut registers = self.convention.parameter_registers(self.func);
        for of_class in self.convention.arguments {
            registers = registers.union(RegSet::of(of_class));
        }
        registers
    }

    /// Sets the registers among the arguments of a call, and tells which they are.
    pub fn give_arguments(&mut self, args: &[Arg], abi: Abi) -> RegSet {
        // Constants come last, so that their registers stay free for as long as possible.
        let variables = self.give_some_arguments(args, abi, |value| value.as_var().is_some());
        let constants = self.give_some_arguments(args, abi, |value| value.as_var().is_none());
        variables.union(constants)
    }

    fn give_some_arguments(
        &mut self,
        args: &[Arg],
        abi: Abi,
        is_chosen: impl Fn(Operand) -> bool,
    ) -> RegSet {
        let mut registers = RegSet::EMPTY;
        let mut assigner = (self.conventions)(abi).assigner();
        for arg in args {
            let place = assigner.assign(arg.ty, arg.pass);
            if let ArgPlace::Reg(reg) = place
                && is_chosen(arg.value)
            {
                self.put(reg, arg.value, arg.ty);
                registers.insert(reg);
            }
        }
        registers
    }

    pub fn result_registers(&self, call: &Call) -> RegSet {
        let mut registers = RegSet::EMPTY;
        for (_, reg) in (self.conventions)(call.abi()).results_of(self.func, call) {
            registers.insert(reg);
        }
        registers
    }

    /// Copies the results of the call that was just made.
    pub fn take_results(&mut self, call: &Call) {
        for (var, reg) in (self.conventions)(call.abi()).results_of(self.func, call) {
            if let Some(dst) = self.wanted(var) {
                self.copy(dst, reg);
            }
        }
    }

    /// Sets the registers of the function's own results, and tells which they are.
    pub fn give_results(&mut self, values: &[Operand]) -> RegSet {
        let mut registers = RegSet::EMPTY;
        let mut next_register = self.convention.result_assigner();
        for (&value, &ty) in values.iter().zip(&self.func.results) {
            let reg = next_register(ty);
            self.put(reg, value, ty);
            registers.insert(reg);
        }
        registers
    }

    /// Whether an instruction is a call that can become a jump, and so take the place of the return after it.
    pub fn is_tail_call(&self, id: InstId) -> bool {
        let func = self.func;
        let Inst::Call(call) = &func[id] else {
            return false;
        };
        let Some(Inst::Return(values)) = func.next(id).map(|next| &func[next]) else {
            return false;
        };
        if !self.allows_tail_calls
            || !call.flags.contains(CallFlags::TAIL)
            || call.exception.is_some()
            || call.abi() != func.abi
        {
            return false;
        }
        let returns_its_results = values.len() <= call.results.len()
            && values
                .iter()
                .zip(&call.results)
                .all(|(&value, &result)| value == result.into());
        // Any other way of passing needs code after the call.
        let is_plain = |pass| matches!(pass, PassMode::Scalar | PassMode::ByValue { .. });
        returns_its_results
            && self.convention.assign_all(&call.args).stack_bytes == self.convention.shadow_bytes
            && func.params.iter().all(|param| is_plain(param.pass))
            && call.args.iter().all(|arg| is_plain(arg.pass))
    }
}
