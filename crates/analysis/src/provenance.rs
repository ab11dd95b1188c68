//! The object that each address belongs to, and which objects *escape* to where other addresses may reach them.
//!
//!     t1 = &a + i !address      t1 lies in a
//!     t2 = ptrtoint &b          b escapes
//!     t3 = inttoptr t2          t3 lies in anything that has escaped
//!
//! The code says which operand of a sum is the address, so nothing is guessed: whatever else is done with an address
//! lets its object escape. Needs SSA; takes a few sweeps over the code.

use crate::{Cfg, callee_attributes};
use fixedbitset::FixedBitSet;
use index_vec::{IndexVec, index_vec};
use limpide_ir::{
    Attributes, BinaryOp, Definition, Function, GlobalId, Inst, Intrinsic, Module, Operand,
    PassMode, Slot, Var,
};

/// Origins settle in a sweep or two more than loops nest. Past this many, nothing is claimed about them.
const MAX_SWEEPS: usize = 8;

/// What is known of a value's provenance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// Not reached yet by the first sweep.
    Pending,
    Slot(Slot),
    Global(GlobalId),
    /// The memory of a `restrict` or by-value parameter, or of an allocation, with the variable that first held it.
    Private(Var),
    /// That of an ordinary parameter, so older than the frame.
    Incoming,
    /// Anything that has escaped.
    Unknown,
    /// Anything at all: the variable is newer than the analysis.
    Unanalysed,
}

impl Origin {
    pub fn is_object(self) -> bool {
        matches!(
            self,
            Origin::Slot(_) | Origin::Global(_) | Origin::Private(_)
        )
    }

    fn merge(self, other: Origin) -> Origin {
        match (self, other) {
            (Origin::Pending, only) | (only, Origin::Pending) => only,
            (Origin::Unanalysed, _) | (_, Origin::Unanalysed) => Origin::Unanalysed,
            _ if self == other => self,
            _ => Origin::Unknown,
        }
    }
}

/// The operand whose provenance an instruction's result has, if there is exactly one.
#[inline]
pub fn base_of(inst: &Inst) -> Option<Operand> {
    match *inst {
        Inst::Copy { value, .. } => Some(value),
        Inst::Binary {
            left,
            is_address: true,
            ..
        } => Some(left),
        Inst::Binary {
            op: BinaryOp::Add | BinaryOp::Sub,
            left,
            right: Operand::Int(_),
            ..
        } => Some(left),
        Inst::Intrinsic(ref call) if matches!(call.op, Intrinsic::Member | Intrinsic::Object) => {
            Some(call.args[0])
        }
        _ => None,
    }
}

pub struct Provenance<'a> {
    pub module: &'a Module,
    origins: IndexVec<Var, Origin>,
    escaped_slots: FixedBitSet,
    /// By the variable of an [`Origin::Private`].
    escaped_privates: FixedBitSet,
}

