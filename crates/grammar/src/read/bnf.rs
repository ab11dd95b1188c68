//! Plain BNF: `E -> E + T | T`, a rule a line. A line that starts with `|` or a block, or is indented further, goes on
//! with the rule above it.

use super::builder::{GrammarBuilder, Name, Production, TokenLine, associativity};
use super::endings::{Ending, WrittenRule, drop_terminators};
use super::words::{Lexer, Word};
use crate::cursor::TextCursor;
use crate::typography::{is_blank, plain};
use crate::{Outcome, error};
use limpide_source::{Diagnostic, Loc, Stage};

/// These are terminals in many grammars, so one is an arrow only if the first rule has it for that.
const OTHER_ARROWS: [&str; 14] = [
    "->",
    "-->",
    "=>",
    "==>",
    ":=",
    "⇒",
    "⟹",
    "↦",
    "➔",
    "➝",
    "⭢",
    "\u{f0ae}",
    "\\to",
    "\\rightarrow",
];

type Line = Vec<(Word, Loc)>;

#[derive(Default)]
struct BnfReader {
    rules: Vec<WrittenRule>,
    /// Of the line that started the last rule.
    rule_indent: usize,
    /// A name alone on its line, which may have its arrow on the next.
    waiting: Option<(Word, Loc)>,
    is_numbered: bool,
    own_arrow: Option<String>,
}

pub(super) fn read(cursor: TextCursor, builder: &mut GrammarBuilder) -> Outcome<()> {
    let mut lexer = Lexer::new(cursor);
    let mut reader = BnfReader::default();
    while !lexer.cursor.rest.is_empty() {
        let indent = lexer
            .cursor
            .take_while(is_blank)
            .rsplit('\n')
            .next()
            .map_or(0, str::len);
        if !directive(&mut lexer, builder)? {
            reader.add_line(lexer.line()?, indent)?;
        }
    }
    if let Some((_, at)) = reader.waiting {
        return Err(not_a_rule(at));
    }
    builder.warnings.extend(drop_terminators(&mut reader.rules));
    for rule in reader.rules {
        builder
            .productions
            .push(Production::new(&rule.left, Vec::new(), rule.arrow));
        alternatives(rule.words.into_iter(), &mut builder.productions)?;
    }
    Ok(())
}

impl BnfReader {
    fn add_line(&mut self, mut words: Line, indent: usize) -> Outcome<()> {
        if words.is_empty() {
            return Ok(());
        }
        self.find_own_arrows(&mut words);
        self.drop_number(&mut words);
        words.splice(..0, self.waiting.take());
        let has_rule = !self.rules.is_empty();
        let is_alone = words.len() == 1;
        let at = words[0].1;
        match &words[..] {
            [(Word::Symbol(left), _), (Word::Arrow, _), ..] if !left.is_quoted => {
                self.rule_indent = indent;
                self.add_rules(words);
                return Ok(());
            }
            // Some leave out a left side that stays the same.
            [(Word::Arrow, _), ..] if self.rules.last().is_some_and(|it| !it.ends_alone) => {
                words[0].0 = Word::Bar
            }
            [(Word::Bar | Word::Block(_), _), ..] if has_rule => {}
            _ if has_rule && indent > self.rule_indent => {}
            [(only, _)] if has_rule && Ending::of(only).is_some_and(|it| !it.is_attached) => {}
            [(Word::Symbol(_), _)] => {
                self.waiting = words.pop();
                return Ok(());
            }
            _ => return Err(not_a_rule(at)),
        }
        let rule = self.rules.last_mut().expect("a rule has started");
        rule.words.extend(words);
        rule.ends_alone = is_alone;
        Ok(())
    }

    /// Makes an arrow of `=>` and its like, in a file whose first rule has that.
    fn find_own_arrows(&mut self, words: &mut Line) {
        let sign = |word: &Word| match word {
            Word::Symbol(name) if !name.is_quoted => Some(plain(&name.text)),
            _ => None,
        };
        if self.rules.is_empty() && !words.iter().any(|it| matches!(it.0, Word::Arrow)) {
            let mut signs = words.iter().take(3).filter_map(|it| sign(&it.0));
            self.own_arrow = signs.find(|it| OTHER_ARROWS.contains(&it.as_str()));
        }
        for (word, _) in words {
            if self.own_arrow.is_some() && sign(word) == self.own_arrow {
                *word = Word::Arrow;
            }
        }
    }

    /// Books number their rules: `(1) E -> E + T`, and then `(2) | T`. Slides give them bullets.
    fn drop_number(&mut self, words: &mut Line) {
        let has_number = match &words[..] {
            [
                (Word::Symbol(first), _),
                (Word::Symbol(_), _),
                (Word::Arrow, _),
                ..,
            ] => {
                is_rule_number(first)
                    || !first.is_quoted && ["•", "◦", "▪", "-", "–", "*"].contains(&&*first.text)
            }
            [(Word::Symbol(first), _), (Word::Bar, _), ..] => {
                self.is_numbered && is_rule_number(first)
            }
            _ => false,
        };
        if has_number {
            self.is_numbered = true;
            words.remove(0);
        }
    }

    /// Adds the rules of a line that starts with one. There are several in `S -> a T, T -> b`.
    fn add_rules(&mut self, words: Line) {
        let mut words = words.into_iter();
        let (Some((Word::Symbol(left), _)), Some((_, arrow))) = (words.next(), words.next()) else {
            unreachable!("the line starts with a name and an arrow");
        };
        let mut rule = WrittenRule {
            left,
            arrow,
            words: Vec::new(),
            ends_alone: false,
        };
        let mut separator = None;
        for (word, at) in words {
            if let (Word::Arrow, [.., (before, _), (Word::Symbol(left), _)]) =
                (&word, &rule.words[..])
                && let Some(ending) = Ending::of(before)
                && !left.is_quoted
                && !matches!(before, Word::Symbol(name) if ending.mark == '.' && is_rule_number(name))
            {
                let next = WrittenRule {
                    left: left.clone(),
                    arrow: at,
                    words: Vec::new(),
                    ends_alone: false,
                };
                separator = Some(ending.mark);
                rule.words.pop();
                rule.drop_ending();
                self.rules.push(std::mem::replace(&mut rule, next));
            } else {
                rule.words.push((word, at));
            }
        }
        if let (Some(separator), Some(ending)) = (separator, rule.ending())
            && (ending.is_attached || ending.mark == separator || ending.mark == '.')
        {
            rule.drop_ending();
        }
        self.rules.push(rule);
    }
}

/// `1`, `(1)`, `[1]`, `1.` or `r1:`.
fn is_rule_number(name: &Name) -> bool {
    let number = name
        .text
        .trim_start_matches(['(', '['])
        .trim_end_matches([')', ']', '.', ':']);
    let is_marked = number.len() < name.text.len();
    let number = number
        .strip_prefix(['r', 'R', 'p', 'P'])
        .filter(|_| is_marked)
        .unwrap_or(number);
    !name.is_quoted && number.parse::<u32>().is_ok()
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
                let advice = "give each rule one name on its left, and a line of its own or a comma before it; for a terminal, put the arrow in quotes";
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
        let text = lexer.cursor.take_line().to_owned();
        builder.token_lines.push(TokenLine { text, at });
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
        let names = names.collect::<Outcome<Vec<Name>>>()?;
        match associativity(name) {
            Some(associativity) => builder.add_level(associativity, names),
            None if !names.is_empty() => builder.declared_starts.extend(names),
            None => return Err(after.error("expected a symbol after %start")),
        }
    } else {
        return Ok(false);
    }
    Ok(true)
}
