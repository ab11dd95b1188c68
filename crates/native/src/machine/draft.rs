//! Machine code while it is being selected, and its conversion to a [`Function`].
//!
//! Selection runs from the last instruction to the first, yet each pattern is written forwards. So each pattern's
//! code is turned round as it ends, and the whole is read from its end.

use super::{
    BlockData, BlockId, Body, Constant, Edge, EdgeId, Function, InstData, Kind, Operation, Pin,
    RegOperand, Role, Survey,
};
use crate::reg::Reg;
use index_vec::{IndexVec, define_index_type};
use limpide_analysis::refill;
use limpide_ir::{self as ir, Block, InstId, Type, Var};
use limpide_source::Span;
use rustc_hash::FxHashMap;

define_index_type! {
    /// A block of the draft. The IR's blocks keep their numbers, and those that selection adds follow.
    pub struct Node = u32;
    DISABLE_MAX_INDEX_CHECK = true;
}

pub(super) enum Item<T> {
    Start(Node),
    Operation(T),
    Copy {
        dst: Reg,
        src: Reg,
    },
    Constant(Reg),
    Edge {
        to: Node,
        frequency: f32,
        moves: Span,
    },
    /// Names the latest edge.
    Pin(Pin),
}

pub struct Draft<T> {
    pub(super) items: Vec<(Item<T>, InstId)>,
    /// The register of each variable that some selected instruction reads.
    pub(super) regs: IndexVec<Var, Option<Reg>>,
    /// The block that each node became.
    pub(super) nodes: IndexVec<Node, BlockId>,
    /// By the block before a loop: how often the loop uses each constant, and its register if that block makes it.
    pub(super) hoisted: FxHashMap<(Block, Constant, Type), (f32, Option<Reg>)>,
    pub(super) hoisted_into: FxHashMap<Block, Vec<Reg>>,
    /// Returns that are copied for the block being selected.
    pub(super) private_returns: Vec<(Node, Block)>,
}

impl<T> Default for Draft<T> {
    fn default() -> Self {
        Draft {
            items: Vec::new(),
            regs: IndexVec::new(),
            nodes: IndexVec::new(),
            hoisted: FxHashMap::default(),
            hoisted_into: FxHashMap::default(),
            private_returns: Vec::new(),
        }
    }
}

impl<T: Operation> Draft<T> {
    pub(super) fn reset(&mut self, func: &ir::Function) {
        self.items.clear();
        refill(&mut self.regs, func.vars.len(), None);
        refill(&mut self.nodes, func.blocks.len(), Body::ENTRY);
        self.hoisted.clear();
        self.hoisted_into.clear();
    }

    /// Fills in everything of `out` but its registers, slots and moves, which selection has made.
    pub(super) fn finish(&mut self, func: &ir::Function, survey: &Survey, out: &mut Function<T>) {
        let Function { body, operations } = out;
        body.blocks.clear();
        body.edges.clear();
        body.pins.clear();
        body.insts.clear();
        body.operands.clear();
        operations.clear();
        operations.reserve(self.items.len());
        for (item, source) in self.items.drain(..).rev() {
            let start = body.operands.len();
            let mut operand = |reg, role, memory_bytes| {
                body.operands.push(RegOperand {
                    reg,
                    role,
                    memory_bytes,
                })
            };
            let (kind, operation) = match item {
                Item::Operation(mut operation) => {
                    operation.visit_registers(|reg, role, memory_bytes| {
                        operand(*reg, role, memory_bytes)
                    });
                    (
                        if operation.is_call() {
                            Kind::Call
                        } else {
                            Kind::Plain
                        },
                        Some(operation),
                    )
                }
                Item::Copy { dst, src } => {
                    operand(dst, Role::Def, 0);
                    operand(src, Role::Use, 0);
                    (Kind::Copy, None)
                }
                Item::Constant(dst) => {
                    operand(dst, Role::Def, 0);
                    (Kind::Constant, None)
                }
                Item::Start(node) => {
                    self.nodes[node] = start_block(body, func, survey, node, source);
                    continue;
                }
                Item::Edge {
                    to,
                    frequency,
                    moves,
                } => {
                    let from = body.blocks.last_idx();
                    body.edges.push(Edge {
                        from,
                        to: BlockId::new(to.index()),
                        frequency,
                        moves,
                    });
                    body.blocks[from].edges.end += 1;
                    continue;
                }
                Item::Pin(pin) => {
                    body.pins.push((body.edges.last_idx(), pin));
                    continue;
                }
            };
            body.insts.push(InstData {
                operands: Span::new(start, body.operands.len()),
                kind,
                source,
            });
            operations.push(operation);
            let block = body.blocks.last_idx();
            body.blocks[block].insts.end += 1;
        }
        self.connect(func, survey, body);
    }

    fn connect(&self, func: &ir::Function, survey: &Survey, body: &mut Body) {
        let block_of = |block: Block| self.nodes[Node::new(block.index())];
        for edge in &mut body.edges {
            edge.to = self.nodes[Node::new(edge.to.index())];
            if body.blocks[edge.to].source.is_none() {
                body.blocks[edge.to].frequency += edge.frequency;
            }
        }
        let edges = body
            .edges
            .iter()
            .enumerate()
            .map(|(index, edge)| (edge.to, EdgeId::new(index)));
        body.incoming.fill(body.blocks.len(), edges);
        for id in survey.loops.all() {
            let header = survey.loops.header(id);
            let after = survey
                .order
                .get(survey.rank[header] as usize + survey.loops.blocks(id).len());
            let end = after.map_or(body.blocks.next_idx(), |&block| block_of(block));
            body.blocks[block_of(header)].loop_end = Some(end);
        }
        body.layout.clear();
        body.layout.extend(
            func.layout
                .iter()
                .filter(|&&block| survey.cfg.is_reachable(block))
                .map(|&b| block_of(b)),
        );
        body.prologue_frequency = survey.prologue_frequency;
        body.calls_setjmp = func.calls_setjmp;
    }
}

/// `origin` is an instruction of the IR block that the node belongs to.
fn start_block(
    body: &mut Body,
    func: &ir::Function,
    survey: &Survey,
    node: Node,
    origin: InstId,
) -> BlockId {
    let source = (node.index() < func.blocks.len()).then(|| Block::new(node.index()));
    body.blocks.push(BlockData {
        insts: Span::new(body.insts.len(), body.insts.len()),
        edges: Span::new(body.edges.len(), body.edges.len()),
        frequency: source.map_or(0.0, |block| survey.frequencies.of(block)),
        loop_end: None,
        is_frameless: func
            .block_of(origin)
            .is_some_and(|block| survey.is_frameless[block]),
        source,
    })
}
