//! What can be told of an action without running its C: the token that it returns, and the start condition it begins.
//!
//! An action that reads or gives back input, or changes the condition only sometimes, decides what is scanned next.
//! That is an obstacle: when its rule matches, scanning stops with an error.

use super::ConditionChange;
use crate::c_code::{skip_braces, skip_prologue, take_word};
use crate::cursor::TextCursor;
use crate::{Outcome, error};
use limpide_source::{Diagnostic, Loc, Stage};
use rustc_hash::{FxHashMap, FxHashSet};

const STEERING: [&str; 14] = [
    "BEGIN",
    "REJECT",
    "input",
    "unput",
    "yy_pop_state",
    "yy_push_state",
    "yy_scan_string",
    "yy_set_bol",
    "yy_switch_to_buffer",
    "yyinput",
    "yyless",
    "yymore",
    "yypush_buffer_state",
    "yyterminate",
];
const CONTROL: [&str; 7] = ["if", "else", "switch", "while", "for", "do", "goto"];

/// Takes the action after a pattern: up to the end of the line on which its braces are closed.
pub(super) fn take<'a>(cursor: &mut TextCursor<'a>) -> Outcome<TextCursor<'a>> {
    cursor.take_while(super::is_space);
    let start = *cursor;
    skip_prologue(cursor)?;
    while !matches!(cursor.peek(), None | Some('\n')) {
        if cursor.rest.starts_with("//") {
            cursor.take_line();
        } else if cursor.peek() == Some('{') {
            skip_braces(cursor)?;
        } else if !cursor.skip_between("/*", "*/")? {
            take_word(cursor);
        }
    }
    let rest = cursor.since(start);
    cursor.eat("\n");
    Ok(TextCursor { rest, ..start })
}

#[derive(Clone, Copy)]
struct CodeWord<'a> {
    text: &'a str,
    at: Loc,
}

fn words_of(mut cursor: TextCursor) -> Vec<CodeWord> {
    let mut words = Vec::new();
    while cursor.skip_space().is_ok() && !cursor.rest.is_empty() {
        words.push(CodeWord {
            at: cursor.at,
            text: take_word(&mut cursor),
        });
    }
    words
}

fn texts_of(code: &str) -> Vec<&str> {
    let words = words_of(TextCursor {
        rest: code,
        at: Loc(1),
    });
    words.iter().map(|word| word.text).collect()
}

/// Whether the word at `index` is flex's own, and no variable that has the same name.
fn steers(words: &[&str], index: usize) -> bool {
    let is_call = words.get(index + 1) == Some(&"(");
    STEERING.contains(&words[index]) && (is_call || matches!(words[index], "BEGIN" | "REJECT"))
}

/// The macros and functions of the file that do what an action may do.
#[derive(Default)]
pub(super) struct Helpers<'a> {
    steering: FxHashSet<&'a str>,
    /// The macros that hold a `return`.
    returning: FxHashSet<&'a str>,
}

impl<'a> Helpers<'a> {
    pub fn new(code: &[TextCursor<'a>]) -> Helpers<'a> {
        let mut helpers = Helpers::default();
        let mut bodies = Vec::new();
        for piece in code {
            for definition in piece.rest.split("#define").skip(1) {
                let mut ends = definition.match_indices('\n').map(|it| it.0);
                let end = ends.find(|&end| !definition[..end].ends_with('\\'));
                let words = texts_of(&definition[..end.unwrap_or(definition.len())]);
                if words.contains(&"return") {
                    helpers.returning.insert(words[0]);
                }
                bodies.push(words);
            }
        }
        let all_words: Vec<&str> = code.iter().flat_map(|piece| texts_of(piece.rest)).collect();
        bodies.extend(functions(&all_words));

        // What calls a helper that steers, steers too.
        let mut callers: FxHashMap<&str, Vec<&str>> = FxHashMap::default();
        let mut pending = Vec::new();
        for body in &bodies {
            for index in 1..body.len() {
                callers.entry(body[index]).or_default().push(body[0]);
                if steers(body, index) {
                    pending.push(body[0]);
                }
            }
        }
        while let Some(name) = pending.pop() {
            if helpers.steering.insert(name) {
                pending.extend(callers.get(name).into_iter().flatten());
            }
        }
        helpers
    }

    /// Refuses C that steers from outside the actions: in flex's hooks, or in the `entry` code before the first rule.
    pub fn refuse_hooks(&self, code: &[TextCursor], entry: &[TextCursor]) -> Outcome<()> {
        for word in code.iter().flat_map(|&piece| words_of(piece)) {
            if matches!(word.text, "YY_USER_ACTION" | "YY_USER_INIT")
                && self.steering.contains(word.text)
            {
                return Err(obstacle(word).into());
            }
        }
        for piece in entry.iter().filter(|it| !it.rest.contains("#define")) {
            let words = words_of(*piece);
            let texts: Vec<&str> = words.iter().map(|word| word.text).collect();
            if let Some(index) =
                (0..words.len()).find(|&it| steers(&texts, it) || self.steering.contains(texts[it]))
            {
                return Err(obstacle(words[index]).into());
            }
        }
        Ok(())
    }
}

/// The name of each function, followed by the words of its body.
fn functions<'a>(words: &[&'a str]) -> Vec<Vec<&'a str>> {
    let mut functions: Vec<Vec<&str>> = Vec::new();
    let mut name = "";
    let mut braces = 0usize;
    let mut parentheses = 0usize;
    for (index, &word) in words.iter().enumerate().skip(1) {
        match word {
            "(" if braces == 0 => {
                if parentheses == 0 {
                    name = words[index - 1];
                }
                parentheses += 1;
            }
            ")" if braces == 0 => parentheses = parentheses.saturating_sub(1),
            // The braces of `%{` and `%}` are flex's.
            "{" | "}" if words[index - 1] == "%" => {}
            "{" => {
                if braces == 0 {
                    functions.push(vec![std::mem::take(&mut name)]);
                }
                braces += 1;
            }
            "}" => braces = braces.saturating_sub(1),
            _ if braces > 0 => functions.last_mut().expect("a body is open").push(word),
            _ => {}
        }
    }
    functions
}

