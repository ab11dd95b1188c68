//! Flex files: the definitions, the options that bear on matching, the start conditions and the rules.
//!
//! Of the C, only this is read: what an action returns, and whether it steers the scanner.

mod action;
mod pattern;

use super::definitions::{PatternText, RegularDefinitions};
use super::notation::{Dialect, PatternNotation, is_name_part};
use super::pattern::PatternParser;
use super::{Pattern, TokenRule};
use crate::c_code::{require_utf8, skip_braces, skip_prologue};
use crate::cursor::TextCursor;
use crate::{Outcome, warning};
use action::{FlexAction, Helpers};
use limpide_source::Diagnostic;

pub(super) const INITIAL: &str = "INITIAL";

/// What a flex rule has beside its name and pattern.
#[derive(Clone, Debug, Default)]
pub(crate) struct FlexRule {
    /// The start conditions in which it is active.
    pub conditions: Vec<String>,
    /// `^r`.
    pub needs_line_start: bool,
    /// The `s` of `r/s`, which must follow but is not taken.
    pub trailing_context: Option<Pattern>,
    pub changes: Vec<ConditionChange>,
    /// `return yytext[0];`
    pub returns_its_character: bool,
    /// Why scanning cannot go on once the rule has matched.
    pub obstacle: Option<Diagnostic>,
}

#[derive(Clone, Debug)]
pub(crate) enum ConditionChange {
    Begin(String),
    Push(String),
    Pop,
}

pub(super) fn is_separator(line: &str) -> bool {
    let rest = line.strip_prefix("%%").map(str::trim_start);
    rest.is_some_and(|it| it.is_empty() || it.starts_with("/*") || it.starts_with("//"))
}

struct StartCondition<'a> {
    name: &'a str,
    /// `%x`: a rule that names no condition is not active in it.
    is_exclusive: bool,
}

/// A rule whose action is still C.
struct WrittenFlexRule<'a> {
    /// None for `<<EOF>>`.
    rule: Option<TokenRule>,
    action: TextCursor<'a>,
}

struct FlexReader<'a> {
    cursor: TextCursor<'a>,
    notation: PatternNotation,
    definitions: RegularDefinitions<'a>,
    conditions: Vec<StartCondition<'a>>,
    /// The C outside the actions.
    code: Vec<TextCursor<'a>>,
    /// Of that, what runs whenever the scanner is called.
    entry_code: Vec<TextCursor<'a>>,
}

pub(super) fn read(cursor: TextCursor) -> Outcome<Vec<TokenRule>> {
    let mut reader = FlexReader {
        cursor,
        notation: PatternNotation {
            dialect: Dialect::Flex,
            has_quoted_text: true,
            ..PatternNotation::default()
        },
        definitions: RegularDefinitions::default(),
        conditions: vec![StartCondition {
            name: INITIAL,
            is_exclusive: false,
        }],
        code: Vec::new(),
        entry_code: Vec::new(),
    };
    reader.definition_section()?;
    let written = reader.rule_section()?;
    reader.code.push(reader.cursor);
    reader.with_actions(written)
}

fn is_space(character: char) -> bool {
    character == ' ' || character == '\t'
}

impl<'a> FlexReader<'a> {
    fn skip_line(&mut self) {
        self.cursor.take_line();
        self.cursor.eat("\n");
    }

    /// Skips what is copied to the output: `%{ %}`, or the rest of the line with any comment that starts on it.
    fn skip_code(&mut self) -> Outcome<()> {
        let start = self.cursor;
        self.cursor.take_while(is_space);
        if self.cursor.eat("%top") {
            skip_braces(&mut self.cursor)?;
        } else if !skip_prologue(&mut self.cursor)? {
            self.cursor.skip_between("/*", "*/")?;
        }
        self.skip_line();
        self.code.push(TextCursor {
            rest: self.cursor.since(start),
            ..start
        });
        Ok(())
    }

    fn definition_section(&mut self) -> Outcome<()> {
        loop {
            let start = self.cursor;
            let is_code = ["%{", "%top", "/*", "#line", " ", "\t", "\n"]
                .iter()
                .any(|it| start.rest.starts_with(it));
            if is_code {
                self.skip_code()?;
                continue;
            }
            if self.cursor.eat("%%") {
                self.skip_line();
                return Ok(());
            } else if self.cursor.eat("%") {
                self.directive(start)?;
            } else {
                self.definition()?;
            }
            self.skip_line();
        }
    }

