//! What the machine code around a function lets it assume and use. A kernel changes most of these.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MachineRules {
    /// Never allocated and never saved, with a bit for each [number](crate::Target::register_named). They still play
    /// the parts that the calling convention and single instructions give them.
    pub fixed_registers: u64,
    /// x86-64: nothing overwrites the 128 bytes below the stack pointer.
    pub red_zone: bool,
    /// What the stack pointer is a multiple of when the function makes a call.
    pub outgoing_align: u16,
    /// The same for when it is called, if a flag has said so.
    pub incoming_align: Option<u16>,
    /// x86-64: code without vector registers need not tell a variadic callee that it passes none.
    pub skips_vector_count: bool,
    pub x87: bool,
    /// A `long double` may be returned on the x87 stack.
    pub x87_results: bool,
    pub mmx: bool,
    pub aligns_loops: bool,
    pub aligns_jumps: bool,
    pub profiler: ProfilerCall,
}

impl MachineRules {
    /// What both processors' conventions ask of the stack at a call.
    pub const USUAL_STACK_ALIGN: u16 = 16;

    /// Whether the function may be called with the stack less aligned than the convention says.
    pub fn has_misaligned_callers(&self) -> bool {
        self.incoming_align.unwrap_or(self.outgoing_align) < Self::USUAL_STACK_ALIGN
    }
}

impl Default for MachineRules {
    fn default() -> MachineRules {
        MachineRules {
            fixed_registers: 0,
            red_zone: true,
            outgoing_align: MachineRules::USUAL_STACK_ALIGN,
            incoming_align: None,
            skips_vector_count: false,
            x87: true,
            x87_results: true,
            mmx: true,
            aligns_loops: true,
            aligns_jumps: true,
            profiler: ProfilerCall::default(),
        }
    }
}

/// x86-64: the call that `-pg` adds to a function.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ProfilerCall {
    /// This function has one. The rest says what it would be like.
    pub is_made: bool,
    /// It goes to `__fentry__` before the prologue, instead of to `mcount` after it.
    pub is_first: bool,
    /// Its address is listed in the section `__mcount_loc`.
    pub is_recorded: bool,
    /// A no-op of the same length stands in its place, until the program patches that.
    pub is_nop: bool,
}

/// Where the stack protector finds the canary's value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct StackGuard {
    pub kind: GuardKind,
    pub register: GuardRegister,
    /// From the register, if not where the C library has it.
    pub offset: Option<i32>,
    /// Stands for the offset.
    pub symbol: Option<ShortName>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum GuardKind {
    /// Where the target's C library keeps it.
    #[default]
    Usual,
    /// In the variable `__stack_chk_guard`.
    Global,
    /// At an offset from a register that differs from thread to thread.
    PerThread,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum GuardRegister {
    #[default]
    Usual,
    /// x86-64's segments.
    Fs,
    Gs,
    /// AArch64's system registers that can point at a thread's data.
    SpEl0,
    TpidrEl0,
    TpidrroEl0,
    TpidrEl1,
    TpidrEl2,
    TpidrEl3,
}

/// A symbol's name that is held in place, so that settings can be copied.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ShortName {
    bytes: [u8; 32],
    length: u8,
}

impl ShortName {
    /// Fails unless the name is one word that fits.
    pub fn new(name: &str) -> Option<ShortName> {
        let is_in_word = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.');
        if name.is_empty() || !name.bytes().all(is_in_word) {
            return None;
        }
        let mut bytes = [0; 32];
        bytes
            .get_mut(..name.len())?
            .copy_from_slice(name.as_bytes());
        let length = name.len() as u8;
        Some(ShortName { bytes, length })
    }

    pub fn as_str(&self) -> &str {
        str::from_utf8(&self.bytes[..self.length.into()]).expect("a name is ASCII")
    }
}
