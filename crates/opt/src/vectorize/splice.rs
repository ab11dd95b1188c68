//! Putting the vector loops on a detour before the scalar loop.
//!
//! ```text
//!              ┌──────too few, or a guard fails───────────────────┐
//!              │       ┌────too few────┐       ┌────too few────┐  │
//!              │       │               ▼       │               ▼  ▼
//! entry ─▶ guards ─▶ test ─▶ main ───▶ ────▶ test ─▶ remainder ─▶ scalar ─▶ exit
//!                             ↺ │                       ↺ │         ↺        ▲
//!                               └───────none left─────────┴──────────────────┘
//! ```

use super::cost::Machine;
use super::draft::{LoopDraft, StageEntry, VectorStage};
use super::guards::GuardWriter;
use super::linear::LinearValues;
use super::plan::VectorPlan;
use super::scalar_loop::ScalarLoop;
use crate::loops::detour::LoopDetour;
use crate::loops::emit::{LoopEmitter, test};
use limpide_ir::BinaryOp::And;
use limpide_ir::Type::I64;
use limpide_ir::{Block, Cond, Function, Inst, Operand};

pub fn splice(
    func: &mut Function,
    scalar: &ScalarLoop,
    blocks: &[Block],
    plan: &VectorPlan,
    machine: Machine,
) {
    let at = func.position(func.terminator(scalar.border.exit.latch));
    let mut out = LoopDetour::open(
        LoopEmitter::new(func, machine.target.pointer(), at),
        scalar.border,
    );
    out.stand_in_for(blocks);
    let mut initial = scalar.initial_values();
    let mut values = LinearValues::new(&mut out, scalar, &initial);
    let resume = out.resume;
    if let Some(is_long) = values.quick_length_test(&mut out, plan.least_count) {
        let hint = out.expects_at_least(plan.least_count);
        out.require(is_long, resume, hint);
    }
    let mut left = values.usable_count(&mut out);
    require_count(&mut out, left, plan.least_count, resume);
    let guards = GuardWriter {
        out: &mut out,
        scalar,
        values,
        count: left,
        lanes: plan.main.lanes,
    };
    guards.write();

    let mut last_stage = plan.main;
    if let Some(remainder) = plan.remainder {
        let next = out.new_block();
        write_stage(
            &mut out,
            scalar,
            machine,
            plan.main,
            StageEntry {
                initial,
                count: left,
            },
            next,
        );
        out.block = next;
        left = out.binary(
            And,
            I64,
            left,
            Operand::Int(plan.main.iterations() as i64 - 1),
        );
        initial = out.read_states();
        last_stage = remainder;
    }
    write_stage(
        &mut out,
        scalar,
        machine,
        last_stage,
        StageEntry {
            initial,
            count: left,
        },
        resume,
    );
}

/// Goes on only with at least so many iterations.
fn require_count(out: &mut LoopDetour, count: Operand, least: u64, otherwise: Block) {
    let is_enough = test(Cond::UGe, I64, count, Operand::Int(least as i64));
    out.require(is_enough, otherwise, out.expects_at_least(least));
}

/// Writes one vector loop, which does as many of the iterations as it can, and goes to `next` if any are left.
fn write_stage(
    out: &mut LoopDetour,
    scalar: &ScalarLoop,
    machine: Machine,
    stage: VectorStage,
    mut entry: StageEntry,
    next: Block,
) {
    let iterations = stage.iterations() as i64;
    require_count(out, entry.count, iterations as u64, next);
    entry.count = out.binary(And, I64, entry.count, Operand::Int(-iterations));
    let draft = LoopDraft::new(out.func, scalar, machine, stage, &entry)
        .expect("its cost came from such a draft");

    out.code.extend(draft.before);
    if entry.count == Operand::Int(iterations) {
        for phi in &draft.phis {
            out.assign(phi.var, phi.initial);
        }
        out.code.extend(draft.body);
    } else {
        let preheader = out.block;
        let header = out.new_block();
        out.enter(header);
        for phi in &draft.phis {
            out.push(Inst::Phi {
                dst: phi.var,
                inputs: vec![(preheader, phi.initial), (header, phi.next)],
            });
        }
        out.code.extend(draft.body);
        out.repeat(draft.repeats, header, iterations as u64);
    }
    out.code.extend(draft.after);
    for (&var, &last) in scalar.body.live_out.iter().zip(&draft.live_out) {
        out.assign(var, last);
    }
    out.set_states(&draft.states);
    out.leave_unless(draft.resumes, next);
}
