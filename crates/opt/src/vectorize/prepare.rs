//! Rewrites of the flat body that only vectors gain from.
//!
//! ```text
//! t = c ? s + x : s      →      t = s + (c ? x : 0)        A sum under a condition becomes a plain sum.
//! q = x / 10             →      q = (x * 52429) >> 19      No vector divides integers. Here x has 16 bits.
//! ```

use super::body::LoopBody;
use super::idioms::operands_of;
use super::ranges::LoopRanges;
use crate::loops::emit::{LoopEmitter, ZERO};
use crate::rewrite::reciprocal;
use limpide_analysis::Range;
use limpide_ir::BinaryOp::{self, Add, Mul, SDiv, SRem, SShr, Sub, UDiv, URem, UShr};
use limpide_ir::Type::{I32, I64};
use limpide_ir::{Conversion, Function, Inst, Operand, Select};

/// Tells whether it changed the body.
pub fn rewrite(func: &mut Function, body: &mut LoopBody, ranges: &LoopRanges) -> bool {
    let mut changed = false;
    for statement in body.take_statements() {
        let mut out = LoopEmitter::new(func, I64, statement.at);
        let replacement = match statement.inst {
            _ if statement.predicate.is_some() => None,
            Inst::Select(ref select) => unconditional_sum(&mut out, body, select),
            Inst::Binary {
                op,
                ty: I32,
                left,
                right: Operand::Int(divisor @ 2..),
                ..
            } if op.is_division() => divide(&mut out, op, left, ranges.as_type(left, I32), divisor),
            _ => None,
        };
        match replacement {
            Some(_) => body.push_replacement(&statement, out.code),
            None => body.push(statement),
        }
        changed |= replacement.is_some();
    }
    if changed {
        body.remove_dead_code();
    }
    changed
}

fn unconditional_sum(out: &mut LoopEmitter, body: &LoopBody, select: &Select) -> Option<Operand> {
    let ty = out.func.type_of(select.dst);
    for op in [Add, Sub] {
        for (changed, kept) in [
            (select.then, select.otherwise),
            (select.otherwise, select.then),
        ] {
            let is_address = matches!(
                body.inst_of(changed),
                Some(Inst::Binary {
                    is_address: true,
                    ..
                })
            );
            let term = match operands_of(body, changed, op) {
                _ if is_address || !is_running(body, kept) => continue,
                Some([left, right]) if left == kept => right,
                Some([left, right]) if right == kept && op == Add => left,
                _ => continue,
            };
            let term = if changed == select.then {
                out.select(ty, select.test, term, ZERO)
            } else {
                out.select(ty, select.test, ZERO, term)
            };
            // It may be a pointer that moves by a constant, and so keeps its provenance.
            return Some(out.compute(ty, |dst| match ty {
                I64 => Inst::address(dst, op, ty, kept, term),
                _ => Inst::binary(dst, op, ty, kept, term),
            }));
        }
    }
    None
}

/// Whether a value is a phi, with perhaps some terms added.
fn is_running(body: &LoopBody, mut value: Operand) -> bool {
    while let Some(&Inst::Binary {
        op: Add | Sub,
        left,
        ..
    }) = body.inst_of(value)
    {
        value = left;
    }
    body.phis.iter().any(|phi| value == phi.var.into())
}

/// A quotient or a remainder, by the methods of [`crate::rewrite`] but with the narrowest product that will do.
fn divide(
    out: &mut LoopEmitter,
    op: BinaryOp,
    value: Operand,
    range: Range,
    divisor: i64,
) -> Option<Operand> {
    value.as_var()?;
    let quotient = if matches!(op, UDiv | URem) || range.is_nonnegative() {
        scaled(out, UShr, value, range.unsigned_max(I32), divisor)?
    } else if (divisor as u64).is_power_of_two() {
        let count = i64::from(divisor.ilog2());
        let sign = out.binary(SShr, I32, value, Operand::Int(31));
        let bias = out.binary(UShr, I32, sign, Operand::Int(32 - count));
        let raised = out.binary(Add, I32, value, bias);
        out.binary(SShr, I32, raised, Operand::Int(count))
    } else {
        let greatest = range.max.max(!range.min) as u64;
        let rounded_down = scaled(out, SShr, value, greatest, divisor)?;
        let sign = out.binary(SShr, I32, value, Operand::Int(31));
        out.binary(Sub, I32, rounded_down, sign)
    };
    if matches!(op, UDiv | SDiv) {
        return Some(quotient);
    }
    debug_assert!(matches!(op, URem | SRem));
    let multiple = out.binary(Mul, I32, quotient, Operand::Int(divisor));
    Some(out.binary(Sub, I32, value, multiple))
}

/// `value` times the reciprocal of `divisor`, rounded down. `shift` tells whether the value has a sign.
fn scaled(
    out: &mut LoopEmitter,
    shift: BinaryOp,
    value: Operand,
    greatest: u64,
    divisor: i64,
) -> Option<Operand> {
    let bits = (u64::BITS - greatest.leading_zeros()).max(1);
    let reciprocal = reciprocal(divisor as u64, bits, 16);
    let multiplier = Operand::Int(i64::try_from(reciprocal.multiplier).ok()?);
    let count = Operand::Int(reciprocal.shift.into());
    let product_bits = bits + reciprocal.multiplier.ilog2() + 1 + u32::from(shift == SShr);
    if product_bits <= 32 && reciprocal.shift < 32 {
        let product = out.binary(Mul, I32, value, multiplier);
        return Some(out.binary(shift, I32, product, count));
    }
    if product_bits > 64 || reciprocal.shift >= 64 {
        return None;
    }
    let extension = match shift {
        SShr => Conversion::SignExtend,
        _ => Conversion::ZeroExtend,
    };
    let wide = out.convert(extension, I32, I64, value);
    let product = out.binary(Mul, I64, wide, multiplier);
    let shifted = out.binary(shift, I64, product, count);
    Some(out.convert(Conversion::Truncate, I64, I32, shifted))
}
