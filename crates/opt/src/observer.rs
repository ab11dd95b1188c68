//! How passes show their work. Without an observer no message is ever formatted.

use crate::Pass;
use limpide_ir::{Block, Function, GlobalId, Module, Operand, Remark, RemarkKind, Var};
use limpide_source::Loc;

/// Watches the real run, which then uses one thread. `module.functions` may be empty during a call.
pub trait Observer {
    fn before_pass(&mut self, _pass: &Pass, _func: &Function, _module: &Module) {}

    /// A pass over the whole module is reported for each function that it leaves in it.
    fn after_pass(&mut self, _pass: &Pass, _func: &Function, _module: &Module) {}

    fn remark(&mut self, _function: GlobalId, _remark: Remark) {}

    /// A named rewrite was applied to the instruction at a source position.
    fn rule(&mut self, _function: GlobalId, _rule: &'static str, _at: Loc) {}

    /// `func` is only partly renamed, but holds every variable and block that the step names.
    fn ssa_step(&mut self, _step: SsaStep, _func: &Function, _module: &Module) {}
}

/// An event of SSA construction. `variable` is one of the original code, and `phi` the result of a phi for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SsaStep {
    /// The block's instructions have been renamed.
    Filled(Block),
    /// All the block's predecessors are filled.
    Sealed(Block),
    /// An incomplete phi is in a block that is not sealed yet, and gets its inputs later.
    PhiPlaced {
        block: Block,
        variable: Var,
        phi: Var,
        incomplete: bool,
    },
    /// The phi merged nothing but one value and itself.
    TrivialPhiRemoved {
        block: Block,
        phi: Var,
        value: Operand,
    },
}

/// The observer, if there is one, and the name of the pass that reports to it.
pub struct Notes<'a> {
    pub(crate) observer: Option<&'a mut dyn Observer>,
    pub(crate) pass: &'static str,
}

impl Notes<'_> {
    #[inline]
    pub fn remark(
        &mut self,
        function: GlobalId,
        kind: RemarkKind,
        at: Loc,
        message: impl FnOnce() -> String,
    ) {
        if let Some(observer) = &mut self.observer {
            let remark = Remark {
                pass: self.pass,
                kind,
                at,
                message: message(),
            };
            observer.remark(function, remark);
        }
    }

    pub(crate) fn reborrow(&mut self) -> Notes<'_> {
        Notes {
            observer: self.observer.as_mut().map(|observer| &mut **observer as _),
            pass: self.pass,
        }
    }
}
