//! Instruction selection for x86-64. Each pattern looks at the definitions of an IR instruction's operands and
//! absorbs those that one machine instruction can cover.
//!
//! An instruction that overwrites an operand is preceded by a copy, which coalescing usually removes. Fetching an
//! operand never changes the flags, so it may come between a comparison and its use.

mod address;
mod arithmetic;
mod asm;
mod bmi;
mod calls;
mod compare;
mod intrinsics;
mod memory;
mod switch;
mod wide;

use super::op::{ARGUMENTS_SLOT, Op};
use crate::convention::{ArgAssigner, ArgPlace};
use crate::machine::{self, Builder};
use crate::options::Options;
use crate::reg::{Reg, RegClass, RegSet};
use crate::x86_64::assembler::Assembler;
use crate::x86_64::inst::Inst;
use crate::x86_64::operand::{Base, Mem, RegImm, RegMem, RegMemImm, Size};
use crate::x86_64::regs::{R11, RSP, SYSTEM_V};
use crate::x86_64::sequences::Emit;
use crate::x86_64::sse::SseOp;
use limpide_ir::Settings;
use limpide_ir::{self as ir, Attributes, BinaryOp, InstId, Operand, PassMode, Thunk, Type};
use limpide_source::{Diagnostic, Stage};
use rustc_hash::FxHashMap;

pub use crate::machine::switch::Scratch;

/// What selection has found out about the frame.
#[derive(Clone, Copy, Default)]
pub struct FrameNeeds {
    /// The most that a call passes on the stack, and what the stack pointer must then be a multiple of.
    pub outgoing_bytes: u32,
    pub outgoing_align: u32,
    /// The stack pointer moves after the prologue.
    pub is_dynamic: bool,
    pub shows_frame_pointer: bool,
    pub canary: Option<u32>,
    /// What inline assembly changes.
    pub asm_registers: RegSet,
}

pub struct Selector<'a, 'b> {
    build: Builder<'a, Op>,
    options: &'a Options,
    assembler: &'a mut Assembler<'b>,
    switches: &'a mut Scratch,
    needs: FrameNeeds,
    /// What the named parameters take up.
    parameters: ArgAssigner,
    /// Objects that lie among the arguments on the stack, this function's or a callee's, by their addresses.
    argument_objects: FxHashMap<Operand, Mem>,
    has_measured_calls: bool,
    scratch_slot: Option<u32>,
    register_save_slot: Option<u32>,
    /// Room for a result that is returned on the x87 stack.
    x87_result_slot: Option<u32>,
    /// An earlier instruction that is to compute the result of a later one as well.
    other_half: Option<(InstId, (BinaryOp, Reg))>,
    error: Option<Diagnostic>,
}

pub fn select<'a>(
    mut build: Builder<'a, Op>,
    options: &'a Options,
    assembler: &'a mut Assembler<'_>,
    switches: &'a mut Scratch,
) -> Result<FrameNeeds, Diagnostic> {
    let (mut parameters, mut argument_objects) = (SYSTEM_V.assigner(), FxHashMap::default());
    for param in &build.func.params {
        if let ArgPlace::Stack(offset) =
            parameters.assign(build.func.type_of(param.var), param.pass)
            && matches!(param.pass, PassMode::ByValue { .. })
        {
            argument_objects.insert(
                param.var.into(),
                Mem::new(Base::Slot(ARGUMENTS_SLOT), offset as i32),
            );
        }
    }

    if build.func.settings.general_registers_only {
        parameters.exhaust_float_registers();
    }
    let realigns = build.module.globals[build.func.global].has(Attributes::REALIGNS_STACK);
    let outgoing_align = if realigns {
        crate::x86_64::FORCED_ALIGN
    } else {
        0
    };
    let needs = FrameNeeds {
        canary: build.new_canary(),
        outgoing_align,
        ..FrameNeeds::default()
    };
    let mut selector = Selector {
        build,
        options,
        assembler,
        switches,
        needs,
        parameters,
        argument_objects,
        has_measured_calls: false,
        scratch_slot: None,
        register_save_slot: None,
        x87_result_slot: None,
        other_half: None,
        error: None,
    };
    machine::select(&mut selector);
    selector.error.map_or(Ok(selector.needs), Err)
}

impl<'a> machine::Selector<'a> for Selector<'a, '_> {
    type Operation = Op;

