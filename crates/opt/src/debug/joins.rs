//! Binds a piece to a phi that happens to merge its values.
//!
//! ```text
//! A:  // i = 0
//! L:  t1 = phi(A: 0, L: t2)        →       L:  t1 = phi(A: 0, L: t2)
//!     t2 = t1 + 1                              // i = t1
//!     // i = t2
//!     if t2 < n goto L
//! ```
//!
//! Without this, a piece is unknown after a join whose predecessors give it different values. That is so at the start
//! of every rotated loop. The candidates for a phi are the pieces that are bound to one of its inputs somewhere. For
//! each, a search backwards from every predecessor finds the binding that reaches it. Needs SSA; the searches share a
//! budget that is linear in the function.

use super::expression::substituted;
use crate::edit::{after_phis, phi_inputs, phi_result};
use fixedbitset::FixedBitSet;
use index_vec::{IndexVec, index_vec};
use limpide_analysis::Cfg;
use limpide_ir::debug::{Binding, Piece, Record, Value, VariableRef};
use limpide_ir::{Block, Function, InstId, Operand, Var};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

/// How many blocks all searches may visit for each instruction, and how many one may.
const BLOCKS_PER_INST: usize = 4;
const BLOCKS_PER_SEARCH: usize = 64;
/// How many pieces are tried for one input.
const MAX_CANDIDATES: usize = 8;

type Candidates = SmallVec<[Piece; 2]>;

struct Matcher<'a> {
    cfg: &'a Cfg,
    /// For each input of a phi, pieces whose value mentions it somewhere.
    candidates: FxHashMap<Var, Candidates>,
    is_input: FixedBitSet,
    /// The bindings of the candidates' variables in each block, in order.
    bindings: FxHashMap<(VariableRef, Block), SmallVec<[Binding; 1]>>,
    /// The latest search that has visited each block.
    visited_by: IndexVec<Block, u32>,
    search: u32,
    budget: usize,
}

/// The `phis` come block by block, in reverse postorder, since a binding to one may be what a later one merges.
pub(crate) fn bind_to_phis(func: &mut Function, cfg: &Cfg, phis: &[InstId]) {
    if phis.is_empty() || func.debug.is_none() {
        return;
    }
    let Some(mut matcher) = Matcher::new(func, cfg, phis) else {
        return;
    };
    let mut rest = phis;
    while let Some(&first) = rest.first() {
        let block = func.block_of(first).expect("a phi is in a block");
        let is_in_block = |&&phi: &&InstId| func.block_of(phi) == Some(block);
        let count = rest.iter().take_while(is_in_block).count();
        matcher.bind_in(func, block, &rest[..count]);
        rest = &rest[count..];
    }
}

fn add_candidate(pieces: &mut Candidates, piece: Piece) {
    if pieces.len() < MAX_CANDIDATES && !pieces.contains(&piece) {
        pieces.push(piece);
    }
}

