//! Machine code, register allocation and ELF objects.
//!
//! [`compile_function`] turns one function into code that does not depend on where it will be placed, so several
//! threads may run it at once. [`finish`] puts that code and the module's data together.
//!
//! | Folder | Holds |
//! |---|---|
//! | `machine` | The optimizing back end, for any processor. Start at `machine/driver.rs` |
//! | `regalloc` | Its register allocator |
//! | `x86_64`, `aarch64` | Each processor's patterns, frame and assembler |
//! | `onepass` | What the translation of unoptimized code in one pass needs |
//! | `debug` | Where statements, scopes and variables are in the finished code |
//! | `object` | ELF and DWARF |

mod aarch64;
mod asm;
mod buffer;
mod canary;
mod chunks;
pub mod code;
mod convention;
mod debug;
mod general_registers;
mod inline_asm;
pub mod machine;
pub mod object;
mod onepass;
mod options;
mod parts;
mod pool;
pub mod reg;
pub mod regalloc;
mod relax;
pub mod report;
mod settings;
mod shadow;
mod switch;
mod syntax;
mod x86_64;

pub use code::FunctionCode;
pub use options::NativeOptions;

use limpide_ir::{AsmSyntax, Function, Module, Settings, Target};
use limpide_source::{Diagnostic, Loc, Sources, Stage};

/// Memory that one thread reuses from function to function.
#[derive(Default)]
pub struct Scratch {
    x86_64_assembler: x86_64::assembler::Workspace,
    x86_64_one_pass: x86_64::onepass::OnePassWorkspace,
    x86_64_driver: machine::DriverWorkspace<x86_64::optimized::Op>,
    aarch64: aarch64::AArch64Workspace,
}

/// A whole unit.
pub enum NativeOutput {
    Object(Vec<u8>),
    /// Text for the system's assembler: it was asked for, or the unit holds assembly of its own.
    Assembly(Vec<u8>),
}

/// Reads only the module's globals, which need not all exist yet. The function is left in no particular state.
/// For AArch64 it must be in SSA form, even if it is not to be optimized.
pub fn compile_function(
    module: &Module,
    func: &mut Function,
    options: &NativeOptions,
    scratch: &mut Scratch,
) -> Result<FunctionCode, Diagnostic> {
    // Only the general registers are ever saved for a caller, so no others may be changed.
    func.settings.general_registers_only |= func.settings.saves_all_registers;
    if func.settings.general_registers_only {
        general_registers::confine(func)?;
    }
    check_vector_widths(module, func)?;
    match module.target {
        Target::X86_64 => compile_for_x86_64(module, func, options, scratch),
        Target::AArch64 => aarch64::compile(module, func, options, &mut scratch.aarch64),
        Target::Wasm32 => Err(unsupported_target(module, func.at)),
    }
}

fn check_vector_widths(module: &Module, func: &Function) -> Result<(), Diagnostic> {
    let widest = module.target.widest_vector(func.settings.features);
    let mut vectors = func.vars.iter().filter(|var| var.ty.is_vector());
    match vectors.find(|var| var.ty.vector_width() > widest) {
        Some(var) => {
            let message = format!(
                "the function's features have no register for a {}",
                var.ty.name()
            );
            Err(Diagnostic::error(Stage::Semantic, func.at, message))
        }
        None => Ok(()),
    }
}

/// A function in SSA form goes through the optimizing back end, and any other is translated in one pass.
fn compile_for_x86_64(
    module: &Module,
    func: &mut Function,
    options: &NativeOptions,
    scratch: &mut Scratch,
) -> Result<FunctionCode, Diagnostic> {
    if func.settings.is_naked && x86_64::far::needs_table_register(module, func) {
        return Err(Diagnostic::error(
            Stage::Semantic,
            func.at,
            settings::NAKED_WITH_FRAME,
        ));
    }
    x86_64::environment::fit(module, func)?;
    let reserved = |func: &Function| match func.is_ssa {
        true => reg::RegSet::EMPTY,
        false => x86_64::onepass::reserved_registers(module, func),
    };
    let has_assembly = asm::prepare(func, module, &x86_64::inline_asm::DIALECT, reserved);
    let as_text = has_assembly || options.assembly;
    let mut out = x86_64::assembler::Assembler::new(
        &mut scratch.x86_64_assembler,
        module,
        func,
        options,
        as_text,
    );
    if func.is_ssa {
        let cpu = x86_64::optimized::X86_64 { module, func, out };
        return machine::compile(cpu, module, func, options, &mut scratch.x86_64_driver);
    }
    onepass::erase_scope_entries(func);
    x86_64::onepass::compile(
        module,
        func,
        options,
        &mut scratch.x86_64_one_pass,
        &mut out,
    )?;
    let mut code = out.finish();
    if options.debug {
        let slots = scratch.x86_64_one_pass.slot_places();
        debug::describe_unoptimized(func, slots, &mut code);
    }
    Ok(code)
}

/// Lays out `functions` in the order given, and then the module's data.
pub fn finish(
    module: &Module,
    functions: &[FunctionCode],
    sources: &Sources,
    options: &NativeOptions,
) -> Result<NativeOutput, Diagnostic> {
    let machine = match module.target {
        Target::X86_64 => &x86_64::elf::MACHINE,
        Target::AArch64 => &aarch64::elf::MACHINE,
        Target::Wasm32 => return Err(unsupported_target(module, Loc::NONE)),
    };

    let unit = object::CompiledUnit {
        module,
        functions,
        sources,
        options,
        machine,
    };
    match unit.write()? {
        NativeOutput::Assembly(text) if options.assembly && is_all_intel(module, functions) => {
            Ok(NativeOutput::Assembly(x86_64::intel::listing(&text)))
        }
        output => Ok(output),
    }
}

/// Whether the unit's text is to be in Intel's syntax, and can be.
fn is_all_intel(module: &Module, functions: &[FunctionCode]) -> bool {
    let is_intel = |settings: &Settings| settings.asm_syntax == AsmSyntax::Intel;
    is_intel(&module.settings)
        && functions.iter().all(|code| is_intel(&code.settings))
        && x86_64::intel::can_name_symbols(module)
}

/// Whether a function can return values of these types, each in a register.
pub fn results_fit_registers(target: Target, types: &[limpide_ir::Type]) -> bool {
    let convention = match target {
        Target::X86_64 => &x86_64::regs::SYSTEM_V,
        Target::AArch64 => &aarch64::regs::AAPCS64,
        Target::Wasm32 => return true,
    };
    let integers = types.iter().filter(|ty| ty.is_int()).count();
    integers <= convention.results[reg::RegClass::Int as usize].len()
        && types.len() - integers <= convention.results[reg::RegClass::Float as usize].len()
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
