//! Addresses that a 32-bit distance may not reach: those of large variables in the medium code model, and all in the
//! large one (section 3.5 of the psABI).
//!
//! Only `movabs` holds 64 bits. In position-independent code it holds an offset from the global offset table, whose
//! address the prologue puts in a register:
//!
//! ```text
//! at a fixed address         position-independent
//!
//! movabsq $array, %rax       movabsq $array@GOTOFF, %rax
//!                            leaq (%r15,%rax), %rax
//! ```
//!
//! In the large model a function's constants lie in its own section, and a switch has no table.

use super::assembler::Assembler;
use super::inst::{AluOp, Inst};
use super::operand::{Base, Callee, Mem, Size};
use super::print::register;
use super::regs::{R11, R15, RAX};
use crate::buffer::Buffer;
use crate::code::{CodeSymbol, Runtime};
use crate::reg::Reg;
use crate::settings::{calls_through_got, is_indirect_function};
use crate::syntax::SymbolName;
use limpide_ir::{
    self as ir, CodeModel, Definition, Function, GlobalId, GlobalKind, Linking, Module, Operand,
    StackProtector,
};
use object::elf;
use std::fmt::{self, Formatter};

/// Holds the address of the global offset table, in a function that [needs it](needs_table_register).
pub const TABLE_REGISTER: Reg = R15;

/// What `movabs` says of a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FarField {
    Address,
    /// Its offset from the table.
    Offset,
    /// That of its entry in the table.
    EntryOffset,
    /// That of its stub in the procedure linkage table.
    StubOffset,
}

/// Whether the address of a global takes `movabs`, or else an entry of the global offset table.
#[inline]
pub fn is_far(module: &Module, id: GlobalId) -> bool {
    match module.settings.code_model {
        CodeModel::Large => true,
        CodeModel::Medium => may_be_large_data(module, id),
        _ => false,
    }
}

#[cold]
fn may_be_large_data(module: &Module, id: GlobalId) -> bool {
    let global = &module.globals[id];
    let is_small = matches!(&global.definition, Definition::Data(data)
        if data.size <= module.settings.large_data_threshold.into());
    // A weak or a common one may give way to a larger definition.
    global.kind == GlobalKind::Data
        && (!is_small || global.section.is_some() || module.is_replaceable(id))
}

/// How code finds a symbol that is far, unless it can still read the global offset table relative to `rip`.
pub fn field_for(module: &Module, symbol: CodeSymbol) -> Option<FarField> {
    if module.linking == Linking::FixedExecutable {
        Some(FarField::Address)
    } else if matches!(symbol, CodeSymbol::Global(id) if module.is_near(id)) {
        Some(FarField::Offset)
    } else if is_indirect_function(module, symbol) {
        // The linker takes no 64-bit offset for an indirect function.
        None
    } else {
        (module.settings.code_model == CodeModel::Large).then_some(FarField::EntryOffset)
    }
}

/// The instructions that put an address in `dst`. They leave the flags alone.
pub fn address(dst: Reg, symbol: CodeSymbol, field: FarField) -> impl Iterator<Item = Inst> {
    let size = Size::S64;
    let src = Mem::at(TABLE_REGISTER, 0).indexed(dst, 1);
    let second = match field {
        FarField::Address => None,
        FarField::Offset | FarField::StubOffset => Some(Inst::Lea { size, dst, src }),
        FarField::EntryOffset => Some(Inst::Mov {
            size,
            dst,
            src: src.into(),
        }),
    };
    std::iter::once(Inst::MovSymbol { dst, symbol, field }).chain(second)
}

#[inline]
pub fn needs_table_register(module: &Module, func: &Function) -> bool {
    matches!(
        module.settings.code_model,
        CodeModel::Medium | CodeModel::Large
    ) && module.linking != Linking::FixedExecutable
        && mentions_far_symbol(module, func)
}

#[cold]
fn mentions_far_symbol(module: &Module, func: &Function) -> bool {
    let mut may_call_runtime = func.settings.protections.stack_protector != StackProtector::None;
    let mut mentions_global = false;
    for id in func.all_insts() {
        may_call_runtime |= matches!(
            func[id],
            ir::Inst::CopyMemory { .. } | ir::Inst::FillMemory { .. } | ir::Inst::Intrinsic(_)
        );
        func[id].for_each_operand(|&operand| {
            mentions_global |=
                matches!(operand, Operand::Global(global, _) if is_far(module, global));
        });
    }
    mentions_global || (may_call_runtime && module.settings.code_model == CodeModel::Large)
}

