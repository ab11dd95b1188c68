//! The final answers to `__builtin_constant_p` and `__builtin_object_size`.
//!
//! Other passes may show that a value is constant, or where a pointer leads. Here each pointer is traced back to its
//! objects ([`graph`]), and its size is bounded by constants ([`ranges`]) or computed beside it ([`dynamic`]):
//!
//!     p = malloc(n)                         p = malloc(n)
//!     q = p + 4                       →     q = p + 4
//!     s = dynamic_object_size(q)            s = 4 <= n ? n - 4 : 0
//!
//! Whatever is still unknown gets the answer that is always safe. Takes either form, but traces only
//! SSA; linear, but for
//! [`obligations`].

mod dynamic;
mod graph;
mod ranges;

use crate::{Context, dce, edit, folding, obligations, simplify, ssa};
use graph::{MeasuredIn, PointerGraph};
use limpide_analysis::Definitions;
use limpide_ir::{Function, Inst, InstId, Intrinsic, IntrinsicCall, Level, Module, Operand};
use rustc_hash::FxHashSet;

/// How many instructions deep an operand of `__builtin_constant_p` is evaluated.
const DEEPEST_EVALUATED: u32 = 6;

/// A question about the size of an object.
#[derive(Clone, Copy)]
struct SizeQuery {
    id: InstId,
    pointer: Operand,
    /// The builtin's second argument: bit 0 asks about the member, and bit 1 for a lower bound.
    kind: u8,
    is_dynamic: bool,
}

impl SizeQuery {
    fn asks_for_member(self) -> bool {
        self.kind & 1 != 0
    }

    fn asks_for_upper_bound(self) -> bool {
        self.kind < 2
    }

    fn safe_answer(self) -> Operand {
        Operand::Int(if self.asks_for_upper_bound() { -1 } else { 0 })
    }
}

/// The queries of a function, and the intrinsics that give sizes for them.
#[derive(Default)]
struct Sites {
    sizes: Vec<SizeQuery>,
    constants: Vec<InstId>,
    /// The `Member` and `Object` intrinsics.
    bounds: Vec<InstId>,
}

impl Sites {
    fn of(func: &Function) -> Sites {
        let mut sites = Sites::default();
        for &block in &func.layout {
            for id in func.insts(block) {
                let Inst::Intrinsic(call) = &func[id] else {
                    continue;
                };
                match call.op {
                    Intrinsic::ObjectSize { kind, dynamic } => {
                        sites.sizes.push(SizeQuery {
                            id,
                            pointer: call.args[0],
                            kind,
                            is_dynamic: dynamic,
                        });
                    }
                    Intrinsic::IsConstant(_) => sites.constants.push(id),
                    Intrinsic::Member | Intrinsic::Object => sites.bounds.push(id),
                    _ => {}
                }
            }
        }
        sites
    }
}

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    let mut sites = Sites::of(func);
    // `_FORTIFY_SOURCE` protects an unoptimized function like the rest of its unit. So that its
    // pointers can be traced, it takes SSA form for a moment.
    let is_exception = cx.settings.level == Level::O0 && cx.module.settings.level != Level::O0;
    let has_questions = !sites.sizes.is_empty() || !sites.constants.is_empty();
    let borrows_ssa = is_exception && !func.is_ssa && has_questions;
    if borrows_ssa {
        ssa::enter(func, cx);
        sites = Sites::of(func);
    }
    answer_sizes(func, cx, &sites.sizes);
    for &id in &sites.bounds {
        erase_bound(func, cx, id);
    }
    // These come last. The C library asks whether a length is known to fit a size, which has only
    // just become a constant.
    let is_optimized = func.is_ssa && !is_exception;
    if is_optimized && !sites.sizes.is_empty() && !sites.constants.is_empty() {
        edit::remove_unreachable(func, cx);
        simplify::run(func, cx);
        sites.constants = Sites::of(func).constants;
    }
    let had_obligations = is_optimized && obligations::fulfil(func, cx);
    if had_obligations {
        sites.constants = Sites::of(func).constants;
    }
    answer_constants(func, cx, &sites.constants);
    // What only a question needed must not be taken for code that the program runs.
    if is_optimized && has_questions {
        edit::remove_unreachable(func, cx);
        dce::run(func, cx);
    }
    if borrows_ssa {
        ssa::remove_phis(func);
    }
    had_obligations || has_questions || !sites.bounds.is_empty()
}

fn answer_sizes(func: &mut Function, cx: &mut Context, queries: &[SizeQuery]) {
    let mut sizes = Vec::new();
    if func.is_ssa && !queries.is_empty() {
        sizes = traced_sizes(func, cx, queries);
    } else {
        for query in queries {
            let known = known_answer(intrinsic(func, query.id), func, cx.module);
            sizes.push(known.unwrap_or(query.safe_answer()));
        }
    }
    for (query, size) in queries.iter().zip(sizes) {
        answer(func, cx, query.id, size);
    }
}

