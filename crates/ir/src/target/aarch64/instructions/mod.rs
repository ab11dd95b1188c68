//! AArch64's [machine operations](crate::machine). One row of a table gives an operation its name, types and effects,
//! and gives the back end its bits and its syntax.
//!
//! ```text
//! t = builtin arm.sqshrn.8b.3(a)          sqshrn v0.8b, v1.8h, #3
//! u = builtin arm.sqshrn.16b.3(t, b)      sqshrn2 v0.16b, v2.8h, #3
//! g = builtin arm.ld3.16b.1(p)            the second register of ld3 {v0.16b, v1.16b, v2.16b}, [x0]
//! ```
//!
//! The arguments are the registers that the instruction reads, in the order of its operands.

mod operands;
mod table;

pub use operands::{Arrangement, Extent, FirstOperand, LastOperand, OperandList, OperandView};
pub use table::A64Opcode;

use crate::machine::MachineTable;
use crate::{Effects, Features, FloatMode, MachineOp, MachineSignature, Target};
use smallvec::SmallVec;
use std::fmt;
use std::ops::Range;

pub(super) static MACHINE_TABLE: MachineTable = MachineTable {
    prefix: "arm",
    named: |name| A64Instruction::named(name).map(MachineOp::from),
    write_name: |op, out| A64Instruction::from(op).write_name(out),
    signature: |op| A64Instruction::from(op).signature(),
    has_valid_immediates: |op| {
        let numbers = A64Instruction::from(op).numbers();
        numbers.is_none_or(|numbers| numbers.contains(&op.immediates[0]))
    },
    effects: |op, mode| A64Instruction::from(op).effects(mode),
    missing_feature: |op, features| A64Instruction::from(op).opcode.missing_feature(features),
};

/// Where an instruction's bits hold the size of a lane, and its number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fields {
    /// It has neither.
    Plain,
    /// The size, in bits 22 and 23.
    Size,
    /// Whether it is eight bytes, in bit 22.
    Float,
    /// The same, in bit 31.
    General,
    /// The size and the count of a shift, in one field.
    Left,
    Right,
    /// The size, and the number of a lane.
    Element,
    /// The size, in bits 10 and 11. The number picks a result, and is no part of the instruction.
    Structure,
    /// The number of a byte of the vector.
    Position,
    /// A number below the limit, from this bit on.
    Number {
        at: u8,
        limit: u8,
    },
}

pub struct A64Row {
    name: &'static str,
    pub bits: u32,
    /// Or zero, if the scalar form differs from the vector form only in its class.
    pub own_scalar_bits: u32,
    pub fields: Fields,
    pub operands: &'static OperandList,
    vectors: &'static str,
    scalars: &'static str,
    feature: &'static str,
}

impl A64Row {
    pub fn is_arranged(&self) -> bool {
        !(self.vectors.is_empty() && self.scalars.is_empty())
    }

    pub fn has_view(&self, view: OperandView) -> bool {
        self.operands.views.contains(&view)
    }

    /// The words of its name, in small letters.
    fn words(&self) -> Vec<String> {
        let mut words: Vec<String> = Vec::new();
        for letter in self.name.chars() {
            match words.last_mut() {
                Some(word) if !letter.is_ascii_uppercase() => word.push(letter),
                _ => words.push(letter.to_ascii_lowercase().into()),
            }
        }
        words
    }
}

impl A64Opcode {
    #[inline]
    pub fn row(self) -> &'static A64Row {
        &table::ROWS[self as usize]
    }

    pub fn takes(self, arrangement: Arrangement) -> bool {
        let row = self.row();
        let letter = arrangement.letter();
        match arrangement.extent {
            _ if !row.is_arranged() => arrangement == Arrangement::NONE,
            Extent::Half => row.vectors.contains(letter),
            Extent::Whole => row.vectors.contains([letter, letter.to_ascii_uppercase()]),
            Extent::Scalar => row.scalars.contains(letter),
        }
    }

    pub fn on(self, arrangement: Arrangement) -> A64Instruction {
        debug_assert!(self.takes(arrangement), "{self:?} has no {arrangement}");
        A64Instruction {
            opcode: self,
            arrangement,
            number: 0,
        }
    }

    pub fn missing_feature(self, features: Features) -> Option<&'static str> {
        let needed = self.row().feature;
        let is_there =
            needed.is_empty() || features.has_all(Features::bit(Target::AArch64, needed));
        (!is_there).then_some(needed)
    }

    /// Whether it computes with floats. Changing a sign does not count.
    fn is_float_arithmetic(self) -> bool {
        let name = self.row().name;
        let has_floats = name.starts_with('F') || name.contains("cvtf");
        has_floats && !matches!(self, A64Opcode::Fabs | A64Opcode::Fneg)
    }
}

