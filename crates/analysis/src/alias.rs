//! Which memory accesses can overlap, in a function in SSA form.
//!
//! Four arguments are tried in turn: constant offsets from one base; the *origin* of each address, that is the object
//! it was derived from; whether that object's address ever *escapes* to where other pointers could pick it up; and
//! the source types. Origins take a few sweeps over the code, and each question constant time.
//!
//! A sum has the origin of its pointer term. In a function that makes pointers from integers, the other term may be
//! the distance to another object. To know that distance is to know both addresses, so the origin is distrusted only
//! if its address has escaped.

use crate::{Cfg, callee_attributes, effect_of};
use fixedbitset::FixedBitSet;
use index_vec::{IndexVec, index_vec};
use limpide_ir::{
    Access, Address, AliasTag, Attributes, BinaryOp, Conversion, Definition, Effect, Function, GlobalId, Inst, Module,
    Operand, Pass, Slot, Type, Var,
};

/// Origins settle in a sweep or two more than loops nest. Past this many, nothing is claimed about them.
const MAX_SWEEPS: usize = 8;
/// Rounding an address down to more than this may be a way to find the page or arena around its object.
const MAX_ALIGNMENT: i64 = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Origin {
    /// Not reached yet by the first sweep.
    Pending,
    /// Computed from constants and narrow integers: an index rather than an address.
    Number,
    /// A multiple of something unknown. Taken away from an address it is an index, and elsewhere like `Unknown`.
    Scaled,
    Slot(Slot),
    Global(GlobalId),
    /// The memory of a `restrict` or by-value parameter, or of an allocation, with the variable that first held it.
    Private(Var),
    /// Derived from an ordinary parameter, so older than the frame.
    Incoming,
    /// Anything whose address has escaped.
    Unknown,
    /// Anything at all: the variable is newer than the analysis.
    Unanalysed,
}

impl Origin {
    fn is_object(self) -> bool {
        matches!(self, Origin::Slot(_) | Origin::Global(_) | Origin::Private(_))
    }

    fn merge(self, other: Origin) -> Origin {
        match (self, other) {
            (Origin::Pending, only) | (only, Origin::Pending) => only,
            (Origin::Unanalysed, _) | (_, Origin::Unanalysed) => Origin::Unanalysed,
            _ if self == other => self,
            _ => Origin::Unknown,
        }
    }

    fn plus(self, other: Origin) -> Origin {
        match (self, other) {
            (Origin::Number, only) | (only, Origin::Number) => only,
            (object, Origin::Scaled | Origin::Incoming | Origin::Unknown)
            | (Origin::Scaled | Origin::Incoming | Origin::Unknown, object)
                if object.is_object() =>
            {
                object
            }
            _ => self.merge(other).merge(Origin::Unknown),
        }
    }
}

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
            return self.offset < other.offset + other.size && other.offset < self.offset + self.size;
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
        Location { offset: i64::MIN / 4, size: i64::MAX / 2, ..self }
    }

    /// The slot that holds it, if that is known.
    pub fn slot(&self) -> Option<Slot> {
        if let Origin::Slot(slot) = self.origin { Some(slot) } else { None }
    }
}

/// The memory that an instruction may read, or may write.
#[derive(Clone, Copy, Debug)]
pub enum Footprint {
    Nothing,
    At(Location),
    /// Whatever is shared.
    Shared,
}

impl Footprint {
    #[inline]
    pub fn may_touch(&self, location: &Location) -> bool {
        match self {
            Footprint::Nothing => false,
            Footprint::At(own) => own.may_overlap(location),
            Footprint::Shared => location.is_shared,
        }
    }

    /// Like [`Footprint::may_touch`], for what is written.
    #[inline]
    pub fn may_change(&self, location: &Location) -> bool {
        !location.is_read_only && self.may_touch(location)
    }
}

pub struct Aliases<'a> {
    module: &'a Module,
    origins: IndexVec<Var, Origin>,
    escaped_slots: FixedBitSet,
    /// By the variable of an [`Origin::Private`].
    escaped_privates: FixedBitSet,
    /// The function's parameters, if it forges pointers.
    forger_params: Option<FixedBitSet>,
}

