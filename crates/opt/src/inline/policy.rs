//! Which calls are worth inlining.
//!
//! A call's *growth* is the callee's size less what the call itself takes, and less what its constant arguments are
//! likely to fold away. The growth allowed rises with the call's frequency and with the programmer's `inline`. Calls
//! are served in the order of their merit, until the caller has grown as much as it may.
//!
//! With a profile, the growth allowed rises with the call's count instead, and a call that never ran may cause none.

use super::callees::{FinishedFunction, FrameUse, frame_bytes, size_of};
use super::settings;
use super::splice::signatures_match;
use crate::{Context, Level};
use limpide_analysis::{Cfg, Dominators, Frequencies, Heat, Loops};
use limpide_ir::{Attributes, Call, Function, Global, Inst, InstId, Module, Operand};

/// The growth allowed for an ordinary call, and for one to a function declared `inline`.
const PLAIN_GROWTH: f32 = 10.0;
const HINTED_GROWTH: f32 = 50.0;
/// A call that runs this often for each call of its function is in a loop, and may grow `HOT_FACTOR` times as much.
const HOT_FREQUENCY: f32 = 3.0;
const HOT_FACTOR: f32 = 3.0;
/// The growth allowed for a call that a profile shows to be just hot. It rises with the square root of the count.
const MEASURED_GROWTH: f32 = 40.0;
const MAX_MEASURED_GROWTH: f32 = 400.0;
/// A callee that executes more instructions than this in a call gets none of that growth: inlining would save little,
/// and its loops would compete for the caller's registers.
const LONG_CALL: f32 = 200.0;
/// A hot function is kept clear of the callees that it needs in less than this share of its calls.
const RARE_FREQUENCY: f32 = 0.05;
/// No vector register survives a call, so a call among vector code saves and reloads them all. A hot callee of which
/// one part in `VECTOR_SHARE` computes vectors may grow `VECTOR_FACTOR` times as much again.
const VECTOR_SHARE: u32 = 4;
const VECTOR_FACTOR: f32 = 2.5;
/// A function with so few calls is likely to be inlined at all of them, and then removed.
const FEW_CALLS: u32 = 3;
/// Past so many calls, those outside loops share the growth that this many would be allowed.
const MANY_CALLS: u32 = 50;
/// A function of this size that many call is kept clear of a large callee which it needs only at times. Its quick path
/// can then be inlined.
const SMALL_WRAPPER: u32 = 16;
const LARGE_SLOW_PATH: u32 = 40;
const SLOW_PATH_FREQUENCY: f32 = 0.6;
/// What a function spends on entry and exit.
const FRAME_SIZE: u32 = 4;
/// What a number or an address that is known saves in the callee.
const CONSTANT_SAVING: u32 = 3;
/// What the address of a local saves, since the local may then live in registers.
const SLOT_SAVING: u32 = 8;
/// A caller may always reach this size, and otherwise double.
const LARGE_FUNCTION: u32 = 2500;
/// A caller's frame may always reach this size, and otherwise grow fourfold.
const LARGE_FRAME: u64 = 512;
/// The same under `-fconserve-stack`.
const LARGE_CONSERVED_FRAME: u64 = 100;
/// Recursion multiplies a frame. So a recursive caller takes in no callee with a frame larger than
/// both this and its own.
const SMALL_FRAME: u64 = 64;
/// The largest callee that is trusted to fold away, once it learns that its arguments are constants.
const MAX_FOLDING_SIZE: u32 = 120;
/// Bounds how often the same code is optimized again as it moves up a chain of calls.
const MAX_DEPTH: u32 = 10;

pub struct InlineSite<'a> {
    pub call: InstId,
    pub callee: &'a FinishedFunction,
}

/// The calls whose callee is finished and can be inlined.
pub fn candidates<'a>(
    func: &Function,
    cx: &mut Context<'a>,
    wanted: impl Fn(&Global) -> bool,
) -> Vec<InlineSite<'a>> {
    let module = cx.module;
    let mut sites = Vec::new();
    for id in func.all_insts() {
        if let Inst::Call(call) = &func[id]
            && let Some(target) = call.direct_callee()
            && wanted(&module.globals[target])
            && let Some(callee) = cx.callees.get(target)
        {
            match obstacle(call, func, callee, cx) {
                Some(why) => cx.missed(func.loc(id), || {
                    format!("did not inline '{}': {why}", module.name_of(target))
                }),
                None => sites.push(InlineSite { call: id, callee }),
            }
        }
    }
    sites
}

