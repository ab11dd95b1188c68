//! Giving new numbers to everything that has a meaning only in its module, so that code can move to another module.
//!
//! Each type is taken apart whole, so a new field does not compile until it is dealt with here.

use crate::debug::{
    self, Backlog, DebugInfo, Declaration, InstanceData, Label, Location, Member, Record, Records,
    TypeId, Variable,
};
use crate::function::InstNode;
use crate::{
    BlockData, DataRef, DataRefKind, Definition, Function, Global, GlobalId, GlobalKind,
    Initializer, Inst, Operand, SlotData, VarData,
};
use limpide_source::{Loc, Symbol};

/// The new number for each old one. What a map does not mention keeps its number.
pub trait IdMap {
    fn symbol(&mut self, symbol: Symbol) -> Symbol;
    /// It is never asked for [`Loc::NONE`].
    fn loc(&mut self, at: Loc) -> Loc;
    /// An [`crate::AliasTag::record`] other than 0.
    fn record(&mut self, record: u16) -> u16;

    /// What a use of the global's name reaches.
    fn reference(&mut self, global: GlobalId) -> GlobalId {
        global
    }

    /// The module's own definition of the global, even if its name now reaches another.
    fn definition(&mut self, global: GlobalId) -> GlobalId {
        global
    }

    fn debug_type(&mut self, ty: TypeId) -> TypeId {
        ty
    }

    /// An index into [`DebugInfo::functions`].
    fn debug_function(&mut self, index: u32) -> u32 {
        index
    }
}

pub trait Renumber {
    fn renumber(&mut self, map: &mut impl IdMap);
}

impl<T: Renumber> Renumber for Option<T> {
    fn renumber(&mut self, map: &mut impl IdMap) {
        if let Some(item) = self {
            item.renumber(map);
        }
    }
}

impl<T: Renumber> Renumber for Box<T> {
    fn renumber(&mut self, map: &mut impl IdMap) {
        T::renumber(self, map);
    }
}

impl<T: Renumber> Renumber for [T] {
    fn renumber(&mut self, map: &mut impl IdMap) {
        for item in self {
            item.renumber(map);
        }
    }
}

impl Renumber for Symbol {
    fn renumber(&mut self, map: &mut impl IdMap) {
        *self = map.symbol(*self);
    }
}

impl Renumber for Loc {
    fn renumber(&mut self, map: &mut impl IdMap) {
        if *self != Loc::NONE {
            *self = map.loc(*self);
        }
    }
}

impl Renumber for TypeId {
    fn renumber(&mut self, map: &mut impl IdMap) {
        *self = map.debug_type(*self);
    }
}

impl Renumber for Operand {
    fn renumber(&mut self, map: &mut impl IdMap) {
        if let Operand::Global(global, _) = self {
            *global = map.reference(*global);
        }
    }
}

impl Renumber for Global {
    fn renumber(&mut self, map: &mut impl IdMap) {
        let Global {
            name,
            at,
            kind,
            definition,
            linkage: _,
            visibility: _,
            attributes: _,
            align: _,
            section,
            allocation_size: _,
        } = self;
        name.renumber(map);
        at.renumber(map);
        section.renumber(map);
        match kind {
            GlobalKind::Label { function } => *function = map.definition(*function),
            GlobalKind::Function | GlobalKind::Data | GlobalKind::ThreadLocal => {}
        }
        match definition {
            Definition::Data(data) => data.refs.renumber(map),
            Definition::Alias(target) | Definition::Indirect(target) => {
                *target = map.definition(*target);
            }
            Definition::Elsewhere(_) | Definition::Code | Definition::Removed => {}
        }
    }
}

impl Renumber for DataRef {
    fn renumber(&mut self, map: &mut impl IdMap) {
        let DataRef {
            offset: _,
            target,
            addend: _,
            kind,
        } = self;
        *target = map.reference(*target);
        match kind {
            DataRefKind::LabelDistance { from, bytes: _ } => *from = map.reference(*from),
            DataRefKind::Pointer => {}
        }
    }
}

impl Renumber for Initializer {
    fn renumber(&mut self, map: &mut impl IdMap) {
        let Initializer {
            function,
            priority: _,
        } = self;
        *function = map.reference(*function);
    }
}

impl Renumber for Function {
    fn renumber(&mut self, map: &mut impl IdMap) {
        let Function {
            global,
            at,
            params: _,
            results: _,
            variadic: _,
            abi: _,
            is_ssa: _,
            calls_setjmp: _,
            settings: _,
            profile: _,
            scopes: _,
            vars,
            pinned_names: _,
            slots,
            blocks,
            layout: _,
            debug,
            insts,
        } = self;
        *global = map.definition(*global);
        at.renumber(map);
        for VarData { ty: _, name } in vars {
            name.renumber(map);
        }
        slots.raw.renumber(map);
        for BlockData { name, .. } in blocks {
            name.renumber(map);
        }
        debug.renumber(map);
        for InstNode { inst, at, .. } in insts {
            inst.renumber(map);
            at.renumber(map);
        }
    }
}

