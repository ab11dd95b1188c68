//! The narrowest lanes that give the same results, since C computes even on bytes in 32 bits.
//!
//! A value needs only as many bits as its range has, or as its users look at. Ranges are found forwards and demands
//! backwards. So a vector holds a value's low bits, and if its range fits, extending them gives the whole value.
//!
//! ```text
//!                         range       users look at     lanes
//! x = load.u8 p           0..255      16 bits           8 bits
//! y = x + 1               1..256      16 bits           16 bits
//! z = y ushr 1            0..128      8 bits            16 bits, to have the bit that is shifted in
//! store.i8 q, z
//! ```

use super::body::{FlatStatement, LoopBody};
use super::carried::CarriedValues;
use super::idioms::{Idiom, IdiomFinder, min_or_max};
use super::motion::Motion;
use super::ranges::{INTEGERS, LoopRanges, lane_holding};
use limpide_ir::{BinaryOp, Conversion, Function, Inst, Operand, Select, Test, Type, UnaryOp, Var};
use rustc_hash::{FxHashMap, FxHashSet};

/// How many instructions of an irregular address are done lane by lane, where an addressing mode may absorb them.
pub const ADDRESS_DEPTH: u32 = 3;

fn narrower(one: Type, other: Type) -> Type {
    std::cmp::min_by_key(one, other, |ty| ty.bytes())
}

fn wider(one: Type, other: Type) -> Type {
    std::cmp::max_by_key(one, other, |ty| ty.bytes())
}

/// Whether a conversion only changes the width of an integer, which is done by resizing lanes.
pub fn is_resizing(op: Conversion) -> bool {
    matches!(
        op,
        Conversion::SignExtend | Conversion::ZeroExtend | Conversion::Truncate
    )
}

/// Whether an instruction is of the kind that turns an index into an address.
pub fn is_address_step(inst: &Inst) -> bool {
    match *inst {
        Inst::Binary { op, right, .. } => match op {
            BinaryOp::Add => true,
            BinaryOp::Shl | BinaryOp::Mul => right.as_int().is_some(),
            _ => false,
        },
        Inst::Convert { op, .. } => is_resizing(op),
        _ => false,
    }
}

/// The narrowest lanes that hold both sides of a test.
pub fn comparison_lane(ranges: &LoopRanges, test: Test) -> Type {
    if test.ty.is_float() {
        return test.ty;
    }
    let left = ranges.as_type(test.left, test.ty);
    let right = ranges.as_type(test.right, test.ty);
    narrower(lane_holding(left.union(right)), test.ty)
}

#[derive(Default)]
pub struct LaneWidths {
    /// The lanes in which each varying value is computed. One that no vector needs has none.
    lanes: FxHashMap<Var, Type>,
    idioms: FxHashMap<Var, Idiom>,
    /// The values of which only the bits that users look at are right, though their lanes have more.
    inexact: FxHashSet<Var>,
}

impl LaneWidths {
    pub fn lane(&self, var: Var) -> Option<Type> {
        self.lanes.get(&var).copied()
    }

    pub fn idiom(&self, var: Var) -> Option<Idiom> {
        self.idioms.get(&var).copied()
    }

    pub fn is_whole(&self, value: Operand) -> bool {
        value
            .as_var()
            .is_none_or(|var| !self.inexact.contains(&var))
    }

    pub fn all_lanes(&self) -> impl Iterator<Item = Type> {
        self.lanes.values().copied()
    }
}

pub struct LaneChooser<'a> {
    pub func: &'a Function,
    pub body: &'a LoopBody,
    pub motion: &'a Motion,
    pub carried: &'a CarriedValues,
    pub ranges: &'a LoopRanges,
    /// Whether the target can compute an idiom.
    pub has_idiom: &'a dyn Fn(Idiom) -> bool,
    /// For each variable, the widest lanes in which a user reads it.
    pub demands: FxHashMap<Var, Type>,
}

