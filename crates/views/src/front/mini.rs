//! The front-end stages of Mini.

use super::record::{Field, Record, Records};
use super::scopes::{Scope, Scopes, Symbol};
use super::tokens::{Token, Tokens};
use crate::Lens;
use crate::tree::{Tree, TreeNode};
use limpide_ir::Target;
use limpide_mini::ast::{self, FunctionId, MAIN, VariableId};
use limpide_mini::derivation::{Derivation, Node};
use limpide_mini::symbols::{Meaning, Role};
use limpide_mini::{Checked, Frames, Storage, TokenKind, TreeOutline};

pub fn tokens(lens: Lens, tokens: &[limpide_mini::Token]) -> Tokens {
    let token = |token: &limpide_mini::Token| Token {
        kind: token.kind.name().into(),
        text: token.lexeme().into(),
        at: lens.at(token.at),
        from_macro: None,
        has_value: token.kind.spelling().is_none(),
    };
    Tokens {
        tokens: tokens
            .iter()
            .filter(|token| token.kind != TokenKind::End)
            .map(token)
            .collect(),
    }
}

/// Keeps only the tokens of the function that was asked for.
pub fn narrow(lens: Lens, mut tokens: Tokens, tree: &ast::Tree) -> Tokens {
    if !is_whole(lens) {
        tokens.narrow(chosen(lens, tree).map(|id| {
            (
                lens.at(tree.functions[id].at),
                lens.at(tree.functions[id].end),
            )
        }));
    }
    tokens
}

/// The top-level statements are `main`.
fn is_whole(lens: Lens) -> bool {
    lens.request
        .function
        .as_deref()
        .is_none_or(|name| name == "main")
}

/// `outer.inner` is found by its last part.
fn chosen<'a>(lens: Lens<'a>, tree: &'a ast::Tree) -> impl Iterator<Item = FunctionId> + 'a {
    let wanted = lens
        .request
        .function
        .as_deref()
        .and_then(|name| name.rsplit('.').next());
    tree.functions
        .indices()
        .filter(move |&id| id != MAIN && Some(&*tree.names.text(tree.functions[id].name)) == wanted)
}

/// Whether the function that was asked for exists.
pub fn has_function(lens: Lens, tree: &ast::Tree) -> bool {
    is_whole(lens) || chosen(lens, tree).next().is_some()
}

pub fn derivation(
    lens: Lens,
    derivation: &Derivation,
    tokens: &[limpide_mini::Token],
    tree: &ast::Tree,
) -> Tree {
    let names_function = |&child: &_| match derivation.nodes[child] {
        Node::Token(index) => {
            chosen(lens, tree).any(|id| tree.functions[id].at == tokens[index].at)
        }
        Node::Rule(..) => false,
    };
    let is_root = |&id: &_| match &derivation.nodes[id] {
        _ if is_whole(lens) => id == derivation.root(),
        Node::Rule(_, children) => children.iter().any(names_function),
        Node::Token(_) => false,
    };
    Tree::grow(
        derivation.nodes.indices().filter(is_root).collect(),
        |id| match &derivation.nodes[id] {
            &Node::Token(index) => (
                TreeNode::new(tokens[index].to_string(), lens.at(tokens[index].at)),
                Vec::new(),
            ),
            Node::Rule(name, children) => (TreeNode::new(*name, None), children.clone()),
        },
    )
}

pub fn tree(lens: Lens, Checked { tree, symbols }: &Checked) -> Tree {
    let whole = TreeOutline::new(tree, Some(symbols));
    let mut roots = Vec::new();
    let mut pending = vec![&whole];
    while let Some(outline) = pending.pop() {
        let is_name =
            |name: &TreeOutline| chosen(lens, tree).any(|id| tree.functions[id].at == name.at);
        if is_whole(lens)
            || outline.label == "Function" && outline.children.first().is_some_and(is_name)
        {
            roots.push(outline);
        } else {
            pending.extend(outline.children.iter().rev());
        }
    }
    Tree::grow(roots, |outline| {
        let node = TreeNode {
            ty: outline.ty.map(|ty| ty.to_string()),
            ..TreeNode::new(&outline.label, lens.at(outline.at))
        };
        (node, outline.children.iter().collect())
    })
}

