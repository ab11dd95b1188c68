//! Turns each binding into a *recipe*: an expression over the values that the selected code has.
//!
//! A binding names variables of the IR, but selection gives no register to one that it absorbs into a pattern, or that
//! nothing reads. The recipe then repeats its definition:
//!
//! ```text
//! t1 = i << 2
//! t2 = a + t1           // p = t2           p is  a  i  2  shl  plus
//! x = load t2
//! ```
//!
//! Recipes are of bounded length, so this is linear.

use super::Decisions;
use super::expressions::{ExpressionBuilder, Node};
use super::knowledge::{ValueFilter, ValueId};
use super::schedule::Schedule;
use crate::convention::ArgPlace;
use crate::machine::InstKind;
use crate::reg::Reg;
use index_vec::{IndexVec, define_index_type};
use limpide_ir::debug::code::Term;
use limpide_ir::debug::scopes::ScopeTree;
use limpide_ir::debug::{Piece, Record, Value, VariableRef};
use limpide_ir::{Call, Inst, InstId, Operand};
use limpide_source::Span;
use rustc_hash::FxHashMap;

define_index_type! {
    pub struct PieceId = u32;
    DISABLE_MAX_INDEX_CHECK = true;
}
define_index_type! {
    pub struct RecipeId = u32;
    DISABLE_MAX_INDEX_CHECK = true;
}

/// The most values that one recipe reads.
pub const MAX_READS: usize = 4;
const MAX_FALLBACKS: u32 = 2;
/// The size of the numbers that a debugger computes with.
pub const WORD_BYTES: u32 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RecipeKind {
    /// Its one node reads a value, and the piece is wherever that is.
    Held,
    /// The nodes compute the piece.
    Value,
    /// The nodes compute its address.
    Memory,
    PointerInto(VariableRef, i32),
}

#[derive(Clone, Copy, Debug)]
pub struct Recipe {
    pub kind: RecipeKind,
    nodes: Span,
    /// What it depends on, with its fallbacks.
    pub reads: ValueFilter,
    /// It repeats a load, which is only right in this [epoch](crate::machine::FunctionSurvey::facts).
    pub epoch: Option<u32>,
    pub needs_frame: bool,
    /// Another way to the same number, for where this one fails.
    pub fallback: Option<RecipeId>,
}

pub struct TrackedPiece {
    pub piece: Piece,
    /// See [`Schedule::scope_ends`].
    pub scope_end: u32,
    own_recipe: RecipeId,
}

/// The value that stands for a piece itself, and the recipe that reads it.
#[derive(Clone, Copy)]
pub struct OwnValue {
    pub value: ValueId,
    pub recipe: RecipeId,
}

#[derive(Clone, Copy)]
pub struct PieceBinding {
    pub piece: PieceId,
    /// Without one, it is unknown.
    pub recipe: Option<RecipeId>,
}

/// A parameter that arrives in a register.
#[derive(Clone, Copy)]
pub struct RegisterParameter {
    pub value: ValueId,
    pub reg: Reg,
}

#[derive(Clone, Copy)]
pub struct ArgumentRecipe {
    pub reg: Reg,
    pub recipe: RecipeId,
}

#[derive(Clone, Copy)]
pub struct CallRecipes {
    /// Of an indirect call.
    pub target: Option<RecipeId>,
    /// A run of [`Recipes::arguments`].
    pub arguments: Span,
}

pub struct Recipes {
    pub all: IndexVec<RecipeId, Recipe>,
    nodes: Vec<Node>,
    pub pieces: IndexVec<PieceId, TrackedPiece>,
    /// One for each of [`Schedule::records`].
    pub bindings: Vec<Option<PieceBinding>>,
    pub calls: FxHashMap<InstId, CallRecipes>,
    pub arguments: Vec<ArgumentRecipe>,
    pub parameters: Vec<RegisterParameter>,
    /// The size of each value but the pieces' own, or 0 if no recipe depends on it.
    pub tracked_bytes: IndexVec<ValueId, u8>,
    pub first_own_value: ValueId,
}

