//! Constants, and moves between scalars and lanes. A scalar that comes from a vector or from memory does not go by way
//! of a general register.

use super::Selector;
use super::places::BytePlace;
use super::tiles::Tile;
use crate::aarch64::forms::Form;
use crate::aarch64::inst::Inst;
use crate::machine::Constant;
use crate::machine::patterns::MemoryPatterns;
use crate::reg::Reg;
use limpide_ir::arm::{A64Opcode, Arrangement};
use limpide_ir::{Access, Address, Operand, Type, VectorBytes, VectorOp, VectorWidth};

/// Where a scalar is read from.
enum ScalarSource {
    General(Reg),
    Lane { vector: Reg, index: u8 },
}

fn as_integer(lane: Type) -> Type {
    Arrangement::whole(lane).lane()
}

impl Selector<'_> {
    /// Equal halves are named by their bits, from which one instruction may be able to make them.
    pub(super) fn vector_constant(&mut self, bytes: &VectorBytes) -> Constant {
        let low = bytes.lane(Type::I64, 0);
        if low == bytes.lane(Type::I64, 1) {
            Constant::Operand(Operand::F64(low))
        } else {
            Constant::Vector(self.build.vector_constant(bytes))
        }
    }

    /// A register that holds a constant, and must not be changed.
    pub(super) fn constant_lanes(&mut self, lane: Type, value: impl FnMut(usize) -> u64) -> Reg {
        let constant =
            self.vector_constant(&VectorBytes::from_lanes(VectorWidth::V128, lane, value));
        self.build.constant(constant, Type::V128)
    }

    /// Emits a move of a lane into a new register.
    pub(super) fn moved(&mut self, form: Form, lane: Type, src: Reg, index: u8) -> Reg {
        let dst = self.build.temp(Type::V128);
        self.emit(Inst::form(form, lane, dst, &[src], index));
        dst
    }

    /// A copy of `old` whose lane `to` is lane `from` of `src`.
    pub(super) fn with_lane(&mut self, lane: Type, old: Reg, to: u8, src: Reg, from: u8) -> Reg {
        self.moved_into(Form::VInsLane, lane, old, src, from << 4 | to)
    }

    /// Emits a move into a lane of a copy of `old`.
    fn moved_into(&mut self, form: Form, lane: Type, old: Reg, src: Reg, number: u8) -> Reg {
        let dst = self.build.temp(Type::V128);
        self.build.copy(dst, old);
        self.emit(Inst::form(form, lane, dst, &[src], number));
        dst
    }

    /// The register that an access of one lane names. Such an instruction can add no offset.
    fn lane_address(&mut self, lane: Type, address: Address, access: Access) -> Option<Reg> {
        let is_plain = access.ty.bytes() == lane.bytes() && !access.volatile;
        let is_in_register = address.offset == 0 && address.base.as_var().is_some();
        (is_plain && is_in_register).then(|| self.reg(address.base, Type::I64))
    }

    fn address_of_loaded(&mut self, lane: Type, scalar: Operand) -> Option<Reg> {
        let load = self.build.foldable_load(scalar)?;
        self.lane_address(lane, load.address, load.access)
    }

    /// Tells whether the value is a lane that could be stored straight from its vector.
    pub(in super::super) fn store_lane(
        &mut self,
        address: Address,
        value: Operand,
        access: Access,
    ) -> bool {
        let Some((VectorOp::Extract(lane, _), _)) = self.vector_definition(value) else {
            return false;
        };
        // The lowest word is a scalar register, which any store takes.
        let Some(place) = self
            .lane_place(BytePlace::start_of(value), lane)
            .filter(|place| place.offset > 0 || lane.bytes() < 4)
        else {
            return false;
        };
        let Some(address) = self.lane_address(lane, address, access) else {
            return false;
        };
        let src = self.vector_reg(place.value);
        self.emit(Inst::form(
            Form::VStoreLane,
            lane,
            src,
            &[address],
            place.index(lane),
        ));
        true
    }

    /// Does the load of a scalar of four or eight bytes into a vector register, which clears the rest of that.
    fn loaded_as_float(&mut self, lane: Type, scalar: Operand) -> Option<Reg> {
        let load = self.build.foldable_load(scalar)?;
        let ty = match lane.bytes() {
            _ if load.access.ty != lane || load.access.volatile => return None,
            4 => Type::F32,
            8 => Type::F64,
            _ => return None,
        };
        let dst = self.build.temp(Type::V128);
        self.load(dst, ty, load.address, Access { ty, ..load.access });
        Some(dst)
    }

    fn scalar_source(&mut self, lane: Type, scalar: Operand) -> ScalarSource {
        if let Some(place) = self.lane_place(BytePlace::start_of(scalar), lane) {
            let vector = self.vector_reg(place.value);
            return ScalarSource::Lane {
                vector,
                index: place.index(lane),
            };
        }
        match self.loaded_as_float(lane, scalar) {
            Some(vector) => ScalarSource::Lane { vector, index: 0 },
            None => ScalarSource::General(self.reg_or_zero(scalar, as_integer(lane).widened())),
        }
    }

    pub(super) fn extract(&mut self, dst: Reg, lane: Type, vector: Operand, index: u8) {
        let start = BytePlace::lane_of(vector, lane, index);
        let place = self.lane_place(start, lane).unwrap_or(start);
        let src = self.vector_reg(place.value);
        if lane.is_float() && place.offset == 0 {
            return self.build.copy(dst, src);
        }
        let form = if lane.is_int() {
            Form::VLaneToInt
        } else {
            Form::VLaneToFloat
        };
        self.emit(Inst::form(form, lane, dst, &[src], place.index(lane)));
    }

    pub(super) fn insert(&mut self, lane: Type, old: Operand, to: u8, scalar: Operand) -> Reg {
        let joins_halves = lane.bytes() == 8 && to == 1;
        if joins_halves
            && let Some(upper) = self.lane_place(BytePlace::start_of(scalar), lane)
            && upper.offset == 0
        {
            let zip = A64Opcode::Zip1.on(Arrangement::whole(lane));
            return self.select_tile(Tile::new(zip, &[old, upper.value]));
        }
        let old = if joins_halves {
            self.low_reg(old, 8)
        } else {
            self.vector_reg(old)
        };
        if let Some(address) = self.address_of_loaded(lane, scalar) {
            return self.moved_into(Form::VLoadLane, lane, old, address, to);
        }
        match self.scalar_source(lane, scalar) {
            ScalarSource::Lane { vector, index } => self.with_lane(lane, old, to, vector, index),
            ScalarSource::General(src) => {
                self.moved_into(Form::VInsInt, as_integer(lane), old, src, to)
            }
        }
    }

    pub(super) fn splat(&mut self, lane: Type, scalar: Operand) -> Reg {
        if let Some(address) = self.address_of_loaded(lane, scalar) {
            return self.lanes(A64Opcode::Ld1r, lane, &[address]);
        }
        match self.scalar_source(lane, scalar) {
            ScalarSource::Lane { vector, index } => self.moved(Form::VDupLane, lane, vector, index),
            ScalarSource::General(src) => self.moved(Form::VDupInt, as_integer(lane), src, 0),
        }
    }

    /// The lowest lane of a vector, with zeros above it.
    pub(super) fn lowest_lane(&mut self, lane: Type, vector: Operand) -> Reg {
        let src = self.vector_reg(vector);
        if lane.bytes() == 8 && self.has_clear_upper_half(vector) {
            return src;
        }
        self.moved(Form::VLaneToFloat, lane, src, 0)
    }

    /// Writing a scalar register clears the rest of its vector.
    pub(super) fn vector_of_scalar(&mut self, lane: Type, scalar: Operand) -> Reg {
        if let Some(loaded) = self.loaded_as_float(lane, scalar) {
            return loaded;
        }
        if let Some(vector) = self.as_lowest_lane(scalar, lane) {
            return self.lowest_lane(lane, vector);
        }
        match self.scalar_source(lane, scalar) {
            ScalarSource::Lane { vector, index } => {
                self.moved(Form::VLaneToFloat, lane, vector, index)
            }
            ScalarSource::General(src) => self.moved(Form::FmovToFloat, as_integer(lane), src, 0),
        }
    }
}
