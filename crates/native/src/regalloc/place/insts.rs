//! Places the operands of one instruction.

use super::{Kept, NO_STEP, Walk};
use crate::machine::{InstData, Kind, Role};
use crate::reg::{Reg, RegSet};
use crate::regalloc::webs::Mention;
use crate::regalloc::{Place, Step};

/// How many instructions are looked at to guess what will be needed next.
const HORIZON: usize = 24;

/// What happens to a web next, within the horizon and the block.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Next {
    Read,
    Call,
    Unknown,
}

impl<'a> Walk<'a> {
    pub(super) fn place_inst(&mut self, index: usize) {
        let inst = self.body.insts[index];
        let mentions = &self.webs.mentions[inst.operands.range()];
        self.next = index + 1;
        self.in_use = RegSet::EMPTY;
        match inst.kind {
            Kind::Copy => self.place_copy(index, mentions[0], mentions[1]),
            Kind::Constant => {
                self.push(Step::Inst(index as u32), Kept::Always);
                let Mention {
                    reg: web, is_last, ..
                } = mentions[0];
                if let Some(stale) = self.location(web) {
                    self.release(stale);
                }
                if self.colour(web).is_some() && !is_last {
                    self.reload(web);
                }
            }
            Kind::Plain | Kind::Call => self.place_operation(index, inst, mentions),
        }
    }

    fn place_operation(&mut self, index: usize, inst: InstData, mentions: &[Mention]) {
        let first = inst.operands.start as usize;
        self.place_reads(first, mentions);
        // The registers that may not be given to a result.
        let mut written = RegSet::EMPTY;
        for (mention, at) in mentions.iter().zip(first..) {
            match (mention.role, self.out.places[at]) {
                (Role::Use, Place::Reg(reg)) if mention.is_last && mention.reg.is_virtual() => {
                    self.discard(reg)
                }
                (Role::Use, Place::Reg(reg)) if mention.is_last => self.reserved.remove(reg),
                (Role::Update, Place::Reg(reg)) => written.insert(reg),
                (Role::Def, _) if !mention.reg.is_virtual() => written.insert(mention.reg),
                _ => {}
            }
        }
        self.in_use = self.in_use.union(written);
        if inst.kind == Kind::Call {
            for reg in self.occupied.without(self.palette.callee_saved).iter() {
                self.vacate(reg, self.palette.callee_saved);
            }
        }
        for mention in mentions
            .iter()
            .filter(|mention| mention.role != Role::Use && !mention.reg.is_virtual())
        {
            self.vacate(mention.reg, self.usable);
        }
        for (mention, at) in mentions
            .iter()
            .zip(first..)
            .filter(|(mention, _)| mention.role == Role::Def)
        {
            let reg = if mention.reg.is_virtual() {
                self.make_room_for(mention.reg, written)
            } else {
                mention.reg
            };
            written.insert(reg);
            self.in_use.insert(reg);
            self.out.places[at] = Place::Reg(reg);
        }
        self.push(Step::Inst(index as u32), Kept::Always);
        for (&mention, at) in mentions
            .iter()
            .zip(first..)
            .filter(|(mention, _)| mention.role != Role::Use)
        {
            if let Place::Reg(reg) = self.out.places[at] {
                self.assign(mention, reg);
            }
        }
    }

    fn place_reads(&mut self, first: usize, mentions: &[Mention]) {
        let mut some_are_away = false;
        for (mention, at) in mentions
            .iter()
            .zip(first..)
            .filter(|(mention, _)| mention.role != Role::Def)
        {
            match if mention.reg.is_virtual() {
                self.location(mention.reg)
            } else {
                Some(mention.reg)
            } {
                Some(reg) => {
                    self.in_use.insert(reg);
                    self.out.places[at] = Place::Reg(reg);
                }
                None => some_are_away = true,
            }
        }
        if !some_are_away {
            return;
        }
        let mut may_fold = true;
        for (&mention, at) in mentions.iter().zip(first..) {
            let web = mention.reg;
            if mention.role == Role::Def || !web.is_virtual() {
                continue;
            }
            let is_alone = mentions
                .iter()
                .filter(|other| other.reg == web && other.role != Role::Def)
                .count()
                == 1;
            self.out.places[at] = if self.location(web).is_some() {
                self.place_of(web)
            } else if may_fold && is_alone && self.prefers_memory(mention) {
                may_fold = false;
                self.home(web)
            } else {
                self.spare_results(mention, mentions);
                Place::Reg(self.reload(web))
            };
        }
    }

    /// Keeps a web that will be needed again out of the registers that this instruction's results will take.
    fn spare_results(&mut self, reloaded: Mention, mentions: &[Mention]) {
        for result in mentions
            .iter()
            .filter(|mention| mention.role == Role::Def && mention.reg.is_virtual())
        {
            if let Some(colour) = self.colour(result.reg)
                && !reloaded.is_last
                && self.free_registers(reloaded.reg).len() > 1
            {
                self.in_use.insert(colour);
            }
        }
    }