impl Recipes {
    pub fn new(decisions: &Decisions, schedule: &Schedule, tree: &ScopeTree) -> Recipes {
        let Decisions { func, body, .. } = *decisions;
        let mut builder = ExpressionBuilder::new(decisions);
        let value_count = body.regs.len() + func.params.len();
        let mut recipes = Recipes {
            all: IndexVec::with_capacity(schedule.records.len()),
            nodes: Vec::with_capacity(schedule.records.len()),
            pieces: IndexVec::new(),
            bindings: Vec::with_capacity(schedule.records.len()),
            calls: FxHashMap::default(),
            arguments: Vec::new(),
            parameters: builder.register_parameters(),
            tracked_bytes: index_vec::index_vec![0; value_count],
            first_own_value: ValueId::new(value_count),
        };

        let mut numbers: FxHashMap<Piece, PieceId> = FxHashMap::default();
        for scheduled in &schedule.records {
            let Record::Bind(binding) = scheduled.record else {
                recipes.bindings.push(None);
                continue;
            };
            let piece = *numbers.entry(binding.piece).or_insert_with(|| {
                let scope = tree.number(binding.piece.variable.scope());
                recipes.add_piece(binding.piece, schedule.scope_ends[scope])
            });
            let recipe = recipes.add_binding(&mut builder, &binding.value, binding.piece.size);
            recipes.bindings.push(Some(PieceBinding { piece, recipe }));
        }
        recipes.calls.reserve(schedule.calls.len());
        for &id in &schedule.calls {
            let Inst::Call(call) = &func[id] else {
                unreachable!("only calls are listed")
            };
            let of_call = recipes.add_call(decisions, &mut builder, call);
            recipes.calls.insert(id, of_call);
        }
        recipes.track_values(decisions);
        recipes
    }

    #[inline]
    pub fn nodes(&self, recipe: RecipeId) -> &[Node] {
        &self.nodes[self.all[recipe].nodes.range()]
    }

    #[inline]
    pub fn own(&self, piece: PieceId) -> OwnValue {
        OwnValue {
            value: self.first_own_value + piece.index(),
            recipe: self.pieces[piece].own_recipe,
        }
    }

    /// The value of a recipe that does nothing but read one.
    #[inline]
    pub fn held_value(&self, recipe: RecipeId) -> Option<ValueId> {
        match (self.all[recipe].kind, self.nodes(recipe)) {
            (RecipeKind::Held, &[Node::Read(value, _)]) => Some(value),
            _ => None,
        }
    }

    /// Whether a recipe names memory that is the same throughout the function.
    pub fn is_fixed_address(&self, recipe: RecipeId) -> bool {
        let recipe = &self.all[recipe];
        recipe.kind == RecipeKind::Memory && recipe.reads == ValueFilter::default()
    }

    #[inline]
    pub fn are_same(&self, one: RecipeId, other: RecipeId) -> bool {
        one == other
            || (self.all[one].kind == self.all[other].kind
                && self.all[one].epoch == self.all[other].epoch
                && self.nodes(one) == self.nodes(other))
    }

    fn add_piece(&mut self, piece: Piece, scope_end: u32) -> PieceId {
        let value = self.first_own_value + self.pieces.len();
        let read = Node::Read(value, piece.size.min(u8::MAX.into()) as u8);
        let own_recipe = self.add(RecipeKind::Held, &[read], None);
        self.pieces.push(TrackedPiece {
            piece,
            scope_end,
            own_recipe,
        })
    }

    fn add(&mut self, kind: RecipeKind, nodes: &[Node], epoch: Option<u32>) -> RecipeId {
        let mut reads = ValueFilter::default();
        let mut needs_frame = kind == RecipeKind::Memory;
        for node in nodes {
            match *node {
                Node::Read(value, _) => reads.add(ValueFilter::of(value)),
                Node::Term(Term::Frame(_) | Term::Register(..)) => needs_frame = true,
                Node::Term(_) => {}
            }
        }
        if epoch.is_some() {
            reads.add(ValueFilter::MEMORY);
        }
        let first = self.nodes.len();
        self.nodes.extend_from_slice(nodes);
        self.all.push(Recipe {
            kind,
            nodes: Span::new(first, self.nodes.len()),
            reads,
            epoch,
            needs_frame,
            fallback: None,
        })
    }

    /// Takes the builder's expression as the value of so many bytes, or for `RecipeKind::Memory` as an address.
    fn add_built(
        &mut self,
        builder: &ExpressionBuilder,
        mut kind: RecipeKind,
        bytes: u32,
    ) -> Option<RecipeId> {
        let mut nodes = &builder.nodes[..];
        match (kind, nodes) {
            (RecipeKind::Value, [Node::Read(..)]) => kind = RecipeKind::Held,
            (RecipeKind::Value, [address @ .., Node::Term(Term::Load(loaded))])
                if u32::from(*loaded) >= bytes =>
            {
                kind = RecipeKind::Memory;
                nodes = address;
            }
            (RecipeKind::Value, _) if bytes > WORD_BYTES => return None,
            _ => {}
        }
        let reads = nodes.iter().filter(|node| matches!(node, Node::Read(..)));
        (reads.count() <= MAX_READS).then(|| self.add(kind, nodes, builder.epoch))
    }

