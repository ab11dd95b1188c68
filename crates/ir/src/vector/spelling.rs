//! The names of vector operations, such as `add.i32`, `extract.f32.3` and `shuffle.x` followed by bytes. A width of
//! more than 128 bits comes last, as in `add.i32.v256`.
//!
//! The text form writes them after `builtin vector.`.

use super::{LaneOp, VectorAccess, VectorBytes, VectorOp, VectorWidth, ZERO_BYTE};
use crate::text::Spelled;
use crate::{Cond, Conversion, Type};

/// In the order of the enumeration.
#[rustfmt::skip]
const LANE_OPS: [(LaneOp, &str); 61] = {
    use LaneOp::*;
    [
        (Neg, "neg"), (Not, "not"), (Abs, "abs"), (Sqrt, "sqrt"), (WidenHigh, "widen_high"),
        (UWidenHigh, "uwiden_high"), (RoundToInt, "round_to_int"), (Floor, "floor"), (Ceil, "ceil"), (Trunc, "trunc"),
        (RoundEven, "round_even"), (RoundAway, "round_away"), (Rint, "rint"), (PopCount, "popcount"),
        (LeadingZeros, "clz"), (SignMask, "sign_mask"), (FromBits, "from_bits"),
        (Shl, "shl"), (UShr, "ushr"), (SShr, "shr"), (RotateLeft, "rotl"),
        (ShlByLane, "shl_by_lane"), (UShrByLane, "ushr_by_lane"), (SShrByLane, "shr_by_lane"),
        (RotateLeftByLane, "rotl_by_lane"), (Add, "add"), (Sub, "sub"), (Mul, "mul"), (Div, "div"), (And, "and"),
        (Or, "or"), (Xor, "xor"), (AndNot, "and_not"), (SubAdd, "sub_add"), (Min, "min"), (Max, "max"), (UMin, "umin"),
        (UMax, "umax"), (AbsDifference, "abs_difference"), (UAbsDifference, "uabs_difference"),
        (AddSaturated, "add_sat"), (SubSaturated, "sub_sat"), (UAddSaturated, "uadd_sat"), (USubSaturated, "usub_sat"),
        (Average, "average"), (MulHigh, "mulhi"), (UMulHigh, "umulhi"), (Narrow, "narrow"),
        (NarrowSaturated, "narrow_sat"), (UNarrowSaturated, "unarrow_sat"), (DotPairs, "dot_pairs"),
        (MulEven, "mul_even"), (SMulEven, "smul_even"), (SumDifferences, "sum_differences"), (Permute, "permute"),
        (Select, "select"), (Blend, "blend"), (MultiplyAdd, "fma"), (DotQuads, "dot_quads"), (UDotQuads, "udot_quads"),
        (MixedDotQuads, "mixed_dot_quads"),
    ]
};

/// In the order of [`Cond::ALL`].
#[rustfmt::skip]
const CONDITIONS: [&str; 17] = [
    "eq", "ne", "lt", "le", "gt", "ge", "ult", "ule", "ugt", "uge",
    "eq", "ne", "lt", "le", "gt", "ge", "unordered",
];

fn with_width(name: String, width: VectorWidth) -> String {
    match width {
        VectorWidth::V128 => name,
        _ => format!("{name}.{}", width.ty().name()),
    }
}

/// The words of a name, and the width that follows them.
fn without_width(name: &str) -> (Vec<&str>, VectorWidth) {
    let mut words: Vec<&str> = name.split('.').collect();
    match words.last().and_then(|last| width_named(last)) {
        Some(width) => {
            words.pop();
            (words, width)
        }
        None => (words, VectorWidth::V128),
    }
}

fn width_named(word: &str) -> Option<VectorWidth> {
    Type::from_spelling(word)?.vector_width()
}

