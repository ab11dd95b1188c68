//! Chooses a place for each operand of an `asm` statement.
//!
//! Every register is picked here, so the code around the statement treats it like a call: it moves the inputs in,
//! expects some registers to change, and moves the outputs out.

use crate::reg::{Reg, RegClass, RegSet};
use limpide_ir::{Asm, AsmOperand, AsmPlace, Linking, Module, Operand};
use smallvec::SmallVec;
use std::ops::RangeInclusive;

/// What a target calls its registers, and what its constraint letters mean.
pub struct Dialect {
    pub register: fn(&str) -> Option<Reg>,
    pub letter: fn(u8) -> Option<Letter>,
    /// All that an operand may be given.
    pub usable: RegSet,
    /// Those to take first, because they cost nothing to change.
    pub caller_saved: RegSet,
    pub stack_pointer: Reg,
    /// Whether a clobber names something that compiled code never relies on, such as the flags.
    pub is_harmless: fn(&str) -> bool,
    /// Whether an instruction can take this constant as an address, without a register.
    pub is_addressable: fn(&Module, Operand) -> bool,
}

pub enum Letter {
    Registers(RegSet),
    Number(RangeInclusive<i64>),
    NumberSuchThat(fn(i64) -> bool),
    /// The address of a global.
    Symbol,
    /// Such an address fits too, in an executable at a fixed address.
    NumberOrSymbol(RangeInclusive<i64>),
    /// The start of a constraint with this many more letters, none of which is supported.
    Prefix(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    /// The value travels in this register. Two operands get the same one only if one is an input and one an output.
    Reg(Reg),
    /// The input is a number or a global's address, and is written out.
    Constant,
    /// The memory is in a slot or a near global, and is addressed directly.
    Memory,
    /// The address of the memory must be put in this register.
    AddressIn(Reg),
}

#[derive(Clone, Debug, Default)]
pub struct Plan {
    pub operands: SmallVec<[Placement; 8]>,
    /// The clobbers, and every register above.
    pub touched: RegSet,
    /// Bit `n` is set if any other register of its class would do for operand `n`, and no operand is tied to it.
    pub movable: u32,
}

const MAX_OPERANDS: usize = 30;

/// What one alternative of a constraint asks for, given the operand that it has.
#[derive(Clone, Copy)]
enum Need {
    Registers(RegSet),
    SameAs(usize),
    Placed(Placement),
}

/// `reserved` holds the registers that the frame cannot spare. An error is the message for the user.
pub fn plan(
    asm: &Asm,
    module: &Module,
    dialect: &Dialect,
    reserved: RegSet,
) -> Result<Plan, String> {
    if asm.operands.len() > MAX_OPERANDS {
        return Err(format!(
            "an asm statement has at most {MAX_OPERANDS} operands"
        ));
    }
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
    let planner = Planner {
        asm,
        module,
        dialect,
        free: dialect.usable.without(reserved).without(clobbered),
    };
    let alternatives = asm
        .operands
        .first()
        .map_or(1, |operand| operand.constraint.split(',').count());
    let mut plan = (1..alternatives).fold(planner.plan(0), |plan, next| {
        plan.or_else(|_| planner.plan(next))
    })?;
    plan.touched = plan.touched.union(clobbered);
    Ok(plan)
}

struct Planner<'a> {
    asm: &'a Asm,
    module: &'a Module,
    dialect: &'a Dialect,
    free: RegSet,
}

