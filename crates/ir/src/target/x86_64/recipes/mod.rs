//! How x86-64 does each generic vector operation.
//!
//! A [`Recipe`] is a list of instructions over values, with no registers yet. Both paths of the back end follow it, and
//! its length is the cost that the vectorizers and the legalizer see. So an operation has a cost just if it can be
//! selected.
//!
//! ```text
//!     umax.i32(a, b)     with SSE4.1:   t0 = pmaxud a, b
//!                        with SSE2:     t0 = pxor a, signs       t3 = pand a, t2
//!                                       t1 = pxor b, signs       t4 = pandn t2, b
//!                                       t2 = pcmpgtd t0, t1      t5 = por t3, t4
//! ```
//!
//! No recipe names a feature. It just asks for an instruction, and gets `None` if the function may not use that one.
//! Then it tries another way, which is usually made of simpler generic operations.
//!
//! | File | Does |
//! |---|---|
//! | `builder` | Collects the steps, and takes back those of a way that fails or loses |
//! | `arithmetic`, `shifts`, `logic`, `compare` | The operations that work lane by lane |
//! | `convert` | Those that change the lanes' type |
//! | `elements` | Those between scalars, vectors and their halves |
//! | `shuffle` | The search for instructions that move bytes |
//! | `access` | Masked and streaming loads and stores |

mod access;
mod arithmetic;
mod builder;
mod compare;
mod convert;
mod elements;
mod logic;
mod shifts;
mod shuffle;

pub use arithmetic::{multiply_add_opcode, rounding_mode};

use super::instructions::{Instruction, OperandClass};
use crate::{Features, Operand, Type, Var, VectorAccess, VectorBytes, VectorOp, VectorWidth};
use builder::RecipeBuilder;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::cell::RefCell;

/// What a step can read. Where a value is wider than an instruction's operand, its low part is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ingredient {
    /// An operand of the IR, with its type.
    Input(Operand, Type),
    /// The memory that an operand is loaded from. See [`Origins::loaded_bytes`].
    Loaded(Operand),
    /// The memory that an operand points at.
    Pointee(Operand),
    /// An index into [`Recipe::constants`].
    Constant(usize),
    /// The result of the step with this index.
    Step(usize),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RecipeStep {
    pub instruction: Instruction,
    /// In the order of a [machine operation](super::instructions::Operation)'s arguments.
    pub sources: SmallVec<[Ingredient; 3]>,
    /// That of a register for the result. A store has none.
    pub ty: Option<Type>,
}

impl RecipeStep {
    pub fn makes_mask(&self) -> bool {
        self.instruction.row().operands()[0].class == OperandClass::Mask
    }
}

#[derive(Debug)]
pub struct Recipe {
    pub steps: Vec<RecipeStep>,
    /// One that is shorter than a vector can only be read from memory.
    pub constants: Vec<VectorBytes>,
    pub result: Ingredient,
}

/// The vector operation that made an operand.
#[derive(Clone, Copy)]
pub struct VectorOrigin<'a> {
    pub op: &'a VectorOp,
    pub width: VectorWidth,
    pub args: &'a [Operand],
    /// Nothing else needs the operand, so a recipe may do without it and read these arguments instead.
    pub may_be_absorbed: bool,
}

/// What a recipe can learn of its operands, in order to cover several operations at once.
pub trait Origins {
    fn origin(&self, operand: Operand) -> Option<VectorOrigin<'_>>;

    /// How many bytes one instruction may read from memory in the stead of the load that gives an operand.
    fn loaded_bytes(&self, operand: Operand) -> usize;
}

/// For code that is not in SSA form, and for costs.
pub struct UnknownOrigins;

impl Origins for UnknownOrigins {
    fn origin(&self, _: Operand) -> Option<VectorOrigin<'_>> {
        None
    }

    fn loaded_bytes(&self, _: Operand) -> usize {
        0
    }
}

