//! The rows of the table as [machine operations](crate::MachineOp).
//!
//! ```text
//!     x86.paddd.v512.merge(a, b, mask, old)       vpaddd %zmm_b, %zmm_a, %zmm_old{%k_mask}
//!     x86.vmovdqu8.v256.mem.zero(p, mask)         vmovdqu8 (p), %ymm_result{%k_mask}{z}
//!     x86.ptest.e(a, b)                           ptest %xmm_b, %xmm_a;  sete result
//! ```
//!
//! The arguments are what the instruction reads, in Intel's order. A mask is an integer.

use super::instruction::{Embedded, Instruction, Masking};
use super::row::{InMemory, Opcode, OperandField, OperandForm, RowFlags};
use crate::machine::MachineTable;
use crate::{Effects, FloatMode, MachineOp, MachineSignature, Target, Type, VectorWidth};
use smallvec::SmallVec;
use std::fmt;

pub(crate) static MACHINE_OPERATIONS: MachineTable = MachineTable {
    prefix: "x86",
    named: |name| Operation::named(name).map(MachineOp::from),
    write_name: |op, out| Operation::of(op).write_name(out),
    signature: |op| Operation::of(op).signature(),
    has_valid_immediates: |op| {
        let is_scale = matches!(op.immediates[0], 1 | 2 | 4 | 8);
        is_scale || !Operation::of(op).instruction.row().is_scattered()
    },
    effects: |op, mode| Operation::of(op).effects(mode),
    missing_feature: |op, features| Operation::of(op).instruction.missing_feature(features),
};

/// The conditions on the flags, in the order of their encoding.
pub const CONDITIONS: [&str; 16] = [
    "o", "no", "b", "ae", "e", "ne", "be", "a", "s", "ns", "p", "np", "l", "ge", "le", "g",
];

/// A [`MachineOp`] of x86-64, taken apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operation {
    /// The immediate of a gather or a scatter is the scale of its indices.
    pub instruction: Instruction,
    /// The r/m operand is memory, whose address is an argument.
    pub is_in_memory: bool,
    /// The result is whether this one of the [`CONDITIONS`] holds afterwards.
    pub condition: Option<u8>,
}

/// What an argument of an operation stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Argument {
    Value(OperandForm),
    Address,
    /// The vector that is added to the address before it.
    Indices(OperandForm),
    Mask,
    /// What the masked lanes of this destination keep.
    Old(OperandForm),
    /// Where to store this operand, since the result is something else.
    ResultAddress(OperandForm),
}

impl From<Instruction> for Operation {
    fn from(instruction: Instruction) -> Operation {
        let rm = instruction.row().operand_in(OperandField::Rm);
        Operation {
            instruction,
            is_in_memory: rm.is_some_and(OperandForm::is_always_memory),
            condition: None,
        }
    }
}

// Where the fields of an operation start in `MachineOp::variant`. The width comes first.
const MASKING_AT: u32 = 2;
const EMBEDDED_AT: u32 = 4;
const MEMORY_AT: u32 = 7;
const CONDITION_AT: u32 = 8;

impl From<Operation> for MachineOp {
    fn from(operation: Operation) -> MachineOp {
        let instruction = operation.instruction;
        let condition = operation.condition.map_or(0, |number| number + 1);
        MachineOp {
            target: Target::X86_64,
            row: instruction.opcode as u16,
            variant: instruction.width as u16
                | (instruction.masking as u16) << MASKING_AT
                | (instruction.embedded as u16) << EMBEDDED_AT
                | u16::from(operation.is_in_memory) << MEMORY_AT
                | u16::from(condition) << CONDITION_AT,
            immediates: instruction.immediates,
        }
    }
}

impl Operation {
    pub fn of(op: MachineOp) -> Operation {
        assert_eq!(op.target, Target::X86_64);
        let field = |start: u32, end: u32| (usize::from(op.variant) % (1 << end)) >> start;
        Operation {
            instruction: Instruction {
                opcode: Opcode::ALL[usize::from(op.row)],
                width: VectorWidth::ALL[field(0, MASKING_AT)],
                masking: Masking::ALL[field(MASKING_AT, EMBEDDED_AT)],
                embedded: Embedded::ALL[field(EMBEDDED_AT, MEMORY_AT)],
                ignores_upper_lanes: false,
                immediates: op.immediates,
            },
            is_in_memory: field(MEMORY_AT, CONDITION_AT) != 0,
            condition: (field(CONDITION_AT, u16::BITS) as u8).checked_sub(1),
        }
    }

