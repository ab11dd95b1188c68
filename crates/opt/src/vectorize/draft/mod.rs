//! The new code for one loop, written aside so that its cost can be weighed before anything changes.

mod accumulate;
mod guards;
mod operations;
mod scalars;
mod vectors;

use super::Refusal;
use super::dependence::Overlaps;
use super::survey::{Root, Survey};
use super::widths::Widths;
use limpide_ir::{
    BinaryOp, Block, Cond, Conversion, Function, Inst, InstId, Operand, Target, Test, Type, Var,
};
use limpide_source::Loc;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// What stepping and branching cost in each iteration, in instructions.
const LOOP_OVERHEAD: u32 = 2;
/// A body of up to this many instructions is unrolled, so that the overhead weighs less.
const SMALL_BODY: u32 = 10;

/// The vectors that hold one value for all the lanes of an iteration, in order.
type Parts = SmallVec<[Operand; 4]>;

/// A value that the vector loop carries from one iteration to the next.
pub struct Carried {
    pub var: Var,
    pub initial: Operand,
    pub next: Operand,
}

pub struct Draft {
    /// The original loop.
    pub block: Block,
    /// Stretches of code, each with the test that must then hold for the vector loop to run.
    pub guards: Vec<(Vec<Inst>, Test)>,
    /// What follows the last guard.
    pub before: Vec<Inst>,
    pub carried: Vec<Carried>,
    pub body: Vec<(Inst, Loc)>,
    pub repeats: Test,
    pub after: Vec<Inst>,
    /// Whether iterations remain for the original loop.
    pub resumes: Test,
    /// What each phi of the original loop then starts with.
    pub resumed: Vec<(InstId, Operand)>,
    /// If none remain, the last values of the variables that later code reads.
    pub results: Vec<(Var, Operand)>,
    lanes: usize,
    overlap_guards: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Section {
    Before,
    Body,
    After,
}

struct Writer<'a> {
    func: &'a mut Function,
    survey: &'a Survey,
    widths: &'a Widths,
    target: Target,
    draft: Draft,
    section: Section,
    at: Loc,
    /// How many iterations the vector loop stands for in all, as an `I64`.
    count: Operand,
    /// The values of linear variables in the first iteration.
    firsts: FxHashMap<Var, Operand>,
    vectors: FxHashMap<(Operand, Type), Parts>,
    /// For each step, the bytes that streams have advanced by, before and after this iteration.
    advances: Vec<(i64, Operand, Operand)>,
    /// For the streams of each root, an address in this iteration and its offset from the root.
    cursors: FxHashMap<Root, (Operand, i64)>,
    /// The instructions in the vector body. There is none once it needs one that the target lacks.
    cost: Option<u32>,
}

impl Draft {
    pub fn new(
        func: &mut Function,
        survey: &Survey,
        overlaps: &Overlaps,
        widths: &Widths,
        target: Target,
    ) -> Result<Draft, Refusal> {
        let scalar_cost = scalar_cost(func, survey);
        let draft = Draft {
            block: survey.block,
            guards: Vec::new(),
            before: Vec::new(),
            carried: Vec::new(),
            body: Vec::new(),
            repeats: survey.test,
            after: Vec::new(),
            resumes: survey.test,
            resumed: Vec::new(),
            results: Vec::new(),
            lanes: widths.narrowest.lanes(),
            overlap_guards: overlaps.unknown.len(),
        };
        let mut writer = Writer {
            at: func.loc(func.terminator(survey.block)),
            func,
            survey,
            widths,
            target,
            draft,
            section: Section::Before,
            count: Operand::Undefined,
            firsts: FxHashMap::default(),
            vectors: FxHashMap::default(),
            advances: Vec::new(),
            cursors: FxHashMap::default(),
            cost: Some(0),
        };
        let iterations = writer.iterations();
        writer.draft.lanes = lanes(
            writer.draft.lanes,
            iterations.as_int(),
            scalar_cost,
            overlaps.max_lanes,
        )?;
        writer.guard(iterations, overlaps)?;
        writer.write_body();
        let vector_cost = writer
            .cost
            .ok_or("the target has no vector form of one of its operations")?
            + LOOP_OVERHEAD;
        // The guards and the remainder cost something too, so the gain must be clear.
        if 4 * vector_cost > 3 * (scalar_cost + LOOP_OVERHEAD) * writer.draft.lanes as u32 {
            return Err("the vector code would be no faster");
        }
        writer.write_results();
        writer
            .cost
            .map(|_| writer.draft)
            .ok_or("the target has no vector form of one of its operations")
    }

