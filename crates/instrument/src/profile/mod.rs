//! Profile-guided optimization: counting what a program does, and handing the counts to its next compilation.
//!
//! ```text
//!     source ─ -fprofile-generate ─ program, with libgcov ─ training runs ─ counts (.gcda)
//!        └──── -fprofile-use ←──────────────────────────────────────────────────┘
//! ```
//!
//! Both compilations see a function just as the front end left it, so they find the same graph and the same spanning
//! tree, and the file need hold only the counters. Checksums tell whether a function has changed in between.
//!
//! | File | Does |
//! |---|---|
//! | `callees` | Adds the code that records where indirect calls lead |
//! | `counts_file` | Reads a `.gcda` file |
//! | `solve` | Works out the counts of the tree's arcs |
//! | `annotate` | Puts the counts in the IR |

mod annotate;
mod callees;
mod counts_file;
mod solve;

use crate::coverage::graph::FlowGraph;
use crate::coverage::runtime::{self, CALL_SITE_BYTES, CountedFunction, CountedUnit};
use crate::coverage::{CounterUpdate, GcovVersion, counters};
use crate::symbols;
use callees::CalleeProfiler;
use limpide_ir::{Attributes, Data, Function, GlobalId, Inst, InstId, Linkage, Module};
use rustc_hash::FxHashSet;

pub use annotate::{ProfileUse, Shortcoming, ShortcomingKind, annotate};
pub use counts_file::CountsFile;

/// Changes whenever counters come to mean something else, so that older profiles no longer match.
const FORMAT: &[u8] = b"limpide profile 1";

pub struct ProfileRequest<'a> {
    pub version: GcovVersion,
    pub update: CounterUpdate,
    /// Where the program writes its counts.
    pub counts_path: &'a [u8],
    /// Tells this unit's static functions from those of others.
    pub unit_name: &'a [u8],
    pub records_callees: bool,
}

/// What both compilations work out from a function.
struct CountingPlan {
    /// Its place in the module's list.
    index: usize,
    graph: FlowGraph,
    indirect_calls: Vec<InstId>,
    identity: u32,
    name_checksum: u32,
    graph_checksum: u32,
}

impl CountingPlan {
    fn new(index: usize, module: &Module, unit_name: &[u8]) -> CountingPlan {
        let func = &module.functions[index];
        let mut graph = FlowGraph::of_blocks(func, module);
        counters::choose(&mut graph);
        let indirect_calls = indirect_calls(func);

        let mut shape = Checksum::new().with_number(indirect_calls.len() as u32);
        for arc in &graph.arcs {
            shape = shape.with_number(arc.from.raw()).with_number(arc.to.raw());
        }
        let name = Checksum::new().with(module.name_of(func.global).as_bytes());
        let identity = match module.globals[func.global].linkage {
            Linkage::Internal | Linkage::InlineOnly => name.with(b"@").with(unit_name),
            Linkage::External | Linkage::Weak | Linkage::Common => name,
        };
        CountingPlan {
            index,
            graph,
            indirect_calls,
            identity: identity.0,
            name_checksum: name.0,
            graph_checksum: shape.0,
        }
    }

    fn all(module: &Module, unit_name: &[u8]) -> Vec<CountingPlan> {
        let plan = |index| CountingPlan::new(index, module, unit_name);
        counted_functions(module).map(plan).collect()
    }
}

/// The indices of the functions that have an outline, and anything to count.
fn counted_functions(module: &Module) -> impl Iterator<Item = usize> {
    let outlined: FxHashSet<_> = module.outlines.iter().map(|it| it.function).collect();
    (0..module.functions.len()).filter(move |&index| {
        let func = &module.functions[index];
        let is_mere_wrapper = module.globals[func.global].has(Attributes::ALWAYS_INLINE)
            && func.layout.len() == 1
            && indirect_calls(func).is_empty();
        outlined.contains(&func.global) && !is_mere_wrapper
    })
}

