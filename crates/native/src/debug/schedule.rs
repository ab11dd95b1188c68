//! Finds each record's place in the allocated code.
//!
//! A record hangs before an IR instruction. The machine instructions of a block come in the order of the IR's, so the
//! record goes after the last one that was selected for an earlier instruction. If that is followed by the spill of its
//! result, the record waits for that too, while a reload belongs to what comes next.
//!
//! ```text
//! t = a * b            imul %esi, %edi
//!                      mov %edi, 4(%rsp)
//! // line 7            <- here
//! store p, c           mov 8(%rsp), %rax
//!                      mov %edx, (%rax)
//! ```
//!
//! Linear.

use super::Decisions;
use super::trace::{Emitted, Trace};
use crate::machine::layout::CodePiece;
use crate::machine::{BlockId, MachineBody};
use crate::regalloc::{AllocatedStep, Location};
use index_vec::{IndexVec, index_vec};
use limpide_ir::debug::scopes::{ScopeNumber, ScopeTree};
use limpide_ir::debug::{Position, Record};
use limpide_ir::{Block, Inst, InstId};
use limpide_source::Span;

#[derive(Clone, Copy)]
pub struct ScheduledRecord<'a> {
    pub record: &'a Record,
    /// It comes before the allocated step with this index.
    pub step: u32,
    /// It hangs before this instruction.
    pub inst: InstId,
}

#[derive(Clone, Copy, Default)]
pub struct PieceSchedule {
    /// A run of the allocation's steps.
    pub steps: Span,
    /// A run of [`Schedule::records`].
    pub records: Span,
    /// The last step that has an operation.
    last_operation: Option<u32>,
    /// It has a place in the code.
    pub is_emitted: bool,
}

pub struct Schedule<'a> {
    pub records: Vec<ScheduledRecord<'a>>,
    /// By [`CodePiece::index`].
    pub pieces: Vec<PieceSchedule>,
    /// The IR instruction that each step serves.
    pub sources: Vec<InstId>,
    pub calls: Vec<InstId>,
    /// The terminator that each block was selected for.
    terminators: IndexVec<BlockId, InstId>,
    /// The first step after those that receive the parameters.
    pub entry_end: u32,
    /// For each scope, the position in the survey's order of its last instruction.
    pub scope_ends: IndexVec<ScopeNumber, u32>,
}

impl<'a> Schedule<'a> {
    pub fn new(decisions: &Decisions<'a>, trace: &Trace, tree: &ScopeTree) -> Self {
        let Decisions {
            func,
            body,
            allocation,
            ..
        } = *decisions;
        let mut terminator = func.terminator(func.entry());
        let mut schedule = Schedule {
            records: Vec::with_capacity(body.insts.len()),
            calls: Vec::new(),
            pieces: Vec::with_capacity(body.piece_count()),
            sources: vec![terminator; allocation.steps.len()],
            terminators: IndexVec::with_capacity(body.blocks.len()),
            entry_end: end_of_entry(decisions),
            scope_ends: index_vec![0; tree.count()],
        };
        for &steps in allocation.blocks.iter().chain(&allocation.edges) {
            schedule.pieces.push(PieceSchedule {
                steps,
                ..PieceSchedule::default()
            });
        }
        schedule.note_emitted(body, trace);

        for (block, data) in body.blocks.iter_enumerated() {
            // The blocks that selection adds follow the one whose terminator they serve.
            if let Some(source) = data.source {
                terminator = func.terminator(source);
            }
            schedule.terminators.push(terminator);
            schedule.attribute_steps(decisions, block);
            if let Some(source) = data.source {
                schedule.add_records(decisions, tree, block, source);
            }
        }
        for (copy, original) in decisions.selection.copied_returns() {
            schedule.add_records_of_return(decisions, copy, original);
            schedule.sources[allocation.blocks[copy].range()].fill(func.terminator(original));
        }
        for (edge, data) in body.edges.iter_enumerated() {
            schedule.sources[allocation.edges[edge].range()].fill(schedule.terminators[data.from]);
        }
        tree.gather(&mut schedule.scope_ends, u32::max);
        for block in body.blocks.indices() {
            schedule.hand_statement_to_edge(body, block);
        }
        schedule
    }

    /// The instruction that the jump at the end of a piece serves.
    pub fn terminator(&self, body: &MachineBody, piece: CodePiece) -> InstId {
        self.terminators[piece.block(body)]
    }

