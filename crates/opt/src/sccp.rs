//! Sparse conditional constant propagation (SCCP), after Wegman and Zadeck (1991).
//!
//! ```text
//! L1: x1 = phi(1, x3)
//!     if x1 == 1 goto L2            L1: goto L2
//!     x2 = 2                  →
//! L2: x3 = phi(x1, x2)              L2: if more goto L1
//!     if more goto L1
//!     return x3                         return 1
//! ```
//!
//! The solver is optimistic: it assumes that no block runs and that every variable is a constant,
//! until it is shown otherwise. So unlike `simplify`, it finds a value that stays constant round a
//! loop. Needs SSA; linear, since a variable moves down the [`Lattice`] at most twice.

use crate::edit::{self, Cursor};
use crate::rewrite::constant_at;
use crate::{Context, folding};
use fixedbitset::FixedBitSet;
use index_vec::{IndexVec, index_vec};
use limpide_analysis::Groups;
use limpide_ir::{Address, BinaryOp, Block, Function, Inst, InstId, Module, Operand, Var};
use rustc_hash::FxHashSet;

/// What is known of a variable.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Lattice {
    /// The top: no assignment to it has been seen to run.
    Unreached,
    Constant(Operand),
    /// The bottom.
    Varying,
}

impl Lattice {
    fn meet(self, other: Lattice) -> Lattice {
        match (self, other) {
            (Lattice::Unreached, only) | (only, Lattice::Unreached) => only,
            _ if self == other => self,
            _ => Lattice::Varying,
        }
    }

    fn constant(self) -> Option<Operand> {
        match self {
            Lattice::Constant(value) => Some(value),
            Lattice::Unreached | Lattice::Varying => None,
        }
    }
}

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    let values = ConstantSolver::solve(func, cx.module);
    if values.iter().all(|value| value.constant().is_none()) {
        return false;
    }
    let mut has_cut_edges = false;
    for index in 0..func.layout.len() {
        let mut cursor = Cursor::new(func, func.layout[index]);
        while let Some(id) = cursor.next(func) {
            func[id].for_each_operand_mut(|operand| {
                if let Operand::Var(var) = *operand
                    && let Lattice::Constant(constant) = values[var]
                {
                    *operand = constant;
                }
            });
            if let Some(result) = func[id].result()
                && let Some(value) = values[result].constant()
            {
                cx.rule("constant", func.loc(id));
                func.explain(Inst::Copy { dst: result, value });
                func.remove(id);
            } else if let Some(target) = folding::only_target(&func[id], cx.settings.float, Some) {
                cx.done(func.loc(id), || {
                    "removed a branch: it always goes the same way".into()
                });
                func[id] = Inst::Jump(target);
                has_cut_edges = true;
            }
        }
    }
    if has_cut_edges {
        cx.flow_changed();
        edit::remove_never_run(func, cx);
    }
    true
}

/// A place that reads a variable.
#[derive(Clone, Copy)]
struct VariableUse {
    inst: InstId,
    /// For a phi, the predecessor that it takes the variable from.
    source: Option<Block>,
}

/// What a block passes to a phi of one of its successors.
#[derive(Clone, Copy)]
struct PassedValue {
    target: Block,
    phi: Var,
    value: Operand,
}

/// The edges of the SSA graph, from each definition to its uses.
#[derive(Default)]
struct SsaEdges {
    uses: Groups<Var, VariableUse>,
    passed: Groups<Block, PassedValue>,
}

impl SsaEdges {
    fn new(func: &Function) -> SsaEdges {
        let mut uses = Vec::with_capacity(func.vars.len());
        let mut passed = Vec::new();
        for &block in &func.layout {
            for inst in func.insts(block) {
                if let Inst::Phi { dst, ref inputs } = func[inst] {
                    for &(source, value) in inputs {
                        passed.push((
                            source,
                            PassedValue {
                                target: block,
                                phi: dst,
                                value,
                            },
                        ));
                        if let Operand::Var(var) = value {
                            uses.push((
                                var,
                                VariableUse {
                                    inst,
                                    source: Some(source),
                                },
                            ));
                        }
                    }
                } else {
                    let ordinary = VariableUse { inst, source: None };
                    func[inst].for_each_use(|var| uses.push((var, ordinary)));
                }
            }
        }
        let mut edges = SsaEdges::default();
        edges.uses.fill(func.vars.len(), uses.iter().copied());
        edges.passed.fill(func.blocks.len(), passed.iter().copied());
        edges
    }
}

