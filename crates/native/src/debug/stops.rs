//! Gives each address its line and its scope, and chooses where a debugger may stop.
//!
//! It may stop only where a statement begins, since only there do the variables have values that the source explains.
//! Of several statements that begin at one address, all but the last had no code, and get no stop. A debugger takes the
//! scope from the address, so the first instruction of a statement counts as part of it, wherever it came from.
//!
//! ```text
//! // line 3, x = 5
//! // line 4             <- the stop, at which x is 5
//! // y = 6              takes effect after the stop, since line 4 assigns it
//! store p, 0
//! ```
//!
//! Linear.

use super::Decisions;
use super::schedule::Schedule;
use super::trace::{Behaviour, Emitted, Trace, TracePoint};
use crate::machine::MachineBody;
use crate::machine::layout::CodePiece;
use crate::regalloc::AllocatedStep;
use limpide_ir::InstId;
use limpide_ir::debug::code::{DebugCode, LabelCode, Line};
use limpide_ir::debug::scopes::{ScopeEntry, ScopeNumber, ScopeRanges, ScopeTree};
use limpide_ir::debug::{Position, Record, ScopeRef};
use limpide_source::Loc;

/// How far the records have got at a point of the trace. Both are ends of runs of [`Schedule::records`].
#[derive(Clone, Copy)]
pub struct PointRecords {
    /// A debugger that stops here sees the effect of these.
    pub seen: u32,
    /// These have taken effect once the instruction is under way.
    pub passed: u32,
    pub scope: ScopeRef,
}

struct StopChooser<'a> {
    decisions: &'a Decisions<'a>,
    schedule: &'a Schedule<'a>,
    tree: &'a ScopeTree<'a>,
    out: &'a mut DebugCode,
    ranges: ScopeRanges<'a>,
    piece: CodePiece,
    /// The first record that has not been passed.
    next: u32,
    /// The latest statement that has not met any code yet, and the end of the records up to it.
    pending: Option<PendingStatement>,
    /// The line and the scope of the latest code.
    at: Loc,
    scope: ScopeNumber,
    has_ended_prologue: bool,
}

#[derive(Clone, Copy)]
struct PendingStatement {
    position: Position,
    seen: u32,
}

/// Fills in the lines, scopes and labels, and gives an entry for each point of the trace.
pub fn choose(
    decisions: &Decisions,
    trace: &Trace,
    schedule: &Schedule,
    tree: &ScopeTree,
    out: &mut DebugCode,
) -> Vec<PointRecords> {
    let mut chooser = StopChooser {
        decisions,
        schedule,
        tree,
        out,
        ranges: ScopeRanges::new(tree),
        piece: CodePiece::Block(MachineBody::ENTRY),
        next: 0,
        pending: None,
        at: decisions.func.at,
        scope: ScopeTree::ROOT,
        has_ended_prologue: false,
    };
    let is_overtaken = overtaken_by_stores(decisions, trace);
    let mut points = Vec::with_capacity(trace.points.len());
    for (point, is_overtaken) in trace.points.iter().zip(is_overtaken) {
        chooser.pass_records(point);
        if is_overtaken {
            chooser.pending = None;
        }
        points.push(chooser.describe(point));
    }

    let out = chooser.out;
    chooser.ranges.finish(trace.end, out);
    if !chooser.has_ended_prologue
        && let Some(first) = out.lines.first_mut()
    {
        first.ends_prologue = true;
    }
    points
}

/// For each point, whether a later store has already been made, so that a variable in memory could show its future.
fn overtaken_by_stores(decisions: &Decisions, trace: &Trace) -> Vec<bool> {
    let mut is_overtaken = vec![false; trace.points.len()];
    for effect in &trace.early_effects {
        if effect.writes_memory
            && let Emitted::Operation(step, _) = trace.points[effect.own].emitted
            && let AllocatedStep::Inst(_) = decisions.allocation.steps[step as usize]
        {
            is_overtaken[effect.first..=effect.own].fill(true);
        }
    }
    is_overtaken
}

