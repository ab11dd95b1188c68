//! What the assemblers of all processors collect while a function is written: its body, labels, marks, relocations
//! and pool.
//!
//! The body is machine code, unless text was asked for or the function holds inline assembly, which only the system's
//! assembler can read. Offsets count the body's bytes in both cases.

use crate::code::{CodeRelocation, CodeSymbol, FunctionCode, Label, Mark};
use crate::options::NativeOptions;
use crate::parts::PartLabels;
use crate::pool::{JumpTable, Pool, PoolConstant, TableTarget};
use crate::relax::Alignment;
use crate::report::BackEndReport;
use crate::settings::is_for_size;
use crate::syntax::{LabelName, WriteText};
use index_vec::IndexVec;
use limpide_ir::{Attributes, Function, GlobalId, Module, Settings};
use limpide_source::Loc;
use rustc_hash::FxHashMap;

/// Where the late entry code starts, while it still lies at the end.
#[derive(Clone, Copy)]
struct LateEntry {
    offset: usize,
    first_mark: usize,
}

/// Reused from function to function.
#[derive(Default)]
pub struct Buffer {
    function: u32,
    pub(crate) is_text: bool,
    pub(crate) settings: Settings,
    pub(crate) has_landing_pads: bool,
    has_trampoline: bool,
    /// Those of the [address sanitizer's checks](crate::shadow), which follow the landing pads.
    pub(crate) has_slow_paths: bool,
    pub(crate) body: Vec<u8>,
    pub(crate) align: u32,
    pub(crate) stack_use: Option<crate::code::StackUse>,
    /// The offset of each label that has been placed.
    pub(crate) labels: IndexVec<Label, u32>,
    pub(crate) marks: Vec<(u32, Mark)>,
    pub(crate) relocations: Vec<CodeRelocation>,
    /// Present if a view wants one.
    pub(crate) report: Option<Box<BackEndReport>>,
    /// Where the late entry code will go.
    pub(crate) entry_start: usize,
    /// Present if the function is split.
    pub(crate) part_labels: Option<PartLabels>,
    late_entry: Option<LateEntry>,
    wants_positions: bool,
    last_position: Loc,
    pool: Pool,
    constant_labels: FxHashMap<PoolConstant, Label>,
}

fn alignment_of(module: &Module, func: &Function) -> u32 {
    let global = &module.globals[func.global];
    let is_packed = is_for_size(&func.settings) || global.has(Attributes::COLD);
    let usual = if is_packed { 1 } else { 16 };
    let by_flag = func.settings.function_align.checked_next_power_of_two();
    global.align.max(by_flag.unwrap_or(1 << 31)).max(usual)
}

impl Buffer {
    pub(crate) fn begin(
        &mut self,
        module: &Module,
        func: &Function,
        options: &NativeOptions,
        is_text: bool,
    ) {
        self.function = func.global.raw();
        self.is_text = is_text;
        self.settings = func.settings;
        self.has_landing_pads = false;
        self.has_slow_paths = false;
        let mut params = func.params.iter();
        self.has_trampoline = params.any(|param| param.pass == limpide_ir::PassMode::StaticLink);
        self.align = alignment_of(module, func);
        self.report = options.report.then(Box::default);
        self.part_labels = None;
        self.late_entry = None;
        self.wants_positions = options.wants_positions();
        self.last_position = Loc::NONE;
        self.pool = Pool::default();
        self.body.clear();
        self.labels.clear();
        self.marks.clear();
        self.relocations.clear();
        self.constant_labels.clear();
    }

    pub(crate) fn function(&self) -> GlobalId {
        GlobalId::from_raw(self.function)
    }

    #[inline]
    pub(crate) fn offset(&self) -> u32 {
        self.body.len() as u32
    }

    #[inline]
    pub fn new_label(&mut self) -> Label {
        self.labels.push(0)
    }

    /// Makes `count` consecutive labels, and gives the first.
    pub fn new_labels(&mut self, count: usize) -> Label {
        let first = self.labels.next_idx();
        self.labels.resize(first.index() + count, 0);
        first
    }

