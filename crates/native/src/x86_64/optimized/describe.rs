//! The operations and the frame of the optimizing path, for a [`crate::report`].

use super::frame::StackFrame;
use super::op::{Condition, Op};
use crate::machine::frame::ARGUMENTS_SLOT;
use crate::reg::RegSet;
use crate::report::{self, CellContents};
use crate::syntax::SymbolName;
use crate::x86_64::inst::Inst;
use crate::x86_64::operand::{Callee, RegMem, Size};
use crate::x86_64::print::{Printed, memory, register};
use crate::x86_64::regs::RSP;
use limpide_ir::{Function, Module};

pub fn operation(op: &Op, module: &Module, func: &Function) -> String {
    let reg = |reg| register(reg, Size::S64).to_string();
    let regs = |set: RegSet| set.iter().map(reg).collect::<Vec<_>>().join(", ");
    let real = |inst| {
        Printed {
            inst,
            module,
            function: func.global,
            features: func.settings.features,
        }
        .to_string()
        .replace("\n\t", "; ")
    };
    let indirect = |target| match target {
        RegMem::Reg(target) => format!("*{}", reg(target)),
        RegMem::Mem(target) => format!("*{}", memory(target, module, func.global)),
    };
    let callee = |callee| match callee {
        Callee::Direct(symbol) => SymbolName(module, symbol, 0).to_string(),
        Callee::Indirect(target) => indirect(target),
    };
    let text = match *op {
        Op::Real(inst) => real(inst),
        Op::SetCleared { cc, dst } => real(Inst::Set { cc, dst }),
        Op::MoveIf { cc, dst, src, .. } => format!("cmov{} {}, {}", cc.name(), reg(src), reg(dst)),
        Op::Define(RegSet::EMPTY) => String::new(),
        Op::Define(set) => format!("(define {})", regs(set)),
        Op::Undefined(dst) => format!("(define {})", reg(dst)),
        Op::Call {
            callee: to,
            arguments,
            ..
        } => format!("call {} ({})", callee(to), regs(arguments)),
        Op::TailCall {
            callee: to,
            arguments,
            ..
        } => format!("jmp {} ({})", callee(to), regs(arguments)),
        Op::CheckCanary => "(check the canary)".into(),
        Op::Check(op) => format!(
            "(check {} bytes at {})",
            op.check.size,
            memory(op.mem, module, func.global)
        ),
        Op::Asm(_) => "(inline assembly)".into(),
        Op::Branch(Condition::Flags(cc)) => format!("j{}", cc.name()),
        Op::Branch(Condition::FloatEqual) => "je, if ordered".into(),
        Op::Branch(Condition::FloatUnequal) => "jne, or if unordered".into(),
        Op::TableJump(address) | Op::ComputedGoto(address) => format!("jmp {}", indirect(address)),
        Op::Return { results, .. } => format!("ret ({})", regs(results)),
    };
    text.replace(&format!("slot{ARGUMENTS_SLOT}"), "arguments")
}

pub fn frame(frame: &StackFrame) -> report::FrameReport {
    let demand = frame.plan.demand;
    let top = frame.place(ARGUMENTS_SLOT);
    let saves = frame.saves().chain(frame.vector_saves());
    let mut described = crate::x86_64::report::linkage(demand.func, top, saves);
    described.add_slots(
        demand.func,
        demand.slots,
        demand.spills,
        demand.needs.canary,
        |slot| frame.place(slot),
    );

    // A function that calls nothing may keep its slots below the stack pointer.
    let from_stack_pointer = described.cells.iter().filter(|cell| cell.base == RSP);
    let lowest = from_stack_pointer.map(|cell| cell.offset).fold(0, i32::min);
    let pushed = 8 * (1 + frame.saves().count() as u64);
    described.size = pushed + frame.lowered as u64 + u64::from(lowest.unsigned_abs());
    if demand.needs.outgoing_bytes > 0 {
        described.add(
            CellContents::Outgoing,
            (RSP, 0),
            demand.needs.outgoing_bytes.into(),
        );
    }
    described
}
