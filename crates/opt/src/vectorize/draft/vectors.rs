//! The vector forms of the loop's values, in whatever lanes a user wants them.
//!
//! | Value | Its vector |
//! |---|---|
//! | An invariant `x` | `{x, x, x, x}`, made before the loop |
//! | A linear value `i` | `{i, i+1, i+2, i+3}`, a phi of its own that gains `{4, 4, 4, 4}` |
//! | One that varies | What its instruction computes, with the lanes extended or cut |

use super::{DraftWriter, PartName, PartSubject};
use crate::vectorize::idioms::Idiom;
use crate::vectorize::ranges::{LaneExtension, int_lane};
use limpide_ir::{BinaryOp, Conversion, LaneOp, Operand, Type, Var, VectorOp, VectorWidth};
use smallvec::SmallVec;

/// The numbers `first`, `first + stride` and so on, with one for each iteration.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Series {
    pub ty: Type,
    pub first: Operand,
    pub stride: Operand,
}

/// The phi that holds the first part of a series, in the first copy.
pub(super) struct Progression {
    series: Series,
    lane: Type,
    var: Var,
}

impl DraftWriter<'_, '_> {
    pub(super) fn own_lane(&self, value: Operand) -> Type {
        let lane = value.as_var().and_then(|var| self.scalar.widths.lane(var));
        lane.expect("a value that is wanted has lanes")
    }

    /// How a value's own lanes are extended.
    pub(super) fn extension(&self, value: Operand) -> LaneExtension {
        match value.as_var().and_then(|var| self.scalar.widths.idiom(var)) {
            // Its range does not show that the greater was taken first.
            Some(Idiom::Binary {
                op: LaneOp::UAbsDifference,
                ..
            }) => LaneExtension::Zero,
            _ => self.scalar.ranges.extension(value),
        }
    }

    pub(super) fn part(&mut self, value: Operand, lane: Type, part: usize) -> Operand {
        if self.scalar.motion.is_invariant(value) {
            let first = self.first(value);
            return self.splat(first, lane);
        }
        let name = PartName {
            subject: PartSubject::Value(value),
            lane,
            part,
        };
        self.cached(name, |this| {
            if !this.scalar.motion.varies(value) {
                let series = this.series_of(value);
                this.series_part(series, lane, part)
            } else if this.own_lane(value) == lane {
                this.compute_part(value, lane, part)
            } else {
                this.resized(value, lane, part)
            }
        })
    }

    pub(super) fn all_parts(&mut self, value: Operand, lane: Type) -> SmallVec<[Operand; 4]> {
        let parts = 0..self.stage.layout(lane).parts;
        parts.map(|part| self.part(value, lane, part)).collect()
    }

    /// A varying value in lanes other than its own. It goes one size at a time, so that users share the sizes between.
    fn resized(&mut self, value: Operand, lane: Type, part: usize) -> Operand {
        let own = self.own_lane(value);
        if own.bytes() == lane.bytes() {
            return self.part(value, own, part);
        }
        if own.bytes() > lane.bytes() {
            let wide = int_lane(2 * lane.bytes());
            let op = self.narrowing_for(value, wide);
            return self.narrow(op, wide, part, |this, part| this.part(value, wide, part));
        }
        let extension = self.extension(value);
        if let Some(loaded) = self.load_extended(value, extension, lane, part) {
            return loaded;
        }
        let narrow = int_lane(lane.bytes() / 2);
        self.widen(extension.conversion(), narrow, lane, part, |this, part| {
            this.part(value, narrow, part)
        })
    }

    /// Saturating changes nothing of a value that fits the narrow lanes, and some targets do it more cheaply.
    fn narrowing_for(&self, value: Operand, wide: Type) -> LaneOp {
        let fits = |extension| {
            self.scalar
                .ranges
                .fits(value, int_lane(wide.bytes() / 2), extension)
        };
        // A shift may leave the bits above those that its users want undefined.
        let is_exact = self.scalar.widths.is_whole(value);
        let candidates = [
            (LaneOp::Narrow, true),
            (
                LaneOp::NarrowSaturated,
                is_exact && fits(LaneExtension::Sign),
            ),
            (
                LaneOp::UNarrowSaturated,
                is_exact && fits(LaneExtension::Zero),
            ),
        ];
        let usable = candidates
            .into_iter()
            .filter_map(|(op, is_usable)| is_usable.then_some(op));
        usable
            .min_by_key(|&op| self.cost_in_lanes(op, wide))
            .expect("cutting is always right")
    }

