//! The x86-64 operations before and just after allocation, and the part that each register plays in them.

use crate::machine::{OperandRole, Operation};
use crate::reg::{Reg, RegSet};
use crate::x86_64::inline_asm::AsmValue;
use crate::x86_64::inst::{AluOp, AtomicOp, BinaryOp, Inst, PlainOp, TlsModel, WideOp};
use crate::x86_64::operand::{Base, Callee, Cc, Mem, RegImm, RegMem, RegMemImm};
use crate::x86_64::regs::{RAX, RCX, RDI, RDX, RSI, RSP};
use crate::x86_64::sse::{self, SseOp};
use crate::x86_64::transfer::Catch;

/// The start of a slot, which has no address until the frame is laid out.
pub fn slot_memory(number: u32) -> Mem {
    Mem::new(Base::Slot(number), 0)
}

/// What the flags say after a comparison. Equality of floats takes two of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Condition {
    Flags(Cc),
    FloatEqual,
    FloatUnequal,
}

impl Condition {
    pub fn negated(self) -> Condition {
        match self {
            Condition::Flags(cc) => Condition::Flags(cc.negated()),
            Condition::FloatEqual => Condition::FloatUnequal,
            Condition::FloatUnequal => Condition::FloatEqual,
        }
    }
}

#[derive(Clone, Debug)]
pub enum Op {
    /// One instruction.
    Real(Inst),
    /// `Inst::Set` into a register that has been cleared.
    SetCleared {
        cc: Cc,
        dst: Reg,
    },
    /// A conditional move of a float or a vector, by a branch round a move.
    MoveIf {
        cc: Cc,
        dst: Reg,
        src: Reg,
    },
    /// No code: the physical registers hold parameters, or are about to be overwritten.
    Define(RegSet),
    /// No code: the register is about to be overwritten.
    Undefined(Reg),
    Call {
        callee: Callee,
        arguments: RegSet,
        results: RegSet,
        catch: Option<Catch>,
    },
    /// Stops the program unless the flags say "equal".
    CheckCanary,
    Asm(Box<AsmOp>),

    // These end a block.
    /// Takes the block's first edge if the condition holds, and its second if not.
    Branch(Condition),
    /// These two take the edge that is pinned to the address.
    TableJump(RegMem),
    ComputedGoto(RegMem),
    Return {
        results: RegSet,
    },
    TailCall {
        callee: Callee,
        arguments: RegSet,
    },
}

pub type AsmOp = crate::machine::AsmOp<AsmValue>;

/// Calls a function for each register, through methods for each kind of operand. The stack pointer is not the allocator's business.
struct RegisterVisitor<F>(F);

impl<F: FnMut(&mut Reg, OperandRole, u8)> RegisterVisitor<F> {
    #[inline]
    fn operand(&mut self, reg: &mut Reg, role: OperandRole, memory_bytes: u32) {
        if *reg != RSP {
            self.0(reg, role, memory_bytes as u8);
        }
    }

    #[inline]
    fn reg(&mut self, reg: &mut Reg, role: OperandRole) {
        self.operand(reg, role, 0);
    }

    /// A register that the instruction uses without naming it.
    #[inline]
    fn implicit(&mut self, mut reg: Reg, role: OperandRole) {
        self.reg(&mut reg, role);
    }

    fn fixed(&mut self, regs: RegSet, role: OperandRole) {
        for reg in regs.iter() {
            self.implicit(reg, role);
        }
    }

    #[inline]
    fn mem(&mut self, mem: &mut Mem) {
        if let Base::Reg(base) = &mut mem.base {
            self.reg(base, OperandRole::Use);
        }
        if let Some(index) = &mut mem.index {
            self.reg(index, OperandRole::Use);
        }
    }

    #[inline]
    fn reg_mem(&mut self, operand: &mut RegMem, role: OperandRole, memory_bytes: u32) {
        match operand {
            RegMem::Reg(reg) => self.operand(reg, role, memory_bytes),
            RegMem::Mem(mem) => self.mem(mem),
        }
    }

    #[inline]
    fn reg_imm(&mut self, operand: &mut RegImm) {
        if let RegImm::Reg(reg) = operand {
            self.reg(reg, OperandRole::Use);
        }
    }

    fn callee(&mut self, callee: &mut Callee) {
        if let Callee::Indirect(target) = callee {
            self.reg_mem(target, OperandRole::Use, 8);
        }
    }

