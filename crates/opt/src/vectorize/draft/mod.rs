//! The new code for one loop, written aside so that its cost can be weighed before anything changes.
//!
//! A [`DraftWriter`] goes through the scalar body once. It asks for each operand in the lanes that it needs, and what
//! does not exist yet is made on demand, in the loop or before it.
//!
//! | Module | Writes |
//! |---|---|
//! | [`guards`] | The trip count, and the checks at run time |
//! | [`scalars`] | The first and last values of variables, and addresses |
//! | [`vectors`] | The vector form of a value |
//! | [`operations`] | The vector form of an instruction |
//! | [`accumulate`] | Reductions |

mod accumulate;
mod cost;
mod guards;
mod operations;
mod scalars;
mod vectors;

use super::Refusal;
use super::dependence::Dependences;
use super::scalar_loop::ScalarLoop;
use super::widths::LaneWidths;
use limpide_analysis::induction::Affine;
use limpide_ir::{
    BinaryOp, Block, Cond, Function, Inst, InstId, Operand, Target, Test, Type, Var, VectorWidth,
};
use limpide_source::Loc;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// The vectors that hold one value for all the lanes of an iteration, in order. Eight `int`s have two parts.
type Parts = SmallVec<[Operand; 4]>;

/// Some code, and a test that must then hold for the vector loop to run.
pub struct RunTimeCheck {
    pub code: Vec<Inst>,
    pub must_hold: Test,
}

/// A value that the vector loop carries from one iteration to the next.
pub struct VectorLoopPhi {
    pub var: Var,
    pub initial: Operand,
    pub next: Operand,
}

/// A phi of the scalar loop, and what it starts with after the vector loop.
pub struct ResumedPhi {
    pub id: InstId,
    pub start: Operand,
}

/// A variable that later code reads, and its value if the vector loop does every iteration.
pub struct LiveOut {
    pub var: Var,
    pub last: Operand,
}

/// The code, in the order in which it runs. [`super::splice`] has a picture.
pub struct LoopDraft {
    /// The original loop.
    pub scalar: Block,
    pub guards: Vec<RunTimeCheck>,
    /// What follows the last guard.
    pub before: Vec<Inst>,
    pub phis: Vec<VectorLoopPhi>,
    pub body: Vec<(Inst, Loc)>,
    pub repeats: Test,
    pub after: Vec<Inst>,
    /// Whether iterations remain for the scalar loop.
    pub resumes: Test,
    pub resumed: Vec<ResumedPhi>,
    pub live_out: Vec<LiveOut>,
    /// How many scalar iterations one vector iteration stands for.
    lanes: usize,
    checks_overlap: bool,
}

/// Where new instructions go.
#[derive(Clone, Copy, PartialEq, Eq)]
enum DraftSection {
    Before,
    Body,
    After,
}

/// The bytes that the streams of one step have advanced by. They share this counter, which addressing modes add for free.
#[derive(Clone, Copy)]
struct ByteCounter {
    step: i64,
    var: Var,
    next: Var,
}

/// The address of a stream in this iteration, from which its neighbours are reached by an offset.
struct StreamAddress<'a> {
    form: &'a Affine,
    value: Operand,
}

struct DraftWriter<'a> {
    func: &'a mut Function,
    scalar: &'a ScalarLoop,
    widths: &'a LaneWidths,
    target: Target,
    draft: LoopDraft,
    section: DraftSection,
    at: Loc,
    /// How many scalar iterations the vector loop stands for in all, as an `I64`.
    count: Operand,
    /// The values of affine variables in the first iteration.
    firsts: FxHashMap<Var, Operand>,
    /// The values of variables in the last.
    lasts: FxHashMap<Var, Operand>,
    /// Each value in each type of lane that has been asked for.
    vectors: FxHashMap<(Operand, Type), Parts>,
    byte_counters: Vec<ByteCounter>,
    addresses: Vec<StreamAddress<'a>>,
    body_cost: u32,
    /// The draft needs an operation that the target lacks.
    is_unsupported: bool,
}

impl LoopDraft {
    pub fn new(
        func: &mut Function,
        scalar: &ScalarLoop,
        dependences: &Dependences,
        widths: &LaneWidths,
        target: Target,
    ) -> Result<LoopDraft, Refusal> {
        let scalar_cost = cost::scalar_cost(func, scalar);
        let mut writer = DraftWriter::new(func, scalar, widths, target);
        let trip_count = writer.trip_count();
        let lanes = cost::choose_lanes(
            VectorWidth::V128.lanes(widths.narrowest),
            dependences.max_lanes,
            trip_count.as_int(),
            scalar_cost,
        )?;
        writer.draft.lanes = lanes;
        writer.write_guards(trip_count, dependences)?;
        writer.write_body();
        writer.check_support()?;
        if !cost::is_profitable(writer.body_cost, scalar_cost, lanes) {
            return Err("the vector code would be no faster");
        }
        writer.write_results();
        writer.check_support()?;
        Ok(writer.draft)
    }

