//! Gives each loop a *preheader*: one block that leads to its header and nowhere else, and is the only way in.
//!
//! ```text
//! L0: if c goto L2                        L0: if c goto L3
//! L1: goto L2                             L1: goto L3
//!                                    →    L3: t1 = phi(L0: 0, L1: 1)
//! L2: i = phi(L0: 0, L1: 1, L2: j)        L2: i = phi(L3: t1, L2: j)
//! ```
//!
//! Needs SSA; linear.

use crate::{Context, edit};
use limpide_analysis::{Cfg, Loop, Loops};
use limpide_ir::{Block, Function, Inst, InstId, Operand};
use smallvec::SmallVec;

/// Tells whether the function has a loop.
pub fn add_preheaders(func: &mut Function, cx: &mut Context) -> bool {
    let cfg = cx.cfg(func);
    // A function without a cycle is told by its edges alone, which spares it the other analyses.
    if !cfg.has_cycle() {
        return false;
    }
    let loops = cx.loops(func);
    for id in loops.all() {
        if loops.preheader(id, &cfg).is_none() {
            add_preheader(func, &cfg, &loops, id);
            cx.flow_changed();
        }
    }
    loops.count() > 0
}

fn add_preheader(func: &mut Function, cfg: &Cfg, loops: &Loops, id: Loop) {
    let header = loops.header(id);
    let preheader = edit::add_block(func);
    let at = func.loc(edit::after_phis(func, header));
    let jump = func.append(preheader, Inst::Jump(header), at);
    for source in loops.entries(id, cfg) {
        edit::redirect(func, source, header, preheader);
    }

    // What a phi took from outside the loop is now merged in the preheader.
    let phis: SmallVec<[InstId; 8]> = func.phis(header).collect();
    for phi in phis {
        let ty = func.type_of(func[phi].result().expect("a phi has a result"));
        let inputs: Vec<_> = inputs_of(func, phi)
            .extract_if(.., |&mut (source, _)| !loops.contains(id, source))
            .collect();
        let merged = match inputs[..] {
            [(_, first), ..] if inputs.iter().all(|&(_, value)| value == first) => first,
            _ => edit::compute_before(func, jump, ty, |dst| Inst::Phi { dst, inputs }),
        };
        inputs_of(func, phi).push((preheader, merged));
    }
}

fn inputs_of(func: &mut Function, phi: InstId) -> &mut Vec<(Block, Operand)> {
    match &mut func[phi] {
        Inst::Phi { inputs, .. } => inputs,
        _ => unreachable!("only a phi has inputs"),
    }
}