    /// Whether the instruction should work on the slot of a web that is in no register.
    fn prefers_memory(&self, mention: Mention) -> bool {
        let web = &self.webs.all[mention.reg];
        let (needed, size) = (u32::from(mention.memory_bytes), web.ty.bytes());
        if web.is_constant
            || needed == 0
            || needed > size
            || mention.role == Role::Update && needed < size
        {
            return false;
        }
        mention.is_last
            || match (self.colour(mention.reg), self.next_for(mention.reg)) {
                (Some(colour), next) => {
                    next == Next::Call && !self.palette.callee_saved.contains(colour)
                }
                (None, Next::Read) if mention.role == Role::Update => {
                    !self.can_borrow_cheaply(mention.reg)
                }
                (None, next) => next != Next::Read || self.free_registers(mention.reg).is_empty(),
            }
    }

    fn place_copy(&mut self, index: usize, dst: Mention, src: Mention) {
        if dst.reg == src.reg {
            if let Some(reg) = self.location(dst.reg).filter(|_| dst.is_last) {
                self.discard(reg);
            }
            return self.push(Step::Inst(index as u32), Kept::Always);
        }
        let from = if src.reg.is_virtual() {
            self.place_of(src.reg)
        } else {
            Place::Reg(src.reg)
        };
        let mut freed = None;
        if let Place::Reg(reg) = from {
            self.in_use.insert(reg);
            if src.is_last {
                if src.reg.is_virtual() {
                    self.discard(reg)
                } else {
                    self.reserved.remove(reg)
                }
                freed = Some(reg).filter(|&reg| {
                    self.usable
                        .without(self.occupied.union(self.reserved))
                        .contains(reg)
                });
            }
        }
        if dst.is_last {
            return self.push(Step::Inst(index as u32), Kept::Always);
        }
        let to = self.destination(dst.reg, src.reg, from, freed);
        self.transfer((to, dst.reg), (from, src.reg));
        self.push(Step::Inst(index as u32), Kept::Always);
        if let Place::Reg(reg) = to {
            self.assign(dst, reg);
        }
    }

    /// Chooses and clears the place for a copy's destination. `freed` is the source's register if that is now free.
    fn destination(&mut self, dst: Reg, src: Reg, from: Place, freed: Option<Reg>) -> Place {
        if !dst.is_virtual() {
            let source_may_stay =
                from == Place::Reg(dst) && src.is_virtual() && self.colour(src) == Some(dst);
            if !source_may_stay {
                self.in_use.insert(dst);
                self.vacate(dst, self.usable);
            }
            return Place::Reg(dst);
        }
        if let Some(stale) = self.location(dst) {
            self.release(stale);
        }
        let colour = self.colour(dst);
        let is_taken =
            colour.is_none_or(|colour| self.is_frameless() && self.occupied.contains(colour));
        if let Some(reg) = freed.filter(|_| is_taken) {
            return Place::Reg(reg);
        }
        let wants_register = self.placer.values[dst].colour.is_some()
            || self.next_for(dst) == Next::Read && self.can_borrow_cheaply(dst);
        if !wants_register && self.is_storable(from) {
            return self.home(dst);
        }
        Place::Reg(self.make_room_for(dst, RegSet::EMPTY))
    }

    /// Notes that the instruction just placed has set `reg`.
    fn assign(&mut self, mention: Mention, reg: Reg) {
        let web = mention.reg;
        if !web.is_virtual() {
            return if mention.is_last {
                self.reserved.remove(reg)
            } else {
                self.reserved.insert(reg)
            };
        }
        if let Some(old) = self.location(web) {
            self.discard(old);
        }
        if self.webs.all[web].is_resident {
            self.hold(reg, web, false);
            self.draft_store(web, reg, Kept::Always);
        } else if !mention.is_last {
            self.hold(reg, web, true);
            self.drafted[reg.index()] = self.out.steps.len() as u32;
            self.draft_store(web, reg, Kept::IfStoredWhenAssigned);
        }
    }

    /// Frees a register whose value is dead. If that never left it, it need not have been stored.
    #[inline]
    fn discard(&mut self, reg: Reg) {
        let step = self.drafted[reg.index()];
        if let Some(web) = self.holders[reg.index()].filter(|_| step != NO_STEP) {
            self.placer.kept[step as usize] = Kept::Never;
            self.placer.values[web].assignment_stores -= self.cost;
        }
        self.release(reg);
    }

    fn reload(&mut self, web: Reg) -> Reg {
        let reg = self.make_room_for(web, self.in_use);
        self.transfer((Place::Reg(reg), web), (self.home(web), web));
        self.hold(reg, web, false);
        self.in_use.insert(reg);
        reg
    }

    pub(super) fn is_frameless(&self) -> bool {
        self.body.blocks[self.block].is_frameless
    }

    pub(super) fn free_registers(&self, web: Reg) -> RegSet {
        let taken = self.occupied.union(self.reserved).union(self.in_use);
        self.usable
            .intersection(self.webs.all[web].class())
            .without(taken)
    }

