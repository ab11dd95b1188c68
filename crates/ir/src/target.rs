//! The machines that code can be generated for.

use crate::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    X86_64,
    AArch64,
    Wasm32,
}

impl Target {
    pub const ALL: [Target; 3] = [Target::X86_64, Target::AArch64, Target::Wasm32];
    pub const HOST: Target = if cfg!(target_arch = "aarch64") {
        Target::AArch64
    } else {
        Target::X86_64
    };

    pub fn triple(self) -> &'static str {
        match self {
            Target::X86_64 => "x86_64-linux-gnu",
            Target::AArch64 => "aarch64-linux-gnu",
            Target::Wasm32 => "wasm32-wasi",
        }
    }

    /// Whether the code is for a processor, and not for an engine that translates it again.
    pub fn is_native(self) -> bool {
        self != Target::Wasm32
    }

    /// Whether a variable may have the type `V128`.
    pub fn has_vectors(self) -> bool {
        self != Target::Wasm32
    }

    /// Whether unoptimized code is translated in one pass, without SSA form.
    pub fn has_one_pass_translation(self) -> bool {
        self == Target::X86_64
    }

    /// What starts a comment in assembly text.
    pub fn assembly_comment(self) -> &'static str {
        if self == Target::X86_64 { "#" } else { "//" }
    }

    /// The integer type that holds an address.
    pub fn pointer(self) -> Type {
        match self {
            Target::X86_64 | Target::AArch64 => Type::I64,
            Target::Wasm32 => Type::I32,
        }
    }
}
