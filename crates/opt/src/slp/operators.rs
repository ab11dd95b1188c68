//! Packs whose scalars are all computed by one operator.

use super::graph::{NodeId, Pack, Scalars};
use super::packs::Packer;
use limpide_ir::{
    BinaryOp, Cond, Conversion, Inst, Intrinsic, LaneOp, Operand, Type, UnaryOp, VectorOp,
    VectorWidth,
};
use smallvec::SmallVec;

/// The operand that `pick` finds in each instruction, if it finds one in all.
fn operands(members: &[&Inst], pick: impl Fn(&Inst) -> Option<Operand>) -> Option<Scalars> {
    members.iter().map(|&inst| pick(inst)).collect()
}

impl Packer<'_, '_> {
    /// The pack, from that of other scalars with lanes of another type.
    pub fn converted(&mut self, pack: &Pack, op: Conversion, source: &Pack) -> Option<NodeId> {
        let convert = VectorOp::Convert(op, source.lane, pack.lane);
        let bytes = pack.bytes().max(source.bytes());
        let width = (bytes <= self.facts.widest.bytes()).then(|| VectorWidth::holding(bytes))?;
        let is_direct = self.cost(convert, width).is_some();
        let mut vector = self.vector(source)?;
        // If the same scalars have to be gathered, that is better done in the lanes that are wanted.
        if source.scalars == pack.scalars && self.graph[vector].anchor.is_none() {
            return None;
        }
        match op {
            Conversion::SignExtend | Conversion::ZeroExtend if !is_direct => {
                let mut from = source.lane;
                while from != pack.lane {
                    let to = Type::int_of_size(2 * u64::from(from.bytes()))?;
                    let width = VectorWidth::holding(pack.scalars.len() * to.bytes() as usize);
                    vector = self.operation(VectorOp::Convert(op, from, to), width, &[vector])?;
                    from = to;
                }
                Some(vector)
            }
            Conversion::Truncate if !is_direct && width == VectorWidth::V128 => {
                let mut from = source.lane;
                while from != pack.lane {
                    vector =
                        self.operation(VectorOp::Lanes(LaneOp::Narrow, from), width, &[vector; 2])?;
                    from = Type::int_of_size(u64::from(from.bytes() / 2))?;
                }
                Some(vector)
            }
            _ => {
                if source.lane.is_int() && pack.needs_zeros() && source.is_short() {
                    vector = self.with_zeros_above(vector, source)?;
                }
                self.operation(convert, width, &[vector])
            }
        }
    }

    /// For a short pack of integers, whose other lanes may hold anything.
    fn with_zeros_above(&mut self, vector: NodeId, pack: &Pack) -> Option<NodeId> {
        let own = self.constant(
            pack,
            |at| if at < pack.scalars.len() { u64::MAX } else { 0 },
        )?;
        self.in_lanes(LaneOp::And, pack, &[vector, own])
    }

    pub fn conversions(
        &mut self,
        pack: &Pack,
        members: &[&Inst],
        op: Conversion,
        from: Type,
        to: Type,
    ) -> Option<NodeId> {
        use Conversion::*;
        let scalars = operands(members, |inst| match *inst {
            Inst::Convert {
                op: own,
                from: source,
                to: target,
                value,
                ..
            } if (own, source, target) == (op, from, to) => Some(value),
            _ => None,
        })?;
        let keeps_the_lane = matches!(op, Truncate | SignExtend | ZeroExtend) && from >= pack.lane;
        if keeps_the_lane {
            return self.vector_of(scalars, pack.lane);
        }
        let source = Pack {
            scalars,
            lane: from,
        };
        match op {
            SignExtend | ZeroExtend => self.converted(pack, op, &source),
            AddressToInteger | IntegerToAddress => None,
            _ if to != pack.lane => self.truncated(pack, to),
            Bitcast => {
                let vector = self.vector(&source)?;
                if pack.needs_zeros() {
                    return self.with_zeros_above(vector, &source);
                }
                Some(vector)
            }
            _ => self.converted(pack, op, &source),
        }
    }