    pub(super) fn constant(&mut self, width: VectorWidth, lane: Type, bits: u64) -> Operand {
        self.op(VectorOp::constant(width, lane, |_| bits), width, &[])
    }

    /// A scalar from before the loop, in every lane.
    pub(super) fn splat(&mut self, value: Operand, lane: Type) -> Operand {
        let width = self.width(lane);
        if value == Operand::Undefined {
            return self.constant(width, lane, 0);
        }
        if let Some(bits) = value.bits() {
            return self.constant(width, lane, bits);
        }
        self.before_loop(|this| {
            let name = PartName {
                subject: PartSubject::Value(value),
                lane,
                part: 0,
            };
            this.cached(name, |this| {
                let scalar = this.for_lane(value, lane);
                this.op(VectorOp::Splat(lane), width, &[scalar])
            })
        })
    }

    /// A scalar of the type that an operation takes for such a lane.
    pub(super) fn for_lane(&mut self, value: Operand, lane: Type) -> Operand {
        match value {
            Operand::Int(bits) => Operand::int(lane.widened(), bits),
            _ if lane < Type::I64
                && self.out.type_of(value) == Type::I64
                && value != Operand::Undefined =>
            {
                self.out
                    .convert(Conversion::Truncate, Type::I64, Type::I32, value)
            }
            _ => value,
        }
    }

    pub(super) fn series_of(&mut self, value: Operand) -> Series {
        self.before_loop(|this| Series {
            ty: this.out.type_of(value),
            first: this.linear.first(&mut this.out, value),
            stride: this.linear.stride(&mut this.out, value),
        })
    }

    pub(super) fn series_part(&mut self, series: Series, lane: Type, part: usize) -> Operand {
        let known = self
            .progressions
            .iter()
            .find(|it| it.series == series && it.lane == lane);
        let var = match known {
            Some(progression) => progression.var,
            None => {
                let var = self.out.func.new_temp(self.width(lane).ty());
                self.progressions.push(Progression { series, lane, var });
                var
            }
        };
        let first_slot = part * self.stage.layout(lane).count;
        let iteration = self.copy * self.stage.lanes + self.iteration_in(first_slot);
        self.advanced(
            var,
            series,
            lane,
            iteration as i64 - self.iteration_in(0) as i64,
        )
    }

    /// The vector of a series, so many iterations on.
    fn advanced(&mut self, var: Var, series: Series, lane: Type, iterations: i64) -> Operand {
        if iterations == 0 {
            return var.into();
        }
        let distance = self.before_loop(|this| {
            this.out.binary(
                BinaryOp::Mul,
                series.ty,
                series.stride,
                Operand::Int(iterations),
            )
        });
        let distance = self.splat(distance, lane);
        self.in_lanes(LaneOp::Add, lane, &[var.into(), distance])
    }

    pub(super) fn close_progressions(&mut self) {
        for Progression { series, lane, var } in std::mem::take(&mut self.progressions) {
            let initial = self.before_loop(|this| {
                let width = this.width(lane);
                let count = this.stage.layout(lane).count;
                let distances = match series.stride {
                    Operand::Int(step) => {
                        let distance =
                            |slot| (this.iteration_in(slot % count) as i64 * step) as u64;
                        let distances = VectorOp::constant(width, lane, distance);
                        this.op(distances, width, &[])
                    }
                    stride => this.assemble(lane, 0, |this, iteration| {
                        this.out.binary(
                            BinaryOp::Mul,
                            series.ty,
                            stride,
                            Operand::Int(iteration as i64),
                        )
                    }),
                };
                let first = this.splat(series.first, lane);
                this.in_lanes(LaneOp::Add, lane, &[first, distances])
            });
            let next = self.advanced(var, series, lane, self.stage.iterations() as i64);
            self.add_phi(var, initial, next);
        }
    }
}
