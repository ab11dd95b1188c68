//! Chooses a place for each operand of an `asm` statement.
//!
//! Every register is picked here, so the code around the statement treats it like a call: it moves
//! the inputs in, expects some registers to change, and moves the outputs out.
//!
//! ```text
//! asm("..." : "=r"(q) : "0"(a), "c"(n), "i"(4))      q and a in rax, n in rcx, 4 written out
//! ```

use super::AsmDialect;
use super::constraints::{ConstraintReader, Need, Spilling, register_named};
use crate::reg::{Reg, RegSet};
use crate::settings::fixed_registers;
use limpide_ir::{Asm, AsmOperand, AsmPlace, Module, Settings};
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    /// The value travels in this register. Two operands get the same one only if one is an input
    /// and one an output.
    Reg(Reg),
    /// The input has the same value as another operand, which brings it to this register.
    Shared(Reg),
    /// No register is left, so the value must go through memory. [`super::prepare`] sees to that.
    Spilled,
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
    /// For each input that must have the register of an output, that output.
    pub output_tied_to: SmallVec<[Option<usize>; 8]>,
    /// The clobbers, and every register above.
    pub touched: RegSet,
    /// Bit `n` is set if any other register of its class would do for operand `n`.
    pub movable: u32,
}

const MAX_OPERANDS: usize = 30;

/// `reserved` holds the registers that the frame cannot spare. An error is the message for the
/// user.
pub fn plan(
    asm: &Asm,
    module: &Module,
    settings: &Settings,
    dialect: &AsmDialect,
    reserved: RegSet,
) -> Result<AsmPlan, String> {
    if asm.operands.len() > MAX_OPERANDS {
        return Err(format!(
            "an asm statement has at most {MAX_OPERANDS} operands"
        ));
    }
    let features = settings.features;
    let clobbered = read_clobbers(asm, module, dialect, reserved)?;
    let widest = module.target.widest_vector(features);
    let is_too_wide = |operand: &&AsmOperand| operand.ty.vector_width() > widest;
    if let Some(operand) = asm.operands.iter().find(is_too_wide) {
        let bytes = operand.ty.bytes();
        return Err(format!(
            "the function's processor has no register for an asm operand of {bytes} bytes"
        ));
    }
    let existing = dialect.usable.union((dialect.on_request)(features));
    let unavailable = reserved.union(clobbered);
    let alternatives = match asm.operands.first() {
        Some(operand) => operand.constraint.split(',').count(),
        None => 1,
    };
    // The first alternative that works is taken, if possible one that spills nothing. If none does, the last one's
    // error is reported.
    let mut error = String::new();
    for spilling in [Spilling::Avoided, Spilling::Allowed] {
        let reader = ConstraintReader {
            module,
            dialect,
            free: existing
                .without(unavailable)
                .without(fixed_registers(settings)),
            nameable: existing.union(dialect.by_name_only).without(unavailable),
            spilling,
        };
        for alternative in 0..alternatives {
            match plan_alternative(asm, &reader, alternative) {
                Ok(mut plan) => {
                    plan.touched = plan.touched.union(clobbered);
                    plan.touched.remove(dialect.stack_pointer);
                    return Ok(plan);
                }
                Err(message) => error = message,
            }
        }
    }
    Err(error)
}

fn read_clobbers(
    asm: &Asm,
    module: &Module,
    dialect: &AsmDialect,
    reserved: RegSet,
) -> Result<RegSet, String> {
    let mut clobbered = RegSet::EMPTY;
    for name in &asm.clobbers {
        match register_named(module, name) {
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
        Need::Named(_) => 0,
        Need::Registers(set) => set.len(),
        Need::RegistersOrMemory(set) => Reg::PHYSICAL + set.len(),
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
            output_tied_to: needs.iter().map(Need::tied_output).collect(),
            ..AsmPlan::default()
        },
    };
    for index in order {
        planner.plan.operands[index] = match needs[index] {
            Need::Placed(placement) => placement,
            Need::SameAs(output) => planner.tie(index, output)?,
            Need::Named(reg) => planner.choose_register(index, RegSet::of(&[reg]))?,
            Need::Registers(allowed) => planner.choose_among_free(index, allowed)?,
            Need::RegistersOrMemory(allowed) => match planner.choose_among_free(index, allowed) {
                Err(_) if !planner.is_tied(index) => Placement::Spilled,
                outcome => outcome?,
            },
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
        let is_output_register = matches!(
            self.needs.get(output),
            Some(Need::Named(_) | Need::Registers(_) | Need::RegistersOrMemory(_))
        ) && self.asm.operands[output].place.input().is_none();
        if !is_output_register {
            let constraint = &self.asm.operands[input].constraint;
            return Err(format!(
                "the asm constraint \"{constraint}\" does not match an output register"
            ));
        }
        Ok(self.plan.operands[output])
    }

    fn is_tied(&self, output: usize) -> bool {
        self.plan.output_tied_to.contains(&Some(output))
    }

    fn choose_among_free(&mut self, index: usize, allowed: RegSet) -> Result<Placement, String> {
        let placement = self.choose_register(index, allowed.intersection(self.reader.free))?;
        if let Placement::Reg(reg) | Placement::AddressIn(reg) = placement {
            let class = self.reader.dialect.of_class(reg.class());
            if class.contains(reg) && class.without(allowed).is_empty() {
                self.plan.movable |= 1 << index;
            }
        }
        Ok(placement)
    }

    /// Lets an input do without a register of its own, if one of `allowed` gets its value anyway.
    fn share_register(&mut self, index: usize, allowed: RegSet) -> Option<Placement> {
        let AsmPlace::Input(value) = self.asm.operands[index].place else {
            return None;
        };
        for (other, operand) in self.asm.operands.iter().enumerate() {
            if let Placement::Reg(reg) = self.plan.operands[other]
                && allowed.contains(reg)
                && operand.place.input() == Some(value)
                && !operand.constraint.contains('&')
                && self.plan.output_tied_to[other].is_none()
            {
                self.plan.movable &= !(1 << other);
                return Some(Placement::Shared(reg));
            }
        }
        None
    }

    fn choose_register(&mut self, index: usize, allowed: RegSet) -> Result<Placement, String> {
        let operand = &self.asm.operands[index];
        let constraint = &operand.constraint;
        let is_tied = self.is_tied(index);
        // An *early clobber* is an output that may be written before all inputs have been read.
        let is_early_clobber = constraint.contains('&');
        let is_needed_at_start = operand.place.input().is_some() || is_early_clobber || is_tied;
        // An address must outlast the outputs, since the memory may be written after them.
        let is_needed_at_end = !matches!(operand.place, AsmPlace::Input(_));

        let mut possible = allowed;
        if is_needed_at_start {
            possible = possible.without(self.read);
        }
        if is_needed_at_end {
            possible = possible.without(self.written);
        }
        let unshared = possible.without(self.read).without(self.written);
        let Some(reg) = self.cheapest(unshared).or(self.cheapest(possible)) else {
            return self.share_register(index, allowed).ok_or_else(|| {
                format!("no register is left for the asm constraint \"{constraint}\"")
            });
        };
        if is_needed_at_start {
            self.read.insert(reg);
        }
        if is_needed_at_end {
            self.written.insert(reg);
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
