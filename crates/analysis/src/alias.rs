//! Alias analysis: which memory accesses can overlap, in a function in SSA form.
//!
//! Four arguments are tried in turn: constant offsets from one base; the object that each address belongs to, and
//! whether that has escaped, both from [`Provenance`]; and the source types (type-based alias analysis, TBAA). Each
//! question takes constant time.

use crate::provenance::{Origin, Provenance};
use crate::{Cfg, effects_of, may_write};
use limpide_ir::{
    Access, Address, AliasTag, Attributes, Effects, FloatMode, Function, Inst, Intrinsic, Module,
    Operand, Scope, Slot,
};

/// The bytes that an access touches.
#[derive(Clone, Copy, Debug)]
pub struct Location {
    pub base: Operand,
    pub offset: i64,
    pub size: i64,
    tag: AliasTag,
    origin: Origin,
    /// Whether a callee can reach it.
    pub is_shared: bool,
    /// Whether a pointer of unknown origin can.
    is_pointed_to: bool,
    pub is_read_only: bool,
}

impl Location {
    #[inline]
    pub fn may_overlap(&self, other: &Location) -> bool {
        use Origin::*;
        if self.base == other.base {
            return self.offset < other.offset + other.size
                && other.offset < self.offset + self.size;
        }
        let by_origin = match (self.origin, other.origin) {
            (Unanalysed, _) | (_, Unanalysed) => true,
            (one, another) if one.is_object() && another.is_object() => one == another,
            (Slot(_) | Private(_), Incoming) | (Incoming, Slot(_) | Private(_)) => false,
            _ => self.is_pointed_to && other.is_pointed_to,
        };
        by_origin && self.tag.may_alias(other.tag)
    }

    /// Where `inner` starts in this location, if it lies wholly inside.
    #[inline]
    pub fn position_of(&self, inner: &Location) -> Option<i64> {
        let start = inner.offset - self.offset;
        (self.base == inner.base && start >= 0 && start + inner.size <= self.size).then_some(start)
    }

    /// The same place, but every byte that its base can be used to reach.
    pub fn anywhere_from_base(self) -> Location {
        Location {
            offset: i64::MIN / 4,
            size: i64::MAX / 2,
            ..self
        }
    }

    /// The slot that holds it, if that is known.
    pub fn slot(&self) -> Option<Slot> {
        if let Origin::Slot(slot) = self.origin {
            Some(slot)
        } else {
            None
        }
    }
}

/// The memory that an instruction may read, or may write or free.
#[derive(Clone, Copy, Debug)]
pub enum Footprint {
    Nothing,
    At(Location),
    /// Whatever is shared.
    Shared,
    /// It touches nothing, but the slots die that are not alive in this scope.
    SlotsOutside(Scope),
}

impl Footprint {
    #[inline]
    pub fn may_touch(&self, location: &Location) -> bool {
        match self {
            Footprint::Nothing | Footprint::SlotsOutside(_) => false,
            Footprint::At(own) => own.may_overlap(location),
            Footprint::Shared => location.is_shared,
        }
    }

    /// Like [`Footprint::may_touch`], for what is written. That is all that matters for reusing a value.
    #[inline]
    pub fn may_change(&self, location: &Location) -> bool {
        !location.is_read_only && self.may_touch(location)
    }

    /// Whether the location's object may die, which matters for moving an access.
    pub fn may_free(&self, location: &Location, func: &Function) -> bool {
        match (self, location.origin) {
            // An allocator knows its blocks, so one can be freed although its address has not escaped. Once the
            // function that frees is inlined, all that shows of it is a store to the allocator's own memory.
            (Footprint::At(written), Origin::Private(_)) => written.is_shared,
            (Footprint::Nothing | Footprint::At(_), _) | (_, Origin::Global(_)) => false,
            (Footprint::Shared, origin) => !matches!(origin, Origin::Slot(_)),
            (&Footprint::SlotsOutside(scope), Origin::Slot(slot)) => {
                !func.scopes.contains(func.slots[slot].scope, scope)
            }
            (Footprint::SlotsOutside(_), origin) => {
                !matches!(origin, Origin::Private(_) | Origin::Incoming)
            }
        }
    }
}

pub struct Aliases<'a> {
    provenance: Provenance<'a>,
}

impl<'a> Aliases<'a> {
    pub fn new(func: &Function, module: &'a Module, cfg: &Cfg) -> Aliases<'a> {
        Aliases {
            provenance: Provenance::new(func, module, cfg),
        }
    }

    /// Analyses a new instruction, which must not let any object escape that did not before.
    #[inline]
    pub fn record(&mut self, func: &Function, inst: &Inst) {
        self.provenance.record(func, inst);
    }

    pub fn has_escaped_slot(&self) -> bool {
        self.provenance.has_escaped_slot()
    }

    #[inline]
    fn location(&self, address: Address, size: u64, tag: AliasTag) -> Location {
        let Address { base, offset } = address.normalized();
        let origin = self.provenance.origin(base);
        let is_shared = self.provenance.has_escaped(origin);
        let attributes = match origin {
            Origin::Global(id) => self.provenance.module.globals[id].attributes,
            _ => Attributes::empty(),
        };
        Location {
            base,
            offset: offset.into(),
            size: size.min(1 << 60) as i64,
            tag,
            origin,
            is_shared,
            is_pointed_to: is_shared && !attributes.contains(Attributes::ADDRESS_NOT_TAKEN),
            is_read_only: attributes.contains(Attributes::READ_ONLY),
        }
    }

    #[inline]
    pub fn of_access(&self, address: Address, access: Access) -> Location {
        self.location(address, access.ty.bytes().into(), access.alias)
    }

    pub fn of_bytes(&self, start: Operand, size: u64) -> Location {
        self.location(start.into(), size, AliasTag::ANY)
    }

    #[inline]
    pub fn written_by(&self, inst: &Inst) -> Footprint {
        match *inst {
            Inst::Store {
                address, access, ..
            } => Footprint::At(self.of_access(address, access)),
            Inst::CopyMemory { to, size, .. } | Inst::FillMemory { to, size, .. } => {
                Footprint::At(self.of_bytes(to, size))
            }
            Inst::Intrinsic(ref call) if let Intrinsic::EnterScope(scope) = call.op => {
                Footprint::SlotsOutside(scope)
            }
            _ if may_write(inst, self.provenance.module) => Footprint::Shared,
            _ => Footprint::Nothing,
        }
    }

    #[inline]
    pub fn read_by(&self, inst: &Inst) -> Footprint {
        match *inst {
            Inst::Load {
                address, access, ..
            } => Footprint::At(self.of_access(address, access)),
            Inst::CopyMemory { from, size, .. } => Footprint::At(self.of_bytes(from, size)),
            Inst::Call(_) | Inst::Intrinsic(_) | Inst::Asm(_)
                if effects_of(inst, self.provenance.module, FloatMode::DEFAULT)
                    .contains(Effects::READS) =>
            {
                Footprint::Shared
            }
            _ => Footprint::Nothing,
        }
    }
}
