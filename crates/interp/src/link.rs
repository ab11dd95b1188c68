//! Giving every global an address, as a linker and a loader would.

use crate::machine::Interpreter;
use crate::memory::{ObjectOrigin, object_index};
use crate::value::RuntimeValue;
use crate::{RunResult, fault, libc};
use index_vec::{IndexVec, index_vec};
use limpide_ir::{
    Attributes, DataRefKind, Definition, Function, GlobalId, GlobalKind, Linkage, Module, Type,
};
use rustc_hash::FxHashMap;

/// What calling an address does.
#[derive(Clone, Copy)]
pub(crate) enum LinkedFunction<'a> {
    Code { module: usize, func: &'a Function },
    Library(libc::Function),
}

impl<'a> Interpreter<'a> {
    pub(crate) fn link(&mut self) -> RunResult {
        let modules = self.modules;
        if modules
            .iter()
            .any(|module| module.target.pointer() != Type::I64)
        {
            return fault("the interpreter runs code for 64-bit targets only");
        }
        self.addresses = modules
            .iter()
            .map(|module| index_vec![0; module.globals.len()])
            .collect();
        let mut exported: FxHashMap<&[u8], (u64, Linkage)> = FxHashMap::default();
        for (index, module) in modules.iter().enumerate() {
            self.addresses[index] = self.place_definitions(index, module)?;
            for (id, global) in module
                .globals
                .iter_enumerated()
                .filter(|(_, global)| global.is_defined())
            {
                let Some(name) = global.name.filter(|_| global.linkage != Linkage::Internal) else {
                    continue;
                };
                let own = (self.addresses[index][id], global.linkage);
                let known = exported.entry(module.names.bytes(name)).or_insert(own);
                if global.linkage != Linkage::External || *known == own {
                    continue;
                }
                // An ordinary definition replaces a weak or a common one.
                let (_, replaced) = std::mem::replace(known, own);
                if replaced == Linkage::External {
                    return fault(format!("'{}' is defined twice", module.name_of(id)));
                }
            }
        }
        self.main = exported.get(&b"main"[..]).map(|&(address, _)| address);
        for (index, module) in modules.iter().enumerate() {
            for (id, global) in module.globals.iter_enumerated() {
                let Some(name) = global.name.filter(|_| global.linkage != Linkage::Internal) else {
                    continue;
                };
                let name = module.names.bytes(name);
                if !exported.contains_key(name) {
                    let address = self.import(index, id)?;
                    if address != 0 {
                        exported.insert(name, (address, Linkage::External));
                    }
                }
                self.addresses[index][id] = exported.get(name).map_or(0, |&(address, _)| address);
            }
        }
        (0..modules.len()).try_for_each(|index| self.initialize(index))
    }

    fn place_definitions(
        &mut self,
        index: usize,
        module: &'a Module,
    ) -> RunResult<IndexVec<GlobalId, u64>> {
        let mut addresses = index_vec![0; module.globals.len()];
        for (id, global) in module
            .globals
            .iter_enumerated()
            .filter(|(_, global)| global.is_defined())
        {
            let size = if let Definition::Data(data) = &global.definition {
                data.size
            } else {
                0
            };
            addresses[id] = self
                .memory
                .allocate(size, ObjectOrigin::Global { module: index, id })?;
        }
        for (id, global) in module.globals.iter_enumerated() {
            if let GlobalKind::Label { function } = global.kind {
                addresses[id] = addresses[function] + 1 + id.index() as u64;
            }
            let aliased = |&id: &GlobalId| {
                if let Definition::Alias(of) = module.globals[id].definition {
                    Some(of)
                } else {
                    None
                }
            };
            let original = std::iter::successors(Some(id), aliased)
                .take(module.globals.len())
                .last();
            addresses[id] = addresses[original.unwrap_or(id)];
        }
        for func in module
            .functions
            .iter()
            .filter(|func| module.globals[func.global].is_defined())
        {
            self.callees.insert(
                addresses[func.global],
                LinkedFunction::Code {
                    module: index,
                    func,
                },
            );
        }
        Ok(addresses)
    }

    /// What the library lacks gets an empty object, so that only using it is an error.
    fn import(&mut self, module: usize, id: GlobalId) -> RunResult<u64> {
        let name = self.modules[module].name_of(id);
        if let Some(value) = libc::variable(&name) {
            return self
                .memory
                .allocate_copy(&value, ObjectOrigin::Global { module, id });
        }
        self.floats.is_watched |= libc::touches_float_environment(&name);
        let function = libc::function(&name);
        if function.is_none() && self.modules[module].globals[id].linkage == Linkage::Weak {
            return Ok(0);
        }
        let address = self
            .memory
            .allocate(0, ObjectOrigin::Global { module, id })?;
        self.callees
            .extend(function.map(|function| (address, LinkedFunction::Library(function))));
        Ok(address)
    }

    fn initialize(&mut self, index: usize) -> RunResult {
        let module = self.modules[index];
        let addresses = &self.addresses[index];
        for (id, global) in module.globals.iter_enumerated() {
            let Definition::Data(data) = &global.definition else {
                continue;
            };
            let own = ObjectOrigin::Global { module: index, id };
            if self
                .memory
                .object(addresses[id])
                .is_none_or(|object| object.origin != own)
            {
                continue;
            }
            self.memory.write(addresses[id], &data.bytes)?;
            for link in &data.refs {
                let place = addresses[id] + link.offset;
                let target = RuntimeValue::pointer(addresses[link.target]).displaced(link.addend);
                match link.kind {
                    DataRefKind::Pointer => self.memory.store_value(place, 8, target)?,
                    DataRefKind::LabelDistance { from, bytes } => self.memory.store(
                        place,
                        bytes.into(),
                        target.address().wrapping_sub(addresses[from]).into(),
                    )?,
                }
            }
            let object = self.memory.object_mut(object_index(addresses[id]));
            object.writable = !global.has(Attributes::READ_ONLY);
            object.is_exposed = !global.has(Attributes::ADDRESS_NOT_TAKEN);
        }
        Ok(())
    }
}
