//! The rules for vector operations that only move bytes. Most ask one question: where did these bytes come from?

use super::{FoldedInst, Folder, MAX_STEPS};
use crate::vectors::VectorInst;
use limpide_ir::{Conversion, Inst, Operand, Type, VectorBytes, VectorOp, VectorWidth, ZERO_BYTE};
use smallvec::SmallVec;

/// A place in a vector.
#[derive(Clone, Copy, PartialEq, Eq)]
struct VectorPlace {
    vector: Operand,
    width: VectorWidth,
    offset: usize,
}

/// The earliest source of some neighbouring bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum BytesOrigin {
    Vector(VectorPlace),
    /// They are all of a scalar that was put in a lane of this type.
    Scalar(Operand, Type),
    Zero,
}

/// The vectors that a shuffle in the making reads.
#[derive(Default)]
struct ShuffleInputs(SmallVec<[Operand; 2]>);

impl ShuffleInputs {
    /// The number of a byte among the inputs, unless it would take a third.
    fn number_of(&mut self, place: VectorPlace) -> Option<u8> {
        if !self.0.contains(&place.vector) {
            self.0.push(place.vector);
        }
        let side = self
            .0
            .iter()
            .take(2)
            .position(|&input| input == place.vector)?;
        Some((side * place.width.bytes() + place.offset) as u8)
    }

    fn args(&self) -> [Operand; 2] {
        let first = self.0.first().copied().unwrap_or(Operand::Undefined);
        [first, self.0.get(1).copied().unwrap_or(first)]
    }
}

/// Where an operation takes the `size` bytes at `offset` in its result from, if that is one place.
fn step_back(inst: VectorInst, offset: usize, size: usize) -> Option<BytesOrigin> {
    let VectorInst {
        op, width, args, ..
    } = inst;
    let in_argument = |index: usize, offset: usize| {
        let width = op.arg_type(width, index).vector_width()?;
        let vector = args[index];
        (offset + size <= width.bytes()).then_some(BytesOrigin::Vector(VectorPlace {
            vector,
            width,
            offset,
        }))
    };
    let is_lane = |lane: Type| lane.bytes() as usize == size && offset.is_multiple_of(size);
    match op {
        VectorOp::Splat(lane) if is_lane(lane) => Some(BytesOrigin::Scalar(args[0], lane)),
        VectorOp::FromScalar(lane) if offset >= lane.bytes() as usize => Some(BytesOrigin::Zero),
        VectorOp::FromScalar(lane) if is_lane(lane) => Some(BytesOrigin::Scalar(args[0], lane)),
        VectorOp::Insert(lane, index) => {
            let start = usize::from(index) * lane.bytes() as usize;
            if offset + size <= start || start + lane.bytes() as usize <= offset {
                in_argument(0, offset)
            } else {
                is_lane(lane).then_some(BytesOrigin::Scalar(args[1], lane))
            }
        }
        VectorOp::Part(narrow, index) => {
            in_argument(0, usize::from(index) * narrow.bytes() + offset)
        }
        VectorOp::Join => in_argument(offset / (width.bytes() / 2), offset % (width.bytes() / 2)),
        VectorOp::ZeroPad(narrow) if offset >= narrow.bytes() => Some(BytesOrigin::Zero),
        VectorOp::ZeroPad(_) => in_argument(0, offset),
        VectorOp::Shuffle(sources) => {
            let sources = &sources[offset..offset + size];
            if sources.iter().all(|&source| source == ZERO_BYTE) {
                return Some(BytesOrigin::Zero);
            }
            let first = usize::from(sources[0]);
            let is_run = sources
                .iter()
                .zip(first..)
                .all(|(&source, next)| usize::from(source) == next);
            let is_aligned = first.is_multiple_of(size);
            (is_run && is_aligned)
                .then(|| in_argument(first / width.bytes(), first % width.bytes()))?
        }
        _ => None,
    }
}

