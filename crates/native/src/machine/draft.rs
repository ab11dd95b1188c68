//! Machine code while it is being selected, and its conversion to a [`MachineFunction`].
//!
//! Selection runs from the last instruction to the first, yet each pattern is written forwards. So each pattern's
//! code is reversed as it ends, and the whole is read from its end.

use super::survey::FunctionSurvey;
use super::switch::SwitchWorkspace;
use super::{
    BlockId, Constant, EdgeId, InstData, InstKind, MachineBlock, MachineBody, MachineEdge,
    MachineFunction, OperandRole, Operation, Pin, RegOperand,
};
use crate::reg::Reg;
use index_vec::{IndexVec, define_index_type};
use limpide_analysis::refill;
use limpide_ir::{self as ir, Block, InstId, Type, Var};
use limpide_source::Span;
use rustc_hash::FxHashMap;

define_index_type! {
    /// A block of the draft. The IR's blocks keep their numbers, and those that selection adds follow.
    pub struct DraftBlock = u32;
    DISABLE_MAX_INDEX_CHECK = true;
}

impl From<Block> for DraftBlock {
    fn from(block: Block) -> DraftBlock {
        DraftBlock::new(block.index())
    }
}

pub(super) enum DraftItem<T> {
    /// The start of a block.
    Start(DraftBlock),
    Operation(T),
    Copy {
        dst: Reg,
        src: Reg,
    },
    /// Sets a register to the constant that it stands for.
    Constant(Reg),
    /// The next edge out of the current block.
    Edge {
        to: DraftBlock,
        frequency: f32,
        moves: Span,
    },
    /// Names the latest edge.
    Pin(Pin),
}

/// A constant that a loop uses, and the block before that loop.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct HoistKey {
    pub before: Block,
    pub constant: Constant,
    pub ty: Type,
}

#[derive(Default)]
pub(super) struct HoistedConstant {
    /// How often the loop uses it, as far as has been seen.
    pub uses: f32,
    /// Its register, once it is decided that the block before the loop sets it.
    pub reg: Option<Reg>,
}

/// A copy of a block that only returns, for one predecessor.
#[derive(Clone, Copy)]
pub(super) struct PrivateReturn {
    pub copy: DraftBlock,
    pub original: Block,
}

pub struct MachineDraft<T> {
    /// The code from its end to its start, each item with the IR instruction that it was selected for.
    pub(super) items: Vec<(DraftItem<T>, InstId)>,
    /// The register of each variable that some selected instruction reads.
    pub(super) regs: IndexVec<Var, Option<Reg>>,
    /// The same for the variables that are read as masks.
    pub(super) masks: FxHashMap<Var, Reg>,
    /// What each block becomes in the finished function.
    pub(super) blocks: IndexVec<DraftBlock, BlockId>,
    pub(super) hoisted: FxHashMap<HoistKey, HoistedConstant>,
    /// The registers of the constants that each block must set for the loops after it.
    pub(super) hoisted_into: FxHashMap<Block, Vec<Reg>>,
    /// Those that the block being selected still needs.
    pub(super) private_returns: Vec<PrivateReturn>,
    /// Those that have been made.
    pub(super) copied_returns: Vec<PrivateReturn>,
    /// How many instructions receive the parameters.
    pub(super) entry_insts: u32,
    pub(super) switches: SwitchWorkspace,
}

/// What selection has made of the IR's variables and blocks.
#[derive(Clone, Copy)]
pub struct SelectionMap<'a> {
    regs: &'a IndexVec<Var, Option<Reg>>,
    blocks: &'a IndexVec<DraftBlock, BlockId>,
    copied_returns: &'a [PrivateReturn],
    /// How many instructions receive the parameters.
    pub entry_insts: u32,
}

impl SelectionMap<'_> {
    /// A variable has none if nothing reads it, or if its readers have absorbed it.
    pub fn register_of(&self, var: Var) -> Option<Reg> {
        self.regs[var]
    }

    /// Each block that is a copy of one that only returns, with the original.
    pub fn copied_returns(&self) -> impl Iterator<Item = (BlockId, Block)> {
        self.copied_returns
            .iter()
            .map(|it| (self.blocks[it.copy], it.original))
    }
}

impl<T> Default for MachineDraft<T> {
    fn default() -> Self {
        MachineDraft {
            items: Vec::new(),
            regs: IndexVec::new(),
            masks: FxHashMap::default(),
            blocks: IndexVec::new(),
            hoisted: FxHashMap::default(),
            hoisted_into: FxHashMap::default(),
            private_returns: Vec::new(),
            copied_returns: Vec::new(),
            entry_insts: 0,
            switches: SwitchWorkspace::default(),
        }
    }
}

