//! Simplification of vector operations: constants, algebraic identities, and the movement of lanes.
//!
//! ```text
//! w = insert.i32.1(v, x)           w = insert.i32.1(v, x)
//! s = shuffle 1,0,3,2 (w)    →     s = shuffle 1,0,3,2 (w)
//! y = extract.i32.0(s)             y = x
//! ```
//!
//! [`arithmetic`] has the rules for operations that compute, and [`movement`] for those that only move bytes. Where a
//! rule trades one operation for another, the target's costs decide. Float arithmetic is left alone, since a program
//! that uses vectors may have changed the rounding mode. Needs SSA; keeps the CFG; linear.

mod arithmetic;
mod movement;

use super::{VectorInst, has_vectors, operation};
use crate::Context;
use crate::edit::{Cursor, define_before};
use crate::rewrite::constant_vector_at;
use index_vec::IndexVec;
use limpide_analysis::Definitions;
use limpide_ir::{
    Function, Inst, InstId, Module, Operand, Type, Var, VectorBytes, VectorOp, VectorWidth,
};

/// How many instructions a question looks through: enough for a vector that is built byte by byte.
const MAX_STEPS: usize = 200;
/// How many rules may apply to one instruction.
const MAX_RULES: usize = 6;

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
    let (mut definitions, use_counts) = Definitions::with_use_counts(func);
    let mut changed = false;
    for &block in cfg.reverse_postorder() {
        let mut cursor = Cursor::new(func, block);
        while let Some(site) = cursor.next(func) {
            for _ in 0..MAX_RULES {
                let mut folder = Folder {
                    func,
                    module: cx.module,
                    definitions: &mut definitions,
                    use_counts: &use_counts,
                    site,
                };
                let Some(folded) = folder.simplify() else {
                    break;
                };
                func[site] = folded.inst;
                cx.rule(folded.rule, func.loc(site));
                changed = true;
            }
        }
    }
    changed
}

struct Folder<'a> {
    func: &'a mut Function,
    module: &'a Module,
    definitions: &'a mut Definitions,
    /// As they were when the pass began. They only guide choices between forms that mean the same.
    use_counts: &'a IndexVec<Var, u32>,
    site: InstId,
}

impl VectorInst {
    fn becomes(self, rule: &'static str, op: VectorOp, args: &[Operand]) -> Option<FoldedInst> {
        self.becomes_at(rule, op, self.width, args)
    }

    fn becomes_at(
        self,
        rule: &'static str,
        op: VectorOp,
        width: VectorWidth,
        args: &[Operand],
    ) -> Option<FoldedInst> {
        let inst = operation(self.dst, op, width, args);
        Some(FoldedInst { rule, inst })
    }

    fn becomes_value(self, rule: &'static str, value: Operand) -> Option<FoldedInst> {
        let inst = Inst::Copy {
            dst: self.dst,
            value,
        };
        Some(FoldedInst { rule, inst })
    }

    fn becomes_constant(self, rule: &'static str, bytes: VectorBytes) -> Option<FoldedInst> {
        let ty = self.op.result_type(self.width);
        match ty.vector_width() {
            Some(width) => self.becomes_at(rule, VectorOp::Constant(bytes), width, &[]),
            None => self.becomes_value(rule, Operand::from_bits(ty, bytes.lane(ty, 0))),
        }
    }
}

impl Folder<'_> {
    fn simplify(&mut self) -> Option<FoldedInst> {
        if let Inst::Load {
            dst,
            address,
            access,
        } = self.func[self.site]
        {
            let width = access.ty.vector_width().filter(|_| !access.volatile)?;
            let bytes = constant_vector_at(self.module, address, width)?;
            let inst = operation(dst, VectorOp::Constant(bytes), width, &[]);
            return Some(FoldedInst {
                rule: "constant-vector",
                inst,
            });
        }
        let mut inst = VectorInst::of(&self.func[self.site])?;
        inst.args = inst.args.map(|arg| self.original(arg));
        if let Some(bytes) = self.evaluate(inst) {
            return inst.becomes_constant("fold-vector", bytes);
        }
        match inst.op {
            VectorOp::Lanes(op, lane) => self.arithmetic(inst, op, lane),
            _ => self.movement(inst),
        }
    }

    /// The result of an operation on constants, unless it may round or raise an exception.
    fn evaluate(&self, inst: VectorInst) -> Option<VectorBytes> {
        use limpide_ir::LaneOp::*;
        let VectorInst { op, width, .. } = inst;
        let is_exact = match op {
            VectorOp::Constant(_) => return None,
            VectorOp::Convert(_, from, to) => from.is_int() && to.is_int(),
            VectorOp::Lanes(Neg | Abs | SignMask | FromBits | Permute | Blend, _) => true,
            VectorOp::Lanes(op, lane) => lane.is_int() || op.is_bitwise(),
            VectorOp::Compare(cond, _) => !cond.signals(),
            _ => true,
        };
        if !is_exact {
            return None;
        }
        let mut values = Vec::new();
        for (index, &arg) in inst.args().iter().enumerate() {
            values.push(match op.arg_type(width, index).vector_width() {
                Some(width) if arg == Operand::Undefined => VectorBytes::zero(width),
                Some(_) => self.constant(arg)?,
                None if arg == Operand::Undefined => VectorBytes::scalar(0),
                None => VectorBytes::scalar(arg.bits()?),
            });
        }
        Some(op.evaluate(width, &values))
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

    /// The vector operation that computes a value, with the originals of its arguments.
    fn source(&self, value: Operand) -> Option<VectorInst> {
        let mut inst = VectorInst::of(self.definitions.inst(self.func, self.original(value))?)?;
        inst.args = inst.args.map(|arg| self.original(arg));
        Some(inst)
    }

    fn constant(&self, vector: Operand) -> Option<VectorBytes> {
        match self.source(vector)?.op {
            VectorOp::Constant(bytes) => Some(bytes),
            _ => None,
        }
    }

    /// The bits that a constant has in every lane.
    fn uniform_constant(&self, vector: Operand, lane: Type) -> Option<u64> {
        let bytes = self.constant(vector)?;
        let first = &bytes[..lane.bytes() as usize];
        let is_uniform = bytes.chunks(first.len()).all(|other| other == first);
        is_uniform.then(|| bytes.lane(lane, 0))
    }

    fn is_used_once(&self, inst: VectorInst) -> bool {
        self.use_counts
            .get(inst.dst)
            .is_none_or(|&count| count == 1)
    }

    fn cost(&self, op: VectorOp, width: VectorWidth) -> Option<u32> {
        op.cost(width, self.module.target, self.func.settings.features)
    }

    /// Whether `new` costs no more than `inst` and those of its `sources` that nothing else needs. An operation that
    /// the target lacks is worth replacing by anything.
    fn pays(&self, new: VectorOp, inst: VectorInst, sources: &[VectorInst]) -> bool {
        let mut saved = 0;
        let dying = sources.iter().filter(|&&source| self.is_used_once(source));
        for old in dying.chain([&inst]) {
            match self.cost(old.op, old.width) {
                Some(cost) => saved += cost,
                None => return true,
            }
        }
        self.cost(new, inst.width).is_some_and(|cost| cost <= saved)
    }

    /// Adds an instruction before the one that is being simplified.
    fn emit(&mut self, op: VectorOp, width: VectorWidth, args: &[Operand]) -> Operand {
        let ty = op.result_type(width);
        define_before(self.func, self.definitions, self.site, ty, |dst| {
            operation(dst, op, width, args)
        })
    }
}