impl Planner<'_> {
    fn plan(&self, alternative: usize) -> Result<Plan, String> {
        let operands = &self.asm.operands;
        let needs: SmallVec<[Need; 8]> = operands
            .iter()
            .map(|operand| self.need(operand, alternative))
            .collect::<Result<_, _>>()?;
        let is_tied = |index| {
            needs
                .iter()
                .any(|need| matches!(*need, Need::SameAs(output) if output == index))
        };
        let mut plan = Plan {
            operands: SmallVec::from_elem(Placement::Constant, needs.len()),
            ..Plan::default()
        };

        // The most demanding operands choose first.
        let mut order: SmallVec<[usize; 8]> = (0..needs.len()).collect();
        order.sort_by_key(|&index| {
            if let Need::Registers(set) = needs[index] {
                set.len()
            } else {
                usize::MAX
            }
        });
        let mut read = RegSet::EMPTY;
        let mut written = RegSet::EMPTY;
        for index in order {
            let AsmOperand {
                constraint, place, ..
            } = &operands[index];
            plan.operands[index] = match needs[index] {
                Need::Placed(placement) => placement,
                Need::SameAs(output) => match (
                    needs.get(output),
                    operands.get(output).map(|operand| operand.place),
                ) {
                    (Some(Need::Registers(_)), Some(place)) if place.input().is_none() => {
                        plan.operands[output]
                    }
                    _ => {
                        return Err(format!(
                            "the asm constraint \"{constraint}\" does not match an output register"
                        ));
                    }
                },
                Need::Registers(allowed) => {
                    // An address must outlast the outputs, since the memory may be written after them.
                    let writes = !matches!(place, AsmPlace::Input(_));
                    let reads =
                        place.input().is_some() || constraint.contains('&') || is_tied(index);
                    let busy = [(reads, read), (writes, written)]
                        .into_iter()
                        .filter(|side| side.0);
                    let possible = busy.fold(allowed.intersection(self.free), |set, side| {
                        set.without(side.1)
                    });
                    let reg = (self
                        .pick(possible.without(read.union(written)))
                        .or(self.pick(possible)))
                    .ok_or_else(|| {
                        format!("no register is left for the asm constraint \"{constraint}\"")
                    })?;
                    if reads {
                        read.insert(reg);
                    }
                    if writes {
                        written.insert(reg);
                    }
                    let class = self
                        .dialect
                        .usable
                        .intersection(RegSet::of_class(reg.class()));
                    plan.movable |=
                        u32::from(class.without(allowed).is_empty() && !is_tied(index)) << index;
                    if let AsmPlace::Memory(_) = place {
                        Placement::AddressIn(reg)
                    } else {
                        Placement::Reg(reg)
                    }
                }
            };
        }
        plan.touched = read.union(written);
        Ok(plan)
    }

    fn pick(&self, possible: RegSet) -> Option<Reg> {
        possible
            .intersection(self.dialect.caller_saved)
            .first()
            .or(possible.first())
    }

    fn need(&self, operand: &AsmOperand, alternative: usize) -> Result<Need, String> {
        let constraint = &operand.constraint;
        let general = RegSet::of_class(RegClass::Int);
        let input = match operand.place {
            AsmPlace::Memory(Operand::Slot(..)) => return Ok(Need::Placed(Placement::Memory)),
            AsmPlace::Memory(address @ Operand::Global(global, _))
                if self.module.is_near(global)
                    || (self.dialect.is_addressable)(self.module, address) =>
            {
                return Ok(Need::Placed(Placement::Memory));
            }
            AsmPlace::Memory(_) => return Ok(Need::Registers(general)),
            AsmPlace::Input(value) => value,
            AsmPlace::Output(_) | AsmPlace::InOut(..) | AsmPlace::Stored { .. } => {
                Operand::Undefined
            }
        };
        let letters = constraint
            .split(',')
            .nth(alternative)
            .unwrap_or("")
            .trim_start_matches(['=', '+', '&', '%']);
        if let Some(name) = letters
            .strip_prefix('{')
            .and_then(|rest| rest.strip_suffix('}'))
        {
            let reg = (self.dialect.register)(name)
                .ok_or_else(|| format!("unknown register `{name}`"))?;
            if !self.free.contains(reg) {
                return Err(format!(
                    "`{name}` cannot hold an asm operand: it is clobbered, or it holds the frame"
                ));
            }
            return Ok(Need::Registers(RegSet::of(&[reg])));
        }
        if letters.starts_with("@cc") {
            return Ok(Need::Registers(general));
        }
        if let Ok(output) = letters.trim_matches(|c: char| !c.is_ascii_digit()).parse() {
            return Ok(Need::SameAs(output));
        }

        let mut registers = RegSet::EMPTY;
        let mut unknown = None;
        let number = input.as_int();
        let is_address = matches!(input, Operand::Global(..));

        let mut letters = letters.bytes();
        while let Some(letter) = letters.next() {
            let is_constant = match letter {
                b'i' => number.is_some() || is_address,
                b'n' => number.is_some(),
                b's' => is_address,
                b'g' | b'X' | b'p' => {
                    registers = registers.union(RegSet::of_class(RegClass::of(operand.ty)));
                    match letter {
                        b'X' => number.is_some() || is_address,
                        b'p' => (self.dialect.is_addressable)(self.module, input),
                        _ => number.is_some_and(|number| i32::try_from(number).is_ok()),
                    }
                }
                b'm' | b'o' | b'V' | b'<' | b'>' | b'&' | b'%' | b'?' | b'!' | b'*' | b' ' => false,
                _ => match (self.dialect.letter)(letter) {
                    Some(Letter::Number(range)) => {
                        number.is_some_and(|number| range.contains(&number))
                    }
                    Some(Letter::NumberSuchThat(fits)) => number.is_some_and(fits),
                    Some(Letter::Registers(set)) => {
                        registers = registers.union(set);
                        false
                    }
                    Some(Letter::Symbol) => is_address,
                    Some(Letter::NumberOrSymbol(range)) => {
                        let is_fixed =
                            is_address && self.module.linking == Linking::FixedExecutable;
                        is_fixed || number.is_some_and(|number| range.contains(&number))
                    }
                    Some(Letter::Prefix(more)) => {
                        letters.nth(more - 1);
                        unknown = Some(letter);
                        false
                    }
                    None => {
                        unknown = Some(letter);
                        false
                    }
                },
            };
            if is_constant {
                return Ok(Need::Placed(Placement::Constant));
            }
        }
        // Scalars can move between the classes, but would rather not.
        let natural = registers.intersection(RegSet::of_class(RegClass::of(operand.ty)));
        match unknown {
            _ if !natural.is_empty() => Ok(Need::Registers(natural)),
            _ if !registers.is_empty() && operand.ty.bytes() <= 8 => Ok(Need::Registers(registers)),
            Some(letter) => Err(format!(
                "the asm constraint \"{}\" is not supported",
                letter.escape_ascii()
            )),
            None => Err(format!(
                "the operand does not fit the asm constraint \"{constraint}\""
            )),
        }
    }
}
