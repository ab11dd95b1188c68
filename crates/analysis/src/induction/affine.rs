//! Derived induction variables as affine forms, and the distance between two of them.
//!
//! A form is a sum of *terms*, each a value times a constant, plus a constant offset. A term's value is one that is not
//! taken apart further: a counter, an invariant, or a value of which only the step is known.
//!
//! ```text
//! t1 = i + 1 !no_overflow       i + 1
//! t2 = sext.i32 t1              i + 1, because the sum did not wrap
//! t3 = t2 << 2                  4*i + 4
//! t4 = a + t3 !address          a + 4*i + 4, with the base a
//! ```

use super::{Increment, Induction, MAX_INCREMENTS};
use crate::{Definitions, base_of};
use limpide_ir::{BinaryOp, Conversion, Function, Inst, Operand, Type, UnaryOp, Var};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

/// A longer sum becomes one term, so that each instruction takes constant time.
const MAX_TERMS: usize = 8;

/// `value * factor`. In a form of 64 bits, a value of 32 stands for its sign extension.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Term {
    pub value: Operand,
    pub factor: i64,
}

/// The sum of `terms` and `offset`, which wraps like the type of the value that it describes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Affine {
    /// Sorted. Terms of one value are not merged: cancelling `p - p` could lose the provenance of an address.
    pub terms: SmallVec<[Term; 2]>,
    pub offset: i64,
    /// What the value gains in each iteration: 0 for an invariant.
    pub step: i64,
    /// As a signed number, neither the sum nor a step ever wraps.
    pub no_overflow: bool,
    /// The term whose provenance the value has, if the code names one. Its factor is 1.
    pub base: Option<Operand>,
}

impl Affine {
    fn constant(value: i64) -> Affine {
        Affine {
            terms: SmallVec::new(),
            offset: value,
            step: 0,
            no_overflow: true,
            base: None,
        }
    }

    /// An invariant that is its own only term.
    fn invariant(value: Operand) -> Affine {
        Affine {
            terms: smallvec![Term { value, factor: 1 }],
            base: Some(value),
            ..Affine::constant(0)
        }
    }

    /// A value of which only the step is known. If it moves, it may wrap.
    pub fn stepping(var: Var, step: i64) -> Affine {
        Affine {
            step,
            no_overflow: step == 0,
            ..Affine::invariant(var.into())
        }
    }

    /// The same form plus a constant.
    pub fn displaced(mut self, offset: i64) -> Affine {
        self.offset = self.offset.wrapping_add(offset);
        self
    }

    fn plus(mut self, other: Affine) -> Affine {
        self.terms.extend(other.terms);
        self.terms.sort_unstable();
        self.step = self.step.wrapping_add(other.step);
        self.no_overflow &= other.no_overflow;
        self.displaced(other.offset)
    }

    fn times(mut self, factor: i64) -> Affine {
        for term in &mut self.terms {
            term.factor = term.factor.wrapping_mul(factor);
        }
        self.terms.sort_unstable();
        self.offset = self.offset.wrapping_mul(factor);
        self.step = self.step.wrapping_mul(factor);
        self
    }

    /// By how much this value exceeds `other` in every iteration, if that is a constant. For the addresses of two
    /// accesses, this divided by the step is their *dependence distance*: the iterations between their visits to a place.
    pub fn distance_from(&self, other: &Affine) -> Option<i64> {
        (self.terms == other.terms).then(|| self.offset.wrapping_sub(other.offset))
    }
}

/// The affine forms of a loop's values. It knows the counters and invariants, and learns the rest by [`Self::derive`].
pub struct AffineForms<'a> {
    func: &'a Function,
    definitions: &'a Definitions,
    induction: &'a Induction<'a>,
    /// Those of values that are computed in the loop.
    forms: FxHashMap<Var, Affine>,
}

