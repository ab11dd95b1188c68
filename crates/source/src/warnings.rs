//! The table of named warnings.

/// When a warning is on without being named.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum WarningGroup {
    /// Always. It reports a violated constraint, so `-pedantic-errors` makes it an error.
    Required,
    Default,
    All,
    Extra,
    Pedantic,
    Never,
}

struct WarningRow {
    warning: Warning,
    name: &'static str,
    group: WarningGroup,
}

macro_rules! warnings {
    ($($group:ident { $($variant:ident $name:literal,)* })*) => {
        /// A warning that `-Wname` and `-Wno-name` control.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Warning { $($($variant,)*)* }

        /// Indexed by the warning.
        const TABLE: &[WarningRow] = &[
            $($(WarningRow { warning: Warning::$variant, name: $name, group: WarningGroup::$group },)*)*
        ];
    };
}

warnings! {
    Required {
        DiscardedQualifiers "discarded-qualifiers",
        EndifLabels "endif-labels",
        ExcessInitializers "excess-initializers",
        ImplicitFunctionDeclaration "implicit-function-declaration",
        ImplicitInt "implicit-int",
        IncompatiblePointerTypes "incompatible-pointer-types",
        IntConversion "int-conversion",
        MacroRedefined "macro-redefined",
        ReturnMismatch "return-mismatch",
        Constraint "constraint",
    }
    Default {
        Attributes "attributes",
        AttributeWarning "attribute-warning",
        BuiltinDeclarationMismatch "builtin-declaration-mismatch",
        BuiltinMacroRedefined "builtin-macro-redefined",
        Cpp "cpp",
        DeprecatedDeclarations "deprecated-declarations",
        DivByZero "div-by-zero",
        ExternInitializer "extern-initializer",
        IntToPointerCast "int-to-pointer-cast",
        Multichar "multichar",
        Overflow "overflow",
        PointerToIntCast "pointer-to-int-cast",
        Pragmas "pragmas",
        ReturnLocalAddr "return-local-addr",
        ShiftCountNegative "shift-count-negative",
        ShiftCountOverflow "shift-count-overflow",
        SizeofArrayArgument "sizeof-array-argument",
        UnknownEscapeSequence "unknown-escape-sequence",
        UnusedResult "unused-result",
        Varargs "varargs",
        Visibility "visibility",
    }
    All {
        Address "address",
        ArrayBounds "array-bounds",
        CharSubscripts "char-subscripts",
        Format "format",
        FormatExtraArgs "format-extra-args",
        Main "main",
        MaybeUninitialized "maybe-uninitialized",
        Parentheses "parentheses",
        PointerSign "pointer-sign",
        ReturnType "return-type",
        Switch "switch",
        Uninitialized "uninitialized",
        UnknownPragmas "unknown-pragmas",
        UnusedButSetVariable "unused-but-set-variable",
        UnusedFunction "unused-function",
        UnusedLabel "unused-label",
        UnusedValue "unused-value",
        UnusedVariable "unused-variable",
    }
    Extra {
        EmptyBody "empty-body",
        SignCompare "sign-compare",
        UnusedParameter "unused-parameter",
    }
    Pedantic {
        Pedantic "pedantic",
        PointerArith "pointer-arith",
    }
    Never {
        DateTime "date-time",
        DeclarationAfterStatement "declaration-after-statement",
        FormatSecurity "format-security",
        MissingPrototypes "missing-prototypes",
        OldStyleDefinition "old-style-definition",
        Shadow "shadow",
        StrictPrototypes "strict-prototypes",
        Undef "undef",
        Vla "vla",
    }
}

