//! The code that `-fstack-clash-protection` and `-fcf-protection` add.
//!
//! It is added as instructions reach the assembler, so no way of moving the stack pointer, on either path, can be
//! missed. A function whose stack is probed must have a frame pointer, and `r11` must be free wherever it lowers the
//! stack by a constant.

use super::assembler::Assembler;
use super::inst::{AluOp, Inst};
use super::operand::{Base, Callee, Mem, RegImm, RegMem, RegMemImm, Size};
use super::print::register;
use super::regs::{R11, RAX, RBP, RSP};
use crate::code::Symbol;
use crate::reg::Reg;
use crate::syntax::WriteText;
use limpide_ir::Attributes;
use limpide_ir::Protections;
use object::elf;

/// The least that the guard below a stack can be.
const PAGE: i32 = 4096;
const TOUCH_STACK: Inst = Inst::Test { size: Size::S32, left: RegMem::Mem(Mem::at(RSP, 0)), right: RegImm::Reg(RAX) };

fn lea(dst: Reg, base: Reg, offset: i32) -> Inst {
    Inst::Lea { size: Size::S64, dst, src: Mem::at(base, offset) }
}

impl Assembler<'_> {
    /// Writes an instruction with whatever protects it.
    pub(super) fn protected(&mut self, inst: Inst) {
        let probes = self.protections.probe_stack;
        match inst {
            Inst::Alu { op: op @ (AluOp::Sub | AluOp::And), size, dst: RSP, src: src @ RegMemImm::Imm(bytes) }
                if probes =>
            {
                if bytes.unsigned_abs() >= PAGE as u32 {
                    self.write(lea(R11, RSP, 0));
                    self.write(Inst::Alu { op, size, dst: R11, src });
                    return self.protected(lea(RSP, R11, 0));
                }
                self.write(inst);
                self.write(TOUCH_STACK);
            }
            Inst::Mov { dst: RSP, src: RegMem::Reg(base), .. } if probes => self.protected(lea(RSP, base, 0)),
            Inst::Lea { dst: RSP, src: Mem { base: Base::Reg(base), disp, .. }, .. } if probes && base != RBP => {
                self.write(lea(base, base, disp + PAGE));
                self.descend_to(base);
                self.write(lea(base, base, -disp - PAGE));
                self.write(inst);
                self.write(TOUCH_STACK);
            }
            Inst::Call(Callee::Direct(Symbol::Global(callee)))
                if self.module.globals[callee].has(Attributes::RETURNS_TWICE) =>
            {
                self.write(inst);
                self.landing_pad();
            }
            _ => self.write(inst),
        }
    }

    /// Lowers `rsp` a page at a time, touching each, until it is at or below `limit`, which may be negative. The loop
    /// takes no label, so that it can be part of late entry code.
    fn descend_to(&mut self, limit: Reg) {
        if self.buffer.is_text {
            let limit = register(limit, Size::S64);
            let step = format_args!("subq ${PAGE}, %rsp\n\ttestl %eax, (%rsp)");
            return self.buffer.body.line(format_args!("\tcmpq {limit}, %rsp\n\tjle .+14\n\t{step}\n\tjmp .-15"));
        }
        self.write(Inst::Alu { op: AluOp::Cmp, size: Size::S64, dst: RSP, src: limit.into() });
        self.buffer.body.extend_from_slice(&[0x7e, 12]);
        self.write(Inst::Alu { op: AluOp::Sub, size: Size::S64, dst: RSP, src: PAGE.into() });
        self.write(TOUCH_STACK);
        self.buffer.body.extend_from_slice(&[0xeb, -17i8 as u8]);
    }

    /// Marks a place that an indirect call or jump may reach.
    pub(super) fn landing_pad(&mut self) {
        self.tracking("\tendbr64\n", &[0xf3, 0x0f, 0x1e, 0xfa]);
    }

    /// A jump to an entry of a jump table. That cannot be written to, so its targets need no landing pads.
    pub fn jump_through_table(&mut self, target: RegMem) {
        self.tracking("\tnotrack", &[0x3e]);
        self.write(Inst::JumpTo(Callee::Indirect(target)));
    }

    fn tracking(&mut self, text: &str, code: &[u8]) {
        if self.protections.track_branches {
            self.buffer.body.extend_from_slice(if self.buffer.is_text { text.as_bytes() } else { code });
        }
    }
}

/// The property that tells the linker which of the processor's checks the object can run under, and its bits.
pub fn property(protections: Protections) -> Option<(u32, u32)> {
    let branches = if protections.track_branches { elf::GNU_PROPERTY_X86_FEATURE_1_IBT } else { 0 };
    let returns = if protections.shadow_stack { elf::GNU_PROPERTY_X86_FEATURE_1_SHSTK } else { 0 };
    (branches | returns != 0).then_some((elf::GNU_PROPERTY_X86_FEATURE_1_AND, branches | returns))
}
