//! Where operands are, where results go, and moves between those places.

use super::{FLOAT_SCRATCH, REGISTERS, Translator};
use crate::onepass::VariableHome;
use crate::reg::{Reg, RegClass};
use crate::x86_64::far::is_far;
use crate::x86_64::inst::Inst as X86;
use crate::x86_64::operand::{Base, Mem, RegImm, RegMem, RegMemImm, Size};
use crate::x86_64::regs::{R11, RAX, RBP, SYSTEM_V};
use crate::x86_64::sequences::{self, Emit, is_small_offset};
use limpide_ir::x86::Opcode;
use limpide_ir::{GlobalId, Inst, Operand, Slot, Type, Var};

/// An operand, as close to a machine operand as it gets without any instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperandValue {
    Reg(Reg),
    /// What this memory holds.
    Mem(Mem),
    Int(i64),
    /// The address of this memory.
    Address(Mem),
    /// The address of a global plus an offset, if the global may be far or in another file, or the
    /// offset is large.
    Far(GlobalId, i32),
    /// The address of a slot plus a large offset.
    FarInFrame(Slot, i32),
}

impl OperandValue {
    #[inline]
    pub fn uses(self, reg: Reg) -> bool {
        match self {
            OperandValue::Reg(own) => own == reg,
            OperandValue::Mem(mem) | OperandValue::Address(mem) => {
                mem.base == Base::Reg(reg) || mem.index == Some(reg)
            }
            OperandValue::Int(_) | OperandValue::Far(..) | OperandValue::FarInFrame(..) => false,
        }
    }

    #[inline]
    pub fn immediate(self) -> Option<i32> {
        if let OperandValue::Int(value) = self {
            i32::try_from(value).ok()
        } else {
            None
        }
    }

    /// An integer scratch register that this value does not depend on.
    #[inline]
    pub fn spare(self) -> Reg {
        if self.uses(R11) { RAX } else { R11 }
    }
}

impl From<RegMem> for OperandValue {
    #[inline]
    fn from(place: RegMem) -> OperandValue {
        match place {
            RegMem::Reg(reg) => OperandValue::Reg(reg),
            RegMem::Mem(mem) => OperandValue::Mem(mem),
        }
    }
}

#[inline]
fn place(home: VariableHome) -> RegMem {
    match home {
        VariableHome::Reg(reg) => reg.into(),
        VariableHome::Frame(offset) => Mem::at(RBP, offset).into(),
    }
}

#[inline]
pub fn scratch_for(ty: Type) -> Reg {
    if ty.is_int() { RAX } else { FLOAT_SCRATCH }
}

/// The register in which to compute a result that goes to `dst`.
#[inline]
pub fn work_register(dst: RegMem, ty: Type) -> Reg {
    if let RegMem::Reg(reg) = dst {
        reg
    } else {
        scratch_for(ty)
    }
}

impl Translator<'_, '_> {
    #[inline(always)]
    pub(super) fn value(&mut self, operand: Operand) -> OperandValue {
        match operand {
            Operand::Var(var) => match self.deferred {
                Some((deferred, value)) if deferred == var => value,
                _ => place(self.homes.of(var)).into(),
            },
            Operand::Int(value) => OperandValue::Int(value),
            _ => self.uncommon_value(operand),
        }
    }

    #[inline(never)]
    fn uncommon_value(&mut self, operand: Operand) -> OperandValue {
        match operand {
            Operand::F32(bits) => OperandValue::Mem(self.constant(&bits.to_le_bytes())),
            Operand::F64(bits) => OperandValue::Mem(self.constant(&bits.to_le_bytes())),
            Operand::Global(global, offset)
                if self.module.is_near(global)
                    && is_small_offset(offset)
                    && !is_far(self.module, global) =>
            {
                OperandValue::Address(Mem::new(Base::Global(global), offset))
            }
            Operand::Global(global, offset) => OperandValue::Far(global, offset),
            Operand::Slot(slot, offset) if is_small_offset(offset) => {
                OperandValue::Address(self.start_of(slot).plus(offset))
            }
            Operand::Slot(slot, offset) => OperandValue::FarInFrame(slot, offset),
            Operand::Undefined => OperandValue::Int(0),
            Operand::Var(_) | Operand::Int(_) => unreachable!("{operand:?} is a common operand"),
        }
    }

    #[inline]
    pub(super) fn start_of(&self, slot: Slot) -> Mem {
        let (base, offset) = self.slots[slot];
        Mem::at(base, offset)
    }

    /// The home of a variable that is being assigned.
    #[inline]
    pub(super) fn home(&mut self, var: Var) -> RegMem {
        let home = self
            .homes
            .for_result(self.func, self.intervals, &REGISTERS, var);
        place(home)
    }