    /// An empty register for `web` that is not among `locked`: its colour if possible.
    #[inline]
    fn make_room_for(&mut self, web: Reg, locked: RegSet) -> Reg {
        let locked = locked.union(self.reserved);
        match self.colour(web).filter(|&colour| !locked.contains(colour)) {
            Some(colour) if !self.occupied.contains(colour) => colour,
            // Without a frame, the holder has nowhere better to go.
            Some(colour) if !self.is_frameless() => {
                self.in_use.insert(colour);
                self.vacate(colour, self.usable);
                colour
            }
            _ => self.borrow(self.webs.all[web].class().without(locked)),
        }
    }

    /// The registers among `candidates` that are lent to webs without a colour.
    fn guests(&self, candidates: RegSet) -> RegSet {
        let mut guests = RegSet::EMPTY;
        for reg in candidates.intersection(self.occupied).iter() {
            if self.holders[reg.index()].is_some_and(|web| self.placer.values[web].colour.is_none())
            {
                guests.insert(reg);
            }
        }
        guests
    }

    /// Whether a web can have a register without taking another's colour.
    fn can_borrow_cheaply(&self, web: Reg) -> bool {
        let class = self.usable.intersection(self.webs.all[web].class());
        !self.free_registers(web).is_empty()
            || !self
                .guests(class.without(self.in_use.union(self.reserved)))
                .is_empty()
    }

    /// Empties the register among `allowed` that will be missed least.
    fn borrow(&mut self, allowed: RegSet) -> Reg {
        let usable = self.usable.intersection(allowed);
        // A limit on the colours is not allowed to make an instruction impossible.
        let candidates = if usable.is_empty() {
            self.palette.all.intersection(allowed)
        } else {
            usable
        };
        let choices = [
            candidates.without(self.occupied),
            self.guests(candidates),
            candidates,
        ];
        let choices = choices
            .into_iter()
            .find(|choices| !choices.is_empty())
            .expect("an instruction fits the registers");
        let loss = |reg: &Reg| {
            let web = self.holders[reg.index()].map(|web| &self.webs.all[web]);
            web.map_or(0, |web| {
                if self.dirty.contains(*reg) {
                    web.writes.to_bits()
                } else {
                    0
                }
            })
        };
        let reg = self
            .needed_last(choices)
            .iter()
            .min_by_key(loss)
            .expect("some choice is needed last");
        self.vacate(reg, RegSet::EMPTY);
        reg
    }

    /// Takes a web out of `reg`: to a free register among `refuges` if it is needed soon, and otherwise to its slot.
    fn vacate(&mut self, reg: Reg, refuges: RegSet) {
        let Some(web) = self.holders[reg.index()] else {
            return;
        };
        let is_dirty = self.dirty.contains(reg);
        let refuges = self.free_registers(web).intersection(refuges);
        let is_worth_moving = !refuges.is_empty()
            && is_dirty
            && (self.is_frameless() || self.next_for(web) == Next::Read);
        self.release(reg);
        if is_worth_moving {
            let refuge = self.colour(web).filter(|&colour| refuges.contains(colour));
            let refuge = refuge
                .or_else(|| self.needed_last(refuges).first())
                .expect("there is a refuge");
            self.transfer((Place::Reg(refuge), web), (Place::Reg(reg), web));
            self.hold(refuge, web, true);
        } else if is_dirty {
            self.draft_store(web, reg, Kept::IfStoredWhenDisplaced);
        }
    }

    fn ahead(&self) -> impl Iterator<Item = (Kind, &'a [Mention])> + use<'a> {
        let (body, webs) = (self.body, self.webs);
        let insts = &body.insts[self.next..body.blocks[self.block].insts.end as usize];
        insts
            .iter()
            .take(HORIZON)
            .map(|inst| (inst.kind, &webs.mentions[inst.operands.range()]))
    }

    pub(super) fn next_for(&self, web: Reg) -> Next {
        for (kind, mentions) in self.ahead() {
            if mentions.iter().any(|mention| mention.reg == web) {
                return Next::Read;
            } else if kind == Kind::Call {
                return Next::Call;
            }
        }
        Next::Unknown
    }

    /// The registers among `choices` that stay undisturbed longest. Never empty.
    pub(super) fn needed_last(&self, mut choices: RegSet) -> RegSet {
        for (kind, mentions) in self.ahead() {
            if choices.len() <= 1 {
                break;
            }
            let mut needed = if kind == Kind::Call {
                choices.without(self.palette.callee_saved)
            } else {
                RegSet::EMPTY
            };
            for &Mention { reg, .. } in mentions {
                if let Some(reg) = if reg.is_virtual() {
                    self.location(reg).or(self.colour(reg))
                } else {
                    Some(reg)
                } {
                    needed.insert(reg);
                }
            }
            if choices.without(needed).is_empty() {
                break;
            }
            choices = choices.without(needed);
        }
        choices
    }
}
