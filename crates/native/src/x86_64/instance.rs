//! Chooses an instruction's row of the table, and says which operand goes in which of its fields.
//!
//! ```text
//!     Inst::Alu { op: Add, size: S64, dst: rsp, src: 8 }   →   row AddImm8, size S64, rm = rsp, immediate = 8
//! ```

use super::forms::{Form, FormRow};
use super::inst::{AluOp, AtomicOp, BinaryOp, DoubleShiftOp, Inst, ShiftOp, UnaryOp, WideOp};
use super::operand::{Callee, Cc, RegImm, RegMem, RegMemImm, Size};
use super::regs::RAX;
use crate::reg::Reg;

/// A row with its operands. A field that the row lacks is zero, which is how the processor wants it.
#[derive(Clone, Copy)]
pub struct FormInstance {
    pub row: &'static FormRow,
    pub size: Size,
    pub reg: Reg,
    pub rm: RegMem,
    /// The register in a VEX prefix, or the count of a shift.
    pub extra: Reg,
    pub immediate: i64,
    pub cc: Cc,
}

impl FormInstance {
    /// The instruction must be a real one, and a single one. A jump gets its long form, and no distance yet.
    // Inlined so that the encoder gets the operands in registers.
    #[inline(always)]
    pub fn of(inst: Inst) -> FormInstance {
        use Size::{S8, S32, S64};
        let form = FormInstance::new;
        match inst {
            // Either form copies a register. Tools that follow the stack pointer know the one that assemblers choose.
            Inst::Mov { size, dst, src } => match src {
                RegMem::Reg(src) => form(Form::MovToRm, size).reg(src).rm(dst),
                RegMem::Mem(src) => form(Form::MovFromRm, size).reg(dst).rm(src),
            },
            Inst::MovImm { dst, value } => move_immediate(dst, value),
            Inst::Zero { dst } => form(Form::XorFromRm, S32).reg(dst).rm(dst),
            Inst::Store { size, dst, src } => match src {
                RegImm::Reg(src) => form(Form::MovToRm, size).reg(src).rm(dst),
                RegImm::Imm(value) => form(Form::MovImm, size).rm(dst).cut_immediate(value),
            },
            Inst::Extend {
                signed,
                from,
                to,
                dst,
                src,
            } => {
                let extension = match (from, signed) {
                    (S8, false) => form(Form::MovzByte, to),
                    (S8, true) => form(Form::MovsByte, to),
                    (Size::S16, false) => form(Form::MovzWord, to),
                    (Size::S16, true) => form(Form::MovsWord, to),
                    // Any 32-bit move clears the upper half.
                    (S32, false) => form(Form::MovFromRm, S32),
                    (S32, true) => form(Form::MovsLong, to),
                    (S64, _) => unreachable!("nothing is wider than 64 bits"),
                };
                extension.reg(dst).rm(src)
            }
            Inst::Lea { size, dst, src } => form(Form::Lea, size).reg(dst).rm(src),
            Inst::Alu { op, size, dst, src } => match src {
                RegMemImm::Reg(src) => form(alu_forms(op).from_rm, size).reg(dst).rm(src),
                RegMemImm::Mem(src) => form(alu_forms(op).from_rm, size).reg(dst).rm(src),
                RegMemImm::Imm(value) => shortest(alu_forms(op).immediate, size, value).rm(dst),
            },
            Inst::AluMem { op, size, dst, src } => match src {
                RegImm::Reg(src) => form(alu_forms(op).to_rm, size).reg(src).rm(dst),
                RegImm::Imm(value) => shortest(alu_forms(op).immediate, size, value).rm(dst),
            },
            Inst::Test { size, left, right } => match right {
                RegImm::Reg(right) => form(Form::Test, size).reg(right).rm(left),
                RegImm::Imm(value) => form(Form::TestImm, size).rm(left).cut_immediate(value),
            },
            Inst::Unary { op, size, dst } => match op {
                UnaryOp::Not => form(Form::Not, size).rm(dst),
                UnaryOp::Neg => form(Form::Neg, size).rm(dst),
            },
            Inst::Shift {
                op,
                size,
                dst,
                count,
            } => shift(op, size, count).rm(dst),
            Inst::DoubleShift {
                op,
                size,
                dst,
                fill,
                count,
            } => double_shift(op, size, count).reg(fill).rm(dst),
            Inst::Binary { op, size, dst, src } => form(binary_form(op), size).reg(dst).rm(src),
            Inst::Bmi {
                op,
                size,
                dst,
                src,
                other,
            } => FormInstance::sized(op.row(), size)
                .reg(dst)
                .rm(src)
                .extra(other),
            Inst::MulImm {
                size,
                dst,
                src,
                factor,
            } => {
                let forms = ImmediateForms {
                    long: Form::ImulImm,
                    short: Form::ImulImm8,
                };
                shortest(forms, size, factor).reg(dst).rm(src)
            }
            Inst::Wide { op, size, src } => form(wide_form(op), size).rm(src),
            Inst::Mulx {
                size,
                high,
                low,
                src,
            } => form(Form::Mulx, size).reg(high).extra(low).rm(src),
            Inst::SignFill { size } => form(sign_fill_form(size), size),
            Inst::Cmov { cc, size, dst, src } => form(Form::Cmov, size).when(cc).reg(dst).rm(src),
            Inst::Set { cc, dst } => form(Form::Set, S8).when(cc).rm(dst),
            Inst::ByteSwap { size, dst } => form(Form::Bswap, size).reg(dst),
            Inst::BitTest { size, word, bit } => match bit {
                RegImm::Reg(bit) => form(Form::Bt, size).reg(bit).rm(word),
                RegImm::Imm(bit) => form(Form::BtImm, size).rm(word).immediate(bit),
            },
            Inst::Atomic { op, size, mem, reg } => form(atomic_form(op), size).reg(reg).rm(mem),
            Inst::Prefetch { locality, mem } => form(prefetch_form(locality), S64).rm(mem),
            Inst::Push { src } => match src {
                RegMemImm::Reg(src) => form(Form::PushReg, S64).reg(src),
                RegMemImm::Mem(src) => form(Form::PushRm, S64).rm(src),
                RegMemImm::Imm(value) => {
                    let forms = ImmediateForms {
                        long: Form::PushImm,
                        short: Form::PushImm8,
                    };
                    shortest(forms, S64, value)
                }
            },
            Inst::Pop { dst } => form(Form::Pop, S64).reg(dst),
            Inst::Plain(op) => FormInstance::bare(op.row()),

            Inst::X87Mem { op, mem } => FormInstance::bare(op.row()).rm(mem),

            Inst::Call(Callee::Direct(_)) => form(Form::Call, S64),
            Inst::Call(Callee::Indirect(target)) => form(Form::CallRm, S64).rm(target),
            Inst::JumpTo(Callee::Direct(_)) | Inst::Jump(_) => form(Form::Jmp, S64),
            Inst::JumpTo(Callee::Indirect(target)) => form(Form::JmpRm, S64).rm(target),
            Inst::Branch { cc, .. } => form(Form::Jcc, S64).when(cc),

            Inst::Row(_)
            | Inst::ThreadAddress { .. }
            | Inst::MovSymbol { .. }
            | Inst::LoadGuard
            | Inst::Label(_)
            | Inst::GlobalLabel(_)
            | Inst::Align { .. }
            | Inst::Unwind(_)
            | Inst::Position(_) => unreachable!("{inst:?} has no form"),
        }
    }

