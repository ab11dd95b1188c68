//! The verifier: the rules that every front end and pass must leave true.
//!
//! It checks the shape of blocks, the types of operands, and in SSA form that each variable has one definition,
//! which dominates its uses. It shares no code with the analyses, so that it can catch their mistakes.

mod records;
mod ssa;
mod types;

pub(crate) use types::own_type;

use crate::text::Printer;
use crate::{Block, Definition, Function, GlobalKind, Inst, InstId, Module, Operand};
use index_vec::{IndexVec, index_vec};
use limpide_source::Loc;
use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VerifyError {
    pub function: String,
    pub at: Loc,
    /// The label and text of the faulty instruction, if there is one and it can be printed.
    pub code: Option<String>,
    pub message: String,
}

impl fmt::Display for VerifyError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "in {}: {}", self.function, self.message)?;
        if let Some(code) = &self.code {
            write!(out, ", at `{code}`")?;
        }
        Ok(())
    }
}

impl std::error::Error for VerifyError {}

/// A rule that does not hold.
struct BrokenRule {
    /// The instruction that breaks it, unless the function as a whole does.
    inst: Option<InstId>,
    message: String,
}

impl BrokenRule {
    fn at(inst: InstId, message: impl Into<String>) -> BrokenRule {
        BrokenRule {
            inst: Some(inst),
            message: message.into(),
        }
    }

    fn in_function(message: impl Into<String>) -> BrokenRule {
        BrokenRule {
            inst: None,
            message: message.into(),
        }
    }

    fn into_error(self, module: &Module, func: &Function, code: Option<String>) -> VerifyError {
        VerifyError {
            function: module.name_of(func.global).into(),
            at: self.inst.map_or(func.at, |id| func.loc(id)),
            code,
            message: self.message,
        }
    }
}

type Predecessors = IndexVec<Block, Vec<Block>>;

/// Checks one function. `module.functions` is not read.
pub fn verify(module: &Module, func: &Function) -> Result<(), VerifyError> {
    // Code that names what does not exist cannot be printed.
    check_ids(module, func).map_err(|broken| broken.into_error(module, func, None))?;
    check_code(module, func).map_err(|broken| {
        let code = broken.inst.map(|id| quote(module, func, id));
        broken.into_error(module, func, code)
    })
}

pub fn verify_module(module: &Module) -> Result<(), VerifyError> {
    for func in &module.functions {
        verify(module, func)?;
    }
    Ok(())
}

fn check_code(module: &Module, func: &Function) -> Result<(), BrokenRule> {
    let predecessors = check_blocks(func)?;
    types::check(module, func)?;
    records::check(module, func)?;
    if func.is_ssa {
        ssa::check(func, &predecessors)?;
    }
    Ok(())
}

fn quote(module: &Module, func: &Function, id: InstId) -> String {
    let printer = Printer::new(module, func);
    let label = func.block_of(id).map_or("?", |block| printer.label(block));
    format!("{label}: {}", printer.detached(&func[id]))
}

fn check_ids(module: &Module, func: &Function) -> Result<(), BrokenRule> {
    if func.params.iter().any(|param| param.var >= func.vars.len()) {
        return Err(BrokenRule::in_function(
            "a parameter is no variable of this function",
        ));
    }
    for id in func.all_insts() {
        let mut exists = true;
        func[id].for_each_result(|&var| exists &= var < func.vars.len());
        func[id].for_each_successor(|&block| exists &= block < func.blocks.len());
        func[id].for_each_operand(|operand| {
            exists &= match *operand {
                Operand::Var(var) => var < func.vars.len(),
                Operand::Slot(slot, _) => slot < func.slots.len(),
                Operand::Global(global, _) => module.globals.get(global).is_some_and(|global| {
                    matches!(global.kind, GlobalKind::Label { .. })
                        || !matches!(global.definition, Definition::Removed)
                }),
                _ => true,
            }
        });
        if let Inst::Phi { inputs, .. } = &func[id] {
            exists &= inputs.iter().all(|&(source, _)| source < func.blocks.len());
        }
        if !exists {
            return Err(BrokenRule::at(
                id,
                format!("{:?} names something that does not exist", func[id]),
            ));
        }
    }
    Ok(())
}

/// Returns the distinct predecessors of each block, sorted.
fn check_blocks(func: &Function) -> Result<Predecessors, BrokenRule> {
    if func.layout.is_empty() {
        return Err(BrokenRule::in_function("the layout is empty"));
    }
    let mut is_placed: IndexVec<Block, bool> = index_vec![false; func.blocks.len()];
    for &block in &func.layout {
        if is_placed[block] {
            return Err(BrokenRule::in_function("the layout holds a block twice"));
        }
        is_placed[block] = true;
    }
    let mut predecessors: Predecessors = index_vec![Vec::new(); func.blocks.len()];
    let mut has_indirect_jump = false;
    for &block in &func.layout {
        let end = check_order(func, block)?;
        let mut targets = Vec::new();
        func[end].for_each_successor(|&target| targets.push(target));
        for target in targets {
            if !is_placed[target] {
                return Err(BrokenRule::at(end, "the target is not in the layout"));
            }
            if target == func.entry() {
                return Err(BrokenRule::at(end, "the entry block has a predecessor"));
            }
            predecessors[target].push(block);
        }
        if matches!(func[end], Inst::IndirectJump(_)) {
            if has_indirect_jump {
                return Err(BrokenRule::at(
                    end,
                    "a function has at most one indirect jump",
                ));
            }
            has_indirect_jump = true;
        }
    }
    for list in &mut predecessors {
        list.sort_unstable();
        list.dedup();
    }
    Ok(predecessors)
}

/// Phis come first in a block, and a terminator last. Returns that terminator.
fn check_order(func: &Function, block: Block) -> Result<InstId, BrokenRule> {
    let Some(last) = func.last(block) else {
        return Err(BrokenRule::in_function(format!(
            "block {} is empty",
            block.index()
        )));
    };
    let mut is_past_phis = false;
    for id in func.insts(block) {
        let inst = &func[id];
        let complaint = if func.block_of(id) != Some(block) {
            "the instruction is linked into another block"
        } else if id == last && !inst.is_terminator() {
            "the block does not end with a terminator"
        } else if id != last && inst.is_terminator() {
            "a terminator is not last in its block"
        } else if inst.is_phi() && is_past_phis {
            "a phi is not at the start of its block"
        } else if inst.is_phi() && !func.is_ssa {
            "a phi stands outside SSA form"
        } else {
            is_past_phis |= !inst.is_phi();
            continue;
        };
        return Err(BrokenRule::at(id, complaint));
    }
    Ok(last)
}
