//! Which warnings bring others along. The groups are those of GCC 12.

use super::Warning::{self, *};

/// The members of `-Wformat` that need its level 2.
pub(super) const STRICT_FORMAT: [Warning; 3] = [FormatNonliteral, FormatSecurity, FormatY2k];

/// These are on if both `-Wunused` and `-Wextra` are.
pub(super) const UNUSED_AND_EXTRA: [Warning; 2] = [UnusedParameter, UnusedButSetParameter];

impl Warning {
    /// The warnings that go on and off with this one, unless they are named. Some are groups in turn.
    pub(super) fn members(self) -> &'static [Warning] {
        match self {
            All => &[
                Address,
                ArrayBounds,
                ArrayCompare,
                ArrayParameter,
                BoolCompare,
                BoolOperation,
                CharSubscripts,
                Comment,
                DanglingPointer,
                DuplicateDeclSpecifier,
                EnumCompare,
                Format,
                FrameAddress,
                Implicit,
                InfiniteRecursion,
                IntInBoolContext,
                LogicalNotParentheses,
                Main,
                MaybeUninitialized,
                MemsetEltSize,
                MemsetTransposedArgs,
                MisleadingIndentation,
                MismatchedDealloc,
                MissingAttributes,
                MissingBraces,
                MultistatementMacros,
                Nonnull,
                NonnullCompare,
                PackedNotAligned,
                Parentheses,
                PointerSign,
                Restrict,
                ReturnType,
                SequencePoint,
                SizeofArrayDiv,
                SizeofPointerDiv,
                SizeofPointerMemaccess,
                StrictAliasing,
                StringopTruncation,
                Switch,
                TautologicalCompare,
                Trigraphs,
                Uninitialized,
                UnknownPragmas,
                Unused,
                UseAfterFree,
                VlaParameter,
                VolatileRegisterVar,
                ZeroLengthBounds,
            ],
            Extra => &[
                AbsoluteValue,
                CastFunctionType,
                Clobbered,
                EmptyBody,
                EnumConversion,
                ExpansionToDefined,
                IgnoredQualifiers,
                ImplicitFallthrough,
                MissingFieldInitializers,
                MissingParameterType,
                OldStyleDeclaration,
                OverrideInit,
                ShiftNegativeValue,
                SignCompare,
                StringCompare,
                TypeLimits,
                Uninitialized,
            ],
            Pedantic => &[
                ExpansionToDefined,
                Main,
                OverlengthStrings,
                PointerArith,
                PointerSign,
                VariadicMacros,
            ],
            Conversion => &[FloatConversion, SignConversion],
            Format => &[
                FormatContainsNul,
                FormatExtraArgs,
                FormatOverflow,
                FormatTruncation,
                FormatZeroLength,
                Nonnull,
            ],
            Implicit => &[ImplicitFunctionDeclaration, ImplicitInt],
            Parentheses => &[DanglingElse],
            ReturnType => &[ReturnMismatch],
            Uninitialized => &[MaybeUninitialized],
            Unused => &[
                UnusedButSetVariable,
                UnusedFunction,
                UnusedLabel,
                UnusedLocalTypedefs,
                UnusedValue,
                UnusedVariable,
            ],
            UnusedVariable => &[UnusedConstVariable],
            _ => &[],
        }
    }

    /// This warning, and all that the flag with this value brings along. Without a value, all that any can.
    pub(super) fn with_members(self, value: Option<u64>) -> Vec<Warning> {
        let mut warnings = vec![self];
        for member in self.members() {
            warnings.extend(member.with_members(value.and(Some(member.value_in_group()))));
        }
        if self == Format && value != Some(1) {
            warnings.extend(STRICT_FORMAT);
        }
        warnings
    }
}
