//! The optimizing back end as one function, for any processor.
//!
//! ```text
//! SSA form              t = a + b            return t
//! selection             add v2, v0, v1       x0 = v2; ret       virtual registers, and copies to fixed ones
//! allocation            v0, v2: x0           v1: x1             a place for each operand, and spill code
//! rewriting             add x0, x0, x1       ret                physical registers; slots are still numbers
//! frame and layout                                              addresses for slots, and the order of blocks
//! finishing             add x0, x0, x1       ret                with prologue, jumps and padding, to the assembler
//! ```

use super::alignment::LoopAlignment;
use super::cpu::{Cpu, Emission, Framing, Rewriting};
use super::draft::MachineDraft;
use super::finish::Finisher;
use super::frame::{Anchors, FramePlan, STACK_ALIGN};
use super::layout::CodeLayout;
use super::partition::{Partition, may_split};
use super::rewrite::{AllocatedCode, rewrite};
use super::shrink_wrap::{ShrinkWrapping, may_delay_prologue};
use super::slots::{SlotDemand, SlotOffsets};
use super::survey::FunctionSurvey;
use super::{MachineBuilder, MachineFunction};
use crate::code::{FunctionCode, StackUse};
use crate::debug::{Decisions, describe_optimized, describe_unoptimized};
use crate::options::NativeOptions;
use crate::parts::PartKind;
use crate::regalloc::{Allocation, RegisterAllocator, RegisterFile};
use crate::report::{BackEndReport, SelectionReport};
use crate::settings::fixed_registers;
use limpide_ir::debug::code::FramePlace;
use limpide_ir::{Function, Module, Settings};
use limpide_source::{Diagnostic, Stage};

/// The result of each step. Their memory is kept from one function to the next.
pub struct DriverWorkspace<Op> {
    survey: FunctionSurvey,
    draft: MachineDraft<Op>,
    machine: MachineFunction<Op>,
    allocator: RegisterAllocator,
    allocation: Allocation,
    code: AllocatedCode<Op>,
    offsets: SlotOffsets,
    wrapping: ShrinkWrapping,
    layout: CodeLayout,
    alignment: LoopAlignment,
}