    fn note_emitted(&mut self, body: &MachineBody, trace: &Trace) {
        let mut current = 0;
        for point in &trace.points {
            match point.emitted {
                Emitted::Start(piece) => {
                    current = piece.index(body);
                    self.pieces[current].is_emitted = true;
                }
                Emitted::Operation(step, _) => self.pieces[current].last_operation = Some(step),
                _ => {}
            }
        }
    }

    /// A transfer serves the next instruction, unless it is a spill that follows one.
    fn attribute_steps(&mut self, decisions: &Decisions, block: BlockId) {
        let span = decisions.allocation.blocks[block];
        let mut first_open = span.start as usize;
        let mut latest = None;
        for index in span.range() {
            let source = match decisions.allocation.steps[index] {
                AllocatedStep::Inst(inst) => Some(decisions.body.insts[inst as usize].source),
                step if is_spill(step) && first_open == index => latest,
                _ => None,
            };
            if let Some(source) = source {
                self.sources[first_open..=index].fill(source);
                first_open = index + 1;
                latest = Some(source);
            }
        }
        self.sources[first_open..span.end as usize].fill(self.terminators[block]);
    }

    fn add_records(
        &mut self,
        decisions: &Decisions<'a>,
        tree: &ScopeTree,
        block: BlockId,
        source: Block,
    ) {
        let func = decisions.func;
        let position = |inst: InstId| decisions.survey.facts.insts[inst].position;
        let steps = decisions.allocation.blocks[block];
        let first = self.records.len();
        let first_statement = match block == MachineBody::ENTRY {
            true => self.entry_end,
            false => steps.start,
        };
        let mut step = steps.start;
        for inst in func.insts(source) {
            self.extend_scope(tree, func.position(inst), position(inst));
            if matches!(func[inst], Inst::Call(_)) {
                self.calls.push(inst);
            }
            for record in func.records_before(inst) {
                while step < steps.end && position(self.sources[step as usize]) < position(inst) {
                    step += 1;
                }
                // The parameters are bound from the start, but statements wait until they have been received.
                if let Record::Statement(statement) = *record {
                    step = step.max(first_statement);
                    self.extend_scope(tree, statement, position(inst));
                }
                self.records.push(ScheduledRecord { record, step, inst });
            }
        }
        self.pieces[block.index()].records = Span::new(first, self.records.len());
    }

    #[inline]
    fn extend_scope(&mut self, tree: &ScopeTree, position: Position, end: u32) {
        if let Some(scope) = position.scope {
            self.scope_ends[tree.number(scope)] = end;
        }
    }

    /// The copy of a block that only returns has its records too.
    fn add_records_of_return(&mut self, decisions: &Decisions<'a>, copy: BlockId, original: Block) {
        let inst = decisions.func.terminator(original);
        let step = decisions.allocation.blocks[copy].start;
        let first = self.records.len();
        for record in decisions.func.records_before(inst) {
            self.records.push(ScheduledRecord { record, step, inst });
        }
        self.pieces[copy.index()].records = Span::new(first, self.records.len());
    }

    /// The code of a statement such as `x = 1` may be a move on the edge out of its block. Its records go there too.
    fn hand_statement_to_edge(&mut self, body: &MachineBody, block: BlockId) {
        let mut edges = body.outgoing(block);
        let (Some(edge), None) = (edges.next(), edges.next()) else {
            return;
        };
        let edge = CodePiece::Edge(edge).index(body);
        if self.pieces[edge].last_operation.is_none() {
            return;
        }
        let own = self.pieces[block.index()];
        let is_statement =
            |&index: &usize| matches!(self.records[index].record, Record::Statement(_));
        let Some(last) = own.records.range().rfind(is_statement) else {
            return;
        };
        if own.last_operation >= Some(self.records[last].step) {
            return;
        }
        let handed = Span::new(last, own.records.end as usize);
        self.pieces[block.index()].records.end = handed.start;
        self.pieces[edge].records = handed;
        for record in &mut self.records[handed.range()] {
            record.step = self.pieces[edge].steps.start;
        }
    }
}

fn end_of_entry(decisions: &Decisions) -> u32 {
    let span = decisions.allocation.blocks[MachineBody::ENTRY];
    let steps = &decisions.allocation.steps[span.range()];
    let last = AllocatedStep::Inst(decisions.selection.entry_insts - 1);
    let last = steps.iter().position(|&step| step == last);
    let received = 1 + last.expect("an operation defines the parameters' registers");
    let spills = steps[received..].iter().take_while(|&&step| is_spill(step));
    span.start + (received + spills.count()) as u32
}

fn is_spill(step: AllocatedStep) -> bool {
    matches!(
        step,
        AllocatedStep::Transfer {
            to: Location::Slot(_),
            ..
        }
    )
}