    fn builder(&mut self) -> &mut Builder<'a, Op> {
        &mut self.build
    }

    fn enter(&mut self) {
        self.receive_parameters();
    }

    fn leave(&mut self, results: &[Operand]) {
        self.return_results(results);
    }

    fn compare_for_exceptions(&mut self, test: ir::Test) {
        self.compare(test);
    }

    fn instruction(&mut self, inst: &'a ir::Inst) {
        match *inst {
            ir::Inst::Unary { dst, op, ty, value } => self.unary(dst, op, ty, value),
            ir::Inst::Binary {
                dst,
                op,
                ty,
                left,
                right,
                ..
            } => self.binary(dst, op, ty, left, right),
            ir::Inst::Convert {
                dst,
                op,
                from,
                to,
                value,
            } => self.convert(dst, op, from, to, value),
            ir::Inst::Compare { dst, test } => self.materialize_test(dst, test),
            ir::Inst::Select(ref select) => self.choose(select),
            ir::Inst::Load {
                dst,
                address,
                access,
            } => self.load(dst, address, access),
            ir::Inst::Store {
                address,
                value,
                access,
            } => self.store(address, value, access),
            ir::Inst::CopyMemory { to, from, size, .. } => self.copy_memory(to, from, size),
            ir::Inst::FillMemory { to, byte, size, .. } => self.fill_memory(to, byte, size),
            ir::Inst::Call(ref call) => self.call(call),
            ir::Inst::Intrinsic(ref call) => self.intrinsic(call),
            ir::Inst::Asm(ref asm) => self.asm(asm),
            ir::Inst::Branch { test, .. } => {
                let condition = self.compare(test);
                self.build.emit(Op::Branch(condition));
            }
            ir::Inst::Switch(ref switch) => self.switch(switch),
            ir::Inst::IndirectJump(ref jump) => {
                let address = if self.build.func.settings.protections.indirect_branch == Thunk::Keep
                {
                    self.reg_mem(jump.address, Type::I64)
                } else {
                    self.put(R11, jump.address, Type::I64);
                    R11.into()
                };
                self.build.emit(Op::Dispatch {
                    address,
                    is_computed_goto: true,
                });
            }
            _ => unreachable!("the builder takes care of {inst:?}"),
        }
    }
}

impl Emit for Selector<'_, '_> {
    #[inline]
    fn emit(&mut self, inst: Inst) {
        match inst {
            Inst::Mov {
                size: Size::S64,
                dst,
                src: RegMem::Reg(src),
            }
            | Inst::Sse {
                op: SseOp::Movaps,
                dst,
                src: RegMem::Reg(src),
                ..
            } if dst != RSP && src != RSP => {
                self.build.copy(dst, src);
            }
            // The idiom for zero does not depend on what the register held.
            Inst::Sse {
                op: SseOp::Xorps,
                dst,
                src,
                ..
            } if src == dst.into() => {
                self.build.emit(Op::Undefined(dst));
                self.build.emit(Op::Real(inst));
            }
            _ => self.build.emit(Op::Real(inst)),
        }
    }

    fn temp(&mut self, class: RegClass) -> Reg {
        self.build.temp(if class == RegClass::Int {
            Type::I64
        } else {
            Type::V128
        })
    }

    fn constant(&mut self, bytes: &[u8]) -> Mem {
        Mem::new(Base::Label(self.assembler.constant(bytes)), 0)
    }

    fn settings(&self) -> &Settings {
        &self.build.func.settings
    }

    fn scratch(&mut self) -> Mem {
        Mem::new(
            Base::Slot(
                *self
                    .scratch_slot
                    .get_or_insert_with(|| self.build.new_slot(16, 16)),
            ),
            0,
        )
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

impl Selector<'_, '_> {
    /// Reports the first error of the function. Selection goes on, but its result is dropped.
    fn fail(&mut self, message: impl Into<String>) {
        self.error = Some(Diagnostic::error(
            Stage::Semantic,
            self.build.func.loc(self.build.current),
            message,
        ));
    }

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
    fn sunk_load(&mut self, operand: Operand, ty: Type) -> Option<Mem> {
        let (address, _) = self
            .build
            .sinkable_load(operand)
            .filter(|(_, access)| access.ty == ty)?;
        Some(self.address(address))
    }

    /// Not for vectors, which an instruction can only read from aligned memory.
    #[inline]
    fn reg_mem(&mut self, operand: Operand, ty: Type) -> RegMem {
        match operand {
            Operand::F32(bits) => self.constant(&bits.to_le_bytes()).into(),
            Operand::F64(bits) => self.constant(&bits.to_le_bytes()).into(),
            _ => self
                .sunk_load(operand, ty)
                .map_or_else(|| self.reg(operand, ty).into(), RegMem::Mem),
        }
    }

    #[inline]
    fn reg_imm(&mut self, operand: Operand, ty: Type) -> RegImm {
        immediate(operand, ty).map_or_else(|| self.reg(operand, ty).into(), RegImm::Imm)
    }

    #[inline]
    fn reg_mem_imm(&mut self, operand: Operand, ty: Type) -> RegMemImm {
        immediate(operand, ty).map_or_else(|| self.reg_mem(operand, ty).into(), RegMemImm::Imm)
    }

    /// An integer of type `ty`, read as unsigned, is below two to this power.
    #[inline]
    fn bits(&self, operand: Operand, ty: Type) -> u32 {
        self.build.survey.widths.bits(operand, ty)
    }
}
