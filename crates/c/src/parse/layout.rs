//! Warnings about a statement that seems to control more, or less, than it does.
//!
//! ```text
//!     if (x)              if (x)              if (x);             if (a)
//!         f();                SWAP(a, b);         f();                if (b) f();
//!         g();                                                    else g();
//!     indentation         multistatement      empty body          dangling else
//! ```
//!
//! Three tokens tell most of it: the *guard* (`if`, `else`, `for`...), the first of its *body*, and the *next* after that.

use super::{Keyword, Parser};
use crate::token::{Token, TokenKind};
use limpide_source::{Diagnostic, Loc, Sources, Stage, Warning};

/// Text in longer lines was not laid out for a reader.
const LONGEST_LINE: usize = 1000;
const TAB_STOP: usize = 8;

/// The keyword that controls a statement.
#[derive(Clone, Copy)]
pub(super) struct Guard {
    pub keyword: Keyword,
    pub at: Loc,
    /// The `else` of an `else if`; otherwise `at`.
    pub lead: Loc,
}

impl Guard {
    pub fn new(keyword: Keyword, at: Loc) -> Guard {
        Guard {
            keyword,
            at,
            lead: at,
        }
    }

    fn name(self) -> &'static str {
        match self.keyword {
            Keyword::If => "'if'",
            Keyword::Else => "'else'",
            Keyword::For => "'for'",
            Keyword::While => "'while'",
            Keyword::Do => "'do'",
            Keyword::Switch => "'switch'",
            _ => unreachable!("no other keyword controls a statement"),
        }
    }
}

/// Where a token stands on the page.
#[derive(Clone, Copy)]
struct PagePlace {
    /// The offset at which its line starts.
    line: usize,
    column: usize,
    /// The column of the first text in its line.
    indent: usize,
}

impl PagePlace {
    fn of(text: &[u8], offset: usize) -> Option<PagePlace> {
        let earliest = offset.saturating_sub(LONGEST_LINE);
        let line = match memchr::memrchr(b'\n', &text[earliest..offset]) {
            Some(newline) => earliest + newline + 1,
            None if earliest == 0 => 0,
            None => return None,
        };
        let before = &text[line..offset];
        Some(PagePlace {
            line,
            column: width(before),
            indent: indent(before),
        })
    }

    fn starts_line(self) -> bool {
        self.column == self.indent
    }
}

fn width(text: &[u8]) -> usize {
    let mut column = 0;
    for &byte in text {
        column += match byte {
            b'\t' => TAB_STOP - column % TAB_STOP,
            // These continue a character of UTF-8.
            0x80..=0xbf => 0,
            _ => 1,
        };
    }
    column
}

fn indent(line: &[u8]) -> usize {
    width(&line[..line.len() - line.trim_ascii_start().len()])
}

/// Whether a directive, or a line that starts left of `column`, sets the text after `lines` apart.
fn has_visible_break(lines: &[u8], column: usize) -> bool {
    let mut later_lines = lines.split(|&byte| byte == b'\n').skip(1);
    later_lines.any(|line| match line.trim_ascii_start() {
        [] => false,
        [b'#', ..] => true,
        _ => indent(line) < column,
    })
}