    #[inline(always)]
    pub fn new(form: Form, size: Size) -> FormInstance {
        FormInstance::sized(form.row(), size)
    }

    /// For a row that takes no size.
    #[inline]
    pub fn bare(row: &'static FormRow) -> FormInstance {
        FormInstance::sized(row, Size::S64)
    }

    #[inline(always)]
    fn sized(row: &'static FormRow, size: Size) -> FormInstance {
        FormInstance {
            row,
            size,
            reg: RAX,
            rm: RegMem::Reg(RAX),
            extra: RAX,
            immediate: 0,
            cc: Cc::O,
        }
    }

    #[inline(always)]
    pub fn reg(self, reg: Reg) -> FormInstance {
        FormInstance { reg, ..self }
    }

    #[inline(always)]
    pub fn rm(self, rm: impl Into<RegMem>) -> FormInstance {
        FormInstance {
            rm: rm.into(),
            ..self
        }
    }

    #[inline]
    fn extra(self, extra: Reg) -> FormInstance {
        FormInstance { extra, ..self }
    }

    #[inline]
    pub fn when(self, cc: Cc) -> FormInstance {
        FormInstance { cc, ..self }
    }

    #[inline]
    pub fn immediate(self, value: impl Into<i64>) -> FormInstance {
        FormInstance {
            immediate: value.into(),
            ..self
        }
    }

    #[inline]
    fn cut_immediate(self, value: i32) -> FormInstance {
        self.immediate(cut(value, self.size))
    }
}

/// What is left of an immediate in an operation of this size.
#[inline]
fn cut(value: i32, size: Size) -> i32 {
    match size {
        Size::S8 => (value as i8).into(),
        Size::S16 => (value as i16).into(),
        Size::S32 | Size::S64 => value,
    }
}

/// The forms of one operation with an immediate of the operands' size, and with a byte that is sign-extended to it.
#[derive(Clone, Copy)]
struct ImmediateForms {
    long: Form,
    short: Form,
}

