//! The symbolic checker: proves that every instruction finds the values that it names where the allocation says.
//!
//! It runs the function on symbols. Each register of the original code, and each real register and slot, holds one;
//! an assignment makes a new symbol, and copies and transfers pass them on. Where paths meet, two things stay equal
//! only if they are equal on every path. That is iterated to a fixed point, and then each use must find its symbol.
//! Liveness only lets facts be forgotten, so a mistake in it can raise a false alarm but cannot hide a fault.

use super::{Allocation, Palette, Place, Step};
use crate::machine::{BlockId, Body, EdgeId, Kind, Role};
use crate::reg::Reg;
use index_vec::{IndexVec, index_vec};
use limpide_ir::Operand;
use limpide_source::Span;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;

/// Something that holds a symbol: the original code's registers come first, then real registers, then slots.
type Holder = usize;
type Symbol = usize;
/// Sorted by holder, with symbols numbered in order of appearance, so that equal states compare equal.
type State = Vec<(Holder, Symbol)>;

struct Checker<'a> {
    body: &'a Body,
    palette: Palette,
    allocation: &'a Allocation,
    symbols: FxHashMap<Holder, Symbol>,
    next_symbol: Symbol,
}

/// `may_be_live` tells whether a register of the original code matters at the start of a block.
pub(super) fn check(
    body: &Body,
    palette: Palette,
    allocation: &Allocation,
    may_be_live: impl Fn(BlockId, Reg) -> bool,
) -> Result<(), String> {
    let mut checker = Checker {
        body,
        palette,
        allocation,
        symbols: FxHashMap::default(),
        next_symbol: 0,
    };
    let mut states: IndexVec<BlockId, Option<State>> = index_vec![None; body.blocks.len()];
    states[Body::ENTRY] = Some(State::new());
    let mut pending = BTreeSet::from([Body::ENTRY]);
    let mut position = Body::ENTRY;
    // States only lose facts, so a use that fails before the fixed point fails there too.
    while let Some(&block) = pending.range(position..).next().or(pending.first()) {
        pending.remove(&block);
        position = block;
        checker.load(
            states[block]
                .as_ref()
                .expect("a pending block has been reached"),
        );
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
            let merged = states[to]
                .as_ref()
                .map_or_else(|| arriving.clone(), |known| meet(known, &arriving));
            if states[to].as_ref() != Some(&merged) {
                states[to] = Some(merged);
                pending.insert(to);
            }
        }
    }
    Ok(())
}

fn renumbered<K: std::hash::Hash + Eq>(entries: impl Iterator<Item = (Holder, K)>) -> State {
    let mut numbers = FxHashMap::default();
    let number = |(holder, key)| {
        let next = numbers.len();
        (holder, *numbers.entry(key).or_insert(next))
    };
    entries.map(number).collect()
}

fn meet(one: &State, other: &State) -> State {
    renumbered(one.iter().filter_map(|&(holder, symbol)| {
        let index = other.binary_search_by_key(&holder, |entry| entry.0).ok()?;
        Some((holder, (symbol, other[index].1)))
    }))
}

