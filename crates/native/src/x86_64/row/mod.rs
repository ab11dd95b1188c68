//! An instruction of the [table of vector and system instructions](limpide_ir::x86), with its operands.
//!
//! It does not say how it is encoded. That follows from the function's features and from the registers that it gets:
//!
//! ```text
//!     paddd %xmm1, %xmm0              66 0f fe c1             without AVX
//!     vpaddd %xmm1, %xmm2, %xmm0      c5 e9 fe c1             VEX
//!     vpaddd %xmm17, %xmm2, %xmm0     62 b1 6d 08 fe c1       EVEX, for a register that VEX cannot name
//! ```

mod encode;
mod print;
#[cfg(test)]
mod tests;

use super::operand::{Base, RegMem};
use super::regs::{EVEX_REGS, RAX, RDX, xmm};
use crate::machine::OperandRole;
use crate::reg::Reg;
use limpide_ir::x86::{
    Embedded, FixedRegister, InMemory, Instruction, Masking, Opcode, OpcodeMap, OperandAccess,
    OperandClass, OperandField, OperandForm, RowFlags, Scheme,
};
use limpide_ir::{Features, VectorWidth};

/// The operands are kept by the fields that encode them. A field that the row lacks holds `rax`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RowInst {
    pub instruction: Instruction,
    pub reg: Reg,
    pub rm: RegMem,
    /// The register in the field `vvvv`. Without it, the destination is also the first source, as in a legacy form.
    pub extra: Option<Reg>,
    /// The mask register, or the vector that chooses in a variable blend.
    pub mask: Reg,
}

impl RowInst {
    /// Takes the operands that the instruction names, in Intel's order, and then its mask register if it has one.
    pub fn new(instruction: impl Into<Instruction>, operands: &[RegMem]) -> RowInst {
        let mut inst = RowInst::without_operands(instruction.into());
        let mut operands = operands.iter().copied();
        for form in inst.instruction.row().operands() {
            if !matches!(form.field, OperandField::Fixed(_)) {
                inst.set(form.field, operands.next().expect("an operand is missing"));
            }
        }
        if let Some(mask) = operands.next() {
            inst.mask = register(mask);
        }
        inst
    }

    /// An instruction in the style of SSE, whose destination is also its first source if it takes two. One that only
    /// merges its result into that source does not read it.
    #[inline]
    pub fn two(
        instruction: impl Into<Instruction>,
        dst: impl Into<RegMem>,
        src: impl Into<RegMem>,
    ) -> RowInst {
        let mut inst = RowInst::without_operands(instruction.into().ignoring_upper_lanes());
        match inst.instruction.row().operands()[0].field {
            OperandField::Reg => {
                inst.reg = register(dst.into());
                inst.rm = src.into();
            }
            OperandField::Rm => {
                inst.rm = dst.into();
                inst.reg = register(src.into());
            }
            // A shift by an immediate has no other source.
            OperandField::Extra => inst.rm = dst.into(),
            field => unreachable!("no destination is in {field:?}"),
        }
        inst
    }

    #[inline]
    pub(super) fn without_operands(instruction: Instruction) -> RowInst {
        RowInst {
            instruction,
            reg: RAX,
            rm: RegMem::Reg(RAX),
            extra: None,
            mask: RAX,
        }
    }

    pub(super) fn set(&mut self, field: OperandField, operand: RegMem) {
        match field {
            OperandField::Reg => self.reg = register(operand),
            OperandField::Rm => self.rm = operand,
            OperandField::Extra => self.extra = Some(register(operand)),
            OperandField::Fourth => self.mask = register(operand),
            OperandField::Fixed(_) => unreachable!("no field holds a fixed register"),
        }
    }

    /// The operand in a field of the VEX form.
    #[inline]
    fn get(&self, field: OperandField) -> RegMem {
        match field {
            OperandField::Reg => self.reg.into(),
            OperandField::Rm => self.rm,
            OperandField::Extra => self.extra_or_stand_in().into(),
            OperandField::Fourth => self.mask.into(),
            OperandField::Fixed(fixed) => fixed_registers(fixed)[0].into(),
        }
    }

