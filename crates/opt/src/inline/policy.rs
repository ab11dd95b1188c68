//! Which calls are worth inlining.
//!
//! A call's *growth* is the callee's size less what the call itself takes, and less what its constant arguments are
//! likely to fold away. The growth allowed rises with the call's frequency and with the programmer's `inline`. Calls
//! are served in the order of their merit, until the caller has grown as much as it may.

use super::callees::{Callee, size_of};
use super::settings;
use super::splice::signatures_match;
use crate::{Context, Level};
use limpide_ir::{Attributes, Call, Function, Global, Inst, InstId, Operand};

/// The growth allowed for an ordinary call, and for one to a function declared `inline`.
const PLAIN_GROWTH: f32 = 10.0;
const HINTED_GROWTH: f32 = 50.0;
/// A call that runs this often for each call of its function is in a loop, and may grow `HOT_FACTOR` times as much.
const HOT_FREQUENCY: f32 = 3.0;
const HOT_FACTOR: f32 = 3.0;
/// Inlining all of so few calls is likely, and then the function itself goes.
const FEW_CALLS: u32 = 3;
/// What a function spends on entry and exit.
const FRAME_SIZE: u32 = 4;
/// What a number or an address that is known saves in the callee.
const CONSTANT_SAVING: u32 = 3;
/// What the address of a local saves, since the local may then live in registers.
const SLOT_SAVING: u32 = 8;
/// A caller may always reach this size, and otherwise double.
const LARGE_FUNCTION: u32 = 2500;
/// A caller's frame may always reach this size, and otherwise grow fourfold. Recursion multiplies it.
const LARGE_FRAME: u64 = 512;
/// Bounds how often the same code is optimized again as it moves up a chain of calls.
const MAX_DEPTH: u32 = 10;

pub struct Site<'a> {
    pub call: InstId,
    pub callee: &'a Callee,
}

/// The calls whose callee is finished and can be inlined.
pub fn candidates<'a>(
    func: &Function,
    cx: &mut Context<'a>,
    wanted: impl Fn(&Global) -> bool,
) -> Vec<Site<'a>> {
    let (module, mut sites) = (cx.module, Vec::new());
    for id in func.all_insts() {
        let Inst::Call(call) = &func[id] else {
            continue;
        };
        let target = call
            .direct_callee()
            .filter(|&id| wanted(&module.globals[id]));
        let Some(callee) = target.and_then(|id| cx.callees.get(id)) else {
            continue;
        };
        match obstacle(call, func, callee, cx) {
            Some(why) => cx.missed(func.loc(id), || {
                format!(
                    "did not inline '{}': {why}",
                    module.name_of(callee.func.global)
                )
            }),
            None => sites.push(Site { call: id, callee }),
        }
    }
    sites
}

pub fn obstacle(
    call: &Call,
    caller: &Function,
    callee: &Callee,
    cx: &Context,
) -> Option<&'static str> {
    let global = &cx.module.globals[callee.func.global];
    let is_forced = global.has(Attributes::ALWAYS_INLINE);
    let allows_unhinted = cx.settings.inline_unhinted && callee.func.settings.inline_unhinted;
    callee.obstacle.or(
        if global.has(Attributes::NEVER_INLINE | Attributes::RETURNS_TWICE) {
            Some("it is marked noinline")
        } else if global.has(Attributes::OPAQUE) && !is_forced {
            Some("it is not to be optimized, or is marked noipa")
        } else if !cx.settings.inline && !is_forced {
            Some("-fno-inline forbids it")
        } else if !is_forced && !allows_unhinted && !global.has(Attributes::INLINE_HINT) {
            Some("only functions declared inline may be")
        } else if cx.module.is_replaceable(callee.func.global) && !is_forced {
            Some("the linker may replace it")
        } else if callee.recursive_calls > 0 && callee.func.global != caller.global {
            Some("it calls itself")
        } else if callee.needs_own_frame && !is_forced {
            Some("it needs a frame of its own")
        } else if !signatures_match(call, caller, &callee.func) {
            Some("the call does not match its parameters")
        } else if is_forced {
            None
        } else {
            settings::obstacle(&cx.settings, &callee.func, &cx.module.settings)
        },
    )
}

