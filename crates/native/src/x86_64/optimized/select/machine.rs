//! Machine operations. Each names its instruction, so what is left to choose is the order of its sources and where they
//! come from.
//!
//! ```text
//! t1 = load p;  t2 = splat(t1)
//! sum.2 = vfmadd132ps(t2, sum.1, x)      →      vfmadd231ps (p){1to16}, x, sum
//! ```
//!
//! Here the product commutes, so that memory comes last, and the form 231 lets the sum stay in its register.

use super::Selector;
use crate::reg::{Reg, RegSet};
use crate::x86_64::inst::Inst;
use crate::x86_64::operand::{Cc, RegMem};
use crate::x86_64::optimized::op::Op;
use crate::x86_64::regs::{RBX, XMM_REGS};
use crate::x86_64::sequences::{self, Emit, MaskOpcodes};
use limpide_ir::x86::{
    Argument, Instruction, Masking, OperandClass, OperandField, OperandForm, Operation, RowFlags,
    Scheme,
};
use limpide_ir::{self as ir, Cond, Intrinsic, Operand, Test, Type};
use smallvec::SmallVec;

/// What decides the place of a source among those that may be exchanged.
pub(super) struct SourceTraits {
    pub is_in_memory: bool,
    /// How good it is as the one that the result replaces.
    pub fitness: u8,
}

/// A machine operation with its arguments.
#[derive(Clone, Copy)]
pub(super) struct MachineCall<'a> {
    pub operation: Operation,
    pub args: &'a [Operand],
}

impl<'a> MachineCall<'a> {
    pub fn of(inst: &'a ir::Inst) -> Option<Self> {
        let ir::Inst::Intrinsic(call) = inst else {
            return None;
        };
        let Intrinsic::Machine(op) = call.op else {
            return None;
        };
        // One of another target is refused when its own turn comes.
        (op.target == ir::Target::X86_64).then(|| MachineCall {
            operation: Operation::of(op),
            args: &call.args,
        })
    }
}

impl<'a> Selector<'a> {
    /// Selects the current instruction, which is a machine operation.
    pub(super) fn machine_operation(&mut self, dst: Reg, operation: Operation, args: &[Operand]) {
        if self.try_carry_chain(dst, operation, args) {
            return;
        }
        let gives_mask = operation.destination().filter(is_mask);
        if operation.condition.is_some() {
            // `set` writes one byte. The rest is cleared first, since that changes the flags.
            self.emit(Inst::Zero { dst });
            let cc = self.set_flags(operation, args);
            self.build.emit(Op::SetCleared { cc, dst });
        } else if let Some(form) = gives_mask {
            let result = self.build.func[self.build.current].result();
            let wanted = result.and_then(|var| self.build.wanted_mask(var));
            let ty = operation.instruction.type_of(form);
            let mask = wanted.unwrap_or_else(|| self.build.mask_temp(ty));
            self.select_operation(mask, operation, args);
            if result.is_some_and(|var| self.build.wanted(var).is_some()) {
                let opcode = MaskOpcodes::TO_INT.covering(operation.instruction.mask_bits(form));
                sequences::compute(self, opcode, dst, &[mask.into()]);
            }
        } else {
            // An operation whose result is not named has been given a register of any class.
            let is_named = self.build.func[self.build.current].result().is_some();
            let dst = if is_named {
                dst
            } else {
                self.unused_result(operation)
            };
            self.select_operation(dst, operation, args);
        }
    }

    /// A register for a result that nothing reads.
    fn unused_result(&mut self, operation: Operation) -> Reg {
        match operation.destination() {
            Some(form) => self.build.temp(operation.instruction.type_of(form)),
            None => self.build.temp(Type::I64),
        }
    }

    /// Gives the condition that the operation asks about.
    fn set_flags(&mut self, operation: Operation, args: &[Operand]) -> Cc {
        let dst = self.unused_result(operation);
        self.select_operation(dst, operation, args);
        let condition = operation.condition.expect("its result is a condition");
        Cc::ALL[usize::from(condition)]
    }

