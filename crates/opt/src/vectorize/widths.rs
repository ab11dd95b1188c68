//! The narrowest lanes that give the same results, since C computes even on bytes in 32 bits.
//!
//! A value needs only as many bits as its range has, or as its users look at. Ranges are found forwards and demands
//! backwards. So a vector holds a value's low bits, and if its range fits, extending them gives the whole value.

use super::reduction::extremum;
use super::survey::{Surroundings, Survey};
use limpide_ir::{BinaryOp, Conversion, Function, Inst, InstId, Operand, Test, Type, UnaryOp, Var};
use rustc_hash::FxHashMap;

const INTEGERS: [Type; 4] = [Type::I8, Type::I16, Type::I32, Type::I64];

/// The least and the greatest value, read as signed.
#[derive(Clone, Copy)]
pub struct Range(pub i128, pub i128);

impl Range {
    fn of_type(ty: Type, signed: bool) -> Range {
        let count = 1 << ty.bits().min(64);
        if signed {
            Range(-count / 2, count / 2 - 1)
        } else {
            Range(0, count - 1)
        }
    }

    pub fn fits(self, ty: Type, signed: bool) -> bool {
        let limits = Range::of_type(ty, signed);
        limits.0 <= self.0 && self.1 <= limits.1
    }

    fn or_all(self, ty: Type, signed: bool) -> Range {
        if self.fits(ty, signed) {
            self
        } else {
            Range::of_type(ty, signed)
        }
    }

    fn union(self, other: Range) -> Range {
        Range(self.0.min(other.0), self.1.max(other.1))
    }

    /// The narrowest lane that holds every value, extended one way or the other.
    fn lane(self) -> Type {
        INTEGERS
            .into_iter()
            .find(|&lane| self.fits(lane, self.0 < 0))
            .unwrap_or(Type::I64)
    }
}

pub struct Widths {
    ranges: FxHashMap<Var, Range>,
    /// The lanes in which each varying value is computed. One that nothing needs has none.
    lanes: FxHashMap<Var, Type>,
    /// The lanes in which an instruction compares.
    tests: FxHashMap<InstId, Type>,
    pub narrowest: Type,
}

pub fn choose(func: &Function, survey: &Survey, around: &Surroundings) -> Widths {
    let mut widths = Widths {
        ranges: FxHashMap::default(),
        lanes: FxHashMap::default(),
        tests: FxHashMap::default(),
        narrowest: Type::I64,
    };
    for inst in survey.body.iter().map(|&id| &func[id]) {
        // One step back from the loop is enough to see that a `short` parameter is one.
        inst.for_each_use(|var| {
            let outside = around
                .definitions
                .inst(func, var.into())
                .filter(|_| !survey.definitions.contains_key(&var));
            outside
                .into_iter()
                .for_each(|inst| widths.find_range(func, inst));
        });
        widths.find_range(func, inst);
    }

    let mut demands: FxHashMap<Var, Type> = FxHashMap::default();
    let whole = survey
        .reductions
        .iter()
        .flat_map(|reduction| &reduction.chain)
        .chain(&survey.live_out);
    demands.extend(whole.map(|&var| (var, func.type_of(var))));
    for &id in survey.body.iter().rev() {
        if let Inst::Store { value, access, .. } = func[id] {
            raise(&mut demands, value, access.ty);
            widths.uses_lane(access.ty);
            continue;
        }
        let Some(dst) = func[id]
            .result()
            .filter(|&dst| survey.linear(dst.into()).is_none())
        else {
            continue;
        };
        let Some(&wanted) = demands.get(&dst) else {
            continue;
        };
        let is_running = survey
            .reductions
            .iter()
            .any(|reduction| reduction.chain.contains(&dst));
        let lane = if is_running {
            wanted
        } else {
            widths.lane_for(func, &func[id], dst, wanted)
        };
        widths.lanes.insert(dst, lane);
        widths.uses_lane(lane);
        widths.for_each_demand(func, id, lane, |value, lane| {
            raise(&mut demands, value, lane)
        });
    }
    widths
}

fn raise(demands: &mut FxHashMap<Var, Type>, value: Operand, lane: Type) {
    if let Some(var) = value.as_var() {
        demands
            .entry(var)
            .and_modify(|most| *most = lane.max(*most))
            .or_insert(lane);
    }
}

impl Widths {
    pub fn range(&self, func: &Function, value: Operand) -> Range {
        match value {
            Operand::Int(value) => Range(value.into(), value.into()),
            Operand::Var(var) => self
                .ranges
                .get(&var)
                .copied()
                .unwrap_or(Range::of_type(func.type_of(var), true)),
            _ => Range::of_type(Type::I64, true),
        }
    }

    pub fn lane(&self, var: Var) -> Option<Type> {
        self.lanes.get(&var).copied()
    }

    pub fn test_lane(&self, id: InstId) -> Type {
        self.tests[&id]
    }

    /// Whether two values that fit a lane can be compared in it as signed. If not, neither is negative.
    pub fn are_signed_in(&self, func: &Function, values: [Operand; 2], lane: Type) -> bool {
        values
            .iter()
            .all(|&value| self.range(func, value).fits(lane, true))
    }

    fn uses_lane(&mut self, lane: Type) {
        if lane.bytes() < self.narrowest.bytes() {
            self.narrowest = lane;
        }
    }

