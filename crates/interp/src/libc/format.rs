//! The conversions of `printf`.

use crate::machine::Interpreter;
use crate::variadic::Varargs;
use crate::{RunResult, fault};
use limpide_abi::FloatFormat;
use limpide_ir::Type;

/// The most that a width or a precision may be.
const MAX_FIELD: usize = 60_000;

/// Takes the leading bytes that are among `set`.
pub(super) fn take_any<'a>(rest: &mut &'a [u8], set: &[u8]) -> &'a [u8] {
    rest.split_off(..rest.iter().take_while(|byte| set.contains(byte)).count())
        .unwrap_or_default()
}

pub(super) fn take_count(rest: &mut &[u8]) -> Option<i64> {
    let digits = take_any(rest, b"0123456789")
        .iter()
        .map(|digit| i64::from(digit - b'0'));
    digits.reduce(|count, digit| count.saturating_mul(10).saturating_add(digit))
}

/// The type that the letters between a width and a conversion give an integer.
pub(super) fn integer_type(length: &[u8]) -> Type {
    match length {
        b"" => Type::I32,
        b"h" => Type::I16,
        b"hh" => Type::I8,
        _ => Type::I64,
    }
}

/// The digits of `%e` before the `e`, and the exponent.
fn scientific(value: f64, precision: usize) -> (String, i32) {
    let text = format!("{value:.precision$e}");
    let (digits, exponent) = text.split_once('e').expect("Rust writes an exponent");
    (
        digits.into(),
        exponent.parse().expect("an exponent is a number"),
    )
}

/// `%f`, `%e` or `%g` of a value, without its sign.
pub(super) fn magnitude(value: f64, conversion: u8, precision: usize, alternate: bool) -> String {
    let value = value.abs();
    if !value.is_finite() {
        return if value.is_nan() { "nan" } else { "inf" }.into();
    }
    let (mut digits, exponent) = match conversion {
        b'f' => (format!("{value:.precision$}"), None),
        b'e' => {
            let (digits, exponent) = scientific(value, precision);
            (digits, Some(exponent))
        }
        _ => {
            let significant = precision.max(1) as i32;
            match scientific(value, significant as usize - 1) {
                (_, exponent) if (-4..significant).contains(&exponent) => (
                    format!("{value:.*}", (significant - 1 - exponent) as usize),
                    None,
                ),
                (digits, exponent) => (digits, Some(exponent)),
            }
        }
    };
    if alternate && !digits.contains('.') {
        digits.push('.');
    } else if !alternate && conversion == b'g' && digits.contains('.') {
        digits.truncate(digits.trim_end_matches('0').trim_end_matches('.').len());
    }
    digits
        + &exponent
            .map(|exponent| format!("e{exponent:+03}"))
            .unwrap_or_default()
}

struct Specification<'a> {
    flags: &'a [u8],
    precision: Option<usize>,
    length: &'a [u8],
    conversion: u8,
}

/// A converted value: what goes before any zeros that pad it, what goes after, and whether zeros may.
type FormattedField = (&'static str, Vec<u8>, bool);

impl Specification<'_> {
    fn sign(&self, negative: bool) -> &'static str {
        let flagged = |sign: &&str| self.flags.contains(&sign.as_bytes()[0]);
        if negative {
            "-"
        } else {
            ["+", " "].into_iter().find(flagged).unwrap_or("")
        }
    }

    fn integer(&self, bits: i64) -> FormattedField {
        let ty = integer_type(self.length);
        let alternate = self.flags.contains(&b'#');
        let signed = ty.signed(bits);
        let unsigned = ty.unsigned(bits);
        let marked = |prefix| {
            if alternate && unsigned != 0 {
                prefix
            } else {
                ""
            }
        };
        let (prefix, digits) = match self.conversion {
            b'd' | b'i' => (self.sign(signed < 0), signed.unsigned_abs().to_string()),
            b'u' => ("", unsigned.to_string()),
            b'o' => ("", format!("{}{unsigned:o}", marked("0"))),
            b'x' => (marked("0x"), format!("{unsigned:x}")),
            _ => (marked("0X"), format!("{unsigned:X}")),
        };
        let least = self
            .precision
            .unwrap_or(1)
            .max((alternate && self.conversion == b'o').into());
        let digits = if unsigned == 0 { "" } else { &digits };
        (
            prefix,
            format!("{digits:0>least$}").into(),
            self.precision.is_none(),
        )
    }

    fn float(&self, value: f64) -> FormattedField {
        let precision = self.precision.unwrap_or(6);
        let alternate = self.flags.contains(&b'#');
        let mut text = magnitude(
            value,
            self.conversion.to_ascii_lowercase(),
            precision,
            alternate,
        );
        if self.conversion.is_ascii_uppercase() {
            text.make_ascii_uppercase();
        }
        (
            self.sign(value.is_sign_negative()),
            text.into(),
            value.is_finite(),
        )
    }
}