struct ConstantSolver<'a> {
    func: &'a Function,
    module: &'a Module,
    edges: &'a SsaEdges,
    values: IndexVec<Var, Lattice>,
    /// The blocks that an executable edge leads to, and those of them that have been evaluated.
    reached: FixedBitSet,
    visited: FixedBitSet,
    /// The executable edges that lead to phis.
    executable: FxHashSet<(Block, Block)>,
    /// The paper's two worklists: blocks that were just reached, and variables that just moved down.
    block_worklist: Vec<Block>,
    var_worklist: Vec<Var>,
}

impl ConstantSolver<'_> {
    fn solve(func: &Function, module: &Module) -> IndexVec<Var, Lattice> {
        let mut solver = ConstantSolver {
            func,
            module,
            edges: &SsaEdges::new(func),
            values: index_vec![Lattice::Unreached; func.vars.len()],
            reached: FixedBitSet::with_capacity(func.blocks.len()),
            visited: FixedBitSet::with_capacity(func.blocks.len()),
            executable: FxHashSet::default(),
            block_worklist: Vec::new(),
            var_worklist: Vec::new(),
        };
        for param in &func.params {
            solver.values[param.var] = Lattice::Varying;
        }
        solver.reach(func.entry());
        loop {
            if let Some(var) = solver.var_worklist.pop() {
                solver.revisit_uses(var);
            } else if let Some(block) = solver.block_worklist.pop() {
                solver.visit_block(block);
            } else {
                return solver.values;
            }
        }
    }

    fn reach(&mut self, block: Block) {
        if !self.reached.contains(block.index()) {
            self.reached.insert(block.index());
            self.block_worklist.push(block);
        }
    }

    /// Moves a variable down to its meet with `value`.
    fn lower(&mut self, var: Var, value: Lattice) {
        let met = self.values[var].meet(value);
        if met != self.values[var] {
            self.values[var] = met;
            self.var_worklist.push(var);
        }
    }

    fn revisit_uses(&mut self, var: Var) {
        for &VariableUse { inst, source } in &self.edges.uses[var] {
            let block = self.func.block_of(inst).expect("a use is in a block");
            if let Some(source) = source {
                if self.executable.contains(&(source, block)) {
                    self.lower(edit::phi_result(self.func, inst), self.values[var]);
                }
            } else if self.visited.contains(block.index()) {
                self.visit(inst, block);
            }
        }
    }

    /// A block's phis get their values as the edges to it become executable.
    fn visit_block(&mut self, block: Block) {
        self.visited.insert(block.index());
        for id in self.func.insts(block) {
            if !self.func[id].is_phi() {
                self.visit(id, block);
            }
        }
    }

    /// A definition is visited before the blocks that it dominates, so no operand is still unreached.
    fn visit(&mut self, id: InstId, block: Block) {
        let inst = &self.func[id];
        if inst.is_terminator() {
            self.follow_edges(inst, block);
        } else {
            let value = self
                .evaluate(inst)
                .map_or(Lattice::Varying, Lattice::Constant);
            inst.for_each_result(|&var| self.lower(var, value));
        }
    }

    fn follow_edges(&mut self, terminator: &Inst, block: Block) {
        let known = |operand| self.value_of(operand).constant();
        let only = folding::only_target(terminator, self.func.settings.float, known);
        let is_taken = |target: Block| only.is_none_or(|only| only == target);
        terminator.for_each_successor(|&target| {
            if is_taken(target) {
                self.reach(target);
            }
        });
        for &PassedValue { target, phi, value } in &self.edges.passed[block] {
            if is_taken(target) {
                self.executable.insert((block, target));
                self.lower(phi, self.value_of(value));
            }
        }
    }

    fn value_of(&self, operand: Operand) -> Lattice {
        match operand {
            Operand::Var(var) => self.values[var],
            Operand::Undefined => Lattice::Varying,
            constant => Lattice::Constant(constant),
        }
    }

    /// The constant that an instruction computes from what is known so far.
    fn evaluate(&self, inst: &Inst) -> Option<Operand> {
        let mode = self.func.settings.float;
        let known = |operand| self.value_of(operand).constant();
        let is_zero = |operand| known(operand) == Some(Operand::Int(0));
        match *inst {
            Inst::Copy { value, .. } => known(value),
            Inst::Binary {
                op: BinaryOp::And | BinaryOp::Mul,
                left,
                right,
                ..
            } if is_zero(left) || is_zero(right) => Some(Operand::Int(0)),
            Inst::Select(ref select) => known(folding::only_choice(select, mode, known)?),
            Inst::Load {
                dst,
                address,
                access,
            } => {
                let address = Address {
                    base: known(address.base)?,
                    ..address
                };
                constant_at(self.module, address, access, self.func.type_of(dst))
            }
            _ => folding::result_of(inst, mode, known),
        }
    }
}
