//! Calls, parameters, returns and variadic arguments.

use super::Selector;
use super::memory::MAX_INLINE_BYTES;
use crate::aarch64::frame::ARGUMENTS;
use crate::aarch64::inst::{Inst, Mem};
use crate::aarch64::op::{Callee, Op};
use crate::aarch64::regs::{AAPCS64, SP, x};
use crate::code::{Runtime, Symbol};
use crate::convention::ArgPlace;
use crate::machine::Constant;
use crate::reg::{Reg, RegSet};
use limpide_ir::{Arg, Call, InstId, Operand, PassMode, Slot, Type};

/// Holds the address for an indirect tail call. It carries no argument, and no epilogue changes it.
const TAIL_CALLEE: Reg = x(9);
/// For each class of argument registers: the type that they are saved as, and where in the save area they end.
const SAVE_AREA: [(Type, i32); 2] = [(Type::I64, 64), (Type::V128, 192)];

impl Selector<'_> {
    pub(super) fn receive_parameters(&mut self) {
        let func = self.build.func;
        let mut incoming = AAPCS64.parameter_registers(func);
        if self.register_save_slot.is_some() {
            incoming = AAPCS64
                .arguments
                .iter()
                .fold(incoming, |all, regs| all.union(RegSet::of(regs)));
        }
        self.build.emit(Op::Define(incoming));
        if let Some(area) = self.register_save_slot {
            self.save_argument_registers(area);
        }
        for (param, place) in AAPCS64.parameters(func) {
            let Some(dst) = self.build.wanted(param.var) else {
                continue;
            };
            match (place, param.pass) {
                (ArgPlace::Reg(reg), _) => self.build.copy(dst, reg),
                (ArgPlace::Stack(offset), PassMode::ByValue { .. }) => {
                    self.build.define_constant(
                        dst,
                        Constant::Operand(Operand::Slot(ARGUMENTS, offset as i32)),
                    );
                }
                // An argument that is read again later could have been overwritten before the canary is checked.
                (ArgPlace::Stack(offset), _) if self.needs.canary.is_some() => {
                    self.emit(Inst::load(
                        func.type_of(param.var),
                        dst,
                        Mem::in_slot(ARGUMENTS, offset.into()),
                    ));
                }
                (ArgPlace::Stack(offset), _) => {
                    self.build.define_constant(dst, Constant::Argument(offset))
                }
                (ArgPlace::Absent, _) => self.fail("AArch64 has no x87 stack"),
            }
        }
    }

    /// Stores the argument registers that the named parameters left over.
    fn save_argument_registers(&mut self, area: Slot) {
        for ((regs, named), (ty, end)) in AAPCS64
            .arguments
            .into_iter()
            .zip(self.parameters.used)
            .zip(SAVE_AREA)
        {
            for (index, &reg) in regs.iter().enumerate().skip(named.into()) {
                let offset = end - (regs.len() - index) as i32 * ty.bytes() as i32;
                self.emit(Inst::store(ty, reg, Mem::in_slot(area, offset.into())));
            }
        }
    }

    /// A `va_list` has the next argument on the stack, the end of the saved registers of each class, and how far
    /// below each end the next one lies.
    pub(super) fn start_variadic_arguments(&mut self, list: Operand) {
        let size = SAVE_AREA[1].1 as u64;
        let area = *self
            .register_save_slot
            .get_or_insert_with(|| Slot::from_raw(self.build.new_slot(size, 16)));
        let list = self.pointee(list);
        self.store_operand(
            list,
            Operand::Slot(ARGUMENTS, self.parameters.stack_bytes as i32),
            Type::I64,
        );
        for (class, (ty, end)) in SAVE_AREA.into_iter().enumerate() {
            let left =
                AAPCS64.arguments[class].len() as i64 - i64::from(self.parameters.used[class]);
            self.store_operand(
                list.plus(8 + 8 * class as i64),
                Operand::Slot(area, end),
                Type::I64,
            );
            self.store_operand(
                list.plus(24 + 4 * class as i64),
                Operand::Int(-left * i64::from(ty.bytes())),
                Type::I32,
            );
        }
    }

    pub(super) fn return_results(&mut self, values: &[Operand]) {
        if !self
            .build
            .func
            .previous(self.build.current)
            .is_some_and(|id| self.is_tail_call(id))
        {
            let results = self.build.give_results(&AAPCS64, values);
            self.build.emit(Op::Return { results });
        }
    }

    fn is_tail_call(&self, id: InstId) -> bool {
        self.needs.canary.is_none() && self.build.may_jump_instead(&AAPCS64, id)
    }

    pub(super) fn call(&mut self, call: &Call) {
        let is_tail = self.is_tail_call(self.build.current);
        self.store_stack_arguments(&call.args);
        let callee = match call.direct_callee() {
            Some(global) => Callee::Direct(Symbol::Global(global)),
            None if is_tail => {
                self.build.put(TAIL_CALLEE, call.callee, Type::I64);
                Callee::Indirect(TAIL_CALLEE)
            }
            None => Callee::Indirect(self.reg(call.callee, Type::I64)),
        };
        let arguments = self.build.give_arguments(&AAPCS64, &call.args);
        if is_tail {
            return self.build.emit(Op::TailCall { callee, arguments });
        }
        let results = self.build.result_registers(&AAPCS64, call);
        self.build.emit(Op::Call {
            callee,
            arguments,
            results,
            has_landing_pad: call.exception.is_some(),
        });
        self.build.take_results(&AAPCS64, call);
    }

    pub(super) fn call_runtime(&mut self, function: Runtime, args: [Operand; 3]) {
        let arguments = self
            .build
            .give_arguments(&AAPCS64, &args.map(|value| Arg::scalar(Type::I64, value)));
        self.build.emit(Op::Call {
            callee: Callee::Direct(Symbol::Runtime(function)),
            arguments,
            results: RegSet::EMPTY,
            has_landing_pad: false,
        });
    }

    fn store_stack_arguments(&mut self, args: &[Arg]) {
        let mut assigner = AAPCS64.assigner();
        for arg in args {
            let ArgPlace::Stack(offset) = assigner.assign(arg.ty, arg.pass) else {
                continue;
            };
            let to = Mem::at(SP, offset.into());
            match arg.pass {
                PassMode::ByValue { size, align }
                    if u64::from(size) > MAX_INLINE_BYTES || align > 16 =>
                {
                    return self.fail("AArch64 passes so large or so aligned a value by reference");
                }
                PassMode::ByValue { size, .. } => self.copy_bytes(to, arg.value, size.into()),
                _ => self.store_operand(to, arg.value, arg.ty),
            }
        }
        self.needs.outgoing_bytes = self
            .needs
            .outgoing_bytes
            .max(assigner.stack_bytes.next_multiple_of(16));
    }
}
