//! Gives each variable one home for all its life.
//!
//! Variables that outlive a block compete for registers beforehand, in a linear scan where the more often mentioned
//! wins. Temporaries take what is left, at the moment when they are assigned. Whatever gets no register lives in the
//! frame.

use super::{Flow, Lives};
use crate::reg::{Reg, RegClass, RegSet};
use index_vec::IndexVec;
use limpide_ir::{Function, Var};

/// Saving and restoring a register pays off only from this many mentions on.
const WORTH_SAVING: u32 = 4;
/// A temporary that outlasts more hazards than this is not worth the search for a register.
const MAX_HAZARDS: usize = 8;
/// How many of the latest places in the frame are tried again for a temporary.
const REUSE_WINDOW: usize = 8;

/// How a target shares out its registers. The lists are in order of preference, and indexed by [`RegClass`].
pub struct Registers {
    pub temporaries: [&'static [Reg]; 2],
    /// Those that only calls destroy, and instructions that destroy a whole class.
    pub variables: [&'static [Reg]; 2],
    /// More of that kind, for a variable that is there already.
    pub arguments: RegSet,
    pub callee_saved: &'static [Reg],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Home {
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

    /// The offset is meaningless once `bytes` has passed the limit.
    #[inline]
    pub fn take(&mut self, size: u64, align: u32) -> i32 {
        self.bytes =
            (self.bytes + size.min(Self::MAX_BYTES + 1)).next_multiple_of(align.max(1).into());
        -(self.bytes.min(Self::MAX_BYTES) as i32)
    }
}

#[derive(Clone, Copy)]
struct Span {
    start: u32,
    end: u32,
    var: Var,
    reg: Option<Reg>,
    /// The next span in the same register.
    next: Option<u32>,
}

/// What is known of each register as the pass goes on.
#[derive(Clone, Copy, Default)]
struct Booking {
    /// When the temporary in it is last read.
    until: u32,
    /// The first span in it that has not been seen to end.
    span: Option<u32>,
}

/// Reused from function to function.
#[derive(Default)]
pub struct Homes {
    pub frame: FrameSpace,
    homes: IndexVec<Var, Option<Home>>,
    spans: Vec<Span>,
    bookings: Vec<Booking>,
    /// Places of temporaries in the frame, each with the time until which it is taken.
    spills: Vec<(i32, u32)>,
    next_hazard: usize,
}

impl Homes {
    /// Picks the registers of the variables that are not temporaries, and gives those that the function must save.
    pub fn assign_registers(
        &mut self,
        func: &Function,
        flow: &Flow,
        lives: &Lives,
        registers: &Registers,
        reserved: RegSet,
    ) -> RegSet {
        self.frame = FrameSpace::default();
        self.next_hazard = 0;
        self.homes.clear();
        self.homes.resize(func.vars.len(), None);
        self.spills.clear();
        self.spans.clear();
        for (var, life) in lives.of.iter_enumerated() {
            let is_unused_parameter = life.last <= 1;
            if !is_unused_parameter && !lives.is_temporary(func, var) {
                let (start, end) = lives.span(var, flow).into_inner();
                self.spans.push(Span {
                    start,
                    end,
                    var,
                    reg: None,
                    next: None,
                });
            }
        }
        self.spans
            .sort_unstable_by_key(|span| (span.start, span.var));

        let callee_saved = RegSet::of(registers.callee_saved);
        let taken = lives.destroyed.union(reserved).intersection(callee_saved);
        // `longjmp` would take callee-saved registers back to their values at `setjmp`.
        self.scan(
            func,
            lives,
            registers,
            if func.calls_setjmp {
                callee_saved
            } else {
                taken
            },
        );

        self.bookings.clear();
        self.bookings.resize(Reg::PHYSICAL, Booking::default());
        let mut used = taken;
        for (index, span) in self.spans.iter_mut().enumerate().rev() {
            if let Some(reg) = span.reg {
                span.next = self.bookings[reg.index()].span.replace(index as u32);
                self.homes[span.var] = Some(Home::Reg(reg));
                used.insert(reg);
            }
        }
        used.intersection(callee_saved)
    }

    fn scan(&mut self, func: &Function, lives: &Lives, registers: &Registers, forbidden: RegSet) {
        let mut holders = [None::<u32>; Reg::PHYSICAL];
        let mut wipes = lives.wipes.each_ref().map(Vec::as_slice);
        for index in 0..self.spans.len() {
            let Span {
                start, end, var, ..
            } = self.spans[index];
            let life = &lives.of[var];
            let class = RegClass::of(func.type_of(var));
            let wipes = &mut wipes[class as usize];
            *wipes = &wipes[wipes.iter().take_while(|&&wipe| wipe <= start).count()..];
            let is_wiped = wipes.first().is_some_and(|&wipe| wipe <= end);
            let hint = life
                .hint
                .filter(|&reg| !is_wiped && registers.arguments.contains(reg));
            let cheap = if is_wiped {
                &[]
            } else {
                registers.variables[class as usize]
            };
            let lasting = registers.callee_saved.iter().filter(|&&reg| {
                let is_paid_for = holders[reg.index()].is_some();
                reg.class() == class
                    && !forbidden.contains(reg)
                    && (is_paid_for || life.weight >= WORTH_SAVING)
            });
            let rival = |reg: Reg| {
                holders[reg.index()]
                    .map(|held| &self.spans[held as usize])
                    .filter(|held| held.end >= start)
            };
            let cost = |reg| rival(reg).map_or(0, |held| lives.of[held.var].weight);
            let best = hint
                .iter()
                .chain(cheap)
                .chain(lasting)
                .map(|&reg| (reg, cost(reg)))
                .min_by_key(|choice| choice.1);
            if let Some((reg, cost)) = best.filter(|choice| choice.1 < life.weight) {
                if let Some(loser) = holders[reg.index()]
                    .replace(index as u32)
                    .filter(|_| cost > 0)
                {
                    self.spans[loser as usize].reg = None;
                }
                self.spans[index].reg = Some(reg);
            }
        }
    }

    /// Finds room in the frame for the variables that got no register.
    pub fn assign_frame(&mut self, func: &Function) {
        for span in self.spans.iter().filter(|span| span.reg.is_none()) {
            let bytes = func.type_of(span.var).bytes();
            self.homes[span.var] = Some(Home::Frame(self.frame.take(bytes.into(), bytes)));
        }
    }

    /// Each variable that has been given a home.
    pub fn all(&self) -> impl Iterator<Item = (Var, Home)> {
        self.homes
            .iter_enumerated()
            .filter_map(|(var, &home)| Some((var, home?)))
    }

    /// The home of a variable that is being read.
    #[inline]
    pub fn of(&self, var: Var) -> Home {
        self.homes[var].expect("a temporary is assigned before it is read")
    }

    /// Puts a fleeting variable in a register that the caller knows to be free.
    #[inline]
    pub fn lodge(&mut self, var: Var, reg: Reg) {
        self.homes[var] = Some(Home::Reg(reg));
    }

    /// The home of a variable that is being assigned. It may be where one of the instruction's operands is.
    #[inline]
    pub fn for_result(
        &mut self,
        func: &Function,
        lives: &Lives,
        registers: &Registers,
        var: Var,
    ) -> Home {
        self.homes[var].unwrap_or_else(|| {
            let home = self.house_temporary(func, lives, registers, var);
            *self.homes[var].insert(home)
        })
    }

    fn house_temporary(
        &mut self,
        func: &Function,
        lives: &Lives,
        registers: &Registers,
        var: Var,
    ) -> Home {
        let life = &lives.of[var];
        let ty = func.type_of(var);
        self.next_hazard += lives.hazards[self.next_hazard..]
            .iter()
            .take_while(|hazard| hazard.0 <= life.first)
            .count();
        let mut unsafe_regs = RegSet::EMPTY;
        for (count, hazard) in lives.hazards[self.next_hazard..]
            .iter()
            .take_while(|hazard| hazard.0 <= life.last)
            .enumerate()
        {
            if count == MAX_HAZARDS {
                unsafe_regs = RegSet(u64::MAX);
                break;
            }
            unsafe_regs = unsafe_regs.union(hazard.1);
        }
        let choices = registers.temporaries[RegClass::of(ty) as usize];
        let hint = life
            .hint
            .filter(|reg| choices.contains(reg) || registers.arguments.contains(*reg));
        for &reg in hint.iter().chain(choices) {
            if !unsafe_regs.contains(reg) && self.book(reg, life.first, life.last) {
                return Home::Reg(reg);
            }
        }

        let is_shared = ty.bytes() <= 8 && !func.calls_setjmp;
        let mut recent = self.spills.iter_mut().rev().take(REUSE_WINDOW);
        if let Some(spill) = recent.find(|spill| is_shared && spill.1 < life.first) {
            spill.1 = life.last;
            return Home::Frame(spill.0);
        }
        let offset = self.frame.take(ty.bytes().max(8).into(), 8);
        self.spills.push((offset, life.last));
        Home::Frame(offset)
    }

    #[inline]
    fn book(&mut self, reg: Reg, start: u32, end: u32) -> bool {
        let booking = &mut self.bookings[reg.index()];
        if booking.until >= start {
            return false;
        }
        while let Some(span) = booking.span.map(|index| &self.spans[index as usize]) {
            if span.start > end {
                break;
            } else if span.end >= start {
                return false;
            }
            booking.span = span.next;
        }
        booking.until = end;
        true
    }
}
