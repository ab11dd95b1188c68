//! Structures and unions that hold variable-length arrays, as GNU C allows.
//!
//! The size, and the offsets that are not constant, are kept in hidden locals, like the length of an array. The
//! assignments to them run where the type is defined:
//!
//! ```text
//!     struct {
//!         char text[n];           offset 0
//!         int tag;                offset t1,  t1 = (0 + n + 3) & -4
//!     };                          size t2,    t2 = (t1 + 4 + 3) & -4
//! ```

use super::Checker;
use crate::tree::*;
use crate::types::{BitField, Field, FieldId, Member, RecordId, Type};
use limpide_source::Loc;

/// The end of the members so far: `bits` after the value of `base`.
#[derive(Clone, Copy)]
struct VariableEnd {
    base: LocalId,
    bits: u64,
}

impl Checker<'_> {
    /// Corrects the layout of a record, which has been made as if its members of variable size were empty.
    #[cold]
    pub(super) fn lay_out_variable_record(&mut self, ty: Type, id: RecordId, members: &[Member]) {
        self.body.flags |= FunctionFlags::HAS_VARIABLE_RECORDS;
        let record = self.types().records[id].clone();
        let at = record.at;
        let end = if record.is_union {
            self.largest_member(members, record.size, at)
        } else {
            self.place_variable_members(record.field_ids(), members, at)
        };
        let size = self.aligned_end(end, record.align, at);
        self.unit.types.set_variable_size(ty, size);
    }

    fn place_variable_members(
        &mut self,
        fields: impl Iterator<Item = FieldId>,
        members: &[Member],
        at: Loc,
    ) -> VariableEnd {
        let mut variable_end = None;
        for (id, member) in fields.zip(members) {
            if let Some(end) = variable_end {
                variable_end = Some(self.place_after(end, id, member));
            }
            if self.types().is_vla(member.ty) {
                let Field {
                    variable_base,
                    offset,
                    ..
                } = self.unit[id];
                let start = match variable_base {
                    Some(base) => self.size_in(base, at),
                    None => self.int(offset.into(), Type::SIZE, at),
                };
                let size = self.node(ExprKind::SizeOfVla(member.ty), Type::SIZE, at);
                let sum = self.on_sizes(BinaryOp::Add, start, size);
                let base = self.keep_size(sum);
                variable_end = Some(VariableEnd { base, bits: 0 });
            }
        }
        variable_end.expect("some member has a variable size")
    }

    /// Places a member, and returns its end. As in GCC, a bit-field here may straddle the units of its type.
    fn place_after(&mut self, mut start: VariableEnd, id: FieldId, member: &Member) -> VariableEnd {
        let align = match member.width {
            Some(1..) => member.align,
            None | Some(0) => self.unit[id].align,
        };
        if align > 0 {
            let base = self.aligned_end(start, align, member.at);
            start = VariableEnd { base, bits: 0 };
        }
        let width = match member.width {
            Some(width) => width.into(),
            None => self.types().size_of(member.ty).saturating_mul(8),
        };
        let field = &mut self.unit.types.fields[id];
        field.variable_base = Some(start.base);
        field.offset = start.bits / 8;
        field.bits = field.bits.map(|bits| BitField {
            shift: (start.bits % 8) as u8,
            ..bits
        });
        VariableEnd {
            bits: start.bits.saturating_add(width),
            ..start
        }
    }

    /// The size of a union's largest member, where those of constant size take `fixed` bytes.
    fn largest_member(&mut self, members: &[Member], fixed: u64, at: Loc) -> VariableEnd {
        let fixed = self.int(fixed.into(), Type::SIZE, at);
        let mut largest = self.keep_size(fixed);
        for member in members {
            if !self.types().is_vla(member.ty) {
                continue;
            }
            let size = self.node(ExprKind::SizeOfVla(member.ty), Type::SIZE, at);
            let so_far = self.size_in(largest, at);
            let is_larger = self.node(ExprKind::Binary(BinaryOp::Gt, size, so_far), Type::INT, at);
            let larger = self.node(
                ExprKind::Conditional(is_larger, size, so_far),
                Type::SIZE,
                at,
            );
            largest = self.keep_size(larger);
        }
        VariableEnd {
            base: largest,
            bits: 0,
        }
    }

    /// A hidden local with the first multiple of `align` bytes from `end` on.
    fn aligned_end(&mut self, end: VariableEnd, align: u32, at: Loc) -> LocalId {
        let base = self.size_in(end.base, at);
        let slack = i128::from(end.bits.div_ceil(8)) + i128::from(align) - 1;
        let slack = self.int(slack, Type::SIZE, at);
        let mask = self.types().wrap(-i64::from(align), Type::SIZE);
        let mask = self.int(mask, Type::SIZE, at);
        let raised = self.on_sizes(BinaryOp::Add, base, slack);
        let aligned = self.on_sizes(BinaryOp::BitAnd, raised, mask);
        self.keep_size(aligned)
    }

    fn on_sizes(&mut self, op: BinaryOp, left: ExprId, right: ExprId) -> ExprId {
        self.node(ExprKind::Binary(op, left, right), Type::SIZE, self.at(left))
    }

    fn size_in(&mut self, local: LocalId, at: Loc) -> ExprId {
        self.node(ExprKind::Local(local), Type::SIZE, at)
    }

    /// A hidden local that is given `size` along with the pending lengths of arrays.
    pub(super) fn keep_size(&mut self, size: ExprId) -> LocalId {
        let at = self.at(size);
        let local = self.temporary(Type::SIZE, at);
        let target = self.size_in(local, at);
        let assignment = self.node(ExprKind::Assign(target, size), Type::SIZE, at);
        self.pending_bounds.push(assignment);
        local
    }
}
