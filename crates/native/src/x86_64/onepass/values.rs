//! Where operands are, where results go, and moves between those places.

use super::{FLOAT_SCRATCH, REGISTERS, Translator};
use crate::onepass::Home;
use crate::reg::{Reg, RegClass, RegSet};
use crate::x86_64::inst::{AluOp, Inst as X86};
use crate::x86_64::operand::{Base, Mem, RegImm, RegMem, RegMemImm, Size};
use crate::x86_64::regs::{R11, RAX, RBP, SYSTEM_V};
use crate::x86_64::sequences::{self, Emit, is_small_offset};
use crate::x86_64::sse::SseOp;
use limpide_ir::{GlobalId, Inst, Operand, Slot, Type, Var};
use smallvec::SmallVec;

/// An operand, as close to a machine operand as it gets without any instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value {
    Reg(Reg),
    /// What this memory holds.
    Mem(Mem),
    Int(i64),
    /// The address of this memory.
    Address(Mem),
    /// The address of a global plus an offset, if the global may be in another file or the offset is large.
    Far(GlobalId, i32),
    /// The address of a slot plus a large offset.
    FarInFrame(Slot, i32),
}

impl Value {
    #[inline]
    pub fn uses(self, reg: Reg) -> bool {
        match self {
            Value::Reg(own) => own == reg,
            Value::Mem(mem) | Value::Address(mem) => {
                mem.base == Base::Reg(reg) || mem.index == Some(reg)
            }
            Value::Int(_) | Value::Far(..) | Value::FarInFrame(..) => false,
        }
    }

