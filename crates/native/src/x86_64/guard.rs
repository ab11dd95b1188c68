//! Where the stack protector finds the canary's value, if that is not where the C library has it.
//!
//! | Flags after `-mstack-protector-` | Place |
//! |---|---|
//! | None | `%fs:40`, or `%gs:40` in the kernel's code model |
//! | `guard-reg=gs`, `guard-offset=8` | `%gs:8` |
//! | `guard-symbol=name` | `%fs:name` |
//! | `guard=global` | `__stack_chk_guard` |

use super::assembler::Assembler;
use crate::code::{CodeSymbol, Runtime};
use crate::syntax::SymbolName;
use limpide_ir::{CodeModel, GuardKind, GuardRegister, Linking, Settings, StackGuard};
use object::elf;

pub const USUAL_OFFSET: i32 = 40;
/// `movq ..., %r11`, up to its ModRM byte.
const LOAD: [u8; 2] = [0x4c, 0x8b];
/// Its ModRM byte, and its SIB byte if it has one, for three kinds of address.
const FROM_RIP: [u8; 1] = [0x1d];
const FROM_NUMBER: [u8; 2] = [0x1c, 0x25];
const FROM_R11: [u8; 1] = [0x1b];

pub fn is_usual(settings: &Settings) -> bool {
    settings.stack_guard == StackGuard::default() && settings.code_model != CodeModel::Kernel
}

/// A segment, as the assembler's text and as a prefix.
struct Segment {
    text: &'static str,
    prefix: &'static [u8],
}

fn segment(settings: &Settings) -> Segment {
    let guard = &settings.stack_guard;
    let is_gs = match guard.register {
        GuardRegister::Usual => settings.code_model == CodeModel::Kernel,
        register => register == GuardRegister::Gs,
    };
    let (text, prefix): (_, &[u8]) = match guard.kind {
        GuardKind::Global => ("", &[]),
        _ if is_gs => ("%gs:", &[0x65]),
        _ => ("%fs:", &[0x64]),
    };
    Segment { text, prefix }
}

impl Assembler<'_> {
    /// Loads the value into `r11`.
    pub(super) fn load_guard(&mut self) {
        let guard = self.buffer.settings.stack_guard;
        let Segment { text, prefix } = segment(&self.buffer.settings);
        let code = |address: &[u8]| [prefix, &LOAD, address].concat();
        if guard.kind != GuardKind::Global && guard.symbol.is_none() {
            let offset = guard.offset.unwrap_or(USUAL_OFFSET);
            let code = [code(&FROM_NUMBER), offset.to_le_bytes().into()].concat();
            return self.verbatim(&format!("\tmovq {text}{offset}, %r11\n"), &code);
        }
        let symbol = CodeSymbol::Runtime(Runtime::StackGuard);
        let name = SymbolName(self.module, symbol, 0);
        if self.module.linking == Linking::SharedLibrary {
            self.load_from_got(symbol);
            self.verbatim(&format!("\tmovq {text}(%r11), %r11\n"), &code(&FROM_R11));
        } else {
            let load = format!("movq {text}{name}(%rip), %r11");
            self.write_reaching(&load, &code(&FROM_RIP), elf::R_X86_64_PC32, symbol);
        }
    }
}
