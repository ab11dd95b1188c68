//! Calls, indirect jumps and returns: through the global offset table, through retpolines, and with landing pads.
//!
//! A retpoline makes a return do the work of an indirect jump, and keeps the processor's guess of where that return
//! goes in an idle loop:
//!
//! ```text
//!         call 2f
//!     1:  pause; lfence; jmp 1b
//!     2:  mov %r11, (%rsp)
//!         ret
//! ```
//!
//! `r11` must be free wherever control goes through one.

use super::assembler::Assembler;
use super::encode::encode_reaching;
use super::environment::branches_by_register;
use super::inst::{Inst, PlainOp};
use super::operand::{Callee, RegMem, Size};
use super::regs::{R11, RAX, SYSTEM_V};
use super::sequences::load;
use crate::code::{CodeSymbol, Label, Mark, Runtime};
use crate::settings::{calls_through_got, returns_twice};
use crate::syntax::{SymbolName, WriteText};
use limpide_ir::{Call, CodeModel, GlobalId, PassMode, Settings, Thunk, Type};
use object::elf;

/// Both thunks start with the call and the idle loop, and end with `int3`.
const CAPTURE_TEXT: &str = "\tcall .+12\n\tpause\n\tlfence\n\tjmp .-5\n";
const CAPTURE_BYTES: usize = 12;
const JUMP_THUNK: [u8; 18] = [
    0xe8, 7, 0, 0, 0, 0xf3, 0x90, 0x0f, 0xae, 0xe8, 0xeb, 0xf9, 0x4c, 0x89, 0x1c, 0x24, 0xc3, 0xcc,
];
const RETURN_THUNK: [u8; 19] = [
    0xe8, 7, 0, 0, 0, 0xf3, 0x90, 0x0f, 0xae, 0xe8, 0xeb, 0xf9, 0x48, 0x8d, 0x64, 0x24, 8, 0xc3,
    0xcc,
];

