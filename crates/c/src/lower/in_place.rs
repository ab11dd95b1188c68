//! Building a value in the object that it is meant for, and not in a temporary that is then copied. A recursion whose
//! frames hold large structures would otherwise need twice the stack.
//!
//! ```text
//!     struct big x = make();          make(&x)
//!     return c ? make() : other();    if c: make(result) else: other(result)
//!     x = (struct big){n};            clear x; x.first = n
//! ```
//!
//! That is right only if nothing can see the object while it is half built. Such an object is *private*.

use super::Lowering;
use super::call::ResultDestination;
use super::place::Lvalue;
use super::sanitize::Usage;
use crate::tree::{ExprId, ExprKind, InitialValue, Initializer, LocalFlags, LocalId};
use crate::types::Type;
use limpide_ir::Address;

/// The optimizer removes the temporaries of values up to this size by itself.
const LARGEST_COPIED: u64 = 128;
const DEEPEST_INSPECTED: u32 = 16;

impl Lowering<'_> {
    #[inline]
    pub(super) fn initialize_local(&mut self, id: LocalId, value: ExprId) {
        let local = &self.unit[id];
        let place = self.local_place(id);
        if local.ty.is_volatile() {
            let value = self.value(value);
            return self.store(place, local.ty, value);
        }
        let is_private = !local.flags.contains(LocalFlags::ADDRESS_TAKEN)
            || local.flags.contains(LocalFlags::PRIVATE_WHILE_INITIALIZED)
                && self.is_large(local.ty);
        self.initialize(place, value, is_private);
    }

    /// Gives `place` the value of `expr`, with a plain store. If the place `is_private`, the value may be built there.
    pub(super) fn initialize(&mut self, place: Lvalue, expr: ExprId, is_private: bool) {
        let unit = self.unit;
        let node = &unit[expr];
        let value = match (node.kind, place) {
            (ExprKind::Call(callee, arguments), Lvalue::Memory(object))
                if self.repr(node.ty).is_in_memory() =>
            {
                let destination = ResultDestination {
                    address: object.address,
                    is_private,
                };
                self.call(expr, callee, &unit[arguments], Some(destination))
            }
            (ExprKind::Conditional(condition, then, otherwise), Lvalue::Memory(_))
                if is_private && self.is_large(node.ty) =>
            {
                return self.either(condition, Some(then), Some(otherwise), |this, arm| {
                    this.initialize(place, arm, true)
                });
            }
            (ExprKind::CompoundLiteral(_, steps), Lvalue::Memory(object))
                if is_private && self.is_large(node.ty) =>
            {
                return self.build_literal(object.address, node.ty, &unit[steps]);
            }
            _ => self.value(expr),
        };
        if self.code.is_reachable() {
            self.store(place, node.ty.unqualified(), value);
        }
    }

    /// Whether `target = (ty){steps}` needs no temporary, because no step can read the target.
    pub(super) fn can_assign_in_place(&self, ty: Type, steps: &[Initializer]) -> bool {
        let is_blind = |step: &Initializer| match step.value {
            InitialValue::Expr(value) | InitialValue::Bits(value, _) => {
                self.reads_no_memory(value, 0)
            }
            InitialValue::Bytes(_) | InitialValue::Zero(_) | InitialValue::Repeat { .. } => true,
        };
        self.is_large(ty) && steps.iter().all(is_blind)
    }

    pub(super) fn assign_in_place(&mut self, target: ExprId, steps: &[Initializer]) {
        let address = self.place_for(target, Usage::Store).object().address;
        self.build_literal(address, self.type_of(target), steps);
    }

    fn build_literal(&mut self, address: Address, ty: Type, steps: &[Initializer]) {
        if self.code.is_reachable() {
            self.initialize_memory(address, ty, steps);
        }
    }

    fn is_large(&self, ty: Type) -> bool {
        self.types.size_of(ty) > LARGEST_COPIED && !ty.is_volatile() && !ty.is_atomic()
    }

    /// Whether an expression only computes with constants, addresses and scalars that no pointer reaches.
    fn reads_no_memory(&self, expr: ExprId, depth: u32) -> bool {
        use ExprKind::*;
        let holds_for =
            |operand| depth < DEEPEST_INSPECTED && self.reads_no_memory(operand, depth + 1);
        match self.unit[expr].kind {
            Int(_) | WideInt(_) | Float(_) | Enumerator(_) => true,
            Local(local) => {
                let local = &self.unit[local];
                self.repr(local.ty).is_scalar() && !local.flags.contains(LocalFlags::ADDRESS_TAKEN)
            }
            AddressOf(object) | Decay(object) => {
                matches!(self.unit[object].kind, Local(_) | Global(_) | String(_))
            }
            Convert(operand) | Cast(operand) | Unary(_, operand) => holds_for(operand),
            Binary(_, left, right) | PointerAdd(left, right) | PointerSub(left, right) => {
                holds_for(left) && holds_for(right)
            }
            _ => false,
        }
    }
}
