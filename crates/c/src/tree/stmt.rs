//! Statements. Labels are statements of their own, so a run of them nests nothing.

use super::{
    AsmId, Bytes, ExprId, GlobalId, Initializer, LabelId, List, LocalId, ScopeId, StmtId, SwitchId,
};
use limpide_source::{Loc, Symbol};

#[derive(Clone, Copy, Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    pub at: Loc,
}

#[derive(Clone, Copy, Debug)]
// As for `ExprKind`.
#[repr(u8)]
pub enum StmtKind {
    Empty,
    /// The value, of any type, is dropped.
    Expr(ExprId),
    /// A local comes into being; a variable-length array is allocated here.
    Declare(LocalId),
    /// As `Declare`, with a value of the local's own type.
    DeclareValue(LocalId, ExprId),
    /// As `Declare`, with a braced list or a string.
    DeclareList(LocalId, List<Initializer>),
    /// A `static` local is declared here. It runs no code.
    DeclareStatic(GlobalId),
    /// From here on, leaving the enclosing block evaluates this call, the local's `cleanup` attribute.
    Cleanup(LocalId, ExprId),
    /// The scope is the enclosing one if the block only groups statements.
    Block(List<StmtId>, ScopeId),
    If(ExprId, StmtId, Option<StmtId>),
    While(ExprId, StmtId),
    DoWhile(StmtId, ExprId),
    /// The first clause is a statement before this one, in a block that holds both.
    For {
        condition: Option<ExprId>,
        step: Option<ExprId>,
        body: StmtId,
    },
    Switch(SwitchId),
    /// A named label, or a run of `case` and `default` labels.
    Label(LabelId),
    /// The label may be one of an enclosing function.
    Goto(LabelId),
    /// `goto *pointer`
    ComputedGoto(ExprId),
    Break,
    Continue,
    /// The value has the function's result type, which may be `void`. Old C may omit it in any function.
    Return(Option<ExprId>),
    Asm(AsmId),
}

#[derive(Clone, Debug)]
pub struct Switch {
    /// A promoted integer.
    pub value: ExprId,
    pub body: StmtId,
    /// Disjoint, and ascending in the order of the value's type.
    pub cases: Vec<Case>,
    pub default: Option<LabelId>,
}

/// `case low ... high`, wrapped into the type of the switch. The two are equal in a plain `case`.
#[derive(Clone, Copy, Debug)]
pub struct Case {
    pub low: i128,
    pub high: i128,
    pub label: LabelId,
    pub at: Loc,
}

#[derive(Clone, Copy, Debug)]
pub struct Label {
    /// `None` for `case` and `default`. Local labels may share a name.
    pub name: Option<Symbol>,
    pub at: Loc,
    pub defined: bool,
    pub used: bool,
    pub address_taken: bool,
    /// A nested function jumps to it.
    pub is_shared: bool,
    /// The latest variable-length array or local with a `cleanup` that is in scope at the label.
    /// It is in scope at every jump to the label too; the jump leaves the scopes of those declared after it.
    pub guard: Option<LocalId>,
}

impl Label {
    /// Whether a jump may reach it that is not a plain `goto` of its own function.
    pub fn is_entered_from_afar(&self) -> bool {
        self.address_taken || self.is_shared
    }
}

#[derive(Clone, Debug)]
pub struct Asm {
    /// Like all strings here, without a terminator.
    pub template: Bytes,
    /// Written without a colon, so `%` has no meaning in the template.
    pub basic: bool,
    pub volatile: bool,
    pub is_inline: bool,
    pub outputs: Vec<AsmOperand>,
    pub inputs: Vec<AsmOperand>,
    pub clobbers: Vec<Bytes>,
    pub labels: Vec<LabelId>,
}

#[derive(Clone, Copy, Debug)]
pub struct AsmOperand {
    pub name: Option<Symbol>,
    pub constraint: Bytes,
    /// An lvalue if it is an output or can only be in memory.
    pub value: ExprId,
}
