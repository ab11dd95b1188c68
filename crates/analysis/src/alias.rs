//! Alias analysis: which memory accesses can overlap, in a function in SSA form.
//!
//! ```text
//! load p          store p + 4        apart: one base, and the offsets differ by the size
//! load &a + i     store &b + j       apart: they lie in different objects
//! load &a + i     store q            apart, unless the address of a has escaped
//! load p !int     store q !double    apart: the source types differ
//! ```
//!
//! These four arguments are tried in turn. The second and third rest on [`PointsTo`], and the last is type-based
//! alias analysis (TBAA). Each question takes constant time.

use crate::Cfg;
use crate::effects::{may_read, may_write};
use crate::provenance::{PointerOrigin, PointsTo};
use limpide_ir::{
    Access, Address, AliasTag, Attributes, Function, Inst, Intrinsic, Module, Operand, Scope, Slot,
};

/// No object is larger. Sizes are cut to this, so that adding an offset to one cannot overflow.
const MAX_SIZE: u64 = 1 << 60;

/// The bytes that an access touches.
#[derive(Clone, Copy, Debug)]
pub struct MemoryLocation {
    pub base: Operand,
    pub offset: i64,
    pub size: i64,
    tag: AliasTag,
    origin: PointerOrigin,
    /// Whether a callee can reach it.
    pub is_shared: bool,
    /// Whether a pointer of unknown origin can.
    is_pointed_to: bool,
    pub is_read_only: bool,
}

impl MemoryLocation {
    #[inline]
    pub fn may_overlap(&self, other: &MemoryLocation) -> bool {
        use PointerOrigin::*;
        if self.base == other.base {
            return self.offset < other.offset + other.size
                && other.offset < self.offset + self.size;
        }
        let may_share_object = match (self.origin, other.origin) {
            (Unanalysed, _) | (_, Unanalysed) => true,
            (one, another) if one.is_object() && another.is_object() => one == another,
            // The caller cannot have pointed to what is newer than the call, or belongs to one parameter alone.
            (Slot(_) | Private(_), Incoming) | (Incoming, Slot(_) | Private(_)) => false,
            _ => self.is_pointed_to && other.is_pointed_to,
        };
        may_share_object && self.tag.may_alias(other.tag)
    }

    /// Where `inner` starts in this location, if it lies wholly inside.
    #[inline]
    pub fn position_of(&self, inner: &MemoryLocation) -> Option<i64> {
        let start = inner.offset - self.offset;
        (self.base == inner.base && start >= 0 && start + inner.size <= self.size).then_some(start)
    }

    /// Whether every byte of `inner` is sure to be one of this location's.
    #[inline]
    pub fn contains(&self, inner: &MemoryLocation) -> bool {
        self.position_of(inner).is_some()
    }

    /// Whether the address is sure to be that of its first byte.
    #[inline]
    pub fn starts_at(&self, address: Address) -> bool {
        let Address { base, offset } = address.normalized();
        self.base == base && self.offset == i64::from(offset)
    }

    /// The same place, but every byte that its base can be used to reach.
    pub fn anywhere_from_base(self) -> MemoryLocation {
        MemoryLocation {
            offset: i64::MIN / 4,
            size: i64::MAX / 2,
            ..self
        }
    }

    /// The slot that holds it, if that is known.
    pub fn slot(&self) -> Option<Slot> {
        if let PointerOrigin::Slot(slot) = self.origin {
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
    At(MemoryLocation),
    /// Whatever a callee can reach.
    Shared,
    /// It touches nothing, but the slots die that are not alive in this scope.
    SlotsOutside(Scope),
}

impl Footprint {
    /// Whether it may hold a byte of the location.
    #[inline]
    pub fn may_touch(&self, location: &MemoryLocation) -> bool {
        match self {
            Footprint::Nothing | Footprint::SlotsOutside(_) => false,
            Footprint::At(own) => own.may_overlap(location),
            Footprint::Shared => location.is_shared,
        }
    }

    /// Whether writing it may change the location's value. That is all that matters for reusing the value.
    #[inline]
    pub fn may_change(&self, location: &MemoryLocation) -> bool {
        !location.is_read_only && self.may_touch(location)
    }

    /// Whether the location's object may die, which matters for moving an access.
    pub fn may_free(&self, location: &MemoryLocation, func: &Function) -> bool {
        match (self, location.origin) {
            // An allocator knows its blocks, so one can be freed although its address has not escaped. Once the
            // function that frees is inlined, all that shows of it is a store to the allocator's own memory.
            (Footprint::At(written), PointerOrigin::Private(_)) => written.is_shared,
            (Footprint::Nothing | Footprint::At(_), _) | (_, PointerOrigin::Global(_)) => false,
            // A callee may free anything but the caller's slots.
            (Footprint::Shared, origin) => !matches!(origin, PointerOrigin::Slot(_)),
            (&Footprint::SlotsOutside(scope), PointerOrigin::Slot(slot)) => {
                !func.scopes.contains(func.slots[slot].scope, scope)
            }
            // An address of unknown origin may be that of a slot.
            (Footprint::SlotsOutside(_), origin) => {
                !matches!(origin, PointerOrigin::Private(_) | PointerOrigin::Incoming)
            }
        }
    }
}

/// Gives the locations and footprints of one function's instructions, which can then be compared.
pub struct Aliases<'a> {
    points_to: PointsTo<'a>,
}

impl<'a> Aliases<'a> {
    pub fn new(func: &Function, module: &'a Module, cfg: &Cfg) -> Aliases<'a> {
        Aliases {
            points_to: PointsTo::new(func, module, cfg),
        }
    }

    /// Analyses a new instruction, which must not let any object escape that did not before.
    #[inline]
    pub fn record(&mut self, func: &Function, inst: &Inst) {
        self.points_to.record(func, inst);
    }

    pub fn has_escaped_slot(&self) -> bool {
        self.points_to.has_escaped_slot()
    }

    #[inline]
    fn location(&self, address: Address, size: u64, tag: AliasTag) -> MemoryLocation {
        let Address { base, offset } = address.normalized();
        let origin = self.points_to.origin(base);
        let is_shared = self.points_to.has_escaped(origin);
        let attributes = match origin {
            PointerOrigin::Global(id) => self.points_to.module.globals[id].attributes,
            _ => Attributes::empty(),
        };
        MemoryLocation {
            base,
            offset: offset.into(),
            size: size.min(MAX_SIZE) as i64,
            tag,
            origin,
            is_shared,
            is_pointed_to: is_shared && !attributes.contains(Attributes::ADDRESS_NOT_TAKEN),
            is_read_only: attributes.contains(Attributes::READ_ONLY),
        }
    }

    /// The location of a load or a store.
    #[inline]
    pub fn of_access(&self, address: Address, access: Access) -> MemoryLocation {
        self.location(address, access.ty.bytes().into(), access.alias)
    }

    fn of_bytes(&self, start: Operand, size: u64) -> MemoryLocation {
        self.location(start.into(), size, AliasTag::ANY)
    }

    /// What an instruction may write or free.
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
            _ if may_write(inst, self.points_to.module) => Footprint::Shared,
            _ => Footprint::Nothing,
        }
    }

    /// What an instruction may read.
    #[inline]
    pub fn read_by(&self, inst: &Inst) -> Footprint {
        match *inst {
            Inst::Load {
                address, access, ..
            } => Footprint::At(self.of_access(address, access)),
            Inst::CopyMemory { from, size, .. } => Footprint::At(self.of_bytes(from, size)),
            _ if may_read(inst, self.points_to.module) => Footprint::Shared,
            _ => Footprint::Nothing,
        }
    }
}
