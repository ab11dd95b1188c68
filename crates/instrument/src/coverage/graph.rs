//! A function's control flow as gcov wants it: nodes that lie on one line each, and end at each call.
//!
//! ```text
//!     7  if (n > 0)            entry → [7] ─→ [8, call] → [9] → returned → exit
//!     8      f(n);                      └──────── ┊ ───────↑                 ↑
//!     9  return n;                                └┄┄┄┄┄┄┄┄┄┄┄┄┄┄┄┄┄┄┄┄┄┄┄┄┄┄┘
//! ```
//!
//! A call may end the program, or leave by `longjmp`. A *fake* arc from it to the exit keeps what flows into each node
//! equal to what flows out. gcov counts a line each time that control comes to it from elsewhere, or goes round in it.

use index_vec::{IndexVec, define_index_type, index_vec};
use limpide_analysis::Cfg;
use limpide_ir::{Attributes, Block, Function, Inst, InstId, Module, SourceOutline};
use limpide_source::{FileId, Loc, Sources};
use rustc_hash::FxHashMap;

define_index_type! {
    pub struct NodeId = u32;
}

pub const ENTRY: NodeId = NodeId::from_raw_unchecked(0);
pub const EXIT: NodeId = NodeId::from_raw_unchecked(1);

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct SourceLine {
    pub file: FileId,
    pub number: u32,
}

/// Where code can go that runs exactly when an arc is taken.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ArcPlace {
    Before(InstId),
    /// On an edge that must first be split.
    CriticalEdge(Block, Block),
    Nowhere,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ArcKind {
    FallThrough,
    Jump,
    Fake,
}

#[derive(Clone, Copy)]
pub struct FlowArc {
    pub from: NodeId,
    pub to: NodeId,
    pub kind: ArcKind,
    pub place: ArcPlace,
    pub is_counted: bool,
    /// What it stands for, if it leads from one block to another.
    pub edge: Option<BlockEdge>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct BlockEdge {
    pub from: Block,
    pub to: Block,
}

pub struct FlowGraph {
    pub lines: IndexVec<NodeId, Option<SourceLine>>,
    /// In the order of the nodes that they leave, which is also the order of the counters.
    pub arcs: Vec<FlowArc>,
}

impl FlowGraph {
    pub fn of(
        func: &Function,
        outline: &SourceOutline,
        module: &Module,
        sources: &Sources,
    ) -> FlowGraph {
        let mut cutter = Cutter {
            func,
            module,
            sources,
            statements: statements_by_instruction(func, outline),
            graph: FlowGraph {
                lines: index_vec![None, None],
                arcs: Vec::new(),
            },
            current: ENTRY,
            furthest: None,
        };
        let mut ends = FxHashMap::default();
        let cfg = Cfg::new(func);
        for block in blocks_as_written(func, &cfg) {
            ends.insert(block, cutter.cut(block));
        }
        let mut graph = cutter.graph;
        graph.link_blocks(func, &cfg, &ends);
        graph.arcs.sort_by_key(|arc| arc.from);
        graph.close_gaps();
        graph
    }

    /// With one node for each block, and no lines. Only a change of the control flow changes it.
    pub fn of_blocks(func: &Function, module: &Module) -> FlowGraph {
        let mut graph = FlowGraph {
            lines: index_vec![None, None],
            arcs: Vec::new(),
        };
        let mut ends = FxHashMap::default();
        let cfg = Cfg::new(func);
        for block in blocks_as_written(func, &cfg) {
            let node = graph.lines.push(None);
            ends.insert(
                block,
                Ends {
                    first: node,
                    last: node,
                },
            );
            // A block that leads nowhere gets its fake arc with the other arcs.
            let goes_on = matches!(func[func.terminator(block)], Inst::Return(_))
                || !cfg.successors(block).is_empty();
            if goes_on
                && func
                    .insts(block)
                    .any(|id| may_not_return(&func[id], module))
            {
                graph.link(node, EXIT, ArcKind::Fake, ArcPlace::Nowhere);
            }
        }
        graph.link_blocks(func, &cfg, &ends);
        graph.arcs.sort_by_key(|arc| arc.from);
        graph
    }

    pub fn counted_arcs(&self) -> impl Iterator<Item = &FlowArc> {
        self.arcs.iter().filter(|arc| arc.is_counted)
    }

    fn link(&mut self, from: NodeId, to: NodeId, kind: ArcKind, place: ArcPlace) {
        self.arcs.push(FlowArc {
            from,
            to,
            kind,
            place,
            is_counted: false,
            edge: None,
        });
    }

    fn link_blocks(&mut self, func: &Function, cfg: &Cfg, ends: &FxHashMap<Block, Ends>) {
        let start_of = |block| ArcPlace::Before(func.first(block).expect("it has a terminator"));
        let entry = func.entry();
        self.link(
            ENTRY,
            ends[&entry].first,
            ArcKind::FallThrough,
            start_of(entry),
        );
        // gcov shows no branch or call of the last node, so that one must be empty.
        let returned = self.lines.push(None);
        self.link(returned, EXIT, ArcKind::Jump, ArcPlace::Nowhere);

        let mut entries = index_vec![0u32; func.blocks.len()];
        for block in blocks_as_written(func, cfg) {
            for &target in cfg.successors(block) {
                entries[target] += 1;
            }
        }
        for block in blocks_as_written(func, cfg) {
            let from = ends[&block].last;
            let terminator = func.terminator(block);
            let end = ArcPlace::Before(terminator);
            let targets = cfg.successors(block);
            if let Inst::Return(_) = func[terminator] {
                self.link(from, returned, ArcKind::FallThrough, end);
            } else if targets.is_empty() {
                self.link(from, EXIT, ArcKind::Fake, ArcPlace::Nowhere);
            }
            let mut kind = ArcKind::FallThrough;
            for &target in targets {
                let place = if targets.len() == 1 {
                    end
                } else if entries[target] == 1 {
                    start_of(target)
                } else {
                    ArcPlace::CriticalEdge(block, target)
                };
                self.link(from, ends[&target].first, kind, place);
                let arc = self.arcs.last_mut().expect("it was just added");
                arc.edge = Some(BlockEdge {
                    from: block,
                    to: target,
                });
                kind = ArcKind::Jump;
            }
        }
    }