/// Why a call cannot be inlined, however much that would gain.
pub fn obstacle(
    call: &Call,
    caller: &Function,
    callee: &FinishedFunction,
    cx: &Context,
) -> Option<&'static str> {
    let global = &cx.module.globals[callee.func.global];
    let is_forced = global.has(Attributes::ALWAYS_INLINE);
    let allows_unhinted = cx.settings.inline_unhinted && callee.func.settings.inline_unhinted;
    let needs_own_frame = match callee.frame_use {
        FrameUse::Ordinary => false,
        // Whoever declares such a function `inline` means the depth of its caller.
        FrameUse::MeasuresDepth => !global.has(Attributes::INLINE_HINT),
        FrameUse::Own => true,
    };
    if callee.obstacle.is_some() {
        callee.obstacle
    } else if global.has(Attributes::NEVER_INLINE | Attributes::RETURNS_TWICE) {
        Some("it is marked noinline")
    } else if !is_forced && global.has(Attributes::OPAQUE) {
        Some("it is not to be optimized, or is marked noipa")
    } else if !is_forced && !cx.settings.inline {
        Some("-fno-inline forbids it")
    } else if !is_forced && !allows_unhinted && !global.has(Attributes::INLINE_HINT) {
        Some("only functions declared inline may be")
    } else if !is_forced && cx.module.is_replaceable(callee.func.global) {
        Some("the linker may replace it")
    } else if callee.calls_itself && callee.func.global != caller.global {
        Some("it calls itself")
    } else if !is_forced && needs_own_frame {
        Some("it needs a frame of its own")
    } else if !signatures_match(call, caller, &callee.func) {
        Some("the call does not match its parameters")
    } else if settings::endangers_fixed_register(&cx.settings, &callee.func) {
        Some("its assembly may change a register that the caller keeps fixed")
    } else if is_forced {
        None
    } else {
        settings::obstacle(&cx.settings, &callee.func, &cx.module.settings)
    }
}

