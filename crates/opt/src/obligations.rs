//! Code that compiles only if it is optimized enough. An *obligation* is a call of a function with the `error`
//! attribute, which must turn out to be dead, or an operand of `asm` that must turn out to be a constant. Older code
//! calls a function that no file defines: `if (!__builtin_constant_p(n)) not_constant();`.
//!
//! ```text
//! for (int i = 0; i < 2; i++) {                    asm("..." :: "i"(0));
//!     if (i > 3) too_large();             →        asm("..." :: "i"(1));
//!     asm("..." :: "i"(i));
//! }
//! ```
//!
//! Each pass stops where going on would not pay. For a function with an obligation it always pays, since the other
//! outcome is an error. So the inliner takes such a function in whatever its size, and [`fulfil`] repeats the passes
//! that fold. Finding an obligation is linear, and only a function that has one pays for more.

use crate::loops::{rotate, unroll};
use crate::{Context, clean_cfg, dce, edit, folding, sccp, simplify, split_slots, thread};
use index_vec::{IndexVec, index_vec};
use limpide_analysis::Cfg;
use limpide_ir::{Block, Function, GlobalId, Inst, Intrinsic, Module, Operand, Var};
use rustc_hash::FxHashSet;

/// Each round can take away one level of a nest of loops.
const MAX_ROUNDS: usize = 8;

/// The functions of which no call may remain.
#[derive(Default)]
pub struct ForbiddenCallees(FxHashSet<GlobalId>);

impl ForbiddenCallees {
    pub fn of(module: &Module) -> ForbiddenCallees {
        let errors = module.call_diagnostics.iter().filter(|it| it.is_error);
        ForbiddenCallees(errors.map(|it| it.function).collect())
    }

    fn is_obligation(&self, inst: &Inst) -> bool {
        match inst {
            Inst::Call(call) if !self.0.is_empty() => {
                call.direct_callee().is_some_and(|it| self.0.contains(&it))
            }
            Inst::Asm(asm) => asm.awaits_constant(),
            _ => false,
        }
    }
}

/// Whether the function would be left with an obligation, if each open `__builtin_constant_p` were answered by no.
pub fn has_any(func: &Function, forbidden: &ForbiddenCallees) -> bool {
    if !func.is_ssa || !may_have_any(func, forbidden) {
        return false;
    }
    // One walk of constant propagation, which takes whatever comes round a loop to be unknown.
    let cfg = Cfg::new(func);
    let mut walk = GuardWalk {
        constants: index_vec![None; func.vars.len()],
        visited: FxHashSet::default(),
        taken_edges: FxHashSet::default(),
        chosen: FxHashSet::default(),
    };
    for &block in cfg.reverse_postorder() {
        walk.visited.insert(block);
        let mut sources = cfg.predecessors(block).iter();
        if block != func.entry() && !sources.any(|&it| walk.taken_edges.contains(&(it, block))) {
            continue;
        }
        let is_chosen = cfg.predecessors(block).len() == 1 && walk.chosen.contains(&block);
        for inst in func.insts(block).map(|id| &func[id]) {
            let is_complaint = is_bare_call(inst) && is_chosen;
            if is_complaint || forbidden.is_obligation(inst) {
                return true;
            }
            walk.evaluate(func, block, inst);
        }
    }
    false
}

fn may_have_any(func: &Function, forbidden: &ForbiddenCallees) -> bool {
    let mut has_question = false;
    let mut has_bare_call = false;
    for inst in func.all_insts().map(|id| &func[id]) {
        if forbidden.is_obligation(inst) {
            return true;
        }
        has_question |= is_question(inst);
        has_bare_call |= is_bare_call(inst);
    }
    has_question && has_bare_call
}

fn is_question(inst: &Inst) -> bool {
    matches!(inst, Inst::Intrinsic(call) if matches!(call.op, Intrinsic::IsConstant(_)))
}

/// A call that is given nothing cannot be the slow way to compute with a value that is no constant.
fn is_bare_call(inst: &Inst) -> bool {
    matches!(inst, Inst::Call(call) if call.args.is_empty() && call.direct_callee().is_some())
}

struct GuardWalk {
    constants: IndexVec<Var, Option<Operand>>,
    visited: FxHashSet<Block>,
    taken_edges: FxHashSet<(Block, Block)>,
    /// The blocks to which the answers send a branch.
    chosen: FxHashSet<Block>,
}

