//! Induction variables: the counters of a loop, its closing test, and values that are linear in a counter.

use crate::edit;
use limpide_analysis::{Cfg, Definitions, Loop, Loops};
use limpide_ir::{BinaryOp, Block, Cond, Function, Inst, InstId, Operand, Test, Type, Var};
use smallvec::SmallVec;

/// How many instructions deep a linear form is looked for.
pub const MAX_DEPTH: u32 = 6;
const MAX_TERMS: usize = 4;
const MAX_COUNTERS: usize = 16;

/// A phi of the header that starts at `start` and gains `step` on each turn.
#[derive(Clone, Copy, Debug)]
pub struct Counter {
    pub var: Var,
    pub ty: Type,
    pub start: Operand,
    pub step: i64,
    /// `var + step`, which every latch passes on.
    pub next: Var,
    pub no_overflow: bool,
    pub phi: InstId,
    pub increment: InstId,
}

/// The only latch goes round again while `counter.next cond bound` holds, and else leaves to `exit`.
#[derive(Clone, Copy, Debug)]
pub struct ClosingTest {
    pub counter: Counter,
    pub cond: Cond,
    pub bound: Operand,
    pub latch: Block,
    pub exit: Block,
}

/// `scale * counter + offset`, plus each invariant value of `terms` times its factor. It wraps like its type.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Linear {
    /// `None` in a value that is invariant.
    pub counter: Option<Var>,
    pub scale: i64,
    pub terms: SmallVec<[(Operand, i64); 2]>,
    pub offset: i64,
}

/// One loop that has a preheader.
pub struct Induction<'a> {
    pub id: Loop,
    pub preheader: Block,
    pub counters: SmallVec<[Counter; 4]>,
    loops: &'a Loops,
}

impl<'a> Induction<'a> {
    pub fn new(
        func: &Function,
        definitions: &Definitions,
        cfg: &Cfg,
        loops: &'a Loops,
        id: Loop,
    ) -> Option<Self> {
        let preheader = loops.preheader(id, cfg)?;
        let counter = |phi: InstId| {
            let Inst::Phi {
                dst: var,
                ref inputs,
            } = func[phi]
            else {
                return None;
            };
            let mut updates = inputs
                .iter()
                .filter(|input| input.0 != preheader)
                .map(|input| input.1);
            let increment = definitions.of(updates
                .next()
                .filter(|&first| updates.all(|other| other == first))?)?;
            let Inst::Binary {
                dst: next,
                op: BinaryOp::Add,
                ty,
                left,
                right: Operand::Int(step),
                no_overflow,
                ..
            } = func[increment]
            else {
                return None;
            };
            let start = edit::input_from(inputs, preheader);
            (left == var.into()).then_some(Counter {
                var,
                ty,
                start,
                step,
                next,
                no_overflow,
                phi,
                increment,
            })
        };
        let counters = func
            .phis(loops.header(id))
            .filter_map(counter)
            .take(MAX_COUNTERS)
            .collect();
        Some(Induction {
            id,
            preheader,
            counters,
            loops,
        })
    }

    pub fn is_invariant(&self, func: &Function, definitions: &Definitions, value: Operand) -> bool {
        definitions
            .block(func, value)
            .is_none_or(|home| !self.loops.contains(self.id, home))
    }

    pub fn counter(&self, var: Var) -> Option<&Counter> {
        self.counters.iter().find(|counter| counter.var == var)
    }

    /// Adds a counter that moves in step with `model`, and returns its present and its next value.
    pub fn add_counter(
        &self,
        func: &mut Function,
        definitions: &mut Definitions,
        model: &Counter,
        ty: Type,
        start: Operand,
        step: Operand,
    ) -> (Var, Var) {
        let (var, next) = (func.new_temp(ty), func.new_temp(ty));
        let mut phi = func[model.phi].clone();
        if let Inst::Phi { dst, inputs } = &mut phi {
            *dst = var;
            inputs.iter_mut().for_each(|input| {
                input.1 = if input.0 == self.preheader {
                    start
                } else {
                    next.into()
                }
            });
        }
        let increment = Inst::binary(next, BinaryOp::Add, ty, var.into(), step);
        for id in [
            func.insert_before(model.phi, phi),
            func.insert_before(model.increment, increment),
        ] {
            definitions.record(func, id);
        }
        (var, next)
    }

