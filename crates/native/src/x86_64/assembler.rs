//! Takes a function's instructions in order, and gives its machine code or its assembly text.
//!
//! Each instruction is written at once, which is what keeps `-O0` quick. Only branches and alignments leave a
//! placeholder in this draft, and are filled in once [relaxation](crate::relax) has settled their lengths. In text,
//! the system's assembler does that.

use super::encode::{encode, encode_inst};
use super::forms::Form;
use super::inst::{Inst, PlainOp};
use super::instance::FormInstance;
use super::operand::{Callee, Cc};
use super::print::Printed;
use super::protect::Zeroing;
use super::thread_local;
use super::transfer::LandingPad;
use crate::buffer::Buffer;
use crate::code::{CodeRelocation, CodeSymbol, FunctionCode, Label, Mark, Runtime};
use crate::options::NativeOptions;
use crate::reg::RegSet;
use crate::relax::{Alignment, RelaxableBranch, Relaxation, SpanKind};
use crate::settings::has_entry_mark;
use crate::syntax::WriteText;
use limpide_ir::{CodeModel, Features, Function, Module, Protections};
use object::elf;

const PLACEHOLDER: [u8; LocalJump::SHORT_LENGTH as usize] = [0; 2];

/// A jump to a label, which always happens if it has no condition.
#[derive(Clone, Copy)]
struct LocalJump {
    condition: Option<Cc>,
    target: Label,
}

impl RelaxableBranch for LocalJump {
    const SHORT_LENGTH: u32 = 2;

    fn target(self) -> Label {
        self.target
    }

    fn reaches(self, distance: i64) -> bool {
        i8::try_from(distance - i64::from(Self::SHORT_LENGTH)).is_ok()
    }

    fn long_length(self) -> u32 {
        if self.condition.is_some() { 6 } else { 5 }
    }
}

/// Memory that is reused from function to function.
#[derive(Default)]
pub struct Workspace {
    buffer: Buffer,
    relaxation: Relaxation<LocalJump>,
}

pub struct Assembler<'a> {
    pub(super) module: &'a Module,
    features: Features,
    pub(super) protections: Protections,
    pub(super) zeroing: Zeroing,
    /// Those still to be written.
    pub(super) landing_pads: Vec<LandingPad>,
    pub(super) slow_paths: Vec<super::shadow::SlowPath>,
    /// Whether instructions are just encoded, which is the case to be quick about.
    is_plain: bool,
    /// Makes labels, constants and jump tables.
    pub buffer: &'a mut Buffer,
    relaxation: &'a mut Relaxation<LocalJump>,
}

