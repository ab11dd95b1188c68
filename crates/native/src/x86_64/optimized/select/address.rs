//! Finds `base + index * scale + displacement` in sums, for memory operands and for `lea`.
//!
//! ```text
//! t1 = i + 1;  t2 = t1 << 3;  t3 = p + t2;  load t3      →      8(p,i,8)
//! ```
//!
//! Absorbing a sum keeps its terms alive instead of it. So one is absorbed only if that makes it unnecessary, and a sum
//! of two variables only if it is close by.

use super::Selector;
use crate::x86_64::environment::has_absolute_addresses;
use crate::x86_64::operand::{Base, Mem};
use crate::x86_64::sequences::{is_addressed_directly, is_small_offset};
use limpide_ir::{Address, BinaryOp, Inst, Operand, Type};

/// A sum that more accesses share is worth computing once.
const MAX_INDEXED_USES: u32 = 3;
/// A displacement below this leaves room in its 32 bits for what may still be added.
const MAX_DISPLACEMENT: u64 = 1 << 30;

/// A term times 1, 2, 4 or 8.
#[derive(Clone, Copy)]
pub(super) struct ScaledIndex {
    pub term: Operand,
    pub scale: u8,
}

#[derive(Clone, Copy)]
pub(super) struct Sum {
    pub base: Operand,
    pub index: Option<ScaledIndex>,
    pub displacement: i64,
}

impl Sum {
    fn without_index(base: Operand, displacement: i64) -> Sum {
        Sum {
            base,
            index: None,
            displacement,
        }
    }
}

impl Selector<'_> {
    pub(super) fn address(&mut self, address: Address) -> Mem {
        let plain = Sum::without_index(address.base, address.offset.into());
        let sum = self.absorbed_sum(address).unwrap_or(plain);
        self.memory_operand(sum, Type::I64)
    }

    /// The sum that defines the base of an address, if it should not be computed on its own.
    fn absorbed_sum(&self, address: Address) -> Option<Sum> {
        let facts = &self.build.survey.facts.vars[address.base.as_var()?];
        if !facts.is_only_address {
            return None;
        }
        let &Inst::Binary {
            op: BinaryOp::Add,
            left,
            right,
            ..
        } = self.build.definition(address.base)?
        else {
            return None;
        };
        let is_close = facts.is_local && facts.uses <= MAX_INDEXED_USES;
        if !is_close && right.as_int().is_none() {
            return None;
        }
        self.sum(left, right, address.offset.into())
    }

    /// The memory that a pointer points at.
    pub(super) fn pointee(&mut self, pointer: Operand) -> Mem {
        let mut displacement = 0;
        let base = self.absorb_addend(pointer, 1, &mut displacement);
        self.memory_operand(Sum::without_index(base, displacement), Type::I64)
    }

    /// Takes `left + right + displacement` apart as far as it pays.
    pub(super) fn sum(&self, left: Operand, right: Operand, displacement: i64) -> Option<Sum> {
        let Operand::Int(value) = right else {
            return Some(self.indexed_sum(left, right, displacement));
        };
        let mut displacement = displacement.checked_add(value)?;
        if displacement.unsigned_abs() >= MAX_DISPLACEMENT {
            return None;
        }
        let base = self.absorb_addend(left, 1, &mut displacement);
        match self.build.sole_binary(base, BinaryOp::Add) {
            Some([first, second @ Operand::Var(_)]) if self.is_local(base) => {
                Some(self.indexed_sum(first, second, displacement))
            }
            _ => Some(Sum::without_index(base, displacement)),
        }
    }

    /// Makes one of two terms the base, and the other the index.
    fn indexed_sum(&self, left: Operand, right: Operand, mut displacement: i64) -> Sum {
        let mut base = self.absorb_addend(left, 1, &mut displacement);
        let mut term = self.absorb_addend(right, 1, &mut displacement);
        let is_scaled = |operand| self.scaled(operand).is_some();
        if term.as_var().is_none() || (!is_scaled(term) && is_scaled(base)) {
            std::mem::swap(&mut base, &mut term);
        }
        let mut index = self.scaled(term).unwrap_or(ScaledIndex { term, scale: 1 });
        index.term = self.absorb_addend(index.term, index.scale.into(), &mut displacement);
        Sum {
            base,
            index: Some(index),
            displacement,
        }
    }

    /// Whether no call or branch lies between the definition of an operand and its uses.
    fn is_local(&self, operand: Operand) -> bool {
        operand
            .as_var()
            .is_some_and(|var| self.build.survey.facts.vars[var].is_local)
    }

    /// Moves a constant that is added to a term into the displacement, and gives what is left of the term.
    fn absorb_addend(&self, term: Operand, scale: i64, displacement: &mut i64) -> Operand {
        if let Some([left, Operand::Int(value)]) = self.build.sole_binary(term, BinaryOp::Add)
            && is_small_offset(value)
            && displacement.unsigned_abs() < MAX_DISPLACEMENT
        {
            *displacement += value * scale;
            return left;
        }
        term
    }

    /// Recognizes a multiplication that an address can do.
    fn scaled(&self, product: Operand) -> Option<ScaledIndex> {
        let &Inst::Binary {
            op, left, right, ..
        } = self.build.definition_in_loop(product)?
        else {
            return None;
        };
        let scale = match (op, right) {
            (BinaryOp::Shl, Operand::Int(count @ 1..=3)) => 1 << count,
            (BinaryOp::Mul, Operand::Int(factor @ (2 | 4 | 8))) => factor as u8,
            _ => return None,
        };
        Some(ScaledIndex { term: left, scale })
    }

    /// Asks for the registers of a sum. The displacement must fit 32 bits.
    pub(super) fn memory_operand(&mut self, sum: Sum, ty: Type) -> Mem {
        let near = |offset: i32| {
            let total = sum.displacement + i64::from(offset);
            is_small_offset(total).then_some(total)
        };
        let mem = match sum.base {
            Operand::Slot(slot, offset) if let Some(total) = near(offset) => {
                let object = self.argument_objects.get(&Operand::Slot(slot, 0));
                object
                    .copied()
                    .unwrap_or(Mem::new(Base::Slot(slot.raw()), 0))
                    .plus(total as i32)
            }
            base if let Some(object) = self.argument_objects.get(&base)
                && let Some(total) = near(0) =>
            {
                object.plus(total as i32)
            }
            Operand::Global(global, offset) if let Some(total) = near(offset) => {
                if sum.index.is_none() && is_addressed_directly(self.build.module, global) {
                    Mem::new(Base::Global(global), total as i32)
                } else if has_absolute_addresses(self.build.module) {
                    Mem::new(Base::Absolute(global), total as i32)
                } else {
                    Mem::at(self.reg(Operand::Global(global, 0), ty), total as i32)
                }
            }
            base => Mem::at(self.reg(base, ty), sum.displacement as i32),
        };
        match sum.index {
            Some(index) => mem.indexed(self.reg(index.term, ty), index.scale),
            None => mem,
        }
    }
}