/// Makes the code of `func`, which is in SSA form.
pub fn compile<C: Rewriting + Emission>(
    mut processor: C,
    module: &Module,
    func: &Function,
    options: &NativeOptions,
    space: &mut DriverWorkspace<C::Op>,
) -> Result<FunctionCode, Diagnostic> {
    let DriverWorkspace {
        survey,
        draft,
        machine,
        allocator,
        allocation,
        code,
        offsets,
        wrapping,
        layout,
        alignment,
    } = space;
    let cpu = &mut processor;
    let error = |message| Diagnostic::error(Stage::Semantic, func.at, message);

    // Select instructions.
    let may_delay_prologue = options.optimize && may_delay_prologue(func);
    survey.compute(func, module);
    if may_delay_prologue {
        survey.plan_shrink_wrapping(func);
    }
    let build = MachineBuilder::new(func, module, options, survey, cpu, draft, machine);
    let needs = C::select(build)?;
    cpu.restrict_registers(machine);
    wrapping.plan(&mut machine.body);

    // Allocate the registers that the frame leaves over.
    let settings = &func.settings;
    let choose_anchors = |body: &_, align| Anchors::choose::<C>(body, &needs, settings, align);
    let mut anchors = choose_anchors(&machine.body, STACK_ALIGN).map_err(error)?;
    let mut register_file = available_registers::<C>(settings, anchors, options);
    let mut events = allocator.run(&machine.body, register_file, options, allocation);
    // Where the frame is needed for spills anyway, the callee-saved registers may as well be used.
    if wrapping.make_room_for_spills(&mut machine.body, allocation) {
        events = allocator.run(&machine.body, register_file, options, allocation);
    }

    // Only now is it known whether a wide vector is spilled. If so, aligning the frame may take registers back.
    if allocation
        .slots
        .iter()
        .any(|slot| slot.align > anchors.align)
    {
        anchors =
            choose_anchors(&machine.body, machine.body.widest_type().bytes()).unwrap_or(anchors);
        if allocation.assigns_any(anchors.reserved) {
            register_file = available_registers::<C>(settings, anchors, options);
            events = allocator.run(&machine.body, register_file, options, allocation);
        }
        // If `asm` leaves no frame pointer, the spills are unaligned, which only makes them slower.
        for slot in &mut allocation.slots {
            slot.align = slot.align.min(anchors.align);
        }
    }
    let selection = options.report.then(|| {
        SelectionReport::new(machine, register_file.colours, events, |op| {
            cpu.describe(op)
        })
    });
    rewrite::<C>(func, module, machine, allocation, cpu.buffer(), code);
    cpu.review(&machine.body, code);
    code.used = code.used.without(fixed_registers(settings));

    // Lay out the frame, now that the spills and the registers to save are known.
    let body = &machine.body;
    let demand = SlotDemand {
        func,
        needs,
        slots: &body.slots,
        spills: &allocation.slots,
        is_addressed_from_above: anchors.base == C::FRAME_POINTER,
    };
    offsets.compute(&demand).map_err(error)?;
    if settings.is_naked && (anchors.has_frame_pointer || offsets.size > 0) {
        return Err(error(crate::settings::NAKED_WITH_FRAME));
    }
    let frame = cpu.lay_out_frame(FramePlan {
        anchors,
        demand,
        offsets,
        used: code.used,
        has_calls: code.has_calls,
    });
    code.for_each_stack_user(|op| C::resolve_slots(&frame, op));
    if options.measures_stack {
        let realignment = anchors.align - STACK_ALIGN;
        cpu.buffer().stack_use = Some(StackUse {
            bytes: cpu.describe_frame(&frame).size + u64::from(realignment),
            local_bytes: offsets.size.saturating_sub(needs.outgoing_bytes).into(),
            is_dynamic: needs.is_dynamic,
        });
    }
    if options.report {
        let frame = cpu.describe_frame(&frame);
        cpu.buffer().report = Some(Box::new(BackEndReport { selection, frame }));
    }

    // Decide where the prologue goes, put the code in order, and emit it.
    wrapping.reset(body);
    if may_delay_prologue && !anchors.has_frame_pointer && C::may_shrink_wrap(&frame) {
        wrapping.delay_prologue(body, |piece| code.needs_frame(body, piece));
    }
    let mut partition = None;
    if options.optimize && may_split(func, module) {
        partition = Partition::choose::<C>(body, code, survey);
    }
    layout.compute(body, partition, |piece| {
        !code.ops_of(body, piece).is_empty() || wrapping.starts_with_prologue(body, piece)
    });
    let first_label = cpu.buffer().new_labels(body.piece_count());
    let records = func
        .debug
        .as_deref()
        .filter(|_| options.debug && options.optimize);
    let mut finisher = Finisher {
        cpu,
        func,
        options,
        body,
        code,
        frame: &frame,
        wrapping,
        layout,
        first_label,
        part: PartKind::Hot,
        trace: records.map(|_| Vec::new()),
    };
    finisher.run(alignment)?;
    let trace = finisher.trace.unwrap_or_default();
    let mut finished = processor.finish().map_err(error)?;
    if !options.debug {
        return Ok(finished);
    }

    // Work out what a debugger needs from what has been decided.
    let slots = slot_places::<C>(&frame, &demand);
    match records {
        Some(records) => {
            let decisions = Decisions {
                module,
                func,
                records,
                survey,
                selection: draft.map(),
                body,
                allocation,
                registers: register_file,
                conventions: C::CONVENTIONS,
                slots: &slots,
                has_canary: needs.canary.is_some(),
                dwarf_register: C::dwarf_register,
            };
            describe_optimized(&decisions, &trace, options, &mut finished);
        }
        None => {
            // Optimized code without records may lack some of its slots, and names none.
            let own: Option<Vec<_>> = slots[..func.slots.len()].iter().copied().collect();
            describe_unoptimized(func, own.unwrap_or_default(), &mut finished);
        }
    }
    Ok(finished)
}

/// Of the function's slots, and then of the spill slots.
fn slot_places<C: Framing>(frame: &C::Frame<'_>, demand: &SlotDemand) -> Vec<Option<FramePlace>> {
    let mut places = Vec::new();
    for (slot, number) in demand.slots.iter().chain(demand.spills).zip(0..) {
        places.push((!slot.is_absent()).then(|| C::slot_place(frame, number)));
    }
    places
}

fn available_registers<C: Cpu>(
    settings: &Settings,
    anchors: Anchors,
    options: &NativeOptions,
) -> RegisterFile {
    let all = C::allocatable(settings).without(anchors.reserved.union(fixed_registers(settings)));
    RegisterFile {
        half_saved: C::HALF_SAVED,
        masks: C::MASKS,
        ..RegisterFile::new(all, C::CALLEE_SAVED, options.registers)
    }
}

// Deriving this would ask that `Op` have a default too.
impl<Op> Default for DriverWorkspace<Op> {
    fn default() -> Self {
        DriverWorkspace {
            survey: FunctionSurvey::default(),
            draft: MachineDraft::default(),
            machine: MachineFunction::default(),
            allocator: RegisterAllocator::default(),
            allocation: Allocation::default(),
            code: AllocatedCode::default(),
            offsets: SlotOffsets::default(),
            wrapping: ShrinkWrapping::default(),
            layout: CodeLayout::default(),
            alignment: LoopAlignment::default(),
        }
    }
}
