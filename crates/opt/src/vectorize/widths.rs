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

use super::reduction::min_or_max;
use super::scalar_loop::ScalarLoop;
use limpide_analysis::{Definitions, Range};
use limpide_ir::{BinaryOp, Conversion, Function, Inst, InstId, Operand, Test, Type, UnaryOp, Var};
use rustc_hash::FxHashMap;

const INTEGERS: [Type; 4] = [Type::I8, Type::I16, Type::I32, Type::I64];

/// How a lane is extended to give the value that it holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LaneExtension {
    Sign,
    Zero,
}

impl LaneExtension {
    fn of(range: Range) -> LaneExtension {
        if range.is_nonnegative() {
            LaneExtension::Zero
        } else {
            LaneExtension::Sign
        }
    }
}

/// The narrowest lane that holds every value of a range, extended one way or the other.
fn lane_holding(range: Range) -> Type {
    let is_signed = LaneExtension::of(range) == LaneExtension::Sign;
    let holds = |&lane: &Type| range.is_within(Range::extended(lane, is_signed, Type::I64));
    INTEGERS
        .into_iter()
        .find(holds)
        .expect("64 bits hold any integer")
}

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

/// For each variable, the widest lanes in which a user reads it.
#[derive(Default)]
struct Demands(FxHashMap<Var, Type>);

impl Demands {
    fn add(&mut self, value: Operand, lane: Type) {
        if let Some(var) = value.as_var() {
            let widest = self.0.entry(var).or_insert(lane);
            *widest = wider(lane, *widest);
        }
    }

    fn of(&self, var: Var) -> Option<Type> {
        self.0.get(&var).copied()
    }
}

pub struct LaneWidths {
    ranges: FxHashMap<Var, Range>,
    /// The lanes in which each varying value is computed. One that nothing needs has none.
    lanes: FxHashMap<Var, Type>,
    /// The lanes in which an instruction compares.
    tests: FxHashMap<InstId, Type>,
    /// One vector of these lanes is the least that an iteration can fill.
    pub narrowest: Type,
}

impl LaneWidths {
    pub fn new(func: &Function, scalar: &ScalarLoop, definitions: &Definitions) -> LaneWidths {
        let mut widths = LaneWidths {
            ranges: FxHashMap::default(),
            lanes: FxHashMap::default(),
            tests: FxHashMap::default(),
            narrowest: Type::I64,
        };
        widths.find_ranges(func, scalar, definitions);
        widths.choose_lanes(func, scalar);
        widths
    }

    pub fn lane(&self, var: Var) -> Option<Type> {
        self.lanes.get(&var).copied()
    }

    pub fn test_lane(&self, id: InstId) -> Type {
        self.tests[&id]
    }

    pub fn extension(&self, func: &Function, value: Operand) -> LaneExtension {
        LaneExtension::of(self.range(func, value, Type::I64))
    }

    /// Whether an integer fits a lane as a signed number.
    pub fn fits_signed(&self, func: &Function, value: Operand, lane: Type) -> bool {
        self.range(func, value, Type::I64)
            .is_within(Range::full(lane))
    }

    /// `ty` is the type that a constant is taken to have.
    fn range(&self, func: &Function, value: Operand, ty: Type) -> Range {
        match value {
            Operand::Int(value) => Range::exactly(ty, value),
            Operand::Var(var) => match self.ranges.get(&var) {
                Some(&range) => range,
                None => Range::full(func.type_of(var)),
            },
            _ => Range::full(ty),
        }
    }

    fn find_ranges(&mut self, func: &Function, scalar: &ScalarLoop, definitions: &Definitions) {
        for &id in &scalar.body {
            // One step back from the loop is enough to see that a `short` parameter is one.
            func[id].for_each_use(|var| {
                if scalar.definition(func, var.into()).is_none()
                    && let Some(outside) = definitions.inst(func, var.into())
                {
                    self.find_range(func, outside);
                }
            });
            self.find_range(func, &func[id]);
        }
    }

    fn find_range(&mut self, func: &Function, inst: &Inst) {
        let Some(dst) = inst.result().filter(|&dst| func.type_of(dst).is_int()) else {
            return;
        };
        let ty = func.type_of(dst);
        let known = |value, ty| self.range(func, value, ty);
        // A `Range` knows high bits that are zero. For lanes it matters too that they are copies of the sign.
        let range = match *inst {
            Inst::Unary {
                op: UnaryOp::Not,
                value,
                ..
            } => Range {
                min: !known(value, ty).max,
                max: !known(value, ty).min,
                ..Range::full(ty)
            },
            Inst::Binary {
                op: BinaryOp::And | BinaryOp::Or | BinaryOp::Xor,
                left,
                right,
                ..
            } if !Range::of_inst(inst, ty, known).is_nonnegative() => {
                let operands = known(left, ty).union(known(right, ty));
                Range::extended(lane_holding(operands), !operands.is_nonnegative(), ty)
            }
            _ => Range::of_inst(inst, ty, known),
        };
        self.ranges.insert(dst, range);
    }

