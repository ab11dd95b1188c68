//! What a statement may change, by its syntax alone. The head of a loop forgets that much.

use super::subjects::TestSubject;
use crate::Program;
use limpide_c::constant;
use limpide_c::tree::*;

/// How a statement changes a scalar variable.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ChangeKind {
    /// It adds this constant, in one place and at most once in an iteration.
    Step(i64),
    /// It only adds constants of this sign.
    Monotonic(i64),
    /// It only computes new values from old ones, so it cannot give the first.
    Update,
    Assign,
}

impl ChangeKind {
    pub fn direction(self) -> Option<i64> {
        match self {
            ChangeKind::Step(step) => Some(step.signum()),
            ChangeKind::Monotonic(sign) => Some(sign),
            ChangeKind::Update | ChangeKind::Assign => None,
        }
    }

    fn and(self, other: ChangeKind) -> ChangeKind {
        match self.direction() {
            _ if self == ChangeKind::Assign || other == ChangeKind::Assign => ChangeKind::Assign,
            Some(sign) if other.direction() == Some(sign) => ChangeKind::Monotonic(sign),
            _ => ChangeKind::Update,
        }
    }
}

#[derive(Clone, Copy)]
pub struct VariableChange {
    pub local: LocalId,
    pub change: ChangeKind,
}

#[derive(Default)]
pub struct SyntacticEffects {
    /// In the order of the locals, each once.
    pub changes: Vec<VariableChange>,
    /// The pointers and the objects that it does more with than load from.
    pub(super) exposed: Vec<LocalId>,
    /// What it stores to in memory.
    pub(super) stored: Vec<TestSubject>,
    pub(super) labels: Vec<LabelId>,
    pub last_call: Option<ExprId>,
    /// It has a `break` of its own, a `return`, a `goto`, or a call that does not return.
    pub(super) has_exit: bool,
    /// How many nodes it has.
    pub(super) size: usize,
}

#[derive(Clone, Copy)]
pub enum ScannedNode {
    Stmt(StmtId),
    Expr(ExprId),
    /// An lvalue that is only loaded, or the pointer that leads to it.
    Loaded(ExprId),
}

/// What lies between a node and the statement that is scanned.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Nesting {
    None,
    Switch,
    Loop,
}

struct EffectScanner<'a> {
    program: Program<'a>,
    effects: SyntacticEffects,
    worklist: Vec<(ScannedNode, Nesting)>,
    nesting: Nesting,
}

impl SyntacticEffects {
    pub(super) fn of(
        program: Program,
        roots: impl IntoIterator<Item = ScannedNode>,
    ) -> SyntacticEffects {
        let mut scanner = EffectScanner {
            program,
            effects: SyntacticEffects::default(),
            worklist: Vec::with_capacity(32),
            nesting: Nesting::None,
        };
        scanner.push_all(roots);
        while let Some((node, nesting)) = scanner.worklist.pop() {
            scanner.nesting = nesting;
            scanner.effects.size += 1;
            match node {
                ScannedNode::Stmt(stmt) => scanner.statement(stmt),
                ScannedNode::Expr(expr) => scanner.expression(expr),
                ScannedNode::Loaded(expr) => scanner.loaded(expr),
            }
        }
        let mut effects = scanner.effects;
        effects.changes.sort_by_key(|entry| entry.local);
        effects.changes.dedup_by(|later, kept| {
            if later.local == kept.local {
                kept.change = kept.change.and(later.change);
            }
            later.local == kept.local
        });
        effects
    }

    pub fn of_statement(program: Program, stmt: StmtId) -> SyntacticEffects {
        SyntacticEffects::of(program, [ScannedNode::Stmt(stmt)])
    }

    pub fn change_of(&self, local: LocalId) -> Option<ChangeKind> {
        let index = self
            .changes
            .binary_search_by_key(&local, |entry| entry.local)
            .ok()?;
        Some(self.changes[index].change)
    }

    pub(super) fn writes_memory(&self) -> bool {
        self.last_call.is_some() || !self.stored.is_empty()
    }
}

