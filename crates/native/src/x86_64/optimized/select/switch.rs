//! Spells the plan of a switch as blocks, and shares out the frequencies of its targets among them.

use super::Selector;
use crate::code::Label;
use crate::machine::{Constant, Node, Pin};
use crate::reg::Reg;
use crate::switch::{Plan, Step};
use crate::x86_64::inst::{AluOp, BitOp, Inst};
use crate::x86_64::operand::{Cc, Mem, Size};
use crate::x86_64::optimized::op::{Condition, Op};
use crate::x86_64::sequences::Emit;
use limpide_ir::{self as ir, Block, Operand, Switch, Type};
use rustc_hash::FxHashMap;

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
        self.targets.get_mut(&block).expect("every target is a successor")
    }

    fn count_ways(&mut self, default: Block) {
        for index in 0..self.plan.steps.len() {
            match self.plan.steps[index].clone() {
                Step::IfInRange { target, .. } | Step::IfInSet { target, .. } => self.target(target).ways += 1,
                Step::Default => self.target(default).ways += 1,
                Step::Table { entries, .. } => {
                    self.target(default).ways += 1;
                    for entry in entries.clone() {
                        let target = self.target(self.plan.tables[entry]);
                        target.ways += u32::from(target.counted.replace(entries.start) != Some(entries.start));
                    }
                }
                Step::IfLess { .. } | Step::Label(_) => {}
            }
        }
    }

    fn find_frequencies(&mut self, default: Block) {
        self.frequencies.clear();
        self.frequencies.resize(self.plan.steps.len() + 1, 0.0);
        self.targets.values_mut().for_each(|target| target.counted = None);
        for index in (0..self.plan.steps.len()).rev() {
            let next = self.frequencies[index + 1];
            self.frequencies[index] = match self.plan.steps[index].clone() {
                Step::IfInRange { target, .. } | Step::IfInSet { target, .. } => self.share(target) + next,
                Step::Default => self.share(default),
                Step::Table { entries, .. } => entries.clone().fold(self.share(default), |total, entry| {
                    let block = self.plan.tables[entry];
                    let is_new = self.target(block).counted.replace(entries.start) != Some(entries.start);
                    if is_new { total + self.share(block) } else { total }
                }),
                Step::IfLess { label, .. } => self.labels[label as usize].1 + next,
                Step::Label(label) => {
                    self.labels[label as usize].1 = next;
                    0.0
                }
            };
        }
    }
}

impl Selector<'_, '_> {
    pub(super) fn switch(&mut self, switch: &Switch) {
        let Switch { ty, value, default, .. } = *switch;
        let mut scratch = std::mem::take(self.switches);
        scratch.plan.make(switch);
        scratch.targets = self
            .build
            .edge_frequencies()
            .map(|(to, frequency)| (to, Target { frequency, ..Target::default() }))
            .collect();
        scratch.labels.clear();
        scratch.labels.resize_with(scratch.plan.label_count as usize, || (self.build.new_node(), 0.0));
        scratch.count_ways(default);
        scratch.find_frequencies(default);
        for index in 0..scratch.plan.steps.len() {
            let onwards = scratch.frequencies[index + 1];
            match scratch.plan.steps[index].clone() {
                Step::IfLess { bound, label } => {
                    self.branch_on(value, ty, bound, Cc::L);
                    let (node, frequency) = scratch.labels[label as usize];
                    self.build.edge_to_node(node, frequency);
                    self.go_on(onwards);
                }
                Step::Label(label) => self.build.start(scratch.labels[label as usize].0),
                Step::IfInRange { low, high, target } => {
                    if low == high {
                        self.branch_on(value, ty, low, Cc::E);
                    } else {
                        let offset = self.offset_from(value, ty, low);
                        self.branch_if(offset, ty, high.wrapping_sub(low), Cc::Be);
                    }
                    self.case_edge(&mut scratch, target);
                    self.go_on(onwards);
                }
                Step::IfInSet { low, high, mask, target } => {
                    let (offset, next) = (self.offset_from(value, ty, low), self.build.new_node());
                    self.branch_if(offset, ty, high - low, Cc::A);
                    self.build.edge_to_node(next, onwards / 2.0);
                    self.go_on(scratch.share(target) + onwards / 2.0);
                    let dst = self.reg(Operand::Int(mask as i64), Type::I64);
                    self.emit(Inst::Bit { op: BitOp::Test, size: Size::S64, dst, bit: offset.into() });
                    self.build.emit(Op::Branch(Condition::Flags(Cc::B)));
                    self.case_edge(&mut scratch, target);
                    self.build.edge_to_node(next, onwards / 2.0);
                    self.build.start(next);
                }
                Step::Table { low, high, entries } => {
                    let offset = self.offset_from(value, ty, low);
                    if self.may_miss(switch, low, high) {
                        self.branch_if(offset, ty, high - low, Cc::A);
                        self.case_edge(&mut scratch, default);
                        self.go_on((scratch.frequencies[index] - scratch.share(default)).max(0.0));
                    }
                    self.jump_through_table(&mut scratch, offset, entries);
                }
                Step::Default => self.case_edge(&mut scratch, default),
            }
        }
        for (to, frequency) in self.build.edge_frequencies() {
            if let Some(landing) = scratch.targets[&to].landing {
                self.build.start(landing);
                self.build.edge(to, frequency);
            }
        }
        *self.switches = scratch;
    }

