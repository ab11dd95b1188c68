//! Guessing which way a block leaves, after Ball and Larus (1993). Each guess multiplies the odds.

use crate::{Cfg, Loops};
use index_vec::IndexVec;
use limpide_ir::{Attributes, Block, Cond, Function, Hint, Inst, Intrinsic, Module, Operand, Test};

/// The weight of an edge to a cold block, against 1 for an ordinary one.
const COLD: f32 = 1.0 / 2000.0;
const EXPECTED: f32 = 30.0;
const RUNS_TO_END: f32 = 4.0;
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

pub(crate) struct Guesser<'a> {
    pub func: &'a Function,
    pub module: &'a Module,
    pub cfg: &'a Cfg,
    pub loops: &'a Loops,
    pub cold: &'a IndexVec<Block, bool>,
}

impl Guesser<'_> {
    /// Gives each successor of `block` its probability.
    pub fn share(&self, block: Block, shares: &mut [f32]) {
        let successors = self.cfg.successors(block);
        shares.fill(1.0);
        if shares.len() < 2 {
            return;
        }
        if let Inst::Branch {
            test,
            then,
            otherwise,
            hint,
        } = self.func[self.func.terminator(block)]
        {
            shares[0] = match hint {
                Hint::Likely => EXPECTED,
                Hint::Unlikely => 1.0 / EXPECTED,
                Hint::None => self.odds(block, test, then, otherwise),
            };
        }
        // An `asm goto` mostly runs to its end, which is its first successor.
        if let Inst::Asm(_) = self.func[self.func.terminator(block)] {
            shares[0] = RUNS_TO_END;
        }
        for (share, &target) in shares.iter_mut().zip(successors) {
            if self.cold[target] {
                *share *= COLD;
            }
        }
        let total: f32 = shares.iter().sum();
        shares.iter_mut().for_each(|share| *share /= total);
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
            _ => self.test_odds(test) * self.appeal(block, then) / self.appeal(block, otherwise),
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
    fn appeal(&self, from: Block, target: Block) -> f32 {
        let func = self.func;
        let is_private = self.cfg.predecessors(target).len() == 1;
        let next = match func[func.terminator(target)] {
            Inst::Jump(next) if is_private => Some(next),
            _ => None,
        };
        let returned = self
            .returned(from, target)
            .or_else(|| self.returned(target, next?));
        let is_entered = |block| {
            self.loops
                .headed_by(block)
                .is_some_and(|id| !self.loops.contains(id, from))
        };
        match returned {
            Some(Operand::Int(..0)) => 0.1,
            Some(Operand::Int(0)) if func.results[0] == self.module.target.pointer() => 0.4,
            _ if is_entered(target) || next.is_some_and(is_entered) => 3.0,
            _ if is_private
                && func
                    .insts(target)
                    .any(|id| matches!(func[id], Inst::Call(_))) =>
            {
                0.5
            }
            Some(Operand::Int(_)) => 0.6,
            Some(_) if is_private => 0.45,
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
        let merged = self.func.phis(block).find_map(|id| match &self.func[id] {
            Inst::Phi { dst, inputs } if value == Operand::Var(*dst) => {
                inputs.iter().find(|input| input.0 == from)
            }
            _ => None,
        });
        Some(merged.map_or(value, |input| input.1))
    }
}
