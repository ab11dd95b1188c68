//! Shifts and rotations. No instruction shifts bytes, and only AVX-512 rotates.

use super::Ingredient;
use super::arithmetic::direct;
use super::builder::{RecipeBuilder, by_precision, doubled};
use super::shuffle::Pick;
use crate::Type::{self, *};
use crate::target::x86_64::instructions::Opcode::{self, *};
use crate::{Cond, LaneOp, Operand, VectorBytes, VectorOp, VectorWidth};
use LaneOp::*;

/// The same count for all lanes.
#[derive(Clone, Copy)]
pub(super) enum ShiftCount {
    Known(u32),
    /// In the lowest 64 bits of a vector.
    InVector(Ingredient),
}

impl ShiftCount {
    pub fn known(count: Ingredient) -> Option<u32> {
        match count {
            Ingredient::Input(Operand::Int(count), _) => Some(count as u32),
            _ => None,
        }
    }
}

/// The instruction with an immediate, and the one with a vector.
fn shift_opcodes(op: LaneOp, lane: Type) -> [Opcode; 2] {
    match (op, lane) {
        (Shl, I16) => [PsllwImm, Psllw],
        (Shl, I32) => [PslldImm, Pslld],
        (Shl, I64) => [PsllqImm, Psllq],
        (UShr, I16) => [PsrlwImm, Psrlw],
        (UShr, I32) => [PsrldImm, Psrld],
        (UShr, I64) => [PsrlqImm, Psrlq],
        (SShr, I16) => [PsrawImm, Psraw],
        (SShr, I32) => [PsradImm, Psrad],
        (SShr, I64) => [VpsraqImm, Vpsraq],
        _ => unreachable!("no instruction does {op:?} on {lane:?}"),
    }
}

