//! The flow graph on which lazy code motion works. It is a copy of the function, with more blocks.
//!
//! ```text
//! A: c = 2                 A:    c = 2
//!    x = b + c             A+1:  x = b + c
//!    if x goto B     →           if x goto A→B
//!    ...                         ...
//!                          A→B:  goto B
//! B: y = b + c             B:    y = b + c
//! ```
//!
//! - The equations see a computation only if it could stand at the top of its block. So a block is cut before any other,
//!   provided that the expression is computed elsewhere too.
//! - Each edge into a join gets an empty block, where code can go that is for this edge alone.
//!
//! Unreachable blocks are left out. Instructions and variables keep their numbers.

use crate::{Cfg, Expressions, effects_of, may_cross};
use index_vec::{IndexVec, index_vec};
use limpide_ir::{Block, Effects, Function, Inst, InstId, Module, Var};
use rustc_hash::FxHashMap;

/// What a block of the graph is in the function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodeOrigin {
    /// The block of the same number, or its first part.
    Start,
    /// A later part of this block.
    Rest(Block),
    Edge {
        source: Block,
        target: Block,
    },
}

/// An instruction that computes an expression before its block does anything that stands in the way.
#[derive(Clone, Copy, Debug)]
pub struct ExposedUse {
    pub inst: InstId,
    /// The number of the expression.
    pub bit: usize,
}

pub struct MotionGraph {
    pub func: Function,
    pub cfg: Cfg,
    pub origins: IndexVec<Block, NodeOrigin>,
    pub expressions: Expressions,
    pub uses: Vec<ExposedUse>,
}

impl MotionGraph {
    pub fn new(original: &Function, module: &Module) -> MotionGraph {
        let mut func = original.clone();
        func.debug = None;
        let mut cfg = Cfg::new(&func);
        func.layout.retain(|&block| cfg.is_reachable(block));
        cfg.compute(&func);
        let mut graph = MotionGraph {
            origins: index_vec![NodeOrigin::Start; func.blocks.len()],
            expressions: Expressions::new(&func, 1),
            uses: Vec::new(),
            func,
            cfg,
        };
        let starts_part = graph.find_uses(module);
        for block in std::mem::take(&mut graph.func.layout) {
            let last_part = graph.cut(block, &starts_part);
            graph.split_edges(block, last_part);
        }
        graph.cfg.compute(&graph.func);
        graph
    }

    /// The block of the graph that holds a use.
    pub fn block_of(&self, exposed: ExposedUse) -> Block {
        let block = self.func.block_of(exposed.inst);
        block.expect("cutting removes no instruction")
    }

    /// Fills `uses`. Tells for each instruction whether its block must be cut before it.
    fn find_uses(&mut self, module: &Module) -> IndexVec<InstId, bool> {
        let func = &self.func;
        let width = self.expressions.first.len();
        let mut occurrences = vec![0; width];
        for bit in func.all_insts().filter_map(|id| self.expressions.bit(id)) {
            occurrences[bit] += 1;
        }

        let mut starts_part = index_vec![false; func.inst_bound()];
        // The parts are numbered, so that a new one need not clear what was noted of the last.
        let mut part = 0;
        let mut assigned_in: IndexVec<Var, u32> = index_vec![0; func.vars.len()];
        let mut computed_in = vec![0; width];
        for &block in &func.layout {
            part += 1;
            let mut effects_before = Effects::empty();
            for inst in func.insts(block) {
                let effects = effects_of(&func[inst], module, func.settings.float);
                if let Some(bit) = self.expressions.bit(inst) {
                    let mut is_exposed =
                        computed_in[bit] != part && may_cross(effects, effects_before);
                    func[inst].for_each_use(|var| is_exposed &= assigned_in[var] != part);
                    if !is_exposed && occurrences[bit] > 1 {
                        starts_part[inst] = true;
                        part += 1;
                        effects_before = Effects::empty();
                        is_exposed = true;
                    }
                    if is_exposed {
                        self.uses.push(ExposedUse { inst, bit });
                        computed_in[bit] = part;
                    }
                }
                effects_before |= effects;
                func[inst].for_each_result(|&var| assigned_in[var] = part);
            }
        }
        starts_part
    }

    /// Adds the parts of a block to the layout, and returns the last.
    fn cut(&mut self, block: Block, starts_part: &IndexVec<InstId, bool>) -> Block {
        let insts = self.func.insts(block);
        let starts: Vec<InstId> = insts.filter(|&id| starts_part[id]).collect();
        self.func.layout.push(block);
        let mut parts = vec![block];
        for _ in &starts {
            parts.push(self.add_block(NodeOrigin::Rest(block)));
        }
        // Cutting from the end moves each instruction once.
        for (index, &start) in starts.iter().enumerate().rev() {
            self.func.move_tail(start, parts[index + 1]);
        }
        for pair in parts.windows(2) {
            self.func.append(pair[0], Inst::Jump(pair[1]), self.func.at);
        }
        parts[starts.len()]
    }

    /// Puts a block on each edge from `source` to a join. `self.cfg` still describes the function.
    fn split_edges(&mut self, source: Block, last_part: Block) {
        let end = self.func.terminator(last_part);
        let is_only_jump =
            self.func.first(source) == Some(end) && matches!(self.func[end], Inst::Jump(_));
        // Such a block lies on an edge already.
        if is_only_jump && self.cfg.predecessors(source).len() == 1 {
            return;
        }
        let mut detours = FxHashMap::default();
        for target in self.cfg.successors(source).to_vec() {
            if self.cfg.predecessors(target).len() > 1 {
                let middle = self.add_block(NodeOrigin::Edge { source, target });
                self.func.append(middle, Inst::Jump(target), self.func.at);
                detours.insert(target, middle);
            }
        }
        self.func[end].for_each_successor_mut(|target| {
            *target = detours.get(target).copied().unwrap_or(*target);
        });
    }

    fn add_block(&mut self, origin: NodeOrigin) -> Block {
        let block = self.func.new_block();
        self.func.layout.push(block);
        self.origins.push(origin);
        block
    }
}
