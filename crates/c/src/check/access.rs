//! Names, members and subscripts.

use super::Checker;
use super::report::error;
use super::suggest::closest;
use crate::constant;
use crate::tree::*;
use crate::types::{FieldId, RecordId, Type, TypeKind};
use limpide_source::{Loc, Symbol};

impl Checker<'_> {
    /// A name in an expression, if it is declared as a value. `is_read` is false if it is only assigned to.
    #[inline(always)]
    pub fn known_name(&mut self, name: Symbol, at: Loc, is_read: bool) -> Option<ExprId> {
        Some(match self.lookup(name)?.entity {
            Entity::Local(id) => {
                let local = &mut self.unit.locals[id];
                local.flags |= if is_read {
                    LocalFlags::USED | LocalFlags::READ
                } else {
                    LocalFlags::USED
                };
                let ty = local.ty;
                self.node(ExprKind::Local(id), ty, at)
            }
            Entity::Global(id) => {
                if is_read {
                    self.unit.globals[id].flags |= GlobalFlags::READ;
                }
                self.global(id, at)
            }
            Entity::Enumerator(id) => self.enumerator_value(id, at),
            Entity::Typedef(_) | Entity::Tag(_) => return None,
        })
    }

    #[inline(never)]
    fn enumerator_value(&mut self, id: EnumeratorId, at: Loc) -> ExprId {
        let enumerator = self.unit[id];
        self.warn_if_deprecated(enumerator.name, enumerator.at, at);
        self.node(ExprKind::Enumerator(id), enumerator.ty, at)
    }

    #[cold]
    pub fn unknown_value(&mut self, name: Symbol, at: Loc) -> ExprId {
        if let Some(function) = self.library_builtin(name) {
            return self.global(function, at);
        }
        if let Some(function) = self.intrinsic_as_value(name, at) {
            return function;
        }
        if super::has_builtin(self.pp.names.bytes(name)) {
            return self.reject(
                at,
                format!("the builtin {} can only be called", self.quote(name)),
            );
        }
        self.undeclared(name, at);
        self.wrong(at)
    }

    #[inline(never)]
    pub(super) fn global(&mut self, id: GlobalId, at: Loc) -> ExprId {
        let global = &mut self.unit.globals[id];
        global.flags |= GlobalFlags::USED;
        let Global {
            name,
            ty,
            at: declared,
            flags,
            linkage,
            ..
        } = *global;
        if linkage == Linkage::Internal && self.unevaluated == 0 {
            self.note_static_use(name, at);
        }
        if flags.contains(GlobalFlags::DEPRECATED)
            && let Some(deprecation) = self.unit[id].rare().deprecation
        {
            self.report_deprecated(name, deprecation, declared, at);
        }
        self.node(ExprKind::Global(id), ty, at)
    }

    /// `operand.name`, or with `arrow`, `operand->name`. `at` is the operator.
    pub fn member(
        &mut self,
        operand: ExprId,
        arrow: bool,
        name: Symbol,
        at: Loc,
        name_at: Loc,
    ) -> ExprId {
        let mut base = operand;
        if arrow {
            base = self.value(operand);
            self.lint_dereference(base);
            match self.types().pointee(self.ty(base)) {
                Some(pointee) => base = self.node(ExprKind::Deref(base), pointee, at),
                None => return self.reject_member_access(base, true, at),
            }
        }
        // Each iteration but the last enters an anonymous member.
        loop {
            let ty = self.ty(base);
            let TypeKind::Record(record) = self.types().kind(ty) else {
                return self.reject_member_access(base, false, at);
            };
            let found = self.find_member(record, name);
            let Some(id) = found.or_else(|| self.find_by_typedef(ty, name)) else {
                self.no_member(ty, name, name_at);
                return self.wrong(at);
            };
            let field = self.unit[id];
            base = self.field_of(base, id, at);
            if self.is_member_itself(&field, name) {
                self.warn_if_deprecated(name, field.at, name_at);
                return base;
            }
        }
    }

    #[inline(always)]
    pub(super) fn field_of(&mut self, record: ExprId, field: FieldId, at: Loc) -> ExprId {
        let inherited = self.ty(record).qualifiers() - crate::types::Qualifiers::ATOMIC;
        self.node(
            ExprKind::Member(record, field),
            self.unit[field].ty.with(inherited),
            at,
        )
    }

    #[cold]
    fn reject_member_access(&mut self, base: ExprId, arrow: bool, at: Loc) -> ExprId {
        let types = self.types();
        let ty = self.ty(base);
        let (written, meant, is_mistaken) = match arrow {
            true => ("->", ".", types.is_record(ty)),
            false => (
                ".",
                "->",
                types
                    .pointee(ty)
                    .is_some_and(|pointee| types.is_record(pointee)),
            ),
        };
        if !is_mistaken {
            let what = if arrow {
                "a pointer to a structure or union"
            } else {
                "a structure or union"
            };
            return self.reject_operand(base, at, &format!("what has a member must be {what}"));
        }
        let message = format!(
            "{} is {} pointer",
            self.show(ty),
            if arrow { "not a" } else { "a" }
        );
        self.report(error(at, message).fix(
            format!("did you mean '{meant}'?"),
            at,
            at.plus(written.len()),
            meant,
        ));
        self.wrong(at)
    }

    #[cold]
    pub(super) fn no_member(&mut self, ty: Type, name: Symbol, at: Loc) {
        let TypeKind::Record(record) = self.types().kind(ty) else {
            return;
        };
        let shown = self.show(ty.unqualified());
        if !self.types().records[record].complete {
            let declared = self.types().records[record].at;
            let message = format!(
                "{shown} is incomplete, so it has no member {}",
                self.quote(name)
            );
            return self.conflict(
                at,
                message,
                declared,
                "it is declared here, without its members",
            );
        }
        if self.members.damaged.contains(&record) {
            return;
        }
        let mut names = Vec::new();
        if self.may_search_for_names() {
            self.visit_members(record, &mut |name, _| names.push(self.pp.names.bytes(name)));
        }
        let meant = closest(self.pp.names.bytes(name), names.into_iter());
        self.report(self.did_you_mean(
            error(at, format!("{shown} has no member {}", self.quote(name))),
            name,
            meant,
        ));
    }

    /// Calls `visit` for each named member of a record, those of its anonymous members included.
    pub(super) fn visit_members(&self, record: RecordId, visit: &mut impl FnMut(Symbol, FieldId)) {
        for id in self.types().records[record].field_ids() {
            match (self.unit[id].name, self.types().kind(self.unit[id].ty)) {
                (Some(name), _) => visit(name, id),
                (None, TypeKind::Record(inner)) => self.visit_members(inner, visit),
                _ => {}
            }
        }
    }

    pub fn index(&mut self, base: ExprId, subscript: ExprId, at: Loc) -> ExprId {
        let mut base = self.value(base);
        let mut subscript = self.value(subscript);
        if self.types().is_integer(self.ty(base)) && self.types().is_pointer(self.ty(subscript)) {
            std::mem::swap(&mut base, &mut subscript);
        }
        let types = self.types();
        let ty = self.ty(base);
        let is_vector = types.is_vector(ty);
        let Some(element) = types
            .pointee(ty)
            .or(types.element(ty).filter(|_| is_vector))
        else {
            return self.reject_operand(
                base,
                at,
                "what is subscripted must be an array or a pointer",
            );
        };
        if !types.is_integer(self.ty(subscript)) {
            return self.reject_operand(
                subscript,
                self.at(subscript),
                "a subscript must be an integer",
            );
        }
        if types.is_function(element) {
            return self.reject(at, "a pointer to a function cannot be subscripted");
        }
        self.check_stride(ty, at);
        self.warn_of_subscript(subscript, at);
        self.lint_element(base, subscript);
        self.lint_void_access(element, at);
        let subscript = self.convert(subscript, Type::PTRDIFF);
        self.node(
            if is_vector {
                ExprKind::Lane(base, subscript)
            } else {
                ExprKind::Index(base, subscript)
            },
            element,
            at,
        )
    }

    /// An object of type `ty` at address zero: `offsetof` is the address of a member of it.
    pub fn object_at_zero(&mut self, ty: Type, at: Loc) -> ExprId {
        let pointer = self.unit.types.pointer_to(ty);
        let null = self.int(0, pointer, at);
        self.deref(null, at)
    }

    pub fn offset_of(&mut self, member: ExprId, at: Loc) -> ExprId {
        let address = self.address_of(member, at);
        let offset = self.cast(Type::SIZE, address, at);
        constant::integer(&self.unit, offset)
            .map_or(offset, |offset| self.int(offset, Type::SIZE, at))
    }
}