    /// Computes the same scalars in lanes of their own type, and cuts those.
    pub fn truncated(&mut self, pack: &Pack, ty: Type) -> Option<NodeId> {
        let whole = Pack {
            scalars: pack.scalars.clone(),
            lane: ty,
        };
        self.converted(pack, Conversion::Truncate, &whole)
    }

    pub fn unaries(
        &mut self,
        pack: &Pack,
        members: &[&Inst],
        op: UnaryOp,
        ty: Type,
    ) -> Option<NodeId> {
        let scalars = operands(members, |inst| match *inst {
            Inst::Unary {
                op: own,
                ty: own_type,
                value,
                ..
            } if own == op && own_type == ty => Some(value),
            _ => None,
        })?;
        let op = match op {
            UnaryOp::Neg | UnaryOp::FNeg => LaneOp::Neg,
            UnaryOp::Not => LaneOp::Not,
            _ if ty != pack.lane => return self.truncated(pack, ty),
            UnaryOp::FAbs => LaneOp::Abs,
            UnaryOp::FSqrt => LaneOp::Sqrt,
            UnaryOp::CountOnes => LaneOp::PopCount,
            UnaryOp::LeadingZeros => LaneOp::LeadingZeros,
            UnaryOp::TrailingZeros => return None,
            UnaryOp::ByteSwap => {
                let vector = self.vector_of(scalars, ty)?;
                let last = ty.bytes() as usize - 1;
                let swap = VectorOp::shuffle(pack.width(), Type::I8, |byte| byte ^ last);
                return self.operation(swap, pack.width(), &[vector; 2]);
            }
        };
        self.cost(VectorOp::Lanes(op, pack.lane), pack.width())?;
        let vector = self.vector_of(scalars, pack.lane)?;
        self.in_lanes(op, pack, &[vector])
    }

    pub fn binaries(
        &mut self,
        pack: &Pack,
        members: &[&Inst],
        first: BinaryOp,
        ty: Type,
    ) -> Option<NodeId> {
        use BinaryOp::*;
        let mut ops = SmallVec::<[BinaryOp; 8]>::new();
        let mut sides = [Scalars::new(), Scalars::new()];
        for &inst in members {
            match *inst {
                // An address says more to later passes, and to selection, as a scalar.
                Inst::Binary {
                    op,
                    ty: own,
                    left,
                    right,
                    is_address: false,
                    ..
                } if own == ty => {
                    ops.push(op);
                    sides[0].push(left);
                    sides[1].push(right);
                }
                _ => return None,
            }
        }
        let is_uniform = ops.iter().all(|&op| op == first);
        if !is_uniform && !ops.iter().all(|op| matches!(op, Add | Sub | FAdd | FSub)) {
            return None;
        }
        if matches!(first, Shl | UShr | SShr | RotateLeft | RotateRight) {
            return self.shifts(pack, first, ty, sides);
        }
        let op = LaneOp::of(first)?;
        self.cost(VectorOp::Lanes(op, pack.lane), pack.width())?;
        self.pair_operands(&ops, &mut sides);
        let [left, right] = sides;
        let left = self.vector_of(left, pack.lane)?;
        let mut right = self.vector_of(right, pack.lane)?;
        if !is_uniform {
            return self.sums_and_differences(pack, &ops, left, right);
        }
        if first == FDiv && pack.is_short() {
            let one = limpide_ir::fold::float(ty, 1.0).bits()?;
            let ones = self.constant(pack, |at| if at < ops.len() { 0 } else { one })?;
            right = self.in_lanes(LaneOp::Or, pack, &[right, ones])?;
        }
        self.in_lanes(op, pack, &[left, right])
    }

