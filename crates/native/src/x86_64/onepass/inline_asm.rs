//! Inline assembly. It is much like a call: the inputs are moved in, and the outputs moved out.

use super::Translator;
use super::parallel_move::{ValueMove, ValueMoves};
use super::values::OperandValue;
use crate::asm::{self, Placement};
use crate::reg::{Reg, RegClass};
use crate::x86_64::inline_asm::{AsmValue, DIALECT};
use crate::x86_64::operand::{Base, Mem};
use crate::x86_64::regs::{RAX, RBP, is_mask};
use crate::x86_64::sequences::{Emit, MaskOpcodes, mask_move, perform};
use limpide_ir::{Asm, AsmOperand, AsmPlace, Operand, Type, Var};
use smallvec::SmallVec;

impl Translator<'_, '_> {
    #[inline(never)]
    pub(super) fn inline_asm(&mut self, asm: &Asm) -> Result<(), String> {
        let plan = asm::plan(asm, self.module, self.settings(), &DIALECT, self.reserved)?;
        let mut inputs = ValueMoves::new();
        let mut outputs = Vec::new();
        let mut values = SmallVec::<[AsmValue; 8]>::new();
        for (operand, &placement) in asm.operands.iter().zip(&plan.operands) {
            values.push(self.asm_value(operand, placement, &mut inputs));
            if let Placement::Reg(reg) = placement
                && let AsmPlace::Output(var) | AsmPlace::InOut(_, var) = operand.place
            {
                outputs.push((var, reg));
            }
        }
        for operand in &asm.operands {
            if let AsmPlace::Stored { to, .. } = operand.place {
                values.push(AsmValue::Mem(self.pointee(to)));
            }
        }
        // The statement may call, or push.
        self.frame.is_needed = true;
        self.move_all(&inputs);
        let labels: Vec<_> = asm
            .labels()
            .iter()
            .map(|&block| self.label(self.flow.destination(block)))
            .collect();
        self.out.asm(asm, &values, &labels)?;
        if let Some(exits) = &asm.exits {
            self.go_to(self.flow.destination(exits.next));
        }
        self.take_outputs(&outputs);
        Ok(())
    }

    /// What the template calls an operand. Adds to `inputs` the move that puts it there, if any.
    fn asm_value(
        &mut self,
        operand: &AsmOperand,
        placement: Placement,
        inputs: &mut ValueMoves,
    ) -> AsmValue {
        let input = match operand.place {
            AsmPlace::Input(input) | AsmPlace::Memory(input) | AsmPlace::InOut(input, _) => {
                Some(self.value(input))
            }
            AsmPlace::Stored { input, .. } => input.map(|input| self.value(input)),
            AsmPlace::Output(_) => None,
        };
        match placement {
            Placement::Constant => AsmValue::Constant,
            Placement::Shared(reg) => AsmValue::Reg(reg),
            Placement::Spilled => unreachable!("such an operand has been put in memory"),
            // Whatever is there will do.
            Placement::Reg(reg) if operand.place == AsmPlace::Input(Operand::Undefined) => {
                AsmValue::Reg(reg)
            }
            Placement::Memory => AsmValue::Mem(match input {
                Some(OperandValue::Address(mem)) => mem,
                Some(OperandValue::Far(global, offset)) => Mem::new(Base::Global(global), offset),
                Some(OperandValue::FarInFrame(slot, offset)) => self.start_of(slot).plus(offset),
                _ => unreachable!("only a slot or a global is addressed directly"),
            }),
            Placement::AddressIn(reg) => {
                let address = input.expect("memory has an address");
                inputs.push(ValueMove::new(Type::I64, reg, address));
                AsmValue::Mem(Mem::at(reg, 0))
            }
            // No other move reads or writes a mask register, so this one need not wait for them.
            Placement::Reg(reg) if is_mask(reg) => {
                if let Some(src) = input {
                    let ty = operand.ty.widened();
                    let number = self.in_reg(ty, src, RAX);
                    let instruction =
                        mask_move(MaskOpcodes::FROM_INT, ty, self.settings().features);
                    self.sse(instruction, reg, number);
                }
                AsmValue::Reg(reg)
            }
            Placement::Reg(reg) => {
                if let Some(src) = input {
                    inputs.push(self.move_across_classes(operand.ty.widened(), reg, src));
                }
                AsmValue::Reg(reg)
            }
        }
    }

    /// An output in a register of the other class goes through memory.
    fn take_outputs(&mut self, outputs: &[(Var, Reg)]) {
        let func = self.func;
        let is_in_own_class = |var, reg| DIALECT.is_natural(reg, func.type_of(var));
        let mut stored = Vec::new();
        for &(var, reg) in outputs {
            if is_mask(reg) {
                let place = Mem::at(RBP, self.homes.frame.take(8, 8));
                let instruction =
                    mask_move(MaskOpcodes::STORE, Type::I64, self.settings().features);
                perform(self, instruction, &[place.into(), reg.into()]);
                stored.push((var, OperandValue::Mem(place)));
            } else if !is_in_own_class(var, reg) {
                let value = self.store_temporarily(word_of(reg), OperandValue::Reg(reg));
                stored.push((var, value));
            }
        }
        let mut moves = ValueMoves::new();
        for &(var, reg) in outputs {
            if is_in_own_class(var, reg) {
                let dst = self.home(var);
                moves.push(ValueMove::new(
                    func.type_of(var),
                    dst,
                    OperandValue::Reg(reg),
                ));
            }
        }
        self.move_all(&moves);
        for (var, src) in stored {
            let dst = self.home(var);
            self.put(func.type_of(var), dst, src);
        }
    }

    /// A float that is wanted in an integer register, or the reverse, goes through memory.
    fn move_across_classes(&mut self, ty: Type, dst: Reg, src: OperandValue) -> ValueMove {
        if RegClass::of(ty) == dst.class() {
            ValueMove::new(ty, dst, src)
        } else {
            ValueMove::new(word_of(dst), dst, self.store_temporarily(ty, src))
        }
    }

    pub(super) fn store_temporarily(&mut self, ty: Type, value: OperandValue) -> OperandValue {
        let place = Mem::at(RBP, self.homes.frame.take(8, 8));
        self.put(ty, place.into(), value);
        OperandValue::Mem(place)
    }
}

fn word_of(reg: Reg) -> Type {
    match reg.class() {
        RegClass::Int => Type::I64,
        RegClass::Float => Type::F64,
    }
}
