//! The rare operations. A program has one thread here, so atomics are plain accesses.

use crate::machine::Interpreter;
use crate::value::RuntimeValue;
use crate::{Bits, RunResult, fault};
use limpide_ir::{Asm, AsmPlace, AtomicOp, Intrinsic};

impl Interpreter<'_> {
    pub(crate) fn intrinsic(
        &mut self,
        op: Intrinsic,
        args: &[RuntimeValue],
    ) -> RunResult<RuntimeValue> {
        use Intrinsic::*;
        let first = args.first().copied().unwrap_or_default();
        match op {
            Alloca { .. } => return Ok(RuntimeValue::pointer(self.stack_room(first.bits as u64)?)),
            StackSave => return Ok(RuntimeValue::number(self.stack_objects.len() as Bits)),
            StackRestore => {
                let least = self.frame().first_object + self.frame().func.slots.len();
                self.release_stack((first.bits as usize).clamp(least, self.stack_objects.len()));
            }
            EnterScope(scope) => self.enter_scope(scope)?,
            VaStart => self.start_va_list(first)?,
            FrameAddress | ReturnAddress => {
                return fault("the interpreter has no machine frames to take an address of");
            }
            ThreadLocal | Member | Object => return Ok(first),
            // The interpreter checks every access anyway.
            Check(_) => {}
            Prefetch { .. } | Nop | Fence(_) | IsConstant(_) => {}
            // The answers that say "unknown", as `resolve` gives them where it finds no better.
            ObjectSize { kind, .. } => {
                return Ok(RuntimeValue::number(if kind < 2 {
                    u64::MAX.into()
                } else {
                    0
                }));
            }
            Trap => return fault("the program ran into a trap"),
            AtomicLoad(ty, _) => return self.load(first, ty.bytes()),
            AtomicStore(ty, _) => self.store(first, ty.bytes(), args[1])?,
            AtomicUpdate(_, ty, _) | AtomicCompareExchange(ty, _) => {
                let old = self.load(first, ty.bytes())?;
                let new = match op {
                    AtomicUpdate(AtomicOp::Exchange, ..) => args[1],
                    AtomicUpdate(AtomicOp::Add, ..) => RuntimeValue {
                        bits: old.bits.wrapping_add(args[1].bits),
                        provenance: self.mix(&[old, args[1]]),
                    },
                    _ if old.bits == ty.unsigned(args[1].bits as i64).into() => args[2],
                    _ => old,
                };
                self.store(first, ty.bytes(), new)?;
                return Ok(old);
            }
            // An integer may be an address that has been through a `long double`.
            X87(op) => return Ok(RuntimeValue::exposed(self.x87(op, args)?)),
            Vector(op, width) => return self.vector(op, width, args),
            Machine(op) => {
                return fault(format!(
                    "the interpreter cannot run `{op}`, which is an instruction of {}",
                    op.target.triple()
                ));
            }
            VectorMemory(access, width) => return self.access_vector(access, width, args),
            MultiplyAdd(ty) => {
                let operands = [args[0].bits, args[1].bits, args[2].bits];
                return Ok(RuntimeValue::number(
                    self.floats.multiply_add(ty, operands)?,
                ));
            }
        }
        Ok(RuntimeValue::default())
    }

    /// Only assembly without instructions can run. Programs use it to hide a value or an access from the optimizer.
    pub(crate) fn asm(&mut self, asm: &Asm) -> RunResult {
        let has_output = asm
            .operands
            .iter()
            .any(|operand| matches!(operand.place, AsmPlace::Output(_)));
        if !asm.template.trim_ascii().is_empty() || has_output {
            return fault("the interpreter cannot run inline assembly");
        }
        let mut results = Vec::new();
        for operand in &asm.operands {
            if let AsmPlace::Input(input) | AsmPlace::Memory(input) | AsmPlace::InOut(input, _) =
                operand.place
            {
                self.expose(self.value(input));
            }
            if let AsmPlace::InOut(input, var) = operand.place {
                results.push((var, RuntimeValue::exposed(self.value(input).bits)));
            }
        }

        for (var, value) in results {
            self.assign(var, value);
        }
        Ok(())
    }
}