    fn named(name: &str) -> Option<Operation> {
        let mut words = name.split('.');
        let opcode = Opcode::named(words.next()?)?;
        let mut operation = Operation::from(Instruction::from(opcode));
        for word in words {
            operation.read_word(word)?;
        }
        operation.exists().then_some(operation)
    }

    fn read_word(&mut self, word: &str) -> Option<()> {
        let instruction = &mut self.instruction;
        let is_named = |embedded: &Embedded| embedded.word() == Some(word);
        match word {
            "v128" => instruction.width = VectorWidth::V128,
            "v256" => instruction.width = VectorWidth::V256,
            "v512" => instruction.width = VectorWidth::V512,
            "mem" => self.is_in_memory = true,
            "merge" => instruction.masking = Masking::Merge,
            "zero" => instruction.masking = Masking::Zero,
            _ if let Some(embedded) = Embedded::ALL.into_iter().find(is_named) => {
                instruction.embedded = embedded;
            }
            _ => self.condition = Some(CONDITIONS.iter().position(|&name| name == word)? as u8),
        }
        Some(())
    }

    fn write_name(self, out: &mut fmt::Formatter) -> fmt::Result {
        let instruction = self.instruction;
        write!(out, "{}", instruction.opcode)?;
        if instruction.width != VectorWidth::V128 {
            write!(out, ".{}", instruction.width.ty().name())?;
        }
        if self.is_in_memory && !Operation::from(instruction).is_in_memory {
            out.write_str(".mem")?;
        }
        match instruction.masking {
            Masking::None => {}
            Masking::Merge => out.write_str(".merge")?,
            Masking::Zero => out.write_str(".zero")?,
        }
        let condition = self.condition.map(|number| CONDITIONS[usize::from(number)]);
        for word in [instruction.embedded.word(), condition].iter().flatten() {
            write!(out, ".{word}")?;
        }
        Ok(())
    }

    pub fn exists(self) -> bool {
        let instruction = self.instruction;
        let row = instruction.row();
        let allows_memory = row.operand_in(OperandField::Rm).is_some_and(|rm| {
            let clears_memory = rm.is_written() && instruction.masking == Masking::Zero;
            rm.memory != InMemory::Never && !clears_memory && !row.shifts_by_immediate()
        });
        instruction.exists()
            && (!self.is_in_memory || (allows_memory && instruction.embedded == Embedded::None))
            && (self.condition.is_none() || row.has(RowFlags::FLAGS))
    }

    fn is_memory(self, operand: OperandForm) -> bool {
        self.is_in_memory && operand.field == OperandField::Rm
    }

    /// The register that the instruction writes, or the first if there are two.
    pub fn destination(self) -> Option<OperandForm> {
        let destination = self.instruction.row().destination();
        destination.filter(|&operand| !self.is_memory(operand))
    }

    /// An operation has one result. Any other is dropped if a second operation could give it, and else it is stored.
    fn stored_result(self) -> Option<OperandForm> {
        let row = self.instruction.row();
        if !row.has(RowFlags::VOLATILE) {
            return None;
        }
        let mut results = row.operands().iter().filter(|it| it.is_written());
        let position = if self.condition.is_some() { 0 } else { 1 };
        results.nth(position).copied()
    }

    pub fn arguments(self) -> SmallVec<[Argument; 6]> {
        let instruction = self.instruction;
        let mut arguments = SmallVec::new();
        for &operand in instruction.row().operands() {
            let is_ignored =
                instruction.ignores_upper_lanes && operand.field == OperandField::Extra;
            if self.is_memory(operand) {
                arguments.push(Argument::Address);
            } else if operand.is_read() && !is_ignored {
                arguments.push(Argument::Value(operand));
            }
            if operand.memory == InMemory::Scattered {
                arguments.push(Argument::Indices(operand));
            }
        }
        if instruction.masking != Masking::None {
            arguments.push(Argument::Mask);
        }
        if instruction.keeps_old_lanes() {
            arguments.extend(self.destination().map(Argument::Old));
        }
        arguments.extend(self.stored_result().map(Argument::ResultAddress));
        arguments
    }

    pub fn type_of(self, argument: Argument) -> Type {
        match argument {
            Argument::Value(operand) | Argument::Indices(operand) | Argument::Old(operand) => {
                self.instruction.type_of(operand)
            }
            Argument::Address | Argument::ResultAddress(_) => Type::I64,
            Argument::Mask => self.instruction.mask_type(),
        }
    }

