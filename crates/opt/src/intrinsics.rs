//! Expanding the calls of intrinsics whose immediates have become constants.
//!
//! An immediate is part of an instruction, so it must be a constant. As in GCC, it may become one only when its
//! function is inlined or its loop unrolled. Until then, the front end leaves a call:
//!
//! ```text
//! n = 2
//! x = _mm_extract_epi32(v, n)      →      x = builtin vector.extract.i32.2(v)
//! ```
//!
//! The inliner takes every callee that holds such a call, and this pass unrolls the loops in which an immediate
//! varies, whatever their size. A call that is left in the end is an error. Needs SSA; linear, apart from the unrolling.

use crate::loops::{rotate, unroll};
use crate::{Context, clean_cfg, edit, simplify, split_slots};
use limpide_ir::vendor::{self, Definition};
use limpide_ir::{Block, Function, GlobalId, Inst, InstId, Operand};
use rustc_hash::{FxHashMap, FxHashSet};

/// How many loops may enclose each other and be unrolled.
const DEEPEST_NEST: u32 = 3;

/// The intrinsics that one function calls.
type Definitions = FxHashMap<GlobalId, Definition>;

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    if !cx.module.has_postponed_intrinsics {
        return false;
    }
    let mut definitions = Definitions::default();
    for id in func.all_insts() {
        if let Some(callee) = cx.module.postponed_intrinsic(&func[id])
            && !definitions.contains_key(&callee)
            && let Some(definition) = vendor::find(cx.module.target, &cx.module.name_of(callee))
        {
            definitions.insert(callee, definition);
        }
    }
    if definitions.is_empty() {
        return false;
    }
    for _ in 0..=DEEPEST_NEST {
        let are_all_expanded = expand_settled(func, cx, &definitions);
        if are_all_expanded || !unroll_for_immediates(func, cx, &definitions) {
            break;
        }
    }
    true
}

/// The definition and the arguments, if the instruction calls an intrinsic.
fn as_call<'a>(inst: &Inst, known: &'a Definitions) -> Option<(&'a Definition, Vec<Operand>)> {
    let Inst::Call(call) = inst else {
        return None;
    };
    let definition = known.get(&call.direct_callee()?)?;
    let arguments = call.args.iter().map(|arg| arg.value).collect();
    Some((definition, arguments))
}

/// Tells whether no call is left.
fn expand_settled(func: &mut Function, cx: &mut Context, definitions: &Definitions) -> bool {
    let mut are_all_expanded = true;
    for id in func.all_insts().collect::<Vec<InstId>>() {
        let Some((definition, arguments)) = as_call(&func[id], definitions) else {
            continue;
        };
        if !definition.matches_call(&func[id], func)
            || definition.unsettled_immediate(&arguments).is_some()
        {
            are_all_expanded = false;
            continue;
        }
        cx.done(func.loc(id), || {
            format!("expanded '{}': its immediates are known", definition.name)
        });
        let expansion = definition.expand(func, &arguments, cx.options.runner);
        let mut code = expansion.code;
        let mut values = expansion.results.into_iter();
        func[id].for_each_result(|&dst| {
            let value = values.next().expect("each result has a value");
            code.push(Inst::Copy { dst, value });
        });
        for inst in code {
            func.insert_before(id, inst);
        }
        func.remove(id);
    }
    are_all_expanded
}

/// Unrolls the loops that compute an immediate, and folds what that makes constant. Tells whether there were any.
fn unroll_for_immediates(func: &mut Function, cx: &mut Context, definitions: &Definitions) -> bool {
    let is_needed =
        |func: &Function, blocks: &[Block]| computes_immediate(func, blocks, definitions);
    let loops = cx.loops(func);
    if !loops.all().any(|id| is_needed(func, loops.blocks(id))) {
        return false;
    }
    drop(loops);
    rotate::run(func, cx);
    fold(func, cx);
    let has_unrolled = unroll::unroll_chosen(func, cx, is_needed);
    fold(func, cx);
    // An immediate may come from a local array, whose indices are now constants.
    if split_slots::run(func, cx) {
        fold(func, cx);
    }
    has_unrolled
}

fn fold(func: &mut Function, cx: &mut Context) {
    edit::remove_unreachable(func, cx);
    simplify::run_with_numbering(func, cx);
    clean_cfg::run(func, cx);
}

fn computes_immediate(func: &Function, blocks: &[Block], definitions: &Definitions) -> bool {
    let code = || blocks.iter().flat_map(|&block| func.insts(block));
    let mut computed = FxHashSet::default();
    for id in code() {
        func[id].for_each_result(|&var| {
            computed.insert(Operand::Var(var));
        });
    }
    let mut calls = code().filter_map(|id| as_call(&func[id], definitions));
    calls.any(|(definition, arguments)| {
        let unsettled = definition.unsettled_immediate(&arguments);
        unsettled.is_some_and(|immediate| computed.contains(&immediate.argument))
    })
}