impl Recipe {
    /// There is one for any arguments and origins if the operation has a cost.
    pub fn for_operation(
        op: VectorOp,
        width: VectorWidth,
        args: &[Operand],
        features: Features,
        origins: &dyn Origins,
    ) -> Option<Recipe> {
        let follow = |args: &[Operand], origins| {
            let mut builder = RecipeBuilder::new(width, features, origins);
            let inputs = builder.inputs(op, width, args);
            let result = builder.operation(op, &inputs)?;
            Some(builder.finish(result))
        };
        follow(args, origins).or_else(|| {
            // What was known of the arguments has led astray. The recipe that gave the cost serves for all.
            let stand_ins = &any_operands()[..args.len()];
            let mut recipe = follow(stand_ins, &UnknownOrigins)?;
            let sources = recipe.steps.iter_mut().flat_map(|step| &mut step.sources);
            for ingredient in sources.chain([&mut recipe.result]) {
                if let Ingredient::Input(operand, _) = ingredient
                    && let Some(index) = stand_ins.iter().position(|it| it == operand)
                {
                    *operand = args[index];
                }
            }
            Some(recipe)
        })
    }

    pub fn for_access(
        access: VectorAccess,
        width: VectorWidth,
        args: &[Operand],
        features: Features,
        origins: &dyn Origins,
    ) -> Option<Recipe> {
        let mut builder = RecipeBuilder::new(width, features, origins);
        let result = builder.access(access, args)?;
        Some(builder.finish(result))
    }

    /// How many times the steps read a value.
    pub fn reads_of(&self, ingredient: Ingredient) -> usize {
        let sources = self.steps.iter().flat_map(|step| &step.sources);
        sources.filter(|&&source| source == ingredient).count()
    }
}

impl RecipeBuilder<'_> {
    fn operation(&mut self, op: VectorOp, args: &[Ingredient]) -> Option<Ingredient> {
        match op {
            VectorOp::Constant(bytes) => Some(self.constant(bytes)),
            VectorOp::Shuffle(sources) => self.shuffle_bytes(&sources, args[0], args[1]),
            VectorOp::Splat(lane) => self.splat(lane, args[0]),
            VectorOp::FromScalar(lane) => self.alone_in_vector(lane, args[0]),
            VectorOp::Extract(lane, index) => self.extract(lane, index.into(), args[0]),
            VectorOp::Insert(lane, index) => self.insert(lane, index.into(), args[0], args[1]),
            VectorOp::Part(narrow, index) => self.part(narrow, index.into(), args[0]),
            VectorOp::Join => self.join(args[0], args[1]),
            VectorOp::ZeroPad(narrow) => self.zero_pad(narrow, args[0]),
            VectorOp::Convert(op, from, to) => self.convert(op, from, to, args[0]),
            VectorOp::Compare(cond, lane) => self.compare(cond, lane, args[0], args[1]),
            VectorOp::Lanes(op, lane) => self.lanes(op, lane, args),
        }
    }
}

/// Operands of which nothing is known.
fn any_operands() -> [Operand; 3] {
    std::array::from_fn(|index| Operand::Var(Var::new(index)))
}

/// What a cost is asked of.
#[derive(PartialEq, Eq, Hash)]
struct CostQuestion {
    op: VectorOp,
    width: VectorWidth,
    features: Features,
}

/// The passes ask the same few questions again and again, and a shuffle's takes a search. So each thread remembers its
/// answers, up to a point.
pub(super) fn operation_cost(op: VectorOp, width: VectorWidth, features: Features) -> Option<u32> {
    const MAX_ANSWERS: usize = 4096;
    thread_local!(static ANSWERS: RefCell<FxHashMap<CostQuestion, Option<u32>>> = RefCell::default());
    ANSWERS.with_borrow_mut(|answers| {
        if answers.len() == MAX_ANSWERS {
            answers.clear();
        }
        let question = CostQuestion {
            op,
            width,
            features,
        };
        *answers
            .entry(question)
            .or_insert_with(|| count_steps(op, width, features))
    })
}

fn count_steps(op: VectorOp, width: VectorWidth, features: Features) -> Option<u32> {
    let mut args = any_operands();
    match op {
        VectorOp::Constant(_) => return Some(1),
        // Most counts are constants, and the others seldom change in a loop.
        VectorOp::Lanes(op, _) if op.takes_count() => args[1] = Operand::Int(3),
        _ => {}
    }
    let recipe = Recipe::for_operation(op, width, &args[..op.arity()], features, &UnknownOrigins)?;
    Some(recipe.steps.len() as u32)
}

pub(super) fn access_cost(
    access: VectorAccess,
    width: VectorWidth,
    features: Features,
) -> Option<u32> {
    let args = &any_operands()[..access.arity()];
    let recipe = Recipe::for_access(access, width, args, features, &UnknownOrigins)?;
    Some(recipe.steps.len() as u32)
}
