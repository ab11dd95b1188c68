//! Webs, and what it costs to spill them.
//!
//! A *web* is a set of virtual registers that coalescing has merged, and that will share one
//! physical register. At first each virtual register is a web of its own. The sets are kept by
//! union-find, so a web goes by the name of one of its members, and is a [`Reg`] too.
//!
//! A web's *spill cost* is the loads and stores that it would need if it lived in memory, each
//! weighted by how often its block is expected to run. All costs are in this unit: one load that
//! runs once for each call of the function.

use super::RegisterFile;
use super::liveness::VirtualLiveness;
use super::ranges::{POINTS_PER_INST, cover};
use crate::machine::{EdgeId, EdgeMove, InstKind, MachineBody, OperandRole};
use crate::reg::{Reg, RegBank, RegSet};
use index_vec::IndexVec;
use limpide_ir::Type;
use limpide_source::Span;

/// Spill code takes room even where it never runs, so every block counts for this much more.
const SIZE_WEIGHT: f32 = 0.005;
/// What an access to a slot costs if the instruction can take it as a memory operand.
const MEMORY_OPERAND_COST: f32 = 0.75;
/// What making a constant again costs.
pub(super) const REMATERIALIZATION_COST: f32 = 0.5;
/// How many more times a web's spill cost counts if every instruction of its interval names it.
const DENSITY_WEIGHT: f32 = 8.0;

