//! Describes variables with static storage, and the functions that the unit only declares.

use super::Describer;
use crate::lower::Lowering;
use crate::tree::{Definition, Global, GlobalFlags, GlobalId, Linkage};
use crate::types::Qualifiers;
use limpide_ir::debug::{Declaration, Location, Variable};

impl Lowering<'_> {
    pub(in crate::lower) fn finish_description(&mut self) {
        let Some(mut describer) = self.describer.take() else {
            return;
        };
        for (id, global) in self.unit.globals.iter_enumerated() {
            if self.types.is_function(global.ty) {
                self.describe_declaration(&mut describer, id);
            } else if global.linkage != Linkage::None
                && let Some(variable) = self.static_variable(&mut describer, id)
            {
                describer.info.variables.push(variable);
            }
        }
        for local in std::mem::take(&mut describer.statics) {
            if let Some(variable) = self.static_variable(&mut describer, local.id) {
                let scopes = &mut describer.info.functions[local.function].scopes;
                scopes[local.scope as usize].variables.push(variable);
            }
        }
        self.describe_types(&mut describer);
        self.symbols.module.debug = Some(Box::new(describer.info));
    }

    fn describe_declaration(&self, describer: &mut Describer, id: GlobalId) {
        let global = &self.unit[id];
        if let Some(reference) = &self.symbols.references[id]
            && global.definition == Definition::None
            && !global.flags.contains(GlobalFlags::BUILTIN)
        {
            let declaration = Declaration {
                global: reference.id,
                name: global.name,
                at: global.at,
                ty: describer.id(global.ty),
            };
            describer.info.declarations.push(declaration);
        }
    }

    /// Nothing if the program has no use for it.
    fn static_variable(&self, describer: &mut Describer, id: GlobalId) -> Option<Variable> {
        let source = &self.unit[id];
        let global = self.symbols.references[id].map(|reference| reference.id);
        let location = match self.constant_bits(source) {
            Some(bits) if source.flags.contains(GlobalFlags::USED) => {
                Location::Constant { global, bits }
            }
            _ if matches!(source.definition, Definition::Alias(_)) => return None,
            _ => Location::Global(global?),
        };
        Some(Variable {
            name: Some(source.name),
            at: source.at,
            ty: describer.id(source.ty),
            id: None,
            location,
        })
    }

    /// The value of a small constant that only this unit can use.
    fn constant_bits(&self, global: &Global) -> Option<u64> {
        let Definition::Data(data) = global.definition else {
            return None;
        };
        let data = &self.unit[data];
        let is_constant = global.ty.qualifiers() == Qualifiers::CONST;
        let is_private = global.linkage != Linkage::External;
        if !is_constant || !is_private || data.size > 8 || !data.relocations.is_empty() {
            return None;
        }
        let mut bytes = [0; 8];
        bytes[..data.bytes.len()].copy_from_slice(&data.bytes);
        Some(u64::from_le_bytes(bytes))
    }
}