    fn choose_lanes(&mut self, func: &Function, scalar: &ScalarLoop) {
        let mut demands = Demands::default();
        let running = scalar
            .reductions
            .iter()
            .flat_map(|reduction| &reduction.chain);
        for &var in running.chain(&scalar.live_out) {
            demands.add(var.into(), func.type_of(var));
        }
        for &id in scalar.body.iter().rev() {
            let inst = &func[id];
            if let Inst::Store { value, access, .. } = *inst {
                demands.add(value, access.ty);
                self.note_lane(access.ty);
            } else if let Some(dst) = inst.result()
                && scalar.varies(dst)
                && let Some(wanted) = demands.of(dst)
            {
                let is_running = scalar
                    .reductions
                    .iter()
                    .any(|reduction| reduction.holds(dst.into()));
                let lane = if is_running {
                    wanted
                } else {
                    self.lane_for(func, inst, dst, wanted)
                };
                self.lanes.insert(dst, lane);
                self.note_lane(lane);
                self.demand_operands(func, id, lane, &mut demands);
            }
        }
    }

    fn note_lane(&mut self, lane: Type) {
        self.narrowest = narrower(self.narrowest, lane);
    }

    /// The narrowest lanes that hold both sides of a test.
    fn comparison_lane(&self, func: &Function, test: Test) -> Type {
        if test.ty.is_float() {
            return test.ty;
        }
        let left = self.range(func, test.left, test.ty);
        let right = self.range(func, test.right, test.ty);
        narrower(lane_holding(left.union(right)), test.ty)
    }

    /// The lanes in which to compute `dst`, of which users look at the bits of `wanted`.
    fn lane_for(&self, func: &Function, inst: &Inst, dst: Var, wanted: Type) -> Type {
        use BinaryOp::*;
        let ty = func.type_of(dst);
        if ty.is_float() {
            return ty;
        }
        // This is enough wherever the low bits of the result depend only on the low bits of the operands.
        let least = narrower(wanted, lane_holding(self.range(func, dst.into(), ty)));
        let least = narrower(least, ty);
        match *inst {
            Inst::Load { access, .. } => access.ty,
            Inst::Select(ref select) if min_or_max(select).is_some() => {
                self.comparison_lane(func, select.test)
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
                (Add | Sub | And | Or | Xor | Shl, _) => least,
                // Not every target multiplies bytes.
                (Mul, _) => wider(least, Type::I16),
                // Either the whole operand is in the lane, or all that is wanted of the result is.
                (UShr | SShr, Operand::Int(count)) => {
                    let operand = self.range(func, left, ty);
                    let whole = if op == SShr || operand.is_nonnegative() {
                        lane_holding(operand)
                    } else {
                        ty
                    };
                    let bits_read = wanted.bits() + count as u32 % ty.bits();
                    let covering = INTEGERS.into_iter().find(|lane| lane.bits() >= bits_read);
                    narrower(narrower(whole, covering.unwrap_or(ty)), ty)
                }
                _ => ty,
            },
            _ => ty,
        }
    }

    /// Notes the lanes in which an instruction that is computed in `lane` reads its operands.
    fn demand_operands(&mut self, func: &Function, id: InstId, lane: Type, demands: &mut Demands) {
        match func[id] {
            Inst::Load { .. } => {}
            Inst::Convert {
                op, from, value, ..
            } if !is_resizing(op) => {
                // Such an integer is converted from 32 bits, which more targets can do.
                let is_small = from == Type::I64
                    && matches!(op, Conversion::SignedToFloat | Conversion::UnsignedToFloat)
                    && self.fits_signed(func, value, Type::I32);
                self.note_lane(if is_small { Type::I32 } else { from });
                demands.add(value, from);
            }
            Inst::Compare { test, .. } => self.demand_test(func, id, test, demands),
            Inst::Select(ref select) => {
                demands.add(select.then, lane);
                demands.add(select.otherwise, lane);
                self.demand_test(func, id, select.test, demands);
            }
            ref inst => inst.for_each_operand(|&value| demands.add(value, lane)),
        }
    }

    fn demand_test(&mut self, func: &Function, id: InstId, test: Test, demands: &mut Demands) {
        let lane = self.comparison_lane(func, test);
        self.tests.insert(id, lane);
        self.note_lane(lane);
        demands.add(test.left, lane);
        demands.add(test.right, lane);
    }
}