impl StopChooser<'_> {
    /// Goes through the records that come before a point.
    fn pass_records(&mut self, point: &TracePoint) {
        let body = self.decisions.body;
        if let Emitted::Start(piece) = point.emitted {
            // A statement without code has no stop if other paths join it.
            self.pending = None;
            self.piece = piece;
            self.next = self.schedule.pieces[piece.index(body)].records.start;
        }
        let piece = self.schedule.pieces[self.piece.index(body)];
        while self.next < piece.records.end {
            let scheduled = self.schedule.records[self.next as usize];
            let is_binding = matches!(scheduled.record, Record::Bind(_));
            let is_due = match point.emitted {
                Emitted::Start(_) => is_binding && scheduled.step == piece.steps.start,
                Emitted::Operation(step, _) => scheduled.step <= step,
                _ => true,
            };
            if !is_due {
                return;
            }
            self.next += 1;
            match *scheduled.record {
                Record::Statement(position) => {
                    let seen = self.next;
                    self.pending = Some(PendingStatement { position, seen });
                }
                Record::Label(instance, id) => self.out.labels.push(LabelCode {
                    instance,
                    id,
                    offset: point.start,
                }),
                _ => {}
            }
        }
    }

    fn describe(&mut self, point: &TracePoint) -> PointRecords {
        let mut seen = self.next;
        if point.has_code {
            let own = self.own_position(point.emitted);
            let statement = self.take_statement(point.emitted, own);
            if let Some(statement) = statement {
                seen = statement.seen;
                self.move_to(statement.position);
            } else if !self.out.lines.is_empty() || has_callee(point.emitted) {
                self.move_to(own);
            }
            self.add_row(point.start, statement.is_some());

            let inst = self.source(point.emitted);
            let order = u64::from(self.decisions.survey.facts.insts[inst].position);
            let entry = ScopeEntry {
                rank: u64::from(statement.is_none()) << 32 | order,
                offset: point.start,
            };
            self.ranges.enter(self.scope, entry);
        }
        PointRecords {
            seen,
            passed: self.next,
            scope: self.tree.scope(self.scope),
        }
    }

    fn source(&self, emitted: Emitted) -> InstId {
        match emitted {
            Emitted::Operation(step, _) => self.schedule.sources[step as usize],
            Emitted::OutOfLine(inst) => inst,
            _ => self.schedule.terminator(self.decisions.body, self.piece),
        }
    }

    /// Where the code of a point comes from.
    fn own_position(&self, emitted: Emitted) -> Position {
        let func = self.decisions.func;
        let unchanged = Position {
            at: Loc::NONE,
            scope: None,
        };
        match emitted {
            Emitted::Padding => unchanged,
            Emitted::LandingPads => Position {
                at: func.at,
                scope: Some(self.tree.scope(ScopeTree::ROOT)),
            },
            Emitted::Start(CodePiece::Block(MachineBody::ENTRY)) => unchanged,
            Emitted::Operation(step, _) if step < self.schedule.entry_end && self.is_in_entry() => {
                unchanged
            }
            _ => {
                let position = func.position(self.source(emitted));
                // Code that a pass has made up goes on as before, but a backtrace needs the line of a call.
                match position.scope.is_some() || has_callee(emitted) {
                    true => position,
                    false => unchanged,
                }
            }
        }
    }

    fn is_in_entry(&self) -> bool {
        self.piece == CodePiece::Block(MachineBody::ENTRY)
    }

    /// The statement that begins with the code of a point, if one may.
    fn take_statement(&mut self, emitted: Emitted, own: Position) -> Option<PendingStatement> {
        let statement = self.pending.take()?;
        let may_begin = match emitted {
            // A backtrace must show the frames that the call is really in.
            _ if has_callee(emitted) && own.scope.is_some() => {
                let instance = |position: Position| position.scope.map(|scope| scope.instance);
                instance(own) == instance(statement.position)
            }
            Emitted::Operation(..) | Emitted::Jump => true,
            _ => false,
        };
        may_begin.then_some(statement)
    }

    fn move_to(&mut self, position: Position) {
        if position.at != Loc::NONE {
            self.at = position.at;
        }
        if let Some(scope) = position.scope {
            self.scope = self.tree.number(scope);
        }
    }

    fn add_row(&mut self, offset: u32, begins_statement: bool) {
        let previous = self.out.lines.last();
        if !begins_statement && previous.is_some_and(|row| row.at == self.at) {
            return;
        }
        // Only the entry block runs exactly once in each call.
        let ends_prologue = begins_statement && self.is_in_entry() && !self.has_ended_prologue;
        self.has_ended_prologue |= ends_prologue;
        self.out.lines.push(Line {
            offset: if previous.is_some() { offset } else { 0 },
            at: self.at,
            is_statement: begins_statement || previous.is_none(),
            ends_prologue,
        });
    }
}

fn has_callee(emitted: Emitted) -> bool {
    match emitted {
        Emitted::Operation(_, behaviour) => Behaviour::has_callee(behaviour),
        Emitted::OutOfLine(_) => true,
        _ => false,
    }
}
