//! Describes functions for a debugger as they are lowered: their scopes, variables, labels and statements.
//!
//! No assignment is described here. When a function is finished, each local is told where its storage is: its *home*.
//! The optimizer follows it from there. Nothing here may add an instruction, a variable, a slot or a symbol to code
//! that is optimized, since `-g` must not change that code.

mod globals;
mod types;

use super::Lowering;
use super::local::LocalStorage;
use crate::tree::{self, GlobalId, LabelId, LocalId};
use crate::types::{ArrayLength, Type, TypeKind};
use limpide_ir::debug::{
    self, Binding, DebugInfo, Home, HomePlace, Instance, Location, Piece, Record, Records,
    ScopeRef, TypeId, Value, Variable, VariableId, VariableRef,
};
use limpide_ir::{self as ir, Attributes};
use limpide_source::Loc;
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;

#[derive(Default)]
pub(super) struct Describer {
    info: DebugInfo,
    ids: FxHashMap<Type, TypeId>,
    /// Types that have a number but no description yet. They wait here, since they may refer to each other.
    pending: Vec<(Type, TypeId)>,
    /// They wait for the end of the unit, which tells whether they have a symbol.
    statics: Vec<StaticLocal>,

    // The rest is about the latest function.
    /// The innermost open scope.
    scope: Option<u32>,
    locals: Vec<DeclaredLocal>,
    /// The locals that hold the lengths of arrays.
    lengths: FxHashSet<LocalId>,
    /// What the parameters in slots are before they are stored there.
    arguments: Vec<Binding>,
}

struct DeclaredLocal {
    id: LocalId,
    /// A parameter has none.
    scope: Option<u32>,
}

struct StaticLocal {
    id: GlobalId,
    function: usize,
    scope: u32,
}

fn variable_id(local: LocalId) -> VariableId {
    VariableId::new(local.index())
}

impl Describer {
    fn function(&mut self) -> &mut debug::Function {
        self.info
            .functions
            .last_mut()
            .expect("a function is being described")
    }
}

