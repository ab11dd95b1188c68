//! Plain BNF: `E -> E + T | T`, a rule a line. A line that starts with `|` or a block, or is indented further, goes on
//! with the rule above it.

use super::builder::{GrammarBuilder, Name, Production, associativity};
use super::words::{Lexer, Word};
use crate::cursor::TextCursor;
use crate::regular::read_token_rule;
use crate::{Outcome, error, warning};
use limpide_source::{Diagnostic, Loc, Stage};
use rustc_hash::FxHashSet;

pub(super) fn read(cursor: TextCursor, builder: &mut GrammarBuilder) -> Outcome<()> {
    let mut lexer = Lexer::new(cursor);
    let mut rule_indent = 0;
    let mut waiting = None;
    let mut is_numbered = false;
    while !lexer.cursor.rest.is_empty() {
        let indent = lexer
            .cursor
            .take_while(char::is_whitespace)
            .rsplit('\n')
            .next()
            .map_or(0, str::len);
        if directive(&mut lexer, builder)? {
            continue;
        }
        let mut words = lexer.line()?;
        if words.is_empty() {
            continue;
        }
        // Books number their rules: `(1) E -> E + T`, and then `(2) | T`.
        let has_number = match &words[..] {
            [
                (Word::Symbol(first), _),
                (Word::Symbol(_), _),
                (Word::Arrow, _),
                ..,
            ] => is_rule_number(first),
            [(Word::Symbol(first), _), (Word::Bar, _), ..] => is_numbered && is_rule_number(first),
            _ => false,
        };
        if has_number {
            is_numbered = true;
            words.remove(0);
        }
        // A name alone on its line may have its arrow on the next.
        words.splice(..0, waiting.take());
        let at = words[0].1;
        let has_rule = !builder.productions.is_empty();
        let skip = match &words[..] {
            [(Word::Symbol(left), _), (Word::Arrow, arrow), ..] if !left.is_quoted => {
                builder
                    .productions
                    .push(Production::new(left, Vec::new(), *arrow));
                rule_indent = indent;
                2
            }
            [(Word::Bar | Word::Block(_), _), ..] if has_rule => 0,
            _ if has_rule && indent > rule_indent => 0,
            [(Word::Symbol(_), _)] => {
                waiting = words.pop();
                continue;
            }
            _ => return Err(not_a_rule(at)),
        };
        alternatives(words.into_iter().skip(skip), &mut builder.productions)?;
    }
    builder
        .warnings
        .extend(missing_spaces(&builder.productions));
    builder
        .warnings
        .extend(foreign_notation(&builder.productions));
    waiting.map_or(Ok(()), |(_, at)| Err(not_a_rule(at)))
}

fn is_rule_number(name: &Name) -> bool {
    !name.is_quoted
        && name
            .text
            .trim_start_matches('(')
            .trim_end_matches([')', '.', ':'])
            .parse::<u32>()
            .is_ok()
}

fn not_a_rule(at: Loc) -> Box<Diagnostic> {
    let advice = "a rule is one name, an arrow and its alternatives: 'E -> E + T | T'; \
                  the name of an EBNF file ends with .ebnf, and that of a Bison file with .y";
    error(Stage::Syntax, at, "expected a rule")
        .help(advice)
        .into()
}

/// Adds words to the last production, and starts another at each `|`.
fn alternatives(
    mut words: impl Iterator<Item = (Word, Loc)>,
    productions: &mut Vec<Production>,
) -> Outcome<()> {
    while let Some((word, at)) = words.next() {
        let last = productions.last_mut().expect("a rule has started");
        match word {
            Word::Symbol(name) => {
                last.at = last.right.first().map_or(at, |first| first.at);
                last.right.push(name);
            }
            Word::Empty => {}
            Word::Bar => {
                let next = Production::new(&last.left, Vec::new(), at);
                productions.push(next);
            }
            Word::Block(mut statements) => {
                for statement in statements.iter_mut() {
                    statement.position = last.right.len();
                }
                last.statements.extend(statements);
            }
            Word::Prec => match words.next() {
                Some((Word::Symbol(name), _)) => last.precedence = Some(name),
                _ => return Err(error(Stage::Syntax, at, "expected a terminal after %prec")),
            },
            Word::Arrow => {
                let advice = "give each rule a line and one name on its left; for a terminal, put the arrow in quotes";
                return Err(error(Stage::Syntax, at, "an arrow inside a rule")
                    .help(advice)
                    .into());
            }
        }
    }
    Ok(())
}

