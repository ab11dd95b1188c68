//! Writing vector code, and the scalar code around it, before one instruction.

use super::operation;
use crate::edit::compute_before;
use limpide_ir::{
    Access, Address, BinaryOp, Conversion, Function, Inst, InstId, Operand, Select, Test, Type,
    UnaryOp, Var, VectorBytes, VectorOp, VectorWidth,
};

pub(crate) struct VectorWriter<'a> {
    pub func: &'a mut Function,
    /// New instructions go before this one.
    pub site: InstId,
}

impl VectorWriter<'_> {
    pub fn compute(&mut self, ty: Type, make: impl FnOnce(Var) -> Inst) -> Operand {
        compute_before(self.func, self.site, ty, make)
    }

    pub fn push(&mut self, inst: Inst) {
        self.func.insert_before(self.site, inst);
    }

    pub fn assign(&mut self, dst: Var, value: Operand) {
        self.push(Inst::Copy { dst, value });
    }

    pub fn vector(&mut self, op: VectorOp, width: VectorWidth, args: &[Operand]) -> Operand {
        self.compute(op.result_type(width), |dst| operation(dst, op, width, args))
    }

    pub fn constant(&mut self, bytes: VectorBytes) -> Operand {
        let width = VectorWidth::holding(bytes.len());
        self.vector(VectorOp::Constant(bytes), width, &[])
    }

    /// The lower and the upper half of a vector that has them.
    pub fn halves(&mut self, vector: Operand, width: VectorWidth) -> [Operand; 2] {
        let half = width.half().expect("the vector is wide");
        [0, 1].map(|index| match vector {
            Operand::Undefined => vector,
            _ => self.vector(VectorOp::Part(half, index), width, &[vector]),
        })
    }

    /// Narrow integers are zero-extended.
    pub fn load(&mut self, address: Address, access: Access) -> Operand {
        self.compute(access.ty.widened(), |dst| Inst::Load {
            dst,
            address,
            access,
        })
    }

    pub fn store(&mut self, address: Address, value: Operand, access: Access) {
        self.push(Inst::Store {
            address,
            value,
            access,
        });
    }

    pub fn unary(&mut self, op: UnaryOp, ty: Type, value: Operand) -> Operand {
        self.compute(ty, |dst| Inst::Unary { dst, op, ty, value })
    }

    pub fn binary(&mut self, op: BinaryOp, ty: Type, left: Operand, right: Operand) -> Operand {
        self.compute(ty, |dst| Inst::binary(dst, op, ty, left, right))
    }

    pub fn convert(&mut self, op: Conversion, from: Type, to: Type, value: Operand) -> Operand {
        self.compute(to, |dst| Inst::Convert {
            dst,
            op,
            from,
            to,
            value,
        })
    }

    pub fn select(&mut self, ty: Type, test: Test, then: Operand, otherwise: Operand) -> Operand {
        self.compute(ty, |dst| {
            Inst::Select(Box::new(Select {
                dst,
                test,
                then,
                otherwise,
            }))
        })
    }

    /// What a load with this access, into a variable of type `ty`, reads of lane `index` of a vector.
    pub fn loaded_lane(
        &mut self,
        vector: Operand,
        width: VectorWidth,
        index: u8,
        access: Access,
        ty: Type,
    ) -> Operand {
        let lane = self.vector(VectorOp::Extract(access.ty, index), width, &[vector]);
        match ty {
            _ if ty == access.ty => lane,
            _ if access.signed => self.convert(Conversion::SignExtend, access.ty, ty, lane),
            Type::I32 => lane,
            _ => self.convert(Conversion::ZeroExtend, access.ty, ty, lane),
        }
    }

    /// The value of a store, as the scalar for a lane of the stored type. A narrow store may be given 64 bits, but a
    /// vector operation may not.
    pub fn stored_lane(&mut self, value: Operand, lane: Type, pointer: Type) -> Operand {
        let own = match value {
            Operand::Int(constant) => return Operand::int(lane, constant),
            Operand::Var(var) => self.func.type_of(var),
            Operand::Global(..) | Operand::Slot(..) => pointer,
            _ => return value,
        };
        if own == Type::I64 && lane != Type::I64 {
            self.convert(Conversion::Truncate, own, Type::I32, value)
        } else {
            value
        }
    }

    /// The location `bytes` further on.
    pub fn displaced(&mut self, address: Address, bytes: usize, pointer: Type) -> Address {
        address.displaced(bytes as i64).unwrap_or_else(|| {
            let distance = Operand::Int(bytes as i64);
            let base = self.binary(BinaryOp::Add, pointer, address.base, distance);
            Address { base, ..address }
        })
    }
}