impl LaneChooser<'_> {
    /// The last values of the `outputs` are needed after the loop.
    pub fn choose(mut self, outputs: &[Operand]) -> LaneWidths {
        let mut widths = LaneWidths::default();
        for &value in outputs {
            self.demand_whole(value);
        }
        for phi in self
            .body
            .phis
            .iter()
            .filter(|phi| self.motion.varies(phi.var))
        {
            let ty = self.func.type_of(phi.var);
            let lane = match self.carried.reduction_of(phi.var) {
                Some(reduction) => reduction.lane,
                None if ty.is_float() || self.is_searched(phi.var) => ty,
                None => narrower(lane_holding(self.ranges.of(phi.var.into())), ty),
            };
            widths.lanes.insert(phi.var, lane);
            self.demand_whole(phi.next);
        }
        for search in &self.carried.searches {
            self.demand_test(search.test);
        }
        for statement in self.body.statements.iter().rev() {
            self.visit(statement, &mut widths);
        }
        widths
    }

    fn is_searched(&self, var: Var) -> bool {
        self.carried
            .searches
            .iter()
            .any(|search| search.chain.holds(var))
    }

    fn visit(&mut self, statement: &FlatStatement, widths: &mut LaneWidths) {
        let inst = &statement.inst;
        if let Some(predicate) = statement.predicate {
            self.demand_whole(predicate.into());
        }
        if let Inst::Store {
            address,
            value,
            access,
        } = *inst
        {
            self.demand(value, access.ty);
            self.demand_address(address.base, ADDRESS_DEPTH);
        }
        let Some(dst) = inst.result().filter(|&dst| self.motion.varies(dst)) else {
            return;
        };
        if self.carried.in_order.holds(dst) || self.is_searched(dst) {
            statement.for_each_input(|input| self.demand_whole(input));
            return;
        }
        let Some(&wanted) = self.demands.get(&dst) else {
            return;
        };
        let finder = IdiomFinder {
            body: self.body,
            ranges: self.ranges,
        };
        let lane = if let Some(reduction) = self.carried.reduction_of(dst) {
            reduction.lane
        } else if let Some(idiom) = finder.find(inst, wanted).filter(|&it| (self.has_idiom)(it)) {
            widths.lanes.insert(dst, idiom.lane());
            widths.idioms.insert(dst, idiom);
            match idiom {
                Idiom::Abs { value, .. } | Idiom::Saturate { value, .. } => {
                    self.demand_whole(value)
                }
                Idiom::Binary { args, .. } => {
                    self.demand_whole(args[0]);
                    self.demand_whole(args[1]);
                }
            }
            return;
        } else {
            self.lane_for(inst, dst, wanted)
        };
        widths.lanes.insert(dst, lane);
        if let Inst::Binary {
            op: BinaryOp::UShr | BinaryOp::SShr,
            ty,
            left,
            ..
        } = *inst
            && lane < ty
            && (lane < lane_holding(self.ranges.as_type(left, ty))
                || !self.ranges.of(left).is_nonnegative())
            && wanted < lane
        {
            widths.inexact.insert(dst);
        }
        self.demand_operands(inst, lane);
    }

    fn demand(&mut self, value: Operand, lane: Type) {
        if let Some(var) = value.as_var() {
            let widest = self.demands.entry(var).or_insert(lane);
            *widest = wider(lane, *widest);
        }
    }

    fn demand_whole(&mut self, value: Operand) {
        if let Some(var) = value.as_var() {
            self.demand(value, self.func.type_of(var));
        }
    }

    fn demand_address(&mut self, value: Operand, depth: u32) {
        match self.body.inst_of(value) {
            Some(inst) if depth > 0 && is_address_step(inst) => {
                inst.for_each_operand(|&operand| self.demand_address(operand, depth - 1));
            }
            _ => self.demand_whole(value),
        }
    }

    /// The lanes in which to compute `dst`, of which users look at the bits of `wanted`.
    fn lane_for(&self, inst: &Inst, dst: Var, wanted: Type) -> Type {
        use BinaryOp::*;
        let ty = self.func.type_of(dst);
        if ty.is_float() {
            return ty;
        }
        // This is enough wherever the low bits of the result depend only on the low bits of the operands.
        let least = narrower(wanted, lane_holding(self.ranges.of(dst.into())));
        let least = narrower(least, ty);
        match *inst {
            Inst::Load { access, .. } => access.ty,
            Inst::Select(ref select) if min_or_max(select).is_some() => {
                comparison_lane(self.ranges, arms_compared(select))
            }
            Inst::Copy { .. } | Inst::Compare { .. } | Inst::Select(_) => least,
            Inst::Unary {
                op: UnaryOp::Neg | UnaryOp::Not,
                ..
            } => least,
            Inst::Convert { op, from, .. } if is_resizing(op) => narrower(least, from),
            Inst::Binary {
                op, left, right, ..
            } => match (op, right) {
                (Add | Sub | And | Or | Xor, _) => least,
                // Few targets shift narrow lanes by counts of their own.
                (Shl, _) if self.motion.is_invariant(right) => least,
                // Not every target multiplies bytes.
                (Mul, _) => wider(least, Type::I16),
                // Either the whole operand is in the lane, or all that is wanted of the result is.
                (UShr | SShr, _) if self.motion.is_invariant(right) => {
                    let operand = self.ranges.as_type(left, ty);
                    let count = right
                        .as_int()
                        .map_or(ty.bits(), |count| count as u32 % ty.bits());
                    let whole = if op == SShr || operand.is_nonnegative() {
                        lane_holding(operand)
                    } else if wanted.bits() + count <= ty.bits() {
                        // No user sees the zeros that come in, so the sign may come instead.
                        wider(lane_holding(operand), wanted)
                    } else {
                        ty
                    };
                    let covering = INTEGERS
                        .into_iter()
                        .find(|lane| lane.bits() >= wanted.bits() + count);
                    narrower(narrower(whole, covering.unwrap_or(ty)), ty)
                }
                _ => ty,
            },
            _ => ty,
        }
    }

    /// Notes the lanes in which an instruction that is computed in `lane` reads its operands.
    fn demand_operands(&mut self, inst: &Inst, lane: Type) {
        match *inst {
            Inst::Load { address, .. } => self.demand_address(address.base, ADDRESS_DEPTH),
            Inst::Convert { op, value, .. } if !is_resizing(op) => self.demand_whole(value),
            Inst::Compare { test, .. } => self.demand_test(test),
            Inst::Select(ref select) => {
                self.demand(select.then, lane);
                self.demand(select.otherwise, lane);
                self.demand_test(select.test);
            }
            _ => inst.for_each_operand(|&value| self.demand(value, lane)),
        }
    }

    fn demand_test(&mut self, test: Test) {
        self.demand_whole(test.left);
        self.demand_whole(test.right);
    }
}

/// The comparison of its two arms that a minimum or maximum amounts to.
fn arms_compared(select: &Select) -> Test {
    Test {
        left: select.then,
        right: select.otherwise,
        ..select.test
    }
}
