//! Bison and Yacc files. What shapes the grammar is read; C code, types and the other directives are skipped.

use super::TableType;
use super::builder::{GrammarBuilder, Name, Production, associativity};
use crate::c_code::{require_utf8, skip_braces, skip_prologue};
use crate::cursor::TextCursor;
use crate::{Outcome, error, warning};
use limpide_source::Stage;
use rustc_hash::{FxHashMap, FxHashSet};

/// The directives that shape only the code that Bison writes.
const SKIPPED: [&str; 32] = [
    "%code",
    "%debug",
    "%defines",
    "%destructor",
    "%error-verbose",
    "%file-prefix",
    "%fixed-output-files",
    "%glr-parser",
    "%header",
    "%ident",
    "%initial-action",
    "%language",
    "%lex-param",
    "%locations",
    "%name-prefix",
    "%no-lines",
    "%nondeterministic-parser",
    "%nterm",
    "%output",
    "%param",
    "%parse-param",
    "%printer",
    "%pure-parser",
    "%require",
    "%skeleton",
    "%token-table",
    "%type",
    "%union",
    "%verbose",
    "%yacc",
    "%no-parser",
    "%raw",
];

#[derive(Clone, PartialEq, Eq)]
enum BisonToken<'a> {
    Name(&'a str),
    /// A character or a string: as written, and what it stands for.
    Literal(&'a str, String),
    Number(&'a str),
    Directive(&'a str),
    Code,
    Separator,
    Sign(char),
    End,
}

struct BisonReader<'a, 'b> {
    cursor: TextCursor<'a>,
    token: BisonToken<'a>,
    /// Where the token starts.
    start: TextCursor<'a>,
    builder: &'b mut GrammarBuilder,
    terminals: FxHashSet<&'a str>,
    /// What strings stand for, and `$` for a token numbered 0.
    aliases: FxHashMap<&'a str, &'a str>,
    /// How each character was first written, since `'A'` and `'\101'` are one token.
    characters: FxHashMap<String, &'a str>,
    actions: usize,
    /// What the scanner's names of the tokens start with.
    token_prefix: &'a str,
}

pub(super) fn read(cursor: TextCursor, builder: &mut GrammarBuilder) -> Outcome<()> {
    let terminals = FxHashSet::from_iter(["error", "YYerror", "YYUNDEF", "YYEOF"]);
    let aliases = FxHashMap::from_iter([("YYEOF", "$"), ("YYerror", "error")]);
    let characters = FxHashMap::default();
    let mut reader = BisonReader {
        cursor,
        token: BisonToken::End,
        start: cursor,
        builder,
        terminals,
        aliases,
        characters,
        actions: 0,
        token_prefix: "",
    };
    reader.advance()?;
    while reader.token != BisonToken::Separator {
        reader.declaration("a declaration, or the %% that stands before the rules")?;
    }
    reader.advance()?;
    while !matches!(reader.token, BisonToken::Separator | BisonToken::End) {
        if reader.starts_rule()? {
            reader.rule()?
        } else {
            reader.declaration("a rule, as in 'list: list item ;'")?
        }
    }
    reader.resolve()
}

fn is_name_part(character: char) -> bool {
    character.is_alphanumeric() || "_.-".contains(character)
}

/// Skips what says nothing of the grammar: space, prologues, `#line`, `<types>` and `[names]`.
fn skip_trivia(cursor: &mut TextCursor) -> Outcome<()> {
    loop {
        cursor.skip_space()?;
        if cursor.rest.starts_with("#line") {
            cursor.take_line();
        } else if cursor.peek() == Some('<') {
            let start = *cursor;
            let mut depth = 0;
            while depth > 0 || cursor.at == start.at {
                cursor.eat("->");
                let next = cursor
                    .take_char()
                    .ok_or_else(|| start.error("this '<' is never closed"))?;
                depth += i32::from(next == '<') - i32::from(next == '>');
            }
        } else if !skip_prologue(cursor)? && !cursor.skip_between("[", "]")? {
            return Ok(());
        }
    }
}

impl<'a> BisonReader<'a, '_> {
    /// Returns the token that it leaves.
    fn advance(&mut self) -> Outcome<BisonToken<'a>> {
        let cursor = &mut self.cursor;
        skip_trivia(cursor)?;
        // A translatable alias is written _("text").
        let is_translated = cursor.eat("_(");
        self.start = *cursor;
        let next = match cursor.peek() {
            None => BisonToken::End,
            Some('%') if cursor.eat("%%") => BisonToken::Separator,
            Some('{' | '%') if cursor.eat("%?") || cursor.peek() == Some('{') => {
                skip_braces(cursor).map(|()| BisonToken::Code)?
            }
            Some('%') => {
                cursor.take(1);
                cursor.take_while(is_name_part);
                BisonToken::Directive(cursor.since(self.start))
            }
            Some('\'' | '"') => cursor
                .take_quoted()
                .map(|text| BisonToken::Literal(cursor.since(self.start), text))?,
            Some('0'..='9') => BisonToken::Number(cursor.take_while(char::is_alphanumeric)),
            Some(first) if is_name_part(first) => BisonToken::Name(cursor.take_while(is_name_part)),
            Some(_) => cursor.take_char().map_or(BisonToken::End, BisonToken::Sign),
        };
        let _ = is_translated && cursor.eat(")");
        Ok(std::mem::replace(&mut self.token, next))
    }

    fn starts_rule(&self) -> Outcome<bool> {
        let mut after = self.cursor;
        Ok(matches!(self.token, BisonToken::Name(_))
            && skip_trivia(&mut after).map(|()| after.peek() == Some(':'))?)
    }

    /// Takes a name or a literal, if one is next.
    fn symbol(&mut self) -> Outcome<Option<Name>> {
        let text = match &self.token {
            BisonToken::Name(text) if !self.starts_rule()? => *text,
            BisonToken::Literal(written, meant) => {
                require_utf8(TextCursor {
                    rest: written,
                    ..self.start
                })?;
                if self.terminals.insert(written) {
                    self.builder
                        .spellings
                        .push((written.to_string(), meant.clone()));
                    if written.starts_with('\'') {
                        self.aliases.insert(
                            *written,
                            *self.characters.entry(meant.clone()).or_insert(*written),
                        );
                    }
                }
                *written
            }
            _ => return Ok(None),
        };
        let name = Name::new(text, self.start.at);
        self.advance().map(|_| Some(name))
    }

    fn declaration(&mut self, expected: &str) -> Outcome<()> {
        let start = self.start;
        let directive = match self.advance()? {
            BisonToken::Directive(directive) => directive.replace('_', "-"),
            BisonToken::Sign(';') => return Ok(()),
            _ => return Err(start.expected(expected)),
        };
        match directive.as_str() {
            "%token" | "%term" => _ = self.terminal_list(true)?,
            "%start" => {
                let first = self
                    .symbol()?
                    .ok_or_else(|| self.start.expected("a symbol"))?;
                self.builder.declared_starts.push(first);
                while let Some(other) = self.symbol()? {
                    self.builder.declared_starts.push(other);
                }
            }
            "%define" if matches!(self.token, BisonToken::Name("lr.type")) => self.table_type()?,
            "%define" if matches!(self.token, BisonToken::Name("api.token.prefix")) => {
                self.token_prefix = self.defined_value()?
            }
            "%define" => {}
            "%no-default-prec" | "%default-prec" => {
                self.builder.needs_explicit_precedence = directive != "%default-prec"
            }
            "%expect" | "%expect-rr" => {
                let count = if let BisonToken::Number(digits) = self.token {
                    digits.parse().ok()
                } else {
                    None
                };
                let count = count.ok_or_else(|| self.start.expected("a number"))?;
                let it = self.builder.expected_conflicts.get_or_insert_default();
                it.at = start.at;
                *(if directive == "%expect" {
                    &mut it.shift_reduce
                } else {
                    &mut it.reduce_reduce
                }) = count;
            }
            _ if SKIPPED.contains(&directive.as_str()) => {}
            _ => match associativity(&directive) {
                Some(associativity) => {
                    let names = self.terminal_list(false)?;
                    self.builder.add_level(associativity, names);
                }
                None => {
                    let message = format!("{directive} is no directive of Bison, and is skipped");
                    self.builder.warnings.push(warning(start.at, message));
                }
            },
        }
        while !matches!(
            self.token,
            BisonToken::Directive(_)
                | BisonToken::Separator
                | BisonToken::End
                | BisonToken::Sign(';')
        ) && !self.starts_rule()?
        {
            self.advance()?;
        }
        Ok(())
    }

    /// At the variable of a `%define`.
    fn defined_value(&mut self) -> Outcome<&'a str> {
        self.advance()?;
        Ok(self
            .cursor
            .since(self.start)
            .trim_matches(['"', '{', '}', ' ']))
    }

    fn table_type(&mut self) -> Outcome<()> {
        self.builder.table_type = match self.defined_value()? {
            "lalr" => TableType::Lalr,
            "canonical-lr" => TableType::Canonical,
            "ielr" => {
                let message = "lr.type ielr is analysed as canonical-lr, which parses alike";
                let advice = "it has more states, and so may count one conflict several times";
                self.builder
                    .warnings
                    .push(warning(self.start.at, message).help(advice));
                TableType::Ielr
            }
            _ => return Err(self.start.expected("lalr, ielr or canonical-lr")),
        };
        Ok(())
    }

    /// Terminals, each with its number and, after `%token`, its alias.
    fn terminal_list(&mut self, has_aliases: bool) -> Outcome<Vec<Name>> {
        let mut names = Vec::new();
        while let (start, Some(name)) = (self.start, self.symbol()?) {
            let text = &start.rest[..name.text.len()];
            self.terminals.insert(text);
            if matches!(self.token, BisonToken::Number(_))
                && self.advance()? == BisonToken::Number("0")
            {
                self.aliases.insert(text, "$");
            }
            if let BisonToken::Literal(written, meant) = &self.token
                && has_aliases
                && written.starts_with('"')
            {
                self.aliases
                    .insert(written, self.aliases.get(text).unwrap_or(&text));
                self.builder.spellings.push((text.into(), meant.clone()));
                self.advance()?;
            }
            if self.token == BisonToken::Sign(',') {
                self.advance()?;
            }
            names.push(name);
        }
        Ok(names)
    }

    fn rule(&mut self) -> Outcome<()> {
        let left = Name::new(self.cursor.since(self.start), self.start.at);
        self.builder
            .default_start
            .get_or_insert_with(|| left.clone());
        self.advance()?;
        while matches!(self.token, BisonToken::Sign(':' | '|')) {
            self.advance()?;
            let production = self.alternative(&left)?;
            self.builder.productions.push(production);
            while self.token == BisonToken::Sign(';') {
                self.advance()?;
            }
        }
        Ok(())
    }

    fn alternative(&mut self, left: &Name) -> Outcome<Production> {
        let mut production = Production::new(left, Vec::new(), self.start.at);
        let mut action = None;
        loop {
            let at = self.start.at;
            let symbol = self.symbol()?;
            // An action with more after it is a non-terminal of its own that derives nothing.
            if let Some(at) = action.take_if(|_| symbol.is_some() || self.token == BisonToken::Code)
            {
                self.actions += 1;
                let marker = production
                    .right
                    .push_mut(Name::new(format!("$@{}", self.actions), at));
                self.builder
                    .productions
                    .push(Production::new(marker, Vec::new(), at));
            }
            if let Some(symbol) = symbol {
                production.right.push(symbol);
                continue;
            }
            match self.token {
                BisonToken::Code => action = Some(at),
                BisonToken::Directive("%empty") => {}
                BisonToken::Directive("%prec") => {
                    self.advance()?;
                    production.precedence = Some(
                        self.symbol()?
                            .ok_or_else(|| self.start.expected("a terminal"))?,
                    );
                    continue;
                }
                BisonToken::Directive("%dprec" | "%expect" | "%expect-rr") => _ = self.advance()?,
                BisonToken::Directive("%merge") | BisonToken::Sign('=') => {}
                _ => return Ok(production),
            }
            self.advance()?;
        }
    }

    /// Replaces aliases, and checks that every symbol is either declared as a token or has rules.
    fn resolve(self) -> Outcome<()> {
        if !self.token_prefix.is_empty() {
            for name in self
                .terminals
                .iter()
                .filter(|it| it.starts_with(is_name_part))
            {
                self.builder
                    .spellings
                    .push((name.to_string(), format!("{}{name}", self.token_prefix)));
            }
        }
        let GrammarBuilder {
            productions,
            precedences,
            ..
        } = self.builder;
        let lefts: FxHashSet<_> = productions.iter().map(|it| it.left.text.clone()).collect();
        let fail =
            |name: &Name, what| error(Stage::Semantic, name.at, format!("{} {what}", name.text));
        let unalias = |name: &mut Name| {
            _ = self
                .aliases
                .get(&*name.text)
                .map(|&meant| name.text = meant.into())
        };
        for it in precedences.iter_mut() {
            unalias(&mut it.0);
        }
        for production in productions {
            if self.terminals.contains(&*production.left.text) {
                return Err(fail(
                    &production.left,
                    "is a token, so it cannot have rules",
                ));
            }
            if let Some(name) = production
                .right
                .iter()
                .find(|it| !self.terminals.contains(&*it.text) && !lefts.contains(&it.text))
            {
                return Err(fail(name, "has no rules and is not a token")
                    .help("declare it with %token")
                    .into());
            }
            for name in production
                .right
                .iter_mut()
                .chain(&mut production.precedence)
            {
                unalias(name);
            }
        }
        Ok(())
    }
}