impl<'a> Provenance<'a> {
    pub fn new(func: &Function, module: &'a Module, cfg: &Cfg) -> Provenance<'a> {
        let mut provenance = Provenance {
            module,
            origins: index_vec![Origin::Pending; func.vars.len()],
            escaped_slots: FixedBitSet::with_capacity(func.slots.len()),
            escaped_privates: FixedBitSet::with_capacity(func.vars.len()),
        };
        for param in &func.params {
            let is_private = param.restrict || matches!(param.pass, PassMode::ByValue { .. });
            provenance.origins[param.var] = if is_private {
                Origin::Private(param.var)
            } else {
                Origin::Incoming
            };
        }
        let is_settled = (0..MAX_SWEEPS).any(|_| provenance.sweep(func, cfg));
        if !is_settled {
            provenance.origins.clear();
        }
        // After a `longjmp`, code that ran later has had its way with the frame.
        if !is_settled || func.calls_setjmp {
            provenance.escaped_slots.insert_range(..);
            provenance.escaped_privates.insert_range(..);
        }
        provenance
    }

    /// Tells whether every phi agrees with its inputs, so that another sweep would change nothing.
    fn sweep(&mut self, func: &Function, cfg: &Cfg) -> bool {
        for &block in cfg.reverse_postorder() {
            for id in func.insts(block) {
                let inst = &func[id];
                inst.for_each_result(|&var| {
                    self.origins[var] = self.origins[var].merge(self.derive(func, inst, var))
                });
                self.note_escapes(inst);
            }
        }
        let mut is_settled = true;
        for &block in cfg.reverse_postorder() {
            for id in func.phis(block) {
                let phi = &func[id];
                phi.for_each_result(|&var| {
                    is_settled &=
                        self.origins[var].merge(self.derive(func, phi, var)) == self.origins[var];
                });
                self.note_escapes(phi);
            }
        }
        is_settled
    }

    /// Analyses a new instruction, which must not let any object escape that did not before.
    #[inline]
    pub fn record(&mut self, func: &Function, inst: &Inst) {
        if let Inst::Binary { dst, .. } = *inst
            && self.origin(dst.into()) == Origin::Unanalysed
            && let Some(base) = base_of(inst)
        {
            self.origins.resize(func.vars.len(), Origin::Unanalysed);
            self.origins[dst] = self.origin(base);
        }
    }

    #[inline]
    pub fn origin(&self, value: Operand) -> Origin {
        match value {
            Operand::Var(var) => self.origins.get(var).copied().unwrap_or(Origin::Unanalysed),
            Operand::Slot(slot, _) => Origin::Slot(slot),
            Operand::Global(global, _) => match self.module.globals[global].definition {
                Definition::Alias(_) => Origin::Unknown,
                _ => Origin::Global(global),
            },
            _ => Origin::Unknown,
        }
    }

    /// Whether code outside the function may reach what has this origin.
    #[inline]
    pub fn has_escaped(&self, origin: Origin) -> bool {
        match origin {
            Origin::Slot(slot) => {
                slot.index() >= self.escaped_slots.len() || self.escaped_slots[slot.index()]
            }
            Origin::Private(var) => self.escaped_privates[var.index()],
            _ => true,
        }
    }

    pub fn has_escaped_slot(&self) -> bool {
        !self.escaped_slots.is_clear()
    }

    #[inline]
    fn derive(&self, func: &Function, inst: &Inst, result: Var) -> Origin {
        match *inst {
            Inst::Select(ref select) => {
                self.merge_all(func, [select.then, select.otherwise].into_iter())
            }
            Inst::Phi { ref inputs, .. } => {
                self.merge_all(func, inputs.iter().map(|input| input.1))
            }
            Inst::Call(ref call)
                if call.results[..] == [result]
                    && callee_attributes(call, self.module).contains(Attributes::MALLOC) =>
            {
                Origin::Private(result)
            }
            _ => base_of(inst).map_or(Origin::Unknown, |base| self.origin(base)),
        }
    }

    /// A null pointer reaches nothing, so it goes with any origin.
    fn merge_all(&self, func: &Function, values: impl Iterator<Item = Operand>) -> Origin {
        let mut merged = Origin::Pending;
        for value in values {
            let is_null = value == Operand::Int(0) && func.settings.null_is_no_object;
            if !is_null && value != Operand::Undefined {
                merged = merged.merge(self.origin(value));
            }
        }
        if merged == Origin::Pending {
            Origin::Unknown
        } else {
            merged
        }
    }

    /// An object escapes unless its address is only accessed through, compared, or turned into another in it.
    #[inline]
    fn note_escapes(&mut self, inst: &Inst) {
        match *inst {
            Inst::Load { .. } | Inst::CopyMemory { .. } | Inst::FillMemory { .. } => {}
            Inst::Compare { .. } | Inst::Branch { .. } => {}
            Inst::Store { value, .. } => self.escape(value),
            Inst::Binary {
                right,
                is_address: true,
                ..
            } => self.escape(right),
            // A distance within an object tells nothing of where that lies.
            Inst::Binary {
                op: BinaryOp::Sub,
                left,
                right,
                ..
            } if self.origin(left) == self.origin(right) => {}
            Inst::Phi { dst, .. } => self.escape_unless_inherited(inst, dst),
            Inst::Select(ref select) => self.escape_unless_inherited(inst, select.dst),
            _ if base_of(inst).is_some() => {}
            _ => inst.for_each_operand(|&operand| self.escape(operand)),
        }
    }

    fn escape_unless_inherited(&mut self, inst: &Inst, heir: Var) {
        inst.for_each_operand(|&operand| {
            if self.origin(operand) != self.origins[heir] {
                self.escape(operand);
            }
        });
    }

    #[inline]
    fn escape(&mut self, address: Operand) {
        match self.origin(address) {
            Origin::Slot(slot) => self.escaped_slots.insert(slot.index()),
            Origin::Private(var) => self.escaped_privates.insert(var.index()),
            _ => {}
        }
    }
}
