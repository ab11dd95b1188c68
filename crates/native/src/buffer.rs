//! What the assemblers of all targets collect while a function is written: its bytes or text, labels, marks,
//! relocations, and the pool of constants and jump tables that will follow it.

use crate::code::{FunctionCode, Label, Mark, Relocation, Symbol};
use crate::options::Options;
use crate::reg::Reg;
use crate::settings::is_for_size;
use crate::syntax::{LabelName, WriteText};
use index_vec::IndexVec;
use limpide_ir::{Attributes, Function, GlobalId, Module, Settings};
use limpide_source::Loc;
use rustc_hash::FxHashMap;
use std::ops::Range;

/// Up to sixteen bytes, and how many.
type Constant = (u128, u8);

enum PoolItem {
    Constant(Constant),
    /// A range of `table_targets`.
    Table(Range<usize>),
}

/// Reused from function to function.
#[derive(Default)]
pub struct Buffer {
    function: u32,
    pub(crate) is_text: bool,
    pub(crate) settings: Settings,
    pub(crate) has_landing_pads: bool,
    pub(crate) body: Vec<u8>,
    pub(crate) align: u32,
    pub(crate) labels: IndexVec<Label, u32>,
    pub(crate) marks: Vec<(u32, Mark)>,
    pub(crate) relocations: Vec<Relocation>,
    pub(crate) slots: Vec<(Reg, i32)>,
    /// Present if a view wants one.
    pub(crate) report: Option<Box<crate::report::Report>>,
    /// Where the late entry code will go.
    pub(crate) entry_start: usize,
    /// The lengths of `body` and `marks` where the late entry code starts.
    late_entry: Option<(usize, usize)>,
    wants_positions: bool,
    last_position: Loc,
    pool: Vec<(Label, PoolItem)>,
    constants: FxHashMap<Constant, Label>,
    table_targets: Vec<Label>,
}

impl Buffer {
    pub(crate) fn begin(
        &mut self,
        module: &Module,
        func: &Function,
        options: &Options,
        is_text: bool,
    ) {
        let function = func.global;
        let global = &module.globals[function];
        let packed = is_for_size(&func.settings) || global.has(Attributes::COLD);
        self.align = global
            .align
            .max(
                func.settings
                    .function_align
                    .checked_next_power_of_two()
                    .unwrap_or(1 << 31),
            )
            .max(if packed { 1 } else { 16 });
        (self.function, self.is_text, self.late_entry) = (function.raw(), is_text, None);
        (self.wants_positions, self.last_position) = (options.wants_positions(), Loc::NONE);
        self.settings = func.settings;
        self.has_landing_pads = false;
        self.report = options.report.then(Box::default);
        self.body.clear();
        self.labels.clear();
        self.marks.clear();
        self.relocations.clear();
        self.pool.clear();
        self.constants.clear();
        self.table_targets.clear();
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
        let mut padded = [0; 16];
        padded[..bytes.len()].copy_from_slice(bytes);
        let constant = (u128::from_le_bytes(padded), bytes.len() as u8);
        *self.constants.entry(constant).or_insert_with(|| {
            let label = self.labels.push(0);
            self.pool.push((label, PoolItem::Constant(constant)));
            label
        })
    }

    /// A table in the pool, of the 32-bit distances from its start to each target.
    pub fn jump_table(&mut self, targets: impl IntoIterator<Item = Label>) -> Label {
        let (label, start) = (self.new_label(), self.table_targets.len());
        self.table_targets.extend(targets);
        self.pool
            .push((label, PoolItem::Table(start..self.table_targets.len())));
        label
    }

    /// How long the pool can be, with its padding.
    pub(crate) fn most_pool_bytes(&self) -> u64 {
        32 * self.pool.len() as u64 + 4 * self.table_targets.len() as u64
    }

    #[inline]
    pub(crate) fn place(&mut self, label: Label) {
        self.labels[label] = self.offset();
        if self.is_text {
            self.body
                .line(format_args!("{}:", LabelName(self.function(), label)));
        }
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
    pub(crate) fn relocate(&mut self, kind: u32, symbol: Symbol, addend: i64) {
        self.relocations.push(Relocation {
            offset: self.offset(),
            kind,
            symbol,
            addend,
        });
    }

    /// Makes all that is written from now on go before the rest, since a single pass knows the size of the frame only
    /// at its end. That code may not use labels or symbols.
    pub(crate) fn start_late_entry(&mut self) {
        self.late_entry = Some((self.body.len(), self.marks.len()));
        self.last_position = Loc::NONE;
    }

    /// Moves the late entry code to the front, and gives its length. Labels and relocations move with the rest.
    pub(crate) fn move_entry_to_front(&mut self) -> u32 {
        let Some((start, first_mark)) = self.late_entry.take() else {
            return 0;
        };
        let length = (self.body.len() - start) as u32;
        let distance = start - self.entry_start;
        self.body[self.entry_start..].rotate_left(distance);
        let (body_marks, entry_marks) = self.marks.split_at_mut(first_mark);
        body_marks.iter_mut().for_each(|mark| mark.0 += length);
        entry_marks
            .iter_mut()
            .for_each(|mark| mark.0 -= distance as u32);
        self.marks.rotate_left(first_mark);
        self.labels.iter_mut().for_each(|offset| *offset += length);
        self.relocations
            .iter_mut()
            .for_each(|relocation| relocation.offset += length);
        length
    }

    /// Appends the pool to `body`, the final instructions, whose labels and marks are in place by now.
    pub(crate) fn finish(&mut self, mut body: Vec<u8>) -> FunctionCode {
        let pool_start = body.len() as u32;
        let name = |label| LabelName(GlobalId::from_raw(self.function), label);
        for (label, item) in &self.pool {
            let align = if let PoolItem::Constant((_, length)) = item {
                u32::from(*length)
            } else {
                4
            };
            self.align = self.align.max(align);
            if self.is_text {
                body.line(format_args!("\t.balign {align}, 0\n{}:", name(*label)));
            } else {
                body.resize(body.len().next_multiple_of(align as usize), 0);
                self.labels[*label] = body.len() as u32;
            }
            match item {
                PoolItem::Constant((bits, length)) => {
                    let bytes = &bits.to_le_bytes()[..usize::from(*length)];
                    if self.is_text {
                        body.byte_directives(bytes)
                    } else {
                        body.extend(bytes)
                    }
                }
                PoolItem::Table(range) => {
                    for &target in &self.table_targets[range.clone()] {
                        if self.is_text {
                            body.line(format_args!("\t.long {}-{}", name(target), name(*label)));
                        } else {
                            body.extend(
                                self.labels[target]
                                    .wrapping_sub(self.labels[*label])
                                    .to_le_bytes(),
                            );
                        }
                    }
                }
            }
        }
        FunctionCode {
            global: self.function(),
            body,
            is_text: self.is_text,
            settings: self.settings,
            has_landing_pads: self.has_landing_pads,
            pool_start,
            align: self.align,
            marks: self.marks.clone(),
            relocations: self.relocations.clone(),
            slots: std::mem::take(&mut self.slots),
            report: self.report.take(),
        }
    }
}
