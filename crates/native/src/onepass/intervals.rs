//! Live intervals without dataflow analysis: where each variable is first and last mentioned, how
//! often, and which registers the instructions in between clobber.
//!
//! Instruction `n` reads at *time* `2n` and writes at `2n + 1`. The parameters are written at 1.

use super::RankedFlow;
use crate::convention::{ArgPlace, Convention, Conventions};
use crate::reg::{Reg, RegClass, RegSet};
use index_vec::IndexVec;
use limpide_ir::{Abi, Function, Inst, Operand, Var};

const PARAMETERS_WRITTEN: u32 = 1;
/// A named variable that lives no longer than this is handled like a temporary.
const SHORT_LIFE: u32 = 16;
/// How many blocks are searched for jumps into a variable's interval, before the worst is assumed.
const SEARCH_BUDGET: usize = 200;
/// A mention counts this many times more for each loop around it, up to `MAX_LOOP_DEPTH`.
const LOOP_WEIGHT_LOG2: u32 = 2;
const MAX_LOOP_DEPTH: u32 = 6;

/// A stretch of time, with both its ends.
#[derive(Clone, Copy)]
pub(super) struct LiveInterval {
    pub start: u32,
    pub end: u32,
}

/// The reads and writes of one variable.
#[derive(Clone, Copy, Default)]
pub(super) struct VarMentions {
    /// The times of the first and the last, and the ranks of their blocks.
    pub first: u32,
    pub last: u32,
    first_rank: u32,
    last_rank: u32,
    count: u32,
    /// Their count, with those in loops counting more.
    pub spill_cost: u32,
    /// The register in which the value arrives or must leave.
    pub hint: Option<Reg>,
}

/// Where an instruction is.
#[derive(Clone, Copy)]
struct CodePoint {
    /// The time at which it reads.
    now: u32,
    rank: u32,
    /// What a mention there adds to a spill cost.
    cost: u32,
}

/// Registers that an instruction changes.
#[derive(Clone, Copy)]
pub(super) struct Clobber {
    pub time: u32,
    pub regs: RegSet,
}

/// What a target says of the code that it will make.
pub trait TargetClobbers {
    const CONVENTIONS: Conventions;

    /// The registers that an instruction changes, apart from the target's scratch registers. A call
    /// changes all that are caller-saved, but only after it has read its operands. Anything else
    /// may do so before. Copies, loads, stores, jumps and branches must change none.
    fn clobbered_by(&self, inst: &Inst) -> RegSet;
}

/// Reused from function to function.
#[derive(Default)]
pub struct LiveIntervals {
    pub(super) mentions: IndexVec<Var, VarMentions>,
    /// In order of time.
    pub(super) clobbers: Vec<Clobber>,
    /// By [`RegClass`], the times at which no caller-saved register survives, as at a call.
    pub(super) class_clobbers: [Vec<u32>; 2],
    /// Every register that some instruction clobbers.
    pub(super) clobbered: RegSet,
    /// When each rank starts, and then when the last ends.
    block_starts: Vec<u32>,
}

impl LiveIntervals {
    pub fn compute<T: TargetClobbers>(&mut self, func: &Function, flow: &RankedFlow, target: &T) {
        self.mentions.clear();
        self.mentions
            .resize(func.vars.len(), VarMentions::default());
        self.clobbers.clear();
        for times in &mut self.class_clobbers {
            times.clear();
        }
        self.block_starts.clear();
        self.clobbered = RegSet::EMPTY;

        for (param, place) in T::CONVENTIONS(func.abi).parameters(func) {
            let mentions = &mut self.mentions[param.var];
            mentions.add(PARAMETERS_WRITTEN, 0, 1);
            if let ArgPlace::Reg(reg) = place {
                mentions.hint = Some(reg);
            }
        }
        let mut now = 0;
        for (rank, ranked) in (0..).zip(&flow.ranked) {
            self.block_starts.push(now + 2);
            let cost = 1 << (LOOP_WEIGHT_LOG2 * ranked.loop_depth.min(MAX_LOOP_DEPTH));
            for id in func.insts(ranked.block) {
                now += 2;
                self.add_instruction(&func[id], CodePoint { now, rank, cost }, target);
            }
        }
        self.block_starts.push(now + 2);
    }

    /// The commonest instructions have arms of their own, which spares them three more dispatches on their kind.
    #[inline(always)]
    fn add_instruction<T: TargetClobbers>(&mut self, inst: &Inst, point: CodePoint, target: &T) {
        match *inst {
            Inst::Copy { dst, value } => {
                self.read(value, point);
                self.write(dst, point);
            }
            Inst::Load { dst, address, .. } => {
                self.read(address.base, point);
                self.write(dst, point);
            }
            Inst::Store { address, value, .. } => {
                self.read(address.base, point);
                self.read(value, point);
            }
            Inst::Branch { test, .. } => {
                self.read(test.left, point);
                self.read(test.right, point);
            }
            Inst::Jump(_) => {}
            _ => {
                inst.for_each_operand(|&operand| self.read(operand, point));
                inst.for_each_result(|&var| self.write(var, point));
                let clobbered = target.clobbered_by(inst);
                if !clobbered.is_empty() {
                    self.add_clobber(point.now, clobbered, T::CONVENTIONS(Abi::Standard));
                    self.hint_arguments(inst, T::CONVENTIONS);
                }
            }
        }
    }

