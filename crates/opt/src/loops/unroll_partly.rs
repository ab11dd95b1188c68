//! Partial unrolling: a small body is repeated, so that the loop counts, tests and jumps less often.
//!
//! ```text
//! for (i = 0; i < n; i++)           for (i = 0; i != (n & -2); i += 2) {
//!     count[p[i]]++;                    count[p[i]]++;
//!                             →         count[p[i + 1]]++;
//!                                   }
//!                                   for (; i < n; i++)
//!                                       count[p[i]]++;
//! ```
//!
//! That pays only where the loop's own overhead is a good share of its time: not in a long body, nor in one that waits
//! for a slow result of the iteration before. `-O2` unrolls where the trip count is a known multiple, since the
//! original loop then goes. `-O3` also keeps the original for the remainder, as above. With a profile, that is done for the
//! loops that were hot and long, at either level.
//! Needs SSA and rotated loops. Linear; the code grows by a bounded amount for each loop.

use super::add_preheaders;
use super::detour::{HeaderPhi, LoopBorder, LoopDetour};
use super::emit::{self, LoopEmitter, ZERO};
use crate::{Context, Level, duplicate, edit};
use limpide_analysis::induction::{AffineTest, CounterTest, ExitTest, Induction};
use limpide_analysis::{Definitions, Heat, Loops};
use limpide_ir::{BinaryOp, Block, Cond, Function, Inst, Operand, Type};

/// The largest body that is repeated, and the most that its copies may add up to.
const MAX_SIZE: u32 = 16;
const MAX_UNROLLED_SIZE: u32 = 36;
/// The same at `-O2`.
const MAX_MODEST_SIZE: u32 = 8;
/// A loop that is known to be shorter is over too soon to gain.
const MIN_TRIP_COUNT: i64 = 16;

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    if cx.prefers_size() || !add_preheaders(func, cx) {
        return false;
    }
    let cfg = cx.cfg(func);
    let loops = cx.loops(func);
    let heat_map = cx.heat_map(func);
    let mut definitions = None;
    let mut changed = false;
    for id in loops.all() {
        let &[block] = loops.blocks(id) else {
            continue;
        };
        let allows_remainder = match heat_map.of(block) {
            Heat::Unknown => cx.settings.level == Level::O3,
            Heat::NeverRun => continue,
            Heat::Lukewarm => false,
            Heat::Hot => heat_map.trip_count(block) >= Some(MIN_TRIP_COUNT as f32),
        };
        let limit = if allows_remainder {
            MAX_SIZE
        } else {
            MAX_MODEST_SIZE
        };
        let Some(size) = duplicate::size_within(func, block, limit) else {
            continue;
        };
        let Some(exit) = ExitTest::new(func, &cfg, &loops, id) else {
            continue;
        };
        let has_constant_bound = exit.repeats.right.as_int().is_some();
        if !(allows_remainder || has_constant_bound) || !is_quick(func, block) {
            continue;
        }
        let definitions = definitions.get_or_insert_with(|| Definitions::new(func));
        let induction = Induction::new(func, definitions, &cfg, &loops, id);
        let induction = induction.expect("each loop was given a preheader");
        let Some(test) = CounterTest::new(func, definitions, &induction, &exit) else {
            continue;
        };
        let border = LoopBorder {
            preheader: induction.entry,
            header: block,
            exit,
        };
        if waits_for_itself(func, definitions, &border)
            || is_remainder(func, definitions, &loops, test.counter.start)
        {
            continue;
        }

        let factor = if 4 * size <= MAX_UNROLLED_SIZE { 4 } else { 2 };
        let at = func.loc(func.terminator(block));
        let position = func.position(func.terminator(block));
        let mut out = LoopEmitter::new(func, cx.pointer(), position);
        let Some(count) = trip_count(&mut out, &test) else {
            continue;
        };
        let pays = match count.as_int() {
            Some(count) => count >= MIN_TRIP_COUNT && (allows_remainder || count % factor == 0),
            None => allows_remainder,
        };
        if pays {
            unroll(LoopDetour::open(out, border), &border, &test, count, factor);
            cx.done(at, || {
                format!("unrolled the loop {factor} times: its body is so small that the test and jump weigh much")
            });
            changed = true;
        }
    }
    if changed {
        duplicate::repair(func, cx);
    }
    changed
}

