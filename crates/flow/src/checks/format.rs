//! How much `sprintf` and `snprintf` write: `-Wformat-overflow` and `-Wformat-truncation`.
//!
//! ```text
//!                                          least   likely
//! "id-%d"    an int of which nothing is known    4       4     level 2 takes 14 as likely
//! "%u"       n % 1000                            1       3
//! "%s"       a char[32]                          0      31
//! ```

use super::null::note_null;
use super::report::{bytes, fault};
use super::strings::{BufferExtent, BufferUse};
use crate::domain::*;
use crate::library::LibraryModel;
use crate::walk::{Analyser, EvaluatedCall};
use limpide_c::types::Integer;
use limpide_ir::format::{FormatAmount, FormatDirective, FormatFamily, directives};
use limpide_source::Warning;

/// The level from which a number is taken to be as long as its type allows, and a result that is used is no excuse.
const PESSIMISTIC: u64 = 2;
/// An interval that reaches this far comes from a type, not from the program.
const TELLING_BOUND: i128 = 1 << 30;

/// A number of characters.
#[derive(Clone, Copy)]
struct PrintedLength {
    least: i128,
    /// What some plausible argument gives.
    likely: i128,
    /// It is always `least`.
    is_exact: bool,
    /// It has a string of unknown length.
    is_open: bool,
}

impl PrintedLength {
    fn exactly(count: i128) -> PrintedLength {
        PrintedLength {
            least: count,
            likely: count,
            is_exact: true,
            is_open: false,
        }
    }

    fn at_least(count: i128) -> PrintedLength {
        PrintedLength {
            is_exact: false,
            ..PrintedLength::exactly(count)
        }
    }

    fn plus(self, other: PrintedLength) -> PrintedLength {
        PrintedLength {
            least: self.least + other.least,
            likely: self.likely + other.likely,
            is_exact: self.is_exact && other.is_exact,
            is_open: self.is_open || other.is_open,
        }
    }

    fn map(self, function: impl Fn(i128) -> i128) -> PrintedLength {
        PrintedLength {
            least: function(self.least),
            likely: function(self.likely),
            ..self
        }
    }
}

/// A width or a precision.
#[derive(Clone, Copy)]
enum Amount {
    Absent,
    Known(i128),
    Unknown,
}

/// The characters of a number, as a directive prints it.
fn digits(value: i128, directive: &FormatDirective, precision: Amount) -> i128 {
    let has_flag = |flag| directive.flags.contains(&flag);
    let (radix, prefix) = match directive.letter {
        Some(b'x' | b'X') => (16, if has_flag(b'#') && value != 0 { 2 } else { 0 }),
        Some(b'o') => (8, 0),
        Some(b'u') => (10, 0),
        _ => (
            10,
            i128::from(value < 0 || has_flag(b'+') || has_flag(b' ')),
        ),
    };
    let needed = value
        .unsigned_abs()
        .checked_ilog(radix)
        .map_or(0, |log| i128::from(log) + 1);
    prefix
        + match precision {
            Amount::Absent => needed.max(1),
            Amount::Known(precision) => needed.max(precision),
            Amount::Unknown => needed,
        }
}

fn printed_real(letter: u8, precision: Amount) -> PrintedLength {
    let fraction = match precision {
        Amount::Absent => 7,
        Amount::Known(digits @ 1..) => digits + 1,
        Amount::Known(_) | Amount::Unknown => 0,
    };
    PrintedLength::at_least(match letter {
        b'f' | b'F' => 1 + fraction,
        b'e' | b'E' => 5 + fraction,
        _ => 1,
    })
}