impl Folder<'_> {
    pub(super) fn movement(&mut self, inst: VectorInst) -> Option<FoldedInst> {
        match inst.op {
            VectorOp::Extract(lane, index) => self.extraction(inst, lane, index),
            VectorOp::Insert(lane, index) => self.insertion(inst, lane, index),
            VectorOp::Part(narrow, index) => self.part(inst, narrow, index),
            VectorOp::Join => self.join(inst),
            VectorOp::Shuffle(sources) => self.shuffle(inst, sources),
            _ => None,
        }
    }

    /// Follows `size` bytes back through the operations that moved them together.
    fn origin(&self, mut place: VectorPlace, size: usize) -> BytesOrigin {
        for _ in 0..MAX_STEPS {
            let step = self
                .source(place.vector)
                .and_then(|inst| step_back(inst, place.offset, size));
            match step {
                Some(BytesOrigin::Vector(earlier)) => place = earlier,
                Some(origin) => return origin,
                None => break,
            }
        }
        BytesOrigin::Vector(place)
    }

    /// The origin of the bytes of this size and number in the first argument, which has the operation's width.
    fn origin_in(&self, inst: VectorInst, size: usize, index: usize) -> BytesOrigin {
        let place = VectorPlace {
            vector: inst.args[0],
            width: inst.width,
            offset: index * size,
        };
        self.origin(place, size)
    }

    fn extraction(&self, inst: VectorInst, lane: Type, index: u8) -> Option<FoldedInst> {
        let size = lane.bytes() as usize;
        let (value, own) = match self.origin_in(inst, size, index.into()) {
            BytesOrigin::Zero => {
                return inst.becomes_constant("known-lane", VectorBytes::scalar(0));
            }
            // A lane is no easier to reach in a wider vector.
            BytesOrigin::Vector(place)
                if place.vector == inst.args[0] || place.width > inst.width =>
            {
                return None;
            }
            BytesOrigin::Vector(place) => {
                let extract = VectorOp::Extract(lane, (place.offset / size) as u8);
                return inst.becomes_at("earlier-lane", extract, place.width, &[place.vector]);
            }
            BytesOrigin::Scalar(value, own) => (value, own),
        };
        let op = match lane {
            Type::I8 | Type::I16 => Conversion::ZeroExtend,
            _ if own != lane => Conversion::Bitcast,
            _ => return inst.becomes_value("known-lane", value),
        };
        let inst = Inst::Convert {
            dst: inst.dst,
            op,
            from: own,
            to: lane.widened(),
            value,
        };
        Some(FoldedInst {
            rule: "known-lane",
            inst,
        })
    }

    /// The place that a scalar was extracted from, if it is a lane of this size.
    fn extracted_from(&self, mut scalar: Operand, lane: Type) -> Option<VectorPlace> {
        // These keep the bits that a lane has room for.
        if let Some(&Inst::Convert {
            op, from, value, ..
        }) = self.definitions.inst(self.func, scalar)
            && matches!(
                op,
                Conversion::Bitcast | Conversion::SignExtend | Conversion::ZeroExtend
            )
            && from.bytes() == lane.bytes()
        {
            scalar = value;
        }
        let inst = self.source(scalar)?;
        match inst.op {
            VectorOp::Extract(own, index) if own.bytes() == lane.bytes() => Some(VectorPlace {
                vector: inst.args[0],
                width: inst.width,
                offset: usize::from(index) * own.bytes() as usize,
            }),
            _ => None,
        }
    }

    fn insertion(&mut self, inst: VectorInst, lane: Type, index: u8) -> Option<FoldedInst> {
        let [vector, scalar, _] = inst.args;
        let width = inst.width;
        let size = lane.bytes() as usize;
        let offset = usize::from(index) * size;
        if let Some(place) = self.extracted_from(scalar, lane)
            && place.width == width
            && place.offset == offset
            && (vector == place.vector || vector == Operand::Undefined)
        {
            return inst.becomes_value("lane-in-place", place.vector);
        }
        if let Some(inner) = self.source(vector)
            && inner.op == inst.op
        {
            return inst.becomes("overwritten-lane", inst.op, &[inner.args[0], scalar]);
        }
        if index == 0
            && VectorOp::FromScalar(lane).is_valid(width)
            && self.uniform_constant(vector, lane) == Some(0)
        {
            return inst.becomes("only-lane", VectorOp::FromScalar(lane), &[scalar]);
        }
        self.finished_vector(inst, lane, index)
    }

    /// A vector whose every lane has been inserted may have a shorter way.
    fn finished_vector(&mut self, inst: VectorInst, lane: Type, index: u8) -> Option<FoldedInst> {
        let width = inst.width;
        let mut scalars = vec![None; width.lanes(lane)];
        scalars[usize::from(index)] = Some(inst.args[1]);
        let mut chain = Vec::new();
        let mut base = inst.args[0];
        while let Some(inner) = self.source(base)
            && chain.len() < scalars.len()
        {
            match inner.op {
                VectorOp::Insert(own, at) if own == lane => {
                    _ = scalars[usize::from(at)].get_or_insert(inner.args[1])
                }
                VectorOp::FromScalar(own) if own == lane => {
                    _ = scalars[0].get_or_insert(inner.args[0])
                }
                _ => break,
            }
            chain.push(inner);
            if inner.op == VectorOp::FromScalar(lane) {
                break;
            }
            base = inner.args[0];
        }
        // The first lanes may have been folded into a constant.
        let starts_from_scalar = chain
            .last()
            .is_some_and(|first| first.op == VectorOp::FromScalar(lane));
        let constant = match starts_from_scalar {
            true => Some(VectorBytes::zero(width)),
            false => self.constant(base),
        };
        for (at, scalar) in scalars.iter_mut().enumerate() {
            if let Some(bytes) = constant {
                scalar.get_or_insert(Operand::from_bits(lane, bytes.lane(lane, at)));
            }
        }
        let scalars: Vec<Operand> = scalars.into_iter().collect::<Option<_>>()?;
        if scalars.iter().all(|&scalar| scalar == scalars[0]) {
            return inst.becomes("equal-lanes", VectorOp::Splat(lane), &scalars[..1]);
        }
        if let Some(folded) = self.shuffle_of_extractions(inst, lane, &scalars, &chain) {
            return Some(folded);
        }

        let inserts_number = |inner: &VectorInst| {
            inner
                .args()
                .last()
                .is_some_and(|scalar| scalar.bits().is_some())
        };
        let is_wasteful =
            width > VectorWidth::V128 || chain.iter().chain([&inst]).any(inserts_number);
        if !is_wasteful || !chain.iter().all(|&inner| self.is_used_once(inner)) {
            return None;
        }
        let vector = self.build(width, lane, &scalars);
        inst.becomes_value("rebuild-vector", vector)
    }

    /// Numbers need no insertion of their own, and a lane is cheapest to insert into the narrowest vector.
    fn build(&mut self, width: VectorWidth, lane: Type, scalars: &[Operand]) -> Operand {
        let is_number = |scalar: &Operand| scalar.bits().is_some();
        if let Some(half) = width.half()
            && !scalars.iter().all(is_number)
        {
            let (low, high) = scalars.split_at(scalars.len() / 2);
            let halves = [low, high].map(|scalars| self.build(half, lane, scalars));
            return self.emit(VectorOp::Join, width, &halves);
        }
        let mut vector = Operand::Undefined;
        if scalars.iter().any(is_number) {
            let numbers = VectorOp::constant(width, lane, |at| scalars[at].bits().unwrap_or(0));
            vector = self.emit(numbers, width, &[]);
        }
        for (at, &scalar) in scalars.iter().enumerate() {
            if !is_number(&scalar) {
                vector = self.emit(VectorOp::Insert(lane, at as u8), width, &[vector, scalar]);
            }
        }
        vector
    }

    fn shuffle_of_extractions(
        &self,
        inst: VectorInst,
        lane: Type,
        scalars: &[Operand],
        chain: &[VectorInst],
    ) -> Option<FoldedInst> {
        let mut inputs = ShuffleInputs::default();
        let mut sources = VectorBytes::from_fn(inst.width, |_| ZERO_BYTE);
        let mut replaced = chain.to_vec();
        for (bytes, &scalar) in sources.chunks_mut(lane.bytes() as usize).zip(scalars) {
            if scalar.bits() == Some(0) {
                continue;
            }
            let place = self
                .extracted_from(scalar, lane)
                .filter(|place| place.width == inst.width)?;
            for (source, number) in bytes.iter_mut().zip(inputs.number_of(place)?..) {
                *source = number;
            }
            replaced.extend(self.source(scalar));
        }
        let shuffle = VectorOp::Shuffle(sources);
        let is_better = self.pays(shuffle, inst, &replaced);
        inst.becomes("lanes-to-shuffle", shuffle, &inputs.args())
            .filter(|_| is_better)
    }

    fn part(&self, inst: VectorInst, narrow: VectorWidth, index: u8) -> Option<FoldedInst> {
        match self.origin_in(inst, narrow.bytes(), index.into()) {
            BytesOrigin::Zero => inst.becomes_constant("known-part", VectorBytes::zero(narrow)),
            BytesOrigin::Vector(place) if place.width == narrow => {
                inst.becomes_value("known-part", place.vector)
            }
            BytesOrigin::Vector(place) if place.vector != inst.args[0] => {
                let part = VectorOp::Part(narrow, (place.offset / narrow.bytes()) as u8);
                inst.becomes_at("earlier-part", part, place.width, &[place.vector])
            }
            _ => {
                let splat = self
                    .source(inst.args[0])
                    .filter(|it| matches!(it.op, VectorOp::Splat(_)))?;
                inst.becomes_at("part-of-splat", splat.op, narrow, splat.args())
            }
        }
    }

    fn join(&self, inst: VectorInst) -> Option<FoldedInst> {
        let [low, high, _] = inst.args;
        let half = inst.width.half().expect("the operation is valid");
        if self.uniform_constant(high, Type::I8) == Some(0) {
            return inst.becomes("join-with-zero", VectorOp::ZeroPad(half), &[low]);
        }
        let first = self.source(low)?;
        if low == high && matches!(first.op, VectorOp::Splat(_)) {
            let is_better = self.cost(first.op, inst.width).is_some();
            return inst
                .becomes("join-of-splats", first.op, first.args())
                .filter(|_| is_better);
        }
        let is_half = |part: VectorInst, index| {
            part.op == VectorOp::Part(half, index)
                && part.width == inst.width
                && part.args[0] == first.args[0]
        };
        let is_whole =
            is_half(first, 0) && (high == Operand::Undefined || is_half(self.source(high)?, 1));
        inst.becomes_value("join-of-halves", first.args[0])
            .filter(|_| is_whole)
    }

    fn shuffle(&self, inst: VectorInst, sources: VectorBytes) -> Option<FoldedInst> {
        let inner = [0, 1].map(|side| {
            self.source(inst.args[side])
                .filter(|inner| matches!(inner.op, VectorOp::Shuffle(_)))
        });
        // Through both arguments, through one, and last through neither, which only tidies the inputs.
        let choices = [inner, [inner[0], None], [None, inner[1]], [None, None]];
        for (number, &passed) in choices.iter().enumerate() {
            let is_repeated = choices[number + 1..]
                .iter()
                .any(|later| later.map(|it| it.is_some()) == passed.map(|it| it.is_some()));
            if !is_repeated && let Some(folded) = self.shuffle_through(inst, sources, passed) {
                return Some(folded);
            }
        }
        None
    }

    /// The shuffle that does the work of this one, and of the shuffles `passed` that compute its arguments.
    fn shuffle_through(
        &self,
        inst: VectorInst,
        sources: VectorBytes,
        passed: [Option<VectorInst>; 2],
    ) -> Option<FoldedInst> {
        let width = inst.width;
        let mut inputs = ShuffleInputs::default();
        let mut combined = sources;
        for source in combined.iter_mut().filter(|source| **source != ZERO_BYTE) {
            let side = usize::from(*source) / width.bytes();
            let offset = usize::from(*source) % width.bytes();
            let origin = match passed[side] {
                Some(inner) => step_back(inner, offset, 1)?,
                None => BytesOrigin::Vector(VectorPlace {
                    vector: inst.args[side],
                    width,
                    offset,
                }),
            };
            *source = match origin {
                BytesOrigin::Vector(place) => inputs.number_of(place)?,
                _ => ZERO_BYTE,
            };
        }
        let args = inputs.args();
        if combined.iter().copied().eq(0..width.bytes() as u8) {
            return inst.becomes_value("identity-shuffle", args[0]);
        }
        if let Some(splat) = self.source(args[0])
            && let VectorOp::Splat(lane) = splat.op
            && args[0] == args[1]
            && !combined.contains(&ZERO_BYTE)
            && limpide_ir::shuffled_lanes(&combined, lane).is_some()
        {
            return inst.becomes_value("shuffle-of-splat", args[0]);
        }

        let mut replaced: Vec<VectorInst> = passed.into_iter().flatten().collect();
        replaced.dedup_by_key(|inner| inner.dst);
        let shuffle = VectorOp::Shuffle(combined);
        let is_better = match replaced[..] {
            // An argument that is not read keeps its computation alive.
            [] => args[0] == args[1] && (inst.args[0] != inst.args[1] || combined != sources),
            // Without costs, it is only sure that one shuffle is better than two.
            _ if self.cost(inst.op, width).is_none() => {
                replaced.iter().all(|&inner| self.is_used_once(inner))
            }
            _ => self.pays(shuffle, inst, &replaced),
        };
        inst.becomes("combine-shuffles", shuffle, &args)
            .filter(|_| is_better)
    }
}