impl Renumber for SlotData {
    fn renumber(&mut self, map: &mut impl IdMap) {
        let SlotData {
            size: _,
            align: _,
            name,
            at,
            scope: _,
            contents: _,
        } = self;
        name.renumber(map);
        at.renumber(map);
    }
}

impl Renumber for Inst {
    fn renumber(&mut self, map: &mut impl IdMap) {
        self.for_each_operand_mut(|operand| operand.renumber(map));
        match self {
            Inst::Load { access, .. } | Inst::Store { access, .. } => {
                if access.alias.record != 0 {
                    access.alias.record = map.record(access.alias.record);
                }
            }
            Inst::IndirectJump(jump) => {
                for (label, _) in &mut jump.targets {
                    *label = map.reference(*label);
                }
            }
            Inst::Copy { .. }
            | Inst::Unary { .. }
            | Inst::Binary { .. }
            | Inst::Convert { .. }
            | Inst::Compare { .. }
            | Inst::Select(_)
            | Inst::CopyMemory { .. }
            | Inst::FillMemory { .. }
            | Inst::Call(_)
            | Inst::Intrinsic(_)
            | Inst::Asm(_)
            | Inst::Phi { .. }
            | Inst::Jump(_)
            | Inst::Branch { .. }
            | Inst::Switch(_)
            | Inst::Return(_)
            | Inst::Unreachable => {}
        }
    }
}

impl Renumber for Records {
    fn renumber(&mut self, map: &mut impl IdMap) {
        for InstanceData {
            function,
            call,
            scope_parents: _,
        } in &mut self.instances
        {
            *function = map.debug_function(*function);
            if let Some(call) = call {
                call.at.renumber(map);
            }
        }
        let Backlog {
            removed: _,
            explanations,
            promotions: _,
        } = &mut self.backlog;
        explanations.renumber(map);
        for record in self.all_mut() {
            record.for_each_operand_mut(|operand| operand.renumber(map));
            match record {
                Record::Statement(position) => position.at.renumber(map),
                Record::Label(..) | Record::Bind(_) | Record::LostStore(_) => {}
            }
        }
    }
}

impl Renumber for DebugInfo {
    fn renumber(&mut self, map: &mut impl IdMap) {
        let DebugInfo {
            types,
            variables,
            functions,
            declarations,
            macros,
        } = self;
        assert!(macros.is_empty(), "a history of macros stays with its unit");
        types.raw.renumber(map);
        variables.renumber(map);
        functions.renumber(map);
        for Declaration {
            global,
            name,
            at,
            ty,
        } in declarations
        {
            *global = map.reference(*global);
            name.renumber(map);
            at.renumber(map);
            ty.renumber(map);
        }
    }
}

impl Renumber for debug::Type {
    fn renumber(&mut self, map: &mut impl IdMap) {
        use debug::Type::*;
        match self {
            Base {
                name,
                size: _,
                encoding: _,
            } => name.renumber(map),
            Pointer(ty) | Qualified(_, ty) => ty.renumber(map),
            Alias { name, at, ty } => {
                name.renumber(map);
                at.renumber(map);
                ty.renumber(map);
            }
            Array {
                element,
                length: _,
                is_vector: _,
            } => element.renumber(map),
            Record {
                name,
                at,
                is_union: _,
                size: _,
                members,
            } => {
                name.renumber(map);
                at.renumber(map);
                members.renumber(map);
            }
            Enumeration {
                name,
                at,
                underlying,
                size: _,
                values,
            } => {
                name.renumber(map);
                at.renumber(map);
                underlying.renumber(map);
                for (name, _) in values {
                    name.renumber(map);
                }
            }
            Function {
                result,
                parameters,
                variadic: _,
                prototyped: _,
            } => {
                result.renumber(map);
                parameters.renumber(map);
            }
        }
    }
}

impl Renumber for Member {
    fn renumber(&mut self, map: &mut impl IdMap) {
        let Member {
            name,
            ty,
            offset: _,
            bits: _,
        } = self;
        name.renumber(map);
        ty.renumber(map);
    }
}

impl Renumber for Variable {
    fn renumber(&mut self, map: &mut impl IdMap) {
        let Variable {
            name,
            at,
            ty,
            id: _,
            location,
        } = self;
        name.renumber(map);
        at.renumber(map);
        ty.renumber(map);
        match location {
            Location::Global(global) => *global = map.reference(*global),
            Location::Constant { global, bits: _ } => {
                *global = global.map(|global| map.reference(global));
            }
            Location::Slot(_) | Location::Indirect(_) | Location::Tracked => {}
        }
    }
}

impl Renumber for debug::Function {
    fn renumber(&mut self, map: &mut impl IdMap) {
        let debug::Function {
            global,
            name,
            at,
            ty,
            is_external: _,
            is_inline: _,
            never_returns: _,
            is_optimized: _,
            has_lost_parameters: _,
            parameters,
            scopes,
        } = self;
        *global = map.definition(*global);
        name.renumber(map);
        at.renumber(map);
        ty.renumber(map);
        parameters.renumber(map);
        for debug::Scope {
            parent: _,
            variables,
            labels,
        } in scopes
        {
            variables.renumber(map);
            for Label { name, at, id: _ } in labels {
                name.renumber(map);
                at.renumber(map);
            }
        }
    }
}
