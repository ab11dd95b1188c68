//! Calls, parameters and returns.

use super::Selector;
use crate::code::{CodeSymbol, Runtime};
use crate::convention::{ArgAssigner, ArgPlace};
use crate::machine::frame::{ARGUMENTS_SLOT, STACK_ALIGN};
use crate::machine::patterns::CallPatterns;
use crate::machine::receive_parameters;
use crate::reg::{Reg, RegClass, RegSet};
use crate::x86_64::environment::counts_vectors;
use crate::x86_64::inst::{Inst, PlainOp};
use crate::x86_64::operand::{Callee, Mem, Size};
use crate::x86_64::optimized::op::{Op, slot_memory};
use crate::x86_64::optimized::upper_halves::UpperHalves;
use crate::x86_64::regs::{R11, RAX, RCX, RDI, RSI, RSP, SYSTEM_V, convention};
use crate::x86_64::sequences::{self, Emit, MAX_INLINE_BYTES};
use crate::x86_64::transfer::Catch;
use limpide_ir::{self as ir, Abi, Arg, Call, CallFlags, Operand, PassMode, Type};

impl CallPatterns for Selector<'_> {
    fn enter(&mut self) {
        let func = self.build.func;
        if let Some(area) = self.register_save_slot {
            let incoming = self.build.variadic_parameter_registers();
            self.build.emit(Op::Define(incoming));
            let named = self.build.named_parameters();
            match func.abi {
                Abi::Standard => {
                    sequences::save_argument_registers(self, slot_memory(area), &named)
                }
                Abi::Microsoft => sequences::fill_shadow_space(self, slot_memory(area), &named),
            }
        } else {
            let incoming = self.build.convention.parameter_registers(func);
            self.build.emit(Op::Define(incoming));
        }
        receive_parameters(self);
        if let Some(canary) = self.build.needs.canary {
            sequences::set_canary(self, slot_memory(canary));
        }
    }

    fn load_parameter(&mut self, dst: Reg, ty: Type, offset: u32) {
        let src = slot_memory(ARGUMENTS_SLOT).plus(offset as i32);
        self.emit(sequences::load(ty, dst, src.into()));
    }

    fn make_absent_parameter(&mut self, dst: Reg) {
        // It points at room for a result, which is loaded onto the x87 stack on return.
        let src = self.x87_result();
        self.emit(Inst::Lea {
            size: Size::S64,
            dst,
            src,
        });
    }

    fn call(&mut self, call: &Call) {
        let is_tail = self.build.is_tail_call(self.build.current);
        // A tail call has none, and takes over the shadow space.
        if !is_tail {
            self.store_stack_arguments(call);
        }
        let callee = match call.direct_callee() {
            Some(global) => Callee::Direct(CodeSymbol::Global(global)),
            None if is_tail => Callee::Indirect(R11.into()),
            None => Callee::Indirect(self.reg_mem(call.callee, Type::I64)),
        };
        let mut arguments = self.build.give_arguments(&call.args, call.abi());
        if call.flags.contains(CallFlags::VARIADIC | CallFlags::MS_ABI) {
            arguments = arguments.union(sequences::duplicate_float_arguments(self, &call.args));
        } else if call.flags.contains(CallFlags::VARIADIC) && counts_vectors(self.settings()) {
            // A variadic callee is told in `al` how many vector registers to save.
            let vectors = SYSTEM_V.assign_all(&call.args).used[RegClass::Float as usize];
            self.put(RAX, Operand::Int(vectors.into()), Type::I32);
            arguments.insert(RAX);
        }
        let upper_halves = UpperHalves::passed_if(sequences::passes_wide_values(&call.args));
        if is_tail {
            // The epilogue must not restore the register that holds the address.
            if call.direct_callee().is_none() {
                self.put(R11, call.callee, Type::I64);
            }
            return self.build.emit(Op::TailCall {
                callee,
                arguments,
                upper_halves,
            });
        }
        self.note_callee(call.abi());
        let results = self.build.result_registers(call);
        self.build.emit(Op::Call {
            callee,
            arguments,
            results,
            catch: Catch::of(call),
            upper_halves,
        });
        self.build.take_results(call);
        for arg in &call.args {
            if let PassMode::X87Result { count } = arg.pass {
                let to = self.pointee(arg.value);
                sequences::x87_pop_results(self, to, count);
            }
        }
    }

    /// Copies or fills memory, given the arguments of `memmove` or `memset`.
    fn call_runtime(&mut self, function: Runtime, args: [Operand; 3]) {
        // The C library would use vector registers.
        if self.build.func.settings.general_registers_only {
            let [to, source, size] = args;
            let copies = function == Runtime::CopyMemory;
            self.put(RDI, to, Type::I64);
            self.put(if copies { RSI } else { RAX }, source, Type::I64);
            self.put(RCX, size, Type::I64);
            let op = if copies {
                PlainOp::RepMovsb
            } else {
                PlainOp::RepStosb
            };
            return self.emit(Inst::Plain(op));
        }
        let args = args.map(|value| Arg::scalar(Type::I64, value));
        let arguments = self.build.give_arguments(&args, Abi::Standard);
        self.note_callee(Abi::Standard);
        self.build.emit(Op::Call {
            callee: Callee::Direct(CodeSymbol::Runtime(function)),
            arguments,
            results: RegSet::EMPTY,
            catch: None,
            upper_halves: UpperHalves::Ignored,
        });
    }

    fn return_results(&mut self, values: &[Operand]) {
        let func = self.build.func;

        if let Some(canary) = self.build.needs.canary {
            sequences::check_canary(self, slot_memory(canary));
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
        let results = results.union(self.build.give_results(values));
        self.build.emit(Op::Return {
            results,
            upper_halves: UpperHalves::passed_if(sequences::returns_wide_values(func)),
        });
    }
}

