//! Writing a run of new instructions at one place in a function.

use limpide_ir::{
    Access, Address, Arg, BinaryOp, Call, CallFlags, Function, GlobalId, Inst, InstId, Intrinsic,
    IntrinsicCall, Operand, Type, Var,
};

/// Every target that has the sanitizer has addresses of this type.
pub const WORD: Type = Type::I64;

pub struct Inserter<'a> {
    pub func: &'a mut Function,
    next: InstId,
}

impl Inserter<'_> {
    pub fn before(func: &mut Function, next: InstId) -> Inserter<'_> {
        Inserter { func, next }
    }

    pub fn push(&mut self, inst: Inst) {
        self.func.insert_before(self.next, inst);
    }

    pub fn compute(&mut self, ty: Type, make: impl FnOnce(Var) -> Inst) -> Operand {
        crate::edit::compute_before(self.func, self.next, ty, make)
    }

    pub fn binary(&mut self, op: BinaryOp, left: Operand, right: Operand) -> Operand {
        self.compute(WORD, |dst| Inst::binary(dst, op, WORD, left, right))
    }

    /// The address `bytes` after `base`.
    pub fn displaced(&mut self, base: Operand, bytes: i64) -> Operand {
        match base.displaced(bytes) {
            Some(address) => address,
            None if bytes == 0 => base,
            None => self.binary(BinaryOp::Add, base, Operand::Int(bytes)),
        }
    }

    pub fn load(&mut self, address: Address, access: Access) -> Operand {
        self.compute(access.ty.widened(), |dst| Inst::Load {
            dst,
            address,
            access,
        })
    }

    /// No code of the program reads what the sanitizer stores, so the store is volatile.
    pub fn store(&mut self, base: Operand, offset: i32, ty: Type, value: Operand) {
        self.push(Inst::Store {
            address: Address { base, offset }.normalized(),
            value,
            access: Access {
                volatile: true,
                ..Access::plain(ty)
            },
        });
    }

    /// One that gives an address.
    pub fn intrinsic(&mut self, op: Intrinsic, args: &[Operand]) -> Operand {
        self.compute(WORD, |dst| {
            Inst::Intrinsic(Box::new(IntrinsicCall {
                op,
                args: args.into(),
                dst: Some(dst),
            }))
        })
    }

    pub fn call(&mut self, callee: GlobalId, args: &[Operand]) {
        self.push(call(callee, args, None));
    }

    pub fn call_for_address(&mut self, callee: GlobalId, args: &[Operand]) -> Operand {
        self.compute(WORD, |dst| call(callee, args, Some(dst)))
    }
}

fn call(callee: GlobalId, args: &[Operand], result: Option<Var>) -> Inst {
    Inst::Call(Box::new(Call {
        callee: Operand::Global(callee, 0),
        args: args.iter().map(|&arg| Arg::scalar(WORD, arg)).collect(),
        results: result.into_iter().collect(),
        flags: CallFlags::empty(),
        exception: None,
        likely_callee: None,
    }))
}