enum InlineVerdict {
    /// Whatever the caller's size.
    Always(&'static str),
    /// While the caller has room, with the least `cost` first.
    Worthwhile {
        reason: &'static str,
        cost: f32,
    },
    Refused(&'static str),
}

impl InlineVerdict {
    fn cost(&self) -> f32 {
        match *self {
            InlineVerdict::Worthwhile { cost, .. } => cost,
            InlineVerdict::Always(_) | InlineVerdict::Refused(_) => 0.0,
        }
    }
}

/// Judges one call on its own, without regard to the caller's size.
fn judge(func: &Function, own_size: u32, site: &InlineSite, cx: &mut Context) -> InlineVerdict {
    let InlineSite { call: id, callee } = *site;
    let global = &cx.module.globals[callee.func.global];
    if global.has(Attributes::ALWAYS_INLINE) {
        return InlineVerdict::Always("it is marked always_inline");
    }
    if passes_on_immediate(&callee.func, cx.module) {
        return InlineVerdict::Always("an intrinsic in it needs a constant");
    }
    if callee.has_obligation {
        return InlineVerdict::Always("it cannot be compiled without knowing its arguments");
    }
    if answers_question(&func[id], callee) {
        return InlineVerdict::Always("its constant arguments decide most of it");
    }
    if cx.module.globals[func.global].has(Attributes::FLATTEN) {
        return InlineVerdict::Always("its caller is marked flatten");
    }
    if callee.size <= size_of(&func[id]) && callee.frame_bytes == 0 {
        return InlineVerdict::Always("it is no larger than the call");
    }
    if callee.depth >= MAX_DEPTH {
        return InlineVerdict::Refused("it already holds a long chain of inlined calls");
    }
    let frequencies = cx.frequencies(func);
    let block = func.block_of(id).expect("the call is in a block");
    if frequencies.is_cold(block) && global.has(Attributes::COLD | Attributes::NO_RETURN) {
        return InlineVerdict::Refused("it is cold");
    }
    let frequency = frequencies.of(block);
    let heat = frequencies.heat(block);
    let is_rare = matches!(heat, Heat::NeverRun | Heat::Lukewarm) && frequency < RARE_FREQUENCY;
    let is_in_hot_function = cx.module.globals[func.global].has(Attributes::OFTEN_RUN);
    if is_rare && is_in_hot_function && growth(&func[id], callee) > PLAIN_GROWTH {
        return InlineVerdict::Refused("the call is rare, and its caller is hot");
    }
    let calls = cx.callees.call_count(callee.func.global, func.global);
    let is_small_and_shared =
        own_size <= SMALL_WRAPPER && cx.callees.reference_count(func.global) > FEW_CALLS;
    let is_slow_path = frequency <= SLOW_PATH_FREQUENCY && callee.size >= LARGE_SLOW_PATH;
    if is_small_and_shared && is_slow_path && !cx.prefers_size() {
        return InlineVerdict::Refused(
            "its caller is small enough to be inlined, but only without it",
        );
    }
    if calls == 1 {
        return InlineVerdict::Worthwhile {
            reason: "this is its only call",
            cost: callee.size as f32 / frequency,
        };
    }
    if calls <= FEW_CALLS && callee.size * (calls - 1) <= size_of(&func[id]) * calls + FRAME_SIZE {
        return InlineVerdict::Worthwhile {
            reason: "its few calls take as much room as its copies",
            cost: 0.0,
        };
    }
    if cx.prefers_size() || frequencies.is_cold(block) {
        return InlineVerdict::Refused("the call is cold or size matters, and the code would grow");
    }
    let growth = growth(&func[id], callee);
    let is_hot = match heat {
        Heat::Unknown => frequency >= HOT_FREQUENCY,
        Heat::NeverRun | Heat::Lukewarm => false,
        Heat::Hot => true,
    };
    let mut allowed = if global.has(Attributes::INLINE_HINT) {
        HINTED_GROWTH
    } else {
        PLAIN_GROWTH
    };
    if is_hot {
        allowed *= HOT_FACTOR;
    }
    // Of very many calls outside loops, few matter.
    if calls > MANY_CALLS && heat == Heat::Unknown && cx.loops(func).of(block).is_none() {
        allowed *= MANY_CALLS as f32 / calls as f32;
    }
    if is_hot && callee.vector_size * VECTOR_SHARE >= callee.size {
        allowed *= VECTOR_FACTOR;
    }
    allowed *= match cx.settings.level {
        Level::O1 => 0.5,
        Level::O3 => 2.5,
        Level::O0 | Level::Og | Level::O2 | Level::Os => 1.0,
    };
    if let (Heat::Hot, Some(profile)) = (heat, func.profile) {
        let hotness = profile.calls as f32 * frequency / profile.hot_count as f32;
        let by_count = (MEASURED_GROWTH * hotness.sqrt()).min(MAX_MEASURED_GROWTH);
        let needs_count = allowed < growth && growth <= by_count;
        if needs_count && work_per_call(&callee.func, cx.module) > LONG_CALL {
            return InlineVerdict::Refused("it runs for so long that the call costs little");
        }
        allowed = allowed.max(by_count);
    }
    if growth > allowed {
        return InlineVerdict::Refused("it is too large for how often the call runs");
    }
    let reason = if heat == Heat::Hot {
        "the profile shows the call to be hot"
    } else if is_hot {
        "it is small and the call is in a loop"
    } else {
        "it is small"
    };
    InlineVerdict::Worthwhile {
        reason,
        cost: growth / frequency,
    }
}

/// Whether a call passes numbers for all that its callee asks about. Most of such a callee is there to be folded away.
fn answers_question(call: &Inst, callee: &FinishedFunction) -> bool {
    let Inst::Call(call) = call else {
        unreachable!("a site is a call");
    };
    let asked = &callee.asked_parameters;
    let mut answers = call
        .args
        .iter()
        .zip(asked)
        .filter(|&(_, &is_asked)| is_asked);
    asked.contains(&true)
        && callee.size <= MAX_FOLDING_SIZE
        && answers.all(|(arg, _)| arg.value.as_int().is_some())
}

/// Whether a function calls an intrinsic with an immediate that only its own callers can make a constant.
fn passes_on_immediate(func: &Function, module: &Module) -> bool {
    let is_postponed = |id| module.postponed_intrinsic(&func[id]).is_some();
    module.has_postponed_intrinsics && func.all_insts().any(is_postponed)
}

/// About how many instructions one call of a function executes, apart from those of its own callees.
fn work_per_call(func: &Function, module: &Module) -> f32 {
    let cfg = Cfg::new(func);
    let loops = Loops::new(&cfg, &Dominators::new(&cfg));
    let mut frequencies = Frequencies::default();
    frequencies.compute(func, module, &cfg, &loops);
    let mut work = 0.0;
    for &block in cfg.reverse_postorder() {
        let size: u32 = func.insts(block).map(|id| size_of(&func[id])).sum();
        work += size as f32 * frequencies.of(block);
    }
    work
}

/// By how many instructions the caller is likely to grow.
fn growth(call: &Inst, callee: &FinishedFunction) -> f32 {
    let mut saving = size_of(call);
    call.for_each_operand(|operand| match operand {
        Operand::Var(_) => {}
        Operand::Slot(..) => saving += SLOT_SAVING,
        _ => saving += CONSTANT_SAVING,
    });
    // The callee's own address was counted as a constant argument, and saves nothing.
    saving -= CONSTANT_SAVING;
    callee.size.saturating_sub(saving) as f32
}

/// How much more a caller may take in.
struct CallerBudget {
    size: u32,
    frame_bytes: u64,
    /// The most for any one callee. Callees share their room, so the largest is what counts.
    largest_frame: u64,
}

impl CallerBudget {
    fn of(func: &Function, size: u32, cx: &Context) -> CallerBudget {
        let frame = frame_bytes(func);
        let large_frame = match cx.settings.conserves_stack {
            true => LARGE_CONSERVED_FRAME,
            false => LARGE_FRAME,
        };
        CallerBudget {
            size: size.max(LARGE_FUNCTION.saturating_sub(size)),
            frame_bytes: frame.saturating_mul(3).max(large_frame),
            largest_frame: if cx.callees.is_recursive(func.global) {
                frame.max(SMALL_FRAME)
            } else {
                u64::MAX
            },
        }
    }

    /// Pays for a callee, or says why it cannot.
    fn spend(&mut self, callee: &FinishedFunction) -> Result<(), &'static str> {
        if callee.size > self.size {
            return Err("the caller would grow too large");
        }
        if callee.frame_bytes > self.frame_bytes {
            return Err("the caller's frame would grow too large");
        }
        if callee.frame_bytes > self.largest_frame {
            return Err("the caller is recursive, and its frame would grow");
        }
        self.size -= callee.size;
        self.frame_bytes -= callee.frame_bytes;
        Ok(())
    }
}

/// Keeps the sites to inline.
pub fn choose<'a>(
    func: &Function,
    sites: Vec<InlineSite<'a>>,
    cx: &mut Context,
) -> Vec<InlineSite<'a>> {
    let own_size = func.all_insts().map(|id| size_of(&func[id])).sum();
    let mut judged = Vec::with_capacity(sites.len());
    for site in sites {
        let verdict = judge(func, own_size, &site, cx);
        judged.push((site, verdict));
    }
    judged.sort_by(|(_, one), (_, other)| one.cost().total_cmp(&other.cost()));

    let module = cx.module;
    let mut budget = CallerBudget::of(func, own_size, cx);
    let mut chosen = Vec::new();
    for (site, verdict) in judged {
        let callee = site.callee;
        let decision = match verdict {
            InlineVerdict::Always(reason) => Ok(reason),
            InlineVerdict::Refused(reason) => Err(reason),
            InlineVerdict::Worthwhile { reason, .. } => budget.spend(callee).map(|()| reason),
        };
        let at = func.loc(site.call);
        let described = || {
            format!(
                "'{}' (size {})",
                module.name_of(callee.func.global),
                callee.size
            )
        };
        match decision {
            Ok(reason) => {
                cx.done(at, || format!("inlined {}: {reason}", described()));
                chosen.push(site);
            }
            Err(reason) => cx.missed(at, || format!("did not inline {}: {reason}", described())),
        }
    }
    chosen
}
