//! Sparse conditional constant propagation (Wegman and Zadeck, 1991).
//!
//! It assumes that no block runs and that every variable is a constant until shown otherwise, so unlike `simplify` it
//! finds a value that stays constant round a loop. Needs SSA; linear, since a variable changes its state at most twice.

use crate::Context;
use crate::edit::{self, Cursor};
use crate::rewrite::constant_at;
use fixedbitset::FixedBitSet;
use index_vec::{IndexVec, index_vec};
use limpide_analysis::Groups;
use limpide_ir::{
    Address, BinaryOp, Block, FloatMode, Function, Inst, InstId, Module, Operand, Test, Var,
};
use rustc_hash::FxHashSet;

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    /// No assignment to it has been seen to run.
    Unreached,
    Constant(Operand),
    Varying,
}

impl State {
    fn meet(self, other: State) -> State {
        match (self, other) {
            (State::Unreached, only) | (only, State::Unreached) => only,
            _ if self == other => self,
            _ => State::Varying,
        }
    }
}

/// An instruction that reads a variable; for a phi, also the predecessor that it reads it from.
type Reader = (InstId, Option<Block>);

struct Solver<'a> {
    func: &'a Function,
    module: &'a Module,
    states: IndexVec<Var, State>,
    reached: FixedBitSet,
    /// Only the edges that lead to phis.
    taken: FxHashSet<(Block, Block)>,
    /// For each block, what it passes to phis: the target, the phi's result, and the value.
    outgoing: Groups<Block, (Block, Var, Operand)>,
    pending_blocks: Vec<Block>,
    pending_vars: Vec<Var>,
}

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    let states = Solver::solve(func, cx.module);
    if !states
        .iter()
        .any(|state| matches!(state, State::Constant(_)))
    {
        return false;
    }
    let mut cut_edges = false;
    for index in 0..func.layout.len() {
        let mut cursor = Cursor::new(func, func.layout[index]);
        while let Some(id) = cursor.next(func) {
            func[id].for_each_operand_mut(|operand| {
                if let Some(State::Constant(value)) = operand.as_var().map(|var| states[var]) {
                    *operand = value;
                }
            });
            if func[id]
                .result()
                .is_some_and(|var| matches!(states[var], State::Constant(_)))
            {
                cx.rule("constant", func.loc(id));
                func.remove(id);
            } else if let Some(target) = only_target(&func[id], cx.settings.float, Some) {
                cx.done(func.loc(id), || {
                    "removed a branch: it always goes the same way".into()
                });
                (func[id], cut_edges) = (Inst::Jump(target), true);
            }
        }
    }
    if cut_edges {
        cx.flow_changed();
        edit::remove_unreachable(func, cx);
    }
    true
}

/// Where a branch or switch goes, if the constants that `known` gives decide it.
fn only_target(
    inst: &Inst,
    mode: FloatMode,
    known: impl Fn(Operand) -> Option<Operand>,
) -> Option<Block> {
    match *inst {
        Inst::Branch {
            test,
            then,
            otherwise,
            ..
        } => Some(if decide(test, mode, known)? {
            then
        } else {
            otherwise
        }),
        Inst::Switch(ref switch) => Some(switch.target_of(known(switch.value)?.as_int()?)),
        _ => None,
    }
}

fn decide(test: Test, mode: FloatMode, known: impl Fn(Operand) -> Option<Operand>) -> Option<bool> {
    mode.fold_test(Test {
        left: known(test.left)?,
        right: known(test.right)?,
        ..test
    })
}

