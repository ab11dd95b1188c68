//! The checker: proves that every instruction finds the values that it names where the allocation
//! says that they are.
//!
//! It runs the original and the allocated code side by side, on symbols. Each register of the
//! original, and each physical register and slot, holds one. A definition makes a new symbol, and
//! copies and transfers pass symbols on. A use is right if both sides hold the same symbol.
//!
//! ```text
//! original      allocated        afterwards
//! a = ...       rax = ...        a and rax hold #1
//!               slot = rax       a, rax and slot hold #1
//! call f        call f           a and slot hold #1
//! use a         use rax          wrong: rax does not hold #1
//! ```
//!
//! Each holder also knows how many bytes of its symbol it has, so that a move that is too narrow,
//! or a call that preserves half of a register, is noticed.
//!
//! Where paths meet, two things stay equal only if they are equal on every path. This is a forward
//! dataflow analysis, iterated to a fixed point. Liveness only lets it forget facts, so a mistake
//! in liveness can raise a false alarm but cannot hide a fault.

use super::{AllocatedStep, Allocation, HALF_SAVED_BYTES, Location, RegisterFile};
use crate::machine::{BlockId, Constant, EdgeId, InstKind, MachineBody, OperandRole, RegOperand};
use crate::reg::{Reg, RegBank};
use index_vec::{IndexVec, index_vec};
use limpide_ir::Operand;
use limpide_source::Span;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;

/// Something that holds a symbol: the original code's registers come first, then real registers,
/// then slots.
type Holder = usize;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct SymbolicValue {
    symbol: usize,
    /// How many of its lowest bytes are there.
    bytes: u32,
}

impl SymbolicValue {
    fn cut_to(self, bytes: u32) -> SymbolicValue {
        let bytes = self.bytes.min(bytes);
        SymbolicValue { bytes, ..self }
    }
}

/// Sorted by holder, with symbols numbered in order of appearance, so that equal states compare
/// equal.
type SymbolicState = Vec<(Holder, SymbolicValue)>;

struct AllocationChecker<'a> {
    body: &'a MachineBody,
    registers: RegisterFile,
    allocation: &'a Allocation,
    symbols: FxHashMap<Holder, SymbolicValue>,
    next_symbol: usize,
}

/// `may_be_live` tells whether a register of the original code matters at the start of a block.
pub(super) fn check(
    body: &MachineBody,
    registers: RegisterFile,
    allocation: &Allocation,
    may_be_live: impl Fn(BlockId, Reg) -> bool,
) -> Result<(), String> {
    let mut checker = AllocationChecker {
        body,
        registers,
        allocation,
        symbols: FxHashMap::default(),
        next_symbol: 0,
    };
    let mut states: IndexVec<BlockId, Option<SymbolicState>> = index_vec![None; body.blocks.len()];
    states[MachineBody::ENTRY] = Some(SymbolicState::new());
    let mut pending = BTreeSet::from([MachineBody::ENTRY]);
    let mut position = MachineBody::ENTRY;
    // States only lose facts, so a use that fails before the fixed point fails there too.
    while let Some(&block) = pending.range(position..).next().or(pending.first()) {
        pending.remove(&block);
        position = block;
        let at_start = states[block]
            .as_ref()
            .expect("a pending block has been reached");
        checker.load(at_start);
        checker
            .run(allocation.blocks[block])
            .map_err(|fault| format!("in block {}, {fault}", block.index()))?;
        let at_end = checker.save(|_| true);
        for edge in body.outgoing(block) {
            let to = body.edges[edge].to;
            checker.load(&at_end);
            checker.follow(edge).map_err(|fault| {
                format!("from block {} to {}, {fault}", block.index(), to.index())
            })?;
            let arriving = checker.save(|reg| may_be_live(to, reg));
            let merged = match &states[to] {
                Some(known) => meet(known, &arriving),
                None => arriving,
            };
            if states[to].as_ref() != Some(&merged) {
                states[to] = Some(merged);
                pending.insert(to);
            }
        }
    }
    Ok(())
}

