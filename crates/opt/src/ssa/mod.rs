//! Into SSA form and out of it.
//!
//! [`build`] constructs the form, and repairs it after a pass. [`renaming`] tells it which variables need that,
//! [`budget`] which of them would cost too much, and [`demote`] puts those in memory. [`remove_phis`] is the way out.

mod budget;
mod build;
mod demote;
mod records;
mod renaming;

use crate::edit::Cursor;
use crate::{Context, Level, Notes, OptimizerOptions, VariableNames, debug, edit};
pub(crate) use build::{rename, repair};
use limpide_ir::text::{pin_names, pin_versions};
use limpide_ir::{Attributes, Function, Inst, Module};

/// A function with more blocks does not fit the cache, so it is first stored in the order in which passes walk it.
const CACHED_BLOCKS: usize = 4096;

/// The `ssa` pass.
pub fn enter(func: &mut Function, cx: &mut Context) -> bool {
    if func.is_ssa {
        return false;
    }
    edit::remove_unreachable(func, cx);
    if func.layout.len() > CACHED_BLOCKS {
        func.layout = cx.cfg(func).reverse_postorder().to_vec();
        edit::renumber(func, cx);
    }
    match cx.options.names {
        VariableNames::Unneeded => rename(func, cx),
        VariableNames::Pinned => {
            rename(func, cx);
            pin_names(func, cx.module);
        }
        VariableNames::AsWritten => {
            build::rename_as_written(func, cx);
            pin_versions(func, cx.module);
        }
    }
    true
}

/// Converts one function and nothing more, for a back end that takes no other form.
pub fn enter_ssa(func: &mut Function, module: &Module) {
    if func.is_ssa {
        return;
    }
    let mut cx = Context {
        module,
        options: &OptimizerOptions::new(Level::O0),
        settings: func.settings,
        callees: &Default::default(),
        analyses: &mut Default::default(),
        notes: Notes {
            observer: None,
            pass: "",
        },
        function: func.global,
        learned: Attributes::empty(),
        inlined_depth: 0,
    };
    enter(func, &mut cx);
}

/// The `leave-ssa` pass.
pub fn leave(func: &mut Function, _: &mut Context) -> bool {
    let was_ssa = func.is_ssa;
    remove_phis(func);
    was_ssa
}

/// Replaces phis by copies.
///
/// ```text
/// A:  goto C                       A:  t = a; goto C
/// B:  goto C                 →     B:  t = b; goto C
/// C:  x = phi(A: a, B: b)          C:  x = t
/// ```
///
/// Each phi gets a variable of its own, which every predecessor assigns and only the phi's block reads. So no copy
/// overwrites a value that is still needed, and no edge has to be split. This is Method I of Sreedhar et al.,
/// "Translating Out of Static Single Assignment Form" (1999).
pub(crate) fn remove_phis(func: &mut Function) {
    debug::salvage(func);
    func.is_ssa = false;
    for block in func.layout.clone() {
        let mut cursor = Cursor::new(func, block);
        while let Some(id) = cursor.next(func)
            && let Inst::Phi { dst, inputs } = &mut func[id]
        {
            let dst = *dst;
            let inputs = std::mem::take(inputs);
            let carrier = func.vars.push(func.vars[dst]);
            func[id] = Inst::Copy {
                dst,
                value: carrier.into(),
            };
            for (source, value) in inputs {
                let copy = Inst::Copy {
                    dst: carrier,
                    value,
                };
                func.insert_before(func.terminator(source), copy);
            }
        }
    }
}