impl Solver<'_> {
    fn solve(func: &Function, module: &Module) -> IndexVec<Var, State> {
        let (mut reads, mut passed) = (
            Vec::<(Var, Reader)>::with_capacity(func.vars.len()),
            Vec::new(),
        );
        for &block in &func.layout {
            for id in func.insts(block) {
                let Inst::Phi { dst, ref inputs } = func[id] else {
                    func[id].for_each_use(|var| reads.push((var, (id, None))));
                    continue;
                };
                reads.extend(
                    inputs
                        .iter()
                        .filter_map(|&(source, value)| Some((value.as_var()?, (id, Some(source))))),
                );
                passed.extend(
                    inputs
                        .iter()
                        .map(|&(source, value)| (source, (block, dst, value))),
                );
            }
        }
        let (mut readers, mut outgoing) = (Groups::default(), Groups::default());
        readers.fill(func.vars.len(), reads.iter().copied());
        outgoing.fill(func.blocks.len(), passed.iter().copied());
        let mut solver = Solver {
            func,
            module,
            states: index_vec![State::Unreached; func.vars.len()],
            reached: FixedBitSet::with_capacity(func.blocks.len()),
            taken: FxHashSet::default(),
            outgoing,
            pending_blocks: vec![func.entry()],
            pending_vars: Vec::new(),
        };
        func.params
            .iter()
            .for_each(|param| solver.states[param.var] = State::Varying);
        solver.reached.insert(func.entry().index());
        solver.drain(&readers);
        solver.states
    }

    fn drain(&mut self, readers: &Groups<Var, Reader>) {
        let func = self.func;
        let mut visited = FixedBitSet::with_capacity(func.blocks.len());
        loop {
            if let Some(var) = self.pending_vars.pop() {
                for &(id, source) in &readers[var] {
                    let block = func.block_of(id).expect("readers are in blocks");
                    match (source, &func[id]) {
                        (Some(source), &Inst::Phi { dst, .. })
                            if self.taken.contains(&(source, block)) =>
                        {
                            self.lower(dst, self.states[var]);
                        }
                        (None, _) if visited.contains(block.index()) => self.visit(id, block),
                        _ => {}
                    }
                }
            } else if let Some(block) = self.pending_blocks.pop() {
                visited.insert(block.index());
                func.insts(block)
                    .filter(|&id| !func[id].is_phi())
                    .for_each(|id| self.visit(id, block));
            } else {
                return;
            }
        }
    }

    fn state(&self, value: Operand) -> State {
        match value {
            Operand::Var(var) => self.states[var],
            Operand::Undefined => State::Varying,
            constant => State::Constant(constant),
        }
    }

    fn constant(&self, value: Operand) -> Option<Operand> {
        if let State::Constant(constant) = self.state(value) {
            Some(constant)
        } else {
            None
        }
    }

    fn lower(&mut self, var: Var, state: State) {
        let met = self.states[var].meet(state);
        if std::mem::replace(&mut self.states[var], met) != met {
            self.pending_vars.push(var);
        }
    }

    /// A definition is visited before the blocks that it dominates, so no operand is still unreached.
    fn visit(&mut self, id: InstId, block: Block) {
        let inst = &self.func[id];
        if !inst.is_terminator() {
            let state = self.evaluate(inst).map_or(State::Varying, State::Constant);
            return inst.for_each_result(|&var| self.lower(var, state));
        }
        let only = only_target(inst, self.func.settings.float, |value| self.constant(value));
        let is_taken = |target: Block| only.is_none_or(|only| only == target);
        inst.for_each_successor(|&target| {
            if is_taken(target) && !self.reached.put(target.index()) {
                self.pending_blocks.push(target);
            }
        });
        for index in 0..self.outgoing[block].len() {
            let (target, dst, value) = self.outgoing[block][index];
            if is_taken(target) {
                self.taken.insert((block, target));
                self.lower(dst, self.state(value));
            }
        }
    }

    fn evaluate(&self, inst: &Inst) -> Option<Operand> {
        let mode = self.func.settings.float;
        let known = |value| self.constant(value);
        match *inst {
            Inst::Copy { value, .. } => known(value),
            Inst::Unary { op, ty, value, .. } => mode.fold_unary(op, ty, known(value)?),
            Inst::Binary {
                op: BinaryOp::And | BinaryOp::Mul,
                left,
                right,
                ..
            } if [known(left), known(right)].contains(&Some(Operand::Int(0))) => {
                Some(Operand::Int(0))
            }
            Inst::Binary {
                op,
                ty,
                left,
                right,
                ..
            } => mode.fold_binary(op, ty, known(left)?, known(right)?),
            Inst::Convert {
                op,
                from,
                to,
                value,
                ..
            } => mode.fold_convert(op, from, to, known(value)?),
            Inst::Compare { test, .. } => {
                decide(test, mode, known).map(|holds| Operand::Int(holds.into()))
            }
            Inst::Select(ref select) => known(if decide(select.test, mode, known)? {
                select.then
            } else {
                select.otherwise
            }),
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
            _ => None,
        }
    }
}
