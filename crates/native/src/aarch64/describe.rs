//! The operations and the frame, for a [`crate::report`].

use super::frame::{RECORD, StackFrame};
use super::op::{Callee, Op};
use super::print::{Printed, branch, register};
use super::regs::{AAPCS64, FP, LR, SP};
use crate::code::CodeSymbol;
use crate::machine::frame::ARGUMENTS;
use crate::machine::slots::SlotDemand;
use crate::reg::{Reg, RegClass, RegSet};
use crate::report::{self, CellContents};
use crate::syntax::SymbolName;
use limpide_ir::{Function, Module, Slot, Type};

fn name(reg: Reg) -> String {
    match reg {
        SP => "sp".into(),
        _ if reg.is_virtual() || reg.class() == RegClass::Int => register(reg, Type::I64),
        _ => register(reg, Type::F64),
    }
}

pub fn operation(op: &Op, module: &Module, func: &Function) -> String {
    let names = |set: RegSet| set.iter().map(name).collect::<Vec<_>>().join(", ");
    let transfer = |verb, callee, arguments| match callee {
        Callee::Direct(symbol) => format!(
            "{verb} {} ({})",
            SymbolName(module, symbol, 0),
            names(arguments)
        ),
        Callee::Indirect(target) => format!("{verb}r {} ({})", name(target), names(arguments)),
    };
    let text = match *op {
        Op::Real(inst) => Printed {
            inst,
            module,
            function: func.global,
        }
        .to_string(),
        Op::Constant { .. } => unreachable!("operations are described before allocation"),
        Op::Define(RegSet::EMPTY) => String::new(),
        Op::Define(set) => format!("(define {})", names(set)),
        Op::Undefined(dst) => format!("(define {})", name(dst)),
        Op::Call {
            callee, arguments, ..
        } => transfer("bl", callee, arguments),
        Op::TailCall { callee, arguments } => transfer("b", callee, arguments),
        Op::ThreadAddress { dst, global, .. } => {
            format!(
                "{} = (this thread's {})",
                name(dst),
                SymbolName(module, CodeSymbol::Global(global), 0)
            )
        }
        Op::Atomic(it) => {
            format!(
                "{} = (update [{}] atomically with {})",
                name(it.old),
                name(it.address),
                name(it.value)
            )
        }
        Op::Alloca { dst, size, .. } => {
            format!("{} = (take {} bytes of stack)", name(dst), name(size))
        }
        Op::StripSignature(address) => format!("{0} = ({0} without its signature)", name(address)),
        Op::Check(op) => format!(
            "(check {} bytes at [{}, #{}])",
            op.check.size,
            name(op.base),
            op.offset
        ),
        Op::Asm(_) => "(inline assembly)".into(),
        Op::Branch(condition) => branch(condition).trim_end_matches(',').into(),
        Op::TableJump(address) | Op::ComputedGoto(address) => format!("br {}", name(address)),
        Op::Return { results } => format!("ret ({})", names(results)),
    };
    text.replace(&format!("slot{}", ARGUMENTS.raw()), "arguments")
        .replace(&format!("slot{}", RECORD.raw()), "x29")
}

pub fn frame(frame: &StackFrame) -> report::FrameReport {
    let SlotDemand {
        func,
        needs,
        slots,
        spills,
        ..
    } = frame.plan.demand;
    let (base, top) = frame.place(ARGUMENTS);
    let mut described = report::FrameReport::new(func, &AAPCS64, (base, top), name);
    described.size = frame.height() as u64;
    for (reg, offset) in frame.saved() {
        let holds = match reg {
            LR => CellContents::ReturnAddress,
            FP if base == FP => CellContents::DynamicLink,
            _ => CellContents::Saved(reg),
        };
        described.add(holds, (base, top + offset), 8);
    }
    described.add_slots(func, slots, spills, needs.canary, |slot| {
        frame.place(Slot::from_raw(slot))
    });
    if needs.outgoing_bytes > 0 {
        described.add(CellContents::Outgoing, (SP, 0), needs.outgoing_bytes.into());
    }
    described
}
