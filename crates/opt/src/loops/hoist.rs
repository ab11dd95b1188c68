//! Loop-invariant code motion.
//!
//! An instruction moves to the preheader if its operands do not change in the loop, running it early is harmless, and
//! it runs more often where it is. The last condition keeps the handlers of an interpreter's loop at home. A hoisted
//! value takes a register for the whole loop, so where those are scarce, one cheap instruction alone stays too.
//! Needs SSA; inner loops go first; a budget bounds the cost of deep nests.

use super::add_preheaders;
use crate::{Context, edit};
use fixedbitset::FixedBitSet;
use limpide_analysis::{Aliases, Cfg, Definitions, Dominators, Footprint, Frequencies, Loop, Loops, effect_of};
use limpide_ir::{
    Access, Address, BinaryOp, Block, Conversion, Definition, Effect, Function, Inst, InstId, Linkage, Module, Operand,
};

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
    /// It holds an instruction that might not come back, such as a call, or that a trap must not overtake.
    may_stop: bool,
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
    let (cfg, dominators, loops, frequencies) =
        (cx.cfg(func), cx.dominators(func), cx.loops(func), cx.frequencies(func));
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
        let (Some(rest), Some(preheader)) = (budget.checked_sub(survey.size), loops.preheader(id, &cfg)) else { break };
        budget = rest;
        hoister.hoist(func, cx, id, preheader, &survey);
    }
    !hoister.needed.is_clear()
}

impl Hoister<'_> {
    fn survey(&self, func: &Function, id: Loop) -> Survey {
        let mut survey = Survey::default();
        for &block in self.loops.blocks(id) {
            for inst in func.insts(block).map(|id| &func[id]) {
                survey.size += 1;
                survey.may_stop |= matches!(inst, Inst::Call(_) | Inst::Intrinsic(_) | Inst::Asm(_))
                    && effect_of(inst, self.module) == Effect::Writes;
                survey.may_stop |=
                    matches!(inst, Inst::Load { access, .. } | Inst::Store { access, .. } if access.volatile);
                survey
                    .writes
                    .extend(Some(self.aliases.written_by(inst)).filter(|it| !matches!(it, Footprint::Nothing)));
            }
            let ends_turn = |&next: &Block| next == self.loops.header(id) || !self.loops.contains(id, next);
            if self.cfg.successors(block).iter().any(ends_turn) {
                survey.certain = Some(survey.certain.map_or(block, |other| self.dominators.common(other, block)));
            }
        }
        survey
    }

    fn hoist(&mut self, func: &mut Function, cx: &mut Context, id: Loop, preheader: Block, survey: &Survey) {
        let mut candidates = Vec::new();
        let pays = |block| self.frequencies.of(block) >= MIN_GAIN * self.frequencies.of(preheader);
        for &block in self.loops.blocks(id).iter().filter(|&&block| self.loops.of(block) == Some(id) && pays(block)) {
            let is_certain =
                !survey.may_stop && survey.certain.is_some_and(|last| self.dominators.dominates(block, last));
            for inst in func.insts(block) {
                let (mut is_fixed, mut is_chained) = (true, false);
                func[inst].for_each_operand(|&operand| {
                    if let Some(source) = self
                        .definitions
                        .of(operand)
                        .filter(|&source| func.block_of(source).is_some_and(|home| self.loops.contains(id, home)))
                    {
                        (is_fixed, is_chained) = (is_fixed && self.invariant[source.index()], true);
                    }
                });
                match is_fixed.then(|| self.obstacle(func, &func[inst], is_certain, survey)) {
                    Some(Ok(())) => {
                        self.invariant.insert(inst.index());
                        candidates.push((inst, is_chained, is_certain));
                    }
                    Some(Err(Some(why))) => cx.missed(func.loc(inst), || format!("left a load in the loop: {why}")),
                    _ => {}
                }
            }
        }
        let is_crowded = survey.may_stop || survey.size > CROWDED;
        for &(inst, is_chained, _) in candidates.iter().rev() {
            self.invariant.remove(inst.index());
            if self.needed[inst.index()] || is_chained || !is_crowded || !is_cheap(&func[inst]) {
                self.needed.insert(inst.index());
                func[inst]
                    .for_each_operand(|&operand| self.needed.extend(self.definitions.of(operand).map(InstId::index)));
            }
        }
        for (inst, _, is_certain) in candidates.into_iter().filter(|candidate| self.needed[candidate.0.index()]) {
            if !is_certain {
                edit::forget_no_overflow(&mut func[inst]);
            }
            func.move_before(inst, func.terminator(preheader));
            cx.done(func.loc(inst), || "hoisted out of the loop: its operands do not change in it".into());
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
        match *inst {
            Inst::Phi { .. } => Err(None),
            Inst::Load { address, access, .. } if !access.volatile => {
                let location = self.aliases.of_access(address, access);
                if survey.writes.len() > MAX_WRITES || survey.writes.iter().any(|write| write.may_change(&location)) {
                    Err(Some("a store or call in it may change the value"))
                } else if !is_certain && !is_always_readable(func, self.module, address, access) {
                    Err(Some("it does not run on every turn, and its address may be invalid"))
                } else {
                    Ok(())
                }
            }
            Inst::Binary { op, right, .. } if op.is_division() => {
                if is_certain || right.as_int().is_some_and(|divisor| divisor > 0) { Ok(()) } else { Err(None) }
            }
            Inst::Call(_) => match effect_of(inst, self.module) {
                Effect::None if is_certain => Ok(()),
                Effect::Reads if is_certain && survey.writes.is_empty() => Ok(()),
                _ => Err(None),
            },
            _ if inst.effect() == Effect::None => Ok(()),
            _ => Err(None),
        }
    }
}

/// Whether computing it again costs no more than reloading it.
fn is_cheap(inst: &Inst) -> bool {
    use {BinaryOp::*, Conversion::*};
    matches!(
        inst,
        Inst::Binary { op: Add | Sub | And | Or | Xor | Shl | UShr | SShr, .. }
            | Inst::Convert { op: SignExtend | ZeroExtend | Truncate, .. }
            | Inst::Compare { .. }
    )
}

/// Whether the bytes lie in a variable that is sure to exist.
fn is_always_readable(func: &Function, module: &Module, address: Address, access: Access) -> bool {
    let Address { base, offset } = address.normalized();
    let size = match base {
        Operand::Slot(slot, 0) => func.slots[slot].size,
        Operand::Global(id, 0) if module.globals[id].linkage != Linkage::Weak => match &module.globals[id].definition {
            Definition::Data(data) => data.size,
            _ => return false,
        },
        _ => return false,
    };
    u64::try_from(offset).is_ok_and(|offset| offset + u64::from(access.ty.bytes()) <= size)
}
