//! Constant folding of whole instructions, for the passes that propagate constants.
//!
//! Each function takes `known`, which gives the constant that an operand is known to be. Pass `Some`
//! to take the operands as they stand. The arithmetic itself is [`FloatMode`]'s.

use limpide_ir::{Block, FloatMode, Inst, Operand, Test};

/// The constant that an arithmetic instruction, a conversion or a comparison computes.
#[inline]
pub fn result_of(
    inst: &Inst,
    mode: FloatMode,
    known: impl Fn(Operand) -> Option<Operand>,
) -> Option<Operand> {
    match *inst {
        Inst::Unary { op, ty, value, .. } => mode.fold_unary(op, ty, known(value)?),
        Inst::Binary {
            op,
            ty,
            left,
            right,
            ..
        } => mode.fold_binary(op, ty, known(left)?, known(right)?),
        Inst::Convert {
            op,
            from,
            to,
            value,
            ..
        } => mode.fold_convert(op, from, to, known(value)?),
        Inst::Compare { test, .. } => {
            let holds = decide(test, mode, known)?;
            Some(Operand::Int(holds.into()))
        }
        _ => None,
    }
}

/// The operand that a select picks, if constants decide it.
#[inline]
pub fn only_choice(
    select: &limpide_ir::Select,
    mode: FloatMode,
    known: impl Fn(Operand) -> Option<Operand>,
) -> Option<Operand> {
    let holds = decide(select.test, mode, known)?;
    Some(if holds { select.then } else { select.otherwise })
}

/// Where a branch or a switch goes, if constants decide it.
#[inline]
pub fn only_target(
    inst: &Inst,
    mode: FloatMode,
    known: impl Fn(Operand) -> Option<Operand>,
) -> Option<Block> {
    match *inst {
        Inst::Branch {
            test,
            then,
            otherwise,
            ..
        } => {
            let holds = decide(test, mode, known)?;
            Some(if holds { then } else { otherwise })
        }
        Inst::Switch(ref switch) => {
            let value = known(switch.value)?.as_int()?;
            Some(switch.target_of(value))
        }
        _ => None,
    }
}

#[inline]
fn decide(test: Test, mode: FloatMode, known: impl Fn(Operand) -> Option<Operand>) -> Option<bool> {
    mode.fold_test(Test {
        left: known(test.left)?,
        right: known(test.right)?,
        ..test
    })
}
