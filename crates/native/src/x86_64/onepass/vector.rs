//! Generic vector operations, by their [recipes](limpide_ir::x86_recipes). A recipe may need more registers than are kept
//! aside, so no vector register survives one. Each value takes a free register, and gives it back after its last use.

use super::Translator;
use super::values::OperandValue;
use crate::reg::{Reg, RegBank, RegClass, RegSet};
use crate::x86_64::operand::{Mem, RegMem};
use crate::x86_64::regs::{R11, RAX, RCX, RDX, WRITE_MASKS, XMM_REGS, xmm};
use crate::x86_64::sequences::{self, Emit};
use limpide_ir::x86::{Argument, OperandClass, Operation};
use limpide_ir::x86_recipes::{Ingredient, Recipe, RecipeStep, UnknownOrigins};
use limpide_ir::{Operand, Target, Type, VectorAccess, VectorOp, VectorWidth};
use smallvec::{SmallVec, smallvec};

/// What a recipe may change.
pub(super) const RECIPE_REGISTERS: RegSet = RegSet::of(&[RAX, R11, RCX, RDX]).union(XMM_REGS);
/// SSE4.1's variable blends take their mask there.
const BLEND_MASK: Reg = xmm(0);

/// Where the values of a recipe are.
struct RecipeRegisters {
    free: RegSet,
    held: SmallVec<[(Ingredient, Reg); 8]>,
}

impl RecipeRegisters {
    fn of(&self, ingredient: Ingredient) -> Option<Reg> {
        let holder = self.held.iter().find(|(held, _)| *held == ingredient);
        holder.map(|&(_, reg)| reg)
    }

    fn take(&mut self, ingredient: Ingredient, bank: RegBank) -> Reg {
        let of_bank = match bank {
            RegBank::General => RegSet::of_class(RegClass::Int).without(WRITE_MASKS),
            RegBank::Vector => XMM_REGS,
            RegBank::Mask => WRITE_MASKS,
        };
        let reg = self
            .free
            .intersection(of_bank)
            .first()
            .expect("no recipe needs so many registers");
        self.free.remove(reg);
        self.held.push((ingredient, reg));
        reg
    }
}

impl Translator<'_, '_> {
    pub(super) fn vector(
        &mut self,
        op: VectorOp,
        width: VectorWidth,
        args: &[Operand],
    ) -> Result<Reg, String> {
        let features = self.settings().features;
        op.require(width, Target::X86_64, features)?;
        let recipe = Recipe::for_operation(op, width, args, features, &UnknownOrigins);
        Ok(self.follow_recipe(
            &recipe.expect("an operation with a cost has a recipe"),
            args,
        ))
    }

    pub(super) fn vector_access(
        &mut self,
        access: VectorAccess,
        width: VectorWidth,
        args: &[Operand],
    ) -> Result<Reg, String> {
        let features = self.settings().features;
        access.require(width, Target::X86_64, features)?;
        let recipe = Recipe::for_access(access, width, args, features, &UnknownOrigins);
        Ok(self.follow_recipe(&recipe.expect("an access with a cost has a recipe"), args))
    }

    pub(super) fn multiply_add(&mut self, ty: Type, args: &[Operand]) -> Result<Reg, String> {
        let step = RecipeStep {
            instruction: sequences::multiply_add(ty, [false; 3], self.settings().features)?,
            sources: args.iter().map(|&arg| Ingredient::Input(arg, ty)).collect(),
            ty: Some(ty),
        };
        let recipe = Recipe {
            steps: vec![step],
            constants: Vec::new(),
            result: Ingredient::Step(0),
        };
        Ok(self.follow_recipe(&recipe, args))
    }

    /// Gives the register of the result.
    fn follow_recipe(&mut self, recipe: &Recipe, args: &[Operand]) -> Reg {
        let mut registers = RecipeRegisters {
            free: RECIPE_REGISTERS
                .union(WRITE_MASKS)
                .without(RegSet::of(&[BLEND_MASK])),
            held: smallvec![],
        };
        for &arg in args {
            if let OperandValue::Reg(reg) = self.value(arg) {
                registers.free.remove(reg);
            }
        }
        let lendable = registers.free;
        // An argument must leave the blends' register before any step has changed that.
        let uses_blend_mask =
            |step: &RecipeStep| sequences::implied_registers(step.instruction).contains(BLEND_MASK);
        if recipe.steps.iter().any(uses_blend_mask) {
            for &ingredient in recipe.steps.iter().flat_map(|step| &step.sources) {
                if let Ingredient::Input(operand, ty) = ingredient
                    && self.value(operand) == OperandValue::Reg(BLEND_MASK)
                    && registers.of(ingredient).is_none()
                {
                    let reg = registers.take(ingredient, RegBank::Vector);
                    self.load(ty, reg, OperandValue::Reg(BLEND_MASK));
                }
            }
        }

        for (index, step) in recipe.steps.iter().enumerate() {
            self.make_step(recipe, index, &mut registers);
            let is_needed = |ingredient| {
                let mut later = recipe.steps[index + 1..].iter();
                ingredient == recipe.result || later.any(|step| step.sources.contains(&ingredient))
            };
            for &source in &step.sources {
                if let Some(reg) = registers
                    .of(source)
                    .filter(|&reg| lendable.contains(reg) && !is_needed(source))
                {
                    registers.free.insert(reg);
                }
            }
        }
        self.ingredient_reg(recipe, recipe.result, &mut registers)
    }

    fn make_step(&mut self, recipe: &Recipe, index: usize, registers: &mut RecipeRegisters) {
        let step = &recipe.steps[index];
        let arguments = Operation::from(step.instruction).arguments();
        let mut sources = SmallVec::<[RegMem; 3]>::new();
        for (&ingredient, argument) in step.sources.iter().zip(arguments) {
            sources.push(match (ingredient, argument) {
                (Ingredient::Pointee(pointer), _) => {
                    let address = Ingredient::Input(pointer, Type::I64);
                    Mem::at(self.ingredient_reg(recipe, address, registers), 0).into()
                }
                (Ingredient::Constant(index), Argument::Value(form))
                    if form.class == OperandClass::Mask =>
                {
                    self.constant(&recipe.constants[index]).into()
                }
                _ => self.ingredient_reg(recipe, ingredient, registers).into(),
            });
        }
        let bank = match step.ty {
            Some(_) if step.makes_mask() => RegBank::Mask,
            ty => RegBank::of(ty.unwrap_or(Type::V128)),
        };
        let dst = registers.take(Ingredient::Step(index), bank);
        match step.ty {
            Some(_) => sequences::compute(self, step.instruction, dst, &sources),
            None => sequences::perform(self, step.instruction, &sources),
        }
    }

    fn ingredient_reg(
        &mut self,
        recipe: &Recipe,
        ingredient: Ingredient,
        registers: &mut RecipeRegisters,
    ) -> Reg {
        if let Some(reg) = registers.of(ingredient) {
            return reg;
        }
        let (ty, value) = match ingredient {
            Ingredient::Input(operand, ty) => (ty, self.value(operand)),
            Ingredient::Constant(index) => {
                let bytes = &recipe.constants[index];
                (
                    VectorWidth::holding(bytes.len()).ty(),
                    OperandValue::Mem(self.constant(bytes)),
                )
            }
            _ => unreachable!("{ingredient:?} has no register"),
        };
        if let OperandValue::Reg(reg) = value {
            return reg;
        }
        let reg = registers.take(ingredient, RegBank::of(ty));
        self.load(ty, reg, value);
        reg
    }
}
