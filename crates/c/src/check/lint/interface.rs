//! Warnings about how functions and variables are declared: too often, too little, or in the wrong place.

use crate::check::builtins::library;
use crate::check::report::warning;
use crate::check::{Checker, Declarator, ParameterList, Specifiers, StorageClass};
use crate::preprocess::Standard;
use crate::tree::*;
use crate::types::{Signature, Type};
use limpide_source::{Loc, Symbol, Warning};

impl Checker<'_> {
    #[inline]
    pub fn warn_of_missing_parameter_types(&mut self, list: ParameterList) {
        if list.old_style && self.warns(Warning::StrictPrototypes) {
            let diagnostic = warning(
                Warning::StrictPrototypes,
                list.open,
                "this is not a prototype: it gives no parameter types",
            );
            self.report(diagnostic.help("list the types, or write '(void)' if there are none"));
        }
    }

    /// Checks a function that is about to be defined.
    pub fn warn_of_interface(
        &mut self,
        storage: StorageClass,
        declarator: &Declarator,
        name: Symbol,
        list: ParameterList,
    ) {
        let at = declarator.at;
        let Some(signature) = self.types().signature(declarator.ty) else {
            return;
        };
        let earlier = self.linked(name).map(|global| &self.unit[global]);
        let earlier = earlier.filter(|global| !global.flags.contains(GlobalFlags::IMPLICIT));
        let is_declared = earlier.is_some();
        let is_private = storage == StorageClass::Static
            || declarator.attributes.flags.contains(GlobalFlags::INLINE)
            || earlier.is_some_and(|global| global.linkage == Linkage::Internal);
        let has_prototype = earlier
            .and_then(|global| self.types().signature(global.ty))
            .is_some_and(|earlier| earlier.prototyped);
        if !has_prototype {
            self.warn_of_missing_parameter_types(list);
        }
        self.warn_of_aggregate_return(signature.result, at);
        if self.pp.names.bytes(name) == b"main" {
            self.check_main(storage, signature, at);
        } else if !is_private && !has_prototype && self.warns(Warning::MissingPrototypes) {
            let message = format!("{} has no earlier prototype", self.quote(name));
            self.report(warning(Warning::MissingPrototypes, at, message).help(DECLARE_OR_HIDE));
        } else if !is_private && !is_declared && self.warns(Warning::MissingDeclarations) {
            let message = format!("{} has no earlier declaration", self.quote(name));
            self.report(warning(Warning::MissingDeclarations, at, message).help(DECLARE_OR_HIDE));
        }
    }

    fn check_main(&mut self, storage: StorageClass, signature: Signature, at: Loc) {
        if self.options.preprocessor.freestanding {
            return;
        }
        let types = self.types();
        let is_int = |ty: Type| types.compatible_unqualified(ty, Type::INT);
        let is_list = |&ty: &Type| {
            let character = types.pointee(ty).and_then(|string| types.pointee(string));
            character.is_some_and(|character| types.compatible_unqualified(character, Type::CHAR))
        };
        let has_usual_parameters = match types.parameters(signature) {
            [] => true,
            [count, lists @ ..] => {
                is_int(*count) && matches!(lists.len(), 1 | 2) && lists.iter().all(is_list)
            }
        };
        if !is_int(signature.result) {
            self.warn(Warning::Main, at, "'main' should return 'int'");
        } else if signature.prototyped && (!has_usual_parameters || signature.variadic) {
            self.warn(
                Warning::Main,
                at,
                "'main' should take '(void)' or '(int, char **)'",
            );
        } else if storage == StorageClass::Static {
            self.warn(Warning::Main, at, "'main' should not be 'static'");
        }
    }

    /// Checks a declaration with linkage, before it is merged with an `earlier` one. It `defines` with a body or a value.
    #[inline]
    pub fn warn_of_placement(
        &mut self,
        earlier: Option<GlobalId>,
        storage: StorageClass,
        declarator: &Declarator,
        name: Symbol,
        defines: bool,
    ) {
        let at = declarator.at;
        if self.warns(Warning::NestedExterns) && !self.at_file_scope() {
            let message = format!(
                "the external name {} is declared inside a function",
                self.quote(name)
            );
            self.warn(Warning::NestedExterns, at, message);
        }
        if earlier.is_none() && storage != StorageClass::Static && !self.pp.in_system_header() {
            self.compare_with_library(name, declarator.ty, at);
        }
        let Some(earlier) = earlier.filter(|_| !defines && self.warns(Warning::RedundantDecls))
        else {
            return;
        };
        let Global {
            at: declared,
            definition,
            flags,
            ..
        } = self.unit[earlier];
        let is_tentative =
            storage != StorageClass::Extern && !self.types().is_function(declarator.ty);
        let is_first_definition = is_tentative && definition == Definition::None;
        if !is_first_definition
            && !flags.contains(GlobalFlags::IMPLICIT)
            && self.lookup(name).is_some()
        {
            let message = format!("{} is declared already", self.quote(name));
            self.report(
                warning(Warning::RedundantDecls, at, message)
                    .note(declared, "the earlier declaration is here"),
            );
        }
    }

    /// Checks the first declaration of an external name, which may be one of the C library's.
    fn compare_with_library(&mut self, name: Symbol, ty: Type, at: Loc) {
        // Few names pass this test, so most units never build the index of the library.
        let text = self.pp.names.bytes(name);
        let may_be_known = text.len() <= 11
            && text
                .iter()
                .all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9'));
        if !may_be_known
            || !self.warns(Warning::BuiltinDeclarationMismatch)
            || !self.has_library()
            || self.unit.ordinary_names.contains(&name)
            || self.types().is_error(ty)
        {
            return;
        }
        // A strict dialect leaves the names that it does not have to the program.
        let is_reserved = !self.dialect.strict
            || self.since(Standard::C99) && library::is_in_c99(&self.pp.names.text(name));
        if is_reserved
            && let Some(known) = self.library_type(name)
            && !self.are_interchangeable(ty, known, |a, b| a.bits == b.bits)
        {
            let message = format!(
                "{} is a function of the C library, with the type {}",
                self.quote(name),
                self.show(known)
            );
            self.warn_with_help(
                Warning::BuiltinDeclarationMismatch,
                at,
                message,
                "include its header, or choose another name",
            );
        }
    }

    /// Checks a declaration that only declares a tag.
    pub fn warn_of_idle_specifiers(&mut self, specifiers: &Specifiers) {
        if specifiers.storage != StorageClass::None || !specifiers.ty.qualifiers().is_empty() {
            let message =
                "the declaration has no name for its storage class or qualifier to apply to";
            self.warn(Warning::IdleSpecifiers, specifiers.at, message);
        }
    }

    #[inline]
    pub fn warn_of_aggregate_return(&mut self, result: Type, at: Loc) {
        if self.warns(Warning::AggregateReturn) && self.types().is_record(result) {
            self.warn(
                Warning::AggregateReturn,
                at,
                format!("the function returns the aggregate {}", self.show(result)),
            );
        }
    }

    #[inline]
    pub fn warn_if_large(&mut self, name: Symbol, ty: Type, at: Loc) {
        if !self.warns(Warning::LargerThan)
            || !self.types().is_complete(ty)
            || self.types().is_vla(ty)
        {
            return;
        }
        let size = self.types().size_of(ty);
        let limit = self.warning_value(Warning::LargerThan);
        if size > limit {
            self.warn(
                Warning::LargerThan,
                at,
                format!("{} takes {size} bytes, more than {limit}", self.quote(name)),
            );
        }
    }

    /// Notes the type `long long`, or a constant of it.
    #[inline]
    pub fn note_long_long(&mut self, at: Loc) {
        if self.warns(Warning::LongLong) && self.extensions == 0 {
            self.warn(
                Warning::LongLong,
                at,
                "ISO C does not allow 'long long' before C99",
            );
        } else if !self.since(Standard::C99)
            && !self.pp.diagnostics.is_turned_off(Warning::LongLong)
        {
            self.feature(Standard::C99, at, "'long long'");
        }
    }

    /// Whether to report something implicit. C90 allows it, so there only a flag asks for the warning.
    pub fn warns_of_implicit(&self, warning: Warning) -> bool {
        let diagnostics = &self.pp.diagnostics;
        self.since(Standard::C99)
            || diagnostics.is_requested(warning) && !diagnostics.has_pedantic_errors()
    }
}

const DECLARE_OR_HIDE: &str = "declare it in a header, or make it 'static'";
