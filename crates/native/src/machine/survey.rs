//! What is learnt about a function in SSA form before its instructions are selected. Linear in the function.

use super::facts::UseFacts;
use super::shrink_wrap::MAX_PROLOGUE_FREQUENCY;
use super::widths::KnownWidths;
use index_vec::IndexVec;
use limpide_analysis::{Cfg, Dominators, Frequencies, Groups, Loop, Loops, refill};
use limpide_ir::{Block, CallFlags, Function, Inst, Module, Operand, Var};

/// The value that the phi for `dst`, in the block `to`, takes from one predecessor.
#[derive(Clone, Copy, Debug)]
pub(super) struct PhiInput {
    pub to: Block,
    pub dst: Var,
    pub value: Operand,
}

#[derive(Default)]
pub struct FunctionSurvey {
    pub cfg: Cfg,
    pub dominators: Dominators,
    pub loops: Loops,
    pub frequencies: Frequencies,
    pub facts: UseFacts,
    pub widths: KnownWidths,
    /// The reachable blocks, in a reverse postorder that keeps each loop together.
    pub(super) order: Vec<Block>,
    /// The position of each block in `order`.
    pub(super) rank: IndexVec<Block, u32>,
    /// By predecessor, and within that by the rank of the phi's block.
    pub(super) phi_inputs: Groups<Block, PhiInput>,
    /// The blocks that are expected to run before the prologue.
    pub(super) is_frameless: IndexVec<Block, bool>,
    /// The phis' inputs before they are grouped.
    inputs: Vec<(Block, PhiInput)>,
    /// For each loop, the next free position among its blocks in `order`.
    cursors: IndexVec<Loop, u32>,
}

impl FunctionSurvey {
    pub fn compute(&mut self, func: &Function, module: &Module) {
        self.cfg.compute(func);
        self.dominators.compute(&self.cfg);
        self.loops.compute(&self.cfg, &self.dominators);
        self.frequencies
            .compute(func, module, &self.cfg, &self.loops);
        self.order_blocks();
        self.collect_phi_inputs(func);
        self.facts.compute(func, &self.order, &self.phi_inputs);
        self.widths.compute(func, &self.order, &self.rank);
        self.expect_frame_everywhere(func);
    }

    fn expect_frame_everywhere(&mut self, func: &Function) {
        refill(&mut self.is_frameless, func.blocks.len(), false);
    }

    /// Goes through the reverse postorder, and gives each loop room for all its blocks when its header is met.
    fn order_blocks(&mut self) {
        let loops = &self.loops;
        self.order.clear();
        self.order.extend_from_slice(self.cfg.reverse_postorder());
        refill(&mut self.rank, self.cfg.block_bound(), u32::MAX);
        refill(&mut self.cursors, loops.count(), 0);
        let mut outside_loops = 0;
        for &block in self.cfg.reverse_postorder() {
            let headed = loops.headed_by(block);
            let around = match headed {
                Some(id) => loops.parent(id),
                None => loops.of(block),
            };
            let cursor = match around {
                Some(id) => &mut self.cursors[id],
                None => &mut outside_loops,
            };
            let rank = *cursor;
            *cursor += headed.map_or(1, |id| loops.blocks(id).len() as u32);
            if let Some(id) = headed {
                self.cursors[id] = rank + 1;
            }
            self.rank[block] = rank;
            self.order[rank as usize] = block;
        }
    }

    fn collect_phi_inputs(&mut self, func: &Function) {
        self.inputs.clear();
        for &to in &self.order {
            for id in func.phis(to) {
                let Inst::Phi { dst, ref inputs } = func[id] else {
                    unreachable!("only phis were asked for")
                };
                for &(from, value) in inputs.iter() {
                    self.inputs.push((from, PhiInput { to, dst, value }));
                }
            }
        }
        self.phi_inputs
            .fill(func.blocks.len(), self.inputs.iter().copied());
    }

    /// The inputs that the phis of `to` take from `from`.
    pub(super) fn phi_inputs_on(&self, from: Block, to: Block) -> &[PhiInput] {
        let inputs = &self.phi_inputs[from];
        let inputs = &inputs[inputs.partition_point(|input| self.rank[input.to] < self.rank[to])..];
        &inputs[..inputs.partition_point(|input| input.to == to)]
    }

    /// Guesses which blocks can run before the prologue, if [shrink-wrapping](super::shrink_wrap) looks worth while.
    /// Selection then gives those blocks returns of their own.
    pub fn plan_shrink_wrapping(&mut self, func: &Function) {
        // First, the blocks that no call or use of the stack can precede.
        for &block in &self.order {
            self.is_frameless[block] = self.can_be_frameless(func, block);
            if !self.is_frameless[func.entry()] {
                return;
            }
        }
        // A bare return needs no prologue, since each frameless block can have a copy of it.
        let needs_prologue =
            |survey: &Self, to: Block| !survey.is_frameless[to] && !is_bare_return(func, to);

        // Where every successor needs the frame, one prologue can serve them all.
        for &block in self.order.iter().rev() {
            let successors = self.cfg.successors(block);
            if self.is_frameless[block]
                && !successors.is_empty()
                && successors.iter().all(|&to| needs_prologue(self, to))
            {
                self.is_frameless[block] = false;
            }
        }

        let mut copies = 0;
        let mut frequency = 0.0;
        for &block in self.order.iter().filter(|&&block| self.is_frameless[block]) {
            for (to, taken) in self.frequencies.edges(&self.cfg, block) {
                if needs_prologue(self, to) {
                    copies += 1;
                    frequency += taken;
                }
            }
        }
        if copies == 0 || frequency >= MAX_PROLOGUE_FREQUENCY {
            self.expect_frame_everywhere(func);
        }
    }

    /// The blocks before this one in the order have been decided.
    fn can_be_frameless(&self, func: &Function, block: Block) -> bool {
        let headed = self.loops.headed_by(block);
        for &from in self.cfg.predecessors(block) {
            if !self.cfg.is_reachable(from) {
                continue;
            }
            let is_back_edge = headed.is_some_and(|id| self.loops.contains(id, from));
            let comes_without_frame = self.rank[from] < self.rank[block] && self.is_frameless[from];
            if !is_back_edge && !comes_without_frame {
                return false;
            }
        }
        match headed {
            // A prologue cannot go inside a loop, so the header of an outermost one answers for all of it.
            Some(id) if self.loops.parent(id).is_none() => !self
                .loops
                .blocks(id)
                .iter()
                .any(|&member| needs_frame(func, member)),
            _ => !needs_frame(func, block),
        }
    }
}

/// Whether the block holds only phis and a return.
pub(super) fn is_bare_return(func: &Function, block: Block) -> bool {
    let last = func.terminator(block);
    matches!(func[last], Inst::Return(_)) && func.previous(last).is_none_or(|id| func[id].is_phi())
}

/// A guess, which only steers allocation: what a block really needs is known after it.
fn needs_frame(func: &Function, block: Block) -> bool {
    /// So long a block is likely to want every register, and beside it a prologue costs little.
    const MAX_FRAMELESS_LENGTH: usize = 64;
    func.insts(block).enumerate().any(|(position, id)| {
        let mut names_slot = false;
        func[id].for_each_operand(|operand| names_slot |= matches!(operand, Operand::Slot(..)));
        position == MAX_FRAMELESS_LENGTH
            || names_slot
            || matches!(&func[id], Inst::Call(call) if !call.flags.contains(CallFlags::TAIL))
    })
}
