//! Vectors computed sixteen bytes at a time, where the target has the operation. Each method here answers `None`
//! otherwise, and [`super::vector`] then works lane by lane.

use super::Lowering;
use super::arithmetic::{float_cond, float_op, integer_cond, integer_op};
use super::value::{Rvalue, ValueClass};
use crate::tree::{BinaryOp, ExprId, UnaryOp};
use crate::types::Type;
use limpide_ir::Type::V128;
use limpide_ir::{
    self as ir, Access, Address, Inst, Intrinsic, LaneOp, Operand, VectorBytes, VectorOp,
    VectorWidth, ZERO_BYTE,
};
use smallvec::SmallVec;

const PART_BYTES: u64 = 16;
/// A larger vector is better served by a loop.
const MOST_PARTS: u64 = 16;

#[derive(Clone, Copy)]
enum PackedArgument {
    Vector(Address),
    Scalar(Operand),
}

impl Lowering<'_> {
    /// The lanes of a vector that is made of whole parts.
    fn packed_lane(&self, ty: Type) -> Option<ir::Type> {
        let size = self.types.size_of(ty);
        let lane = self.repr(self.element_type(ty));
        let is_whole = size.is_multiple_of(PART_BYTES) && size <= MOST_PARTS * PART_BYTES;
        (is_whole && matches!(lane.class, ValueClass::Int | ValueClass::Float))
            .then_some(lane.memory)
    }

    /// Applies an operation to each part of its arguments.
    fn in_parts(&mut self, op: VectorOp, ty: Type, arguments: &[PackedArgument]) -> Option<Rvalue> {
        op.cost(
            VectorWidth::V128,
            self.target,
            self.code.func.settings.features,
        )?;
        let result = self.temporary(ty);
        for offset in (0..self.types.size_of(ty) as i64).step_by(PART_BYTES as usize) {
            let value = self.on_part(op, arguments, offset);
            let part = self.displaced(result, offset);
            self.code.store(part, value, Access::plain(V128));
        }
        Some(Rvalue::Memory(result))
    }

    fn on_part(&mut self, op: VectorOp, arguments: &[PackedArgument], offset: i64) -> Operand {
        let fetch = |&argument: &PackedArgument| match argument {
            PackedArgument::Scalar(value) => value,
            PackedArgument::Vector(vector) => {
                let part = self.displaced(vector, offset);
                self.code.load(part, Access::plain(V128))
            }
        };
        let args: SmallVec<[Operand; 3]> = arguments.iter().map(fetch).collect();
        self.code.vector(op, VectorWidth::V128, &args)
    }

    pub(super) fn packed_splat(&mut self, lane: Rvalue, ty: Type) -> Option<Rvalue> {
        self.in_parts(
            VectorOp::Splat(self.packed_lane(ty)?),
            ty,
            &[PackedArgument::Scalar(lane.scalar())],
        )
    }

    pub(super) fn packed_unary(
        &mut self,
        op: UnaryOp,
        ty: Type,
        vector: Address,
    ) -> Option<Rvalue> {
        let op = if op == UnaryOp::Negate {
            LaneOp::Neg
        } else {
            LaneOp::Not
        };
        self.in_parts(
            VectorOp::Lanes(op, self.packed_lane(ty)?),
            ty,
            &[PackedArgument::Vector(vector)],
        )
    }

    pub(super) fn packed_binary(
        &mut self,
        op: BinaryOp,
        ty: Type,
        left: Address,
        right: Address,
    ) -> Option<Rvalue> {
        let lane = self.packed_lane(ty)?;
        let op = if lane.is_float() {
            float_op(op)
        } else {
            integer_op(op, self.repr(self.element_type(ty)).signed)
        };
        let (op, right) = match op {
            ir::BinaryOp::Shl => (LaneOp::Shl, self.uniform_count(right, ty)?),
            ir::BinaryOp::UShr => (LaneOp::UShr, self.uniform_count(right, ty)?),
            ir::BinaryOp::SShr => (LaneOp::SShr, self.uniform_count(right, ty)?),
            _ => (LaneOp::of(op)?, PackedArgument::Vector(right)),
        };
        self.in_parts(
            VectorOp::Lanes(op, lane),
            ty,
            &[PackedArgument::Vector(left), right],
        )
    }

    /// The scalar that a shift's counts were made from, if the latest code is what made them.
    fn uniform_count(&mut self, counts: Address, ty: Type) -> Option<PackedArgument> {
        let func = &self.code.func;
        let mut latest = func
            .insts_backwards(self.code.current()?)
            .map(|id| &func[id]);
        let (Inst::Store { address, value, .. }, Inst::Intrinsic(call)) =
            (latest.next()?, latest.next()?)
        else {
            return None;
        };
        let Intrinsic::Vector(VectorOp::Splat(lane), _) = call.op else {
            return None;
        };
        let is_source = counts.displaced((self.types.size_of(ty) - PART_BYTES) as i64)
            == Some(*address)
            && call.dst == value.as_var();
        let count =
            Some(call.args[0]).filter(|_| is_source && Some(lane) == self.packed_lane(ty))?;
        drop(latest);
        Some(PackedArgument::Scalar(self.code.resize(
            count,
            lane.widened(),
            ir::Type::I32,
            false,
        )))
    }

    pub(super) fn packed_comparison(
        &mut self,
        op: BinaryOp,
        ty: Type,
        left: Address,
        right: Address,
    ) -> Option<Rvalue> {
        let lane = self.packed_lane(ty)?;
        let cond = if lane.is_float() {
            float_cond(op)
        } else {
            integer_cond(op, self.repr(self.element_type(ty)).signed)
        };
        self.in_parts(
            VectorOp::Compare(cond, lane),
            ty,
            &[PackedArgument::Vector(left), PackedArgument::Vector(right)],
        )
    }

    pub(super) fn packed_conversion(
        &mut self,
        vector: Address,
        from: Type,
        to: Type,
    ) -> Option<Rvalue> {
        let is_signed = |ty| self.repr(self.element_type(ty)).signed;
        let op = match (self.packed_lane(from)?, self.packed_lane(to)?) {
            (lane @ ir::Type::I32, float @ ir::Type::F32)
            | (lane @ ir::Type::I64, float @ ir::Type::F64)
                if is_signed(from) =>
            {
                VectorOp::Convert(ir::Conversion::SignedToFloat, lane, float)
            }
            (ir::Type::F32, ir::Type::I32) if is_signed(to) => {
                VectorOp::Convert(ir::Conversion::FloatToSigned, ir::Type::F32, ir::Type::I32)
            }
            _ => return None,
        };
        self.in_parts(op, to, &[PackedArgument::Vector(vector)])
    }

    /// Takes lanes of one or two vectors by number. There is none for a lane of zeros.
    pub(super) fn packed_shuffle(
        &mut self,
        vectors: &[ExprId],
        lanes: &[Option<u64>],
        ty: Type,
    ) -> Option<Rvalue> {
        let size = u64::from(self.packed_lane(ty)?.bytes());
        let mut types = vectors
            .iter()
            .map(|&vector| self.type_of(vector))
            .chain([ty]);
        if types.any(|ty| self.types.size_of(ty) != PART_BYTES) {
            return None;
        }
        let source = |byte: u64| {
            lanes[(byte / size) as usize]
                .map_or(ZERO_BYTE, |lane| (lane * size + byte % size) as u8)
        };
        let op = VectorOp::Shuffle(VectorBytes::from_fn(VectorWidth::V128, |byte| {
            source(byte as u64)
        }));
        op.cost(
            VectorWidth::V128,
            self.target,
            self.code.func.settings.features,
        )?;
        let arguments: SmallVec<[PackedArgument; 2]> = vectors
            .iter()
            .map(|&vector| PackedArgument::Scalar(self.vector_argument(vector)))
            .collect();
        self.in_parts(op, ty, &[arguments[0], arguments[arguments.len() - 1]])
    }

    /// Evaluates a scalar or a vector into a temporary, which the next argument's effects cannot change.
    pub(super) fn vector_argument(&mut self, expr: ExprId) -> Operand {
        match self.value(expr) {
            Rvalue::Memory(vector) => {
                self.load_vector(vector, self.types.size_of(self.type_of(expr)))
            }
            value => value.scalar(),
        }
    }

    /// A vector of 4 to 64 bytes. One of 4 or 8 is in the low part of a `V128`, with zeros above it.
    pub(super) fn load_vector(&mut self, address: Address, size: u64) -> Operand {
        if let Some(width) = VectorWidth::of_bytes(size) {
            return self.code.load(address, Access::plain(width.ty()));
        }
        let whole = short_vector(size);
        let bits = self.code.load(address, Access::plain(whole));
        self.code
            .vector(VectorOp::FromScalar(whole), VectorWidth::V128, &[bits])
    }

    /// The inverse of [`Self::load_vector`]: the value of type `ty` that a vector holds.
    pub(super) fn vector_result(&mut self, vector: Operand, ty: Type) -> Rvalue {
        let size = self.types.size_of(ty);
        let result = self.temporary(ty);
        if let Some(width) = VectorWidth::of_bytes(size) {
            self.code.store(result, vector, Access::plain(width.ty()));
        } else {
            let whole = short_vector(size);
            let bits = self
                .code
                .vector(VectorOp::Extract(whole, 0), VectorWidth::V128, &[vector]);
            self.code.store(result, bits, Access::plain(whole));
        }
        Rvalue::Memory(result)
    }

    /// `__builtin_vector_op`, whose first argument names an operation that the target has.
    pub(super) fn named_vector_operation(&mut self, arguments: &[ExprId], ty: Type) -> Rvalue {
        let (op, width) = self
            .unit
            .vector_operation(arguments[0])
            .expect("the name was checked");
        let arguments: SmallVec<[Operand; 3]> = arguments[1..]
            .iter()
            .map(|&argument| self.vector_argument(argument))
            .collect();
        let result = self.code.vector(op, width, &arguments);
        if op.result_type(width).is_vector() {
            self.vector_result(result, ty)
        } else {
            Rvalue::Scalar(result)
        }
    }
}

/// The scalar that carries a vector of 4 or 8 bytes: a float, since those live in the vector registers.
fn short_vector(size: u64) -> ir::Type {
    match size {
        4 => ir::Type::F32,
        8 => ir::Type::F64,
        _ => unreachable!("no register holds a vector of {size} bytes"),
    }
}
