//! Collects the steps of a recipe. A method that gives `None` may leave steps behind, so whoever goes on afterwards
//! wraps it in [`RecipeBuilder::attempt`] or [`RecipeBuilder::cheapest`].

use super::{Ingredient, Origins, Recipe, RecipeStep};
use crate::target::x86_64::instructions::{Instruction, Opcode};
use crate::{Features, LaneOp, Operand, Type, VectorBytes, VectorOp, VectorWidth};
use Opcode::*;
use smallvec::SmallVec;

/// What an ordinary instruction weighs when two ways are compared.
pub(super) const STEP_WEIGHT: usize = 4;

pub(super) type Ingredients = SmallVec<[Ingredient; 3]>;

/// One way to compute a value.
pub(super) type Way<'w, 'a> = &'w dyn Fn(&mut RecipeBuilder<'a>) -> Option<Ingredient>;

/// Many instructions that only move bits exist twice. A processor may take a cycle to pass a value between its
/// integer and its floating-point units, so it is best to use the kind that made the value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Domain {
    Integer,
    Float,
}

impl Domain {
    pub fn of(lane: Type) -> Domain {
        if lane.is_float() {
            Domain::Float
        } else {
            Domain::Integer
        }
    }
}

/// A generic operation whose result is an input.
pub(super) struct Producer {
    pub op: VectorOp,
    pub args: Ingredients,
}

pub(super) struct RecipeBuilder<'a> {
    /// That of the instructions to come.
    pub width: VectorWidth,
    pub domain: Domain,
    features: Features,
    origins: &'a dyn Origins,
    steps: Vec<RecipeStep>,
    /// With more steps than this, a way has lost already.
    step_limit: usize,
    constants: Vec<VectorBytes>,
}

impl<'a> RecipeBuilder<'a> {
    pub fn new(width: VectorWidth, features: Features, origins: &'a dyn Origins) -> Self {
        RecipeBuilder {
            width,
            domain: Domain::Integer,
            features,
            origins,
            steps: Vec::new(),
            step_limit: usize::MAX,
            constants: Vec::new(),
        }
    }

    pub fn finish(self, result: Ingredient) -> Recipe {
        Recipe {
            steps: self.steps,
            constants: self.constants,
            result,
        }
    }

    // Instructions.

    pub fn has(&self, opcode: Opcode) -> bool {
        opcode.at(self.width).is_available(self.features)
    }

    pub fn emit(&mut self, opcode: Opcode, sources: &[Ingredient]) -> Option<Ingredient> {
        self.step(opcode.at(self.width), sources)
    }

    pub fn emit_imm(
        &mut self,
        opcode: Opcode,
        sources: &[Ingredient],
        imm: u8,
    ) -> Option<Ingredient> {
        self.step(opcode.at(self.width).imm(imm), sources)
    }

    pub fn step(&mut self, instruction: Instruction, sources: &[Ingredient]) -> Option<Ingredient> {
        let destination = instruction.row().destination();
        let ty = instruction.type_of(destination.expect("the instruction has a result"));
        self.typed_step(instruction, sources, Some(ty))
    }

    /// Adds nothing if it fails. A step that has been made before is not made again.
    pub fn typed_step(
        &mut self,
        instruction: Instruction,
        sources: &[Ingredient],
        ty: Option<Type>,
    ) -> Option<Ingredient> {
        let step = RecipeStep {
            instruction: self.in_best_domain(instruction)?,
            sources: sources.into(),
            ty,
        };
        if let Some(earlier) = self.steps.iter().position(|earlier| *earlier == step) {
            return Some(Ingredient::Step(earlier));
        }
        if !self.has_room_for(1) {
            return None;
        }
        self.steps.push(step);
        Some(Ingredient::Step(self.steps.len() - 1))
    }

    /// The instruction or its twin for floats, if either is available.
    pub fn in_best_domain(&self, instruction: Instruction) -> Option<Instruction> {
        let twin = float_twin(instruction.opcode).map(|opcode| Instruction {
            opcode,
            ..instruction
        });
        let choices = match self.domain {
            Domain::Integer => [Some(instruction), twin],
            Domain::Float => [twin, Some(instruction)],
        };
        let mut choices = choices.into_iter().flatten();
        choices.find(|choice| choice.is_available(self.features))
    }

    // Choosing among ways.

