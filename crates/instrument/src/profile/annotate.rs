//! Putting a profile's counts in the IR, for `-fprofile-use`.
//!
//! ```text
//!     entered 10 times                        function f(x) calls 10 ...
//!     if x < 0 goto L1    3 times       →         if x < 0 goto L1 !chance.0.3
//!     else goto L2        7 times
//! ```
//!
//! A function whose counts are missing, or are those of another graph, is left as it is. Linear.

use super::CountingPlan;
use super::counts_file::{CountsFile, FunctionCounts};
use super::solve::arc_counts;
use crate::coverage::graph::{ArcKind, BlockEdge, ENTRY, FlowGraph};
use crate::coverage::{counters, notes};
use index_vec::{IndexVec, index_vec};
use limpide_ir::{
    Attributes, Block, Function, FunctionProfile, GlobalId, Hint, Inst, Level, LikelyCallee,
    Linkage, Module, Probability, SourceOutline,
};
use limpide_source::Sources;
use rustc_hash::FxHashMap;

/// Code is hot if it runs once for so many runs of the program's hottest.
const HOT_FRACTION: u64 = 5000;
/// In a program that does little, nothing is hot that runs less often than this in each run.
const MIN_HOT_COUNT: u64 = 100;
/// With partial training, this is the count of a way that was not taken, so that it is rare but not cold.
const UNTRAINED_COUNT: f64 = 0.5;

pub struct ProfileUse<'a> {
    /// As in [`super::ProfileRequest`].
    pub unit_name: &'a [u8],
    /// Code that training did not reach may still matter.
    pub is_partial: bool,
    pub uses_callees: bool,
}

pub struct Shortcoming {
    pub function: GlobalId,
    pub kind: ShortcomingKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ShortcomingKind {
    /// The profile knows none of the unit's functions. Only the first is reported.
    Foreign,
    Missing,
    /// The counts are those of another graph.
    Stale,
    /// Some counts were negative. They were taken to be zero.
    Inconsistent,
}

/// How often a function's edges were taken.
struct EdgeCounts {
    calls: u64,
    edges: FxHashMap<BlockEdge, u64>,
    blocks: IndexVec<Block, u64>,
    is_consistent: bool,
}

impl EdgeCounts {
    fn new(func: &Function, graph: &FlowGraph, counters: &[i64]) -> EdgeCounts {
        let mut counts = EdgeCounts {
            calls: 0,
            edges: FxHashMap::default(),
            blocks: index_vec![0; func.blocks.len()],
            is_consistent: true,
        };
        for (arc, count) in graph.arcs.iter().zip(arc_counts(graph, counters)) {
            // A call of `setjmp` or `fork` returns more often than it is made.
            counts.is_consistent &= count >= 0 || arc.kind == ArcKind::Fake;
            let count = u64::try_from(count.max(0)).unwrap_or(u64::MAX);
            if arc.from == ENTRY {
                counts.calls = count;
                counts.blocks[func.entry()] = count;
            } else if let Some(edge) = arc.edge {
                counts.edges.insert(edge, count);
                counts.blocks[edge.to] = counts.blocks[edge.to].saturating_add(count);
            }
        }
        // It may have been running already when the counters were last cleared.
        if counts.largest() > 0 {
            counts.calls = counts.calls.max(1);
        }
        counts
    }

