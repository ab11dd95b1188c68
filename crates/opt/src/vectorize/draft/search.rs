//! Searches: in each lane the best key, and a *stamp* for the iteration that found it.
//!
//! Stamps are positive, and that of the iteration which wins a tie is the greater. A lane that has found nothing has 0.

use super::DraftWriter;
use super::accumulate::SizedVector;
use super::vectors::Series;
use crate::loops::emit::{ONE, ZERO};
use crate::vectorize::carried::{CarriedSearch, SearchKey, Winner};
use crate::vectorize::ranges::int_lane;
use limpide_ir::Type::{I32, I64};
use limpide_ir::VectorWidth::V128;
use limpide_ir::{BinaryOp, Cond, Conversion, LaneOp, Operand, Test, Type, VectorOp};

const GREATEST_STAMP: Operand = Operand::Int(i32::MAX as i64);

/// One part of one search, at the end of an iteration.
#[derive(Clone, Copy)]
struct SearchFinding {
    search: usize,
    /// It is not used by a search without a key.
    keys: Operand,
    stamps: Operand,
}

#[derive(Default)]
pub(super) struct Findings(Vec<SearchFinding>);

/// Stamps have the size of the keys, so that one mask serves both.
fn stamp_lane(search: &CarriedSearch) -> Type {
    search.key.map_or(I32, |_| int_lane(search.test.ty.bytes()))
}

fn stamps_of(search: &CarriedSearch) -> Series {
    let (first, stride) = match search.winner {
        Winner::First => (GREATEST_STAMP, Operand::Int(-1)),
        Winner::Last => (ONE, ONE),
    };
    Series {
        ty: stamp_lane(search),
        first,
        stride,
    }
}

impl DraftWriter<'_, '_> {
    /// Writes this copy's share of each search.
    pub(super) fn search(&mut self, findings: &mut Findings) {
        for (number, search) in self.scalar.carried.searches.iter().enumerate() {
            let lane = stamp_lane(search);
            for part in 0..self.stage.layout(lane).parts {
                let [keys, stamps] = match search.key {
                    Some(key) => self.compare_keys(search, key, part),
                    None => {
                        let holds = self.mask(search.test, None, lane, part);
                        [Operand::Undefined, self.stamp(search, holds, part)]
                    }
                };
                findings.0.push(SearchFinding {
                    search: number,
                    keys,
                    stamps,
                });
            }
        }
    }

    /// The stamps, once the lanes that have `found` something have taken the present one.
    fn stamp(&mut self, search: &CarriedSearch, found: Operand, part: usize) -> Operand {
        let lane = stamp_lane(search);
        let var = self.out.func.new_temp(self.width(lane).ty());
        let present = self.series_part(stamps_of(search), lane, part);
        let stamps = self.blend(lane, found, present, var.into());
        let zeros = self.splat(ZERO, lane);
        self.add_phi(var, zeros, stamps);
        stamps
    }

    /// Gives the best keys after this part, and their stamps.
    fn compare_keys(
        &mut self,
        search: &CarriedSearch,
        key: SearchKey,
        part: usize,
    ) -> [Operand; 2] {
        let test = search.test;
        let lane = test.ty;
        let var = self.out.func.new_temp(self.width(lane).ty());
        let both = [self.part(test.left, lane, part), var.into()];
        let is_better = self.compare(test.cond.plain(), lane, &both);
        let stamps = self.stamp(search, is_better, part);
        // With a minimum or maximum, the next iteration need not wait for the comparison.
        let keeps_the_same = lane.is_int() || matches!(test.cond.plain(), Cond::FLt | Cond::FGt);
        let keys = if keeps_the_same && self.cost_in_lanes(key.op, lane) == 1 {
            self.in_lanes(key.op, lane, &both)
        } else {
            self.blend(lane, is_better, both[0], both[1])
        };
        let initial = self.splat(self.initial(key.phi.var), lane);
        self.add_phi(var, initial, keys);
        [keys, stamps]
    }

    pub(super) fn finish_searches(&mut self, findings: &Findings) {
        for (number, search) in self.scalar.carried.searches.iter().enumerate() {
            let mut own = findings.0.clone();
            own.retain(|finding| finding.search == number);
            let stamp = match search.key {
                Some(key) => self.finish_key(search, key, &own),
                None => {
                    let stamps: Vec<Operand> = own.iter().map(|it| it.stamps).collect();
                    self.combine_all(LaneOp::Max, I32, &stamps)
                }
            };
            let lane = stamp_lane(search);
            let iteration = match search.winner {
                Winner::First => self.out.binary(BinaryOp::Sub, lane, GREATEST_STAMP, stamp),
                Winner::Last => self.out.binary(BinaryOp::Sub, lane, stamp, ONE),
            };
            let iteration = self
                .out
                .convert(Conversion::ZeroExtend, lane, I64, iteration);
            for companion in &search.companions {
                let ty = self.out.func.type_of(companion.phi.var);
                let noted = self.linear.at(&mut self.out, companion.noted, iteration);
                let initial = self.initial(companion.phi.var);
                let last = self
                    .out
                    .select(ty, Test::nonzero(lane, stamp), noted, initial);
                self.lasts.insert(companion.phi.next, last);
            }
        }
    }

    /// Finds the best key, and gives its stamp.
    fn finish_key(
        &mut self,
        search: &CarriedSearch,
        key: SearchKey,
        findings: &[SearchFinding],
    ) -> Operand {
        let lane = search.test.ty;
        let bits = stamp_lane(search);
        let keys: Vec<Operand> = findings.iter().map(|it| it.keys).collect();
        let stamps: Vec<Operand> = findings.iter().map(|it| it.stamps).collect();
        let mut best = self.combine_all(key.op, lane, &keys);
        let tied = self.where_equal(lane, &keys, best, &stamps);
        let stamp = self.combine_all(LaneOp::Max, bits, &tied);
        if lane.is_float() {
            // Zeros of both signs tie. If no lane has found anything, all hold the initial key.
            let winners = self.where_equal(bits, &stamps, stamp, &keys);
            let folded = self.fold_parts(LaneOp::Or, bits, &winners);
            best = self.op(VectorOp::Extract(lane, 0), V128, &[folded]);
        }
        self.lasts.insert(key.phi.next, best);
        stamp
    }

    /// The lanes of `values` where those of `tested` equal a scalar, and zero in the others.
    fn where_equal(
        &mut self,
        lane: Type,
        tested: &[Operand],
        scalar: Operand,
        values: &[Operand],
    ) -> Vec<Operand> {
        let equal = VectorOp::Compare(if lane.is_float() { Cond::FEq } else { Cond::Eq }, lane);
        let wanted = self.splat(scalar, lane);
        let mut results = Vec::new();
        for (&vector, &value) in tested.iter().zip(values) {
            let mask = self.op(equal, self.width(lane), &[vector, wanted]);
            results.push(self.in_lanes(LaneOp::And, lane, &[mask, value]));
        }
        results
    }

    fn fold_parts(&mut self, op: LaneOp, lane: Type, parts: &[Operand]) -> Operand {
        let width = self.width(lane);
        let vectors: Vec<SizedVector> = parts
            .iter()
            .map(|&vector| SizedVector { vector, width })
            .collect();
        self.fold_lanes(op, lane, &vectors)
    }

    fn combine_all(&mut self, op: LaneOp, lane: Type, parts: &[Operand]) -> Operand {
        let folded = self.fold_parts(op, lane, parts);
        self.op(VectorOp::Extract(lane, 0), V128, &[folded])
    }
}
