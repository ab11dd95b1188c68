//! The range of each integer in a loop, from which follows how narrow a lane can hold it.

use super::body::LoopBody;
use super::idioms::{absolute_value, as_clamp};
use limpide_analysis::{Definitions, Range};
use limpide_ir::{BinaryOp, Conversion, Function, Inst, Operand, Select, Test, Type, UnaryOp, Var};
use rustc_hash::FxHashMap;

pub const INTEGERS: [Type; 4] = [Type::I8, Type::I16, Type::I32, Type::I64];
/// How many phis in a row are looked through.
const MAX_PHIS: usize = 8;

/// How a lane is extended to give the value that it holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LaneExtension {
    Sign,
    Zero,
}

impl LaneExtension {
    pub fn of(range: Range) -> LaneExtension {
        if range.is_nonnegative() {
            LaneExtension::Zero
        } else {
            LaneExtension::Sign
        }
    }

    pub fn conversion(self) -> Conversion {
        match self {
            LaneExtension::Sign => Conversion::SignExtend,
            LaneExtension::Zero => Conversion::ZeroExtend,
        }
    }

    /// The values that a lane then stands for.
    pub fn range(self, lane: Type) -> Range {
        Range::extended(lane, self == LaneExtension::Sign, Type::I64)
    }
}

/// The narrowest lane that holds every value of a range, extended one way or the other.
pub fn lane_holding(range: Range) -> Type {
    let holds = |&lane: &Type| range.is_within(LaneExtension::of(range).range(lane));
    INTEGERS
        .into_iter()
        .find(holds)
        .expect("64 bits hold any integer")
}

pub fn int_lane(bytes: u32) -> Type {
    Type::int_of_size(bytes.into()).expect("a lane has the size of an integer")
}

/// Has an entry for each variable that the loop mentions.
#[derive(Default)]
pub struct LoopRanges {
    ranges: FxHashMap<Var, Range>,
}

impl LoopRanges {
    pub fn new(func: &Function, body: &LoopBody, definitions: &Definitions) -> LoopRanges {
        let mut ranges = LoopRanges::default();
        // One step back from the loop is enough to see that a `short` parameter is one.
        let at_a_glance = |value: Operand, ty: Type| match definitions.inst(func, value) {
            Some(inst) => Range::of_inst(inst, ty, range_of_constant),
            None => range_of_constant(value, ty),
        };
        for phi in &body.phis {
            let ty = func.type_of(phi.var);
            let mut range = at_a_glance(phi.initial, ty);
            let mut next = phi.next;
            for _ in 0..MAX_PHIS {
                if let Some(earlier) = body.phis.iter().find(|it| next == it.var.into()) {
                    range = range.union(at_a_glance(earlier.initial, ty));
                    next = earlier.next;
                }
            }
            ranges.set(phi.var, range.union(at_a_glance(next, ty)));
        }
        let note_outsider = |ranges: &mut LoopRanges, value: Operand| {
            if let Operand::Var(var) = value {
                let entry = ranges.ranges.entry(var);
                entry.or_insert_with(|| at_a_glance(value, func.type_of(var)));
            }
        };
        for statement in &body.statements {
            statement.for_each_input(|input| note_outsider(&mut ranges, input));
            if let Some(dst) = statement.inst.result() {
                let range = ranges.of_result(body, &statement.inst, func.type_of(dst));
                ranges.set(dst, range);
            }
        }
        for phi in &body.phis {
            note_outsider(&mut ranges, phi.initial);
            note_outsider(&mut ranges, phi.next);
        }
        ranges
    }

    pub fn set(&mut self, var: Var, range: Range) {
        self.ranges.insert(var, range);
    }

    pub fn of(&self, value: Operand) -> Range {
        self.as_type(value, Type::I64)
    }

    /// `ty` is the type that a constant is taken to have.
    pub fn as_type(&self, value: Operand, ty: Type) -> Range {
        match value {
            Operand::Var(var) => self.ranges[&var],
            _ => range_of_constant(value, ty),
        }
    }

    pub fn extension(&self, value: Operand) -> LaneExtension {
        LaneExtension::of(self.of(value))
    }

    /// Whether extending a lane in this way gives the whole value.
    pub fn fits(&self, value: Operand, lane: Type, extension: LaneExtension) -> bool {
        self.of(value).is_within(extension.range(lane))
    }

    /// A [`Range`] knows high bits that are zero. For lanes it matters too that they are copies of the sign.
    fn of_result(&self, body: &LoopBody, inst: &Inst, ty: Type) -> Range {
        let full = Range::full(ty);
        if !ty.is_int() {
            return full;
        }
        let known = |value, ty| self.as_type(value, ty);
        let plain = Range::of_inst(inst, ty, known);
        match *inst {
            Inst::Unary {
                op: UnaryOp::Not,
                value,
                ..
            } => Range {
                min: !known(value, ty).max,
                max: !known(value, ty).min,
                ..full
            },
            Inst::Binary {
                op: BinaryOp::And | BinaryOp::Or | BinaryOp::Xor,
                left,
                right,
                ..
            } if !plain.is_nonnegative() => closure(known(left, ty).union(known(right, ty)), ty),
            Inst::Select(ref select) => self.of_select(body, select, ty),
            _ => plain,
        }
    }

    fn of_select(&self, body: &LoopBody, select: &Select, ty: Type) -> Range {
        let between = |min, max| Range {
            min,
            max,
            ..Range::full(ty)
        };
        if let Some(clamp) = as_clamp(body, select) {
            return between(clamp.low, clamp.high);
        }
        if let Some(range) = absolute_value(body, select).map(|value| self.of(value))
            && range.min > Range::full(ty).min
        {
            return between(0, range.max.max(-range.min));
        }
        // An arm that is also compared is taken only where the test says so.
        let arm = |value: Operand, test: Option<Test>| {
            let mut range = self.as_type(value, ty);
            for test in test.into_iter().flat_map(|test| [test, test.swapped()]) {
                if test.left == value && test.ty == ty {
                    range = range.given(test.cond, self.as_type(test.right, ty), ty);
                }
            }
            range
        };
        arm(select.then, Some(select.test)).union(arm(select.otherwise, select.test.negated()))
    }
}

/// All that bitwise operations can make of the values of a range.
pub fn closure(range: Range, ty: Type) -> Range {
    Range::extended(lane_holding(range), !range.is_nonnegative(), ty)
}

fn range_of_constant(value: Operand, ty: Type) -> Range {
    match value {
        Operand::Int(value) if ty.is_int() => Range::exactly(ty, value),
        _ => Range::full(ty),
    }
}