    /// `digit [0-9]`.
    fn definition(&mut self) -> Outcome<()> {
        let start = self.cursor;
        let name = self.cursor.take_while(|it| is_name_part(it) || it == '-');
        self.cursor.take_while(is_space);
        let cursor = TextCursor {
            at: self.cursor.at,
            rest: self.cursor.take_line().trim_end(),
        };
        if name.is_empty() || cursor.rest.is_empty() {
            return Err(start.expected("a definition, as in 'digit [0-9]', or %%"));
        }
        if self.definitions.has(name) {
            return Err(start.error(format!("{name} is defined twice")));
        }
        require_utf8(cursor)?;
        self.definitions.define(
            name,
            PatternText {
                cursor,
                notation: self.notation,
            },
        );
        Ok(())
    }

    /// After its `%`.
    fn directive(&mut self, start: TextCursor) -> Outcome<()> {
        let directive = self.cursor.take_while(char::is_alphabetic).to_lowercase();
        let line = self.cursor.take_line();
        let words = line.split("/*").next().unwrap_or(line).split_whitespace();
        match directive.as_str() {
            "option" => {
                for option in words {
                    match option {
                        "case-insensitive" | "caseless" => self.notation.ignores_case = true,
                        "case-sensitive" | "caseful" => self.notation.ignores_case = false,
                        "lex-compat" | "posix-compat" => {
                            let advice = "it changes what patterns mean: write them as flex reads them by default";
                            return Err(start
                                .advise(format!("the option {option} is not supported"), advice));
                        }
                        // The others shape the C that flex writes.
                        _ => {}
                    }
                }
            }
            _ if directive.starts_with(['s', 'x']) => {
                let is_exclusive = directive.starts_with('x');
                self.conditions
                    .extend(words.map(|name| StartCondition { name, is_exclusive }));
            }
            // The type of `yytext`, and the sizes of Lex's tables.
            "array" | "pointer" | "a" | "e" | "k" | "n" | "o" | "p" => {}
            _ => return Err(start.error(format!("flex has no directive %{directive}"))),
        }
        Ok(())
    }