    #[inline(always)]
    fn read(&mut self, operand: Operand, point: CodePoint) {
        if let Operand::Var(var) = operand {
            self.mentions[var].add(point.now, point.rank, point.cost);
        }
    }

    #[inline(always)]
    fn write(&mut self, var: Var, point: CodePoint) {
        self.mentions[var].add(point.now + 1, point.rank, point.cost);
    }

    #[inline]
    fn add_clobber(&mut self, now: u32, regs: RegSet, convention: &Convention) {
        let surviving = convention.caller_saved.without(regs);
        let is_call = surviving.is_empty();
        let time = if is_call { now + 1 } else { now };
        self.clobbers.push(Clobber { time, regs });
        self.clobbered = self.clobbered.union(regs);
        for class in [RegClass::Int, RegClass::Float] {
            if surviving.intersection(RegSet::of_class(class)).is_empty() {
                self.class_clobbers[class as usize].push(now + 1);
            }
        }
    }

    #[inline(always)]
    fn hint_arguments(&mut self, inst: &Inst, conventions: Conventions) {
        let Inst::Call(call) = inst else { return };
        let mut places = conventions(call.abi()).assigner();
        for arg in &call.args {
            let place = places.assign(arg.ty, arg.pass);
            if let ArgPlace::Reg(reg) = place
                && let Operand::Var(var) = arg.value
            {
                self.mentions[var].hint.get_or_insert(reg);
            }
        }
    }

    /// Whether the variable is assigned once, and read once, by the next instruction.
    #[inline]
    pub fn is_read_only_by_next(&self, var: Var) -> bool {
        let mentions = &self.mentions[var];
        mentions.count == 2 && mentions.last == mentions.first + 1 && mentions.are_local()
    }

    /// Whether a variable that is being assigned is mentioned nowhere else.
    #[inline]
    pub fn is_unused(&self, var: Var) -> bool {
        self.mentions[var].count == 1
    }

    /// Whether the variable can wait for its home until it is assigned.
    #[inline]
    pub(super) fn is_temporary(&self, func: &Function, var: Var) -> bool {
        let mentions = &self.mentions[var];
        mentions.are_local()
            && (mentions.last - mentions.first <= SHORT_LIFE || func.vars[var].name.is_none())
    }

    /// An interval outside which the variable holds nothing of use.
    pub(super) fn of(&self, var: Var, flow: &RankedFlow) -> LiveInterval {
        let mentions = &self.mentions[var];
        self.interval_from_assignment(mentions, flow)
            .unwrap_or_else(|| self.interval_over_loops(mentions, flow))
    }

    /// If every way into the interval passes the first assignment, it starts there. Only the jumps
    /// back from later blocks lengthen it.
    fn interval_from_assignment(
        &self,
        mentions: &VarMentions,
        flow: &RankedFlow,
    ) -> Option<LiveInterval> {
        if !mentions.start_with_assignment() {
            return None;
        }
        let first_rank = mentions.first_rank as usize;
        let mut last_rank = mentions.last_rank as usize;
        let mut end = mentions.last;
        // The blocks after this rank have yet to be looked at.
        let mut searched = first_rank;
        while searched < last_rank {
            if last_rank - first_rank > SEARCH_BUDGET {
                return None;
            }
            let mut first_source = u32::MAX;
            let mut last_source = 0;
            for block in &flow.ranked[searched + 1..=last_rank] {
                first_source = first_source.min(block.first_source);
                last_source = last_source.max(block.last_source);
            }
            if first_source < mentions.first_rank {
                return None;
            }
            searched = last_rank;
            if last_source as usize >= last_rank {
                last_rank = last_source as usize;
                end = self.block_starts[last_rank + 1] - 1;
            }
        }
        let start = mentions.first;
        Some(LiveInterval { start, end })
    }

    /// Otherwise a value may be carried round any loop in which the variable is mentioned.
    fn interval_over_loops(&self, mentions: &VarMentions, flow: &RankedFlow) -> LiveInterval {
        let first = &flow.ranked[mentions.first_rank as usize];
        let last = &flow.ranked[mentions.last_rank as usize];
        let mut start = mentions.first;
        let mut end = mentions.last;
        if first.loop_depth > 0 {
            start = self.block_starts[first.region_start as usize] - 1;
        }
        if last.loop_depth > 0 {
            end = self.block_starts[last.region_end as usize + 1] - 1;
        }
        LiveInterval { start, end }
    }
}

impl VarMentions {
    #[inline]
    fn add(&mut self, now: u32, rank: u32, cost: u32) {
        if self.count == 0 {
            self.first = now;
            self.first_rank = rank;
        }
        self.last = now;
        self.last_rank = rank;
        self.count += 1;
        self.spill_cost = self.spill_cost.saturating_add(cost);
    }

    /// Whether any instruction mentions the variable.
    #[inline]
    pub fn are_in_code(&self) -> bool {
        self.last > PARAMETERS_WRITTEN
    }

    #[inline]
    fn start_with_assignment(&self) -> bool {
        self.first % 2 == 1
    }

    /// Whether an instruction gives the variable its value, and all that read it follow in the same
    /// block.
    #[inline]
    fn are_local(&self) -> bool {
        self.first_rank == self.last_rank
            && self.start_with_assignment()
            && self.first > PARAMETERS_WRITTEN
    }
}
