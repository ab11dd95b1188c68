//! `ast` for C: the checked tree, in which every conversion is a node.

use crate::Lens;
use crate::tree::{Tree, TreeNode};
use limpide_c::constant::float;
use limpide_c::tree::{
    Definition, ExprId, ExprKind, FunctionId, GlobalId, InitialValue, Initializer, LabelId,
    Linkage, List, LocalId, StmtId, StmtKind, Unit,
};
use limpide_c::types::{FloatFormat, Type};
use limpide_ir::text::quoted;
use limpide_source::{Loc, Names, Symbol};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy)]
enum SyntaxNode {
    Unit,
    Function(FunctionId),
    Global(GlobalId),
    Local(LocalId),
    Name(Symbol, Loc),
    Stmt(StmtId),
    Expr(ExprId),
    Initializer(Initializer),
}

type Branch = (TreeNode, Vec<SyntaxNode>);

struct Unfolder<'a> {
    lens: Lens<'a>,
    unit: &'a Unit,
    names: &'a Names,
    /// The values that lead to each label of a switch.
    cases: FxHashMap<LabelId, Vec<String>>,
}

pub fn tree(lens: Lens, unit: &Unit, names: &Names) -> Tree {
    let mut cases: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for switch in &unit.switches {
        for case in &switch.cases {
            let last = if case.high == case.low {
                String::new()
            } else {
                format!(" ... {}", case.high)
            };
            cases
                .entry(case.label)
                .or_default()
                .push(format!("{}{last}", case.low));
        }
        if let Some(label) = switch.default {
            cases.entry(label).or_default().push("default".into());
        }
    }
    let unfolder = Unfolder {
        lens,
        unit,
        names,
        cases,
    };
    let roots = if lens.request.function.is_some() {
        unfolder.definitions()
    } else {
        vec![SyntaxNode::Unit]
    };
    Tree::grow(roots, |item| unfolder.unfold(item))
}

fn exprs(ids: &[ExprId]) -> Vec<SyntaxNode> {
    ids.iter().copied().map(SyntaxNode::Expr).collect()
}