    /// Takes back the steps of a way that fails.
    pub fn attempt(
        &mut self,
        way: impl FnOnce(&mut Self) -> Option<Ingredient>,
    ) -> Option<Ingredient> {
        let start = self.steps.len();
        let result = way(self);
        if result.is_none() {
            self.steps.truncate(start);
        }
        result
    }

    pub fn cheapest(&mut self, ways: &[Way<'_, 'a>]) -> Option<Ingredient> {
        self.cheapest_for(ways, |builder, way| way(builder))
    }

    /// Tries a way for each choice, and keeps the steps of the lightest. A tie goes to the first.
    pub fn cheapest_for<T>(
        &mut self,
        choices: impl IntoIterator<Item = T>,
        way: impl Fn(&mut Self, T) -> Option<Ingredient>,
    ) -> Option<Ingredient> {
        self.search(1, choices, way)
    }

    /// The same by branch and bound: a way is given up once it has more steps than the best so far. The search ends at
    /// one with no more than `fewest`, which the caller knows cannot be beaten.
    pub fn search<T>(
        &mut self,
        fewest: usize,
        choices: impl IntoIterator<Item = T>,
        way: impl Fn(&mut Self, T) -> Option<Ingredient>,
    ) -> Option<Ingredient> {
        let start = self.steps.len();
        let outer_limit = self.step_limit;
        let mut best = None;
        let mut best_steps = Vec::new();
        for choice in choices {
            let result = way(self, choice);
            let steps = self.steps.split_off(start);
            if result.is_some() && (best.is_none() || weight(&steps) < weight(&best_steps)) {
                best = result;
                best_steps = steps;
                self.step_limit = start + best_steps.len();
                if best_steps.len() <= fewest {
                    break;
                }
            }
        }
        self.step_limit = outer_limit;
        self.steps.extend(best_steps);
        best
    }

    /// Whether a way that takes this many more steps could still win.
    pub fn has_room_for(&self, steps: usize) -> bool {
        self.steps.len() + steps <= self.step_limit
    }

    /// Does a part of the work at another width.
    pub fn at_width<T>(&mut self, width: VectorWidth, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.width, width);
        let result = work(self);
        self.width = outer;
        result
    }

    // Constants.

    pub fn constant(&mut self, bytes: VectorBytes) -> Ingredient {
        let earlier = self.constants.iter().position(|known| *known == bytes);
        Ingredient::Constant(earlier.unwrap_or_else(|| {
            self.constants.push(bytes);
            self.constants.len() - 1
        }))
    }

    pub fn constant_lanes(&mut self, lane: Type, value: impl FnMut(usize) -> u64) -> Ingredient {
        self.constant(VectorBytes::from_lanes(self.width, lane, value))
    }

    pub fn in_every_lane(&mut self, lane: Type, bits: u64) -> Ingredient {
        self.constant_lanes(lane, |_| bits)
    }

    pub fn zeros(&mut self) -> Ingredient {
        self.in_every_lane(Type::I64, 0)
    }

    pub fn ones(&mut self) -> Ingredient {
        self.in_every_lane(Type::I64, u64::MAX)
    }

    pub fn known(&self, value: Ingredient) -> Option<VectorBytes> {
        match value {
            Ingredient::Constant(index) => Some(self.constants[index]),
            _ => None,
        }
    }

    pub fn is_zero(&self, value: Ingredient) -> bool {
        self.known(value)
            .is_some_and(|bytes| bytes.iter().all(|&byte| byte == 0))
    }

    // Inputs, and where they come from.

    pub fn input(&mut self, operand: Operand, ty: Type) -> Ingredient {
        match self.origins.origin(operand).map(|origin| origin.op) {
            Some(&VectorOp::Constant(bytes)) => self.constant(bytes),
            _ => Ingredient::Input(operand, ty),
        }
    }

    pub fn inputs(&mut self, op: VectorOp, width: VectorWidth, args: &[Operand]) -> Ingredients {
        let mut inputs = Ingredients::new();
        for (index, &arg) in args.iter().enumerate() {
            inputs.push(self.input(arg, op.arg_type(width, index)));
        }
        inputs
    }

    /// The operation of the current width that made an input. It tells facts, but its arguments must not be read.
    pub fn producer(&mut self, value: Ingredient) -> Option<Producer> {
        let Ingredient::Input(operand, _) = value else {
            return None;
        };
        let origin = self.origins.origin(operand)?;
        (origin.width == self.width).then(|| Producer {
            op: *origin.op,
            args: self.inputs(*origin.op, origin.width, origin.args),
        })
    }

    /// The same, if reading its arguments instead makes it needless.
    pub fn absorbable(&mut self, value: Ingredient) -> Option<Producer> {
        let Ingredient::Input(operand, _) = value else {
            return None;
        };
        if !self.origins.origin(operand)?.may_be_absorbed {
            return None;
        }
        self.producer(value)
    }

    /// The arguments of an [absorbable](Self::absorbable) operation `wanted`, on lanes of this type.
    pub fn absorb(&mut self, value: Ingredient, wanted: LaneOp, lane: Type) -> Option<Ingredients> {
        let producer = self.absorbable(value)?;
        (producer.op == VectorOp::Lanes(wanted, lane)).then_some(producer.args)
    }

    /// The memory that an input comes from, if one step may read this much of it.
    pub fn loaded(&self, value: Ingredient, bytes: u32) -> Option<Ingredient> {
        let Ingredient::Input(operand, _) = value else {
            return None;
        };
        (self.origins.loaded_bytes(operand) >= bytes as usize)
            .then_some(Ingredient::Loaded(operand))
    }
}

