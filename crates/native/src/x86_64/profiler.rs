//! The call that `-pg` adds to each function, in the forms that a kernel's tracer wants: first of all, listed in a
//! table, or left as a no-op for the tracer to patch.

use super::assembler::Assembler;
use super::operand::Callee;
use super::transfer::TransferKind;
use crate::code::{CodeSymbol, Mark, Runtime};
use limpide_ir::Linking;

impl Assembler<'_> {
    /// The profiler, if that is what a call of the IR goes to.
    #[cold]
    pub(super) fn as_profiler(&self, callee: Callee) -> Option<CodeSymbol> {
        let Callee::Direct(symbol @ CodeSymbol::Global(global)) = callee else {
            return None;
        };
        (self.module.name_of(global) == self.module.target.profiler()?.name).then_some(symbol)
    }

    #[cold]
    pub(super) fn call_profiler(&mut self, profiler: CodeSymbol) {
        let call = self.buffer.settings.machine.profiler;
        if call.is_recorded {
            self.buffer.mark(Mark::ProfilerCall);
        }
        let is_first = profiler == CodeSymbol::Runtime(Runtime::EntryProfiler);
        if call.is_nop {
            self.verbatim(
                "\t.byte 0x0f, 0x1f, 0x44, 0, 0\n",
                &[0x0f, 0x1f, 0x44, 0, 0],
            );
        } else if is_first && self.module.linking != Linking::FixedExecutable {
            // The stub that binds a symbol lazily would change registers that the function has yet to read.
            self.transfer_through_got(TransferKind::Call, profiler);
        } else {
            self.transfer(TransferKind::Call, Callee::Direct(profiler));
        }
    }
}
