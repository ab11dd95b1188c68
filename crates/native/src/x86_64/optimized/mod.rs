//! The optimizing x86-64 back end: from a function in SSA form to the assembler.

mod describe;
mod finish;
mod frame;
mod op;
mod peephole;
mod rewrite;
mod select;

use super::assembler::Assembler;
use super::regs::{CALLEE_SAVED, CALLER_SAVED};
use crate::machine::frame::{Demand, Locals};
use crate::machine::layout::{Layout, Piece};
use crate::machine::wrap::{Wrapping, may_delay_prologue};
use crate::machine::{self, Builder, Draft, Survey};
use crate::options::Options;
use crate::regalloc::{Allocation, Allocator, RegisterFile};
use crate::report::Selection;
use frame::{Anchors, Frame};
use limpide_ir::{Function, Module};
use limpide_source::{Diagnostic, Stage};
use op::Op;

/// Keeps its memory from one function to the next.
#[derive(Default)]
pub struct Compiler {
    survey: Survey,
    draft: Draft<Op>,
    switches: select::Scratch,
    machine: machine::Function<Op>,
    allocator: Allocator,
    allocation: Allocation,
    code: rewrite::Code,
    locals: Locals,
    wrapping: Wrapping,
    layout: Layout,
    finish: finish::Scratch,
}

impl Compiler {
    pub fn compile(
        &mut self,
        module: &Module,
        func: &Function,
        options: &Options,
        out: &mut Assembler,
    ) -> Result<(), Diagnostic> {
        let Compiler {
            survey,
            draft,
            switches,
            machine,
            allocator,
            allocation,
            code,
            locals,
            wrapping,
            layout,
            finish,
        } = self;
        let error = |message| Diagnostic::error(Stage::Semantic, func.at, message);
        let may_delay_prologue = may_delay_prologue(func);
        survey.compute(func, module, may_delay_prologue);
        let needs = select::select(
            Builder::new(func, module, survey, draft, machine),
            options,
            out,
            switches,
        )?;

        let anchors = Anchors::new(&machine.body, &needs, &func.settings);
        if !needs
            .asm_registers
            .intersection(anchors.reserved())
            .is_empty()
        {
            return Err(error(
                "an asm statement changes a register that holds this function's frame",
            ));
        }
        let registers = CALLER_SAVED.union(CALLEE_SAVED).without(anchors.reserved());
        let palette = RegisterFile::new(registers, CALLEE_SAVED, options.registers);
        let events = allocator.run(&machine.body, palette, options, allocation);
        if let Some(report) = &mut out.buffer.report {
            let print = |op: &Op| describe::operation(op, module, func);
            report.selection = Some(Selection::new(machine, palette.colours, events, print));
        }
        rewrite::rewrite(func, module, machine, allocation, out, code);

        let body = &machine.body;
        let demand = Demand {
            func,
            outgoing_bytes: needs.outgoing_bytes,
            slots: &body.slots,
            spills: &allocation.slots,
            canary: needs.canary,
            is_addressed_from_above: anchors.is_above_slots(),
        };
        locals.compute(&demand).map_err(error)?;
        let frame = &Frame::new(func, anchors, locals, code.used, code.has_calls);
        out.set_used_registers(func, code.used);
        if let Some(report) = &mut out.buffer.report {
            report.frame = describe::frame(func, frame, &needs, &body.slots, &allocation.slots);
        }
        code.lines
            .iter_mut()
            .for_each(|line| line.op.visit_memory(|mem| frame.resolve(mem)));
        wrapping.compute(
            body,
            may_delay_prologue && !anchors.has_frame_pointer && !frame.is_empty(),
            |piece| code.needs_frame(body, piece),
        );
        layout.compute(body, |piece| {
            !code.lines(body, piece).is_empty()
                || matches!(piece, Piece::Edge(edge) if wrapping.has_prologue(body, edge))
        });
        let first_label = out.buffer.new_labels(body.blocks.len() + body.edges.len());
        finish::Finisher {
            func,
            options,
            body,
            code,
            frame,
            wrapping,
            layout,
            out,
            first_label,
        }
        .run(finish)
    }
}
