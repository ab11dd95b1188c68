//! Declarations that are never used, and definitions that lack a prototype.

use crate::check::{Checker, Declarator, StorageClass};
use crate::tree::*;
use crate::types::Type;
use limpide_source::{Loc, Symbol, Warning};

impl Checker<'_> {
    /// Checks a binding whose scope ends.
    #[inline]
    pub(in crate::check) fn warn_if_unused(&mut self, binding: BindingId) {
        let Binding {
            name, entity, at, ..
        } = self.unit[binding];
        match entity {
            Entity::Local(local)
                if !self.unit[local]
                    .flags
                    .intersects(LocalFlags::READ | LocalFlags::MAYBE_UNUSED) =>
            {
                let Local { flags, ty, .. } = self.unit[local];
                let (kind, fault) = match (
                    flags.contains(LocalFlags::PARAMETER),
                    flags.contains(LocalFlags::USED),
                ) {
                    (false, false) => (Warning::UnusedVariable, "the variable {} is not used"),
                    (true, false) => (Warning::UnusedParameter, "the parameter {} is not used"),
                    (false, true) if !ty.is_volatile() => (
                        Warning::UnusedButSetVariable,
                        "the variable {} is set but never read",
                    ),
                    _ => return,
                };
                self.report_unused(kind, fault, name, at);
            }
            Entity::Global(global) if self.unit[global].linkage == Linkage::None => {
                self.warn_if_unused_global(global)
            }
            _ => {}
        }
    }

    pub(in crate::check) fn warn_if_unused_global(&mut self, id: GlobalId) {
        let global = &self.unit[id];
        let Global {
            name,
            ty,
            at,
            flags,
            ..
        } = *global;
        if flags.intersects(GlobalFlags::USED | GlobalFlags::MAYBE_UNUSED | GlobalFlags::INLINE)
            || global.is_root()
        {
            return;
        }
        if self.types().is_function(ty) {
            self.report_unused(
                Warning::UnusedFunction,
                "the 'static' function {} is not used",
                name,
                at,
            );
        } else if !ty.is_const() && !ty.is_volatile() {
            self.report_unused(
                Warning::UnusedVariable,
                "the variable {} is not used",
                name,
                at,
            );
        }
    }

    /// After an error, a use may have been skipped.
    fn report_unused(&mut self, kind: Warning, fault: &str, name: Symbol, at: Loc) {
        if self.warns(kind) && !self.has_hard_errors {
            self.warn(kind, at, fault.replace("{}", &self.quote(name)));
        }
    }

    /// Checks a function that is about to be defined.
    pub(in crate::check) fn warn_of_interface(
        &mut self,
        storage: StorageClass,
        declarator: &Declarator,
        name: Symbol,
    ) {
        let types = self.types();
        let at = declarator.at;
        let Some(signature) = types
            .signature(declarator.ty)
            .filter(|_| storage != StorageClass::Static)
        else {
            return;
        };
        if self.pp.names.bytes(name) == b"main" {
            if !types.compatible(signature.result, Type::INT)
                && !self.options.preprocessor.freestanding
            {
                self.warn(Warning::Main, at, "'main' should return 'int'");
            }
        } else if self.warns(Warning::MissingPrototypes)
            && !declarator.attributes.flags.contains(GlobalFlags::INLINE)
        {
            let earlier = self.linked(name).map(|global| &self.unit[global]);
            let is_declared = |global: &Global| {
                global.linkage == Linkage::Internal
                    || types
                        .signature(global.ty)
                        .is_some_and(|earlier| earlier.prototyped)
            };
            if !earlier.is_some_and(is_declared) {
                self.warn(
                    Warning::MissingPrototypes,
                    at,
                    format!("{} has no earlier prototype", self.quote(name)),
                );
            }
        }
    }
}
