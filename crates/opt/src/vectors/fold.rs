//! Constant folding of vector operations, and shortcuts from where a lane is put in to where it is taken out.
//!
//! Float arithmetic is left alone, since a program that uses vectors may have changed the rounding mode.
//! Needs SSA; keeps the CFG; linear.

use super::{has_vectors, operation};
use crate::Context;
use crate::edit::Cursor;
use limpide_analysis::Definitions;
use limpide_ir::{Function, Inst, Intrinsic, IntrinsicCall, LaneOp, Operand, Type, Var, VectorOp};

/// How many copies and insertions a question looks through.
const MAX_STEPS: usize = 40;

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    if !has_vectors(func) {
        return false;
    }
    let (cfg, definitions) = (cx.cfg(func), Definitions::new(func));
    let mut changed = false;
    for &block in cfg.reverse_postorder() {
        let mut cursor = Cursor::new(func, block);
        while let Some(id) = cursor.next(func) {
            let Inst::Intrinsic(call) = &func[id] else {
                continue;
            };
            let IntrinsicCall {
                op: Intrinsic::Vector(op),
                ref args,
                dst: Some(dst),
            } = **call
            else {
                continue;
            };
            if let Some((rule, inst)) = (Folder {
                func,
                definitions: &definitions,
            })
            .simplify(dst, op, args)
            {
                func[id] = inst;
                cx.rule(rule, func.loc(id));
                changed = true;
            }
        }
    }
    changed
}

struct Folder<'a> {
    func: &'a Function,
    definitions: &'a Definitions,
}

impl Folder<'_> {
    fn simplify(&self, dst: Var, op: VectorOp, args: &[Operand]) -> Option<(&'static str, Inst)> {
        if let Some(bits) = self.evaluate(op, args) {
            let inst = match op.result_type() {
                Type::V128 => operation(dst, VectorOp::Constant(bits.to_le_bytes()), &[]),
                ty => Inst::Copy {
                    dst,
                    value: Operand::from_bits(ty, bits as u64),
                },
            };
            return Some(("fold-vector", inst));
        }
        match op {
            // A narrow lane would still have to be extended.
            VectorOp::Extract(lane, index) if lane >= Type::I32 => Some((
                "known-lane",
                Inst::Copy {
                    dst,
                    value: self.lane(args[0], lane, index)?,
                },
            )),
            VectorOp::Insert(lane, index) => {
                let value = self.original(args[1]);
                let mut others = (0..lane.lanes() as u8).filter(|&other| other != index);
                let is_uniform = others.all(|other| self.lane(args[0], lane, other) == Some(value));
                is_uniform.then(|| {
                    (
                        "equal-lanes",
                        operation(dst, VectorOp::Splat(lane), &[value]),
                    )
                })
            }
            _ => None,
        }
    }

    fn evaluate(&self, op: VectorOp, args: &[Operand]) -> Option<u128> {
        match op {
            VectorOp::Constant(_) | VectorOp::Lanes(LaneOp::ToFloat, _) => return None,
            VectorOp::Lanes(_, lane) if lane.is_float() => return None,
            VectorOp::Compare(cond, _) if cond.signals() => return None,
            _ => {}
        }
        let bits = |&arg: &Operand| match (self.original(arg), self.source(arg)) {
            (_, Some((VectorOp::Constant(bytes), _))) => Some(u128::from_le_bytes(bytes)),
            (Operand::Undefined, _) => Some(0),
            (scalar, _) => scalar.bits().map(u128::from),
        };
        Some(op.evaluate(&args.iter().map(bits).collect::<Option<Vec<_>>>()?))
    }

    fn original(&self, value: Operand) -> Operand {
        let copied = |&value: &Operand| match self.definitions.inst(self.func, value)? {
            Inst::Copy { value, .. } => Some(*value),
            _ => None,
        };
        std::iter::successors(Some(value), copied)
            .take(MAX_STEPS)
            .last()
            .unwrap_or(value)
    }

    /// The vector operation that computes a value.
    fn source(&self, value: Operand) -> Option<(VectorOp, &[Operand])> {
        let Inst::Intrinsic(call) = self.definitions.inst(self.func, self.original(value))? else {
            return None;
        };
        let Intrinsic::Vector(op) = call.op else {
            return None;
        };
        Some((op, &call.args))
    }

    /// The scalar that was put in a lane.
    fn lane(&self, mut vector: Operand, lane: Type, index: u8) -> Option<Operand> {
        for _ in 0..MAX_STEPS {
            match self.source(vector)? {
                (VectorOp::Splat(ty), args) if ty == lane => return Some(self.original(args[0])),
                (VectorOp::Insert(ty, at), args) if ty == lane && at == index => {
                    return Some(self.original(args[1]));
                }
                (VectorOp::Insert(ty, _), args) if ty == lane => vector = args[0],
                _ => return None,
            }
        }
        None
    }
}
