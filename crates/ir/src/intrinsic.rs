//! Rare operations, which share one instruction so that passes need only know their [`crate::Effects`].

use crate::{
    BinaryOp, Cond, MachineOp, Operand, Scope, Type, UnaryOp, Var, VectorAccess, VectorOp,
    VectorWidth,
};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct IntrinsicCall {
    pub op: Intrinsic,
    pub args: SmallVec<[Operand; 3]>,
    pub dst: Option<Var>,
}

/// Each is documented as `(arguments) -> result`. Addresses and sizes have the target's pointer type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Intrinsic {
    /// `(size) -> address` of new room on the stack, kept until the function returns or restores the stack.
    Alloca {
        align: u32,
    },
    /// `() -> mark`
    StackSave,
    /// `(mark)`
    StackRestore,
    /// `(address)` of a `va_list` to fill in. `va_arg` and `va_copy` are ordinary code.
    VaStart,
    /// `() -> address` in this function's frame, where the caller's frame pointer is kept.
    FrameAddress,
    /// `() -> address`
    ReturnAddress,
    /// `(global) -> address` of this thread's copy: the only place where a thread-local global may appear.
    ThreadLocal,
    /// `(address)`
    Prefetch {
        write: bool,
        locality: u8,
    },
    /// `()` ends the program abnormally. `Unreachable` follows it.
    Trap,
    /// `()` does nothing, but takes an address, at which a debugger can stop.
    Nop,
    /// `(address) -> value`. Narrow atomic results are zero-extended to `I32`.
    AtomicLoad(Type, MemoryOrder),
    /// `(address, value)`
    AtomicStore(Type, MemoryOrder),
    /// `(address, value) -> old value`
    AtomicUpdate(AtomicOp, Type, MemoryOrder),
    /// `(address, expected, new) -> old value`. It stored if the old value is the expected one.
    AtomicCompareExchange(Type, MemoryOrder),
    /// `()`. A relaxed fence emits nothing, but still holds the optimizer back.
    Fence(MemoryOrder),
    X87(X87Op),
    Vector(VectorOp, VectorWidth),
    VectorMemory(VectorAccess, VectorWidth),
    Machine(MachineOp),
    /// `(a, b, c) -> a * b + c` on floats, rounded once.
    MultiplyAdd(Type),
    /// `(value) -> I32`: 1 if the value is a number after optimization. Resolved before a back end runs.
    IsConstant(Type),
    /// `(address) -> size`, as `__builtin_object_size`. Resolved before a back end runs.
    ObjectSize {
        kind: u8,
        /// As `__builtin_dynamic_object_size`: the answer may be computed while the program runs.
        dynamic: bool,
    },
    /// `(address, size) -> address`: the same address, which is that of a member of this size. It bounds the odd kinds
    /// of `ObjectSize`, and is resolved with them.
    /// A size of -1 stands for a flexible member, which reaches to the end of its object.
    Member,
    /// As `Member`, for a whole object whose size only the source tells: a global that is defined elsewhere, or what a
    /// parameter points to.
    Object,
    /// `()`: the function is now in this scope. Slots that were not alive start with undefined contents.
    EnterScope(Scope),
    /// `(base, offset)`: the address sanitizer's check of an access there. The offset is a constant.
    Check(crate::AccessCheck),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum MemoryOrder {
    Relaxed,
    Acquire,
    Release,
    AcquireRelease,
    Sequential,
}

/// The updates that processors have; front ends build the others from a compare-exchange loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum AtomicOp {
    Exchange,
    Add,
}

/// Arithmetic on x86-64's 80-bit `long double`, which stays in memory and is named by its address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum X87Op {
    /// `(to, left, right)`, for the four float operators.
    Binary(BinaryOp),
    /// `(to, from)`, for the three float operators.
    Unary(UnaryOp),
    /// `(left, right) -> I32`
    Compare(Cond),
    /// `(to, value)` from a signed `I64`, an `F32` or an `F64`.
    From(Type),
    /// `(from) -> value` as a signed `I64`, an `F32` or an `F64`.
    To(Type),
}

impl Intrinsic {
    /// The type of the argument at `index`, on a target whose addresses have type `pointer`.
    pub fn arg_type(self, index: usize, pointer: Type) -> Type {
        use Intrinsic::*;
        match self {
            IsConstant(ty) | MultiplyAdd(ty) => ty,
            Vector(op, width) => op.arg_type(width, index),
            // The verifier refuses an argument too many.
            Machine(op) => op.signature().args.get(index).copied().unwrap_or(pointer),
            VectorMemory(access, width) => access.arg_type(width, index, pointer),
            AtomicStore(ty, _)
            | AtomicUpdate(_, ty, _)
            | AtomicCompareExchange(ty, _)
            | X87(X87Op::From(ty))
                if index > 0 =>
            {
                ty.widened()
            }
            _ => pointer,
        }
    }
}
