//! Takes a function's instructions in order, and gives its machine code or its assembly text.
//!
//! A conditional branch reaches 32 KiB or 1 MiB, and a reference to the pool 1 MiB. Distances are measured once, as if
//! each took its long form, and only those that would then fall short get it. So text and code agree, in linear time.

use super::elf;
use super::encode::encode;
use super::forms::Form;
use super::immediate::{is_byte_offset, is_scaled_offset};
use super::inst::{AluOp, Base, Inst, Mem, MemOp, Offset};
use super::peephole;
use super::print::Printed;
use super::regs::{IP0, IP1};
use crate::buffer::Buffer;
use crate::code::{FunctionCode, Label, Mark, Symbol, Unwind};
use crate::options::Options;
use crate::reg::{Reg, RegSet};
use crate::syntax::WriteText;
use limpide_ir::{Function, Module, Type};
use limpide_source::Loc;

/// The reach of `b`, and so the most code that a function can have.
const MAX_FUNCTION_BYTES: u64 = 1 << 27;
const POOL_REACH: u64 = 1 << 20;

pub enum Item {
    Inst(Inst),
    Label(Label),
    Mark(Mark),
    Position(Loc),
    Align {
        log2: u8,
    },
    /// Inline assembly.
    Text(Vec<u8>),
}

impl Item {
    /// For inline assembly this is a guess, and the system's assembler objects if it was too low.
    fn most_bytes(&self) -> u64 {
        match self {
            Item::Inst(Inst::Literal { .. } | Inst::Adr { .. }) => 24,
            Item::Inst(Inst::Branch { .. }) => 8,
            Item::Inst(_) => 4,
            Item::Align { log2 } => 1 << log2,
            Item::Text(text) => 16 * text.split(|byte| matches!(byte, b'\n' | b';')).count() as u64,
            Item::Label(_) | Item::Mark(_) | Item::Position(_) => 0,
        }
    }
}

/// Memory that is reused from function to function.
#[derive(Default)]
pub struct Workspace {
    buffer: Buffer,
    items: Vec<Item>,
    /// For each label, the most bytes that can come before it.
    bounds: Vec<u32>,
    /// The instructions that name a label, and their offsets.
    label_uses: Vec<(u32, Inst)>,
}

pub struct Assembler<'a> {
    pub module: &'a Module,
    /// Makes labels, constants and jump tables.
    pub buffer: &'a mut Buffer,
    items: &'a mut Vec<Item>,
    bounds: &'a mut Vec<u32>,
    label_uses: &'a mut Vec<(u32, Inst)>,
    combines: bool,
    /// For each call with a landing pad, where the pad goes on.
    pub(super) landing_pads: Vec<Label>,
    /// The registers to clear before each return.
    pub(super) zeroed: RegSet,
}

impl<'a> Assembler<'a> {
    pub fn new(
        space: &'a mut Workspace,
        module: &'a Module,
        func: &Function,
        options: &Options,
        as_text: bool,
    ) -> Self {
        let Workspace {
            buffer,
            items,
            bounds,
            label_uses,
        } = space;
        buffer.begin(module, func, options, as_text);
        buffer.align = buffer.align.max(4);
        items.clear();
        label_uses.clear();
        Assembler {
            module,
            buffer,
            items,
            bounds,
            label_uses,
            combines: options.optimize,
            landing_pads: Vec::new(),
            zeroed: RegSet::EMPTY,
        }
    }

    #[inline]
    pub fn push(&mut self, item: Item) {
        self.items.push(item);
    }

    pub fn unwind(&mut self, rule: Unwind) {
        self.push(Item::Mark(Mark::Unwind(rule)));
    }

    /// A load or store may have any offset: one that does not fit is added in `IP0`.
    #[inline]
    pub fn emit(&mut self, mut inst: Inst) {
        if let Inst::Memory { ty, mem, .. } = &mut inst
            && let Mem {
                base: Base::Reg(base),
                offset: Offset::Imm(offset),
            } = *mem
            && !is_scaled_offset(offset, *ty)
            && !is_byte_offset(offset)
        {
            let low = Some(offset & 0xfff)
                .filter(|&low| offset.abs() > 0xfff && is_scaled_offset(low, *ty))
                .unwrap_or(0);
            self.add_immediate(IP0, base, offset - low);
            *mem = Mem::at(IP0, low);
        }
        if !(self.combines && peephole::absorb(self.items, inst)) {
            self.push(Item::Inst(inst));
        }
    }

