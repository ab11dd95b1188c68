//! The front-end stages of C. What system headers declare is left out.

pub use super::c_tree::tree;
use super::record::{Field, Record, Records};
use super::scopes::{Scope, Scopes, Symbol};
use super::tokens::{Token, Tokens};
use crate::Lens;
use limpide_c::token::TokenKind;
use limpide_c::tree::{
    Binding, Definition, Entity, Function, GlobalFlags, Linkage, LocalFlags, LocalId, ScopeId,
    ScopeKind, Unit,
};
use limpide_source::{Loc, Names};

/// The names that Mini gives its signs, and those of the signs that only C has.
const SIGNS: &str = "( LPAREN ) RPAREN [ LBRACKET ] RBRACKET { LBRACE } RBRACE . DOT -> ARROW ... ELLIPSIS , COMMA \
    ; SEMICOLON : COLON :: SCOPE ? QUESTION + PLUS - MINUS * STAR / SLASH % PERCENT ++ INCREMENT -- DECREMENT & AMP \
    | PIPE ^ CARET ~ TILDE ! NOT && AND || OR << SHL >> SHR < LT > GT <= LE >= GE == EQ != NE = ASSIGN \
    += PLUS_ASSIGN -= MINUS_ASSIGN *= STAR_ASSIGN /= SLASH_ASSIGN %= PERCENT_ASSIGN &= AMP_ASSIGN |= PIPE_ASSIGN \
    ^= CARET_ASSIGN <<= SHL_ASSIGN >>= SHR_ASSIGN # HASH ## HASH_HASH";

/// `tokens` are the preprocessor's, and `is_keyword` is the parser's opinion of a name.
pub fn tokens(
    lens: Lens,
    tokens: &[limpide_c::token::Token],
    names: &Names,
    is_keyword: impl Fn(limpide_source::Symbol) -> bool,
) -> Tokens {
    let words: Vec<_> = SIGNS.split(' ').collect();
    let signs: rustc_hash::FxHashMap<_, _> =
        words.chunks(2).map(|pair| (pair[0], pair[1])).collect();
    let token = |token: &limpide_c::token::Token| {
        let text = String::from_utf8_lossy(token.spelling(names)).into_owned();
        let exponent = if text.starts_with("0x") || text.starts_with("0X") {
            ['.', 'p', 'P']
        } else {
            ['.', 'e', 'E']
        };
        let (kind, has_value) = match token.kind {
            TokenKind::Identifier if is_keyword(token.text) => ("KEYWORD", true),
            TokenKind::Identifier => ("ID", true),
            TokenKind::Number => (
                if text.contains(exponent) {
                    "REAL"
                } else {
                    "INT"
                },
                true,
            ),
            TokenKind::Char => ("CHAR", true),
            TokenKind::String => ("STRING", true),
            TokenKind::Pragma => ("PRAGMA", true),
            sign => signs
                .get(sign.spelling())
                .map_or(("OTHER", true), |&name| (name, false)),
        };
        let from_macro = lens
            .sources
            .macro_trace(token.at)
            .last()
            .map(|frame| word_at(lens, frame.name));
        Token {
            kind: kind.into(),
            text,
            at: lens.at(token.at),
            from_macro,
            has_value,
        }
    };
    let is_shown = |at| lens.request.function.is_some() || !lens.is_system(at);
    Tokens {
        tokens: tokens
            .iter()
            .filter(|token| is_shown(token.at))
            .map(token)
            .collect(),
    }
}

fn word_at(lens: Lens, at: Loc) -> String {
    let rest = lens
        .sources
        .locate(at)
        .map_or(&[][..], |(text, offset)| &text[offset..]);
    let word = rest
        .split(|&byte| byte.is_ascii() && !byte.is_ascii_alphanumeric() && !b"_$".contains(&byte))
        .next();
    String::from_utf8_lossy(word.unwrap_or_default()).into()
}

pub(super) fn chosen<'a>(
    lens: Lens<'a>,
    unit: &'a Unit,
    names: &'a Names,
) -> impl Iterator<Item = &'a Function> {
    unit.functions
        .iter()
        .filter(move |it| lens.shows(&names.text(unit[it.global].name), unit[it.global].at))
}

/// Whether the function that was asked for is defined.
pub fn has_function(lens: Lens, unit: &Unit, names: &Names) -> bool {
    lens.request.function.is_none() || chosen(lens, unit, names).next().is_some()
}

/// Keeps only the tokens of the function that was asked for.
pub fn narrow(lens: Lens, mut tokens: Tokens, unit: &Unit, names: &Names) -> Tokens {
    if lens.request.function.is_some() {
        tokens.narrow(
            chosen(lens, unit, names).map(|it| (lens.at(unit[it.global].at), lens.at(it.end))),
        );
    }
    tokens
}