    fn add_binding(
        &mut self,
        builder: &mut ExpressionBuilder,
        value: &Value,
        bytes: u32,
    ) -> Option<RecipeId> {
        builder.clear();
        match *value {
            Value::Unknown => None,
            Value::Operand(operand) => self.add_operand(builder, operand, bytes),
            Value::Computed(ref steps) => {
                builder.push_steps(steps)?;
                self.add_built(builder, RecipeKind::Value, bytes)
            }
            Value::Memory(address, offset) => {
                builder.push_address(address, offset)?;
                self.add_built(builder, RecipeKind::Memory, bytes)
            }
            Value::AddressOf(variable, offset) => {
                Some(self.add(RecipeKind::PointerInto(variable, offset), &[], None))
            }
        }
    }

    fn add_operand(
        &mut self,
        builder: &mut ExpressionBuilder,
        operand: Operand,
        bytes: u32,
    ) -> Option<RecipeId> {
        builder.clear();
        builder.push_operand(operand, bytes)?;
        let recipe = self.add_built(builder, RecipeKind::Value, bytes)?;
        self.add_fallbacks(builder, recipe, operand, bytes);
        Some(recipe)
    }

    /// A value such as `n + 1` may be overwritten before `n` is, and can then be computed again.
    fn add_fallbacks(
        &mut self,
        builder: &mut ExpressionBuilder,
        first: RecipeId,
        operand: Operand,
        bytes: u32,
    ) {
        let mut latest = first;
        for depth in 1..=MAX_FALLBACKS {
            builder.clear();
            if builder.push_recomputed(operand, bytes, depth).is_none() {
                return;
            }
            let Some(fallback) = self.add_built(builder, RecipeKind::Value, bytes) else {
                return;
            };
            let reads = self.all[fallback].reads;
            self.all[first].reads.add(reads);
            self.all[latest].fallback = Some(fallback);
            latest = fallback;
        }
    }

    fn add_argument(
        &mut self,
        builder: &mut ExpressionBuilder,
        operand: Operand,
        bytes: u32,
    ) -> Option<RecipeId> {
        builder.clear();
        builder.push_outlasting(operand, bytes)?;
        self.add_built(builder, RecipeKind::Value, bytes)
    }

    fn add_call(
        &mut self,
        decisions: &Decisions,
        builder: &mut ExpressionBuilder,
        call: &Call,
    ) -> CallRecipes {
        let first = self.arguments.len();
        let mut assigner = (decisions.conventions)(call.abi()).assigner();
        for arg in &call.args {
            if let ArgPlace::Reg(reg) = assigner.assign(arg.ty, arg.pass)
                && arg.ty.bytes() <= WORD_BYTES
                && let Some(recipe) = self.add_argument(builder, arg.value, arg.ty.bytes())
            {
                self.arguments.push(ArgumentRecipe { reg, recipe });
            }
        }
        let target = match call.direct_callee() {
            Some(_) => None,
            None => self.add_argument(builder, call.callee, WORD_BYTES),
        };
        CallRecipes {
            target,
            arguments: Span::new(first, self.arguments.len()),
        }
    }

    /// Chooses the values to follow: those that recipes read, and those that they may be copies of.
    fn track_values(&mut self, decisions: &Decisions) {
        let Decisions { func, body, .. } = *decisions;
        let size_of = |value: ValueId| match value.index().checked_sub(body.regs.len()) {
            None => body.regs.raw[value.index()].ty.bytes() as u8,
            Some(index) => func.type_of(func.params[index].var).bytes() as u8,
        };
        let read = self.nodes.iter().filter_map(|node| match *node {
            Node::Read(value, _) if value < self.first_own_value => Some(value),
            _ => None,
        });
        for value in read.chain(body.moves.iter().map(|copy| copy.src.into())) {
            self.tracked_bytes[value] = size_of(value);
        }
        for inst in body.insts.iter().rev() {
            if inst.kind == InstKind::Copy
                && let [dst, src] = body.operands[inst.operands.range()]
                && self.tracked_bytes[ValueId::from(dst.reg)] > 0
            {
                self.tracked_bytes[ValueId::from(src.reg)] = size_of(src.reg.into());
            }
        }
    }
}