enum Verdict {
    /// Whatever the caller's size.
    Always(&'static str),
    /// While the caller has room, with the least `cost` first.
    Worthwhile {
        reason: &'static str,
        cost: f32,
    },
    Refused(&'static str),
}

fn judge(func: &Function, site: &Site, cx: &mut Context) -> Verdict {
    let Site { call: id, callee } = *site;
    let global = &cx.module.globals[callee.func.global];
    if global.has(Attributes::ALWAYS_INLINE) {
        return Verdict::Always("it is marked always_inline");
    }
    if cx.module.globals[func.global].has(Attributes::FLATTEN) {
        return Verdict::Always("its caller is marked flatten");
    }
    if callee.size <= size_of(&func[id]) && callee.frame_bytes == 0 {
        return Verdict::Always("it is no larger than the call");
    }
    if callee.depth >= MAX_DEPTH {
        return Verdict::Refused("it already holds a long chain of inlined calls");
    }
    let (frequencies, block) = (
        cx.frequencies(func),
        func.block_of(id).expect("the call is in a block"),
    );
    if frequencies.is_cold(block) && global.has(Attributes::COLD | Attributes::NO_RETURN) {
        return Verdict::Refused("it is cold");
    }
    let frequency = frequencies.of(block);
    let calls = cx.callees.reference_count(callee.func.global);
    if calls == 1 {
        return Verdict::Worthwhile {
            reason: "this is its only call",
            cost: callee.size as f32 / frequency,
        };
    }
    if calls <= FEW_CALLS && callee.size * (calls - 1) <= size_of(&func[id]) * calls + FRAME_SIZE {
        return Verdict::Worthwhile {
            reason: "its few calls take as much room as its copies",
            cost: 0.0,
        };
    }
    if cx.prefers_size() || frequencies.is_cold(block) {
        return Verdict::Refused("the call is cold or size matters, and the code would grow");
    }
    let mut saving = size_of(&func[id]);
    func[id].for_each_operand(|operand| match operand {
        Operand::Var(_) => {}
        Operand::Slot(..) => saving += SLOT_SAVING,
        _ => saving += CONSTANT_SAVING,
    });
    let growth = (callee.size + CONSTANT_SAVING).saturating_sub(saving) as f32;
    let is_hot = frequency >= HOT_FREQUENCY;
    let allowed = if global.has(Attributes::INLINE_HINT) {
        HINTED_GROWTH
    } else {
        PLAIN_GROWTH
    } * if is_hot { HOT_FACTOR } else { 1.0 }
        * match cx.settings.level {
            Level::O1 => 0.5,
            Level::O3 => 2.5,
            _ => 1.0,
        };
    if growth > allowed {
        return Verdict::Refused("it is too large for how often the call runs");
    }
    let reason = if is_hot {
        "it is small and the call is in a loop"
    } else {
        "it is small"
    };
    Verdict::Worthwhile {
        reason,
        cost: growth / frequency,
    }
}

/// Keeps the sites to inline.
pub fn choose<'a>(func: &Function, sites: Vec<Site<'a>>, cx: &mut Context) -> Vec<Site<'a>> {
    let mut judged: Vec<(Site, Verdict)> = Vec::with_capacity(sites.len());
    for site in sites {
        let verdict = judge(func, &site, cx);
        judged.push((site, verdict));
    }
    let cost = |verdict: &Verdict| {
        if let Verdict::Worthwhile { cost, .. } = *verdict {
            cost
        } else {
            0.0
        }
    };
    judged.sort_by(|one, other| cost(&one.1).total_cmp(&cost(&other.1)));

    let size: u32 = func.all_insts().map(|id| size_of(&func[id])).sum();
    let frame = func
        .slots
        .iter()
        .fold(0u64, |total, slot| total.saturating_add(slot.size));
    let mut size_left = size.max(LARGE_FUNCTION.saturating_sub(size));
    let mut frame_left = frame.saturating_mul(3).max(LARGE_FRAME);
    let (module, mut chosen) = (cx.module, Vec::new());
    for (site, verdict) in judged {
        let Callee {
            size,
            frame_bytes,
            func: ref body,
            ..
        } = *site.callee;
        let decision = match verdict {
            Verdict::Always(reason) => Ok(reason),
            Verdict::Refused(reason) => Err(reason),
            Verdict::Worthwhile { .. } if size > size_left => {
                Err("the caller would grow too large")
            }
            Verdict::Worthwhile { .. } if frame_bytes > frame_left => {
                Err("the caller's frame would grow too large")
            }
            Verdict::Worthwhile { reason, .. } => {
                (size_left, frame_left) = (size_left - size, frame_left - frame_bytes);
                Ok(reason)
            }
        };
        let (at, name) = (func.loc(site.call), || module.name_of(body.global));
        match decision {
            Ok(reason) => {
                cx.done(at, || {
                    format!("inlined '{}' (size {size}): {reason}", name())
                });
                chosen.push(site);
            }
            Err(reason) => cx.missed(at, || {
                format!("did not inline '{}' (size {size}): {reason}", name())
            }),
        }
    }
    chosen
}
