//! Vectors computed whole, by the IR's vector operations. The optimizer later splits what a function's features lack.
//!
//! A vector of 4 or 8 bytes is computed in the low part of a `V128`, and one of more than 64 in parts of that size.
//! Each method here answers `None` if the IR has no such operation, and [`super::vector`] then works lane by lane.

use super::Lowering;
use super::arithmetic::{float_cond, float_op, integer_cond, integer_op};
use super::value::{Rvalue, ValueClass};
use crate::tree::{BinaryOp, ExprId, UnaryOp};
use crate::types::Type;
use limpide_ir::{
    self as ir, Access, Address, Cond, Conversion, Inst, Intrinsic, LaneOp, Operand, VectorBytes,
    VectorOp, VectorWidth, ZERO_BYTE,
};
use smallvec::SmallVec;

const SHORTEST: u64 = 4;
const PART_BYTES: u64 = 64;
/// A larger vector is better served by a loop.
const LONGEST: u64 = 4 * PART_BYTES;

#[derive(Clone, Copy)]
enum PackedArgument {
    Vector(Address),
    Scalar(Operand),
}

fn width_holding(size: u64) -> VectorWidth {
    VectorWidth::holding(size.min(PART_BYTES) as usize)
}

impl Lowering<'_> {
    /// The lanes of a vector that the IR can hold, whole or in parts.
    fn packed_lane(&self, ty: Type) -> Option<ir::Type> {
        let lane = self.repr(self.element_type(ty));
        let has_scalar_lanes = matches!(lane.class, ValueClass::Int | ValueClass::Float);
        let fits = (SHORTEST..=LONGEST).contains(&self.types.size_of(ty));
        (has_scalar_lanes && fits).then_some(lane.memory)
    }

    fn has_signed_lanes(&self, ty: Type) -> bool {
        self.repr(self.element_type(ty)).signed
    }

    /// Whether to compute a vector of `size` bytes by this operation. If it were split into scalars, a short vector
    /// would pay for lanes that it does not have.
    fn suits(&self, op: VectorOp, size: u64) -> bool {
        let settings = &self.code.func.settings;
        let width = width_holding(size);
        size >= width.bytes() as u64
            || !settings.general_registers_only
                && op.cost(width, self.target, settings.features).is_some()
    }

    /// The width at which a value is copied, if it is a vector that registers can hold.
    #[inline]
    pub(super) fn width_of_copy(&self, ty: Type) -> Option<VectorWidth> {
        if self.repr(ty).class != ValueClass::Vector || ty.is_volatile() || ty.is_atomic() {
            return None;
        }
        self.target.preferred_vector(&self.code.func.settings)?;
        VectorWidth::of_bytes(self.types.size_of(ty))
    }

    /// Applies an operation to each part of its arguments.
    fn in_parts(&mut self, op: VectorOp, ty: Type, arguments: &[PackedArgument]) -> Option<Rvalue> {
        let size = self.types.size_of(ty);
        if !self.suits(op, size) {
            return None;
        }
        let part_size = size.min(PART_BYTES);
        let result = self.temporary(ty);
        for offset in (0..size as i64).step_by(part_size as usize) {
            let mut args = SmallVec::<[Operand; 3]>::new();
            for &argument in arguments {
                args.push(match argument {
                    PackedArgument::Scalar(value) => value,
                    PackedArgument::Vector(vector) => {
                        let part = self.displaced(vector, offset);
                        self.load_operand_of(op, part, part_size)
                    }
                });
            }
            let value = self.code.vector(op, width_holding(size), &args);
            let part = self.displaced(result, offset);
            self.store_vector(part, value, part_size);
        }
        Some(Rvalue::Memory(result))
    }

    /// The lanes that a short vector does not have must raise no exception that its own do not.
    fn load_operand_of(&mut self, op: VectorOp, address: Address, size: u64) -> Operand {
        let is_short = size < VectorWidth::V128.bytes() as u64;
        let (VectorOp::Lanes(_, lane) | VectorOp::Compare(_, lane)) = op else {
            return self.load_vector(address, size);
        };
        let is_division = op == VectorOp::Lanes(LaneOp::Div, lane);
        if !is_short || lane.is_float() && !is_division {
            return self.load_vector(address, size);
        }
        let whole = short_vector(size);
        let bits = self.code.load(address, Access::plain(whole));
        if is_division {
            return self
                .code
                .vector(VectorOp::Splat(whole), VectorWidth::V128, &[bits]);
        }
        let insert = VectorOp::Insert(whole, 0);
        self.code
            .vector(insert, VectorWidth::V128, &[Operand::Undefined, bits])
    }

    pub(super) fn packed_splat(&mut self, lane: Rvalue, ty: Type) -> Option<Rvalue> {
        let splat = VectorOp::Splat(self.packed_lane(ty)?);
        self.in_parts(splat, ty, &[PackedArgument::Scalar(lane.scalar())])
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
        let op = VectorOp::Lanes(op, self.packed_lane(ty)?);
        self.in_parts(op, ty, &[PackedArgument::Vector(vector)])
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
            integer_op(op, self.has_signed_lanes(ty))
        };
        let mut arguments = [left, right].map(PackedArgument::Vector);
        let [by_count, by_lane] = match op {
            ir::BinaryOp::Shl => [LaneOp::Shl, LaneOp::ShlByLane],
            ir::BinaryOp::UShr => [LaneOp::UShr, LaneOp::UShrByLane],
            ir::BinaryOp::SShr => [LaneOp::SShr, LaneOp::SShrByLane],
            _ => return self.in_parts(VectorOp::Lanes(LaneOp::of(op)?, lane), ty, &arguments),
        };
        let Some(count) = self.uniform_count(right, ty) else {
            return self.in_parts(VectorOp::Lanes(by_lane, lane), ty, &arguments);
        };
        arguments[1] = PackedArgument::Scalar(count);
        self.in_parts(VectorOp::Lanes(by_count, lane), ty, &arguments)
    }

    /// The scalar that a shift's counts were made from, if the latest code is what made them.
    fn uniform_count(&mut self, counts: Address, ty: Type) -> Option<Operand> {
        let func = &self.code.func;
        let mut latest = func
            .insts_backwards(self.code.current()?)
            .map(|id| &func[id]);
        let Inst::Store {
            address, mut value, ..
        } = *latest.next()?
        else {
            return None;
        };
        let size = self.types.size_of(ty);
        if counts.displaced(size.saturating_sub(PART_BYTES) as i64) != Some(address) {
            return None;
        }
        let lane = self.packed_lane(ty)?;
        let count = loop {
            let call = match latest.next()? {
                Inst::Intrinsic(call) if call.dst == value.as_var() => call,
                _ => return None,
            };
            match call.op {
                Intrinsic::Vector(VectorOp::Splat(own), _) if own == lane => break call.args[0],
                // This is how a short vector is stored.
                Intrinsic::Vector(VectorOp::Extract(whole, 0), _)
                    if u64::from(whole.bytes()) == size =>
                {
                    value = call.args[0]
                }
                _ => return None,
            }
        };
        drop(latest);
        Some(
            self.code
                .resize(count, lane.widened(), ir::Type::I32, false),
        )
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
            integer_cond(op, self.has_signed_lanes(ty))
        };
        let arguments = [left, right].map(PackedArgument::Vector);
        self.in_parts(VectorOp::Compare(cond, lane), ty, &arguments)
    }

    /// The conversions that lead from the lanes of one vector to those of another.
    fn conversion_steps(&self, from: Type, to: Type) -> Option<SmallVec<[VectorOp; 2]>> {
        use Conversion::*;
        let source = self.packed_lane(from)?;
        let target = self.packed_lane(to)?;
        let is_signed = self.has_signed_lanes(from);
        let extension = if is_signed { SignExtend } else { ZeroExtend };
        // Floats convert only to and from whole words, in which any narrower integer is a signed number.
        let mut steps = SmallVec::new();
        let mut step = |op, from, to| {
            if from != to {
                steps.push(VectorOp::Convert(op, from, to));
            }
        };
        match [source, target].map(ir::Type::is_float) {
            [true, true] => step(FloatToFloat, source, target),
            [false, false] if source < target => step(extension, source, target),
            [false, false] => step(Truncate, source, target),
            [false, true] => {
                let word = source.widened();
                let op = if is_signed || source != word {
                    SignedToFloat
                } else {
                    UnsignedToFloat
                };
                step(extension, source, word);
                step(op, word, target);
            }
            [true, false] => {
                let word = target.widened();
                let op = if self.has_signed_lanes(to) || target != word {
                    FloatToSigned
                } else {
                    FloatToUnsigned
                };
                step(op, source, word);
                step(Truncate, word, target);
            }
        }
        Some(steps)
    }

    pub(super) fn packed_conversion(
        &mut self,
        vector: Address,
        from: Type,
        to: Type,
    ) -> Option<Rvalue> {
        let steps = self.conversion_steps(from, to)?;
        let lanes = self.lane_count(from);
        let mut sizes = SmallVec::<[u64; 2]>::new();
        for &step in &steps {
            let VectorOp::Convert(_, from, to) = step else {
                unreachable!("each step is a conversion");
            };
            let size = lanes * u64::from(from.bytes().max(to.bytes()));
            if size > PART_BYTES || !self.suits(step, size) {
                return None;
            }
            sizes.push(size);
        }
        let size = Some(self.types.size_of(from)).filter(|&size| size <= PART_BYTES)?;
        let mut value = self.load_vector(vector, size);
        for (step, size) in steps.into_iter().zip(sizes) {
            value = self.code.vector(step, width_holding(size), &[value]);
        }
        Some(self.vector_result(value, to))
    }

    /// Takes lanes of two vectors by number. There is none for a lane of zeros.
    pub(super) fn packed_shuffle(
        &mut self,
        vectors: &[ExprId],
        lanes: &[Option<u64>],
        ty: Type,
    ) -> Option<Rvalue> {
        let lane_size = u64::from(self.packed_lane(ty)?.bytes());
        let [first, second] =
            [vectors[0], vectors[1]].map(|vector| self.types.size_of(self.type_of(vector)));
        let size = self.types.size_of(ty);
        let largest = size.max(first).max(second);
        if first.min(second) < SHORTEST || largest > PART_BYTES {
            return None;
        }
        let width = width_holding(largest);
        let source = |byte: u64| {
            let lane = (*lanes.get((byte / lane_size) as usize)?)?;
            let position = lane * lane_size + byte % lane_size;
            Some(match position.checked_sub(first) {
                Some(in_second) => width.bytes() as u64 + in_second,
                None => position,
            })
        };
        // The bytes beyond the result may be any, so they are the ones that are cheapest to leave where they are.
        let sources = VectorBytes::from_fn(width, |byte| match source(byte as u64) {
            Some(position) => position as u8,
            None if byte as u64 >= size => byte as u8,
            None => ZERO_BYTE,
        });
        let shuffle = VectorOp::Shuffle(sources);
        if !self.suits(shuffle, largest) {
            return None;
        }
        let args = [(vectors[0], first), (vectors[1], second)].map(|(vector, size)| {
            let value = self.vector_argument(vector);
            match width_holding(size) {
                own if own == width => value,
                own => self.code.vector(VectorOp::ZeroPad(own), width, &[value]),
            }
        });
        let mut result = self.code.vector(shuffle, width, &args);
        if width_holding(size) != width {
            result = self
                .code
                .vector(VectorOp::Part(width_holding(size), 0), width, &[result]);
        }
        Some(self.vector_result(result, ty))
    }

    /// Takes the lanes of one or two vectors that the lanes of a mask name.
    pub(super) fn packed_permutation(
        &mut self,
        vectors: &[ExprId],
        mask: ExprId,
        ty: Type,
    ) -> Option<Rvalue> {
        let lane = self.packed_lane(ty)?;
        let width = VectorWidth::of_bytes(self.types.size_of(ty))?;
        let tables: SmallVec<[Operand; 2]> = vectors
            .iter()
            .map(|&vector| self.vector_argument(vector))
            .collect();
        let indices = self.vector_argument(mask);
        let permute = VectorOp::Lanes(LaneOp::Permute, lane);
        let mut result = self.code.vector(permute, width, &[tables[0], indices]);
        if let Some(&second) = tables.get(1) {
            let from_second = self.code.vector(permute, width, &[second, indices]);
            let bit = VectorOp::constant(width, lane, |_| width.lanes(lane) as u64);
            let bit = self.code.vector(bit, width, &[]);
            let side = self.code.vector(
                VectorOp::Lanes(LaneOp::And, lane.as_int()),
                width,
                &[indices, bit],
            );
            let is_second = self.code.vector(
                VectorOp::Compare(Cond::Eq, lane.as_int()),
                width,
                &[side, bit],
            );
            let select = VectorOp::Lanes(LaneOp::Select, lane);
            result = self
                .code
                .vector(select, width, &[is_second, from_second, result]);
        }
        Some(self.vector_result(result, ty))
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

    /// The inverse of [`Self::load_vector`].
    fn store_vector(&mut self, address: Address, vector: Operand, size: u64) {
        if let Some(width) = VectorWidth::of_bytes(size) {
            return self.code.store(address, vector, Access::plain(width.ty()));
        }
        let whole = short_vector(size);
        let bits = self
            .code
            .vector(VectorOp::Extract(whole, 0), VectorWidth::V128, &[vector]);
        self.code.store(address, bits, Access::plain(whole));
    }

    /// The value of type `ty` that a vector holds.
    pub(super) fn vector_result(&mut self, vector: Operand, ty: Type) -> Rvalue {
        let result = self.temporary(ty);
        self.store_vector(result, vector, self.types.size_of(ty));
        Rvalue::Memory(result)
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
