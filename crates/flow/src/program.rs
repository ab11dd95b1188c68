//! The unit under analysis, and simple questions about its tree.

use crate::library::LibraryModel;
use limpide_c::tree::*;
use limpide_c::types::{Integer, Type, TypeKind};
use limpide_source::{Loc, Names, Sources};

#[derive(Clone, Copy)]
pub struct Program<'a> {
    pub unit: &'a Unit,
    pub names: &'a Names,
    pub sources: &'a Sources,
    /// The names of the C library mean what the standard says.
    pub is_hosted: bool,
    /// `-Wnull-dereference` is on.
    pub follows_null: bool,
}

impl<'a> Program<'a> {
    pub fn exprs_of(self, function: &Function) -> &'a [Expr] {
        &self.unit.exprs.raw[function.exprs.range()]
    }

    pub fn stmts_of(self, function: &Function) -> &'a [Stmt] {
        &self.unit.stmts.raw[function.stmts.range()]
    }

    /// The function that an expression calls by name.
    pub fn called(self, kind: ExprKind) -> Option<GlobalId> {
        let ExprKind::Call(callee, _) = kind else {
            return None;
        };
        match self.unit[callee].kind {
            ExprKind::Global(id) if self.unit.types.is_function(self.unit[callee].ty) => Some(id),
            _ => None,
        }
    }

    /// The body of a function, unless it is missing, or comes from the compiler or a system header.
    pub fn own_body(self, id: GlobalId) -> Option<FunctionId> {
        let global = &self.unit[id];
        match global.definition {
            Definition::Function(body) if self.unit[body].stmts.is_empty() => None,
            Definition::Function(body)
                if !self
                    .sources
                    .is_system(self.sources.expansion_point(global.at)) =>
            {
                Some(body)
            }
            _ => None,
        }
    }

    pub fn library_function(self, id: GlobalId) -> Option<LibraryModel> {
        let global = &self.unit[id];
        let is_reserved = self.is_hosted || global.flags.contains(GlobalFlags::BUILTIN);
        if !is_reserved || global.linkage != Linkage::External {
            return None;
        }
        let library = LibraryModel::named(self.names.bytes(global.name))?;
        // A program may have a `read` or an `error` of its own.
        let is_standard = global
            .flags
            .intersects(GlobalFlags::BUILTIN | GlobalFlags::IMPLICIT)
            || self.sources.is_system(global.at)
            || !matches!(
                library,
                LibraryModel::Input(..) | LibraryModel::Output(..) | LibraryModel::Error
            );
        (is_standard && self.own_body(id).is_none()).then_some(library)
    }

    /// The values of an integer type that intervals can hold.
    pub fn integer(self, ty: Type) -> Option<Integer> {
        self.unit
            .types
            .integer(ty)
            .filter(|integer| integer.bits <= 64)
    }

    /// Whether a local is a scalar that only its name can reach. The others are objects in memory.
    pub fn is_variable(self, local: LocalId) -> bool {
        use TypeKind::*;
        let Local {
            ty,
            flags,
            register,
            ..
        } = self.unit[local];
        let is_scalar = matches!(
            self.unit.types.kind(ty),
            Int(_) | Enum(_) | BitInt(_) | Float(_) | Pointer(_)
        );
        is_scalar
            && !flags.contains(LocalFlags::ADDRESS_TAKEN)
            && !ty.is_volatile()
            && register.is_none()
    }

    pub fn without_conversions(self, mut expr: ExprId) -> ExprId {
        while let ExprKind::Convert(inner) | ExprKind::Cast(inner) = self.unit[expr].kind {
            expr = inner;
        }
        expr
    }

    /// The size of what a pointer of this type points to, unless it is only known at run time.
    pub fn stride(self, pointer: Type) -> Option<u64> {
        let types = &self.unit.types;
        let pointee = types.pointee(pointer)?;
        (!types.is_vla(pointee)).then(|| types.size_of(pointee))
    }

    /// Whether an array may be longer than its type says: it ends a structure that a pointer leads to.
    pub fn is_flexible(self, array: ExprId) -> bool {
        let unit = self.unit;
        if unit.keeps_length(array) {
            return false;
        }
        let mut part = array;
        while let ExprKind::Member(whole, field) = unit[part].kind {
            let record = unit
                .types
                .record(unit[whole].ty)
                .expect("a member is of a record");
            if !record.is_union && record.field_ids().next_back() != Some(field) {
                return false;
            }
            part = whole;
        }
        match unit[part].kind {
            ExprKind::Deref(_) => true,
            ExprKind::Index(..) => limpide_c::constant::indexed_array(unit, part).is_none(),
            _ => unit.types.size_of(unit[array].ty) == 0,
        }
    }

    /// Where the variable or member is declared that an expression names.
    pub fn declaration_of(self, expr: ExprId) -> Option<Loc> {
        match self.unit[self.without_conversions(expr)].kind {
            ExprKind::Local(local) => Some(self.unit[local].at),
            ExprKind::Global(global) => Some(self.unit[global].at),
            ExprKind::Member(_, field) => Some(self.unit[field].at),
            ExprKind::Decay(array) => self.declaration_of(array),
            _ => None,
        }
    }

    /// The type of the array that a pointer is written as, if the array is variable and as long as declared.
    pub fn declared_array(self, pointer: ExprId) -> Option<Type> {
        let ExprKind::Decay(array) = self.unit[self.without_conversions(pointer)].kind else {
            return None;
        };
        let is_constant = matches!(self.unit[limpide_c::constant::outermost(self.unit, array)].kind, ExprKind::Global(id) if self.unit[id].ty.is_const());
        let ty = self.unit[array].ty;
        let is_placeholder = self.unit.types.size_of(ty) <= 8 && self.is_flexible(array);
        (!is_constant && !is_placeholder).then_some(ty)
    }

    /// An lvalue as it might be written, if that is simple.
    pub fn spell(self, expr: ExprId) -> Option<String> {
        let unit = self.unit;
        let text = |name| self.names.text(name).into_owned();
        Some(match unit[expr].kind {
            ExprKind::Local(local) => text(unit[local].name?),
            ExprKind::Global(global) => text(unit[global].name),
            ExprKind::Convert(inner) | ExprKind::Decay(inner) => self.spell(inner)?,
            ExprKind::Deref(pointer) => format!("*{}", self.spell(pointer)?),
            ExprKind::Index(base, index) => {
                let constant =
                    limpide_c::constant::integer(unit, index).map(|index| index.to_string());
                format!(
                    "{}[{}]",
                    self.spell(base)?,
                    constant.or_else(|| self.spell(index))?
                )
            }
            ExprKind::Member(whole, field) => match unit[whole].kind {
                ExprKind::Deref(pointer) => {
                    format!("{}->{}", self.spell(pointer)?, text(unit[field].name?))
                }
                _ => format!("{}.{}", self.spell(whole)?, text(unit[field].name?)),
            },
            _ => return None,
        })
    }
}