fn hexadecimal(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn bytes_of(text: &str, width: VectorWidth) -> Option<VectorBytes> {
    let digits = text.strip_prefix('x')?;
    if digits.len() != 2 * width.bytes() {
        return None;
    }
    let mut bytes = VectorBytes::zero(width);
    for (index, byte) in bytes.iter_mut().enumerate() {
        *byte = u8::from_str_radix(digits.get(2 * index..2 * index + 2)?, 16).ok()?;
    }
    Some(bytes)
}

/// The text writes a shuffle's zero as the number after those of its sources. This turns either form into the other.
fn exchange_zeros(mut sources: VectorBytes) -> VectorBytes {
    let written = 2 * sources.len() as u8;
    for source in sources.iter_mut() {
        match *source {
            ZERO_BYTE => *source = written,
            other if other == written => *source = ZERO_BYTE,
            _ => {}
        }
    }
    sources
}

/// The commonest conversions may also be named by a word and the type that they convert from.
fn short_conversion(word: &str, from: Type) -> Option<VectorOp> {
    use {Conversion::*, Type::*};
    let doubled = Type::int_of_size(2 * u64::from(from.bytes()));
    Some(match (word, from) {
        ("widen_low", F32) => VectorOp::Convert(FloatToFloat, from, F64),
        ("widen_low", _) => VectorOp::Convert(SignExtend, from, doubled?),
        ("uwiden_low", _) => VectorOp::Convert(ZeroExtend, from, doubled?),
        ("to_float", I32) => VectorOp::Convert(SignedToFloat, from, F32),
        ("to_float", I64) | ("to_double", I32) => VectorOp::Convert(SignedToFloat, from, F64),
        ("to_int", _) => VectorOp::Convert(FloatToSigned, from, I32),
        _ => return None,
    })
}

fn operation_on(word: &str, lane: Type) -> Option<VectorOp> {
    for (cond, name) in Cond::ALL.into_iter().zip(CONDITIONS) {
        if name == word && cond.is_float() == lane.is_float() {
            return Some(VectorOp::Compare(cond, lane));
        }
    }
    match LANE_OPS.iter().find(|row| row.1 == word) {
        Some(&(op, _)) => Some(VectorOp::Lanes(op, lane)),
        None => short_conversion(word, lane),
    }
}

impl VectorOp {
    pub fn name(self, width: VectorWidth) -> String {
        use VectorOp::*;
        let name = match self {
            Constant(bytes) => format!("constant.x{}", hexadecimal(&bytes)),
            Shuffle(sources) => format!("shuffle.x{}", hexadecimal(&exchange_zeros(sources))),
            Splat(lane) => format!("splat.{}", lane.name()),
            FromScalar(lane) => format!("from_scalar.{}", lane.name()),
            Extract(lane, index) => format!("extract.{}.{index}", lane.name()),
            Insert(lane, index) => format!("insert.{}.{index}", lane.name()),
            Part(narrow, index) => format!("part.{}.{index}", narrow.ty().name()),
            Join => "join".into(),
            ZeroPad(narrow) => format!("zero_pad.{}", narrow.ty().name()),
            Convert(op, from, to) => format!("{}.{}.{}", op.spelling(), from.name(), to.name()),
            Compare(cond, lane) => format!("{}.{}", CONDITIONS[cond as usize], lane.name()),
            Lanes(op, lane) => format!("{}.{}", LANE_OPS[op as usize].1, lane.name()),
        };
        with_width(name, width)
    }

    /// The valid operation that is written `name`.
    pub fn named(name: &str) -> Option<(VectorOp, VectorWidth)> {
        use VectorOp::*;
        let lane = Type::from_spelling;
        let (words, width) = without_width(name);
        let op = match words[..] {
            ["constant", bytes] => Constant(bytes_of(bytes, width)?),
            ["shuffle", bytes] => Shuffle(exchange_zeros(bytes_of(bytes, width)?)),
            ["splat", ty] => Splat(lane(ty)?),
            ["from_scalar", ty] => FromScalar(lane(ty)?),
            ["extract", ty, index] => Extract(lane(ty)?, index.parse().ok()?),
            ["insert", ty, index] => Insert(lane(ty)?, index.parse().ok()?),
            ["part", narrow, index] => Part(width_named(narrow)?, index.parse().ok()?),
            ["join"] => Join,
            ["zero_pad", narrow] => ZeroPad(width_named(narrow)?),
            [op, from, to] => Convert(Conversion::from_spelling(op)?, lane(from)?, lane(to)?),
            [word, ty] => operation_on(word, lane(ty)?)?,
            _ => return None,
        };
        op.is_valid(width).then_some((op, width))
    }

    /// Every operation that is valid at a width, but the constants and shuffles.
    pub fn all(width: VectorWidth) -> impl Iterator<Item = VectorOp> {
        use VectorOp::*;
        let mut all = vec![Join];
        for narrow in VectorWidth::ALL {
            all.push(ZeroPad(narrow));
            all.extend((0..4).map(|index| Part(narrow, index)));
        }
        for lane in Type::SCALARS {
            all.extend([Splat(lane), FromScalar(lane)]);
            for index in 0..width.lanes(lane) as u8 {
                all.extend([Extract(lane, index), Insert(lane, index)]);
            }
            for to in Type::SCALARS {
                all.extend(Conversion::ALL.map(|op| Convert(op, lane, to)));
            }
            all.extend(Cond::ALL.map(|cond| Compare(cond, lane)));
            all.extend(LANE_OPS.map(|row| Lanes(row.0, lane)));
        }
        all.into_iter().filter(move |op| op.is_valid(width))
    }
}

impl VectorAccess {
    pub fn name(self, width: VectorWidth) -> String {
        let name = match self {
            VectorAccess::MaskedLoad(lane) => format!("masked_load.{}", lane.name()),
            VectorAccess::MaskedStore(lane) => format!("masked_store.{}", lane.name()),
            VectorAccess::StreamStore => "stream_store".into(),
        };
        with_width(name, width)
    }

    /// The valid access that is written `name`.
    pub fn named(name: &str) -> Option<(VectorAccess, VectorWidth)> {
        let (words, width) = without_width(name);
        let access = match words[..] {
            ["masked_load", ty] => VectorAccess::MaskedLoad(Type::from_spelling(ty)?),
            ["masked_store", ty] => VectorAccess::MaskedStore(Type::from_spelling(ty)?),
            ["stream_store"] => VectorAccess::StreamStore,
            _ => return None,
        };
        access.is_valid().then_some((access, width))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_reads_back() {
        for width in VectorWidth::ALL {
            let literals = [
                VectorOp::constant(width, Type::I16, |at| at as u64 * 999),
                VectorOp::shuffle(width, Type::I32, |at| 2 * at + 1),
                VectorOp::Shuffle(VectorBytes::from_fn(width, |_| ZERO_BYTE)),
            ];
            for op in VectorOp::all(width).chain(literals) {
                assert_eq!(VectorOp::named(&op.name(width)), Some((op, width)));
            }
        }
        assert_eq!(VectorOp::named("sqrt.i32"), None);
    }
}
