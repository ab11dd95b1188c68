//! Generic vector operations. Each follows its [recipe](limpide_ir::x86_recipes), with a new virtual register for each
//! step. What is left to choose is the order of a step's sources, and which of them it reads from memory.

use super::Selector;
use super::arithmetic::fitness;
use super::machine::SourceTraits;
use crate::machine::Constant;
use crate::reg::Reg;
use crate::x86_64::operand::{Mem, RegMem};
use crate::x86_64::sequences::{self, Emit};
use limpide_ir::x86::{
    Argument, Instruction, Opcode, OperandClass, OperandField, OperandForm, Operation,
};
use limpide_ir::x86_recipes::{Ingredient, Origins, Recipe, RecipeStep, VectorOrigin};
use limpide_ir::{Access, Inst, Intrinsic, Operand, Type, VectorAccess, VectorOp, VectorWidth};
use smallvec::SmallVec;

impl Origins for Selector<'_> {
    fn origin(&self, operand: Operand) -> Option<VectorOrigin<'_>> {
        let Inst::Intrinsic(call) = self.build.definition(operand)? else {
            return None;
        };
        let Intrinsic::Vector(op, width) = &call.op else {
            return None;
        };
        // What has a lasting effect, as floats may, is selected in its own place anyway.
        let may_be_absorbed = self
            .build
            .sole_definition(operand)
            .is_some_and(|inst| !inst.effects(self.build.func.settings.float).are_lasting());
        Some(VectorOrigin {
            op,
            width: *width,
            args: &call.args,
            may_be_absorbed,
        })
    }

    fn loaded_bytes(&self, operand: Operand) -> usize {
        self.build
            .foldable_load(operand)
            .map_or(0, |load| load.access.ty.bytes() as usize)
    }
}

/// A recipe, and the registers of the steps that have been made.
struct RecipeProgress<'r> {
    recipe: &'r Recipe,
    made: SmallVec<[Reg; 8]>,
}

impl RecipeProgress<'_> {
    /// Whether one step is all that needs a value.
    fn is_read_once(&self, ingredient: Ingredient) -> bool {
        self.recipe.reads_of(ingredient) == 1 && self.recipe.result != ingredient
    }
}

