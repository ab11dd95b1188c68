//! The rare operations. A `wasm32-wasi` program has one thread, so atomic and thread-local data are ordinary.
//! The object then tells the linker to keep it out of a shared memory.

use super::Emitter;
use limpide_ir::{
    Access, Address, Asm, AsmPlace, AtomicOp, BinaryOp, Cond, Intrinsic, IntrinsicCall, Operand,
    Type,
};

impl Emitter<'_> {
    pub(super) fn intrinsic(&mut self, call: &IntrinsicCall) {
        let args = &call.args;
        self.body.features.single_thread |= matches!(
            call.op,
            Intrinsic::AtomicLoad(..)
                | Intrinsic::AtomicStore(..)
                | Intrinsic::AtomicUpdate(..)
                | Intrinsic::AtomicCompareExchange(..)
                | Intrinsic::Fence(_)
        );
        let has_result = match call.op {
            Intrinsic::Prefetch { .. } | Intrinsic::Fence(_) | Intrinsic::EnterScope(_) => false,
            Intrinsic::Check(_) => unreachable!("the verifier refuses a check here"),
            Intrinsic::Nop => {
                self.body.op().nop();
                false
            }
            Intrinsic::Trap => {
                self.body.op().unreachable();
                false
            }
            Intrinsic::StackRestore => {
                self.push(args[0], Type::I32);
                self.set_stack_pointer();
                false
            }
            Intrinsic::AtomicStore(ty, _) => {
                self.store(args[0].into(), args[1], ty);
                false
            }
            op => {
                self.intrinsic_value(op, args);
                true
            }
        };
        if has_result && call.dst.is_none() {
            self.body.op().drop();
        }
    }

    fn intrinsic_value(&mut self, op: Intrinsic, args: &[Operand]) {
        match op {
            Intrinsic::Alloca { align } => self.allocate(args[0], align),
            Intrinsic::Vector(op, _) => self.vector(op, args),
            Intrinsic::Machine(op) => self.machine_operation(op, args),
            Intrinsic::StackSave => self.get_stack_pointer(),
            Intrinsic::FrameAddress => self.body.get(self.frame.base()),
            Intrinsic::ThreadLocal => self.push(args[0], Type::I32),
            Intrinsic::AtomicLoad(ty, _) => {
                self.load(args[0].into(), Access::plain(ty), ty.widened())
            }
            Intrinsic::AtomicUpdate(op, ty, _) => self.update(args[0].into(), ty, |this, old| {
                this.push(args[1], ty);
                if op == AtomicOp::Add {
                    this.body.get(old);
                    this.apply(BinaryOp::Add, ty.widened());
                }
            }),
            Intrinsic::AtomicCompareExchange(ty, _) => {
                self.update(args[0].into(), ty, |this, old| {
                    this.push(args[2], ty);
                    this.body.op().local_get(old).local_get(old);
                    this.push(args[1], ty);
                    if ty < Type::I32 {
                        this.extend(false, Type::I32, ty, Type::I32);
                    }
                    this.relate(Cond::Eq, ty.widened());
                    this.body.op().select();
                })
            }
            _ => unreachable!("{op:?} is refused, or resolved before a back end runs"),
        }
    }

    /// An `asm` statement without instructions, which portable code uses to hold optimizers back. Each output gets
    /// the input that shares its register.
    pub(super) fn barrier(&mut self, asm: &Asm) {
        let tied_to = |number: usize| {
            let mut inputs = asm
                .operands
                .iter()
                .filter(|operand| operand.constraint.parse() == Ok(number));
            inputs.find_map(|operand| {
                if let AsmPlace::Input(value) = operand.place {
                    Some(value)
                } else {
                    None
                }
            })
        };
        let outputs = asm
            .operands
            .iter()
            .enumerate()
            .filter_map(|(number, operand)| match operand.place {
                AsmPlace::InOut(value, var) => Some((var, value)),
                AsmPlace::Output(var) => Some((var, tied_to(number).unwrap_or(Operand::Undefined))),
                AsmPlace::Input(_) | AsmPlace::Memory(_) | AsmPlace::Stored { .. } => None,
            });
        let outputs: Vec<_> = outputs.collect();
        for &(var, value) in &outputs {
            let ty = self.func.type_of(var);
            self.push(value, ty);
            self.reinterpret(self.pushed_type(value, ty), ty);
        }
        for &(var, _) in outputs.iter().rev() {
            self.assign(var);
        }
    }

    /// Stores what `compute` makes of the old value, which it finds in a local, and pushes the old value.
    fn update(&mut self, address: Address, ty: Type, compute: impl FnOnce(&mut Self, u32)) {
        self.load(address, Access::plain(ty), ty.widened());
        let old = self.set_aside(ty.widened(), 0);
        self.store_with(address, ty, ty.widened(), |this| compute(this, old));
        self.body.get(old);
    }
}
