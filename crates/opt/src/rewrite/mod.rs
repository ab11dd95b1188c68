//! Algebraic rewrites, or peephole rules: what one instruction can become, given the instructions
//! that compute its operands. `simplify` applies them to each instruction until none fits.
//!
//! ```text
//! t1 = x + 3
//! t2 = t1 + 4       →     t2 = x + 7        by the rule "add-constants"
//! ```
//!
//! Each rule is a match arm that gives its name and a [`Rewrite`]. Its pattern looks at how each
//! operand is computed ([`ComputedBy`]), so the rule above reads, in short:
//!
//! ```text
//! (Add, Op(Add, x, Int(d)), c) => ("add-constants", Binary(Add, x, c + d))
//! ```
//!
//! The rules also settle on a *canonical form* for each computation, which value numbering and the
//! other rules rely on:
//!
//! - Constants stand on the right.
//! - `x - c` is `x + -c`.
//! - Zero extension within a type is a mask.
//! - A constant term moves outwards, until it joins the offset of an address.

mod address;
mod arithmetic;
mod bitwise;
mod compare;
mod convert;
mod float;
mod library;
mod lowering;
mod memory;
#[cfg(test)]
mod tests;

use crate::{folding, queries};
use index_vec::IndexVec;
pub(crate) use library::{constant_string, unchecked_name};
use limpide_analysis::{Definitions, Range, callee_attributes, effects_of, may_cross};
use limpide_ir::{
    Attributes, BinaryOp, Conversion, Effects, FloatMode, Function, Inst, InstId, Module, Operand,
    Select, Test, Type, UnaryOp, Var,
};
pub(crate) use lowering::reciprocal;
pub(crate) use memory::{constant_at, constant_vector_at};

/// What replaces an instruction. A computation keeps the old result's variable.
pub(crate) enum Rewrite {
    Use(Operand),
    Binary(BinaryOp, Operand, Operand),
    /// Like `Binary`, but it overflows only where the old instruction did, so it inherits `no_overflow`.
    Exact(BinaryOp, Operand, Operand),
    /// An address in the object of the first operand.
    Address(BinaryOp, Operand, Operand),
    Unary(UnaryOp, Operand),
    Convert(Conversion, Type, Operand),
    Compare(Test),
    /// A select.
    Choose(Test, Operand, Operand),
    /// Any other instruction.
    Become(Inst),
    Delete,
}

/// A rule's name and its result.
pub(crate) type Fired<T = Rewrite> = Option<(&'static str, T)>;

/// How a variable is computed, in a form that patterns can match.
#[derive(Clone, Copy)]
enum ComputedBy {
    /// A binary operation.
    Op(BinaryOp, Operand, Operand),
    /// A unary operation.
    Un(UnaryOp, Operand),
    /// A conversion, with the type that it converts from.
    Conv(Conversion, Type, Operand),
    /// Anything else, or a value that no instruction computes.
    Opaque,
}

pub(crate) struct Rewriter<'a> {
    pub func: &'a mut Function,
    pub module: &'a Module,
    float: FloatMode,
    pub definitions: Definitions,
    /// What holds at the current instruction.
    pub ranges: IndexVec<Var, Range>,
    /// Roughly how often each variable is read. It decides only whether a rewrite pays.
    pub uses: IndexVec<Var, u32>,
    /// The instruction being rewritten, before which a rule may add others.
    site: InstId,
}

