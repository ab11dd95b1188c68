//! Integer and floating constants.

use super::Checker;
use crate::constant::float;
use crate::preprocess::Standard;
use crate::token::Token;
use crate::tree::{Builtin, ExprId, ExprKind};
use crate::types::{FloatFormat, FloatKind, HalfTypes, IntKind, Integer, IntegerWidth, Type};
use limpide_source::{Diagnostic, Loc, Stage, Warning};
use num_bigint::BigInt;
use smallvec::SmallVec;

type NumberResult<T> = Result<T, String>;

const TOO_LARGE: &str = "the integer constant is too large for any type";

/// What an integer constant's spelling says.
#[derive(Clone, Copy)]
struct IntegerConstant {
    value: u64,
    radix: u32,
    is_unsigned: bool,
    /// The narrowest type that its suffix allows.
    smallest: IntKind,
}

impl IntegerConstant {
    /// Reads, in one pass, the spellings that nearly all constants have. Nothing can be wrong with those.
    #[inline(always)]
    fn usual(text: &[u8]) -> Option<IntegerConstant> {
        match text {
            [b'0', b'x', rest @ ..] if rest.first()?.is_ascii_hexdigit() => Self::read::<16>(rest),
            [b'0'] | [b'0', b'A'..=b'z', ..] | [b'1'..=b'9', ..] => Self::read::<10>(text),
            _ => None,
        }
    }

    #[inline(always)]
    fn read<const RADIX: u32>(mut text: &[u8]) -> Option<IntegerConstant> {
        // So few digits cannot overflow.
        if text.len() > 16 {
            return None;
        }
        let mut value = 0;
        while let [first, rest @ ..] = text
            && let Some(digit) = char::from(*first).to_digit(RADIX)
        {
            value = value * u64::from(RADIX) + u64::from(digit);
            text = rest;
        }
        let (is_unsigned, smallest) = match text {
            [] => (false, IntKind::Int),
            [b'u' | b'U'] => (true, IntKind::Int),
            [b'l' | b'L'] => (false, IntKind::Long),
            [b'u' | b'U', b'l' | b'L'] => (true, IntKind::Long),
            _ => return None,
        };
        Some(IntegerConstant {
            value,
            radix: RADIX,
            is_unsigned,
            smallest,
        })
    }

    #[inline(always)]
    fn is_int(self) -> bool {
        self.smallest == IntKind::Int && !self.is_unsigned && i32::try_from(self.value).is_ok()
    }
}

