//! The syntax of the formats of `printf`, `scanf`, `strftime` and `strfmon`.
//!
//! ```text
//!     %  2$        -0      8      .*3$       ll      d
//!        position  flags   width  precision  length  letter
//! ```
//!
//! Reading never fails: whoever uses a directive decides whether its parts make sense together.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FormatFamily {
    Printf,
    Scanf,
    Strftime,
    Strfmon,
}

impl FormatFamily {
    /// The family that is called after the function `name`.
    pub fn named(name: &[u8]) -> Option<FormatFamily> {
        match name {
            b"printf" => Some(FormatFamily::Printf),
            b"scanf" => Some(FormatFamily::Scanf),
            b"strftime" => Some(FormatFamily::Strftime),
            b"strfmon" => Some(FormatFamily::Strfmon),
            _ => None,
        }
    }
}

/// A width or a precision.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FormatAmount {
    Fixed(u64),
    /// `*`: the next argument, or with `*N$` the one at this position.
    Argument(Option<u64>),
}

/// One `%...` of a format.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FormatDirective<'a> {
    /// Where it lies in the format, from the `%` on.
    pub range: Range<usize>,
    /// The argument that `N$` names, counting from 1.
    pub position: Option<u64>,
    /// As written. In `scanf` the `*` is one, and in `strfmon` a `=` has its fill character after it.
    pub flags: &'a [u8],
    pub width: Option<FormatAmount>,
    pub precision: Option<FormatAmount>,
    /// The `m` of `scanf`, which makes it allocate the string.
    pub allocates: bool,
    /// Such as `hh` or `L`; in `strftime`, the modifiers `E` and `O`.
    pub length: &'a [u8],
    /// `None` if the format ends first, or a set of `scanf` lacks its `]`.
    pub letter: Option<u8>,
}

/// The directives of `format`, which has no terminator. What lies between them is plain text.
pub fn directives(
    format: &[u8],
    family: FormatFamily,
) -> impl Iterator<Item = FormatDirective<'_>> {
    let mut reader = FormatReader { format, next: 0 };
    std::iter::from_fn(move || {
        reader.take_while(|byte| byte != b'%');
        reader.eat(b'%').then(|| reader.directive(family))
    })
}

struct FormatReader<'a> {
    format: &'a [u8],
    next: usize,
}

impl<'a> FormatReader<'a> {
    /// Reads what follows a `%`.
    fn directive(&mut self, family: FormatFamily) -> FormatDirective<'a> {
        let start = self.next - 1;
        let mut directive = FormatDirective::default();
        match family {
            FormatFamily::Printf => {
                directive.position = self.position();
                directive.flags = self.take_while(|byte| b"-+ #0'I".contains(&byte));
                directive.width = self.amount();
                if self.eat(b'.') {
                    directive.precision = self.amount().or(Some(FormatAmount::Fixed(0)));
                }
                directive.length = self.length();
            }
            FormatFamily::Scanf => {
                directive.position = self.position();
                directive.flags = self.take_while(|byte| b"*'I".contains(&byte));
                directive.width = self.number().map(FormatAmount::Fixed);
                directive.allocates = self.eat(b'm');
                directive.length = self.length();
            }
            FormatFamily::Strftime => {
                directive.flags = self.take_while(|byte| b"_-0^#".contains(&byte));
                directive.width = self.number().map(FormatAmount::Fixed);
                directive.length = self.take_while(|byte| b"EO".contains(&byte));
            }
            FormatFamily::Strfmon => {
                directive.flags = self.money_flags();
                directive.width = self.number().map(FormatAmount::Fixed);
                if self.eat(b'#') {
                    self.number();
                }
                if self.eat(b'.') {
                    directive.precision = self.number().map(FormatAmount::Fixed);
                }
                directive.length = self.take_while(|byte| byte == b'L');
            }
        }
        directive.letter = self.take();
        if family == FormatFamily::Scanf && directive.letter == Some(b'[') && !self.close_set() {
            directive.letter = None;
        }
        directive.range = start..self.next;
        directive
    }

    fn money_flags(&mut self) -> &'a [u8] {
        let start = self.next;
        loop {
            self.take_while(|byte| b"^+(!-".contains(&byte));
            if !self.eat(b'=') {
                return &self.format[start..self.next];
            }
            self.take();
        }
    }

    /// Reads a set to its `]`, which is a member if it comes first.
    fn close_set(&mut self) -> bool {
        self.eat(b'^');
        self.eat(b']');
        self.take_while(|byte| byte != b']');
        self.eat(b']')
    }

    fn length(&mut self) -> &'a [u8] {
        let length = match self.format[self.next..] {
            [b'h', b'h', ..] | [b'l', b'l', ..] | [b'D', b'D', ..] => 2,
            [first, ..] if b"hlLqjzZtHD".contains(&first) => 1,
            _ => 0,
        };
        self.next += length;
        &self.format[self.next - length..self.next]
    }

    fn amount(&mut self) -> Option<FormatAmount> {
        if self.eat(b'*') {
            return Some(FormatAmount::Argument(self.position()));
        }
        self.number().map(FormatAmount::Fixed)
    }

    fn position(&mut self) -> Option<u64> {
        let start = self.next;
        let position = self.number().filter(|_| self.eat(b'$'));
        if position.is_none() {
            self.next = start;
        }
        position
    }

    fn number(&mut self) -> Option<u64> {
        let digits = self.take_while(|byte| byte.is_ascii_digit());
        let values = digits.iter().map(|digit| u64::from(digit - b'0'));
        values.reduce(|number, digit| number.saturating_mul(10).saturating_add(digit))
    }

    fn take(&mut self) -> Option<u8> {
        let byte = *self.format.get(self.next)?;
        self.next += 1;
        Some(byte)
    }

    fn eat(&mut self, byte: u8) -> bool {
        let is_next = self.format.get(self.next) == Some(&byte);
        self.next += usize::from(is_next);
        is_next
    }

    fn take_while(&mut self, belongs: impl Fn(u8) -> bool) -> &'a [u8] {
        let rest = &self.format[self.next..];
        let length = rest.iter().take_while(|&&byte| belongs(byte)).count();
        self.next += length;
        &rest[..length]
    }
}