    #[inline]
    fn inst(&mut self, inst: &mut Inst) {
        use OperandRole::{Def, Update, Use};
        match inst {
            Inst::Mov { size, dst, src }
            | Inst::Extend {
                from: size,
                dst,
                src,
                ..
            }
            | Inst::MulImm { size, dst, src, .. } => {
                self.reg_mem(src, Use, size.bytes());
                self.reg(dst, Def);
            }
            Inst::MovImm { dst, .. }
            | Inst::Zero { dst }
            | Inst::Set { dst, .. }
            | Inst::ThreadAddress { dst, .. } => {
                self.reg(dst, Def);
            }
            Inst::Store { dst, src, .. } | Inst::AluMem { dst, src, .. } => {
                self.mem(dst);
                self.reg_imm(src);
            }
            Inst::Lea { dst, src, .. } => {
                self.mem(src);
                self.reg(dst, Def);
            }
            Inst::Alu { op, size, dst, src } => {
                // Only one operand can be memory.
                let dst_bytes = if matches!(src, RegMemImm::Mem(_)) {
                    0
                } else {
                    size.bytes()
                };
                match src {
                    RegMemImm::Reg(reg) => self.operand(reg, Use, size.bytes()),
                    RegMemImm::Mem(mem) => self.mem(mem),
                    RegMemImm::Imm(_) => {}
                }
                self.operand(dst, if *op == AluOp::Cmp { Use } else { Update }, dst_bytes);
            }
            Inst::Test { size, left, right } => {
                self.reg_mem(left, Use, size.bytes());
                self.reg_imm(right);
            }
            Inst::Unary { size, dst, .. } => self.reg_mem(dst, Update, size.bytes()),
            Inst::Shift {
                size, dst, count, ..
            } => {
                self.reg_mem(dst, Update, size.bytes());
                self.reg_imm(count);
            }
            Inst::Binary {
                op: BinaryOp::Imul,
                size,
                dst,
                src,
            }
            | Inst::Cmov { size, dst, src, .. } => {
                self.reg_mem(src, Use, size.bytes());
                self.reg(dst, Update);
            }
            Inst::Binary { size, dst, src, .. } => {
                self.reg_mem(src, Use, size.bytes());
                self.reg(dst, Def);
            }
            Inst::Bmi {
                size,
                dst,
                src,
                other,
                ..
            } => {
                self.reg_mem(src, Use, size.bytes());
                self.reg(other, Use);
                self.reg(dst, Def);
            }
            Inst::Wide { op, size, src } => {
                self.reg_mem(src, Use, size.bytes());
                self.implicit(RAX, Update);
                let divides = matches!(op, WideOp::Div | WideOp::Idiv);
                self.implicit(RDX, if divides { Update } else { Def });
            }
            Inst::SignFill { .. } => {
                self.implicit(RAX, Use);
                self.implicit(RDX, Def);
            }
            Inst::ByteSwap { dst, .. } => self.reg(dst, Update),
            Inst::BitTest { word, bit, .. } => {
                self.reg_imm(bit);
                self.reg(word, Use);
            }
            Inst::Atomic {
                op: AtomicOp::CompareExchange,
                mem,
                reg,
                ..
            } => {
                self.mem(mem);
                self.reg(reg, Use);
                self.implicit(RAX, Update);
            }
            Inst::Atomic { mem, reg, .. } => {
                self.mem(mem);
                self.reg(reg, Update);
            }
            Inst::Prefetch { mem, .. } | Inst::X87Mem { mem, .. } => self.mem(mem),
            Inst::Plain(PlainOp::RepMovsb) => self.fixed(RegSet::of(&[RCX, RSI, RDI]), Update),
            Inst::Plain(PlainOp::RepStosb) => {
                self.implicit(RAX, Use);
                self.fixed(RegSet::of(&[RCX, RDI]), Update);
            }
            Inst::Sse { op, dst, src, .. } => {
                let row = op.row();
                if !row.has(sse::NO_SRC) {
                    self.reg_mem(src, Use, source_bytes(*op));
                }
                let role = if row.has(sse::COMPARE) {
                    Use
                } else if row.has(sse::UPDATE) {
                    Update
                } else {
                    Def
                };
                self.reg(dst, role);
            }
            Inst::SseStore { dst, src, .. } => {
                self.mem(dst);
                self.reg(src, Use);
            }
            Inst::JoinHalves { whole, upper } => {
                self.reg(upper, Use);
                self.reg(whole, Update);
            }
            Inst::SplitHalves { whole, upper } => {
                self.reg(whole, Use);
                self.reg(upper, Def);
            }
            Inst::Plain(_) => {}
            _ => unreachable!("{inst:?} is not selected"),
        }
    }
}

/// How many bytes an SSE instruction reads if its source is memory; 0 if that cannot be.
fn source_bytes(op: SseOp) -> u32 {
    use SseOp::*;
    let row = op.row();
    match op {
        _ if row.has(sse::REG_ONLY | sse::DST_IN_RM) => 0,
        // From memory these clear the other lanes, and from a register they do not.
        Movss | Movsd => 0,
        _ if row.has(sse::INT_SRC) && row.has(sse::WIDE) => 8,
        _ if row.has(sse::INT_SRC) => 4,
        Comiss | Cmpss => 4,
        Comisd | Cmpsd => 8,
        Addss | Subss | Mulss | Divss | Minss | Maxss | Sqrtss | Ucomiss | Cvtss2sd
        | Cvttss2sil | Cvttss2siq => 4,
        Addsd | Subsd | Mulsd | Divsd | Minsd | Maxsd | Sqrtsd | Ucomisd | Cvtsd2ss
        | Cvttsd2sil | Cvttsd2siq => 8,
        _ => 16,
    }
}