    fn find_range(&mut self, func: &Function, inst: &Inst) {
        use BinaryOp::*;
        let Some(dst) = inst.result().filter(|&dst| func.type_of(dst).is_int()) else {
            return;
        };
        let range = |value| self.range(func, value);
        let found = match *inst {
            Inst::Copy { value, .. }
            | Inst::Convert {
                op: Conversion::Truncate,
                value,
                ..
            } => range(value),
            Inst::Load { access, .. } if access.ty < func.type_of(dst) => {
                Range::of_type(access.ty, access.signed)
            }
            Inst::Convert {
                op: Conversion::SignExtend,
                from,
                value,
                ..
            } => range(value).or_all(from, true),
            Inst::Convert {
                op: Conversion::ZeroExtend,
                from,
                value,
                ..
            } => range(value).or_all(from, false),
            Inst::Compare { .. } => Range(0, 1),
            Inst::Select(ref select) => range(select.then).union(range(select.otherwise)),
            Inst::Unary {
                op: UnaryOp::Neg,
                value,
                ..
            } => Range(-range(value).1, -range(value).0),
            Inst::Unary {
                op: UnaryOp::Not,
                value,
                ..
            } => Range(!range(value).1, !range(value).0),
            Inst::Binary {
                op,
                ty,
                left,
                right,
                ..
            } => {
                let (a, b) = (range(left), range(right));
                match (op, right.as_int().map(|count| count as u32 % ty.bits())) {
                    (Add, _) => Range(a.0 + b.0, a.1 + b.1),
                    (Sub, _) => Range(a.0 - b.1, a.1 - b.0),
                    (Mul, _) => [a.0 * b.1, a.1 * b.0, a.1 * b.1]
                        .into_iter()
                        .fold(Range(a.0 * b.0, a.0 * b.0), |all, corner| {
                            all.union(Range(corner, corner))
                        }),
                    (Shl, Some(count)) => Range(a.0 << count, a.1 << count),
                    (SShr, Some(count)) => Range(a.0 >> count, a.1 >> count),
                    (UShr, Some(count)) => {
                        let unsigned = a.or_all(ty, false);
                        Range(unsigned.0 >> count, unsigned.1 >> count)
                    }
                    (And, _) if a.0 >= 0 || b.0 >= 0 => Range(
                        0,
                        [a, b]
                            .iter()
                            .filter(|side| side.0 >= 0)
                            .map(|side| side.1)
                            .min()
                            .unwrap_or(0),
                    ),
                    (And | Or | Xor, _) => Range::of_type(a.union(b).lane(), a.union(b).0 < 0),
                    _ => return,
                }
            }
            _ => return,
        };
        self.ranges
            .insert(dst, found.or_all(func.type_of(dst), true));
    }

    fn joint_lane(&self, func: &Function, test: Test) -> Type {
        if test.ty.is_float() {
            test.ty
        } else {
            self.range(func, test.left)
                .union(self.range(func, test.right))
                .lane()
                .min(test.ty)
        }
    }

    /// The lanes in which to compute `dst`, of which users look at the bits of `wanted`.
    fn lane_for(&self, func: &Function, inst: &Inst, dst: Var, wanted: Type) -> Type {
        use BinaryOp::*;
        let ty = func.type_of(dst);
        let least = wanted.min(self.range(func, dst.into()).lane()).min(ty);
        match *inst {
            Inst::Load { access, .. } => access.ty,
            _ if ty.is_float() => ty,
            Inst::Select(ref select) if extremum(select).is_some() => {
                self.joint_lane(func, select.test)
            }
            Inst::Copy { .. } | Inst::Compare { .. } | Inst::Select(_) => least,
            Inst::Unary {
                op: UnaryOp::Neg | UnaryOp::Not,
                ..
            }
            | Inst::Binary {
                op: Add | Sub | And | Or | Xor | Shl,
                ..
            } => least,
            Inst::Convert {
                op: Conversion::SignExtend | Conversion::ZeroExtend,
                from,
                ..
            } => least.min(from),
            Inst::Convert {
                op: Conversion::Truncate,
                ..
            } => least,
            Inst::Binary { op: Mul, .. } => least.max(Type::I16),
            // Either the whole operand is in the lane, or all that is wanted of the result is.
            Inst::Binary {
                op: op @ (UShr | SShr),
                left,
                right: Operand::Int(count),
                ..
            } => {
                let operand = self.range(func, left);
                let whole = if op == SShr || operand.0 >= 0 {
                    operand.lane()
                } else {
                    ty
                };
                let covering = INTEGERS
                    .into_iter()
                    .find(|lane| lane.bits() >= wanted.bits() + count as u32 % ty.bits());
                whole.min(covering.unwrap_or(ty)).min(ty)
            }
            _ => ty,
        }
    }

    /// Visits the operands of an instruction that is computed in `lane`, with the lanes in which it reads them.
    fn for_each_demand(
        &mut self,
        func: &Function,
        id: InstId,
        lane: Type,
        mut demand: impl FnMut(Operand, Type),
    ) {
        let test = match func[id] {
            Inst::Load { .. } => return,
            Inst::Convert {
                op, from, value, ..
            } if op > Conversion::Truncate => {
                let is_small = from == Type::I64
                    && matches!(op, Conversion::SignedToFloat | Conversion::UnsignedToFloat)
                    && self.range(func, value).fits(Type::I32, true);
                self.uses_lane(if is_small { Type::I32 } else { from });
                return demand(value, from);
            }
            Inst::Compare { test, .. } => test,
            Inst::Select(ref select) => {
                demand(select.then, lane);
                demand(select.otherwise, lane);
                select.test
            }
            ref inst => return inst.for_each_operand(|&value| demand(value, lane)),
        };
        let lane = self.joint_lane(func, test);
        self.tests.insert(id, lane);
        self.uses_lane(lane);
        demand(test.left, lane);
        demand(test.right, lane);
    }
}
