//! Inlining.
//!
//! Callees are optimized before their callers, so a decision rests on the callee's real size, and what is copied is
//! already clean. Takes either form. The cost is linear in the code copied, which `policy` bounds.

mod callees;
mod policy;
mod settings;
mod splice;
mod unwinding;

use crate::{Context, edit, scopes, ssa};
use callees::Callee;
pub(crate) use callees::{Callees, size_of};
use limpide_ir::{Attributes, Function, Global, Inst, InstId, Linkage, PassMode, Scope};
use policy::Site;
use rustc_hash::FxHashMap;
use std::borrow::Cow;
pub(crate) use unwinding::lets_exceptions_out;

/// The largest function that is inlined into itself, how large it may become, and how many levels deep.
const MAX_RECURSIVE_SIZE: u32 = 32;
const MAX_UNFOLDED_SIZE: u32 = 100;
const MAX_LEVELS: u32 = 3;

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    let sites = policy::candidates(func, cx, |_| true);
    if sites.is_empty() {
        return false;
    }
    let sites = policy::choose(func, sites, cx);
    inline_all(func, &sites, cx)
}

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

/// Each level of recursion that is inlined saves its calls, and those for the base case most of all.
pub fn run_on_recursion(func: &mut Function, cx: &mut Context) -> bool {
    let own_calls = |func: &Function| -> Vec<InstId> {
        func.all_insts()
            .filter(|&id| matches!(&func[id], Inst::Call(call) if call.direct_callee() == Some(func.global)))
            .collect()
    };
    if func.layout.len() > MAX_RECURSIVE_SIZE as usize
        || cx.prefers_size()
        || own_calls(func).is_empty()
    {
        return false;
    }
    func.compact();
    cx.flow_changed();
    let callee = Callee::new(func.clone(), 0);
    let mut size = callee.size;
    for _ in
        (0..MAX_LEVELS).take_while(|_| callee.size <= MAX_RECURSIVE_SIZE && callee.frame_bytes == 0)
    {
        let is_possible = |&id: &InstId| matches!(&func[id], Inst::Call(call) if policy::obstacle(call, func, &callee, cx).is_none());
        let sites: Vec<Site> = own_calls(func)
            .into_iter()
            .filter(is_possible)
            .map(|call| Site {
                call,
                callee: &callee,
            })
            .collect();
        size += callee.size * sites.len() as u32;
        if size > MAX_UNFOLDED_SIZE {
            break;
        }
        sites.iter().for_each(|site| {
            cx.done(func.loc(site.call), || {
                "inlined one level of recursion".into()
            })
        });
        inline_all(func, &sites, cx);
    }
    true
}

/// Tells the scope that a call is made in, if that does not depend on the path to it.
fn scopes_of_calls(
    func: &Function,
    sites: &[Site],
    cx: &mut Context,
) -> impl Fn(InstId) -> Option<Scope> + use<> {
    let is_flat = func.scopes.count() == 1;
    let has_slots = |site: &Site| {
        site.callee.frame_bytes > 0
            || site
                .callee
                .func
                .params
                .iter()
                .any(|it| it.pass != PassMode::Scalar)
    };
    let mut found = FxHashMap::default();
    if !is_flat && sites.iter().any(has_slots) {
        scopes::for_each_inst(func, &cx.cfg(func), |id, scope| {
            if let (Inst::Call(_), Some(scope)) = (&func[id], scope) {
                found.insert(id, scope);
            }
        });
    }
    move |call| {
        if is_flat {
            Some(Scope::OUTERMOST)
        } else {
            found.get(&call).copied()
        }
    }
}

fn inline_all(func: &mut Function, sites: &[Site], cx: &mut Context) -> bool {
    if sites.is_empty() {
        return false;
    }
    func.reserve(sites.iter().map(|site| site.callee.func.inst_bound()).sum());
    let by_call: FxHashMap<InstId, &Site> = sites.iter().map(|site| (site.call, site)).collect();
    let scope_of = scopes_of_calls(func, sites, cx);
    // Going backwards, each instruction moves to a new block at most once.
    let mut layout = Vec::with_capacity(func.layout.len());
    for block in std::mem::take(&mut func.layout).into_iter().rev() {
        let mut next = func.last(block);
        while let Some(id) = next {
            next = func.previous(id);
            if let Some(site) = by_call.get(&id) {
                let mut body = Cow::Borrowed(&site.callee.func);
                if body.is_ssa && !func.is_ssa {
                    ssa::remove_phis(body.to_mut());
                }
                if let Inst::Call(call) = &mut func[id]
                    && let Some(exception) = call.exception.take()
                {
                    call.results.push(exception);
                    unwinding::return_exceptions(body.to_mut(), cx.module);
                }
                splice::splice(func, id, &body, scope_of(id), &mut layout);
            }
        }
        layout.push(block);
    }
    layout.reverse();
    func.layout = layout;
    cx.flow_changed();
    for callee in sites.iter().map(|site| site.callee) {
        cx.inlined_depth = cx.inlined_depth.max(callee.depth + 1);
        settings::inherit(
            &mut func.settings,
            &callee.func.settings,
            &cx.module.settings,
        );
    }
    cx.settings = func.settings;
    edit::remove_unreachable(func, cx);
    if func.is_ssa && sites.iter().any(|site| !site.callee.func.is_ssa) {
        ssa::rename(func, cx);
    }
    true
}
