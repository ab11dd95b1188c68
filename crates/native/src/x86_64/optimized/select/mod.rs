//! The [patterns](crate::machine::patterns) of x86-64. Each looks at the definitions of an IR instruction's operands,
//! and absorbs those that one machine instruction can cover.
//!
//! Most instructions overwrite their first operand, so `d = a + b` becomes `d = a; d += b`. Coalescing usually removes
//! the copy.

mod address;
mod arithmetic;
mod asm;
mod bmi;
mod calls;
mod carries;
mod carry;
mod compare;
mod convert;
mod float;
mod intrinsics;

mod machine;
mod masks;
mod memory;
mod multiply;
mod pairs;
mod switch;
mod vector;
mod vector_sources;
mod wide;

use super::op::{Op, slot_memory};
use crate::convention::ArgPlace;
use crate::machine::MachineBuilder;
use crate::machine::frame::ARGUMENTS_SLOT;
use crate::machine::patterns::{Patterns, Selecting};
use crate::reg::{Reg, RegClass};
use crate::settings::fixed_registers;
use crate::x86_64::FORCED_ALIGN;
use crate::x86_64::environment::realigns_stack;
use crate::x86_64::far::{TABLE_REGISTER, needs_table_register};
use crate::x86_64::inst::Inst;
use crate::x86_64::operand::{Base, Mem, RegImm, RegMem, RegMemImm, Size};
use crate::x86_64::regs::{R11, RSP};
use crate::x86_64::row::RowInst;
use crate::x86_64::sequences::Emit;
use limpide_ir::x86::{Masking, Opcode};
use limpide_ir::{Operand, PassMode, Settings, Type};
use rustc_hash::FxHashMap;

pub struct Selector<'a> {
    build: MachineBuilder<'a, Op>,
    /// Objects that lie among the arguments on the stack, this function's or a callee's, by their addresses.
    argument_objects: FxHashMap<Operand, Mem>,
    has_measured_calls: bool,
    scratch_slot: Option<u32>,
    /// Where a variadic function keeps its argument registers.
    register_save_slot: Option<u32>,
    /// Room for a result that is returned on the x87 stack.
    x87_result_slot: Option<u32>,
    other_half: Option<wide::OtherHalf>,
    /// Each waits for the instruction that computes its low half.
    high_halves: Vec<(limpide_ir::InstId, carry::HighHalf)>,
}

impl<'a> Selector<'a> {
    pub fn new(mut build: MachineBuilder<'a, Op>) -> Self {
        let mut argument_objects = FxHashMap::default();
        for (param, place) in build.convention.parameters(build.func) {
            if let (ArgPlace::Stack(offset), PassMode::ByValue { .. }) = (place, param.pass) {
                let object = slot_memory(ARGUMENTS_SLOT).plus(offset as i32);
                argument_objects.insert(param.var.into(), object);
            }
        }
        if realigns_stack(build.module, build.func) {
            build.needs.outgoing_align = FORCED_ALIGN;
            // A jump would hand on the caller's misaligned stack.
            build.allows_tail_calls = false;
        }
        if needs_table_register(build.module, build.func) {
            build.needs.pinned.insert(TABLE_REGISTER);
            // The callee's address would need the register after the epilogue has restored it.
            build.allows_tail_calls = false;
        }
        // A jump through a pointer would borrow it.
        if fixed_registers(&build.func.settings).contains(R11) {
            build.allows_tail_calls = false;
        }
        Selector {
            build,
            argument_objects,
            has_measured_calls: false,
            scratch_slot: None,
            register_save_slot: None,
            x87_result_slot: None,
            other_half: None,
            high_halves: Vec::new(),
        }
    }
}

impl<'a> Patterns<'a> for Selector<'a> {}

impl<'a> Selecting<'a> for Selector<'a> {
    type Op = Op;

    #[inline]
    fn builder(&mut self) -> &mut MachineBuilder<'a, Op> {
        &mut self.build
    }
}