    pub fn summary(&self) -> String {
        let condition = if self.checks_overlap {
            ", if a check finds that its arrays do not overlap"
        } else {
            ""
        };
        format!(
            "loop vectorized: {} iterations at a time{condition}",
            self.lanes
        )
    }
}

impl<'a> DraftWriter<'a> {
    fn new(
        func: &'a mut Function,
        scalar: &'a ScalarLoop,
        widths: &'a LaneWidths,
        target: Target,
    ) -> DraftWriter<'a> {
        // The two tests and the number of lanes are placeholders.
        let draft = LoopDraft {
            scalar: scalar.block,
            guards: Vec::new(),
            before: Vec::new(),
            phis: Vec::new(),
            body: Vec::new(),
            repeats: scalar.test.repeats,
            after: Vec::new(),
            resumes: scalar.test.repeats,
            resumed: Vec::new(),
            live_out: Vec::new(),
            lanes: 1,
            checks_overlap: false,
        };
        DraftWriter {
            at: func.loc(func.terminator(scalar.block)),
            func,
            scalar,
            widths,
            target,
            draft,
            section: DraftSection::Before,
            count: Operand::Undefined,
            firsts: FxHashMap::default(),
            lasts: FxHashMap::default(),
            vectors: FxHashMap::default(),
            byte_counters: Vec::new(),
            addresses: Vec::new(),
            body_cost: 0,
            is_unsupported: false,
        }
    }

    fn write_body(&mut self) {
        self.section = DraftSection::Body;
        let branch_at = self.at;
        let accumulators = self.start_reductions();
        for &id in &self.scalar.body {
            self.at = self.func.loc(id);
            self.write_instruction(id);
        }
        self.at = branch_at;
        self.close_reductions(accumulators);
        self.write_exit_test();
        self.write_increments();
    }

    /// Any byte counter can count the iterations too. A loop without streams gets one for that alone.
    fn write_exit_test(&mut self) {
        let counter = match self.byte_counters.first() {
            Some(&counter) => counter,
            None => self.byte_counter(1),
        };
        let end = self.before_loop(|this| this.scale(this.count, Type::I64, counter.step));
        self.draft.repeats = Test {
            cond: Cond::Ne,
            ty: Type::I64,
            left: counter.next.into(),
            right: end,
        };
    }

    fn write_increments(&mut self) {
        for ByteCounter { step, var, next } in std::mem::take(&mut self.byte_counters) {
            let stride = Operand::Int(step * self.draft.lanes as i64);
            self.push(Inst::binary(
                next,
                BinaryOp::Add,
                Type::I64,
                var.into(),
                stride,
            ));
            self.draft.phis.push(VectorLoopPhi {
                var,
                initial: Operand::Int(0),
                next: next.into(),
            });
        }
    }

    /// Computes what the scalar loop would have at the end of the last iteration that the vector loop has done.
    fn write_results(&mut self) {
        self.section = DraftSection::After;
        let scalar = self.scalar;
        let test = scalar.test.repeats;
        self.draft.resumes = Test {
            left: self.last(test.left),
            right: self.last(test.right),
            ..test
        };
        for phi in &scalar.phis {
            let start = self.last(phi.next);
            self.draft.resumed.push(ResumedPhi { id: phi.id, start });
        }
        for &var in &scalar.live_out {
            let last = self.last(var.into());
            self.draft.live_out.push(LiveOut { var, last });
        }
    }

    /// Writes some code before the loop, and then goes on in the present section.
    fn before_loop<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let present = std::mem::replace(&mut self.section, DraftSection::Before);
        let result = write(self);
        self.section = present;
        result
    }

    fn push(&mut self, inst: Inst) {
        match self.section {
            DraftSection::Before => self.draft.before.push(inst),
            DraftSection::Body => self.draft.body.push((inst, self.at)),
            DraftSection::After => self.draft.after.push(inst),
        }
    }

    /// Adds an instruction that computes a new temporary.
    fn compute(&mut self, ty: Type, make: impl FnOnce(Var) -> Inst) -> Operand {
        let dst = self.func.new_temp(ty);
        self.push(make(dst));
        dst.into()
    }

    /// What runs only once is not counted.
    fn charge(&mut self, cost: u32) {
        if self.section == DraftSection::Body {
            self.body_cost += cost;
        }
    }

    fn check_support(&self) -> Result<(), Refusal> {
        if self.is_unsupported {
            return Err("the target has no vector form of one of its operations");
        }
        Ok(())
    }
}
