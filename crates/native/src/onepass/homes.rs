//! Gives each variable one *home* for all its life: a register, or a place in the frame.
//!
//! Variables that outlive a block get theirs beforehand, by linear scan (Poletto and Sarkar, 1999).
//! Their live intervals are taken in order of their starts. Each takes a register whose latest
//! interval has ended, or else the register of a variable with a lower spill cost.
//!
//! ```text
//! with two registers          spill cost
//! a  |--------------------|    2           r10 at first, but loses it to c: in the frame
//! b     |--------|             8           r9
//! c        |---------|        16           r10
//! d                 |-----|    3           r9, which is free again
//! ```
//!
//! Temporaries take what is left, at the moment when they are assigned.

use super::intervals::LiveInterval;
use super::{LiveIntervals, RankedFlow};
use crate::reg::{Reg, RegClass, RegSet};
use index_vec::IndexVec;
use limpide_ir::{Function, Var};

/// Saving and restoring a register pays off only from this spill cost on.
const WORTH_SAVING: u32 = 4;
/// A temporary that outlasts more clobbers than this is not worth the search for a register.
const MAX_CLOBBERS: usize = 8;
/// How many of the latest places in the frame are tried again for a temporary.
const REUSE_WINDOW: usize = 8;

/// How a target shares out its registers. The lists are in order of preference, and indexed by
/// [`RegClass`].
pub struct RegisterPools {
    pub temporaries: [&'static [Reg]; 2],
    /// Those that an instruction clobbers only if it clobbers their whole class, as a call does.
    pub variables: [&'static [Reg]; 2],
    /// More of that kind, for a variable that has one as its hint.
    pub arguments: RegSet,
    pub callee_saved: &'static [Reg],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VariableHome {
    Reg(Reg),
    /// At this offset from the frame pointer.
    Frame(i32),
}

/// The room below the frame pointer, which is a multiple of 16.
#[derive(Clone, Copy, Default)]
pub struct FrameSpace {
    pub bytes: u64,
}

impl FrameSpace {
    /// Leaves room for displacements within 32 bits.
    pub const MAX_BYTES: u64 = 0x7ff0_0000;

    /// Gives the offset of the new room. That is meaningless once `bytes` has passed the limit.
    #[inline]
    pub fn take(&mut self, size: u64, align: u32) -> i32 {
        let end = self.bytes + size.min(Self::MAX_BYTES + 1);
        self.bytes = end.next_multiple_of(align.max(1).into());
        -(self.bytes.min(Self::MAX_BYTES) as i32)
    }
}

/// A variable that takes part in the linear scan.
#[derive(Clone, Copy)]
struct ScannedVariable {
    var: Var,
    interval: LiveInterval,
    reg: Option<Reg>,
    /// The index of the next one in the same register.
    next_in_register: Option<u32>,
}

/// When a register is taken, from the current instruction on.
#[derive(Clone, Copy, Default)]
struct RegisterSchedule {
    /// When the temporary in it is last read.
    temporary_until: u32,
    /// The index of the first scanned variable in it that has not been seen to end.
    next_variable: Option<u32>,
}

/// A place in the frame that temporaries use one after another.
struct TemporarySlot {
    offset: i32,
    taken_until: u32,
}

/// Reused from function to function.
#[derive(Default)]
pub struct VariableHomes {
    pub frame: FrameSpace,
    homes: IndexVec<Var, Option<VariableHome>>,
    scanned: Vec<ScannedVariable>,
    /// By the index of the register.
    schedules: Vec<RegisterSchedule>,
    temporary_slots: Vec<TemporarySlot>,
    /// The first of [`LiveIntervals::clobbers`] that translation has not passed.
    next_clobber: usize,
}

impl VariableHomes {
    /// Picks the registers of the variables that are not temporaries, and gives those that the
    /// function must save.
    pub fn assign_registers(
        &mut self,
        func: &Function,
        flow: &RankedFlow,
        intervals: &LiveIntervals,
        pools: &RegisterPools,
        reserved: RegSet,
    ) -> RegSet {
        self.frame = FrameSpace::default();
        self.next_clobber = 0;
        self.homes.clear();
        self.homes.resize(func.vars.len(), None);
        self.temporary_slots.clear();
        self.list_variables(func, flow, intervals);

        let callee_saved = RegSet::of(pools.callee_saved);
        let mut used = intervals.clobbered.union(reserved);
        // `longjmp` would take callee-saved registers back to their values at `setjmp`.
        let forbidden = if func.calls_setjmp {
            callee_saved
        } else {
            used
        };
        self.linear_scan(func, intervals, pools, forbidden);

        self.schedules.clear();
        self.schedules
            .resize(Reg::PHYSICAL, RegisterSchedule::default());
        for (index, variable) in self.scanned.iter_mut().enumerate().rev() {
            if let Some(reg) = variable.reg {
                let schedule = &mut self.schedules[reg.index()];
                variable.next_in_register = schedule.next_variable;
                schedule.next_variable = Some(index as u32);
                self.homes[variable.var] = Some(VariableHome::Reg(reg));
                used.insert(reg);
            }
        }
        used.intersection(callee_saved)
    }

    fn list_variables(&mut self, func: &Function, flow: &RankedFlow, intervals: &LiveIntervals) {
        self.scanned.clear();
        for (var, mentions) in intervals.mentions.iter_enumerated() {
            if mentions.are_in_code() && !intervals.is_temporary(func, var) {
                self.scanned.push(ScannedVariable {
                    var,
                    interval: intervals.of(var, flow),
                    reg: None,
                    next_in_register: None,
                });
            }
        }
        self.scanned
            .sort_unstable_by_key(|variable| (variable.interval.start, variable.var));
    }

    /// `forbidden` holds the callee-saved registers that no variable may have.
    fn linear_scan(
        &mut self,
        func: &Function,
        intervals: &LiveIntervals,
        pools: &RegisterPools,
        forbidden: RegSet,
    ) {
        // For each register, the index of the latest variable to get it.
        let mut holders = [None::<u32>; Reg::PHYSICAL];
        let mut calls_ahead = intervals.class_clobbers.each_ref().map(Vec::as_slice);
        for index in 0..self.scanned.len() {
            let ScannedVariable { var, interval, .. } = self.scanned[index];
            let mentions = &intervals.mentions[var];
            let class = RegClass::of(func.type_of(var));

            let calls = &mut calls_ahead[class as usize];
            while let [time, later @ ..] = *calls
                && *time <= interval.start
            {
                *calls = later;
            }
            let crosses_call = calls.first().is_some_and(|&time| time <= interval.end);

            // The best register costs its holder least, and less than it gains this variable.
            let mut best = None;
            let mut least_cost = mentions.spill_cost;
            let mut consider = |reg: Reg| {
                let holder = holders[reg.index()].map(|index| &self.scanned[index as usize]);
                let cost = match holder {
                    Some(holder) if holder.interval.end >= interval.start => {
                        intervals.mentions[holder.var].spill_cost
                    }
                    _ => 0,
                };
                if cost < least_cost {
                    best = Some(reg);
                    least_cost = cost;
                }
            };
            if !crosses_call {
                if let Some(hint) = mentions.hint
                    && pools.arguments.contains(hint)
                {
                    consider(hint);
                }
                for &reg in pools.variables[class as usize] {
                    consider(reg);
                }
            }
            for &reg in pools.callee_saved {
                let is_saved_already = holders[reg.index()].is_some();
                let is_worthwhile = is_saved_already || mentions.spill_cost >= WORTH_SAVING;
                if reg.class() == class && !forbidden.contains(reg) && is_worthwhile {
                    consider(reg);
                }
            }

            let Some(reg) = best else {
                continue;
            };
            if least_cost > 0 {
                let loser = holders[reg.index()].expect("only a register that is held costs");
                self.scanned[loser as usize].reg = None;
            }
            holders[reg.index()] = Some(index as u32);
            self.scanned[index].reg = Some(reg);
        }
    }

    /// Finds room in the frame for the variables that got no register.
    pub fn assign_frame(&mut self, func: &Function) {
        for variable in &self.scanned {
            if variable.reg.is_none() {
                let bytes = func.type_of(variable.var).bytes();
                let offset = self.frame.take(bytes.into(), bytes);
                self.homes[variable.var] = Some(VariableHome::Frame(offset));
            }
        }
    }

    /// Each variable that has been given a home.
    pub fn all(&self) -> impl Iterator<Item = (Var, VariableHome)> {
        self.homes
            .iter_enumerated()
            .filter_map(|(var, &home)| Some((var, home?)))
    }

    /// The home of a variable that is being read.
    #[inline]
    pub fn of(&self, var: Var) -> VariableHome {
        self.homes[var].expect("a temporary is assigned before it is read")
    }

    /// Puts a variable that only the next instruction reads in a register that is known to be free.
    #[inline]
    pub fn set_register(&mut self, var: Var, reg: Reg) {
        self.homes[var] = Some(VariableHome::Reg(reg));
    }

    /// The home of a variable that is being assigned. It may be where one of the instruction's
    /// operands is.
    #[inline(always)]
    pub fn for_result(
        &mut self,
        func: &Function,
        intervals: &LiveIntervals,
        pools: &RegisterPools,
        var: Var,
    ) -> VariableHome {
        match self.homes[var] {
            Some(home) => home,
            None => self.place_temporary(func, intervals, pools, var),
        }
    }

    #[inline(never)]
    fn place_temporary(
        &mut self,
        func: &Function,
        intervals: &LiveIntervals,
        pools: &RegisterPools,
        var: Var,
    ) -> VariableHome {
        let mentions = &intervals.mentions[var];
        let interval = LiveInterval {
            start: mentions.first,
            end: mentions.last,
        };
        let ty = func.type_of(var);
        let clobbered = self.clobbered_during(intervals, interval);
        let pool = pools.temporaries[RegClass::of(ty) as usize];
        let mut is_available =
            |reg: Reg| !clobbered.contains(reg) && self.is_free_during(reg, interval);
        let chosen = match mentions.hint {
            Some(hint)
                if (pools.arguments.contains(hint) || pool.contains(&hint))
                    && is_available(hint) =>
            {
                Some(hint)
            }
            _ => pool.iter().copied().find(|&reg| is_available(reg)),
        };
        if let Some(reg) = chosen {
            self.schedules[reg.index()].temporary_until = interval.end;
            self.set_register(var, reg);
            return VariableHome::Reg(reg);
        }
        let home = VariableHome::Frame(self.temporary_slot(func, ty.bytes(), interval));
        self.homes[var] = Some(home);
        home
    }

    /// Intervals must be asked about in order of their starts.
    #[inline]
    fn clobbered_during(&mut self, intervals: &LiveIntervals, interval: LiveInterval) -> RegSet {
        while let Some(clobber) = intervals.clobbers.get(self.next_clobber)
            && clobber.time <= interval.start
        {
            self.next_clobber += 1;
        }
        let mut clobbered = RegSet::EMPTY;
        for (count, clobber) in intervals.clobbers[self.next_clobber..].iter().enumerate() {
            if clobber.time > interval.end {
                break;
            }
            if count == MAX_CLOBBERS {
                return RegSet::ALL;
            }
            clobbered = clobbered.union(clobber.regs);
        }
        clobbered
    }

    /// Intervals must be asked about in order of their starts.
    #[inline]
    fn is_free_during(&mut self, reg: Reg, interval: LiveInterval) -> bool {
        let schedule = &mut self.schedules[reg.index()];
        if schedule.temporary_until >= interval.start {
            return false;
        }
        while let Some(index) = schedule.next_variable {
            let variable = &self.scanned[index as usize];
            if variable.interval.end >= interval.start {
                return variable.interval.start > interval.end;
            }
            schedule.next_variable = variable.next_in_register;
        }
        true
    }

    /// The offset of a place in the frame that is free during the interval.
    #[inline(never)]
    fn temporary_slot(&mut self, func: &Function, bytes: u32, interval: LiveInterval) -> i32 {
        let may_reuse = bytes <= 8 && !func.calls_setjmp;
        if may_reuse {
            for slot in self.temporary_slots.iter_mut().rev().take(REUSE_WINDOW) {
                if slot.taken_until < interval.start {
                    slot.taken_until = interval.end;
                    return slot.offset;
                }
            }
        }
        let offset = self.frame.take(bytes.max(8).into(), 8);
        let taken_until = interval.end;
        self.temporary_slots.push(TemporarySlot {
            offset,
            taken_until,
        });
        offset
    }
}
