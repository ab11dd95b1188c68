//! Machine operations. An argument is used where it is if the instruction allows that, and the rest are fetched into
//! registers that the operation is known to clobber.

use super::Translator;
use super::values::OperandValue;
use crate::reg::{Reg, RegClass, RegSet};
use crate::x86_64::inst::Inst as X86;
use crate::x86_64::operand::{Cc, Mem, RegMem, Size};
use crate::x86_64::regs::{CALLER_SAVED, R11, RAX, RBX, RCX, RDX, XMM_REGS, mask};
use crate::x86_64::sequences::{self, Emit, MaskOpcodes};
use limpide_ir::x86::{Argument, Instruction, OperandClass, OperandForm, Operation};
use limpide_ir::{MachineOp, Operand, Target, Type};
use smallvec::SmallVec;

/// The registers that the translation of a machine operation may change.
pub(super) fn clobbered_by_operation(op: MachineOp) -> RegSet {
    // One of another target is refused when it is translated.
    if op.target != Target::X86_64 {
        return RegSet::EMPTY;
    }
    let instruction = Operation::of(op).instruction;
    if sequences::implied_registers(instruction)
        .without(XMM_REGS)
        .is_empty()
    {
        RegSet::of(&[RAX, R11, RCX, RDX]).union(XMM_REGS)
    } else {
        CALLER_SAVED
    }
}

/// The registers in which the arguments and the result of one operation can be put.
struct SpareRegisters {
    free: RegSet,
    /// Those that the instruction is about to overwrite, so that no argument can stay there.
    unsafe_homes: RegSet,
    masks_taken: u8,
}

impl SpareRegisters {
    fn take(&mut self, ty: Type) -> Reg {
        let of_class = self.free.intersection(RegSet::of_class(RegClass::of(ty)));
        let reg = of_class.first().expect("no operation has so many operands");
        self.free.remove(reg);
        reg
    }

    fn take_mask(&mut self) -> Reg {
        self.masks_taken += 1;
        mask(self.masks_taken)
    }
}

impl Translator<'_, '_> {
    /// Gives the register that holds the result.
    pub(super) fn machine_operation(
        &mut self,
        op: MachineOp,
        args: &[Operand],
    ) -> Result<Option<Reg>, String> {
        op.require(Target::X86_64, self.settings().features)?;
        let operation = Operation::of(op);
        let instruction = operation.instruction;
        let mut spare = self.spare_registers(op, args);

        let mut sources = SmallVec::<[RegMem; 6]>::new();
        let mut stored = None;
        for (argument, &arg) in operation.arguments().into_iter().zip(args) {
            let ty = operation.type_of(argument);
            let source = match argument {
                Argument::Value(form) if form.class == OperandClass::Mask => {
                    self.fetch_mask(&mut spare, instruction.mask_bits(form), arg)
                }
                Argument::Value(form)
                    if let OperandValue::Mem(mem) = self.value(arg)
                        && self.can_read_frame(instruction, form) =>
                {
                    mem.into()
                }
                Argument::Value(_) | Argument::Old(_) => self.fetch(&mut spare, ty, arg).into(),
                Argument::Address if instruction.row().is_scattered() => {
                    sequences::scattered_memory(instruction, self.fetch(&mut spare, ty, arg)).into()
                }
                Argument::Address => self.fetch_address(&mut spare, arg).into(),
                Argument::Indices(_) => {
                    sequences::add_indices(&mut sources, self.fetch(&mut spare, ty, arg));
                    continue;
                }
                Argument::Mask => self.fetch_mask(&mut spare, instruction.lanes(), arg),
                Argument::ResultAddress(result) => {
                    stored = Some((result, self.fetch_address(&mut spare, arg)));
                    continue;
                }
            };
            sources.push(source);
        }

        let result = self.run_row(&mut spare, operation, &sources);
        if let (Some((form, to)), Some(result)) = (stored, result) {
            sequences::store_result(self, form, result, to);
        }
        let Some(condition) = operation.condition else {
            return Ok(result);
        };
        let cc = Cc::ALL[usize::from(condition)];
        self.emit(X86::Set { cc, dst: RAX });
        self.emit(sequences::load(Type::I8, RAX, RAX.into()));
        Ok(Some(RAX))
    }

    fn spare_registers(&mut self, op: MachineOp, args: &[Operand]) -> SpareRegisters {
        let instruction = Operation::of(op).instruction;
        let implied = sequences::implied_registers(instruction);
        let mut free = clobbered_by_operation(op).without(implied);
        for &arg in args {
            if let OperandValue::Reg(reg) = self.value(arg) {
                free.remove(reg);
            }
        }
        SpareRegisters {
            free,
            // The vectors of a gather must all differ, even if its arguments do not.
            unsafe_homes: if instruction.row().is_scattered() {
                XMM_REGS
            } else {
                implied
            },
            masks_taken: 0,
        }
    }

    /// Gives the register of the instruction's result, which is a general one for a mask.
    fn run_row(
        &mut self,
        spare: &mut SpareRegisters,
        operation: Operation,
        sources: &[RegMem],
    ) -> Option<Reg> {
        let instruction = operation.instruction;
        let Some(form) = operation.destination() else {
            // It may be a variable's home, or the caller's.
            let uses_rbx = sequences::implied_registers(instruction).contains(RBX);
            let saved_rbx = uses_rbx.then(|| spare.take(Type::I64));
            if let Some(saved) = saved_rbx {
                self.mov(Size::S64, saved, RBX);
            }
            sequences::perform(self, instruction, sources);
            if let Some(saved) = saved_rbx {
                self.mov(Size::S64, RBX, saved);
            }
            return None;
        };
        if form.class != OperandClass::Mask {
            let dst = spare.take(instruction.type_of(form));
            sequences::compute(self, instruction, dst, sources);
            return Some(dst);
        }
        let dst = spare.take_mask();
        sequences::compute(self, instruction, dst, sources);
        let opcode = MaskOpcodes::TO_INT.covering(instruction.mask_bits(form));
        sequences::compute(self, opcode, RAX, &[dst.into()]);
        Some(RAX)
    }

    /// A variable's home in the frame need not be aligned.
    fn can_read_frame(&self, instruction: Instruction, form: OperandForm) -> bool {
        let features = self.settings().features;
        form.is_flexible()
            && instruction.can_read_memory(features)
            && !instruction.needs_alignment(features)
    }

    fn fetch(&mut self, spare: &mut SpareRegisters, ty: Type, arg: Operand) -> Reg {
        match self.value(arg) {
            OperandValue::Reg(reg) if !spare.unsafe_homes.contains(reg) => reg,
            value => {
                let reg = spare.take(ty);
                self.load(ty, reg, value);
                reg
            }
        }
    }

    fn fetch_address(&mut self, spare: &mut SpareRegisters, arg: Operand) -> Mem {
        match self.value(arg) {
            OperandValue::Address(mem) => mem,
            _ => Mem::at(self.fetch(spare, Type::I64, arg), 0),
        }
    }

    fn fetch_mask(&mut self, spare: &mut SpareRegisters, bits: u32, arg: Operand) -> RegMem {
        let ty = if bits > 32 { Type::I64 } else { Type::I32 };
        let number = self.fetch(spare, ty, arg);
        let dst = spare.take_mask();
        sequences::compute(
            self,
            MaskOpcodes::FROM_INT.covering(bits),
            dst,
            &[number.into()],
        );
        dst.into()
    }
}
