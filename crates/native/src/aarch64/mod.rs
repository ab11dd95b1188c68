//! The AArch64 back end, for functions in SSA form at any level of optimization.
//!
//! `select` makes operations over virtual registers, [`crate::regalloc`] places those, `rewrite` and `frame` work out
//! the frame, and `finish` hands the instructions to the `assembler`, which encodes or prints them.

mod assembler;
mod describe;
pub mod elf;
mod encode;
#[cfg(test)]
mod encoding_tests;
mod finish;
mod forms;
mod frame;
mod immediate;
mod inline_asm;
mod inst;
mod op;
mod peephole;
mod print;
mod protect;
mod regs;
mod rewrite;
mod select;
mod sequences;

use crate::code::FunctionCode;
use crate::machine::frame::{Demand, Locals};
use crate::machine::layout::{Layout, Piece};
use crate::machine::wrap::{Wrapping, may_delay_prologue};
use crate::machine::{self, Body, Builder, Draft, Kind, Survey};
use crate::options::Options;
use crate::reg::{Reg, RegSet};
use crate::regalloc::{Allocation, Allocator, RegisterFile};
use crate::report::Selection;
use assembler::Assembler;
use finish::Finisher;
use frame::{Anchors, Frame};
use limpide_ir::{Function, Module, Type};
use limpide_source::{Diagnostic, Stage};
use op::Op;
use regs::{ALLOCATABLE, CALLEE_SAVED, HALF_SAVED};

/// Keeps its memory from one function to the next.
#[derive(Default)]
pub struct Compiler {
    survey: Survey,
    draft: Draft<Op>,
    switches: machine::switch::Scratch,
    machine: machine::Function<Op>,
    allocator: Allocator,
    allocation: Allocation,
    summaries: rewrite::Summaries,
    locals: Locals,
    wrapping: Wrapping,
    layout: Layout,
    assembler: assembler::Workspace,
}

impl Compiler {
    pub fn compile(
        &mut self,
        module: &Module,
        func: &Function,
        options: &Options,
        as_text: bool,
    ) -> Result<FunctionCode, Diagnostic> {
        let Compiler {
            survey,
            machine,
            allocator,
            allocation,
            summaries,
            locals,
            wrapping,
            layout,
            ..
        } = self;
        let error = |message| Diagnostic::error(Stage::Semantic, func.at, message);
        if !func.is_ssa {
            return Err(error("code for AArch64 must be in SSA form"));
        }
        let mut out = Assembler::new(&mut self.assembler, module, func, options, as_text);
        let may_delay = options.optimize && may_delay_prologue(func);
        survey.compute(func, module, may_delay);
        let builder = Builder::new(func, module, survey, &mut self.draft, machine);
        let needs = select::select(builder, options, out.buffer, &mut self.switches)?;

        let anchors = Anchors::new(&machine.body, &needs, options, &func.settings);
        if !needs
            .asm_registers
            .intersection(anchors.reserved())
            .is_empty()
        {
            return Err(error(
                "an asm statement changes a register that holds this function's frame",
            ));
        }
        let registers = ALLOCATABLE
            .without(anchors.reserved())
            .without(unsafe_for_vectors(&machine.body));
        let palette = RegisterFile::new(registers, CALLEE_SAVED, options.registers);
        let events = allocator.run(&machine.body, palette, options, allocation);
        if let Some(report) = &mut out.buffer.report {
            let print = |op: &Op| describe::operation(op, module, func);
            report.selection = Some(Selection::new(machine, palette.colours, events, print));
        }
        rewrite::rewrite(machine, allocation, summaries);

        let body = &machine.body;
        let demand = Demand {
            func,
            outgoing_bytes: needs.outgoing_bytes,
            slots: &body.slots,
            spills: &allocation.slots,
            canary: needs.canary,
            is_addressed_from_above: false,
        };
        locals.compute(&demand).map_err(error)?;
        let frame = &Frame::new(func, anchors, needs, locals, summaries.used);
        out.set_used_registers(func, summaries.used);
        if let Some(report) = &mut out.buffer.report {
            report.frame = describe::frame(func, frame, &needs, &body.slots, &allocation.slots);
        }
        let may_delay = may_delay && !anchors.has_frame_pointer && needs.canary.is_none();
        wrapping.compute(body, may_delay, |piece| {
            summaries.of(body, piece).needs_frame
        });
        layout.compute(body, |piece: Piece| {
            summaries.of(body, piece).length > 0 || wrapping.at_start_of(body, piece).1
        });

        let (first_label, marked) = (
            out.buffer.new_labels(body.blocks.len() + body.edges.len()),
            None,
        );
        Finisher {
            func,
            options,
            machine,
            allocation,
            summaries,
            frame,
            wrapping,
            layout,
            out: &mut out,
            first_label,
            marked,
        }
        .run()?;
        out.finish()
            .ok_or_else(|| error("this function needs more than 128 MiB of code"))
    }
}

/// The allocator takes a register to survive a call whole or not at all. So a function that has both calls and vectors
/// does without those of which only half survives.
fn unsafe_for_vectors(body: &Body) -> RegSet {
    let has_vectors = body
        .regs
        .iter()
        .skip(Reg::PHYSICAL)
        .any(|reg| reg.ty == Type::V128);
    if has_vectors && body.insts.iter().any(|inst| inst.kind == Kind::Call) {
        HALF_SAVED
    } else {
        RegSet::EMPTY
    }
}
