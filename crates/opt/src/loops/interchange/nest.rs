//! A nest of two loops as three lists of statements: before, in and after the inner loop.

use super::path::{NestPath, statements};
use crate::loops::detour::{HeaderPhi, LoopBorder};
use crate::loops::emit::LoopCode;
use crate::loops::leftover::takes_leftovers;
use limpide_analysis::induction::{AffineTest, ExitTest, Induction, Linear, Stride};
use limpide_analysis::{Cfg, Definitions, Loops};
use limpide_ir::debug::Position;
use limpide_ir::{Access, Address, Block, Function, Inst, Operand, Test, Var};
use rustc_hash::FxHashMap;

/// A step of this many bytes or more uses little of each cache line.
const FAR: i64 = 32;
/// A loop that is known to be shorter than this gains nothing as the inner one.
pub const MIN_COLUMNS: i64 = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NestPhase {
    Before,
    Inside,
    After,
}

pub struct NestStatement {
    pub inst: Inst,
    pub at: Position,
    pub phase: NestPhase,
    /// It stands before the inner loop, and the later phases need its result, so each of them runs it again.
    pub is_repeated: bool,
    /// A store that was in the inner loop, where only its last run counted.
    pub is_sunk: bool,
}

/// A load or store.
#[derive(Clone, Copy)]
pub struct NestAccess<'a> {
    pub statement: &'a NestStatement,
    pub address: Address,
    pub access: Access,
    pub is_store: bool,
    /// There is none for an address that is not linear.
    pub strides: Option<Linear>,
}

/// An integer sum, or the like, that runs through both loops. The order of its terms does not matter.
#[derive(Clone, Copy)]
pub struct NestTotal {
    pub outer: Var,
    pub inner: HeaderPhi,
}

pub struct Nest {
    pub border: LoopBorder,
    pub statements: Vec<NestStatement>,
    pub conditions: Vec<Test>,
    pub outer_phis: Vec<HeaderPhi>,
    pub inner_phis: Vec<HeaderPhi>,
    pub outer_test: AffineTest,
    pub inner_test: AffineTest,
    /// The inner phis that become arrays.
    pub expanded: Vec<HeaderPhi>,
    pub totals: Vec<NestTotal>,
    /// Extensions that are linear only if their operand does not wrap, which a guard must check.
    pub may_wrap: Vec<Var>,
    /// Each variable that the nest assigns, with its strides if it is linear.
    values: FxHashMap<Var, Option<Linear>>,
    /// The number of the statement that computes each.
    pub definitions: FxHashMap<Var, usize>,
    /// Those of the outer loop, the ones off the path included.
    pub blocks: Vec<Block>,
}

impl LoopCode for Nest {
    fn definition(&self, var: Var) -> Option<&Inst> {
        Some(&self.statements[*self.definitions.get(&var)?].inst)
    }
}

impl Nest {
    /// There is none unless the iterations form a rectangle whose sides are known when the nest starts.
    pub fn new(
        func: &Function,
        cfg: &Cfg,
        loops: &Loops,
        definitions: &Definitions,
        path: &NestPath,
    ) -> Option<Nest> {
        let border_of = |id| {
            Some(LoopBorder {
                preheader: loops.preheader(id, cfg)?,
                header: loops.header(id),
                exit: ExitTest::new(func, cfg, loops, id)?,
            })
        };
        let border = border_of(path.outer)?;
        let inner_border = border_of(path.inner)?;
        let unknown = AffineTest {
            repeats: border.exit.repeats,
            step: 0,
        };
        let mut nest = Nest {
            border,
            statements: statements(func, path, inner_border.header),
            conditions: path.conditions.clone(),
            outer_phis: border.phis(func),
            inner_phis: inner_border.phis(func),
            outer_test: unknown,
            inner_test: unknown,
            expanded: Vec::new(),
            totals: Vec::new(),
            may_wrap: Vec::new(),
            values: FxHashMap::default(),
            definitions: FxHashMap::default(),
            blocks: loops.blocks(path.outer).to_vec(),
        };
        let outer = Induction::new(func, definitions, cfg, loops, path.outer)?;
        let inner = Induction::new(func, definitions, cfg, loops, path.inner)?;
        nest.find_strides(func, definitions, &outer, &inner);

        let along_outer = |value| {
            let linear = nest.linear(value)?;
            linear
                .outer
                .constant()
                .filter(|_| linear.inner == Stride::ZERO)
        };
        let along_inner = |value| {
            let linear = nest.linear(value)?;
            linear
                .inner
                .constant()
                .filter(|_| linear.outer == Stride::ZERO)
        };
        let outer_test = AffineTest::from_steps(border.exit.repeats, along_outer)?;
        let inner_test = AffineTest::from_steps(inner_border.exit.repeats, along_inner)?;
        nest.outer_test = outer_test;
        nest.inner_test = inner_test;
        let is_fixed = |test: &Test| nest.is_invariant(test.left) && nest.is_invariant(test.right);
        let is_short = outer.counters.iter().any(|counter| {
            let bound = outer_test.repeats.right.as_int();
            let distance = bound.zip(counter.start.as_int());
            counter.is_present_or_next(outer_test.repeats.left)
                && distance.is_some_and(|(end, start)| {
                    end.abs_diff(start) / outer_test.step.unsigned_abs() < MIN_COLUMNS as u64
                })
        });
        let is_short = is_short || takes_leftovers(func, definitions, &outer);
        (nest.conditions.iter().all(is_fixed) && !is_short).then_some(nest)
    }

