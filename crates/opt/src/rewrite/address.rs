//! Rules for sums that are addresses, and for conversions between addresses and numbers.
//!
//! The base of an address stays on the left, since that says which object it lies in. Adding a constant keeps an
//! address in its object anyway, so those sums are left to the rules for integers.

use super::ComputedBy::*;
use super::Rewrite::*;
use super::{Fired, Rewriter};
use limpide_ir::BinaryOp::{self, Add, Sub};
use limpide_ir::Conversion::{AddressToInteger, IntegerToAddress};
use limpide_ir::Operand::{self, Global, Int, Slot};
use limpide_ir::{Inst, Type, UnaryOp};

impl Rewriter<'_> {
    /// `base + offset` or `base - offset`, where neither is a number.
    pub(super) fn address(
        &mut self,
        op: BinaryOp,
        ty: Type,
        base: Operand,
        offset: Operand,
    ) -> Fired {
        let opposite = if op == Add { Sub } else { Add };
        Some(match (self.computed_by(base), self.computed_by(offset)) {
            (_, Un(UnaryOp::Neg, y)) => ("negated-offset", Address(opposite, base, y)),
            (Op(inner, x, y), _) if inner == opposite && y == offset => ("undo-offset", Use(x)),
            (Op(Add, x, Int(c)), _) if self.is_single_use(base) => (
                "base-constant-outwards",
                Binary(Add, self.emit_address(op, ty, x, offset), Int(c)),
            ),
            (_, Op(Add, y, Int(c))) if self.is_single_use(offset) => (
                "offset-constant-outwards",
                Binary(op, self.emit_address(op, ty, base, y), Int(c)),
            ),
            _ if let Global(_, c @ 1..) | Slot(_, c @ 1..) = base => {
                let start = base.displaced(-i64::from(c))?;
                (
                    "base-displacement-outwards",
                    Binary(Add, self.emit_address(op, ty, start, offset), Int(c.into())),
                )
            }
            _ => return None,
        })
    }

    /// The low bits of an address in a slot follow from its alignment.
    pub(super) fn bits_of_slot(&self, slot: limpide_ir::Slot, offset: i32, mask: i64) -> Fired {
        let is_known = (0..self.func.slots[slot].align.into()).contains(&mask);
        is_known.then_some(("aligned-slot", Use(Int(i64::from(offset) & mask))))
    }

    /// The opposite round trip must stay: it gives an address that may reach more than the first could.
    pub(super) fn address_to_integer(&mut self, ty: Type, address: Operand) -> Fired {
        Some(match self.computed_by(address) {
            Conv(IntegerToAddress, _, number) => ("undo-address", Use(number)),
            Op(Add, base, Int(c)) if self.is_single_use(address) => (
                "convert-the-base",
                Binary(
                    Add,
                    self.emit_convert(AddressToInteger, ty, ty, base),
                    Int(c),
                ),
            ),
            _ if let Global(_, c @ 1..) | Slot(_, c @ 1..) = address => {
                let start =
                    self.emit_convert(AddressToInteger, ty, ty, address.displaced(-i64::from(c))?);
                ("convert-the-start", Binary(Add, start, Int(c.into())))
            }
            _ => return None,
        })
    }

    fn emit_address(&mut self, op: BinaryOp, ty: Type, base: Operand, offset: Operand) -> Operand {
        self.emit_inst(ty, |dst| Inst::address(dst, op, ty, base, offset))
    }
}
