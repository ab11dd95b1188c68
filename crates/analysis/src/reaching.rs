//! Reaching definitions: the assignments whose value a variable may still hold. A forward problem for
//! [`crate::dataflow`], with union as its meet.
//!
//! ```text
//! d1:     x = 1
//!         if c goto L
//! d2:     x = 2
//!     L:  return x          both d1 and d2 reach this
//! ```
//!
//! A block generates its last assignment to each variable, and kills all others to that variable.

use crate::dataflow::{Direction, Meet, Problem, Solution, Step};
use crate::{Cfg, Groups};
use index_vec::{IndexVec, index_vec};
use limpide_ir::{Block, Function, InstId, Var};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Assignment {
    pub var: Var,
    /// There is none for the value that the variable has on entry.
    pub inst: Option<InstId>,
}

/// The facts of the problem, each numbered by its position in `list`.
pub struct Assignments {
    pub list: Vec<Assignment>,
    of: Groups<Var, u32>,
}

pub struct Reaching {
    pub assignments: Assignments,
    pub problem: Problem,
    pub solution: Solution,
}

impl Assignments {
    /// Every assignment in layout order, as a textbook numbers them.
    pub fn all(func: &Function) -> Assignments {
        Assignments::new(func, &[], |_| true)
    }

    /// The assignments to some variables, and their values on entry: without those, a parameter that is assigned
    /// on one path would seem to be assigned on all.
    pub fn to(func: &Function, variables: &[Var]) -> Assignments {
        let mut is_chosen: IndexVec<Var, bool> = index_vec![false; func.vars.len()];
        for &var in variables.iter() {
            is_chosen[var] = true;
        }
        Assignments::new(func, variables, |var| is_chosen[var])
    }

    fn new(func: &Function, on_entry: &[Var], is_chosen: impl Fn(Var) -> bool) -> Assignments {
        let mut list: Vec<_> = on_entry
            .iter()
            .map(|&var| Assignment { var, inst: None })
            .collect();
        for id in func.all_insts() {
            func[id].for_each_result(|&var| {
                if is_chosen(var) {
                    list.push(Assignment {
                        var,
                        inst: Some(id),
                    });
                }
            });
        }
        let mut of = Groups::default();
        of.fill(
            func.vars.len(),
            list.iter().map(|assignment| assignment.var).zip(0..),
        );
        Assignments { list, of }
    }

    pub fn of(&self, var: Var) -> impl Iterator<Item = usize> + '_ {
        self.of[var].iter().map(|&bit| bit as usize)
    }
}

impl Reaching {
    pub fn new(
        func: &Function,
        cfg: &Cfg,
        assignments: Assignments,
        observe: impl FnMut(Step),
    ) -> Reaching {
        let mut problem = Problem::new(
            func,
            Direction::Forward,
            Meet::Union,
            assignments.list.len(),
        );
        let mut assigned_later_in: IndexVec<Var, Option<Block>> = index_vec![None; func.vars.len()];
        for (bit, &Assignment { var, inst }) in assignments.list.iter().enumerate().rev() {
            let Some(id) = inst else {
                problem.boundary.push(bit);
                continue;
            };
            let block = func.block_of(id).expect("an assignment is in a block");
            if assigned_later_in[var] == Some(block) {
                continue;
            }
            assigned_later_in[var] = Some(block);
            problem.generated.insert(block, bit);
            for other in assignments.of(var) {
                if other != bit {
                    problem.killed.insert(block, other);
                }
            }
        }
        let solution = problem.solve_in_steps(func, cfg, observe);
        Reaching {
            assignments,
            problem,
            solution,
        }
    }

    /// The assignments to `var` that reach the top of a block.
    pub fn reaching(&self, block: Block, var: Var) -> impl Iterator<Item = Assignment> + '_ {
        let reaching = self.solution.ins.row(block);
        self.assignments
            .of(var)
            .filter(move |&bit| reaching.contains(bit))
            .map(|bit| self.assignments.list[bit])
    }
}