    #[inline]
    fn extra_or_stand_in(&self) -> Reg {
        let row = self.instruction.row();
        match (self.extra, self.rm) {
            (Some(extra), _) => extra,
            (None, RegMem::Reg(rm)) if row.shifts_by_immediate() => rm,
            // Any register will do, and this one has to be waited for anyway.
            (None, RegMem::Reg(rm))
                if self.instruction.ignores_upper_lanes
                    && row.operands()[2].class == OperandClass::Vector =>
            {
                rm
            }
            (None, _) => self.reg,
        }
    }

    /// The first register that it writes.
    pub fn destination(&self) -> Option<Reg> {
        match self.get(self.instruction.row().destination()?.field) {
            RegMem::Reg(reg) => Some(reg),
            RegMem::Mem(_) => None,
        }
    }

    #[inline]
    pub fn writes_flags(&self) -> bool {
        self.instruction.row().has(RowFlags::FLAGS)
    }

    #[inline]
    pub fn reads_carry(&self) -> bool {
        let carry = OperandField::Fixed(FixedRegister::Carry);
        self.instruction.row().operand_in(carry).is_some()
    }

    /// Visits each register, with its role and with how many bytes it would take as memory; 0 if it cannot be memory.
    #[inline]
    pub fn visit(&mut self, mut visit: impl FnMut(&mut Reg, OperandRole, u32)) {
        let instruction = self.instruction;
        let row = instruction.row();
        if instruction.masking != Masking::None {
            // A gather or a scatter clears each bit as it goes.
            let role = match row.is_scattered() {
                true => OperandRole::Update,
                false => OperandRole::Use,
            };
            visit(&mut self.mask, role, 0);
        }
        for &form in row.operands().iter().rev() {
            let role = self.role_of(form);
            match form.field {
                OperandField::Reg => visit(&mut self.reg, role, 0),
                OperandField::Rm => self.visit_rm(form, &mut visit),
                OperandField::Extra => {
                    let may_trade_places = self.extra.is_some()
                        && row.has(RowFlags::COMMUTES)
                        && matches!(self.rm, RegMem::Reg(_));
                    let bytes = if may_trade_places {
                        self.memory_bytes()
                    } else {
                        0
                    };
                    if let Some(extra) = &mut self.extra {
                        visit(extra, role, bytes);
                    }
                }
                OperandField::Fourth => visit(&mut self.mask, role, 0),
                OperandField::Fixed(fixed) => {
                    for mut reg in fixed_registers(fixed) {
                        visit(&mut reg, role, 0);
                    }
                }
            }
        }
    }

    #[inline]
    fn visit_rm(&mut self, form: OperandForm, visit: &mut impl FnMut(&mut Reg, OperandRole, u32)) {
        let role = self.role_of(form);
        let bytes = self.memory_bytes();
        match &mut self.rm {
            RegMem::Reg(reg) => visit(reg, role, bytes),
            RegMem::Mem(mem) => {
                if let Base::Reg(base) = &mut mem.base {
                    visit(base, OperandRole::Use, 0);
                }
                // A gather's indices must not share a register with what it writes, even if they are equal. Saying
                // that it changes them too keeps them apart.
                let gathers = form.memory == InMemory::Scattered && form.is_read();
                let index_role = match gathers {
                    true => OperandRole::Update,
                    false => OperandRole::Use,
                };
                if let Some(index) = &mut mem.index {
                    visit(index, index_role, 0);
                }
            }
        }
    }

    #[inline]
    fn role_of(&self, form: OperandForm) -> OperandRole {
        let instruction = self.instruction;
        let row = instruction.row();
        let is_tied = self.extra.is_none()
            && !instruction.ignores_upper_lanes
            && row.operand_in(OperandField::Extra).is_some();
        match form.access {
            OperandAccess::Read if is_tied && row.shifts_by_immediate() => OperandRole::Update,
            OperandAccess::Read => OperandRole::Use,
            OperandAccess::Write if is_tied || instruction.keeps_old_lanes() => OperandRole::Update,
            OperandAccess::Write => OperandRole::Def,
            OperandAccess::Update => OperandRole::Update,
        }
    }

