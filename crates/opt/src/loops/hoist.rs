//! Loop-invariant code motion (LICM).
//!
//! ```text
//!                                  t1 = load p
//!                                  t2 = t1 * b
//! L1: t1 = load p              L1: s = s + t2
//!     t2 = t1 * b        →         if s < n goto L1
//!     s = s + t2
//!     if s < n goto L1
//! ```
//!
//! An instruction that gives the same result in every iteration moves to the *preheader*, the block that runs once
//! before the loop. Three things must hold:
//!
//! 1. It is *invariant*. Each operand is computed outside the loop, or is invariant itself. For a load, nothing in the
//!    loop may write its location either, which is a question for memory SSA.
//! 2. It is *safe* to run early. The loop may end, or branch past it, before it runs, and a load or a division that
//!    the program would not have run may trap. So either it cannot trap, or the first iteration is sure to reach it.
//!    The `rotate` pass makes the latter true of the body of a `while` loop.
//! 3. It *pays*. It is expected to run more often than the preheader, which one case of a wide `switch` may not. And
//!    its result then takes a register for the whole loop, so in a long loop, or one with a call, a lone `a + b` stays.
//!
//! Inner loops go first, so an instruction can leave a nest one loop at a time. This is the code motion of Aho, Sethi
//! and Ullman, "Compilers" (1986), where SSA form makes their conditions on other assignments needless.
//! Needs SSA; adds preheaders; linear, with a budget for deep nests.

use super::add_preheaders;
use crate::{Context, debug, edit};
use fixedbitset::FixedBitSet;
use limpide_analysis::{
    Cfg, Definitions, Dominators, Frequencies, Loop, Loops, MemorySsa, may_cross, may_speculate,
};
use limpide_ir::{BinaryOp, Block, Conversion, Effects, Function, Inst, InstId};

/// An instruction is looked at once for each loop around it. The pass stops when that is this often on average.
const MAX_VISITS_PER_INST: usize = 12;
/// A loop with more instructions than this is taken to have no register to spare.
const CROWDED_SIZE: usize = 80;
/// An instruction must run this many times as often as the preheader.
const MIN_GAIN: f32 = 1.5;

/// What a loop does as a whole, its inner loops included.
struct LoopBehaviour {
    id: Loop,
    preheader: Block,
    /// The number of its instructions.
    size: usize,
    effects: Effects,
    /// For each of its blocks, in order, what an iteration may have done before it gets there.
    effects_before: Vec<Effects>,
    /// The last block that every iteration goes through, whether it then repeats or leaves the loop.
    last_certain_block: Block,
}

/// An instruction that is invariant and safe to hoist.
struct Candidate {
    inst: InstId,
    operands: OperandOrigin,
    execution: Execution,
}

/// Where the operands of an instruction in a loop come from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum OperandOrigin {
    /// All are constants, or computed before the loop.
    Outside,
    /// Some are computed in the loop, but by candidates.
    Invariant,
    /// One may differ from iteration to iteration.
    Varying,
}

/// Whether an instruction runs once its loop is entered.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Execution {
    /// The first iteration reaches it.
    Guaranteed,
    /// It may not run, so that to hoist it is to speculate.
    Conditional,
}

struct Hoister<'a, 'cx> {
    func: &'a mut Function,
    cx: &'a mut Context<'cx>,
    cfg: &'a Cfg,
    dominators: &'a Dominators,
    loops: &'a Loops,
    frequencies: &'a Frequencies,
    memory: MemorySsa<'a>,
    definitions: Definitions,
    /// The candidates of the current loop, by [`InstId`].
    is_candidate: FixedBitSet,
    /// The instructions that were chosen to leave a loop, and those that compute their operands.
    is_wanted: FixedBitSet,
}

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    // After a `longjmp`, control comes back by an edge that the CFG does not show.
    if func.calls_setjmp {
        return false;
    }
    let has_loops = add_preheaders(func, cx);
    if !has_loops {
        return false;
    }
    let cfg = cx.cfg(func);
    let dominators = cx.dominators(func);
    let loops = cx.loops(func);
    let frequencies = cx.frequencies(func);
    let mut visits_left = MAX_VISITS_PER_INST * func.inst_bound();
    let mut hoister = Hoister {
        cfg: &cfg,
        dominators: &dominators,
        loops: &loops,
        frequencies: &frequencies,
        memory: MemorySsa::of_loops(func, cx.module, &cfg, &dominators),
        definitions: Definitions::new(func),
        is_candidate: FixedBitSet::with_capacity(func.inst_bound()),
        is_wanted: FixedBitSet::with_capacity(func.inst_bound()),
        func,
        cx,
    };
    let mut changed = false;
    for id in loops.all() {
        let behaviour = hoister.behaviour_of(id);
        if behaviour.size > visits_left {
            break;
        }
        visits_left -= behaviour.size;
        let mut candidates = hoister.find_candidates(&behaviour);
        hoister.keep_profitable(&mut candidates, &behaviour);
        for candidate in &candidates {
            hoister.hoist(candidate, behaviour.preheader);
            changed = true;
        }
    }
    changed
}

