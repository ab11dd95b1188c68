//! Contraction: a product and a sum become one fused multiply-add, which rounds once.
//!
//! ```text
//! t1 = a * b
//! x = t1 + c      →     x = fma(a, b, c)
//! y = d - t1            y = fma(-a, b, d)
//! ```
//!
//! This changes the last bit of results, which C allows; `-ffp-contract` says whether to do it. As in gcc, a product is
//! fused only if every use of it can be, in its own block. Needs SSA; keeps the CFG; linear.

use crate::{Context, edit};
use limpide_analysis::{Definitions, may_cross};
use limpide_ir::{
    BinaryOp, Block, Effects, Function, Inst, InstId, Intrinsic, IntrinsicCall, LaneOp, Operand,
    Type, UnaryOp, Var, VectorOp, VectorWidth,
};
use rustc_hash::{FxHashMap, FxHashSet};

/// How many sums long a chain round a loop may be, and still be recognized.
const MAX_CHAIN: usize = 8;

/// A floating-point sum, difference or product, of scalars or of vectors.
#[derive(Clone, Copy)]
struct Arithmetic {
    op: LaneOp,
    lane: Type,
    width: Option<VectorWidth>,
    dst: Var,
    operands: [Operand; 2],
}

impl Arithmetic {
    fn of(inst: &Inst) -> Option<Arithmetic> {
        let (op, lane, width, operands) = match *inst {
            Inst::Binary {
                op: op @ (BinaryOp::FAdd | BinaryOp::FSub | BinaryOp::FMul),
                ty,
                left,
                right,
                ..
            } => (LaneOp::of(op)?, ty, None, [left, right]),
            Inst::Intrinsic(ref call) => match (call.op, &call.args[..]) {
                (
                    Intrinsic::Vector(
                        VectorOp::Lanes(op @ (LaneOp::Add | LaneOp::Sub | LaneOp::Mul), lane),
                        width,
                    ),
                    &[left, right],
                ) if lane.is_float() => (op, lane, Some(width), [left, right]),
                _ => return None,
            },
            _ => return None,
        };
        let dst = inst.result()?;
        Some(Arithmetic {
            op,
            lane,
            width,
            dst,
            operands,
        })
    }
}

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    if !func.settings.contracts(cx.module) || !has_fused(cx, Type::F64, None) {
        return false;
    }
    if !func.vars.iter().any(|var| !var.ty.is_int()) {
        return false;
    }
    let (definitions, uses) = Definitions::with_use_counts(func);
    let mut changed = false;
    for block in func.layout.clone() {
        // The sums that are done with: fused, or better left alone.
        let mut closed = accumulations(func, &definitions, block, cx);
        for (product, sums) in products_and_sums(func, block, cx) {
            let is_fusible = sums.len() == uses[product.dst] as usize
                && !sums.is_empty()
                && !sums.iter().any(|sum| closed.contains(sum))
                && has_fused(cx, product.lane, product.width);
            if !is_fusible {
                continue;
            }
            for sum in sums {
                cx.done(func.loc(sum), || {
                    "fused a product with a sum, so that they round once".into()
                });
                fuse(func, product, sum);
                closed.insert(sum);
            }
            func.remove(
                definitions
                    .of(product.dst.into())
                    .expect("a product has a definition"),
            );
            changed = true;
        }
    }
    changed
}

fn has_fused(cx: &Context, lane: Type, width: Option<VectorWidth>) -> bool {
    cx.module.target.has_multiply_add(lane, width, &cx.settings)
}

