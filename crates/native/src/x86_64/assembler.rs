//! Takes a function's instructions in order, and gives its machine code or its assembly text.
//!
//! A branch is first written in its short form. At the end, those that do not reach grow, which may push others out
//! of reach; after a few such rounds all grow, so the cost is linear.

use super::inst::{Inst, PlainOp};
use super::operand::Cc;
use super::print::Printed;
use super::protect::Zeroing;
use super::transfer::LandingPad;
use crate::buffer::Buffer;
use crate::code::{FunctionCode, Label, Mark};
use crate::options::Options;
use crate::reg::RegSet;
use crate::settings::has_entry_mark;
use crate::syntax::WriteText;
use index_vec::IndexVec;

use limpide_ir::{Function, Module, Protections};

/// What takes the place of an elastic part until its length is known.
const PLACEHOLDER: [u8; 2] = [0; 2];
const MAX_ROUNDS: usize = 12;

/// A part of the code whose length depends on where things end up.
#[derive(Clone, Copy)]
struct Elastic {
    offset: u32,
    kind: ElasticKind,
    length: u32,
}

#[derive(Clone, Copy)]
enum ElasticKind {
    Branch(Option<Cc>, Label),
    Align { log2: u8, max_skip: u8 },
}

/// A 32-bit field that wants the distance from itself to a label, plus the addend.
pub(super) struct LabelUse {
    pub offset: u32,
    pub label: Label,
    pub addend: i32,
}

/// Memory that is reused from function to function.
#[derive(Default)]
pub struct Workspace {
    buffer: Buffer,
    elastics: Vec<Elastic>,
    label_uses: Vec<LabelUse>,
    /// For each label, how many elastic parts come before it.
    elastics_before: IndexVec<Label, u32>,
    /// For each count of elastic parts, how much they have grown together.
    growth: Vec<i32>,
}

