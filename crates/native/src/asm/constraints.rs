//! Reads the constraint of an `asm` operand, such as `"=r"` or `"rm,i"`.
//!
//! Commas separate *alternatives*. Within one, each letter allows a kind of place, and any of them
//! will do. A constant is taken as it is if some letter allows that, and otherwise a register is.

use super::Placement;
use crate::reg::{Reg, RegClass, RegSet};
use limpide_ir::{AsmOperand, AsmPlace, Features, Linking, Module, Operand, Type};
use std::ops::RangeInclusive;

/// What a target's constraint letters mean, and which registers operands may have.
pub struct AsmDialect {
    pub letter: fn(u8) -> Option<Letter>,
    /// All that an operand may be given.
    pub usable: RegSet,
    /// More, which only a name or a letter of the target's gives.
    pub on_request: fn(Features) -> RegSet,
    /// Yet more, which only a register variable gives.
    pub by_name_only: RegSet,
    /// Those that hold integers, but that no plain copy reaches.
    pub masks: RegSet,
    /// Those to take first, because they cost nothing to change.
    pub caller_saved: RegSet,
    pub stack_pointer: Reg,
    /// Whether a clobber names something that compiled code never relies on, such as the flags.
    pub is_harmless: fn(&str) -> bool,
    /// Whether an instruction can take this constant as an address, without a register.
    pub is_addressable: fn(&Module, Operand) -> bool,
}

impl AsmDialect {
    /// Whether a value of this type could live in the register.
    pub fn is_natural(&self, reg: Reg, ty: Type) -> bool {
        reg.class() == RegClass::of(ty) && !self.masks.contains(reg)
    }

    pub(super) fn of_class(&self, class: RegClass) -> RegSet {
        self.usable.intersection(RegSet::of_class(class))
    }
}

/// What a constraint letter allows.
pub enum Letter {
    Registers(RegSet),
    Number(RangeInclusive<i64>),
    NumberSuchThat(fn(i64) -> bool),
    Memory,
    /// The address of a global.
    Symbol,
    /// Such an address fits too, in an executable at a fixed address.
    NumberOrSymbol(RangeInclusive<i64>),
    /// The start of a constraint with this many more letters, none of which is supported.
    Prefix(usize),
    /// The start of a constraint of two letters. Gives the registers for the second, if that is supported.
    FirstOfTwo(fn(u8) -> Option<RegSet>),
}

/// What one alternative of a constraint asks for, given the operand that it has.
#[derive(Clone, Copy)]
pub(super) enum Need {
    /// That of a register variable.
    Named(Reg),
    /// One of these.
    Registers(RegSet),
    /// One of these if any is left, and otherwise memory.
    RegistersOrMemory(RegSet),
    /// The register of the output with this index: the input is *tied* to it.
    SameAs(usize),
    /// Nothing is left to choose.
    Placed(Placement),
}

impl Need {
    pub fn tied_output(&self) -> Option<usize> {
        match *self {
            Need::SameAs(output) => Some(output),
            _ => None,
        }
    }
}

/// What one letter does for an operand.
enum LetterFit {
    /// The operand is a constant that the letter allows.
    Constant,
    Registers(RegSet),
    Memory,
    /// A register of this set, or memory.
    Anywhere(RegSet),
    Nothing,
    /// It is not supported, and neither are this many letters that belong to it.
    Unsupported {
        more_letters: usize,
    },
    FirstOfTwo(fn(u8) -> Option<RegSet>),
}

pub(super) struct ConstraintReader<'a> {
    pub module: &'a Module,
    pub dialect: &'a AsmDialect,
    /// The registers that are neither clobbered, nor fixed, nor part of the frame.
    pub free: RegSet,
    /// Those that a register variable may be in.
    pub nameable: RegSet,
    pub spilling: Spilling,
}

/// Whether a value may be put in memory for the statement, if its constraint allows that.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Spilling {
    Avoided,
    Allowed,
}

pub(super) fn register_named(module: &Module, name: &str) -> Option<Reg> {
    let number = module.target.register_named(name)?;
    Some(Reg::from_index(number.into()))
}

/// Only an integer can be moved to a mask register, and `asm goto` cannot store one.
fn may_be_in_mask(operand: &AsmOperand) -> bool {
    operand.ty.is_int() && !matches!(operand.place, AsmPlace::Stored { .. })
}

