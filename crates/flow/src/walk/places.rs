//! Lvalues: the object and the offsets that each denotes.

use super::Analyser;
use crate::domain::*;
use limpide_c::constant;
use limpide_c::tree::*;
use limpide_c::types::Type;

/// Why an lvalue is evaluated. An address may be just past the end of an array.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Intent {
    Access,
    Address,
}

impl Analyser<'_> {
    fn object_of_local(&mut self, local: LocalId) -> ObjectId {
        if self.local_objects[local] == ObjectId::ANY {
            self.local_objects[local] = self.new_local_object(local);
        }
        self.local_objects[local]
    }

    #[inline(never)]
    fn object_of_global(&mut self, id: GlobalId) -> ObjectId {
        if self.global_objects[id] < self.first_object {
            let types = &self.unit.types;
            let global = &self.unit[id];
            let size = match global.definition {
                Definition::Data(data) => self.unit[data].size,
                Definition::Zero => types.size_of(global.ty),
                // What the linker defines is often declared as one character.
                Definition::None if types.is_array(global.ty) => types.size_of(global.ty),
                _ => 0,
            };
            let is_sure = size > 0
                && !global
                    .flags
                    .intersects(GlobalFlags::WEAK | GlobalFlags::COMMON);
            let size = if is_sure {
                KnownSize::Bytes(size)
            } else {
                KnownSize::Unknown
            };
            self.global_objects[id] = self.new_object(ObjectSource::Global(id), global.at, size);
        }
        self.global_objects[id]
    }

    /// The value of `expr`, which is the address of `lvalue` or of its first element.
    pub(super) fn address(
        &mut self,
        expr: ExprId,
        lvalue: ExprId,
        intent: Intent,
    ) -> AbstractValue {
        let mut address = self.place(lvalue, intent);
        if let (ExprKind::Decay(_), ExprKind::Member(_, field), AbstractValue::Pointer(pointer)) =
            (self.unit[expr].kind, self.unit[lvalue].kind, &mut address)
            && self.unit.types.size_of(self.unit[field].ty) > 0
            && !self.program.is_flexible(lvalue)
        {
            pointer.member = Some(MemberArray { field, offset: 0 });
        }
        address
    }

    /// The address of an lvalue. That of a part of what a null pointer points to is still null.
    pub(super) fn place(&mut self, expr: ExprId, intent: Intent) -> AbstractValue {
        if !self.spend(1) {
            return AbstractValue::Unknown;
        }
        let Expr { kind, ty, at } = self.unit[expr];
        let start_of = |object| AbstractValue::Pointer(Pointer::to(object, Nullness::NotNull));
        match kind {
            // Any call may be one of a nested function that uses it.
            ExprKind::Local(local) if self.unit[local].flags.contains(LocalFlags::SHARED) => {
                AbstractValue::Unknown
            }
            ExprKind::Local(local) if !self.program.is_variable(local) => {
                start_of(self.object_of_local(local))
            }
            ExprKind::Global(id) if self.unit[id].flags.contains(GlobalFlags::WEAK) => {
                self.hidden_value(Type::VOID)
            }
            ExprKind::Global(id) => start_of(self.object_of_global(id)),
            ExprKind::String(text) => start_of(self.new_object(
                ObjectSource::String(text),
                at,
                KnownSize::Bytes(text.len() as u64),
            )),
            ExprKind::CompoundLiteral(local, list) => {
                self.declare_with_list(local, list);
                start_of(self.local_objects[local])
            }
            ExprKind::Deref(pointer) => self.follow(pointer, intent),
            ExprKind::Member(whole, field) => {
                let base = self.place(whole, intent);
                match base {
                    AbstractValue::Pointer(_) if self.unit[field].variable_base.is_some() => {
                        self.escape(&base);
                        AbstractValue::Unknown
                    }
                    AbstractValue::Pointer(_) | AbstractValue::Unknown => {
                        AbstractValue::Pointer(base.pointer().to_member(self.unit[field].offset))
                    }
                    hazard => hazard,
                }
            }
            ExprKind::Index(base, index) => self.element(expr, base, index, intent),
            ExprKind::Lane(..) | ExprKind::Real(_) | ExprKind::Imaginary(_) => {
                self.give_up_on(expr);
                AbstractValue::Unknown
            }
            // A structure that is no lvalue.
            _ => {
                self.consume(expr);
                self.hidden_value(ty.unqualified());
                AbstractValue::Unknown
            }
        }
    }

    /// Evaluates a pointer that is dereferenced. If the program goes on after an access, it was not null.
    fn follow(&mut self, pointer: ExprId, intent: Intent) -> AbstractValue {
        let value = self.evaluate(pointer);
        if intent == Intent::Access
            && let ExprKind::Local(local) = self.unit[pointer].kind
            && let Some(AbstractValue::Pointer(known)) = self.state.get_mut(local)
            && known.nullness == Nullness::Unknown
        {
            known.nullness = Nullness::NotNull;
        }
        value
    }

    #[inline(never)]
    fn element(
        &mut self,
        element: ExprId,
        base: ExprId,
        index: ExprId,
        intent: Intent,
    ) -> AbstractValue {
        let array = constant::indexed_array(self.unit, element);
        let address = match array {
            Some(array) => self.address(base, array, intent),
            None => self.follow(base, intent),
        };
        let count = self.evaluate(index).range();
        let is_reported = array.zip(count).is_some_and(|(array, count)| {
            self.check_subscript(array, count, intent, self.unit[element].at)
        });
        match (address, count, self.program.stride(self.unit[base].ty)) {
            (AbstractValue::Pointer(pointer), Some(count), Some(stride)) if !is_reported => {
                AbstractValue::Pointer(pointer.advance(count, stride))
            }
            (AbstractValue::Pointer(_), ..) => {
                self.escape(&address);
                AbstractValue::Unknown
            }
            _ => address,
        }
    }

    /// The address of an lvalue that is read or written.
    pub(super) fn accessed_place(&mut self, expr: ExprId) -> Pointer {
        // What picks an element does not decide a test of it.
        let first_read = self.subjects.read.len();
        let address = self.place(expr, Intent::Access);
        self.subjects.read.truncate(first_read);
        let Expr { ty, at, .. } = self.unit[expr];
        if !matches!(address, AbstractValue::Unknown) && self.state.is_reached {
            self.check_dereference(&address, ty, at);
            self.check_pointer_use(&address, at);
            self.check_access(expr, address.pointer());
        }
        address.pointer()
    }

    pub fn is_bit_field(&self, expr: ExprId) -> bool {
        matches!(self.unit[expr].kind, ExprKind::Member(_, field) if self.unit[field].bits.is_some())
    }

    pub fn accessed_bytes(&self, expr: ExprId) -> u64 {
        match self.unit[expr].kind {
            ExprKind::Member(_, field) if let Some(bits) = self.unit[field].bits => bits.bytes(),
            _ => self.unit.types.size_of(self.unit[expr].ty),
        }
    }
}
