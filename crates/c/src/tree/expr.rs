//! Expressions.
//!
//! Every change of type is a node. Reading is not: an lvalue used as an operand is loaded, and its type keeps the
//! qualifiers that say how. A condition is any scalar, to be compared with zero.

use super::{
    Builtin, Bytes, EnumeratorId, ExprId, GlobalId, LabelId, List, LocalId, StmtId, WideId,
};
use crate::types::{BitField, FieldId, Type};
use limpide_source::Loc;

#[derive(Clone, Copy, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    /// The operator, or the only token.
    pub at: Loc,
}

// A large unit has a million of these, so growing one should be a decision.
const _: () = assert!(size_of::<Expr>() == 24);

#[derive(Clone, Copy, Debug)]
// With a tag of its own, rather than one hidden in a field's unused values, a `match` on it is quicker.
#[repr(u8)]
pub enum ExprKind {
    /// Stands for what has been reported as wrong. It never reaches lowering.
    Error,
    /// An integer or pointer of at most 64 bits, extended by its type's sign. Also `sizeof` and its like.
    Int(i64),
    /// An integer of more than 64 bits. If its type has more than 128, it is extended from these as a signed one.
    WideInt(WideId),
    /// An integer of more than 128 bits, as it lies in memory.
    HugeInt(Bytes),
    /// The bits of a real constant in its type's format.
    Float(WideId),
    Enumerator(EnumeratorId),
    /// `&&label`
    LabelAddress(LabelId),
    /// The size of a variable-length array type, or of a record that holds one.
    SizeOfVla(Type),

    // Lvalues. A member or part of what is not an lvalue is not one either.
    String(Bytes),
    Local(LocalId),
    /// An object or a function.
    Global(GlobalId),
    Deref(ExprId),
    /// A pointer and a `ptrdiff_t`.
    Index(ExprId, ExprId),
    /// `p->x` is a member of a `Deref`; each anonymous record on the way is a step of its own.
    Member(ExprId, FieldId),
    /// A vector and a `ptrdiff_t`.
    Lane(ExprId, ExprId),
    /// The parts of a complex operand.
    Real(ExprId),
    Imaginary(ExprId),
    /// Initializes an unnamed local, then denotes it. A static compound literal is a `Global`.
    CompoundLiteral(LocalId, List<Initializer>),

    AddressOf(ExprId),
    /// The address of an array or function. The array may be a member of a value that is not an lvalue.
    Decay(ExprId),
    /// An implicit conversion to the node's type: between scalars, or of anything to `void`.
    Convert(ExprId),
    /// As `Convert`, written in the source. It may leave the type as it is. Where either side is a vector, both
    /// have one size and the bits are kept.
    Cast(ExprId),
    /// A vector with the operand, which has the element type, in every lane.
    Splat(ExprId),
    Unary(UnaryOp, ExprId),
    /// Both operands have one type, for shifts too. It is the node's, except that a comparison yields an `int`
    /// (of vectors: a vector of 0 and -1). Only comparisons take pointers.
    Binary(BinaryOp, ExprId, ExprId),
    /// A pointer plus a `ptrdiff_t` count of elements.
    PointerAdd(ExprId, ExprId),
    /// A pointer minus a `ptrdiff_t` count of elements.
    PointerSub(ExprId, ExprId),
    /// The number of elements between two pointers.
    PointerDiff(ExprId, ExprId),
    And(ExprId, ExprId),
    Or(ExprId, ExprId),
    /// `a ?: b` is this, with `a` saved in an unnamed local.
    Conditional(ExprId, ExprId, ExprId),
    Comma(ExprId, ExprId),
    /// The value already has the target's type.
    Assign(ExprId, ExprId),
    /// The target is converted to the value's type for the operation, and the result back. For a pointer target
    /// the value is a `ptrdiff_t` count of elements.
    CompoundAssign(BinaryOp, ExprId, ExprId),
    Step(StepOp, ExprId),
    /// The callee is a `Global` of function type or else a pointer. Arguments are converted or promoted.
    Call(ExprId, List<ExprId>),
    Builtin(Builtin, List<ExprId>),
    /// `({ ... })`: a `Block`, and the value, which is computed inside its scope after its statements.
    Statements(StmtId, Option<ExprId>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Negate,
    /// `~`; of a complex number, its conjugate.
    Complement,
    /// `!` of any scalar, an `int`.
    Not,
}

/// `&&` or `||`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LogicalOp {
    And,
    Or,
}

impl LogicalOp {
    /// If the left operand has this truth, so has the whole, and the right operand is not evaluated.
    pub fn deciding_truth(self) -> bool {
        self == LogicalOp::Or
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StepOp {
    PreIncrement,
    PreDecrement,
    PostIncrement,
    PostDecrement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Shl,
    Shr,
    BitAnd,
    BitOr,
    BitXor,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

impl BinaryOp {
    pub fn is_comparison(self) -> bool {
        use BinaryOp::*;
        matches!(self, Eq | Ne | Lt | Le | Gt | Ge)
    }

    pub fn spelling(self) -> &'static str {
        use BinaryOp::*;
        match self {
            Add => "+",
            Sub => "-",
            Mul => "*",
            Div => "/",
            Rem => "%",
            Shl => "<<",
            Shr => ">>",
            BitAnd => "&",
            BitOr => "|",
            BitXor => "^",
            Eq => "==",
            Ne => "!=",
            Lt => "<",
            Le => "<=",
            Gt => ">",
            Ge => ">=",
        }
    }
}

/// One step in initializing an automatic object. Steps run in order, and what none of them writes is zero.
#[derive(Clone, Copy, Debug)]
pub struct Initializer {
    pub offset: u64,
    pub value: InitialValue,
}

#[derive(Clone, Copy, Debug)]
pub enum InitialValue {
    /// A scalar, vector or record of the expression's type.
    Expr(ExprId),
    /// A bit-field of the expression's type.
    Bits(ExprId, BitField),
    /// The characters of a string literal that fit the array.
    Bytes(Bytes),
    /// Clears this many bytes, which earlier steps may have written.
    Zero(u64),
    /// `[a ... b]`: the element of `size` bytes at the offset is copied to the `copies` elements after it.
    Repeat { size: u64, copies: u32 },
}