#[inline(always)]
fn shortest(forms: ImmediateForms, size: Size, value: i32) -> FormInstance {
    let value = cut(value, size);
    let is_short = size != Size::S8 && i8::try_from(value).is_ok();
    let form = if is_short { forms.short } else { forms.long };
    FormInstance::new(form, size).immediate(value)
}

#[inline(always)]
fn move_immediate(dst: Reg, value: i64) -> FormInstance {
    let instance = if u32::try_from(value).is_ok() {
        FormInstance::new(Form::MovImm32, Size::S32).reg(dst)
    } else if i32::try_from(value).is_ok() {
        FormInstance::new(Form::MovImm, Size::S64).rm(dst)
    } else {
        FormInstance::new(Form::MovImm64, Size::S64).reg(dst)
    };
    instance.immediate(value)
}

struct AluForms {
    from_rm: Form,
    to_rm: Form,
    immediate: ImmediateForms,
}

#[inline(always)]
fn alu_forms(op: AluOp) -> AluForms {
    use Form::*;
    let forms = |from_rm, to_rm, long, short| AluForms {
        from_rm,
        to_rm,
        immediate: ImmediateForms { long, short },
    };
    match op {
        AluOp::Add => forms(AddFromRm, AddToRm, AddImm, AddImm8),
        AluOp::Or => forms(OrFromRm, OrToRm, OrImm, OrImm8),
        AluOp::Adc => forms(AdcFromRm, AdcToRm, AdcImm, AdcImm8),
        AluOp::Sbb => forms(SbbFromRm, SbbToRm, SbbImm, SbbImm8),
        AluOp::And => forms(AndFromRm, AndToRm, AndImm, AndImm8),
        AluOp::Sub => forms(SubFromRm, SubToRm, SubImm, SubImm8),
        AluOp::Xor => forms(XorFromRm, XorToRm, XorImm, XorImm8),
        AluOp::Cmp => forms(CmpFromRm, CmpToRm, CmpImm, CmpImm8),
    }
}

fn shift(op: ShiftOp, size: Size, count: RegImm) -> FormInstance {
    use Form::*;
    let [once, by_immediate, by_cl] = match op {
        ShiftOp::Rol => [RolOnce, RolImm, RolCl],
        ShiftOp::Ror => [RorOnce, RorImm, RorCl],
        ShiftOp::Shl => [ShlOnce, ShlImm, ShlCl],
        ShiftOp::Shr => [ShrOnce, ShrImm, ShrCl],
        ShiftOp::Sar => [SarOnce, SarImm, SarCl],
    };
    match count {
        RegImm::Imm(1) => FormInstance::new(once, size),
        RegImm::Imm(count) => FormInstance::new(by_immediate, size).immediate(count as i8),
        RegImm::Reg(count) => FormInstance::new(by_cl, size).extra(count),
    }
}

fn double_shift(op: DoubleShiftOp, size: Size, count: RegImm) -> FormInstance {
    let [by_immediate, by_cl] = match op {
        DoubleShiftOp::Left => [Form::ShldImm, Form::ShldCl],
        DoubleShiftOp::Right => [Form::ShrdImm, Form::ShrdCl],
    };
    match count {
        RegImm::Imm(count) => FormInstance::new(by_immediate, size).immediate(count as i8),
        RegImm::Reg(count) => FormInstance::new(by_cl, size).extra(count),
    }
}

fn binary_form(op: BinaryOp) -> Form {
    match op {
        BinaryOp::Imul => Form::Imul,
        BinaryOp::Bsr => Form::Bsr,
        BinaryOp::RepBsr => Form::RepBsr,
        BinaryOp::Tzcnt => Form::Tzcnt,
        BinaryOp::Lzcnt => Form::Lzcnt,
        BinaryOp::Popcnt => Form::Popcnt,
    }
}

fn wide_form(op: WideOp) -> Form {
    match op {
        WideOp::Mul => Form::MulWide,
        WideOp::Imul => Form::ImulWide,
        WideOp::Div => Form::Div,
        WideOp::Idiv => Form::Idiv,
    }
}

fn sign_fill_form(size: Size) -> Form {
    match size {
        Size::S8 => Form::Cbtw,
        Size::S16 => Form::Cwtd,
        Size::S32 => Form::Cltd,
        Size::S64 => Form::Cqto,
    }
}

fn atomic_form(op: AtomicOp) -> Form {
    match op {
        AtomicOp::Exchange => Form::Xchg,
        AtomicOp::ExchangeAdd => Form::Xadd,
        AtomicOp::CompareExchange => Form::Cmpxchg,
    }
}

/// The higher the locality, the nearer the cache.
fn prefetch_form(locality: u8) -> Form {
    match locality {
        0 => Form::PrefetchNta,
        1 => Form::PrefetchT2,
        2 => Form::PrefetchT1,
        _ => Form::PrefetchT0,
    }
}
