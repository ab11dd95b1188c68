//! Copy propagation within a block.
//!
//! ```text
//! x = y                 x = y
//! z = x + 1       →     z = y + 1
//! ```
//!
//! After `x = y`, a use of `x` reads `y`, until either is assigned again. The copy itself is left to
//! dead code elimination. Needs code without phis; keeps the CFG; linear.

use super::{Time, Timeline, hands_over_outputs};
use crate::Context;
use crate::edit::Cursor;
use index_vec::{IndexVec, index_vec};
use limpide_ir::{Function, Inst, Operand, Var};

pub fn local(func: &mut Function, cx: &mut Context) -> bool {
    let mut timeline = Timeline::new(func);
    // For each variable that was last assigned by a copy: from which variable, and when.
    let mut sources: IndexVec<Var, Option<(Var, Time)>> = index_vec![None; func.vars.len()];
    let mut changed = false;
    for block in func.layout.clone() {
        timeline.start_block();
        let mut cursor = Cursor::new(func, block);
        while let Some(id) = cursor.next(func)
            && !hands_over_outputs(func, cx, &func[id])
        {
            let at = func.loc(id);
            func[id].for_each_operand_mut(|operand| {
                if let Some((source, time)) = operand.as_var().and_then(|var| sources[var])
                    && timeline.is_unchanged_since(source, time)
                {
                    *operand = source.into();
                    cx.rule("propagate-copy", at);
                    changed = true;
                }
            });
            let time = timeline.step_over(&func[id]);
            func[id].for_each_result(|&var| sources[var] = None);
            if let Inst::Copy {
                dst,
                value: Operand::Var(source),
            } = func[id]
            {
                sources[dst] = Some((source, time));
            }
        }
    }
    changed
}