    #[inline]
    pub fn immediate(self) -> Option<i32> {
        if let Value::Int(value) = self {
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

impl From<RegMem> for Value {
    #[inline]
    fn from(place: RegMem) -> Value {
        match place {
            RegMem::Reg(reg) => Value::Reg(reg),
            RegMem::Mem(mem) => Value::Mem(mem),
        }
    }
}

#[inline]
fn place(home: Home) -> RegMem {
    match home {
        Home::Reg(reg) => reg.into(),
        Home::Frame(offset) => Mem::at(RBP, offset).into(),
    }
}

#[inline]
pub fn scratch_for(ty: Type) -> Reg {
    if ty.is_int() { RAX } else { FLOAT_SCRATCH }
}

/// The register in which to compute a result that goes to `dst`.
#[inline]
pub fn workplace(dst: RegMem, ty: Type) -> Reg {
    if let RegMem::Reg(reg) = dst {
        reg
    } else {
        scratch_for(ty)
    }
}

#[derive(Clone, Copy)]
pub struct Move {
    pub ty: Type,
    pub dst: RegMem,
    pub src: Value,
}

pub type Moves = SmallVec<[Move; 6]>;

impl Translator<'_, '_> {
    #[inline]
    pub(super) fn value(&mut self, operand: Operand) -> Value {
        match operand {
            Operand::Var(var) => match self.deferred {
                Some((deferred, value)) if deferred == var => value,
                _ => place(self.homes.of(var)).into(),
            },
            Operand::Int(value) => Value::Int(value),
            _ => self.uncommon_value(operand),
        }
    }

    fn uncommon_value(&mut self, operand: Operand) -> Value {
        match operand {
            Operand::F32(bits) => Value::Mem(self.constant(&bits.to_le_bytes())),
            Operand::F64(bits) => Value::Mem(self.constant(&bits.to_le_bytes())),
            Operand::Global(global, offset)
                if self.module.is_near(global) && is_small_offset(offset) =>
            {
                Value::Address(Mem::new(Base::Global(global), offset))
            }
            Operand::Global(global, offset) => Value::Far(global, offset),
            Operand::Slot(slot, offset) if is_small_offset(offset) => {
                Value::Address(self.start_of(slot).plus(offset))
            }
            Operand::Slot(slot, offset) => Value::FarInFrame(slot, offset),
            _ => Value::Int(0),
        }
    }

    #[inline]
    pub(super) fn start_of(&self, slot: Slot) -> Mem {
        Mem::at(self.slots[slot].0, self.slots[slot].1)
    }

    /// The home of a variable that is being assigned.
    #[inline]
    pub(super) fn home(&mut self, var: Var) -> RegMem {
        place(
            self.homes
                .for_result(self.func, self.lives, &REGISTERS, var),
        )
    }

    /// Where an instruction should put its only result: if possible, straight where the next one wants it.
    pub(super) fn destination(&mut self, mut var: Var) -> RegMem {
        let ty = self.func.type_of(var);
        let mut reader = self.sole_reader(var);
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
        self.homes.lodge(var, reg);
        reg.into()
    }

    /// Needs no other register. May change the flags.
    pub(super) fn load(&mut self, ty: Type, dst: Reg, src: Value) {
        match src {
            Value::Reg(src) if src == dst => {}
            Value::Reg(src) => self.emit(sequences::load(ty.widened(), dst, src.into())),
            Value::Mem(src) => self.emit(sequences::load(ty.widened(), dst, src.into())),
            Value::Int(_) if !ty.is_int() => self.sse(SseOp::Xorps, dst, dst),
            Value::Int(0) => self.emit(X86::Zero { dst }),
            Value::Int(value) => self.emit(X86::MovImm {
                dst,
                value: ty.unsigned(value) as i64,
            }),
            Value::Address(src) => self.emit(X86::Lea {
                size: Size::S64,
                dst,
                src,
            }),
            Value::Far(global, offset) => {
                sequences::global_address(self, self.module, dst, global, offset)
            }
            Value::FarInFrame(slot, offset) => {
                let start = self.start_of(slot);
                sequences::object_address(self, dst, start, offset);
            }
        }
    }

    /// The register that holds the value, which is `scratch` if none did before.
    #[inline]
    pub(super) fn in_reg(&mut self, ty: Type, value: Value, scratch: Reg) -> Reg {
        if let Value::Reg(reg) = value {
            return reg;
        }
        self.load(ty.widened(), scratch, value);
        scratch
    }

    #[inline]
    pub(super) fn in_reg_or_mem(&mut self, ty: Type, value: Value, scratch: Reg) -> RegMem {
        if let Value::Mem(mem) = value {
            mem.into()
        } else {
            self.in_reg(ty, value, scratch).into()
        }
    }

    #[inline]
    pub(super) fn in_reg_or_imm(&mut self, ty: Type, value: Value, scratch: Reg) -> RegImm {
        value
            .immediate()
            .map_or_else(|| self.in_reg(ty, value, scratch).into(), RegImm::Imm)
    }

    #[inline]
    pub(super) fn in_any(&mut self, ty: Type, value: Value, scratch: Reg) -> RegMemImm {
        value.immediate().map_or_else(
            || self.in_reg_or_mem(ty, value, scratch).into(),
            RegMemImm::Imm,
        )
    }

    /// An operand in a register, borrowed if need be.
    pub(super) fn borrowed_reg(&mut self, ty: Type, operand: Operand) -> Reg {
        let value = self.value(operand);
        let scratch = if let Value::Reg(reg) = value {
            reg
        } else {
            self.temp(RegClass::of(ty))
        };
        self.in_reg(ty, value, scratch)
    }

    /// May go through `rax` or the float scratch register.
    pub(super) fn put(&mut self, ty: Type, dst: RegMem, src: Value) {
        match (dst, src.immediate()) {
            (RegMem::Reg(dst), _) => self.load(ty, dst, src),
            (RegMem::Mem(dst), Some(imm)) if ty.is_int() => self.emit(X86::Store {
                size: Size::of(ty),
                dst,
                src: imm.into(),
            }),
            (RegMem::Mem(dst), _) => {
                let src = self.in_reg(ty, src, scratch_for(ty));
                self.emit(sequences::store(ty, dst, src));
            }
        }
    }

    #[inline]
    pub(super) fn put_reg(&mut self, ty: Type, dst: RegMem, src: Reg) {
        if dst != RegMem::Reg(src) {
            self.put(ty, dst, Value::Reg(src));
        }
    }

    /// Makes `src` the instruction's only result.
    pub(super) fn assign(&mut self, var: Var, src: Value) {
        if !self.lives.is_unused(var) {
            let dst = self.destination(var);
            self.put(self.func.type_of(var), dst, src);
        }
    }

    /// Performs moves as if all at once. Only registers may be both read and written, and not as parts of addresses.
    pub(super) fn move_all(&mut self, moves: &[Move]) {
        let mut shuffles = SmallVec::<[(Type, Reg, Reg); 8]>::new();
        for &Move { ty, dst, src } in moves {
            match (dst, src) {
                (RegMem::Mem(_), _) => self.put(ty, dst, src),
                (RegMem::Reg(dst), Value::Reg(src)) if dst != src => shuffles.push((ty, dst, src)),
                _ => {}
            }
        }
        while !shuffles.is_empty() {
            let needed = shuffles.iter().fold(RegSet::EMPTY, |set, shuffle| {
                set.union(RegSet::of(&[shuffle.2]))
            });
            let ready = shuffles
                .iter()
                .position(|shuffle| !needed.contains(shuffle.1));
            let (ty, dst, src) = shuffles.swap_remove(ready.unwrap_or(0));
            if ready.is_some() {
                self.load(ty, dst, Value::Reg(src));
                continue;
            }
            // Only cycles are left, so each register is read once.
            self.exchange(dst, src);
            shuffles
                .iter_mut()
                .filter(|shuffle| shuffle.2 == dst)
                .for_each(|shuffle| shuffle.2 = src);
            shuffles.retain(|shuffle| shuffle.1 != shuffle.2);
        }
        for &Move { ty, dst, src } in moves {
            if let (RegMem::Reg(dst), false) = (dst, matches!(src, Value::Reg(_))) {
                self.load(ty, dst, src);
            }
        }
    }

    /// Takes no third register, since inline assembly may want them all.
    fn exchange(&mut self, one: Reg, other: Reg) {
        for (dst, src) in [(one, other), (other, one), (one, other)] {
            match one.class() {
                RegClass::Int => self.alu(AluOp::Xor, Size::S64, dst, src),
                RegClass::Float => self.sse(SseOp::Xorps, dst, src),
            }
        }
    }
}
