//! If-conversion: replacing a short branch by selects.
//!
//! ```text
//!     if a < b goto L1 else L2
//! L1: t1 = b - a                    t1 = b - a
//!     goto L3                 →     t2 = a - b
//! L2: t2 = a - b                    d = a < b ? t1 : t2
//! L3: d = phi(t1, t2)
//! ```
//!
//! If the arms only compute a few cheap values, both run, and selects pick the results. Nothing is
//! left for the processor to mispredict. One arm may be missing. Needs SSA; linear.

use crate::edit::{self, Cursor};
use crate::pass::repeat_while_changing;
use crate::{Context, clean_cfg, debug};
use limpide_analysis::{Cfg, may_speculate};
use limpide_ir::{
    BinaryOp, Block, Cond, Conversion, Function, Inst, InstId, Operand, Select, Test,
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
    repeat_while_changing(MAX_ROUNDS, || round(func, cx))
}

fn round(func: &mut Function, cx: &mut Context) -> bool {
    let cfg = cx.cfg(func);
    let mut changed = false;
    for &block in cfg.reverse_postorder().iter().rev() {
        if let Some(diamond) = Diamond::below(block, func, &cfg, cx)
            && diamond.is_worth_converting(func, cx)
        {
            cx.done(func.loc(func.terminator(block)), || {
                "replaced a branch by a select: both arms are short and have no effect".into()
            });
            diamond.convert(func);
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

/// A branch in `head` whose two paths meet again in `join`.
struct Diamond {
    head: Block,
    test: Test,
    /// The last block before `join` on each path. For a path without an arm, that is `head`.
    then: Block,
    otherwise: Block,
    join: Block,
}

/// What it costs to run an instruction whose result may not be needed, if that is cheap.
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

impl Diamond {
    fn below(head: Block, func: &Function, cfg: &Cfg, cx: &Context) -> Option<Diamond> {
        let branch = &func[func.terminator(head)];
        let &Inst::Branch {
            test,
            then,
            otherwise,
            hint,
        } = branch
        else {
            return None;
        };
        // A branch that is predictable is cheaper than a select.
        if hint.is_likely() || hint.is_unlikely() {
            return None;
        }
        if then == otherwise || cx.effects(branch).are_lasting() {
            return None;
        }
        // The edge by which a path leaves the diamond.
        let last_edge = |first: Block| match func[func.terminator(first)] {
            Inst::Jump(join) if cfg.predecessors(first).len() == 1 => (first, join),
            _ => (head, first),
        };
        let (then, join) = last_edge(then);
        let (otherwise, other_join) = last_edge(otherwise);
        if join != other_join || cfg.predecessors(join).len() > MAX_PREDECESSORS {
            return None;
        }
        Some(Diamond {
            head,
            test,
            then,
            otherwise,
            join,
        })
    }

    fn arms(&self) -> impl Iterator<Item = Block> {
        [self.then, self.otherwise]
            .into_iter()
            .filter(|&arm| arm != self.head)
    }

    /// What a phi of the join takes if the test holds, and if it does not.
    fn inputs_of(&self, func: &Function, phi: InstId) -> [Operand; 2] {
        let inputs = edit::phi_inputs(func, phi);
        [self.then, self.otherwise].map(|source| edit::input_from(inputs, source))
    }

    fn is_worth_converting(&self, func: &Function, cx: &Context) -> bool {
        let mut cost = 0;
        for id in self.arms().flat_map(|arm| func.insts(arm)) {
            let Some(own_cost) = speculation_cost(&func[id]) else {
                return false;
            };
            cost += own_cost;
            if cost > MAX_COST || !may_speculate(&func[id], func, cx.module) {
                return false;
            }
        }
        for phi in func.phis(self.join) {
            let [then, otherwise] = self.inputs_of(func, phi);
            if then == otherwise {
                continue;
            }
            cost += SELECT_COST;
            let ty = func.type_of(edit::phi_result(func, phi));
            let has_select = ty.is_int() || self.is_min_or_max([then, otherwise]);
            if !has_select || cost > MAX_COST {
                return false;
            }
        }
        true
    }

    /// Processors select between floats only to find the lesser or the greater.
    fn is_min_or_max(&self, values: [Operand; 2]) -> bool {
        let Test {
            cond, left, right, ..
        } = self.test;
        matches!(cond, Cond::FLt | Cond::FGt)
            && (values == [left, right] || values == [right, left])
    }

    fn convert(&self, func: &mut Function) {
        let end = func.terminator(self.head);
        for arm in self.arms() {
            speculate(func, arm, end);
        }
        let phis: SmallVec<[InstId; 4]> = func.phis(self.join).collect();
        for phi in phis {
            let [then, otherwise] = self.inputs_of(func, phi);
            let value = if then == otherwise {
                then
            } else {
                let ty = func.type_of(edit::phi_result(func, phi));
                edit::compute_before(func, end, ty, |dst| {
                    Inst::Select(Box::new(Select {
                        dst,
                        test: self.test,
                        then,
                        otherwise,
                    }))
                })
            };
            // The inputs from the arms go later, with the arms themselves.
            let inputs = edit::phi_inputs_mut(func, phi);
            inputs.retain(|&(source, _)| source != self.head);
            inputs.push((self.head, value));
        }
        func[end] = Inst::Jump(self.join);
    }
}

/// Moves an arm's computations before `end`.
fn speculate(func: &mut Function, arm: Block, end: InstId) {
    let mut cursor = Cursor::new(func, arm);
    while let Some(id) = cursor.next(func)
        && !func[id].is_terminator()
    {
        edit::forget_no_overflow(&mut func[id]);
        debug::move_away(func, id, end);
    }
}
