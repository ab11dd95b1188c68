//! Reductions: a partial result in each lane, combined after the loop.
//!
//! In a plain sum of integers any lane may take any term. So narrow terms can be added up on the way, by operations that
//! leave fewer and wider lanes:
//!
//! | Term | Operation |
//! |---|---|
//! | A product of bytes | Dot products of four |
//! | A product of shorts, or a short | Dot products of two |
//! | The distance between two bytes, or a byte | Sums of eight absolute differences |

use super::{DraftWriter, PartName, PartSubject};
use crate::loops::emit::{ONE, ZERO};
use crate::vectorize::carried::{Reduction, SumTerm};
use crate::vectorize::idioms::{Idiom, operands_of};
use crate::vectorize::ranges::LaneExtension::{Sign, Zero};
use limpide_ir::Type::{I8, I16, I32, I64};
use limpide_ir::VectorWidth::{self, V128};
use limpide_ir::{BinaryOp, LaneOp, Operand, Type, Var, VectorBytes, VectorOp, ZERO_BYTE, fold};

/// A scalar operator, and the value that changes nothing under it.
struct Monoid {
    op: BinaryOp,
    identity: Operand,
}

impl Monoid {
    /// Lanes start from the identity, and the initial value joins their total in the end. There is no need for that
    /// where taking a value twice does no harm, as in a maximum: every lane can then start from the initial value.
    fn of(op: LaneOp, ty: Type) -> Option<Monoid> {
        let monoid = |op, identity| Some(Monoid { op, identity });
        match op {
            LaneOp::Add if ty.is_float() => monoid(BinaryOp::FAdd, fold::float(ty, -0.0)),
            LaneOp::Mul if ty.is_float() => monoid(BinaryOp::FMul, fold::float(ty, 1.0)),
            LaneOp::Add => monoid(BinaryOp::Add, ZERO),
            LaneOp::Mul => monoid(BinaryOp::Mul, ONE),
            LaneOp::Xor => monoid(BinaryOp::Xor, ZERO),
            _ => None,
        }
    }
}

/// A vector, and how wide it is.
#[derive(Clone, Copy)]
pub(super) struct SizedVector {
    pub vector: Operand,
    pub width: VectorWidth,
}

/// The vectors of partial results at the end of an iteration, each with the phi of its reduction.
#[derive(Default)]
pub(super) struct Partials(Vec<(Var, SizedVector)>);

/// A vector of partial sums, while a copy is written.
struct Accumulator {
    var: Var,
    sums: SizedVector,
}

/// An operation that adds up narrow terms, and its scalar operands.
#[derive(Clone, Copy)]
struct Condenser {
    op: LaneOp,
    lane: Type,
    args: [Operand; 2],
}

impl DraftWriter<'_, '_> {
    /// Writes this copy's share of each reduction.
    pub(super) fn accumulate(&mut self, partials: &mut Partials) {
        for reduction in &self.scalar.carried.reductions {
            let results = match &reduction.terms {
                Some(terms) => self.add_terms(terms, reduction.lane),
                None => self.follow_chain(reduction),
            };
            partials
                .0
                .extend(results.into_iter().map(|it| (reduction.phi.var, it)));
        }
    }

    /// Each part of the running value is a phi, and the statements that combine it are vectorized like any others.
    fn follow_chain(&mut self, reduction: &Reduction) -> Vec<SizedVector> {
        let Reduction { phi, op, lane, .. } = *reduction;
        let start = Monoid::of(op, lane).map_or(self.initial(phi.var), |it| it.identity);
        let initial = self.splat(start, lane);
        let layout = self.stage.layout(lane);
        let mut results = Vec::new();
        for part in 0..layout.parts {
            let var = self.out.func.new_temp(layout.width.ty());
            let subject = PartSubject::Value(phi.var.into());
            self.vectors.insert(
                PartName {
                    subject,
                    lane,
                    part,
                },
                var.into(),
            );
            let vector = self.part(phi.next, lane, part);
            self.add_phi(var, initial, vector);
            results.push(SizedVector {
                vector,
                width: layout.width,
            });
        }
        results
    }

    fn add_terms(&mut self, terms: &[SumTerm], lane: Type) -> Vec<SizedVector> {
        let mut accumulators: Vec<Accumulator> = Vec::new();
        for &term in terms {
            let condenser = self.condenser_for(term, lane);
            let layout = self.stage.layout(condenser.map_or(lane, |it| it.lane));
            let width = layout.width;
            let known = accumulators.iter().position(|it| it.sums.width == width);
            let index = known.unwrap_or_else(|| {
                let var = self.out.func.new_temp(width.ty());
                let sums = SizedVector {
                    vector: var.into(),
                    width,
                };
                accumulators.push(Accumulator { var, sums });
                accumulators.len() - 1
            });
            let sums = &mut accumulators[index].sums.vector;
            for part in 0..layout.parts {
                *sums = self.add_term(*sums, term, condenser, lane, part);
            }
        }
        for &Accumulator { var, sums } in &accumulators {
            let zeros = self.constant(sums.width, lane, 0);
            self.add_phi(var, zeros, sums.vector);
        }
        accumulators.iter().map(|it| it.sums).collect()
    }