impl Checker<'_> {
    #[inline]
    pub fn number(&mut self, token: Token) -> ExprId {
        match IntegerConstant::usual(self.pp.names.bytes(token.text)) {
            Some(constant) if constant.is_int() => {
                self.node(ExprKind::Int(constant.value as i64), Type::INT, token.at)
            }
            Some(constant) => self.typed_integer(constant, token.at),
            None => self.general_number(token),
        }
    }

    #[inline(never)]
    fn general_number(&mut self, token: Token) -> ExprId {
        let at = token.at;
        let mut text: SmallVec<[u8; 32]> = SmallVec::from_slice(self.pp.names.bytes(token.text));
        if text.contains(&b'\'') {
            text.retain(|byte| *byte != b'\'');
        }
        let (radix, start) = match text[..] {
            [b'0', b'x' | b'X', ..] => (16, 2),
            [b'0', b'b' | b'B', ..] => (2, 2),
            _ => (10, 0),
        };
        let end = start + count_digits(&text[start..], radix.max(10));
        let is_float = match text.get(end) {
            Some(b'.') => radix != 2,
            Some(b'e' | b'E') => radix == 10,
            Some(b'p' | b'P') => radix == 16,
            _ => false,
        };
        let number = if is_float {
            self.float_constant(&text, radix, end, at)
        } else {
            let radix = if radix == 10 && text[0] == b'0' {
                8
            } else {
                radix
            };
            self.integer_constant(&text[start..end], radix, &text[end..], at)
        };
        number.unwrap_or_else(|message| {
            self.report(Diagnostic::error(Stage::Lexical, at, message));
            self.wrong(at)
        })
    }

    fn integer_constant(
        &mut self,
        digits: &[u8],
        radix: u32,
        suffix: &[u8],
        at: Loc,
    ) -> NumberResult<ExprId> {
        if digits.is_empty() {
            return Err("the constant has no digits after its prefix".into());
        }
        if radix == 2 {
            self.feature(Standard::C23, at, "binary constants");
        }
        if let Some(&digit) = digits
            .iter()
            .find(|&&digit| !char::from(digit).is_digit(radix))
        {
            let base = if radix == 2 { "a binary" } else { "an octal" };
            return Err(format!(
                "invalid digit '{}' in {base} constant",
                char::from(digit)
            ));
        }
        let (real_suffix, imaginary) = without_imaginary(suffix);
        let (unsigned, size) = match real_suffix {
            [b'u' | b'U', size @ ..] | [size @ .., b'u' | b'U'] => (true, size),
            size => (false, size),
        };
        let smallest = match size {
            b"" => IntKind::Int,
            b"l" | b"L" => IntKind::Long,
            b"ll" | b"LL" => {
                self.note_long_long(at);
                IntKind::LongLong
            }
            b"wb" | b"WB" if !imaginary => {
                self.feature(Standard::C23, at, "'_BitInt' constants");
                return self.bit_precise_constant(digits, radix, !unsigned, at);
            }
            _ => {
                return Err(format!(
                    "invalid suffix '{}' on an integer constant",
                    String::from_utf8_lossy(suffix)
                ));
            }
        };
        let mut value = 0u64;
        for &digit in digits {
            let digit = char::from(digit)
                .to_digit(radix)
                .expect("the digits have been checked");
            value = value
                .checked_mul(radix.into())
                .and_then(|value| value.checked_add(digit.into()))
                .ok_or(TOO_LARGE)?;
        }
        let constant = IntegerConstant {
            value,
            radix,
            is_unsigned: unsigned,
            smallest,
        };
        let real = self.typed_integer(constant, at);
        Ok(if imaginary {
            self.imaginary(real)
        } else {
            real
        })
    }

    /// Gives the constant the first type that holds it, of those that its base and its suffix allow (C17 6.4.4.1).
    #[inline(never)]
    fn typed_integer(&mut self, constant: IntegerConstant, at: Loc) -> ExprId {
        let needed = (64 - constant.value.leading_zeros()) as u8;
        let fits = |kind: &&IntKind| {
            let Integer { bits, signed } = self.types().standard_integer(**kind);
            let allowed = if signed {
                !constant.is_unsigned
            } else {
                constant.is_unsigned || constant.radix != 10
            };
            allowed && needed + u8::from(signed) <= bits
        };
        let candidates = &IntKind::ALL[constant.smallest as usize..=IntKind::ULongLong as usize];
        let kind = match candidates.iter().find(fits) {
            Some(&kind) => kind,
            None => {
                self.tolerate(at, "the integer constant is so large that it is unsigned");
                IntKind::ULongLong
            }
        };
        self.int(constant.value.into(), Type::int(kind), at)
    }

    /// A constant with the suffix `wb`, whose type is as narrow as its value allows.
    fn bit_precise_constant(
        &mut self,
        digits: &[u8],
        radix: u32,
        signed: bool,
        at: Loc,
    ) -> NumberResult<ExprId> {
        // Reading digits takes quadratic time.
        let zeros = digits.iter().take_while(|&&digit| digit == b'0').count();
        if digits.len() - zeros > usize::from(u16::MAX) {
            return Err(TOO_LARGE.into());
        }
        let value = BigInt::parse_bytes(digits, radix).expect("the digits have been checked");
        let bits = value.bits().max(1) + u64::from(signed);
        let bits = u16::try_from(bits).map_err(|_| TOO_LARGE)?;
        let ty = self.unit.types.bit_int(IntegerWidth { bits, signed });
        Ok(self.any_int(&value, ty, at))
    }

    /// `end` is where the digits before the point or exponent end.
    fn float_constant(
        &mut self,
        text: &[u8],
        radix: u32,
        mut end: usize,
        at: Loc,
    ) -> NumberResult<ExprId> {
        if text[end] == b'.' {
            end += 1 + count_digits(&text[end + 1..], radix);
        }
        if text.get(end).map(u8::to_ascii_lowercase) == Some(if radix == 16 { b'p' } else { b'e' })
        {
            end += 1 + usize::from(matches!(text.get(end + 1), Some(b'+' | b'-')));
            match count_digits(&text[end..], 10) {
                0 => return Err("the exponent has no digits".into()),
                digits => end += digits,
            }
        } else if radix == 16 {
            return Err("a hexadecimal floating constant needs an exponent, such as 'p0'".into());
        }
        let (suffix, imaginary) = without_imaginary(&text[end..]);
        let kind = match suffix {
            b"" if self.options.single_precision_constants => FloatKind::Float,
            b"" | b"d" | b"D" => FloatKind::Double,
            b"f" | b"F" => FloatKind::Float,
            b"l" | b"L" => FloatKind::LongDouble,
            b"w" | b"W" if self.types().model.long_double == FloatFormat::X87 => {
                FloatKind::LongDouble
            }
            b"q" | b"Q" | b"f128" | b"F128" => FloatKind::Float128,
            b"f32" | b"F32" => FloatKind::Float32,
            b"f64" | b"F64" => FloatKind::Float64,
            b"f32x" | b"F32x" => FloatKind::Float32x,
            b"f64x" | b"F64x" => FloatKind::Float64x,
            b"f16" | b"F16" if self.types().model.half_types == HalfTypes::None => {
                return Err("'_Float16' is not supported on this target".into());
            }
            b"f16" | b"F16" => FloatKind::Float16,
            b"df" | b"dd" | b"dl" | b"DF" | b"DD" | b"DL" => {
                return Err("decimal floating types are not supported".into());
            }
            _ => {
                return Err(format!(
                    "invalid suffix '{}' on a floating constant",
                    String::from_utf8_lossy(suffix)
                ));
            }
        };
        if matches!(suffix, b"d" | b"D" | b"w" | b"W" | b"q" | b"Q") {
            self.extension(at, "this suffix on a floating constant");
        }
        // A constant has the excess precision of an operation.
        let precise = self.evaluation_type(Type::float(kind));
        let format = self
            .types()
            .float_format(precise)
            .expect("the type is floating");
        let bits = float::parse(format, &String::from_utf8_lossy(&text[..end]))
            .ok_or("invalid floating constant")?;
        if bits == float::infinity(format) {
            self.warn(
                Warning::Overflow,
                at,
                format!("the constant exceeds the range of '{}'", kind.name()),
            );
        }
        let real = self.float(bits, precise, at);
        let real = self.convert(real, Type::float(kind));
        Ok(if imaginary {
            self.imaginary(real)
        } else {
            real
        })
    }

    fn imaginary(&mut self, part: ExprId) -> ExprId {
        let ty = self.ty(part);
        let at = self.at(part);
        self.extension(at, "imaginary constants");
        let zero = self.zero(ty, at);
        let complex = self.unit.types.complex_of(ty);
        self.builtin_node(Builtin::Complex, &[zero, part], complex, at)
    }

    /// The zero of a real type.
    pub(super) fn zero(&mut self, ty: Type, at: Loc) -> ExprId {
        if self.types().is_float(ty) {
            self.float(0, ty, at)
        } else {
            self.int(0, ty, at)
        }
    }
}

fn count_digits(text: &[u8], radix: u32) -> usize {
    text.iter()
        .take_while(|&&byte| char::from(byte).is_digit(radix))
        .count()
}

fn without_imaginary(suffix: &[u8]) -> (&[u8], bool) {
    match suffix {
        [b'i' | b'I' | b'j' | b'J', rest @ ..] | [rest @ .., b'i' | b'I' | b'j' | b'J'] => {
            (rest, true)
        }
        _ => (suffix, false),
    }
}
