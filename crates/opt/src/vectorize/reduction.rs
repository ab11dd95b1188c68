//! Reductions: values that each iteration combines with something new, by an operator that allows any order.
//!
//! Each lane keeps a partial result of its own. That is right as long as the loop does nothing with the running
//! value except to combine it further, or to choose between versions of it by a test that does not involve it.

use super::Refusal;
use super::survey::{Phi, Survey};
use limpide_ir::{BinaryOp, Cond, Function, Inst, LaneOp, Operand, Select, Var};

const CARRIED: Refusal = "an iteration needs a value from the one before";

pub struct Reduction {
    pub phi: Phi,
    pub op: LaneOp,
    /// The versions of the running value, the phi first.
    pub chain: Vec<Var>,
    /// No test chooses between versions, so it does not matter which lane a term joins.
    pub is_unconditional: bool,
}

/// Every phi that is not linear, as a reduction.
pub fn find(func: &Function, survey: &Survey, fast_math: bool) -> Result<Vec<Reduction>, Refusal> {
    let varying = survey
        .phis
        .iter()
        .filter(|phi| survey.linear(phi.var.into()).is_none());
    let reductions: Vec<_> = varying
        .map(|&phi| follow(func, survey, phi))
        .collect::<Result<_, _>>()?;
    for (index, reduction) in reductions.iter().enumerate() {
        if reductions[..index]
            .iter()
            .any(|other| other.chain.iter().any(|var| reduction.chain.contains(var)))
        {
            return Err(CARRIED);
        }
        if func.type_of(reduction.phi.var).is_float() && !fast_math {
            return Err(
                "it would reorder floating-point operations, which only -ffast-math allows",
            );
        }
    }
    Ok(reductions)
}

fn follow(func: &Function, survey: &Survey, phi: Phi) -> Result<Reduction, Refusal> {
    let (mut chain, mut kind, mut is_unconditional) = (vec![phi.var], None, true);
    for inst in survey.body.iter().map(|&id| &func[id]) {
        let is_running = |value: Operand| value.as_var().is_some_and(|var| chain.contains(&var));
        let mut count = 0;
        inst.for_each_operand(|&operand| count += usize::from(is_running(operand)));
        let op = match *inst {
            _ if count == 0 => continue,
            Inst::Binary {
                op: BinaryOp::Sub | BinaryOp::FSub,
                left,
                ..
            } if count == 1 && is_running(left) => Some(LaneOp::Add),
            Inst::Binary { op, .. } if count == 1 => Some(
                LaneOp::of(op)
                    .filter(|_| op.is_commutative())
                    .ok_or(CARRIED)?,
            ),
            Inst::Select(ref select)
                if count == 2 && is_running(select.then) && is_running(select.otherwise) =>
            {
                is_unconditional = false;
                None
            }
            Inst::Select(ref select) if count == 2 => Some(extremum(select).ok_or(CARRIED)?.0),
            _ => return Err(CARRIED),
        };
        if op.is_some_and(|op| *kind.get_or_insert(op) != op) {
            return Err(CARRIED);
        }
        chain.extend(inst.result());
    }
    let escapes = survey
        .live_out
        .iter()
        .any(|&var| chain.contains(&var) && phi.next != var.into());
    let is_closed = phi.next.as_var().is_some_and(|var| chain.contains(&var));
    kind.filter(|_| is_closed && !escapes)
        .map(|op| Reduction {
            phi,
            op,
            chain,
            is_unconditional,
        })
        .ok_or(CARRIED)
}

/// The minimum or maximum that a select computes, with its arguments in order.
pub fn extremum(select: &Select) -> Option<(LaneOp, [Operand; 2])> {
    let arms = [select.then, select.otherwise];
    let test = [select.test, select.test.swapped()]
        .into_iter()
        .find(|test| [test.left, test.right] == arms)?;
    let op = match test.cond {
        Cond::SLt | Cond::SLe | Cond::FLt => LaneOp::Min,
        Cond::SGt | Cond::SGe | Cond::FGt => LaneOp::Max,
        Cond::ULt | Cond::ULe => LaneOp::UMin,
        Cond::UGt | Cond::UGe => LaneOp::UMax,
        _ => return None,
    };
    Some((op, arms))
}
