//! Instruction selection: walks the IR, and calls the processor's [pattern](super::patterns) for each instruction.
//!
//! The walk goes backwards, and an instruction without effects is selected only if a later one has asked for its result
//! in a register. So a pattern absorbs the definition of an operand just by not asking for it. This is greedy tiling from
//! the root, or *maximal munch*.
//!
//! ```text
//! t1 = i << 2                                  nothing has asked for t1: skipped
//! t2 = a + t1                                  nothing has asked for t2: skipped
//! x = load t2        ldr x, [a, i, lsl 2]      looks through t2 and t1, and asks for a and i
//! ```
//!
//! Needs SSA form. Linear.

use super::asm::select_asm;
use super::frame::FrameNeeds;
use super::patterns::Patterns;
use super::switch::{SwitchWorkspace, select_switch};
use super::{Constant, Pin};
use crate::code::Runtime;
use limpide_ir::{Block, Inst, InstId, Intrinsic, IntrinsicCall, Operand, Type, Var};
use limpide_source::Diagnostic;

/// Makes the machine function that the selector's builder was given room for.
pub fn select<'a>(selector: &mut impl Patterns<'a>) -> Result<FrameNeeds, Diagnostic> {
    let survey = selector.builder().survey;
    let mut switches = std::mem::take(selector.builder().switch_workspace());
    for &block in survey.order.iter().rev() {
        select_block(selector, block, &mut switches);
    }
    *selector.builder().switch_workspace() = switches;
    selector.builder().finish()
}

fn select_block<'a>(
    selector: &mut impl Patterns<'a>,
    block: Block,
    switches: &mut SwitchWorkspace,
) {
    let func = selector.builder().func;
    selector.builder().block = block;
    for id in func.insts_backwards(block) {
        let inst = &func[id];
        if !selector.builder().is_needed(inst) {
            continue;
        }
        let start = selector.builder().begin_pattern(id);
        select_instruction(selector, id, switches);
        if selector.builder().has_masks() {
            inst.for_each_result(|&var| fill_mask(selector, var));
        }
        while let Some(results) = selector.builder().start_private_return() {
            selector.return_results(&results);
        }
        selector.builder().end_pattern(start);
        if inst.is_terminator() {
            selector.builder().define_hoisted_constants();
        }
    }

    let first = func.first(block).expect("a block has a terminator");
    let start = selector.builder().begin_pattern(first);
    selector.builder().start(block.into());
    if block == func.entry() {
        selector.enter();
        selector.builder().end_entry(start);
    }
    if selector.builder().has_masks() {
        let params = func.params.iter().filter(|_| block == func.entry());
        let phis = func.phis(block).filter_map(|id| func[id].result());
        for var in params.map(|param| param.var).chain(phis) {
            fill_mask(selector, var);
        }
    }
    selector.builder().end_pattern(start);
}

fn fill_mask<'a>(selector: &mut impl Patterns<'a>, var: Var) {
    if let Some(mask) = selector.builder().wanted_mask(var) {
        selector.fill_mask(mask, var);
    }
}

