//! The builtins that need code of their own.
//!
//! The checker reduces the rest to plain nodes: constants, or calls to library functions. Families such as `clz`,
//! `clzl` and `clzll` are one builtin here, told apart by the type of the argument.

use super::BinaryOp;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builtin {
    /// `(size)` or `(size, constant alignment in bits)`
    Alloca,
    /// `(long value, long expected)`
    Expect,
    Unreachable,
    Trap,
    /// `(address, ...)`
    Prefetch,
    /// `(operand)`, not evaluated, and not constant as far as the checker can tell.
    ConstantP,
    /// `(constant)` that stands for a call of the library. Warnings do not take it for one that the source has.
    Folded,
    /// `(call, its constant result)`: the call is made, but a static initializer may take the result.
    UnlessStatic,
    /// `(pointer, constant kind)`, not evaluated. [`crate::constant::object_size`] knows the evident cases.
    ObjectSize,
    /// As `ObjectSize`, but the answer may be computed at run time.
    DynamicObjectSize,
    /// `(constant level)`
    FrameAddress,
    ReturnAddress,
    /// `(pointer to five words)`, yielding 0, and 1 when `LongJump` comes back to it.
    SetJump,
    /// `(pointer to five words)`
    LongJump,
    /// The platform's assembly with this index. It has an argument or a result of a pointer's size, or neither.
    Assembly(u8),
    /// `(pointer to an object)`
    ClearPadding,

    // Of one integer of any width. All but `ByteSwap` yield an `int`.
    /// This and the next may have a second argument, which is their result for zero.
    LeadingZeros,
    TrailingZeros,
    LeadingSignBits,
    FirstSet,
    PopCount,
    Parity,
    ByteSwap,

    // `(a, b, pointer to the result)`, of any three integer types. Yields a `_Bool`.
    AddOverflow,
    SubOverflow,
    MulOverflow,

    // Each `va_list` is passed by its address.
    VaStart,
    /// Yields the node's type.
    VaArg,
    /// `(to, from)`
    VaCopy,
    VaArgPack,
    VaArgPackLength,

    // Of real floating operands of one type.
    Abs,
    CopySign,
    SignBit,
    IsNan,
    /// -1 or 1 for the infinities, else 0.
    IsInfinite,
    IsFinite,
    IsNormal,
    /// `(nan, infinite, normal, subnormal, zero, x)`
    Classify,
    IsUnordered,
    IsLessOrGreater,
    /// `isless` and its like: an ordering that raises no exception for a NaN.
    QuietCompare(BinaryOp),
    /// `(real, imaginary)`
    Complex,

    // The first argument points to an integer or pointer of 1, 2, 4, 8 or 16 bytes, and values have that type.
    // Arithmetic on pointers is not scaled. An order is an `int`, not always constant.
    /// `(pointer, order)`
    AtomicLoad,
    /// `(pointer, value, order)`
    AtomicStore,
    /// `(pointer, value, order)`, yielding the old value.
    AtomicFetchThen(AtomicOp),
    /// `(pointer, value, order)`, yielding the new value.
    AtomicThenFetch(AtomicOp),
    /// `(pointer, pointer to the expected value, desired, weak, order, order on failure)`, yielding a `_Bool`.
    AtomicCompareExchange,
    /// `(order)`
    ThreadFence,
    SignalFence,

    /// `(a, mask)` or `(a, b, mask)`
    Shuffle,
    /// `(a, b, constant indices...)`, where -1 stands for any lane.
    ShuffleVector,
    /// `(vector)`, converted lane by lane to the node's type.
    ConvertVector,
}

/// The order of a `__sync` update: sequential, and a barrier even to later accesses that are not atomic.
pub const FULL_BARRIER: i128 = 0x8005;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AtomicOp {
    Exchange,
    Add,
    Sub,
    And,
    Or,
    Xor,
    Nand,
}