pub fn scopes(lens: Lens, unit: &Unit, names: &Names) -> Scopes {
    let block = |(id, scope): (ScopeId, &limpide_c::tree::Scope)| {
        Scope::block(
            lens.at(scope.start),
            (id != ScopeId::FILE).then(|| scope.parent.index()),
        )
    };
    let mut scopes: Vec<_> = unit.scopes.iter_enumerated().map(block).collect();
    let mut is_shown = vec![false; scopes.len()];
    for function in chosen(lens, unit, names) {
        scopes[function.scope.index()].title =
            format!("function {}", names.text(unit[function.global].name));
        is_shown[function.scope.index()] = true;
    }
    for (id, scope) in unit
        .scopes
        .iter_enumerated()
        .filter(|(_, scope)| scope.kind == ScopeKind::Block)
    {
        is_shown[id.index()] |= is_shown[scope.parent.index()];
    }
    if lens.request.function.is_none() {
        scopes[ScopeId::FILE.index()].title = "file".into();
    }
    for binding in &unit.bindings {
        let is_own = || {
            lens.request.function.is_none()
                && binding.at != Loc::NONE
                && !lens.is_system(binding.at)
        };
        if is_shown[binding.scope.index()] || binding.scope == ScopeId::FILE && is_own() {
            scopes[binding.scope.index()]
                .symbols
                .push(symbol(lens, unit, names, binding));
        }
    }
    Scopes::new(scopes)
}

fn symbol(lens: Lens, unit: &Unit, names: &Names, binding: &Binding) -> Symbol {
    let (kind, ty, storage) = match binding.entity {
        Entity::Local(id) => {
            let storage = match unit[id].flags {
                flags if flags.contains(LocalFlags::REGISTER) => "register",
                flags if flags.contains(LocalFlags::ADDRESS_TAKEN) => "automatic, in memory",
                _ => "automatic",
            };
            (role(unit, id), unit[id].ty, storage.into())
        }
        Entity::Global(id) => {
            let global = &unit[id];
            let is_function = unit.types.is_function(global.ty);
            let home = match global.definition {
                Definition::None => "defined elsewhere",
                _ if is_function => "code",
                _ if global.flags.contains(GlobalFlags::THREAD_LOCAL) => "thread-local",
                _ => "static",
            };
            let linkage = match global.linkage {
                Linkage::External => ", external linkage",
                Linkage::Internal => ", internal linkage",
                Linkage::None => "",
            };
            (
                if is_function { "function" } else { "variable" },
                global.ty,
                format!("{home}{linkage}"),
            )
        }
        Entity::Typedef(ty) => ("typedef", ty, String::new()),
        Entity::Enumerator(id) => (
            "enumerator",
            unit[id].ty,
            format!("constant {}", unit[id].value),
        ),
        Entity::Tag(ty) => ("tag", ty, String::new()),
    };
    let ty = match binding.entity {
        Entity::Typedef(_) => unit.types.display_expanded(ty, names),
        _ => unit.types.display(ty, names),
    };
    let shadows = binding.shadows.and_then(|hidden| lens.at(unit[hidden].at));
    Symbol {
        name: names.text(binding.name).into(),
        kind,
        ty,
        storage,
        at: lens.at(binding.at),
        shadows,
    }
}

fn role(unit: &Unit, local: LocalId) -> &'static str {
    if unit[local].flags.contains(LocalFlags::PARAMETER) {
        "parameter"
    } else {
        "variable"
    }
}

pub fn records(lens: Lens, unit: &Unit, names: &Names) -> Records {
    let record = |function: &Function| {
        let mut record = Record::default();
        let locals = function
            .locals
            .range()
            .map(LocalId::new)
            .filter(|&id| role(unit, id) != "parameter");
        for id in function.parameters.iter().copied().chain(locals) {
            let local = &unit[id];
            let types = &unit.types;
            // A system header's macro may declare variables of its own.
            let Some(name) = local.name.filter(|_| !lens.sources.is_system(local.at)) else {
                continue;
            };
            let (size, align, kind) = match types.is_vla(local.ty) {
                true => (0, 1, "variable, sized at run time"),
                false => (
                    types.size_of(local.ty),
                    types.align_of(local.ty).max(local.align),
                    role(unit, id),
                ),
            };
            let name = names.text(name).into();
            let ty = types.display(local.ty, names);
            record.add(
                Field {
                    name,
                    offset: 0,
                    size,
                    ty,
                    kind: kind.into(),
                    at: lens.at(local.at),
                },
                align,
            );
        }
        let global = &unit[function.global];
        (
            (lens.at(global.at), names.text(global.link_name()).into()),
            record,
        )
    };
    Records(chosen(lens, unit, names).map(record).collect())
}