    fn signature(self) -> MachineSignature {
        let row = self.instruction.row();
        let arguments = self.arguments().into_iter();
        MachineSignature {
            args: arguments.map(|argument| self.type_of(argument)).collect(),
            result: match self.condition {
                Some(_) => Some(Type::I32),
                None => self.destination().map(|it| self.instruction.type_of(it)),
            },
            immediates: usize::from(row.immediates) + usize::from(row.is_scattered()),
        }
    }

    fn effects(self, mode: FloatMode) -> Effects {
        let row = self.instruction.row();
        if row.has(RowFlags::SYSTEM) {
            return Effects::UNKNOWN;
        }
        if row.has(RowFlags::VOLATILE) {
            return match self.stored_result() {
                Some(_) => Effects::UNKNOWN,
                None => Effects::UNKNOWN - Effects::MEMORY,
            };
        }
        let embedded = self.instruction.embedded;
        let mut floats = Effects::empty();
        if row.has(RowFlags::RAISES) && !embedded.suppresses_exceptions() {
            floats |= Effects::RAISES;
        }
        if row.has(RowFlags::ROUNDS) && embedded.direction().is_none() {
            floats |= Effects::ROUNDS;
        }
        let memory = match row.operand_in(OperandField::Rm) {
            Some(rm) if self.is_in_memory && rm.is_written() => Effects::STORE,
            Some(_) if self.is_in_memory => Effects::LOAD,
            _ => Effects::empty(),
        };
        memory | Effects::of_floats(floats, mode)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn signature(name: &str) -> String {
        let signature = MachineOp::named(Target::X86_64, name).unwrap().signature();
        let args: Vec<&str> = signature.args.iter().map(|ty| ty.name()).collect();
        let result = signature.result.map_or("", Type::name);
        format!("{result}({})", args.join(" "))
    }

    #[test]
    fn every_name_reads_back() {
        for &opcode in Opcode::ALL {
            let mut forms = 0;
            for words in ["", ".v256", ".v512.merge", ".mem.zero", ".v512.rd", ".e"] {
                let name = format!("{opcode}{words}");
                if let Some(op) = MachineOp::named(Target::X86_64, &name) {
                    assert_eq!(Operation::of(op).instruction.opcode, opcode);
                    assert_eq!(MachineOp::parse(&op.to_string()), Some(op));
                    forms += 1;
                }
            }
            assert!(forms > 0, "{opcode}");
        }
    }

    #[test]
    fn signatures_follow_from_rows() {
        assert_eq!(signature("vpandd.v256.merge"), "v256(v256 v256 i32 v256)");
        assert_eq!(signature("vpblendmb.v512.merge"), "v512(v512 v512 i64)");
        assert_eq!(signature("vpcmpb.v512.merge"), "i64(v512 v512 i64)");
        assert_eq!(signature("vpmovwb.v512.mem.merge"), "(i64 v512 i32)");
        assert_eq!(signature("vmovdqa32_store.v512.merge"), "(i64 v512 i32)");
        assert_eq!(signature("vpgatherqd.v256"), "v128(v128 i64 v256 v128)");
        assert_eq!(signature("pcmpestri.b"), "i32(v128 v128 i32 i32)");
        assert_eq!(signature("rdrand_q.b"), "i32(i64)");
        assert_eq!(signature("rdtscp"), "i64(i64)");
    }

    #[test]
    fn forms_that_no_processor_has_are_unknown() {
        for name in [
            "addps.v256.rn",
            "addss.v256",
            "vpermd.v128",
            "pcmpeqb.v512",
            "vpcmpd.zero",
            "vpscatterdd",
            "movups_store.zero",
            "paddd.e",
        ] {
            assert_eq!(MachineOp::named(Target::X86_64, name), None, "{name}");
        }
    }

    #[test]
    fn related_rows_are_neighbours() {
        for &opcode in Opcode::ALL {
            let name = opcode.to_string();
            if let Some(orders) = opcode.fused_orders() {
                let (start, end) = name.split_at(name.len() - "132ps".len());
                let expected = ["132", "213", "231"].map(|it| format!("{start}{it}{}", &end[3..]));
                assert_eq!(orders.map(|other| other.to_string()), expected);
            }
            if let Some(other) = opcode.other_two_table_form() {
                assert_ne!(other, opcode);
                assert_eq!(
                    other.to_string().replace("t2", "i2"),
                    name.replace("t2", "i2")
                );
            }
        }
    }
}
