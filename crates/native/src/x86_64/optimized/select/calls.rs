//! Calls, parameters and returns.

use super::Selector;
use crate::code::{Runtime, Symbol};
use crate::convention::{ArgAssigner, ArgPlace};
use crate::machine::Constant;
use crate::reg::{RegClass, RegSet};
use crate::x86_64::inst::{Inst, PlainOp};
use crate::x86_64::operand::{Base, Callee, Mem, Size};
use crate::x86_64::optimized::op::{ARGUMENTS_SLOT, Op};
use crate::x86_64::regs::{R11, RAX, RCX, RDI, RSI, RSP, SYSTEM_V};
use crate::x86_64::sequences::{self, Emit, MAX_INLINE_BYTES};
use crate::x86_64::transfer::Catch;
use limpide_ir::{self as ir, Arg, Call, CallFlags, InstId, Operand, PassMode, Type};

pub(super) fn slot(number: u32) -> Mem {
    Mem::new(Base::Slot(number), 0)
}

impl Selector<'_, '_> {
    pub(super) fn receive_parameters(&mut self) {
        let func = self.build.func;
        let incoming = SYSTEM_V.parameter_registers(func);
        if let Some(area) = self.register_save_slot {
            let all = SYSTEM_V
                .arguments
                .iter()
                .fold(incoming, |all, regs| all.union(RegSet::of(regs)));
            self.build.emit(Op::Define(all));
            sequences::save_argument_registers(self, slot(area), &{ self.parameters });
        } else {
            self.build.emit(Op::Define(incoming));
        }
        sequences::split_parameters(self, func);
        for (param, place) in SYSTEM_V.parameters(func) {
            let Some(dst) = self.build.wanted(param.var) else {
                continue;
            };
            match (place, param.pass) {
                (ArgPlace::Reg(reg), _) => self.build.copy(dst, reg),
                (ArgPlace::Stack(offset), PassMode::ByValue { .. }) => {
                    let address = Operand::Slot(ir::Slot::from_raw(ARGUMENTS_SLOT), offset as i32);
                    self.build.define_constant(dst, Constant::Operand(address));
                }
                // An argument that is read again later could have been overwritten before the canary is checked.
                (ArgPlace::Stack(offset), _) if self.needs.canary.is_some() => {
                    let src = slot(ARGUMENTS_SLOT).plus(offset as i32);
                    self.emit(sequences::load(func.type_of(param.var), dst, src.into()));
                }
                (ArgPlace::Stack(offset), _) => {
                    self.build.define_constant(dst, Constant::Argument(offset))
                }
                (ArgPlace::Absent, _) => {
                    let src = self.x87_result();
                    self.emit(Inst::Lea {
                        size: Size::S64,
                        dst,
                        src,
                    });
                }
            }
        }
        if let Some(canary) = self.needs.canary {
            sequences::set_canary(self, slot(canary));
        }
    }

    fn x87_result(&mut self) -> Mem {
        slot(
            *self
                .x87_result_slot
                .get_or_insert_with(|| self.build.new_slot(32, 16)),
        )
    }

    pub(super) fn return_results(&mut self, values: &[Operand]) {
        let func = self.build.func;
        if func
            .previous(self.build.current)
            .is_some_and(|id| self.is_tail_call(id))
        {
            return;
        }
        if let Some(canary) = self.needs.canary {
            sequences::check_canary(self, slot(canary));
            self.build.emit(Op::CheckCanary);
        }
        let mut results = RegSet::EMPTY;
        for param in &func.params {
            match param.pass {
                PassMode::ResultPointer if values.is_empty() => {
                    self.put(RAX, param.var.into(), Type::I64);
                    results.insert(RAX);
                }
                PassMode::X87Result { count } => {
                    let from = self.x87_result();
                    sequences::x87_push_results(self, from, count);
                }
                _ => {}
            }
        }
        let results = results.union(self.build.give_results(&SYSTEM_V, values));
        sequences::join_results(self, func);
        self.build.emit(Op::Return { results });
    }

    fn is_tail_call(&self, id: InstId) -> bool {
        let realigns =
            self.build.module.globals[self.build.func.global].has(ir::Attributes::REALIGNS_STACK);
        self.needs.canary.is_none() && !realigns && self.build.may_jump_instead(&SYSTEM_V, id)
    }

