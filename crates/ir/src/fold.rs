//! Constant arithmetic: the one definition of each operator, for the optimizer and the interpreter alike.
//!
//! Integers of every width are handled, so that rules can be checked exhaustively on eight bits. The answer is
//! `None` if an operand is not a number, or if the result is undefined or differs between targets.

use crate::{BinaryOp, Cond, Conversion, Operand, Test, Type, UnaryOp};
use std::cmp::Ordering;

pub fn binary(op: BinaryOp, ty: Type, left: Operand, right: Operand) -> Option<Operand> {
    if let (Operand::Int(left), Operand::Int(right)) = (left, right) {
        return Some(Operand::int(ty, int_binary(op, ty, left, right)?));
    }
    let left = float_value(left)?;
    let right = float_value(right)?;
    let result = match op {
        BinaryOp::FAdd => left + right,
        BinaryOp::FSub => left - right,
        BinaryOp::FMul => left * right,
        BinaryOp::FDiv => left / right,
        _ => return None,
    };
    // A double has more than twice a float's digits, so rounding twice gives the float result.
    Some(float(ty, result))
}

fn int_binary(op: BinaryOp, ty: Type, left: i64, right: i64) -> Option<i64> {
    use BinaryOp::*;
    let width = ty.bits();
    let unsigned_left = ty.unsigned(left);
    let unsigned_right = ty.unsigned(right);
    let count = right as u32 & (width - 1);
    let rotated =
        |count: u32| (unsigned_left << count | unsigned_left >> ((width - count) % width)) as i64;
    Some(match op {
        Add => left.wrapping_add(right),
        Sub => left.wrapping_sub(right),
        Mul => left.wrapping_mul(right),
        SDiv | SRem if right == -1 && left == i64::MIN >> (64 - width) => return None,
        SDiv => left.checked_div(right)?,
        SRem => left.checked_rem(right)?,
        UDiv => unsigned_left.checked_div(unsigned_right)? as i64,
        URem => unsigned_left.checked_rem(unsigned_right)? as i64,
        And => left & right,
        Or => left | right,
        Xor => left ^ right,
        Shl => left << count,
        UShr => (unsigned_left >> count) as i64,
        SShr => left >> count,
        RotateLeft => rotated(count),
        RotateRight => rotated((width - count) % width),
        SMulHigh => ((i128::from(left) * i128::from(right)) >> width) as i64,
        UMulHigh => ((u128::from(unsigned_left) * u128::from(unsigned_right)) >> width) as i64,
        FAdd | FSub | FMul | FDiv => return None,
    })
}

/// `a * b + c`, rounded once.
pub fn multiply_add(operands: [Operand; 3]) -> Option<Operand> {
    use Operand::{F32, F64};
    match operands {
        [F32(a), F32(b), F32(c)] => {
            let [a, b, c] = [a, b, c].map(f32::from_bits);
            Some(F32(a.mul_add(b, c).to_bits()))
        }
        [F64(a), F64(b), F64(c)] => {
            let [a, b, c] = [a, b, c].map(f64::from_bits);
            Some(F64(a.mul_add(b, c).to_bits()))
        }
        _ => None,
    }
}

pub fn unary(op: UnaryOp, ty: Type, value: Operand) -> Option<Operand> {
    use UnaryOp::*;
    let bits = ty.unsigned(value.bits()? as i64);
    let unused = 64 - ty.bits();
    let sign = 1 << (ty.bits() - 1);
    let result = match op {
        Neg => bits.wrapping_neg(),
        Not => !bits,
        LeadingZeros | TrailingZeros if bits == 0 => return None,
        LeadingZeros => (bits.leading_zeros() - unused).into(),
        TrailingZeros => bits.trailing_zeros().into(),
        CountOnes => bits.count_ones().into(),
        ByteSwap => bits.swap_bytes() >> unused,
        FNeg => bits ^ sign,
        FAbs => bits & !sign,
        FSqrt => return Some(float(ty, float_value(value)?.sqrt())),
    };
    Some(Operand::from_bits(ty, result))
}

pub fn convert(op: Conversion, from: Type, to: Type, value: Operand) -> Option<Operand> {
    use Conversion::*;
    let bits = value.bits()?;
    let signed = from.signed(bits as i64);
    let unsigned = from.unsigned(bits as i64);
    let half_range = 2f64.powi(to.bits() as i32 - 1);
    let whole_within = |range: std::ops::Range<f64>| {
        float_value(value)
            .map(f64::trunc)
            .filter(|n| range.contains(n))
    };
    Some(match (op, to) {
        (SignExtend | Truncate, _) => Operand::int(to, signed),
        (ZeroExtend, _) => Operand::int(to, unsigned as i64),
        // Straight to a float: by way of a double, a long integer would be rounded twice.
        (SignedToFloat, Type::F32) => Operand::F32((signed as f32).to_bits()),
        (UnsignedToFloat, Type::F32) => Operand::F32((unsigned as f32).to_bits()),
        (SignedToFloat, _) => float(to, signed as f64),
        (UnsignedToFloat, _) => float(to, unsigned as f64),
        (FloatToSigned, _) => Operand::int(to, whole_within(-half_range..half_range)? as i64),
        (FloatToUnsigned, _) => {
            Operand::int(to, whole_within(0.0..2.0 * half_range)? as u64 as i64)
        }
        (FloatToFloat, _) => float(to, float_value(value)?),
        (Bitcast | AddressToInteger | IntegerToAddress, _) => Operand::from_bits(to, bits),
    })
}