    /// Sets the flags for a test of a mask, or of a condition that a machine operation gives, without that value.
    #[inline]
    pub(super) fn try_machine_test(&mut self, test: Test) -> Option<Cc> {
        let (Cond::Eq | Cond::Ne, Operand::Int(value)) = (test.cond, test.right) else {
            return None;
        };
        let is_equal = match self.absorbable_condition(test.left) {
            Some(call) if value == 0 => self.set_flags(call.operation, call.args).negated(),
            Some(call) if value == 1 => self.set_flags(call.operation, call.args),
            _ => self.try_mask_test(test.left, test.ty, value)?,
        };
        Some(if test.cond == Cond::Eq {
            is_equal
        } else {
            is_equal.negated()
        })
    }

    /// The operation that gives a condition, if it can run at the current instruction instead.
    #[inline]
    fn absorbable_condition(&self, operand: Operand) -> Option<MachineCall<'a>> {
        let definition = self.build.sole_definition(operand)?;
        let call = MachineCall::of(definition)?;
        let facts = &self.build.survey.facts;
        let id = facts.vars[operand.as_var()?].definition?;
        // Nothing that lasts lies between the two, not even the operation itself.
        let can_move = facts.insts[id].epoch == facts.insts[self.build.current].epoch;
        let features = self.settings().features;
        let can_run = call.operation.instruction.is_available(features);
        (call.operation.condition.is_some() && can_move && can_run).then_some(call)
    }

    /// Computes an operation in `dst`, which is a mask register if the result is a mask. It must be none of the
    /// arguments' registers.
    pub(super) fn select_operation(
        &mut self,
        dst: Reg,
        mut operation: Operation,
        args: &[Operand],
    ) {
        let mut args = SmallVec::<[Operand; 6]>::from_slice(args);
        if !operation.is_in_memory {
            self.order_sources(
                dst,
                &mut operation.instruction,
                &mut args,
                |instruction, arg| self.source_traits(instruction, arg),
            );
        }

        let mut sources = SmallVec::<[RegMem; 6]>::new();
        let mut stored = None;
        for (argument, &arg) in operation.arguments().into_iter().zip(&args) {
            let source = match argument {
                Argument::Value(form) => self.value_source(&mut operation.instruction, form, arg),
                Argument::Address if operation.instruction.row().is_scattered() => {
                    sequences::scattered_memory(operation.instruction, self.reg(arg, Type::I64))
                        .into()
                }
                Argument::Address => self.pointee(arg).into(),
                Argument::Indices(form) => {
                    let index = self.scratch_copy(arg, operation.instruction.type_of(form));
                    sequences::add_indices(&mut sources, index);
                    continue;
                }
                Argument::Mask => self.write_mask(operation.instruction, arg).into(),
                Argument::Old(_) => self.vector_reg(arg, operation.type_of(argument)).into(),
                Argument::ResultAddress(result) => {
                    stored = Some((result, self.pointee(arg)));
                    continue;
                }
            };
            sources.push(source);
        }

        let instruction = operation.instruction;
        match operation.destination() {
            Some(_) => sequences::compute(self, instruction, dst, &sources),
            None => sequences::perform(self, instruction, &sources),
        }
        if let Some((result, to)) = stored {
            sequences::store_result(self, result, dst, to);
        }
        if instruction.row().has(RowFlags::CLEARS_VECTORS) {
            self.build.emit(Op::Define(XMM_REGS));
        }
        if sequences::implied_registers(instruction).contains(RBX) {
            // So the frame is not reached through it.
            let needs = &mut self.build.needs;
            needs.asm_registers = needs.asm_registers.union(RegSet::of(&[RBX]));
        }
    }

    pub(super) fn value_source(
        &mut self,
        instruction: &mut Instruction,
        form: OperandForm,
        arg: Operand,
    ) -> RegMem {
        let ty = instruction.type_of(form);
        match form.class {
            OperandClass::Mask => self.mask_reg(arg, instruction.mask_bits(form)).into(),
            // The mask of a gather, which it clears.
            OperandClass::Vector if form.field == OperandField::Extra && form.is_written() => {
                self.scratch_copy(arg, ty).into()
            }
            OperandClass::Vector if form.field == OperandField::Rm && !form.is_written() => {
                let (reading, source) = self.vector_source(*instruction, arg);
                *instruction = reading;
                source
            }
            OperandClass::Vector => self.vector_reg(arg, ty).into(),
            OperandClass::General => match self.build.foldable_load(arg) {
                Some(load)
                    if form.is_flexible()
                        && instruction.can_read_memory(self.settings().features)
                        && load.access.ty.bytes() as usize >= form.bytes(instruction.width) =>
                {
                    self.address(load.address).into()
                }
                _ => self.reg(arg, ty).into(),
            },
        }
    }

    /// A copy of a vector, which the instruction may change.
    fn scratch_copy(&mut self, operand: Operand, ty: Type) -> Reg {
        let original = self.vector_reg(operand, ty);
        let copy = self.build.temp(ty);
        self.build.copy(copy, original);
        copy
    }

    fn write_mask(&mut self, instruction: Instruction, operand: Operand) -> Reg {
        let mask = self.mask_reg(operand, instruction.lanes());
        if !instruction.row().is_scattered() {
            return mask;
        }
        let copy = self.build.mask_temp(instruction.mask_type());
        self.build.copy(copy, mask);
        copy
    }

    pub(super) fn source_traits(&self, instruction: Instruction, operand: Operand) -> SourceTraits {
        SourceTraits {
            is_in_memory: self.is_in_memory(instruction, operand),
            fitness: self.fitness_of_vector(operand),
        }
    }

    /// Takes the instruction among its equals whose destination is best overwritten, and whose last source is memory.
    pub(super) fn order_sources<T: Copy>(
        &self,
        dst: Reg,
        instruction: &mut Instruction,
        args: &mut [T],
        traits_of: impl Fn(Instruction, T) -> SourceTraits,
    ) {
        let original = *instruction;
        let traits = |arg| traits_of(original, arg);
        let row = instruction.row();
        // Lanes that are masked, or above a scalar, come from the destination, so that cannot be another argument.
        let keeps_lanes = instruction.masking == Masking::Merge
            || !(row.has(RowFlags::SCALABLE) || self.build.type_of(dst).is_float());
        if row.has(RowFlags::FUSED) {
            Self::order_multiply_add(instruction, args, if keeps_lanes { 1 } else { 3 }, traits);
        } else if let Some(other) = instruction.opcode.other_two_table_form() {
            if !keeps_lanes && traits(args[1]).fitness > traits(args[0]).fitness {
                instruction.opcode = other;
                args.swap(0, 1);
            }
        } else if row.has(RowFlags::COMMUTES) {
            let first = usize::from(row.operands()[0].is_read());
            let is_in_memory = |index: usize| traits(args[index]).is_in_memory;
            let overwrites = instruction.scheme(self.settings().features) == Scheme::Legacy;
            let second_is_fitter = traits(args[first + 1]).fitness > traits(args[first]).fitness;
            if !is_in_memory(first + 1) && (is_in_memory(first) || (overwrites && second_is_fitter))
            {
                args.swap(first, first + 1);
            }
        }
    }

    /// Only one of the first `candidates` arguments may become the destination.
    fn order_multiply_add<T: Copy>(
        instruction: &mut Instruction,
        args: &mut [T],
        candidates: usize,
        traits: impl Fn(T) -> SourceTraits,
    ) {
        let orders = instruction.opcode.fused_orders().expect("the row is fused");
        // The order 132 adds its second source, 213 its third, and 231 its first.
        const ADDED: [usize; 3] = [1, 2, 0];
        let current = orders.iter().position(|&it| it == instruction.opcode);
        let addend = ADDED[current.expect("a row is one of its own orders")];

        let is_in_memory = |index: usize| traits(args[index]).is_in_memory;
        // Of several that are in memory, all but one need a register, which may then be overwritten.
        let in_memory = (0..3).filter(|&index| is_in_memory(index)).count();
        let preference = |&index: &usize| {
            let fitness = traits(args[index]).fitness;
            (
                !(is_in_memory(index) && in_memory == 1),
                fitness,
                index == addend,
            )
        };
        let first = (0..candidates)
            .max_by_key(preference)
            .expect("there is a candidate");
        let mut order = [first, (first + 1) % 3, (first + 2) % 3];
        if is_in_memory(order[1]) {
            order.swap(1, 2);
        }
        let new_order = ADDED.iter().position(|&place| order[place] == addend);
        instruction.opcode = orders[new_order.expect("the addend has a place")];
        let ordered = order.map(|index| args[index]);
        args[..3].copy_from_slice(&ordered);
    }
}

fn is_mask(form: &OperandForm) -> bool {
    form.class == OperandClass::Mask
}
