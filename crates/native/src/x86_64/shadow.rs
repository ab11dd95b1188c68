//! The [address sanitizer's checks](crate::shadow), for both the one-pass and the optimizing path.
//!
//! ```text
//!         lea 3(%rdi), %r11                  slow:   movzbl 0x7fff8000(%r11), %r11d
//!         shr $3, %r11                               ...
//!         cmpb $0, 0x7fff8000(%r11)                  jg back
//!         jne slow                                   ...
//! back:   mov (%rdi), %eax                           call __asan_report_load_n
//! ```
//!
//! A check changes `r11` and the flags. Its slow path also uses a byte below the stack pointer.

use super::assembler::Assembler;
use super::inst::{AluOp, Inst, ShiftOp};
use super::operand::{Base, Callee, Cc, Mem, Size};
use super::regs::{R11, RDI, RSI, RSP};
use crate::code::{Label, Unwind};
use crate::machine::cpu::FrameState;
use crate::reg::Reg;
use crate::shadow::{self, Probe};
use limpide_ir::{AccessCheck, GRANULE, InstId};

pub const SCRATCH: Reg = R11;
const BORROWED_BYTE: Mem = Mem::at(RSP, -8);

/// The check of an access to `mem`, which does not name [`SCRATCH`].
#[derive(Clone, Copy, Debug)]
pub struct CheckOp {
    pub check: AccessCheck,
    pub mem: Mem,
    pub source: InstId,
}

pub struct SlowPath {
    pub op: CheckOp,
    pub state: FrameState,
    probe: Probe,
    start: Label,
    back: Label,
}

/// How the stack pointer is made fit for a call.
#[derive(Clone, Copy)]
pub enum StackAligning {
    Needless,
    /// The unwinder goes by the frame pointer.
    ByRounding,
    /// The frame address is `height` above the stack pointer, which is eight bytes short of aligned.
    ByOneWord {
        height: i32,
    },
}

impl Assembler<'_> {
    pub fn check_access(&mut self, op: CheckOp, state: FrameState) {
        for probe in shadow::probes(op.check) {
            let start = self.new_label();
            let back = self.new_label();
            self.take_address(SCRATCH, op.mem.plus(probe.offset));
            self.emit(Inst::Shift {
                op: ShiftOp::Shr,
                size: Size::S64,
                dst: SCRATCH.into(),
                count: (GRANULE.ilog2() as i32).into(),
            });
            self.emit(Inst::AluMem {
                op: AluOp::Cmp,
                size: Size::S8,
                dst: self.shadow_byte(),
                src: 0.into(),
            });
            self.emit(Inst::Branch {
                cc: Cc::Ne,
                target: start,
            });
            self.emit(Inst::Label(back));
            self.slow_paths.push(SlowPath {
                op,
                state,
                probe,
                start,
                back,
            });
            self.buffer.has_slow_paths = true;
        }
    }

    /// The unwinder must have been told the path's state.
    pub fn write_slow_path(&mut self, path: &SlowPath, aligning: StackAligning) {
        let SlowPath { op, probe, .. } = *path;
        self.emit(Inst::Label(path.start));
        if !probe.needs_whole_granule {
            self.go_back_if_usable(op.mem.plus(probe.offset), path.back);
        }
        self.take_address(RDI, op.mem.plus(probe.reported_offset));
        self.emit(Inst::MovImm {
            dst: RSI,
            value: op.check.size.into(),
        });
        let report = Inst::Call(Callee::Direct(shadow::report_function(op.check)));
        match aligning {
            StackAligning::Needless => self.emit(report),
            StackAligning::ByRounding => {
                self.mask(Size::S64, RSP, -16);
                self.emit(report);
            }
            StackAligning::ByOneWord { height } => {
                self.emit(Inst::Push { src: RSI.into() });
                self.emit(Inst::Unwind(Unwind::FrameOffset(height + 8)));
                self.emit(report);
                self.emit(Inst::Unwind(Unwind::FrameOffset(height)));
            }
        }
    }

    /// [`SCRATCH`] holds the number of the byte's granule.
    fn go_back_if_usable(&mut self, byte: Mem, back: Label) {
        self.emit(Inst::Extend {
            signed: false,
            from: Size::S8,
            to: Size::S32,
            dst: SCRATCH,
            src: self.shadow_byte().into(),
        });
        self.emit(Inst::Store {
            size: Size::S8,
            dst: BORROWED_BYTE,
            src: SCRATCH.into(),
        });
        self.take_address(SCRATCH, byte);
        self.mask(Size::S32, SCRATCH, GRANULE as i32 - 1);
        self.emit(Inst::AluMem {
            op: AluOp::Cmp,
            size: Size::S8,
            dst: BORROWED_BYTE,
            src: SCRATCH.into(),
        });
        self.emit(Inst::Branch {
            cc: Cc::G,
            target: back,
        });
    }

    fn shadow_byte(&self) -> Mem {
        let offset = self.module.target.shadow_offset();
        Mem::at(SCRATCH, offset.expect("x86-64 has a shadow") as i32)
    }

    fn take_address(&mut self, dst: Reg, src: Mem) {
        let size = Size::S64;
        self.emit(match src.base {
            Base::Reg(base) if src == Mem::at(base, 0) => Inst::Mov {
                size,
                dst,
                src: base.into(),
            },
            _ => Inst::Lea { size, dst, src },
        });
    }

    fn mask(&mut self, size: Size, dst: Reg, bits: i32) {
        self.emit(Inst::Alu {
            op: AluOp::And,
            size,
            dst,
            src: bits.into(),
        });
    }
}