impl RecipeBuilder<'_> {
    pub(super) fn shift_count(&mut self, count: Ingredient) -> Option<ShiftCount> {
        Some(match ShiftCount::known(count) {
            Some(count) => ShiftCount::Known(count),
            None => ShiftCount::InVector(self.step(MovdFromInt.into(), &[count])?),
        })
    }

    pub(super) fn shift_by(
        &mut self,
        op: LaneOp,
        lane: Type,
        a: Ingredient,
        count: u32,
    ) -> Option<Ingredient> {
        if let Some(bytes) = self.known(a) {
            let args = [bytes, VectorBytes::scalar(count.into())];
            return Some(self.constant(VectorOp::Lanes(op, lane).evaluate(self.width, &args)));
        }
        self.shift(op, lane, a, ShiftCount::Known(count))
    }

    pub(super) fn shift(
        &mut self,
        op: LaneOp,
        lane: Type,
        a: Ingredient,
        count: ShiftCount,
    ) -> Option<Ingredient> {
        match (op, lane, count) {
            (RotateLeft, ..) => self.rotate(lane, a, count),
            (Shl, _, ShiftCount::Known(1)) => self.binary(Add, lane, a, a),
            (SShr, I8, _) => self.shift_signed_by_unsigned(lane, a, count),
            (SShr, I64, _) if !self.has(Vpsraq) => self.shift_signed_by_unsigned(lane, a, count),
            (_, I8, _) => self.shift_bytes(op, a, count),
            (.., ShiftCount::Known(count)) => self.emit_imm(
                shift_opcodes(op, lane)[0],
                &[a],
                count.min(lane.bits()) as u8,
            ),
            (.., ShiftCount::InVector(count)) => self.emit(shift_opcodes(op, lane)[1], &[a, count]),
        }
    }

    /// Each lane filled with its sign.
    pub(super) fn spread_sign(&mut self, lane: Type, a: Ingredient) -> Option<Ingredient> {
        if lane == I8 || (lane == I64 && !self.has(Vpsraq) && self.has(Pcmpgtq)) {
            let zeros = self.zeros();
            return self.compare(Cond::SGt, lane, zeros, a);
        }
        if lane == I64 && !self.has(Vpsraq) {
            let halves = self.spread_sign(I32, a)?;
            return self.shuffle_lanes(I32, halves, halves, |at| Pick::From(at | 1));
        }
        self.shift_by(SShr, lane, a, lane.bits() - 1)
    }

    fn shift_signed_by_unsigned(
        &mut self,
        lane: Type,
        a: Ingredient,
        count: ShiftCount,
    ) -> Option<Ingredient> {
        match count {
            ShiftCount::Known(count) if count >= lane.bits() - 1 => self.spread_sign(lane, a),
            // Flipping the sign bit where it has arrived, and then subtracting it, extends it.
            ShiftCount::Known(count) => {
                let sign = 1 << (lane.bits() - 1 - count);
                let shifted = self.shift_by(UShr, lane, a, count)?;
                let flipped = self.with_number(Xor, lane, shifted, sign)?;
                self.with_number(Sub, lane, flipped, sign)
            }
            ShiftCount::InVector(_) => self.on_complements(lane, a, |it, positive| {
                it.shift(UShr, lane, positive, count)
            }),
        }
    }

    /// Makes a signed shift of an unsigned one: shifting the complement of a negative lane brings in what complements
    /// to ones.
    fn on_complements(
        &mut self,
        lane: Type,
        a: Ingredient,
        unsigned_shift: impl FnOnce(&mut Self, Ingredient) -> Option<Ingredient>,
    ) -> Option<Ingredient> {
        let sign = self.spread_sign(lane, a)?;
        let positive = self.binary(Xor, lane, a, sign)?;
        let shifted = unsigned_shift(self, positive)?;
        self.binary(Xor, lane, shifted, sign)
    }

    /// Shifts pairs of bytes, and clears the bits that crossed from one into the other.
    fn shift_bytes(&mut self, op: LaneOp, a: Ingredient, count: ShiftCount) -> Option<Ingredient> {
        let shifted = self.shift(op, I16, a, count)?;
        if let ShiftCount::Known(count) = count {
            let kept = match op {
                Shl => u8::MAX.checked_shl(count),
                _ => u8::MAX.checked_shr(count),
            };
            return self.with_number(And, I8, shifted, kept.unwrap_or(0).into());
        }
        let untainted = if op == Shl { 0x00ff } else { 0xff00 };
        let shifted = self.with_number(And, I16, shifted, untainted)?;
        let other = self.with_number(And, I16, a, !untainted)?;
        let other = self.shift(op, I16, other, count)?;
        self.binary(Or, I16, shifted, other)
    }

    fn rotate(&mut self, lane: Type, a: Ingredient, count: ShiftCount) -> Option<Ingredient> {
        let bits = lane.bits();
        let count = match count {
            ShiftCount::Known(count) => return self.rotate_by(lane, a, count % bits),
            ShiftCount::InVector(count) => count,
        };
        let [left, right] = self.at_width(VectorWidth::V128, |it| {
            let left = it.with_number(And, I64, count, (bits - 1).into())?;
            let whole = it.in_every_lane(I64, bits.into());
            Some([left, it.binary(Sub, I64, whole, left)?].map(ShiftCount::InVector))
        })?;
        self.rotate_by_shifts(lane, a, left, right)
    }

    pub(super) fn rotate_by(
        &mut self,
        lane: Type,
        a: Ingredient,
        count: u32,
    ) -> Option<Ingredient> {
        let size = lane.bytes() as usize;
        let bytes = count as usize / 8;
        let by_instruction = |it: &mut Self| {
            let opcode = (size >= 4).then(|| by_precision(lane, VproldImm, VprolqImm))?;
            it.emit_imm(opcode, &[a], count as u8)
        };
        let by_shuffle = |it: &mut Self| {
            let pick = |at: usize| Pick::From(at - at % size + (at + size - bytes) % size);
            count
                .is_multiple_of(8)
                .then(|| it.shuffle_lanes(I8, a, a, pick))?
        };
        let by_shifts = |it: &mut Self| {
            let rest = ShiftCount::Known(lane.bits() - count);
            it.rotate_by_shifts(lane, a, ShiftCount::Known(count), rest)
        };
        self.cheapest(&[&by_instruction, &by_shuffle, &by_shifts])
    }

    fn rotate_by_shifts(
        &mut self,
        lane: Type,
        a: Ingredient,
        left: ShiftCount,
        right: ShiftCount,
    ) -> Option<Ingredient> {
        let low = self.shift(UShr, lane, a, right)?;
        let high = self.shift(Shl, lane, a, left)?;
        self.emit(Por, &[high, low])
    }

    /// What no instruction does for these lanes.
    pub(super) fn shift_by_lane(
        &mut self,
        op: LaneOp,
        lane: Type,
        a: Ingredient,
        counts: Ingredient,
    ) -> Option<Ingredient> {
        match (op, lane) {
            (RotateLeftByLane, _) => {
                let left = self.with_number(And, lane, counts, (lane.bits() - 1).into())?;
                let whole = self.in_every_lane(lane, lane.bits().into());
                let right = self.binary(Sub, lane, whole, left)?;
                let high = self.binary(ShlByLane, lane, a, left)?;
                let low = self.binary(UShrByLane, lane, a, right)?;
                self.binary(Or, lane, high, low)
            }
            (SShrByLane, I64) => self.on_complements(lane, a, |it, positive| {
                it.binary(UShrByLane, lane, positive, counts)
            }),
            (_, I8 | I16) if direct(op, I32).is_some_and(|wide| self.has(wide)) => {
                self.shift_even_and_odd(op, lane, a, counts)
            }
            (_, I32 | I64) if self.width == VectorWidth::V128 => {
                self.shift_each(op, lane, a, counts)
            }
            _ => None,
        }
    }

    /// Shifts the even lanes and the odd ones apart, in lanes of twice the size.
    fn shift_even_and_odd(
        &mut self,
        op: LaneOp,
        lane: Type,
        a: Ingredient,
        counts: Ingredient,
    ) -> Option<Ingredient> {
        let wide = doubled(lane);
        let bits = lane.bits();
        let low = lane.unsigned(-1);
        let even_counts = self.with_number(And, wide, counts, low)?;
        let odd_counts = self.shift_by(UShr, wide, counts, bits)?;
        // A lane starts at the end of the wide lane from which bits come in.
        let [even, odd] = if op == ShlByLane {
            [a, self.with_number(And, wide, a, !low)?]
        } else {
            [self.shift_by(Shl, wide, a, bits)?, a]
        };
        let mut even = self.binary(op, wide, even, even_counts)?;
        let mut odd = self.binary(op, wide, odd, odd_counts)?;
        if op == ShlByLane {
            even = self.with_number(And, wide, even, low)?;
        } else {
            even = self.shift_by(UShr, wide, even, bits)?;
            odd = self.with_number(And, wide, odd, !low)?;
        }
        self.binary(Or, wide, even, odd)
    }

    /// Shifts the whole vector by each count in turn, and takes one lane of each result.
    fn shift_each(
        &mut self,
        op: LaneOp,
        lane: Type,
        a: Ingredient,
        counts: Ingredient,
    ) -> Option<Ingredient> {
        let op = match op {
            ShlByLane => Shl,
            UShrByLane => UShr,
            _ => SShr,
        };
        let lanes = self.width.lanes(lane);
        let mut result = a;
        for index in 0..lanes {
            let count = self.shuffle_lanes(lane, counts, counts, |at| match at {
                0 => Pick::From(index),
                1 if lane == I32 => Pick::Zero,
                _ => Pick::Any,
            })?;
            let shifted = self.shift(op, lane, a, ShiftCount::InVector(count))?;
            result = self.shuffle_lanes(lane, result, shifted, |at| match at {
                _ if at < index => Pick::From(at),
                _ if at == index => Pick::From(lanes + at),
                _ => Pick::Any,
            })?;
        }
        Some(result)
    }
}
