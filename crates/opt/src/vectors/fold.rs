//! Constant folding of vector operations, and shortcuts from where a lane is put in to where it is taken out.
//!
//! ```text
//! w = insert x in lane 1 of v          w = insert x in lane 1 of v
//! y = extract lane 1 of w        →     y = x
//! ```
//!
//! Float arithmetic is left alone, since a program that uses vectors may have changed the rounding mode.
//! Needs SSA; keeps the CFG; linear.

use super::{has_vectors, operation};
use crate::Context;
use crate::edit::Cursor;
use limpide_analysis::Definitions;
use limpide_ir::{
    Function, Inst, Intrinsic, Operand, Type, Var, VectorBytes, VectorOp, VectorWidth,
};

/// How many copies and insertions a question looks through.
const MAX_STEPS: usize = 40;

/// An instruction that is a vector operation.
#[derive(Clone, Copy)]
struct VectorInst<'a> {
    dst: Var,
    op: VectorOp,
    width: VectorWidth,
    args: &'a [Operand],
}

impl VectorInst<'_> {
    fn of(inst: &Inst) -> Option<VectorInst<'_>> {
        let Inst::Intrinsic(call) = inst else {
            return None;
        };
        let Intrinsic::Vector(op, width) = call.op else {
            return None;
        };
        Some(VectorInst {
            dst: call.dst?,
            op,
            width,
            args: &call.args,
        })
    }
}

/// A simpler instruction, and the name of the rule that found it.
struct FoldedInst {
    rule: &'static str,
    inst: Inst,
}

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    if !has_vectors(func) {
        return false;
    }
    let cfg = cx.cfg(func);
    let definitions = Definitions::new(func);
    let mut changed = false;
    for &block in cfg.reverse_postorder() {
        let mut cursor = Cursor::new(func, block);
        while let Some(id) = cursor.next(func) {
            let folder = Folder {
                func,
                definitions: &definitions,
            };
            if let Some(inst) = VectorInst::of(&func[id])
                && let Some(folded) = folder.simplify(inst)
            {
                func[id] = folded.inst;
                cx.rule(folded.rule, func.loc(id));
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
    fn simplify(&self, inst: VectorInst) -> Option<FoldedInst> {
        let VectorInst {
            dst,
            op,
            width,
            args,
        } = inst;
        let folded = |rule, inst| Some(FoldedInst { rule, inst });
        if let Some(bits) = self.evaluate(op, width, args) {
            return folded("fold-vector", constant(dst, op.result_type(width), bits));
        }
        match op {
            // A narrow lane would still have to be extended.
            VectorOp::Extract(lane, index) if lane == lane.widened() => {
                let value = self.lane(args[0], lane, index)?;
                folded("known-lane", Inst::Copy { dst, value })
            }
            VectorOp::Insert(lane, index) => {
                let value = self.original(args[1]);
                let mut others = (0..width.lanes(lane) as u8).filter(|&other| other != index);
                if !others.all(|other| self.lane(args[0], lane, other) == Some(value)) {
                    return None;
                }
                folded(
                    "equal-lanes",
                    operation(dst, VectorOp::Splat(lane), width, &[value]),
                )
            }
            _ => None,
        }
    }

    /// The result of an operation on constants, unless it may round or raise an exception.
    fn evaluate(&self, op: VectorOp, width: VectorWidth, args: &[Operand]) -> Option<VectorBytes> {
        match op {
            VectorOp::Constant(_) => return None,
            VectorOp::Convert(_, from, to) if from.is_float() || to.is_float() => return None,
            VectorOp::Lanes(_, lane) if lane.is_float() => return None,
            VectorOp::Compare(cond, _) if cond.signals() => return None,
            _ => {}
        }
        let mut values = Vec::new();
        for (index, &arg) in args.iter().enumerate() {
            values.push(self.bits(arg, op.arg_type(width, index))?);
        }
        Some(op.evaluate(width, &values))
    }

    /// The bits of a constant vector or scalar.
    fn bits(&self, value: Operand, ty: Type) -> Option<VectorBytes> {
        if let Some(source) = self.source(value)
            && let VectorOp::Constant(bytes) = source.op
        {
            return Some(bytes);
        }
        match self.original(value) {
            Operand::Undefined => Some(
                ty.vector_width()
                    .map_or(VectorBytes::scalar(0), VectorBytes::zero),
            ),
            scalar => scalar.bits().map(VectorBytes::scalar),
        }
    }

    /// What a value is a copy of.
    fn original(&self, mut value: Operand) -> Operand {
        for _ in 0..MAX_STEPS {
            match self.definitions.inst(self.func, value) {
                Some(&Inst::Copy { value: copied, .. }) => value = copied,
                _ => break,
            }
        }
        value
    }

    /// The vector operation that computes a value.
    fn source(&self, value: Operand) -> Option<VectorInst<'_>> {
        VectorInst::of(self.definitions.inst(self.func, self.original(value))?)
    }

    /// The scalar that was put in a lane.
    fn lane(&self, mut vector: Operand, lane: Type, index: u8) -> Option<Operand> {
        for _ in 0..MAX_STEPS {
            let VectorInst { op, args, .. } = self.source(vector)?;
            match op {
                VectorOp::Splat(ty) if ty == lane => return Some(self.original(args[0])),
                VectorOp::Insert(ty, at) if ty == lane && at == index => {
                    return Some(self.original(args[1]));
                }
                VectorOp::Insert(ty, _) if ty == lane => vector = args[0],
                _ => return None,
            }
        }
        None
    }
}

fn constant(dst: Var, ty: Type, bits: VectorBytes) -> Inst {
    if let Some(width) = ty.vector_width() {
        return operation(dst, VectorOp::Constant(bits), width, &[]);
    }
    let value = Operand::from_bits(ty, bits.lane(ty, 0));
    Inst::Copy { dst, value }
}
