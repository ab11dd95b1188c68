//! The [address sanitizer's checks](crate::shadow). They change `IP0` and `IP1`, and leave the flags alone.
//!
//! ```text
//!         add x16, x0, #3                    slow:   and x16, x16, #7
//!         mov x17, #(1 << 36)                        sub w16, w16, w17
//!         add x17, x17, x16, lsr #3                  tbnz w16, #31, back
//!         ldrsb w17, [x17]                           ...
//!         cbnz w17, slow                             bl __asan_report_load_n
//! back:   ldr w0, [x0]
//! ```

use super::assembler::{Assembler, CodeItem};
use super::inst::{AluOp, AluOperand, Condition, Inst, Mem, MemOp, Shift};
use super::op::Callee;
use super::regs::{IP0, IP1, x};
use crate::code::Label;
use crate::reg::Reg;
use crate::shadow::{self, Probe};
use limpide_ir::{AccessCheck, GRANULE, InstId, Type};

/// The check of an access at `base + offset`.
#[derive(Clone, Copy, Debug)]
pub struct CheckOp {
    pub check: AccessCheck,
    pub base: Reg,
    pub offset: i32,
    pub source: InstId,
}

pub struct SlowPath {
    pub op: CheckOp,
    probe: Probe,
    /// Holds the address that was probed.
    address: Reg,
    start: Label,
    back: Label,
}

impl Assembler<'_> {
    pub fn check_access(&mut self, op: CheckOp) {
        let shadow = self.module.target.shadow_offset();
        let shadow = shadow.expect("AArch64 has a shadow");
        for probe in shadow::probes(op.check) {
            let start = self.buffer.new_label();
            let back = self.buffer.new_label();
            let mut address = op.base;
            if op.offset + probe.offset != 0 {
                address = IP0;
                self.add_immediate(IP0, op.base, (op.offset + probe.offset).into());
            }
            self.move_immediate(Type::I64, IP1, shadow as i64);
            let granule = AluOperand::Shifted(address, Shift::Lsr, GRANULE.ilog2() as u8);
            self.emit(Inst::alu(AluOp::Add, Type::I64, IP1, IP1, granule));
            self.emit(Inst::Memory {
                op: MemOp::LoadSigned(Type::I32),
                ty: Type::I8,
                reg: IP1,
                mem: Mem::at(IP1, 0),
                volatile: true,
            });
            self.emit(Inst::Branch {
                condition: Condition::Zero {
                    ty: Type::I32,
                    reg: IP1,
                    is_zero: false,
                },
                target: start,
            });
            self.push(CodeItem::Label(back));
            self.slow_paths.push(SlowPath {
                op,
                probe,
                address,
                start,
                back,
            });
            self.buffer.has_slow_paths = true;
        }
    }

    /// The frame exists at every check, so the return address is saved.
    pub fn write_slow_path(&mut self, path: &SlowPath) {
        let SlowPath { op, probe, .. } = *path;
        self.push(CodeItem::Label(path.start));
        if !probe.needs_whole_granule {
            let within = AluOperand::Imm((GRANULE - 1).into());
            self.emit(Inst::alu(AluOp::And, Type::I64, IP0, path.address, within));
            self.emit(Inst::alu(AluOp::Sub, Type::I32, IP0, IP0, IP1));
            self.emit(Inst::Branch {
                condition: Condition::Bit {
                    reg: IP0,
                    bit: 31,
                    is_zero: false,
                },
                target: path.back,
            });
        }
        self.add_immediate(x(0), op.base, (op.offset + probe.reported_offset).into());
        self.move_immediate(Type::I64, x(1), op.check.size.into());
        self.call(Callee::Direct(shadow::report_function(op.check)));
    }
}
