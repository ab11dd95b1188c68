//! The rare operations. A `wasm32-wasi` program has one thread, so atomic and thread-local data are ordinary.

use super::Emitter;
use limpide_ir::{Access, Address, AtomicOp, BinaryOp, Cond, Intrinsic, IntrinsicCall, Operand, Type};

impl Emitter<'_> {
    pub(super) fn intrinsic(&mut self, call: &IntrinsicCall) {
        let args = &call.args;
        let has_result = match call.op {
            Intrinsic::Prefetch { .. } | Intrinsic::Fence(_) => false,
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
            Intrinsic::VaStart => {
                // The caller passes the buffer of variadic arguments last.
                let buffer = self.func.params.len().saturating_sub(1) as u32;
                self.store_with(args[0].into(), Type::I32, Type::I32, |this| this.body.get(buffer));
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
            Intrinsic::StackSave => self.get_stack_pointer(),
            Intrinsic::FrameAddress => self.body.get(self.frame.base()),
            Intrinsic::ThreadLocal => self.push(args[0], Type::I32),
            Intrinsic::AtomicLoad(ty, _) => self.load(args[0].into(), Access::plain(ty), ty.widened()),
            Intrinsic::AtomicUpdate(op, ty, _) => self.update(args[0].into(), ty, |this, old| {
                this.push(args[1], ty);
                if op == AtomicOp::Add {
                    this.body.get(old);
                    this.apply(BinaryOp::Add, ty.widened());
                }
            }),
            Intrinsic::AtomicCompareExchange(ty, _) => self.update(args[0].into(), ty, |this, old| {
                this.push(args[2], ty);
                this.body.op().local_get(old).local_get(old);
                this.push(args[1], ty);
                if ty < Type::I32 {
                    this.extend(false, Type::I32, ty, Type::I32);
                }
                this.relate(Cond::Eq, ty.widened());
                this.body.op().select();
            }),
            _ => unreachable!("{op:?} is refused, or resolved before a back end runs"),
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