/// The function at which to warn of the whole profile, if the unit needs one. An inline one may be a system header's.
pub fn first_counted(module: &Module) -> Option<GlobalId> {
    let functions = counted_functions(module).map(|index| module.functions[index].global);
    functions.min_by_key(|&id| module.globals[id].has(Attributes::INLINE_HINT))
}

fn indirect_calls(func: &Function) -> Vec<InstId> {
    let is_indirect =
        |&id: &InstId| matches!(&func[id], Inst::Call(call) if call.direct_callee().is_none());
    func.all_insts().filter(is_indirect).collect()
}

/// The hash FNV-1a, which is the same in every build of the compiler.
#[derive(Clone, Copy)]
struct Checksum(u32);

impl Checksum {
    fn new() -> Checksum {
        Checksum(0x811c_9dc5).with(FORMAT)
    }

    fn with(mut self, bytes: &[u8]) -> Checksum {
        for &byte in bytes {
            self.0 = (self.0 ^ u32::from(byte)).wrapping_mul(0x0100_0193);
        }
        self
    }

    fn with_number(self, number: u32) -> Checksum {
        self.with(&number.to_le_bytes())
    }
}

/// Adds the counters of `-fprofile-generate`.
pub fn instrument(module: &mut Module, request: &ProfileRequest) {
    let plans = CountingPlan::all(module, request.unit_name);
    if plans.is_empty() {
        return;
    }
    let profiler = request
        .records_callees
        .then(|| CalleeProfiler::new(module, request.update));
    let arc_counters = symbols::variable(module, Data::default());
    let mut functions = Vec::new();
    let mut stamp = Checksum::new().with_number(request.records_callees.into());
    let mut arc_count = 0;
    let mut site_offset = 0;
    for plan in &plans {
        let func = &mut module.functions[plan.index];
        counters::insert(func, &plan.graph, arc_counters, arc_count, request.update);
        if let Some(profiler) = &profiler {
            for &call in &plan.indirect_calls {
                profiler.announce(func, call, site_offset);
                site_offset += CALL_SITE_BYTES;
            }
            profiler.answer(func, plan.identity);
        }
        let counted = CountedFunction {
            global: func.global,
            identity: [plan.identity, plan.name_checksum, plan.graph_checksum],
            arcs: plan.graph.counted_arcs().count(),
            indirect_calls: plan.indirect_calls.len(),
        };
        arc_count += counted.arcs;
        stamp = stamp
            .with_number(plan.identity)
            .with_number(plan.graph_checksum);
        functions.push(counted);
    }
    let unit = CountedUnit {
        functions,
        arc_counters,
        callee_counters: profiler.map(|it| it.counters),
        stamp: stamp.0,
    };
    runtime::register(module, &unit, request.version, request.counts_path);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::coverage::graph::FlowArc;
    use limpide_ir::{Linking, Target};

    /// If this fails, stored profiles no longer mean what they did: raise [`FORMAT`], and then mend the numbers.
    #[test]
    fn a_stored_profile_keeps_its_meaning() {
        let source = "function f(x) {
            L1: if x < 0 goto L3
                switch x (1: L2, 2: L3, 3: L2) else goto L1
            L2: f(x)
                goto L1
            L3: return
            }";
        let mut module = Module::new(Target::X86_64, Linking::FixedExecutable, Default::default());
        limpide_ir::text::parse_into(&mut module, source).unwrap();
        let plan = CountingPlan::new(0, &module, b"unit");
        let ends = |arc: &FlowArc| (arc.from.raw(), arc.to.raw());
        let counted: Vec<_> = plan.graph.counted_arcs().map(ends).collect();
        assert_eq!(counted, [(3, 4), (4, 5), (4, 3), (5, 3), (6, 7)]);
        assert_eq!(plan.name_checksum, 1_962_804_763);
        assert_eq!(plan.graph_checksum, 1_165_250_079);
    }
}
