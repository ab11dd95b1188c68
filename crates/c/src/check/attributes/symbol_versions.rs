//! The `symver` attribute, by which one shared library serves programs that were linked against any of its releases.
//!
//! ```text
//! __attribute__((symver("open@OLD")))  int old_open(void) { ... }      for the programs that ask for `OLD`
//! __attribute__((symver("open@@NEW"))) int new_open(void) { ... }      and for those that are linked from now on
//! ```
//!
//! To an object file, a version is only an alias whose name holds `@`. The linker does the rest.

use super::Attributes;
use crate::check::Checker;
use crate::tree::*;
use limpide_source::{Loc, Symbol};
use rustc_hash::FxHashMap;

/// Whether it is `name@node` or `name@@node`.
fn is_well_formed(version: &str) -> bool {
    let Some((name, node)) = version.split_once('@') else {
        return false;
    };
    let node = node.strip_prefix('@').unwrap_or(node);
    let is_in_word = |c: char| c.is_alphanumeric() || matches!(c, '_' | '.' | '$');
    !name.is_empty() && name.chars().chain(node.chars()).all(is_in_word)
}

impl Checker<'_> {
    pub(super) fn add_symbol_versions(&mut self, to: &mut Attributes, arguments: &[ExprId]) {
        for &argument in arguments {
            let at = self.at(argument);
            match self.literal_symbol(argument) {
                Some(version) if is_well_formed(&self.pp.names.text(version)) => {
                    to.details().symbol_versions.push((version, at));
                }
                _ => self.error(
                    at,
                    "a symbol version is written \"name@node\" or \"name@@node\"",
                ),
            }
        }
    }

    /// Makes the aliases, now that all definitions are known.
    pub(in crate::check) fn define_symbol_versions(&mut self) {
        let mut owners = FxHashMap::default();
        for (id, version, at) in std::mem::take(&mut self.linker.symbol_versions) {
            match owners.insert(version, id) {
                None => self.define_symbol_version(id, version, at),
                // Another declaration has repeated the attribute.
                Some(owner) if owner == id => {}
                Some(_) => {
                    let version = self.quote(version);
                    self.error(at, format!("the symbol version {version} is defined twice"));
                }
            }
        }
    }

    fn define_symbol_version(&mut self, id: GlobalId, version: Symbol, at: Loc) {
        let global = &self.unit[id];
        if let Some(need) = unmet_need(global) {
            let name = self.quote(global.name);
            return self.error(at, format!("{name} must {need} to have a symbol version"));
        }
        let kept_flags = global.flags & (GlobalFlags::WEAK | GlobalFlags::THREAD_LOCAL);
        let alias = self.new_global(version, global.ty, at, Linkage::External);
        let alias = &mut self.unit.globals[alias];
        alias.definition = Definition::Alias(id);
        alias.visibility = Some(Visibility::Default);
        // In assembly text a version is as visible as its symbol, so `-flto` may make neither of them local.
        alias.flags = kept_flags | GlobalFlags::KEEP;
        let global = &mut self.unit.globals[id];
        global.flags |= GlobalFlags::KEEP | GlobalFlags::USED;
    }
}

fn unmet_need(global: &Global) -> Option<&'static str> {
    if global.definition == Definition::None || global.flags.contains(GlobalFlags::INLINE_ONLY) {
        Some("be defined in this file")
    } else if global.linkage != Linkage::External {
        Some("have external linkage")
    } else if global.flags.contains(GlobalFlags::COMMON) {
        Some("be no common symbol")
    } else if global
        .visibility
        .is_some_and(|it| it != Visibility::Default)
    {
        Some("have the default visibility")
    } else {
        None
    }
}
