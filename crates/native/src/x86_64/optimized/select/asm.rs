//! Inline assembly. An operand that any register would do for stays virtual; the others are copied to and from the
//! physical registers that were planned for them.

use super::Selector;
use crate::asm::{self, Placement};
use crate::machine::Role;
use crate::reg::{Reg, RegClass, RegSet};
use crate::x86_64::inline_asm::{AsmValue, DIALECT};
use crate::x86_64::operand::{Base, Mem};
use crate::x86_64::optimized::op::{AsmOp, Op};
use crate::x86_64::sequences;
use limpide_ir::{Asm, AsmPlace, Conversion, Operand, Type};

/// With more registers than this to find, the plan's own are used, which are known to be enough.
const MAX_VIRTUAL_REGISTERS: usize = 8;

impl Selector<'_, '_> {
    pub(super) fn asm(&mut self, asm: &Asm) {
        let plan = match asm::plan(asm, self.build.module, &DIALECT, RegSet::EMPTY) {
            Ok(plan) => plan,
            Err(message) => return self.fail(message),
        };
        let may_be_virtual = plan.touched.len() <= MAX_VIRTUAL_REGISTERS;
        // The planned registers of operands, the physical registers that carry an input, and those that carry anything.
        let (mut planned, mut inputs, mut fixed) = (RegSet::EMPTY, RegSet::EMPTY, RegSet::EMPTY);
        let mut values = Vec::with_capacity(asm.operands.len());
        for (index, (operand, &placement)) in asm.operands.iter().zip(&plan.operands).enumerate() {
            let (Placement::Reg(physical) | Placement::AddressIn(physical)) = placement else {
                values.push((self.written_out(operand.place), Role::Use));
                continue;
            };
            planned.insert(physical);
            let ty = if let Placement::AddressIn(_) = placement { Type::I64 } else { operand.ty.widened() };
            let is_tied = operand.constraint.bytes().any(|byte| byte.is_ascii_digit());
            let is_virtual =
                may_be_virtual && plan.movable >> index & 1 == 1 && !is_tied && RegClass::of(ty) == physical.class();
            let (reg, role) = match operand.place {
                AsmPlace::Input(value) if is_virtual && value.as_var().is_none() => {
                    (self.fresh_copy(value, ty), Role::Use)
                }
                AsmPlace::Input(value) if is_virtual => (self.reg(value, ty), Role::Use),
                AsmPlace::InOut(value, _) if is_virtual => (self.fresh_copy(value, ty), Role::Update),
                // An output that starts to live before the statement shares no register with its inputs.
                AsmPlace::Output(_) if is_virtual => {
                    let reg = self.build.temp(ty.max(Type::I64));
                    self.build.emit(Op::Undefined(reg));
                    (reg, Role::Update)
                }
                AsmPlace::Output(_) => (physical, Role::Update),
                AsmPlace::Input(value) | AsmPlace::InOut(value, _) | AsmPlace::Memory(value) => {
                    self.put_in_any_class(physical, value, ty);
                    inputs.insert(physical);
                    (physical, Role::Update)
                }
            };
            if !is_virtual || reg == physical {
                fixed.insert(physical);
            }
            let is_address = matches!(placement, Placement::AddressIn(_));
            values.push((if is_address { AsmValue::Mem(Mem::at(reg, 0)) } else { AsmValue::Reg(reg) }, role));
        }
        let exit = asm.exit.map(|var| self.build.var(var));
        let clobbers = plan.touched.without(planned).union(fixed);
        self.needs.asm_registers = self.needs.asm_registers.union(clobbers);
        self.build.emit(Op::Define(clobbers.without(inputs)));
        // The clobbers stand for the physical operands, so that none is listed twice as written.
        let roles = values.iter().map(|&(value, role)| match value {
            AsmValue::Reg(reg) if !reg.is_virtual() => (value, Role::Use),
            _ => (value, role),
        });
        let source = self.build.current;
        self.build.emit(Op::Asm(Box::new(AsmOp { source, values: roles.collect(), exit, clobbers })));
        for (operand, &(value, _)) in asm.operands.iter().zip(&values) {
            if let (AsmPlace::Output(var) | AsmPlace::InOut(_, var), AsmValue::Reg(reg)) = (operand.place, value)
                && let Some(dst) = self.build.wanted(var)
            {
                let ty = self.build.func.type_of(var);
                if reg.is_virtual() || reg.class() == RegClass::of(ty) {
                    self.build.copy(dst, reg);
                } else {
                    sequences::convert_float(self, Conversion::Bitcast, other_class(ty), ty, dst, reg.into());
                }
            }
        }
    }

    /// An operand that takes no register.
    fn written_out(&mut self, place: AsmPlace) -> AsmValue {
        match place {
            AsmPlace::Memory(Operand::Slot(slot, offset)) => AsmValue::Mem(Mem::new(Base::Slot(slot.raw()), offset)),
            AsmPlace::Memory(Operand::Global(global, offset)) => AsmValue::Mem(Mem::new(Base::Global(global), offset)),
            _ => AsmValue::Constant,
        }
    }

    fn fresh_copy(&mut self, value: Operand, ty: Type) -> Reg {
        let reg = self.build.temp(ty);
        self.put(reg, value, ty);
        reg
    }

    fn put_in_any_class(&mut self, dst: Reg, value: Operand, ty: Type) {
        if dst.class() == RegClass::of(ty) {
            return self.put(dst, value, ty);
        }
        let src = self.reg(value, ty);
        sequences::convert_float(self, Conversion::Bitcast, ty, other_class(ty), dst, src.into());
    }
}

/// The type of the same size that lives in the other kind of register.
fn other_class(ty: Type) -> Type {
    match ty {
        Type::I32 => Type::F32,
        Type::I64 => Type::F64,
        Type::F32 => Type::I32,
        _ => Type::I64,
    }
}
