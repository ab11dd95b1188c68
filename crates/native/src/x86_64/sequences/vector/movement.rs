//! The operations that move lanes about. SSE2 has no general shuffle, so the usual ones are recognized, and any
//! other is put together sixteen bits at a time.

use super::{Packed, by_lane};
use crate::reg::{Reg, RegClass};
use crate::x86_64::inst::{AluOp, Inst, ShiftOp};
use crate::x86_64::operand::Size;
use crate::x86_64::sequences::Emit;
use crate::x86_64::sse::SseOp::{self, *};
use limpide_ir::Type::{self, *};
use limpide_ir::{VectorBytes, ZERO_BYTE, shuffled_lanes};

/// The immediate that names four sources by two bits each.
fn fields(lanes: &[u8]) -> u8 {
    lanes.iter().rev().fold(0, |imm, lane| imm << 2 | lane & 3)
}

impl<E: Emit> Packed<'_, E> {
    /// A scalar in the lowest lane.
    fn lifted(&mut self, lane: Type, scalar: Reg) -> Reg {
        if lane.is_float() {
            scalar
        } else {
            self.run(
                if lane == I64 {
                    MovqFromInt
                } else {
                    MovdFromInt
                },
                scalar,
                scalar,
            )
        }
    }

    pub(super) fn splat(&mut self, lane: Type, scalar: Reg) -> Reg {
        let mut low = self.lifted(lane, scalar);
        if lane == I8 {
            low = self.then(low, Punpcklbw, low);
        }
        if lane <= I16 {
            low = self.by(Pshuflw, low, 0);
        }
        self.by(
            Pshufd,
            low,
            if lane.bytes() == 8 {
                fields(&[0, 1, 0, 1])
            } else {
                0
            },
        )
    }

    pub(super) fn extract(&mut self, lane: Type, index: u8, a: Reg) -> Reg {
        if lane <= I16 {
            let dst = self.0.temp(RegClass::Int);
            self.extract_narrow(dst, lane, index, a);
            return dst;
        }
        let first = index * (lane.bytes() / 4) as u8;
        let low = if index == 0 {
            a
        } else {
            self.by(Pshufd, a, fields(&[first, first + 1, 0, 0]))
        };
        if lane.is_float() {
            low
        } else {
            self.run(if lane == I64 { MovqToInt } else { MovdToInt }, low, low)
        }
    }

    fn extract_narrow(&mut self, dst: Reg, lane: Type, index: u8, a: Reg) {
        self.0.emit(Inst::Sse {
            op: Pextrw,
            dst,
            src: a.into(),
            imm: if lane == I8 { index / 2 } else { index },
        });
        match (lane, index % 2) {
            (I8, 0) => self.0.alu(AluOp::And, Size::S32, dst, 0xff),
            (I8, _) => self.0.shift(ShiftOp::Shr, Size::S32, dst, 8),
            _ => {}
        }
    }

    pub(super) fn insert(&mut self, lane: Type, index: u8, a: Reg, scalar: Reg) -> Reg {
        match lane {
            I8 => {
                let (new, neighbour) = (self.0.temp(RegClass::Int), self.extract(I8, index ^ 1, a));
                self.0.emit(Inst::Extend {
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
                self.with(Pinsrw, a, pair, index / 2)
            }
            I16 => self.with(Pinsrw, a, scalar, index),
            _ => {
                let (new, size) = (self.lifted(lane, scalar), lane.bytes() as u8);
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
        self.0.shift(ShiftOp::Shl, Size::S32, high, 8);
        self.0.alu(AluOp::Or, Size::S32, low, high);
        low
    }

    pub(super) fn shuffle(&mut self, sources: VectorBytes, a: Reg, b: Reg) -> Reg {
        if sources.contains(&ZERO_BYTE) {
            return self.shuffle_with_zeros(sources, a, b);
        }
        let from = |lane: Type, source: u8| {
            if usize::from(source) < lane.lanes() {
                a
            } else {
                b
            }
        };
        if let Some((op, lane, lanes)) = interleaving(&sources) {
            return self.run(op, from(lane, lanes[0]), from(lane, lanes[1]));
        }
        if let Some(lanes) = shuffled_lanes(&sources, I32) {
            return self.shuffle_quarters(&lanes, [0, 1, 2, 3].map(|at| from(I32, lanes[at])));
        }
        let words = shuffled_lanes(&sources, I16);
        if let Some(words) = words
            .as_ref()
            .filter(|words| (0..8).all(|at| words[at] / 4 == at as u8 / 4))
        {
            let halves = [Pshuflw, Pshufhw]
                .into_iter()
                .zip(words.chunks(4).map(fields));
            return halves
                .filter(|half| half.1 != fields(&[0, 1, 2, 3]))
                .fold(a, |value, (op, imm)| self.by(op, value, imm));
        }
        let (dst, low, high) = (
            self.run(Movaps, a, a),
            self.0.temp(RegClass::Int),
            self.0.temp(RegClass::Int),
        );
        for (imm, pair) in (0..)
            .zip(sources.chunks(2))
            .filter(|(at, pair)| **pair != [2 * at, 2 * at + 1])
        {
            if words.is_some() {
                self.extract_narrow(low, I16, pair[0] / 2 % 8, from(I8, pair[0]));
            } else {
                self.extract_narrow(low, I8, pair[0] % 16, from(I8, pair[0]));
                self.extract_narrow(high, I8, pair[1] % 16, from(I8, pair[1]));
                self.join_bytes(low, high);
            }
            self.0.emit(Inst::Sse {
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
                self.by(Pshufd, from[0], fields(lanes))
            };
        }
        if lanes == [4, 1, 2, 3] {
            return self.run(MovssMerge, from[1], from[0]);
        }
        let [(low, first, second), (high, third, fourth)] = [0, 2].map(|at| {
            if from[at] == from[at + 1] {
                return (from[at], lanes[at], lanes[at + 1]);
            }
            (
                self.with(
                    Shufps,
                    from[at],
                    from[at + 1],
                    fields(&[lanes[at], 0, lanes[at + 1], 0]),
                ),
                0,
                2,
            )
        });
        self.with(Shufps, low, high, fields(&[first, second, third, fourth]))
    }

    fn shuffle_with_zeros(&mut self, sources: VectorBytes, a: Reg, b: Reg) -> Reg {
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
            return self.by(
                if distance < 0 { PslldqImm } else { PsrldqImm },
                a,
                distance.unsigned_abs(),
            );
        }
        let filled = std::array::from_fn(|at| {
            if sources[at] == ZERO_BYTE {
                at as u8
            } else {
                sources[at]
            }
        });
        let (shuffled, mask) = (
            self.shuffle(filled, a, b),
            sources.map(|source| if source == ZERO_BYTE { 0 } else { 0xff }),
        );
        let mask = self.0.constant(&mask);
        self.run(Pand, shuffled, mask)
    }
}

/// The unpacking instruction that does a shuffle, with the lanes that it takes.
fn interleaving(sources: &VectorBytes) -> Option<(SseOp, Type, Vec<u8>)> {
    [I8, I16, I32, I64].into_iter().find_map(|lane| {
        let (lanes, count) = (shuffled_lanes(sources, lane)?, lane.lanes() as u8);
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