pub fn test(test: Test) -> Option<bool> {
    use Cond::*;
    let order = order_of(test)?;
    Some(match test.cond {
        Eq | FEq => order.is_some_and(Ordering::is_eq),
        Ne | FNe => !order.is_some_and(Ordering::is_eq),
        SLt | ULt | FLt | FQuietLt => order.is_some_and(Ordering::is_lt),
        SLe | ULe | FLe | FQuietLe => order.is_some_and(Ordering::is_le),
        SGt | UGt | FGt | FQuietGt => order.is_some_and(Ordering::is_gt),
        SGe | UGe | FGe | FQuietGe => order.is_some_and(Ordering::is_ge),
        FUnordered => order.is_none(),
    })
}

/// How the operands of a test compare, if they are constants. Inside, `None` means that one is a NaN.
fn order_of(test: Test) -> Option<Option<Ordering>> {
    if test.cond.is_float() {
        return Some(float_value(test.left)?.partial_cmp(&float_value(test.right)?));
    }
    let left = test.left.as_int()?;
    let right = test.right.as_int()?;
    let order = match test.cond {
        Cond::ULt | Cond::ULe | Cond::UGt | Cond::UGe => {
            test.ty.unsigned(left).cmp(&test.ty.unsigned(right))
        }
        _ => left.cmp(&right),
    };
    Some(Some(order))
}

/// The value of a float constant of either width.
pub fn float_value(operand: Operand) -> Option<f64> {
    match operand {
        Operand::F32(bits) => Some(f32::from_bits(bits).into()),
        Operand::F64(bits) => Some(f64::from_bits(bits)),
        _ => None,
    }
}

/// The constant of a float type that is nearest to `value`.
///
/// The sign and payload of a NaN that arithmetic produces are the host's, and a target's may differ: a pass leaves
/// such an operation to run time.
pub fn float(ty: Type, value: f64) -> Operand {
    if ty == Type::F32 {
        Operand::F32((value as f32).to_bits())
    } else {
        Operand::F64(value.to_bits())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Operand::Int;

    #[test]
    fn eight_bit_arithmetic_matches_the_hosts() {
        use BinaryOp::*;
        for (a, b) in (i8::MIN..=i8::MAX).flat_map(|a| (i8::MIN..=i8::MAX).map(move |b| (a, b))) {
            let ua = a as u8;
            let ub = b as u8;
            let count = b as u32;
            for (op, expected) in [
                (Mul, Some(a.wrapping_mul(b))),
                (SDiv, a.checked_div(b)),
                (SRem, a.checked_rem(b)),
                (UDiv, ua.checked_div(ub).map(|n| n as i8)),
                (UShr, Some(ua.wrapping_shr(count) as i8)),
                (SShr, Some(a.wrapping_shr(count))),
                (RotateLeft, Some(a.rotate_left(count))),
                (RotateRight, Some(a.rotate_right(count))),
                (UMulHigh, Some(((u16::from(ua) * u16::from(ub)) >> 8) as i8)),
            ] {
                let folded = binary(op, Type::I8, Int(a.into()), Int(b.into()));
                assert_eq!(folded, expected.map(|n| Int(n.into())), "{a} {op:?} {b}");
            }
        }
    }

    #[test]
    fn floats_out_of_an_integers_range_are_not_folded() {
        let to_int = |op, value| convert(op, Type::F64, Type::I32, float(Type::F64, value));
        assert_eq!(
            to_int(Conversion::FloatToSigned, -2147483648.9),
            Some(Int(i32::MIN.into()))
        );
        assert_eq!(to_int(Conversion::FloatToSigned, 2147483648.0), None);
        assert_eq!(
            to_int(Conversion::FloatToUnsigned, 4294967295.5),
            Some(Int(-1))
        );
        assert_eq!(to_int(Conversion::FloatToUnsigned, -0.5), Some(Int(0)));
        assert_eq!(to_int(Conversion::FloatToUnsigned, f64::NAN), None);
    }

    #[test]
    fn only_two_conditions_hold_of_nan() {
        let left = float(Type::F32, f64::NAN);
        let right = float(Type::F32, 1.0);
        let holds = |&cond: &Cond| {
            test(Test {
                cond,
                ty: Type::F32,
                left,
                right,
            }) == Some(true)
        };
        assert_eq!(
            Cond::ALL.into_iter().filter(holds).collect::<Vec<_>>(),
            [Cond::FNe, Cond::FUnordered]
        );
    }
}