/// Gives one symbol to the holders that have one key. Each entry ends with its holder's bytes.
fn renumbered<K: std::hash::Hash + Eq>(entries: Vec<(Holder, K, u32)>) -> SymbolicState {
    let mut symbols = FxHashMap::default();
    let mut state = SymbolicState::with_capacity(entries.len());
    for (holder, key, bytes) in entries {
        let unused = symbols.len();
        let symbol = *symbols.entry(key).or_insert(unused);
        state.push((holder, SymbolicValue { symbol, bytes }));
    }
    state
}

/// Two holders are equal in the result if they are equal in both states.
fn meet(one: &SymbolicState, other: &SymbolicState) -> SymbolicState {
    let mut in_both = Vec::new();
    for &(holder, value) in one {
        if let Ok(index) = other.binary_search_by_key(&holder, |&(holder, _)| holder) {
            let (_, other_value) = other[index];
            let bytes = value.bytes.min(other_value.bytes);
            in_both.push((holder, (value.symbol, other_value.symbol), bytes));
        }
    }
    renumbered(in_both)
}

impl AllocationChecker<'_> {
    fn load(&mut self, state: &SymbolicState) {
        self.symbols.clear();
        self.symbols.extend(state.iter().copied());
        self.next_symbol = state.len();
    }

    /// Keeps the original registers that matter, and the places that hold one of them.
    fn save(&self, matters: impl Fn(Reg) -> bool) -> SymbolicState {
        let is_original = |holder: Holder| holder < self.body.regs.len();
        let mut state = Vec::new();
        let mut needed = FxHashSet::default();
        for (&holder, &SymbolicValue { symbol, bytes }) in &self.symbols {
            if is_original(holder) && matters(Reg::from_index(holder)) {
                state.push((holder, symbol, bytes));
                needed.insert(symbol);
            }
        }
        for (&holder, &SymbolicValue { symbol, bytes }) in &self.symbols {
            if !is_original(holder) && needed.contains(&symbol) {
                state.push((holder, symbol, bytes));
            }
        }
        state.sort_unstable();
        renumbered(state)
    }

    fn holder(&self, place: Location) -> Holder {
        match place {
            Location::Constant(reg) => reg.index(),
            Location::Reg(reg) => self.body.regs.len() + reg.index(),
            Location::Slot(index) => self.body.regs.len() + Reg::PHYSICAL + index as usize,
        }
    }

    fn fresh(&mut self, bytes: u32) -> SymbolicValue {
        self.next_symbol += 1;
        let symbol = self.next_symbol;
        SymbolicValue { symbol, bytes }
    }

    fn size_of(&self, original: Reg) -> u32 {
        self.body.regs[original].ty.bytes()
    }

    /// What a copy in the original gives its destination.
    fn copied(&mut self, dst: Reg, src: Reg) -> SymbolicValue {
        self.symbol(src.index()).cut_to(self.size_of(dst))
    }

    /// What has never been set equals nothing else.
    fn symbol(&mut self, holder: Holder) -> SymbolicValue {
        let unknown = self.fresh(0);
        *self.symbols.entry(holder).or_insert(unknown)
    }

    fn follow(&mut self, edge: EdgeId) -> Result<(), String> {
        self.run(self.allocation.edges[edge])?;
        // The original's moves all read before any writes.
        let mut assigned = Vec::new();
        for copy in self.body.moves_on(edge) {
            assigned.push((copy.dst.index(), self.copied(copy.dst, copy.src)));
        }
        self.symbols.extend(assigned);
        Ok(())
    }

    fn run(&mut self, steps: Span) -> Result<(), String> {
        for &step in &self.allocation.steps[steps.range()] {
            match step {
                AllocatedStep::Inst(index) => self
                    .execute(index)
                    .map_err(|fault| format!("instruction {index} {fault}"))?,
                AllocatedStep::Transfer { to, from, .. } if !self.is_possible(to, from) => {
                    return Err(format!("no instruction moves {from:?} to {to:?}"));
                }
                AllocatedStep::Transfer { to, from, ty } => {
                    let symbol = self.symbol(self.holder(from)).cut_to(ty.bytes());
                    self.symbols.insert(self.holder(to), symbol);
                }
            }
        }
        Ok(())
    }

    fn is_possible(&self, to: Location, from: Location) -> bool {
        match (to, from) {
            (Location::Constant(_), _) | (Location::Slot(_), Location::Slot(_)) => false,
            (Location::Slot(_), Location::Constant(reg)) => {
                matches!(
                    self.body.regs[reg].constant,
                    Some(Constant::Operand(Operand::Int(_) | Operand::Undefined))
                )
            }
            (_, Location::Constant(reg)) => self.body.regs[reg].constant.is_some(),
            (Location::Reg(to), Location::Reg(from)) => self.bank_of(to) == self.bank_of(from),
            _ => true,
        }
    }

    fn execute(&mut self, index: u32) -> Result<(), String> {
        let inst = self.body.insts[index as usize];
        let operands = &self.body.operands[inst.operands.range()];
        let locations = &self.allocation.places[inst.operands.range()];
        match inst.kind {
            InstKind::Copy => {
                let symbol = self.copied(operands[0].reg, operands[1].reg);
                self.symbols.insert(operands[0].reg.index(), symbol);
            }
            InstKind::Constant => {
                let symbol = self.fresh(self.size_of(operands[0].reg));
                self.symbols.insert(operands[0].reg.index(), symbol);
            }
            InstKind::Plain => {
                self.check_operands(operands, locations)?;
                self.define_results(operands, locations);
            }
            InstKind::Call => {
                self.check_operands(operands, locations)?;
                for reg in self.registers.caller_saved().iter() {
                    self.symbols.remove(&self.holder(Location::Reg(reg)));
                }
                for reg in self.registers.half_saved.iter() {
                    let holder = self.holder(Location::Reg(reg));
                    if let Some(value) = self.symbols.get_mut(&holder) {
                        *value = value.cut_to(HALF_SAVED_BYTES);
                    }
                }
                self.define_results(operands, locations);
            }
        }
        Ok(())
    }

    fn check_operands(
        &mut self,
        operands: &[RegOperand],
        locations: &[Location],
    ) -> Result<(), String> {
        let in_memory = locations
            .iter()
            .filter(|it| !matches!(it, Location::Reg(_)));
        if in_memory.count() > 1 {
            return Err("has two operands in memory".into());
        }
        for (operand, &location) in operands.iter().zip(locations) {
            if !self.is_allowed(operand, location) {
                return Err(format!("cannot have {:?} in {location:?}", operand.reg));
            }
            if operand.role != OperandRole::Def {
                let wanted = self.symbol(operand.reg.index());
                let found = self.symbol(self.holder(location));
                if wanted.symbol != found.symbol || wanted.bytes > found.bytes {
                    return Err(format!("does not find {:?} in {location:?}", operand.reg));
                }
            }
        }
        Ok(())
    }

    fn is_allowed(&self, operand: &RegOperand, location: Location) -> bool {
        match location {
            Location::Reg(reg) if operand.reg.is_virtual() => {
                let wanted = &self.body.regs[operand.reg];
                self.registers.all.without(wanted.excluded).contains(reg)
                    && self.bank_of(reg) == wanted.bank
            }
            Location::Reg(reg) => reg == operand.reg,
            Location::Slot(slot) => {
                let accessed = u64::from(operand.memory_bytes);
                accessed > 0 && accessed <= self.allocation.slots[slot as usize].size
            }
            Location::Constant(reg) => {
                let accessed = u32::from(operand.memory_bytes);
                let fits = accessed > 0 && accessed <= self.size_of(reg);
                fits && operand.role == OperandRole::Use && self.body.regs[reg].pooled().is_some()
            }
        }
    }

    fn bank_of(&self, physical: Reg) -> RegBank {
        self.body.regs[physical].bank
    }

    fn define_results(&mut self, operands: &[RegOperand], locations: &[Location]) {
        for (operand, &location) in operands.iter().zip(locations) {
            if operand.role != OperandRole::Use {
                let symbol = self.fresh(self.size_of(operand.reg));
                self.symbols.insert(operand.reg.index(), symbol);
                self.symbols.insert(self.holder(location), symbol);
            }
        }
    }
}