/// An instruction without its registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct A64Instruction {
    pub opcode: A64Opcode,
    pub arrangement: Arrangement,
    pub number: u8,
}

impl From<MachineOp> for A64Instruction {
    fn from(op: MachineOp) -> A64Instruction {
        A64Instruction {
            opcode: A64Opcode::ALL[usize::from(op.row)],
            arrangement: Arrangement::numbered(op.variant),
            number: op.immediates[0],
        }
    }
}

impl From<A64Instruction> for MachineOp {
    fn from(instruction: A64Instruction) -> MachineOp {
        MachineOp {
            target: Target::AArch64,
            row: instruction.opcode as u16,
            variant: instruction.arrangement.number(),
            immediates: [instruction.number, 0],
        }
    }
}

impl A64Instruction {
    pub fn with(self, number: u8) -> A64Instruction {
        A64Instruction { number, ..self }
    }

    #[inline]
    pub fn row(self) -> &'static A64Row {
        self.opcode.row()
    }

    /// Whether it changes the width of lanes, and its narrow ones are the upper half of a register.
    fn is_second_half(self) -> bool {
        self.arrangement.extent == Extent::Whole && self.row().has_view(OperandView::Long)
    }

    pub fn mnemonic(self) -> String {
        let word = self.row().words().swap_remove(0);
        if self.is_second_half() {
            word + "2"
        } else {
            word
        }
    }

    #[inline]
    pub fn first_operand(self) -> FirstOperand {
        let operands = self.row().operands;
        // Narrowing into the upper half keeps the lower one.
        if self.is_second_half() && operands.views[0] == OperandView::Same {
            FirstOperand::Updated
        } else {
            operands.first
        }
    }

    /// The values that its number can have, if it has one.
    pub fn numbers(self) -> Option<Range<u8>> {
        let operands = self.row().operands;
        let lane_bits = self.arrangement.lane_bits() as u8;
        match self.row().fields {
            Fields::Left if operands.last == LastOperand::Number => Some(0..lane_bits),
            Fields::Right => Some(1..lane_bits + 1),
            Fields::Element => Some(0..16 >> self.arrangement.size),
            Fields::Structure if operands.first == FirstOperand::Written => {
                Some(0..operands.views[0].register_count())
            }
            Fields::Position => Some(0..self.arrangement.bytes()),
            Fields::Number { limit, .. } => Some(0..limit),
            _ => None,
        }
    }

    /// How many bytes of memory it loads or stores.
    pub fn accessed_bytes(self) -> Option<u8> {
        match self.row().operands.views {
            _ if self.opcode == A64Opcode::Ld1r => Some(1 << self.arrangement.size),
            [OperandView::List(count), OperandView::Address] => {
                Some(count * self.arrangement.bytes())
            }
            _ => None,
        }
    }

    fn signature(self) -> MachineSignature {
        let first = self.first_operand();
        let mut args = SmallVec::new();
        let mut result = None;
        for (index, view) in self.row().operands.views.iter().enumerate() {
            let ty = view.ty(self.arrangement);
            if index == 0 && first != FirstOperand::Read {
                result = Some(ty);
            }
            if index > 0 || first != FirstOperand::Written {
                args.extend(std::iter::repeat_n(ty, view.register_count().into()));
            }
        }
        MachineSignature {
            args,
            result,
            immediates: self.numbers().is_some().into(),
        }
    }

    /// Barriers and hints order the accesses around them.
    pub fn is_barrier(self) -> bool {
        self.row().operands.views.is_empty()
    }

    fn effects(self, mode: FloatMode) -> Effects {
        match self.row().operands.first {
            _ if self.is_barrier() => Effects::UNKNOWN,
            FirstOperand::Read => Effects::STORE,
            _ if self.accessed_bytes().is_some() => Effects::LOAD,
            _ if self.opcode.is_float_arithmetic() => Effects::of_floats(Effects::ARITHMETIC, mode),
            _ => Effects::empty(),
        }
    }

    fn write_name(self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.row().words().join("_"))?;
        if self.row().is_arranged() {
            write!(out, ".{}", self.arrangement)?;
        }
        Ok(())
    }

    fn named(text: &str) -> Option<A64Instruction> {
        let (name, suffix) = text.split_once('.').unwrap_or((text, ""));
        let letters = name.replace('_', "");
        let has_name =
            |row: &A64Row| row.name.eq_ignore_ascii_case(&letters) && row.words().join("_") == name;
        let opcode = A64Opcode::ALL[table::ROWS.iter().position(has_name)?];
        if !opcode.row().is_arranged() {
            return (name == text).then(|| opcode.on(Arrangement::NONE));
        }
        let arrangement = Arrangement::all().find(|known| known.to_string() == suffix)?;
        opcode.takes(arrangement).then(|| opcode.on(arrangement))
    }
}
