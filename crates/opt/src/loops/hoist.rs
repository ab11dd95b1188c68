//! Loop-invariant code motion (LICM).
//!
//!     L1: t1 = a * b               t1 = a * b
//!         s = s + t1       →   L1: s = s + t1
//!         if s < n goto L1         if s < n goto L1
//!
//! An instruction moves to the preheader if its operands do not change in the loop, running it early is harmless, and
//! it runs more often where it is. The last condition keeps the handlers of an interpreter's loop at home. A hoisted
//! value takes a register for the whole loop, so where those are scarce, one cheap instruction alone stays too.
//! Needs SSA; inner loops go first; a budget bounds the cost of deep nests.

use super::add_preheaders;
use crate::{Context, edit};
use fixedbitset::FixedBitSet;
use limpide_analysis::{
    Aliases, Cfg, Definitions, Dominators, Footprint, Frequencies, Loop, Loops, effects_of,
    may_cross, may_speculate,
};
use limpide_ir::{BinaryOp, Block, Conversion, Effects, Function, Inst, InstId, Module};

/// How often, on average, an instruction may be looked at.
const BUDGET: usize = 12;
/// In a loop with more writes, no load is hoisted.
const MAX_WRITES: usize = 48;
/// A loop with a call, or with more instructions than this, has no register to spare.
const CROWDED: usize = 80;
/// An instruction must run this many times as often as the preheader.
const MIN_GAIN: f32 = 1.5;

/// What happens in a loop.
#[derive(Default)]
struct Survey {
    writes: Vec<Footprint>,
    size: usize,
    effects: Effects,
    has_inner_cycle: bool,
    /// For each of the loop's blocks, what may have happened since the start of the iteration.
    before_block: Vec<Effects>,
    /// The deepest block that dominates every latch and every exit, so that entering the loop is sure to reach it.
    certain: Option<Block>,
}

struct Hoister<'a> {
    module: &'a Module,
    cfg: &'a Cfg,
    dominators: &'a Dominators,
    loops: &'a Loops,
    frequencies: &'a Frequencies,
    aliases: Aliases<'a>,
    definitions: Definitions,
    invariant: FixedBitSet,
    needed: FixedBitSet,
}

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    if func.calls_setjmp || !add_preheaders(func, cx) {
        return false;
    }
    let (cfg, dominators, loops, frequencies) = (
        cx.cfg(func),
        cx.dominators(func),
        cx.loops(func),
        cx.frequencies(func),
    );
    let mut hoister = Hoister {
        module: cx.module,
        cfg: &cfg,
        dominators: &dominators,
        loops: &loops,
        frequencies: &frequencies,
        aliases: Aliases::new(func, cx.module, &cfg),
        definitions: Definitions::new(func),
        invariant: FixedBitSet::with_capacity(func.inst_bound()),
        needed: FixedBitSet::with_capacity(func.inst_bound()),
    };
    let mut budget = BUDGET * func.inst_bound();
    for id in loops.all() {
        let survey = hoister.survey(func, id);
        let (Some(rest), Some(preheader)) =
            (budget.checked_sub(survey.size), loops.preheader(id, &cfg))
        else {
            break;
        };
        budget = rest;
        hoister.hoist(func, cx, id, preheader, &survey);
    }
    !hoister.needed.is_clear()
}