impl Checker<'_> {
    fn load(&mut self, state: &State) {
        self.symbols.clear();
        self.symbols.extend(state.iter().copied());
        self.next_symbol = state.len();
    }

    /// Keeps the original registers that matter, and the places that hold one of them.
    fn save(&self, matters: impl Fn(Reg) -> bool) -> State {
        let is_name = |holder: Holder| holder < self.body.regs.len();
        let names = self
            .symbols
            .iter()
            .filter(|&(&holder, _)| is_name(holder) && matters(Reg::from_index(holder)));
        let mut state: State = names.map(|(&holder, &symbol)| (holder, symbol)).collect();
        let named: FxHashSet<Symbol> = state.iter().map(|entry| entry.1).collect();
        let places = self
            .symbols
            .iter()
            .filter(|&(&holder, symbol)| !is_name(holder) && named.contains(symbol));
        state.extend(places.map(|(&holder, &symbol)| (holder, symbol)));
        state.sort_unstable();
        renumbered(state.into_iter())
    }

    fn holder(&self, place: Place) -> Holder {
        match place {
            Place::Constant(reg) => reg.index(),
            Place::Reg(reg) => self.body.regs.len() + reg.index(),
            Place::Slot(index) => self.body.regs.len() + Reg::PHYSICAL + index as usize,
        }
    }

    fn fresh(&mut self) -> Symbol {
        self.next_symbol += 1;
        self.next_symbol
    }

    /// What has never been set equals nothing else.
    fn symbol(&mut self, holder: Holder) -> Symbol {
        let unknown = self.fresh();
        *self.symbols.entry(holder).or_insert(unknown)
    }

    fn follow(&mut self, edge: EdgeId) -> Result<(), String> {
        self.run(self.allocation.edges[edge])?;
        let moves = self.body.moves_on(edge);
        let symbols: Vec<Symbol> = moves
            .iter()
            .map(|step| self.symbol(step.src.index()))
            .collect();
        self.symbols
            .extend(moves.iter().map(|step| step.dst.index()).zip(symbols));
        Ok(())
    }

    fn run(&mut self, steps: Span) -> Result<(), String> {
        for &step in &self.allocation.steps[steps.range()] {
            match step {
                Step::Inst(index) => self
                    .execute(index)
                    .map_err(|fault| format!("instruction {index} {fault}"))?,
                Step::Transfer { to, from, .. } if !self.is_possible(to, from) => {
                    return Err(format!("no instruction moves {from:?} to {to:?}"));
                }
                Step::Transfer { to, from, .. } => {
                    let symbol = self.symbol(self.holder(from));
                    self.symbols.insert(self.holder(to), symbol);
                }
            }
        }
        Ok(())
    }

    fn is_possible(&self, to: Place, from: Place) -> bool {
        use crate::machine::Constant;
        match (to, from) {
            (Place::Constant(_), _) | (Place::Slot(_), Place::Slot(_)) => false,
            (Place::Slot(_), Place::Constant(reg)) => {
                matches!(
                    self.body.regs[reg].constant,
                    Some(Constant::Operand(Operand::Int(_) | Operand::Undefined))
                )
            }
            (_, Place::Constant(reg)) => self.body.regs[reg].constant.is_some(),
            (Place::Reg(to), Place::Reg(from)) => to.class() == from.class(),
            _ => true,
        }
    }

    fn execute(&mut self, index: u32) -> Result<(), String> {
        let inst = self.body.insts[index as usize];
        let operands = &self.body.operands[inst.operands.range()];
        if matches!(inst.kind, Kind::Copy | Kind::Constant) {
            let symbol = if inst.kind == Kind::Copy {
                self.symbol(operands[1].reg.index())
            } else {
                self.fresh()
            };
            self.symbols.insert(operands[0].reg.index(), symbol);
            return Ok(());
        }
        let placed = || {
            operands
                .iter()
                .zip(&self.allocation.places[inst.operands.range()])
        };
        if placed()
            .filter(|(_, place)| !matches!(place, Place::Reg(_)))
            .count()
            > 1
        {
            return Err("has two operands in memory".into());
        }
        for (operand, &place) in placed() {
            let is_allowed = match place {
                Place::Reg(reg) if operand.reg.is_virtual() => {
                    self.palette.all.contains(reg)
                        && self.body.regs[reg].ty.is_int()
                            == self.body.regs[operand.reg].ty.is_int()
                }
                Place::Reg(reg) => reg == operand.reg,
                Place::Slot(slot) => (1..=self.allocation.slots[slot as usize].size)
                    .contains(&operand.memory_bytes.into()),
                Place::Constant(_) => false,
            };
            if !is_allowed {
                return Err(format!("cannot have {:?} in {place:?}", operand.reg));
            }
            if operand.role != Role::Def
                && self.symbol(operand.reg.index()) != self.symbol(self.holder(place))
            {
                return Err(format!("does not find {:?} in {place:?}", operand.reg));
            }
        }
        if inst.kind == Kind::Call {
            for reg in self.palette.all.without(self.palette.callee_saved).iter() {
                self.symbols.remove(&self.holder(Place::Reg(reg)));
            }
        }
        for (operand, &place) in placed().filter(|(operand, _)| operand.role != Role::Use) {
            let symbol = self.fresh();
            self.symbols
                .extend([(operand.reg.index(), symbol), (self.holder(place), symbol)]);
        }
        Ok(())
    }
}
