//! Functions that are chosen when the program is loaded: by a resolver that `ifunc` names, or among the versions
//! that `target_clones` lists.

use super::Checker;
use super::attributes::Details;
use crate::tree::*;
use limpide_ir::FunctionVersion;
use limpide_source::{Loc, Warning};
use rustc_hash::FxHashMap;

impl Checker<'_> {
    /// Reads the arguments of `target_clones`, if they are valid.
    pub(super) fn versions(
        &mut self,
        arguments: &[ExprId],
        at: Loc,
    ) -> Option<Vec<FunctionVersion>> {
        let mut names = Vec::new();
        for &argument in arguments {
            let at = self.at(argument);
            let Some(list) = self.literal_symbol(argument) else {
                let message = "an argument of 'target_clones' must be a string literal";
                self.reject_operand(argument, at, message);
                return None;
            };
            let list = self.pp.names.text(list);
            names.extend(list.split(',').map(|name| (name.trim().to_owned(), at)));
        }
        if names.len() == 1 {
            self.warn(
                Warning::Attributes,
                at,
                "'target_clones' with one version is ignored",
            );
            return None;
        }
        let mut versions = Vec::new();
        let mut default_count = 0;
        for (name, at) in names {
            if name == "default" {
                default_count += 1;
            } else if let Some(version) = FunctionVersion::named(&name, self.options.target) {
                versions.push(version);
            } else {
                let advice =
                    "name a main feature such as 'avx2', or a level such as 'arch=x86-64-v4'";
                self.error(
                    at,
                    format!("'target_clones' cannot choose by '{name}'; {advice}"),
                );
                return None;
            }
        }
        if default_count != 1 {
            self.error(at, "'target_clones' must list \"default\" exactly once");
            return None;
        }
        versions.sort_by_key(|version| version.rank);
        versions.dedup_by_key(|version| version.rank);
        Some(versions)
    }

    /// Takes in the two attributes of one declaration.
    pub(super) fn note_dispatch(&mut self, id: GlobalId, details: &Details, at: Loc) {
        let has_versions = !details.rare.versions.is_empty();
        if !has_versions && details.resolver.is_none() {
            return;
        }
        if !self.types().is_function(self.unit[id].ty) {
            let name = if has_versions {
                "target_clones"
            } else {
                "ifunc"
            };
            return self.warn(
                Warning::Attributes,
                at,
                format!("'{name}' is ignored on a variable"),
            );
        }
        self.linker.has_versions |= has_versions;
        if let Some(resolver) = details.resolver {
            self.linker.resolvers.push((id, resolver, at));
        }
    }

    /// Defines each `ifunc`, now that the whole unit is known.
    pub(super) fn find_resolvers(&mut self) {
        if self.linker.resolvers.is_empty() {
            return;
        }
        let defined = self.definitions_by_symbol();
        for (id, name, at) in std::mem::take(&mut self.linker.resolvers) {
            let is_plain_function = |&resolver: &GlobalId| {
                let global = &self.unit[resolver];
                matches!(global.definition, Definition::Function(_))
                    && !global.flags.contains(GlobalFlags::INLINE_ONLY)
                    && !global.has_versions()
            };
            let Some(resolver) = defined.get(&name).copied().filter(is_plain_function) else {
                let name = self.quote(name);
                self.error(
                    at,
                    format!(
                        "the resolver {name} must be an ordinary function that this file defines"
                    ),
                );
                continue;
            };
            let signature = self.types().signature(self.unit[resolver].ty);
            if !signature.is_some_and(|signature| self.types().is_pointer(signature.result)) {
                let name = self.quote(name);
                self.error(at, format!("the resolver {name} must return a pointer"));
            }
            let definition = Definition::Indirect(resolver);
            if ![Definition::None, definition].contains(&self.unit[id].definition) {
                let name = self.quote(self.unit[id].name);
                self.error(at, format!("{name} is both defined and an 'ifunc'"));
                continue;
            }
            self.unit.globals[id].definition = definition;
            self.unit.globals[resolver].flags |= GlobalFlags::USED;
        }
    }

    /// Static data is shared by all versions of a function, so it cannot hold the address of a label in one of them.
    pub(super) fn check_versions(&mut self) {
        if !self.linker.has_versions {
            return;
        }
        let mut owners = FxHashMap::default();
        for function in &self.unit.functions {
            if self.unit[function.global].has_versions() {
                owners.extend(
                    function
                        .labels
                        .range()
                        .map(|label| (LabelId::new(label), function.global)),
                );
            }
        }
        for id in self.unit.globals.indices() {
            let Definition::Data(data) = self.unit[id].definition else {
                continue;
            };
            let mut relocations = self.unit[data].relocations.iter();
            let owner = relocations.find_map(|relocation| match relocation.address.base {
                AddressBase::Label(label) => owners.get(&label),
                _ => None,
            });
            if let Some(&owner) = owner {
                let name = self.quote(self.unit[owner].name);
                let message = format!(
                    "static data cannot hold the address of a label in {name}, which has 'target_clones'"
                );
                self.error(self.unit[id].at, message);
            }
        }
    }
}
