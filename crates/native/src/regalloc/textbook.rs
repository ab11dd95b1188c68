//! Colouring as a textbook's exercise sets it: a program's own variables, and K equal registers.
//!
//! The liveness, the graph, and simplify and select are the allocator's own. They are given the three-address code in
//! place of machine code, and the books' rules in three places:
//!
//! | | The compiler | The books |
//! |---|---|---|
//! | The two sides of a copy | Interfere if the source lives on | Do not interfere there |
//! | Coalescing | Whenever the two do not interfere | Only if it is [`conservative`](super::conservative) |
//! | A potential spill | Weighs estimated frequencies and density | Least mentions for its degree, each 10 times more for each loop |

use super::colour::SpillMeasure;
use super::conservative;
use super::events::{AllocationEvent, EventLog};
use super::{RegisterAllocator, RegisterFile};
use crate::machine::{
    BlockId, InstData, InstKind, MachineBlock, MachineBody, MachineEdge, OperandRole, RegData,
    RegOperand,
};
use crate::reg::{Reg, RegSet};
use index_vec::{IndexVec, index_vec};
use limpide_analysis::{Cfg, Dominators, Liveness, Loops};
use limpide_ir::{Block, Function, Inst, InstId, Operand, Type, Var};
use limpide_source::Span;

/// How many times a loop is taken to run.
const LOOP_WEIGHT: f32 = 10.0;
/// Deeper loops count as this deep, so that costs stay finite.
const DEEPEST_LOOP: u32 = 12;

/// A function whose variables are to be coloured. It must not be in SSA form.
pub struct TextbookProblem {
    body: MachineBody,
    /// What a mention in each of the body's instructions adds to a spill cost.
    weights: Vec<f32>,
}

pub struct TextbookColouring {
    /// A [`AllocationEvent::Node`] for each variable, before coalescing.
    pub variables: Vec<AllocationEvent>,
    /// The two sides of each copy.
    pub moves: Vec<[Reg; 2]>,
    /// The steps, and then a node for each web.
    pub events: Vec<AllocationEvent>,
}

impl TextbookProblem {
    pub const MAX_REGISTERS: usize = 32;

    /// The variable that a virtual register stands for.
    pub fn variable(reg: Reg) -> Var {
        Var::new(reg.index() - Reg::PHYSICAL)
    }

    fn register(var: Var) -> Reg {
        Reg::from_index(Reg::PHYSICAL + var.index())
    }

    /// `is_written` tells the instructions that the user sees from those that only keep a variable live.
    pub fn new(func: &Function, is_written: impl Fn(InstId) -> bool) -> TextbookProblem {
        let cfg = Cfg::new(func);
        let loops = Loops::new(&cfg, &Dominators::new(&cfg));
        let mut numbers: IndexVec<Block, BlockId> = index_vec![BlockId::new(0); func.blocks.len()];
        for (number, &block) in func.layout.iter().enumerate() {
            numbers[block] = BlockId::new(number);
        }
        let mut problem = TextbookProblem {
            body: MachineBody::default(),
            weights: Vec::new(),
        };
        // All are of one class, whatever their type.
        let plain = RegData::new(Type::I64);
        problem.body.regs = index_vec![plain; Reg::PHYSICAL + func.vars.len()];
        for &block in &func.layout {
            let depth = if cfg.is_reachable(block) {
                loops.depth(block)
            } else {
                0
            };
            let frequency = LOOP_WEIGHT.powi(depth.min(DEEPEST_LOOP) as i32);
            let first_inst = problem.body.insts.len();
            if block == func.entry() {
                problem.define_inputs(func, &cfg);
            }
            for id in func.insts(block) {
                let weight = if is_written(id) { frequency } else { 0.0 };
                problem.add_instruction(&func[id], id, weight);
            }
            let body = &mut problem.body;
            let first_edge = body.edges.len();
            for &next in cfg.successors(block) {
                body.edges.push(MachineEdge {
                    from: numbers[block],
                    to: numbers[next],
                    frequency,
                    moves: Span::new(0, 0),
                });
            }
            body.blocks.push(MachineBlock {
                insts: Span::new(first_inst, body.insts.len()),
                edges: Span::new(first_edge, body.edges.len()),
                frequency,
                loop_end: None,
                is_frameless: false,
                source: Some(block),
            });
        }
        let body = &mut problem.body;
        let targets = body.edges.raw.iter().enumerate();
        let targets = targets.map(|(index, edge)| (edge.to, index.into()));
        body.incoming.fill(body.blocks.len(), targets);
        problem
    }

    /// What is live on entry is defined there all at once, so that the inputs interfere with each other.
    fn define_inputs(&mut self, func: &Function, cfg: &Cfg) {
        let liveness = Liveness::new(func, cfg);
        let inputs: Vec<Var> = func
            .vars
            .indices()
            .filter(|&var| liveness.is_live_in(func.entry(), var))
            .collect();
        let source = func.terminator(func.entry());
        self.add(InstKind::Plain, &inputs, &[], source, 0.0);
    }

