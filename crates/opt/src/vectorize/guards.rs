//! The tests that send control to the scalar loop when the vector one would be wrong.

use super::dependence::{Overlap, meeting_distances};
use super::linear::LinearValues;
use super::motion::IndexExtension;
use super::scalar_loop::ScalarLoop;
use crate::loops::detour::LoopDetour;
use crate::loops::emit::{ByteSpan, ONE, test};
use limpide_ir::BinaryOp::Sub;
use limpide_ir::Type::I64;
use limpide_ir::{Cond, Hint, Operand, Test};

/// No loop lives to do more iterations.
const ENDLESS: i64 = 1 << 48;

pub struct GuardWriter<'a, 'f> {
    pub out: &'a mut LoopDetour<'f>,
    pub scalar: &'a ScalarLoop,
    pub values: LinearValues<'a>,
    /// The most iterations that the vector loops will do.
    pub count: Operand,
    /// How many of them may run together.
    pub lanes: usize,
}

impl GuardWriter<'_, '_> {
    pub fn write(mut self) {
        let scalar = self.scalar;
        let limit = self.count_limit();
        if limit < ENDLESS {
            self.out
                .guard(test(Cond::ULe, I64, self.count, Operand::Int(limit)));
        }
        for &(address, assumed) in &scalar.motion.assumed_strides {
            let stride = self.values.stride(self.out, address.into());
            let is_as_assumed = test(Cond::Eq, self.out.pointer, stride, Operand::Int(assumed));
            self.out.require(is_as_assumed, self.out.resume, Hint::None);
        }
        for &extension in &scalar.motion.may_wrap {
            self.require_no_wrap(extension);
        }
        for overlap in &scalar.dependences.unknown {
            let is_safe = self.are_apart(overlap);
            self.out.guard(is_safe);
        }
    }

    /// The count up to which none of the new arithmetic overflows.
    fn count_limit(&self) -> i64 {
        let scalar = self.scalar;
        let mut limit = i64::MAX >> (64 - self.out.pointer.bits());
        // An access that is not always made may be aimed anywhere in the other iterations.
        let room = limit / 4;
        for stream in scalar
            .motion
            .streams
            .iter()
            .filter(|it| it.predicate.is_some())
        {
            limit = limit.min(room / stream.step().map_or(1, |step| step.abs().max(1)));
        }
        if !scalar.motion.may_wrap.is_empty() || !scalar.carried.searches.is_empty() {
            limit = limit.min(i64::from(i32::MAX) - 1);
        }
        limit
    }

    /// The extension's last value, reckoned in 64 bits, must be one that it can give.
    fn require_no_wrap(&mut self, extension: IndexExtension) {
        if let Some((neighbour, assumed)) = extension.neighbour {
            let [own, others] =
                [extension.var, neighbour].map(|var| self.values.first(self.out, var.into()));
            let distance = self.out.binary(Sub, I64, own, others);
            self.out
                .guard(test(Cond::Eq, I64, distance, Operand::Int(assumed)));
        }
        let extension = extension.var;
        let inst = self
            .scalar
            .body
            .inst_of(extension.into())
            .expect("the loop computes it");
        let steps = self.out.binary(Sub, I64, self.count, ONE);
        let last = self.values.at(self.out, extension.into(), steps);
        let is_in_range = self.out.is_in_range_of(inst, last);
        self.out.guard(is_in_range);
    }

    fn are_apart(&mut self, overlap: &Overlap) -> Test {
        let streams = &self.scalar.motion.streams;
        let [one, other] = overlap.clusters;
        if one == other {
            return self.steps_over_itself(one);
        }
        match streams[one].step() {
            Some(step) if step != 0 && streams[other].step() == Some(step) => {
                self.keep_distance(overlap, step)
            }
            // One may overtake the other, so they must not meet at all.
            _ => {
                let one = self.extent(one);
                let other = self.extent(other);
                self.out.are_disjoint(one, other)
            }
        }
    }

    /// How far a stream is ahead of the first of its cluster.
    fn offset_in_cluster(&self, stream: usize) -> i64 {
        let streams = &self.scalar.motion.streams;
        let first = &streams[self.scalar.dependences.clusters[stream]];
        streams[stream]
            .distance_from(first)
            .expect("that is what makes a cluster")
    }

    /// Two clusters of one step stay at their distance, which only must not be among those at which two streams meet
    /// within a vector. So `a[i] = b[i] + 1` passes even if `a` is `b`.
    fn keep_distance(&mut self, overlap: &Overlap, step: i64) -> Test {
        let streams = &self.scalar.motion.streams;
        let [one, other] = overlap.clusters;
        let mut least = i64::MAX;
        let mut greatest = i64::MIN;
        for pair in &overlap.pairs {
            let known_lead =
                self.offset_in_cluster(pair.later) - self.offset_in_cluster(pair.earlier);
            let sign = if self.scalar.dependences.clusters[pair.later] == other {
                1
            } else {
                -1
            };
            for lag in [pair.least_lag(), self.lanes as i64 - 1] {
                let meeting =
                    meeting_distances(&streams[pair.earlier], &streams[pair.later], lag * step);
                for distance in [meeting.start, meeting.end - 1] {
                    least = least.min(sign * (distance - known_lead));
                    greatest = greatest.max(sign * (distance - known_lead));
                }
            }
        }
        let ty = self.out.pointer;
        let one = self.values.start(self.out, &streams[one]);
        let other = self.values.start(self.out, &streams[other]);
        let distance = self.out.binary(Sub, ty, other, one);
        let position = self.out.binary(Sub, ty, distance, Operand::int(ty, least));
        test(Cond::UGt, ty, position, Operand::int(ty, greatest - least))
    }

    /// The bytes that a cluster touches in the first iteration.
    fn first_span(&mut self, cluster: usize) -> ByteSpan {
        let streams = &self.scalar.motion.streams;
        let mut start = 0;
        let mut end = 0;
        for (number, stream) in streams.iter().enumerate() {
            if self.scalar.dependences.clusters[number] == cluster {
                start = start.min(self.offset_in_cluster(number));
                end = end.max(self.offset_in_cluster(number) + stream.size());
            }
        }
        let first = self.values.start(self.out, &streams[cluster]);
        let ty = self.out.pointer;
        ByteSpan {
            start: self.out.advance(ty, first, Operand::Int(start)),
            length: Operand::Int(end - start),
        }
    }

    fn stride(&mut self, cluster: usize) -> Operand {
        let stream = &self.scalar.motion.streams[cluster];
        match stream.step() {
            Some(step) => Operand::Int(step),
            None => self.values.stride(self.out, stream.address.base),
        }
    }

    /// The bytes that it covers in all.
    fn extent(&mut self, cluster: usize) -> ByteSpan {
        let span = self.first_span(cluster);
        let stride = self.stride(cluster);
        let steps = self.out.binary(Sub, I64, self.count, ONE);
        let ty = self.out.pointer;
        let reach = self.out.scale(steps, ty, stride);
        self.out.sweep(span, reach, stride.as_int())
    }

    /// Whether a stride is long enough that no two iterations share a byte.
    fn steps_over_itself(&mut self, cluster: usize) -> Test {
        let span = self.first_span(cluster);
        let stride = self.stride(cluster);
        let ty = self.out.pointer;
        let next = ByteSpan {
            start: self.out.advance(ty, span.start, stride),
            ..span
        };
        self.out.are_disjoint(span, next)
    }
}