impl Hoister<'_, '_> {
    fn behaviour_of(&self, id: Loop) -> LoopBehaviour {
        let header = self.loops.header(id);
        let mut size = 0;
        let mut effects = Effects::empty();
        let mut effects_before = Vec::new();
        let mut has_inner_cycle = false;
        // A block comes after all those that can precede it in an iteration, but for those of an inner cycle.
        for &block in self.loops.blocks(id) {
            // An inner cycle may be endless, which is like a call that never returns.
            has_inner_cycle |= block != header && self.cfg.closes_cycle(block);
            if has_inner_cycle {
                effects_before.push(effects | Effects::MAY_NOT_RETURN);
            } else {
                effects_before.push(effects);
            }
            for inst in self.func.insts(block) {
                size += 1;
                effects |= self.cx.effects(&self.func[inst]);
            }
        }
        let preheader = self.loops.preheader(id, self.cfg);
        LoopBehaviour {
            id,
            preheader: preheader.expect("every loop was given a preheader"),
            size,
            effects,
            effects_before,
            last_certain_block: self.last_certain_block(id),
        }
    }

    /// The deepest block that dominates all those in which an iteration can end.
    fn last_certain_block(&self, id: Loop) -> Block {
        let header = self.loops.header(id);
        let ends_iteration = |block: &Block| {
            let mut successors = self.cfg.successors(*block).iter();
            successors.any(|&next| next == header || !self.loops.contains(id, next))
        };
        let blocks = self.loops.blocks(id).iter().copied();
        blocks
            .filter(ends_iteration)
            .reduce(|one, other| self.dominators.common(one, other))
            .expect("a loop has a back edge")
    }

    /// The instructions that are invariant and safe, each after those that compute its operands.
    fn find_candidates(&mut self, behaviour: &LoopBehaviour) -> Vec<Candidate> {
        let mut candidates = Vec::new();
        let min_frequency = MIN_GAIN * self.frequencies.of(behaviour.preheader);
        for (index, &block) in self.loops.blocks(behaviour.id).iter().enumerate() {
            // What could leave an inner loop has done so, and is now in a block of this one.
            let is_in_inner_loop = self.loops.of(block) != Some(behaviour.id);
            if is_in_inner_loop || self.frequencies.of(block) < min_frequency {
                continue;
            }
            let is_on_every_path = self
                .dominators
                .dominates(block, behaviour.last_certain_block);
            let mut effects_before = behaviour.effects_before[index];
            let mut cursor = edit::Cursor::new(self.func, block);
            while let Some(inst) = cursor.next(self.func) {
                // Even on every path, it is not reached if something before it never returns.
                let execution = if is_on_every_path && may_cross(Effects::MAY_TRAP, effects_before)
                {
                    Execution::Guaranteed
                } else {
                    Execution::Conditional
                };
                effects_before |= self.cx.effects(&self.func[inst]);
                let operands = self.operands_of(inst, behaviour.id);
                if operands != OperandOrigin::Varying && self.may_hoist(inst, execution, behaviour)
                {
                    self.is_candidate.insert(inst.index());
                    candidates.push(Candidate {
                        inst,
                        operands,
                        execution,
                    });
                }
            }
        }
        for candidate in &candidates {
            self.is_candidate.remove(candidate.inst.index());
        }
        candidates
    }

    fn operands_of(&self, inst: InstId, id: Loop) -> OperandOrigin {
        let mut operands = OperandOrigin::Outside;
        self.func[inst].for_each_operand(|&operand| {
            let Some(definition) = self.definitions.of(operand) else {
                return;
            };
            let home = self.func.block_of(definition);
            if !home.is_some_and(|home| self.loops.contains(id, home)) {
                return;
            }
            if !self.is_candidate[definition.index()] {
                operands = OperandOrigin::Varying;
            } else if operands == OperandOrigin::Outside {
                operands = OperandOrigin::Invariant;
            }
        });
        operands
    }

