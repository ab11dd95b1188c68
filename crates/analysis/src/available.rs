//! Available expressions: those that every path has computed since their operands last changed. A forward problem
//! for [`crate::dataflow`], with intersection as its meet. A load is an expression that any store or call kills.

use crate::dataflow::{Direction, Meet, Problem, Solution, Step};
use crate::{Cfg, Groups};
use index_vec::{IndexVec, index_vec};
use limpide_ir::{AliasTag, Block, Effects, Function, Inst, InstId, Operand, Type, Var};
use rustc_hash::FxHashMap;

/// What an instruction computes, apart from where it puts the result. `a + b` and `b + a` are one expression.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Expression(Inst, Type);

impl Expression {
    pub fn of(func: &Function, inst: &Inst) -> Option<Expression> {
        let mut key = match inst {
            _ if !(inst.effects(func.settings.float) - Effects::READS).are_repeatable() => {
                return None;
            }
            Inst::Unary { .. }
            | Inst::Binary { .. }
            | Inst::Convert { .. }
            | Inst::Compare { .. }
            | Inst::Select(_) => inst.clone(),
            Inst::Load { .. } => inst.clone(),
            _ => return None,
        };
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
            } => (*address, access.alias) = (address.normalized(), AliasTag::ANY),
            _ => {}
        }
        key.for_each_result_mut(|dst| *dst = Var::new(0));
        let mut is_defined = true;
        key.for_each_operand(|&operand| is_defined &= operand != Operand::Undefined);
        is_defined.then_some(Expression(key, func.type_of(inst.result()?)))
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
        let mut sites: Vec<Vec<InstId>> = Vec::new();
        for (id, expression) in func
            .all_insts()
            .filter_map(|id| Some((id, Expression::of(func, &func[id])?)))
        {
            let number = *numbers.entry(expression).or_insert(sites.len());
            sites.resize_with(sites.len().max(number + 1), Vec::new);
            sites[number].push(id);
        }
        sites.retain(|sites| sites.len() >= occurrences);
        let mut bits = index_vec![None; func.inst_bound()];
        (0..)
            .zip(&sites)
            .for_each(|(bit, sites)| sites.iter().for_each(|&id| bits[id] = Some(bit)));
        Expressions {
            first: sites.iter().map(|sites| sites[0]).collect(),
            bits,
        }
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
        let (mut uses, mut loads) = (Vec::new(), Vec::new());
        for (bit, &id) in expressions.first.iter().enumerate() {
            func[id].for_each_use(|var| uses.push((var, bit)));
            loads.extend(matches!(func[id], Inst::Load { .. }).then_some(bit));
        }
        let mut readers = Groups::default();
        readers.fill(func.vars.len(), uses.iter().copied());

        let mut problem = Problem::new(
            func,
            Direction::Forward,
            Meet::Intersection,
            expressions.first.len(),
        );
        let mut assigned_later_in: IndexVec<Var, Option<Block>> = index_vec![None; func.vars.len()];
        for &block in &func.layout {
            let mut writes_later = false;
            for id in func.insts_backwards(block) {
                // The assignment comes after the computation, so `a = a + b` kills what it has just computed.
                func[id].for_each_result(|&var| {
                    if assigned_later_in[var].replace(block) != Some(block) {
                        readers[var]
                            .iter()
                            .for_each(|&bit| problem.killed.insert(block, bit));
                    }
                });
                if kills_loads(func, &func[id]) && !std::mem::replace(&mut writes_later, true) {
                    loads
                        .iter()
                        .for_each(|&bit| problem.killed.insert(block, bit));
                }
                if let Some(bit) = expressions
                    .bit(id)
                    .filter(|&bit| !problem.killed.row(block).contains(bit))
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
