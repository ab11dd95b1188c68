//! Pairs the directives of a format with the arguments of the call, in order or by their `N$` positions.

use super::rules::{ConversionRule, ExpectedArgument};
use crate::check::Checker;
use crate::check::report::warning;
use crate::tree::ExprId;
use crate::types::{IntKind, Type, TypeKind};
use limpide_ir::format::{self, FormatAmount, FormatDirective, FormatFamily};
use limpide_source::{Loc, Warning, WarningLevel};

/// The state of the check of one format.
struct FormatCheck<'a> {
    family: FormatFamily,
    at: Loc,
    /// The text of the current directive.
    directive: &'a [u8],
    /// `None` if the call does not show them.
    values: Option<&'a [ExprId]>,
    is_used: Vec<bool>,
    /// How many arguments have been taken in order.
    taken: usize,
    has_positions: bool,
}

impl FormatCheck<'_> {
    fn shown(&self) -> String {
        format!("'{}'", self.directive.escape_ascii())
    }
}

impl Checker<'_> {
    /// Returns how many arguments the format uses, unless a fault leaves that open.
    pub(super) fn check_directives(
        &mut self,
        text: &[u8],
        family: FormatFamily,
        values: Option<&[ExprId]>,
        at: Loc,
    ) -> Option<usize> {
        let mut check = FormatCheck {
            family,
            at,
            directive: &[],
            values,
            is_used: vec![false; values.map_or(0, <[_]>::len)],
            taken: 0,
            has_positions: false,
        };
        for directive in format::directives(text, family) {
            check.directive = &text[directive.range.clone()];
            self.check_directive(&directive, &mut check)?;
        }
        let used = check
            .is_used
            .iter()
            .rposition(|&is_used| is_used)
            .map_or(0, |last| last + 1);
        let skipped = check.is_used[..used].iter().position(|&is_used| !is_used);
        match skipped {
            // `scanf` can step over pointers without knowing their types.
            Some(_) if family == FormatFamily::Scanf => skipped,
            Some(index) => {
                let message = format!(
                    "the format skips argument {}, so those after it cannot be found",
                    index + 1
                );
                self.warn(Warning::Format, at, message);
                Some(used)
            }
            None => Some(used),
        }
    }

    fn directive_fault(&mut self, check: &FormatCheck, fault: &str) {
        self.warn(
            Warning::Format,
            check.at,
            format!("{} {fault}", check.shown()),
        );
    }

    /// `None` if the rest of the format cannot be paired with arguments.
    fn check_directive(
        &mut self,
        directive: &FormatDirective,
        check: &mut FormatCheck,
    ) -> Option<()> {
        let family = check.family;
        let Some(letter) = directive.letter else {
            self.directive_fault(
                check,
                "is not complete when the format ends; a percent sign is written '%%'",
            );
            return None;
        };
        let Some(rule) = ConversionRule::find(family, letter) else {
            self.directive_fault(check, "is not a valid conversion");
            return None;
        };
        if let Some(fault) = rule.fault(directive, family) {
            self.directive_fault(check, &fault);
        } else if self.is_pedantic() && rule.is_extension(directive, family) {
            self.directive_fault(check, "is not in ISO C");
        }
        if family == FormatFamily::Strftime && b"cgxyD".contains(&letter) {
            let message = format!(
                "{} may give only the last two digits of the year",
                check.shown()
            );
            self.warn(Warning::FormatY2k, check.at, message);
        }
        for amount in [directive.width, directive.precision] {
            if let Some(FormatAmount::Argument(position)) = amount {
                self.take_argument(position, ExpectedArgument::AMOUNT, check)?;
            }
        }
        if !rule.takes_argument(directive, family) {
            return Some(());
        }
        let Some(expected) = rule.argument(directive, family, &self.types().model) else {
            self.directive_fault(
                check,
                "has a length modifier that its conversion does not take",
            );
            return None;
        };
        self.take_argument(directive.position, expected, check)
    }

    fn take_argument(
        &mut self,
        position: Option<u64>,
        expected: ExpectedArgument,
        check: &mut FormatCheck,
    ) -> Option<()> {
        let index = match position {
            Some(0) => {
                self.directive_fault(check, "names argument 0, but they count from 1");
                return None;
            }
            Some(position) => {
                check.has_positions = true;
                usize::try_from(position - 1).unwrap_or(usize::MAX)
            }
            None => {
                check.taken += 1;
                check.taken - 1
            }
        };
        if check.has_positions && check.taken > 0 {
            self.directive_fault(
                check,
                "mixes arguments that have an 'N$' with ones that have none",
            );
            return None;
        }
        let Some(values) = check.values else {
            return Some(());
        };
        let mut wanted = expected.base;
        for _ in 0..expected.indirections {
            wanted = self.unit.types.pointer_to(wanted);
        }
        let Some(&value) = values.get(index) else {
            self.directive_fault(
                check,
                &format!("lacks its argument of type {}", self.show(wanted)),
            );
            return None;
        };
        if check.is_used[index] && check.family == FormatFamily::Scanf {
            self.directive_fault(check, "stores to an argument that is already used");
        }
        check.is_used[index] = true;
        self.check_format_argument(value, wanted, expected, check);
        Some(())
    }

    fn check_format_argument(
        &mut self,
        value: ExprId,
        wanted: Type,
        expected: ExpectedArgument,
        check: &FormatCheck,
    ) {
        let types = self.types();
        let ty = self.ty(value).unqualified();
        let kind = if !self.suits_format(ty, wanted) {
            Warning::Format
        } else if expected.is_written && self.is_null(value) {
            return self.directive_fault(check, "stores through a null pointer");
        } else if expected.is_written && types.pointee(ty).is_some_and(Type::is_const) {
            return self.directive_fault(check, "stores to an object that is 'const'");
        } else if self.has_other_sign(value, expected, check) {
            Warning::FormatSignedness
        } else {
            return;
        };
        let message = format!(
            "{} expects {}, but the argument has type {}",
            check.shown(),
            self.show(wanted),
            self.show(ty)
        );
        // A format that a system header's macro supplies is that header's business.
        let is_own = !self.pp.sources.is_system(check.at);
        let at = if is_own {
            self.place_of_use(value)
        } else {
            self.at(value)
        };
        let mut diagnostic = warning(kind, at, message);
        if expected.is_written && !types.is_pointer(ty) {
            diagnostic = diagnostic.help("pass the address, with '&'");
        } else if check.family == FormatFamily::Printf
            && let Some(better) = self.printing_conversion(ty)
        {
            diagnostic = diagnostic.help(format!("this type is printed by '%{better}'"));
        }
        self.report(diagnostic);
    }

    /// Signedness and qualifiers do not count, and `void *` stands for any pointer.
    fn suits_format(&self, ty: Type, wanted: Type) -> bool {
        let types = self.types();
        match (types.kind(ty), types.kind(wanted)) {
            (TypeKind::Error, _)
            | (_, TypeKind::Void)
            | (TypeKind::NullPtr, TypeKind::Pointer(_)) => true,
            (TypeKind::Pointer(ty), TypeKind::Pointer(wanted)) => self.suits_format(ty, wanted),
            (_, TypeKind::Int(_)) => types.differ_only_in_sign(ty, wanted),
            _ => types.is_float(ty) && types.float_format(ty) == types.float_format(wanted),
        }
    }

    fn has_other_sign(
        &self,
        value: ExprId,
        expected: ExpectedArgument,
        check: &FormatCheck,
    ) -> bool {
        // In GCC this is a part of `-Wformat`, so a pragma about that reaches it.
        let is_ignored = || {
            self.pp
                .diagnostics
                .level(&self.pp.sources, Warning::Format, check.at)
                == WarningLevel::Ignored
        };
        if !self.warns(Warning::FormatSignedness) || is_ignored() {
            return false;
        }
        let types = self.types();
        let is_number = check
            .directive
            .last()
            .is_some_and(|letter| b"diouxXbB".contains(letter));
        let ty = types.pointee(self.ty(value)).unwrap_or(self.ty(value));
        let written = self.ty(self.unconverted(value));
        let was_promoted =
            types.is_integer(written) && !types.is_signed(written) && types.is_signed(ty);
        is_number && !was_promoted && types.is_signed(ty) != types.is_signed(expected.base)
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
