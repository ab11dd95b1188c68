//! What is learnt about a function in SSA form before its instructions are selected. Linear in the function.

use super::facts::Facts;
use super::widths::Widths;
use super::wrap::is_worth_delaying;
use index_vec::IndexVec;
use limpide_analysis::{Cfg, Dominators, Frequencies, Groups, Loop, Loops, refill};
use limpide_ir::{Block, CallFlags, Function, Inst, Module, Operand, Var};

#[derive(Clone, Copy, Debug)]
pub(super) struct PhiInput {
    pub to: Block,
    pub dst: Var,
    pub value: Operand,
}

#[derive(Default)]
pub struct Survey {
    pub cfg: Cfg,
    pub dominators: Dominators,
    pub loops: Loops,
    pub frequencies: Frequencies,
    pub facts: Facts,
    pub widths: Widths,
    /// The reachable blocks, in a reverse postorder that keeps each loop together.
    pub(super) order: Vec<Block>,
    pub(super) rank: IndexVec<Block, u32>,
    /// By predecessor, and within that by the rank of the phi's block.
    pub(super) phi_inputs: Groups<Block, PhiInput>,
    pub(super) is_frameless: IndexVec<Block, bool>,
    pub(super) prologue_frequency: f32,
    inputs: Vec<(Block, PhiInput)>,
    cursors: IndexVec<Loop, u32>,
}

impl Survey {
    pub fn compute(&mut self, func: &Function, module: &Module, may_delay_prologue: bool) {
        self.cfg.compute(func);
        self.dominators.compute(&self.cfg);
        self.loops.compute(&self.cfg, &self.dominators);
        self.frequencies
            .compute(func, module, &self.cfg, &self.loops);
        self.order_blocks();
        self.collect_phi_inputs(func);
        self.facts.compute(func, &self.order, &self.phi_inputs);
        self.widths.compute(func, &self.order, &self.rank);
        if !(may_delay_prologue && self.find_frameless_blocks(func)) {
            refill(&mut self.is_frameless, func.blocks.len(), false);
            self.prologue_frequency = 1.0;
        }
    }

    /// Each loop is given room for all its blocks when its header is met.
    fn order_blocks(&mut self) {
        let Survey {
            cfg,
            loops,
            order,
            rank,
            cursors,
            ..
        } = self;
        order.clear();
        order.extend_from_slice(cfg.reverse_postorder());
        refill(rank, cfg.block_bound(), u32::MAX);
        refill(cursors, loops.count(), 0);
        let mut outermost = 0;
        for &block in cfg.reverse_postorder() {
            let (around, size) = match loops.headed_by(block) {
                Some(id) => (loops.parent(id), loops.blocks(id).len() as u32),
                None => (loops.of(block), 1),
            };
            let cursor = around.map_or(&mut outermost, |id| &mut cursors[id]);
            rank[block] = *cursor;
            *cursor += size;
            if let Some(id) = loops.headed_by(block) {
                cursors[id] = rank[block] + 1;
            }
            order[rank[block] as usize] = block;
        }
    }

    fn collect_phi_inputs(&mut self, func: &Function) {
        self.inputs.clear();
        for &to in &self.order {
            for id in func.phis(to) {
                if let Inst::Phi { dst, inputs } = &func[id] {
                    self.inputs.extend(inputs.iter().map(|&(from, value)| {
                        (
                            from,
                            PhiInput {
                                to,
                                dst: *dst,
                                value,
                            },
                        )
                    }));
                }
            }
        }
        self.phi_inputs
            .fill(func.blocks.len(), self.inputs.iter().copied());
    }

    pub(super) fn phi_inputs_on(&self, from: Block, to: Block) -> &[PhiInput] {
        let inputs = &self.phi_inputs[from];
        let inputs = &inputs[inputs.partition_point(|input| self.rank[input.to] < self.rank[to])..];
        &inputs[..inputs.partition_point(|input| input.to == to)]
    }

    /// Finds the blocks that no call or use of the stack can precede, and tells whether running them without a
    /// frame is worth while. A bare return does not count, since each of them can have a copy of it.
    fn find_frameless_blocks(&mut self, func: &Function) -> bool {
        let Survey {
            cfg,
            loops,
            frequencies,
            order,
            rank,
            is_frameless,
            ..
        } = self;
        refill(is_frameless, func.blocks.len(), false);
        let (mut prologues, mut frequency) = (0, 0.0);
        for &block in order.iter() {
            let mut reachable = cfg
                .predecessors(block)
                .iter()
                .filter(|&&from| cfg.is_reachable(from));
            let closes_loop = |from: Block| {
                loops
                    .headed_by(block)
                    .is_some_and(|id| loops.contains(id, from))
            };
            let members = loops
                .headed_by(block)
                .filter(|&id| loops.parent(id).is_none())
                .map(|id| loops.blocks(id));
            is_frameless[block] = reachable
                .all(|&from| closes_loop(from) || rank[from] < rank[block] && is_frameless[from])
                && !members
                    .unwrap_or(&[block])
                    .iter()
                    .any(|&member| needs_frame(func, member));
            if block == func.entry() && !is_frameless[block] {
                return false;
            }
        }
        // Where every way on needs the frame, one prologue can serve them all.
        for &block in order.iter().rev() {
            let successors = cfg.successors(block);
            is_frameless[block] &= successors.is_empty()
                || successors
                    .iter()
                    .any(|&to| is_frameless[to] || is_bare_return(func, to));
        }
        for &block in order.iter().filter(|&&block| is_frameless[block]) {
            for (to, taken) in frequencies.edges(cfg, block) {
                if !is_frameless[to] && !is_bare_return(func, to) {
                    prologues += 1;
                    frequency += taken;
                }
            }
        }
        self.prologue_frequency = frequency;
        prologues > 0 && is_worth_delaying(prologues, frequency)
    }
}

/// Whether the block holds only phis and a return.
pub(super) fn is_bare_return(func: &Function, block: Block) -> bool {
    let last = func.terminator(block);
    matches!(func[last], Inst::Return(_)) && func.previous(last).is_none_or(|id| func[id].is_phi())
}

/// A guess, which only steers allocation: what a block really needs is known after it.
fn needs_frame(func: &Function, block: Block) -> bool {
    func.insts(block).any(|id| {
        let mut names_slot = false;
        func[id].for_each_operand(|operand| names_slot |= matches!(operand, Operand::Slot(..)));
        names_slot || matches!(&func[id], Inst::Call(call) if !call.flags.contains(CallFlags::TAIL))
    })
}
