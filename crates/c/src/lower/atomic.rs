//! `_Atomic` objects and the atomic builtins. An object of the size of an integer is accessed as one; any other goes
//! through the atomic support library.

use super::Lowering;
use super::assign::{Update, Want};
use super::value::{Rvalue, ValueClass};
use crate::constant;
use crate::tree::{AtomicOp, BinaryOp, Builtin, ExprId, FULL_BARRIER};
use crate::types::Type;
use limpide_ir::MemoryOrder::{self, Sequential};
use limpide_ir::{self as ir, Access, Address, Cond, Hint, Intrinsic, Operand, Test, UnaryOp};

/// `memory_order_seq_cst`
const SEQUENTIAL: (Rvalue, Type) = (Rvalue::Scalar(Operand::Int(5)), Type::INT);

/// An object that the processor can access atomically.
#[derive(Clone, Copy)]
struct AtomicObject {
    address: Operand,
    ty: ir::Type,
    order: MemoryOrder,
}

impl Lowering<'_> {
    fn cell(&mut self, address: Address, ty: Type) -> Option<AtomicObject> {
        let ty = ir::Type::int_of_size(self.types.size_of(ty))?;
        Some(AtomicObject {
            address: self.pointer_to(address),
            ty,
            order: Sequential,
        })
    }

    fn value_as_bits(&mut self, value: Rvalue, ty: Type, cell: AtomicObject) -> Operand {
        if self.repr(ty).is_int() {
            return value.scalar();
        }
        let address = self.spilled(value, ty);
        self.code.load(address, Access::plain(cell.ty))
    }

    fn bits_as_value(&mut self, bits: Operand, ty: Type, cell: AtomicObject) -> Rvalue {
        let repr = self.repr(ty);
        if repr.is_int() {
            return Rvalue::Scalar(self.received(bits, repr));
        }
        let address = self.temporary(ty);
        self.code.store(address, bits, Access::plain(cell.ty));
        self.load_at(address, ty)
    }

    /// Calls `__atomic_load` or its like on the objects at `addresses`.
    fn call_atomic(
        &mut self,
        name: &str,
        ty: Type,
        addresses: &[Address],
        orders: usize,
        result: Type,
    ) -> Rvalue {
        let mut arguments = vec![(Rvalue::Scalar(self.size_of(ty)), Type::SIZE)];
        arguments.extend(
            addresses
                .iter()
                .map(|&address| (Rvalue::Scalar(self.pointer_to(address)), Type::SIZE)),
        );
        arguments.extend(std::iter::repeat_n(SEQUENTIAL, orders));
        self.call_runtime(name, &arguments, result)
    }

    fn load_cell(&mut self, cell: AtomicObject) -> Operand {
        self.code.intrinsic(
            Intrinsic::AtomicLoad(cell.ty, cell.order),
            &[cell.address],
            Some(cell.ty.widened()),
        )
    }

    fn store_cell(&mut self, cell: AtomicObject, bits: Operand) {
        self.code.intrinsic(
            Intrinsic::AtomicStore(cell.ty, cell.order),
            &[cell.address, bits],
            None,
        );
    }

    /// Returns the old bits.
    fn update_cell(&mut self, cell: AtomicObject, op: ir::AtomicOp, bits: Operand) -> Operand {
        self.code.intrinsic(
            Intrinsic::AtomicUpdate(op, cell.ty, cell.order),
            &[cell.address, bits],
            Some(cell.ty.widened()),
        )
    }

    /// Returns the old bits, and a test that holds if the new ones were stored.
    fn compare_exchange(
        &mut self,
        cell: AtomicObject,
        expected: Operand,
        new: Operand,
    ) -> (Operand, Test) {
        let op = Intrinsic::AtomicCompareExchange(cell.ty, cell.order);
        let ty = cell.ty.widened();
        let old = self
            .code
            .intrinsic(op, &[cell.address, expected, new], Some(ty));
        (
            old,
            Test {
                cond: Cond::Eq,
                ty,
                left: old,
                right: expected,
            },
        )
    }

    /// Replaces the bits by what `change` makes of them, trying again if another thread came between. Returns the old.
    fn change_cell(
        &mut self,
        cell: AtomicObject,
        change: impl FnOnce(&mut Self, Operand) -> Operand,
    ) -> Operand {
        let again = self.code.new_block();
        let done = self.code.new_block();
        self.code.start(again);
        let old = self.load_cell(AtomicObject {
            order: MemoryOrder::Relaxed,
            ..cell
        });
        let new = change(self, old);
        let (_, stored) = self.compare_exchange(cell, old, new);
        self.code.branch(stored, done, again, Hint::Likely);
        self.code.resume(done);
        old
    }

    pub(super) fn load_atomic(&mut self, address: Address, ty: Type) -> Rvalue {
        if let Some(cell) = self.cell(address, ty) {
            let bits = self.load_cell(cell);
            return self.bits_as_value(bits, ty, cell);
        }
        let copy = self.temporary(ty);
        self.call_atomic("__atomic_load", ty, &[address, copy], 1, Type::VOID);
        self.load_at(copy, ty)
    }

    pub(super) fn store_atomic(&mut self, address: Address, ty: Type, value: Rvalue) {
        if let Some(cell) = self.cell(address, ty) {
            let bits = self.value_as_bits(value, ty, cell);
            return self.store_cell(cell, bits);
        }
        let from = self.spilled(value, ty);
        self.call_atomic("__atomic_store", ty, &[address, from], 1, Type::VOID);
    }

    /// A compound assignment, `++` or `--`.
    pub(super) fn update_atomic(&mut self, address: Address, update: Update, want: Want) -> Rvalue {
        let ty = update.target_ty;
        let repr = self.repr(update.target_ty);
        let is_sum = matches!(update.op, BinaryOp::Add | BinaryOp::Sub)
            && self.repr(update.value_ty).is_int();
        // Atomic arithmetic wraps, even on signed types.
        let overflow = std::mem::replace(
            &mut self.code.func.settings.signed_overflow,
            limpide_ir::SignedOverflow::Wraps,
        );
        let old = match self.cell(address, ty) {
            Some(cell) if is_sum && repr.class == ValueClass::Int && !repr.padded => {
                let difference = self.difference(update);
                let old = self.update_cell(cell, ir::AtomicOp::Add, difference);
                self.bits_as_value(old, ty, cell)
            }
            Some(cell) => {
                let old = self.change_cell(cell, |this, old| {
                    let old = this.bits_as_value(old, ty, cell);
                    let new = this.updated(old, update);
                    this.value_as_bits(new, ty, cell)
                });
                self.bits_as_value(old, ty, cell)
            }
            None => self.update_by_calls(address, update),
        };
        let result = if want == Want::New {
            self.updated(old, update)
        } else {
            old
        };
        self.code.func.settings.signed_overflow = overflow;
        result
    }

    /// What an addition or a subtraction adds to the bits of its target.
    fn difference(&mut self, update: Update) -> Operand {
        let zero = Operand::Int(0);
        if !self.repr(update.target_ty).is_pointer {
            return self.updated(Rvalue::Scalar(zero), update).scalar();
        }
        let bytes = self.scaled(update.value.scalar(), self.pointee_type(update.target_ty));
        let op = if update.op == BinaryOp::Add {
            AtomicOp::Add
        } else {
            AtomicOp::Sub
        };
        self.apply(op, self.pointer, zero, bytes)
    }

    fn update_by_calls(&mut self, address: Address, update: Update) -> Rvalue {
        let ty = update.target_ty;
        let expected = self.temporary(ty);
        let again = self.code.new_block();
        let done = self.code.new_block();
        self.call_atomic("__atomic_load", ty, &[address, expected], 1, Type::VOID);
        self.code.start(again);
        let old = self.load_at(expected, ty);
        let new = self.updated(old, update);
        let new = self.spilled(new, ty);
        let stored = self.call_atomic(
            "__atomic_compare_exchange",
            ty,
            &[address, expected, new],
            2,
            Type::BOOL,
        );
        self.code.branch(
            Test::nonzero(ir::Type::I32, stored.scalar()),
            done,
            again,
            Hint::Likely,
        );
        self.code.resume(done);
        old
    }

    /// An order that is only known at run time is taken to be the strongest.
    pub(super) fn memory_order(&mut self, order: ExprId) -> MemoryOrder {
        match constant::integer(self.unit, order) {
            Some(0) => MemoryOrder::Relaxed,
            Some(1 | 2) => MemoryOrder::Acquire,
            Some(3) => MemoryOrder::Release,
            Some(4) => MemoryOrder::AcquireRelease,
            _ => {
                self.effect(order);
                Sequential
            }
        }
    }

    pub(super) fn atomic_builtin(
        &mut self,
        expr: ExprId,
        builtin: Builtin,
        arguments: &[ExprId],
    ) -> Rvalue {
        let ty = self.pointee_type(self.type_of(arguments[0])).unqualified();
        let is_barrier =
            constant::integer(self.unit, arguments[arguments.len() - 1]) == Some(FULL_BARRIER);
        let value = match self.repr(ty).class {
            ValueClass::Wide if is_barrier => return self.sync_pair(expr, builtin, arguments, ty),
            ValueClass::Wide => return self.atomic_pair(expr, builtin, arguments, ty),
            _ => self.atomic_access(expr, builtin, arguments, ty),
        };
        if is_barrier && !limpide_abi::Platform::of(self.target).atomic_updates_are_barriers {
            self.code.intrinsic(Intrinsic::Fence(Sequential), &[], None);
        }
        value
    }

    fn atomic_access(
        &mut self,
        expr: ExprId,
        builtin: Builtin,
        arguments: &[ExprId],
        ty: Type,
    ) -> Rvalue {
        let address = self.scalar(arguments[0]);
        let mut cell = AtomicObject {
            address,
            ty: self.repr(ty).memory,
            order: Sequential,
        };
        if builtin == Builtin::AtomicCompareExchange {
            return self.compare_exchange_builtin(cell, arguments);
        }
        let value = if builtin == Builtin::AtomicLoad {
            Operand::Undefined
        } else {
            self.scalar(arguments[1])
        };
        cell.order = self.memory_order(arguments[arguments.len() - 1]);
        self.code.at = self.unit[expr].at;
        let bits = match builtin {
            Builtin::AtomicFetchThen(op) => self.fetch_and_apply(cell, op, value),
            Builtin::AtomicThenFetch(op) => {
                let old = self.fetch_and_apply(cell, op, value);
                let new = self.apply(op, cell.ty.widened(), old, value);
                if self.repr(ty).is_pointer {
                    self.integer_as_address(new)
                } else {
                    new
                }
            }
            Builtin::AtomicLoad => self.load_cell(cell),
            _ => {
                self.store_cell(cell, value);
                return Rvalue::Void;
            }
        };
        self.bits_as_value(bits, ty, cell)
    }

    fn fetch_and_apply(&mut self, cell: AtomicObject, op: AtomicOp, value: Operand) -> Operand {
        let ty = cell.ty.widened();
        match op {
            AtomicOp::Exchange => self.update_cell(cell, ir::AtomicOp::Exchange, value),
            AtomicOp::Add | AtomicOp::Sub => {
                let difference = self.apply(op, ty, Operand::Int(0), value);
                self.update_cell(cell, ir::AtomicOp::Add, difference)
            }
            _ => self.change_cell(cell, |this, old| this.apply(op, ty, old, value)),
        }
    }

    fn apply(&mut self, op: AtomicOp, ty: ir::Type, old: Operand, value: Operand) -> Operand {
        let plain = match op {
            AtomicOp::Exchange => return value,
            AtomicOp::Add => ir::BinaryOp::Add,
            AtomicOp::Sub => ir::BinaryOp::Sub,
            AtomicOp::And | AtomicOp::Nand => ir::BinaryOp::And,
            AtomicOp::Or => ir::BinaryOp::Or,
            AtomicOp::Xor => ir::BinaryOp::Xor,
        };
        let result = self.code.binary(plain, ty, old, value);
        if op == AtomicOp::Nand {
            self.code.unary(UnaryOp::Not, ty, result)
        } else {
            result
        }
    }

    fn compare_exchange_builtin(&mut self, cell: AtomicObject, arguments: &[ExprId]) -> Rvalue {
        let expected_address = self.scalar(arguments[1]).into();
        let new = self.scalar(arguments[2]);
        self.effect(arguments[3]);
        // One order serves for both outcomes, so it must be as strong as each.
        let order = match (
            self.memory_order(arguments[4]),
            self.memory_order(arguments[5]),
        ) {
            (order, MemoryOrder::Relaxed) | (MemoryOrder::Relaxed, order) => order,
            (on_success, on_failure) if on_success == on_failure => on_success,
            _ => Sequential,
        };
        let expected = self.code.load(expected_address, Access::plain(cell.ty));
        let (old, stored) = self.compare_exchange(AtomicObject { order, ..cell }, expected, new);
        let failed = self.code.new_block();
        let done = self.code.new_block();
        self.code.branch(stored, done, failed, Hint::None);
        self.code.resume(failed);
        self.code
            .store(expected_address, old, Access::plain(cell.ty));
        self.code.resume(done);
        Rvalue::Scalar(self.code.compare(stored))
    }
}