/// The entry for a lane among those for 1, 2, 4 and 8 bytes.
pub(super) fn by_size<T: Copy>(lane: Type, choices: [T; 4]) -> T {
    choices[lane.bytes().ilog2() as usize]
}

/// The entry for a lane of 4 bytes, or the one for 8.
pub(super) fn by_precision<T>(lane: Type, single: T, double: T) -> T {
    if lane.bytes() == 4 { single } else { double }
}

pub(super) fn integer_of_size(bytes: u32) -> Type {
    Type::int_of_size(bytes.into()).expect("a lane has the size of an integer")
}

/// The integer lane of twice the size.
pub(super) fn doubled(lane: Type) -> Type {
    integer_of_size(2 * lane.bytes())
}

fn float_twin(opcode: Opcode) -> Option<Opcode> {
    Some(match opcode {
        Pand => Andps,
        Pandn => Andnps,
        Por => Orps,
        Pxor => Xorps,
        Movdqu => Movups,
        Pshufd => VpermilpsImm,
        Punpckldq => Unpcklps,
        Punpckhdq => Unpckhps,
        Punpcklqdq => Unpcklpd,
        Punpckhqdq => Unpckhpd,
        Vpblendd => Blendps,
        Vpblendmd => Vblendmps,
        Vpblendmq => Vblendmpd,
        Vpbroadcastd => Vbroadcastss,
        Vpbroadcastq => Vbroadcastsd,
        Vpermd => Vpermps,
        Vpermq => Vpermpd,
        VpermqImm => VpermpdImm,
        Vperm2i128 => Vperm2f128,
        Vpermt2d => Vpermt2ps,
        Vpermt2q => Vpermt2pd,
        Vshufi64x2 => Vshuff64x2,
        Vinserti128 => Vinsertf128,
        Vextracti128 => Vextractf128,
        Vinserti64x4 => Vinsertf64x4,
        Vextracti64x4 => Vextractf64x4,
        Vpmaskmovd => Vmaskmovps,
        Vpmaskmovq => Vmaskmovpd,
        VpmaskmovdStore => VmaskmovpsStore,
        VpmaskmovqStore => VmaskmovpdStore,
        _ => return None,
    })
}

fn weight(steps: &[RecipeStep]) -> usize {
    let mut weight = 0;
    let mut constants = Ingredients::new();
    for step in steps {
        weight += match step.instruction.opcode {
            // Most processors do these in two parts.
            Pblendvb | Pinsrw | Pextrw | Vpermw | Vpermt2w | Vpmovwb | Vpmovdw | Vpmovqd
            | Vpmovdb | Vpmovqw | Vpmovqb => STEP_WEIGHT + 3,
            // Crossing between halves takes three cycles or more.
            Vpermd | Vpermps | VpermqImm | VpermpdImm | Vperm2i128 | Vperm2f128 => STEP_WEIGHT + 2,
            _ => STEP_WEIGHT,
        };
        for source in &step.sources {
            if matches!(source, Ingredient::Constant(_)) && !constants.contains(source) {
                constants.push(*source);
            }
        }
    }
    // A constant takes a register or a load.
    weight + constants.len()
}
