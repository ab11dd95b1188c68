//! What the allocator knows of each value, and its own copy of the operands.
//!
//! A *web* is a set of virtual registers that coalescing has merged. It goes by the name of one of them.

use super::liveness::Liveness;
use crate::machine::{Body, EdgeId, Kind, Move, Role};
use crate::reg::{Reg, RegClass, RegSet};
use index_vec::IndexVec;
use limpide_ir::Type;
use limpide_source::Span;

/// Spill code takes room even where it never runs, so every block counts for this much more.
const SIZE_WEIGHT: f32 = 0.005;
/// What a read from the stack costs, against a load, if the instruction can make it itself.
const FOLDED_COST: f32 = 0.75;
/// What making a constant again costs, against a load.
const CONSTANT_COST: f32 = 0.5;
/// How many times over the cost of a web counts if every instruction of its life names it.
const DENSE_COST: f32 = 8.0;

/// What an instruction costs in a block or on an edge of this frequency.
#[inline]
pub(super) fn cost_at(frequency: f32) -> f32 {
    frequency + SIZE_WEIGHT
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Web {
    /// The web that this register has been merged into, or itself.
    pub parent: Reg,
    pub ty: Type,
    pub is_constant: bool,
    pub is_resident: bool,
    /// How many operands name it, and moves assign it.
    pub mentions: u32,
    /// It will get no colour.
    pub is_spilled: bool,
    /// The first and last points of its life, as `ranges` numbers them.
    pub hull: Span,
    /// What its reads and its writes would cost if it lived in memory.
    pub reads: f32,
    pub writes: f32,
    /// What reloading it after calls would cost if it had a caller-saved register.
    pub reloads: f32,
    /// Physical registers that are set while it is live.
    pub conflicts: RegSet,
    pub colour: Option<Reg>,
}

impl Web {
    #[inline]
    pub fn class(&self) -> RegSet {
        RegSet::of_class(RegClass::of(self.ty))
    }

    /// What having no register costs.
    #[inline]
    pub fn spill_cost(&self) -> f32 {
        if self.is_constant {
            CONSTANT_COST * (self.reads - self.writes).max(0.0)
        } else {
            self.reads + self.writes
        }
    }

    /// How bad a choice it is to spill. One that most instructions of its life need would free a register for hardly
    /// any of them, and would put memory between each and the next.
    #[inline]
    pub fn reluctance(&self) -> f32 {
        let instructions = self.hull.range().len() as f32 / 2.0 + 1.0;
        let density = if self.is_constant {
            0.0
        } else {
            (self.mentions as f32 / instructions).min(1.0)
        };
        self.spill_cost() * (1.0 + DENSE_COST * density * density)
    }

    /// What having a caller-saved register costs. It is reloaded only when needed, and stored either where it is
    /// assigned or at the calls.
    #[inline]
    pub fn call_cost(&self) -> f32 {
        let stores = if self.is_constant {
            0.0
        } else {
            self.reloads.min(self.writes)
        };
        (self.reloads.min(self.reads) + stores).min(self.spill_cost())
    }
}

/// One of [`Body::operands`], naming a web or a physical register.
#[derive(Clone, Copy, Debug)]
pub(super) struct Mention {
    pub reg: Reg,
    pub role: Role,
    pub memory_bytes: u8,
    /// The value is not needed after this instruction.
    pub is_last: bool,
}

#[derive(Default)]
pub(super) struct Webs {
    pub all: IndexVec<Reg, Web>,
    pub mentions: Vec<Mention>,
    /// The moves that coalescing has left.
    moves: Vec<Move>,
    edges: IndexVec<EdgeId, Span>,
}

impl Webs {
    pub fn reset(&mut self, body: &Body, liveness: &Liveness) {
        self.all.clear();
        self.all
            .extend(body.regs.iter_enumerated().map(|(reg, data)| Web {
                parent: reg,
                ty: data.ty,
                is_constant: data.constant.is_some(),
                is_resident: liveness.is_resident(reg),
                mentions: 0,
                is_spilled: liveness.is_resident(reg),
                hull: Span {
                    start: u32::MAX,
                    end: 0,
                },
                reads: 0.0,
                writes: 0.0,
                reloads: 0.0,
                conflicts: RegSet::EMPTY,
                colour: None,
            }));
        self.mentions.clear();
        self.mentions
            .extend(body.operands.iter().map(|operand| Mention {
                reg: operand.reg,
                role: operand.role,
                memory_bytes: operand.memory_bytes,
                is_last: false,
            }));
    }

    /// The web of a register, while merging is still going on.
    #[inline]
    pub fn find(&mut self, mut reg: Reg) -> Reg {
        while self.all[reg].parent != reg {
            let above = self.all[self.all[reg].parent].parent;
            self.all[reg].parent = above;
            reg = above;
        }
        reg
    }

    /// The web of a register, once [`Webs::rename`] has run.
    #[inline]
    pub fn of(&self, reg: Reg) -> Reg {
        self.all[reg].parent
    }

    #[inline]
    pub fn moves_on(&self, edge: EdgeId) -> &[Move] {
        &self.moves[self.edges[edge].range()]
    }

    /// Makes operands and moves name webs, and adds up what each web would cost in memory.
    pub fn rename(&mut self, body: &Body) {
        for reg in self.all.indices().skip(Reg::PHYSICAL) {
            self.all[reg].parent = self.find(reg);
        }
        let Webs {
            all,
            mentions,
            moves,
            edges,
        } = self;
        for block in &body.blocks {
            let cost = cost_at(block.frequency);
            for inst in &body.insts[block.insts.range()] {
                let mentions = &mut mentions[inst.operands.range()];
                mentions
                    .iter_mut()
                    .for_each(|mention| mention.reg = all[mention.reg].parent);
                if inst.kind == Kind::Copy {
                    // A constant that is only made to be copied is better made in the copy's destination.
                    let source = &mut all[mentions[1].reg];
                    source.is_spilled |= source.is_constant && source.hull.range().len() <= 2;
                    if mentions[0].reg == mentions[1].reg {
                        continue;
                    }
                }
                for mention in mentions {
                    let web = &mut all[mention.reg];
                    let cost = if mention.memory_bytes > 0 && !web.is_constant {
                        FOLDED_COST * cost
                    } else {
                        cost
                    };
                    web.mentions += 1;
                    web.reads += if mention.role == Role::Def { 0.0 } else { cost };
                    web.writes += if mention.role == Role::Use { 0.0 } else { cost };
                }
            }
        }
        moves.clear();
        edges.clear();
        for (id, edge) in body.edges.iter_enumerated() {
            let (start, cost) = (moves.len(), cost_at(edge.frequency));
            for step in body.moves_on(id) {
                let (dst, src) = (all[step.dst].parent, all[step.src].parent);
                if dst != src {
                    moves.push(Move { dst, src });
                    all[dst].mentions += 1;
                    all[dst].writes += cost;
                    all[src].reads += if all[src].is_constant { 0.0 } else { cost };
                }
            }
            edges.push(Span::new(start, moves.len()));
        }
    }
}
