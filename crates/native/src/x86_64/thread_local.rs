//! The sequences that find this thread's copy of a variable (Drepper, "ELF Handling For Thread-Local Storage").
//!
//! The linker recognizes their exact bytes, and may replace them by those of a cheaper model. So they are written
//! whole, and not chosen from the table.

use super::encode::{self, encode_reaching};
use super::forms::Form;
use super::inst::TlsModel;
use super::instance::FormInstance;
use super::operand::{Base, Mem, Size};
use super::print::register;
use super::regs::RAX;
use crate::buffer::Buffer;
use crate::code::{CodeSymbol, Runtime};
use crate::reg::Reg;
use crate::syntax::SymbolName;
use limpide_ir::GlobalId;
use object::elf;
use std::fmt::{Formatter, Result};

pub fn print(out: &mut Formatter, model: TlsModel, dst: Reg, name: SymbolName) -> Result {
    let dst = register(dst, Size::S64);
    match model {
        TlsModel::LocalExec => write!(out, "movq %fs:0, {dst}\n\taddq ${name}@tpoff, {dst}"),
        TlsModel::InitialExec => write!(
            out,
            "movq %fs:0, {dst}\n\taddq {name}@gottpoff(%rip), {dst}"
        ),
        TlsModel::GeneralDynamic => write!(
            out,
            "data16 leaq {name}@tlsgd(%rip), %rdi\n\t.value 0x6666\n\trex64 call __tls_get_addr@PLT"
        ),
        TlsModel::Descriptor => write!(
            out,
            "leaq {name}@tlsdesc(%rip), %rax\n\tcall *{name}@tlscall(%rax)\n\taddq %fs:0, %rax"
        ),
    }
}

pub fn encode(buffer: &mut Buffer, model: TlsModel, dst: Reg, global: GlobalId) {
    let variable = CodeSymbol::Global(global);
    let high_bit = dst.number() >> 3;
    let low_bits = dst.number() & 7;
    match model {
        TlsModel::LocalExec => {
            with_thread_pointer(buffer, Form::MovFromRm, dst);
            buffer.body.extend([0x48 | high_bit, 0x81, 0xc0 | low_bits]);
            buffer.relocate(elf::R_X86_64_TPOFF32, variable, 0);
            buffer.body.extend([0; 4]);
        }
        TlsModel::InitialExec => {
            with_thread_pointer(buffer, Form::MovFromRm, dst);
            let add = [0x48 | high_bit << 2, 0x03, low_bits << 3 | 5];
            encode_reaching(buffer, &add, elf::R_X86_64_GOTTPOFF, variable);
        }
        TlsModel::GeneralDynamic => {
            debug_assert_eq!(dst, RAX);
            let routine = CodeSymbol::Runtime(Runtime::ThreadAddress);
            encode_reaching(
                buffer,
                &[0x66, 0x48, 0x8d, 0x3d],
                elf::R_X86_64_TLSGD,
                variable,
            );
            encode_reaching(
                buffer,
                &[0x66, 0x66, 0x48, 0xe8],
                elf::R_X86_64_PLT32,
                routine,
            );
        }
        // The descriptor starts with a function, which gives the variable's distance from the thread pointer.
        TlsModel::Descriptor => {
            debug_assert_eq!(dst, RAX);
            encode_reaching(
                buffer,
                &[0x48, 0x8d, 0x05],
                elf::R_X86_64_GOTPC32_TLSDESC,
                variable,
            );
            buffer.relocate(elf::R_X86_64_TLSDESC_CALL, variable, 0);
            buffer.body.extend([0xff, 0x10]);
            with_thread_pointer(buffer, Form::AddFromRm, RAX);
        }
    }
}

fn with_thread_pointer(buffer: &mut Buffer, form: Form, dst: Reg) {
    let instance = FormInstance::new(form, Size::S64)
        .reg(dst)
        .rm(Mem::new(Base::Thread, 0));
    encode::encode(buffer, instance);
}