    /// Where an instruction should put its only result: if possible, straight where the next one
    /// wants it.
    pub(super) fn destination(&mut self, mut var: Var) -> RegMem {
        let ty = self.func.type_of(var);
        let mut reader = self.sole_reader(var);
        // Conversions between addresses and integers take no code.
        while let Some(&Inst::Convert { dst, op, .. }) = reader
            && op.changes_provenance()
        {
            self.absorb_next();
            var = dst;
            reader = self.sole_reader(var);
        }
        let reg = match reader {
            Some(&Inst::Copy { dst, .. }) => {
                self.absorb_next();
                return self.home(dst);
            }
            Some(Inst::Return(values)) if values.len() == 1 => {
                SYSTEM_V.results[RegClass::of(ty) as usize][0]
            }
            Some(Inst::Branch { .. }) if ty.is_int() => RAX,
            Some(Inst::Store { value, .. }) if *value == Operand::Var(var) => scratch_for(ty),
            _ => return self.home(var),
        };
        self.homes.set_register(var, reg);
        reg.into()
    }

    /// Puts a value in a register. Needs no other register. May change the flags.
    pub(super) fn load(&mut self, ty: Type, dst: Reg, src: OperandValue) {
        match src {
            OperandValue::Reg(src) if src == dst => {}
            OperandValue::Reg(src) => self.load_from(ty.widened(), dst, src.into()),
            OperandValue::Mem(src) => self.load_from(ty.widened(), dst, src.into()),
            OperandValue::Int(_) if !ty.is_int() => self.sse(Opcode::Xorps, dst, dst),
            OperandValue::Int(0) => self.emit(X86::Zero { dst }),
            OperandValue::Int(value) => self.emit(X86::MovImm {
                dst,
                value: ty.unsigned(value) as i64,
            }),
            OperandValue::Address(src) => self.emit_lea(Size::S64, dst, src),
            OperandValue::Far(global, offset) => {
                sequences::global_address(self, self.module, dst, global, offset)
            }
            OperandValue::FarInFrame(slot, offset) => {
                let start = self.start_of(slot);
                sequences::object_address(self, dst, start, offset);
            }
        }
    }

    #[inline(always)]
    pub(super) fn load_from(&mut self, ty: Type, dst: Reg, src: RegMem) {
        // An integer's instruction is known here, and so goes straight to its encoder.
        if matches!(ty, Type::I32 | Type::I64) {
            self.mov(Size::of(ty), dst, src);
        } else {
            self.emit_any(sequences::load(ty, dst, src));
        }
    }

    /// For an instruction that is only chosen at run time, so that nothing is gained by inlining.
    #[inline(never)]
    fn emit_any(&mut self, inst: X86) {
        self.emit(inst);
    }

    /// The register that holds the value, which is `scratch` if none did before.
    #[inline(always)]
    pub(super) fn in_reg(&mut self, ty: Type, value: OperandValue, scratch: Reg) -> Reg {
        if let OperandValue::Reg(reg) = value {
            return reg;
        }
        self.load(ty.widened(), scratch, value);
        scratch
    }

    #[inline]
    pub(super) fn in_reg_or_mem(&mut self, ty: Type, value: OperandValue, scratch: Reg) -> RegMem {
        if let OperandValue::Mem(mem) = value {
            mem.into()
        } else {
            self.in_reg(ty, value, scratch).into()
        }
    }

    #[inline]
    pub(super) fn in_reg_or_imm(&mut self, ty: Type, value: OperandValue, scratch: Reg) -> RegImm {
        match value.immediate() {
            Some(imm) => RegImm::Imm(imm),
            None => self.in_reg(ty, value, scratch).into(),
        }
    }

    #[inline]
    pub(super) fn in_any(&mut self, ty: Type, value: OperandValue, scratch: Reg) -> RegMemImm {
        match value.immediate() {
            Some(imm) => RegMemImm::Imm(imm),
            None => self.in_reg_or_mem(ty, value, scratch).into(),
        }
    }

    /// An operand in a register, borrowed if need be.
    pub(super) fn borrowed_reg(&mut self, ty: Type, operand: Operand) -> Reg {
        let value = self.value(operand);
        if let OperandValue::Reg(reg) = value {
            return reg;
        }
        let scratch = self.temp(RegClass::of(ty));
        self.in_reg(ty, value, scratch)
    }

    /// Puts a value in a register or in memory. May go through `rax` or the float scratch register.
    pub(super) fn put(&mut self, ty: Type, dst: RegMem, src: OperandValue) {
        match (dst, src.immediate()) {
            (RegMem::Reg(dst), _) => self.load(ty, dst, src),
            (RegMem::Mem(dst), Some(imm)) if ty.is_int() => self.emit_store(Size::of(ty), dst, imm),
            (RegMem::Mem(dst), _) => {
                let src = self.in_reg(ty, src, scratch_for(ty));
                if ty.is_int() {
                    self.emit_store(Size::of(ty), dst, src);
                } else {
                    self.emit_any(sequences::store(ty, dst, src));
                }
            }
        }
    }

    #[inline(always)]
    pub(super) fn put_reg(&mut self, ty: Type, dst: RegMem, src: Reg) {
        if dst != RegMem::Reg(src) {
            self.put(ty, dst, OperandValue::Reg(src));
        }
    }

    /// Makes `src` the instruction's only result.
    pub(super) fn assign(&mut self, var: Var, src: OperandValue) {
        if !self.intervals.is_unused(var) {
            let dst = self.destination(var);
            self.put(self.func.type_of(var), dst, src);
        }
    }
}
