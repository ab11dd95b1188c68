//! The conversions of `scanf`, and the numbers that `strtol` and `strtod` read.

use super::format::{integer_type, take_any, take_count};
use super::string::is_space;
use super::{Args, EOF};
use crate::calls::ArgumentValue;
use crate::machine::Interpreter;
use crate::{RunResult, fault};

pub(super) trait ScanInput {
    /// Takes the next byte, if there is one and `accepts` does.
    fn next_if(
        &mut self,
        machine: &mut Interpreter,
        accepts: &mut dyn FnMut(u8) -> bool,
    ) -> RunResult<Option<u8>>;

    fn take_while(
        &mut self,
        machine: &mut Interpreter,
        most: usize,
        accepts: &mut dyn FnMut(u8) -> bool,
    ) -> RunResult<Vec<u8>> {
        std::iter::from_fn(|| self.next_if(machine, accepts).transpose())
            .take(most)
            .collect()
    }
}

/// The string at an address.
pub(super) struct ScannedString(pub u64);

impl ScanInput for ScannedString {
    fn next_if(
        &mut self,
        machine: &mut Interpreter,
        accepts: &mut dyn FnMut(u8) -> bool,
    ) -> RunResult<Option<u8>> {
        let next =
            Some(machine.memory.load(self.0, 1)? as u8).filter(|&byte| byte != 0 && accepts(byte));
        self.0 += u64::from(next.is_some());
        Ok(next)
    }
}

/// The integer that starts `text`, saturated far beyond 64 bits, and the bytes it takes. Base 0 is as in C.
pub(super) fn integer(text: &[u8], mut base: u32) -> Option<(i128, usize)> {
    let spaced = text.iter().take_while(|&&byte| is_space(byte)).count();
    let mut start = spaced + usize::from(matches!(text.get(spaced), Some(b'+' | b'-')));
    match text[start..] {
        [b'0', b'x' | b'X', digit, ..] if matches!(base, 0 | 16) && digit.is_ascii_hexdigit() => {
            base = 16;
            start += 2;
        }
        [b'0', ..] if base == 0 => base = 8,
        _ if base == 0 => base = 10,
        _ if !(2..=36).contains(&base) => return None,
        _ => {}
    }
    let digits = text[start..]
        .iter()
        .map_while(|&byte| char::from(byte).to_digit(base));
    let (value, count) = digits.fold((0i128, 0), |(value, count), digit| {
        (
            value
                .saturating_mul(base.into())
                .saturating_add(digit.into()),
            count + 1,
        )
    });
    (count > 0).then(|| {
        (
            if text[spaced] == b'-' { -value } else { value },
            start + count,
        )
    })
}

/// The longest decimal number that starts `text`, and the bytes it takes.
pub(super) fn real(text: &[u8]) -> Option<(f64, usize)> {
    let spaced = text.iter().take_while(|&&byte| is_space(byte)).count();
    let longest = text[spaced..]
        .iter()
        .take_while(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(byte))
        .count();
    let ends = (spaced + 1..=spaced + longest).rev();
    ends.into_iter()
        .find_map(|end| Some((str::from_utf8(&text[spaced..end]).ok()?.parse().ok()?, end)))
}

/// Accepts the bytes that can go on a number made of `digits`.
fn number_part(digits: &'static [u8]) -> impl FnMut(u8) -> bool {
    let mut previous = None;
    move |byte| {
        let sign_fits = previous.is_none() || digits.contains(&b'.') && previous == Some(b'e');
        previous = Some(byte.to_ascii_lowercase());
        digits.contains(&byte.to_ascii_lowercase()) || sign_fits && matches!(byte, b'+' | b'-')
    }
}

