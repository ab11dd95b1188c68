//! Inlining: replacing a call by a copy of the callee.
//!
//! ```text
//! function twice(x)
//!     return x + x                  x = a
//!                             →     t = x + x
//! y = twice(a)                      y = t
//! ```
//!
//! The work goes bottom-up through the call graph: callees are optimized before their callers. So a
//! decision rests on the callee's real size, and what is copied is already clean. [`policy`] chooses
//! the calls, and [`splice`] makes the copies. Takes either form. The cost is linear in the code
//! copied, which the policy bounds.

mod callees;
mod policy;
mod records;
mod settings;
mod splice;
mod unwinding;

use crate::{Context, edit, scopes, ssa};
use callees::FinishedFunction;
pub(crate) use callees::{Callees, size_of};
use limpide_ir::{
    Attributes, Call, Function, Global, Inst, InstId, Linkage, Module, PassMode, Scope,
};
use policy::InlineSite;
use rustc_hash::FxHashMap;
pub(crate) use splice::{signatures_match, split_after};
use std::borrow::Cow;
pub(crate) use unwinding::lets_exceptions_out;

/// The largest function that is inlined into itself, how large it may become, and how many levels deep.
const MAX_RECURSIVE_SIZE: u32 = 32;
const MAX_UNFOLDED_SIZE: u32 = 100;
const MAX_LEVELS: u32 = 3;

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    let candidates = policy::candidates(func, cx, |_| true);
    if candidates.is_empty() {
        return false;
    }
    let chosen = policy::choose(func, candidates, cx);
    inline_all(func, &chosen, cx)
}

/// Inlines the calls that could not be made, because the callee has a body but no symbol.
pub fn run_required(func: &mut Function, cx: &mut Context) -> bool {
    let has_no_symbol = |global: &Global| {
        global.linkage == Linkage::InlineOnly && global.has(Attributes::ALWAYS_INLINE)
    };
    let sites = policy::candidates(func, cx, has_no_symbol);
    for site in &sites {
        let name = cx.module.name_of(site.callee.func.global);
        cx.done(func.loc(site.call), || {
            format!("inlined '{name}': it has no symbol to call")
        });
    }
    inline_all(func, &sites, cx)
}

/// Inlines a small recursive function into itself. Each level that is inlined saves its calls, and
/// those for the base case most of all.
pub fn run_on_recursion(func: &mut Function, cx: &mut Context) -> bool {
    let is_plainly_large = func.layout.len() > MAX_RECURSIVE_SIZE as usize;
    if is_plainly_large || cx.prefers_size() || calls_to_itself(func).next().is_none() {
        return false;
    }
    edit::renumber(func, cx);
    let original = FinishedFunction::new(func.clone(), 0);
    if original.size > MAX_RECURSIVE_SIZE || original.frame_bytes > 0 {
        return true;
    }
    let mut size = original.size;
    for _ in 0..MAX_LEVELS {
        let mut sites = Vec::new();
        for (id, call) in calls_to_itself(func) {
            if policy::obstacle(call, func, &original, cx).is_none() {
                sites.push(InlineSite {
                    call: id,
                    callee: &original,
                });
            }
        }
        size += original.size * sites.len() as u32;
        if size > MAX_UNFOLDED_SIZE {
            break;
        }
        for site in &sites {
            cx.done(func.loc(site.call), || {
                "inlined one level of recursion".into()
            });
        }
        inline_all(func, &sites, cx);
    }
    true
}

fn calls_to_itself(func: &Function) -> impl Iterator<Item = (InstId, &Call)> {
    func.all_insts().filter_map(|id| match &func[id] {
        Inst::Call(call) if call.direct_callee() == Some(func.global) => Some((id, &**call)),
        _ => None,
    })
}

/// The scope that each call is made in, where that matters and does not depend on the path to it.
fn scopes_of_calls(
    func: &Function,
    sites: &[InlineSite],
    cx: &mut Context,
) -> FxHashMap<InstId, Scope> {
    let brings_slots = |site: &InlineSite| {
        let params = &site.callee.func.params;
        site.callee.frame_bytes > 0 || params.iter().any(|param| param.pass != PassMode::Scalar)
    };
    let mut found = FxHashMap::default();
    if func.scopes.count() > 1 && sites.iter().any(brings_slots) {
        scopes::for_each_inst(func, &cx.cfg(func), |id, scope| {
            if let (Inst::Call(_), Some(scope)) = (&func[id], scope) {
                found.insert(id, scope);
            }
        });
    }
    found
}

fn inline_all(func: &mut Function, sites: &[InlineSite], cx: &mut Context) -> bool {
    if sites.is_empty() {
        return false;
    }
    func.reserve(sites.iter().map(|site| site.callee.func.inst_bound()).sum());
    let by_call: FxHashMap<InstId, &InlineSite> =
        sites.iter().map(|site| (site.call, site)).collect();
    let had_one_scope = func.scopes.count() == 1;
    let scopes = scopes_of_calls(func, sites, cx);

    // What follows a call moves to a new block. Going backwards, each instruction moves at most once.
    let mut reversed_layout = Vec::with_capacity(func.layout.len());
    let old_layout = std::mem::take(&mut func.layout);
    for block in old_layout.into_iter().rev() {
        let mut next = func.last(block);
        while let Some(id) = next {
            next = func.previous(id);
            let Some(site) = by_call.get(&id) else {
                continue;
            };
            let around = if had_one_scope {
                Some(Scope::OUTERMOST)
            } else {
                scopes.get(&id).copied()
            };
            let body = fit_to_call(func, site, cx.module);
            splice::splice(func, id, &body, around, &mut reversed_layout);
        }
        reversed_layout.push(block);
    }
    reversed_layout.reverse();
    func.layout = reversed_layout;
    cx.flow_changed();

    for InlineSite { callee, .. } in sites {
        cx.inlined_depth = cx.inlined_depth.max(callee.depth + 1);
        settings::inherit(&mut func.settings, &callee.func, &cx.module.settings);
    }
    cx.settings = func.settings;
    edit::remove_never_run(func, cx);
    if func.is_ssa && sites.iter().any(|site| !site.callee.func.is_ssa) {
        ssa::rename(func, cx);
    }
    true
}

/// The callee's body, without phis if the caller has none. If unwinding stops at the call, then the
/// exception becomes an ordinary result of both the call and the body.
fn fit_to_call<'a>(
    func: &mut Function,
    site: &InlineSite<'a>,
    module: &Module,
) -> Cow<'a, Function> {
    let mut body = Cow::Borrowed(&site.callee.func);
    if body.is_ssa && !func.is_ssa {
        ssa::remove_phis(body.to_mut());
    }
    let Inst::Call(call) = &mut func[site.call] else {
        unreachable!("a site is a call");
    };
    if let Some(exception) = call.exception.take() {
        call.results.push(exception);
        unwinding::return_exceptions(body.to_mut(), module);
    }
    body
}