impl Operation for Op {
    #[inline]
    fn visit_registers(&mut self, visit: impl FnMut(&mut Reg, OperandRole, u8)) {
        let mut visitor = RegisterVisitor(visit);
        match self {
            Op::Real(inst) => visitor.inst(inst),
            Op::SetCleared { dst, .. } => visitor.reg(dst, OperandRole::Update),
            Op::MoveIf { dst, src, .. } => {
                visitor.reg(src, OperandRole::Use);
                visitor.reg(dst, OperandRole::Update);
            }
            Op::Define(regs) => visitor.fixed(*regs, OperandRole::Def),
            Op::Undefined(reg) => visitor.reg(reg, OperandRole::Def),
            Op::Call {
                callee,
                arguments,
                results,
                ..
            } => {
                visitor.callee(callee);
                visitor.fixed(*arguments, OperandRole::Use);
                visitor.fixed(*results, OperandRole::Def);
            }
            Op::Asm(asm) => {
                for (value, role) in &mut asm.values {
                    match value {
                        AsmValue::Reg(reg) => visitor.reg(reg, *role),
                        AsmValue::Mem(mem) => visitor.mem(mem),
                        AsmValue::Constant => {}
                    }
                }

                visitor.fixed(asm.clobbers, OperandRole::Update);
            }
            Op::TableJump(address) | Op::ComputedGoto(address) => {
                visitor.reg_mem(address, OperandRole::Use, 8)
            }
            Op::Return { results } => visitor.fixed(*results, OperandRole::Use),
            Op::TailCall { callee, arguments } => {
                visitor.callee(callee);
                visitor.fixed(*arguments, OperandRole::Use);
            }
            Op::CheckCanary | Op::Branch(_) => {}
        }
    }

    fn is_call(&self) -> bool {
        matches!(
            self,
            Op::Call { .. }
                | Op::Real(Inst::ThreadAddress {
                    model: TlsModel::GeneralDynamic,
                    ..
                })
        )
    }
}

impl Op {
    /// Puts `mem` in the place of the one register that is still virtual.
    pub fn fold(&mut self, mem: Mem) {
        match self {
            Op::Real(Inst::Alu {
                src: src @ RegMemImm::Reg(_),
                dst,
                ..
            }) if !dst.is_virtual() => *src = mem.into(),
            &mut Op::Real(Inst::Alu { op, size, src, .. }) => {
                let src = match src {
                    RegMemImm::Reg(reg) => RegImm::Reg(reg),
                    RegMemImm::Imm(imm) => RegImm::Imm(imm),
                    RegMemImm::Mem(_) => unreachable!("an instruction has one memory operand"),
                };
                *self = Op::Real(Inst::AluMem {
                    op,
                    size,
                    dst: mem,
                    src,
                });
            }
            _ => *self.reg_mem().expect("only these operands may be memory") = mem.into(),
        }
    }

    /// The operand that may be a register or memory.
    fn reg_mem(&mut self) -> Option<&mut RegMem> {
        match self {
            Op::Real(
                Inst::Mov { src: operand, .. }
                | Inst::Extend { src: operand, .. }
                | Inst::MulImm { src: operand, .. }
                | Inst::Binary { src: operand, .. }
                | Inst::Bmi { src: operand, .. }
                | Inst::Cmov { src: operand, .. }
                | Inst::Wide { src: operand, .. }
                | Inst::Sse { src: operand, .. }
                | Inst::Test { left: operand, .. }
                | Inst::Unary { dst: operand, .. }
                | Inst::Shift { dst: operand, .. },
            )
            | Op::Call {
                callee: Callee::Indirect(operand),
                ..
            }
            | Op::TableJump(operand)
            | Op::ComputedGoto(operand) => Some(operand),
            _ => None,
        }
    }

    /// Visits every memory operand.
    #[inline]
    pub fn visit_memory(&mut self, mut visit: impl FnMut(&mut Mem)) {
        match self {
            Op::Real(
                Inst::Store { dst: mem, .. }
                | Inst::AluMem { dst: mem, .. }
                | Inst::SseStore { dst: mem, .. }
                | Inst::Lea { src: mem, .. }
                | Inst::Alu {
                    src: RegMemImm::Mem(mem),
                    ..
                }
                | Inst::Atomic { mem, .. }
                | Inst::Prefetch { mem, .. }
                | Inst::X87Mem { mem, .. },
            ) => visit(mem),
            Op::Asm(asm) => {
                for (value, _) in &mut asm.values {
                    if let AsmValue::Mem(mem) = value {
                        visit(mem);
                    }
                }
            }
            _ => {
                if let Some(RegMem::Mem(mem)) = self.reg_mem() {
                    visit(mem);
                }
            }
        }
    }
}