impl Selector<'_> {
    fn x87_result(&mut self) -> Mem {
        let number = self
            .x87_result_slot
            .get_or_insert_with(|| self.build.new_slot(32, 16));
        slot_memory(*number)
    }

    pub(super) fn note_callee(&mut self, abi: Abi) {
        let changed = &mut self.build.needs.changed_by_calls;
        *changed = changed.union(convention(abi).caller_saved);
    }

    pub(super) fn start_variadic_arguments(&mut self, list: Operand) {
        let list = self.pointee(list);
        let named = self.build.named_parameters();
        let arguments = slot_memory(ARGUMENTS_SLOT);
        if self.build.func.abi == Abi::Microsoft {
            self.register_save_slot = Some(ARGUMENTS_SLOT);
            return sequences::microsoft_va_start(self, list, arguments, &named);
        }
        let size = sequences::register_save_bytes(self.settings());
        let new_slot = || self.build.new_slot(size, 16);
        let area = *self.register_save_slot.get_or_insert_with(new_slot);
        sequences::va_start(self, list, slot_memory(area), arguments, &named);
    }

    fn note_outgoing(&mut self, assigner: ArgAssigner) {
        let preferred = self.build.func.settings.machine.outgoing_align;
        let needs = &mut self.build.needs;
        needs.outgoing_align = needs.outgoing_align.max(preferred.into());
        needs.outgoing_align = needs.outgoing_align.max(assigner.stack_align);
        needs.outgoing_bytes = needs.outgoing_bytes.max(assigner.stack_bytes);
    }

    /// Settles the room that calls need at the bottom of the stack, for code that cannot wait until all have been selected.
    pub(super) fn measure_calls(&mut self) {
        if self.has_measured_calls {
            return;
        }
        self.has_measured_calls = true;
        let func = self.build.func;
        for id in func.all_insts() {
            if let ir::Inst::Call(call) = &func[id] {
                self.note_outgoing(convention(call.abi()).assign_all(&call.args));
            }
        }
        let needs = &mut self.build.needs;
        needs.outgoing_align = needs.outgoing_align.max(STACK_ALIGN);
        let rounded = needs
            .outgoing_bytes
            .checked_next_multiple_of(needs.outgoing_align);
        // So much is refused when the frame is laid out.
        needs.outgoing_bytes = rounded.unwrap_or(u32::MAX);
    }

    /// An `int` fills its whole word, as other compilers make it do, since hand-written assembly relies on that.
    fn store_whole_word(&mut self, to: Mem, value: Operand) {
        if let Operand::Int(number) = value {
            return self.store_operand(to, Operand::Int(Type::I32.signed(number)), Type::I64);
        }
        let mut word = self.reg(value, Type::I32);
        if self.build.survey.widths.has_dirty_upper_half(value) {
            let src = word;
            word = self.build.temp(Type::I64);
            self.mov(Size::S32, word, src);
        }
        self.emit(sequences::store(Type::I64, to, word));
    }

    /// Puts the `size` bytes at `object` among the arguments.
    fn pass_by_value(&mut self, to: Mem, object: Operand, size: u64) {
        if let Operand::Slot(slot, 0) = object
            && self.build.survey.facts.is_only_argument(slot)
            && self.build.func.slots[slot].size <= size.min(MAX_INLINE_BYTES)
        {
            // The stores that fill the slot are still to be selected, and will write straight to the argument.
            self.build.drop_slot(slot);
            self.argument_objects.insert(object, to);
        } else if size <= MAX_INLINE_BYTES {
            let from = self.pointee(object);
            sequences::copy_bytes(self, to, from, size);
        } else {
            self.put(RSI, object, Type::I64);
            self.emit(Inst::Lea {
                size: Size::S64,
                dst: RDI,
                src: to,
            });
            self.put(RCX, Operand::Int(size as i64), Type::I64);
            self.emit(Inst::Plain(PlainOp::RepMovsb));
        }
    }

    fn store_stack_arguments(&mut self, call: &Call) {
        let mut assigner = convention(call.abi()).assigner();
        for arg in &call.args {
            let ArgPlace::Stack(offset) = assigner.assign(arg.ty, arg.pass) else {
                continue;
            };
            let to = Mem::at(RSP, offset as i32);
            match arg.pass {
                PassMode::ByValue { size, .. } => self.pass_by_value(to, arg.value, size.into()),
                _ if arg.ty == Type::I32 => self.store_whole_word(to, arg.value),
                _ => self.store_operand(to, arg.value, arg.ty),
            }
        }
        self.note_outgoing(assigner);
    }
}
