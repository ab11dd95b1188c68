//! Calls and signatures, after the calling convention has taken aggregates apart.

use crate::{GlobalId, LikelyCallee, Operand, Type, Var};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

/// How an argument travels. For `ByValue` and those after it the value is an address, on both sides of the call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum PassMode {
    /// In the next free argument register of its class, or else in the next stack words.
    Scalar,
    /// The bytes at the address are copied among the stack arguments; the callee gets the address of its copy.
    ByValue { size: u32, align: u32 },
    /// Where the callee writes its result: in `rdi` (and returned in `rax` by the back end), or in `x8`.
    ResultPointer,
    /// Like `ResultPointer`, for `count` 16-byte long doubles that travel on the x87 stack. No pointer is passed:
    /// the callee points at room of its own and loads from it on return, and the caller stores after the call.
    X87Result { count: u8 },
    /// The frame around a nested function, in a register that carries no argument: `r10` or `x18`. A trampoline
    /// can set that without knowing the other arguments, so an object that defines such a function asks for an
    /// executable stack.
    StaticLink,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Arg {
    pub value: Operand,
    pub ty: Type,
    pub pass: PassMode,
}

impl Arg {
    pub fn scalar(ty: Type, value: Operand) -> Arg {
        Arg {
            value,
            ty,
            pass: PassMode::Scalar,
        }
    }
}

/// Which registers and which part of the stack a call uses, and which registers it preserves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Abi {
    /// The target's own.
    #[default]
    Standard,
    /// That of Windows and UEFI, which x86-64 offers as `ms_abi`.
    Microsoft,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct CallFlags: u8 {
        /// The callee may be variadic, so x86-64 must pass the count of vector registers.
        const VARIADIC = 1;
        /// The next instruction returns the results, and the callee needs nothing in the caller's frame.
        /// A back end may jump instead of calling.
        const TAIL = 2;
        /// The callee follows [`Abi::Microsoft`].
        const MS_ABI = 1 << 7;
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Call {
    pub callee: Operand,
    pub args: SmallVec<[Arg; 4]>,
    /// Every result, used or not. Each takes the next result register of its class.
    pub results: SmallVec<[Var; 4]>,
    pub flags: CallFlags,
    /// If there is one, an exception or a cancellation that unwinds the callee stops here for the caller's cleanups.
    /// The variable is zero after an ordinary return. Otherwise it is the address of the exception, the results are
    /// undefined, and the code must end by passing it to `_Unwind_Resume`.
    pub exception: Option<Var>,
    /// Only with a profile.
    pub likely_callee: Option<LikelyCallee>,
}

impl Call {
    #[inline]
    pub fn abi(&self) -> Abi {
        if self.flags.contains(CallFlags::MS_ABI) {
            Abi::Microsoft
        } else {
            Abi::Standard
        }
    }

    /// The function that is called, unless the call is indirect.
    #[inline]
    pub fn direct_callee(&self) -> Option<GlobalId> {
        if let Operand::Global(global, 0) = self.callee {
            Some(global)
        } else {
            None
        }
    }
}

/// The type of a function that is defined elsewhere. WebAssembly must declare it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Signature {
    pub params: SmallVec<[Type; 8]>,
    pub results: SmallVec<[Type; 4]>,
}
