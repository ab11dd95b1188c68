//! Goes through the code in the order of addresses, and notes over which ranges each piece of a variable stays put.
//!
//! A debugger that stands in a caller's frame looks up the last byte of the call, and there the registers that the callee
//! may change are worthless. So a call takes effect one byte after its start:
//!
//! ```text
//! 10: call f            n is in edi from 0 to 11, and from then on it is what edi held on entry
//! 15:
//! ```
//!
//! What is still known there of the arguments describes the *call site*, from which the debugger learns the callee's
//! entry values.
//!
//! Linear, since a state has a bounded size.

use super::flow::{EntryStates, FlowContext};
use super::knowledge::{BoundPiece, Holding, Knowledge, ValueFilter};
use super::lists::ListWriter;
use super::recipes::PieceId;
use super::resolve::{Moment, Resolution, Wanted};
use super::stops::PointRecords;
use super::trace::{Behaviour, Emitted, Trace, TracePoint};
use crate::machine::layout::CodePiece;
use index_vec::{IndexVec, index_vec};
use limpide_ir::debug::ScopeRef;
use limpide_ir::debug::code::{CallArgument, CallSite, CallTarget, CodePoint, FramePlace};
use limpide_ir::{Inst, InstId, ZeroRegisters};
use limpide_source::Span;
use rustc_hash::FxHashMap;

/// Where a piece has been since `start`.
#[derive(Clone, Copy)]
struct OpenRange {
    resolution: Option<Resolution>,
    start: CodePoint,
}

struct Tracker<'a, 'w> {
    context: &'a FlowContext<'a>,
    lists: &'a mut ListWriter<'w>,
    state: Knowledge,
    /// The first step and the first record that have not taken effect.
    next_step: u32,
    next_record: u32,
    /// The end of the current piece's steps.
    end_step: u32,
    /// The step of the latest operation.
    latest_step: Option<u32>,
    /// The epoch that the latest call has ended.
    ended_epoch: Option<u32>,
    /// What held when the ranges were last brought up to date.
    moment: Moment,
    is_rebound: bool,
    addresses_slots_from_register: bool,
    /// For each instruction that has code out of line, what is known throughout that.
    out_of_line: FxHashMap<InstId, Option<Knowledge>>,
    /// The bindings when the ranges were last brought up to date.
    bound: Vec<BoundPiece>,
    /// Has all that their recipes read, and maybe more.
    bound_reads: ValueFilter,
    open: IndexVec<PieceId, OpenRange>,
}

const BETWEEN_INSTRUCTIONS: Moment = Moment {
    epoch: None,
    has_frame: true,
};

pub fn track(
    context: &FlowContext,
    entry_states: &EntryStates,
    trace: &Trace,
    records: &[PointRecords],
    lists: &mut ListWriter,
) {
    let nowhere = OpenRange {
        resolution: None,
        start: CodePoint::at(0),
    };
    let mut tracker = Tracker {
        context,
        lists,
        state: Knowledge::nothing(1),
        next_step: 0,
        next_record: 0,
        end_step: 0,
        latest_step: None,
        ended_epoch: None,
        moment: BETWEEN_INSTRUCTIONS,
        is_rebound: false,
        addresses_slots_from_register: matches!(
            context.decisions.slots.iter().flatten().next(),
            Some(FramePlace::Register(..))
        ),
        out_of_line: FxHashMap::default(),
        bound: Vec::new(),
        bound_reads: ValueFilter::default(),
        open: index_vec![nowhere; context.recipes.pieces.len()],
    };
    for point in trace.points.iter().rev() {
        let Emitted::OutOfLine(inst) = point.emitted else {
            break;
        };
        tracker.out_of_line.insert(inst, None);
    }
    let mut early_effects = trace.early_effects.clone();
    early_effects.sort_by_key(|effect| std::cmp::Reverse(effect.first));
    let mut under_way = Vec::new();
    for (index, (point, records)) in trace.points.iter().zip(records).enumerate() {
        match point.emitted {
            Emitted::Start(piece) => tracker.start(piece, entry_states),
            Emitted::Operation(step, _) => tracker.execute_until(step),
            Emitted::Jump | Emitted::Padding => tracker.execute_until(tracker.end_step),
            Emitted::LandingPads => tracker.forget_all(),
            Emitted::OutOfLine(inst) => tracker.start_out_of_line(inst),
        }
        while let Some(effect) = early_effects.pop_if(|effect| effect.first <= index) {
            under_way.push(effect);
        }
        under_way.retain(|effect| index <= effect.own);
        for effect in &under_way {
            if let Emitted::Operation(step, _) = trace.points[effect.own].emitted {
                context.overwrite_places(step as usize, &mut tracker.state);
            }
        }
        if point.has_code {
            tracker.pass(point, records);
        }
    }
    tracker.forget_all();
    tracker.update(CodePoint::at(trace.end), BETWEEN_INSTRUCTIONS);
}