    fn rule_section(&mut self) -> Outcome<Vec<WrittenFlexRule<'a>>> {
        let mut rules = Vec::new();
        // The conditions of each `<A>{` that is open, and where it is.
        let mut scopes: Vec<(Vec<&str>, TextCursor)> = Vec::new();
        while !self.cursor.rest.is_empty() && !self.cursor.eat("%%") {
            // Within a scope, rules may be indented.
            let is_indented = !self.cursor.take_while(is_space).is_empty();
            let start = self.cursor;
            let is_code = ["%{", "\n", "#line "]
                .iter()
                .any(|it| start.rest.starts_with(it));
            if is_code || is_indented && (scopes.is_empty() || start.rest.starts_with("/*")) {
                self.skip_code()?;
                if rules.is_empty() {
                    self.entry_code.extend(self.code.last());
                }
            } else if !scopes.is_empty() && self.cursor.eat("}") {
                scopes.pop();
                self.skip_line();
            } else {
                let mut conditions = self.condition_list()?;
                if !conditions.is_empty() && self.take_scope_brace() {
                    start.within_depth(scopes.len())?;
                    scopes.push((conditions, start));
                } else {
                    conditions.extend(scopes.iter().flat_map(|scope| &scope.0));
                    rules.push(self.rule(conditions)?);
                }
            }
        }
        match scopes.pop() {
            Some((_, start)) => Err(start.error("this scope of start conditions is never closed")),
            None => Ok(rules),
        }
    }

    /// Takes the `{` after `<A>`, which may be on a later line. That of `<A>{digit}` stays.
    fn take_scope_brace(&mut self) -> bool {
        let mut after = self.cursor;
        after.take_while(char::is_whitespace);
        let is_scope = after.eat("{") && after.rest.starts_with(char::is_whitespace);
        if is_scope {
            self.cursor = after;
        }
        is_scope
    }

    /// `<A,B>`, `<*>` or nothing.
    fn condition_list(&mut self) -> Outcome<Vec<&'a str>> {
        let mut names = Vec::new();
        if self.cursor.rest.starts_with("<<EOF>>") || !self.cursor.eat("<") {
            return Ok(names);
        }
        if self.cursor.eat("*>") {
            return Ok(self.conditions.iter().map(|it| it.name).collect());
        }
        loop {
            let start = self.cursor;
            let name = self.cursor.take_while(|it| is_name_part(it) || it == '-');
            if !self.conditions.iter().any(|it| it.name == name) {
                let advice = "declare it with %s or %x; write \"<\" for the character";
                return Err(start.expected("a start condition").help(advice).into());
            }
            names.push(name);
            if self.cursor.eat(">") {
                return Ok(names);
            } else if !self.cursor.eat(",") {
                return Err(self.cursor.expected("',' or '>'"));
            }
        }
    }

    fn rule(&mut self, mut conditions: Vec<&'a str>) -> Outcome<WrittenFlexRule<'a>> {
        let start = self.cursor;
        if self.cursor.eat("<<EOF>>") {
            let action = action::take(&mut self.cursor)?;
            return Ok(WrittenFlexRule { rule: None, action });
        }
        if conditions.is_empty() {
            let inclusive = self.conditions.iter().filter(|it| !it.is_exclusive);
            conditions.extend(inclusive.map(|it| it.name));
        }
        let mut flex = FlexRule {
            conditions: conditions.into_iter().map(str::to_owned).collect(),
            ..FlexRule::default()
        };
        let mut parser = PatternParser::new(start, self.notation, &mut self.definitions);
        let pattern = parser.flex_rule(&mut flex)?;
        self.cursor = parser.cursor;
        let text = self.cursor.since(start);
        require_utf8(TextCursor {
            rest: text,
            ..start
        })?;
        let rule = TokenRule {
            flex: Some(flex),
            ..TokenRule::new(text, pattern, start.at)
        };
        Ok(WrittenFlexRule {
            rule: Some(rule),
            action: action::take(&mut self.cursor)?,
        })
    }

    /// Names each rule after what it returns. One that returns nothing is skipped; but in a file whose actions only
    /// print or count, those that do anything make tokens, which keep their patterns as names.
    fn with_actions(&self, written: Vec<WrittenFlexRule>) -> Outcome<Vec<TokenRule>> {
        let helpers = Helpers::new(&self.code);
        helpers.refuse_hooks(&self.code, &self.entry_code)?;
        let conditions: Vec<&str> = self.conditions.iter().map(|it| it.name).collect();
        let mut actions: Vec<FlexAction> = Vec::new();
        for WrittenFlexRule { action, .. } in written.iter().rev() {
            actions.push(match actions.last() {
                _ if !action.rest.starts_with('|') => {
                    FlexAction::read(*action, &helpers, &conditions)
                }
                Some(next) => next.clone(),
                None => return Err(action.error("no rule follows to share its action")),
            });
        }
        actions.reverse();
        let has_tokens = actions.iter().any(|action| action.token.is_some());
        let mut rules = Vec::new();
        let mut at_end = None;
        for (written, action) in written.into_iter().zip(actions) {
            let Some(mut rule) = written.rule else {
                // A parser is told of the end in any case.
                if let Some(token) = action.token.filter(|it| !it.ends_with("EOF")) {
                    let message = format!(
                        "the rule for the end of the file is not run, so no {token} ends the tokens"
                    );
                    at_end = Some(warning(written.action.at, message));
                }
                continue;
            };
            rule.is_skipped = if has_tokens {
                action.token.is_none()
            } else {
                action.is_empty
            };
            rule.name = action.token.unwrap_or(rule.name);
            let flex = rule.flex.as_mut().expect("it is a flex rule");
            flex.changes = action.changes;
            flex.returns_its_character = action.returns_its_character;
            flex.obstacle = action.obstacle;
            rules.push(rule);
        }
        if let Some(last) = rules.last_mut() {
            last.warning = at_end;
        }
        Ok(rules)
    }
}
