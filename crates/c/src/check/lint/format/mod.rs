//! Checks the formats of `printf`, `scanf`, `strftime` and `strfmon`, and the arguments that they describe.
//!
//! This file finds the texts that a format argument may be. [`limpide_ir::format`] splits each into directives,
//! `rules` says which are valid and what they take, and `arguments` compares that with the call.

mod arguments;
mod rules;

use super::shape::NodeBudget;
use crate::check::Checker;
use crate::check::builtins::library;
use crate::constant::{self, ConstantValue};
use crate::tree::*;
use crate::types::{ArrayLength, TypeKind};
use limpide_ir::format::FormatFamily;
use limpide_source::{Loc, Warning};

/// One value that a format argument may have.
enum FormatSource {
    /// All the characters of its array, with the terminator if it has one.
    Text(Vec<u8>, Loc),
    Wide(Loc),
    /// It is only known when the program runs.
    Variable,
}

impl Checker<'_> {
    pub(super) fn check_format(&mut self, callee: ExprId, arguments: &[ExprId], at: Loc) {
        let declared = self.callee_attributes(callee).rare.format;
        let Some(attribute) = declared.or_else(|| library::format(self.library_name(callee)?))
        else {
            return;
        };
        let Some(&format) = arguments.get(usize::from(attribute.string) - 1) else {
            return;
        };
        let forwards = |&value: &ExprId| {
            matches!(
                self.unit[value].kind,
                ExprKind::Builtin(Builtin::VaArgPack, _)
            )
        };
        // `None` if the values are in a `va_list`, or are those of the caller.
        let values = usize::from(attribute.first)
            .checked_sub(1)
            .and_then(|first| arguments.get(first..))
            .filter(|values| !values.iter().any(forwards));
        let mut sources = Vec::new();
        self.find_formats(format, &mut sources, &mut NodeBudget::new());

        // An argument is only extra, and a format only empty, if that holds whichever text is chosen.
        let mut first_extra = Some(0);
        let mut is_empty = !sources.is_empty();
        for source in &sources {
            let (text, at) = match source {
                FormatSource::Text(characters, at) => {
                    (self.terminated_format(characters, *at), *at)
                }
                FormatSource::Wide(at) => {
                    self.warn(Warning::Format, *at, "the format is a wide string");
                    (None, *at)
                }
                FormatSource::Variable => (None, at),
            };
            is_empty &= text.is_some_and(<[u8]>::is_empty);
            let used =
                text.and_then(|text| self.check_directives(text, attribute.family, values, at));
            first_extra = first_extra
                .zip(used)
                .map(|(earlier, used)| earlier.max(used));
        }
        if sources
            .iter()
            .any(|source| matches!(source, FormatSource::Variable))
        {
            self.warn_of_variable_format(attribute.family, values, at);
        } else if is_empty {
            self.warn(
                Warning::FormatZeroLength,
                self.at(format),
                "the format is empty",
            );
        } else if let Some(&extra) = values
            .zip(first_extra)
            .and_then(|(values, first)| values.get(first))
            && !sources.is_empty()
        {
            let message = "the format has no conversion for this argument";
            self.warn(Warning::FormatExtraArgs, self.place_of_use(extra), message);
        }
    }

    fn find_formats(&self, format: ExprId, found: &mut Vec<FormatSource>, budget: &mut NodeBudget) {
        if budget.spend().is_none() || self.is_wrong(format) || self.is_null(format) {
            return;
        }
        let format = self.uncast_pointer(format);
        match self.unit[format].kind {
            ExprKind::Conditional(condition, then, otherwise) => {
                let truth = constant::truth(&self.unit, condition);
                if truth != Some(false) {
                    self.find_formats(then, found, budget);
                }
                if truth != Some(true) {
                    self.find_formats(otherwise, found, budget);
                }
            }
            // A translation has the same conversions as its original.
            ExprKind::Call(callee, arguments)
                if self.callee_attributes(callee).rare.format_arguments != 0 =>
            {
                let originals = self.callee_attributes(callee).rare.format_arguments;
                for (index, &argument) in self.unit[arguments].iter().enumerate().take(64) {
                    if originals >> index & 1 != 0 {
                        self.find_formats(argument, found, budget);
                    }
                }
            }
            ExprKind::Comma(_, last) => self.find_formats(last, found, budget),
            ExprKind::Decay(array)
                if self.ty(array).is_const()
                    && matches!(self.unit[array].kind, ExprKind::Local(_)) =>
            {
                found.extend(self.local_format(array));
            }
            _ => found.push(self.static_format(format).unwrap_or(FormatSource::Variable)),
        }
    }

    /// The text of a `const` automatic array, if its declaration is near.
    fn local_format(&self, array: ExprId) -> Option<FormatSource> {
        let Expr {
            kind: ExprKind::Local(local),
            ty,
            at,
        } = self.unit[array]
        else {
            return None;
        };
        let mut recent = self
            .statements
            .iter()
            .rev()
            .take(super::shape::MAX_NODES as usize);
        let steps = recent.find_map(|&statement| match self.unit[statement].kind {
            StmtKind::DeclareList(declared, steps) if declared == local => Some(steps),
            _ => None,
        })?;
        let [
            Initializer {
                offset: 0,
                value: InitialValue::Bytes(text),
            },
        ] = self.unit[steps]
        else {
            return None;
        };
        Some(FormatSource::Text(
            padded(&self.unit[text], self.types().size_of(ty)),
            at,
        ))
    }

    /// The text at a constant address in a literal or a `const` array.
    fn static_format(&self, pointer: ExprId) -> Option<FormatSource> {
        let ConstantValue::Address(address) = constant::required(&self.unit, pointer)? else {
            return None;
        };
        let at = self.at(pointer);
        let characters = match address.base {
            AddressBase::String(text, 1) => self.unit[text].to_vec(),
            AddressBase::String(..) => return Some(FormatSource::Wide(at)),
            AddressBase::Global(id) => {
                let global = &self.unit[id];
                let TypeKind::Array(_, ArrayLength::Fixed(length)) = self.types().kind(global.ty)
                else {
                    return None;
                };
                match global.definition {
                    Definition::Data(data)
                        if global.ty.is_const() && self.unit[data].size == length =>
                    {
                        padded(&self.unit[data].bytes, length)
                    }
                    _ => return None,
                }
            }
            AddressBase::Label(_) => return None,
        };
        let rest = characters.get(usize::try_from(address.addend).ok()?..)?;
        Some(FormatSource::Text(rest.to_vec(), at))
    }

    /// The characters before the terminator.
    fn terminated_format<'t>(&mut self, characters: &'t [u8], at: Loc) -> Option<&'t [u8]> {
        let Some(length) = memchr::memchr(0, characters) else {
            self.warn(
                Warning::Format,
                at,
                "the format has no terminating null character",
            );
            return None;
        };
        if length + 1 < characters.len() {
            let message = "the format has a null character, and what follows that is ignored";
            self.warn(Warning::FormatContainsNul, at, message);
        }
        Some(&characters[..length])
    }

    fn warn_of_variable_format(
        &mut self,
        family: FormatFamily,
        values: Option<&[ExprId]>,
        at: Loc,
    ) {
        match values {
            Some([]) => {
                let is_security = self.warns(Warning::FormatSecurity);
                let kind = if is_security {
                    Warning::FormatSecurity
                } else {
                    Warning::FormatNonliteral
                };
                let message = "the format is not a literal and has no arguments";
                self.warn_with_help(kind, at, message, "print the text with the format \"%s\"");
            }
            // A function that passes on a `va_list` passes on the format too.
            None if family != FormatFamily::Strftime => {}
            _ => self.warn(
                Warning::FormatNonliteral,
                at,
                "the format is not a literal, so it cannot be checked",
            ),
        }
    }
}

/// The text of an array of `size` bytes that starts with `bytes`. Of the zeros that fill it, one is kept.
fn padded(bytes: &[u8], size: u64) -> Vec<u8> {
    let length = bytes
        .iter()
        .rposition(|&byte| byte != 0)
        .map_or(0, |last| last + 1);
    let mut text = bytes[..length].to_vec();
    if (length as u64) < size {
        text.push(0);
    }
    text
}
