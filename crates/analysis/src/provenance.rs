//! Points-to and escape analysis: the object that each address belongs to, and which objects *escape* to where other
//! addresses may reach them.
//!
//! ```text
//! t1 = &a + i !address      t1 lies in a
//! t2 = ptrtoint &b          b escapes
//! t3 = inttoptr t2          t3 lies in anything that has escaped
//! ```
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
pub enum PointerOrigin {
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

impl PointerOrigin {
    pub fn is_object(self) -> bool {
        matches!(
            self,
            PointerOrigin::Slot(_) | PointerOrigin::Global(_) | PointerOrigin::Private(_)
        )
    }

    /// The origin of a value that may be either of two.
    fn merge(self, other: PointerOrigin) -> PointerOrigin {
        match (self, other) {
            (PointerOrigin::Pending, only) | (only, PointerOrigin::Pending) => only,
            (PointerOrigin::Unanalysed, _) | (_, PointerOrigin::Unanalysed) => {
                PointerOrigin::Unanalysed
            }
            _ if self == other => self,
            _ => PointerOrigin::Unknown,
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

pub struct PointsTo<'a> {
    pub module: &'a Module,
    origins: IndexVec<Var, PointerOrigin>,
    escaped_slots: FixedBitSet,
    /// By the variable of an [`PointerOrigin::Private`].
    escaped_privates: FixedBitSet,
}

impl<'a> PointsTo<'a> {
    pub fn new(func: &Function, module: &'a Module, cfg: &Cfg) -> PointsTo<'a> {
        let mut points_to = PointsTo {
            module,
            origins: index_vec![PointerOrigin::Pending; func.vars.len()],
            escaped_slots: FixedBitSet::with_capacity(func.slots.len()),
            escaped_privates: FixedBitSet::with_capacity(func.vars.len()),
        };
        for param in &func.params {
            let is_private = param.restrict || matches!(param.pass, PassMode::ByValue { .. });
            points_to.origins[param.var] = if is_private {
                PointerOrigin::Private(param.var)
            } else {
                PointerOrigin::Incoming
            };
        }
        let mut is_settled = false;
        for _ in 0..MAX_SWEEPS {
            points_to.sweep(func, cfg);
            is_settled = points_to.check_phis(func, cfg);
            if is_settled {
                break;
            }
        }
        if !is_settled {
            points_to.origins.clear();
        }
        // After a `longjmp`, code that ran later has had its way with the frame.
        if !is_settled || func.calls_setjmp {
            points_to.escaped_slots.insert_range(..);
            points_to.escaped_privates.insert_range(..);
        }
        points_to
    }

    /// Derives the origin of every result from those of its operands.
    fn sweep(&mut self, func: &Function, cfg: &Cfg) {
        for &block in cfg.reverse_postorder() {
            for id in func.insts(block) {
                let inst = &func[id];
                inst.for_each_result(|&var| {
                    self.origins[var] = self.origins[var].merge(self.derive(func, inst, var))
                });
                self.note_escapes(inst);
            }
        }
    }

    /// A sweep comes to a phi before the inputs on its back edges. Notes what escapes through those, and tells whether
    /// every phi agrees with them, so that another sweep would change nothing.
    fn check_phis(&mut self, func: &Function, cfg: &Cfg) -> bool {
        let mut is_settled = true;
        for &block in cfg.reverse_postorder() {
            for id in func.phis(block) {
                let phi = &func[id];
                phi.for_each_result(|&var| {
                    let merged = self.origins[var].merge(self.derive(func, phi, var));
                    is_settled &= merged == self.origins[var];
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
            && self.origin(dst.into()) == PointerOrigin::Unanalysed
            && let Some(base) = base_of(inst)
        {
            self.origins
                .resize(func.vars.len(), PointerOrigin::Unanalysed);
            self.origins[dst] = self.origin(base);
        }
    }

    #[inline]
    pub fn origin(&self, value: Operand) -> PointerOrigin {
        match value {
            Operand::Var(var) => self
                .origins
                .get(var)
                .copied()
                .unwrap_or(PointerOrigin::Unanalysed),
            Operand::Slot(slot, _) => PointerOrigin::Slot(slot),
            Operand::Global(global, _) => match self.module.globals[global].definition {
                Definition::Alias(_) | Definition::Indirect(_) => PointerOrigin::Unknown,
                _ => PointerOrigin::Global(global),
            },
            _ => PointerOrigin::Unknown,
        }
    }

    /// Whether code outside the function may reach what has this origin.
    #[inline]
    pub fn has_escaped(&self, origin: PointerOrigin) -> bool {
        match origin {
            PointerOrigin::Slot(slot) => {
                slot.index() >= self.escaped_slots.len() || self.escaped_slots[slot.index()]
            }
            PointerOrigin::Private(var) => self.escaped_privates[var.index()],
            _ => true,
        }
    }

    pub fn has_escaped_slot(&self) -> bool {
        !self.escaped_slots.is_clear()
    }

    /// The origin of one of an instruction's results.
    #[inline]
    fn derive(&self, func: &Function, inst: &Inst, result: Var) -> PointerOrigin {
        match *inst {
            Inst::Select(ref select) => {
                self.merge_all(func, [select.then, select.otherwise].into_iter())
            }
            Inst::Phi { ref inputs, .. } => {
                self.merge_all(func, inputs.iter().map(|&(_, value)| value))
            }
            Inst::Call(ref call)
                if call.results[..] == [result]
                    && callee_attributes(call, self.module).contains(Attributes::MALLOC) =>
            {
                PointerOrigin::Private(result)
            }
            _ => base_of(inst).map_or(PointerOrigin::Unknown, |base| self.origin(base)),
        }
    }

    /// A null pointer reaches nothing, so it goes with any origin.
    fn merge_all(&self, func: &Function, values: impl Iterator<Item = Operand>) -> PointerOrigin {
        let mut merged = PointerOrigin::Pending;
        for value in values {
            let is_null = value == Operand::Int(0) && func.settings.null_is_no_object;
            if !is_null && value != Operand::Undefined {
                merged = merged.merge(self.origin(value));
            }
        }
        if merged == PointerOrigin::Pending {
            PointerOrigin::Unknown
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

    /// An object escapes if its address goes into a result that is not known to lie in it.
    fn escape_unless_inherited(&mut self, inst: &Inst, result: Var) {
        inst.for_each_operand(|&operand| {
            if self.origin(operand) != self.origins[result] {
                self.escape(operand);
            }
        });
    }

    #[inline]
    fn escape(&mut self, address: Operand) {
        match self.origin(address) {
            PointerOrigin::Slot(slot) => self.escaped_slots.insert(slot.index()),
            PointerOrigin::Private(var) => self.escaped_privates.insert(var.index()),
            _ => {}
        }
    }
}