impl GuardWalk {
    fn constant(&self, value: Operand) -> Option<Operand> {
        match value {
            Operand::Var(var) => self.constants[var],
            _ => Some(value),
        }
    }

    fn evaluate(&mut self, func: &Function, block: Block, inst: &Inst) {
        let mode = func.settings.float;
        if inst.is_terminator() {
            let only = folding::only_target(inst, mode, |value| self.constant(value));
            if !matches!(inst, Inst::Jump(_)) {
                self.chosen.extend(only);
            }
            inst.for_each_successor(|&target| {
                if only.is_none_or(|only| only == target) {
                    self.taken_edges.insert((block, target));
                }
            });
            return;
        }
        let value = match inst {
            _ if is_question(inst) => Some(Operand::Int(0)),
            Inst::Phi { inputs, .. } => self.merged(block, inputs),
            &Inst::Copy { value, .. } => self.constant(value),
            _ => folding::result_of(inst, mode, |value| self.constant(value)),
        };
        if let Some(var) = inst.result() {
            self.constants[var] = value;
        }
    }

    fn merged(&self, block: Block, inputs: &[(Block, Operand)]) -> Option<Operand> {
        let may_arrive = |&&(source, _): &&(Block, Operand)| {
            let is_back_edge = source == block || !self.visited.contains(&source);
            is_back_edge || self.taken_edges.contains(&(source, block))
        };
        let mut values = inputs
            .iter()
            .filter(may_arrive)
            .map(|&(_, it)| self.constant(it));
        let first = values.next()??;
        values.all(|other| other == Some(first)).then_some(first)
    }
}

/// Folds until no obligation is left, or nothing more folds. Tells whether there was any. Needs SSA.
pub fn fulfil(func: &mut Function, cx: &mut Context) -> bool {
    let forbidden = cx.callees.forbidden();
    let mut had_any = false;
    for round in 0..MAX_ROUNDS {
        if !has_any(func, forbidden) {
            break;
        }
        had_any = true;
        // Unrolling makes the code larger, so it waits until the rest has been tried.
        let has_unrolled = round > 0 && unroll_loops(func, cx, forbidden);
        if !fold(func, cx) && !has_unrolled && round > 0 {
            break;
        }
    }
    had_any
}

fn fold(func: &mut Function, cx: &mut Context) -> bool {
    let passes = [
        sccp::run,
        clean_cfg::run,
        split_slots::run,
        simplify::run_patiently,
        dce::run,
        thread::run,
        clean_cfg::run,
    ];
    let mut changed = false;
    for pass in passes {
        edit::remove_unreachable(func, cx);
        changed |= pass(func, cx);
    }
    changed
}

fn unroll_loops(func: &mut Function, cx: &mut Context, forbidden: &ForbiddenCallees) -> bool {
    // A call that does not return is not in the loop that leads to it.
    let is_in_the_way = |func: &Function, blocks: &[Block]| {
        let mut nearby = blocks.to_vec();
        for &block in blocks {
            func[func.terminator(block)].for_each_successor(|&next| nearby.push(next));
        }
        let mut code = nearby.iter().flat_map(|&block| func.insts(block));
        code.any(|id| forbidden.is_obligation(&func[id]))
    };
    rotate::run(func, cx);
    fold(func, cx);
    unroll::unroll_chosen(func, cx, is_in_the_way)
}

/// For each parameter, whether `__builtin_constant_p` is asked about it, or about a value that is computed from it. A
/// switch with which the function starts is such a question too.
pub fn asked_parameters(func: &Function) -> Vec<bool> {
    let mut asked: FxHashSet<Var> = FxHashSet::default();
    for &block in func.layout.iter().rev() {
        for inst in func.insts_backwards(block).map(|id| &func[id]) {
            let passes_question_on = match inst {
                Inst::Intrinsic(call) => matches!(call.op, Intrinsic::IsConstant(_)),
                Inst::Switch(_) => block == func.entry(),
                Inst::Copy { dst, .. } | Inst::Convert { dst, .. } | Inst::Unary { dst, .. } => {
                    !asked.is_empty() && asked.contains(dst)
                }
                Inst::Binary { dst, right, .. } => {
                    !asked.is_empty() && right.as_int().is_some() && asked.contains(dst)
                }
                _ => false,
            };
            if passes_question_on {
                inst.for_each_use(|var| _ = asked.insert(var));
            }
        }
    }
    if asked.is_empty() {
        return Vec::new();
    }
    func.params
        .iter()
        .map(|param| asked.contains(&param.var))
        .collect()
}
