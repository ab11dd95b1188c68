//! Checks the arguments of `printf`, `scanf` and their like against a literal format.

use super::Checker;
use super::builtins::library;
use super::report::warning;
use crate::tree::{ExprId, ExprKind, FormatAttribute, GlobalId, Linkage};
use crate::types::{IntKind, Type, TypeKind};
use limpide_source::{Loc, Warning};

/// One `%...` of a format.
struct FormatConversion<'a> {
    text: &'a [u8],
    /// How many `*` it has: in `printf` each takes an `int`, in `scanf` one suppresses the assignment.
    stars: usize,
    /// `scanf` allocates the string.
    allocates: bool,
    length: &'a [u8],
    /// `None` if the format ends first.
    letter: Option<u8>,
}

impl<'a> FormatConversion<'a> {
    /// Reads the conversion that `format` starts with.
    fn read(format: &'a [u8], scanf: bool) -> Self {
        let span = |start: usize, set: &[u8]| {
            start
                + format[start..]
                    .iter()
                    .take_while(|byte| set.contains(byte))
                    .count()
        };
        let flags_end = span(
            1,
            if scanf {
                b"0123456789*'Im"
            } else {
                b"0123456789*'I-+ #."
            },
        );
        let length_end = span(flags_end, b"hlLqjzZt");
        let letter = format.get(length_end).copied();
        let mut end = format.len().min(length_end + 1);
        if scanf && letter == Some(b'[') {
            let first = format
                .len()
                .min(end + 1 + usize::from(format.get(end) == Some(&b'^')));
            end = memchr::memchr(b']', &format[first..])
                .map_or(format.len(), |close| first + close + 1);
        }
        let flags = &format[1..flags_end];
        let stars = memchr::memchr_iter(b'*', flags).count();
        FormatConversion {
            text: &format[..end],
            stars,
            allocates: flags.contains(&b'm'),
            length: &format[flags_end..length_end],
            letter,
        }
    }

    /// The type of the value that is printed or read, or of what it points to. `None` if the conversion is invalid.
    fn base_type(&self, scanf: bool, pointer_size: u8) -> Option<Type> {
        use IntKind::*;
        Some(match (self.letter?, self.length) {
            (b'd' | b'i' | b'o' | b'u' | b'x' | b'X' | b'b' | b'B' | b'n', length) => {
                let is_stored = scanf || self.letter == Some(b'n');
                let signed = match length {
                    b"hh" if is_stored => SChar,
                    b"h" if is_stored => Short,
                    b"" | b"h" | b"hh" => Int,
                    b"j" if pointer_size == 4 => LongLong,
                    b"l" | b"j" | b"z" | b"Z" | b"t" => Long,
                    b"ll" | b"q" | b"L" => LongLong,
                    _ => return None,
                };
                Type::int(
                    IntKind::ALL[signed as usize + usize::from(!b"din".contains(&self.letter?))],
                )
            }
            (b'a' | b'A' | b'e' | b'E' | b'f' | b'F' | b'g' | b'G', length) => match length {
                b"" if scanf => Type::FLOAT,
                b"" | b"l" => Type::DOUBLE,
                b"L" => Type::LONG_DOUBLE,
                _ => return None,
            },
            (b'c', b"" | b"l") | (b'C', b"") if !scanf => Type::INT,
            (b'c' | b's', b"") => Type::CHAR,
            (b'[', b"") if scanf => Type::CHAR,
            (b'c' | b's' | b'[', b"l") | (b'C' | b'S', b"") => Type::INT,
            (b'p', b"") => Type::VOID,
            _ => return None,
        })
    }

    /// How many pointers lead from the argument to the base type.
    fn indirections(&self, scanf: bool) -> usize {
        match scanf {
            true => 1 + usize::from(self.allocates || self.letter == Some(b'p')),
            false => usize::from(matches!(self.letter, Some(b's' | b'S' | b'p' | b'n'))),
        }
    }
}

