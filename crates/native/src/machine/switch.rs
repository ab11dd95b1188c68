//! Spells the plan of a switch as blocks, and shares out the frequencies of its targets among them.

use super::{Constant, Node, Pin, Selector};
use crate::buffer::Buffer;
use crate::code::Label;
use crate::reg::Reg;
use crate::switch::{Plan, Step};
use limpide_ir::{self as ir, Block, Cond, Operand, Switch, Type};
use rustc_hash::FxHashMap;

/// The instructions that a switch is made of. Each branch ends a block, whose edges are then added.
pub trait SwitchSelector<'a>: Selector<'a> {
    fn buffer(&mut self) -> &mut Buffer;
    fn branch_if(&mut self, reg: Reg, ty: Type, cond: Cond, bound: i64);
    /// Branches if a bit of the 64 in `mask` is set.
    fn branch_if_bit(&mut self, mask: Reg, bit: Reg);
    /// `value - low`, in a form that suits the other three.
    fn offset_from(&mut self, value: Operand, ty: Type, low: i64) -> Reg;
    /// Jumps through an entry of a table.
    fn dispatch(&mut self, table: Reg, index: Reg);
}

#[derive(Clone, Copy, Default)]
struct Target {
    frequency: f32,
    /// How many steps can go to it.
    ways: u32,
    /// Where those meet, so that the moves on the way to the target exist once.
    landing: Option<Node>,
    /// Its label in the jump table that starts at this entry.
    label: Option<(usize, Label)>,
    /// The start of the latest table that was counted as a way.
    counted: Option<usize>,
}

#[derive(Default)]
pub struct Scratch {
    plan: Plan,
    targets: FxHashMap<Block, Target>,
    /// How often each step runs, and then each label.
    frequencies: Vec<f32>,
    labels: Vec<(Node, f32)>,
    entries: Vec<Label>,
}

impl Scratch {
    fn share(&self, target: Block) -> f32 {
        self.targets[&target].frequency / self.targets[&target].ways as f32
    }

    fn target(&mut self, block: Block) -> &mut Target {
        self.targets
            .get_mut(&block)
            .expect("every target is a successor")
    }

    fn count_ways(&mut self, default: Block) {
        for index in 0..self.plan.steps.len() {
            match self.plan.steps[index].clone() {
                Step::IfInRange { target, .. } | Step::IfInSet { target, .. } => {
                    self.target(target).ways += 1
                }
                Step::Default => self.target(default).ways += 1,
                Step::Table { entries, .. } => {
                    self.target(default).ways += 1;
                    for entry in entries.clone() {
                        let target = self.target(self.plan.tables[entry]);
                        target.ways +=
                            u32::from(target.counted.replace(entries.start) != Some(entries.start));
                    }
                }
                Step::IfLess { .. } | Step::Label(_) => {}
            }
        }
    }

    fn find_frequencies(&mut self, default: Block) {
        self.frequencies.clear();
        self.frequencies.resize(self.plan.steps.len() + 1, 0.0);
        self.targets
            .values_mut()
            .for_each(|target| target.counted = None);
        for index in (0..self.plan.steps.len()).rev() {
            let next = self.frequencies[index + 1];
            self.frequencies[index] = match self.plan.steps[index].clone() {
                Step::IfInRange { target, .. } | Step::IfInSet { target, .. } => {
                    self.share(target) + next
                }
                Step::Default => self.share(default),
                Step::Table { entries, .. } => {
                    entries.clone().fold(self.share(default), |total, entry| {
                        let block = self.plan.tables[entry];
                        let is_new = self.target(block).counted.replace(entries.start)
                            != Some(entries.start);
                        if is_new {
                            total + self.share(block)
                        } else {
                            total
                        }
                    })
                }
                Step::IfLess { label, .. } => self.labels[label as usize].1 + next,
                Step::Label(label) => {
                    self.labels[label as usize].1 = next;
                    0.0
                }
            };
        }
    }
}

pub fn select<'a>(selector: &mut impl SwitchSelector<'a>, switch: &Switch, scratch: &mut Scratch) {
    Speller(selector).switch(switch, scratch);
}

struct Speller<'s, S>(&'s mut S);

