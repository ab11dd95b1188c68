//! Takes a function's instructions in order, and gives its machine code or its assembly text.
//!
//! The instructions are kept until the function ends, so that a peephole can merge them. Then they are gone through
//! twice: to [relax](crate::relax) the branches and find the labels, and to write them. Text is relaxed too, since the
//! system's assembler refuses a branch that does not reach. A conditional branch reaches 32 KiB or 1 MiB, and its long
//! form skips a jump:
//!
//! ```text
//!     b.eq far            b.ne past
//!                   →     b far
//!                     past:
//! ```

use super::elf::{self, Link};
use super::encode::encode;
use super::forms::Form;
use super::immediate::{is_byte_offset, is_scaled_offset};
use super::inst::{Base, Condition, Inst, Mem, MemOp, Offset};
use super::peephole;
use super::print::Printed;
use super::regs::IP0;
use crate::buffer::Buffer;
use crate::code::{CodeSymbol, FunctionCode, Label, Mark, Unwind};
use crate::options::NativeOptions;
use crate::reg::{Reg, RegSet};
use crate::relax::{Alignment, RelaxableBranch, Relaxation, SpanKind};
use crate::settings::keeps_statements_apart;
use crate::syntax::WriteText;
use limpide_ir::{CodeModel, Function, Module, Type};
use limpide_source::Loc;

/// The length of every instruction.
const WORD: u32 = 4;
/// The reach of `b`, and so the most code that a function can have.
const MAX_FUNCTION_BYTES: u64 = 1 << 27;
/// A guess at the most that a statement of inline assembly takes. The system's assembler objects if it was too low.
const MAX_STATEMENT_BYTES: u64 = 16;

pub enum CodeItem {
    Inst(Inst),
    Label(Label),
    Mark(Mark),
    Position(Loc),
    /// Pads to a multiple of `1 << log2`, unless that takes more than `max_skip` bytes.
    Align {
        log2: u8,
        max_skip: u8,
    },
    /// Inline assembly.
    Text(Vec<u8>),
}

#[derive(Clone, Copy)]
struct ConditionalBranch {
    target: Label,
    /// How many bits it has for the distance, which counts words.
    distance_bits: u32,
}

impl RelaxableBranch for ConditionalBranch {
    const SHORT_LENGTH: u32 = WORD;

    fn target(self) -> Label {
        self.target
    }

    fn reaches(self, distance: i64) -> bool {
        let reach = i64::from(WORD) << (self.distance_bits - 1);
        (-reach..reach).contains(&distance)
    }

    fn long_length(self) -> u32 {
        2 * WORD
    }
}

/// Memory that is reused from function to function.
#[derive(Default)]
pub struct Workspace {
    buffer: Buffer,
    items: Vec<CodeItem>,
    relaxation: Relaxation<ConditionalBranch>,
}

pub struct Assembler<'a> {
    pub module: &'a Module,
    /// Makes labels, constants and jump tables.
    pub buffer: &'a mut Buffer,
    items: &'a mut Vec<CodeItem>,
    relaxation: &'a mut Relaxation<ConditionalBranch>,
    uses_peephole: bool,
    /// Those that the function's text has enabled so far.
    extensions: Vec<&'static str>,
    /// For each call with a landing pad, where the pad goes on.
    pub(super) landing_pads: Vec<Label>,
    pub(super) slow_paths: Vec<super::shadow::SlowPath>,
    /// The registers to clear before each return.
    pub(super) zeroed: RegSet,
}

impl<'a> Assembler<'a> {
    pub fn new(
        space: &'a mut Workspace,
        module: &'a Module,
        func: &Function,
        options: &NativeOptions,
        as_text: bool,
    ) -> Self {
        let Workspace {
            buffer,
            items,
            relaxation,
        } = space;
        buffer.begin(module, func, options, as_text);
        buffer.align = buffer.align.max(WORD);
        items.clear();
        relaxation.clear();
        Assembler {
            module,
            buffer,
            items,
            relaxation,
            uses_peephole: options.optimize && !keeps_statements_apart(&func.settings),
            extensions: Vec::new(),
            landing_pads: Vec::new(),
            slow_paths: Vec::new(),
            zeroed: RegSet::EMPTY,
        }
    }

    #[inline]
    pub fn push(&mut self, item: CodeItem) {
        self.items.push(item);
    }

    pub fn unwind(&mut self, rule: Unwind) {
        self.push(CodeItem::Mark(Mark::Unwind(rule)));
    }

