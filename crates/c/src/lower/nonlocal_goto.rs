//! A `goto` from a nested function to a label of one around it, by `_setjmp` and `_longjmp` on a buffer in that
//! function's shared frame:
//!
//! ```text
//!     function outer()                                function inner(static_link)
//!         way = _setjmp(&frame)                           _longjmp(static_link, 1)
//!         ifFalse way == 0 goto L1
//!         ...
//!     L1: switch way: 1 → found, 2 → failed
//! ```
//!
//! The jump restores the stack pointer and the registers as they were at the latest `_setjmp`. So that is repeated
//! whenever the stack has grown or shrunk, and in each statement expression with a label, around which values may wait
//! in registers.

use super::Lowering;
use super::value::Rvalue;
use crate::tree::{GlobalId, LabelId};
use limpide_ir::Type::I32;
use limpide_ir::{self as ir, Address, Block, Hint, Inst, Operand, SwitchCase, Test, Var};

/// The block that sends a jump on to its label, and the variable that says which that is.
#[derive(Clone, Copy)]
pub(super) struct NonlocalLanding {
    block: Block,
    way: Var,
}

/// Zero is taken by the first return of `_setjmp`.
fn way_to(label: LabelId) -> i64 {
    label.index() as i64 + 1
}

impl Lowering<'_> {
    fn jump_buffer_of(&mut self, owner: GlobalId) -> Operand {
        let offset = self.shared_frame_layout(owner).jump_buffer;
        self.address_in_frame(owner, offset)
    }

    /// Where each global register variable waits during a jump, which would take it back to an old value.
    fn kept_register_values(&mut self, owner: GlobalId) -> Vec<(GlobalId, Address)> {
        let first = self.shared_frame_layout(owner).register_values;
        let mut places = Vec::new();
        for (&variable, index) in self.unit.register_variables.iter().zip(0..) {
            let address = self.address_in_frame(owner, first + 8 * index);
            places.push((variable, address.into()));
        }
        places
    }

    /// Follows the parameters of a function that has a nesting.
    #[cold]
    pub(super) fn start_landing(&mut self, function: GlobalId) {
        if self.unit.nestings[&function].shared_labels.is_empty() {
            return;
        }
        if !self.target.unwinds() {
            let label = self.unit.nestings[&function].shared_labels[0];
            let message = "a jump here from a nested function is not supported on this target";
            return self.error(self.unit[label].at, message);
        }
        self.lifetimes.pin_all();
        self.frame.landing = Some(NonlocalLanding {
            block: self.code.new_block(),
            way: self.code.func.new_temp(I32),
        });
        self.renew_landing();
    }

    /// Lets the nested functions come back to the state that the function has here, if any of them jumps to it.
    pub(super) fn renew_landing(&mut self) {
        let (Some(landing), Some(access)) = (self.frame.landing, self.frame.access) else {
            return;
        };
        let buffer = self.jump_buffer_of(access.function);
        let way = self.call_setjmp(buffer).scalar();
        self.code.assign(landing.way, way);
        let has_jumped = Test::nonzero(I32, landing.way.into());
        let next = self.code.new_block();
        self.code
            .branch(has_jumped, landing.block, next, Hint::Unlikely);
        self.code.resume(next);
    }

    #[cold]
    pub(super) fn finish_landing(&mut self, function: GlobalId) {
        let Some(landing) = self.frame.landing else {
            return;
        };
        self.code.start(landing.block);
        for (variable, kept) in self.kept_register_values(function) {
            let ty = self.unit[variable].ty;
            let value = self.load_at(kept, ty);
            self.write_register(variable, ty, value);
        }
        let mut cases = Vec::new();
        for &label in &self.unit.nestings[&function].shared_labels {
            if self.labels[label].is_placed {
                cases.push(SwitchCase {
                    low: way_to(label),
                    high: way_to(label),
                    target: self.label_block(label),
                });
            }
        }
        cases.sort_by_key(|case| case.low);
        let Some(last) = cases.pop() else {
            self.code.push(Inst::Unreachable);
            return;
        };
        if cases.is_empty() {
            return self.code.jump(last.target);
        }
        self.code.push(Inst::Switch(Box::new(ir::Switch {
            ty: I32,
            value: landing.way.into(),
            cases,
            default: last.target,
            chances: Vec::new(),
        })));
    }

    /// The function around the one being lowered that a label belongs to, unless it is the latter's own.
    pub(super) fn outer_owner_of(&self, label: LabelId) -> Option<GlobalId> {
        let unit = self.unit;
        let current = self.frame.access?.function;
        let mut outwards =
            std::iter::successors(Some(current), |inner| unit.nestings[inner].parent);
        let holds_label = |&function: &GlobalId| {
            let body = unit.body_of(function).expect("it is defined");
            body.labels.range().contains(&label.index())
        };
        outwards.find(holds_label).filter(|&owner| owner != current)
    }

    /// As in GCC, no cleanup runs on the way.
    #[cold]
    pub(super) fn nonlocal_goto(&mut self, owner: GlobalId, label: LabelId) {
        for (variable, kept) in self.kept_register_values(owner) {
            let ty = self.unit[variable].ty;
            let value = self.read_register(variable, ty);
            self.store_at(kept, ty, value);
        }
        let buffer = self.jump_buffer_of(owner);
        self.call_longjmp(Rvalue::Scalar(buffer), way_to(label));
    }
}
