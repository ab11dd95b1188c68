//! Calls, parameters, returns and variadic arguments.

use super::Selector;
use super::memory::MAX_INLINE_BYTES;
use crate::machine::patterns::CallPatterns;

use crate::aarch64::inst::{Inst, Mem};
use crate::aarch64::op::{Callee, Op};
use crate::aarch64::regs::{AAPCS64, SP, x};
use crate::code::{CodeSymbol, Runtime};
use crate::convention::ArgPlace;
use crate::machine::frame::{ARGUMENTS, STACK_ALIGN};
use crate::machine::receive_parameters;
use crate::reg::{Reg, RegSet};
use limpide_ir::{Abi, Arg, Call, Operand, PassMode, Slot, Type};

/// Holds the address for an indirect tail call. It carries no argument, and no epilogue changes it.
const TAIL_CALLEE: Reg = x(9);

/// Where a variadic function saves the argument registers of one class.
struct SaveArea {
    ty: Type,
    /// The offset just after the last register.
    end: i32,
}

const SAVE_BYTES: i32 = 192;
/// By class of registers.
const SAVE_AREAS: [SaveArea; 2] = [
    SaveArea {
        ty: Type::I64,
        end: 64,
    },
    SaveArea {
        ty: Type::V128,
        end: SAVE_BYTES,
    },
];

impl CallPatterns for Selector<'_> {
    fn enter(&mut self) {
        if let Some(slot) = self.register_save_slot {
            let incoming = self.build.variadic_parameter_registers();
            self.build.emit(Op::Define(incoming));
            self.save_argument_registers(slot);
        } else {
            let incoming = AAPCS64.parameter_registers(self.build.func);
            self.build.emit(Op::Define(incoming));
        }
        receive_parameters(self);
    }

    fn load_parameter(&mut self, dst: Reg, ty: Type, offset: u32) {
        self.emit(Inst::load(ty, dst, Mem::in_slot(ARGUMENTS, offset.into())));
    }

    fn make_absent_parameter(&mut self, _: Reg) {
        self.build.fail("AArch64 has no x87 stack");
    }

    fn call(&mut self, call: &Call) {
        let is_tail = self.build.is_tail_call(self.build.current);
        self.store_stack_arguments(&call.args);
        let callee = match call.direct_callee() {
            Some(global) => Callee::Direct(CodeSymbol::Global(global)),
            None if is_tail => {
                self.build.put(TAIL_CALLEE, call.callee, Type::I64);
                Callee::Indirect(TAIL_CALLEE)
            }
            None => Callee::Indirect(self.reg(call.callee, Type::I64)),
        };
        let arguments = self.build.give_arguments(&call.args, Abi::Standard);
        if is_tail {
            return self.build.emit(Op::TailCall { callee, arguments });
        }
        let results = self.build.result_registers(call);
        self.build.emit(Op::Call {
            callee,
            arguments,
            results,
            has_landing_pad: call.exception.is_some(),
        });
        self.build.take_results(call);
    }

    fn call_runtime(&mut self, function: Runtime, args: [Operand; 3]) {
        let args = args.map(|value| Arg::scalar(Type::I64, value));
        let arguments = self.build.give_arguments(&args, Abi::Standard);
        self.build.emit(Op::Call {
            callee: Callee::Direct(CodeSymbol::Runtime(function)),
            arguments,
            results: RegSet::EMPTY,
            has_landing_pad: false,
        });
    }

    fn return_results(&mut self, values: &[Operand]) {
        let results = self.build.give_results(values);
        self.build.emit(Op::Return { results });
    }
}

impl Selector<'_> {
    /// Stores the argument registers that the named parameters left over.
    fn save_argument_registers(&mut self, slot: Slot) {
        let named = self.build.named_parameters();
        for (class, area) in SAVE_AREAS.iter().enumerate() {
            let regs = AAPCS64.arguments[class];
            for (index, &reg) in regs.iter().enumerate().skip(named.used[class].into()) {
                let offset = area.end - (regs.len() - index) as i32 * area.ty.bytes() as i32;
                self.emit(Inst::store(area.ty, reg, Mem::in_slot(slot, offset.into())));
            }
        }
    }

    /// A `va_list` has the next argument on the stack, the end of the saved registers of each class, and how far
    /// below each end the next one lies.
    pub(super) fn start_variadic_arguments(&mut self, list: Operand) {
        let new_slot = || Slot::from_raw(self.build.new_slot(SAVE_BYTES as u64, 16));
        let slot = *self.register_save_slot.get_or_insert_with(new_slot);
        let named = self.build.named_parameters();
        let list = self.pointee(list);
        let next_on_stack = Operand::Slot(ARGUMENTS, named.stack_bytes as i32);
        self.store_operand(list, next_on_stack, Type::I64);
        for (class, area) in SAVE_AREAS.iter().enumerate() {
            let end_field = list.plus(8 + 8 * class as i64);
            self.store_operand(end_field, Operand::Slot(slot, area.end), Type::I64);

            let unnamed = AAPCS64.arguments[class].len() as i64 - i64::from(named.used[class]);
            let offset = -unnamed * i64::from(area.ty.bytes());
            let offset_field = list.plus(24 + 4 * class as i64);
            self.store_operand(offset_field, Operand::Int(offset), Type::I32);
        }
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
                    return self
                        .build
                        .fail("AArch64 passes so large or so aligned a value by reference");
                }
                PassMode::ByValue { size, .. } => self.copy_bytes(to, arg.value, size.into()),
                _ => self.store_operand(to, arg.value, arg.ty),
            }
        }
        let bytes = assigner.stack_bytes.next_multiple_of(STACK_ALIGN);
        self.build.needs.outgoing_bytes = self.build.needs.outgoing_bytes.max(bytes);
    }
}
