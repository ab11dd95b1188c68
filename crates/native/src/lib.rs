//! Machine code, register allocation and ELF objects.
//!
//! [`compile_function`] turns one function into code that does not depend on where it will be placed, so several
//! threads may run it at once. [`finish`] puts that code and the module's data together.

mod aarch64;
mod asm;
mod buffer;
mod canary;
mod chunks;
pub mod code;
mod convention;
mod general_registers;
mod inline_asm;
pub mod machine;
pub mod object;
mod onepass;
mod options;
mod pool;
pub mod reg;
pub mod regalloc;
mod relax;
pub mod report;
mod settings;
mod switch;
mod syntax;
mod x86_64;

pub use code::FunctionCode;
pub use options::Options;

use limpide_ir::{Attributes, Function, Module, Target};
use limpide_source::{Diagnostic, Loc, Sources, Stage};

/// Memory that one thread reuses from function to function.
#[derive(Default)]
pub struct Scratch {
    assembler: x86_64::assembler::Workspace,
    onepass: x86_64::onepass::Workspace,
    optimized: x86_64::optimized::Compiler,
    aarch64: aarch64::Compiler,
}

pub enum Output {
    Object(Vec<u8>),
    /// Text for the system's assembler: it was asked for, or the unit holds assembly of its own.
    Assembly(Vec<u8>),
}

/// Reads only the module's globals, which need not all exist yet. The function is left in no particular state.
/// For AArch64 it must be in SSA form, even if it is not to be optimized.
pub fn compile_function(
    module: &Module,
    func: &mut Function,
    options: &Options,
    scratch: &mut Scratch,
) -> Result<FunctionCode, Diagnostic> {
    // Only the general registers are ever saved for a caller, so no others may be changed.
    func.settings.general_registers_only |= func.settings.saves_all_registers;
    if func.settings.general_registers_only {
        general_registers::confine(func)?;
    }
    let as_text = options.assembly || asm::needs_assembler(func);
    match module.target {
        Target::X86_64 => {}
        Target::AArch64 => return scratch.aarch64.compile(module, func, options, as_text),
        Target::Wasm32 => return Err(unsupported_target(module, func.at)),
    }
    let mut out =
        x86_64::assembler::Assembler::new(&mut scratch.assembler, module, func, options, as_text);
    if func.is_ssa {
        scratch.optimized.compile(module, func, options, &mut out)?;
    } else {
        if module.globals[func.global].has(Attributes::REALIGNS_STACK) {
            func.slots
                .iter_mut()
                .filter(|slot| slot.align == 16)
                .for_each(|slot| slot.align = x86_64::FORCED_ALIGN);
        }
        onepass::erase_scope_entries(func);
        x86_64::onepass::compile(module, func, options, &mut scratch.onepass, &mut out)?;
    }
    Ok(out.finish())
}

/// Lays out `functions` in the order given, and then the module's data.
pub fn finish(
    module: &Module,
    functions: &[FunctionCode],
    sources: &Sources,
    options: &Options,
) -> Result<Output, Diagnostic> {
    let machine = match module.target {
        Target::X86_64 => &x86_64::elf::MACHINE,
        Target::AArch64 => &aarch64::elf::MACHINE,
        Target::Wasm32 => return Err(unsupported_target(module, Loc::NONE)),
    };

    object::Unit {
        module,
        functions,
        sources,
        options,
        machine,
    }
    .write()
}

fn unsupported_target(module: &Module, at: Loc) -> Diagnostic {
    Diagnostic::error(
        Stage::Semantic,
        at,
        format!(
            "machine code for {} is not supported",
            module.target.triple()
        ),
    )
}
