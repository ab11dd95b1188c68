//! Places the operands of one instruction.

use super::lookahead::NextEvent;
use super::{Occupant, PlacementWalk, WebAt};
use crate::machine::{InstData, InstKind, OperandRole};
use crate::reg::{Reg, RegSet};
use crate::regalloc::webs::WebOperand;
use crate::regalloc::{AllocatedStep, Location};

impl PlacementWalk<'_> {
    pub(super) fn place_inst(&mut self, index: usize) {
        let inst = self.body.insts[index];
        let operands = &self.webs.operands[inst.operands.range()];
        self.next_inst = index + 1;
        self.in_use = RegSet::EMPTY;
        if self.is_block_crowded {
            self.pass_uses(index);
        }
        match inst.kind {
            InstKind::Copy => self.place_copy(index, operands[0], operands[1]),
            InstKind::Constant => self.place_constant(index, operands[0]),
            InstKind::Plain | InstKind::Call => self.place_operation(index, inst, operands),
        }
    }

    #[inline]
    fn emit_inst(&mut self, index: usize) {
        self.out.steps.push(AllocatedStep::Inst(index as u32));
    }

    /// A constant with a colour is made here. Any other is made where it is needed.
    fn place_constant(&mut self, index: usize, result: WebOperand) {
        self.emit_inst(index);
        if let Some(stale) = self.register_of(result.reg) {
            self.release(stale);
        }
        if self.colour(result.reg).is_some() && !result.dies && !self.is_crowded(result.reg) {
            self.reload(result.reg);
        }
    }

    fn place_operation(&mut self, index: usize, inst: InstData, operands: &[WebOperand]) {
        let first = inst.operands.start as usize;
        self.place_uses(first, operands);

        // A result may take the register of an operand that dies, but not one of these.
        let mut written = RegSet::EMPTY;
        let mut has_results = false;
        for (&operand, at) in operands.iter().zip(first..) {
            has_results |= operand.role != OperandRole::Use;
            match (operand.role, self.out.places[at]) {
                (OperandRole::Use, Location::Reg(reg)) if operand.dies => {
                    self.end_use(operand, reg)
                }
                (OperandRole::Update, Location::Reg(reg)) => written.insert(reg),
                (OperandRole::Def, _) if !operand.reg.is_virtual() => written.insert(operand.reg),
                _ => {}
            }
        }
        self.in_use = self.in_use.union(written);
        if !written.is_empty() || inst.kind == InstKind::Call {
            self.evict_from_clobbered(inst.kind, operands);
        }
        if !has_results {
            self.emit_inst(index);
            return;
        }

        for (operand, at) in operands.iter().zip(first..) {
            if operand.role != OperandRole::Def {
                continue;
            }
            let reg = if operand.reg.is_virtual() {
                self.make_room_for(operand.reg, written)
            } else {
                operand.reg
            };
            written.insert(reg);
            self.in_use.insert(reg);
            self.out.places[at] = Location::Reg(reg);
        }
        self.emit_inst(index);
        for (&operand, at) in operands.iter().zip(first..) {
            if operand.role != OperandRole::Use
                && let Location::Reg(reg) = self.out.places[at]
            {
                self.define(operand, reg);
            }
        }
    }

    /// Empties the registers that the instruction changes whatever the allocator chooses.
    #[inline]
    fn evict_from_clobbered(&mut self, kind: InstKind, operands: &[WebOperand]) {
        if kind == InstKind::Call {
            let wholly_saved = self
                .registers
                .callee_saved
                .without(self.registers.half_saved);
            for reg in self.occupied.without(wholly_saved).iter() {
                let safe = self
                    .registers
                    .preserving(self.webs.all[self.holder(reg)].ty);
                if !safe.contains(reg) {
                    self.evict(reg, safe);
                }
            }
        }
        for operand in operands {
            if operand.role != OperandRole::Use && !operand.reg.is_virtual() {
                self.evict(operand.reg, self.usable);
            }
        }
    }

    /// Places what the instruction reads. `first` is the index of its first operand.
    fn place_uses(&mut self, first: usize, operands: &[WebOperand]) {
        // Those that are in registers go first, so that no reload evicts one of them.
        let mut all_in_registers = true;
        for (operand, at) in operands.iter().zip(first..) {
            if operand.role == OperandRole::Def {
                continue;
            }
            let register = if operand.reg.is_virtual() {
                self.register_of(operand.reg)
            } else {
                Some(operand.reg)
            };
            if let Some(reg) = register {
                self.in_use.insert(reg);
                self.out.places[at] = Location::Reg(reg);
            } else {
                all_in_registers = false;
            }
        }
        if !all_in_registers {
            self.place_spilled_uses(first, operands);
        }
    }

    /// One web may stay in its slot, as a memory operand. The others are reloaded.
    fn place_spilled_uses(&mut self, first: usize, operands: &[WebOperand]) {
        let mut has_memory_operand = false;
        for (&operand, at) in operands.iter().zip(first..) {
            let web = operand.reg;
            if operand.role == OperandRole::Def || !web.is_virtual() {
                continue;
            }
            let reads_web =
                |other: &&WebOperand| other.reg == web && other.role != OperandRole::Def;
            let is_read_once = operands.iter().filter(reads_web).count() == 1;
            self.out.places[at] = if let Some(reg) = self.register_of(web) {
                Location::Reg(reg)
            } else if !has_memory_operand && is_read_once && self.prefers_memory(operand) {
                has_memory_operand = true;
                self.spill_location(web)
            } else {
                if !operand.dies {
                    self.lock_result_colours(web, operands);
                }
                Location::Reg(self.reload(web))
            };
        }
    }

    /// Keeps a web that is about to be reloaded out of the colours of this instruction's results,
    /// which would evict it again at once.
    fn lock_result_colours(&mut self, reloaded: Reg, operands: &[WebOperand]) {
        for operand in operands {
            if operand.role == OperandRole::Def
                && operand.reg.is_virtual()
                && let Some(colour) = self.colour(operand.reg)
                && self.free_registers(reloaded).len() > 1
            {
                self.in_use.insert(colour);
            }
        }
    }

    /// Whether the instruction should work on the slot of a web that is in no register.
    fn prefers_memory(&self, operand: WebOperand) -> bool {
        let web = operand.reg;
        let accessed = u32::from(operand.memory_bytes);
        let size = self.webs.all[web].ty.bytes();
        let fits_slot = match operand.role {
            OperandRole::Use => accessed > 0 && accessed <= size,
            // Writing a part of the slot would leave the rest stale.
            OperandRole::Update | OperandRole::Def => accessed == size,
        };
        let is_in_memory =
            !self.webs.all[web].is_constant || self.body.regs[web].pooled().is_some();
        if !fits_slot || !is_in_memory {
            return false;
        }
        if operand.dies {
            return true;
        }
        if self.is_crowded(web) {
            return self.stays_in_memory_in_crowd(operand);
        }
        // A reload pays only if the web is likely to be still there at its next use.
        match (self.colour(web), self.next_event_for(web)) {
            (Some(colour), NextEvent::Call) => !self.registers.callee_saved.contains(colour),
            (Some(_), _) => false,
            (None, NextEvent::Use) if operand.role == OperandRole::Update => {
                !self.can_borrow_cheaply(web)
            }
            (None, NextEvent::Use) => self.free_registers(web).is_empty(),
            (None, _) => true,
        }
    }

    fn place_copy(&mut self, index: usize, dst: WebOperand, src: WebOperand) {
        let is_coalesced = dst.reg == src.reg;
        if is_coalesced {
            if dst.dies
                && let Some(reg) = self.register_of(dst.reg)
            {
                self.discard(reg);
            }
            self.emit_inst(index);
            return;
        }
        let from = if src.reg.is_virtual() {
            self.locate(src.reg)
        } else {
            WebAt::register(src.reg, src.reg)
        };
        let mut freed = None;
        if let Location::Reg(reg) = from.location {
            self.in_use.insert(reg);
            if src.dies {
                self.end_use(src, reg);
                let taken = self.occupied.union(self.reserved);
                if self.usable.without(taken).contains(reg) {
                    freed = Some(reg);
                }
            }
        }
        if dst.dies {
            self.emit_inst(index);
            return;
        }
        let location = if dst.reg.is_virtual() {
            self.copy_destination(dst.reg, from.location, freed)
        } else {
            self.clear_physical_destination(dst.reg, from);
            Location::Reg(dst.reg)
        };
        self.emit_move(
            WebAt {
                web: dst.reg,
                location,
            },
            from,
        );
        self.emit_inst(index);
        if let Location::Reg(reg) = location {
            self.define(dst, reg);
        }
    }

    /// Empties the physical register that a copy writes, unless the source is rightly there.
    fn clear_physical_destination(&mut self, dst: Reg, src: WebAt) {
        let source_may_stay = src.location == Location::Reg(dst)
            && src.web.is_virtual()
            && self.colour(src.web) == Some(dst);
        if !source_may_stay {
            self.in_use.insert(dst);
            self.evict(dst, self.usable);
        }
    }

    /// Chooses and empties the location of the web that a copy defines. `freed` is the source's
    /// register, if that is now free.
    fn copy_destination(&mut self, dst: Reg, from: Location, freed: Option<Reg>) -> Location {
        if let Some(stale) = self.register_of(dst) {
            self.release(stale);
        }
        let can_have_colour = match self.colour(dst) {
            _ if self.is_crowded(dst) => false,
            Some(colour) => !(self.is_frameless() && self.occupied.contains(colour)),
            None => false,
        };
        let allowed = self.webs.all[dst].class_registers();
        if !can_have_colour && let Some(reg) = freed.filter(|&reg| allowed.contains(reg)) {
            return Location::Reg(reg);
        }
        let wants_register = self.placer.states[dst].colour.is_some()
            || self.is_crowded(dst)
            || self.is_frameless()
            || (self.next_event_for(dst) == NextEvent::Use && self.can_borrow_cheaply(dst));
        if !wants_register && self.is_storable(from) {
            return self.spill_location(dst);
        }
        Location::Reg(self.make_room_for(dst, RegSet::EMPTY))
    }

    /// Notes that the instruction just emitted has written `result` to `reg`.
    #[inline]
    fn define(&mut self, result: WebOperand, reg: Reg) {
        let web = result.reg;
        if !web.is_virtual() {
            if result.dies {
                self.reserved.remove(reg);
            } else {
                self.reserved.insert(reg);
            }
            return;
        }
        if let Some(old) = self.register_of(web) {
            self.discard(old);
        }
        if self.webs.all[web].lives_in_memory {
            self.occupy(Occupant::clean(reg, web));
            self.emit_store(web, reg);
        } else if !result.dies {
            self.occupy(Occupant::dirty(reg, web));
            self.propose_store_of_result(web, reg);
        }
    }

    /// Frees the register of an operand that dies.
    #[inline]
    fn end_use(&mut self, operand: WebOperand, reg: Reg) {
        if operand.reg.is_virtual() {
            self.discard(reg);
        } else {
            self.reserved.remove(reg);
        }
    }

    /// Frees a register whose value is dead.
    #[inline]
    fn discard(&mut self, reg: Reg) {
        self.withdraw_store_of_result(reg);
        self.release(reg);
    }
}
