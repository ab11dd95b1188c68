//! Branches that a little arithmetic can replace.
//!
//! If the arms of an `if` only compute a few cheap values, both run, and selects pick the results: nothing is left to
//! mispredict. Needs SSA; linear.

use crate::edit::{self, Cursor};
use crate::{Context, clean_cfg};
use limpide_analysis::{Cfg, may_speculate};
use limpide_ir::{
    BinaryOp, Block, Cond, Conversion, Function, Hint, Inst, InstId, Module, Operand, Select, Test,
    Var,
};
use smallvec::SmallVec;

/// The most that the arms and the selects may cost together, in simple instructions.
const MAX_COST: u32 = 6;
const SELECT_COST: u32 = 2;
/// An `if` may become straight code only after the one inside it has.
const MAX_ROUNDS: usize = 3;
/// Searching the phis of a more crowded join for each predecessor would be quadratic.
const MAX_PREDECESSORS: usize = 64;

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    (0..MAX_ROUNDS).take_while(|_| round(func, cx)).count() > 0
}

fn round(func: &mut Function, cx: &mut Context) -> bool {
    let cfg = cx.cfg(func);
    let mut changed = false;
    for &block in cfg.reverse_postorder().iter().rev() {
        let Inst::Branch {
            test,
            then,
            otherwise,
            hint,
        } = func[func.terminator(block)]
        else {
            continue;
        };
        let choice = Choice {
            block,
            test,
            arms: [then, otherwise],
        };
        let at = func.loc(func.terminator(block));
        let is_plain =
            hint == Hint::None && !cx.effects(&func[func.terminator(block)]).are_lasting();
        if then != otherwise && is_plain && choice.convert(func, cx.module, &cfg).is_some() {
            cx.done(at, || {
                "replaced a branch by a select: both arms are short and have no effect".into()
            });
            changed = true;
        }
    }
    if changed {
        cx.flow_changed();
        edit::remove_unreachable(func, cx);
        clean_cfg::run(func, cx);
    }
    changed
}

struct Choice {
    block: Block,
    test: Test,
    arms: [Block; 2],
}

/// What running an instruction for nothing costs, if it is cheap.
fn speculation_cost(inst: &Inst) -> Option<u32> {
    match *inst {
        Inst::Jump(_)
        | Inst::Copy { .. }
        | Inst::Convert {
            op: Conversion::Truncate,
            ..
        } => Some(0),
        Inst::Convert { op, .. } if op.changes_provenance() => Some(0),
        Inst::Binary {
            op: BinaryOp::Mul, ..
        }
        | Inst::Compare { .. }
        | Inst::Select(_) => Some(2),
        Inst::Binary { op, .. } if !op.is_division() && !op.is_float() => Some(1),
        Inst::Unary { op, .. } if !op.is_float() => Some(1),
        Inst::Convert {
            op: Conversion::SignExtend | Conversion::ZeroExtend,
            ..
        } => Some(1),
        _ => None,
    }
}

impl Choice {
    /// Where an arm leads, and the block from which it gets there.
    fn follow(&self, func: &Function, cfg: &Cfg, arm: Block) -> (Block, Block) {
        match func[func.terminator(arm)] {
            Inst::Jump(join) if cfg.predecessors(arm).len() == 1 => (join, arm),
            _ => (arm, self.block),
        }
    }

    fn convert(&self, func: &mut Function, module: &Module, cfg: &Cfg) -> Option<()> {
        let [(join, then), (other_join, otherwise)] =
            self.arms.map(|arm| self.follow(func, cfg, arm));
        if join != other_join || cfg.predecessors(join).len() > MAX_PREDECESSORS {
            return None;
        }
        let arms = || {
            [then, otherwise]
                .into_iter()
                .filter(|&arm| arm != self.block)
        };
        let code = || arms().flat_map(|arm| func.insts(arm));
        let mut cost = code().try_fold(0, |cost, id| {
            Some(cost + speculation_cost(&func[id])?).filter(|&cost| cost <= MAX_COST)
        })?;
        if !code().all(|id| may_speculate(&func[id], func, module)) {
            return None;
        }
        let mut merges: SmallVec<[(InstId, Var, [Operand; 2]); 4]> = SmallVec::new();
        for id in func.phis(join) {
            let Inst::Phi { dst, ref inputs } = func[id] else {
                continue;
            };
            let values = [then, otherwise].map(|source| edit::input_from(inputs, source));
            if values[0] != values[1] {
                cost += SELECT_COST;
                ((func.type_of(dst).is_int() || self.picks_extreme(values)) && cost <= MAX_COST)
                    .then_some(())?;
            }
            merges.push((id, dst, values));
        }
        let end = func.terminator(self.block);
        arms().for_each(|arm| speculate(func, arm, end));
        for (id, dst, [then, otherwise]) in merges {
            let select = |dst| {
                Inst::Select(Box::new(Select {
                    dst,
                    test: self.test,
                    then,
                    otherwise,
                }))
            };
            let value = if then == otherwise {
                then
            } else {
                edit::compute_before(func, end, func.type_of(dst), select)
            };
            if let Inst::Phi { inputs, .. } = &mut func[id] {
                inputs.retain(|input| input.0 != self.block);
                inputs.push((self.block, value));
            }
        }
        func[end] = Inst::Jump(join);
        Some(())
    }

    /// Processors select between floats only to find the lesser or the greater.
    fn picks_extreme(&self, values: [Operand; 2]) -> bool {
        let Test {
            cond, left, right, ..
        } = self.test;
        matches!(cond, Cond::FLt | Cond::FGt)
            && (values == [left, right] || values == [right, left])
    }
}

/// Moves an arm's computations before `end`.
fn speculate(func: &mut Function, arm: Block, end: InstId) {
    let mut cursor = Cursor::new(func, arm);
    while let Some(id) = cursor.next(func).filter(|&id| !func[id].is_terminator()) {
        edit::forget_no_overflow(&mut func[id]);
        func.move_before(id, end);
    }
}
