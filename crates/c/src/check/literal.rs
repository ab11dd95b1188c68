//! Compound literals, and the storage classes that C23 lets them have.

use super::{Checker, Initial, Specifiers, StorageClass};
use crate::preprocess::Standard;
use crate::tree::*;
use crate::types::{Qualifiers, Type};
use limpide_source::Loc;

/// What the specifiers in the parentheses of a compound literal say, besides its type.
#[derive(Clone, Copy)]
pub(crate) struct LiteralStorage {
    class: StorageClass,
    /// `constexpr` and `thread_local`.
    flags: GlobalFlags,
}

impl LiteralStorage {
    pub const PLAIN: LiteralStorage = LiteralStorage {
        class: StorageClass::None,
        flags: GlobalFlags::empty(),
    };

    pub fn is_constexpr(self) -> bool {
        self.flags.contains(GlobalFlags::CONSTEXPR)
    }
}

impl Checker<'_> {
    /// Checks the specifiers of a compound literal that has a storage class.
    #[cold]
    pub fn literal_storage(&mut self, specifiers: &Specifiers) -> LiteralStorage {
        let Specifiers { storage, at, .. } = *specifiers;
        self.feature(Standard::C23, at, "a storage class in a compound literal");
        let flags = specifiers.attributes.flags;
        let is_in_function = self.body.global.is_some();
        let is_allowed = matches!(
            storage,
            StorageClass::None | StorageClass::Static | StorageClass::Register
        );
        let fault = if !is_allowed || specifiers.deduced || flags.contains(GlobalFlags::INLINE) {
            "a compound literal can only be 'constexpr', 'register', 'static' or 'thread_local'"
        } else if storage == StorageClass::Register && !is_in_function {
            "a compound literal outside a function cannot be 'register'"
        } else if flags.contains(GlobalFlags::THREAD_LOCAL | GlobalFlags::CONSTEXPR) {
            "a 'constexpr' compound literal cannot be thread-local"
        } else if flags.contains(GlobalFlags::THREAD_LOCAL)
            && is_in_function
            && storage != StorageClass::Static
        {
            "a thread-local compound literal in a function must be 'static'"
        } else {
            return LiteralStorage {
                class: storage,
                flags: flags & (GlobalFlags::THREAD_LOCAL | GlobalFlags::CONSTEXPR),
            };
        };
        self.error(at, fault);
        LiteralStorage::PLAIN
    }

    /// Whether a compound literal here is initialized before the program starts.
    pub fn is_static_literal(&self, storage: LiteralStorage) -> bool {
        self.body.global.is_none()
            || storage.class == StorageClass::Static
            || storage.is_constexpr()
    }

    /// The type to read the initializer of a compound literal for.
    pub fn literal_type(&mut self, mut ty: Type, storage: LiteralStorage, at: Loc) -> Type {
        if storage.is_constexpr() && ty != Type::ERROR {
            ty = ty.with(Qualifiers::CONST);
            if ty.qualifiers() != Qualifiers::CONST {
                let fault =
                    "a 'constexpr' compound literal cannot be 'volatile', 'restrict' or '_Atomic'";
                return self.wrong_type(ty, at, fault);
            }
        }
        if self.types().is_vla(ty) {
            self.wrong_type(ty, at, "a compound literal cannot have a variable length")
        } else if self.types().is_array(ty) {
            ty
        } else {
            self.object_type(None, ty, at)
        }
    }

    /// `(ty) { ... }`, whose initializer has been read.
    pub fn compound_literal(
        &mut self,
        initial: Initial,
        ty: Type,
        storage: LiteralStorage,
        at: Loc,
    ) -> ExprId {
        let steps = match initial {
            _ if ty == Type::ERROR => return self.wrong(at),
            Initial::Data(data) => return self.static_literal(data, ty, storage, at),
            Initial::List(steps) => steps,
            Initial::Value(value) => {
                let step = Initializer {
                    offset: 0,
                    value: InitialValue::Expr(value),
                };
                List::append(&mut self.unit.initializers, [step])
            }
        };
        let local = self.temporary(ty, at);
        if storage.class == StorageClass::Register {
            self.unit.locals[local].flags |= LocalFlags::REGISTER;
        }
        self.node(ExprKind::CompoundLiteral(local, steps), ty, at)
    }

    fn static_literal(
        &mut self,
        data: StaticData,
        ty: Type,
        storage: LiteralStorage,
        at: Loc,
    ) -> ExprId {
        // The relocations for thread-local data need a symbol.
        let is_thread_local = storage.flags.contains(GlobalFlags::THREAD_LOCAL);
        let name = self
            .pp
            .names
            .intern(if is_thread_local { "literal" } else { "" });
        let global = self.new_global(name, ty, at, Linkage::None);
        self.unit.globals[global].definition = Definition::Data(self.unit.data.push(data));
        self.unit.globals[global].flags |= GlobalFlags::LITERAL | storage.flags;
        self.global(global, at)
    }
}
