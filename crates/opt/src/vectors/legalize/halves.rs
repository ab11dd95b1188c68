//! An operation on wide vectors, as operations on their halves.

use super::Legalizer;
use limpide_ir::{
    BinaryOp, Conversion, LaneOp, Operand, Type, VectorBytes, VectorOp, VectorWidth, ZERO_BYTE,
};
use smallvec::SmallVec;

const V128: VectorWidth = VectorWidth::V128;

fn half_of(width: VectorWidth) -> VectorWidth {
    width.half().expect("the operation is wide")
}

impl Legalizer<'_> {
    pub(super) fn by_halves(
        &mut self,
        op: VectorOp,
        width: VectorWidth,
        args: &[Operand],
    ) -> Operand {
        use {LaneOp::*, VectorOp::*};
        let half = half_of(width);
        let halves = match op {
            Splat(_) => [self.emit(op, half, args); 2],
            Extract(lane, index) => {
                let count = half.lanes(lane) as u8;
                let part = self.emit(Part(half, index / count), width, args);
                return self.emit(Extract(lane, index % count), half, &[part]);
            }
            Insert(lane, index) => {
                let count = half.lanes(lane) as u8;
                let mut halves = self.code.halves(args[0], width);
                let part = &mut halves[usize::from(index / count)];
                *part = self.emit(Insert(lane, index % count), half, &[*part, args[1]]);
                halves
            }
            Shuffle(sources) => {
                let parts = [args[0], args[1]].map(|arg| self.code.halves(arg, width));
                let (low, high) = sources.split_at(half.bytes());
                [low, high].map(|sources| self.gather(sources, parts.as_flattened(), half))
            }
            Convert(_, from, to) => return self.convert_halves(op, width, from, to, args[0]),
            Lanes(RoundToInt, from) => {
                return self.convert_halves(op, width, from, Type::I32, args[0]);
            }
            Lanes(Narrow | NarrowSaturated | UNarrowSaturated, _) => {
                [args[0], args[1]].map(|arg| {
                    let parts = self.code.halves(arg, width);
                    self.emit(op, half, &parts)
                })
            }
            Lanes(SignMask, lane) => return self.join_sign_masks(lane, width, args[0]),
            Lanes(FromBits, lane) => self.halves_from_bits(lane, width, args[0]),
            Lanes(Permute, lane) => self.permute_halves(lane, width, args[0], args[1]),
            _ => self.on_each_half(op, width, args),
        };
        self.emit(Join, width, &halves)
    }

    /// For an operation of which each half of the result depends only on that half of the arguments.
    fn on_each_half(&mut self, op: VectorOp, width: VectorWidth, args: &[Operand]) -> [Operand; 2] {
        let mut split = SmallVec::<[[Operand; 2]; 3]>::new();
        for (index, &arg) in args.iter().enumerate() {
            split.push(match op.arg_type(width, index).is_vector() {
                true => self.code.halves(arg, width),
                false => [arg; 2],
            });
        }
        [0, 1].map(|side| {
            let args: SmallVec<[Operand; 3]> = split.iter().map(|halves| halves[side]).collect();
            self.emit(op, half_of(width), &args)
        })
    }

    /// The vector of these bytes among those of up to four `parts`, which have its width.
    fn gather(&mut self, sources: &[u8], parts: &[Operand], width: VectorWidth) -> Operand {
        let size = width.bytes() as u8;
        let mut needed = SmallVec::<[u8; 4]>::new();
        for part in 0..parts.len() as u8 {
            if sources
                .iter()
                .any(|&source| source != ZERO_BYTE && source / size == part)
            {
                needed.push(part);
            }
        }
        let Some(&first) = needed.first() else {
            return self.code.constant(VectorBytes::zero(width));
        };

        // Each shuffle adds one more part to the bytes that are already in place.
        let second = needed.get(1).copied().unwrap_or(first);
        let picks = VectorBytes::from_fn(width, |at| match sources[at] {
            ZERO_BYTE => ZERO_BYTE,
            source if source / size == first => source % size,
            source if source / size == second => size + source % size,
            _ => at as u8,
        });
        let mut gathered = parts[usize::from(first)];
        if !picks.iter().copied().eq(0..size) {
            let pair = [gathered, parts[usize::from(second)]];
            gathered = self.emit(VectorOp::Shuffle(picks), width, &pair);
        }
        for &part in needed.iter().skip(2) {
            let picks = VectorBytes::from_fn(width, |at| match sources[at] {
                source if source != ZERO_BYTE && source / size == part => size + source % size,
                _ => at as u8,
            });
            let pair = [gathered, parts[usize::from(part)]];
            gathered = self.emit(VectorOp::Shuffle(picks), width, &pair);
        }
        gathered
    }

    /// On the side with the smaller lanes, half of them may fill less than a vector.
    fn convert_halves(
        &mut self,
        op: VectorOp,
        width: VectorWidth,
        from: Type,
        to: Type,
        value: Operand,
    ) -> Operand {
        let half = half_of(width);
        let count = half.lanes(from).min(half.lanes(to));
        let read = count * from.bytes() as usize;
        let written = count * to.bytes() as usize;
        let parts = if read >= V128.bytes() {
            self.code.halves(value, VectorWidth::holding(2 * read))
        } else {
            let rotate = VectorOp::shuffle(V128, Type::I8, |at| (at + read) % V128.bytes());
            [value, self.emit(rotate, V128, &[value, value])]
        };
        let results = parts.map(|part| self.emit(op, half, &[part]));
        if written >= V128.bytes() {
            return self.emit(VectorOp::Join, VectorWidth::holding(2 * written), &results);
        }
        // The rest of the second result supplies the zeros.
        let side_by_side = VectorOp::shuffle(V128, Type::I8, |at| match at < written {
            true => at,
            false => V128.bytes() + at - written,
        });
        self.emit(side_by_side, V128, &results)
    }

    fn join_sign_masks(&mut self, lane: Type, width: VectorWidth, vector: Operand) -> Operand {
        let op = VectorOp::Lanes(LaneOp::SignMask, lane);
        let half = half_of(width);
        let ty = op.result_type(width);
        let [low, high] = self.code.halves(vector, width).map(|part| {
            let bits = self.emit(op, half, &[part]);
            match ty {
                Type::I64 => self
                    .code
                    .convert(Conversion::ZeroExtend, Type::I32, ty, bits),
                _ => bits,
            }
        });
        let distance = Operand::Int(half.lanes(lane) as i64);
        let high = self.code.binary(BinaryOp::Shl, ty, high, distance);
        self.code.binary(BinaryOp::Or, ty, low, high)
    }

    fn halves_from_bits(&mut self, lane: Type, width: VectorWidth, bits: Operand) -> [Operand; 2] {
        let op = VectorOp::Lanes(LaneOp::FromBits, lane);
        let half = half_of(width);
        let ty = op.arg_type(width, 0);
        let distance = Operand::Int(half.lanes(lane) as i64);
        let high = self.code.binary(BinaryOp::UShr, ty, bits, distance);
        [bits, high].map(|mut bits| {
            if ty == Type::I64 {
                bits = self.code.convert(Conversion::Truncate, ty, Type::I32, bits);
            }
            self.emit(op, half, &[bits])
        })
    }

    /// Looks each index up in both halves of the table, and lets its top bit choose.
    fn permute_halves(
        &mut self,
        lane: Type,
        width: VectorWidth,
        table: Operand,
        indices: Operand,
    ) -> [Operand; 2] {
        let half = half_of(width);
        let permute = VectorOp::Lanes(LaneOp::Permute, lane);
        let int = lane.as_int();
        let to_top = lane.bits() - 1 - half.lanes(lane).ilog2();
        let tables = self.code.halves(table, width);
        self.code.halves(indices, width).map(|indices| {
            let [low, high] = tables.map(|table| self.emit(permute, half, &[table, indices]));
            let shift = VectorOp::Lanes(LaneOp::Shl, int);
            let is_high = self.emit(shift, half, &[indices, Operand::Int(to_top.into())]);
            self.emit(
                VectorOp::Lanes(LaneOp::Blend, lane),
                half,
                &[is_high, high, low],
            )
        })
    }
}
