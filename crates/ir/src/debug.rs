//! What a debugger needs to know of the source: its types, variables and scopes, in no language's own terms.
//!
//! Local variables are described only in code that no pass will change. Each then has a slot of its own, and
//! instructions are numbered in layout order, so a scope is a range of them.

use crate::{GlobalId, InstId, Slot};
use index_vec::{IndexVec, define_index_type};
use limpide_source::{Loc, Symbol};
use std::ops::Range;

define_index_type! {
    pub struct TypeId = u32;
}

#[derive(Clone, Debug, Default)]
pub struct DebugInfo {
    /// These may refer to each other in any order.
    pub types: IndexVec<TypeId, Type>,
    /// The variables declared outside any function.
    pub variables: Vec<Variable>,
    pub functions: Vec<Function>,
}

/// Wherever a type is optional, `None` is `void`.
#[derive(Clone, Debug)]
pub enum Type {
    Base {
        name: Symbol,
        size: u64,
        encoding: Encoding,
    },
    Pointer(Option<TypeId>),
    Qualified(Qualifier, Option<TypeId>),
    Alias {
        name: Symbol,
        ty: Option<TypeId>,
    },
    Array {
        element: TypeId,
        length: Option<u64>,
        is_vector: bool,
    },
    /// Without a size, it is only declared.
    Record {
        name: Option<Symbol>,
        at: Loc,
        is_union: bool,
        size: Option<u64>,
        members: Vec<Member>,
    },
    Enumeration {
        name: Option<Symbol>,
        at: Loc,
        underlying: TypeId,
        size: u64,
        values: Vec<(Symbol, i64)>,
    },
    Function {
        result: Option<TypeId>,
        parameters: Vec<TypeId>,
        variadic: bool,
        prototyped: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Boolean,
    Signed,
    Unsigned,
    SignedChar,
    UnsignedChar,
    Float,
    Complex,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Qualifier {
    Const,
    Volatile,
    Restrict,
    Atomic,
}

#[derive(Clone, Copy, Debug)]
pub struct Member {
    pub name: Option<Symbol>,
    pub ty: TypeId,
    pub offset: u64,
    /// For a bit-field: its lowest bit in the byte at `offset`, and its width.
    pub bits: Option<(u8, u8)>,
}

#[derive(Clone, Copy, Debug)]
pub struct Variable {
    pub name: Symbol,
    pub at: Loc,
    pub ty: TypeId,
    pub location: Location,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    Slot(Slot),
    /// The slot holds the variable's address.
    Indirect(Slot),
    Global(GlobalId),
}

#[derive(Clone, Debug)]
pub struct Function {
    pub global: GlobalId,
    /// As the source spells it, which the linker may not.
    pub name: Symbol,
    /// A [`Type::Function`].
    pub ty: TypeId,
    pub parameters: Vec<Variable>,
    /// The first, if there is any, is the whole body. Each comes after its parent.
    pub scopes: Vec<Scope>,
}

#[derive(Clone, Debug)]
pub struct Scope {
    /// An index into the function's scopes.
    pub parent: Option<u32>,
    pub insts: Range<InstId>,
    pub variables: Vec<Variable>,
}
