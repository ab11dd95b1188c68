//! The atomic builtins on 128-bit integers, as GCC has them.
//!
//! The `__atomic` ones call libatomic, which knows what the processor can do: a compare-and-swap cannot even load from
//! read-only memory. The `__sync` ones are loops around that instruction, which x86-64 has with `-mcx16`. It is a full
//! barrier, so their memory orders play no part.

use super::Lowering;
use super::call::ArgumentValues;
use super::convert::U128_TYPE;
use super::value::{Halves, Rvalue};
use crate::tree::{AtomicOp, BinaryOp, Builtin, ExprId, UnaryOp};
use crate::types::Type;
use limpide_abi::Platform;
use limpide_ir::Type::I64;
use limpide_ir::{AccessCheck, AccessKind, Address, AddressParts, AsmPlace, Hint, Operand};

impl Lowering<'_> {
    /// An `__atomic` builtin.
    pub(super) fn atomic_pair(
        &mut self,
        expr: ExprId,
        builtin: Builtin,
        arguments: &[ExprId],
        ty: Type,
    ) -> Rvalue {
        let mut values = ArgumentValues::new();
        self.evaluate_arguments(arguments, &mut values);
        self.code.at = self.unit[expr].at;
        let (name, result) = match builtin {
            Builtin::AtomicLoad => ("load", U128_TYPE),
            Builtin::AtomicStore => ("store", Type::VOID),
            Builtin::AtomicCompareExchange => {
                // The library's is never weak.
                values.remove(3);
                ("compare_exchange", Type::BOOL)
            }
            Builtin::AtomicFetchThen(op) | Builtin::AtomicThenFetch(op) => {
                (update_name(op), U128_TYPE)
            }
            _ => unreachable!("{builtin:?} is not atomic"),
        };
        let mut value = self.call_runtime(&format!("__atomic_{name}_16"), &values, result);
        if let Builtin::AtomicThenFetch(op) = builtin {
            value = self.apply_to_pair(op, value, values[1].0);
        }
        match value {
            Rvalue::Wide(_) => self.convert(value, U128_TYPE, ty),
            _ => value,
        }
    }

    /// A `__sync` builtin.
    pub(super) fn sync_pair(
        &mut self,
        expr: ExprId,
        builtin: Builtin,
        arguments: &[ExprId],
        ty: Type,
    ) -> Rvalue {
        let object = self.scalar(arguments[0]);
        if builtin == Builtin::AtomicCompareExchange {
            let expected = self.scalar(arguments[1]).into();
            let new = self.value(arguments[2]);
            self.code.at = self.unit[expr].at;
            let old = self.load_at(expected, U128_TYPE);
            let seen = self.exchange_pair(object, old, new);
            self.store_at(expected, U128_TYPE, seen);
            let is_stored = self.compare(BinaryOp::Eq, U128_TYPE, seen, old);
            return Rvalue::Scalar(self.code.compare(is_stored));
        }
        let value = self.value(arguments[1]);
        self.code.at = self.unit[expr].at;
        let bits = match builtin {
            Builtin::AtomicFetchThen(op) => self.update_pair(object, op, value),
            Builtin::AtomicThenFetch(op) => {
                let old = self.update_pair(object, op, value);
                self.apply_to_pair(op, old, value)
            }
            Builtin::AtomicStore => {
                self.update_pair(object, AtomicOp::Exchange, value);
                return Rvalue::Void;
            }
            _ => unreachable!("no `__sync` function is {builtin:?}"),
        };
        self.convert(bits, U128_TYPE, ty)
    }

    /// Tries again until no other thread has come between. Returns the old value.
    fn update_pair(&mut self, object: Operand, op: AtomicOp, value: Rvalue) -> Rvalue {
        let again = self.code.new_block();
        let done = self.code.new_block();
        // The first guess may be torn, and then the exchange fails and gives a better one.
        let first_guess = self.load_at(Address::from(object), U128_TYPE);
        let guess = self.copied(first_guess, U128_TYPE);
        self.code.start(again);
        let old = self.load_at(guess, U128_TYPE);
        let new = self.apply_to_pair(op, old, value);
        let seen = self.exchange_pair(object, old, new);
        self.store_at(guess, U128_TYPE, seen);
        let is_stored = self.compare(BinaryOp::Eq, U128_TYPE, seen, old);
        self.code.branch(is_stored, done, again, Hint::Likely);
        self.code.resume(done);
        old
    }

    fn apply_to_pair(&mut self, op: AtomicOp, old: Rvalue, value: Rvalue) -> Rvalue {
        let plain = match op {
            AtomicOp::Exchange => return value,
            AtomicOp::Add => BinaryOp::Add,
            AtomicOp::Sub => BinaryOp::Sub,
            AtomicOp::And | AtomicOp::Nand => BinaryOp::BitAnd,
            AtomicOp::Or => BinaryOp::BitOr,
            AtomicOp::Xor => BinaryOp::BitXor,
        };
        let result = self.binary(plain, U128_TYPE, old, value);
        if op == AtomicOp::Nand {
            return self.unary(UnaryOp::Complement, U128_TYPE, result);
        }
        result
    }

    /// Stores `new` in the object if that holds `expected`. Returns what it held.
    fn exchange_pair(&mut self, object: Operand, expected: Rvalue, new: Rvalue) -> Rvalue {
        let exchange = Platform::of(self.target).pair_exchange;
        let exchange = exchange.expect("the checker allows pairs only where there is one");
        if !(exchange.is_available)(self.code.func.settings.features) {
            // As with GCC, the program may define this function; no library does.
            let arguments = [
                (Rvalue::Scalar(object), Type::SIZE),
                (expected, U128_TYPE),
                (new, U128_TYPE),
            ];
            return self.call_runtime("__sync_val_compare_and_swap_16", &arguments, U128_TYPE);
        }
        // The address sanitizer does not look into assembly.
        let sanitizing = self.code.func.settings.sanitizing;
        if sanitizing.has_part(AddressParts::WRITES) {
            let check = AccessCheck {
                kind: AccessKind::Write,
                size: 16,
                is_aligned: true,
            };
            self.code.push(check.at(object.into()));
        }
        let low = self.code.func.new_temp(I64);
        let high = self.code.func.new_temp(I64);
        let places = [
            AsmPlace::Output(low),
            AsmPlace::Output(high),
            AsmPlace::Input(expected.halves().low),
            AsmPlace::Input(expected.halves().high),
            AsmPlace::Input(new.halves().low),
            AsmPlace::Input(new.halves().high),
            AsmPlace::Input(object),
        ];
        self.own_assembly(&exchange.code, &places);
        Rvalue::Wide(Halves {
            low: low.into(),
            high: high.into(),
        })
    }
}

/// The middle of the name of libatomic's function, which returns the old value.
fn update_name(op: AtomicOp) -> &'static str {
    match op {
        AtomicOp::Exchange => "exchange",
        AtomicOp::Add => "fetch_add",
        AtomicOp::Sub => "fetch_sub",
        AtomicOp::And => "fetch_and",
        AtomicOp::Or => "fetch_or",
        AtomicOp::Xor => "fetch_xor",
        AtomicOp::Nand => "fetch_nand",
    }
}