    /// A load or store may have any offset: one that does not fit is added in `IP0`.
    #[inline]
    pub fn emit(&mut self, mut inst: Inst) {
        match &mut inst {
            Inst::Adr { .. } | Inst::Literal { .. }
                if self.module.settings.code_model != CodeModel::Small =>
            {
                return self.reach_pool_without_page(inst);
            }
            &mut Inst::Adr { dst, label } => return self.reach_pool(Link::AddLow, dst, dst, label),
            &mut Inst::Literal { ty, dst, label } => {
                return self.reach_pool(load_from_page(ty), dst, IP0, label);
            }
            Inst::Memory { ty, mem, .. } => self.bring_within_reach(*ty, mem),
            _ => {}
        }
        if self.uses_peephole
            && let Some(host) = peephole::absorb(self.items, inst)
        {
            self.note_merge(host, inst);
        } else {
            self.push(CodeItem::Inst(inst));
        }
    }

    /// A debugger's trace must know if `inst`, as a part of the item `host`, now runs before some of its points.
    fn note_merge(&mut self, host: usize, inst: Inst) {
        let is_point = |item: &&CodeItem| matches!(item, CodeItem::Mark(Mark::Point));
        let passed_points = self.items[host..].iter().filter(is_point).count() as u32;
        if passed_points > 0 {
            self.push(CodeItem::Mark(Mark::MovedUp {
                passed_points,
                writes_memory: matches!(
                    inst,
                    Inst::Memory {
                        op: MemOp::Store,
                        ..
                    }
                ),
            }));
        }
    }

    #[inline]
    fn bring_within_reach(&mut self, ty: Type, mem: &mut Mem) {
        if let Base::Reg(base) = mem.base
            && let Offset::Imm(offset) = mem.offset
            && !is_scaled_offset(offset, ty)
            && !is_byte_offset(offset)
        {
            // The access keeps the low twelve bits if it can, since the rest then often fits one addition.
            let low = offset & 0xfff;
            let keeps_low = offset.abs() > 0xfff && is_scaled_offset(low, ty);
            let kept = if keeps_low { low } else { 0 };
            self.add_immediate(IP0, base, offset - kept);
            *mem = Mem::at(IP0, kept);
        }
    }

    /// Puts the address of the label's page in `page`. Then `link` adds the rest, and writes `dst`.
    fn reach_pool(&mut self, link: Link, dst: Reg, page: Reg, label: Label) {
        let symbol = self.buffer.pool_symbol(label);
        let linked = |link, dst, src| {
            CodeItem::Inst(Inst::Linked {
                link,
                dst: Some(dst),
                src,
                symbol,
                addend: 0,
            })
        };
        self.push(linked(Link::Page, page, None));
        self.push(linked(link, dst, Some(page)));
    }

    #[cold]
    fn reach_pool_without_page(&mut self, inst: Inst) {
        match inst {
            Inst::Adr { dst, label } => self.address_of(dst, self.buffer.pool_symbol(label), 0),
            Inst::Literal { ty, dst, label } => {
                self.address_of(IP0, self.buffer.pool_symbol(label), 0);
                self.emit(Inst::load(ty, dst, Mem::at(IP0, 0)));
            }
            _ => unreachable!("{inst:?} names nothing in the pool"),
        }
    }

    /// Fails if the function is too long for its branches.
    pub fn finish(mut self) -> Option<FunctionCode> {
        let items = std::mem::take(self.items);
        let length = self.lay_out(&items)?;
        self.buffer.body.reserve(length as usize);
        self.write_items(&items);
        *self.items = items;
        Some(self.buffer.finish())
    }

    /// Relaxes the branches, and finds the offsets of the labels and the length of the code. With inline assembly,
    /// the distances between them are upper bounds.
    fn lay_out(&mut self, items: &[CodeItem]) -> Option<u64> {
        let mut offset = 0u64;
        for item in items {
            offset += match *item {
                CodeItem::Inst(Inst::Branch { condition, target }) => {
                    let branch = ConditionalBranch {
                        target,
                        distance_bits: condition.distance_bits(),
                    };
                    self.relaxation
                        .add_span(offset as u32, SpanKind::Branch(branch));
                    WORD.into()
                }
                CodeItem::Inst(_) => WORD.into(),
                CodeItem::Label(label) => {
                    self.buffer.labels[label] = offset as u32;
                    self.relaxation.add_label(label, self.buffer.labels.len());
                    0
                }
                // Text may hold inline assembly, after which the padding cannot be known.
                CodeItem::Align { log2, .. } if self.buffer.is_text => 1 << log2,
                CodeItem::Align { log2, max_skip } => {
                    let alignment = Alignment { log2, max_skip };
                    self.relaxation
                        .add_span(offset as u32, SpanKind::Align(alignment));
                    WORD.into()
                }
                CodeItem::Text(ref text) => {
                    let statements = text.split(|byte| matches!(byte, b'\n' | b';'));
                    MAX_STATEMENT_BYTES * statements.count() as u64
                }
                CodeItem::Mark(_) | CodeItem::Position(_) => 0,
            };
        }
        if offset >= MAX_FUNCTION_BYTES {
            return None;
        }
        self.relaxation.settle(&mut self.buffer.labels);
        let length = offset.wrapping_add_signed(self.relaxation.total_growth().into());
        (length < MAX_FUNCTION_BYTES).then_some(length)
    }

