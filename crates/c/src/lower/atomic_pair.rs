//! The `__sync` builtins on 128-bit integers, which `-mcx16` allows. Each comes down to `lock cmpxchg16b`, which is a
//! full barrier, so their memory orders play no part.

use super::Lowering;
use super::convert::U128_TYPE;
use super::value::{Halves, Rvalue};
use crate::tree::{AtomicOp, BinaryOp, Builtin, ExprId, UnaryOp};
use crate::types::Type;
use limpide_ir::Type::I64;
use limpide_ir::{
    AccessCheck, AccessKind, Address, AddressParts, Asm, AsmOperand, AsmPlace, Hint, Inst, Operand,
};

impl Lowering<'_> {
    pub(super) fn atomic_pair_access(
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
        let low = self.code.func.new_temp(I64);
        let high = self.code.func.new_temp(I64);
        let operand = |constraint: &str, place| AsmOperand {
            constraint: constraint.into(),
            ty: I64,
            place,
        };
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
        self.code.push(Inst::Asm(Box::new(Asm {
            template: Box::from(&b"lock cmpxchg16b (%4)"[..]),
            operands: vec![
                operand("+a", AsmPlace::InOut(expected.halves().low, low)),
                operand("+d", AsmPlace::InOut(expected.halves().high, high)),
                operand("b", AsmPlace::Input(new.halves().low)),
                operand("c", AsmPlace::Input(new.halves().high)),
                operand("r", AsmPlace::Input(object)),
            ],
            clobbers: vec!["cc".into(), "memory".into()],
            volatile: true,
            exits: None,
        })));
        Rvalue::Wide(Halves {
            low: low.into(),
            high: high.into(),
        })
    }
}