impl<T: Operation> MachineDraft<T> {
    pub(super) fn reset(&mut self, func: &ir::Function) {
        self.items.clear();
        refill(&mut self.regs, func.vars.len(), None);
        refill(&mut self.blocks, func.blocks.len(), MachineBody::ENTRY);
        self.masks.clear();
        self.hoisted.clear();
        self.hoisted_into.clear();
        self.copied_returns.clear();
    }

    pub(super) fn map(&self) -> SelectionMap<'_> {
        SelectionMap {
            regs: &self.regs,
            blocks: &self.blocks,
            copied_returns: &self.copied_returns,
            entry_insts: self.entry_insts,
        }
    }

    /// Fills in everything of `out` but its registers, slots and moves, which selection has made.
    pub(super) fn finish(
        &mut self,
        func: &ir::Function,
        survey: &FunctionSurvey,
        out: &mut MachineFunction<T>,
    ) {
        let MachineFunction { body, operations } = out;
        body.blocks.clear();
        body.edges.clear();
        body.pins.clear();
        body.insts.clear();
        body.operands.clear();
        operations.clear();
        operations.reserve(self.items.len());
        for (item, source) in self.items.drain(..).rev() {
            let first_operand = body.operands.len();
            let mut add_operand = |reg, role, memory_bytes| {
                body.operands.push(RegOperand {
                    reg,
                    role,
                    memory_bytes,
                })
            };
            match item {
                DraftItem::Operation(mut operation) => {
                    operation.visit_registers(|reg, role, memory_bytes| {
                        add_operand(*reg, role, memory_bytes)
                    });
                    let kind = if operation.is_call() {
                        InstKind::Call
                    } else {
                        InstKind::Plain
                    };
                    add_inst(body, kind, first_operand, source);
                    operations.push(Some(operation));
                }
                DraftItem::Copy { dst, src } => {
                    add_operand(dst, OperandRole::Def, 0);
                    add_operand(src, OperandRole::Use, 0);
                    add_inst(body, InstKind::Copy, first_operand, source);
                    operations.push(None);
                }
                DraftItem::Constant(dst) => {
                    add_operand(dst, OperandRole::Def, 0);
                    add_inst(body, InstKind::Constant, first_operand, source);
                    operations.push(None);
                }
                DraftItem::Start(block) => {
                    self.blocks[block] = start_block(body, func, survey, block, source)
                }
                DraftItem::Edge {
                    to,
                    frequency,
                    moves,
                } => {
                    let from = body.blocks.last_idx();
                    // The target may have no number yet. `connect` puts it in the place of the draft's.
                    let to = BlockId::new(to.index());
                    body.edges.push(MachineEdge {
                        from,
                        to,
                        frequency,
                        moves,
                    });
                    body.blocks[from].edges.end += 1;
                }
                DraftItem::Pin(pin) => body.pins.push((body.edges.last_idx(), pin)),
            }
        }
        self.connect(func, survey, body);
    }

    /// Fills in what refers to blocks, now that all have their numbers.
    fn connect(&self, func: &ir::Function, survey: &FunctionSurvey, body: &mut MachineBody) {
        let block_of = |block: Block| self.blocks[DraftBlock::from(block)];
        for edge in &mut body.edges {
            edge.to = self.blocks[DraftBlock::new(edge.to.index())];
            // A block that selection added runs as often as its edges are taken.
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
        for &block in &func.layout {
            if survey.cfg.is_reachable(block) {
                body.layout.push(block_of(block));
            }
        }
        body.prologue_frequency = 1.0;
        body.calls_setjmp = func.calls_setjmp;
    }
}

/// Appends an instruction, whose operands have just been added, to the last block.
#[inline]
fn add_inst(body: &mut MachineBody, kind: InstKind, first_operand: usize, source: InstId) {
    let operands = Span::new(first_operand, body.operands.len());
    body.insts.push(InstData {
        operands,
        kind,
        source,
    });
    let block = body.blocks.last_idx();
    body.blocks[block].insts.end += 1;
}

/// `origin` is an instruction of the IR block that `block` is, or was added for.
fn start_block(
    body: &mut MachineBody,
    func: &ir::Function,
    survey: &FunctionSurvey,
    block: DraftBlock,
    origin: InstId,
) -> BlockId {
    let source = (block.index() < func.blocks.len()).then(|| Block::new(block.index()));
    body.blocks.push(MachineBlock {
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
