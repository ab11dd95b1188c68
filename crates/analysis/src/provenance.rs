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
    Attributes, BinaryOp, Block, Definition, Function, GlobalId, Inst, Intrinsic, Module, Operand,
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
    #[inline]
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
    /// Whether a slot or private memory has been met. Most functions have neither, and so nothing that could escape.
    has_own_objects: bool,
}

impl<'a> PointsTo<'a> {
    pub fn new(func: &Function, module: &'a Module, cfg: &Cfg) -> PointsTo<'a> {
        let mut points_to = PointsTo {
            module,
            origins: index_vec![PointerOrigin::Pending; func.vars.len()],
            escaped_slots: FixedBitSet::with_capacity(func.slots.len()),
            escaped_privates: FixedBitSet::with_capacity(func.vars.len()),
            has_own_objects: !func.slots.is_empty(),
        };
        for param in &func.params {
            let is_private = param.restrict || matches!(param.pass, PassMode::ByValue { .. });
            points_to.has_own_objects |= is_private;
            points_to.origins[param.var] = if is_private {
                PointerOrigin::Private(param.var)
            } else {
                PointerOrigin::Incoming
            };
        }
        let mut unsettled = cfg.reverse_postorder();
        for _ in 0..MAX_SWEEPS {
            points_to.sweep(func, unsettled);
            unsettled = points_to.check_phis(func, cfg);
            if unsettled.is_empty() {
                break;
            }
        }
        let is_settled = unsettled.is_empty();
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
    fn sweep(&mut self, func: &Function, blocks: &[Block]) {
        for &block in blocks {
            for id in func.insts(block) {
                let inst = &func[id];
                self.derive(func, inst);
                if self.has_own_objects {
                    self.note_escapes(inst);
                }
            }
        }
    }

    /// A sweep comes to a phi before the inputs on its back edges. Notes what escapes through those, and gives the
    /// blocks that need another sweep: all from the first phi that disagrees with its inputs.
    fn check_phis<'cfg>(&mut self, func: &Function, cfg: &'cfg Cfg) -> &'cfg [Block] {
        let order = cfg.reverse_postorder();
        if !cfg.has_cycle() {
            return &[];
        }
        let mut settled_count = order.len();
        for (rank, &block) in order.iter().enumerate() {
            if !cfg.closes_cycle(block) {
                continue;
            }
            for id in func.phis(block) {
                let Inst::Phi { dst, ref inputs } = func[id] else {
                    unreachable!("`phis` gives only phis");
                };
                let assumed = self.origins[dst];
                if assumed.merge(self.of_phi(func, dst, inputs)) != assumed {
                    settled_count = settled_count.min(rank);
                }
                if self.has_own_objects {
                    self.escape_unless_inherited(&func[id], dst);
                }
            }
        }
        &order[settled_count..]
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

    /// Gives an instruction's results their origins.
    #[inline]
    fn derive(&mut self, func: &Function, inst: &Inst) {
        match *inst {
            Inst::Store { .. } | Inst::Branch { .. } | Inst::Jump(_) => {}
            Inst::Load { dst, .. } | Inst::Convert { dst, .. } => {
                self.origins[dst] = PointerOrigin::Unknown;
            }
            Inst::Select(ref select) => {
                let origin = self.merge_all(func, [select.then, select.otherwise].into_iter());
                self.include(select.dst, origin);
            }
            Inst::Phi { dst, ref inputs } => self.include(dst, self.of_phi(func, dst, inputs)),
            Inst::Call(ref call)
                if let [result] = call.results[..]
                    && callee_attributes(call, self.module).contains(Attributes::MALLOC) =>
            {
                inst.for_each_result(|&var| self.origins[var] = PointerOrigin::Unknown);
                self.origins[result] = PointerOrigin::Private(result);
                self.has_own_objects = true;
            }
            _ => match base_of(inst) {
                Some(base) => inst.for_each_result(|&var| self.include(var, self.origin(base))),
                None => inst.for_each_result(|&var| self.origins[var] = PointerOrigin::Unknown),
            },
        }
    }

    /// An origin only ever becomes less precise, so that the sweeps end.
    #[inline]
    fn include(&mut self, var: Var, origin: PointerOrigin) {
        self.origins[var] = self.origins[var].merge(origin);
    }

    #[inline]
    fn of_phi(&self, func: &Function, dst: Var, inputs: &[(Block, Operand)]) -> PointerOrigin {
        if func.type_of(dst) != self.module.target.pointer() {
            return PointerOrigin::Unknown;
        }
        self.merge_all(func, inputs.iter().map(|&(_, value)| value))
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
            Inst::Compare { .. } | Inst::Branch { .. } | Inst::Jump(_) => {}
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
        let inherited = self.origins[result];
        inst.for_each_operand(|&operand| {
            if self.origin(operand) != inherited {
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
