//! What the checker learns: the scopes, what each name means, and the type of each expression.

use crate::ast::{ExprId, FunctionId, Type, Variable, VariableId};
use index_vec::{IndexVec, define_index_type};
use limpide_source::{Loc, Symbol};

define_index_type! { pub struct ScopeId = u32; }

pub struct Symbols {
    /// The first is the top level. Each comes after its parent.
    pub scopes: IndexVec<ScopeId, Scope>,
    pub variables: IndexVec<VariableId, VariableFacts>,
    pub functions: IndexVec<FunctionId, FunctionFacts>,
    pub types: IndexVec<ExprId, Type>,
    /// What each name and call refers to.
    pub meanings: IndexVec<ExprId, Option<Meaning>>,
    pub ending: Ending,
}

pub struct Scope {
    pub parent: Option<ScopeId>,
    pub function: FunctionId,
    pub at: Loc,
    /// In the order they become visible, which puts functions first.
    pub entries: Vec<SymbolEntry>,
}

#[derive(Clone, Copy, Debug)]
pub struct SymbolEntry {
    pub name: Symbol,
    pub at: Loc,
    pub meaning: Meaning,
    /// The scope and the place of the declaration that this one hides.
    pub shadows: Option<(ScopeId, Loc)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    Variable(VariableId),
    Function(FunctionId),
    Read,
    Print,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Local,
    Parameter,
    /// An undeclared name of a fragment that is first read.
    Input,
    /// An undeclared name of a fragment that is first assigned.
    Implicit,
}

#[derive(Clone, Copy, Debug)]
pub struct VariableFacts {
    pub declaration: Variable,
    pub role: Role,
    pub owner: FunctionId,
    /// A nested function uses it.
    pub captured: bool,
    /// It is passed by reference.
    pub referenced: bool,
}

#[derive(Clone, Debug, Default)]
pub struct FunctionFacts {
    pub parent: Option<FunctionId>,
    /// 0 for the main program, 1 for the functions at top level.
    pub level: u32,
    pub has_nested: bool,
    /// Parameters first, then the locals of all its blocks.
    pub variables: Vec<VariableId>,
}

/// What the top-level statements give.
#[derive(Clone, Debug)]
pub enum Ending {
    /// The exit status of a program.
    Status,
    /// The value that a fragment returns, or that of its final expression.
    Value(Type, Option<ExprId>),
    /// The variables that are a fragment's outputs.
    Outputs(Vec<VariableId>),
}

impl FunctionFacts {
    /// The variables of the main program are static, so functions at top level need no link to it.
    pub fn has_static_link(&self) -> bool {
        self.level > 1
    }
}
