//! Coverage for gcov: how often each line, branch and call has run.
//!
//! ```text
//!     source ─ compiler ─┬─ object with counters ─ program, with libgcov ─ counts (.gcda) ─┬─ gcov
//!                        └─ the graph and its lines (.gcno) ───────────────────────────────┘
//! ```
//!
//! | File | Does |
//! |---|---|
//! | `graph` | Cuts a function into nodes that lie on one line each |
//! | `counters` | Chooses the fewest arcs to count, and adds the code |
//! | `notes` | Writes the graphs for gcov |
//! | `runtime` | Tells libgcov where the counters are |

pub(crate) mod counters;
pub(crate) mod graph;
pub(crate) mod notes;
pub(crate) mod runtime;

use crate::symbols;
use graph::FlowGraph;
use limpide_ir::{Data, GlobalId, Linkage, Module, SourceOutline};
use limpide_source::{Position, Sources};
use runtime::{CountedFunction, CountedUnit};
use rustc_hash::FxHashMap;

pub use counters::CounterUpdate;

/// The release of GCC whose gcov and libgcov are to be used. Each takes only its own number.
#[derive(Clone, Copy, Debug)]
pub struct GcovVersion {
    pub major: u8,
    pub minor: u8,
}

impl GcovVersion {
    pub const OLDEST_MAJOR: u8 = 11;

    /// 12.2 is `B22*`.
    fn word(self) -> u32 {
        let tens = b'A' + self.major / 10;
        u32::from_be_bytes([tens, b'0' + self.major % 10, b'0' + self.minor, b'*'])
    }

    pub(crate) fn from_word(word: u32) -> Option<GcovVersion> {
        let [
            tens @ b'A'..=b'J',
            units @ b'0'..=b'9',
            minor @ b'0'..=b'9',
            _,
        ] = word.to_be_bytes()
        else {
            return None;
        };
        Some(GcovVersion {
            major: 10 * (tens - b'A') + (units - b'0'),
            minor: minor - b'0',
        })
    }

    /// Before, lengths counted words, and a unit had no checksum.
    pub(crate) fn counts_bytes(self) -> bool {
        self.major >= 12
    }

    fn kinds_of_counter(self) -> usize {
        match self.major {
            ..14 => 8,
            14 => 9,
            15.. => 10,
        }
    }
}

pub struct CoverageRequest<'a> {
    pub version: GcovVersion,
    /// Without it, only the notes are made.
    pub update: Option<CounterUpdate>,
    /// Where the program writes its counts.
    pub counts_path: &'a [u8],
    /// The folder that the names of the sources start from.
    pub directory: &'a str,
    /// Each name is joined to that folder.
    pub has_whole_paths: bool,
    /// Prefixes of those names, and what to write in their place.
    pub prefix_map: &'a [(String, String)],
}

/// What the notes and libgcov are told of a function.
pub(crate) struct CoveredFunction {
    global: GlobalId,
    name: String,
    start: Position,
    end: Position,
    graph: FlowGraph,
}

/// Adds counters to each function that has an outline, and returns the notes.
pub fn instrument(module: &mut Module, sources: &Sources, request: &CoverageRequest) -> Vec<u8> {
    let outlines = std::mem::take(&mut module.outlines);
    let outline_of: FxHashMap<_, &SourceOutline> =
        outlines.iter().map(|it| (it.function, it)).collect();
    let counters = symbols::variable(module, Data::default());
    let mut counter_count = 0;
    let mut covered = Vec::new();
    let mut functions = std::mem::take(&mut module.functions);
    for func in &mut functions {
        let Some(outline) = outline_of.get(&func.global) else {
            continue;
        };
        // Such a body is counted in the unit that defines it.
        if module.globals[func.global].linkage == Linkage::InlineOnly {
            continue;
        }
        let (Some(start), Some(end)) = (sources.position(func.at), sources.position(outline.end))
        else {
            continue;
        };
        let mut graph = FlowGraph::of(func, outline, module, sources);
        counters::choose(&mut graph);
        if let Some(update) = request.update {
            counters::insert(func, &graph, counters, counter_count, update);
        }
        counter_count += graph.counted_arcs().count();
        covered.push(CoveredFunction {
            global: func.global,
            name: module.name_of(func.global).into_owned(),
            start,
            end,
            graph,
        });
    }
    module.functions = functions;

    let notes = notes::write(&covered, sources, request);
    if request.update.is_some() {
        let describe = |(index, function): (usize, &CoveredFunction)| CountedFunction {
            global: function.global,
            identity: notes::identity(index, function),
            arcs: function.graph.counted_arcs().count(),
            indirect_calls: 0,
        };
        let unit = CountedUnit {
            functions: covered.iter().enumerate().map(describe).collect(),
            arc_counters: counters,
            callee_counters: None,
            stamp: notes.stamp,
        };
        runtime::register(module, &unit, request.version, request.counts_path);
    }
    notes.bytes
}