    fn find_strides(
        &mut self,
        func: &Function,
        definitions: &Definitions,
        outer: &Induction,
        inner: &Induction,
    ) {
        for phi in &self.outer_phis {
            let is_invariant = |value| outer.is_invariant(func, definitions, value);
            let advance = outer.advance(func, definitions, phi.var, phi.next, is_invariant);
            let linear = advance.map(|advance| Linear {
                inner: Stride::ZERO,
                outer: advance.stride,
                no_overflow: advance.no_overflow,
            });
            self.values.insert(phi.var, linear);
        }
        self.find_strides_in(func, NestPhase::Before);
        for index in 0..self.inner_phis.len() {
            let phi = self.inner_phis[index];
            let is_invariant =
                |value| inner.is_invariant(func, definitions, value) && self.is_invariant(value);
            let advance = inner.advance(func, definitions, phi.var, phi.next, is_invariant);
            let linear = advance
                .zip(self.linear(phi.initial))
                .map(|(advance, start)| Linear {
                    inner: advance.stride,
                    outer: start.outer,
                    no_overflow: advance.no_overflow && start.no_overflow,
                });
            self.values.insert(phi.var, linear);
        }
        self.find_strides_in(func, NestPhase::Inside);
        self.find_strides_in(func, NestPhase::After);
    }

    fn find_strides_in(&mut self, func: &Function, phase: NestPhase) {
        for (index, statement) in self.statements.iter().enumerate() {
            let inst = &statement.inst;
            let Some(dst) = inst.result().filter(|_| statement.phase == phase) else {
                continue;
            };
            let mut is_invariant = inst.effects(func.settings.float).is_empty();
            inst.for_each_operand(|&operand| is_invariant &= self.is_invariant(operand));
            let mut linear = Linear::of_result(inst, func, |value| self.linear(value));
            if is_invariant {
                linear = Some(Linear::INVARIANT);
            } else if linear.is_none() {
                linear = Linear::unless_wrapping(inst, |value| self.linear(value));
                self.may_wrap.extend(linear.map(|_| dst));
            }
            self.values.insert(dst, linear);
            self.definitions.insert(dst, index);
        }
    }

    pub fn linear(&self, value: Operand) -> Option<Linear> {
        match value.as_var().and_then(|var| self.values.get(&var)) {
            Some(&inside) => inside,
            None => Some(Linear::INVARIANT),
        }
    }

    fn is_invariant(&self, value: Operand) -> bool {
        self.linear(value).is_some_and(Linear::is_invariant)
    }

    pub fn is_linear(&self, var: Var) -> bool {
        self.linear(var.into()).is_some()
    }

    pub fn accesses(&self) -> impl Iterator<Item = NestAccess<'_>> {
        self.statements.iter().filter_map(|statement| {
            let (Inst::Load {
                address, access, ..
            }
            | Inst::Store {
                address, access, ..
            }) = statement.inst
            else {
                return None;
            };
            Some(NestAccess {
                statement,
                address,
                access,
                is_store: matches!(statement.inst, Inst::Store { .. }),
                strides: self.linear(address.base),
            })
        })
    }

    /// Why the other order would be faster, if it would.
    pub fn gain(&self, func: &Function) -> Option<&'static str> {
        let is_far = |stride: Stride| stride.constant().is_none_or(|step| step.abs() >= FAR);
        let mut far_now = 0;
        let mut far_then = 0;
        let mut is_dense_then = true;
        for access in self.accesses() {
            if access.statement.phase == NestPhase::Inside {
                let strides = access.strides?;
                far_now += usize::from(is_far(strides.inner));
                far_then += usize::from(is_far(strides.outer));
                let size = i64::from(access.access.ty.bytes());
                is_dense_then &= strides.outer.constant().is_some_and(|it| it.abs() <= size);
            }
        }
        if far_then < far_now {
            return Some("so that the inner loop walks along rows instead of down columns");
        }
        let sums_floats = |phi: &HeaderPhi| func.type_of(phi.var).is_float();
        let waits = !func.settings.float.fast && self.inner_phis.iter().any(sums_floats);
        (waits && is_dense_then)
            .then_some("so that many floating-point sums advance together, each in its own order")
    }
}
