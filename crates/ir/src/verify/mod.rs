//! The verifier: the rules that every front end and pass must leave true.
//!
//! It checks the shape of blocks, the types of operands, and in SSA form that each variable has one definition,
//! which dominates its uses. It shares no code with the analyses, so that it can catch their mistakes.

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
        self.code
            .iter()
            .try_for_each(|code| write!(out, ", at `{code}`"))
    }
}

impl std::error::Error for VerifyError {}

/// A broken rule, and the instruction that breaks it.
type Fault = (Option<InstId>, String);
type Predecessors = IndexVec<Block, Vec<Block>>;

/// Checks one function. `module.functions` is not read.
pub fn verify(module: &Module, func: &Function) -> Result<(), VerifyError> {
    let error = |(id, message): Fault, printable: bool| {
        let code = id.filter(|_| printable).map(|id| {
            let printer = Printer::new(module, func);
            let label = func.block_of(id).map_or("?", |block| printer.label(block));
            format!("{label}: {}", printer.detached(&func[id]))
        });
        let at = id.map_or(func.at, |id| func.loc(id));
        VerifyError {
            function: module.name_of(func.global).into(),
            at,
            code,
            message,
        }
    };
    check_ids(module, func).map_err(|fault| error(fault, false))?;
    let checked = check_blocks(func).and_then(|predecessors| {
        types::check(module, func)?;
        if func.is_ssa {
            ssa::check(func, &predecessors)
        } else {
            Ok(())
        }
    });
    checked.map_err(|fault| error(fault, true))
}

pub fn verify_module(module: &Module) -> Result<(), VerifyError> {
    module
        .functions
        .iter()
        .try_for_each(|func| verify(module, func))
}

fn check_ids(module: &Module, func: &Function) -> Result<(), Fault> {
    if func.params.iter().any(|param| param.var >= func.vars.len()) {
        return Err((None, "a parameter is no variable of this function".into()));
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
            exists &= inputs.iter().all(|input| input.0 < func.blocks.len());
        }
        if !exists {
            return Err((
                Some(id),
                format!("{:?} names something that does not exist", func[id]),
            ));
        }
    }
    Ok(())
}

/// Returns the distinct predecessors of each block, sorted.
fn check_blocks(func: &Function) -> Result<Predecessors, Fault> {
    let mut placed: IndexVec<Block, bool> = index_vec![false; func.blocks.len()];
    if func.layout.is_empty()
        || func
            .layout
            .iter()
            .any(|&block| std::mem::replace(&mut placed[block], true))
    {
        return Err((None, "the layout is empty or holds a block twice".into()));
    }
    let mut predecessors: Predecessors = index_vec![Vec::new(); func.blocks.len()];
    let mut indirect_jumps = 0;
    for &block in &func.layout {
        let last = func
            .last(block)
            .ok_or_else(|| (None, format!("block {} is empty", block.index())))?;
        let mut past_phis = false;
        for id in func.insts(block) {
            let inst = &func[id];
            let mut lost = false;
            let mut reenters = false;
            inst.for_each_successor(|&target| {
                lost |= !placed[target];
                reenters |= target == func.entry();
                predecessors[target].push(block);
            });
            past_phis |= !inst.is_phi();
            indirect_jumps += u32::from(matches!(inst, Inst::IndirectJump(_)));
            let rules = [
                (
                    func.block_of(id) != Some(block),
                    "the instruction is linked into another block",
                ),
                (
                    id == last && !inst.is_terminator(),
                    "the block does not end with a terminator",
                ),
                (
                    id != last && inst.is_terminator(),
                    "a terminator is not last in its block",
                ),
                (
                    inst.is_phi() && past_phis,
                    "a phi is not at the start of its block",
                ),
                (
                    inst.is_phi() && !func.is_ssa,
                    "a phi stands outside SSA form",
                ),
                (lost, "the target is not in the layout"),
                (reenters, "the entry block has a predecessor"),
                (
                    indirect_jumps > 1,
                    "a function has at most one indirect jump",
                ),
            ];
            if let Some((_, rule)) = rules.into_iter().find(|rule| rule.0) {
                return Err((Some(id), rule.into()));
            }
        }
    }
    for list in &mut predecessors {
        list.sort_unstable();
        list.dedup();
    }
    Ok(predecessors)
}
