//! Calls, and what particular library functions and builtins are commonly given by mistake.

use crate::check::Checker;
use crate::tree::*;
use crate::types::{Signature, Type};
use limpide_source::{Loc, Warning};

// The memory orders, by their values.
const CONSUME: i128 = 1;
const ACQUIRE: i128 = 2;
const RELEASE: i128 = 3;
const ACQUIRE_RELEASE: i128 = 4;
const SEQUENTIAL: i128 = 5;

impl Checker<'_> {
    /// The arguments have been converted.
    #[inline]
    pub(in crate::check) fn lint_call(
        &mut self,
        callee: ExprId,
        signature: Signature,
        arguments: &[ExprId],
        at: Loc,
    ) {
        if !self.lints() {
            return;
        }
        // Programs check the formats of disabled logging with `if (0) printf(...)`.
        if self.warns(Warning::Format) {
            self.check_format(callee, arguments, at);
            if signature.variadic && signature.prototyped {
                self.warn_of_missing_sentinel(callee, &arguments[signature.parameters.len()..], at);
            }
        }
        if self.unevaluated > 0 {
            return;
        }
        if self.warns(Warning::Nonnull) {
            self.warn_of_null_arguments(callee, signature, arguments, at);
        }
        if self.warns(Warning::SizeofPointerMemaccess) {
            self.warn_of_pointer_size_argument(callee, arguments);
        }
        let mut does_nothing = false;
        match (self.library_name(callee), arguments) {
            (Some(b"memset"), &[destination, fill, size]) => {
                self.warn_of_memset([destination, fill, size], at)
            }
            (Some(b"memcpy" | b"strncpy"), &[_, _, size]) => {
                does_nothing = self.known_integer(size) == Some(0)
            }
            (
                Some(
                    b"abs" | b"labs" | b"llabs" | b"imaxabs" | b"fabs" | b"fabsf" | b"fabsl"
                    | b"cabs" | b"cabsf" | b"cabsl",
                ),
                &[argument],
            ) => self.warn_of_absolute_value(argument, at),
            _ => {}
        }
        if self.warns(Warning::Restrict) && signature.prototyped && !does_nothing {
            self.warn_of_restricted_arguments(signature, arguments, at);
        }
    }

    /// An argument that no prototype gives a type.
    #[inline]
    pub(in crate::check) fn lint_promoted_argument(&mut self, promoted: ExprId) {
        if self.lints_values()
            && let ExprKind::Convert(written) = self.unit[promoted].kind
        {
            self.warn_of_double_promotion([written], self.ty(promoted), self.at(written));
        }
    }

    /// The converted argument of `abs` or one of its kind.
    fn warn_of_absolute_value(&mut self, argument: ExprId, at: Loc) {
        if !self.warns(Warning::AbsoluteValue) || self.is_wrong(argument) {
            return;
        }
        let types = self.types();
        let parameter = self.ty(argument);
        let given = self.ty(self.unconverted(argument)).unqualified();
        let is_same_kind = types.is_integer(given) == types.is_integer(parameter)
            && types.is_complex(given) == types.is_complex(parameter);
        let shown = self.show(given);
        if types.is_integer(given) && !types.is_signed(given) && is_same_kind {
            let message = format!(
                "the argument has the unsigned type {shown}, so it is its own absolute value"
            );
            self.warn_with_help(
                Warning::AbsoluteValue,
                at,
                message,
                "a difference of unsigned values wraps around: compare them first",
            );
        } else if !is_same_kind || types.size_of(given) > types.size_of(parameter) {
            let message = format!(
                "this takes the absolute value of {}, but the argument has type {shown}",
                self.show(parameter.unqualified())
            );
            let help = format!("call '{}'", self.absolute_value_function(given));
            self.warn_with_help(Warning::AbsoluteValue, at, message, &help);
        }
    }

    fn absolute_value_function(&self, ty: Type) -> String {
        let types = self.types();
        if types.is_integer(ty) {
            let is_long = types.size_of(ty) > types.size_of(Type::INT);
            return if is_long { "llabs" } else { "abs" }.to_owned();
        }
        let stem = if types.is_complex(ty) { "cabs" } else { "fabs" };
        let suffix = match types.size_of(types.element(ty).unwrap_or(ty)) {
            4 => "f",
            8 => "",
            _ => "l",
        };
        format!("{stem}{suffix}")
    }

    #[inline]
    pub(in crate::check) fn lint_builtin(
        &mut self,
        builtin: Builtin,
        arguments: &[ExprId],
        at: Loc,
    ) {
        use Builtin::*;
        if self.unevaluated > 0 {
            return;
        }
        match (builtin, arguments) {
            (Abs, &[argument]) => self.warn_of_absolute_value(argument, at),
            (Alloca | FrameAddress | ReturnAddress, _) if self.is_in_inline_function() => {}
            (Alloca, _) if self.warns(Warning::Alloca) => {
                let at = self.pp.sources.expansion_point(at);
                let message = "'alloca' cannot report that the stack is full";
                let help = "use 'malloc', or an array of a fixed size";
                self.warn_with_help(Warning::Alloca, at, message, help);
            }
            (FrameAddress | ReturnAddress, &[level]) if self.known_integer(level) != Some(0) => {
                let message = "the frames of callers cannot be found reliably, so this may crash";
                self.warn(Warning::FrameAddress, at, message);
            }
            (AtomicLoad, &[_, order]) => {
                self.warn_of_order(order, &[RELEASE, ACQUIRE_RELEASE], "a load")
            }
            (AtomicStore, &[_, _, order]) => {
                self.warn_of_order(order, &[CONSUME, ACQUIRE, ACQUIRE_RELEASE], "a store")
            }
            (AtomicFetchThen(_) | AtomicThenFetch(_), &[_, _, order]) => {
                self.warn_of_order(order, &[], "an update")
            }
            (AtomicCompareExchange, &[.., on_success, on_failure]) => {
                self.warn_of_order(on_success, &[], "an exchange");
                self.warn_of_order(on_failure, &[RELEASE, ACQUIRE_RELEASE], "a failed exchange");
                if let Some(success) = self.memory_order(on_success)
                    && let Some(failure @ (CONSUME | ACQUIRE | SEQUENTIAL)) =
                        self.memory_order(on_failure)
                    && failure > success
                {
                    let message = "the memory order on failure is stronger than that on success";
                    self.warn(
                        Warning::InvalidMemoryModel,
                        self.place_of_use(on_failure),
                        message,
                    );
                }
            }
            _ => {}
        }
    }

    /// A constant order, without the bits that are hints for a processor or mark a `__sync` function.
    fn memory_order(&self, order: ExprId) -> Option<i128> {
        Some(self.known_integer(order)? & 0x7fff)
    }

    fn warn_of_order(&mut self, order: ExprId, invalid: &[i128], operation: &str) {
        const NAMES: [&str; 6] = [
            "relaxed", "consume", "acquire", "release", "acq_rel", "seq_cst",
        ];
        let message = match self.memory_order(order) {
            Some(value) if value > SEQUENTIAL => format!("{value} is not a memory order"),
            Some(value) if invalid.contains(&value) => {
                format!(
                    "{operation} cannot have the memory order '{}'",
                    NAMES[value as usize]
                )
            }
            _ => return,
        };
        self.warn(
            Warning::InvalidMemoryModel,
            self.place_of_use(order),
            message,
        );
    }
}
