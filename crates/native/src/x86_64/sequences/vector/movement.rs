//! The operations that move lanes about. SSE2 has no general shuffle, so the usual ones are
//! recognized, and any other is put together sixteen bits at a time.

use super::{Packed, by_lane};
use crate::reg::{Reg, RegClass};
use crate::x86_64::inst::{AluOp, Inst, ShiftOp};
use crate::x86_64::operand::Size;
use crate::x86_64::sequences::Emit;
use crate::x86_64::sse::SseOp::{self, *};
use limpide_ir::Type::{self, *};
use limpide_ir::{VectorWidth, ZERO_BYTE, shuffled_lanes};

/// The immediate that names four sources by two bits each.
fn fields(lanes: &[u8]) -> u8 {
    lanes
        .iter()
        .rev()
        .fold(0, |imm, lane| (imm << 2) | (lane & 3))
}

impl<E: Emit> Packed<'_, E> {
    /// A scalar in the lowest lane.
    fn in_lowest_lane(&mut self, lane: Type, scalar: Reg) -> Reg {
        match lane {
            F32 | F64 => scalar,
            I64 => self.apply(MovqFromInt, scalar, scalar),
            _ => self.apply(MovdFromInt, scalar, scalar),
        }
    }

    pub(super) fn splat(&mut self, lane: Type, scalar: Reg) -> Reg {
        let mut low = self.in_lowest_lane(lane, scalar);
        if lane == I8 {
            low = self.update(low, Punpcklbw, low);
        }
        if matches!(lane, I8 | I16) {
            low = self.apply_imm(Pshuflw, low, 0);
        }
        let sources = if lane.bytes() == 8 {
            [0, 1, 0, 1]
        } else {
            [0; 4]
        };
        self.apply_imm(Pshufd, low, fields(&sources))
    }

    pub(super) fn extract(&mut self, lane: Type, index: u8, a: Reg) -> Reg {
        if matches!(lane, I8 | I16) {
            let dst = self.out.temp(RegClass::Int);
            self.extract_narrow(dst, lane, index, a);
            return dst;
        }
        let first = index * (lane.bytes() / 4) as u8;
        let low = if index == 0 {
            a
        } else {
            self.apply_imm(Pshufd, a, fields(&[first, first + 1, 0, 0]))
        };
        if lane.is_float() {
            low
        } else {
            self.apply(if lane == I64 { MovqToInt } else { MovdToInt }, low, low)
        }
    }

    fn extract_narrow(&mut self, dst: Reg, lane: Type, index: u8, a: Reg) {
        self.out.emit(Inst::Sse {
            op: Pextrw,
            dst,
            src: a.into(),
            imm: if lane == I8 { index / 2 } else { index },
        });
        match (lane, index % 2) {
            (I8, 0) => self.out.alu(AluOp::And, Size::S32, dst, 0xff),
            (I8, _) => self.out.shift(ShiftOp::Shr, Size::S32, dst, 8),
            _ => {}
        }
    }

    pub(super) fn insert(&mut self, lane: Type, index: u8, a: Reg, scalar: Reg) -> Reg {
        match lane {
            I8 => {
                let new = self.out.temp(RegClass::Int);
                let neighbour = self.extract(I8, index ^ 1, a);
                self.out.emit(Inst::Extend {
                    signed: false,
                    from: Size::S8,
                    to: Size::S32,
                    dst: new,
                    src: scalar.into(),
                });
                let pair = if index.is_multiple_of(2) {
                    self.join_bytes(new, neighbour)
                } else {
                    self.join_bytes(neighbour, new)
                };
                self.apply_with_imm(Pinsrw, a, pair, index / 2)
            }
            I16 => self.apply_with_imm(Pinsrw, a, scalar, index),
            _ => {
                let new = self.in_lowest_lane(lane, scalar);
                let size = lane.bytes() as u8;
                let source = |byte: u8| {
                    if byte / size == index {
                        16 + byte % size
                    } else {
                        byte
                    }
                };
                self.shuffle(std::array::from_fn(|byte| source(byte as u8)), a, new)
            }
        }
    }

    /// Changes both registers.
    fn join_bytes(&mut self, low: Reg, high: Reg) -> Reg {
        self.out.shift(ShiftOp::Shl, Size::S32, high, 8);
        self.out.alu(AluOp::Or, Size::S32, low, high);
        low
    }

    pub(super) fn shuffle(&mut self, sources: [u8; 16], a: Reg, b: Reg) -> Reg {
        if sources.contains(&ZERO_BYTE) {
            return self.shuffle_with_zeros(sources, a, b);
        }
        let from = |lane: Type, source: u8| {
            if usize::from(source) < VectorWidth::V128.lanes(lane) {
                a
            } else {
                b
            }
        };
        if let Some((op, lane, lanes)) = interleaving(&sources) {
            return self.apply(op, from(lane, lanes[0]), from(lane, lanes[1]));
        }
        if let Some(lanes) = shuffled_lanes(&sources, I32) {
            return self.shuffle_quarters(&lanes, [0, 1, 2, 3].map(|at| from(I32, lanes[at])));
        }
        let words = shuffled_lanes(&sources, I16);
        if let Some(words) = &words
            && (0..8).all(|at| words[at] / 4 == at as u8 / 4)
        {
            // Each 16-bit lane stays in its own half of `a`.
            let mut value = a;
            for (op, half) in [(Pshuflw, &words[..4]), (Pshufhw, &words[4..])] {
                if fields(half) != fields(&[0, 1, 2, 3]) {
                    value = self.apply_imm(op, value, fields(half));
                }
            }
            return value;
        }
        // Otherwise each pair of bytes that is not in its place goes through an integer register.
        let dst = self.apply(Movaps, a, a);
        let low = self.out.temp(RegClass::Int);
        let high = self.out.temp(RegClass::Int);
        for (imm, pair) in (0..).zip(sources.chunks(2)) {
            if pair == [2 * imm, 2 * imm + 1] {
                continue;
            }
            if words.is_some() {
                self.extract_narrow(low, I16, pair[0] / 2 % 8, from(I8, pair[0]));
            } else {
                self.extract_narrow(low, I8, pair[0] % 16, from(I8, pair[0]));
                self.extract_narrow(high, I8, pair[1] % 16, from(I8, pair[1]));
                self.join_bytes(low, high);
            }
            self.out.emit(Inst::Sse {
                op: Pinsrw,
                dst,
                src: low.into(),
                imm,
            });
        }
        dst
    }

    /// `shufps` takes its lower two lanes from one register and its upper two from another.
    fn shuffle_quarters(&mut self, lanes: &[u8], from: [Reg; 4]) -> Reg {
        if from.iter().all(|&reg| reg == from[0]) {
            return if fields(lanes) == fields(&[0, 1, 2, 3]) {
                from[0]
            } else {
                self.apply_imm(Pshufd, from[0], fields(lanes))
            };
        }
        if lanes == [4, 1, 2, 3] {
            return self.apply(MovssMerge, from[1], from[0]);
        }
        let (low, [first, second]) = self.gather_pair([lanes[0], lanes[1]], from[0], from[1]);
        let (high, [third, fourth]) = self.gather_pair([lanes[2], lanes[3]], from[2], from[3]);
        self.apply_with_imm(Shufps, low, high, fields(&[first, second, third, fourth]))
    }

    /// Brings a lane of `a` and a lane of `b` into one register, and tells where they are in it.
    fn gather_pair(&mut self, lanes: [u8; 2], a: Reg, b: Reg) -> (Reg, [u8; 2]) {
        if a == b {
            return (a, lanes);
        }
        let both = self.apply_with_imm(Shufps, a, b, fields(&[lanes[0], 0, lanes[1], 0]));
        (both, [0, 2])
    }

    fn shuffle_with_zeros(&mut self, sources: [u8; 16], a: Reg, b: Reg) -> Reg {
        // It may be a shift of the whole vector by some bytes.
        let slid = |distance: i8| {
            (0..16).map(move |at| at + distance).map(|at| {
                if (0..16).contains(&at) {
                    at as u8
                } else {
                    ZERO_BYTE
                }
            })
        };
        if let Some(distance) = (-15..=16).find(|&distance| slid(distance).eq(sources)) {
            let op = if distance < 0 { PslldqImm } else { PsrldqImm };
            return self.apply_imm(op, a, distance.unsigned_abs());
        }
        let filled = std::array::from_fn(|at| {
            if sources[at] == ZERO_BYTE {
                at as u8
            } else {
                sources[at]
            }
        });
        let shuffled = self.shuffle(filled, a, b);
        let mask = sources.map(|source| if source == ZERO_BYTE { 0 } else { 0xff });
        let mask = self.out.constant(&mask);
        self.apply(Pand, shuffled, mask)
    }
}

/// The unpacking instruction that does a shuffle, with the lanes that it takes.
fn interleaving(sources: &[u8; 16]) -> Option<(SseOp, Type, Vec<u8>)> {
    [I8, I16, I32, I64].into_iter().find_map(|lane| {
        let lanes = shuffled_lanes(sources, lane)?;
        let count = VectorWidth::V128.lanes(lane) as u8;
        let start = lanes[0] % count;
        let ops = if start == 0 {
            [Punpcklbw, Punpcklwd, Punpckldq, Punpcklqdq]
        } else {
            [Punpckhbw, Punpckhwd, Punpckhdq, Punpckhqdq]
        };
        let alternates = lanes[1] % count == start
            && (0..)
                .zip(&lanes)
                .all(|(at, &source)| source == lanes[usize::from(at % 2)] + at / 2);
        (alternates && start.is_multiple_of(count / 2)).then(|| (by_lane(lane, ops), lane, lanes))
    })
}