impl EffectScanner<'_> {
    fn push(&mut self, node: ScannedNode) {
        self.worklist.push((node, self.nesting));
    }

    fn push_all(&mut self, nodes: impl IntoIterator<Item = ScannedNode>) {
        for node in nodes {
            self.push(node);
        }
    }

    fn push_initializers(&mut self, list: List<Initializer>) {
        for step in &self.program.unit[list] {
            if let InitialValue::Expr(value) | InitialValue::Bits(value, _) = step.value {
                self.push(ScannedNode::Expr(value));
            }
        }
    }

    fn statement(&mut self, stmt: StmtId) {
        use StmtKind::*;
        let unit = self.program.unit;
        match unit[stmt].kind {
            Empty | Declare(_) | DeclareStatic(_) | Continue => {}
            Expr(expr) | DeclareValue(_, expr) | Cleanup(_, expr) => {
                self.push(ScannedNode::Expr(expr))
            }
            DeclareList(_, list) => self.push_initializers(list),
            Block(list, _) => self.push_all(unit[list].iter().copied().map(ScannedNode::Stmt)),
            If(condition, then, otherwise) => {
                self.push_all([ScannedNode::Expr(condition), ScannedNode::Stmt(then)]);
                self.push_all(otherwise.map(ScannedNode::Stmt));
            }
            While(condition, body) | DoWhile(body, condition) => {
                self.nesting = Nesting::Loop;
                self.push_all([ScannedNode::Expr(condition), ScannedNode::Stmt(body)]);
            }
            For {
                condition,
                step,
                body,
            } => {
                self.nesting = Nesting::Loop;
                self.push_all(condition.into_iter().chain(step).map(ScannedNode::Expr));
                self.push(ScannedNode::Stmt(body));
            }
            Switch(id) => {
                self.nesting = self.nesting.max(Nesting::Switch);
                self.push_all([
                    ScannedNode::Expr(unit[id].value),
                    ScannedNode::Stmt(unit[id].body),
                ]);
            }
            Label(label) => self.effects.labels.push(label),
            Break => self.effects.has_exit |= self.nesting == Nesting::None,
            Goto(_) | Return(None) => self.effects.has_exit = true,
            ComputedGoto(value) | Return(Some(value)) => {
                self.effects.has_exit = true;
                self.push(ScannedNode::Expr(value));
            }
            Asm(id) => {
                self.effects.stored.push(TestSubject::Hidden);
                self.effects.has_exit |= !unit[id].labels.is_empty();
                for operand in &unit[id].outputs {
                    self.target(operand.value, ChangeKind::Assign);
                }
                for operand in &unit[id].inputs {
                    self.exposed(operand.value);
                }
            }
        }
    }

    fn expression(&mut self, expr: ExprId) {
        use ExprKind::*;
        let unit = self.program.unit;
        let kind = unit[expr].kind;
        match kind {
            Error | Int(_) | WideInt(_) | HugeInt(_) | Float(_) | Enumerator(_)
            | LabelAddress(_) | SizeOfVla(_) | String(_) | Global(_) => {}
            Local(local) => {
                if !unit.types.is_integer(unit[expr].ty) {
                    self.effects.exposed.push(local);
                }
            }
            // A pointer that is loaded from memory was exposed when it was stored.
            Deref(_) | Index(..) | Member(..) => self.loaded(expr),
            AddressOf(lvalue) | Decay(lvalue) => self.exposed(lvalue),
            Real(operand)
            | Imaginary(operand)
            | Convert(operand)
            | Cast(operand)
            | Splat(operand)
            | Unary(_, operand) => {
                self.push(ScannedNode::Expr(operand));
            }
            Lane(a, b)
            | Binary(_, a, b)
            | PointerAdd(a, b)
            | PointerSub(a, b)
            | PointerDiff(a, b)
            | And(a, b)
            | Or(a, b)
            | Comma(a, b) => {
                self.push_all([a, b].map(ScannedNode::Expr));
            }
            Conditional(a, b, c) => self.push_all([a, b, c].map(ScannedNode::Expr)),
            CompoundLiteral(_, list) => self.push_initializers(list),
            Assign(target, value) => {
                self.target(target, self.assignment(target, value));
                self.push(ScannedNode::Expr(value));
            }
            CompoundAssign(op, target, value) => {
                self.target(
                    target,
                    self.addition(op, value).unwrap_or(ChangeKind::Update),
                );
                self.push(ScannedNode::Expr(value));
            }
            Step(StepOp::PreIncrement | StepOp::PostIncrement, target) => {
                self.target(target, ChangeKind::Step(1))
            }
            Step(StepOp::PreDecrement | StepOp::PostDecrement, target) => {
                self.target(target, ChangeKind::Step(-1))
            }
            Call(callee, arguments) => {
                self.effects.last_call = self.effects.last_call.max(Some(expr));
                let never_returns = |id: GlobalId| unit[id].flags.contains(GlobalFlags::NO_RETURN);
                self.effects.has_exit |= self.program.called(kind).is_some_and(never_returns);
                self.push(ScannedNode::Expr(callee));
                self.push_all(unit[arguments].iter().copied().map(ScannedNode::Expr));
            }
            Builtin(limpide_c::tree::Builtin::Folded, _) => {}
            Builtin(_, arguments) => {
                self.effects.stored.push(TestSubject::Hidden);
                self.effects.has_exit |= crate::callees::ends_the_path(kind);
                self.push_all(unit[arguments].iter().copied().map(ScannedNode::Expr));
            }
            Statements(block, value) => {
                self.push(ScannedNode::Stmt(block));
                self.push_all(value.map(ScannedNode::Expr));
            }
        }
    }

    /// The change that `target = value` makes. It sees a step in `i = i + 1`.
    fn assignment(&self, target: ExprId, value: ExprId) -> ChangeKind {
        let unit = self.program.unit;
        if let ExprKind::Binary(op, left, right) = unit[value].kind
            && let (ExprKind::Local(a), ExprKind::Local(b)) = (unit[target].kind, unit[left].kind)
            && a == b
        {
            return self.addition(op, right).unwrap_or(ChangeKind::Update);
        }
        ChangeKind::Assign
    }

    fn addition(&self, op: BinaryOp, amount: ExprId) -> Option<ChangeKind> {
        let sign = match op {
            BinaryOp::Add => 1,
            BinaryOp::Sub => -1,
            _ => return None,
        };
        let amount = i32::try_from(constant::integer(self.program.unit, amount)?).ok()?;
        (amount != 0).then_some(ChangeKind::Step(sign * i64::from(amount)))
    }

    fn loaded(&mut self, expr: ExprId) {
        match self.program.unit[expr].kind {
            ExprKind::Local(_) => {}
            ExprKind::Deref(inner) | ExprKind::Member(inner, _) | ExprKind::Decay(inner) => {
                self.push(ScannedNode::Loaded(inner))
            }
            ExprKind::Index(base, index) => {
                self.push_all([ScannedNode::Loaded(base), ScannedNode::Expr(index)])
            }
            _ => self.expression(expr),
        }
    }

    /// Scans an lvalue that may be written, now or later.
    fn exposed(&mut self, mut lvalue: ExprId) {
        use ExprKind::*;
        loop {
            match self.program.unit[lvalue].kind {
                Member(whole, _) | Real(whole) | Imaginary(whole) => lvalue = whole,
                Local(local) => return self.effects.exposed.push(local),
                Deref(pointer) => return self.push(ScannedNode::Expr(pointer)),
                Index(base, index) => return self.push_all([base, index].map(ScannedNode::Expr)),
                _ => return self.push(ScannedNode::Expr(lvalue)),
            }
        }
    }

    fn target(&mut self, expr: ExprId, mut change: ChangeKind) {
        let unit = self.program.unit;
        self.exposed(expr);
        match unit[expr].kind {
            ExprKind::Local(local) if self.program.is_variable(local) => {
                if self.nesting == Nesting::Loop {
                    change = change.and(change);
                }
                self.effects.changes.push(VariableChange { local, change });
            }
            _ => self.effects.stored.push(TestSubject::of(unit, expr)),
        }
    }
}
