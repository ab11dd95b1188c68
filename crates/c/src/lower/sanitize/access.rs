//! The checks of pointers, of indices, and of what is loaded.

use super::Report;
use super::site::SiteField;
use crate::lower::Lowering;
use crate::lower::place::Lvalue;
use crate::lower::value::Rvalue;
use crate::tree::{BinaryOp, ExprId, ExprKind};
use crate::types::{ArrayLength, Type, TypeKind};
use limpide_ir::Type::I32;
use limpide_ir::{self as ir, Address, Cond, Intrinsic, Operand, Sanitizers, Test};
use limpide_source::Loc;

/// What is about to be done with a place. The numbers are libubsan's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::lower) enum Usage {
    Load = 0,
    Store = 1,
    Member = 3,
    /// Only its address is wanted, so it may be the end of an array.
    Address,
}

impl Lowering<'_> {
    /// As [`Self::place`], with the checks that a use of it needs.
    #[inline]
    pub(in crate::lower) fn place_for(&mut self, expr: ExprId, usage: Usage) -> Lvalue {
        let place = if self.is_sanitized() {
            self.sanitized_place(expr, usage)
        } else {
            self.place(expr)
        };
        if usage == Usage::Address {
            return place;
        }
        self.in_storage_order(place, expr)
    }

    #[cold]
    fn sanitized_place(&mut self, expr: ExprId, usage: Usage) -> Lvalue {
        let place = self.checked_place(expr, usage);
        if let Lvalue::Memory(object) = place
            && usage != Usage::Address
            && !self.stays_in_its_object(expr)
        {
            self.code.at = self.unit[expr].at;
            self.check_room(object.address, self.type_of(expr), usage);
        }
        place
    }

    /// Whether an lvalue is a part of a named object, and its indices are checked.
    fn stays_in_its_object(&self, mut expr: ExprId) -> bool {
        loop {
            expr = match self.unit[expr].kind {
                ExprKind::Member(whole, _) | ExprKind::Decay(whole) => whole,
                ExprKind::Index(pointer, _)
                    if matches!(self.unit[pointer].kind, ExprKind::Decay(_))
                        && self.sanitizes(Sanitizers::BOUNDS) =>
                {
                    pointer
                }
                ExprKind::Index(..) | ExprKind::Deref(_) => return false,
                _ => return true,
            };
        }
    }

    fn checked_place(&mut self, expr: ExprId, usage: Usage) -> Lvalue {
        let unit = self.unit;
        let node = &unit[expr];
        let (pointer, index) = match node.kind {
            ExprKind::Member(record, field) => {
                let outer = self.checked_record(record, node.at);
                return self.member_of(outer.object(), self.type_of(record), field);
            }
            ExprKind::Deref(pointer) => (pointer, None),
            ExprKind::Index(pointer, index) => (pointer, Some(index)),
            _ => return self.place(expr),
        };
        if let ExprKind::Decay(array) = unit[pointer].kind {
            let whole = self.checked_place(array, usage).object();
            let mut element = self.part(whole, node.ty);
            if let Some(index) = index {
                let index = self.scalar(index);
                self.code.at = node.at;
                self.check_index(array, index, usage);
                element.address = self.indexed(element.address, index, node.ty);
            }
            return Lvalue::Memory(element);
        }
        let mut address = self.scalar(pointer);
        if let Some(index) = index {
            let index = self.scalar(index);
            self.code.at = node.at;
            address = self.advanced(BinaryOp::Add, self.type_of(pointer), address, index);
        }
        self.code.at = node.at;
        if usage != Usage::Address {
            self.check_pointer(address, node.ty, usage);
        }
        self.object(address.into(), node.ty)
    }

    /// The structure whose member is named at `at`.
    fn checked_record(&mut self, record: ExprId, at: Loc) -> Lvalue {
        let node = &self.unit[record];
        let ExprKind::Deref(pointer) = node.kind else {
            return self.checked_place(record, Usage::Member);
        };
        // `&((struct s *)0)->member` is the old way to write `offsetof`.
        if matches!(self.unit[pointer].kind, ExprKind::Decay(_))
            || crate::constant::integer(self.unit, pointer).is_some()
        {
            return self.place(record);
        }
        let address = self.scalar(pointer);
        self.code.at = at;
        self.check_pointer(address, node.ty, Usage::Member);
        self.object(address.into(), node.ty)
    }

    /// Checks that a pointer is not null, and is aligned for `ty`.
    fn check_pointer(&mut self, address: Operand, ty: Type, usage: Usage) {
        if self.types.is_function(ty) || self.types.is_void(ty) {
            return;
        }
        let word = self.pointer;
        let align = self.types.align_of(ty);
        let is_object = matches!(address, Operand::Global(..) | Operand::Slot(..));
        if self.sanitizes(Sanitizers::NULL) && !is_object {
            let is_null = self.compare_with(BinaryOp::Eq, Type::SIZE, Rvalue::Scalar(address), 0);
            self.check_access(Sanitizers::NULL, is_null, address, ty, usage);
        }
        if self.sanitizes(Sanitizers::ALIGNMENT) && align > 1 {
            let mask = i64::from(align) - 1;
            let excess = self
                .code
                .binary_with(ir::BinaryOp::And, word, address, mask);
            let is_misaligned = Test::nonzero(word, excess);
            self.check_access(Sanitizers::ALIGNMENT, is_misaligned, address, ty, usage);
        }
    }

    /// Checks that the object has room for the access, if the passes can tell which object it is.
    fn check_room(&mut self, address: Address, ty: Type, usage: Usage) {
        let size = self.types.size_of(ty);
        if !self.sanitizes(Sanitizers::OBJECT_SIZE) || !self.is_optimized() || size == 0 {
            return;
        }
        let address = self.pointer_to(address);
        let question = Intrinsic::ObjectSize {
            kind: 0,
            dynamic: true,
        };
        let room = self
            .code
            .intrinsic(question, &[address], Some(self.pointer));
        let is_short =
            self.compare_with(BinaryOp::Lt, Type::SIZE, Rvalue::Scalar(room), size.into());
        self.check_access(Sanitizers::OBJECT_SIZE, is_short, address, ty, usage);
    }

    /// One handler serves three checks, and tells them apart by the address and by the alignment that it is given.
    fn check_access(
        &mut self,
        check: Sanitizers,
        fault: Test,
        address: Operand,
        ty: Type,
        usage: Usage,
    ) {
        let align = if check == Sanitizers::ALIGNMENT {
            self.types.align_of(ty)
        } else {
            1
        };
        let report = Report {
            handler: "type_mismatch_v1",
            site: &[
                SiteField::Position(self.code.at),
                SiteField::Type(ty),
                SiteField::Byte(align.ilog2() as u8),
                SiteField::Byte(usage as u8),
            ],
            values: &[(Rvalue::Scalar(address), Type::SIZE)],
        };
        self.check(check, &[fault], report);
    }

    #[cold]
    pub(in crate::lower) fn check_index(&mut self, array: ExprId, index: Operand, usage: Usage) {
        let is_exempt = self.may_be_flexible(array) && !self.sanitizes(Sanitizers::BOUNDS_STRICT);
        if !self.sanitizes(Sanitizers::BOUNDS) || is_exempt {
            return;
        }
        let ty = self.type_of(array);
        let length = match self.types.kind(ty) {
            TypeKind::Array(_, ArrayLength::Fixed(length))
                if length > 0 || self.unit.keeps_length(array) =>
            {
                self.integer(length.into(), Type::SIZE)
            }
            TypeKind::Array(_, ArrayLength::Variable(local)) => {
                Rvalue::Scalar(self.hidden_size(local))
            }
            _ => return,
        };
        let beyond = if usage == Usage::Address {
            BinaryOp::Gt
        } else {
            BinaryOp::Ge
        };
        let index = Rvalue::Scalar(index);
        let is_outside = self.compare(beyond, Type::SIZE, index, length);
        let report = Report {
            handler: "out_of_bounds",
            site: &[
                SiteField::Position(self.code.at),
                SiteField::Type(ty),
                SiteField::Type(Type::PTRDIFF),
            ],
            values: &[(index, Type::PTRDIFF)],
        };
        self.check(Sanitizers::BOUNDS, &[is_outside], report);
    }

    /// Whether an array ends a structure that a pointer leads to. Programs allocate more room for such an array.
    fn may_be_flexible(&self, array: ExprId) -> bool {
        if self.unit.keeps_length(array) {
            return false;
        }
        let mut expr = array;
        while let ExprKind::Member(outer, field) = self.unit[expr].kind {
            let record = self.types.record(self.type_of(outer));
            let record = record.expect("only records have members");
            if !record.is_union && field.index() + 1 != record.fields.range().end {
                return false;
            }
            expr = outer;
        }
        let is_member = expr != array;
        match self.unit[expr].kind {
            ExprKind::Deref(_) => is_member,
            ExprKind::Index(pointer, _) => {
                is_member && !matches!(self.unit[pointer].kind, ExprKind::Decay(_))
            }
            _ => false,
        }
    }

    /// Checks that moving a pointer by `bytes` has not taken it round the end of the addresses.
    #[cold]
    pub(in crate::lower) fn check_advance(
        &mut self,
        op: BinaryOp,
        from: Operand,
        bytes: Operand,
        to: Operand,
    ) {
        let is_fixed = from.as_var().is_none() && bytes.as_var().is_none();
        if !self.sanitizes(Sanitizers::POINTER_OVERFLOW) || is_fixed {
            return;
        }
        let ty = self.pointer;
        let cond = if op == BinaryOp::Add {
            Cond::SLt
        } else {
            Cond::SGt
        };
        let should_fall = self.code.compare(Test {
            cond,
            ..Test::nonzero(ty, bytes)
        });
        let has_fallen = Test {
            cond: Cond::ULt,
            ty,
            left: to,
            right: from,
        };
        let has_wrapped = match should_fall {
            Operand::Int(0) => has_fallen,
            Operand::Int(_) => self.negated(has_fallen),
            _ => Test {
                cond: Cond::Ne,
                ty: I32,
                left: self.code.compare(has_fallen),
                right: should_fall,
            },
        };
        let report = Report {
            handler: "pointer_overflow",
            site: &[SiteField::Position(self.code.at)],
            values: &[from, to].map(|address| (Rvalue::Scalar(address), Type::SIZE)),
        };
        self.check(Sanitizers::POINTER_OVERFLOW, &[has_wrapped], report);
    }

    /// The value of an lvalue.
    #[cold]
    pub(in crate::lower) fn sanitized_load(&mut self, expr: ExprId) -> Rvalue {
        let node = &self.unit[expr];
        let place = self.place_for(expr, Usage::Load);
        self.code.at = node.at;
        let value = self.load(place, node.ty);
        self.check_loaded(place, value, node.ty);
        value
    }

    /// Checks that a `_Bool` from memory is 0 or 1.
    fn check_loaded(&mut self, place: Lvalue, value: Rvalue, ty: Type) {
        if !self.types.is_bool(ty) || !matches!(place, Lvalue::Memory(_)) {
            return;
        }
        let is_invalid = self.compare_with(BinaryOp::Gt, Type::UNSIGNED, value, 1);
        let report = Report {
            handler: "load_invalid_value",
            site: &[
                SiteField::Position(self.code.at),
                SiteField::Type(ty.unqualified()),
            ],
            values: &[(value, ty)],
        };
        self.check(Sanitizers::BOOL, &[is_invalid], report);
    }
}