    fn write_items(&mut self, items: &[CodeItem]) {
        let relaxation = std::mem::take(self.relaxation);
        let mut branches = relaxation
            .spans()
            .iter()
            .filter(|span| matches!(span.kind, SpanKind::Branch(_)));
        for item in items {
            match *item {
                CodeItem::Inst(ref inst @ Inst::Branch { condition, target }) => {
                    let span = branches.next().expect("each branch has a span");
                    if span.length == WORD {
                        self.write(inst);
                    } else {
                        self.write_long_branch(condition, target);
                    }
                }
                CodeItem::Inst(ref inst) => self.write(inst),
                CodeItem::Label(label) => self.buffer.place(label),
                CodeItem::Mark(mark) => self.buffer.mark(mark),
                CodeItem::Position(at) => self.buffer.position(at),
                CodeItem::Align { log2, max_skip } => {
                    self.write_padding(Alignment { log2, max_skip })
                }
                CodeItem::Text(ref text) => self.buffer.body.extend_from_slice(text),
            }
        }
        *self.relaxation = relaxation;
    }

    /// Writes one word, or its text.
    #[inline]
    fn write(&mut self, inst: &Inst) {
        self.relocate(inst);
        if self.buffer.is_text {
            if let Inst::Simd(simd) = inst
                && let Some(extension) = simd.assembler_extension()
                && !self.extensions.contains(&extension)
            {
                self.extensions.push(extension);
                self.buffer
                    .body
                    .line(format_args!("\t.arch_extension {extension}"));
            }
            let printed = Printed {
                inst: *inst,
                module: self.module,
                function: self.buffer.function(),
            };
            return self.buffer.body.line(format_args!("\t{printed}"));
        }
        let distance = match inst.branch_target() {
            Some(label) => self.distance_to(label, inst),
            None => 0,
        };
        let word = encode(inst, distance);
        self.buffer.body.extend_from_slice(&word.to_le_bytes());
    }

    /// What a jump or a branch that starts here holds. The linker fills in one that leaves its part of the function.
    fn distance_to(&mut self, label: Label, inst: &Inst) -> i64 {
        let offset = self.buffer.offset();
        let kind = Link::Jump.row().relocation.kind;
        if let Some(field) = self.buffer.crossing(offset, kind, label) {
            assert!(matches!(inst, Inst::Jump(_)), "a branch stays in its part");
            self.buffer.relocations.push(field);
            return 0;
        }
        i64::from(self.buffer.labels[label]) - i64::from(offset)
    }

    /// Tells the linker of the symbol that the next instruction names, if it names one.
    #[inline]
    fn relocate(&mut self, inst: &Inst) {
        if let Inst::Linked {
            link,
            symbol,
            addend,
            ..
        } = *inst
        {
            self.buffer
                .relocate(link.row().relocation.kind, symbol, addend.into());
        } else if let Inst::Memory { ty, mem, .. } = *inst
            && let Offset::Low(global, addend) = mem.offset
        {
            self.buffer.relocate(
                elf::low_offset(ty),
                CodeSymbol::Global(global),
                addend.into(),
            );
        }
    }

    fn write_long_branch(&mut self, condition: Condition, target: Label) {
        let past = self.buffer.new_label();
        self.buffer.labels[past] = self.buffer.offset() + 2 * WORD;
        self.write(&Inst::Branch {
            condition: condition.negated(),
            target: past,
        });
        self.write(&Inst::Jump(target));
        self.buffer.place(past);
    }

    fn write_padding(&mut self, alignment: Alignment) {
        self.buffer.allow_alignment(alignment);
        if self.buffer.is_text {
            return self.buffer.body.line(format_args!("\t{alignment}"));
        }
        for _ in 0..alignment.padding_at(self.buffer.offset()) / WORD {
            self.write(&Inst::plain(Form::Nop, &[]));
        }
    }
}

fn load_from_page(ty: Type) -> Link {
    match ty {
        Type::F32 => Link::LoadSingle,
        Type::F64 => Link::LoadDouble,
        Type::F128 | Type::V128 => Link::LoadVector,
        _ => unreachable!("integers are not kept in the pool"),
    }
}
