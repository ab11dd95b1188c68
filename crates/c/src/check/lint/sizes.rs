//! A `sizeof` that measures the wrong thing, and the sizes given to `memset`.

use super::WrittenOperation;
use super::shape::NodeBudget;
use crate::check::Checker;
use crate::tree::*;
use crate::types::{ArrayLength, Type, TypeKind};
use limpide_source::{Loc, Warning};

/// A `sizeof`, which the tree has only as a number.
#[derive(Clone, Copy)]
pub(super) struct Measurement {
    result: ExprId,
    at: Loc,
    ty: Type,
    /// `None` if a type was written.
    operand: Option<ExprId>,
}

/// The arguments of a library function that give a size, and the pointers that it is about.
struct SizedArguments {
    size: usize,
    pointers: &'static [usize],
}

impl SizedArguments {
    fn of(function: &[u8]) -> Option<SizedArguments> {
        let plain = function
            .strip_prefix(b"__")
            .and_then(|name| name.strip_suffix(b"_chk"));
        let (size, pointers): (usize, &[usize]) = match plain.unwrap_or(function) {
            b"memcpy" | b"memmove" | b"memcmp" | b"bcmp" | b"bcopy" | b"strncpy" | b"stpncpy"
            | b"strncat" | b"strncmp" | b"strncasecmp" => (2, &[0, 1]),
            b"memset" | b"memchr" => (2, &[0]),
            b"bzero" | b"strndup" | b"snprintf" | b"vsnprintf" => (1, &[0]),
            _ => return None,
        };
        Some(SizedArguments { size, pointers })
    }
}