    /// Fails if the function is too long for its branches.
    pub fn finish(mut self) -> Option<FunctionCode> {
        let length = self.measure()?;
        let is_pool_far = length + self.buffer.most_pool_bytes() >= POOL_REACH;
        let (mut items, mut bound) = (std::mem::take(self.items), 0);
        self.buffer.body.reserve(length as usize);
        for item in &items {
            match *item {
                Item::Inst(Inst::Branch { condition, target })
                    if u64::from(self.bounds[target.index()]).abs_diff(bound)
                        >= 2 << condition.distance_bits() =>
                {
                    let past = self.buffer.new_label();
                    self.write(&Inst::Branch {
                        condition: condition.negated(),
                        target: past,
                    });
                    self.write(&Inst::Jump(target));
                    self.buffer.place(past);
                }
                Item::Inst(Inst::Adr { dst, label }) if is_pool_far => {
                    self.write_far_address(dst, label)
                }
                Item::Inst(Inst::Literal { ty, dst, label }) if is_pool_far => {
                    self.write_far_address(IP0, label);
                    self.write(&Inst::load(ty, dst, Mem::at(IP0, 0)));
                }
                Item::Inst(ref inst) => self.write(inst),
                Item::Label(label) => self.buffer.place(label),
                Item::Mark(mark) => self.buffer.mark(mark),
                Item::Position(at) => self.buffer.position(at),
                Item::Align { log2 } => self.write_alignment(log2),
                Item::Text(ref text) => self.buffer.body.extend_from_slice(text),
            }
            bound += item.most_bytes();
        }
        std::mem::swap(self.items, &mut items);
        let body = std::mem::take(&mut self.buffer.body);
        let mut code = self.buffer.finish(body);
        for (offset, inst) in self.label_uses.iter() {
            let distance = i64::from(self.buffer.labels[inst.label()?]) - i64::from(*offset);
            code.body[*offset as usize..][..4]
                .copy_from_slice(&encode(inst, distance).to_le_bytes());
        }
        Some(code)
    }

    /// Fills in `bounds`, and gives the most bytes that the instructions can take.
    fn measure(&mut self) -> Option<u64> {
        self.bounds.resize(self.buffer.labels.len(), 0);
        let mut bound = 0;
        for item in self.items.iter() {
            if let Item::Label(label) = item {
                self.bounds[label.index()] = bound as u32;
            }
            bound += item.most_bytes();
        }
        (bound < MAX_FUNCTION_BYTES).then_some(bound)
    }

    #[inline]
    fn write(&mut self, inst: &Inst) {
        match *inst {
            Inst::Linked {
                link,
                symbol,
                addend,
                ..
            } => self.buffer.relocate(link.row().1.0, symbol, addend.into()),
            Inst::Memory {
                ty,
                mem:
                    Mem {
                        offset: Offset::Low(global, addend),
                        ..
                    },
                ..
            } => {
                self.buffer
                    .relocate(elf::low_offset(ty), Symbol::Global(global), addend.into());
            }
            _ => {}
        }
        if self.buffer.is_text {
            let printed = Printed {
                inst: *inst,
                module: self.module,
                function: self.buffer.function(),
            };
            return self.buffer.body.line(format_args!("\t{printed}"));
        }
        if inst.label().is_some() {
            self.label_uses.push((self.buffer.offset(), *inst));
        }
        self.buffer
            .body
            .extend_from_slice(&encode(inst, 0).to_le_bytes());
    }

    /// The distance is kept in a word among the instructions.
    fn write_far_address(&mut self, dst: Reg, label: Label) {
        let (word, past) = (self.buffer.new_label(), self.buffer.new_label());
        self.write(&Inst::Jump(past));
        self.buffer.place(word);
        self.write(&Inst::Distance(label));
        self.buffer.place(past);
        self.write(&Inst::Adr {
            dst: IP0,
            label: word,
        });
        let (op, mem) = (MemOp::LoadSigned(Type::I64), Mem::at(IP0, 0));
        self.write(&Inst::Memory {
            op,
            ty: Type::I32,
            reg: IP1,
            mem,
            volatile: false,
        });
        self.write(&Inst::alu(AluOp::Add, Type::I64, dst, IP0, IP1));
    }

    fn write_alignment(&mut self, log2: u8) {
        self.buffer.align = self.buffer.align.max(1 << log2);
        if self.buffer.is_text {
            return self.buffer.body.line(format_args!("\t.p2align {log2}"));
        }
        while !self.buffer.offset().is_multiple_of(1 << log2) {
            self.write(&Inst::plain(Form::Nop, &[]));
        }
    }
}
