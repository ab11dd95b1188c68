//! Reductions: values that each iteration combines with something new, by an operator that allows any order.
//!
//! ```text
//! for (...)                        v = {0, 0, 0, 0};
//!     s = s + a[i];          →     for (...)
//!                                      v = v + a[i..i+4];
//!                                  s = s + v[0] + v[1] + v[2] + v[3];
//! ```
//!
//! Each lane keeps a partial result of its own. That is right as long as the loop does nothing with the running
//! value except to combine it further, or to choose between versions of it by a test that does not involve it.

use super::Refusal;
use super::scalar_loop::{HeaderPhi, ScalarLoop};
use limpide_ir::{BinaryOp, Cond, Function, Inst, LaneOp, Operand, Select, Var};

const CARRIED: Refusal = "an iteration needs a value from the one before";

pub struct Reduction {
    pub phi: HeaderPhi,
    pub op: LaneOp,
    /// The versions of the running value, the phi first.
    pub chain: Vec<Var>,
    /// No test chooses between versions, so it does not matter which lane a term joins.
    pub is_unconditional: bool,
}

impl Reduction {
    /// Whether a value is a version of the running value.
    pub fn holds(&self, value: Operand) -> bool {
        is_in(&self.chain, value)
    }
}

fn is_in(chain: &[Var], value: Operand) -> bool {
    value.as_var().is_some_and(|var| chain.contains(&var))
}

/// Every phi that is no induction variable must be a reduction.
pub fn find(func: &Function, scalar: &ScalarLoop) -> Result<Vec<Reduction>, Refusal> {
    let mut reductions: Vec<Reduction> = Vec::new();
    for &phi in scalar.phis.iter().filter(|phi| scalar.varies(phi.var)) {
        let reduction = recognize(func, scalar, phi).ok_or(CARRIED)?;
        let is_entangled =
            |other: &Reduction| other.chain.iter().any(|&var| reduction.holds(var.into()));
        if reductions.iter().any(is_entangled) {
            return Err(CARRIED);
        }
        reductions.push(reduction);
    }
    let is_float = |reduction: &Reduction| func.type_of(reduction.phi.var).is_float();
    if reductions.iter().any(is_float) && !func.settings.float.fast {
        return Err("it would reorder floating-point operations, which only -ffast-math allows");
    }
    Ok(reductions)
}

/// What an instruction does with the running value.
enum ChainUse {
    Nothing,
    /// It combines one version with something new.
    Combines(LaneOp),
    /// It chooses between two versions.
    Chooses,
    /// Anything else, for which a partial result would not do.
    Observes,
}

/// Follows a phi through the body, and back to itself.
fn recognize(func: &Function, scalar: &ScalarLoop, phi: HeaderPhi) -> Option<Reduction> {
    let mut chain = vec![phi.var];
    let mut only_op = None;
    let mut is_unconditional = true;
    for &id in &scalar.body {
        match chain_use(&func[id], &chain) {
            ChainUse::Nothing => continue,
            ChainUse::Combines(op) if only_op.is_none_or(|first| first == op) => only_op = Some(op),
            ChainUse::Chooses => is_unconditional = false,
            ChainUse::Combines(_) | ChainUse::Observes => return None,
        }
        chain.push(func[id].result().expect("arithmetic has a result"));
    }
    // After the loop, only the last version has a total.
    let is_inner_version = |&var: &Var| chain.contains(&var) && phi.next != var.into();
    if !is_in(&chain, phi.next) || scalar.live_out.iter().any(is_inner_version) {
        return None;
    }
    Some(Reduction {
        phi,
        op: only_op?,
        chain,
        is_unconditional,
    })
}

fn chain_use(inst: &Inst, chain: &[Var]) -> ChainUse {
    let mut reads = 0;
    inst.for_each_operand(|&operand| reads += usize::from(is_in(chain, operand)));
    if reads == 0 {
        return ChainUse::Nothing;
    }
    let op = match *inst {
        // Each lane subtracts its terms from zero, and the lanes are then added.
        Inst::Binary {
            op: BinaryOp::Sub | BinaryOp::FSub,
            left,
            ..
        } if reads == 1 && is_in(chain, left) => Some(LaneOp::Add),
        Inst::Binary { op, .. } if reads == 1 && op.is_commutative() => LaneOp::of(op),
        Inst::Select(ref select) if reads == 2 => {
            if is_in(chain, select.then) && is_in(chain, select.otherwise) {
                return ChainUse::Chooses;
            }
            min_or_max(select)
        }
        _ => None,
    };
    op.map_or(ChainUse::Observes, ChainUse::Combines)
}

/// The minimum or maximum of its two arms, in their order, if that is what a select computes.
pub fn min_or_max(select: &Select) -> Option<LaneOp> {
    let test = [select.test, select.test.swapped()]
        .into_iter()
        .find(|test| test.left == select.then && test.right == select.otherwise)?;
    match test.cond {
        Cond::SLt | Cond::SLe | Cond::FLt => Some(LaneOp::Min),
        Cond::SGt | Cond::SGe | Cond::FGt => Some(LaneOp::Max),
        Cond::ULt | Cond::ULe => Some(LaneOp::UMin),
        Cond::UGt | Cond::UGe => Some(LaneOp::UMax),
        _ => None,
    }
}
