//! The vectorizer's own copy of a loop, as one list of statements. It can be rewritten freely, since the loop stays.

use crate::loops::detour::HeaderPhi;
use crate::loops::emit::{LoopCode, Pending};
use limpide_ir::debug::Position;
use limpide_ir::{Inst, Operand, Test, Var};
use rustc_hash::{FxHashMap, FxHashSet};

/// A set of the loop's blocks, with a bit for each. They are numbered so that every edge but the back edge leads up.
pub type BlockSet = u32;

#[derive(Clone)]
pub struct FlatStatement {
    pub inst: Inst,
    pub at: Position,
    /// A variable that is 1 in the iterations that run the statement, and 0 in the others. There is none if it always
    /// runs, or might as well.
    pub predicate: Option<Var>,
    /// The number of the block that it came from.
    pub block: usize,
    /// It is an instruction of the scalar loop, and does not stand for a branch.
    pub is_original: bool,
}

impl FlatStatement {
    /// Visits the operands, and the predicate.
    pub fn for_each_input(&self, mut visit: impl FnMut(Operand)) {
        self.inst.for_each_operand(|&operand| visit(operand));
        if let Some(predicate) = self.predicate {
            visit(predicate.into());
        }
    }

    /// Another statement of the same origin, that may always run.
    pub fn beside(&self, inst: Inst) -> FlatStatement {
        FlatStatement {
            inst,
            predicate: None,
            ..*self
        }
    }
}

pub struct LoopBody {
    pub phis: Vec<HeaderPhi>,
    /// Each comes after those that compute its inputs.
    pub statements: Vec<FlatStatement>,
    pub repeats: Test,
    /// The loop's variables that later code reads.
    pub live_out: Vec<Var>,
    /// For each block, those that may follow it directly in one iteration.
    pub successors: Vec<BlockSet>,
    /// How often each block is expected to run, in every two iterations.
    pub shares: Vec<u32>,
    /// The number of the statement that computes each variable.
    pub definitions: FxHashMap<Var, usize>,
}

impl LoopCode for LoopBody {
    fn definition(&self, var: Var) -> Option<&Inst> {
        self.inst_of(var.into())
    }
}

impl LoopBody {
    pub fn push(&mut self, statement: FlatStatement) {
        if let Some(var) = statement.inst.result() {
            self.definitions.insert(var, self.statements.len());
        }
        self.statements.push(statement);
    }

    /// Adds code in the place of a statement without a predicate. The last instruction takes over its variable.
    pub fn push_replacement(&mut self, statement: &FlatStatement, mut code: Vec<Pending>) {
        if let Some(dst) = statement.inst.result() {
            let last = code.last_mut().expect("a replacement has code");
            last.inst.for_each_result_mut(|result| *result = dst);
        }
        for pending in code {
            self.push(statement.beside(pending.inst));
        }
    }

    /// Empties the list, so that it can be rebuilt.
    pub fn take_statements(&mut self) -> Vec<FlatStatement> {
        self.definitions.clear();
        std::mem::take(&mut self.statements)
    }

    pub fn statement_of(&self, value: Operand) -> Option<&FlatStatement> {
        Some(&self.statements[*self.definitions.get(&value.as_var()?)?])
    }

    pub fn inst_of(&self, value: Operand) -> Option<&Inst> {
        Some(&self.statement_of(value)?.inst)
    }

    /// Drops the statements that no store, phi or later code needs.
    pub fn remove_dead_code(&mut self) {
        let mut needed: FxHashSet<Operand> = self.phis.iter().map(|phi| phi.next).collect();
        needed.extend(self.live_out.iter().map(|&var| Operand::from(var)));
        needed.extend([self.repeats.left, self.repeats.right]);
        let mut kept = Vec::new();
        for statement in self.take_statements().into_iter().rev() {
            if statement
                .inst
                .result()
                .is_none_or(|var| needed.contains(&var.into()))
            {
                statement.for_each_input(|input| {
                    needed.insert(input);
                });
                kept.push(statement);
            }
        }
        for statement in kept.into_iter().rev() {
            self.push(statement);
        }
    }

    /// The blocks that an iteration can reach from `start`, itself included, without entering those to `avoid`.
    pub fn reachable(&self, start: usize, avoid: BlockSet) -> BlockSet {
        let mut reached = 1 << start & !avoid;
        for (block, successors) in self.successors.iter().enumerate() {
            if reached & 1 << block != 0 {
                reached |= successors & !avoid;
            }
        }
        reached
    }

    /// Whether every iteration runs one of these blocks.
    pub fn always_runs_one_of(&self, blocks: BlockSet) -> bool {
        let latch = self.successors.len() - 1;
        self.reachable(0, blocks) & 1 << latch == 0
    }
}
