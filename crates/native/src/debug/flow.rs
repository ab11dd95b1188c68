//! Finds what is [known](super::knowledge) at the start of each piece of code, by forward dataflow analysis.
//!
//! Where paths meet, a value stays in a place only if it is there on all of them. A variable stays known if it has the
//! same value on all of them, or else if its different values lie in one place:
//!
//! ```text
//! x is a;  a is in rax and rbx         x is b;  b is in rbx
//!                           x is in rbx
//! ```
//!
//! The variable then has a value of its own, which is followed from place to place like any other.
//!
//! The analysis is optimistic: a loop is first assumed to change nothing, and knowledge only shrinks afterwards. The
//! blocks are swept in reverse postorder. If [`MAX_SWEEPS`] are not enough, nothing is known at the headers of loops.
//! With the bound on a state's size, that makes it linear.

use super::Decisions;
use super::knowledge::{BoundPiece, Holder, Holding, Holdings, Knowledge, ValueId};
use super::recipes::Recipes;
use super::schedule::Schedule;
use crate::machine::layout::CodePiece;
use crate::machine::{BlockId, EdgeId, InstKind, MachineBody, OperandRole};
use crate::reg::{Reg, RegSet};
use crate::regalloc::{AllocatedStep, HALF_SAVED_BYTES, Location};
use limpide_ir::InstId;

const MAX_SWEEPS: usize = 12;
/// The most holdings, and the most bindings, in one state.
const MAX_STATE_ENTRIES: usize = 512;
const MIN_STATE_ENTRIES: usize = 32;
/// In a huge function, states are smaller, so that they have about this many of each together.
const MAX_TOTAL_ENTRIES: usize = 1 << 22;
/// With more bindings than this, those of scopes that have ended are dropped even within a block.
const MAX_UNSWEPT_BINDINGS: usize = 64;

pub struct FlowContext<'a> {
    pub decisions: &'a Decisions<'a>,
    pub schedule: &'a Schedule<'a>,
    pub recipes: &'a Recipes,
}

/// By [`CodePiece::index`]. A piece that is never reached has none, nor has an edge without code.
pub type EntryStates = Vec<Option<Knowledge>>;

pub fn solve(context: &FlowContext) -> EntryStates {
    let body = context.decisions.body;
    let limit =
        (MAX_TOTAL_ENTRIES / body.piece_count()).clamp(MIN_STATE_ENTRIES, MAX_STATE_ENTRIES);
    let mut solver = LocationSolver {
        context,
        states: (0..body.piece_count()).map(|_| None).collect(),
        is_pending: vec![false; body.blocks.len()],
        at_end: Knowledge::default(),
        arriving: Knowledge::default(),
    };
    solver.restart(MachineBody::ENTRY, context.on_entry(limit));
    for _ in 0..MAX_SWEEPS {
        if !solver.is_pending.contains(&true) {
            return solver.states;
        }
        solver.sweep();
    }
    for edge in body.edges.iter().filter(|edge| edge.to <= edge.from) {
        solver.restart(edge.to, Knowledge::nothing(limit));
    }
    solver.sweep();
    solver.states
}

struct LocationSolver<'a> {
    context: &'a FlowContext<'a>,
    states: EntryStates,
    /// The blocks whose states have changed since they were last run.
    is_pending: Vec<bool>,
    at_end: Knowledge,
    arriving: Knowledge,
}

