//! The abstract syntax tree, in arenas. What the checker learns is kept beside it, in [`crate::symbols`].

use index_vec::{IndexVec, define_index_type};
use limpide_source::{Loc, Names, Symbol};
use std::fmt;

define_index_type! { pub struct ExprId = u32; }
define_index_type! { pub struct StmtId = u32; }
define_index_type! {
    /// A variable or a parameter. The checker numbers a fragment's undeclared names after these.
    pub struct VariableId = u32;
}
define_index_type! { pub struct FunctionId = u32; }

/// The top-level statements are the body of this function.
pub const MAIN: FunctionId = FunctionId::from_raw_unchecked(0);

#[derive(Default)]
pub struct Tree {
    pub names: Names,
    pub exprs: IndexVec<ExprId, Expr>,
    pub stmts: IndexVec<StmtId, Stmt>,
    pub variables: IndexVec<VariableId, Variable>,
    /// Each comes after the function that it is nested in.
    pub functions: IndexVec<FunctionId, Function>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Int,
    Real,
    Bool,
    String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Scalar(Scalar),
    Array(Scalar, u32),
    Void,
    /// Of an expression that has an error. It suits every use, so that the error has no echo.
    Error,
}

#[derive(Clone, Copy, Debug)]
pub struct Variable {
    pub name: Symbol,
    pub at: Loc,
    pub ty: Type,
    pub by_ref: bool,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub name: Symbol,
    pub at: Loc,
    /// Its closing brace.
    pub end: Loc,
    pub result: Type,
    pub params: Vec<VariableId>,
    pub body: Vec<StmtId>,
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    /// Its operator, or else its start.
    pub at: Loc,
    pub start: Loc,
    pub end: Loc,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Literal(Literal),
    Name(Symbol),
    Index(ExprId, ExprId),
    Call(Symbol, Vec<ExprId>),
    Convert(Scalar, ExprId),
    Unary(UnaryOp, ExprId),
    Binary(BinaryOp, ExprId, ExprId),
}

#[derive(Clone, Copy, Debug)]
pub enum Literal {
    Int(i32),
    Real(f64),
    Bool(bool),
    String(Symbol),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Neg,
    Not,
}

/// In groups: arithmetic, comparisons, logic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    Mod,
    Lt,
    Le,
    Gt,
    Ge,
    Eq,
    Ne,
    And,
    Or,
}

#[derive(Clone, Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    pub at: Loc,
}

#[derive(Clone, Debug)]
pub enum StmtKind {
    Declare(VariableId, Option<ExprId>),
    Define(FunctionId),
    Assign(ExprId, ExprId),
    Evaluate(ExprId),
    Block(Vec<StmtId>),
    If(ExprId, StmtId, Option<StmtId>),
    Loop(Loop),
    Jump(Jump),
    Return(Option<ExprId>),
}

/// Any of the three loops. Only `for` has `start` and `step`, and may lack a test.
#[derive(Clone, Debug)]
pub struct Loop {
    pub kind: LoopKind,
    pub start: Vec<StmtId>,
    pub test: Option<ExprId>,
    pub step: Option<StmtId>,
    pub body: StmtId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoopKind {
    While,
    DoWhile,
    For,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Jump {
    Break,
    Continue,
}

impl BinaryOp {
    pub fn is_arithmetic(self) -> bool {
        self <= BinaryOp::Mod
    }

    pub fn is_logical(self) -> bool {
        self >= BinaryOp::And
    }

    pub fn sign(self) -> &'static str {
        [
            "+", "-", "*", "/", "%", "<", "<=", ">", ">=", "==", "!=", "&&", "||",
        ][self as usize]
    }
}

impl Type {
    pub const INT: Type = Type::Scalar(Scalar::Int);
    pub const REAL: Type = Type::Scalar(Scalar::Real);
    pub const BOOL: Type = Type::Scalar(Scalar::Bool);
    pub const STRING: Type = Type::Scalar(Scalar::String);
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Type::Scalar(scalar) => {
                out.write_str(["int", "real", "bool", "string"][scalar as usize])
            }
            Type::Array(element, length) => write!(out, "{}[{length}]", Type::Scalar(element)),
            Type::Void => out.write_str("void"),
            Type::Error => out.write_str("?"),
        }
    }
}
