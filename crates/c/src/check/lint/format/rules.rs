//! Which directives are valid (C17 7.21.6 and 7.27.3.5, POSIX, and the GNU C library), and what each takes.

use crate::types::{DataModel, IntKind, Type};
use limpide_ir::format::{FormatAmount, FormatDirective, FormatFamily};

/// What a conversion prints or reads.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Converted {
    Signed,
    Unsigned,
    Real,
    Character,
    Text,
    Pointer,
    /// `%n`
    Count,
    Nothing,
}

/// The conversions that have the same rules.
pub(super) struct ConversionRule {
    letters: &'static str,
    /// The flags that mean something, with `w` for a width, `.` for a precision, `m` for allocation, and the
    /// modifiers of `strftime`.
    options: &'static str,
    converted: Converted,
}

const fn rule(
    letters: &'static str,
    options: &'static str,
    converted: Converted,
) -> ConversionRule {
    ConversionRule {
        letters,
        options,
        converted,
    }
}

const PRINTF: &[ConversionRule] = &[
    rule("di", "-+ 0'Iw.", Converted::Signed),
    rule("u", "-0'Iw.", Converted::Unsigned),
    rule("oxXbB", "-#0w.", Converted::Unsigned),
    rule("fFgG", "-+ #0'Iw.", Converted::Real),
    rule("eE", "-+ #0Iw.", Converted::Real),
    rule("aA", "-+ #0w.", Converted::Real),
    rule("cC", "-w", Converted::Character),
    rule("sS", "-w.", Converted::Text),
    rule("p", "-w", Converted::Pointer),
    rule("n", "", Converted::Count),
    rule("m", "-w.", Converted::Nothing),
    rule("%", "", Converted::Nothing),
];

const SCANF: &[ConversionRule] = &[
    rule("di", "*'Iw", Converted::Signed),
    rule("u", "*'Iw", Converted::Unsigned),
    rule("oxXb", "*w", Converted::Unsigned),
    rule("aAeEfFgG", "*'w", Converted::Real),
    rule("cCsS[", "*wm", Converted::Text),
    rule("p", "*w", Converted::Pointer),
    rule("n", "", Converted::Count),
    rule("%", "", Converted::Nothing),
];

const STRFTIME: &[ConversionRule] = &[
    rule("ahAZ", "^#", Converted::Nothing),
    rule("bB", "^#O", Converted::Nothing),
    rule("cxX", "E", Converted::Nothing),
    rule("degjklmsuwGHIMSUVW", "_-0wO", Converted::Nothing),
    rule("yCY", "_-0wEO", Converted::Nothing),
    rule("p", "#", Converted::Nothing),
    rule("z", "O", Converted::Nothing),
    rule("nrtDFPRT%", "", Converted::Nothing),
];

const STRFMON: &[ConversionRule] = &[
    rule("in", "=^+(!-w.", Converted::Real),
    rule("%", "", Converted::Nothing),
];

/// The argument of a directive: `base`, behind some pointers.
#[derive(Clone, Copy)]
pub(super) struct ExpectedArgument {
    pub base: Type,
    pub indirections: u8,
    /// The function stores through the pointer.
    pub is_written: bool,
}

impl ExpectedArgument {
    /// That of a `*`.
    pub const AMOUNT: ExpectedArgument = ExpectedArgument {
        base: Type::INT,
        indirections: 0,
        is_written: false,
    };
}

