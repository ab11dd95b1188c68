//! Sinking: a computation that only some paths need moves down to them.
//!
//! Blocks are visited bottom-up, so an instruction's users have found their places before it. It goes to the deepest
//! block that dominates them all, short of any loop that it was not in. Needs SSA; keeps the CFG; linear.

use crate::{Context, edit};
use index_vec::{IndexVec, index_vec};
use limpide_analysis::{Cfg, Dominators, Frequencies, Loops, may_cross};
use limpide_ir::{Block, Effects, Function, Inst, InstId, Operand, Var};

/// How far up the dominator tree a search goes before it gives up.
const MAX_STEPS: usize = 32;
/// The new place must run at most this share as often.
const MAX_SHARE: f32 = 0.95;

struct Sinker<'a> {
    cfg: &'a Cfg,
    dominators: &'a Dominators,
    loops: &'a Loops,
    frequencies: &'a Frequencies,
    /// A block that dominates all the uses seen so far.
    needed_in: IndexVec<Var, Option<Block>>,
}

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    if func.layout.len() == 1 || func.calls_setjmp {
        return false;
    }
    let (cfg, dominators, loops, frequencies) = (
        cx.cfg(func),
        cx.dominators(func),
        cx.loops(func),
        cx.frequencies(func),
    );
    let needed_in = index_vec![None; func.vars.len()];
    let mut sinker = Sinker {
        cfg: &cfg,
        dominators: &dominators,
        loops: &loops,
        frequencies: &frequencies,
        needed_in,
    };
    for id in func.layout.iter().flat_map(|&block| func.phis(block)) {
        let Inst::Phi { inputs, .. } = &func[id] else {
            continue;
        };
        for &(source, value) in inputs {
            if let Operand::Var(var) = value {
                sinker.note_use(var, source);
            }
        }
    }
    let mut changed = false;
    for &block in dominators.preorder().iter().rev() {
        let mut next = func.last(block);
        // What the rest of the block does.
        let mut later = Effects::empty();
        while let Some(id) = next.filter(|&id| !func[id].is_phi()) {
            next = func.previous(id);
            let effects = cx.effects(&func[id]);
            let target = sinker.target(func, id, block, effects, later);
            later |= effects;
            if let Some(target) = target {
                cx.rule("sink", func.loc(id));
                func.move_before(id, edit::after_phis(func, target));
                changed = true;
            }
            func[id].for_each_use(|var| sinker.note_use(var, target.unwrap_or(block)));
        }
    }
    changed
}

impl Sinker<'_> {
    fn ancestors(&self, block: Block) -> impl Iterator<Item = Block> {
        std::iter::successors(Some(block), |&block| self.dominators.parent(block)).take(MAX_STEPS)
    }

    #[inline]
    fn note_use(&mut self, var: Var, block: Block) {
        self.needed_in[var] =
            Some(self.needed_in[var].map_or(block, |other| self.dominators.common(other, block)));
    }

    fn target(
        &self,
        func: &Function,
        id: InstId,
        block: Block,
        effects: Effects,
        later: Effects,
    ) -> Option<Block> {
        let inst = &func[id];
        let needed_in = self.needed_in[inst.result()?]
            .filter(|&other| other != block && self.dominators.dominates(block, other))?;
        let mut operands = 0;
        inst.for_each_use(|_| operands += 1);
        // An exception belongs to the path on which the source raises it.
        if effects.intersects(Effects::LASTING | Effects::RAISES) || !may_cross(effects, later) {
            return None;
        }
        if matches!(inst, Inst::Call(_) | Inst::Intrinsic(_)) {
            return None;
        }
        // What lies beyond the next block is not known. And two operands should not stay alive for long in the place
        // of one result.
        let stays_close = !effects.is_empty() || operands > 1;
        let fits = |&target: &Block| match stays_close {
            true => self.cfg.predecessors(target) == [block],
            false => self
                .loops
                .of(target)
                .is_none_or(|inner| self.loops.contains(inner, block)),
        };
        let target = self
            .ancestors(needed_in)
            .take_while(|&above| above != block)
            .find(fits)?;
        (self.frequencies.of(target) <= MAX_SHARE * self.frequencies.of(block)).then_some(target)
    }
}