    /// Some lanes add and the others subtract, as in a complex product.
    fn sums_and_differences(
        &mut self,
        pack: &Pack,
        ops: &[BinaryOp],
        left: NodeId,
        right: NodeId,
    ) -> Option<NodeId> {
        let subtracts = |at: usize| matches!(ops.get(at), Some(BinaryOp::Sub | BinaryOp::FSub));
        if pack.lane.is_int() {
            let sum = self.in_lanes(LaneOp::Add, pack, &[left, right])?;
            let difference = self.in_lanes(LaneOp::Sub, pack, &[left, right])?;
            let second = pack.width().lanes(pack.lane);
            let lanes: Vec<usize> = (0..ops.len())
                .map(|at| at + second * usize::from(subtracts(at)))
                .collect();
            return self.pick(pack, [sum, difference], &lanes);
        }
        if (0..ops.len()).all(|at| subtracts(at) == (at % 2 == 0))
            && let Some(node) = self.in_lanes(LaneOp::SubAdd, pack, &[left, right])
        {
            return Some(node);
        }
        // To compute both in every lane might raise an exception that the source does not.
        let signs = self.constant(pack, |at| {
            u64::from(subtracts(at)) << (pack.lane.bits() - 1)
        })?;
        let terms = self.in_lanes(LaneOp::Xor, pack, &[right, signs])?;
        self.in_lanes(LaneOp::Add, pack, &[left, terms])
    }

    pub fn choices(&mut self, pack: &Pack, members: &[&Inst]) -> Option<NodeId> {
        let Inst::Select(first) = members[0] else {
            unreachable!("the pack starts with a choice");
        };
        let cond = first.test.cond;
        let compared = first.test.ty;
        let ty = self.func.type_of(first.dst);
        let mut columns: [Scalars; 4] = Default::default();
        for &inst in members {
            match inst {
                Inst::Select(it)
                    if it.test.cond == cond
                        && it.test.ty == compared
                        && self.func.type_of(it.dst) == ty =>
                {
                    for (column, value) in
                        columns
                            .iter_mut()
                            .zip([it.test.left, it.test.right, it.then, it.otherwise])
                    {
                        column.push(value);
                    }
                }
                _ => return None,
            }
        }
        if compared.bytes() != pack.lane.bytes() {
            return (ty != pack.lane && ty.bytes() == compared.bytes())
                .then(|| self.truncated(pack, ty))?;
        }
        let [left, right, then, otherwise] = columns;
        let keeps_order = then == left && otherwise == right;
        let is_extreme = ty == compared && (keeps_order || then == right && otherwise == left);
        let tested = [
            self.vector_of(left, compared)?,
            self.vector_of(right, compared)?,
        ];
        let chosen = [
            self.vector_of(then, pack.lane)?,
            self.vector_of(otherwise, pack.lane)?,
        ];
        if is_extreme
            && let Some(op) = extreme(if keeps_order { cond } else { cond.swapped() })
            && let Some(node) = self.in_lanes(op, pack, &chosen)
        {
            return Some(node);
        }
        let mask = self.operation(VectorOp::Compare(cond, compared), pack.width(), &tested)?;
        self.in_lanes(LaneOp::Select, pack, &[mask, chosen[0], chosen[1]])
    }

    pub fn multiply_adds(&mut self, pack: &Pack, members: &[&Inst]) -> Option<NodeId> {
        self.cost(
            VectorOp::Lanes(LaneOp::MultiplyAdd, pack.lane),
            pack.width(),
        )?;
        let argument = |index: usize| {
            operands(members, |inst| match inst {
                Inst::Intrinsic(call) if call.op == Intrinsic::MultiplyAdd(pack.lane) => {
                    Some(call.args[index])
                }
                _ => None,
            })
        };
        let mut factors = [argument(0)?, argument(1)?];
        self.pair_operands(&vec![BinaryOp::FMul; members.len()], &mut factors);
        let [left, right] = factors;
        let mut args = SmallVec::<[NodeId; 3]>::new();
        for scalars in [left, right, argument(2)?] {
            args.push(self.vector_of(scalars, pack.lane)?);
        }
        self.in_lanes(LaneOp::MultiplyAdd, pack, &args)
    }
}

/// The operation that is `a cond b ? a : b`.
fn extreme(cond: Cond) -> Option<LaneOp> {
    Some(match cond {
        Cond::SLt | Cond::SLe | Cond::FLt => LaneOp::Min,
        Cond::SGt | Cond::SGe | Cond::FGt => LaneOp::Max,
        Cond::ULt | Cond::ULe => LaneOp::UMin,
        Cond::UGt | Cond::UGe => LaneOp::UMax,
        _ => return None,
    })
}