#[derive(Clone, Default)]
pub(super) struct FlexAction {
    /// What it returns; `A or B` if that depends.
    pub token: Option<String>,
    pub returns_its_character: bool,
    /// It does nothing, but perhaps change the start condition.
    pub is_empty: bool,
    pub changes: Vec<ConditionChange>,
    pub obstacle: Option<Diagnostic>,
}

impl FlexAction {
    pub fn read(code: TextCursor, helpers: &Helpers, conditions: &[&str]) -> FlexAction {
        let words = words_of(code);
        let texts: Vec<&str> = words.iter().map(|word| word.text).collect();
        let mut action = FlexAction {
            is_empty: true,
            ..FlexAction::default()
        };
        let mut tokens: Vec<String> = Vec::new();
        let mut may_have_left = false;
        let mut start = 0;
        while start < texts.len() {
            let statement = &texts[start..start + statement_length(&texts[start..])];
            if let Some(change) = condition_change(statement, conditions).filter(|_| !may_have_left)
            {
                action.changes.push(change);
            } else if !matches!(statement, ["{" | "}" | ";" | "%"]) {
                action.is_empty = false;
                for (index, &word) in statement.iter().enumerate() {
                    let rest = statement[index..]
                        .split(|&it| it == ";")
                        .next()
                        .unwrap_or_default();
                    let is_steering = steers(statement, index) || helpers.steering.contains(word);
                    let token = returned(rest, helpers);
                    may_have_left |= token.is_some() || word == "goto";
                    if is_steering || token.as_deref() == Some("0") {
                        action
                            .obstacle
                            .get_or_insert_with(|| obstacle(words[start + index]));
                    } else if let Some(token) = token.filter(|it| !tokens.contains(it)) {
                        tokens.push(token);
                    }
                }
            }
            start += statement.len();
        }
        action.returns_its_character =
            matches!(&tokens[..], [only] if only == "yytext[0]" || only == "*yytext");
        action.token = (!tokens.is_empty()).then(|| tokens.join(" or "));
        action
    }
}

/// A brace of a plain block is a statement of its own; one that is under `if` or a loop goes with all that it holds.
fn statement_length(words: &[&str]) -> usize {
    if matches!(words[0], "{" | "}" | "%") {
        return 1;
    }
    let is_control = CONTROL.contains(&words[0]);
    let mut depth = 0;
    for (index, &word) in words.iter().enumerate() {
        match word {
            "(" | "{" => depth += 1,
            ")" | "}" => depth -= 1,
            _ => {}
        }
        if depth <= 0 && (word == ";" || word == "}" && is_control) {
            return index + 1;
        }
    }
    words.len()
}

/// `BEGIN(COMMENT);` and its like, for a condition that is declared.
fn condition_change(statement: &[&str], conditions: &[&str]) -> Option<ConditionChange> {
    let mut words = statement
        .iter()
        .copied()
        .filter(|word| !"();".contains(word));
    let verb = words.next()?;
    if verb == "yy_pop_state" {
        return Some(ConditionChange::Pop);
    }
    let name = match words.next()? {
        "0" => super::INITIAL,
        name => *conditions.iter().find(|&&it| it == name)?,
    };
    match (verb, words.next()) {
        ("BEGIN", None) => Some(ConditionChange::Begin(name.to_owned())),
        ("yy_push_state", None | Some(",")) => Some(ConditionChange::Push(name.to_owned())),
        _ => None,
    }
}

/// The token that these words return, if they start with `return` or with a macro that holds one.
fn returned(words: &[&str], helpers: &Helpers) -> Option<String> {
    let mut value = match words {
        ["return", value @ ..] => value,
        [name, "(", argument, "," | ")", ..] if helpers.returning.contains(name) => {
            return Some(argument.to_string());
        }
        [name, ..] if helpers.returning.contains(name) => return Some(name.to_string()),
        _ => return None,
    };
    while let ["(", inside @ .., ")"] = value
        && !inside.contains(&")")
    {
        value = inside;
    }
    // C++ scanners return `yy::parser::token::NUM` or `yy::parser::make_NUM(...)`.
    while let [_, ":", ":", rest @ ..] = value {
        value = rest;
    }
    Some(match value {
        [maker, "(", ..] if maker.starts_with("make_") => maker["make_".len()..].to_owned(),
        ["(", "int", ")", rest @ ..] => rest.concat(),
        [] | ["YY_NULL" | "YYEOF"] => "0".to_owned(),
        _ => value.concat(),
    })
}

fn obstacle(word: CodeWord) -> Diagnostic {
    let message = format!(
        "scanning cannot go on: through {}, C code decides what is read next",
        word.text
    );
    let advice =
        "C is not run; say it with patterns, and with a BEGIN that does not depend on a test";
    error(Stage::Semantic, word.at, message).help(advice)
}