/// Each product of a block, with the sums that could take it in.
fn products_and_sums(
    func: &Function,
    block: Block,
    cx: &Context,
) -> Vec<(Arithmetic, Vec<InstId>)> {
    let mut products: Vec<(Arithmetic, Vec<InstId>)> = Vec::new();
    // The index of each product that may still be done later than it was.
    let mut open: FxHashMap<Var, usize> = FxHashMap::default();
    let mut arithmetic = Effects::empty();
    for id in func.insts(block) {
        let Some(this) = Arithmetic::of(&func[id]) else {
            // A call may look at the flags that the product raises.
            if !may_cross(arithmetic, cx.effects(&func[id])) {
                open.clear();
            }
            continue;
        };
        if this.op == LaneOp::Mul {
            arithmetic = cx.effects(&func[id]);
            open.insert(this.dst, products.len());
            products.push((this, Vec::new()));
        } else if this.operands[0] != this.operands[1] {
            for var in this.operands.iter().filter_map(|operand| operand.as_var()) {
                if let Some(&index) = open.get(&var)
                    && products[index].0.lane == this.lane
                {
                    products[index].1.push(id);
                }
            }
        }
    }
    products
}

/// The scalar sums that lead from a phi back to it, like `sum += a[i] * b[i]`, where fusing would make the loop wait
/// for the multiplier too.
fn accumulations(
    func: &Function,
    definitions: &Definitions,
    block: Block,
    cx: &Context,
) -> FxHashSet<InstId> {
    let mut found = FxHashSet::default();
    if !cx.module.target.adds_faster_than_it_fuses() {
        return found;
    }
    for phi in func.phis(block) {
        let start = edit::phi_result(func, phi);
        if !func.type_of(start).is_float() {
            continue;
        }
        for &(_, input) in edit::phi_inputs(func, phi) {
            found.extend(chain(func, definitions, input, start).unwrap_or_default());
        }
    }
    found
}

/// The sums by which `start` becomes `value`, each of which adds a product.
fn chain(
    func: &Function,
    definitions: &Definitions,
    mut value: Operand,
    start: Var,
) -> Option<Vec<InstId>> {
    let arithmetic = |value| Arithmetic::of(definitions.inst(func, value)?);
    let is_product = |value| arithmetic(value).is_some_and(|it| it.op == LaneOp::Mul);
    let mut sums = Vec::new();
    while value != start.into() {
        let sum = arithmetic(value).filter(|it| it.op != LaneOp::Mul && sums.len() < MAX_CHAIN)?;
        sums.push(definitions.of(value)?);
        value = sum
            .operands
            .into_iter()
            .find(|&operand| !is_product(operand))?;
    }
    Some(sums)
}

fn fuse(func: &mut Function, product: Arithmetic, id: InstId) {
    let sum = Arithmetic::of(&func[id]).expect("it has not been fused yet");
    let [mut factor, other_factor] = product.operands;
    let is_left = sum.operands[0] == product.dst.into();
    let mut addend = sum.operands[usize::from(is_left)];
    if sum.op == LaneOp::Sub {
        let subtracted = if is_left { &mut addend } else { &mut factor };
        *subtracted = negated(func, id, sum, *subtracted);
    }
    let op = match sum.width {
        Some(width) => Intrinsic::Vector(VectorOp::Lanes(LaneOp::MultiplyAdd, sum.lane), width),
        None => Intrinsic::MultiplyAdd(sum.lane),
    };
    func[id] = intrinsic(op, &[factor, other_factor, addend], sum.dst);
}

/// Selection folds the negation into the fused instruction.
fn negated(func: &mut Function, next: InstId, sum: Arithmetic, value: Operand) -> Operand {
    let ty = func.type_of(sum.dst);
    edit::compute_before(func, next, ty, |dst| match sum.width {
        Some(width) => intrinsic(
            Intrinsic::Vector(VectorOp::Lanes(LaneOp::Neg, sum.lane), width),
            &[value],
            dst,
        ),
        None => Inst::Unary {
            dst,
            op: UnaryOp::FNeg,
            ty,
            value,
        },
    })
}

fn intrinsic(op: Intrinsic, args: &[Operand], dst: Var) -> Inst {
    Inst::Intrinsic(Box::new(IntrinsicCall {
        op,
        args: args.into(),
        dst: Some(dst),
    }))
}
