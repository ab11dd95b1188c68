//! Dead code elimination by liveness: an assignment goes if its variable is not live after it.
//!
//! ```text
//! x = a * b
//! x = 1           →     x = 1
//! return x              return x
//! ```
//!
//! Both passes walk each block backwards from what is live at its end. `local-dce` takes that to be
//! every variable that some block reads before assigning it; `global-dce` asks liveness analysis.
//! Calls, stores, volatile accesses and branches, which include Mini's checks, always stay. Needs code
//! without phis; keeps the CFG; linear, apart from solving for liveness.

use super::can_solve;
use crate::pass::repeat_while_changing;
use crate::{Context, debug};
use index_vec::{IndexVec, index_vec};
use limpide_analysis::{Liveness, crossing_variables};
use limpide_ir::{Block, Function, Var};

/// Removing a read can make an assignment in another block dead, which only the next round sees.
const MAX_ROUNDS: usize = 8;

pub fn local(func: &mut Function, cx: &mut Context) -> bool {
    let mut crosses: IndexVec<Var, bool> = index_vec![false; func.vars.len()];
    for var in crossing_variables(func) {
        crosses[var] = true;
    }
    sweep(func, cx, |_, var| crosses[var])
}

pub fn global(func: &mut Function, cx: &mut Context) -> bool {
    if !can_solve(func, cx, crossing_variables(func).len()) {
        return local(func, cx);
    }
    let cfg = cx.cfg(func);
    repeat_while_changing(MAX_ROUNDS, || {
        let liveness = Liveness::new(func, &cfg);
        sweep(func, cx, |block, var| liveness.is_live_out(block, var))
    })
}

fn sweep(func: &mut Function, cx: &mut Context, is_live_out: impl Fn(Block, Var) -> bool) -> bool {
    // Whether each variable is live, as the walk through the named block last found.
    let mut found: IndexVec<Var, Option<(Block, bool)>> = index_vec![None; func.vars.len()];
    let mut dead = Vec::new();
    for &block in &func.layout {
        for id in func.insts_backwards(block) {
            let is_live = |var: Var| match found[var] {
                Some((walked, is_live)) if walked == block => is_live,
                _ => is_live_out(block, var),
            };
            let mut is_needed =
                func[id].is_terminator() || func[id].effects(func.settings.float).are_lasting();
            func[id].for_each_result(|&var| is_needed |= is_live(var));
            if is_needed {
                func[id].for_each_result(|&var| found[var] = Some((block, false)));
                func[id].for_each_use(|var| found[var] = Some((block, true)));
            } else {
                dead.push(id);
            }
        }
    }
    debug::forget_results(func, &dead);
    for &id in &dead {
        cx.rule("dead-assignment", func.loc(id));
        func.remove(id);
    }
    !dead.is_empty()
}