    fn add_term(
        &mut self,
        sums: Operand,
        term: SumTerm,
        condenser: Option<Condenser>,
        lane: Type,
        part: usize,
    ) -> Operand {
        let Some(condenser) = condenser else {
            let terms = self.part(term.value, lane, part);
            return self.in_lanes(term.op, lane, &[sums, terms]);
        };
        let layout = self.stage.layout(condenser.lane);
        let [a, b] = condenser
            .args
            .map(|arg| self.part(arg, condenser.lane, part));
        if matches!(
            condenser.op,
            LaneOp::DotQuads | LaneOp::UDotQuads | LaneOp::MixedDotQuads
        ) {
            return self.in_lanes(condenser.op, I8, &[sums, a, b]);
        }
        let mut terms = self.in_lanes(condenser.op, condenser.lane, &[a, b]);
        if !layout.is_full(condenser.lane) {
            let low_half =
                VectorOp::constant(V128, I64, |index| if index == 0 { u64::MAX } else { 0 });
            let low_half = self.op(low_half, V128, &[]);
            terms = self.op(VectorOp::Lanes(LaneOp::And, I64), V128, &[terms, low_half]);
        }
        self.op(VectorOp::Lanes(term.op, lane), layout.width, &[sums, terms])
    }

    fn condenser_for(&self, term: SumTerm, sum_lane: Type) -> Option<Condenser> {
        let scalar = self.scalar;
        let var = term
            .value
            .as_var()
            .filter(|&var| scalar.motion.varies(var))?;
        let fits = |value, lane, extension| scalar.ranges.fits(value, lane, extension);
        let mut candidates = Vec::new();
        let mut offer = |op, lane, args| candidates.push(Condenser { op, lane, args });
        if let Some(Idiom::Binary {
            op: LaneOp::UAbsDifference,
            lane: I8,
            args,
            ..
        }) = scalar.widths.idiom(var)
        {
            offer(LaneOp::SumDifferences, I8, args);
        }
        if fits(term.value, I8, Zero) {
            offer(LaneOp::SumDifferences, I8, [term.value, ZERO]);
        }
        if sum_lane == I32 {
            let product = operands_of(&scalar.body, term.value, BinaryOp::Mul);
            for [a, b] in product.into_iter().chain([[term.value, ONE]]) {
                for (op, args, [first, second]) in [
                    (LaneOp::DotQuads, [a, b], [Sign, Sign]),
                    (LaneOp::UDotQuads, [a, b], [Zero, Zero]),
                    (LaneOp::MixedDotQuads, [a, b], [Zero, Sign]),
                    (LaneOp::MixedDotQuads, [b, a], [Zero, Sign]),
                ] {
                    if term.op == LaneOp::Add
                        && fits(args[0], I8, first)
                        && fits(args[1], I8, second)
                    {
                        offer(op, I8, args);
                    }
                }
                if fits(a, I16, Sign) && fits(b, I16, Sign) {
                    offer(LaneOp::DotPairs, I16, [a, b]);
                }
            }
        }
        candidates.into_iter().find(|it| {
            let layout = self.stage.layout(it.lane);
            let fills_half = it.op == LaneOp::SumDifferences && layout.count == 8;
            (layout.is_full(it.lane) || fills_half) && self.has_in_lanes(it.op, it.lane)
        })
    }

    pub(super) fn finish_reductions(&mut self, partials: &Partials) {
        for &Reduction { phi, op, lane, .. } in &self.scalar.carried.reductions {
            let own = partials.0.iter().filter(|&&(var, _)| var == phi.var);
            let vectors: Vec<SizedVector> = own.map(|&(_, lanes)| lanes).collect();
            let folded = self.fold_lanes(op, lane, &vectors);
            let mut total = self.op(VectorOp::Extract(lane, 0), V128, &[folded]);
            total = self.extend_element(total, lane, phi.next);
            if let Some(monoid) = Monoid::of(op, lane) {
                let ty = self.out.type_of(phi.next);
                let initial = self.initial(phi.var);
                total = match monoid.op {
                    BinaryOp::Add => self.out.advance(ty, initial, total),
                    op => self.out.binary(op, ty, total, initial),
                };
                if lane != ty {
                    total =
                        self.out
                            .convert(self.extension(phi.next).conversion(), lane, ty, total);
                }
            }
            self.lasts.insert(phi.next, total);
        }
    }

    /// Combines all lanes of some vectors, into the first lane of a vector of the least width.
    pub(super) fn fold_lanes(
        &mut self,
        op: LaneOp,
        lane: Type,
        vectors: &[SizedVector],
    ) -> Operand {
        let combine = VectorOp::Lanes(op, lane);
        let mut total = vectors[0];
        for &other in &vectors[1..] {
            let width = total.width.min(other.width);
            let both = [total, other].map(|it| self.fold_to(combine, it, width));
            let vector = self.op(combine, width, &both);
            total = SizedVector { vector, width };
        }
        // Combine each lane with the one half a vector away, then a quarter, and so on.
        let mut vector = self.fold_to(combine, total, V128);
        let size = lane.bytes() as usize;
        let mut distance = size * self.stage.lanes.min(V128.lanes(lane)) / 2;
        while distance >= size {
            let partner = |byte: usize| match byte + distance {
                _ if distance >= 4 => (byte ^ distance) as u8,
                further @ ..16 => further as u8,
                _ => ZERO_BYTE,
            };
            let exchange = VectorOp::Shuffle(VectorBytes::from_fn(V128, partner));
            let partners = self.op(exchange, V128, &[vector, vector]);
            vector = self.op(combine, V128, &[vector, partners]);
            distance /= 2;
        }
        vector
    }

    /// Combines the halves of a vector until it has this width.
    fn fold_to(
        &mut self,
        combine: VectorOp,
        mut lanes: SizedVector,
        width: VectorWidth,
    ) -> Operand {
        while let Some(half) = lanes.width.half().filter(|&half| half >= width) {
            let halves = self.halves(lanes.vector, lanes.width);
            lanes = SizedVector {
                vector: self.op(combine, half, &halves),
                width: half,
            };
        }
        lanes.vector
    }
}
