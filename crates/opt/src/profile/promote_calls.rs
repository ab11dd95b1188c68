//! Indirect call promotion: a direct call of the function that a pointer mostly led to in training.
//!
//! ```text
//!                                   if p == @compare goto L1 else L2
//!                               L1: t1 = compare(a, b)
//! r = (*p)(a, b)          →         goto L3
//!                               L2: t2 = (*p)(a, b)
//!                               L3: r = phi(t1, t2)
//! ```
//!
//! The test makes this right whatever the profile says. The gain comes from inlining the new call, so a callee that
//! will not be inlined is left alone. One that is in another unit stays noted in the call, for a later run over the
//! whole program. Takes either form; linear.

use crate::inline::{signatures_match, split_after};
use crate::{Level, Notes, edit};
use limpide_ir::{
    Attributes, Block, Call, CallFlags, Cond, Function, GlobalId, Hint, Inst, InstId, Module,
    Operand, Probability, RemarkKind, Test, Type, Var,
};
use rustc_hash::FxHashMap;

/// Below this, the test would be mispredicted as often as the call was.
const MIN_CHANCE: f64 = 0.6;
/// A function that is longer than this before optimization is seldom inlined.
const MAX_CALLEE_LENGTH: usize = 600;

struct Promotion {
    call: InstId,
    callee: GlobalId,
    chance: Probability,
}

pub fn run(module: &mut Module, notes: &mut Notes) {
    let mut by_identity = FxHashMap::default();
    for (index, func) in module.functions.iter().enumerate() {
        if let Some(profile) = func.profile.filter(|profile| profile.calls > 0) {
            by_identity.insert(profile.identity, index);
        }
    }
    let pointer = module.target.pointer();
    for index in 0..module.functions.len() {
        let func = &module.functions[index];
        let is_for_speed = !matches!(func.settings.level, Level::Og | Level::O1 | Level::Os);
        if func.profile.is_none() || !is_for_speed {
            continue;
        }
        // Going backwards, each instruction moves to a new block at most once.
        for promotion in choose(func, module, &by_identity, notes).iter().rev() {
            promote(&mut module.functions[index], promotion, pointer);
        }
    }
}

fn choose(
    func: &Function,
    module: &Module,
    by_identity: &FxHashMap<u32, usize>,
    notes: &mut Notes,
) -> Vec<Promotion> {
    let mut chosen = Vec::new();
    for id in func.all_insts() {
        if let Inst::Call(call) = &func[id]
            && let Operand::Var(_) = call.callee
            && let Some(likely) = call.likely_callee
            && let Some(&index) = by_identity.get(&likely.identity)
        {
            let callee = &module.functions[index];
            let described = || {
                let percent = 100.0 * likely.chance.fraction();
                let name = module.name_of(callee.global);
                format!("'{name}', which {percent:.0}% of these calls reach")
            };
            let at = func.loc(id);
            if let Some(why) = obstacle(call, likely.chance, func, callee, module) {
                notes.remark(func.global, RemarkKind::Missed, at, || {
                    format!("made no direct call of {}: {why}", described())
                });
                continue;
            }
            notes.remark(func.global, RemarkKind::Done, at, || {
                format!("made a direct call of {}", described())
            });
            chosen.push(Promotion {
                call: id,
                callee: callee.global,
                chance: likely.chance,
            });
        }
    }
    chosen
}

fn obstacle(
    call: &Call,
    chance: Probability,
    caller: &Function,
    callee: &Function,
    module: &Module,
) -> Option<&'static str> {
    // Besides those that are never inlined, those that would be even where their settings do not fit.
    let special = Attributes::NEVER_INLINE
        | Attributes::OPAQUE
        | Attributes::RETURNS_TWICE
        | Attributes::ALWAYS_INLINE;
    let mut diagnostics = module.call_diagnostics.iter();
    if chance.fraction() < MIN_CHANCE {
        Some("that is too few")
    } else if !signatures_match(call, caller, callee) || call.flags.contains(CallFlags::TAIL) {
        Some("the call does not match it")
    } else if module.globals[callee.global].has(special)
        || diagnostics.any(|it| it.function == callee.global)
    {
        Some("its attributes forbid that")
    } else if !caller.settings.inline
        || module.is_replaceable(callee.global)
        || callee.global == caller.global
        || callee.inst_bound() > MAX_CALLEE_LENGTH
    {
        Some("it would not be inlined")
    } else {
        None
    }
}

fn promote(func: &mut Function, promotion: &Promotion, pointer: Type) {
    let id = promotion.call;
    let join = split_after(func, id);
    func.layout.push(join);
    let Inst::Call(mut indirect) = std::mem::replace(&mut func[id], Inst::Unreachable) else {
        unreachable!("only calls are promoted");
    };
    indirect.likely_callee = None;
    let mut direct = indirect.clone();
    direct.callee = Operand::Global(promotion.callee, 0);
    let arms = [edit::add_block(func), edit::add_block(func)];
    func[id] = Inst::Branch {
        test: Test {
            cond: Cond::Eq,
            ty: pointer,
            left: indirect.callee,
            right: direct.callee,
        },
        then: arms[0],
        otherwise: arms[1],
        hint: Hint::Measured(promotion.chance),
    };

    let at = func.position(id);
    let mut calls = [Inst::Call(direct), Inst::Call(indirect)];
    if func.is_ssa {
        for phi in join_results(func, &mut calls, arms) {
            func.prepend(join, phi, at);
        }
    }
    for (arm, call) in arms.into_iter().zip(calls) {
        func.append(arm, call, at);
        func.append(arm, Inst::Jump(join), at);
    }
}

/// Gives each call results of its own, and returns the phis that assign the old ones.
fn join_results(func: &mut Function, calls: &mut [Inst; 2], arms: [Block; 2]) -> Vec<Inst> {
    let mut results: Vec<Var> = Vec::new();
    calls[0].for_each_result(|&var| results.push(var));
    let mut phis = Vec::new();
    for dst in results {
        let mut inputs = Vec::new();
        for (call, arm) in calls.iter_mut().zip(arms) {
            let own = func.new_temp(func.type_of(dst));
            call.for_each_result_mut(|var| {
                if *var == dst {
                    *var = own;
                }
            });
            inputs.push((arm, own.into()));
        }
        phis.push(Inst::Phi { dst, inputs });
    }
    phis
}
