//! Keywords. The preprocessor knows none; the parser finds them in a table indexed by symbol.

use crate::preprocess::{Dialect, Standard};
use limpide_source::{Names, Symbol};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keyword {
    /// Any other token.
    None,

    // Storage classes and function specifiers.
    Auto,
    Constexpr,
    Extern,
    Inline,
    Noreturn,
    Register,
    Static,
    ThreadLocal,
    Typedef,
    Alignas,

    // Qualifiers.
    Atomic,
    Const,
    Restrict,
    Volatile,
    Attribute,

    // Type specifiers.
    AutoType,
    BitInt,
    Bool,
    Char,
    Complex,
    Double,
    Enum,
    Float,
    Float16,
    Float32,
    Float32x,
    Float64,
    Float64x,
    Float128,
    Int,
    Int128,
    Long,
    Short,
    Signed,
    Struct,
    Typeof,
    TypeofUnqual,
    Union,
    Unsigned,
    UnsupportedType,
    Void,

    // Statements.
    Asm,
    Break,
    Case,
    Continue,
    Default,
    Do,
    Else,
    For,
    Goto,
    If,
    LocalLabel,
    Return,
    StaticAssert,
    Switch,
    While,

    // Expressions.
    Alignof,
    Extension,
    False,
    FunctionName,
    Generic,
    Imaginary,
    Nullptr,
    Real,
    Sizeof,
    True,

    // The builtins that take types, or do not evaluate their arguments.
    ChooseExpr,
    HasAttribute,
    ConvertVector,
    OffsetOf,
    TypesCompatible,
    VaArg,
}

impl Keyword {
    #[inline]
    pub fn is_type(self) -> bool {
        use Keyword::*;
        matches!(
            self,
            AutoType
                | BitInt
                | Bool
                | Char
                | Complex
                | Double
                | Enum
                | Float
                | Float16
                | Float32
                | Float32x
                | Float64
                | Float64x
                | Float128
                | Int
                | Int128
                | Long
                | Short
                | Signed
                | Struct
                | Typeof
                | TypeofUnqual
                | Union
                | Unsigned
                | UnsupportedType
                | Void
        )
    }

    #[inline]
    pub fn is_qualifier(self) -> bool {
        matches!(
            self,
            Keyword::Atomic | Keyword::Const | Keyword::Restrict | Keyword::Volatile
        )
    }

    /// Whether it can be among the specifiers of a declaration.
    #[inline]
    pub fn is_specifier(self) -> bool {
        use Keyword::*;
        self.is_type()
            || self.is_qualifier()
            || matches!(
                self,
                Auto | Constexpr
                    | Extern
                    | Inline
                    | Noreturn
                    | Register
                    | Static
                    | ThreadLocal
                    | Typedef
                    | Alignas
                    | Attribute
            )
    }
}

