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

use super::{CarryingLoop, Chain};
use crate::loops::detour::HeaderPhi;
use crate::vectorize::idioms::min_or_max;
use crate::vectorize::ranges::{LaneExtension, LoopRanges, closure, lane_holding};
use limpide_analysis::Range;
use limpide_ir::{BinaryOp, Conversion, Inst, Intrinsic, LaneOp, Operand, Type};

pub struct Reduction {
    pub phi: HeaderPhi,
    pub op: LaneOp,
    /// The versions of the running value, the phi first.
    pub chain: Chain,
    /// It is narrower than the variable, if that holds a `char` or a `short`.
    pub lane: Type,
    /// The terms of a plain sum of integers. Any lane may take any of them.
    pub terms: Option<Vec<SumTerm>>,
}

#[derive(Clone, Copy)]
pub struct SumTerm {
    pub value: Operand,
    /// `Add` or `Sub`.
    pub op: LaneOp,
}

/// What an instruction does with the running value.
#[derive(Clone, Copy)]
enum ChainUse {
    /// It combines one version with something new.
    Combines(LaneOp, Operand),
    /// It chooses between two versions.
    Chooses,
    /// It cuts a version to a narrow type.
    Cuts(Type, LaneExtension),
}

/// Follows a phi through the body, and back to itself.
pub(super) fn recognize(
    cx: &CarryingLoop,
    phi: HeaderPhi,
    chain: Chain,
    ranges: &mut LoopRanges,
) -> Option<Reduction> {
    let ty = cx.func.type_of(phi.var);
    if !cx.is_private(&chain, &[phi]) || (ty.is_float() && !cx.func.settings.float.fast) {
        return None;
    }
    let mut uses = Vec::new();
    let mut only_op = None;
    let mut range = ranges.as_type(phi.initial, ty);
    let mut terms = Some(Vec::new()).filter(|_| ty.is_int());
    for &var in &chain.vars[1..] {
        let statement = cx.body.statement_of(var.into())?;
        if statement.predicate.is_some() || cx.func.type_of(var) != ty {
            return None;
        }
        let chain_use = chain_use(&statement.inst, &chain)?;
        uses.push(chain_use);
        let ChainUse::Combines(op, value) = chain_use else {
            terms = None;
            continue;
        };
        // Each lane subtracts its terms from zero, and the lanes are then added.
        let total_op = if op == LaneOp::Sub { LaneOp::Add } else { op };
        if *only_op.get_or_insert(total_op) != total_op {
            return None;
        }
        range = range.union(ranges.as_type(value, ty));
        if let Some(terms) = &mut terms {
            terms.push(SumTerm { value, op });
        }
    }
    let mut op = only_op?;

    let cuts = || {
        uses.iter().filter_map(|it| match *it {
            ChainUse::Cuts(lane, extension) => Some((lane, extension)),
            _ => None,
        })
    };
    let stays_in_range = ty.is_int()
        && !matches!(op, LaneOp::Add | LaneOp::Mul)
        && cuts().all(|(lane, extension)| closure(range, ty).is_within(extension.range(lane)));
    let lane = if stays_in_range {
        let range = closure(range, ty);
        for &var in &chain.vars {
            ranges.set(var, range);
        }
        op = in_narrow_lanes(op, range);
        lane_holding(range)
    } else if let Some(ChainUse::Cuts(lane, _)) = uses.last().copied() {
        // The low bits of the result depend only on the low bits of the terms.
        let is_modular = matches!(
            op,
            LaneOp::Add | LaneOp::And | LaneOp::Or | LaneOp::Xor | LaneOp::Mul
        );
        let is_last = chain.vars.last() == phi.next.as_var().as_ref();
        Some(lane).filter(|_| is_modular && is_last && cuts().all(|(other, _)| other >= lane))?
    } else {
        Some(ty).filter(|_| cuts().next().is_none())?
    };
    Some(Reduction {
        phi,
        op,
        chain,
        lane,
        terms: terms.filter(|_| op == LaneOp::Add),
    })
}

/// A lane that holds values without a sign may have its top bit set.
fn in_narrow_lanes(op: LaneOp, range: Range) -> LaneOp {
    match op {
        LaneOp::Min if range.is_nonnegative() => LaneOp::UMin,
        LaneOp::Max if range.is_nonnegative() => LaneOp::UMax,
        _ => op,
    }
}

/// There is none for anything that a partial result would not do for.
fn chain_use(inst: &Inst, chain: &Chain) -> Option<ChainUse> {
    let mut reads = 0;
    inst.for_each_operand(|&operand| reads += usize::from(chain.holds(operand)));
    let newcomer = |one, other| if chain.holds(one) { other } else { one };
    match *inst {
        Inst::Binary {
            op: BinaryOp::And,
            right: Operand::Int(mask @ (0xff | 0xffff)),
            ..
        } => {
            let lane = if mask == 0xff { Type::I8 } else { Type::I16 };
            Some(ChainUse::Cuts(lane, LaneExtension::Zero))
        }
        Inst::Convert {
            op,
            from: from @ (Type::I8 | Type::I16),
            ..
        } => Some(match op {
            Conversion::SignExtend => ChainUse::Cuts(from, LaneExtension::Sign),
            _ => ChainUse::Cuts(from, LaneExtension::Zero),
        }),
        Inst::Binary {
            op: BinaryOp::Sub | BinaryOp::FSub,
            left,
            right,
            ..
        } if reads == 1 && chain.holds(left) => Some(ChainUse::Combines(LaneOp::Sub, right)),
        Inst::Binary {
            op, left, right, ..
        } if reads == 1 && op.is_commutative() => {
            Some(ChainUse::Combines(LaneOp::of(op)?, newcomer(left, right)))
        }
        Inst::Intrinsic(ref call) if matches!(call.op, Intrinsic::MultiplyAdd(_)) => (reads == 1
            && chain.holds(call.args[2]))
        .then_some(ChainUse::Combines(LaneOp::Add, call.args[0])),
        Inst::Select(ref select) if reads == 2 => {
            if chain.holds(select.then) && chain.holds(select.otherwise) {
                return Some(ChainUse::Chooses);
            }
            Some(ChainUse::Combines(
                min_or_max(select)?,
                newcomer(select.then, select.otherwise),
            ))
        }
        _ => None,
    }
}