/// GCC's other C warnings. Builds name them, so they are accepted; none is ever reported,
/// and asking for one as an error says so.
const SILENT: &str = "\
    absolute-value address-of-packed-member aggregate-return aggressive-loop-optimizations alloc-size-larger-than \
    alloc-zero alloca alloca-larger-than arith-conversion array-compare array-parameter attribute-alias \
    bad-function-cast bidi-chars bool-compare bool-operation c++-compat c11-c2x-compat c90-c99-compat \
    c99-c11-compat cast-align cast-function-type cast-qual clobbered comment comments conversion coverage-mismatch \
    dangling-else dangling-pointer deprecated designated-init disabled-optimization discarded-array-qualifiers \
    double-promotion duplicate-decl-specifier duplicated-branches duplicated-cond enum-compare enum-conversion \
    expansion-to-defined fatal-errors float-conversion float-equal format-contains-nul format-nonliteral \
    format-overflow format-signedness format-truncation format-y2k format-zero-length frame-address \
    frame-larger-than free-nonheap-object ignored-attributes ignored-qualifiers implicit-fallthrough \
    infinite-recursion init-self inline int-in-bool-context invalid-memory-model invalid-pch jump-misses-init \
    larger-than logical-not-parentheses logical-op long-long memset-elt-size memset-transposed-args \
    misleading-indentation mismatched-dealloc missing-attributes missing-braces missing-declarations \
    missing-field-initializers missing-format-attribute missing-include-dirs missing-noreturn \
    missing-parameter-type multistatement-macros narrowing nested-externs nonnull nonnull-compare normalized \
    null-dereference old-style-declaration overlength-strings override-init packed packed-bitfield-compat \
    packed-not-aligned padded pointer-compare psabi redundant-decls restrict sequence-point shift-negative-value \
    shift-overflow sign-conversion sizeof-array-div sizeof-pointer-div sizeof-pointer-memaccess stack-protector \
    stack-usage strict-aliasing strict-overflow string-compare stringop-overflow stringop-overread \
    stringop-truncation suggest-attribute switch-bool switch-default switch-enum switch-outside-range \
    switch-unreachable sync-nand system-headers tautological-compare traditional traditional-conversion \
    trampolines trigraphs type-limits unreachable-code unsafe-loop-optimizations unsuffixed-float-constants \
    unused-but-set-parameter unused-const-variable unused-local-typedefs unused-macros use-after-free \
    variadic-macros vector-operation-performance vla-larger-than vla-parameter volatile-register-var \
    write-strings zero-length-bounds";

/// The checks that find less than GCC's of the same name, and the groups that lack some of GCC's members.
const PARTIAL: [&str; 6] = [
    "all",
    "array-bounds",
    "extra",
    "maybe-uninitialized",
    "return-local-addr",
    "uninitialized",
];

impl Warning {
    pub(crate) const COUNT: usize = TABLE.len();

    pub fn name(self) -> &'static str {
        TABLE[self as usize].name
    }

    pub(crate) fn group(self) -> WarningGroup {
        TABLE[self as usize].group
    }

    /// The check that `-Wname` asks for and limpide lacks, wholly or in part, if there is one.
    pub(crate) fn missing_check(name: &str) -> Option<&'static str> {
        let stem = match name {
            "format=2" => "format-nonliteral",
            _ => name.split('=').next()?,
        };
        SILENT
            .split(' ')
            .chain(PARTIAL)
            .find(|&check| check == stem)
    }

    /// What to say of a [`Self::missing_check`]. It has none of the words by which CMake concludes that a flag is
    /// unknown.
    pub(crate) fn admission(check: &str) -> String {
        if matches!(check, "all" | "extra") {
            format!(
                "limpide lacks some checks of '-W{check}', so code that breaks their rules will pass"
            )
        } else if PARTIAL.contains(&check) {
            format!(
                "limpide checks only the plain cases of '-W{check}', so some code that breaks its rule will pass"
            )
        } else {
            format!("limpide lacks the check '-W{check}', so code that breaks its rule will pass")
        }
    }

    /// The warnings that `-Wname` stands for; `None` if the name is unknown.
    pub(crate) fn named(name: &str) -> Option<Vec<Warning>> {
        use Warning::*;
        let group_and = |group, others: &[Warning]| -> Vec<Warning> {
            let rows = TABLE.iter().filter(|row| row.group == group);
            rows.map(|row| row.warning)
                .chain(others.iter().copied())
                .collect()
        };
        let stem = name.split_once('=').map_or(name, |(stem, _level)| stem);
        let warnings = match (name, stem) {
            ("all", _) => group_and(
                WarningGroup::All,
                &[ImplicitFunctionDeclaration, ImplicitInt, ReturnMismatch],
            ),
            ("extra", _) => group_and(WarningGroup::Extra, &[Uninitialized, MaybeUninitialized]),
            ("pedantic", _) => group_and(WarningGroup::Pedantic, &[Main, PointerSign]),
            ("format=2", _) => vec![Format, FormatExtraArgs, FormatSecurity],
            (_, "format") => vec![Format, FormatExtraArgs],
            (_, "implicit") => vec![ImplicitFunctionDeclaration, ImplicitInt],
            (_, "return-type") => vec![ReturnType, ReturnMismatch],
            (_, "uninitialized") => vec![Uninitialized, MaybeUninitialized],
            (_, "unused") => vec![
                UnusedButSetVariable,
                UnusedFunction,
                UnusedLabel,
                UnusedValue,
                UnusedVariable,
            ],
            _ => match TABLE.iter().find(|row| row.name == stem) {
                Some(row) => vec![row.warning],
                None if SILENT.split(' ').any(|silent| silent == stem) => Vec::new(),
                None => return None,
            },
        };
        Some(warnings)
    }
}