impl Emit for Selector<'_> {
    #[inline]
    fn emit(&mut self, inst: Inst) {
        match inst {
            // The allocator must see a copy as one, to coalesce it.
            Inst::Mov {
                size: Size::S64,
                dst,
                src: RegMem::Reg(src),
            } if dst != RSP && src != RSP => self.build.copy(dst, src),
            Inst::Row(RowInst {
                instruction,
                reg: dst,
                rm: RegMem::Reg(src),
                ..
            }) if instruction.opcode == Opcode::Movaps && instruction.masking == Masking::None => {
                self.build.copy(dst, src)
            }
            // The idiom for zero does not depend on what the register held.
            Inst::Row(row)
                if row.instruction.opcode == Opcode::Xorps
                    && row.extra.is_none()
                    && row.rm == row.reg.into() =>
            {
                self.build.emit(Op::Undefined(row.reg));
                self.build.emit(Op::Real(inst));
            }
            _ => self.build.emit(Op::Real(inst)),
        }
    }

    fn temp(&mut self, class: RegClass) -> Reg {
        match class {
            RegClass::Int => self.build.temp(Type::I64),
            RegClass::Float => self.build.temp(Type::V128),
        }
    }

    fn constant(&mut self, bytes: &[u8]) -> Mem {
        Mem::new(Base::Label(self.build.buffer.constant(bytes)), 0)
    }

    fn settings(&self) -> &Settings {
        &self.build.func.settings
    }

    fn scratch(&mut self) -> Mem {
        let slot = self
            .scratch_slot
            .get_or_insert_with(|| self.build.new_slot(16, 16));
        slot_memory(*slot)
    }
}

/// An integer that an instruction of type `ty` can hold.
#[inline]
fn immediate(operand: Operand, ty: Type) -> Option<i32> {
    match operand {
        Operand::Int(value) if ty == Type::I64 => i32::try_from(value).ok(),
        Operand::Int(value) if ty.is_int() => Some(value as i32),
        _ => None,
    }
}

impl Selector<'_> {
    #[inline]
    fn reg(&mut self, operand: Operand, ty: Type) -> Reg {
        self.build.operand(operand, ty)
    }

    #[inline]
    fn put(&mut self, dst: Reg, operand: Operand, ty: Type) {
        self.build.put(dst, operand, ty);
    }

    /// The memory that an operand is loaded from, if an instruction of type `ty` can read it there.
    #[inline]
    fn folded_load(&mut self, operand: Operand, ty: Type) -> Option<Mem> {
        let load = self.build.foldable_load(operand)?;
        if load.access.ty != ty {
            return None;
        }
        Some(self.address(load.address))
    }

    /// Not for vectors, which an instruction can only read from aligned memory.
    #[inline]
    fn reg_mem(&mut self, operand: Operand, ty: Type) -> RegMem {
        match operand {
            Operand::F32(bits) => self.constant(&bits.to_le_bytes()).into(),
            Operand::F64(bits) => self.constant(&bits.to_le_bytes()).into(),
            _ => match self.folded_load(operand, ty) {
                Some(mem) => mem.into(),
                None => self.reg(operand, ty).into(),
            },
        }
    }

    #[inline]
    fn reg_imm(&mut self, operand: Operand, ty: Type) -> RegImm {
        match immediate(operand, ty) {
            Some(value) => RegImm::Imm(value),
            None => self.reg(operand, ty).into(),
        }
    }

    #[inline]
    fn reg_mem_imm(&mut self, operand: Operand, ty: Type) -> RegMemImm {
        match immediate(operand, ty) {
            Some(value) => RegMemImm::Imm(value),
            None => self.reg_mem(operand, ty).into(),
        }
    }

    /// An integer of type `ty`, read as unsigned, is below two to this power.
    #[inline]
    fn bits(&self, operand: Operand, ty: Type) -> u32 {
        self.build.survey.widths.bits(operand, ty)
    }
}
