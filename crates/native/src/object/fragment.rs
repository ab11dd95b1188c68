//! The description of an object file, which both sinks read.
//!
//! A *fragment* is a function or a piece of data that goes whole into one section. It has no address yet, so a field
//! that depends on an address is a *fixup*, which names an *anchor*. `int *p = &x + 1;` is one fragment:
//!
//! ```text
//!     section .data, align 8, label p
//!     8 bytes, with a fixup at offset 0: the address of x, plus 4
//! ```

use super::sections::{SectionId, Sections};
use super::symbols::ObjectSymbols;
use crate::code::{CodeSymbol, FunctionCode};
use crate::parts::{CodePart, PartKind};
use index_vec::IndexVec;
use limpide_dwarf::LineRow;
use limpide_ir::{GlobalId, Module};
use smallvec::SmallVec;
use std::borrow::Cow;

index_vec::define_index_type! {
    pub struct FragmentId = u32;
}

pub struct ObjectFile<'a> {
    pub sections: Sections,
    /// Those of one section lie in it in this order.
    pub fragments: IndexVec<FragmentId, SectionFragment<'a>>,
    pub symbols: ObjectSymbols,
    /// The source files that the rows of the line table count.
    pub source_paths: Vec<String>,
}

pub struct SectionFragment<'a> {
    pub section: SectionId,
    pub align: u32,
    /// The symbols that stand for its start.
    pub labels: SmallVec<[CodeSymbol; 1]>,
    pub payload: Payload<'a>,
}

pub enum Payload<'a> {
    Code(CodePayload<'a>),
    Data(DataPayload<'a>),
    /// The compiler's name, for which the assembler has a directive.
    Producer,
}

pub struct CodePayload<'a> {
    pub code: &'a FunctionCode,
    pub part: CodePart,
    /// Empty unless the assembler is to make a line table.
    pub lines: Vec<LineRow>,
    pub handlers: Option<Handlers>,
}

/// What the unwinder needs to run a function's landing pads.
#[derive(Clone, Copy)]
pub struct Handlers {
    pub personality_pointer: FragmentId,
    pub call_sites: FragmentId,
}

#[derive(Default)]
pub struct DataPayload<'a> {
    pub bytes: Cow<'a, [u8]>,
    /// What lies between the end of `bytes` and this is zeros.
    pub size: u64,
    /// Sorted by offset.
    pub fixups: Vec<Fixup>,
}

/// A place whose address is not known yet.
#[derive(Clone, Copy)]
pub enum Anchor {
    /// Whatever the linker binds the symbol to.
    Symbol(CodeSymbol),
    /// An offset in the body of a function of this unit.
    Code(GlobalId, u32),
    Fragment(FragmentId),
    /// An offset in a fragment of data, before the assembler has inserted any bytes.
    Data(FragmentId, u32),
    /// The start of this unit's part of a section.
    Section(SectionId),
}

/// A field that holds `target + addend`, measured as `kind` says.
#[derive(Clone, Copy)]
pub struct Fixup {
    pub offset: u64,
    /// In bytes. If it is 0, the assembler inserts the field as an unsigned LEB128, which only text can ask of it.
    pub size: u8,
    pub kind: FixupKind,
    pub target: Anchor,
    pub addend: i64,
}

#[derive(Clone, Copy)]
pub enum FixupKind {
    Address,
    /// From the start of the thread-local block.
    ThreadOffset,
    /// From the field itself. It has four bytes.
    FromField,
    /// From the start of the field's fragment. It has four bytes.
    FromFragment,
    /// From another place in the target's section.
    From(Anchor),
}

impl CodePayload<'_> {
    /// The symbol of a cold part, which is only there for whoever reads a backtrace or a profile.
    pub fn cold_name(&self, module: &Module) -> Option<String> {
        let is_cold = self.part.kind == PartKind::Cold;
        is_cold.then(|| format!("{}.cold", module.name_of(self.code.global)))
    }
}

impl SectionFragment<'_> {
    /// Where it starts, in a section that has `size` bytes before it. Only zeros can be so many that this overflows,
    /// and the linker then refuses them.
    pub fn offset_after(&self, size: u64) -> u64 {
        let aligned = size.checked_next_multiple_of(self.align.max(1).into());
        aligned.unwrap_or(u64::MAX)
    }
}

impl<'a> DataPayload<'a> {
    pub fn of(bytes: impl Into<Cow<'a, [u8]>>) -> DataPayload<'a> {
        let bytes = bytes.into();
        DataPayload {
            size: bytes.len() as u64,
            bytes,
            fixups: Vec::new(),
        }
    }

    pub fn pointer_to(target: Anchor, addend: i64) -> DataPayload<'a> {
        let mut pointer = DataPayload::default();
        pointer.push_field(8, FixupKind::Address, target, addend);
        pointer
    }

    pub fn push_bytes(&mut self, bytes: &[u8]) {
        let own = self.bytes.to_mut();
        own.resize(self.size as usize, 0);
        own.extend_from_slice(bytes);
        self.size = own.len() as u64;
    }

    pub fn push_field(&mut self, size: u8, kind: FixupKind, target: Anchor, addend: i64) {
        self.fixups.push(Fixup {
            offset: self.size,
            size,
            kind,
            target,
            addend,
        });
        self.size += u64::from(size);
    }
}

impl<'a> ObjectFile<'a> {
    /// Adds a fragment that has no label so far.
    pub fn add(&mut self, section: SectionId, align: u32, payload: Payload<'a>) -> FragmentId {
        self.fragments.push(SectionFragment {
            section,
            align,
            labels: SmallVec::new(),
            payload,
        })
    }

    pub fn add_data(
        &mut self,
        section: SectionId,
        align: u32,
        data: DataPayload<'a>,
    ) -> FragmentId {
        self.add(section, align, Payload::Data(data))
    }

    pub fn label(&mut self, fragment: FragmentId, symbol: CodeSymbol) {
        self.fragments[fragment].labels.push(symbol);
    }

    /// The first part of each.
    pub fn functions(&self) -> impl Iterator<Item = &CodePayload<'a>> {
        self.code_parts().filter(|it| it.part.kind == PartKind::Hot)
    }

    pub fn code_parts(&self) -> impl Iterator<Item = &CodePayload<'a>> {
        self.fragments
            .iter()
            .filter_map(|fragment| match &fragment.payload {
                Payload::Code(function) => Some(function),
                Payload::Data(_) | Payload::Producer => None,
            })
    }

    /// Calls `visit` with every anchor that a fixup names.
    pub fn visit_anchors(&self, mut visit: impl FnMut(Anchor)) {
        for fragment in &self.fragments {
            if let Payload::Data(data) = &fragment.payload {
                for fixup in &data.fixups {
                    visit(fixup.target);
                    if let FixupKind::From(origin) = fixup.kind {
                        visit(origin);
                    }
                }
            }
        }
    }
}