impl Tracker<'_, '_> {
    fn start(&mut self, piece: CodePiece, entry_states: &EntryStates) {
        let index = piece.index(self.context.decisions.body);
        match &entry_states[index] {
            Some(state) => self.state.change_to(state),
            None => self.forget_all(),
        }
        let scheduled = self.context.schedule.pieces[index];
        self.next_step = scheduled.steps.start;
        self.end_step = scheduled.steps.end;
        self.next_record = scheduled.records.start;
        self.latest_step = None;
        self.is_rebound = true;
    }

    fn start_out_of_line(&mut self, inst: InstId) {
        match &self.out_of_line[&inst] {
            Some(state) => self.state.change_to(state),
            None => self.forget_all(),
        }
        self.is_rebound = true;
    }

    /// What is known while a check reports a fault.
    fn state_in_report(&self) -> Knowledge {
        let mut state = self.state.copy();
        self.context.call(&mut state);
        state
    }

    fn forget_all(&mut self) {
        self.state.change_to(&Knowledge::nothing(1));
        self.next_record = u32::MAX;
        self.is_rebound = true;
    }

    fn execute_until(&mut self, end: u32) {
        while self.next_step < end {
            self.context
                .execute(self.next_step as usize, &mut self.state);
            self.next_step += 1;
        }
    }

    fn obey_until(&mut self, end: u32) {
        while self.next_record < end {
            let record = self.next_record as usize;
            self.context.obey(record, &mut self.state);
            self.is_rebound |= self.context.recipes.bindings[record].is_some();
            self.next_record += 1;
        }
    }

    /// Describes the code of one point.
    fn pass(&mut self, point: &TracePoint, records: &PointRecords) {
        let context = self.context;
        self.obey_until(records.seen);
        let Emitted::Operation(step, behaviour) = point.emitted else {
            self.update(CodePoint::at(point.start), BETWEEN_INSTRUCTIONS);
            return;
        };
        // Inline assembly may have no bytes, and so no inside. And the operation before may have begun this step.
        if behaviour == Behaviour::InlineAsm || self.latest_step == Some(step) {
            context.overwrite_places(step as usize, &mut self.state);
        }
        self.latest_step = Some(step);
        let source = context.schedule.sources[step as usize];
        let epoch = Some(context.decisions.survey.facts.insts[source].epoch);
        let before = Moment {
            epoch: epoch.filter(|_| epoch != self.ended_epoch),
            has_frame: true,
        };
        self.update(CodePoint::at(point.start), before);

        self.obey_until(records.passed);
        let inside = CodePoint::inside(point.start);
        match behaviour {
            Behaviour::Plain | Behaviour::InlineAsm => {}
            Behaviour::Sequence => {
                context.overwrite_places(step as usize, &mut self.state);
                self.update(inside, before);
                if self.out_of_line.contains_key(&source) {
                    self.out_of_line
                        .insert(source, Some(self.state_in_report()));
                }
            }
            Behaviour::Check => {
                let afterwards = self.state.copy();
                self.state.change_to(&self.state_in_report());
                self.update(inside, BETWEEN_INSTRUCTIONS);
                self.state.change_to(&afterwards);
            }
            Behaviour::Call => {
                self.ended_epoch = epoch;
                context.overwrite_places(step as usize, &mut self.state);
                self.update(inside, BETWEEN_INSTRUCTIONS);
                self.add_call_site(point, records.scope);
            }
            Behaviour::Return => self.return_from_function(point),
            Behaviour::TailCall => {
                // A debugger makes up a frame for the caller, though nothing is left of it.
                self.state.drop_holdings(|_| true);
                self.lose_frame(point);
                self.add_call_site(point, records.scope);
            }
        }
    }

    /// An epilogue restores registers, among them the one that slots may be addressed from.
    fn return_from_function(&mut self, point: &TracePoint) {
        let decisions = self.context.decisions;
        let zeroes = decisions.func.settings.protections.zero_registers != ZeroRegisters::Skip;
        // The check of a canary may be part of it, and makes a call if it fails.
        let restores_more = decisions.func.settings.saves_all_registers
            || decisions.func.abi != limpide_ir::Abi::Standard;
        let loses_all = restores_more || zeroes || decisions.has_canary;
        let loses_slots = self.addresses_slots_from_register;
        let is_lost = |holding: Holding| match holding.holder().register() {
            Some(reg) => loses_all || decisions.registers.callee_saved.contains(reg),
            None => loses_slots,
        };
        self.state.drop_holdings(is_lost);
        if loses_slots {
            self.lose_frame(point);
        } else {
            self.update(CodePoint::inside(point.start), self.moment);
        }
    }

    fn lose_frame(&mut self, point: &TracePoint) {
        let inside = CodePoint::inside(point.start);
        let gone = Moment {
            epoch: None,
            has_frame: false,
        };
        self.update(inside, gone);
        self.lists.note_frame_gone(inside..CodePoint::at(point.end));
    }

