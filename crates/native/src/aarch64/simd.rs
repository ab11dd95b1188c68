//! The bits and the text of the instructions in [the IR's table](limpide_ir::arm::A64Opcode), which are mostly those of
//! Advanced SIMD.
//!
//! ```text
//!     sqadd v0.8h, v1.8h, v2.8h       0 1 0 01110 01 1 00010 000011 00001 00000
//!                                       |         |    m            n     d
//!                                       16 bytes  lanes of 2
//! ```

use super::print::{register, register_or_stack, vector_register};
use super::regs::v;
use crate::machine::OperandRole;
use crate::reg::Reg;
use limpide_ir::arm::{
    A64Instruction, A64Opcode, Extent, Fields, FirstOperand, LastOperand, OperandView,
};
use limpide_ir::{Features, Type};
use std::fmt::{self, Display, Formatter};

const WHOLE: u32 = 1 << 30;
const SCALAR: u32 = 5 << 28;
/// Makes a load or store of structures add their size to its address.
const ADVANCES: u32 = 0x009f_0000;
const HINTS: [&str; 6] = ["nop", "yield", "wfe", "wfi", "sev", "sevl"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SimdInst {
    pub instruction: A64Instruction,
    /// Of the fields `d`, `n`, `m` and `a`. A list of several registers is physical from the start.
    pub regs: [Option<Reg>; 4],
    /// Whether it moves its address past what it has accessed.
    pub advances: bool,
}

impl SimdInst {
    pub fn visit_registers(&mut self, mut visit: impl FnMut(&mut Reg, OperandRole)) {
        let views = self.instruction.row().operands.views;
        for (index, &view) in views.iter().enumerate().rev() {
            let role = match view {
                OperandView::Address if self.advances => OperandRole::Update,
                _ if index > 0 => OperandRole::Use,
                _ => match self.instruction.first_operand() {
                    FirstOperand::Read => OperandRole::Use,
                    FirstOperand::Written => OperandRole::Def,
                    FirstOperand::Updated => OperandRole::Update,
                },
            };
            let first = self.regs[index]
                .as_mut()
                .expect("each operand has a register");
            visit(first, role);
            for later in 1..view.register_count() {
                visit(&mut v(first.number() + later), role);
            }
        }
    }

    /// The same access, that also adds `step` to `pointer`.
    pub fn advancing(self, pointer: Reg, step: i16) -> Option<SimdInst> {
        let size = self.instruction.accessed_bytes()?;
        let fits = !self.advances && self.regs[1] == Some(pointer) && i16::from(size) == step;
        fits.then_some(SimdInst {
            advances: true,
            ..self
        })
    }

    /// What binutils calls the extension that it belongs to. Some it knows only as part of a version, from `-march=`.
    pub fn assembler_extension(&self) -> Option<&'static str> {
        match self
            .instruction
            .opcode
            .missing_feature(Features::default())?
        {
            "arm-aes" => Some("aes"),
            "fcma" => Some("compnum"),
            "jscvt" | "frintts" => None,
            same => Some(same),
        }
    }

    /// All but the fields of the registers.
    pub fn bits(&self) -> u32 {
        let row = self.instruction.row();
        let class = match self.instruction.arrangement.extent {
            _ if !row.is_arranged() || row.fields == Fields::General => row.bits,
            Extent::Half => row.bits,
            Extent::Whole => row.bits | WHOLE,
            Extent::Scalar if row.own_scalar_bits != 0 => row.own_scalar_bits,
            Extent::Scalar => row.bits | SCALAR,
        };
        let advance = if self.advances { ADVANCES } else { 0 };
        class | advance | self.size_and_number()
    }

    fn size_and_number(&self) -> u32 {
        let arrangement = self.instruction.arrangement;
        let number = u32::from(self.instruction.number);
        let size = u32::from(arrangement.size);
        let is_double = u32::from(size == 3);
        match self.instruction.row().fields {
            Fields::Plain => 0,
            Fields::Size => size << 22,
            Fields::Float => is_double << 22,
            Fields::General => is_double << 31,
            // The highest bit that is set gives the size of a lane.
            Fields::Left => (arrangement.lane_bits() + number) << 16,
            Fields::Right => (2 * arrangement.lane_bits() - number) << 16,
            Fields::Element => {
                // The lane's place, in units of two bytes. Its lowest bit takes the highest of the field `m`.
                let place = number << (size - 1);
                size << 22 | (place >> 2) << 11 | (place & 3) << 20
            }
            Fields::Structure => size << 10,
            Fields::Position => number << 11,
            Fields::Number { at, .. } => number << at,
        }
    }

    fn operand(&self, view: OperandView, reg: Reg) -> String {
        use OperandView::*;
        let A64Instruction {
            arrangement,
            number,
            ..
        } = self.instruction;
        match view {
            General | Word | DoubleWord => return register(reg, view.ty(arrangement)),
            Address => return format!("[{}]", register_or_stack(reg, Type::I64)),
            _ => {}
        }
        let name = vector_register(reg);
        let seen = view.applied_to(arrangement);
        match view {
            Element => format!("{name}.{seen}[{number}]"),
            ElementOfBytes => format!("{name}.4b[{number}]"),
            List(1) | Table(1) => format!("{{{name}.{seen}}}"),
            List(count) | Table(count) => {
                format!("{{{name}.{seen} - v{}.{seen}}}", reg.number() + count - 1)
            }
            _ if seen.extent != Extent::Scalar => format!("{name}.{seen}"),
            _ if reg.is_virtual() => name,
            _ => format!("{seen}{}", reg.number()),
        }
    }
}

impl Display for SimdInst {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let instruction = self.instruction;
        let list = instruction.row().operands;
        let mut operands = Vec::new();
        for (&view, reg) in list.views.iter().zip(self.regs.into_iter().flatten()) {
            operands.push(self.operand(view, reg));
        }
        let is_copy = instruction.opcode == A64Opcode::Orr && self.regs[1] == self.regs[2];
        if is_copy {
            return write!(out, "mov {}, {}", operands[0], operands[1]);
        }
        match list.last {
            LastOperand::Number if instruction.opcode == A64Opcode::Hint => {
                return out.write_str(HINTS[usize::from(instruction.number)]);
            }
            LastOperand::Nothing => {}
            LastOperand::Number => operands.push(format!("#{}", instruction.number)),
            LastOperand::LaneBits => {
                operands.push(format!("#{}", instruction.arrangement.lane_bits()))
            }
            LastOperand::Literal(text) => operands.push(text.to_owned()),
        }
        if self.advances
            && let Some(size) = instruction.accessed_bytes()
        {
            operands.push(format!("#{size}"));
        }
        write!(out, "{} {}", instruction.mnemonic(), operands.join(", "))
    }
}
