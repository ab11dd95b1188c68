//! Values of structures and unions whose size is only known at run time.
//!
//! They are in memory like those of other records, but a copy is a call of `memmove`, and a temporary comes from
//! `alloca`, until the end of its full expression. As in GCC, a function is passed the address of a copy:
//!
//! ```text
//!                             mark = stack_save()
//!                             t1 = alloca(size)
//!     use(record);    →       memmove(t1, record, size)
//!                             use(t1)
//!                             stack_restore(mark)
//! ```

use super::Lowering;
use super::value::Rvalue;
use crate::tree::{ExprId, LocalId};
use crate::types::Type;
use limpide_abi::{Assigner, DataModel};
use limpide_ir::{Address, Block, Hint, Intrinsic, Operand, PassMode};

/// The stack before a full expression that may need temporaries of variable size.
#[derive(Clone, Copy)]
pub(super) struct TemporariesMark {
    stack: Operand,
    allocas: u32,
    temporaries: u32,
}

impl Lowering<'_> {
    /// The value of a hidden local with a length, a size or an offset.
    pub(super) fn hidden_size(&mut self, local: LocalId) -> Operand {
        let place = self.local_place(local);
        self.load(place, Type::SIZE).scalar()
    }

    /// `address`, moved by the variable part of a member's offset.
    #[cold]
    pub(super) fn past_variable_members(&mut self, address: Address, base: LocalId) -> Address {
        let bytes = self.hidden_size(base);
        Address {
            base: self.code.address(self.pointer, address.base, bytes),
            ..address
        }
    }

    #[cold]
    pub(super) fn variable_temporary(&mut self, ty: Type) -> Address {
        let size = self.size_of(ty);
        // Like what `alloca` gives, it outlasts the scope of a statement expression.
        self.guards.allocas += 1;
        self.guards.variable_temporaries += 1;
        let align = self.types.align_of(ty).max(DataModel::MAX_ALIGN);
        self.grow_stack(size, align).into()
    }

    #[cold]
    pub(super) fn copy_variable_record(&mut self, to: Address, from: Address, ty: Type) {
        if to == from {
            return;
        }
        let arguments = [self.pointer_to(to), self.pointer_to(from), self.size_of(ty)];
        let arguments = arguments.map(|operand| (Rvalue::Scalar(operand), Type::SIZE));
        self.call_runtime("memmove", &arguments, Type::SIZE);
    }

    /// Replaces each argument of variable size with the address of a copy.
    #[cold]
    pub(super) fn pass_variable_records(&mut self, arguments: &mut [(Rvalue, Type)]) {
        for (value, ty) in arguments {
            if self.types.is_vla(*ty) {
                let copy = self.copied(*value, *ty);
                *value = Rvalue::Scalar(self.pointer_to(copy));
                *ty = Type::SIZE;
            }
        }
    }

    #[cold]
    pub(super) fn receive_variable_record(&mut self, local: LocalId, assigner: &mut Assigner) {
        assigner.scalar(self.pointer);
        let copy = self.code.param(self.pointer, None, PassMode::Scalar);
        self.place_variable_local_at(local, copy.into());
    }

    #[cold]
    pub(super) fn mark_temporaries(&mut self) -> TemporariesMark {
        TemporariesMark {
            stack: self
                .code
                .intrinsic(Intrinsic::StackSave, &[], Some(self.pointer)),
            allocas: self.guards.allocas,
            temporaries: self.guards.variable_temporaries,
        }
    }

    /// Ends the temporaries since `mark`. Returns where the stack can go back to, unless there were none, or the
    /// program has called `alloca` among them.
    fn end_temporaries(&mut self, mark: TemporariesMark) -> Option<Operand> {
        let made = self.guards.variable_temporaries - mark.temporaries;
        if made == 0 || self.guards.allocas - mark.allocas != made {
            return None;
        }
        self.guards.allocas = mark.allocas;
        self.guards.variable_temporaries = mark.temporaries;
        Some(mark.stack)
    }

    fn restore_stack(&mut self, stack: Option<Operand>) {
        if let Some(stack) = stack
            && self.code.is_reachable()
        {
            self.shrink_stack(stack);
        }
    }

    /// Runs `evaluate`, and then frees its temporaries of variable size.
    #[inline(always)]
    pub(super) fn freeing_temporaries<T>(&mut self, evaluate: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self
            .frame
            .has_variable_records
            .then(|| self.mark_temporaries());
        let result = evaluate(self);
        if let Some(mark) = mark {
            let stack = self.end_temporaries(mark);
            self.restore_stack(stack);
        }
        result
    }

    /// Branches on a condition, and frees its temporaries of variable size on both ways.
    #[cold]
    pub(super) fn branch_freeing_temporaries(&mut self, condition: ExprId, targets: [Block; 2]) {
        let mark = self.mark_temporaries();
        let ways = [self.code.new_block(), self.code.new_block()];
        self.branch(condition, ways[0], ways[1], Hint::None);
        let stack = self.end_temporaries(mark);
        for (way, target) in ways.into_iter().zip(targets) {
            self.code.resume(way);
            self.restore_stack(stack);
            self.code.jump(target);
        }
    }
}
