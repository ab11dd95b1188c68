//! The rank of each value: how often it changes, and when a processor that runs ahead could have it.
//!
//! ```text
//!                          depth  ready
//!    k = load p              0      4
//! L: i = phi(0, j)           1      0      a counter waits for nothing, so what depends on it is early too
//!    s = phi(0, u)           1     64      this waits for the last iteration
//!    x = load i              1      4
//!    t = s + x               1     65
//! ```

use super::tree::Tree;
use index_vec::{IndexVec, index_vec};
use limpide_analysis::induction::Increment;
use limpide_analysis::{Definitions, Loops};
use limpide_ir::{BinaryOp, Block, Function, Inst, InstId, Operand, Var};

/// How much later than all else a value is taken to be that comes from the last iteration.
const CARRIED_DELAY: u32 = 64;

/// Terms are combined from the least rank on.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank {
    /// How many loops change the value.
    depth: u32,
    /// In cycles, roughly.
    pub ready: u32,
}

impl Rank {
    /// A number goes last, where it can become the offset of an address, and where `simplify` would move it anyway.
    pub const CONSTANT: Rank = Rank {
        depth: u32::MAX,
        ready: 0,
    };

    /// Time starts anew in a loop, where what comes from outside is there already.
    fn ready_at(self, depth: u32) -> u32 {
        if self.depth < depth { 0 } else { self.ready }
    }
}

pub struct Ranks<'a> {
    loops: &'a Loops,
    of_var: IndexVec<Var, Rank>,
    /// Numbers the instructions in the order in which they were recorded, which puts a definition before its uses.
    positions: IndexVec<InstId, u32>,
    recorded: u32,
}

impl<'a> Ranks<'a> {
    pub fn new(func: &Function, loops: &'a Loops) -> Ranks<'a> {
        Ranks {
            loops,
            of_var: index_vec![Rank::default(); func.vars.len()],
            positions: index_vec![0; func.inst_bound()],
            recorded: 0,
        }
    }

    #[inline]
    pub fn of(&self, value: Operand) -> Rank {
        match value {
            Operand::Var(var) => self.of_var[var],
            Operand::Int(_) | Operand::F32(_) | Operand::F64(_) => Rank::CONSTANT,
            Operand::Global(..) | Operand::Slot(..) | Operand::Undefined => Rank::default(),
        }
    }

    pub fn position(&self, id: InstId) -> u32 {
        self.positions[id]
    }

    /// Whether the innermost loop around a block leaves a variable the same.
    pub fn is_invariant(&self, value: Operand, block: Block) -> bool {
        self.of(value).depth < self.loops.depth(block)
    }

    /// When the terms of a tree would be combined, if that were done in their order.
    pub fn of_chain(&self, tree: &Tree, block: Block) -> u32 {
        let depth = self.loops.depth(block);
        let times = tree
            .terms
            .iter()
            .map(|term| self.of(term.value).ready_at(depth));
        let end = times.reduce(|so_far, next| so_far.max(next) + latency_of(tree.op));
        end.expect("a tree keeps a term")
    }

    /// Ranks the results of the next instruction. Its dominators must come before it.
    #[inline]
    pub fn record(&mut self, func: &Function, id: InstId, block: Block, definitions: &Definitions) {
        self.recorded += 1;
        self.positions[id] = self.recorded;
        self.update(func, id, block);
        if let Inst::Phi { dst, ref inputs } = func[id]
            && self.loops.headed_by(block).is_some()
        {
            let counts = |&(_, value): &(Block, Operand)| {
                let increment = definitions.inst(func, value).and_then(Increment::of);
                increment.is_some_and(|increment| increment.old == dst)
            };
            let is_counter = inputs.iter().any(counts);
            self.of_var[dst].ready = if is_counter { 0 } else { CARRIED_DELAY };
        }
    }

    /// Ranks the results of an instruction by its operands.
    #[inline]
    pub fn update(&mut self, func: &Function, id: InstId, block: Block) {
        let inst = &func[id];
        if self.of_var.len() < func.vars.len() {
            self.of_var.resize(func.vars.len(), Rank::default());
        }
        let depth = self.loops.depth(block);
        let mut rank = Rank::default();
        inst.for_each_use(|var| {
            rank.depth = rank.depth.max(self.of_var[var].depth);
            rank.ready = rank.ready.max(self.of_var[var].ready_at(depth));
        });
        rank.ready += match *inst {
            Inst::Copy { .. } | Inst::Phi { .. } => 0,
            Inst::Binary { op, .. } => latency_of(op),
            Inst::Load { .. } => 4,
            Inst::Call(_) => 20,
            _ => 1,
        };
        // What is still in a loop has a reason to be, or `hoist` would have moved it: only a tree's parts are new.
        if !matches!(inst, Inst::Binary { .. } | Inst::Copy { .. }) || rank.depth > depth {
            rank.depth = depth;
        }
        inst.for_each_result(|&var| self.of_var[var] = rank);
    }
}

/// The same for all processors: only the order of the ranks matters.
fn latency_of(op: BinaryOp) -> u32 {
    match op {
        _ if op.is_division() || op == BinaryOp::FDiv => 15,
        _ if op.is_float() => 3,
        BinaryOp::Mul | BinaryOp::SMulHigh | BinaryOp::UMulHigh => 3,
        _ => 1,
    }
}