    /// Whether an instruction whose operands do not vary can run in the preheader instead.
    fn may_hoist(&mut self, id: InstId, execution: Execution, behaviour: &LoopBehaviour) -> bool {
        let func = &*self.func;
        let inst = &func[id];
        let effects = self.cx.effects(inst);
        // A store or a call that prints has to run as often as the source says.
        if inst.is_phi() || inst.is_terminator() || effects.are_lasting() {
            return false;
        }
        let is_safe =
            execution == Execution::Guaranteed || may_speculate(inst, func, self.cx.module);
        let Inst::Load {
            address, access, ..
        } = *inst
        else {
            // A `pure` call depends on memory, and arithmetic may on the direction of rounding, so they must be able
            // to pass all the rest of the loop. Whether that returns was the question of safety.
            return is_safe && may_cross(effects, behaviour.effects - Effects::MAY_NOT_RETURN);
        };
        let location = self.memory.aliases.of_access(address, access);
        let header = self.loops.header(behaviour.id);
        let may_change = self
            .memory
            .loop_may_change(func, behaviour.preheader, header, &location);
        let obstacle = if may_change {
            "a store or call in it may change the value"
        } else if !is_safe {
            "the loop may end or branch past it before it runs, and its address may then be invalid"
        } else {
            return true;
        };
        self.cx.missed(func.loc(id), || {
            format!("left a load in the loop: {obstacle}")
        });
        false
    }

    /// Where registers are scarce, a hoisted value is likely to be spilled, and reloaded in each iteration. One cheap
    /// instruction is not worth that, unless it lets others leave the loop too.
    fn keep_profitable(&mut self, candidates: &mut Vec<Candidate>, behaviour: &LoopBehaviour) {
        // Few registers survive a call. No effect says "calls", so "may not return" stands in for it.
        let has_call = behaviour.effects.contains(Effects::MAY_NOT_RETURN);
        let is_crowded = has_call || behaviour.size > CROWDED_SIZE;
        // Backwards, so that the users of a result are decided before it.
        for candidate in candidates.iter().rev() {
            let inst = &self.func[candidate.inst];
            let saves_little = candidate.operands == OperandOrigin::Outside && is_cheap(inst);
            if is_crowded && saves_little && !self.is_wanted[candidate.inst.index()] {
                continue;
            }
            self.is_wanted.insert(candidate.inst.index());
            inst.for_each_operand(|&operand| {
                if let Some(definition) = self.definitions.of(operand) {
                    self.is_wanted.insert(definition.index());
                }
            });
        }
        candidates.retain(|candidate| self.is_wanted[candidate.inst.index()]);
    }

    fn hoist(&mut self, candidate: &Candidate, preheader: Block) {
        let func = &mut *self.func;
        // The promise not to overflow held only on the paths that ran the instruction. Without it, it prints `!wraps`.
        if candidate.execution == Execution::Conditional {
            edit::forget_no_overflow(&mut func[candidate.inst]);
        }
        self.cx.done(func.loc(candidate.inst), || {
            let what = describe(&func[candidate.inst]);
            format!("hoisted {what} out of the loop: its operands do not change in it")
        });
        debug::move_away(func, candidate.inst, func.terminator(preheader));
    }
}

/// What a remark calls an instruction.
fn describe(inst: &Inst) -> &'static str {
    use BinaryOp::*;
    match inst {
        Inst::Load { .. } => "a load",
        Inst::Call(_) => "a call",
        Inst::Convert { .. } => "a conversion",
        Inst::Compare { .. } => "a comparison",
        Inst::Select(_) => "a choice",
        Inst::Binary {
            is_address: true, ..
        } => "an address",
        Inst::Binary { op, .. } => match op {
            Add | FAdd => "an addition",
            Sub | FSub => "a subtraction",
            Mul | FMul | SMulHigh | UMulHigh => "a multiplication",
            SDiv | UDiv | SRem | URem | FDiv => "a division",
            Shl | UShr | SShr | RotateLeft | RotateRight => "a shift",
            And | Or | Xor => "a bitwise operation",
        },
        _ => "a computation",
    }
}

/// Whether computing it again costs no more than reloading it.
fn is_cheap(inst: &Inst) -> bool {
    use {BinaryOp::*, Conversion::*};
    match inst {
        Inst::Binary { op, .. } => matches!(op, Add | Sub | And | Or | Xor | Shl | UShr | SShr),
        Inst::Convert { op, .. } => matches!(op, SignExtend | ZeroExtend | Truncate),
        Inst::Compare { .. } => true,
        _ => false,
    }
}
