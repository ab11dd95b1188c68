//! Registers as a program names them: in `asm`, in register variables and in `-ffixed-`.

use super::Target;
use crate::Settings;

/// With fewer registers than these left, the allocator might find none for some instruction.
const FEWEST_GENERAL: u32 = 6;
const FEWEST_VECTOR: u32 = 4;

/// Sets of registers have a bit for each number.
pub(crate) struct NamedRegisters {
    pub number_of: fn(&str) -> Option<u8>,
    pub stack_pointer: u8,
    /// Those that the allocator shares out.
    pub general: u64,
    pub vector: u64,
    /// The name of a fixed register that code with these settings cannot do without.
    pub indispensable: fn(&Settings) -> Option<&'static str>,
}

impl Target {
    /// The number of a register: below 32 for one that holds integers, and from 32 on for floats and vectors.
    pub fn register_named(self, name: &str) -> Option<u8> {
        (self.description().registers?.number_of)(name)
    }

    pub fn is_stack_pointer(self, number: u8) -> bool {
        let registers = self.description().registers;
        registers.is_some_and(|registers| registers.stack_pointer == number)
    }

    /// Refuses to fix the registers that the back end needs.
    pub(crate) fn check_fixed_registers(self, settings: &Settings) -> Result<(), String> {
        let fixed = settings.machine.fixed_registers;
        if fixed == 0 {
            return Ok(());
        }
        let Some(registers) = self.description().registers else {
            return Err(format!("{} has no registers to fix", self.triple()));
        };
        if let Some(name) = (registers.indispensable)(settings) {
            return Err(format!(
                "'{name}' cannot be fixed: code with these options needs it"
            ));
        }
        let lacks_general = (registers.general & !fixed).count_ones() < FEWEST_GENERAL;
        let lacks_vector = (registers.vector & !fixed).count_ones() < FEWEST_VECTOR;
        if lacks_general || (lacks_vector && !settings.general_registers_only) {
            return Err("too many registers are fixed for the rest to do the work".into());
        }
        Ok(())
    }
}