/// Whether a body is made of scalar instructions that each take about as long as the loop's own.
fn is_quick(func: &Function, block: Block) -> bool {
    func.insts(block).all(|id| match func[id] {
        Inst::Call(_) | Inst::Intrinsic(_) | Inst::Asm(_) => false,
        Inst::CopyMemory { .. } | Inst::FillMemory { .. } => false,
        Inst::Binary { op, .. } => !op.is_division() && op != BinaryOp::FDiv,
        Inst::Load { access, .. } | Inst::Store { access, .. } => {
            !access.volatile && (access.ty.is_int() || access.ty.is_float())
        }
        _ => true,
    })
}

/// Whether an iteration needs something from the one before that takes more than a cycle: any but a sum or the like.
fn waits_for_itself(func: &Function, definitions: &Definitions, border: &LoopBorder) -> bool {
    use BinaryOp::*;
    let is_quick = |phi: &HeaderPhi| match definitions.inst(func, phi.next) {
        Some(&Inst::Binary {
            op: Add | Sub | And | Or | Xor,
            left,
            right,
            ..
        }) => left == phi.var.into() || right == phi.var.into(),
        _ => false,
    };
    !border.phis(func).iter().all(is_quick)
}

/// Whether a counter starts where earlier code has stopped, as after a vector loop. Few iterations then remain.
fn is_remainder(func: &Function, definitions: &Definitions, loops: &Loops, start: Operand) -> bool {
    let is_merged = definitions.inst(func, start).is_some_and(Inst::is_phi);
    let home = definitions.block(func, start);
    is_merged && home.is_some_and(|home| loops.headed_by(home).is_none())
}

fn trip_count(out: &mut LoopEmitter, test: &CounterTest) -> Option<Operand> {
    let counter = test.counter;
    let next = Operand::from(counter.next);
    let repeats = emit::test(test.cond, counter.ty, next, test.bound);
    let step = i32::try_from(counter.step).ok()?;
    let step_of = |value| Some(if value == next { step.into() } else { 0 });
    let mut first_test = AffineTest::from_steps(repeats, step_of)?;
    first_test.repeats.left = out.advance(counter.ty, counter.start, Operand::Int(counter.step));
    Some(out.trip_count(first_test))
}

fn unroll(
    mut out: LoopDetour,
    border: &LoopBorder,
    test: &CounterTest,
    count: Operand,
    factor: i64,
) {
    let counter = test.counter;
    let rounded = out.binary(BinaryOp::And, Type::I64, count, Operand::Int(-factor));
    let is_enough = emit::test(Cond::Ne, Type::I64, rounded, ZERO);
    out.require(is_enough, out.resume, out.expects_at_least(factor as u64));
    let distance = out.scale(rounded, counter.ty, Operand::Int(counter.step));
    let end = out.advance(counter.ty, counter.start, distance);

    let body = out.new_block();
    out.enter(body);
    for _ in 0..factor {
        copy_iteration(&mut out, border.header);
    }
    let repeats = emit::test(Cond::Ne, counter.ty, counter.next.into(), end);
    out.repeat(repeats, body, factor as u64);

    // With the last value of the counter named, the test folds if the count is known.
    let resume = out.resume;
    out.leave_unless(emit::test(test.cond, counter.ty, end, test.bound), resume);
}

/// Adds the code of a loop's only block, between reading the states and assigning them.
fn copy_iteration(out: &mut LoopDetour, block: Block) {
    let copy = out.block;
    let mut nexts = Vec::new();
    let code: Vec<_> = out.func.insts(block).collect();
    for id in code {
        let inst = match out.func[id].clone() {
            Inst::Phi { dst, inputs } => {
                let value = out.states[nexts.len()].into();
                nexts.push(edit::input_from(&inputs, block));
                Inst::Copy { dst, value }
            }
            // The first state takes its place, and so its debug records.
            Inst::Branch { .. } => Inst::Copy {
                dst: out.states[0],
                value: nexts[0],
            },
            inst => inst,
        };
        let at = out.func.position(id);
        let new = out.func.append(copy, inst, at);
        out.func.copy_records(id, new);
    }
    for (&state, &value) in out.states.clone().iter().zip(&nexts).skip(1) {
        out.assign(state, value);
    }
    out.flush(copy);
}