/// The code of a thunk, if an object with these settings defines it.
pub fn shared_thunk(runtime: Runtime, settings: &Settings) -> Option<&'static [u8]> {
    match runtime {
        Runtime::IndirectThunk if settings.protections.indirect_branch == Thunk::Shared => {
            Some(&JUMP_THUNK)
        }
        Runtime::ReturnThunk if settings.protections.function_return == Thunk::Shared => {
            Some(&RETURN_THUNK)
        }
        _ => None,
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TransferKind {
    Call,
    Jump,
}

impl TransferKind {
    #[inline]
    fn to(self, callee: Callee) -> Inst {
        match self {
            TransferKind::Call => Inst::Call(callee),
            TransferKind::Jump => Inst::JumpTo(callee),
        }
    }
}

/// What the code after a call takes for granted, even if an exception left the callee.
#[derive(Clone, Copy, Debug)]
pub struct Catch {
    x87_results: u8,
}

impl Catch {
    #[inline]
    pub fn of(call: &Call) -> Option<Catch> {
        call.exception?;
        let mut x87_results = 0;
        for arg in &call.args {
            if let PassMode::X87Result { count } = arg.pass {
                x87_results += count;
            }
        }
        Some(Catch { x87_results })
    }
}

pub(super) struct LandingPad {
    catch: Catch,
    resume: Label,
}

impl Assembler<'_> {
    pub(super) fn call(&mut self, callee: Callee) {
        self.call_catching(callee, None);
    }

    /// With a `catch`, the convention's register for an exception is set, whichever way the callee is left.
    pub fn call_catching(&mut self, callee: Callee, catch: Option<Catch>) {
        if self.buffer.settings.machine.profiler.is_made
            && let Some(profiler) = self.as_profiler(callee)
        {
            return self.call_profiler(profiler);
        }
        self.transfer(TransferKind::Call, callee);
        if catch.is_some() {
            self.buffer.mark(Mark::GuardedReturn);
        }
        if self.protections.track_branches
            && matches!(callee, Callee::Direct(symbol) if returns_twice(self.module, symbol))
        {
            self.branch_target();
        }
        if let Some(catch) = catch {
            let resume = self.new_label();
            self.emit(Inst::Zero {
                dst: SYSTEM_V.exception,
            });
            self.emit(Inst::Label(resume));
            self.landing_pads.push(LandingPad { catch, resume });
            self.buffer.has_landing_pads = true;
        }
    }

    /// Writes the pads of the calls so far. The unwinder must have been told that the frame exists here.
    pub fn write_landing_pads(&mut self) {
        for LandingPad { catch, resume } in std::mem::take(&mut self.landing_pads) {
            self.buffer.mark(Mark::LandingPad);
            self.branch_target();
            self.emit(Inst::Mov {
                size: Size::S64,
                dst: SYSTEM_V.exception,
                src: RAX.into(),
            });
            for _ in 0..catch.x87_results {
                self.emit(Inst::Plain(PlainOp::Fldz));
            }
            self.emit(Inst::Jump(resume));
        }
    }

    pub(super) fn jump_to(&mut self, callee: Callee) {
        self.transfer(TransferKind::Jump, callee);
    }

    #[inline]
    pub(super) fn transfer(&mut self, how: TransferKind, callee: Callee) {
        match callee {
            Callee::Direct(symbol) if self.module.settings.code_model == CodeModel::Large => {
                self.transfer_far(how, symbol)
            }
            Callee::Direct(symbol)
                if calls_through_got(self.module, &self.buffer.settings, symbol) =>
            {
                self.transfer_through_got(how, symbol);
            }
            Callee::Indirect(target) if self.protections.indirect_branch != Thunk::Keep => {
                if target != RegMem::Reg(R11) {
                    self.write(load(Type::I64, R11, target));
                }
                self.transfer_through_r11(how);
            }
            Callee::Indirect(target @ RegMem::Mem(_)) if self.protections.branches_by_register => {
                self.write(load(Type::I64, R11, target));
                self.transfer_through_r11(how);
            }
            Callee::Indirect(_) => {
                self.write(how.to(callee));
                self.after_indirect(how);
            }
            Callee::Direct(_) => self.write(how.to(callee)),
        }
    }

    #[cold]
    fn transfer_far(&mut self, how: TransferKind, symbol: CodeSymbol) {
        let callee = self.far_callee(symbol);
        self.transfer(how, callee);
    }

    pub(super) fn transfer_through_got(&mut self, how: TransferKind, symbol: CodeSymbol) {
        let entry = format!("{}@GOTPCREL(%rip)", SymbolName(self.module, symbol, 0));
        if branches_by_register(&self.buffer.settings) {
            self.load_from_got(symbol);
            return self.transfer_through_r11(how);
        }
        match how {
            TransferKind::Call => self.write_reaching(
                &format!("call *{entry}"),
                &[0xff, 0x15],
                elf::R_X86_64_GOTPCRELX,
                symbol,
            ),
            TransferKind::Jump => self.write_reaching(
                &format!("jmp *{entry}"),
                &[0xff, 0x25],
                elf::R_X86_64_GOTPCRELX,
                symbol,
            ),
        }
        self.after_indirect(how);
    }

    /// Loads the address of a symbol into `r11`.
    pub(super) fn load_from_got(&mut self, symbol: CodeSymbol) {
        let name = SymbolName(self.module, symbol, 0);
        let text = format!("movq {name}@GOTPCREL(%rip), %r11");
        self.write_reaching(
            &text,
            &[0x4c, 0x8b, 0x1d],
            elf::R_X86_64_REX_GOTPCRELX,
            symbol,
        );
    }

    fn after_indirect(&mut self, how: TransferKind) {
        self.stop_speculation_if(how == TransferKind::Jump && self.protections.traps_after_jump);
    }

    /// The linker recognizes these exact bytes too.
    pub(super) fn thread_address_through_got(&mut self, global: GlobalId) {
        let load = format!(
            "data16 leaq {}@tlsgd(%rip), %rdi",
            SymbolName::of(self.module, global)
        );
        self.write_reaching(
            &load,
            &[0x66, 0x48, 0x8d, 0x3d],
            elf::R_X86_64_TLSGD,
            CodeSymbol::Global(global),
        );
        let call = ".byte 0x66\n\trex64 call *__tls_get_addr@GOTPCREL(%rip)";
        self.write_reaching(
            call,
            &[0x66, 0x48, 0xff, 0x15],
            elf::R_X86_64_GOTPCRELX,
            CodeSymbol::Runtime(Runtime::ThreadAddress),
        );
    }

    /// An instruction that ends in the distance to a symbol, as its text or its bytes.
    pub(super) fn write_reaching(
        &mut self,
        text: &str,
        start: &[u8],
        kind: u32,
        symbol: CodeSymbol,
    ) {
        if !self.buffer.is_text {
            return encode_reaching(self.buffer, start, kind, symbol);
        }
        self.buffer.relocate(kind, symbol, 0);
        self.buffer.body.line(format_args!("\t{text}"));
    }

    fn transfer_through_r11(&mut self, how: TransferKind) {
        let callee = match self.protections.indirect_branch {
            Thunk::Inline => return self.transfer_through_inline_thunk(how),
            Thunk::Keep => Callee::Indirect(R11.into()),
            Thunk::Shared | Thunk::External => {
                if self.protections.pads_thunk_calls {
                    self.verbatim("\tcs\n", &[0x2e]);
                }
                Callee::Direct(CodeSymbol::Runtime(Runtime::IndirectThunk))
            }
        };
        self.write(how.to(callee));
        self.after_indirect(how);
    }

    fn transfer_through_inline_thunk(&mut self, how: TransferKind) {
        // A call skips the thunk, and then calls it.
        let length = JUMP_THUNK.len() as u8 - 1 + u8::from(self.protections.traps_after_return);
        if how == TransferKind::Call {
            self.verbatim(&format!("\tjmp .+{}\n", length + 2), &[0xeb, length]);
        }
        self.inline_thunk("\tmovq %r11, (%rsp)\n\tret\n", &JUMP_THUNK);
        if how == TransferKind::Call {
            let back = (length + 5).wrapping_neg();
            self.verbatim(
                &format!("\tcall .-{length}\n"),
                &[0xe8, back, 0xff, 0xff, 0xff],
            );
        }
    }

    pub(super) fn return_to_caller(&mut self) {
        match self.protections.function_return {
            Thunk::Keep => {
                self.write(Inst::Plain(PlainOp::Ret));
                self.stop_speculation_if(self.protections.traps_after_return);
            }
            Thunk::Inline => self.inline_thunk("\tleaq 8(%rsp), %rsp\n\tret\n", &RETURN_THUNK),
            Thunk::Shared | Thunk::External => {
                self.write(Inst::JumpTo(Callee::Direct(CodeSymbol::Runtime(
                    Runtime::ReturnThunk,
                ))));
            }
        }
    }

    fn inline_thunk(&mut self, ending: &str, code: &[u8]) {
        self.verbatim(CAPTURE_TEXT, &code[..CAPTURE_BYTES]);
        self.verbatim(ending, &code[CAPTURE_BYTES..code.len() - 1]);
        self.stop_speculation_if(self.protections.traps_after_return);
    }
}
