//! The loop passes, and the shape that they share.

pub mod addresses;
pub mod hoist;
pub mod induction;
pub mod rotate;
pub mod unroll;
pub mod widen;

use crate::{Context, edit};
use limpide_ir::{Block, Function, Inst};
use smallvec::SmallVec;

/// Gives each loop a *preheader*: one block that leads to its header and nowhere else, and is the only way in. Tells
/// whether the function has a loop.
pub fn add_preheaders(func: &mut Function, cx: &mut Context) -> bool {
    let cfg = cx.cfg(func);
    // A function without a cycle is told by its edges alone, which spares it the other analyses.
    if !cfg.has_cycle() {
        return false;
    }
    let loops = cx.loops(func);
    for id in loops
        .all()
        .filter(|&id| loops.preheader(id, &cfg).is_none())
    {
        let (header, preheader) = (loops.header(id), edit::add_block(func));
        let end = func.append(
            preheader,
            Inst::Jump(header),
            func.loc(edit::after_phis(func, header)),
        );
        loops
            .entries(id, &cfg)
            .for_each(|source| edit::redirect(func, source, header, preheader));
        for phi in func.phis(header).collect::<SmallVec<[_; 8]>>() {
            let Inst::Phi { dst, inputs } = &mut func[phi] else {
                continue;
            };
            let (dst, outer): (_, Vec<(Block, _)>) = (
                *dst,
                inputs
                    .extract_if(.., |input| !loops.contains(id, input.0))
                    .collect(),
            );
            let value = match outer[..] {
                [(_, first), ..] if outer.iter().all(|input| input.1 == first) => first,
                _ => edit::compute_before(func, end, func.type_of(dst), |dst| Inst::Phi {
                    dst,
                    inputs: outer,
                }),
            };
            if let Inst::Phi { inputs, .. } = &mut func[phi] {
                inputs.push((preheader, value));
            }
        }
        cx.flow_changed();
    }
    loops.count() > 0
}
