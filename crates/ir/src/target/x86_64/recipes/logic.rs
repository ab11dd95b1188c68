//! Bitwise operations, and choosing between two vectors.

use super::Ingredient;
use super::builder::{Ingredients, RecipeBuilder, by_precision, by_size, integer_of_size};
use super::shifts::ShiftCount;
use super::shuffle::Pick;
use crate::Type::{self, *};
use crate::target::x86_64::instructions::Masking;
use crate::target::x86_64::instructions::Opcode::*;
use crate::{LaneOp, VectorOp, VectorWidth};
use LaneOp::*;

/// The truth tables of the three operands of `vpternlog`. Any function of them is its own immediate.
const OPERAND_TABLES: [u8; 3] = [0xf0, 0xcc, 0xaa];
/// How many operations deep a recipe looks through bitwise ones.
const MAX_DEPTH: u32 = 3;

fn truth_table(op: LaneOp, args: &[u8]) -> Option<u8> {
    Some(match (op, args) {
        (Not, [a]) => !a,
        (And, [a, b]) => a & b,
        (Or, [a, b]) => a | b,
        (Xor, [a, b]) => a ^ b,
        (AndNot, [a, b]) => !a & b,
        (Select, [mask, a, b]) => mask & a | !mask & b,
        _ => return None,
    })
}