    pub fn closing_test(
        &self,
        func: &Function,
        definitions: &Definitions,
        cfg: &Cfg,
    ) -> Option<ClosingTest> {
        let mut latches = self.loops.latches(self.id, cfg);
        let latch = latches.next().filter(|_| latches.next().is_none())?;
        let Inst::Branch {
            test,
            then,
            otherwise,
            ..
        } = func[func.terminator(latch)]
        else {
            return None;
        };
        let (test, exit) = if then == self.loops.header(self.id) {
            (test, otherwise)
        } else {
            (test.negated()?, then)
        };
        [test, test.swapped()].into_iter().find_map(
            |Test {
                 cond,
                 ty,
                 left,
                 right,
             }| {
                let (counter, bound) = self.counters.iter().find_map(|&counter| match right {
                    _ if left == counter.next.into() => Some((counter, right)),
                    Operand::Int(bound)
                        if left == counter.var.into() && matches!(cond, Cond::Eq | Cond::Ne) =>
                    {
                        Some((counter, Operand::int(ty, bound.wrapping_add(counter.step))))
                    }
                    _ => None,
                })?;
                let is_valid = self.is_invariant(func, definitions, bound)
                    && !self.loops.contains(self.id, exit);
                is_valid.then_some(ClosingTest {
                    counter,
                    cond,
                    bound,
                    latch,
                    exit,
                })
            },
        )
    }

    /// The linear form of an integer, if it has one in a single counter.
    pub fn linear(
        &self,
        func: &Function,
        definitions: &Definitions,
        value: Operand,
    ) -> Option<Linear> {
        let mut form = Linear::default();
        self.add_to(&mut form, func, definitions, (value, 1), MAX_DEPTH)?;
        form.terms.sort_unstable();
        Some(form)
    }

    fn add_to(
        &self,
        form: &mut Linear,
        func: &Function,
        definitions: &Definitions,
        term: (Operand, i64),
        depth: u32,
    ) -> Option<()> {
        let (value, factor) = term;
        let counter = form.counter;
        let mut add = |value, factor| {
            self.add_to(
                form,
                func,
                definitions,
                (value, factor),
                depth.checked_sub(1)?,
            )
        };
        match (value, definitions.inst(func, value)) {
            (Operand::Int(constant), _) => {
                form.offset = form.offset.wrapping_add(constant.wrapping_mul(factor))
            }
            (Operand::Var(var), _)
                if self.counter(var).is_some() && counter.is_none_or(|other| other == var) =>
            {
                (form.counter, form.scale) = (Some(var), form.scale.wrapping_add(factor));
            }
            // Constant terms are looked through even outside the loop, so that neighbouring addresses differ only there.
            (
                _,
                Some(&Inst::Binary {
                    op: BinaryOp::Add,
                    left,
                    right: right @ Operand::Int(_),
                    ..
                }),
            ) if depth > 0 => {
                add(left, factor).and(add(right, factor))?;
            }
            _ if self.is_invariant(func, definitions, value) => {
                (form.terms.len() < MAX_TERMS).then(|| form.terms.push(term))?
            }
            (
                _,
                Some(&Inst::Binary {
                    op,
                    ty,
                    left,
                    right,
                    ..
                }),
            ) => match (op, right) {
                (BinaryOp::Add, _) => add(left, factor).and(add(right, factor))?,
                (BinaryOp::Sub, _) => add(left, factor).and(add(right, factor.wrapping_neg()))?,
                (BinaryOp::Mul, Operand::Int(constant)) => {
                    add(left, factor.wrapping_mul(constant))?
                }
                (BinaryOp::Shl, Operand::Int(count)) => {
                    add(left, factor.wrapping_shl(count as u32 % ty.bits()))?
                }
                _ => return None,
            },
            _ => return None,
        }
        Some(())
    }
}

impl ClosingTest {
    /// How many turns the loop takes if no other exit ends it, if that is a constant up to `limit`.
    pub fn trips(&self, limit: u32) -> Option<u32> {
        let Counter {
            ty, start, step, ..
        } = self.counter;
        let start = start.as_int()?;
        let goes_on = |turns: u32| {
            let left = Operand::int(ty, start.wrapping_add(step.wrapping_mul(turns.into())));
            limpide_ir::fold::test(Test {
                cond: self.cond,
                ty,
                left,
                right: self.bound,
            })
        };
        (1..=limit)
            .find(|&turns| goes_on(turns) != Some(true))
            .filter(|&turns| goes_on(turns).is_some())
    }

    /// Whether the test is sure to fail in the end.
    pub fn is_finite(&self) -> bool {
        let Counter {
            step, no_overflow, ..
        } = self.counter;
        match self.cond {
            Cond::Ne => step % 2 != 0,
            Cond::SLt | Cond::ULt if step == 1 => true,
            Cond::SGt | Cond::UGt if step == -1 => true,
            _ => no_overflow && step != 0,
        }
    }
}
