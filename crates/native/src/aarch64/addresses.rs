//! How code finds the address of a symbol, in each code model.
//!
//! | Model | In this file | Perhaps in another |
//! |---|---|---|
//! | Tiny | `adr x0, s` | `ldr x0, :got:s` |
//! | Small | `adrp x0, s; add x0, x0, :lo12:s` | `adrp x0, :got:s; ldr x0, [x0, :got_lo12:s]` |
//! | Large | `movz` and three `movk`, for sixteen bits each | The same, since the code is never position-independent |
//!
//! A call is `bl` in every model. Where that does not reach, the linker adds a stub.

use super::assembler::Assembler;
use super::elf::Link;
use super::forms::Form;
use super::inst::{AluOp, Inst};
use super::op::TlsModel;
use super::regs::{IP0, x};
use crate::code::{CodeSymbol, Runtime};
use crate::reg::Reg;
use crate::settings::is_indirect_function;
use limpide_ir::{CodeModel, GlobalId, Linkage, Linking, Module, Type};

/// Whether code can do without the global offset table. In an executable at a fixed address, the linker gives even a
/// shared library's symbol a place nearby. Only a weak one may be null, and so out of reach.
pub fn is_addressed_directly(module: &Module, symbol: CodeSymbol) -> bool {
    let is_fixed = module.linking == Linking::FixedExecutable;
    match symbol {
        CodeSymbol::Global(id) => {
            module.is_near(id) || (is_fixed && module.globals[id].linkage != Linkage::Weak)
        }
        CodeSymbol::Runtime(_) => is_fixed,
        CodeSymbol::Label(..) => true,
    }
}

impl Assembler<'_> {
    fn link(&mut self, link: Link, dst: Reg, symbol: CodeSymbol, addend: i32) {
        self.emit(Inst::Linked {
            link,
            dst: Some(dst),
            src: None,
            symbol,
            addend,
        });
    }

    /// Finds a page, and then something in it.
    fn through_page(&mut self, [page, low]: [Link; 2], dst: Reg, symbol: CodeSymbol, addend: i32) {
        self.link(page, dst, symbol, addend);
        self.emit(Inst::Linked {
            link: low,
            dst: Some(dst),
            src: Some(dst),
            symbol,
            addend,
        });
    }

    pub fn address_of(&mut self, dst: Reg, symbol: CodeSymbol, offset: i32) {
        let is_direct = is_addressed_directly(self.module, symbol);
        match self.module.settings.code_model {
            // The linker cannot give an indirect function's address in parts.
            CodeModel::Large if is_indirect_function(self.module, symbol) => {
                self.through_page([Link::Page, Link::AddLow], dst, symbol, offset)
            }
            CodeModel::Large => {
                for link in [Link::Bits48, Link::Bits32, Link::Bits16, Link::Bits0] {
                    self.link(link, dst, symbol, offset);
                }
            }
            // An offset may lead outside the object, and so out of reach.
            CodeModel::Tiny => {
                let link = if is_direct {
                    Link::Near
                } else {
                    Link::NearGotLoad
                };
                self.link(link, dst, symbol, 0);
                self.add_immediate(dst, dst, offset.into());
            }
            _ if is_direct => self.through_page([Link::Page, Link::AddLow], dst, symbol, offset),
            _ => {
                self.through_page([Link::GotPage, Link::GotLoad], dst, symbol, 0);
                self.add_immediate(dst, dst, offset.into());
            }
        }
    }

    /// In a shared library this may be a call, and then `dst` must be `x0`.
    pub fn thread_address(&mut self, model: TlsModel, dst: Reg, global: GlobalId) {
        let symbol = CodeSymbol::Global(global);
        let linked = |link, dst, src| Inst::Linked {
            link,
            dst,
            src,
            symbol,
            addend: 0,
        };
        let thread_pointer = |dst| Inst::form(Form::ThreadPointer, Type::I64, dst, &[], 0);
        match model {
            TlsModel::LocalExec => {
                self.emit(thread_pointer(dst));
                self.emit(linked(Link::ThreadHigh, Some(dst), Some(dst)));
                return self.emit(linked(Link::ThreadLow, Some(dst), Some(dst)));
            }
            TlsModel::InitialExec => {
                self.through_page([Link::ThreadPage, Link::ThreadLoad], dst, symbol, 0)
            }
            // The linker may replace exactly these four instructions by cheaper ones.
            TlsModel::GeneralDynamic => {
                self.through_page([Link::DynamicPage, Link::DynamicAdd], dst, symbol, 0);
                self.emit(Inst::Linked {
                    link: Link::Call,
                    dst: None,
                    src: None,
                    symbol: CodeSymbol::Runtime(Runtime::ThreadAddress),
                    addend: 0,
                });
                return self.emit(Inst::plain(Form::Nop, &[]));
            }
            TlsModel::Descriptor => {
                self.emit(linked(Link::DescriptorPage, Some(dst), None));
                self.emit(linked(Link::DescriptorLoad, Some(x(1)), Some(dst)));
                self.emit(linked(Link::DescriptorAdd, Some(dst), Some(dst)));
                self.emit(linked(Link::DescriptorCall, None, Some(x(1))));
            }
        }
        self.emit(thread_pointer(IP0));
        self.emit(Inst::alu(AluOp::Add, Type::I64, dst, IP0, dst));
    }
}