impl ConstraintReader<'_> {
    pub fn need(&self, operand: &AsmOperand, alternative: usize) -> Result<Need, String> {
        let general = self.dialect.of_class(RegClass::Int);
        let input = match operand.place {
            AsmPlace::Memory(address) if self.is_direct(address) => {
                return Ok(Need::Placed(Placement::Memory));
            }
            AsmPlace::Memory(_) => return Ok(Need::Registers(general)),
            AsmPlace::Input(value) => value,
            AsmPlace::Output(_) | AsmPlace::InOut(..) | AsmPlace::Stored { .. } => {
                Operand::Undefined
            }
        };
        let text = operand.constraint.split(',').nth(alternative).unwrap_or("");
        // What follows `#` is only advice.
        let text = text.split('#').next().unwrap_or(text);
        let letters = text.trim_start_matches(['=', '+', '&', '%']);
        if let Some(rest) = letters.strip_prefix('{')
            && let Some(name) = rest.strip_suffix('}')
        {
            return self.named_register(name, operand);
        }
        // A flag is turned into 0 or 1 in a register after the statement.
        if letters.starts_with("@cc") {
            return Ok(Need::Registers(general));
        }
        if let Ok(output) = letters.trim_matches(|c: char| !c.is_ascii_digit()).parse() {
            return Ok(Need::SameAs(output));
        }
        self.read_letters(letters, operand, input)
    }

    /// Whether an instruction can name the memory at this address without a register.
    fn is_direct(&self, address: Operand) -> bool {
        match address {
            Operand::Slot(..) => true,
            Operand::Global(global, _) => {
                self.module.is_near(global) || (self.dialect.is_addressable)(self.module, address)
            }
            _ => false,
        }
    }

    fn named_register(&self, name: &str, operand: &AsmOperand) -> Result<Need, String> {
        let Some(reg) = register_named(self.module, name) else {
            return Err(format!("unknown register `{name}`"));
        };
        if !self.nameable.contains(reg) {
            return Err(format!(
                "`{name}` cannot hold an asm operand: it is clobbered, it holds the frame, or the processor lacks it"
            ));
        }
        if self.dialect.masks.contains(reg) && !may_be_in_mask(operand) {
            return Err(format!("the operand does not fit `{name}`"));
        }
        Ok(Need::Named(reg))
    }

    fn read_letters(
        &self,
        letters: &str,
        operand: &AsmOperand,
        input: Operand,
    ) -> Result<Need, String> {
        let mut registers = RegSet::EMPTY;
        let mut allows_memory = false;
        let mut unsupported = None;
        let mut letters = letters.bytes();
        while let Some(letter) = letters.next() {
            match self.fit(letter, operand.ty, input) {
                LetterFit::Constant => return Ok(Need::Placed(Placement::Constant)),
                LetterFit::Registers(set) => registers = registers.union(set),
                LetterFit::Memory => allows_memory = true,
                LetterFit::Anywhere(set) => {
                    registers = registers.union(set);
                    allows_memory = true;
                }
                LetterFit::Nothing => {}
                LetterFit::FirstOfTwo(second) => match letters.next().and_then(second) {
                    Some(set) => registers = registers.union(set),
                    None => unsupported = Some(letter),
                },
                LetterFit::Unsupported { more_letters } => {
                    unsupported = Some(letter);
                    for _ in 0..more_letters {
                        letters.next();
                    }
                }
            }
        }
        if !may_be_in_mask(operand) {
            registers = registers.without(self.dialect.masks);
        }
        // A scalar can move to a register of the other class, but its own is better.
        let natural = registers.intersection(RegSet::of_class(RegClass::of(operand.ty)));
        if !natural.is_empty() || operand.ty.bytes() > 8 {
            registers = natural;
        }
        if allows_memory && self.spilling == Spilling::Allowed {
            Ok(Need::RegistersOrMemory(registers))
        } else if !registers.is_empty() {
            Ok(Need::Registers(registers))
        } else if let Some(letter) = unsupported {
            let letter = letter.escape_ascii();
            Err(format!("the asm constraint \"{letter}\" is not supported"))
        } else {
            let constraint = &operand.constraint;
            Err(format!(
                "the operand does not fit the asm constraint \"{constraint}\""
            ))
        }
    }

    /// The letters that every target has.
    fn fit(&self, letter: u8, ty: Type, input: Operand) -> LetterFit {
        let number = input.as_int();
        let is_address = matches!(input, Operand::Global(..));
        match letter {
            b'i' | b'X' if number.is_some() || is_address => LetterFit::Constant,
            b'n' if number.is_some() => LetterFit::Constant,
            b's' if is_address => LetterFit::Constant,
            b'g' if number.is_some_and(|number| i32::try_from(number).is_ok()) => {
                LetterFit::Constant
            }
            b'p' if (self.dialect.is_addressable)(self.module, input) => LetterFit::Constant,
            b'p' => LetterFit::Registers(self.dialect.of_class(RegClass::Int)),
            b'g' | b'X' => LetterFit::Anywhere(self.dialect.of_class(RegClass::of(ty))),
            b'i' | b'n' | b's' | b'E' | b'F' => LetterFit::Nothing,
            b'm' | b'o' | b'V' | b'<' | b'>' => LetterFit::Memory,
            // These only modify the other letters.
            b'&' | b'%' | b'?' | b'!' | b'^' | b'$' | b'*' | b' ' => LetterFit::Nothing,
            _ => self.fit_target_letter(letter, input),
        }
    }

    fn fit_target_letter(&self, letter: u8, input: Operand) -> LetterFit {
        let number = input.as_int();
        let is_address = matches!(input, Operand::Global(..));
        let fits = match (self.dialect.letter)(letter) {
            None => return LetterFit::Unsupported { more_letters: 0 },
            Some(Letter::Prefix(more_letters)) => return LetterFit::Unsupported { more_letters },
            Some(Letter::FirstOfTwo(second)) => return LetterFit::FirstOfTwo(second),
            Some(Letter::Registers(set)) => return LetterFit::Registers(set),
            Some(Letter::Memory) => return LetterFit::Memory,
            Some(Letter::Number(range)) => number.is_some_and(|number| range.contains(&number)),
            Some(Letter::NumberSuchThat(fits)) => number.is_some_and(fits),
            Some(Letter::Symbol) => is_address,
            Some(Letter::NumberOrSymbol(range)) => {
                let is_fixed = is_address && self.module.linking == Linking::FixedExecutable;
                is_fixed || number.is_some_and(|number| range.contains(&number))
            }
        };
        if fits {
            LetterFit::Constant
        } else {
            LetterFit::Nothing
        }
    }
}
