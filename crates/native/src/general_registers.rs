//! Keeps a function out of the vector and floating-point registers.
//!
//! ```text
//! t1: f64 = load p         t1: i64 = load p
//! store q, t1          →   store q, t1
//! ```
//!
//! A float that is only moved about, as in the copy of a struct, becomes an integer with the same bits. Any other
//! float, and any vector, is an error. Linear.

use limpide_ir::{Conversion, Function, Inst, Intrinsic, Operand, PassMode, Type};
use limpide_source::{Diagnostic, Loc, Stage};

/// Changes the types in `func`, or says where it needs the other registers.
pub fn confine(func: &mut Function) -> Result<(), Diagnostic> {
    let has_float_parameter = func
        .params
        .iter()
        .any(|param| !is_general(func.type_of(param.var), param.pass));
    if has_float_parameter || func.results.iter().any(|ty| !ty.is_int()) {
        return Err(refusal(func, func.at));
    }
    if let Some(id) = func
        .all_insts()
        .find(|&id| needs_float_registers(func, &func[id]))
    {
        return Err(refusal(func, func.loc(id)));
    }
    for var in &mut func.vars {
        var.ty = as_integer(var.ty);
    }
    for index in 0..func.layout.len() {
        func.for_each_inst_mut(func.layout[index], retype);
    }
    Ok(())
}

fn refusal(func: &Function, at: Loc) -> Diagnostic {
    let reason = if func.settings.saves_all_registers {
        "no_caller_saved_registers"
    } else {
        "general-regs-only"
    };
    let message =
        format!("floating-point and vector code needs the registers that '{reason}' rules out");
    let at = if at == Loc::NONE { func.at } else { at };
    Diagnostic::error(Stage::Semantic, at, message)
}

fn is_general(ty: Type, pass: PassMode) -> bool {
    ty.is_int()
        && matches!(
            pass,
            PassMode::Scalar | PassMode::ByValue { .. } | PassMode::ResultPointer
        )
}

fn needs_float_registers(func: &Function, inst: &Inst) -> bool {
    match inst {
        Inst::Unary { ty, .. } | Inst::Binary { ty, .. } => !ty.is_int(),
        Inst::Convert { op, from, to, .. } => {
            *op != Conversion::Bitcast && !(from.is_int() && to.is_int())
        }
        Inst::Compare { test, .. } | Inst::Branch { test, .. } => !test.ty.is_int(),
        Inst::Select(select) => !select.test.ty.is_int() || !func.type_of(select.dst).is_scalar(),
        Inst::Load { access, .. } | Inst::Store { access, .. } => !access.ty.is_scalar(),
        Inst::Copy { dst, .. } | Inst::Phi { dst, .. } => !func.type_of(*dst).is_scalar(),
        Inst::Call(call) => {
            call.args.iter().any(|arg| !is_general(arg.ty, arg.pass))
                || call
                    .results
                    .iter()
                    .any(|&result| !func.type_of(result).is_int())
        }
        Inst::Intrinsic(call) if let Intrinsic::Machine(op) = call.op => {
            let signature = op.signature();
            let mut types = signature.args.iter().chain(&signature.result);
            types.any(|ty| !ty.is_int())
        }
        Inst::Intrinsic(call) => matches!(
            call.op,
            Intrinsic::X87(_)
                | Intrinsic::Vector(..)
                | Intrinsic::VectorMemory(..)
                | Intrinsic::MultiplyAdd(_)
        ),
        Inst::Asm(asm) => {
            let is_value = |place| !matches!(place, limpide_ir::AsmPlace::Memory(_));
            asm.operands
                .iter()
                .any(|operand| is_value(operand.place) && !operand.ty.is_int())
        }
        _ => false,
    }
}

fn as_integer(ty: Type) -> Type {
    match ty {
        Type::F32 => Type::I32,
        Type::F64 => Type::I64,
        _ => ty,
    }
}

fn retype(inst: &mut Inst) {
    inst.for_each_operand_mut(|operand| match *operand {
        Operand::F32(bits) => *operand = Operand::int(Type::I32, bits.into()),
        Operand::F64(bits) => *operand = Operand::Int(bits as i64),
        _ => {}
    });
    match inst {
        Inst::Load { access, .. } | Inst::Store { access, .. } => access.ty = as_integer(access.ty),
        &mut Inst::Convert {
            dst,
            op: Conversion::Bitcast,
            value,
            ..
        } => *inst = Inst::Copy { dst, value },
        _ => {}
    }
}
