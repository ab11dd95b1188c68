//! Code sinking: a computation that only some paths need moves down to them.
//!
//! ```text
//!     t = a * 7                    if c goto L
//!     if c goto L        →         return 0
//!     return 0                 L:  t = a * 7
//! L:  return t                     return t
//! ```
//!
//! Blocks are visited bottom-up, so an instruction's users have found their places before it. It goes to the deepest
//! block that dominates them all, short of any loop that it was not in. This is the "schedule late" of Click, "Global
//! Code Motion / Global Value Numbering" (1995). Needs SSA; keeps the CFG; linear.

use crate::{Context, debug, edit};
use index_vec::{IndexVec, index_vec};
use limpide_analysis::{Cfg, Dominators, Frequencies, Loops, may_cross};
use limpide_ir::{Block, Effects, Function, Inst, Operand, Var};

/// How far up the dominator tree a search goes before it gives up.
const MAX_STEPS: usize = 32;
/// The new place must run at most this share as often.
const MAX_SHARE: f32 = 0.95;

struct Sinker<'a> {
    cfg: &'a Cfg,
    dominators: &'a Dominators,
    loops: &'a Loops,
    frequencies: &'a Frequencies,
    /// The deepest block that dominates all the uses seen so far.
    needed_in: IndexVec<Var, Option<Block>>,
}

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    if func.layout.len() == 1 || func.calls_setjmp {
        return false;
    }
    let cfg = cx.cfg(func);
    let dominators = cx.dominators(func);
    let loops = cx.loops(func);
    let frequencies = cx.frequencies(func);
    let mut sinker = Sinker {
        cfg: &cfg,
        dominators: &dominators,
        loops: &loops,
        frequencies: &frequencies,
        needed_in: index_vec![None; func.vars.len()],
    };
    sinker.note_phi_inputs(func);
    let mut changed = false;
    for &block in dominators.preorder().iter().rev() {
        changed |= sinker.sink_from(block, func, cx);
    }
    if changed {
        debug::settle(func);
    }
    changed
}

impl Sinker<'_> {
    /// A phi uses each input at the end of the predecessor that gives it.
    fn note_phi_inputs(&mut self, func: &Function) {
        for &block in &func.layout {
            for id in func.phis(block) {
                let Inst::Phi { inputs, .. } = &func[id] else {
                    unreachable!("`phis` gives only phis");
                };
                for &(source, value) in inputs {
                    if let Operand::Var(var) = value {
                        self.note_use(var, source);
                    }
                }
            }
        }
    }

    #[inline]
    fn note_use(&mut self, var: Var, block: Block) {
        self.needed_in[var] = match self.needed_in[var] {
            Some(other) => Some(self.dominators.common(other, block)),
            None => Some(block),
        };
    }

    /// Goes backwards through a block. Tells whether anything has left it.
    fn sink_from(&mut self, block: Block, func: &mut Function, cx: &mut Context) -> bool {
        let mut changed = false;
        let mut effects_after = Effects::empty();
        let mut next = func.last(block);
        while let Some(id) = next
            && !func[id].is_phi()
        {
            next = func.previous(id);
            let effects = cx.effects(&func[id]);
            let mut home = block;
            if let Some(needed_in) = self.needed_below(&func[id], block)
                && may_sink(&func[id], effects, effects_after)
                && let Some(target) = self.choose_target(&func[id], effects, block, needed_in)
            {
                cx.rule("sink", func.loc(id));
                debug::move_away(func, id, edit::after_phis(func, target));
                home = target;
                changed = true;
            }
            effects_after |= effects;
            func[id].for_each_use(|var| self.note_use(var, home));
        }
        changed
    }

    /// Where the result of an instruction is needed, if that is strictly below its block.
    #[inline]
    fn needed_below(&self, inst: &Inst, block: Block) -> Option<Block> {
        let needed_in = self.needed_in[inst.result()?]?;
        let is_below = needed_in != block && self.dominators.dominates(block, needed_in);
        is_below.then_some(needed_in)
    }

    /// The deepest suitable block on the way from `block` down to `needed_in`, if it runs less often.
    fn choose_target(
        &self,
        inst: &Inst,
        effects: Effects,
        block: Block,
        needed_in: Block,
    ) -> Option<Block> {
        let mut operand_count = 0;
        inst.for_each_use(|_| operand_count += 1);
        // The effects of the blocks on the way are not known. And the live ranges of two operands should not grow by
        // much to shorten that of one result.
        let must_stay_close = !effects.is_empty() || operand_count > 1;
        let is_suitable = |&target: &Block| {
            if must_stay_close {
                return self.cfg.predecessors(target) == [block];
            }
            let around = self.loops.of(target);
            around.is_none_or(|around| self.loops.contains(around, block))
        };
        let upwards = std::iter::successors(Some(needed_in), |&it| self.dominators.parent(it));
        let target = upwards
            .take(MAX_STEPS)
            .take_while(|&above| above != block)
            .find(is_suitable)?;
        let pays = self.frequencies.of(target) <= MAX_SHARE * self.frequencies.of(block);
        pays.then_some(target)
    }
}

/// Whether an instruction may pass the rest of its block, and be left out on some paths.
fn may_sink(inst: &Inst, effects: Effects, effects_after: Effects) -> bool {
    // A floating-point exception belongs to the path on which the source raises it.
    let must_run = effects.intersects(Effects::LASTING | Effects::RAISES);
    let is_call = matches!(inst, Inst::Call(_) | Inst::Intrinsic(_));
    !must_run && !is_call && may_cross(effects, effects_after)
}
