//! Changes of the type of the lanes. Wider lanes take more parts, or wider ones.
//!
//! ```text
//! i16     [0 1 2 3 4 5 6 7]
//! i32     [0 1 2 3] [4 5 6 7]         or, with vectors twice as wide,  [0 1 2 3 4 5 6 7]
//! ```

use super::DraftWriter;
use super::operations::PartSite;
use crate::vectorize::ranges::LaneExtension;
use limpide_ir::VectorWidth::{self, V128};
use limpide_ir::{Conversion, LaneOp, Operand, Type, VectorOp};

impl DraftWriter<'_, '_> {
    /// One part of a conversion to lanes twice as wide. `source` gives the parts in the narrow lanes.
    pub(super) fn widen(
        &mut self,
        op: Conversion,
        from: Type,
        to: Type,
        part: usize,
        source: impl FnOnce(&mut Self, usize) -> Operand,
    ) -> Operand {
        let narrow = self.stage.layout(from);
        let wide = self.stage.layout(to);
        let first_slot = part * wide.count;
        let mut vector = source(self, first_slot / narrow.count);
        let half = first_slot % narrow.count / wide.count;
        match narrow.width.half() {
            Some(half_width) if wide.count < narrow.count => {
                vector = self.op(
                    VectorOp::Part(half_width, half as u8),
                    narrow.width,
                    &[vector],
                );
            }
            None if half == 1 => {
                let high = match op {
                    Conversion::ZeroExtend => Some(LaneOp::UWidenHigh),
                    Conversion::SignExtend | Conversion::FloatToFloat => Some(LaneOp::WidenHigh),
                    _ => None,
                };
                if let Some(high) = high.filter(|&high| self.has_in_lanes(high, from)) {
                    return self.in_lanes(high, from, &[vector]);
                }
                vector = self.op(
                    VectorOp::shuffle(V128, Type::I64, |_| 1),
                    V128,
                    &[vector, vector],
                );
            }
            _ => {}
        }
        self.op(VectorOp::Convert(op, from, to), wide.width, &[vector])
    }

    /// One part of an operation that packs two vectors into lanes half as wide.
    pub(super) fn narrow(
        &mut self,
        op: LaneOp,
        from: Type,
        part: usize,
        mut source: impl FnMut(&mut Self, usize) -> Operand,
    ) -> Operand {
        let wide = self.stage.layout(from);
        let op = VectorOp::Lanes(op, from);
        if wide.parts > 1 {
            let halves = [2 * part, 2 * part + 1].map(|part| source(self, part));
            return self.op(op, wide.width, &halves);
        }
        let only = source(self, 0);
        match wide.width.half() {
            Some(half) => {
                let halves = self.halves(only, wide.width);
                self.op(op, half, &halves)
            }
            None => self.op(op, V128, &[only, only]),
        }
    }

    pub(super) fn halves(&mut self, vector: Operand, width: VectorWidth) -> [Operand; 2] {
        let half = width.half().expect("the vector is a wide one");
        [0, 1].map(|number| self.op(VectorOp::Part(half, number), width, &[vector]))
    }

    /// Joins vectors of the least width, of which there are one, two or four.
    pub(super) fn join(&mut self, blocks: &[Operand]) -> Operand {
        if let &[only] = blocks {
            return only;
        }
        let (low, high) = blocks.split_at(blocks.len() / 2);
        let halves = [self.join(low), self.join(high)];
        self.op(
            VectorOp::Join,
            VectorWidth::holding(blocks.len() * V128.bytes()),
            &halves,
        )
    }

    /// One of the pieces of the least width.
    pub(super) fn block(&mut self, vector: Operand, width: VectorWidth, number: usize) -> Operand {
        if width == V128 {
            return vector;
        }
        self.op(VectorOp::Part(V128, number as u8), width, &[vector])
    }

    /// A conversion to or from floats, if the target has it.
    pub(super) fn convert_part(
        &mut self,
        mut op: Conversion,
        mut from: Type,
        to: Type,
        value: Operand,
        site: PartSite,
    ) -> Option<Operand> {
        let PartSite {
            predicate, part, ..
        } = site;
        use Conversion::*;
        if matches!(op, Bitcast | AddressToInteger | IntegerToAddress) {
            return Some(self.part(value, from, part));
        }
        // More targets can convert signed integers, and those of 32 bits.
        let reads_as_signed = op == SignedToFloat
            || (op == UnsignedToFloat && self.scalar.ranges.of(value).is_nonnegative());
        if reads_as_signed {
            op = SignedToFloat;
            if self
                .scalar
                .ranges
                .fits(value, Type::I32, LaneExtension::Sign)
            {
                from = Type::I32;
            }
        }
        let wider = if from.bytes() > to.bytes() { from } else { to };
        let conversion = VectorOp::Convert(op, from, to);
        let source = |this: &mut Self, part| this.harmless(value, predicate, from, part);
        let layout = self.stage.layout(wider);
        let has_conversion = self.machine.has(conversion, layout.width);
        if op == FloatToFloat && to == Type::F32 && (layout.parts > 1 || !has_conversion) {
            return Some(self.narrow(LaneOp::Narrow, from, part, source));
        }
        if !has_conversion {
            return None;
        }
        if from.bytes() < to.bytes() {
            return Some(self.widen(op, from, to, part, source));
        }
        let mut converted = |part| {
            let vector = source(self, part);
            self.op(conversion, layout.width, &[vector])
        };
        if from.bytes() == to.bytes() || layout.parts == 1 {
            return Some(converted(part));
        }
        let halves = [converted(2 * part), converted(2 * part + 1)];
        // Of the least width, each result fills only the low half.
        let join = match layout.width {
            V128 => VectorOp::shuffle(V128, Type::I64, |index| 2 * index),
            _ => VectorOp::Join,
        };
        Some(self.op(join, layout.width, &halves))
    }
}