impl Checker<'_> {
    pub(super) fn check_format(&mut self, function: GlobalId, arguments: &[ExprId]) {
        let global = &self.unit[function];
        let is_library =
            global.linkage == Linkage::External && !self.options.preprocessor.freestanding;
        let standard = || library::format(self.pp.names.bytes(global.name)).filter(|_| is_library);
        let Some(FormatAttribute {
            scanf,
            string,
            first,
        }) = global.rare().format.or_else(standard)
        else {
            return;
        };
        let Some(&format) = arguments.get(usize::from(string) - 1) else {
            return;
        };
        let values = usize::from(first)
            .checked_sub(1)
            .and_then(|first| arguments.get(first..));
        let at = self.at(format);
        let mut literal = format;
        while let ExprKind::Convert(inner) = self.unit[literal].kind {
            literal = inner;
        }
        let Some(text) = self.literal_text(format) else {
            // GCC looks into constant arrays, conditionals and translating calls.
            let is_variable = matches!(
                self.unit[literal].kind,
                ExprKind::Local(_) | ExprKind::Member(..) | ExprKind::Index(..)
            );
            if values.is_some_and(<[_]>::is_empty) && is_variable {
                let diagnostic = warning(
                    Warning::FormatSecurity,
                    at,
                    "the format is not a literal and has no arguments",
                );
                self.report(diagnostic.help("print the text with the format \"%s\""));
            }
            return;
        };
        let text = self.unit[text]
            .split(|&byte| byte == 0)
            .next()
            .unwrap_or_default()
            .to_vec();
        let forwards = |&value: &ExprId| {
            matches!(
                self.unit[value].kind,
                ExprKind::Builtin(crate::tree::Builtin::VaArgPack, _)
            )
        };
        if let Some(values) = values.filter(|values| !values.iter().any(forwards)) {
            self.check_conversions(&text, scanf, values, at);
        }
    }

    fn check_conversions(&mut self, mut format: &[u8], scanf: bool, values: &[ExprId], at: Loc) {
        let mut values = values.iter().copied();
        while let Some(start) = memchr::memchr(b'%', format) {
            let conversion = FormatConversion::read(&format[start..], scanf);
            format = &format[start + conversion.text.len()..];
            let shown = format!("'{}'", conversion.text.escape_ascii());
            match conversion.letter {
                Some(b'%' | b'm') => continue,
                // Numbered arguments are not followed.
                Some(b'$') => return,
                _ => {}
            }
            let Some(base) = conversion.base_type(scanf, self.types().model.pointer_size) else {
                return self.warn(
                    Warning::Format,
                    at,
                    format!("{shown} is not a valid conversion"),
                );
            };
            let wanted = (0..conversion.indirections(scanf))
                .fold(base, |ty, _| self.unit.types.pointer_to(ty));
            let widths = std::iter::repeat_n(Type::INT, if scanf { 0 } else { conversion.stars });
            for wanted in widths.chain((!scanf || conversion.stars == 0).then_some(wanted)) {
                let Some(value) = values.next() else {
                    return self.warn(
                        Warning::Format,
                        at,
                        format!("{shown} lacks its argument of type {}", self.show(wanted)),
                    );
                };
                self.check_conversion(&shown, wanted, value, scanf);
            }
        }
        if let Some(extra) = values.next() {
            self.warn(
                Warning::FormatExtraArgs,
                self.at(extra),
                "the format has no conversion for this argument",
            );
        }
    }

    fn check_conversion(&mut self, conversion: &str, wanted: Type, value: ExprId, scanf: bool) {
        let ty = self.ty(value).unqualified();
        if self.suits_format(ty, wanted) {
            return;
        }
        let message = format!(
            "{conversion} expects {}, but the argument has type {}",
            self.show(wanted),
            self.show(ty)
        );
        let mut diagnostic = warning(Warning::Format, self.at(value), message);
        if scanf && !self.types().is_pointer(ty) {
            diagnostic = diagnostic.help("pass the address, with '&'");
        } else if let Some(better) = self.printing_conversion(ty).filter(|_| !scanf) {
            diagnostic = diagnostic.help(format!("this type is printed by '%{better}'"));
        }
        self.report(diagnostic);
    }

    /// Signedness and qualifiers do not count, and `void *` stands for any pointer.
    fn suits_format(&self, ty: Type, wanted: Type) -> bool {
        let types = self.types();
        let rank = |ty| {
            types.int_kind(ty).map(|kind| {
                if kind == IntKind::Char {
                    1
                } else {
                    kind as u8 / 2
                }
            })
        };
        match (types.kind(ty), types.kind(wanted)) {
            (TypeKind::Error, _)
            | (_, TypeKind::Void)
            | (TypeKind::NullPtr, TypeKind::Pointer(_)) => true,
            (TypeKind::Pointer(ty), TypeKind::Pointer(wanted)) => self.suits_format(ty, wanted),
            (_, TypeKind::Int(_)) => rank(ty) == rank(wanted),
            _ => types.is_float(ty) && types.float_format(ty) == types.float_format(wanted),
        }
    }

    fn printing_conversion(&self, ty: Type) -> Option<&'static str> {
        let types = self.types();
        let is_size = types
            .alias(ty)
            .is_some_and(|(name, _)| self.pp.names.bytes(name) == b"size_t");
        Some(match (types.kind(ty), types.int_kind(ty)) {
            _ if is_size => "zu",
            (_, Some(kind)) => ["d", "u", "ld", "lu", "lld", "llu"]
                .get((kind as usize).checked_sub(IntKind::Int as usize)?)?,
            (TypeKind::Float(_), _) if types.size_of(ty) == 8 => "f",
            (TypeKind::Float(_), _) => "Lf",
            (TypeKind::Pointer(pointee), _) if types.int_kind(pointee) == Some(IntKind::Char) => {
                "s"
            }
            (TypeKind::Pointer(_), _) => "p",
            _ => return None,
        })
    }
}