impl<'a> Aliases<'a> {
    pub fn new(func: &Function, module: &'a Module, cfg: &Cfg) -> Aliases<'a> {
        let mut aliases = Aliases {
            module,
            origins: index_vec![Origin::Pending; func.vars.len()],
            escaped_slots: FixedBitSet::with_capacity(func.slots.len()),
            escaped_privates: FixedBitSet::with_capacity(func.vars.len()),
            forger_params: None,
        };
        aliases.note_forging(func);
        for param in &func.params {
            aliases.origins[param.var] = match param.pass {
                _ if func.type_of(param.var) != module.target.pointer() => Origin::Number,
                Pass::ByValue { .. } => Origin::Private(param.var),
                _ if param.restrict => Origin::Private(param.var),
                _ => Origin::Incoming,
            };
        }
        let is_settled = (0..MAX_SWEEPS).any(|_| aliases.sweep(func, cfg));
        if !is_settled {
            aliases.origins.clear();
        }
        // After a `longjmp`, code that ran later has had its way with the frame.
        if !is_settled || func.calls_setjmp {
            aliases.escaped_slots.insert_range(..);
            aliases.escaped_privates.insert_range(..);
        }
        aliases
    }

    /// Follows a change of the function's `forges_pointers`.
    pub fn note_forging(&mut self, func: &Function) {
        if func.forges_pointers && self.forger_params.is_none() {
            self.forger_params = Some(func.params.iter().map(|param| param.var.index()).collect());
        }
    }

    /// Tells whether every phi agrees with its inputs, so that another sweep would change nothing.
    fn sweep(&mut self, func: &Function, cfg: &Cfg) -> bool {
        for &block in cfg.reverse_postorder() {
            for inst in func.insts(block).map(|id| &func[id]) {
                inst.for_each_result(|&var| self.origins[var] = self.origins[var].merge(self.derive(func, inst, var)));
                self.note_escapes(inst);
            }
        }
        let mut is_settled = true;
        for inst in cfg.reverse_postorder().iter().flat_map(|&block| func.phis(block)).map(|id| &func[id]) {
            inst.for_each_result(|&var| {
                is_settled &= self.origins[var].merge(self.derive(func, inst, var)) == self.origins[var];
            });
            self.note_escapes(inst);
        }
        is_settled
    }

    /// Analyses a new instruction, which must not let any address escape that did not before.
    #[inline]
    pub fn record(&mut self, func: &Function, inst: &Inst) {
        inst.for_each_result(|&var| {
            if var.index() >= self.origins.len() {
                self.origins.resize(func.vars.len(), Origin::Unanalysed);
            }
            if self.origins[var] == Origin::Unanalysed && matches!(inst, Inst::Binary { op: BinaryOp::Add, .. }) {
                self.origins[var] = self.derive(func, inst, var);
            } else if self.origins[var] == Origin::Unanalysed && self.derive(func, inst, var) == Origin::Number {
                self.origins[var] = Origin::Number;
            }
        });
    }

    #[inline]
    fn origin(&self, value: Operand) -> Origin {
        match value {
            Operand::Var(var) => self.origins.get(var).copied().unwrap_or(Origin::Unanalysed),
            Operand::Slot(slot, _) => Origin::Slot(slot),
            Operand::Global(global, _) => match self.module.globals[global].definition {
                Definition::Alias(_) => Origin::Unknown,
                _ => Origin::Global(global),
            },
            _ => Origin::Number,
        }
    }

    fn derive(&self, func: &Function, inst: &Inst, result: Var) -> Origin {
        let pointer = self.module.target.pointer();
        match *inst {
            _ if func.type_of(result) != pointer => Origin::Number,
            Inst::Copy { value, .. } => self.origin(value),
            Inst::Binary { op, left, right, .. } => match (op, self.origin(left), self.origin(right)) {
                (BinaryOp::Add, left, right) => left.plus(right),
                // Taking away anything else may leave the distance between two pointers, which can index any object.
                (BinaryOp::Sub, left, right @ (Origin::Number | Origin::Scaled)) => left.plus(right),
                (BinaryOp::And, aligned, _)
                    if right.as_int().is_some_and(|mask| (-MAX_ALIGNMENT..0).contains(&mask)) =>
                {
                    aligned
                }
                (_, Origin::Number, Origin::Number) => Origin::Number,
                (BinaryOp::Mul | BinaryOp::Shl, ..) => Origin::Scaled,
                _ => Origin::Unknown,
            },
            Inst::Convert { op: Conversion::SignExtend | Conversion::ZeroExtend, .. } => Origin::Number,
            Inst::Load { access, .. } if access.ty < pointer => Origin::Number,
            Inst::Select(ref select) => self.merge_all([select.then, select.otherwise].into_iter()),
            Inst::Phi { ref inputs, .. } => self.merge_all(inputs.iter().map(|input| input.1)),
            Inst::Call(ref call) if callee_attributes(call, self.module).contains(Attributes::MALLOC) => {
                Origin::Private(result)
            }
            _ => Origin::Unknown,
        }
    }

    /// A null pointer goes with any origin. An integer zero does not, since any address may be added to it.
    fn merge_all(&self, values: impl Iterator<Item = Operand>) -> Origin {
        let is_null = |value: Operand| value == Operand::Int(0) && self.forger_params.is_none();
        let values = values.filter(|&value| value != Operand::Undefined && !is_null(value));
        match values.fold(Origin::Pending, |merged, value| merged.merge(self.origin(value))) {
            Origin::Pending => Origin::Number,
            merged => merged,
        }
    }

    /// An address escapes unless it is only accessed through, compared, or turned into one of the same origin.
    #[inline]
    fn note_escapes(&mut self, inst: &Inst) {
        match *inst {
            Inst::Load { .. } | Inst::CopyMemory { .. } | Inst::FillMemory { .. } => {}
            Inst::Compare { .. } | Inst::Branch { .. } => {}
            Inst::Store { value, .. } => self.escape(self.origin(value)),
            Inst::Binary { op: BinaryOp::Sub, left, right, .. } if self.origin(left) == self.origin(right) => {}
            Inst::Copy { dst, .. } | Inst::Binary { dst, .. } | Inst::Phi { dst, .. } => self.escape_unless(inst, dst),
            Inst::Select(ref select) => self.escape_unless(inst, select.dst),
            _ => inst.for_each_operand(|&operand| self.escape(self.origin(operand))),
        }
    }

    fn escape_unless(&mut self, inst: &Inst, heir: Var) {
        inst.for_each_operand(|&operand| {
            if self.origin(operand) != self.origins[heir] {
                self.escape(self.origin(operand));
            }
        });
    }

    #[inline]
    fn escape(&mut self, origin: Origin) {
        match origin {
            Origin::Slot(slot) => self.escaped_slots.insert(slot.index()),
            Origin::Private(var) => self.escaped_privates.insert(var.index()),
            _ => {}
        }
    }

    /// Whether integer arithmetic may have led a base out of its origin, given that the origin has escaped.
    #[inline]
    fn may_have_strayed(&self, base: Operand, origin: Origin) -> bool {
        let (Some(params), Operand::Var(var)) = (&self.forger_params, base) else { return false };
        origin != Origin::Unanalysed && origin != Origin::Private(var) && !params.contains(var.index())
    }

    #[inline]
    fn location(&self, address: Address, size: u64, tag: AliasTag) -> Location {
        let Address { base, offset } = address.normalized();
        let origin = self.origin(base);
        let is_shared = match origin {
            Origin::Slot(slot) => self.escaped_slots.contains(slot.index()) || slot.index() >= self.escaped_slots.len(),
            Origin::Private(var) => self.escaped_privates.contains(var.index()),
            _ => true,
        };
        let origin = if is_shared && self.may_have_strayed(base, origin) { Origin::Unknown } else { origin };
        let attributes =
            if let Origin::Global(id) = origin { self.module.globals[id].attributes } else { Attributes::empty() };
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

    pub fn has_escaped_slot(&self) -> bool {
        !self.escaped_slots.is_clear()
    }

    pub fn of_bytes(&self, start: Operand, size: u64) -> Location {
        self.location(start.into(), size, AliasTag::ANY)
    }

    #[inline]
    pub fn written_by(&self, inst: &Inst) -> Footprint {
        match *inst {
            Inst::Store { address, access, .. } => Footprint::At(self.of_access(address, access)),
            Inst::CopyMemory { to, size, .. } | Inst::FillMemory { to, size, .. } => {
                Footprint::At(self.of_bytes(to, size))
            }
            _ if may_write(inst, self.module) => Footprint::Shared,
            _ => Footprint::Nothing,
        }
    }

    #[inline]
    pub fn read_by(&self, inst: &Inst) -> Footprint {
        match *inst {
            Inst::Load { address, access, .. } => Footprint::At(self.of_access(address, access)),
            Inst::CopyMemory { from, size, .. } => Footprint::At(self.of_bytes(from, size)),
            Inst::Store { .. } | Inst::FillMemory { .. } => Footprint::Nothing,
            _ if matches!(effect_of(inst, self.module), Effect::Reads | Effect::Writes) => Footprint::Shared,
            _ => Footprint::Nothing,
        }
    }
}

/// Whether giving a load the value of `source`, an earlier access of the same bytes, may make a pointer of a number.
#[inline]
pub fn may_forge(source: &Inst, load: Access, pointer: Type) -> bool {
    let source = match *source {
        Inst::Load { access, .. } | Inst::Store { access, value: Operand::Var(_), .. } => access,
        _ => return false,
    };
    load.may_be_pointer(pointer) && source.may_be_number()
}

/// Whether an instruction may change memory.
#[inline]
pub fn may_write(inst: &Inst, module: &Module) -> bool {
    match inst {
        Inst::Load { .. } => false,
        Inst::Call(call) if callee_attributes(call, module).contains(Attributes::WRITES_NOTHING) => false,
        _ => effect_of(inst, module) == Effect::Writes,
    }
}