impl Parser<'_> {
    /// Checks a body without braces, which has just ended. It started with `body`, perhaps out of the macro `body_call`.
    #[inline]
    pub(super) fn check_layout(&mut self, guard: Guard, body: Token, body_call: Option<Loc>) {
        let is_followed = !matches!(
            self.token.kind,
            TokenKind::RightBrace | TokenKind::Semicolon | TokenKind::End
        ) && self.keyword != Keyword::Else
            && guard.keyword != Keyword::Do;
        if !is_followed {
            return;
        }
        if self.sema.warns(Warning::MultistatementMacros)
            && Sources::is_from_macro(self.previous.at)
        {
            self.check_macro_body(guard, body);
        }
        if self.sema.warns(Warning::MisleadingIndentation)
            && self.looks_guarded(guard, body, body_call) == Some(true)
        {
            let name = guard.name();
            let message =
                format!("this {name} controls only one statement, though the layout shows more");
            let diagnostic = layout_warning(Warning::MisleadingIndentation, guard.at, message)
                .note(
                    self.token.at,
                    format!("this statement runs whatever the {name} decides"),
                )
                .help("add braces, or move that statement to the left");
            self.sema.report(diagnostic);
        }
    }

    /// Whether the current token is laid out as a part of the body. `None` if the layout says nothing.
    fn looks_guarded(&self, guard: Guard, body: Token, body_call: Option<Loc>) -> Option<bool> {
        // After `#line`, the text is a generator's.
        if guard.keyword == Keyword::Switch
            || self.sema.pp.has_line_directives
            || self.sema.pp.in_system_header()
        {
            return None;
        }
        let sources = &self.sema.pp.sources;
        let mut tokens = [guard.lead, guard.at, body.at, self.token.at];
        let call = sources.macro_call(guard.at);
        if call.is_none() || tokens.iter().any(|&at| sources.macro_call(at) != call) {
            // A token stands where its macro is called, unless the guard is among the arguments too.
            let guard_at = sources.expansion_point(guard.at);
            let shown = |at, call: Option<Loc>| {
                call.filter(|&call| call >= guard_at)
                    .unwrap_or_else(|| sources.expansion_point(at))
            };
            tokens = [
                sources.expansion_point(guard.lead),
                guard_at,
                shown(body.at, body_call),
                shown(self.token.at, self.sema.pp.current_call()),
            ];
        }
        let [lead_at, guard_at, body_at, next_at] = tokens;
        if lead_at > guard_at || guard_at >= body_at || body_at >= next_at {
            return None;
        }
        let (text, first) = sources.locate(lead_at)?;
        let place = |at: Loc| {
            let offset = first + (at.0 - lead_at.0) as usize;
            // A token of another file lies beyond this text.
            text.get(offset).and_then(|_| PagePlace::of(text, offset))
        };
        let next = place(next_at)?;
        let start = place(body_at)?;
        let is_empty = body.kind == TokenKind::Semicolon;
        if !is_empty && next.line != start.line && next.column != start.column {
            return Some(false);
        }
        let keyword = place(guard_at)?;
        if next.line == start.line {
            return Some(
                keyword.line < start.line || keyword.starts_line() || place(lead_at)?.starts_line(),
            );
        }
        if is_empty && keyword.line == start.line {
            let opens_block = self.is(TokenKind::LeftBrace) && next.column == keyword.indent;
            let is_indented = next.column > keyword.indent || opens_block;
            return Some(
                is_indented && !has_visible_break(&text[start.line..next.line], next.column),
            );
        }
        let column = if is_empty { start.indent } else { start.column };
        if next.column != column || is_empty && start.starts_line() {
            return Some(false);
        }
        let is_indented =
            column > keyword.indent && (guard.keyword == Keyword::Else || column != keyword.column);
        Some(is_indented && !has_visible_break(&text[start.line..next.line], column))
    }

    /// Warns if the body is the first statement of a macro that has more.
    fn check_macro_body(&mut self, guard: Guard, body: Token) {
        let pp = &self.sema.pp;
        let sources = &pp.sources;
        let Some(call) = sources.macro_call(self.previous.at) else {
            return;
        };
        // The tokens of an argument keep their own positions, which follow the name of the macro.
        let is_argument =
            |at: Loc| !Sources::is_from_macro(at) && at > call && pp.current_call() == Some(call);
        let is_inside = |at: Loc| sources.macro_call(at) == Some(call) || is_argument(at);
        let mut guard_calls =
            std::iter::successors(sources.macro_call(guard.at), |&at| sources.macro_call(at));
        let is_guard_outside = guard_calls.all(|outer| outer != call)
            && sources.expansion_point(guard.at) <= sources.expansion_point(call);
        if is_inside(body.at) && is_inside(self.token.at) && is_guard_outside {
            let message = format!(
                "this macro has several statements, and the {} controls only the first",
                guard.name()
            );
            let diagnostic =
                layout_warning(Warning::MultistatementMacros, self.previous.at, message)
                    .help("put the macro's statements in 'do { ... } while (0)'");
            self.sema.report(diagnostic);
        }
    }

    #[inline]
    pub(super) fn check_empty_body(&mut self, guard: Guard, body: Token) {
        if body.kind == TokenKind::Semicolon && self.sema.warns(Warning::EmptyBody) {
            let message = format!("this ';' is the whole body of the {}", guard.name());
            let diagnostic = layout_warning(Warning::EmptyBody, body.at, message);
            self.sema
                .report(diagnostic.help("if that is meant, write '{}'"));
        }
    }

    /// Checks an `if` without `else`, whose body has just ended.
    #[inline]
    pub(super) fn check_dangling_else(&mut self, guard: Guard) {
        if self.end_of_else == self.previous.at && self.sema.warns(Warning::DanglingElse) {
            let message = "the 'else' that follows belongs to an inner 'if', not to this one";
            let diagnostic = layout_warning(Warning::DanglingElse, guard.at, message);
            self.sema
                .report(diagnostic.help("add braces to say which is meant"));
        }
    }
}

fn layout_warning(warning: Warning, at: Loc, message: impl Into<String>) -> Diagnostic {
    Diagnostic::warning(warning, Stage::Syntax, at, message)
}