    pub fn summary(&self) -> String {
        let guarded = if self.overlap_guards > 0 {
            ", if a check finds that its arrays do not overlap"
        } else {
            ""
        };
        format!(
            "loop vectorized: {} iterations at a time{guarded}",
            self.lanes
        )
    }
}

/// The instructions that do a scalar iteration's work. Addressing and extension mostly come free.
fn scalar_cost(func: &Function, survey: &Survey) -> u32 {
    let cost = |inst: &Inst| match inst {
        _ if inst
            .result()
            .is_some_and(|var| survey.linear(var.into()).is_some()) =>
        {
            0
        }
        Inst::Copy { .. }
        | Inst::Convert {
            op: Conversion::Truncate,
            ..
        } => 0,
        Inst::Select(_) | Inst::Compare { .. } => 2,
        _ => 1,
    };
    survey.body.iter().map(|&id| cost(&func[id])).sum()
}

/// How many iterations to run at a time, when one vector holds `least`. More lanes leave a longer remainder.
fn lanes(
    least: usize,
    iterations: Option<i64>,
    scalar_cost: u32,
    max_lanes: usize,
) -> Result<usize, Refusal> {
    if least > max_lanes {
        return Err("an iteration uses memory that a recent one has used");
    }
    let suits = |&lanes: &usize| match iterations {
        Some(count) => (count as usize).is_multiple_of(lanes) || count as usize >= 32 * lanes,
        None => lanes <= 8 && lanes <= 2 * least,
    };
    let unrolled = [4, 2]
        .into_iter()
        .filter(|&factor| factor * scalar_cost <= 2 * SMALL_BODY)
        .map(|factor| factor as usize * least);
    Ok(unrolled
        .filter(|&lanes| lanes <= max_lanes)
        .find(suits)
        .unwrap_or(least))
}

impl Writer<'_> {
    fn write_body(&mut self) {
        self.section = Section::Body;
        let (survey, branch_at) = (self.survey, self.at);
        let accumulators = self.start_reductions();
        for &id in &survey.body {
            self.at = self.func.loc(id);
            self.write_instruction(id);
        }
        self.at = branch_at;
        self.close_reductions(&accumulators);
        let step = self.advances.first().map_or(1, |advance| advance.0);
        let (_, left) = self.advance(step);
        let right = self.within(Section::Before, |this| {
            this.scale(this.count, Type::I64, step)
        });
        self.draft.repeats = Test {
            cond: Cond::Ne,
            ty: Type::I64,
            left,
            right,
        };
        for &(step, before, after) in &self.advances {
            let (Operand::Var(var), Operand::Var(dst)) = (before, after) else {
                continue;
            };
            let stride = Operand::Int(step * self.draft.lanes as i64);
            self.draft.body.push((
                Inst::binary(dst, BinaryOp::Add, Type::I64, before, stride),
                branch_at,
            ));
            self.draft.carried.push(Carried {
                var,
                initial: Operand::Int(0),
                next: after,
            });
        }
    }

    fn write_results(&mut self) {
        self.section = Section::After;
        let survey = self.survey;
        let mut lasts: FxHashMap<Operand, Operand> = FxHashMap::default();
        let mut last = |this: &mut Self, value: Operand| {
            *lasts.entry(value).or_insert_with(|| this.last(value))
        };
        self.draft.resumes = Test {
            left: last(self, survey.test.left),
            right: last(self, survey.test.right),
            ..survey.test
        };
        self.draft.resumed = survey
            .phis
            .iter()
            .map(|phi| (phi.id, last(self, phi.next)))
            .collect();
        self.draft.results = survey
            .live_out
            .iter()
            .map(|&var| (var, last(self, var.into())))
            .collect();
    }

    fn within<T>(&mut self, section: Section, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.section, section);
        let result = write(self);
        self.section = outer;
        result
    }

    fn push(&mut self, inst: Inst) {
        match self.section {
            Section::Before => self.draft.before.push(inst),
            Section::Body => self.draft.body.push((inst, self.at)),
            Section::After => self.draft.after.push(inst),
        }
    }

    fn compute(&mut self, ty: Type, make: impl FnOnce(Var) -> Inst) -> Operand {
        let dst = self.func.new_temp(ty);
        self.push(make(dst));
        dst.into()
    }

    fn charge(&mut self, cost: Option<u32>) {
        let counted = cost.map(|cost| {
            if self.section == Section::Body {
                cost
            } else {
                0
            }
        });
        self.cost = self.cost.zip(counted).map(|(total, cost)| total + cost);
    }
}
