//! `__builtin_object_size`, and the marks from which the optimizer answers it.
//!
//! The IR has no types, so an address that is taken of a member passes through `builtin member(address, size)`, and one
//! of an object that the IR cannot see through `builtin object(address, size)`. Only a unit that asks gets them.

use super::Lowering;
use super::sanitize::Usage;
use super::value::Rvalue;
use crate::constant::{self, Subobject};
use crate::tree::{Builtin, Definition, ExprId, ExprKind, Function, GlobalFlags, LocalFlags, Unit};
use crate::types::Type;
use limpide_ir::{AllocationSize, BinaryOp, Intrinsic, Operand};

/// Which questions the unit asks anywhere.
#[derive(Clone, Copy, Default)]
pub(super) struct Questions {
    objects: bool,
    members: bool,
    dynamic: bool,
}

impl Questions {
    pub fn of(unit: &Unit) -> Questions {
        let mut questions = Questions::default();
        for expr in &unit.exprs {
            if let ExprKind::Builtin(
                builtin @ (Builtin::ObjectSize | Builtin::DynamicObjectSize),
                arguments,
            ) = expr.kind
            {
                questions.objects = true;
                questions.members |=
                    constant::integer(unit, unit[arguments][1]).is_some_and(|kind| kind & 1 != 0);
                questions.dynamic |= builtin == Builtin::DynamicObjectSize;
            }
        }
        questions
    }
}