pub fn print(out: &mut Formatter, dst: Reg, name: SymbolName, field: FarField) -> fmt::Result {
    let suffix = match field {
        FarField::Address => "",
        FarField::Offset => "@GOTOFF",
        FarField::EntryOffset => "@GOT",
        FarField::StubOffset => "@PLTOFF",
    };
    write!(out, "movabsq ${name}{suffix}, {}", register(dst, Size::S64))
}

pub fn encode(buffer: &mut Buffer, dst: Reg, symbol: CodeSymbol, field: FarField) {
    let kind = match field {
        FarField::Address => elf::R_X86_64_64,
        FarField::Offset => elf::R_X86_64_GOTOFF64,
        FarField::EntryOffset => elf::R_X86_64_GOT64,
        FarField::StubOffset => elf::R_X86_64_PLTOFF64,
    };
    buffer
        .body
        .extend([0x48 | dst.number() >> 3, 0xb8 | dst.number() & 7]);
    buffer.relocate(kind, symbol, 0);
    buffer.body.extend([0; 8]);
}

impl Assembler<'_> {
    /// Adds the table's distance from an instruction to that instruction's address. Changes `r11` and the flags.
    pub fn set_table_register(&mut self) {
        const LEA_OF_ITSELF: [u8; 7] = [0x4c, 0x8d, 0x3d, 0xf9, 0xff, 0xff, 0xff];
        const MOVABS_TO_R11: [u8; 2] = [0x49, 0xbb];
        let table = CodeSymbol::Runtime(Runtime::OffsetTable);
        let field_offset = (LEA_OF_ITSELF.len() + MOVABS_TO_R11.len()) as i64;
        let here = format!(".Lgot{}", self.buffer.function().index());
        self.verbatim(
            &format!("{here}:\n\tleaq {here}(%rip), %r15\n"),
            &LEA_OF_ITSELF,
        );
        self.verbatim(
            &format!("\tmovabsq $_GLOBAL_OFFSET_TABLE_-{here}, %r11\n"),
            &MOVABS_TO_R11,
        );
        self.buffer
            .relocate(elf::R_X86_64_GOTPC64, table, field_offset);
        self.verbatim("", &[0; 8]);
        self.write(Inst::Alu {
            op: AluOp::Add,
            size: Size::S64,
            dst: TABLE_REGISTER,
            src: R11.into(),
        });
    }

    /// In the large model, every call goes through a register.
    pub(super) fn far_callee(&mut self, symbol: CodeSymbol) -> Callee {
        let Some(mut field) = field_for(self.module, symbol) else {
            let CodeSymbol::Global(global) = symbol else {
                unreachable!("only an indirect function has no field");
            };
            return Callee::Indirect(Mem::new(Base::Got(global), 0).into());
        };
        if field == FarField::EntryOffset
            && !calls_through_got(self.module, &self.buffer.settings, symbol)
        {
            field = FarField::StubOffset;
        }
        for inst in address(R11, symbol, field) {
            self.write(inst);
        }
        Callee::Indirect(R11.into())
    }

    /// The general-dynamic sequence of the large model, whose exact bytes the linker recognizes.
    pub(super) fn far_thread_address(&mut self, global: GlobalId) {
        let variable = CodeSymbol::Global(global);
        let load = format!(
            "leaq {}@tlsgd(%rip), %rdi",
            SymbolName::of(self.module, global)
        );
        self.write_reaching(&load, &[0x48, 0x8d, 0x3d], elf::R_X86_64_TLSGD, variable);
        self.write(Inst::MovSymbol {
            dst: RAX,
            symbol: CodeSymbol::Runtime(Runtime::ThreadAddress),
            field: FarField::StubOffset,
        });
        self.verbatim("\taddq %r15, %rax\n", &[0x4c, 0x01, 0xf8]);
        self.write(Inst::Call(Callee::Indirect(RAX.into())));
    }
}
