//! Selects a switch: turns the steps of its [plan](crate::switch) into blocks.
//!
//! ```text
//! if x < 100, go to label 0              cmp x, 100;  branch if less to L0
//! if x is in 100..=100, go to A          cmp x, 100;  branch if equal to A
//! go to the default               →      jump default
//! label 0: table for 0..=9           L0: cmp x, 9;  branch if above to default
//!                                        jump through table[x]
//! ```
//!
//! The allocator needs to know how often each new block runs. The frequency of each target is therefore shared out
//! evenly among the steps that can go to it, and summed from the last step to the first. Linear.

use super::draft::DraftBlock;
use super::patterns::{Selecting, SwitchPatterns};
use super::{Constant, MachineBuilder, Pin};
use crate::code::Label;
use crate::reg::Reg;
use crate::settings::is_for_size;
use crate::switch::{SwitchPlan, SwitchStep};
use limpide_ir::{self as ir, Block, Cond, Operand, Switch, Type};
use rustc_hash::FxHashMap;
use std::ops::Range;

#[derive(Clone, Copy, Default)]
struct SwitchTarget {
    frequency: f32,
    /// How many steps can go to it.
    ways: u32,
    /// Where those meet, so that the moves on the way to the target exist once.
    meeting: Option<DraftBlock>,
    /// The latest table in which it was met, known by its first entry. A table is one way, however many entries it has.
    latest_table: Option<usize>,
    /// Its label in that table.
    label: Option<Label>,
}

/// Where a label of the plan leads.
#[derive(Clone, Copy)]
struct PlanLabel {
    block: DraftBlock,
    frequency: f32,
}

/// Memory that is reused from switch to switch.
#[derive(Default)]
pub struct SwitchWorkspace {
    plan: SwitchPlan,
    targets: FxHashMap<Block, SwitchTarget>,
    /// How often each step runs, and a zero after the last.
    frequencies: Vec<f32>,
    labels: Vec<PlanLabel>,
    /// Those of the jump table being made.
    entries: Vec<Label>,
}

impl SwitchWorkspace {
    /// How often one step goes to the target.
    fn share(&self, block: Block) -> f32 {
        let target = &self.targets[&block];
        target.frequency / target.ways as f32
    }

    fn target(&mut self, block: Block) -> &mut SwitchTarget {
        self.targets
            .get_mut(&block)
            .expect("every target is a successor")
    }

    /// Notes that a table has an entry for the block, and tells whether it is the first.
    fn meet_in_table(&mut self, block: Block, table: &Range<usize>) -> bool {
        let target = self.target(block);
        let is_first = target.latest_table != Some(table.start);
        target.latest_table = Some(table.start);
        is_first
    }

    fn forget_tables(&mut self) {
        for target in self.targets.values_mut() {
            target.latest_table = None;
        }
    }

    fn count_ways(&mut self, default: Block) {
        for index in 0..self.plan.steps.len() {
            match self.plan.steps[index].clone() {
                SwitchStep::IfInRange { target, .. } | SwitchStep::IfInSet { target, .. } => {
                    self.target(target).ways += 1
                }
                SwitchStep::Default => self.target(default).ways += 1,
                SwitchStep::Table { entries, .. } => {
                    self.target(default).ways += 1;
                    for entry in entries.clone() {
                        let block = self.plan.tables[entry];
                        let is_first = self.meet_in_table(block, &entries);
                        self.target(block).ways += u32::from(is_first);
                    }
                }
                SwitchStep::IfLess { .. } | SwitchStep::Label(_) => {}
            }
        }
        self.forget_tables();
    }

    fn find_frequencies(&mut self, default: Block) {
        self.frequencies.clear();
        self.frequencies.resize(self.plan.steps.len() + 1, 0.0);
        for index in (0..self.plan.steps.len()).rev() {
            let onwards = self.frequencies[index + 1];
            self.frequencies[index] = match self.plan.steps[index].clone() {
                SwitchStep::IfInRange { target, .. } | SwitchStep::IfInSet { target, .. } => {
                    self.share(target) + onwards
                }
                SwitchStep::Default => self.share(default),
                SwitchStep::Table { entries, .. } => self.table_frequency(entries, default),
                SwitchStep::IfLess { label, .. } => self.labels[label as usize].frequency + onwards,
                // The step before a label never goes on to it.
                SwitchStep::Label(label) => {
                    self.labels[label as usize].frequency = onwards;
                    0.0
                }
            };
        }
        self.forget_tables();
    }

    fn table_frequency(&mut self, entries: Range<usize>, default: Block) -> f32 {
        let mut total = self.share(default);
        for entry in entries.clone() {
            let block = self.plan.tables[entry];
            let is_first = self.meet_in_table(block, &entries);
            if is_first {
                total += self.share(block);
            }
        }
        total
    }
}

pub fn select_switch<'a>(
    selector: &mut (impl SwitchPatterns + Selecting<'a>),
    switch: &Switch,
    space: &mut SwitchWorkspace,
) {
    let build = selector.builder();
    space.plan.make(switch, &build.func.settings);
    if !is_for_size(&build.func.settings) {
        let bits = build.survey.widths.bits(switch.value, switch.ty);
        space.plan.complete_table(bits, switch.default);
    }
    // A new map, since clearing one takes as long as the largest switch that it has held.
    space.targets = FxHashMap::default();
    for (to, frequency) in build.edge_frequencies() {
        space.targets.insert(
            to,
            SwitchTarget {
                frequency,
                ..SwitchTarget::default()
            },
        );
    }
    space.labels.clear();
    for _ in 0..space.plan.label_count {
        space.labels.push(PlanLabel {
            block: build.new_block(),
            frequency: 0.0,
        });
    }
    space.count_ways(switch.default);
    space.find_frequencies(switch.default);

    let mut lowering = SwitchLowering {
        selector,
        switch,
        space,
    };
    for index in 0..lowering.space.plan.steps.len() {
        lowering.select_step(index);
    }
    lowering.select_meetings();
}