    pub(super) fn call(&mut self, call: &Call) {
        let is_tail = self.is_tail_call(self.build.current);
        self.store_stack_arguments(&call.args);
        let callee = match call.direct_callee() {
            Some(global) => Callee::Direct(Symbol::Global(global)),
            None if is_tail => Callee::Indirect(R11.into()),
            None => Callee::Indirect(self.reg_mem(call.callee, Type::I64)),
        };
        let mut arguments = self.build.give_arguments(&SYSTEM_V, &call.args);
        if call.flags.contains(CallFlags::VARIADIC) {
            let vectors = SYSTEM_V.assign_all(&call.args).used[RegClass::Float as usize];
            self.put(RAX, Operand::Int(vectors.into()), Type::I32);
            arguments.insert(RAX);
        }
        if is_tail {
            // The epilogue must not restore the register that holds the address.
            if call.direct_callee().is_none() {
                self.put(R11, call.callee, Type::I64);
            }
            return self.build.emit(Op::TailCall { callee, arguments });
        }
        let results = self.build.result_registers(&SYSTEM_V, call);
        sequences::join_arguments(self, &call.args);
        self.build.emit(Op::Call {
            callee,
            arguments,
            results,
            catch: Catch::of(call),
        });
        sequences::split_results(self, &call.args);
        self.build.take_results(&SYSTEM_V, call);
        for arg in &call.args {
            if let PassMode::X87Result { count } = arg.pass {
                let to = self.pointee(arg.value);
                sequences::x87_pop_results(self, to, count);
            }
        }
    }

    /// Copies or fills memory, given the arguments of `memmove` or `memset`.
    pub(super) fn call_runtime(&mut self, function: Runtime, args: [Operand; 3]) {
        // The C library would use vector registers.
        if self.build.func.settings.general_registers_only {
            let (source, op) = if function == Runtime::CopyMemory {
                (RSI, PlainOp::RepMovsb)
            } else {
                (RAX, PlainOp::RepStosb)
            };
            for (reg, value) in [RDI, source, RCX].into_iter().zip(args) {
                self.put(reg, value, Type::I64);
            }
            return self.emit(Inst::Plain(op));
        }
        let arguments = self
            .build
            .give_arguments(&SYSTEM_V, &args.map(|value| Arg::scalar(Type::I64, value)));
        self.build.emit(Op::Call {
            callee: Callee::Direct(Symbol::Runtime(function)),
            arguments,
            results: RegSet::EMPTY,
            catch: None,
        });
    }

    fn note_outgoing(&mut self, assigner: ArgAssigner) {
        self.needs.outgoing_align = self.needs.outgoing_align.max(assigner.stack_align);
        self.needs.outgoing_bytes = self.needs.outgoing_bytes.max(assigner.stack_bytes);
    }

    /// The room that calls need at the bottom of the stack, for code that cannot wait until all have been selected.
    pub(super) fn measure_calls(&mut self) -> (u32, u32) {
        let func = self.build.func;
        if !std::mem::replace(&mut self.has_measured_calls, true) {
            for id in func.all_insts() {
                if let ir::Inst::Call(call) = &func[id] {
                    self.note_outgoing(SYSTEM_V.assign_all(&call.args));
                }
            }
        }
        let align = self.needs.outgoing_align.max(16);
        self.needs.outgoing_bytes = self
            .needs
            .outgoing_bytes
            .checked_next_multiple_of(align)
            .unwrap_or(u32::MAX);
        (self.needs.outgoing_bytes, align)
    }

    /// An `int` fills its whole word, as other compilers make it do, since hand-written assembly relies on that.
    fn store_whole_word(&mut self, to: Mem, value: Operand) {
        if let Operand::Int(number) = value {
            return self.store_operand(to, Operand::Int(Type::I32.signed(number)), Type::I64);
        }
        let mut word = self.reg(value, Type::I32);
        if self.build.survey.widths.has_litter(value) {
            let src = word;
            word = self.build.temp(Type::I64);
            self.mov(Size::S32, word, src);
        }
        self.emit(sequences::store(Type::I64, to, word));
    }

    fn store_stack_arguments(&mut self, args: &[Arg]) {
        let mut assigner = SYSTEM_V.assigner();
        for arg in args {
            let ArgPlace::Stack(offset) = assigner.assign(arg.ty, arg.pass) else {
                continue;
            };
            let to = Mem::at(RSP, offset as i32);
            match arg.pass {
                PassMode::ByValue { size, .. }
                    if let Operand::Slot(slot, 0) = arg.value
                        && self.build.survey.facts.is_only_argument(slot)
                        && self.build.func.slots[slot].size
                            <= size.min(MAX_INLINE_BYTES as u32).into() =>
                {
                    self.build.drop_slot(slot);
                    self.argument_objects.insert(arg.value, to);
                }
                PassMode::ByValue { size, .. } if u64::from(size) <= MAX_INLINE_BYTES => {
                    let from = self.pointee(arg.value);
                    sequences::copy_bytes(self, to, from, size.into());
                }
                PassMode::ByValue { size, .. } => {
                    self.put(RSI, arg.value, Type::I64);
                    self.emit(Inst::Lea {
                        size: Size::S64,
                        dst: RDI,
                        src: to,
                    });
                    self.put(RCX, Operand::Int(size.into()), Type::I64);
                    self.emit(Inst::Plain(PlainOp::RepMovsb));
                }
                _ if arg.ty == Type::I32 => self.store_whole_word(to, arg.value),
                _ => self.store_operand(to, arg.value, arg.ty),
            }
        }
        self.note_outgoing(assigner);
    }
}