impl Analyser<'_> {
    /// A call of `printf` or one of its kind.
    pub fn print(&mut self, library: LibraryModel, site: &EvaluatedCall) -> AbstractValue {
        let (position, warning) = match library {
            LibraryModel::Printf(position) => (position, Warning::FormatOverflow),
            LibraryModel::Sprintf => (1, Warning::FormatOverflow),
            _ => (2, Warning::FormatTruncation),
        };
        let printed = self.printed_by(site, position, self.level(warning));
        if printed.is_none() {
            for value in site.values.iter().skip(position + 1) {
                self.escape(value);
            }
            self.forget_shared_memory();
        }
        if matches!(library, LibraryModel::Printf(_)) {
            return AbstractValue::Unknown;
        }

        let target = site.pointer(0);
        match printed {
            Some(printed) if library == LibraryModel::Sprintf => {
                self.check_printed_overflow(site, printed)
            }
            Some(printed) => self.check_printed_truncation(site, printed),
            None => {}
        }
        if library == LibraryModel::Snprintf && printed.is_none_or(|printed| printed.is_open) {
            self.check_transfer(
                site,
                BufferUse::MayWrite,
                target,
                site.value(1).range(),
                BufferExtent::Object,
            );
        }
        self.write(target, None);
        self.note_measured(target);
        if let Some(printed) =
            printed.filter(|printed| printed.is_exact && library == LibraryModel::Sprintf)
        {
            self.set_length(target, printed.least as u64);
        }
        AbstractValue::Unknown
    }

    /// What a call prints, without the terminator, if its format is known and plain.
    fn printed_by(
        &mut self,
        site: &EvaluatedCall,
        position: usize,
        level: u64,
    ) -> Option<PrintedLength> {
        let address = site.pointer(position);
        let length = self.string_length(address)?;
        let format = &self.constant_bytes(address)?[..length as usize];
        let mut total = PrintedLength::exactly(length.into());
        let mut next = position + 1;
        for directive in directives(format, FormatFamily::Printf) {
            if directive.position.is_some() {
                return None;
            }
            let mut amount = |amount| match amount {
                None => Amount::Absent,
                Some(FormatAmount::Fixed(count)) => Amount::Known(count.into()),
                Some(FormatAmount::Argument(_)) => {
                    next += 1;
                    site.value(next - 1)
                        .integer()
                        .filter(|&count| count >= 0)
                        .map_or(Amount::Unknown, Amount::Known)
                }
            };
            let width = amount(directive.width);
            let precision = amount(directive.precision);
            let printed = match directive.letter? {
                b'%' => PrintedLength::exactly(1),
                b'm' => PrintedLength::at_least(0),
                b'c' | b'p' => PrintedLength::at_least(1),
                b's' if directive.length.is_empty() => {
                    self.printed_string(site, next, precision, level)
                }
                b'd' | b'i' | b'u' | b'o' | b'x' | b'X' => {
                    self.printed_integer(site.value(next), &directive, precision, level)
                }
                letter @ (b'f' | b'F' | b'e' | b'E' | b'g' | b'G' | b'a' | b'A') => {
                    printed_real(letter, precision)
                }
                _ => return None,
            };
            next += usize::from(!matches!(directive.letter, Some(b'%' | b'm')));
            let padded = match width {
                Amount::Absent => printed,
                Amount::Known(width) => printed.map(|count| count.max(width)),
                Amount::Unknown => PrintedLength {
                    is_exact: false,
                    ..printed
                },
            };
            total = total
                .plus(padded)
                .map(|count| count - directive.range.len() as i128);
        }
        Some(total)
    }

    fn printed_integer(
        &self,
        value: AbstractValue,
        directive: &FormatDirective,
        precision: Amount,
        level: u64,
    ) -> PrintedLength {
        let bits = match directive.length {
            b"hh" => 8,
            b"h" => 16,
            b"" => 32,
            b"l" | b"z" | b"t" => self.unit.types.model.pointer_size * 8,
            _ => 64,
        };
        let integer = Integer {
            bits,
            signed: matches!(directive.letter, Some(b'd' | b'i')),
        };
        let range = value
            .range()
            .map_or(Interval::of(integer), |range| range.convert(integer));
        let count = |value| digits(value, directive, precision);
        let least = count(0.clamp(range.low, range.high));
        let most = count(range.low).max(count(range.high));
        let is_telling = range.precision != Precision::Loose
            && range.lies_in(Interval::new(-TELLING_BOUND, TELLING_BOUND));
        let is_plain = !matches!(precision, Amount::Unknown)
            && !directive.flags.iter().any(|flag| b"#'I".contains(flag));
        PrintedLength {
            least,
            likely: if is_telling || level >= PESSIMISTIC {
                most
            } else {
                least
            },
            is_exact: least == most && is_plain,
            is_open: false,
        }
    }

    fn printed_string(
        &mut self,
        site: &EvaluatedCall,
        index: usize,
        precision: Amount,
        level: u64,
    ) -> PrintedLength {
        let value = site.value(index);
        let address = value.pointer();
        if value.null_since().is_some() {
            self.report(note_null(
                fault(
                    Warning::FormatOverflow,
                    site.at,
                    "the argument of '%s' is null",
                ),
                &value,
            ));
        }
        if matches!(precision, Amount::Absent) {
            self.check_read_by(site, address);
        }
        let object = &self.objects[address.object];
        let array = site
            .arguments
            .get(index)
            .and_then(|&argument| self.program.declared_array(argument));
        let capacity = array
            .filter(|_| !object.is_measured)
            .map(|ty| self.unit.types.size_of(ty));
        let printed = match (self.string_length(address), capacity) {
            (Some(length), _) => PrintedLength::exactly(length.into()),
            (None, Some(capacity @ 1..)) => PrintedLength {
                likely: i128::from(capacity) - 1,
                ..PrintedLength::at_least(0)
            },
            (None, _) => PrintedLength {
                likely: (level >= PESSIMISTIC).into(),
                is_open: true,
                ..PrintedLength::at_least(0)
            },
        };
        match precision {
            Amount::Absent => printed,
            Amount::Known(limit) => PrintedLength {
                is_open: false,
                ..printed.map(|count| count.min(limit))
            },
            Amount::Unknown => PrintedLength::at_least(0),
        }
    }

    fn check_printed_overflow(&mut self, site: &EvaluatedCall, printed: PrintedLength) {
        let target = site.pointer(0);
        let Some(room) = self
            .room(target, BufferExtent::Member)
            .filter(|&room| printed.likely >= room.into())
        else {
            return;
        };
        let message = format!(
            "{} {} where there is room for {room}",
            self.function_name(site.function),
            amount_written(printed, room)
        );
        let diagnostic = self.note_buffer(
            fault(Warning::FormatOverflow, site.at, message),
            target,
            BufferExtent::Member,
        );
        self.report(diagnostic.help("make the buffer larger, or use 'snprintf'"));
    }

    fn check_printed_truncation(&mut self, site: &EvaluatedCall, printed: PrintedLength) {
        let Some(bound) = site
            .value(1)
            .integer()
            .filter(|&bound| bound > 0 && printed.likely >= bound)
        else {
            return;
        };
        let is_sure = printed.least >= bound;
        if is_sure || site.is_result_ignored || self.level(Warning::FormatTruncation) >= PESSIMISTIC
        {
            let needed = if is_sure {
                printed.least
            } else {
                printed.likely
            };
            let verb = if is_sure { "is" } else { "may be" };
            let message = format!(
                "the output of {} {verb} cut to {bound} bytes from {}",
                self.function_name(site.function),
                needed + 1
            );
            let diagnostic = self.note_buffer(
                fault(Warning::FormatTruncation, site.at, message),
                site.pointer(0),
                BufferExtent::Member,
            );
            self.report(diagnostic.help("make the buffer larger, or test the result"));
        }
    }
}

/// "writes 5 bytes" or "may write 9 bytes", with the terminator.
fn amount_written(printed: PrintedLength, room: u64) -> String {
    if printed.least < room.into() {
        return format!("may write {} bytes", printed.likely + 1);
    }
    let most = if printed.is_exact {
        printed.least + 1
    } else {
        i128::MAX
    };
    format!("writes {}", bytes(Interval::new(printed.least + 1, most)))
}