    /// Gives a line to the nodes that lead from it back to it, as the arms of `a ? 1 : 2` do. Control has not left it.
    fn close_gaps(&mut self) {
        // Within a statement, arcs lead to later nodes.
        let forward = |arc: &&FlowArc| arc.from < arc.to && arc.from != ENTRY;
        let mut before = self.lines.clone();
        for arc in self.arcs.iter().filter(forward) {
            before[arc.to] = before[arc.to].or(before[arc.from]);
        }
        let mut after = self.lines.clone();
        for arc in self.arcs.iter().rev().filter(forward) {
            after[arc.from] = after[arc.from].or(after[arc.to]);
        }
        for (node, line) in self.lines.iter_mut_enumerated() {
            if before[node] == after[node] {
                *line = before[node];
            }
        }
    }
}

/// The first and last nodes of a block.
struct Ends {
    first: NodeId,
    last: NodeId,
}

struct Cutter<'a> {
    func: &'a Function,
    module: &'a Module,
    sources: &'a Sources,
    statements: FxHashMap<InstId, Vec<Loc>>,
    graph: FlowGraph,
    current: NodeId,
    /// The last line that the statement has reached. If it went back to an earlier one, that would count twice.
    furthest: Option<SourceLine>,
}

impl Cutter<'_> {
    fn cut(&mut self, block: Block) -> Ends {
        let func = self.func;
        let first = self.graph.lines.push(None);
        self.current = first;
        if block == func.entry() {
            self.graph.lines[first] = self.line_at(func.at);
        }
        for id in func.insts(block) {
            for at in self.statements.remove(&id).unwrap_or_default() {
                self.furthest = None;
                self.advance(at, id);
            }
            if self.is_as_written(&func[id]) {
                self.advance(func.loc(id), id);
            }
            if may_not_return(&func[id], self.module)
                && let Some(next) = func.next(id)
                && func[next] != Inst::Unreachable
            {
                self.graph
                    .link(self.current, EXIT, ArcKind::Fake, ArcPlace::Nowhere);
                self.start_node(next);
            }
        }
        Ends {
            first,
            last: self.current,
        }
    }

    /// Puts the code from `next` on at a position.
    fn advance(&mut self, at: Loc, next: InstId) {
        let Some(line) = self.line_at(at) else {
            return;
        };
        if let Some(furthest) = self.furthest
            && (line.file != furthest.file || line.number < furthest.number)
        {
            return;
        }
        self.furthest = Some(line);
        if self.graph.lines[self.current].is_some_and(|current| current != line) {
            self.start_node(next);
        }
        self.graph.lines[self.current] = Some(line);
    }

    fn start_node(&mut self, next: InstId) {
        let node = self.graph.lines.push(None);
        let place = ArcPlace::Before(next);
        self.graph
            .link(self.current, node, ArcKind::FallThrough, place);
        self.current = node;
    }

    fn line_at(&self, at: Loc) -> Option<SourceLine> {
        let position = self.sources.position(at)?;
        let line = SourceLine {
            file: position.file,
            number: position.line,
        };
        // In the notes, a zero ends a list.
        (line.number != 0).then_some(line)
    }

    /// Whether an instruction has a position of its own. Those that only join paths keep that of the code before them.
    fn is_as_written(&self, inst: &Inst) -> bool {
        match inst {
            Inst::Jump(_) | Inst::IndirectJump(_) | Inst::Unreachable | Inst::Intrinsic(_) => false,
            Inst::Copy { dst, .. } => self.func.vars[*dst].name.is_some(),
            Inst::Return(values) => values.is_empty(),
            _ => true,
        }
    }
}

fn may_not_return(inst: &Inst, module: &Module) -> bool {
    let Inst::Call(call) = inst else {
        return false;
    };
    let returns = Attributes::PURE | Attributes::CONST;
    !call
        .direct_callee()
        .is_some_and(|callee| module.globals[callee].has(returns))
}

/// The positions of the statements that begin at each instruction.
fn statements_by_instruction(
    func: &Function,
    outline: &SourceOutline,
) -> FxHashMap<InstId, Vec<Loc>> {
    let mut statements: FxHashMap<InstId, Vec<Loc>> = FxHashMap::default();
    for statement in &outline.statements {
        let first = match statement.after {
            Some(previous) => func.next(previous),
            None => func.first(statement.block),
        };
        let first = first.expect("a terminator follows");
        statements.entry(first).or_default().push(statement.at);
    }
    statements
}

/// The reachable ones, in the order of the source. Stored counts depend on this order, and on that of the successors.
fn blocks_as_written<'a>(func: &'a Function, cfg: &'a Cfg) -> impl Iterator<Item = Block> + 'a {
    let blocks = func.layout.iter().copied();
    blocks.filter(|&block| cfg.is_reachable(block))
}