pub fn scopes(lens: Lens, checked: &Checked, target: Target) -> Scopes {
    let Checked { tree, symbols } = checked;
    let frames = Frames::new(symbols, target);
    let wanted = chosen(lens, tree).collect::<Vec<_>>();
    let symbol = |entry: &limpide_mini::symbols::SymbolEntry| {
        let (kind, ty, storage) = match entry.meaning {
            Meaning::Variable(id) => (
                role(checked, id),
                variable_type(checked, id),
                storage(frames.storage[id]),
            ),
            Meaning::Function(id) => {
                let params: Vec<_> = tree.functions[id]
                    .params
                    .iter()
                    .map(|&it| variable_type(checked, it))
                    .collect();
                (
                    "function",
                    format!("{}({})", tree.functions[id].result, params.join(", ")),
                    "code".into(),
                )
            }
            Meaning::Read | Meaning::Print => return None,
        };
        let name = tree.names.text(entry.name).into();
        let shadows = entry.shadows.and_then(|it| lens.at(it.1));
        Some(Symbol {
            name,
            kind,
            ty,
            storage,
            at: lens.at(entry.at),
            shadows,
        })
    };
    let scope = |scope: &limpide_mini::symbols::Scope| {
        let block = Scope::block(lens.at(scope.at), scope.parent.map(|parent| parent.index()));
        let mut owners =
            std::iter::successors(Some(scope.function), |&id| symbols.functions[id].parent);
        if !is_whole(lens) && !owners.any(|owner| wanted.contains(&owner)) {
            return block;
        }
        let title = match scope.parent {
            None => "program".into(),
            Some(parent) if symbols.scopes[parent].function == scope.function => {
                block.title.clone()
            }
            Some(_) => format!(
                "function {}",
                tree.names.text(tree.functions[scope.function].name)
            ),
        };
        Scope {
            title,
            symbols: scope.entries.iter().filter_map(symbol).collect(),
            ..block
        }
    };
    Scopes::new(symbols.scopes.iter().map(scope).collect())
}

pub fn records(lens: Lens, checked: &Checked, target: Target) -> Records {
    let Checked { tree, symbols } = checked;
    let frames = Frames::new(symbols, target);
    let name = |id: FunctionId| tree.names.text(tree.functions[id].name).into_owned();
    let record = |(id, layout): (FunctionId, &limpide_mini::ActivationRecord)| {
        let facts = &symbols.functions[id];
        let mut record = Record::default();
        record.static_link = facts.parent.filter(|_| facts.has_static_link()).map(name);
        for &limpide_mini::Field {
            variable,
            offset,
            size,
        } in &layout.fields
        {
            let declaration = symbols.variables[variable].declaration;
            let kind = match frames.storage[variable] {
                Storage::Register | Storage::Slot => role(checked, variable).into(),
                shared => format!("{}, {}", role(checked, variable), storage(shared)),
            };
            let name = tree.names.text(declaration.name).into();
            let ty = variable_type(checked, variable);
            record.add(
                Field {
                    name,
                    offset: offset.into(),
                    size: size.into(),
                    ty,
                    kind,
                    at: lens.at(declaration.at),
                },
                1,
            );
        }
        (
            (
                lens.at(tree.functions[id].at),
                if id == MAIN { String::new() } else { name(id) },
            ),
            record,
        )
    };
    Records(frames.records.iter_enumerated().map(record).collect())
}

fn role(checked: &Checked, id: VariableId) -> &'static str {
    match checked.symbols.variables[id].role {
        Role::Local | Role::Implicit => "variable",
        Role::Parameter => "parameter",
        Role::Input => "input",
    }
}

fn variable_type(checked: &Checked, id: VariableId) -> String {
    let variable = checked.symbols.variables[id].declaration;
    format!(
        "{}{}",
        if variable.by_ref { "ref " } else { "" },
        variable.ty
    )
}

fn storage(storage: Storage) -> String {
    match storage {
        Storage::Register => "automatic".into(),
        Storage::Slot => "automatic, in memory".into(),
        Storage::SharedFrame(offset) => format!("shared frame + {offset}"),
        Storage::Static => "static".into(),
    }
}