    fn add_instruction(&mut self, inst: &Inst, id: InstId, weight: f32) {
        let mut results = Vec::new();
        let mut uses = Vec::new();
        inst.for_each_result(|&var| results.push(var));
        inst.for_each_use(|var| uses.push(var));
        let kind = match *inst {
            Inst::Copy {
                dst,
                value: Operand::Var(source),
            } if dst != source => InstKind::Copy,
            _ => InstKind::Plain,
        };
        self.add(kind, &results, &uses, id, weight);
    }

    fn add(&mut self, kind: InstKind, results: &[Var], uses: &[Var], source: InstId, weight: f32) {
        let start = self.body.operands.len();
        for (vars, role) in [(results, OperandRole::Def), (uses, OperandRole::Use)] {
            self.body
                .operands
                .extend(vars.iter().map(|&var| RegOperand {
                    reg: TextbookProblem::register(var),
                    role,
                    memory_bytes: 0,
                }));
        }
        self.body.insts.push(InstData {
            operands: Span::new(start, self.body.operands.len()),
            kind,
            source,
        });
        self.weights.push(weight);
    }

    /// Colours with the first `count` integer registers.
    pub fn colour(&self, count: usize) -> TextbookColouring {
        let all: Vec<Reg> = (0..Self::MAX_REGISTERS as u8).map(Reg::int).collect();
        let registers = RegisterFile::new(RegSet::of(&all), RegSet::EMPTY, Some(count));
        let body = &self.body;
        let mut allocator = RegisterAllocator::default();
        allocator.graph.exempts_copies = true;

        let mut before = EventLog::recording();
        self.build_graph(&mut allocator, registers, &[], &mut EventLog::default());
        before.record_graph(
            body,
            &allocator.graph,
            &allocator.webs,
            SpillMeasure::Textbook,
        );

        let moves = self.moves();
        let mut log = EventLog::recording();
        let merges =
            conservative::coalesce(&allocator.graph, &allocator.webs, &moves, count, &mut log);
        self.build_graph(&mut allocator, registers, &merges, &mut log);
        let RegisterAllocator {
            graph,
            webs,
            colourer,
            ..
        } = &mut allocator;
        colourer.measure = SpillMeasure::Textbook;
        colourer.run(body, graph, registers, webs, &mut log);
        log.record_graph(body, graph, webs, SpillMeasure::Textbook);
        TextbookColouring {
            variables: before.into_events(),
            moves,
            events: log.into_events(),
        }
    }

    /// Each of `merges` is a web that is kept, and one that becomes a part of it.
    fn build_graph(
        &self,
        allocator: &mut RegisterAllocator,
        registers: RegisterFile,
        merges: &[[Reg; 2]],
        log: &mut EventLog,
    ) {
        let body = &self.body;
        let RegisterAllocator {
            liveness,
            ranges,
            webs,
            graph,
            ..
        } = allocator;
        liveness.compute(body);
        webs.reset(body, liveness, registers);
        ranges.compute(body, liveness, webs);
        for &[kept, merged] in merges {
            webs.union(kept, merged);
        }
        webs.rename_and_weigh(body);
        for web in &mut webs.all {
            web.read_cost = 0.0;
            web.write_cost = 0.0;
        }
        for (inst, &weight) in body.insts.iter().zip(&self.weights) {
            let operands = &webs.operands[inst.operands.range()];
            let is_coalesced = inst.kind == InstKind::Copy && operands[0].reg == operands[1].reg;
            for operand in operands {
                // A web that is only ever copied to itself is still a node.
                webs.all[operand.reg].references += 1;
                if !is_coalesced {
                    webs.all[operand.reg].read_cost += weight;
                }
            }
        }

        // Here the members of a web may be live at once, so the graph needs the liveness of webs.
        let mut renamed = body.clone();
        for operand in &mut renamed.operands {
            operand.reg = webs.of(operand.reg);
        }
        liveness.compute(&renamed);
        graph.build(body, liveness, registers, webs, log);
    }

    /// The destination and the source of each copy, the most frequent first.
    fn moves(&self) -> Vec<[Reg; 2]> {
        let mut copies: Vec<(&InstData, f32)> = Vec::new();
        for (inst, &weight) in self.body.insts.iter().zip(&self.weights) {
            if inst.kind == InstKind::Copy {
                copies.push((inst, weight));
            }
        }
        copies.sort_by(|(_, one), (_, other)| other.total_cmp(one));
        let sides = |inst: &InstData| {
            [0, 1].map(|side| self.body.operands[inst.operands.range()][side].reg)
        };
        copies.iter().map(|(inst, _)| sides(inst)).collect()
    }
}
