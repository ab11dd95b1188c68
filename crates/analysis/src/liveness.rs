//! Live variables: those whose present value some path may still read. A backward problem for
//! [`crate::dataflow`], with union as its meet.
//!
//! ```text
//!                   live here: a, b
//! x = a + b
//!                   live here: a, x
//! return x * a
//! ```
//!
//! A block generates the variables that it reads before assigning them, and kills those it assigns.
//!
//! In SSA form, a phi reads each input at the end of the predecessor that it comes from. So that read
//! makes the input live neither into the phi's block nor out of the predecessor.

use crate::Cfg;
use crate::dataflow::{Direction, Meet, Problem, Solution, Step};
use index_vec::{IndexVec, index_vec};
use limpide_ir::{Block, Function, Inst, Operand, Var};

pub struct Liveness {
    /// The variable that each bit stands for.
    pub variables: Vec<Var>,
    bits: IndexVec<Var, Option<u32>>,
    pub problem: Problem,
    pub solution: Solution,
}

impl Liveness {
    /// Gives a bit only to variables that can be live between blocks, which most temporaries cannot.
    pub fn new(func: &Function, cfg: &Cfg) -> Liveness {
        Liveness::of(func, cfg, crossing_variables(func), |_| {})
    }

    /// Gives every variable the bit of its own number, and reports each step of the solver.
    pub fn in_steps(func: &Function, cfg: &Cfg, observe: impl FnMut(Step)) -> Liveness {
        Liveness::of(func, cfg, func.vars.indices().collect(), observe)
    }

    fn of(func: &Function, cfg: &Cfg, variables: Vec<Var>, observe: impl FnMut(Step)) -> Liveness {
        let mut bits = index_vec![None; func.vars.len()];
        for (bit, &var) in (0..).zip(&variables) {
            bits[var] = Some(bit);
        }
        let bit_of = |var: Var| bits[var].map(|bit: u32| bit as usize);
        let mut problem = Problem::new(func, Direction::Backward, Meet::Union, variables.len());
        for_each_phi_use(func, |from, var| {
            if let Some(bit) = bit_of(var) {
                problem.generated.insert(from, bit);
            }
        });
        for &block in &func.layout {
            for inst in func.insts_backwards(block).map(|id| &func[id]) {
                inst.for_each_result(|&var| {
                    if let Some(bit) = bit_of(var) {
                        problem.killed.insert(block, bit);
                        problem.generated.remove(block, bit);
                    }
                });
                if !inst.is_phi() {
                    inst.for_each_use(|var| {
                        if let Some(bit) = bit_of(var) {
                            problem.generated.insert(block, bit);
                        }
                    });
                }
            }
        }
        let solution = problem.solve_in_steps(func, cfg, observe);
        Liveness {
            variables,
            bits,
            problem,
            solution,
        }
    }

    pub fn is_live_in(&self, block: Block, var: Var) -> bool {
        self.bits[var].is_some_and(|bit| self.solution.ins.row(block).contains(bit as usize))
    }

    pub fn is_live_out(&self, block: Block, var: Var) -> bool {
        self.bits[var].is_some_and(|bit| self.solution.outs.row(block).contains(bit as usize))
    }
}

fn for_each_phi_use(func: &Function, mut visit: impl FnMut(Block, Var)) {
    for id in func.layout.iter().flat_map(|&block| func.phis(block)) {
        let Inst::Phi { inputs, .. } = &func[id] else {
            unreachable!("`phis` gives only phis");
        };
        for &(from, value) in inputs {
            if let Operand::Var(var) = value {
                visit(from, var);
            }
        }
    }
}

/// The variables that some block reads without having assigned them, and those that phis read.
pub fn crossing_variables(func: &Function) -> Vec<Var> {
    let mut assigned_in: IndexVec<Var, Option<Block>> = index_vec![None; func.vars.len()];
    let mut crosses: IndexVec<Var, bool> = index_vec![false; func.vars.len()];
    for &block in &func.layout {
        for inst in func.insts(block).map(|id| &func[id]) {
            inst.for_each_use(|var| {
                crosses[var] |= inst.is_phi() || assigned_in[var] != Some(block)
            });
            inst.for_each_result(|&var| assigned_in[var] = Some(block));
        }
    }
    func.vars.indices().filter(|&var| crosses[var]).collect()
}