/// What an instruction costs in a block or on an edge of this frequency.
#[inline]
pub(super) fn cost_at(frequency: f32) -> f32 {
    frequency + SIZE_WEIGHT
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Web {
    /// The web that this register has been merged into, or itself.
    parent: Reg,
    pub ty: Type,
    pub bank: RegBank,
    /// The registers of that bank which all its instructions can name.
    allowed: RegSet,
    pub is_constant: bool,
    /// Liveness gave up on it, so it is in its slot between blocks.
    pub lives_in_memory: bool,
    /// How many operands name it, and how many moves on edges assign it.
    pub references: u32,
    /// It was spilled before the graph was coloured, and takes no part in that.
    pub is_spilled: bool,
    /// Its *live interval*: from the first point of its live range to the last, holes included.
    pub interval: Span,
    /// What its reads would cost if it lived in memory.
    pub read_cost: f32,
    /// What its writes would cost if it lived in memory.
    pub write_cost: f32,
    /// What reloading it after calls would cost if it had a caller-saved register.
    pub reload_cost: f32,
    /// The physical registers that it interferes with.
    pub forbidden: RegSet,
    pub colour: Option<Reg>,
}

impl Web {
    #[inline]
    pub fn class_registers(&self) -> RegSet {
        self.allowed
    }

    /// What having no register costs.
    #[inline]
    pub fn spill_cost(&self) -> f32 {
        if self.is_constant {
            // It would be made at each read, instead of once where it is defined.
            REMATERIALIZATION_COST * (self.read_cost - self.write_cost).max(0.0)
        } else {
            self.read_cost + self.write_cost
        }
    }

    /// The spill cost, raised for a web that is densely used. Spilling such a web frees a register
    /// for hardly any instruction, and puts memory between each use and the next.
    #[inline]
    pub fn weighted_spill_cost(&self) -> f32 {
        if self.is_constant {
            return self.spill_cost();
        }
        let instructions = self.interval.range().len() as f32 / POINTS_PER_INST as f32 + 1.0;
        let density = (self.references as f32 / instructions).min(1.0);
        self.spill_cost() * (1.0 + DENSITY_WEIGHT * density * density)
    }

    /// What having a caller-saved register costs, in stores and reloads around calls.
    #[inline]
    pub fn caller_save_cost(&self) -> f32 {
        let reloads = self.reload_cost.min(self.read_cost);
        // It is stored either at the calls or where it is assigned, whichever is cheaper.
        let stores = if self.is_constant {
            0.0
        } else {
            self.reload_cost.min(self.write_cost)
        };
        (reloads + stores).min(self.spill_cost())
    }
}

/// The allocator's copy of one of [`MachineBody::operands`].
#[derive(Clone, Copy, Debug)]
pub(super) struct WebOperand {
    /// A web or a physical register.
    pub reg: Reg,
    pub role: OperandRole,
    pub memory_bytes: u8,
    /// The value is not needed after this instruction: it is a last use, or an unused result.
    pub dies: bool,
}

#[derive(Default)]
pub(super) struct Webs {
    /// Has an entry for every register, physical or virtual, merged away or not.
    pub all: IndexVec<Reg, Web>,
    pub operands: Vec<WebOperand>,
    /// The moves on edges that coalescing has left, and each edge's run of them.
    moves: Vec<EdgeMove>,
    edges: IndexVec<EdgeId, Span>,
}

impl Webs {
    /// Makes each register a web of its own.
    pub fn reset(
        &mut self,
        body: &MachineBody,
        liveness: &VirtualLiveness,
        registers: RegisterFile,
    ) {
        let nowhere = Span {
            start: u32::MAX,
            end: 0,
        };
        let banks = RegBank::ALL.map(|bank| registers.of_bank(bank));
        let webs = body.regs.iter_enumerated().map(|(reg, data)| Web {
            parent: reg,
            ty: data.ty,
            bank: data.bank,
            allowed: banks[data.bank as usize].without(data.excluded),
            is_constant: data.constant.is_some(),
            lives_in_memory: liveness.lives_in_memory(reg),
            references: 0,
            is_spilled: liveness.lives_in_memory(reg),
            interval: nowhere,
            read_cost: 0.0,
            write_cost: 0.0,
            reload_cost: 0.0,
            forbidden: RegSet::EMPTY,
            colour: None,
        });
        self.all.clear();
        self.all.extend(webs);

        let operands = body.operands.iter().map(|operand| WebOperand {
            reg: operand.reg,
            role: operand.role,
            memory_bytes: operand.memory_bytes,
            dies: false,
        });
        self.operands.clear();
        self.operands.extend(operands);
    }

    /// The entries of the virtual registers. One that was merged into another has no references.
    #[inline]
    pub fn virtuals(&self) -> impl Iterator<Item = (Reg, &Web)> {
        let names = (Reg::PHYSICAL..self.all.len()).map(Reg::from_index);
        names.zip(&self.all.raw[Reg::PHYSICAL..])
    }

    /// The web of a register, while merging is still going on. It halves the path as it goes.
    #[inline]
    pub fn find(&mut self, mut reg: Reg) -> Reg {
        while self.all[reg].parent != reg {
            let grandparent = self.all[self.all[reg].parent].parent;
            self.all[reg].parent = grandparent;
            reg = grandparent;
        }
        reg
    }

    /// Makes the web `merged` a part of the web `kept`.
    pub fn union(&mut self, kept: Reg, merged: Reg) {
        let Web {
            ty,
            allowed,
            interval,
            ..
        } = self.all[merged];
        self.all[merged].parent = kept;
        let web = &mut self.all[kept];
        web.ty = wider(web.ty, ty);
        web.allowed = web.allowed.intersection(allowed);
        cover(&mut web.interval, interval);
    }

    /// The web of a register, once [`Webs::rename_and_weigh`] has run.
    #[inline]
    pub fn of(&self, reg: Reg) -> Reg {
        self.all[reg].parent
    }

    #[inline]
    pub fn moves_on(&self, edge: EdgeId) -> &[EdgeMove] {
        &self.moves[self.edges[edge].range()]
    }

    /// Ends coalescing: makes operands and moves name webs, and adds up the webs' spill costs.
    pub fn rename_and_weigh(&mut self, body: &MachineBody) {
        for reg in self.all.indices().skip(Reg::PHYSICAL) {
            self.all[reg].parent = self.find(reg);
        }
        self.rename_operands(body);
        self.rename_moves(body);
    }

    fn rename_operands(&mut self, body: &MachineBody) {
        for block in &body.blocks {
            let cost = cost_at(block.frequency);
            for inst in &body.insts[block.insts.range()] {
                let operands = &mut self.operands[inst.operands.range()];
                for operand in operands.iter_mut() {
                    operand.reg = self.all[operand.reg].parent;
                }
                if let (InstKind::Copy, [dst, src]) = (inst.kind, &*operands) {
                    // A constant that is made only to be copied is better made in the destination.
                    let source = &mut self.all[src.reg];
                    let is_short_lived = source.interval.range().len() <= POINTS_PER_INST as usize;
                    if source.is_constant && is_short_lived {
                        source.is_spilled = true;
                    }
                    if dst.reg == src.reg {
                        continue;
                    }
                }
                for operand in operands {
                    add_reference(&mut self.all[operand.reg], operand, cost);
                }
            }
        }
    }

    fn rename_moves(&mut self, body: &MachineBody) {
        self.moves.clear();
        self.edges.clear();
        for (edge, data) in body.edges.iter_enumerated() {
            let start = self.moves.len();
            let cost = cost_at(data.frequency);
            for copy in body.moves_on(edge) {
                let dst = self.of(copy.dst);
                let src = self.of(copy.src);
                if dst == src {
                    continue;
                }
                self.moves.push(EdgeMove { dst, src });
                self.all[dst].references += 1;
                self.all[dst].write_cost += cost;
                if !self.all[src].is_constant {
                    self.all[src].read_cost += cost;
                }
            }
            self.edges.push(Span::new(start, self.moves.len()));
        }
    }
}

/// Charges a web for an operand in a block where an instruction costs `cost`.
#[inline]
fn add_reference(web: &mut Web, operand: &WebOperand, mut cost: f32) {
    if operand.memory_bytes > 0 && !web.is_constant {
        cost *= MEMORY_OPERAND_COST;
    }
    web.references += 1;
    if operand.role != OperandRole::Def {
        web.read_cost += cost;
    }
    if operand.role != OperandRole::Use {
        web.write_cost += cost;
    }
}

/// Of two types of one register class, the one with more bytes.
#[inline]
fn wider(one: Type, other: Type) -> Type {
    if other.bytes() > one.bytes() {
        other
    } else {
        one
    }
}

/// Of two types of one register class, the one with fewer bytes.
#[inline]
pub(super) fn narrower(one: Type, other: Type) -> Type {
    if other.bytes() < one.bytes() {
        other
    } else {
        one
    }
}