#[inline]
fn select_instruction<'a, S: Patterns<'a>>(
    selector: &mut S,
    id: InstId,
    switches: &mut SwitchWorkspace,
) {
    let build = selector.builder();
    let func = build.func;
    match func[id] {
        // The copy of a variable shares that variable's register and is never asked for, so this is of a constant.
        Inst::Copy { dst, value } => {
            let dst = build.var(dst);
            build.define_constant(dst, Constant::Operand(value));
        }
        Inst::Unary { dst, op, ty, value } => {
            let dst = build.var(dst);
            selector.unary(dst, op, ty, value);
        }
        Inst::Binary {
            dst,
            op,
            ty,
            left,
            right,
            ..
        } => {
            let dst = build.var(dst);
            selector.binary(dst, op, ty, left, right);
        }
        Inst::Convert {
            dst,
            op,
            from,
            to,
            value,
        } => {
            let dst = build.var(dst);
            selector.convert(dst, op, from, to, value);
        }
        Inst::Compare { dst, test } => {
            let dst = build.var(dst);
            selector.materialize_test(dst, test);
        }
        Inst::Select(ref select) => {
            let dst = build.var(select.dst);
            selector.choose(dst, func.type_of(select.dst), select);
        }
        Inst::Load {
            dst,
            address,
            access,
        } => {
            let reg = build.var(dst);
            selector.load(reg, func.type_of(dst), address, access);
        }
        Inst::Store {
            address,
            value,
            access,
        } => selector.store(address, value, access),
        Inst::CopyMemory { to, from, size, .. } if size > S::MAX_INLINE_BYTES => {
            let args = [to, from, Operand::Int(size as i64)];
            selector.call_runtime(Runtime::CopyMemory, args);
        }
        Inst::CopyMemory { to, from, size, .. } => selector.copy_memory(to, from, size),
        Inst::FillMemory { to, byte, size, .. } if size > S::MAX_INLINE_BYTES => {
            let args = [to, Operand::Int(byte.into()), Operand::Int(size as i64)];
            selector.call_runtime(Runtime::FillMemory, args);
        }
        Inst::FillMemory { to, byte, size, .. } => selector.fill_memory(to, byte, size),
        Inst::Call(ref call) => selector.call(call),
        Inst::Intrinsic(ref call) => select_intrinsic(selector, call),
        Inst::Asm(ref asm) => select_asm(selector, asm),
        Inst::Phi { .. } => unreachable!("a phi becomes moves on edges"),

        Inst::Jump(target) => build.edge(target, build.frequency()),
        Inst::Branch {
            test,
            then,
            otherwise,
            ..
        } if then == otherwise => {
            if func[id].effects(func.settings.float).are_lasting() {
                selector.compare_for_exceptions(test);
            }
            let build = selector.builder();
            build.edge(then, build.frequency());
        }
        Inst::Branch { test, .. } => {
            selector.branch(test);
            let build = selector.builder();
            for (to, frequency) in build.edge_frequencies() {
                build.edge(to, frequency);
            }
        }
        Inst::Switch(ref switch) => select_switch(selector, switch, switches),
        Inst::IndirectJump(ref jump) => {
            selector.computed_goto(jump.address);
            let build = selector.builder();
            let frequency = build.frequency() / jump.targets.len() as f32;
            for &(label, target) in &jump.targets {
                build.edge(target, frequency);
                build.pin(Pin::Global(label));
            }
        }
        // A tail call returns in the function's stead.
        Inst::Return(_)
            if func
                .previous(id)
                .is_some_and(|call| build.is_tail_call(call)) => {}
        Inst::Return(ref results) => selector.return_results(results),
        Inst::Unreachable => {}
    }
}

/// Deals with the intrinsics that are the same on every processor, and notes what the others need of the frame.
fn select_intrinsic<'a>(selector: &mut impl Patterns<'a>, call: &IntrinsicCall) {
    let build = selector.builder();
    let dst = match call.dst {
        Some(var) if build.wanted(var).is_none() => build.temp(build.func.type_of(var)),
        Some(var) => build.var(var),
        None => build.temp(Type::I64),
    };
    let args = &call.args[..];
    let target = build.module.target;
    let features = build.func.settings.features;
    match call.op {
        Intrinsic::EnterScope(_) => {}
        Intrinsic::Member | Intrinsic::Object => build.put(dst, args[0], Type::I64),
        Intrinsic::IsConstant(_) => {
            let is_constant = args[0].bits().is_some();
            build.put(dst, Operand::Int(is_constant.into()), Type::I32);
        }
        Intrinsic::ObjectSize { kind, .. } => {
            // No pass has found the size. Kinds 0 and 1 ask for an upper bound, and the others for a lower one.
            let unknown = if kind < 2 { -1 } else { 0 };
            build.put(dst, Operand::Int(unknown), Type::I64);
        }
        Intrinsic::ThreadLocal => {
            let Operand::Global(global, offset) = args[0] else {
                unreachable!("a thread-local variable is a global")
            };
            selector.thread_local(dst, global, offset);
        }
        Intrinsic::Vector(op, width) if let Err(message) = op.require(width, target, features) => {
            build.fail(message)
        }
        Intrinsic::VectorMemory(access, width)
            if let Err(message) = access.require(width, target, features) =>
        {
            build.fail(message)
        }
        Intrinsic::Machine(op) if let Err(message) = op.require(target, features) => {
            build.fail(message)
        }
        op => {
            build.needs.is_dynamic |= matches!(
                op,
                Intrinsic::Alloca { .. } | Intrinsic::StackSave | Intrinsic::StackRestore
            );
            build.needs.shows_frame_pointer |= op == Intrinsic::FrameAddress;
            selector.intrinsic(dst, op, args);
        }
    }
}
