//! The symbols that instrumentation adds to a module: the run-time library's, and data for it to read.

use limpide_ir::{Attributes, Data, Definition, Global, GlobalId, GlobalKind, Linkage, Module};
use limpide_source::Symbol;
use rustc_hash::FxHashMap;

pub struct Linkables<'a> {
    pub module: &'a mut Module,
    by_name: FxHashMap<Symbol, GlobalId>,
    texts: FxHashMap<Vec<u8>, GlobalId>,
}

impl Linkables<'_> {
    pub fn new(module: &mut Module) -> Linkables<'_> {
        let named = module.globals.iter_enumerated();
        Linkables {
            by_name: named
                .filter_map(|(id, global)| Some((global.name?, id)))
                .collect(),
            module,
            texts: FxHashMap::default(),
        }
    }

    /// A function of the run-time library, by its name without `__asan_`.
    pub fn function(&mut self, name: &str) -> GlobalId {
        self.of_library(name, GlobalKind::Function)
    }

    /// The program may have declared it too.
    pub fn of_library(&mut self, name: &str, kind: GlobalKind) -> GlobalId {
        let name = self.module.names.intern(format!("__asan_{name}"));
        let declaration = Definition::Elsewhere(None);
        let declared = Global::new(Some(name), kind, Linkage::External, declaration);
        let globals = &mut self.module.globals;
        match self.by_name.get(&name) {
            Some(&id) => {
                if matches!(globals[id].definition, Definition::Removed) {
                    globals[id] = declared;
                }
                id
            }
            None => self.add(declared),
        }
    }

    /// Nothing that is added gets a red zone.
    pub fn add(&mut self, mut global: Global) -> GlobalId {
        if matches!(global.definition, Definition::Data(_)) {
            global.attributes |= Attributes::NO_RED_ZONE;
        }
        let name = global.name;
        let id = self.module.globals.push(global);
        self.by_name.extend(name.map(|name| (name, id)));
        id
    }

    /// `stem`, with a number after it if a global has that name.
    pub fn unused_name(&mut self, stem: &str) -> Symbol {
        let mut name = self.module.names.intern(stem);
        let mut number = 0;
        while self.by_name.contains_key(&name) {
            number += 1;
            name = self.module.names.intern(format!("{stem}.{number}"));
        }
        name
    }

    pub fn text(&mut self, text: &[u8]) -> GlobalId {
        if let Some(&id) = self.texts.get(text) {
            return id;
        }
        let id = self.add(Global::string(text));
        self.texts.insert(text.to_vec(), id);
        id
    }

    /// A table of words, without a name.
    pub fn table(&mut self, data: Data) -> GlobalId {
        let definition = Definition::Data(data);
        self.add(Global {
            align: 8,
            ..Global::new(None, GlobalKind::Data, Linkage::Internal, definition)
        })
    }
}