    /// Whether the value can lie outside a table's range.
    fn may_miss(&self, switch: &Switch, low: i64, high: i64) -> bool {
        let func = self.build.func;
        let has_default = func.first(switch.default).is_none_or(|id| func[id] != ir::Inst::Unreachable);
        let bits = self.bits(switch.value, switch.ty);
        has_default && !(low == 0 && bits < 31 && high >= (1 << bits) - 1)
    }

    fn jump_through_table(&mut self, scratch: &mut Scratch, index: Reg, entries: std::ops::Range<usize>) {
        let mut distinct = Vec::new();
        scratch.entries.clear();
        for entry in entries.clone() {
            let block = scratch.plan.tables[entry];
            let known = scratch.target(block).label.filter(|&(table, _)| table == entries.start);
            let label = known.map_or_else(|| self.assembler.new_label(), |(_, label)| label);
            scratch.target(block).label = Some((entries.start, label));
            scratch.entries.push(label);
            distinct.extend(known.is_none().then_some((block, label)));
        }
        let table = self.build.constant(Constant::Table(self.assembler.jump_table(&scratch.entries)), Type::I64);
        let dst = self.build.temp(Type::I64);
        let src = Mem::at(table, 0).indexed(index, 4).into();
        self.emit(Inst::Extend { signed: true, from: Size::S32, to: Size::S64, dst, src });
        self.alu(AluOp::Add, Size::S64, dst, table);
        self.build.emit(Op::Dispatch { address: dst.into(), is_computed_goto: false });
        for (block, label) in distinct {
            self.case_edge(scratch, block);
            self.build.pin(Pin::Label(label));
        }
    }

    fn case_edge(&mut self, scratch: &mut Scratch, to: Block) {
        let (frequency, target) = (scratch.share(to), scratch.target(to));
        if target.ways > 1 && self.build.has_moves(to) {
            let landing = *target.landing.get_or_insert_with(|| self.build.new_node());
            self.build.edge_to_node(landing, frequency);
        } else {
            self.build.edge(to, frequency);
        }
    }

    /// Adds the last edge of a block, and starts the block that it leads to.
    fn go_on(&mut self, frequency: f32) {
        let next = self.build.new_node();
        self.build.edge_to_node(next, frequency);
        self.build.start(next);
    }

    fn branch_on(&mut self, value: Operand, ty: Type, bound: i64, cc: Cc) {
        let reg = self.reg(value, ty);
        self.branch_if(reg, ty, bound, cc);
    }

    fn branch_if(&mut self, reg: Reg, ty: Type, bound: i64, cc: Cc) {
        let bound = self.reg_imm(Operand::int(ty, bound), ty);
        self.alu(AluOp::Cmp, Size::of(ty), reg, bound);
        self.build.emit(Op::Branch(Condition::Flags(cc)));
    }

    /// `value - low`, extended with zeros to 64 bits.
    fn offset_from(&mut self, value: Operand, ty: Type, low: i64) -> Reg {
        if low == 0 && (ty == Type::I64 || !self.build.survey.widths.has_litter(value)) {
            return self.reg(value, ty);
        }
        let offset = self.build.temp(ty);
        if low == 0 {
            let src = self.reg(value, ty);
            self.mov(Size::S32, offset, src);
        } else {
            let addend = self.reg_imm(Operand::int(ty, low.wrapping_neg()), ty);
            self.put(offset, value, ty);
            self.alu(AluOp::Add, Size::of(ty), offset, addend);
        }
        offset
    }
}