impl Unfolder<'_> {
    fn node(&self, label: impl Into<String>, ty: Option<Type>, at: Loc) -> TreeNode {
        TreeNode {
            ty: ty.map(|ty| self.unit.types.display(ty, self.names)),
            ..TreeNode::new(label, self.lens.at(at))
        }
    }

    fn name(&self, name: Option<Symbol>) -> String {
        name.map_or("(unnamed)".into(), |name| self.names.text(name).into())
    }

    fn definitions(&self) -> Vec<SyntaxNode> {
        let mut globals: Vec<_> = (self.unit.globals.iter_enumerated())
            .filter(|(_, it)| it.definition != Definition::None)
            .filter(|&(id, it)| it.linkage != Linkage::None || self.unit.is_nested(id))
            .filter(|(_, it)| self.lens.shows(&self.names.text(it.name), it.at))
            .collect();
        globals.sort_by(|one, other| self.lens.sources.reading_order(one.1.at, other.1.at));
        let item = |(id, global): (_, &limpide_c::tree::Global)| match global.definition {
            Definition::Function(function) => SyntaxNode::Function(function),
            _ => SyntaxNode::Global(id),
        };
        globals.into_iter().map(item).collect()
    }

    fn unfold(&self, item: SyntaxNode) -> Branch {
        let unit = self.unit;
        match item {
            SyntaxNode::Unit => (TreeNode::new("Unit", None), self.definitions()),
            SyntaxNode::Function(id) => {
                let function = &unit[id];
                let global = &unit[unit[id].global];
                let mut parts = vec![SyntaxNode::Name(global.name, global.at)];
                parts.extend(
                    function
                        .parameters
                        .iter()
                        .copied()
                        .map(SyntaxNode::Local)
                        .chain([SyntaxNode::Stmt(function.body)]),
                );
                (self.node("Function", Some(global.ty), global.at), parts)
            }
            SyntaxNode::Global(id) => (
                self.node("Static", Some(unit[id].ty), unit[id].at),
                vec![SyntaxNode::Name(unit[id].name, unit[id].at)],
            ),
            SyntaxNode::Local(id) => (
                self.node(self.name(unit[id].name), Some(unit[id].ty), unit[id].at),
                Vec::new(),
            ),
            SyntaxNode::Name(name, at) => (self.node(self.name(Some(name)), None, at), Vec::new()),
            SyntaxNode::Stmt(id) => self.stmt(id),
            SyntaxNode::Expr(id) => {
                let (label, operands) = self.expr(id);
                (self.node(label, Some(unit[id].ty), unit[id].at), operands)
            }
            SyntaxNode::Initializer(Initializer { offset, value }) => {
                let (what, parts) = match value {
                    InitialValue::Expr(value) | InitialValue::Bits(value, _) => {
                        (String::new(), exprs(&[value]))
                    }
                    InitialValue::Bytes(bytes) => {
                        (format!(": {}", quoted(&unit[bytes])), Vec::new())
                    }
                    InitialValue::Zero(size) => (format!(": {size} zero bytes"), Vec::new()),
                    InitialValue::Repeat { copies, .. } => {
                        (format!(": {copies} more copies"), Vec::new())
                    }
                };
                (TreeNode::new(format!("Byte {offset}{what}"), None), parts)
            }
        }
    }

    fn initialized(&self, local: LocalId, steps: List<Initializer>) -> Vec<SyntaxNode> {
        [SyntaxNode::Local(local)]
            .into_iter()
            .chain(
                self.unit[steps]
                    .iter()
                    .copied()
                    .map(SyntaxNode::Initializer),
            )
            .collect()
    }

    fn stmt(&self, id: StmtId) -> Branch {
        use SyntaxNode::{Expr, Local, Stmt};
        let unit = self.unit;
        let at = self.unit[id].at;
        let named = |label: LabelId| {
            unit[label]
                .name
                .map(|name| SyntaxNode::Name(name, at))
                .into_iter()
                .collect()
        };
        let (label, parts) = match unit[id].kind {
            StmtKind::Expr(value) => return self.unfold(Expr(value)),
            StmtKind::DeclareStatic(global) => return self.unfold(SyntaxNode::Global(global)),
            StmtKind::Label(label) if let Some(values) = self.cases.get(&label) => {
                return (
                    self.node(format!("Case({})", values.join(", ")), None, at),
                    Vec::new(),
                );
            }
            StmtKind::Empty => ("Empty", Vec::new()),
            StmtKind::Declare(local) => ("Declare", vec![Local(local)]),
            StmtKind::DeclareValue(local, value) => ("Declare", vec![Local(local), Expr(value)]),
            StmtKind::DeclareList(local, steps) => ("Declare", self.initialized(local, steps)),
            StmtKind::Cleanup(_, call) => ("Cleanup", vec![Expr(call)]),
            StmtKind::Block(body, _) => ("Block", unit[body].iter().copied().map(Stmt).collect()),
            StmtKind::If(test, then, other) => (
                "If",
                [Expr(test), Stmt(then)]
                    .into_iter()
                    .chain(other.map(Stmt))
                    .collect(),
            ),
            StmtKind::While(test, body) => ("While", vec![Expr(test), Stmt(body)]),
            StmtKind::DoWhile(body, test) => ("DoWhile", vec![Stmt(body), Expr(test)]),
            StmtKind::For {
                condition,
                step,
                body,
            } => (
                "For",
                condition
                    .into_iter()
                    .chain(step)
                    .map(Expr)
                    .chain([Stmt(body)])
                    .collect(),
            ),
            StmtKind::Switch(switch) => (
                "Switch",
                vec![Expr(unit[switch].value), Stmt(unit[switch].body)],
            ),
            StmtKind::Label(label) => ("Label", named(label)),
            StmtKind::Goto(label) => ("Goto", named(label)),
            StmtKind::ComputedGoto(address) => ("Goto", vec![Expr(address)]),
            StmtKind::Break => ("Break", Vec::new()),
            StmtKind::Continue => ("Continue", Vec::new()),
            StmtKind::Return(value) => ("Return", exprs(value.as_slice())),
            StmtKind::Asm(asm) => (
                "Asm",
                unit[asm]
                    .outputs
                    .iter()
                    .chain(&unit[asm].inputs)
                    .map(|it| Expr(it.value))
                    .collect(),
            ),
        };
        (self.node(label, None, at), parts)
    }

    fn expr(&self, id: ExprId) -> (String, Vec<SyntaxNode>) {
        use ExprKind::*;
        let unit = self.unit;
        let ty = self.unit[id].ty;
        let leaf = |label: std::string::String| (label, Vec::new());
        let node = |label: &str, operands: &[ExprId]| (label.into(), exprs(operands));
        match unit[id].kind {
            Error => node("Error", &[]),
            Int(value) if unit.types.is_signed(ty) => leaf(format!("Int({value})")),
            Int(value) => leaf(format!("Int({})", value as u64)),
            WideInt(bits) if unit.types.is_signed(ty) => {
                leaf(format!("Int({})", unit[bits] as i128))
            }
            WideInt(bits) => leaf(format!("Int({})", unit[bits])),
            HugeInt(_) => leaf(format!(
                "Int({})",
                limpide_c::constant::spell_huge(unit, id)
            )),
            Float(bits) => {
                let nearest = unit
                    .types
                    .float_format(ty)
                    .map(|it| float::convert(it, unit[bits], FloatFormat::Double));
                leaf(format!(
                    "Real({:?})",
                    f64::from_bits(nearest.unwrap_or_default() as u64)
                ))
            }
            Enumerator(it) => leaf(self.name(Some(unit[it].name))),
            LabelAddress(label) => leaf(format!("LabelAddress({})", self.name(unit[label].name))),
            SizeOfVla(of) => leaf(format!("SizeOf({})", unit.types.display(of, self.names))),
            String(bytes) => leaf(format!(
                "String({})",
                quoted(unit[bytes].strip_suffix(&[0]).unwrap_or(&unit[bytes]))
            )),
            Local(it) => leaf(self.name(unit[it].name)),
            Global(it) => leaf(self.name(Some(unit[it].name))),
            Deref(pointer) => node("Deref", &[pointer]),
            Index(pointer, index) => node("Index", &[pointer, index]),
            Member(record, field) => {
                let name = unit[field]
                    .name
                    .map(|name| SyntaxNode::Name(name, unit[id].at));
                (
                    "Member".into(),
                    [SyntaxNode::Expr(record)].into_iter().chain(name).collect(),
                )
            }
            Lane(vector, index) => node("Lane", &[vector, index]),
            Real(it) => node("RealPart", &[it]),
            Imaginary(it) => node("ImaginaryPart", &[it]),
            CompoundLiteral(local, steps) => (
                "CompoundLiteral".into(),
                self.initialized(local, steps).split_off(1),
            ),
            AddressOf(it) => node("AddressOf", &[it]),
            Decay(it) => node("Decay", &[it]),
            Convert(it) => node("Convert", &[it]),
            Cast(it) => node("Cast", &[it]),
            Splat(it) => node("Splat", &[it]),
            Unary(op, it) => node(&format!("{op:?}"), &[it]),
            Binary(op, left, right) => node(&format!("{op:?}"), &[left, right]),
            PointerAdd(left, right) => node("PointerAdd", &[left, right]),
            PointerSub(left, right) => node("PointerSub", &[left, right]),
            PointerDiff(left, right) => node("PointerDiff", &[left, right]),
            And(left, right) => node("And", &[left, right]),
            Or(left, right) => node("Or", &[left, right]),
            Conditional(test, then, otherwise) => node("Conditional", &[test, then, otherwise]),
            Comma(left, right) => node("Comma", &[left, right]),
            Assign(target, value) => node("Assign", &[target, value]),
            CompoundAssign(op, target, value) => node(&format!("{op:?}Assign"), &[target, value]),
            Step(op, target) => node(&format!("{op:?}"), &[target]),
            Call(callee, arguments) => node("Call", &[&[callee], &unit[arguments]].concat()),
            Builtin(builtin, arguments) => node(&format!("{builtin:?}"), &unit[arguments]),
            Statements(body, value) => (
                "Statements".into(),
                [SyntaxNode::Stmt(body)]
                    .into_iter()
                    .chain(value.map(SyntaxNode::Expr))
                    .collect(),
            ),
        }
    }
}
