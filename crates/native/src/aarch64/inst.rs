//! AArch64 instructions, each of which is one word unless it says otherwise.
//! An integer instruction's type, `I32` or `I64`, is its width.

use super::elf::Link;
use super::forms::Form;
use super::regs::ZR;
use super::simd::SimdInst;
use super::vector_number::VectorNumber;
use crate::code::{CodeSymbol, Label};
use crate::machine::OperandRole;
use crate::reg::Reg;
use limpide_ir::arm::{A64Instruction, A64Opcode, Arrangement};
use limpide_ir::{Cond, GlobalId, Slot, Type};

/// A condition on the flags, numbered as instructions encode it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cc {
    Eq,
    Ne,
    Hs,
    Lo,
    Mi,
    Pl,
    Vs,
    Vc,
    Hi,
    Ls,
    Ge,
    Lt,
    Gt,
    Le,
}

impl Cc {
    pub const ALL: [Cc; 14] = {
        use Cc::*;
        [Eq, Ne, Hs, Lo, Mi, Pl, Vs, Vc, Hi, Ls, Ge, Lt, Gt, Le]
    };

    /// What to ask of the flags after `cmp` or `fcmp`.
    pub fn of(cond: Cond) -> Cc {
        match cond {
            Cond::Eq | Cond::FEq => Cc::Eq,
            Cond::Ne | Cond::FNe => Cc::Ne,
            Cond::SLt => Cc::Lt,
            Cond::SLe => Cc::Le,
            Cond::SGt | Cond::FGt | Cond::FQuietGt => Cc::Gt,
            Cond::SGe | Cond::FGe | Cond::FQuietGe => Cc::Ge,
            Cond::ULt => Cc::Lo,
            Cond::ULe | Cond::FLe | Cond::FQuietLe => Cc::Ls,
            Cond::UGt => Cc::Hi,
            Cond::UGe => Cc::Hs,
            Cond::FLt | Cond::FQuietLt => Cc::Mi,
            Cond::FUnordered => Cc::Vs,
        }
    }

    pub fn negated(self) -> Cc {
        // Opposite conditions differ in the lowest bit of their encoding.
        Cc::ALL[self as usize ^ 1]
    }
}

/// What a branch can ask.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Condition {
    Flags(Cc),
    Zero { ty: Type, reg: Reg, is_zero: bool },
    Bit { reg: Reg, bit: u8, is_zero: bool },
}

impl Condition {
    pub fn negated(mut self) -> Condition {
        match &mut self {
            Condition::Flags(cc) => *cc = cc.negated(),
            Condition::Zero { is_zero, .. } | Condition::Bit { is_zero, .. } => {
                *is_zero = !*is_zero
            }
        }
        self
    }

    /// How many bits the branch has for the distance to its target, in words.
    pub fn distance_bits(self) -> u32 {
        if let Condition::Bit { .. } = self {
            14
        } else {
            19
        }
    }
}

/// Those that end in `s` set the flags. `Bic`, `Orn` and `Eon` invert their second operand, which must be a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AluOp {
    Add,
    Adds,
    Sub,
    Subs,
    And,
    Orr,
    Eor,
    Ands,
    Bic,
    Orn,
    Eon,
}

impl AluOp {
    pub fn is_logical(self) -> bool {
        !matches!(self, AluOp::Add | AluOp::Adds | AluOp::Sub | AluOp::Subs)
    }
}

/// Numbered as instructions encode it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shift {
    Lsl = 0,
    Lsr = 1,
    Asr = 2,
    /// Only in bitwise operations.
    Ror = 3,
}

/// Takes the low bits of a register, and extends them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extend {
    pub from: Type,
    pub signed: bool,
}

impl Extend {
    pub const NONE: Extend = Extend {
        from: Type::I64,
        signed: false,
    };
}

/// The second operand of an [`AluOp`]. Register 31 beside it is the stack pointer only in an addition or subtraction
/// with `Imm` or `Extended`, and as the result of one that sets no flags with `Imm`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AluOperand {
    /// One that [`super::immediate`] accepts for the operation.
    Imm(u64),
    Shifted(Reg, Shift, u8),
    /// Then shifted left by at most four. Not in bitwise operations.
    Extended(Reg, Extend, u8),
}

