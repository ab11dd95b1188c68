//! What a debugger needs to know of the source: its types, variables and scopes, in no language's own terms.
//!
//! This description names no instruction, so it serves every copy of a function that inlining makes. What ties it to the
//! code is in each function's [`Records`].

pub mod code;
mod compact;
mod edit;
mod records;
pub mod scopes;
mod value;

pub(crate) use compact::carry_over;
pub use records::{
    Backlog, Instance, InstanceData, LostStore, Position, Promotion, Record, RecordId, Records,
    ScopeRef,
};
pub use value::{Binding, Home, HomePlace, Piece, Step, Value, VariableRef};

use crate::{GlobalId, Slot};
use index_vec::{IndexVec, define_index_type};
use limpide_source::{Loc, Symbol};
use serde::{Deserialize, Serialize};

define_index_type! {
    pub struct TypeId = u32;
}
define_index_type! {
    /// Tells the locals and parameters of one function apart. The numbers have gaps.
    pub struct VariableId = u32;
}
define_index_type! {
    /// Tells the labels of one function apart. The numbers have gaps.
    pub struct LabelId = u32;
}
limpide_source::serialize_indices!(TypeId, VariableId, LabelId);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct DebugInfo {
    /// These may refer to each other in any order.
    #[serde(with = "limpide_source::indexed")]
    pub types: IndexVec<TypeId, Type>,
    /// The variables declared outside any function.
    pub variables: Vec<Variable>,
    pub functions: Vec<Function>,
    /// The functions that the unit uses and does not define.
    pub declarations: Vec<Declaration>,
    /// Empty unless they were asked for.
    pub macros: Vec<MacroEvent>,
}

/// Wherever a type is optional, `None` is `void`.
#[derive(Clone, Debug, Serialize, Deserialize)]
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
        at: Loc,
        ty: Option<TypeId>,
    },
    Array {
        element: TypeId,
        length: Length,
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

/// How many elements an array has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Length {
    Unknown,
    Fixed(u64),
    /// As many as this variable says. It is unknown in a function that lacks the variable.
    Variable(VariableId),
}

impl Length {
    pub fn fixed(self) -> Option<u64> {
        match self {
            Length::Fixed(length) => Some(length),
            Length::Unknown | Length::Variable(_) => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Encoding {
    Boolean,
    Signed,
    Unsigned,
    SignedChar,
    UnsignedChar,
    Float,
    Complex,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Qualifier {
    Const,
    Volatile,
    Restrict,
    Atomic,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Member {
    pub name: Option<Symbol>,
    pub ty: TypeId,
    pub offset: u64,
    /// For a bit-field: its lowest bit in the byte at `offset`, and its width.
    pub bits: Option<(u8, u16)>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Variable {
    /// One that the compiler made up, for the length of an array, has none.
    pub name: Option<Symbol>,
    pub at: Loc,
    pub ty: TypeId,
    /// Only locals and parameters have one.
    pub id: Option<VariableId>,
    pub location: Location,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Location {
    Slot(Slot),
    /// The slot holds the variable's address.
    Indirect(Slot),
    /// The optimizer may have removed it.
    Global(GlobalId),
    /// A static constant of at most 8 bytes, whose uses may all have been replaced by its value.
    Constant {
        global: Option<GlobalId>,
        bits: u64,
    },
    /// The code is optimized, so the function's [`Records`] tell.
    Tracked,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Function {
    /// It has no code if every call was inlined.
    pub global: GlobalId,
    /// As the source spells it, which the linker may not.
    pub name: Symbol,
    pub at: Loc,
    /// A [`Type::Function`].
    pub ty: TypeId,
    pub is_external: bool,
    /// It is declared `inline`.
    pub is_inline: bool,
    pub never_returns: bool,
    /// Its locals are [`Location::Tracked`].
    pub is_optimized: bool,
    /// Its code takes fewer parameters than the source declares, so a debugger must not call it.
    pub has_lost_parameters: bool,
    pub parameters: Vec<Variable>,
    /// The first is the whole body. They are in the order in which they open.
    pub scopes: Vec<Scope>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Declaration {
    pub global: GlobalId,
    pub name: Symbol,
    pub at: Loc,
    /// A [`Type::Function`].
    pub ty: TypeId,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Scope {
    /// An index into the function's scopes.
    pub parent: Option<u32>,
    pub variables: Vec<Variable>,
    pub labels: Vec<Label>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Label {
    pub name: Symbol,
    pub at: Loc,
    pub id: LabelId,
}

/// A step in the history of the unit's macros. What the compiler or its command line does has no position.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum MacroEvent {
    /// The text is the name, any parameters, a space and the replacement.
    Define {
        at: Loc,
        text: Box<[u8]>,
    },
    Undefine {
        at: Loc,
        name: Box<[u8]>,
    },
    EnterMainFile,
    EnterHeader {
        from: Loc,
        start: Loc,
    },
    LeaveFile,
}
