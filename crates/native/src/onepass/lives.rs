//! Where each variable is mentioned, how often, and which registers the instructions in between destroy.
//!
//! Time counts in half steps: the instruction at step `n` reads at `2n` and writes at `2n + 1`. Parameters are written
//! at step 0.

use super::Flow;
use crate::convention::{ArgPlace, Convention};
use crate::reg::{Reg, RegClass, RegSet};
use index_vec::IndexVec;
use limpide_ir::{Function, Inst, Operand, Var};
use std::ops::RangeInclusive;

/// A named variable that lives no longer than this is handled like a temporary.
const SHORT_LIFE: u32 = 16;
/// How many blocks are searched for jumps into a variable's life, before the worst is assumed.
const SEARCH_BUDGET: usize = 200;
const MAX_LOOP_DEPTH: u32 = 6;

#[derive(Clone, Copy, Default)]
pub struct Life {
    pub first: u32,
    pub last: u32,
    first_rank: u32,
    last_rank: u32,
    pub mentions: u32,
    /// Mentions in loops count more.
    pub weight: u32,
    /// The register in which the value arrives or must leave.
    pub hint: Option<Reg>,
}

/// What a target tells the survey.
pub trait Survey {
    const CONVENTION: &'static Convention;

    /// The registers that an instruction destroys, apart from the target's scratch registers. A call destroys all
    /// that are caller-saved, but only after it has read its operands; anything else may do so before.
    fn destroys(&self, inst: &Inst) -> RegSet;
}

/// Reused from function to function.
#[derive(Default)]
pub struct Lives {
    pub(super) of: IndexVec<Var, Life>,
    /// When instructions destroy registers, and which.
    pub(super) hazards: Vec<(u32, RegSet)>,
    /// When no caller-saved register of a class survives, as at a call. By [`RegClass`].
    pub(super) wipes: [Vec<u32>; 2],
    pub(super) destroyed: RegSet,
    /// When each rank starts, and then when the last ends.
    starts: Vec<u32>,
}

impl Lives {
    pub fn compute<T: Survey>(&mut self, func: &Function, flow: &Flow, target: &T) {
        self.of.clear();
        self.of.resize(func.vars.len(), Life::default());
        self.hazards.clear();
        self.wipes.iter_mut().for_each(Vec::clear);
        self.starts.clear();
        self.destroyed = RegSet::EMPTY;

        let mut places = T::CONVENTION.assigner();
        for param in &func.params {
            self.of[param.var].mention(1, 0, 1);
            if let ArgPlace::Reg(reg) = places.assign(func.type_of(param.var), param.pass) {
                self.of[param.var].hint = Some(reg);
            }
        }
        let mut now = 0;
        for (rank, ranked) in (0..).zip(&flow.ranked) {
            self.starts.push(now + 2);
            let weight = 1 << (2 * ranked.loop_depth.min(MAX_LOOP_DEPTH));
            for id in func.insts(ranked.block) {
                let inst = &func[id];
                now += 2;
                inst.for_each_use(|var| self.of[var].mention(now, rank, weight));
                inst.for_each_result(|&var| self.of[var].mention(now + 1, rank, weight));
                let destroyed = target.destroys(inst);
                if !destroyed.is_empty() {
                    self.add_hazard(inst, now, destroyed, T::CONVENTION);
                }
            }
        }
        self.starts.push(now + 2);
    }

    fn add_hazard(
        &mut self,
        inst: &Inst,
        now: u32,
        destroyed: RegSet,
        convention: &'static Convention,
    ) {
        let is_call = convention.caller_saved.without(destroyed).is_empty();
        self.hazards.push((now + u32::from(is_call), destroyed));
        self.destroyed = self.destroyed.union(destroyed);
        for class in [RegClass::Int, RegClass::Float] {
            if convention
                .caller_saved
                .intersection(RegSet::of_class(class))
                .without(destroyed)
                .is_empty()
            {
                self.wipes[class as usize].push(now + 1);
            }
        }
        let Inst::Call(call) = inst else { return };
        let mut places = convention.assigner();
        for arg in &call.args {
            if let (ArgPlace::Reg(reg), Operand::Var(var)) =
                (places.assign(arg.ty, arg.pass), arg.value)
            {
                self.of[var].hint.get_or_insert(reg);
            }
        }
    }

    /// Whether the variable is assigned once, and read once, by the next instruction.
    #[inline]
    pub fn is_fleeting(&self, var: Var) -> bool {
        let life = &self.of[var];
        life.mentions == 2 && life.last == life.first + 1 && life.is_local()
    }

    /// Whether a variable that is being assigned is mentioned nowhere else.
    #[inline]
    pub fn is_unused(&self, var: Var) -> bool {
        self.of[var].mentions == 1
    }

    /// Whether the variable can wait for its home until it is assigned.
    #[inline]
    pub(super) fn is_temporary(&self, func: &Function, var: Var) -> bool {
        let life = &self.of[var];
        life.is_local() && (life.last - life.first <= SHORT_LIFE || func.vars[var].name.is_none())
    }

    /// A stretch of time outside which the variable holds nothing of use.
    pub(super) fn span(&self, var: Var, flow: &Flow) -> RangeInclusive<u32> {
        let life = &self.of[var];
        let first_rank = life.first_rank as usize;
        let last_rank = life.last_rank as usize;
        let mut reach = last_rank;
        let mut rank = first_rank;
        let mut end = life.last;
        // If every way in passes the first assignment, only the jumps back from later blocks lengthen the life.
        while life.starts_with_assignment() && reach - first_rank <= SEARCH_BUDGET {
            if rank == reach {
                return life.first..=end;
            }
            rank += 1;
            let block = &flow.ranked[rank];
            if block.first_source < life.first_rank {
                break;
            }
            if block.last_source as usize >= reach {
                reach = block.last_source as usize;
                end = self.starts[reach + 1] - 1;
            }
        }
        let first = &flow.ranked[first_rank];
        let last = &flow.ranked[last_rank];
        let start = if first.loop_depth > 0 {
            self.starts[first.region_start as usize] - 1
        } else {
            life.first
        };
        let end = if last.loop_depth > 0 {
            self.starts[last.region_end as usize + 1] - 1
        } else {
            life.last
        };
        start..=end
    }
}

impl Life {
    #[inline]
    fn mention(&mut self, now: u32, rank: u32, weight: u32) {
        if self.mentions == 0 {
            self.first = now;
            self.first_rank = rank;
        }
        self.last = now;
        self.last_rank = rank;
        self.mentions += 1;
        self.weight = self.weight.saturating_add(weight);
    }

    #[inline]
    fn starts_with_assignment(&self) -> bool {
        self.first % 2 == 1
    }

    /// Whether an instruction gives the variable its value, and all that read it follow in the same block.
    #[inline]
    fn is_local(&self) -> bool {
        self.first_rank == self.last_rank && self.starts_with_assignment() && self.first > 1
    }
}