impl Selector<'_> {
    pub(super) fn vector(&mut self, op: VectorOp, width: VectorWidth, dst: Reg, args: &[Operand]) {
        if let VectorOp::Extract(lane, 0) = op
            && self.try_scalar_rounding(dst, lane, args[0])
        {
            return;
        }
        let recipe = Recipe::for_operation(op, width, args, self.settings().features, self);
        self.follow_recipe(&recipe.expect("an operation with a cost has a recipe"), dst);
    }

    pub(super) fn vector_access(
        &mut self,
        access: VectorAccess,
        width: VectorWidth,
        dst: Reg,
        args: &[Operand],
    ) {
        let recipe = Recipe::for_access(access, width, args, self.settings().features, self);
        self.follow_recipe(&recipe.expect("an access with a cost has a recipe"), dst);
    }

    /// Stores a lane, a part or the truncated lanes of a vector, if the instruction that makes them can write memory.
    #[inline]
    pub(super) fn try_store_from_vector(
        &mut self,
        to: Mem,
        value: Operand,
        access: Access,
    ) -> bool {
        let features = self.settings().features;
        let Some(origin) = self.origin(value).filter(|origin| origin.may_be_absorbed) else {
            return false;
        };
        if !matches!(
            origin.op,
            VectorOp::Extract(..) | VectorOp::Part(..) | VectorOp::Convert(..)
        ) {
            return false;
        }
        if let (VectorOp::Extract(Type::I64 | Type::F64, 1), 8) = (origin.op, access.ty.bytes()) {
            let vector = self.vector_reg(origin.args[0], origin.width.ty());
            sequences::perform(self, Opcode::MovhpsStore, &[to.into(), vector.into()]);
            return true;
        }
        let Some(mut recipe) =
            Recipe::for_operation(*origin.op, origin.width, origin.args, features, self)
        else {
            return false;
        };
        let Some(mut last) = recipe.steps.pop() else {
            return false;
        };
        if last.instruction.opcode == Opcode::Pextrw {
            last.instruction.opcode = Opcode::PextrwStore;
        }
        let instruction = last.instruction;
        let form = instruction.row().operands()[0];
        let can_store = recipe.result == Ingredient::Step(recipe.steps.len())
            && form.field == OperandField::Rm
            && (form.is_flexible() || form.is_always_memory())
            && form.bytes(instruction.width) == access.ty.bytes() as usize
            && instruction.is_available(features);
        if can_store {
            let vector = last.sources[0];
            recipe.result = vector;
            let progress = self.make_steps(&recipe, None);
            let vector = self.ingredient_reg(&progress, vector);
            sequences::perform(self, instruction, &[to.into(), vector.into()]);
        }
        can_store
    }

    /// The step that gives the result does so in `dst`, if there is one of its type.
    fn make_steps<'r>(&mut self, recipe: &'r Recipe, dst: Option<Reg>) -> RecipeProgress<'r> {
        let mut progress = RecipeProgress {
            recipe,
            made: SmallVec::new(),
        };
        for (index, step) in recipe.steps.iter().enumerate() {
            let dst = dst.filter(|_| recipe.result == Ingredient::Step(index));
            let reg = match (step.ty, dst) {
                (None, Some(unused)) => unused,
                (None, None) => unreachable!("a store is the last step"),
                (Some(ty), Some(dst)) if ty == self.build.type_of(dst) => dst,
                (Some(ty), _) if step.makes_mask() => self.build.mask_temp(ty),
                (Some(ty), _) => self.build.temp(ty),
            };
            let reg = self.make_step(&progress, step, reg);
            progress.made.push(reg);
        }
        progress
    }

    fn follow_recipe(&mut self, recipe: &Recipe, dst: Reg) {
        let ty = self.build.type_of(dst);
        let progress = self.make_steps(recipe, Some(dst));
        match recipe.result {
            Ingredient::Constant(index) if recipe.constants[index].len() >= ty.bytes() as usize => {
                let constant = self.build.vector_constant(&recipe.constants[index]);
                self.build.define_constant(dst, Constant::Vector(constant));
            }
            result => {
                let reg = self.ingredient_reg(&progress, result);
                if reg != dst {
                    self.build.copy(dst, reg);
                }
            }
        }
    }

    /// Gives the register of the result, which is `dst` unless it is in one already.
    fn make_step(&mut self, progress: &RecipeProgress, step: &RecipeStep, dst: Reg) -> Reg {
        let mut instruction = step.instruction;
        if let [Ingredient::Input(integer, _)] = step.sources[..]
            && step.makes_mask()
            && instruction.row().operands()[1].class == OperandClass::General
        {
            return self.mask_reg(
                integer,
                instruction.mask_bits(instruction.row().operands()[0]),
            );
        }
        let mut ingredients = step.sources.clone();
        self.order_sources(
            dst,
            &mut instruction,
            &mut ingredients,
            |instruction, ingredient| self.ingredient_traits(progress, instruction, ingredient),
        );
        let mut sources = SmallVec::<[RegMem; 3]>::new();
        for (argument, ingredient) in Operation::from(instruction)
            .arguments()
            .into_iter()
            .zip(ingredients)
        {
            sources.push(match (ingredient, argument) {
                (Ingredient::Pointee(pointer), _) => self.pointee(pointer).into(),
                (Ingredient::Loaded(operand), _) => {
                    let load = self
                        .build
                        .foldable_load(operand)
                        .expect("the recipe has asked");
                    self.address(load.address).into()
                }
                (Ingredient::Input(operand, _), Argument::Value(form))
                    if form.is_flexible() && progress.is_read_once(ingredient) =>
                {
                    self.value_source(&mut instruction, form, operand)
                }
                (Ingredient::Constant(index), Argument::Value(form)) => {
                    self.constant_operand(instruction, form, &progress.recipe.constants[index])
                }
                _ => self.ingredient_reg(progress, ingredient).into(),
            });
        }
        match step.ty {
            Some(_) => sequences::compute(self, instruction, dst, &sources),
            None => sequences::perform(self, instruction, &sources),
        }
        dst
    }

    fn constant_operand(
        &mut self,
        instruction: Instruction,
        form: OperandForm,
        bytes: &[u8],
    ) -> RegMem {
        let Some(width) = VectorWidth::of_bytes(bytes.len() as u64) else {
            return self.constant(bytes).into();
        };
        let may_be_memory = form.is_flexible()
            && !form.is_written()
            && form.bytes(instruction.width) <= bytes.len()
            && instruction.can_read_memory(self.settings().features);
        if may_be_memory {
            return self.constant_source(bytes, width.ty());
        }
        self.constant_reg(bytes).into()
    }

    pub(super) fn constant_reg(&mut self, bytes: &[u8]) -> Reg {
        let constant = self.build.vector_constant(bytes);
        self.build.constant(
            Constant::Vector(constant),
            VectorWidth::holding(bytes.len()).ty(),
        )
    }

    fn ingredient_reg(&mut self, progress: &RecipeProgress, ingredient: Ingredient) -> Reg {
        match ingredient {
            Ingredient::Input(operand, ty) => self.reg(operand, ty),
            Ingredient::Constant(index) => self.constant_reg(&progress.recipe.constants[index]),
            Ingredient::Step(index) => progress.made[index],
            Ingredient::Loaded(_) | Ingredient::Pointee(_) => unreachable!("memory is no register"),
        }
    }

    fn ingredient_traits(
        &self,
        progress: &RecipeProgress,
        instruction: Instruction,
        ingredient: Ingredient,
    ) -> SourceTraits {
        let is_read_once = progress.is_read_once(ingredient);
        let fitness = match ingredient {
            Ingredient::Input(operand, _) if is_read_once => {
                return self.source_traits(instruction, operand);
            }
            Ingredient::Step(_) if is_read_once => fitness::DYING,
            Ingredient::Step(_) | Ingredient::Input(..) => fitness::NEEDED_LATER,
            _ => fitness::CONSTANT,
        };
        SourceTraits {
            is_in_memory: fitness == fitness::CONSTANT,
            fitness,
        }
    }
}