impl Lowering<'_> {
    /// The describer, if locals are described. An expanded body has no frame of its own.
    #[inline]
    fn local_describer(&mut self) -> Option<&mut Describer> {
        self.describer
            .as_mut()
            .filter(|_| !self.expansions.is_active())
    }

    /// Comes before the function's first instruction.
    pub(super) fn start_description(&mut self, global: ir::GlobalId, function: &tree::Function) {
        let Some(describer) = &mut self.describer else {
            return;
        };
        let source = &self.unit[function.global];
        let ty = describer.id(function.ty);
        let index = describer.info.functions.len() as u32;
        describer.info.functions.push(debug::Function {
            global,
            name: source.name,
            at: source.at,
            ty,
            is_external: source.linkage == tree::Linkage::External,
            is_inline: source.flags.contains(tree::GlobalFlags::INLINE),
            never_returns: self.symbols.module.globals[global].has(Attributes::NO_RETURN),
            // A debugger cannot pass a static link.
            has_lost_parameters: self
                .unit
                .nestings
                .get(&function.global)
                .is_some_and(|nesting| nesting.has_static_link),
            is_optimized: self.options.optimize,
            parameters: Vec::new(),
            scopes: Vec::new(),
        });
        self.code.func.debug = Some(Box::new(Records::new(index)));
        self.code.scope = Some(ScopeRef::BODY);
    }

    pub(super) fn describe_parameters(&mut self, function: &tree::Function) {
        if self.describer.is_some() {
            for &parameter in &function.parameters {
                self.describe_local(parameter);
            }
        }
    }

    /// Shows the outer locals that a nested function uses as if they were its own.
    #[cold]
    fn describe_outer_locals(&mut self, function: GlobalId) {
        for outer in &self.unit.nestings[&function].outer_locals {
            self.describe_local(outer.local);
        }
    }

    /// Says what some bytes of a parameter are until they have been stored in its slot.
    #[inline]
    pub(super) fn describe_argument(&mut self, id: LocalId, bytes: Range<i64>, value: Value) {
        if self.describer.is_none() || !self.options.optimize || self.unit[id].name.is_none() {
            return;
        }
        // One in a shared frame is described by its address alone.
        if !self.unit[id].flags.contains(tree::LocalFlags::SHARED)
            && let Some(piece) = self.whole_of(id, None).part(bytes)
            && let Some(describer) = self.local_describer()
        {
            describer.arguments.push(Binding { piece, value });
        }
    }

    #[inline]
    pub(super) fn describe_statement(&mut self, at: Loc) {
        if self.local_describer().is_some() {
            let scope = self.code.scope;
            self.code
                .record(Record::Statement(debug::Position { at, scope }));
        }
        // `-Og` gives every statement an instruction to stop at, and `-g` must not change the code.
        if self.code.func.settings.level == ir::Level::Og
            && self.code.is_reachable()
            && !self.expansions.is_active()
        {
            let outer = std::mem::replace(&mut self.code.at, at);
            self.code.intrinsic(ir::Intrinsic::Nop, &[], None);
            self.code.at = outer;
        }
    }

    #[inline]
    pub(super) fn describe_label(&mut self, id: LabelId) {
        let label = &self.unit[id];
        let at = label.at;
        if let Some(name) = label.name
            && let Some(describer) = self.local_describer()
        {
            let id = debug::LabelId::new(id.index());
            let scope = describer.scope.expect("a label is in the body") as usize;
            let labels = &mut describer.function().scopes[scope].labels;
            labels.push(debug::Label { name, at, id });
            self.code.record(Record::Label(Instance::OWN, id));
        }
    }

    #[inline]
    pub(super) fn open_described_scope(&mut self) {
        let Some(describer) = self.local_describer() else {
            return;
        };
        let parent = describer.scope;
        let scopes = &mut describer.function().scopes;
        let index = scopes.len() as u32;
        scopes.push(debug::Scope {
            parent,
            variables: Vec::new(),
            labels: Vec::new(),
        });
        describer.scope = Some(index);
        self.continue_in_scope(index);
        if let (None, Some(access)) = (parent, self.frame.access) {
            self.describe_outer_locals(access.function);
        }
    }

    #[inline]
    pub(super) fn close_described_scope(&mut self) {
        let Some(describer) = self.local_describer() else {
            return;
        };
        let index = describer.scope.expect("a scope is open") as usize;
        let parent = describer.function().scopes[index].parent;
        describer.scope = parent;
        self.continue_in_scope(parent.unwrap_or(ScopeRef::BODY.index));
    }

    fn continue_in_scope(&mut self, index: u32) {
        self.code.scope = Some(ScopeRef {
            instance: Instance::OWN,
            index,
        });
    }

    pub(super) fn describe_local(&mut self, id: LocalId) {
        let local = &self.unit[id];
        if local.name.is_none() || self.local_describer().is_none() {
            return;
        }
        // Without optimization, a debugger may set a local that the program never mentions.
        let is_unused = matches!(self.storage[id], LocalStorage::Unassigned);
        if is_unused && !self.options.optimize && !self.types.is_vla(local.ty) {
            self.local_place(id);
        }
        let types = self.types;
        let describer = self.describer.as_mut().expect("locals are described");
        let scope = describer.scope;
        describer.locals.push(DeclaredLocal { id, scope });

        let mut ty = local.ty;
        while let TypeKind::Array(inner, _) | TypeKind::Pointer(inner) = types.kind(ty) {
            if let TypeKind::Array(_, ArrayLength::Variable(id)) = types.kind(ty)
                && describer.lengths.insert(id)
            {
                // Through a typedef, variables of several scopes may share it.
                let scope = Some(ScopeRef::BODY.index);
                describer.locals.push(DeclaredLocal { id, scope });
            }
            ty = inner;
        }
    }

    pub(super) fn describe_static(&mut self, id: GlobalId) {
        let Some(describer) = self.local_describer() else {
            return;
        };
        describer.statics.push(StaticLocal {
            id,
            function: describer.info.functions.len() - 1,
            scope: describer.scope.expect("it is declared in the body"),
        });
        if !self.options.optimize {
            self.symbols.reference(id);
        }
    }

    /// Comes after the function's last instruction, when every local that it uses has its storage.
    pub(super) fn describe_storage(&mut self) {
        let Some(mut describer) = self.describer.take() else {
            return;
        };
        for DeclaredLocal { id, scope } in std::mem::take(&mut describer.locals) {
            let Some(location) = self.location_of(id, scope) else {
                continue;
            };
            let local = &self.unit[id];
            let variable = Variable {
                name: local.name,
                at: local.at,
                ty: describer.id(local.ty),
                id: Some(variable_id(id)),
                location,
            };
            let function = describer.function();
            match scope {
                Some(scope) => function.scopes[scope as usize].variables.push(variable),
                None => function.parameters.push(variable),
            }
        }
        let func = &mut self.code.func;
        for binding in describer.arguments.drain(..) {
            let first = func.first(func.entry()).expect("the function is finished");
            func.add_record_ahead(first, Record::Bind(binding));
        }
        let scopes = describer.function().scopes.iter();
        let parents = scopes.map(|scope| scope.parent.unwrap_or(ScopeRef::BODY.index));
        let records = func.debug.as_mut().expect("it is described");
        records.instances[Instance::OWN].scope_parents = parents.collect();
        describer.lengths.clear();
        self.describer = Some(describer);
    }

    /// In code that is optimized, this gives the local its home.
    fn location_of(&mut self, id: LocalId, scope: Option<u32>) -> Option<Location> {
        if !self.options.optimize {
            return match self.storage[id] {
                LocalStorage::Slot(slot) => Some(Location::Slot(slot)),
                LocalStorage::ViaSlot(slot) => Some(Location::Indirect(slot)),
                _ => None,
            };
        }
        let place = match self.storage[id] {
            LocalStorage::Unassigned => return Some(Location::Tracked),
            LocalStorage::Var(var) => HomePlace::Var(var),
            LocalStorage::Slot(slot) => HomePlace::Slot(slot, 0),
            LocalStorage::ViaVar(var) => HomePlace::Via(var),
            LocalStorage::ViaSlot(slot) => HomePlace::Indirect(slot),
        };
        let piece = self.whole_of(id, scope);
        let records = self.code.func.debug.as_mut().expect("it is described");
        records.homes.push(Home { piece, place });
        Some(Location::Tracked)
    }

    fn whole_of(&self, id: LocalId, scope: Option<u32>) -> Piece {
        let variable = VariableRef {
            instance: Instance::OWN,
            id: variable_id(id),
            scope: scope.unwrap_or(ScopeRef::BODY.index),
        };
        // What is too large to cut into pieces is treated like an array of unknown length.
        let size = i32::try_from(self.types.size_of(self.unit[id].ty)).unwrap_or(0);
        Piece::whole(variable, size as u32)
    }
}