impl LocationSolver<'_> {
    fn restart(&mut self, block: BlockId, state: Knowledge) {
        self.states[block.index()] = Some(state);
        self.is_pending[block.index()] = true;
    }

    fn sweep(&mut self) {
        let body = self.context.decisions.body;
        for block in body.blocks.indices() {
            if !std::mem::take(&mut self.is_pending[block.index()]) {
                continue;
            }
            let at_start = self.states[block.index()].as_ref();
            self.at_end
                .copy_from(at_start.expect("a pending block has been reached"));
            self.context.run(CodePiece::Block(block), &mut self.at_end);
            for edge in body.outgoing(block) {
                self.follow(edge);
            }
        }
    }

    fn follow(&mut self, edge: EdgeId) {
        let context = self.context;
        let body = context.decisions.body;
        let piece = CodePiece::Edge(edge);
        if context.schedule.pieces[piece.index(body)].is_emitted {
            let state = self.states[piece.index(body)].get_or_insert_default();
            state.copy_from(&self.at_end);
        }
        let to = body.edges[edge].to;
        let is_join = body.incoming[to].len() > 1 || to == MachineBody::ENTRY;
        match &mut self.states[to.index()] {
            Some(known) if is_join => {
                let is_last = body.blocks[body.edges[edge].from].edges.end == edge.raw() + 1;
                if is_last {
                    std::mem::swap(&mut self.arriving, &mut self.at_end);
                } else {
                    self.arriving.copy_from(&self.at_end);
                }
                context.cross(edge, &mut self.arriving);
                self.is_pending[to.index()] |= context.meet(known, &self.arriving);
            }
            state => {
                let state = state.get_or_insert_default();
                state.copy_from(&self.at_end);
                context.cross(edge, state);
                self.is_pending[to.index()] = true;
            }
        }
    }
}