impl Checker<'_> {
    #[inline]
    pub(in crate::check) fn note_measurement(
        &mut self,
        result: ExprId,
        ty: Type,
        operand: Option<ExprId>,
    ) {
        if !self.lints() {
            return;
        }
        let at = self.at(result);
        let noted = &mut self.lints.measurements;
        while noted.last().is_some_and(|last| last.result >= result) {
            noted.pop();
        }
        noted.push(Measurement {
            result,
            at,
            ty,
            operand,
        });
    }

    fn measurement(&self, expr: ExprId) -> Option<Measurement> {
        let noted = &self.lints.measurements;
        let index = noted
            .binary_search_by_key(&expr, |noted| noted.result)
            .ok()?;
        Some(noted[index]).filter(|noted| noted.at == self.at(expr))
    }

    /// `sizeof a / sizeof b`
    pub(super) fn warn_of_size_division(&mut self, division: WrittenOperation) {
        let Some((whole, part)) = self
            .measurement(division.left)
            .zip(self.measurement(division.right))
        else {
            return;
        };
        let types = self.types();
        let is_array_parameter = match whole.operand.map(|operand| self.unit[operand].kind) {
            Some(ExprKind::Local(local)) => self.unit[local]
                .flags
                .contains(LocalFlags::DECLARED_AS_ARRAY),
            _ => false,
        };
        match types.kind(whole.ty) {
            TypeKind::Pointer(pointee)
                if types.compatible_unqualified(pointee, part.ty) && !is_array_parameter =>
            {
                let message = format!(
                    "this divides the size of the pointer {}, and so counts no elements",
                    self.show(whole.ty)
                );
                self.warn_with_help(
                    Warning::SizeofPointerDiv,
                    division.at,
                    message,
                    "only an array knows its length: keep that beside the pointer",
                );
            }
            // An array of bytes is often storage for something else.
            TypeKind::Array(element, _)
                if types.size_of(element) != types.size_of(part.ty)
                    && types.size_of(element) > 1
                    && !types.is_array(element)
                    && !self.is_parenthesized(division.right) =>
            {
                let message = format!(
                    "this does not count the elements, which are {} and not {}",
                    self.show(element),
                    self.show(part.ty)
                );
                self.warn_with_help(
                    Warning::SizeofArrayDiv,
                    division.at,
                    message,
                    "if that is meant, put the second 'sizeof' in parentheses",
                );
            }
            _ => {}
        }
    }

    /// `memset(p, 0, sizeof p)`
    pub(super) fn warn_of_pointer_size_argument(
        &mut self,
        callee: ExprId,
        arguments: &[ExprId],
    ) -> Option<()> {
        let name = self.library_name(callee)?;
        let sized = SizedArguments::of(name)?;
        let copies_string = name.ends_with(b"ncpy") || name.ends_with(b"ncat");
        let measurement = self.measurement(self.unconverted(*arguments.get(sized.size)?))?;
        let types = self.types();
        let Some(pointee) = types.pointee(measurement.ty) else {
            if copies_string {
                self.warn_of_source_size(measurement, arguments[0], arguments[1]);
            }
            return None;
        };
        let pointers = || {
            sized
                .pointers
                .iter()
                .map(|&index| self.unconverted(arguments[index]))
        };
        let copies_pointer = pointers().any(|pointer| {
            types.pointee(self.ty(pointer)).is_some_and(|to| {
                types.is_pointer(to) && !types.compatible_unqualified(to, pointee)
            })
        });
        let is_measured = pointers().any(|pointer| {
            let is_operand = measurement
                .operand
                .is_some_and(|operand| self.same_shape(operand, pointer, &mut NodeBudget::new()));
            is_operand
                || !types.is_void(pointee)
                    && types.compatible_unqualified(measurement.ty, self.ty(pointer))
        });
        if is_measured && !copies_pointer {
            let message = format!(
                "this is the size of the pointer {}, not of what it points to",
                self.show(measurement.ty)
            );
            let help = if types.size_of(pointee) > 1 {
                "dereference it with '*'"
            } else {
                "pass the length of the buffer"
            };
            self.warn_with_help(
                Warning::SizeofPointerMemaccess,
                measurement.at,
                message,
                help,
            );
        }
        Some(())
    }

    /// `strncpy(to, from, sizeof from)`
    fn warn_of_source_size(
        &mut self,
        measurement: Measurement,
        destination: ExprId,
        source: ExprId,
    ) {
        let array_of = |pointer| match self.unit[self.unconverted(pointer)].kind {
            ExprKind::Decay(array) => Some(array),
            _ => None,
        };
        let types = self.types();
        // GCC takes the size of a pointer for that of the destination, and is quiet if it happens to match.
        let destination = array_of(destination).unwrap_or(destination);
        let room = types.size_of(self.ty(destination));
        let size = types.size_of(measurement.ty);
        let has_room = room == size || room > size && types.is_array(self.ty(destination));
        if let Some(operand) = measurement.operand
            && array_of(source).is_some_and(|source| self.same_expression(source, operand))
            && !has_room
        {
            self.warn_with_help(
                Warning::SizeofPointerMemaccess,
                measurement.at,
                "this is the size of the source, so it does not protect the destination",
                "pass the size of the destination",
            );
        }
    }

    pub(super) fn warn_of_memset(&mut self, [destination, fill, size]: [ExprId; 3], at: Loc) {
        let is_written_zero = |argument: ExprId| {
            matches!(self.unit[argument].kind, ExprKind::Int(0)) && !self.is_parenthesized(argument)
        };
        if self.measurement(size).is_some() {
            return;
        }
        if is_written_zero(size) && !is_written_zero(fill) {
            return self.warn_with_help(
                Warning::MemsetTransposedArgs,
                at,
                "'memset' is told to fill 0 bytes",
                "the value comes second, and the size third",
            );
        }
        let types = self.types();
        if let ExprKind::Decay(array) | ExprKind::AddressOf(array) =
            self.unit[self.uncast_pointer(destination)].kind
            && let TypeKind::Array(element, ArrayLength::Fixed(length @ 2..)) =
                types.kind(self.ty(array))
            && types.size_of(element) > 1
            && self.known_integer(size) == Some(length.into())
        {
            let message = format!(
                "'memset' counts bytes, but {length} is the number of the array's elements"
            );
            self.warn_with_help(
                Warning::MemsetEltSize,
                at,
                message,
                "pass the 'sizeof' of the array",
            );
        }
    }
}