struct SwitchLowering<'s, S> {
    selector: &'s mut S,
    switch: &'s Switch,
    space: &'s mut SwitchWorkspace,
}

impl<'a, S: SwitchPatterns + Selecting<'a>> SwitchLowering<'_, S> {
    fn build(&mut self) -> &mut MachineBuilder<'a, S::Op> {
        self.selector.builder()
    }

    fn select_step(&mut self, index: usize) {
        let Switch {
            ty, value, default, ..
        } = *self.switch;
        let onwards = self.space.frequencies[index + 1];
        match self.space.plan.steps[index].clone() {
            SwitchStep::IfLess { bound, label } => {
                self.branch_on_value(Cond::SLt, bound);
                let label = self.space.labels[label as usize];
                self.build().edge_to_new(label.block, label.frequency);
                self.go_on(onwards);
            }
            SwitchStep::Label(label) => {
                let block = self.space.labels[label as usize].block;
                self.build().start(block);
            }
            SwitchStep::IfInRange { low, high, target } => {
                if low == high {
                    self.branch_on_value(Cond::Eq, low);
                } else {
                    // Below `low`, the offset wraps to a large number, so one comparison tests both ends.
                    let offset = self.selector.offset_from(value, ty, low);
                    self.selector
                        .branch_if(offset, ty, Cond::ULe, high.wrapping_sub(low));
                }
                self.edge_to_case(target);
                self.go_on(onwards);
            }
            SwitchStep::IfInSet {
                low,
                high,
                mask,
                target,
            } => {
                let offset = self.selector.offset_from(value, ty, low);
                let missed = self.build().new_block();
                self.selector.branch_if(offset, ty, Cond::UGt, high - low);
                self.build().edge_to_new(missed, onwards / 2.0);
                self.go_on(self.space.share(target) + onwards / 2.0);

                let mask = self.build().operand(Operand::Int(mask as i64), Type::I64);
                self.selector.branch_if_bit(mask, offset);
                self.edge_to_case(target);
                self.build().edge_to_new(missed, onwards / 2.0);
                self.build().start(missed);
            }
            SwitchStep::Table { low, high, entries } => {
                let offset = self.selector.offset_from(value, ty, low);
                if self.may_miss(low, high) {
                    self.selector.branch_if(offset, ty, Cond::UGt, high - low);
                    self.edge_to_case(default);
                    let hits = self.space.frequencies[index] - self.space.share(default);
                    self.go_on(hits.max(0.0));
                }
                self.jump_through_table(offset, entries);
            }
            SwitchStep::Default => self.edge_to_case(default),
        }
    }

    /// Adds the blocks in which the ways to one target meet.
    fn select_meetings(&mut self) {
        let build = self.selector.builder();
        for (to, frequency) in build.edge_frequencies() {
            if let Some(meeting) = self.space.targets[&to].meeting {
                build.start(meeting);
                build.edge(to, frequency);
            }
        }
    }

    /// Whether the value can lie outside a table's range.
    fn may_miss(&mut self, low: i64, high: i64) -> bool {
        let Switch {
            ty, value, default, ..
        } = *self.switch;
        let func = self.build().func;
        let has_default = func
            .first(default)
            .is_none_or(|id| func[id] != ir::Inst::Unreachable);
        let bits = self.build().survey.widths.bits(value, ty);
        let covers_every_value = low == 0 && bits < 31 && high >= (1 << bits) - 1;
        has_default && !covers_every_value
    }

    fn jump_through_table(&mut self, index: Reg, entries: Range<usize>) {
        let build = self.selector.builder();
        let mut distinct = Vec::new();
        self.space.entries.clear();
        for entry in entries.clone() {
            let block = self.space.plan.tables[entry];
            let is_first = self.space.meet_in_table(block, &entries);
            let target = self.space.target(block);
            if is_first {
                let label = build.buffer.new_label();
                target.label = Some(label);
                distinct.push((block, label));
            }
            let label = target.label.expect("its first entry made one");
            self.space.entries.push(label);
        }
        let table = build.buffer.jump_table(self.space.entries.iter().copied());
        let table = build.constant(Constant::Table(table), Type::I64);
        self.selector.table_jump(table, index);
        for (block, label) in distinct {
            self.edge_to_case(block);
            self.build().pin(Pin::Label(label));
        }
    }

    fn edge_to_case(&mut self, to: Block) {
        let build = self.selector.builder();
        let frequency = self.space.share(to);
        let target = self.space.target(to);
        if target.ways > 1 && build.has_moves(to) {
            let meeting = *target.meeting.get_or_insert_with(|| build.new_block());
            build.edge_to_new(meeting, frequency);
        } else {
            build.edge(to, frequency);
        }
    }

    /// Adds the last edge of a block, and starts the block that it leads to.
    fn go_on(&mut self, frequency: f32) {
        let build = self.build();
        let next = build.new_block();
        build.edge_to_new(next, frequency);
        build.start(next);
    }

    fn branch_on_value(&mut self, cond: Cond, bound: i64) {
        let Switch { ty, value, .. } = *self.switch;
        let reg = self.build().operand(value, ty);
        self.selector.branch_if(reg, ty, cond, bound);
    }
}