    /// A constant of 4, 8 or 16 bytes in the pool, aligned to its length.
    pub fn constant(&mut self, bytes: &[u8]) -> Label {
        let constant = PoolConstant::new(bytes);
        if let Some(&label) = self.constant_labels.get(&constant) {
            return label;
        }
        let label = self.new_label();
        self.constant_labels.insert(constant, label);
        self.pool.constants.push((label, constant));
        label
    }

    /// A table in the pool, of the 32-bit distances from its start to each target.
    pub fn jump_table(&mut self, targets: impl IntoIterator<Item = Label>) -> Label {
        let label = self.new_label();
        let unplaced = |label| TableTarget { label, offset: 0 };
        let targets = targets.into_iter().map(unplaced).collect();
        self.pool.tables.push(JumpTable { label, targets });
        label
    }

    /// How a relocation names a label of the pool.
    pub(crate) fn pool_symbol(&self, label: Label) -> CodeSymbol {
        CodeSymbol::Label(self.function(), label)
    }

    #[inline]
    pub(crate) fn place(&mut self, label: Label) {
        self.labels[label] = self.offset();
        if self.is_text {
            let name = LabelName(self.function(), label);
            self.body.line(format_args!("{name}:"));
        }
    }

    /// A place within the function can be aligned only as well as its start is.
    pub(crate) fn allow_alignment(&mut self, alignment: Alignment) {
        self.align = self.align.max(1 << alignment.log2);
    }

    #[inline]
    pub(crate) fn mark(&mut self, mark: Mark) {
        self.marks.push((self.offset(), mark));
    }

    #[inline]
    pub(crate) fn position(&mut self, at: Loc) {
        if self.wants_positions && at != self.last_position && at != Loc::NONE {
            self.last_position = at;
            self.mark(Mark::Position(at));
        }
    }

    /// Has the linker fill in the field that starts here.
    pub(crate) fn relocate(&mut self, kind: u32, symbol: CodeSymbol, addend: i64) {
        self.relocations.push(CodeRelocation {
            offset: self.offset(),
            kind,
            symbol,
            addend,
        });
    }

    /// Makes all that is written from now on go before the rest, since a single pass knows the size of the frame only
    /// at its end. That code may not use labels or symbols.
    pub(crate) fn start_late_entry(&mut self) {
        self.late_entry = Some(LateEntry {
            offset: self.body.len(),
            first_mark: self.marks.len(),
        });
        self.last_position = Loc::NONE;
    }

    /// Moves the late entry code to the front, and gives its length. Labels, marks and relocations move with their
    /// code.
    pub(crate) fn move_entry_to_front(&mut self) -> u32 {
        let Some(entry) = self.late_entry.take() else {
            return 0;
        };
        let length = (self.body.len() - entry.offset) as u32;
        let distance = entry.offset - self.entry_start;
        self.body[self.entry_start..].rotate_left(distance);

        // What comes even before the entry code stays where it is.
        let start = self.entry_start as u32;
        let unmoved = self.marks.partition_point(|&(offset, _)| offset < start);
        let (body_marks, entry_marks) =
            self.marks[unmoved..].split_at_mut(entry.first_mark - unmoved);
        for (offset, _) in body_marks {
            *offset += length;
        }
        for (offset, _) in entry_marks {
            *offset -= distance as u32;
        }
        self.marks[unmoved..].rotate_left(entry.first_mark - unmoved);

        for offset in &mut self.labels {
            *offset += length;
        }
        for relocation in &mut self.relocations {
            if relocation.offset >= start {
                relocation.offset += length;
            }
        }
        length
    }

    /// Gives up the function. Its labels, marks and relocations must be at their final offsets.
    pub(crate) fn finish(&mut self) -> FunctionCode {
        let mut pool = std::mem::take(&mut self.pool);
        for table in &mut pool.tables {
            for target in &mut table.targets {
                target.offset = self.labels[target.label];
            }
        }
        let parts = self.finish_parts();
        FunctionCode {
            global: self.function(),
            body: std::mem::take(&mut self.body),
            is_text: self.is_text,
            settings: self.settings,
            has_landing_pads: self.has_landing_pads,
            has_trampoline: self.has_trampoline,
            align: self.align,
            stack_use: self.stack_use.take(),
            pool,
            parts,
            marks: self.marks.clone(),
            relocations: self.relocations.clone(),
            debug: None,
            report: self.report.take(),
        }
    }
}
