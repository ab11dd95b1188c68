//! Finds `base + index * scale + displacement` in sums, for memory operands and for `lea`.
//!
//! Absorbing a sum keeps its terms alive instead of it. So one is absorbed only if that makes it unnecessary, and a sum
//! of two variables only if it is close by.

use super::Selector;
use crate::x86_64::operand::{Base, Mem};
use crate::x86_64::sequences::{is_addressed_directly, is_small_offset};
use limpide_ir::{Address, BinaryOp, Inst, Operand, Type};

/// A sum that more accesses share is worth computing once.
const MAX_INDEXED_USES: u32 = 3;

#[derive(Clone, Copy)]
pub(super) struct Sum {
    pub base: Operand,
    pub index: Option<(Operand, u8)>,
    pub displacement: i64,
}

impl<'a> Selector<'a, '_> {
    pub(super) fn address(&mut self, address: Address) -> Mem {
        let mut sum = Sum {
            base: address.base,
            index: None,
            displacement: address.offset.into(),
        };
        let facts = address
            .base
            .as_var()
            .map(|var| self.build.survey.facts.vars[var]);
        if let Some(facts) = facts.filter(|facts| facts.is_only_address)
            && let Some(&Inst::Binary {
                op: BinaryOp::Add,
                left,
                right,
                ..
            }) = self.build.definition(address.base)
            && (facts.is_local && facts.uses <= MAX_INDEXED_USES || right.as_int().is_some())
        {
            sum = self.sum(left, right, sum.displacement).unwrap_or(sum);
        }
        self.realize(sum, Type::I64)
    }

    /// The memory that a pointer points at.
    pub(super) fn pointee(&mut self, pointer: Operand) -> Mem {
        let mut sum = Sum {
            base: pointer,
            index: None,
            displacement: 0,
        };
        sum.base = self.peel(pointer, 1, &mut sum.displacement);
        self.realize(sum, Type::I64)
    }

    /// Takes `left + right + displacement` apart as far as it pays.
    pub(super) fn sum(&self, left: Operand, right: Operand, mut displacement: i64) -> Option<Sum> {
        let (mut left, mut right) = (left, right);
        if let Operand::Int(value) = right {
            displacement = displacement
                .checked_add(value)
                .filter(|total| total.unsigned_abs() < 1 << 30)?;
            let base = self.peel(left, 1, &mut displacement);
            match self.nearby_definition(base) {
                Some(&Inst::Binary {
                    op: BinaryOp::Add,
                    left: first,
                    right: second @ Operand::Var(_),
                    ..
                }) => {
                    (left, right) = (first, second);
                }
                _ => {
                    return Some(Sum {
                        base,
                        index: None,
                        displacement,
                    });
                }
            }
        }
        let [mut base, mut index] = [left, right].map(|term| self.peel(term, 1, &mut displacement));
        if index.as_var().is_none() || self.scaled(index).is_none() && self.scaled(base).is_some() {
            std::mem::swap(&mut base, &mut index);
        }
        let (index, scale) = self.scaled(index).unwrap_or((index, 1));
        let index = self.peel(index, scale.into(), &mut displacement);
        Some(Sum {
            base,
            index: Some((index, scale)),
            displacement,
        })
    }

    /// The definition of an operand that has no other use, unless a call or a branch lies in between.
    fn nearby_definition(&self, operand: Operand) -> Option<&'a Inst> {
        self.build
            .sole_definition(operand)
            .filter(|_| self.is_local(operand))
    }

    fn is_local(&self, operand: Operand) -> bool {
        operand
            .as_var()
            .is_some_and(|var| self.build.survey.facts.vars[var].is_local)
    }

    /// Moves a constant that is added to a term into the displacement.
    fn peel(&self, term: Operand, scale: i64, displacement: &mut i64) -> Operand {
        if let Some(&Inst::Binary {
            op: BinaryOp::Add,
            left,
            right: Operand::Int(value),
            ..
        }) = self.build.sole_definition(term)
            && is_small_offset(value)
            && displacement.unsigned_abs() < 1 << 30
        {
            *displacement += value * scale;
            return left;
        }
        term
    }

    pub(super) fn scaled(&self, term: Operand) -> Option<(Operand, u8)> {
        let facts = &self.build.survey.facts.vars[term.as_var()?];
        let id = facts
            .definition
            .filter(|&id| self.build.is_in_current_loop(id))?;
        match self.build.func[id] {
            Inst::Binary {
                op: BinaryOp::Shl,
                left,
                right: Operand::Int(count @ 1..=3),
                ..
            } => Some((left, 1 << count)),
            Inst::Binary {
                op: BinaryOp::Mul,
                left,
                right: Operand::Int(factor @ (2 | 4 | 8)),
                ..
            } => Some((left, factor as u8)),
            _ => None,
        }
    }

    /// The displacement must fit 32 bits.
    pub(super) fn realize(&mut self, sum: Sum, ty: Type) -> Mem {
        let near = |offset: i32| {
            Some(sum.displacement + i64::from(offset)).filter(|&total| is_small_offset(total))
        };
        let mem = match sum.base {
            Operand::Slot(slot, offset) if let Some(total) = near(offset) => {
                let object = self.argument_objects.get(&Operand::Slot(slot, 0));
                object
                    .copied()
                    .unwrap_or(Mem::new(Base::Slot(slot.raw()), 0))
                    .plus(total as i32)
            }
            base if let (Some(object), Some(total)) =
                (self.argument_objects.get(&base), near(0)) =>
            {
                object.plus(total as i32)
            }
            Operand::Global(global, offset) if let Some(total) = near(offset) => {
                if sum.index.is_none() && is_addressed_directly(self.build.module, global) {
                    Mem::new(Base::Global(global), total as i32)
                } else {
                    Mem::at(self.reg(Operand::Global(global, 0), ty), total as i32)
                }
            }
            base => Mem::at(self.reg(base, ty), sum.displacement as i32),
        };
        sum.index.map_or(mem, |(index, scale)| {
            mem.indexed(self.reg(index, ty), scale)
        })
    }
}
