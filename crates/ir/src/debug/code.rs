//! What a back end tells the writer of debugging information about one function's finished code.
//!
//! Offsets count the bytes of the function's body, be that machine code or assembly text. Registers have their numbers
//! in DWARF. The *frame address* is the value that the stack pointer had just before the call.

use super::{Instance, LabelId, ScopeRef, VariableRef};
use crate::GlobalId;
use limpide_source::{Loc, Span};

#[derive(Clone, Debug, Default)]
pub struct DebugCode {
    /// By rising offset. The first is at offset 0.
    pub lines: Vec<Line>,
    /// By [`Instance`]. Empty if the function has no records.
    pub instances: Vec<InstanceCode>,
    /// Those that have code, in order, so that each comes after the scope around it.
    pub scopes: Vec<ScopeCode>,
    pub ranges: Vec<CodeRange>,
    /// Where each slot lies. Only in unoptimized code, whose variables name their slots.
    pub slots: Vec<FramePlace>,
    /// The tracked variables that are known somewhere, in order.
    pub variables: Vec<VariableCode>,
    pub entries: Vec<LocationEntry>,
    pub pieces: Vec<PieceLocation>,
    pub terms: Vec<Term>,
    /// In order, each at most once.
    pub labels: Vec<LabelCode>,
    /// Every tail call is among them.
    pub calls: Vec<CallSite>,
    pub arguments: Vec<CallArgument>,
}

/// The code from `offset` on comes from this place in the source.
#[derive(Clone, Copy, Debug)]
pub struct Line {
    pub offset: u32,
    pub at: Loc,
    /// A debugger may stop here.
    pub is_statement: bool,
    /// A breakpoint on the function stops here.
    pub ends_prologue: bool,
}

/// An address on the stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FramePlace {
    /// At an offset from the frame address.
    Frame(i32),
    /// At an offset from a register.
    Register(u16, i32),
}

/// The function's own body, or that of an inlined call.
#[derive(Clone, Copy, Debug)]
pub struct InstanceCode {
    /// An index into [`super::DebugInfo::functions`].
    pub function: u32,
    /// Where the call is, and in which scope. The function's own body has neither.
    pub called_at: Loc,
    pub called_in: Option<ScopeRef>,
}

#[derive(Clone, Copy, Debug)]
pub struct ScopeCode {
    pub scope: ScopeRef,
    /// A run of [`DebugCode::ranges`], which rise and do not touch. They cover the scopes and inlined calls within.
    pub ranges: Span,
    /// Where control first enters it. This lies in one of the ranges.
    pub entry: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CodeRange {
    pub start: u32,
    pub end: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct LabelCode {
    pub instance: Instance,
    pub id: LabelId,
    pub offset: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct VariableCode {
    pub variable: VariableRef,
    /// A run of [`DebugCode::entries`], which rise and do not overlap. If one covers the whole function, it needs no
    /// list.
    pub entries: Span,
}

/// The start of an instruction, or the address after that. A debugger that stands in a caller's frame looks at the last
/// byte of the call, and so can be told something else than one that stops before the call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CodePoint {
    pub offset: u32,
    /// The address is one byte further. In text, that is not the same as the next offset.
    pub is_inside: bool,
}

impl CodePoint {
    pub fn at(offset: u32) -> CodePoint {
        CodePoint {
            offset,
            is_inside: false,
        }
    }

    pub fn inside(offset: u32) -> CodePoint {
        CodePoint {
            offset,
            is_inside: true,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct LocationEntry {
    pub start: CodePoint,
    pub end: CodePoint,
    /// A run of [`DebugCode::pieces`], by rising offset. The bytes between them, and after them, are unknown.
    pub pieces: Span,
}

#[derive(Clone, Copy, Debug)]
pub struct PieceLocation {
    pub offset: u32,
    pub size: u32,
    /// It is all of the variable.
    pub is_whole: bool,
    pub storage: Storage,
}

/// Each `Span` is a run of [`DebugCode::terms`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Register(u16),
    /// The terms compute its address.
    Memory(Span),
    /// It is nowhere, and the terms compute a number whose lowest bytes it equals.
    Value(Span),
    /// It would point this many bytes into a variable that is not in memory.
    PointerInto(VariableRef, i32),
}

/// A step of a postfix expression over 64-bit numbers. Each is one operation of DWARF.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Term {
    Constant(i64),
    /// The contents of a register plus an offset.
    Register(u16, i64),
    /// The frame address plus an offset.
    Frame(i64),
    /// The address of a global that the unit defines, which is not thread-local.
    Address(GlobalId),
    /// What the register held when the function was entered.
    EntryValue(u16),
    /// Replaces an address by so many bytes from there, extended with zeros.
    Load(u8),
    Neg,
    Not,
    Plus,
    Minus,
    Mul,
    /// Signed, as are the comparisons.
    Div,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    Shra,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

#[derive(Clone, Copy, Debug)]
pub struct CallSite {
    /// The offset just after the call, or after the jump of a tail call.
    pub returns_to: u32,
    pub is_tail: bool,
    pub scope: Option<ScopeRef>,
    pub target: CallTarget,
    /// A run of [`DebugCode::arguments`].
    pub arguments: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum CallTarget {
    Direct(GlobalId),
    /// The terms compute its address, even while the callee runs.
    Computed(Span),
    Unknown,
}

/// What a register held at a call. The terms compute that even while the callee runs.
#[derive(Clone, Copy, Debug)]
pub struct CallArgument {
    pub register: u16,
    pub value: Span,
}
