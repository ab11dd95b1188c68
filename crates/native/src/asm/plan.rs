//! Chooses a place for each operand of an `asm` statement.
//!
//! Every register is picked here, so the code around the statement treats it like a call: it moves
//! the inputs in, expects some registers to change, and moves the outputs out.
//!
//! ```text
//! asm("..." : "=r"(q) : "0"(a), "c"(n), "i"(4))      q and a in rax, n in rcx, 4 written out
//! ```

use super::AsmDialect;
use super::constraints::{ConstraintReader, Need};
use crate::reg::{Reg, RegSet};
use limpide_ir::{Asm, AsmOperand, AsmPlace, Features, Module};
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    /// The value travels in this register. Two operands get the same one only if one is an input
    /// and one an output.
    Reg(Reg),
    /// The input is a number or a global's address, and is written out.
    Constant,
    /// The memory is in a slot or a near global, and is addressed directly.
    Memory,
    /// The address of the memory must be put in this register.
    AddressIn(Reg),
}

#[derive(Clone, Debug, Default)]
pub struct AsmPlan {
    pub operands: SmallVec<[Placement; 8]>,
    /// The clobbers, and every register above.
    pub touched: RegSet,
    /// Bit `n` is set if any other register of its class would do for operand `n`, and no operand
    /// is tied to it.
    pub movable: u32,
}

const MAX_OPERANDS: usize = 30;

/// `reserved` holds the registers that the frame cannot spare. An error is the message for the
/// user.
pub fn plan(
    asm: &Asm,
    module: &Module,
    features: Features,
    dialect: &AsmDialect,
    reserved: RegSet,
) -> Result<AsmPlan, String> {
    if asm.operands.len() > MAX_OPERANDS {
        return Err(format!(
            "an asm statement has at most {MAX_OPERANDS} operands"
        ));
    }
    let clobbered = read_clobbers(asm, dialect, reserved)?;
    let widest = module.target.widest_vector(features);
    let is_too_wide = |operand: &&AsmOperand| operand.ty.vector_width() > widest;
    if let Some(operand) = asm.operands.iter().find(is_too_wide) {
        let bytes = operand.ty.bytes();
        return Err(format!(
            "the function's processor has no register for an asm operand of {bytes} bytes"
        ));
    }
    let existing = dialect.usable.union((dialect.on_request)(features));
    let free = existing.without(reserved).without(clobbered);
    let reader = ConstraintReader {
        module,
        dialect,
        free,
    };
    let alternatives = match asm.operands.first() {
        Some(operand) => operand.constraint.split(',').count(),
        None => 1,
    };
    // The first alternative that works is taken. If none does, the last one's error is reported.
    let mut outcome = plan_alternative(asm, &reader, 0);
    for alternative in 1..alternatives {
        if outcome.is_err() {
            outcome = plan_alternative(asm, &reader, alternative);
        }
    }
    let mut plan = outcome?;
    plan.touched = plan.touched.union(clobbered);
    Ok(plan)
}

fn read_clobbers(asm: &Asm, dialect: &AsmDialect, reserved: RegSet) -> Result<RegSet, String> {
    let mut clobbered = RegSet::EMPTY;
    for name in &asm.clobbers {
        match (dialect.register)(name) {
            Some(reg) if reg == dialect.stack_pointer => {}
            Some(reg) if reserved.contains(reg) => {
                return Err(format!("`{name}` holds the frame, so asm cannot change it"));
            }
            Some(reg) => clobbered.insert(reg),
            None if &**name == "memory" || (dialect.is_harmless)(name) => {}
            None => {
                return Err(format!(
                    "unknown register `{name}` in the clobbers of an asm statement"
                ));
            }
        }
    }
    Ok(clobbered)
}

fn plan_alternative(
    asm: &Asm,
    reader: &ConstraintReader,
    alternative: usize,
) -> Result<AsmPlan, String> {
    let mut needs = SmallVec::<[Need; 8]>::new();
    for operand in &asm.operands {
        needs.push(reader.need(operand, alternative)?);
    }
    // The most demanding operands choose first.
    let mut order: SmallVec<[usize; 8]> = (0..needs.len()).collect();
    order.sort_by_key(|&index| match needs[index] {
        Need::Registers(set) => set.len(),
        Need::SameAs(_) | Need::Placed(_) => usize::MAX,
    });
    let mut planner = AsmPlanner {
        asm,
        reader,
        needs: &needs,
        read: RegSet::EMPTY,
        written: RegSet::EMPTY,
        plan: AsmPlan {
            operands: SmallVec::from_elem(Placement::Constant, needs.len()),
            ..AsmPlan::default()
        },
    };
    for index in order {
        planner.plan.operands[index] = match needs[index] {
            Need::Placed(placement) => placement,
            Need::SameAs(output) => planner.tie(index, output)?,
            Need::Registers(allowed) => planner.choose_register(index, allowed)?,
        };
    }
    planner.plan.touched = planner.read.union(planner.written);
    Ok(planner.plan)
}

struct AsmPlanner<'a> {
    asm: &'a Asm,
    reader: &'a ConstraintReader<'a>,
    needs: &'a [Need],
    /// The registers that are taken when the statement starts, and those when it ends.
    read: RegSet,
    written: RegSet,
    plan: AsmPlan,
}

impl AsmPlanner<'_> {
    fn tie(&self, input: usize, output: usize) -> Result<Placement, String> {
        let is_output_register = matches!(self.needs.get(output), Some(Need::Registers(_)))
            && self.asm.operands[output].place.input().is_none();
        if !is_output_register {
            let constraint = &self.asm.operands[input].constraint;
            return Err(format!(
                "the asm constraint \"{constraint}\" does not match an output register"
            ));
        }
        Ok(self.plan.operands[output])
    }

    fn choose_register(&mut self, index: usize, allowed: RegSet) -> Result<Placement, String> {
        let operand = &self.asm.operands[index];
        let constraint = &operand.constraint;
        let is_tied = self
            .needs
            .iter()
            .any(|need| matches!(*need, Need::SameAs(output) if output == index));
        // An *early clobber* is an output that may be written before all inputs have been read.
        let is_early_clobber = constraint.contains('&');
        let is_needed_at_start = operand.place.input().is_some() || is_early_clobber || is_tied;
        // An address must outlast the outputs, since the memory may be written after them.
        let is_needed_at_end = !matches!(operand.place, AsmPlace::Input(_));

        let mut possible = allowed.intersection(self.reader.free);
        if is_needed_at_start {
            possible = possible.without(self.read);
        }
        if is_needed_at_end {
            possible = possible.without(self.written);
        }
        let unshared = possible.without(self.read).without(self.written);
        let Some(reg) = self.cheapest(unshared).or(self.cheapest(possible)) else {
            return Err(format!(
                "no register is left for the asm constraint \"{constraint}\""
            ));
        };
        if is_needed_at_start {
            self.read.insert(reg);
        }
        if is_needed_at_end {
            self.written.insert(reg);
        }

        let class = self
            .reader
            .dialect
            .usable
            .intersection(RegSet::of_class(reg.class()));
        if class.contains(reg) && class.without(allowed).is_empty() && !is_tied {
            self.plan.movable |= 1 << index;
        }
        Ok(match operand.place {
            AsmPlace::Memory(_) => Placement::AddressIn(reg),
            _ => Placement::Reg(reg),
        })
    }

    fn cheapest(&self, possible: RegSet) -> Option<Reg> {
        let caller_saved = possible.intersection(self.reader.dialect.caller_saved);
        caller_saved.first().or(possible.first())
    }
}