    fn largest(&self) -> u64 {
        self.blocks.iter().copied().max().unwrap_or(0)
    }
}

/// Annotates the functions that have outlines, and tells of those for which the profile falls short.
pub fn annotate(
    module: &mut Module,
    file: &CountsFile,
    sources: &Sources,
    usage: &ProfileUse,
) -> Vec<Shortcoming> {
    let plans = CountingPlan::all(module, usage.unit_name);
    let outlines: FxHashMap<_, _> = module.outlines.iter().map(|it| (it.function, it)).collect();
    let mut shortcomings = Vec::new();
    let mut matched = Vec::new();
    let mut largest = u64::from(file.largest);
    for plan in &plans {
        let func = &module.functions[plan.index];
        let mut complain = |kind| {
            shortcomings.push(Shortcoming {
                function: func.global,
                kind,
            })
        };
        let mut found = find(file, plan.name_checksum, plan.graph_checksum, &plan.graph)
            .map(|own| (EdgeCounts::new(func, &plan.graph, &own.arcs), own));
        if matches!(found, Err(ShortcomingKind::Missing)) {
            found = find_covered(file, func, outlines[&func.global], module, sources);
        }
        match found {
            Ok((counts, own)) => {
                if !counts.is_consistent {
                    complain(ShortcomingKind::Inconsistent);
                }
                largest = largest.max(counts.largest());
                matched.push((plan, counts, own));
            }
            // Coverage does not count such a body.
            Err(_) if module.globals[func.global].linkage == Linkage::InlineOnly => {}
            Err(kind) => complain(kind),
        }
    }
    if matched.is_empty()
        && shortcomings
            .iter()
            .all(|it| it.kind == ShortcomingKind::Missing)
    {
        shortcomings.truncate(1);
        for only in &mut shortcomings {
            only.kind = ShortcomingKind::Foreign;
        }
    }

    let hot_count = (largest / HOT_FRACTION).max(MIN_HOT_COUNT * u64::from(file.runs.max(1)));
    for (plan, counts, own) in matched {
        let profile = FunctionProfile {
            calls: counts.calls,
            hot_count,
            identity: plan.identity,
        };
        let func = &mut module.functions[plan.index];
        let global = &mut module.globals[func.global];
        if counts.calls == 0 {
            // The calls of a body that is only for inlining may have gone to another unit's.
            if usage.is_partial || global.linkage == Linkage::InlineOnly {
                continue;
            }
            global.attributes |= Attributes::NEVER_RUN;
            if matches!(func.settings.level, Level::O2 | Level::O3) {
                func.settings.level = Level::Os;
            }
        } else if counts.largest() >= hot_count {
            global.attributes |= Attributes::OFTEN_RUN;
        }
        func.profile = Some(profile);
        for block in func.layout.clone() {
            weigh_edges(func, block, &counts, usage);
        }
        if usage.uses_callees {
            note_callees(func, plan, own, &counts, hot_count);
        }
    }
    shortcomings
}

fn find<'a>(
    file: &'a CountsFile,
    key: u32,
    graph_checksum: u32,
    graph: &FlowGraph,
) -> Result<&'a FunctionCounts, ShortcomingKind> {
    let alike = file.functions.get(&key).ok_or(ShortcomingKind::Missing)?;
    let arc_count = graph.counted_arcs().count();
    let fits =
        |it: &&FunctionCounts| it.graph_checksum == graph_checksum && it.arc_count == arc_count;
    alike.iter().find(fits).ok_or(ShortcomingKind::Stale)
}

/// The counts that `--coverage` or `-fprofile-arcs` gathered will do too, as long as no line has moved.
fn find_covered<'a>(
    file: &'a CountsFile,
    func: &Function,
    outline: &SourceOutline,
    module: &Module,
    sources: &Sources,
) -> Result<(EdgeCounts, &'a FunctionCounts), ShortcomingKind> {
    let start = sources.position(func.at).ok_or(ShortcomingKind::Missing)?;
    let key = notes::place_checksum(&module.name_of(func.global), start.line);
    let mut graph = FlowGraph::of(func, outline, module, sources);
    counters::choose(&mut graph);
    let own = find(file, key, notes::graph_checksum(&graph), &graph)?;
    Ok((EdgeCounts::new(func, &graph, &own.arcs), own))
}

/// Gives the terminator of a block its probabilities, if it ever ran.
fn weigh_edges(func: &mut Function, from: Block, counts: &EdgeCounts, usage: &ProfileUse) {
    let end = func.terminator(from);
    let mut targets = Vec::new();
    func[end].for_each_successor(|&to| targets.push(to));
    if targets.len() < 2 {
        return;
    }
    // Cases that share a target share its count evenly.
    let mut ways: FxHashMap<Block, u64> = FxHashMap::default();
    for &to in &targets {
        *ways.entry(to).or_default() += 1;
    }
    let mut weights = Vec::new();
    for to in targets {
        let count = counts
            .edges
            .get(&BlockEdge { from, to })
            .copied()
            .unwrap_or(0);
        weights.push(count as f64 / ways[&to] as f64);
    }
    if weights.iter().all(|&weight| weight == 0.0) {
        return;
    }
    if usage.is_partial {
        for weight in &mut weights {
            *weight = weight.max(UNTRAINED_COUNT);
        }
    }
    let total: f64 = weights.iter().sum();
    let chances: Vec<_> = weights
        .iter()
        .map(|weight| Probability::from_fraction(weight / total))
        .collect();
    match &mut func[end] {
        Inst::Branch { hint, .. } => *hint = Hint::Measured(chances[0]),
        Inst::Switch(switch) => switch.chances = chances,
        Inst::IndirectJump(jump) => jump.chances = chances,
        _ => {}
    }
}

/// Tells each hot indirect call its commonest callee.
fn note_callees(
    func: &mut Function,
    plan: &CountingPlan,
    own: &FunctionCounts,
    counts: &EdgeCounts,
    hot_count: u64,
) {
    for (&id, site) in plan.indirect_calls.iter().zip(&own.call_sites) {
        let block = func.block_of(id).expect("the call is in a block");
        let total = site.total.max(counts.blocks[block]);
        if site.its_count >= hot_count
            && let Inst::Call(call) = &mut func[id]
        {
            call.likely_callee = Some(LikelyCallee {
                identity: site.commonest_callee,
                chance: Probability::of(site.its_count, total),
            });
        }
    }
}