impl RecipeBuilder<'_> {
    pub(super) fn bitwise(
        &mut self,
        op: LaneOp,
        lane: Type,
        args: &[Ingredient],
    ) -> Option<Ingredient> {
        if matches!(op, Or | Xor)
            && let Some(rotated) = self.attempt(|it| it.as_rotation(args[0], args[1]))
        {
            return Some(rotated);
        }
        if let Some(result) = self.as_ternary_logic(op, args) {
            return Some(result);
        }
        match (op, args) {
            (Not, &[a]) => self.with_number(Xor, lane, a, u64::MAX),
            (And, &[a, b]) if let Some(a) = self.complement(a) => self.emit(Pandn, &[a, b]),
            (And, &[a, b]) if let Some(b) = self.complement(b) => self.emit(Pandn, &[b, a]),
            (And, &[a, b]) if b == self.ones() => Some(a),
            (And, _) => self.emit(Pand, args),
            (Or, _) => self.emit(Por, args),
            (Xor, _) => self.emit(Pxor, args),
            _ => self.emit(Pandn, args),
        }
    }

    /// What a value is the complement of.
    fn complement(&mut self, value: Ingredient) -> Option<Ingredient> {
        let producer = self.absorbable(value)?;
        let is_complement = match producer.op {
            VectorOp::Lanes(Not, _) => true,
            VectorOp::Lanes(Xor, _) => producer.args[1] == self.ones(),
            _ => false,
        };
        is_complement.then(|| producer.args[0])
    }

    /// `x << n | x >> (bits - n)`, in either order.
    fn as_rotation(&mut self, a: Ingredient, b: Ingredient) -> Option<Ingredient> {
        let mut left = self.absorbable(a)?;
        let mut right = self.absorbable(b)?;
        if matches!(left.op, VectorOp::Lanes(UShr, _)) {
            std::mem::swap(&mut left, &mut right);
        }
        let VectorOp::Lanes(Shl, lane) = left.op else {
            return None;
        };
        if right.op != VectorOp::Lanes(UShr, lane) || left.args[0] != right.args[0] {
            return None;
        }
        let count =
            ShiftCount::known(left.args[1]).filter(|count| (1..lane.bits()).contains(count))?;
        if ShiftCount::known(right.args[1]) != Some(lane.bits() - count) {
            return None;
        }
        self.rotate_by(lane, left.args[0], count)
    }

    /// One `vpternlog` for as deep a tree of bitwise operations as has at most three leaves.
    fn as_ternary_logic(&mut self, op: LaneOp, args: &[Ingredient]) -> Option<Ingredient> {
        if !self.has(Vpternlogd) {
            return None;
        }
        // If the whole tree has too many leaves, one of its sides may still be taken in.
        let depths = [[MAX_DEPTH; 2], [1, 1], [1, 0], [0, 1]];
        for [first_depth, later_depth] in depths {
            let mut leaves = Ingredients::new();
            let mut tables = Vec::new();
            for (index, &arg) in args.iter().enumerate() {
                let depth = if index == 0 { first_depth } else { later_depth };
                tables.extend(self.table_over_leaves(arg, depth, &mut leaves));
            }
            let absorbs_some = args.iter().any(|arg| !leaves.contains(arg));
            if tables.len() == args.len() && absorbs_some {
                let table = truth_table(op, &tables)?;
                leaves.resize(3, leaves[0]);
                return self.emit_imm(Vpternlogd, &leaves, table);
            }
        }
        None
    }

    /// The truth table of a value in terms of `leaves`, to which it adds. There is none if they become too many.
    fn table_over_leaves(
        &mut self,
        value: Ingredient,
        depth: u32,
        leaves: &mut Ingredients,
    ) -> Option<u8> {
        if depth > 0
            && let Some(producer) = self.absorbable(value)
            && let VectorOp::Lanes(op @ (Not | And | Or | Xor | AndNot), _) = producer.op
        {
            let mut tables = Vec::new();
            for arg in producer.args {
                tables.push(self.table_over_leaves(arg, depth - 1, leaves)?);
            }
            return truth_table(op, &tables);
        }
        if !leaves.contains(&value) {
            leaves.push(value);
        }
        let position = leaves.iter().position(|&leaf| leaf == value)?;
        OPERAND_TABLES.get(position).copied()
    }

    /// Bit by bit, `a` where the mask has a one and `b` elsewhere.
    pub(super) fn select(
        &mut self,
        mask: Ingredient,
        a: Ingredient,
        b: Ingredient,
    ) -> Option<Ingredient> {
        if let Some(opposite) = self.complement(mask) {
            return self.select_plainly(opposite, b, a);
        }
        self.select_plainly(mask, a, b)
    }

    fn select_plainly(
        &mut self,
        mask: Ingredient,
        a: Ingredient,
        b: Ingredient,
    ) -> Option<Ingredient> {
        let Some(lane) = self.uniform_lanes(mask, MAX_DEPTH) else {
            return self.select_bits(mask, a, b);
        };
        let by_mask_register = |it: &mut Self| {
            let bits = it.absorbed_as_mask(lane, mask)?;
            it.blend_by_mask(lane, bits, a, b)
        };
        let by_comparison = |it: &mut Self| {
            let producer = it.absorbable(mask)?;
            let VectorOp::Compare(cond, lane) = producer.op else {
                return None;
            };
            let outcome = it.compare_either_way(cond, lane, producer.args[0], producer.args[1])?;
            let [a, b] = if outcome.is_inverted { [b, a] } else { [a, b] };
            it.choose_lanes(lane, outcome.lanes, a, b)
        };
        let absorbed = self.cheapest(&[&by_mask_register, &by_comparison]);
        absorbed.or_else(|| self.choose_lanes(lane, mask, a, b))
    }

    /// The lanes within each of which all bits of a value are known to be alike.
    fn uniform_lanes(&mut self, value: Ingredient, depth: u32) -> Option<Type> {
        let producer = self.producer(value)?;
        match producer.op {
            VectorOp::Compare(_, lane) | VectorOp::Lanes(FromBits, lane) => Some(lane),
            VectorOp::Lanes(SShr, lane) => {
                (ShiftCount::known(producer.args[1])? >= lane.bits() - 1).then_some(lane)
            }
            VectorOp::Lanes(Not | And | Or | Xor | AndNot, _) if depth > 0 => {
                let mut smallest = I64;
                for arg in producer.args {
                    let lane = self.uniform_lanes(arg, depth - 1)?;
                    smallest = smallest.min(integer_of_size(lane.bytes()));
                }
                Some(smallest)
            }
            _ => None,
        }
    }

    fn select_bits(
        &mut self,
        mask: Ingredient,
        a: Ingredient,
        b: Ingredient,
    ) -> Option<Ingredient> {
        if self.is_zero(b) {
            return self.emit(Pand, &[mask, a]);
        }
        if self.is_zero(a) {
            return self.emit(Pandn, &[mask, b]);
        }
        if a == self.ones() {
            return self.emit(Por, &[mask, b]);
        }
        if self.has(Vpternlogd) {
            return self.emit_imm(
                Vpternlogd,
                &[mask, a, b],
                truth_table(Select, &OPERAND_TABLES)?,
            );
        }
        let chosen = self.emit(Pand, &[a, mask])?;
        let others = self.emit(Pandn, &[mask, b])?;
        self.emit(Por, &[chosen, others])
    }

    /// As [`Self::select`], for a mask whose lanes are all ones or all zeros.
    pub(super) fn choose_lanes(
        &mut self,
        lane: Type,
        mask: Ingredient,
        a: Ingredient,
        b: Ingredient,
    ) -> Option<Ingredient> {
        let blend = by_size(lane, [Pblendvb, Pblendvb, Blendvps, Blendvpd]);
        let is_trivial = self.is_zero(a) || self.is_zero(b) || a == self.ones();
        if is_trivial || self.has(Vpternlogd) || !self.has(blend) {
            return self.select_bits(mask, a, b);
        }
        self.emit(blend, &[b, a, mask])
    }

    /// `a` where the top bit of the mask's lane is set, and `b` elsewhere.
    pub(super) fn blend(
        &mut self,
        lane: Type,
        mask: Ingredient,
        a: Ingredient,
        b: Ingredient,
    ) -> Option<Ingredient> {
        let integer = integer_of_size(lane.bytes());
        if let Some(known) = self.known(mask) {
            let count = self.width.lanes(lane);
            let takes_b = |at| integer.signed(known.lane(lane, at) as i64) >= 0;
            let pick = |at| Pick::From(at + count * usize::from(takes_b(at)));
            if let Some(shuffled) = self.attempt(|it| it.shuffle_lanes(lane, a, b, pick)) {
                return Some(shuffled);
            }
        }
        let is_uniform = self
            .uniform_lanes(mask, MAX_DEPTH)
            .is_some_and(|uniform| uniform.bytes() >= lane.bytes());
        if is_uniform && let Some(selected) = self.attempt(|it| it.select(mask, a, b)) {
            return Some(selected);
        }
        let opcode = match lane.bytes() {
            1 => Some(Pblendvb),
            2 => None,
            _ => Some(by_precision(lane, Blendvps, Blendvpd)),
        };
        if let Some(opcode) = opcode.filter(|&opcode| self.has(opcode)) {
            return self.emit(opcode, &[b, a, mask]);
        }
        if self.width == VectorWidth::V512 {
            let bits = self.signs_as_mask(lane, mask)?;
            return self.blend_by_mask(lane, bits, a, b);
        }
        let spread = self.spread_sign(integer, mask)?;
        self.choose_lanes(lane, spread, a, b)
    }

    /// `a` where a mask register has a bit, and `b` elsewhere.
    pub(super) fn blend_by_mask(
        &mut self,
        lane: Type,
        bits: Ingredient,
        a: Ingredient,
        b: Ingredient,
    ) -> Option<Ingredient> {
        if self.is_zero(b) {
            let copy = by_size(lane, [Vmovdqu8, Vmovdqu16, Movdqu, Vmovdqu64]);
            return self.step(copy.at(self.width).masked(Masking::Zero), &[a, bits]);
        }
        let blend = by_size(lane, [Vpblendmb, Vpblendmw, Vpblendmd, Vpblendmq]);
        self.step(blend.at(self.width).masked(Masking::Merge), &[b, a, bits])
    }
}
