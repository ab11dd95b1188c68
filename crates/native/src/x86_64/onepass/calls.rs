//! Calls.

use super::Translator;

use super::parallel_move::{ValueMove, ValueMoves};
use super::values::OperandValue;

use crate::code::CodeSymbol;
use crate::convention::{ArgAssigner, ArgPlace};
use crate::onepass::FrameSpace;
use crate::reg::RegClass;

use crate::x86_64::environment::counts_vectors;
use crate::x86_64::inst::{AluOp, Inst as X86};
use crate::x86_64::operand::{Callee, Mem, Size};
use crate::x86_64::regs::{R11, RAX, RSP, SYSTEM_V, convention};
use crate::x86_64::sequences::{self, Emit};
use crate::x86_64::transfer::Catch;
use limpide_ir::{Arg, Call, CallFlags, PassMode, Type};

impl Translator<'_, '_> {
    pub(super) fn emit_call(&mut self, callee: Callee) {
        self.frame.is_needed = true;
        self.clear_upper_halves();
        self.emit(X86::Call(callee));
    }

    pub(super) fn clear_upper_halves(&mut self) {
        if self.clears_upper_halves {
            self.emit(sequences::zero_upper_halves());
        }
    }

    #[inline(never)]
    pub(super) fn call(&mut self, call: &Call) -> Result<(), String> {
        let mut places = convention(call.abi()).assigner();
        let mut moves = ValueMoves::new();
        let mut x87_results = None;
        for &Arg { value, ty, pass } in &call.args {
            let src = self.value(value);
            match (places.assign(ty, pass), pass) {
                (ArgPlace::Reg(reg), _) => moves.push(ValueMove::new(ty, reg, src)),
                (_, PassMode::X87Result { count }) => {
                    let kept = self.scratch();
                    self.put(Type::I64, kept.into(), src);
                    x87_results = Some((kept, count));
                }
                _ => {}
            }
        }
        if u64::from(places.stack_bytes) > FrameSpace::MAX_BYTES {
            return Err("the arguments of this call pass the limit of 2 GiB of stack".into());
        }
        let mut release = None;
        if places.stack_bytes > 0 {
            release = Some(self.push_arguments(call, &places));
        }

        let callee = match call.direct_callee() {
            Some(global) => Callee::Direct(CodeSymbol::Global(global)),
            None => {
                moves.push(ValueMove::new(Type::I64, R11, self.value(call.callee)));
                Callee::Indirect(R11.into())
            }
        };
        self.move_all(&moves);
        if call.flags.contains(CallFlags::VARIADIC | CallFlags::MS_ABI) {
            sequences::duplicate_float_arguments(self, &call.args);
        } else if call.flags.contains(CallFlags::VARIADIC) && counts_vectors(self.settings()) {
            // A variadic function is told in `al` how many vector registers hold arguments.
            let count = places.used[RegClass::Float as usize];
            self.load(Type::I32, RAX, OperandValue::Int(count.into()));
        }
        if self.clears_upper_halves && !sequences::passes_wide_values(&call.args) {
            self.clear_upper_halves();
        }
        self.frame.is_needed = true;
        self.out.call_catching(callee, Catch::of(call));

        if let Some(release) = release {
            self.emit(release);
        }
        if let Some((kept, count)) = x87_results {
            let to = self.memory_at(OperandValue::Mem(kept), 0);
            sequences::x87_pop_results(self, to, count);
        }
        self.take_results(call);
        Ok(())
    }

    /// Stores the arguments that travel on the stack, and gives the instruction that frees their
    /// room.
    #[inline(never)]
    fn push_arguments(&mut self, call: &Call, total: &ArgAssigner) -> X86 {
        let bytes = total.stack_bytes.next_multiple_of(16) as i32;
        self.frame.outgoing_bytes = self.frame.outgoing_bytes.max(bytes as u32);
        let mut release = X86::Alu {
            op: AluOp::Add,
            size: Size::S64,
            dst: RSP,
            src: bytes.into(),
        };
        if total.stack_align > 16 {
            let kept = self.scratch().plus(8);
            self.emit(sequences::store(Type::I64, kept, RSP));
            release = sequences::load(Type::I64, RSP, kept.into());
        }
        self.alu(AluOp::Sub, Size::S64, RSP, bytes);
        if total.stack_align > 16 {
            self.alu(AluOp::And, Size::S64, RSP, -(total.stack_align as i32));
        }
        let mut places = convention(call.abi()).assigner();
        for &Arg { value, ty, pass } in &call.args {
            let ArgPlace::Stack(offset) = places.assign(ty, pass) else {
                continue;
            };
            let to = Mem::at(RSP, offset as i32);
            if let PassMode::ByValue { size, .. } = pass {
                self.copy_argument(to, value, size);
            } else {
                let value = self.value(value);
                self.store_argument(to, ty, value);
            }
        }
        release
    }

    /// An `int` fills its whole word, as other compilers make it do, since hand-written assembly
    /// relies on that.
    fn store_argument(&mut self, to: Mem, ty: Type, value: OperandValue) {
        if ty != Type::I32 {
            self.put(ty, to.into(), value);
            return;
        }
        let word = if let OperandValue::Int(number) = value {
            OperandValue::Int(ty.signed(number))
        } else {
            self.load(ty, RAX, value);
            OperandValue::Reg(RAX)
        };
        self.put(Type::I64, to.into(), word);
    }

    fn take_results(&mut self, call: &Call) {
        match (&call.results[..], call.exception) {
            ([], None) => {}
            (&[var], None) => {
                let reg = SYSTEM_V.result_assigner()(self.func.type_of(var));
                self.assign(var, OperandValue::Reg(reg));
            }
            _ => self.take_several_results(call),
        }
    }

    #[inline(never)]
    fn take_several_results(&mut self, call: &Call) {
        let mut moves = ValueMoves::new();
        for (var, reg) in SYSTEM_V.results_of(self.func, call) {
            let dst = self.home(var);
            // An unused result may have the home of a later one.
            moves.retain(|earlier| earlier.dst != dst);
            moves.push(ValueMove::new(
                self.func.type_of(var),
                dst,
                OperandValue::Reg(reg),
            ));
        }
        self.move_all(&moves);
    }
}
