//! One vector loop, written aside so that its cost can be weighed before anything changes.
//!
//! A [`DraftWriter`] starts from the stores and the carried values, and asks for each operand in the lanes that it needs.
//! What does not exist yet is made on demand, in the loop or before it. A value may need several vectors, its *parts*:
//! eight `int`s are two parts of 128 bits.
//!
//! | Module | Writes |
//! |---|---|
//! | [`vectors`] | The parts of a value, in any lanes |
//! | [`operations`], [`conversions`] | The vector form of an instruction |
//! | [`masks`] | Tests and predicates |
//! | [`memory`], [`transpose`] | Loads and stores of whole vectors |
//! | [`by_lanes`] | Whatever has no vector form, as scalar code for each lane |
//! | [`accumulate`], [`search`], [`sequence`] | The carried values |

mod accumulate;
mod by_lanes;
mod conversions;
mod masks;
mod memory;
mod operations;
mod search;
mod sequence;
mod transpose;
mod vectors;

use super::cost::Machine;
use super::linear::LinearValues;
use super::scalar_loop::ScalarLoop;
use crate::loops::detour::HeaderPhi;
use crate::loops::emit::{LoopEmitter, ONE, Pending, ZERO, test};
use crate::vectors::operation;
use limpide_ir::{
    Address, BinaryOp, Cond, Function, Inst, LaneOp, Operand, Test, Type, Var, VectorOp,
    VectorWidth,
};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

/// A counter of a longer step does not serve to count the iterations too.
const MAX_COUNTING_STEP: i64 = 128;

/// The dimensions of one vector loop.
#[derive(Clone, Copy)]
pub struct VectorStage {
    /// The vectorization factor.
    pub lanes: usize,
    pub widest: VectorWidth,
    /// How often the body is repeated.
    pub copies: usize,
}

impl VectorStage {
    /// How many scalar iterations one of its own stands for.
    pub fn iterations(self) -> usize {
        self.lanes * self.copies
    }

    fn layout(self, lane: Type) -> PartLayout {
        let bytes = self.lanes * lane.bytes() as usize;
        let width = VectorWidth::holding(bytes.min(self.widest.bytes()));
        let count = width.lanes(lane).min(self.lanes);
        PartLayout {
            width,
            count,
            parts: self.lanes / count,
        }
    }
}

/// How a value is spread over vectors. Its lanes are numbered through all the parts, and those numbers are its *slots*.
#[derive(Clone, Copy)]
struct PartLayout {
    width: VectorWidth,
    /// The lanes in use in each part. Only a single part of the least width may have others.
    count: usize,
    parts: usize,
}

impl PartLayout {
    fn is_full(self, lane: Type) -> bool {
        self.count == self.width.lanes(lane)
    }
}

/// How a vector loop is entered.
pub struct StageEntry {
    /// For each phi of the scalar loop.
    pub initial: Vec<Operand>,
    /// How many scalar iterations it stands for in all, as an `I64`.
    pub count: Operand,
}

/// The code, in the order in which it runs.
pub struct LoopDraft {
    pub before: Vec<Pending>,
    pub phis: Vec<HeaderPhi>,
    pub body: Vec<Pending>,
    pub repeats: Test,
    pub after: Vec<Pending>,
    /// What the scalar loop's live-out variables hold in the end.
    pub live_out: Vec<Operand>,
    /// What its phis start with, if it `resumes`.
    pub states: Vec<Operand>,
    pub resumes: Test,
}

/// Where new instructions go.
#[derive(Clone, Copy, PartialEq, Eq)]
enum DraftSection {
    Before,
    Body,
    After,
}