    /// Brings the ranges up to date with the state, which holds from `at` on.
    fn update(&mut self, at: CodePoint, moment: Moment) {
        let mut changed = std::mem::take(&mut self.state.changed);
        if moment.has_frame != self.moment.has_frame {
            changed = ValueFilter::ALL;
        } else if moment.epoch != self.moment.epoch {
            changed.add(ValueFilter::MEMORY);
        }
        self.moment = moment;
        if std::mem::take(&mut self.is_rebound) {
            self.match_bindings(at);
        }
        let changes_all = changed == ValueFilter::ALL;
        if !changes_all && !self.bound_reads.meets(changed) {
            return;
        }
        let recipes = &self.context.recipes.all;
        let bindings = std::mem::take(&mut self.bound);
        let mut bound_reads = ValueFilter::default();
        for &bound in &bindings {
            let reads = recipes[bound.recipe].reads;
            bound_reads.add(reads);
            if reads.meets(changed) || changes_all {
                self.follow(bound, at);
            }
        }
        self.bound = bindings;
        self.bound_reads = bound_reads;
    }

    /// Brings the ranges up to date for the pieces whose bindings have changed.
    fn match_bindings(&mut self, at: CodePoint) {
        let mut before = std::mem::take(&mut self.bound);
        let mut old = &before[..];
        let mut index = 0;
        loop {
            // Most have not changed.
            let new = &self.state.bindings[index..];
            let same = old
                .iter()
                .zip(new)
                .take_while(|(old, new)| old == new)
                .count();
            old = &old[same..];
            index += same;
            match (old.first(), new.get(same).copied()) {
                (None, None) => break,
                (Some(was), now) if now.is_none_or(|now| was.piece < now.piece) => {
                    self.move_piece(was.piece, None, at);
                    old = &old[1..];
                }
                (was, now) => {
                    let now = now.expect("a binding is left");
                    if was.is_some_and(|was| was.piece == now.piece) {
                        old = &old[1..];
                    }
                    index += 1;
                    self.bound_reads
                        .add(self.context.recipes.all[now.recipe].reads);
                    self.follow(now, at);
                }
            }
        }
        before.clone_from(&self.state.bindings);
        self.bound = before;
    }

    /// Finds where a bound piece is from `at` on.
    fn follow(&mut self, BoundPiece { piece, recipe }: BoundPiece, at: CodePoint) {
        let context = self.context;
        let viewer = context.recipes.pieces[piece].piece.variable.instance;
        let resolution =
            context.resolve(recipe, Wanted::Location, viewer, &self.state, self.moment);
        if resolution != self.open[piece].resolution {
            self.move_piece(piece, resolution, at);
        }
    }

    /// Closes a piece's range, and opens another.
    fn move_piece(&mut self, piece: PieceId, resolution: Option<Resolution>, at: CodePoint) {
        let opened = OpenRange {
            resolution,
            start: at,
        };
        let closed = std::mem::replace(&mut self.open[piece], opened);
        if let Some(resolution) = &closed.resolution
            && closed.start < at
        {
            let storage = self.context.storage(resolution, &mut self.lists.terms);
            self.lists.add(piece, closed.start..at, storage);
        }
    }

    fn add_call_site(&mut self, point: &TracePoint, scope: ScopeRef) {
        let context = self.context;
        let Emitted::Operation(step, behaviour) = point.emitted else {
            unreachable!("a call is an operation")
        };
        let source = context.schedule.sources[step as usize];
        // Any other instruction calls the runtime, of which a debugger asks nothing.
        let Inst::Call(call) = &context.decisions.func[source] else {
            return;
        };
        let recipes = context.recipes.calls[&source];
        let out = &mut *self.lists.out;
        let mut number = |recipe| {
            let resolution = context.resolve(
                recipe,
                Wanted::Number,
                scope.instance,
                &self.state,
                self.moment,
            )?;
            Some(context.number(&resolution, &mut out.terms))
        };
        let is_tail = behaviour == Behaviour::TailCall;
        let target = match (call.direct_callee(), recipes.target.and_then(&mut number)) {
            (Some(global), _) => CallTarget::Direct(global),
            (None, Some(address)) => CallTarget::Computed(address),
            // A debugger must know of every tail call, since one may lead back to the function with other arguments.
            (None, None) if is_tail => CallTarget::Unknown,
            (None, None) => return,
        };
        let first = out.arguments.len();
        for argument in &context.recipes.arguments[recipes.arguments.range()] {
            if let Some(value) = number(argument.recipe) {
                let register = (context.decisions.dwarf_register)(argument.reg);
                out.arguments.push(CallArgument { register, value });
            }
        }
        out.calls.push(CallSite {
            returns_to: point.returns_to,
            is_tail,
            scope: Some(scope),
            target,
            arguments: Span::new(first, out.arguments.len()),
        });
    }
}