impl<'a> AffineForms<'a> {
    pub fn new(
        func: &'a Function,
        definitions: &'a Definitions,
        induction: &'a Induction<'a>,
    ) -> AffineForms<'a> {
        let mut forms = AffineForms {
            func,
            definitions,
            induction,
            forms: FxHashMap::default(),
        };
        for counter in &induction.counters {
            let form = Affine {
                no_overflow: counter.no_overflow,
                ..Affine::stepping(counter.var, counter.step)
            };
            forms.record(counter.var, form);
        }
        forms
    }

    /// Finds the form of an instruction's result, if it has one. The loop's instructions must be given in an order that
    /// puts each definition before its uses.
    pub fn derive(&mut self, inst: &Inst) {
        if let Some(dst) = inst.result()
            && let Some(form) = self.form_of_result(inst, dst)
        {
            self.record(dst, form);
        }
    }

    /// Takes the caller's word for a variable's step. A pass may know more than the code says, or check it at run time.
    pub fn assume_step(&mut self, var: Var, step: i64) {
        self.record(var, Affine::stepping(var, step));
    }

    /// Likewise for a variable being one that has a form, plus a constant.
    pub fn assume_sum(&mut self, var: Var, other: Var, constant: i64) {
        let form = self.forms[&other].clone().displaced(constant);
        self.record(var, Affine { base: None, ..form });
    }

    /// A step that needs more than 32 bits walks no array. Leaving those out lets passes multiply steps freely.
    fn record(&mut self, var: Var, form: Affine) {
        if i32::try_from(form.step).is_ok() {
            self.forms.insert(var, form);
        }
    }

    /// The form that was found for a variable, or assumed.
    pub fn derived(&self, var: Var) -> Option<&Affine> {
        self.forms.get(&var)
    }

    /// The form of a value that is invariant or an induction variable.
    pub fn of(&self, value: Operand) -> Option<Affine> {
        let derived = value.as_var().and_then(|var| self.derived(var));
        if derived.is_none() && self.is_from_outside(value) {
            return Some(self.form_of_invariant(value));
        }
        derived.cloned()
    }

    /// The step of that form.
    pub fn step(&self, value: Operand) -> Option<i64> {
        match value.as_var().and_then(|var| self.derived(var)) {
            Some(form) => Some(form.step),
            None => self.is_from_outside(value).then_some(0),
        }
    }

    fn is_from_outside(&self, value: Operand) -> bool {
        self.induction
            .is_invariant(self.func, self.definitions, value)
    }

    /// Added constants are looked through even outside the loop, so that neighbouring addresses have the same terms.
    fn form_of_invariant(&self, mut value: Operand) -> Affine {
        let mut added = Affine::constant(0);
        for _ in 0..MAX_INCREMENTS {
            let inst = self.definitions.inst(self.func, value);
            let Some(increment) = inst.and_then(Increment::of) else {
                break;
            };
            value = increment.old.into();
            added = added.displaced(increment.step);
            added.no_overflow &= increment.no_overflow;
        }
        let form = match value {
            Operand::Int(constant) => Affine::constant(constant),
            Operand::Global(global, offset) => {
                Affine::invariant(Operand::Global(global, 0)).displaced(offset.into())
            }
            Operand::Slot(slot, offset) => {
                Affine::invariant(Operand::Slot(slot, 0)).displaced(offset.into())
            }
            _ => Affine::invariant(value),
        };
        form.plus(added)
    }

    /// Like [`Self::of`], but an invariant that may have wrapped is left whole, which gives it a form that does not.
    fn without_overflow(&self, value: Operand) -> Option<Affine> {
        let form = self.of(value)?;
        if form.step == 0 && !form.no_overflow {
            return Some(Affine::invariant(value));
        }
        Some(form)
    }

    fn form_of_result(&self, inst: &Inst, dst: Var) -> Option<Affine> {
        let mut form = match *inst {
            Inst::Copy { value, .. } => return self.of(value),
            Inst::Convert {
                op, from, value, ..
            } => return self.form_of_conversion(dst, op, from, value),
            Inst::Unary {
                op: UnaryOp::Neg,
                value,
                ..
            } => Affine {
                no_overflow: false,
                ..self.of(value)?.times(-1)
            },
            Inst::Binary { .. } => self.form_of_binary(inst)?,
            _ => return None,
        };
        let wrapped_step = self.func.type_of(dst).signed(form.step);
        form.no_overflow &= form.step == wrapped_step;
        form.step = wrapped_step;
        if base_of(inst).is_none() {
            form.base = None;
        }
        if form.terms.len() > MAX_TERMS {
            return Some(Affine {
                no_overflow: form.no_overflow,
                ..Affine::stepping(dst, form.step)
            });
        }
        Some(form)
    }

    fn form_of_binary(&self, inst: &Inst) -> Option<Affine> {
        let Inst::Binary {
            op,
            ty,
            left,
            right,
            no_overflow,
            ..
        } = *inst
        else {
            unreachable!("the caller has matched the instruction");
        };
        // Overflow matters only to an extension, so only in 32 bits is it worth giving up an operand's terms for.
        let operand = |value| {
            if no_overflow && ty == Type::I32 {
                self.without_overflow(value)
            } else {
                self.of(value)
            }
        };
        let mut form = match (op, right) {
            (BinaryOp::Add, _) => operand(left)?.plus(operand(right)?),
            (BinaryOp::Sub, _) => operand(left)?.plus(operand(right)?.times(-1)),
            (BinaryOp::Mul, Operand::Int(factor)) => operand(left)?.times(factor),
            (BinaryOp::Shl, Operand::Int(count)) => {
                operand(left)?.times(1 << (count as u32 % ty.bits()))
            }
            _ => return None,
        };
        form.no_overflow &= no_overflow;
        Some(form)
    }

    fn form_of_conversion(
        &self,
        dst: Var,
        op: Conversion,
        from: Type,
        value: Operand,
    ) -> Option<Affine> {
        match op {
            // The result is a term of its own, so that it shares none with an address of another provenance.
            Conversion::AddressToInteger | Conversion::IntegerToAddress => {
                Some(Affine::stepping(dst, self.step(value)?))
            }
            Conversion::Truncate => {
                let step = Type::I32.signed(self.step(value)?);
                Some(Affine::stepping(dst, step))
            }
            Conversion::SignExtend if from == Type::I32 => {
                // The operand may also have 64 bits, of which the extension reads only half.
                let is_whole = self.func.type_of(value.as_var()?) == Type::I32;
                let narrow = self.without_overflow(value)?;
                (is_whole && narrow.no_overflow).then_some(Affine {
                    base: None,
                    ..narrow
                })
            }
            _ => None,
        }
    }
}
