//! The memory that an instruction touches by itself. What a callee does is checked there.

use limpide_ir::{
    AccessKind::{self, Read, Write},
    Address, Inst, Intrinsic, IntrinsicCall, Operand, PassMode, VectorAccess, X87Op,
};
use smallvec::SmallVec;

/// The size of a `long double`.
const X87_BYTES: u64 = 16;

#[derive(Clone, Copy)]
pub struct Touch {
    pub kind: AccessKind,
    pub address: Address,
    pub size: u64,
    /// The address is expected to be a multiple of the size.
    pub is_aligned: bool,
}

impl Touch {
    pub fn unaligned(kind: AccessKind, address: impl Into<Address>, size: u64) -> Touch {
        Touch {
            kind,
            address: address.into(),
            size,
            is_aligned: false,
        }
    }

    /// Whether it stays inside an object that starts at its base.
    pub fn lies_within(self, object_size: u64) -> bool {
        let start = u64::try_from(self.address.normalized().offset);
        start.is_ok_and(|start| start.saturating_add(self.size) <= object_size)
    }
}

/// Visits each, in order. A masked access has none, since its mask decides.
#[inline]
pub fn for_each(inst: &Inst, mut visit: impl FnMut(Touch)) {
    match *inst {
        Inst::Load {
            address, access, ..
        }
        | Inst::Store {
            address, access, ..
        } => {
            let is_load = matches!(inst, Inst::Load { .. });
            let size = access.ty.bytes().into();
            visit(Touch {
                kind: if is_load { Read } else { Write },
                address,
                size,
                is_aligned: access.aligned || size == 1,
            });
        }
        Inst::CopyMemory { to, from, size, .. } => {
            visit(Touch::unaligned(Read, from, size));
            visit(Touch::unaligned(Write, to, size));
        }
        Inst::FillMemory { to, size, .. } => visit(Touch::unaligned(Write, to, size)),
        Inst::Call(ref call) => {
            for arg in &call.args {
                match arg.pass {
                    PassMode::ByValue { size, .. } => {
                        visit(Touch::unaligned(Read, arg.value, size.into()))
                    }
                    PassMode::X87Result { count } => {
                        let size = X87_BYTES * u64::from(count);
                        visit(Touch::unaligned(Write, arg.value, size));
                    }
                    PassMode::Scalar | PassMode::ResultPointer | PassMode::StaticLink => {}
                }
            }
        }
        Inst::Intrinsic(ref call) => for_each_of_intrinsic(call, visit),
        _ => {}
    }
}

fn for_each_of_intrinsic(call: &IntrinsicCall, mut visit: impl FnMut(Touch)) {
    let mut argument = |index: usize, kind, size: u64| {
        visit(Touch {
            is_aligned: true,
            ..Touch::unaligned(kind, call.args[index], size)
        })
    };
    match call.op {
        Intrinsic::AtomicLoad(ty, _) => argument(0, Read, ty.bytes().into()),
        Intrinsic::AtomicStore(ty, _)
        | Intrinsic::AtomicUpdate(_, ty, _)
        | Intrinsic::AtomicCompareExchange(ty, _) => argument(0, Write, ty.bytes().into()),
        Intrinsic::VectorMemory(VectorAccess::StreamStore, width) => {
            argument(0, Write, width.ty().bytes().into())
        }
        Intrinsic::X87(X87Op::From(_)) => argument(0, Write, X87_BYTES),
        Intrinsic::X87(X87Op::To(_) | X87Op::Compare(_)) => {
            for index in 0..call.args.len() {
                argument(index, Read, X87_BYTES);
            }
        }
        Intrinsic::X87(X87Op::Unary(_) | X87Op::Binary(_)) => {
            for index in 1..call.args.len() {
                argument(index, Read, X87_BYTES);
            }
            argument(0, Write, X87_BYTES);
        }
        _ => {}
    }
}

/// Visits the operands that do more than say where a touch is. An address among them may be used in any way later.
pub fn for_each_other_operand(inst: &Inst, mut visit: impl FnMut(Operand)) {
    let mut bases = SmallVec::<[_; 4]>::new();
    for_each(inst, |touch| bases.push(touch.address.normalized().base));
    inst.for_each_operand(|&operand| {
        let base = Address::from(operand).base;
        match bases.iter().position(|&touched| touched == base) {
            Some(index) => _ = bases.swap_remove(index),
            None => visit(operand),
        }
    });
}