pub struct Assembler<'a> {
    pub(super) module: &'a Module,
    pub(super) protections: Protections,
    pub(super) zeroing: Zeroing,
    /// Those still to be written.
    pub(super) landing_pads: Vec<LandingPad>,
    /// Whether instructions are just encoded, which is the case to be quick about.
    is_plain: bool,
    /// Makes labels, constants and jump tables.
    pub buffer: &'a mut Buffer,
    pub(super) label_uses: &'a mut Vec<LabelUse>,
    elastics: &'a mut Vec<Elastic>,
    elastics_before: &'a mut IndexVec<Label, u32>,
    growth: &'a mut Vec<i32>,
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
            elastics,
            label_uses,
            elastics_before,
            growth,
        } = space;
        buffer.begin(module, func, options, as_text);
        elastics.clear();
        label_uses.clear();
        elastics_before.clear();
        let protections = func.settings.protections;
        let is_plain = !as_text && func.settings.plt && protections == Protections::default();
        let zeroing = Zeroing::of(func, RegSet::ALL);
        let mut out = Assembler {
            module,
            protections,
            zeroing,
            landing_pads: Vec::new(),
            is_plain,
            buffer,
            label_uses,
            elastics,
            elastics_before,
            growth,
        };
        if has_entry_mark(&module.globals[func.global], &func.settings) {
            out.branch_target();
        }
        let patchable = func.settings.patchable_entry;
        for _ in patchable.before..patchable.count {
            out.write(Inst::Plain(PlainOp::Nop));
        }
        out.buffer.entry_start = out.buffer.body.len();
        out
    }

    #[inline]
    pub fn new_label(&mut self) -> Label {
        self.buffer.new_label()
    }

    /// A constant of 4, 8 or 16 bytes in the pool, aligned to its length.
    pub fn constant(&mut self, bytes: &[u8]) -> Label {
        self.buffer.constant(bytes)
    }

    #[inline]
    pub fn emit(&mut self, inst: Inst) {
        match inst {
            Inst::Label(label) => self.place(label),
            Inst::GlobalLabel(global) => {
                self.buffer.mark(Mark::Global(global));
                self.branch_target();
            }
            Inst::Unwind(unwind) => self.buffer.mark(Mark::Unwind(unwind)),
            Inst::Position(at) => self.buffer.position(at),
            Inst::Call(callee) => self.call(callee),
            Inst::JumpTo(callee) => self.jump_to(callee),
            _ if self.is_plain => self.encode(inst),
            _ => self.protected(inst),
        }
    }

    pub(super) fn write(&mut self, inst: Inst) {
        if self.buffer.is_text {
            self.print(inst)
        } else {
            self.encode(inst)
        }
    }

    fn print(&mut self, inst: Inst) {
        let printed = Printed {
            inst,
            module: self.module,
            function: self.buffer.function(),
        };
        // Encoding is what notes the symbols that the function refers to.
        let end = self.buffer.body.len();
        self.encode(inst);
        self.buffer.body.truncate(end);
        self.buffer.body.line(format_args!("\t{printed}"));
    }

    fn place(&mut self, label: Label) {
        self.buffer.place(label);
        if self.elastics_before.len() <= label.index() {
            self.elastics_before.resize(self.buffer.labels.len(), 0);
        }
        self.elastics_before[label] = self.elastics.len() as u32;
    }

    pub(super) fn branch(&mut self, cc: Option<Cc>, target: Label) {
        self.elastic(ElasticKind::Branch(cc, target));
    }

    pub(super) fn align(&mut self, log2: u8, max_skip: u8) {
        self.buffer.align = self.buffer.align.max(1 << log2);
        self.elastic(ElasticKind::Align { log2, max_skip });
    }

    #[inline]
    fn elastic(&mut self, kind: ElasticKind) {
        self.elastics.push(Elastic {
            offset: self.buffer.offset(),
            kind,
            length: PLACEHOLDER.len() as u32,
        });
        self.buffer.body.extend_from_slice(&PLACEHOLDER);
    }

    pub fn finish(mut self) -> FunctionCode {
        let moved = self.buffer.move_entry_to_front();
        if self.buffer.is_text {
            return self.buffer.finish(self.buffer.body.clone());
        }
        self.elastics
            .iter_mut()
            .for_each(|elastic| elastic.offset += moved);
        self.label_uses
            .iter_mut()
            .for_each(|used| used.offset += moved);
        self.relax();

        let (elastics, growth) = (&self.elastics[..], &self.growth[..]);
        for (offset, &before) in self
            .buffer
            .labels
            .iter_mut()
            .zip(self.elastics_before.iter())
        {
            *offset = offset.wrapping_add_signed(growth[before as usize]);
        }
        move_offsets(
            elastics,
            growth,
            self.buffer.marks.iter_mut().map(|mark| &mut mark.0),
        );
        move_offsets(
            elastics,
            growth,
            self.buffer
                .relocations
                .iter_mut()
                .map(|field| &mut field.offset),
        );
        move_offsets(
            elastics,
            growth,
            self.label_uses.iter_mut().map(|used| &mut used.offset),
        );

        let body = self.stretched_body();
        let mut code = self.buffer.finish(body);
        for &LabelUse {
            offset,
            label,
            addend,
        } in self.label_uses.iter()
        {
            let distance = self.buffer.labels[label]
                .wrapping_sub(offset)
                .wrapping_add_signed(addend);
            code.body[offset as usize..][..4].copy_from_slice(&distance.to_le_bytes());
        }
        code
    }

    /// Settles the length of every elastic part, and fills in `growth`.
    fn relax(&mut self) {
        for round in 0.. {
            let mut total = 0;
            self.growth.clear();
            self.growth.push(0);
            for elastic in self.elastics.iter_mut() {
                if let ElasticKind::Align { log2, max_skip } = elastic.kind {
                    let padding =
                        elastic.offset.wrapping_add_signed(total).wrapping_neg() % (1 << log2);
                    elastic.length = if padding <= max_skip.into() {
                        padding
                    } else {
                        0
                    };
                }
                total += elastic.length as i32 - PLACEHOLDER.len() as i32;
                self.growth.push(total);
            }
            let mut settled = true;
            for (elastic, grown) in self.elastics.iter_mut().zip(self.growth.iter()) {
                let (ElasticKind::Branch(cc, label), 2) = (elastic.kind, elastic.length) else {
                    continue;
                };
                let target = self.buffer.labels[label] as i32
                    + self.growth[self.elastics_before[label] as usize];
                if i8::try_from(target - (elastic.offset as i32 + grown + 2)).is_err()
                    || round >= MAX_ROUNDS
                {
                    elastic.length = if cc.is_some() { 6 } else { 5 };
                    settled = false;
                }
            }
            if settled {
                return;
            }
        }
    }

    fn stretched_body(&self) -> Vec<u8> {
        let draft = &self.buffer.body;
        let mut body = Vec::with_capacity(
            draft
                .len()
                .wrapping_add_signed(self.growth[self.elastics.len()] as isize),
        );
        let mut copied = 0;
        for &Elastic {
            offset,
            kind,
            length,
        } in self.elastics.iter()
        {
            body.extend_from_slice(&draft[copied..offset as usize]);
            copied = offset as usize + PLACEHOLDER.len();
            let ElasticKind::Branch(cc, label) = kind else {
                pad_with_nops(&mut body, length as usize);
                continue;
            };
            let [a, b, c, d] = self.buffer.labels[label]
                .wrapping_sub(body.len() as u32 + length)
                .to_le_bytes();
            match (cc, length) {
                (None, 2) => body.extend_from_slice(&[0xeb, a]),
                (None, _) => body.extend_from_slice(&[0xe9, a, b, c, d]),
                (Some(cc), 2) => body.extend_from_slice(&[0x70 | cc as u8, a]),
                (Some(cc), _) => body.extend_from_slice(&[0x0f, 0x80 | cc as u8, a, b, c, d]),
            }
        }
        body.extend_from_slice(&draft[copied..]);
        body
    }
}

/// Moves rising offsets by the growth of the elastic parts before each.
fn move_offsets<'a>(
    elastics: &[Elastic],
    growth: &[i32],
    offsets: impl Iterator<Item = &'a mut u32>,
) {
    let mut before = 0;
    for offset in offsets {
        before += elastics[before..]
            .iter()
            .take_while(|elastic| elastic.offset < *offset)
            .count();
        *offset = offset.wrapping_add_signed(growth[before]);
    }
}

fn pad_with_nops(body: &mut Vec<u8>, mut length: usize) {
    const NOPS: [&[u8]; 9] = [
        &[0x90],
        &[0x66, 0x90],
        &[0x0f, 0x1f, 0x00],
        &[0x0f, 0x1f, 0x40, 0],
        &[0x0f, 0x1f, 0x44, 0, 0],
        &[0x66, 0x0f, 0x1f, 0x44, 0, 0],
        &[0x0f, 0x1f, 0x80, 0, 0, 0, 0],
        &[0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0],
        &[0x66, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0],
    ];
    while length > 0 {
        let nop = NOPS[length.min(NOPS.len()) - 1];
        body.extend_from_slice(nop);
        length -= nop.len();
    }
}
