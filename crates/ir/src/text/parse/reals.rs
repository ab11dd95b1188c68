//! Finds the names that hold reals, in code that gives no types.
//!
//! ```text
//! t1 = id3 * 60.0         t1 is assigned a real, and so then is id1.
//! id1 = id2 + t1          id2 and id3 are never assigned, and only ever meet reals.
//! i = 3; x = i * 0.5      i stays an integer, and is converted where it meets one.
//! ```
//!
//! It reads the tokens before the statements are parsed, since a use may come before the assignment that decides.

use crate::text::lex::{TacToken, TokenKind};
use rustc_hash::{FxHashMap, FxHashSet};

/// What books call the conversion of an integer to a real.
pub(super) const CONVERSIONS: [&str; 2] = ["inttofloat", "inttoreal"];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Holder<'a> {
    Variable(&'a str),
    /// All the elements of an array.
    Array(&'a str),
    /// An array that is loaded into a variable of a written type. Each access then says its own type.
    TypedArray(&'a str),
    /// Any real constant, and any conversion.
    Real,
}

/// A copy or an arithmetic operation.
struct Transfer<'a> {
    target: Holder<'a>,
    sources: Vec<Holder<'a>>,
}

/// `declared` are the variables whose written type is `f64`. Only a textbook's arrays have a type of element.
pub(super) fn find<'a>(
    statements: &[&[TacToken<'a>]],
    declared: &FxHashSet<&'a str>,
    is_textbook_memory: bool,
) -> FxHashSet<Holder<'a>> {
    let mut transfers: Vec<Transfer> = statements
        .iter()
        .filter_map(|tokens| transfer(tokens))
        .collect();
    let mut reals = FxHashSet::default();
    for transfer in &transfers {
        if let (Holder::Variable(name), [Holder::Array(array)]) =
            (transfer.target, &transfer.sources[..])
            && declared.contains(name)
        {
            reals.insert(Holder::TypedArray(array));
        }
    }
    let is_inferred = |holder: &Holder<'a>| match *holder {
        Holder::Array(name) => is_textbook_memory && !reals.contains(&Holder::TypedArray(name)),
        _ => true,
    };
    transfers.retain(|it| is_inferred(&it.target) && it.sources.iter().all(is_inferred));

    let mut targets: FxHashMap<Holder, Vec<Holder>> = FxHashMap::default();
    for transfer in &transfers {
        for &source in &transfer.sources {
            targets.entry(source).or_default().push(transfer.target);
            // A load converts nothing, so the array and the variable have one type.
            if let Holder::Array(_) = source {
                targets.entry(transfer.target).or_default().push(source);
            }
        }
    }
    let mut pending: Vec<Holder> = declared.iter().copied().map(Holder::Variable).collect();
    pending.push(Holder::Real);
    while let Some(holder) = pending.pop() {
        if reals.insert(holder) {
            pending.extend(targets.remove(&holder).unwrap_or_default());
        }
    }
    add_inputs(statements, &transfers, &mut reals);
    reals
}

/// Adds the names whose every mention is an operand of a transfer to a real.
fn add_inputs<'a>(
    statements: &[&[TacToken<'a>]],
    transfers: &[Transfer<'a>],
    reals: &mut FxHashSet<Holder<'a>>,
) {
    let mut real_mentions: FxHashMap<&str, usize> = FxHashMap::default();
    for transfer in transfers.iter().filter(|it| reals.contains(&it.target)) {
        for source in &transfer.sources {
            if let Holder::Variable(name) = *source {
                *real_mentions.entry(name).or_default() += 1;
            }
        }
    }
    let mut mentions: FxHashMap<&str, usize> = FxHashMap::default();
    for token in statements.iter().copied().flatten() {
        *mentions.entry(token.text).or_default() += 1;
    }
    for (name, count) in real_mentions {
        if mentions[name] == count {
            reals.insert(Holder::Variable(name));
        }
    }
}

/// Reads one statement, which may start with labels.
fn transfer<'a>(tokens: &[TacToken<'a>]) -> Option<Transfer<'a>> {
    if tokens.iter().any(TacToken::ends_condition) {
        return None;
    }
    let is_arrow = |index: usize| {
        tokens[index].is("<") && tokens.get(index + 1).is_some_and(|next| next.is("-"))
    };
    let sign = (0..tokens.len()).find(|&index| tokens[index].is("=") || is_arrow(index))?;
    let left = &tokens[..sign];
    let right = &tokens[sign + 1 + usize::from(is_arrow(sign))..];
    let target = match left.iter().position(|token| token.is("[")) {
        Some(bracket) => Holder::Array(left[..bracket].last()?.text),
        None if matches!(left, [.., star, _] if star.is("*")) => return None,
        None => Holder::Variable(left.last()?.text),
    };
    let sources = sources(right)?;
    Some(Transfer { target, sources })
}

/// What stands right of the `=`, if it is a copy, a conversion or arithmetic.
fn sources<'a>(tokens: &[TacToken<'a>]) -> Option<Vec<Holder<'a>>> {
    match tokens {
        [name, open, ..] if CONVERSIONS.contains(&name.text) && open.is("(") => {
            return Some(vec![Holder::Real]);
        }
        [open, name, close, ..] if open.is("(") && name.is("float") && close.is(")") => {
            return Some(vec![Holder::Real]);
        }
        [array, open, ..] if open.is("[") => return Some(vec![Holder::Array(array.text)]),
        _ => {}
    }
    let mut sources = Vec::new();
    let mut follows_operand = false;
    for token in tokens {
        let is_operator = ["+", "-", "*", "/", "minus", "uminus"].contains(&token.text);
        if is_operator {
            // A `*` that follows no operand is a load.
            if token.is("*") && !follows_operand {
                return None;
            }
        } else if follows_operand {
            return None;
        } else if token.kind == TokenKind::Word {
            sources.push(Holder::Variable(token.text));
        } else if token.kind != TokenKind::Number {
            return None;
        } else if token.is_real() {
            sources.push(Holder::Real);
        }
        follows_operand = !is_operator;
    }
    Some(sources)
}