/// What a vector stands for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum PartSubject {
    Value(Operand),
    /// All ones where a test holds. It is evaluated under a predicate.
    Mask(Test, Option<Var>),
    /// A value, but zero where a predicate is.
    Harmless(Operand, Var),
    /// The part that came before the first of a recurrence.
    Previous(Var),
    /// Sixteen bytes of a vector, whose number stands for the part.
    Block(Operand),
    /// A field of a group's records.
    Field {
        group: usize,
        field: usize,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct PartName {
    subject: PartSubject,
    lane: Type,
    part: usize,
}

#[derive(PartialEq, Eq, Hash)]
struct VectorComputation {
    op: VectorOp,
    width: VectorWidth,
    args: SmallVec<[Operand; 3]>,
}

struct DraftWriter<'a, 'f> {
    out: LoopEmitter<'f>,
    scalar: &'a ScalarLoop,
    machine: Machine,
    stage: VectorStage,
    entry: &'a StageEntry,
    runs_backwards: bool,
    section: DraftSection,
    before: Vec<Pending>,
    phis: Vec<HeaderPhi>,
    linear: LinearValues<'a>,
    /// The copy of the body that is being written.
    copy: usize,
    /// The vectors of that copy.
    vectors: FxHashMap<PartName, Operand>,
    /// The vectors that were made before the loop, by how they were made.
    hoisted: FxHashMap<VectorComputation, Operand>,
    invariants: FxHashSet<Operand>,
    /// For each mask that was made by inverting another, that other.
    inverses: FxHashMap<Operand, Operand>,
    /// The last values of the variables that the carried values give.
    lasts: FxHashMap<Operand, Operand>,
    memory: memory::MemoryState,
    progressions: Vec<vectors::Progression>,
    cursors: Vec<by_lanes::LaneCursor>,
}

impl LoopDraft {
    /// There is none if a store needs what is loaded only after it.
    pub fn new(
        func: &mut Function,
        scalar: &ScalarLoop,
        machine: Machine,
        stage: VectorStage,
        entry: &StageEntry,
    ) -> Option<LoopDraft> {
        let at = func.position(func.terminator(scalar.border.exit.latch));
        let mut out = LoopEmitter::new(func, machine.target.pointer(), at);
        let linear = LinearValues::new(&mut out, scalar, &entry.initial);
        let writer = DraftWriter {
            before: std::mem::take(&mut out.code),
            out,
            scalar,
            machine,
            stage,
            entry,
            runs_backwards: scalar.runs_backwards(),
            section: DraftSection::Body,
            phis: Vec::new(),
            linear,
            copy: 0,
            vectors: FxHashMap::default(),
            hoisted: FxHashMap::default(),
            invariants: FxHashSet::default(),
            inverses: FxHashMap::default(),
            lasts: FxHashMap::default(),
            memory: memory::MemoryState::default(),
            progressions: Vec::new(),
            cursors: Vec::new(),
        };
        let mut draft = writer.write()?;
        draft.remove_dead_code();
        Some(draft)
    }

    fn remove_dead_code(&mut self) {
        let mut live: FxHashSet<Operand> =
            self.states.iter().chain(&self.live_out).copied().collect();
        live.extend(self.phis.iter().flat_map(|phi| [phi.initial, phi.next]));
        live.extend(
            [self.repeats, self.resumes]
                .iter()
                .flat_map(|test| [test.left, test.right]),
        );
        for code in [&mut self.after, &mut self.body, &mut self.before] {
            keep_live(code, &mut live);
        }
    }
}

/// Keeps the stores, and what they or the `live` values need.
fn keep_live(code: &mut Vec<Pending>, live: &mut FxHashSet<Operand>) {
    code.reverse();
    code.retain(|Pending { inst, .. }| {
        let is_live = inst.result().is_none_or(|var| live.contains(&var.into()));
        if is_live {
            inst.for_each_operand(|&operand| {
                live.insert(operand);
            });
        }
        is_live
    });
    code.reverse();
}

impl DraftWriter<'_, '_> {
    fn write(mut self) -> Option<LoopDraft> {
        let scalar = self.scalar;
        let mut partials = accumulate::Partials::default();
        let mut findings = search::Findings::default();
        let mut sequence = self.start_sequence();
        for copy in 0..self.stage.copies {
            self.copy = copy;
            self.vectors.clear();
            self.start_copy(&sequence);
            self.write_stores();
            self.accumulate(&mut partials);
            self.search(&mut findings);
            self.continue_sequence(&mut sequence);
        }
        self.keep_outputs();
        self.close_sequence(sequence);
        self.close_progressions();
        self.close_cursors();
        let repeats = self.close_counters();
        let body = std::mem::take(&mut self.out.code);

        // The rest is what the scalar loop would have at the end of the last iteration that the vector loop has done.
        self.section = DraftSection::After;
        self.finish_reductions(&partials);
        self.finish_searches(&findings);
        self.write_fixed_stores();
        let exit = scalar.motion.test.repeats;
        let resumes = test(
            exit.cond,
            exit.ty,
            self.last(exit.left),
            self.last(exit.right),
        );
        let states = scalar
            .body
            .phis
            .iter()
            .map(|phi| self.last(phi.next))
            .collect();
        let live_out = scalar
            .body
            .live_out
            .iter()
            .map(|&var| self.last(var.into()))
            .collect();
        (!self.memory.is_out_of_order).then_some(LoopDraft {
            before: self.before,
            phis: self.phis,
            body,
            repeats,
            after: self.out.code,
            live_out,
            states,
            resumes,
        })
    }

    /// Makes sure that the loop computes the vectors of which the last lane is needed after it.
    fn keep_outputs(&mut self) {
        let scalar = self.scalar;
        let carried = &scalar.carried;
        for &value in &scalar.outputs {
            let is_searched = carried.searches.iter().any(|it| it.chain.holds(value));
            let has_total = is_searched
                || carried.reduction_of(value).is_some()
                || carried.in_order.holds(value);
            if scalar.motion.varies(value) && !has_total {
                self.all_parts(value, self.own_lane(value));
            }
        }
    }

    fn last(&mut self, value: Operand) -> Operand {
        if let Some(&known) = self.lasts.get(&value) {
            return known;
        }
        let last = if self.scalar.motion.varies(value) {
            self.scalar_at(value, self.stage.lanes - 1)
        } else {
            let steps = self
                .out
                .binary(BinaryOp::Sub, Type::I64, self.entry.count, ONE);
            self.linear.at(&mut self.out, value, steps)
        };
        self.lasts.insert(value, last);
        last
    }

    fn write_fixed_stores(&mut self) {
        for stream in self.scalar.motion.streams.iter().filter(|it| it.is_fixed()) {
            if let Some(value) = stream.stored {
                let address = Address {
                    base: self.first(stream.address.base),
                    ..stream.address
                };
                let value = self.last(value);
                let access = stream.access;
                self.out.push(Inst::Store {
                    address,
                    value,
                    access,
                });
            }
        }
    }

    /// Advances the byte counters, and gives the exit test. Any of them can count the iterations too.
    fn close_counters(&mut self) -> Test {
        let mut steps = self.memory.counters.iter().map(|counter| counter.step);
        let counting_step = steps
            .find(|step| step.abs() <= MAX_COUNTING_STEP)
            .unwrap_or(1);
        self.byte_counter(counting_step);
        let ty = self.out.pointer;
        let mut repeats = None;
        for counter in std::mem::take(&mut self.memory.counters) {
            let stride = Operand::int(ty, counter.step * self.stage.iterations() as i64);
            let next = self
                .out
                .binary(BinaryOp::Add, ty, counter.var.into(), stride);
            self.add_phi(counter.var, ZERO, next);
            if counter.step == counting_step {
                let end = self.before_loop(|this| {
                    this.out
                        .scale(this.entry.count, ty, Operand::Int(counter.step))
                });
                repeats = Some(test(Cond::Ne, ty, next, end));
            }
        }
        repeats.expect("there is such a counter")
    }

    fn add_phi(&mut self, var: Var, initial: Operand, next: Operand) {
        self.phis.push(HeaderPhi { var, initial, next });
    }

    /// What a phi of the scalar loop starts with.
    fn initial(&self, phi: Var) -> Operand {
        let position = self.scalar.body.phis.iter().position(|it| it.var == phi);
        self.entry.initial[position.expect("it is a phi")]
    }

    /// Writes some code before the loop, if it is needed in the loop.
    fn before_loop<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        if self.section != DraftSection::Body {
            return write(self);
        }
        self.section = DraftSection::Before;
        std::mem::swap(&mut self.out.code, &mut self.before);
        let result = write(self);
        std::mem::swap(&mut self.out.code, &mut self.before);
        self.section = DraftSection::Body;
        result
    }

    /// A linear value in the first iteration.
    fn first(&mut self, value: Operand) -> Operand {
        self.before_loop(|this| this.linear.first(&mut this.out, value))
    }

    /// Adds one vector operation. It goes before the loop if its arguments are there.
    fn op(&mut self, op: VectorOp, width: VectorWidth, args: &[Operand]) -> Operand {
        let emit = |this: &mut Self| {
            this.out
                .compute(op.result_type(width), |dst| operation(dst, op, width, args))
        };
        let is_invariant = |arg: &Operand| arg.as_var().is_none() || self.invariants.contains(arg);
        let goes_before = match self.section {
            DraftSection::Before => true,
            DraftSection::Body => args.iter().all(is_invariant),
            DraftSection::After => false,
        };
        if !goes_before {
            return emit(self);
        }
        let computation = VectorComputation {
            op,
            width,
            args: args.into(),
        };
        if let Some(&known) = self.hoisted.get(&computation) {
            return known;
        }
        let result = self.before_loop(emit);
        self.hoisted.insert(computation, result);
        self.invariants.insert(result);
        result
    }

    fn width(&self, lane: Type) -> VectorWidth {
        self.stage.layout(lane).width
    }

    /// An operation on parts that have such lanes.
    fn in_lanes(&mut self, op: LaneOp, lane: Type, args: &[Operand]) -> Operand {
        self.op(VectorOp::Lanes(op, lane), self.width(lane), args)
    }

    fn cost_in_lanes(&self, op: LaneOp, lane: Type) -> u32 {
        self.machine
            .cost(VectorOp::Lanes(op, lane), self.width(lane))
    }

    fn has_in_lanes(&self, op: LaneOp, lane: Type) -> bool {
        self.machine
            .has(VectorOp::Lanes(op, lane), self.width(lane))
    }

    /// Which of a copy's iterations a slot stands for. The same function gives the slot of an iteration.
    fn iteration_in(&self, slot: usize) -> usize {
        if self.runs_backwards {
            self.stage.lanes - 1 - slot
        } else {
            slot
        }
    }

    /// Makes a vector, unless this copy has it already.
    fn cached(&mut self, name: PartName, make: impl FnOnce(&mut Self) -> Operand) -> Operand {
        if let Some(&known) = self.vectors.get(&name) {
            return known;
        }
        let vector = make(self);
        self.vectors.insert(name, vector);
        vector
    }
}
