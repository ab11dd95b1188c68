//! Looks up where a unit's variables are declared, for the reports of the address sanitizer.

use super::Compilation;
use limpide_ir::{DeclarationSite, Definition, Module};

impl Compilation<'_> {
    pub(super) fn locate_declarations(&self, module: &mut Module) {
        let is_data =
            |global: &&limpide_ir::Global| matches!(global.definition, Definition::Data(_));
        let globals = module
            .globals
            .iter()
            .filter(is_data)
            .map(|global| global.at);
        let slots = module.functions.iter().flat_map(|func| &func.slots);
        for at in globals.chain(slots.map(|slot| slot.at)) {
            if let Some(position) = self.sources.position(at) {
                let site = DeclarationSite {
                    file: module.names.intern(self.sources.name(position.file)),
                    line: position.line,
                    column: position.column,
                };
                module.declarations.by_position.insert(at, site);
            }
        }
        module.declarations.unit = self.source.name().to_string_lossy().into_owned();
    }
}