impl From<Reg> for AluOperand {
    fn from(reg: Reg) -> AluOperand {
        AluOperand::Shifted(reg, Shift::Lsl, 0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MoveOp {
    /// The inverse of the shifted number.
    Movn = 0,
    Movz = 2,
    /// Keeps the other bits.
    Movk = 3,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Base {
    Reg(Reg),
    /// Only until the frame is laid out, and only with [`Offset::Imm`].
    Slot(Slot),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Offset {
    Imm(i64),
    /// If `scaled`, it counts units of the access's size.
    Index {
        reg: Reg,
        extend: Extend,
        scaled: bool,
    },
    /// That of a global within its page.
    Low(GlobalId, i32),
    /// Added to the base register itself, before or after the access.
    Before(i16),
    After(i16),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mem {
    pub base: Base,
    pub offset: Offset,
}

impl Mem {
    pub fn at(base: Reg, offset: i64) -> Mem {
        Mem {
            base: Base::Reg(base),
            offset: Offset::Imm(offset),
        }
    }

    pub fn in_slot(slot: Slot, offset: i64) -> Mem {
        Mem {
            base: Base::Slot(slot),
            offset: Offset::Imm(offset),
        }
    }

    /// The offset must be a number.
    pub fn plus(self, bytes: i64) -> Mem {
        let Offset::Imm(offset) = self.offset else {
            unreachable!("{self:?} cannot be displaced")
        };
        Mem {
            offset: Offset::Imm(offset + bytes),
            ..self
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemOp {
    Store,
    /// Extends with zeros.
    Load,
    /// Extends the sign, to this type.
    LoadSigned(Type),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inst {
    Alu {
        op: AluOp,
        ty: Type,
        dst: Reg,
        left: Reg,
        right: AluOperand,
    },
    MoveWide {
        op: MoveOp,
        ty: Type,
        dst: Reg,
        value: u16,
        shift: u8,
    },
    /// Moves the `width` bits at `from` to `to`, one of which is 0, with zeros below them and an extension above.
    BitField {
        signed: bool,
        ty: Type,
        dst: Reg,
        src: Reg,
        from: u8,
        to: u8,
        width: u8,
    },
    /// The registers are those of the fields `d`, `n`, `m` and `a`.
    Form {
        form: Form,
        ty: Type,
        regs: [Option<Reg>; 4],
        number: u8,
    },
    Simd(SimdInst),
    VectorNumber {
        dst: Reg,
        number: VectorNumber,
    },
    Memory {
        op: MemOp,
        ty: Type,
        reg: Reg,
        mem: Mem,
        volatile: bool,
    },
    /// Two neighbouring accesses of at least four bytes, which do not extend.
    Pair {
        op: MemOp,
        ty: Type,
        regs: [Reg; 2],
        mem: Mem,
    },
    Linked {
        link: Link,
        dst: Option<Reg>,
        src: Option<Reg>,
        symbol: CodeSymbol,
        addend: i32,
    },
    /// Loads a float or a vector from the pool, by two instructions that change `IP0`.
    Literal {
        ty: Type,
        dst: Reg,
        label: Label,
    },
    /// The address of a label of the pool, by two instructions.
    Adr {
        dst: Reg,
        label: Label,
    },
    Branch {
        condition: Condition,
        target: Label,
    },
    Jump(Label),
}

impl Inst {
    pub fn alu(op: AluOp, ty: Type, dst: Reg, left: Reg, right: impl Into<AluOperand>) -> Inst {
        Inst::Alu {
            op,
            ty,
            dst,
            left,
            right: right.into(),
        }
    }

    /// The sources fill the fields `n`, `m` and `a`.
    #[inline]
    pub fn form(
        form: Form,
        ty: Type,
        dst: impl Into<Option<Reg>>,
        sources: &[Reg],
        number: u8,
    ) -> Inst {
        let source = |index| sources.get(index).copied();
        Inst::Form {
            form,
            ty,
            regs: [dst.into(), source(0), source(1), source(2)],
            number,
        }
    }

    /// The registers are its operands in order. That of a list is the first of the list.
    pub fn simd(instruction: A64Instruction, regs: &[Reg]) -> Inst {
        Inst::Simd(SimdInst {
            instruction,
            regs: std::array::from_fn(|index| regs.get(index).copied()),
            advances: false,
        })
    }

    /// A form that has no type and no result.
    pub fn plain(form: Form, sources: &[Reg]) -> Inst {
        Inst::form(form, Type::I64, None, sources, 0)
    }

    pub fn load(ty: Type, reg: Reg, mem: Mem) -> Inst {
        Inst::Memory {
            op: MemOp::Load,
            ty,
            reg,
            mem,
            volatile: false,
        }
    }

    pub fn store(ty: Type, reg: Reg, mem: Mem) -> Inst {
        Inst::Memory {
            op: MemOp::Store,
            ty,
            reg,
            mem,
            volatile: false,
        }
    }

    /// Not to or from the stack pointer.
    pub fn copy(ty: Type, dst: Reg, src: Reg) -> Inst {
        match ty {
            Type::F128 | Type::V128 => Inst::simd(
                A64Opcode::Orr.on(Arrangement::whole(Type::I8)),
                &[dst, src, src],
            ),
            Type::F32 | Type::F64 => Inst::form(Form::Fmov, ty, dst, &[src], 0),
            _ => Inst::alu(AluOp::Orr, ty, dst, ZR, src),
        }
    }

    /// The label that it may jump to.
    #[inline]
    pub fn branch_target(&self) -> Option<Label> {
        match *self {
            Inst::Branch { target, .. } | Inst::Jump(target) => Some(target),
            _ => None,
        }
    }

    /// Visits every register that the instruction names, register 31 included.
    #[inline]
    pub fn visit_registers(&mut self, mut visit: impl FnMut(&mut Reg, OperandRole)) {
        let (op, regs, mem) = match self {
            Inst::Memory { op, reg, mem, .. } => (*op, std::slice::from_mut(reg), mem),
            Inst::Pair { op, regs, mem, .. } => (*op, &mut regs[..], mem),
            _ => return self.visit_computation(visit),
        };
        let moves_base = matches!(mem.offset, Offset::Before(_) | Offset::After(_));
        if let Base::Reg(base) = &mut mem.base {
            visit(
                base,
                if moves_base {
                    OperandRole::Update
                } else {
                    OperandRole::Use
                },
            );
        }
        if let Offset::Index { reg, .. } = &mut mem.offset {
            visit(reg, OperandRole::Use);
        }
        let role = match op {
            MemOp::Store => OperandRole::Use,
            MemOp::Load | MemOp::LoadSigned(_) => OperandRole::Def,
        };
        for reg in regs {
            visit(reg, role);
        }
    }

    #[inline]
    fn visit_computation(&mut self, mut visit: impl FnMut(&mut Reg, OperandRole)) {
        match self {
            Inst::Alu {
                dst, left, right, ..
            } => {
                visit(left, OperandRole::Use);
                if let AluOperand::Shifted(reg, ..) | AluOperand::Extended(reg, ..) = right {
                    visit(reg, OperandRole::Use);
                }
                visit(dst, OperandRole::Def);
            }
            Inst::BitField { dst, src, .. } => {
                visit(src, OperandRole::Use);
                visit(dst, OperandRole::Def);
            }
            Inst::Form {
                form,
                regs: [first, sources @ ..],
                ..
            } => {
                for reg in sources.iter_mut().flatten() {
                    visit(reg, OperandRole::Use);
                }
                if let Some(reg) = first {
                    visit(reg, form.first_role());
                }
            }
            Inst::Simd(simd) => simd.visit_registers(visit),
            Inst::Linked { dst, src, .. } => {
                if let Some(src) = src {
                    visit(src, OperandRole::Use);
                }
                if let Some(dst) = dst {
                    visit(dst, OperandRole::Def);
                }
            }
            Inst::MoveWide {
                op: MoveOp::Movk,
                dst,
                ..
            } => visit(dst, OperandRole::Update),
            Inst::MoveWide { dst, .. }
            | Inst::VectorNumber { dst, .. }
            | Inst::Literal { dst, .. }
            | Inst::Adr { dst, .. } => visit(dst, OperandRole::Def),
            _ => {}
        }
    }
}