    /// How many bytes the r/m operand would read from a spill slot or from the pool; 0 if it cannot.
    #[inline]
    fn memory_bytes(&self) -> u32 {
        let instruction = self.instruction;
        let row = instruction.row();
        let Some(rm) = row.operand_in(OperandField::Rm) else {
            return 0;
        };
        // A slot is aligned to sixteen bytes at most.
        let may_be_misaligned = row.has(RowFlags::ALIGNED) && instruction.width > VectorWidth::V128;
        let can_read_memory = rm.is_flexible()
            && !rm.is_written()
            && instruction.embedded == Embedded::None
            && !row.shifts_by_immediate()
            && !may_be_misaligned;
        if can_read_memory {
            rm.bytes(instruction.width) as u32
        } else {
            0
        }
    }

    /// Exchanges the last two sources of an instruction that [commutes](RowFlags::COMMUTES).
    pub fn commute(&mut self) {
        let first = self.extra_or_stand_in();
        self.extra = Some(register(self.rm));
        self.rm = first.into();
    }

    #[inline]
    fn scheme(&self, features: Features) -> Scheme {
        let is_high = |reg: Reg| !reg.is_virtual() && EVEX_REGS.contains(reg);
        let rm_needs_evex = match self.rm {
            RegMem::Reg(reg) => is_high(reg),
            RegMem::Mem(mem) => {
                mem.index.is_some_and(is_high) || self.instruction.row().shifts_by_immediate()
            }
        };
        if rm_needs_evex || is_high(self.reg) || self.extra.is_some_and(is_high) {
            debug_assert!(self.instruction.has_evex(features), "{self:?} lacks EVEX");
            return Scheme::Evex;
        }
        self.instruction.scheme(features)
    }

    /// An instruction that does the same, and may be shorter in this scheme.
    #[inline]
    fn shortened(mut self, scheme: Scheme) -> RowInst {
        let row = self.instruction.row();
        match (self.instruction.opcode, self.rm) {
            // These two need no bit W.
            (Opcode::MovqFromInt, RegMem::Mem(_)) if scheme != Scheme::Evex => {
                self.instruction.opcode = Opcode::Movq;
            }
            (Opcode::MovqToInt, RegMem::Mem(_)) if scheme != Scheme::Evex => {
                self.instruction.opcode = Opcode::MovqStore;
            }
            // In EVEX they are as long, and assemblers prefer them.
            (Opcode::Movq, RegMem::Mem(_)) if scheme == Scheme::Evex => {
                self.instruction.opcode = Opcode::MovqFromInt;
            }
            (Opcode::MovqStore, RegMem::Mem(_)) if scheme == Scheme::Evex => {
                self.instruction.opcode = Opcode::MovqToInt;
            }
            // The short VEX prefix has a fourth bit for `vvvv`, but none for r/m.
            (_, RegMem::Reg(rm)) if scheme == Scheme::Vex && row.has(RowFlags::COMMUTES) => {
                let needs_fourth_bit = |reg: Reg| !reg.is_virtual() && reg.number() >= 8;
                if row.map == OpcodeMap::X0F
                    && needs_fourth_bit(rm)
                    && !needs_fourth_bit(self.extra_or_stand_in())
                {
                    self.commute();
                }
            }
            _ => {}
        }
        self
    }
}

#[inline]
fn register(operand: RegMem) -> Reg {
    match operand {
        RegMem::Reg(reg) => reg,
        RegMem::Mem(_) => unreachable!("only the r/m operand can be memory"),
    }
}

/// The lower half of a pair comes first.
pub(super) fn fixed_registers(fixed: FixedRegister) -> smallvec::SmallVec<[Reg; 2]> {
    match fixed {
        FixedRegister::General(number) => smallvec::smallvec![Reg::int(number)],
        FixedRegister::Xmm0 => smallvec::smallvec![xmm(0)],
        FixedRegister::Pair => smallvec::smallvec![RAX, RDX],
        FixedRegister::Carry => smallvec::smallvec![],
    }
}
