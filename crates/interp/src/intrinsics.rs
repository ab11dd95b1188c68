//! The rare operations. A program has one thread here, so atomics are plain accesses.

use crate::machine::Machine;
use crate::{Bits, Step, fault};
use limpide_ir::{AtomicOp, BinaryOp, Intrinsic, Operand, Target, Test, Type, UnaryOp, X87Op, fold};
use rustc_apfloat::ieee::{Double, Single, X87DoubleExtended as Extended};
use rustc_apfloat::{Float, FloatConvert};

const X87_BYTES: u32 = 10;

fn converted<From: FloatConvert<To>, To: Float>(value: From) -> To {
    value.convert(&mut false).value
}

impl Machine<'_> {
    pub(crate) fn intrinsic(&mut self, op: Intrinsic, args: &[Bits]) -> Step<Bits> {
        use Intrinsic::*;
        let first = args.first().map_or(0, |&bits| bits as u64);
        match op {
            Alloca { .. } => return Ok(self.stack_room(first)?.into()),
            StackSave => return Ok(self.stack_objects.len() as Bits),
            StackRestore => {
                let least = self.frame().first_object + self.frame().func.slots.len();
                self.release_stack((first as usize).clamp(least, self.stack_objects.len()));
            }
            VaStart => self.start_va_list(first)?,
            FrameAddress | ReturnAddress => {
                return fault("the interpreter has no machine frames to take an address of");
            }
            ThreadLocal | Member => return Ok(first.into()),
            Prefetch { .. } | Fence(_) | IsConstant(_) | EnterScope(_) => {}
            ObjectSize { kind, .. } => return Ok(if kind < 2 { u64::MAX.into() } else { 0 }),
            Trap => return fault("the program ran into a trap"),
            AtomicLoad(ty, _) => return Ok(self.memory.load(first, ty.bytes())?),
            AtomicStore(ty, _) => self.memory.store(first, ty.bytes(), args[1])?,
            AtomicUpdate(_, ty, _) | AtomicCompareExchange(ty, _) => {
                let old = self.memory.load(first, ty.bytes())?;
                let new = match op {
                    AtomicUpdate(AtomicOp::Exchange, ..) => args[1],
                    AtomicUpdate(AtomicOp::Add, ..) => old.wrapping_add(args[1]),
                    _ if old == ty.unsigned(args[1] as i64).into() => args[2],
                    _ => old,
                };
                self.memory.store(first, ty.bytes(), new)?;
                return Ok(old);
            }
            X87(op) => return self.x87(op, args),
            Vector(op) => return Ok(op.evaluate(args)),
        }
        Ok(0)
    }

    /// Where a `va_list` points at its next argument on the stack.
    pub(crate) fn va_list_cursor(&self, list: u64) -> u64 {
        list.wrapping_add(if self.modules[0].target == Target::X86_64 { 8 } else { 0 })
    }

    /// The list says that the registers are used up, so `va_arg` finds every argument on the stack.
    fn start_va_list(&mut self, list: u64) -> Step {
        const REGISTERS_USED_UP: Bits = 48 | 176 << 32;
        if self.modules[0].target == Target::X86_64 {
            self.memory.store(list, 8, REGISTERS_USED_UP)?;
        } else {
            self.memory.bytes_mut(list, 32)?.fill(0);
        }
        Ok(self.memory.store(self.va_list_cursor(list), 8, self.frame().variadic.into())?)
    }

    /// The double nearest to the target's `long double` with these bits.
    pub(crate) fn narrow_long_double(&self, bits: Bits) -> f64 {
        let double: Double = match self.modules[0].target {
            Target::X86_64 => converted(Extended::from_bits(bits & ((1 << 80) - 1))),
            _ => converted(rustc_apfloat::ieee::Quad::from_bits(bits)),
        };
        f64::from_bits(double.to_bits() as u64)
    }

    fn x87(&mut self, op: X87Op, args: &[Bits]) -> Step<Bits> {
        let read = |index: usize| self.memory.load(args[index] as u64, X87_BYTES).map(Extended::from_bits);
        let result = match op {
            X87Op::Binary(BinaryOp::FAdd) => (read(1)? + read(2)?).value,
            X87Op::Binary(BinaryOp::FSub) => (read(1)? - read(2)?).value,
            X87Op::Binary(BinaryOp::FMul) => (read(1)? * read(2)?).value,
            X87Op::Binary(_) => (read(1)? / read(2)?).value,
            X87Op::Unary(UnaryOp::FNeg) => -read(1)?,
            X87Op::Unary(UnaryOp::FAbs) => read(1)?.abs(),
            X87Op::Unary(_) => return fault("'sqrtl' is not part of the interpreter's C library"),
            X87Op::From(Type::F32) => converted(Single::from_bits(args[1])),
            X87Op::From(Type::F64) => converted(Double::from_bits(args[1])),
            X87Op::From(_) => Extended::from_i128((args[1] as i64).into()).value,
            X87Op::To(Type::F32) => return Ok(converted::<_, Single>(read(0)?).to_bits()),
            X87Op::To(Type::F64) => return Ok(converted::<_, Double>(read(0)?).to_bits()),
            X87Op::To(_) => return Ok(read(0)?.to_i128(64).value as Bits),
            X87Op::Compare(cond) => {
                let order = read(0)?.partial_cmp(&read(1)?).map_or(f64::NAN, |order| (order as i8).into());
                let test = Test { cond, ty: Type::F64, left: fold::float(Type::F64, order), right: Operand::F64(0) };
                return Ok((fold::test(test) == Some(true)).into());
            }
        };
        self.memory.store(args[0] as u64, X87_BYTES, result.to_bits())?;
        Ok(0)
    }
}