impl<'a> Matcher<'a> {
    /// There is none if there is nothing to try.
    fn new(func: &Function, cfg: &'a Cfg, phis: &[InstId]) -> Option<Matcher<'a>> {
        let mut candidates: FxHashMap<Var, Candidates> = FxHashMap::default();
        let mut is_input = FixedBitSet::with_capacity(func.vars.len());
        for &phi in phis {
            func[phi].for_each_use(|var| is_input.insert(var.index()));
        }
        let records = func.debug.as_deref()?;
        let mut all = Vec::with_capacity(func.layout.len());
        for &block in &func.layout {
            for id in func.insts(block) {
                for record in records.ids_before(id) {
                    if let Record::Bind(binding) = &records[record] {
                        all.push((block, binding));
                    }
                }
            }
        }
        for (_, binding) in &all {
            binding.value.for_each_operand(|&operand| {
                if let Operand::Var(var) = operand
                    && is_input.contains(var.index())
                {
                    add_candidate(candidates.entry(var).or_default(), binding.piece);
                }
            });
        }
        let pieces = candidates.values().flatten();
        let mut variables: FxHashSet<VariableRef> = pieces.map(|piece| piece.variable).collect();
        // Stores change a variable that has a home, and no binding says so yet.
        for home in &records.homes {
            variables.remove(&home.piece.variable);
        }
        if variables.is_empty() {
            return None;
        }
        let mut bindings: FxHashMap<_, SmallVec<_>> = FxHashMap::default();
        for (block, binding) in all {
            let variable = binding.piece.variable;
            if variables.contains(&variable) {
                let in_block = bindings.entry((variable, block)).or_default();
                in_block.push(binding.clone());
            }
        }
        Some(Matcher {
            cfg,
            candidates,
            is_input,
            bindings,
            visited_by: index_vec![0; func.blocks.len()],
            search: 0,
            budget: BLOCKS_PER_INST * func.inst_bound() + BLOCKS_PER_SEARCH,
        })
    }

    fn bind_in(&mut self, func: &mut Function, block: Block, phis: &[InstId]) {
        let first = after_phis(func, block);
        // What the start of the block binds anyway needs no search.
        let mut bound = FxHashSet::default();
        for record in func.records_before(first) {
            let Record::Bind(binding) = record else {
                break;
            };
            bound.insert(binding.piece);
        }
        for &phi in phis {
            let mut pieces = Candidates::new();
            func[phi].for_each_use(|var| {
                for &piece in self.candidates.get(&var).into_iter().flatten() {
                    if !bound.contains(&piece) {
                        add_candidate(&mut pieces, piece);
                    }
                }
            });
            for piece in pieces {
                let Some(value) = self.merged_value(func, phi, piece) else {
                    continue;
                };
                bound.insert(piece);
                let result = phi_result(func, phi);
                if self.is_input.contains(result.index()) {
                    add_candidate(self.candidates.entry(result).or_default(), piece);
                }
                let binding = Binding { piece, value };
                let in_block = self.bindings.entry((piece.variable, block));
                in_block.or_default().insert(0, binding.clone());
                func.add_record_ahead(first, Record::Bind(binding));
            }
        }
    }

    /// The value of a piece after a phi, if it differs from one predecessor to another just as the phi's input does.
    fn merged_value(&mut self, func: &Function, phi: InstId, piece: Piece) -> Option<Value> {
        let join = func.block_of(phi)?;
        let result = Operand::Var(phi_result(func, phi));
        let inputs = phi_inputs(func, phi);
        let mut arriving: SmallVec<[Value; 2]> = SmallVec::new();
        let mut merged = None;
        for &(source, input) in inputs {
            let value = self.value_at_end(piece, source, join)?;
            if merged.is_none() && input.as_var().is_some() && value.has_operand(|it| it == input) {
                // On a back edge, the phi's result is that of the previous iteration.
                if input != result && value.has_operand(|it| it == result) {
                    return None;
                }
                merged = Some(substituted(&value, piece.size, input, result));
            }
            arriving.push(value);
        }
        let merged = merged?;
        let mut pairs = inputs.iter().zip(&arriving);
        let fits_all = pairs
            .all(|(&(_, input), value)| substituted(&merged, piece.size, result, input) == *value);
        fits_all.then_some(merged)
    }

    /// The value that a piece has at the end of a block on every path, none of which comes through `join` unbound.
    fn value_at_end(&mut self, piece: Piece, block: Block, join: Block) -> Option<Value> {
        self.search += 1;
        let mut found: Option<&Value> = None;
        let mut pending: SmallVec<[Block; 8]> = SmallVec::from_slice(&[block]);
        let mut visited = 0;
        while let Some(block) = pending.pop() {
            self.budget = self.budget.checked_sub(1)?;
            if std::mem::replace(&mut self.visited_by[block], self.search) == self.search {
                continue;
            }
            let in_block = self.bindings.get(&(piece.variable, block));
            let mut latest_first = in_block.into_iter().flatten().rev();
            if let Some(binding) = latest_first.find(|it| it.piece.overlaps(piece)) {
                if binding.piece != piece || found.is_some_and(|value| *value != binding.value) {
                    return None;
                }
                found = Some(&binding.value);
                continue;
            }
            let sources = self.cfg.predecessors(block);
            visited += sources.len();
            if block == join || sources.is_empty() || visited > BLOCKS_PER_SEARCH {
                return None;
            }
            pending.extend_from_slice(sources);
        }
        found.cloned()
    }
}
