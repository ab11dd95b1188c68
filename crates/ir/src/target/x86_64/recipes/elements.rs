//! The operations between scalars, vectors and the parts of vectors.

use super::Ingredient;
use super::builder::{Domain, RecipeBuilder, by_precision, by_size, integer_of_size};
use super::shuffle::Pick;
use crate::Type::{self, *};
use crate::VectorWidth::{self, V128, V256};
use crate::target::x86_64::instructions::Opcode::*;
use crate::{Operand, VectorBytes, VectorOp};

fn is_undefined(value: Ingredient) -> bool {
    matches!(value, Ingredient::Input(Operand::Undefined, _))
}

impl RecipeBuilder<'_> {
    /// A scalar in the lowest lane of a vector, whose other lanes may hold anything.
    fn in_lowest_lane(&mut self, lane: Type, scalar: Ingredient) -> Option<Ingredient> {
        match lane {
            F32 | F64 => Some(scalar),
            I64 => self.step(MovqFromInt.into(), &[scalar]),
            _ => self.step(MovdFromInt.into(), &[scalar]),
        }
    }

    /// The same, with zeros in the other lanes.
    pub(super) fn alone_in_vector(&mut self, lane: Type, scalar: Ingredient) -> Option<Ingredient> {
        if lane.is_int() {
            return self.in_lowest_lane(lane, scalar);
        }
        if let Some(memory) = self.loaded(scalar, lane.bytes()) {
            return self.emit(by_precision(lane, Movss, Movsd), &[memory]);
        }
        self.domain = Domain::Float;
        self.shuffle_lanes(lane, scalar, scalar, |at| {
            if at == 0 { Pick::From(0) } else { Pick::Zero }
        })
    }

    pub(super) fn splat(&mut self, lane: Type, scalar: Ingredient) -> Option<Ingredient> {
        self.domain = Domain::of(lane);
        if let Ingredient::Input(operand, _) = scalar
            && let Some(bits) = operand.bits()
        {
            return Some(self.in_every_lane(lane, bits));
        }
        if let Some(memory) = self.loaded(scalar, lane.bytes()) {
            let newer = by_size(
                lane,
                [Vpbroadcastb, Vpbroadcastw, Vpbroadcastd, Vpbroadcastq],
            );
            let older = match (lane.bytes(), self.width) {
                (4, _) => VbroadcastssLoad,
                (8, V128) => Movddup,
                (8, _) => VbroadcastsdLoad,
                _ => newer,
            };
            if let Some(splat) = self
                .emit(newer, &[memory])
                .or_else(|| self.emit(older, &[memory]))
            {
                return Some(splat);
            }
        }
        let from_integer = by_size(
            lane,
            [
                VpbroadcastbFromInt,
                VpbroadcastwFromInt,
                VpbroadcastdFromInt,
                VpbroadcastqFromInt,
            ],
        );
        if lane.is_int() && self.has(from_integer) {
            return self.emit(from_integer, &[scalar]);
        }
        let low = self.in_lowest_lane(lane, scalar)?;
        let repeat = |it: &mut Self| it.shuffle_lanes(lane, low, low, |_| Pick::From(0));
        self.attempt(repeat).or_else(|| {
            let half = self.at_width(self.width.half()?, |it| it.splat(lane, scalar))?;
            self.join(half, half)
        })
    }

    pub(super) fn extract(
        &mut self,
        lane: Type,
        index: usize,
        a: Ingredient,
    ) -> Option<Ingredient> {
        self.domain = Domain::of(lane);
        let per_part = V128.lanes(lane);
        if self.width != V128 {
            let part = self.part(V128, index / per_part, a)?;
            return self.at_width(V128, |it| it.extract(lane, index % per_part, part));
        }
        let opcode = by_size(lane, [Pextrb, Pextrw, Pextrd, Pextrq]);
        let is_whole_register = index == 0 && lane.bytes() >= 4;
        if lane.is_int() && !is_whole_register && self.has(opcode) {
            return self.emit_imm(opcode, &[a], index as u8);
        }
        let lowest = self.shuffle_lanes(lane, a, a, |at| match at {
            0 => Pick::From(index),
            _ if at * (lane.bytes() as usize) < 4 => Pick::Zero,
            _ => Pick::Any,
        })?;
        match lane {
            F32 | F64 => Some(lowest),
            I64 => self.emit(MovqToInt, &[lowest]),
            _ => self.emit(MovdToInt, &[lowest]),
        }
    }

    /// A run of insertions, which is how a vector is built from scalars, is done as a whole.
    pub(super) fn insert(
        &mut self,
        lane: Type,
        index: usize,
        a: Ingredient,
        scalar: Ingredient,
    ) -> Option<Ingredient> {
        self.domain = Domain::of(lane);
        let count = self.width.lanes(lane);
        let mut scalars = vec![None; count];
        scalars[index] = Some(scalar);
        let mut base = a;
        while let Some(producer) = self.absorbable(base) {
            match producer.op {
                VectorOp::Insert(own, at) if own == lane && scalars[usize::from(at)].is_none() => {
                    scalars[usize::from(at)] = Some(producer.args[1]);
                    base = producer.args[0];
                }
                VectorOp::FromScalar(own) if own == lane && scalars[0].is_none() => {
                    scalars[0] = Some(producer.args[0]);
                    base = self.zeros();
                }
                _ => break,
            }
        }
        let by_blend = |it: &mut Self| {
            let splat = (base == a && it.width != V128).then(|| it.splat(lane, scalar))??;
            it.shuffle_lanes(lane, a, splat, |at| {
                Pick::From(if at == index { count + at } else { at })
            })
        };
        self.cheapest(&[&|it| it.insert_by_halves(lane, &scalars, base), &by_blend])
    }

    fn insert_one(
        &mut self,
        lane: Type,
        index: usize,
        a: Ingredient,
        scalar: Ingredient,
    ) -> Option<Ingredient> {
        if index == 0 && is_undefined(a) {
            return self.in_lowest_lane(lane, scalar);
        }
        if index == 0 && lane.bytes() >= 4 && self.is_zero(a) {
            return self.alone_in_vector(lane, scalar);
        }
        let opcode = by_size(lane, [Pinsrb, Pinsrw, Pinsrd, Pinsrq]);
        if lane.is_int() && self.has(opcode) {
            return self.emit_imm(opcode, &[a, scalar], index as u8);
        }
        if let Some(memory) = self.loaded(scalar, lane.bytes()) {
            if lane.bytes() == 8 {
                return self.emit([Movlps, Movhps][index], &[a, memory]);
            }
            if lane == F32 && self.has(InsertpsLoad) {
                return self.emit_imm(InsertpsLoad, &[a, memory], (index as u8) << 4);
            }
        }
        let new = self.in_lowest_lane(lane, scalar)?;
        let count = self.width.lanes(lane);
        self.shuffle_lanes(lane, a, new, |at| {
            Pick::From(if at == index { count } else { at })
        })
    }

    fn insert_each(
        &mut self,
        lane: Type,
        scalars: &[Option<Ingredient>],
        mut a: Ingredient,
    ) -> Option<Ingredient> {
        for (index, scalar) in scalars.iter().enumerate() {
            if let Some(scalar) = *scalar {
                a = self.insert_one(lane, index, a, scalar)?;
            }
        }
        Some(a)
    }

    /// Joins neighbours into pairs, pairs into fours, and so on. Every lane must have a scalar.
    fn by_unpacking(&mut self, lane: Type, scalars: &[Option<Ingredient>]) -> Option<Ingredient> {
        if let [scalar] = *scalars {
            return self.in_lowest_lane(lane, scalar?);
        }
        let half = scalars.len() / 2;
        let low = self.by_unpacking(lane, &scalars[..half])?;
        let high = self.by_unpacking(lane, &scalars[half..])?;
        let opcode = by_size(
            integer_of_size(half as u32 * lane.bytes()),
            [Punpcklbw, Punpcklwd, Punpckldq, Punpcklqdq],
        );
        self.emit(opcode, &[low, high])
    }

    fn insert_by_halves(
        &mut self,
        lane: Type,
        scalars: &[Option<Ingredient>],
        mut a: Ingredient,
    ) -> Option<Ingredient> {
        if scalars.iter().all(Option::is_some) {
            a = Ingredient::Input(Operand::Undefined, self.width.ty());
        }
        let Some(narrow) = self.width.half() else {
            return self.cheapest(&[&|it| it.insert_each(lane, scalars, a), &|it| {
                it.by_unpacking(lane, scalars)
            }]);
        };
        let (low, high) = scalars.split_at(scalars.len() / 2);
        let changed_half = |it: &mut Self, index, scalars| {
            let half = it.part(narrow, index, a)?;
            it.at_width(narrow, |it| it.insert_by_halves(lane, scalars, half))
        };
        let new_low = changed_half(self, 0, low)?;
        if high.iter().all(Option::is_none) && !is_undefined(a) {
            return self.replace_half(0, a, new_low);
        }
        let new_high = changed_half(self, 1, high)?;
        self.join(new_low, new_high)
    }

    pub(super) fn part(
        &mut self,
        narrow: VectorWidth,
        index: usize,
        a: Ingredient,
    ) -> Option<Ingredient> {
        if let Some(bytes) = self.known(a) {
            let part = &bytes[index * narrow.bytes()..][..narrow.bytes()];
            return Some(self.constant(VectorBytes::new(part)));
        }
        if is_undefined(a) {
            return Some(Ingredient::Input(Operand::Undefined, narrow.ty()));
        }
        match (narrow, index) {
            (_, 0) => Some(a),
            (V128, _) => self.emit_imm(Vextracti128, &[a], index as u8),
            _ => self.emit_imm(Vextracti64x4, &[a], index as u8),
        }
    }

    pub(super) fn join(&mut self, low: Ingredient, high: Ingredient) -> Option<Ingredient> {
        let narrow = self.width.half()?;
        if self.is_zero(high) {
            return self.zero_pad(narrow, low);
        }
        if is_undefined(high) {
            return Some(low);
        }
        self.replace_half(1, low, high)
    }

    fn replace_half(
        &mut self,
        index: u8,
        whole: Ingredient,
        half: Ingredient,
    ) -> Option<Ingredient> {
        let opcode = if self.width == V256 {
            Vinserti128
        } else {
            Vinserti64x4
        };
        self.emit_imm(opcode, &[whole, half], index)
    }

    /// Any instruction of AVX clears the rest of its destination.
    pub(super) fn zero_pad(&mut self, narrow: VectorWidth, a: Ingredient) -> Option<Ingredient> {
        self.typed_step(Movdqu.at(narrow), &[a], Some(self.width.ty()))
    }
}