/// Reads `%start`, `%left` and its like, `%token NAME PATTERN` or `%skip PATTERN`, if the line starts with one.
pub(super) fn directive(lexer: &mut Lexer, builder: &mut GrammarBuilder) -> Outcome<bool> {
    let mut after = lexer.cursor;
    let name = after.take_while(|it| !it.is_whitespace());
    if name == "%token" || name == "%skip" {
        if name == "%token" {
            after.take_while(|it| it == ' ' || it == '\t');
            lexer.cursor = after;
        }
        let at = lexer.cursor.at;
        builder
            .token_rules
            .push(read_token_rule(lexer.cursor.take_line(), at)?);
    } else if name == "%start" || associativity(name).is_some() {
        lexer.cursor = after;
        let names = lexer.line()?.into_iter().map(|(word, at)| match word {
            Word::Symbol(name) => Ok(name),
            _ => Err(error(
                Stage::Syntax,
                at,
                format!("expected a symbol after {name}"),
            )),
        });
        let mut names = names.collect::<Outcome<Vec<Name>>>()?;
        match associativity(name) {
            Some(associativity) => builder.add_level(associativity, names),
            None if names.len() == 1 => builder.start = names.pop(),
            None => return Err(after.error("expected one symbol after %start")),
        }
    } else {
        return Ok(false);
    }
    Ok(true)
}

/// Warns of a terminal such as `aSb` or `a|b`, which is most likely several symbols.
fn missing_spaces(productions: &[Production]) -> Option<Diagnostic> {
    let lefts: FxHashSet<_> = productions.iter().map(|it| it.left.text.as_str()).collect();
    let has_letter_names = lefts
        .iter()
        .all(|it| it.trim_end_matches('\'').chars().count() == 1);
    let is_left = |letter: char| lefts.contains(&*letter.encode_utf8(&mut [0; 4]));
    let is_run = |text: &str| {
        let capitals = || text.chars().filter(|it| it.is_uppercase());
        has_letter_names
            && capitals().next().is_some()
            && capitals().all(is_left)
            && !text.ends_with(char::is_numeric)
    };
    let has_bar = |text: &str| text.contains('|') && text.contains(char::is_alphanumeric);
    let mut terminals = productions
        .iter()
        .flat_map(|it| &it.right)
        .filter(|it| !lefts.contains(&*it.text));
    let name = terminals.find(|it| !it.is_quoted && (is_run(&it.text) || has_bar(&it.text)))?;
    let advice =
        "put spaces between symbols and around '|'; if it is one terminal, put it in quotes";
    Some(warning(name.at, format!("{} is read as one terminal", name.text)).help(advice))
}

/// Warns of a terminal that other notations give a meaning: `λ` for the empty alternative, or Yacc's `$1`.
fn foreign_notation(productions: &[Production]) -> Option<Diagnostic> {
    const NOTHING: [&str; 9] = [
        "λ", "Λ", "∈", "є", "''", "eps", "lambda", "Epsilon", "EPSILON",
    ];
    // In `E -> λ x . E` it is meant.
    let has_other_use = |text: &str| {
        let is_among = |right: &[Name]| right.len() > 1 && right.iter().any(|it| it.text == text);
        productions
            .iter()
            .any(|it| it.left.text == text || is_among(&it.right))
    };
    let suspects: Vec<&str> = NOTHING
        .into_iter()
        .filter(|text| !has_other_use(text))
        .collect();
    productions
        .iter()
        .flat_map(|it| &it.right)
        .filter(|it| !it.is_quoted)
        .find_map(|name| {
            let advice = match name.text.as_str() {
                text if suspects.contains(&text) => {
                    "write the empty alternative as ε; if it is a terminal, put it in quotes"
                }
                text if text.contains("$1") => {
                    "write an equation as { E.val = T.val }; the name of a Bison file ends with .y"
                }
                _ => return None,
            };
            Some(warning(name.at, format!("{} is read as a terminal", name.text)).help(advice))
        })
}