impl ConversionRule {
    pub fn find(family: FormatFamily, letter: u8) -> Option<&'static ConversionRule> {
        let rules = match family {
            FormatFamily::Printf => PRINTF,
            FormatFamily::Scanf => SCANF,
            FormatFamily::Strftime => STRFTIME,
            FormatFamily::Strfmon => STRFMON,
        };
        rules
            .iter()
            .find(|rule| rule.letters.as_bytes().contains(&letter))
    }

    pub fn takes_argument(&self, directive: &FormatDirective, family: FormatFamily) -> bool {
        let is_suppressed = family == FormatFamily::Scanf && directive.flags.contains(&b'*');
        self.converted != Converted::Nothing && !is_suppressed
    }

    /// Completes the sentence "this directive ...", if its flags, width or precision make no sense.
    pub fn fault(&self, directive: &FormatDirective, family: FormatFamily) -> Option<String> {
        let allows = |option: u8| self.options.as_bytes().contains(&option);
        let mut flags = Vec::new();
        let mut written = directive.flags.iter().copied();
        while let Some(flag) = written.next() {
            if flags.contains(&flag) {
                return Some(format!("repeats the flag '{}'", char::from(flag)));
            }
            flags.push(flag);
            if flag == b'=' {
                written.next();
            }
        }
        if directive.allocates {
            flags.push(b'm');
        }
        if family == FormatFamily::Strftime {
            flags.extend(directive.length);
        }
        if let Some(&flag) = flags.iter().find(|&&flag| !allows(flag)) {
            return Some(format!("cannot have the flag '{}'", char::from(flag)));
        }
        let rivals: &[&[u8; 2]] = match family {
            FormatFamily::Printf => &[b" +", b"0-"],
            FormatFamily::Scanf => &[b"m*"],
            FormatFamily::Strftime => &[b"EO", b"_-", b"_0", b"-0", b"^#"],
            FormatFamily::Strfmon => &[b"+("],
        };
        if let Some(pair) = rivals
            .iter()
            .find(|pair| pair.iter().all(|flag| flags.contains(flag)))
        {
            let [first, second] = pair.map(char::from);
            return Some(format!(
                "has the flags '{first}' and '{second}', which exclude each other"
            ));
        }
        let is_integer = matches!(self.converted, Converted::Signed | Converted::Unsigned);
        let fault = if directive.width.is_some() && !allows(b'w') {
            "cannot have a width"
        } else if directive.precision.is_some() && !allows(b'.') {
            "cannot have a precision"
        } else if directive.precision.is_some() && is_integer && flags.contains(&b'0') {
            "has a precision, so its flag '0' is ignored"
        } else if directive.width == Some(FormatAmount::Fixed(0)) && family == FormatFamily::Scanf {
            "has a width of zero"
        } else if flags.contains(&b'*') && !directive.length.is_empty() {
            "stores nothing, so its length modifier is idle"
        } else {
            return None;
        };
        Some(fault.to_owned())
    }

    /// Whether a valid directive is beyond ISO C.
    pub fn is_extension(&self, directive: &FormatDirective, family: FormatFamily) -> bool {
        let has_letter = |letters: &[u8]| {
            directive
                .letter
                .is_some_and(|letter| letters.contains(&letter))
        };
        match family {
            FormatFamily::Printf | FormatFamily::Scanf => {
                has_letter(b"mCS")
                    || directive.position.is_some()
                    || directive.allocates
                    || directive.flags.iter().any(|flag| b"'I".contains(flag))
                    || matches!(directive.length, b"q" | b"Z")
                    || directive.length == b"L" && self.converted != Converted::Real
            }
            FormatFamily::Strftime => {
                has_letter(b"klsP") || !directive.flags.is_empty() || directive.width.is_some()
            }
            FormatFamily::Strfmon => false,
        }
    }

    /// `None` if the length modifier does not suit the conversion.
    pub fn argument(
        &self,
        directive: &FormatDirective,
        family: FormatFamily,
        model: &DataModel,
    ) -> Option<ExpectedArgument> {
        use Converted::*;
        let is_scanned = family == FormatFamily::Scanf;
        let is_written = is_scanned || self.converted == Count;
        let is_capital = matches!(directive.letter, Some(b'C' | b'S'));
        let wide_character = crate::check::string::wide_character_type(model);
        let base = match (self.converted, directive.length) {
            (Signed | Unsigned | Count, length) => {
                use IntKind::*;
                let [signed, unsigned] = match length {
                    b"hh" if is_written => [SChar, UChar],
                    b"h" if is_written => [Short, UShort],
                    b"" | b"h" | b"hh" => [Int, UInt],
                    b"j" if model.pointer_size == 4 => [LongLong, ULongLong],
                    b"l" | b"j" | b"z" | b"Z" | b"t" => [Long, ULong],
                    b"ll" | b"q" | b"L" => [LongLong, ULongLong],
                    _ => return None,
                };
                Type::int(if self.converted == Unsigned {
                    unsigned
                } else {
                    signed
                })
            }
            (Real, b"") if is_scanned => Type::FLOAT,
            (Real, b"" | b"l") => Type::DOUBLE,
            (Real, b"L") => Type::LONG_DOUBLE,
            (Character, b"") if !is_capital => Type::INT,
            (Character, b"" | b"l") => Type::UNSIGNED,
            (Text, b"") if !is_capital => Type::CHAR,
            (Text, b"" | b"l") => wide_character,
            (Pointer, b"") => Type::VOID,
            _ => return None,
        };
        let indirections = match self.converted {
            Pointer => 1 + u8::from(is_scanned),
            Text => 1 + u8::from(directive.allocates),
            _ => u8::from(is_written),
        };
        Some(ExpectedArgument {
            base,
            indirections,
            is_written,
        })
    }
}
