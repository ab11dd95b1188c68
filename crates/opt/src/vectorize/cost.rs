//! What code costs, counted in simple instructions.

use super::body::LoopBody;
use super::carried::Chain;
use super::idioms::Idiom;
use super::motion::{Motion, Stream, Walk};
use super::ranges::int_lane;
use super::scalar_loop::ScalarLoop;
use crate::loops::emit::Pending;
use limpide_ir::{
    BinaryOp, Conversion, Features, Inst, Intrinsic, LaneOp, Target, UnaryOp, VectorAccess,
    VectorOp, VectorWidth,
};

/// The cost of an operation that the target lacks. No code that it has comes near that.
pub const LACKING: u32 = 1 << 16;
/// What stepping and branching cost in each iteration.
pub const LOOP_OVERHEAD: u32 = 2;
/// A processor runs about so many instructions in a cycle, unless they wait for each other.
pub const ISSUE_WIDTH: u32 = 3;
/// The cycles that a product, or a sum of floats, takes.
pub const SLOW_LATENCY: u32 = 3;
/// Dividing by a variable.
pub const DIVISION_COST: u32 = 16;
/// A branch on data, which is sometimes mispredicted.
const BRANCH_COST: u32 = 3;
/// What dividing floats, or taking their root, costs more than adding them.
const SLOW_FLOAT_COST: u32 = 5;

/// The processor that a function is compiled for.
#[derive(Clone, Copy)]
pub struct Machine {
    pub target: Target,
    pub features: Features,
    pub widest: VectorWidth,
}

impl Machine {
    pub fn cost(self, op: VectorOp, width: VectorWidth) -> u32 {
        let is_slow = matches!(op, VectorOp::Lanes(LaneOp::Div | LaneOp::Sqrt, _));
        match op.cost(width, self.target, self.features) {
            Some(cost) if is_slow => cost + SLOW_FLOAT_COST,
            Some(cost) => cost,
            None => LACKING,
        }
    }

    pub fn has(self, op: VectorOp, width: VectorWidth) -> bool {
        self.cost(op, width) < LACKING
    }

    pub fn has_access(self, access: VectorAccess, width: VectorWidth) -> bool {
        access.cost(width, self.target, self.features).is_some()
    }

    /// Whether a stream can be loaded or stored under a mask.
    pub fn has_masked(self, stream: &Stream) -> bool {
        self.has_access(masked_access(stream), VectorWidth::V128)
    }

    pub fn has_idiom(self, idiom: Idiom) -> bool {
        let op = match idiom {
            Idiom::Abs { lane, .. } => VectorOp::Lanes(LaneOp::Abs, lane),
            Idiom::Binary {
                op: LaneOp::UAbsDifference,
                lane,
                ..
            } => VectorOp::Lanes(LaneOp::USubSaturated, lane),
            Idiom::Binary { op, lane, .. } => VectorOp::Lanes(op, lane),
            Idiom::Saturate { op, lane, .. } => VectorOp::Lanes(op, int_lane(2 * lane.bytes())),
        };
        self.has(op, VectorWidth::V128)
    }

    pub fn cost_of_code(self, code: &[Pending]) -> u32 {
        let cost = |pending: &Pending| match pending.inst {
            Inst::Intrinsic(ref call) if let Intrinsic::Vector(op, width) = call.op => {
                self.cost(op, width)
            }
            Inst::Intrinsic(ref call) if let Intrinsic::VectorMemory(access, width) = call.op => {
                access
                    .cost(width, self.target, self.features)
                    .unwrap_or(LACKING)
            }
            ref inst => scalar_cost(inst),
        };
        code.iter()
            .map(cost)
            .fold(0, u32::saturating_add)
            .min(LACKING)
    }
}

pub fn masked_access(stream: &Stream) -> VectorAccess {
    if stream.is_store() {
        VectorAccess::MaskedStore(stream.access.ty)
    } else {
        VectorAccess::MaskedLoad(stream.access.ty)
    }
}

pub fn is_division(inst: &Inst) -> bool {
    matches!(inst, Inst::Binary { op, .. } if op.is_division())
}

/// An addressing mode mostly computes an address for nothing.
fn scalar_cost(inst: &Inst) -> u32 {
    match *inst {
        Inst::Copy { .. }
        | Inst::Binary {
            is_address: true, ..
        }
        | Inst::Convert {
            op: Conversion::Truncate,
            ..
        } => 0,
        Inst::Binary { op, right, .. } if op.is_division() => match right.as_int() {
            Some(_) => 4,
            None => DIVISION_COST,
        },
        Inst::Binary {
            op: BinaryOp::FDiv, ..
        }
        | Inst::Unary {
            op: UnaryOp::FSqrt, ..
        } => 1 + SLOW_FLOAT_COST,
        Inst::Select(_) | Inst::Compare { .. } => 2,
        _ => 1,
    }
}

/// What an iteration of the scalar loop costs.
#[derive(Clone, Copy)]
pub struct ScalarCost {
    /// Without the loop's overhead.
    pub work: u32,
    /// The part of the overhead that vectors get the credit for saving.
    pub overhead: u32,
    /// The least that an iteration takes, in vectors too, because it waits for the one before.
    pub latency: u32,
}

impl ScalarCost {
    pub fn per_iteration(self) -> u32 {
        (self.work + self.overhead).max(self.latency)
    }
}

/// The instructions that do a scalar iteration's work, from a body that has just been flattened.
pub fn scalar_work(body: &LoopBody, motion: &Motion) -> u32 {
    let mut in_two_iterations = 0;
    for statement in body.statements.iter().filter(|it| it.is_original) {
        if statement.inst.result().is_none_or(|var| motion.varies(var)) {
            in_two_iterations += body.shares[statement.block] * scalar_cost(&statement.inst);
        }
    }
    for (successors, share) in body.successors.iter().zip(&body.shares) {
        if successors.count_ones() > 1 {
            in_two_iterations += share * BRANCH_COST;
        }
    }
    let strided = motion
        .streams
        .iter()
        .filter(|it| matches!(it.walk, Walk::Strided));
    in_two_iterations.div_ceil(2) + strided.count() as u32
}

/// The least that an iteration spends on the accesses that go lane by lane.
pub fn least_by_lanes(scalar: &ScalarLoop, machine: Machine) -> u32 {
    let mut total = 0;
    for (number, stream) in scalar.motion.streams.iter().enumerate() {
        let is_grouped = scalar.groups.of(number).is_some();
        total += match stream.predicate {
            // The mask's lane is extracted and tested, and an address is chosen.
            Some(_) if !(is_grouped && machine.has_masked(stream)) => 5,
            None if !is_grouped && !stream.is_fixed() => 2,
            _ => 0,
        };
    }
    total
}

/// What the longest way through a chain costs.
pub fn latency(body: &LoopBody, chain: &Chain) -> u32 {
    let mut cycles: Vec<u32> = Vec::new();
    for &var in &chain.vars {
        let Some(inst) = body.inst_of(var.into()) else {
            cycles.push(0);
            continue;
        };
        let mut ready = 0;
        inst.for_each_use(|used| {
            if let Some(position) = chain.vars.iter().position(|&it| it == used) {
                ready = ready.max(cycles[position]);
            }
        });
        let own = match inst {
            Inst::Binary { op, .. } if op.is_float() || *op == BinaryOp::Mul => SLOW_LATENCY,
            Inst::Intrinsic(_) => SLOW_LATENCY,
            _ => 1,
        };
        cycles.push(ready + own);
    }
    ISSUE_WIDTH * cycles.into_iter().max().unwrap_or(0)
}
