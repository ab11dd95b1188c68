//! The instructions that move a scalar between memory and a vector. In the IR each is two or three instructions,
//! which are joined here if they are in one tree.
//!
//! ```text
//! t1 = load.i32 p                                 local.get p
//! t2 = builtin vector.splat.i32(t1)       →       v128.load32_splat
//! ```

use super::Emitter;
use limpide_ir::{Address, Conversion, Inst, Intrinsic, Operand, Type, VectorOp};

impl Emitter<'_> {
    /// Emits an operation whose scalar is loaded, and tells whether it was one.
    pub(super) fn vector_from_memory(&mut self, op: VectorOp, args: &[Operand]) -> bool {
        match op {
            VectorOp::Splat(lane) if let Some(address) = self.loaded_from(args[0], lane) => {
                let place = self.locate(address, lane);
                match lane.bytes() {
                    1 => self.body.op().v128_load8_splat(place),
                    2 => self.body.op().v128_load16_splat(place),
                    4 => self.body.op().v128_load32_splat(place),
                    _ => self.body.op().v128_load64_splat(place),
                };
            }
            VectorOp::FromScalar(lane) if let Some(address) = self.loaded_from(args[0], lane) => {
                let place = self.locate(address, lane);
                match lane.bytes() {
                    4 => self.body.op().v128_load32_zero(place),
                    _ => self.body.op().v128_load64_zero(place),
                };
            }
            VectorOp::Insert(lane, index)
                if let Some(address) = self.loaded_from(args[1], lane) =>
            {
                let place = self.locate(address, lane);
                self.push(args[0], Type::V128);
                match lane.bytes() {
                    1 => self.body.op().v128_load8_lane(place, index),
                    2 => self.body.op().v128_load16_lane(place, index),
                    4 => self.body.op().v128_load32_lane(place, index),
                    _ => self.body.op().v128_load64_lane(place, index),
                };
            }
            VectorOp::Convert(
                extension @ (Conversion::SignExtend | Conversion::ZeroExtend),
                from,
                to,
            ) if to.bytes() == 2 * from.bytes()
                && let Some(address) = self.half_loaded_from(args[0]) =>
            {
                let place = self.locate(address, Type::I64);
                match (from, extension == Conversion::SignExtend) {
                    (Type::I8, true) => self.body.op().v128_load8x8_s(place),
                    (Type::I8, false) => self.body.op().v128_load8x8_u(place),
                    (Type::I16, true) => self.body.op().v128_load16x4_s(place),
                    (Type::I16, false) => self.body.op().v128_load16x4_u(place),
                    (_, true) => self.body.op().v128_load32x2_s(place),
                    (_, false) => self.body.op().v128_load32x2_u(place),
                };
            }
            _ => return false,
        }
        true
    }

    /// Emits a store of a value that is a whole lane of a vector, and tells whether it was one.
    pub(super) fn store_lane(&mut self, address: Address, value: Operand, ty: Type) -> bool {
        let Some((VectorOp::Extract(lane, index), vector)) = self.vector_tree(value) else {
            return false;
        };
        if lane != ty {
            return false;
        }
        self.body.features.simd = true;
        let place = self.locate(address, lane);
        self.push(vector, Type::V128);
        match lane.bytes() {
            1 => self.body.op().v128_store8_lane(place, index),
            2 => self.body.op().v128_store16_lane(place, index),
            4 => self.body.op().v128_store32_lane(place, index),
            _ => self.body.op().v128_store64_lane(place, index),
        };
        true
    }

    fn loaded_from(&self, value: Operand, lane: Type) -> Option<Address> {
        match *self.tree_of(value)? {
            Inst::Load {
                address, access, ..
            } if access.ty == lane => Some(address),
            _ => None,
        }
    }

    /// Where the low eight bytes of a vector are loaded from.
    fn half_loaded_from(&self, vector: Operand) -> Option<Address> {
        match self.vector_tree(vector)? {
            (VectorOp::FromScalar(lane), scalar) if lane.bytes() == 8 => {
                self.loaded_from(scalar, lane)
            }
            _ => None,
        }
    }

    /// The vector operation that is emitted in place of reading `value`, and its first argument.
    fn vector_tree(&self, value: Operand) -> Option<(VectorOp, Operand)> {
        match self.tree_of(value)? {
            Inst::Intrinsic(call) if let Intrinsic::Vector(op, _) = call.op => {
                Some((op, *call.args.first()?))
            }
            _ => None,
        }
    }
}
