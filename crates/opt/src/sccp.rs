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
//!
//! The paper follows the edges from each definition to its uses. A use is first evaluated after its
//! definition, and again only if that stops being a constant. So only the uses of constants are noted.

use crate::edit::{self, Cursor};
use crate::rewrite::constant_at;
use crate::{Context, folding};
use fixedbitset::FixedBitSet;
use index_vec::{IndexVec, index_vec};
use limpide_analysis::Groups;
use limpide_ir::{Address, BinaryOp, Block, Function, Inst, InstId, Module, Operand, Var};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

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
    #[inline]
    fn meet(self, other: Lattice) -> Lattice {
        match (self, other) {
            (Lattice::Unreached, only) | (only, Lattice::Unreached) => only,
            (Lattice::Constant(one), Lattice::Constant(another)) if one == another => self,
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

/// A place that has taken a variable for a constant.
#[derive(Clone, Copy)]
enum ConstantUse {
    Inst(InstId),
    /// The phi with this result, on an edge that is executable.
    Phi(Var),
}

/// What a block passes to a phi of one of its successors.
#[derive(Clone, Copy)]
struct PassedValue {
    target: Block,
    phi: Var,
    value: Operand,
}

fn passed_values(func: &Function) -> Groups<Block, PassedValue> {
    let mut pairs = Vec::new();
    for &target in &func.layout {
        for id in func.phis(target) {
            let phi = edit::phi_result(func, id);
            let inputs = edit::phi_inputs(func, id).iter();
            pairs.extend(
                inputs.map(|&(source, value)| (source, PassedValue { target, phi, value })),
            );
        }
    }
    let mut passed = Groups::default();
    passed.fill(func.blocks.len(), pairs.iter().copied());
    passed
}

struct ConstantSolver<'a> {
    func: &'a Function,
    module: &'a Module,
    passed: &'a Groups<Block, PassedValue>,
    values: IndexVec<Var, Lattice>,
    /// For the variables that are constants so far.
    uses: FxHashMap<Var, SmallVec<[ConstantUse; 4]>>,
    /// The blocks that an executable edge leads to.
    reached: FixedBitSet,
    /// The paper's two worklists: blocks that were just reached, and uses of what is no longer a constant.
    block_worklist: Vec<Block>,
    use_worklist: Vec<ConstantUse>,
}

impl ConstantSolver<'_> {
    fn solve(func: &Function, module: &Module) -> IndexVec<Var, Lattice> {
        let mut solver = ConstantSolver {
            func,
            module,
            passed: &passed_values(func),
            values: index_vec![Lattice::Unreached; func.vars.len()],
            uses: FxHashMap::default(),
            reached: FixedBitSet::with_capacity(func.blocks.len()),
            block_worklist: Vec::new(),
            use_worklist: Vec::new(),
        };
        for param in &func.params {
            solver.values[param.var] = Lattice::Varying;
        }
        solver.reach(func.entry());
        loop {
            if let Some(place) = solver.use_worklist.pop() {
                solver.revisit(place);
            } else if let Some(block) = solver.block_worklist.pop() {
                solver.visit_block(block);
            } else {
                return solver.values;
            }
        }
    }

    fn reach(&mut self, block: Block) {
        if !self.reached.put(block.index()) {
            self.block_worklist.push(block);
        }
    }

    /// Moves a variable down to its meet with `value`.
    #[inline]
    fn lower(&mut self, var: Var, value: Lattice) {
        let old = self.values[var];
        self.values[var] = old.meet(value);
        if let (Lattice::Constant(_), Lattice::Varying) = (old, self.values[var]) {
            let uses = self.uses.remove(&var).unwrap_or_default();
            self.use_worklist.extend(uses);
        }
    }

    /// Has a place evaluated again, should the variable stop being a constant.
    #[inline]
    fn watch(&mut self, var: Var, place: ConstantUse) {
        if let Lattice::Constant(_) = self.values[var] {
            self.uses.entry(var).or_default().push(place);
        }
    }

    fn revisit(&mut self, place: ConstantUse) {
        match place {
            ConstantUse::Phi(phi) => self.lower(phi, Lattice::Varying),
            ConstantUse::Inst(id) => {
                let block = self.func.block_of(id).expect("a use is in a block");
                self.visit(id, block);
            }
        }
    }

    /// A block's phis get their values as the edges to it become executable.
    fn visit_block(&mut self, block: Block) {
        let func = self.func;
        for id in func.insts(block) {
            if !func[id].is_phi() {
                func[id].for_each_use(|var| self.watch(var, ConstantUse::Inst(id)));
                self.visit(id, block);
            }
        }
    }

    /// A definition is visited before the blocks that it dominates, so no operand is still unreached.
    #[inline]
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
        for &PassedValue { target, phi, value } in &self.passed[block] {
            if is_taken(target) {
                if let Operand::Var(var) = value {
                    self.watch(var, ConstantUse::Phi(phi));
                }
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
            Inst::Call(_) | Inst::Store { .. } => None,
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
