//! Expression trees: the values that stay on the operand stack instead of passing through a local.
//!
//! A value that is assigned once and read once, later in the same block, is computed where it is read, provided that
//! nothing in between changes what it depends on. One backward walk of each block.

use index_vec::{IndexVec, index_vec};
use limpide_ir::{Block, Effects, Function, Inst, InstId, Intrinsic, Var};

/// Emitting a tree recurses, so a taller one is cut.
const MAX_HEIGHT: u8 = 48;

#[derive(Clone, Copy, Default)]
struct UseCounts {
    assignments: u32,
    reads: u32,
    latest_assignment: Option<InstId>,
}

/// The place where an instruction's operands are really read.
#[derive(Clone, Copy)]
struct Root {
    /// Times count instructions backwards through the function, so a later one has a lower time.
    time: u32,
    depth: u8,
}

pub struct Trees {
    usage: IndexVec<Var, UseCounts>,
    deferred: IndexVec<Var, Option<InstId>>,
}

impl Trees {
    pub fn new(func: &Function, blocks: &[Block]) -> Trees {
        let mut usage = index_vec![UseCounts::default(); func.vars.len()];
        for param in &func.params {
            usage[param.var].assignments += 1;
        }
        for id in blocks.iter().flat_map(|&block| func.insts(block)) {
            func[id].for_each_use(|var| usage[var].reads += 1);
            func[id].for_each_result(|&var| {
                usage[var].assignments += 1;
                usage[var].latest_assignment = Some(id);
            });
        }
        let mut deferred = index_vec![None; func.vars.len()];
        let mut read_at: IndexVec<Var, Option<Root>> = index_vec![None; func.vars.len()];
        let mut assigned_at: IndexVec<Var, u32> = index_vec![0; func.vars.len()];
        let mut time = 0;
        let mut next_write = 0;
        let mut next_effect = 0;
        for &block in blocks {
            let block_end = time;
            for id in func
                .insts_backwards(block)
                .take_while(|&id| !func[id].is_phi())
            {
                time += 1;
                let inst = &func[id];
                // WebAssembly has no floating-point environment.
                let effects = inst.effects(func.settings.float) - Effects::RAISES - Effects::ROUNDS;
                let single = inst
                    .result()
                    .filter(|&var| usage[var].assignments == 1 && usage[var].reads == 1);
                let reader = single.and_then(|var| read_at[var]).filter(|root| {
                    // A division can trap, so like a load it must not overtake a call that would end the program.
                    let mut barrier = match (effects.are_lasting(), effects.is_empty()) {
                        (true, _) => next_effect,
                        (false, false) => next_write,
                        (false, true) => 0,
                    };
                    inst.for_each_use(|var| barrier = barrier.max(assigned_at[var]));
                    is_expression(inst)
                        && root.time > block_end
                        && root.time >= barrier
                        && root.depth < MAX_HEIGHT
                });
                let root = reader.map_or(Root { time, depth: 0 }, |root| Root {
                    depth: root.depth + 1,
                    ..root
                });
                match single {
                    Some(var) if reader.is_some() => deferred[var] = Some(id),
                    _ => inst.for_each_result(|&var| assigned_at[var] = time),
                }
                if takes_trees(inst) {
                    inst.for_each_use(|var| read_at[var] = Some(root));
                }
                next_write = if effects.are_lasting() {
                    time
                } else {
                    next_write
                };
                next_effect = if effects.is_empty() && !inst.is_terminator() {
                    next_effect
                } else {
                    time
                };
            }
        }
        Trees { usage, deferred }
    }

    /// The instruction to emit in place of reading `var`.
    pub fn tree(&self, var: Var) -> Option<InstId> {
        self.deferred[var]
    }

    /// Whether the instruction is emitted where its result is read.
    pub fn is_deferred(&self, inst: &Inst) -> bool {
        inst.result()
            .is_some_and(|var| self.deferred[var].is_some())
    }

    pub fn only_assignment(&self, var: Var) -> Option<InstId> {
        let usage = self.usage[var];
        usage.latest_assignment.filter(|_| usage.assignments == 1)
    }

    pub fn is_read(&self, var: Var) -> bool {
        self.usage[var].reads > 0
    }

    pub fn mentions(&self, var: Var) -> u32 {
        self.usage[var].assignments + self.usage[var].reads
    }

    /// Visits the variables that are read from locals when `inst` and its trees are emitted.
    pub fn for_each_leaf(&self, func: &Function, inst: &Inst, visit: &mut impl FnMut(Var)) {
        inst.for_each_use(|var| match self.deferred[var] {
            Some(id) => self.for_each_leaf(func, &func[id], visit),
            None => visit(var),
        });
    }
}

fn is_expression(inst: &Inst) -> bool {
    match inst {
        Inst::Intrinsic(call) => matches!(call.op, Intrinsic::Vector(..) | Intrinsic::Machine(_)),
        Inst::Asm(_) => false,
        _ => true,
    }
}

/// Whether the instruction's code evaluates each operand exactly once.
fn takes_trees(inst: &Inst) -> bool {
    is_expression(inst) && !matches!(inst, Inst::CopyMemory { .. } | Inst::FillMemory { .. })
}