/// The set after a `%[`.
fn take_set(rest: &mut &[u8]) -> impl FnMut(u8) -> bool + use<> {
    let negated = !take_any(rest, b"^").is_empty();
    let end = rest
        .iter()
        .skip(1)
        .position(|&byte| byte == b']')
        .map_or(rest.len(), |index| index + 1);
    let set = rest.split_off(..end).unwrap_or_default().to_vec();
    rest.split_off_first();
    move |byte| {
        let in_range = set
            .windows(3)
            .any(|range| range[1] == b'-' && (range[0]..=range[2]).contains(&byte));
        let listed = set
            .iter()
            .enumerate()
            .any(|(at, &it)| it == byte && (it != b'-' || at == 0 || at + 1 == set.len()));
        (in_range || listed) != negated
    }
}

impl Interpreter<'_> {
    pub(super) fn scan(
        &mut self,
        input: &mut dyn ScanInput,
        format: u64,
        targets: &[ArgumentValue],
    ) -> RunResult<u64> {
        let format = self.memory.string(format)?.to_vec();
        let mut rest = &format[..];
        let mut assigned = 0;
        let matched = loop {
            let Some(&byte) = rest.split_off_first() else {
                break true;
            };
            if is_space(byte) {
                input.take_while(self, usize::MAX, &mut is_space)?;
            } else if byte != b'%' || rest.starts_with(b"%") {
                if byte == b'%' {
                    // `%%` matches one percent sign.
                    rest = &rest[1..];
                }
                if input.next_if(self, &mut |next| next == byte)?.is_none() {
                    break false;
                }
            } else {
                let keeps = take_any(&mut rest, b"*").is_empty();
                let Some(bytes) = self.scan_field(input, &mut rest)? else {
                    break false;
                };
                if keeps {
                    self.memory.write(Args(targets).word(assigned), &bytes)?;
                    assigned += 1;
                }
            }
        };
        if matched || assigned > 0 {
            return Ok(assigned as u64);
        }
        let mut failure = EOF;
        input.next_if(self, &mut |_| {
            failure = 0;
            false
        })?;
        Ok(failure)
    }

    /// Reads one conversion, and gives the bytes to store.
    fn scan_field(
        &mut self,
        input: &mut dyn ScanInput,
        rest: &mut &[u8],
    ) -> RunResult<Option<Vec<u8>>> {
        let width = take_count(rest).map(|width| width as usize);
        let length = take_any(rest, b"hlqjzt");
        let conversion = rest.split_off_first().copied().unwrap_or(b' ');
        if !b"c[".contains(&conversion) {
            input.take_while(self, usize::MAX, &mut is_space)?;
        }
        let most = width.unwrap_or(if conversion == b'c' { 1 } else { usize::MAX });
        let mut take = |accepts: &mut dyn FnMut(u8) -> bool| {
            input
                .take_while(self, most, accepts)
                .map(|text| Some(text).filter(|text| !text.is_empty()))
        };
        let terminated = |text: Vec<u8>| [text, vec![0]].concat();
        let (base, digits): (u32, &[u8]) = match conversion.to_ascii_lowercase() {
            b'c' => return take(&mut |_| true),
            b's' => return Ok(take(&mut |byte| !is_space(byte))?.map(terminated)),
            b'[' => return Ok(take(&mut take_set(rest))?.map(terminated)),
            b'f' | b'e' | b'g' => {
                let value = take(&mut number_part(b"0123456789.e"))?
                    .and_then(|text| real(&text))
                    .map(|(number, _)| number);
                return Ok(value.map(|it| {
                    if length.is_empty() {
                        (it as f32).to_le_bytes().into()
                    } else {
                        it.to_le_bytes().into()
                    }
                }));
            }
            b'd' | b'u' => (10, b"0123456789"),
            b'o' => (8, b"01234567"),
            b'x' => (16, b"0123456789abcdefx"),
            b'i' => (0, b"0123456789abcdefx"),
            _ => {
                return fault(format!(
                    "the interpreter's scanf lacks '%{}'",
                    conversion.escape_ascii()
                ));
            }
        };
        let value = take(&mut number_part(digits))?.and_then(|text| integer(&text, base));
        Ok(value.map(|(number, _)| {
            number.to_le_bytes()[..integer_type(length).bytes() as usize].to_vec()
        }))
    }
}
