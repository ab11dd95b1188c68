//! Renaming the variables that debug records name, without placing a phi for them.
//!
//! A record takes the version that its block has assigned or read so far. Otherwise it waits until all phis are placed,
//! and then looks backwards. If different versions reach it and no phi merges them, its value is unknown.

use super::build::{Renamer, resolve};
use crate::{debug, edit};
use limpide_ir::debug::RecordId;
use limpide_ir::{Block, InstId, Operand, Var};
use rustc_hash::{FxHashMap, FxHashSet};

/// How many edges one search follows.
const MAX_EDGES: usize = 64;

/// An operand of a record that stands for the value which a variable has when a block begins.
pub(super) struct OpenRead {
    record: RecordId,
    /// Which of the record's operands it is.
    index: usize,
    variable: Var,
    block: Block,
}

/// A phi that has joined the code, and the variable whose versions it merges.
pub(super) struct AddedPhi {
    pub id: InstId,
    pub block: Block,
    pub variable: Var,
}

type ValuesAtStart = FxHashMap<(Block, Var), Operand>;

impl Renamer<'_, '_> {
    /// Renames the records before an instruction of the block that is being filled.
    pub(super) fn rename_records(&mut self, id: InstId, block: Block) {
        let Some(records) = &mut self.func.debug else {
            return;
        };
        let mut next = records.first_before(id);
        while let Some(record) = next {
            next = records.next(record);
            let mut index = 0;
            records[record].for_each_operand_mut(|operand| {
                if let Operand::Var(variable) = *operand
                    && self.renaming.needs_renaming[variable]
                {
                    match self.values.get(&(block, variable)) {
                        Some(&value) => *operand = value,
                        None => self.open_reads.push(OpenRead {
                            record,
                            index,
                            variable,
                            block,
                        }),
                    }
                }
                index += 1;
            });
        }
    }

    /// Comes after the trivial phis have been removed.
    pub(super) fn finish_records(&mut self) {
        let Some(mut records) = self.func.debug.take() else {
            return;
        };
        let mut at_start = ValuesAtStart::default();
        if !self.open_reads.is_empty() {
            for phi in &self.phis {
                at_start.insert((phi.block, phi.variable), phi.dst.into());
            }
        }
        for read in std::mem::take(&mut self.open_reads) {
            let value = self.value_at_start(read.variable, read.block, &at_start);
            let value = value.unwrap_or(Operand::Undefined);
            at_start.insert((read.block, read.variable), value);
            let mut index = 0;
            records[read.record].for_each_operand_mut(|operand| {
                if index == read.index {
                    *operand = value;
                }
                index += 1;
            });
        }
        for record in records.all_mut() {
            record.for_each_operand_mut(|it| *it = resolve(&mut self.replacements, *it));
        }
        // The copies that were folded are accounted for, and their variables have other names now.
        records.backlog.removed.clear();
        self.func.debug = Some(records);
    }

    /// The phi of a home is its piece's new value. Any other may be that of a piece which was bound to its inputs.
    pub(super) fn bind_phis(&mut self, mut added: Vec<AddedPhi>) {
        let func = &mut *self.func;
        added.sort_by_key(|phi| self.cfg.rank(phi.block));
        let mut others = Vec::new();
        for phis in added.chunk_by(|one, other| one.block == other.block) {
            let first = edit::after_phis(func, phis[0].block);
            for phi in phis {
                let result = edit::phi_result(func, phi.id);
                match self.homes.binding(phi.variable, result) {
                    Some(binding) => func.add_record_ahead(first, binding),
                    None => others.push(phi.id),
                }
            }
        }
        // At construction, every variable of the source still has a home.
        if func.is_ssa {
            debug::bind_to_phis(func, self.cfg, &others);
        }
    }

    /// The one version of a variable that reaches the start of a block.
    fn value_at_start(
        &mut self,
        variable: Var,
        block: Block,
        at_start: &ValuesAtStart,
    ) -> Option<Operand> {
        let mut found = None;
        let mut agrees = |value: Operand| {
            let value = resolve(&mut self.replacements, value);
            *found.get_or_insert(value) == value
        };
        let mut visited = FxHashSet::default();
        let mut pending = vec![block];
        let mut edges = 0;
        while let Some(block) = pending.pop() {
            if let Some(&value) = at_start.get(&(block, variable)) {
                if !agrees(value) {
                    return None;
                }
                continue;
            }
            let sources = self.cfg.predecessors(block);
            edges += sources.len();
            if sources.is_empty() || edges > MAX_EDGES {
                return None;
            }
            for &source in sources {
                let renaming = &self.renaming;
                let source = renaming.start_of_search(variable, source, self.cfg, self.dominators);
                match self.values.get(&(source, variable)) {
                    Some(&value) if !agrees(value) => return None,
                    None if visited.insert(source) => pending.push(source),
                    _ => {}
                }
            }
        }
        found
    }
}