fn answer_constants(func: &mut Function, cx: &mut Context, queries: &[InstId]) {
    if queries.is_empty() {
        return;
    }
    let definitions = func.is_ssa.then(|| Definitions::new(func));
    for &id in queries {
        let mut value = intrinsic(func, id).args[0];
        if let Some(definitions) = &definitions {
            value = evaluated(func, definitions, value, DEEPEST_EVALUATED);
        }
        let is_constant = value.bits().is_some();
        answer(func, cx, id, Operand::Int(is_constant.into()));
    }
}

/// Erases the bounds that no query of this function needs, since they hide addresses from the other
/// passes. Those on a result stay, for the queries of callers.
pub fn drop_bounds(func: &mut Function, cx: &mut Context) -> bool {
    let sites = Sites::of(func);
    if sites.bounds.is_empty() {
        return false;
    }
    let definitions = Definitions::new(func);
    let mut graph = PointerGraph::new(func, cx.module, &definitions);
    for query in &sites.sizes {
        graph.trace(query.pointer, MeasuredIn::Object);
        if query.asks_for_member() {
            graph.trace(query.pointer, MeasuredIn::Member);
        }
    }
    for &block in &func.layout {
        if let Inst::Return(values) = &func[func.terminator(block)]
            && let [result] = values[..]
        {
            graph.trace(result, MeasuredIn::Member);
        }
    }
    let needed: FxHashSet<InstId> = graph.bounds_in_use.into_iter().collect();
    let mut changed = false;
    for id in sites.bounds {
        if !needed.contains(&id) {
            erase_bound(func, cx, id);
            changed = true;
        }
    }
    changed
}

/// The answer to a query, if no later pass could improve on it.
pub fn known_answer(call: &IntrinsicCall, func: &Function, module: &Module) -> Option<Operand> {
    match call.op {
        Intrinsic::IsConstant(_) => call.args[0].bits().map(|_| Operand::Int(1)),
        Intrinsic::ObjectSize { .. } => {
            let (size, offset) = graph::named_object(func, module, call.args[0])?;
            let rest = u64::try_from(offset).map_or(0, |offset| size.saturating_sub(offset));
            Some(Operand::int(module.target.pointer(), rest as i64))
        }
        _ => None,
    }
}

fn traced_sizes(func: &mut Function, cx: &mut Context, queries: &[SizeQuery]) -> Vec<Operand> {
    let definitions = Definitions::new(func);
    let mut graph = PointerGraph::new(func, cx.module, &definitions);
    let mut roots = Vec::new();
    for query in queries {
        let object = graph.trace(query.pointer, MeasuredIn::Object);
        let mut member = None;
        if query.asks_for_member() {
            member = Some(graph.trace(query.pointer, MeasuredIn::Member));
        }
        roots.push((object, member));
    }
    let nodes = graph.nodes;
    let facts = ranges::solve(&nodes, func, &cx.cfg(func));

    let mut emitter = dynamic::SizeEmitter::new(&nodes, cx.pointer());
    let mut sizes = Vec::new();
    for (&query, (object, member)) in queries.iter().zip(roots) {
        let varies = |node: graph::NodeId| facts[node].is_computable() && !facts[node].is_exact();
        let mut size = match ranges::bound(query, facts[object], member.map(|member| facts[member]))
        {
            Some(size) => Operand::int(cx.pointer(), size),
            None => query.safe_answer(),
        };
        // Whenever the object can be computed, so can the member.
        if query.is_dynamic && (varies(object) || member.is_some_and(varies)) {
            let object = facts[object].is_computable().then_some(object);
            size = emitter.size(func, query, object, member);
        }
        sizes.push(size);
    }
    sizes
}

fn intrinsic(func: &Function, id: InstId) -> &IntrinsicCall {
    let Inst::Intrinsic(call) = &func[id] else {
        unreachable!("a site is an intrinsic until it is answered")
    };
    call
}

fn answer(func: &mut Function, cx: &mut Context, id: InstId, value: Operand) {
    cx.rule("query", func.loc(id));
    match intrinsic(func, id).dst {
        Some(dst) => func[id] = Inst::Copy { dst, value },
        None => func.remove(id),
    }
}

fn erase_bound(func: &mut Function, cx: &mut Context, id: InstId) {
    let address = intrinsic(func, id).args[0];
    answer(func, cx, id, address);
}

/// `value` as a constant, if a few integer instructions on constants compute it, or else as it is.
fn evaluated(func: &Function, definitions: &Definitions, value: Operand, depth: u32) -> Operand {
    let Some(inst) = definitions.inst(func, value).filter(|_| depth > 0) else {
        return value;
    };
    let inner = |operand| Some(evaluated(func, definitions, operand, depth - 1));
    let is_on_integers = match *inst {
        Inst::Copy { value, .. } => return evaluated(func, definitions, value, depth - 1),
        Inst::Binary { ty, .. } => ty.is_int(),
        Inst::Convert { from, to, .. } => from.is_int() && to.is_int(),
        Inst::Compare { test, .. } => test.ty.is_int(),
        _ => false,
    };
    if !is_on_integers {
        return value;
    }
    folding::result_of(inst, func.settings.float, inner).unwrap_or(value)
}