impl Lowering<'_> {
    pub(super) fn object_size(&mut self, builtin: Builtin, pointer: ExprId, kind: u8) -> Operand {
        if let Some(size) = constant::object_size(self.unit, pointer, kind) {
            return Operand::int(self.pointer, size as i64);
        }
        let is_harmless = self.is_harmless(pointer, 0);
        // The optimizer answers for the whole unit, even in a function that asks for -O0.
        if self.options.optimize && is_harmless {
            let address = self.scalar(pointer);
            let dynamic = builtin == Builtin::DynamicObjectSize;
            return self.code.intrinsic(
                Intrinsic::ObjectSize { kind, dynamic },
                &[address],
                Some(self.pointer),
            );
        }
        match constant::member_size(self.unit, pointer) {
            Some(size) if kind & 1 != 0 && is_harmless => Operand::int(self.pointer, size as i64),
            // The first two kinds ask for an upper bound, the others for a lower one.
            _ => Operand::Int(if kind < 2 { -1 } else { 0 }),
        }
    }

    #[inline]
    pub(super) fn marks_sizes(&self) -> bool {
        self.questions.objects && self.options.optimize
    }

    /// The value of `expr`, which takes the address of `object` or lets it decay, with the marks that bound it.
    #[inline(never)]
    pub(super) fn marked_address(&mut self, expr: ExprId, object: ExprId) -> Operand {
        let unit = self.unit;
        if let ExprKind::Index(_, index) = unit[object].kind
            && let Some(array) = constant::indexed_array(unit, object)
        {
            let first = self.bounded(array, constant::subobject_of_element(unit, array));
            let index = self.scalar(index);
            self.code.at = unit[expr].at;
            self.check_index(array, index, Usage::Address);
            let element = self.indexed(first.into(), index, unit[object].ty);
            return self.pointer_to(element);
        }
        self.bounded(object, constant::subobject(unit, object))
    }

    fn bounded(&mut self, lvalue: ExprId, subobject: Subobject) -> Operand {
        let address = self.place_for(lvalue, Usage::Address).object().address;
        let mut address = self.pointer_to(address);
        if let Operand::Global(global, offset) = address
            && let Some(size) = self.size_of_foreign_variable(lvalue)
        {
            let start = self.as_whole_object(
                Operand::Global(global, 0),
                Operand::int(self.pointer, size as i64),
            );
            address = self
                .code
                .address(self.pointer, start, Operand::Int(offset.into()));
        }
        let size = match self.shared_local_as_member(lvalue).unwrap_or(subobject) {
            Subobject::Sized(size) if self.questions.members => {
                Operand::int(self.pointer, size as i64)
            }
            Subobject::Flexible if self.questions.members => Operand::Int(-1),
            _ => return address,
        };
        self.code
            .intrinsic(Intrinsic::Member, &[address, size], Some(self.pointer))
    }

    /// As in GCC, a local that nested functions use is a member of its shared frame.
    fn shared_local_as_member(&self, lvalue: ExprId) -> Option<Subobject> {
        let ExprKind::Local(local) = self.unit[lvalue].kind else {
            return None;
        };
        let local = &self.unit[local];
        let is_in_frame = local.flags.contains(LocalFlags::SHARED) && !self.types.is_vla(local.ty);
        is_in_frame.then(|| Subobject::Sized(self.types.size_of(local.ty)))
    }

    /// The size of a variable that is defined elsewhere, if `lvalue` is that variable or a part of it.
    fn size_of_foreign_variable(&self, lvalue: ExprId) -> Option<u64> {
        let ExprKind::Global(global) = self.unit[constant::outermost(self.unit, lvalue)].kind
        else {
            return None;
        };
        let global = &self.unit[global];
        let size = self.types.size_of(global.ty);
        let is_foreign = matches!(global.definition, Definition::None | Definition::Alias(_));
        let is_sized = size > 0
            && self.types.is_complete(global.ty)
            && !self.types.has_flexible_member(global.ty);
        let is_data = !self.types.is_function(global.ty)
            && !global.flags.contains(GlobalFlags::WEAK_REFERENCE);
        (is_foreign && is_sized && is_data).then_some(size)
    }

    /// Says that an object of `size` bytes starts at `address`.
    pub(super) fn as_whole_object(&mut self, address: Operand, size: Operand) -> Operand {
        if !self.marks_sizes() {
            return address;
        }
        self.code
            .intrinsic(Intrinsic::Object, &[address, size], Some(self.pointer))
    }

    /// Bounds the `result` of a call through `callee`, if an `alloc_size` attribute applies that the IR does not know.
    #[inline(never)]
    pub(super) fn bound_allocation(
        &mut self,
        callee: ExprId,
        arguments: &[(Rvalue, Type)],
        result: Operand,
    ) -> Operand {
        let Some(allocation) = self.allocation_size_of(callee) else {
            return result;
        };
        let mut size = Operand::Int(1);
        for index in [Some(allocation.size), allocation.count]
            .into_iter()
            .flatten()
        {
            let factor = match arguments.get(usize::from(index)) {
                Some(&(value, ty)) if self.types.is_integer(ty) => {
                    self.convert(value, ty, Type::SIZE)
                }
                _ => return result,
            };
            size = self
                .code
                .binary(BinaryOp::Mul, self.pointer, size, factor.scalar());
        }
        self.as_whole_object(result, size)
    }

    fn allocation_size_of(&mut self, callee: ExprId) -> Option<AllocationSize> {
        let unit = self.unit;
        let ty = unit[callee].ty;
        let declared = match unit[callee].kind {
            ExprKind::Global(global) => {
                let symbol = self.symbols.reference(global).id;
                let is_known = self.symbols.module.globals[symbol]
                    .allocation_size
                    .is_some();
                if is_known && self.types.is_function(ty) {
                    return None;
                }
                unit[global].rare().allocation_size.as_ref()
            }
            ExprKind::Local(local) => unit.allocators.declarations.get(&unit[local].at),
            ExprKind::Member(_, field) => unit.allocators.declarations.get(&unit[field].at),
            _ => None,
        };
        let of_typedef = |ty: Type| unit.allocators.typedefs.get(&ty.unqualified());
        declared
            .or(of_typedef(ty))
            .or(of_typedef(self.pointee_type(ty)))
            .copied()
    }

    /// Marks the parameters whose length an `access` attribute names.
    #[inline]
    pub(super) fn bound_sized_parameters(&mut self, function: &Function) {
        if !self.questions.dynamic || !self.options.optimize {
            return;
        }
        let unit = self.unit;
        for access in &unit[function.global].rare().accesses {
            let Some(&pointer) = function.parameters.get(usize::from(access.pointer)) else {
                continue;
            };
            let Some(&count) = access
                .count
                .and_then(|count| function.parameters.get(usize::from(count)))
            else {
                continue;
            };
            let element = self.pointee_type(unit[pointer].ty);
            let stride = if self.types.is_void(element) {
                1
            } else {
                self.types.size_of(element)
            };
            if stride == 0
                || !self.types.is_pointer(unit[pointer].ty)
                || !self.types.is_integer(unit[count].ty)
            {
                continue;
            }
            let place = self.local_place(count);
            let length = self.load(place, unit[count].ty);
            let length = self.convert(length, unit[count].ty, Type::SIZE).scalar();
            let size = self
                .code
                .binary_with(BinaryOp::Mul, self.pointer, length, stride as i64);
            let place = self.local_place(pointer);
            let address = self.load(place, unit[pointer].ty).scalar();
            let marked = self.as_whole_object(address, size);
            self.store(place, unit[pointer].ty, Rvalue::Scalar(marked));
        }
    }
}