impl<'a> Rewriter<'a> {
    pub fn new(func: &'a mut Function, module: &'a Module) -> Rewriter<'a> {
        let (definitions, uses) = Definitions::with_use_counts(func);
        Rewriter {
            definitions,
            ranges: func.vars.iter().map(|var| Range::full(var.ty)).collect(),
            uses,
            site: InstId::new(0),
            float: func.settings.float,
            func,
            module,
        }
    }

    /// Finds the first rule that applies to an instruction.
    #[inline]
    pub fn rewrite(&mut self, id: InstId) -> Fired {
        self.site = id;
        let environment = Effects::ROUNDS | Effects::MUST_RAISE;
        if self.float.minds_rounding() && self.func[id].effects(self.float).intersects(environment)
        {
            return self.fold_only();
        }
        match self.func[id] {
            Inst::Binary {
                op,
                ty,
                left,
                right,
                is_address: true,
                ..
            } if !is_number(left) && !is_number(right) => self.address(op, ty, left, right),
            Inst::Binary {
                op: BinaryOp::And,
                left: Operand::Slot(slot, offset),
                right: Operand::Int(mask),
                ..
            } => self.bits_of_slot(slot, offset, mask),
            Inst::Binary {
                op,
                ty,
                left,
                right,
                ..
            } => self.binary(op, ty, left, right),
            Inst::Unary { op, ty, value, .. } => self.unary(op, ty, value),
            Inst::Convert {
                op,
                from,
                to,
                value,
                ..
            } => self.convert(op, from, to, value),
            Inst::Compare { test, .. } => self.compare(test),
            Inst::Select(ref select) => {
                self.select(select.dst, select.test, select.then, select.otherwise)
            }
            Inst::Branch {
                test,
                then,
                otherwise,
                hint,
            } => self.branch(test, then, otherwise, hint),
            Inst::Switch(ref switch) => {
                let target = switch.target_of(switch.value.as_int()?);
                Some(("constant-switch", Rewrite::Become(Inst::Jump(target))))
            }
            Inst::Load {
                dst,
                address,
                access,
            } => self.load(dst, address, access),
            Inst::Store {
                address,
                value,
                access,
            } => self.store(address, value, access),
            Inst::CopyMemory {
                to,
                from,
                size,
                volatile: false,
            } => self.copy_memory(to, from, size),
            Inst::FillMemory {
                to,
                byte,
                size,
                volatile: false,
            } => self.fill_memory(to, byte, size),
            Inst::Call(_) => self.call(),
            Inst::Intrinsic(ref call) => {
                let answer = queries::known_answer(call, self.func, self.module)?;
                Some(("query", Rewrite::Use(answer)))
            }
            _ => None,
        }
    }

    /// An operation that may depend on the floating-point environment is folded if it is exact, and otherwise left.
    fn fold_only(&mut self) -> Fired {
        if let Inst::Call(_) = self.func[self.site] {
            return self.call();
        }
        let value = folding::result_of(&self.func[self.site], self.float, Some)?;
        Some(("fold", Rewrite::Use(value)))
    }

    fn call(&mut self) -> Fired {
        let Inst::Call(call) = &self.func[self.site] else {
            // The tests take each string in this file for the name of a rule, so this has no message.
            unreachable!()
        };
        let Some(exception) = call.exception else {
            return self.library_call();
        };
        if !callee_attributes(call, self.module).contains(Attributes::NEVER_UNWINDS) {
            return None;
        }
        let mut plain = call.clone();
        plain.exception = None;
        let no_exception = Inst::Copy {
            dst: exception,
            value: Operand::Int(0),
        };
        let id = self.func.insert_before(self.site, no_exception);
        self.definitions.record(self.func, id);
        Some(("never-unwinds", Rewrite::Become(Inst::Call(plain))))
    }

    /// The instruction that a rewrite stands for, if any.
    pub fn materialize(&self, id: InstId, rewrite: Rewrite) -> Option<Inst> {
        let old = &self.func[id];
        let dst = match rewrite {
            Rewrite::Become(inst) => return Some(inst),
            _ => old.result()?,
        };
        let ty = self.func.type_of(dst);
        Some(match rewrite {
            Rewrite::Use(value) => Inst::Copy { dst, value },
            Rewrite::Binary(op, left, right) => Inst::binary(dst, op, ty, left, right),
            Rewrite::Exact(op, left, right) => Inst::Binary {
                dst,
                op,
                ty,
                left,
                right,
                no_overflow: is_exact(old),
                is_address: false,
            },
            Rewrite::Address(op, base, offset) => Inst::address(dst, op, ty, base, offset),
            Rewrite::Unary(op, value) => Inst::Unary { dst, op, ty, value },
            Rewrite::Convert(op, from, value) => Inst::Convert {
                dst,
                op,
                from,
                to: ty,
                value,
            },
            Rewrite::Compare(test) => Inst::Compare { dst, test },
            Rewrite::Choose(test, then, otherwise) => Inst::Select(Box::new(Select {
                dst,
                test,
                then,
                otherwise,
            })),
            Rewrite::Become(_) | Rewrite::Delete => return None,
        })
    }

    fn binary(&mut self, op: BinaryOp, ty: Type, left: Operand, right: Operand) -> Fired {
        use BinaryOp::*;
        if let Some(value) = self.float.fold_binary(op, ty, left, right) {
            return Some(("fold", Rewrite::Use(value)));
        }
        let zero = Operand::from_bits(ty, 0);
        match op {
            _ if left == Operand::Undefined => {
                Some(("undefined", Rewrite::Binary(op, zero, right)))
            }
            _ if right == Operand::Undefined => {
                Some(("undefined", Rewrite::Binary(op, left, zero)))
            }
            _ if op.is_commutative() && rank(left) > rank(right) => {
                Some(("commute", Rewrite::Exact(op, right, left)))
            }
            Add | Sub | Mul | SDiv | UDiv | SRem | URem => self.arithmetic(op, ty, left, right),
            And | Or | Xor => self.logic(op, ty, left, right),
            Shl | UShr | SShr | RotateLeft | RotateRight => self.shift(op, ty, left, right),
            FAdd | FSub | FMul | FDiv => self.float(op, ty, left, right),
            SMulHigh | UMulHigh => None,
        }
    }

    fn unary(&mut self, op: UnaryOp, ty: Type, value: Operand) -> Fired {
        use {ComputedBy::*, Rewrite::*, UnaryOp::*};
        if let Some(value) = self.float.fold_unary(op, ty, value) {
            return Some(("fold", Use(value)));
        }
        Some(match (op, self.computed_by(value)) {
            (Neg | Not | ByteSwap | FNeg, Un(inner, x)) if inner == op => ("involution", Use(x)),
            (Neg, Op(BinaryOp::Sub, x, y)) if self.is_single_use(value) => {
                ("negate-difference", Binary(BinaryOp::Sub, y, x))
            }
            (FAbs, Un(FNeg | FAbs, x)) => ("abs-ignores-sign", Unary(FAbs, x)),
            _ => return None,
        })
    }

    #[inline]
    fn computed_by(&self, value: Operand) -> ComputedBy {
        match self.definitions.inst(self.func, value) {
            Some(&Inst::Binary {
                op, left, right, ..
            }) => ComputedBy::Op(op, left, right),
            Some(&Inst::Unary { op, value, .. }) => ComputedBy::Un(op, value),
            Some(&Inst::Convert {
                op, from, value, ..
            }) => ComputedBy::Conv(op, from, value),
            _ => ComputedBy::Opaque,
        }
    }

    #[inline]
    pub fn range(&self, value: Operand, ty: Type) -> Range {
        match value {
            Operand::Var(var) => self.ranges[var],
            Operand::Int(value) => Range::exactly(ty, value),
            _ => Range::full(ty),
        }
    }

    fn has_type(&self, value: Operand, ty: Type) -> bool {
        value
            .as_var()
            .is_some_and(|var| self.func.type_of(var) == ty)
    }

    /// Whether the instruction that computes a value dies once this use of it is rewritten.
    fn is_single_use(&self, value: Operand) -> bool {
        value.as_var().is_some_and(|var| self.uses[var] <= 1)
    }

    /// Whether the arithmetic that computes a value cannot overflow.
    fn is_exact(&self, value: Operand) -> bool {
        self.definitions
            .inst(self.func, value)
            .is_some_and(is_exact)
    }

    /// Whether the operation that computes a value could as well be done at the instruction being rewritten.
    fn may_redo(&self, value: Operand) -> bool {
        /// How far back an operation that may raise an exception is looked for.
        const MAX_DISTANCE: usize = 12;
        let Some(source) = self.definitions.of(value) else {
            return false;
        };
        let own = self.func[source].effects(self.float);
        if own.is_empty() {
            return true;
        }
        if own.are_lasting() {
            return false;
        }
        let earlier =
            std::iter::successors(self.func.previous(self.site), |&id| self.func.previous(id));
        for id in earlier.take(MAX_DISTANCE) {
            if !may_cross(own, effects_of(&self.func[id], self.module, self.float)) {
                return false;
            }
            if id == source {
                return true;
            }
        }
        false
    }

    /// Adds an instruction before the one being rewritten.
    pub fn emit_inst(&mut self, ty: Type, make: impl FnOnce(Var) -> Inst) -> Operand {
        let dst = self.func.new_temp(ty);
        self.ranges.push(Range::full(ty));
        self.uses.push(0);
        let inst = make(dst);
        inst.for_each_use(|var| self.uses[var] += 1);
        let id = self.func.insert_before(self.site, inst);
        self.definitions.record(self.func, id);
        dst.into()
    }

    fn emit(&mut self, op: BinaryOp, ty: Type, left: Operand, right: Operand) -> Operand {
        self.emit_inst(ty, |dst| Inst::binary(dst, op, ty, left, right))
    }

    fn emit_convert(&mut self, op: Conversion, from: Type, to: Type, value: Operand) -> Operand {
        self.emit_inst(to, |dst| Inst::Convert {
            dst,
            op,
            from,
            to,
            value,
        })
    }
}

fn is_exact(inst: &Inst) -> bool {
    matches!(
        inst,
        Inst::Binary {
            no_overflow: true,
            ..
        }
    )
}

/// Of two operands that commute, the one of higher rank goes on the right.
fn rank(value: Operand) -> u8 {
    match value {
        Operand::Var(_) => 0,
        Operand::Global(..) | Operand::Slot(..) => 1,
        _ => 2,
    }
}

fn is_number(value: Operand) -> bool {
    matches!(value, Operand::Int(_) | Operand::Undefined)
}

/// Whether a relocation can add this distance to any symbol without overflow.
pub(crate) fn is_near(bytes: i64) -> bool {
    bytes.unsigned_abs() < 1 << 24
}

/// Every bit of an integer type.
fn all_ones(ty: Type) -> u64 {
    ty.unsigned(-1)
}