impl FlowContext<'_> {
    fn on_entry(&self, limit: usize) -> Knowledge {
        let mut state = Knowledge::nothing(limit);
        for parameter in &self.recipes.parameters {
            self.define(
                &mut state,
                parameter.value,
                Holder::of_register(parameter.reg),
            );
            self.define(
                &mut state,
                parameter.reg.into(),
                Holder::of_register(parameter.reg),
            );
        }
        state
    }

    fn run(&self, piece: CodePiece, state: &mut Knowledge) {
        let piece = self.schedule.pieces[piece.index(self.decisions.body)];
        for step in piece.steps.range() {
            self.execute(step, state);
        }
        for record in piece.records.range() {
            self.obey(record, state);
        }
    }

    /// Notes a value's arrival in a place, unless nothing depends on it.
    #[inline]
    fn define(&self, state: &mut Knowledge, value: ValueId, holder: Holder) {
        let bytes = self.recipes.tracked_bytes[value];
        // Sequences borrow the other registers without saying so.
        let is_watched = |reg| self.decisions.registers.all.contains(reg);
        if bytes > 0 && holder.register().is_none_or(is_watched) {
            state.hold(Holding::new(value, holder, bytes));
        }
    }

    /// The effect of an allocated step on the holdings.
    #[inline]
    pub fn execute(&self, step: usize, state: &mut Knowledge) {
        match self.decisions.allocation.steps[step] {
            AllocatedStep::Transfer { to, from, ty } => {
                let to = holder_of(to).expect("a constant is no destination");
                match from {
                    Location::Reg(reg) => {
                        state.transfer(to, Holder::of_register(reg), ty.bytes() as u8)
                    }
                    Location::Slot(slot) => {
                        state.transfer(to, Holder::of_spill(slot), ty.bytes() as u8)
                    }
                    Location::Constant(reg) => {
                        state.overwrite(to);
                        self.define(state, reg.into(), to);
                    }
                }
            }
            // The first instruction only says that the parameters are in their registers.
            AllocatedStep::Inst(0) => {}
            AllocatedStep::Inst(index) => self.execute_instruction(index as usize, state),
        }
    }

    #[inline]
    fn execute_instruction(&self, index: usize, state: &mut Knowledge) {
        let body = self.decisions.body;
        let inst = body.insts[index];
        let operands = &body.operands[inst.operands.range()];
        match inst.kind {
            InstKind::Constant => {}
            InstKind::Copy if self.recipes.tracked_bytes[ValueId::from(operands[0].reg)] == 0 => {}
            InstKind::Copy => self.assign(state, [(operands[0].reg, operands[1].reg)]),
            InstKind::Plain | InstKind::Call => {
                if inst.kind == InstKind::Call {
                    self.call(state);
                }
                // No two results have one place, so they can be taken one by one.
                let places = &self.decisions.allocation.places[inst.operands.range()];
                for (operand, &place) in operands.iter().zip(places) {
                    if operand.role != OperandRole::Use
                        && let Some(holder) = holder_of(place)
                    {
                        state.overwrite(holder);
                        if self.recipes.tracked_bytes[ValueId::from(operand.reg)] > 0 {
                            state.forget(operand.reg.into());
                            self.define(state, operand.reg.into(), holder);
                        }
                    }
                }
            }
        }
    }

    /// Forgets what the places held that a step writes. Even a write to a part of one counts.
    #[inline]
    pub fn overwrite_places(&self, step: usize, state: &mut Knowledge) {
        let Decisions {
            body, allocation, ..
        } = *self.decisions;
        let mut overwrite = |place| {
            if let Some(holder) = holder_of(place) {
                state.overwrite(holder);
            }
        };
        match allocation.steps[step] {
            AllocatedStep::Transfer { to, .. } => overwrite(to),
            AllocatedStep::Inst(index) => {
                let inst = body.insts[index as usize];
                for at in inst.operands.range() {
                    if body.operands[at].role != OperandRole::Use {
                        overwrite(allocation.places[at]);
                    }
                }
                if inst.kind == InstKind::Call {
                    self.call(state);
                }
            }
        }
    }

    /// Forgets what a callee may overwrite.
    pub fn call(&self, state: &mut Knowledge) {
        let registers = self.decisions.registers;
        state.overwrite_registers(RegSet::ALL.without(registers.callee_saved));
        if !registers.half_saved.is_empty() {
            let is_half_saved = |reg| registers.half_saved.contains(reg);
            state.drop_holdings(|it| {
                u32::from(it.bytes()) > HALF_SAVED_BYTES
                    && it.holder().register().is_some_and(is_half_saved)
            });
        }
    }

    /// Copies of the selected code, all at once. Each destination becomes another name for what holds its source.
    fn assign(&self, state: &mut Knowledge, copies: impl IntoIterator<Item = (Reg, Reg)> + Clone) {
        let mut assigned = Holdings::new();
        for (dst, src) in copies.clone() {
            let bytes = self.recipes.tracked_bytes[ValueId::from(dst)];
            if bytes > 0 {
                state.holdings_of_copy(dst.into(), src.into(), bytes, &mut assigned);
            }
        }
        for (dst, _) in copies {
            if self.recipes.tracked_bytes[ValueId::from(dst)] > 0 {
                state.forget(dst.into());
            }
        }
        for &holding in &assigned {
            state.hold(holding);
        }
    }

    /// The effect of a scheduled record on the bindings.
    #[inline]
    pub fn obey(&self, record: usize, state: &mut Knowledge) {
        let Some(binding) = self.recipes.bindings[record] else {
            return;
        };
        if state.bindings.len() > MAX_UNSWEPT_BINDINGS {
            self.leave_scopes(self.schedule.records[record].inst, state);
        }
        let scope_end = self.recipes.pieces[binding.piece].scope_end;
        state.earliest_scope_end = state.earliest_scope_end.min(scope_end);
        let own = self.recipes.own(binding.piece);
        if state.bind(binding.piece, binding.recipe) == Some(own.recipe) {
            state.forget(own.value);
        }
    }

    /// Drops the variables whose scopes have no code from this instruction on.
    fn leave_scopes(&self, inst: InstId, state: &mut Knowledge) {
        let position = self.decisions.survey.facts.insts[inst].position;
        if position <= state.earliest_scope_end {
            return;
        }
        let func = self.decisions.func;
        let block = func.block_of(inst).expect("it is in the code");
        // Made-up code may lie in any scope.
        if func.position(func.terminator(block)).scope.is_none() {
            return;
        }
        state.earliest_scope_end = u32::MAX;
        let mut index = 0;
        while let Some(&BoundPiece { piece, recipe }) = state.bindings.get(index) {
            let scope_end = self.recipes.pieces[piece].scope_end;
            if scope_end >= position {
                state.earliest_scope_end = state.earliest_scope_end.min(scope_end);
                index += 1;
                continue;
            }
            // A variable's slot is named once, before any loop that enters the scope again.
            if self.recipes.is_fixed_address(recipe) {
                index += 1;
                continue;
            }
            state.bindings.remove(index);
            let own = self.recipes.own(piece);
            if recipe == own.recipe {
                state.forget(own.value);
            }
        }
    }

    /// Takes the state at the end of an edge's source to the start of its target.
    fn cross(&self, edge: EdgeId, state: &mut Knowledge) {
        self.run(CodePiece::Edge(edge), state);
        let Decisions { func, body, .. } = *self.decisions;
        let data = body.edges[edge];
        let moves = body.moves_on(edge);
        if !moves.is_empty() {
            if data.to <= data.from {
                self.detach_from_phis(edge, state);
            }
            self.assign(state, moves.iter().map(|copy| (copy.dst, copy.src)));
        }
        if let Some(first) = body.blocks[data.to]
            .source
            .and_then(|block| func.first(block))
        {
            self.leave_scopes(first, state);
        }
    }

    /// The phis of a loop are about to get new values. A variable that has an old one keeps it, as its own.
    fn detach_from_phis(&self, edge: EdgeId, state: &mut Knowledge) {
        let moves = self.decisions.body.moves_on(edge);
        for index in 0..state.bindings.len() {
            let BoundPiece { piece, recipe } = state.bindings[index];
            let Some(value) = self.recipes.held_value(recipe) else {
                // It cannot be bound so on entry to the loop, so the meet will drop it.
                continue;
            };
            if !moves.iter().any(|copy| value == ValueId::from(copy.dst)) {
                continue;
            }
            let own = self.recipes.own(piece);
            let mut holdings = Holdings::new();
            state.holdings_of_copy(own.value, value, u8::MAX, &mut holdings);
            state.bindings[index].recipe = own.recipe;
            state.forget(own.value);
            for &holding in &holdings {
                state.hold(holding);
            }
        }
    }

    /// Keeps in `known` only what is true of `arriving` too. Tells whether that is a change.
    fn meet(&self, known: &mut Knowledge, arriving: &Knowledge) -> bool {
        let mut others = &arriving.bindings[..];
        let mut merged = Holdings::new();
        let mut is_changed = false;
        let mut kept = 0;
        for index in 0..known.bindings.len() {
            let mut bound = known.bindings[index];
            while let [first, later @ ..] = others
                && first.piece < bound.piece
            {
                others = later;
            }
            let other = match others {
                [other, later @ ..] if other.piece == bound.piece => {
                    others = later;
                    other
                }
                _ => continue,
            };
            let own = self.recipes.own(bound.piece);
            if bound.recipe == own.recipe || !self.recipes.are_same(bound.recipe, other.recipe) {
                let count = merged.len();
                if let Some(one) = self.recipes.held_value(bound.recipe)
                    && let Some(other) = self.recipes.held_value(other.recipe)
                {
                    add_common_holders(
                        own.value,
                        known.holdings_of(one),
                        arriving.holdings_of(other),
                        &mut merged,
                    );
                }
                if merged.len() == count {
                    continue;
                }
                is_changed |= bound.recipe != own.recipe;
                bound.recipe = own.recipe;
            }
            known.bindings[kept] = bound;
            kept += 1;
        }
        is_changed |= kept < known.bindings.len();
        known.bindings.truncate(kept);
        known.meet_holdings(arriving, self.recipes.first_own_value, &merged) || is_changed
    }
}

/// Adds to `out` a holding of `value` for each place that both lists have.
fn add_common_holders(value: ValueId, one: &[Holding], other: &[Holding], out: &mut Holdings) {
    for holding in one {
        if let Some(same) = other.iter().find(|it| it.holder() == holding.holder()) {
            out.push(Holding::new(
                value,
                holding.holder(),
                holding.bytes().min(same.bytes()),
            ));
        }
    }
}

#[inline]
fn holder_of(location: Location) -> Option<Holder> {
    match location {
        Location::Reg(reg) => Some(Holder::of_register(reg)),
        Location::Slot(slot) => Some(Holder::of_spill(slot)),
        Location::Constant(_) => None,
    }
}
