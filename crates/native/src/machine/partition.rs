//! Hot and cold splitting: the blocks that a profile shows never to have run leave their function for a *cold part*
//! (Pettis and Hansen, "Profile guided code positioning", 1990).
//!
//! ```text
//! f:  if p == 0 goto L1                 .text.hot        f:      if p == 0 goto L1
//! L2: return *p                   →                      L2:     return *p
//! L1: p = call recover()                .text.unlikely   f.cold:
//!     goto L2                                            L1:     p = call recover()
//!                                                                goto L2
//! ```
//!
//! The linker gathers all cold parts, so the code that runs fills fewer cache lines and pages. This file only chooses
//! the pieces; [`crate::parts`] tells how they reach their sections.
//!
//! The parts may end up far apart. Where a conditional branch cannot reach so far, an edge between them gets code of
//! its own, which is a jump and lies in the branch's part. Linear.

use super::cpu::Emission;
use super::layout::CodePiece;
use super::rewrite::AllocatedCode;
use super::survey::FunctionSurvey;
use super::{BlockId, EdgeId, MachineBody, Pin};
use crate::asm::trivial;
use crate::parts::PartKind;
use crate::settings::keeps_statements_apart;
use index_vec::{IndexVec, index_vec};
use limpide_ir::{Attributes, Function, Inst, Module, Sanitizers};

/// Fewer cold operations than this save less than the longer jumps to them cost.
const MIN_COLD_OPS: usize = 6;

pub struct Partition {
    blocks: IndexVec<BlockId, PartKind>,
    /// A program may subtract the addresses of two labels, so all such blocks stay in the hot part.
    has_address: IndexVec<BlockId, bool>,
    has_far_branches: bool,
}

/// Whether a function has a profile, and nothing that counts on its being in one piece.
pub fn may_split(func: &Function, module: &Module) -> bool {
    if func.profile.is_none_or(|profile| profile.calls == 0) {
        return false;
    }
    let settings = &func.settings;
    let global = &module.globals[func.global];
    let is_wanted = settings.partition_blocks
        && settings.reorder_functions
        && module.settings.code_model != limpide_ir::CodeModel::Large
        && !keeps_statements_apart(settings);
    let has_other_section = global.section.is_some() || global.has(Attributes::NEVER_RUN);
    // Landing pads and the sanitizer's reports follow the last block, and must lie with the code that leads to them.
    let has_landing_pad = |id| matches!(&func[id], Inst::Call(call) if call.exception.is_some());
    let has_appendix =
        settings.sanitizing.has(Sanitizers::ADDRESS) || func.all_insts().any(has_landing_pad);
    // Inline assembly may measure the distance to a label, or branch there.
    let is_assembly = |id| matches!(&func[id], Inst::Asm(asm) if trivial(&asm.template).is_none());
    is_wanted && !has_other_section && !has_appendix && !func.all_insts().any(is_assembly)
}

impl Partition {
    /// Gives nothing if too little is cold.
    pub fn choose<C: Emission>(
        body: &MachineBody,
        code: &AllocatedCode<C::Op>,
        survey: &FunctionSurvey,
    ) -> Option<Partition> {
        let mut blocks = index_vec![PartKind::Hot; body.blocks.len()];
        for (id, block) in body.blocks.iter_enumerated() {
            let comes_from_cold = |&edge: &EdgeId| blocks[body.edges[edge].from] == PartKind::Cold;
            let is_cold = match block.source {
                Some(source) => survey.frequencies.is_cold(source),
                // Selection added it, after the blocks that lead to it.
                None => body.incoming[id].iter().all(comes_from_cold),
            };
            if is_cold && id != MachineBody::ENTRY {
                blocks[id] = PartKind::Cold;
            }
        }
        let mut has_address = index_vec![false; body.blocks.len()];
        for &(edge, pin) in &body.pins {
            if let Pin::Global(_) = pin {
                let edge = &body.edges[edge];
                has_address[edge.to] = true;
                // The label stands on the edge, if that has code.
                blocks[edge.from] = PartKind::Hot;
                blocks[edge.to] = PartKind::Hot;
            }
        }

        let mut cold_ops = 0;
        for (id, &kind) in blocks.iter_enumerated() {
            if kind == PartKind::Cold {
                cold_ops += code.ops_of(body, CodePiece::Block(id)).len();
            }
        }
        (cold_ops >= MIN_COLD_OPS).then_some(Partition {
            blocks,
            has_address,
            has_far_branches: C::HAS_FAR_BRANCHES,
        })
    }

    pub fn part_of(&self, body: &MachineBody, piece: CodePiece) -> PartKind {
        match piece {
            CodePiece::Edge(edge)
                if self.has_far_branches && self.blocks[body.edges[edge].to] == PartKind::Cold =>
            {
                PartKind::Cold
            }
            _ => self.blocks[piece.block(body)],
        }
    }

    /// Whether the layout must keep a piece even if it has no operation, lest a jump to it land in the other part.
    pub fn must_keep(&self, body: &MachineBody, piece: CodePiece) -> bool {
        match piece {
            CodePiece::Block(block) => self.has_address[block],
            CodePiece::Edge(edge) => {
                let edge = &body.edges[edge];
                let is_from_table = body.outgoing(edge.from).len() > 2;
                let crosses = self.blocks[edge.from] != self.blocks[edge.to];
                crosses && !is_from_table && !self.has_far_branches
            }
        }
    }
}
