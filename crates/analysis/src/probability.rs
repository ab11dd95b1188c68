//! Static branch prediction: guessing which way a block leaves, after Ball and Larus, "Branch prediction for free" (1993).
//!
//! Each heuristic gives *odds*, the probability of one way divided by that of the other, and the odds are multiplied:
//!
//! ```text
//! if p == 0 goto L1         a pointer is seldom null      0.5
//! ...                       an error code is seldom
//! L1: return -1             returned                      0.1      odds 0.05, so L1 has 1 chance in 21
//! ```
//!
//! What a profile has measured takes the place of all guesses.

use crate::{Cfg, Loops};
use index_vec::IndexVec;
use limpide_ir::{Attributes, Block, Cond, Function, Hint, Inst, Intrinsic, Module, Operand, Test};
use std::collections::BTreeMap;

/// The weight of an edge to a cold block, against 1 for an ordinary one.
const COLD: f32 = 1.0 / 2000.0;
/// The odds of what `__builtin_expect` names.
const EXPECTED: f32 = 30.0;
/// The weight of the end of an `asm goto`, against 1 for each of its labels.
const RUNS_TO_END: f32 = 4.0;
/// The odds of an edge that stays in its loop, against one that leaves.
const STAYS_IN_LOOP: f32 = 12.0;

/// Whether running the block shows that something rare has happened.
pub(crate) fn is_cold(func: &Function, module: &Module, block: Block) -> bool {
    func.insts_backwards(block).any(|id| match &func[id] {
        Inst::Unreachable => true,
        Inst::Intrinsic(call) => call.op == Intrinsic::Trap,
        Inst::Call(call) => call
            .direct_callee()
            .is_some_and(|id| module.globals[id].has(Attributes::COLD | Attributes::NO_RETURN)),
        _ => false,
    })
}

pub(crate) struct BranchPredictor<'a> {
    pub func: &'a Function,
    pub module: &'a Module,
    pub cfg: &'a Cfg,
    pub loops: &'a Loops,
    pub cold: &'a IndexVec<Block, bool>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Evidence {
    Guessed,
    Measured,
}

impl BranchPredictor<'_> {
    /// Gives each successor of `block` its probability.
    pub fn predict(&self, block: Block, shares: &mut [f32]) -> Evidence {
        let successors = self.cfg.successors(block);
        shares.fill(1.0);
        if shares.len() < 2 {
            return Evidence::Guessed;
        }
        // Weights come first, and are then scaled to add up to 1.
        match self.func[self.func.terminator(block)] {
            Inst::Branch {
                test,
                then,
                otherwise,
                hint,
            } => {
                shares[0] = match hint {
                    Hint::Likely => EXPECTED,
                    Hint::Unlikely => 1.0 / EXPECTED,
                    Hint::None => self.odds(block, test, then, otherwise),
                    Hint::Measured(chance) => {
                        shares[0] = chance.fraction() as f32;
                        shares[1] = chance.complement().fraction() as f32;
                        return Evidence::Measured;
                    }
                };
            }
            ref end if end.chances().iter().any(|it| it.billionths() > 0) => {
                share_out(end, successors, shares);
                return Evidence::Measured;
            }
            // An `asm goto` mostly runs to its end, which is its first successor.
            Inst::Asm(_) => shares[0] = RUNS_TO_END,
            _ => {}
        }
        for (share, &target) in shares.iter_mut().zip(successors) {
            if self.cold[target] {
                *share *= COLD;
            }
        }
        let total: f32 = shares.iter().sum();
        for share in shares {
            *share /= total;
        }
        Evidence::Guessed
    }

    /// How much likelier `then` is than `otherwise`.
    fn odds(&self, block: Block, test: Test, then: Block, otherwise: Block) -> f32 {
        let stays = |target| {
            self.loops
                .of(block)
                .is_none_or(|id| self.loops.contains(id, target))
        };
        match (stays(then), stays(otherwise)) {
            (true, false) => STAYS_IN_LOOP,
            (false, true) => 1.0 / STAYS_IN_LOOP,
            _ => {
                self.test_odds(test) * self.target_weight(block, then)
                    / self.target_weight(block, otherwise)
            }
        }
    }

    /// Values are seldom equal, pointers seldom null, and numbers seldom negative.
    fn test_odds(&self, test: Test) -> f32 {
        let is_pointer = test.ty == self.module.target.pointer();
        match (test.cond, test.right) {
            (Cond::Eq | Cond::Ne, Operand::Int(0)) if !is_pointer => 1.0,
            (Cond::Eq | Cond::FEq, _) | (Cond::SLt | Cond::SLe, Operand::Int(0)) => 0.5,
            (Cond::Ne | Cond::FNe, _) | (Cond::SGe | Cond::SGt, Operand::Int(0)) => 2.0,
            (Cond::FUnordered, _) => 0.02,
            _ => 1.0,
        }
    }

    /// Programs tend to enter loops, and to avoid calls under a condition and early returns, above all of error codes.
    fn target_weight(&self, from: Block, target: Block) -> f32 {
        let func = self.func;
        let has_one_way_in = self.cfg.predecessors(target).len() == 1;
        // The heuristics look past one jump.
        let next = match func[func.terminator(target)] {
            Inst::Jump(next) if has_one_way_in => Some(next),
            _ => None,
        };
        let returned = self
            .returned(from, target)
            .or_else(|| self.returned(target, next?));
        let enters_loop = |block| {
            self.loops
                .headed_by(block)
                .is_some_and(|id| !self.loops.contains(id, from))
        };
        let calls = || {
            func.insts(target)
                .any(|id| matches!(func[id], Inst::Call(_)))
        };
        match returned {
            Some(Operand::Int(..0)) => 0.1,
            Some(Operand::Int(0)) if func.results[0] == self.module.target.pointer() => 0.4,
            _ if enters_loop(target) || next.is_some_and(enters_loop) => 3.0,
            _ if has_one_way_in && calls() => 0.5,
            Some(Operand::Int(_)) => 0.6,
            Some(_) if has_one_way_in => 0.45,
            _ => 1.0,
        }
    }

    /// The value that `block` returns when entered from `from`.
    fn returned(&self, from: Block, block: Block) -> Option<Operand> {
        // Searching the phis of a crowded exit for each of its predecessors would be quadratic.
        const MAX_PREDECESSORS: usize = 64;
        let Inst::Return(values) = &self.func[self.func.terminator(block)] else {
            return None;
        };
        let &[value] = &values[..] else { return None };
        if self.cfg.predecessors(block).len() > MAX_PREDECESSORS {
            return None;
        }
        for id in self.func.phis(block) {
            if let Inst::Phi { dst, inputs } = &self.func[id]
                && value == Operand::Var(*dst)
                && let Some(&(_, input)) = inputs.iter().find(|&&(source, _)| source == from)
            {
                return Some(input);
            }
        }
        Some(value)
    }
}

/// Gives each successor of a switch or a computed goto the chances of all the edges that lead to it.
fn share_out(end: &Inst, successors: &[Block], shares: &mut [f32]) {
    let mut sums: BTreeMap<Block, f64> = BTreeMap::new();
    let mut chances = end.chances().iter();
    end.for_each_successor(|&target| {
        let chance = chances.next().expect("each edge has a chance");
        *sums.entry(target).or_default() += chance.fraction();
    });
    let total: f64 = sums.values().sum();
    for (share, target) in shares.iter_mut().zip(successors) {
        *share = (sums[target] / total) as f32;
    }
}