impl<'a> Assembler<'a> {
    pub fn new(
        space: &'a mut Workspace,
        module: &'a Module,
        func: &Function,
        options: &NativeOptions,
        as_text: bool,
    ) -> Self {
        let Workspace { buffer, relaxation } = space;
        buffer.begin(module, func, options, as_text);
        relaxation.clear();
        let protections = func.settings.protections;
        let is_plain = !as_text
            && func.settings.plt
            && !matches!(
                module.settings.code_model,
                CodeModel::Kernel | CodeModel::Large
            )
            && protections == Protections::default();
        let zeroing = Zeroing::of(func, RegSet::ALL);
        let mut out = Assembler {
            module,
            features: func.settings.features,
            protections,
            zeroing,
            landing_pads: Vec::new(),
            slow_paths: Vec::new(),
            is_plain,
            buffer,
            relaxation,
        };
        if has_entry_mark(&module.globals[func.global], &func.settings) {
            out.branch_target();
        }
        let patchable = func.settings.patchable_entry;
        for _ in patchable.before..patchable.count {
            out.write(Inst::Plain(PlainOp::Nop));
        }
        let profiler = func.settings.machine.profiler;
        if profiler.is_made && profiler.is_first {
            out.call_profiler(CodeSymbol::Runtime(Runtime::EntryProfiler));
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

    /// Inlined, since nearly every caller knows which of these arms it takes.
    #[inline(always)]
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

    /// Writes just this instruction, with nothing to protect it.
    pub(super) fn write(&mut self, inst: Inst) {
        if self.buffer.is_text {
            self.print(inst)
        } else {
            self.encode(inst)
        }
    }

    #[inline(always)]
    fn encode(&mut self, inst: Inst) {
        match inst {
            Inst::Jump(target) => self.defer_jump(None, target),
            Inst::Branch { cc, target } => self.defer_jump(Some(cc), target),
            Inst::Align { log2, max_skip } => self.defer_alignment(Alignment { log2, max_skip }),
            Inst::ThreadAddress { model, dst, global } => {
                thread_local::encode(self.buffer, model, dst, global)
            }
            Inst::MovSymbol { dst, symbol, field } => {
                super::far::encode(self.buffer, dst, symbol, field)
            }
            Inst::Row(inst) => inst.encode(self.buffer, self.features),
            Inst::Call(Callee::Direct(symbol)) | Inst::JumpTo(Callee::Direct(symbol)) => {
                encode_inst(self.buffer, inst);
                self.relocate_distance(symbol);
            }
            _ => encode_inst(self.buffer, inst),
        }
    }

    /// The last four bytes are the distance from their own end to `symbol`.
    fn relocate_distance(&mut self, symbol: CodeSymbol) {
        self.buffer.relocations.push(CodeRelocation {
            offset: self.buffer.offset() - 4,
            kind: elf::R_X86_64_PLT32,
            symbol,
            addend: -4,
        });
    }

    #[inline(never)]
    fn print(&mut self, inst: Inst) {
        // Encoding is what notes the symbols and the alignment that the function needs. Its bytes are dropped.
        let end = self.buffer.body.len();
        self.encode(inst);
        self.buffer.body.truncate(end);
        let printed = Printed {
            inst,
            module: self.module,
            function: self.buffer.function(),
            features: self.features,
        };
        self.buffer.body.line(format_args!("\t{printed}"));
    }

    fn place(&mut self, label: Label) {
        self.buffer.place(label);
        self.relaxation.add_label(label, self.buffer.labels.len());
    }

    fn defer_jump(&mut self, condition: Option<Cc>, target: Label) {
        self.defer(SpanKind::Branch(LocalJump { condition, target }));
    }

    fn defer_alignment(&mut self, alignment: Alignment) {
        self.buffer.allow_alignment(alignment);
        self.defer(SpanKind::Align(alignment));
    }

    #[inline]
    fn defer(&mut self, kind: SpanKind<LocalJump>) {
        self.relaxation.add_span(self.buffer.offset(), kind);
        self.buffer.body.extend_from_slice(&PLACEHOLDER);
    }

    pub fn finish(self) -> FunctionCode {
        let Assembler {
            buffer, relaxation, ..
        } = self;
        let entry_length = buffer.move_entry_to_front();
        if buffer.is_text {
            return buffer.finish();
        }
        relaxation.shift(entry_length);
        if buffer.part_labels.is_some() {
            relaxation.lengthen(|offset, target| buffer.other_part(offset, target).is_some());
        }
        relaxation.settle(&mut buffer.labels);
        relaxation.move_offsets(buffer.marks.iter_mut().map(|(offset, _)| offset));
        relaxation.move_offsets(buffer.relocations.iter_mut().map(|field| &mut field.offset));

        let draft = std::mem::take(&mut buffer.body);
        fill_placeholders(buffer, &draft, relaxation);
        let code = buffer.finish();
        // The next function reuses the draft's memory.
        buffer.body = draft;
        code
    }
}

/// Copies the draft to the buffer, with the jumps and the padding in the places of their placeholders.
fn fill_placeholders(buffer: &mut Buffer, draft: &[u8], relaxation: &Relaxation<LocalJump>) {
    let length = draft
        .len()
        .wrapping_add_signed(relaxation.total_growth() as isize);
    buffer.body.reserve_exact(length + super::encode::ROOM);
    let mut copied = 0;
    for span in relaxation.spans() {
        buffer
            .body
            .extend_from_slice(&draft[copied..span.offset as usize]);
        copied = span.offset as usize + PLACEHOLDER.len();
        match span.kind {
            SpanKind::Branch(jump) => write_jump(buffer, jump, span.length),
            SpanKind::Align(_) => pad_with_nops(&mut buffer.body, span.length as usize),
        }
    }
    buffer.body.extend_from_slice(&draft[copied..]);
}

fn write_jump(buffer: &mut Buffer, jump: LocalJump, length: u32) {
    let end = buffer.offset() + length;
    let mut distance = i64::from(buffer.labels[jump.target]) - i64::from(end);
    let is_short = length == LocalJump::SHORT_LENGTH;
    if !is_short && let Some(mut field) = buffer.crossing(end - 4, elf::R_X86_64_PC32, jump.target)
    {
        field.addend -= 4;
        buffer.relocations.push(field);
        distance = 0;
    }
    let to_target = |form: Form| FormInstance::bare(form.row()).immediate(distance);
    // Each arm gets an encoder for its own row.
    match jump.condition {
        None if is_short => encode(buffer, to_target(Form::JmpShort)),
        None => encode(buffer, to_target(Form::Jmp)),
        Some(cc) if is_short => encode(buffer, to_target(Form::JccShort).when(cc)),
        Some(cc) => encode(buffer, to_target(Form::Jcc).when(cc)),
    }
}

/// Uses the no-ops that Intel's manual recommends, the longest first.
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