impl Hoister<'_> {
    fn effects(&self, func: &Function, inst: &Inst) -> Effects {
        effects_of(inst, self.module, func.settings.float)
    }

    fn survey(&self, func: &Function, id: Loop) -> Survey {
        let mut survey = Survey::default();
        for &block in self.loops.blocks(id) {
            // An inner cycle may be endless.
            if block != self.loops.header(id) && self.cfg.closes_cycle(block) {
                survey.has_inner_cycle = true;
            }
            let cycles = if survey.has_inner_cycle {
                Effects::MAY_NOT_RETURN
            } else {
                Effects::empty()
            };
            survey.before_block.push(survey.effects | cycles);
            for inst in func.insts(block).map(|id| &func[id]) {
                let effects = self.effects(func, inst);
                survey.size += 1;
                survey.effects |= effects;
                if effects.intersects(Effects::WRITES | Effects::FREES) {
                    survey.writes.push(self.aliases.written_by(inst));
                }
            }
            let ends_turn =
                |&next: &Block| next == self.loops.header(id) || !self.loops.contains(id, next);
            if self.cfg.successors(block).iter().any(ends_turn) {
                survey.certain = Some(
                    survey
                        .certain
                        .map_or(block, |other| self.dominators.common(other, block)),
                );
            }
        }
        survey
    }

    fn hoist(
        &mut self,
        func: &mut Function,
        cx: &mut Context,
        id: Loop,
        preheader: Block,
        survey: &Survey,
    ) {
        let mut candidates = Vec::new();
        let pays = |block| self.frequencies.of(block) >= MIN_GAIN * self.frequencies.of(preheader);
        for (&block, &before_block) in self.loops.blocks(id).iter().zip(&survey.before_block) {
            if self.loops.of(block) != Some(id) || !pays(block) {
                continue;
            }
            let is_on_every_path = survey
                .certain
                .is_some_and(|last| self.dominators.dominates(block, last));
            let mut before = before_block;
            for inst in func.insts(block) {
                let is_certain = is_on_every_path && may_cross(Effects::MAY_TRAP, before);
                before |= self.effects(func, &func[inst]);
                let (mut is_fixed, mut is_chained) = (true, false);
                func[inst].for_each_operand(|&operand| {
                    if let Some(source) = self.definitions.of(operand).filter(|&source| {
                        func.block_of(source)
                            .is_some_and(|home| self.loops.contains(id, home))
                    }) {
                        (is_fixed, is_chained) = (is_fixed && self.invariant[source.index()], true);
                    }
                });
                match is_fixed.then(|| self.obstacle(func, &func[inst], is_certain, survey)) {
                    Some(Ok(())) => {
                        self.invariant.insert(inst.index());
                        candidates.push((inst, is_chained, is_certain));
                    }
                    Some(Err(Some(why))) => {
                        cx.missed(func.loc(inst), || format!("left a load in the loop: {why}"))
                    }
                    _ => {}
                }
            }
        }
        let is_crowded = survey.effects.contains(Effects::MAY_NOT_RETURN) || survey.size > CROWDED;
        for &(inst, is_chained, _) in candidates.iter().rev() {
            self.invariant.remove(inst.index());
            if self.needed[inst.index()] || is_chained || !is_crowded || !is_cheap(&func[inst]) {
                self.needed.insert(inst.index());
                func[inst].for_each_operand(|&operand| {
                    self.needed
                        .extend(self.definitions.of(operand).map(InstId::index))
                });
            }
        }
        for (inst, _, is_certain) in candidates
            .into_iter()
            .filter(|candidate| self.needed[candidate.0.index()])
        {
            if !is_certain {
                edit::forget_no_overflow(&mut func[inst]);
            }
            func.move_before(inst, func.terminator(preheader));
            cx.done(func.loc(inst), || {
                "hoisted out of the loop: its operands do not change in it".into()
            });
        }
    }

    /// Whether an instruction with invariant operands can move. For a load, the error tells why not.
    fn obstacle(
        &self,
        func: &Function,
        inst: &Inst,
        is_certain: bool,
        survey: &Survey,
    ) -> Result<(), Option<&'static str>> {
        let effects = self.effects(func, inst);
        if inst.is_phi() || inst.is_terminator() || effects.are_lasting() {
            return Err(None);
        }
        let may_run_early = is_certain || may_speculate(inst, func, self.module);
        if let Inst::Load {
            address, access, ..
        } = *inst
        {
            let location = self.aliases.of_access(address, access);
            let disturbs = |write: &Footprint| match write {
                // The slot may be dead at the preheader. Allocated memory that is read later was alive then.
                Footprint::SlotsOutside(_) => write.may_free(&location, func),
                _ => write.may_change(&location),
            };
            if survey.writes.len() > MAX_WRITES || survey.writes.iter().any(disturbs) {
                return Err(Some("a store or call in it may change the value"));
            }
            if !may_run_early {
                return Err(Some(
                    "it does not run on every turn, and its address may be invalid",
                ));
            }
            return Ok(());
        }
        // One run stands for those of all iterations, which come after everything in the loop. That they are reached
        // is no longer in question.
        let is_undisturbed = may_cross(effects, survey.effects - Effects::MAY_NOT_RETURN);
        if may_run_early && is_undisturbed {
            Ok(())
        } else {
            Err(None)
        }
    }
}

/// Whether computing it again costs no more than reloading it.
fn is_cheap(inst: &Inst) -> bool {
    use {BinaryOp::*, Conversion::*};
    matches!(
        inst,
        Inst::Binary {
            op: Add | Sub | And | Or | Xor | Shl | UShr | SShr,
            ..
        } | Inst::Convert {
            op: SignExtend | ZeroExtend | Truncate,
            ..
        } | Inst::Compare { .. }
    )
}