impl<'a, S: SwitchSelector<'a>> Speller<'_, S> {
    fn switch(&mut self, switch: &Switch, scratch: &mut Scratch) {
        let Switch {
            ty, value, default, ..
        } = *switch;
        scratch.plan.make(switch, &self.0.builder().func.settings);
        scratch.targets = self
            .0
            .builder()
            .edge_frequencies()
            .map(|(to, frequency)| {
                (
                    to,
                    Target {
                        frequency,
                        ..Target::default()
                    },
                )
            })
            .collect();
        scratch.labels.clear();
        scratch
            .labels
            .resize_with(scratch.plan.label_count as usize, || {
                (self.0.builder().new_node(), 0.0)
            });
        scratch.count_ways(default);
        scratch.find_frequencies(default);
        for index in 0..scratch.plan.steps.len() {
            let onwards = scratch.frequencies[index + 1];
            match scratch.plan.steps[index].clone() {
                Step::IfLess { bound, label } => {
                    self.branch_on(value, ty, Cond::SLt, bound);
                    let (node, frequency) = scratch.labels[label as usize];
                    self.0.builder().edge_to_node(node, frequency);
                    self.go_on(onwards);
                }
                Step::Label(label) => self.0.builder().start(scratch.labels[label as usize].0),
                Step::IfInRange { low, high, target } => {
                    if low == high {
                        self.branch_on(value, ty, Cond::Eq, low);
                    } else {
                        let offset = self.0.offset_from(value, ty, low);
                        self.0
                            .branch_if(offset, ty, Cond::ULe, high.wrapping_sub(low));
                    }
                    self.case_edge(scratch, target);
                    self.go_on(onwards);
                }
                Step::IfInSet {
                    low,
                    high,
                    mask,
                    target,
                } => {
                    let (offset, next) = (
                        self.0.offset_from(value, ty, low),
                        self.0.builder().new_node(),
                    );
                    self.0.branch_if(offset, ty, Cond::UGt, high - low);
                    self.0.builder().edge_to_node(next, onwards / 2.0);
                    self.go_on(scratch.share(target) + onwards / 2.0);
                    let mask = self
                        .0
                        .builder()
                        .operand(Operand::Int(mask as i64), Type::I64);
                    self.0.branch_if_bit(mask, offset);
                    self.case_edge(scratch, target);
                    self.0.builder().edge_to_node(next, onwards / 2.0);
                    self.0.builder().start(next);
                }
                Step::Table { low, high, entries } => {
                    let offset = self.0.offset_from(value, ty, low);
                    if self.may_miss(switch, low, high) {
                        self.0.branch_if(offset, ty, Cond::UGt, high - low);
                        self.case_edge(scratch, default);
                        self.go_on((scratch.frequencies[index] - scratch.share(default)).max(0.0));
                    }
                    self.jump_through_table(scratch, offset, entries);
                }
                Step::Default => self.case_edge(scratch, default),
            }
        }
        for (to, frequency) in self.0.builder().edge_frequencies() {
            if let Some(landing) = scratch.targets[&to].landing {
                self.0.builder().start(landing);
                self.0.builder().edge(to, frequency);
            }
        }
    }

    /// Whether the value can lie outside a table's range.
    fn may_miss(&mut self, switch: &Switch, low: i64, high: i64) -> bool {
        let func = self.0.builder().func;
        let has_default = func
            .first(switch.default)
            .is_none_or(|id| func[id] != ir::Inst::Unreachable);
        let bits = self.0.builder().survey.widths.bits(switch.value, switch.ty);
        has_default && !(low == 0 && bits < 31 && high >= (1 << bits) - 1)
    }

    fn jump_through_table(
        &mut self,
        scratch: &mut Scratch,
        index: Reg,
        entries: std::ops::Range<usize>,
    ) {
        let mut distinct = Vec::new();
        scratch.entries.clear();
        for entry in entries.clone() {
            let block = scratch.plan.tables[entry];
            let known = scratch
                .target(block)
                .label
                .filter(|&(table, _)| table == entries.start);
            let label = known.map_or_else(|| self.0.buffer().new_label(), |(_, label)| label);
            scratch.target(block).label = Some((entries.start, label));
            scratch.entries.push(label);
            distinct.extend(known.is_none().then_some((block, label)));
        }
        let table = self.0.buffer().jump_table(scratch.entries.iter().copied());
        let table = self.0.builder().constant(Constant::Table(table), Type::I64);
        self.0.dispatch(table, index);
        for (block, label) in distinct {
            self.case_edge(scratch, block);
            self.0.builder().pin(Pin::Label(label));
        }
    }

    fn case_edge(&mut self, scratch: &mut Scratch, to: Block) {
        let (frequency, target) = (scratch.share(to), scratch.target(to));
        if target.ways > 1 && self.0.builder().has_moves(to) {
            let landing = *target
                .landing
                .get_or_insert_with(|| self.0.builder().new_node());
            self.0.builder().edge_to_node(landing, frequency);
        } else {
            self.0.builder().edge(to, frequency);
        }
    }

    /// Adds the last edge of a block, and starts the block that it leads to.
    fn go_on(&mut self, frequency: f32) {
        let next = self.0.builder().new_node();
        self.0.builder().edge_to_node(next, frequency);
        self.0.builder().start(next);
    }

    fn branch_on(&mut self, value: Operand, ty: Type, cond: Cond, bound: i64) {
        let reg = self.0.builder().operand(value, ty);
        self.0.branch_if(reg, ty, cond, bound);
    }
}