#[rustfmt::skip]
const ALWAYS: &[(&str, Keyword)] = {
    use Keyword::*;
    &[
        ("auto", Auto), ("break", Break), ("case", Case), ("char", Char), ("const", Const), ("continue", Continue),
        ("default", Default), ("do", Do), ("double", Double), ("else", Else), ("enum", Enum),
        ("extern", Extern), ("float", Float), ("for", For), ("goto", Goto), ("if", If), ("int", Int),
        ("long", Long), ("register", Register), ("return", Return), ("short", Short), ("signed", Signed),
        ("sizeof", Sizeof), ("static", Static), ("struct", Struct), ("switch", Switch), ("typedef", Typedef),
        ("union", Union), ("unsigned", Unsigned), ("void", Void), ("volatile", Volatile), ("while", While),

        ("_Alignas", Alignas), ("_Alignof", Alignof), ("_Atomic", Atomic), ("_BitInt", BitInt), ("_Bool", Bool),
        ("_Complex", Complex), ("_Generic", Generic), ("_Noreturn", Noreturn), ("_Static_assert", StaticAssert),
        ("_Thread_local", ThreadLocal), ("__func__", FunctionName),
        ("_Float32", Float32), ("_Float64", Float64),
        ("_Float128", Float128), ("_Float32x", Float32x),
        ("_Float64x", Float64x), ("_Float16", Float16), ("_Imaginary", UnsupportedType),
        ("_Decimal32", UnsupportedType), ("_Decimal64", UnsupportedType), ("_Decimal128", UnsupportedType),

        ("__alignof", Alignof), ("__alignof__", Alignof), ("__asm", Asm), ("__asm__", Asm),
        ("__attribute", Attribute), ("__attribute__", Attribute), ("__auto_type", AutoType), ("__complex", Complex),
        ("__complex__", Complex), ("__const", Const), ("__const__", Const), ("__extension__", Extension),
        ("__FUNCTION__", FunctionName), ("__PRETTY_FUNCTION__", FunctionName), ("__imag", Imaginary),
        ("__imag__", Imaginary), ("__inline", Inline), ("__inline__", Inline), ("__int128", Int128),
        ("__int128__", Int128), ("__label__", LocalLabel), ("__real", Real), ("__real__", Real),
        ("__restrict", Restrict), ("__restrict__", Restrict), ("__signed", Signed), ("__signed__", Signed),
        ("__thread", ThreadLocal), ("__typeof", Typeof), ("__typeof__", Typeof), ("__typeof_unqual", TypeofUnqual),
        ("__typeof_unqual__", TypeofUnqual), ("__volatile", Volatile), ("__volatile__", Volatile),
    ]
};

const BUILTINS: &[(&str, Keyword)] = &[
    ("__builtin_choose_expr", Keyword::ChooseExpr),
    ("__builtin_convertvector", Keyword::ConvertVector),
    ("__builtin_has_attribute", Keyword::HasAttribute),
    ("__builtin_offsetof", Keyword::OffsetOf),
    ("__builtin_types_compatible_p", Keyword::TypesCompatible),
    ("__builtin_va_arg", Keyword::VaArg),
];

#[rustfmt::skip]
const C23: &[(&str, Keyword)] = {
    use Keyword::*;
    &[
        ("alignas", Alignas), ("alignof", Alignof), ("bool", Bool), ("constexpr", Constexpr), ("false", False),
        ("nullptr", Nullptr), ("static_assert", StaticAssert), ("thread_local", ThreadLocal), ("true", True),
        ("typeof", Typeof), ("typeof_unqual", TypeofUnqual),
    ]
};
const C99: &[(&str, Keyword)] = &[("inline", Keyword::Inline), ("restrict", Keyword::Restrict)];
const GNU: &[(&str, Keyword)] = &[
    ("asm", Keyword::Asm),
    ("inline", Keyword::Inline),
    ("typeof", Keyword::Typeof),
];

pub fn is_builtin_keyword(name: &[u8]) -> bool {
    BUILTINS
        .iter()
        .any(|(spelling, _)| spelling.as_bytes() == name)
}

pub struct Keywords(Vec<Keyword>);

impl Keywords {
    pub fn new(dialect: Dialect, names: &mut Names) -> Keywords {
        let since = |standard| dialect.standard >= standard;
        let sets = [
            (ALWAYS, true),
            (BUILTINS, true),
            (GNU, dialect.has_gnu_keywords()),
            (C99, since(Standard::C99)),
            (C23, since(Standard::C23)),
        ];
        let mut table = Vec::new();
        for (set, is_enabled) in sets {
            if !is_enabled {
                continue;
            }
            for &(spelling, keyword) in set {
                let index = names.intern(spelling).index();
                table.resize(table.len().max(index + 1), Keyword::None);
                table[index] = keyword;
            }
        }
        Keywords(table)
    }

    #[inline]
    pub fn get(&self, name: Symbol) -> Keyword {
        self.0.get(name.index()).copied().unwrap_or(Keyword::None)
    }
}