impl Interpreter<'_> {
    pub(super) fn format(&self, format: u64, mut args: Varargs) -> RunResult<Vec<u8>> {
        let mut rest = self.memory.string(format)?;
        let mut out = Vec::new();
        while let Some(&byte) = rest.split_off_first() {
            if byte != b'%' {
                out.push(byte);
                continue;
            }
            let flags = take_any(&mut rest, b"-+ #0'");
            let mut count = |rest: &mut &[u8]| match take_any(rest, b"*") {
                b"" => Ok(take_count(rest).unwrap_or(0)),
                _ => args.next_integer().map(|bits| (bits as i32).into()),
            };
            let width = count(&mut rest)?;
            let precision = if take_any(&mut rest, b".").is_empty() {
                None
            } else {
                count(&mut rest)?.try_into().ok()
            };
            let length = take_any(&mut rest, b"hlLqjzt");
            let conversion = rest.split_off_first().copied().unwrap_or(b' ');
            if width.unsigned_abs() as usize > MAX_FIELD
                || precision > Some(MAX_FIELD) && conversion != b's'
            {
                return fault(format!(
                    "a width or precision is past the interpreter's limit of {MAX_FIELD}"
                ));
            }
            let (prefix, text, numeric) = self.convert(
                &Specification {
                    flags,
                    precision,
                    length,
                    conversion,
                },
                &mut args,
            )?;
            let gap = (width.unsigned_abs() as usize).saturating_sub(prefix.len() + text.len());
            let (before, zeros, after) = match () {
                _ if width < 0 || flags.contains(&b'-') => (0, 0, gap),
                _ if numeric && flags.contains(&b'0') => (0, gap, 0),
                _ => (gap, 0, 0),
            };
            out.extend(
                [
                    vec![b' '; before],
                    prefix.into(),
                    vec![b'0'; zeros],
                    text,
                    vec![b' '; after],
                ]
                .concat(),
            );
        }
        Ok(out)
    }

    fn convert(&self, spec: &Specification, args: &mut Varargs) -> RunResult<FormattedField> {
        let text = |bytes: &[u8]| ("", bytes.to_vec(), false);
        Ok(match (spec.conversion, spec.length) {
            (b'%', _) => text(b"%"),
            (b'c', b"") => text(&[args.next_integer()? as u8]),
            (b's', b"") => text(self.memory.string_within(
                args.next_integer()? as u64,
                spec.precision.map_or(u64::MAX, |it| it as u64),
            )?),
            (b'p', _) => match args.next_integer()? {
                0 => text(b"(nil)"),
                address => text(format!("{address:#x}").as_bytes()),
            },
            (b'd' | b'i' | b'u' | b'o' | b'x' | b'X', _) => {
                spec.integer(args.next_integer()? as i64)
            }
            (b'f' | b'F' | b'e' | b'E' | b'g' | b'G', b"L") => {
                let bits = match self.platform().model.long_double {
                    // No argument register holds this format.
                    FloatFormat::X87 => args.next_on_stack(16)?,
                    _ => args.next_float(16)?,
                };
                spec.float(self.narrow_long_double(bits))
            }
            (b'f' | b'F' | b'e' | b'E' | b'g' | b'G', _) => {
                spec.float(f64::from_bits(args.next_float(8)? as u64))
            }
            (other, length) => {
                return fault(format!(
                    "the interpreter's printf lacks '%{}{}'",
                    length.escape_ascii(),
                    other.escape_ascii()
                ));
            }
        })
    }
}
