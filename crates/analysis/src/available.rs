//! Available expressions: those that every path has computed since their operands last changed. A
//! forward problem for [`crate::dataflow`], with intersection as its meet.
//!
//! ```text
//!     x = a + b
//!     y = a * c
//!     if p goto L
//!     c = 0
//! L:                  `a + b` is available here, and `a * c` is not
//! ```
//!
//! An assignment kills the expressions that read its variable. A load is an expression too, which any
//! store or call kills.

use crate::dataflow::{Direction, Meet, Problem, Solution, Step};
use crate::{Cfg, Groups};
use index_vec::{IndexVec, index_vec};
use limpide_ir::{AliasTag, Block, Effects, Function, Inst, InstId, Operand, Type, Var};
use rustc_hash::FxHashMap;

/// What an instruction computes, apart from where it puts the result. `a + b` and `b + a` are one expression.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Expression {
    /// The instruction, with a fixed result and its operands in a fixed order.
    key: Inst,
    ty: Type,
}

impl Expression {
    pub fn of(func: &Function, inst: &Inst) -> Option<Expression> {
        let is_computation = matches!(
            inst,
            Inst::Unary { .. }
                | Inst::Binary { .. }
                | Inst::Convert { .. }
                | Inst::Compare { .. }
                | Inst::Select(_)
                | Inst::Load { .. }
        );
        let other_effects = inst.effects(func.settings.float) - Effects::READS;
        if !is_computation || !other_effects.are_repeatable() {
            return None;
        }
        let mut key = inst.clone();
        match &mut key {
            Inst::Binary {
                op,
                left,
                right,
                no_overflow,
                is_address,
                ..
            } => {
                *no_overflow = false;
                if op.is_commutative() && !*is_address && left > right {
                    std::mem::swap(left, right);
                }
            }
            Inst::Load {
                address, access, ..
            } => {
                *address = address.normalized();
                access.alias = AliasTag::ANY;
            }
            _ => {}
        }
        key.for_each_result_mut(|dst| *dst = Var::new(0));
        let mut is_defined = true;
        key.for_each_operand(|&operand| is_defined &= operand != Operand::Undefined);
        let ty = func.type_of(inst.result()?);
        is_defined.then_some(Expression { key, ty })
    }
}

/// Whether a load may give another value after this instruction, as far as one can tell without alias analysis.
pub fn kills_loads(func: &Function, inst: &Inst) -> bool {
    inst.effects(func.settings.float).contains(Effects::WRITES)
}

/// The facts of the problem.
pub struct Expressions {
    /// For each bit, the first instruction that computes its expression.
    pub first: Vec<InstId>,
    bits: IndexVec<InstId, Option<u32>>,
}

pub struct Available {
    pub expressions: Expressions,
    pub problem: Problem,
    pub solution: Solution,
}

impl Expressions {
    /// The expressions that occur at least `occurrences` times.
    pub fn new(func: &Function, occurrences: usize) -> Expressions {
        let mut numbers = FxHashMap::default();
        // For each expression, the instructions that compute it.
        let mut sites: Vec<Vec<InstId>> = Vec::new();
        for id in func.all_insts() {
            let Some(expression) = Expression::of(func, &func[id]) else {
                continue;
            };
            let number = *numbers.entry(expression).or_insert(sites.len());
            if number == sites.len() {
                sites.push(Vec::new());
            }
            sites[number].push(id);
        }
        sites.retain(|own| own.len() >= occurrences);
        let mut bits = index_vec![None; func.inst_bound()];
        for (bit, own) in sites.iter().enumerate() {
            for &id in own {
                bits[id] = Some(bit as u32);
            }
        }
        let first = sites.iter().map(|own| own[0]).collect();
        Expressions { first, bits }
    }

    /// The bit of the expression that an instruction computes.
    pub fn bit(&self, id: InstId) -> Option<usize> {
        self.bits[id].map(|bit| bit as usize)
    }
}

impl Available {
    pub fn new(
        func: &Function,
        cfg: &Cfg,
        expressions: Expressions,
        observe: impl FnMut(Step),
    ) -> Available {
        let mut uses = Vec::new();
        let mut loads = Vec::new();
        for (bit, &id) in expressions.first.iter().enumerate() {
            func[id].for_each_use(|var| uses.push((var, bit)));
            if matches!(func[id], Inst::Load { .. }) {
                loads.push(bit);
            }
        }
        let mut readers = Groups::default();
        readers.fill(func.vars.len(), uses.iter().copied());

        let mut problem = Problem::new(
            func,
            Direction::Forward,
            Meet::Intersection,
            expressions.first.len(),
        );
        // Going backwards, an expression is generated if nothing seen so far has killed it.
        let mut assigned_later_in: IndexVec<Var, Option<Block>> = index_vec![None; func.vars.len()];
        for &block in &func.layout {
            let mut writes_later = false;
            for id in func.insts_backwards(block) {
                // The assignment comes after the computation, so `a = a + b` kills what it has just computed.
                func[id].for_each_result(|&var| {
                    if assigned_later_in[var] != Some(block) {
                        assigned_later_in[var] = Some(block);
                        for &bit in readers[var].iter() {
                            problem.killed.insert(block, bit);
                        }
                    }
                });
                if !writes_later && kills_loads(func, &func[id]) {
                    writes_later = true;
                    for &bit in loads.iter() {
                        problem.killed.insert(block, bit);
                    }
                }
                if let Some(bit) = expressions.bit(id)
                    && !problem.killed.row(block).contains(bit)
                {
                    problem.generated.insert(block, bit);
                }
            }
        }
        let solution = problem.solve_in_steps(func, cfg, observe);
        Available {
            expressions,
            problem,
            solution,
        }
    }
}
